//! The store. Its lock is taken before any world's, and neither while the interpreter is held.

use std::{num::NonZero, path::PathBuf, sync::Mutex};

use farfield::{Tick, campaign, replay::store::Store, scenario::json, slots};
use pyo3::prelude::*;

use crate::{
    error::{FarfieldError, Outcome, without_places},
    world::Engine,
};

/// It holds nothing once it is closed.
#[pyclass(frozen, module = "farfield._native")]
pub(crate) struct Slots(Mutex<Option<Store>>);

impl Slots {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut Store) -> Outcome<T> + Send,
    ) -> Outcome<T> {
        py.detach(|| match self.0.lock().as_deref_mut() {
            Ok(Some(store)) => call(store),
            _ => Err(FarfieldError::new_err("the store is closed").into()),
        })
    }
}

#[pymethods]
impl Slots {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> Outcome<Slots> {
        py.detach(|| Ok(Slots(Some(Store::open(path)?).into())))
    }

    fn close(&self, py: Python<'_>) -> Outcome<()> {
        py.detach(|| {
            let store = self.0.lock().ok().and_then(|mut store| store.take());
            Ok(store.map(|mut store| store.wait()).transpose().map(drop)?)
        })
    }

    fn commit(&self, py: Python<'_>, slot: &str, engine: &Engine) -> Outcome<u64> {
        self.with(py, |store| Ok(store.commit(slot, &*engine.shared()?)?.generation))
    }

    fn autosave(&self, py: Python<'_>, slot: &str, engine: &Engine) -> Outcome<bool> {
        self.with(py, |store| Ok(store.autosave(slot, &*engine.shared()?)?))
    }

    fn wait(&self, py: Python<'_>) -> Outcome<()> {
        self.with(py, |store| Ok(store.wait().map(drop)?))
    }

    fn submit(&self, py: Python<'_>, slot: &str, engine: &Engine, commands: &str) -> Outcome<()> {
        self.with(py, |store| {
            let mut world = engine.alone()?;
            let commands = json::read_commands(&world, commands).map_err(without_places)?;
            Ok(store.submit(slot, &mut world, commands).map(drop)?)
        })
    }

    /// Also gives what the player should be told.
    fn load(&self, py: Python<'_>, slot: &str, record: Option<bool>) -> Outcome<(Engine, Option<String>)> {
        self.with(py, |store| {
            let was_recorded = store.generations(slot)?.first().is_some_and(|it| it.recorded);
            let restored = store.play(slot, campaign::mechanics(), record.unwrap_or(was_recorded))?;
            let warning = slots::warning(&restored);
            Ok((Engine::of(restored.world, None), warning))
        })
    }

    fn export(&self, py: Python<'_>, slot: &str) -> Outcome<(Vec<u8>, Option<String>)> {
        self.with(py, |store| {
            let restored = store.export(slot, campaign::mechanics())?;
            let warning = slots::warning(&restored);
            Ok((restored.world, warning))
        })
    }

    fn slots(&self, py: Python<'_>) -> Outcome<String> {
        self.with(py, |store| Ok(json::plain(&slots::list(store)?)))
    }

    fn history(&self, py: Python<'_>, slot: &str, engine: &Engine, first: u64, last: u64) -> Outcome<String> {
        self.with(py, |store| {
            let world = engine.shared()?;
            Ok(json::to_string(&world, &slots::history(store, slot, &world, Tick(first)..=Tick(last))?))
        })
    }

    fn keep(&self, py: Python<'_>, generations: Option<u64>) -> Outcome<()> {
        let most = generations.and_then(|most| NonZero::new(most.try_into().unwrap_or(u32::MAX)));
        self.with(py, |store| Ok(store.keep(most)?))
    }

    fn prune_history(&self, py: Python<'_>, slot: &str, before: u64) -> Outcome<()> {
        self.with(py, |store| Ok(store.prune_history_before(slot, Tick(before)).map(drop)?))
    }

    fn remove(&self, py: Python<'_>, slot: &str) -> Outcome<()> {
        self.with(py, |store| Ok(store.remove(slot)?))
    }
}
