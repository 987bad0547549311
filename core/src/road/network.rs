//! A network of roads: which road point is nearest, and the shortest way between two.

mod chains;
mod ground_index;
mod hierarchy;
mod search;
#[cfg(test)]
mod tests;

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use self::{
    chains::{Chains, Lines, Run},
    ground_index::GroundIndex,
    search::{Graph, Joint},
};
use crate::Point;

/// A line of points joined by straight legs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Road {
    points: Vec<Point>,
    one_way: bool,
}

impl Road {
    /// A road that can be travelled in both directions.
    pub fn two_way(points: Vec<Point>) -> Self {
        Self { points, one_way: false }
    }

    /// A road that can only be travelled from its first point towards its last.
    pub fn one_way(points: Vec<Point>) -> Self {
        Self { points, one_way: true }
    }
}

/// Why roads could not be made into a network.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RoadError {
    /// The roads list more than [`RoadNetwork::MAX_POINTS`] points between them.
    #[error("the roads have more than {} points; simplify them or split the map", RoadNetwork::MAX_POINTS)]
    TooManyPoints,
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
/// A network is the set of its legs and the directions in which each can be travelled. The order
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
    index: GroundIndex,
    distinct_points: usize,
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
        let mut lines = Lines::default();
        let mut listed = 0usize;
        for (road, Road { points, one_way }) in roads.into_iter().enumerate() {
            // An empty road counts as a point, so that an endless supply of them is refused too.
            listed = listed.saturating_add(points.len().max(1));
            if listed > Self::MAX_POINTS {
                return Err(RoadError::TooManyPoints);
            }
            if let Some(point) = points.iter().position(|point| !point.in_range()) {
                return Err(RoadError::OutOfRange { road, point });
            }
            if points.len() > 1 {
                lines.runs.push(Run { legs: points.len() as u32 - 1, one_way });
                lines.points.extend(points);
            }
        }
        Ok(Self::from_chains(Chains::of(lines)))
    }

    fn from_chains(chains: Chains) -> Self {
        let distinct_points = chains.distinct_points;
        let index = GroundIndex::new(&chains.lines);
        Self(Arc::new(Shared { graph: Graph::new(chains), index, distinct_points }))
    }

    /// The point of any road that is nearest to `to` over the ground, at the end of a leg or on one. Of several
    /// equally near, it is the nearest in height, and then the lowest in the order of [`Point`].
    ///
    /// `None` if the network is empty or `to` is out of range.
    pub fn nearest(&self, to: Point) -> Option<Point> {
        self.0.index.nearest(&self.0.graph.lines().points, to).map(|(_, point)| point)
    }

    fn joint(&self, to: Point) -> Option<Joint> {
        let (leg, point) = self.0.index.nearest(&self.0.graph.lines().points, to)?;
        Some(self.0.graph.joint(leg, point))
    }

    /// Every point of the shortest way between the road points [nearest](Self::nearest) to `from`
    /// and to `to`, both included, or `None` if no way leads from one to the other.
    ///
    /// The length of a way is the sum of its legs, each in three dimensions and rounded down to
    /// a millimetre. Of several equally short ways, the one taken is the one with the lower
    /// [`Point`] where they first part.
    pub fn shortest(&self, from: Point, to: Point) -> Option<Vec<Point>> {
        self.0.graph.shortest(self.joint(from)?, self.joint(to)?)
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
        let Lines { runs, points } = self.0.graph.lines();
        runs.iter()
            .scan(&points[..], |rest, run| Some((rest.split_off(..run.legs as usize + 1)?, run.one_way)))
    }

    /// The number of distinct road points.
    pub fn points(&self) -> usize {
        self.0.distinct_points
    }

    /// The length of all roads in millimetres. Each leg counts once, whichever ways it runs.
    pub fn length(&self) -> u64 {
        self.0.graph.length()
    }

    /// The number of parts that no road joins to each other. Directions are ignored, so one-way
    /// roads can still leave two points of one part without a way between them.
    pub fn parts(&self) -> usize {
        self.0.graph.parts()
    }
}

impl PartialEq for RoadNetwork {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.graph.lines() == other.0.graph.lines()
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
        self.0.graph.lines().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for RoadNetwork {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Lines::deserialize(deserializer)?;
        // Legs are capped here, not points: the stored form lists a junction once for each chain.
        let legs = stored.runs.iter().fold(0u64, |sum, run| sum.saturating_add(run.legs.into()));
        if legs.max(stored.runs.len() as u64) >= Self::MAX_POINTS as u64 {
            return Err(de::Error::custom(RoadError::TooManyPoints));
        }
        if legs + stored.runs.len() as u64 != stored.points.len() as u64 {
            return Err(de::Error::custom("a road network's lines do not add up to its points"));
        }
        if !stored.points.iter().all(|point| point.in_range()) {
            return Err(de::Error::custom("a road point is outside the range of positions"));
        }
        let chains = Chains::of_canonical(stored);
        chains
            .map(Self::from_chains)
            .ok_or_else(|| de::Error::custom("a road network is not in its canonical form"))
    }
}
