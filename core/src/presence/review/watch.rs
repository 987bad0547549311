//! A watch: a few eyes near one centre, and the forces that could come within their bands.

use alloc::vec::Vec;

use farfield_scheduler::{Span, Tick};
use smallvec::SmallVec;
use triomphe::Arc;

use super::{
    eye::{Eye, EyeKey, circle_ahead},
    forecast::{Corridor, Stride, root},
    pair::{Bound, Claim, Cut, Mover, Zone},
    sieve::{Gaze, Sheet, Sieve, Sighting},
};
use crate::{
    Id, Millimetres, Point, State,
    force::{
        ground::{Area, Ground, Trawl},
        row::ForceRow,
    },
    kernel::id_map::IdMap,
    presence::{
        records::Staging,
        rules::{Bands, Distance},
    },
    route::Track,
};

/// The longest that a watch's pairs are used before they are found again.
pub(super) const WINDOW: Span = Span::from_secs(2048);
/// The same where it cannot know where its eyes will go, and the shortest.
const BLIND_WINDOW: Span = Span::from_secs(256);
pub(super) const LEAST_WINDOW: Span = Span::from_secs(32);

/// What all the watches of one sector share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    pub(super) bands: Bands,
    pub(super) spherical: bool,
    pub(super) reach: Millimetres,
    /// The farthest from its watch's centre that an eye may be.
    pub(super) slack: u64,
}

impl Terms {
    pub(super) fn new(bands: Bands, spherical: bool, reach: Millimetres) -> Terms {
        Terms { bands, spherical, reach, slack: (bands.spawn.0 / 2).clamp(900_000, 1 << 42) }
    }

    /// No force farther than this from a watch's centre is in the spawn band of its eyes.
    pub(super) fn catchment(&self) -> u64 {
        self.bands.spawn.0 + self.slack
    }

    #[inline]
    pub(super) fn distance(&self, a: Point, b: Point) -> Distance {
        Distance::between(a, b, self.spherical)
    }
}

/// Buffers that every watch uses in turn.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    trawl: Trawl,
    /// The pairs that were in the band before a sweep, and whether it has found each again.
    carried: IdMap<(Option<Claim>, bool)>,
    kept: Vec<(Id, Mover)>,
    sheet: Sheet,
}

#[derive(Clone, Debug)]
pub(super) struct Watch {
    pub(super) location: Id,
    pub(super) centre: Point,
    /// How far from the centre its eyes may be.
    pub(super) slack: u64,
    /// Where its eye was when it was last centred.
    anchor: Point,
    /// In order of key. A watch with none is not in use.
    eyes: SmallVec<[Eye; 1]>,
    /// Where each eye was at `placed`.
    points: SmallVec<[Point; 1]>,
    placed: Tick,
    /// The millimetres a second that its pairs sleep on no eye exceeding.
    pace: u64,
    /// The top speed of the eyes that follow routes, and the most that the host has moved one since the last sweep.
    route_pace: u64,
    host_pace: u64,
    /// When it was last asked whether another watch has an eye near its own, and the answer.
    pub(super) lonely: Option<(Tick, bool)>,
    /// The same for whether another could have, by the sector's count of filings.
    pub(super) remote: Option<(u64, bool)>,
    /// How long its lone eye will stay within its slack, if that was known when it was centred.
    stay: Option<Span>,
    /// When it must be swept again. Where nothing moves, never: the watch is asleep.
    pub(super) expires: Option<Tick>,
    /// Something has begun to move somewhere, so the next sweep must not put it to sleep.
    pub(super) restless: bool,
    /// No eye can stray before this tick, unless the host moves it.
    seated_until: Tick,
    /// Nothing can be sighted before this tick.
    pub(super) wake: Tick,
    /// Shared with snapshots until it changes.
    sieve: Arc<Sieve>,
    /// The forces of its [`Zone::Kept`] pairs.
    kept: Vec<Id>,
}

impl Watch {
    pub(super) fn new(location: Id, centre: Point, slack: u64) -> Watch {
        Watch {
            location,
            centre,
            slack,
            anchor: centre,
            eyes: SmallVec::new(),
            points: SmallVec::new(),
            placed: Tick::ZERO,
            pace: 0,
            route_pace: 0,
            host_pace: 0,
            lonely: None,
            remote: None,
            stay: None,
            expires: Some(Tick::ZERO),
            restless: false,
            seated_until: Tick::ZERO,
            wake: Tick::ZERO,
            sieve: Arc::default(),
            kept: Vec::new(),
        }
    }

    /// Has the next review sweep it.
    pub(super) fn expire(&mut self) {
        (self.expires, self.wake) = (Some(Tick::ZERO), Tick::ZERO);
    }

    /// Where its eyes were when they were last placed.
    pub(super) fn points(&self) -> &[Point] {
        &self.points
    }

    pub(super) fn has_belts(&self) -> bool {
        self.sieve.has_belts()
    }

    pub(super) fn pair_count(&self) -> usize {
        self.sieve.pairs().len()
    }

    fn place_of(&self, key: EyeKey) -> usize {
        self.eyes.partition_point(|eye| eye.key < key)
    }

    pub(super) fn add_eye(&mut self, mut eye: Eye, now: Tick) {
        let at = self.place_of(eye.key);
        self.route_pace = self.route_pace.max(eye.top_speed(now));
        self.points.insert(at, eye.position(now));
        self.eyes.insert(at, eye);
        self.unsettle(self.route_pace);
    }

    pub(super) fn remove_eye(&mut self, key: EyeKey) -> Eye {
        let at = self.place_of(key);
        self.unsettle(0);
        self.points.remove(at);
        self.eyes.remove(at)
    }

    pub(super) fn key_of(&self, eye: usize) -> EyeKey {
        self.eyes[eye].key
    }

    /// Follows a change to one of its eyes. The pairs sleep on if the host has kept it to the watch's pace.
    pub(super) fn move_eye(&mut self, eye: Eye, now: Tick) {
        let at = self.place_of(eye.key);
        let (Err(from), Err(to)) = (self.eyes[at].viewpoint.track(), eye.viewpoint.track()) else {
            self.remove_eye(eye.key);
            return self.add_eye(eye, now);
        };
        (self.eyes[at], self.points[at], self.wake, self.seated_until) = (eye, to, Tick::ZERO, Tick::ZERO);
        if from != to {
            let moved = root(Distance::between(from, to, true)) + 2;
            let pace = (moved * 1000).div_ceil((now - self.placed).0.max(1));
            self.host_pace = self.host_pace.max(pace + pace / 4);
            if pace > self.pace {
                self.unsettle(self.host_pace);
            }
        }
    }

    /// Wakes every pair, to sleep again on at least this pace.
    fn unsettle(&mut self, pace: u64) {
        (self.pace, self.wake, self.seated_until) = (self.pace.max(pace), Tick::ZERO, Tick::ZERO);
        if self.expires.is_none() && self.pace > 0 {
            self.expire();
        } else if self.expires != Some(Tick::ZERO) {
            Arc::make_mut(&mut self.sieve).wake_all();
        }
    }

    #[inline]
    pub(super) fn place_eyes(&mut self, now: Tick) {
        if core::mem::replace(&mut self.placed, now) != now && self.route_pace > 0 {
            self.points.iter_mut().zip(&mut self.eyes).for_each(|(point, eye)| *point = eye.position(now));
        }
    }

    /// The distance to its nearest eye, and to the nearest that is not a scout.
    #[inline]
    pub(super) fn nearest(&mut self, at: Point, now: Tick, terms: &Terms) -> [Distance; 2] {
        self.place_eyes(now);
        self.points.iter().zip(&self.eyes).fold([Distance::NO_OBSERVER; 2], |[any, own], (&point, eye)| {
            let distance = terms.distance(point, at);
            [any.min(distance), if eye.key.1 == 0 { own.min(distance) } else { own }]
        })
    }

    /// Adds a force between sweeps. The next review looks at it.
    pub(super) fn add(&mut self, id: Id, zone: Zone, track: Result<Track<'_>, Point>, now: Tick) {
        Arc::make_mut(&mut self.sieve).push(id, (zone, None), Mover::of(track, now));
        self.wake = Tick::ZERO;
        let sleeps_through_it = self.expires.is_none() && track.is_ok();
        if sleeps_through_it || self.sieve.is_mostly_blank() {
            self.expire();
        }
    }

    /// Looks out for a force that is within the despawn band leaving it.
    pub(super) fn keep(&mut self, id: Id, track: Result<Track<'_>, Point>, now: Tick, terms: &Terms) {
        if self.kept.contains(&id) {
            return;
        }
        self.kept.push(id);
        let wake = self.wake;
        self.add(id, Zone::Kept, track, now);
        if self.expires != Some(Tick::ZERO) {
            let (sieve, _, gaze) = self.gaze(now, terms, Cut::LAST);
            self.wake = wake.min(sieve.settle_last(&gaze));
        }
    }

    /// Takes out the pairs of a force, which may be in a lane if it was `on_route`, and says whether it had any.
    pub(super) fn forget(&mut self, id: Id, on_route: bool) -> bool {
        // A sieve that a snapshot shares is not worth copying for this.
        if self.sieve.needs_roll()
            && let Some(sieve) = Arc::get_mut(&mut self.sieve)
        {
            sieve.call_roll();
        }
        let mut had_any = false;
        while let Some(at) = self.sieve.find(id, on_route) {
            Arc::make_mut(&mut self.sieve).blank(at);
            had_any = true;
        }
        if had_any {
            self.kept.retain(|&other| other != id);
        }
        had_any
    }

    /// The forces whose presence may rest on this watch.
    pub(super) fn dependants(&self) -> impl Iterator<Item = Id> + '_ {
        let near = self.sieve.pairs().iter().filter(|pair| matches!(pair.zone, Zone::Inside | Zone::Kept));
        near.map(|pair| pair.id)
    }

    /// Finds the forces that could come within the band before the next sweep. Those that were in it
    /// keep their zone, so only a real crossing is examined. Unless the ground is `unmixed`, forces
    /// that have a profile are left out.
    pub(super) fn sweep(
        &mut self,
        state: &State,
        (ground, unmixed): (&Ground, bool),
        now: Tick,
        (terms, cut): (&Terms, Cut),
        scratch: &mut Scratch,
        suspects: &mut Vec<Id>,
    ) {
        self.route_pace = self.eyes.iter().map(|eye| eye.top_speed(now)).max().unwrap_or(0);
        self.pace = self.route_pace.max(core::mem::take(&mut self.host_pace));
        let (Scratch { trawl, carried, kept, .. }, to) =
            (scratch, now + self.stay.take().unwrap_or_else(|| self.blind_window(terms)));
        for pair in self.sieve.pairs() {
            match pair.zone {
                Zone::Kept => kept.push((pair.id, self.sieve.mover_of(pair).clone())),
                Zone::Inside => drop(carried.insert(pair.id, (pair.claim, false))),
                Zone::Outside | Zone::Blank => {}
            }
        }
        if Arc::get_mut(&mut self.sieve).is_none() {
            self.sieve = Arc::default();
        }
        let sieve = Arc::make_mut(&mut self.sieve);
        sieve.reset(now);
        let mut traffic = core::mem::take(&mut self.restless) || self.pace > 0;
        for (id, mover) in kept.drain(..) {
            traffic |= mover.moves();
            sieve.push(id, (Zone::Kept, None), mover);
        }
        let radius = terms.bands.spawn.0 + self.slack;
        let area = Area { location: self.location, centre: self.centre, radius, from: now, to };
        traffic |= ground.search(state, area, trawl, |id, berthed| {
            if !unmixed && Staging::of(state, id).profile.is_some() {
                return;
            }
            let standing = carried.get_mut(id).map_or((Zone::Outside, None), |(claim, found)| {
                *found = true;
                (Zone::Inside, *claim)
            });
            if let Some(berthed) = berthed {
                sieve.push_berthed(id, standing, berthed);
            } else if let Some(row) = state.get::<ForceRow>(id) {
                sieve.push(id, standing, Mover::of(row.track(state), now));
            }
        });
        sieve.fasten(trawl, terms.spherical, cut);
        suspects.extend(carried.entries().iter().filter(|(_, (_, found))| !found).map(|(id, _)| *id));
        carried.clear();
        self.expires = traffic.then_some(to);
    }

    /// The sieve and the kept forces, to change, and what they are measured against.
    #[inline(always)]
    fn gaze(&mut self, now: Tick, terms: &Terms, cut: Cut) -> (&mut Sieve, &mut Vec<Id>, Gaze<'_>) {
        self.place_eyes(now);
        let (Terms { bands, spherical, reach, .. }, pace) = (*terms, self.pace);
        let (eyes, horizon) = (&self.points, self.expires.map_or(0, |expires| (expires - now).0));
        let lone = match &self.eyes[..] {
            [eye] if pace == 0 || eye.viewpoint.track().is_ok() => Some(eye),
            _ => None,
        };
        (
            Arc::make_mut(&mut self.sieve),
            &mut self.kept,
            Gaze { now, eyes, pace, lone, horizon, spherical, bands, reach, cut },
        )
    }

    /// Shows `sighted` each force that has crossed a radius, and counts the distances that it measured.
    /// `remote` says that no other watch could have a force that has just left this one's band.
    #[inline]
    pub(super) fn scan(
        &mut self,
        now: Tick,
        (terms, cut): (&Terms, Cut),
        remote: bool,
        scratch: &mut Scratch,
        mut sighted: impl FnMut(Id, Sighting),
    ) -> usize {
        self.sieve.warm();
        let (sieve, kept, gaze) = self.gaze(now, terms, cut);
        let (wake, looks) = sieve.scan(&gaze, remote, &mut scratch.sheet, |id, sighting| {
            if let Sighting::Lost = sighting {
                kept.retain(|&other| other != id);
            }
            sighted(id, sighting);
        });
        self.wake = wake.min(self.seated_until).min(self.expires.unwrap_or(wake));
        looks
    }

    /// Whether an eye is beyond its slack. If none is, it works out for how long none can be.
    #[inline]
    pub(super) fn has_strays(&mut self, now: Tick, terms: &Terms) -> bool {
        if now < self.seated_until {
            return false;
        }
        self.place_eyes(now);
        let farthest = self.points.iter().map(|&point| terms.distance(point, self.centre)).max();
        let (outer, spherical) = (Some(Millimetres(self.slack)), terms.spherical);
        let corridor =
            Corridor { inner: None, outer, spherical, closing: self.route_pace, horizon: WINDOW.0 };
        let calm = corridor.calm(farthest.map_or(0, root), || match &self.eyes[..] {
            [eye] => Some([eye.stride(now)?, Stride::Still(self.centre)]),
            _ => None,
        });
        self.seated_until = calm.map_or(Tick(u64::MAX), |calm| now + Span(1 + calm));
        farthest > Some(Millimetres(self.slack).into())
    }

    /// Tells a pair at this distance whether its force is waiting.
    #[inline]
    pub(super) fn set_claim(
        &mut self,
        (pair, distance): (usize, Distance),
        claim: Option<Claim>,
        now: Tick,
        (terms, cut): (&Terms, Cut),
    ) {
        if self.sieve.pairs()[pair].claim == claim {
            return;
        }
        let (sieve, _, gaze) = self.gaze(now, terms, cut);
        let wake = sieve.set_claim(pair, claim, distance, &gaze);
        self.wake = self.wake.min(wake);
    }

    /// Shows `each` the claims before the cut that fit in `free` agents. If the cut has been moved back,
    /// `relist` must be set.
    #[inline]
    pub(super) fn gather(
        &mut self,
        now: Tick,
        (terms, cut): (&Terms, Cut),
        (free, relist): (u64, bool),
        each: impl FnMut(usize, Claim, Bound),
    ) {
        if relist {
            Arc::make_mut(&mut self.sieve).list_all();
        }
        if self.sieve.has_head() {
            let (sieve, _, gaze) = self.gaze(now, terms, cut);
            let wake = sieve.gather(&gaze, free, each);
            self.wake = self.wake.min(wake);
        }
    }

    /// Reads what [`set_claim`](Watch::set_claim) will, so that the misses of several pairs overlap.
    #[inline]
    pub(super) fn warm(&self, pair: usize) -> u64 {
        self.sieve.warm_claim(pair)
    }

    pub(super) fn force_of(&self, pair: usize) -> Id {
        self.sieve.pairs()[pair].id
    }

    /// Centres the watch on its lone eye, which is here.
    pub(super) fn follow(&mut self, at: Point, now: Tick, terms: &Terms) {
        let known = self.eyes[0].viewpoint.track().ok().filter(|track| track.pace.rate.mm > 0);
        (self.centre, self.slack, self.stay) = match known {
            Some(track) => circle_ahead(track, now + self.eyes[0].ahead, terms),
            None => self.guess_ahead(at, now, terms),
        };
        (self.anchor, self.seated_until) = (at, Tick::ZERO);
        self.expire();
    }

    /// A circle about an eye that the host moves, or ahead of one that it has been moving steadily. In a
    /// crowd every metre of slack costs pairs, so it takes only what the eye's pace calls for.
    fn guess_ahead(&mut self, at: Point, now: Tick, terms: &Terms) -> (Point, u64, Option<Span>) {
        let (most, elapsed) = (terms.slack / 2, (now - self.sieve.epoch()).0.max(1));
        let walked = root(Distance::between(self.anchor, at, true));
        if walked >= 3 * most {
            // A leap says nothing of how it will go on.
            self.host_pace = 0;
            return (at, most, None);
        }
        let expected = (walked.saturating_mul(self.blind_window(terms).0) / elapsed).min(2 * most);
        let slack = if self.pair_count() > 64 { (expected * 5 / 8 + most / 8).min(most) } else { most };
        let (from, lead) = (self.anchor.mm(), (expected / 2).min(slack * 3 / 4));
        let ahead = [0, 1, 2].map(|axis| {
            (i128::from(at.mm()[axis] - from[axis]) * i128::from(lead) / i128::from(walked.max(1))) as i64
        });
        (at.shifted(ahead), slack, None)
    }

    /// Forces that an eye at its pace will have left behind by the time that they come are not worth a pair.
    fn blind_window(&self, terms: &Terms) -> Span {
        Span(1000 * terms.slack / self.pace.max(1)).clamp(LEAST_WINDOW, BLIND_WINDOW)
    }
}
