//! The forces that could come near one watch, each as a point that moves in a straight line until its next corner.
//!
//! They are measured four at a time, in floats, and each four then sleeps for as long as none of it could reach a
//! radius. That only picks out those that may have crossed one, with a margin far above its rounding, and those are
//! then measured exactly. So floats decide how much work is done, and never what is found.
#![allow(clippy::disallowed_types, reason = "a conservative filter; no result depends on its rounding")]

use alloc::vec::Vec;

use farfield_scheduler::{Span, Tick};
use glam::{BVec4A, Vec3, Vec3A, Vec4};
use smallvec::SmallVec;

use super::{eyes::Eyes, step_cache::StepCache};
use crate::{
    Id, Millimetres, Path, Point, Speed, State,
    force::row::ForceRow,
    kernel::{pages::BATCH, prefetch::prefetch},
    route::{Leg, Pace, Track},
};

// A `Vec4` is indexed through `as_mut` here, since its own indexing is a jump that cannot be predicted.

/// Shrinks a bound by more than it can have been rounded up.
const SHY: f32 = 0.999_99;

/// Two squared distances in metres. A scan passes over a candidate that is between them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ring([f32; 2]);

impl Ring {
    pub(super) fn new(inner: Option<Millimetres>, outer: Option<Millimetres>) -> Ring {
        let squared = |radius: Millimetres| metres(radius.0) * metres(radius.0);
        Ring([inner.map_or(f32::NEG_INFINITY, squared), outer.map_or(f32::INFINITY, squared)])
    }
}

#[inline(always)]
fn metres(mm: u64) -> f32 {
    mm as i64 as f32 * 0.001
}

#[inline(always)]
fn root(squares: Vec4) -> Vec4 {
    squares.map(libm::sqrtf)
}

/// A top speed and a range, and the time up to which they hold.
type Limits = Vec3;

const STANDS: Limits = Vec3::new(0.0, 0.0, f32::INFINITY);

fn limits(track: Track<'_>) -> Limits {
    Vec3::new(per_tick(track.top_speed()), metres(track.range(Span::MAX)), f32::INFINITY)
}

/// The lane of a candidate whose row says where it is.
const OWN: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Candidate {
    /// Its lane, the leg that it was last on, and its micrometres along at the epoch.
    lane: u32,
    leg: u32,
    start: u64,
}

/// Lengths are metres from the origin, and times are ticks from the epoch.
#[derive(Clone, Copy, Debug)]
struct Four {
    /// On each axis, where their present legs would have had them at the epoch, and their speeds.
    axes: [[Vec4; 2]; 3],
    corners: Vec4,
    ring: [Vec4; 2],
    /// Before `steps`, none goes faster or gets farther from where it is.
    top_speed: Vec4,
    range: Vec4,
    /// When each comes to the next step of its timetable.
    steps: Vec4,
    /// A bit for each that is on stage.
    kept: u8,
}

impl Four {
    /// All that follows from where each is going.
    fn course(&mut self) -> [&mut Vec4; 10] {
        let Four { axes: [[x, dx], [y, dy], [z, dz]], corners, top_speed, range, steps, .. } = self;
        [x, dx, y, dy, z, dz, corners, top_speed, range, steps]
    }
}

const NOBODY: Four = Four {
    axes: [[Vec4::splat(1e15), Vec4::ZERO], [Vec4::ZERO; 2], [Vec4::ZERO; 2]],
    corners: Vec4::INFINITY,
    ring: [Vec4::NEG_INFINITY, Vec4::INFINITY],
    top_speed: Vec4::ZERO,
    range: Vec4::ZERO,
    steps: Vec4::INFINITY,
    kept: 0,
};

/// What is known of four fours since each was last measured.
#[derive(Clone, Copy, Debug)]
struct Sleep {
    /// None can leave its ring before this.
    until: Vec4,
    /// None that is off stage is nearer to an eye than `apart`, less `closing` for each tick since the epoch.
    apart: Vec4,
    closing: Vec4,
}

const ASLEEP: Sleep = Sleep { until: Vec4::INFINITY, apart: Vec4::INFINITY, closing: Vec4::ZERO };

/// The eyes as they were at the last scan.
#[derive(Clone, Debug, Default)]
struct Seen {
    time: f32,
    eyes: SmallVec<[Vec3A; 1]>,
    /// What a crowd is measured from instead.
    probes: Vec<Vec3A>,
    /// The speed that sleeping fours allow for. An eye that exceeds it wakes them all.
    allowed: f32,
    /// More than a measured distance near the radii can be out by.
    error: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Candidates {
    location: Option<Id>,
    origin: Point,
    epoch: Tick,
    spherical: bool,
    /// How far an eye may be from the origin, and the greatest radius that matters.
    slack: f32,
    widest: f32,
    /// Their ids lie apart from the rest, since each change of course nearby reads them all.
    ids: Vec<Id>,
    all: Vec<Candidate>,
    /// What the watch knows of each.
    pub(super) shells: Vec<u8>,
    fours: Vec<Four>,
    sleep: Vec<Sleep>,
    /// The way of each lane, its millimetres a second, and its limits.
    lanes: Vec<(Path, u64, Limits)>,
    seen: Seen,
}

fn per_tick(mm_per_second: u64) -> f32 {
    metres(mm_per_second) * 0.001
}

/// Keeping the list.
impl Candidates {
    pub(super) fn reset(
        &mut self,
        (location, origin): (Id, Point),
        epoch: Tick,
        spherical: bool,
        [slack, widest]: [u64; 2],
    ) {
        self.ids.clear();
        self.all.clear();
        self.shells.clear();
        self.fours.clear();
        self.sleep.clear();
        self.lanes.clear();
        self.seen.eyes.clear();
        (self.location, self.origin, self.epoch, self.spherical) = (Some(location), origin, epoch, spherical);
        (self.slack, self.widest) = (metres(slack), metres(widest));
    }

    pub(super) fn reserve(&mut self, room: usize, picks: &mut Picks) {
        self.ids.reserve(room);
        self.all.reserve(room);
        self.shells.reserve(room);
        self.fours.reserve(room / 4);
        self.sleep.reserve(room / 16);
        picks.fours.clear();
        picks.fours.reserve(room / 4);
        picks.candidates.clear();
        picks.candidates.reserve(room);
    }

    pub(super) fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + ExactSizeIterator {
        self.ids.iter().copied()
    }

    pub(super) fn id(&self, at: usize) -> Id {
        self.ids[at]
    }

    /// Adds a force, with its way, speed and micrometres along at the epoch if it is in a lane.
    #[inline]
    pub(super) fn push(&mut self, id: Id, shell: Shell, lane: Option<(&Path, u64, u64)>) {
        let (lane, start) = lane.map_or((OWN, 0), |(path, speed, start)| (self.lane_of(path, speed), start));
        let (at, candidate) = (self.all.len(), Candidate { lane, leg: 0, start });
        if at.is_multiple_of(4) {
            self.fours.push(NOBODY);
            self.sleep.resize(self.fours.len().div_ceil(4), ASLEEP);
        }
        self.ids.push(id);
        self.all.push(candidate);
        self.shells.push(0);
        self.fours[at / 4].corners.as_mut()[at % 4] = f32::NEG_INFINITY;
        self.set_shell(at, shell);
    }

    fn lane_of(&mut self, path: &Path, speed: u64) -> u32 {
        if !self.lanes.last().is_some_and(|last| last.0.is_same(path) && last.1 == speed) {
            let track = Track { path, pace: Pace::new(0, self.epoch, Speed(speed as u32)) };
            self.lanes.push((path.clone(), speed, limits(track)));
        }
        self.lanes.len() as u32 - 1
    }

    #[inline(always)]
    pub(super) fn set_shell(&mut self, at: usize, Shell { number, ring: Ring(ring), kept }: Shell) {
        let (four, sleep) = (&mut self.fours[at / 4], &mut self.sleep[at / 16]);
        (self.shells[at], four.ring[0].as_mut()[at % 4], four.ring[1].as_mut()[at % 4]) =
            (number, ring[0], ring[1]);
        four.kept = four.kept & !(1 << (at % 4)) | u8::from(kept) << (at % 4);
        (sleep.until.as_mut()[at / 4 % 4], sleep.apart.as_mut()[at / 4 % 4]) =
            (f32::NEG_INFINITY, f32::NEG_INFINITY);
    }

    /// The last takes its place, with the shell that `shell` gives for its number.
    pub(super) fn swap_remove(&mut self, at: usize, shell: impl Fn(u8) -> Shell) {
        let last = self.all.len() - 1;
        self.set_shell(at, shell(self.shells[last]));
        let moved = self.fours[last / 4].course().map(|from| from.as_mut()[last % 4]);
        for (to, from) in self.fours[at / 4].course().into_iter().zip(moved) {
            to.as_mut()[at % 4] = from;
        }
        self.set_shell(last, Shell { number: 0, ring: Ring::new(None, None), kept: true });
        self.fours[last / 4].corners.as_mut()[last % 4] = f32::INFINITY;
        self.fours[last / 4].steps.as_mut()[last % 4] = f32::INFINITY;
        self.ids.swap_remove(at);
        self.all.swap_remove(at);
        self.shells.pop();
        if last.is_multiple_of(4) {
            self.fours.pop();
            let sleep = &mut self.sleep[last / 16];
            (sleep.until.as_mut()[last / 4 % 4], sleep.apart.as_mut()[last / 4 % 4]) =
                (f32::INFINITY, f32::INFINITY);
        }
    }

    /// The leg that a candidate is on and its limits, unless it has left the location or is no more.
    #[inline(always)]
    pub(super) fn leg(
        &mut self,
        at: usize,
        (state, now): (&State, Tick),
        cache: &mut StepCache,
    ) -> Option<(Leg, Limits)> {
        let Candidate { lane, leg, start } = &mut self.all[at];
        match self.lanes.get(*lane as usize) {
            Some((path, speed, limits)) => {
                let along = start.wrapping_add(speed * (now - self.epoch).0) / 1000;
                Some((path.leg_at(along, *speed, leg), *limits))
            }
            None => self.own_leg(at, (state, now), cache),
        }
    }

    #[inline(never)]
    fn own_leg(
        &self,
        at: usize,
        (state, now): (&State, Tick),
        cache: &mut StepCache,
    ) -> Option<(Leg, Limits)> {
        let until = |ends: Tick, top_speed: u64| {
            let speed = per_tick(top_speed);
            let range = speed * (ends - now).0 as f32 * 1.01 + if top_speed > 0 { 0.05 } else { 0.0 };
            Vec3::new(speed, range, (ends - self.epoch).0 as f32 * SHY - 1.0)
        };
        if let Some(known) = cache.get(self.id(at), self.location, now) {
            return Some((known.leg(now), until(known.ends, known.top_speed.into())));
        }
        let row = state
            .get::<ForceRow>(self.id(at))
            .filter(|row| Some(row.location) == self.location && row.is_live() && row.carrier().is_none())?;
        if let Some(timed) = row.schedule(state).and_then(|schedule| schedule.step_at(now)) {
            cache.keep(self.id(at), row.location, &timed);
            return Some((timed.leg(now), until(timed.ends, timed.top_speed())));
        }
        Some(row.track(state).map_or_else(|_| (row.leg(state, now), STANDS), |it| (it.leg(now), limits(it))))
    }

    /// Fetches the rows that [`leg`](Candidates::leg) will need for some of them.
    #[inline]
    fn fetch(&self, some: &[u32], (state, now): (&State, Tick), cache: &StepCache) {
        let own =
            || some.iter().filter(|&&at| self.all[at as usize].lane == OWN).map(|&at| self.id(at as usize));
        own().for_each(|id| cache.fetch(id));
        let own = || own().filter(|&id| cache.get(id, self.location, now).is_none());
        if own().nth(1).is_some() {
            state.fetch::<ForceRow>(&own().collect::<SmallVec<[Id; BATCH]>>());
        }
    }
}

/// What a watch knows of a candidate: the ring that it was last in, and whether it is on stage.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shell {
    pub(super) number: u8,
    pub(super) ring: Ring,
    pub(super) kept: bool,
}

/// The positions of the bits that are set.
#[inline(always)]
pub(super) fn ones(mut bits: u64, mut each: impl FnMut(u32)) {
    while bits != 0 {
        each(bits.trailing_zeros());
        bits &= bits - 1;
    }
}

/// Buffers for a scan: the fours that are to be measured, and candidates.
#[derive(Clone, Debug, Default)]
pub(super) struct Picks {
    fours: Vec<u32>,
    pub(super) candidates: Vec<u32>,
    pub(super) cache: StepCache,
}

/// Measuring.
impl Candidates {
    /// Takes note of where the eyes are now.
    fn see(&mut self, eyes: &Eyes, now: Tick) {
        let Candidates { origin, spherical, seen, .. } = self;
        let relative = |point: &Point| {
            let axis = |axis: usize| (point.mm()[axis] - origin.mm()[axis]) as f32 * 0.001;
            Vec3A::new(axis(0), if *spherical { axis(1) } else { 0.0 }, axis(2))
        };
        let (time, mut moved) = ((now - self.epoch).0 as i64 as f32, 0_f32);
        let are_others = seen.eyes.len() != eyes.len();
        if are_others {
            seen.eyes = eyes.points().iter().map(relative).collect();
        }
        for (old, new) in seen.eyes.iter_mut().zip(eyes.points().iter().map(relative)) {
            moved = moved.max(core::mem::replace(old, new).distance_squared(new));
        }
        let speed = if moved > 0.0 { libm::sqrtf(moved) / (time * SHY - seen.time).max(1e-3) } else { 0.0 };
        let speed = speed.max(per_tick(eyes.top_speed));
        if are_others || speed > seen.allowed {
            for four in 0..self.fours.len() {
                let sleep = &mut self.sleep[four / 4];
                (sleep.until.as_mut()[four % 4], sleep.apart.as_mut()[four % 4]) =
                    (f32::NEG_INFINITY, f32::NEG_INFINITY);
            }
        }
        if !(seen.allowed / 2.0..=seen.allowed).contains(&speed) {
            seen.allowed = speed * 1.05;
        }

        let (probes, blur) = eyes.probes();
        seen.probes.clear();
        seen.probes.extend(probes.iter().map(relative));
        (seen.time, seen.error) = (time, metres(blur) + 0.02 + 4e-6 * (self.widest + self.slack));
    }

    /// Lists the fours that `wakes` picks, and those of their candidates that have come to a corner.
    #[inline(always)]
    fn wake(&mut self, picks: &mut Picks, wakes: impl Fn(&Sleep) -> BVec4A) {
        let time = Vec4::splat(self.seen.time);
        picks.fours.clear();
        picks.candidates.clear();
        for (some, first) in self.sleep.chunks(16).zip((0..).step_by(64)) {
            let bits = some.iter().rev().fold(0, |bits, sleep| bits << 4 | u64::from(wakes(sleep).bitmask()));
            ones(bits, |bit| picks.fours.push(first + bit));
        }
        for &four in &picks.fours {
            let at_corners = self.fours[four as usize].corners.cmple(time).bitmask();
            ones(at_corners.into(), |bit| picks.candidates.push(4 * four + bit));
        }
    }

    /// Follows some of those round their corners, and says whether any are left.
    #[inline]
    pub(super) fn turn_some(&mut self, state: &State, now: Tick, picks: &mut Picks) -> bool {
        let left = picks.candidates.len().saturating_sub(BATCH);
        if !picks.candidates.is_empty() {
            self.turn_all(&picks.candidates[left..], (state, now), &mut picks.cache);
            picks.candidates.truncate(left);
        }
        left > 0
    }

    fn turn_all(&mut self, all: &[u32], (state, now): (&State, Tick), cache: &mut StepCache) {
        for &at in all {
            prefetch(&self.all[at as usize]);
            prefetch(&self.ids[at as usize]);
        }
        let lanes = || {
            all.iter()
                .map(|&at| &self.all[at as usize])
                .filter_map(|it| Some((it.leg, self.lanes.get(it.lane as usize)?)))
        };
        if all.len() > 2 {
            lanes().for_each(|(_, lane)| prefetch(lane));
            lanes()
                .filter_map(|(leg, lane)| lane.0.nodes().get(leg as usize + 1..)?.first_chunk::<2>())
                .for_each(prefetch);
        }
        self.fetch(all, (state, now), cache);
        all.iter().for_each(|&at| self.turn(at as usize, (state, now), cache));
    }

    /// Follows a candidate along the leg that it is on now. One that is nowhere is put far off.
    #[inline(always)]
    fn turn(&mut self, at: usize, (state, now): (&State, Tick), cache: &mut StepCache) {
        let nowhere = (Leg::still(Point::from_mm([8 * Point::LIMIT_MM; 3])), STANDS);
        let (Leg { from, to, length, done, rate }, limits) =
            self.leg(at, (state, now), cache).unwrap_or(nowhere);
        let float = |number: u64| number as i64 as f64;
        let (time, pace) = (float((now - self.epoch).0), float(rate.mm) / float(rate.ms));
        let (per_mm, back) = (0.001 / float(length.max(1)), float(done) - pace * time);
        let four = &mut self.fours[at / 4];
        let mut follow = |axis: usize| {
            let slope = (to.mm()[axis] - from.mm()[axis]) as f64 * per_mm;
            let start = (from.mm()[axis] - self.origin.mm()[axis]) as f64 * 0.001 + slope * back;
            (four.axes[axis][0].as_mut()[at % 4], four.axes[axis][1].as_mut()[at % 4]) =
                (start as f32, (slope * pace) as f32);
        };
        follow(0);
        follow(2);
        if self.spherical {
            follow(1);
        }
        let corner = if rate.mm == 0 { f64::INFINITY } else { (float(length) - back) / pace };
        four.corners.as_mut()[at % 4] = limits.z.min(corner as f32 * SHY - 1.0);
        if four.steps.as_mut()[at % 4] <= time as f32 {
            self.sleep[at / 16].apart.as_mut()[at / 4 % 4] = f32::NEG_INFINITY;
        }
        (four.top_speed.as_mut()[at % 4], four.range.as_mut()[at % 4], four.steps.as_mut()[at % 4]) =
            limits.into();
    }

    /// The squared distances from a four to the nearest eyes, and more than a distance can be out by.
    #[inline(always)]
    fn measure(&self, four: &Four) -> (Vec4, Vec4) {
        let Seen { time, error, .. } = self.seen;
        let at = |axis: usize| four.axes[axis][0] + four.axes[axis][1] * time;
        let (x, z) = (at(0), at(2));
        let ground = |eye: Vec3A| (x - eye.x) * (x - eye.x) + (z - eye.z) * (z - eye.z);
        let squared = match (&self.seen.probes[..], self.spherical) {
            (&[eye], false) => ground(eye),
            (eyes, _) => eyes.iter().fold(Vec4::INFINITY, |least, &eye| {
                least.min(ground(eye) + (at(1) - eye.y) * (at(1) - eye.y))
            }),
        };
        (squared, error + four.top_speed * (4e-6 * time))
    }

    pub(super) fn begin_scan(&mut self, eyes: &Eyes, now: Tick, picks: &mut Picks) {
        self.see(eyes, now);
        let time = Vec4::splat(self.seen.time);
        self.wake(picks, |sleep| sleep.until.cmple(time));
    }

    /// Once all have [turned](Candidates::turn_some), lists those that may have left their rings. It says how many fours it
    /// measured.
    pub(super) fn end_scan(&mut self, state: &State, now: Tick, picks: &mut Picks) -> usize {
        let (time, widest, allowed) = (self.seen.time, self.widest, self.seen.allowed.max(1e-20));
        for &at in &picks.fours {
            let four = &self.fours[at as usize];
            let (squared, error) = self.measure(four);
            let within = (squared - four.ring[0]).min(four.ring[1] - squared);
            let margin = error * (2.0 * widest + error);
            ones(within.cmple(margin).bitmask().into(), |bit| picks.candidates.push(4 * at + bit));
            let gap = root(widest * widest + within.max(Vec4::ZERO)) * SHY - widest - error;
            let calm = (gap / (four.top_speed + allowed)).max((gap - four.range) / allowed);

            // One that stands on a radius by a standing eye has been measured exactly, and that will hold.
            let stands = (four.top_speed + self.seen.allowed).cmpeq(Vec4::ZERO);
            let until = (Vec4::select(stands, Vec4::INFINITY, calm) + time).min(four.steps).min_element();
            self.sleep[at as usize / 4].until.as_mut()[at as usize % 4] = until * SHY;
        }
        if picks.candidates.len() > 1 {
            picks.candidates.chunks(BATCH).for_each(|some| self.fetch(some, (state, now), &picks.cache));
        }
        picks.fours.len()
    }

    /// How long after the last scan a candidate could leave its ring, or an eye that moves by itself stray.
    pub(super) fn quiet_for(&self, eyes: &Eyes) -> Span {
        let until = self.sleep.iter().fold(Vec4::INFINITY, |least, sleep| least.min(sleep.until));
        let mut quiet = until.min_element() - self.seen.time / SHY;
        if eyes.top_speed > 0 && quiet > 0.0 {
            let out = self.seen.eyes.iter().fold(0_f32, |out, eye| out.max(eye.length_squared()));

            quiet = quiet.min((self.slack * SHY - libm::sqrtf(out) - 0.05) / per_tick(eyes.top_speed) * SHY);
        }
        Span((quiet as u64).min(Span::MAX.0))
    }

    /// Shows `each` those off stage that may be within `radius`, each with a distance that it is no nearer than. They
    /// must have been scanned at this tick.
    pub(super) fn within(
        &mut self,
        radius: u64,
        (state, now): (&State, Tick),
        picks: &mut Picks,
        mut each: impl FnMut(Id, Millimetres),
    ) {
        let (time, radius) = (self.seen.time, metres(radius));
        self.wake(picks, |sleep| (sleep.apart - sleep.closing * time).cmple(Vec4::splat(radius)));
        while self.turn_some(state, now, picks) {}
        for at in picks.fours.iter().map(|&at| at as usize) {
            let four = &self.fours[at];
            let ((squared, error), closing) =
                (self.measure(four), four.top_speed.max_element() + self.seen.allowed);
            let kept = BVec4A::from_array([1, 2, 4, 8].map(|bit| four.kept & bit != 0));
            let squared = Vec4::select(kept, Vec4::INFINITY, squared);
            let least = root(squared) * SHY - error;
            ones(least.cmple(Vec4::splat(radius)).bitmask().into(), |bit| {
                let id = self.ids.get(4 * at + bit as usize);
                id.inspect(|&&id| each(id, Millimetres((least.to_array()[bit as usize] * 1000.0) as u64)));
            });
            let sleep = &mut self.sleep[at / 4];
            sleep.apart.as_mut()[at % 4] = least.min_element() + closing * time * SHY;
            sleep.closing.as_mut()[at % 4] = closing;
        }
    }
}
