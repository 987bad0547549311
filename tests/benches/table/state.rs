//! What it costs to checksum, save, load, roll back and hold a million forces.

use std::{hint::black_box, process, time::Duration};

use farfield::{mechanic::Random, *};
use serde::{Deserialize, Serialize};

use crate::{Aim, as_long, best_of, faster, row, timed, workload::Workload};

/// A force as a game without Farfield would keep it: the same fields, in one vector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Plain {
    id: u64,
    kind: u64,
    location: u64,
    route: u64,
    offset: i64,
    since: u64,
    strength: u32,
    casualties: u32,
    speed: u32,
    importance: i32,
    duty: u8,
    flags: [bool; 6],
    cause: u64,
}

fn plain(force: Force<'_>) -> Plain {
    Plain {
        id: force.id().0,
        kind: if force.kind() == "convoy" { 0 } else { 4 },
        location: 0,
        route: force.route().unwrap().0,
        offset: force.progress().unwrap().0 as i64,
        since: 0,
        strength: force.strength(),
        casualties: force.casualties(),
        speed: force.travel_speed().0,
        importance: force.importance(),
        duty: 1,
        flags: [false; 6],
        cause: 2,
    }
}

fn encode_and_hash(forces: &[Plain]) -> (Vec<u8>, blake3::Hash) {
    let bytes = postcard::to_extend(forces, Vec::with_capacity(forces.len() * 40)).unwrap();
    let hash = blake3::hash(&bytes);
    (bytes, hash)
}

fn reinforce_some(world: &mut World, count: usize, random: &mut Random) {
    for _ in 0..count {
        world.submit(Command::reinforce(random.below(1_000_000), 1)).unwrap();
    }
    world.run_commands(Budget::UNLIMITED);
    world.drain_facts();
}

const FRAMES: u32 = 125;
const ONE_CORE: &str = "ours on one";
const WHOLE: &str = "postcard and blake3 of all";

pub fn rows() {
    let mut world = Workload::world_hour().world();
    let forces: Vec<_> = world.forces().map(plain).collect();
    let mut random = Random::new(1, "changes", 0, 0);

    let mut last = world.checksum();
    let [ours, theirs] = best_of(7, || {
        reinforce_some(&mut world, 10_000, &mut random);
        let (time, checksum) = timed(|| world.checksum());
        assert_ne!(std::mem::replace(&mut last, checksum), checksum);
        [time, timed(|| encode_and_hash(&forces)).0]
    });
    faster("checksum", ours, (WHOLE, theirs), [10.0, 25.0].map(Aim::AtLeast));

    let (envelope, bytes, threads) = (save(&world), encode_and_hash(&forces).0, Threads::all());
    let [ours, shared, theirs] = best_of(7, || {
        let (shared, same) = timed(|| threads.save(&world));
        assert!(same == envelope);
        drop(same);
        [timed(|| save(&world)).0, shared, timed(|| encode_and_hash(&forces)).0]
    });
    as_long("save", ours, (WHOLE, theirs), [2.5, 1.5].map(Aim::AtMost));
    faster("save, all cores", shared, (ONE_CORE, ours), [Aim::None; 2]);

    let [ours, shared, theirs] = best_of(7, || {
        let checked = |(time, loaded): (Duration, World)| {
            assert!(loaded.forces().map(plain).eq(world.forces().map(plain)));
            assert_eq!(loaded.checksum(), last);
            time
        };
        let ours = checked(timed(|| load(&envelope).unwrap()));
        let shared = checked(timed(|| threads.load(&envelope, Mechanics::standard()).unwrap()));
        let (theirs, decoded) = timed(|| postcard::from_bytes::<Vec<Plain>>(&bytes).unwrap());
        assert!(decoded == forces);
        [ours, shared, theirs]
    });
    as_long("load", ours, ("postcard decode", theirs), [8.0, 4.0].map(Aim::AtMost));
    faster("load, all cores", shared, (ONE_CORE, ours), [Aim::None; 2]);

    let [ours, shared] = best_of(7, || {
        let sides =
            [Threads::up_to(1), threads].map(|it| timed(|| it.map_forces(&world, |force| force.position())));
        assert!(sides[0].1 == sides[1].1);
        sides.map(|side| side.0)
    });
    faster("every position, all cores", shared, (ONE_CORE, ours), [Aim::None; 2]);

    let folder = std::env::temp_dir().join(format!("farfield-bench-{}", process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    let mut round = 0..;
    let [ours, theirs] = best_of(5, || {
        let mut store = replay::store::Store::open(folder.join(format!("{:?}.store", round.next()))).unwrap();
        let (full, _) = timed(|| store.commit("autosave", &world).unwrap());
        reinforce_some(&mut world, 100, &mut random);
        let (changed, _) = timed(|| store.commit("autosave", &world).unwrap());
        assert_eq!(save(&store.load("autosave", Mechanics::standard()).unwrap().world), save(&world));
        [changed, full]
    });
    std::fs::remove_dir_all(folder).unwrap();
    faster("autosave", ours, ("a full save to the store", theirs), [Aim::None, Aim::AtLeast(20.0)]);

    // Every frame of one review's 2 s is rolled back, and each moves an observer and changes a force.
    let [mean, review, theirs] = best_of(9, || {
        let (mut total, mut worst) = (Duration::ZERO, Duration::ZERO);
        for frame in 0..FRAMES {
            let (before, at) = (world.checksum(), [50_000.0 + f64::from(frame) / 50.0, 50_000.0]);
            let commands = [Command::observe("player", at), Command::reinforce(random.below(1_000_000), 1)];
            let play = |world: &mut World| {
                for command in &commands {
                    world.submit(command.clone()).unwrap();
                }
                assert!(world.advance_by(Span(16), Budget::UNLIMITED).jobs > 0);
            };
            let (time, ()) = timed(|| {
                let snapshot = world.clone();
                play(&mut world);
                world = snapshot;
            });
            assert_eq!(world.checksum(), before);
            (total, worst) = (total + time, worst.max(time));
            play(&mut world);
            world.drain_facts();
        }
        [total / FRAMES, worst, timed(|| drop(black_box(forces.clone()))).0]
    });
    faster("rollback", mean, ("a deep copy", theirs), [Aim::None, Aim::AtLeast(20.0)]);
    faster("rollback, the frame with the review", review, ("a deep copy", theirs), [Aim::None; 2]);
}

pub fn memory() {
    let counted = process::Command::new(env!("CARGO"))
        .args(["bench", "--quiet", "--locked", "--features", "peers", "--bench", "memory"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stderr(process::Stdio::inherit())
        .output()
        .unwrap();
    assert!(counted.status.success());
    let printed = String::from_utf8(counted.stdout).unwrap();
    let (bytes, forces) = printed.trim().split_once(' ').unwrap();
    let [bytes, forces] = [bytes, forces].map(|count| count.parse::<f64>().unwrap());
    let total = format!("{:.0} MB", bytes / 1e6);
    row("memory", total, String::new(), bytes / forces, " B", [300.0, 160.0].map(Aim::AtMost));
}
