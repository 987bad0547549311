//! The topics and the questions that hosts ask by name.

use farfield_core::{Budget, Tick, World};
use farfield_scenario::{Reader, json};
use serde_json::{Value, json};

/// `raid` walks west at 1 m/s, and comes within 200 m of `post` after 100 s.
const WAR: &str = r#"
polity = [{ id = "red" }, { id = "blue" }]
relation = [{ between = ["red", "blue"], stance = "war" }]
settlement = [{ id = "mill", at = [0, 900], population = 9, polity = "red", members = ["miller"], storage = { grain = 50 } }]
cohort = [{ id = "hands", place = "mill", count = 3 }]
force = [
  { id = "post", kind = "garrison", strength = 40, at = [0, 0], polity = "red" },
  { id = "raid", kind = "patrol", strength = 30, speed = 1, at = [300, 0], polity = "blue", steps = [{ to = [0, 0] }, { wait = "1m" }] },
]
command = [{ time = "1s", do = "timer", id = "mill", name = "bell", after = "1h" }, { time = "2s", do = "cede", id = "mill", to = "blue" }]
"#;

fn war(seconds: u64) -> World {
    let mut world = Reader::new().parse("war.toml", WAR.as_bytes()).unwrap().world().unwrap();
    world.advance(Tick::from_secs(seconds), Budget::UNLIMITED);
    world
}

fn ask(world: &World, topic: &str, keys: Value) -> Value {
    serde_json::from_str(&json::to_string(world, &json::ask(world, topic, &keys.to_string()).unwrap()))
        .unwrap()
}

#[test]
fn the_campaign_answers_by_name() {
    let (early, late) = (war(10), war(101));
    let of = |world, topic, id| ask(world, topic, json!({"id": id}));
    assert_eq!((ask(&early, "fights", json!({})), of(&early, "fight", "raid")), (json!([]), Value::Null));
    assert_eq!(of(&late, "fight", "raid")["forces"], json!({"post": 40, "raid": 30}));
    assert_eq!(ask(&late, "fights", json!({})), json!([of(&late, "fight", "post")]));
    assert_eq!(of(&early, "plan", "raid")["steps"][1], json!({"index": 1, "does": "wait 1m"}));
    assert_eq!(ask(&early, "position_at", json!({"id": "raid", "time": "50s"})), json!([250.0, 0.0, 0.0]));

    let blue = of(&early, "polity", "blue");
    assert_eq!((&blue["settlements"], &blue["stances"]), (&json!(["mill"]), &json!({"red": "war"})));
    assert_eq!(ask(&early, "stance", json!({"id": "red", "with": "blue"}))["stance"], "war");
    let members = of(&early, "members", "mill");
    assert_eq!((&members["persons"], &members["cohorts"][0]["count"]), (&json!(["miller"]), &json!(3)));
    assert_eq!(of(&early, "timers", "mill"), json!({"bell": 3_601_000}));
    assert_eq!(ask(&early, "totals", json!({}))["people"], 79);
    assert_eq!(ask(&early, "settlements_near", json!({"at": [0, 0], "radius_m": 900})), json!(["mill"]));

    let (town, story) = (of(&early, "town", "mill"), of(&early, "why_held", "mill"));
    assert_eq!((&town["storage"], &town["changed_hands"]), (&json!({"grain": 50}), &story[0]["n"]));
    assert_eq!(ask(&early, "causes", json!({"n": story[0]["n"]})), story);
    assert_eq!(ask(&early, "effects", json!({"n": story[1]["n"]}))[0], story[0]);
    assert!(ask(&early, "during", json!({"from": 2000, "to": "2s"})).as_array().unwrap().contains(&story[0]));
}

#[test]
fn every_topic_refuses_a_record_that_is_not_there_and_every_question_names_the_keys_that_it_needs() {
    let world = war(1);
    for (topic, noun, _) in json::topics().filter(|it| it.0 != "history") {
        let refusal = json::ask(&world, topic, r#"{"id": "nobody"}"#).unwrap_err();
        assert!(refusal.message().contains(noun.unwrap_or("takes no id")), "{topic}: {refusal}");
    }
    for (topic, keys, _) in json::QUESTIONS {
        let refusal = json::ask(&world, topic, "{}").unwrap_err();
        let mut needed = keys.split(';').next().unwrap().split(", ");
        assert!(needed.all(|key| refusal.message().contains(&format!("{key:?}"))), "{topic}: {refusal}");
    }
}

#[test]
fn a_hosts_files_keep_their_scheme_and_a_pack_is_read_once_by_any_path() {
    let reader = Reader::new().read_files_with(|path| match path {
        "res://game.toml" => Ok("packs = ['base.toml', 'mod/hard.toml', './base.toml']".into()),
        "res://mod/hard.toml" => Ok("packs = ['../base.toml']\nseed = 2".into()),
        "res://base.toml" => Ok("seed = 1".into()),
        _ => Err(std::io::Error::other(path)),
    });
    assert_eq!(reader.open("res://game.toml").unwrap().seed(), 2);
}
