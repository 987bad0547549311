//! What is worked out from a location's zones, closures and roads, each part when it is first needed. None of it is saved.
//!
//! Snapshots share it, so a change never alters a part: it puts an empty one in its place.

use alloc::{collections::BTreeMap, sync::Arc, vec::Vec};

use spin::{Once, mutex::SpinMutex};

use super::closure::Closures;
use crate::{
    Id, Point, RoadError, RoadNetwork,
    boxes::{Bounds, BoxTree},
    road::Costs,
    zone::{Barriers, Shape},
};

#[derive(Clone)]
pub(super) struct Memo<K, V>(Arc<SpinMutex<BTreeMap<K, V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Arc::default())
    }
}

impl<K: Ord, V: Clone> Memo<K, V> {
    pub(super) fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let known = self.0.lock().get(&key).cloned();
        known.unwrap_or_else(|| {
            let made = make();
            self.0.lock().entry(key).or_insert(made).clone()
        })
    }
}

/// A kind of force, and the ways in which it moves.
pub(super) type Sort = (Id, u8);

#[derive(Clone, Default)]
pub(super) struct Derived {
    pub(super) network: Arc<Once<Option<Result<RoadNetwork, RoadError>>>>,
    pub(super) closures: Arc<Once<Option<Closures>>>,
    /// By kind, and by the zones that they are made of, so that kinds share them.
    pub(super) barriers: Memo<Sort, Option<Barriers>>,
    pub(super) shared: Memo<Vec<Id>, Barriers>,
    /// By kind and polity.
    pub(super) watchers: Memo<(Sort, Option<Id>), Option<Arc<Watchers>>>,
    /// By kind: with the roads cut by zones, and by closures too.
    pub(super) costs: [Memo<Sort, Arc<Costs>>; 2],
}

impl Derived {
    pub(super) fn forget_roads(&mut self) {
        (self.network, self.costs) = Default::default();
    }

    pub(super) fn forget_closures(&mut self) {
        (self.closures, self.costs[1]) = Default::default();
    }

    pub(super) fn forget_zones(&mut self, blocks: bool) {
        self.watchers = Memo::default();
        if blocks {
            (self.barriers, self.shared, self.costs) = Default::default();
        }
    }
}

/// The zones that watch one sort of force, in order of id, each with whether it blocks that too.
pub(crate) struct Watchers {
    zones: Vec<(Id, Shape, bool)>,
    tree: BoxTree,
}

impl Watchers {
    pub(super) fn new(zones: Vec<(Id, Shape, bool)>) -> Option<Arc<Watchers>> {
        (!zones.is_empty())
            .then(|| Arc::new(Watchers { tree: BoxTree::of(zones.iter().map(|it| it.1.bounds())), zones }))
    }

    /// Shows `each` those that a leg may be in.
    pub(crate) fn along(&self, leg: [Point; 2], mut each: impl FnMut(Id, &Shape, bool)) {
        self.tree.any(&|bounds: Bounds| crate::zone::leg_meets(leg, bounds), &mut |zone| {
            let (id, shape, blocks) = &self.zones[zone];
            each(*id, shape, *blocks);
            false
        });
    }

    /// How far a point may go any way and cross no edge of theirs.
    pub(crate) fn clearance(&self, point: Point) -> u64 {
        self.tree.nearest(point, u128::MAX, &mut |zone| self.zones[zone].1.clearance(point)).isqrt() as u64
    }
}
