//! What is wrong with a scenario, where, and what to do about it.

use std::{
    fmt::{self, Write},
    path::{Path, PathBuf},
};

use crate::{limits, map::ReadError, sources::Sources};

/// An error or a warning about a scenario or its map. It prints on up to three lines, with control
/// characters escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    warning: bool,
    file: PathBuf,
    position: Option<(usize, usize)>,
    message: String,
    help: Option<String>,
}

impl Diagnostic {
    pub(crate) fn about_file(file: &Path, message: impl Into<String>) -> Self {
        Self { warning: false, file: file.into(), position: None, message: message.into(), help: None }
    }

    pub(crate) fn from_read_error(file: &Path, error: &ReadError) -> Self {
        Self {
            position: error.position().map(|at| (at.line, at.column)),
            help: Some(error.help().into()),
            ..Self::about_file(file, error.cause())
        }
    }

    pub(crate) fn into_warning(self) -> Self {
        Self { warning: true, ..self }
    }

    /// The file at fault: the scenario, a pack, or one of its map's.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The line and the character in it, both from 1, unless the fault is in the file as a whole.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.position
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.warning { "warning" } else { "error" };
        write!(f, "{severity}: {}\n  ┌─ {}", Escaped(&self.message), Escaped(&self.file.to_string_lossy()))?;
        if let Some((line, column)) = self.position {
            write!(f, ":{line}:{column}")?;
        }
        self.help.as_ref().map_or(Ok(()), |help| write!(f, "\n  = {}", Escaped(help)))
    }
}

struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| {
            if c.is_control() { write!(f, "{}", c.escape_debug()) } else { f.write_char(c) }
        })
    }
}

/// Why a scenario could not be read: one error or more, in the order of the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScenarioError {
    errors: Vec<Diagnostic>,
    omitted: usize,
}

impl ScenarioError {
    /// The errors, up to [`limits::DIAGNOSTICS`].
    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    /// How many more there are.
    pub fn omitted(&self) -> usize {
        self.omitted
    }
}

impl From<Diagnostic> for ScenarioError {
    fn from(error: Diagnostic) -> Self {
        Self { errors: vec![error], omitted: 0 }
    }
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, error) in self.errors.iter().enumerate() {
            write!(f, "{}{error}", if index > 0 { "\n\n" } else { "" })?;
        }
        if self.omitted > 0 { write!(f, "\n\nerrors not shown: {}", self.omitted) } else { Ok(()) }
    }
}

impl std::error::Error for ScenarioError {}

/// A diagnostic before its byte offset has been turned into a line.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    at: usize,
    message: String,
    help: Option<String>,
}

impl Fault {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Suggests the name that was probably meant, if there is one.
    pub fn suggest(self, meant: Option<&str>) -> Self {
        Self { help: meant.map(|meant| format!("did you mean {}?", quoted(meant))).or(self.help), ..self }
    }

    pub fn within(self, context: impl fmt::Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    /// The same fault in a file that starts at this offset.
    pub fn moved(self, start: usize) -> Self {
        Self { at: start + self.at, ..self }
    }

    pub fn locate(self, sources: &Sources) -> Diagnostic {
        Diagnostic {
            position: Some(sources.position(self.at)),
            help: self.help,
            ..Diagnostic::about_file(sources.file(self.at), self.message)
        }
    }
}

/// The errors or the warnings of one scenario.
#[derive(Default)]
pub(crate) struct Log {
    faults: Vec<Fault>,
    in_map: Vec<Diagnostic>,
    omitted: usize,
}

impl Log {
    pub fn count(&self) -> usize {
        self.faults.len() + self.in_map.len() + self.omitted
    }

    pub fn is_full(&self) -> bool {
        self.faults.len() >= limits::DIAGNOSTICS
    }

    /// Finding a suggestion is slow, so a fault past the limit is counted and never made.
    pub fn add(&mut self, fault: impl FnOnce() -> Fault) {
        if self.is_full() { self.omitted += 1 } else { self.faults.push(fault()) }
    }

    pub fn add_located(&mut self, diagnostic: Diagnostic) {
        if self.in_map.len() < limits::DIAGNOSTICS { self.in_map.push(diagnostic) } else { self.omitted += 1 }
    }

    fn located(&self, sources: &Sources) -> Vec<Diagnostic> {
        let mut faults = self.faults.clone();
        faults.sort_by_key(|fault| fault.at);
        self.in_map.iter().cloned().chain(faults.into_iter().map(|fault| fault.locate(sources))).collect()
    }

    pub fn as_errors(&self, sources: &Sources) -> Result<(), ScenarioError> {
        match self.count() {
            0 => Ok(()),
            _ => Err(ScenarioError { errors: self.located(sources), omitted: self.omitted }),
        }
    }

    pub fn as_warnings(&self, sources: &Sources) -> Vec<Diagnostic> {
        let rest = Diagnostic::about_file(sources.file(0), format!("warnings not shown: {}", self.omitted));
        let all = self.located(sources).into_iter().chain((self.omitted > 0).then_some(rest));
        all.map(Diagnostic::into_warning).collect()
    }
}

/// Text from a file, made short enough for a message.
pub(crate) fn quoted(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(80)];
    format!("{shown:?}{}", if shown.len() < text.len() { "…" } else { "" })
}

/// The most similar of `known`, and whether it is similar enough to be what was meant.
pub(crate) fn nearest<'k>(asked: &str, known: impl IntoIterator<Item = &'k str>) -> Option<(&'k str, bool)> {
    let fold = |name: &str| name[..name.floor_char_boundary(40)].to_lowercase();
    let asked = fold(asked);
    let score = |name: &'k str| {
        let folded = fold(name);
        let edits = strsim::osa_distance(&asked, &folded);
        let part = asked.len().min(folded.len()) >= 4 && (folded.contains(&asked) || asked.contains(&folded));
        (edits > asked.len().div_ceil(3), !part, edits, name)
    };
    let rank = |(far, apart, edits, name)| (far, far && apart, edits, name);
    known.into_iter().map(score).map(rank).min().map(|(_, unlike, _, name)| (name, !unlike))
}

/// The one of `known` that `asked` is probably a slip for.
pub(crate) fn similar<'k>(asked: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    nearest(asked, known).filter(|&(_, close)| close).map(|(name, _)| name)
}
