//! The store, as an object that a script holds.

use std::{fmt::Display, num::NonZero};

use farfield::{
    Tick, World,
    replay::store::{Restored, Store, StoreError},
    scenario::json,
    slots,
};
use godot::{classes::Engine, global::Error, prelude::*};

use crate::{settings::MECHANICS, variant, world::FarfieldWorld};

/// A file of named slots, each with its last generations, a journal of commands and archived history.
///
/// Make one with `new` and call `open`. A method that fails pushes an error, and `get_last_error` repeats it.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct FarfieldStore {
    store: Option<Store>,
    last_error: GString,
}

struct Failure(Error, String);

impl Failure {
    fn new(code: Error, why: impl Display) -> Failure {
        Failure(code, why.to_string())
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Failure {
        let code = match error {
            StoreError::NoSuchSlot(_) => Error::ERR_DOES_NOT_EXIST,
            StoreError::BadName | StoreError::Submit(_) => Error::ERR_INVALID_PARAMETER,
            StoreError::OutOfStep(_) => Error::ERR_BUSY,
            _ if error.is_unsupported() => Error::ERR_FILE_UNRECOGNIZED,
            _ if error.is_damaged() => Error::ERR_FILE_CORRUPT,
            _ => Error::ERR_FILE_CANT_WRITE,
        };
        Failure::new(code, error)
    }
}

#[godot_api]
impl FarfieldStore {
    /// Opens a store, as in `"user://game.store"`, or makes one. Any other file is refused and left alone.
    #[func]
    fn open(&mut self, path: GString) -> Error {
        let last = self.store.as_mut().map(Store::wait).transpose();
        let opened = last.and(Store::open(on_disk(&path)));
        code(self.told(opened.map_err(Failure::from)).map(|store| self.store = Some(store)))
    }

    /// Adds a generation to a slot, and returns once it is on disk.
    #[func]
    fn commit(&mut self, slot: String, world: Gd<FarfieldWorld>) -> Error {
        code(self.with_world(world, |store, world| Ok(store.commit(&slot, world)?)))
    }

    /// The same on another thread. While the last one is being written it does nothing, and gives `ERR_SKIP`. If the last one has
    /// failed, this gives its error.
    #[func]
    fn autosave(&mut self, slot: String, world: Gd<FarfieldWorld>) -> Error {
        let began = self.with_world(world, |store, world| Ok(store.autosave(&slot, world)?));
        if began == Ok(false) { Error::ERR_SKIP } else { code(began) }
    }

    /// Waits for any autosave, and gives its error if it has one. Call it before the game quits.
    #[func]
    fn wait(&mut self) -> Error {
        code(self.with(|store| Ok(store.wait()?)))
    }

    /// Does [method FarfieldWorld.submit] once the commands are in the slot's journal, where a crash leaves them. The world
    /// must be the one that was last committed to the slot, or loaded from it.
    #[func]
    fn submit(&mut self, slot: String, world: Gd<FarfieldWorld>, command: Variant) -> Error {
        let space = world.bind().space();
        code(self.with_world(world, |store, world| {
            let commands = variant::to_json(space, &command)
                .and_then(|text| json::read_commands(world, &text).map_err(|it| json::without_places(&it)))
                .map_err(|why| Failure(Error::ERR_INVALID_PARAMETER, why))?;
            Ok(store.submit(&slot, world, commands)?)
        }))
    }

    /// Has a world go on from a slot's latest whole generation and its journal, as [method FarfieldWorld.load_from_buffer]
    /// does from a save. Damage that was passed over is pushed as a warning.
    #[func(gd_self)]
    fn load(mut this: Gd<Self>, slot: String, world: Gd<FarfieldWorld>) -> Error {
        let record = world.bind().record;
        let loaded =
            this.bind_mut().with(|store| Ok(warned(store.play(&slot, MECHANICS.clone(), record)?)));
        loaded.map_or_else(|error| error, |loaded| FarfieldWorld::replace(world, loaded))
    }

    /// A slot as one save, with its whole recording if it has one.
    #[func]
    fn export_to_buffer(&mut self, slot: String) -> PackedByteArray {
        self.with(|store| Ok(warned(store.export(&slot, MECHANICS.clone())?).into())).unwrap_or_default()
    }

    /// An array that has each `"slot"` with its `"generations"`, the latest first.
    #[func]
    fn get_slots(&mut self) -> Variant {
        self.with(|store| Ok(variant::plain(&slots::list(store)?))).unwrap_or_default()
    }

    /// An array of a slot's facts from one tick to another, archived ones included. The world lends them their names.
    #[func]
    fn get_history(&mut self, slot: String, world: Gd<FarfieldWorld>, first: i64, last: i64) -> Variant {
        let space = world.bind().space();
        let [first, last] = [first, last].map(|tick| Tick(tick.max(0) as u64));
        let facts = |store: &mut Store, world: &mut World| {
            Ok(variant::from_value(space, world, &slots::history(store, &slot, world, first..=last)?))
        };
        self.with_world(world, facts).unwrap_or_default()
    }

    /// Sets how many generations of a slot each commit leaves: 20 in a new store, and all for 0.
    #[func]
    fn keep(&mut self, generations: i64) -> Error {
        code(self.with(|store| Ok(store.keep(generations.try_into().ok().and_then(NonZero::new))?)))
    }

    /// Drops a slot's archived facts from before a tick. They go in whole segments, so some may stay.
    #[func]
    fn prune_history(&mut self, slot: String, before: i64) -> Error {
        code(self.with(|store| Ok(store.prune_history_before(&slot, Tick(before.max(0) as u64))?)))
    }

    /// Removes a slot, with its generations, its journal and its archive.
    #[func]
    fn remove(&mut self, slot: String) -> Error {
        code(self.with(|store| Ok(store.remove(&slot)?)))
    }

    /// What last went wrong.
    #[func]
    fn get_last_error(&self) -> GString {
        self.last_error.clone()
    }
}

/// `ProjectSettings` is not among the classes that are compiled in.
pub fn on_disk(path: &GString) -> String {
    let settings = Engine::singleton().get_singleton("ProjectSettings");
    settings.map_or(path.to_string(), |mut it| it.call("globalize_path", &[path.to_variant()]).to_string())
}

fn code<T>(outcome: Result<T, Error>) -> Error {
    outcome.err().unwrap_or(Error::OK)
}

fn warned<T>(restored: Restored<T>) -> T {
    slots::warning(&restored).inspect(|warning| godot_warn!("Farfield: {warning}"));
    restored.world
}

impl FarfieldStore {
    fn told<T>(&mut self, outcome: Result<T, Failure>) -> Result<T, Error> {
        outcome.map_err(|Failure(code, why)| {
            godot_error!("Farfield: {why}");
            self.last_error = why.as_str().into();
            code
        })
    }

    fn with<T>(&mut self, call: impl FnOnce(&mut Store) -> Result<T, Failure>) -> Result<T, Error> {
        let closed = || Err(Failure::new(Error::ERR_UNCONFIGURED, "the store is not open"));
        let outcome = self.store.as_mut().map_or_else(closed, call);
        self.told(outcome)
    }

    fn with_world<T>(
        &mut self,
        mut node: Gd<FarfieldWorld>,
        call: impl FnOnce(&mut Store, &mut World) -> Result<T, Failure>,
    ) -> Result<T, Error> {
        self.with(|store| match node.bind_mut().running() {
            Some(running) => call(store, &mut running.world),
            None => Err(Failure::new(Error::ERR_UNCONFIGURED, "there is no running world")),
        })
    }
}
