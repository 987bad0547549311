//! The ground of one location as one kind of force finds it: what is in its way, and what watches it.

use alloc::{sync::Arc, vec::Vec};

use smallvec::SmallVec;

use super::{Mobility, Terrain, Watchers, ZoneRow, closure::Closures, is_on_road, network, roads::ON_ROAD};
use crate::{Id, Point, RoadNetwork, Speed, State, road::Costs, route::Leg, zone::Barriers};

#[derive(Clone)]
pub(crate) struct Traveller<'a> {
    pub(super) state: &'a State,
    pub(super) location: Id,
    kind: super::derived::Sort,
    name: &'a str,
    /// The kind's.
    pub(crate) speed: Speed,
    pub(crate) mobility: &'a Mobility,
    terrain: Option<&'a Terrain>,
    pub(super) barriers: Option<Barriers>,
    pub(super) closures: Option<&'a Closures>,
}

/// Whether zones leave the roads of a class alone.
pub(super) fn is_bridge(roads: &RoadNetwork, class: u16) -> bool {
    matches!(&*roads.class_names()[usize::from(class)], "bridge" | "ferry")
}

impl<'a> Traveller<'a> {
    /// The kind comes with its name and its speed. With no bit of `moves`, it moves as its kind does.
    pub(crate) fn new(
        state: &'a State,
        location: Id,
        (kind, name, speed): (Id, &'a str, Speed),
        moves: u8,
    ) -> Traveller<'a> {
        let (mobility, terrain) = (Mobility::of(state, kind), state.get::<Terrain>(location));
        let kind = (kind, if moves == 0 { mobility.moves.bit() } else { moves });
        let barriers =
            terrain.filter(|terrain| terrain.corners > 0).and_then(|Terrain { derived, .. }| {
                derived.barriers.get(kind, || {
                    let zones = || {
                        state
                            .all::<ZoneRow>()
                            .filter(|(_, it)| it.location == location && it.blocks(name, kind.1))
                    };
                    let ids: Vec<_> = zones().map(|(id, _)| id).collect();
                    (!ids.is_empty())
                        .then(|| derived.shared.get(ids, || Barriers::new(zones().map(|(_, it)| &it.shape))))
                })
            });
        let closures =
            terrain.and_then(|it| it.derived.closures.call_once(|| Closures::of(state, location)).as_ref());
        Traveller { state, location, kind, name, speed, mobility, terrain, barriers, closures }
    }

    /// The same if no road were closed, unless none is.
    pub(crate) fn past_closures(&self) -> Option<Traveller<'a>> {
        self.closures.map(|_| Traveller { closures: None, ..self.clone() })
    }

    pub(super) fn past_everything(&self) -> Traveller<'a> {
        Traveller { barriers: None, closures: None, ..self.clone() }
    }

    pub(crate) fn has_barriers(&self) -> bool {
        self.barriers.is_some()
    }

    /// Whether anything at all may be in its way.
    pub(crate) fn has_obstacles(&self) -> bool {
        self.barriers.is_some() || self.closures.is_some()
    }

    pub(crate) fn watchers(&self, polity: Option<Id>) -> Option<Arc<Watchers>> {
        self.terrain?.derived.watchers.get((self.kind, polity), || {
            let zones = self
                .state
                .all::<ZoneRow>()
                .filter(|(_, it)| it.location == self.location && it.watches(self.name, polity));
            Watchers::new(
                zones.map(|(id, it)| (id, it.shape.clone(), it.blocks(self.name, self.kind.1))).collect(),
            )
        })
    }

    /// What its kind lists for a class of road.
    pub(super) fn listed_speed(&self, roads: &RoadNetwork, class: u16) -> Option<Speed> {
        self.mobility.road_speeds.get(&roads.class_names()[usize::from(class)]).copied()
    }

    /// What its kind lists for a road that a leg runs along.
    pub(crate) fn listed_speed_on(&self, [a, b]: [Point; 2]) -> Option<Speed> {
        let (roads, middle) = (network(self.state, self.location)?, a.toward(b, 1, 2));
        let joint = roads
            .joint(middle, ON_ROAD.squared(), |_, _| true)
            .filter(|_| self.is_on_road(a) && self.is_on_road(b))?;
        self.listed_speed(roads, roads.class_of(joint)).filter(|speed| speed.0 > 0)
    }

    pub(super) fn costs(&self, roads: &RoadNetwork) -> Arc<Costs> {
        let open = || {
            if self.mobility.road_speeds.is_empty() {
                return roads.even_costs().clone();
            }
            let speed =
                |name| self.mobility.road_speeds.get(name).copied().unwrap_or(self.speed.max(Speed(1)));
            roads.costs(&roads.class_names().iter().map(speed).collect::<SmallVec<[_; 16]>>())
        };
        let Some(Terrain { derived, .. }) = self.terrain else { return open() };
        let zoned = || match &self.barriers {
            Some(barriers) => derived.costs[0].get(self.kind, || {
                let is_cut = |leg, class| !is_bridge(roads, class) && !barriers.is_clear(leg);
                roads.cut(&open(), &|bounds| barriers.may_cut(bounds), &is_cut)
            }),
            None => open(),
        };
        self.closures.map_or_else(zoned, |closures| {
            let is_cut = |leg, _| closures.is_entered(leg, |_| true);
            derived.costs[1]
                .get(self.kind, || roads.cut(&zoned(), &|bounds| closures.may_cut(bounds), &is_cut))
        })
    }

    fn is_on_road(&self, at: Point) -> bool {
        is_on_road(self.state, self.location, at)
    }

    pub(super) fn is_on_bridge(&self, at: Point) -> bool {
        let roads = network(self.state, self.location);
        roads
            .and_then(|roads| roads.joint(at, ON_ROAD.squared(), |_, class| is_bridge(roads, class)))
            .is_some()
    }

    /// Whether a point is on a bridge over a zone that blocks it.
    pub(crate) fn is_over(&self, at: Point) -> bool {
        self.barriers.as_ref().is_some_and(|barriers| barriers.exit(at).is_some()) && self.is_on_bridge(at)
    }

    /// Where it leaves by, if a point is inside a zone that blocks it.
    pub(crate) fn exit(&self, at: Point) -> Option<Point> {
        self.barriers.as_ref()?.exit(at).filter(|_| !self.is_on_bridge(at))
    }

    /// Whether what is left of a leg leads into a zone that blocks it, other than over a bridge.
    pub(crate) fn is_barred(&self, leg: Leg) -> bool {
        let is_bridged =
            || [0, 1, 2].into_iter().all(|half| self.is_on_bridge(leg.from.toward(leg.to, half, 2)));
        self.barriers.as_ref().is_some_and(|barriers| barriers.cuts(leg)) && !is_bridged()
    }

    /// Whether what is left of a leg of a road leads into a closure.
    pub(crate) fn is_closed(&self, leg: Leg) -> bool {
        self.closures.is_some_and(|closures| closures.is_entered([leg.position(), leg.to], |_| true))
    }

    /// Whether one that is at a point may not go onto a road at another.
    pub(crate) fn is_closed_at(&self, from: Point, joint: Point) -> bool {
        self.closures.is_some_and(|closures| closures.is_entered_from(from, [joint; 2], |_| true))
    }

    /// Whether what is left of a leg is barred, or is closed where it happens to run along a road or to end on one.
    pub(crate) fn is_cut(&self, leg: Leg) -> bool {
        /// So many millimetres to each side of a point show that a leg runs along a road, and does not cross it.
        const STRETCH: u64 = 10_000;
        let on_roads = || self.is_on_road(leg.from) && self.is_on_road(leg.to);
        let runs_along = |at: Point| {
            let aside = |end: Point| {
                Some(at.leg_length(end)).filter(|&far| far > STRETCH).map(|far| at.toward(end, STRETCH, far))
            };
            [leg.from, leg.to].into_iter().all(|end| aside(end).is_some_and(|point| self.is_on_road(point)))
        };
        let is_closed = |closures: &Closures| {
            (self.is_closed_at(leg.position(), leg.to) && self.is_on_road(leg.to))
                || closures.is_entered([leg.position(), leg.to], |at| {
                    self.is_on_road(at) && (on_roads() || runs_along(at))
                })
        };
        self.closures.is_some_and(is_closed) || self.is_barred(leg)
    }

    /// Whether a road that a leg ran along has been removed.
    pub(crate) fn is_gone(&self, leg: Leg) -> bool {
        self.has_lost_roads()
            && ![1, 2, 3].into_iter().all(|quarter| self.is_on_road(leg.from.toward(leg.to, quarter, 4)))
    }

    pub(crate) fn has_lost_roads(&self) -> bool {
        self.terrain.is_some_and(|terrain| terrain.has_lost_roads)
    }

    /// How far it may go any way from a point, and no leg be cut.
    pub(crate) fn clearance(&self, at: Point) -> u64 {
        let of_closures = self.closures.map_or(u64::MAX, |closures| closures.clearance(at));
        self.barriers.as_ref().map_or(of_closures, |barriers| barriers.clearance(at).min(of_closures))
    }
}
