//! What is wrong with a file, where, and what to do about it.

use std::{fmt, ops::Range};

/// Why a file could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    kind: ReadErrorKind,
    position: Option<FilePosition>,
    cause: String,
    help: String,
}

/// The class of a [`ReadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// The bytes are not text.
    Encoding,
    /// The text breaks the rules of its format.
    Syntax,
    /// Something needed is missing, or a value makes no sense.
    Content,
    /// The file can be read in more than one way.
    Ambiguous,
    /// The coordinates do not fit the map's [`Crs`](super::Crs) or projection.
    Crs,
    /// The file is past one of the [`limits`](super::limits).
    Limit,
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FilePosition {
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
    /// The bytes at fault, in the text that [`decode_text`](super::decode_text) gives.
    pub span: Range<usize>,
}

impl ReadError {
    pub(super) fn new(kind: ReadErrorKind, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { kind, position: None, cause: cause.into(), help: help.into() }
    }

    pub(super) fn at(mut self, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let before = &text[..start];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        self.position = Some(FilePosition {
            line: 1 + newlines(before),
            column: 1 + before[line_start..].chars().count(),
            span: start..text.ceil_char_boundary(span.end).max(start),
        });
        self
    }

    /// The class of the error.
    pub fn kind(&self) -> ReadErrorKind {
        self.kind
    }

    /// Where the fault is, unless it is in the file as a whole.
    pub fn position(&self) -> Option<&FilePosition> {
        self.position.as_ref()
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do.
    pub fn help(&self) -> &str {
        &self.help
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(FilePosition { line, column, .. }) = self.position {
            write!(f, "line {line}, column {column}: ")?;
        }
        write!(f, "{}; {}", self.cause, self.help)
    }
}

impl std::error::Error for ReadError {}

pub(super) fn newlines(text: &str) -> usize {
    text.bytes().filter(|&byte| byte == b'\n').count()
}

/// Text from a file, made short and safe to print in a message.
pub(super) fn quoted(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(80)];
    format!("{shown:?}{}", if shown.len() < text.len() { "…" } else { "" })
}
