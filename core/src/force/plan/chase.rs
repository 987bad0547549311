//! Chasing: heading for the earliest point at which the quarry's present course can be met.

use farfield_scheduler::{Phase, Span, Tick};
use serde::{Deserialize, Serialize};

use super::{Job, Plans, Progress, Standing, follow::target, records::Tracking, run, upkeep::REPORTS};
use crate::{
    Duty, Id, Millimetres, Name, Refusal, State,
    force::{
        errand::{Errand, THERE},
        motion::row_of,
        row::ForceRow,
        way::{self, Way},
    },
    mechanic::Transaction,
    route::{Track, covered},
    terrain::{ByRoad, Mobility, Terrain},
};

/// The most legs of its quarry that one aim looks through. The chaser then makes for the last, and aims again there.
const LEGS: usize = 4096;
/// More millimetres than rounding can leave a chaser short.
const ROUNDING: u64 = 5;
/// The least time between two aims along a way that bends, and between two searches for a way where there is none.
const BENDING: Span = Span(250);
pub(super) const BARRED: Span = Span::from_secs(10);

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
        let to = quarry.straight(state, from).until().unwrap_or(until).min(until);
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
        let leeway =
            if row.paused { (2 * THERE.0).saturating_sub(step.reach(state)) } else { 0 }.max(ROUNDING);
        let apart = row.position(state, now).ground_distance_squared(quarry.position(state, now));
        Some(apart <= Millimetres(step.reach(state) + leeway).squared())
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
    let (by_road, limit) = (way::as_ordered(tx, &row, false), way::limit(tx, id, &row));
    let listed = Mobility::of(tx, row.kind).road_speeds.values().filter(|_| by_road != ByRoad::No);
    let fastest = listed.fold(row.speed, |fastest, &listed| fastest.max(limit.on(Some(listed))));
    let closing = 2 * u64::from(fastest.0) + quarry.track(tx).map_or(0, |track| track.top_speed());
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
            - covered(fastest, tick - now) as i128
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
    let (goal, present) = (quarry.position(tx, meets), row.plan(id, tx).zip(row.planned_track(id, tx)));
    // A new course is news for whoever chases this force, so one that would be no different is left out.
    let is_bound = |way: &Way| {
        way.goal(tx).is_some_and(|end| end.leg_length(goal) <= if row.paused { THERE.0 } else { 0 })
    };
    let is_straight = |track: Track<'_>, clock| track.points_ahead(clock).count() == 1;
    let is_found =
        |way: &Way| matches!(way, Way::Road(_) | Way::Barred(_)) || way::traveller(tx, &row).has_barriers();
    let kept = present.filter(|&((course, _), (track, clock))| {
        row.duty == Duty::MoveTo
            && is_bound(&course.way)
            && (is_straight(track, clock) || is_found(&course.way))
    });
    let keeps = row.speed.0 == 0 || kept.is_some();
    let to = |goal| {
        let is_bridged =
            tx.count::<Terrain>() > 0 && [at, goal].iter().any(|&end| way::traveller(tx, &row).is_over(end));
        way::find(tx, &row, [at, goal], if is_bridged { ByRoad::IfAny } else { by_road }, None)
    };
    let way = match (!keeps).then(|| to(goal)).transpose()? {
        // It may be able to go to where its quarry is, though not to where that will be.
        Some(Way::Barred(_)) => Some(to(quarry.position(tx, now))?.or_refuse(|| name.quoted())?),
        way => way,
    };
    let meets = match way.as_ref().or(kept.map(|((course, _), _)| &course.way)) {
        Some(Way::Barred(_)) if quarry.straight(tx, now).until().is_none() => Tick::MAX,
        Some(Way::Barred(_)) => now + BARRED,
        Some(Way::Own(path))
            if path.count() <= 2 || kept.is_some_and(|(_, (it, clock))| is_straight(it, clock)) =>
        {
            meets
        }
        Some(_) => meets.max(now + BENDING),
        None => meets,
    };
    let holds =
        if keeps { now } else { now + REPORTS.max(Span(if row.paused { 0 } else { (meets - now).0 / 8 })) };
    Progress::track(tx, id, Tracking::Aim(Aim { holds }));
    let looks = if row.paused { meets.max(now + REPORTS) } else { meets };
    if looks < Tick::MAX {
        tx.schedule::<Plans>(looks, Phase::MOVE, id, &Job::Look)?;
    }
    let Some(course) = way.map(|way| way.at_start(tx)) else { return Ok(false) };
    run::set_out(tx, id, Errand::new(tx, Duty::MoveTo, Some(course), cause), None).map(|()| true)
}
