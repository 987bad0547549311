//! Where keys of a sorted map were last found, so that most look-ups need no search.
//!
//! A wrong hint only costs the search that a right one saves.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{
    pages::{BATCH, LARGE, Pages, Place},
    prefetch::prefetch,
};

/// A map starts with the fewest hints, and earns more by searching: up to two for each entry, or the most.
const FEWEST: usize = 16;
const MOST: usize = 1 << 15;

/// A count that only steers work, so threads that validate a load may lose some, and this takes no lock.
#[derive(Debug, Default)]
pub(crate) struct Counter(AtomicU32);

impl Counter {
    #[inline]
    pub(crate) fn add_one(&self) {
        self.0.store(self.0.load(Relaxed).wrapping_add(1), Relaxed);
    }

    pub(crate) fn take(&mut self) -> usize {
        core::mem::take(self.0.get_mut()) as usize
    }
}

/// `EVEN` says that the keys are spread evenly, as ids are, so that a search can start from a guess.
#[derive(Debug)]
pub(crate) struct Hints<const EVEN: bool> {
    /// Each is mixed with its key's hash. So another key's reads as no place at all, and costs no miss.
    places: Vec<AtomicU32>,
    /// How often a hint has been wrong since there were last more.
    searches: Counter,
}

impl<const EVEN: bool> Default for Hints<EVEN> {
    fn default() -> Self {
        Hints { places: Vec::from([const { AtomicU32::new(0) }; FEWEST]), searches: Counter::default() }
    }
}

/// A snapshot may never be read, so it starts with none.
impl<const EVEN: bool> Clone for Hints<EVEN> {
    fn clone(&self) -> Self {
        Hints::default()
    }
}

fn room_for(entries: usize) -> usize {
    (2 * entries).clamp(FEWEST, MOST).next_power_of_two()
}

impl<const EVEN: bool> Hints<EVEN> {
    /// Takes the memory that [`grow`](Hints::grow) may need for a map of so many entries.
    #[inline]
    pub(crate) fn reserve(&mut self, entries: usize) {
        if self.places.capacity() < (2 * entries).min(MOST) {
            self.places.reserve_exact(room_for(entries) - self.places.len());
        }
    }

    /// Adds more, if enough have been wrong.
    #[inline]
    pub(crate) fn grow(&mut self, entries: usize) {
        self.reserve(entries);
        let count = self.places.len();
        if *self.searches.0.get_mut() as usize > count / 2 && count < room_for(entries) {
            self.places.resize_with((4 * count).min(room_for(entries)), AtomicU32::default);
            self.searches.take();
        }
    }

    /// Has as many as it may.
    pub(crate) fn fill(&mut self, entries: usize) {
        self.places.resize_with(room_for(entries), AtomicU32::default);
    }

    /// Whether there are enough for most keys of a map of so many entries to keep theirs.
    pub(crate) fn cover(&self, entries: usize) -> bool {
        self.places.len() >= 2 * entries
    }

    #[inline]
    fn slot(&self, key: u64) -> (&AtomicU32, u32) {
        let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        // Only the highest bits spread ids that are counted evenly.
        (&self.places[(((hash >> 32) * self.places.len() as u64) >> 32) as usize], (hash >> 17) as u32)
    }

    #[inline]
    fn get(&self, key: impl Into<u64>) -> Place {
        let (slot, mix) = self.slot(key.into());
        Place(slot.load(Relaxed) ^ mix)
    }

    /// Keeps what a search has found.
    #[inline]
    pub(crate) fn set(&self, key: impl Into<u64>, place: Place) {
        let (slot, mix) = self.slot(key.into());
        slot.store(place.0 ^ mix, Relaxed);
        self.searches.add_one();
    }

    /// Where a key is or would go, and its value.
    #[inline(always)]
    pub(crate) fn find<'a, K, V>(&self, map: &'a Pages<K, V>, key: K) -> (Place, Option<&'a V>)
    where
        K: Ord + Copy + Into<u64>,
        V: Clone,
    {
        let hint = self.get(key);
        let (place, value) = if EVEN { map.look_up_even(hint, key) } else { map.look_up(hint, key) };
        if place.0 != hint.0 {
            self.set(key, place);
        }
        (place, value)
    }

    /// Brings the values of up to [`BATCH`] keys into the cache, stage by stage so that their misses overlap.
    #[inline]
    pub(crate) fn fetch<'a, K, V>(
        &self,
        map: &'a Pages<K, V>,
        keys: &[K],
        mut found: impl FnMut(usize, &'a V),
    ) where
        K: Ord + Copy + Into<u64>,
        V: Clone,
    {
        if map.len() < LARGE {
            return;
        }
        let keys = &keys[..keys.len().min(BATCH)];
        keys.iter().for_each(|&key| map.prefetch_place(self.get(key)));
        for (at, &key) in keys.iter().enumerate() {
            if let (_, Some(value)) = self.find(map, key) {
                prefetch(value);
                found(at, value);
            }
        }
    }
}
