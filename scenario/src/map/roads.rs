//! Roads from the lines and rings of a GeoJSON file.

use std::{collections::HashSet, ops::Range};

use farfield_core::{Point, Road, RoadError, RoadNetwork};
use unicode_normalization::UnicodeNormalization;

use super::{
    ReadError, ReadErrorKind,
    frame::{Frame, Written},
    geojson::{self, Shape, extend},
    json::Json,
    oneway::{Direction, Traffic},
    tags,
};

/// Whether the `oneway` property of a feature counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OneWay {
    /// Every road is two-way, and the property is not read.
    #[default]
    Ignore,
    /// Roads run as the property says. Without it, roundabouts and motorways are one-way, as in
    /// OpenStreetMap. A value that is not understood is an error.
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
            if line.one_way { Road::one_way(points) } else { Road::two_way(points) }.class(&line.class)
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
    /// Its class. It is empty if it has none.
    pub class: String,
}

pub(super) fn read(
    text: &str,
    one_way: OneWay,
    class: Option<&str>,
    frame: &mut Frame,
) -> Result<Roads, ReadError> {
    let names = class.map_or(vec!["highway", "class"], |name| vec![name]);
    let (mut found, mut any_stated) = (Found::default(), false);
    let declared = geojson::features(text, frame, &mut |properties, shapes| {
        let counts = one_way == OneWay::Honour && shapes.iter().any(|it| !matches!(it, Shape::Point(_)));
        let traffic = Traffic::of(properties.filter(|_| counts))?;
        any_stated |= traffic.stated.is_some();
        let class = class_of(properties, &names)?;
        shapes.iter().try_for_each(|&shape| found.add(shape, traffic.direction()))?;
        found.classes.resize(found.lines.len(), class);
        Ok(())
    })?;
    found.check_one_way_rings(text)?;
    let Found { mut positions, lines, classes, not_lines, .. } = found;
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
    if one_way == OneWay::Honour && !any_stated {
        warnings
            .push("no road has a oneway property, so all but roundabouts and motorways are two-way".into());
    }

    if let Some(name) = class.filter(|_| classes.iter().all(String::is_empty)) {
        warnings.push(format!("no road has the property {name:?}, so none has a class"));
    }

    let placed = declared.place(text, positions, frame)?;
    let lines = lines.into_iter().zip(classes).map(|((range, direction), class)| {
        let mut points = placed[range].to_vec();
        if direction == Direction::Backward {
            points.reverse();
        }
        RoadLine { points, one_way: direction != Direction::Both, class }
    });
    Ok(Roads { lines: lines.collect(), warnings })
}

#[derive(Default)]
struct Found {
    positions: Vec<Written>,
    /// Which of `positions` each line takes, and which way it runs.
    lines: Vec<(Range<usize>, Direction)>,
    /// That of each line.
    classes: Vec<String>,
    /// The positions of polygons that are said to be one-way.
    one_way_rings: Vec<Written>,
    not_lines: usize,
}

impl Found {
    fn add(&mut self, shape: Shape<'_>, direction: Direction) -> Result<(), ReadError> {
        match shape {
            Shape::Point(_) => self.not_lines += 1,
            Shape::Polygon => {}
            Shape::Ring(ring) if direction != Direction::Both => extend(&mut self.one_way_rings, ring)?,
            Shape::Line(line) | Shape::Ring(line) => {
                let start = self.positions.len();
                extend(&mut self.positions, line)?;
                match &self.positions[start..] {
                    [] => return Ok(()),
                    [_] => {
                        self.not_lines += 1;
                        self.positions.truncate(start);
                        return Ok(());
                    }
                    [first, .., last] if matches!(shape, Shape::Ring(_)) && first.ground != last.ground => {
                        self.positions.push(first.clone());
                    }
                    _ => {}
                }
                self.lines.push((start..self.positions.len(), direction));
            }
        }
        Ok(())
    }

    /// Exporters turn every ring anticlockwise, as RFC 7946 asks, so its order says nothing of the
    /// traffic. Some write a closed road both as a polygon and as a line, and then the line stands.
    fn check_one_way_rings(&self, text: &str) -> Result<(), ReadError> {
        if self.one_way_rings.is_empty() {
            return Ok(());
        }
        let bits = |position: &Written| position.ground.map(f64::to_bits);
        let one_way = self.lines.iter().filter(|(_, direction)| *direction != Direction::Both);
        let on_lines: HashSet<_> =
            one_way.flat_map(|(range, _)| &self.positions[range.clone()]).map(bits).collect();
        self.one_way_rings.iter().find(|position| !on_lines.contains(&bits(position))).map_or(
            Ok(()),
            |lone| {
                let cause =
                    "this one-way road is a polygon, whose order does not say which way the traffic goes";
                let help = "export it as a LineString, or give it \"oneway\": \"no\"";
                Err(ReadError::new(ReadErrorKind::Ambiguous, cause, help).at(text, lone.span.clone()))
            },
        )
    }
}

/// The value of the first of these properties that a feature has.
fn class_of(properties: Option<Json<'_>>, names: &[&str]) -> Result<String, ReadError> {
    let mut best = None::<(usize, String)>;
    tags::each(properties, |key, text, _| {
        let rank = names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(key.trim()))
            .filter(|_| !text.trim().is_empty());
        if let Some(rank) = rank.filter(|&rank| best.as_ref().is_none_or(|best| rank < best.0)) {
            best = Some((rank, text.trim().nfc().collect()));
        }
        Ok(())
    })?;
    Ok(best.map(|(_, class)| class).unwrap_or_default())
}
