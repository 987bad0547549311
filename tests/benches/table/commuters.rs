//! A day of forces that walk to work and back by the clock, beside a scan with a state machine for each.

use std::time::Duration;

use farfield::{mechanic::Random, *};

use crate::{
    Aim, faster,
    hour::{SCAN, check_agreement, run},
    scan::Scan,
    timed,
    workload::{STEP, Workload},
};

/// One force's day: where it lives and works, and the minutes at which it sets out for each.
#[derive(Clone, Copy)]
pub struct Commute {
    pub places: [[f64; 2]; 2],
    pub leaves: [u32; 2],
}

/// Each lives anywhere on the ground, and works within a kilometre on each axis.
pub fn commutes(workload: &Workload) -> Vec<Commute> {
    let mut random = Random::new(1, "commuters", 0, 0);
    let commute = |_| {
        let home = [0; 2].map(|_| 1_000.0 + random.below(workload.side_m as u64 - 2_000) as f64);
        let work = home.map(|axis| axis + random.range(-1_000, 1_000) as f64);
        Commute { places: [home, work], leaves: [6, 16].map(|hour| hour * 60 + random.below(180) as u32) }
    };
    (0..workload.forces.len()).map(commute).collect()
}

pub fn world(workload: &Workload, commutes: &[Commute]) -> World {
    let force = |(commute, id): (&Commute, u32)| {
        let [out, back] =
            commute.leaves.map(|minute| Step::wait_until((minute / 60) as u8, (minute % 60) as u8));
        let day = Order::steps([out, Step::to(commute.places[1]), back, Step::return_home()]).repeat();
        ForceSpec::new(workload.force(id), "patrol", 4).at(commute.places[0]).order(day)
    };
    workload.observed(workload.with_forces(commutes.iter().zip(0..).map(force)))
}

/// Times both sides over a day, three hours of each in turn.
pub fn race(workload: &Workload) -> [Duration; 2] {
    let commutes = commutes(workload);
    let mut world = world(workload, &commutes);
    let (mut scan, mut times) = (Scan::of_commuters(workload, &commutes), [Duration::ZERO; 2]);
    let steps = Span::from_hours(3).0 / STEP.0;
    for _ in 0..8 {
        times[0] += timed(|| run(&mut world, steps)).0;
        times[1] += timed(|| (0..steps).for_each(|_| scan.tick())).0;
        // The scan adds up a thousand rounded steps on the way to work.
        check_agreement(workload, &world, &scan, 15.0);
    }
    times
}

pub fn commuters() {
    let [ours, theirs] = race(&Workload::world_hour());
    faster("commuters", ours, (SCAN, theirs), [30.0, 100.0].map(Aim::AtLeast));
}
