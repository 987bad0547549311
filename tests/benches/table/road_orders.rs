//! Orders by road between random junctions of real maps, beside `fast_paths`.

use std::{collections::BTreeMap, path::Path, time::Duration};

use farfield::{mechanic::Random, scenario::Reader, *};
use fast_paths::InputGraph;

use crate::{Aim, as_long, best_of, faster, row, timed, workload::drain};

const ORDERS: usize = 2_000;
const CLOSURES: usize = 40;

struct Race {
    /// One order with all its work, and one query that unpacks its path.
    order: [Duration; 2],
    /// One closure and the first order after it, and preparing the peer anew.
    closure: [Duration; 2],
    /// What an order adds to a save.
    bytes: usize,
}

fn race(roads: &Path, crs: &str) -> Race {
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

    let order = |world: &mut World, id: usize| {
        world.submit(Command::order(id as u64, Order::move_to(trips[id][1].0).by_road())).unwrap();
        world.run_commands(Budget::UNLIMITED);
        drain(|| world.next_fact());
    };
    let mut bytes = 0;
    let best = best_of(5, || {
        let mut ordered = world.clone();
        let (ours, ()) = timed(|| (0..ORDERS).for_each(|id| order(&mut ordered, id)));
        bytes = (save(&ordered).len() - save(&world).len()) / ORDERS;
        let query = |[from, to]: &[(Point, usize); 2]| {
            calculator.calc_path(&graph, from.1, to.1).unwrap().get_nodes().len()
        };
        [ours, timed(|| trips.iter().map(query).sum::<usize>()).0]
    });
    // Each closure is in the middle of the way that is then ordered, and so on a road that many ways take.
    let closure = best_of(3, || {
        let close = |id: usize| {
            let (mut world, way) = (world.clone(), network.shortest(trips[id][0].0, trips[id][1].0).unwrap());
            world.submit(CloseRoad::new("bridge", way[way.len() / 2], 5.0)).unwrap();
            timed(|| order(&mut world, id)).0
        };
        [
            (0..CLOSURES).map(close).sum::<Duration>() / CLOSURES as u32,
            timed(|| fast_paths::prepare(&input)).0,
        ]
    });
    Race { order: best.map(|time| time / ORDERS as u32), closure, bytes }
}

fn length(line: &[Point]) -> u64 {
    line.windows(2).map(|leg| leg[0].leg_length(leg[1])).sum()
}

pub fn road_orders() {
    let Some(maps) = std::env::var_os("FARFIELD_MAPS") else {
        return println!("| road order | skipped: FARFIELD_MAPS is not set | | | | |");
    };
    for (name, folder, crs) in [("Altis", "altis", "metres"), ("the Isle of Man", "isle-of-man", "lonlat")] {
        let Race { order: [ours, theirs], closure, bytes } =
            race(&Path::new(&maps).join(folder).join("roads.geojson").canonicalize().unwrap(), crs);
        as_long(&format!("road order on {name}"), ours, ("fast_paths", theirs), [3.0, 1.5].map(Aim::AtMost));
        let (sizes, peer) = ([400.0, 200.0].map(Aim::AtMost), ("preparing fast_paths", closure[1]));
        row(
            &format!("road order on {name}, in a save"),
            format!("{bytes} B"),
            String::new(),
            bytes as f64,
            " B",
            sizes,
        );
        faster(&format!("road closure on {name}"), closure[0], peer, [10.0, 100.0].map(Aim::AtLeast));
    }
}
