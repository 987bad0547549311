//! Maps that are not in the repository, from the folder that `FARFIELD_MAPS` names.

use std::path::Path;

use farfield_scenario::map::{Crs, MapReader, OneWay};

fn file(name: &str) -> Option<Vec<u8>> {
    let Some(folder) = std::env::var_os("FARFIELD_MAPS") else {
        println!("skipped: FARFIELD_MAPS is not set");
        return None;
    };
    Some(std::fs::read(Path::new(&folder).join(name)).unwrap())
}

#[test]
fn real_roads_and_places_have_their_published_counts() {
    for (folder, crs, places, counts, km) in [
        ("andorra", Crs::LonLat, "places", (1_331, 23_202, 68), 533.0),
        ("isle-of-man", Crs::LonLat, "places", (7_052, 61_197, 1_096), 1_651.0),
        ("altis", Crs::Metres, "sites", (2_620, 9_037, 236), 709.0),
        ("tanoa", Crs::Metres, "sites", (2_670, 6_937, 96), 308.0),
        ("malden", Crs::Metres, "sites", (519, 1_601, 64), 116.0),
    ] {
        let Some(roads) = file(&format!("{folder}/roads.geojson")) else { return };
        let mut map = MapReader::new(crs);
        let lines = map.roads(&roads, OneWay::Honour).unwrap().lines;
        let places = map.places(&file(&format!("{folder}/{places}.csv")).unwrap()).unwrap();
        let points: usize = lines.iter().map(|line| line.points.len()).sum();
        assert_eq!((lines.len(), points, places.all().len()), counts, "{folder}");
        let legs = lines.iter().flat_map(|line| line.points.windows(2));
        let metres: f64 = legs.map(|leg| libm::hypot(leg[1][0] - leg[0][0], leg[1][2] - leg[0][2])).sum();
        assert!((metres / 1e3 / km - 1.0).abs() < 0.005, "{folder}: {metres}");
    }
}

#[test]
fn real_recordings_have_their_published_counts() {
    for (name, counts) in
        [("around-visnjan-with-car", (104, 0, 0)), ("cerknicko-jezero", (296, 0, 7)), ("route", (0, 55, 0))]
    {
        let Some(bytes) = file(&format!("gpx/{name}.gpx")) else { return };
        let gpx = MapReader::new(Crs::LonLat).gpx(&bytes).unwrap();
        let recorded = gpx.tracks.iter().flat_map(|track| track.points());
        let timed = recorded.filter(|point| point.unix_ms.is_some() && point.elevation.is_some()).count();
        let planned = gpx.routes.iter().flat_map(|route| route.points()).count();
        assert_eq!((timed, planned, gpx.waypoints.len()), counts, "{name}");
    }
}
