//! A repeating plan as a formula.
//!
//! Steps that end where they began cover the same ground each time. Only waiting for the clock can make one repeat take
//! longer than another, and it ends every repeat at the same time of day. So all but the first take the same time.

use alloc::{boxed::Box, vec::Vec};

use farfield_scheduler::{Phase, Span, Tick};
use serde::{Deserialize, Serialize};

use super::{
    Job, PlanRow, Plans, Progress, Standing, Wanted,
    clock::Clock,
    laps::Laps,
    run,
    step::Task,
    timed_step::{Going, TimedStep, Walker},
    upkeep,
};
use crate::{
    Duty, Heading, Id, Point, Refusal, State,
    force::{
        motion::{self, row_of},
        odometer,
        row::{ForceRow, Home, Motion},
        traits::Traits,
        travel,
        way::{self, Way},
    },
    mechanic::{Outcome, Transaction},
    require,
    route::{Leg, Track},
    terrain::{ByRoad, Terrain},
};

/// The most points in one repeat. Each force's are filed in the ground index, where a route's own are filed once.
const MOST_POINTS: usize = 1 << 14;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timetable {
    pub(super) plan: Id,
    clock: Clock,
    home: Point,
    /// Where each repeat begins and ends, and which way the force faced before the first.
    start: Point,
    heading: Heading,
    /// When the first repeat began, and the second. Each after that takes `period`.
    since: Tick,
    steady: Tick,
    period: Span,
    /// When the last ends, if there is a last.
    ends: Option<Tick>,
    /// The way of each step that goes somewhere, unless they are all straight.
    ways: Vec<Way>,
}

/// A force's timetable with what it takes to read it.
#[derive(Clone, Copy)]
pub(crate) struct Schedule<'a> {
    table: &'a Timetable,
    walker: Walker<'a>,
}

impl Timetable {
    #[inline]
    pub(crate) fn of<'a>(&'a self, state: &'a State, row: &'a ForceRow) -> Schedule<'a> {
        Schedule {
            table: self,
            walker: Walker { state, clock: self.clock, home: self.home, speed: row.speed, row },
        }
    }

    pub(crate) fn validate(&self, id: Id, row: &ForceRow, state: &State) -> Outcome {
        self.start.check().and(self.home.check()).and(self.heading.check())?;
        let is_planned = state.get::<Progress>(id).is_some_and(|progress| progress.plan == self.plan);
        state
            .get::<PlanRow>(self.plan)
            .map_or(Ok(()), |plan| crate::mechanic::Record::validate(plan, self.plan, state))?;
        let sound = is_planned
            && self.clock == Clock::of(state)
            && self.since <= state.now()
            && self.of(state, row).times() == Some((self.steady, self.period))
            && self.ends.is_none_or(|ends| ends > self.steady)
            && row.is_live()
            && !(row.paused || row.on_journey);
        require!(sound, "malformed", "{} is off its timetable", state.quoted(id));
        Ok(())
    }
}

impl<'a> Schedule<'a> {
    /// The steps of a repeat that begins at this tick, for as far as they can be foreseen.
    #[inline]
    fn timed_steps(self, began: Tick) -> impl Iterator<Item = TimedStep<'a>> {
        let (mut last, mut ways) = ((self.table.start, began), self.table.ways.iter());
        PlanRow::steps(self.walker.state, self.table.plan).iter().map_while(move |step| {
            let timed = self.walker.step_at(step, last, |_| Some(ways.next()))?;
            last = (timed.to, timed.ends);
            Some(timed)
        })
    }

    /// When the second repeat begins and how long it takes, if the steps make a timetable.
    fn times(self) -> Option<(Tick, Span)> {
        let Timetable { plan, start, since, .. } = *self.table;
        let lap = |began| {
            let (mut steps, mut points, mut end) = (0, 0, (start, began));
            for timed in self.timed_steps(began) {
                if let Going::Along(track) = timed.going {
                    let is_off = [track.position(timed.began), track.path.at(track.path.length())]
                        != [timed.from, timed.to];
                    points +=
                        if is_off && timed.step.travels() { MOST_POINTS + 1 } else { track.path.count() };
                }
                (steps, end) = (steps + 1, (timed.to, timed.ends));
            }
            let is_whole = steps == PlanRow::steps(self.walker.state, plan).len() && points <= MOST_POINTS;
            (is_whole && end.0 == start && began < end.1 && end.1 <= Tick::MAX).then_some(end.1)
        };
        let steady = lap(since)?;
        Some((steady, lap(steady)? - steady))
    }

    /// How many repeats are over at a tick, and when the one that it is in began.
    #[inline]
    fn lap(self, tick: Tick) -> (u64, Tick) {
        let Timetable { since, steady, period, .. } = *self.table;
        let Some(later) = tick.0.checked_sub(steady.0) else { return (0, since) };
        let laps = later / period.0.max(1);
        (laps + 1, steady + Span(laps * period.0))
    }

    /// The step that is under way at a tick, with its position in the plan. After the end, it is the last.
    #[inline]
    fn find(self, tick: Tick) -> Option<(usize, TimedStep<'a>)> {
        let tick = self.table.ends.map_or(tick, |ends| tick.min(Tick(ends.0 - 1)));
        self.timed_steps(self.lap(tick).1).enumerate().find(|(_, timed)| tick < timed.ends)
    }

    /// The same, unless the last repeat is over.
    #[inline]
    pub(crate) fn step_at(self, tick: Tick) -> Option<TimedStep<'a>> {
        self.find(tick).map(|(_, timed)| timed).filter(|timed| tick < timed.ends)
    }

    #[inline]
    pub(crate) fn leg(self, tick: Tick) -> Leg {
        self.step_at(tick).map_or(Leg::still(self.table.start), |timed| timed.leg(tick))
    }

    pub(crate) fn ends(self) -> Option<Tick> {
        self.table.ends
    }

    /// The millimetres of ground that it has covered by a tick.
    pub(crate) fn travelled(self, tick: Tick) -> i128 {
        let tick = self.table.ends.map_or(tick, |ends| tick.min(ends));
        let (laps, began) = self.lap(tick);
        let lap = |until| self.timed_steps(began).map(|timed| timed.travelled(until)).sum::<i128>();
        lap(Tick(u64::MAX)).saturating_mul(laps.into()) + lap(tick)
    }

    pub(crate) fn has_ways(self) -> bool {
        !self.table.ways.is_empty()
    }

    /// A tick by which it has done all that it ever will after this one.
    pub(crate) fn has_repeated_by(self, tick: Tick) -> Tick {
        tick.max(self.table.steady) + self.table.period
    }

    /// More millimetres a second than it ever moves.
    pub(crate) fn top_speed(self) -> u64 {
        self.timed_steps(self.table.since).map(|timed| timed.top_speed()).max().unwrap_or(0)
    }

    /// See [`Force::corners_ahead`](crate::Force::corners_ahead).
    pub(crate) fn corners(self, most: usize, mut each: impl FnMut(Point)) -> bool {
        self.timed_steps(self.table.since).all(|timed| {
            each(timed.to);
            let Going::Along(Track { path, .. }) = timed.going else { return true };
            (path.count() <= most).then(|| path.points().for_each(&mut each)).is_some()
        })
    }

    /// Each step that takes time, with how often it comes again. One of the first repeat is left out if a later one
    /// covers its times.
    pub(crate) fn each_step(self, mut each: impl FnMut(TimedStep<'a>, Option<Span>)) {
        let Timetable { since, steady, period, .. } = *self.table;
        for (first, later) in self.timed_steps(since).zip(self.timed_steps(steady)) {
            let is_covered = (later.ends - first.ends).0.is_multiple_of(period.0)
                && first.ends - first.began <= later.ends - later.began;
            if !is_covered && first.began < first.ends {
                each(first, None);
            }
            if later.began < later.ends {
                each(later, Some(period));
            }
        }
    }

    /// The tick whose step is the present one. Before a tick's moves, a step that ends on it has still to end.
    fn present(self) -> Tick {
        let state = self.walker.state;
        let is_early = state.cursor.phase < Phase::MOVE && state.now() > self.table.since;
        Tick(state.now().0 - u64::from(is_early))
    }

    pub(super) fn step(self) -> u32 {
        self.find(self.present()).map_or(0, |(index, _)| index as u32)
    }

    /// The row that the force would have now if each step were a job.
    pub(crate) fn unrolled(self, row: &ForceRow) -> ForceRow {
        let (now, present) = (self.walker.state.now(), self.present());
        let mut row = ForceRow {
            motion: Motion::Still { at: self.table.start, heading: self.table.heading },
            duty: Duty::Hold,
            ..*row
        };
        let Some((index, timed)) = self.find(present) else { return row };
        (row.speed, row.by_road) = (timed.speed, timed.step.terms().by_road);
        if let Some(course) = timed.course(present) {
            return ForceRow { motion: Motion::Moving(course), duty: timed.step.duty(), ..row };
        }
        let (laps, began) = self.lap(timed.began);
        let before = self.timed_steps(began).filter(|_| laps > 0).chain(self.timed_steps(began).take(index));
        let heading =
            before.filter_map(|timed| timed.heading(timed.ends)).last().unwrap_or(self.table.heading);
        ForceRow { motion: Motion::Still { at: timed.leg(now).position(), heading }, ..row }
    }
}

/// Makes a timetable of a plan that is at the start of a repeat, and says whether it could.
pub(super) fn roll_up(tx: &mut Transaction<'_>, id: Id) -> Result<bool, Refusal> {
    let (progress, mut row) = (tx.needs::<Progress>(id, "has no plan as", id)?, row_of(tx, id)?);
    let is_watched =
        row.announce || row.paused || row.traits.has(Traits::CARRIES) || tx.get::<Wanted>(id).is_some();
    if progress.step > 0 || progress.times_left == Some(1) || is_watched || run::is_interrupted(tx, id) {
        return Ok(false);
    }
    let (since, cause, times) = (tx.now(), progress.cause, progress.times_left);
    let (start, heading, home) = (row.position(tx, since), row.heading(tx), Home::of(id, &row, tx).at);
    let (plan, clock) = (progress.plan, Clock::of(tx));
    row.speed = progress.own_speed.unwrap_or(row.speed);
    let mut table = Timetable {
        plan,
        clock,
        home,
        start,
        heading,
        since,
        steady: since,
        period: Span::ZERO,
        ends: None,
        ways: Vec::new(),
    };
    let Some(ways) = ways(table.of(tx, &row), &row) else { return Ok(false) };
    table.ways = ways;
    let Some((steady, period)) = table.of(tx, &row).times() else { return Ok(false) };
    (table.steady, table.period) = (steady, period);
    if tx.count::<Terrain>() > 0
        && travel::is_timetable_cut(tx, &way::traveller(tx, &row), table.of(tx, &row))
    {
        return Ok(false);
    }
    let ends = times.map(|times| steady + Span(period.0.saturating_mul(u64::from(times) - 1)));

    run::stand(tx, id, cause)?;
    let motion = Motion::Repeating(Box::new(Timetable { ends, ..table }));
    tx.put(id, ForceRow { motion, duty: Duty::PatrolRoute, ..row_of(tx, id)? })?;
    motion::moved(tx, id, row.traits)?;
    ends.map_or(Ok(()), |ends| run::end_at(tx, id, ends)).map(|()| true)
}

/// The ways of the steps, if those come back to where they begin.
///
/// A plan is run by jobs for as long as it has to go round a closure, so that an opening need not look for timetables.
fn ways(Schedule { table, walker }: Schedule<'_>, row: &ForceRow) -> Option<Vec<Way>> {
    let (state, mut at, mut trips) = (walker.state, table.start, Vec::new());
    let by_road = |step: &super::Step| way::as_ordered(state, row, step.terms().by_road);
    for step in PlanRow::steps(state, table.plan) {
        let mut goal = None;
        let timed = walker.step_at(step, (at, table.since), |to| goal.replace(to).and(None));
        let has_lead =
            matches!(timed.map(|it| it.going), Some(Going::Along(track)) if track.pace.lead.is_some());
        trips.extend(goal.map(|to| (step, [at, to])));
        at = goal.or(timed.map(|timed| timed.to)).filter(|_| !has_lead || by_road(step) == ByRoad::No)?;
    }
    let traveller = (state.count::<Terrain>() > 0).then(|| way::traveller(state, row));
    if at != table.start
        || (traveller.is_none() && trips.iter().all(|&(step, _)| by_road(step) == ByRoad::No))
    {
        return (at == table.start).then(Vec::new);
    }
    let open = traveller.and_then(|traveller| traveller.past_closures());
    let way = |(step, ends @ [from, to]): (&super::Step, [Point; 2])| {
        let way = walker.way(step, ends)?;
        let best = open
            .as_ref()
            .filter(|_| by_road(step) != ByRoad::No)
            .map(|open| open.way(from, to, by_road(step)));
        let is_best = |nodes: &[crate::route::Node]| {
            way.path(state).is_some_and(|it| it.points().eq(nodes.iter().map(|it| it.point)))
        };
        best.is_none_or(|best| best.is_ok_and(|line| is_best(&line.nodes))).then_some(way)
    };
    let ways: Vec<_> = trips.into_iter().map(way).collect::<Option<_>>()?;
    Some(if ways.iter().all(|way| matches!(way, Way::Own(path) if path.count() == 2)) {
        Vec::new()
    } else {
        ways
    })
}

/// Puts a force that keeps a timetable on the step that it has come to.
pub(super) fn unroll(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some((row, schedule)) = tx.get::<ForceRow>(id).and_then(|row| Some((row, row.schedule(tx)?))) else {
        return Ok(());
    };
    let (index, timed) =
        schedule.find(schedule.present()).ok_or_else(|| Refusal::malformed("the timetable has no steps"))?;
    let ((laps, lap_began), step, own) = (schedule.lap(timed.began), timed.step.clone(), row.speed);
    let ends = match step.task {
        Task::Wait(_) | Task::WaitUntil(_) => Some(timed.ends),
        _ => step.terms().time.map(|time| timed.began + time),
    };
    let row = schedule.unrolled(row);
    Progress::change(tx, id, |progress| {
        progress.times_left =
            progress.times_left.map(|times| times.saturating_sub(laps.min(u32::MAX.into()) as u32).max(1));
        (progress.step, progress.lap_began, progress.own_speed) =
            (index as u32, lap_began, (step.terms().speed.is_some() && row.moves()).then_some(own));
    });
    tx.cancel::<Plans>(id, |job| *job == Job::TimeUp);
    let course = row.course().cloned();
    motion::steer(tx, id, row, course)?;
    Laps::begin(tx, id, &step);
    ends.map_or(Ok(()), |ends| tx.schedule::<Plans>(ends, Phase::MOVE, id, &Job::TimeUp))?;
    upkeep::nudge(tx, id)
}

/// Stands a force whose timetable is over at the end of its last step.
pub(super) fn unroll_at_end(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some((row, schedule)) = tx.get::<ForceRow>(id).and_then(|row| Some((row, row.schedule(tx)?))) else {
        return Ok(());
    };
    let last = PlanRow::steps(tx, schedule.table.plan).len().saturating_sub(1) as u32;
    let motion = Motion::Still { at: schedule.table.start, heading: row.heading(tx) };
    let row = ForceRow { motion, duty: Duty::Hold, ..*row };
    Progress::change(tx, id, |it| (it.step, it.times_left, it.standing) = (last, Some(1), Standing::Done));
    if row.traits.has(Traits::ODOMETER) {
        odometer::book(tx, id, 0)?;
    }
    tx.put(id, row)
}
