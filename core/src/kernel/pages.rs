//! A sorted map in copy-on-write pages. Tables and indexes are made of it, so a snapshot copies
//! one pointer a page.

use alloc::{sync::Arc, vec::Vec};

use crate::Id;

const PAGE: usize = 128;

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

/// Where a key is, or would go. These are not generic over the value, so each is compiled once for a key.
#[inline]
fn page_of<K: Key>(floors: &[K], key: K) -> usize {
    match floors {
        [] | [_] => 0,
        [first, rest @ ..] => {
            let guess = guess(key, *first, rest[rest.len() - 1], rest.len());
            count_before(rest, guess, |floor| floor <= key)
        }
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
    /// No key of a page is below its floor, except in the first page, nor at or above the next floor.
    floors: Vec<K>,
    /// Only a lone page may be empty.
    pages: Vec<Arc<Page<K, V>>>,
    len: usize,
}

impl<K, V> Default for Pages<K, V> {
    fn default() -> Self {
        Pages { floors: Vec::new(), pages: Vec::new(), len: 0 }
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

    #[inline(always)]
    fn find(&self, key: K) -> Option<(usize, usize)> {
        match self.len {
            0 => None,
            1 => (self.pages[0].keys[0] == key).then_some((0, 0)),
            _ => self.search(key),
        }
    }

    fn search(&self, key: K) -> Option<(usize, usize)> {
        let page = page_of(&self.floors, key);
        Some((page, place_in(&self.floors, page, &self.pages[page].keys, key).ok()?))
    }

    /// Brings up to 16 entries into the cache, by reading `touch` of each. Going stage by stage lets
    /// their misses overlap, which one look-up after another would not.
    #[inline]
    pub(crate) fn warm(&self, keys: impl Iterator<Item = K>, touch: impl Fn(&V) -> u64) {
        let Some(first) = self.pages.first().filter(|_| self.len > 16 * PAGE) else { return };
        let (mut batch, mut count) = ([(self.floors[0], 0, &**first, 0); 16], 0);
        for (slot, key) in batch.iter_mut().zip(keys) {
            let page = page_of(&self.floors, key);
            (*slot, count) = ((key, page, &*self.pages[page], 0), count + 1);
        }
        let mut sum = batch[..count].iter().fold(0, |sum, slot| sum ^ slot.2.keys.len() as u64);
        for (key, index, page, at) in &mut batch[..count] {
            *at = guess_in(&self.floors, *index, &page.keys, *key).unwrap_or(0).min(page.keys.len() - 1);
        }
        for &(_, _, page, at) in &batch[..count] {
            sum ^= page.keys[at].number().unwrap_or(0) ^ touch(&page.values[at]);
        }
        core::hint::black_box(sum);
    }

    /// The value at `key`.
    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        self.find(key).map(|(page, at)| &self.pages[page].values[at])
    }

    /// The value at `key`, to change.
    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.find(key).map(|(page, at)| &mut Arc::make_mut(&mut self.pages[page]).values[at])
    }

    /// Sets the value at `key`, and returns the one that was there.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        if self.pages.is_empty() {
            self.add_page(0, key, Page { keys: Vec::new(), values: Vec::new() });
        }
        let index = page_of(&self.floors, key);
        let is_last = index + 1 == self.pages.len();
        let found = place_in(&self.floors, index, &self.pages[index].keys, key);
        let page = Arc::make_mut(&mut self.pages[index]);
        let at = match found {
            Ok(at) => return Some(core::mem::replace(&mut page.values[at], value)),
            Err(at) => at,
        };
        self.len += 1;
        if page.keys.len() < PAGE {
            if page.keys.len() == page.keys.capacity() {
                let room = page.keys.len().max(4).min(PAGE - page.keys.len());
                page.keys.reserve_exact(room);
                page.values.reserve_exact(room);
            }
            page.keys.insert(at, key);
            page.values.insert(at, value);
            if index == 0 && at == 0 {
                self.floors[0] = key;
            }
            return None;
        }
        // Keys that arrive in order leave full pages behind them.
        let cut = if is_last && at == PAGE { PAGE } else { PAGE / 2 };
        let mut upper = Page { keys: page.keys.split_off(cut), values: page.values.split_off(cut) };
        let (half, at) = if at < cut { (page, at) } else { (&mut upper, at - cut) };
        half.keys.insert(at, key);
        half.values.insert(at, value);
        self.add_page(index + 1, upper.keys[0], upper);
        None
    }

    fn add_page(&mut self, index: usize, floor: K, page: Page<K, V>) {
        self.floors.insert(index, floor);
        self.pages.insert(index, Arc::new(page));
    }

    /// Takes the value at `key` out.
    pub fn remove(&mut self, key: K) -> Option<V> {
        let (index, at) = self.find(key)?;
        let page = Arc::make_mut(&mut self.pages[index]);
        page.keys.remove(at);
        let value = page.values.remove(at);
        self.len -= 1;
        if page.keys.is_empty() && self.len > 0 {
            self.floors.remove(index);
            self.pages.remove(index);
        } else if page.keys.len() > 8 && page.keys.len() * 4 < page.keys.capacity() {
            page.keys.shrink_to(page.keys.len() * 2);
            page.values.shrink_to(page.keys.len() * 2);
        }
        Some(value)
    }

    /// The entry with the lowest key.
    #[inline]
    pub fn first(&self) -> Option<(K, &V)> {
        let page = self.pages.first()?;
        Some((*page.keys.first()?, page.values.first()?))
    }

    /// The highest key.
    pub fn last_key(&self) -> Option<K> {
        self.pages.last()?.keys.last().copied()
    }

    /// Every entry, in order.
    pub fn iter(&self) -> Cursor<'_, K, V> {
        Cursor { map: self, page: 0, at: 0 }
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (K, &mut V)> {
        self.pages
            .iter_mut()
            .map(Arc::make_mut)
            .flat_map(|page| page.keys.iter().copied().zip(&mut page.values))
    }

    /// Every entry from `key` on, in order.
    pub fn iter_from(&self, key: K) -> Cursor<'_, K, V> {
        if self.len == 0 {
            return self.iter();
        }
        let page = page_of(&self.floors, key);
        Cursor { map: self, page, at: self.pages[page].keys.partition_point(|&other| other < key) }
    }

    /// Appends entries whose keys rise, from above every key in the map.
    pub(crate) fn extend_sorted(&mut self, entries: impl IntoIterator<Item = (K, V)>) {
        let mut entries = entries.into_iter().peekable();
        if self.len == 0 {
            *self = Pages::default();
        }
        while let Some(&(floor, _)) = entries.peek() {
            if self.pages.last().is_none_or(|page| page.keys.len() == PAGE) {
                let room = entries.size_hint().1.map_or(PAGE, |left| left.min(PAGE));
                let page = Page { keys: Vec::with_capacity(room), values: Vec::with_capacity(room) };
                self.add_page(self.pages.len(), floor, page);
            }
            let Some(page) = self.pages.last_mut().map(Arc::make_mut) else { return };
            let room = PAGE - page.keys.len();
            page.keys.reserve_exact(room.min(entries.size_hint().1.unwrap_or(PAGE)));
            page.values.reserve_exact(page.keys.capacity() - page.keys.len());
            for (key, value) in entries.by_ref().take(room) {
                page.keys.push(key);
                page.values.push(value);
                self.len += 1;
            }
        }
    }

    /// The first and last key of each page that `other` does not share.
    pub(crate) fn unshared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (K, K)> + 'a {
        let mut theirs = 0;
        self.floors.iter().zip(&self.pages).filter_map(move |(floor, page)| {
            while other.floors.get(theirs).is_some_and(|their_floor| their_floor < floor) {
                theirs += 1;
            }
            if other.pages.get(theirs).is_some_and(|their_page| Arc::ptr_eq(page, their_page)) {
                return None;
            }
            Some((*page.keys.first()?, *page.keys.last()?))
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
    page: usize,
    at: usize,
}

impl<K: Key, V: Clone> Cursor<'_, K, V> {
    /// Skips ahead to `key`. A short skip stays within the page.
    #[inline]
    pub fn seek(&mut self, key: K) {
        match self.map.pages.get(self.page) {
            Some(page) if page.keys.last().is_some_and(|&last| key <= last) => {
                self.at += page.keys[self.at..].partition_point(|&other| other < key);
            }
            Some(_) => *self = self.map.iter_from(key),
            None => {}
        }
    }
}

impl<'a, K: Copy, V> Iterator for Cursor<'a, K, V> {
    type Item = (K, &'a V);

    #[inline]
    fn next(&mut self) -> Option<(K, &'a V)> {
        loop {
            let page = self.map.pages.get(self.page)?;
            if let (Some(&key), Some(value)) = (page.keys.get(self.at), page.values.get(self.at)) {
                self.at += 1;
                return Some((key, value));
            }
            (self.page, self.at) = (self.page + 1, 0);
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
