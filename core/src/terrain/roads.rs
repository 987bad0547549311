//! Each location's roads: those of its map, which only a revision changes, and those with ids, which come and go.

use alloc::{string::String, sync::Arc, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{Change, Gone, Terrain, change, check_location, location_of, record_removal};
use crate::{
    Command, FactId, Id, Millimetres, Name, Path, Point, Road, RoadError, RoadNetwork, State,
    boxes::Bounds,
    codec,
    mechanic::{
        Action, Definition, Mechanic, OldRecord, Outcome, Record, Registrar, Role, Setting, Transaction, Unit,
    },
    require,
    road::FirstNetwork,
};

pub(super) static ROAD_REACH: Setting = Setting::new(
    "road_reach_m",
    Unit::Length,
    1_000_000,
    "How far from a road a journey by road may start or end",
);

/// This near a road, a point is on it.
pub(super) const ON_ROAD: Millimetres = Millimetres(2_000);

pub(crate) struct Roads;

impl Mechanic for Roads {
    const NAME: &'static str = "road";
    type Job = ();
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<RoadsRow>().definition::<RoadsSpec>().settings(&[&ROAD_REACH]);
    }
}

/// Keyed by location. Stored ways count on its never changing.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RoadsRow(RoadNetwork);

impl Record for RoadsRow {
    const FAMILY: &'static str = "road.network";
    const VERSION: u32 = 2;
    const ROLE: Role = Role::Apart;

    fn upgrade(_: u32, old: &mut OldRecord<'_>) -> Option<RoadsRow> {
        RoadNetwork::upgraded(old.read()?).map(RoadsRow)
    }
}

/// The roads of a location's map, for forces that are ordered by road.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RoadsSpec {
    location: Name,
    network: RoadNetwork,
}

impl RoadsSpec {
    /// The roads of the default location.
    pub fn new(network: RoadNetwork) -> RoadsSpec {
        RoadsSpec { location: Id::DEFAULT_LOCATION.into(), network }
    }

    /// Puts them in another location.
    #[must_use]
    pub fn location(self, location: impl Into<Name>) -> RoadsSpec {
        RoadsSpec { location: location.into(), ..self }
    }
}

impl Definition for RoadsSpec {
    const KIND: &'static str = "roads";
    const STAGE: u8 = 30;
    const OWNS_ID: bool = false;
    const VERSION: u32 = 2;

    fn upgrade(_: u32, old: &mut OldRecord<'_>) -> Option<RoadsSpec> {
        let (location, network): (Name, FirstNetwork) = old.read()?;
        Some(RoadsSpec { location, network: RoadNetwork::upgraded(network)? })
    }

    fn name(&self) -> &Name {
        &self.location
    }

    fn publish(&self, tx: &mut Transaction<'_>, defined: FactId) -> Outcome {
        let location = tx.remember(&self.location)?;
        let (had_roads, everywhere) =
            (map_roads(tx, location).is_some(), Bounds::about(Point::default(), u64::MAX));
        tx.vacate::<RoadsRow>(location, "the location's network")?;
        tx.put(location, RoadsRow(self.network.clone()))?;
        if tx.get::<Terrain>(location).is_none() {
            return Ok(());
        } else if had_roads {
            change(tx, location, (&[Change::Near(everywhere)], defined), |_| ())?;
        }
        change(tx, location, (&[Change::Redraws], defined), |it| it.derived.forget_roads())
    }

    fn published(tx: &mut Transaction<'_>, location: Id) -> Outcome {
        check_joined(tx, location)
    }
}

/// One road with an id, which can be defined and removed during play. It joins others where they share a point.
///
/// ```
/// use farfield_core::{Command, Records, RoadSpec};
/// let pontoon = Records::new().with(RoadSpec::new("pontoon", [[400.0, 0.0], [520.0, 0.0]]).class("bridge"));
/// let blown = Command::remove_road("pontoon");
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RoadSpec {
    id: Name,
    points: Vec<Point>,
    class: String,
    oneway: bool,
    location: Option<Name>,
}

impl RoadSpec {
    /// A two-way road of no class in the default location. Roads have ids of their own, which may be used again.
    pub fn new(id: impl Into<Name>, points: impl IntoIterator<Item: Into<Point>>) -> RoadSpec {
        let points = points.into_iter().take(Path::MAX_POINTS + 1).map(Into::into).collect();
        RoadSpec { id: id.into(), points, class: String::new(), oneway: false, location: None }
    }

    /// Its class. A zone does not block a `bridge` or a `ferry`.
    #[must_use]
    pub fn class(self, class: &str) -> RoadSpec {
        RoadSpec { class: class.into(), ..self }
    }

    /// Whether it can only be travelled from its first point toward its last.
    #[must_use]
    pub fn one_way(self, oneway: bool) -> RoadSpec {
        RoadSpec { oneway, ..self }
    }

    /// Puts it in another location.
    #[must_use]
    pub fn location(self, location: impl Into<Name>) -> RoadSpec {
        RoadSpec { location: Some(location.into()), ..self }
    }
}

fn check_road(points: &[Point], class: &str) -> Outcome {
    let goes = points.len() <= Path::MAX_POINTS && points.iter().any(|&point| point != points[0]);
    require!(goes, "malformed", "a road takes 2 to {} points that differ", Path::MAX_POINTS);
    require!(class.len() <= Name::MAX_BYTES, "malformed", "the name of its class is too long");
    points.iter().try_for_each(|point| point.check())
}

impl Definition for RoadSpec {
    const KIND: &'static str = "ff_road";
    const STAGE: u8 = 31;
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        self.location.iter().try_for_each(Name::check).and_then(|()| check_road(&self.points, &self.class))
    }

    fn is_played(&self, state: &State) -> bool {
        state.get::<Gone<false>>(self.id.id()).is_some()
    }

    fn publish(&self, tx: &mut Transaction<'_>, defined: FactId) -> Outcome {
        let (id, location) = (tx.remember(&self.id)?, location_of(tx, self.location.as_ref())?);
        let old = tx.get::<RoadRow>(id).cloned();
        tx.vacate::<RoadRow>(id, "the road")?;
        tx.remove::<Gone<false>>(id);
        old.map_or(Ok(()), |old| forget(tx, &old, defined))?;
        let line = Arc::new(Line(self.points.clone()));
        tx.put(id, RoadRow { location, line, class: self.class.clone(), one_way: self.oneway })?;
        change(tx, location, (&[Change::Redraws], defined), |it| it.derived.forget_roads())
    }

    fn published(tx: &mut Transaction<'_>, id: Id) -> Outcome {
        tx.get::<RoadRow>(id).map_or(Ok(()), |road| check_joined(tx, road.location))
    }
}

#[derive(Serialize, Deserialize)]
struct Line(#[serde(with = "codec::points")] Vec<Point>);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RoadRow {
    #[serde(with = "codec::location")]
    pub(crate) location: Id,
    line: Arc<Line>,
    class: String,
    one_way: bool,
}

impl Record for RoadRow {
    const FAMILY: &'static str = "ff_terrain.road";
    const ROLE: Role = Role::Apart;

    fn validate(&self, _: Id, state: &State) -> Outcome {
        check_location(state, self.location).and_then(|()| check_road(&self.line.0, &self.class))
    }

    fn location(&self) -> Option<Id> {
        Some(self.location)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RemoveRoad {
    id: Name,
}

impl Action for RemoveRoad {
    const NAME: &'static str = "ff_remove_road";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        remove(tx, &self.id)
    }
}

pub(super) fn remove(tx: &mut Transaction<'_>, name: &Name) -> Outcome {
    let road = tx.find::<RoadRow>("road", name)?.clone();
    tx.remove::<RoadRow>(name.id());
    tx.put(name.id(), Gone::<false>)?;
    forget(tx, &road, tx.next_fact())?;
    record_removal(tx, name.id())
}

fn forget(tx: &mut Transaction<'_>, RoadRow { location, line, .. }: &RoadRow, cause: FactId) -> Outcome {
    let bounds = line.0.iter().map(|&point| Bounds::about(point, ON_ROAD.0)).reduce(Bounds::with);
    let changes: Vec<_> = bounds.map(Change::Near).into_iter().chain([Change::Redraws]).collect();
    change(tx, *location, (&changes, cause), |terrain| {
        terrain.has_lost_roads = true;
        terrain.derived.forget_roads();
    })
}

impl Command {
    /// Takes away a road that was defined by a [`RoadSpec`]. Forces whose way it was on take another, or are blocked.
    pub fn remove_road(id: impl Into<Name>) -> Command {
        Command::new(RemoveRoad { id: id.into() })
    }
}

pub(crate) fn map_roads(state: &State, location: Id) -> Option<&RoadNetwork> {
    state.get::<RoadsRow>(location).map(|roads| &roads.0)
}

/// The map's roads and those with ids as one network, if there are any with ids.
fn joined(state: &State, location: Id) -> Option<&Result<RoadNetwork, RoadError>> {
    let join = || {
        let mut own = state.all::<RoadRow>().filter(|(_, road)| road.location == location).peekable();
        own.peek()?;
        let road = |(_, it): (Id, &RoadRow)| {
            if it.one_way { Road::one_way(it.line.0.clone()) } else { Road::two_way(it.line.0.clone()) }
                .class(&it.class)
        };
        Some(RoadNetwork::new(
            map_roads(state, location).into_iter().flat_map(RoadNetwork::roads).chain(own.map(road)),
        ))
    };
    state.get::<Terrain>(location)?.derived.network.call_once(join).as_ref()
}

fn check_joined(state: &State, location: Id) -> Outcome {
    match joined(state, location) {
        Some(Err(error)) => Err(crate::Refusal::new("too_many", error)),
        _ => Ok(()),
    }
}

/// All the roads of a location.
pub(crate) fn network(state: &State, location: Id) -> Option<&RoadNetwork> {
    joined(state, location).and_then(|joined| joined.as_ref().ok()).or_else(|| map_roads(state, location))
}

pub(crate) fn is_on_road(state: &State, location: Id, at: Point) -> bool {
    network(state, location)
        .is_some_and(|roads| roads.joint(at, Millimetres(ON_ROAD.0 + 1).squared() - 1, |_, _| true).is_some())
}
