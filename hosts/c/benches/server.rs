//! A server's frame from Rust, which `.ci/frames` compares the other languages with. fixtures/hosts/README.md describes it.

use std::{collections::BTreeMap, time::Instant};

use farfield::{fact::*, scenario::Scenario, *};

fn main() {
    let scenario =
        Scenario::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/hosts/server.toml")).unwrap();
    let mut world = scenario.empty_world().unwrap().recorded();
    world.submit_all(scenario.commands().to_vec()).unwrap();
    let (mut driven, mut best) = (BTreeMap::<Id, (u32, [f64; 3])>::new(), f64::MAX);
    for turn in 0..11 {
        let start = Instant::now();
        for number in turn * 2000..(turn + 1) * 2000_u64 {
            let (moved, mut frame) = ((number % 2000).abs_diff(1000) as f64 / 25.0, Frame::new());
            for player in 0..20_u64 {
                let (x, z) = (1000 * (player % 5) + 1000, 1200 * (player / 5) + 1200);
                frame.observe(Observe::at(player, [x as f64 + moved, 0.0, z as f64]));
            }
            for (&id, &(token, [x, y, z])) in &driven {
                frame.report(Report::new(id).token(token).at([x + moved, y, z]).heading(moved));
            }
            world.submit(frame).unwrap();
            world.advance(Tick(number * 1000 / 30), Budget::UNLIMITED);
            while let Some(fact) = world.next_fact() {
                if let Some(Materialised { token, at, .. }) = fact.get() {
                    driven.insert(fact.subject(), (token, at.metres()));
                } else if fact.is::<Dematerialised>() {
                    driven.remove(&fact.subject());
                }
            }
        }
        if turn > 0 {
            best = best.min(start.elapsed().as_secs_f64() * 1e6 / 2000.0);
        }
    }
    println!("{best:.1} {} {}", driven.len(), world.checksum());
}
