use farfield_scenario::map::{Crs, LookupError, MapReader, Places, ReadError, ReadErrorKind::*, limits};

use crate::assert_refused;

fn read(crs: Crs, file: &str) -> Result<Places, ReadError> {
    MapReader::new(crs).places(file.as_bytes())
}

fn rows(crs: Crs, file: &str) -> Vec<(String, [f64; 3])> {
    let places = read(crs, file).unwrap_or_else(|error| panic!("{file}: {error}"));
    places.all().iter().map(|place| (place.name().into(), place.position())).collect()
}

#[test]
fn spreadsheet_habits_change_nothing() {
    let expected = [("Mill".into(), [1234.5, 0.0, -20.0]), ("Old Fort".into(), [7.125, 0.0, 3000.0])];
    for file in [
        "name,x,y\nMill,1234.5,-20\nOld Fort,7.125,3000",
        "Z (m)\tNAME\tX_M\r\n-20\tMill\t1234.5\r\n\r\n3000\tOld Fort\t7.125\r\n",
        "sep=;\nSites, by \"name;;\n;;\nName;Easting;Northing;\nMill;1.234,5;−20;\n;;;\nOld Fort;7,125;3.000;",
        "name, x, y\n# a note\n \"Mill\", 1234.5 m, -20\nname, x, y\nOld Fort ,7.125,\"3,000\"",
        "name,x,y\n,m,(m)\nMill,1234.5,-20\nOld Fort,7.125,3000\nTotal,1241.63,2980",
        "id|place|name|x|y|ele\n1|farm|Mill|1 234.5|-20|n/a\n2|ruin|Old Fort|7.125|3e3",
    ] {
        assert_eq!(rows(Crs::Metres, file), expected, "{file}");
    }
}

#[test]
fn every_spelling_of_degrees_agrees() {
    let expected = rows(Crs::LonLat, "name,lon,lat,height\na,-4.687,54.118,30\nb,-4.5,54,0");
    assert!(expected[0].1[0] < -6e3 && expected[0].1[1] == 30.0 && expected[0].1[2] > 6e3);
    for file in [
        "Latitude;Longitude;Name;Altitude (m)\n54,118;-4,687;a;30\n54;-4,5;b;",
        "name,lng,lat,z\na,4.687° W,54.118N,30\nb,-4.5,54,0",
        "X,Y,Z,name\n-4.687,54.118,30,a\n-4.5,54,0,b",
    ] {
        assert_eq!(rows(Crs::LonLat, file), expected, "{file}");
    }
}

#[test]
fn other_columns_are_kept_as_text() {
    let places =
        read(Crs::Metres, "name,Fleet Id,x,y,note,spare\n#1,007,1,2,\"a, \"\"b\"\"\nc\",\nd,,3,4").unwrap();
    let (first, second) = (places.find("#1").unwrap(), places.find("d").unwrap());
    assert_eq!(first.fields().collect::<Vec<_>>(), [("Fleet Id", "007"), ("note", "a, \"b\"\nc")]);
    assert_eq!((first.field("fleet_id"), second.field("fleet_id"), second.line()), (Some("007"), None, 4));
}

#[test]
fn a_repeated_name_fails_only_when_it_is_looked_up() {
    let places = read(Crs::Metres, "Title\nname,x,y\nFarm,0,0\n\nLòria,1,1\nFarm,2,2\nFARM,3,3").unwrap();
    let line = |name| places.find(name).map(|place| place.line());
    assert_eq!((line("FARM"), line(" lo\u{300}ria")), (Ok(7), Ok(5)));
    assert_eq!(line("Farm"), Err(LookupError::Ambiguous { name: "Farm".into(), lines: vec![3, 6] }));
    assert!(line("farm").unwrap_err().to_string().contains("lines 3, 6, 7"));
    assert_eq!(
        line("Loria"),
        Err(LookupError::Unknown { name: "Loria".into(), nearest: Some("Lòria".into()) })
    );
    assert_eq!(line("Quay"), Err(LookupError::Unknown { name: "Quay".into(), nearest: None }));
}

#[test]
fn what_is_ambiguous_is_never_guessed() {
    assert_refused(read(Crs::Metres, "name;x;y\na;1.234;5"), Ambiguous, 2, "could be 1.234 or 1234");
    assert_refused(read(Crs::Metres, "name,x,y\na,\"1,234\",5"), Ambiguous, 2, "could be 1234 or 1.234");
    assert_refused(read(Crs::Metres, "name,x,y\na,1,5,2,5"), Ambiguous, 2, "5 cells");
    assert_refused(read(Crs::Metres, "name,x,y,z\na,1,2,3"), Ambiguous, 1, "height");
    assert_refused(read(Crs::LonLat, "name,lon,lng,lat\na,1,2,3"), Ambiguous, 1, "mean the same");
}

#[test]
fn a_fault_is_pointed_out() {
    assert_refused(read(Crs::LonLat, "name,x_m,y_m\na,1,2"), Crs, 1, "set crs = \"metres\"");
    assert_refused(read(Crs::LonLat, "name,x,y\na,1000,2000"), Crs, 2, "set crs = \"metres\"");
    assert_refused(read(Crs::LonLat, "name,lon,lat\na,1.5,42\nb,1.6,42\nc,42,1.5"), Crs, 4, "swapped");
    assert_refused(read(Crs::Metres, "name,lon,lat\na,1,2"), Crs, 1, "remove crs");
    assert_refused(read(Crs::Metres, "name,x,y\n\na,NaN,2"), Content, 3, "\"NaN\" in column \"x\"");
    assert_refused(read(Crs::Metres, "name,x,y\na,,"), Content, 2, "no position");
    assert_refused(read(Crs::Metres, "name,x,y,note\na,1,2,\"open\nb,3,4,\n"), Syntax, 2, "never closed");
    assert_refused(read(Crs::Metres, "Title\nkind,x,y\na,1,2"), Content, 2, "no name");
    assert_refused(read(Crs::Metres, "a,1,2"), Content, 1, "name,x,y");
    assert_refused(read(Crs::Metres, " \n"), Content, 0, "empty");
}

#[test]
fn only_rows_that_cannot_be_places_are_skipped() {
    assert_eq!(rows(Crs::Metres, "name,x,y\na,1,2\nb,3,4\nTotal,40,6").len(), 3);
    assert_refused(read(Crs::Metres, "name,x,y\n,km,km\na,1,2"), Content, 2, "column 2: \"km\"");
    assert_refused(read(Crs::Metres, "name,x,y\n\"a,b\",1,?"), Content, 2, "column 9: \"?\"");
    assert_refused(read(Crs::Metres, "name,x,y\n,1,2"), Content, 1, "no row has a name");
}

#[test]
fn files_past_the_limits_are_refused() {
    assert_refused(read(Crs::Metres, &"\n".repeat(limits::CSV_LINES + 1)), Limit, 0, "lines");
    assert_refused(read(Crs::Metres, &format!("name,x,y{}", ",".repeat(2_000))), Limit, 1, "columns");
}
