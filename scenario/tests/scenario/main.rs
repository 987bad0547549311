//! Scenario files, read as a user would write them.

mod errors;
mod maps;
mod meaning;

use farfield_core::{Budget, Command, Tick, World};
use farfield_scenario::{Reader, Scenario, ScenarioError};

fn read(text: &str) -> Result<Scenario, ScenarioError> {
    Reader::new().parse("test.toml", text.as_bytes())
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
