//! The living island as plain data, which Farfield and the peer are both built from.

use std::{collections::BTreeMap, f64::consts::TAU, path::Path};

use farfield::{campaign::AllegianceSpec, mechanic::Random, scenario::Reader, *};

pub type Flat = [f64; 2];

pub const POLITIES: [&str; 2] = ["west", "east"];
pub const CLOSURE_M: f64 = 5.0;
/// A closure is opened again after so many more.
pub const CLOSURES_AT_ONCE: usize = 10;
/// The ground that each force has. Altis then has about 1,500.
const SQUARE_METRES_A_FORCE: f64 = 500_000.0;

pub struct Edge {
    pub ends: [usize; 2],
    pub line: Vec<Flat>,
}

#[derive(Clone, Copy)]
pub enum Life {
    Garrison,
    /// It leaves for work at this minute of the run.
    Commuter(Flat, u64),
    Patrol([Flat; 3]),
    /// It drives between two junctions, and waits so many seconds before each trip.
    Convoy([usize; 2], u64),
    Ordered,
}

pub struct Body {
    pub home: Flat,
    pub side: usize,
    pub life: Life,
}

pub struct Island {
    pub junctions: Vec<Flat>,
    pub edges: Vec<Edge>,
    pub size: Flat,
    pub bodies: Vec<Body>,
    pub zones: Vec<(Flat, f64)>,
    /// The edge that is closed at each minute.
    pub closures: Vec<usize>,
    observers: Vec<Flat>,
    ordered: Vec<usize>,
    pub named: bool,
}

/// The lines of the largest connected part of a map, with its corner at the origin.
fn tile(roads: &Path) -> (Vec<Flat>, Vec<Edge>) {
    let text = format!("map = {{ crs = 'metres', roads = '{}' }}", roads.display());
    let mut world = Reader::new().parse("roads.toml", text.as_bytes()).unwrap().world().unwrap();
    world.advance(Tick::ZERO, Budget::UNLIMITED);
    let network = world.roads(Id::DEFAULT_LOCATION).unwrap();
    let lines: Vec<_> = network.lines().map(|it| it.0).filter(|line| line.first() != line.last()).collect();
    let reach = |hub: &Point| {
        lines.iter().step_by(20).filter(|line| network.shortest(*hub, line[0]).is_some()).count()
    };
    let hub = lines.iter().step_by(lines.len() / 5).map(|line| line[0]).max_by_key(reach).unwrap();
    let lines: Vec<_> = lines.into_iter().filter(|line| network.shortest(hub, line[0]).is_some()).collect();
    let low = [0, 2].map(|axis| lines.iter().copied().flatten().map(|it| it.mm()[axis]).min().unwrap());
    let flat = |point: &Point| [0, 1].map(|axis| (point.mm()[2 * axis] - low[axis]) as f64 / 1000.0);
    let (mut numbers, mut junctions) = (BTreeMap::new(), Vec::new());
    let edge = |line: &[Point]| {
        let ends = [line[0], line[line.len() - 1]].map(|end| {
            *numbers.entry(end).or_insert_with(|| {
                junctions.push(flat(&end));
                junctions.len() - 1
            })
        });
        Edge { ends, line: line.iter().map(flat).collect() }
    };
    let edges = lines.into_iter().map(edge).collect();
    (junctions, edges)
}

impl Island {
    /// Copies of a map in a square, each joined to the next by a road, with a front down the middle of one column.
    pub fn new(roads: &Path, forces: usize) -> Island {
        const MARGIN: f64 = 3_000.0;
        let (own, lines) = tile(roads);
        let farthest =
            |axis: usize, sign: f64| (0..own.len()).max_by_key(|&it| (sign * own[it][axis]) as i64).unwrap();
        let pitch = [0, 1].map(|axis| own[farthest(axis, 1.0)][axis].ceil() + 1_000.0);
        let across =
            (forces as f64 * SQUARE_METRES_A_FORCE / (pitch[0] * pitch[1])).sqrt().round().max(1.0) as usize;
        let (mut junctions, mut edges) = (Vec::new(), Vec::new());
        for cell in (0..across * across).map(|tile| [tile % across, tile / across]) {
            let (first, moved) =
                (junctions.len(), |at: &Flat| [0, 1].map(|it| at[it] + MARGIN + cell[it] as f64 * pitch[it]));
            junctions.extend(own.iter().map(moved));
            edges.extend(lines.iter().map(|it| Edge {
                ends: it.ends.map(|end| first + end),
                line: it.line.iter().map(moved).collect(),
            }));
            for axis in (0..2).filter(|&axis| cell[axis] > 0) {
                let before = first - own.len() * [1, across][axis];
                let ends = [before + farthest(axis, 1.0), first + farthest(axis, -1.0)];
                edges.push(Edge { ends, line: ends.map(|end| junctions[end]).into() });
            }
        }

        let (mut dice, front) =
            (Random::new(1, "island", 0, 0), MARGIN + ((across / 2) as f64 + 0.5) * pitch[0]);
        let mut body = |number: usize| {
            let junction = dice.below(junctions.len() as u64) as usize;
            let other = junction - junction % own.len() + dice.below(own.len() as u64) as usize;
            let (minute, wait) = (dice.below(180), 60 + 2 * dice.below(270));
            let mut near =
                |at: Flat, reach: i64| at.map(|axis| axis.round() + dice.range(-reach, reach) as f64);
            let home = near(junctions[junction], 150);
            let (home, life) = match number % 20 {
                0..6 => (home, Life::Garrison),
                6..12 => (home, Life::Commuter(near(home, 1_000), minute + 1)),
                12..17 => (home, Life::Patrol([0; 3].map(|_| near(home, 600)))),
                17..19 => (junctions[junction], Life::Convoy([junction, other], wait)),
                _ => (home, Life::Ordered),
            };
            Body { home, side: usize::from(home[0] > front), life }
        };
        let bodies: Vec<_> = (0..forces).map(&mut body).collect();
        let mut places = |count: usize| -> Vec<_> {
            (0..count * forces / 100_000)
                .map(|_| junctions[dice.below(junctions.len() as u64) as usize])
                .collect()
        };
        let (observers, zones) = (places(64), places(500));
        let zones = zones.into_iter().map(|at| (at, 300.0 + dice.below(700) as f64)).collect();
        let is_long = |edge: &usize| {
            let line = &edges[*edge].line;
            line.len() > 2
                && [line[0], line[line.len() - 1]].iter().all(|&end| apart(end, line[line.len() / 2]) > 30.0)
        };
        let closures = std::iter::repeat_with(|| dice.below(edges.len() as u64) as usize)
            .filter(is_long)
            .take(60)
            .collect();
        let ordered = (0..forces).filter(|&it| matches!(bodies[it].life, Life::Ordered)).collect();
        let size = pitch.map(|pitch| pitch * across as f64 + 2.0 * MARGIN);
        Island { junctions, edges, size, bodies, zones, closures, observers, ordered, named: false }
    }

    pub fn name(&self, number: usize) -> Name {
        if self.named { format!("force-{number}").into() } else { (number as u64).into() }
    }

    /// Where each player is. They go round circles of 750 m radius, half on foot and half by car.
    pub fn observers(&self, now: Tick) -> impl Iterator<Item = Flat> {
        self.observers.iter().zip(0..).map(move |(centre, number)| {
            let metres = [1.4, 11.0][number % 2] * now.0 as f64 / 1000.0;
            let (sin, cos) = (metres / 750.0 % TAU).sin_cos();
            [centre[0] + 750.0 * cos, centre[1] + 750.0 * sin]
        })
    }

    /// The orders of a step of 2 s. Each force that takes them has one in five minutes, to a point within 2 km of its home.
    pub fn orders(&self, step: u64) -> impl Iterator<Item = (usize, Flat)> {
        let mut dice = Random::new(1, "island orders", 0, step);
        let due = self.ordered.iter().skip(step as usize % 150).step_by(150);
        due.map(move |&it| (it, self.bodies[it].home.map(|axis| axis + dice.range(-2_000, 2_000) as f64)))
    }

    /// The world after tick 0.
    pub fn world(&self) -> World {
        let roads =
            self.edges.iter().map(|edge| Road::two_way(edge.line.iter().map(|&at| at.into()).collect()));
        let mut records = Records::new().with(RoadsSpec::new(RoadNetwork::new(roads).unwrap()));
        records.extend(POLITIES.map(PolitySpec::new));
        records.push(RelationSpec::new(POLITIES[0], POLITIES[1], Stance::War));
        records.extend(
            self.zones
                .iter()
                .zip(0_u64..)
                .map(|(&(at, radius), id)| ZoneSpec::circle(id, at, radius).watch_all()),
        );
        for (number, &Body { home, side, life }) in self.bodies.iter().enumerate() {
            let (id, route) = (self.name(number), self.name(self.bodies.len() + number));
            let force = |kind| ForceSpec::new(&id, kind, 4);
            let daily = |steps: [Step; 4]| Order::steps(steps).repeat();
            let force = match life {
                Life::Garrison => force("garrison").at(home),
                Life::Ordered => force("patrol").at(home),
                Life::Commuter(work, minute) => {
                    let leaves = Step::wait_until(7 + (minute / 60) as u8, (minute % 60) as u8);
                    force("patrol").at(home).order(daily([
                        leaves,
                        Step::to(work),
                        Step::wait_until(17, 0),
                        Step::return_home(),
                    ]))
                }
                Life::Patrol(points) => {
                    records.push(RouteSpec::new(&route, [home].into_iter().chain(points)).looped());
                    force("patrol").route(route)
                }
                Life::Convoy(ends, wait) => {
                    let ([there, back], wait) = (
                        [1, 0].map(|end| Step::to(self.junctions[ends[end]]).by_road()),
                        Step::wait(Span::from_secs(wait)),
                    );
                    force("convoy").at(home).order(daily([wait.clone(), there, wait, back]))
                }
            };
            records.push(force.eliminate_when_reached(false));
            records.push(AllegianceSpec::new(id, POLITIES[side]));
        }
        let settings =
            Settings::default().max_forces(self.bodies.len() as u32).clock((7, 0), Span::from_days(1));
        let settings = settings.agent_budget(125 * self.observers.len() as u32);
        let mut world = World::with_mechanics(campaign::mechanics(), 1, settings).unwrap();
        world.submit(Command::define(records)).unwrap();
        world.advance(Tick::ZERO, Budget::UNLIMITED);
        crate::workload::drain(|| world.next_fact());
        world
    }
}

pub fn apart(a: Flat, b: Flat) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}
