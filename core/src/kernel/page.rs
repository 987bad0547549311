//! One page of a sorted map. Its keys lie together in order, and each names the slot of its value. So a search
//! reads a few cache lines, and an insertion or a removal moves no value.

use triomphe::{Arc, HeaderSlice};

use super::prefetch::{prefetch_item, prefetch_start};

/// The most entries in a page.
pub(super) const PAGE: usize = 64;

#[derive(Clone)]
#[repr(C)]
struct Directory<K> {
    len: u8,
    /// The slot of each key, and after those the slots that are free.
    slots: [u8; PAGE],
    keys: [K; PAGE],
}

#[derive(Clone)]
pub(super) struct Page<K, V> {
    body: Arc<HeaderSlice<Directory<K>, [Option<V>]>>,
}

impl<K: Ord + Copy, V: Clone> Page<K, V> {
    /// A page with room for so many entries, which takes as many of these as fit.
    pub(super) fn of(any: K, mut entries: impl Iterator<Item = (K, V)>, room: usize) -> Self {
        let (mut keys, mut len) = ([any; PAGE], 0);
        let values = (0..room).map(|at| {
            let (key, value) = entries.next()?;
            (keys[at], len) = (key, len + 1);
            Some(value)
        });
        let empty = Directory { len: 0, slots: core::array::from_fn(|slot| slot as u8), keys: [any; PAGE] };
        let mut page = Page { body: Arc::from_header_and_iter(empty, values) };
        let directory = &mut page.body_mut().header;
        (directory.len, directory.keys) = (len, keys);
        page
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.body, &other.body)
    }

    #[inline(always)]
    fn body_mut(&mut self) -> &mut HeaderSlice<Directory<K>, [Option<V>]> {
        if !self.body.is_unique() {
            self.unshare();
        }
        Arc::get_mut(&mut self.body).expect("nothing else has the page")
    }

    #[cold]
    fn unshare(&mut self) {
        self.body = Arc::from_header_and_iter(self.body.header.clone(), self.body.slice.iter().cloned());
    }

    #[inline(always)]
    pub(super) fn keys(&self) -> &[K] {
        &self.body.header.keys[..usize::from(self.body.header.len).min(PAGE)]
    }

    /// Where a key is or would go.
    #[inline(always)]
    pub(super) fn position(&self, key: K) -> usize {
        if size_of::<K>() > 8 || self.keys().len() <= 8 {
            return self.keys().partition_point(|&other| other < key);
        }
        // Each step of a binary search would wait for the last one's miss. These reads overlap.
        let run = self.count_below((7..PAGE - 1).step_by(8), key) * 8 % PAGE;
        run + self.count_below(run..run + 8, key)
    }

    /// Whether a key is not in the page, and would go at this position, between two that are.
    #[inline(always)]
    pub(super) fn has_gap(&self, at: usize, key: K) -> bool {
        matches!(self.keys().get(at.wrapping_sub(1)..=at), Some(&[before, after]) if before < key && key < after)
    }

    #[inline(always)]
    fn count_below(&self, positions: impl Iterator<Item = usize>, key: K) -> usize {
        let Directory { len, keys, .. } = &self.body.header;
        positions.map(|at| usize::from((at < usize::from(*len)) & (keys[at % PAGE] < key))).sum()
    }

    #[inline(always)]
    pub(super) fn entry(&self, at: usize) -> Option<(K, &V)> {
        let key = *self.keys().get(at)?;
        Some((key, self.body.slice.get(usize::from(self.body.header.slots[at]))?.as_ref()?))
    }

    /// The value at this position, if it has this key.
    #[inline(always)]
    pub(super) fn get(&self, at: usize, key: K) -> Option<&V> {
        self.keys().get(at).filter(|&&found| found == key).and_then(|_| Some(self.entry(at)?.1))
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, at: usize) -> Option<&mut V> {
        let body = self.body_mut();
        body.slice[usize::from(body.header.slots[at])].as_mut()
    }

    /// In the order of their slots.
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (K, &mut V)> {
        let mut keys = self.body.header.keys;
        self.keys().iter().zip(self.body.header.slots).for_each(|(&key, slot)| keys[usize::from(slot)] = key);
        keys.into_iter()
            .zip(&mut self.body_mut().slice)
            .filter_map(|(key, value)| Some((key, value.as_mut()?)))
    }

    /// How many entries it has room for, which takes no look at it.
    #[inline(always)]
    pub(super) fn room(&self) -> usize {
        self.body.slice.len()
    }

    #[inline(always)]
    pub(super) fn prefetch_about(&self, at: usize) {
        prefetch_start(&self.body.header.len);
        prefetch_start(&self.body.header.keys[at % PAGE]);
        self.prefetch_value(at);
    }

    /// A page that was filled in order has each value in the slot of its position.
    #[inline(always)]
    pub(super) fn prefetch_value(&self, at: usize) {
        prefetch_item(&self.body.slice, at);
    }

    /// Where the value at a position is, whether there is one or not.
    #[inline(always)]
    pub(super) fn slot(&self, at: usize) -> &Option<V> {
        &self.body.slice[usize::from(self.body.header.slots[at % PAGE]).min(self.room() - 1)]
    }

    /// A page of its entries from this position on, with room for a few more.
    #[cold]
    pub(super) fn split_off(&mut self, from: usize) -> Self {
        let (any, len, body) = (self.body.header.keys[0], self.keys().len(), self.body_mut());
        body.header.len = from as u8;
        let take =
            |at: usize| Some((body.header.keys[at], body.slice[usize::from(body.header.slots[at])].take()?));
        Page::of(any, (from..len).filter_map(take), (len - from + (len - from) / 2 + 1).min(PAGE))
    }

    /// It must have fewer than [`PAGE`] entries.
    pub(super) fn insert(&mut self, at: usize, key: K, value: V) {
        let len = self.keys().len();
        if len == self.body.slice.len() {
            *self = self.split_off(0);
        }
        let HeaderSlice { header, slice } = self.body_mut();
        let slot = header.slots[len];
        header.keys.copy_within(at..len, at + 1);
        header.slots.copy_within(at..len, at + 1);
        (header.keys[at], header.slots[at], header.len) = (key, slot, header.len + 1);
        slice[usize::from(slot)] = Some(value);
    }

    pub(super) fn remove(&mut self, at: usize) -> Option<V> {
        let (len, HeaderSlice { header, slice }) = (self.keys().len(), self.body_mut());
        let slot = header.slots[at];
        header.keys.copy_within(at + 1..len, at);
        header.slots.copy_within(at + 1..len, at);
        (header.slots[len - 1], header.len) = (slot, header.len - 1);
        let value = slice[usize::from(slot)].take();
        if len > 4 && len * 6 < slice.len() {
            *self = self.split_off(0);
        }
        value
    }
}
