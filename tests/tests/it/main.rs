//! The one integration binary.

mod armies;
mod cases;
mod conflict;
mod fidelity;
mod kernel;
mod ledger;
mod presence;
mod presentation;
mod realm;
mod region;
mod scale;
mod simulation;
mod standby;
mod story;
