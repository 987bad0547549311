//! Stores, single records and `diff`.

use serde_json::{Value, json};

use crate::Desk;

fn valley(grain: u32) -> String {
    format!(
        r#"
until = "3h"
settlement = [{{ id = "mill", at = [0, 0], stock = {{ grain = 100 }} }}, {{ id = "market", at = [900, 0] }}]
route = [{{ id = "road", from = "mill", to = "market", duration = "2h" }}]
force = [{{ id = "carts", kind = "caravan", strength = 12, at = "mill" }}]
command = [{{ time = "500ms", do = "depart", id = "carts", route = "road", cargo = {{ grain = {grain} }} }}]
"#
    )
}

#[track_caller]
fn object(desk: &Desk, code: i32, args: &[&str]) -> Value {
    serde_json::from_slice(&desk.exits(code, args).stdout).unwrap()
}

#[test]
fn diff_names_the_tick_the_job_the_caravan_the_field_and_both_values() {
    let desk = Desk::new();
    for (name, grain) in [("a", 30), ("b", 31)] {
        desk.write("valley.toml", valley(grain));
        desk.text(&["run", "valley.toml", "--save", &format!("{name}.farfield")]);
    }
    let found = object(&desk, 1, &["diff", "a.farfield", "b.farfield", "--json"]);
    assert_eq!((&found["tick"], &found["ran"][0]["name"]), (&json!(500), &json!("depart")));
    let cargo = json!({"family": "economy.hold", "record": "carts", "field": "goods.grain", "first": 30, "second": 31});
    assert!(found["differences"].as_array().unwrap().contains(&cargo), "{found}");
    assert_eq!(object(&desk, 0, &["diff", "a.farfield", "a.farfield", "--json"]), json!({"equal": true}));
}

#[test]
fn a_store_serves_wherever_an_envelope_does() {
    let desk = Desk::new();
    desk.write("valley.toml", valley(30));
    let whole = object(&desk, 0, &["run", "valley.toml", "--save", "whole.farfield", "--json"]);
    desk.text(&["run", "valley.toml", "--until", "1h", "--save", "game.store#early"]);
    desk.text(&["run", "game.store#early", "--until", "3h", "--save", "game.store"]);
    assert_eq!(object(&desk, 0, &["replay", "game.store", "--json"])["checksum"], whole["checksum"]);
    desk.text(&["diff", "game.store", "whole.farfield"]);

    for (save, holder) in [("game.store#early", "carts"), ("whole.farfield", "market")] {
        let record = object(&desk, 0, &["inspect", save, holder, "--json"]);
        assert_eq!(record["records"]["economy.hold"]["goods"], json!({"grain": 30}));
    }
    let complaint = String::from_utf8(desk.exits(2, &["inspect", "game.store#late"]).stderr).unwrap();
    assert!(complaint.contains("\"early\"") && complaint.contains("\"main\""), "{complaint}");
    desk.exits(2, &["inspect", "game.store", "nobody"]);
    desk.write("broken.store", "not a database, whatever its name says");
    desk.exits(3, &["inspect", "broken.store"]);
}

#[test]
fn a_slot_s_name_is_no_part_of_a_path() {
    let desk = Desk::new();
    desk.write("valley.toml", valley(30));
    for (hours, slot) in [(1, "a/b"), (2, "../.."), (3, "save #2"), (4, "x.store#y")] {
        let save = format!("g#1.store#{slot}");
        desk.text(&["run", "valley.toml", "--until", &format!("{hours}h"), "--save", &save]);
        assert_eq!(desk.json(&["replay", &save])["tick"], hours * 3_600_000);
    }
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 2);
}

#[test]
fn a_save_runs_on_to_the_end_of_its_scenario() {
    let desk = Desk::new();
    desk.write("valley.toml", valley(30));
    let whole = desk.json(&["run", "valley.toml"]);
    desk.text(&["run", "valley.toml", "--until", "1h", "--save", "a.farfield"]);
    desk.text(&["run", "a.farfield", "--until", "2h", "--save", "b.store"]);
    assert_eq!(whole["tick"], 3 * 3_600_000);
    assert_eq!([desk.json(&["run", "a.farfield"]), desk.json(&["run", "b.store"])], [whole.clone(), whole]);

    desk.text(&["run", "a.farfield", "--until", "4h", "--save", "c.farfield"]);
    assert_eq!(desk.json(&["run", "c.farfield"])["tick"], 4 * 3_600_000);
}

#[test]
fn a_recording_of_other_rules_is_not_silently_replaced() {
    let desk = Desk::new();
    desk.write("valley.toml", valley(30));
    desk.text(&["run", "valley.toml", "--until", "1h", "--save", "old.farfield"]);
    let mut pieces = farfield_replay::raw::Pieces::of(&desk.read("old.farfield")).unwrap();
    pieces.rules += 1;
    desk.write("old.farfield", pieces.seal());

    desk.fails(4, &["run", "old.farfield", "--save", "./old.farfield"], "another file");
    assert!(desk.read("old.farfield") == pieces.seal());
    let warning = desk.exits(0, &["run", "old.farfield", "--save", "new.farfield"]).stderr;
    assert!(String::from_utf8(warning).unwrap().contains("a new recording starts"));
    assert_eq!(desk.json(&["replay", "new.farfield"])["tick"], 3 * 3_600_000);
}

#[test]
fn replay_and_diff_keep_to_a_limit_on_work() {
    let desk = Desk::new();
    for (name, grain) in [("a.farfield", 30), ("b.farfield", 31)] {
        desk.write("valley.toml", valley(grain));
        desk.text(&["run", "valley.toml", "--save", name]);
    }
    desk.fails(2, &["replay", "a.farfield", "--max-work", "2"], "--max-work");
    desk.fails(2, &["diff", "a.farfield", "b.farfield", "--max-work", "2"], "--max-work");
    desk.text(&["replay", "a.farfield", "--max-work", "100"]);
}
