//! A [`Value`] as JSON.

use farfield_core::{State, Value};
use serde::{Serialize, Serializer, ser::SerializeMap};

/// Any value, with its ids as the host wrote them if there is a world to ask.
#[derive(Clone, Copy, Debug)]
pub struct Named<'a>(pub Option<&'a State>, pub &'a Value);

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Named(state, value) = *self;
        match value {
            Value::Bool(flag) => flag.serialize(serializer),
            Value::Integer(number) => number.serialize(serializer),
            Value::Number(number) => number.serialize(serializer),
            Value::Text(text) => text.serialize(serializer),
            Value::Id(_) => key_text(state, value).serialize(serializer),
            Value::List(items) => serializer.collect_seq(items.iter().map(|item| Named(state, item))),
            Value::Fields(fields) => {
                let mut object = serializer.serialize_map(Some(fields.len()))?;
                for (key, value) in fields {
                    match (*key == "data").then(|| utf8(value)).flatten() {
                        Some(text) => object.serialize_entry(key, &text)?,
                        None => object.serialize_entry(key, &Named(state, value))?,
                    }
                }
                object.end()
            }
            Value::Map(entries) => {
                let mut named: Vec<_> =
                    entries.iter().map(|(key, it)| (key_text(state, key), Named(state, it))).collect();
                named.sort_by(|a, b| a.0.cmp(&b.0));
                serializer.collect_map(named)
            }
            _ => serializer.serialize_none(),
        }
    }
}

/// A host's bytes as text, as a scenario gives them, unless they are not text.
fn utf8(value: &Value) -> Option<String> {
    let Value::List(items) = value else { return None };
    let byte =
        |item: &Value| if let Value::Integer(number) = item { u8::try_from(*number).ok() } else { None };
    String::from_utf8(items.iter().map(byte).collect::<Option<_>>()?).ok()
}

fn key_text(state: Option<&State>, key: &Value) -> String {
    match key {
        Value::Text(text) => text.clone(),
        Value::Id(id) => state.map_or((*id).into(), |state| state.name(*id)).to_string(),
        other => serde_json::to_string(&Named(state, other)).unwrap_or_default(),
    }
}

/// A value that holds no ids as one line of JSON.
#[doc(hidden)]
pub fn plain(value: &Value) -> String {
    serde_json::to_string(&Named(None, value)).unwrap_or_default()
}

/// A value as one line of JSON.
pub fn to_string(state: &State, value: &Value) -> String {
    // Every key is a string and the output is memory, which leaves nothing that could fail.
    serde_json::to_string(&Named(Some(state), value)).unwrap_or_default()
}
