//! hosts/python/python/farfield/types.py

use farfield::scenario::json;

use crate::model::{Model, Table, Type, join, pascal};

const HEAD: &str = r#"
import sys
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Literal, TypeAlias

if sys.version_info >= (3, 11):
    from typing import NotRequired, TypedDict
else:
    from typing_extensions import NotRequired, TypedDict

Id: TypeAlias = str | int
Time: TypeAlias = str | timedelta
Position: TypeAlias = Sequence[float] | Mapping[str, float] | Id
"#;

const OF_COMMANDS: &str =
    r#""time": NotRequired[Time | int], "tag": NotRequired[int], "source": NotRequired[int],"#;
const OF_FACTS: &str =
    r#""tick": int, "id": str, "n": str, "cause": NotRequired[str], "tag": NotRequired[str],"#;

fn form(of: &Type, input: bool) -> String {
    let either = |given: &str, gotten: &str| if input { given } else { gotten }.to_owned();
    match of {
        Type::Flag => "bool".into(),
        Type::Whole => "int".into(),
        Type::Number => "float".into(),
        Type::Text => "str".into(),
        Type::Id => either("Id", "str"),
        Type::Time => either("Time", "int"),
        Type::Position => either("Position", "list[float]"),
        Type::Data => "str | list[int]".into(),
        Type::Choice(name) | Type::Part(name) => name.clone(),
        Type::Spec(name) => format!("{name}Spec"),
        Type::List(item) => format!("{}[{}]", either("Sequence", "list"), form(item, input)),
        Type::Map(item) => format!("{}[str, {}]", either("Mapping", "dict"), form(item, input)),
        Type::Tuple(all) => format!("list[{}]", join(all, " | ", |it| form(it, input))),
        Type::Optional(inner) => format!("{} | None", form(inner, input)),
        Type::Either(all) => join(all, " | ", |it| form(it, input)),
        Type::Variant(word, held) => format!("dict[Literal[{word:?}], {}]", form(held, input)),
        Type::Just(value) => format!(
            "Literal[{}]",
            if value.is_boolean() { pascal(&value.to_string()) } else { value.to_string() }
        ),
    }
}

/// Some keys are words of Python's, which a class could not have.
fn typed_dict(table: &Table, end: &str, mark: Option<(&str, &str)>) -> String {
    let name = pascal(&table.word) + end;
    let head = mark.map_or(String::new(), |(mark, common)| {
        format!("    {mark:?}: Literal[{:?}],\n    {common}\n", table.word)
    });
    let keys = join(&table.keys, "", |key| {
        let form = form(&key.form, end != "Fact");
        format!(
            "    {:?}: {},  # {}\n",
            key.name,
            if key.required { form } else { format!("NotRequired[{form}]") },
            key.about
        )
    });
    let about =
        if table.about.is_empty() { String::new() } else { format!("\"\"\"{}.\"\"\"\n", table.about) };
    format!("\n{name} = TypedDict({name:?}, {{\n{head}{keys}}})\n{about}")
}

fn literal<'a>(name: &str, words: impl IntoIterator<Item = &'a str>) -> String {
    format!("{name}: TypeAlias = Literal[{}]\n", join(words, ", ", |it| format!("{it:?}")))
}

pub fn write(model: &Model) -> String {
    let union = |name: &str, all: &[Table]| {
        format!("\n{name}: TypeAlias = (\n    {}\n)\n", join(all, "\n    | ", |it| pascal(&it.word) + name))
    };
    [
        format!("\"\"\"The dicts that commands, records and facts are.\n\n{}\n\"\"\"\n\n", crate::NOTICE),
        format!("# ruff: noqa: E501, UP013\n# fmt: off\n{HEAD}"),
        join(&model.choices, "", |(name, words)| literal(name, words.iter().map(String::as_str))),
        literal("Topic", json::topics().map(|it| it.0)),
        literal("Question", json::QUESTIONS.map(|it| it.0)),
        join(&model.parts, "", |it| typed_dict(it, "", None)),
        join(&model.specs, "", |it| typed_dict(it, "Spec", None)),
        join(&model.commands, "", |it| typed_dict(it, "Command", Some(("do", OF_COMMANDS)))),
        join(&model.facts, "", |it| typed_dict(it, "Fact", Some(("fact", OF_FACTS)))),
        union("Command", &model.commands),
        union("Fact", &model.facts),
    ]
    .concat()
}
