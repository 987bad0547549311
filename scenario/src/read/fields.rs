//! One table being read. A key is known because it is asked for, so no list of keys can go stale.

use std::fmt;

use farfield_core::Name;

use super::{
    Context,
    catalogue::Family,
    values::{self, Read},
};
use crate::{
    diagnostic::{Fault, similar},
    document::{Entry, Node},
};

/// Reading goes on after a fault, so that one pass reports them all.
pub(super) struct Fields<'a> {
    pub cx: &'a Context<'a>,
    pub node: &'a Node<'a>,
    title: Title,
    entries: &'a [Entry<'a>],
    known: Vec<&'static str>,
    missing: Vec<&'static str>,
    errors_before: usize,
}

/// How messages name a table: `force "north-patrol"`.
#[derive(Clone)]
pub(super) struct Title(&'static str, Option<Name>, Option<(&'static str, Option<usize>)>);

impl Title {
    pub fn new(noun: &'static str, name: Option<Name>) -> Title {
        Title(noun, name, None)
    }

    /// The table under one of its keys, or one of the list there.
    pub fn part(&self, key: &'static str, index: Option<usize>) -> Title {
        Title(self.0, self.1.clone(), Some((key, index)))
    }

    pub fn name(&self) -> Option<&Name> {
        self.1.as_ref()
    }
}

impl fmt::Display for Title {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)?;
        self.1.iter().try_for_each(|name| write!(f, " {}", name.quoted()))?;
        let Some((key, index)) = self.2 else { return Ok(()) };
        write!(f, ", {key}")?;
        index.iter().try_for_each(|index| write!(f, "[{index}]"))
    }
}

impl<'a> Fields<'a> {
    /// Reads a table with `read`, which must ask for every key before it gives up. There is a
    /// result only if there was no fault.
    pub fn read<T>(
        cx: &'a Context<'a>,
        noun: &'static str,
        node: &'a Node<'a>,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let name = node.get(if noun == "command" { "do" } else { "id" }).and_then(|it| values::name(it).ok());
        Fields::read_part(cx, Title::new(noun, name), node, read)
    }

    /// The same for a table that messages name by the one that it is in.
    pub fn read_part<T>(
        cx: &'a Context<'a>,
        title: Title,
        node: &'a Node<'a>,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let entries = cx.check(values::table(node).map_err(|fault| fault.within(&title)))?;
        let (known, errors_before) = (Vec::with_capacity(32), cx.errors.borrow().count());
        let mut fields = Fields { cx, node, title, entries, known, missing: Vec::new(), errors_before };
        let result = read(&mut fields);
        fields.report_keys();
        #[cfg(test)]
        crate::schema::tests::asked(
            fields.title.2.map_or(fields.title.0, |(key, _)| key),
            node,
            &fields.known,
        );
        result.filter(|_| fields.is_sound())
    }

    fn report_keys(&self) {
        let unknown = || self.entries.iter().filter(|entry| !self.known.contains(&&*entry.key));
        for entry in unknown() {
            self.cx.error(|| values::unknown_key(entry, self.known.iter().copied()).within(self.title()));
        }
        for &key in &self.missing {
            let misspelt =
                unknown().take(8).any(|entry| similar(&entry.key, self.known.iter().copied()) == Some(key));
            if !misspelt {
                self.cx.error(|| self.node.fault(format!("{} needs the key {key:?}", self.title())));
            }
        }
    }

    pub fn title(&self) -> Title {
        self.title.clone()
    }

    pub fn has_unknown_key(&self) -> bool {
        self.entries.iter().any(|entry| !self.known.contains(&&*entry.key))
    }

    pub fn is_sound(&self) -> bool {
        self.cx.errors.borrow().count() == self.errors_before
    }

    /// Every key that has been asked for.
    pub fn known(&self) -> &[&'static str] {
        &self.known
    }

    /// Gives up on the other keys, when there is no telling which are right.
    pub fn abandon(&mut self) {
        self.entries = &[];
    }

    pub fn has(&self, key: &str) -> bool {
        self.node.get(key).is_some()
    }

    pub fn get<T>(&mut self, key: &'static str, read: impl FnOnce(&'a Node<'a>) -> Read<T>) -> Option<T> {
        self.known.push(key);
        let fault =
            |fault: Fault| self.cx.error(|| fault.within(format_args!("{}, key {key:?}", self.title())));
        read(self.node.get(key)?).map_err(fault).ok()
    }

    pub fn need<T>(&mut self, key: &'static str, read: impl FnOnce(&'a Node<'a>) -> Read<T>) -> Option<T> {
        if !self.has(key) {
            self.missing.push(key);
        }
        self.get(key, read)
    }

    /// Reads the name of another record. `link` words the message, as in: force 7 *follows route* "coats".
    pub fn reference(
        &mut self,
        key: &'static str,
        link: &'static str,
        to: &'static [Family],
    ) -> Option<Name> {
        let (cx, title) = (self.cx, self.title());
        self.get(key, |node| values::name(node).inspect(|name| cx.refer(&title, link, to, name, node.at)))
    }

    pub fn need_reference(
        &mut self,
        key: &'static str,
        link: &'static str,
        to: &'static [Family],
    ) -> Option<Name> {
        if !self.has(key) {
            self.missing.push(key);
        }
        self.reference(key, link, to)
    }

    /// Reports keys that do not fit together, at `key` if it is there.
    pub fn refuse<T>(&self, key: &str, message: &str) -> Option<T> {
        self.cx
            .error(|| self.node.get(key).unwrap_or(self.node).fault(format!("{} {message}", self.title())));
        None
    }

    pub fn exclusive(&self, first: &str, second: &str) {
        if self.has(first) && self.has(second) {
            self.refuse::<()>(second, &format!("takes {first:?} or {second:?}, not both"));
        }
    }
}

/// Applies a builder's method where there is a value for it.
pub(super) trait Build: Sized {
    fn maybe<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }

    fn when(self, flag: Option<bool>, set: impl FnOnce(Self) -> Self) -> Self {
        if flag == Some(true) { set(self) } else { self }
    }

    fn each<T>(self, amounts: Option<Vec<(Name, T)>>, add: impl Fn(Self, Name, T) -> Self) -> Self {
        amounts.into_iter().flatten().fold(self, |built, (name, amount)| add(built, name, amount))
    }
}

impl<T> Build for T {}
