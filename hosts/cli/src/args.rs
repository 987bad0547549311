//! The command line.

use std::{num::NonZero, path::PathBuf};

use clap::{Parser, Subcommand};
use farfield_core::{Budget, Span, Tick};

/// Small enough to keep the progress bar moving and few facts waiting, and large enough to cost nothing.
const DEFAULT_BUDGET: &str = "4096";

/// Simulates the part of a game world that nobody is looking at.
#[derive(Parser)]
#[command(name = "farfield", version)]
#[command(after_help = "From a file of roads to a moving picture:\n  \
    farfield new patrols.toml --roads roads.geojson\n  \
    farfield run patrols.toml --save patrols.farfield\n  \
    farfield view patrols.farfield -o patrols.html\n\n\
    `farfield help COMMAND` has more examples.\n\
    Exit status: 0 fine, 1 diverged, 2 bad usage or input, 3 damaged save, 4 unsupported version.")]
pub(crate) struct Args {
    #[command(subcommand)]
    pub verb: Verb,
}

#[derive(Subcommand)]
pub(crate) enum Verb {
    /// Write a commented scenario that runs, and its schema for editors
    #[command(after_help = "Examples:\n  \
        farfield new camp.toml\n  \
        farfield new patrols.toml --roads roads.geojson")]
    New {
        /// The file to write. It must not exist
        #[arg(default_value = "scenario.toml")]
        scenario: PathBuf,
        /// A GeoJSON file, in longitude and latitude or in metres, to put patrols on
        #[arg(long, value_name = "FILE")]
        roads: Option<PathBuf>,
    },
    /// Run a scenario, or go on with a save
    #[command(after_help = "Examples:\n  \
        farfield run island.toml --until 30m --save island.farfield\n  \
        farfield run island.farfield --until 1h --facts facts.jsonl\n  \
        farfield run island.toml --seed 7 --set agent_budget=40 --json")]
    Run(Run),
    /// Bring a save up to a new version of its scenario, and say what has changed
    #[command(after_help = "Examples:\n  \
        farfield revise game.farfield island-2.toml --dry-run\n  \
        farfield revise game.farfield island-2.toml --save game-2.farfield")]
    Revise(Revise),
    /// Write a page that shows a run on its map
    #[command(after_help = "Examples:\n  \
        farfield view island.farfield -o island.html\n  \
        farfield view island.toml\n  \
        farfield view day.farfield --from 6h --until 7h")]
    View(View),
    /// Say where a record is, what it will do next, and why it is or is not physical
    #[command(after_help = "Examples:\n  \
        farfield explain island.farfield harbour-garrison\n  \
        farfield explain island.farfield harbour-garrison --at 12m --json")]
    Explain {
        /// A file that `run --save` or a game wrote
        save: PathBuf,
        /// A force, a settlement or any other record
        id: String,
        /// An earlier time of the recording, as in 90s or 1h30m [default: its end]
        #[arg(long, value_name = "TIME")]
        at: Option<Tick>,
        /// Refuse a run that takes more jobs and steps of reviews than this
        #[arg(long, value_name = "N", default_value_t = farfield_replay::MAX_WORK)]
        max_work: u64,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Run a recording again: to compare every checkpoint, to try other settings, or to record it anew
    #[command(after_help = "Examples:\n  \
        farfield replay island.farfield --budget 1\n  \
        farfield replay island.farfield --set agent_budget=40 --set dwell=10s\n  \
        farfield replay old.farfield --save new.farfield")]
    Replay {
        /// A recording that `run --save` or a game wrote
        save: PathBuf,
        /// Jobs in each call of advance, or "unlimited". It changes no result
        #[arg(long, value_name = "N", value_parser = budget, default_value = DEFAULT_BUDGET)]
        budget: Budget,
        /// A setting to hold for the whole run. The report is then of what changes. May be repeated
        #[arg(long, value_name = "KEY=VALUE")]
        set: Vec<String>,
        /// Run its commands under this build's rules, say which fact first differs, and write that recording
        #[arg(long = "save", value_name = "NEW", conflicts_with_all = ["set", "budget"])]
        new: Option<PathBuf>,
        /// Let --save replace another game
        #[arg(long, requires = "new")]
        overwrite: bool,
        /// Refuse a recording that takes more jobs and steps of reviews than this
        #[arg(long, value_name = "N", default_value_t = farfield_replay::MAX_WORK)]
        max_work: u64,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Run a recording or a scenario under a grid of settings and seeds, on all cores
    #[command(after_help = "Examples:\n  \
        farfield sweep island.farfield --set agent_budget=20,40,60 -o sweep.html\n  \
        farfield sweep patrols.toml --set spawn_m=400..800:100 --seeds 1..10 --csv sweep.csv")]
    Sweep(Sweep),
    /// Show the forces, routes and settlements of a save
    #[command(after_help = "Examples:\n  \
        farfield inspect island.farfield --at 12m --json\n  \
        farfield inspect game.store#autosave harbour-garrison")]
    Inspect {
        /// A file that `run --save` or a game wrote
        save: PathBuf,
        /// Show only this record, as it is stored. The rest of the save is not read
        id: Option<String>,
        /// An earlier time of the recording, as in 90s or 1h30m [default: its end]
        #[arg(long, value_name = "TIME", conflicts_with = "id")]
        at: Option<Tick>,
        /// Refuse a run that takes more jobs and steps of reviews than this
        #[arg(long, value_name = "N", default_value_t = farfield_replay::MAX_WORK)]
        max_work: u64,
        /// Print one JSON object, with every record
        #[arg(long)]
        json: bool,
        /// Do not cut long lists
        #[arg(long)]
        all: bool,
    },
    /// Show the chain of facts by which a settlement changed hands, or that led to a record or a fact
    #[command(after_help = "Examples:\n  \
        farfield why campaign.farfield dunwater\n  \
        farfield why campaign.farfield w17")]
    Why {
        /// A file that `run --save` or a game wrote
        save: PathBuf,
        /// A settlement, another record, or a fact's number such as w17
        id: String,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Name the first command or job at which two recordings differ, or list how two states do
    #[command(after_help = "Example:\n  \
        farfield diff host.farfield client.farfield")]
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
    /// List the generations of a store, prune them, or set how many it keeps
    #[command(after_help = "Examples:\n  \
        farfield store game.store\n  \
        farfield store game.store#autosave --prune 5\n  \
        farfield store game.store --keep all\n\n\
        Other commands open generation 12 as game.store@12.")]
    Store(Store),
    /// Report a scenario's errors and likely mistakes, without running it
    #[command(after_help = "Example:\n  \
        farfield check island.toml")]
    Check {
        /// A TOML or JSON file
        scenario: PathBuf,
    },
    /// Print the JSON Schema of scenarios, for an editor, or of facts
    #[command(after_help = "Example:\n  \
        farfield schema > farfield.schema.json")]
    Schema {
        /// Print the schema of facts, as `run --facts` writes them
        #[arg(long)]
        facts: bool,
    },
    /// Print a script that completes this command in a shell
    #[command(after_help = "Examples:\n  \
        source <(farfield completions bash)\n  \
        farfield completions fish > ~/.config/fish/completions/farfield.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(clap::Args)]
pub(crate) struct View {
    /// A recording, or a scenario to run
    #[arg(value_name = "SAVE|SCENARIO")]
    pub file: PathBuf,
    /// The page to write, or - for standard output [default: the same name, ending in .html]
    #[arg(short, long, value_name = "PAGE")]
    pub output: Option<PathBuf>,
    /// The first tick to show, as in 90s or 1h30m
    #[arg(long, value_name = "TIME")]
    pub from: Option<Tick>,
    /// The last tick to show
    #[arg(long, value_name = "TIME")]
    pub until: Option<Tick>,
    /// Refuse a run that takes more jobs and steps of reviews than this
    #[arg(long, value_name = "N", default_value_t = farfield_replay::MAX_WORK)]
    pub max_work: u64,
}

#[derive(clap::Args)]
pub(crate) struct Sweep {
    /// A recording, or a scenario
    #[arg(value_name = "SAVE|SCENARIO")]
    pub file: PathBuf,
    /// A setting and its values: a list such as 20,40,60, or a range such as 10s..1m:10s. May be repeated
    #[arg(long, value_name = "KEY=VALUES")]
    pub set: Vec<String>,
    /// Seeds, as a list or a range such as 1..10 [default: the file's own]
    #[arg(long, value_name = "SEEDS")]
    pub seeds: Option<String>,
    /// The last tick of a scenario's runs
    #[arg(long, value_name = "TIME")]
    pub until: Option<Tick>,
    /// Write the table here [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write a page of plots
    #[arg(short, long, value_name = "PAGE")]
    pub output: Option<PathBuf>,
    /// Runs at once [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZero<u16>>,
    /// Refuse a run that takes more jobs and steps of reviews than this
    #[arg(long, value_name = "N", default_value_t = farfield_replay::MAX_WORK)]
    pub max_work: u64,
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
    /// Let --save replace a game that is longer, has been played on, or is of another world
    #[arg(long, requires = "save")]
    pub overwrite: bool,
    /// Write this run's facts as JSON Lines. With -, they go to standard output in place of the report
    #[arg(long, value_name = "FILE")]
    pub facts: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args)]
pub(crate) struct Revise {
    /// A file that `run --save` or a game wrote
    pub save: PathBuf,
    /// The new content. Its seed, observers and commands are ignored
    pub scenario: PathBuf,
    /// Write the revised game here. FILE.store#SLOT names a slot of a store
    #[arg(long = "save", value_name = "NEW", required_unless_present = "dry_run")]
    pub new: Option<PathBuf>,
    /// Only say what would change
    #[arg(long)]
    pub dry_run: bool,
    /// Let --save replace another game
    #[arg(long, requires = "new")]
    pub overwrite: bool,
    /// Print one JSON object, with every change
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args)]
pub(crate) struct Store {
    /// A store, or one slot of it as FILE.store#SLOT
    pub store: PathBuf,
    /// Drop all but the last N generations of each slot, or of the one that is named, now
    #[arg(long, value_name = "N")]
    pub prune: Option<NonZero<usize>>,
    /// Drop the archived facts that are over TIME older than the slot's latest generation, as in 7d
    #[arg(long, value_name = "TIME")]
    pub prune_history: Option<Span>,
    /// From now on, each save to a slot leaves its last N generations, or "all"
    #[arg(long, value_name = "N", value_parser = keep)]
    pub keep: Option<Keep>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

/// A number of generations, or all.
#[derive(Clone, Copy)]
pub(crate) struct Keep(pub Option<NonZero<u32>>);

fn keep(text: &str) -> Result<Keep, &'static str> {
    match text.parse() {
        Ok(generations) => Ok(Keep(Some(generations))),
        _ if text == "all" => Ok(Keep(None)),
        _ => Err("give a whole number from 1, or \"all\""),
    }
}

fn budget(text: &str) -> Result<Budget, &'static str> {
    match text.parse() {
        Ok(jobs @ 1..) => Ok(Budget::jobs(jobs)),
        _ if text == "unlimited" => Ok(Budget::UNLIMITED),
        _ => Err("a budget is a whole number from 1, or \"unlimited\""),
    }
}
