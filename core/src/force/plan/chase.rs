//! Chasing: heading for the earliest point at which the quarry's present course can be met.

use farfield_scheduler::{Phase, Span, Tick};
use serde::{Deserialize, Serialize};

use super::{Job, Plans, Progress, Standing, follow::target, records::Tracking, run, upkeep::REPORTS};
use crate::{
    Duty, Id, Millimetres, Name, Refusal, State,
    force::{
        errand::{Errand, THERE, course_along},
        motion::row_of,
        row::ForceRow,
    },
    mechanic::Transaction,
    route::{Track, covered},
};

/// The most legs of its quarry that one aim looks through. The chaser then makes for the last, and aims again there.
const LEGS: usize = 4096;
/// More millimetres than rounding can leave a chaser short.
const ROUNDING: u64 = 5;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Aim {
    /// It keeps its course until then, if its quarry is steering by another force too.
    holds: Tick,
}

/// The first tick of a quarry's present course, up to `until`, at which `short` is no more than 0, or else the tick that
/// the search came to. Along each leg `short` must be convex, and fall by at most `closing` mm a second.
fn first_within(
    state: &State,
    quarry: &ForceRow,
    (closing, until): (u64, Tick),
    short: impl Fn(Tick) -> i128,
) -> Result<Tick, Tick> {
    let mut from = state.now();
    for _ in 0..LEGS {
        let gap = short(from);
        if gap <= 0 {
            return Ok(from);
        }
        let safe = Span(((gap - 8).max(0) * 1000 / i128::from(closing.max(1))).min(1 << 60) as u64);
        let to = quarry.straight_until(state, from).unwrap_or(until).min(until);
        if from + safe <= to {
            let (mut low, mut high) = (from.0, to.0);
            while high - low > 2 && short(Tick(high)) > 0 {
                let third = (high - low) / 3;
                if short(Tick(low + third)) <= short(Tick(high - third)) {
                    high -= third
                } else {
                    low += third
                }
            }
            if let Some(near) =
                (high.saturating_sub(2).max(from.0)..=high).find(|&tick| short(Tick(tick)) <= 0)
            {
                let (mut far, mut near) = (from.0, near);
                while near - far > 1 {
                    let middle = far + (near - far) / 2;
                    if short(Tick(middle)) <= 0 { near = middle } else { far = middle }
                }
                // Rounding can bring it near a few ticks before it stays so.
                let before = (near.saturating_sub(64).max(from.0)..near).rev().map(Tick);
                return Ok(before
                    .take_while(|&tick| short(tick) <= ROUNDING.into())
                    .filter(|&tick| short(tick) <= 0)
                    .last()
                    .unwrap_or(Tick(near)));
            }
        }
        from = to.next().max(from + safe);
        if from > until {
            return Err(until);
        }
    }
    Err(from)
}

/// Whether a chaser is near enough to its quarry now.
pub(super) fn is_near(state: &State, id: Id) -> bool {
    let near = || {
        let (progress, now) = (state.get::<Progress>(id)?, state.now());
        let (row, step) = (state.get::<ForceRow>(id)?, progress.step(state)?);
        let quarry = target(state, row, step.target()?).ok()?;
        let leeway = if row.paused { (2 * THERE.0).saturating_sub(step.within()) } else { 0 }.max(ROUNDING);
        let apart = row.position(state, now).ground_distance_squared(quarry.position(state, now));
        Some(apart <= Millimetres(step.within() + leeway).squared())
    };
    near() == Some(true)
}

/// Ends a chase or aims it, and says whether the chaser has a new way to go.
pub(super) fn aim(tx: &mut Transaction<'_>, id: Id, name: &Name, within: u64) -> Result<bool, Refusal> {
    let (row, now, progress) = (row_of(tx, id)?, tx.now(), tx.needs::<Progress>(id, "has no plan as", id)?);
    let (quarry, cause, at) = (target(tx, &row, name)?, progress.cause, row.position(tx, now));
    if is_near(tx, id) && !tx.is_frozen(id) {
        Progress::change(tx, id, |progress| progress.standing = Standing::Done);
        return Ok(false);
    }
    let closing = 2 * u64::from(row.speed.0) + quarry.track(tx).map_or(0, |track| track.top_speed());
    let steers_too = tx.get::<Progress>(name.id()).is_some_and(|it| it.target.is_some());
    let holds = match progress.tracking.as_deref() {
        Some(Tracking::Aim(aim)) if steers_too || row.paused => aim.holds,
        _ => now,
    };
    // Two forces that steer by each other would never be done with it, so each keeps its course for a while.
    if now < holds {
        let apart = |tick| i128::from(row.position(tx, tick).ground_distance(quarry.position(tx, tick)).0);
        let (Ok(looks) | Err(looks)) =
            first_within(tx, &quarry, (closing, holds), |tick| apart(tick) - i128::from(within));

        return tx.schedule::<Plans>(looks.max(now.next()), Phase::MOVE, id, &Job::Look).map(|()| false);
    }
    let short = |tick| {
        i128::from(at.leg_length(quarry.position(tx, tick)))
            - i128::from(within)
            - covered(row.speed, tick - now) as i128
    };
    // One that cannot move has seen all that a loop will bring by the end of the quarry's next lap.
    let lap = |track: Track<'_>| {
        track.pace.reaches(track.pace.along(now).max(0) + 2 * i128::from(track.path.length().0))
    };
    let until = quarry
        .track(tx)
        .ok()
        .filter(|_| row.speed.0 == 0)
        .and_then(lap)
        .map_or(Tick::MAX, |it| it.min(Tick::MAX));
    let meets = match first_within(tx, &quarry, (closing, until), short) {
        Err(last) if last == until => Tick::MAX,
        Ok(meets) | Err(meets) => meets.max(now.next()),
    };
    let (goal, bound_for) =
        (quarry.position(tx, meets), row.planned_track(id, tx).map(|(it, _)| it.path.at(it.path.length())));
    // A new course is news for whoever chases this force, so one that would be no different is left out.
    let is_bound = bound_for.is_some_and(|end| end.leg_length(goal) <= if row.paused { THERE.0 } else { 0 });
    let keeps = row.speed.0 == 0
        || (is_bound
            && row.duty == Duty::MoveTo
            && row.planned_track(id, tx).is_some_and(|(it, clock)| it.remaining(clock).len() == 1));
    let holds =
        if keeps { now } else { now + REPORTS.max(Span(if row.paused { 0 } else { (meets - now).0 / 8 })) };
    Progress::track(tx, id, Tracking::Aim(Aim { holds }));
    let looks = if row.paused { meets.max(now + REPORTS) } else { meets };
    if looks < Tick::MAX {
        tx.schedule::<Plans>(looks, Phase::MOVE, id, &Job::Look)?;
    }
    if keeps {
        return Ok(false);
    }
    let course = course_along(tx, &[at, goal])?;
    run::set_out(tx, id, Errand::new(tx, Duty::MoveTo, Some(course), cause), None).map(|()| true)
}
