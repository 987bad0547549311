//! Which forces a sieve may have. Few that change are near an observer, and this spares the rest a search.

use alloc::vec::Vec;

use crate::Id;

/// So few pairs are searched as quickly.
const WORTH_FROM: usize = 32;

/// A Bloom filter with three bits in one word for each force. It is empty while not in use.
#[derive(Clone, Debug, Default)]
pub(super) struct Roll(Vec<u64>);

impl Roll {
    #[inline]
    fn place(&self, id: Id) -> (usize, u64) {
        let hash = (id.0 ^ id.0 >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let bits = 1 << (hash >> 58) | 1 << (hash >> 52 & 63) | 1 << (hash >> 46 & 63);
        ((hash >> 24) as usize & self.0.len().wrapping_sub(1), bits)
    }

    #[inline]
    pub(super) fn lacks(&self, id: Id) -> bool {
        let (word, bits) = self.place(id);
        self.0.get(word).is_some_and(|word| word & bits != bits)
    }

    #[inline]
    pub(super) fn add(&mut self, id: Id) {
        let (word, bits) = self.place(id);
        self.0.get_mut(word).into_iter().for_each(|word| *word |= bits);
    }

    pub(super) fn is_outgrown(&self, forces: usize) -> bool {
        forces >= WORTH_FROM && forces > 8 * self.0.len()
    }

    pub(super) fn fill(&mut self, forces: impl ExactSizeIterator<Item = Id>) {
        self.0.clear();
        self.0.resize((forces.len() / 4).next_power_of_two(), 0);
        forces.for_each(|id| self.add(id));
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}
