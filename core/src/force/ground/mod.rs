//! Finds the forces that may come near a point, and needs no upkeep as they move.
//!
//! What is filed is each force's whole way, in [pieces](piece), and not where it is now. Forces that share a route
//! share its pieces, and are found on them by their [lane](lanes).

mod grid;
mod lanes;
mod piece;

use alloc::vec::Vec;
use core::ops::Range;

use farfield_scheduler::Tick;
use grid::{CellHints, Grid};
use lanes::Lanes;
pub(crate) use lanes::{Rider, lane_of};
use piece::{Piece, Use};
use smallvec::SmallVec;

use super::row::ForceRow;
use crate::{Id, Path, Point, State, kernel::pages::BATCH, mechanic::Pages, route::RouteRow};

/// What a search is for: all that may be within `radius` mm of `centre`, by ground distance, at
/// some time from `from` to `to`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub(crate) location: Id,
    pub(crate) centre: Point,
    pub(crate) radius: u64,
    pub(crate) from: Tick,
    pub(crate) to: Tick,
}

/// What a search finds. Neighbours mostly come together.
pub(crate) enum Hit<'a> {
    Alone(Id),
    /// Lane after lane, each in order along the route. On a loop that order may start anywhere.
    Route(&'a Path, &'a mut [Rider]),
}

/// A piece in a location, and whether it comes or goes.
type Filing = (Id, Piece, bool);

type Pieces = SmallVec<[Piece; 2]>;

fn pieces_of_force(state: &State, id: Id, row: &ForceRow) -> (Id, Pieces) {
    let mut pieces = Pieces::new();
    piece::own_pieces(state, id, row, |piece| pieces.push(piece));
    (row.location, pieces)
}

fn pieces_of_route(id: Id, location: Id, path: &Path) -> (Id, Pieces) {
    (location, piece::stretches(id, path, 0, piece::CELL_BITS).collect())
}

/// The lists of a search, which the next one can use again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lists {
    riders: Vec<Rider>,
    hits: grid::Hits,
    /// Each with its place on a walk over the ground.
    forces: Vec<(Id, i64)>,
    stretches: Vec<(Id, [u64; 2], i64)>,
    /// Where each route's stretches are in that list.
    routes: Vec<Range<usize>>,
}

impl Lists {
    /// Makes room for a search that finds so many.
    pub(crate) fn reserve(&mut self, room: usize) {
        self.hits.clear();
        self.hits.reserve(room);
        self.forces.clear();
        self.forces.reserve(room);
    }
}

/// Live forces by where they are and will be.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ground {
    /// One for each location that has any.
    grids: Pages<Id, Grid>,
    hints: CellHints,
    lanes: Lanes,
    /// The routes whose pieces are filed though no force is on them now, since one mostly comes back. Those that have
    /// been removed are dropped when there are `idle_room` in all.
    idle: Pages<Id, (Id, Path)>,
    idle_room: usize,
    /// The latest ways of one piece that have begun or ended. They are filed together, so that their misses overlap.
    pending: Vec<Filing>,
}

impl Ground {
    /// Indexes these forces, and shows `met` each live one with whether it is in a lane.
    pub(crate) fn of<'a>(
        state: &State,
        forces: impl Iterator<Item = (Id, &'a ForceRow)>,
        mut met: impl FnMut(Id, (&ForceRow, bool)),
    ) -> Ground {
        let (mut ground, mut in_lanes) = (Ground::default(), Vec::new());
        for (id, row) in forces.filter(|(_, row)| row.is_live()) {
            let lane = lane_of(state, id, row);
            match lane {
                Some(position) => in_lanes.push(position),
                None => ground.add(pieces_of_force(state, id, row)),
            }
            met(id, (row, lane.is_some()));
        }
        ground.lanes = Lanes::of(in_lanes);
        let mut next = ground.lanes.route_from(0);
        while let Some(route) = next {
            ground.open_route(state, route);
            next = route.0.checked_add(1).and_then(|from| ground.lanes.route_from(from));
        }
        ground
    }

    fn add(&mut self, (location, mut pieces): (Id, Pieces)) {
        match self.grids.get_mut(location) {
            Some(grid) => grid.add(&self.hints, &mut pieces),
            None => {
                self.grids.insert(location, Grid::default());
                self.add((location, pieces));
            }
        }
    }

    fn remove(&mut self, (location, mut pieces): (Id, Pieces)) {
        if self.grids.get_mut(location).is_some_and(|grid| grid.remove(&self.hints, &mut pieces)) {
            self.grids.remove(location);
        }
    }

    fn open_route(&mut self, state: &State, id: Id) {
        if let (None, Some(RouteRow { location, path })) = (self.idle.remove(id), state.get(id)) {
            self.add(pieces_of_route(id, *location, path));
        }
    }

    fn leave_route(&mut self, state: &State, id: Id) {
        state.get(id).map(|RouteRow { location, path }| self.idle.insert(id, (*location, path.clone())));
        if self.idle.len() > self.idle_room {
            self.drop_idle(|route| state.get::<RouteRow>(route).is_none());
            self.idle_room = 2 * self.idle.len();
        }
    }

    fn drop_idle(&mut self, unwanted: impl Fn(Id) -> bool) {
        for (id, (location, path)) in self.idle.clone().iter().filter(|(id, _)| unwanted(*id)) {
            self.idle.remove(id);
            self.remove(pieces_of_route(id, *location, path));
        }
    }

    /// Follows a change to a force.
    pub(crate) fn refile(&mut self, state: &State, id: Id, old: Option<&ForceRow>, new: Option<&ForceRow>) {
        if old.zip(new).is_some_and(|(old, new)| old.moves_as(new)) {
            return;
        }
        let (old, new) = (old.filter(|row| row.is_live()), new.filter(|row| row.is_live()));
        let old_lane = old.and_then(|row| lane_of(state, id, row));
        let new_lane = new.and_then(|row| lane_of(state, id, row));
        if let Some(position) = new_lane.filter(|_| new_lane != old_lane) {
            if self.any_on(Id(position.route)).is_none() {
                self.open_route(state, Id(position.route));
            }
            self.lanes.0.insert(position, ());
        }
        if let Some(position) = old_lane.filter(|_| new_lane != old_lane)
            && self.lanes.remove(position)
        {
            self.leave_route(state, Id(position.route));
        }
        for (row, in_lane, is_new) in [(old, old_lane.is_some(), false), (new, new_lane.is_some(), true)] {
            let (Some(row), false) = (row, in_lane) else { continue };
            let first = self.pending.len();
            piece::own_pieces(state, id, row, |piece| self.pending.push((row.location, piece, is_new)));
            if self.pending.len() > first + 1 {
                let pieces = (row.location, self.pending.drain(first..).map(|it| it.1).collect());
                self.catch_up();
                if is_new { self.add(pieces) } else { self.remove(pieces) }
            }
        }
        if self.pending.len() >= BATCH - 1 {
            self.catch_up();
        }
    }

    fn catch_up(&mut self) {
        for run in self.pending.chunk_by(|a, b| a.0 == b.0) {
            let location = run[0].0;
            if self.grids.get(location).is_none() {
                self.grids.insert(location, Grid::default());
            }
            if self.grids.get_mut(location).is_some_and(|grid| grid.change(&mut self.hints, run)) {
                self.grids.remove(location);
            }
        }
        self.pending.clear();
    }

    /// A force that is moving along this route.
    pub(crate) fn any_on(&self, route: Id) -> Option<Id> {
        self.lanes.any_on(route)
    }

    /// A force, or a route with forces on it, in this location.
    pub(crate) fn any_in(&self, location: Id) -> Option<Id> {
        let mut ground = self.clone();
        ground.catch_up();
        ground.drop_idle(|_| true);
        ground.grids.get(location)?.any()
    }

    /// Shows `found` each force that may be in the area, once.
    ///
    /// Returns whether the way of any moving force may pass there, at whatever time.
    pub(crate) fn search(
        &self,
        state: &State,
        area: Area,
        Lists { riders, hits, forces, stretches, routes }: &mut Lists,
        mut found: impl FnMut(Hit<'_>),
    ) -> bool {
        let (centre, radius) = piece::circle(area.centre, area.radius);
        let pending = self.pending.iter().filter(|it| it.0 == area.location);
        let pending =
            pending.filter_map(|(_, piece, is_new)| Some((piece, piece.within(centre, radius)?, *is_new)));
        let mut ended: SmallVec<[_; BATCH]> = pending.clone().filter(|it| !it.2).map(|it| it.0).collect();
        let mut traffic = false;
        forces.clear();
        stretches.clear();
        let mut each = |piece: &Piece, [enters, leaves]: [u64; 2]| {
            if let Some(at) = ended.iter().position(|&other| other == piece) {
                ended.swap_remove(at);
                return;
            }
            let is_idle = || piece.usage == Use::Lane && self.idle.get(piece.owner).is_some();
            traffic = traffic || (piece.usage != Use::Still && !is_idle());
            match piece.usage {
                Use::Lane => stretches.push((piece.owner, [enters, leaves], piece.order())),
                Use::Own if !piece.is_timely([enters, leaves], [area.from.0, area.to.0]) => {}
                _ => forces.push((piece.owner, piece.order())),
            }
        };
        self.grids.get(area.location).inspect(|grid| grid.search(centre, radius, hits, &mut each));
        pending.filter(|it| it.2).for_each(|(piece, span, _)| each(piece, span));
        stretches.sort_unstable_by_key(|&(route, [from, _], _)| u128::from(route.0) << 64 | u128::from(from));
        stretches.dedup_by(|(route, next, _), (same, kept, _)| {
            let joins = route == same && next[0] <= kept[1];
            kept[1] = if joins { kept[1].max(next[1]) } else { kept[1] };
            joins
        });
        forces.sort_unstable_by_key(|force| force.0);
        forces.dedup_by_key(|force| force.0);
        routes.clear();
        for route in stretches.chunk_by(|a, b| a.0 == b.0) {
            let start = routes.last().map_or(0, |last| last.end);
            routes.push(start..start + route.len());
        }
        routes.sort_unstable_by_key(|route| stretches[route.start].2);
        for routes in routes.chunks(BATCH) {
            let ids: SmallVec<[Id; BATCH]> = routes.iter().map(|route| stretches[route.start].0).collect();
            state.fetch::<RouteRow>(&ids);
            for ((&route, hint), range) in ids.iter().zip(self.lanes.fetch(&ids)).zip(routes) {
                let Some(path) = crate::route::path_of(state, route) else { continue };
                riders.clear();
                self.lanes.search((path, hint), &stretches[range.clone()], area, riders);

                found(Hit::Route(path, riders));
            }
        }
        forces.sort_unstable_by_key(|force| force.1);
        forces.iter().for_each(|&(force, _)| found(Hit::Alone(force)));
        traffic
    }
}
