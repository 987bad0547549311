//! `replay --set`, `sweep` and `explain`.

use farfield_core::{Budget, Command, ForceSpec, Records, Settings, Tick, World};
use farfield_replay::WorldExt;
use serde_json::json;

use crate::{Desk, fixture, of_kind, outcome};

/// The player stands by a fort of 10 and a picket of 4 until 101 s, and is then far away.
const CAMP: &str = "until = '200s'\nsettings = { agent_budget = 14 }\nobserver = [{ id = 'me', at = [0, 0] }]\n\
    force = [{ id = 'fort', kind = 'garrison', strength = 10, at = [0, 100] },\n\
      { id = '=1+1', kind = 'garrison', strength = 4, at = [0, 500] }]\n\
    command = [{ time = '101s', do = 'observe', id = 'me', at = [9000, 0] }]";

fn camp() -> Desk {
    let desk = Desk::new();
    desk.write("camp.toml", CAMP);
    desk.text(&["run", "camp.toml", "--save", "s.farfield"]);
    desk
}

#[test]
fn retuning_reports_what_the_rules_say_would_change() {
    let desk = camp();
    let report = desk.json(&["replay", "s.farfield", "--set", "agent_budget=12"]);
    let keys = ["refusals", "wait_s", "longest_wait_s", "late", "flips", "peak_agents", "mean_agents"];
    assert_eq!(json!(keys.map(|key| &report["recorded"][key])), json!([0, 0, 0, 1, 4, 14, 7.07]));
    assert_eq!(json!(keys.map(|key| &report["retuned"][key])), json!([1, 101, 101, 1, 2, 10, 5.05]));
    let text = desk.text(&["replay", "s.farfield", "--set", "agent_budget=12"]);
    assert!(text.contains("agent_budget = 12 (it began at 14)") && text.contains("1m41s"), "{text}");
    desk.fails(2, &["replay", "s.farfield", "--set", "spawn_m=1000"], "despawn_m");
}

#[test]
fn a_retuned_recording_is_the_scenario_run_with_those_settings() {
    let (desk, island) = (Desk::new(), fixture("island.toml"));
    let recorded = desk.json(&["run", &island, "--save", "s.farfield"]);
    let direct = desk.json(&["run", &island, "--set", "spawn_m=850", "--set", "dwell=5s", "--facts", "f"]);
    let retuned = desk.json(&["replay", "s.farfield", "--set", "spawn_m=850", "--set", "dwell=5s"]);
    assert_eq!(outcome(&retuned), outcome(&direct));
    assert_ne!(retuned["checksum"], recorded["checksum"]);
    let facts = desk.facts("f");
    assert_eq!(
        retuned["retuned"]["flips"],
        of_kind(&facts, "materialised").chain(of_kind(&facts, "dematerialised")).count()
    );
    assert_eq!(retuned["recorded"]["refusals"], recorded["status"]["refusals"]);
}

#[test]
fn a_setting_holds_in_a_recording_that_began_in_mid_game_and_sets_it_again() {
    let mut world = World::new(1, Settings::default()).unwrap();
    let fort = ForceSpec::new(1, "garrison", 10).at([0.0, 0.0]);
    world.submit(Command::define(Records::new().with(fort))).unwrap();
    world.advance(Tick::from_secs(5), Budget::UNLIMITED);
    let mut world = world.recorded();
    world.submit(Command::set(Settings::default().agent_budget(50).set("sight_m", 1))).unwrap();
    for frame in 1..=100 {
        world.submit(Command::observe("me", [0.0, 200.0])).unwrap();
        world.advance(Tick(5_000 + frame * 100), Budget::jobs(200));
    }
    let desk = Desk::new();
    desk.write("s.farfield", world.save());
    let report = desk.json(&["replay", "s.farfield", "--set", "agent_budget=9"]);
    assert_eq!(
        json!([report["recorded"]["spawns"], report["retuned"]["spawns"], report["retuned"]["wait_s"]]),
        json!([1, 0, 9.999])
    );
    assert_eq!(desk.json(&["replay", "s.farfield", "--set", "agent_budget=10"])["retuned"]["late"], 0);
    desk.fails(2, &["sweep", "s.farfield", "--seeds", "2,3"], "mid-game");
}

#[test]
fn a_sweep_has_a_row_for_each_run_on_any_number_of_threads() {
    let desk = camp();
    let grid = ["--set", "agent_budget=10..14:4", "--set", "spawn_m=400,600,1000", "--seeds", "1..2"];
    let sweep = |file, threads| {
        desk.text(&[&["sweep", file, "--threads", threads, "-o", "p.html"], &grid[..]].concat())
    };
    let table = sweep("s.farfield", "1");
    assert_eq!(table, sweep("camp.toml", "5"));
    assert!(
        String::from_utf8(desk.read("p.html")).unwrap().contains("12 runs, of which 4 could not be made")
    );
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    let column = |key| {
        let at = rows[0].iter().position(|heading| *heading == key).unwrap();
        rows[1..].iter().map(|row| row[at]).collect::<Vec<_>>()
    };
    assert_eq!(column("seed"), ["1", "2"].repeat(6));
    assert_eq!(column("peak_agents"), ["10", "10", "10", "10", "", "", "10", "10", "14", "14", "", ""]);
    assert_eq!(column("longest_waiter")[2], "'=1+1");
    assert!(column("error")[4].contains("despawn_m") && rows.iter().all(|row| row.len() == rows[0].len()));
    assert!(String::from_utf8(desk.read("p.html")).unwrap().contains("By spawn_m"));
}

#[test]
fn a_bad_grid_is_refused_before_any_run() {
    let desk = camp();
    for (args, words) in [
        (&["--set", "agent_buget=1,2"][..], "agent_budget"),
        (&["--set", "dwell=1s..9s"], "needs a step"),
        (&["--set", "agent_budget=9..1"], "must rise"),
        (&["--set", "agent_budget=1", "--set", "agent_budget=2"], "twice"),
        (&["--set", "agent_budget=1..1000", "--seeds", "1..1000"], "at most 100000"),
        (&["--seeds", "0..18446744073709551615"], "at most 100000"),
        (&["--csv", "s.farfield"], "overwrite"),
        (&["--csv", "x", "-o", "x"], "overwrite"),
    ] {
        desk.fails(2, &[&["sweep", "s.farfield"], args].concat(), words);
    }
}

#[test]
fn explain_answers_for_any_tick_of_a_recording() {
    let desk = camp();
    desk.text(&["run", "camp.toml", "--set", "agent_budget=12", "--save", "s.farfield"]);
    let waiting = desk.json(&["explain", "s.farfield", "=1+1", "--at", "1m"]);
    assert_eq!(waiting["why"], "dormant: needs 4 agents, 2 are free; held by \"fort\" (10)");
    assert_eq!(
        json!([waiting["tick"], waiting["at"], waiting["physical"]]),
        json!([60_000, [0.0, 0.0, 500.0], false])
    );
    assert!(desk.text(&["explain", "s.farfield", "fort"]).contains("beyond the spawn band of 600 m"));
    desk.fails(2, &["explain", "s.farfield", "frot"], "did you mean \"fort\"?");
    desk.fails(2, &["explain", "s.farfield", "fort", "--at", "1h"], "3m20s");
}

#[test]
fn a_setting_holds_against_a_patch_and_against_a_command_that_was_already_waiting() {
    let desk = camp();
    desk.text(&["run", "camp.toml", "--until", "10s", "--save", "early.farfield"]);
    desk.write("patch.toml", CAMP.replace("agent_budget = 14", "agent_budget = 20, dwell = '1s'"));
    desk.text(&["revise", "early.farfield", "patch.toml", "--save", "patched.farfield"]);
    desk.text(&["run", "patched.farfield", "--until", "60s", "--save", "patched.farfield"]);

    let mut world = World::new(1, Settings::default().agent_budget(14)).unwrap();
    let records = [10_u32, 4]
        .map(|men| ForceSpec::new(u64::from(men), "garrison", men).at([0.0, 500.0 / f64::from(men)]));
    world.submit(Command::define(records.into_iter().fold(Records::new(), Records::with))).unwrap();
    world.submit(Command::set(Settings::default().agent_budget(20)).at(Tick::from_secs(10))).unwrap();
    world.advance(Tick::from_secs(5), Budget::UNLIMITED);
    let mut world = world.recorded();
    world.submit(Command::observe("me", [0.0, 0.0])).unwrap();
    world.advance(Tick::from_secs(60), Budget::UNLIMITED);
    desk.write("waiting.farfield", world.save());

    for file in ["patched.farfield", "waiting.farfield"] {
        let report = desk.json(&["replay", file, "--set", "agent_budget=12"]);
        assert_eq!(
            [&report["recorded"]["peak_agents"], &report["retuned"]["peak_agents"]],
            [14, 10],
            "{file}"
        );
        let note = desk.exits(0, &["replay", file, "--set", "agent_budget=12"]).stderr;
        assert!(String::from_utf8(note).unwrap().contains("(1) were left out"), "{file}");
    }
}
