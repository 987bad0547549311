//! Farfield.

pub use farfield_core::*;
