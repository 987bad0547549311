//! Farfield simulates the part of a game world that nobody is looking at, and tells the game which
//! few forces must be physical now.
//!
//! A host submits [`Command`]s to a [`World`], advances it under a [`Budget`], and drains its
//! [`Fact`]s. [`save()`] and [`load`] turn a world into one byte string and back, and a world that is
//! [`recorded`](WorldExt::recorded) keeps what is needed to replay it. Rules of your own are a [`Mechanic`](mechanic::Mechanic), and
//! [`SyncTest`] checks that they are deterministic. [`campaign`] adds fights, sieges and politics to a
//! world that is made with its mechanics.
//!
//! ```
#![doc = include_str!("../examples/embed.rs")]
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `file` | `replay::file`: saves to disk that survive a crash |
//! | `store` | `replay::store`: slots, generations and a command journal in SQLite |
//! | `scenario` | `scenario`: TOML, JSON, GeoJSON, CSV and GPX files |
//!
//! No feature changes a result.

#[cfg(all(feature = "store", feature = "scenario"))]
#[doc(hidden)]
pub mod slots;
#[doc(hidden)]
pub mod stage;

pub use farfield_campaign as campaign;
pub use farfield_core::*;
pub use farfield_replay::{
    self as replay, OpenError, Recorder, Session, SyncTest, Threads, WorldExt, load, load_with, save,
};
#[cfg(feature = "scenario")]
pub use farfield_scenario as scenario;
