//! Which columns of a table hold a place's name and coordinates.

use csv::StringRecord;

use super::{
    Crs, ReadError, ReadErrorKind,
    error::quoted,
    frame::{SET_METRES, UNSET_METRES},
};

/// In order of preference: `place` and `id` are names only where nothing better is.
const NAME: &[&str] = &["name", "placename", "sitename", "label", "title", "site", "place", "id"];
const FORCE_NAME: &[&str] = &["name", "force", "unit", "callsign", "label", "id"];
const LON: &[&str] = &["lon", "lng", "long", "longitude"];
const LAT: &[&str] = &["lat", "latitude"];
const X: &[&str] = &["x", "east", "easting", "posx", "xpos", "xcoord", "pointx"];
const Y: &[&str] = &["y", "north", "northing", "posy", "ypos", "ycoord", "pointy"];
const Z: &[&str] = &["z", "posz", "zpos", "zcoord", "pointz"];
const HEIGHT: &[&str] = &["height", "ele", "elev", "elevation", "alt", "altitude"];

const METRES: &[&str] = &["m", "metres", "meters"];
const DEGREES: &[&str] = &["deg", "degrees", "dd", "wgs84"];

pub(super) struct Columns {
    pub name: usize,
    /// East, north and height.
    pub coordinates: [Option<usize>; 3],
}

/// What the rows of a table are. A force may be on a route or at a place, and so have no coordinates.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Listing {
    Places,
    Forces,
}

/// A heading without its letter case and punctuation, so that `X (m)` is `x_m`.
pub(super) fn key(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn spells(key: &str, spellings: &[&str], units: &[&str]) -> bool {
    let mut rests = spellings.iter().filter_map(|spelling| key.strip_prefix(spelling));
    rests.any(|rest| rest.is_empty() || units.contains(&rest))
}

/// Whether a cell under a coordinate's heading only restates its unit. Kilometres and feet do
/// not pass, because skipping them would scale the map.
pub(super) fn is_unit(cell: &str, crs: Crs) -> bool {
    let key = key(cell);
    !cell.is_empty()
        && (key.is_empty() || if crs == Crs::Metres { METRES } else { DEGREES }.contains(&key.as_str()))
}

/// How many of a name, an east and a north these cells announce.
pub(super) fn header_score(cells: &StringRecord) -> usize {
    let keys: Vec<_> = cells.iter().map(key).collect();
    let has = |spellings, units| keys.iter().any(|key| spells(key, spellings, units));
    let (east, north) =
        (has(LON, DEGREES) || has(X, METRES), has(LAT, DEGREES) || has(Y, METRES) || has(Z, METRES));
    usize::from(has(NAME, &[])) + usize::from(east) + usize::from(north)
}

impl Columns {
    pub fn of(header: &StringRecord, crs: Crs, listing: Listing) -> Result<Self, ReadError> {
        let keys: Vec<_> = header.iter().map(key).collect();
        let find = |spellings: &[&str], units: &[&str]| {
            let mut found = (0..keys.len()).filter(|&column| spells(&keys[column], spellings, units));
            match (found.next(), found.next()) {
                (Some(a), Some(b)) => {
                    let cause =
                        format!("columns {} and {} mean the same", quoted(&header[a]), quoted(&header[b]));
                    Err(ReadError::new(ReadErrorKind::Ambiguous, cause, "rename or remove one"))
                }
                (first, _) => Ok(first),
            }
        };
        let lacks = |what: &str, help: &str| {
            let headings = quoted(&header.iter().take(20).collect::<Vec<_>>().join(", "));
            ReadError::new(ReadErrorKind::Content, format!("no {what} among the headings {headings}"), help)
        };

        let names = if listing == Listing::Places { NAME } else { FORCE_NAME };
        let name = names.iter().find_map(|&spelling| find(&[spelling], &[]).transpose());
        let name = name.unwrap_or_else(|| Err(lacks("name", "head the column of names with \"name\"")));

        let geographic = find(LON, DEGREES)?.zip(find(LAT, DEGREES)?);
        let height = find(HEIGHT, METRES)?;
        let (east, north, height) = match (crs, geographic) {
            (Crs::LonLat, Some((lon, lat))) => {
                (lon, lat, height.or(find(Z, METRES)?.filter(|_| matches!(find(X, METRES), Ok(None)))))
            }
            _ => match (find(X, METRES)?, find(Y, METRES)?, find(Z, METRES)?) {
                (Some(x), Some(y), Some(z)) if crs == Crs::LonLat => (x, y, height.or(Some(z))),
                (Some(x), Some(y), Some(z)) if keys[y].starts_with("north") => (x, y, height.or(Some(z))),
                (Some(_), Some(_), Some(_)) => {
                    let cause = "with columns x, y and z, either y is up, as in games, or z is, as in GIS";
                    return Err(ReadError::new(
                        ReadErrorKind::Ambiguous,
                        cause,
                        "rename the one that is up to height",
                    ));
                }
                (Some(x), Some(north), None) | (Some(x), None, Some(north)) => (x, north, height),
                _ if geographic.is_some() => {
                    let cause = "the places are in longitude and latitude, but the map is in metres";
                    return Err(ReadError::new(
                        ReadErrorKind::Crs,
                        cause,
                        format!("give them x and y, or, {UNSET_METRES}"),
                    ));
                }
                (None, None, None)
                    if listing == Listing::Forces
                        && find(LON, DEGREES)?.or(find(LAT, DEGREES)?).is_none() =>
                {
                    return Ok(Self { name: name?, coordinates: [None; 3] });
                }
                _ => {
                    return Err(lacks(
                        "pair of coordinates",
                        "start with a header such as name,lon,lat or name,x,y",
                    ));
                }
            },
        };
        if crs == Crs::LonLat && spells(&keys[east], X, METRES) && !spells(&keys[east], X, &[]) {
            let cause = format!(
                "column {} is in metres, but the map is in longitude and latitude",
                quoted(&header[east])
            );
            return Err(ReadError::new(ReadErrorKind::Crs, cause, SET_METRES));
        }
        Ok(Self { name: name?, coordinates: [Some(east), Some(north), height] })
    }
}
