//! A large `define` and a revision, in frames of 200 jobs.

use std::time::Duration;

use farfield::*;

use crate::{Aim, best_of, faster, timed, workload::drain};

const FORCES: u64 = 100_000;

fn content(speed: f64) -> Records {
    let force = |id: u64| {
        let at = [(id % 316) as f64 * 300.0, (id / 316) as f64 * 300.0];
        ForceSpec::new(id, "scout", 4).at(at).order(Order::move_to([at[0] + 5_000.0, at[1]]))
    };
    (0..FORCES).map(force).collect::<Records>().with(KindSpec::new("scout").speed(speed))
}

/// The longest call under a budget, and the one call that it takes with none.
fn calls(world: &World, command: &Command) -> [Duration; 2] {
    best_of(3, || {
        [Budget::jobs(200), Budget::UNLIMITED].map(|budget| {
            let (mut world, mut longest) = (world.clone(), Duration::ZERO);
            let tick = world.submit(command.clone()).unwrap();
            loop {
                let (time, progress) = timed(|| world.advance(tick, budget));
                longest = longest.max(time);
                drain(|| world.next_fact());
                if !progress.backlog {
                    return longest;
                }
            }
        })
    })
}

pub fn content_in_frames() {
    let mut world = World::new(1, Settings::default().max_forces(FORCES as u32)).unwrap();
    for (name, command) in [
        ("define", Command::define(content(2.0))),
        ("revise", Command::revise(content(3.0), Settings::default())),
    ] {
        let [longest, whole] = calls(&world, &command);
        faster(
            &format!("{name} of {FORCES} forces, longest frame"),
            longest,
            ("ours in one piece", whole),
            [Aim::None; 2],
        );
        world.submit(command).unwrap();
        world.advance_by(Span::from_mins(1), Budget::UNLIMITED);
        drain(|| world.next_fact());
    }
}
