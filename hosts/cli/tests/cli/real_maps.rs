//! A simulated day on real roads, from the folder that `FARFIELD_MAPS` names.

use std::{collections::BTreeMap, fmt::Write as _, fs, io::Write as _, path::Path};

use farfield_scenario::map::{Crs, MapReader, OneWay};

use crate::{BUDGETS, Desk, outcome};

const FORCES: usize = 10_000;

struct Map {
    folder: &'static str,
    places: &'static str,
    crs: (Crs, &'static str),
    /// Two places, and the metres by road between them.
    known: (&'static str, &'static str, f64),
}

/// The places with one name each that a road joins to the first known one.
fn connected_places(map: &Map, folder: &Path) -> Vec<String> {
    let mut reader = MapReader::new(map.crs.0);
    let roads = reader.roads(&fs::read(folder.join("roads.geojson")).unwrap(), OneWay::Ignore).unwrap();
    let places = reader.places(&fs::read(folder.join(map.places)).unwrap()).unwrap();
    let (roads, hub) = (roads.network().unwrap(), places.find(map.known.0).unwrap().position().into());
    let unique = places.all().iter().filter(|place| places.find(place.name()).is_ok());
    unique
        .filter(|place| roads.shortest(hub, place.position().into()).is_some())
        .map(|it| it.name().into())
        .collect()
}

/// Every force has a route of its own. Half go back and forth, the rest arrive, and some are sent on by road.
fn scenario(map: &Map, folder: &Path) -> String {
    let (places, mut state) = (connected_places(map, folder), 1u64);
    let mut place = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        serde_json::to_string(&places[(state >> 33) as usize % places.len()]).unwrap()
    };
    let mut text = format!(
        "until = '1d'\n[settings]\nmax_forces = {FORCES}\n[map]\ncrs = '{}'\nroads = '{}'\nplaces = '{}'\n\
         [[route]]\nid = 'known'\nvia = ['{}', '{}']\n",
        map.crs.1,
        folder.join("roads.geojson").display(),
        folder.join(map.places).display(),
        map.known.0,
        map.known.1,
    );
    for id in 0..FORCES {
        let (kind, looped) = (["patrol", "convoy", "caravan"][id % 3], id % 2 == 0);
        writeln!(text, "[[route]]\nid = 'r{id}'\nvia = [{}, {}]\nloop = {looped}", place(), place()).unwrap();
        writeln!(text, "[[force]]\nid = {id}\nkind = '{kind}'\nstrength = 4\nroute = 'r{id}'").unwrap();
        writeln!(text, "offset_m = {}\neliminate_when_reached = false", id % 5_000).unwrap();
        if id % 100 == 0 {
            writeln!(
                text,
                "[[command]]\ntime = '{}s'\ndo = 'order'\nid = {id}\nby_road = true\nto = {}",
                id * 8,
                place()
            )
            .unwrap();
        }
        if id < 8 && looped {
            writeln!(text, "[[observer]]\nid = {id}\nroute = 'r{id}'\nspeed = {}", 2 + id * 2).unwrap();
        }
    }
    text
}

fn runs_a_day(map: &Map) {
    let Some(maps) = std::env::var_os("FARFIELD_MAPS") else {
        // The test harness hides what `eprintln!` prints.
        let _ = writeln!(std::io::stderr(), "skipped {}: FARFIELD_MAPS is not set", map.folder);
        return;
    };
    let desk = Desk::new();
    desk.write("day.toml", scenario(map, &Path::new(&maps).join(map.folder).canonicalize().unwrap()));
    let run = desk.json(&["run", "day.toml", "--save", "day.farfield"]);
    assert_eq!((&run["tick"], &run["status"]["forces"]), (&86_400_000.into(), &FORCES.into()));
    assert!(run["status"]["peak_agents"] == 60 && run["status"]["refusals"].as_u64() > Some(0));
    for budget in BUDGETS {
        assert_eq!(outcome(&desk.json(&["replay", "day.farfield", "--budget", budget])), outcome(&run));
    }
    desk.text(&["view", "day.farfield"]);
    assert!(desk.read("day.html").len() < 20_000_000);
    let state = desk.json(&["inspect", "day.farfield"]);
    let known = state["routes"].as_array().unwrap().iter().find(|route| route["id"] == "known").unwrap();
    // The known length is between the nearest points of the file, and a way may join a road between two of those.
    assert!((known["length_m"].as_f64().unwrap() / map.known.2 - 1.0).abs() < 0.01, "{known}");
}

#[test]
#[ignore = "its roads are so crowded that it takes minutes; .ci/slow runs it"]
fn ten_thousand_forces_run_a_day_on_the_roads_of_andorra() {
    let known = ("Andorra la Vella", "Ordino", 8_042.0);
    runs_a_day(&Map { folder: "andorra", places: "places.csv", crs: (Crs::LonLat, "lonlat"), known });
}

#[test]
fn ten_thousand_forces_run_a_day_on_the_roads_of_altis() {
    let known = ("airport", "airport_1", 14_583.0);
    runs_a_day(&Map { folder: "altis", places: "sites.csv", crs: (Crs::Metres, "metres"), known });
}

/// Case 35.
#[test]
fn trips_by_road_arrive_on_time_however_often_they_are_ordered() {
    let Some(maps) = std::env::var_os("FARFIELD_MAPS") else {
        let _ = writeln!(std::io::stderr(), "skipped: FARFIELD_MAPS is not set");
        return;
    };
    let folder = Path::new(&maps).join("altis").canonicalize().unwrap();
    let map = Map {
        folder: "altis",
        places: "sites.csv",
        crs: (Crs::Metres, "metres"),
        known: ("airport", "", 0.0),
    };
    let (places, desk) = (connected_places(&map, &folder), Desk::new());
    let arrivals = |repeat_until: &dyn Fn(usize) -> u64| {
        let mut text = format!(
            "until = '2h'\n[map]\ncrs = 'metres'\nroads = '{0}/roads.geojson'\nplaces = '{0}/sites.csv'\n",
            folder.display()
        );
        for id in 0..40 {
            let (from, to) = (&places[id], &places[places.len() - 1 - id]);
            writeln!(text, "[[force]]\nid = {id}\nkind = 'convoy'\nstrength = 4\nat = '{from}'").unwrap();
            for time in (0..repeat_until(id)).step_by(15_000) {
                let order = format!("do = 'order'\nid = {id}\nby_road = true\nto = '{to}'");
                writeln!(text, "[[command]]\ntime = '{time}ms'\n{order}").unwrap();
            }
        }
        desk.write("trips.toml", text);
        desk.text(&["run", "trips.toml", "--facts", "f"]);
        let arrived = desk.facts("f").into_iter().filter(|fact| fact["fact"] == "arrived");
        let id = |fact: &serde_json::Value| fact["id"].as_str().unwrap().parse::<usize>().unwrap();
        arrived.map(|fact| (id(&fact), fact["tick"].as_u64().unwrap())).collect::<BTreeMap<_, _>>()
    };
    let once = arrivals(&|_| 1);
    assert_eq!(once.len(), 40);
    assert_eq!(arrivals(&|id| once[&id]), once);
}

#[test]
fn a_new_scenario_runs_on_each_real_map() {
    let Some(maps) = std::env::var_os("FARFIELD_MAPS") else {
        let _ = writeln!(std::io::stderr(), "skipped: FARFIELD_MAPS is not set");
        return;
    };
    for map in ["altis", "andorra", "isle-of-man", "malden", "tanoa"] {
        let (desk, roads) =
            (Desk::new(), Path::new(&maps).join(map).join("roads.geojson").canonicalize().unwrap());
        desk.text(&["new", "p.toml", "--roads", roads.to_str().unwrap()]);
        assert!(desk.exits(0, &["check", "p.toml"]).stderr.is_empty(), "{map}");
        assert!(
            desk.json(&["run", "p.toml", "--facts", "f"])["status"]["peak_agents"].as_u64() > Some(10),
            "{map}"
        );
        assert!(desk.facts("f").iter().all(|fact| fact["fact"] != "rejected"), "{map}");
    }
}
