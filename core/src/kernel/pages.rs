//! A sorted map in copy-on-write pages, on copy-on-write shelves. Tables and indexes are made of it,
//! so a snapshot copies one pointer for thousands of entries, and a write then copies one shelf and one page.

use alloc::{sync::Arc, vec::Vec};

use crate::Id;

/// The most entries in a page, and pages on a shelf.
const PAGE: usize = 64;
const SHELF: usize = if cfg!(test) { 4 } else { 128 };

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

/// Where `key` would be among `count` keys spread evenly from `low` up to `high`.
#[inline(always)]
fn guess<K: Key>(key: K, low: K, high: K, count: usize) -> Option<usize> {
    let low = low.number()?;
    let (ahead, span) = (key.number()?.saturating_sub(low), high.number()?.saturating_sub(low));
    let spare = 32_u32.saturating_sub(span.leading_zeros());
    Some(match ahead < span {
        true if span == count as u64 => ahead as usize,
        true => ((ahead >> spare) * count as u64 / (span >> spare)) as usize,
        false => count,
    })
}

/// How many of the sorted `keys` are `before`, found by a few steps from a guess if that is enough.
#[inline(always)]
fn count_before<K: Copy>(keys: &[K], guess: Option<usize>, before: impl Fn(K) -> bool) -> usize {
    if let Some(mut at) = guess.map(|guess| guess.min(keys.len())) {
        for _ in 0..12 {
            if keys.get(at).is_some_and(|&key| before(key)) {
                at += 1;
            } else if at > 0 && !before(keys[at - 1]) {
                at -= 1;
            } else {
                return at;
            }
        }
    }
    keys.partition_point(|&key| before(key))
}

impl<A: Ord + Copy, B: Ord + Copy> Key for (A, B) {}
impl<A: Ord + Copy, B: Ord + Copy, C: Ord + Copy> Key for (A, B, C) {}

#[derive(Clone, Debug)]
struct Page<K, V> {
    keys: Vec<K>,
    values: Vec<V>,
}

#[derive(Clone, Debug)]
struct Shelf<K, V> {
    /// No key of a page is below its floor, nor at or above the next. The first is the shelf's own floor.
    floors: Vec<K>,
    /// Only a lone page on a lone shelf may be empty.
    pages: Vec<Arc<Page<K, V>>>,
}

impl<K: Key, V> Shelf<K, V> {
    fn of(floor: K, page: Page<K, V>) -> Self {
        Shelf { floors: alloc::vec![floor], pages: alloc::vec![Arc::new(page)] }
    }

    #[inline(always)]
    fn place(&self, key: K) -> (usize, Result<usize, usize>) {
        let page = page_of(&self.floors, key);
        (page, place_in(&self.floors, page, &self.pages[page].keys, key))
    }
}

/// Where a key is, or would go. These are not generic over the value, so each is compiled once for a key.
#[inline(always)]
fn page_of<K: Key>(floors: &[K], key: K) -> usize {
    #[inline]
    fn among<K: Key>(first: K, rest: &[K], key: K) -> usize {
        count_before(rest, guess(key, first, rest[rest.len() - 1], rest.len()), |floor| floor <= key)
    }
    match floors {
        [] | [_] => 0,
        [first, rest @ ..] => among(*first, rest, key),
    }
}

#[inline]
fn guess_in<K: Key>(floors: &[K], page: usize, keys: &[K], key: K) -> Option<usize> {
    match floors.get(page + 1) {
        Some(&next) => guess(key, floors[page], next, keys.len()),
        None => guess(key, *keys.first()?, *keys.last()?, keys.len() - 1),
    }
}

#[inline]
fn place_in<K: Key>(floors: &[K], page: usize, keys: &[K], key: K) -> Result<usize, usize> {
    let guess = guess_in(floors, page, keys, key);
    if let Some(at) = guess.filter(|&at| keys.get(at) == Some(&key)) {
        return Ok(at);
    }
    let at = count_before(keys, guess, |other| other < key);
    if keys.get(at) == Some(&key) { Ok(at) } else { Err(at) }
}

/// A sorted map whose clone is cheap: the collection to keep a mechanic's index in.
#[derive(Clone, Debug)]
pub struct Pages<K, V> {
    floors: Vec<K>,
    shelves: Vec<Arc<Shelf<K, V>>>,
    len: usize,
}

impl<K, V> Default for Pages<K, V> {
    fn default() -> Self {
        Pages { floors: Vec::new(), shelves: Vec::new(), len: 0 }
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

    /// The shelf, the page and the place of a key.
    #[inline(always)]
    fn find(&self, key: K) -> Option<[usize; 3]> {
        match self.len {
            0 => None,
            1 => (self.shelves[0].pages[0].keys[0] == key).then_some([0; 3]),
            _ => self.search(key),
        }
    }

    fn search(&self, key: K) -> Option<[usize; 3]> {
        let shelf = page_of(&self.floors, key);
        let (page, at) = self.shelves[shelf].place(key);
        Some([shelf, page, at.ok()?])
    }

    /// Brings up to 16 entries into the cache, by reading `touch` of each. Going stage by stage lets
    /// their misses overlap, which one look-up after another would not.
    #[inline]
    pub(crate) fn warm(&self, keys: impl Iterator<Item = K>, touch: impl Fn(&V) -> u64) {
        let Some(first) = self.shelves.first().filter(|_| self.len > 32 * PAGE) else { return };
        let (mut batch, mut count) = ([(self.floors[0], &**first, 0, 0); 16], 0);
        for (slot, key) in batch.iter_mut().zip(keys) {
            let shelf = &*self.shelves[page_of(&self.floors, key)];
            (*slot, count) = ((key, shelf, page_of(&shelf.floors, key), 0), count + 1);
        }
        for (key, shelf, page, at) in &mut batch[..count] {
            let keys = &shelf.pages[*page].keys;
            *at = guess_in(&shelf.floors, *page, keys, *key).unwrap_or(0).min(keys.len() - 1);
        }
        let read = |sum: u64, &(_, shelf, page, at): &(K, &Shelf<K, V>, usize, usize)| {
            sum ^ shelf.pages[page].keys[at].number().unwrap_or(0) ^ touch(&shelf.pages[page].values[at])
        };
        core::hint::black_box(batch[..count].iter().fold(0, read));
    }

    /// The value at `key`.
    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        if self.len == 0 { None } else { self.value(key) }
    }

    fn value(&self, key: K) -> Option<&V> {
        let shelf = self.shelves.get(page_of(&self.floors, key))?;
        if self.len == 1 {
            return (shelf.pages[0].keys[0] == key).then(|| &shelf.pages[0].values[0]);
        }
        let (page, at) = shelf.place(key);
        shelf.pages[page].values.get(at.ok()?)
    }

    #[inline(always)]
    fn page_mut(&mut self, shelf: usize, page: usize) -> &mut Page<K, V> {
        Arc::make_mut(&mut Arc::make_mut(&mut self.shelves[shelf]).pages[page])
    }

    /// The value at `key`, to change.
    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.find(key).map(|[shelf, page, at]| &mut self.page_mut(shelf, page).values[at])
    }

    /// Sets the value at `key`, and returns the one that was there.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        if self.shelves.is_empty() {
            self.push_page(key, Page { keys: Vec::new(), values: Vec::new() });
        }
        let index = page_of(&self.floors, key);
        let on_last_shelf = index + 1 == self.shelves.len();
        let shelf = Arc::make_mut(&mut self.shelves[index]);
        let (position, found) = shelf.place(key);
        let is_last = on_last_shelf && position + 1 == shelf.pages.len();
        let page = Arc::make_mut(&mut shelf.pages[position]);
        let at = match found {
            Ok(at) => return Some(core::mem::replace(&mut page.values[at], value)),
            Err(at) => at,
        };
        self.len += 1;
        if index + position + at == 0 {
            (self.floors[0], shelf.floors[0]) = (key, key);
        }
        if page.keys.len() < PAGE {
            if page.keys.len() == page.keys.capacity() {
                let room = page.keys.len().max(4).min(PAGE - page.keys.len());
                page.keys.reserve_exact(room);
                page.values.reserve_exact(room);
            }
            page.keys.insert(at, key);
            page.values.insert(at, value);
            return None;
        }
        // Keys that arrive in order leave full pages behind them.
        let cut = if is_last && at == PAGE { PAGE } else { PAGE / 2 };
        let mut upper = Page { keys: page.keys.split_off(cut), values: page.values.split_off(cut) };
        let (half, at) = if at < cut { (page, at) } else { (&mut upper, at - cut) };
        half.keys.insert(at, key);
        half.values.insert(at, value);
        shelf.floors.insert(position + 1, upper.keys[0]);
        shelf.pages.insert(position + 1, Arc::new(upper));
        if shelf.pages.len() > SHELF {
            let cut = if is_last { SHELF } else { SHELF / 2 };
            let upper = Shelf { floors: shelf.floors.split_off(cut), pages: shelf.pages.split_off(cut) };
            self.floors.insert(index + 1, upper.floors[0]);
            self.shelves.insert(index + 1, Arc::new(upper));
        }
        None
    }

    fn push_page(&mut self, floor: K, page: Page<K, V>) {
        if let Some(shelf) =
            self.shelves.last_mut().filter(|shelf| shelf.pages.len() < SHELF).map(Arc::make_mut)
        {
            shelf.floors.push(floor);
            shelf.pages.push(Arc::new(page));
        } else {
            self.floors.push(floor);
            self.shelves.push(Arc::new(Shelf::of(floor, page)));
        }
    }

    /// Takes the value at `key` out.
    pub fn remove(&mut self, key: K) -> Option<V> {
        let [index, position, at] = self.find(key)?;
        let shelf = Arc::make_mut(&mut self.shelves[index]);
        let page = Arc::make_mut(&mut shelf.pages[position]);
        page.keys.remove(at);
        let value = page.values.remove(at);
        self.len -= 1;
        if page.keys.is_empty() && self.len > 0 {
            // The shelf keeps its floor, and its next page takes that over.
            shelf.floors.remove(position.max(1).min(shelf.floors.len() - 1));
            shelf.pages.remove(position);
            if shelf.pages.is_empty() {
                self.floors.remove(index);
                self.shelves.remove(index);
            }
        } else if page.keys.len() > 8 && page.keys.len() * 4 < page.keys.capacity() {
            page.keys.shrink_to(page.keys.len() * 2);
            page.values.shrink_to(page.keys.len() * 2);
        }
        Some(value)
    }

    /// The entry with the lowest key.
    #[inline]
    pub fn first(&self) -> Option<(K, &V)> {
        let page = self.shelves.first().filter(|_| self.len > 0)?.pages.first()?;
        Some((*page.keys.first()?, page.values.first()?))
    }

    /// The highest key.
    pub fn last_key(&self) -> Option<K> {
        self.shelves.last()?.pages.last()?.keys.last().copied()
    }

    /// Every entry, in order.
    pub fn iter(&self) -> Cursor<'_, K, V> {
        Cursor { map: self, shelves: &self.shelves, pages: &[], keys: &[], values: &[] }
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (K, &mut V)> {
        let pages = self.shelves.iter_mut().flat_map(|shelf| &mut Arc::make_mut(shelf).pages);
        pages.map(Arc::make_mut).flat_map(|page| page.keys.iter().copied().zip(&mut page.values))
    }

    /// Every entry from `key` on, in order.
    pub fn iter_from(&self, key: K) -> Cursor<'_, K, V> {
        let Some([shelf, shelves @ ..]) = self.shelves.get(page_of(&self.floors, key)..) else {
            return self.iter();
        };
        let mut cursor = Cursor { shelves, ..self.iter() };
        cursor.open(&shelf.pages[page_of(&shelf.floors, key)..]);
        cursor.skip_in_page(key);
        cursor
    }

    /// Appends entries whose keys rise, from above every key in the map.
    pub(crate) fn extend_sorted(&mut self, entries: impl IntoIterator<Item = (K, V)>) {
        let mut entries = entries.into_iter().peekable();
        if self.len == 0 {
            *self = Pages::default();
        }
        while let Some(&(floor, _)) = entries.peek() {
            if self
                .shelves
                .last()
                .and_then(|shelf| shelf.pages.last())
                .is_none_or(|page| page.keys.len() == PAGE)
            {
                let room = entries.size_hint().1.map_or(PAGE, |left| left.min(PAGE));
                self.push_page(
                    floor,
                    Page { keys: Vec::with_capacity(room), values: Vec::with_capacity(room) },
                );
            }
            let shelf = self.shelves.len() - 1;
            let page = self.page_mut(shelf, self.shelves[shelf].pages.len() - 1);
            let before = page.keys.len();
            page.keys.reserve_exact((PAGE - before).min(entries.size_hint().1.unwrap_or(PAGE)));
            page.values.reserve_exact(page.keys.capacity() - before);
            for (key, value) in entries.by_ref().take(PAGE - before) {
                page.keys.push(key);
                page.values.push(value);
            }
            self.len += page.keys.len() - before;
        }
    }

    /// The first and last key of each page that `other` does not share.
    pub(crate) fn unshared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (K, K)> + 'a {
        let theirs = |key: K| other.shelves.get(page_of(&other.floors, key));
        let changed = move |shelf: &&Arc<Shelf<K, V>>| {
            !theirs(shelf.floors[0]).is_some_and(|same| Arc::ptr_eq(shelf, same))
        };
        self.shelves.iter().filter(changed).flat_map(move |shelf| {
            // Most pages of a changed shelf are where they were, and telling so takes no look inside them.
            let twin = theirs(shelf.floors[0]).map_or(&[][..], |twin| &twin.pages);
            let moved = move |(at, page): &(usize, &Arc<Page<K, V>>)| {
                !twin.get(*at).is_some_and(|same| Arc::ptr_eq(page, same))
            };
            shelf.pages.iter().enumerate().filter(moved).filter_map(move |(_, page)| {
                let (first, last) = (*page.keys.first()?, *page.keys.last()?);
                let same = theirs(first).map(|shelf| &shelf.pages[page_of(&shelf.floors, first)]);
                (!same.is_some_and(|same| Arc::ptr_eq(page, same))).then_some((first, last))
            })
        })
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
pub struct Cursor<'a, K, V> {
    map: &'a Pages<K, V>,
    /// What is still to come of the map, of the present shelf and of the present page.
    shelves: &'a [Arc<Shelf<K, V>>],
    pages: &'a [Arc<Page<K, V>>],
    keys: &'a [K],
    values: &'a [V],
}

impl<'a, K, V> Cursor<'a, K, V> {
    /// Goes to the start of the first of these pages.
    #[inline]
    fn open(&mut self, pages: &'a [Arc<Page<K, V>>]) {
        if let [page, rest @ ..] = pages {
            (self.pages, self.keys, self.values) = (rest, &page.keys, &page.values);
        }
    }

    /// Goes to the next page, if there is one.
    fn turn(&mut self) -> Option<()> {
        if self.pages.is_empty() {
            self.pages = &self.shelves.split_off_first()?.pages;
        }
        self.open(self.pages);
        Some(())
    }
}

impl<K: Key, V: Clone> Cursor<'_, K, V> {
    #[inline]
    fn skip_in_page(&mut self, key: K) {
        let at = self.keys.partition_point(|&other| other < key);
        (self.keys, self.values) = (&self.keys[at..], &self.values[at..]);
    }

    /// Skips ahead to `key`, which must be above every key given so far. A short skip stays within the page.
    #[inline]
    pub fn seek(&mut self, key: K) {
        if self.keys.last().is_some_and(|&last| key <= last) {
            self.skip_in_page(key);
        } else {
            *self = self.map.iter_from(key);
        }
    }
}

impl<'a, K: Copy, V> Iterator for Cursor<'a, K, V> {
    type Item = (K, &'a V);

    #[inline]
    fn next(&mut self) -> Option<(K, &'a V)> {
        while self.keys.is_empty() {
            self.turn()?;
        }
        Some((*self.keys.split_off_first()?, self.values.split_off_first()?))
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
                assert_eq!(map.iter_from(drawn).next(), model.range(drawn..).next().map(|(&k, v)| (k, v)));
                if step % 100 == 0 {
                    let (old, old_model) = core::mem::replace(&mut snapshot, (map.clone(), model.clone()));
                    assert!(old.iter().eq(old_model.iter().map(|(&k, v)| (k, v))));
                    let ranges: Vec<_> = map.unshared(&old).chain(old.unshared(&map)).collect();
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
