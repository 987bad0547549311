//! Checksums, saves and recordings.

use std::{env, fs, path::Path, process};

use bevy_farfield::prelude::*;
use bevy_math::Vec3;
use farfield::{Budget, Command, Tick, replay::verify, scenario::Scenario};

use crate::{Game, NOWHERE, ROAD};

#[test]
fn the_golden_scenarios_reach_their_checksums_at_any_budget() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    for name in ["island", "scale", "standby", "trade", "war"] {
        let golden = fs::read_to_string(fixtures.join(format!("golden/{name}.txt"))).unwrap();
        let golden: Vec<_> = golden.lines().filter_map(|line| line.split(' ').nth(1)).collect();
        let until: u64 = golden[0].parse().unwrap();
        for budget in [Budget::jobs(1), Budget::jobs(8), Budget::UNLIMITED] {
            let scenario = Scenario::open(fixtures.join(format!("{name}.toml"))).unwrap();
            let mut game = Game::new(scenario.world().unwrap());
            // Fifty frames of 100 ms, after the first, which takes no time.
            (game.clock().budget, game.clock().time_scale) = (budget, until as f64 / 5000.0);
            game.play(51);
            game.clock().time_scale = 0.0;
            while game.farfield().progress().backlog {
                game.play(1);
            }
            let on_stage = game.stage().len();
            let world = game.farfield();
            let reached = [
                world.now().0.to_string(),
                world.jobs_run().to_string(),
                world.checksum().to_string(),
                world.world_checksum().to_string(),
            ];
            assert_eq!(reached[..], golden, "{name} at {budget:?}");
            assert_eq!(on_stage, world.physical_forces().count());
        }
    }
}

#[test]
fn a_load_swaps_the_scene_for_the_saved_one() {
    let (mut game, player) = Game::at(Vec3::ZERO);
    game.submit(Command::casualties("gate", 2));
    game.play(5);
    let (save, checksum) = (game.farfield().save(), game.farfield().checksum());
    game.put(player, ROAD);
    game.play(20);
    assert_eq!(game.stage(), ["scouts 3 #1"]);

    let error = game.farfield().load(&save[..save.len() / 2]).unwrap_err();
    assert!(error.to_string().contains("damaged"), "{error}");
    game.play(1);
    assert_eq!(game.stage(), ["scouts 3 #1"]);

    game.farfield().load(&save).unwrap();
    assert_eq!(game.farfield().checksum(), checksum);
    game.put(player, Vec3::ZERO);
    game.play(1);
    assert_eq!((game.stage(), game.farfield().now()), (vec!["gate 4 #2".to_owned()], Tick(600)));

    game.ecs().remove_resource::<Farfield>();
    game.play(1);
    assert!(game.stage().is_empty());
}

#[test]
fn a_still_observer_joins_again_after_the_game_restages() {
    let (mut game, _) = Game::at(Vec3::ZERO);
    game.submit(Command::restage());
    game.play(2);
    assert_eq!(game.stage(), ["gate 6 #2"]);
}

/// `FARFIELD` may name the command line, to replay with that too.
#[test]
fn a_recording_of_play_replays() {
    let (mut game, player) = Game::at(NOWHERE);
    game.clock().budget = Budget::jobs(3);
    for frame in 0..400 {
        game.put(player, Vec3::new(frame as f32 * 20.3 - 1500.0, 1.7, 40.0));
        if let Some(scouts) = game.farfield().entity("scouts") {
            game.ecs().entity_mut(scouts).insert(HostDriven);
            game.put(scouts, ROAD + Vec3::Z * frame as f32 / 7.0);
        }
        if frame == 80 {
            game.submit(Command::casualties("gate", 1));
            let save = game.farfield().save();
            game.farfield().load(&save).unwrap();
        }
        game.play(1);
    }
    assert_eq!((game.count("materialised"), game.count("casualties")), (3, 1));

    let world = game.farfield();
    let verdict = verify(&world.save(), world.mechanics().clone(), Budget::jobs(1)).unwrap();
    assert!(verdict.divergence.is_none(), "{verdict:?}");
    let Some(program) = env::var_os("FARFIELD") else { return };
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bevy.farfield");
    fs::write(&file, world.save()).unwrap();
    let replay = process::Command::new(program).arg("replay").arg(file).arg("--json").output().unwrap();
    let printed = String::from_utf8_lossy(&replay.stdout);
    assert!(replay.status.success() && printed.contains(&world.checksum().to_string()), "{replay:?}");
}
