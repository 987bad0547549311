//! `farfield replay --set`: a recorded session under other settings.

use std::{ops::ControlFlow, path::Path};

use farfield_core::{Settings, Value};
use farfield_replay::{
    Recording,
    tuning::{METRICS, Script, Tally},
};

use crate::{failure::Failure, json, progress::Bar, report, terminal};

pub(crate) fn run(
    file: &Path,
    recording: &Recording,
    settings: &Settings,
    max_work: u64,
    json: bool,
) -> Result<(), Failure> {
    let mut recorded = Script::of_recording(recording, max_work);
    let mut retuned = Script::of_recording(recording, max_work).retuned(settings, None)?;
    let tally = |script: &mut Script| {
        let mut bar = Bar::new(script.world().now(), script.end());
        Tally::of(script, |now| {
            bar.show(now);
            ControlFlow::Continue(())
        })
    };
    let tallies = [tally(&mut recorded)?, tally(&mut retuned)?];
    if retuned.overruled > 0 {
        let count = retuned.overruled;
        terminal::tell(format_args!(
            "note: the recording's own values for these settings ({count}) were left out"
        ));
    }
    if !json {
        return terminal::print(&report::of_retuning(
            file,
            [&recording.start().settings(), settings],
            [recorded.world(), retuned.world()],
            &tallies,
        ));
    }
    let figures = |tally: &Tally| {
        let number = |it: f64| if it.fract() == 0.0 { Value::Integer(it as i128) } else { Value::Number(it) };
        Value::Fields(METRICS.iter().map(|metric| (metric.key, number((metric.of)(tally)))).collect())
    };
    let mut all = json::summary(retuned.world());
    all.extend([
        ("settings", Value::of(settings)),
        ("recorded", figures(&tallies[0])),
        ("retuned", figures(&tallies[1])),
    ]);
    terminal::print_json(retuned.world(), Value::Fields(all))
}
