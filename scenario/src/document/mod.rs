//! TOML and JSON as one kind of tree, in which every key and value knows where it starts.

mod json;
mod toml;

use std::{borrow::Cow, path::Path};

use crate::{
    diagnostic::{Fault, quoted},
    limits,
};

#[derive(Debug)]
pub(crate) struct Node<'a> {
    /// The byte offset in the file.
    pub at: usize,
    pub value: Value<'a>,
}

#[derive(Debug)]
pub(crate) enum Value<'a> {
    Null,
    Flag(bool),
    Whole(i128),
    Number(f64),
    Text(Cow<'a, str>),
    Date,
    List(Vec<Node<'a>>),
    Table(Vec<Entry<'a>>),
}

#[derive(Debug)]
pub(crate) struct Entry<'a> {
    pub at: usize,
    pub key: Cow<'a, str>,
    pub node: Node<'a>,
}

/// No TOML document starts with a brace, so JSON is known whatever its file is called.
pub(crate) fn parse<'a>(file: &Path, text: &'a str) -> Result<Node<'a>, Fault> {
    if text.trim().is_empty() {
        return Err(Fault::new(0, "the file is empty"));
    }
    let mut items = text.bytes().enumerate().filter(|(_, byte)| b"\n,=:[{".contains(byte));
    if let Some((at, _)) = items.nth(limits::ITEMS) {
        return Err(Fault::new(at, format!("the file has more than {} lines and values", limits::ITEMS)));
    }
    let named_json = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    if named_json || text.trim_start().starts_with('{') { json::parse(text) } else { toml::parse(text) }
}

fn too_deep(at: usize) -> Fault {
    Fault::new(at, format!("lists and tables are nested more than {} deep", limits::NESTING))
}

impl<'a> Node<'a> {
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.at, message)
    }

    pub fn expected(&self, what: &str) -> Fault {
        let found = match &self.value {
            Value::Null => "null".into(),
            Value::Flag(flag) => flag.to_string(),
            Value::Whole(number) => number.to_string(),
            Value::Number(number) => format!("{number:?}"),
            Value::Text(text) => format!("the text {}", quoted(text)),
            Value::Date => "a date or a time of day".into(),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".into(),
        };
        self.fault(format!("expected {what}, found {found}"))
    }

    /// The value under a key, if this is a table that has one.
    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        let Value::Table(entries) = &self.value else { return None };
        let node = &entries.iter().find(|entry| entry.key == key)?.node;
        (!matches!(node.value, Value::Null)).then_some(node)
    }
}
