//! Orders by road between random junctions of real maps, beside `fast_paths`.

use std::{collections::BTreeMap, path::Path, time::Duration};

use farfield::{mechanic::Random, scenario::Reader, *};
use fast_paths::InputGraph;

use crate::{Aim, as_long, best_of, timed, workload::drain};

const ORDERS: usize = 2_000;

/// The time for one order with all its work, and for one query that unpacks its path.
pub fn race(roads: &Path, crs: &str) -> [Duration; 2] {
    let text =
        format!("settings.max_forces = {ORDERS}\nmap = {{ crs = '{crs}', roads = '{}' }}", roads.display());
    let mut world = Reader::new().parse("roads.toml", text.as_bytes()).unwrap().world().unwrap();
    world.advance(Tick::ZERO, Budget::UNLIMITED);
    let network = world.roads(Id::DEFAULT_LOCATION).unwrap().clone();

    let (mut numbers, mut input) = (BTreeMap::new(), InputGraph::new());
    for (line, _) in network.lines().filter(|(line, _)| line.first() != line.last()) {
        let [from, to] = [line[0], line[line.len() - 1]].map(|end| {
            let next = numbers.len();
            *numbers.entry(end).or_insert(next)
        });
        input.add_edge_bidir(from, to, length(line) as usize);
    }
    input.freeze();
    let graph = fast_paths::prepare(&input);
    let mut calculator = fast_paths::create_calculator(&graph);

    let (junctions, mut random) = (Vec::from_iter(numbers), Random::new(1, "road orders", 0, 0));
    let trips =
        std::iter::repeat_with(|| [0; 2].map(|_| junctions[random.below(junctions.len() as u64) as usize]));
    // Checking them also has the network prepare its shortcuts, as the peer has.
    let is_a_trip = |[from, to]: &[(Point, usize); 2]| {
        let theirs = calculator.calc_path(&graph, from.1, to.1).map(|path| path.get_weight() as u64);
        let is_exact = [from.0, to.0].iter().all(|&end| network.nearest(end) == Some(end));
        assert!(!is_exact || network.shortest(from.0, to.0).map(|way| length(&way)) == theirs);
        is_exact && theirs.is_some()
    };
    let trips: Vec<_> = trips.filter(is_a_trip).take(ORDERS).collect();
    let force = |(trip, id): (&[(Point, usize); 2], u64)| ForceSpec::new(id, "convoy", 4).at(trip[0].0);
    world.submit(Command::define(trips.iter().zip(0..).map(force).collect())).unwrap();
    world.run_commands(Budget::UNLIMITED);

    let best = best_of(5, || {
        let mut world = world.clone();
        let (ours, ()) = timed(|| {
            for ([_, to], id) in trips.iter().zip(0_u64..) {
                world.submit(Command::order(id, Order::move_to(to.0).by_road())).unwrap();
                world.run_commands(Budget::UNLIMITED);
                drain(|| world.next_fact());
            }
        });
        let query = |[from, to]: &[(Point, usize); 2]| {
            calculator.calc_path(&graph, from.1, to.1).unwrap().get_nodes().len()
        };
        [ours, timed(|| trips.iter().map(query).sum::<usize>()).0]
    });
    best.map(|time| time / ORDERS as u32)
}

fn length(line: &[Point]) -> u64 {
    line.windows(2).map(|leg| leg[0].leg_length(leg[1])).sum()
}

pub fn road_orders() {
    let Some(maps) = std::env::var_os("FARFIELD_MAPS") else {
        return println!("| road order | skipped: FARFIELD_MAPS is not set | | | | |");
    };
    for (name, folder, crs) in [("Altis", "altis", "metres"), ("the Isle of Man", "isle-of-man", "lonlat")] {
        let [ours, theirs] =
            race(&Path::new(&maps).join(folder).join("roads.geojson").canonicalize().unwrap(), crs);
        as_long(&format!("road order on {name}"), ours, ("fast_paths", theirs), [3.0, 1.5].map(Aim::AtMost));
    }
}
