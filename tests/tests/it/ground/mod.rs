//! Road classes, closures and zones.

mod long_ways;
mod models;
mod played;
mod roads;
mod routes;
mod zones;

use farfield::{fact::*, mechanic::Random, *};

use crate::story::{Story, point, secs};

const IT: &str = "it";
const HERE: Id = Id::DEFAULT_LOCATION;

fn road(class: &str, points: &[[f64; 2]]) -> Road {
    Road::two_way(points.iter().copied().map(Point::from).collect()).class(class)
}

fn rectangle(id: &str, [west, south]: [f64; 2], [east, north]: [f64; 2]) -> ZoneSpec {
    ZoneSpec::polygon(id, [[west, south], [east, south], [east, north], [west, north]])
}

fn truck() -> KindSpec {
    KindSpec::new("truck").speed(10.0).road_speed("track", 5.0).road_speed("main", 20.0)
}

/// From [0, 0] to [2000, 0]: 2 km of track in 400 s, or 4 km of main road in 200 s, by way of z = 1000.
fn two_roads() -> Records {
    let main = road("main", &[[0.0, 0.0], [0.0, 1_000.0], [2_000.0, 1_000.0], [2_000.0, 0.0]]);
    let roads =
        RoadNetwork::new([main, road("track", &[[0.0, 0.0], [1_000.0, 0.0], [2_000.0, 0.0]])]).unwrap();
    Records::new().with(RoadsSpec::new(roads)).with(truck())
}

fn drive_east() -> Order {
    Order::move_to([2_000.0, 0.0]).by_road()
}

fn at_origin(id: &str, kind: &str) -> ForceSpec {
    ForceSpec::new(id, kind, 4).at([0.0, 0.0])
}

/// The names of the facts about a force since a tick, but for `ordered`.
fn news(story: &Story, force: &str, since: Tick) -> Vec<&'static str> {
    let own = story.facts.iter().filter(|fact| fact.subject() == force.into() && fact.tick() >= since);
    own.map(Fact::name).filter(|name| *name != "ordered").collect()
}

type Flat = [f64; 2];

fn flat(point: Point) -> Flat {
    [point.metres()[0], point.metres()[2]]
}

/// By the even-odd rule.
fn is_in(polygon: &[Vec<Flat>], [x, z]: Flat) -> bool {
    let crosses = |[a, b]: &[Flat; 2]| {
        (a[1] > z) != (b[1] > z) && x < a[0] + (b[0] - a[0]) * (z - a[1]) / (b[1] - a[1])
    };
    edges(polygon).filter(crosses).count() % 2 == 1
}

fn edges(polygon: &[Vec<Flat>]) -> impl Iterator<Item = [Flat; 2]> {
    polygon.iter().flat_map(|ring| (0..ring.len()).map(|at| [ring[at], ring[(at + 1) % ring.len()]]))
}

fn distance(a: Flat, b: Flat) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn along([a, b]: [Flat; 2], part: f64) -> Flat {
    [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * part)
}

fn distance_to_leg(at: Flat, [a, b]: [Flat; 2]) -> f64 {
    let part = ((at[0] - a[0]) * (b[0] - a[0]) + (at[1] - a[1]) * (b[1] - a[1])) / distance(a, b).powi(2);
    distance(at, along([a, b], part.clamp(0.0, 1.0)))
}

fn zone_of(id: impl Into<Name>, polygons: &[Vec<Vec<Flat>>]) -> ZoneSpec {
    let ring = |ring: &Vec<Flat>| ring.iter().copied().map(Point::from).collect();
    ZoneSpec::polygons(id, polygons.iter().map(|polygon| polygon.iter().map(ring).collect()).collect())
}

/// A triangle, a rectangle, an L or a frame, on a lattice, so that several touch and overlap in every way.
fn lattice_polygon(random: &mut Random, cells: i64, cell: f64) -> Vec<Vec<Flat>> {
    let ([x, z], [w, h]) = ([0; 2].map(|_| random.range(0, cells - 1)), [0; 2].map(|_| random.range(1, 4)));
    let mut rings = match random.below(5) {
        0 => vec![vec![[0, 0], [w, 0], [random.range(-1, 3), h]]],
        1 => vec![vec![[0, 0], [w + 1, 0], [w + 1, 1], [1, 1], [1, h + 1], [0, h + 1]]],
        2 => vec![vec![[0, 0], [4, 0], [4, 3], [0, 3]], vec![[1, 1], [3, 1], [2, random.range(2, 3)]]],
        _ => vec![vec![[0, 0], [w, 0], [w, h], [0, h]]],
    };
    rings.iter_mut().filter(|_| random.below(2) == 0).for_each(|ring| ring.reverse());
    rings
        .iter()
        .map(|ring| ring.iter().map(|at| [(x + at[0]) as f64 * cell, (z + at[1]) as f64 * cell]).collect())
        .collect()
}
