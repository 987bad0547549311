//! A network of roads: which road point is nearest, and the quickest way between two.

mod chains;
mod climb;
mod costs;
mod graph;
mod hierarchy;
mod legs;
mod packed;
mod search;
#[cfg(test)]
mod tests;
mod travel;
mod trip;

use alloc::{collections::BTreeMap, string::String, sync::Arc, vec, vec::Vec};
use core::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use spin::mutex::SpinMutex;

use self::{
    chains::{Chains, Lines, Run, slots},
    graph::Graph,
    hierarchy::Preparation,
    legs::Legs,
};
pub(crate) use self::{costs::Costs, graph::Joint, packed::Packed};
use crate::{Name, Point, Speed, codec, route::Node};

/// A line of points joined by straight legs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Road {
    points: Vec<Point>,
    one_way: bool,
    class: String,
}

impl Road {
    /// A road that can be travelled in both directions.
    pub fn two_way(points: Vec<Point>) -> Self {
        Self { points, one_way: false, class: String::new() }
    }

    /// A road that can only be travelled from its first point towards its last.
    pub fn one_way(points: Vec<Point>) -> Self {
        Self { one_way: true, ..Road::two_way(points) }
    }

    /// Its class, such as `track`, by which a kind of force may have [a speed](crate::KindSpec::road_speed).
    #[must_use]
    pub fn class(self, class: &str) -> Self {
        Self { class: class.into(), ..self }
    }
}

/// Why roads could not be made into a network.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RoadError {
    /// The roads list more than [`RoadNetwork::MAX_POINTS`] points between them.
    #[error("the roads have more than {} points; simplify them or split the map", RoadNetwork::MAX_POINTS)]
    TooManyPoints,
    /// The roads have over 65,536 classes, or the name of one is too long.
    #[error("the roads may have 65536 classes, each with a name of up to {} bytes", Name::MAX_BYTES)]
    Classes,
    /// A point is outside the range of positions.
    #[error("point {point} of road {road} (both counted from 0) is outside the range of positions")]
    OutOfRange {
        /// The road's place in the order given.
        road: usize,
        /// The point's place in that road.
        point: usize,
    },
}

/// Roads, joined wherever they share a point. Immutable, and cheap to clone.
///
/// A network is the set of its legs, their classes and the directions in which each can be travelled. The order
/// of the roads, where they were cut and how often a leg was listed show neither in its answers
/// nor in its serialised bytes.
///
/// ```
/// use farfield_core::{Point, Road, RoadNetwork};
///
/// let at = |x, z| Point::from_mm([x, 0, z]);
/// let network = RoadNetwork::new([
///     Road::two_way(vec![at(0, 0), at(4_000, 0), at(9_000, 0)]),
///     Road::one_way(vec![at(4_000, 0), at(4_000, 3_000)]),
/// ])?;
/// let (farm, quarry) = (at(-50, 20), at(4_100, 2_900));
/// assert_eq!(network.shortest(farm, quarry), Some(vec![at(0, 0), at(4_000, 0), at(4_000, 2_900)]));
/// assert_eq!(network.shortest(quarry, farm), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct RoadNetwork(Arc<Shared>);

struct Shared {
    graph: Graph,
    legs: Legs,
    distinct_points: usize,
    preparation: Preparation,
    even: Arc<Costs>,
    /// The costs of the latest tables of speeds.
    tables: SpinMutex<Vec<(Vec<Speed>, Arc<Costs>)>>,
}

impl RoadNetwork {
    /// The most points that the roads of one network may list. At this many, the longest possible
    /// legs still add up to less than `u64::MAX`.
    pub const MAX_POINTS: usize = 4_000_000;

    /// Joins roads at every point that they share, at their ends or between them.
    ///
    /// A point repeated in a row counts once, and a road that never leaves its first point adds
    /// nothing. Roads that cross without sharing a point, as at a bridge, do not join.
    pub fn new(roads: impl IntoIterator<Item = Road>) -> Result<Self, RoadError> {
        let (mut lines, mut classes) = (Lines::default(), BTreeMap::new());
        let mut listed = 0usize;
        for (road, Road { points, one_way, class }) in roads.into_iter().enumerate() {
            // An empty road counts as a point, so that an endless supply of them is refused too.
            listed = listed.saturating_add(points.len().max(1));
            if listed > Self::MAX_POINTS {
                return Err(RoadError::TooManyPoints);
            }
            if let Some(point) = points.iter().position(|point| !point.in_range()) {
                return Err(RoadError::OutOfRange { road, point });
            }
            if points.iter().any(|&point| point != points[0]) {
                let (next, is_short) = (classes.len(), class.len() <= Name::MAX_BYTES);
                let class = u16::try_from(*classes.entry(class).or_insert(next)).ok().filter(|_| is_short);
                lines.runs.push(Run {
                    legs: points.len() as u32 - 1,
                    one_way,
                    class: class.ok_or(RoadError::Classes)?,
                });
                lines.points.extend(points);
            }
        }
        let mut ranks = vec![0; classes.len()];
        classes.values().zip(0..=u16::MAX).for_each(|(&class, rank)| ranks[class] = rank);
        lines.runs.iter_mut().for_each(|run| run.class = ranks[usize::from(run.class)]);
        lines.classes = classes.into_keys().collect();
        Ok(Self::from_chains(Chains::of(lines)))
    }

    fn from_chains(chains: Chains) -> Self {
        Self(Arc::new(Shared {
            legs: Legs::new(&chains.lines),
            distinct_points: chains.distinct_points,
            preparation: Preparation::default(),
            even: Arc::new(Costs::new(&vec![Speed(1); chains.lines.classes.len()])),
            tables: SpinMutex::default(),
            graph: Graph::new(chains),
        }))
    }

    /// The point of any road that is nearest to `to` over the ground, at the end of a leg or on one. Of several
    /// equally near, it is the nearest in height, and then the lowest in the order of [`Point`].
    ///
    /// `None` if the network is empty or `to` is out of range.
    pub fn nearest(&self, to: Point) -> Option<Point> {
        self.0.legs.nearest(&self.0.graph.lines.points, (to, u128::MAX), |_, _| true).map(|(_, point)| point)
    }

    /// The class of the [nearest](Self::nearest) road. It is empty if that has none.
    pub fn class_near(&self, to: Point) -> Option<&str> {
        Some(&self.class_names()[usize::from(self.class_of(self.joint(to, u128::MAX, |_, _| true)?))])
    }

    /// Every point of the shortest way between the road points [nearest](Self::nearest) to `from`
    /// and to `to`, both included, or `None` if no way leads from one to the other.
    ///
    /// The length of a way is the sum of its legs, each in three dimensions and rounded down to
    /// a millimetre. Of several equally short ways, the one taken is the one with the lower
    /// [`Point`] where they first part.
    pub fn shortest(&self, from: Point, to: Point) -> Option<Vec<Point>> {
        let [from, to] = [from, to].map(|end| self.joint(end, u128::MAX, |_, _| true));
        let mut line = vec![Node { point: from?.point, along: 0 }];
        if from?.is_apart_from(to?) {
            let drive = self.search(self.0.even.clone(), [from?, to?], &|_, _| false)(&mut { u64::MAX })??;
            self.extend(&mut line, &drive, |_, _| {});
        }
        Some(line.iter().map(|node| node.point).collect())
    }

    /// The [shortest](Self::shortest) ways from each stop to the next as one line, for a route. It is
    /// `None` if there is no stop, or no way leads from one to the next.
    pub fn via(&self, stops: impl IntoIterator<Item: Into<Point>>) -> Option<Vec<Point>> {
        let mut stops = stops.into_iter().map(Into::into);
        let mut line = alloc::vec![self.nearest(stops.next()?)?];
        let mut from = line[0];
        for to in stops {
            line.extend(self.shortest(from, to)?.into_iter().skip(1));
            from = to;
        }
        Some(line)
    }

    /// The same and back by road to the first stop, for a [looped](crate::RouteSpec::looped) route.
    pub fn round_trip(&self, stops: impl IntoIterator<Item: Into<Point>>) -> Option<Vec<Point>> {
        let mut stops = stops.into_iter().map(Into::<Point>::into).peekable();
        let first = *stops.peek()?;
        let mut line = self.via(stops.chain([first]))?;
        // The loop itself supplies the last leg.
        line.truncate(line.len().max(2) - 1);
        Some(line)
    }

    /// Its lines from junction to junction, each with whether it is one-way. Equal networks list
    /// the same lines in the same order.
    pub fn lines(&self) -> impl Iterator<Item = (&[Point], bool)> {
        self.classed_lines().map(|(line, one_way, _)| (line, one_way))
    }

    /// The same, each with its class too. A line also ends where the class changes.
    pub fn classed_lines(&self) -> impl Iterator<Item = (&[Point], bool, &str)> {
        let Lines { runs, points, classes } = &self.0.graph.lines;
        slots(runs).map(|(slots, run)| (&points[slots], run.one_way, &*classes[usize::from(run.class)]))
    }

    /// Its roads, from which [`new`](Self::new) would make it again.
    pub fn roads(&self) -> impl Iterator<Item = Road> {
        self.classed_lines().map(|(line, one_way, class)| Road {
            points: line.into(),
            one_way,
            class: class.into(),
        })
    }

    /// The classes that its roads have, in order. A road with none has the empty one.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.class_names().iter().map(|class| &**class)
    }

    /// The number of distinct road points.
    pub fn points(&self) -> usize {
        self.0.distinct_points
    }

    /// The length of all roads in millimetres. Each leg counts once, whichever ways it runs.
    pub fn length(&self) -> u64 {
        self.0.graph.along.last().copied().unwrap_or(0)
    }

    /// The number of parts that no road joins to each other. Directions are ignored, so one-way
    /// roads can still leave two points of one part without a way between them.
    pub fn parts(&self) -> usize {
        self.0.graph.parts()
    }
}

impl PartialEq for RoadNetwork {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.graph.lines == other.0.graph.lines
    }
}

impl Eq for RoadNetwork {}

impl fmt::Debug for RoadNetwork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RoadNetwork")
            .field("points", &self.points())
            .field("length_mm", &self.length())
            .field("parts", &self.parts())
            .finish_non_exhaustive()
    }
}

impl Serialize for RoadNetwork {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.graph.lines.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for RoadNetwork {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        RoadNetwork::stored(Lines::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

/// A network as version 1 of the records that hold one stored it, with no classes.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FirstNetwork(Vec<(u32, bool)>, #[serde(with = "codec::points")] Vec<Point>);

impl RoadNetwork {
    pub(crate) fn upgraded(FirstNetwork(runs, points): FirstNetwork) -> Option<RoadNetwork> {
        let classes = vec![String::new(); runs.len().min(1)];
        let runs = runs.into_iter().map(|(legs, one_way)| Run { legs, one_way, class: 0 }).collect();
        RoadNetwork::stored(Lines { runs, points, classes }).ok()
    }

    fn stored(lines: Lines) -> Result<RoadNetwork, &'static str> {
        // Legs are capped here, not points: the stored form lists a junction once for each chain.
        let legs = lines.runs.iter().fold(0u64, |sum, run| sum.saturating_add(run.legs.into()));
        if legs.max(lines.runs.len() as u64) >= Self::MAX_POINTS as u64 {
            return Err("a road network has too many points");
        }
        if legs + lines.runs.len() as u64 != lines.points.len() as u64 {
            return Err("a road network's lines do not add up to its points");
        }
        if !lines.points.iter().all(|point| point.in_range()) {
            return Err("a road point is outside the range of positions");
        }
        let mut used: Vec<_> = lines.runs.iter().map(|run| usize::from(run.class)).collect();
        used.sort_unstable();
        used.dedup();
        let is_classed =
            used.into_iter().eq(0..lines.classes.len()) && lines.classes.is_sorted_by(|a, b| a < b);
        let chains = is_classed.then(|| Chains::of_canonical(lines)).flatten();
        chains.map(Self::from_chains).ok_or("a road network is not in its canonical form")
    }
}
