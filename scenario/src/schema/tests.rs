//! The schema's keys are the reader's.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use serde_json::{Value, json};

use crate::{Reader, document::Node};

thread_local! {
    static ASKED: RefCell<BTreeMap<String, BTreeSet<String>>> = RefCell::default();
}

/// The reader calls this with the keys that it has asked of a table.
pub(crate) fn asked(noun: &str, node: &Node, keys: &[&str]) {
    let table = match node.get("do").map(|node| &node.value) {
        Some(crate::document::Value::Text(verb)) => format!("do {verb}"),
        _ => noun.into(),
    };
    ASKED.with_borrow_mut(|asked| {
        asked.entry(table).or_default().extend(keys.iter().map(|key| key.to_string()))
    });
}

#[test]
fn the_schema_has_the_keys_that_the_reader_asks_for() {
    let mechanics = farfield_campaign::mechanics();
    let schema: Value = serde_json::from_str(&super::schema(&mechanics)).unwrap();
    let keys = |table: &Value| -> BTreeSet<String> {
        table["properties"].as_object().unwrap().keys().filter(|key| *key != "override").cloned().collect()
    };
    let mut expected = BTreeMap::from([
        ("scenario".to_owned(), keys(&schema)),
        ("map".into(), keys(&schema["properties"]["map"])),
        ("observer".into(), keys(&schema["properties"]["observer"]["items"])),
        ("weapons".into(), keys(&schema["definitions"]["weapons"]["items"])),
        ("refill".into(), keys(&schema["definitions"]["refill"])),
        ("capture".into(), keys(&schema["definitions"]["capture"])),
        ("steps".into(), keys(&schema["definitions"]["steps"]["items"])),
        ("stretch".into(), keys(&schema["definitions"]["stretches"]["items"])),
    ]);
    let mut scenario = json!({"map": {}, "observer": [{}]});
    for (list, ..) in super::RECORDS {
        let list = crate::read::shown(&mechanics, list);
        scenario[list] = json!([{}]);
        expected.insert(list.to_string(), keys(&schema["definitions"][format!("list-of-{list}")]["items"]));
    }
    scenario["force"] = json!([{}, {"steps": [{}], "refill": {}}]);
    scenario["unit"] = json!([{"weapons": [{}]}]);
    scenario["settlement"] = json!([{"capture": {}}]);
    scenario["route"] = json!([{"stretches": [{}]}]);
    let verbs: Vec<_> = mechanics
        .commands()
        .filter(|verb| crate::read::foreign_verbs(&mechanics).all(|it| it != *verb))
        .collect();
    scenario["command"] =
        verbs.iter().filter(|verb| **verb != "frame").map(|verb| json!({"do": verb})).collect();
    for case in schema["properties"]["command"]["items"]["allOf"].as_array().unwrap() {
        let verb = case["if"]["properties"]["do"]["const"].as_str().unwrap();
        expected.extend(verbs.contains(&verb).then(|| (format!("do {verb}"), keys(&case["then"]))));
    }

    Reader::new().parse("all.json", scenario.to_string().as_bytes()).unwrap_err();
    let mut asked = ASKED.take();
    // A scatter hands its other keys to each force.
    let shared = &asked["force"] - &["at", "route", "offset_m", "members"].map(String::from).into();
    asked.get_mut("scatter").unwrap().extend(shared);
    for (table, keys) in &asked {
        assert_eq!(Some(keys), expected.get(table), "{table}");
    }
    assert_eq!(asked.len(), expected.len());
}
