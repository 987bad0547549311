//! A ship's order between two ports of the Aegean, beside A* on a prepared visibility graph.

use std::{cmp::Reverse, collections::BinaryHeap, path::Path};

use farfield::{mechanic::Random, scenario::Reader, *};

use crate::{Aim, best_of, faster, timed, workload::drain};

const ORDERS: usize = 500;

type Flat = [f64; 2];

fn side(a: Flat, b: Flat, c: Flat) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn distance(a: Flat, b: Flat) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// The ports and the convex corners, joined by every clear line that grazes the corners at its ends.
struct Graph {
    nodes: Vec<Flat>,
    links: Vec<Vec<(u32, f64)>>,
    /// Each node's search, its distance in that, and the node before it.
    labels: Vec<(u32, f64, u32)>,
    frontier: BinaryHeap<Reverse<(u64, u32)>>,
    search: u32,
}

impl Graph {
    fn prepare(ports: &[Flat], rings: &[Vec<Flat>]) -> Graph {
        let each = || {
            rings.iter().flat_map(|ring| {
                (0..ring.len()).map(|at| [0, 1, 2].map(|next| ring[(at + next) % ring.len()]))
            })
        };
        let corners = each().filter(|&[a, b, c]| side(a, b, c) > 0.0);
        let nodes: Vec<_> = ports.iter().map(|&port| [port; 3]).chain(corners).collect();
        let edges: Vec<_> = each().collect();
        let grazes = |[a, b, c]: [Flat; 3], to| side(b, to, a) * side(b, to, c) >= 0.0;
        let is_clear = |from, to| {
            !edges.iter().any(|&[a, b, _]| {
                side(from, to, a) * side(from, to, b) < 0.0 && side(a, b, from) * side(a, b, to) < 0.0
            })
        };
        let mut links = vec![Vec::new(); nodes.len()];
        for (a, b) in (0..nodes.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let [from, to] = [nodes[a][1], nodes[b][1]];
            if grazes(nodes[a], to) && grazes(nodes[b], from) && is_clear(from, to) {
                links[a].push((b as u32, distance(from, to)));
                links[b].push((a as u32, distance(from, to)));
            }
        }
        let labels = vec![(0, 0.0, 0); nodes.len()];
        Graph {
            nodes: nodes.iter().map(|node| node[1]).collect(),
            links,
            labels,
            frontier: BinaryHeap::new(),
            search: 0,
        }
    }

    fn way(&mut self, [from, to]: [usize; 2]) -> Option<(f64, Vec<Flat>)> {
        let Graph { nodes, links, labels, frontier, search } = self;
        *search += 1;
        let key = |node: usize, length: f64| {
            Reverse(((length + distance(nodes[node], nodes[to])).to_bits(), node as u32))
        };
        labels[from] = (*search, 0.0, u32::MAX);
        frontier.clear();
        frontier.push(key(from, 0.0));
        while let Some(next @ Reverse((_, node))) = frontier.pop() {
            let length = labels[node as usize].1;
            if node as usize == to {
                let back = std::iter::successors(Some(node), |&node| {
                    Some(labels[node as usize].2).filter(|&it| it != u32::MAX)
                });
                return Some((length, back.map(|node| nodes[node as usize]).collect()));
            }
            if next != key(node as usize, length) {
                continue;
            }
            for &(other, more) in &links[node as usize] {
                let label = &mut labels[other as usize];
                if label.0 != *search || length + more < label.1 {
                    *label = (*search, length + more, node);
                    frontier.push(key(other as usize, length + more));
                }
            }
        }
        None
    }
}

pub fn sea_ways() {
    let Some(maps) = std::env::var_os("FARFIELD_MAPS") else {
        return println!("| sea way | skipped: FARFIELD_MAPS is not set | | | | |");
    };
    let text = format!(
        "settings.max_forces = {ORDERS}\nmap.places = '{0}/ports.csv'\nkind = [{{ id = 'ship', moves = 'water' }}]\n\
         zone = [{{ id = 'land', file = '{0}/land.geojson', blocks = ['water'] }}]",
        Path::new(&maps).join("aegean").canonicalize().unwrap().display()
    );
    let mut world = Reader::new().parse("sea.toml", text.as_bytes()).unwrap().world().unwrap();
    world.advance(Tick::ZERO, Budget::UNLIMITED);
    let flat = |point: &Point| [point.metres()[0], point.metres()[2]];
    let ports: Vec<_> = world.places().map(|place| place.2).collect();
    let rings: Vec<Vec<_>> =
        world.zone("land").unwrap().rings().iter().map(|ring| ring.iter().map(flat).collect()).collect();
    let mut graph = Graph::prepare(&Vec::from_iter(ports.iter().map(flat)), &rings);

    let mut random = Random::new(1, "sea ways", 0, 0);
    let trips = std::iter::repeat_with(|| [0; 2].map(|_| random.below(ports.len() as u64) as usize));
    let trips: Vec<_> = trips.filter(|[from, to]| from != to).take(ORDERS).collect();
    // Checking them also has us work out which corners see each other, as the peer has.
    let (first, _) = timed(|| {
        world.way(
            "ship",
            Id::DEFAULT_LOCATION,
            world.place("Piraeus").unwrap().1,
            world.place("Chios").unwrap().1,
            false,
        )
    });
    for &trip @ [from, to] in &trips {
        let ours = world.way("ship", Id::DEFAULT_LOCATION, ports[from], ports[to], false).unwrap();
        assert!((ours.length.metres() - graph.way(trip).unwrap().0).abs() < 0.1, "{trip:?}");
    }
    let ship = |(trip, id): (&[usize; 2], u64)| ForceSpec::new(id, "ship", 4).at(ports[trip[0]]);
    world.submit(Command::define(trips.iter().zip(0..).map(ship).collect())).unwrap();
    world.run_commands(Budget::UNLIMITED);

    let [ours, theirs] = best_of(5, || {
        let mut world = world.clone();
        let (ours, ()) = timed(|| {
            for (&[_, to], id) in trips.iter().zip(0_u64..) {
                world.submit(Command::order(id, Order::move_to(ports[to]))).unwrap();
                world.run_commands(Budget::UNLIMITED);
                drain(|| world.next_fact());
            }
        });
        [ours, timed(|| trips.iter().map(|&trip| graph.way(trip).unwrap().1.len()).sum::<usize>()).0]
    })
    .map(|time| time / ORDERS as u32);
    faster("sea way", ours, ("A* on a prepared graph", theirs), [1.0, 3.0].map(Aim::AtLeast));
    faster("sea way, the first after a load", first, ("A* on a prepared graph", theirs), [Aim::None; 2]);
}
