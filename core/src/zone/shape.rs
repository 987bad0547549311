//! One zone's circle or polygons, and when something that moves is in it.

use alloc::{sync::Arc, vec::Vec};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use spin::Once;

use super::{
    Crossing, Flat, flat,
    outline::{Outline, Spans, WHOLE, foot},
    raised, rings,
    round::SKIN,
};
use crate::{Millimetres, Point, Refusal, boxes::Bounds, codec, mechanic::Outcome, require, route::Leg};

/// A circle or polygons, as they are given.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Form {
    Circle(Point, Millimetres),
    Polygons(Vec<Vec<Vec<Point>>>),
}

#[derive(Clone, Serialize, Deserialize)]
struct Ring(#[serde(with = "codec::points")] Vec<Point>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Figure {
    Circle(Point, Millimetres),
    /// Each has the inside to its left.
    Rings(Vec<Ring>),
}

/// Cloning it is cheap.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Shape {
    figure: Arc<Figure>,
    #[serde(skip)]
    outline: Arc<Once<Outline>>,
}

/// The corners of an eighth of a polygon of 64 sides round a circle of radius 2³⁰. Its sides touch that due east and north.
const EIGHTH: [[i128; 2]; 8] = [
    [1_073_741_824, 52_749_553],
    [1_063_401_103, 157_740_653],
    [1_042_819_249, 261_212_624],
    [1_012_194_474, 362_168_974],
    [971_821_714, 459_637_439],
    [922_089_780, 552_679_345],
    [863_477_617, 640_398_646],
    [796_549_692, 721_950_558],
];

impl Form {
    const MAX_POINTS: usize = 1_000_000;

    pub(crate) fn crossing(&self) -> Option<Crossing> {
        match self {
            Form::Polygons(polygons) if self.check().is_ok() => rings::of(polygons).err(),
            _ => None,
        }
    }

    fn check(&self) -> Outcome {
        match self {
            Form::Circle(centre, radius) => check_circle(*centre, *radius),
            Form::Polygons(polygons) => {
                let points: usize = polygons.iter().flatten().map(Vec::len).sum();
                require!(
                    points <= Form::MAX_POINTS,
                    "malformed",
                    "a zone takes at most {} points, not {points}",
                    Form::MAX_POINTS
                );
                polygons.iter().flatten().flatten().try_for_each(|point| point.check())
            }
        }
    }

    pub(crate) fn shape(&self) -> Result<Shape, Refusal> {
        self.check()?;
        let figure = match self {
            Form::Circle(centre, radius) => Figure::Circle(*centre, *radius),
            Form::Polygons(polygons) => {
                let rings = rings::of(polygons).map_err(Refusal::malformed)?;
                require!(
                    !rings.is_empty(),
                    "malformed",
                    "it has no area; a polygon takes three points that are not in line"
                );
                Figure::Rings(
                    rings
                        .into_iter()
                        .map(|ring| Ring(ring.into_iter().map(|it| raised(it, 0)).collect()))
                        .collect(),
                )
            }
        };
        Ok(Shape { figure: Arc::new(figure), outline: Arc::default() })
    }
}

fn check_circle(centre: Point, radius: Millimetres) -> Outcome {
    require!(
        (1..=Point::LIMIT_MM as u64).contains(&radius.0),
        "malformed",
        "its radius must be from 0.001 to 1000000000 m"
    );
    centre.check()
}

impl Shape {
    pub(crate) fn validate(&self) -> Outcome {
        match &*self.figure {
            Figure::Circle(centre, radius) => check_circle(*centre, *radius),
            Figure::Rings(rings) => {
                let is_ring = |Ring(ring): &Ring| {
                    ring.len() > 2
                        && ring
                            .iter()
                            .zip(ring.iter().cycle().skip(1))
                            .all(|(a, b)| a.in_range() && flat(*a) != flat(*b))
                };
                require!(
                    !rings.is_empty() && rings.iter().all(is_ring),
                    "malformed",
                    "a zone has a ring that is none"
                );
                Ok(())
            }
        }
    }

    pub(crate) fn circle(&self) -> Option<(Point, Millimetres)> {
        match *self.figure {
            Figure::Circle(centre, radius) => Some((centre, radius)),
            Figure::Rings(_) => None,
        }
    }

    /// The rings that it blocks as. A circle's is a polygon round it.
    pub(super) fn flat_rings(&self) -> Vec<Vec<Flat>> {
        match &*self.figure {
            Figure::Rings(rings) => {
                rings.iter().map(|Ring(ring)| ring.iter().copied().map(flat).collect()).collect()
            }
            Figure::Circle(centre, radius) => {
                let quarter = EIGHTH.into_iter().chain(EIGHTH.into_iter().rev().map(|[x, z]| [z, x]));
                let turned =
                    |turns| quarter.clone().map(move |corner| (0..turns).fold(corner, |[x, z], _| [-z, x]));
                let out = |part: i128| (part * i128::from(radius.0 + 2) / (1 << 30)) as i64;
                let mut ring: Vec<_> =
                    (0..4).flat_map(turned).map(|[x, z]| flat(centre.shifted([out(x), 0, out(z)]))).collect();
                ring.dedup();
                ring.truncate(ring.len() - usize::from(ring.first() == ring.last()));
                alloc::vec![ring]
            }
        }
    }

    pub(crate) fn rings(&self) -> Vec<Vec<Point>> {
        self.flat_rings().into_iter().map(|ring| ring.into_iter().map(|it| raised(it, 0)).collect()).collect()
    }

    /// How many corners it blocks with.
    pub(crate) fn corners(&self) -> u64 {
        match &*self.figure {
            Figure::Rings(rings) => rings.iter().map(|Ring(ring)| ring.len() as u64).sum(),
            Figure::Circle(..) => 8 * EIGHTH.len() as u64,
        }
    }

    fn outline(&self) -> &Outline {
        self.outline.call_once(|| Outline::new(self.flat_rings().into_iter()))
    }

    /// A box round it, and round what it blocks as.
    pub(crate) fn bounds(&self) -> Bounds {
        match self.circle() {
            Some((centre, radius)) => Bounds::about(centre, radius.0 + 2),
            None => self.outline().tree.bounds().unwrap_or(Bounds::about(Point::default(), 0)),
        }
    }

    /// Whether a point is in it or on its edge.
    pub(crate) fn has(&self, point: Point) -> bool {
        match self.circle() {
            Some((centre, radius)) => centre.ground_distance_squared(point) <= radius.squared(),
            None => point.in_range() && self.outline().has(flat(point)),
        }
    }

    /// The squared distance to its edge, or to that of the box round it if the point is outside that.
    pub(crate) fn clearance(&self, point: Point) -> u128 {
        match (self.bounds().gap(point), self.circle()) {
            (0, Some((centre, radius))) => {
                Millimetres(centre.ground_distance(point).0.abs_diff(radius.0)).squared()
            }
            (0, None) => self.outline().clearance(flat(point), u128::MAX),
            (gap, _) => gap,
        }
    }

    /// How much of a leg is done when something is first and last in it, for each time that it is. They may overlap.
    ///
    /// A polygon goes by the leg's true line, so that a walk along an edge does not flicker in and out with the rounding
    /// of positions. One that the shape `blocks` may touch its edge and still be outside.
    pub(crate) fn spans(&self, leg: Leg, blocks: bool) -> SmallVec<[[u64; 2]; 2]> {
        let (line, all) = ([leg.from, leg.to].map(flat), || Spans::from_iter([[0, leg.length]]));
        let is_in = |done: u64| self.has(leg.from.toward(leg.to, done, leg.length));
        if line[0] == line[1] || (blocks && leg.length <= 2 * SKIN) {
            let is_deep = || self.clearance(leg.from) > Millimetres(SKIN).squared();
            return if is_in(0) && (!blocks || is_deep()) { all() } else { Spans::new() };
        }
        let (length, bits) = (u128::from(leg.length), WHOLE.ilog2());
        if let Some((centre, _)) = self.circle() {
            let nearest =
                ((u128::from(foot(line, flat(centre))) * length + u128::from(WHOLE / 2)) >> bits) as u64;
            let edge = |mut inside: u64, mut outside: u64| {
                while !is_in(outside) && inside.abs_diff(outside) > 1 {
                    let middle = inside.midpoint(outside);
                    if is_in(middle) { inside = middle } else { outside = middle }
                }
                if is_in(outside) { outside } else { inside }
            };
            return is_in(nearest)
                .then(|| [edge(nearest, 0), edge(nearest, leg.length)])
                .into_iter()
                .collect();
        }
        let spans = if blocks { self.outline().spans_inside(line) } else { self.outline().spans_in(line) };
        let done = |[first, last]: [u64; 2]| {
            [
                (u128::from(first) * length).div_ceil(WHOLE.into()),
                (((u128::from(last) + 1) * length - 1) >> bits).min(length),
            ]
        };
        spans
            .into_iter()
            .map(|span| done(span).map(|done| done as u64))
            .filter(|span| span[0] <= span[1])
            .collect()
    }
}
