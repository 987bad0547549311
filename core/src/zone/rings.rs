//! From polygons as people draw and export them to rings that have the inside to their left.

use alloc::vec::Vec;
use core::{fmt, iter::once};

use super::{
    Flat, ahead, cross, flat, is_on,
    outline::{Outline, WHOLE, Windings, point_at},
    raised, side,
};
use crate::Point;

/// On average, an edge may come near so many others. That bounds the time of a check.
const NEIGHBOURS: usize = 512;

/// Where a ring of a zone crosses itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crossing {
    /// The polygon, from 0.
    pub polygon: usize,
    /// Its ring, from 0.
    pub ring: usize,
    /// The point of that ring, from 0, after which it does.
    pub point: usize,
    /// The crossing itself. There is none if the ring is too tangled to find out.
    pub at: Option<Point>,
}

impl fmt::Display for Crossing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Crossing { polygon, ring, point, at } = self;
        if polygon + ring == 0 {
            f.write_str("its outline")
        } else {
            write!(f, "ring {ring} of its polygon {polygon}")
        }?;
        match at.map(Point::metres) {
            Some([x, _, z]) => {
                write!(f, " crosses itself at [{x}, {z}], after point {point} (counted from 0)")
            }
            None => f.write_str(" has too many long edges close together; simplify it"),
        }
    }
}

/// Whether `b` adds nothing to the area of a ring: it is on the line through its neighbours, or the tip of a spike.
fn is_idle([a, b, c]: [Flat; 3]) -> bool {
    side(a, b, c) == 0
}

/// The points that shape a ring, each with its position in the ring as it was given.
fn cleaned(ring: &[Point]) -> Vec<(Flat, usize)> {
    let mut kept: Vec<(Flat, usize)> = Vec::with_capacity(ring.len());
    for next in ring.iter().copied().map(flat).zip(0..) {
        while matches!(kept[..], [.., a, b] if is_idle([a.0, b.0, next.0])) {
            kept.pop();
        }
        kept.extend(Some(next).filter(|next| kept.last().is_none_or(|last| last.0 != next.0)));
    }
    let mut ring = &kept[..];
    loop {
        ring = match ring {
            [first, _, ..]
                if ring.len() > 2 && is_idle([ring[ring.len() - 2].0, ring[ring.len() - 1].0, first.0]) =>
            {
                &ring[..ring.len() - 1]
            }
            [first, second, .., last] if is_idle([last.0, first.0, second.0]) => &ring[1..],
            [_, _, _, ..] => return ring.into(),
            _ => return Vec::new(),
        };
    }
}

/// How many rings a line is in over each stretch of it, with that stretch's length.
fn stretches((winding, changes): Windings) -> impl Iterator<Item = (u64, i32)> {
    let each =
        changes.into_iter().chain([(WHOLE, 0)]).scan((0, winding), |(start, winding), (place, change)| {
            let stretch = (place - *start, *winding);
            (*start, *winding) = (place, *winding + change);
            Some(stretch)
        });
    each.filter(|&(length, _)| length > 0)
}

/// The first edge at which a ring that runs anticlockwise crosses itself, and where.
fn crossing(ring: &[Flat]) -> Option<(usize, Option<Flat>)> {
    let (outline, mut left) = (Outline::new(once(ring)), NEIGHBOURS * (ring.len() + 4096));
    outline.edges.iter().enumerate().find_map(|(index, &edge @ [a, b])| {
        let (mut crossed, mut touched) = (None::<usize>, None::<Flat>);
        outline.any_along(edge, |other| {
            let ([c, d], is_next) =
                (outline.edges[other], [1, ring.len() - 1].contains(&index.abs_diff(other)));
            crossed = crossed.into_iter().chain(cross(edge, [c, d]).then_some(other)).min();
            let touches = [c, d].into_iter().filter(|&end| other != index && !is_next && is_on(end, edge));
            touched = touched.into_iter().chain(touches).min();
            left = left.saturating_sub(1);
            left == 0
        });
        if let Some([c, d]) = crossed.map(|other| outline.edges[other]).filter(|_| left > 0) {
            let [start, end] = [a, b].map(|end| side(c, d, end).unsigned_abs());
            return Some((index, Some(point_at(edge, ((start << WHOLE.ilog2()) / (start + end)) as u64))));
        }
        // It may touch itself, so long as nothing is then inside it twice, or inside out.
        let is_tangled = || {
            outline
                .windings(edge)
                .into_iter()
                .flat_map(stretches)
                .any(|(_, winding)| !(0..=1).contains(&winding))
        };
        left = left.saturating_sub(touched.map_or(0, |_| ring.len().isqrt()));
        if left == 0 {
            Some((index, None))
        } else {
            touched.filter(|_| is_tangled()).map(|at| (index, Some(at)))
        }
    })
}

/// A ring that lies within an odd number of the others of its polygon is a hole. One with no area is left out.
pub(super) fn of(polygons: &[Vec<Vec<Point>>]) -> Result<Vec<Vec<Flat>>, Crossing> {
    let mut all = Vec::new();
    for (polygon, given) in polygons.iter().enumerate() {
        let first = all.len();
        for (ring, points) in given.iter().enumerate() {
            let (mut points, mut positions): (Vec<_>, Vec<_>) = cleaned(points).into_iter().unzip();
            let area: i128 = points.windows(2).map(|edge| side(points[0], edge[0], edge[1])).sum();
            if area < 0 {
                points.reverse();
                positions.reverse();
                positions.rotate_left(1);
            }
            if let Some((edge, at)) = (!points.is_empty()).then(|| crossing(&points)).flatten() {
                return Err(Crossing {
                    polygon,
                    ring,
                    point: positions[edge],
                    at: at.map(|at| raised(at, 0)),
                });
            }
            all.extend((!points.is_empty()).then_some(points));
        }
        if all.len() > first + 1 {
            let outline = Outline::new(all[first..].iter());
            for ring in &mut all[first..] {
                let edges = ring.windows(2).map(|edge| [edge[0], edge[1]]);
                let Some(longest) = edges.max_by_key(|&[a, b]| ahead(a, b, b)) else { continue };
                let [left, _] = outline.windings(longest);
                if stretches(left).max().is_some_and(|(_, winding)| winding % 2 == 0) {
                    ring.reverse();
                }
            }
        }
    }
    Ok(all)
}
