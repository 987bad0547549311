//! The one integration binary.

mod cases;
mod kernel;
mod ledger;
mod presence;
mod presentation;
mod region;
mod scale;
mod simulation;
mod standby;
mod story;
