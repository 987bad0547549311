//! The edges of some polygons, and where a leg is inside them.
//!
//! A leg may touch corners and run along edges. So it is moved a hair to its left and a hair to its right, where it only
//! ever crosses. It is *in* the polygons where either is, and *inside* them where both are. That makes the seam between
//! two polygons inside, and a shore not.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::{Flat, ahead, bounds_of, cross, flat, is_on, line_meets, raised, side};
use crate::boxes::{Bounds, BoxTree};

/// A place on a leg is so many parts of this.
pub(super) const WHOLE: u64 = 1 << 40;

/// Parts of a leg, in order, each from its first place to its last.
pub(super) type Spans = SmallVec<[[u64; 2]; 2]>;

/// How many polygons a line is in at its start, and where and by how much that changes.
pub(super) type Windings = (i32, SmallVec<[(u64, i32); 4]>);

pub(super) struct Outline {
    /// Each has the inside to its left.
    pub(super) edges: Vec<[Flat; 2]>,
    pub(super) tree: BoxTree,
}

/// `part / whole` of a leg, where that is on it.
fn place(part: i128, whole: i128) -> u64 {
    ((part.unsigned_abs() << WHOLE.ilog2()) / whole.unsigned_abs().max(1)) as u64
}

/// The point at a place of a leg, to the nearest millimetre.
pub(super) fn point_at([from, to]: [Flat; 2], place: u64) -> Flat {
    let step = |axis: usize| {
        (i128::from(to[axis] - from[axis]) * i128::from(place) + i128::from(WHOLE / 2)) >> WHOLE.ilog2()
    };
    [from[0] + step(0) as i64, from[1] + step(1) as i64]
}

/// The place on an edge that is nearest to a point.
pub(super) fn foot([from, to]: [Flat; 2], point: Flat) -> u64 {
    place(ahead(from, to, point).clamp(0, ahead(from, to, to)), ahead(from, to, to))
}

pub(super) fn squared(a: Flat, b: Flat) -> u128 {
    ahead(a, b, b) as u128
}

fn spans((mut winding, changes): Windings) -> Spans {
    let mut spans = Spans::from_iter((winding > 0).then_some([0, WHOLE]));
    for (place, change) in changes {
        winding += change;
        match (winding, change, spans.last_mut()) {
            (1, 1, _) => spans.push([place, WHOLE]),
            (0, -1, Some(span)) => span[1] = place,
            _ => {}
        }
    }
    spans
}

impl Outline {
    pub(super) fn new<R: AsRef<[Flat]>>(rings: impl Iterator<Item = R>) -> Outline {
        let mut edges = Vec::new();
        for ring in rings {
            let ring = ring.as_ref();
            edges.extend(ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| [from, to]));
        }
        Outline { tree: BoxTree::of(edges.iter().map(|&edge| bounds_of(edge))), edges }
    }

    /// Whether `is_it` holds for any edge that a leg meets. It may be asked about others.
    #[inline]
    pub(super) fn any_along(&self, leg: [Flat; 2], mut is_it: impl FnMut(usize) -> bool) -> bool {
        let bounds = bounds_of(leg);
        self.tree.any(&|it| it.overlaps(bounds) && line_meets(leg, it), &mut is_it)
    }

    /// An edge that a leg crosses outright.
    #[inline]
    pub(super) fn crossed(&self, leg: [Flat; 2]) -> Option<usize> {
        let mut last = 0;
        self.any_along(leg, |edge| (last = edge, cross(leg, self.edges[edge])).1).then_some(last)
    }

    /// For the line to the left of a leg that has a length, and for that to its right. It enters before it leaves.
    pub(super) fn windings(&self, [from, to]: [Flat; 2]) -> [Windings; 2] {
        let is_behind = |Bounds { low, high }: Bounds| {
            let least = [0, 1].map(|axis| if to[axis] >= from[axis] { low[axis] } else { high[axis] });
            ahead(from, to, least) <= ahead(from, to, to)
        };
        let mut lines = [Windings::default(), Windings::default()];
        self.tree.any(&|it| line_meets([from, to], it) && is_behind(it), &mut |edge| {
            let [a, b] = self.edges[edge];
            let (sides, [start, end]) =
                ([side(from, to, a), side(from, to, b)], [side(a, b, from), side(a, b, to)]);
            for (least, (winding, changes)) in [1, 0].into_iter().zip(&mut lines) {
                let change = i32::from(sides[0] >= least) - i32::from(sides[1] >= least);
                match [start, end].map(|side| side * i128::from(change)) {
                    _ if change == 0 => {}
                    [start, _] if start > 0 => *winding += change,
                    [_, beyond] if beyond >= 0 => changes.push((place(start, start - end), change)),
                    _ => {}
                }
            }
            false
        });
        lines
            .iter_mut()
            .for_each(|(_, changes)| changes.sort_unstable_by_key(|&(place, change)| (place, -change)));
        lines
    }

    /// Where a leg that has a length is in the polygons or on their edge. Spans may overlap.
    pub(super) fn spans_in(&self, leg: [Flat; 2]) -> Spans {
        self.windings(leg).into_iter().flat_map(spans).collect()
    }

    /// Where it is inside them for some way.
    pub(super) fn spans_inside(&self, leg: [Flat; 2]) -> Spans {
        if !self.tree.bounds().is_some_and(|all| all.overlaps(bounds_of(leg))) || leg[0] == leg[1] {
            return Spans::new();
        }
        let [left, right] = self.windings(leg).map(spans);
        let (mut both, mut next) = (Spans::new(), [0, 0]);
        while let Some((a, b)) = left.get(next[0]).zip(right.get(next[1])) {
            both.extend(Some([a[0].max(b[0]), a[1].min(b[1])]).filter(|span| span[0] < span[1]));
            next[usize::from(b[1] < a[1])] += 1;
        }
        both
    }

    /// Whether a point is in the polygons or on their edge.
    pub(super) fn has(&self, point: Flat) -> bool {
        self.tree.bounds().is_some_and(|all| all.overlaps(bounds_of([point; 2])))
            && self.spans_in([point, [point[0] + 1, point[1]]]).iter().any(|span| span[0] == 0)
    }

    /// The edges that a point is on.
    pub(super) fn edges_at(&self, point: Flat) -> SmallVec<[usize; 2]> {
        let mut edges = SmallVec::new();
        let mut each = |edge: usize| edges.extend(is_on(point, self.edges[edge]).then_some(edge));
        self.tree.overlapping(bounds_of([point; 2]), &mut each);
        edges
    }

    /// Whether there are polygons all round a point.
    pub(super) fn has_inside(&self, point: Flat) -> bool {
        let is_inside = |end: Flat| {
            end == point || self.spans_inside([point, end]).first().is_some_and(|span| span[0] == 0)
        };
        self.has(point) && self.edges_at(point).into_iter().flat_map(|edge| self.edges[edge]).all(is_inside)
    }

    /// The squared distance to the nearest edge, if that is less than `best`.
    pub(super) fn clearance(&self, point: Flat, best: u128) -> u128 {
        let mut measure =
            |edge: usize| squared(point, point_at(self.edges[edge], foot(self.edges[edge], point)));
        self.tree.nearest(raised(point, 0), best, &mut measure)
    }

    /// The nearest point that is not inside, to within a few millimetres.
    pub(super) fn exit(&self, point: Flat) -> Option<Flat> {
        // The distance, the point, and the middle of the open part of the edge that it is on.
        let mut best = None::<(u128, Flat, Flat)>;
        self.tree.nearest(raised(point, 0), u128::MAX, &mut |edge| {
            let edge = self.edges[edge];
            let (foot, covered) = (foot(edge, point), self.spans_inside(edge));
            let ends = covered.iter().flatten().copied().chain([WHOLE]).collect::<Vec<_>>();
            let starts = [0].into_iter().chain(ends.iter().copied());
            for (start, &end) in starts.zip(&ends).step_by(2).filter(|(start, end)| start < *end) {
                let [near, middle] =
                    [foot.clamp(start, end), start.midpoint(end)].map(|place| point_at(edge, place));
                let found = (squared(point, near), near, middle);
                best = Some(best.map_or(found, |best| best.min(found)));
            }
            // One as near may be lower.
            best.map_or(u128::MAX, |best| best.0 + 1)
        });
        // Where two polygons meet at a sharp angle, the first whole millimetre between them is some way out.
        let (_, near, middle) = best?;
        let steps = [0].into_iter().chain((0..=WHOLE.ilog2()).map(|bits| 1 << bits));
        let mut centres: Vec<_> = steps.map(|place| point_at([near, middle], place)).collect();
        centres.dedup();
        centres.into_iter().find_map(|[x, z]| {
            let about = (-1..=1).flat_map(|east| {
                (-1..=1).map(move |north| flat(raised([x, z], 0).shifted([east, 0, north])))
            });
            let mut about: Vec<_> = about.map(|it| (squared(point, it), it)).collect();
            about.sort_unstable();
            about.into_iter().map(|(_, it)| it).find(|&it| !self.has_inside(it))
        })
    }
}
