//! Two hostile factions for a simulated hour, at three sizes and one density.

use std::time::Duration;

use farfield::{
    campaign::{AllegianceSpec, fact::Met},
    mechanic::Random,
    *,
};

use crate::{Aim, as_long, best_of, timed};

/// Each force has this square of the map to itself, in metres a side.
const ROOM: f64 = 1_500.0;

/// A quarter hold, half patrol a loop of their own, and a quarter drive across 10 km of the others' ground.
/// One in eight has a radio. With `at_war` false, nobody serves a polity.
fn world(mechanics: Mechanics, forces: u64, at_war: bool) -> World {
    let (side, mut dice) = ((forces as f64).sqrt() * ROOM, Random::new(1, "bench", forces, 0));
    let mut records: Records = ["red", "blue"].into_iter().map(PolitySpec::new).collect();
    records.push(RelationSpec::new("red", "blue", Stance::War));
    for id in 0..forces {
        let home = [0; 2].map(|_| dice.below(side as u64) as f64);
        let mut near =
            |reach: i64| home.map(|axis| (axis + dice.range(-reach, reach) as f64).clamp(0.0, side));
        let force = match id % 4 {
            0 => ForceSpec::new(id, "garrison", 12).at(home),
            1 => ForceSpec::new(id, "convoy", 8).at(home).speed(3.0).order(Order::move_to(near(10_000))),
            _ => {
                records.push(RouteSpec::new(forces + id, [home, near(600), near(600), near(600)]).looped());
                ForceSpec::new(id, "patrol", 6).route(forces + id)
            }
        };
        records.push(force.radio(dice.chance(1, 8)));
        let polity = if dice.chance(1, 2) { "red" } else { "blue" };
        records.extend(at_war.then(|| AllegianceSpec::new(id, polity)));
    }
    let mut world =
        World::with_mechanics(mechanics, 1, Settings::default().max_forces(forces as u32)).unwrap();
    world.submit(Command::define(records)).unwrap();
    // Only the definition: the first sweep of every force is a part of the hour.
    assert_eq!(world.advance(Tick::ZERO, Budget::jobs(1)).jobs, 1);
    world
}

/// The time for an hour, with every fact drained, and how many forces came to a fight.
fn hour(mut world: World) -> (Duration, usize) {
    timed(|| {
        let mut met = 0;
        for minute in 1..=60 {
            assert!(!world.advance(Tick::from_mins(minute), Budget::UNLIMITED).backlog);
            met += world.drain_facts().iter().filter(|fact| fact.is::<Met>()).count();
        }
        met
    })
}

/// The cost of ten times these forces, beside theirs.
fn tenfold([few, many]: [&str; 2], forces: u64, (rounds, repeats): (usize, u32)) {
    let mut met = [0; 2];
    let [small, large] = best_of(rounds, || {
        // The small world is run several times, so that it too is open to the machine's noise for long.
        [(0, forces, repeats), (1, 10 * forces, 1)].map(|(side, forces, times)| {
            let runs: Vec<_> = (0..times).map(|_| hour(world(campaign::mechanics(), forces, true))).collect();
            met[side] = runs[0].1;
            runs.iter().map(|run| run.0).sum::<Duration>() / times
        })
    });
    assert!(
        met[0] > 1_000 && (9 * met[0]..11 * met[0]).contains(&met[1]),
        "the densities differ: {met:?} met"
    );
    let name = format!("war, {many} forces for an hour, {} meetings", met[1]);
    as_long(&name, large, (&format!("ours with {few}"), small), [Aim::AtMost(15.0), Aim::None]);
}

pub fn conflict() {
    tenfold(["10,000", "100,000"], 10_000, (3, 10));
    tenfold(["100,000", "1M"], 100_000, (1, 5));

    let [standard, unused] = best_of(9, || {
        [Mechanics::standard(), campaign::mechanics()].map(|it| hour(world(it, 100_000, false)).0)
    });
    as_long(
        "the same forces serving nobody",
        unused,
        ("ours without the campaign", standard),
        [Aim::None; 2],
    );
}
