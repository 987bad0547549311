//! A way by road: stored as the turns that it takes, and travelled at the speed of each class.
//!
//! A course has one rate. So where speeds differ, the path is *graded*: the rate is the highest speed, and each slower leg
//! counts as so much longer. Distances along such a path measure time, and not ground.

use alloc::{sync::Arc, vec::Vec};
use core::ops::Range;

use serde::{Deserialize, Serialize};
use spin::Once;

use crate::{
    Id, Path, Refusal, Speed, State, codec,
    route::Node,
    terrain::{OnRoad, map_roads},
};

/// A force's own speed, which holds off the road and on classes that its kind does not list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Limit {
    pub(crate) speed: Speed,
    /// Whether it goes no faster on those that are listed either.
    pub(crate) is_cap: bool,
}

impl Limit {
    /// That of a force of a kind with this speed. `is_step` if it has the speed from a step of its plan.
    pub(crate) fn new(speed: Speed, of_kind: Speed, is_step: bool) -> Limit {
        Limit { speed, is_cap: is_step || speed != of_kind || speed.0 == 0 }
    }

    pub(crate) fn on(self, listed: Option<Speed>) -> Speed {
        listed.map_or(self.speed, |listed| if self.is_cap { listed.min(self.speed) } else { listed })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stored {
    #[serde(with = "codec::location")]
    location: Id,
    road: OnRoad,
    /// It has one if it is graded.
    limit: Option<Limit>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
struct Shared {
    stored: Stored,
    /// With its rate if it is graded. A loaded way that does not fit the roads has none.
    #[serde(skip)]
    path: Once<Option<(Path, Option<Speed>)>>,
}

/// Cloning it is cheap.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RoadWay(Arc<Shared>);

impl PartialEq for RoadWay {
    fn eq(&self, other: &RoadWay) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.stored == other.0.stored
    }
}

impl Stored {
    /// The node that ends each run of legs, and the speed on it.
    fn runs(&self) -> impl Iterator<Item = (usize, Speed)> + Clone {
        self.road.speeds.iter().scan(0_usize, |end, &(legs, listed)| {
            *end = end.saturating_add(legs as usize);
            Some((*end, self.limit?.on(listed)))
        })
    }

    fn graded(&self, mut nodes: Vec<Node>) -> Result<(Path, Option<Speed>), Refusal> {
        let (top, mut start, mut ground) = (self.runs().map(|run| run.1).max(), 0, 0);
        let misfit = || Refusal::malformed("the speeds of a way do not fit it");
        for (end, speed) in self.runs() {
            let stretch =
                (u64::from(top.unwrap_or(speed).0) << 32).div_ceil(speed.0.max(1).into()).max(1 << 32);
            let (before, run) =
                nodes.get_mut(start..=end).and_then(<[_]>::split_first_mut).ok_or_else(misfit)?;
            let began = ground;
            for node in run {
                ground = node.along;
                let longer = (u128::from(ground - began) * u128::from(stretch)) >> 32;
                node.along = before.along.saturating_add(u64::try_from(longer).unwrap_or(u64::MAX));
            }
            start = end;
        }
        let fits = top.is_none_or(|top| start + 1 == nodes.len() && top.check().is_ok());
        if fits { Ok((Path::measured(&nodes)?, top)) } else { Err(misfit()) }
    }
}

fn measured(points: impl Iterator<Item = crate::Point>) -> Vec<Node> {
    let mut nodes = Vec::new();
    points.for_each(|point| Node::add(&mut nodes, point));
    nodes
}

impl RoadWay {
    pub(crate) fn new(
        location: Id,
        nodes: Vec<Node>,
        road: OnRoad,
        limit: Limit,
    ) -> Result<RoadWay, Refusal> {
        let stored = Stored { location, limit: (!road.speeds.is_empty()).then_some(limit), road };
        let path = Once::initialized(Some(stored.graded(nodes)?));
        Ok(RoadWay(Arc::new(Shared { stored, path })))
    }

    #[inline]
    pub(crate) fn path(&self, state: &State) -> Option<&(Path, Option<Speed>)> {
        let Shared { stored, path } = &*self.0;
        let unpack = || {
            let points = stored.road.line.unpack(map_roads(state, stored.location))?;
            Path::check(&points).and_then(|()| stored.graded(measured(points.into_iter()))).ok()
        };
        path.call_once(unpack).as_ref()
    }

    /// Which legs are those of roads.
    pub(crate) fn road_legs(&self) -> Range<u32> {
        self.0.stored.road.legs.clone()
    }

    /// What it is graded for, if it is.
    #[inline]
    pub(crate) fn limit(&self) -> Option<Limit> {
        self.0.stored.limit
    }

    /// If it is graded, the speed on the leg that ends at a node, and the last node before that changes.
    pub(crate) fn run_to(&self, node: usize) -> Option<(usize, Speed)> {
        self.0.stored.runs().find(|&(end, _)| node <= end)
    }

    pub(crate) fn regraded(&self, path: &Path, limit: Limit) -> Result<RoadWay, Refusal> {
        RoadWay::new(self.0.stored.location, measured(path.points()), self.0.stored.road.clone(), limit)
    }
}
