//! The point of any road that is nearest to a position, from a balanced tree of bounding boxes.

use alloc::vec::Vec;

use super::chains::{Lines, slots};
use crate::{Point, boxes::Bounds};

const LEAF_LEGS: usize = 8;

/// Node `n` covers a stretch of `legs`, and nodes `2n + 1` and `2n + 2` cover its halves.
///
/// Boxes fit their legs tightly. Splitting planes alone would rule out almost nothing for a
/// position far from all roads.
pub(super) struct GroundIndex {
    /// Each is the slot of the chains' points at which it starts.
    legs: Vec<u32>,
    boxes: Vec<Bounds>,
}

/// It leaves any box that it is joined with as it is.
const EMPTY: Bounds = Bounds { low: [i64::MAX; 2], high: [i64::MIN; 2] };

fn bounds_of(points: &[Point], leg: u32) -> Bounds {
    let [a, b] = ends(points, leg).map(|end| Bounds::about(end, 0));
    a.with(b)
}

fn ends(points: &[Point], leg: u32) -> [Point; 2] {
    [points[leg as usize], points[leg as usize + 1]]
}

/// A point of a leg, ordered by how well it answers: by ground distance, by the gap in height, and as points are.
/// Where one road only touches another, the one that has a point there comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Answer(u128, u64, Point, bool, u32);

impl GroundIndex {
    pub fn new(Lines { runs, points }: &Lines) -> Self {
        let mut legs = Vec::with_capacity(points.len() - runs.len());
        legs.extend(slots(runs).flat_map(|(slots, _)| slots.start as u32..slots.end as u32 - 1).map(|leg| {
            let Bounds { low, high } = bounds_of(points, leg);
            ([low[0] + high[0], low[1] + high[1]], leg)
        }));
        let mut boxes = Vec::new();
        split(0, points, &mut legs, &mut boxes);
        Self { legs: legs.iter().map(|&(_, leg)| leg).collect(), boxes }
    }

    /// The leg and its point.
    pub fn nearest(&self, points: &[Point], to: Point) -> Option<(u32, Point)> {
        let mut best = None;
        if to.in_range() {
            self.visit((0, &self.legs), points, to, &mut best);
        }
        best.map(|Answer(_, _, point, _, leg)| (leg, point))
    }

    fn visit(&self, (node, legs): (usize, &[u32]), points: &[Point], to: Point, best: &mut Option<Answer>) {
        // A box exactly as far as the best can still hold a better point.
        let may_serve = |distance: u128, best: &Option<Answer>| best.is_none_or(|best| distance <= best.0);
        if legs.len() <= LEAF_LEGS {
            for &leg in legs {
                if may_serve(bounds_of(points, leg).gap(to), best) {
                    let point = to.nearest_between(ends(points, leg));
                    let gap = point.mm()[1].abs_diff(to.mm()[1]);
                    let answer = Answer(
                        to.ground_distance_squared(point),
                        gap,
                        point,
                        !ends(points, leg).contains(&point),
                        leg,
                    );
                    *best = Some(best.map_or(answer, |best| best.min(answer)));
                }
            }
            return;
        }
        let (low, high) = legs.split_at(legs.len() / 2);
        let mut halves = [(2 * node + 1, low), (2 * node + 2, high)]
            .map(|(child, half)| (self.boxes[child].gap(to), child, half));
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (distance, child, half) in halves {
            if may_serve(distance, best) {
                self.visit((child, half), points, to, best);
            }
        }
    }
}

/// Each leg comes with twice its middle, so that only a leaf looks up points. Gives the node's box.
fn split(node: usize, points: &[Point], legs: &mut [([i64; 2], u32)], boxes: &mut Vec<Bounds>) -> Bounds {
    let bounds = if legs.len() <= LEAF_LEGS {
        legs.iter().fold(EMPTY, |all, &(_, leg)| all.with(bounds_of(points, leg)))
    } else {
        let Bounds { low, high } =
            legs.iter().fold(EMPTY, |all, &(middle, _)| all.with(Bounds { low: middle, high: middle }));
        let (axis, half) = (usize::from(high[0] - low[0] < high[1] - low[1]), legs.len() / 2);
        legs.select_nth_unstable_by_key(half, |(middle, _)| middle[axis]);
        let (low, high) = legs.split_at_mut(half);
        split(2 * node + 1, points, low, boxes).with(split(2 * node + 2, points, high, boxes))
    };
    if boxes.len() <= node {
        boxes.resize(node + 1, EMPTY);
    }
    boxes[node] = bounds;
    bounds
}
