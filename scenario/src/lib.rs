//! Scenario and map files for Farfield.

pub mod map;
