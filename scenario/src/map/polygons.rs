//! The polygons of a GeoJSON file, for a zone.

use farfield_core::{Point, ZoneSpec};

use super::{
    ReadError, ReadErrorKind,
    frame::Frame,
    geojson::{self, Shape},
};

/// The polygons of a GeoJSON file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Polygons {
    /// At least one, each as its rings, for [`ZoneSpec::polygons`].
    pub polygons: Vec<Vec<Vec<Point>>>,
    /// What was left out, in words for the author of the map.
    pub warnings: Vec<String>,
}

pub(super) fn read(text: &str, frame: &mut Frame) -> Result<Polygons, ReadError> {
    // Each ring is a range of the positions.
    let (mut positions, mut ranges, mut others) = (Vec::new(), Vec::<Vec<_>>::new(), 0);
    let declared = geojson::features(text, frame, &mut |_, shapes| {
        for shape in shapes {
            match *shape {
                Shape::Polygon => ranges.push(Vec::new()),
                Shape::Ring(ring) => {
                    let start = positions.len();
                    geojson::extend(&mut positions, ring)?;
                    ranges.last_mut().into_iter().for_each(|rings| rings.push(start..positions.len()));
                }
                Shape::Point(_) | Shape::Line(_) => others += 1,
            }
        }
        Ok(())
    })?;
    if positions.is_empty() {
        let help = "export the zone as Polygon or MultiPolygon features; a closed line is not one";
        return Err(ReadError::new(ReadErrorKind::Content, "the file has no polygons", help));
    }
    positions.iter_mut().for_each(|position| position.height = None);
    let spans: Vec<_> = positions.iter().map(|position| position.span.clone()).collect();
    let placed = declared.place(text, positions, frame)?;
    let ring =
        |range: &std::ops::Range<usize>| placed[range.clone()].iter().copied().map(Point::from).collect();
    let polygons: Vec<Vec<_>> = ranges.iter().map(|rings| rings.iter().map(ring).collect()).collect();
    if let Some(crossing) = ZoneSpec::polygons(0, polygons.clone()).crossing() {
        let (cause, help) = match crossing.at {
            Some(_) => (
                "this ring crosses itself on the edge that starts here",
                "mend it, as with ogr2ogr -makevalid",
            ),
            None => {
                ("this ring has too many long edges close together", "simplify it, as with ogr2ogr -simplify")
            }
        };
        let span = spans[ranges[crossing.polygon][crossing.ring].start + crossing.point].clone();
        return Err(ReadError::new(ReadErrorKind::Content, cause, help).at(text, span));
    }
    let warnings =
        (others > 0).then(|| format!("points and lines are not part of a zone: {others} left out"));
    Ok(Polygons { polygons, warnings: warnings.into_iter().collect() })
}
