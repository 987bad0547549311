//! The legs of a network by where they are, in a balanced tree of bounding boxes.

use alloc::vec::Vec;

use super::chains::{Lines, slots};
use crate::{Point, boxes::Bounds};

const LEAF_LEGS: usize = 8;

/// Node `n` covers a stretch of `legs`, and nodes `2n + 1` and `2n + 2` cover its halves.
///
/// Boxes fit their legs tightly. Splitting planes alone would rule out almost nothing for a
/// position far from all roads. A leg's own box is not kept, since it would double the size of a network.
pub(super) struct Legs {
    /// Each is the slot of the chains' points at which it starts.
    legs: Vec<u32>,
    boxes: Vec<Bounds>,
}

/// It leaves any box that it is joined with as it is.
const EMPTY: Bounds = Bounds { low: [i64::MAX; 2], high: [i64::MIN; 2] };

pub(super) fn ends(points: &[Point], leg: u32) -> [Point; 2] {
    [points[leg as usize], points[leg as usize + 1]]
}

/// A point of a leg, ordered by how well it answers: by ground distance, by the gap in height, and as points are.
/// Where one road only touches another, the one that has a point there comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Answer(u128, u64, Point, bool, u32);

struct Nearest<'a, F> {
    points: &'a [Point],
    to: Point,
    serves: F,
    /// The squared distance of the best. A box exactly as far can still hold a better point.
    within: u128,
    best: Option<Answer>,
}

impl Legs {
    pub fn new(Lines { runs, points, .. }: &Lines) -> Self {
        let mut legs = Vec::with_capacity(points.len() - runs.len());
        legs.extend(slots(runs).flat_map(|(slots, _)| slots.start as u32..slots.end as u32 - 1).map(|leg| {
            let Bounds { low, high } = Bounds::of(ends(points, leg));
            ([low[0] + high[0], low[1] + high[1]], leg)
        }));
        let mut boxes = Vec::new();
        split(0, points, &mut legs, &mut boxes);
        Self { legs: legs.iter().map(|&(_, leg)| leg).collect(), boxes }
    }

    /// The nearest leg within a squared distance, and its nearest point, of those that `serves` accepts.
    pub fn nearest(
        &self,
        points: &[Point],
        (to, within): (Point, u128),
        serves: impl Fn(u32, Point) -> bool,
    ) -> Option<(u32, Point)> {
        let mut search = Nearest { points, to, serves, within, best: None };
        if to.in_range() {
            self.visit(0, &self.legs, &mut search);
        }
        search.best.map(|Answer(_, _, point, _, leg)| (leg, point))
    }

    fn visit(&self, node: usize, legs: &[u32], search: &mut Nearest<'_, impl Fn(u32, Point) -> bool>) {
        let to = search.to;
        if legs.len() <= LEAF_LEGS {
            for &leg in legs {
                let ends = ends(search.points, leg);
                if Bounds::of(ends).gap(to) <= search.within {
                    let point = to.nearest_between(ends);
                    let (distance, gap) =
                        (to.ground_distance_squared(point), point.mm()[1].abs_diff(to.mm()[1]));
                    let answer = Answer(distance, gap, point, !ends.contains(&point), leg);
                    let is_better = distance <= search.within && search.best.is_none_or(|best| answer < best);
                    if is_better && (search.serves)(leg, point) {
                        (search.within, search.best) = (distance, Some(answer));
                    }
                }
            }
            return;
        }
        let (low, high) = legs.split_at(legs.len() / 2);
        let half = |child: usize, legs| (self.boxes[child].gap(to), child, legs);
        let (low, high) = (half(2 * node + 1, low), half(2 * node + 2, high));
        for (distance, child, legs) in if low.0 <= high.0 { [low, high] } else { [high, low] } {
            if distance <= search.within {
                self.visit(child, legs, search);
            }
        }
    }

    /// Shows `each` the legs of every box that `may_hold` does not rule out, and perhaps a few more.
    pub fn among(&self, may_hold: &dyn Fn(Bounds) -> bool, each: &mut dyn FnMut(u32)) {
        let mut nodes = Vec::from_iter((!self.legs.is_empty()).then_some((0, &self.legs[..])));
        while let Some((node, legs)) = nodes.pop() {
            let (low, high) = legs.split_at(legs.len() / 2);
            match legs.len() {
                _ if !may_hold(self.boxes[node]) => {}
                ..=LEAF_LEGS => legs.iter().for_each(|&leg| each(leg)),
                _ => nodes.extend([(2 * node + 1, low), (2 * node + 2, high)]),
            }
        }
    }
}

/// Each leg comes with twice its middle, so that only a leaf looks up points. Gives the node's box.
fn split(node: usize, points: &[Point], legs: &mut [([i64; 2], u32)], boxes: &mut Vec<Bounds>) -> Bounds {
    let bounds = if legs.len() <= LEAF_LEGS {
        legs.iter().fold(EMPTY, |all, &(_, leg)| all.with(Bounds::of(ends(points, leg))))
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
