//! A line of points, with the distance to each worked out once.

use alloc::vec::Vec;
use core::num::NonZeroU64;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error, ser::SerializeStruct};
use triomphe::Arc;

use super::{Leg, Rate};
use crate::{Millimetres, Point, Refusal, codec, require};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Node {
    pub(crate) point: Point,
    /// Millimetres from the first point.
    pub(crate) along: u64,
}

impl Node {
    /// Adds a point to a line, unless the line ends there.
    pub(crate) fn add(line: &mut Vec<Node>, point: Point) {
        match line.last() {
            Some(last) if last.point == point => {}
            last => line.push(Node {
                point,
                along: last.map_or(0, |it| it.along.saturating_add(it.point.leg_length(point))),
            }),
        }
    }
}

/// One or more points. A loop closes from its last to its first. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    /// A loop repeats its first point at the end.
    nodes: Arc<[Node]>,
    /// Its length, whether it has tiny legs and whether it closes, in one word so that a force's row stays small.
    shape: NonZeroU64,
}

impl Path {
    /// The most points in a path.
    pub const MAX_POINTS: usize = 1 << 20;
    /// A leg of fewer millimetres is tiny.
    pub(crate) const TINY_LEG: u64 = 64;

    /// A path through `points`, unless there are none, too many, or one is out of range.
    pub fn new(points: &[Point], looped: bool) -> Result<Path, Refusal> {
        Path::check(points)?;
        let (mut last, mut along) = (points[0], 0);
        let node = |at: usize| {
            let point = *points.get(at).unwrap_or(&points[0]);
            along += if at == 0 { 0 } else { core::mem::replace(&mut last, point).leg_length(point) };
            Node { point, along }
        };
        let nodes: Arc<[Node]> =
            Arc::from_header_and_iter((), (0..points.len() + usize::from(looped)).map(node)).into();
        Path::of(nodes, looped)
    }

    /// The same for one straight leg.
    #[inline]
    pub(crate) fn line([from, to]: [Point; 2]) -> Result<Path, Refusal> {
        from.check().and(to.check())?;
        Path::measured(&[Node { point: from, along: 0 }, Node { point: to, along: from.leg_length(to) }])
    }

    /// An open path through points that have been measured, and are in range.
    #[inline]
    pub(crate) fn measured(nodes: &[Node]) -> Result<Path, Refusal> {
        Path::check_count(nodes.len())?;
        Path::of(nodes.into(), false)
    }

    #[inline]
    fn of(nodes: Arc<[Node]>, looped: bool) -> Result<Path, Refusal> {
        let along = nodes[nodes.len() - 1].along;
        Millimetres(along).check("the length of a route")?;
        let tiny = nodes.windows(2).any(|leg| (1..Path::TINY_LEG).contains(&(leg[1].along - leg[0].along)));
        Ok(Path {
            nodes,
            shape: NonZeroU64::MIN | along << 3 | u64::from(tiny) << 2 | u64::from(looped) << 1,
        })
    }

    pub(crate) fn check(points: &[Point]) -> Result<(), Refusal> {
        Path::check_count(points.len()).and_then(|()| points.iter().try_for_each(|point| point.check()))
    }

    #[inline]
    fn check_count(count: usize) -> Result<(), Refusal> {
        require!(
            (1..=Path::MAX_POINTS).contains(&count),
            "malformed",
            "a route takes 1 to {} points, not {count}",
            Path::MAX_POINTS
        );
        Ok(())
    }

    /// Its points, each once.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Point> + DoubleEndedIterator + Clone + '_ {
        self.nodes[..self.count()].iter().map(|node| node.point)
    }

    /// Whether it closes.
    #[inline]
    pub fn is_loop(&self) -> bool {
        self.shape.get() & 2 != 0
    }

    /// Its length, the closing leg included.
    #[inline]
    pub fn length(&self) -> Millimetres {
        Millimetres(self.shape.get() >> 3)
    }

    pub(crate) fn has_tiny_legs(&self) -> bool {
        self.shape.get() & 4 != 0
    }

    pub(crate) fn count(&self) -> usize {
        self.nodes.len() - usize::from(self.is_loop())
    }

    #[inline]
    pub(crate) fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// A distance along it: wrapped on a loop, and clamped on an open path.
    #[inline]
    pub(crate) fn fold(&self, along: i128) -> u64 {
        let length = self.length().0;
        match u64::try_from(along) {
            Ok(along) if along < length => along,
            _ if !self.is_loop() || length == 0 => along.clamp(0, length.into()) as u64,
            Ok(along) => along % length,
            Err(_) => along.rem_euclid(length.into()) as u64,
        }
    }

    /// The position of the first node beyond `along`, which is past the last node at an open end.
    #[inline]
    pub(crate) fn node_after(&self, along: u64) -> usize {
        if let [_, end] = &self.nodes[..] {
            return 1 + usize::from(along >= end.along);
        }
        // Legs are mostly of a length, so the node is at or next to its share of the way.
        let guess = self.guess(along);
        match self.nodes.get(guess..) {
            Some([from, to, ..]) if from.along <= along && along < to.along => guess + 1,
            Some([from, ..]) if along < from.along => {
                self.nodes[..guess].partition_point(|node| node.along <= along)
            }
            _ => guess + self.nodes[guess..].partition_point(|node| node.along <= along),
        }
    }

    #[inline]
    fn guess(&self, along: u64) -> usize {
        let (legs, length) = (self.nodes.len() as u64 - 1, self.length().0);
        ((along.min(length) >> 7) * legs / ((length >> 7) + 1)) as usize
    }

    /// The length of its legs up to a node. That is how far along the node is, unless the path is graded.
    pub(crate) fn ground_to(&self, node: usize) -> u64 {
        self.nodes[..=node].windows(2).map(|leg| leg[0].point.leg_length(leg[1].point)).sum()
    }

    #[inline]
    pub(crate) fn end(&self) -> Point {
        self.nodes[self.nodes.len() - 1].point
    }

    pub(crate) fn is_same(&self, other: &Path) -> bool {
        Arc::ptr_eq(&self.nodes, &other.nodes)
    }

    /// The point this far along it.
    pub fn at(&self, along: Millimetres) -> Point {
        self.leg_at(along.0, 0, &mut 0).position()
    }

    /// The leg of something that is this far along, at so many millimetres a second. `leg` is where to look first.
    #[inline(always)]
    pub(crate) fn leg_at(&self, along: u64, speed: u64, leg: &mut u32) -> Leg {
        let along = self.fold(along.into());
        *leg = match self.nodes.get(*leg as usize..) {
            Some([from, to, ..]) if from.along <= along && along < to.along => *leg,
            Some([_, from, to, ..]) if from.along <= along && along < to.along => *leg + 1,
            _ => self.node_after(along) as u32 - 1,
        };
        let (from, rate) = (self.nodes[*leg as usize], Rate { mm: speed, ms: 1000 });
        self.nodes.get(*leg as usize + 1).map_or(Leg::still(from.point), |to| Leg {
            from: from.point,
            to: to.point,
            length: to.along - from.along,
            done: along - from.along,
            rate,
        })
    }

    pub(crate) fn reversed(&self) -> Result<Path, Refusal> {
        Path::new(&self.points().rev().collect::<Vec<_>>(), self.is_loop())
    }
}

impl Serialize for Path {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Points<'a>(&'a Path);
        impl Serialize for Points<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                codec::points::serialize_each(self.0.points(), serializer)
            }
        }
        let mut path = serializer.serialize_struct("Path", 2)?;
        path.serialize_field("points", &Points(self))?;
        path.serialize_field("looped", &self.is_loop())?;
        path.end()
    }
}

impl<'de> Deserialize<'de> for Path {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Path, D::Error> {
        #[derive(Deserialize)]
        struct Stored {
            #[serde(with = "codec::points")]
            points: Vec<Point>,
            looped: bool,
        }
        let Stored { points, looped } = Stored::deserialize(deserializer)?;
        Path::new(&points, looped).map_err(D::Error::custom)
    }
}
