//! A watch: a few observers near one centre, and the forces that could come within their bands.

#![allow(clippy::disallowed_types, reason = "times and positions of the sieve")]

use alloc::vec::Vec;

use farfield_scheduler::{Span, Tick};

use super::{
    id_map::IdMap,
    sieve::{self, Claim, Glide, Radii, Sieve, WINDOW, Zone},
};
use crate::{
    Id, Millimetres, Point, State,
    force::{
        ground::{Area, Ground, Trawl},
        row::ForceRow,
    },
    presence::{
        records::{Staging, Viewpoint},
        rules::Distance,
        settings::Profile,
    },
    route::{Leg, Track},
};

/// What all the watches of one profile share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    pub(super) profile: Profile,
    pub(super) radii: Radii,
    /// How far from its watch's centre an observer may be.
    pub(super) slack: u64,
}

impl Terms {
    pub(super) fn new(profile: Profile, reach: Millimetres) -> Terms {
        let (spawn, despawn) = (profile.bands.spawn.0, profile.bands.despawn.0);
        Terms {
            profile,
            radii: Radii::new(spawn, despawn, reach.0),
            slack: (spawn / 4).clamp(256_000, 1 << 42),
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

/// Buffers that every watch uses in turn.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    trawl: Trawl,
    flagged: Vec<usize>,
    /// The pairs that were in the band before a sweep, and whether it has found each again.
    carried: IdMap<(Zone, Option<Claim>, bool)>,
    kept: Vec<(Id, Option<(crate::Path, crate::route::Pace)>)>,
}

#[derive(Clone, Debug)]
pub(super) struct Watch {
    pub(super) location: Id,
    pub(super) centre: Point,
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
}

impl Watch {
    pub(super) fn new(location: Id, centre: Point) -> Watch {
        Watch {
            location,
            centre,
            eyes: Vec::new(),
            glides: Vec::new(),
            placed: None,
            measured: None,
            epoch: Tick::ZERO,
            expires: Some(Tick::ZERO),
            restless: false,
            wake: Tick::ZERO,
            sieve: Sieve::default(),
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
        sieve::time_of(now - self.epoch)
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
                self.glides.push(Glide::along(&leg, self.centre, 0.0, terms.profile.spherical));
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
        let glide = Glide::along(leg, self.centre, self.time(now), terms.profile.spherical);
        if zone == Zone::Kept { glide } else { glide.or_doze(leg, terms.catchment(), self.time(now)) }
    }

    #[inline]
    fn push(
        &mut self,
        id: Id,
        (zone, claim): (Zone, Option<Claim>),
        track: Result<Track<'_>, Point>,
        now: Tick,
        terms: &Terms,
    ) {
        let leg = track.map_or_else(Leg::still, |track| track.leg(now));
        let moving = track.ok().filter(|_| leg.rate.mm > 0).map(|track| (track.path.clone(), track.pace));
        self.sieve.push(id, zone, claim, moving, self.glide(&leg, zone, now, terms), terms.radii);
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
        let Sieve { ids, pairs, .. } = &self.sieve;
        if zone == Zone::Kept && ids.iter().zip(pairs).any(|(other, pair)| *other == id && pair.zone == zone)
        {
            return;
        }
        self.push(id, (zone, None), track, now, terms);
        self.wake = Tick::ZERO;
        let sleeps_through_it = self.expires.is_none() && track.is_ok();
        if sleeps_through_it || self.sieve.blanks > self.sieve.pairs.len() / 2 + 16 {
            self.expires = Some(Tick::ZERO);
        }
    }

    /// Takes out a force's pairs, and says whether it had any.
    pub(super) fn forget(&mut self, id: Id, terms: &Terms) -> bool {
        let mut from = 0;
        while let Some(at) = self.sieve.ids[from..].iter().position(|&other| other == id).map(|at| from + at)
        {
            if self.sieve.pairs[at].zone != Zone::Blank {
                self.sieve.blank(at, terms.radii);
            }
            from = at + 1;
        }
        from > 0
    }

    /// The forces whose presence may rest on this watch.
    pub(super) fn dependants(&self) -> impl Iterator<Item = Id> + '_ {
        let pairs = self.sieve.ids.iter().zip(&self.sieve.pairs);
        pairs.filter(|(_, pair)| !matches!(pair.zone, Zone::Outside | Zone::Blank)).map(|(&id, _)| id)
    }

    /// Finds the forces of `profile` that could come within the band in the next [`WINDOW`]. Those
    /// that were in it keep their zone, so only a real crossing is examined.
    pub(super) fn sweep(
        &mut self,
        state: &State,
        (ground, unmixed): (&Ground, bool),
        now: Tick,
        terms: &Terms,
        scratch: &mut Scratch,
        suspects: &mut Vec<Id>,
    ) {
        let Scratch { trawl, carried, kept, .. } = scratch;
        for (&id, pair) in self.sieve.ids.iter().zip(&mut self.sieve.pairs) {
            match pair.zone {
                Zone::Kept => kept.push((id, pair.track.take())),
                Zone::Inside | Zone::Edge => {
                    carried.insert(id, (pair.zone, pair.claim, false));
                }
                Zone::Outside | Zone::Blank => {}
            }
        }
        self.sieve.clear();
        self.epoch = now;
        let own_track = |id| state.get::<ForceRow>(id).map(|row| row.track(state));
        let mut traffic = core::mem::take(&mut self.restless);
        for (id, track) in kept.drain(..) {
            traffic |= track.is_some();
            let track =
                track.as_ref().map(|(path, pace)| Ok(Track { path, pace: *pace })).or_else(|| own_track(id));
            track.into_iter().for_each(|track| self.push(id, (Zone::Kept, None), track, now, terms));
        }
        let area = Area {
            location: self.location,
            centre: self.centre,
            radius: terms.catchment(),
            from: now,
            to: now + WINDOW,
        };
        traffic |= ground.search(state, area, trawl, |id, lane| {
            if (unmixed || Staging::of(state, id).profile.is_none())
                && let Some(track) = lane.map(Ok).or_else(|| own_track(id))
            {
                let standing = carried.get_mut(id).map_or((Zone::Outside, None), |(zone, claim, found)| {
                    *found = true;
                    (*zone, *claim)
                });
                self.push(id, standing, track, now, terms);
            }
        });
        suspects.extend(carried.entries().iter().filter(|(_, (.., found))| !found).map(|(id, _)| *id));
        carried.clear();
        self.expires = traffic.then(|| now + WINDOW);
    }

    /// Brings each pair's distance up to `now`. Between scans no pair is flagged.
    pub(super) fn measure(&mut self, now: Tick, terms: &Terms, scratch: &mut Scratch) {
        scratch.flagged.clear();
        if self.measured != Some(now) {
            self.measured = Some(now);
            self.place_eyes(now, terms);
            let time = self.time(now);
            self.sieve.measure(&self.glides, time, terms.profile.spherical, &mut scratch.flagged);
        }
    }

    /// Shows `suspect` each force that may have crossed a radius, with its pair if that still stands.
    pub(super) fn scan(
        &mut self,
        state: &State,
        now: Tick,
        terms: &Terms,
        scratch: &mut Scratch,
        mut suspect: impl FnMut(Id, Option<usize>),
    ) {
        self.measured = None;
        self.measure(now, terms, scratch);
        let time = self.time(now);
        for &at in &scratch.flagged {
            let (id, zone) = (self.sieve.ids[at], self.sieve.pairs[at].zone);
            if self.sieve.has_run_out(at, time)
                && let Some((path, pace)) = &self.sieve.pairs[at].track
            {
                let glide = self.glide(&Track { path, pace: *pace }.leg(now), zone, now, terms);
                self.sieve.set_glide(at, glide, terms.radii);
                self.sieve.remeasure(at, &self.glides, time);
            }
            let Some(new_zone) = self.sieve.strayed_to(at, terms.radii) else { continue };
            if zone != Zone::Kept {
                (self.sieve.pairs[at].zone, self.sieve.pairs[at].claim) = (new_zone, None);
                self.sieve.set_thresholds(at, terms.radii);
                suspect(id, Some(at).filter(|_| new_zone != Zone::Outside));
            } else if !self.keeps(state, id, now, terms) {
                self.sieve.blank(at, terms.radii);
                suspect(id, None);
            }
        }
        // In a crowd something is flagged at nearly every review, so working out a calm would be wasted.
        let crowded = self.sieve.pairs.len() > 64 && !scratch.flagged.is_empty();
        let unsure =
            |at: &usize| self.sieve.pairs[*at].zone == Zone::Edge || self.sieve.pairs[*at].zone == Zone::Kept;
        self.wake = if crowded && !scratch.flagged.iter().all(unsure) {
            now.next()
        } else {
            self.calm_until(now, terms)
        };
    }

    fn keeps(&mut self, state: &State, id: Id, now: Tick, terms: &Terms) -> bool {
        let at = state.get::<ForceRow>(id).map(|row| row.position(state, now));
        at.is_some_and(|at| self.nearest(at, now, terms) <= terms.profile.bands.despawn.into())
    }

    fn calm_until(&self, now: Tick, terms: &Terms) -> Tick {
        let most = self.expires.map_or(sieve::FOR_EVER, |expires| sieve::time_of(expires - now));
        let most = self.glides.iter().fold(most, |most, eye| eye.stays_within(terms.slack, most));
        let calm = now + sieve::span_of(self.sieve.calm(&self.glides, self.time(now), most)).max(Span(1));
        self.expires.map_or(calm, |expires| calm.min(expires))
    }
}
