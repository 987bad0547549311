//! Which columns of a table hold the name, the position and a force's other keys.

use super::{
    Crs, ReadError, ReadErrorKind,
    error::quoted,
    forces::{self, Form},
    frame::{SET_METRES, UNSET_METRES},
    headings::{Headings, Meaning},
    measure::Measure,
    units::{LATITUDE, LONGITUDE, Quantity, Quantity::Length},
};

/// In order of preference: `place` and `id` are names only where nothing better is.
pub(super) const PLACE_NAME: &[&str] = &[
    "name",
    "placename",
    "sitename",
    "label",
    "title",
    "site",
    "place",
    "cityname",
    "city",
    "town",
    "village",
    "settlement",
    "id",
];
const FORCE_NAME: &[&str] = &["name", "force", "unit", "callsign", "label", "id"];

const fn meaning(
    key: &'static str,
    spellings: &'static [&'static str],
    units: &'static [Quantity],
) -> Meaning {
    Meaning { key, spellings, units }
}

const LON: Meaning =
    meaning("lon", &["lon", "lng", "long", "longitude", "decimallongitude", "gpslongitude"], &[LONGITUDE]);
const LAT: Meaning = meaning("lat", &["lat", "latitude", "decimallatitude", "gpslatitude"], &[LATITUDE]);
const X: Meaning =
    meaning("x", &["x", "east", "easting", "posx", "xpos", "xcoord", "pointx"], &[Length, Quantity::Bearing]);
const Y: Meaning = meaning(
    "y",
    &["y", "north", "northing", "posy", "ypos", "ycoord", "pointy"],
    &[Length, Quantity::Bearing],
);
const Z: Meaning = meaning("", &["z", "posz", "zpos", "zcoord", "pointz"], &[Length]);
const HEIGHT: Meaning =
    meaning("height", &["height", "ele", "elev", "elevation", "alt", "altitude"], &[Length]);
const UNITS: Meaning = meaning("units", &["units"], &[]);
const GEOMETRY: &[&str] = &["wkt", "geometry", "geom", "wktgeom", "thegeom"];

/// Columns that give the hemisphere or the unit of another.
const EAST_WEST: &[&str] =
    &["ew", "eastwest", "lonew", "londir", "lonhem", "lonref", "longituderef", "gpslongituderef"];
const NORTH_SOUTH: &[&str] =
    &["ns", "northsouth", "latns", "latdir", "lathem", "latref", "latituderef", "gpslatituderef"];
const HEIGHT_UNIT: &[&str] =
    &["heightunit", "eleunit", "elevunit", "elevationunit", "altunit", "altitudeunit"];

/// What the rows of a table are. A force may be on a route or at a place, and so have no coordinates.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Listing {
    Places,
    Forces,
}

impl Listing {
    /// The key of `[map]` that names its columns.
    pub fn map_key(self) -> &'static str {
        if self == Listing::Places { "place_columns" } else { "force_columns" }
    }

    /// All that a column can be said to hold.
    pub fn keys(self) -> impl Iterator<Item = &'static str> + Clone {
        let own = self.force_keys().iter().map(|(key, ..)| *key);
        ["name", "lon", "lat", "x", "y", "height", "geometry"].into_iter().chain(own)
    }

    pub(super) fn check_keys(self, named: &[(String, String)]) -> Result<(), ReadError> {
        named.iter().find(|(key, _)| self.keys().all(|known| known != key)).map_or(Ok(()), |(key, _)| {
            let help = format!("name one of {}", self.keys().collect::<Vec<_>>().join(", "));
            Err(ReadError::new(ReadErrorKind::Content, format!("no column can hold {}", quoted(key)), help))
        })
    }

    /// How much of what the listing needs these headings announce.
    pub(super) fn score(self, headings: &Headings) -> usize {
        let has = |meaning: &Meaning| !headings.all(meaning).is_empty();
        let position = usize::from(has(&LON) || has(&X)) + usize::from(has(&LAT) || has(&Y) || has(&Z));
        let geometry = 2 * usize::from(has(&meaning("geometry", GEOMETRY, &[])));
        let keys = self.force_keys().iter().filter(|key| has(&force_meaning(key))).count();
        usize::from(has(&meaning("name", self.names(), &[]))) + position.max(geometry) + keys
    }

    fn names(self) -> &'static [&'static str] {
        if self == Listing::Places { PLACE_NAME } else { FORCE_NAME }
    }

    fn force_keys(self) -> &'static [forces::Key] {
        if self == Listing::Places { &[] } else { &forces::KEYS }
    }

    fn say_which(self, example: &str) -> String {
        format!("or name the columns under [map], as in {} = {{ {example} }}", self.map_key())
    }
}

fn force_meaning((key, form, spellings): &'static forces::Key) -> Meaning {
    meaning(
        key,
        spellings,
        if let Form::Number(quantity) = form { std::slice::from_ref(quantity) } else { &[] },
    )
}

pub(super) enum Ground {
    Absent,
    /// East and north.
    Pair([Measure; 2]),
    /// A column of points in well-known text.
    Points(usize),
}

pub(super) struct Columns {
    pub name: usize,
    pub ground: Ground,
    pub height: Option<Measure>,
    /// A force's other keys that are numbers.
    pub numbers: Vec<(&'static str, Measure)>,
    /// And those that are not, with their columns.
    pub texts: Vec<(&'static str, Form, usize)>,
}

impl Columns {
    pub fn of(headings: &Headings, crs: Crs, listing: Listing) -> Result<Self, ReadError> {
        let (ground, up) = ground(headings, crs, listing)?;
        let height = headings.find(&HEIGHT)?.or(up).filter(|_| !matches!(ground, Ground::Absent));
        let height = height.map(|found| measure(headings, found, Length, HEIGHT_UNIT)).transpose()?;
        let name = headings.first("name", listing.names())?.ok_or_else(|| {
            let help =
                format!("head the column of names with \"name\", {}", listing.say_which("name = \"Ort\""));
            headings.lacks("name", &help)
        })?;
        let mut columns = Columns { name, ground, height, numbers: Vec::new(), texts: Vec::new() };
        for force_key @ &(key, form, _) in listing.force_keys() {
            match (headings.find(&force_meaning(force_key))?, form) {
                (Some(found), Form::Number(quantity)) => {
                    columns.numbers.push((key, measure(headings, found, quantity, &[])?))
                }
                (Some((column, _)), _) => columns.texts.push((key, form, column)),
                (None, _) if key == "kind" || (key == "strength" && headings.all(&UNITS).is_empty()) => {
                    let help = listing.say_which(&format!("{key} = \"…\""));
                    return Err(headings.lacks(key, &format!("head a column with \"{key}\", {help}")));
                }
                (None, _) => {}
            }
        }
        Ok(columns)
    }

    pub fn measures(&self) -> impl Iterator<Item = &Measure> + Clone {
        self.coordinates().chain(self.numbers.iter().map(|(_, measure)| measure))
    }

    pub fn measures_mut(&mut self) -> impl Iterator<Item = &mut Measure> {
        let pair: &mut [Measure] = if let Ground::Pair(pair) = &mut self.ground { pair } else { &mut [] };
        pair.iter_mut().chain(&mut self.height).chain(self.numbers.iter_mut().map(|(_, measure)| measure))
    }

    pub fn coordinates(&self) -> impl Iterator<Item = &Measure> + Clone {
        let pair: &[Measure] = if let Ground::Pair(pair) = &self.ground { pair } else { &[] };
        pair.iter().chain(&self.height)
    }

    /// The columns that give the position.
    pub fn of_position(&self) -> impl Iterator<Item = usize> {
        let points = if let Ground::Points(column) = self.ground { Some(column) } else { None };
        self.coordinates().flat_map(|it| [it.column].into_iter().chain(it.beside)).chain(points)
    }

    pub fn reads(&self, column: usize) -> bool {
        let keys = self.numbers.iter().map(|(_, it)| it.column).chain(self.texts.iter().map(|it| it.2));
        column == self.name || self.of_position().chain(keys).any(|read| read == column)
    }
}

/// A column, and the words of its heading that give the unit.
type Found<'a> = (usize, &'a str);

fn measure(
    headings: &Headings,
    found: Found,
    quantity: Quantity,
    beside: &'static [&'static str],
) -> Result<Measure, ReadError> {
    let beside = headings.first("", beside)?;
    Measure::new(found, quantity, beside).ok_or_else(|| {
        let heading = quoted(&headings.cells[found.0]);
        if matches!(quantity, Quantity::Degrees(_)) && Length.unit(found.1).is_some() {
            let cause = format!("column {heading} is a length, but the map is in longitude and latitude");
            return ReadError::new(ReadErrorKind::Crs, cause, SET_METRES);
        }
        ReadError::new(
            ReadErrorKind::Content,
            format!("the unit of column {heading} does not fit it"),
            quantity.help(),
        )
    })
}

/// Also gives `z`, where that is the height.
fn ground<'a>(
    headings: &Headings<'a>,
    crs: Crs,
    listing: Listing,
) -> Result<(Ground, Option<Found<'a>>), ReadError> {
    let pair = |east, north| {
        let (along, across) = if crs == Crs::LonLat { (LONGITUDE, LATITUDE) } else { (Length, Length) };
        let [east_west, north_south] =
            if crs == Crs::LonLat { [EAST_WEST, NORTH_SOUTH] } else { [&[][..]; 2] };
        Ok::<_, ReadError>(Ground::Pair([
            measure(headings, east, along, east_west)?,
            measure(headings, north, across, north_south)?,
        ]))
    };
    let points = headings.first("geometry", GEOMETRY)?;
    if let Some(column) = points.filter(|_| headings.named(&meaning("geometry", &[], &[])).is_some()) {
        return Ok((Ground::Points(column), None));
    }
    let (lon, lat) = (headings.find(&LON)?, headings.find(&LAT)?);
    if let (Crs::LonLat, Some(lon), Some(lat), None) = (crs, lon, lat, headings.named(&X)) {
        return Ok((pair(lon, lat)?, headings.find(&Z)?.filter(|_| headings.all(&X).is_empty())));
    }
    match (headings.find(&X)?, headings.find(&Y)?, headings.find(&Z)?, points) {
        (Some(x), Some(y), Some(z), _) => {
            let is_north =
                headings.named(&Y).is_some() || headings.cells[y.0].to_lowercase().starts_with("north");
            if crs == Crs::Metres && !is_north {
                let cause = "with columns x, y and z, either y is up, as in games, or z is, as in GIS";
                let help =
                    format!("rename the one that is up to height, {}", listing.say_which("height = \"z\""));
                return Err(ReadError::new(ReadErrorKind::Ambiguous, cause, help));
            }
            Ok((pair(x, y)?, Some(z)))
        }
        (Some(x), Some(north), None, _) | (Some(x), None, Some(north), _) => Ok((pair(x, north)?, None)),
        (.., Some(column)) => Ok((Ground::Points(column), None)),
        _ if lon.is_some() && lat.is_some() => {
            let cause = "the places are in longitude and latitude, but the map is in metres";
            Err(ReadError::new(ReadErrorKind::Crs, cause, format!("give them x and y, or, {UNSET_METRES}")))
        }
        (None, None, None, None) if listing == Listing::Forces && lon.or(lat).is_none() => {
            Ok((Ground::Absent, None))
        }
        _ => {
            let help = listing.say_which("lon = \"Länge\", lat = \"Breite\"");
            Err(headings.lacks(
                "pair of coordinates",
                &format!("start with a header such as name,lon,lat or name,x,y, {help}"),
            ))
        }
    }
}
