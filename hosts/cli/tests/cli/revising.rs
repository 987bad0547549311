//! `farfield revise`, and sweeps of a shared budget.

use crate::{Desk, fixture};

const FIRST: &str = r#"until = "10m"
pool = [{ id = "crowd", agent_budget = 4 }]
kind = [{ id = "scout", speed = 2, pool = "crowd" }]
scatter = [{ id = "eyes", count = 3, kind = "scout", strength = 2, over = "area", near = [0, 0], within_m = 200 }]
observer = [{ id = "player", at = [0, 0] }]
"#;

#[test]
fn a_patch_reaches_a_save_once_and_its_recording_replays_across_it() {
    let desk = Desk::new();
    desk.write("1.toml", FIRST);
    desk.write(
        "2.toml",
        FIRST.replace("speed = 2", "speed = 3").replace("count = 3", "count = 4") + "settings.dwell = '1m'",
    );
    desk.exits(0, &["run", "1.toml", "--seed", "9", "--save", "old.farfield"]);
    let said =
        |args: &[&str]| String::from_utf8(desk.exits(0, &[&["revise"], args].concat()).stdout).unwrap();
    let changes = "changed kind: \"scout\"\nchanged setting: \"dwell\"\nadded force: \"eyes-4\"\n";
    assert_eq!(said(&["old.farfield", "2.toml", "--dry-run", "--save", "new.farfield"]), changes);
    assert!(!desk.path("new.farfield").exists());
    assert_eq!(said(&["old.farfield", "2.toml", "--save", "new.farfield"]), changes);
    let once = desk.read("new.farfield");
    assert_eq!(said(&["new.farfield", "2.toml", "--save", "new.farfield"]), "nothing to change\n");
    assert!(desk.read("new.farfield") == once);
    desk.exits(0, &["replay", "new.farfield", "--budget", "1"]);

    desk.write("3.toml", "settlement = [{ id = 'eyes-1', at = [0, 0] }]");
    let refused = desk.exits(2, &["revise", "new.farfield", "3.toml", "--save", "new.farfield"]).stderr;
    assert!(String::from_utf8(refused).unwrap().contains("\"eyes-1\": the world has a force with that id"));
    desk.exits(2, &["revise", "new.farfield", "2.toml", "--save", "2.toml"]);
    assert!(desk.read("new.farfield") == once);
}

#[test]
fn a_save_of_the_first_release_takes_a_patch() {
    let desk = Desk::new();
    desk.write("2.toml", "kind = [{ id = 'patrol', speed = 3 }]");
    desk.exits(0, &["revise", &fixture("v1/island.farfield"), "2.toml", "--save", "new.farfield"]);
    let state = desk.json(&["inspect", "new.farfield"]);
    let moving =
        state["forces"].as_array().unwrap().iter().filter(|it| it["kind"] == "patrol" && it["speed"] != 0.0);
    assert!(
        moving.clone().count() > 0 && moving.clone().all(|it| it["speed"] == 3.0),
        "{:?}",
        moving.collect::<Vec<_>>()
    );
}

#[test]
fn a_sweep_varies_a_pool() {
    let desk = Desk::new();
    desk.write("1.toml", FIRST);
    desk.exits(0, &["run", "1.toml", "--save", "game.farfield"]);
    for file in ["1.toml", "game.farfield"] {
        let table =
            String::from_utf8(desk.exits(0, &["sweep", file, "--set", "pool.crowd=2,6"]).stdout).unwrap();
        let rows: Vec<Vec<_>> = table.lines().map(|line| line.split(',').collect()).collect();
        let peak = rows[0].iter().position(|&it| it == "peak_agents").unwrap();
        assert_eq!([rows[0][0], rows[1][peak], rows[2][peak]], ["pool.crowd", "2", "6"]);
        desk.exits(2, &["sweep", file, "--set", "pool.crow=2,6"]);
    }
}
