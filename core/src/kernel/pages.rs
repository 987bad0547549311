//! A sorted map in copy-on-write pages, on copy-on-write shelves. Tables and indexes are made of it,
//! so a snapshot copies one pointer for thousands of entries, and a write then copies one shelf and one page.

use alloc::vec::Vec;

// It has no weak count, so a write finds that a page is its own with a plain read. The standard one takes a
// locked instruction, which was a fifth of the time of a job.
use triomphe::Arc;

use super::search::{FEW, count_before, count_in_steps, guess, holder_of};
use crate::Id;

/// The most entries in a page, and pages on a shelf.
const PAGE: usize = 64;
const SHELF: usize = if cfg!(test) { 4 } else { 128 };
/// In a map with fewer entries than this, a page that fills out of order splits from [`FEW`] entries on. Keys
/// that come and go at random then shift a few cache lines each. A larger map saves the memory instead.
const CHURNING: usize = if cfg!(test) { 1 << 10 } else { 1 << 17 };

/// How many entries are fetched together.
pub(crate) const BATCH: usize = 16;
/// With fewer entries than this, a map is taken to be in the cache.
pub(crate) const LARGE: usize = 32 * PAGE;

/// A key of [`Pages`].
pub trait Key: Ord + Copy {
    /// The key as a number in the same order, if it is one. A search then starts where the key
    /// would be if keys were evenly spread, as ids in a row and hashed names both are.
    fn number(self) -> Option<u64> {
        None
    }
}

impl Key for Id {
    #[inline]
    fn number(self) -> Option<u64> {
        Some(self.0)
    }
}

impl<A: Ord + Copy, B: Ord + Copy> Key for (A, B) {}
impl<A: Ord + Copy, B: Ord + Copy, C: Ord + Copy> Key for (A, B, C) {}

/// An entry, or a spare place after the last. Keys lie beside their values, and a page is one
/// allocation, so that a look-up in a large table misses the cache twice and not five times.
type Slot<K, V> = (K, Option<V>);

#[derive(Clone, Debug)]
struct Page<K, V> {
    /// No key of a page is below its floor, nor at or above the next.
    floor: K,
    len: usize,
    slots: Arc<[Slot<K, V>]>,
}

impl<K: Key, V: Clone> Page<K, V> {
    /// A page with room for `capacity`, that takes these entries.
    #[inline(never)]
    fn taking(floor: K, entries: &mut [Slot<K, V>], capacity: usize) -> Self {
        let len = entries.len();
        let slot = |at: usize| entries.get_mut(at).map_or((floor, None), |slot| (slot.0, slot.1.take()));
        Page { floor, len, slots: (0..capacity).map(slot).collect() }
    }

    #[inline]
    fn slots_mut(&mut self) -> &mut [Slot<K, V>] {
        if !self.slots.is_unique() {
            self.unshare();
        }
        Arc::get_mut(&mut self.slots).expect("nothing else has the page")
    }

    #[cold]
    fn unshare(&mut self) {
        self.slots = self.slots.iter().cloned().collect();
    }

    fn resize(&mut self, capacity: usize) {
        let (floor, len) = (self.floor, self.len);
        *self = Page::taking(floor, &mut self.slots_mut()[..len], capacity);
    }

    /// It must not be full.
    fn insert(&mut self, at: usize, key: K, value: V) {
        let len = self.len;
        if len == self.slots.len() {
            self.resize((2 * len).clamp(2, PAGE));
        }
        let slots = &mut self.slots_mut()[at..=len];
        slots.rotate_right(1);
        slots[0] = (key, Some(value));
        self.len += 1;
    }
}

impl<K: Copy, V> Page<K, V> {
    #[inline(always)]
    fn entries(&self) -> &[Slot<K, V>] {
        &self.slots[..self.len]
    }
}

#[derive(Clone, Debug)]
struct Shelf<K, V> {
    /// That of its first page.
    floor: K,
    /// Only a lone page on a lone shelf may be empty.
    pages: Arc<Vec<Page<K, V>>>,
}

/// Where a key would be in one of a shelf's pages.
#[inline(always)]
fn guess_in<K: Key, V>(pages: &[Page<K, V>], page: usize, key: K) -> Option<usize> {
    let (entries, floor) = (pages[page].entries(), pages[page].floor);
    match pages.get(page + 1) {
        Some(next) => guess(key, floor, next.floor, entries.len()),
        None => guess(key, floor, entries.last()?.0, entries.len() - 1),
    }
}

/// A shelf, a page and a slot.
pub(super) type Place = [usize; 3];

/// A sorted map whose clone is cheap: the collection to keep a mechanic's index in.
#[derive(Clone, Debug)]
pub struct Pages<K, V> {
    shelves: Vec<Shelf<K, V>>,
    len: usize,
}

impl<K, V> Default for Pages<K, V> {
    fn default() -> Self {
        Pages { shelves: Vec::new(), len: 0 }
    }
}

impl<K: Key, V: Clone> Pages<K, V> {
    /// How many entries there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Finds a key with no search if the keys up to it are numbers in a row that came in order.
    #[inline(always)]
    fn counted(&self, key: K) -> Option<(Place, &V)> {
        let rank = key.number()?.wrapping_sub(self.shelves.first()?.floor.number()?);
        let rank = usize::try_from(rank).ok().filter(|&rank| rank < self.len)?;
        let [shelf, page, at] = [rank / PAGE / SHELF, rank / PAGE % SHELF, rank % PAGE];
        let (found, value) = self.shelves.get(shelf)?.pages.get(page)?.slots.get(at)?;
        Some(([shelf, page, at], value.as_ref().filter(|_| *found == key)?))
    }

    /// The shelf and the page that a key belongs to. There must be a shelf.
    #[inline(always)]
    fn page_of(&self, key: K) -> [usize; 2] {
        let shelf = holder_of(&self.shelves, |shelf| shelf.floor, key);
        [shelf, holder_of(&self.shelves[shelf].pages, |page| page.floor, key)]
    }

    /// Where a key is or would go, and its value. There must be a shelf.
    #[inline(never)]
    fn search(&self, key: K) -> (Place, Option<&V>) {
        self.search_page(key, self.page_of(key))
    }

    #[inline(always)]
    fn search_page(&self, key: K, [shelf, page]: [usize; 2]) -> (Place, Option<&V>) {
        let pages = &self.shelves[shelf].pages[..];
        let entries = pages[page].entries();
        let at = count_before(entries, || guess_in(pages, page, key), |slot| slot.0 < key);
        ([shelf, page, at], entries.get(at).filter(|slot| slot.0 == key).and_then(|slot| slot.1.as_ref()))
    }

    /// The same for a write, with no search for its page if the hint has that right.
    #[inline(never)]
    fn search_near(&self, key: K, [shelf, page, _]: Place) -> (Place, Option<&V>) {
        match self.shelves.get(shelf).and_then(|shelf| shelf.pages.get(page..)) {
            Some([this, next, ..]) if this.floor <= key && key < next.floor => {
                self.search_page(key, [shelf, page])
            }
            _ => self.search(key),
        }
    }

    /// Gives hints for keys that are about to be written. Each step of a search waits for the last, so
    /// searches that run side by side take far less time than one after another.
    #[inline]
    pub(super) fn foresee(&self, keys: impl Iterator<Item = K>, mut hint: impl FnMut(Place)) {
        if self.len >= LARGE {
            for key in keys {
                let [shelf, page] = self.page_of(key);
                hint([shelf, page, 0]);
            }
        }
    }

    #[inline(always)]
    fn find(&self, key: K) -> Option<(Place, &V)> {
        if self.len == 0 {
            return None;
        }
        self.counted(key).or_else(|| {
            if self.len == 1 {
                return self.first().filter(|(only, _)| *only == key).map(|(_, value)| ([0; 3], value));
            }
            let (place, value) = self.search(key);
            Some((place, value?))
        })
    }

    /// The page that a key is on or would be, and about where.
    #[inline(always)]
    fn whereabouts(&self, key: K) -> Option<(&Page<K, V>, usize)> {
        let first = self.shelves.first()?.floor.number()?;
        let rank = usize::try_from(key.number()?.wrapping_sub(first)).ok().filter(|&rank| rank < self.len);
        let counted = rank.and_then(|rank| {
            let page = self.shelves.get(rank / PAGE / SHELF)?.pages.get(rank / PAGE % SHELF)?;
            (page.floor.number() == Some(first + (rank - rank % PAGE) as u64)).then_some((page, rank % PAGE))
        });
        counted.or_else(|| {
            let [shelf, page] = self.page_of(key);
            let pages = &self.shelves[shelf].pages[..];
            Some((&pages[page], guess_in(pages, page, key)?))
        })
    }

    /// Brings up to [`BATCH`] entries into the cache, by reading `touch` of each. Going stage by stage lets
    /// their misses overlap, which one look-up after another would not.
    #[inline]
    pub(crate) fn warm(&self, keys: impl Iterator<Item = K>, touch: impl Fn(&V) -> u64) {
        self.warm_pages(keys, touch, |_| 0);
    }

    /// The same, with the count of each page's owners, which a write must look at.
    #[inline]
    pub(crate) fn warm_to_write(&self, keys: &[K], touch: impl Fn(&V) -> u64) {
        self.warm_pages(keys.iter().copied(), touch, |page| Arc::strong_count(&page.slots) as u64);
    }

    #[inline(always)]
    fn warm_pages(
        &self,
        keys: impl Iterator<Item = K>,
        touch: impl Fn(&V) -> u64,
        touch_page: impl Fn(&Page<K, V>) -> u64,
    ) {
        if self.len < LARGE {
            return;
        }
        let mut batch = [None; BATCH];
        batch.iter_mut().zip(keys).for_each(|(place, key)| *place = self.whereabouts(key));
        let read = |(page, at): (&Page<K, V>, usize)| {
            let slot =
                |(key, value): &Slot<K, V>| key.number().unwrap_or(0) ^ value.as_ref().map_or(0, &touch);
            // The next key is just past the end of this entry, which may be in another line.
            let next = page.slots.get(at + 1).and_then(|next| next.0.number());
            page.slots.get(at).map_or(0, slot) ^ next.unwrap_or(0) ^ touch_page(page)
        };
        core::hint::black_box(batch.into_iter().flatten().fold(0, |sum, place| sum ^ read(place)));
    }

    /// For each of up to [`BATCH`] keys, whether it is there. The misses of their pages overlap.
    #[inline]
    pub(crate) fn has_each(&self, keys: impl Iterator<Item = K>) -> [bool; BATCH] {
        let (mut batch, mut found) = ([None; BATCH], [false; BATCH]);
        if self.len == 0 {
            return found;
        }
        for (place, key) in batch.iter_mut().zip(keys) {
            let [shelf, page] = self.page_of(key);
            *place = Some((key, &self.shelves[shelf].pages[..], page));
        }
        for (found, (key, pages, page)) in found.iter_mut().zip(batch.into_iter().map_while(|place| place)) {
            let entries = pages[page].entries();
            let at = count_before(entries, || guess_in(pages, page, key), |slot| slot.0 < key);
            *found = entries[at.min(entries.len() - 1)].0 == key;
        }
        found
    }

    /// The value at `key`.
    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        if self.len == 0 { None } else { self.value(key) }
    }

    /// The same, with no search if it is at that place.
    #[inline]
    pub(super) fn get_near(&self, key: K, [shelf, page, at]: Place) -> Option<&V> {
        match self.shelves.get(shelf).and_then(|shelf| shelf.pages.get(page)?.slots.get(at)) {
            Some((found, Some(value))) if *found == key => Some(value),
            _ => self.get(key),
        }
    }

    fn value(&self, key: K) -> Option<&V> {
        self.find(key).map(|(_, value)| value)
    }

    #[inline]
    fn pages_mut(&mut self, shelf: usize) -> &mut Vec<Page<K, V>> {
        Arc::make_mut(&mut self.shelves[shelf].pages)
    }

    /// The value at `key`, to change.
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        let ([shelf, page, at], _) = self.find(key)?;
        self.pages_mut(shelf)[page].slots_mut()[at].1.as_mut()
    }

    /// Sets the value at `key`, and returns the one that was there.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.insert_near(key, value, &mut [0; 3])
    }

    /// The same with a hint, which it brings up to date for [`get_near`](Pages::get_near).
    pub(super) fn insert_near(&mut self, key: K, value: V, hint: &mut Place) -> Option<V> {
        if self.shelves.is_empty() {
            self.push_page(Page::taking(key, &mut [], 1));
        }
        let ([shelf, position, at], old) =
            self.counted(key).map_or_else(|| self.search_near(key, *hint), |(place, old)| (place, Some(old)));
        *hint = [shelf, position, at];
        if old.is_some() {
            return self.pages_mut(shelf)[position].slots_mut()[at].1.replace(value);
        }
        self.len += 1;
        if shelf + position + at == 0 {
            (self.shelves[0].floor, self.pages_mut(0)[0].floor) = (key, key);
        }
        let (churning, page) = (self.len < CHURNING, &mut self.pages_mut(shelf)[position]);
        let crowded = churning && at < page.len && page.len >= page.slots.len().max(FEW);
        if page.len < PAGE && !crowded {
            page.insert(at, key, value);
        } else {
            self.split([shelf, position, at], key, value);
        }
        None
    }

    /// Inserts into a full page. Keys that arrive in order leave full pages and shelves behind them.
    #[cold]
    fn split(&mut self, [shelf, position, at]: Place, key: K, value: V) {
        let (on_last_shelf, churning) = (shelf + 1 == self.shelves.len(), self.len < CHURNING);
        let pages = self.pages_mut(shelf);
        let in_order = on_last_shelf && position + 1 == pages.len() && at == PAGE;
        let (len, page) = (pages[position].len, &mut pages[position]);
        let cut = if in_order { len } else { len / 2 };
        let capacity = if churning && !in_order { (len - cut + 1).max(FEW) } else { PAGE };
        let mut upper = Page::taking(key, &mut page.slots_mut()[cut..len], capacity);
        page.len = cut;
        if capacity < page.slots.len() {
            page.resize(capacity);
        }
        if at < cut {
            page.insert(at, key, value)
        } else {
            upper.insert(at - cut, key, value)
        }
        upper.floor = upper.slots[0].0;
        pages.insert(position + 1, upper);
        if pages.len() > SHELF {
            let upper = pages.split_off(if in_order { SHELF } else { SHELF / 2 });
            pages.shrink_to(SHELF);
            self.shelves.insert(shelf + 1, Shelf { floor: upper[0].floor, pages: Arc::new(upper) });
        }
    }

    #[cold]
    fn push_page(&mut self, page: Page<K, V>) {
        if self.shelves.last().is_none_or(|shelf| shelf.pages.len() == SHELF) {
            self.shelves.push(Shelf { floor: page.floor, pages: Arc::default() });
        }
        self.pages_mut(self.shelves.len() - 1).push(page);
    }

    /// Takes the value at `key` out.
    #[inline]
    pub fn remove(&mut self, key: K) -> Option<V> {
        self.remove_near(key, [0; 3])
    }

    /// The same with a hint.
    pub(super) fn remove_near(&mut self, key: K, hint: Place) -> Option<V> {
        if self.len == 0 {
            return None;
        }
        let ([shelf, position, at], found) =
            self.counted(key).map_or_else(|| self.search_near(key, hint), |(place, old)| (place, Some(old)));
        found?;
        self.len -= 1;
        let (others, pages) = (self.len > 0, self.pages_mut(shelf));
        let (len, page) = (pages[position].len - 1, &mut pages[position]);
        let slots = &mut page.slots_mut()[at..=len];
        let value = slots[0].1.take();
        slots.rotate_left(1);
        page.len = len;
        if len == 0 && others {
            let floor = pages.remove(position).floor;
            match pages.first_mut() {
                Some(first) => first.floor = first.floor.min(floor),
                None => drop(self.shelves.remove(shelf)),
            }
        } else if len > 4 && len * 6 < page.slots.len() {
            page.resize(2 * len);
        }
        value
    }

    /// The entry with the lowest key.
    #[inline]
    pub fn first(&self) -> Option<(K, &V)> {
        let (key, value) = self.shelves.first().filter(|_| self.len > 0)?.pages.first()?.slots.first()?;
        Some((*key, value.as_ref()?))
    }

    /// The highest key.
    pub fn last_key(&self) -> Option<K> {
        Some(self.shelves.last()?.pages.last()?.entries().last()?.0)
    }

    /// Every entry, in order.
    pub fn iter(&self) -> Entries<'_, K, V> {
        Entries { map: self, shelves: &self.shelves, pages: &[], entries: &[] }
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (K, &mut V)> {
        let pages = self.shelves.iter_mut().flat_map(|shelf| Arc::make_mut(&mut shelf.pages));
        pages.flat_map(Page::slots_mut).filter_map(|(key, value)| Some((*key, value.as_mut()?)))
    }

    /// Every entry from `key` on, in order.
    pub fn iter_from(&self, key: K) -> Entries<'_, K, V> {
        if self.len == 0 {
            return self.iter();
        }
        let ([shelf, page, at], _) = self.search(key);
        let pages = &self.shelves[shelf].pages[page..];
        Entries {
            map: self,
            shelves: &self.shelves[shelf + 1..],
            pages: &pages[1..],
            entries: &pages[0].entries()[at..],
        }
    }

    /// A key with about `share` in `shares` of the entries before it.
    pub(crate) fn key_at_share(&self, share: usize, shares: usize) -> Option<K> {
        let pages = || self.shelves.iter().flat_map(|shelf| &*shelf.pages);
        pages().nth(pages().count() * share / shares).map(|page| page.floor)
    }

    /// Appends entries whose keys rise, from above every key in the map.
    pub(crate) fn extend_sorted(
        &mut self,
        entries: impl IntoIterator<Item = (K, V), IntoIter: ExactSizeIterator>,
    ) {
        let mut entries = entries.into_iter().peekable();
        if self.len == 0 {
            self.shelves.clear();
        }
        self.len += entries.len();
        while let Some(&(floor, _)) = entries.peek() {
            if self.shelves.last().and_then(|shelf| shelf.pages.last()).is_none_or(|page| page.len == PAGE) {
                if entries.len() >= PAGE {
                    let slot = |_| entries.next().map_or((floor, None), |(key, value)| (key, Some(value)));
                    self.push_page(Page { floor, len: PAGE, slots: (0..PAGE).map(slot).collect() });
                    continue;
                }
                let capacity = if self.shelves.is_empty() { entries.len().min(PAGE) } else { PAGE };
                self.push_page(Page::taking(floor, &mut [], capacity));
            }
            let Some(page) = self.pages_mut(self.shelves.len() - 1).last_mut() else { return };
            let (before, after) = (page.len, PAGE.min(page.len + entries.len()));
            if page.slots.len() < after {
                page.resize(PAGE);
            }
            page.len = after;
            for (slot, (key, value)) in page.slots_mut()[before..after].iter_mut().zip(&mut entries) {
                *slot = (key, Some(value));
            }
        }
    }

    /// The first and last key of each page that `other` does not share.
    pub(crate) fn unshared(&self, other: &Self) -> Vec<(K, K)> {
        let (mut ranges, mut theirs) = (Vec::new(), &other.shelves[..]);
        for shelf in &self.shelves {
            while theirs.get(1).is_some_and(|next| next.floor <= shelf.floor) {
                theirs = &theirs[1..];
            }
            if theirs.first().is_some_and(|same| Arc::ptr_eq(&shelf.pages, &same.pages)) {
                continue;
            }
            let mut twins = theirs.iter().flat_map(|shelf| &*shelf.pages).peekable();
            for page in &*shelf.pages {
                while twins.next_if(|twin| twin.floor < page.floor).is_some() {}
                if !twins.peek().is_some_and(|twin| Arc::ptr_eq(&page.slots, &twin.slots)) {
                    ranges.extend(page.entries().first().zip(page.entries().last()).map(|(a, b)| (a.0, b.0)));
                }
            }
        }
        ranges
    }
}

impl<K: Key, V: Clone> FromIterator<(K, V)> for Pages<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        entries.dedup_by_key(|entry| entry.0);
        let mut map = Pages::default();
        map.extend_sorted(entries);
        map
    }
}

impl<A: Ord + Copy> Pages<(A, Id), ()> {
    /// The ids filed under `group`, in order: the map as an index from one value to many ids.
    pub fn under(&self, group: A) -> impl Iterator<Item = Id> + '_ {
        self.iter_from((group, Id(0))).map_while(move |((other, id), ())| (other == group).then_some(id))
    }

    /// Moves `id` from one group to another.
    pub fn refile(&mut self, id: Id, old: Option<A>, new: Option<A>) {
        if old != new {
            old.map(|group| self.remove((group, id)));
            new.map(|group| self.insert((group, id), ()));
        }
    }
}

/// Walks [`Pages`] in order.
#[derive(Clone, Debug)]
pub struct Entries<'a, K, V> {
    map: &'a Pages<K, V>,
    /// What is still to come of the map, of the present shelf and of the present page.
    shelves: &'a [Shelf<K, V>],
    pages: &'a [Page<K, V>],
    entries: &'a [Slot<K, V>],
}

impl<K: Copy, V> Entries<'_, K, V> {
    /// Goes to the next page, if there is one.
    #[inline(never)]
    fn turn(&mut self) -> Option<()> {
        if self.pages.is_empty() {
            self.pages = &self.shelves.split_off_first()?.pages;
        }
        self.entries = self.pages.split_off_first()?.entries();
        Some(())
    }
}

impl<K: Key, V: Clone> Entries<'_, K, V> {
    /// Skips ahead to `key`, which must be above every key given so far. A short skip stays within the page.
    #[inline]
    pub fn seek(&mut self, key: K) {
        if self.entries.last().is_some_and(|last| key <= last.0) {
            self.entries = &self.entries[count_in_steps(self.entries, 0, |slot| slot.0 < key)..];
        } else {
            *self = self.map.iter_from(key);
        }
    }
}

impl<'a, K: Copy, V> Iterator for Entries<'a, K, V> {
    type Item = (K, &'a V);

    #[inline]
    fn next(&mut self) -> Option<(K, &'a V)> {
        if self.entries.is_empty() {
            self.turn()?;
        }
        let (key, value) = self.entries.split_off_first()?;
        Some((*key, value.as_ref()?))
    }
}

#[cfg(test)]
mod tests {
    use alloc::collections::BTreeMap;

    use farfield_scheduler::Random;

    use super::*;

    #[test]
    fn behaves_as_a_sorted_map_and_snapshots_stay_put() {
        for seed in 0..20 {
            let mut random = Random::new(seed, "pages", 0, 0);
            let spread = [300, 3_000, u64::MAX][seed as usize % 3];
            let mut model: BTreeMap<Id, u64> = (0..seed * 40).map(|n| (Id(100 + n), n)).collect();
            let mut map: Pages<Id, u64> = model.clone().into_iter().collect();
            let mut snapshot = (map.clone(), model.clone());
            for step in 0..6_000 {
                let drawn = Id(random.below(spread));
                let key = model.range(drawn..).next().map_or(drawn, |(&key, _)| key);
                let mut hint = [0; 3].map(|_| random.below(3) as usize);
                if random.chance(if step < 3_000 { 3 } else { 1 }, 4) {
                    assert_eq!(map.insert_near(drawn, step, &mut hint), model.insert(drawn, step));
                } else {
                    assert_eq!(map.remove_near(key, hint), model.remove(&key));
                }
                assert_eq!(map.get(key), model.get(&key));
                assert_eq!(map.get_near(key, hint), model.get(&key));
                let asked = [drawn, key, Id(0), Id(u64::MAX)];
                assert_eq!(map.has_each(asked.into_iter())[..4], asked.map(|key| model.contains_key(&key)));
                assert_eq!(map.iter_from(drawn).next(), model.range(drawn..).next().map(|(&k, v)| (k, v)));
                if step % 100 == 0 {
                    let (old, old_model) = core::mem::replace(&mut snapshot, (map.clone(), model.clone()));
                    assert!(old.iter().eq(old_model.iter().map(|(&k, v)| (k, v))));
                    let ranges: Vec<_> = [map.unshared(&old), old.unshared(&map)].concat();
                    for key in
                        model.keys().chain(old_model.keys()).filter(|k| model.get(k) != old_model.get(k))
                    {
                        assert!(ranges.iter().any(|(first, last)| (first..=last).contains(&key)));
                    }
                }
            }
            assert_eq!(map.len(), model.len());
        }
    }
}
