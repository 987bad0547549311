//! The JSON Schema of a scenario, for editors. A test holds its keys to those that the reader asks for.

mod facts;
mod probe;
mod tables;
#[cfg(test)]
pub(crate) mod tests;

use farfield_core::{
    Duty, Field, Mechanics, Records, Setter, Step,
    mechanic::{Setting, Unit},
    standard_kinds,
};
use serde_json::{Map, Value, json};

pub use self::facts::fact_schema;
use self::tables::{COMMANDS, Key, RECORDS, TOP};
use crate::{
    map::Listing,
    read::{ENCODED_FILES, foreign_verbs, listed, shown},
};

/// A JSON Schema (draft 7) of the scenarios and packs that these mechanics can read, as JSON text.
///
/// It requires no key but a command's own, since a pack may give the rest.
///
/// ```
/// let schema = farfield_scenario::schema(&farfield_core::Mechanics::standard());
/// assert!(schema.contains("agent_budget"));
/// ```
pub fn schema(mechanics: &Mechanics) -> String {
    let mut lists = Map::new();
    for (list, about, keys) in RECORDS {
        let mut keys: Vec<Key> = keys.iter().copied().flatten().copied().collect();
        keys.extend(Field::ALL.iter().filter(|_| matches!(*list, "force" | "scatter")).map(key_of));
        lists.insert(shown(mechanics, list).into(), records(about, properties(&keys)));
    }
    for (kind, _) in listed(mechanics) {
        if !lists.contains_key(kind) {
            let keys = probe::keys(|probe| drop(mechanics.read_definition(kind, probe, &mut Records::new())));
            lists.insert(kind.into(), records(&format!("Definitions of the kind {kind}"), keys));
        }
    }
    let linked = |(list, schema): (&String, &Value)| {
        (
            list.clone(),
            json!({"description": schema["description"], "$ref": format!("#/definitions/list-of-{list}")}),
        )
    };
    let links: Map<_, _> = lists.iter().map(linked).collect();

    let ours = COMMANDS.iter().map(|(verb, about, keys)| {
        let mut keys = properties(keys.iter().copied().flatten());
        if matches!(*verb, "define" | "ff_revise") {
            keys.extend(links.clone());
        }
        (shown(mechanics, verb), described(about, table(keys)))
    });
    let others = foreign_verbs(mechanics)
        .map(|verb| (verb, table(probe::keys(|probe| drop(mechanics.read_command(verb, probe))))));
    let commands: Vec<_> = ours.chain(others).collect();

    let mut top = properties(TOP);
    top.extend(links);
    top.insert("map".into(), described("The files of the map", table(properties(tables::MAP))));
    top.insert("observer".into(), records("Where the players are", properties(tables::OBSERVER)));
    top.insert(
        "command".into(),
        json!({"description": "What happens, and when", "type": "array", "items": command(commands)}),
    );

    let mut definitions = forms(mechanics);
    definitions.extend(lists.into_iter().map(|(list, schema)| (format!("list-of-{list}"), schema)));
    let mut schema = table(top);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "Farfield scenario".into();
    schema["definitions"] = definitions.into();
    format!("{schema:#}\n")
}

fn key_of(field: &Field) -> Key {
    let form = match field.set {
        Setter::Flag(_) => "flag",
        Setter::Whole(_) => "whole",
        Setter::Units(_) => "count",
        Setter::Speed(_) => "amount",
        Setter::Degrees(_) => "number",
        Setter::Text(_) => "text",
        Setter::Position(_) => "position",
        Setter::Location(_) | Setter::Profile(_) | Setter::Fleet(_) => "id",
        Setter::Amounts(_) | Setter::Makeup(_) => "amounts",
        Setter::Levels(_) => "levels",
    };
    (field.key, form, field.about)
}

fn described(about: &str, mut schema: Value) -> Value {
    schema["description"] = about.into();
    schema
}

fn table(properties: Map<String, Value>) -> Value {
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

fn records(about: &str, mut properties: Map<String, Value>) -> Value {
    let way = json!({"enum": ["merge", "replace", "remove"]});
    properties
        .insert("override".into(), described("What to do with an earlier pack's record of this id", way));
    json!({"description": about, "type": "array", "items": table(properties)})
}

/// One of the [`forms`] by name, or a choice of words with `|` between them.
fn form(name: &str) -> Value {
    match name.contains('|') {
        true => json!({"enum": name.split('|').collect::<Vec<_>>()}),
        // Draft 7 ignores all that stands beside a reference, descriptions included.
        false => json!({"allOf": [{"$ref": format!("#/definitions/{name}")}]}),
    }
}

fn properties<'k>(keys: impl IntoIterator<Item = &'k Key>) -> Map<String, Value> {
    keys.into_iter().map(|(key, shape, about)| ((*key).into(), described(about, form(shape)))).collect()
}

fn command(commands: Vec<(&str, Value)>) -> Value {
    let verbs: Vec<_> = commands.iter().map(|(verb, _)| *verb).collect();
    let common = json!({"time": described("When it runs", form("time")), "do": {"description": "What it does", "enum": verbs}});
    let case = |(verb, mut keys): (&str, Value)| {
        (keys["properties"]["time"], keys["properties"]["do"]) = (true.into(), true.into());
        json!({"if": {"properties": {"do": {"const": verb}}, "required": ["do"]}, "then": keys})
    };
    let cases: Vec<_> = commands.into_iter().map(case).collect();
    json!({"type": "object", "required": ["time", "do"], "properties": common, "allOf": cases})
}

fn forms(mechanics: &Mechanics) -> Map<String, Value> {
    let setting = |setting: &Setting| {
        let shape = match setting.unit() {
            Unit::Count => "count",
            Unit::Time => "time",
            Unit::Flag => "flag",
            Unit::TimeOfDay => "time-of-day",
            _ => "amount",
        };
        let about = format!("{}. Default: {}", setting.about(), setting.format(setting.default_value()));
        (setting.key().to_owned(), described(&about, form(shape)))
    };
    let list = |of: &str| json!({"type": "array", "items": form(of)});
    let pair = |of: &str| json!({"type": "array", "items": form(of), "minItems": 2, "maxItems": 2});
    let coordinates = json!({"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 3});
    let all_of =
        |shape: &str, keys: Vec<&str>| table(keys.into_iter().map(|key| (key.into(), form(shape))).collect());
    let degrees =
        |keys| json!({"allOf": [all_of("number", keys), {"type": "object", "required": ["lon", "lat"]}]});
    let mut settings = table(mechanics.settings().map(setting).collect());
    settings["patternProperties"] =
        json!({"^pool\\.": described("The agent budget of the pool with this id", form("count"))});
    let forms = [
        ("flag", json!({"type": "boolean"})),
        ("text", json!({"type": "string"})),
        ("word", json!({"type": ["string", "integer"]})),
        ("tick", form("time")),
        ("texts", json!({"anyOf": [form("text"), list("text")]})),
        ("number", json!({"type": "number"})),
        ("amount", json!({"type": "number", "minimum": 0})),
        ("whole", json!({"type": "integer"})),
        ("count", json!({"type": "integer", "minimum": 0})),
        ("counts", json!({"anyOf": [form("count"), pair("count")]})),
        ("id", json!({"type": ["string", "integer"], "minLength": 1, "minimum": 0})),
        ("ids", json!({"anyOf": [form("id"), list("id")]})),
        ("id-or-false", json!({"anyOf": [form("id"), {"const": false}]})),
        ("count-or-ids", json!({"anyOf": [form("count"), list("id"), form("text")]})),
        ("two-ids", pair("id")),
        ("duty", json!({"enum": Duty::ALL.iter().map(|duty| duty.name()).collect::<Vec<_>>()})),
        ("kind", json!({"anyOf": [{"enum": standard_kinds().collect::<Vec<_>>()}, form("id")]})),
        (
            "time",
            json!({"type": "string", "pattern": "^ *[0-9.][0-9a-zA-Z.,: ]*([a-zA-Z]|:[0-9.]+) *$", "examples": ["30s", "1h30m", "7d"]}),
        ),
        ("position", json!({"anyOf": [coordinates, degrees(vec!["lon", "lat", "height"]), form("id")]})),
        ("origin", json!({"anyOf": [pair("number"), degrees(vec!["lon", "lat"])]})),
        ("encodings", json!({"anyOf": [form("text"), all_of("text", ENCODED_FILES.into())]})),
        ("place-columns", all_of("text", Listing::Places.keys().collect())),
        ("force-columns", all_of("text", Listing::Forces.keys().collect())),
        ("positions", list("position")),
        (
            "time-of-day",
            json!({"type": "string", "pattern": "^([01]?[0-9]|2[0-3]):[0-5][0-9]$", "examples": ["06:00"]}),
        ),
        ("true", json!({"const": true})),
        ("times", json!({"type": ["boolean", "integer"], "minimum": 1})),
        ("goods", json!({"anyOf": [form("amounts"), {"const": "all"}]})),
        (
            "steps",
            json!({"type": "array", "items": table(properties(tables::STEP)), "minItems": 1, "maxItems": Step::MAX}),
        ),
        ("amounts", json!({"type": "object", "additionalProperties": form("count")})),
        ("levels", json!({"type": "object", "additionalProperties": form("number")})),
        ("numbers", json!({"anyOf": [form("number"), list("number")]})),
        ("weapons", json!({"type": "array", "items": table(properties(tables::WEAPON))})),
        ("refill", table(properties(tables::REFILL))),
        ("capture", table(properties(tables::CAPTURE))),
        ("speeds", json!({"type": "object", "additionalProperties": form("amount")})),
        ("flag-or-ids", json!({"anyOf": [form("flag"), form("ids")]})),
        ("bands", json!({"type": "object", "additionalProperties": pair("amount")})),
        ("stretches", json!({"type": "array", "items": table(properties(tables::STRETCH))})),
        ("settings", settings),
    ];
    forms.into_iter().map(|(name, form)| (name.into(), form)).collect()
}
