//! The scale workload at three sizes, per record.

#[path = "../../tests/it/scale.rs"]
mod scale;

use std::time::Duration;

use farfield::*;

use crate::{Aim, as_long, best_of, timed};

/// The time for each copy of the workload to be constructed, to be run and to be saved and loaded.
fn stages(copies: u64) -> [Duration; 3] {
    let (construction, mut world) = timed(|| {
        let mut world = World::new(7, Settings::default().max_forces(20 * copies as u32)).unwrap();
        for command in scale::commands(copies, |_| ()) {
            world.submit(command).unwrap();
        }
        world.advance(Tick::ZERO, Budget::UNLIMITED);
        world
    });
    let (execution, facts) = timed(|| {
        world.advance(Tick::from_hours(3), Budget::UNLIMITED);
        world.drain_facts()
    });
    assert_eq!(facts.iter().filter(|fact| fact.is::<fact::CargoDeposited>()).count() as u64, 20 * copies);
    let (serialization, loaded) = timed(|| load(&save(&world)).unwrap());
    assert_eq!(loaded.totals().people, 52_000 * copies);
    [construction, execution, serialization].map(|time| time / copies as u32)
}

pub fn region() {
    let times: [_; 9] = best_of(15, || [1, 10, 100].map(stages).as_flattened().try_into().unwrap());
    for (stage, name) in ["construction", "execution", "serialization"].into_iter().enumerate() {
        for (size, copies) in [(1, 10), (2, 100)] {
            let aims = [Aim::None, Aim::AtMost(1.3)];
            as_long(
                &format!("region {copies}×, {name} a copy"),
                times[3 * size + stage],
                ("ours at 1×", times[stage]),
                aims,
            );
        }
    }
}
