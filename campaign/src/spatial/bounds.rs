//! Boxes on the ground.

use farfield_core::{Millimetres, Point};

/// A box: the least and the greatest x and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    low: [i64; 2],
    high: [i64; 2],
}

fn length_squared([x, z]: [u64; 2]) -> u128 {
    u128::from(x) * u128::from(x) + u128::from(z) * u128::from(z)
}

impl Bounds {
    pub(crate) fn at(point: Point) -> Bounds {
        let [x, _, z] = point.mm();
        Bounds { low: [x, z], high: [x, z] }
    }

    pub(crate) fn with(self, point: Point) -> Bounds {
        self.union(Bounds::at(point))
    }

    #[inline]
    pub(crate) fn union(self, other: Bounds) -> Bounds {
        Bounds {
            low: [0, 1].map(|axis| self.low[axis].min(other.low[axis])),
            high: [0, 1].map(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    /// Whether it holds the other, which touches none of its sides.
    pub(crate) fn surrounds(self, other: Bounds) -> bool {
        (0..2).all(|axis| self.low[axis] < other.low[axis] && other.high[axis] < self.high[axis])
    }

    /// Its longer side.
    pub(crate) fn size(self) -> u64 {
        self.high[0].abs_diff(self.low[0]).max(self.high[1].abs_diff(self.low[1]))
    }

    pub(crate) fn centre(self) -> Point {
        Point::from_mm([(self.low[0] + self.high[0]) >> 1, 0, (self.low[1] + self.high[1]) >> 1])
    }

    pub(crate) fn corners(self) -> [Point; 4] {
        let (low, high) = (self.low, self.high);
        [(low, low), (low, high), (high, low), (high, high)].map(|(x, z)| Point::from_mm([x[0], 0, z[1]]))
    }

    #[inline]
    fn gaps(self, other: Bounds) -> [u64; 2] {
        [0, 1].map(|axis| {
            (self.low[axis] - other.high[axis]).max(other.low[axis] - self.high[axis]).max(0) as u64
        })
    }

    #[inline]
    pub(crate) fn widened(self, Millimetres(by): Millimetres) -> Bounds {
        let ([x, z], [east, north], by) = (self.low, self.high, by as i64);
        Bounds { low: [x - by, z - by], high: [east + by, north + by] }
    }

    #[inline]
    pub(crate) fn overlaps(self, other: Bounds) -> bool {
        let along = |axis: usize| (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis]);
        along(0) & along(1)
    }

    /// Whether a point of one is within `range` of a point of the other.
    #[inline]
    pub(crate) fn is_within(self, range: Millimetres, other: Bounds) -> bool {
        self.overlaps(other.widened(range))
            && length_squared(self.gaps(other)) <= length_squared([range.0, 0])
    }

    /// The squared distance from a point to its nearest point.
    pub(crate) fn nearest_to(self, point: Point) -> u128 {
        length_squared(self.gaps(Bounds::at(point)))
    }

    /// The squared distance from a point to its farthest corner.
    pub(crate) fn farthest_from(self, point: Point) -> u128 {
        let at = Bounds::at(point).low;
        length_squared(
            [0, 1].map(|axis| at[axis].abs_diff(self.low[axis]).max(at[axis].abs_diff(self.high[axis]))),
        )
    }
}
