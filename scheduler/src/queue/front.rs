//! The earliest jobs, sorted.

use alloc::vec::Vec;

use super::bucket::Bucket;
use super::entry::{Entry, Place};
use super::sort::Sorter;

/// Jobs stay in their slots, and only slot numbers are sorted or shifted.
#[derive(Clone)]
pub(super) struct Front<P> {
    slots: Vec<Option<Entry<P>>>,
    /// Every slot's number: the first `len` hold jobs, latest first, and the rest are free.
    order: Vec<u32>,
    len: usize,
    sorter: Sorter,
}

impl<P> Front<P> {
    pub const fn new() -> Self {
        Self { slots: Vec::new(), order: Vec::new(), len: 0, sorter: Sorter::new() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn slot(&self, slot: u32) -> Option<&Entry<P>> {
        self.slots[slot as usize].as_ref()
    }

    #[inline]
    pub fn first(&self) -> Option<&Entry<P>> {
        self.slot(self.order[self.len.checked_sub(1)?])
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Entry<P>> {
        self.len = self.len.checked_sub(1)?;
        self.slots[self.order[self.len] as usize].take()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry<P>> {
        self.order[..self.len].iter().rev().filter_map(|&slot| self.slot(slot))
    }

    /// Adds a job that is newer than all the others.
    pub fn insert(&mut self, entry: Entry<P>) {
        if self.len == self.slots.len() {
            self.order.push(self.len as u32);
            self.slots.push(None);
        }
        let rank = entry.rank();
        let at =
            self.order[..self.len].partition_point(|&slot| self.slot(slot).map_or(0, Entry::rank) > rank);
        let slot = self.order[self.len];
        self.order.copy_within(at..self.len, at + 1);
        self.order[at] = slot;
        self.slots[slot as usize] = Some(entry);
        self.len += 1;
    }

    fn position(&self, place: Place) -> Option<usize> {
        self.order[..self.len]
            .binary_search_by(|&slot| Some(place).cmp(&self.slot(slot).map(Entry::place)))
            .ok()
    }

    pub fn get(&self, place: Place) -> Option<&Entry<P>> {
        self.slot(self.order[self.position(place)?])
    }

    pub fn remove(&mut self, place: Place) -> Option<Entry<P>> {
        let at = self.position(place)?;
        self.order[at..self.len].rotate_left(1);
        self.pop()
    }
}

impl<P: Clone> Front<P> {
    /// Gives up the later half, and the place where that starts.
    pub fn split_off(&mut self) -> Option<(Place, Bucket<P>)> {
        let count = self.len / 2;
        let later: Vec<_> =
            self.order[..count].iter().filter_map(|&slot| self.slots[slot as usize].take()).collect();
        self.order[..self.len].rotate_left(count);
        self.len -= count;
        Some((later.last()?.place(), Bucket::from_entries(later)))
    }

    /// Fills an empty front.
    pub fn refill(&mut self, bucket: Bucket<P>) {
        self.slots.clear();
        bucket.drain(|run| self.slots.extend(run.into_iter().map(Some)));
        self.len = self.slots.len();
        self.sorter.sort(&self.slots, &mut self.order);
    }
}
