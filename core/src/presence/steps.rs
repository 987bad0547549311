//! Telling the host of each step that a physical force begins.

use farfield_scheduler::Phase;

use super::{Presences, StepBegan, flip::Job, records::Staging};
use crate::{
    Id,
    force::{duty, plan, row::ForceRow},
    mechanic::{Outcome, Transaction},
};

pub(super) fn tell(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let row = tx.get::<ForceRow>(id).filter(|_| Staging::of(tx, id).physical);
    let Some((row, index)) = row.and_then(|row| Some((row.unrolled(tx), plan::step_index(tx, id, row)?)))
    else {
        return Ok(());
    };
    let (duty, (remaining_route, looped)) = (row.duty, duty::remaining(tx, id, &row));
    tx.record(id, None, &StepBegan { index, duty, remaining_route, looped })?;
    await_next(tx, id)
}

/// A timetable has no jobs in the world layer, so presence keeps one for as long as the force is physical.
#[inline]
pub(super) fn await_next(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let row = plan::has_steps(tx, id).then(|| tx.get::<ForceRow>(id)).flatten();
    let Some(ends) = row.and_then(|row| row.schedule(tx)?.stage(tx.now())).map(|stage| stage.ends) else {
        return Ok(());
    };
    tx.cancel::<Presences>(id, |job| *job == Job::Step);
    tx.schedule::<Presences>(ends, Phase::REVIEW, id, &Job::Step)
}
