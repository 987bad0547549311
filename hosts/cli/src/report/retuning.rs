//! A recording's figures beside those of the same session under other settings.

use std::{cmp::Reverse, collections::BTreeSet, path::Path};

use farfield_core::{Settings, Span, World};
use farfield_replay::tuning::{METRICS, Tally};

use super::layout::table;
use crate::terminal::one_line;

const MOST_FORCES: usize = 8;

pub(crate) fn of_retuning(
    file: &Path,
    [was, settings]: [&Settings; 2],
    worlds: [&World; 2],
    tallies: &[Tally; 2],
) -> String {
    let changed = settings
        .iter()
        .map(|(key, value)| format!("{key} = {value} (it began at {})", was.get(key).unwrap_or("its own")));
    let mut text = format!(
        "{}: to {} with {}\n\n",
        one_line(file.display()),
        worlds[1].now(),
        changed.collect::<Vec<_>>().join(", ")
    );

    let rows = METRICS.iter().map(|metric| {
        let [before, after] = tallies.each_ref().map(metric.of);
        let change = ((after - before) * 1000.0).round() / 1000.0;
        let change = if change == 0.0 { String::new() } else { format!("{change:+}") };
        vec![metric.label.into(), before.to_string(), after.to_string(), change]
    });
    text += &table(&["", ">recorded", ">retuned", ">change"], rows);

    let waited = |id| tallies.each_ref().map(|tally| tally.waited.get(id).copied().unwrap_or(0));
    let ids: BTreeSet<_> = tallies.iter().flat_map(|tally| tally.waited.keys()).collect();
    let mut forces: Vec<_> =
        ids.into_iter().map(|id| (*id, waited(id))).filter(|(_, [a, b])| a != b).collect();
    forces.sort_by_key(|(_, [a, b])| Reverse(a.abs_diff(*b)));
    if !forces.is_empty() {
        let row = |&(id, [a, b]): &(_, [u64; 2])| {
            vec![worlds[0].name(id).to_string(), Span(a).to_string(), Span(b).to_string()]
        };
        text += "\nForces whose waits changed most\n";
        text += &table(&["force", ">recorded", ">retuned"], forces.iter().take(MOST_FORCES).map(row));
    }
    if tallies[1].rejected > tallies[0].rejected {
        text += "\nMore commands were rejected. The host's reports are as recorded, and fit only the spawns that it saw.\n";
    }
    let same = worlds[0].world_checksum() == worlds[1].world_checksum();
    text + if same {
        "\nApart from presence, the world ends as it was recorded.\n"
    } else {
        "\nThe world ends differently too, and not only in presence.\n"
    }
}
