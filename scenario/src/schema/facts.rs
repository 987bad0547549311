//! The JSON Schema of facts, as `farfield run --facts` and the hosts give them.

use farfield_core::{Mechanics, Value as Described};
use serde_json::{Map, Value, json};

use super::{described, form, probe, table};

/// The keys that a fact has besides its own.
const COMMON: [(&str, &str, &str); 6] = [
    ("tick", "tick", "When it happened"),
    ("fact", "word", "Its kind"),
    ("id", "id", "The record that it is about"),
    ("n", "word", "Its number: w17 in the world layer, p17 in that of presence"),
    ("cause", "word", "The number of the fact that led to it"),
    ("tag", "word", "The tag of the command that gave it"),
];

/// A JSON Schema (draft 7) of the facts that these mechanics can give, as JSON text. Each kind is under `definitions`, as
/// `fact-` and its name.
///
/// ```
/// let schema = farfield_scenario::fact_schema(&farfield_core::Mechanics::standard());
/// assert!(schema.contains("fact-materialised"));
/// ```
pub fn fact_schema(mechanics: &Mechanics) -> String {
    let mut definitions: Map<_, _> = [
        ("flag", json!({"type": "boolean"})),
        ("whole", json!({"type": "integer"})),
        ("count", json!({"type": "integer", "minimum": 0})),
        ("number", json!({"type": "number"})),
        ("word", json!({"type": "string"})),
        ("id", json!({"type": "string"})),
        ("tick", described("Milliseconds since the world began", form("count"))),
        ("time", described("Milliseconds", form("count"))),
        ("position", json!({"type": "array", "items": form("number"), "minItems": 3, "maxItems": 3})),
        ("data", json!({"type": ["string", "array"], "items": form("count")})),
    ]
    .into_iter()
    .map(|(name, form)| (name.into(), form))
    .collect();
    definitions.extend(mechanics.facts().map(|name| (format!("fact-{name}"), fact(mechanics, name))));
    let case = |name| json!({"if": {"properties": {"fact": {"const": name}}}, "then": form(&format!("fact-{name}"))});
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Farfield fact",
        "type": "object",
        "properties": {"fact": {"enum": Vec::from_iter(mechanics.facts())}},
        "allOf": Vec::from_iter(mechanics.facts().map(case)),
        "definitions": definitions,
    });
    format!("{schema:#}\n")
}

fn fact(mechanics: &Mechanics, name: &str) -> Value {
    let traced = probe::trace(|probe| drop(mechanics.read_fact(name, probe)));
    let is_own = |keys: &&Map<_, _>| COMMON.iter().all(|it| !keys.contains_key(it.0));
    let mut required = vec!["tick", "fact", "id", "n"];
    let mut keys = match traced["properties"].as_object().filter(is_own) {
        Some(keys) => {
            // What a fact leaves out when it is empty, an empty one lacks.
            if let Some(Described::Fields(kept)) = probe::blank(|probe| mechanics.read_fact(name, probe)) {
                required.extend(kept.iter().map(|field| field.0));
            }
            keys.clone()
        }
        None if traced == json!({}) => Map::new(),
        None => Map::from_iter([("value".into(), traced.clone())]),
    };
    keys.entry("data").and_modify(|data| {
        if data["items"]["maximum"] == 255 {
            *data = form("data");
        }
    });
    keys.extend(super::properties(&COMMON));
    let mut schema = table(keys);
    if traced["title"].is_string() {
        schema["title"] = traced["title"].clone();
    }
    schema["required"] = required.into();
    schema
}
