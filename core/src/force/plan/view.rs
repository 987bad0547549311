//! What a host can ask of a plan.

use alloc::{format, string::String, vec::Vec};

use farfield_scheduler::{Span, Tick};

use super::{
    Job, Orders, PlanRow, Plans, Progress, Standing, Step, clock::Clock, order::label_of, step::Task,
    timed_step::Walker,
};
use crate::{
    Id, Millimetres, Point, State,
    force::{
        interruption::HeldErrand,
        row::{ForceRow, Home},
    },
};

/// Whether a force has a label on its plain order, or an order after its present one.
#[inline]
pub(crate) fn has_orders(state: &State, id: Id) -> bool {
    state.get::<Orders>(id).is_some()
}

#[inline]
pub(crate) fn has_steps(state: &State, id: Id) -> bool {
    state.get::<Progress>(id).is_some()
}

pub(crate) fn forces_with_steps(state: &State) -> impl Iterator<Item = Id> {
    state.all::<Progress>().map(|(id, _)| id)
}

/// Whether the speed in a force's row is that of its step.
pub(crate) fn has_pace(state: &State, id: Id) -> bool {
    state.get::<Progress>(id).is_some_and(|progress| progress.own_speed.is_some())
}

/// A force's speed, whatever that of its step.
pub(crate) fn own_speed(state: &State, id: Id, row: &ForceRow) -> crate::Speed {
    state.get::<Progress>(id).and_then(|progress| progress.own_speed).unwrap_or(row.speed)
}

/// Whether its present step is to board this carrier.
pub(crate) fn is_boarding(state: &State, id: Id, carrier: Id) -> bool {
    let step = state.get::<Progress>(id).and_then(|progress| progress.step(state));
    step.is_some_and(|step| matches!(&step.task, Task::Board(name) if name.id() == carrier))
}

pub(crate) fn follows(state: &State, id: Id) -> bool {
    let step = state.get::<Progress>(id).filter(|it| it.target.is_some()).and_then(|it| it.step(state));
    step.is_some_and(|step| matches!(step.task, Task::Follow(_)))
}

/// Whether a force has steps, or an order after its present one.
pub(crate) fn has_more_to_do(state: &State, id: Id) -> bool {
    has_steps(state, id) || state.get::<Orders>(id).is_some_and(|orders| !orders.appended.is_empty())
}

/// The steps that it keeps, and the index of the first.
pub(crate) fn steps_of(state: &State, id: Id) -> (u32, &[Step]) {
    state.get::<Progress>(id).map_or((0, &[]), |it| (it.dropped, PlanRow::steps(state, it.plan)))
}

pub(crate) fn step_index(state: &State, id: Id, row: &ForceRow) -> Option<u32> {
    row.schedule(state).map(|schedule| schedule.step()).or_else(|| state.get(id).map(Progress::index))
}

pub(crate) fn label(state: &State, id: Id) -> Option<&str> {
    state
        .get::<Progress>(id)
        .map_or_else(|| label_of(state, id), |it| it.label.as_ref())
        .map(|label| &**label)
}

pub(crate) fn time_of_day(state: &State) -> Span {
    Clock::of(state).at(state.now())
}

/// Where and when the present step ends.
fn step_ends(state: &State, id: Id, row: &ForceRow, step: &Step) -> Option<(Point, Tick)> {
    let track = row.track(state);
    let arrives = row
        .course()
        .filter(|_| track.is_ok_and(|it| !it.path.is_loop()))
        .and_then(|it| it.ends(state, row.speed));
    let jobs = state.jobs::<Plans>(id).filter(|(_, job)| *job != Job::Reported).map(|(due, _)| due);
    let ends = jobs
        .chain(arrives)
        .min()
        .filter(|_| step.target().is_none() && !matches!(step.task, Task::Search(_)))?;
    let first = track.ok().filter(|it| it.path.is_loop() && step.terms().laps.is_some());
    Some((first.map_or(row.position(state, ends), |it| it.path.at(Millimetres(0))), ends))
}

/// When a plan will end if nothing disturbs it, unless it never does or that depends on more than its own steps.
pub(crate) fn ends(state: &State, id: Id, row: &ForceRow) -> Option<Tick> {
    if let Some(schedule) = row.schedule(state) {
        return schedule.ends();
    }
    let progress = state.get::<Progress>(id).filter(|it| it.standing == Standing::Running)?;
    let (steps, mut laps) = (PlanRow::steps(state, progress.plan), u64::from(progress.times_left?) - 1);
    let (home, speed) = (Home::of(id, row, state).at, progress.own_speed.unwrap_or(row.speed));
    let walker = Walker { state, clock: Clock::of(state), home, speed, row };
    let walk = |steps: &[Step], start: (Point, Tick)| {
        steps.iter().try_fold(start, |(from, began), step| {
            let road = core::cell::OnceCell::new();
            let way = |to| walker.way(step, [from, to]);
            match step.task {
                Task::Load(_) | Task::Unload(_) | Task::Dismount => Some((from, began)),
                _ => walker
                    .step_at(step, (from, began), |to| road.get_or_init(|| way(to)).as_ref().map(Some))
                    .map(|it| (it.to, it.ends)),
            }
        })
    };
    let is_free = !row.paused && state.get::<HeldErrand>(id).is_none();
    let present = step_ends(state, id, row, progress.step(state).filter(|_| is_free)?)?;
    let (mut end, mut period) = (walk(&steps[progress.step as usize + 1..], present)?, 0);
    for _ in 0..laps.min(2) {
        let next = walk(steps, end)?;
        (end, period, laps) = (next, (next.1 - end.1).0, laps - 1);
    }
    Some(end.1 + Span(period.saturating_mul(laps))).filter(|&ends| ends <= Tick::MAX)
}

pub(super) fn explain(state: &State, id: Id, notes: &mut Vec<String>) {
    let named = label(state, id).map(|label| format!(" {label:?}")).unwrap_or_default();
    if let Some((progress, row)) = state.get::<Progress>(id).zip(state.get::<ForceRow>(id)) {
        let times = match progress.times {
            None => ", repeats for ever".into(),
            Some(1) => String::new(),
            Some(times) => format!(", runs {times} times"),
        };
        let end = match ends(state, id, row) {
            Some(ends) => format!(", and will end at {ends}"),
            None if progress.times.is_none() => String::new(),
            None if super::order::never_ends(state, PlanRow::steps(state, progress.plan)) => {
                ", and never ends".into()
            }
            None => ", and its end cannot be foreseen".into(),
        };
        let ((first, steps), present) = (steps_of(state, id), step_index(state, id, row));
        notes.push(format!("its plan{named} is at step {}{times}{end}", present.unwrap_or(0)));
        let line = |(step, index): (&Step, u32)| {
            format!("step {index}: {step}{}", if Some(index) == present { " (now)" } else { "" })
        };
        notes.extend(steps.iter().zip(first..=u32::MAX).map(line));
    } else if !named.is_empty() {
        notes.push(format!("its order is labelled{named}"));
    }
    for order in state.get::<Orders>(id).iter().flat_map(|orders| &orders.appended) {
        let steps = order.extras().steps.iter().flatten().map(|step| format!("{step}")).collect::<Vec<_>>();
        let target =
            order.to.as_ref().map(|to| to.quoted()).or(order.route.as_ref().map(|route| route.quoted()));
        let plain = || format!("{} {}", order.duty.name(), target.unwrap_or_default()).trim_end().into();
        notes.push(format!("then: {}", if steps.is_empty() { plain() } else { steps.join(", ") }));
    }
}
