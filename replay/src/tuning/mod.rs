//! What other settings would have made of a run: what `farfield sweep` and Python's `sweep` share.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use farfield_core::*;
//! use farfield_replay::{MAX_WORK, tuning::*};
//!
//! let mut world = World::new(42, Settings::default())?;
//! world.submit(Command::define(Records::new().with(ForceSpec::new(7, "garrison", 6).at([0.0, 0.0]))))?;
//! world.submit(Command::observe("player", [0.0, 400.0]))?;
//! let script = Script::of_world(world, Some(Tick::from_mins(1)), MAX_WORK);
//! let mut script = script.retuned(&Settings::default().agent_budget(5), None)?;
//! let tally = Tally::of(&mut script, |_| ControlFlow::Continue(()))?;
//! assert_eq!(tally.longest, Some((60_000, 7.into())));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod script;
mod tally;

use farfield_core::Refusal;
pub use script::Script;
pub use tally::{METRICS, Metric, Tally};

use crate::ReplayError;

/// Why a script was not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TuningError {
    /// The world will not take the settings.
    #[error("settings: {0}")]
    Settings(Refusal),
    /// Another seed was asked of a world that has begun.
    #[error("the recording began in mid-game, so its seed cannot be changed")]
    Seed,
    /// Its commands could not be read or run, or it was stopped.
    #[error(transparent)]
    Replay(#[from] ReplayError),
}
