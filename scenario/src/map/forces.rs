//! Forces from CSV, as the tables that a scenario would have for them.

use csv::StringRecord;
use farfield_core::standard_kinds;
use unicode_normalization::UnicodeNormalization;

use super::{
    ReadError, ReadErrorKind,
    columns::{self, Listing},
    error::quoted,
    frame::Frame,
    number::{self, Decimal, Reading},
    places::{Mark, Sheet, is_total_label},
    table::{Row, Table},
};
use crate::document::{Entry, Node, Value};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Text,
    /// Text that the engine has in lower case.
    Word,
    Number,
    Flag,
}

/// Each key of a force, and the headings that stand for it.
const KEYS: [(&str, Form, &[&str]); 22] = [
    ("kind", Form::Word, &["kind", "type"]),
    ("strength", Form::Number, &["strength", "size", "count", "headcount", "men"]),
    ("at", Form::Text, &["at", "place", "site"]),
    ("route", Form::Text, &["route"]),
    ("offset_m", Form::Number, &["offset", "offsetm"]),
    ("duty", Form::Word, &["duty"]),
    ("to", Form::Text, &["to"]),
    ("by_road", Form::Flag, &["byroad"]),
    ("speed", Form::Number, &["speed", "speedms"]),
    ("heading", Form::Number, &["heading", "headingdeg"]),
    ("importance", Form::Number, &["importance"]),
    ("announce", Form::Flag, &["announce"]),
    ("eliminate_when_reached", Form::Flag, &["eliminatewhenreached"]),
    ("radio", Form::Flag, &["radio"]),
    ("home", Form::Text, &["home"]),
    ("profile", Form::Text, &["profile"]),
    ("fleet", Form::Text, &["fleet"]),
    ("location", Form::Text, &["location"]),
    ("polity", Form::Text, &["polity"]),
    ("capacity", Form::Number, &["capacity"]),
    ("trader", Form::Flag, &["trader"]),
    ("data", Form::Text, &["data"]),
];

/// The forces of a file. Offsets are into its text.
pub(crate) struct Forces {
    pub tables: Vec<Node<'static>>,
    /// The headings that mean nothing to a force, each with its offset.
    pub ignored: Vec<(usize, String)>,
}

fn key_of(heading: &str) -> Option<usize> {
    let heading = columns::key(heading);
    KEYS.iter().position(|(.., spellings)| spellings.contains(&heading.as_str()))
}

pub(super) fn read(text: &str, frame: &mut Frame) -> Result<Forces, ReadError> {
    let keys = |cells: &StringRecord| cells.iter().filter(|cell| key_of(cell).is_some()).count();
    let table = Table::find(text, |cells| columns::header_score(cells) + keys(cells))?;
    let Sheet { header, mut rows, mark } = Sheet::read(&table, frame, Listing::Forces)?;
    let heading_error = |column, kind, cause: String, help| {
        ReadError::new(kind, cause, help).at(text, table.cell_span(&table.header, column))
    };

    let (mut used, mut ignored) = ([None; KEYS.len()], Vec::new());
    for (column, heading) in table.header.cells.iter().enumerate() {
        match key_of(heading) {
            _ if header.reads(column) || heading.is_empty() => {}
            None => ignored.push((table.cell_span(&table.header, column).start, heading.into())),
            Some(key) => {
                if let Some(other) = used[key].replace(column) {
                    let cause = format!(
                        "columns {} and {} mean the same",
                        quoted(&table.header.cells[other]),
                        quoted(heading)
                    );
                    return Err(heading_error(
                        column,
                        ReadErrorKind::Ambiguous,
                        cause,
                        "rename or remove one",
                    ));
                }
            }
        }
    }
    let [Some(kind), Some(_), ..] = used else {
        let cause =
            format!("no column gives the forces' {}", if used[0].is_none() { "kind" } else { "strength" });
        return Err(heading_error(
            0,
            ReadErrorKind::Content,
            cause,
            "start with a header such as name,kind,strength,x,y",
        ));
    };
    let is_total = |row: &Row| {
        row.cells.iter().any(is_total_label)
            && row.cells.get(kind).is_none_or(|it| it.is_empty() || is_total_label(it))
    };
    rows.pop_if(|(row, _)| is_total(row));

    let numbers =
        KEYS.iter().zip(used).filter(|((_, form, _), _)| *form == Form::Number).filter_map(|it| it.1);
    let shown = |decimal| {
        let mut cells =
            rows.iter().flat_map(|(row, _)| numbers.clone().filter_map(|column| row.cells.get(column)));
        cells.any(|cell| matches!(number::metres(cell), Some(Reading::Shows(mark, _)) if mark == decimal))
    };
    let mark = match (mark, shown(Decimal::Point), shown(Decimal::Comma)) {
        (Mark::Shown(_), ..) | (_, false, false) => mark,
        (_, true, false) => Mark::Shown(Decimal::Point),
        (_, false, true) => Mark::Shown(Decimal::Comma),
        (_, true, true) => Mark::Unknown,
    };

    let force = |(row, position): (Row, Option<[f64; 3]>)| {
        let entry = |key: &'static str, at, value| Entry { at, key: key.into(), node: Node { at, value } };
        let (at, mut entries) = (row.span.start, Vec::new());
        if let Some(name) = row.cells.get(header.name).filter(|name| !name.is_empty()) {
            entries.push(entry("id", table.cell_span(&row, header.name).start, Value::Text(composed(name))));
        }
        if let Some(position) = position {
            entries.push(entry(
                "at",
                at,
                Value::List(position.map(|axis| Node { at, value: Value::Number(axis) }).into()),
            ));
        }
        for (&(key, form, _), column) in KEYS.iter().zip(used) {
            let Some((column, cell)) = column.and_then(|column| Some((column, row.cells.get(column)?)))
            else {
                continue;
            };
            // Beside coordinates, a place is only a note of where they are.
            if !cell.is_empty() && (key != "at" || position.is_none()) {
                let span = table.cell_span(&row, column);
                let value = value(cell, form, mark).map_err(|error| error.at(text, span.clone()))?;
                entries.push(entry(key, span.start, value));
            }
        }
        Ok(Node { at, value: Value::Table(entries) })
    };
    Ok(Forces { tables: rows.into_iter().map(force).collect::<Result<_, _>>()?, ignored })
}

/// What does not fit its form stays text, and the reader of that key then says what it expected.
fn value(cell: &str, form: Form, mark: Mark) -> Result<Value<'static>, ReadError> {
    let word = cell.to_lowercase().replace([' ', '-'], "_");
    let is_ours = || {
        standard_kinds().any(|kind| kind == word)
            || farfield_core::Duty::ALL.iter().any(|it| it.name() == word)
    };
    Ok(match (form, number::metres(cell), word.as_str()) {
        (Form::Number, Some(reading), _) => {
            Value::Number(mark.settle(reading, cell).map_err(|[point, comma]| {
                let cause = format!("{} could be {point} or {comma}", quoted(cell));
                ReadError::new(
                    ReadErrorKind::Ambiguous,
                    cause,
                    "leave out the thousands separator, or add a fourth decimal",
                )
            })?)
        }
        (Form::Flag, _, "true" | "yes" | "y" | "1") => Value::Flag(true),
        (Form::Flag, _, "false" | "no" | "n" | "0") => Value::Flag(false),
        (Form::Word, ..) if is_ours() => Value::Text(word.into()),
        _ => Value::Text(composed(cell)),
    })
}

/// Some tools write an accent apart from its letter, and an id would then differ from the same one typed.
fn composed(text: &str) -> std::borrow::Cow<'static, str> {
    text.nfc().collect::<String>().into()
}
