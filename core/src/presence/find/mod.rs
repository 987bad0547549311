//! Finding: which forces have crossed a radius, or changed in some other way that a review must look at.
//!
//! Nothing here is a rule. It may find too many, and is right as long as it misses none.
//!
//! Each observer has a [`watch`], which asks the ground index every few minutes which forces could come near. A
//! review scans only those, and only if one of them could have reached a radius since the last scan. So a force
//! that is far from every observer is never looked at.

mod busy_routes;
mod candidates;
mod eyes;
mod radii;
mod step_cache;
mod watch;
mod watches;

use alloc::{borrow::Cow, collections::BTreeMap, vec::Vec};

use eyes::Eye;
use farfield_scheduler::{Span, Tick};
use radii::Radii;
use watch::{Buffers, Outlook, Source, WINDOW};
use watches::Watches;

use super::{
    area::AreaRow,
    observer::{LookAhead, ObserverRow, Viewpoint},
    profile::Profile,
    records::PresenceRow,
    rules::{Bands, Distance, Presence},
    settings::{REACH, SIGHT},
};
use crate::{
    Id, Millimetres, Point, State,
    boxes::Bounds,
    force::{Forces, ground::Ground, row::ForceRow},
    id::IdSet,
};

/// A force that a review must examine.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub(super) id: Id,
    /// Its location and where it is, if this review has measured that.
    pub(super) seen: Option<(Id, Point)>,
    /// Whether all that it has done is to leave a spawn band.
    pub(super) has_left: bool,
}

impl From<Id> for Found {
    fn from(id: Id) -> Found {
        Found { id, seen: None, has_left: false }
    }
}

/// How one force stands toward the eyes that it reacts to.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    /// The nearest eye whose band it is in, and that eye's watch.
    pub(super) in_band: Option<(Distance, usize)>,
    /// The nearest observer itself. It is exact within `sight_m` and `reach_m`.
    pub(super) nearest: Distance,
    pub(super) in_area: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Finder {
    /// The forces of each profile that has any. Those with none are found in the ledger's own index.
    pub(super) grounds: BTreeMap<Id, Ground>,

    /// The forces that the next review must examine.
    pub(super) found: Vec<Found>,
    watches: Watches,
    /// What has changed since the last review: observers, areas, and forces that are or will be near a watch.
    moved: [IdSet; 2],
    changed: IdSet,
    /// No watch's candidates are good for longer, unless it is idle: nothing moves near it.
    horizon: Tick,
    any_idle: bool,

    /// The watches that the present review has still to scan, and buffers for them.
    due: Vec<usize>,
    buffers: Buffers,
}

impl Finder {
    /// Forgets every watch.
    pub(super) fn start_afresh(&mut self, state: &State) {
        let grounds = core::mem::take(&mut self.grounds);
        let observers = state.all::<ObserverRow>().map(|(id, _)| id).collect();
        let moved = [observers, state.all::<AreaRow>().map(|(id, _)| id).collect()];
        *self = Finder { grounds, moved, ..Finder::default() };
    }

    pub(super) fn observer_changed(&mut self, id: Id) {
        self.moved[0].insert(id);
    }

    pub(super) fn area_changed(&mut self, id: Id) {
        self.moved[1].insert(id);
    }

    pub(super) fn timetable_changed(&mut self, id: Id) {
        self.buffers.picks.cache.forget(id);
    }

    /// A box that holds a force for as long as any watch's candidates are good.
    fn bounds_of(horizon: Tick, state: &State, row: &ForceRow, now: Tick) -> Bounds {
        let span = WINDOW.max(horizon.max(now) - now);
        let range = |schedule: crate::force::plan::Schedule<'_>| {
            schedule.top_speed().saturating_mul(span.0) / 1000 * 2 + 64
        };
        row.track(state).map_or_else(
            |at| Bounds::about(at, row.schedule(state).map_or(0, range)),
            |track| track.bounds(now, span),
        )
    }

    /// Notes a force's new course, and says by when a review must take it up.
    #[inline]
    pub(super) fn course_changed<'a>(
        &mut self,
        state: &State,
        id: Id,
        rows: [Option<&'a ForceRow>; 2],
    ) -> Option<Tick> {
        if self.watches.all.is_empty() {
            return None;
        }
        let (now, mut due) = (state.now(), None);
        // It could be bound for a watch that is idle, however far off.
        if self.any_idle && rows[1].is_some_and(|row| row.moves()) {
            for watch in self.watches.all.iter_mut().filter(|watch| watch.expires.is_none()) {
                (watch.expires, watch.wake) = (Some(now + WINDOW), watch.wake.min(now + WINDOW));
            }
            (self.any_idle, self.horizon, due) = (false, self.horizon.max(now + WINDOW), Some(now + WINDOW));
        }
        let (horizon, [old, new]) = (self.horizon, rows);
        let close = |row| Finder::bounds_of(horizon, state, row, now);
        // The box of a whole leg is quick to have, and mostly shows that no watch is near.
        let rough = |row| match ForceRow::one_leg(row) {
            Some((_, [from, to])) => Bounds::of([from.point, to.point]),
            None => close(row),
        };
        let mut note = |a: &'a ForceRow, b: &'a ForceRow| {
            let mut area = None;
            self.watches.near(a.location, rough(a).with(rough(b)), |_, watch| {
                if area.get_or_insert_with(|| close(a).with(close(b))).overlaps(watch.bounds()) {
                    watch.changes.insert(id);
                    due = Some(now);
                }
            });
        };
        match old.zip(new).filter(|(old, new)| old.location == new.location) {
            Some((old, new)) => note(old, new),
            None => rows.into_iter().flatten().for_each(|row| note(row, row)),
        }
        if due == Some(now) {
            self.changed.insert(id);
        }
        due
    }

    /// Takes up what has changed since the last review, and says how much work that was.
    pub(super) fn begin(&mut self, state: &State, now: Tick) -> u64 {
        let work = (self.changed.len() + self.moved[0].len() / 8) as u64;
        if !self.changed.is_empty() {
            self.follow_changed_forces(state, now);
        }
        if self.moved.iter().any(|moved| !moved.is_empty()) {
            self.seat_moved_eyes(state, now);
        }
        self.list_due(now);
        self.due.iter().for_each(|&at| self.watches.follow_eyes(at, now, &mut self.found));
        if self.watches.rebuild_trees() {
            self.list_due(now);
        }
        work
    }

    fn list_due(&mut self, now: Tick) {
        self.due.clear();
        self.due.extend(
            self.watches.all.iter().zip(0..).filter(|(watch, _)| watch.wake <= now).map(|(_, at)| at),
        );
    }

    fn follow_changed_forces(&mut self, state: &State, now: Tick) {
        for watch in self.watches.all.iter_mut().filter(|watch| !watch.changes.is_empty()) {
            watch.drop_changed(&self.changed, &mut self.found);
        }
        for &id in &self.changed {
            let Some(row) = state.get::<ForceRow>(id).filter(|row| row.is_live() && row.carrier().is_none())
            else {
                continue;
            };
            let profile = if self.grounds.is_empty() { None } else { PresenceRow::of(state, id).profile };
            self.watches.near(row.location, Finder::bounds_of(self.horizon, state, row, now), |_, watch| {
                if watch.outlook.profile.is_none_or(|own| Some(own) == profile) {
                    watch.add(id, row.moves(), now);
                }
            });
        }
        self.changed.clear();
    }

    fn seat_moved_eyes(&mut self, state: &State, now: Tick) {
        let (look_ahead, [reach, sight]) =
            (LookAhead::of(state), [&REACH, &SIGHT].map(|it| Millimetres(state.setting(it))));
        for profile in [None].into_iter().chain(self.grounds.keys().copied().map(Some)) {
            let spherical = Profile::of(state, profile).spherical;
            for &id in &self.moved[0] {
                let row = state
                    .get::<ObserverRow>(id)
                    .and_then(|row| Some((row, Profile::bands(state, profile, row.class)?)));
                let mut views = row.iter().flat_map(|(row, _)| look_ahead.views(row));
                for scout in 0.. {
                    let eye = row.zip(views.next()).map(|((row, bands), (viewpoint, ahead))| {
                        let source =
                            if scout == 0 { Source::Observers(row.class) } else { Source::Scouts(row.class) };
                        let outlook = Outlook { location: row.location.id(), profile, source };
                        (
                            outlook,
                            Radii { bands, reach, sight, spherical },
                            Eye { key: (id, scout), viewpoint, ahead },
                        )
                    });
                    let has_eye = eye.is_some();
                    if !self.watches.seat(((id, scout), profile, false), eye, now, &mut self.found)
                        && !has_eye
                    {
                        break;
                    }
                }
            }
        }
        for &id in &self.moved[1] {
            let eye = state.get::<AreaRow>(id).map(|&AreaRow { location, at, radius, .. }| {
                let bands = Bands { spawn: radius, despawn: radius };
                let radii = Radii { bands, reach: radius, sight: radius, spherical: false };
                let eye = Eye { key: (id, 0), viewpoint: Viewpoint::At(at), ahead: Span::ZERO };
                (Outlook { location, profile: None, source: Source::Area(id) }, radii, eye)
            });
            self.watches.seat(((id, 0), None, true), eye, now, &mut self.found);
        }
        self.moved.iter_mut().for_each(IdSet::clear);
    }

    /// Goes on with the scan of the next watch that is due, if there is one, and says how much work that was.
    #[inline]
    pub(super) fn scan_next(&mut self, state: &State, now: Tick) -> Option<u64> {
        let (work, is_done) = self.scan(*self.due.last()?, state, now);
        self.due.pop_if(|_| is_done);
        Some(work)
    }

    /// Says how much work it has done, and whether that is all.
    fn scan(&mut self, at: usize, state: &State, now: Tick) -> (u64, bool) {
        /// What a batch of corners costs, where a unit of budget is 32.
        const TURNS: usize = 96;
        let watch = &mut self.watches.all[at];
        let mut renewal = 0;
        if watch.is_stale(now) {
            let all = || state.index::<Forces>().map(|index| &index.ground);
            let ground = watch.outlook.profile.map_or_else(all, |profile| self.grounds.get(&profile));
            let ground = ground.map_or_else(Cow::default, Cow::Borrowed);
            renewal = watch.renew(state, &ground, now, &mut self.buffers);
            self.any_idle |= watch.expires.is_none();
            self.horizon = self.horizon.max(watch.expires.unwrap_or(now));
        }
        let work = watch.scan((state, now), &mut self.buffers, &mut self.found);
        (1 + (renewal + work.unwrap_or(TURNS)) as u64 / 32, work.is_some())
    }

    pub(super) fn watches(&self) -> usize {
        self.watches.all.len()
    }

    /// The first tick at which a scan could find something.
    pub(super) fn wake(&self) -> Tick {
        self.watches.all.iter().map(|watch| watch.wake).min().unwrap_or(Tick(u64::MAX))
    }

    /// A radius beyond which [`within`](Finder::within) shows no more.
    pub(super) fn widest(&self) -> u64 {
        self.watches.all.iter().map(|watch| watch.radii.wanted()).max().unwrap_or(0)
    }

    /// Shows `each` the `wanted` forces that may be within a radius of an observer or a scout, each with a distance that it
    /// is no nearer than. None is beyond both its spawn band and `sight_m`.
    pub(super) fn within(
        &mut self,
        state: &State,
        now: Tick,
        (radius, wanted): (u64, impl Fn(Id) -> bool),
        mut each: impl FnMut(Id, Distance),
    ) {
        for at in 0..self.watches.all.len() {
            let watch = &self.watches.all[at];
            if watch.eyes.len() > 0 && !matches!(watch.outlook.source, Source::Area(_)) {
                if watch.scanned != now || watch.wake <= now {
                    while !self.scan(at, state, now).1 {}
                }
                self.watches.all[at].within((radius, &wanted), (state, now), &mut self.buffers, &mut each);
            }
        }
    }

    /// Measures a force of this profile against every eye that is near enough to matter.
    #[inline]
    pub(super) fn sight(
        &mut self,
        (location, at): (Id, Point),

        profile: Option<Id>,
        presence: Presence,
        now: Tick,
    ) -> Sighting {
        let mut sighting = Sighting { in_band: None, nearest: Distance::NO_OBSERVER, in_area: false };
        self.watches.near(location, Bounds::about(at, 0), |position, watch| {
            let source = watch.outlook.source;
            if watch.outlook.profile != profile && !matches!(source, Source::Area(_)) {
                return;
            }
            watch.eyes.place(now);
            let distance = watch.eyes.nearest(at, watch.radii.spherical);
            let in_band = super::rules::wants_physical(false, distance, presence, watch.radii.bands);
            match source {
                Source::Area(_) => return sighting.in_area |= in_band,
                Source::Observers(_) => sighting.nearest = sighting.nearest.min(distance),
                Source::Scouts(_) => {}
            }
            if in_band && sighting.in_band.is_none_or(|(best, _)| distance < best) {
                sighting.in_band = Some((distance, position));
            }
        });
        sighting
    }

    /// The distance to the nearest eye that a force of this profile reacts to, however far off.
    pub(super) fn nearest(
        &mut self,
        (location, at): (Id, Point),
        profile: Option<Id>,
        now: Tick,
    ) -> Distance {
        self.watches.nearest(location, profile, at, now)
    }

    /// Has the watch whose band holds a force on stage look out for it leaving.
    pub(super) fn keep(&mut self, (id, moves, watch): (Id, bool, usize), now: Tick) {
        self.watches.all[watch].keep(id, moves, now);
    }
}
