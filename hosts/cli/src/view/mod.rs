//! `farfield view`: a run as one page that needs no server.
//!
//! The page holds no frames. It has each record's formula from each tick at which that changed,
//! and works out any tick with the engine's own integer arithmetic.

mod facts;
mod lines;
mod looks;
mod timeline;
mod trace;
mod verdicts;

use std::{io::Write, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};
use farfield_core::{Mechanics, Tick, World, sketch::Changes};
use farfield_replay::tuning::Script;
use farfield_scenario::Reader;
use flate2::{Compression, write::GzEncoder};

use self::trace::Trace;
use crate::{args::View, failure::Failure, open_scenario, output, progress::Bar, saves, terminal};

/// The most that a page's data may take once a browser has unpacked it.
const MOST_BYTES: usize = 200 << 20;

/// Each after those that it imports.
const MODULES: [&str; 18] = [
    include_str!("../../page/text.js"),
    include_str!("../../page/geometry.js"),
    include_str!("../../page/history.js"),
    include_str!("../../page/recording.js"),
    include_str!("../../page/elements.js"),
    include_str!("../../page/symbols.js"),
    include_str!("../../page/ground.js"),
    include_str!("../../page/map.js"),
    include_str!("../../page/owners.js"),
    include_str!("../../page/plots.js"),
    include_str!("../../page/facts.js"),
    include_str!("../../page/panel.js"),
    include_str!("../../page/realm.js"),
    include_str!("../../page/details.js"),
    include_str!("../../page/address.js"),
    include_str!("../../page/page.js"),
    include_str!("../../page/pointers.js"),
    include_str!("../../page/main.js"),
];

fn setting(world: &World, key: &str) -> u64 {
    world.mechanics().find_setting(key).map_or(0, |setting| world.setting(setting))
}

pub(crate) fn run(options: &View, mechanics: Mechanics) -> Result<(), Failure> {
    let file = &options.file;
    let page = options.output.clone().unwrap_or_else(|| file.with_extension("html"));
    let mechanics = mechanics.with::<Changes>().map_err(|refusal| Failure::Input(refusal.to_string()))?;
    let (mut script, recorded) = open(options, &page, mechanics)?;

    let (start, end) = (script.world().now(), script.end());
    let (from, until) = (options.from.unwrap_or(start), options.until.unwrap_or(end));
    if !(start <= from && from <= until && until <= end) {
        return Err(Failure::Input(format!(
            "{} goes from {start} to {end}, so {from} to {until} is no part of it",
            file.display()
        )));
    }
    let mut bar = Bar::new(start, until);
    let mut trace = Trace::new(script.world(), from, until);
    if from == start {
        script
            .world()
            .history()
            .during(Tick::ZERO..=start)
            .iter()
            .for_each(|fact| trace.facts.note(script.world(), fact));
    }
    for stop in [from, until] {
        let mut more = true;
        while more {
            let limit = trace.next_step().map_or(stop, |step| step.min(stop));
            more = script.step(limit, |world, fact| trace.note(world, &fact))? || limit < stop;
            trace.look(script.world());
            bar.show(script.world().now());
            if trace.bytes() > MOST_BYTES {
                let now = script.world().now();
                return Err(Failure::Input(format!(
                    "the page is full at {now}; choose a part with --from and --until"
                )));
            }
        }
    }
    drop(bar);
    // A game may have saved behind a backlog, which this run has finished.
    let finished = recorded.filter(|it| it.now() == until && it.next_due().is_none_or(|due| due > until));
    if finished.is_some_and(|recorded| recorded.checksum() != script.world().checksum()) {
        return Err(Failure::Diverged(format!(
            "{} does not replay as it was recorded; `farfield replay` says where",
            file.display()
        )));
    }

    trace.facts.left_out().for_each(|(kind, count)| {
        terminal::tell(format_args!(
            "note: the page leaves out the last {count} {kind} facts; --from shows later ones"
        ));
    });
    let forces = format!("{} force{}", trace.forces(), if trace.forces() == 1 { "" } else { "s" });
    let text = assemble(file, &trace.finish(script.world()))
        .map_err(|error| Failure::writing(page.display(), &error))?;
    output::write(&page, &text)?;
    if page == Path::new("-") {
        return Ok(());
    }
    let (page, size) = (terminal::one_line(page.display()), text.len() as f64 / 1e6);
    terminal::print(&format!(
        "wrote {page} ({size:.1} MB): {forces} from {from} to {until}. Open it in a browser\n"
    ))
}

/// What to run, and the world that a recording says it ends in.
fn open(options: &View, page: &Path, mechanics: Mechanics) -> Result<(Script, Option<World>), Failure> {
    let file = &options.file;
    let check = |inputs: &[_]| output::check(&[(output::Kind::View, Some(page))], inputs);
    if !saves::is_save(file) {
        let scenario = open_scenario(file, &Reader::new().mechanics(mechanics))?;
        check(scenario.files())?;
        let end = options.until.or(scenario.until());
        return Ok((Script::of_world(scenario.world()?, end, options.max_work), None));
    }
    check(std::slice::from_ref(file))?;
    if let Some(recording) = saves::recording_if_any(file, mechanics.clone())? {
        return Ok((Script::of_recording(&recording, options.max_work), Some(recording.present().clone())));
    }
    let world = saves::world(file, mechanics)?;
    terminal::tell("note: this save is not a recording, so the page shows one moment");
    Ok((Script::of_world(world, Some(Tick::ZERO), u64::MAX), None))
}

/// The data goes in as base64, so no name in it can be taken for markup.
fn assemble(file: &Path, data: &str) -> std::io::Result<String> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(data.as_bytes())?;
    // The modules become one, in which their names are in scope without imports.
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    let script: String =
        lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect();
    let style = concat!(include_str!("../../page/theme.css"), include_str!("../../page/view.css"));
    Ok(include_str!("../../page/view.html")
        .replace("/* style */", style)
        .replace("/* script */", &script)
        .replace("@DATA@", &STANDARD.encode(packer.finish()?))
        .replace("@TITLE@", &output::html(&file.file_name().unwrap_or_default().to_string_lossy())))
}
