//! From a tree to a scenario.

mod atlas;
mod catalogue;
mod commands;
mod fields;
mod records;
mod trial;
mod values;

use std::{
    cell::{Cell, RefCell},
    path::Path,
};

use farfield_core::{Command, Mechanics, Name, Settings, Tick};

pub use self::values::parse_setting;
use self::{
    atlas::Atlas,
    catalogue::{Catalogue, Family, Reference},
    fields::{Fields, Title},
    values::Read,
};
use crate::{
    Reader, Scenario, ScenarioError,
    diagnostic::{Fault, Log},
    document::{Entry, Node},
};

/// What the readers of all tables share.
struct Context<'a> {
    file: &'a Path,
    text: &'a str,
    mechanics: &'a Mechanics,
    atlas: Atlas,
    catalogue: RefCell<Catalogue>,
    errors: RefCell<Log>,
    warnings: RefCell<Log>,
    /// Whether the top-level records are done, and commands are being read.
    later: Cell<bool>,
    members: Cell<u64>,
}

impl<'a> Context<'a> {
    fn new(reader: &'a Reader, file: &'a Path, text: &'a str, atlas: Atlas) -> Self {
        Context {
            file,
            text,
            mechanics: &reader.mechanics,
            atlas,
            catalogue: RefCell::default(),
            errors: RefCell::default(),
            warnings: RefCell::default(),
            later: false.into(),
            members: 0.into(),
        }
    }

    fn error(&self, fault: impl FnOnce() -> Fault) {
        self.errors.borrow_mut().add(fault);
    }

    fn check<T>(&self, read: Read<T>) -> Option<T> {
        read.map_err(|fault| self.error(|| fault)).ok()
    }

    fn define(&self, family: Family, name: &Name, at: usize) {
        if self.later.get() {
            return self.introduce(family, name);
        }
        let Some((other, other_at)) = self.catalogue.borrow_mut().define(family, name, at) else { return };
        self.error(|| {
            let (first, second) =
                if other_at <= at { ((other, other_at), at) } else { ((family, at), other_at) };
            let line = 1 + self.text.bytes().take(first.1).filter(|&byte| byte == b'\n').count();
            let message =
                format!("duplicate id {}: the {} on line {line} has it too", name.quoted(), first.0.noun());
            Fault::new(second, message).help("rename one of them")
        });
    }

    /// Notes a name that commands may use from now on.
    fn introduce(&self, family: Family, name: &Name) {
        self.catalogue.borrow_mut().define_later(family, name);
    }

    fn refer(&self, from: &Title, link: &'static str, to: &'static [Family], name: &Name, at: usize) {
        let (name, later) = (name.clone(), self.later.get());
        self.catalogue.borrow_mut().refer(Reference { from: from.clone(), link, to, name, at, later });
    }

    fn settings(&self, entries: &[Entry]) -> Settings {
        let valid = entries.iter().filter_map(|entry| self.check(values::setting(self.mechanics, entry)));
        valid.fold(Settings::default(), |settings, (key, value)| settings.set(key, value))
    }
}

pub(crate) fn scenario<'a>(
    reader: &'a Reader,
    file: &'a Path,
    text: &'a str,
    root: &'a Node<'a>,
) -> Result<Scenario, ScenarioError> {
    // Without its map every name of a place would be an error too, so a fault there ends the reading.
    let mut cx = Context::new(reader, file, text, Atlas::default());
    cx.atlas =
        root.get("map").and_then(|node| Fields::read(&cx, "map", node, Atlas::read)).unwrap_or_default();
    cx.errors.borrow().as_errors(file, text)?;
    cx.atlas.survey(root);

    let mut scenario = Scenario {
        file: file.into(),
        mechanics: reader.mechanics.clone(),
        seed: 0,
        settings: Settings::default(),
        until: None,
        commands: Vec::new(),
        warnings: Vec::new(),
    };
    let opening =
        Fields::read(&cx, "scenario", root, |fields| Some(top_level(fields, reader, &mut scenario)));
    let places = cx.atlas.place_names();
    cx.catalogue.borrow().report_dangling(
        &places,
        &mut cx.errors.borrow_mut(),
        &mut cx.warnings.borrow_mut(),
    );
    cx.errors.borrow().as_errors(file, text)?;

    trial::run(&cx, root, &scenario, &opening.unwrap_or_default());
    cx.errors.borrow().as_errors(file, text)?;
    scenario.warnings = cx.warnings.borrow().as_warnings(file, text);
    Ok(scenario)
}

/// Fills in the scenario, and returns where in the file each of its opening commands comes from:
/// the definition, and then the observers.
fn top_level(fields: &mut Fields, reader: &Reader, scenario: &mut Scenario) -> Vec<usize> {
    let cx = fields.cx;
    fields.get("map", Ok);
    scenario.seed = reader.seed.or(fields.get("seed", values::seed)).unwrap_or(0);
    scenario.until = fields.get("until", values::tick);
    let own = cx.settings(fields.get("settings", values::table).unwrap_or_default());
    scenario.settings = reader.settings.iter().fold(own, |settings, (key, value)| settings.set(key, value));

    let (mut records, mut opening) = (records::batch(fields), Vec::new());
    records.extend(cx.atlas.roads());
    if !records.is_empty() {
        scenario.commands.push(Command::define(records).at(Tick::ZERO));
        opening.push(0);
    }
    for node in records::tables(fields, "observer") {
        scenario
            .commands
            .extend(Fields::read(cx, "observer", node, commands::observe).map(|it| it.at(Tick::ZERO)));
        opening.push(node.at);
    }
    cx.later.set(true);
    for node in records::tables(fields, "command") {
        let Some(command) = Fields::read(cx, "command", node, commands::command) else { continue };
        match command.check(cx.mechanics) {
            Ok(()) => scenario.commands.push(command),
            Err(refusal) => cx.error(|| node.fault(format!("command {:?}: {refusal}", command.name()))),
        }
    }
    scenario.commands.sort_by_key(Command::tick);
    opening
}
