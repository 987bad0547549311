//! How far a force has gone by its own means. Only one that has a meter for distance keeps count.

use farfield_scheduler::Tick;
use serde::{Deserialize, Serialize};

use super::{
    row::{ForceRow, Motion},
    traits::Traits,
};
use crate::{
    Id, State,
    mechanic::{Outcome, Record, Signal, Transaction},
    require,
};

/// So many millimetres until a tick, since which the row's motion has stayed as it is.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Odometer {
    millimetres: u64,
    since: Tick,
}

impl Record for Odometer {
    const FAMILY: &'static str = "force.odometer";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        let counts = state.get::<ForceRow>(id).is_some_and(|row| row.traits.has(Traits::ODOMETER));
        require!(counts && self.since <= state.now(), "malformed", "{} counts no distance", state.quoted(id));
        Ok(())
    }
}

/// A force that keeps count has another course, or has been reported elsewhere.
pub(crate) struct Moved;

impl Signal for Moved {}

fn travelled(state: &State, row: &ForceRow, tick: Tick) -> i128 {
    match &row.motion {
        Motion::Moving(course) => course
            .track(state, row.speed)
            .map_or(0, |track| track.travelled(tick, course.way.graded().is_some())),
        Motion::Repeating(timetable) => timetable.of(state, row).travelled(tick),
        Motion::Still { .. } | Motion::Carried(_) => 0,
    }
}

/// The count at a tick from now on, if the force keeps its course.
pub(crate) fn read(state: &State, id: Id, tick: Tick) -> u64 {
    let Some((odometer, row)) = state.get::<Odometer>(id).zip(state.get::<ForceRow>(id)) else { return 0 };
    let more = travelled(state, row, tick) - travelled(state, row, odometer.since);
    odometer.millimetres.saturating_add(more.clamp(0, u64::MAX.into()) as u64)
}

/// Starts the count, or brings it up to now and adds to it. It comes before each change of the row's motion.
pub(crate) fn book(tx: &mut Transaction<'_>, id: Id, more: u64) -> Outcome {
    if tx.get::<Odometer>(id).is_none() {
        tx.edit(id)
            .into_iter()
            .for_each(|row: &mut ForceRow| row.traits = row.traits.with(Traits::ODOMETER, true));
    }
    tx.put(id, Odometer { millimetres: read(tx, id, tx.now()).saturating_add(more), since: tx.now() })
}

/// The next tick at which a force that keeps its course goes at another speed.
pub(crate) fn next_pace(state: &State, row: &ForceRow) -> Option<Tick> {
    let (now, present) = (state.now(), row.unrolled(state));
    let step_ends = row.schedule(state).and_then(|schedule| schedule.step_at(now)).map(|timed| timed.ends);
    let run_ends = present.course().and_then(|course| {
        let track = course.track(state, present.speed).filter(|track| !track.path.is_loop())?;
        let last = course.run_at(state, now).map_or(track.path.count() - 1, |(last, _)| last);
        track.pace.reaches(track.path.nodes().get(last)?.along.into())
    });
    step_ends.into_iter().chain(run_ends).filter(|&tick| tick > now).min()
}
