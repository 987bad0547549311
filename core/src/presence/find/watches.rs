//! Every watch: which has each eye, and which are near a point.

use alloc::vec::Vec;

use farfield_scheduler::Tick;
use triomphe::Arc;

use super::{
    Found,
    eyes::{Eye, EyeKey},
    radii::Radii,
    watch::{Outlook, Source, Watch},
};
use crate::{
    Id, Point,
    boxes::{Bounds, BoxTree},
    id::Lookup,
    presence::rules::Distance,
};

/// An eye has a seat for each profile that looks out for it. An area's is apart from those of observers.
pub(super) type Seat = (EyeKey, Option<Id>, bool);
/// An outlook, and a cell of a third of its slack. An eye that comes into the cell of a watch's centre joins it.
type Cell = (Outlook, [i64; 3]);

/// The watches of a location: all, or those whose eyes look at the forces of one profile.
type Scope = (Id, Option<Option<Id>>);

fn cell_of(outlook: Outlook, radii: Radii, at: Point) -> Cell {
    (outlook, at.mm().map(|axis| axis.div_euclid(radii.slack() as i64 / 3)))
}

#[derive(Clone, Debug, Default)]
struct Seating {
    seats: Lookup<Seat, usize>,
    cells: Lookup<Cell, usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Watches {
    /// One with no eyes is not in use.
    pub(super) all: Vec<Watch>,
    unused: Vec<usize>,
    seating: Arc<Seating>,
    reseated: bool,
    /// The bounds of those in use, and whether one has moved since.
    trees: Arc<Lookup<Scope, BoxTree>>,
    /// Whether any is an area's or a profile's. Only then do profiles need trees of their own.
    are_mixed: bool,
    moved: bool,
    /// A buffer for sorting them.
    sorted: Vec<(Scope, u32)>,
}

impl Watches {
    /// Puts an eye in a seat, or empties that. `found` gets the forces that a closed watch leaves behind.
    pub(super) fn seat(
        &mut self,
        seat: Seat,
        new: Option<(Outlook, Radii, Eye)>,
        now: Tick,
        found: &mut Vec<Found>,
    ) -> bool {
        let old = self.seating.seats.get(&seat).copied();
        match (old, new) {
            (Some(at), Some((outlook, _, eye))) if self.all[at].outlook == outlook && !seat.2 => {
                self.all[at].eyes.set(eye);
                self.all[at].wake = Tick::ZERO;
            }
            (_, new) => {
                old.and_then(|at| self.leave(at, seat, found));
                new.into_iter().for_each(|(outlook, radii, eye)| self.join(outlook, radii, eye, now));
            }
        }
        old.is_some()
    }

    fn join(&mut self, outlook: Outlook, radii: Radii, eye: Eye, now: Tick) {
        self.reseated = true;
        let (position, seating) = (eye.position(now), Arc::make_mut(&mut self.seating));
        let at = *seating.cells.entry(cell_of(outlook, radii, position)).or_insert_with(|| {
            self.moved = true;
            let (at, watch) =
                (self.unused.pop().unwrap_or(self.all.len()), Watch::new(outlook, radii, position));
            if at == self.all.len() {
                self.all.push(watch)
            } else {
                self.all[at] = watch
            }
            at
        });
        seating.seats.insert((eye.key, outlook.profile, matches!(outlook.source, Source::Area(_))), at);
        self.all[at].eyes.set(eye);
        self.all[at].wake = Tick::ZERO;
    }

    fn leave(&mut self, at: usize, seat: Seat, found: &mut Vec<Found>) -> Option<Eye> {
        Arc::make_mut(&mut self.seating).seats.remove(&seat);
        let eye = self.all[at].eyes.remove(seat.0);
        self.all[at].wake = Tick::ZERO;
        if self.all[at].eyes.len() == 0 {
            self.unfile(at);
            let watch = &mut self.all[at];
            watch.within_radii(|(id, _)| found.push(id.into()));
            *watch = Watch::new(watch.outlook, watch.radii, watch.centre);
            (watch.wake, watch.expires) = (Tick(u64::MAX), Some(Tick::ZERO));
            self.unused.push(at);
        }
        eye
    }

    fn unfile(&mut self, at: usize) {
        let (Watch { outlook, radii, centre, .. }, cells) =
            (&self.all[at], &mut Arc::make_mut(&mut self.seating).cells);
        let cell = cell_of(*outlook, *radii, *centre);
        if cells.get(&cell) == Some(&at) {
            cells.remove(&cell);
        }
        self.moved = true;
    }

    /// Moves a watch after its lone eye, or sends the eyes that have strayed from it to others.
    pub(super) fn follow_eyes(&mut self, at: usize, now: Tick, found: &mut Vec<Found>) {
        let watch = &mut self.all[at];
        watch.eyes.place(now);
        let Watch { outlook, radii, centre, slack, expires, .. } = *watch;
        let expired = expires.is_some_and(|it| it <= now);
        let strays = |&(_, eye): &(EyeKey, Point)| {
            Distance::between(eye, centre, radii.spherical) > crate::Millimetres(slack).into()
        };
        let any = expired || watch.eyes.iter().any(|eye| strays(&eye));
        let Some(first) = watch.eyes.iter().next().filter(|_| any) else { return };
        let has_host =
            || self.seating.cells.get(&cell_of(outlook, radii, first.1)).is_some_and(|&host| host != at);
        if watch.eyes.len() == 1 && (expired || strays(&first)) && !has_host() {
            self.unfile(at);
            self.all[at].recentre(first.1, strays(&first));
            let cell = cell_of(outlook, radii, self.all[at].centre);
            Arc::make_mut(&mut self.seating).cells.entry(cell).or_insert(at);
            return;
        }
        let alone = self.all[at].eyes.len() == 1 && expired;
        for (key, _) in self.all[at].eyes.iter().filter(|eye| alone || strays(eye)).collect::<Vec<_>>() {
            let eye = self.leave(at, (key, outlook.profile, false), found);
            eye.into_iter().for_each(|eye| self.join(outlook, radii, eye, now));
        }
    }

    /// Brings [`near`](Watches::near) up to date, and says whether any watch has moved or has other eyes.
    pub(super) fn rebuild_trees(&mut self) -> bool {
        if self.moved {
            let (trees, sorted) = (Arc::make_mut(&mut self.trees), &mut self.sorted);
            let used = self.all.iter().zip(0..).filter(|(watch, _)| watch.eyes.len() > 0);
            let used = used.map(|(watch, at)| (watch.outlook, at));
            let eyes = used.clone().filter(|(outlook, _)| !matches!(outlook.source, Source::Area(_)));
            sorted.clear();
            sorted.extend(used.map(|(outlook, at)| ((outlook.location, None), at)));
            self.are_mixed =
                eyes.clone().filter(|(outlook, _)| outlook.profile.is_none()).count() < sorted.len();
            sorted.extend(
                eyes.filter(|_| self.are_mixed).map(|(it, at)| ((it.location, Some(it.profile)), at)),
            );
            sorted.sort_unstable();
            trees.retain(|scope, _| sorted.binary_search_by_key(scope, |it| it.0).is_ok());
            for some in sorted.chunk_by(|a, b| a.0 == b.0) {
                let boxes = some.iter().map(|&(_, at)| (self.all[at as usize].bounds(), at));
                trees.entry(some[0].0).or_default().fill(boxes);
            }
        }
        core::mem::take(&mut self.moved) | core::mem::take(&mut self.reseated)
    }

    /// Shows `each` the watches that could have to do with a force in this area.
    #[inline]
    pub(super) fn near(&mut self, location: Id, area: Bounds, mut each: impl FnMut(usize, &mut Watch)) {
        if let Some(tree) = self.trees.get(&(location, None)) {
            tree.overlapping(area, &mut |at| each(at, &mut self.all[at]));
        }
    }

    /// The distance to the nearest eye that looks at the forces of a profile, however far off.
    pub(super) fn nearest(&mut self, location: Id, profile: Option<Id>, at: Point, now: Tick) -> Distance {
        let scope = (location, (self.are_mixed || profile.is_some()).then_some(profile));
        let Some(tree) = self.trees.get(&scope) else {
            return Distance::NO_OBSERVER;
        };
        Distance(tree.nearest(at, u128::MAX, &mut |watch| {
            let Watch { radii, eyes, .. } = &mut self.all[watch];
            eyes.place(now);
            eyes.nearest(at, radii.spherical).0
        }))
    }
}
