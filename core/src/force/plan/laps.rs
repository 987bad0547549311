//! Counting the laps of a route. A course knows only its place within a lap, so the count is carried from each to the next.

use farfield_scheduler::{Phase, Tick};
use serde::{Deserialize, Serialize};

use super::{Job, Plans, Progress, Standing, Step, records::Tracking};
use crate::{
    Id, Millimetres, State,
    force::{
        interruption::HeldErrand,
        motion::{self, row_of},
        row::{ForceRow, Motion},
    },
    mechanic::{Outcome, Transaction},
    route::Track,
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Laps {
    /// So many whole laps come before the present course.
    Before(i64),
    /// The course is changing, and the last one had come so many laps and millimetres.
    Reached(i64, u64),
}

/// How far along a track is, with a lead counted as the point that it leads to.
fn place(track: Track<'_>, clock: Tick) -> i128 {
    let joins = track.pace.lead.map(|lead| track.path.nodes()[lead.point as usize].along);
    track.pace.along(clock).max(joins.map_or(0, i128::from))
}

/// The force's track, if that is the route.
fn on_route<'a>(state: &'a State, id: Id, row: &'a ForceRow) -> Option<(Track<'a>, Tick)> {
    row.planned_track(id, state)
        .filter(|(track, _)| track.path.is_loop() && state.get::<HeldErrand>(id).is_none())
}

impl Laps {
    pub(super) fn of(progress: &Progress) -> Option<Laps> {
        match progress.tracking.as_deref() {
            Some(&Tracking::Laps(laps)) => Some(laps),
            _ => None,
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        let (Laps::Before(laps) | Laps::Reached(laps, _)) = *self;
        laps.unsigned_abs() < 1 << 60
    }

    pub(super) fn begin(tx: &mut Transaction<'_>, id: Id, step: &Step) {
        if step.terms().laps.is_some() {
            Progress::track(tx, id, Tracking::Laps(Laps::Before(0)));
        }
    }

    /// Notes how far a course that is about to change has come.
    pub(super) fn note(tx: &mut Transaction<'_>, id: Id) {
        let Some((Laps::Before(laps), row)) = tx.get(id).and_then(Laps::of).zip(tx.get::<ForceRow>(id))
        else {
            return;
        };
        let Some((track, clock)) = on_route(tx, id, row) else { return };
        let (along, length) = (place(track, clock), i128::from(track.path.length().0.max(1)));
        let reached = Laps::Reached(laps + (along / length).min(1 << 40) as i64, (along % length) as u64);
        Progress::track(tx, id, Tracking::Laps(reached));
    }

    /// Ends the step if its laps are done, or else schedules that.
    pub(super) fn count(tx: &mut Transaction<'_>, id: Id, step: &Step) -> Outcome {
        let mut row = row_of(tx, id)?;
        let Some((laps, all)) = tx.get(id).and_then(Laps::of).zip(step.terms().laps) else { return Ok(()) };
        let Some((track, clock)) = on_route(tx, id, &row) else { return Ok(()) };
        let length = i128::from(track.path.length().0);
        // A new course takes the route up ahead of where the last left it, or a little behind.
        let before = match laps {
            Laps::Before(laps) => laps,
            Laps::Reached(laps, along) => {
                let gained = place(track, clock) - i128::from(along) + length / 4;
                laps - gained.div_euclid(length.max(1)) as i64
            }
        };
        let end = (i128::from(all) - i128::from(before)) * length;
        let ends = track.pace.reaches(end).filter(|_| !row.paused);
        let is_done = track.pace.along(clock) >= end || place(track, clock) > end;
        if !is_done {
            Progress::track(tx, id, Tracking::Laps(Laps::Before(before)));
            return ends.map_or(Ok(()), |ends| tx.schedule::<Plans>(ends, Phase::MOVE, id, &Job::Look));
        }
        let (first, is_just_now) =
            (track.path.at(Millimetres(0)), ends == Some(tx.now()) && track.pace.since < tx.now());
        Progress::change(tx, id, |progress| progress.standing = Standing::Done);
        if is_just_now {
            // Within this tick it would have run a little past the end.
            (row.motion, row.duty) =
                (Motion::Still { at: first, heading: row.heading(tx) }, crate::Duty::Hold);
            motion::steer(tx, id, row, None)?;
        }
        Ok(())
    }
}
