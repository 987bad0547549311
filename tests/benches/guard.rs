//! Small fixed workloads whose instructions and allocations `.ci/guard` counts. Nothing here is timed.
//!
//! With no name it lists them. With one, it runs that and prints how many allocations it made.

#[allow(dead_code, reason = "the table uses the rest")]
#[path = "table/workload.rs"]
mod workload;

use std::hint::black_box;

use farfield::*;
use workload::{STEP, Workload};

/// Callgrind counts what runs within this function, which it finds by name.
#[inline(never)]
fn counted(work: &mut dyn FnMut()) {
    println!("{}", allocation_counter::measure(work).count_total);
}

fn play(world: &mut World, steps: u64) {
    for _ in 0..steps {
        world.advance_by(STEP, Budget::UNLIMITED);
        while let Some(fact) = world.next_fact() {
            black_box(fact);
        }
    }
}

fn crowd() -> World {
    Workload::world_times(0.04).world()
}

fn reviews(mut world: World, steps: u64) {
    counted(&mut || play(&mut world, steps));
    assert!(world.status().peak_agents > 0);
}

fn orders() {
    let mut world = crowd();
    counted(&mut || {
        for force in 0..5_000 {
            let target = [(force * 37 % 20_000) as f64, (force * 91 % 20_000) as f64];
            world.submit(Command::order(force * 7, Order::move_to(target))).unwrap();
            play(&mut world, u64::from(force % 100 == 99));
        }
    });
    assert_eq!(world.force(7).unwrap().duty(), Duty::MoveTo);
}

fn plans() {
    let workload = Workload::world_times(0.01);
    let commuter = |id: u64| {
        let home = [(id * 37 % 10_000) as f64, (id * 91 % 9_973) as f64];
        let steps =
            [Step::wait(Span::from_secs(id % 900)), Step::to([home[1], home[0]]), Step::return_home()];
        ForceSpec::new(id, "patrol", 4).at(home).order(Order::steps(steps).repeat())
    };
    reviews(workload.observed(workload.with_forces((1..10_000).map(commuter))), 900);
}

fn frames() {
    let mut recorder = Recorder::new(Workload::small_world(4).world());
    counted(&mut || {
        for number in 1..=2_000 {
            let mut frame = Frame::new();
            for observer in 0..20 {
                frame.observe(Observe::at(observer, [400.0 * observer as f64, number as f64 / 10.0]));
            }
            recorder.submit(frame).unwrap();
            recorder.advance(Tick(number * 16), Budget::jobs(200));
            while recorder.next_fact().is_some() {}
        }
    });
    assert_eq!(recorder.observers().count(), 20);
}

fn saves() {
    let world = crowd();
    counted(&mut || assert_eq!(load(&save(&world)).unwrap().checksum(), world.checksum()));
}

fn campaign() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/campaign.toml");
    let mut world = scenario::Scenario::open(file).unwrap().world().unwrap();
    counted(&mut || assert!(world.advance(Tick::from_hours(24 * 730), Budget::UNLIMITED).jobs > 1_000));
}

fn main() {
    let workloads: [(&str, fn()); 7] = [
        ("crowd", || reviews(crowd(), 300)),
        ("small", || reviews(Workload::small_world(4).world(), 1_800)),
        ("orders", orders),
        ("plans", plans),
        ("frames", frames),
        ("saves", saves),
        ("campaign", campaign),
    ];
    match std::env::args().skip(1).find(|word| !word.starts_with('-')) {
        Some(wanted) => workloads.iter().find(|(name, _)| *name == wanted).expect("no such workload").1(),
        None => workloads.iter().for_each(|(name, _)| println!("{name}")),
    }
}
