//! `farfield sweep`: one session under a grid of settings and seeds.

mod advice;
mod grid;
mod page;

use std::{
    num::NonZero,
    ops::ControlFlow,
    path::Path,
    sync::{
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
};

use farfield_core::{Mechanics, Settings};
use farfield_replay::{
    Recording,
    tuning::{METRICS, Script, Tally},
};
use farfield_scenario::Reader;

use self::grid::Grid;
use crate::{args::Sweep, failure::Failure, open_scenario, output, progress::Bar, saves, terminal};

enum Source {
    Recording(Box<Recording>),
    /// It is read for each run, since its scatters follow the seed.
    Scenario(Reader),
}

struct Outcome {
    seed: u64,
    figures: Vec<f64>,
    /// The forces that were refused and never appeared.
    never_shown: Vec<String>,
    longest_waiter: String,
    world_checksum: String,
}

/// Some points of a grid cannot be run, such as crossed bands. Those rows say why.
type Row = Result<Outcome, String>;

pub(crate) fn run(options: &Sweep, mechanics: Mechanics) -> Result<(), Failure> {
    let grid = Grid::new(&mechanics, &options.set, options.seeds.as_deref())?;
    let csv = options.csv.as_deref().unwrap_or(Path::new("-"));
    let outputs = [(output::Kind::Table, Some(csv)), (output::Kind::Plots, options.output.as_deref())];
    let source = if saves::is_save(&options.file) {
        if options.until.is_some() {
            return Err(Failure::Input("--until is for a scenario; a recording is run to its end".into()));
        }
        output::check(&outputs, std::slice::from_ref(&options.file))?;
        Source::Recording(saves::recording(&options.file, mechanics)?.into())
    } else {
        // A fault of the file's own is reported once and in full. The caps that it needs may be on the grid.
        let reader = Reader::new().mechanics(mechanics);
        let last = reader.clone().settings(grid.settings(grid.runs() - 1)).open(&options.file);
        output::check(&outputs, last.or_else(|_| open_scenario(&options.file, &reader))?.files())?;
        Source::Scenario(reader)
    };

    let rows = in_parallel(grid.runs(), options.threads, |run| {
        one(options, &source, &grid.settings(run), grid.seed(run)).map_err(|failure| {
            failure.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })
    });
    let mut failed = rows.iter().filter_map(|row| row.as_ref().err());
    match (failed.clone().count(), failed.next()) {
        (count, Some(first)) if count == rows.len() => {
            return Err(Failure::Input(format!("no run could be made: {first}")));
        }
        (count, Some(first)) => terminal::tell(format_args!(
            "warning: {count} of {} runs could not be made, as in: {first}",
            rows.len()
        )),
        _ => {}
    }
    advice::of(&grid, &rows)
        .iter()
        .for_each(|line| terminal::tell(format_args!("warning: {}", terminal::one_line(line))));
    // The page comes first, so that a closed pipe cannot cost it.
    options
        .output
        .iter()
        .try_for_each(|file| output::write(file, &page::write(&options.file, &grid, &rows)))?;
    output::write(csv, &table(&grid, &rows))
}

fn one(options: &Sweep, source: &Source, settings: &Settings, seed: Option<u64>) -> Result<Outcome, Failure> {
    let script = match source {
        Source::Recording(recording) => Script::of_recording(recording, options.max_work),
        Source::Scenario(reader) => {
            let reader = seed.into_iter().fold(reader.clone().settings(settings.clone()), Reader::seed);
            let scenario = reader.open(&options.file)?;
            Script::of_world(scenario.world()?, options.until.or(scenario.until()), options.max_work)
        }
    };
    let mut script = script.retuned(settings, seed)?;
    let tally = Tally::of(&mut script, |_| ControlFlow::Continue(()))?;
    Ok(Outcome {
        seed: script.world().seed(),
        figures: METRICS.iter().map(|metric| (metric.of)(&tally)).collect(),
        never_shown: tally
            .never_shown()
            .take(advice::MOST_NAMED + 1)
            .map(|id| script.world().name(id).to_string())
            .collect(),
        longest_waiter: tally.longest.map(|(_, name)| name.to_string()).unwrap_or_default(),
        world_checksum: script.world().world_checksum().to_string(),
    })
}

/// The results in the order of the runs, whichever thread made each.
fn in_parallel(runs: usize, threads: Option<NonZero<u16>>, make: impl Fn(usize) -> Row + Sync) -> Vec<Row> {
    let threads = threads.map(NonZero::into).or(thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let (next, (sender, receiver), mut rows) = (AtomicUsize::new(0), mpsc::channel(), Vec::new());
    thread::scope(|scope| {
        for sender in vec![sender; threads.min(runs).min(1024)] {
            let (next, make) = (&next, &make);
            scope.spawn(move || {
                let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                taken.take_while(|&run| run < runs).all(|run| sender.send((run, make(run))).is_ok())
            });
        }
        let mut bar = Bar::of_runs(runs as u64);
        for row in receiver {
            rows.push(row);
            bar.show_count(rows.len() as u64);
        }
    });
    rows.sort_by_key(|(run, _)| *run);
    rows.into_iter().map(|(_, row)| row).collect()
}

/// A spreadsheet would run text that starts as a formula does, unless an apostrophe comes first.
fn text_cell(text: &str) -> String {
    let text = terminal::one_line(text);
    let text = if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text };
    if text.contains([',', ';', '"']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

fn table(grid: &Grid, rows: &[Row]) -> String {
    let settings = grid.axes.iter().map(|axis| text_cell(&axis.key));
    let headings = ["seed"].into_iter().chain(METRICS.iter().map(|metric| metric.key));
    let headings = headings.chain(["longest_waiter", "world_checksum", "error"]).map(String::from);
    let mut text = settings.chain(headings).collect::<Vec<_>>().join(",") + "\n";
    for (run, row) in rows.iter().enumerate() {
        let mut cells: Vec<_> =
            grid.axes.iter().zip(grid.choices(run)).map(|(axis, choice)| axis.label(choice)).collect();
        match row {
            Ok(outcome) => {
                cells.push(outcome.seed.to_string());
                cells.extend(outcome.figures.iter().map(f64::to_string));
                cells.extend([
                    text_cell(&outcome.longest_waiter),
                    outcome.world_checksum.clone(),
                    String::new(),
                ]);
            }
            Err(why) => {
                cells.push(grid.seed(run).map(|seed| seed.to_string()).unwrap_or_default());
                cells.extend(vec![String::new(); METRICS.len() + 2]);
                cells.push(text_cell(why));
            }
        }
        text += &(cells.join(",") + "\n");
    }
    text
}
