//! Setting a force on a course, pausing it, and the jobs that fall on the way.

use farfield_scheduler::{Phase, Tick};
use serde::{Deserialize, Serialize};

use super::{
    Duty, Forces, WaypointReached, duty,
    row::{Course, Detail, ForceRow, Home, Motion, Paused},
    rules::check_lap,
};
use crate::{Heading, Id, Point, Refusal, Speed, mechanic::Transaction, require, route::Track};

type Outcome = Result<(), Refusal>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Job {
    /// It reaches the path at the end of its lead.
    Join,
    /// It reaches a point, so far along with laps counted.
    Waypoint {
        index: u32,
        along: i128,
    },
    Arrive,
    EndSearch,
}

/// A copy of a force's row, to change and to [`store`].
pub(crate) fn row_of(tx: &Transaction<'_>, id: Id) -> Result<ForceRow, Refusal> {
    tx.find::<ForceRow>("force", &id.into()).cloned()
}

/// Writes a row whose motion has changed. The row that it replaces is the last to know where home is.
fn store(tx: &mut Transaction<'_>, id: Id, row: ForceRow) -> Outcome {
    if tx.get::<Home>(id).is_none()
        && let Some(old) = tx.get::<ForceRow>(id)
    {
        tx.put(id, Home::of(id, old, tx))?;
    }
    tx.put(id, row)
}

pub(crate) fn halt(tx: &Transaction<'_>, row: &mut ForceRow) -> Point {
    let at = row.position(tx, tx.now());
    row.motion = Motion::Still { at, heading: row.heading(tx) };
    at
}

/// Gives a force a new course from now, or none. A paused force keeps it for later.
pub(crate) fn steer(tx: &mut Transaction<'_>, id: Id, mut row: ForceRow, course: Option<Course>) -> Outcome {
    tx.cancel::<Forces>(id, |job| *job != Job::EndSearch);
    if let Some(track) =
        course.as_ref().filter(|_| row.announces()).and_then(|course| course.track(tx, row.speed))
    {
        check_lap(track.path, row.speed)?;
    }
    match course {
        course if row.paused => {
            let clock = tx.now();
            tx.edit(id)
                .into_iter()
                .for_each(|paused: &mut Paused| (paused.course, paused.clock) = (course.clone(), clock));
        }
        Some(course) => row.motion = Motion::Moving(course),
        None => drop(halt(tx, &mut row)),
    }
    let next = next_job(tx, &row, 0);
    store(tx, id, row)?;
    schedule(tx, id, next)
}

/// Schedules the first job of a force that has just been defined.
pub(crate) fn start(tx: &mut Transaction<'_>, id: Id, row: ForceRow) -> Outcome {
    let next = next_job(tx, &row, 0);
    tx.put(id, row)?;
    schedule(tx, id, next)
}

fn schedule(tx: &mut Transaction<'_>, id: Id, next: Option<(Tick, Job)>) -> Outcome {
    next.map_or(Ok(()), |(due, job)| tx.schedule::<Forces>(due, Phase::MOVE, id, &job))
}

/// The job for the next thing on the course. Points within `unannounced` mm behind the force count
/// as still ahead.
fn next_job(tx: &Transaction<'_>, row: &ForceRow, unannounced: i128) -> Option<(Tick, Job)> {
    let Track { path, pace } = row.track(tx).ok().filter(|_| !row.on_journey)?;
    let (nodes, length) = (path.nodes(), i128::from(path.length().0));
    if let Some(lead) = pace.lead {
        return Some((pace.reaches(nodes[lead.point as usize].along.into())?, Job::Join));
    }
    let passed = pace.along(tx.now()) - unannounced;
    let next = path.node_after(path.fold(passed));
    if row.announces() && next < nodes.len() {
        let lap = if path.is_loop() { passed - i128::from(path.fold(passed)) } else { 0 };
        let along = lap + i128::from(nodes[next].along);
        return Some((pace.reaches(along)?, Job::Waypoint { index: (next % path.count()) as u32, along }));
    }
    Some((pace.reaches(length).filter(|_| !path.is_loop())?, Job::Arrive))
}

pub(crate) fn run(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
    let mut row = row_of(tx, id)?;
    match job {
        Job::Arrive => duty::arrive(tx, id, row, None),
        Job::EndSearch => duty::end_search(tx, id, row),
        Job::Waypoint { index, along } => announce(tx, id, row, index, along),
        Job::Join => {
            let Some(Track { path, pace }) = row.track(tx).ok() else { return Ok(()) };
            let Some(lead) = pace.lead else { return Ok(()) };
            let (along, moves) =
                (path.nodes()[lead.point as usize].along.into(), path.length().0 > 0 || !path.is_loop());
            // The anchor stays: without the lead, the same formula now gives points of the path.
            if let Motion::Moving(course) = &mut row.motion {
                course.detail = None;
            }
            if row.announces() && moves && i128::from(pace.offset) < along {
                tx.put(id, row.clone())?;
                return announce(tx, id, row, lead.point, along);
            }
            start(tx, id, row)
        }
    }
}

fn announce(tx: &mut Transaction<'_>, id: Id, row: ForceRow, index: u32, along: i128) -> Outcome {
    let Ok(Track { path, pace }) = row.track(tx) else { return Ok(()) };
    let next = match path.nodes().get(index as usize..) {
        Some([this, next, ..]) if path.length().0 > 0 => {
            let along = along.saturating_add((next.along - this.along).into());
            pace.reaches(along)
                .map(|due| (due, Job::Waypoint { index: (index + 1) % path.count() as u32, along }))
        }
        _ => (!path.is_loop()).then_some((tx.now(), Job::Arrive)),
    };
    schedule(tx, id, next)?;
    tx.record(id, None, &WaypointReached { index }).map(drop)
}

/// Re-anchors a force at a new speed.
pub(crate) fn set_speed(tx: &mut Transaction<'_>, id: Id, speed: Speed) -> Outcome {
    let mut row = row_of(tx, id)?;
    let Some((track, clock)) = row.planned_track(id, tx).filter(|_| !row.on_journey && speed != row.speed)
    else {
        return tx.put(id, ForceRow { speed, ..row });
    };
    let Some(mut course) = row.plan(id, tx).map(|(course, _)| course.clone()) else { return Ok(()) };
    let along = track.pace.along(clock);
    // Before this tick's moves, a point that the force reaches on this tick has still to be announced.
    let moves_are_due = !row.paused && tx.cursor.phase < Phase::MOVE;
    let unannounced =
        if moves_are_due { along - track.pace.along(Tick(clock.0.saturating_sub(1))) } else { 0 };
    course.offset = if track.pace.lead.is_some() { along as i64 } else { track.path.fold(along) as i64 };
    let unannounced =
        if track.path.is_loop() { unannounced } else { unannounced - (along - i128::from(course.offset)) };
    (course.since, row.speed) = (tx.now(), speed);
    steer(tx, id, row, Some(course))?;
    if unannounced > 0 {
        tx.cancel::<Forces>(id, |job| *job != Job::EndSearch);
        let next = next_job(tx, &row_of(tx, id)?, unannounced);
        schedule(tx, id, next)?;
    }
    Ok(())
}

/// The same way, taken up from `at` toward `point`, or toward the point that it was making for.
fn rejoin(
    tx: &Transaction<'_>,
    id: Id,
    row: &ForceRow,
    at: Point,
    point: Option<u32>,
) -> Result<Option<Course>, Refusal> {
    let (Some((course, _)), Some((track, clock))) = (row.plan(id, tx), row.planned_track(id, tx)) else {
        require!(point.is_none(), "no_such_point", "{} has no route to make for a point of", tx.quoted(id));
        return Ok(None);
    };
    let last = track.path.count() - 1;
    let lead = course.detail.as_deref().and_then(|detail| match detail {
        Detail::Lead(lead) => Some(lead.point),
        Detail::Timed(_) => None,
    });
    let point =
        point.or(lead).map(|point| point as usize).or_else(|| track.next_point(clock)).unwrap_or(last);
    require!(
        point <= last,
        "no_such_point",
        "the route of {} has points 0 to {last}, not {point}",
        tx.quoted(id)
    );
    Ok(Some(Course::joining(course.way.clone(), track.path, at, point, tx.now())))
}

/// Moves a force at once. It goes on with its order, unless it is in another location: there it holds, and is at home.
pub(crate) fn place(tx: &mut Transaction<'_>, id: Id, location: Id, at: Point) -> Outcome {
    let mut row = row_of(tx, id)?;
    let course = if location == row.location { rejoin(tx, id, &row, at, None)? } else { None };
    if location != row.location {
        tx.cancel::<Forces>(id, |_| true);
        row.duty = Duty::Hold;
    }
    set_down(tx, id, &mut row, location, at)?;
    steer(tx, id, row, course)
}

/// Stands a row at a point. In another location its old home means nothing, so this is its home.
pub(crate) fn set_down(
    tx: &mut Transaction<'_>,
    id: Id,
    row: &mut ForceRow,
    location: Id,
    at: Point,
) -> Outcome {
    if location != row.location {
        tx.put(id, Home { at, patrol: None })?;
    }
    (row.motion, row.location) = (Motion::Still { at, heading: row.heading(tx) }, location);
    Ok(())
}

/// Takes a force off its course, which waits in [`Paused`].
fn pause(tx: &mut Transaction<'_>, id: Id, driven: bool) -> Outcome {
    let mut row = row_of(tx, id)?;
    tx.cancel::<Forces>(id, |job| *job != Job::EndSearch);
    tx.put(id, Paused { driven, course: row.course().cloned(), clock: tx.now() })?;
    halt(tx, &mut row);
    store(tx, id, ForceRow { paused: true, ..row })
}

/// Takes the host's word for where a force is. The ledger stops moving it until it is [`resume`]d.
pub(crate) fn drive(
    tx: &mut Transaction<'_>,
    id: Id,
    at: Option<Point>,
    heading: Option<Heading>,
    point: Option<u32>,
) -> Outcome {
    let paused = tx.get::<ForceRow>(id).is_some_and(|row| row.paused);
    if !paused && at.is_some() {
        pause(tx, id, true)?;
    }
    if let Some(ForceRow { motion: Motion::Still { at: old_at, heading: old_heading }, .. }) = tx.edit(id) {
        (*old_at, *old_heading) = (at.unwrap_or(*old_at), heading.unwrap_or(*old_heading));
    }
    if point.is_some() {
        let row = row_of(tx, id)?;
        let course = rejoin(tx, id, &row, row.position(tx, tx.now()), point)?;
        steer(tx, id, row, course)?;
    }
    Ok(())
}

/// Parks a force: its motion and its timers stop.
pub(crate) fn freeze(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if !tx.is_frozen(id) {
        resume(tx, id)?;
        pause(tx, id, false)?;
        tx.freeze(id)?;
    }
    Ok(())
}

/// Hands a paused force back to the ledger: a driven one from where the host left it, and a frozen
/// one as if no time had passed.
pub(crate) fn resume(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some(Paused { driven, course, clock }) = tx.get(id).cloned() else { return Ok(()) };
    let row = row_of(tx, id)?;
    let course = match driven {
        true => rejoin(tx, id, &row, row.position(tx, tx.now()), None)?,
        false => course.map(|course| Course { since: course.since + (tx.now() - clock), ..course }),
    };
    tx.remove::<Paused>(id);
    tx.thaw(id)?;
    steer(tx, id, ForceRow { paused: false, ..row }, course)
}

/// Whether the host is driving the force.
pub(crate) fn is_driven(state: &crate::State, id: Id) -> bool {
    state.get::<Paused>(id).is_some_and(|paused| paused.driven)
}
