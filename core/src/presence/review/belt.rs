//! Crowded lanes, whose pairs need no sleep of their own.
//!
//! The forces of a lane keep their order, so those within a radius of an eye are a few runs of it: cut
//! the lane's legs with the circle, and look the ends up. That costs the same however many there are.
//! It is done on the ground, in floats with a margin. Whoever is within the margin of a radius is
//! measured, and whoever it puts beyond the margin must truly be outside: a wait may end on that alone.

#![allow(clippy::disallowed_types, reason = "a conservative filter; no result depends on its rounding")]

use alloc::vec::Vec;
use core::ops::Range;

use farfield_scheduler::Span;

use super::{
    forecast::{greater, lesser},
    lanes::{Cover, Lanes, Lap, Run},
};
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
    flatness: f64,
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
            flatness: self.flatness,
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

    /// The millimetres along its route at which it enters and leaves a circle of this squared radius, which
    /// it must touch.
    #[inline(always)]
    fn chord(self, squared: f64, along: u32) -> [i64; 2] {
        // Adding this leaves the nearest whole number in the low bits, for less work than a cast.
        const WHOLE: f64 = (1_u64 << 52) as f64;
        let half = libm::sqrt(greater(squared - self.squared_at(self.abreast), 0.0) * self.flatness);
        let whole = |end: f64| i64::from((greater(lesser(end, self.length), 0.0) + WHOLE).to_bits() as u32);
        [self.abreast - half, self.abreast + half].map(|end| i64::from(along) + whole(end))
    }
}

#[derive(Clone, Debug)]
struct Belt {
    legs: Range<usize>,
    near: Range<usize>,
    lanes: Range<usize>,
    lap: Lap,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Belts {
    belts: Vec<Belt>,
    legs: Vec<Leg>,
    /// Those that a lone eye could cut while it is within [`DRIFT`] of `picked_at`.
    near: Vec<Leg>,
    picked_at: Option<[f64; 2]>,
    lanes: Lanes,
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
        let lap = Lap { length: path.length().0 as i64, looped: path.is_loop() };
        self.belts.push(Belt { legs, near: 0..0, lanes, lap });
        true
    }

    /// Adds a lane to the last belt: the pairs from `first` on, at these micrometres, which are in
    /// order along the route.
    pub(super) fn add_lane(&mut self, first: usize, speed: u64, starts: impl Iterator<Item = u64>) {
        if let Some(belt) = self.belts.last_mut() {
            self.lanes.add(first, speed, belt.lap, starts);
            belt.lanes.end = self.lanes.len();
        }
    }

    /// Reads what a scan will, so that the cache misses overlap.
    #[inline]
    pub(super) fn warm(&self) -> u64 {
        let sum = self.near.iter().fold(0, |sum, leg| sum ^ leg.along);
        let near = self.belts.iter().filter(|belt| !belt.near.is_empty());
        near.fold(sum, |sum, belt| sum ^ self.lanes.warm(belt.lanes.clone())).into()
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

    /// Sets the bits of the pairs that are within each circle of an eye, so long after the epoch. `runs` is
    /// a buffer.
    pub(super) fn cover(
        &mut self,
        (eye, lone): (Point, bool),
        circles: Circles,
        elapsed: Span,
        (cover, runs): (&mut [Cover], &mut Vec<Run>),
    ) {
        self.lanes.retrace();
        let eye = floats(eye);
        let drift = self.picked_at.map(|at| [at[0] - eye[0], at[1] - eye[1]]);
        if lone && drift.is_none_or(|drift| dot(drift, drift) > DRIFT * DRIFT) {
            self.pick_near(eye, circles);
        }
        for belt in &self.belts {
            let legs = if lone { &self.near[belt.near.clone()] } else { &self.legs[belt.legs.clone()] };
            if legs.is_empty() {
                continue;
            }
            cut(legs, eye, circles, runs);
            if !runs.is_empty() {
                self.lanes.mark(belt.lanes.clone(), belt.lap, elapsed, runs, cover);
                runs.clear();
            }
        }
    }
}

/// Lists the stretches of these legs that are within the circles of an eye.
#[inline(always)]
fn cut(legs: &[Leg], eye: [f64; 2], Circles([maybe, surely, inner @ ..]): Circles, runs: &mut Vec<Run>) {
    // Where the latest run of each kind is. One goes on over a corner only if it is sure of the corner.
    let mut latest = [usize::MAX; 3];
    let mut add = |kind: usize, run: Run| match runs.get_mut(latest[kind]) {
        Some(last) if last.sure[1] == run.ends[0] && run.sure[0] == run.ends[0] => {
            (last.ends[1], last.sure[1]) = (run.ends[1], run.sure[1]);
        }
        _ => {
            latest[kind] = runs.len();
            runs.push(run);
        }
    };
    for leg in legs {
        let seen = leg.seen_from(eye);
        let least = seen.least();
        if least > maybe {
            continue;
        }
        let chord = |squared: f64| seen.chord(squared, leg.along);
        let ends = chord(maybe);
        let sure = if least > surely { [ends[1] + 1, -1] } else { chord(surely) };
        add(0, Run { ends, sure, circle: Run::BAND });
        for (kind, circle) in [(1, Run::CUT), (2, Run::REACH)] {
            if least <= inner[kind - 1] {
                let ends = chord(inner[kind - 1]);
                add(kind, Run { ends, sure: ends, circle });
            }
        }
    }
}
