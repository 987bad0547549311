//! A watch: a few observers near one centre, and the forces that could come within their bands.

#![allow(clippy::disallowed_types, reason = "times and positions of the sieve")]

use alloc::vec::Vec;

use farfield_scheduler::{Span, Tick};

use super::{
    glide::{self, Glide, Ramp, WINDOW},
    id_map::IdMap,
    sieve::{Bound, Claim, Cut, Gaze, Pair, Radii, Sieve, Zone},
};
use crate::{
    Id, Millimetres, Path, Point, State,
    force::{
        ground::{Area, Ground, Trawl},
        row::ForceRow,
    },
    presence::{
        records::{Staging, Viewpoint},
        rules::Distance,
        settings::Profile,
    },
    route::{Leg, Pace, Track},
};

/// What all the watches of one profile share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    pub(super) profile: Profile,
    pub(super) radii: Radii,
    /// The farthest from its watch's centre that an observer may be.
    pub(super) slack: u64,
}

impl Terms {
    pub(super) fn new(profile: Profile, reach: Millimetres) -> Terms {
        let (spawn, despawn) = (profile.bands.spawn.0, profile.bands.despawn.0);
        Terms {
            profile,
            radii: Radii::new(spawn, despawn, reach.0),
            slack: (spawn / 4).clamp(320_000, 1 << 42),
        }
    }

    /// No force farther than this from a watch's centre is in the spawn band of its observers.
    pub(super) fn catchment(&self) -> u64 {
        self.profile.bands.spawn.0 + self.slack
    }

    pub(super) fn distance(&self, a: Point, b: Point) -> Distance {
        Distance::between(a, b, self.profile.spherical)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Eye {
    pub(super) id: Id,
    pub(super) viewpoint: Viewpoint,
    /// Where it was when the watch last placed its eyes.
    pub(super) at: Point,
}

/// What a scan has found of one force.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sighting {
    /// It may have crossed a radius. Its pair is given if that is in the spawn band.
    Suspect(Option<usize>),
    /// It was waiting, and has surely left this watch's spawn band. It is within so many mm of this point.
    Gone(Point, u64),
}

/// Buffers that every watch uses in turn.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    trawl: Trawl,
    flagged: Vec<usize>,
    /// The pairs that were in the band before a sweep, and whether it has found each again.
    carried: IdMap<(Zone, Option<Claim>, bool)>,
    kept: Vec<Pair>,
    tracks: Vec<(Path, Pace)>,
}

#[derive(Clone, Debug)]
pub(super) struct Watch {
    pub(super) location: Id,
    pub(super) centre: Point,
    /// How far from the centre its observers may be.
    pub(super) slack: u64,
    /// Where its observer was when it was last centred.
    anchor: Point,
    /// In order of id. A watch with none is not in use.
    pub(super) eyes: Vec<Eye>,
    glides: Vec<Glide>,
    placed: Option<Tick>,
    measured: Option<Tick>,
    /// When it was last swept.
    epoch: Tick,
    /// When it must be swept again. Where nothing moves, never: the watch is asleep.
    pub(super) expires: Option<Tick>,
    /// Something has begun to move somewhere, so the next sweep must not put it to sleep.
    pub(super) restless: bool,
    /// No pair can be flagged before this tick.
    pub(super) wake: Tick,
    pub(super) sieve: Sieve,
    /// The forces of its [`Zone::Kept`] pairs.
    kept: Vec<Id>,
    /// The tracks of its pairs. Those of one lane share one, and differ in their offsets.
    tracks: Vec<(Path, Pace)>,
}

impl Watch {
    pub(super) fn new(location: Id, centre: Point, slack: u64) -> Watch {
        Watch {
            location,
            centre,
            slack,
            anchor: centre,
            eyes: Vec::new(),
            glides: Vec::new(),
            placed: None,
            measured: None,
            epoch: Tick::ZERO,
            expires: Some(Tick::ZERO),
            restless: false,
            wake: Tick::ZERO,
            sieve: Sieve::default(),
            kept: Vec::new(),
            tracks: Vec::new(),
        }
    }

    /// Has the next review look at it.
    pub(super) fn stir(&mut self) {
        (self.wake, self.placed, self.measured) = (Tick::ZERO, None, None);
    }

    /// Has the next review sweep it.
    pub(super) fn expire(&mut self) {
        self.expires = Some(Tick::ZERO);
        self.stir();
    }

    fn time(&self, now: Tick) -> f32 {
        glide::time_of(now - self.epoch)
    }

    #[inline]
    pub(super) fn place_eyes(&mut self, now: Tick, terms: &Terms) {
        if self.placed != Some(now) {
            self.placed = Some(now);
            self.glides.clear();
            for eye in &mut self.eyes {
                let leg = eye.viewpoint.leg(now);
                eye.at = leg.position();
                // A watch may sleep for years, so an eye's motion is anchored now and not at the epoch.
                self.glides.push(Ramp::new(&leg, self.centre, 0.0, terms.profile.spherical).glide(leg.done));
            }
        }
    }

    #[inline]
    pub(super) fn nearest(&mut self, at: Point, now: Tick, terms: &Terms) -> Distance {
        self.place_eyes(now, terms);
        self.eyes.iter().map(|eye| terms.distance(eye.at, at)).min().unwrap_or(Distance::NO_OBSERVER)
    }

    #[inline]
    fn glide(&self, leg: &Leg, zone: Zone, now: Tick, terms: &Terms) -> Glide {
        let ramp = Ramp::new(leg, self.centre, self.time(now), terms.profile.spherical);
        if zone == Zone::Kept {
            ramp.glide(leg.done)
        } else {
            ramp.glide_or_doze(leg.done, glide::metres(self.catchment(terms)))
        }
    }

    /// Adds a pair with a track of its own.
    fn push(&mut self, mut pair: Pair, track: Result<Track<'_>, Point>, now: Tick, terms: &Terms) {
        let leg = track.map_or_else(Leg::still, |track| track.leg(now));
        pair.track = Pair::STILL;
        if let Some(Track { path, pace }) = track.ok().filter(|_| leg.rate.mm > 0) {
            (pair.track, pair.offset) = (self.tracks.len() as u32, pace.offset);
            self.tracks.push((path.clone(), pace));
        }
        self.sieve.push(pair, &self.glide(&leg, pair.zone, now, terms), terms.radii);
    }

    /// Adds a force between sweeps.
    pub(super) fn add(
        &mut self,
        id: Id,
        zone: Zone,
        track: Result<Track<'_>, Point>,
        now: Tick,
        terms: &Terms,
    ) {
        if zone == Zone::Kept && self.kept.contains(&id) {
            return;
        }
        self.kept.extend((zone == Zone::Kept).then_some(id));
        self.push(Pair { id, offset: 0, track: Pair::STILL, zone, claim: None }, track, now, terms);
        self.wake = Tick::ZERO;
        let sleeps_through_it = self.expires.is_none() && track.is_ok();
        if sleeps_through_it || self.sieve.blanks > self.sieve.pairs.len() / 2 + 16 {
            self.expires = Some(Tick::ZERO);
        }
    }

    fn blank(&mut self, at: usize, terms: &Terms) {
        let Pair { id, zone, .. } = self.sieve.pairs[at];
        if let Some(kept) = self.kept.iter().position(|&other| other == id && zone == Zone::Kept) {
            self.kept.swap_remove(kept);
        }
        self.sieve.blank(at, terms.radii);
    }

    /// Takes out a force's pairs, and says whether it had any.
    pub(super) fn forget(&mut self, id: Id, terms: &Terms) -> bool {
        let (mut from, is_its) = (0, |pair: &Pair| pair.id == id && pair.zone != Zone::Blank);
        while let Some(at) = self.sieve.pairs[from..].iter().position(is_its).map(|at| from + at) {
            self.blank(at, terms);
            from = at + 1;
        }
        from > 0
    }

    /// The forces whose presence may rest on this watch.
    pub(super) fn dependants(&self) -> impl Iterator<Item = Id> + '_ {
        self.sieve
            .pairs
            .iter()
            .filter(|pair| !matches!(pair.zone, Zone::Outside | Zone::Blank))
            .map(|pair| pair.id)
    }

    /// Finds the forces that could come within the band in the next [`WINDOW`]. Those that were in it
    /// keep their zone, so only a real crossing is examined. Unless the ground is `unmixed`, forces
    /// that have a profile are left out.
    pub(super) fn sweep(
        &mut self,
        state: &State,
        (ground, unmixed): (&Ground, bool),
        now: Tick,
        terms: &Terms,
        scratch: &mut Scratch,
        suspects: &mut Vec<Id>,
    ) {
        let (Scratch { trawl, carried, kept, tracks, .. }, to) = (scratch, now + self.window());
        for pair in &self.sieve.pairs {
            match pair.zone {
                Zone::Kept => kept.push(*pair),
                Zone::Inside | Zone::Edge => {
                    carried.insert(pair.id, (pair.zone, pair.claim, false));
                }
                Zone::Outside | Zone::Blank => {}
            }
        }
        self.sieve.clear();
        tracks.append(&mut self.tracks);
        self.epoch = now;
        let own_track = |id| state.get::<ForceRow>(id).map(|row| row.track(state));
        let mut traffic = core::mem::take(&mut self.restless);
        for pair in kept.drain(..) {
            let track = track_of(tracks, &pair);
            traffic |= track.is_some();
            track
                .map(Ok)
                .or_else(|| own_track(pair.id))
                .into_iter()
                .for_each(|track| self.push(pair, track, now, terms));
        }
        tracks.clear();

        let radius = self.catchment(terms);
        let area = Area { location: self.location, centre: self.centre, radius, from: now, to };
        // The last lane's path and speed, and the last leg of it with the distance at which that starts.
        let (mut lane, mut ramp, mut start, radius) = (None, Ramp::default(), 0, glide::metres(radius));
        traffic |= ground.search(state, area, trawl, |id, track| {
            if !unmixed && Staging::of(state, id).profile.is_some() {
                return;
            }
            let (zone, claim) = carried.get_mut(id).map_or((Zone::Outside, None), |(zone, claim, found)| {
                *found = true;
                (*zone, *claim)
            });
            let Some(Track { path, pace }) = track else {
                let pair = Pair { id, offset: 0, track: Pair::STILL, zone, claim };
                return own_track(id).into_iter().for_each(|track| self.push(pair, track, now, terms));
            };
            if lane.replace((path.nodes().as_ptr(), pace.rate.mm)) != lane {
                self.tracks.push((path.clone(), pace));
                ramp.length = 0;
            }
            if (pace.offset as u64).wrapping_sub(start) >= ramp.length {
                let leg = Track { path, pace }.leg(now);
                (ramp, start) = (
                    Ramp::new(&leg, self.centre, 0.0, terms.profile.spherical),
                    pace.offset as u64 - leg.done,
                );
            }
            let pair = Pair { id, offset: pace.offset, track: self.tracks.len() as u32 - 1, zone, claim };
            self.sieve.push(pair, &ramp.glide_or_doze(pace.offset as u64 - start, radius), terms.radii);
        });
        suspects.extend(carried.entries().iter().filter(|(_, (.., found))| !found).map(|(id, _)| *id));
        carried.clear();
        self.expires = traffic.then_some(to);
    }

    /// Shows `each` at least the claims that are before the cut if `head`, and otherwise all of them.
    pub(super) fn gather(
        &mut self,
        now: Tick,
        terms: &Terms,
        head: bool,
        each: impl FnMut(usize, Claim, Bound),
    ) {
        self.place_eyes(now, terms);
        let gaze = Gaze { eyes: &self.glides, time: self.time(now), spherical: terms.profile.spherical };
        // A watch that was not scanned at this review is calm, so its model still holds.
        if head && self.measured == Some(now) {
            self.sieve.gather_head(each)
        } else {
            self.sieve.gather_all(gaze, each)
        }
    }

    /// Shows `sighted` each force that may have crossed a radius.
    pub(super) fn scan(
        &mut self,
        state: &State,
        now: Tick,
        (terms, cut): (&Terms, Cut),
        scratch: &mut Scratch,
        mut sighted: impl FnMut(Id, Sighting),
    ) {
        self.place_eyes(now, terms);
        self.measured = Some(now);
        let eyes = core::mem::take(&mut self.glides);
        let gaze = Gaze { eyes: &eyes, time: self.time(now), spherical: terms.profile.spherical };
        let mut stirring = false;
        self.sieve.measure(gaze, cut, &mut scratch.flagged);
        if self.is_crowded() {
            self.warm(&scratch.flagged, now);
        }
        for at in scratch.flagged.drain(..) {
            let pair = self.sieve.pairs[at];
            if self.sieve.has_run_out(at, gaze.time)
                && let Some(track) = track_of(&self.tracks, &pair)
            {
                let glide = self.glide(&track.leg(now), pair.zone, now, terms);
                self.sieve.set_glide(at, &glide, terms.radii);
            }
            stirring |= pair.track != Pair::STILL;
            let Some(zone) = self.sieve.strayed_to(at, gaze, cut, terms.radii) else { continue };
            if pair.zone != Zone::Kept {
                stirring |= zone != pair.zone;
                self.sieve.set_standing(at, zone, None, terms.radii);
                if zone == Zone::Outside && pair.claim.is_some_and(|claim| claim.alone) {
                    let (offset, error) = self.sieve.whereabouts(at, gaze.time, terms.radii);
                    sighted(pair.id, Sighting::Gone(self.centre.shifted(offset), error));
                } else {
                    sighted(pair.id, Sighting::Suspect(Some(at).filter(|_| zone != Zone::Outside)));
                }
            } else if !self.keeps(state, pair.id, now, terms) {
                self.blank(at, terms);
                sighted(pair.id, Sighting::Suspect(None));
            }
        }
        // In a crowd something is flagged at nearly every review, so working out a calm would be wasted.
        self.wake = if stirring && self.is_crowded() { now.next() } else { self.calm_until(now, gaze) };
        self.glides = eyes;
    }

    fn is_crowded(&self) -> bool {
        self.sieve.pairs.len() > 64
    }

    /// Reads what the flagged pairs will need, stage by stage, so that the cache misses overlap.
    fn warm(&self, flagged: &[usize], now: Tick) {
        let pairs = || flagged.iter().map(|&at| &self.sieve.pairs[at]);
        let mut sum = flagged.iter().fold(0, |sum, &at| sum ^ self.sieve.warm(at));
        sum ^= pairs()
            .filter_map(|pair| self.tracks.get(pair.track as usize))
            .fold(0, |sum, (path, pace)| sum ^ path.length().0 ^ pace.rate.mm);
        for Track { path, pace } in pairs().filter_map(|pair| track_of(&self.tracks, pair)) {
            sum ^= path.warm(path.fold(pace.along(now)));
        }
        core::hint::black_box(sum);
    }

    /// Centres the watch on its lone observer, or ahead of one that is on the move. In a crowd every
    /// metre of slack costs pairs, so it takes only what the observer's pace calls for.
    pub(super) fn follow(&mut self, at: Point, now: Tick, terms: &Terms) {
        let (from, walked, elapsed) =
            (self.anchor.mm(), self.anchor.leg_length(at), (now - self.epoch).0.max(1));
        let steady = walked < 2 * terms.slack;
        let expected = (u128::from(walked) * u128::from(self.window().0) / u128::from(elapsed))
            .min((2 * terms.slack).into()) as u64;
        self.slack = if steady && self.is_crowded() {
            (expected * 5 / 8 + terms.slack / 8).min(terms.slack)
        } else {
            terms.slack
        };
        let lead = if steady { (expected / 2).min(self.slack * 7 / 8) } else { 0 };
        let ahead = [0, 1, 2].map(|axis| {
            (i128::from(at.mm()[axis] - from[axis]) * i128::from(lead) / i128::from(walked.max(1))) as i64
        });
        (self.centre, self.anchor) = (at.shifted(ahead), at);
        self.expire();
    }

    fn window(&self) -> Span {
        if self.is_crowded() { Span(WINDOW.0 / 2) } else { WINDOW }
    }

    /// No force farther than this from its centre is in the spawn band of its observers.
    fn catchment(&self, terms: &Terms) -> u64 {
        terms.profile.bands.spawn.0 + self.slack
    }

    fn keeps(&mut self, state: &State, id: Id, now: Tick, terms: &Terms) -> bool {
        let at = state.get::<ForceRow>(id).map(|row| row.position(state, now));
        at.is_some_and(|at| self.nearest(at, now, terms) <= terms.profile.bands.despawn.into())
    }

    fn calm_until(&self, now: Tick, gaze: Gaze<'_>) -> Tick {
        let most = self.expires.map_or(glide::NEVER, |expires| glide::time_of(expires - now));
        let most = gaze.eyes.iter().fold(most, |most, eye| eye.stays_within(self.slack, most));
        let calm = now + glide::span_of(self.sieve.calm(gaze, most)).max(Span(1));
        self.expires.map_or(calm, |expires| calm.min(expires))
    }
}

#[inline]
fn track_of<'a>(tracks: &'a [(Path, Pace)], pair: &Pair) -> Option<Track<'a>> {
    tracks
        .get(pair.track as usize)
        .map(|(path, pace)| Track { path, pace: Pace { offset: pair.offset, ..*pace } })
}
