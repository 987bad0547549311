//! Straight lines on the ground, and what comes near them.

use farfield_core::{Millimetres, Point};

use super::bounds::Bounds;

type Vector = [i128; 2];

fn dot(a: Vector, b: Vector) -> i128 {
    a[0] * b[0] + a[1] * b[1]
}

fn cross(a: Vector, b: Vector) -> i128 {
    a[0] * b[1] - a[1] * b[0]
}

fn between(from: Point, to: Point) -> Vector {
    [0, 2].map(|axis| i128::from(to.mm()[axis] - from.mm()[axis]))
}

/// Whether two points that move evenly, `a` along one segment while `b` goes along the other, keep more than
/// `range` apart.
pub(crate) fn keeps_clear(a: Segment, b: Segment, range: Millimetres) -> bool {
    let [p, q] = [0, 1].map(|end| between(a.0[end], b.0[end]));
    let (way, range) = ([q[0] - p[0], q[1] - p[1]], i128::from(range.0));
    if dot(p, way) >= 0 || dot(q, way) <= 0 {
        return dot(p, p).min(dot(q, q)) > range * range;
    }
    let cross = cross(p, q).abs();
    match cross.checked_mul(cross).zip((range * range).checked_mul(dot(way, way))) {
        Some((distance, range)) => distance > range,
        None => cross > range * (dot(way, way).isqrt() + 1),
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment(pub(crate) [Point; 2]);

impl Segment {
    pub(crate) fn bounds(self) -> Bounds {
        Bounds::at(self.0[0]).with(self.0[1])
    }

    fn passes(self, point: Point, range: Millimetres) -> bool {
        !keeps_clear(self, Segment([point; 2]), range)
    }

    /// Whether the ends of `other` are on opposite sides of its line.
    fn separates(self, other: Segment) -> bool {
        let [a, b] =
            other.0.map(|end| cross(between(self.0[0], self.0[1]), between(self.0[0], end)).signum());
        a * b < 0
    }

    pub(crate) fn is_within(self, range: Millimetres, other: Segment) -> bool {
        let passes_an_end = |a: Segment, b: Segment| b.0.iter().any(|&end| a.passes(end, range));
        self.bounds().is_within(range, other.bounds())
            && (passes_an_end(self, other)
                || passes_an_end(other, self)
                || (self.separates(other) && other.separates(self)))
    }

    /// It is false only if no point of the box is within `range`.
    pub(crate) fn may_be_within(self, range: Millimetres, area: Bounds) -> bool {
        let half_diagonal = area.size() * 3 / 4 + 2;
        self.bounds().is_within(range, area)
            && self.passes(area.centre(), Millimetres(range.0 + half_diagonal))
    }

    /// It is false only if no point of the box is nearer to it, by over `gain` mm, than to its start.
    pub(crate) fn may_close_on(self, area: Bounds, gain: u64) -> bool {
        let way = between(self.0[0], self.0[1]);
        let corners = area.corners().map(|corner| between(self.0[0], corner));
        let (length, sides) = (dot(way, way).isqrt(), corners.map(|corner| cross(corner, way)));
        // It gains most on a point that is far ahead and little to one side.
        let ahead =
            corners.iter().map(|&corner| dot(corner, way)).max().unwrap_or(0).max(0) / length.max(1) + 1;
        let [least, most] = [sides.iter().min(), sides.iter().max()].map(|side| side.copied().unwrap_or(0));
        let (aside, gain) = (least.max(-most).max(0) / (length + 1), i128::from(gain));
        ahead * ahead > gain * (gain + 2 * aside)
    }

    /// Whether no point of it is nearer than `from` is to any point of the box.
    pub(crate) fn leads_away(self, from: Point, area: Bounds) -> bool {
        let is_behind =
            |corner| self.0.iter().all(|&end| dot(between(from, corner), between(from, end)) <= 0);
        area.corners().into_iter().all(is_behind)
    }
}

#[cfg(test)]
mod tests {
    use farfield_core::mechanic::Random;

    use super::*;

    #[test]
    fn a_box_is_ruled_out_only_if_the_segment_closes_on_no_point_of_it() {
        const GAIN: u64 = 2_000;
        let mut ruled_out = 0;
        for seed in 0..2_000 {
            let mut random = Random::new(seed, "closing", 0, 0);
            let mut point =
                |reach: i64| Point::from_mm([random.range(-reach, reach), 0, random.range(-reach, reach)]);
            let (segment, corner, size) =
                (Segment([point(9_000), point(90_000)]), point(30_000), point(4_000).mm());
            let grid = (0..=8)
                .flat_map(|x| (0..=8).map(move |z| corner.shifted([size[0] * x / 8, 0, size[2] * z / 8])));
            let gain = |at: Point| {
                at.ground_distance(segment.0[0])
                    .0
                    .saturating_sub(at.ground_distance(at.nearest_between(segment.0)).0)
            };
            let most = grid.map(gain).max().unwrap();
            if !segment.may_close_on(Bounds::at(corner).with(corner.shifted(size)), GAIN) {
                // Three millimetres are lost by rounding.
                assert!(most <= GAIN + 3, "seed {seed} gains {most} mm");
                ruled_out += u32::from(most > 0);
            }
        }
        assert!(ruled_out > 50, "only {ruled_out} boxes ahead of the start were ruled out");
    }
}
