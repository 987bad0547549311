//! One spelling for each name. An id is a hash of a name's bytes, but an accent can be one character
//! with its letter or two, which look the same.

use std::{borrow::Cow, collections::HashMap};

use farfield_core::{Id, Name, State};
use unicode_normalization::UnicodeNormalization;

use super::{atlas::Atlas, values};
use crate::{
    document::{Entry, Node, Value},
    map::is_blank,
};

/// The keys whose text is the host's or the file system's, and no name.
const VERBATIM: [&str; 3] = ["data", "file", "gpx"];

/// Joins each accent to its letter, as keyboards do.
pub(super) fn compose(node: &mut Node) {
    respell(node, &mut |text| text.nfc().collect());
}

/// Spells each name as the world has it, or else as the text first does. A host that defines a record
/// may work out its id from the same bytes, so a new name is not changed.
pub(super) fn follow(state: &State, node: &mut Node) {
    let mut first = HashMap::<String, String>::new();
    respell(node, &mut |text| {
        known(state, text)
            .unwrap_or_else(|| first.entry(text.nfc().collect()).or_insert_with(|| text.into()).clone())
    });
}

/// The name that a world has for this text, whichever way its accents are written.
pub fn name_in(state: &State, text: &str) -> Name {
    (!text.is_ascii()).then(|| known(state, text)).flatten().map_or_else(|| text.into(), Name::from)
}

fn known(state: &State, text: &str) -> Option<String> {
    let is_known = |text: &String| {
        let id = Id::named(text);
        state.families().any(|family| family.ids_from(id).next() == Some(id))
    };
    let [composed, decomposed]: [String; 2] = [text.nfc().collect(), text.nfd().collect()];
    if composed == text && decomposed == text {
        return Some(composed);
    }
    [text.into(), composed, decomposed].into_iter().find(is_known)
}

fn respell(node: &mut Node, spell: &mut impl FnMut(&str) -> String) {
    fn one(text: &mut Cow<str>, spell: &mut impl FnMut(&str) -> String) {
        if !text.is_ascii() {
            *text = spell(text).into();
        }
    }
    match &mut node.value {
        Value::Text(text) => one(text, spell),
        Value::List(items) => items.iter_mut().for_each(|item| respell(item, spell)),
        Value::Table(entries) => {
            for entry in entries.iter_mut().filter(|entry| !VERBATIM.contains(&&*entry.key)) {
                one(&mut entry.key, spell);
                respell(&mut entry.node, spell);
            }
        }
        _ => {}
    }
}

/// The keys of a force that hold another's id, each with the list that defines it.
const LINKS: [(&str, &str); 9] = [
    ("kind", "kind"),
    ("route", "route"),
    ("profile", "profile"),
    ("fleet", "fleet"),
    ("location", "location"),
    ("polity", "polity"),
    ("at", "settlement"),
    ("to", "settlement"),
    ("home", "settlement"),
];

/// Gives the cells of a file of forces the scenario's spelling of each id, since spreadsheets change
/// letter case as one types. A cell such as `NA` that names nothing is empty.
pub(super) fn link(forces: &mut [Node], layers: &[Node], atlas: &Atlas) {
    let mut spellings = HashMap::<(&str, String), Vec<String>>::new();
    for Entry { key: list, node, .. } in layers.iter().flat_map(|it| values::table(it).unwrap_or_default()) {
        for record in values::list(node).unwrap_or_default() {
            // A fleet and a location need no definition: it is enough that something names one.
            for (key, family) in [("id", &**list), ("fleet", "fleet"), ("location", "location")] {
                if let Some(Ok(name)) = record.get(key).map(values::text) {
                    spellings.entry((family, name.to_lowercase())).or_default().push(name.into());
                }
            }
        }
    }
    if let Some(name) = atlas.location().map(|name| name.to_string()) {
        spellings.entry(("location", name.to_lowercase())).or_default().push(name);
    }
    for alike in spellings.values_mut() {
        alike.sort_unstable();
        alike.dedup();
    }
    for force in forces {
        let Value::Table(entries) = &mut force.value else { continue };
        entries.retain_mut(|Entry { key, node, .. }| {
            let link = LINKS.iter().find(|(link, _)| link == key);
            let (Some(&(_, family)), Value::Text(cell)) = (link, &mut node.value) else { return true };
            if family == "settlement" && atlas.has_place(cell) {
                return true;
            }
            let alike = spellings.entry((family, cell.to_lowercase())).or_default();
            match &alike[..] {
                _ if is_blank(cell) => return alike.iter().any(|name| name == cell),
                [] if ["fleet", "location"].contains(&family) => alike.push(cell.to_string()),
                [only] => *cell = only.clone().into(),
                _ => {}
            }
            true
        });
    }
}
