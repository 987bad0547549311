//! What a world remembers of ids: the text of each name, and which have been removed.

use alloc::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    state::State,
    table::{Record, Role},
    version::OldRecord,
};
use crate::{Id, Name, Refusal, require};

/// The text of a name. It outlives its record, since history still speaks of it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Label(pub(crate) Arc<str>);

impl Record for Label {
    const FAMILY: &'static str = "world.name";
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, _: &State) -> Result<(), Refusal> {
        let sound = self.0.len() <= Name::MAX_BYTES && id > Id::MAX_NUMBER && Id::named(&self.0) == id;
        require!(sound, "malformed", "the name of {id} is not its own");
        Ok(())
    }
}

/// An id that a host has used and removed, and how many of those just below it are such too. A host that numbers its
/// records as they come then leaves one of these for each that is still there, however many have been.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Retired {
    pub(super) below: u64,
}

impl Record for Retired {
    const FAMILY: &'static str = "world.retired";
    const VERSION: u32 = 2;
    const ROLE: Role = Role::Apart;

    fn upgrade(_: u32, _: &mut OldRecord<'_>) -> Option<Retired> {
        Some(Retired { below: 0 })
    }

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        let first = Id(id.0.saturating_sub(self.below));
        let mut owners = state.mechanics.0.owners.iter().map(|&position| &state.tables.0[position]);
        let used = owners.find_map(|table| table.ids_from(first).next().filter(|&used| used <= id));
        require!(
            used.is_none(),
            "duplicate_id",
            "{} is both in use and retired",
            state.quoted(used.unwrap_or(id))
        );
        require!(self.below <= id.0, "malformed", "more ids are retired than there are");
        Ok(())
    }
}

impl Retired {
    /// The first and the last of the run of retired ids that holds this one.
    pub(super) fn run_of(state: &State, id: Id) -> Option<(Id, Id)> {
        let (last, run) = state.table::<Retired>()?.records.iter_from(id).next()?;
        Some((Id(last.0.saturating_sub(run.below)), last)).filter(|(first, _)| *first <= id)
    }
}
