//! The geometry of zones, which knows nothing of forces: shapes on the ground, and the shortest way round them.
//!
//! Every test is exact, in integers. Height is left out.

mod corners;
mod outline;
mod rings;
mod round;
mod shape;

pub use rings::Crossing;
pub(crate) use round::Barriers;
pub(crate) use shape::{Form, Shape};

use crate::{Point, boxes::Bounds};

/// East and north, in millimetres.
type Flat = [i64; 2];

#[inline]
fn flat(point: Point) -> Flat {
    let [x, _, z] = point.mm();
    [x, z]
}

#[inline]
fn raised([x, z]: Flat, height: i64) -> Point {
    Point::from_mm([x, height, z])
}

/// Positive if `point` is to the left of the line from `from` to `to`, and 0 if it is on that.
#[inline]
fn side(from: Flat, to: Flat, point: Flat) -> i128 {
    i128::from(to[0] - from[0]) * i128::from(point[1] - from[1])
        - i128::from(to[1] - from[1]) * i128::from(point[0] - from[0])
}

/// Positive if `point` is ahead of `from` as one looks toward `to`.
#[inline]
fn ahead(from: Flat, to: Flat, point: Flat) -> i128 {
    i128::from(to[0] - from[0]) * i128::from(point[0] - from[0])
        + i128::from(to[1] - from[1]) * i128::from(point[1] - from[1])
}

#[inline]
fn bounds_of([a, b]: [Flat; 2]) -> Bounds {
    Bounds { low: [a[0].min(b[0]), a[1].min(b[1])], high: [a[0].max(b[0]), a[1].max(b[1])] }
}

/// Whether the endless line through two points meets a box.
#[inline]
fn line_meets([from, to]: [Flat; 2], Bounds { low, high }: Bounds) -> bool {
    let [west, east] = if to[1] >= from[1] { [low[0], high[0]] } else { [high[0], low[0]] };
    let [north, south] = if to[0] >= from[0] { [high[1], low[1]] } else { [low[1], high[1]] };
    side(from, to, [west, north]) >= 0 && side(from, to, [east, south]) <= 0
}

/// Whether a leg meets a box.
#[inline]
pub(crate) fn leg_meets(leg: [Point; 2], bounds: Bounds) -> bool {
    Bounds::of(leg).overlaps(bounds) && line_meets(leg.map(flat), bounds)
}

/// Whether each passes from one side of the other to the other side.
#[inline]
fn cross([a, b]: [Flat; 2], [c, d]: [Flat; 2]) -> bool {
    side(a, b, c).signum() * side(a, b, d).signum() < 0 && side(c, d, a).signum() * side(c, d, b).signum() < 0
}

#[inline]
fn is_on(point: Flat, edge: [Flat; 2]) -> bool {
    bounds_of(edge).overlaps(bounds_of([point; 2])) && side(edge[0], edge[1], point) == 0
}
