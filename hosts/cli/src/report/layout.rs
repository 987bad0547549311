//! Tables, numbers and times as a person reads them.

use std::fmt::Display;

use farfield_core::{Goods, Id, Name, Point, State, Tick};

use crate::terminal::one_line;

/// A heading that starts with `>` is aligned to the right. A column with nothing in it is left out.
pub(super) fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut lines = vec![headings.iter().map(|it| it.trim_start_matches('>').to_owned()).collect::<Vec<_>>()];
    lines.extend(rows.into_iter().map(|row| row.iter().map(one_line).collect()));
    let width = |column: usize| lines.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let used = (0..headings.len()).filter(|&column| lines[1..].iter().any(|row| !row[column].is_empty()));
    let columns: Vec<_> = used.map(|column| (column, width(column))).collect();
    let line = |row: &Vec<String>| {
        let cell = |&(column, width): &(usize, usize)| {
            let gap = " ".repeat(width - row[column].chars().count());
            let (left, right) = if headings[column].starts_with('>') { (&*gap, "") } else { ("", &*gap) };
            format!("  {left}{}{right}", row[column])
        };
        columns.iter().map(cell).collect::<String>().trim_end().to_owned() + "\n"
    };
    lines.iter().map(line).collect()
}

/// Sorts `carts-2` before `carts-10`.
pub(super) fn natural(name: &Name) -> (String, usize, String) {
    let text = name.to_string();
    (text.trim_end_matches(|c: char| c.is_ascii_digit()).into(), text.len(), text)
}

pub(super) fn number(number: impl Into<u64>) -> String {
    let digits = number.into().to_string();
    let comma_before = |at: usize| at > 0 && (digits.len() - at).is_multiple_of(3);
    digits
        .chars()
        .enumerate()
        .flat_map(|(at, digit)| comma_before(at).then_some(',').into_iter().chain([digit]))
        .collect()
}

pub(super) fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// A time without the parts that are too small to matter beside it.
pub(super) fn roughly(tick: Tick) -> Tick {
    let unit = match tick.0 {
        ..60_000 => 1,
        60_000..86_400_000 => 1_000,
        _ => 60_000,
    };
    Tick(tick.0 - tick.0 % unit)
}

pub(super) fn position(at: Point) -> String {
    let [x, _, z] = at.metres().map(|metres| metres.round() as i64);
    format!("{x}, {z}")
}

pub(super) fn by_name<T>(state: &State, items: impl Iterator<Item = (Id, T)>) -> Vec<(Name, Id, T)> {
    let mut named: Vec<_> = items.map(|(id, item)| (state.name(id), id, item)).collect();
    named.sort_by_cached_key(|(name, ..)| natural(name));
    named
}

pub(super) fn goods(state: &State, goods: &Goods) -> String {
    let each =
        by_name(state, goods.iter()).into_iter().map(|(good, _, units)| format!("{} {good}", number(units)));
    some_of(each, 6)
}

pub(super) fn some_of(items: impl ExactSizeIterator<Item: Display>, most: usize) -> String {
    let rest = items.len().saturating_sub(most);
    let shown = items.take(most).map(|item| item.to_string());
    shown.chain((rest > 0).then(|| format!("and {rest} more"))).collect::<Vec<_>>().join(", ")
}
