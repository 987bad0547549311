//! The jobs in one range of keys, not yet sorted.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;

use super::entry::{Entry, Place};

/// Jobs in a chunk: about the most that a clone copies for each bucket, or a cancellation moves.
const CHUNK: usize = 128;
/// Jobs in a tail: so few that the tails of all the buckets of a million jobs stay in the second-level cache.
const TAIL: usize = 16;
/// With so many chunks, one job of each says well enough where a bucket's middle is.
const SAMPLES: usize = 16;

#[derive(Clone)]
struct Chunk<P> {
    /// Above every `seq` of the chunk before, and above none of its own. A search reads only these.
    floor: u64,
    jobs: Arc<Vec<Entry<P>>>,
}

/// Jobs in the order they were scheduled, so that appending keeps them searchable by `seq`.
#[derive(Clone)]
pub(super) struct Bucket<P> {
    /// The newest jobs. It stays where it is, in the cache, and other memory is written in bursts.
    tail: Vec<Entry<P>>,
    /// The next newest, until they fill a chunk. Not shared, so that appending needs no atomic operation.
    open: Vec<Entry<P>>,
    /// Older jobs, shared between clones. No chunk is empty.
    sealed: Option<Arc<Vec<Chunk<P>>>>,
    /// How many jobs are not in the tail.
    older: usize,
}

/// Where in a bucket a job is.
enum Part {
    Sealed(usize),
    Open,
    Tail,
}

impl<P> Bucket<P> {
    pub const fn new() -> Self {
        Self { tail: Vec::new(), open: Vec::new(), sealed: None, older: 0 }
    }

    pub fn len(&self) -> usize {
        self.older + self.tail.len()
    }

    fn chunks(&self) -> &[Chunk<P>] {
        self.sealed.as_ref().map_or(&[], |chunks| chunks)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry<P>> {
        self.chunks().iter().flat_map(|chunk| chunk.jobs.iter()).chain(&self.open).chain(&self.tail)
    }

    pub fn get(&self, place: Place) -> Option<&Entry<P>> {
        let (_, run) = self.part_of(place.1)?;
        run.get(position(run, place)?)
    }

    /// The part that would hold `seq`, and its jobs.
    fn part_of(&self, seq: u64) -> Option<(Part, &[Entry<P>])> {
        let reaches = |run: &[Entry<P>]| run.first().is_some_and(|entry| entry.seq.get() <= seq);
        Some(if reaches(&self.tail) {
            (Part::Tail, &self.tail)
        } else if reaches(&self.open) {
            (Part::Open, &self.open)
        } else {
            let index = self.chunks().partition_point(|chunk| chunk.floor <= seq).checked_sub(1)?;
            (Part::Sealed(index), &self.chunks()[index].jobs)
        })
    }

    /// The place just after the latest job.
    pub fn end(&self) -> Option<Place> {
        self.iter().map(Entry::place).max().map(|(rank, seq)| (rank, seq + 1))
    }

    /// The place of a job near the median, and after the earliest, if there are at least two.
    fn middle(&self) -> Option<Place> {
        // Which job stands for a chunk is scrambled, so that no period in the order of jobs skews them all.
        let sample = |chunk: &Chunk<P>| {
            let at = (chunk.floor.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
            chunk.jobs[at % chunk.jobs.len()].place()
        };
        let mut places: Vec<Place> = match self.chunks() {
            chunks if chunks.len() >= SAMPLES => chunks.iter().map(sample).collect(),
            _ => self.iter().map(Entry::place).collect(),
        };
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
        if self.tail.len() < TAIL {
            self.tail.reserve_exact(TAIL - self.tail.len());
            return;
        }
        self.older += self.tail.len();
        self.open.reserve_exact(CHUNK.saturating_sub(self.open.len()).max(self.tail.len()));
        self.open.append(&mut self.tail);
        if self.open.len() + TAIL > CHUNK {
            let full = mem::take(&mut self.open);
            Arc::make_mut(self.sealed.get_or_insert_default())
                .push(Chunk { floor: full[0].seq.get(), jobs: Arc::new(full) });
        }
    }

    pub fn remove(&mut self, place: Place) -> Option<Entry<P>> {
        let (part, run) = self.part_of(place.1)?;
        let at = position(run, place)?;
        self.older -= usize::from(!matches!(part, Part::Tail));
        let index = match part {
            Part::Tail => return Some(self.tail.remove(at)),
            Part::Open => return Some(self.open.remove(at)),
            Part::Sealed(index) => index,
        };
        let chunks = Arc::make_mut(self.sealed.as_mut()?);
        let chunk = Arc::make_mut(&mut chunks[index].jobs);
        let entry = chunk.remove(at);
        if chunk.is_empty() {
            chunks.remove(index);
        } else if chunk.len() <= chunk.capacity() / 4 {
            chunk.shrink_to_fit();
        }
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
        take(self.open);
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
    const STRIDE: usize = 8;
    let passed = run.chunks_exact(STRIDE).take_while(|some| some[STRIDE - 1].seq.get() < seq).count();
    let (at, entry) =
        run.iter().enumerate().skip(passed * STRIDE).find(|(_, entry)| entry.seq.get() >= seq)?;
    (entry.place() == (rank, seq)).then_some(at)
}
