//! Content packs: parts of a scenario in files of their own, each laid over those before it.
//!
//! Packs are combined as trees, before anything is read as a record. So a list that a user's
//! mechanic defines is combined as ours are, and every value keeps its own file and line.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use farfield_core::Id;

use super::values;
use crate::{
    Diagnostic,
    diagnostic::{Fault, Log},
    document::{self, Entry, Node, Value},
    limits, map,
    sources::Sources,
};

/// The scenario's packs, each after those that it names, and then the scenario itself.
pub(super) fn gather<'a>(root: Node<'a>, sources: &mut Sources, errors: &mut Log) -> Vec<Node<'a>> {
    let own = sources.file(0).to_owned();
    let open = vec![(sources.identity(&own), own)];
    let mut gathering = Gathering { sources, errors, open, seen: HashSet::new(), layers: Vec::new() };
    gathering.add(root);
    gathering.layers
}

struct Gathering<'g, 's, 'a> {
    sources: &'g mut Sources<'s>,
    errors: &'g mut Log,
    /// The files that are being read, outermost first: what each really is, and how it was named.
    open: Vec<(PathBuf, PathBuf)>,
    seen: HashSet<PathBuf>,
    layers: Vec<Node<'a>>,
}

impl<'a> Gathering<'_, '_, 'a> {
    fn add(&mut self, mut layer: Node<'a>) {
        if let Err(fault) = values::table(&layer) {
            return self.errors.add(|| fault);
        }
        if let Some(packs) = layer.take("packs") {
            let paths = values::list(&packs).unwrap_or(std::slice::from_ref(&packs));
            if let Some(extra) = paths.get(limits::PACKS) {
                return self.errors.add(|| too_many(extra));
            }
            for path in paths {
                if let Err(fault) = self.include(path) {
                    self.errors.add(|| fault.within("packs"));
                }
            }
        }
        self.layers.push(layer);
    }

    fn include(&mut self, path: &Node) -> Result<(), Fault> {
        let file = self.sources.resolve(path.at, values::text(path)?);
        let real = self.sources.identity(&file);
        if let Some(first) = self.open.iter().position(|(other, _)| *other == real) {
            let ring = self.open[first..].iter().map(|(_, named)| &**named).chain([&*file]).map(short);
            let message = format!("these files name each other: {}", ring.collect::<Vec<_>>().join(" → "));
            return Err(path.fault(message).help("move what they share into a pack of its own"));
        }
        // Two packs may build on a third, which must not undo what the first of them changed.
        if self.seen.contains(&real) {
            return Ok(());
        }
        if self.open.len() > limits::PACK_DEPTH {
            return Err(path.fault(format!("packs name packs more than {} deep", limits::PACK_DEPTH)));
        }
        if self.seen.len() == limits::PACKS {
            return Err(too_many(path));
        }
        self.seen.insert(real.clone());

        let room = limits::BYTES.saturating_sub(self.sources.end());
        let bytes = self.sources.read(&file, path.at, room)?;
        if bytes.len() > room {
            return Err(
                path.fault(format!("the scenario and its packs are over {} MiB", limits::BYTES >> 20))
            );
        }
        let text = match map::decode_text(&bytes) {
            Ok(text) => text.into_owned(),
            Err(error) => {
                self.errors.add_located(Diagnostic::from_read_error(&file, &error));
                return Ok(());
            }
        };
        let start = self.sources.end();
        let pack = document::parse(&file, &text).map(|pack| pack.detached(start));
        self.sources.add(file.clone(), text);
        match pack {
            Ok(pack) => {
                self.open.push((real, file));
                self.add(pack);
                self.open.pop();
            }
            Err(faults) => faults.into_iter().for_each(|fault| self.errors.add(|| fault.moved(start))),
        }
        Ok(())
    }
}

fn too_many(at: &Node) -> Fault {
    at.fault(format!("a scenario may have at most {} packs", limits::PACKS))
}

fn short(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into()
}

/// One tree from all the layers. A later value replaces an earlier one, tables such as `settings`
/// are combined key by key, and lists of records id by id.
pub(super) fn combine<'a>(layers: Vec<Node<'a>>, errors: &mut Log) -> Node<'a> {
    let mut all: Vec<Entry<'a>> = Vec::new();
    let mut slots: HashMap<String, usize> = HashMap::new();
    for entry in layers.into_iter().flat_map(Node::into_entries) {
        let slot = *slots.entry(entry.key.to_string()).or_insert_with(|| {
            all.push(Entry { at: 0, key: entry.key.clone(), node: Node { at: 0, value: Value::Null } });
            all.len() - 1
        });
        let earlier = std::mem::replace(&mut all[slot].node.value, Value::Null);
        let Entry { at, key, node: Node { at: node_at, value: later } } = entry;
        let value = match (earlier, later) {
            (Value::List(earlier), Value::List(later)) => Value::List(records(&key, earlier, later, errors)),
            (Value::Null, Value::List(later)) => Value::List(records(&key, Vec::new(), later, errors)),
            (Value::Table(earlier), Value::Table(later)) => Value::Table(keys(earlier, later)),
            (earlier, Value::Null) => earlier,
            (earlier @ (Value::List(_) | Value::Table(_)), later) => {
                let what = if matches!(earlier, Value::List(_)) { "a list" } else { "a table" };
                let later = Node { at: node_at, value: later };
                errors.add(|| later.expected(&format!("{what}, as in an earlier pack")).within(&key));
                earlier
            }
            (_, later) => later,
        };
        all[slot] = Entry { at, key, node: Node { at: node_at, value } };
    }
    Node { at: 0, value: Value::Table(all) }
}

fn keys<'a>(mut earlier: Vec<Entry<'a>>, later: Vec<Entry<'a>>) -> Vec<Entry<'a>> {
    let replaced: HashSet<&str> = later.iter().map(|entry| &*entry.key).collect();
    earlier.retain(|entry| !replaced.contains(&*entry.key));
    earlier.extend(later);
    earlier
}

#[derive(Clone, Copy)]
enum Override {
    Merge,
    Replace,
    Remove,
}

/// What makes two records the same one. A relation has no id, but has its two parties.
fn identity(record: &Node) -> Option<Vec<Id>> {
    let key = ["id", "name", "between"].into_iter().find_map(|key| record.get(key))?;
    let mut ids: Vec<Id> = values::names(key).ok()?.iter().map(Id::from).collect();
    ids.sort_unstable();
    Some(ids)
}

fn records<'a>(
    list: &str,
    mut earlier: Vec<Node<'a>>,
    later: Vec<Node<'a>>,
    errors: &mut Log,
) -> Vec<Node<'a>> {
    // A command's id is its subject's, and no identity of its own.
    if list == "command" {
        earlier.extend(later);
        return earlier;
    }
    let mut known: HashMap<Vec<Id>, usize> =
        earlier.iter().enumerate().filter_map(|(slot, record)| Some((identity(record)?, slot))).collect();
    let mut all: Vec<Option<Node>> = earlier.into_iter().map(Some).collect();
    let ways = [("merge", Override::Merge), ("replace", Override::Replace), ("remove", Override::Remove)];
    for mut record in later {
        let stated = record.take("override");
        let way = match stated.as_ref().map_or(Ok(Override::Merge), |node| values::one_of(node, &ways)) {
            Ok(way) => way,
            Err(fault) => {
                errors.add(|| fault.within(format_args!("{list}, key \"override\"")));
                continue;
            }
        };
        // Each is overridden once by one file, so that a second record with its id is a duplicate.
        let slot = if known.is_empty() { None } else { identity(&record).and_then(|id| known.remove(&id)) };
        match (slot, stated) {
            (Some(slot), _) => {
                all[slot] = all[slot].take().and_then(|old| match way {
                    Override::Merge => {
                        let at = record.at;
                        Some(Node {
                            at,
                            value: Value::Table(keys(old.into_entries(), record.into_entries())),
                        })
                    }
                    Override::Replace => Some(record),
                    Override::Remove => None,
                });
            }
            (None, None) => all.push(Some(record)),
            (None, Some(stated)) => errors.add(|| {
                let name = record.get("id").and_then(|id| values::name(id).ok());
                let name = name.map_or("this one".into(), |name| name.quoted());
                stated
                    .fault(format!("no earlier pack has the {list} {name} to override"))
                    .help("check its id, and the order of the packs")
            }),
        }
    }
    all.into_iter().flatten().collect()
}
