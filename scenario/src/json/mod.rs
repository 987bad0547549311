//! All that a host in another language needs, so that it has no rules of its own. The command line
//! prints the same objects.
//!
//! | To | Use |
//! |---|---|
//! | Start from a scenario, with its later commands waiting | [`Reader::open`](crate::Reader::open) or [`Reader::parse`](crate::Reader::parse), then [`Scenario::world`](crate::Scenario::world) |
//! | Save, load or record a world | `farfield::WorldExt` |
//! | Give any mechanic's commands, definitions or settings | [`read_commands`], [`read_records`], [`read_settings`] |
//! | Say what is wrong with those to one who never saw the JSON | [`without_places`] |
//! | Pass on a fact | [`fact`] |
//! | Ask about the world by name | `query`, `ask` |
//! | Ask for one thing | [`status`], [`summary`], [`force`], [`settlement`], [`explanation`], … |
//!
//! Input has the shape that it has in a scenario. Output is a [`Value`](farfield_core::Value), which
//! [`to_string`] prints and [`Named`] gives to any serde format. Ids and hashes become strings, since
//! many readers of JSON lose the digits of a 64-bit number; times are ticks, and lengths metres.
//!
//! ```
//! use farfield_core::{Budget, Tick, World};
//! use farfield_scenario::json;
//!
//! let mechanics = farfield_campaign::mechanics();
//! let settings = json::read_settings(&mechanics, r#"{"agent_budget": 20}"#)?;
//! let mut world = World::with_mechanics(mechanics, 42, settings)?;
//! let text = r#"[
//!     {"do": "define", "force": [{"id": "guards", "kind": "garrison", "strength": 6, "at": [0, 0]}]},
//!     {"do": "casualties", "id": "guards", "count": 2, "time": "90s", "tag": 7}
//! ]"#;
//! for command in json::read_commands(&world, text)? {
//!     world.submit(command)?;
//! }
//! world.advance(Tick::from_mins(2), Budget::UNLIMITED);
//!
//! let last = world.drain_facts().pop().unwrap();
//! let line = json::to_string(&world, &json::fact(&world, &last));
//! assert!(line.starts_with(r#"{"tick":90000,"fact":"casualties","id":"guards""#));
//! let guards = json::query(&world, "force", Some("guards".into()))?;
//! assert!(json::to_string(&world, &guards).contains(r#""strength":4"#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

/// A field for each `key: value`, described as the engine describes its own.
macro_rules! fields {
    ($($key:ident: $value:expr),+ $(,)?) => { vec![$((stringify!($key), Value::of(&$value))),+] };
}

mod ask;
mod campaign;
mod named;
mod query;
mod views;

pub use self::{
    ask::ask,
    named::{Named, plain, to_string},
    query::{query, topics},
    views::{Fields, explanation, fact, force, observer, records, route, settlement, status, summary},
};
pub use crate::read::{
    live::{read_commands, read_records, read_settings},
    questions::QUESTIONS,
    spelling::name_in,
};
use crate::{Diagnostic, ScenarioError};

/// An error with a line for each fault, and no places. In JSON that a host wrote for its caller, a line
/// and a column would only mislead.
pub fn without_places(error: &ScenarioError) -> String {
    let line = |fault: &Diagnostic| match fault.help() {
        Some(help) => format!("{}; {help}", fault.message()),
        None => fault.message().to_owned(),
    };
    error.errors().iter().map(line).collect::<Vec<_>>().join("\n")
}
