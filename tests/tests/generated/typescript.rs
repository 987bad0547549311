//! hosts/js/src/types.ts

use farfield::scenario::json;

use crate::model::{Model, Table, Type, join, pascal};

const HEAD: &str = r#"
/** A name, or a whole number. Ids come back as strings. */
export type Id = string | number;
/** A time with its unit, as in `"90s"` or `"1h30m"`. */
export type Time = string;
/** x east, y up and z north, in metres. */
export type Point = [x: number, y: number, z: number];
/** `[x, z]` or `[x, y, z]` in metres, degrees, or the name of a place or a settlement. */
export type Position = readonly number[] | { lon: number; lat: number; height?: number } | Id;

/** What any command may have. */
export interface CommandBase {
  /** When it runs, also as a tick. By default the next tick. */
  time?: Time | number;
  /** A number that its facts repeat. */
  tag?: number | string;
  /** The peer's number in lockstep. Within a tick, lower sources run first. */
  source?: number;
}

/** What every fact has. */
export interface FactBase {
  /** When it happened, in milliseconds. */
  tick: number;
  /** The record that it is about. */
  id: string;
  /** Its number, as in `"w17"`. */
  n: string;
  /** The number of the fact that led to it. */
  cause?: string;
  /** The tag of the command that gave it. */
  tag?: string;
}
"#;

fn form(of: &Type, input: bool) -> String {
    let either = |given: &str, gotten: &str| if input { given } else { gotten }.to_owned();
    match of {
        Type::Flag => "boolean".into(),
        Type::Whole | Type::Number => "number".into(),
        Type::Text => "string".into(),
        Type::Id => either("Id", "string"),
        Type::Time => either("Time", "number"),
        Type::Position => either("Position", "Point"),
        Type::Data => "string | number[]".into(),
        Type::Choice(name) | Type::Part(name) => name.clone(),
        Type::Spec(name) => format!("{name}Spec"),
        Type::List(item) => format!("{}<{}>", either("ReadonlyArray", "Array"), form(item, input)),
        Type::Map(item) => format!("Record<string, {}>", form(item, input)),
        Type::Tuple(all) => format!("[{}]", join(all, ", ", |it| form(it, input))),
        Type::Optional(inner) => format!("{} | null", form(inner, input)),
        Type::Either(all) => join(all, " | ", |it| form(it, input)),
        Type::Variant(word, held) => format!("{{ {word}: {} }}", form(held, input)),
        Type::Just(value) => value.to_string(),
    }
}

/// `base` is also the end of its name, and `mark` the key that tells its kind.
fn interface(table: &Table, base: &str, mark: Option<&str>) -> String {
    let keys = join(&table.keys, "", |key| {
        let absent = if key.required { "" } else { "?" };
        format!("  /** {} */\n  {}{absent}: {};\n", key.about, key.name, form(&key.form, base != "Fact"))
    });
    let about = if table.about.is_empty() { String::new() } else { format!("/** {} */\n", table.about) };
    let head =
        mark.map_or(" {\n".into(), |mark| format!(" extends {base}Base {{\n  {mark}: {:?};\n", table.word));
    let pools = if table.word == "settings" {
        "  /** The agent budget of a pool */\n  [pool: `pool.${string}`]: number;\n"
    } else {
        ""
    };
    format!("\n{about}export interface {}{base}{head}{keys}{pools}}}\n", pascal(&table.word))
}

fn union(about: &str, name: &str, members: impl IntoIterator<Item = String>) -> String {
    format!("\n/** {about} */\nexport type {name} ={};\n", join(members, "", |it| format!("\n  | {it}")))
}

pub fn write(model: &Model) -> String {
    let names = |tables: &[Table], end: &str| Vec::from_iter(tables.iter().map(|it| pascal(&it.word) + end));
    let topics =
        |with_id| json::topics().filter(move |it| it.1.is_some() == with_id).map(|it| format!("{:?}", it.0));
    [
        format!("// {}\n{HEAD}\n", crate::NOTICE),
        join(&model.choices, "", |(name, words)| {
            format!("export type {name} = {};\n", join(words, " | ", |it| format!("{it:?}")))
        }),
        join(&model.parts, "", |it| interface(it, "", None)),
        join(&model.specs, "", |it| interface(it, "Spec", None)),
        join(&model.commands, "", |it| interface(it, "Command", Some("do"))),
        join(&model.facts, "", |it| interface(it, "Fact", Some("fact"))),
        union("Any command", "Command", names(&model.commands, "Command")),
        union("Any fact", "Fact", names(&model.facts, "Fact")),
        union("A topic that is about the whole world", "WorldTopic", topics(false)),
        union("A topic that is about one record", "RecordTopic", topics(true)),
        union("A question that has keys", "Question", json::QUESTIONS.map(|it| format!("{:?}", it.0))),
    ]
    .concat()
}
