//! A small hash map from ids that is cleared often and remembers the order of insertion.

use alloc::vec::Vec;

use crate::Id;

#[derive(Clone, Debug)]
pub(crate) struct IdMap<V> {
    /// One more than a position in `entries`, or 0.
    slots: Vec<u32>,
    entries: Vec<(Id, V)>,
}

impl<V> Default for IdMap<V> {
    fn default() -> Self {
        IdMap { slots: Vec::new(), entries: Vec::new() }
    }
}

impl<V> IdMap<V> {
    pub(crate) fn with_capacity(entries: usize) -> Self {
        let slots = if entries == 0 { 0 } else { (4 * entries + 1).next_power_of_two() };
        IdMap { slots: alloc::vec![0; slots], entries: Vec::with_capacity(entries) }
    }

    /// The slot that holds `id`, or the free one that would. There must be slots.
    #[inline]
    fn slot(&self, id: Id) -> usize {
        let mask = self.slots.len() - 1;
        let mut at = ((id.0 ^ id.0 >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & mask;
        while self.slots[at] != 0 && self.entries[self.slots[at] as usize - 1].0 != id {
            at = (at + 1) & mask;
        }
        at
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: Id) -> Option<&mut V> {
        if self.entries.is_empty() {
            return None;
        }
        let position = self.slots[self.slot(id)].checked_sub(1)?;
        Some(&mut self.entries[position as usize].1)
    }

    /// Adds an entry unless the id has one, and says whether it did.
    #[inline]
    pub(crate) fn insert(&mut self, id: Id, value: V) -> bool {
        // A lookup that meets another id is a mispredicted branch, so small maps are kept very sparse.
        if self.entries.len() * if self.slots.len() < 4096 { 16 } else { 4 } >= self.slots.len() {
            self.grow();
        }
        let at = self.slot(id);
        let new = self.slots[at] == 0;
        if new {
            self.entries.push((id, value));
            self.slots[at] = self.entries.len() as u32;
        }
        new
    }

    #[cold]
    fn grow(&mut self) {
        let size = (self.slots.len() * 2).max(32);
        self.slots.clear();
        self.slots.resize(size, 0);
        for position in 0..self.entries.len() {
            let at = self.slot(self.entries[position].0);
            self.slots[at] = position as u32 + 1;
        }
    }

    pub(crate) fn entries(&self) -> &[(Id, V)] {
        &self.entries
    }

    /// Costs what was in it, however large it once grew.
    pub(crate) fn clear(&mut self) {
        if self.entries.len() * 64 > self.slots.len() {
            self.slots.fill(0);
            return self.entries.clear();
        }
        // Taking out the latest first never breaks the run of slots that leads to an earlier one.
        while let Some(&(id, _)) = self.entries.last() {
            let at = self.slot(id);
            self.slots[at] = 0;
            self.entries.pop();
        }
        // Slots that one large use called for would keep every later look-up out of the cache.
        self.slots.truncate((self.slots.len() / 2).max(1024));
    }
}
