//! Keeping a plan in step with whatever else changes its force's course, or its target's.
//!
//! A change only [nudges](nudge) the force. Nudged forces are attended to one job at a time at the end of the tick, so a
//! chain of followers of any length and in any order of ids has turned by then, and no job is long.

use alloc::vec::Vec;

use farfield_scheduler::{Phase, Span};

use super::{
    Interrupted, Job, Nudged, PlanRow, Plans, Progress, Resumed, Standing, Steered, Wanted, chase, follow,
    laps::Laps,
    run::{self, go_on, is_interrupted},
    step::Task,
    timetable,
};
use crate::{
    FactId, Id, Interruption, Refusal, Speed,
    force::{
        motion::{self, row_of},
        row::ForceRow,
    },
    kernel::transaction::Batch,
    mechanic::{Outcome, Transaction},
};

/// The last phase of the world layer.
pub(super) const ATTEND: Phase = Phase(Phase::REVIEW.0 - 1);
/// How often a pursuit takes up what the host reports.
pub(super) const REPORTS: Span = Span::from_secs(1);

fn mark(tx: &mut Transaction<'_>, id: Id, change: impl FnOnce(&mut Nudged)) -> Outcome {
    tx.modify(id, change)?;
    call(tx)
}

fn call(tx: &mut Transaction<'_>) -> Outcome {
    let now = tx.now();
    let mut at = |tick| tx.schedule_once::<Plans>(tick, ATTEND, Id::WORLD, &Job::Attend);
    // A tick that has had its fill of jobs leaves the rest to the next.
    at(now).or_else(|_| at(now.next())).map(drop)
}

pub(super) fn nudge(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    mark(tx, id, |nudged| nudged.itself = true)
}

/// Comes before anything but a plan itself changes a force's course.
#[inline]
pub(crate) fn disturb(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if tx.get::<Progress>(id).is_none() {
        return Ok(());
    }
    timetable::unroll(tx, id)?;
    Laps::note(tx, id);
    nudge(tx, id)
}

/// Comes with every change of a force's course.
#[inline]
pub(crate) fn course_changed(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if tx.get::<Wanted>(id).is_some() { mark(tx, id, |nudged| nudged.pursuers = true) } else { Ok(()) }
}

/// Comes before the host's word for where a force is takes effect.
#[inline]
pub(crate) fn reported(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let progress = tx.get::<Progress>(id);
    let (pursues, counts) =
        progress.map_or((false, false), |it| (it.target.is_some(), Laps::of(it).is_some()));
    if pursues || tx.get::<Wanted>(id).is_some() {
        tx.schedule_once::<Plans>(tx.now() + REPORTS, Phase::MOVE, id, &Job::Reported)?;
    }
    if counts { disturb(tx, id) } else { Ok(()) }
}

pub(crate) fn interrupted(tx: &mut Transaction<'_>, id: Id, by: Interruption, cause: FactId) -> Outcome {
    if has_begun(tx, id) { tx.record(id, Some(cause), &Interrupted { by }).map(drop) } else { Ok(()) }
}

pub(crate) fn resumed(tx: &mut Transaction<'_>, id: Id, by: Interruption, cause: FactId) -> Outcome {
    if has_begun(tx, id) { tx.record(id, Some(cause), &Resumed { by }).map(drop) } else { Ok(()) }
}

fn has_begun(tx: &Transaction<'_>, id: Id) -> bool {
    tx.get::<Progress>(id).is_some_and(|progress| progress.standing != Standing::Ordered)
}

/// The places and routes of a plan are those of one location.
pub(crate) fn placed_elsewhere(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    match tx.get::<Progress>(id) {
        Some(_) => run::fail(tx, id, &Refusal::new("other_location", "it has left the location of its plan")),
        None => run::end(tx, id),
    }
}

/// The speed in a force's row is about to be its own again.
pub(crate) fn own_speed_set(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    disturb(tx, id)?;
    set_pace(tx, id, None)
}

/// The speed that a row is to have in place of `present`: the step's, or else the force's own.
pub(super) fn take_pace(tx: &mut Transaction<'_>, id: Id, present: Speed, pace: Option<Speed>) -> Speed {
    let kept = tx.get::<Progress>(id).and_then(|progress| progress.own_speed);
    let own = kept.unwrap_or(present);
    if kept != pace.map(|_| own) {
        Progress::change(tx, id, |progress| progress.own_speed = pace.map(|_| own));
    }
    pace.unwrap_or(own)
}

/// The speed at which a force takes a step, if that has one.
pub(super) fn pace_of(state: &crate::State, id: Id, step: &super::Step) -> Option<Speed> {
    let (speed, row) = (step.terms().speed?, state.get::<ForceRow>(id)?);
    Some(row.paced(super::own_speed(state, id, row), speed))
}

pub(super) fn set_pace(tx: &mut Transaction<'_>, id: Id, pace: Option<Speed>) -> Outcome {
    let present = row_of(tx, id)?.speed;
    let speed = take_pace(tx, id, present, pace);
    let is_misgraded = || tx.get(id).is_some_and(|row| motion::is_misgraded(tx, id, row));
    if speed == present && !is_misgraded() { Ok(()) } else { motion::change_speed(tx, id, speed) }
}

pub(super) fn attend_next(tx: &mut Transaction<'_>) -> Outcome {
    let Some((id, &Nudged { itself, pursuers })) = tx.all::<Nudged>().next() else { return Ok(()) };
    tx.remove::<Nudged>(id);
    let listed =
        tx.index::<Plans>().filter(|_| pursuers).into_iter().flat_map(|index| index.pursuers.under(id));
    for pursuer in listed.collect::<Vec<_>>() {
        tx.modify(pursuer, |nudged: &mut Nudged| nudged.itself = true)?;
    }
    // One force's failure must not hold up the rest.
    if itself && let Err(refusal) = tx.attempt(|tx| attend(tx, id)) {
        tx.reject(Some(&id.into()), &refusal);
        tx.schedule_once::<Plans>(tx.now() + crate::force::RETRY_AFTER, Phase::MOVE, id, &Job::Look)?;
    }
    if tx.count::<Nudged>() > 0 { call(tx) } else { Ok(()) }
}

/// Brings a force's step up to date, and goes on if that ends it.
pub(super) fn attend(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if tx.get::<Progress>(id).is_none() || row_of(tx, id)?.schedule(tx).is_some() {
        return Ok(());
    }
    match tx.attempt(|tx| look(tx, id)) {
        Ok(true) => tx.signal(id, &Steered)?,
        Ok(false) => {}
        Err(refusal) => run::fail(tx, id, &refusal)?,
    }
    go_on(tx, id)
}

/// Works out what a running step does next, and says whether the force has a new way to go.
pub(super) fn look(tx: &mut Transaction<'_>, id: Id) -> Result<bool, Refusal> {
    let running = tx.get::<Progress>(id).filter(|progress| progress.standing == Standing::Running);
    let Some(step) = running.and_then(|progress| progress.step(tx)).cloned() else { return Ok(false) };
    tx.cancel::<Plans>(id, |job| *job == Job::Look);
    match &step.task {
        Task::Follow(leader) => follow::keep_up(tx, id, leader, step.gap()),
        _ if is_interrupted(tx, id) => Ok(false),
        Task::Chase(quarry) | Task::Board(quarry) => chase::aim(tx, id, quarry, step.reach(tx)),
        Task::Route(_) => Laps::count(tx, id, &step).map(|()| false),
        _ => set_pace(tx, id, pace_of(tx, id, &step)).map(|()| false),
    }
}

/// Has every plan that reads the clock read it again.
pub(super) fn clock_changed(tx: &mut Transaction<'_>) -> Outcome {
    let by_clock = |step: &super::Step| matches!(step.task, Task::WaitUntil(_));
    let affected = |(id, it): (Id, &Progress)| {
        let keeps_clock = tx.get::<ForceRow>(id).is_some_and(|row| row.schedule(tx).is_some());
        (keeps_clock || PlanRow::steps(tx, it.plan).iter().any(by_clock)).then_some(id)
    };
    let (forces, mut batch) = (tx.all().filter_map(affected).collect::<Vec<_>>(), Batch::begin(tx));
    for id in forces {
        batch.step(tx);
        disturb(tx, id)?;
        let waits = |it: &Progress| it.standing == Standing::Running && it.step(tx).is_some_and(by_clock);
        if tx.get::<Progress>(id).is_some_and(waits) {
            tx.cancel::<Plans>(id, |job| *job == Job::TimeUp);
            Progress::change(tx, id, |progress| progress.standing = Standing::Waiting);
        }
    }
    Ok(())
}
