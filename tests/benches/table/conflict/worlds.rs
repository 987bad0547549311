//! The worlds of the rows of conflict.

use std::{f64::consts::TAU, fmt};

use farfield::{campaign::AllegianceSpec, mechanic::Random, *};

pub const POLITIES: [&str; 2] = ["red", "blue"];

/// Numbers from 0 up make searches easy, so every row is also run with strings.
#[derive(Clone, Copy)]
pub enum Names {
    Numbers,
    Strings,
}

impl Names {
    pub const BOTH: [Names; 2] = [Names::Numbers, Names::Strings];

    fn of(self, number: u64) -> Name {
        match self {
            Names::Numbers => number.into(),
            Names::Strings => format!("unit-{number}").into(),
        }
    }
}

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Names::Strings) { " named by strings" } else { "" })
    }
}

fn polities(stance: Stance) -> Records {
    let mut records: Records = POLITIES.into_iter().map(PolitySpec::new).collect();
    records.extend((stance != Stance::Neutral).then(|| RelationSpec::new("red", "blue", stance)));
    records
}

fn submitted(mechanics: Mechanics, forces: u64, records: Records) -> World {
    let settings = Settings::default().max_forces(forces as u32);
    let mut world = World::with_mechanics(mechanics, 1, settings).unwrap();
    world.submit(Command::define(records)).unwrap();
    world
}

/// Runs only the definition, so that the first look at every force is left to be timed.
fn defined(world: World) -> World {
    // A copy runs even a large `define` in one piece.
    let mut world = world.clone();
    assert_eq!(world.advance(Tick::ZERO, Budget::jobs(1)).jobs, 1);
    world
}

/// A quarter hold, half patrol a loop of their own, and a quarter drive across 10 km of the others' ground.
/// One in eight has a radio. With `at_war` false, nobody serves a polity.
pub fn war(mechanics: Mechanics, forces: u64, names: Names, at_war: bool) -> World {
    /// Each force has this square of the map to itself, in metres a side.
    const ROOM: f64 = 1_500.0;
    let (side, mut dice) = ((forces as f64).sqrt() * ROOM, Random::new(1, "bench", forces, 0));
    let mut records = polities(Stance::War);
    for number in 0..forces {
        let (id, home) = (names.of(number), [0; 2].map(|_| dice.below(side as u64) as f64));
        let mut near =
            |reach: i64| home.map(|axis| (axis + dice.range(-reach, reach) as f64).clamp(0.0, side));
        let force = match number % 4 {
            0 => ForceSpec::new(&id, "garrison", 12).at(home),
            1 => ForceSpec::new(&id, "convoy", 8).at(home).speed(3.0).order(Order::move_to(near(10_000))),
            _ => {
                let route = names.of(forces + number);
                records.push(RouteSpec::new(&route, [home, near(600), near(600), near(600)]).looped());
                ForceSpec::new(&id, "patrol", 6).route(route)
            }
        };
        records.push(force.radio(dice.chance(1, 8)));
        let polity = if dice.chance(1, 2) { "red" } else { "blue" };
        records.extend(at_war.then(|| AllegianceSpec::new(id, polity)));
    }
    defined(submitted(mechanics, forces, records))
}

/// Forces with radios in a square of 140 m, so that all are within range. Half hold and half patrol its edge.
pub fn pile(forces: u64, names: Names) -> World {
    let (mut records, mut dice) = (polities(Stance::War), Random::new(1, "pile", forces, 0));
    records.push(RouteSpec::new("edge", square(0.0, 140.0)).looped());
    for number in 0..forces {
        let id = names.of(number);
        let force = match number % 2 {
            0 => ForceSpec::new(&id, "garrison", 12).at([0; 2].map(|_| dice.below(140_000) as f64 / 1000.0)),
            _ => ForceSpec::new(&id, "patrol", 6).route("edge").offset_m(dice.below(560_000) as f64 / 1000.0),
        };
        records.push(force.radio(true));
        records.push(AllegianceSpec::new(id, POLITIES[dice.below(2) as usize]));
    }
    defined(submitted(campaign::mechanics(), forces, records))
}

fn square(low: f64, high: f64) -> [[f64; 2]; 4] {
    [[low, low], [high, low], [high, high], [low, high]]
}

/// Each polity's convoys go round the route of its own name.
fn convoys(mut records: Records, count: u64, names: Names) -> World {
    for number in 0..count {
        let (id, polity) = (names.of(number), POLITIES[number as usize % 2]);
        let convoy = ForceSpec::new(&id, "convoy", 8).route(format!("{polity}-loop"));
        records.push(convoy.offset_m((number * 37 % 4_000) as f64));
        records.push(AllegianceSpec::new(id, polity));
    }
    submitted(campaign::mechanics(), count, records)
}

/// One square loop lies 300 m inside the other, and the range is 200 m.
pub fn squares(count: u64, names: Names, stance: Stance) -> World {
    let records = polities(stance)
        .with(RouteSpec::new("red-loop", square(0.0, 1_600.0)).looped())
        .with(RouteSpec::new("blue-loop", square(300.0, 1_300.0)).looped());
    convoys(records, count, names)
}

/// A ring with a point each metre, and the enemy's loop inside it.
pub fn long_loop(points: u64, names: Names, stance: Stance) -> World {
    let radius = points as f64 / TAU;
    let ring =
        (0..points).map(|point| (point as f64 / radius).sin_cos()).map(|(x, z)| [radius * x, radius * z]);
    let records = polities(stance)
        .with(RouteSpec::new("red-loop", ring).looped())
        .with(RouteSpec::new("blue-loop", square(0.0, 1_000.0)).looped());
    convoys(records, 16, names)
}
