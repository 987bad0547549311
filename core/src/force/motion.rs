//! Setting a force on a course, and the jobs that fall on the way.

use farfield_scheduler::{Phase, Tick};
use serde::{Deserialize, Serialize};

use super::{
    Duty, Forces, Interruption, WaypointReached,
    ahead::{self, LongWay},
    duty,
    errand::{self, Errand, StandingOrder},
    interruption::HeldErrand,
    odometer, pause, plan, ride,
    row::{Course, ForceRow, Home, Motion, Paused},
    rules::check_lap,
    traits::Traits,
    travel, way,
};
use crate::{
    Id, Point, Refusal, Speed,
    mechanic::{Signal, Transaction},
    require,
    route::Track,
};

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

/// A force on a journey has stopped, gone on, or changed its pace.
pub(crate) struct Rescheduled;

impl Signal for Rescheduled {}

/// A copy of a force's row, to change and to [`store`].
pub(crate) fn row_of(tx: &Transaction<'_>, id: Id) -> Result<ForceRow, Refusal> {
    tx.find::<ForceRow>("force", &id.into()).cloned()
}

/// Writes a row whose motion has changed. The row that it replaces is the last to know where home is.
pub(super) fn store(tx: &mut Transaction<'_>, id: Id, mut row: ForceRow) -> Outcome {
    if !row.has_home
        && let Some(old) = tx.get::<ForceRow>(id)
    {
        row.has_home = true;
        if tx.get::<Home>(id).is_none() {
            tx.put(id, Home::of(id, old, tx))?;
        }
    }
    plan::course_changed(tx, id)?;
    let traits = row.traits;
    if traits.has(Traits::ODOMETER) {
        odometer::book(tx, id, 0)?;
    }
    tx.put(id, row)?;
    moved(tx, id, traits)
}

/// Comes after each change of the motion in a force's row.
#[inline]
pub(super) fn moved(tx: &mut Transaction<'_>, id: Id, traits: Traits) -> Outcome {
    if traits.has(Traits::CARRIES) {
        ride::carry_along(tx, id)?;
    }
    if traits.has(Traits::ODOMETER) {
        tx.signal(id, &odometer::Moved)?;
    }
    travel::course_changed(tx, id)
}

/// Stands a row where it is. A passenger is as still as it can be.
pub(crate) fn halt(tx: &Transaction<'_>, row: &mut ForceRow) {
    if row.carrier().is_none() {
        row.motion = Motion::Still { at: row.position(tx, tx.now()), heading: row.heading(tx) };
    }
}

/// Gives a force a new course from now, or none. A paused force keeps it for later.
pub(crate) fn steer(tx: &mut Transaction<'_>, id: Id, row: ForceRow, course: Option<Course>) -> Outcome {
    tx.cancel::<Forces>(id, |job| *job != Job::EndSearch);
    set_course(tx, id, row, course)
}

/// The same, for a force that has no job of its old course left.
pub(super) fn set_course(
    tx: &mut Transaction<'_>,
    id: Id,
    mut row: ForceRow,
    course: Option<Course>,
) -> Outcome {
    let course = course.map(|course| way::regraded(tx, id, &row, course)).transpose()?;
    let path = course.as_ref().and_then(|course| course.way.path(tx));
    path.filter(|_| row.announces()).map_or(Ok(()), |path| check_lap(path, row.speed))?;
    let is_long = path.is_some_and(ahead::is_long);
    match course {
        course if row.paused => {
            let clock = tx.now();
            tx.edit(id)
                .into_iter()
                .for_each(|paused: &mut Paused| (paused.course, paused.clock) = (course.clone(), clock));
        }
        Some(course) => row.motion = Motion::Moving(course),
        None => halt(tx, &mut row),
    }
    let (next, paused, on_journey) = (next_job(tx, id, &row, 0), row.paused, row.on_journey);
    store(tx, id, row)?;
    schedule(tx, id, if paused { pause::arrival(tx, id, None) } else { next })?;
    if is_long {
        tx.signal(id, &LongWay)?;
    }
    if on_journey { tx.signal(id, &Rescheduled) } else { Ok(()) }
}

/// Schedules the first job of a force that has just been defined.
pub(crate) fn start(tx: &mut Transaction<'_>, id: Id, row: ForceRow) -> Outcome {
    let next = next_job(tx, id, &row, 0);
    tx.put(id, row)?;
    travel::course_changed(tx, id)?;
    schedule(tx, id, next)
}

fn schedule(tx: &mut Transaction<'_>, id: Id, next: Option<(Tick, Job)>) -> Outcome {
    next.map_or(Ok(()), |(due, job)| tx.schedule::<Forces>(due, Phase::MOVE, id, &job))
}

/// The job for the next thing on the course. Points within `unannounced` mm behind the force count
/// as still ahead.
fn next_job(tx: &Transaction<'_>, id: Id, row: &ForceRow, unannounced: i128) -> Option<(Tick, Job)> {
    let course = row.course().filter(|it| it.way.barred().is_none() && !duty::is_on_its_line(tx, id, row))?;
    let Track { path, pace } = course.track(tx, row.speed)?;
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
        Job::Arrive => duty::arrive(tx, id, row),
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

/// Gives a force a new speed of its own.
pub(crate) fn set_speed(tx: &mut Transaction<'_>, id: Id, speed: Speed) -> Outcome {
    plan::own_speed_set(tx, id)?;
    change_speed(tx, id, speed)
}

/// Whether a force's way is graded for another speed than it has.
pub(super) fn is_misgraded(state: &crate::State, id: Id, row: &ForceRow) -> bool {
    let graded = row.plan(id, state).and_then(|(course, _)| course.way.graded());
    graded.is_some_and(|way| way.limit() != Some(way::limit(state, id, row)))
}

/// Re-anchors a force at a new speed. One on a journey leaves its timetable, and goes the rest at that speed.
pub(super) fn change_speed(tx: &mut Transaction<'_>, id: Id, speed: Speed) -> Outcome {
    let mut row = row_of(tx, id)?;
    if row.on_journey {
        let line =
            HeldErrand::errand_of(tx, id, &row).track(tx, &row).is_some_and(|it| it.path.length().0 > 0);
        require!(
            line,
            "travelling",
            "{} is on a stretch of its journey that has a time and no line",
            tx.quoted(id)
        );
    }
    if let Some(HeldErrand { by, errand }) = tx.get(id).cloned() {
        let course = errand.course.as_ref().and_then(|course| course.untimed(tx, row.speed, errand.clock));
        let errand = Errand { course, ..errand };
        errand.validate(id, &ForceRow { speed, ..row.clone() }, tx)?;
        tx.put(id, HeldErrand { by, errand })?;
    }
    let changes =
        |course: &Course| speed != row.speed || course.time().is_some() || is_misgraded(tx, id, &row);
    let plan = row.plan(id, tx).filter(|(course, _)| changes(course));
    let Some(((course, _), (track, clock))) = plan.zip(row.planned_track(id, tx)) else {
        return tx.put(id, ForceRow { speed, ..row });
    };
    let mut course =
        Course { detail: course.detail.clone().filter(|_| course.time().is_none()), ..course.clone() };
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
        let next = next_job(tx, id, &row_of(tx, id)?, unannounced);
        schedule(tx, id, next)?;
    }
    Ok(())
}

/// Moves a force at once. It goes on with its order, unless it is in another location: there it holds, and is at home.
/// One that is fighting or routed stands there, and its order still waits.
pub(crate) fn place(tx: &mut Transaction<'_>, id: Id, location: Id, at: Point) -> Outcome {
    super::boarding::set_down(tx, id, None)?;
    plan::disturb(tx, id)?;
    if location != row_of(tx, id)?.location {
        plan::placed_elsewhere(tx, id)?;
    }
    let mut row = row_of(tx, id)?;
    let (stays, hold) = (location == row.location, Errand::new(tx, Duty::Hold, None, row.cause));
    let (going, hold) = (Errand::of(tx, id, &row), Errand { by_road: row.by_road, ..hold });
    set_down(tx, id, &mut row, location, at)?;
    if !stays {
        tx.remove::<StandingOrder>(id);
    }
    match tx.get::<HeldErrand>(id).cloned() {
        Some(HeldErrand { by: by @ Some(Interruption::Fight | Interruption::Rout), errand }) => {
            let kept = stays && errand.course.is_some();
            tx.put(
                id,
                HeldErrand {
                    by,
                    errand: if kept { errand } else { Errand { post: Some(at), ..hold.clone() } },
                },
            )?;
        }
        _ if stays => return errand::take_up(tx, id, row, going),
        _ => drop(tx.remove::<HeldErrand>(id)),
    }
    errand::begin(tx, id, row, hold)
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
