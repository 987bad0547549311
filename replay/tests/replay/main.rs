//! The promises of saves, recordings and the store, through the public API alone.

mod diff;
mod envelope;
#[cfg(all(feature = "store", target_os = "linux"))]
mod faults;
mod format;
mod journal;
#[cfg(feature = "store")]
mod keeping;
mod mutation;
#[cfg(all(feature = "store", target_os = "linux"))]
mod permissions;
mod reader;
mod recording;
mod rerun;
mod sharing;
#[cfg(feature = "store")]
mod store;
mod sync;
mod window;
#[cfg(all(feature = "store", windows))]
mod windows;
mod worlds;
