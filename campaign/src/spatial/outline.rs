//! A loop of any number of points, prepared for the question of what comes near it.

use alloc::vec::Vec;

use farfield_core::{Millimetres, Path, Point};

use super::{bounds::Bounds, box_tree::BoxTree, segment::Segment};

/// So many segments in a row share a box.
const RUN: usize = 32;

pub(crate) struct Outline {
    /// The first is repeated at the end.
    points: Vec<Point>,
    /// Each run, under the position of its first point.
    runs: BoxTree<()>,
    pub(crate) bounds: Bounds,
}

impl Outline {
    pub(crate) fn of(path: &Path) -> Outline {
        let points: Vec<_> = path.points().chain(path.points().take(1)).collect();
        let mut outline = Outline { bounds: Bounds::at(points[0]), points, runs: BoxTree::default() };
        for first in (0..path.points().len() as u64).step_by(RUN) {
            let start = Bounds::at(outline.points[first as usize]);
            let bounds = outline.run(first).fold(start, |bounds, segment| bounds.with(segment.0[1]));
            outline.runs.insert(bounds, first, ());
            outline.bounds = outline.bounds.union(bounds);
        }
        outline
    }

    /// How many boxes it has, as a measure of work.
    pub(crate) fn size(&self) -> u64 {
        self.runs.len() as u64
    }

    fn run(&self, first: u64) -> impl Iterator<Item = Segment> {
        self.points[first as usize..].windows(2).take(RUN).map(|ends| Segment([ends[0], ends[1]]))
    }

    pub(crate) fn is_within(&self, range: Millimetres, other: Segment) -> bool {
        let touches = |first| self.run(first).any(|segment| segment.is_within(range, other));
        self.runs.any(
            other.bounds().widened(range),
            |area| other.may_be_within(range, area),
            |run| touches(run.key),
        )
    }

    pub(crate) fn is_within_outline(&self, range: Millimetres, other: &Outline) -> bool {
        let (short, long) =
            if self.points.len() <= other.points.len() { (self, other) } else { (other, self) };
        let is_near = |area: Bounds| long.runs.any_near(area, range, |_| true);
        short.runs.any(long.bounds.widened(range), is_near, |run| {
            short.run(run.key).any(|segment| long.is_within(range, segment))
        })
    }
}

#[cfg(test)]
mod tests {
    use farfield_core::mechanic::Random;

    use super::*;

    /// A wandering loop, and points along it that are no more than 100 mm apart.
    fn wander(dice: &mut Random) -> (Path, Vec<Point>) {
        let (mut at, count) = (Point::from_mm([0; 3].map(|_| dice.range(0, 12_000))), dice.range(1, 80));
        let stride = 12_000 / (count + 3);
        let step = |_| {
            at = at.shifted([dice.range(-stride, 2 * stride), 0, dice.range(-2 * stride, stride)]);
            at
        };
        let path = Path::new(&Vec::from_iter((0..count).map(step)), true).unwrap();
        let samples = (0..=path.length().0 / 90).map(|step| path.at(Millimetres(90 * step))).collect();
        (path, samples)
    }

    #[test]
    fn two_loops_are_as_near_as_their_nearest_points() {
        for seed in 0..200 {
            let mut dice = Random::new(seed, "outlines", 0, 0);
            let [(a, on_a), (b, on_b)] = [0; 2].map(|_| wander(&mut dice));
            let pairs = on_a.iter().flat_map(|&a| on_b.iter().map(move |&b| a.ground_distance_squared(b)));
            let least = pairs.min().unwrap().isqrt() as u64;
            let is_within = |range| Outline::of(&a).is_within_outline(Millimetres(range), &Outline::of(&b));
            assert!(is_within(least + 4), "seed {seed}");
            assert!(least < 100 || !is_within(least - 100), "seed {seed}");
        }
    }
}
