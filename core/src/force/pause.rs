//! Forces that the ledger is not moving: those that the host drives, and those that are parked.

use farfield_scheduler::Tick;

use super::{
    Duty, Forces, Interruption, WaypointReached,
    ahead::{RunsLow, portion},
    errand::{self, Errand},
    interruption::HeldErrand,
    motion::{Job, halt, row_of, steer, store},
    odometer, plan, ride,
    row::{Course, ForceRow, Motion, Paused},
    traits::Traits,
    travel,
};
use crate::{
    Heading, Id, Point, State,
    mechanic::{Outcome, Transaction},
    require,
};

/// Takes a force off its course, which waits in [`Paused`].
fn pause(tx: &mut Transaction<'_>, id: Id, driven: bool) -> Outcome {
    plan::disturb(tx, id)?;
    let mut row = row_of(tx, id)?;
    tx.cancel::<Forces>(id, |job| *job != Job::EndSearch);
    tx.put(id, Paused { driven, course: row.course().cloned(), clock: tx.now() })?;
    halt(tx, &mut row);
    store(tx, id, ForceRow { paused: true, ..row })
}

/// Takes the host's word for where a force is. The ledger stops moving it until it is [`release`]d.
pub(crate) fn drive(
    tx: &mut Transaction<'_>,
    id: Id,
    at: Option<Point>,
    heading: Option<Heading>,
) -> Outcome {
    if at.is_some() && tx.get::<ForceRow>(id).is_some_and(|row| !row.paused) {
        pause(tx, id, true)?;
    }
    if at.is_some() {
        plan::reported(tx, id)?;
    }
    let Some(ForceRow { motion: Motion::Still { at: place, heading: facing }, duty, traits, .. }) =
        tx.edit(id)
    else {
        return Ok(());
    };
    let (was, stands, traits) = (*place, *duty == Duty::Hold, *traits);
    (*place, *facing) = (at.unwrap_or(was), heading.unwrap_or(*facing));
    let Some(at) = at else { return Ok(()) };
    // A force that holds is posted wherever the host has it, in a fight too, until it leaves its post to close in.
    let is_at_post = |HeldErrand { by, errand }: &HeldErrand| {
        *by == Some(Interruption::Fight) && errand.course.is_none() && errand.post == Some(was)
    };
    if stands && tx.get(id).is_some_and(is_at_post) {
        tx.edit(id).into_iter().for_each(|aside: &mut HeldErrand| aside.errand.post = Some(at));
    }
    follow(tx, id, [was, at])?;
    if traits.has(Traits::ODOMETER) && was != at {
        odometer::book(tx, id, was.leg_length(at))?;
        tx.signal(id, &odometer::Moved)?;
    }
    if traits.has(Traits::CARRIES) {
        for passenger in ride::aboard(tx, id) {
            plan::reported(tx, passenger)?;
            travel::passed(tx, passenger, [was, at])?;
        }
    }
    travel::passed(tx, id, [was, at])
}

/// Brings a driven force's course to where the host has it.
fn follow(tx: &mut Transaction<'_>, id: Id, [was, at]: [Point; 2]) -> Outcome {
    let (row, now) = (tx.find::<ForceRow>("force", &id.into())?, tx.now());
    let Some(((course, clock), (track, _))) = row.plan(id, tx).zip(row.planned_track(id, tx)) else {
        return Ok(());
    };
    let before = track.standing_at(track.pace.along(clock));
    let fix = before.ahead(at, (track.pace.along(now) - track.pace.along(clock)).min(u64::MAX.into()) as u64);
    let runs_low =
        portion(before, now).is_some_and(|was| portion(track.standing_at(fix.along), now) != Some(was));
    let (gained, count) = ((fix.along - i128::from(before.pace.offset)) as u64, track.path.count());
    let passed =
        before.corners_ahead().take_while(|&(_, ahead)| row.announces() && gained > 0 && ahead <= gained);
    let passed: alloc::vec::Vec<_> = passed.map(|(node, _)| (node % count) as u32).collect();
    let course = Course::standing(course.way.clone(), track.standing_at(fix.along), now);
    tx.put(id, Paused { driven: true, course: Some(course), clock: now })?;
    if let Some((due, job)) = arrival(tx, id, Some(was)) {
        tx.schedule_once::<Forces>(due, farfield_scheduler::Phase::MOVE, id, &job)?;
    }
    if runs_low {
        tx.signal(id, &RunsLow)?;
    }
    passed.into_iter().try_for_each(|index| tx.record(id, None, &WaypointReached { index }).map(drop))
}

/// The arrival of a driven force that the host has brought to the end of its way, or past it from where it `was`.
pub(super) fn arrival(state: &State, id: Id, was: Option<Point>) -> Option<(Tick, Job)> {
    let row = state.get::<ForceRow>(id)?;
    let (track, clock) = row.planned_track(id, state).filter(|(track, _)| !track.path.is_loop())?;
    let (way, end, at) = (&row.plan(id, state)?.0.way, track.path.end(), row.position(state, state.now()));
    let is_near = match way.graded() {
        Some(_) => {
            track.points_ahead(clock).nth(8).is_none()
                && track.path.ground_to(track.path.count() - 1) - track.ground_done(clock) <= errand::THERE.0
        }
        None => i128::from(track.path.length().0) - track.pace.along(clock) <= errand::THERE.0.into(),
    };
    let there = is_near
        && way.barred().is_none()
        && end.ground_distance(end.nearest_between([was.unwrap_or(at), at])) <= errand::THERE;
    (there && is_driven(state, id)).then_some((state.now(), Job::Arrive))
}

/// Has a force make for this point of its way, from where it is.
pub(crate) fn make_for(tx: &mut Transaction<'_>, id: Id, point: u32) -> Outcome {
    plan::disturb(tx, id)?;
    let (row, shown) = (row_of(tx, id)?, || tx.quoted(id));
    let way = row.plan(id, tx).zip(row.planned_track(id, tx));
    require!(way.is_some(), "no_such_point", "{} has no route to make for a point of", shown());
    let Some(((course, _), (track, _))) = way else { return Ok(()) };
    let last = track.path.count() - 1;
    require!(
        point as usize <= last,
        "no_such_point",
        "the route of {} has points 0 to {last}, not {point}",
        shown()
    );
    let course =
        Course::joining(course.way.clone(), track.path, row.position(tx, tx.now()), point as usize, tx.now());
    steer(tx, id, row, Some(course))
}

/// Parks a force: its motion and its timers stop.
pub(crate) fn park(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if !tx.is_frozen(id) {
        release(tx, id)?;
        pause(tx, id, false)?;
        ride::set_parked(tx, id, true)?;
    }
    Ok(())
}

/// Hands a paused force back to the ledger: a driven one from where the host left it, and a parked
/// one as if no time had passed.
pub(crate) fn release(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some(Paused { driven, course, clock }) = tx.get(id).cloned() else { return Ok(()) };
    plan::disturb(tx, id)?;
    let row = row_of(tx, id)?;
    let errand = driven.then(|| Errand::of(tx, id, &row));
    let row = ForceRow { paused: false, ..row };
    tx.remove::<Paused>(id);
    ride::set_parked(tx, id, false)?;
    travel::check(tx, id)?;
    match errand {
        Some(errand) => errand::take_up(tx, id, row, errand),
        None => steer(tx, id, row, course.map(|course| course.delayed(tx.now() - clock))),
    }
}

/// Whether the host is driving the force.
pub(crate) fn is_driven(state: &State, id: Id) -> bool {
    state.get::<Paused>(id).is_some_and(|paused| paused.driven)
}
