//! JSON as a tree. Raw values are slices of the file, which is how each knows where it starts.

use std::{borrow::Cow, fmt};

use serde::{
    Deserializer as _,
    de::{MapAccess, Visitor},
};
use serde_json::{Deserializer, value::RawValue};

use super::{Entry, Node, Value, too_deep};
use crate::{
    diagnostic::{Fault, quoted},
    limits,
};

pub(super) fn parse(file: &str) -> Result<Node<'_>, Fault> {
    convert(file, serde_json::from_str(file).map_err(|error| syntax_error(file, &error))?, 0)
}

fn cause(error: &serde_json::Error) -> String {
    format!("this is not valid JSON: {}", error.to_string().split(" at line ").next().unwrap_or_default())
}

fn syntax_error(file: &str, error: &serde_json::Error) -> Fault {
    let line: usize = file.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = file.floor_char_boundary(line + error.column().saturating_sub(1));
    let fault = Fault::new(at, cause(error));
    match file[at..].chars().next() {
        _ if error.is_eof() => fault.help("the file seems to be cut short"),
        Some('/' | '#') => fault.help("JSON has no comments; remove this one, or write the scenario in TOML"),
        Some(']' | '}') if file[..at].trim_end().ends_with(',') => fault.help("remove the comma before this"),
        Some('N' | 'I') => fault.help("write a finite number, not NaN or Infinity"),
        Some('\'' | '“' | '”') => fault.help("use straight double quotes"),
        _ => fault,
    }
}

fn convert<'a>(file: &'a str, raw: &'a RawValue, depth: usize) -> Result<Node<'a>, Fault> {
    let text = raw.get();
    let at = offset(file, raw);
    if depth > limits::NESTING {
        return Err(too_deep(at));
    }
    let invalid = |error| Fault::new(at, cause(&error));
    let value = match text.bytes().next() {
        Some(b'n') => Value::Null,
        Some(b't' | b'f') => Value::Flag(text == "true"),
        Some(b'"') => Value::Text(string(text).map_err(invalid)?),
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(text).map_err(invalid)?;
            Value::List(
                items.into_iter().map(|item| convert(file, item, depth + 1)).collect::<Result<_, _>>()?,
            )
        }
        Some(b'{') => {
            let mut entries = Vec::new();
            for (key, value) in Deserializer::from_str(text).deserialize_map(Members).map_err(invalid)? {
                let (at, key) = (offset(file, key), string(key.get()).map_err(invalid)?);
                entries.push(Entry { at, key, node: convert(file, value, depth + 1)? });
            }
            entries.sort_by(|a, b| a.key.cmp(&b.key));
            if let Some([_, second]) = entries.windows(2).find(|pair| pair[0].key == pair[1].key) {
                return Err(Fault::new(second.at, format!("the key {} is given twice", quoted(&second.key))));
            }
            Value::Table(entries)
        }
        _ => text.parse().map_or_else(|_| Value::Number(text.parse().unwrap_or(f64::NAN)), Value::Whole),
    };
    Ok(Node { at, value })
}

fn offset(file: &str, raw: &RawValue) -> usize {
    raw.get().as_ptr().addr() - file.as_ptr().addr()
}

fn string(text: &str) -> serde_json::Result<Cow<'_, str>> {
    if text.contains('\\') {
        serde_json::from_str(text).map(Cow::Owned)
    } else {
        Ok(text.trim_matches('"').into())
    }
}

struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(&'a RawValue, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose()).collect()
    }
}
