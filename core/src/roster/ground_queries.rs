//! Every question about roads and zones that a host or a mechanic can ask of a [`State`].

use alloc::vec::Vec;

use farfield_scheduler::{Span, Tick};

use crate::{
    Closure, Id, Millimetres, Point, Refusal, RoadNetwork, State, Zone,
    force::{
        kind,
        road_way::Limit,
        way::{self, Way},
    },
    route::Pace,
    terrain::{self, ByRoad, ZoneRow},
};

/// A way that a force could take, as [`State::way`] gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Itinerary {
    /// Every point, both ends included.
    pub points: Vec<Point>,
    /// Its length.
    pub length: Millimetres,
    /// How long it takes at the kind's speeds. At a speed of 0 it has none.
    pub time: Option<Span>,
    /// Whether it takes any road.
    pub by_road: bool,
}

impl State {
    /// The roads of a location: its map's, and those with ids.
    pub fn roads(&self, location: impl Into<Id>) -> Option<&RoadNetwork> {
        terrain::network(self, location.into())
    }

    /// Every closure with its id, in order of id.
    pub fn closures(&self) -> impl Iterator<Item = (Id, Closure)> {
        self.all().map(|(id, closure)| (id, *closure))
    }

    /// A zone.
    pub fn zone(&self, id: impl Into<Id>) -> Option<Zone<'_>> {
        let id = id.into();
        self.get(id).filter(|_| !id.is_drawn()).map(|row| Zone { id, row })
    }

    /// Every zone, in order of id.
    pub fn zones(&self) -> impl Iterator<Item = Zone<'_>> {
        self.all().filter(|(id, _)| !id.is_drawn()).map(|(id, row)| Zone { id, row })
    }

    /// The live forces in a zone or on its edge, in order of id, whether it watches them or not.
    pub fn forces_in(&self, zone: impl Into<Id>) -> Vec<Id> {
        let Some(ZoneRow { location, shape, .. }) = self.get(zone.into()) else { return Vec::new() };
        let (centre, radius) = shape.bounds().circle();
        let mut near = self.forces_near(self.address(*location), centre, Millimetres(radius));
        near.retain(|&id| self.force(id).is_some_and(|force| shape.has(force.position())));
        near
    }

    /// The way that a force of a kind would take if it were ordered from one point of a location to another, `by_road` or
    /// not. With none, the refusal's code is the name of the [`Obstacle`](crate::Obstacle).
    ///
    /// ```
    /// # use farfield_core::*;
    /// # let world = World::new(1, Settings::default())?;
    /// let walk = world.way("patrol", Id::DEFAULT_LOCATION, [0.0, 0.0], [0.0, 840.0], false)?;
    /// assert_eq!(walk.time, Some(Span::from_mins(10)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn way(
        &self,
        kind: &str,
        location: impl Into<Id>,
        from: impl Into<Point>,
        to: impl Into<Point>,
        by_road: bool,
    ) -> Result<Itinerary, Refusal> {
        let (location, [from, to]) = (location.into(), [from.into(), to.into()]);
        from.check().and(to.check())?;
        let traveller = kind::traveller(self, kind::find(self, kind)?.0, location, 0);
        let (speed, by_road) = (traveller.speed, ByRoad::as_ordered(traveller.mobility, by_road));
        let way = way::find_for(&traveller, location, [from, to], by_road, Limit::new(speed, speed, false))?;
        let way = way.or_refuse(|| alloc::format!("{:?}", to.metres()))?;
        let closed = || Refusal::new("closed", format_args!("closures cut every road to {:?}", to.metres()));
        let track = way
            .track(self, Pace::new(0, Tick::ZERO, speed))
            .filter(|_| way.barred().is_none())
            .ok_or_else(closed)?;
        Ok(Itinerary {
            points: track.path.points().collect(),
            length: Millimetres(track.path.ground_to(track.path.count() - 1)),
            time: track.pace.reaches(track.path.length().0.into()).map(|arrives| arrives - Tick::ZERO),
            by_road: matches!(way, Way::Road(_)),
        })
    }
}
