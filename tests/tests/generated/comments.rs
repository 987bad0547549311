//! The doc comments of the types that declare facts, and the campaign's commands and definitions.

use std::{fs, path::Path};

pub struct Comments(Vec<String>);

fn gather(folder: &Path, files: &mut Vec<String>) {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() { gather(&path, files) } else { files.push(fs::read_to_string(path).unwrap()) }
    }
}

/// The first paragraph of the comment that these lines end with, without its links or its last full stop.
fn comment(before: &[&str]) -> String {
    let own = before
        .iter()
        .rev()
        .map(|line| line.trim())
        .take_while(|line| line.starts_with("///") || line.starts_with("#["));
    let mut lines: Vec<_> = own.filter_map(|line| line.strip_prefix("///")).map(str::trim).collect();
    lines.reverse();
    let mut text = lines.split(|line| line.is_empty()).next().unwrap_or_default().join(" ");
    while let Some((start, length)) = text.find("](").and_then(|at| Some((at, text[at..].find(')')?))) {
        text.replace_range(start..=start + length, "");
    }
    text.replace(['[', ']'], "").trim_end_matches('.').into()
}

impl Comments {
    /// The campaign's come first, since only its commands are looked for.
    pub fn read() -> Comments {
        let mut files = Vec::new();
        ["campaign/src", "core/src"]
            .iter()
            .for_each(|folder| gather(&crate::root().join(folder), &mut files));
        Comments(files)
    }

    /// The comment on a type, or on one of its fields. It is declared as a struct, or in a macro beside its stable name.
    pub fn on(&self, name: &str, field: Option<&str>) -> String {
        let declares = |line: &&str| {
            let (line, rest) = (line.trim(), |line: &str| line.strip_prefix(name).map(str::to_owned));
            line.trim_start_matches("pub ")
                .strip_prefix("struct ")
                .and_then(rest)
                .is_some_and(|rest| rest.starts_with([' ', ';']))
                || rest(line).is_some_and(|rest| rest.starts_with(" \""))
        };
        let found = self.0.iter().find_map(|file| {
            let lines: Vec<_> = file.lines().collect();
            let start = lines.iter().position(declares)?;
            let Some(field) = field else { return Some(comment(&lines[..start])) };
            let mut body = lines[start..].iter().take_while(|line| line.trim() != "}");
            let is_field = |line: &&str| {
                line.split_whitespace().take(2).any(|word| word == format!("{field}:"))
                    || line.contains(&format!("rename = {field:?}"))
            };
            let at = body.position(is_field)?;
            Some(comment(&lines[..start + at]))
        });
        found.unwrap_or_default()
    }
}
