//! Forces from CSV, as the tables that a scenario would have for them.

use std::sync::LazyLock;

use farfield_core::{Duty, Field, Setter, standard_kinds};

use super::{
    ReadError, pairs,
    sheet::Sheet,
    table::{Row, is_blank},
    units::Quantity::{self, Bearing, Count, Length, Speed},
};
use crate::document::{Entry, Node, Value};

#[derive(Clone, Copy)]
pub(super) enum Form {
    Text,
    /// The id of something else. Only the scenario can tell whether `NA` is one, or an empty cell.
    Id,
    /// Text that the engine has in lower case.
    Word,
    Number(Quantity),
    Flag,
    /// Names with values, as in `rifleman=8, truck=2`.
    Table,
}

/// A key of a force, and the headings that stand for it.
pub(super) type Key = (&'static str, Form, &'static [&'static str]);

/// Those that are no [`Field`].
const OWN: [Key; 10] = [
    ("kind", Form::Word, &["kind", "type"]),
    ("strength", Form::Number(Count), &["strength", "size", "count", "headcount", "men"]),
    ("at", Form::Id, &["at", "place", "site"]),
    ("route", Form::Id, &["route"]),
    ("offset_m", Form::Number(Length), &["offset"]),
    ("duty", Form::Word, &["duty"]),
    ("to", Form::Id, &["to"]),
    ("by_road", Form::Flag, &["byroad"]),
    ("polity", Form::Id, &["polity"]),
    ("refill", Form::Table, &["refill"]),
];

pub(super) static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let key = |field: &Field| {
        let form = match field.set {
            Setter::Flag(_) => Form::Flag,
            Setter::Whole(_) | Setter::Units(_) => Form::Number(Count),
            Setter::Speed(_) => Form::Number(Speed),
            Setter::Degrees(_) => Form::Number(Bearing),
            Setter::Text(_) => Form::Text,
            Setter::Position(_) | Setter::Location(_) | Setter::Profile(_) | Setter::Fleet(_) => Form::Id,
            Setter::Makeup(_) | Setter::Levels(_) => Form::Table,
            Setter::Amounts(_) => return None,
        };
        let heading: &str = field.key.replace('_', "").leak();
        Some((field.key, form, &*vec![heading].leak()))
    };
    OWN.into_iter().chain(Field::ALL.iter().filter_map(key)).collect()
});

/// The forces of a file. Offsets are into its text.
pub(crate) struct Forces {
    pub tables: Vec<Node<'static>>,
    /// The headings that mean nothing to a force, each with its offset.
    pub ignored: Vec<(usize, String)>,
    pub warnings: Vec<String>,
}

pub(super) fn read(Sheet { table, columns, rows, mark, warnings }: Sheet) -> Result<Forces, ReadError> {
    let force = |(row, position): (Row, Option<[f64; 3]>)| {
        let mut entries = Vec::new();
        let mut add = |key: &'static str, at, value| {
            entries.push(Entry { at, key: key.into(), node: Node { at, value } })
        };
        let start = |column| table.cell_span(&row, column).start;
        let text = |column| Value::Text(row.cell(column).to_owned().into());
        if !row.cell(columns.name).is_empty() {
            add("id", start(columns.name), text(columns.name));
        }
        if let Some(position) = position {
            add("at", row.span.start, Value::Position(position));
        }
        for (key, measure) in columns.numbers.iter().filter(|(_, it)| !is_blank(row.cell(it.column))) {
            // What is no number stays text, and the reader of that key then says what it expected.
            let number =
                measure.read(&table, &row, mark)?.map(|[number, scale]| Value::Number(number * scale));
            add(key, start(measure.column), number.unwrap_or_else(|| text(measure.column)));
        }
        for &(key, form, column) in &columns.texts {
            // Beside coordinates, a place is only a note of where they are.
            if let Some(value) =
                value(row.cell(column), form, start(column)).filter(|_| key != "at" || position.is_none())
            {
                add(key, start(column), value);
            }
        }
        Ok(Node { at: row.span.start, value: Value::Table(entries) })
    };
    let headings = table.header.cells.iter().enumerate();
    let ignored = headings.filter(|&(column, heading)| !columns.reads(column) && !heading.is_empty());
    let ignored =
        ignored.map(|(column, heading)| (table.cell_span(&table.header, column).start, heading.into()));
    Ok(Forces {
        tables: rows.into_iter().map(force).collect::<Result<_, _>>()?,
        ignored: ignored.collect(),
        warnings,
    })
}

fn value(cell: &str, form: Form, at: usize) -> Option<Value<'static>> {
    let word = cell.to_lowercase().replace([' ', '-'], "_");
    let is_ours =
        || standard_kinds().any(|kind| kind == word) || Duty::ALL.iter().any(|it| it.name() == word);
    Some(match (form, word.as_str()) {
        (Form::Id, _) if !cell.is_empty() => Value::Text(cell.to_owned().into()),
        _ if is_blank(cell) => return None,
        (Form::Flag, "true" | "yes" | "y" | "1" | "1.0") => Value::Flag(true),
        (Form::Flag, "false" | "no" | "n" | "0" | "0.0") => Value::Flag(false),
        // What is no table stays text, and the reader of that key then says how to write one.
        (Form::Table, _) => pairs::table(cell, at).unwrap_or_else(|| Value::Text(cell.to_owned().into())),
        (Form::Word, _) if is_ours() => Value::Text(word.into()),
        _ => Value::Text(cell.to_owned().into()),
    })
}
