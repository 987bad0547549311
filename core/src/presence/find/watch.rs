//! A watch: the eyes near one point, and the forces that could come within their radii for the next few minutes.

use alloc::vec::Vec;

use farfield_scheduler::{Span, Tick};
use triomphe::Arc;

use super::{
    Found,
    busy_routes::{BusyRoutes, Cuts},
    candidates::{Candidates, Picks, Shell},
    eyes::Eyes,
    radii::{IN_SPAWN, KEPT, Radii},
};
use crate::{
    Id, Point, State,
    boxes::Bounds,
    force::ground::{self, Area, Ground, Hit},
    id::{IdSet, Lookup},
    presence::rules::Distance,
};

/// How long the candidates of a busy watch are good for.
pub(super) const WINDOW: Span = Span::from_secs(128);
/// A watch with few candidates covers up to so many times the ground, for the square of that times as long, and so is renewed less often.
const MOST_SCALE: u64 = 4;

/// A watch with more candidates than this covers less ground. One for observers has room for so many from the start,
/// so that a quiet frame allocates nothing.
const PLENTY: usize = 256;

/// Whose eyes a watch has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// The observers of a class, or those that have none; or the scouts of those.
    Observers(Option<Id>),
    Scouts(Option<Id>),
    Area(Id),
}

/// What the eyes of one watch have in common. They look at the forces of one profile, but an area at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Outlook {
    pub(super) location: Id,
    pub(super) profile: Option<Id>,
    pub(super) source: Source,
}

/// A set of ids as one bit for each. It seems to hold some others too.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sketch([u64; 8], bool);

impl Sketch {
    pub(super) fn is_empty(&self) -> bool {
        !self.1
    }

    #[inline]
    fn bit(id: Id) -> (usize, u64) {
        let hash = id.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55;
        (hash as usize / 64, 1 << (hash % 64))
    }

    #[inline]
    pub(super) fn insert(&mut self, id: Id) {
        self.0[Sketch::bit(id).0] |= Sketch::bit(id).1;
        self.1 = true;
    }

    #[inline]
    fn may_hold(&self, id: Id) -> bool {
        self.0[Sketch::bit(id).0] & Sketch::bit(id).1 != 0
    }
}

/// What every watch uses in turn.
#[derive(Clone, Debug, Default)]
pub(super) struct Buffers {
    shells: Lookup<Id, u8>,
    search: ground::Lists,
    pub(super) picks: Picks,
    /// A scan has paused among the corners of its picks.
    is_turning: bool,
    cuts: Cuts,
}

#[derive(Clone, Debug, Default)]
struct Lists {
    candidates: Candidates,
    busy: BusyRoutes,
}

#[derive(Clone, Debug)]
pub(super) struct Watch {
    pub(super) outlook: Outlook,
    pub(super) radii: Radii,
    shells: [Shell; 5],
    pub(super) eyes: Eyes,
    pub(super) centre: Point,
    scale: u64,
    /// How many forces have come with a new course since it last moved. Each costs more than a candidate that keeps its own.
    newcomers: usize,
    /// How far its eyes may be from its centre.
    pub(super) slack: u64,
    /// When its candidates must be found again. Where nothing moves, never.
    pub(super) expires: Option<Tick>,
    /// Nothing can cross a radius before this tick.
    pub(super) wake: Tick,
    pub(super) scanned: Tick,
    /// The forces that have changed and may be among its candidates.
    pub(super) changes: Sketch,

    /// Shared with snapshots until they change.
    lists: Arc<Lists>,
}

impl Watch {
    pub(super) fn new(outlook: Outlook, radii: Radii, centre: Point) -> Watch {
        let (expires, wake, lists) = (Some(Tick::ZERO), Tick::ZERO, Arc::default());
        let slack = if matches!(outlook.source, Source::Area(_)) { 0 } else { radii.slack() };
        Watch {
            outlook,
            radii,
            shells: radii.shells(),
            eyes: Eyes::default(),
            centre,
            scale: 1,
            newcomers: 0,
            slack,
            expires,
            wake,
            scanned: wake,
            changes: Sketch::default(),
            lists,
        }
    }

    /// It holds every force that is within any radius of an eye.
    pub(super) fn bounds(&self) -> Bounds {
        Bounds::about(self.centre, self.slack + self.radii.widest().0)
    }

    /// Moves it to a lone eye, or ahead of one that has come from its centre.
    pub(super) fn recentre(&mut self, eye: Point, has_strayed: bool) {
        let newcomers = core::mem::take(&mut self.newcomers);
        self.scale = match self.lists.candidates.ids().len() + self.lists.busy.len() / 16 + 4 * newcomers {
            0..96 => (self.scale * 2).min(MOST_SCALE),
            96..PLENTY => self.scale,
            _ => (self.scale / 2).max(1),
        };
        self.slack = if self.slack == 0 { 0 } else { self.radii.slack() * self.scale };
        let ahead = eye.shifted(
            [0, 1, 2].map(|axis| (eye.mm()[axis] - self.centre.mm()[axis]) * i64::from(has_strayed)),
        );
        self.centre = eye.toward(ahead, self.slack * 3 / 4, eye.leg_length(ahead).max(self.slack));
        (self.expires, self.wake) = (Some(Tick::ZERO), Tick::ZERO);
    }

    /// Shows `each` the candidates that were within a radius at the last scan, with their shells.
    pub(super) fn within_radii(&self, mut each: impl FnMut((Id, u8))) {
        let Lists { candidates, busy } = &*self.lists;
        candidates.ids().zip(candidates.shells.iter().copied()).filter(|it| it.1 != 0).for_each(&mut each);
        busy.within_radii(each);
    }

    /// Finds its candidates anew, and says how much work that was. Each keeps the shell that it had.
    pub(super) fn renew(
        &mut self,
        state: &State,
        ground: &Ground,
        now: Tick,
        buffers: &mut Buffers,
    ) -> usize {
        let Buffers { shells, search, picks, .. } = buffers;
        self.within_radii(|(id, shell)| *shells.entry(id).or_default() |= shell);
        if !self.lists.is_unique() {
            self.lists = Arc::default();
        }
        let (location, radius, near) =
            (self.outlook.location, self.slack + self.radii.wanted(), self.bounds());
        let (Lists { candidates, busy }, until) =
            (Arc::make_mut(&mut self.lists), now + Span(WINDOW.0 * self.scale * self.scale));
        candidates.reset(
            (location, self.centre),
            now,
            self.radii.spherical,
            [self.slack, self.radii.widest().0],
        );
        busy.reset(now);
        if !matches!(self.outlook.source, Source::Area(_)) {
            candidates.reserve(PLENTY, picks);
            search.reserve(PLENTY);
            shells.reserve(PLENTY / 8);
        }
        let (all_shells, may_cut) =
            (&self.shells, !(self.radii.spherical || self.eyes.is_crowd() || state.is_thorough()));
        let shell = |shell: Option<u8>| all_shells[usize::from(shell.unwrap_or(0).min(KEPT))];
        let area = Area { location, centre: self.centre, radius, from: now, to: until };
        let traffic = ground.search(state, area, search, |found| match found {
            Hit::Alone(id) => candidates.push(id, shell(shells.remove(&id)), None),
            Hit::Route(path, riders) => {
                // One that is kept stays in the map, to be a candidate of its own as well.
                let unkept = |id| match shells.get(&id) {
                    Some(&shell) if shell >= KEPT => shell - KEPT,
                    Some(_) => shells.remove(&id).unwrap_or(0),
                    None => 0,
                };
                if !(may_cut && busy.take(path, riders, near, unkept)) {
                    for &(speed, start, id) in &*riders {
                        candidates.push(id, shell(shells.remove(&id)), Some((path, speed, start)));
                    }
                }
            }
        });
        self.expires = (traffic || !shells.is_empty()).then_some(until);
        shells.drain().for_each(|(id, old)| candidates.push(id, shell(Some(old)), None));
        4 * candidates.ids().len() + busy.len()
    }

    /// Drops the candidates that have changed. Those that were within a radius must be examined.
    pub(super) fn drop_changed(&mut self, changed: &IdSet, found: &mut Vec<Found>) {
        let sketch = core::mem::take(&mut self.changes);
        let has_changed = |id: Id| sketch.may_hold(id) && changed.contains(&id);
        let (Lists { candidates, busy }, mut end) = (Arc::make_mut(&mut self.lists), usize::MAX);
        while let Some(at) = { candidates.ids().take(end).rposition(has_changed) } {
            found.extend((candidates.shells[at] != 0).then_some(Found::from(candidates.id(at))));
            candidates.swap_remove(at, |shell| self.shells[usize::from(shell)]);
            (self.wake, end) = (Tick::ZERO, at);
        }
        let mut start = 0;
        while let Some(passed) = busy.ids()[start..].iter().position(|&id| has_changed(id)) {
            let (id, shell) = busy.get(start + passed);
            found.extend((shell != 0).then_some(Found::from(id)));
            busy.drop_one(start + passed);
            start += passed + 1;
        }
    }

    /// Adds a force that is no candidate.
    pub(super) fn add(&mut self, id: Id, moves: bool, now: Tick) {
        Arc::make_mut(&mut self.lists).candidates.push(id, self.shells[0], None);
        self.newcomers += 1;
        (self.expires, self.wake) = (self.expires.or(moves.then_some(now)), Tick::ZERO);
    }

    /// Looks out for a physical force that is within the despawn band leaving it.
    pub(super) fn keep(&mut self, id: Id, moves: bool, now: Tick) {
        let known = self.lists.candidates.ids().position(|other| other == id);
        if known.is_none() {
            self.add(id, moves, now);
        }
        let at = known.unwrap_or(self.lists.candidates.ids().len() - 1);
        if self.lists.candidates.shells[at] != KEPT {
            Arc::make_mut(&mut self.lists).candidates.set_shell(at, self.shells[usize::from(KEPT)]);
            self.wake = Tick::ZERO;
        }
    }

    /// Whether its candidates must be found again before a scan.
    pub(super) fn is_stale(&self, now: Tick) -> bool {
        self.expires.is_some_and(|expires| expires <= now)
            || (self.eyes.is_crowd() && self.lists.busy.len() > 0)
    }

    /// Finds the candidates that have crossed a radius, and says how many it had to look at. If many have corners to turn
    /// first, it gives `None`, and the next scan must be this watch's again.
    pub(super) fn scan(
        &mut self,
        (state, now): (&State, Tick),
        buffers: &mut Buffers,
        found: &mut Vec<Found>,
    ) -> Option<usize> {
        let (Lists { candidates, busy }, Buffers { picks, cuts, is_turning, .. }) =
            (Arc::make_mut(&mut self.lists), buffers);
        if !*is_turning {
            self.eyes.place(now);
            candidates.begin_scan(&self.eyes, now, picks);
        }
        *is_turning = candidates.turn_some(state, now, picks);
        if *is_turning {
            return None;
        }
        let mut new_shell = |(id, old): (Id, u8), at: Option<Point>| {
            let distance = at.map_or(Distance::NO_OBSERVER, |at| self.eyes.nearest(at, self.radii.spherical));
            let shell = Some(self.radii.shell_of(distance, old)).filter(|&shell| shell != old)?;
            found.push(Found {
                id,
                seen: at.map(|at| (self.outlook.location, at)),
                has_left: (old, shell) == (IN_SPAWN, 0),
            });
            Some(shell)
        };
        let mut work = candidates.end_scan(state, now, picks) + 4 * picks.candidates.len();
        for at in picks.candidates.iter().map(|&at| at as usize) {
            let point = candidates.leg(at, (state, now), &mut picks.cache).map(|(leg, _)| leg.position());
            if let Some(shell) = new_shell((candidates.id(at), candidates.shells[at]), point) {
                candidates.set_shell(at, self.shells[usize::from(shell)]);
            }
        }
        let mut quiet = Span::ZERO;
        if busy.len() == 0 {
            quiet = candidates.quiet_for(&self.eyes);
        } else {
            busy.scan(self.eyes.points(), &self.radii, now, cuts, &mut picks.candidates);
            for at in picks.candidates.iter().map(|&at| at as usize) {
                new_shell(busy.get(at), Some(busy.position(at, now)))
                    .inspect(|&shell| busy.set_shell(at, shell));
            }
            work += 8 * busy.lanes() + 8 * picks.candidates.len();
        }
        (self.scanned, self.wake) =
            (now, Tick(now.0 + quiet.0 + 1).min(self.expires.unwrap_or(Tick(u64::MAX))));
        Some(work)
    }

    /// Shows `each` the `wanted` forces that may be within a radius, each with a distance that it is no nearer than.
    /// It must have been scanned at this tick.
    pub(super) fn within(
        &mut self,
        (radius, wanted): (u64, &impl Fn(Id) -> bool),
        (state, now): (&State, Tick),
        Buffers { picks, cuts, .. }: &mut Buffers,
        mut each: impl FnMut(Id, Distance),
    ) {
        let (Lists { candidates, busy }, radius) =
            (Arc::make_mut(&mut self.lists), radius.min(self.radii.wanted()));
        candidates
            .within(radius, (state, now), picks, |id, least| _ = wanted(id).then(|| each(id, least.into())));
        if busy.len() > 0 {
            busy.within(self.eyes.points(), radius, now, cuts, &mut picks.candidates);
            for (at, id) in picks.candidates.iter().map(|&at| (at as usize, busy.ids()[at as usize])) {
                wanted(id).then(|| each(id, self.eyes.nearest(busy.position(at, now), false)));
            }
        }
    }
}
