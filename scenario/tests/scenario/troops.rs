//! Units, meters and their commands, as they are written.

use farfield_core::World;
use farfield_scenario::json;
use serde_json::{Value, json};

use crate::{identity, open, read, run};

const CONTENT: &str = r#"
unit = [{ id = "rifleman" }, { id = "truck", vehicle = true, seats = 12, capacity = 50, speed = 15, weapons = [] }]
meter = [{ id = "fuel", max = 100, per_km = -2 }, { id = "support", per_hour = 1.5 }]
polity = [{ id = "red", meters = { support = 10 }, data = "flag" }]
settlement = [{ id = "town", at = [0, 0], population = 30, meters = { support = 1 }, data = "mill" }]
zone = [{ id = "town", at = [0, 0], radius_m = 9, meters = { support = 2 }, data = "square" }]
"#;

fn query(world: &World, topic: &str, id: &str) -> Value {
    serde_json::from_str(&json::to_string(world, &json::query(world, topic, Some(id.into())).unwrap()))
        .unwrap()
}

fn keys<const N: usize>(of: &Value, keys: [&str; N]) -> Value {
    keys.iter().map(|&key| of[key].clone()).collect()
}

#[test]
fn every_record_shows_its_meters_and_data() {
    let rest = r#"
        person = [{ id = "anna", place = "town", meters = { support = 3 }, data = "smith" }]
        command = [{ time = "1h", do = "meter", id = "town", zone = true, name = "support", set = 50, per_hour = -1 }]
    "#;
    let world = run(&read(&format!("{CONTENT}{rest}")).unwrap(), "2h");
    for (topic, id, support, data) in [
        ("polity", "red", 13.0, "flag"),
        ("settlement", "town", 4.0, "mill"),
        ("zone", "town", 49.0, "square"),
        ("person", "anna", 6.0, "smith"),
    ] {
        assert_eq!(
            keys(&query(&world, topic, id), ["meters", "data"]),
            json!([{ "support": support }, data])
        );
    }
}

#[test]
fn the_commands_regroup_forces() {
    let rest = r#"
        force = [
          { id = "a", kind = "convoy", units = { rifleman = 8, truck = 2 }, members = ["anna"], at = [0, 0], cargo = { ore = 60 } },
          { id = "wreck", kind = "convoy", units = { truck = 1 }, abandoned = true, at = [5, 0] },
        ]
        command = [
          { time = "1s", do = "split", id = "a", into = "b", units = { rifleman = 3 }, who = ["anna"] },
          { time = "2s", do = "board", id = "b", carrier = "a" },
          { time = "3s", do = "merge", id = "wreck", into = "a" },
          { time = "4s", do = "reinforce", id = "b", units = { rifleman = 2 } },
          { time = "5s", do = "casualties", id = "a", crews = { truck = 1 } },
        ]
    "#;
    let world = run(&read(&format!("{CONTENT}{rest}")).unwrap(), "6s");
    let wanted = ["strength", "units", "members", "passengers", "carrier"];
    // Of the five riflemen that it kept, one took the third truck and one the place of a dead driver.
    assert_eq!(
        keys(&query(&world, "force", "a"), wanted),
        json!([6, { "rifleman": 3, "truck": 3 }, [], ["b"], null])
    );
    assert_eq!(keys(&query(&world, "force", "b"), wanted), json!([5, { "rifleman": 5 }, ["anna"], [], "a"]));
}

#[test]
fn a_cell_of_pairs_is_the_table_that_it_stands_for() {
    let commands =
        |files: &[(&str, &str)]| -> Vec<_> { open(files).unwrap().commands().iter().map(identity).collect() };
    let force = "force = [{ id = 'a', kind = 'convoy', at = [1, 2], units = { rifleman = 8, truck = 2 }, \
                 meters = { fuel = 7.5 }, refill = { from = 'town', to = 12, count = 1, every = '1h' } }]";
    let expected = commands(&[("a.toml", &format!("{CONTENT}{force}"))]);
    let scenario = format!("{CONTENT}map = {{ crs = 'metres', forces = 'f.csv' }}");
    let csv = |units: &str| {
        format!(
            "name,kind,x,y,units,meters,refill\na,convoy,1,2,{units},fuel=7.5,from=town; to=12; count=1; every=1h\n"
        )
    };
    for units in ["rifleman=8; truck=2", "\"{ rifleman = 8, truck = 2 }\"", "8 rifleman + 2x truck"] {
        assert_eq!(commands(&[("a.toml", &scenario), ("f.csv", &csv(units))]), expected, "{units}");
    }
    for (units, cause) in
        [("riflemen=8", "\"rifleman\""), ("lots", "f.csv:2"), ("truck=1; truck=2", "f.csv:2")]
    {
        let error = open(&[("a.toml", &scenario), ("f.csv", &csv(units))]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_fault_names_its_cause() {
    for (rest, cause) in [
        (
            "force = [{ id = 'a', kind = 'convoy', at = [0, 0], units = { truk = 1 } }]",
            "did you mean \"truck\"",
        ),
        ("force = [{ id = 'a', kind = 'convoy', at = [0, 0], units = ['truck'] }]", "{ rifleman = 8 }"),
        (
            "force = [{ id = 'a', kind = 'convoy', at = [0, 0], strength = 1, meters = { fuel = 101 } }]",
            "from 0 to 100",
        ),
        (
            "force = [{ id = 'a', kind = 'convoy', at = [0, 0], strength = 9, units = { truck = 1 } }]",
            "strength",
        ),
        ("command = [{ time = '1s', do = 'meter', id = 'town', name = 'fuel' }]", "needs \"set\""),
    ] {
        let error = read(&format!("{CONTENT}{rest}")).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
