//! The candidates on crowded routes, which need not be measured one by one.
//!
//! The forces of a lane keep their order, so those within a radius of an eye are a few runs of it: cut the route's
//! legs with the circle, and look the ends up. That costs the same however many there are. As for other
//! [candidates](super::candidates), floats only pick out those that are then measured exactly.
#![allow(clippy::disallowed_types, reason = "a conservative filter; no result depends on its rounding")]

use alloc::vec::Vec;
use core::ops::Range;

use farfield_scheduler::Tick;
use glam::DVec2;

use super::{
    candidates::ones,
    radii::{IN_REACH, IN_SPAWN, Radii},
};
use crate::{Id, Path, Point, boxes::Bounds, force::ground::Rider, kernel::prefetch::prefetch};

/// More millimetres than a position, and a distance along a route, are rounded by.
const MARGIN: f64 = 16.0;
/// How many millimetres an eye may move before the legs near it are picked again.
const DRIFT: f64 = 60_000.0;
/// A route is crowded if a watch has so many candidates on it, and at least one for each leg.
const CROWD: usize = 24;

/// Lengths are millimetres.
#[derive(Clone, Copy, Debug)]
struct Leg {
    from: DVec2,
    /// How far it goes on the ground for each millimetre along it, and 1 over the square of that.
    slope: DVec2,
    flatness: f64,
    along: f64,
    length: f64,
    route: u32,
}

impl Leg {
    /// How far along its line is nearest to an eye, and the squared distance there.
    #[inline(always)]
    fn seen_from(&self, eye: DVec2) -> (f64, f64) {
        let abreast = (eye - self.from).dot(self.slope) * self.flatness;
        (abreast, (self.from + self.slope * abreast).distance_squared(eye))
    }
}

#[derive(Clone, Debug)]
struct BusyRoute {
    path: Path,
    /// Its length in micrometres.
    lap: i64,
    looped: bool,
    lanes: Range<usize>,
}

#[derive(Clone, Debug)]
struct Lane {
    route: usize,
    speed: u64,
    forces: Range<usize>,
    /// Where the ends of runs were last found.
    hints: [u32; 8],
}

/// A stretch of a route that may be within a circle, and the part of it that surely is.
#[derive(Clone, Copy, Debug)]
struct Run {
    route: u32,
    ends: [f64; 2],
    sure: [f64; 2],
}

/// Buffers for a scan.
#[derive(Clone, Debug, Default)]
pub(super) struct Cuts {
    runs: Vec<Run>,
    /// For each 64 forces, these three rows of bits.
    bits: Vec<[u64; 3]>,
}

const IN_BAND: usize = 0;
const UNSURE: usize = 1;
const CLOSE: usize = 2;

impl Cuts {
    fn clear(&mut self, words: usize) {
        self.bits.clear();
        self.bits.resize(words, [0; 3]);
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct BusyRoutes {
    epoch: Tick,
    routes: Vec<BusyRoute>,
    legs: Vec<Leg>,
    /// Those that matter while every eye is within so far of a point: to any radius, and to `reach_m`.
    near: [Vec<Leg>; 2],
    near_to: Option<(DVec2, f64)>,
    lanes: Vec<Lane>,
    /// In order along each lane, and their micrometres along at the epoch.
    ids: Vec<Id>,
    starts: Vec<u64>,
    /// For each 64 of them, which are in the spawn band, which within reach, and which have been dropped.
    marks: Vec<[u64; 3]>,
}

fn flat(point: Point) -> DVec2 {
    DVec2::new(point.mm()[0] as f64, point.mm()[2] as f64)
}

/// Keeping the list.
impl BusyRoutes {
    pub(super) fn reset(&mut self, epoch: Tick) {
        (self.epoch, self.near_to) = (epoch, None);
        self.routes.clear();
        self.legs.clear();
        self.lanes.clear();
        self.ids.clear();
        self.starts.clear();
        self.marks.clear();
    }

    pub(super) fn len(&self) -> usize {
        self.ids.len()
    }

    pub(super) fn lanes(&self) -> usize {
        self.lanes.len()
    }

    /// Takes the candidates of one route, lane after lane, unless they are no crowd. `shell` gives each one's.
    pub(super) fn take(
        &mut self,
        path: &Path,
        riders: &mut [Rider],
        near: Bounds,
        mut shell: impl FnMut(Id) -> u8,
    ) -> bool {
        let (route, first) = (self.routes.len(), self.legs.len());
        if riders.len() < CROWD.max(path.nodes().len()) {
            return false;
        }
        for ends in path.nodes().windows(2).filter(|ends| ends[0].along < ends[1].along) {
            if Bounds::about(ends[0].point, 0).with(Bounds::about(ends[1].point, 0)).overlaps(near) {
                let (from, length) = (flat(ends[0].point), (ends[1].along - ends[0].along) as f64);
                let slope = (flat(ends[1].point) - from) / length;
                self.legs.push(Leg {
                    from,
                    slope,
                    flatness: 1.0 / slope.length_squared(),
                    along: ends[0].along as f64,
                    length,
                    route: route as u32,
                });
            }
        }
        // Seen from above, a leg that is nearly upright is too short to cut.
        if self.legs[first..].iter().any(|leg| leg.flatness > 1e4) {
            self.legs.truncate(first);
            return false;
        }
        let first = self.lanes.len();
        self.marks.resize((self.len() + riders.len()).div_ceil(64), [0; 3]);
        for lane in riders.chunk_by_mut(|a, b| a.0 == b.0) {
            // They are found in order round a loop, from anywhere on it.
            lane.rotate_left(lane.windows(2).position(|pair| pair[0].1 > pair[1].1).map_or(0, |at| at + 1));
            let forces = self.len()..self.len() + lane.len();
            self.ids.extend(lane.iter().map(|rider| rider.2));
            self.starts.extend(lane.iter().map(|rider| rider.1));
            for (at, shell) in
                forces.clone().zip(&*lane).map(|(at, rider)| (at, shell(rider.2))).filter(|it| it.1 != 0)
            {
                self.set_shell(at, shell);
            }
            self.lanes.push(Lane { route, speed: lane[0].0, hints: [0; 8], forces });
        }
        self.routes.push(BusyRoute {
            path: path.clone(),
            lap: path.length().0 as i64 * 1000,
            looped: path.is_loop(),
            lanes: first..self.lanes.len(),
        });
        true
    }

    #[inline]
    pub(super) fn get(&self, at: usize) -> (Id, u8) {
        let bit = |mark: usize, shell: u8| (self.marks[at / 64][mark] >> (at % 64) & 1) as u8 * shell;
        (self.ids[at], bit(0, IN_SPAWN) | bit(1, IN_REACH))
    }

    #[inline]
    pub(super) fn set_shell(&mut self, at: usize, shell: u8) {
        for (mark, bit) in self.marks[at / 64].iter_mut().zip([IN_SPAWN, IN_REACH]) {
            *mark = *mark & !(1 << (at % 64)) | u64::from(shell & bit != 0) << (at % 64);
        }
    }

    /// Shows `each` those that were within a radius at the last scan.
    pub(super) fn within_radii(&self, mut each: impl FnMut((Id, u8))) {
        for (marks, first) in self.marks.iter().zip((0..).step_by(64)) {
            ones(marks[0] | marks[1], |bit| each(self.get(first + bit as usize)));
        }
    }

    pub(super) fn ids(&self) -> &[Id] {
        &self.ids
    }

    pub(super) fn drop_one(&mut self, at: usize) {
        self.set_shell(at, 0);
        self.marks[at / 64][2] |= 1 << (at % 64);
    }

    #[inline]
    pub(super) fn position(&self, at: usize, now: Tick) -> Point {
        let lane = &self.lanes[self.lanes.partition_point(|lane| lane.forces.end <= at)];
        let along = (self.starts[at] + lane.speed * (now - self.epoch).0) / 1000;
        self.routes[lane.route].path.leg_at(along, lane.speed, &mut 0).position()
    }
}

/// How many of these are below a value. `hint` is the last such answer.
#[inline(always)]
fn count_below(sorted: &[u64], value: u64, hint: &mut u32) -> usize {
    let from = (*hint as usize).saturating_sub(3);
    let count = match sorted[from..].first_chunk::<6>() {
        Some(&[first, a, b, c, d, last]) if first < value && value <= last => {
            from + 1
                + usize::from(a < value)
                + usize::from(b < value)
                + usize::from(c < value)
                + usize::from(d < value)
        }
        _ => sorted.partition_point(|&it| it < value),
    };
    *hint = count as u32;
    count
}

/// Sets a range of bits in one of the three rows.
#[inline(always)]
fn set(bits: &mut [[u64; 3]], row: usize, Range { start, end }: Range<usize>) {
    let mut at = start;
    while at < end {
        let count = (end - at).min(64 - at % 64);
        bits[at / 64][row] |= u64::MAX >> (64 - count) << (at % 64);
        at += count;
    }
}

/// Lists the stretches of these legs that may be within a radius of an eye.
#[inline(always)]
fn cut(legs: &[Leg], eye: DVec2, radius: f64, runs: &mut Vec<Run>) {
    let [maybe, surely] = [radius + MARGIN, radius - MARGIN].map(|radius| radius * radius.abs());
    for leg in legs {
        let (abreast, aside) = leg.seen_from(eye);
        if aside > maybe {
            continue;
        }
        let chord = |squared: f64| {
            let half = if squared >= aside { libm::sqrt((squared - aside) * leg.flatness) } else { -1e18 };
            let (from, to) = (abreast - half, abreast + half);
            [
                leg.along + if from > 0.0 { from } else { 0.0 },
                leg.along + if to < leg.length { to } else { leg.length },
            ]
        };
        let ends = chord(maybe);
        if ends[0] > ends[1] {
            continue;
        }
        let sure = chord(surely);
        match runs.last_mut() {
            // A run goes on over a corner only if it is sure of the corner.
            Some(last)
                if last.route == leg.route
                    && last.sure[1] == ends[0]
                    && sure[0] == ends[0]
                    && sure[0] <= sure[1] =>
            {
                (last.ends[1], last.sure[1]) = (ends[1], sure[1]);
            }
            _ => runs.push(Run { route: leg.route, ends, sure }),
        }
    }
}

/// Measuring.
impl BusyRoutes {
    /// Picks out the legs that a circle of this radius about any of the eyes could cut, if the last lot will not do.
    fn pick_near(&mut self, eyes: &[Point], radii: [u64; 2]) {
        let spread =
            |from: DVec2| eyes.iter().map(|&eye| flat(eye).distance_squared(from)).fold(0.0, f64::max);
        if self.near_to.is_none_or(|(anchor, drift)| spread(anchor) > drift * drift) {
            let anchor = flat(eyes[0]);
            let drift = libm::sqrt(spread(anchor)) + DRIFT;
            for (near, radius) in self.near.iter_mut().zip(radii) {
                let reach = radius as f64 + drift + 2.0 * MARGIN;
                near.clear();
                near.extend(self.legs.iter().filter(|leg| {
                    let (abreast, aside) = leg.seen_from(anchor);
                    let beyond = abreast - abreast.clamp(0.0, leg.length);
                    aside + beyond * beyond / leg.flatness <= reach * reach
                }));
            }
            self.near_to = Some((anchor, drift));
        }
    }

    /// Sets the bits of the forces that may be within a radius of an eye in `row`, and in [`UNSURE`] for those
    /// of them that may not be.
    fn mark(
        &mut self,
        eyes: &[Point],
        (radius, legs, row): (u64, usize, usize),
        now: Tick,
        Cuts { runs, bits }: &mut Cuts,
    ) {
        runs.clear();
        eyes.iter().for_each(|&eye| cut(&self.near[legs], flat(eye), radius as i64 as f64, runs));
        let mut last = (u32::MAX, 0);
        for &Run { route, ends, sure } in &*runs {
            last = (route, if last.0 == route { last.1 ^ 2 } else { 0 });
            let (&BusyRoute { lap, looped, ref lanes, .. }, hints) =
                (&self.routes[route as usize], last.1 + usize::from(row != IN_BAND) * 4);
            let micrometres = |mm: f64| (mm * 1000.0) as i64;
            let edges = [micrometres(sure[0] - ends[0]), micrometres(ends[1] - sure[1])];
            // What has run past the end of an open route stands there.
            let stops = !looped && micrometres(ends[1]) >= lap;
            let ends = [micrometres(ends[0]), if stops { i64::MAX } else { micrometres(ends[1]) + 1 }];
            for lane in &mut self.lanes[lanes.clone()] {
                let (starts, first) = (&self.starts[lane.forces.clone()], lane.forces.start);
                let shift = (lane.speed * (now - self.epoch).0) as i64;
                let shift = if looped && shift >= lap { shift % lap } else { shift };
                let wraps = looped && ends[0] < shift && shift <= ends[1];
                let [low, high] =
                    ends.map(|end| if looped && end < shift { end - shift + lap } else { end - shift });
                let start = count_below(starts, low.max(0) as u64, &mut lane.hints[hints]);
                let end = count_below(starts, high.max(0) as u64, &mut lane.hints[hints + 1]);
                set(bits, row, first + start..if wraps { lane.forces.end } else { first + end });
                set(bits, row, first..first + if wraps { end } else { 0 });
                // The edges are mostly a few centimetres long, and empty. Each is walked from the run's end.
                let inside = if wraps { starts.len() - start + end } else { end.saturating_sub(start) };
                let mut is_on_edge = |at: usize, bound: i64, edge: i64| {
                    let at = if at >= starts.len() { at - starts.len() } else { at };
                    let gap = (starts[at] as i64).abs_diff(bound);
                    let gap = if looped { gap.min(lap.abs_diff(gap as i64)) } else { gap };
                    let is = gap <= edge.saturating_add(1).max(0) as u64 || (stops && edges[1] > 0);
                    bits[(first + at) / 64][UNSURE] |= u64::from(is) << ((first + at) % 64);
                    is
                };
                if row == IN_BAND {
                    (start..start + inside).all(|at| is_on_edge(at, low, edges[0]));
                    (start..start + inside).rev().all(|at| is_on_edge(at, high, edges[1]));
                }
            }
        }
    }

    /// Lists those that may have crossed a radius.
    pub(super) fn scan(
        &mut self,
        eyes: &[Point],
        radii: &Radii,
        now: Tick,
        cuts: &mut Cuts,
        picked: &mut Vec<u32>,
    ) {
        for Lane { forces, hints, .. } in &self.lanes {
            hints[..2]
                .iter()
                .filter_map(|&hint| self.starts.get(forces.start + hint as usize))
                .for_each(prefetch);
        }
        self.pick_near(eyes, [radii.wanted(), radii.reach.0]);
        cuts.clear(self.marks.len());
        self.mark(eyes, (radii.bands.spawn.0, 0, IN_BAND), now, cuts);
        self.mark(eyes, (radii.reach.0, 1, CLOSE), now, cuts);
        picked.clear();
        for (at, (&[in_spawn, in_reach, dropped], bits)) in self.marks.iter().zip(&cuts.bits).enumerate() {
            let stirred = bits[IN_BAND] ^ in_spawn | bits[UNSURE] | bits[CLOSE] | in_reach;
            ones(stirred & !dropped, |bit| picked.push(64 * at as u32 + bit));
        }
        picked.iter().for_each(|&at| prefetch(&self.ids[at as usize]));
    }

    /// Lists those that may be within a radius. They must have been scanned at this tick.
    pub(super) fn within(
        &mut self,
        eyes: &[Point],
        radius: u64,
        now: Tick,
        cuts: &mut Cuts,
        picked: &mut Vec<u32>,
    ) {
        cuts.clear(self.marks.len());
        self.mark(eyes, (radius, 0, CLOSE), now, cuts);
        picked.clear();
        for (at, (bits, marks)) in cuts.bits.iter().zip(&self.marks).enumerate() {
            ones(bits[CLOSE] & !marks[2], |bit| picked.push(64 * at as u32 + bit));
        }
    }
}
