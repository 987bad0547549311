//! A host that reports every position at 60 Hz, and records.

use farfield::*;

use crate::{Aim, row, timed, workload::Workload};

const FRAMES: u64 = 60 * 3_600;
const REPORTERS: usize = 15;

/// Each body walks a circle of its own at a running pace, over rolling ground.
fn body(centre: [f64; 3], index: usize, frame: u64) -> [f64; 3] {
    let angle = index as f64 + frame as f64 / 60.0 * (0.02 + 0.002 * index as f64);
    [centre[0] + 100.0 * angle.cos(), 5.0 * (3.0 * angle).sin(), centre[2] + 100.0 * angle.sin()]
}

pub fn live_host() {
    let workload = Workload::small_world(20);
    let mut world = workload.unobserved();
    let posts: Vec<_> =
        workload.observers.iter().map(|observer| workload.rings[observer.ring as usize][0]).collect();
    for (id, post) in (0..).zip(&posts) {
        world.submit(Command::observe(id, *post)).unwrap();
    }
    world.advance(Tick::ZERO, Budget::UNLIMITED);
    // The host holds its reporters on stage, so that there are as many in every frame.
    let reporters: Vec<_> =
        world.physical_forces().map(|force| (force.id(), force.position().metres())).collect();
    assert_eq!(reporters.len(), REPORTERS);
    for &(id, _) in &reporters {
        world.submit(Report::new(id).has_player(true)).unwrap();
    }

    let mut recorder = Recorder::new(world);
    let (start_bytes, mut spent) = (recorder.save().len(), std::time::Duration::ZERO);
    for frame in 1..=FRAMES {
        let eyes: [_; 20] =
            std::array::from_fn(|index| body([posts[index][0], 0.0, posts[index][1]], index, frame));
        let bodies: [_; REPORTERS] = std::array::from_fn(|index| body(reporters[index].1, index, frame));
        let (time, ()) = timed(|| {
            let mut positions = Frame::new();
            for (id, at) in (0..).zip(eyes) {
                positions.observe(Observe::at(id, at));
            }
            for (&(id, _), at) in reporters.iter().zip(bodies) {
                positions.report(Report::new(id).token(1).at(at));
            }
            recorder.submit(positions).unwrap();
            recorder.advance(Tick(frame * 1000 / 60), Budget::jobs(200));
            while let Some(fact) = recorder.next_fact() {
                assert!(!fact.is::<fact::Rejected>(), "{fact:?}");
            }
        });
        spent += time;
    }
    let (each, bytes) = (spent / FRAMES as u32, recorder.save());
    assert!(replay::verify(&bytes, Mechanics::standard(), Budget::UNLIMITED).unwrap().divergence.is_none());
    let share = each.as_secs_f64() / 0.016 * 100.0;
    row(
        "live host, time",
        format!("{each:.2?}"),
        "a 16ms frame".into(),
        share,
        "%",
        [Aim::None, Aim::AtMost(0.1)],
    );
    let grown = bytes.len() - start_bytes;
    let per_frame = format!("{} B a frame", grown as u64 / FRAMES);
    row(
        "live host, journal",
        per_frame,
        "an hour".into(),
        grown as f64 / 1e6,
        " MB",
        [Aim::None, Aim::AtMost(40.0)],
    );
}
