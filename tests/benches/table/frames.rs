//! The world hour in 16 ms steps: how long the slowest calls take.

use std::{hint::black_box, time::Duration};

use farfield::{mechanic::Random, *};

use crate::{
    Aim, best_of, faster, row, timed,
    workload::{HOUR, STEP, Workload},
};

const FRAME: Span = Span(16);
const JOBS: Budget = Budget::jobs(200);
const TIME: Duration = Duration::from_micros(100);

/// The 99.9th percentile and the worst of an hour's frames. Like any row, each is the best of its rounds.
fn tail<H>(start: impl Fn() -> H, mut frame: impl FnMut(&mut H, Tick)) -> [Duration; 2] {
    best_of(2, || {
        let mut host = start();
        let call = |number| timed(|| frame(&mut host, Tick(number * FRAME.0))).0;
        let mut calls: Vec<_> = (1..=HOUR.0 / FRAME.0).map(call).collect();
        calls.sort_unstable();
        [calls[calls.len() * 999 / 1000], calls[calls.len() - 1]]
    })
}

fn drain(world: &mut World, now: Tick) {
    // A change of the bands has every near force examined again, which takes a little over one step.
    assert!(world.now() + STEP + STEP > now, "the budget did not keep up");
    while let Some(fact) = world.next_fact() {
        black_box(fact);
    }
}

/// The 16 points of rings that have the most forces in their spawn band.
fn densest(workload: &Workload, world: &World) -> Vec<[f64; 2]> {
    let address = world.force(0).unwrap().address();
    let mut places: Vec<_> =
        workload.rings.iter().flat_map(|ring| [0, 4, 8, 12].map(|leg| ring[leg])).collect();
    places.sort_by_cached_key(|&at| world.forces_near(address, at, Millimetres(600_000)).len());
    places.split_off(places.len() - 16)
}

pub fn rows(workload: &Workload, tick: Duration) {
    let (world, tick) = (|| workload.world(), ("one tick of the scan", tick));
    let [most, worst] = tail(world, |world, now| {
        world.advance(now, JOBS);
        drain(world, now);
    });
    faster("frame, 99.9th percentile", most, tick, [5.0, 30.0].map(Aim::AtLeast));
    faster("frame, worst", worst, tick, [Aim::None; 2]);

    let places = densest(workload, &world());
    let teleport = |world: &mut World, now: Tick| {
        if now.0.is_multiple_of(10_000) {
            let at = places[Random::new(1, "teleports", 0, now.0).below(16) as usize];
            world.submit(Command::observe("traveller", at)).unwrap();
        }
    };
    let [_, worst] = tail(world, |world, now| {
        teleport(world, now);
        world.advance(now, JOBS);
        drain(world, now);
    });
    faster("frame, worst, with teleports", worst, tick, [Aim::None; 2]);

    for (key, base) in [("agent_budget", 7_900), ("spawn_m", 590)] {
        let [_, worst] = tail(world, |world, now| {
            if now.0.is_multiple_of(300_000) {
                world
                    .submit(Command::set(Settings::default().set(key, base + now.0 / 300_000 % 2 * 20)))
                    .unwrap();
            }
            world.advance(now, JOBS);
            drain(world, now);
        });
        faster(&format!("frame, worst, with changes of {key}"), worst, tick, [Aim::None; 2]);
    }

    let [_, worst] = tail(
        || Recorder::new(world()),
        |recorder, now| {
            recorder.advance(now, JOBS);
            while let Some(fact) = recorder.next_fact() {
                black_box(fact);
            }
        },
    );
    faster("frame, worst, recorded", worst, tick, [Aim::None; 2]);

    let [most, _] = tail(world, |world, now| {
        teleport(world, now);
        world.advance_within(now, TIME);
        drain(world, now);
    });
    let name = "frame, 99.9th percentile, with teleports and a budget in time";
    row(
        name,
        format!("{most:.3?}"),
        format!("the budget, {TIME:?}"),
        most.div_duration_f64(TIME),
        "×",
        [Aim::None; 2],
    );
}
