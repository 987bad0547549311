//! Crowded lanes, whose pairs need no sleep of their own.
//!
//! The forces of a lane keep their order, so those within a radius of an eye are a few runs of it: cut
//! the lane's legs with the circle, and look the ends up. That costs the same however many there are.
//! It is done on the ground, in floats with a margin, and only says whom to measure.

#![allow(clippy::disallowed_types, reason = "a conservative filter; no result depends on it")]

use alloc::vec::Vec;
use core::ops::Range;

use farfield_scheduler::Span;

use super::forecast::{greater, lesser};
use crate::{Millimetres, Path, Point};

/// More millimetres than a position, and a distance along a lane, are rounded by.
const MARGIN: f64 = 16.0;
/// A route is belted if the watch has this many pairs on it, and one more for every two legs.
pub(super) const CROWD: usize = 16;
/// How many millimetres a lone eye may move before the legs near it are picked again.
const DRIFT: f64 = 120_000.0;

/// The radii that a scan asks about, with the margin on the side that makes the answer safe.
#[derive(Clone, Copy)]
pub(super) struct Circles([f64; 4]);

impl Circles {
    /// In this order: maybe in the spawn band, surely in it, maybe within the cut and maybe within reach.
    pub(super) fn new(spawn: Millimetres, cut: Option<Millimetres>, reach: Option<Millimetres>) -> Circles {
        let squared = |radius: Millimetres, margin: f64| {
            let radius = radius.min(spawn).0 as i64 as f64 + margin;
            radius * radius.abs()
        };
        let [cut, reach] = [cut, reach].map(|radius| radius.map_or(-1.0, |radius| squared(radius, MARGIN)));
        Circles([squared(spawn, MARGIN), squared(spawn, -MARGIN), cut, reach])
    }
}

/// For each of the [`Circles`], one bit for each of 64 pairs.
pub(super) type Cover = [u64; 4];

#[derive(Clone, Copy, Debug)]
struct Leg {
    from: [f64; 2],
    /// How far each axis goes for a millimetre along it, and 1 over the square of that.
    slope: [f64; 2],
    flatness: f64,
    along: u32,
    length: u32,
}

/// A leg, with an eye for its origin.
#[derive(Clone, Copy)]
struct Seen {
    from: [f64; 2],
    slope: [f64; 2],
    length: f64,
    /// How far along its line is nearest to the eye.
    abreast: f64,
}

impl Leg {
    #[inline(always)]
    fn seen_from(&self, eye: [f64; 2]) -> Seen {
        let from = [self.from[0] - eye[0], self.from[1] - eye[1]];
        Seen {
            from,
            slope: self.slope,
            length: self.length.into(),
            abreast: -dot(from, self.slope) * self.flatness,
        }
    }
}

impl Seen {
    /// The squared distance to the point that is so far along.
    #[inline(always)]
    fn squared_at(self, done: f64) -> f64 {
        let at = [self.from[0] + self.slope[0] * done, self.from[1] + self.slope[1] * done];
        dot(at, at)
    }

    #[inline(always)]
    fn least(self) -> f64 {
        self.squared_at(greater(lesser(self.abreast, self.length), 0.0))
    }
}

#[derive(Clone, Debug)]
struct Lane {
    pairs: Range<u32>,
    /// Where its first pair was at the epoch, in micrometres, and its millimetres a second.
    start: u64,
    speed: u64,
    /// How far along the route its first pair is at the time of the cover, in millimetres.
    place: i64,
    /// Where its ranks are, and the millimetres between them as a power of two.
    ranks: Range<u32>,
    grain: u32,
}

#[derive(Clone, Debug)]
struct Belt {
    legs: Range<usize>,
    near: Range<usize>,
    lanes: Range<usize>,
    /// The length of its route.
    length: i64,
    looped: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Belts {
    belts: Vec<Belt>,
    legs: Vec<Leg>,
    /// Those that a lone eye could cut while it is within [`DRIFT`] of `picked_at`.
    near: Vec<Leg>,
    picked_at: Option<[f64; 2]>,
    lanes: Vec<Lane>,
    /// For each pair of a lane, the millimetres that it is ahead of the lane's first.
    leads: Vec<u32>,
    /// For even steps along each lane, how many of its leads are below that step: where a search starts.
    ranks: Vec<u32>,
}

fn floats(point: Point) -> [f64; 2] {
    let [x, _, z] = point.mm();
    [x as f64, z as f64]
}

#[inline(always)]
fn dot(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

impl Belts {
    pub(super) fn clear(&mut self) {
        self.belts.clear();
        self.legs.clear();
        self.near.clear();
        self.picked_at = None;
        self.lanes.clear();
        self.leads.clear();
        self.ranks.clear();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.belts.is_empty()
    }

    /// Begins a belt on these stretches of a route, unless that would not pay for so many pairs.
    pub(super) fn begin(
        &mut self,
        path: &Path,
        stretches: impl Iterator<Item = [u64; 2]>,
        pairs: usize,
    ) -> bool {
        let (first, nodes) = (self.legs.len(), path.nodes());
        let ends = stretches.flat_map(|[from, to]| {
            nodes[path.node_after(from) - 1..].windows(2).take_while(move |ends| ends[0].along <= to)
        });
        let mut sound = path.length().0 <= u32::MAX.into();
        for ends in ends.filter(|ends| ends[0].along < ends[1].along) {
            let [from, to] = [0, 1].map(|end| floats(ends[end].point));
            let length = (ends[1].along - ends[0].along) as u32;
            let slope = [0, 1].map(|axis| (to[axis] - from[axis]) / f64::from(length));
            // Seen from above, a leg that is nearly upright is too short to cut.
            sound &= dot(slope, slope) > 1e-4 && CROWD + (self.legs.len() - first) / 2 <= pairs;
            if !sound {
                break;
            }
            self.legs.push(Leg {
                from,
                slope,
                flatness: 1.0 / dot(slope, slope),
                along: ends[0].along as u32,
                length,
            });
        }
        if !sound {
            self.legs.truncate(first);
            return false;
        }
        let (legs, lanes) = (first..self.legs.len(), self.lanes.len()..self.lanes.len());
        self.belts.push(Belt {
            legs,
            near: 0..0,
            lanes,
            length: path.length().0 as i64,
            looped: path.is_loop(),
        });
        true
    }

    /// Adds a lane to the last belt: the pairs from `first` on, at these micrometres, which are in
    /// order along the route.
    pub(super) fn add_lane(&mut self, first: usize, speed: u64, starts: impl Iterator<Item = u64>) {
        let (Some(belt), mut starts) = (self.belts.last_mut(), starts.peekable()) else { return };
        let (Some(&start), lap) = (starts.peek(), belt.length as u64 * 1000) else { return };
        self.leads.resize(first, 0);
        // What has run past the end of an open route is all in one place.
        let lead = |other: u64| if other < start { other + lap - start } else { other - start };
        self.leads.extend(starts.map(|other| (lead(other) / 1000).min(u32::MAX.into()) as u32));
        let (leads, first_rank) = (&self.leads[first..], self.ranks.len() as u32);
        let grain = (u64::from(leads[leads.len() - 1]) / leads.len() as u64).max(1).ilog2();
        for (rank, &lead) in leads.iter().enumerate() {
            self.ranks.resize(first_rank as usize + (lead >> grain) as usize + 1, rank as u32);
        }
        let (pairs, ranks) = (first as u32..self.leads.len() as u32, first_rank..self.ranks.len() as u32);
        self.lanes.push(Lane { pairs, start, speed, place: 0, ranks, grain });
        belt.lanes.end += 1;
    }

    /// Reads what a scan will, so that the cache misses overlap.
    #[inline]
    pub(super) fn warm(&self) -> u64 {
        let sum = self.near.iter().fold(0, |sum, leg| sum ^ leg.along);
        self.lanes.iter().fold(sum, |sum, lane| sum ^ lane.grain).into()
    }

    fn pick_near(&mut self, eye: [f64; 2], circles: Circles) {
        let radius = libm::sqrt(circles.0[0]) + DRIFT + MARGIN;
        self.near.clear();
        for belt in &mut self.belts {
            let first = self.near.len();
            self.near.extend(
                self.legs[belt.legs.clone()]
                    .iter()
                    .filter(|leg| leg.seen_from(eye).least() <= radius * radius),
            );
            belt.near = first..self.near.len();
        }
        self.picked_at = Some(eye);
    }

    /// Sets the bits of the pairs that are within each circle of an eye, so long after the epoch.
    pub(super) fn cover(
        &mut self,
        (eye, lone): (Point, bool),
        circles: Circles,
        elapsed: Span,
        cover: &mut [Cover],
    ) {
        let eye = floats(eye);
        let drift = self.picked_at.map(|at| [at[0] - eye[0], at[1] - eye[1]]);
        if lone && drift.is_none_or(|drift| dot(drift, drift) > DRIFT * DRIFT) {
            self.pick_near(eye, circles);
        }
        for belt in &self.belts {
            let legs = if lone { &self.near[belt.near.clone()] } else { &self.legs[belt.legs.clone()] };
            let lanes = &mut self.lanes[belt.lanes.clone()];
            if legs.is_empty() {
                continue;
            }
            for lane in &mut *lanes {
                let place = ((lane.start + lane.speed * elapsed.0) / 1000) as i64;
                lane.place = if belt.looped { place % belt.length } else { place };
            }
            let mut mark = |circle: usize, run: [f64; 2]| {
                for lane in &*lanes {
                    lane.mark(belt, (&self.leads, &self.ranks), run.map(|end| end as i64), (circle, cover));
                }
            };
            // For each circle, the stretch within it that has been followed so far.
            let mut runs = [[f64::MIN; 2]; 4];
            for leg in legs {
                let seen = leg.seen_from(eye);
                let (least, Seen { abreast, length, .. }) = (seen.least(), seen);
                if least > circles.0[0] {
                    continue;
                }
                let (most, along) =
                    (greater(dot(seen.from, seen.from), seen.squared_at(length)), f64::from(leg.along));
                for (circle, (run, squared)) in runs.iter_mut().zip(circles.0).enumerate() {
                    if least > squared {
                        continue;
                    }
                    let (mut enters, mut leaves) = (along, along + length);
                    if most > squared {
                        let half =
                            libm::sqrt(greater(squared - seen.squared_at(abreast), 0.0) * leg.flatness);
                        (enters, leaves) =
                            (along + greater(abreast - half, 0.0), along + lesser(abreast + half, length));
                    }
                    if enters > run[1] {
                        if run[1] >= 0.0 {
                            mark(circle, *run);
                        }
                        run[0] = enters;
                    }
                    run[1] = leaves;
                }
            }
            for (circle, run) in runs.into_iter().enumerate().filter(|(_, run)| run[1] >= 0.0) {
                mark(circle, run);
            }
        }
    }
}

impl Lane {
    /// Sets the bits of its pairs that are on a stretch.
    #[inline(always)]
    fn mark(
        &self,
        belt: &Belt,
        (leads, ranks): (&[u32], &[u32]),
        [from, to]: [i64; 2],
        (circle, cover): (usize, &mut [Cover]),
    ) {
        let part = |range: &Range<u32>| range.start as usize..range.end as usize;
        let (first, leads, ranks) =
            (self.pairs.start as usize, &leads[part(&self.pairs)], &ranks[part(&self.ranks)]);
        let low = from - self.place + if belt.looped && from < self.place { belt.length } else { 0 };
        let high = if !belt.looped && to >= belt.length { i64::MAX } else { low + to - from + 1 };
        let wraps = belt.looped && high > belt.length;
        let count = |lead: i64| {
            let step = (lead.max(0) as u64 >> self.grain).min(ranks.len() as u64 - 1);
            first + count_below(leads, lead, ranks[step as usize] as usize)
        };
        let (start, end) = (count(low), count(if wraps { high - belt.length } else { high }));
        if wraps {
            set(cover, circle, first..end);
        }
        set(cover, circle, start..if wraps { first + leads.len() } else { end });
    }
}

/// How many of the leads are below `lead`. At least `rank` are, and unless they are bunched, few more.
#[inline(always)]
fn count_below(leads: &[u32], lead: i64, rank: usize) -> usize {
    let below = |other: &u32| i64::from(*other) < lead;
    let start = rank.min(leads.len().saturating_sub(4));
    match leads[start..].first_chunk::<4>().map(|near| near.iter().filter(|other| below(other)).count()) {
        Some(near) if near < 4 || start + 4 == leads.len() => start + near,
        _ => start + leads[start..].partition_point(below),
    }
}

#[inline(always)]
fn set(cover: &mut [Cover], circle: usize, Range { start, end }: Range<usize>) {
    if start < end {
        let (first, last) = (start / 64, (end - 1) / 64);
        let (from, to) = (u64::MAX << (start % 64), u64::MAX >> (63 - (end - 1) % 64));
        let apart = if first == last { 0 } else { u64::MAX };
        cover[first][circle] |= from & (to | apart);
        cover[last][circle] |= to & (from | apart);
        (first + 1..last).for_each(|word| cover[word][circle] = u64::MAX);
    }
}
