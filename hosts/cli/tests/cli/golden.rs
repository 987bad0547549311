//! Recordings that every build must reproduce. `FARFIELD_BLESS=1` writes them anew.

use std::fs;

use serde_json::Value;

use crate::{BUDGETS, Desk, fixture, outcome};

fn checksums(summary: &Value) -> String {
    let line = |key| format!("{key} {}\n", summary[key].to_string().trim_matches('"'));
    ["tick", "jobs", "checksum", "world_checksum"].map(line).concat()
}

fn holds(name: &str, until: &str) {
    let (desk, golden) = (Desk::new(), |suffix: &str| fixture(&format!("golden/{name}.{suffix}")));
    let scenario = fixture(&format!("{name}.toml"));
    let run = desk.json(&["run", &scenario, "--until", until, "--save", "new.farfield", "--facts", "facts"]);
    let facts = String::from_utf8(desk.read("facts")).unwrap();
    if std::env::var_os("FARFIELD_BLESS").is_some() {
        fs::write(golden("farfield"), desk.read("new.farfield")).unwrap();
        fs::write(golden("txt"), checksums(&run)).unwrap();
        fs::write(golden("snap"), format!("---\nsource: hosts/cli/tests/cli/golden.rs\n---\n{facts}"))
            .unwrap();
    }

    insta::with_settings!({ snapshot_path => fixture("golden"), prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, facts);
    });
    assert_eq!(checksums(&run), fs::read_to_string(golden("txt")).unwrap().replace('\r', ""));
    for budget in BUDGETS {
        assert_eq!(outcome(&desk.json(&["replay", &golden("farfield"), "--budget", budget])), outcome(&run));
        assert_eq!(
            desk.json(&["run", &scenario, "--until", until, "--budget", budget, "--facts", "again"]),
            run
        );
        assert!(desk.read("again") == facts.as_bytes(), "other facts at budget {budget}");
    }
    assert!(
        desk.read("new.farfield") == fs::read(golden("farfield")).unwrap(),
        "the bytes of the save have changed"
    );
}

#[test]
fn island() {
    holds("island", "1h15m");
}

#[test]
fn scale() {
    holds("scale", "3d");
}

#[test]
fn a_month_of_trade() {
    holds("trade", "30d");
}

#[test]
fn standby_sector() {
    holds("standby", "1h");
}

#[test]
fn a_small_war() {
    holds("war", "60d");
}

#[test]
fn an_outpost() {
    holds("outpost", "26h");
}

#[test]
fn a_living_island() {
    holds("living-island", "1h");
}

#[test]
fn a_strait() {
    holds("strait", "1h");
}

#[test]
fn a_town() {
    holds("town", "1d");
}
