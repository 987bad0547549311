//! What the rest of the core asks of a network, to find a way for one sort of traveller and to store it.

use alloc::{string::String, sync::Arc, vec::Vec};

use super::{
    RoadNetwork,
    costs::Costs,
    graph::{Directed, Joint},
    legs,
    packed::Packed,
    search::Search,
    trip::{Drive, Trip},
};
use crate::{Point, Speed, boxes::Bounds, route::Node};

/// The most tables of speeds whose costs a network keeps.
const TABLES: usize = 64;

/// Whether a leg of a class may not be taken from its first point to its second.
pub(crate) type IsCut<'a> = &'a dyn Fn([Point; 2], u16) -> bool;

impl RoadNetwork {
    /// The name of each class, by its number.
    pub(crate) fn class_names(&self) -> &[String] {
        &self.0.graph.lines.classes
    }

    pub(crate) fn class_of(&self, joint: Joint) -> u16 {
        self.0.graph.chain(joint.chain).class
    }

    /// The costs of one that goes as fast on every road.
    pub(crate) fn even_costs(&self) -> &Arc<Costs> {
        &self.0.even
    }

    /// The costs of one that has these speeds, by class.
    pub(crate) fn costs(&self, speeds: &[Speed]) -> Arc<Costs> {
        let mut tables = self.0.tables.lock();
        if let Some((_, costs)) = tables.iter().find(|(known, _)| known == speeds) {
            return costs.clone();
        }
        let costs = Arc::new(Costs::new(speeds));
        tables.truncate(TABLES - 1);
        tables.insert(0, (speeds.into(), costs.clone()));
        costs
    }

    /// The same with more legs cut. None lies in a box that `may_hold` rules out.
    pub(crate) fn cut(
        &self,
        costs: &Arc<Costs>,
        may_hold: &dyn Fn(Bounds) -> bool,
        is_cut: IsCut<'_>,
    ) -> Arc<Costs> {
        let (graph, mut cuts) = (&self.0.graph, Vec::new());
        self.0.legs.among(may_hold, &mut |leg| {
            let ([a, b], class) =
                (legs::ends(&graph.lines.points, leg), graph.chain(graph.chain_at(leg)).class);
            let ways = [([a, b], false), ([b, a], true)].into_iter().filter(|&(ends, _)| is_cut(ends, class));
            cuts.extend(ways.map(|(_, is_backward)| Directed::new(leg, is_backward)));
        });
        costs.with_cuts(cuts)
    }

    /// The nearest point within a squared distance, of those that `serves` accepts with their class.
    pub(crate) fn joint(
        &self,
        to: Point,
        within: u128,
        serves: impl Fn(Point, u16) -> bool,
    ) -> Option<Joint> {
        let graph = &self.0.graph;
        // The nearest of all mostly serves, and asking costs a search for the leg's chain.
        let (leg, point) = self.0.legs.nearest(&graph.lines.points, (to, within), |_, _| true)?;
        let nearest = graph.joint(leg, point);
        if serves(point, self.class_of(nearest)) {
            return Some(nearest);
        }
        let serves = |leg, point| serves(point, graph.chain(graph.chain_at(leg)).class);
        let (leg, point) = self.0.legs.nearest(&graph.lines.points, (to, within), serves)?;
        Some(graph.joint(leg, point))
    }

    /// A search for the quickest way between two joints that are [apart](Joint::is_apart_from).
    pub(crate) fn search(
        &self,
        costs: Arc<Costs>,
        joints: [Joint; 2],
        is_cut: IsCut<'_>,
    ) -> impl FnMut(&mut u64) -> Option<Option<Drive>> + Send + use<> {
        let trip = Trip::new(&self.0.graph, &costs, joints, is_cut);
        let mut search = Search::new(self.clone(), costs, trip);
        move |work| search.go_on(work)
    }

    /// See [`Drive::extend`].
    pub(crate) fn extend(&self, line: &mut Vec<Node>, drive: &Drive, class: impl FnMut(u16, u32)) {
        drive.extend(&self.0.graph, line, class);
    }

    /// A line that takes a drive on these roads from the point at `start` on, as it is stored against those of the map.
    pub(crate) fn pack(
        &self,
        map: Option<&RoadNetwork>,
        line: &[Node],
        start: usize,
        drive: &Drive,
    ) -> Packed {
        match map {
            Some(map) if Arc::ptr_eq(&map.0, &self.0) => Packed::of_drive(&self.0.graph, line, start, drive),
            _ => Packed::of_line(map.map(|map| &map.0.graph), line, |point| map?.slot_of(point)),
        }
    }

    /// The slot of a point of the roads.
    fn slot_of(&self, point: Point) -> Option<u32> {
        let points = &self.0.graph.lines.points;
        let (leg, _) =
            self.0.legs.nearest(points, (point, 0), |leg, _| legs::ends(points, leg).contains(&point))?;
        Some(leg + u32::from(points[leg as usize] != point))
    }
}

impl Joint {
    pub(crate) fn is_apart_from(self, other: Joint) -> bool {
        self.point != other.point && (self.slot, self.along) != (other.slot, other.along)
    }
}

impl Packed {
    pub(crate) fn unpack(&self, roads: Option<&RoadNetwork>) -> Option<Vec<Point>> {
        self.points(roads.map(|roads| &roads.0.graph))
    }
}
