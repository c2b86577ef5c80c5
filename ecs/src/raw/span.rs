//! Cutting a query's candidates into pieces, for threads and for fused passes.
//!
//! Candidates are counted in blocks, through the query's tables in order or through the list that
//! drives it. A piece always starts and ends with a block.

use core::ops::Range;

use super::matcher::Matcher;
use super::storage::Storage;
use crate::collections::{BLOCK, set_bits};
use crate::threads::{
    AVAILABLE, Lock, Nanos, Shareable, Threading, WORTH_A_THREAD, thread_count, timed,
};

/// Some whole tables, or some rows of one. A list counts as table 0.
#[derive(Clone, Copy)]
pub struct Span {
    pub(super) first_table: usize,
    pub(super) last_table: usize,
    first_row: usize,
    end_row: usize,
}

impl Span {
    pub const ALL: Self =
        Self { first_table: 0, last_table: usize::MAX, first_row: 0, end_row: usize::MAX };

    /// For a piece of one table: that table, and as many rows again after the piece. Those rows may not exist.
    pub fn following(&self) -> Option<(usize, Range<usize>)> {
        let end = self.end_row.checked_add(self.end_row - self.first_row)?;
        Some((self.first_table, self.end_row..end))
    }

    /// Which of a table's `len` rows are in the span.
    #[inline(always)]
    pub(super) fn rows(&self, len: usize) -> Range<usize> {
        self.first_row..if self.end_row < len { self.end_row } else { len }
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
    pub(super) storage: &'a Storage,
    pub(super) candidates: &'a (dyn Fn(usize) -> Candidates + Sync),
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
        // Whole tables that are waiting for more, and how many blocks they have.
        let mut gathered: Option<(Span, usize)> = None;
        for (table, len) in self.tables() {
            if left == 0 {
                break;
            }
            let start = skip.min(len);
            let end = len.min(start + left);
            (skip, left) = (skip - start, left - (end - start));
            let is_whole = end - start == len;
            if let Some((span, _)) = gathered.take_if(|it| !is_whole || it.1 + len > longest) {
                visit(span);
            }
            let span = Span { first_table: table, last_table: table, ..Span::ALL };
            if is_whole && len <= longest {
                let (span, blocks) = gathered.get_or_insert((span, 0));
                (span.last_table, *blocks) = (table, *blocks + len);
                continue;
            }
            for first in (start..end).step_by(longest) {
                let end = end.min(first.saturating_add(longest));
                visit(Span { first_row: first * BLOCK, end_row: end * BLOCK, ..span });
            }
        }
        gathered.into_iter().for_each(|(span, _)| visit(span));
    }
}

/// Enough chunks to even out threads that start late or meet slower rows.
const CHUNKS_PER_THREAD: usize = 16;
/// Work of unknown cost is judged by this fraction of it.
const SAMPLE: usize = 32;

/// Does the work of a chunk, given the chunk's number and a range of blocks.
pub(super) trait ChunkWork: Fn(usize, Range<usize>) + Shareable {}

impl<F: Fn(usize, Range<usize>) + Shareable> ChunkWork for F {}

/// Does the work of `blocks` blocks, on several threads if that pays, and returns the
/// time spent on all of them. `prepare` learns the number of chunks before a second starts.
///
/// Each block is passed to `work` once. The blocks of a lower chunk come earlier, and the calls for
/// one chunk are in order and never overlap.
pub(super) fn spread(
    threading: Threading,
    blocks: usize,
    expected: Option<Nanos>,
    prepare: &mut dyn FnMut(usize),
    work: &dyn ChunkWork,
) -> Nanos {
    let (mut start, mut spent) = (0, 0.0);
    let worthwhile = AVAILABLE
        && blocks > 1
        && match threading {
            Threading::Single => false,
            Threading::Always => true,
            Threading::Auto => {
                let expected = expected.unwrap_or_else(|| {
                    start = blocks.div_ceil(SAMPLE);
                    spent = timed(|| work(0, 0..start));
                    spent / start as f32 * (blocks - start) as f32
                });
                // Asking for the threads starts the global pool, so that comes last.
                expected >= WORTH_A_THREAD && thread_count() > 1
            }
        };
    if !worthwhile {
        return spent + timed(|| work(0, start..blocks));
    }
    let rest = blocks - start;
    let chunks = rest.min(thread_count() * CHUNKS_PER_THREAD);
    let boundary = |chunk: usize| start + (rest as u64 * chunk as u64 / chunks as u64) as usize;
    prepare(chunks);
    let spent = Lock::new(spent);
    fork_join(chunks, &mut || {}, &|chunk| {
        let took = timed(|| work(chunk, boundary(chunk)..boundary(chunk + 1)));
        spent.with(|spent| *spent += took);
    });
    spent.with(|spent| *spent)
}

/// Runs each of `jobs` jobs once, on the pool if there is one. This thread does `here` first.
pub(super) fn fork_join(jobs: usize, here: &mut dyn FnMut(), job: &(impl Fn(usize) + Shareable)) {
    cfg_select! {
        all(feature = "parallel", not(target_family = "wasm")) => super::fork::share(jobs, here, job),
        _ => {
            here();
            (0..jobs).for_each(job);
        }
    }
}
