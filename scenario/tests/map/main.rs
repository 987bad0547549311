//! The map readers, through their public API.

mod damage;
mod geojson;
mod gpx;
mod places;
mod projection;
mod real_maps;
mod text;

use farfield_scenario::map::{ReadError, ReadErrorKind};

/// `line` is 0 for a fault in the file as a whole.
#[track_caller]
fn assert_refused<T: std::fmt::Debug>(
    outcome: Result<T, ReadError>,
    kind: ReadErrorKind,
    line: usize,
    says: &str,
) {
    let error = outcome.unwrap_err();
    assert_eq!((error.kind(), error.position().map_or(0, |at| at.line)), (kind, line), "{error}");
    assert!(error.to_string().contains(says), "{error}");
}
