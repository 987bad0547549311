//! The trait that every mechanic implements, ours included.

use alloc::{string::String, vec::Vec};

use farfield_scheduler::{Budget, Phase, Tick};

use super::{
    agenda::{Payload, Planned},
    registry::Registrar,
    settings::Setting,
    state::State,
    transaction::Transaction,
    version::{OldRecord, stored_code},
};
use crate::{
    Id, Refusal, Totals,
    codec::{self, Stored},
};

/// A set of records, commands, jobs and facts under one stable name.
///
/// Handlers take no `self`: all that they know is in the [`Transaction`], and so is saved and
/// checksummed.
///
/// ```
/// use farfield_core::{mechanic::*, *};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Ring;
/// impl Action for Ring {
///     const NAME: &'static str = "ring";
///     fn apply(&self, tx: &mut Transaction) -> Result<(), Refusal> {
///         tx.schedule::<Bell>(tx.now() + Span::from_secs(5), Phase::CUSTOM, Id::WORLD, &())
///     }
/// }
///
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Rang;
/// impl Event for Rang {
///     const NAME: &'static str = "rang";
/// }
///
/// struct Bell;
/// impl Mechanic for Bell {
///     const NAME: &'static str = "bell";
///     type Job = ();
///     type Index = ();
///     fn register(mechanic: &mut Registrar<Self>) {
///         mechanic.command::<Ring>().fact::<Rang>();
///     }
///     fn run(tx: &mut Transaction, id: Id, _: ()) -> Result<(), Refusal> {
///         tx.record(id, None, &Rang).map(drop)
///     }
/// }
///
/// let mut world = World::with_mechanics(Mechanics::standard().with::<Bell>()?, 1, Settings::default())?;
/// world.submit(Command::new(Ring))?;
/// world.advance(Tick::from_mins(1), Budget::UNLIMITED);
/// assert_eq!(world.drain_facts()[0].tick(), Tick(5_000));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Mechanic: Sized + 'static {
    /// The stable name. A save that uses the mechanic needs it to be registered under this name.
    const NAME: &'static str;
    /// What its jobs carry.
    type Job: Stored;
    /// Raise it when the stored form of its jobs changes, and implement [`upgrade_job`](Mechanic::upgrade_job).
    const JOB_VERSION: u32 = 1;
    /// Whether its own rules leave each record only a few jobs. `max_jobs` and `max_jobs_per_record` then never
    /// refuse one, so that no number of timers can stop a fight or a journey.
    const BOUNDED: bool = false;
    /// What it derives from records. It is never saved or checksummed, so no result may depend on
    /// anything in it that [`index`](Mechanic::index) would not give again.
    type Index: Default + Clone + Send + Sync + 'static;

    /// Declares its records, commands, facts and settings, and what it watches.
    fn register(mechanic: &mut Registrar<Self>);

    /// Runs a job that is due for the record `id`.
    fn run(tx: &mut Transaction<'_>, id: Id, job: Self::Job) -> Result<(), Refusal> {
        let _ = (tx, id, job);
        Err(Refusal::new("no_handler", format_args!("mechanic {} runs no jobs", Self::NAME)))
    }

    /// Runs after a job has failed and been rolled back, to schedule its retry or its next turn.
    fn retry(tx: &mut Transaction<'_>, id: Id, job: Self::Job) -> Result<(), Refusal> {
        let _ = (tx, id, job);
        Ok(())
    }

    /// Reads a job that was saved at an earlier `version`.
    fn upgrade_job(version: u32, old: &mut OldRecord<'_>) -> Option<Self::Job> {
        let _ = (version, old);
        None
    }

    /// Builds the index from the records, after a load or a change to most of a watched family.
    fn index(state: &State) -> Self::Index {
        let _ = state;
        Self::Index::default()
    }

    /// Checks invariants that span records, once every record of a load has passed its own.
    fn validate(state: &State) -> Result<(), Refusal> {
        let _ = state;
        Ok(())
    }

    /// Runs before any record is removed: refuse if it is still needed, or let go of it. What
    /// that takes out of other records goes in `taken`, for the `removed` fact.
    fn removing(tx: &mut Transaction<'_>, id: Id, taken: &mut Totals) -> Result<(), Refusal> {
        let _ = (tx, id, taken);
        Ok(())
    }

    /// One of its records that names `id`, if any does. [`State::named_by`] asks.
    fn names(state: &State, id: Id) -> Option<Id> {
        let _ = (state, id);
        None
    }

    /// Adds what it has to say of a record to [`World::explain`](crate::World::explain), a phrase each.
    /// Its records, jobs and cited facts are there already.
    fn explain(state: &State, id: Id, notes: &mut Vec<String>) {
        let _ = (state, id, notes);
    }

    /// What it has [interrupted](Transaction::interrupt) a force for, as in `is fighting "block"`.
    fn doing(state: &State, force: Id) -> Option<String> {
        let _ = (state, force);
        None
    }

    /// The polity that a force serves, if this mechanic says so. It sends [`PolityChanged`](crate::mechanic::PolityChanged)
    /// when that changes.
    fn polity(state: &State, force: Id) -> Option<Id> {
        let _ = (state, force);
        None
    }

    /// Runs when `remove` names no record, to take away what has that name among ids of the mechanic's own. It says
    /// whether there was any such thing.
    #[doc(hidden)]
    fn remove_own(tx: &mut Transaction<'_>, name: &crate::Name) -> Result<bool, Refusal> {
        let _ = (tx, name);
        Ok(false)
    }

    /// Runs after settings have taken new values.
    fn settings_changed(tx: &mut Transaction<'_>, changed: &[&Setting]) -> Result<(), Refusal> {
        let _ = (tx, changed);
        Ok(())
    }
}

/// News that one mechanic [sends](Transaction::signal) and others [hear](Registrar::hear) within a job. Unlike
/// a fact, it is not kept and no host sees it.
pub trait Signal: 'static {}

/// Work that only looks for work, such as a presence review.
///
/// It changes nothing but the mechanic's index, and is never saved or counted as a job. What it
/// finds becomes jobs of the same tick. Looking at a tick for which [`next`](Lookout::next) did
/// not ask must find nothing.
pub trait Lookout: Mechanic {
    /// It looks at the end of this phase, which no other lookout may share.
    const PHASE: Phase;

    /// The first tick, from `from` on, at which looking could find something.
    fn next(index: &Self::Index, state: &State, from: Tick) -> Option<Tick>;

    /// Looks at `now`, spending `budget` as it goes. Returns `false` to be called again before
    /// anything else runs, and adds to `plan` only in the call that returns `true`.
    fn look(
        index: &mut Self::Index,
        state: &State,
        now: Tick,
        budget: &mut Budget,
        plan: &mut Plan<'_, Self>,
    ) -> bool;
}

/// The jobs that a [`Lookout`] has found.
#[derive(Debug)]
pub struct Plan<'a, M> {
    pub(crate) jobs: &'a mut Vec<Planned>,
    pub(crate) scratch: &'a mut Vec<u8>,
    pub(crate) mechanic: core::marker::PhantomData<M>,
}

impl<M: Lookout> Plan<'_, M> {
    /// Adds a job to this tick. A phase that is not after the lookout's own becomes the next one.
    pub fn add(&mut self, phase: Phase, id: Id, job: &M::Job) {
        self.scratch.clear();
        codec::encode(job, self.scratch);
        let phase = phase.max(Phase(M::PHASE.0.saturating_add(1)));
        let payload = Payload {
            mechanic: const { stored_code(M::NAME, M::JOB_VERSION) },
            bytes: self.scratch[..].into(),
        };
        self.jobs.push(Planned { phase, id, payload });
    }
}
