//! A recording that keeps only its last part, and a store that is written in the background.

use farfield_core::*;
use farfield_replay::{raw::Pieces, *};

use crate::worlds::*;

/// A second of a player who jumps about, which takes some 300 bytes to record.
fn play(world: &mut World, dice: &mut Dice, budget: Budget) {
    for _ in 0..30 {
        world
            .submit(Command::observe("player", [0; 2].map(|_| dice.below(2_000_000_000) as f64 / 1e6)))
            .unwrap();
        let now = world.next_tick() + Span(33);
        run(world, now, budget);
    }
}

fn journal_bytes(bytes: &[u8]) -> usize {
    Pieces::of(bytes)
        .unwrap()
        .list
        .iter()
        .filter(|it| it.section() == "the journal")
        .map(|it| it.bytes.len())
        .sum()
}

#[test]
fn it_keeps_the_last_minutes_or_bytes_and_those_replay() {
    for (time, most) in [(Some(Span::from_secs(40)), None), (None, Some(20_000))] {
        let worlds = [Budget::jobs(1), Budget::UNLIMITED].map(|budget| {
            let (mut world, mut dice) = (garrisons(15, 1, Settings::default()).recorded(), Dice(1));
            world.keep_last(time, most);
            for second in 1..=240 {
                play(&mut world, &mut dice, budget);
                if second % 23 == 0 && second > 150 {
                    let (bytes, now) = (world.save(), world.now());
                    let kept = now - Recording::open(&bytes, standard()).unwrap().start().now();
                    assert!(
                        time.is_none_or(|time| (time.0..=time.0 * 3 / 2 + 100).contains(&kept.0)),
                        "{kept}"
                    );
                    assert!(
                        most.is_none_or(|most| (most / 2..=most).contains(&(journal_bytes(&bytes) as u64)))
                    );
                    let replayed = verify(&bytes, standard(), Budget::jobs(7)).unwrap();
                    assert_eq!((replayed.divergence, replayed.world.checksum()), (None, world.checksum()));
                }
            }
            world.checksum()
        });
        assert_eq!(worlds[0], worlds[1]);
    }
}

#[cfg(feature = "store")]
#[test]
fn autosaves_of_such_a_recording_can_be_journalled_to_and_resumed() {
    use store::Store;
    let folder = tempfile::tempdir().unwrap();
    let (path, mut dice) = (folder.path().join("game.store"), Dice(2));
    let (mut store, mut world) =
        (Store::open(&path).unwrap(), garrisons(15, 1, Settings::default()).recorded().in_store());
    world.keep_last(Some(Span::from_secs(8)), None);
    for _ in 0..6 {
        assert!(store.autosave("auto", &world).unwrap());
        store.submit("auto", &mut world, [Command::reinforce(3, 1)]).unwrap();
        (0..5).for_each(|_| play(&mut world, &mut dice, Budget::UNLIMITED));
    }
    store.autosave("auto", &world).unwrap();
    store.submit("auto", &mut world, [Command::reinforce(3, 1)]).unwrap();
    assert_eq!(store.wait().unwrap().map(|it| it.generation), Some(7));

    let mut other = Store::open(&path).unwrap();
    let mut resumed = other.play("auto", standard(), true).unwrap().world;
    [&mut world, &mut resumed].into_iter().for_each(|it| _ = it.run_commands(Budget::UNLIMITED));
    assert_eq!((resumed.checksum(), resumed.force(3).unwrap().strength()), (world.checksum(), 4 + 7));
    let bytes = other.export("auto", standard()).unwrap().world;
    assert!(Recording::open(&bytes, standard()).unwrap().start().now() > Tick::from_secs(15));
    assert_eq!(verify(&bytes, standard(), Budget::UNLIMITED).unwrap().divergence, None);

    // A new game takes the slot over, and is there for whatever reads it next.
    let earlier = garrisons(2, 1, Settings::default());
    store.autosave("auto", &earlier).unwrap();
    assert_eq!(store.export("auto", standard()).unwrap().world, earlier.save());
    store.autosave("", &world).unwrap();
    assert!(matches!(store.wait(), Err(store::StoreError::BadName)));
}
