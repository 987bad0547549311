//! docs/reference.md

use farfield::{
    campaign,
    scenario::{self, json},
};
use serde_json::Value;

use crate::model::{Key, Model, Table, Type, join};

const HEAD: &str = "# Reference

Every key, command, fact and question. Each host has the same under its own spelling: `by_road` is `ByRoad` in C#.
[Scenarios](scenarios.md#values) says how ids, times and positions are written.
";

const COMMANDS: &str = "A command has `do`, and in a scenario `time`. From a host, `time` is optional and may be a number of ticks,
`tag` is a number that its facts repeat, and `source` is the peer's number in lockstep. A host also has `frame`, with lists of
`observers` and `reports` that have the keys of `observe` and `report`.";

const FACTS: &str = "Every fact has `tick`, `fact`, `id` and `n`, and may have `cause` and `tag`: see [Facts](facts.md). Its times are
in ticks. A key with `?` is left out when it is empty.";

fn form(model: &Model, of: &Type) -> String {
    let inner = |of: &Type| form(model, of);
    match of {
        Type::Flag => "flag".into(),
        Type::Whole => "whole number".into(),
        Type::Number => "number".into(),
        Type::Text | Type::Data => "text".into(),
        Type::Id => "id".into(),
        Type::Time => "time".into(),
        Type::Position => "position".into(),
        Type::Choice(name) => join(&model.choices[name], ", ", |it| format!("`{it}`")),
        Type::Part(name) if name == "Settings" => "[settings](#settings)".into(),
        Type::Part(name) => format!("[{0}](#{0}-table)", name.to_lowercase()),
        Type::Spec(name) => name.clone(),
        Type::List(item) => format!("list of {}", inner(item)),
        Type::Map(item) => format!("{} by name", inner(item)),
        Type::Tuple(all) => format!("pair of {}", join(all, " and ", inner)),
        Type::Optional(held) => format!("{} or null", inner(held)),
        Type::Either(all) => join(all, " or ", inner),
        Type::Just(value) => format!("`{value}`"),
        Type::Variant(word, held) => format!("`{{ {word} = {} }}`", inner(held)),
    }
}

fn keys<'a>(model: &Model, keys: impl IntoIterator<Item = &'a Key>, is_fact: bool) -> String {
    let row = |key: &Key| {
        let absent = if is_fact && !key.required { "?" } else { "" };
        format!("| `{}`{absent} | {} | {} |\n", key.name, form(model, &key.form), key.about)
    };
    let rows = join(keys, "", row);
    if rows.is_empty() { rows } else { format!("\n| Key | Value | Meaning |\n|---|---|---|\n{rows}") }
}

/// `noun` keeps the anchors of a record, a command and a fact with one name apart.
fn section(model: &Model, table: &Table, noun: &str) -> String {
    let is_list = |key: &&Key| matches!(&key.form, Type::List(item) if matches!(**item, Type::Spec(_)));
    let force = model.specs.iter().find(|it| it.word == "force" && table.word == "scatter");
    let is_shared = |key: &&Key| {
        force.is_some_and(|it| it.keys.iter().any(|it| (&it.name, &it.about) == (&key.name, &key.about)))
    };
    let more = match () {
        () if table.keys.iter().any(|key| is_list(&key)) => {
            " It takes a list of each kind of [record](#records)."
        }
        () if force.is_some() => {
            " It takes the keys of a [force](#force-record) too, but for `at`, `route`, `offset_m` and `members`."
        }
        () => "",
    };
    let about = if table.about.is_empty() { String::new() } else { format!("\n{}.{more}\n", table.about) };
    let own = table.keys.iter().filter(|key| !is_list(key) && !is_shared(key));
    format!("\n### `{}` {noun}\n{about}{}", table.word, keys(model, own, noun == "fact"))
}

pub fn write(model: &Model) -> String {
    let schema: Value = serde_json::from_str(&scenario::schema(&campaign::mechanics())).unwrap();
    let plain = |table: &Value| {
        let own = table["properties"].as_object().unwrap().iter().filter(|it| it.1["$ref"].is_null());
        let rows =
            join(own, "", |(key, it)| format!("| `{key}` | {} |\n", it["description"].as_str().unwrap()));
        format!("| Key | Meaning |\n|---|---|\n{rows}")
    };
    let group = |title: &str, about: &str, tables: &[Table], noun: &str| {
        let index = join(tables, " · ", |it| format!("[{0}](#{0}-{noun})", it.word));
        format!("\n## {title}\n\n{about}\n\n{index}\n{}", join(tables, "", |it| section(model, it, noun)))
    };
    let (settings, parts): (Vec<_>, Vec<_>) = model.parts.iter().partition(|it| it.word == "settings");
    let topic = |(topic, noun, about): (_, Option<&str>, _)| {
        format!("| `{topic}` | {} | {about} |\n", noun.unwrap_or_default())
    };
    let question = |(topic, keys, about): (_, &str, _)| {
        format!("| `{topic}` | `{}` | {about} |\n", keys.replace(", ", "`, `").replace("; ", "`; `"))
    };
    [
        format!("<!-- {} -->\n{HEAD}", crate::NOTICE),
        format!("\n## A scenario\n\nBeside these it has a list of each kind of [record](#records). An `observer` has the keys of [`observe`](#observe-command).\n\n{}", plain(&schema)),
        format!("\n### The map\n\n{}", plain(&schema["properties"]["map"])),
        format!("\n## Settings\n\n`pool.ID` is the agent budget of a pool.\n{}", keys(model, &settings[0].keys, false)),
        group("Records", "In a pack, each may also have [`override`](scenarios.md#packs).", &model.specs, "record"),
        join(parts, "", |it| section(model, it, "table")),
        group("Commands", COMMANDS, &model.commands, "command"),
        group("Facts", FACTS, &model.facts, "fact"),
        "\n## Questions\n\n`query` takes a topic, and for some an id. Lists are in order of id.\n\n| Topic | Of a | Answer |\n|---|---|---|\n".into(),
        join(json::topics(), "", topic),
        "\n`ask` takes a question and its keys. Those after a semicolon are optional.\n\n| Question | Keys | Answer |\n|---|---|---|\n".into(),
        join(json::QUESTIONS, "", question),
    ]
    .concat()
}
