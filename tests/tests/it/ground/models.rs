//! Ways against brute force: Dijkstra on the plain legs, and on a whole visibility graph.

use std::collections::BTreeMap;

use super::*;

/// The least cost from each node to the last, by improving every edge until none can be.
fn costs_to_last(nodes: usize, edges: &[(usize, usize, f64)]) -> Vec<f64> {
    let mut costs = vec![f64::INFINITY; nodes];
    costs[nodes - 1] = 0.0;
    while edges.iter().fold(false, |improved, &(from, to, cost)| {
        let old = costs[from];
        costs[from] = old.min(cost + costs[to]);
        improved || costs[from] < old
    }) {}
    costs
}

const SPEEDS: [(&str, f64); 4] = [("main", 20.0), ("track", 5.0), ("lane", 10.0), ("path", 0.0)];

/// A leg in one direction, with its speed.
type Leg = ([Flat; 2], f64);

/// The quickest way, and of several that with the lower point where they part. Legs are 100 m long, so times are exact.
fn quickest(
    legs: &[Leg],
    closures: &BTreeMap<u64, (Flat, f64)>,
    [from, to]: [Flat; 2],
) -> Option<(Vec<Point>, f64)> {
    let enters = |leg: [Flat; 2]| {
        closures
            .values()
            .any(|&(at, radius)| distance(at, leg[0]) >= radius && distance_to_leg(at, leg) < radius)
    };
    let open: Vec<_> = legs.iter().filter(|&&(leg, speed)| speed > 0.0 && !enters(leg)).collect();
    let number = |at: Flat| if at == to { 100 } else { (at[0] / 10.0 + at[1] / 100.0) as usize };
    let edges: Vec<_> = open.iter().map(|&&([a, b], speed)| (number(a), number(b), 100.0 / speed)).collect();
    let (times, mut way) = (costs_to_last(101, &edges), vec![Point::from(from)]);
    while let Some(at) = way.last().map(|&at| flat(at)).filter(|&at| at != to) {
        let is_best =
            |&&&([a, b], speed): &&&Leg| a == at && times[number(a)] == 100.0 / speed + times[number(b)];
        way.push(
            open.iter()
                .filter(is_best)
                .filter(|_| times[number(at)].is_finite())
                .map(|leg| Point::from(leg.0[1]))
                .min()?,
        );
    }
    Some((way, times[number(from)]))
}

#[test]
fn the_way_by_road_is_the_quickest_as_closures_and_roads_come_and_go() {
    let mut outcomes = BTreeMap::<_, u32>::new();
    for seed in 0..40 {
        let random = &mut Random::new(seed, "roads", 0, 0);
        let corner = |random: &mut Random, most| [0; 2].map(|_| 100.0 * random.range(0, most) as f64);
        let piece = |random: &mut Random| {
            let (a, (class, speed), one_way) =
                (corner(random, 6), SPEEDS[random.below(7) as usize % 4], random.below(6) == 0);
            let b = if random.below(2) == 0 { [a[0] + 100.0, a[1]] } else { [a[0], a[1] + 100.0] };
            let legs: Vec<Leg> =
                [([a, b], speed), ([b, a], speed)].into_iter().take(2 - usize::from(one_way)).collect();
            (legs, class, one_way)
        };
        let map: Vec<_> = (0..120).map(|_| piece(random)).collect();
        let as_road = |(legs, class, one_way): &(Vec<Leg>, &str, bool)| {
            let points = legs[0].0.map(Point::from).to_vec();
            if *one_way { Road::one_way(points) } else { Road::two_way(points) }.class(class)
        };
        let roads = RoadsSpec::new(RoadNetwork::new(map.iter().map(as_road)).unwrap());
        let mut story = Story::new(Records::new().with(roads).with(truck().road_speed("path", 0.0)));
        let (mut closures, mut own) = (BTreeMap::new(), BTreeMap::new());
        for _ in 0..12 {
            let (id, at, radius) = (
                random.below(4),
                corner(random, 7).map(|it| it + 50.0 * random.below(2) as f64),
                [30.0, 120.0][random.below(2) as usize],
            );
            story.then(match random.below(4) {
                0 if closures.remove(&id).is_some() => Command::open_road(id),
                1 if own.remove(&id).is_some() => Command::remove(id),
                1 => {
                    let (legs, class, one_way) = own.entry(id).or_insert(piece(random));
                    Records::new().with(RoadSpec::new(id, legs[0].0).class(class).one_way(*one_way)).into()
                }
                _ => (closures.insert(id, (at, radius)), CloseRoad::new(id, at, radius).into()).1,
            });
            let legs: Vec<Leg> = map.iter().chain(own.values()).flat_map(|it| it.0.clone()).collect();
            let ends: Vec<_> = legs.iter().filter(|leg| leg.1 > 0.0).flat_map(|leg| leg.0).collect();
            for _ in 0..20 {
                let [from, to] = [0; 2].map(|_| ends[random.below(ends.len() as u64) as usize]);
                let none = || {
                    if quickest(&legs, &BTreeMap::new(), [from, to]).is_some() { "closed" } else { "no_road" }
                };
                let expected = quickest(&legs, &closures, [from, to])
                    .map(|(way, time)| (way, Span((time * 1000.0) as u64)))
                    .ok_or_else(none);
                let found =
                    story.way("truck", HERE, from, to, true).map(|way| (way.points, way.time.unwrap()));
                assert_eq!(
                    found.map_err(|refusal| refusal.code()),
                    expected,
                    "seed {seed}: {from:?} to {to:?}"
                );
                *outcomes.entry(expected.err()).or_default() += 1;
            }
        }
        assert_eq!(story.rejections(), [""; 0]);
    }
    assert!(outcomes.len() == 3 && outcomes.values().all(|&count| count > 500), "{outcomes:?}");
}

/// Whether there is land on both sides of any part of a leg.
fn is_blocked(land: &[Vec<Vec<Flat>>], leg @ [a, b]: [Flat; 2]) -> bool {
    let step = [b[0] - a[0], b[1] - a[1]];
    let mut parts = vec![0.0, 1.0];
    for [c, d] in land.iter().flat_map(|polygon| edges(polygon)) {
        let across = |[x, z]: Flat| x * (d[1] - c[1]) - z * (d[0] - c[0]);
        parts.extend(
            Some(across([c[0] - a[0], c[1] - a[1]]) / across(step)).filter(|part| (0.0..1.0).contains(part)),
        );
    }
    parts.sort_by(f64::total_cmp);
    let is_land = |[x, z]: Flat, side: f64| {
        land.iter().any(|polygon| is_in(polygon, [x - side * step[1], z + side * step[0]]))
    };
    let mut middles =
        parts.windows(2).filter(|it| it[1] - it[0] > 1e-6).map(|it| along(leg, it[0].midpoint(it[1])));
    middles.any(|middle| is_land(middle, 1e-9) && is_land(middle, -1e-9))
}

#[test]
fn the_way_off_the_road_is_the_shortest_as_zones_come_and_go() {
    let (mut bent, mut none) = (0, 0);
    for seed in 0..60 {
        let random = &mut Random::new(seed, "land", 0, 0);
        let (mut story, mut zones) =
            (Story::new(Records::new().with(KindSpec::new("ship").moves(Moves::Water))), BTreeMap::new());
        for _ in 0..8 {
            let (id, polygons) = (random.below(6), [0; 2].map(|_| lattice_polygon(random, 11, 100.0)));
            story.then(match zones.remove(&id) {
                Some(_) => Command::remove_zone(id),
                None => Records::new()
                    .with(zone_of(id, zones.entry(id).or_insert(polygons)).blocks("water"))
                    .into(),
            });
            let land: Vec<_> = zones.values().flatten().cloned().collect();
            let mut nodes: Vec<Flat> = land.iter().flatten().flatten().copied().collect();
            let link = |nodes: &[Flat], a: usize, b: usize| {
                (!is_blocked(&land, [nodes[a], nodes[b]])).then(|| (a, b, distance(nodes[a], nodes[b])))
            };
            let corners = nodes.len();
            let graph: Vec<_> = (0..corners * corners)
                .filter_map(|pair| link(&nodes, pair / corners, pair % corners))
                .collect();
            for _ in 0..6 {
                let [from, to] = [0; 2].map(|_| [0; 2].map(|_| 50.0 * random.range(-1, 28) as f64));
                let is_ashore = |[x, z]: Flat| {
                    (0..64).all(|turn| {
                        let (sin, cos) = (0.01 + f64::from(turn) / 10.0).sin_cos();
                        land.iter().any(|polygon| is_in(polygon, [x + sin / 100.0, z + cos / 100.0]))
                    })
                };
                if is_ashore(from) || from == to {
                    continue;
                }
                nodes.truncate(corners);
                nodes.extend([from, to]);
                let ends = (0..=corners)
                    .flat_map(|other| [link(&nodes, corners, other), link(&nodes, other, corners + 1)]);
                let shortest =
                    costs_to_last(corners + 2, &ends.flatten().chain(graph.clone()).collect::<Vec<_>>())
                        [corners];
                let Ok(way) = story.way("ship", HERE, from, to, false) else {
                    assert!(shortest.is_infinite(), "seed {seed}: {from:?} to {to:?}");
                    none += 1;
                    continue;
                };
                let legs: Vec<_> = way.points.windows(2).map(|leg| [flat(leg[0]), flat(leg[1])]).collect();
                let length: f64 = legs.iter().map(|&[a, b]| distance(a, b)).sum();
                assert!(
                    (length - shortest).abs() < 1e-6,
                    "seed {seed}: {legs:?} is {length}, not {shortest}"
                );
                assert!(!legs.iter().any(|&leg| is_blocked(&land, leg)), "seed {seed}: {legs:?}");
                bent += usize::from(legs.len() > 1);
                // A world that has worked nothing out yet takes the same of equal ways.
                assert_eq!(story.clone().reload().way("ship", HERE, from, to, false), Ok(way));
            }
        }
    }
    assert!(bent > 500 && none > 200, "{bent} bent, {none} with none");
}
