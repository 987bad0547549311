//! Scenario files, read as a user would write them.

mod authoring;
mod errors;
mod files;
mod ground;
mod json;
mod maps;
mod meaning;
mod names;
mod packs;
mod positions;
mod questions;
mod troops;

use farfield_core::{Budget, Command, Tick, World};
use farfield_scenario::{Reader, Scenario, ScenarioError};

fn read(text: &str) -> Result<Scenario, ScenarioError> {
    Reader::new().parse("test.toml", text.as_bytes())
}

/// Writes the files into a folder, and opens the first.
fn open_with(reader: Reader, files: &[(&str, &str)]) -> Result<Scenario, ScenarioError> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let file = folder.path().join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }
    reader.open(folder.path().join(files[0].0))
}

fn open(files: &[(&str, &str)]) -> Result<Scenario, ScenarioError> {
    open_with(Reader::new(), files)
}

fn run(scenario: &Scenario, until: &str) -> World {
    let mut world = scenario.world().unwrap();
    world.advance(until.parse::<Tick>().unwrap(), Budget::UNLIMITED);
    world
}

/// All that tells one command from another.
fn identity(command: &Command) -> (&'static str, Option<Tick>, Vec<u8>) {
    let mut bytes = Vec::new();
    command.encode(&mut bytes);
    (command.name(), command.tick(), bytes)
}
