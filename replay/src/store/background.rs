//! Commits that another thread writes, through a handle of its own.

use std::{
    io,
    thread::{self, JoinHandle},
};

use farfield_core::World;

use super::{Commit, Store, StoreError};

type Writing = JoinHandle<(Box<Store>, Result<Commit, StoreError>)>;

#[derive(Default)]
pub(super) struct Background {
    /// The other handle remembers its last commit, which is what makes the next one small.
    idle: Option<Box<Store>>,
    busy: Option<(String, Writing)>,
    /// How the last one ended, until that has been told.
    outcome: Option<Result<Commit, StoreError>>,
}

/// No commit is left half done at the end of the process.
impl Drop for Background {
    fn drop(&mut self) {
        drop(self.busy.take().map(|(_, thread)| thread.join()));
    }
}

impl Store {
    /// Begins a commit on another thread, at the cost of a snapshot. It gives `false`, and does nothing, while the last one is
    /// still being written. If that one has failed, this gives its error and does nothing else.
    pub fn autosave(&mut self, slot: &str, world: &World) -> Result<bool, StoreError> {
        if self.is_saving() {
            return Ok(false);
        }
        self.wait()?;
        let path = self.db.path().unwrap_or_default();
        let mut writer = self.background.idle.take().map_or_else(|| Store::open(path).map(Box::new), Ok)?;
        // Nothing is journalled while it is written, so it is a commit like any other, of whatever world.
        let (name, world) = (slot.to_owned(), world.clone());
        let thread = thread::Builder::new().name("farfield-autosave".into()).spawn(move || {
            let outcome = writer.commit(&name, &world);
            (writer, outcome)
        });
        self.background.busy = Some((slot.into(), thread.map_err(StoreError::Io)?));
        Ok(true)
    }

    /// Whether an [`autosave`](Store::autosave) is being written.
    pub fn is_saving(&self) -> bool {
        self.background.busy.as_ref().is_some_and(|(_, thread)| !thread.is_finished())
    }

    /// Waits for the last [`autosave`](Store::autosave), and says how it ended unless that has been said.
    pub fn wait(&mut self) -> Result<Option<Commit>, StoreError> {
        self.settle();
        self.background.outcome.take().transpose()
    }

    /// Waits for it, so that what this handle does next comes after.
    pub(super) fn settle(&mut self) {
        let Some((slot, thread)) = self.background.busy.take() else { return };
        let Ok((writer, outcome)) = thread.join() else {
            self.background.outcome =
                Some(Err(StoreError::Io(io::Error::other("the autosave has panicked"))));
            return;
        };
        if let Some(written) = writer.known.get(&slot).filter(|_| outcome.is_ok()) {
            let known = self.known.entry(slot).or_default();
            (known.seen, known.answers) = (written.seen, written.answers);
        }
        (self.background.idle, self.background.outcome) = (Some(writer), Some(outcome));
    }
}
