//! The store holds what an envelope would, writes little, and forgets nothing that it acknowledged.

use std::{fs, path::Path};

use farfield_core::*;
use farfield_replay::{store::*, *};

use crate::worlds::*;

fn fresh(name: &str) -> (Folder, Store) {
    let folder = Folder::new(name);
    let store = Store::open(folder.file("saves")).unwrap();
    (folder, store)
}

fn reopen(folder: &Folder) -> Store {
    Store::open(folder.file("saves")).unwrap()
}

/// Changes one byte in each place where the closed store holds these bytes.
pub fn damage(path: &Path, marker: &[u8]) {
    let mut bytes = fs::read(path).unwrap();
    let places: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(marker)).collect();
    assert!(!places.is_empty());
    places.into_iter().for_each(|at| bytes[at] ^= 1);
    fs::write(path, bytes).unwrap();
}

#[test]
fn after_any_changes_a_slot_holds_the_envelope_of_its_world() {
    let (folder, mut store) = fresh("changes");
    let (mut world, mut dice) = (garrisons(3_000, 7, Settings::default()), Dice(9));
    let mut earlier = world.clone();
    for round in 0..120 {
        for _ in 0..dice.below(6) {
            let id = dice.word() % 24_000;
            let run = id..id + [1, 1, 900][dice.below(3)];
            let garrison =
                |records: Records, id| records.with(ForceSpec::new(id, "garrison", 1).at([1.0, 2.0]));
            let commands = match dice.below(3) {
                0 => vec![Command::reinforce(id / 7 * 7, 1)],
                1 => run.filter(|&id| world.exists(Id(id))).map(Command::remove).collect(),
                _ => vec![Command::define(run.filter(|id| id % 7 == 3).fold(Records::new(), garrison))],
            };
            commands.into_iter().for_each(|command| drop(world.submit(command)));
            world.advance_by(Span(10), Budget::UNLIMITED);
        }
        match dice.below(12) {
            0 => std::mem::swap(&mut world, &mut earlier),
            1 => store = reopen(&folder),
            2 if round > 0 => world = store.load("game", standard()).unwrap().world,
            3 if round > 0 => drop(store.prune("game", 2).unwrap()),
            4 => drop(reopen(&folder).commit("game", &earlier).unwrap()),
            _ => {}
        }
        let commit = store.commit("game", &world).unwrap();
        assert!(store.export_generation("game", commit.generation).unwrap() == save(&world), "round {round}");
    }
}

#[test]
fn a_commit_encodes_and_writes_only_what_changed() {
    let (folder, mut store) = fresh("little");
    let mut world = garrisons(100_000, 1, Settings::default());
    let full = store.commit("game", &world).unwrap();
    for id in 0..10 {
        apply(&mut world, Command::reinforce(id * 9_973, 1));
    }
    let small = store.commit("game", &world).unwrap();
    // Ten chunks and the head. A page of records can straddle two chunks.
    assert!(small.parts_written == 11 && small.chunks_encoded <= 20, "{small:?}");
    assert!(small.bytes_written < full.bytes_written / 20);

    let unchanged = reopen(&folder).commit("game", &world).unwrap();
    assert_eq!((unchanged.parts_written, unchanged.parts_shared), (0, full.parts_written));
    let reader = store.reader("game", standard()).unwrap();
    assert_eq!(reader.record(9_973).unwrap().unwrap().parts[0].1.field("strength"), Some(&Value::Integer(5)));
    assert!(reader.bytes_read() < full.bytes_written / 100);
}

#[test]
fn recordings_go_in_and_out_and_on() {
    let (folder, mut store) = fresh("recordings");
    let mut recorder = island_at(Tick::from_mins(5));
    store.import("a", &recorder.save(), standard()).unwrap();
    store.commit("b", &recorder.clone().unrecorded()).unwrap();
    assert_eq!(store.slots().unwrap(), ["b", "a"]);
    assert!(store.export("a", standard()).unwrap().world == recorder.save());
    assert!(store.import("a", &recorder.save()[1..], standard()).unwrap_err().is_damaged());

    let mut resumed = store.resume("a", standard()).unwrap().world;
    for minute in 6..10 {
        let command = Command::reinforce(minute, 1).tagged(minute);
        run(&mut resumed, Tick::from_mins(minute), Budget::UNLIMITED);
        run(&mut recorder, Tick::from_mins(minute), Budget::UNLIMITED);
        if minute == 7 {
            store.commit("a", &resumed).unwrap();
        }
        store.submit("a", &mut resumed, [command.clone()]).unwrap();
        recorder.submit(command).unwrap();
    }
    let exported = Store::open_to_read(folder.file("saves")).unwrap().export("a", standard()).unwrap();
    let mut recovered = World::resume(&exported.world, standard()).unwrap();
    recovered.drain_facts();
    assert!(exported.commands == 3 && recovered.save() == recorder.save());

    let ticks: Vec<_> = store.generations("a").unwrap().iter().map(|at| (at.tick, at.recorded)).collect();
    assert_eq!(ticks, [(Tick::from_mins(7), true), (Tick::from_mins(5), true)]);
    store.remove("a").unwrap();
    assert!(matches!(store.load("a", standard()), Err(StoreError::NoSuchSlot(_))));
    assert_eq!(store.load("b", standard()).unwrap().world.now(), Tick::from_mins(5));
}

#[test]
fn commands_are_taken_together_or_not_at_all_and_from_one_writer() {
    let (folder, mut store) = fresh("writers");
    let mut world = island_at(Tick(10)).unrecorded();
    store.commit("game", &world).unwrap();
    let before = save(&world);
    let late = store.submit("game", &mut world, [Command::remove(1), Command::remove(2).at(Tick(3))]);
    assert!(matches!(late, Err(StoreError::Submit(_))));

    let mut rival = reopen(&folder);
    assert!(matches!(rival.submit("game", &mut world, [Command::remove(3)]), Err(StoreError::OutOfStep(_))));
    let mut theirs = rival.load("game", standard()).unwrap().world;
    assert!(save(&theirs) == before);
    rival.submit("game", &mut theirs, [Command::remove(3)]).unwrap();
    assert!(matches!(store.submit("game", &mut world, [Command::remove(4)]), Err(StoreError::OutOfStep(_))));
    assert!(save(&world) == before);
    assert!(save(&store.load("game", standard()).unwrap().world) == save(&theirs));
}

#[test]
fn commands_submitted_while_a_snapshot_is_written_are_kept() {
    let (folder, mut store) = fresh("thread");
    let mut world = garrisons(2_000, 1, Settings::default());
    store.commit("game", &world).unwrap();
    let (send, receive) = std::sync::mpsc::channel();
    let mut writer = reopen(&folder);
    let saving = std::thread::spawn(move || {
        receive.into_iter().map(|snapshot| writer.commit_snapshot(snapshot).unwrap()).collect::<Vec<_>>()
    });
    let stale = store.snapshot("game", &world);
    for turn in 0..25 {
        let snapshot = (turn % 10 == 0).then(|| store.snapshot("game", &world));
        world.advance_by(Span(100), Budget::UNLIMITED);
        store.submit("game", &mut world, [Command::reinforce(turn, 1)]).unwrap();
        snapshot.into_iter().for_each(|snapshot| send.send(snapshot).unwrap());
    }
    drop(send);
    assert!(saving.join().unwrap()[2].chunks_encoded <= 2);
    assert!(matches!(store.commit_snapshot(stale), Err(StoreError::OutOfStep(_))));
    store.prune("game", 1).unwrap();
    let restored = reopen(&folder).load("game", standard()).unwrap();
    assert!(restored.commands == 5 && save(&restored.world) == save(&world));
}

#[test]
fn a_damaged_generation_falls_back_and_the_journal_makes_up_for_it() {
    let (folder, mut store) = fresh("fallback");
    let mut world = notebook(Settings::default());
    store.commit("game", &world).unwrap();
    store.submit("game", &mut world, [Jot(1, b"first".into()).into()]).unwrap();
    world.advance(Tick(50), Budget::UNLIMITED);
    store.commit("game", &world).unwrap();
    store.submit("game", &mut world, [Jot(2, b"second".into()).into()]).unwrap();
    drop(store);
    // The head of the second generation starts with the mechanics that it uses.
    damage(&folder.file("saves"), &world.head()[..7]);

    let mut store = reopen(&folder);
    assert!(store.prune("game", 1).unwrap_err().is_damaged());
    let mut restored = store.load("game", with_notes()).unwrap();
    assert_eq!(
        (restored.generation, restored.commands, restored.damage.len(), restored.complete),
        (1, 2, 1, true)
    );
    assert!(save(&restored.world) == save(&world));
    assert!(store.submit("game", &mut restored.world, [Jot(3, vec![]).into()]).is_err());
    store.commit("game", &restored.world).unwrap();
    assert_eq!(store.prune("game", 1).unwrap(), 2);
    assert!(reopen(&folder).export("game", with_notes()).unwrap().world == save(&world));
}

#[test]
fn another_worlds_commands_are_never_given_to_a_fallback() {
    let (folder, mut store) = fresh("lines");
    let (first, mut second) = (notebook(Settings::default()), notebook(Settings::default()));
    apply(&mut second, Jot(1, b"only in the second".into()));
    store.commit("game", &first).unwrap();
    store.commit("game", &second).unwrap();
    store.submit("game", &mut second, [Jot(2, vec![]).into()]).unwrap();
    drop(store);
    damage(&folder.file("saves"), b"only in the second");

    let restored = reopen(&folder).load("game", with_notes()).unwrap();
    assert!(!restored.complete && save(&restored.world) == save(&first));
    // A damaged part is written again, and not shared.
    reopen(&folder).commit("game", &second).unwrap();
    assert!(reopen(&folder).load("game", with_notes()).unwrap().damage.is_empty());
}

#[test]
fn a_changed_byte_gives_an_acknowledged_world_or_an_error() {
    let (folder, mut store) = fresh("bytes");
    let (mut world, mut acknowledged) = (island_at(Tick(10)).unrecorded(), Vec::new());
    for turn in 0..4 {
        if turn % 2 == 0 {
            // No journal has this, so no earlier generation can be run on to the same world.
            apply(&mut world, Command::reinforce(0, 2));
            store.commit("game", &world).unwrap();
        } else {
            store.submit("game", &mut world, [Command::reinforce(turn, 1)]).unwrap();
        }
        acknowledged.push(world.checksum());
        world.advance_by(Span::from_secs(60), Budget::UNLIMITED);
    }
    drop(store);
    let (sound, mut dice, mut noticed) = (fs::read(folder.file("saves")).unwrap(), Dice(4), 0);
    let used: Vec<_> = (0..sound.len()).filter(|&at| sound[at] != 0).collect();
    // A page's header and last cells are SQLite's own account of which rows there are.
    let of_sqlite = used.iter().copied().filter(|at| !(12..4_096 - 24).contains(&(at % 4_096)));
    let of_sqlite: Vec<_> = of_sqlite.take(500).map(|at| (at, 1)).collect();
    let anywhere = (0..400).map(|_| (used[dice.below(used.len())], 1 << dice.below(8)));
    for (at, bit) in anywhere.chain(of_sqlite) {
        let mut bytes = sound.clone();
        bytes[at] ^= bit;
        fs::write(folder.file("copy"), bytes).unwrap();
        match Store::open_to_read(folder.file("copy")).and_then(|mut store| store.load("game", standard())) {
            Ok(restored) => {
                let (found, silent) = (restored.world.checksum(), restored.damage.is_empty());
                assert!(
                    acknowledged[if silent { 3 } else { 0 }..].contains(&found),
                    "bit {bit} of byte {at}"
                );
                noticed += restored.damage.len();
            }
            Err(_) => noticed += 1,
        }
    }
    assert!(noticed > 100);
}

#[test]
fn history_that_the_world_drops_is_read_from_the_archive() {
    let (_folder, mut store) = fresh("archive");
    let mut world = notebook(Settings::default().set("history_kb", 40));
    let (mut facts, mut branch) = (Vec::new(), None);
    let mut live = |world: &mut World, facts: &mut Vec<Fact>, turns, ink| {
        for turn in 0..turns {
            world.submit(Jot(turn % 9, vec![ink; 3_000])).unwrap();
            world.advance_by(Span(1_000), Budget::UNLIMITED);
            facts.extend(world.drain_facts());
            if turn % 5 == 4 {
                assert_eq!(store.commit("game", world).unwrap().facts_missed, 0);
                store.prune("game", 2).unwrap();
            }
        }
        assert!(world.history().segments().count() <= 2);
        assert_eq!(
            store.reader("game", with_notes()).unwrap().history(Tick::ZERO..=Tick::MAX).unwrap(),
            *facts
        );
    };
    for ink in 1..3 {
        branch = Some((world.clone(), facts.clone()));
        live(&mut world, &mut facts, 100, ink);
    }
    // Going back and living another future replaces the part of the archive that is not shared.
    let (mut world, mut facts) = branch.unwrap();
    live(&mut world, &mut facts, 100, 3);

    let reader = store.reader("game", with_notes()).unwrap();
    assert!(world.history().fact(facts[70].id()).is_none());
    assert_eq!(reader.fact(facts[70].id()).unwrap().as_ref(), Some(&facts[70]));
    assert!(reader.bytes_read() < 40_000);
    drop(reader);
    store.prune_history("game", facts[100].id()).unwrap();
    let reader = store.reader("game", with_notes()).unwrap();
    assert!(
        reader.fact(facts[70].id()).unwrap().is_none() && reader.fact(facts[100].id()).unwrap().is_some()
    );
    drop(reader);

    (0..100).for_each(|_| apply(&mut world, Jot(1, vec![4; 3_000])));
    assert!(store.commit("game", &world).unwrap().facts_missed > 50);
    store.commit("game", &notebook(Settings::default())).unwrap();
    assert_eq!(store.reader("game", with_notes()).unwrap().history(Tick::ZERO..=Tick::MAX).unwrap(), []);
}

#[test]
fn pruning_keeps_the_file_from_growing() {
    let (folder, mut world) = (Folder::new("growth"), garrisons(2_000, 1, Settings::default()));
    let sizes = [(); 3].map(|()| {
        let mut store = reopen(&folder);
        for _ in 0..20 {
            let importance = (world.now().0 % 50) as i32;
            (0..8).for_each(|at| apply(&mut world, Update::new(at * 250).importance(importance)));
            store.commit("game", &world).unwrap();
            store.prune("game", 3).unwrap();
        }
        assert_eq!(store.generations("game").unwrap().len(), 3);
        drop(store);
        fs::metadata(folder.file("saves")).unwrap().len()
    });
    assert!(sizes[2] < sizes[0] + sizes[0] / 5, "{sizes:?}");
}

#[test]
fn other_files_are_refused_and_left_alone() {
    let folder = Folder::new("others");
    let odd = folder.file(if cfg!(windows) { "a b&mode=memory#%41" } else { "a b?mode=memory#%41" });
    drop(Store::open(&odd).unwrap());
    assert!(is_store(&odd) && !is_envelope(&fs::read(&odd).unwrap()) && !is_store(&folder.0));

    let mut foreign = fs::read(&odd).unwrap();
    foreign[68] = b'X';
    for bytes in [save(&notebook(Settings::default())), b"x".into(), foreign] {
        fs::write(folder.file("other"), &bytes).unwrap();
        assert!(!is_store(folder.file("other")));
        assert!(matches!(Store::open(folder.file("other")), Err(StoreError::NotAStore)));
        assert!(fs::read(folder.file("other")).unwrap() == bytes);
    }
    let mut newer = fs::read(&odd).unwrap();
    newer[63] += 1;
    fs::write(&odd, newer).unwrap();
    assert!(Store::open(&odd).unwrap_err().is_unsupported());
    assert!(Store::open_to_read(folder.file("missing")).is_err() && !folder.file("missing").exists());
}

#[test]
fn a_store_that_cannot_be_made_says_why() {
    let folder = Folder::new("unmade");
    let cause = |path| match Store::open(path) {
        Err(StoreError::Io(error)) => error.kind(),
        other => panic!("{other:?}"),
    };
    assert_eq!(cause(folder.file("missing/saves")), std::io::ErrorKind::NotFound);
    if cfg!(unix) {
        let deep = fs::canonicalize(&folder.0).unwrap().join("d".repeat(250));
        fs::create_dir(&deep).unwrap();
        let of_length = |bytes: usize| deep.join("s".repeat(bytes - deep.as_os_str().len() - 1));
        Store::open(of_length(504)).unwrap().commit("game", &notebook(Settings::default())).unwrap();
        assert_eq!(cause(of_length(505)), std::io::ErrorKind::InvalidFilename);
    }
}

/// Adds about a block to the journal.
fn jot_noise(game: &mut World, seed: u64) {
    let mut dice = Dice(seed);
    for _ in 0..8 {
        game.submit(Jot(1, (0..9_000).map(|_| dice.word() as u8).collect())).unwrap();
    }
    game.advance_by(Span(10), Budget::UNLIMITED);
    game.drain_facts();
}

#[test]
fn a_journal_left_to_the_store_is_whole_after_rollbacks_other_slots_and_restarts() {
    let (folder, mut store) = fresh("left");
    let mut model = notebook(Settings::default().set("history_kb", 16)).recorded();
    jot_noise(&mut model, 99);
    // The model shares its first block with the game, and must keep it.
    let mut game = model.clone().in_store();
    let (mut snapshot, mut dice) = ((game.clone(), model.clone()), Dice(4));
    for round in 0..40 {
        jot_noise(&mut game, round);
        jot_noise(&mut model, round);
        let slot = ["autosave", "manual"][dice.below(2)];
        match dice.below(4) {
            0 => drop(reopen(&folder).commit_snapshot(reopen(&folder).snapshot(slot, &game)).unwrap()),
            _ => drop(store.commit(slot, &game).unwrap()),
        }
        assert!(store.export(slot, with_notes()).unwrap().world == model.save(), "round {round}");
        match dice.below(8) {
            0 => snapshot = (game.clone(), model.clone()),
            1 => (game, model) = snapshot.clone(),
            2 => game = store.resume(slot, with_notes()).unwrap().world.into(),
            3 => store = reopen(&folder),
            4 => drop(store.prune(slot, 1).unwrap()),
            _ => {}
        }
    }

    let mut other = Store::open(folder.file("other")).unwrap();
    assert!(matches!(other.commit("game", &game), Err(StoreError::JournalElsewhere)));
    assert_eq!(other.slots().unwrap(), [""; 0]);
    assert!(game.save() == model.unrecorded().save());
    other.commit("game", &game.unrecorded()).unwrap();
}

#[test]
fn a_journal_row_from_the_far_future_is_refused_at_the_limit() {
    let (folder, mut store) = fresh("far");
    let generation = store.commit("game", &island_at(Tick(10)).unrecorded()).unwrap().generation;
    let mut idle = World::new(42, Settings::default()).unwrap();
    idle.advance(Tick(Tick::MAX.0 - 1), Budget::UNLIMITED);
    store.submit("game", &mut idle, [Command::remove(1)]).unwrap();

    let mut store = reopen(&folder).max_work(5_000);
    let refused = store.load("game", standard());
    assert!(matches!(refused, Err(StoreError::Replay(ReplayError::TooLong { limit: 5_000 }))));
    assert_eq!(load(&store.export_generation("game", generation).unwrap()).unwrap().now(), Tick(10));
}
