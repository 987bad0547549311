//! Boxes on the ground, and a tree that finds those which overlap another or are near a point.

use alloc::vec::Vec;

use glam::Vec4;

use crate::{Point, point::square};

/// The least and the greatest x and z, in millimetres.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub(crate) low: [i64; 2],
    pub(crate) high: [i64; 2],
}

impl Bounds {
    #[inline]
    pub(crate) fn about(centre: Point, radius: u64) -> Bounds {
        let ([x, _, z], radius) = (centre.mm(), radius.min(1 << 60) as i64);
        Bounds { low: [x - radius, z - radius], high: [x + radius, z + radius] }
    }

    /// The box of a leg.
    #[inline]
    pub(crate) fn of([a, b]: [Point; 2]) -> Bounds {
        Bounds::about(a, 0).with(Bounds::about(b, 0))
    }

    #[inline]
    pub(crate) fn with(self, other: Bounds) -> Bounds {
        let low = [0, 1].map(|axis| self.low[axis].min(other.low[axis]));
        Bounds { low, high: [0, 1].map(|axis| self.high[axis].max(other.high[axis])) }
    }

    /// The part that is in both, which must overlap.
    #[inline]
    pub(crate) fn within(self, other: Bounds) -> Bounds {
        let low = [0, 1].map(|axis| self.low[axis].max(other.low[axis]));
        Bounds { low, high: [0, 1].map(|axis| self.high[axis].min(other.high[axis])) }
    }

    #[inline]
    pub(crate) fn overlaps(self, other: Bounds) -> bool {
        let along = |axis: usize| (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis]);
        along(0) & along(1)
    }

    /// The middle and the radius of a circle that holds as much of it as is in range.
    pub(crate) fn circle(self) -> (Point, u64) {
        let [low, high] = [self.low, self.high].map(|[x, z]| Point::default().shifted([x, 0, z]));
        (low.toward(high, 1, 2), low.ground_distance(high).0 / 2 + 4)
    }

    /// The squared distance to a point.
    #[inline]
    pub(crate) fn gap(self, point: Point) -> u128 {
        let [x, _, z] = point.mm();
        let gap =
            |axis: usize, at: i64| square((self.low[axis] - at).max(at - self.high[axis]).max(0) as u64);
        gap(0, x) + gap(1, z)
    }
}

/// Four boxes in floats, to be tested at once: their least x and z, and their greatest.
///
/// Rounding keeps the order of numbers, so boxes that overlap still do.
#[derive(Clone, Copy, Debug)]
struct Four([Vec4; 4]);

#[allow(clippy::disallowed_types, reason = "a conservative filter; no result depends on its rounding")]
impl Four {
    const NONE: Four = Four([Vec4::INFINITY, Vec4::INFINITY, Vec4::NEG_INFINITY, Vec4::NEG_INFINITY]);

    #[inline]
    fn all(Bounds { low, high }: Bounds) -> Four {
        let each = |mm: i64| Vec4::splat(mm as f32);
        Four([each(low[0]), each(low[1]), each(high[0]), each(high[1])])
    }

    fn set(&mut self, at: usize, bounds: Bounds) {
        self.0.iter_mut().zip(Four::all(bounds).0).for_each(|(side, new)| side.as_mut()[at] = new.x);
    }

    /// A bit for each of the four that may overlap its like.
    #[inline]
    fn overlaps(&self, other: &Four) -> u32 {
        let along =
            |axis: usize| self.0[axis].cmple(other.0[axis + 2]) & other.0[axis].cmple(self.0[axis + 2]);
        (along(0) & along(1)).bitmask()
    }
}

/// Items with their boxes. It is built whole, and is then only searched.
#[derive(Clone, Debug, Default)]
pub(crate) struct BoxTree {
    /// In an order that keeps neighbours together. Each node covers a run of them, and its children half each.
    items: Vec<(Bounds, u32)>,
    /// The box of each node. The children of node `n` are `2n + 1` and `2n + 2`.
    nodes: Vec<Bounds>,
    /// The same tree two levels at a time, down to single items. The children of `n` are `4n + 1` to `4n + 4`.
    fours: Vec<Four>,
}

/// Where each quarter of so many items starts, and the last ends.
#[inline]
fn quarters(count: usize) -> [usize; 5] {
    let half = count / 2;
    [0, half / 2, half, half + (count - half) / 2, count]
}

/// A node with so few items has no children.
const LEAF: usize = 4;

impl BoxTree {
    /// A tree of these boxes, numbered from 0.
    pub(crate) fn of(boxes: impl Iterator<Item = Bounds>) -> BoxTree {
        let mut tree = BoxTree::default();
        tree.fill(boxes.zip(0..));
        tree
    }

    /// The box round them all.
    pub(crate) fn bounds(&self) -> Option<Bounds> {
        self.items.first().map(|_| self.nodes[0])
    }

    /// Builds it of these items, in the memory that it has.
    pub(crate) fn fill(&mut self, items: impl Iterator<Item = (Bounds, u32)>) {
        fn build(nodes: &mut [Bounds], node: usize, items: &mut [(Bounds, u32)]) {
            let Some(whole) = items.iter().map(|item| item.0).reduce(Bounds::with) else { return };
            nodes[node] = whole;
            if items.len() > LEAF {
                let axis = usize::from(whole.high[1] - whole.low[1] > whole.high[0] - whole.low[0]);
                items.select_nth_unstable_by_key(items.len() / 2, |(it, _)| it.low[axis] + it.high[axis]);
                let (first, second) = items.split_at_mut(items.len() / 2);
                build(nodes, 2 * node + 1, first);
                build(nodes, 2 * node + 2, second);
            }
        }
        self.items.clear();
        self.items.extend(items);
        self.nodes.clear();
        let size = 2 * self.items.len().div_ceil(LEAF).next_power_of_two();
        self.nodes.resize(size, Bounds { low: [1; 2], high: [0; 2] });
        build(&mut self.nodes, 0, &mut self.items);

        fn gather(fours: &mut Vec<Four>, node: usize, items: &[(Bounds, u32)]) -> Option<Bounds> {
            if node > 0 && items.len() <= 1 {
                return items.first().map(|item| item.0);
            }
            fours.resize(fours.len().max(node + 1), Four::NONE);
            let starts = quarters(items.len());
            let quarter = |at: usize| {
                let bounds = gather(fours, 4 * node + 1 + at, &items[starts[at]..starts[at + 1]])?;
                fours[node].set(at, bounds);
                Some(bounds)
            };
            (0..4).filter_map(quarter).reduce(Bounds::with)
        }
        self.fours.clear();
        gather(&mut self.fours, 0, &self.items);
    }

    /// Its items, neighbours together.
    pub(crate) fn items(&self) -> &[(Bounds, u32)] {
        &self.items
    }

    /// Shows `each` the items whose boxes overlap `area`.
    #[inline]
    pub(crate) fn overlapping(&self, area: Bounds, each: &mut impl FnMut(usize)) {
        self.visit(0, &self.items, &(area, Four::all(area)), each);
    }

    fn visit(
        &self,
        node: usize,
        items: &[(Bounds, u32)],
        area: &(Bounds, Four),
        each: &mut impl FnMut(usize),
    ) {
        let mut hits = self.fours.get(node).map_or(0, |four| four.overlaps(&area.1));
        while hits != 0 {
            let (at, starts) = (hits.trailing_zeros() as usize % 4, quarters(items.len()));
            match &items[starts[at]..starts[at + 1]] {
                &[(bounds, item)] if bounds.overlaps(area.0) => each(item as usize),
                [_] => {}
                some => self.visit(4 * node + 1 + at, some, area, each),
            }
            hits &= hits - 1;
        }
    }

    /// Whether `is_it` holds for any item whose box `may_hold` does not rule out. It stops at the first.
    #[inline]
    pub(crate) fn any(
        &self,
        may_hold: &impl Fn(Bounds) -> bool,
        is_it: &mut impl FnMut(usize) -> bool,
    ) -> bool {
        self.search(0, &self.items, may_hold, is_it)
    }

    fn search(
        &self,
        node: usize,
        items: &[(Bounds, u32)],
        may_hold: &impl Fn(Bounds) -> bool,
        is_it: &mut impl FnMut(usize) -> bool,
    ) -> bool {
        if items.len() <= LEAF {
            return items.iter().any(|item| may_hold(item.0) && is_it(item.1 as usize));
        }
        let (first, second) = items.split_at(items.len() / 2);
        let mut child =
            |child: usize, items| may_hold(self.nodes[child]) && self.search(child, items, may_hold, is_it);
        child(2 * node + 1, first) || child(2 * node + 2, second)
    }

    /// The least squared distance that `measure` gives for any item, or `best` if none is less. It must give no
    /// less than that from the point to the item's box.
    pub(crate) fn nearest(&self, at: Point, mut best: u128, measure: &mut impl FnMut(usize) -> u128) -> u128 {
        self.descend(0, &self.items, at, &mut best, measure);
        best
    }

    fn descend(
        &self,
        node: usize,
        items: &[(Bounds, u32)],
        at: Point,
        best: &mut u128,
        measure: &mut impl FnMut(usize) -> u128,
    ) {
        if items.len() <= LEAF {
            for &(bounds, item) in items {
                if bounds.gap(at) < *best {
                    *best = measure(item as usize).min(*best);
                }
            }
            return;
        }
        let (first, second) = items.split_at(items.len() / 2);
        let child = |child: usize, items| (self.nodes[child].gap(at), child, items);
        let (first, second) = (child(2 * node + 1, first), child(2 * node + 2, second));
        for (gap, child, items) in if first.0 <= second.0 { [first, second] } else { [second, first] } {
            if gap < *best {
                self.descend(child, items, at, best, measure);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use farfield_scheduler::Random;

    use super::*;

    #[test]
    fn it_finds_what_a_look_at_every_box_does() {
        let mut tree = BoxTree::default();
        // So far out, floats are coarser than the boxes.
        let places = [0, Point::LIMIT_MM - 2_000];
        for (count, middle) in [300].into_iter().chain(0..40).flat_map(|count| places.map(|at| (count, at))) {
            let mut random = Random::new(count, "boxes", 0, 0);
            let mut any = || {
                let centre = Point::from_mm([0; 3].map(|_| middle + random.range(-900, 900)));
                (centre, Bounds::about(centre, random.below(200)))
            };
            let all: Vec<_> = (0..count).map(|_| any()).collect();
            tree.fill(all.iter().map(|it| it.1).zip(0..));
            for (at, area) in [0; 20].map(|_| any()) {
                let mut found = Vec::new();
                tree.overlapping(area, &mut |item| found.push(item));
                found.sort_unstable();

                assert!(found.into_iter().eq((0..all.len()).filter(|&item| all[item].1.overlaps(area))));
                let mut distance = |item: usize| all[item].0.ground_distance_squared(at);
                let nearest = tree.nearest(at, u128::MAX, &mut distance);
                assert_eq!(nearest, (0..all.len()).map(distance).min().unwrap_or(u128::MAX));
            }
        }
    }
}
