//! Following: taking the leader's own way, a gap behind it.
//!
//! At each change of course the follower draws one line: from itself through the corners that the leader has passed,
//! and on along the leader's present course. Both then move along that line by formula.

use alloc::{vec, vec::Vec};

use farfield_scheduler::{Phase, Span, Tick};
use serde::{Deserialize, Serialize};

use super::{
    Job, PlanRow, Plans, Progress,
    chase::BARRED,
    records::Tracking,
    run::{self, is_interrupted},
    step::Task,
    trail_ground::{self, Stint},
    upkeep::REPORTS,
};
use crate::{
    Duty, Id, Millimetres, Name, Path, Point, Refusal, Speed, State,
    force::{
        duty::live,
        errand::{Errand, THERE},
        interruption::HeldErrand,
        motion::row_of,
        row::{Course, ForceRow},
        way::{self, Way},
    },
    mechanic::{Outcome, Transaction},
    require,
    route::{Pace, Rate, Track, covered},
};

/// The most corners that a line keeps of the way behind the leader, and of that ahead.
const CORNERS: usize = 4096;
/// A follower that has more corners than this ahead of it may leave out laps.
const FAR_BEHIND: usize = 64;
/// The most followers in a chain.
const CHAIN: usize = 1024;
/// More millimetres than rounding moves a point of a line.
const ROUNDING: u64 = 20;

/// So many millimetres along a line at the trail's tick, and then so many in so many ticks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Mark(u64, u64, u64);

impl Mark {
    fn after(self, time: Span) -> u128 {
        u128::from(self.0) + u128::from(self.1) * u128::from(time.0) / u128::from(self.2)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Trail {
    line: Path,
    /// A loop that the leader takes after an open line, and how far along it that is.
    circuit: Option<(Path, u64)>,
    since: Tick,
    follower: Mark,
    /// Where on the line the follower's course ends.
    stop: u64,
    leader: Mark,
}

/// The corners of a path that come after `from`, within so many millimetres and within one lap.
pub(super) fn corners(path: &Path, from: u64, within: u64) -> impl Iterator<Item = Point> {
    let track = Track { path, pace: Pace::new(0, Tick::ZERO, Speed(0)) }.standing_at(from.into());
    track.corners_ahead().take_while(move |&(_, ahead)| ahead < within).map(|(at, _)| path.nodes()[at].point)
}

impl Trail {
    pub(super) fn is_sound(&self, now: Tick) -> bool {
        let fits = |Mark(along, mm, ms)| along.max(mm) < 1 << 60 && ms > 0;
        self.since <= now && fits(self.follower) && fits(self.leader)
    }

    /// The corners between a follower that is now `at` a point and its leader, and where the leader would be.
    fn between(&self, at: Point, speed: Speed, now: Tick) -> Vec<Point> {
        let (line, time, length) = (&self.line, now - self.since, self.line.length().0);
        let expected =
            self.follower.after(time).min(if line.is_loop() { u128::MAX } else { self.stop.into() });
        let mut mine = line.fold(expected as i128);
        if line.at(Millimetres(mine)).leg_length(at) > ROUNDING {
            let last =
                Track { path: line, pace: Pace::new(0, now, Speed(0)) }.standing_at(self.follower.0.into());
            mine = line.fold(last.ahead(at, covered(speed, time).min(1 << 60) as u64).along);
        }
        let beyond = self.leader.after(time) as i128;
        let theirs = line.fold(beyond);
        let ahead = if line.is_loop() { round(theirs, mine, length) } else { theirs.saturating_sub(mine) };
        let mut way: Vec<_> = corners(line, mine, ahead).chain([line.at(Millimetres(theirs))]).collect();
        if let Some((circuit, joins)) = &self.circuit {
            let ahead = circuit.fold((beyond - i128::from(length)).max(0));
            way.extend(
                corners(circuit, *joins, ahead).chain([circuit.at(Millimetres(joins.saturating_add(ahead)))]),
            );
        }
        way
    }
}

/// How far `ahead` is before `behind` on a loop. Rounding may have put it just after.
fn round(ahead: u64, behind: u64, length: u64) -> u64 {
    let gap = (ahead + length - behind) % length.max(1);
    if gap + ROUNDING > length { 0 } else { gap }
}

/// Leaves out the last lap of a long way, if the leader has come by the same corner again and the gap allows.
fn skip_lap(way: &mut Vec<Point>, gap: u64) {
    let Some((&corner, before)) = way.split_last().filter(|_| way.len() > FAR_BEHIND) else { return };
    let length = |way: &[Point]| way.windows(2).map(|leg| leg[0].leg_length(leg[1])).sum::<u64>();
    let again = before.iter().rposition(|&other| other == corner);
    again.filter(|&at| length(&way[..=at]) > gap).into_iter().for_each(|at| way.truncate(at + 1));
}

/// The row of a force that another can follow or chase.
pub(super) fn target(state: &State, row: &ForceRow, name: &Name) -> Result<ForceRow, Refusal> {
    let target = live(state, name)?;
    require!(target.location == row.location, "other_location", "{} is in another location", name.quoted());
    Ok(target.mover(state).unwrap_or(target).unrolled(state).into_owned())
}

fn check_chain(state: &State, id: Id, leader: &Name) -> Outcome {
    let leader_of = |&force: &Id| {
        let progress = state.get::<Progress>(force)?;
        let follows =
            matches!(PlanRow::steps(state, progress.plan).get(progress.step as usize)?.task, Task::Follow(_));
        progress.target.filter(|_| follows)
    };
    let mut chain = core::iter::successors(Some(leader.id()), leader_of);
    require!(
        !chain.by_ref().take(CHAIN).any(|force| force == id),
        "ring",
        "{} follows it, so neither would lead",
        leader.quoted()
    );
    require!(chain.next().is_none(), "too_many", "a chain takes at most {CHAIN} followers");
    Ok(())
}

/// The line from a follower through `way` and on along the leader's course, with the leader's place on it and the way
/// that a course names it by.
fn draw(
    mut way: Vec<Point>,
    leader: &ForceRow,
    stint: Stint,
    state: &State,
) -> Result<(Trail, Way), Refusal> {
    let now = state.now();
    if way.len() > CORNERS {
        let last = way.len() - 1;
        way = way
            .iter()
            .enumerate()
            .filter(|(at, _)| at % 2 == 0 || *at == last)
            .map(|(_, &point)| point)
            .collect();
    }
    let behind = Path::new(&way, false)?.length().0;
    let track = leader.track(state).ok().filter(|track| track.leg(now).rate.mm > 0);
    let Rate { mm, ms } = track.map_or(Rate::STILL, |track| stint.rate.unwrap_or(track.pace.rate));
    let trail = |line, follower, leader, circuit| Trail {
        line,
        circuit,
        since: now,
        follower: Mark(follower, 0, 1000),
        stop: follower,
        leader: Mark(leader, mm, ms),
    };
    let mut circuit = None;
    if let Some((track, course)) = track.zip(leader.course()) {
        let (path, here) = (track.path, track.standing_at(track.pace.along(now)));
        let (offset, length) = (here.pace.offset, path.length().0);
        if !path.is_loop() || stint.corners.is_some() {
            way.extend(
                here.corners_ahead()
                    .take(stint.corners.unwrap_or(CORNERS).min(CORNERS))
                    .map(|(at, _)| path.nodes()[at].point),
            );
        } else if let Some(lead) = here.pace.lead {
            let joins = path.nodes()[lead.point as usize];
            way.push(joins.point);
            circuit = (length > 0).then(|| (path.clone(), joins.along));
        } else {
            let mine = path.fold(i128::from(offset) - i128::from(behind));
            if path.at(Millimetres(mine)).leg_length(way[0]) <= ROUNDING {
                return Ok((trail(path.clone(), mine, mine + behind % length, None), course.way.clone()));
            }
            circuit = Some((path.clone(), offset as u64));
        }
    }
    let line = Path::new(&way, false)?;
    Ok((trail(line.clone(), 0, behind, circuit), Way::Own(line)))
}

/// Has a follower that cannot come to its leader stand, and look again for as long as that `moves`.
fn wait(
    tx: &mut Transaction<'_>,
    id: Id,
    (row, cause): (&ForceRow, crate::FactId),
    barred: Way,
    moves: bool,
) -> Result<bool, Refusal> {
    Progress::change(tx, id, |progress| progress.tracking = None);
    if is_interrupted(tx, id) {
        return Ok(false);
    }
    if moves {
        tx.schedule::<Plans>(tx.now() + BARRED, Phase::MOVE, id, &Job::Look)?;
    }
    let ends = |way: &Way| way.path(tx).filter(|_| way.barred().is_some()).map(Path::end);
    if row.plan(id, tx).and_then(|(course, _)| ends(&course.way)) == ends(&barred) {
        return Ok(false);
    }
    run::set_out(tx, id, Errand::new(tx, Duty::MoveTo, Some(barred.at_start(tx)), cause), None).map(|()| true)
}

/// Sets a follower's course for as long as its leader keeps its own, and says whether it has a new way to go.
pub(super) fn keep_up(tx: &mut Transaction<'_>, id: Id, name: &Name, gap: u64) -> Result<bool, Refusal> {
    let (row, now, progress) = (row_of(tx, id)?, tx.now(), tx.needs::<Progress>(id, "has no plan as", id)?);
    let (leader, own, cause) =
        (target(tx, &row, name)?, progress.own_speed.unwrap_or(row.speed), progress.cause);
    let (at, leads) = (row.position(tx, now), leader.position(tx, now));
    let mut way = vec![at];
    match progress.tracking.as_deref() {
        Some(Tracking::Trail(trail)) => way.extend(trail.between(at, own, now)),
        _ => check_chain(tx, id, name)?,
    }
    let is_leader = way.len() > 1 && way[way.len() - 1].leg_length(leads) <= ROUNDING;
    way.truncate(way.len() - usize::from(is_leader));
    way.push(leads);
    way.dedup();
    skip_lap(&mut way, gap);
    let way = match trail_ground::cleared(tx, &row, (way, progress.tracking.is_none()))? {
        Ok(way) => way,
        Err(barred) => {
            return wait(tx, id, (&row, cause), barred, leader.straight(tx, now).until().is_some());
        }
    };
    let stint = Stint::of(tx, &row, &leader);
    let (mut trail, way) = draw(way, &leader, stint, tx)?;
    if is_interrupted(tx, id) {
        Progress::track(tx, id, Tracking::Trail(trail));
        return Ok(false);
    }

    let (Mark(start, ..), Mark(leads, mm, ms), length) =
        (trail.follower, trail.leader, trail.line.length().0);
    let circuit = trail
        .circuit
        .as_ref()
        .map(|(circuit, _)| circuit)
        .or(Some(&trail.line).filter(|line| line.is_loop()));
    let gap = circuit.map_or(gap, |circuit| gap.min(circuit.length().0 / 4 * 3));
    let theirs = (u128::from(mm) * 1000 / u128::from(ms)).clamp(mm.min(1).into(), u32::MAX.into()) as u64;
    let (mine, holds_for) = trail_ground::top_speed(tx, &row, own, &trail.line, start);
    let (behind, mine) = (leads - start, u64::from(mine.0));
    let slack = ROUNDING / 2 + theirs.max(mine) / 1000;
    let (speed, mut again) = match () {
        () if behind + slack < gap => {
            (0, (theirs > 0).then(|| (gap - behind).saturating_mul(1000).div_ceil(theirs)))
        }
        () if behind <= gap + slack => (theirs.min(mine), None),
        () => (
            mine,
            (theirs > 0 && mine > theirs).then(|| (behind - gap).saturating_mul(1000) / (mine - theirs)),
        ),
    };
    let goes_on = leader
        .track(tx)
        .is_ok_and(|it| circuit.is_none() && (stint.corners.is_some() || it.path.end() != trail.line.end()));
    if goes_on && theirs > 0 {
        let runs_out = (length - leads).saturating_mul(1000) / theirs;
        again = again
            .into_iter()
            .chain([runs_out.max(if stint.corners == Some(0) { REPORTS.0 } else { 1 })])
            .min();
    }
    let changes = holds_for.filter(|_| speed > 0).map(|length| length.saturating_mul(1000).div_ceil(speed));
    again = again.into_iter().chain(changes).min();
    trail.stop = if circuit.is_some() { length } else { length.saturating_sub(gap) };
    // The host brings a force to within a few metres of where it is sent.
    let least = if row.paused { 2 * THERE.0 } else { 0 };
    let course = match way {
        _ if speed == 0 => None,
        way if trail.line.is_loop() => Some(Course::new(way, start, now)),
        _ if trail.stop <= least => None,
        way if trail.stop == length => Some(Course::new(way, 0, now)),
        _ => {
            let (corners, end) =
                (corners(&trail.line, 0, trail.stop), trail.line.at(Millimetres(trail.stop)));
            let points: Vec<_> = [at].into_iter().chain(corners).chain([end]).collect();
            Some(Course::new(Way::Own(Path::new(&points, false)?), 0, now))
        }
    };
    trail.follower.1 = if course.is_some() && !row.paused { speed } else { 0 };
    Progress::track(tx, id, Tracking::Trail(trail));
    let again = if row.paused && theirs > 0 && course.is_none() { again.or(Some(0)) } else { again };
    if let Some(again) = again.map(|again| Span(again).max(if row.paused { REPORTS } else { Span(1) })) {
        tx.schedule::<Plans>(now + again, Phase::MOVE, id, &Job::Look)?;
    }
    let is_leaving =
        |aside: &HeldErrand| aside.errand.course.is_none() && way::traveller(tx, &row).exit(at).is_some();
    if course.is_none() && tx.get(id).map_or(row.duty == Duty::Hold, is_leaving) {
        return Ok(false);
    }
    let pace = (course.is_some() && speed != u64::from(own.0)).then_some(Speed(speed as u32));
    let duty = if course.is_some() { Duty::MoveTo } else { Duty::Hold };
    run::set_out(tx, id, Errand::new(tx, duty, course, cause), pace).map(|()| true)
}
