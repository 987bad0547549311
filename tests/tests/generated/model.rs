//! The two JSON Schemas, as tables of typed keys that any language can be written from.

use std::collections::BTreeMap;

use farfield::{campaign, scenario};
use serde_json::{Map, Value};

use crate::comments::Comments;

/// The keys of every fact, which each host declares once.
pub const COMMON: [&str; 6] = ["tick", "fact", "id", "n", "cause", "tag"];

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Flag,
    Whole,
    Number,
    Text,
    Id,
    /// Text with a unit in a command, and ticks in a fact.
    Time,
    Position,
    Data,
    /// One of [`Model::choices`].
    Choice(String),
    /// One of [`Model::parts`].
    Part(String),
    Spec(String),
    List(Box<Type>),
    Map(Box<Type>),
    Tuple(Vec<Type>),
    Optional(Box<Type>),
    Either(Vec<Type>),
    Just(Value),
    /// A table with this one key, in a choice that also has words.
    Variant(String, Box<Type>),
}

pub struct Key {
    pub name: String,
    pub about: String,
    pub form: Type,
    pub required: bool,
}

pub struct Table {
    pub word: String,
    pub about: String,
    pub keys: Vec<Key>,
}

#[derive(Default)]
pub struct Model {
    pub commands: Vec<Table>,
    pub specs: Vec<Table>,
    /// The tables that stand inside those, each after any that it holds.
    pub parts: Vec<Table>,
    pub facts: Vec<Table>,
    pub choices: BTreeMap<String, Vec<String>>,
}

pub fn pascal(word: &str) -> String {
    word.split(['_', '-']).map(|part| part[..1].to_uppercase() + &part[1..]).collect()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

struct Reader<'a> {
    model: &'a mut Model,
    definitions: &'a Value,
    comments: &'a Comments,
    is_input: bool,
}

impl Reader<'_> {
    /// `name` is what to call a choice or a table that has no name of its own.
    fn form(&mut self, schema: &Value, name: &str) -> Type {
        if let Some(link) = schema["allOf"][0]["$ref"].as_str().or(schema["$ref"].as_str()) {
            return self.named(link.rsplit('/').next().unwrap());
        }
        let name = schema["title"].as_str().unwrap_or(name);
        if let Some(words) = schema["enum"].as_array() {
            let words: Vec<_> = words.iter().map(text).collect();
            let known = self.model.choices.entry(pascal(name)).or_insert(words.clone());
            assert!(
                known.len() == words.len() && known.iter().all(|it| words.contains(it)),
                "two choices are {name}"
            );
            return Type::Choice(pascal(name));
        }
        if let Some(all) = schema["anyOf"].as_array() {
            let forms = all.iter().filter(|it| it["type"] != "null");
            let mut forms: Vec<_> = forms
                .map(|it| match it["properties"].as_object().and_then(|keys| keys.iter().next()) {
                    Some((word, held)) if all[0]["enum"].is_array() => {
                        Type::Variant(word.clone(), self.form(held, word).into())
                    }
                    _ => self.form(it, name),
                })
                .collect();
            return match forms.len() {
                1 if self.is_input || all.len() == 1 => forms.remove(0),
                1 => Type::Optional(forms.remove(0).into()),
                _ => Type::Either(forms),
            };
        }
        match (schema["type"].as_str(), &schema["items"]) {
            _ if !schema["const"].is_null() => Type::Just(schema["const"].clone()),
            (Some("boolean"), _) => Type::Flag,
            (Some("integer"), _) => Type::Whole,
            (Some("number"), _) => Type::Number,
            (Some("string"), _) => Type::Text,
            (Some("array"), Value::Array(parts)) => {
                Type::Tuple(parts.iter().map(|it| self.form(it, name)).collect())
            }
            (Some("array"), item) => {
                Type::List(self.form(item, name.trim_end_matches("es").trim_end_matches('s')).into())
            }
            (Some("object"), _) if schema["properties"].is_object() => {
                assert!(self.is_input, "no host reads a table inside a fact yet");
                if self.model.parts.iter().all(|part| part.word != name.to_lowercase()) {
                    let part = self.table(&name.to_lowercase(), &pascal(name), schema, &[]);
                    self.model.parts.push(part);
                }
                Type::Part(pascal(name))
            }
            (Some("object"), _) => Type::Map(self.form(&schema["additionalProperties"], name).into()),
            _ => panic!("{name} has a form that no host knows: {schema}"),
        }
    }

    fn named(&mut self, form: &str) -> Type {
        match form {
            "word" if !self.is_input => Type::Text,
            "id" | "word" | "kind" => Type::Id,
            "time" | "tick" => Type::Time,
            "position" => Type::Position,
            "data" => Type::Data,
            "times" => Type::Either(vec![Type::Flag, Type::Whole]),
            _ => match form.strip_prefix("list-of-") {
                Some(list) => Type::List(Type::Spec(pascal(list)).into()),
                None => self.form(&self.definitions[form], form),
            },
        }
    }

    /// What the schema does not describe, the comments on the Rust type `declared` do. An id comes first.
    fn table(&mut self, word: &str, declared: &str, schema: &Value, left_out: &[&str]) -> Table {
        let comments = self.comments;
        let about = |schema: &Value, field| match &schema["description"] {
            Value::String(about) if !about.starts_with("Definitions of the kind") => about.clone(),
            _ => comments.on(declared, field),
        };
        let mut keys = Vec::new();
        for (name, key) in
            schema["properties"].as_object().unwrap().iter().filter(|it| !left_out.contains(&&**it.0))
        {
            let is_listed =
                schema["required"].as_array().is_some_and(|all| all.contains(&name.as_str().into()));
            let (form, required) = (self.form(key, name), is_listed || name == "id");
            keys.push(Key { name: name.clone(), about: about(key, Some(name)), form, required });
        }
        keys.sort_by_key(|key| key.name != "id");
        Table { word: word.into(), about: about(schema, None), keys }
    }
}

impl Model {
    pub fn read() -> Model {
        let (mechanics, comments, mut model) = (campaign::mechanics(), &Comments::read(), Model::default());
        let [input, output] = [scenario::schema, scenario::fact_schema]
            .map(|of| serde_json::from_str::<Value>(&of(&mechanics)).unwrap());

        let mut reader =
            Reader { model: &mut model, definitions: &input["definitions"], comments, is_input: true };
        for (name, list) in input["definitions"].as_object().unwrap() {
            let Some(word) = name.strip_prefix("list-of-") else { continue };
            let mut schema = list["items"].clone();
            schema["description"] = list["description"].clone();
            let spec = reader.table(word, &format!("{}Spec", pascal(word)), &schema, &["override"]);
            reader.model.specs.push(spec);
        }
        for case in input["properties"]["command"]["items"]["allOf"].as_array().unwrap() {
            let verb = text(&case["if"]["properties"]["do"]["const"]);
            let mut command = reader.table(&verb, &pascal(&verb), &case["then"], &["do", "time"]);
            for key in command.keys.iter_mut().filter(|_| ["define", "revise"].contains(&&*verb)) {
                reader
                    .model
                    .specs
                    .iter()
                    .filter(|spec| spec.word == key.name)
                    .for_each(|spec| key.about = spec.about.clone());
            }
            reader.model.commands.push(command);
        }

        let mut reader =
            Reader { model: &mut model, definitions: &output["definitions"], comments, is_input: false };
        for name in mechanics.facts() {
            let schema = &output["definitions"][format!("fact-{name}")];
            let fact = reader.table(name, schema["title"].as_str().unwrap_or(&pascal(name)), schema, &COMMON);
            reader.model.facts.push(fact);
        }
        model.facts.sort_by(|a, b| a.word.cmp(&b.word));
        model
    }

    /// Whether a fact has just the keys that its table says, each of its type.
    pub fn fits(&self, table: &Table, fact: &Map<String, Value>) -> bool {
        fact.keys().all(|name| table.keys.iter().any(|key| key.name == *name))
            && table
                .keys
                .iter()
                .all(|key| fact.get(&key.name).map_or(!key.required, |it| self.is(&key.form, it)))
    }

    fn is(&self, form: &Type, value: &Value) -> bool {
        match (form, value) {
            (Type::Flag, Value::Bool(_))
            | (Type::Number, Value::Number(_))
            | (Type::Optional(_), Value::Null) => true,
            (Type::Text | Type::Id | Type::Data, Value::String(_)) => true,
            (Type::Whole | Type::Time, Value::Number(number)) => number.is_i64(),
            (Type::Choice(name), Value::String(word)) => self.choices[name].contains(word),
            (Type::Position, Value::Array(axes)) => axes.len() == 3 && axes.iter().all(Value::is_number),
            (Type::List(item), Value::Array(all)) => all.iter().all(|it| self.is(item, it)),
            (Type::Map(item), Value::Object(all)) => all.values().all(|it| self.is(item, it)),
            (Type::Tuple(forms), Value::Array(all)) => {
                forms.len() == all.len() && forms.iter().zip(all).all(|(form, it)| self.is(form, it))
            }
            (Type::Optional(inner), _) => self.is(inner, value),
            (Type::Either(forms), _) => forms.iter().any(|form| self.is(form, value)),
            (Type::Variant(word, held), _) => self.is(held, &value[word]),
            _ => false,
        }
    }
}

/// Each of `items` as text, with `between` between them.
pub fn join<T>(items: impl IntoIterator<Item = T>, between: &str, each: impl FnMut(T) -> String) -> String {
    items.into_iter().map(each).collect::<Vec<_>>().join(between)
}
