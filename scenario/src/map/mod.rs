//! Roads, places and GPS tracks, from the bytes of a file to metres.
//!
//! Every position is `[x, y, z]` in metres: x east, y up, z north. Read all the files of one map
//! through one [`MapReader`], which gives them the same projection.

mod columns;
mod error;
mod forces;
mod frame;
mod geojson;
mod gpx;
mod json;
pub mod limits;
mod number;
mod places;
mod projection;
mod table;
mod text;

pub(crate) use self::forces::Forces;
use self::frame::Frame;
pub use self::{
    error::{FilePosition, ReadError, ReadErrorKind},
    frame::Crs,
    geojson::{OneWay, RoadLine, Roads},
    gpx::{Gpx, GpxPoint, Track},
    places::{LookupError, Place, Places},
    projection::Projection,
    text::decode_text,
};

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
}

impl MapReader {
    /// A reader for a map whose files give coordinates in `crs`.
    pub fn new(crs: Crs) -> Self {
        Self { frame: Frame { crs, projection: None } }
    }

    /// Fixes the origin, so that editing one file cannot shift the positions in another. On a map
    /// in metres, this says where on Earth `[0, 0]` is, which lets it take GPX files.
    #[must_use]
    pub fn with_projection(mut self, projection: Projection) -> Self {
        self.frame.projection = Some(projection);
        self
    }

    /// The projection, once it has been given or chosen.
    pub fn projection(&self) -> Option<Projection> {
        self.frame.projection
    }

    /// Reads every line and polygon ring of a GeoJSON file as a road.
    pub fn roads(&mut self, bytes: &[u8], one_way: OneWay) -> Result<Roads, ReadError> {
        geojson::read(bytes, one_way, &mut self.frame)
    }

    /// Reads named positions from a CSV file, and keeps its other columns as text. The waypoints
    /// of a GPX file are places too.
    pub fn places(&mut self, bytes: &[u8]) -> Result<Places, ReadError> {
        let text = text::decode(bytes, limits::CSV_BYTES, encoding_rs::WINDOWS_1252)?;
        if ["<?xml", "<gpx", "<!--"].iter().any(|start| text.trim_start().starts_with(start)) {
            return Places::of_waypoints(self.gpx(bytes)?.waypoints);
        }
        places::read(&text, &mut self.frame)
    }

    /// Reads a CSV file of forces, and gives its text too.
    pub(crate) fn forces(&mut self, bytes: &[u8]) -> Result<(String, Forces), ReadError> {
        let text = text::decode(bytes, limits::CSV_BYTES, encoding_rs::WINDOWS_1252)?;
        forces::read(&text, &mut self.frame).map(|forces| (text.into_owned(), forces))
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
        gpx::read(bytes, &mut self.frame)
    }
}
