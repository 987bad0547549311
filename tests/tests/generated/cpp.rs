//! hosts/c/include/farfield_types.hpp

use farfield::scenario::json;

use crate::model::{Model, Table, Type, join, pascal};

/// Words of C++, and macros of Windows and Unreal.
const RESERVED: [&str; 10] =
    ["class", "for", "return", "default", "near", "far", "min", "max", "check", "verify"];

fn member(word: &str) -> String {
    format!("{word}{}", if RESERVED.contains(&word) { "_" } else { "" })
}

fn form(of: &Type, input: bool) -> String {
    let either = |given: &str, gotten: &str| if input { given } else { gotten }.to_owned();
    match of {
        Type::Flag | Type::Just(serde_json::Value::Bool(_)) => either("Flag", "bool"),
        Type::Whole => either("Whole", "std::int64_t"),
        Type::Just(_) => "Word".into(),
        Type::Number => "double".into(),
        Type::Text | Type::Data => "std::string".into(),
        Type::Id => "Id".into(),
        Type::Time => either("Duration", "std::int64_t"),
        Type::Position => either("Position", "Point"),
        Type::Choice(name) | Type::Part(name) => format!("::farfield::{name}"),
        Type::Spec(name) => format!("spec::{name}"),
        Type::List(item) => format!("std::vector<{}>", form(item, input)),
        Type::Map(item) | Type::Variant(_, item) => format!("std::map<std::string, {}>", form(item, input)),
        Type::Tuple(all) => format!("std::pair<{}>", join(all, ", ", |it| form(it, input))),
        Type::Optional(inner) => format!("std::optional<{}>", form(inner, input)),
        Type::Either(_) => "Value".into(),
    }
}

/// Where one thing or a list of them will do, only the list has a setter, since braces could make either.
fn forms(of: &Type) -> Vec<String> {
    let Type::Either(all) = of else { return vec![form(of, true)] };
    let has_ids = all.contains(&Type::List(Type::Id.into()));
    let is_covered = |it: &Type| {
        (has_ids && matches!(it, Type::Id | Type::Text))
            || (*it != Type::Whole && all.contains(&Type::List(it.clone().into())))
    };
    all.iter().filter(|it| !is_covered(it)).flat_map(forms).collect()
}

fn builder(table: &Table, is_command: bool) -> String {
    let name = pascal(&table.word);
    let keys = join(&table.keys, "", |key| {
        let setter = |form| {
            format!(
                "    {name} &{}(const {form} &value) {{ return put({:?}, value), *this; }}\n",
                member(&key.name),
                key.name
            )
        };
        format!("    /// {}.\n{}", key.about, join(forms(&key.form), "", setter))
    });
    let about = if table.about.is_empty() { String::new() } else { format!("/// {}.\n", table.about) };
    match is_command {
        true => format!(
            "\n{about}struct {name} : CommandOf<{name}> {{\n    {name}() : CommandOf({:?}) {{}}\n{keys}}};\n",
            table.word
        ),
        false => format!("\n{about}struct {name} : Table {{\n{keys}}};\n"),
    }
}

fn fact(table: &Table) -> String {
    let fields = join(&table.keys, "", |key| {
        format!("    /// {}.\n    {} {}{{}};\n", key.about, form(&key.form, false), member(&key.name))
    });
    let reads =
        join(&table.keys, "", |key| format!("        fields[{:?}].read({});\n", key.name, member(&key.name)));
    format!(
        "\n/// {}.\nstruct {} {{\n    static constexpr const char *fact_name = {:?};\n{fields}\n    void read([[maybe_unused]] const Value &fields) {{\n{reads}    }}\n}};\n",
        table.about,
        pascal(&table.word),
        table.word
    )
}

pub fn write(model: &Model) -> String {
    let choice = |(name, words): (&String, &Vec<String>)| {
        let (members, quoted) =
            (join(words, ", ", |it| pascal(it)), join(words, ", ", |it| format!("{it:?}")));
        format!(
            "\nenum class {name} {{ {members} }};\ntemplate <> struct Words<{name}> {{\n    static constexpr const char *all[] = {{{quoted}}};\n}};\n"
        )
    };
    let space =
        |name: &str, members: String| format!("\nnamespace {name} {{\n{members}\n}} // namespace {name}\n");
    let topic = |word: &str, about: String| {
        format!("\n/// {about}.\ninline constexpr const char *{} = {word:?};", member(word))
    };
    let topics = join(json::topics(), "", |(word, noun, about)| {
        topic(word, noun.map_or(about.into(), |noun| format!("Of a {noun}: {about}")))
    });
    let questions = join(json::QUESTIONS, "", |(word, keys, about)| {
        topic(word, format!("With the keys {keys}: {about}"))
    });
    let all = [
        join(&model.choices, "", choice),
        join(&model.parts, "", |it| builder(it, false)),
        space("spec", join(&model.specs, "", |it| builder(it, false))),
        space("command", join(&model.commands, "", |it| builder(it, true))),
        space("fact", join(&model.facts, "", fact)),
        space("topic", topics + &questions + "\n"),
    ];
    format!(
        "// {}\n#pragma once\n\n#include \"farfield_values.hpp\"\n{}",
        crate::NOTICE,
        space("farfield", all.concat())
    )
}
