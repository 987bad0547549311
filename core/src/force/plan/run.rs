//! Going from step to step.

use alloc::string::String;

use farfield_scheduler::{Phase, Span, Tick};

use super::{
    Job, Orders, PlanDone, PlanFailed, PlanRow, Plans, Progress, Standing, Step, StepDone, Wanted,
    clock::Clock,
    laps::Laps,
    order::order_done,
    step::Task,
    timetable,
    upkeep::{self, disturb},
};
use crate::{
    Duty, FactId, Id, Refusal, Speed, State,
    amounts::Amounts,
    force::{
        SEARCH_TIME, boarding,
        duty::record_order,
        errand::{self, Errand},
        interruption::HeldErrand,
        motion::{self, row_of},
        order::onto_route,
        ride,
        row::{ForceRow, Home, Motion},
        way,
    },
    kernel::shared::Shared,
    mechanic::{Outcome, Signal, Transaction},
    place::SettlementRow,
};

/// A force has begun a step, or has a new way to go in one.
pub(crate) struct Steered;

impl Signal for Steered {}

/// A force loads or unloads where it is: these goods, or else all that there are.
pub(crate) struct Handling {
    pub(crate) loads: bool,
    pub(crate) goods: Option<Amounts>,
    pub(crate) cause: FactId,
}

impl Signal for Handling {}

pub(crate) fn is_interrupted(state: &State, id: Id) -> bool {
    state.get::<HeldErrand>(id).is_some_and(|aside| aside.by.is_some())
}

/// Ends and begins steps until one takes time. A listener to any of the facts may give the force another order, so
/// each turn starts from the records.
pub(super) fn go_on(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let is_aboard = |state: &State, progress: &Progress| {
        let has_boarded = |carrier| super::is_boarding(state, id, carrier);
        progress.standing == Standing::Done && ride::carrier_of(state, id).is_some_and(has_boarded)
    };
    while let Some(progress) =
        tx.get::<Progress>(id).filter(|it| !is_interrupted(tx, id) || is_aboard(tx, it))
    {
        let outcome = match progress.standing {
            Standing::Running => break,
            Standing::Ordered | Standing::Waiting => tx.attempt(|tx| begin(tx, id)),
            // A settlement that this job has defined is not in the index yet.
            Standing::Done
                if tx.has_changed::<SettlementRow>() && progress.step(tx).is_some_and(Step::handles) =>
            {
                return upkeep::nudge(tx, id);
            }
            Standing::Done => finish(tx, id),
            Standing::OutOfTime => Err(Refusal::new("out_of_time", "the chase has run out of time")),
        };
        outcome.or_else(|refusal| fail(tx, id, &refusal))?;
    }
    Ok(())
}

/// Gives a force the errand of its step, at the step's speed if that has one.
pub(super) fn set_out(tx: &mut Transaction<'_>, id: Id, errand: Errand, pace: Option<Speed>) -> Outcome {
    let mut row = row_of(tx, id)?;
    motion::halt(tx, &mut row);
    row.speed = upkeep::take_pace(tx, id, row.speed, pace);
    errand::assign(tx, id, row, errand).map(drop)
}

pub(super) fn stand(tx: &mut Transaction<'_>, id: Id, cause: FactId) -> Outcome {
    set_out(tx, id, Errand::new(tx, Duty::Hold, None, cause), None)
}

/// Begins the present step, or all that are to come if they make a timetable.
pub(super) fn begin(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let progress = tx.needs::<Progress>(id, "has no plan as", id)?;
    let (tells, cause, Some(step)) =
        (progress.standing == Standing::Ordered, progress.cause, progress.step(tx).cloned())
    else {
        return Err(Refusal::malformed("the plan has no such step"));
    };
    Progress::change(tx, id, |progress| progress.standing = Standing::Running);
    if !timetable::roll_up(tx, id)? {
        begin_step(tx, id, &step, cause)?;
    }
    if tx.get::<Progress>(id).is_some_and(|progress| progress.standing == Standing::Running) {
        tx.signal(id, &Steered)?;
    }
    if tells { record_order(tx, id, None) } else { Ok(()) }
}

fn begin_step(tx: &mut Transaction<'_>, id: Id, step: &Step, cause: FactId) -> Outcome {
    let (row, now, terms) = (row_of(tx, id)?, tx.now(), step.terms());
    let (from, pace) = (row.position(tx, now), upkeep::pace_of(tx, id, step));
    let (by_road, mut post) = (way::as_ordered(tx, &row, terms.by_road), None);
    let go = |to, place: &dyn Fn() -> String| match way::find(tx, &row, [from, to], by_road, pace) {
        _ if from == to && step.travels() => Ok((None, Some(now))),
        way => way?.or_refuse(place).map(|way| (Some(way.at_start(tx)), None)),
    };
    let (course, ends) = match &step.task {
        Task::To(place) | Task::Search(place) => go(place.resolve(tx, None)?.1, &|| place.quoted())?,
        Task::Return => go(Home::of(id, &row, tx).at, &|| "its home".into())?,
        Task::Wait(time) => (None, Some(now + *time)),
        Task::WaitUntil(time) => (None, Some(Clock::of(tx).next(*time, now))),
        Task::Load(_) | Task::Unload(_) | Task::Dismount => (None, Some(now)),
        Task::Follow(_) | Task::Chase(_) | Task::Board(_) => (None, terms.time.map(|time| now + time)),
        Task::Route(route) => {
            let (course, first) = onto_route(tx, &row, route, by_road)?;
            post = first;
            (course, terms.time.map(|time| now + time))
        }
    };
    let duty = if course.is_some() { step.duty() } else { Duty::Hold };
    let pace = pace.filter(|_| course.is_some());
    set_out(tx, id, Errand { by_road: terms.by_road, post, ..Errand::new(tx, duty, course, cause) }, pace)?;
    if let Some(target) = step.target() {
        want(tx, id, Some(target.id()))?;
    }
    Laps::begin(tx, id, step);
    ends.map_or(Ok(()), |ends| end_at(tx, id, ends))?;
    upkeep::look(tx, id).map(drop)
}

pub(super) fn end_at(tx: &mut Transaction<'_>, id: Id, ends: Tick) -> Outcome {
    if ends > tx.now() { tx.schedule::<Plans>(ends, Phase::MOVE, id, &Job::TimeUp) } else { run_out(tx, id) }
}

fn run_out(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let is_chase = |step: &Step| matches!(step.task, Task::Chase(_) | Task::Board(_));
    let escapes = tx.get::<Progress>(id).and_then(|it| it.step(tx)).is_some_and(is_chase)
        && !super::chase::is_near(tx, id);
    Progress::change(tx, id, |it| it.standing = if escapes { Standing::OutOfTime } else { Standing::Done });
    Ok(())
}

pub(super) fn time_up(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    timetable::unroll_at_end(tx, id)?;
    run_out(tx, id)?;
    go_on(tx, id)
}

/// A force that nothing has interrupted has come to the end of its way, or of its search.
pub(crate) fn arrived(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    match tx
        .get::<Progress>(id)
        .and_then(|progress| progress.step(tx))
        .map(|step| (step.target().is_some(), step.duty()))
    {
        Some((true, _)) => upkeep::nudge(tx, id).and_then(|()| tx.signal(id, &Steered)),
        Some((false, Duty::Hold)) | None => Ok(()),
        Some(_) => {
            Progress::change(tx, id, |progress| progress.standing = Standing::Done);
            go_on(tx, id)
        }
    }
}

/// A force is aboard a carrier, which ends its step if that was to board it.
pub(crate) fn boarded(tx: &mut Transaction<'_>, id: Id, carrier: Id) {
    if super::is_boarding(tx, id, carrier) {
        Progress::change(tx, id, |progress| progress.standing = Standing::Done);
    }
}

/// How long a force walks about at the target of a search.
pub(crate) fn search_time(state: &State, id: Id) -> Span {
    let step = state.get::<Progress>(id).filter(|_| !is_interrupted(state, id)).and_then(|it| it.step(state));
    step.and_then(|step| step.terms().time).unwrap_or(Span(state.setting(&SEARCH_TIME)))
}

/// Says which force this one follows or chases.
fn want(tx: &mut Transaction<'_>, id: Id, target: Option<Id>) -> Outcome {
    let old = tx.get::<Progress>(id).and_then(|progress| progress.target);
    if old == target {
        return Ok(());
    }
    Progress::change(tx, id, |progress| progress.target = target);
    if let Some(old) = old {
        tx.modify(old, |Wanted(by)| *by = by.saturating_sub(1))?;
    }
    if let Some(target) = target.filter(|&target| tx.get::<ForceRow>(target).is_some()) {
        // Each change of its course must now be a job, so that those who pursue it hear of it.
        timetable::unroll(tx, target)?;
        tx.modify(target, |Wanted(by)| *by += 1)?;
    }
    Ok(())
}

fn leave_step(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    tx.cancel::<Plans>(id, |job| *job != Job::Reported);
    want(tx, id, None)
}

/// Ends the present step, and comes to the next or to the end of the plan.
fn finish(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let old = tx.needs::<Progress>(id, "has no plan as", id)?.clone();
    let is_unchanged = |tx: &Transaction<'_>| {
        let now = |it: &Progress| (it.cause, it.index(), it.standing);
        tx.get::<Progress>(id).map(now) == Some(now(&old))
    };
    if let Some(task @ (Task::Load(goods) | Task::Unload(goods))) = old.step(tx).map(|step| &step.task) {
        let handling =
            Handling { loads: matches!(task, Task::Load(_)), goods: goods.clone(), cause: old.cause };
        tx.attempt(|tx| tx.signal(id, &handling))?;
    }
    match old.step(tx).map(|step| (&step.task, step.target().map(crate::Name::id))) {
        Some((Task::Board(_), Some(carrier))) => {
            tx.attempt(|tx| boarding::board(tx, id, carrier, Some(old.cause)))?
        }
        Some((Task::Dismount, _)) => tx.attempt(|tx| boarding::unload(tx, id, Some(old.cause)))?,
        _ => {}
    }
    if is_unchanged(tx) && row_of(tx, id)?.announce {
        tx.attempt(|tx| {
            tx.record(id, Some(old.cause), &StepDone { index: old.index(), label: old.label() })
        })?;
    }
    let Some(mut progress) = tx.get::<Progress>(id).filter(|_| is_unchanged(tx)).cloned() else {
        return Ok(());
    };
    progress.step += 1;
    if progress.step(tx).is_none() {
        if progress.times_left == Some(1) {
            return tx.attempt(|tx| complete(tx, id, &progress));
        }
        crate::require!(progress.lap_began < tx.now(), "no_time", "its steps take no time");
        (progress.step, progress.lap_began) = (0, tx.now());
        progress.times_left = progress.times_left.map(|times| times - 1);
    }
    leave_step(tx, id)?;
    tx.put(id, Progress { standing: Standing::Waiting, target: None, tracking: None, ..progress })
}

fn complete(tx: &mut Transaction<'_>, id: Id, progress: &Progress) -> Outcome {
    drop_plan(tx, id)?;
    let done = halt_with(tx, id, &PlanDone { label: progress.label() }, progress.cause)?;
    let cause =
        |row: &ForceRow| row.carrier().and(tx.get::<HeldErrand>(id)).map_or(row.cause, |it| it.errand.cause);
    if tx.get::<ForceRow>(id).map(cause) == Some(done) { order_done(tx, id, done) } else { Ok(()) }
}

/// Has a force hold, says why, and tells the host if that stops it.
fn halt_with<E: crate::mechanic::Event>(
    tx: &mut Transaction<'_>,
    id: Id,
    why: &E,
    cause: FactId,
) -> Result<FactId, Refusal> {
    let (stops, fact) = (row_of(tx, id)?.duty != Duty::Hold && !is_interrupted(tx, id), tx.next_fact());
    stand(tx, id, fact)?;
    tx.record(id, Some(cause), why)?;
    if stops && row_of(tx, id).is_ok_and(|row| row.cause == fact) {
        record_order(tx, id, Some(fact))?;
    }
    Ok(fact)
}

pub(super) fn reason(refusal: &Refusal) -> String {
    if ["unknown_id", "eliminated"].contains(&refusal.code()) { "target_gone" } else { refusal.code() }.into()
}

pub(super) fn fail(tx: &mut Transaction<'_>, id: Id, refusal: &Refusal) -> Outcome {
    let Some(progress) = tx.get::<Progress>(id) else { return Err(refusal.clone()) };
    let failed = PlanFailed { index: progress.index(), reason: reason(refusal), label: progress.label() };
    give_up(tx, id, failed, progress.cause)
}

pub(super) fn give_up(tx: &mut Transaction<'_>, id: Id, failed: PlanFailed, cause: FactId) -> Outcome {
    end(tx, id)?;
    halt_with(tx, id, &failed, cause).map(drop)
}

fn drop_plan(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some(plan) = tx.get::<Progress>(id).map(|progress| progress.plan) else { return Ok(()) };
    if matches!(row_of(tx, id)?.motion, Motion::Repeating(_)) {
        disturb(tx, id)?;
    }
    upkeep::set_pace(tx, id, None)?;
    leave_step(tx, id)?;
    tx.remove::<Progress>(id);
    PlanRow::let_go(tx, plan);
    Ok(())
}

/// Takes away a force's plan, its label and what was appended, and leaves it on its present errand.
#[inline]
pub(crate) fn end(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if tx.get::<Orders>(id).is_some() {
        tx.remove::<Orders>(id);
    }
    drop_plan(tx, id)
}
