//! TOML as a tree.

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{Entry, Node, Value, too_deep};
use crate::{diagnostic::Fault, limits};

/// A file up to this size is parsed again for all its syntax errors. A larger one could have millions.
const RECOVERED_BYTES: usize = 256 << 10;

pub(super) fn parse(text: &str) -> Result<Node<'_>, Vec<Fault>> {
    let table = DeTable::parse(text).map_err(|first| {
        let mut errors = vec![first];
        if text.len() <= RECOVERED_BYTES {
            errors.extend(DeTable::parse_recoverable(text).1.into_iter().take(10 * limits::DIAGNOSTICS));
        }
        // One slip gives several errors on its line.
        let line = |error: &toml::de::Error| {
            text.as_bytes()
                .iter()
                .take(error.span().map_or(0, |span| span.start))
                .rposition(|&byte| byte == b'\n')
        };
        errors.sort_by_key(line);
        errors.dedup_by_key(|error| line(error));
        errors.iter().map(|error| syntax_error(text, error)).collect::<Vec<_>>()
    })?;
    convert(Spanned::new(0..0, DeValue::Table(table.into_inner())), 0).map_err(|fault| vec![fault])
}

fn syntax_error(text: &str, error: &toml::de::Error) -> Fault {
    let at = error.span().map_or(0, |span| span.start);
    let fault = Fault::new(at, format!("this is not valid TOML: {}", error.message()));
    let start = text[..text.floor_char_boundary(at)].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let value =
        line.split_once('=').and_then(|(_, value)| value.split_whitespace().next()).unwrap_or_default();
    if line.contains(['“', '”', '‘', '’']) {
        fault.help("use straight quotes")
    } else if line.contains(['\u{a0}', '\u{202f}', '\u{200b}']) {
        fault.help("this line has a non-breaking or invisible space; type it again")
    } else if value.parse::<farfield_core::Span>().is_ok() {
        fault.help(format!("put the time in quotes: \"{value}\""))
    } else if line.contains('\\') {
        fault.help("write a path with / or in 'single quotes'")
    } else {
        fault
    }
}

fn convert(value: Spanned<DeValue<'_>>, depth: usize) -> Result<Node<'_>, Fault> {
    let at = value.span().start;
    if depth > limits::NESTING {
        return Err(too_deep(at));
    }
    let unreadable = || Fault::new(at, "this number is out of range");
    let value = match value.into_inner() {
        DeValue::String(text) => Value::Text(text),
        DeValue::Integer(digits) => {
            Value::Whole(i128::from_str_radix(digits.as_str(), digits.radix()).map_err(|_| unreadable())?)
        }
        DeValue::Float(digits) => Value::Number(digits.as_str().parse().map_err(|_| unreadable())?),
        DeValue::Boolean(flag) => Value::Flag(flag),
        DeValue::Datetime(_) => Value::Date,
        DeValue::Array(items) => {
            Value::List(items.into_iter().map(|item| convert(item, depth + 1)).collect::<Result<_, _>>()?)
        }
        DeValue::Table(table) => {
            let entries = table.into_iter().map(|(key, value)| {
                Ok(Entry { at: key.span().start, key: key.into_inner(), node: convert(value, depth + 1)? })
            });
            Value::Table(entries.collect::<Result<_, Fault>>()?)
        }
    };
    Ok(Node { at, value })
}
