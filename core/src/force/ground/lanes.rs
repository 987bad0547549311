//! Forces that share a route and a speed keep their spacing, so they form a *lane*, sorted by where each would have
//! been at tick 0. Those that are on a stretch at some time are a range of that order.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::Area;
use crate::{
    Id, Path, State,
    force::row::ForceRow,
    kernel::pages::{BATCH, Place},
    mechanic::Pages,
};

/// Micrometres along a lane, which wrap at the length of a loop and at 2⁶⁴ on an open route.
#[derive(Clone, Copy)]
struct Ring(u64);

impl Ring {
    fn of(path: &Path) -> Ring {
        Ring(if path.is_loop() { path.length().0 * 1000 } else { 0 })
    }

    #[inline]
    fn wrap(self, micrometres: i128) -> u64 {
        match i64::try_from(micrometres) {
            _ if self.0 == 0 => micrometres as u64,
            Ok(small) if (0..self.0 as i64).contains(&small) => small as u64,
            Ok(small) => small.rem_euclid(self.0 as i64) as u64,
            Err(_) => micrometres.rem_euclid(self.0.into()) as u64,
        }
    }
}

/// Packed, since every force on a route has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))]
pub(crate) struct Position {
    pub(super) route: u64,
    speed: u32,
    /// Where the force would have been at tick 0.
    phase: u64,
    force: u64,
}

impl From<Position> for u64 {
    fn from(position: Position) -> u64 {
        position.route
    }
}

impl Position {
    fn first(route: Id, speed: u32, phase: u64) -> Position {
        Position { route: route.0, speed, phase, force: 0 }
    }
}

/// The force's position in its lane, if it is moving along a route.
#[inline]
pub(crate) fn lane_of(state: &State, force: Id, row: &ForceRow) -> Option<Position> {
    let course = row.course().filter(|course| course.detail.is_none() && row.speed.0 > 0)?;
    let route = course.route()?;
    let path = crate::route::path_of(state, route).filter(|path| path.length().0 > 0)?;
    let phase = i128::from(course.offset) * 1000 - i128::from(row.speed.0) * i128::from(course.since.0);
    Some(Position { route: route.0, speed: row.speed.0, phase: Ring::of(path).wrap(phase), force: force.0 })
}

/// A force of a lane: its millimetres a second, its micrometres along at the start of a search's time, and its id.
pub(crate) type Rider = (u64, u64, Id);

#[derive(Clone, Debug, Default)]
pub(super) struct Lanes(pub(super) Pages<Position, ()>);

impl Lanes {
    pub(super) fn of(mut all: Vec<Position>) -> Lanes {
        all.sort_unstable_by_key(|it| it.route);
        for route in all.chunk_by_mut(|a, b| a.route == b.route) {
            route.sort_unstable_by_key(|it| (u128::from(it.speed) << 64 | u128::from(it.phase), it.force));
        }
        let mut lanes = Lanes::default();
        lanes.0.extend_sorted(all.into_iter().map(|position| (position, ())));
        lanes
    }

    /// The first route from this id on that has a lane.
    pub(super) fn route_from(&self, id: u64) -> Option<Id> {
        self.0.iter_from(Position::first(Id(id), 0, 0)).next().map(|(position, ())| Id(position.route))
    }

    /// Takes a force out, and says whether it was the last on its route.
    pub(super) fn remove(&mut self, position: Position) -> bool {
        let (place, Some(())) = self.0.look_up_even(Place::NONE, position) else { return false };
        let next = self.0.iter_near(place, position).nth(1).map(|(next, ())| next.route);
        self.0.remove_at(place);
        next != Some(position.route) && self.any_on(Id(position.route)).is_none()
    }

    /// A force that is moving along this route.
    pub(super) fn any_on(&self, route: Id) -> Option<Id> {
        let (place, ()) = self.0.iter_from(Position::first(route, 0, 0)).next()?;
        (place.route == route.0).then_some(Id(place.force))
    }

    /// Brings the first force of each of some routes into the cache, and says where those are.
    pub(super) fn fetch(&self, routes: &[Id]) -> [Place; BATCH] {
        let firsts: SmallVec<[_; BATCH]> = routes.iter().map(|&route| Position::first(route, 0, 0)).collect();
        let mut places = [Place::default(); BATCH];
        self.0.fetch(&firsts, |at, place, _| places[at] = place);
        places
    }

    /// Lists the forces that may be on these stretches of a route, which are in order, in the area's time.
    pub(super) fn search(
        &self,
        (path, hint): (&Path, Place),
        stretches: &[(Id, [u64; 2], i64)],
        area: Area,
        found: &mut Vec<Rider>,
    ) {
        let (route, ring) = (stretches[0].0, Ring::of(path));
        let end_of = |span: [u64; 2]| {
            (i128::from(span[1]) * 1000 + 999).min(if ring.0 == 0 { 1 << 62 } else { i128::from(ring.0) - 1 })
        };
        let mut speeds = self.0.iter_near(hint, Position::first(route, 0, 0));
        while let Some((Position { speed, .. }, ())) =
            speeds.clone().next().filter(|(place, ())| place.route == route.0)
        {
            let lane = &speeds;
            let shift = ring.wrap(i128::from(speed) * i128::from(area.from.0));
            let travel = i128::from(speed) * i128::from((area.to - area.from).0);
            // Each range starts after the one before it, round a loop too, so that no force is found twice.
            let mut covered =
                if ring.0 == 0 { -1 } else { end_of(stretches[stretches.len() - 1].1) - i128::from(ring.0) };
            for &(_, span, _) in stretches {
                let (start, end) = ((i128::from(span[0]) * 1000 - travel).max(covered + 1), end_of(span));
                covered = end;
                let [low, high] = [start, end].map(|along| ring.wrap(along - i128::from(shift)));
                let ranges = if low <= high { [(low, high), (1, 0)] } else { [(low, u64::MAX), (0, high)] };
                for (low, high) in ranges.into_iter().filter(|(low, high)| low <= high && start <= end) {
                    let within = |(place, _): &(Position, &())| {
                        place.phase <= high && place.speed == speed && place.route == route.0
                    };
                    let mut forces = lane.clone();
                    forces.seek(Position::first(route, speed, low));
                    for (place, ()) in forces.take_while(within) {
                        let along = place.phase.wrapping_add(shift);
                        let along = if along >= ring.0 { along - ring.0 } else { along };
                        found.push((speed.into(), along, Id(place.force)));
                    }
                }
            }
            speeds.seek(Position::first(route, speed + 1, 0));
        }
    }
}
