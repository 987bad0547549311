//! The `farfield` command as a library, so that a game can build it with mechanics of its own.

mod args;
mod failure;
mod json;
mod progress;
mod report;
mod run;
mod saves;
mod terminal;
mod why;

use std::{ops::ControlFlow, path::Path, process::ExitCode};

use clap::Parser;
use farfield_core::{Budget, Mechanics, Value};
use farfield_replay::Side;
use farfield_scenario::{Reader, Scenario};

use crate::{
    args::{Args, Verb},
    failure::Failure,
    progress::Bar,
};

/// Runs the command that the process's arguments ask for, on worlds with these mechanics.
///
/// The exit code is 0 if all is well, 1 if a replay diverged, 2 for bad usage or input, 3 for a
/// damaged save and 4 for a save that needs another build.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     farfield_cli::main_with(farfield_campaign::mechanics())
/// }
/// ```
pub fn main_with(mechanics: Mechanics) -> ExitCode {
    let outcome = match Args::try_parse() {
        Ok(Args { verb: Verb::Run(options) }) => run::run(&options, mechanics),
        Ok(Args { verb: Verb::Replay { save, budget, max_work, json } }) => {
            replay(&save, budget, max_work, json, mechanics)
        }
        Ok(Args { verb: Verb::Inspect { save, id: Some(id), json, .. } }) => {
            inspect_one(&save, &id, json, mechanics)
        }
        Ok(Args { verb: Verb::Inspect { save, id: None, json, all } }) => {
            inspect(&save, json, all, mechanics)
        }
        Ok(Args { verb: Verb::Why { save, id, json } }) => why::why(&save, &id, json, mechanics),
        Ok(Args { verb: Verb::Diff { first, second, max_work, json } }) => {
            diff([&first, &second], max_work, json, mechanics)
        }
        Ok(Args { verb: Verb::Check { scenario } }) => check(&scenario, mechanics),
        Err(usage) if usage.use_stderr() => Err(Failure::Explained(usage.to_string().trim_end().into())),
        Err(help) => terminal::print(&help.to_string()),
    };
    match outcome {
        Ok(()) | Err(Failure::ClosedPipe) => ExitCode::SUCCESS,
        Err(failure) => {
            terminal::tell(&failure);
            failure.code().into()
        }
    }
}

fn replay(
    file: &Path,
    budget: Budget,
    max_work: u64,
    json: bool,
    mechanics: Mechanics,
) -> Result<(), Failure> {
    let recording = saves::recording(file, mechanics)?.max_work(max_work);
    let mut bar = Bar::new(recording.start().now(), recording.present().now());
    let verdict = recording.verify(budget, |world, _| {
        bar.show(world.now());
        ControlFlow::Continue(())
    });
    drop(bar);
    let verdict = verdict.map_err(|error| saves::not_replayed(file, error))?;
    let printed = match json {
        true => terminal::print_json(&verdict.world, json::verdict(&verdict)),
        false => terminal::print(&report::of_replay(file, &verdict)),
    };
    verdict.divergence.map_or(printed, |divergence| Err(Failure::Diverged(divergence.to_string())))
}

fn inspect(file: &Path, json: bool, all: bool, mechanics: Mechanics) -> Result<(), Failure> {
    let world = saves::world(file, mechanics)?;
    match json {
        true => terminal::print_json(
            &world,
            Value::Fields([json::summary(&world), json::records(&world)].concat()),
        ),
        false => terminal::print(&report::of_state(file, &world, all)),
    }
}

fn inspect_one(file: &Path, id: &str, json: bool, mechanics: Mechanics) -> Result<(), Failure> {
    let record = saves::record(file, id.into(), mechanics)?;
    let record = record.ok_or_else(|| Failure::Input(format!("{} has no record {id:?}", file.display())))?;
    let value = json::saved_record(record);
    let named = json::Named(None, &value);
    let text = if json { serde_json::to_string(&named) } else { serde_json::to_string_pretty(&named) };
    terminal::print(&(text.map_err(|error| Failure::writing("the output", &error.into()))? + "\n"))
}

fn diff(files: [&Path; 2], max_work: u64, json: bool, mechanics: Mechanics) -> Result<(), Failure> {
    let (first, second) = (saves::read(files[0], &mechanics)?, saves::read(files[1], &mechanics)?);
    let difference = farfield_replay::diff_with(&first, &second, mechanics, max_work)
        .map_err(|error| saves::not_replayed(files[usize::from(error.side == Side::Right)], error.cause))?;
    let Some(difference) = difference else {
        return terminal::print(if json { "{\"equal\":true}\n" } else { "the saves are equal\n" });
    };
    // A closed pipe must not hide the exit status, which is the answer.
    match if json {
        terminal::print_json(&difference.worlds[0], json::difference(&difference))
    } else {
        terminal::print(&format!("{difference}\n"))
    } {
        Ok(()) | Err(Failure::ClosedPipe) => Err(Failure::Diverged("the saves differ".into())),
        failed => failed,
    }
}

fn check(file: &Path, mechanics: Mechanics) -> Result<(), Failure> {
    if saves::is_save(file) {
        return Err(Failure::Input(format!("{} is a save; check it with `farfield replay`", file.display())));
    }
    let scenario = open_scenario(file, &Reader::new().mechanics(mechanics))?;
    terminal::print(&report::of_check(file, &scenario))
}

fn open_scenario(file: &Path, reader: &Reader) -> Result<Scenario, Failure> {
    let scenario = reader.open(file)?;
    scenario.warnings().iter().for_each(|warning| terminal::tell(format_args!("{warning}\n")));
    Ok(scenario)
}
