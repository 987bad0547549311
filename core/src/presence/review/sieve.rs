//! The forces about one watch, each asleep for as long as it cannot cross a radius.
//!
//! A pair that is `gap` from the nearest radius that matters to it, and closes on the watch's eyes no
//! faster than `closing`, needs no look for `gap / closing`, or for longer if a
//! [`forecast`](super::forecast) says so. The pairs of a crowded lane are woken by its [`belt`]
//! instead. A look is exact and a pair is spared one only where the answer is sure, so all this decides
//! how much work a review does and never what it finds.

use alloc::vec::Vec;
use core::cmp::{Ordering, Reverse};

use farfield_scheduler::{Span, Tick};

use super::{
    belt::{self, Belts, Circles},
    eye::Eye,
    forecast::{Corridor, Stride, root},
    lanes::{Cover, Run},
    pair::{Bound, Claim, Cut, Mover, Zone},
    roll::Roll,
    sector::ROOM,
};
use crate::{
    Id, Millimetres, Point,
    force::ground::{Berthed, Trawl},
    presence::rules::{Bands, Distance},
    route::{Pace, Track},
};

const NEVER: i32 = i32::MAX;
const BELTED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub(super) id: Id,
    /// In a lane, the micrometres along it at the epoch.
    start: u64,
    mover: u32,
    /// The leg that it was last found on.
    leg: u32,
    /// Its place among the sleepers, or [`BELTED`] if it has none.
    bed: u32,
    pub(super) claim: Option<Claim>,
    pub(super) zone: Zone,
    /// Whether it is in the head.
    listed: bool,
}

#[derive(Clone, Copy, Debug)]
struct Sleeper {
    /// The ticks from the epoch to its next look.
    wake: i32,
    pair: u32,
}

/// For 64 pairs, one bit each: which of those on a belt it must look at on which side of a circle.
#[derive(Clone, Copy, Debug, Default)]
struct Marks {
    inside: u64,
    /// It has a claim, and is not in the head.
    unlisted: u64,
    reachable: u64,
}

impl Marks {
    #[inline(always)]
    fn note(&mut self, at: usize, pair: &Pair) {
        let put = |bits: u64, set: bool| bits & !(1 << (at % 64)) | u64::from(set) << (at % 64);
        self.inside = put(self.inside, pair.zone == Zone::Inside);
        self.unlisted = put(self.unlisted, pair.claim.is_some() && !pair.listed);
        self.reachable = put(self.reachable, pair.claim.is_some_and(|claim| claim.reachable));
    }
}

/// What the sieve is measured against.
#[derive(Clone, Copy)]
pub(super) struct Gaze<'a> {
    pub(super) now: Tick,
    pub(super) eyes: &'a [Point],
    /// The millimetres a second that no eye exceeds.
    pub(super) pace: u64,
    /// The only eye, unless the host is moving it.
    pub(super) lone: Option<&'a Eye>,
    /// The ticks until the sieve is reset.
    pub(super) horizon: u64,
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
    /// It has left the spawn band, with the claim that it had, and is here and so far off.
    Left(Option<Claim>, Point, Distance),
    /// The same, and it is surely in no other watch's band either.
    Gone(Option<Claim>),
    /// It was kept, and has left the despawn band. Its pair is no more.
    Lost,
}

/// The buffers of a scan.
#[derive(Clone, Debug, Default)]
pub(super) struct Sheet {
    due: Vec<u32>,
    /// Pairs that need no look to tell that they have left the band.
    out: Vec<u32>,
    cover: Vec<Cover>,
    runs: Vec<Run>,
}

/// The pairs of one watch. A pair keeps its position until the sieve is reset.
#[derive(Clone, Debug, Default)]
pub(super) struct Sieve {
    epoch: Tick,
    sleepers: Vec<Sleeper>,
    pairs: Vec<Pair>,
    movers: Vec<Mover>,
    blanks: usize,
    /// Includes every pair whose claim is before the cut.
    head: Vec<u32>,
    belts: Belts,
    /// The millimetres a second that no pair on a belt exceeds.
    belt_pace: u64,
    /// When the belts were last turned, if they have been.
    turned: Option<Tick>,
    marks: Vec<Marks>,
    roll: Roll,
}

impl Sieve {
    pub(super) fn reset(&mut self, epoch: Tick) {
        self.sleepers.clear();
        self.belts.clear();
        self.marks.clear();
        self.pairs.clear();
        self.movers.clear();
        self.head.clear();
        self.roll.clear();
        (self.epoch, self.blanks, self.belt_pace, self.turned) = (epoch, 0, 0, None);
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

    /// A pair of a force. Most pairs of a crowd are on belts, which only a force that is on a route can be.
    pub(super) fn find(&self, id: Id, on_route: bool) -> Option<usize> {
        if self.roll.lacks(id) {
            return None;
        }
        let is_its = |pair: &Pair| pair.id == id && pair.zone != Zone::Blank;
        if on_route {
            return self.pairs.iter().position(is_its);
        }
        self.sleepers.iter().map(|sleeper| sleeper.pair as usize).find(|&at| is_its(&self.pairs[at]))
    }

    /// Whether [`find`](Sieve::find) is slow until [`call_roll`](Sieve::call_roll).
    pub(super) fn needs_roll(&self) -> bool {
        self.roll.is_outgrown(self.pairs.len())
    }

    pub(super) fn call_roll(&mut self) {
        self.roll.fill(self.pairs.iter().map(|pair| pair.id));
    }

    pub(super) fn is_mostly_blank(&self) -> bool {
        self.blanks > self.pairs.len() / 2 + 16
    }

    pub(super) fn has_belts(&self) -> bool {
        !self.belts.is_empty()
    }

    pub(super) fn has_head(&self) -> bool {
        !self.head.is_empty()
    }

    /// Adds a pair that moves in a way of its own. The next scan looks at it.
    pub(super) fn push(&mut self, id: Id, (zone, claim): (Zone, Option<Claim>), mover: Mover) {
        let (pair, bed) = (self.pairs.len() as u32, self.sleepers.len() as u32);
        self.pairs.push(Pair {
            id,
            start: 0,
            mover: self.movers.len() as u32,
            leg: 0,
            bed,
            claim,
            zone,
            listed: false,
        });
        self.sleepers.push(Sleeper { wake: 0, pair });
        self.movers.push(mover);
        self.roll.add(id);
    }

    /// Adds a pair of a lane, as it is at the epoch. Those of one lane must come together, and after
    /// all others. [`fasten`](Sieve::fasten) must follow.
    #[inline(always)]
    pub(super) fn push_berthed(
        &mut self,
        id: Id,
        (zone, claim): (Zone, Option<Claim>),
        berthed: Berthed<'_>,
    ) {
        let Berthed { route, path, speed, micrometres: start } = berthed;
        if !matches!(self.movers.last(), Some(Mover::Lane { route: last, speed: same, .. }) if (*last, *same) == (route, speed.0.into()))
        {
            let top = Track { path, pace: Pace::new(0, self.epoch, speed) }.top_speed();
            self.movers.push(Mover::Lane { route, path: path.clone(), speed: speed.0.into(), top });
        }
        let mover = self.movers.len() as u32 - 1;
        self.pairs.push(Pair { id, start, mover, leg: 0, bed: BELTED, claim, zone, listed: false });
    }

    /// Puts the crowded routes of the search that has just filled it on belts, and gives the pairs of
    /// the rest their beds.
    pub(super) fn fasten(&mut self, trawl: &Trawl, spherical: bool, cut: Cut) {
        let lane_of = |pair: &Pair| match &self.movers[pair.mover as usize] {
            Mover::Lane { route, path, speed, .. } => Some((*route, path, *speed)),
            _ => None,
        };
        let mut at = self.sleepers.len();
        while let Some((route, path, _)) = self.pairs.get(at).and_then(lane_of) {
            let on_route = |pair: &Pair| lane_of(pair).is_some_and(|lane| lane.0 == route);
            let pairs = &mut self.pairs[at..];
            let count = match pairs.get(belt::CROWD - 1).is_some_and(on_route) {
                true => pairs.partition_point(on_route),
                false => pairs.iter().take_while(|pair| on_route(pair)).count(),
            };
            if count < belt::CROWD || spherical || !self.belts.begin(path, trawl.stretches_of(route), count) {
                for pair in &mut pairs[..count] {
                    pair.bed = self.sleepers.len() as u32;
                    self.sleepers.push(Sleeper { wake: 0, pair: at as u32 });
                    at += 1;
                }
                continue;
            }
            self.marks.resize((at + count).div_ceil(64), Marks::default());
            let mut rest = &mut pairs[..count];
            while let Some((mover, (.., speed))) =
                rest.first().and_then(|pair| Some((pair.mover, lane_of(pair)?)))
            {
                let lane;
                (lane, rest) = rest.split_at_mut(rest.partition_point(|pair| pair.mover == mover));
                self.belt_pace = self.belt_pace.max(self.movers[mover as usize].top());
                self.belts.add_lane(at, speed, lane.iter().map(|pair| pair.start));
                for (pair, at) in lane.iter_mut().zip(at..).filter(|(pair, _)| pair.zone == Zone::Inside) {
                    // A belt shows only the claims that come before the cut by coming near.
                    pair.listed = pair.claim.is_some_and(|claim| claim.importance > cut.importance.0);
                    self.head.extend(pair.listed.then_some(at as u32));
                    self.marks[at / 64].note(at, pair);
                }
                at += lane.len();
            }
        }
    }

    pub(super) fn blank(&mut self, at: usize) {
        let pair = &mut self.pairs[at];
        (pair.zone, pair.claim) = (Zone::Blank, None);
        match self.sleepers.get_mut(pair.bed as usize) {
            Some(sleeper) => sleeper.wake = NEVER,
            None => self.marks[at / 64].note(at, pair),
        }
        self.blanks += 1;
    }

    /// Every scan goes through the sleepers, and forces leave the stage all the time.
    fn free_bed(&mut self, at: usize) {
        let bed = core::mem::replace(&mut self.pairs[at].bed, BELTED);
        self.sleepers.swap_remove(bed as usize);
        if let Some(moved) = self.sleepers.get(bed as usize) {
            self.pairs[moved.pair as usize].bed = bed;
        }
    }

    /// Has the next scan look at every pair that sleeps.
    pub(super) fn wake_all(&mut self) {
        for sleeper in &mut self.sleepers {
            sleeper.wake = 0;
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

    /// Where a pair is, and how far from the nearest eye.
    #[inline(always)]
    fn measure(&mut self, at: usize, gaze: &Gaze<'_>) -> (Point, Distance) {
        let pair = &mut self.pairs[at];
        let point = match &self.movers[pair.mover as usize] {
            Mover::Lane { path, speed, .. } => {
                path.at_from_leg((pair.start + speed * (gaze.now - self.epoch).0) / 1000, &mut pair.leg)
            }
            Mover::Still(point) => *point,
            Mover::Own { path, pace, .. } => {
                Track { path, pace: *pace }.position_from_leg(gaze.now, &mut pair.leg)
            }
        };
        let between = |eye: &Point| Distance::between(*eye, point, gaze.spherical);
        let nearest = match gaze.eyes {
            [eye] => between(eye),
            eyes => eyes.iter().map(between).min().unwrap_or(Distance::NO_OBSERVER),
        };
        (point, nearest)
    }

    /// Puts a pair to sleep at this distance, lists it if its claim is before the cut, and gives its wake.
    #[inline(always)]
    fn rest(&mut self, at: usize, distance: Distance, gaze: &Gaze<'_>) -> i32 {
        let pair = &mut self.pairs[at];
        // The widest radius that it must be looked at within, besides the band.
        let mut inner = None;
        if let Some(claim) = pair.claim {
            inner = claim.reachable.then_some(gaze.reach);
            match claim.importance.cmp(&gaze.cut.importance.0) {
                _ if pair.listed => {}
                Ordering::Less => {}
                Ordering::Equal if distance > gaze.cut.radius.into() => {
                    inner = inner.max(Some(gaze.cut.radius))
                }
                _ => {
                    pair.listed = true;
                    self.head.push(at as u32);
                }
            }
        }
        if pair.bed == BELTED {
            self.marks[at / 64].note(at, pair);
            return NEVER;
        }
        self.put_to_sleep(at, inner, distance, gaze)
    }

    fn put_to_sleep(
        &mut self,
        at: usize,
        inner: Option<Millimetres>,
        distance: Distance,
        gaze: &Gaze<'_>,
    ) -> i32 {
        let (pair, time) = (&self.pairs[at], self.time(gaze.now));
        let (inner, outer) = match pair.zone {
            Zone::Kept => (None, Some(gaze.bands.despawn)),
            Zone::Inside => (inner, Some(gaze.bands.spawn)),
            Zone::Outside | Zone::Blank => (Some(gaze.bands.spawn), None),
        };
        let mover = self.mover_of(pair);
        let stride = || match mover {
            Mover::Still(at) => Some(Stride::Still(*at)),
            Mover::Lane { path, speed, .. } => {
                Some(Stride::in_lane(path, (pair.start + speed * time as u64) / 1000, *speed, pair.leg))
            }
            Mover::Own { path, pace, .. } => Stride::of(Ok(Track { path, pace: *pace }), gaze.now, pair.leg),
        };
        let (closing, spherical, horizon) = (mover.top() + gaze.pace, gaze.spherical, gaze.horizon);
        let calm = Corridor { inner, outer, spherical, closing, horizon }
            .calm(root(distance), || Some([gaze.lone?.stride(gaze.now)?, stride()?]));
        let wake = calm.map_or(NEVER, |calm| time + 1 + calm.min(1 << 29) as i32);
        self.sleepers[pair.bed as usize].wake = wake;
        wake
    }

    /// Looks at the pairs that are due, and shows `sighted` those that matter. Says when it must next be
    /// scanned, and how much work this was, in looks.
    #[inline]
    pub(super) fn scan(
        &mut self,
        gaze: &Gaze<'_>,
        remote: bool,
        sheet: &mut Sheet,
        mut sighted: impl FnMut(Id, Sighting),
    ) -> (Tick, usize) {
        let due = &mut sheet.due;
        let (time, mut soonest, mut work) = (self.time(gaze.now), NEVER, 0);
        if self.belts.is_empty() {
            for &Sleeper { wake, pair } in &self.sleepers {
                if wake <= time { due.push(pair) } else { soonest = soonest.min(wake) }
            }
        } else {
            // Few of many are due, and which is not to be guessed, so this has no branch.
            due.resize(self.sleepers.len(), 0);
            let mut count = 0;
            for &Sleeper { wake, pair } in &self.sleepers {
                due[count] = pair;
                count += usize::from(wake <= time);
            }
            due.truncate(count);
            self.turn_belts(gaze, remote, sheet);
            (soonest, work) = (time + 1, 12 + sheet.out.len() / 2);
        }
        let Sheet { due, out, .. } = sheet;
        core::hint::black_box(out.iter().fold(0, |sum, &at| sum ^ self.pairs[at as usize].id.0));
        if due.len() >= if self.belts.is_empty() { 6 } else { 2 } {
            self.warm_pairs(due, time);
        }
        for &at in due.iter() {
            soonest = soonest.min(self.look(at as usize, gaze, &mut sighted));
        }
        for at in out.drain(..).map(|at| at as usize) {
            let pair = &mut self.pairs[at];
            pair.zone = Zone::Outside;
            sighted(pair.id, Sighting::Gone(pair.claim.take()));
            self.marks[at / 64].note(at, pair);
        }
        work += due.len();
        due.clear();
        (self.tick_of(soonest), work * gaze.eyes.len())
    }

    /// Where there are crowds, little stays in the cache from one review to the next. Reading what a scan
    /// will, before any branch depends on it, lets the misses overlap.
    #[inline]
    pub(super) fn warm(&self) {
        if !self.belts.is_empty() {
            let sum = self.marks.iter().step_by(2).fold(0, |sum, marks| sum ^ marks.inside);
            core::hint::black_box(sum ^ self.belts.warm());
        }
    }

    /// The same for a pair that is about to be given a claim.
    #[inline]
    pub(super) fn warm_claim(&self, at: usize) -> u64 {
        let (pair, marks) = (&self.pairs[at], self.marks.get(at / 64));
        u64::from(pair.claim.is_some()) ^ u64::from(pair.bed) ^ marks.map_or(0, |marks| marks.inside)
    }

    /// The same for some pairs, their movers and their legs, stage by stage.
    fn warm_pairs(&self, pairs: &[u32], time: i32) {
        let pairs = || pairs.iter().map(|&at| &self.pairs[at as usize]);
        let sum = pairs().fold(0, |sum, pair| sum ^ pair.start ^ u64::from(pair.listed));
        let sum = pairs().fold(sum, |sum, pair| sum ^ self.mover_of(pair).top());
        let leg = |pair: &Pair| match self.mover_of(pair) {
            Mover::Lane { path, speed, .. } => path.warm((pair.start + speed * time as u64) / 1000),
            Mover::Own { path, .. } => path.nodes().get(pair.leg as usize).map_or(0, |node| node.along),
            Mover::Still(_) => 0,
        };
        core::hint::black_box(pairs().fold(sum, |sum, pair| sum ^ leg(pair)));
    }

    /// Lists the pairs on belts that may be on the other side of a circle than they were.
    fn turn_belts(&mut self, gaze: &Gaze<'_>, remote: bool, Sheet { due, out, cover, runs }: &mut Sheet) {
        // What was in the band at the last turn has not gone far from it, if that was not long ago.
        let travel = |since: Tick| self.belt_pace.saturating_mul((gaze.now - since).0) / 1000;
        let recent = self.turned.is_some_and(|since| travel(since) < ROOM / 2);
        let trusted = if remote && recent { u64::MAX } else { 0 };
        self.turned = Some(gaze.now);
        let any = |bits: fn(&Marks) -> u64| self.marks.iter().any(|marks| bits(marks) != 0);
        let cut = any(|marks| marks.unlisted).then_some(gaze.cut.radius);
        let circles = Circles::new(gaze.bands.spawn, cut, any(|marks| marks.reachable).then_some(gaze.reach));
        cover.clear();
        cover.resize(self.marks.len(), [0; 4]);
        for &eye in gaze.eyes {
            self.belts.cover((eye, gaze.eyes.len() == 1), circles, gaze.now - self.epoch, (cover, runs));
        }

        for ((marks, [maybe, edge, cut, reach]), first) in
            self.marks.iter().zip(&*cover).zip((0..).step_by(64))
        {
            let stirred = (maybe ^ marks.inside) | edge | marks.unlisted & cut | marks.reachable & reach;
            if stirred != 0 {
                let left = marks.inside & !maybe & trusted;
                each_bit(stirred & !left, |at| due.push(first + at));
                each_bit(left, |at| out.push(first + at));
            }
        }
    }

    #[inline(always)]
    fn look(&mut self, at: usize, gaze: &Gaze<'_>, sighted: &mut impl FnMut(Id, Sighting)) -> i32 {
        let (point, distance) = self.measure(at, gaze);
        let pair = &mut self.pairs[at];
        if pair.zone == Zone::Blank {
            self.sleepers.get_mut(pair.bed as usize).into_iter().for_each(|sleeper| sleeper.wake = NEVER);
            return NEVER;
        } else if pair.zone == Zone::Kept {
            if distance > gaze.bands.despawn.into() {
                sighted(pair.id, Sighting::Lost);
                self.blank(at);
                self.free_bed(at);
                return NEVER;
            }
        } else if (distance <= gaze.bands.spawn.into()) != (pair.zone == Zone::Inside) {
            if pair.zone == Zone::Inside {
                pair.zone = Zone::Outside;
                sighted(pair.id, Sighting::Left(pair.claim.take(), point, distance));
            } else {
                pair.zone = Zone::Inside;
                sighted(pair.id, Sighting::Near(at, distance));
            }
        } else if pair.claim.is_some_and(|claim| claim.reachable) && distance <= gaze.reach.into() {
            sighted(pair.id, Sighting::Near(at, distance));
        }
        self.rest(at, distance, gaze)
    }

    /// Puts the last pair to sleep, which must be in its zone, and says when it must be looked at.
    pub(super) fn settle_last(&mut self, gaze: &Gaze<'_>) -> Tick {
        let at = self.pairs.len() - 1;
        let (_, distance) = self.measure(at, gaze);
        let wake = self.put_to_sleep(at, None, distance, gaze);
        self.tick_of(wake)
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
        self.pairs[at].claim = claim;
        let wake = self.rest(at, distance, gaze);
        self.tick_of(wake)
    }

    /// Lists every claim, for a review that has got past the cut.
    pub(super) fn list_all(&mut self) {
        let mut list = |at: u32| {
            let pair = &mut self.pairs[at as usize];
            if pair.claim.is_some() && !core::mem::replace(&mut pair.listed, true) {
                self.head.push(at);
            }
        };
        self.sleepers.iter().for_each(|sleeper| list(sleeper.pair));
        for (marks, first) in self.marks.iter().zip((0..).step_by(64)) {
            each_bit(marks.unlisted, |at| list(first + at));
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
            let (_, distance) = self.measure(at, gaze);
            let bound = (Reverse(claim.importance), distance);
            if bound <= gaze.cut.bound() {
                each(at, claim, bound);
                return true;
            }
            self.pairs[at].listed = false;
            wake = wake.min(self.rest(at, distance, gaze));
            false
        });
        self.head = head;
        self.tick_of(wake)
    }
}

#[inline(always)]
fn each_bit(mut bits: u64, mut each: impl FnMut(u32)) {
    while bits != 0 {
        each(bits.trailing_zeros());
        bits &= bits - 1;
    }
}
