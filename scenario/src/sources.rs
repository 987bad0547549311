//! The files of one scenario, laid end to end so that one offset names a file and a place in it.

use std::{
    borrow::Cow,
    cell::RefCell,
    collections::BTreeSet,
    fmt,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::diagnostic::Fault;

struct Source<'a> {
    file: PathBuf,
    text: Cow<'a, str>,
    start: usize,
}

type ReadFile = dyn Fn(&str) -> io::Result<Vec<u8>> + Send + Sync;

/// Where files come from: the disk, unless a host has them.
#[derive(Clone, Default)]
pub(crate) struct Files(pub Option<Arc<ReadFile>>);

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "the host's" } else { "the disk" })
    }
}

impl Files {
    /// Reads at most one byte more than `limit` from the disk, which is enough to refuse a file that is too long.
    pub fn read(&self, file: &Path, limit: usize) -> io::Result<Vec<u8>> {
        if let Some(read) = &self.0 {
            return read(&tidy(file));
        }
        let mut bytes = Vec::new();
        File::open(file)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// The path with `/` between its parts, and with no `.` or `..` that can be done without.
fn tidy(file: &Path) -> String {
    let (path, mut parts) = (file.to_string_lossy().replace('\\', "/"), Vec::<&str>::new());
    for part in path.split('/').filter(|part| *part != ".") {
        match (part, parts.last()) {
            ("..", Some(&last)) if last != ".." && !last.is_empty() => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The scenario itself is first, at offset 0.
pub(crate) struct Sources<'a>(Vec<Source<'a>>, RefCell<BTreeSet<PathBuf>>, Files);

impl<'a> Sources<'a> {
    pub fn new(file: &Path, text: &'a str, files: Files) -> Self {
        Sources(
            vec![Source { file: file.into(), text: text.into(), start: 0 }],
            BTreeSet::from([file.into()]).into(),
            files,
        )
    }

    /// The offset that the next file will start at. The end of a file is a place in it too.
    pub fn end(&self) -> usize {
        self.0.last().map_or(0, |last| last.start + last.text.len() + 1)
    }

    pub fn add(&mut self, file: PathBuf, text: String) {
        self.0.push(Source { file, text: text.into(), start: self.end() });
    }

    fn source(&self, at: usize) -> &Source<'a> {
        &self.0[self.0.partition_point(|source| source.start <= at) - 1]
    }

    pub fn file(&self, at: usize) -> &Path {
        &self.source(at).file
    }

    /// Whether an offset is in the scenario's own file.
    pub fn is_own(&self, at: usize) -> bool {
        self.source(at).start == 0
    }

    pub fn follows_comma(&self, at: usize) -> bool {
        let Source { text, start, .. } = self.source(at);
        text.get(..at - start).is_some_and(|before| before.ends_with(','))
    }

    /// The line and the character in it, both from 1.
    pub fn position(&self, at: usize) -> (usize, usize) {
        let Source { text, start, .. } = self.source(at);
        let before = &text[..text.floor_char_boundary(at - start)];
        let line = 1 + before.bytes().filter(|&byte| byte == b'\n').count();
        (line, 1 + before.rsplit('\n').next().unwrap_or_default().chars().count())
    }

    /// The file that a path written at this offset means. One written on Windows works everywhere.
    pub fn resolve(&self, at: usize, path: &str) -> PathBuf {
        let (path, from) = (path.replace('\\', "/"), self.file(at));
        let file = match &self.2.0 {
            None => from.parent().unwrap_or(Path::new("")).join(path),
            Some(_) if path.contains("://") || Path::new(&path).has_root() => path.into(),
            // As text, since a path would lose a slash of `res://`.
            Some(_) => (tidy(from).trim_end_matches(|letter| letter != '/').to_owned() + &path).into(),
        };
        self.1.borrow_mut().insert(file.clone());
        file
    }

    /// The scenario, and every file that has been named in it.
    pub fn named(&self) -> Vec<PathBuf> {
        self.1.borrow().iter().cloned().collect()
    }

    /// The same for every path that leads to one file.
    pub fn identity(&self, file: &Path) -> PathBuf {
        match self.2.0 {
            Some(_) => tidy(file).into(),
            None => file.canonicalize().unwrap_or_else(|_| file.into()),
        }
    }

    /// Reads a file that is named at the offset `at`.
    pub fn read(&self, file: &Path, at: usize, limit: usize) -> Result<Vec<u8>, Fault> {
        // A pipe or a device could keep the reader waiting for ever.
        let bytes = match self.2.0.is_none() && file.metadata().is_ok_and(|about| !about.is_file()) {
            true => Err(io::Error::other("it is not a file")),
            false => self.2.read(file, limit),
        };
        bytes.map_err(|error| {
            Fault::new(at, format!("cannot read {:.300}: {error}", file.display().to_string()))
                .help("a path is relative to the file that gives it")
        })
    }
}
