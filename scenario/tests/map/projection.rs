use farfield_scenario::map::{Crs, MapReader, OneWay, Projection};

/// From the ellipsoid's two radii of curvature, which is exact in the limit of a short step.
fn true_step_m(lat: f64, [east_deg, north_deg]: [f64; 2]) -> f64 {
    let (major, minor) = (6_378_137.0, 6_356_752.314_245);
    let (sin, cos) = libm::sincos((lat + north_deg / 2.0).to_radians());
    let norm = libm::hypot(major * cos, minor * sin);
    let along_parallel = major * major / norm * cos * east_deg.to_radians();
    libm::hypot(along_parallel, major * major * minor * minor / (norm * norm * norm) * north_deg.to_radians())
}

#[test]
fn lengths_are_as_true_as_stated() {
    for [lon, lat] in [[1.6, 42.5], [-4.5, 54.2], [0.0, 0.0], [179.99, -17.0], [-180.0, 65.0], [15.0, 78.0]] {
        let projection = Projection::about(lon, lat).unwrap();
        let project = |lon: f64, lat| projection.project(libm::remainder(lon, 360.0), lat).unwrap();
        let mut checked = 0;
        for (east, north) in (-40..=40).flat_map(|east| (-40..=40).map(move |north| (east, north))) {
            let (lon, lat) = (lon + f64::from(east) * 0.15, lat + f64::from(north) * 0.15);
            let from = project(lon, lat);
            let tolerance = match libm::hypot(from[0], from[1]) {
                ..30e3 => 0.000_01,
                ..100e3 => 0.000_1,
                ..390e3 => 0.001,
                _ => 0.007,
            };
            for step in [[0.001, 0.0], [0.0, 0.001], [0.001, 0.001]] {
                let to = project(lon + step[0], lat + step[1]);
                let scale = libm::hypot(to[0] - from[0], to[1] - from[1]) / true_step_m(lat, step);
                assert!((scale - 1.0).abs() < tolerance, "{lon}, {lat}: {scale}");
                checked += usize::from(tolerance < 0.000_1);
            }
        }
        assert!(checked > 10);
    }
}

/// Scenario checksums rest on these. They were worked out apart, from Earth-centred coordinates.
#[test]
fn positions_are_pinned_to_the_millimetre() {
    let projection = Projection::about(1.6, 42.54).unwrap();
    let mm = |lon, lat| projection.project(lon, lat).unwrap().map(|metres| (metres * 1e3).round() as i64);
    assert_eq!(mm(1.6, 42.54), [0, 0]);
    assert_eq!(mm(1.52, 42.5), [-6_575_921, -4_440_233]);
    assert_eq!(mm(5.0, 47.0), [258_945_379, 501_294_131]);
    assert_eq!(projection.project(-178.4, -42.54), None);
    assert_eq!(projection.project(f64::NAN, 42.54), None);
}

#[test]
fn a_road_cut_at_the_antimeridian_still_joins() {
    let file =
        br#"{"type":"MultiLineString","coordinates":[[[179.97,-17],[180,-17]],[[-180,-17],[-179.99,-17]]]}"#;
    let mut map = MapReader::new(Crs::LonLat);
    let lines = map.roads(file, OneWay::Ignore).unwrap().lines;
    assert_eq!(map.projection().unwrap().origin(), [179.99, -17.0]);
    assert_eq!(lines[0].points[1], lines[1].points[0]);
    assert!((lines[1].points[1][0] - lines[0].points[0][0] - true_step_m(-17.0, [0.04, 0.0])).abs() < 0.01);
}

#[test]
fn the_first_good_file_fixes_the_origin_for_all() {
    let mut map = MapReader::new(Crs::LonLat);
    assert!(map.places(b"name,lon,lat\na,0,0\nb,90,0").is_err());
    let places = map.places(b"name,lon,lat\na,10,50\nb,10.2,50.4").unwrap();
    let gpx = map.gpx(br#"<gpx><wpt lon="10.2" lat="50.4"/></gpx>"#).unwrap();
    assert_eq!(map.projection().unwrap().origin(), [10.1, 50.2]);
    assert_eq!(gpx.waypoints[0].position, places.find("b").unwrap().position());
}

#[test]
fn both_names_of_the_antimeridian_give_the_same_bits() {
    for hundredths in 17_900..18_000 {
        let projection = Projection::about(f64::from(hundredths) / 100.0, -17.0).unwrap();
        assert_eq!(projection.project(-180.0, -17.0).unwrap(), projection.project(180.0, -17.0).unwrap());
    }
}
