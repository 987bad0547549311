//! A sorted map in copy-on-write pages, on copy-on-write shelves. Tables and indexes are made of it,
//! so a snapshot copies one pointer for thousands of entries, and a write then copies one shelf and one page.

use alloc::vec::Vec;

// It has no weak count, so a write finds that a page is its own with a plain read. The standard one takes a
// locked instruction, which was a fifth of the time of a job.
use triomphe::Arc;

use super::{
    page::{PAGE, Page},
    prefetch::{prefetch, prefetch_start},
};
use crate::Id;

/// The most pages on a shelf.
const SHELF: usize = if cfg!(test) { 4 } else { 128 };
/// How many entries are fetched together.
pub(crate) const BATCH: usize = 32;
/// With fewer entries than this, a map is taken to be in the cache.
pub(crate) const LARGE: usize = 32 * PAGE;

/// Pages or shelves in order, each with its floor: none of its keys is below that, nor at or above the next.
/// The first takes all that is below the second, whatever its own floor.
#[derive(Clone)]
struct Row<K, T> {
    floors: Vec<K>,
    items: Vec<T>,
}

/// Only a lone page on a lone shelf may be empty.
type Shelf<K, V> = Arc<Row<K, Page<K, V>>>;

impl<K: Ord + Copy, T> Row<K, T> {
    const EMPTY: Self = Row { floors: Vec::new(), items: Vec::new() };

    #[inline(always)]
    fn holder_of(&self, key: K) -> usize {
        self.floors.get(1..).unwrap_or_default().partition_point(|&floor| floor <= key)
    }

    fn insert(&mut self, at: usize, floor: K, item: T) {
        self.floors.insert(at, floor);
        self.items.insert(at, item);
    }

    /// A shelf of a large map. Its three parts are allocated together, and so lie together.
    fn shelf(entries: impl Iterator<Item = (K, T)>) -> Arc<Self> {
        let mut shelf = Row { floors: Vec::with_capacity(SHELF + 1), items: Vec::with_capacity(SHELF + 1) };
        entries.for_each(|(floor, item)| shelf.insert(shelf.items.len(), floor, item));
        Arc::new(shelf)
    }

    fn remove(&mut self, at: usize) {
        self.floors.remove(at);
        self.items.remove(at);
    }
}

/// Where an entry was: a shelf, a page and a position. It is only a hint once the map has changed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place(pub(super) u32);

impl Place {
    /// A hint that is always wrong.
    pub(crate) const NONE: Place = Place(u32::MAX);

    #[inline]
    fn new([shelf, page, at]: [usize; 3]) -> Place {
        Place((shelf << 14 | page << 7 | at) as u32)
    }

    #[inline]
    fn parts(self) -> [usize; 3] {
        [self.0 >> 14, self.0 >> 7 & 127, self.0 & 127].map(|part| part as usize)
    }
}

type Search<K, V> = fn(&Pages<K, V>, K) -> ([usize; 3], Option<&V>);

/// A sorted map whose clone is cheap: the collection to keep a mechanic's index in.
#[derive(Clone)]
pub struct Pages<K, V> {
    shelves: Row<K, Shelf<K, V>>,
    len: usize,
}

impl<K, V> Default for Pages<K, V> {
    fn default() -> Self {
        Pages { shelves: Row { floors: Vec::new(), items: Vec::new() }, len: 0 }
    }
}

impl<K, V> core::fmt::Debug for Pages<K, V> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Pages").field("len", &self.len).finish_non_exhaustive()
    }
}

/// As `Arc::make_mut`, which is never inlined.
#[inline(always)]
pub(crate) fn unshared<T: Clone>(shared: &mut Arc<T>) -> &mut T {
    if !shared.is_unique() {
        Arc::make_mut(shared);
    }
    Arc::get_mut(shared).expect("nothing else has it")
}

impl<K: Ord + Copy, V: Clone> Pages<K, V> {
    /// How many entries there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The shelf and the page that a key belongs to. There must be a shelf.
    #[inline(always)]
    fn page_of(&self, key: K) -> [usize; 2] {
        let shelf = self.shelves.holder_of(key);
        [shelf, self.shelves.items[shelf].holder_of(key)]
    }

    /// Where a key is or would go, and its value. There must be a shelf.
    #[inline(never)]
    fn search(&self, key: K) -> ([usize; 3], Option<&V>) {
        let [shelf, position] = self.page_of(key);
        let page = &self.shelves.items[shelf].items[position];
        let at = page.position(key);
        ([shelf, position, at], page.get(at, key))
    }

    /// The value at `key`.
    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        self.find(key).map(|(_, value)| value)
    }

    #[inline]
    pub(crate) fn find(&self, key: K) -> Option<(Place, &V)> {
        let (place, value) = (self.len > 0).then(|| self.search(key))?;
        Some((Place::new(place), value?))
    }

    /// Where a key is or would go, and its value. `hint` is where to look first.
    #[inline(always)]
    pub(crate) fn look_up(&self, hint: Place, key: K) -> (Place, Option<&V>) {
        self.look_up_by(hint, key, Self::search)
    }

    #[inline(always)]
    fn look_up_by(&self, hint: Place, key: K, search: Search<K, V>) -> (Place, Option<&V>) {
        let [shelf, page, at] = hint.parts();
        if let Some(page) = self.shelves.items.get(shelf).and_then(|shelf| shelf.items.get(page)) {
            page.prefetch_value(at);
            let value = page.get(at, key);
            if value.is_some() || page.has_gap(at, key) {
                return (hint, value);
            }
        } else if self.shelves.items.is_empty() {
            return (hint, None);
        }
        self.search_near(hint, key, search)
    }

    /// Mostly a hint is wrong only because its page has gained or lost an entry.
    #[inline(never)]
    fn search_near(&self, hint: Place, key: K, search: Search<K, V>) -> (Place, Option<&V>) {
        let [shelf, position, _] = hint.parts();
        if let Some(page) = self.shelves.items.get(shelf).and_then(|shelf| shelf.items.get(position))
            && matches!(page.keys(), [first, .., last] if *first <= key && key <= *last)
        {
            let at = page.position(key);
            return (Place::new([shelf, position, at]), page.get(at, key));
        }
        let (place, value) = search(self, key);
        (Place::new(place), value)
    }

    /// Starts to bring into the cache what a look-up from this hint will read.
    #[inline(always)]
    pub(crate) fn prefetch_place(&self, hint: Place) {
        let [shelf, page, at] = hint.parts();
        if let Some(page) = self.shelves.items.get(shelf).and_then(|shelf| shelf.items.get(page)) {
            page.prefetch_about(at);
        }
    }

    /// The value at a place that has just been found, to change.
    #[inline(always)]
    pub(crate) fn at_mut(&mut self, place: Place) -> Option<&mut V> {
        let [shelf, page, at] = place.parts();
        self.pages_mut(shelf).items[page].get_mut(at)
    }

    #[inline(always)]
    fn pages_mut(&mut self, shelf: usize) -> &mut Row<K, Page<K, V>> {
        unshared(&mut self.shelves.items[shelf])
    }

    /// The value at `key`, to change.
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.at_mut(self.find(key)?.0)
    }

    /// Sets the value at `key`, and returns the one that was there.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.insert_near(Place::default(), key, value)
    }

    pub(crate) fn insert_near(&mut self, hint: Place, key: K, value: V) -> Option<V> {
        if self.shelves.items.is_empty() {
            self.push_page(key, Page::of(key, core::iter::empty(), 1));
        }
        let (place, old) = self.look_up(hint, key);
        if old.is_some() {
            return self.at_mut(place).map(|old| core::mem::replace(old, value));
        }
        let [shelf, position, at] = place.parts();
        self.len += 1;
        match &mut self.pages_mut(shelf).items[position] {
            page if page.keys().len() < PAGE => page.insert(at, key, value),
            _ => self.split(place.parts(), key, value),
        }
        None
    }

    /// Inserts into a full page. Keys that arrive in order leave full pages and shelves behind them.
    #[cold]
    fn split(&mut self, [shelf, position, at]: [usize; 3], key: K, value: V) {
        let on_last_shelf = shelf + 1 == self.shelves.items.len();
        let pages = self.pages_mut(shelf);
        if on_last_shelf && position + 1 == pages.items.len() && at == PAGE {
            return self.push_page(key, Page::of(key, [(key, value)].into_iter(), PAGE));
        }
        let (mut upper, lower) = (pages.items[position].split_off(PAGE / 2), &mut pages.items[position]);
        if at <= PAGE / 2 {
            lower.insert(at, key, value)
        } else {
            upper.insert(at - PAGE / 2, key, value)
        }
        pages.insert(position + 1, upper.keys()[0], upper);
        if pages.items.len() > SHELF {
            let upper = Row::shelf(pages.floors.drain(SHELF / 2..).zip(pages.items.drain(SHELF / 2..)));
            self.shelves.insert(shelf + 1, upper.floors[0], upper);
        }
    }

    #[cold]
    fn push_page(&mut self, floor: K, page: Page<K, V>) {
        if self.shelves.items.last().is_none_or(|shelf| shelf.items.len() == SHELF) {
            self.shelves.insert(
                self.shelves.items.len(),
                floor,
                if self.len > PAGE { Row::shelf(core::iter::empty()) } else { Arc::new(Row::EMPTY) },
            );
        }
        let pages = self.pages_mut(self.shelves.items.len() - 1);
        pages.insert(pages.items.len(), floor, page);
    }

    /// Takes the value at `key` out.
    pub fn remove(&mut self, key: K) -> Option<V> {
        self.remove_at(self.find(key)?.0)
    }

    /// Takes out the value at a place that has just been found.
    pub(crate) fn remove_at(&mut self, place: Place) -> Option<V> {
        let [shelf, position, at] = place.parts();
        self.len -= 1;
        let (others, pages) = (self.len > 0, self.pages_mut(shelf));
        let value = pages.items[position].remove(at);
        if others && pages.items[position].keys().is_empty() {
            pages.remove(position);
            if pages.items.is_empty() {
                self.shelves.remove(shelf);
            }
        }
        value
    }

    /// The entry with the lowest key.
    #[inline]
    pub fn first(&self) -> Option<(K, &V)> {
        self.shelves.items.first()?.items.first()?.entry(0)
    }

    /// The highest key.
    pub fn last_key(&self) -> Option<K> {
        self.shelves.items.last()?.items.last()?.keys().last().copied()
    }

    /// The highest key below `key`.
    pub(crate) fn key_before(&self, key: K) -> Option<K> {
        let ([shelf, page, at], shelves) = ((self.len > 0).then(|| self.search(key).0)?, &self.shelves.items);
        let earlier =
            || shelves[shelf].items[..page].last().or_else(|| shelves[..shelf].last()?.items.last());
        shelves[shelf].items[page].keys()[..at].last().or_else(|| earlier()?.keys().last()).copied()
    }

    /// Every entry, in order.
    pub fn iter(&self) -> Entries<'_, K, V> {
        let pages = self.shelves.items.first().map_or(&[][..], |shelf| &shelf.items);
        Entries { map: self, shelves: self.shelves.items.get(1..).unwrap_or_default(), pages, at: 0 }
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (K, &mut V)> {
        self.shelves
            .items
            .iter_mut()
            .flat_map(|shelf| &mut Arc::make_mut(shelf).items)
            .flat_map(Page::iter_mut)
    }

    /// Every entry from `key` on, in order.
    pub fn iter_from(&self, key: K) -> Entries<'_, K, V> {
        self.iter_near(Place::NONE, key)
    }

    pub(crate) fn iter_near(&self, hint: Place, key: K) -> Entries<'_, K, V> {
        if self.len == 0 {
            return self.iter();
        }
        let ([shelf, page, at], shelves) = (self.look_up(hint, key).0.parts(), &self.shelves.items);
        Entries { map: self, shelves: &shelves[shelf + 1..], pages: &shelves[shelf].items[page..], at }
    }

    /// A key with about `share` in `shares` of the entries before it.
    pub(crate) fn key_at_share(&self, share: usize, shares: usize) -> Option<K> {
        let pages = || self.shelves.items.iter().flat_map(|shelf| &shelf.items);
        pages().nth(pages().count() * share / shares)?.keys().first().copied()
    }

    /// Appends entries whose keys rise, from above every key in the map.
    pub(crate) fn extend_sorted(
        &mut self,
        entries: impl IntoIterator<Item = (K, V), IntoIter: ExactSizeIterator>,
    ) {
        let mut entries = entries.into_iter().peekable();
        if self.len == 0 {
            self.shelves = Row::EMPTY;
        }
        self.len += entries.len();
        if let Some(page) =
            self.shelves.items.last_mut().and_then(|shelf| Arc::make_mut(shelf).items.last_mut())
        {
            (page.keys().len()..PAGE)
                .zip(&mut entries)
                .for_each(|(at, (key, value))| page.insert(at, key, value));
        }
        while let Some(&(floor, _)) = entries.peek() {
            let room = if self.shelves.items.is_empty() { entries.len().min(PAGE) } else { PAGE };
            self.push_page(floor, Page::of(floor, &mut entries, room));
        }
    }

    /// The first and last key of each page that `other` does not share.
    pub(crate) fn unshared(&self, other: &Self) -> Vec<(K, K)> {
        let mut ranges = Vec::new();
        for shelf in self.shelves.items.iter().filter(|_| self.len > 0) {
            let twin = other.shelves.items.get(other.shelves.holder_of(shelf.items[0].keys()[0]));
            for page in shelf.items.iter().filter(|_| !twin.is_some_and(|twin| Arc::ptr_eq(shelf, twin))) {
                let (keys, theirs) =
                    (page.keys(), |[shelf, at]: [usize; 2]| &other.shelves.items[shelf].items[at]);
                if other.len == 0 || !page.is_same(theirs(other.page_of(keys[0]))) {
                    ranges.push((keys[0], keys[keys.len() - 1]));
                }
            }
        }
        ranges
    }
}

/// Where a key is likely to be among `count` that are spread evenly from one floor to the next, as ids are, whether
/// they are counted or hashed.
#[inline(always)]
fn guess(key: u64, floors: &[impl Into<u64> + Copy], at: usize, count: usize) -> usize {
    let Some(&[low, high]) = floors.get(at..at + 2) else { return count / 2 };
    let (low, width) = (low.into(), high.into().wrapping_sub(low.into()));
    let shift = 48_u32.saturating_sub(width.leading_zeros());
    let along = (key.saturating_sub(low).min(width) >> shift) as u32 * count as u32;
    ((along / ((width >> shift) as u32).max(1)) as usize).min(count - 1)
}

/// How many of these are `below`. It looks about a guess first.
#[inline(always)]
fn count_near<K: Copy>(sorted: &[K], guess: usize, below: impl Fn(K) -> bool) -> usize {
    let from = guess.saturating_sub(3).min(sorted.len().saturating_sub(8));
    if let Some(near) = sorted[from..].first_chunk::<8>() {
        let count = near.iter().filter(|&&key| below(key)).count();
        if (count > 0 || from == 0) && (count < 8 || from + 8 == sorted.len()) {
            return from + count;
        }
    }
    sorted.partition_point(|&key| below(key))
}

impl<K: Ord + Copy + Into<u64>, V: Clone> Pages<K, V> {
    /// As [`look_up`](Pages::look_up), for keys that are spread evenly.
    #[inline(always)]
    pub(crate) fn look_up_even(&self, hint: Place, key: K) -> (Place, Option<&V>) {
        self.look_up_by(hint, key, Self::search_by_guess)
    }

    /// Halving waits for one miss after another. This waits for about two: a shelf's, and a page's.
    fn search_by_guess(&self, key: K) -> ([usize; 3], Option<&V>) {
        if self.len < LARGE {
            return self.search(key);
        }
        let shelf = self.shelves.holder_of(key);
        let Row { floors, items } = &*self.shelves.items[shelf];
        let position = guess(key.into(), &self.shelves.floors, shelf, items.len());
        prefetch_start(&items[position]);
        let position = count_near(&floors[1..], position, |floor| floor <= key);
        let page = &items[position];
        let at = guess(key.into(), floors, position, page.room());
        page.prefetch_about(at);
        let at = count_near(page.keys(), at, |other| other < key);
        ([shelf, position, at], page.get(at, key))
    }

    /// Finds up to [`BATCH`] keys and brings their entries into the cache. Going stage by stage lets their misses
    /// overlap, which one look-up after another would not.
    pub(crate) fn fetch<'a>(&'a self, keys: &[K], mut found: impl FnMut(usize, Place, Option<&'a V>)) {
        let (Row { floors, items }, true) = (&self.shelves, self.len >= LARGE) else { return };
        let mut batch = [([0; 3], &*items[0], &items[0].items[0]); BATCH];
        let batch = &mut batch[..keys.len().min(BATCH)];
        for ((place, shelf, _), &key) in batch.iter_mut().zip(keys) {
            place[0] = self.shelves.holder_of(key);
            *shelf = &items[place[0]];
        }
        batch.iter().for_each(|it| prefetch_start(it.1));
        for ((place, shelf, _), &key) in batch.iter_mut().zip(keys) {
            place[1] = guess(key.into(), floors, place[0], shelf.items.len());
        }
        for (place, shelf, _) in &*batch {
            prefetch_start(&shelf.floors[place[1]]);
            prefetch_start(&shelf.items[place[1]]);
        }
        for ((place, shelf, page), &key) in batch.iter_mut().zip(keys) {
            place[1] = count_near(&shelf.floors[1..], place[1], |floor| floor <= key);
            *page = &shelf.items[place[1]];
            place[2] = guess(key.into(), &shelf.floors, place[1], page.room());
        }
        batch.iter().for_each(|(place, _, page)| page.prefetch_about(place[2]));
        let mut slots = [items[0].items[0].slot(0); BATCH];
        for (((place, _, page), &key), slot) in batch.iter_mut().zip(keys).zip(&mut slots) {
            place[2] = count_near(page.keys(), place[2], |other| other < key);
            *slot = page.slot(place[2]);
        }
        slots[..batch.len()].iter().for_each(|&slot| prefetch(slot));
        for (at, (&(place, _, page), &key)) in batch.iter().zip(keys).enumerate() {
            found(at, Place::new(place), page.get(place[2], key));
        }
    }
}

impl<K: Ord + Copy, V: Clone> FromIterator<(K, V)> for Pages<K, V> {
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
#[derive(Clone)]
pub struct Entries<'a, K, V> {
    map: &'a Pages<K, V>,
    /// The shelves that are still to come, the pages from the present one on, and the next position in that.
    shelves: &'a [Shelf<K, V>],
    pages: &'a [Page<K, V>],
    at: usize,
}

impl<K: Ord + Copy, V: Clone> Entries<'_, K, V> {
    /// Skips ahead to `key`, which must be above every key given so far. A short skip stays within the page.
    #[inline]
    pub fn seek(&mut self, key: K) {
        match self.pages.first().filter(|page| page.keys().last().is_some_and(|&last| key <= last)) {
            Some(page) => self.at += page.keys()[self.at..].iter().take_while(|&&other| other < key).count(),
            None => *self = self.map.iter_from(key),
        }
    }
}

impl<'a, K: Ord + Copy, V: Clone> Iterator for Entries<'a, K, V> {
    type Item = (K, &'a V);

    #[inline]
    fn next(&mut self) -> Option<(K, &'a V)> {
        loop {
            if let Some(entry) = self.pages.first()?.entry(self.at) {
                self.at += 1;
                return Some(entry);
            }
            (self.pages, self.at) = (&self.pages[1..], 0);
            if self.pages.is_empty() {
                self.pages = &self.shelves.split_off_first()?.items;
            }
        }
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
                if random.chance(if step < 3_000 { 3 } else { 1 }, 4) {
                    assert_eq!(map.insert(drawn, step), model.insert(drawn, step));
                } else {
                    assert_eq!(map.remove(key), model.remove(&key));
                }
                assert_eq!(map.get(key), model.get(&key));
                let hint = Place(random.below(1 << 14) as u32);
                assert_eq!(map.look_up(hint, drawn).1, model.get(&drawn));
                assert_eq!(map.look_up_even(hint, key).1, model.get(&key));
                assert_eq!(map.look_up_even(hint, drawn).0.0, map.look_up(hint, drawn).0.0);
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
