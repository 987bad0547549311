//! An ordered map that is cheap to clone.

use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

const PAGE: usize = 512;

/// Sorted pages, shared between clones until written. No page is empty.
#[derive(Clone)]
pub(super) struct PagedMap<V> {
    pages: Vec<Page<V>>,
}

#[derive(Clone)]
struct Page<V> {
    /// Greater than every key of the page before, and no greater than any of this page's.
    start: u64,
    items: Arc<Vec<(u64, V)>>,
}

impl<V: Copy> PagedMap<V> {
    pub const fn new() -> Self {
        Self { pages: Vec::new() }
    }

    fn search(&self, key: u64) -> Option<(usize, Result<usize, usize>)> {
        let page = self.pages.partition_point(|page| page.start <= key).saturating_sub(1);
        Some((page, self.pages.get(page)?.items.binary_search_by_key(&key, |item| item.0)))
    }

    pub fn get(&self, key: u64) -> Option<V> {
        let (page, at) = self.search(key)?;
        Some(self.pages[page].items[at.ok()?].1)
    }

    pub fn insert(&mut self, key: u64, value: V) {
        let Some((index, at)) = self.search(key) else {
            self.pages.push(Page { start: key, items: Arc::new(vec![(key, value)]) });
            return;
        };
        let page = &mut self.pages[index];
        page.start = page.start.min(key);
        let items = Arc::make_mut(&mut page.items);
        match at {
            Ok(at) => items[at].1 = value,
            Err(at) => items.insert(at, (key, value)),
        }
        if items.len() == PAGE {
            let upper = items.split_off(PAGE / 2);
            self.pages.insert(index + 1, Page { start: upper[0].0, items: Arc::new(upper) });
        }
    }

    pub fn remove(&mut self, key: u64) -> Option<V> {
        let (index, at) = self.search(key)?;
        let at = at.ok()?;
        let items = Arc::make_mut(&mut self.pages[index].items);
        let (_, value) = items.remove(at);
        if items.is_empty() {
            self.pages.remove(index);
        } else if items.len() < items.capacity() / 4 {
            items.shrink_to_fit();
        }
        Some(value)
    }
}
