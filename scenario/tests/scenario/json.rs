//! Commands and questions as a host in another language gives them.

use farfield_core::{Budget, Command, Id, Name, Order, Settings, Tick, Value, World};
use farfield_scenario::json::{self, query, read_commands, read_records, read_settings};

use crate::{identity, read, run};

fn town() -> World {
    let text = r#"
        settlement = [{ id = "mill", at = [500, 20] }]
        force = [{ id = "guards", kind = "garrison", strength = 6, at = [0, 0] }]
    "#;
    run(&read(text).unwrap(), "1s")
}

fn play(world: &mut World, text: &str) {
    for command in read_commands(world, text).unwrap() {
        world.submit(command).unwrap();
    }
    world.run_commands(Budget::UNLIMITED);
    let rejected: Vec<_> = world.drain_facts().into_iter().filter(|it| it.name() == "rejected").collect();
    assert!(rejected.is_empty(), "{rejected:?}");
}

#[test]
fn a_command_is_what_rust_would_build() {
    let text = r#"[
        {"do": "order", "id": "guards", "to": [3, 4]},
        {"do": "casualties", "id": "guards", "count": 2, "time": 5000, "tag": "18446744073709551615", "source": 3},
        {"do": "remove", "id": 9, "time": "1m"}
    ]"#;
    let commands = read_commands(&town(), text).unwrap();
    let expected = [
        Command::order("guards", Order::move_to([3.0, 4.0])),
        Command::casualties("guards", 2).at(Tick(5000)),
        Command::remove(9).at(Tick(60_000)),
    ];
    assert_eq!(commands.iter().map(identity).collect::<Vec<_>>(), expected.each_ref().map(identity));
    assert_eq!((commands[1].tag(), commands[1].source()), (Some(u64::MAX), 3));
}

#[test]
fn a_record_may_be_named_by_the_digits_of_its_id() {
    let mut world = town();
    play(&mut world, &format!(r#"{{"do": "casualties", "id": "{}", "count": 2}}"#, Id::named("guards").0));
    assert_eq!(world.force("guards").unwrap().strength(), 4);
}

#[test]
fn definitions_see_the_worlds_settlements_and_roads() {
    let mut world = town();
    play(&mut world, r#"{"do": "define", "roads": [{"lines": [[[0, 0], [0, 20], [500, 20]]]}]}"#);
    let records = read_records(&world, r#"{"route": [{"id": "lane", "via": [[0, 0], "mill"]}]}"#).unwrap();
    world.submit(Command::define(records)).unwrap();
    world.run_commands(Budget::UNLIMITED);
    assert_eq!(world.route("lane").unwrap().length.metres(), 520.0);
}

#[test]
fn the_campaigns_commands_are_read_too() {
    let mut world = town();
    play(&mut world, r#"{"do": "define", "polity": [{"id": "red"}]}"#);
    play(&mut world, r#"{"do": "enlist", "id": "guards", "polity": "red"}"#);
    let history = json::to_string(&world, &query(&world, "history", Some("guards".into())).unwrap());
    assert!(history.contains(r#""fact":"enlisted""#), "{history}");
}

#[test]
fn faults_are_named() {
    let world = town();
    for (text, cause) in [
        (r#"{"do": "casualties", "id": "guards", "cuont": 2}"#, "did you mean \"count\""),
        (r#"{"do": "restage", "time": -1}"#, "key \"time\""),
        (r#"{"do": "explode"}"#, "is not one of"),
        ("[3]", "expected a table"),
        ("{", "not valid JSON"),
    ] {
        let error = read_commands(&world, text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
    assert!(read_settings(world.mechanics(), r#"{"dwel": 1}"#).unwrap_err().to_string().contains("dwell"));
    let settings = read_settings(world.mechanics(), r#"{"agent_budget": 9}"#).unwrap();
    assert_eq!(settings, Settings::default().agent_budget(9));
}

#[test]
fn questions_are_answered_or_refused_by_name() {
    let world = town();
    let ask = |topic, id: Option<&str>| query(&world, topic, id.map(Name::from));
    assert_eq!(ask("force", Some("guards")).unwrap().field("strength"), Some(&Value::Integer(6)));
    assert_eq!(ask("explain", Some("guards")).unwrap().field("physical"), Some(&Value::Bool(false)));
    assert!(json::to_string(&world, &ask("settings", None).unwrap()).contains(r#""dwell":"30s""#));
    assert_eq!(ask("force", Some("mill")).unwrap_err().code(), "unknown_id");
    assert!(ask("forcse", None).unwrap_err().message().contains("the nearest is \"force"));
    assert!(ask("force", None).is_err() && ask("status", Some("mill")).is_err());
}
