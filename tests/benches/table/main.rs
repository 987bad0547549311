//! Every benchmark beside its peers, printed as one table of ratios from one run.
//!
//! `cargo benchmarks` runs them all, and `cargo benchmarks world queue` only those.

mod commuters;
mod conflict;
mod content;
mod frames;
mod growth;
mod hour;
mod island;
mod jobs;
mod live;
mod orders;
mod plot;
mod queue;
mod region;
mod road_orders;
mod scan;
mod scenarios;
mod sea;
mod server;
mod state;
mod troops;
mod workload;

use std::time::{Duration, Instant};

/// What a row's ratio should be.
#[derive(Clone, Copy)]
pub enum Aim {
    AtLeast(f64),
    AtMost(f64),
    /// Reported, with no figure to reach.
    None,
}

/// Prints one row. `unit` follows the result, and `aims` are the first figure and the goal.
pub fn row(name: &str, ours: String, peer: String, result: f64, unit: &str, aims: [Aim; 2]) {
    let sign = unit.trim_end_matches(" as long");
    let [first, goal] = aims.map(|aim| match aim {
        Aim::AtLeast(figure) => format!("{figure}{sign} {}", if result >= figure { "met" } else { "MISSED" }),
        Aim::AtMost(figure) => {
            format!("≤ {figure}{sign} {}", if result <= figure { "met" } else { "MISSED" })
        }
        Aim::None => String::new(),
    });
    let digits = if result < 0.1 {
        3
    } else if result < 10.0 {
        2
    } else {
        usize::from(result < 100.0)
    };
    println!("| {name} | {ours} | {peer} | {result:.digits$}{unit} | {first} | {goal} |");
}

/// A row whose result is how many times faster than the peer we are.
pub fn faster(name: &str, ours: Duration, (peer, theirs): (&str, Duration), aims: [Aim; 2]) {
    row(
        name,
        format!("{ours:.3?}"),
        format!("{peer}, {theirs:.3?}"),
        theirs.div_duration_f64(ours),
        "×",
        aims,
    );
}

/// A row whose result is how many times as long as the peer we take.
pub fn as_long(name: &str, ours: Duration, (peer, theirs): (&str, Duration), aims: [Aim; 2]) {
    row(
        name,
        format!("{ours:.3?}"),
        format!("{peer}, {theirs:.3?}"),
        ours.div_duration_f64(theirs),
        "× as long",
        aims,
    );
}

/// How long `work` takes, and what it gives.
pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    (start.elapsed(), result)
}

/// Runs the rounds, each of which times every side once, and gives each side's best.
pub fn best_of<const SIDES: usize>(
    rounds: usize,
    mut round: impl FnMut() -> [Duration; SIDES],
) -> [Duration; SIDES] {
    (0..rounds)
        .map(|_| round())
        .fold([Duration::MAX; SIDES], |best, next| std::array::from_fn(|side| best[side].min(next[side])))
}

fn queue_rows() {
    for measured in queue::measure() {
        let name =
            format!("queue, {} pending{}", measured.pending, if measured.grid { ", on a grid" } else { "" });
        let aims = if measured.pending == 1_000 { [1.2, 1.5] } else { [2.0, 3.0] }.map(Aim::AtLeast);
        let peer = format!("{}, {:.0}ns", measured.peer, measured.peer_ns);
        row(
            &name,
            format!("{:.0}ns", measured.ours_ns),
            peer,
            measured.peer_ns / measured.ours_ns,
            "×",
            aims,
        );
    }
}

fn main() {
    let groups: [(&str, fn()); _] = [
        ("island", island::living_island),
        ("large-island", island::large_island),
        ("island-variants", island::variants),
        ("server", server::recording),
        ("soak", server::soak),
        ("content", content::content_in_frames),
        ("world", hour::world_hour),
        ("small", hour::small_world),
        ("far", hour::far_is_free),
        ("own-loops", hour::own_loops),
        ("placed", hour::placed_observers),
        ("orders", orders::orders),
        ("commuters", commuters::commuters),
        ("live", live::live_host),
        ("queue", queue_rows),
        ("jobs", jobs::jobs),
        ("state", state::rows),
        ("memory", state::memory),
        ("region", region::region),
        ("war", conflict::war),
        ("large-war", conflict::large_war),
        ("pile", conflict::pile),
        ("loops", conflict::loops),
        ("roads", scenarios::roads),
        ("road-orders", road_orders::road_orders),
        ("sea", sea::sea_ways),
        ("troops", troops::troops),
        ("campaign", scenarios::campaign),
        ("growth", growth::growth),
        ("sizes", plot::sizes),
    ];
    // Cargo adds `--bench` itself.
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let names = groups.map(|(name, _)| name).join(", ");
    if wanted.iter().any(|word| word == "--help" || word == "-h") {
        return println!("usage: cargo benchmarks [GROUP]...\nWith no group it runs them all: {names}");
    }
    if let Some(unknown) = wanted.iter().find(|word| groups.iter().all(|(name, _)| name != word)) {
        eprintln!("no benchmark is called {unknown}; there are {names}");
        std::process::exit(2);
    }
    println!("| Benchmark | Farfield | Peer | Result | First | Goal |\n|---|---|---|---|---|---|");
    groups
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
        .for_each(|(_, run)| run());
}
