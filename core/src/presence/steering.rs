//! Telling the host where a physical force goes next: each step that it begins, and more of a long way as it goes along.

use farfield_scheduler::Phase;

use super::{Presences, StepBegan, flip::Job, records::PresenceRow};
use crate::{
    FactId, Id,
    force::{
        Ordered,
        ahead::{self, Ahead},
        plan,
        row::ForceRow,
    },
    mechanic::{Outcome, Transaction},
};

fn physical<'a>(tx: &'a Transaction<'_>, id: Id) -> Option<&'a ForceRow> {
    tx.get::<ForceRow>(id).filter(|_| PresenceRow::of(tx, id).physical)
}

pub(super) fn tell_step(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some((row, index)) =
        physical(tx, id).and_then(|row| Some((row.unrolled(tx), plan::step_index(tx, id, row)?)))
    else {
        return Ok(());
    };
    let (duty, Ahead { remaining_route, looped, more }) = (row.duty, Ahead::for_host(tx, id, &row));
    tx.record(id, None, &StepBegan { index, duty, remaining_route, looped, more })?;
    await_next(tx, id, more.is_some())
}

pub(super) fn tell_way(tx: &mut Transaction<'_>, id: Id, cause: Option<FactId>) -> Outcome {
    let Some(row) = physical(tx, id).map(|row| row.unrolled(tx)) else { return Ok(()) };
    let (duty, Ahead { remaining_route, looped, more }) = (row.duty, Ahead::for_host(tx, id, &row));
    tx.record_for_host(id, cause, &Ordered { duty, remaining_route, looped, more })?;
    await_more(tx, id)
}

/// A timetable has no jobs in the world layer, so presence keeps one for as long as the force is physical.
#[inline]
pub(super) fn await_next(tx: &mut Transaction<'_>, id: Id, has_more: bool) -> Outcome {
    if has_more {
        await_more(tx, id)?;
    }
    let row = plan::has_steps(tx, id).then(|| tx.get::<ForceRow>(id)).flatten();
    let Some(ends) = row.and_then(|row| row.schedule(tx)?.step_at(tx.now())).map(|step| step.ends) else {
        return Ok(());
    };
    tx.cancel::<Presences>(id, |job| *job == Job::Step);
    tx.schedule::<Presences>(ends, Phase::REVIEW, id, &Job::Step)
}

pub(super) fn await_more(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some(row) = physical(tx, id) else { return Ok(()) };
    let due = row.unrolled(tx).track(tx).ok().and_then(|track| ahead::runs_low(track, tx.now()));
    tx.cancel::<Presences>(id, |job| *job == Job::Way);
    due.map_or(Ok(()), |due| tx.schedule::<Presences>(due, Phase::REVIEW, id, &Job::Way))
}

/// The course that the job was for may have changed since.
pub(super) fn top_up(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let is_long = |row: &ForceRow| row.unrolled(tx).track(tx).is_ok_and(|track| ahead::is_long(track.path));
    if physical(tx, id).is_some_and(is_long) { tell_way(tx, id, None) } else { Ok(()) }
}
