//! The forces about one watch, each asleep for as long as it cannot cross a radius.
//!
//! A pair that is `gap` from the nearest radius that matters to it, and closes on the watch's eyes no
//! faster than `closing`, needs no look for `gap / closing`. A look is exact, so the bound decides
//! how much work a review does and never what it finds.

use alloc::vec::Vec;
use core::cmp::{Ordering, Reverse};

use farfield_scheduler::{Span, Tick};

use crate::{
    Id, Millimetres, Path, Point,
    force::ground::Berthed,
    presence::rules::{Bands, Distance},
    route::{Pace, Track},
};

/// More millimetres than the rounding of positions can add to a change of distance.
pub(super) const SLOP: u64 = 32;
const NEVER: i32 = i32::MAX;
/// Wakes are tested this many at once.
const BLOCK: usize = 16;

/// Where a pair stands toward the radius that it is watched for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zone {
    Outside,
    /// In the spawn band.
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

/// A waiting force's place in the queue, or better.
pub(super) type Bound = (Reverse<i32>, Distance);

/// Splits the queue for the budget. The claims before it are listed, so that a review with room to
/// give measures only those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cut {
    importance: Reverse<i32>,
    radius: Millimetres,
}

impl Cut {
    /// Every claim is before it.
    pub(super) const LAST: Cut = Cut { importance: Reverse(i32::MIN), radius: Millimetres::MAX };

    pub(super) fn at((importance, distance): Bound) -> Cut {
        Cut { importance, radius: Millimetres(root(distance)) }
    }

    /// Better than any claim that is behind it.
    pub(super) fn bound(self) -> Bound {
        (self.importance, self.radius.into())
    }
}

impl Default for Cut {
    fn default() -> Cut {
        Cut::LAST
    }
}

/// A distance to within a millimetre.
#[inline(always)]
#[allow(clippy::disallowed_types, reason = "it only bounds a sleep, with SLOP to spare")]
pub(super) fn root(distance: Distance) -> u64 {
    match i64::try_from(distance.0) {
        Ok(small) => libm::sqrt(small as f64) as i64 as u64,
        Err(_) => distance.0.isqrt() as u64,
    }
}

/// The ticks for which a gap surely lasts, at so many millimetres a second.
#[inline(always)]
pub(super) fn time_to_close(gap: u64, speed: u64) -> Option<u64> {
    (gap.saturating_sub(SLOP).min(1 << 50) * 1000).checked_div(speed)
}

/// How the forces of some pairs move. `top` is [`Track::top_speed`].
#[derive(Clone, Debug)]
pub(super) enum Mover {
    Still(Point),
    /// Shared by the pairs of one lane, each with its own start.
    Lane {
        path: Path,
        speed: u64,
        top: u64,
    },
    Own {
        path: Path,
        pace: Pace,
        top: u64,
    },
}

impl Mover {
    pub(super) fn of(track: Result<Track<'_>, Point>, now: Tick) -> Mover {
        match track.map(|track| (track, track.leg(now))) {
            Ok((track, leg)) if leg.rate.mm > 0 => {
                Mover::Own { path: track.path.clone(), pace: track.pace, top: track.top_speed() }
            }
            Ok((_, leg)) => Mover::Still(leg.position()),
            Err(at) => Mover::Still(at),
        }
    }

    pub(super) fn moves(&self) -> bool {
        !matches!(self, Mover::Still(_))
    }

    fn top(&self) -> u64 {
        match *self {
            Mover::Still(_) => 0,
            Mover::Lane { top, .. } | Mover::Own { top, .. } => top,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub(super) id: Id,
    /// In a lane, the micrometres along it at the epoch.
    start: u64,
    mover: u32,
    /// The leg that it was last found on.
    leg: u32,
    pub(super) claim: Option<Claim>,
    pub(super) zone: Zone,
    /// Whether it is in the head.
    listed: bool,
}

/// What the sieve is measured against.
#[derive(Clone, Copy)]
pub(super) struct Gaze<'a> {
    pub(super) now: Tick,
    pub(super) eyes: &'a [Point],
    /// The millimetres a second that no eye exceeds.
    pub(super) pace: u64,
    pub(super) spherical: bool,
    pub(super) bands: Bands,
    pub(super) reach: Millimetres,
    pub(super) cut: Cut,
}

/// What a look has found of a pair that had to be looked at.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sighting {
    /// It has come into the spawn band, or may have been reached.
    Near(usize, Distance),
    /// It has left the spawn band, with the claim that it had, and is here.
    Left(Option<Claim>, Point),
    /// It was kept, and has left the despawn band. Its pair is no more.
    Lost,
}

/// The pairs of one watch. A pair keeps its position until the sieve is reset.
#[derive(Clone, Debug, Default)]
pub(super) struct Sieve {
    epoch: Tick,
    /// For each pair, the ticks from the epoch to its next look. It is padded to whole blocks.
    wakes: Vec<i32>,
    pairs: Vec<Pair>,
    movers: Vec<Mover>,
    blanks: usize,
    /// Includes every pair whose claim is before the cut.
    head: Vec<u32>,
}

impl Sieve {
    pub(super) fn reset(&mut self, epoch: Tick) {
        self.wakes.clear();
        self.pairs.clear();
        self.movers.clear();
        self.head.clear();
        (self.epoch, self.blanks) = (epoch, 0);
    }

    pub(super) fn epoch(&self) -> Tick {
        self.epoch
    }

    pub(super) fn pairs(&self) -> &[Pair] {
        &self.pairs
    }

    pub(super) fn mover_of(&self, pair: &Pair) -> &Mover {
        &self.movers[pair.mover as usize]
    }

    pub(super) fn is_mostly_blank(&self) -> bool {
        self.blanks > self.pairs.len() / 2 + 16
    }

    pub(super) fn has_head(&self) -> bool {
        !self.head.is_empty()
    }

    /// Adds a pair that moves in a way of its own. The next scan looks at it.
    pub(super) fn push(&mut self, id: Id, standing: (Zone, Option<Claim>), mover: Mover) {
        self.movers.push(mover);
        self.push_on_last_mover(id, standing, 0);
    }

    /// Adds a pair of a lane, as it is at the epoch. Those of one lane must come together.
    #[inline(always)]
    pub(super) fn push_berthed(&mut self, id: Id, standing: (Zone, Option<Claim>), berthed: Berthed<'_>) {
        let Berthed { path, speed, micrometres } = berthed;
        if !matches!(self.movers.last(), Some(Mover::Lane { path: last, speed: same, .. })
            if *same == u64::from(speed.0) && core::ptr::eq(last.nodes(), path.nodes()))
        {
            let top = Track { path, pace: Pace::new(0, self.epoch, speed) }.top_speed();
            self.movers.push(Mover::Lane { path: path.clone(), speed: speed.0.into(), top });
        }
        self.push_on_last_mover(id, standing, micrometres);
    }

    #[inline(always)]
    fn push_on_last_mover(&mut self, id: Id, (zone, claim): (Zone, Option<Claim>), start: u64) {
        let at = self.pairs.len();
        if at.is_multiple_of(BLOCK) {
            self.wakes.extend([NEVER; BLOCK]);
        }
        self.wakes[at] = 0;
        let mover = self.movers.len() as u32 - 1;
        self.pairs.push(Pair { id, start, mover, leg: 0, claim, zone, listed: false });
    }

    pub(super) fn blank(&mut self, at: usize) {
        (self.pairs[at].zone, self.pairs[at].claim, self.wakes[at]) = (Zone::Blank, None, NEVER);
        self.blanks += 1;
    }

    /// Has the next scan look at every pair.
    pub(super) fn wake_all(&mut self) {
        for (wake, pair) in self.wakes.iter_mut().zip(&self.pairs) {
            *wake = if pair.zone == Zone::Blank { NEVER } else { 0 };
        }
    }

    /// Where nothing moves a sieve is kept for any length of time, and then no wake is finite.
    #[inline(always)]
    fn time(&self, now: Tick) -> i32 {
        (now - self.epoch).0.min(1 << 29) as i32
    }

    fn tick_of(&self, wake: i32) -> Tick {
        if wake == NEVER { Tick(u64::MAX) } else { self.epoch + Span(wake as u64) }
    }

    /// When it must next be scanned.
    pub(super) fn wake(&self) -> Tick {
        self.tick_of(self.wakes.iter().copied().fold(NEVER, i32::min))
    }

    /// Where a pair is, how far from the nearest eye, and its top speed.
    #[inline(always)]
    fn measure(&mut self, at: usize, gaze: &Gaze<'_>) -> (Point, Distance, u64) {
        let pair = &mut self.pairs[at];
        let (point, top) = match &self.movers[pair.mover as usize] {
            Mover::Lane { path, speed, top } => {
                let along = (pair.start + speed * (gaze.now - self.epoch).0) / 1000;
                (path.at_from_leg(along, &mut pair.leg), *top)
            }
            Mover::Still(point) => (*point, 0),
            Mover::Own { path, pace, top } => {
                (Track { path, pace: *pace }.position_from_leg(gaze.now, &mut pair.leg), *top)
            }
        };
        let between = |eye: &Point| Distance::between(*eye, point, gaze.spherical);
        let nearest = match gaze.eyes {
            [eye] => between(eye),
            eyes => eyes.iter().map(between).min().unwrap_or(Distance::NO_OBSERVER),
        };
        (point, nearest, top)
    }

    /// Puts a pair to sleep at this distance, and lists it if its claim is before the cut.
    #[inline(always)]
    fn rest(&mut self, at: usize, distance: Distance, top: u64, gaze: &Gaze<'_>) {
        let (time, pair, length) = (self.time(gaze.now), &mut self.pairs[at], root(distance));
        let radius = if pair.zone == Zone::Kept { gaze.bands.despawn } else { gaze.bands.spawn };
        let mut gap = length.abs_diff(radius.0);
        if let Some(claim) = pair.claim {
            if claim.reachable {
                gap = gap.min(length.saturating_sub(gaze.reach.0));
            }
            match claim.importance.cmp(&gaze.cut.importance.0) {
                _ if pair.listed => {}
                Ordering::Less => {}
                Ordering::Equal if distance > gaze.cut.radius.into() => {
                    gap = gap.min(length.saturating_sub(gaze.cut.radius.0));
                }
                _ => {
                    pair.listed = true;
                    self.head.push(at as u32);
                }
            }
        }
        self.wakes[at] =
            time_to_close(gap, top + gaze.pace).map_or(NEVER, |sleep| time + 1 + sleep.min(1 << 29) as i32);
    }

    /// Looks at the pairs that are due, shows `sighted` those that matter, and counts the looks.
    #[inline]
    pub(super) fn scan(&mut self, gaze: &Gaze<'_>, mut sighted: impl FnMut(Id, Sighting)) -> usize {
        let (time, mut looks) = (self.time(gaze.now), 0);
        for first in (0..self.wakes.len()).step_by(4 * BLOCK) {
            let blocks = self.wakes[first..].as_chunks::<BLOCK>().0.iter().take(4).enumerate();
            let mut due =
                blocks.fold(0, |all, (at, block)| all | u64::from(due_in(block, time)) << (at * BLOCK));
            while due != 0 {
                self.look(first + due.trailing_zeros() as usize, gaze, &mut sighted);
                (due, looks) = (due & (due - 1), looks + 1);
            }
        }
        looks
    }

    #[inline(always)]
    fn look(&mut self, at: usize, gaze: &Gaze<'_>, sighted: &mut impl FnMut(Id, Sighting)) {
        let (point, distance, top) = self.measure(at, gaze);
        let pair = &mut self.pairs[at];
        if pair.zone == Zone::Kept {
            if distance > gaze.bands.despawn.into() {
                sighted(pair.id, Sighting::Lost);
                return self.blank(at);
            }
        } else if (distance <= gaze.bands.spawn.into()) != (pair.zone == Zone::Inside) {
            if pair.zone == Zone::Inside {
                pair.zone = Zone::Outside;
                sighted(pair.id, Sighting::Left(pair.claim.take(), point));
            } else {
                pair.zone = Zone::Inside;
                sighted(pair.id, Sighting::Near(at, distance));
            }
        } else if pair.claim.is_some_and(|claim| claim.reachable) && distance <= gaze.reach.into() {
            sighted(pair.id, Sighting::Near(at, distance));
        }
        self.rest(at, distance, top, gaze);
    }

    /// Gives a pair at this distance its claim, and says when it must be looked at.
    #[inline]
    pub(super) fn set_claim(
        &mut self,
        at: usize,
        claim: Option<Claim>,
        distance: Distance,
        gaze: &Gaze<'_>,
    ) -> Tick {
        if core::mem::replace(&mut self.pairs[at].claim, claim) != claim {
            self.rest(at, distance, self.mover_of(&self.pairs[at]).top(), gaze);
        }
        self.tick_of(self.wakes[at])
    }

    /// Lists every claim, for a review that has got past the cut.
    pub(super) fn list_all(&mut self) {
        for (pair, at) in self.pairs.iter_mut().zip(0..).filter(|(pair, _)| pair.claim.is_some()) {
            self.head.extend((!core::mem::replace(&mut pair.listed, true)).then_some(at));
        }
    }

    /// Shows `each` the claims before the cut that fit in `free` agents, and takes those that are now
    /// behind it off the list. Says when one of those must be looked at.
    pub(super) fn gather(
        &mut self,
        gaze: &Gaze<'_>,
        free: u64,
        mut each: impl FnMut(usize, Claim, Bound),
    ) -> Tick {
        let (mut head, mut wake) = (core::mem::take(&mut self.head), NEVER);
        head.retain(|&at| {
            let at = at as usize;
            let Some(claim) = self.pairs[at].claim else {
                self.pairs[at].listed = false;
                return false;
            };
            if u64::from(claim.agents) > free {
                return true;
            }
            let (_, distance, top) = self.measure(at, gaze);
            let bound = (Reverse(claim.importance), distance);
            if bound <= gaze.cut.bound() {
                each(at, claim, bound);
                return true;
            }
            self.pairs[at].listed = false;
            self.rest(at, distance, top, gaze);
            wake = wake.min(self.wakes[at]);
            false
        });
        self.head = head;
        self.tick_of(wake)
    }
}

/// One bit for each wake that has come.
#[inline(always)]
fn due_in(wakes: &[i32; BLOCK], time: i32) -> u16 {
    wakes.iter().enumerate().fold(0, |due, (at, &wake)| due | u16::from(wake <= time) << at)
}
