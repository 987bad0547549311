//! The keys of `[map]` that name its files and say how to read them.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use farfield_core::{Id, RoadNetwork, World};

use super::{
    coordinates,
    fields::{Build, Fields},
    values::{self, Read},
};
use crate::{
    Diagnostic,
    document::{Entry, Node, Value},
    map::{self, Crs, Encoding, Forces, Listing, MapReader, OneWay, Places, Projection, ReadError},
};

/// The keys that an encoding can be given for. `gpx` is for the files of routes and observers.
pub(crate) const ENCODED_FILES: [&str; 4] = ["roads", "places", "forces", "gpx"];

pub(super) struct MapFiles {
    /// Ready for the GPX files of routes and observers.
    pub reader: MapReader,
    pub roads: Option<RoadNetwork>,
    pub places: Option<Places>,
    /// With the file's name and text.
    pub forces: Option<(PathBuf, String, Forces)>,
}

impl MapFiles {
    pub fn read(fields: &mut Fields) -> MapFiles {
        let (metres, degrees) = (Crs::Metres, Crs::LonLat);
        let systems = [("metres", metres), ("meters", metres), ("lonlat", degrees), ("wgs84", degrees)];
        let crs = fields.get("crs", |node| values::one_of(node, &systems)).unwrap_or_default();
        let one_way =
            if fields.get("oneway", values::flag) == Some(true) { OneWay::Honour } else { OneWay::Ignore };
        let [of_roads, of_places, of_forces, of_gpx] = fields.get("encoding", encodings).unwrap_or_default();
        let [place_columns, force_columns] = [Listing::Places, Listing::Forces]
            .map(|listing| fields.get(listing.map_key(), |node| columns(node, listing)).unwrap_or_default());
        let reader = MapReader::new(crs).maybe(fields.get("origin", origin), MapReader::with_projection);
        let reader = reader.maybe(fields.get("road_class", values::text), MapReader::with_road_class);

        let has_origin = reader.projection().is_some();

        // The first file that is read fixes the projection, and roads are the less often edited.
        let mut reader = reader.with_encoding(of_roads);
        let roads = load(fields, "roads", |bytes| reader.roads(bytes, one_way)).and_then(|(file, roads)| {
            warn(fields, &file, &roads.warnings);
            roads.network().map_or_else(|error| fields.refuse("roads", &format!("is refused: {error}")), Some)
        });
        let mut reader = reader.with_encoding(of_places).with_columns(place_columns);
        let places = load(fields, "places", |bytes| reader.places(bytes)).map(|(file, places)| {
            warn(fields, &file, places.warnings());
            places
        });
        let mut reader = reader.with_encoding(of_forces).with_columns(force_columns);
        let forces = load(fields, "forces", |bytes| reader.forces(bytes)).map(|(file, (text, forces))| {
            warn(fields, &file, &forces.warnings);
            (file, text, forces)
        });
        if let (Some(world), Some(projection), false) = (fields.cx.played, reader.projection(), has_origin)
            && !roads.as_ref().is_some_and(|roads| shares_a_point(world, roads))
        {
            let [lon, lat] = projection.origin();
            let advice = format!(
                "needs an origin to patch this world, or all that it adds could be out of place. Its files would now give \
                 origin = [{lon}, {lat}]; write the one that the world began with, which is the middle of its first file, rounded to 0.01°"
            );
            fields.refuse::<()>("origin", &advice);
        }
        MapFiles { reader: reader.with_encoding(of_gpx), roads, places, forces }
    }
}

/// Roads that were projected about different origins have no point in common.
fn shares_a_point(world: &World, roads: &RoadNetwork) -> bool {
    let old = world.roads(Id::DEFAULT_LOCATION).into_iter().flat_map(RoadNetwork::lines);
    let old: BTreeSet<_> = old.flat_map(|line| line.0).collect();
    roads.lines().flat_map(|line| line.0).any(|point| old.contains(point))
}

fn load<T>(
    fields: &mut Fields,
    key: &'static str,
    read: impl FnOnce(&[u8]) -> Result<T, ReadError>,
) -> Option<(PathBuf, T)> {
    let cx = fields.cx;
    let (file, bytes) = fields.get(key, |node| {
        let file = cx.sources.resolve(node.at, values::text(node)?);
        cx.sources.read(&file, node.at, map::limits::TEXT_BYTES).map(|bytes| (file, bytes))
    })?;
    cx.check_file(&file, read(&bytes)).map(|map| (file, map))
}

fn warn(fields: &Fields, file: &Path, warnings: &[String]) {
    for warning in warnings {
        fields.cx.warnings.borrow_mut().add_located(Diagnostic::about_file(file, warning));
    }
}

fn origin(node: &Node) -> Read<Projection> {
    let degrees = match &node.value {
        Value::List(items) if items.len() == 2 => {
            Some([values::degrees(&items[0])?, values::degrees(&items[1])?])
        }
        Value::Table(_) => Some(coordinates::lon_lat(node, &["lon", "lat"])?),
        _ => None,
    };
    let projection = degrees.and_then(|[lon, lat]| Projection::about(lon, lat));
    projection.ok_or_else(|| node.expected("[longitude, latitude] on the globe"))
}

/// One for all of [`ENCODED_FILES`], or a table with one for some.
fn encodings(node: &Node) -> Read<[Encoding; 4]> {
    let one = |node: &Node| {
        let encoding = Encoding::named(values::text(node)?);
        encoding.ok_or_else(|| {
            node.expected("an encoding such as \"windows-1252\", \"shift_jis\" or \"utf-16le\"")
        })
    };
    let Value::Table(entries) = &node.value else { return Ok([one(node)?; 4]) };
    let mut each = [Encoding::default(); 4];
    for entry in entries {
        let slot = ENCODED_FILES.iter().position(|key| *key == entry.key);
        each[slot.ok_or_else(|| values::unknown_key(entry, ENCODED_FILES))?] = one(&entry.node)?;
    }
    Ok(each)
}

fn columns<'n>(node: &'n Node, listing: Listing) -> Read<Vec<(&'n str, &'n str)>> {
    let column = |entry: &'n Entry| match listing.keys().find(|key| *key == entry.key) {
        Some(key) => Ok((key, values::text(&entry.node)?)),
        None => Err(values::unknown_key(entry, listing.keys())),
    };
    values::table(node)?.iter().map(column).collect()
}
