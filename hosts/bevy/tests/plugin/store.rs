//! Autosaves, the journal and patches.

use std::{fs, path::Path, time::Duration};

use bevy_ecs::prelude::*;
use bevy_farfield::{AutosaveFailed, prelude::*};
use bevy_math::Vec3;
use farfield::{Command, Tick, scenario::Reader};

use crate::Game;

fn with_store<T>(game: &mut Game, call: impl FnOnce(&mut FarfieldStore, &mut Farfield) -> T) -> T {
    game.ecs().resource_scope(|ecs, mut store: Mut<FarfieldStore>| call(&mut store, &mut ecs.resource_mut()))
}

#[test]
fn a_slot_gives_back_its_autosave_and_its_journal() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bevy-store");
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    let open = || FarfieldStore::open(folder.join("game.store")).unwrap();
    let (mut game, _) = Game::at(Vec3::ZERO);
    game.ecs().insert_resource(open().autosave("auto", Duration::from_secs(2)));
    game.play(20);
    with_store(&mut game, |store, world| store.submit("auto", world, [Command::casualties("gate", 2)]))
        .unwrap();
    game.play(10);

    let (mut next, _) = Game::at(Vec3::ZERO);
    next.ecs().insert_resource(open());
    assert_eq!(with_store(&mut next, |store, world| store.load("auto", world)).unwrap(), None);
    assert_eq!(next.farfield().now(), Tick(2_000));
    next.play(1);
    assert_eq!(next.stage(), ["gate 4 #2"]);

    game.ecs().insert_resource(open().autosave("", Duration::from_secs(1)));
    game.play(10);
    while with_store(&mut game, |store, _| store.get().is_saving()) {
        std::thread::yield_now();
    }
    game.play(1);
    assert_eq!(game.ecs().resource::<Messages<AutosaveFailed>>().len(), 1);
}

#[test]
fn a_patch_brings_a_new_force_on_stage() {
    let (mut game, _) = Game::at(Vec3::ZERO);
    let patch = b"force = [{ id = 'new', kind = 'garrison', strength = 2, at = [0, 50] }]";
    let revision = Reader::for_world(&game.farfield()).parse("2.toml", patch).unwrap().revision();
    game.farfield().keep_last(Some(farfield::Span(200)), None);
    game.submit(revision);
    for owner in 0..30 {
        game.submit(Command::pin("gate", &format!("quest-{owner}")));
        game.play(1);
    }
    assert_eq!(game.stage(), ["gate 6 #1", "new 2 #1"]);
    let bytes = game.farfield().save();
    let recording = farfield::replay::Recording::open(&bytes, farfield::Mechanics::standard()).unwrap();
    assert!(recording.start().now() > Tick(500));
}
