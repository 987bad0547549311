//! Each host's types and the reference, written from the declarations of commands, records, facts and questions.
//!
//! A test fails when a file has fallen behind. `FARFIELD_BLESS=1` writes them anew.

mod comments;
mod cpp;
mod csharp;
mod game;
mod model;
mod python;
mod reference;
mod typescript;

use std::{env, fs, path::PathBuf};

use farfield::{
    Budget, Tick,
    scenario::{Scenario, json},
};
use model::Model;

const NOTICE: &str = "Written by `FARFIELD_BLESS=1 cargo test --workspace --test generated`. Do not edit.";

fn root() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..")
}

#[test]
fn no_generated_file_has_fallen_behind() {
    let model = Model::read();
    for (path, text) in [
        ("docs/reference.md", reference::write(&model)),
        ("hosts/c/include/farfield_types.hpp", cpp::write(&model)),
        ("hosts/csharp/Farfield/Types.g.cs", csharp::write(&model)),
        ("hosts/js/src/types.ts", typescript::write(&model)),
        ("hosts/python/python/farfield/types.py", python::write(&model)),
    ] {
        if env::var_os("FARFIELD_BLESS").is_some() {
            fs::write(root().join(path), &text).unwrap();
        }
        let present = fs::read_to_string(root().join(path)).unwrap_or_default();
        assert!(present.replace("\r\n", "\n") == text, "{path} has fallen behind. {NOTICE}");
    }
}

#[test]
fn everything_is_described() {
    let model = Model::read();
    let mut silent = Vec::new();
    for table in [&model.commands, &model.specs, &model.facts].into_iter().flatten() {
        silent.extend(table.about.is_empty().then(|| table.word.clone()));
        silent.extend(
            table
                .keys
                .iter()
                .filter(|key| key.about.is_empty())
                .map(|key| format!("{}.{}", table.word, key.name)),
        );
    }
    assert!(silent.is_empty(), "these need a doc comment: {}", silent.join(" "));
}

#[test]
fn the_facts_of_the_fixtures_have_the_types_that_the_hosts_are_given() {
    let (model, mut seen) = (Model::read(), std::collections::BTreeSet::new());
    for name in
        ["island", "living-island", "outpost", "standby", "strait", "town", "trade", "war", "rules-1/states"]
    {
        let scenario = Scenario::open(root().join(format!("fixtures/{name}.toml"))).unwrap();
        let mut world = scenario.world().unwrap();
        world.advance(scenario.until().unwrap_or(Tick::from_hours(1)), Budget::UNLIMITED);
        for fact in world.drain_facts() {
            let line = json::to_string(&world, &json::fact(&world, &fact));
            let mut object: serde_json::Map<_, _> = serde_json::from_str(&line).unwrap();
            object.retain(|key, _| !model::COMMON.contains(&&**key));
            let table = model.facts.iter().find(|it| it.word == fact.name()).unwrap();
            assert!(model.fits(table, &object), "{line}");
            seen.insert(fact.name());
        }
    }
    assert!(seen.len() > 45, "only {} kinds were seen", seen.len());
}
