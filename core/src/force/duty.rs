//! What each duty does at the end of its way.

use alloc::{string::String, vec};

use farfield_scheduler::Phase;

use super::{
    Arrived, Duty, Forces, Interruption, Ordered, SEARCH_RADIUS, WaypointReached,
    ahead::Ahead,
    errand::{self, Errand},
    interruption::HeldErrand,
    motion::{self, Job},
    plan,
    row::{ForceRow, Home, Motion},
    rules::due,
    travel,
    way::{self, Way},
};
use crate::{
    FactId, Id, Name, Point, Refusal, State,
    mechanic::{Outcome, Transaction},
    require,
    route::Track,
};

/// The points that a search visits besides its target.
const SEARCH_POINTS: usize = 7;

/// Tells the host the duty and the way that a force has now.
pub(crate) fn record_order(tx: &mut Transaction<'_>, id: Id, cause: Option<FactId>) -> Outcome {
    let row = tx.find::<ForceRow>("force", &id.into())?.unrolled(tx);
    let (duty, Ahead { remaining_route, looped, more }) = (row.duty, Ahead::for_history(tx, id, &row));
    tx.record(id, cause, &Ordered { duty, remaining_route, looped, more }).map(drop)
}

/// Whether a force is following the line of a journey, which only the journey can end.
#[inline]
pub(crate) fn is_on_its_line(state: &State, id: Id, row: &ForceRow) -> bool {
    row.on_journey && state.get::<HeldErrand>(id).is_none()
}

/// Ends a force's way: at its last point, or where the host has it.
pub(crate) fn arrive(tx: &mut Transaction<'_>, id: Id, mut row: ForceRow) -> Outcome {
    let has_end = !is_on_its_line(tx, id, &row) && travel::obstacle(tx, id, &row).is_none();
    let open = row.planned_track(id, tx).filter(|(track, _)| !track.path.is_loop() && has_end);
    let Some((track, _)) = open else {
        return Err(Refusal::new(
            "not_travelling",
            format_args!("{} has no end to arrive at", tx.quoted(id)),
        ));
    };
    let end = track.path.end();
    let at = if row.paused { row.position(tx, tx.now()) } else { end };
    row.motion = Motion::Still { at, heading: row.heading(tx) };

    let (began, arrived, aside) = (row.cause, tx.next_fact(), tx.get::<HeldErrand>(id).cloned());
    let (is_own, has_steps) = (aside.is_none(), plan::has_steps(tx, id));
    // A step gives no `arrived` for what follows to cite.
    let (arrived, mut is_done) =
        (if has_steps { began } else { arrived }, is_own && row.duty != Duty::Search);
    let next = |duty, course, cause| Errand { by_road: row.by_road, ..Errand::new(tx, duty, course, cause) };
    let next = match (aside, row.duty) {
        // Neither closing in nor coming back to a way is the end of anything that the host has asked for.
        (Some(HeldErrand { by: Some(Interruption::Fight), .. }), _) => {
            let stand = next(Duty::Hold, None, began);
            return errand::begin(tx, id, row, stand);
        }
        (Some(HeldErrand { by: None, errand }), _) if errand.course.is_some() => {
            plan::disturb(tx, id)?;
            let track = errand.track(tx, &row).filter(|_| row.announce && errand.duty == Duty::PatrolRoute);
            let point = track.and_then(|Track { path, pace }| {
                let along = path.fold(pace.along(errand.clock));
                path.nodes().binary_search_by_key(&along, |node| node.along).ok().map(|at| at % path.count())
            });
            tx.remove::<HeldErrand>(id);
            errand::take_up(tx, id, row, Errand { post: None, ..errand })?;
            point.map(|index| tx.record(id, None, &WaypointReached { index: index as u32 })).transpose()?;
            return record_order(tx, id, Some(began));
        }
        (Some(HeldErrand { by: None, .. }), _) => {
            let hold = next(Duty::Hold, None, arrived);
            tx.remove::<HeldErrand>(id);
            hold
        }
        (_, Duty::Search) => {
            let walk = search_walk(tx, id, &row, end, began)?.at_start(tx);
            Errand { search_left: Some(plan::search_time(tx, id)), ..next(Duty::Search, Some(walk), arrived) }
        }
        (None, Duty::Return) if !has_steps => Errand::at_home(tx, id, &row, arrived),
        // Running home has done what the order that waits would do.
        (Some(HeldErrand { by, errand }), Duty::Return) if errand.duty == Duty::Return && !has_steps => {
            is_done = true;
            let (stand, errand) = (next(Duty::Hold, None, arrived), Errand::at_home(tx, id, &row, arrived));
            tx.put(id, HeldErrand { by, errand })?;
            stand
        }
        _ => next(Duty::Hold, None, arrived),
    };
    let goes_on = next.course.is_some();
    errand::begin(tx, id, row, next)?;
    if has_steps {
        return match () {
            () if is_done => plan::arrived(tx, id),
            () if goes_on && is_own => tx.signal(id, &plan::Steered),
            () if goes_on => record_order(tx, id, Some(began)),
            () => Ok(()),
        };
    }
    let label = plan::label_of(tx, id).filter(|_| is_own || is_done).map(|label| String::from(&**label));
    tx.record(id, Some(began), &Arrived { at, label })?;
    // A listener may have given it a newer order already.
    let is_unchanged = |tx: &Transaction<'_>| tx.get::<ForceRow>(id).is_some_and(|row| row.cause == arrived);
    if is_done && plan::has_orders(tx, id) && is_unchanged(tx) {
        plan::order_done(tx, id, arrived)?;
    }
    if goes_on && is_unchanged(tx) {
        record_order(tx, id, Some(arrived))?;
    }
    Ok(())
}

/// A loop from the target through points drawn within the search radius.
fn search_walk(
    tx: &Transaction<'_>,
    id: Id,
    row: &ForceRow,
    target: Point,
    order: FactId,
) -> Result<Way, Refusal> {
    let radius = tx.setting(&SEARCH_RADIUS) as i64;
    let (mut random, mut points) = (tx.random("force.search", id, order.number()), vec![target]);
    while points.len() <= SEARCH_POINTS {
        let point = target.shifted([random.range(-radius, radius), 0, random.range(-radius, radius)]);
        if point.ground_distance_squared(target) <= crate::Millimetres(radius as u64).squared() {
            points.push(point);
        }
    }
    way::through(tx, row, &points, true)
}

pub(crate) fn end_search(tx: &mut Transaction<'_>, id: Id, row: ForceRow) -> Outcome {
    let (cause, search) = (row.cause, Errand::of(tx, id, &row));
    if tx.get::<HeldErrand>(id).is_some() {
        return tx.resume(id, cause);
    }
    if plan::has_steps(tx, id) {
        return plan::arrived(tx, id);
    }
    let course = search.course_to(tx, &row, Home::of(id, &row, tx).at)?;
    let home = Errand::new(tx, Duty::Return, Some(course), tx.next_fact());
    errand::begin(tx, id, row, Errand { by_road: search.by_road, ..home })?;
    record_order(tx, id, Some(cause))
}

/// The row of a force that is still live.
#[inline]
pub(crate) fn live<'a>(state: &'a State, name: &Name) -> Result<&'a ForceRow, Refusal> {
    let row = state.find::<ForceRow>("force", name)?;
    require!(row.is_live(), "eliminated", "force {} has been eliminated", name.quoted());
    Ok(row)
}

/// The row of a live force that has somebody to do as it is told.
#[inline]
pub(crate) fn crewed<'a>(state: &'a State, name: &Name) -> Result<&'a ForceRow, Refusal> {
    let row = live(state, name)?;
    require!(
        row.strength > 0,
        "abandoned",
        "{} is abandoned; merge a force with it, or reinforce it",
        name.quoted()
    );
    Ok(row)
}

/// The row of a live force that is free to go where it is told.
#[inline]
pub(crate) fn free<'a>(state: &'a State, name: &Name) -> Result<&'a ForceRow, Refusal> {
    let row = live(state, name)?;
    require!(
        !row.on_journey,
        "travelling",
        "{} is on a journey, which only its arrival can end",
        name.quoted()
    );
    Ok(row)
}

pub(crate) fn retry(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
    match job {
        Job::Waypoint { .. } => motion::row_of(tx, id).and_then(|row| motion::start(tx, id, row)),
        _ => tx.schedule::<Forces>(due(id, tx.now() + super::RETRY_AFTER), Phase::MOVE, id, &job),
    }
}
