//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use farfield_core::{Budget, Tick};

/// Small enough to keep the progress bar moving and few facts waiting, and large enough to cost nothing.
const DEFAULT_BUDGET: &str = "4096";

/// Simulates the part of a game world that nobody is looking at.
#[derive(Parser)]
#[command(name = "farfield", version)]
#[command(
    after_help = "Exit status: 0 fine, 1 diverged, 2 bad usage or input, 3 damaged save, 4 unsupported version."
)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub verb: Verb,
}

#[derive(Subcommand)]
pub(crate) enum Verb {
    /// Run a scenario, or go on with a save
    Run(Run),
    /// Run a recording again, and compare every checkpoint
    Replay {
        /// A file that `run --save` wrote
        save: PathBuf,
        /// Jobs in each call of advance, or "unlimited". It changes no result
        #[arg(long, value_name = "N", value_parser = budget, default_value = DEFAULT_BUDGET)]
        budget: Budget,
        /// Refuse a recording that takes more jobs and steps of reviews than this
        #[arg(long, value_name = "N", default_value_t = farfield_replay::MAX_WORK)]
        max_work: u64,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Show the forces, routes and settlements of a save
    Inspect {
        /// A file that `run --save` or a game wrote
        save: PathBuf,
        /// Show only this record, as it is stored. The rest of the save is not read
        id: Option<String>,
        /// Print one JSON object, with every record
        #[arg(long)]
        json: bool,
        /// Do not cut long lists
        #[arg(long)]
        all: bool,
    },
    /// Show the chain of facts by which a settlement changed hands, or that led to a record or a fact
    Why {
        /// A save
        save: PathBuf,
        /// A settlement, another record, or a fact's number such as w17
        id: String,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Name the first command or job at which two recordings differ, or list how two states do
    Diff {
        /// A save
        first: PathBuf,
        /// Another
        second: PathBuf,
        /// Refuse a recording that takes more jobs and steps of reviews than this
        #[arg(long, value_name = "N", default_value_t = farfield_replay::MAX_WORK)]
        max_work: u64,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Validate a scenario without running it
    Check {
        /// A TOML or JSON file
        scenario: PathBuf,
    },
}

#[derive(clap::Args)]
pub(crate) struct Run {
    /// A scenario in TOML or JSON, or a save
    #[arg(value_name = "SCENARIO|SAVE")]
    pub file: PathBuf,
    /// The last tick to run, counted from the start of the world, as in 90s, 1h30m or 7d [default: the
    /// scenario's own, which a save keeps, or else the time of the last command]
    #[arg(long, value_name = "TIME")]
    pub until: Option<Tick>,
    /// Jobs in each call of advance, or "unlimited". It changes no result
    #[arg(long, value_name = "N", value_parser = budget, default_value = DEFAULT_BUDGET)]
    pub budget: Budget,
    /// A seed in place of the scenario's
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// A setting in place of the scenario's; on a save, a `set` command at its next tick. May be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Write a recording, which keeps the commands that have not run yet. FILE.store#SLOT names a slot of a store
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Write this run's facts as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub facts: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

fn budget(text: &str) -> Result<Budget, &'static str> {
    match text.parse() {
        Ok(jobs @ 1..) => Ok(Budget::jobs(jobs)),
        _ if text == "unlimited" => Ok(Budget::UNLIMITED),
        _ => Err("a budget is a whole number from 1, or \"unlimited\""),
    }
}
