//! A sweep as a page of plots, with no script in it.

use std::path::Path;

use farfield_replay::tuning::METRICS;

use super::{
    Row,
    grid::{Axis, Grid},
};
use crate::output::html;

const STYLE: &str = concat!(include_str!("../../page/theme.css"), include_str!("../../page/sweep.css"));
/// The figures that are plotted, by their keys. The table has all.
const PLOTTED: [&str; 7] =
    ["never_shown", "refusals", "wait_s", "longest_wait_s", "late", "flips", "peak_agents"];
/// Lines differ in their marks and dashes as well as in colour.
const MARKS: [&str; 6] = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.5 4.2 7.5h-8.4z",
    "m0-4.6 4.6 4.6-4.6 4.6-4.6-4.6z",
    "m0 4.5 4.2-7.5h-8.4z",
    "m-1.3-4h2.6v2.7h2.7v2.6h-2.7v2.7h-2.6v-2.7h-2.7v-2.6h2.7z",
];
const CROSS: &str = "m-4-4 8 8m0-8-8 8";
const MOST_TABLE_ROWS: usize = 2_000;
/// The plot's edges within its picture of 360 by 220.
const LEFT: f64 = 52.0;
const RIGHT: f64 = 344.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 178.0;

/// One figure over the runs that share a point of a line.
#[derive(Clone, Copy)]
struct Spread {
    least: f64,
    most: f64,
    sum: f64,
    runs: f64,
    /// Whether a force never appeared in one of them, which makes their other figures look better than they are.
    starves: bool,
}

/// What a group of plots has along its x axis, and what tells its lines apart.
struct Group<'a> {
    /// `None` is the seed.
    across: Option<usize>,
    lines: Option<usize>,
    grid: &'a Grid,
}

pub(super) fn write(file: &Path, grid: &Grid, rows: &[Row]) -> String {
    let varied: Vec<usize> = (0..grid.axes.len()).filter(|&axis| grid.axes[axis].values.len() > 1).collect();
    let lines = |across| {
        varied.iter().copied().find(|&axis| axis != across && grid.axes[axis].values.len() <= MARKS.len())
    };
    let mut groups: Vec<_> =
        varied.iter().map(|&axis| Group { across: Some(axis), lines: lines(axis), grid }).collect();
    if groups.is_empty() {
        groups.push(Group { across: None, lines: None, grid });
    }
    let title = html(&file.file_name().unwrap_or_default().to_string_lossy());
    let failures = match rows.iter().filter(|row| row.is_err()).count() {
        0 => String::new(),
        count => format!(", of which {count} could not be made and are not plotted; the table says why"),
    };
    let mut advice: String = super::advice::of(grid, rows)
        .iter()
        .map(|line| format!("<p class=\"starves\">{}.</p>\n", html(line)))
        .collect();
    if !advice.is_empty() {
        advice += "<p>Such runs are crosses, apart from the lines. However low their other figures are, none is the best.</p>\n";
    }
    let sections: String = groups.iter().map(|group| group.section(rows)).collect();
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>Sweep of {title}</title>\n<style>{STYLE}</style>\n<main>\n<h1>Sweep of {title}</h1>\n\
         <p>{} runs{failures}. A mark is the mean of the runs that share its settings, and its bar goes from their least to their most.</p>\n\
         {advice}{sections}{}</main>\n</html>\n",
        rows.len(),
        table(grid, rows),
    )
}

/// The least of 1, 2, 4, 6 and 8 times a power of ten that is at least `value`. Each halves evenly.
fn round_up(value: f64) -> f64 {
    let power = 10f64.powf(value.max(2.0).log10().floor());
    [1.0, 2.0, 4.0, 6.0, 8.0]
        .map(|step| step * power)
        .into_iter()
        .find(|&top| top >= value.max(2.0))
        .unwrap_or(10.0 * power)
}

fn short(value: f64) -> String {
    let (scaled, suffix) = [(1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|it| value >= it.0)
        .map_or((value, ""), |it| (value / it.0, it.1));
    format!("{}{suffix}", (scaled * 100.0).round() / 100.0)
}

impl Group<'_> {
    fn axis(&self, axis: Option<usize>) -> Option<&Axis> {
        axis.map(|axis| &self.grid.axes[axis])
    }

    fn name(&self) -> String {
        html(self.axis(self.across).map_or("seed", |axis| &axis.key))
    }

    /// Each stop along the x axis, with where it is and what it is called.
    fn stops(&self) -> Vec<(f64, String)> {
        let stops: Vec<(f64, String)> = match self.axis(self.across) {
            Some(axis) => {
                axis.values.iter().map(|&value| (value as f64, axis.setting.format(value))).collect()
            }
            None => (self.grid.seeds.iter().zip(0u32..))
                .map(|(seed, at)| (at.into(), seed.map_or("its own".into(), |it| it.to_string())))
                .collect(),
        };
        let (first, last) = (stops[0].0, stops[stops.len() - 1].0);
        let share = |value: f64| if last > first { (value - first) / (last - first) } else { 0.5 };
        stops
            .into_iter()
            .map(|(value, label)| (LEFT + 12.0 + share(value) * (RIGHT - LEFT - 24.0), label))
            .collect()
    }

    fn section(&self, rows: &[Row]) -> String {
        let key = |axis: &Axis| {
            let entry = |line: usize| {
                let picture = format!(
                    "<path class=\"line\" d=\"M0 6H34\"/><path class=\"mark\" d=\"M17 6{}\"/>",
                    MARKS[line]
                );
                format!(
                    "<li><svg class=\"series-{line}\" viewBox=\"0 0 34 12\" aria-hidden=\"true\">{picture}</svg>{} = {}",
                    html(&axis.key),
                    axis.label(line)
                )
            };
            format!("<ul>{}</ul>\n", (0..axis.values.len()).map(entry).collect::<String>())
        };
        let plots = PLOTTED.iter().filter_map(|&key| METRICS.iter().position(|metric| metric.key == key));
        let plots: String = plots.map(|metric| self.plot(metric, rows)).collect();
        format!(
            "<h2>By {}</h2>\n{}<div class=\"plots\">\n{plots}</div>\n",
            self.name(),
            self.axis(self.lines).map(key).unwrap_or_default()
        )
    }

    fn plot(&self, metric: usize, rows: &[Row]) -> String {
        let stops = self.stops();
        let mut lines = vec![
            vec![None::<Spread>; stops.len()];
            self.axis(self.lines).map_or(1, |axis| axis.values.len())
        ];
        for (run, outcome) in rows.iter().enumerate().filter_map(|(run, row)| Some((run, row.as_ref().ok()?)))
        {
            let (choices, value) = (self.grid.choices(run), outcome.figures[metric]);
            let stop = self.across.map_or(run % self.grid.seeds.len(), |axis| choices[axis]);
            let at = lines[self.lines.map_or(0, |axis| choices[axis])][stop].get_or_insert(Spread {
                least: value,
                most: value,
                sum: 0.0,
                runs: 0.0,
                starves: false,
            });
            *at = Spread {
                least: at.least.min(value),
                most: at.most.max(value),
                sum: at.sum + value,
                runs: at.runs + 1.0,
                starves: at.starves || !outcome.never_shown.is_empty(),
            };
        }
        let top = round_up(lines.iter().flatten().flatten().map(|spread| spread.most).fold(0.0, f64::max));
        let y = |value: f64| BOTTOM - value / top * (BOTTOM - TOP);

        let mut picture = String::new();
        for value in [0.0, top / 2.0, top] {
            let (y, label) = (y(value), short(value));
            picture += &format!(
                "<path class=\"grid\" d=\"M{LEFT} {y}H{RIGHT}\"/><text x=\"{}\" y=\"{}\" text-anchor=\"end\">{label}</text>",
                LEFT - 6.0,
                y + 4.0
            );
        }
        let mut free = 0.0;
        for (x, label) in &stops {
            let half = label.len() as f64 * 3.4 + 4.0;
            if x - half >= free {
                picture += &format!(
                    "<text x=\"{x:.1}\" y=\"{}\" text-anchor=\"middle\">{label}</text>",
                    BOTTOM + 16.0
                );
                free = x + half;
            }
        }
        picture += &format!(
            "<text x=\"{}\" y=\"213\" text-anchor=\"middle\">{}</text>",
            (LEFT + RIGHT) / 2.0,
            self.name()
        );
        for (line, spreads) in lines.iter().enumerate() {
            let (mut path, mut marks) = (String::new(), String::new());
            for ((x, label), spread) in stops.iter().zip(spreads) {
                let Some(Spread { least, most, sum, runs, starves }) = *spread else { continue };
                // Side by side, so that lines that coincide can still be told apart.
                let (x, mean) = (x + (line as f64 - (lines.len() - 1) as f64 / 2.0) * 4.0, sum / runs);
                if !starves {
                    let pen = if path.is_empty() || self.across.is_none() { 'M' } else { 'L' };
                    path += &format!("{pen}{x:.1} {:.1}", y(mean));
                }
                let (class, mark) = if starves { ("starves", CROSS) } else { ("mark", MARKS[line]) };
                marks += &format!(
                    "<path class=\"spread\" d=\"M{x:.1} {:.1}V{:.1}\"/><path class=\"{class}\" d=\"M{x:.1} {:.1}{}\"><title>{label}: {} ({least} to {most})</title></path>",
                    y(least),
                    y(most),
                    y(mean),
                    mark,
                    (mean * 100.0).round() / 100.0,
                );
            }
            picture += &format!("<g class=\"series-{line}\"><path class=\"line\" d=\"{path}\"/>{marks}</g>");
        }
        let (label, name) = (METRICS[metric].label, self.name());
        format!(
            "<figure><figcaption>{label}</figcaption><svg viewBox=\"0 0 360 220\" role=\"img\" aria-label=\"{label} by {name}\">{picture}</svg></figure>\n"
        )
    }
}

fn table(grid: &Grid, rows: &[Row]) -> String {
    let headings = grid
        .axes
        .iter()
        .map(|axis| axis.key.as_str())
        .chain(["seed"])
        .chain(METRICS.iter().map(|it| it.label));
    let headings: String = headings
        .chain(["waited longest"])
        .map(|heading| format!("<th scope=\"col\">{}", html(heading)))
        .collect();
    let row = |(run, row): (usize, &Row)| {
        let chosen = grid.axes.iter().zip(grid.choices(run));
        let settings: String =
            chosen.map(|(axis, choice)| format!("<th scope=\"row\">{}", axis.label(choice))).collect();
        let rest = match row {
            Ok(outcome) => {
                let figures: String = outcome.figures.iter().map(|figure| format!("<td>{figure}")).collect();
                format!("<td>{}{figures}<td class=\"text\">{}", outcome.seed, html(&outcome.longest_waiter))
            }
            Err(why) => format!("<td class=\"text\" colspan=\"{}\">{}", METRICS.len() + 2, html(why)),
        };
        let starves = row.as_ref().is_ok_and(|outcome| !outcome.never_shown.is_empty());
        format!("<tr{}>{settings}{rest}\n", if starves { " class=\"starves\"" } else { "" })
    };
    let body: String = rows.iter().enumerate().take(MOST_TABLE_ROWS).map(row).collect();
    let title = if rows.len() > MOST_TABLE_ROWS {
        format!("The first {MOST_TABLE_ROWS} runs")
    } else {
        "Every run".into()
    };
    format!(
        "<h2>{title}</h2>\n<div class=\"table\" tabindex=\"0\"><table><thead><tr>{headings}<tbody>\n{body}</table></div>\n"
    )
}
