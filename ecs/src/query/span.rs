//! Cutting a query's candidates into pieces, for threads and for fused passes.
//!
//! Candidates are counted in blocks, through the query's tables in order or through the list that
//! drives it. A piece always starts and ends with a block.

use core::ops::Range;

use super::Matcher;
use crate::storage::{BLOCK, Storage, set_bits};

/// The rows from one row of one table up to a row of a later one. A list counts as table 0.
#[derive(Clone, Copy)]
pub struct Span {
    pub(super) first_table: usize,
    first_row: usize,
    pub(super) last_table: usize,
    end_row: usize,
}

impl Span {
    pub const ALL: Self =
        Self { first_table: 0, first_row: 0, last_table: usize::MAX, end_row: usize::MAX };

    /// Which of a table's `len` rows are in it.
    #[inline(always)]
    pub(super) fn rows(&self, table: usize, len: usize) -> Range<usize> {
        let start = if table == self.first_table { self.first_row } else { 0 };
        start..if table == self.last_table && self.end_row < len { self.end_row } else { len }
    }
}

/// Where a query's candidates are.
#[derive(Clone, Copy)]
pub enum Candidates {
    /// In these of the 64 tables that were asked about.
    Tables(u64),
    /// In a list of this length.
    List(usize),
}

impl Candidates {
    /// For the 64 tables from `64 * word`.
    #[inline]
    pub fn of(matcher: impl Matcher, storage: &Storage, word: usize) -> Self {
        match matcher.driver(storage) {
            Some(list) => Self::List(list.len()),
            None => Self::Tables(matcher.tables(storage, word)),
        }
    }

    /// A bit for each table, or none if a list drives the query.
    pub fn tables(self) -> u64 {
        if let Self::Tables(bits) = self { bits } else { 0 }
    }
}

/// All the candidates of one query, or of several that no list drives.
#[derive(Clone, Copy)]
pub struct Extent<'a> {
    pub storage: &'a Storage,
    pub candidates: &'a (dyn Fn(usize) -> Candidates + Sync),
}

impl Extent<'_> {
    /// Each table that has candidates, with its number of blocks.
    fn tables(self) -> impl Iterator<Item = (usize, usize)> {
        let tables = self.storage.tables();
        let list = if let Candidates::List(len) = (self.candidates)(0) { len } else { 0 };
        let ids = (0..tables.len().div_ceil(64)).flat_map(move |word| {
            set_bits((self.candidates)(word).tables()).map(move |bit| word * 64 + bit)
        });
        let lengths = ids.map_while(|id| Some((id, tables.get(id)?.entities.len())));
        let lengths = core::iter::once((0, list)).chain(lengths).filter(|&(_, len)| len != 0);
        lengths.map(|(id, len)| (id, len.div_ceil(BLOCK)))
    }

    pub fn blocks(self) -> usize {
        self.tables().map(|(_, blocks)| blocks).sum()
    }

    /// Covers a range of blocks with spans of at most `longest` blocks each, in order.
    pub fn cut(self, blocks: Range<usize>, longest: usize, visit: &mut dyn FnMut(Span)) {
        let (mut skip, mut left) = (blocks.start, blocks.len());
        // The span that is being gathered, and how many more blocks it can take.
        let mut open = None;
        for (table, len) in self.tables() {
            if left == 0 {
                break;
            }
            let mut block = skip.min(len);
            skip -= block;
            while block < len && left != 0 {
                let empty = Span { first_table: table, first_row: block * BLOCK, ..Span::ALL };
                let (span, room) = open.get_or_insert((empty, longest.min(left)));
                let taken = (*room).min(len - block);
                (block, left, *room) = (block + taken, left - taken, *room - taken);
                if *room == 0 {
                    visit(Span { last_table: table, end_row: block * BLOCK, ..*span });
                    open = None;
                }
            }
        }
    }
}
