//! Scenario and map files for Farfield, turned into commands.
//!
//! A scenario is TOML, or JSON of the same shape. [`Scenario::open`] reads one from a file, and a
//! [`Reader`] takes options. Either gives a scenario whose first records the engine accepts, or
//! the faults with their files and lines.
//!
//! ```
//! use farfield_core::Budget;
//! use farfield_scenario::Reader;
//!
//! let text = r#"
//!     until = "1m"
//!     force = [{ id = "guards", kind = "garrison", strength = 6, at = [0, 0] }]
//!     observer = [{ id = "player", at = [0, 400] }]
//! "#;
//! let scenario = Reader::new().parse("camp.toml", text.as_bytes())?;
//! let mut world = scenario.world()?;
//! world.advance(scenario.until().unwrap(), Budget::UNLIMITED);
//! assert_eq!(world.status().active_agents, 6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod diagnostic;
mod document;
#[doc(hidden)]
pub mod json;
pub mod limits;
pub mod map;
mod read;
mod scenario;
mod schema;
mod sources;
mod spans;

pub use diagnostic::{Diagnostic, ScenarioError};
#[doc(hidden)]
pub use read::parse_setting;
pub use scenario::{Reader, Scenario};
pub use schema::{fact_schema, schema};
