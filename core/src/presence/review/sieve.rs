//! A cheap, cautious model of the forces about one watch, which says whom a review must examine.
//!
//! Each force is a point in straight motion, in `f32` metres from the watch's centre, eight to a
//! block so that one pass tests them all with vector instructions. Every threshold is widened by a
//! bound on the rounding, and whatever comes within that margin is examined in integers. So floats
//! decide how much work a review does, and never what it finds.

#![allow(clippy::disallowed_types, reason = "a conservative filter; no result depends on it")]

use alloc::vec::Vec;

use farfield_scheduler::Span;

use crate::{
    Id, Path, Point,
    route::{Leg, Pace},
};

const LANES: usize = 8;
const NEVER: f32 = f32::INFINITY;

/// The longest that a watch's model is used before it is made again.
pub(super) const WINDOW: Span = Span::from_secs(64);

fn metres(mm: u64) -> f32 {
    (mm as f64 * 0.001) as f32
}

/// Straight motion in metres and milliseconds, that holds until `until`. A pair's starts from `at` at
/// the watch's epoch, and an eye's at the present tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Glide {
    at: [f32; 3],
    velocity: [f32; 3],
    until: f32,
}

impl Glide {
    /// The motion along `leg`, which is taken `time` after the epoch.
    #[inline]
    pub(super) fn along(leg: &Leg, centre: Point, time: f32, spherical: bool) -> Glide {
        let (from, to, centre) = (leg.from.mm(), leg.to.mm(), centre.mm());
        let mut glide = Glide { until: NEVER, ..Glide::default() };
        let (mut share, mut pace) = (0.0, 0.0);
        if leg.length > 0 {
            let (per_mm, rate) =
                (1.0 / leg.length as i64 as f64, leg.rate.mm as i64 as f64 / leg.rate.ms as i64 as f64);
            pace = rate * per_mm;
            share = leg.done as i64 as f64 * per_mm - pace * f64::from(time);
            if leg.rate.mm > 0 {
                glide.until = time + ((leg.length - leg.done) as i64 as f64 / rate) as f32;
            }
        }
        for axis in (0..3).filter(|&axis| spherical || axis != 1) {
            let step = (to[axis] - from[axis]) as f64;
            glide.at[axis] = (((from[axis] - centre[axis]) as f64 + step * share) * 0.001) as f32;
            glide.velocity[axis] = (step * pace * 0.001) as f32;
        }
        glide
    }

    #[inline]
    fn position(&self, time: f32) -> [f32; 3] {
        [0, 1, 2].map(|axis| self.at[axis] + self.velocity[axis] * time)
    }

    /// Holds a force that is far outside `radius` where it is, for as long as it cannot get there.
    /// That spares following it through every short leg of a road.
    #[inline]
    pub(super) fn or_doze(self, leg: &Leg, radius: u64, time: f32) -> Glide {
        if self.until > WINDOW.0 as f32 {
            return self;
        }
        let at = self.position(time);
        let gap = at[0].abs().max(at[2].abs()) - metres(radius) - 2.0 * self.margin(metres(radius));
        // On the shortest legs a point outruns its rate by up to √3.
        let until = time + gap * 500.0 * (leg.rate.ms as i64 as f32 / leg.rate.mm as i64 as f32);
        if until > self.until { Glide { at, velocity: [0.0; 3], until } } else { self }
    }

    /// More than the error of a distance near `radius`: `f32` is good to 6 parts in 10⁸ a step, and
    /// true positions are rounded to millimetres.
    #[inline]
    fn margin(&self, radius: f32) -> f32 {
        let sum = |vector: [f32; 3]| vector[0].abs() + vector[1].abs() + vector[2].abs();
        0.02 + 2e-6 * (2.0 * radius + 1000.0 + sum(self.at) + sum(self.velocity) * WINDOW.0 as f32)
    }

    /// A time for which its squared distance to an eye surely stays from `low` to `high`.
    #[inline]
    fn calm(&self, eye: &Glide, time: f32, (low, high): (f32, f32), most: f32) -> f32 {
        if self.velocity == [0.0; 3] && eye.velocity == [0.0; 3] {
            return most;
        }
        let (mine, theirs) = (self.position(time), eye.at);
        let (mut squared, mut closing, mut speed) = (0.0, 0.0, 0.0);
        for axis in 0..3 {
            let (apart, parting) = (mine[axis] - theirs[axis], self.velocity[axis] - eye.velocity[axis]);
            (squared, closing, speed) =
                (squared + apart * apart, closing - 2.0 * apart * parting, speed + parting * parting);
        }
        if squared < low || squared > high {
            return 0.0;
        }
        // The square is a parabola in time: it lies above its tangent, and below its chord up to `most`.
        let mut calm = most;
        if low > 0.0 && closing > 0.0 {
            calm = calm.min((squared - low) / closing);
        }
        if high < NEVER && speed * calm > closing {
            let bound = calm.min(WINDOW.0 as f32 * 16.0);
            let rise = speed * bound - closing;
            calm = if rise > 0.0 { bound.min((high - squared) / rise) } else { bound };
        }
        calm
    }

    /// A time for which an eye surely stays on its leg and within `radius` of the centre.
    pub(super) fn stays_within(&self, radius: u64, most: f32) -> f32 {
        let inner = (metres(radius) - self.margin(metres(radius))).max(0.0);
        self.calm(&Glide::default(), 0.0, (-1.0, inner * inner), most.min(self.until))
    }

    #[inline]
    fn squared_to(&self, eye: &Glide, time: f32) -> f32 {
        self.position(time).iter().zip(eye.at).map(|(mine, theirs)| (mine - theirs) * (mine - theirs)).sum()
    }
}

/// Where a pair stands toward the radius that it is watched for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zone {
    /// Surely outside the spawn band.
    Outside,
    /// Too near the spawn band's edge to tell.
    Edge,
    /// Surely inside the spawn band.
    Inside,
    /// A physical force that this watch keeps on stage, watched for leaving the despawn band.
    Kept,
    /// Taken out.
    Blank,
}

/// What a waiting force brings to the queue for the budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Claim {
    pub(super) importance: i32,
    pub(super) agents: u32,
    /// Whether coming within `reach_m` would eliminate it.
    pub(super) reachable: bool,
}

/// What a scan does not read of a pair.
#[derive(Clone, Debug)]
pub(super) struct Pair {
    pub(super) zone: Zone,
    pub(super) claim: Option<Claim>,
    margin: f32,
    /// Its track, unless it stands still.
    pub(super) track: Option<(Path, Pace)>,
}

#[derive(Clone, Debug)]
struct Block {
    x: [f32; LANES],
    z: [f32; LANES],
    vx: [f32; LANES],
    vz: [f32; LANES],
    /// A pair is flagged when its squared distance leaves `low..=high`, or its motion runs out.
    low: [f32; LANES],
    high: [f32; LANES],
    until: [f32; LANES],
    squared: [f32; LANES],
    /// The importance of a waiting force, and `i32::MIN` for the rest.
    importance: [i32; LANES],
    y: [f32; LANES],
    vy: [f32; LANES],
}

const BLANK: Block = Block {
    x: [0.0; LANES],
    z: [0.0; LANES],
    vx: [0.0; LANES],
    vz: [0.0; LANES],
    low: [-1.0; LANES],
    high: [NEVER; LANES],
    until: [NEVER; LANES],
    squared: [0.0; LANES],
    importance: [i32::MIN; LANES],
    y: [0.0; LANES],
    vy: [0.0; LANES],
};

/// The radii of one profile, in metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Radii {
    spawn: f32,
    despawn: f32,
    reach: f32,
}

impl Radii {
    pub(super) fn new(spawn: u64, despawn: u64, reach: u64) -> Radii {
        Radii { spawn: metres(spawn), despawn: metres(despawn), reach: metres(reach) }
    }
}

/// A waiting force's place in the queue, or better: importance, and no more than its squared distance in mm².
pub(super) type Bound = (core::cmp::Reverse<i32>, u128);

/// Splits the queue for the budget into a head that is gathered first, and the rest.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cut {
    importance: i32,
    squared: f32,
}

impl Cut {
    /// A cut somewhat behind the last force that a review had to reach.
    pub(super) fn behind(importance: i32, squared_mm: u128) -> Cut {
        Cut {
            importance: importance.max(i32::MIN + 1),
            squared: (squared_mm.min(i64::MAX as u128) as i64 as f32) * 1.15e-6 + 1000.0,
        }
    }

    /// The best that a force behind the cut can be.
    pub(super) fn bound<'a>(self, sieves: impl Iterator<Item = &'a Sieve>) -> Bound {
        let worst_error = sieves.map(|sieve| sieve.worst_error).fold(0.0, f32::max);
        (core::cmp::Reverse(self.importance), square_millimetres(self.squared - worst_error))
    }
}

fn square_millimetres(square_metres: f32) -> u128 {
    (f64::from(square_metres) * 0.999_99e6) as u64 as u128
}

/// The pairs of one watch. A pair keeps its position until the sieve is cleared.
#[derive(Clone, Debug, Default)]
pub(super) struct Sieve {
    blocks: Vec<Block>,
    pub(super) ids: Vec<Id>,
    pub(super) pairs: Vec<Pair>,
    pub(super) blanks: usize,
    /// The largest error in the squared distance of any claim.
    worst_error: f32,
}

/// Calls `each` with the position of every lane that `test` picks.
#[inline(always)]
fn each_lane(block: usize, test: impl Fn(usize) -> bool, mut each: impl FnMut(usize)) {
    let picked: [u32; LANES] = core::array::from_fn(|lane| u32::from(test(lane)) << lane);
    let mut lanes = picked.iter().fold(0, |all, lane| all | lane);
    while lanes != 0 {
        each(block * LANES + lanes.trailing_zeros() as usize);
        lanes &= lanes - 1;
    }
}

impl Sieve {
    pub(super) fn clear(&mut self) {
        self.blocks.clear();
        self.ids.clear();
        self.pairs.clear();
        (self.blanks, self.worst_error) = (0, 0.0);
    }

    #[inline]
    pub(super) fn push(
        &mut self,
        id: Id,
        zone: Zone,
        claim: Option<Claim>,
        track: Option<(Path, Pace)>,
        glide: Glide,
        radii: Radii,
    ) {
        let at = self.pairs.len();
        if at.is_multiple_of(LANES) {
            self.blocks.push(BLANK);
        }
        self.ids.push(id);
        self.pairs.push(Pair { zone, claim, margin: 0.0, track });
        self.set_glide(at, glide, radii);
    }

    #[inline]
    pub(super) fn set_glide(&mut self, at: usize, glide: Glide, radii: Radii) {
        let (block, lane) = (&mut self.blocks[at / LANES], at % LANES);
        [block.x[lane], block.y[lane], block.z[lane]] = glide.at;
        [block.vx[lane], block.vy[lane], block.vz[lane]] = glide.velocity;
        block.until[lane] = glide.until;
        self.pairs[at].margin = glide.margin(radii.despawn);
        self.set_thresholds(at, radii);
    }

    #[inline]
    fn glide(&self, at: usize) -> Glide {
        let (block, lane) = (&self.blocks[at / LANES], at % LANES);
        let (position, velocity) =
            ([block.x[lane], block.y[lane], block.z[lane]], [block.vx[lane], block.vy[lane], block.vz[lane]]);
        Glide { at: position, velocity, until: block.until[lane] }
    }

    /// Applies a change to the pair's zone or claim.
    #[inline]
    pub(super) fn set_thresholds(&mut self, at: usize, radii: Radii) {
        let (Pair { zone, claim, margin, .. }, block, lane) =
            (&self.pairs[at], &mut self.blocks[at / LANES], at % LANES);
        let outer = |radius: f32| (radius + margin) * (radius + margin);
        let inner = |radius: f32| (radius - margin) * (radius - margin).abs();
        (block.low[lane], block.high[lane]) = match zone {
            Zone::Outside => (outer(radii.spawn), NEVER),
            Zone::Edge => (NEVER, NEVER),
            Zone::Inside if claim.is_some_and(|claim| claim.reachable) => {
                (outer(radii.reach), inner(radii.spawn))
            }
            Zone::Inside => (-1.0, inner(radii.spawn)),
            Zone::Kept => (-1.0, inner(radii.despawn)),
            Zone::Blank => (-1.0, NEVER),
        };
        block.importance[lane] = claim.map_or(i32::MIN, |claim| claim.importance.max(i32::MIN + 1));
        if claim.is_some() {
            self.worst_error = self.worst_error.max(2.0 * (radii.spawn + margin) * margin);
        }
    }

    pub(super) fn blank(&mut self, at: usize, radii: Radii) {
        self.pairs[at] = Pair { zone: Zone::Blank, claim: None, margin: 0.0, track: None };
        self.set_glide(at, Glide { until: NEVER, ..Glide::default() }, radii);
        self.blanks += 1;
    }

    /// Works out each pair's squared distance to the nearest eye, and adds to `flagged` those that
    /// have left their thresholds or their motion.
    pub(super) fn measure(&mut self, eyes: &[Glide], time: f32, spherical: bool, flagged: &mut Vec<usize>) {
        if spherical {
            self.measure_in::<true>(eyes, time, flagged)
        } else {
            self.measure_in::<false>(eyes, time, flagged)
        }
    }

    fn measure_in<const SPHERICAL: bool>(&mut self, eyes: &[Glide], time: f32, flagged: &mut Vec<usize>) {
        let Some((first, others)) = eyes.split_first() else { return };
        let first = first.at;
        for (index, block) in self.blocks.iter_mut().enumerate() {
            let from = |eye: [f32; 3]| -> [f32; LANES] {
                core::array::from_fn(|lane| {
                    let x = block.x[lane] + block.vx[lane] * time - eye[0];
                    let z = block.z[lane] + block.vz[lane] * time - eye[2];
                    let y = if SPHERICAL { block.y[lane] + block.vy[lane] * time - eye[1] } else { 0.0 };
                    if SPHERICAL { x * x + z * z + y * y } else { x * x + z * z }
                })
            };
            let mut squared = from(first);
            for eye in others {
                let other = from(eye.at);
                squared = core::array::from_fn(|lane| {
                    if other[lane] < squared[lane] { other[lane] } else { squared[lane] }
                });
            }
            block.squared = squared;
            let strayed = |lane: usize| {
                (squared[lane] < block.low[lane])
                    | (squared[lane] > block.high[lane])
                    | (time >= block.until[lane])
            };
            each_lane(index, strayed, |at| flagged.push(at));
        }
    }

    pub(super) fn has_run_out(&self, at: usize, time: f32) -> bool {
        time >= self.blocks[at / LANES].until[at % LANES]
    }

    /// Measures one pair again, after its motion has been renewed.
    #[inline]
    pub(super) fn remeasure(&mut self, at: usize, eyes: &[Glide], time: f32) {
        let glide = self.glide(at);
        self.blocks[at / LANES].squared[at % LANES] =
            eyes.iter().map(|eye| glide.squared_to(eye, time)).fold(NEVER, f32::min);
    }

    /// Whether the pair has left its thresholds, and the zone of the spawn band that it is in.
    #[inline]
    pub(super) fn strayed_to(&self, at: usize, radii: Radii) -> Option<Zone> {
        let (block, lane, margin) = (&self.blocks[at / LANES], at % LANES, self.pairs[at].margin);
        let squared = block.squared[lane];
        (squared < block.low[lane] || squared > block.high[lane]).then(|| match squared {
            _ if squared >= (radii.spawn + margin) * (radii.spawn + margin) => Zone::Outside,
            _ if squared <= (radii.spawn - margin) * (radii.spawn - margin).abs() => Zone::Inside,
            _ => Zone::Edge,
        })
    }

    /// Shows `each` the claims that are before the cut, or else those behind it, as last measured.
    pub(super) fn gather(&self, cut: Cut, before: bool, mut each: impl FnMut(usize, Claim, Bound)) {
        for (index, block) in self.blocks.iter().enumerate() {
            let wanted = |lane: usize| {
                let importance = block.importance[lane];
                let ahead = (importance > cut.importance)
                    | ((importance == cut.importance) & (block.squared[lane] <= cut.squared));
                (importance != i32::MIN) & (ahead == before)
            };
            each_lane(index, wanted, |at| {
                if let Some(claim) = self.pairs[at].claim {
                    let least = square_millimetres(block.squared[at % LANES] - self.worst_error);
                    each(at, claim, (core::cmp::Reverse(claim.importance), least));
                }
            });
        }
    }

    /// A time, up to `most`, for which no pair can be flagged while the eyes keep their motion.
    pub(super) fn calm(&self, eyes: &[Glide], time: f32, mut most: f32) -> f32 {
        for at in 0..self.pairs.len() {
            let (block, lane, glide) = (&self.blocks[at / LANES], at % LANES, self.glide(at));
            let (low, high) = (block.low[lane], block.high[lane]);
            most = most.min(glide.until - time);
            most = match eyes {
                [eye] => glide.calm(eye, time, (low, high), most),
                // Every eye must stay beyond `low`, and it is enough that one stays within `high`.
                _ => {
                    let apart = eyes.iter().fold(most, |most, eye| glide.calm(eye, time, (low, NEVER), most));
                    let holds = |eye: &Glide| {
                        if glide.squared_to(eye, time) <= high {
                            glide.calm(eye, time, (-1.0, high), apart)
                        } else {
                            0.0
                        }
                    };
                    let unsure = block.squared[lane] > high;
                    match unsure {
                        // Too near the edge to tell, which holds only while none of them moves.
                        true => {
                            eyes.iter().fold(apart, |most, eye| glide.calm(eye, time, (NEVER, NEVER), most))
                        }
                        false if high < NEVER => eyes.iter().map(holds).fold(0.0, f32::max),
                        false => apart,
                    }
                }
            };
            if most <= 0.0 {
                break;
            }
        }
        most
    }
}

/// The milliseconds from a watch's epoch, which are exact in `f32` for as long as anything there moves.
pub(super) fn time_of(elapsed: Span) -> f32 {
    elapsed.0.min(1 << 40) as i64 as f32
}

/// The ticks that surely lie within a calm of this length.
pub(super) fn span_of(calm: f32) -> Span {
    Span((calm * 0.995) as u64)
}

/// A calm with no end.
pub(super) const FOR_EVER: f32 = NEVER;
