//! The settings and seeds of a sweep, as the command line gives them.

use farfield_core::{Mechanics, Settings, mechanic::Setting};
use farfield_scenario::parse_setting;

use crate::failure::Failure;

/// The most runs in one sweep.
pub(crate) const MOST_RUNS: usize = 100_000;

/// One setting and the values that it takes, in ascending order and in its own unit.
pub(super) struct Axis {
    pub key: String,
    pub setting: &'static Setting,
    pub values: Vec<u64>,
}

pub(super) struct Grid {
    pub axes: Vec<Axis>,
    /// `None` is the file's own.
    pub seeds: Vec<Option<u64>>,
}

/// Values with commas between them, each one value or a range `FIRST..LAST:STEP` that includes its end.
fn values(
    text: &str,
    unit_step: bool,
    parse: impl Fn(&str) -> Result<u64, String>,
) -> Result<Vec<u64>, String> {
    let mut all = Vec::new();
    for item in text.split(',').map(str::trim) {
        let Some((first, rest)) = item.split_once("..") else {
            all.push(parse(item)?);
            continue;
        };
        let (last, step) = match rest.split_once(':') {
            Some((last, step)) => (last, parse(step)?),
            None if unit_step => (rest, 1),
            None => return Err(format!("the range {item:.64} needs a step, as in 400..800:100")),
        };
        let (first, last) = (parse(first)?, parse(last.trim_start_matches('='))?);
        if first > last || step == 0 {
            return Err(format!("the range {item:.64} must rise, by a step above 0"));
        }
        all.extend(
            std::iter::successors(Some(first), |it| it.checked_add(step))
                .take_while(|&it| it <= last)
                .take(MOST_RUNS + 1),
        );
        if all.len() > MOST_RUNS {
            return Err(too_many());
        }
    }
    all.sort_unstable();
    all.dedup();
    Ok(all)
}

fn too_many() -> String {
    format!("a sweep may have at most {MOST_RUNS} runs")
}

fn axis(mechanics: &Mechanics, text: &str) -> Result<Axis, String> {
    let (key, list) = text.split_once('=').ok_or_else(|| format!("{text:?} is not KEY=VALUES"))?;
    let Some(setting) = mechanics.find_setting(key.trim()) else {
        return Err(parse_setting(mechanics, Settings::default(), text)
            .err()
            .map(|it| it.to_string())
            .unwrap_or_default());
    };
    let counted = setting.unit() == farfield_core::mechanic::Unit::Count;
    let values = values(list, counted, |value| setting.parse(value).map_err(|refusal| refusal.to_string()))?;
    Ok(Axis { key: key.trim().into(), setting, values })
}

impl Grid {
    pub fn new(mechanics: &Mechanics, settings: &[String], seeds: Option<&str>) -> Result<Grid, Failure> {
        let mut axes: Vec<Axis> = Vec::new();
        for text in settings {
            let axis = axis(mechanics, text).map_err(|why| Failure::Input(format!("--set: {why}")))?;
            if axes.iter().any(|other| other.key == axis.key) {
                let key = axis.key;
                return Err(Failure::Input(format!(
                    "--set: {key} is given twice; list its values with commas"
                )));
            }
            axes.push(axis);
        }
        let seed = |text: &str| text.parse().map_err(|_| format!("{text:?} is not a whole number"));
        let seeds = seeds.map(|text| values(text, true, seed)).transpose();
        let seeds = seeds.map_err(|why| Failure::Input(format!("--seeds: {why}")))?;
        let grid =
            Grid { axes, seeds: seeds.map_or(vec![None], |seeds| seeds.into_iter().map(Some).collect()) };
        if grid.runs() > MOST_RUNS { Err(Failure::Input(too_many())) } else { Ok(grid) }
    }

    pub fn runs(&self) -> usize {
        self.axes.iter().fold(self.seeds.len(), |runs, axis| runs.saturating_mul(axis.values.len()))
    }

    /// Which value each axis has in a run. The seed changes fastest, and the first axis slowest.
    pub fn choices(&self, run: usize) -> Vec<usize> {
        let mut rest = run / self.seeds.len();
        let mut choices = vec![0; self.axes.len()];
        for (choice, axis) in choices.iter_mut().zip(&self.axes).rev() {
            (*choice, rest) = (rest % axis.values.len(), rest / axis.values.len());
        }
        choices
    }

    pub fn seed(&self, run: usize) -> Option<u64> {
        self.seeds[run % self.seeds.len()]
    }

    pub fn settings(&self, run: usize) -> Settings {
        let chosen = self.axes.iter().zip(self.choices(run));
        chosen.fold(Settings::default(), |all, (axis, choice)| all.set(&axis.key, axis.label(choice)))
    }
}

impl Axis {
    pub fn label(&self, choice: usize) -> String {
        self.setting.format(self.values[choice])
    }
}
