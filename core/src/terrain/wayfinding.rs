//! The way between two points for one kind of force: by road or off it, and round what blocks it.

use alloc::vec::Vec;
use core::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    Traveller, map_roads, network,
    roads::{ON_ROAD, ROAD_REACH},
    traveller::is_bridge,
};
use crate::{
    Millimetres, Point, RoadNetwork, Speed,
    road::{Costs, Joint, Packed},
    route::Node,
};

/// Why there is no way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Obstacle {
    /// There would be one but for closures.
    Closed,
    /// No road leads there, or none is within `road_reach_m`.
    NoRoad,
    /// Zones block every way.
    NoWay,
}

/// How much a journey keeps to the roads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ByRoad {
    No,
    /// It was ordered so: both ends must be within `road_reach_m` of a road.
    Must,
    /// It set out by road, and keeps to that from wherever it is now.
    Keeps,
    /// It goes by road if one leads there. One that has been left far from the road goes back, unless its goal is the nearer.
    IfAny,
    /// The same, unless the ways to the road and from it are no shorter than the way across country.
    IfItServes,
}

impl ByRoad {
    /// How a kind goes where an order or a step sends it.
    #[inline]
    pub(crate) fn as_ordered(mobility: &super::Mobility, by_road: bool) -> ByRoad {
        match (by_road, mobility.by_road) {
            (true, _) => ByRoad::Must,
            (_, true) => ByRoad::IfItServes,
            _ => ByRoad::No,
        }
    }
}

pub(crate) struct Line {
    pub(crate) nodes: Vec<Node>,
    pub(crate) on_road: Option<OnRoad>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct OnRoad {
    pub(crate) line: Packed,
    /// Which legs are those of roads.
    pub(crate) legs: Range<u32>,
    /// Runs of all its legs, each with the speed that the kind lists for it. It is empty if that lists none of them.
    pub(crate) speeds: Vec<(u32, Option<Speed>)>,
}

impl Traveller<'_> {
    pub(crate) fn way(&self, from: Point, to: Point, by_road: ByRoad) -> Result<Line, Obstacle> {
        let off_road = || {
            let mut nodes = Vec::with_capacity(2);
            Node::add(&mut nodes, from);
            self.go_round(&mut nodes, to).map(|()| Line { nodes, on_road: None }).ok_or(Obstacle::NoWay)
        };
        if by_road == ByRoad::No {
            return off_road();
        }
        let has_way = |traveller: Traveller<'_>| traveller.drive([from, to], by_road).is_some();
        match self.drive([from, to], by_road) {
            Some(line) => line.map_or_else(off_road, Ok),
            None if self.past_closures().is_some_and(has_way) => Err(Obstacle::Closed),
            None if matches!(by_road, ByRoad::IfAny | ByRoad::IfItServes) => off_road(),
            None if self.has_barriers() && has_way(self.past_everything()) => Err(Obstacle::NoWay),
            None => Err(Obstacle::NoRoad),
        }
    }

    /// Adds the shortest way off the road from the end of a line, which leaves by the nearest edge if it is inside a zone.
    pub(crate) fn go_round(&self, line: &mut Vec<Node>, to: Point) -> Option<()> {
        let from = line.last()?.point;
        if let Some(barriers) = self.barriers.as_ref().filter(|it| !it.is_clear([from, to])) {
            let ends = [from, to].map(|end| barriers.outside(end));
            if ends[1] != to && barriers.exit(to).is_some() {
                return None;
            }
            let corners = match ends != [from, to] && barriers.is_clear(ends) {
                true => Vec::new(),
                false => self.state.searches.run(barriers.search(ends))??,
            };
            [ends[0]].into_iter().chain(corners).chain([ends[1]]).for_each(|point| Node::add(line, point));
        }
        Node::add(line, to);
        Some(())
    }

    /// The way by road, unless there is none. It has no line if no road is of any use.
    fn drive(&self, [from, to]: [Point; 2], by_road: ByRoad) -> Option<Option<Line>> {
        let (roads, reach) = (network(self.state, self.location)?, self.state.setting(&ROAD_REACH));
        let (costs, straight) = (self.costs(roads), || from.ground_distance(to).0);
        let leeway = match by_road {
            ByRoad::No | ByRoad::Must => reach,
            ByRoad::Keeps => u64::MAX,
            ByRoad::IfAny | ByRoad::IfItServes => reach.max(straight()),
        };
        let (start, end) =
            (self.joint(roads, &costs, from, leeway, true)?, self.joint(roads, &costs, to, reach, false)?);
        let off_road = || from.ground_distance(start.point).0 + to.ground_distance(end.point).0;
        let across = || self.way(from, to, ByRoad::No).ok().and_then(|line| Some(line.nodes.last()?.along));
        let is_blocked = || self.barriers.as_ref().is_some_and(|barriers| !barriers.is_clear([from, to]));
        let serves =
            || off_road() < straight() || (is_blocked() && across().is_none_or(|across| off_road() < across));
        if !start.is_apart_from(end) || (by_road == ByRoad::IfItServes && !serves()) {
            return Some(None);
        }
        if self.is_closed_at(from, start.point) {
            return None;
        }
        let is_cut = |leg: [Point; 2], class| {
            self.closures.is_some_and(|closures| closures.is_entered(leg, |_| true))
                || self
                    .barriers
                    .as_ref()
                    .is_some_and(|barriers| !is_bridge(roads, class) && !barriers.is_clear(leg))
        };
        let drive = self.state.searches.run(roads.search(costs, [start, end], &is_cut))??;

        let mut nodes = Vec::new();
        Node::add(&mut nodes, from);
        self.approach(&mut nodes, start.point)?;
        let (first, mut speeds) = (nodes.len() as u32 - 1, Vec::new());
        let mut add = |legs, speed| match speeds.last_mut() {
            _ if legs == 0 || self.mobility.road_speeds.is_empty() => {}
            Some((run, same)) if *same == speed => *run += legs,
            _ => speeds.push((legs, speed)),
        };
        let classes = roads.class_names().iter().filter(|_| !self.mobility.road_speeds.is_empty());
        let listed: Vec<_> = classes.map(|class| self.mobility.road_speeds.get(class).copied()).collect();
        add(first, None);
        roads.extend(&mut nodes, &drive, |class, legs| {
            add(legs, listed.get(usize::from(class)).copied().flatten())
        });
        let legs = first..nodes.len() as u32 - 1;
        self.approach(&mut nodes, to)?;
        add(nodes.len() as u32 - 1 - legs.end, None);
        if matches!(speeds[..], [(_, None)]) {
            speeds.clear();
        }

        let line = roads.pack(map_roads(self.state, self.location), &nodes, first as usize, &drive);
        Some(Some(Line { nodes, on_road: Some(OnRoad { line, legs, speeds }) }))
    }

    /// Adds the way between an end of a journey and its road.
    fn approach(&self, line: &mut Vec<Node>, to: Point) -> Option<()> {
        let from = line.last()?.point;
        let is_on_it = self.has_barriers() && from.ground_distance(to) <= ON_ROAD && self.is_on_bridge(from);
        is_on_it.then(|| Node::add(line, to)).or_else(|| self.go_round(line, to))
    }

    /// Where an end of a journey meets the roads that it uses: at the nearest point that it can go straight to, or failing
    /// that at the nearest that is in no zone.
    fn joint(
        &self,
        roads: &RoadNetwork,
        costs: &Costs,
        end: Point,
        reach: u64,
        is_start: bool,
    ) -> Option<Joint> {
        let (within, outside) = (Millimetres(reach).squared(), self.exit(end).unwrap_or(end));
        let is_open = |point: Point, class| {
            let is_seen = |barriers: &crate::zone::Barriers| match point.ground_distance(outside) <= ON_ROAD {
                true => is_bridge(roads, class) || barriers.exit(point).is_none(),
                false => barriers.is_clear([outside, point]),
            };
            costs.uses(class)
                && !(is_start && self.is_closed_at(end, point))
                && self.barriers.as_ref().is_none_or(is_seen)
        };
        let is_outside = |point, class| {
            costs.uses(class) && self.barriers.as_ref().is_none_or(|it| it.exit(point).is_none())
        };
        let seen = roads.joint(outside, within, is_open);
        seen.or_else(|| self.has_obstacles().then(|| roads.joint(outside, within, is_outside))?)
    }
}
