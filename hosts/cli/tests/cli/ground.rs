//! Classes, closures and the sea, on the project's own map and on real ones.

use std::{fs, path::PathBuf};

use farfield_scenario::map::{Crs, MapReader};
use serde_json::Value;

use crate::{Desk, fixture};

/// The names and ticks of the facts about a force, but for `ordered`.
fn news(desk: &Desk, scenario: &str, force: &str) -> Vec<(String, u64)> {
    desk.text(&["run", scenario, "--facts", "facts"]);
    let own = desk.facts("facts").into_iter().filter(|fact| fact["id"] == force && fact["fact"] != "ordered");
    own.map(|fact| (fact["fact"].as_str().unwrap().into(), fact["tick"].as_u64().unwrap())).collect()
}

#[test]
fn in_the_strait_a_convoy_is_sent_round_and_blocked_and_a_ferry_rounds_the_cape() {
    let (desk, strait) = (Desk::new(), fixture("strait.toml"));
    // A minute up the main road and one back, 900 m of track before the second closure, and 3,100 m after it.
    let expected = [
        ("rerouted", 60),
        ("blocked", 300),
        ("rerouted", 1_200),
        ("zone_entered", 1_780),
        ("arrived", 1_820),
    ];
    assert_eq!(
        news(&desk, &strait, "supply"),
        expected.map(|(name, seconds)| (name.to_owned(), seconds * 1000))
    );
    // To the cape, and past the south of the skerries.
    let metres = 2_500.0 + 1_300.0_f64.hypot(400.0) + 700.0_f64.hypot(300.0);
    let [(_, arrived)] = news(&desk, &strait, "ferry")[..] else { panic!() };
    assert!(arrived.abs_diff((metres / 8.0 * 1000.0) as u64) <= 1, "{arrived}");
}

fn real(folder: &str) -> Option<PathBuf> {
    let maps = std::env::var_os("FARFIELD_MAPS").map(PathBuf::from);
    maps.is_none().then(|| println!("skipped {folder}: FARFIELD_MAPS is not set"));
    Some(maps?.join(folder).canonicalize().unwrap())
}

fn world(text: &str) -> farfield_core::World {
    let mut world =
        farfield_scenario::Reader::new().parse("real.toml", text.as_bytes()).unwrap().world().unwrap();
    world.run_commands(farfield_core::Budget::UNLIMITED);
    world
}

#[test]
fn on_altis_a_convoy_takes_the_main_road_then_a_track_and_then_waits() {
    use farfield_core::{Budget, CloseRoad, Command, Id, Obstacle, Point, Span, World};
    let Some(altis) = real("altis") else { return };
    let mut world = world(&format!(
        "map = {{ crs = 'metres', roads = '{0}/roads.geojson', places = '{0}/sites.csv' }}\n\
         kind = [{{ id = 'truck', speed = 12, by_road = true, road_speeds = {{ track = 5, main_road = 22 }} }}]\n\
         force = [{{ id = 'supply', kind = 'truck', strength = 4, at = 'airport', to = 'airport_2' }}]",
        altis.display()
    ));
    let legs = |world: &World, class: &str| -> Vec<[Point; 2]> {
        let (roads, way) =
            (world.roads(Id::DEFAULT_LOCATION).unwrap(), world.force("supply").unwrap().remaining_route());
        way.windows(2)
            .map(|leg| [leg[0], leg[1]])
            .filter(|[a, b]| roads.class_near(a.toward(*b, 1, 2)) == Some(class))
            .collect()
    };
    let length = |world: &World, class| legs(world, class).iter().map(|[a, b]| a.leg_length(*b)).sum::<u64>();
    let play = |world: &mut World, command: Command| {
        world.submit(command).unwrap();
        world.advance_by(Span::from_secs(1), Budget::UNLIMITED);
        world.drain_facts().iter().map(|fact| fact.name()).collect::<Vec<_>>()
    };
    let (main, track) = (legs(&world, "main_road"), length(&world, "track"));
    assert!(length(&world, "main_road") > 2 * (track + length(&world, "road")));
    world.drain_facts();

    let close = |[a, b]: &[Point; 2]| Command::from(CloseRoad::new("bridge", a.toward(*b, 1, 2), 5.0));
    let takes_a_track = |leg: &&[Point; 2]| {
        let mut tried = world.clone();
        play(&mut tried, close(leg));
        length(&tried, "track") > track + 200_000
    };
    let closure = close(main.iter().find(takes_a_track).unwrap());
    assert_eq!(play(&mut world, closure), ["road_closed", "rerouted", "ordered"]);
    let goal = world.force("supply").unwrap().target().unwrap();
    assert_eq!(
        play(&mut world, CloseRoad::new("gate", goal, 900.0).into()),
        ["road_closed", "blocked", "ordered"]
    );
    world.advance_by(Span::from_days(1), Budget::UNLIMITED);
    assert_eq!(world.force("supply").unwrap().obstacle(), Some(Obstacle::Closed));
    assert_eq!(play(&mut world, Command::open_road("gate")), ["road_opened", "rerouted", "ordered"]);
    world.advance_by(Span::from_hours(2), Budget::UNLIMITED);
    assert_eq!(world.force("supply").unwrap().position(), goal);
}

#[test]
fn in_the_aegean_a_ferry_sails_from_piraeus_to_chios_and_never_goes_ashore() {
    let Some(aegean) = real("aegean") else { return };
    let mut world = world(&format!(
        "map.places = '{0}/ports.csv'\nkind = [{{ id = 'ferry', speed = 10, moves = 'water' }}]\n\
         zone = [{{ id = 'land', file = '{0}/land.geojson', blocks = ['water'] }}]\n\
         force = [{{ id = 'ferry', kind = 'ferry', strength = 9, at = 'Piraeus', to = 'Chios' }}]",
        aegean.display()
    ));
    let mut reader = MapReader::new(Crs::LonLat);
    reader.places(&fs::read(aegean.join("ports.csv")).unwrap()).unwrap();
    let projection = reader.projection().unwrap();
    let land: Value = serde_json::from_slice(&fs::read(aegean.join("land.geojson")).unwrap()).unwrap();
    let rings = land["features"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["geometry"]["coordinates"].as_array().unwrap());
    let place = |at: &Value| projection.project(at[0].as_f64().unwrap(), at[1].as_f64().unwrap()).unwrap();
    let coast: Vec<_> = rings
        .flat_map(|ring| ring.as_array().unwrap().windows(2))
        .map(|edge| [place(&edge[0]), place(&edge[1])])
        .collect();
    let is_ashore = |x: f64, z: f64| {
        let crosses = |[a, b]: &&[[f64; 2]; 2]| {
            (a[1] > z) != (b[1] > z) && x < a[0] + (b[0] - a[0]) * (z - a[1]) / (b[1] - a[1])
        };
        coast.iter().filter(crosses).count() % 2 == 1
    };

    let ferry = world.force("ferry").unwrap();
    let (arrives, straight) =
        (ferry.arrives().unwrap(), ferry.position().ground_distance(ferry.target().unwrap()));
    assert!(
        (straight.0 / 10 * 11 / 10..straight.0 / 10 * 3 / 2).contains(&arrives.0),
        "{arrives} for {straight:?}"
    );
    for tick in (0..arrives.0).step_by(2_000) {
        let [x, _, z] = ferry.position_at(farfield_core::Tick(tick)).metres();
        assert!(
            ![[0.01, 0.0], [-0.01, 0.0], [0.0, 0.01], [0.0, -0.01]]
                .iter()
                .all(|by| is_ashore(x + by[0], z + by[1])),
            "at {tick}"
        );
    }
    world.advance(arrives, farfield_core::Budget::UNLIMITED);
    assert_eq!(world.force("ferry").unwrap().position(), world.place("Chios").unwrap().1);
}
