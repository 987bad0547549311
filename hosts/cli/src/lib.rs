//! The `farfield` command as a library, so that a game can build it with mechanics of its own.

mod args;
mod explain;
mod failure;
mod json;
mod new;
mod output;
mod progress;
mod report;
mod rerun;
mod retune;
mod revise;
mod run;
mod saves;
mod store;
mod sweep;
mod terminal;
mod view;
mod why;

use std::{ops::ControlFlow, path::Path, process::ExitCode};

use clap::{CommandFactory, Parser};
use farfield_core::{Budget, Mechanics, Settings, World};
use farfield_replay::Side;
use farfield_scenario::{Reader, Scenario, fact_schema, parse_setting, schema};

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
        Ok(Args { verb }) => perform(verb, mechanics),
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

fn perform(verb: Verb, mechanics: Mechanics) -> Result<(), Failure> {
    match verb {
        Verb::New { scenario, roads } => new::run(&scenario, roads.as_deref(), mechanics),
        Verb::Run(options) => run::run(&options, mechanics),
        Verb::View(options) => view::run(&options, mechanics),
        Verb::Explain { save, id, at, max_work, json } => {
            explain::print(&save, &explain::world_at(&save, at, max_work, mechanics)?, &id, json)
        }
        Verb::Replay { save, new: Some(new), overwrite, max_work, json, .. } => {
            rerun::run(&save, &new, overwrite, max_work, json, mechanics)
        }
        Verb::Replay { save, budget, set, max_work, json, .. } if set.is_empty() => {
            replay(&save, budget, max_work, json, mechanics)
        }
        Verb::Replay { save, set, max_work, json, .. } => {
            let settings = settings(&mechanics, &set)?;
            retune::run(&save, &saves::recording(&save, mechanics)?, &settings, max_work, json)
        }
        Verb::Revise(options) => revise::run(&options, mechanics),
        Verb::Sweep(options) => sweep::run(&options, mechanics),
        Verb::Inspect { save, id: Some(id), json, .. } => inspect_one(&save, &id, json, mechanics),
        Verb::Inspect { save, id: None, at, max_work, json, all } => {
            inspect(&save, &explain::world_at(&save, at, max_work, mechanics)?, json, all)
        }
        Verb::Why { save, id, json } => why::why(&save, &id, json, mechanics),
        Verb::Diff { first, second, max_work, json } => diff([&first, &second], max_work, json, mechanics),
        Verb::Store(options) => store::run(&options),
        Verb::Check { scenario } => check(&scenario, mechanics),
        Verb::Schema { facts } => terminal::print(&if facts { fact_schema } else { schema }(&mechanics)),
        Verb::Completions { shell } => {
            // A studio's own build of this command has a name of its own.
            let program = std::env::args_os()
                .next()
                .and_then(|path| Some(Path::new(&path).file_stem()?.to_str()?.to_owned()));
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut Args::command(),
                program.unwrap_or("farfield".into()),
                &mut script,
            );
            output::write(Path::new("-"), &String::from_utf8_lossy(&script))
        }
    }
}

/// The values of `--set`.
fn settings(mechanics: &Mechanics, pairs: &[String]) -> Result<Settings, Failure> {
    let settings =
        pairs.iter().try_fold(Settings::default(), |all, pair| parse_setting(mechanics, all, pair));
    settings.map_err(|refusal| Failure::Input(format!("--set: {refusal}")))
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

fn inspect(file: &Path, world: &World, json: bool, all: bool) -> Result<(), Failure> {
    match json {
        true => terminal::stream_json(&json::Whole(world)),
        false => terminal::print(&report::of_state(file, world, all)),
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
    let difference = farfield_replay::diff_within(&first, &second, mechanics, max_work)
        .map_err(|error| saves::not_replayed(files[usize::from(error.side == Side::Second)], error.cause))?;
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
    let scenario = open_scenario(file, &Reader::new().mechanics(mechanics).advise())?;
    terminal::print(&report::of_check(file, &scenario))
}

fn open_scenario(file: &Path, reader: &Reader) -> Result<Scenario, Failure> {
    let scenario = reader.open(file)?;
    scenario.warnings().iter().for_each(|warning| terminal::tell(format_args!("{warning}\n")));
    Ok(scenario)
}
