//! The store as a resource, and the autosave that the plugin makes with it.

use std::{
    path::Path,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use bevy_ecs::prelude::*;
use bevy_time::Time;
use farfield::{
    Command, Tick,
    replay::{
        ReplayError,
        store::{Store, StoreError},
    },
};

use crate::Farfield;

/// A file of named slots, each with its last generations, a journal of commands and archived history.
#[derive(Resource)]
pub struct FarfieldStore {
    /// It is never locked. It only makes the resource `Sync`.
    store: Mutex<Store>,
    autosave: Option<(String, Duration)>,
    unsaved: Duration,
}

/// An autosave has failed. It has been logged too, and the plugin tries again after the interval.
#[derive(Message, Debug)]
pub struct AutosaveFailed(pub StoreError);

impl FarfieldStore {
    /// Opens a store, or makes one. Any other file is refused and left alone.
    pub fn open(path: impl AsRef<Path>) -> Result<FarfieldStore, StoreError> {
        Ok(FarfieldStore { store: Store::open(path)?.into(), autosave: None, unsaved: Duration::ZERO })
    }

    /// Has the plugin commit the world to a slot on another thread, after each such interval of `Time`.
    #[must_use]
    pub fn autosave(self, slot: impl Into<String>, every: Duration) -> FarfieldStore {
        FarfieldStore { autosave: Some((slot.into(), every)), ..self }
    }

    /// The store itself: to commit, list slots, read history or export.
    pub fn get(&mut self) -> &mut Store {
        self.store.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Has a game go on from a slot, as [`Farfield::load`] does from a save, and says what damage was passed over.
    pub fn load(&mut self, slot: &str, game: &mut Farfield) -> Result<Option<String>, StoreError> {
        let restored = self.get().play(slot, game.mechanics().clone(), game.is_recorded())?;
        let warning = farfield::slots::warning(&restored);
        game.go_on_with(restored.world).map_err(|it| StoreError::Replay(ReplayError::Handlers(it)))?;
        Ok(warning)
    }

    /// Queues commands once they are in the slot's journal, as [`Store::submit`] does.
    pub fn submit(
        &mut self,
        slot: &str,
        game: &mut Farfield,
        commands: impl IntoIterator<Item = Command>,
    ) -> Result<Vec<Tick>, StoreError> {
        self.get().submit(slot, &mut game.world, commands)
    }
}

pub(crate) fn autosave(
    time: Res<Time>,
    game: Res<Farfield>,
    mut resource: ResMut<FarfieldStore>,
    mut failures: MessageWriter<AutosaveFailed>,
) {
    let FarfieldStore { store, autosave: Some((slot, every)), unsaved } = &mut *resource else { return };
    let store = store.get_mut().unwrap_or_else(PoisonError::into_inner);
    *unsaved += time.delta();
    if store.is_saving() {
        return;
    }
    let mut outcome = store.wait().map(drop);
    if outcome.is_ok() && *unsaved >= *every {
        (outcome, *unsaved) = (store.autosave(slot, &game).map(drop), Duration::ZERO);
    }
    if let Err(error) = outcome {
        log::error!("the autosave to {slot:?} has failed: {error}");
        failures.write(AutosaveFailed(error));
    }
}
