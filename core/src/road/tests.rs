use alloc::{
    collections::{BTreeMap, BTreeSet},
    string::String,
    vec,
    vec::Vec,
};

use super::{Lines, Road, RoadError, RoadNetwork, Run};
use crate::Point;

const EDGE: i64 = 1_000_000_000_000;

fn at(x: i64, z: i64) -> Point {
    Point::from_mm([x, 0, z])
}

/// SplitMix64.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: i64) -> i64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as i64
    }
}

/// Random walks on a small lattice, full of ties, rings, repeats and overlaps. At a spacing of
/// 1 mm, rounding makes a diagonal as short as a side.
fn lattice_roads(dice: &mut Dice) -> Vec<Road> {
    let side = 2 + dice.below(5);
    let spacing = [1, 1_000][dice.below(2) as usize];
    let (one_way_in_four, storeys, moves) = (dice.below(5), 1 + dice.below(4) / 3, 5 + 2 * dice.below(2));
    let mut roads = Vec::new();
    for _ in 0..1 + dice.below(2 * side) {
        let (mut x, mut z) = (dice.below(side), dice.below(side));
        let mut points = Vec::new();
        for _ in 0..dice.below(14) {
            points.push(Point::from_mm([x, dice.below(storeys), z].map(|cell| cell * spacing)));
            let (east, north) =
                [(1, 0), (-1, 0), (0, 1), (0, -1), (0, 0), (1, 1), (-1, 1)][dice.below(moves) as usize];
            (x, z) = ((x + east).rem_euclid(side), (z + north).rem_euclid(side));
        }
        roads.push(Road { one_way: dice.below(4) < one_way_in_four, ..Road::two_way(points) });
    }
    roads
}

/// The rules on the plain graph, with no chain and no index.
struct Model {
    points: BTreeSet<Point>,
    legs: BTreeSet<(Point, Point)>,
}

impl Model {
    fn new(roads: &[Road]) -> Self {
        let mut legs = BTreeSet::new();
        for road in roads {
            for leg in road.points.windows(2).filter(|leg| leg[0] != leg[1]) {
                legs.insert((leg[0], leg[1]));
                if !road.one_way {
                    legs.insert((leg[1], leg[0]));
                }
            }
        }
        Self { points: legs.iter().flat_map(|&(a, b)| [a, b]).collect(), legs }
    }

    /// Every leg is tried: the foot of the perpendicular from `to`, or an end if that is not on the leg.
    fn nearest(&self, to: Point) -> Option<Point> {
        let foot = |&(a, b): &(Point, Point)| {
            let [a, b, to] = [a.min(b), a.max(b), to].map(|point| point.mm().map(i128::from));
            let (whole, part) = (
                (b[0] - a[0]).pow(2) + (b[2] - a[2]).pow(2),
                (b[0] - a[0]) * (to[0] - a[0]) + (b[2] - a[2]) * (to[2] - a[2]),
            );
            let (part, whole) = if whole == 0 {
                (i128::from((b[1] - to[1]).abs() < (a[1] - to[1]).abs()), 1)
            } else {
                (part, whole)
            };
            Point::from_mm(
                [0, 1, 2].map(|axis| (a[axis] + (b[axis] - a[axis]) * part.clamp(0, whole) / whole) as i64),
            )
        };
        let rank =
            |&point: &Point| (point.ground_distance_squared(to), point.mm()[1].abs_diff(to.mm()[1]), point);
        self.legs.iter().map(foot).min_by_key(rank)
    }

    /// The same roads, with a point added to each leg that it is on. Legs must run along an axis.
    fn with_point(mut self, point: Point) -> Model {
        let holds = |&(a, b): &(Point, Point)| {
            a != point
                && b != point
                && a.leg_length(point) + point.leg_length(b) == a.leg_length(b)
                && (0..3).all(|axis| (a.min(b).mm()[axis]..=a.max(b).mm()[axis]).contains(&point.mm()[axis]))
        };
        for (a, b) in self.legs.iter().copied().filter(holds).collect::<Vec<_>>() {
            self.legs.remove(&(a, b));
            self.legs.extend([(a, point), (point, b)]);
        }
        self
    }

    /// The least `(length, points)` from every point, found by improving whole ways until none can be.
    fn ways_to(&self, goal: Point) -> BTreeMap<Point, (u64, Vec<Point>)> {
        let mut ways = BTreeMap::from([(goal, (0, vec![goal]))]);
        let mut improved = true;
        while core::mem::take(&mut improved) {
            for &(a, b) in &self.legs {
                let Some((length, rest)) = ways.get(&b) else { continue };
                let way = (length + a.leg_length(b), [&[a], rest.as_slice()].concat());
                if ways.get(&a).is_none_or(|known| way < *known) {
                    ways.insert(a, way);
                    improved = true;
                }
            }
        }
        ways
    }

    fn length(&self) -> u64 {
        let legs: BTreeSet<_> = self.legs.iter().map(|&(a, b)| (a.min(b), a.max(b))).collect();
        legs.iter().map(|&(a, b)| a.leg_length(b)).sum()
    }

    fn parts(&self) -> usize {
        let mut labels: BTreeMap<_, _> = self.points.iter().map(|&point| (point, point)).collect();
        for (a, b) in &self.legs {
            let (old, new) = (labels[a], labels[b]);
            labels.values_mut().filter(|label| **label == old).for_each(|label| *label = new);
        }
        labels.values().collect::<BTreeSet<_>>().len()
    }
}

fn bytes(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap()
}

fn load(lines: &[(&[Point], bool)]) -> postcard::Result<RoadNetwork> {
    let runs =
        lines.iter().map(|&(points, one_way)| Run { legs: points.len() as u32 - 1, one_way, class: 0 });
    let points = lines.iter().flat_map(|(points, _)| points.iter().copied());
    postcard::from_bytes(&bytes(&Lines {
        runs: runs.collect(),
        points: points.collect(),
        classes: vec![String::new()],
    }))
}

#[test]
fn every_way_matches_the_model() {
    let (mut connected, mut apart) = (0, 0);
    for seed in 0..400 {
        let roads = lattice_roads(&mut Dice(seed));
        let (model, network) = (Model::new(&roads), RoadNetwork::new(roads).unwrap());
        assert_eq!(
            (network.points(), network.length(), network.parts()),
            (model.points.len(), model.length(), model.parts()),
            "seed {seed}"
        );
        let ends: BTreeSet<_> = model.points.iter().filter_map(|&point| model.nearest(point)).collect();
        for &to in &ends {
            let ways = model.ways_to(to);
            for &from in &ends {
                let expected = ways.get(&from).map(|(_, way)| way);
                assert_eq!(network.shortest(from, to).as_ref(), expected, "seed {seed}: {from:?} to {to:?}");
                *(if expected.is_some() { &mut connected } else { &mut apart }) += 1;
            }
        }
    }
    assert!(connected > 10_000 && apart > 10_000, "{connected} connected, {apart} apart");
}

#[test]
fn the_hierarchy_gives_the_ways_that_a_plain_search_does() {
    let mut prepared = 0;
    for seed in 0..200 {
        let dice = &mut Dice(seed);
        let roads: Vec<_> = (0..4).flat_map(|_| lattice_roads(dice)).collect();
        let network = RoadNetwork::new(roads.clone()).unwrap();
        for _ in 0..120 {
            let [from, to] = [0; 2].map(|_| at(dice.below(6_000), dice.below(6_000)));
            let plain = RoadNetwork::new(roads.clone()).unwrap().shortest(from, to);
            prepared += u32::from(network.0.preparation.ready().is_some());
            assert_eq!(network.shortest(from, to), plain, "seed {seed}: {from:?} to {to:?}");
        }
    }
    assert!(prepared > 15_000, "{prepared}");
}

#[test]
fn a_way_joins_and_leaves_the_road_between_its_points() {
    let (mut connected, mut apart) = (0, 0);
    for seed in 0..300 {
        let mut dice = Dice(seed);
        let mut street = |east: bool| {
            let (line, blocks) = (1_000 * dice.below(4), [0, 1_000, 2_000, 3_000]);
            let mut points: Vec<_> =
                blocks.into_iter().map(|it| if east { at(it, line) } else { at(line, it) }).collect();
            if dice.below(2) == 0 {
                points.reverse();
            }
            Road { one_way: dice.below(3) == 0, ..Road::two_way(points) }
        };
        let roads = [true, false, true, false, true].map(&mut street);
        let network = RoadNetwork::new(roads.clone()).unwrap();
        for _ in 0..20 {
            let [from, to] = [0; 2].map(|_| at(dice.below(3_400) - 200, dice.below(3_400) - 200));
            let [start, end] = [from, to].map(|point| Model::new(&roads).nearest(point).unwrap());
            let expected = Model::new(&roads).with_point(start).with_point(end).ways_to(end).remove(&start);
            let length = |way: Vec<Point>| {
                (way.windows(2).map(|leg| leg[0].leg_length(leg[1])).sum::<u64>(), way[0], way[way.len() - 1])
            };
            assert_eq!(
                network.shortest(from, to).map(length),
                expected.as_ref().map(|it| (it.0, start, end)),
                "seed {seed}"
            );
            *(if expected.is_some() { &mut connected } else { &mut apart }) += 1;
        }
    }
    assert!(connected > 3_000 && apart > 300, "{connected} connected, {apart} apart");
}

#[test]
fn a_leg_keeps_each_class_that_it_is_listed_with_in_whatever_order() {
    for seed in 0..300 {
        let dice = &mut Dice(seed);
        let classed = |road: Road| road.class(["", "track", "bridge"][dice.below(3) as usize]);
        let mut roads: Vec<_> = lattice_roads(&mut Dice(seed)).into_iter().map(classed).collect();
        let legs = |roads: &[Road]| {
            let of_class = |road: &Road| {
                Model::new(core::slice::from_ref(road))
                    .legs
                    .into_iter()
                    .zip(core::iter::repeat(road.class.clone()))
            };
            roads.iter().flat_map(of_class).collect::<BTreeSet<_>>()
        };
        let network = RoadNetwork::new(roads.clone()).unwrap();
        assert_eq!(legs(&network.roads().collect::<Vec<_>>()), legs(&roads), "seed {seed}");
        roads.reverse();
        assert_eq!(
            postcard::from_bytes(&bytes(&network)),
            Ok(RoadNetwork::new(roads).unwrap()),
            "seed {seed}"
        );
    }
}

#[test]
fn a_tie_goes_to_the_lower_point_where_the_ways_part() {
    let rows = (0..3).map(|z| Road::two_way((0..3).map(|x| at(x, z)).collect()));
    let columns = (0..3).map(|x| Road::two_way((0..3).map(|z| at(x, z)).collect()));
    let grid = RoadNetwork::new(rows.chain(columns)).unwrap();
    assert_eq!(
        grid.shortest(at(0, 0), at(2, 2)).unwrap(),
        [at(0, 0), at(0, 1), at(0, 2), at(1, 2), at(2, 2)]
    );
    assert_eq!(
        grid.shortest(at(2, 2), at(0, 0)).unwrap(),
        [at(2, 2), at(1, 2), at(0, 2), at(0, 1), at(0, 0)]
    );
}

#[test]
fn a_roundabout_is_driven_the_long_way_round() {
    let [a, b, c, d] = [at(0, 0), at(10, 0), at(10, 10), at(0, 10)];
    let ring = RoadNetwork::new([Road::one_way(vec![c, d, a, b, c])]).unwrap();
    assert_eq!(ring.shortest(c, b).unwrap(), [c, d, a, b]);
    assert_eq!(ring.shortest(b, a).unwrap(), [b, c, d, a]);
    assert_eq!(ring.shortest(at(11, 10), at(11, 11)).unwrap(), [c]);
    assert_eq!(ring.shortest(at(6, -1), at(4, -1)).unwrap(), [at(6, 0), b, c, d, a, at(4, 0)]);
}

#[test]
fn nearest_matches_the_model_near_and_far() {
    for seed in 0..30 {
        let mut dice = Dice(seed);
        let spread = [12, 40, 1_000_000][seed as usize % 3];
        let scatter = (0..600).map(|_| Point::from_mm([0; 3].map(|_| dice.below(spread))));
        let roads = [Road::two_way(scatter.collect())];
        let (model, network) = (Model::new(&roads), RoadNetwork::new(roads).unwrap());
        for reach in [spread, 3 * spread, EDGE].repeat(100) {
            let to = Point::from_mm([0; 3].map(|_| dice.below(2 * reach) - reach));
            assert_eq!(network.nearest(to), model.nearest(to), "seed {seed}: {to:?}");
        }
    }
}

#[test]
fn how_the_roads_were_listed_never_shows() {
    for seed in 0..400 {
        let mut dice = Dice(seed);
        let roads = lattice_roads(&mut dice);
        let mut legs: Vec<_> = Model::new(&roads).legs.into_iter().collect();
        legs.sort_by_cached_key(|_| dice.below(1 << 30));
        let network = RoadNetwork::new(roads).unwrap();
        let relisted = RoadNetwork::new(legs.iter().map(|&(a, b)| Road::one_way(vec![a, a, b]))).unwrap();
        assert_eq!(bytes(&network), bytes(&relisted), "seed {seed}");
        assert_eq!(postcard::from_bytes(&bytes(&network)), Ok(relisted), "seed {seed}");
    }
}

#[test]
fn only_the_canonical_form_loads() {
    let [a, b, c, d, e, f, g] = [at(0, 0), at(0, 5), at(5, 0), at(10, 0), at(10, 5), at(20, 0), at(30, 0)];
    let roads = [Road::two_way(vec![c, b, a, c]), Road::two_way(vec![f, e, d]), Road::one_way(vec![g, f])];
    let (ring, lane, slip) = ((&[a, b, c, a][..], false), (&[d, e, f][..], false), (&[g, f][..], true));
    assert_eq!(load(&[lane, slip, ring]), Ok(RoadNetwork::new(roads).unwrap()));

    assert!(load(&[slip, lane, ring]).is_err(), "out of order");
    assert!(load(&[lane, lane]).is_err(), "listed twice");
    assert!(load(&[(&[f, e, d], false)]).is_err(), "reversed");
    assert!(load(&[(&[d, e], false), (&[e, f], false)]).is_err(), "cut where there is no junction");
    assert!(load(&[(&[b, c, a, b], false)]).is_err(), "a ring that starts elsewhere");
    assert!(load(&[(&[d, d, e], false)]).is_err(), "a repeated point");
    assert!(load(&[(&[d], false)]).is_err(), "no leg");
    for legs in [2, u32::MAX] {
        let lines = Lines {
            runs: vec![Run { legs, one_way: false, class: 0 }],
            points: vec![a, b],
            classes: vec![String::new()],
        };
        assert!(postcard::from_bytes::<RoadNetwork>(&bytes(&lines)).is_err(), "{legs} legs, two points");
    }
}

#[test]
fn altered_bytes_are_refused_or_load_as_a_sound_network() {
    let mut loaded = 0;
    for seed in 0..3_000 {
        let mut dice = Dice(seed);
        let mut altered = bytes(&RoadNetwork::new(lattice_roads(&mut dice)).unwrap());
        let index = dice.below(altered.len() as i64) as usize;
        altered[index] ^= 1 << dice.below(8);
        let Ok(network) = postcard::from_bytes::<RoadNetwork>(&altered) else { continue };
        let model = Model::new(&network.roads().collect::<Vec<_>>());
        assert_eq!((network.length(), network.parts()), (model.length(), model.parts()), "seed {seed}");
        loaded += 1;
    }
    assert!((1..3_000).contains(&loaded));
}

#[test]
fn roads_that_go_nowhere_make_an_empty_network() {
    let network = RoadNetwork::new([Road::two_way(vec![]), Road::one_way(vec![at(1, 1); 3])]).unwrap();
    assert_eq!((network.points(), network.length(), network.parts()), (0, 0, 0));
    assert_eq!((network.nearest(at(1, 1)), network.shortest(at(1, 1), at(1, 1))), (None, None));
}

#[test]
fn the_longest_legs_cannot_overflow() {
    let (low, high) = (Point::from_mm([-EDGE; 3]), Point::from_mm([EDGE; 3]));
    let network = RoadNetwork::new([Road::two_way(vec![low, high])]).unwrap();
    assert_eq!(network.shortest(high, low).unwrap(), [high, low]);
    assert_eq!(network.length(), 3_464_101_615_137);
    assert!(network.length().checked_mul(RoadNetwork::MAX_POINTS as u64).is_some());
}

#[test]
fn roads_past_the_limits_are_refused() {
    let roads = [Road::two_way(vec![]), Road::two_way(vec![at(0, 0), at(1, 0), at(EDGE + 1, 0)])];
    assert_eq!(RoadNetwork::new(roads), Err(RoadError::OutOfRange { road: 1, point: 2 }));
    assert_eq!(RoadNetwork::new(core::iter::repeat(Road::two_way(vec![]))), Err(RoadError::TooManyPoints));
}

#[test]
fn a_round_trip_returns_by_road_and_lists_no_point_twice_in_a_row() {
    let (a, b, c, isle) = (at(0, 0), at(3_000, 0), at(3_000, 4_000), at(90_000, 0));
    let roads = [vec![a, b, c], vec![isle, at(91_000, 0)]].map(Road::two_way);
    let network = RoadNetwork::new(roads.into_iter().chain([Road::one_way(vec![c, a])])).unwrap();
    assert_eq!(network.via([at(-9, 9), c, c, b]), Some(vec![a, b, c, b]));
    assert_eq!(network.round_trip([a, c]), Some(vec![a, b, c]));
    assert_eq!(network.round_trip([b]), Some(vec![b]));
    assert_eq!([network.via([a, isle]), network.round_trip([a; 0])], [None, None]);
}
