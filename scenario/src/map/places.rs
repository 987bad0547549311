//! Named places from CSV.

use std::sync::Arc;

use csv::StringRecord;
use unicode_normalization::UnicodeNormalization;

use super::{
    Crs, GpxPoint, ReadError, ReadErrorKind,
    columns::{self, Columns, Listing},
    error::quoted,
    frame::{Frame, Written},
    number::{self, Decimal, Reading},
    table::{Row, Table},
};

/// The rows of a CSV file of places.
///
/// ```
/// use farfield_scenario::map::{Crs, MapReader};
///
/// let places = MapReader::new(Crs::Metres).places(b"name,x,y,kind\nharbour,120,-40,port\n")?;
/// let harbour = places.find("harbour")?;
/// assert_eq!((harbour.position(), harbour.field("kind")), ([120.0, 0.0, -40.0], Some("port")));
/// let unknown = places.find("harbor").unwrap_err();
/// assert_eq!(unknown.to_string(), r#"no place is named "harbor"; did you mean "harbour"?"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Places {
    places: Vec<Place>,
    /// Folded names with their rows, sorted.
    by_name: Vec<(String, usize)>,
}

/// One row of a CSV file of places.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    header: Arc<Header>,
    cells: StringRecord,
    position: [f64; 3],
    line: usize,
}

#[derive(Debug, PartialEq)]
pub(super) struct Header {
    headings: StringRecord,
    keys: Vec<String>,
    pub name: usize,
    coordinates: [Option<usize>; 3],
}

impl Header {
    /// Whether a column is the name or a coordinate.
    pub fn reads(&self, column: usize) -> bool {
        column == self.name || self.coordinates.contains(&Some(column))
    }
}

/// Why a name does not lead to one place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LookupError {
    /// No row has the name.
    #[error("no place is named {}; {}", quoted(name), suggest(nearest.as_deref()))]
    Unknown {
        /// The name asked for.
        name: String,
        /// The most similar name in the file, if any is similar.
        nearest: Option<String>,
    },
    /// Several rows have the name.
    #[error("{} names {} places, on lines {}; rename one, or give its position", quoted(name), lines.len(), list(lines))]
    Ambiguous {
        /// The name asked for.
        name: String,
        /// The line of each row, in order.
        lines: Vec<usize>,
    },
}

fn suggest(nearest: Option<&str>) -> String {
    nearest.map_or("add it to the places, or give its position".into(), |name| {
        format!("did you mean {}?", quoted(name))
    })
}

fn list(lines: &[usize]) -> String {
    const SHOWN: usize = 20;
    let shown = lines.iter().take(SHOWN).map(usize::to_string).collect::<Vec<_>>().join(", ");
    if lines.len() > SHOWN { shown + " and more" } else { shown }
}

impl Places {
    fn new(places: Vec<Place>) -> Places {
        let names = places.iter().map(|place| fold(place.name())).zip(0..);
        let mut by_name: Vec<_> = names.filter(|(name, _)| !name.is_empty()).collect();
        by_name.sort_unstable();
        Places { places, by_name }
    }

    pub(super) fn of_waypoints(waypoints: Vec<GpxPoint>) -> Result<Places, ReadError> {
        if waypoints.iter().all(|point| point.name.is_none()) {
            let help =
                "name a waypoint for each place; a track goes under a route's or an observer's \"gpx\"";
            return Err(ReadError::new(ReadErrorKind::Content, "the file has no named waypoints", help));
        }
        let headings = StringRecord::from(vec!["name"]);
        let header =
            Arc::new(Header { headings, keys: vec!["name".into()], name: 0, coordinates: [None; 3] });
        let place = |GpxPoint { position, name, line, .. }| Place {
            header: header.clone(),
            cells: Option::into_iter(name).collect(),
            position,
            line,
        };
        Ok(Places::new(waypoints.into_iter().map(place).collect()))
    }

    /// Every row, in the order of the file.
    pub fn all(&self) -> &[Place] {
        &self.places
    }

    /// The one place with this name. Letter case and spacing count only where they tell two
    /// places apart.
    pub fn find(&self, name: &str) -> Result<&Place, LookupError> {
        let folded = fold(name);
        let first = self.by_name.partition_point(|(other, _)| *other < folded);
        let alike = self.by_name[first..].iter().take_while(|(other, _)| *other == folded);
        let mut found: Vec<_> = alike.map(|&(_, row)| &self.places[row]).collect();
        let is_exact = |place: &&Place| place.name().nfc().eq(name.nfc());
        if found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        match found[..] {
            [place] => Ok(place),
            [] => Err(LookupError::Unknown { name: name.into(), nearest: self.most_similar(&folded) }),
            _ => Err(LookupError::Ambiguous {
                name: name.into(),
                lines: found.iter().map(|it| it.line).collect(),
            }),
        }
    }

    /// Whether any row has this name. Unlike a failed [`find`](Self::find), it visits few rows.
    pub(crate) fn has(&self, name: &str) -> bool {
        let folded = fold(name);
        self.by_name.binary_search_by(|(other, _)| other.cmp(&folded)).is_ok()
    }

    fn most_similar(&self, folded: &str) -> Option<String> {
        // Comparing costs the product of the lengths, so long names are compared by their starts.
        let start = |name: &str| name.floor_char_boundary(40);
        let asked = &folded[..start(folded)];
        let allowed = asked.len().div_ceil(3);
        let distances = self.by_name.iter().filter_map(|(name, row)| {
            let name = &name[..start(name)];
            let edits =
                (name.len().abs_diff(asked.len()) <= allowed).then(|| strsim::osa_distance(asked, name));
            let extends = || (asked.len() > 2 && name.contains(asked)).then(|| allowed + name.len());
            Some((edits.filter(|&edits| edits <= allowed).or_else(extends)?, *row))
        });
        distances.min().map(|(_, row)| self.places[row].name().into())
    }
}

impl Place {
    /// The name, which is empty if the row gives none.
    pub fn name(&self) -> &str {
        self.cells.get(self.header.name).unwrap_or_default()
    }

    /// Metres east, up and north. A missing height is 0.
    pub fn position(&self) -> [f64; 3] {
        self.position
    }

    /// The line of the file on which the row starts, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The text under a heading, matched without letter case or punctuation. `None` if there is no
    /// such column, or the cell is empty.
    pub fn field(&self, heading: &str) -> Option<&str> {
        let key = columns::key(heading);
        let column = self.header.keys.iter().position(|other| *other == key)?;
        self.cells.get(column).filter(|cell| !cell.is_empty())
    }

    /// The heading and text of each cell that is neither empty, the name nor a coordinate.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.header.headings.iter().zip(&self.cells).enumerate())
            .filter(|(column, (_, cell))| !self.header.reads(*column) && !cell.is_empty())
            .map(|(_, field)| field)
    }
}

fn fold(name: &str) -> String {
    name.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .nfc()
        .collect::<String>()
        .to_lowercase()
        .replace('’', "'")
}

pub(super) fn read(text: &str, frame: &mut Frame) -> Result<Places, ReadError> {
    let table = Table::find(text, columns::header_score)?;
    let Sheet { header, rows, .. } = Sheet::read(&table, frame, Listing::Places)?;
    let header = Arc::new(header);
    let place = |(Row { cells, line, .. }, position): (Row, Option<_>)| {
        Some(Place { header: header.clone(), cells, position: position?, line })
    };
    Ok(Places::new(rows.into_iter().filter_map(place).collect()))
}

/// The rows of a table that are neither notes nor sums, each with its position if it has one.
pub(super) struct Sheet {
    pub header: Header,
    pub rows: Vec<(Row, Option<[f64; 3]>)>,
    pub mark: Mark,
}

impl Sheet {
    pub fn read(table: &Table, frame: &mut Frame, listing: Listing) -> Result<Sheet, ReadError> {
        let (text, headings) = (table.text, &table.header.cells);
        let Columns { name, coordinates } = Columns::of(headings, frame.crs, listing)
            .map_err(|error| error.at(text, table.header.span.clone()))?;
        let keys = headings.iter().map(columns::key).collect();
        let header = Header { headings: headings.clone(), keys, name, coordinates };

        let cells = Cells { table, header: &header, crs: frame.crs, listing };
        let mut rows = Vec::new();
        for (index, row) in table.rows().enumerate() {
            let row = row?;
            if index == 0 && (0..2).all(|axis| columns::is_unit(cells.cell(&row, axis), frame.crs)) {
                continue;
            }
            if let Some(readings) = cells.readings(&row)? {
                rows.push((row, readings));
            }
        }
        let shown = |decimal| {
            let mut readings = rows.iter().flat_map(|(_, readings)| readings);
            readings.any(|reading| matches!(reading, Some(Reading::Shows(mark, _)) if *mark == decimal))
        };
        let mark = match (shown(Decimal::Point), shown(Decimal::Comma)) {
            (true, false) => Mark::Shown(Decimal::Point),
            (false, true) => Mark::Shown(Decimal::Comma),
            // Semicolons are what spreadsheets write where the point groups thousands.
            (false, false) if table.delimiter != b';' => Mark::LikelyPoint,
            _ => Mark::Unknown,
        };
        let placed = rows.iter().filter(|(_, readings)| readings[0].is_some());
        let written = placed.map(|(row, readings)| cells.settle(row, *readings, mark));
        let mut written = written.collect::<Result<Vec<_>, _>>()?;
        if rows.last().is_some_and(|(last, readings)| readings[0].is_some() && is_total(last, &written)) {
            rows.pop();
            written.pop();
        }
        if rows.iter().all(|(row, _)| row.cells.get(name).is_none_or(str::is_empty)) {
            let cause = format!("no row has a name in column {}", quoted(&headings[name]));
            let error = ReadError::new(ReadErrorKind::Content, cause, "give each row a name");
            return Err(error.at(text, table.header.span.clone()));
        }
        let mut positions = frame.place(text, frame.crs, &written)?.into_iter();
        let rows = rows.into_iter().map(|(row, readings)| (row, readings[0].and_then(|_| positions.next())));
        Ok(Sheet { rows: rows.collect(), header, mark })
    }
}

pub(super) fn is_total_label(cell: &str) -> bool {
    ["total", "totals", "grandtotal", "sum"].contains(&columns::key(cell).as_str())
}

/// A spreadsheet's closing row of sums. The label alone is not enough: it could be a filling station.
fn is_total(last: &Row, written: &[Written]) -> bool {
    let Some((total, rest @ [_, _, ..])) = written.split_last() else { return false };
    let adds_up =
        |axis: usize| (rest.iter().map(|it| it.ground[axis]).sum::<f64>() - total.ground[axis]).abs() < 1.0;
    last.cells.iter().any(is_total_label) && adds_up(0) && adds_up(1)
}

/// What the file as a whole says about its decimal mark.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    Shown(Decimal),
    LikelyPoint,
    Unknown,
}

impl Mark {
    /// The number in a cell, or the two that it could be.
    pub fn settle(self, reading: Reading, cell: &str) -> Result<f64, [f64; 2]> {
        match (reading, self) {
            (Reading::Plain(value) | Reading::Shows(_, value), _)
            | (Reading::Either { point: value, .. }, Mark::Shown(Decimal::Point))
            | (Reading::Either { comma: value, .. }, Mark::Shown(Decimal::Comma)) => Ok(value),
            (Reading::Either { point, .. }, Mark::LikelyPoint) if cell.contains('.') => Ok(point),
            (Reading::Either { point, comma }, _) => Err([point, comma]),
        }
    }
}

/// East, north and height. Only the height may be absent.
type Readings = [Option<Reading>; 3];

/// Reads the coordinates of rows.
struct Cells<'a> {
    table: &'a Table<'a>,
    header: &'a Header,
    crs: Crs,
    listing: Listing,
}

impl Cells<'_> {
    fn cell<'r>(&self, row: &'r Row, axis: usize) -> &'r str {
        self.header.coordinates[axis].and_then(|column| row.cells.get(column)).unwrap_or_default()
    }

    fn error(&self, row: &Row, axis: usize, kind: ReadErrorKind, fault: &str, help: &str) -> ReadError {
        let column = self.header.coordinates[axis].unwrap_or_default();
        let heading = &self.header.headings[column];
        let cause = format!("{} in column {} {fault}", quoted(self.cell(row, axis)), quoted(heading));
        ReadError::new(kind, cause, help).at(self.table.text, self.table.cell_span(row, column))
    }

    /// `None` for a comment. A row that starts with `#` and has a position is a place.
    fn readings(&self, row: &Row) -> Result<Option<Readings>, ReadError> {
        let readings: Readings = std::array::from_fn(|axis| match (self.crs, axis) {
            (Crs::LonLat, 0) => number::degrees(self.cell(row, axis), ['E', 'W']),
            (Crs::LonLat, 1) => number::degrees(self.cell(row, axis), ['N', 'S']),
            _ => number::metres(self.cell(row, axis)),
        });
        if readings[..2] == [None, None] && row.cells.as_slice().starts_with('#') {
            return Ok(None);
        }
        if self.cell(row, 0).is_empty() && self.cell(row, 1).is_empty() {
            if self.listing == Listing::Forces {
                return Ok(Some([None; 3]));
            }
            let help = "fill in its coordinates, delete it, or start it with # if it is a note";
            let error = ReadError::new(ReadErrorKind::Content, "this row has no position", help);
            return Err(error.at(self.table.text, row.span.clone()));
        }
        let is_blank =
            |cell: &str| ["", "-", "na", "n/a", "null"].iter().any(|it| it.eq_ignore_ascii_case(cell));
        match (0..3).find(|&axis| readings[axis].is_none() && (axis < 2 || !is_blank(self.cell(row, axis)))) {
            None => Ok(Some(readings)),
            Some(axis) => {
                let in_degrees = self.crs == Crs::LonLat && axis < 2;
                let help = if in_degrees {
                    "write decimal degrees, as in -4.6872"
                } else {
                    "write metres, as in 1250.5"
                };
                Err(self.error(row, axis, ReadErrorKind::Content, "is not a number", help))
            }
        }
    }

    fn settle(&self, row: &Row, readings: Readings, mark: Mark) -> Result<Written, ReadError> {
        let value = |axis: usize| {
            let value = readings[axis].map_or(Ok(0.0), |reading| mark.settle(reading, self.cell(row, axis)));
            value.map_err(|[point, comma]| {
                let help = "leave out the thousands separator, or add a fourth decimal";
                self.error(row, axis, ReadErrorKind::Ambiguous, &format!("could be {point} or {comma}"), help)
            })
        };
        Ok(Written { ground: [value(0)?, value(1)?], height: Some(value(2)?), span: row.span.clone() })
    }
}
