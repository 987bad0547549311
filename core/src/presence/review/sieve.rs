//! A cheap, cautious model of the forces about one watch, which says whom a review must examine.
//!
//! Each force is a point in straight motion, in `f32` metres from the watch's centre, eight to a
//! block so that one pass tests them all with vector instructions. Every threshold is widened by a
//! bound on the rounding, and whatever comes within that margin is examined in integers. So floats
//! decide how much work a review does, and never what it finds.

#![allow(clippy::disallowed_types, reason = "a conservative filter; no result depends on it")]

use alloc::vec::Vec;
use core::cmp::Reverse;

use super::glide::{Glide, NEVER, metres};
use crate::Id;

const LANES: usize = 8;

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
    /// Whether only its own distance keeps it waiting, and no fleet does.
    pub(super) alone: bool,
}

/// What a scan does not read of a pair.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub(super) id: Id,
    /// Its offset on its track, which is one of the watch's, if it moves.
    pub(super) offset: i64,
    pub(super) track: u32,
    pub(super) zone: Zone,
    pub(super) claim: Option<Claim>,
}

impl Pair {
    /// The track of a force that stands still.
    pub(super) const STILL: u32 = u32::MAX;
}

#[derive(Clone, Debug)]
#[repr(C, align(64))]
struct Block {
    x: [f32; LANES],
    z: [f32; LANES],
    vx: [f32; LANES],
    vz: [f32; LANES],
    /// A pair is flagged when its squared distance leaves `low..=high`, or its motion runs out.
    low: [f32; LANES],
    high: [f32; LANES],
    until: [f32; LANES],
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
    importance: [i32::MIN; LANES],
    y: [0.0; LANES],
    vy: [0.0; LANES],
};

#[inline(always)]
fn lanes<T: Copy + Default>(each: impl Fn(usize) -> T) -> [T; LANES] {
    let mut all = [T::default(); LANES];
    for (lane, slot) in all.iter_mut().enumerate() {
        *slot = each(lane);
    }
    all
}

/// Calls `each` with every lane that is set.
#[inline(always)]
fn each_lane(picked: [bool; LANES], mut each: impl FnMut(usize)) {
    let mut bytes = u64::from_le_bytes(lanes(|lane| u8::from(picked[lane])));
    while bytes != 0 {
        each(bytes.trailing_zeros() as usize / 8 % LANES);
        bytes &= bytes - 1;
    }
}

#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

impl Block {
    #[inline(always)]
    fn squared_to<const SPHERICAL: bool>(&self, eye: &Glide, time: f32) -> [f32; LANES] {
        lanes(|lane| {
            let x = self.x[lane] + self.vx[lane] * time - eye.at[0];
            let z = self.z[lane] + self.vz[lane] * time - eye.at[2];
            let y = if SPHERICAL { self.y[lane] + self.vy[lane] * time - eye.at[1] } else { 0.0 };
            if SPHERICAL { x * x + z * z + y * y } else { x * x + z * z }
        })
    }

    #[inline(always)]
    fn nearest<const SPHERICAL: bool>(&self, first: &Glide, others: &[Glide], time: f32) -> [f32; LANES] {
        let mut squared = self.squared_to::<SPHERICAL>(first, time);
        for eye in others {
            let other = self.squared_to::<SPHERICAL>(eye, time);
            squared = lanes(|lane| lesser(other[lane], squared[lane]));
        }
        squared
    }

    /// For each lane, how long it surely stays beyond `low` of this eye, and how long within `high`.
    ///
    /// The squared distance is a parabola in time: it lies above its tangent, and below its chord up
    /// to `most`. Where neither moves, nothing changes however near the edge it is.
    #[inline(always)]
    fn calms(&self, eye: &Glide, time: f32, most: f32) -> [[f32; LANES]; 2] {
        let (mut apart, mut within) = ([0.0; LANES], [0.0; LANES]);
        let eye_moves = eye.velocity != [0.0; 3];
        for lane in 0..LANES {
            let (vx, vy, vz) = (self.vx[lane], self.vy[lane], self.vz[lane]);
            let (x, y, z) = (
                self.x[lane] + vx * time - eye.at[0],
                self.y[lane] + vy * time - eye.at[1],
                self.z[lane] + vz * time - eye.at[2],
            );
            let moves = eye_moves | (vx != 0.0) | (vy != 0.0) | (vz != 0.0);
            let (vx, vy, vz) = (vx - eye.velocity[0], vy - eye.velocity[1], vz - eye.velocity[2]);
            let (squared, closing) = (x * x + y * y + z * z, -2.0 * (x * vx + y * vy + z * vz));
            let (spare, room) = (squared - self.low[lane], self.high[lane] - squared);
            let (speed, nears) = (vx * vx + vy * vy + vz * vz, spare / closing);
            let most = if closing < 0.0 { lesser(room / -closing, most) } else { most };
            let rise = speed * most - closing;
            // What is closing in is no farther off than now until it has passed by.
            let leaves = -lesser(-room / rise, -closing / speed);
            let nears = if (closing > 0.0) & (self.low[lane] > 0.0) { nears } else { NEVER };
            let leaves = if rise > 0.0 { lesser(leaves, most) } else { most };
            apart[lane] = if !moves {
                NEVER
            } else if spare < 0.0 {
                0.0
            } else {
                nears
            };
            within[lane] = if room < 0.0 {
                -1.0
            } else if moves & (self.high[lane] < NEVER) {
                leaves
            } else {
                NEVER
            };
        }
        [apart, within]
    }
}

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

#[inline(always)]
fn outer(radius: f32, margin: f32) -> f32 {
    (radius + margin) * (radius + margin)
}

/// Below zero if the margin is wider than the radius.
#[inline(always)]
fn inner(radius: f32, margin: f32) -> f32 {
    (radius - margin) * (radius - margin).abs()
}

/// A waiting force's place in the queue, or better: importance, and no more than its squared distance in mm².
pub(super) type Bound = (Reverse<i32>, u128);

/// Splits the queue for the budget into a head that is gathered first, and the rest.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cut {
    importance: i32,
    squared: f32,
}

impl Cut {
    /// A cut somewhat behind the last force that a review had to reach.
    pub(super) fn behind(importance: i32, squared_mm: u128) -> Cut {
        let squared = (squared_mm.min(i64::MAX as u128) as i64 as f32) * 1.25e-6 + 1000.0;
        Cut { importance: importance.max(i32::MIN + 1), squared }
    }

    /// The best that a force behind the cut can be.
    pub(super) fn bound<'a>(self, sieves: impl Iterator<Item = &'a Sieve>) -> Bound {
        let worst_error = sieves.map(|sieve| sieve.worst_error).fold(0.0, f32::max);
        (Reverse(self.importance), square_millimetres(self.squared - worst_error))
    }

    /// A pair with no claim has an importance below that of any cut.
    #[inline(always)]
    fn is_behind(self, importance: i32, squared: f32) -> bool {
        (importance < self.importance) | ((importance == self.importance) & (squared > self.squared))
    }
}

fn square_millimetres(square_metres: f32) -> u128 {
    (f64::from(square_metres) * 0.999_99e6) as u64 as u128
}

/// What the sieve is measured against.
#[derive(Clone, Copy)]
pub(super) struct Gaze<'a> {
    pub(super) eyes: &'a [Glide],
    pub(super) time: f32,
    pub(super) spherical: bool,
}

/// The pairs of one watch. A pair keeps its position until the sieve is cleared.
#[derive(Clone, Debug, Default)]
pub(super) struct Sieve {
    blocks: Vec<Block>,
    pub(super) pairs: Vec<Pair>,
    pub(super) blanks: usize,
    pub(super) claims: usize,
    /// The claims that were before the cut when last measured, and their squared distances.
    head: Vec<(usize, f32)>,
    /// The largest error in the squared distance of any claim.
    worst_error: f32,
}

impl Sieve {
    pub(super) fn clear(&mut self) {
        self.blocks.clear();
        self.pairs.clear();
        self.head.clear();
        (self.blanks, self.claims, self.worst_error) = (0, 0, 0.0);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, pair: Pair, glide: &Glide, radii: Radii) {
        let at = self.pairs.len();
        if at.is_multiple_of(LANES) {
            self.blocks.push(BLANK);
        }
        self.pairs.push(pair);
        self.claims += usize::from(pair.claim.is_some());
        self.set_glide(at, glide, radii);
    }

    #[inline(always)]
    pub(super) fn set_glide(&mut self, at: usize, glide: &Glide, radii: Radii) {
        let (block, lane) = (&mut self.blocks[at / LANES], at % LANES);
        [block.x[lane], block.y[lane], block.z[lane]] = glide.at;
        [block.vx[lane], block.vy[lane], block.vz[lane]] = glide.velocity;
        block.until[lane] = glide.until;
        self.set_thresholds(at, glide.margin(radii.despawn), radii);
    }

    #[inline(always)]
    fn glide(&self, at: usize) -> Glide {
        let (block, lane) = (&self.blocks[at / LANES], at % LANES);
        let velocity = [block.vx[lane], block.vy[lane], block.vz[lane]];
        Glide { at: [block.x[lane], block.y[lane], block.z[lane]], velocity, until: block.until[lane] }
    }

    #[inline]
    pub(super) fn set_standing(&mut self, at: usize, zone: Zone, claim: Option<Claim>, radii: Radii) {
        let pair = &mut self.pairs[at];
        self.claims = self.claims + usize::from(claim.is_some()) - usize::from(pair.claim.is_some());
        (pair.zone, pair.claim) = (zone, claim);
        self.set_thresholds(at, self.glide(at).margin(radii.despawn), radii);
    }

    #[inline(always)]
    fn set_thresholds(&mut self, at: usize, margin: f32, radii: Radii) {
        let (Pair { zone, claim, .. }, block, lane) =
            (self.pairs[at], &mut self.blocks[at / LANES], at % LANES);
        (block.low[lane], block.high[lane]) = match zone {
            Zone::Outside => (outer(radii.spawn, margin), NEVER),
            Zone::Edge => (NEVER, NEVER),
            Zone::Inside if claim.is_some_and(|claim| claim.reachable) => {
                (outer(radii.reach, margin), inner(radii.spawn, margin))
            }
            Zone::Inside => (-1.0, inner(radii.spawn, margin)),
            Zone::Kept => (-1.0, inner(radii.despawn, margin)),
            Zone::Blank => (-1.0, NEVER),
        };
        block.importance[lane] = claim.map_or(i32::MIN, |claim| claim.importance.max(i32::MIN + 1));
        if claim.is_some() {
            self.worst_error = -lesser(-self.worst_error, -2.0 * (radii.spawn + margin) * margin);
        }
    }

    pub(super) fn blank(&mut self, at: usize, radii: Radii) {
        self.pairs[at].track = Pair::STILL;
        self.set_standing(at, Zone::Blank, None, radii);
        self.set_glide(at, &Glide { until: NEVER, ..Glide::default() }, radii);
        self.blanks += 1;
    }

    /// Adds to `flagged` the pairs that have left their thresholds or their motion, and notes the
    /// claims that are before the cut.
    pub(super) fn measure(&mut self, gaze: Gaze<'_>, cut: Cut, flagged: &mut Vec<usize>) {
        self.head.clear();
        if gaze.spherical {
            self.measure_in::<true>(gaze, cut, flagged)
        } else {
            self.measure_in::<false>(gaze, cut, flagged)
        }
    }

    #[inline(never)]
    fn measure_in<const SPHERICAL: bool>(
        &mut self,
        Gaze { eyes, time, .. }: Gaze<'_>,
        cut: Cut,
        flagged: &mut Vec<usize>,
    ) {
        let Some((&first, others)) = eyes.split_first() else { return };
        for (index, block) in self.blocks.iter().enumerate() {
            let squared = block.nearest::<SPHERICAL>(&first, others, time);
            let strayed = |lane: usize| {
                (squared[lane] < block.low[lane])
                    | (squared[lane] > block.high[lane])
                    | (time >= block.until[lane])
            };
            let picked = lanes(|lane| strayed(lane) | !cut.is_behind(block.importance[lane], squared[lane]));
            each_lane(picked, |lane| match strayed(lane) {
                true => flagged.push(index * LANES + lane),
                false => self.head.push((index * LANES + lane, squared[lane])),
            });
        }
    }

    /// Where a pair is from the centre, and how far off that may be, in millimetres.
    pub(super) fn whereabouts(&self, at: usize, time: f32, radii: Radii) -> ([i64; 3], u64) {
        let glide = self.glide(at);
        let [x, _, z] = glide.position(time);
        ([(x * 1000.0) as i64, 0, (z * 1000.0) as i64], (glide.margin(radii.despawn) * 2000.0) as u64)
    }

    /// Reads the parts of a pair that a scan does not.
    #[inline]
    pub(super) fn warm(&self, at: usize) -> u64 {
        self.pairs[at].id.0
            ^ u64::from(self.pairs[at].track)
            ^ u64::from(self.blocks[at / LANES].y[0].to_bits())
    }

    #[inline]
    pub(super) fn has_run_out(&self, at: usize, time: f32) -> bool {
        time >= self.blocks[at / LANES].until[at % LANES]
    }

    /// Measures a flagged pair on its own. If it has left its thresholds, gives the zone of the spawn band that it is in.
    #[inline]
    pub(super) fn strayed_to(&mut self, at: usize, gaze: Gaze<'_>, cut: Cut, radii: Radii) -> Option<Zone> {
        let (block, lane, glide) = (&self.blocks[at / LANES], at % LANES, self.glide(at));
        let squared =
            gaze.eyes.iter().fold(NEVER, |least, eye| lesser(glide.squared_to(eye, gaze.time), least));
        if (block.low[lane]..=block.high[lane]).contains(&squared) {
            self.head.extend((!cut.is_behind(block.importance[lane], squared)).then_some((at, squared)));
            return None;
        }
        let margin = glide.margin(radii.despawn);
        Some(match squared {
            _ if squared >= outer(radii.spawn, margin) => Zone::Outside,
            _ if squared <= inner(radii.spawn, margin) => Zone::Inside,
            _ => Zone::Edge,
        })
    }

    fn show(&self, at: usize, squared: f32, each: &mut impl FnMut(usize, Claim, Bound)) {
        if let Some(claim) = self.pairs[at].claim {
            each(at, claim, (Reverse(claim.importance), square_millimetres(squared - self.worst_error)));
        }
    }

    /// Shows `each` the claims that were before the cut when last measured.
    pub(super) fn gather_head(&self, mut each: impl FnMut(usize, Claim, Bound)) {
        self.head.iter().for_each(|&(at, squared)| self.show(at, squared, &mut each));
    }

    /// Shows `each` every claim.
    pub(super) fn gather_all(
        &self,
        Gaze { eyes, time, .. }: Gaze<'_>,
        mut each: impl FnMut(usize, Claim, Bound),
    ) {
        let Some((first, others)) = eyes.split_first() else { return };
        for (index, block) in self.blocks.iter().enumerate() {
            // Heights are all zero unless the profile is spherical.
            let squared = block.nearest::<true>(first, others, time);
            each_lane(lanes(|lane| block.importance[lane] != i32::MIN), |lane| {
                self.show(index * LANES + lane, squared[lane], &mut each)
            });
        }
    }

    /// A time, up to `most`, for which no pair can be flagged while the eyes keep their motion.
    #[inline(never)]
    pub(super) fn calm(&self, Gaze { eyes, time, .. }: Gaze<'_>, most: f32) -> f32 {
        // A chord needs an end. Where nothing moves, the calm has none all the same.
        let (mut calm, chord) = ([most; LANES], lesser(most, 1e7));
        for block in &self.blocks {
            // Every eye must stay beyond `low`, and it is enough that one stays within `high`.
            let (mut within, mut unsure) = ([-1.0; LANES], [NEVER; LANES]);
            for eye in eyes {
                let [apart, held] = block.calms(eye, time, chord);
                calm = lanes(|lane| lesser(apart[lane], calm[lane]));
                within = lanes(|lane| -lesser(-held[lane], -within[lane]));
                unsure = if eye.velocity == [0.0; 3] { unsure } else { [0.0; LANES] };
            }
            calm = lanes(|lane| {
                let still = (block.vx[lane] == 0.0) & (block.vy[lane] == 0.0) & (block.vz[lane] == 0.0);
                let held = if within[lane] >= 0.0 {
                    within[lane]
                } else if still {
                    unsure[lane]
                } else {
                    0.0
                };
                lesser(lesser(held, block.until[lane] - time), calm[lane])
            });
        }
        calm.into_iter().fold(most, lesser)
    }
}
