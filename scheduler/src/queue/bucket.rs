//! The jobs in one range of keys, not yet sorted.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;

use super::entry::{Entry, Place};

/// Jobs in a chunk: at most what a clone copies for each bucket, or a cancellation moves.
const CHUNK: usize = 64;

#[derive(Clone)]
struct Chunk<P> {
    /// Above every `seq` of the chunk before, and above none of its own. A search reads only these.
    floor: u64,
    jobs: Arc<Vec<Entry<P>>>,
}

/// Jobs in the order they were scheduled, so that appending keeps them searchable by `seq`.
#[derive(Clone)]
pub(super) struct Bucket<P> {
    /// The newest jobs. Not shared, so that appending needs no atomic operation.
    tail: Vec<Entry<P>>,
    /// Older jobs, shared between clones. No chunk is empty.
    sealed: Option<Arc<Vec<Chunk<P>>>>,
    sealed_len: usize,
}

impl<P> Bucket<P> {
    pub const fn new() -> Self {
        Self { tail: Vec::new(), sealed: None, sealed_len: 0 }
    }

    pub fn len(&self) -> usize {
        self.sealed_len + self.tail.len()
    }

    fn chunks(&self) -> &[Chunk<P>] {
        self.sealed.as_ref().map_or(&[], |chunks| chunks)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry<P>> {
        self.chunks().iter().flat_map(|chunk| chunk.jobs.iter()).chain(&self.tail)
    }

    pub fn get(&self, place: Place) -> Option<&Entry<P>> {
        let run = self.chunk_of(place.1).map_or(&self.tail, |chunk| &self.chunks()[chunk].jobs);
        run.get(position(run, place)?)
    }

    /// The chunk that would hold `seq`, or `None` for the tail.
    fn chunk_of(&self, seq: u64) -> Option<usize> {
        if self.tail.first().is_some_and(|entry| entry.seq.get() <= seq) {
            return None;
        }
        self.chunks().partition_point(|chunk| chunk.floor <= seq).checked_sub(1)
    }

    /// The place just after the latest job.
    pub fn end(&self) -> Option<Place> {
        self.iter().map(Entry::place).max().map(|(rank, seq)| (rank, seq + 1))
    }

    /// The place of the median job, if there are at least two.
    fn middle(&self) -> Option<Place> {
        let mut places: Vec<Place> = self.iter().map(Entry::place).collect();
        let middle = places.len() / 2;
        (middle > 0).then(|| *places.select_nth_unstable(middle).1)
    }
}

impl<P: Clone> Bucket<P> {
    /// Adds a job that is newer than all the others.
    #[inline(always)]
    pub fn push(&mut self, entry: Entry<P>) {
        if self.tail.len() == self.tail.capacity() {
            self.make_room();
        }
        self.tail.push(entry);
    }

    #[cold]
    fn make_room(&mut self) {
        if self.tail.len() < CHUNK {
            self.tail.reserve_exact(CHUNK - self.tail.len());
            return;
        }
        // The tail stays where it is, in the cache, and new memory is written in one burst.
        let mut full = Vec::with_capacity(CHUNK);
        full.append(&mut self.tail);
        self.sealed_len += full.len();
        Arc::make_mut(self.sealed.get_or_insert_default())
            .push(Chunk { floor: full[0].seq.get(), jobs: Arc::new(full) });
    }

    pub fn remove(&mut self, place: Place) -> Option<Entry<P>> {
        let Some(index) = self.chunk_of(place.1) else {
            return position(&self.tail, place).map(|at| self.tail.remove(at));
        };
        let at = position(&self.chunks()[index].jobs, place)?;
        let chunks = Arc::make_mut(self.sealed.as_mut()?);
        let chunk = Arc::make_mut(&mut chunks[index].jobs);
        let entry = chunk.remove(at);
        if chunk.is_empty() {
            chunks.remove(index);
        } else if chunk.len() <= chunk.capacity() / 4 {
            chunk.shrink_to_fit();
        }
        self.sealed_len -= 1;
        Some(entry)
    }

    /// Hands over the jobs, oldest first, a run at a time.
    pub fn drain(self, mut take: impl FnMut(Vec<Entry<P>>)) {
        // Chunks lie far apart in memory, and this lets the first miss of each overlap with the others.
        let first = |chunk: &Chunk<P>| chunk.jobs.first().map_or(0, |entry| entry.entity);
        core::hint::black_box(self.chunks().iter().fold(0, |sum, chunk| sum ^ first(chunk)));
        for chunk in self.sealed.map(Arc::unwrap_or_clone).unwrap_or_default() {
            take(Arc::unwrap_or_clone(chunk.jobs));
        }
        take(self.tail);
    }

    /// Gives up the later half, and the place where that starts.
    pub fn split_off(&mut self) -> Option<(Place, Self)> {
        let middle = self.middle()?;
        let mut halves = [Self::new(), Self::new()];
        mem::replace(self, Self::new()).drain(|run| {
            for entry in run {
                halves[usize::from(entry.place() >= middle)].push(entry);
            }
        });
        let [earlier, later] = halves;
        *self = earlier;
        Some((middle, later))
    }

    pub fn absorb(&mut self, other: Self) {
        let mut entries = Vec::with_capacity(self.len() + other.len());
        mem::replace(self, Self::new()).drain(|run| entries.extend(run));
        other.drain(|run| entries.extend(run));
        *self = Self::from_entries(entries);
    }

    pub fn from_entries(mut entries: Vec<Entry<P>>) -> Self {
        entries.sort_by_key(|entry| entry.seq);
        let mut bucket = Self::new();
        entries.into_iter().for_each(|entry| bucket.push(entry));
        bucket
    }
}

fn position<P>(run: &[Entry<P>], (rank, seq): Place) -> Option<usize> {
    // A run is short and seldom in the cache, where a walk's misses overlap and a binary search's do not.
    run.iter().position(|entry| entry.seq.get() == seq).filter(|&at| run[at].rank() == rank)
}
