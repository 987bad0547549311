//! Scenarios as users write them, each beside itself at ten times the size.

use std::{collections::BTreeSet, fmt::Write, path::Path, time::Duration};

use farfield::{scenario::Reader, *};
use serde_json::Value;

use crate::{Aim, as_long, best_of, timed, workload::drain};

/// The time to run a scenario to its end after the definition, with every fact drained, and its jobs.
fn play(world: &World, until: Tick) -> (Duration, u64) {
    let mut world = world.clone();
    world.advance(Tick::ZERO, Budget::jobs(1));
    timed(|| {
        for step in 1..=1_000 {
            assert!(!world.advance(Tick(until.0 / 1_000 * step), Budget::UNLIMITED).backlog);
            drain(|| world.next_fact());
        }
        world.jobs_run()
    })
}

fn compare(name: &str, file: &str, texts: [String; 2]) {
    let scenarios = texts.map(|text| Reader::new().parse(file, text.as_bytes()).unwrap());
    let (worlds, until) = (scenarios.each_ref().map(|it| it.world().unwrap()), scenarios[0].until().unwrap());
    let mut jobs = [0; 2];
    let [small, large] = best_of(2, || {
        let played = worlds.each_ref().map(|world| play(world, until));
        jobs = played.map(|it| it.1);
        played.map(|it| it.0)
    });
    assert!(jobs[1] > 2 * jobs[0], "the larger world is idle: {jobs:?} jobs");
    let (name, peer) = (format!("{name} at 10×, {} jobs", jobs[1]), format!("ours at 1×, {} jobs", jobs[0]));
    as_long(&name, large, (&peer, small), [Aim::None; 2]);
}

/// A day of patrols and convoys, each on a beat of its own along the roads, and eight observers among them.
pub fn roads() {
    let Some(maps) = std::env::var_os("FARFIELD_MAPS") else {
        return println!("| Altis roads | skipped: FARFIELD_MAPS is not set | | | | |");
    };
    let roads = Path::new(&maps).join("altis/roads.geojson").canonicalize().unwrap();
    let day = |forces: u32| {
        let mut text = format!("until = '1d'\nsettings.max_forces = {forces}\n");
        writeln!(text, "map = {{ crs = 'metres', roads = '{}' }}", roads.display()).unwrap();
        for (kind, count) in [("patrol", forces / 5 * 4), ("convoy", forces / 5)] {
            writeln!(text, "[[scatter]]\nid = '{kind}'\nkind = '{kind}'\ncount = {count}\nstrength = 4")
                .unwrap();
            writeln!(text, "over = 'roads'\nbeat_m = 2000\neliminate_when_reached = false").unwrap();
        }
        for id in 1..=8 {
            writeln!(text, "[[observer]]\nid = {id}\nroute = 'convoy-{id}-beat'\nspeed = {}", 2 * id)
                .unwrap();
        }
        text
    };
    compare("a day of 10,000 forces on the Altis roads", "roads.toml", [10_000, 100_000].map(day));
}

/// Gives every one of `ids` in a record the copy's number, and moves the record east.
fn shift(value: &mut Value, ids: &BTreeSet<String>, copy: u32) {
    match value {
        Value::String(text) if ids.contains(text) => write!(text, "-{copy}").unwrap(),
        Value::Array(items) => items.iter_mut().for_each(|item| shift(item, ids, copy)),
        Value::Object(fields) => {
            if let Some(Value::Array(at)) = fields.get_mut("at") {
                at[0] = (at[0].as_f64().unwrap() + f64::from(copy) * 1e6).into();
            }
            fields.values_mut().for_each(|field| shift(field, ids, copy));
        }
        _ => {}
    }
}

/// The fifty years of the fixture, and of ten copies of its map in one world.
pub fn campaign() {
    const PLACED: [&str; 8] =
        ["polity", "policy", "court", "person", "route", "settlement", "cohort", "force"];
    let one: Value = toml::from_str(include_str!("../../../fixtures/campaign.toml")).unwrap();
    let records = |list: &str| one[list].as_array().unwrap();
    let ids =
        PLACED.iter().flat_map(|list| records(list)).map(|it| it["id"].as_str().unwrap().into()).collect();
    let mut ten = one.clone();
    ten["settings"]["max_forces"] = 1_280.into();
    for list in PLACED {
        let copy = |copy| {
            let mut records = Value::from(records(list).clone());
            shift(&mut records, &ids, copy);
            records.as_array().unwrap().clone()
        };
        ten[list] = (0..10).flat_map(copy).collect();
    }
    compare("the campaign's 50 years", "campaign.json", [one.to_string(), ten.to_string()]);
}
