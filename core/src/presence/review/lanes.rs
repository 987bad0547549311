//! The lanes of a watch's [belts](super::belt), and which of their pairs are on a stretch of road.

use alloc::vec::Vec;
use core::ops::Range;

use farfield_scheduler::Span;

/// One bit for each of 64 pairs: maybe in the spawn band, too near its edge to tell, maybe within the cut
/// and maybe within reach.
pub(super) type Cover = [u64; 4];

/// A stretch of a route that is within a circle, in millimetres along it. Both ends are part of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub(super) ends: [i64; 2],
    /// What is before the first of these or after the second is too near the edge to tell.
    pub(super) sure: [i64; 2],
    /// Its place in a [`Cover`].
    pub(super) circle: usize,
}

impl Run {
    pub(super) const BAND: usize = 0;
    const EDGE: usize = 1;
    pub(super) const CUT: usize = 2;
    pub(super) const REACH: usize = 3;
}

/// The millimetres of a route, and whether it loops.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lap {
    pub(super) length: i64,
    pub(super) looped: bool,
}

/// So many leads are compared at once, and so many of the greatest number follow each lane's.
const GLANCE: usize = 4;

#[derive(Clone, Debug)]
struct Lane {
    /// Where its first pair was at the epoch, in micrometres, and its millimetres a second.
    start: u64,
    speed: u64,
    first_pair: u32,
    leads: Range<u32>,
    /// Where its ranks are, and the millimetres between them as a power of two.
    ranks: Range<u32>,
    grain: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Lanes {
    lanes: Vec<Lane>,
    /// For each pair of a lane, the millimetres that it is ahead of the lane's first.
    leads: Vec<u32>,
    /// For even steps along each lane, how many of its leads are below that step: where a search starts.
    ranks: Vec<u32>,
    /// Which ranks and leads the last scan read. The next reads much the same cache lines.
    trail: Vec<[u32; 2]>,
}

impl Lanes {
    pub(super) fn clear(&mut self) {
        self.lanes.clear();
        self.leads.clear();
        self.ranks.clear();
        self.trail.clear();
    }

    pub(super) fn len(&self) -> usize {
        self.lanes.len()
    }

    /// Adds the lane of the pairs from `first_pair` on, at these micrometres, which are in order along the route.
    pub(super) fn add(&mut self, first_pair: usize, speed: u64, lap: Lap, starts: impl Iterator<Item = u64>) {
        let (mut starts, lap) = (starts.peekable(), lap.length as u64 * 1000);
        let Some(&start) = starts.peek() else { return };
        let (first_lead, first_rank) = (self.leads.len(), self.ranks.len());
        // What has run past the end of an open route is all in one place.
        let lead = |other: u64| if other < start { other + lap - start } else { other - start };
        self.leads.extend(starts.map(|other| (lead(other) / 1000).min(u64::from(u32::MAX - 1)) as u32));
        let leads = &self.leads[first_lead..];
        let grain = (u64::from(leads[leads.len() - 1]) / leads.len() as u64).max(1).ilog2();
        for (rank, &lead) in leads.iter().enumerate() {
            self.ranks.resize(first_rank + (lead >> grain) as usize + 1, rank as u32);
        }
        self.leads.extend([u32::MAX; GLANCE]);
        let (leads, ranks) =
            (first_lead as u32..self.leads.len() as u32, first_rank as u32..self.ranks.len() as u32);
        self.lanes.push(Lane { start, speed, first_pair: first_pair as u32, leads, ranks, grain });
    }

    /// Reads what the last scan did, so that the misses overlap, and starts a new trail.
    #[inline]
    pub(super) fn retrace(&mut self) {
        let read =
            |sum: u32, [rank, lead]: [u32; 2]| sum ^ self.ranks[rank as usize] ^ self.leads[lead as usize];
        core::hint::black_box(self.trail.drain(..).fold(0, read));
    }

    /// Reads some lanes, to have them in the cache.
    #[inline]
    pub(super) fn warm(&self, lanes: Range<usize>) -> u32 {
        self.lanes[lanes].iter().fold(0, |sum, lane| sum ^ lane.grain)
    }

    /// Sets the bits of the pairs of some lanes that are on these runs, so long after the epoch.
    pub(super) fn mark(
        &mut self,
        lanes: Range<usize>,
        lap: Lap,
        elapsed: Span,
        runs: &[Run],
        cover: &mut [Cover],
    ) {
        let part = |range: &Range<u32>| range.start as usize..range.end as usize;
        for lane in &self.lanes[lanes] {
            let place = ((lane.start + lane.speed * elapsed.0) / 1000) as i64;
            let file = File {
                lap,
                place: if lap.looped { place % lap.length } else { place },
                first_pair: lane.first_pair as usize,
                leads: &self.leads[part(&lane.leads)],
                ranks: &self.ranks[part(&lane.ranks)],
                grain: lane.grain,
            };
            for run in runs {
                let ([low, high], [start, end]) = file.mark(run.ends, run.circle, cover);
                if run.circle == Run::BAND {
                    let read = |lead: i64, at: usize| {
                        [lane.ranks.start + file.step(lead) as u32, lane.leads.start + at as u32]
                    };
                    self.trail.extend([read(low, start), read(high, end)]);
                }
                // The edges are a few centimetres long, and the pairs next to the ends show that they are empty.
                let (near, far) = (low + run.sure[0] - run.ends[0], high - (run.ends[1] - run.sure[1]));
                let [next, last] = [start, end.saturating_sub(1)].map(|at| i64::from(file.leads[at]));
                if (next < near) | (near > lap.length) | (last >= far) | (high > u32::MAX.into()) {
                    file.mark_edges(run, cover);
                }
            }
        }
    }
}

/// A lane at one tick.
struct File<'a> {
    lap: Lap,
    /// How far along the route its first pair is, in millimetres.
    place: i64,
    first_pair: usize,
    leads: &'a [u32],
    ranks: &'a [u32],
    grain: u32,
}

impl File<'_> {
    /// Sets the bits of its pairs that are on a stretch. Gives the leads at which that starts and has ended,
    /// and how many pairs are behind each.
    #[inline(always)]
    fn mark(&self, [from, to]: [i64; 2], circle: usize, cover: &mut [Cover]) -> ([i64; 2], [usize; 2]) {
        let (Lap { length, looped }, first) = (self.lap, self.first_pair);
        let low = from - self.place + if looped && from < self.place { length } else { 0 };
        let high = if !looped && to >= length { 1 << 32 } else { low + to - from + 1 };
        let wraps = looped && high > length;
        let high = if wraps { high - length } else { high };
        let (start, end) = (self.count_below(low), self.count_below(high));
        if wraps {
            set(cover, circle, first..first + end);
        }
        set(cover, circle, first + start..first + if wraps { self.leads.len() - GLANCE } else { end });
        ([low, high], [start, end])
    }

    #[cold]
    fn mark_edges(&self, run: &Run, cover: &mut [Cover]) {
        let edges = [[run.ends[0], run.sure[0] - 1], [run.ends[0].max(run.sure[1] + 1), run.ends[1]]];
        for edge in edges.into_iter().filter(|[from, to]| from <= to) {
            self.mark(edge, Run::EDGE, cover);
        }
    }

    /// Which of the ranks a search for a lead starts from.
    #[inline(always)]
    fn step(&self, lead: i64) -> usize {
        (lead >> self.grain).min(self.ranks.len() as i64 - 1).max(0) as usize
    }

    /// How many of the leads are below `lead`. Unless they are bunched, that is few more than its rank.
    #[inline(always)]
    fn count_below(&self, lead: i64) -> usize {
        let (rank, lead) = (self.ranks[self.step(lead)] as usize, lead.clamp(0, u32::MAX.into()) as u32);
        let rest = &self.leads[rank..];
        match rest.first_chunk::<GLANCE>() {
            Some(&[a, b, c, d]) if d >= lead => {
                rank + usize::from(a < lead) + usize::from(b < lead) + usize::from(c < lead)
            }
            _ => rank + rest.partition_point(|&other| other < lead),
        }
    }
}

#[inline(always)]
fn set(cover: &mut [Cover], circle: usize, Range { start, end }: Range<usize>) {
    if start < end {
        let (first, last, circle) = (start / 64, (end - 1) / 64, circle % 4);
        let (from, to) = (u64::MAX << (start % 64), u64::MAX >> (63 - (end - 1) % 64));
        let apart = if first == last { 0 } else { u64::MAX };
        cover[first][circle] |= from & (to | apart);
        cover[last][circle] |= to & (from | apart);
        if first + 1 < last {
            cover[first + 1..last].iter_mut().for_each(|word| word[circle] = u64::MAX);
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use farfield_scheduler::Random;

    use super::*;

    #[test]
    fn marks_the_pairs_on_a_run_and_on_its_edges() {
        for seed in 0..4_000 {
            let mut random = Random::new(seed, "lanes", 0, 0);
            let length = 1 + random.below([40, 3_000, u32::MAX.into()][seed as usize % 3]) as i64;
            let lap = Lap { length, looped: seed % 2 == 0 };
            let count = 1 + random.below([6, 200][seed as usize / 6 % 2]) as usize;
            let mut starts: Vec<_> = (0..count).map(|_| random.range(0, length - 1)).collect();
            starts.sort_unstable();
            starts.rotate_left(if lap.looped { random.below(count as u64) as usize } else { 0 });
            // A turn in the middle of equal starts would put some of them a whole lap ahead.
            while starts.len() > 1 && starts.last() == starts.first() {
                starts.pop();
            }
            let (mut lanes, first, gone) =
                (Lanes::default(), random.below(70) as usize, random.range(0, length));
            lanes.add(first, 1_000, lap, starts.iter().map(|&start| start as u64 * 1_000));

            let mut stops = [0; 4].map(|_| random.range(-length / 8, length + length / 8).clamp(0, length));
            stops.sort_unstable();
            let [from, near, far, to] = stops;
            let sure = [[near, far], [from, far], [near, to], [to + 1, -1]][random.below(4) as usize];
            let mut cover = vec![[0; 4]; 5];
            lanes.mark(
                0..1,
                lap,
                Span(gone as u64),
                &[Run { ends: [from, to], sure, circle: Run::BAND }],
                &mut cover,
            );

            for pair in 0..64 * cover.len() {
                // The end of a loop is also its start.
                let places = match pair.checked_sub(first).and_then(|at| starts.get(at)) {
                    Some(start) if lap.looped => {
                        vec![(start + gone) % length, (start + gone) % length + length]
                    }
                    Some(start) => vec![(start + gone).min(length)],
                    None => Vec::new(),
                };
                let on_run = || places.iter().filter(|place| (from..=to).contains(place));
                let expected =
                    [on_run().count() > 0, on_run().any(|place| !(sure[0]..=sure[1]).contains(place))];
                let marked =
                    [Run::BAND, Run::EDGE].map(|circle| cover[pair / 64][circle] >> (pair % 64) & 1 == 1);
                assert_eq!(marked, expected, "seed {seed}, pair {pair}");
            }
        }
    }
}
