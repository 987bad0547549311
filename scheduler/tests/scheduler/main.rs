//! The scheduler, through its public API.

mod model;
mod process;
mod queue;
mod random;
mod save;
mod time;
