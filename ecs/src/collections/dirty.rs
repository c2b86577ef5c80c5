//! The entities whose tracked component was written since a reader last looked.

use alloc::vec::Vec;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicUsize};

use super::capacity::allocated;
use super::lanes::{first_if_consecutive, set_bits};

const BITS: usize = usize::BITS as usize;

/// A set of entity indices that any thread can add to. The set is the same whatever the order of
/// the writes, and the time to empty it grows with the number of members.
#[derive(Default)]
pub struct Dirty {
    words: Vec<AtomicUsize>,
    /// A bit for each word that has a bit set.
    summary: Vec<AtomicUsize>,
    any: AtomicBool,
}

impl Dirty {
    pub(crate) fn clone_from(&mut self, source: &Self) {
        for (to, from) in [(&mut self.words, &source.words), (&mut self.summary, &source.summary)] {
            to.clear();
            to.extend(from.iter().map(|word| AtomicUsize::new(word.load(Relaxed))));
        }
        self.any = source.any.load(Relaxed).into();
    }

    pub fn bytes(&self) -> usize {
        allocated(&self.words) + allocated(&self.summary)
    }

    pub fn shrink_to_fit(&mut self) {
        self.words.shrink_to_fit();
        self.summary.shrink_to_fit();
    }

    /// Makes room for an index, which must be done before the index is marked.
    pub(crate) fn make_room(&mut self, index: u32) {
        let words = index as usize / BITS + 1;
        if self.words.len() < words {
            self.words.resize_with(words, AtomicUsize::default);
            self.summary.resize_with(words.div_ceil(BITS), AtomicUsize::default);
        }
    }

    pub fn contains(&self, index: u32) -> bool {
        let word = self.words.get(index as usize / BITS);
        word.is_some_and(|word| word.load(Relaxed) >> (index as usize % BITS) & 1 != 0)
    }

    pub fn is_empty(&self) -> bool {
        !self.any.load(Relaxed)
    }

    #[inline]
    pub fn mark(&self, index: u32) {
        self.mark_word(index as usize / BITS, 1 << (index as usize % BITS));
    }

    /// As [`mark`](Self::mark), and cheaper, while no other thread is marking.
    #[inline]
    pub fn mark_alone(&self, index: u32) {
        let set = |cell: &AtomicUsize, bit: usize| {
            cell.store(cell.load(Relaxed) | 1 << (bit % BITS), Relaxed)
        };
        let word = index as usize / BITS;
        set(&self.words[word], index as usize);
        set(&self.summary[word / BITS], word);
        self.any.store(true, Relaxed);
    }

    /// Marks the entities of a block that are in these lanes. At least one lane must be set.
    /// Neighbouring rows mostly have neighbouring indices, which then cost one write.
    pub(crate) fn mark_lanes(&self, entities: &[u32], lanes: u64) {
        if let Some(first) = first_if_consecutive(entities) {
            let (mut word, mut bits) = (first / BITS, u128::from(lanes) << (first % BITS));
            while bits != 0 {
                self.mark_word(word, bits as usize);
                (word, bits) = (word + 1, bits >> BITS);
            }
            return;
        }
        let (mut word, mut bits) = (entities[lanes.trailing_zeros() as usize] as usize / BITS, 0);
        for index in set_bits(lanes).map(|lane| entities[lane] as usize) {
            if index / BITS != word {
                self.mark_word(word, bits);
                (word, bits) = (index / BITS, 0);
            }
            bits |= 1 << (index % BITS);
        }
        self.mark_word(word, bits);
    }

    #[inline]
    fn mark_word(&self, word: usize, bits: usize) {
        let cell = &self.words[word];
        if cell.load(Relaxed) & bits != bits && cell.fetch_or(bits, Relaxed) == 0 {
            self.summary[word / BITS].fetch_or(1 << (word % BITS), Relaxed);
            self.any.store(true, Relaxed);
        }
    }

    /// Empties the set, lowest index first. No thread may mark an index meanwhile.
    pub(crate) fn drain(&self, mut visit: impl FnMut(u32)) {
        let take = |cell: &AtomicUsize| {
            let bits = cell.load(Relaxed);
            cell.store(0, Relaxed);
            set_bits(bits as u64)
        };
        self.any.store(false, Relaxed);
        for (group, summary) in self.summary.iter().enumerate() {
            for word in take(summary).map(|bit| group * BITS + bit) {
                take(&self.words[word]).for_each(|bit| visit((word * BITS + bit) as u32));
            }
        }
    }
}
