//! Runs the simulation tester over many seeds, or over one again.

use std::{
    collections::BTreeMap,
    process::ExitCode,
    time::{Duration, Instant},
};

use farfield::Span;
use farfield_tests::{
    Coverage, Scenario, check, check_game, check_only, check_troops, simulate, simulate_troops, trials,
};

const USAGE: &str = "\
usage: simulate [--from SEED] [--seeds COUNT] [--for TIME] [--trial NAME]... [--shrink COUNT] [--coverage]
       simulate --seed SEED

  --from      the first seed (0)
  --seeds     how many seeds to run (1000, or no limit with --for)
  --for       how long to run, as in 90s or 8h
  --trial     run only this trial, such as model, saves or play
  --shrink    how many failures of each kind to shrink and print (1); the rest are only listed
  --coverage  count the commands, facts and refusals that were exercised
  --seed      run one seed, and print its scenario if it passes";

#[derive(Default)]
struct Options {
    from: u64,
    seeds: Option<u64>,
    time: Option<Duration>,
    shrink: Option<usize>,
    trials: Vec<String>,
    coverage: bool,
    only: Option<u64>,
}

fn options(mut words: impl Iterator<Item = String>) -> Result<Options, String> {
    let mut options = Options::default();
    while let Some(flag) = words.next() {
        let mut value = || words.next().ok_or_else(|| format!("{flag} needs a value"));
        let number =
            |text: String| text.parse::<u64>().map_err(|_| format!("{flag} takes a number, not {text:?}"));
        match flag.as_str() {
            "--from" => options.from = number(value()?)?,
            "--seeds" => options.seeds = Some(number(value()?)?),
            "--seed" => options.only = Some(number(value()?)?),
            "--shrink" => options.shrink = Some(number(value()?)? as usize),
            "--trial" => match value()? {
                name if trials().chain(["play", "troops"]).any(|trial| trial == name) => {
                    options.trials.push(name)
                }
                _ => {
                    return Err(format!(
                        "--trial takes play, troops or one of {}",
                        Vec::from_iter(trials()).join(", ")
                    ));
                }
            },
            "--coverage" => options.coverage = true,
            "--for" => {
                let span = value()?.parse::<Span>().map_err(|error| format!("--for: {error}"))?;
                options.time = Some(Duration::from_millis(span.0));
            }
            _ => return Err(format!("{flag} is not an option")),
        }
    }
    Ok(options)
}

fn one_seed(seed: u64) -> bool {
    let outcome = simulate(seed);
    match &outcome {
        Ok(_) => println!("{}the scenario of seed {seed} passes", Scenario::from_seed(seed)),
        Err(failure) => println!("{failure}\n"),
    }
    let played = check_game(seed).inspect_err(|breach| println!("the game of seed {seed}: {breach}\n"));
    let troops = simulate_troops(seed).inspect_err(|failure| println!("the troops of {failure}\n"));
    outcome.is_ok() && played.is_ok() && troops.is_ok()
}

/// The scenario of a seed, and its game.
fn check_seed(seed: u64, trials: &[String]) -> Result<Coverage, farfield_tests::Breach> {
    let scenario = Scenario::from_seed(seed);
    let mut coverage = match trials {
        [] => check(&scenario)?,
        _ if trials.iter().all(|trial| trial == "play" || trial == "troops") => Coverage::default(),
        _ => check_only(&scenario, trials)?,
    };
    if trials.is_empty() || trials.iter().any(|trial| trial == "play") {
        coverage.merge(check_game(seed)?);
    }
    if trials.is_empty() || trials.iter().any(|trial| trial == "troops") {
        coverage.merge(check_troops(seed)?);
    }
    Ok(coverage)
}

fn many_seeds(options: &Options) -> bool {
    let count = options.seeds.unwrap_or(if options.time.is_some() { u64::MAX } else { 1_000 });
    let (start, mut coverage, mut ran) = (Instant::now(), Coverage::default(), 0);
    let mut failures = BTreeMap::<String, Vec<u64>>::new();
    let in_time = |_: &u64| options.time.is_none_or(|time| start.elapsed() < time);
    for seed in (options.from..options.from.saturating_add(count)).take_while(in_time) {
        ran += 1;
        match check_seed(seed, &options.trials) {
            Ok(covered) => coverage.merge(covered),
            Err(breach) => {
                let (trial, fault) = breach.kind();
                let seeds = failures.entry(format!("[{trial}] {fault}")).or_default();
                seeds.push(seed);
                match seeds.len() <= options.shrink.unwrap_or(1) {
                    true if trial == "play" => println!("the game of seed {seed}: {breach}\n"),
                    true => drop(one_seed(seed)),
                    false => {}
                }
            }
        }
    }
    if options.coverage {
        print!("{coverage}");
    }
    for (kind, seeds) in &failures {
        println!("{kind}: {} seeds, the first of them {:?}", seeds.len(), &seeds[..seeds.len().min(10)]);
    }
    let failed: usize = failures.values().map(Vec::len).sum();
    println!("{ran} seeds from {} in {:.0?}: {failed} failed", options.from, start.elapsed());
    failed == 0
}

fn main() -> ExitCode {
    match options(std::env::args().skip(1)) {
        Ok(options) => ExitCode::from(u8::from(!options.only.map_or_else(|| many_seeds(&options), one_seed))),
        Err(error) => {
            eprintln!("error: {error}\n\n{USAGE}");
            ExitCode::from(2)
        }
    }
}
