//! From a tree to a scenario.

mod advice;
mod atlas;
mod catalogue;
mod commands;
mod coordinates;
mod derived;
mod fields;
mod ground;
pub(crate) mod live;
mod map_files;
mod packs;
mod presence;
pub(crate) mod questions;
mod records;
mod scatter;
pub(crate) mod spelling;
mod steps;
mod tracks;
mod trial;
mod troops;
mod values;

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    path::Path,
};

use farfield_core::{Command, Mechanics, Name, Settings, Tick};

pub use self::values::parse_setting;
use self::{
    atlas::Atlas,
    catalogue::{Catalogue, Family, Reference},
    coordinates::Doubts,
    fields::{Fields, Title},
    values::Read,
};
pub(crate) use self::{commands::foreign_verbs, map_files::ENCODED_FILES, records::listed};
use crate::{
    Diagnostic, Reader, Scenario, ScenarioError,
    diagnostic::{Fault, Log, quoted},
    document::{self, Entry, Node, Value},
    map::ReadError,
    sources::Sources,
};

/// What the readers of all tables share.
struct Context<'a> {
    sources: &'a Sources<'a>,
    mechanics: &'a Mechanics,
    advise: bool,
    /// Whether the text is for a running world, and so has no map.
    live: bool,
    /// The world that a patch is read for.
    played: Option<&'a farfield_core::World>,
    seed: u64,
    atlas: Atlas,
    catalogue: RefCell<Catalogue>,
    errors: RefCell<Log>,
    warnings: RefCell<Log>,
    doubts: RefCell<Doubts>,
    /// Whether the top-level records are done, and commands are being read.
    later: Cell<bool>,
    /// The rest of a recorded observer's positions, timed from its first.
    followups: RefCell<Vec<Command>>,
    /// The fields of other mechanics' types that serde has no default for, by the name of the type.
    blanks: RefCell<HashSet<(&'static str, &'static str)>>,
    max_forces: Cell<u64>,
    /// Whether scatters were cut short, since the ledger could not hold them.
    overfull: Cell<bool>,
    // The counts that the limits are on.
    members: Cell<u64>,
    scattered: Cell<u64>,
    scattered_bytes: Cell<u64>,
    beat_points: Cell<usize>,
    gpx_points: Cell<usize>,
    fixes: Cell<u64>,
}

impl<'a> Context<'a> {
    fn new(reader: &'a Reader, sources: &'a Sources<'a>, [errors, warnings]: [Log; 2]) -> Self {
        Context {
            sources,
            mechanics: &reader.mechanics,
            advise: reader.advise,
            played: reader.played.as_deref(),
            live: false,
            seed: 0,
            atlas: Atlas::default(),
            catalogue: RefCell::default(),
            errors: errors.into(),
            warnings: warnings.into(),
            doubts: RefCell::default(),
            later: false.into(),
            followups: RefCell::default(),
            blanks: RefCell::default(),
            max_forces: u64::MAX.into(),
            overfull: false.into(),
            members: 0.into(),
            scattered: 0.into(),
            scattered_bytes: 0.into(),
            beat_points: 0.into(),
            gpx_points: 0.into(),
            fixes: 0.into(),
        }
    }

    fn error(&self, fault: impl FnOnce() -> Fault) {
        self.errors.borrow_mut().add(fault);
    }

    fn check<T>(&self, read: Read<T>) -> Option<T> {
        read.map_err(|fault| self.error(|| fault)).ok()
    }

    /// The same for a file of the map.
    fn check_file<T>(&self, file: &Path, read: Result<T, ReadError>) -> Option<T> {
        read.map_err(|error| self.errors.borrow_mut().add_located(Diagnostic::from_read_error(file, &error)))
            .ok()
    }

    fn define(&self, family: Family, name: &Name, at: usize) {
        self.check(name.check_new().map_err(|refusal| Fault::new(at, refusal.message())));
        if self.later.get() {
            return self.introduce(family, name);
        }
        let Some((other, other_at)) = self.catalogue.borrow_mut().define(family, name, at) else { return };
        self.error(|| {
            let (first, second) =
                if other_at <= at { ((other, other_at), at) } else { ((family, at), other_at) };
            let (line, file) = (self.sources.position(first.1).0, self.sources.file(first.1));
            let of = if file == self.sources.file(second) {
                String::new()
            } else {
                format!(" of {}", file.display())
            };
            let message = format!(
                "duplicate id {}: the {} on line {line}{of} has it too",
                name.quoted(),
                first.0.noun()
            );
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
        valid.fold(Settings::default(), |settings, (key, value)| settings.set(&key, value))
    }
}

/// The word for one of our lists or commands. One that is stored under `ff_` keeps that only if a mechanic has its plain word.
pub(crate) fn shown(mechanics: &Mechanics, stored: &'static str) -> &'static str {
    let is_taken = || {
        mechanics.definitions().map(|(kind, _)| kind).chain(mechanics.commands()).any(|name| name == stored)
    };
    stored.strip_prefix("ff_").filter(|_| !is_taken()).unwrap_or(stored)
}

/// The scenario and its packs as one tree, and its map.
fn assemble<'a>(
    reader: &Reader,
    text: &'a str,
    sources: &mut Sources,
) -> Result<(Node<'a>, Atlas, [Log; 2]), ScenarioError> {
    let (mut errors, mut layers) = (Log::default(), Vec::new());
    match document::parse(sources.file(0), text) {
        Ok(root) => layers = packs::gather(root, sources, &mut errors),
        Err(faults) => faults.into_iter().for_each(|fault| errors.add(|| fault)),
    }
    // Without one of its packs, all that the scenario takes from it would be an error too.
    errors.as_errors(sources)?;

    let maps = layers.iter_mut().filter_map(|layer| Some(Node::table("map", layer.take("map")?))).collect();
    let maps = packs::combine(maps, &mut errors);
    layers.iter_mut().for_each(spelling::compose);
    let cx = Context::new(reader, sources, [errors, Log::default()]);
    let (mut atlas, mut forces) = (Atlas::default(), None);
    if let Some(map) = maps.get("map") {
        let sound = Fields::read(&cx, "map", map, |fields| {
            (atlas, forces) = Atlas::read(fields);
            Some(())
        });
        atlas.set_broken(sound.is_none());
    }
    let [mut errors, mut warnings] = [cx.errors.take(), cx.warnings.take()];

    // The file of forces is the lowest layer, so that a scenario can adjust any of its rows.
    if let Some((file, text, mut forces)) = forces {
        let start = sources.end();
        sources.add(file, text);
        for (at, heading) in forces.ignored.into_iter().filter(|_| reader.advise) {
            warnings.add(|| Fault::new(start + at, format!("the column {} is not read", quoted(&heading))));
        }
        forces.tables.iter_mut().for_each(spelling::compose);
        spelling::link(&mut forces.tables, &layers, &atlas);
        layers.insert(
            0,
            Node::table("force", Node { at: 0, value: Value::List(forces.tables) }.detached(start)),
        );
    }
    let root = packs::combine(layers, &mut errors);
    Ok((root, atlas, [errors, warnings]))
}

pub(crate) fn scenario(reader: &Reader, file: &Path, text: &str) -> Result<Scenario, ScenarioError> {
    let mut sources = Sources::new(file, text, reader.files.clone());
    let (root, mut atlas, logs) = assemble(reader, text, &mut sources)?;
    let (root, sources) = (&root, &sources);
    atlas.survey(root);
    let seed = reader.seed.or(root.get("seed").and_then(|seed| values::seed(seed).ok())).unwrap_or(0);
    let mut cx = Context { atlas, seed, ..Context::new(reader, sources, logs) };
    let joined = ground::joined(&cx, root);
    cx.atlas.join(joined);

    let mut scenario = Scenario {
        file: file.into(),
        files: Vec::new(),
        mechanics: reader.mechanics.clone(),
        seed,
        settings: Settings::default(),
        until: None,
        content: None,
        commands: Vec::new(),
        warnings: Vec::new(),
    };
    let opening =
        Fields::read(&cx, "scenario", root, |fields| Some(top_level(fields, reader, &mut scenario)));
    scenario.files = sources.named();
    // What seems to be defined nowhere may be in a scatter that was cut short, or a map that could not be read.
    if cx.overfull.get() {
        cx.error(|| trial::ledger_full(&cx, root));
    } else if !cx.atlas.is_broken() {
        let (mut errors, mut warnings) = (cx.errors.borrow_mut(), cx.warnings.borrow_mut());
        cx.catalogue.borrow().report_dangling(&cx.atlas.place_names(), &mut errors, &mut warnings);
    }
    cx.errors.borrow().as_errors(sources)?;

    // The trial builds the roads again, and two networks of a large map need not be held at once.
    cx.atlas = Atlas::default();
    let world = trial::run(&cx, root, &scenario, &opening.unwrap_or_default());
    cx.errors.borrow().as_errors(sources)?;
    world.iter().filter(|_| reader.advise).for_each(|world| advice::give(&cx, root, &scenario, world));
    scenario.warnings = cx.warnings.borrow().as_warnings(sources);
    Ok(scenario)
}

/// Fills in the scenario, and returns where in the file each of its opening commands comes from:
/// the definition, and then the observers.
fn top_level(fields: &mut Fields, reader: &Reader, scenario: &mut Scenario) -> Vec<usize> {
    let cx = fields.cx;
    // These have been read, but a misspelt one must still be recognised.
    for key in ["$schema", "packs", "map"] {
        fields.get(key, Ok);
    }
    fields.get("seed", values::seed);
    scenario.until = fields.get("until", values::tick);
    let own = cx.settings(fields.get("settings", values::table).unwrap_or_default());
    scenario.settings = reader.settings.iter().fold(own, |settings, (key, value)| settings.set(key, value));
    if let Some(cap) = cx.mechanics.settings().find(|setting| setting.key() == "max_forces") {
        let given = scenario.settings.get(cap.key()).and_then(|text| cap.parse(text).ok());
        cx.max_forces.set(given.unwrap_or(cap.default_value()));
    }

    let (mut records, mut opening) = (records::batch(fields), Vec::new());
    records.extend(cx.atlas.roads());
    records.extend(cx.atlas.places());
    if !records.is_empty() {
        scenario.content = Some(Command::define(records).at(Tick::ZERO));
        scenario.commands.extend(scenario.content.clone());
        opening.push(0);
    }
    for node in records::tables(fields, "observer") {
        scenario
            .commands
            .extend(Fields::read(cx, "observer", node, commands::observe).map(|it| it.at(Tick::ZERO)));
        opening.push(node.at);
    }
    scenario.commands.extend(cx.followups.take());
    cx.later.set(true);
    for node in records::tables(fields, "command") {
        let (command, followups) =
            (Fields::read(cx, "command", node, commands::command), cx.followups.take());
        let Some(command) = command else { continue };
        let start = command.tick().unwrap_or(Tick::ZERO);
        let outlasts = followups
            .last()
            .and_then(Command::tick)
            .is_some_and(|end| end + (start - Tick::ZERO) > Tick::MAX);
        let followups = followups.into_iter().map(|later| commands::after(start, later));
        match command.check(cx.mechanics) {
            Ok(()) if outlasts => {
                cx.error(|| node.fault(format!("its track ends after the last tick, {}", Tick::MAX)))
            }
            Ok(()) => scenario.commands.extend([command].into_iter().chain(followups)),
            Err(refusal) => cx.error(|| node.fault(format!("command {:?}: {refusal}", command.name()))),
        }
    }
    scenario.commands.sort_by_key(Command::tick);
    opening
}
