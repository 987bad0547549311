//! The road point nearest to a position, from a balanced tree of bounding boxes.

use alloc::vec::Vec;

use crate::Point;

const LEAF_POINTS: usize = 16;

/// A point, and one of the slots at which the chains list it.
type Entry = (Point, u32);

/// Node `n` covers a stretch of `entries`, and nodes `2n + 1` and `2n + 2` cover its halves.
///
/// Boxes fit their points tightly. Splitting planes alone would rule out almost nothing for a
/// position far from all roads.
pub(super) struct GroundIndex {
    entries: Vec<Entry>,
    boxes: Vec<Bounds>,
}

#[derive(Clone, Copy)]
struct Bounds {
    x: (i64, i64),
    z: (i64, i64),
}

impl Bounds {
    const EMPTY: Self = Self { x: (i64::MAX, i64::MIN), z: (i64::MAX, i64::MIN) };

    fn of(entries: &[Entry]) -> Self {
        entries.iter().fold(Self::EMPTY, |Self { x, z }, (point, _)| {
            let [east, _, north] = point.mm();
            Self { x: (x.0.min(east), x.1.max(east)), z: (z.0.min(north), z.1.max(north)) }
        })
    }

    fn distance_squared(self, to: Point) -> u128 {
        let [x, y, z] = to.mm();
        let inside = [x.max(self.x.0).min(self.x.1), y, z.max(self.z.0).min(self.z.1)];
        to.ground_distance_squared(Point::from_mm(inside))
    }
}

impl GroundIndex {
    pub fn new(points: &[Point]) -> Self {
        let mut entries: Vec<Entry> = points.iter().copied().zip(0..).collect();
        // Of points straight above one another, only the lowest can ever be the answer.
        let ground = |&(point, _): &Entry| (point.mm()[0], point.mm()[2]);
        entries.sort_unstable_by_key(|entry| (ground(entry), *entry));
        entries.dedup_by_key(|entry| ground(entry));
        entries.shrink_to_fit();
        let mut boxes = Vec::new();
        split(0, &mut entries, &mut boxes);
        Self { entries, boxes }
    }

    pub fn nearest(&self, to: Point) -> Option<Entry> {
        let &first = self.entries.first().filter(|_| to.in_range())?;
        let mut best = (to.ground_distance_squared(first.0), first);
        self.visit(0, &self.entries, to, &mut best);
        Some(best.1)
    }

    fn visit(&self, node: usize, entries: &[Entry], to: Point, best: &mut (u128, Entry)) {
        if entries.len() <= LEAF_POINTS {
            for &entry in entries {
                *best = (*best).min((to.ground_distance_squared(entry.0), entry));
            }
            return;
        }
        let (low, high) = entries.split_at(entries.len() / 2);
        let mut halves = [(2 * node + 1, low), (2 * node + 2, high)]
            .map(|(child, half)| (self.boxes[child].distance_squared(to), child, half));
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (distance, child, half) in halves {
            // A box exactly as far as the best can still hold a lower point.
            if distance <= best.0 {
                self.visit(child, half, to, best);
            }
        }
    }
}

fn split(node: usize, entries: &mut [Entry], boxes: &mut Vec<Bounds>) {
    let bounds = Bounds::of(entries);
    if boxes.len() <= node {
        boxes.resize(node + 1, Bounds::EMPTY);
    }
    boxes[node] = bounds;
    if entries.len() > LEAF_POINTS {
        let axis = if bounds.x.1 - bounds.x.0 >= bounds.z.1 - bounds.z.0 { 0 } else { 2 };
        let middle = entries.len() / 2;
        entries.select_nth_unstable_by_key(middle, |&(point, _)| (point.mm()[axis], point));
        let (low, high) = entries.split_at_mut(middle);
        split(2 * node + 1, low, boxes);
        split(2 * node + 2, high, boxes);
    }
}
