//! Standard output and standard error. Names come from files, so all that is shown passes through
//! here to have its control characters escaped.

use std::{
    fmt::Display,
    io::{self, Write},
};

use farfield_core::{State, Value};

use crate::{failure::Failure, json::Named};

/// Controls, and the marks that reorder the text around them.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, keep_lines: bool) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match is_unsafe(c) && !(keep_lines && c == '\n') {
            // This is also how JSON spells it, and there such a character can only be in a string.
            true => safe.push_str(&format!("\\u{:04x}", u32::from(c))),
            false => safe.push(c),
        }
    }
    safe
}

/// A name or a message, made safe to lay out in a report.
pub(crate) fn one_line(text: impl Display) -> String {
    escape(&text.to_string(), false)
}

pub(crate) fn print(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    let written = out.write_all(escape(text, true).as_bytes()).and_then(|()| out.flush());
    written.map_err(|error| Failure::writing("the output", &error))
}

pub(crate) fn print_json(state: &State, value: Value) -> Result<(), Failure> {
    let text = serde_json::to_string(&Named(Some(state), &value));
    print(&(text.map_err(|error| Failure::writing("the output", &error.into()))? + "\n"))
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub(crate) fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", escape(&message.to_string(), true));
}
