//! The world keeps Bevy's time.

use std::time::Duration;

use bevy_app::FixedPreUpdate;
use bevy_farfield::prelude::*;
use bevy_math::Vec3;
use bevy_time::{Fixed, Time, TimeUpdateStrategy, Virtual};
use farfield::{Budget, Command, Span, Tick};

use crate::{Game, valley};

#[test]
fn parts_of_a_tick_add_up() {
    for (nanos, frames, ticks) in [(16_666_667, 600, 10_000), (250_000, 400, 100)] {
        let (mut game, _) = Game::at(Vec3::ZERO);
        game.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_nanos(nanos)));
        game.play(frames);
        assert_eq!(game.farfield().now(), Tick(ticks));
    }
}

#[test]
fn a_paused_game_stands_still_but_runs_commands() {
    let (mut game, _) = Game::at(Vec3::ZERO);
    game.play(10);
    game.ecs().resource_mut::<Time<Virtual>>().pause();
    let jobs = game.farfield().jobs_run();
    game.play(10);
    assert_eq!((game.farfield().now(), game.farfield().jobs_run()), (Tick(1000), jobs));
    game.submit(Command::pin("scouts", "quest"));
    game.play(10);
    assert_eq!((game.farfield().now(), game.stage().len()), (Tick(1001), 2));
}

#[test]
fn a_time_scale_that_makes_no_sense_is_a_pause() {
    for scale in [-1.0, f64::NAN, f64::INFINITY] {
        let (mut game, _) = Game::at(Vec3::ZERO);
        game.clock().time_scale = scale;
        game.play(3);
        assert_eq!(game.farfield().now(), Tick::ZERO);
    }
}

#[test]
fn a_fixed_schedule_goes_by_whole_steps() {
    let mut game = Game::with(FarfieldPlugin::new(FixedPreUpdate), valley());
    game.app.insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(40)));
    game.play(4);
    assert_eq!(game.farfield().now(), Tick(280));
}

#[test]
fn time_goes_on_from_a_skip_unless_the_clock_is_manual() {
    for (manual, after) in [(false, 60_300), (true, 60_000)] {
        let (mut game, _) = Game::at(Vec3::ZERO);
        game.clock().manual = manual;
        game.submit(Command::pin("scouts", "quest"));
        game.farfield().advance(Tick::from_mins(1), Budget::UNLIMITED);
        game.play(3);
        assert_eq!((game.farfield().now(), game.stage().len()), (Tick(after), 2));
    }
}

#[test]
fn a_manual_clock_steps_and_runs_commands() {
    let (mut game, _) = Game::at(Vec3::ZERO);
    game.clock().manual = true;
    game.farfield().advance_by(Span(250), Budget::UNLIMITED);
    game.submit(Command::pin("scouts", "quest"));
    game.farfield().run_commands(Budget::UNLIMITED);
    game.play(3);
    assert_eq!((game.farfield().now(), game.stage().len()), (Tick(251), 2));
}

#[test]
fn a_budget_of_no_time_leaves_a_backlog_and_loses_no_tick() {
    let [mut hurried, mut patient] = [Some(Duration::ZERO), None].map(|time| {
        let (mut game, _) = Game::at(Vec3::ZERO);
        game.clock().time_budget = time;
        (0..100).for_each(|owner| game.submit(Command::casualties(format!("nobody-{owner}"), 1)));
        game.play(1);
        game
    });
    assert_eq!([&mut hurried, &mut patient].map(|game| game.farfield().progress().backlog), [true, false]);
    hurried.farfield().advance_within(Tick(100), Duration::ZERO);
    assert!(hurried.farfield().progress().backlog);
    hurried.play(60);
    patient.play(60);
    assert_eq!(
        (hurried.farfield().now(), hurried.farfield().checksum()),
        (Tick(6100), patient.farfield().checksum())
    );
}
