//! Roads, zones and questions about them, as they are written.

use farfield_core::{Budget, Id, Mechanics, Name, World, mechanic::*};
use farfield_scenario::{
    Reader, json,
    map::{Crs, MapReader, OneWay},
};
use serde_json::{Value, json};

const TEXT: &str = r#"
polity = [{ id = "red" }]
kind = [{ id = "truck", speed = 10, road_speeds = { track = 5 } }]
road = [{ id = "a", points = [[0, 0], [0, 400]], class = "track" }, { id = "b", points = [[0, 400], [300, 400]], oneway = true }]
route = [{ id = "run", via = [[0, 0], [300, 400]] }]
zone = [{ id = "yard", points = [[-9, -9], [9, -9], [0, 9]], watch = ["red"] }, { id = "pond", at = [900, 0], radius_m = 50, blocks = "land" }]
force = [{ id = "x", kind = "truck", strength = 2, at = [0, 0], polity = "red" }, { id = "y", kind = "garrison", strength = 2, at = [1, 0] }]
"#;

fn world() -> World {
    let mut world = Reader::new().parse("ground.toml", TEXT.as_bytes()).unwrap().world().unwrap();
    world.run_commands(Budget::UNLIMITED);
    world
}

fn ask(world: &World, topic: &str, keys: Value) -> Result<Value, String> {
    let answer = json::ask(world, topic, &keys.to_string()).map_err(|it| format!("{it:?}"))?;
    Ok(serde_json::from_str(&json::to_string(world, &answer)).unwrap())
}

#[test]
fn a_host_can_ask_who_is_where_and_the_way() {
    let world = world();
    assert_eq!(world.route("run").unwrap().length.metres(), 700.0);
    assert_eq!(
        ask(&world, "near", json!({"at": [0, 0], "radius_m": 5, "kind": "garrison"})),
        Ok(json!(["y"]))
    );
    assert_eq!(ask(&world, "in_zone", json!({"zone": "yard", "polity": "red"})), Ok(json!(["x"])));
    assert_eq!(
        ask(&world, "nearest_road", json!({"at": [30, 100]})),
        Ok(json!({"at": [0.0, 0.0, 100.0], "distance_m": 30.0, "class": "track"}))
    );
    let way = |from, to| {
        ask(&world, "way", json!({"kind": "truck", "from": from, "to": to, "by_road": true})).unwrap()
    };
    let (there, back) = (way([0, 0], [300, 400]), way([300, 400], [0, 0]));
    assert_eq!(
        [&there["length_m"], &there["time"], &back["obstacle"]],
        [&json!(700.0), &json!(110_000), &json!("no_road")]
    );
    for (topic, keys, words) in [
        ("ways", json!({}), "the nearest is \"way\""),
        ("near", json!({"at": [0, 0], "radius": 5}), "radius_m"),
        ("near", json!({"at": [0, 0], "radius_m": 5, "kind": "truk"}), "unknown_id"),
        ("in_zone", json!({"zone": "yrd"}), "there is no zone"),
    ] {
        assert!(ask(&world, topic, keys).unwrap_err().contains(words), "{words}");
    }
}

#[test]
fn a_fault_in_a_zone_names_its_cause() {
    for (zone, words) in [
        ("points = [[0, 0], [8, 8], [8, 0], [0, 8]]", "crosses itself at [4, 4]"),
        ("points = [[0, 0], [8, 8]]", "no area"),
        ("at = [0, 0]", "needs the key \"radius_m\""),
        ("watch = true", "needs \"points\""),
        ("at = [0, 0], radius_m = 9, blocks = ['lnd']", "\"lnd\", which is not defined"),
        ("at = [0, 0], radius_m = 9, watch = ['patrl']", "patrol"),
    ] {
        let error = Reader::new()
            .parse("zone.toml", format!("zone = [{{ id = 'z', {zone} }}]").as_bytes())
            .unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    let bow = b"{\"type\": \"MultiPolygon\", \"coordinates\": [[[[0,0],[9,0],[0,9]]],\n[[[20,0],\n[28,8],[28,0],[20,8]]]]}";
    let error = MapReader::new(Crs::Metres).polygons(bow).unwrap_err();
    assert!(error.cause().contains("crosses itself") && error.to_string().contains("line 2"), "{error}");
}

#[test]
fn a_road_has_the_class_of_its_property() {
    let feature = |properties| json!({"type": "Feature", "properties": properties, "geometry": {"type": "LineString", "coordinates": [[0, 0], [90, 0]]}});
    let file = json!([
        feature(json!({"class": "b", "highway": "a", "Surface": 3})),
        feature(json!({"CLASS": " b "})),
        feature(json!({"tags": {"highway": "c"}})),
        feature(Value::Null)
    ]);
    let classes = |mut reader: MapReader| {
        Vec::from_iter(
            reader
                .roads(file.to_string().as_bytes(), OneWay::Ignore)
                .unwrap()
                .lines
                .into_iter()
                .map(|it| it.class),
        )
    };
    assert_eq!(classes(MapReader::new(Crs::Metres)), ["a", "b", "c", ""]);
    assert_eq!(classes(MapReader::new(Crs::Metres).with_road_class("surface")), ["3", "", "", ""]);
}

#[test]
fn a_mechanic_keeps_the_word_zone_if_it_has_it() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Zoning {
        id: Name,
        tax: u32,
    }
    impl Definition for Zoning {
        const KIND: &'static str = "zone";
        const OWNS_ID: bool = false;
        fn name(&self) -> &Name {
            &self.id
        }
        fn publish(&self, _: &mut Transaction<'_>, _: farfield_core::FactId) -> Outcome {
            Ok(())
        }
    }
    impl Mechanic for Zoning {
        const NAME: &'static str = "zoning";
        type Job = ();
        type Index = ();
        fn register(mechanic: &mut Registrar<Self>) {
            mechanic.definition::<Zoning>();
        }
    }
    let text = b"zone = [{ id = 'theirs', tax = 3 }]\nff_zone = [{ id = 'ours', at = [0, 0], radius_m = 9 }]";
    let reader = Reader::new().mechanics(Mechanics::standard().with::<Zoning>().unwrap());
    let mut world = reader.parse("both.toml", text).unwrap().world().unwrap();
    world.run_commands(Budget::UNLIMITED);
    assert_eq!(world.zones().map(|zone| zone.id()).collect::<Vec<_>>(), [Id::from("ours")]);
}
