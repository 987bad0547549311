//! Saves and recordings of Farfield worlds: bytes in, bytes out.
//!
//! An *envelope* is one byte string that holds a world. A *recording* is an envelope that also
//! holds how the world got there, so that it can be re-run and compared.
//!
//! ```
//! use farfield_core::*;
//! use farfield_replay::{WorldExt, load, verify};
//!
//! let mut world = World::new(42, Settings::default())?.recorded();
//! world.submit(Command::define(Records::new().with(ForceSpec::new(7, "garrison", 6).at([0.0, 0.0]))))?;
//! world.submit(Command::casualties(7, 2).at(Tick::from_secs(90)))?;
//! world.advance(Tick::from_mins(5), Budget::UNLIMITED);
//! let bytes = world.save();
//!
//! assert_eq!(load(&bytes)?.checksum(), world.checksum());
//! assert!(verify(&bytes, Mechanics::standard(), Budget::jobs(1))?.divergence.is_none());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The `file` feature adds files that survive a crash, and `store` adds a SQLite store.

mod checkpoint;
mod diff;
mod envelope;
mod error;
#[cfg(feature = "file")]
pub mod file;
mod journal;
#[doc(hidden)]
pub mod overwrite;
mod parts;
mod past;
mod playback;
mod reader;
mod rerun;
mod state;
#[cfg(feature = "store")]
pub mod store;
mod sync;
mod threads;
#[doc(hidden)]
pub mod tuning;
mod varint;
mod verify;
mod window;
mod work;
mod world_ext;
mod wrappers;

pub use checkpoint::Checkpoint;
pub use diff::{DiffError, Difference, Mismatch, Origin, Side, diff, diff_within, diff_worlds};
pub use envelope::{FORMAT_VERSION, is_envelope, is_recording, load, load_with, raw, save};
pub use error::{OpenError, ReplayError};
#[doc(inline)]
pub use farfield_core::save::RULES_VERSION;
pub use past::planned_end;
pub use playback::{Playback, Recording, fork, seek};
pub use reader::{Found, Reader, SavedRecord};
pub use rerun::{Change, Rerun, rerun, rerun_within};
pub use sync::{Desync, Passed, SyncTest, Trial};
pub use threads::Threads;
pub use verify::{Divergence, Verification, verify};
pub use work::MAX_WORK;
pub use world_ext::WorldExt;
pub use wrappers::{Recorder, Session};
