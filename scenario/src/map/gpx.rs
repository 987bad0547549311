//! Tracks, routes and waypoints from GPX 1.0 and 1.1.

use std::{error::Error as _, fmt::Display, ops::Range};

use chrono::{DateTime, FixedOffset};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};

use super::{
    Crs, ReadError, ReadErrorKind,
    error::quoted,
    frame::{Frame, UNSET_METRES, Written},
    limits,
    number::{self, Reading},
    text,
};

/// The contents of a GPX file, each list in the order of the file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Gpx {
    /// Recorded tracks that have points.
    pub tracks: Vec<Track>,
    /// Planned routes that have points. Each has one segment.
    pub routes: Vec<Track>,
    /// Single points.
    pub waypoints: Vec<GpxPoint>,
}

/// A track or a route.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// Stretches of unbroken recording. None is empty.
    pub segments: Vec<Vec<GpxPoint>>,
}

/// A waypoint, or a point of a track or route.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GpxPoint {
    /// Metres east, up and north. A point of a track or route that has no elevation takes the
    /// height of the last that had one, or else of the first; any other is at 0.
    pub position: [f64; 3],
    /// The elevation in metres, if the file gives one for this point.
    pub elevation: Option<f64>,
    /// Milliseconds since the start of 1970, UTC. Times need not be in order.
    pub unix_ms: Option<i64>,
    /// Its name, if it has one.
    pub name: Option<String>,
    /// The line of the file on which it starts, from 1.
    pub line: usize,
}

impl Track {
    /// The points of all segments, in order.
    pub fn points(&self) -> impl Iterator<Item = &GpxPoint> {
        self.segments.iter().flatten()
    }

    /// A receiver that loses its altitude for a moment has not dropped to sea level.
    fn fill_heights(&mut self) {
        let mut height = self.points().find_map(|point| point.elevation).unwrap_or(0.0);
        for point in self.segments.iter_mut().flatten() {
            height = point.elevation.unwrap_or(height);
            point.position[1] = height;
        }
    }
}

pub(super) fn read(bytes: &[u8], frame: &mut Frame) -> Result<Gpx, ReadError> {
    let text = text::decode(bytes, limits::GPX_BYTES, declared_encoding(bytes).unwrap_or(WINDOWS_1252))?;
    if frame.crs == Crs::Metres && frame.projection.is_none() {
        let cause = "GPX is in longitude and latitude, but the map is in metres and has no place on Earth";
        return Err(ReadError::new(ReadErrorKind::Crs, cause, UNSET_METRES));
    }
    // Parsing up to the limit takes about a second; counting the usual tags takes a fraction of that.
    let tags =
        text.split('<').filter(|tag| ["trkpt ", "rtept ", "wpt "].iter().any(|name| tag.starts_with(name)));
    if tags.count() > limits::GPX_ITEMS {
        return Err(too_many_items());
    }
    let mut parser = Parser {
        text: &text,
        reader: Reader::from_str(&text),
        span: 0..0,
        depth: 0,
        items: 0,
        prefix: String::new(),
    };
    parser.reader.config_mut().expand_empty_elements = true;
    let Draft { tracks, routes, waypoints } = parser.document()?;

    let mut written = Vec::new();
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let mut take = |points: Vec<(GpxPoint, Written)>| -> Vec<GpxPoint> {
        let numbered = |(point, written): (GpxPoint, Written)| {
            (
                GpxPoint { line: 1 + line_ends.partition_point(|&end| end < written.span.start), ..point },
                written,
            )
        };
        let (points, positions): (_, Vec<_>) = points.into_iter().map(numbered).unzip();
        written.extend(positions);
        points
    };
    let [tracks, routes] = [tracks, routes].map(|lines| {
        let track = |line: Line| Track {
            name: line.name,
            segments: line.segments.into_iter().map(&mut take).collect(),
        };
        lines.into_iter().filter(|line| !line.segments.is_empty()).map(track).collect()
    });
    let mut gpx = Gpx { tracks, routes, waypoints: take(waypoints) };
    if written.is_empty() {
        return Err(ReadError::new(
            ReadErrorKind::Content,
            "the file has no points",
            "export a track, a route or waypoints",
        ));
    }

    let on_lines =
        gpx.tracks.iter_mut().chain(&mut gpx.routes).flat_map(|line| line.segments.iter_mut().flatten());
    for (point, position) in
        on_lines.chain(&mut gpx.waypoints).zip(frame.place(&text, Crs::LonLat, &written)?)
    {
        point.position = position;
    }
    gpx.tracks.iter_mut().chain(&mut gpx.routes).for_each(Track::fill_heights);
    Ok(gpx)
}

fn too_many_items() -> ReadError {
    let cause = format!("the file has more than {} points, segments and tracks", limits::GPX_ITEMS);
    ReadError::new(ReadErrorKind::Limit, cause, "thin the tracks or split the file")
}

/// Only a legacy encoding is believed: editors change the bytes and leave "UTF-8" standing.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let label = head.split_once("?>")?.0.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    Encoding::for_label(label.as_bytes())
        .filter(|&encoding| encoding != UTF_8 && encoding.is_ascii_compatible())
}

/// The file before projection, which needs all its points first.
#[derive(Default)]
struct Draft {
    tracks: Vec<Line>,
    routes: Vec<Line>,
    waypoints: Vec<(GpxPoint, Written)>,
}

#[derive(Default)]
struct Line {
    name: Option<String>,
    segments: Vec<Vec<(GpxPoint, Written)>>,
}

struct Parser<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    /// Where the last event was.
    span: Range<usize>,
    depth: usize,
    items: usize,
    /// That of the root element, with its colon.
    prefix: String,
}

impl<'a> Parser<'a> {
    fn document(&mut self) -> Result<Draft, ReadError> {
        let mut draft = None;
        while let Some((tag, _)) = self.child()? {
            if tag != "gpx" {
                let cause = format!("expected a gpx element, found {}", quoted(&tag));
                return Err(self.error(ReadErrorKind::Content, cause, "export the file as GPX"));
            }
            let draft: &mut Draft = draft.get_or_insert_default();
            while let Some((tag, element)) = self.child()? {
                match tag.as_str() {
                    "wpt" => draft.waypoints.push(self.point(&element)?),
                    "rte" => draft.routes.push(self.line()?),
                    "trk" => draft.tracks.push(self.line()?),
                    _ => self.skip()?,
                }
            }
        }
        draft.ok_or_else(|| {
            ReadError::new(ReadErrorKind::Content, "the file has no gpx element", "export it as GPX")
        })
    }

    /// A track, a segment or a route: each holds points, or segments that do.
    fn line(&mut self) -> Result<Line, ReadError> {
        self.count_item()?;
        let (mut line, mut points) = (Line::default(), Vec::new());
        while let Some((tag, element)) = self.child()? {
            match tag.as_str() {
                "name" => line.name = self.content()?,
                "trkseg" => line.segments.extend(self.line()?.segments),
                "trkpt" | "rtept" => points.push(self.point(&element)?),
                _ => self.skip()?,
            }
        }
        if !points.is_empty() {
            line.segments.push(points);
        }
        Ok(line)
    }

    fn point(&mut self, element: &BytesStart<'_>) -> Result<(GpxPoint, Written), ReadError> {
        self.count_item()?;
        let span = self.span.clone();
        let ground = [self.degrees(element, "lon", ['E', 'W'])?, self.degrees(element, "lat", ['N', 'S'])?];
        let mut point = GpxPoint::default();
        while let Some((tag, _)) = self.child()? {
            match tag.as_str() {
                "name" => point.name = self.content()?,
                "ele" => {
                    point.elevation = self.value("an elevation", "write metres, as in 211.5", elevation)?
                }
                "time" => {
                    point.unix_ms = self.value("a time", "write it as in 2020-12-18T06:15:50Z", unix_ms)?
                }
                _ => self.skip()?,
            }
        }
        let height = point.elevation;
        Ok((point, Written { ground, height, span }))
    }

    fn degrees(
        &self,
        element: &BytesStart<'_>,
        name: &str,
        hemispheres: [char; 2],
    ) -> Result<f64, ReadError> {
        let mut found = None;
        // The parser's own search for repeats is quadratic in the number of attributes.
        for attribute in element.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| self.malformed(error))?;
            if attribute.key.as_ref().eq_ignore_ascii_case(name) && found.replace(attribute.value).is_some() {
                return Err(self.malformed(format!("{name} is given twice")));
            }
        }
        let cause = match found {
            None => format!("this point has no {name}"),
            Some(value) => match number::degrees(value.trim(), hemispheres) {
                Some(Reading::Plain(degrees)) => return Ok(degrees),
                _ => format!("{name} {} is not a number", quoted(&value)),
            },
        };
        Err(self.error(ReadErrorKind::Content, cause, "give it lat and lon in decimal degrees"))
    }

    fn value<T>(
        &mut self,
        what: &str,
        help: &str,
        parse: fn(&str) -> Option<T>,
    ) -> Result<Option<T>, ReadError> {
        let start = self.span.end;
        let Some(content) = self.content()? else { return Ok(None) };
        parse(&content).map(Some).ok_or_else(|| {
            let cause = format!("{} is not {what}", quoted(&content));
            ReadError::new(ReadErrorKind::Content, cause, help).at(self.text, start..self.span.start)
        })
    }

    /// The text of the element just opened, or `None` if it is blank.
    fn content(&mut self) -> Result<Option<String>, ReadError> {
        let (mut content, depth) = (String::new(), self.depth);
        while self.depth >= depth {
            let event = self.next()?;
            let written = self.text.get(self.span.clone()).unwrap_or_default();
            match event {
                Event::Text(_) => content.push_str(written),
                Event::CData(_) => content.push_str(
                    written.get("<![CDATA[".len()..written.len() - "]]>".len()).unwrap_or_default(),
                ),
                // Entities that a file defines for itself are never expanded.
                Event::GeneralRef(_) => content.push_str(&unescape(written).unwrap_or(written.into())),
                _ => {}
            }
        }
        Ok(Some(content.trim().to_owned()).filter(|content| !content.is_empty()))
    }

    /// Opens the next child of the current element, and gives its name in lower case. A prefix other than
    /// the root's stays on, since GPX 1.0 lets elements of any namespace stand among its own.
    fn child(&mut self) -> Result<Option<(String, BytesStart<'a>)>, ReadError> {
        loop {
            match self.next()? {
                Event::Start(element) => {
                    let mut tag = element.name().as_ref().to_ascii_lowercase();
                    if self.depth == 1 {
                        self.prefix = tag[..tag.find(':').map_or(0, |colon| colon + 1)].into();
                    }
                    if tag.starts_with(&self.prefix) {
                        tag.drain(..self.prefix.len());
                    }
                    return Ok(Some((tag, element)));
                }
                Event::End(_) | Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }

    fn skip(&mut self) -> Result<(), ReadError> {
        let depth = self.depth;
        while self.depth >= depth {
            self.next()?;
        }
        Ok(())
    }

    fn next(&mut self) -> Result<Event<'a>, ReadError> {
        let event = self.reader.read_event();
        self.span = self.span.end..self.reader.buffer_position() as usize;
        let event = event.map_err(|error| {
            // The outer error gives only the class of the fault.
            self.malformed(error.source().map_or_else(|| error.to_string(), ToString::to_string))
        })?;
        match event {
            Event::Start(_) if self.depth == limits::NESTING => {
                let cause = format!("elements are nested more than {} deep", limits::NESTING);
                return Err(self.error(ReadErrorKind::Limit, cause, "export the file without extensions"));
            }
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::Eof if self.depth > 0 => return Err(self.malformed("the file is cut short")),
            _ => {}
        }
        Ok(event)
    }

    fn count_item(&mut self) -> Result<(), ReadError> {
        self.items += 1;
        if self.items > limits::GPX_ITEMS {
            return Err(too_many_items().at(self.text, self.span.clone()));
        }
        Ok(())
    }

    fn malformed(&self, fault: impl Display) -> ReadError {
        let fault: String = fault.to_string().chars().filter(|c| !c.is_control()).take(200).collect();
        self.error(
            ReadErrorKind::Syntax,
            format!("this is not well-formed XML: {fault}"),
            "correct it here, or export the file again",
        )
    }

    fn error(&self, kind: ReadErrorKind, cause: String, help: &str) -> ReadError {
        ReadError::new(kind, cause, help).at(self.text, self.span.clone())
    }
}

/// GPX never groups thousands, so a comma is a decimal one.
fn elevation(text: &str) -> Option<f64> {
    text.replace(',', ".").parse().ok().filter(|metres: &f64| metres.is_finite())
}

/// A time without a zone is UTC, as all times in GPX are meant to be.
fn unix_ms(text: &str) -> Option<i64> {
    // XML Schema lets a day end at 24:00:00.
    if let Some((day, rest)) = text.split_once("T24:00:00") {
        let midnight = (!rest.contains('T')).then(|| unix_ms(&format!("{day}T00:00:00{rest}")))??;
        return Some(midnight + 86_400_000);
    }
    let time = text.parse::<DateTime<FixedOffset>>().or_else(|_| format!("{text}Z").parse());
    time.ok().map(|time| time.timestamp_millis())
}
