//! The features of a GeoJSON file, however they are nested.

use super::{
    ReadError, ReadErrorKind,
    crs::Declared,
    foreign::{self, FROM_OVERPASS, WITH_GDAL},
    frame::{Frame, Written, known_height},
    json::{self, Json},
    limits,
};

/// One part of a geometry, with its coordinates.
#[derive(Clone, Copy)]
pub(super) enum Shape<'a> {
    Point(Json<'a>),
    Line(Json<'a>),
    /// The rings that come next are those of one polygon.
    Polygon,
    Ring(Json<'a>),
}

/// Takes a feature's properties and its shapes. A geometry outside any feature has no properties.
type Visit<'v> = dyn FnMut(Option<Json<'_>>, &[Shape<'_>]) -> Result<(), ReadError> + 'v;

pub(super) fn features(text: &str, frame: &Frame, visit: &mut Visit<'_>) -> Result<Declared, ReadError> {
    if text.trim_start().starts_with('<') {
        return Err(foreign::xml(text));
    }
    // RFC 8142 puts a record separator before each object of a sequence.
    let spaced = text.starts_with('\u{1e}').then(|| text.replace('\u{1e}', " "));
    let mut walk = Walk { frame, visit, shapes: Vec::new(), declared: Declared::default() };
    for document in json::documents(spaced.as_deref().unwrap_or(text))? {
        walk.object(document?, false)?;
    }
    Ok(walk.declared)
}

struct Walk<'a, 'w, 'v> {
    frame: &'w Frame,
    visit: &'w mut Visit<'v>,
    /// Those of the feature that is being read.
    shapes: Vec<Shape<'a>>,
    declared: Declared,
}

impl<'a> Walk<'a, '_, '_> {
    fn object(&mut self, object: Json<'a>, in_feature: bool) -> Result<(), ReadError> {
        if object.is_array() {
            return object.each(|element| self.object(element, in_feature));
        }
        if !object.is_object() {
            return Err(object.unexpected("a GeoJSON object", "export the file as GeoJSON"));
        }
        let [kind, crs, coordinates, features, geometry, geometries, properties] = object.members([
            "type",
            "crs",
            "coordinates",
            "features",
            "geometry",
            "geometries",
            "properties",
        ])?;
        let Some(kind) = kind else {
            return Err(match object.members(["elements", "geometryType"])? {
                [Some(_), _] => object.error("the file is Overpass JSON", FROM_OVERPASS),
                [_, Some(_)] => object.error("the file is Esri JSON", WITH_GDAL),
                _ => object.error("this object has no \"type\"", "export the file as GeoJSON"),
            });
        };
        crs.map_or(Ok(()), |crs| self.declared.add(crs, self.frame))?;
        let need = |member: Option<Json<'a>>, name: &str| {
            let cause = || format!("this {} has no \"{name}\"", kind.scalar());
            member.ok_or_else(|| object.error(cause(), "add them, or remove it"))
        };
        let mut add_each = |shape: fn(Json<'a>) -> Shape<'a>, parts: Json<'a>| {
            self.shapes.extend(matches!(shape(parts), Shape::Ring(_)).then_some(Shape::Polygon));
            parts.each(|part| {
                if self.shapes.len() >= limits::GEOJSON_POSITIONS {
                    let cause = format!("this feature has more than {} parts", limits::GEOJSON_POSITIONS);
                    return Err(part.error_of(ReadErrorKind::Limit, cause, "crop the map"));
                }
                self.shapes.push(shape(part));
                Ok(())
            })
        };

        match kind.scalar().trim().to_ascii_lowercase().as_str() {
            "featurecollection" => return self.object(need(features, "features")?, in_feature),
            "geometrycollection" => self.object(need(geometries, "geometries")?, true)?,
            "feature" => geometry.map_or(Ok(()), |geometry| self.object(geometry, true))?,
            "point" => self.shapes.extend(coordinates.map(Shape::Point)),
            "multipoint" => coordinates.map_or(Ok(()), |points| add_each(Shape::Point, points))?,
            "linestring" => self.shapes.push(Shape::Line(need(coordinates, "coordinates")?)),
            "multilinestring" => add_each(Shape::Line, need(coordinates, "coordinates")?)?,
            "polygon" => add_each(Shape::Ring, need(coordinates, "coordinates")?)?,
            "multipolygon" => need(coordinates, "coordinates")?.each(|rings| add_each(Shape::Ring, rings))?,
            "topology" => return Err(kind.error("the file is TopoJSON", WITH_GDAL)),
            _ => {
                let help = "use Point, LineString, MultiLineString, Feature or FeatureCollection";
                return Err(kind.unexpected("a GeoJSON type", help));
            }
        }
        if !in_feature {
            (self.visit)(properties, &self.shapes)?;
            self.shapes.clear();
        }
        Ok(())
    }
}

pub(super) fn extend(positions: &mut Vec<Written>, line: Json<'_>) -> Result<(), ReadError> {
    line.each(|value| position(value).map(|written| positions.push(written)))
}

pub(super) fn position(value: Json<'_>) -> Result<Written, ReadError> {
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
            Ok(Written { ground: [east, north], height: height.and_then(known_height), span: value.span() })
        }
        _ => Err(value.unexpected("a position", SHAPE)),
    }
}
