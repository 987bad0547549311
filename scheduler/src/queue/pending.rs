//! All pending jobs: a sorted front, then buckets that are sorted only when their turn comes.
//!
//! Buckets are cut by key, not by time, and hold O(√n) jobs. That bounds the work of any one call,
//! whether jobs share a tick or lie centuries apart.

use alloc::vec::Vec;

use super::bucket::Bucket;
use super::entry::{Entry, Place, Rank};
use super::front::Front;

/// Up to this many jobs stay in the front, where a steady load allocates nothing.
const SMALL: usize = 256;

#[derive(Clone)]
pub(super) struct Pending<P> {
    /// Everything before the earliest bucket. Empty only if there are no buckets.
    front: Front<P>,
    /// Latest first, and none empty.
    buckets: Vec<Bucket<P>>,
    /// Where each bucket's range starts. The ranks are apart so that searching them stays in cache.
    start_ranks: Vec<Rank>,
    start_seqs: Vec<u64>,
    len: usize,
    /// The size at which a bucket splits. It follows `len` whenever buckets change.
    limit: usize,
}

impl<P> Pending<P> {
    pub const fn new() -> Self {
        Self {
            front: Front::new(),
            buckets: Vec::new(),
            start_ranks: Vec::new(),
            start_seqs: Vec::new(),
            len: 0,
            limit: SMALL,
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

    pub fn iter(&self) -> impl Iterator<Item = &Entry<P>> {
        self.front.iter().chain(self.buckets.iter().rev().flat_map(|bucket| {
            let mut entries: Vec<_> = bucket.iter().collect();
            entries.sort_unstable_by_key(|entry| entry.place());
            entries
        }))
    }

    pub fn get(&self, place: Place) -> Option<&Entry<P>> {
        match self.buckets.get(self.bucket_of(place)) {
            Some(bucket) => bucket.get(place),
            None => self.front.get(place),
        }
    }

    /// The bucket whose range holds `place`, or one past the end for the front.
    fn bucket_of(&self, (rank, seq): Place) -> usize {
        let first = self.start_ranks.partition_point(|&start| start > rank);
        let ties = self.start_ranks[first..].partition_point(|&start| start == rank);
        first + self.start_seqs[first..first + ties].partition_point(|&start| start > seq)
    }

    fn add_bucket(&mut self, index: usize, (rank, seq): Place, bucket: Bucket<P>) {
        self.start_ranks.insert(index, rank);
        self.start_seqs.insert(index, seq);
        self.buckets.insert(index, bucket);
        self.fit_limit();
    }

    /// The range of the bucket joins the one before it in key order.
    fn take_bucket(&mut self, index: usize) -> Bucket<P> {
        self.start_ranks.remove(index);
        self.start_seqs.remove(index);
        self.fit_limit();
        self.buckets.remove(index)
    }

    fn fit_limit(&mut self) {
        self.limit = (4 * self.len.isqrt()).max(SMALL);
    }
}

impl<P: Clone> Pending<P> {
    /// Adds a job that is newer than all the others, and so goes after any of the same rank.
    #[inline]
    pub fn push(&mut self, entry: Entry<P>) {
        let rank = entry.rank();
        let index = self.start_ranks.partition_point(|&start| start > rank);
        self.len += 1;
        let size = match self.buckets.get_mut(index) {
            Some(bucket) => {
                bucket.push(entry);
                bucket.len()
            }
            None => {
                self.front.insert(entry);
                self.front.len()
            }
        };
        if size > self.limit {
            self.split(index);
        }
    }

    #[cold]
    fn split(&mut self, index: usize) {
        let later = match self.buckets.get_mut(index) {
            Some(bucket) => bucket.split_off(),
            None => self.front.split_off(),
        };
        if let Some((start, bucket)) = later {
            self.add_bucket(index, start, bucket);
        }
    }

    #[inline]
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
        let index = self.bucket_of(place);
        let entry = match self.buckets.get_mut(index) {
            Some(bucket) => bucket.remove(place),
            None => self.front.remove(place),
        }?;
        self.len -= 1;
        if index < self.buckets.len() {
            self.merge_if_sparse(index);
        } else if self.front.len() == 0 {
            self.refill();
        }
        Some(entry)
    }

    /// Keeps cancellations from leaving many buckets that are nearly empty.
    fn merge_if_sparse(&mut self, index: usize) {
        if self.buckets[index].len() == 0 {
            self.take_bucket(index);
            return;
        }
        let sparse = |later: &usize| {
            self.buckets
                .get(*later..later + 2)
                .is_some_and(|pair| pair[0].len() + pair[1].len() < self.limit / 8)
        };
        if let Some(later) = (index.saturating_sub(1)..=index).find(sparse) {
            let bucket = self.take_bucket(later);
            self.buckets[later].absorb(bucket);
        }
    }
}
