//! `new`, `check`, and `view` as far as no browser is needed.

use std::process::Stdio;

use crate::{Desk, fixture, outcome};

#[test]
fn a_new_scenario_runs_with_no_warning_and_is_never_overwritten() {
    let desk = Desk::new();
    desk.text(&["new"]);
    assert!(desk.exits(0, &["check", "scenario.toml"]).stderr.is_empty());
    assert!(desk.json(&["run", "scenario.toml"])["status"]["peak_agents"].as_u64() > Some(12));
    assert_eq!(desk.read("farfield.schema.json"), desk.text(&["schema"]).into_bytes());
    desk.write("scenario.toml", "mine");
    desk.fails(2, &["new"], "exists already");
    assert_eq!(desk.read("scenario.toml"), b"mine");
}

#[test]
fn three_commands_lead_from_roads_to_a_page() {
    // The short road far off must not be given a stop of the tour.
    let degrees =
        "[[[1.50, 42.50], [1.52, 42.50], [1.52, 42.52], [1.50, 42.50]], [[1.56, 42.5], [1.561, 42.5]]]";
    let metres = "[[[0, 0], [2000, 0], [2000, 2000], [0, 0]], [[7000, 0], [7100, 0]]]";
    let roads = if cfg!(windows) { "my 'roads'.geojson" } else { "my \"roads\".geojson" };
    for lines in [degrees, metres] {
        let desk = Desk::new();
        std::fs::create_dir(desk.path("game")).unwrap();
        desk.write(roads, format!("{{\"type\": \"MultiLineString\", \"coordinates\": {lines}}}"));
        desk.text(&["new", "game/p.toml", "--roads", roads]);
        let run = desk.json(&["run", "game/p.toml", "--save", "p.farfield", "--facts", "f"]);
        assert!(
            run["status"]["peak_agents"].as_u64() > Some(0)
                && desk.facts("f").iter().all(|fact| fact["fact"] != "rejected")
        );
        assert!(desk.text(&["view", "p.farfield", "-o", "p.html"]).contains("10 forces from 0s to 1h"));
        assert!(desk.exits(0, &["check", "game/p.toml"]).stderr.is_empty());
    }
}

#[test]
fn new_honours_the_crs_of_its_roads_or_names_it() {
    let desk = Desk::new();
    let new = |code: u32| {
        let crs = format!(r#"{{"type": "name", "properties": {{"name": "urn:ogc:def:crs:EPSG::{code}"}}}}"#);
        let line = "[[1113195, 8399738], [1123214, 8399738], [1123214, 8400738]]";
        desk.write("r.geojson", format!(r#"{{"type": "LineString", "crs": {crs}, "coordinates": {line}}}"#));
        ["new".into(), format!("{code}.toml"), "--roads".into(), "r.geojson".to_owned()]
    };
    for (code, frame) in [(3857, "origin = [10.05, 60]"), (32632, "crs = \"metres\"")] {
        desk.text(&new(code).each_ref().map(String::as_str));
        assert!(String::from_utf8(desk.read(&format!("{code}.toml"))).unwrap().contains(frame));
    }
    desk.fails(2, &new(2263).each_ref().map(String::as_str), "EPSG::2263");
}

#[test]
fn a_record_is_explained_in_either_spelling_of_its_accents() {
    let desk = Desk::new();
    desk.write(
        "a.toml",
        "until = '1s'\nforce = [{ id = 'café', kind = 'garrison', strength = 1, at = [0, 0] }]",
    );
    desk.text(&["run", "a.toml", "--save", "s.farfield"]);
    for command in ["explain", "why"] {
        let [composed, decomposed] =
            ["café", "cafe\u{301}"].map(|name| desk.text(&[command, "s.farfield", name]));
        assert_eq!(decomposed, composed);
    }
}

#[test]
fn a_save_needs_no_pack() {
    let desk = Desk::new();
    desk.write("pack.toml", "kind = [{ id = 'runner', speed = 5 }]");
    let later = "time = '1m', do = 'define', force = [{ id = 1, kind = 'runner', strength = 1, at = [0, 0], to = [900, 0] }]";
    desk.write("a.toml", format!("packs = ['pack.toml']\nuntil = '2m'\ncommand = [{{ {later} }}]"));
    let whole = desk.json(&["run", "a.toml"]);
    desk.text(&["run", "a.toml", "--until", "1s", "--save", "s.farfield"]);
    std::fs::remove_file(desk.path("pack.toml")).unwrap();
    assert_eq!(outcome(&desk.json(&["run", "s.farfield", "--save", "s.farfield"])), outcome(&whole));
    assert_eq!(outcome(&desk.json(&["replay", "s.farfield"])), outcome(&whole));
    assert_eq!(desk.json(&["inspect", "s.farfield"])["forces"][0]["at"][0], 300.0);
}

#[test]
fn a_page_is_refused_where_it_would_destroy_a_file_or_show_nothing() {
    let desk = Desk::new();
    desk.text(&["run", &fixture("island.toml"), "--until", "10m", "--save", "s.farfield"]);
    desk.write("a.toml", "until = '1s'");
    desk.fails(2, &["view", "s.farfield", "-o", "./s.farfield"], "overwrite");
    desk.fails(2, &["view", "a.toml", "-o", "a.toml"], "overwrite");
    desk.fails(2, &["view", "s.farfield", "-o", "no/such/p.html"], "cannot write");
    desk.fails(2, &["view", "s.farfield", "--from", "11m"], "goes from 0s to 10m");
    desk.fails(2, &["view", "s.farfield", "--max-work", "5"], "--max-work");
    desk.write("cut.farfield", &desk.read("s.farfield")[..200]);
    desk.fails(3, &["view", "cut.farfield"], "cut.farfield");
    assert!(!desk.path("s.html").exists());
    assert_eq!(desk.text(&["view", "s.farfield", "-o", "-"]), desk.text(&["view", "s.farfield", "-o", "-"]));
}

#[test]
fn a_closed_pipe_ends_each_command_quietly() {
    let desk = Desk::new();
    desk.text(&["run", &fixture("island.toml"), "--until", "1m", "--save", "s.farfield"]);
    for args in [
        &["view", "s.farfield", "-o", "-"][..],
        &["sweep", "s.farfield", "--seeds", "1..3"],
        &["replay", "s.farfield", "--set", "dwell=1s"],
        &["explain", "s.farfield", "fuel-convoy"],
        &["schema"],
        &["completions", "zsh"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = desk.command(args).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{args:?}: {output:?}");
    }
}
