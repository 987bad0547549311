//! Forces and the settlements that they stand by: refilling from one, and capturing one.

mod capture;
mod refill;

pub(crate) use capture::claim;
pub use capture::{CaptureBegan, CaptureSpec, CaptureStopped};
use farfield_core::{
    Id, State, Totals,
    fact::{Boarded, Casualties, ChangedHands, Dismounted, Related, SplitOff, Transferred},
    mechanic::{
        CircleCrossed, KindChanged, Mechanic, Outcome, PolityChanged, Registrar, Transaction, UnitsChanged,
    },
};
pub use refill::RefillSpec;
use serde::{Deserialize, Serialize};

pub(crate) struct Garrisons;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Job {
    Refill,
    /// Something has changed within a settlement's radius.
    Look,
    /// The time of its capture is up.
    Capture,
}

impl Mechanic for Garrisons {
    const NAME: &'static str = "ff_garrison";
    const BOUNDED: bool = true;
    type Job = Job;
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<refill::Refill>().family::<capture::Capture>().family::<capture::Circle>();
        mechanic.definition::<RefillSpec>().definition::<CaptureSpec>();
        mechanic.fact::<CaptureBegan>().fact::<CaptureStopped>();
        mechanic.on::<Casualties>(|tx, _, id, _| refill::wake(tx, id));
        mechanic.on::<Transferred>(|tx, _, id, _| refill::wake(tx, id));
        mechanic.on::<SplitOff>(|tx, _, id, _| refill::wake(tx, id));
        mechanic.hear(|tx, _, crossed: &CircleCrossed| capture::circle_changed(tx, crossed.circle));
        mechanic.hear::<UnitsChanged>(|tx, id, _| capture::force_changed(tx, id));
        mechanic.hear::<KindChanged>(|tx, id, _| capture::force_changed(tx, id));
        mechanic.hear::<PolityChanged>(|tx, id, _| capture::force_changed(tx, id));
        mechanic.on::<Boarded>(|tx, _, id, _| capture::force_changed(tx, id));
        mechanic.on::<Dismounted>(|tx, _, id, _| capture::force_changed(tx, id));
        mechanic.on::<ChangedHands>(|tx, _, id, _| capture::wake(tx, id));
        mechanic.on::<Related>(|tx, _, id, related| capture::relation_changed(tx, [id, related.with]));
    }

    fn run(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        if job == Job::Refill { refill::run(tx, id) } else { capture::look(tx, id) }
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        if job == Job::Refill { refill::wake(tx, id) } else { capture::retry(tx, id) }
    }

    fn removing(tx: &mut Transaction<'_>, id: Id, _: &mut Totals) -> Outcome {
        let place =
            tx.person(id).and_then(|person| person.place).or(tx.cohort(id).map(|cohort| cohort.place));
        place.map_or(Ok(()), |place| refill::schedule(tx, place))?;
        capture::removing(tx, id)
    }

    fn explain(state: &State, id: Id, notes: &mut alloc::vec::Vec<alloc::string::String>) {
        notes.extend(refill::explain(state, id).into_iter().chain(capture::explain(state, id)));
    }
}
