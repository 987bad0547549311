//! The simulation tester: random worlds from one seed, run in many ways that must all agree.
//!
//! A seed gives a [`Scenario`]. [`check`] runs it at several budgets, with saves, rollbacks and queries in
//! between, audits it job by job, and compares it with a brute-force model of the rules. [`check_game`] plays
//! a game of the same seed, as a host would, and [`check_troops`] runs one of units and passengers.
//!
//! ```
//! if let Err(failure) = farfield_tests::simulate(1) {
//!     panic!("{failure}");
//! }
//! ```
//!
//! `cargo run --release -p farfield-tests --bin simulate -- --for 1h` goes through seeds for an hour.

mod audit;
mod conduct;
mod contents;
mod coverage;
mod dice;
mod generate;
mod model;
mod parts;
mod play;
mod promises;
mod queries;
mod run;
mod scenario;
mod script;
mod shrink;

use std::fmt;

pub use contents::contents;
pub use coverage::Coverage;
pub use promises::{Breach, check, check_game, check_only, check_troops, trials};
pub use scenario::Scenario;

/// A seed that broke a promise, with the smallest scenario found that still does.
#[non_exhaustive]
pub struct Failure {
    /// The seed.
    pub seed: u64,
    /// What went wrong in the shrunk scenario.
    pub breach: Breach,
    /// The shrunk scenario.
    pub scenario: Scenario,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Failure { seed, breach, scenario } = self;
        write!(f, "seed {seed}: {breach}\n{scenario}run it again with: simulate --seed {seed}")
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Checks the scenario of one seed, and shrinks it if it fails.
pub fn simulate(seed: u64) -> Result<Coverage, Box<Failure>> {
    check(&Scenario::from_seed(seed)).map_err(|breach| shrunk(seed, Scenario::from_seed(seed), breach))
}

/// The same for its world of units.
pub fn simulate_troops(seed: u64) -> Result<Coverage, Box<Failure>> {
    check_troops(seed).map_err(|breach| shrunk(seed, Scenario::of_troops(seed), breach))
}

fn shrunk(seed: u64, scenario: Scenario, breach: Breach) -> Box<Failure> {
    let (scenario, breach) = shrink::shrink(scenario, breach);
    Box::new(Failure { seed, breach, scenario })
}
