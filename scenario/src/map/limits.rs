//! The most that the readers accept. Past any of these they give
//! [`ReadErrorKind::Limit`](super::ReadErrorKind::Limit).

/// Bytes in a GeoJSON file, or in any other text.
pub const TEXT_BYTES: usize = 128 << 20;
/// Bytes in a CSV file.
pub const CSV_BYTES: usize = 32 << 20;
/// Bytes in a GPX file.
pub const GPX_BYTES: usize = 64 << 20;
/// Levels of JSON arrays and objects, or of XML elements.
pub const NESTING: usize = 32;
/// Positions in a GeoJSON file.
pub const GEOJSON_POSITIONS: usize = 4_000_000;
/// Points, segments, tracks and routes in a GPX file, taken together.
pub const GPX_ITEMS: usize = 1_000_000;
/// Lines in a CSV file: a little over a full spreadsheet.
pub const CSV_LINES: usize = 1_100_000;
/// Columns in a CSV file.
pub const CSV_COLUMNS: usize = 1_024;
/// Lines that are searched for the header of a CSV file, not counting blank ones.
pub const CSV_HEADER_LINES: usize = 50;
/// Metres from zero along any axis.
pub const COORDINATE_M: f64 = 1e9;
/// Metres from the origin of a projection.
pub const PROJECTION_REACH_M: f64 = 1e6;
