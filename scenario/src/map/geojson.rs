//! Roads from GeoJSON.

use farfield_core::{Point, Road, RoadError, RoadNetwork};

use super::{
    ReadError, ReadErrorKind, decode_text,
    frame::{Frame, Written},
    json::{self, Json},
};

/// Whether the `oneway` property of a feature counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OneWay {
    /// Every road is two-way, and the property is not read.
    #[default]
    Ignore,
    /// Roads run as the property says, and a value that is not understood is an error.
    Honour,
}

/// The roads of a GeoJSON file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Roads {
    /// At least one, in the order of the file.
    pub lines: Vec<RoadLine>,
    /// What was left out, in words for the author of the map.
    pub warnings: Vec<String>,
}

impl Roads {
    /// The roads joined wherever they share a point, for a [`RoadsSpec`](farfield_core::RoadsSpec).
    pub fn network(&self) -> Result<RoadNetwork, RoadError> {
        RoadNetwork::new(self.lines.iter().map(|line| {
            let points = line.points.iter().copied().map(Point::from).collect();
            if line.one_way { Road::one_way(points) } else { Road::two_way(points) }
        }))
    }
}

/// One line, or one ring of a polygon.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoadLine {
    /// Two or more positions, in the direction of travel if the road is one-way.
    pub points: Vec<[f64; 3]>,
    /// Whether the road runs only from its first point to its last.
    pub one_way: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Both,
    Forward,
    Backward,
}

pub(super) fn read(bytes: &[u8], one_way: OneWay, frame: &mut Frame) -> Result<Roads, ReadError> {
    let mut text = decode_text(bytes)?;
    // RFC 8142 puts a record separator before each object of a sequence.
    if text.starts_with('\u{1e}') {
        text = text.replace('\u{1e}', " ").into();
    }
    let mut found = Found { one_way, positions: Vec::new(), lines: Vec::new(), not_lines: 0 };
    for document in json::documents(&text)? {
        found.object(document?, Direction::Both)?;
    }
    let Found { mut positions, lines, not_lines, .. } = found;
    if lines.is_empty() {
        let help = "export the roads as LineString or MultiLineString features";
        return Err(ReadError::new(ReadErrorKind::Content, "the file has no lines", help));
    }

    let mut warnings = Vec::new();
    if not_lines > 0 {
        warnings.push(format!("points and lines of a single position are not roads: {not_lines} left out"));
    }
    // Taking a missing height as 0 would make cliffs, and part roads that meet.
    let heights = positions.iter().filter(|position| position.height.is_some()).count();
    if (1..positions.len()).contains(&heights) {
        let all = positions.len();
        warnings.push(format!("only {heights} of {all} positions have a height, so all heights are ignored"));
        positions.iter_mut().for_each(|position| position.height = None);
    }

    let mut placed = frame.place(&text, frame.crs, &positions)?.into_iter();
    let lines = lines.into_iter().map(|(count, direction)| {
        let mut points: Vec<_> = placed.by_ref().take(count).collect();
        if direction == Direction::Backward {
            points.reverse();
        }
        RoadLine { points, one_way: direction != Direction::Both }
    });
    Ok(Roads { lines: lines.collect(), warnings })
}

struct Found {
    one_way: OneWay,
    positions: Vec<Written>,
    /// How many of `positions` each line takes, and which way it runs.
    lines: Vec<(usize, Direction)>,
    not_lines: usize,
}

impl Found {
    fn object(&mut self, object: Json<'_>, direction: Direction) -> Result<(), ReadError> {
        const EXPORT: &str = "export the roads as GeoJSON";
        if object.is_array() {
            return object.each(|element| self.object(element, direction));
        }
        if !object.is_object() {
            return Err(object.unexpected("a GeoJSON object", EXPORT));
        }
        let [kind, coordinates, features, geometry, geometries, properties] =
            object.members(["type", "coordinates", "features", "geometry", "geometries", "properties"])?;
        let kind = kind.ok_or_else(|| object.error("this object has no \"type\"", EXPORT))?;
        let lacks = |name: &str| {
            object.error(format!("this {} has no \"{name}\"", kind.scalar()), "add them, or remove it")
        };

        match kind.scalar().trim().to_ascii_lowercase().as_str() {
            "featurecollection" => self.object(features.ok_or_else(|| lacks("features"))?, direction),
            "geometrycollection" => self.object(geometries.ok_or_else(|| lacks("geometries"))?, direction),
            "feature" => {
                let direction = self.direction(properties)?;
                geometry.map_or(Ok(()), |geometry| self.object(geometry, direction))
            }
            "point" | "multipoint" => {
                self.not_lines += 1;
                Ok(())
            }
            name @ ("linestring" | "multilinestring" | "polygon" | "multipolygon") => {
                let coordinates = coordinates.ok_or_else(|| lacks("coordinates"))?;
                let ring = name.ends_with("polygon");
                let mut line = |line| self.line(line, direction, ring);
                match name {
                    "linestring" => line(coordinates),
                    "multipolygon" => coordinates.each(|polygon| polygon.each(&mut line)),
                    _ => coordinates.each(line),
                }
            }
            "topology" => Err(kind.error("this is TopoJSON", EXPORT)),
            _ => Err(kind.unexpected(
                "a GeoJSON type",
                "use LineString, MultiLineString, Feature or FeatureCollection",
            )),
        }
    }

    fn line(&mut self, line: Json<'_>, direction: Direction, ring: bool) -> Result<(), ReadError> {
        let start = self.positions.len();
        line.each(|value| position(value).map(|written| self.positions.push(written)))?;
        match &self.positions[start..] {
            [] => return Ok(()),
            [_] => {
                self.not_lines += 1;
                self.positions.truncate(start);
                return Ok(());
            }
            [first, .., last] if ring && first.ground != last.ground => {
                self.positions.push(Written { span: first.span.clone(), ..*first });
            }
            _ => {}
        }
        self.lines.push((self.positions.len() - start, direction));
        Ok(())
    }

    fn direction(&self, properties: Option<Json<'_>>) -> Result<Direction, ReadError> {
        let Some(properties) = properties.filter(|it| self.one_way == OneWay::Honour && it.is_object())
        else {
            return Ok(Direction::Both);
        };
        let spellings = properties.members(["oneway", "one_way", "one-way", "one way"])?;
        let Some(value) = spellings.into_iter().flatten().next() else { return Ok(Direction::Both) };
        match value.scalar().trim().to_ascii_lowercase().as_str() {
            "yes" | "y" | "true" | "1" | "1.0" | "forward" | "ft" => Ok(Direction::Forward),
            "-1" | "-1.0" | "reverse" | "backward" | "tf" => Ok(Direction::Backward),
            "" | "no" | "n" | "false" | "0" | "0.0" | "both" | "b" | "reversible" | "alternating" => {
                Ok(Direction::Both)
            }
            "t" | "f" => Err(value.error(
                "oneway T and F mean true and false in some files, but backward and forward in others",
                "write yes, no or -1",
            )),
            _ => Err(value.unexpected("a oneway value", "write yes, no, or -1 for against the line")),
        }
    }
}

fn position(value: Json<'_>) -> Result<Written, ReadError> {
    const SHAPE: &str = "write a position as [east, north] or [east, north, height], and check that the \
                         brackets fit the GeoJSON type";
    if !value.is_array() {
        return Err(value.unexpected("a position", SHAPE));
    }
    let (mut numbers, mut count) = ([None; 3], 0);
    value.each(|element| {
        // A fourth number is a measure or a time. More than that is a decimal comma or a lost bracket.
        if count == 4 {
            return Err(value.error("this position has more than four numbers", SHAPE));
        }
        if count < 3 && !element.is_null() {
            let number = element.scalar().trim().parse().ok().filter(|number: &f64| number.is_finite());
            numbers[count] = Some(number.ok_or_else(|| element.unexpected("a finite number", SHAPE))?);
        }
        count += 1;
        Ok(())
    })?;
    match numbers {
        [Some(east), Some(north), height] => {
            Ok(Written { ground: [east, north], height, span: value.span() })
        }
        _ => Err(value.unexpected("a position", SHAPE)),
    }
}
