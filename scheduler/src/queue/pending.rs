//! All pending jobs: a sorted front, then buckets that are sorted only when their turn comes.
//!
//! Buckets are cut by key, not by time, and hold O(√n) jobs. That bounds the work of any one call,
//! whether jobs share a tick or lie centuries apart.

use alloc::vec::Vec;

use super::bucket::Bucket;
use super::entry::{Entry, Place};
use super::front::Front;
use super::ranges::Ranges;

/// Up to this many jobs stay in the front, where a steady load allocates nothing.
const SMALL: usize = 256;

/// The latest bucket has no end, so it is sure to outgrow any limit. While buckets are few, it is given
/// an end once it has more jobs than this. That moves no job, and when delays are spread evenly it
/// leaves a range that fills to about half the limit.
const CLOSE_AFTER: usize = 4;

#[derive(Clone)]
pub(super) struct Pending<P> {
    /// Everything before the earliest bucket. Empty only if no job is pending.
    front: Front<P>,
    /// Latest first. Only the latest can be empty.
    buckets: Vec<Bucket<P>>,
    ranges: Ranges,
    len: usize,
    /// The size past which a bucket splits. It follows `len` whenever buckets change.
    limit: usize,
    /// The same for the latest bucket, or `CLOSE_AFTER`.
    latest_limit: usize,
}

impl<P> Pending<P> {
    pub const fn new() -> Self {
        Self {
            front: Front::new(),
            buckets: Vec::new(),
            ranges: Ranges::new(),
            len: 0,
            limit: SMALL,
            latest_limit: SMALL,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn first(&self) -> Option<&Entry<P>> {
        self.front.first()
    }

    #[inline]
    pub fn sorted(&self) -> impl Iterator<Item = &Entry<P>> {
        self.front.iter()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry<P>> {
        self.front.iter().chain(self.buckets.iter().rev().flat_map(|bucket| {
            let mut entries: Vec<_> = bucket.iter().collect();
            entries.sort_unstable_by_key(|entry| entry.place());
            entries
        }))
    }

    pub fn get(&self, place: Place) -> Option<&Entry<P>> {
        match self.buckets.get(self.ranges.find(place)) {
            Some(bucket) => bucket.get(place),
            None => self.front.get(place),
        }
    }

    fn add_bucket(&mut self, index: usize, start: Place, bucket: Bucket<P>) {
        self.ranges.insert(index, start);
        self.buckets.insert(index, bucket);
        self.fit_limits();
    }

    /// The range of the bucket joins the one before it in key order.
    fn take_bucket(&mut self, index: usize) -> Bucket<P> {
        self.ranges.remove(index);
        let bucket = self.buckets.remove(index);
        self.fit_limits();
        bucket
    }

    fn fit_limits(&mut self) {
        let root = self.len.isqrt();
        self.limit = (7 * root).max(SMALL);
        let few = self.len > SMALL && (1..root / 2).contains(&self.buckets.len());
        self.latest_limit = if few { CLOSE_AFTER } else { self.limit };
    }
}

impl<P: Clone> Pending<P> {
    /// Adds a job that is newer than all the others.
    #[inline(always)]
    pub fn push(&mut self, entry: Entry<P>) {
        let index = self.ranges.find_newest(entry.rank());
        self.len += 1;
        let size = match self.buckets.get_mut(index) {
            Some(bucket) => {
                bucket.push(entry);
                bucket.len()
            }
            None => {
                // A copy for this call alone lets the usual arm keep the job in registers.
                let Entry { moment, entity, seq, payload } = entry;
                self.front.insert(Entry { moment, entity, seq, payload });
                self.front.len()
            }
        };
        if size > if index == 0 { self.latest_limit } else { self.limit } {
            self.split(index);
        }
    }

    #[cold]
    fn split(&mut self, index: usize) {
        let later = match self.buckets.get_mut(index) {
            None => self.front.split_off(),
            Some(bucket) if index > 0 => bucket.split_off(),
            Some(latest) => latest.end().map(|end| (end, Bucket::new())),
        };
        if let Some((start, bucket)) = later {
            self.add_bucket(index, start, bucket);
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Entry<P>> {
        let entry = self.front.pop()?;
        self.len -= 1;
        if self.front.len() == 0 {
            self.refill();
        }
        Some(entry)
    }

    #[cold]
    fn refill(&mut self) {
        if let Some(earliest) = self.buckets.len().checked_sub(1) {
            let bucket = self.take_bucket(earliest);
            self.front.refill(bucket);
        }
    }

    pub fn remove(&mut self, place: Place) -> Option<Entry<P>> {
        let index = self.ranges.find(place);
        let entry = match self.buckets.get_mut(index) {
            Some(bucket) => bucket.remove(place),
            None => self.front.remove(place),
        }?;
        self.len -= 1;
        if self.front.len() == 0 {
            self.refill();
        } else if (1..self.buckets.len()).contains(&index) {
            self.merge_if_sparse(index);
        }
        Some(entry)
    }

    /// Keeps cancellations from leaving many buckets that are nearly empty.
    fn merge_if_sparse(&mut self, index: usize) {
        if self.buckets[index].len() == 0 {
            self.take_bucket(index);
        } else if self.buckets.len().saturating_pow(2) > self.len {
            let sparse = |&later: &usize| match self.buckets.get(later..later + 2) {
                Some([a, b]) => a.len() + b.len() < self.limit / 4,
                _ => false,
            };
            if let Some(later) = [index - 1, index].into_iter().find(sparse) {
                let bucket = self.take_bucket(later);
                self.buckets[later].absorb(bucket);
            }
        }
    }
}
