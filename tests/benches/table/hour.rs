//! A simulated hour, beside the scan.

use std::{collections::BTreeSet, hint::black_box, time::Duration};

use farfield::{mechanic::Random, *};

use crate::{
    Aim, as_long, best_of, faster,
    scan::Scan,
    timed,
    workload::{HOUR, SPAWN_M, STEP, Workload},
};

const SCAN: &str = "hecs scan";
const STEPS: u64 = HOUR.0 / STEP.0;

/// Advances review by review, and drains the facts.
fn run(world: &mut World, steps: u64) {
    for _ in 0..steps {
        world.advance_by(STEP, Budget::UNLIMITED);
        while let Some(fact) = world.next_fact() {
            black_box(fact);
        }
    }
}

/// Checks that the forces the scan finds near are those that Farfield has put on stage, refused or
/// is holding to their dwell. The scan's `f32` positions drift, so a force at the very edge may differ.
fn check_agreement(world: &World, scan: &Scan, drift_m: f64) {
    let near: BTreeSet<_> = scan.near.iter().map(|&id| Id(id.into())).collect();
    let beyond = |force: Force<'_>| force.nearest_observer().unwrap().metres() - SPAWN_M;
    let dwelling =
        |force: Force<'_>| force.flipped_at().is_some_and(|at| world.now() - at < Span::from_secs(30));
    for force in near.iter().map(|&id| world.force(id).unwrap()) {
        assert!(beyond(force) < drift_m, "{force:?} is not near");
        assert!(
            force.is_physical() || force.is_waiting() || dwelling(force) || beyond(force) > 0.0,
            "{force:?} was missed"
        );
    }
    for force in world.forces().filter(|force| force.is_waiting() || force.is_physical()) {
        assert!(!force.is_waiting() || beyond(force) <= 0.001, "{force:?} is waiting for nobody");
        assert!(near.contains(&force.id()) || beyond(force) > -drift_m, "the scan missed {force:?}");
    }
}

/// Times both sides over the hour, ten minutes of each in turn.
fn race(workload: &Workload) -> [Duration; 2] {
    let (mut world, mut scan) = (workload.world(), Scan::new(workload));
    let mut times = [Duration::ZERO; 2];
    for _ in 0..6 {
        times[0] += timed(|| run(&mut world, STEPS / 6)).0;
        times[1] += timed(|| (0..STEPS / 6).for_each(|_| scan.tick())).0;
        check_agreement(&world, &scan, 1.0);
    }
    times
}

pub fn world_hour_and_frame() {
    let workload = Workload::world_hour();
    let mut world = workload.world();
    let [ours, theirs] = best_of(2, || race(&workload));
    faster("world hour", ours, (SCAN, theirs), [20.0, 100.0].map(Aim::AtLeast));

    let frame = |world: &mut World| {
        world.advance_by(Span(16), Budget::jobs(200));
        while let Some(fact) = world.next_fact() {
            black_box(fact);
        }
    };
    let mut calls: Vec<_> = (0..HOUR.0 / 16).map(|_| timed(|| frame(&mut world)).0).collect();
    assert!(world.now() + STEP > HOUR, "the budget did not keep up");
    calls.sort_unstable();
    let tick = ("one tick of the scan", theirs / STEPS as u32);
    faster("frame, 99.9th percentile", calls[calls.len() * 999 / 1000], tick, [5.0, 30.0].map(Aim::AtLeast));
    faster("frame, worst", calls[calls.len() - 1], tick, [Aim::None; 2]);
}

pub fn small_world() {
    let workload = Workload::small_world(4);
    let [ours, theirs] = best_of(200, || race(&workload));
    faster("small world", ours, (SCAN, theirs), [1.0, 3.0].map(Aim::AtLeast));
}

pub fn far_is_free() {
    let mut worlds = [9, 0].map(|copies| Workload::world_hour().with_far_copies(copies).world());
    let [with, without] = best_of(5, || worlds.each_mut().map(|world| timed(|| run(world, STEPS)).0));
    assert_eq!(worlds[0].status().refusals, worlds[1].status().refusals);
    as_long("far is free", with, ("without the 9M", without), [1.5, 1.1].map(Aim::AtMost));
}

pub fn own_loops() {
    let workload = Workload::world_hour().with_own_loops();
    let [ours, theirs] = race(&workload);
    faster("world hour, a loop each", ours, (SCAN, theirs), [Aim::None; 2]);
}

/// Each step, one force in 300 is sent to a point within 2 km of where its ring starts.
pub fn reordered() {
    let workload = Workload::world_hour();
    let (mut world, mut scan, mut times) = (workload.world(), Scan::new(&workload), [Duration::ZERO; 2]);
    let (mut random, forces) = (Random::new(1, "orders", 0, 0), workload.forces.len() as u64);
    for _ in 0..6 {
        let mut order = || {
            let force = random.below(forces) as u32;
            let home = workload.rings[workload.forces[force as usize].ring as usize][0];
            (force, home.map(|axis| axis + random.range(-2_000, 2_000) as f64))
        };
        let orders: Vec<Vec<_>> =
            (0..STEPS / 6).map(|_| (0..forces / 300).map(|_| order()).collect()).collect();
        let (ours, ()) = timed(|| {
            for step in &orders {
                for &(force, target) in step {
                    world.submit(Command::order(u64::from(force), Order::move_to(target))).unwrap();
                }
                run(&mut world, 1);
            }
        });
        let (theirs, ()) = timed(|| {
            for step in &orders {
                step.iter().for_each(|&(force, target)| scan.order(force, target));
                scan.tick();
            }
        });
        times = [times[0] + ours, times[1] + theirs];
        // The scan adds up thousands of rounded steps on these long legs.
        check_agreement(&world, &scan, 15.0);
    }
    faster("world hour, re-ordered", times[0], (SCAN, times[1]), [Aim::None; 2]);
}
