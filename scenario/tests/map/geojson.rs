use farfield_scenario::map::{Crs, MapReader, OneWay, ReadError, ReadErrorKind::*, Roads, limits};

use crate::assert_refused;

fn read(crs: Crs, file: &str) -> Result<Roads, ReadError> {
    MapReader::new(crs).roads(file.as_bytes(), OneWay::Honour)
}

fn line(coordinates: &str) -> String {
    format!(r#"{{"type":"LineString","coordinates":{coordinates}}}"#)
}

fn feature(properties: &str) -> String {
    format!(r#"{{"geometry":{},"properties":{properties},"type":"Feature"}}"#, line("[[0,0],[10,20]]"))
}

fn grounds(roads: &Roads) -> Vec<Vec<[i32; 2]>> {
    roads
        .lines
        .iter()
        .map(|line| line.points.iter().map(|&[x, _, z]| [x as i32, z as i32]).collect())
        .collect()
}

#[test]
fn every_line_type_is_a_road() {
    let file = r#"{"type":"FeatureCollection","bbox":[0,0,9,9],"features":[
        {"type":"Feature","properties":null,"geometry":null},
        {"type":"Feature","geometry":{"type":"GeometryCollection","geometries":[
            {"type":"Point","coordinates":[9,9]},
            {"coordinates":[[[0,1],[2,3]],[],[[4,5],[6,7]]],"type":"MultiLineString"},
            {"type":"Polygon","coordinates":[[[0,0],[0,9],[9,0],[0,0]]]},
            {"type":"MultiPolygon","coordinates":[[[[1,1],[1,2],[2,1]]]]}]}}]}
        {"Type":"linestring","coordinates":[[8,8],["7",7e0]]}"#;
    let roads = read(Crs::Metres, file).unwrap();
    let expected: [&[[i32; 2]]; 5] = [
        &[[0, 1], [2, 3]],
        &[[4, 5], [6, 7]],
        &[[0, 0], [0, 9], [9, 0], [0, 0]],
        &[[1, 1], [1, 2], [2, 1], [1, 1]],
        &[[8, 8], [7, 7]],
    ];
    assert_eq!(grounds(&roads), expected);
    assert!(roads.warnings[0].contains("1 left out"));
}

#[test]
fn foreign_members_are_passed_over_and_text_sequences_are_read() {
    let foreign =
        feature(r#"{},"Type":"track","centreline":{"type":"LineString","coordinates":[[5,5],[6,6]]}"#);
    let sequence = format!("\u{1e}{foreign}\n\u{1e}{}\n", line("[[1,2],[3,4]]"));
    assert_eq!(grounds(&read(Crs::Metres, &sequence).unwrap()), [[[0, 0], [10, 20]], [[1, 2], [3, 4]]]);
}

#[test]
fn heights_count_only_if_every_position_has_one() {
    let all = read(Crs::Metres, &line("[[1,2,3],[4,5,6,99]]")).unwrap();
    assert_eq!(all.lines[0].points, [[1.0, 3.0, 2.0], [4.0, 6.0, 5.0]]);
    let some = read(Crs::Metres, &line("[[1,2,3],[4,5]]")).unwrap();
    assert_eq!(some.lines[0].points, [[1.0, 0.0, 2.0], [4.0, 0.0, 5.0]]);
    assert!(all.warnings.is_empty() && some.warnings[0].contains("1 of 2"));
}

#[test]
fn oneway_is_understood_but_only_when_asked() {
    for (values, one_way, start) in [
        (&[r#""yes""#, r#""True""#, "true", "1", r#""1""#][..], true, [0, 0]),
        (&["-1", r#""-1""#, r#""reverse""#], true, [10, 20]),
        (&[r#""no""#, "false", "0", "null", r#""""#, r#""reversible""#], false, [0, 0]),
    ] {
        for value in values {
            let file = feature(&format!(r#"{{"OneWay":{value}}}"#));
            let roads = read(Crs::Metres, &file).unwrap();
            assert_eq!((roads.lines[0].one_way, grounds(&roads)[0][0]), (one_way, start), "{value}");
            let roads = MapReader::new(Crs::Metres).roads(file.as_bytes(), OneWay::Ignore).unwrap();
            assert_eq!((roads.lines[0].one_way, grounds(&roads)[0][0]), (false, [0, 0]), "{value}");
        }
    }
    assert_refused(read(Crs::Metres, &feature(r#"{"oneway":"maybe"}"#)), Content, 1, "\"maybe\"");
}

#[test]
fn the_wrong_units_name_the_fix() {
    assert_refused(read(Crs::LonLat, &line("[[8749.4,18199.6],[0,0]]")), Crs, 1, "set crs = \"metres\"");
    assert_refused(read(Crs::LonLat, &line("[[0,0],[100,0],[100,50]]")), Crs, 1, "set crs = \"metres\"");
    assert_refused(
        read(Crs::LonLat, &line("[[1,42],\n[0,0],\n[1.1,42],[1.2,42]]")),
        Crs,
        2,
        "latitude 0 is over",
    );
    assert_refused(read(Crs::Metres, &line("[[1.4915,42.4846],[1.5,42.5]]")), Crs, 1, "remove crs");
}

#[test]
fn a_fault_is_pointed_out() {
    let file = line("[[0,0],\n  [\"é\",5]]");
    let error = read(Crs::Metres, &file).unwrap_err();
    let at = error.position().unwrap();
    assert_eq!((at.line, at.column, &file[at.span.clone()]), (2, 4, "\"é\""));

    assert_refused(read(Crs::Metres, &line("[[0,0],\n[NaN,1]]")), Syntax, 2, "finite");
    assert_refused(read(Crs::Metres, &line("[[0,0],[1e999,1]]")), Content, 1, "finite");
    assert_refused(read(Crs::Metres, &line("[[0,0],[2e9,1]]")), Content, 1, "out of range");
    assert_refused(read(Crs::Metres, &line("[[0,0],[1,1],\n]")), Syntax, 2, "comma");
    assert_refused(read(Crs::Metres, &line("[[0,0],[1]]")), Content, 1, "expected a position");
    assert_refused(read(Crs::Metres, &line("[],\n\"type\":\"Point\"")), Ambiguous, 2, "twice");
    assert_refused(read(Crs::Metres, "{\"type\":\n\"Line"), Syntax, 2, "cut short");
    assert_refused(read(Crs::Metres, r#"{"type":"Point","coordinates":[0,0]}"#), Content, 0, "no lines");
}

#[test]
fn files_past_the_limits_are_refused() {
    assert_refused(read(Crs::Metres, &"[".repeat(100_000)), Limit, 1, "nested");
    assert_refused(read(Crs::Metres, &"[0,0],".repeat(limits::GEOJSON_POSITIONS + 1)), Limit, 1, "positions");
    let brackets_in_text = feature(&format!(r#"{{"name":"\"{}"}}"#, "[".repeat(99)));
    assert_eq!(read(Crs::Metres, &brackets_in_text).unwrap().lines.len(), 1);
}
