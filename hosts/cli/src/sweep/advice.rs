//! Which values of a sweep keep some force off the stage for good.

use super::{Row, grid::Grid};

pub(super) const MOST_NAMED: usize = 3;

/// A sentence for the runs in which a force never appears, and one for each setting that says where none is left out.
pub(super) fn of(grid: &Grid, rows: &[Row]) -> Vec<String> {
    let made =
        || rows.iter().enumerate().filter_map(|(run, row)| Some((run, &row.as_ref().ok()?.never_shown)));
    let mut starving = made().filter(|(_, names)| !names.is_empty());
    let (count, Some((_, names))) = (starving.clone().count(), starving.next()) else { return Vec::new() };
    let named = names[..names.len().min(MOST_NAMED)].join(", ")
        + if names.len() > MOST_NAMED { " and others" } else { "" };
    let mut lines = vec![format!(
        "in {count} of {} runs some forces are refused and never appear, such as {named}",
        rows.len()
    )];
    for (at, axis) in grid.axes.iter().enumerate().filter(|(_, axis)| axis.values.len() > 1) {
        // Each value is safe once it has a run, until it has one that starves a force.
        let mut safe = vec![None; axis.values.len()];
        for (run, names) in made() {
            *safe[grid.choices(run)[at]].get_or_insert(true) &= names.is_empty();
        }
        let values = |wanted| {
            let mut labels: Vec<_> =
                (0..safe.len()).filter(|&it| safe[it] == Some(wanted)).map(|it| axis.label(it)).collect();
            if labels.len() > 8 {
                labels.splice(4..labels.len() - 3, ["…".into()]);
            }
            labels.join(", ")
        };
        // A setting with no safe value may have nothing to do with it.
        if safe.contains(&Some(true)) {
            lines.push(format!(
                "{} leaves forces out at {}; every force appears at {}",
                axis.key,
                values(false),
                values(true)
            ));
        }
    }
    lines
}
