//! hosts/csharp/Farfield/Types.g.cs

use farfield::scenario::json;

use crate::model::{Key, Model, Table, Type, join, pascal};

/// A key of a command or a record, which may be null.
fn given(of: &Type) -> String {
    match of {
        Type::Flag | Type::Just(_) => "bool".into(),
        Type::Whole => "long".into(),
        Type::Number => "double".into(),
        Type::Text | Type::Data => "string".into(),
        Type::Id => "Id".into(),
        Type::Time => "Duration".into(),
        Type::Position => "Position".into(),
        Type::Choice(name) | Type::Part(name) => format!("global::Farfield.{name}"),
        Type::Spec(name) => format!("Specs.{name}"),
        Type::List(item) => format!("{}[]", given(item)),
        Type::Map(item) | Type::Variant(_, item) => format!("Dictionary<string, {}>", given(item)),
        Type::Tuple(all) => format!("{}[]", given(&all[0])),
        Type::Either(all) if all[1] == Type::List(all[0].clone().into()) && all[0] != Type::Whole => {
            given(&all[1])
        }
        _ => "object".into(),
    }
}

/// A fact's field: its type, and how to read it from the value `it`.
fn gotten(of: &Type, it: &str) -> (String, String) {
    let plain = |name: &str, read: &str| (name.to_owned(), format!("{it}.{read}"));
    let holder = |holder: &str, item: &Type| {
        let name = format!("item{}", it.len());
        let (item, read) = gotten(item, &name);
        (format!("{holder}<{item}>"), format!("new {holder}<{item}>({it}, {name} => {read})"))
    };
    match of {
        Type::Flag => plain("bool", "Flag"),
        Type::Whole | Type::Time => plain("long", "Whole"),
        Type::Number => plain("double", "Number"),
        Type::Text | Type::Data => plain("string", "Text"),
        Type::Id => plain("Id", "Id"),
        Type::Position => plain("Point", "Point"),
        Type::Choice(name) => {
            (format!("global::Farfield.{name}"), format!("(global::Farfield.{name}){it}.Among(Words.{name})"))
        }
        Type::List(item) => holder("Items", item),
        Type::Map(item) => holder("Entries", item),
        Type::Tuple(all) => {
            let parts =
                Vec::from_iter(all.iter().enumerate().map(|(at, part)| gotten(part, &format!("{it}[{at}]"))));
            (
                format!("({})", join(&parts, ", ", |it| it.0.clone())),
                format!("({})", join(&parts, ", ", |it| it.1.clone())),
            )
        }
        Type::Optional(inner) => {
            let (inner, read) = gotten(inner, it);
            (format!("{inner}?"), format!("{it}.IsNull ? ({inner}?)null : {read}"))
        }
        _ => ("Value".into(), it.into()),
    }
}

fn summary(indent: &str, about: &str) -> String {
    let escaped = about.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let coded = join(escaped.split('`').enumerate(), "", |(at, part)| {
        if at % 2 == 0 { part.into() } else { format!("<c>{part}</c>") }
    });
    format!("{indent}/// <summary>{coded}.</summary>\n")
}

/// A member cannot have the name of its type.
fn member(table: &Table, key: &Key) -> String {
    pascal(&key.name) + if key.name == table.word { "Value" } else { "" }
}

fn class(table: &Table, indent: &str, is_command: bool) -> String {
    let (name, inner) = (pascal(&table.word), format!("{indent}    "));
    let keys = join(&table.keys, "", |key| {
        let (form, word) = (given(&key.form), &key.name);
        let about = match &key.form {
            Type::Either(all) if form == "object" => {
                let each = |it: &Type| if let Type::Just(value) = it { value.to_string() } else { given(it) };
                format!("{}. It takes {}", key.about, join(all, " or ", |it| format!("`{}`", each(it))))
            }
            _ => key.about.clone(),
        };
        let body = format!("{{ get => ({form}?)this[{word:?}]; set => this[{word:?}] = value; }}");
        format!("{}{inner}public {form}? {} {body}\n", summary(&inner, &about), member(table, key))
    });
    let (base, make) = match is_command {
        true => (
            "Command",
            format!(
                "{}{inner}public {name}() : base({:?}) {{ }}\n",
                summary(&inner, "Makes one with no keys"),
                table.word
            ),
        ),
        false => ("Table", String::new()),
    };
    let about =
        if table.about.is_empty() { format!("The keys of `{}`", table.word) } else { table.about.clone() };
    format!(
        "{}{indent}public sealed class {name} : {base}\n{indent}{{\n{make}{keys}{indent}}}\n",
        summary(indent, &about)
    )
}

fn fact(table: &Table) -> String {
    let name = pascal(&table.word);
    let keys = join(&table.keys, "", |key| {
        let (form, read) = gotten(&key.form, &format!("fields[{:?}]", key.name));
        format!(
            "{}        public {form} {} => {read};\n",
            summary("        ", &key.about),
            member(table, key)
        )
    });
    let head = format!(
        "        readonly Value fields;
        {name}(Value fields) => this.fields = fields;
        string IFact<{name}>.Kind => {:?};
        {name} IFact<{name}>.Of(Value fields) => new {name}(fields);\n",
        table.word
    );
    format!(
        "{}    public readonly struct {name} : IFact<{name}>\n    {{\n{head}{keys}    }}\n",
        summary("    ", &table.about)
    )
}

fn group(about: &str, name: &str, members: String) -> String {
    format!("\n{}public static class {name}\n{{\n{members}}}\n", summary("", about))
}

pub fn write(model: &Model) -> String {
    let words = |name: &str, words: Vec<&String>| {
        format!(
            "    internal static readonly string[] {name} = {{ {} }};\n",
            join(words, ", ", |it| format!("{it:?}"))
        )
    };
    let choice = |(name, words): (&String, &Vec<String>)| {
        let members =
            join(words, "", |it| format!("{}    {},\n", summary("    ", &format!("`{it}`")), pascal(it)));
        format!("\n{}public enum {name}\n{{\n{members}}}\n", summary("", "A choice of words"))
    };
    let topic = |word: &str, about: String| {
        format!("{}    public const string {} = {word:?};\n", summary("    ", &about), pascal(word))
    };
    let topics = join(json::topics(), "", |(word, noun, about)| {
        topic(word, noun.map_or(about.into(), |noun| format!("Of a {noun}: {about}")))
    });
    let questions = join(json::QUESTIONS, "", |(word, keys, about)| {
        topic(word, format!("With the keys {keys}: {about}"))
    });
    [
        format!("// <auto-generated>\n// {}\n// </auto-generated>\n#nullable enable\n", crate::NOTICE),
        "using System.Collections.Generic;\n\nnamespace Farfield;\n".into(),
        join(&model.choices, "", choice),
        "\ninternal static class Words\n{\n".into(),
        join(&model.choices, "", |(name, all)| words(name, all.iter().collect())),
        words("Facts", model.facts.iter().map(|it| &it.word).collect()),
        "}\n\n".into(),
        join(&model.parts, "\n", |it| class(it, "", false)),
        group(
            "Records and definitions, for `Commands.Define`",
            "Specs",
            join(&model.specs, "\n", |it| class(it, "    ", false)),
        ),
        group("Every command", "Commands", join(&model.commands, "\n", |it| class(it, "    ", true))),
        group("What each kind of fact says, for `Fact.Is`", "Facts", join(&model.facts, "\n", fact)),
        group("What `World.Query` and `World.Ask` answer", "Topics", topics + &questions),
    ]
    .concat()
}
