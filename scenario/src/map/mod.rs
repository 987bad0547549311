//! Roads, zones, places and GPS tracks, from the bytes of a file to metres.
//!
//! Every position is `[x, y, z]` in metres: x east, y up, z north. Read all the files of one map
//! through one [`MapReader`], which gives them the same projection.

mod columns;
mod crs;
mod error;
mod forces;
mod foreign;
mod frame;
mod geojson;
mod gpx;
mod headings;
mod json;
pub mod limits;
mod measure;
mod number;
mod oneway;
mod pairs;
mod places;
mod points;
mod polygons;
mod projection;
mod roads;
mod rows;
mod sheet;
mod table;
mod tags;
mod text;
mod tracks;
mod units;

use std::borrow::Cow;

pub(crate) use self::{columns::Listing, forces::Forces, table::is_blank, tracks::GpxFile};
pub use self::{
    error::{FilePosition, ReadError, ReadErrorKind},
    frame::Crs,
    places::{LookupError, Place, Places},
    polygons::Polygons,
    projection::Projection,
    roads::{OneWay, RoadLine, Roads},
    text::{Encoding, decode_text},
    tracks::{Gpx, GpxPoint, Track},
};
use self::{frame::Frame, sheet::Sheet};

/// Reads the files of one map.
///
/// Longitude and latitude are projected about the middle of the first file that is read without
/// error, unless [`with_projection`](Self::with_projection) chose the origin.
///
/// ```
/// use farfield_scenario::map::{Crs, MapReader, OneWay};
///
/// let mut map = MapReader::new(Crs::LonLat);
/// let roads = br#"{"type": "LineString", "coordinates": [[1.52, 42.50], [1.53, 42.55]]}"#;
/// let roads = map.roads(roads, OneWay::Ignore)?;
/// let places = map.places(b"Name;Lat;Lng\r\nMill;42,55;1,53\r\n")?;
/// assert_eq!(places.find("Mill")?.position(), roads.lines[0].points[1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MapReader {
    frame: Frame,
    encoding: Encoding,
    columns: Vec<(String, String)>,
    road_class: Option<String>,
}

impl MapReader {
    /// A reader for a map whose files give coordinates in `crs`.
    pub fn new(crs: Crs) -> Self {
        Self { frame: Frame { crs, ..Frame::default() }, ..Self::default() }
    }

    /// Fixes the origin, so that editing one file cannot shift the positions in another. On a map
    /// in metres, this says where on Earth `[0, 0]` is, which lets it take GPX files.
    #[must_use]
    pub fn with_projection(mut self, projection: Projection) -> Self {
        self.frame.projection = Some(projection);
        self
    }

    /// The encoding of the files read from now on, unless a byte-order mark or a GPX declaration
    /// gives another.
    #[must_use]
    pub fn with_encoding(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    /// Says which heading holds a place's `name`, `lon`, `lat`, `x`, `y`, `height` or `geometry`, in the
    /// files read from now on. In GeoJSON, `name` picks a property.
    ///
    /// ```
    /// use farfield_scenario::map::{Crs, MapReader};
    ///
    /// let mut map = MapReader::new(Crs::Metres).with_columns([("name", "Ort"), ("x", "Ost"), ("y", "Nord")]);
    /// assert_eq!(map.places(b"Ort;Nord;Ost\nUlm;20;10\n")?.find("Ulm")?.position(), [10.0, 0.0, 20.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_columns<'a>(self, columns: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self {
            columns: columns.into_iter().map(|(key, heading)| (key.into(), heading.into())).collect(),
            ..self
        }
    }

    /// Says which property names a road's class. By default that is `highway`, or else `class`.
    #[must_use]
    pub fn with_road_class(self, property: &str) -> Self {
        Self { road_class: Some(property.into()), ..self }
    }

    /// The projection, once it has been given or chosen.
    pub fn projection(&self) -> Option<Projection> {
        self.frame.projection
    }

    /// Reads every line and polygon ring of a GeoJSON file as a road.
    pub fn roads(&mut self, bytes: &[u8], one_way: OneWay) -> Result<Roads, ReadError> {
        roads::read(
            &self.decode(bytes, limits::TEXT_BYTES)?,
            one_way,
            self.road_class.as_deref(),
            &mut self.frame,
        )
    }

    /// Reads every polygon of a GeoJSON file, holes included. A ring that crosses itself is an error.
    pub fn polygons(&mut self, bytes: &[u8]) -> Result<Polygons, ReadError> {
        polygons::read(&self.decode(bytes, limits::TEXT_BYTES)?, &mut self.frame)
    }

    /// Reads named positions: the rows of a CSV file, the points of a GeoJSON file or the waypoints of
    /// a GPX file. Other columns and properties are kept as text.
    pub fn places(&mut self, bytes: &[u8]) -> Result<Places, ReadError> {
        Listing::Places.check_keys(&self.columns)?;
        let text = self.decode(bytes, limits::TEXT_BYTES)?;
        let start = text.trim_start_matches(|c: char| c.is_whitespace() || c == '[' || c == '\u{1e}');
        // Below a comment or a code fence it is still JSON, and that reader's error says what is wrong.
        let opens_json = |line: &str| line.trim() == "{" || line.starts_with("{\"");
        if start.starts_with('{') || start.lines().take(4).any(opens_json) {
            points::read(&text, &self.columns, &mut self.frame)
        } else if ["<?xml", "<gpx", "<!--", "<kml", "<osm"].iter().any(|root| start.starts_with(root)) {
            text::check_size(bytes, limits::GPX_BYTES)?;
            Places::of_waypoints(GpxFile::read(text.into_owned(), &self.frame)?.waypoints(&mut self.frame)?)
        } else {
            text::check_size(bytes, limits::CSV_BYTES)?;
            Sheet::read(&text, Listing::Places, &self.columns, &mut self.frame).map(Places::of_sheet)
        }
    }

    /// Reads a CSV file of forces, and gives its text too.
    pub(crate) fn forces(&mut self, bytes: &[u8]) -> Result<(String, Forces), ReadError> {
        let text = self.decode(bytes, limits::CSV_BYTES)?;
        let forces = forces::read(Sheet::read(&text, Listing::Forces, &self.columns, &mut self.frame)?)?;
        Ok((text.into_owned(), forces))
    }

    /// Reads the tracks, routes and waypoints of a GPX file.
    ///
    /// ```
    /// use farfield_scenario::map::{Crs, MapReader};
    ///
    /// let file = br#"<gpx><wpt lat="45.2" lon="13.7"><ele>211</ele><name>Gate</name></wpt></gpx>"#;
    /// let gpx = MapReader::new(Crs::LonLat).gpx(file)?;
    /// assert_eq!(gpx.waypoints[0].position, [0.0, 211.0, 0.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn gpx(&mut self, bytes: &[u8]) -> Result<Gpx, ReadError> {
        self.gpx_file(bytes)?.whole(&mut self.frame)
    }

    /// Reads a GPX file, of which only some tracks may be wanted.
    pub(crate) fn gpx_file(&self, bytes: &[u8]) -> Result<GpxFile, ReadError> {
        GpxFile::read(self.decode(bytes, limits::GPX_BYTES)?.into_owned(), &self.frame)
    }

    pub(crate) fn track(&mut self, file: &GpxFile, index: usize) -> Result<Track, ReadError> {
        file.track(index, &mut self.frame)
    }

    fn decode<'a>(&self, bytes: &'a [u8], max_bytes: usize) -> Result<Cow<'a, str>, ReadError> {
        let (encoding, help) = match Encoding::declared(bytes)? {
            Some(declared) => (declared, "correct the encoding that the first line declares"),
            None => (self.encoding, text::NAME_THE_ENCODING),
        };
        text::decode(bytes, max_bytes, encoding, help)
    }
}
