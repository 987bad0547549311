//! The meters of one record or zone: an anchor for all, and one job for the next mark that any will reach.

use alloc::{collections::BTreeMap, vec::Vec};

use farfield_scheduler::{Gauge, Phase, Span, Tick};
use serde::{Deserialize, Serialize};

use super::{Level, MeterCrossed, MeterSpec, Meters, spec::MeterRow};
use crate::{
    FactId, Id, Name, Refusal, State,
    force::{odometer, row::ForceRow},
    mechanic::{Outcome, Record, Revision, Role, Transaction},
    require,
    terrain::ZoneRow,
};

/// The most meters that one record has.
const MOST: usize = 64;

/// What has meters and data. Zones have ids of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Bearer {
    Record(Id),
    Zone(Id),
}

impl Bearer {
    pub(crate) fn id(self) -> Id {
        let (Bearer::Record(id) | Bearer::Zone(id)) = self;
        id
    }

    /// What its job is filed under. A zone's keeps clear of a record with the same id, whose jobs can be frozen or cancelled.
    fn key(self) -> Id {
        if let Bearer::Zone(id) = self { Id(!id.0) } else { self.id() }
    }

    fn force(self, state: &State) -> Option<&ForceRow> {
        if let Bearer::Record(id) = self { state.get(id) } else { None }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Dial {
    meter: Id,
    /// The [level](Gauge::level) at the anchor.
    level: i128,
    /// In place of the meter's own.
    per_hour: Option<Level>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Readings {
    since: Tick,
    /// What the force's odometer read then.
    millimetres: u64,
    /// When time stopped for it, if it is parked or no more.
    stopped: Option<Tick>,
    /// In order of id.
    dials: Vec<Dial>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Stored<const ZONE: bool>(Readings);

impl<const ZONE: bool> Record for Stored<ZONE> {
    const FAMILY: &'static str = if ZONE { "ff_meter.of_zone" } else { "ff_meter.of_record" };
    const ROLE: Role = if ZONE { Role::Apart } else { Role::Part };

    fn matters(&self) -> bool {
        true
    }

    fn validate(&self, id: Id, state: &State) -> Outcome {
        let Readings { since, stopped, dials, .. } = &self.0;
        let sound = (*since..=state.now()).contains(&stopped.unwrap_or(state.now()))
            && dials.len() <= MOST
            && dials.is_sorted_by(|a, b| a.meter < b.meter)
            && (!ZONE || state.get::<ZoneRow>(id).is_some());
        require!(sound, "malformed", "the meters of {} are out of order", state.quoted(id));
        dials.iter().try_for_each(|dial| {
            state.needs::<MeterRow>(id, "has meter", dial.meter)?;
            dial.per_hour.map_or(Ok(()), Level::check)
        })
    }
}

impl Dial {
    fn gauge(self, state: &State, bearer: Bearer) -> (Gauge, &[i64]) {
        let Some(row) = state.get::<MeterRow>(self.meter) else { return (Gauge::new(0, [0; 2]), &[]) };
        let per_km = if row.per_km.0 != 0 && bearer.force(state).is_some() { row.per_km.0 } else { 0 };
        let per_hour = self.per_hour.unwrap_or(row.per_hour).0;
        (Gauge::at_level(self.level, row.bounds).with_rates(per_hour, per_km), &row.marks)
    }
}

impl Readings {
    pub(crate) fn of(state: &State, bearer: Bearer) -> Option<&Readings> {
        match bearer {
            Bearer::Record(id) => state.get::<Stored<false>>(id).map(|stored| &stored.0),
            Bearer::Zone(id) => state.get::<Stored<true>>(id).map(|stored| &stored.0),
        }
    }

    fn store(self, tx: &mut Transaction<'_>, bearer: Bearer) -> Outcome {
        match bearer {
            Bearer::Record(id) => tx.put(id, Stored::<false>(self)),
            Bearer::Zone(id) => tx.put(id, Stored::<true>(self)),
        }?;
        schedule(tx, bearer)
    }

    /// The time and the distance from its anchor to a tick from now on.
    fn gone(&self, state: &State, bearer: Bearer, tick: Tick) -> (Span, u64) {
        (
            self.stopped.unwrap_or(tick) - self.since,
            distance(state, bearer, tick).saturating_sub(self.millimetres),
        )
    }

    /// Each meter with its value now.
    pub(crate) fn read(&self, state: &State, bearer: Bearer) -> Vec<(Id, Level)> {
        let (time, millimetres) = self.gone(state, bearer, state.now());
        let value = |dial: &Dial| Level(dial.gauge(state, bearer).0.after(time, millimetres).value());
        self.dials.iter().map(|dial| (dial.meter, value(dial))).collect()
    }

    /// The first tick from now on at which a meter reaches a mark, or must be anchored anew for a change of speed.
    pub(super) fn due(&self, state: &State, bearer: Bearer) -> Option<Tick> {
        let mut gauges = self.dials.iter().map(|dial| dial.gauge(state, bearer));
        let is_torn = gauges.clone().any(|(gauge, _)| gauge.is_torn());
        let turns = bearer.force(state).filter(|_| is_torn).and_then(|row| odometer::next_pace(state, row));
        gauges.by_ref().filter(|(_, marks)| !marks.is_empty()).fold(turns, |due, (gauge, marks)| {
            let span = [state.now(), due.unwrap_or(Tick::MAX)];
            gauge.first_mark(marks, span, |tick| self.gone(state, bearer, tick)).or(due)
        })
    }

    /// The same anchored now, with the marks that it has reached.
    fn booked(state: &State, bearer: Bearer) -> (Readings, Vec<MeterCrossed>) {
        let (now, mut crossed) = (state.now(), Vec::new());
        let stopped = bearer.force(state).filter(|_| state.is_frozen(bearer.id())).map(|_| now);
        let mut readings =
            Readings { since: now, millimetres: distance(state, bearer, now), stopped, dials: Vec::new() };
        if let Some(old) = Readings::of(state, bearer) {
            let (time, millimetres) = old.gone(state, bearer, now);
            (readings.stopped, readings.dials) = (old.stopped.map(|_| now), old.dials.clone());
            for dial in &mut readings.dials {
                turn(state, bearer, dial, |gauge| gauge.after(time, millimetres), &mut crossed);
            }
        }
        (readings, crossed)
    }

    fn dial(&mut self, state: &State, name: &Name) -> Result<(&mut Dial, bool), Refusal> {
        let (meter, bounds) = (name.id(), state.find::<MeterRow>("meter", name)?.bounds);
        let found = self.dials.binary_search_by_key(&meter, |dial| dial.meter);
        if let Err(at) = found {
            require!(self.dials.len() < MOST, "too_many", "a record has at most {MOST} meters");
            self.dials.insert(at, Dial { meter, level: Gauge::new(0, bounds).level(), per_hour: None });
        }
        Ok((&mut self.dials[found.unwrap_or_else(|at| at)], found.is_err()))
    }
}

fn distance(state: &State, bearer: Bearer, tick: Tick) -> u64 {
    if let Bearer::Record(id) = bearer { odometer::read(state, id, tick) } else { 0 }
}

fn turn(
    state: &State,
    bearer: Bearer,
    dial: &mut Dial,
    by: impl FnOnce(Gauge) -> Gauge,
    crossed: &mut Vec<MeterCrossed>,
) {
    let (gauge, marks) = dial.gauge(state, bearer);
    let (later, first) = (by(gauge), crossed.len());
    let (meter, rising) = (dial.meter, later.level() > gauge.level());
    crossed.extend(gauge.passes(later, marks).iter().map(|&mark| MeterCrossed {
        meter,
        value: Level(mark),
        rising,
    }));
    if !rising {
        crossed[first..].reverse();
    }
    dial.level = later.level();
}

fn schedule(tx: &mut Transaction<'_>, bearer: Bearer) -> Outcome {
    let due = Readings::of(tx, bearer)
        .filter(|readings| readings.stopped.is_none())
        .and_then(|readings| readings.due(tx, bearer));
    schedule_at(tx, bearer, due)
}

pub(super) fn schedule_at(tx: &mut Transaction<'_>, bearer: Bearer, due: Option<Tick>) -> Outcome {
    if tx.jobs::<Meters>(bearer.key()).next().is_some() {
        tx.cancel::<Meters>(bearer.key(), |job| *job == bearer);
    }
    due.map_or(Ok(()), |due| tx.schedule::<Meters>(due, Phase::ECONOMY, bearer.key(), &bearer))
}

fn keep(
    tx: &mut Transaction<'_>,
    bearer: Bearer,
    (readings, crossed): (Readings, Vec<MeterCrossed>),
    cause: Option<FactId>,
) -> Outcome {
    let by_distance = |dial: &Dial| tx.get::<MeterRow>(dial.meter).is_some_and(|row| row.per_km.0 != 0);
    if bearer.force(tx).is_some() && readings.dials.iter().any(by_distance) {
        odometer::book(tx, bearer.id(), 0)?;
    }
    readings.store(tx, bearer)?;
    crossed.iter().try_for_each(|crossed| tx.record(bearer.id(), cause, crossed).map(drop))
}

/// Anchors the meters now, and gives the facts of the marks that they have reached.
pub(super) fn book(tx: &mut Transaction<'_>, bearer: Bearer) -> Outcome {
    if Readings::of(tx, bearer).is_some() {
        keep(tx, bearer, Readings::booked(tx, bearer), None)
    } else {
        Ok(())
    }
}

/// Gives a bearer meters that it does not have, with no fact.
pub(crate) fn install<'a>(
    tx: &mut Transaction<'_>,
    bearer: Bearer,
    levels: impl IntoIterator<Item = (&'a Name, &'a Level)>,
) -> Outcome {
    let mut levels = levels.into_iter().peekable();
    if levels.peek().is_none() {
        return Ok(());
    }
    require!(
        Readings::of(tx, bearer).is_none(),
        "duplicate_id",
        "it has meters already, which the command meter changes"
    );
    let (mut readings, crossed) = Readings::booked(tx, bearer);
    for (name, &level) in levels {
        let row = tx.find::<MeterRow>("meter", name)?;
        row.check_within(&alloc::format!("meter {}", name.quoted()), level)?;
        readings.dial(tx, name)?.0.level = Gauge::new(level.0, row.bounds).level();
    }
    keep(tx, bearer, (readings, crossed), None)
}

/// Gives a bearer those of these meters that it lacks and has room for, with no fact of theirs. It says whether there were any.
fn add_missing(tx: &mut Transaction<'_>, bearer: Bearer, dials: Vec<Dial>) -> Result<bool, Refusal> {
    let own = Readings::of(tx, bearer).map_or(&[][..], |readings| &readings.dials);
    let is_new = |dial: &Dial| own.iter().all(|it| it.meter != dial.meter);
    let new: Vec<_> = dials.into_iter().filter(is_new).take(MOST - own.len()).collect();
    if new.is_empty() {
        return Ok(false);
    }
    let (mut readings, crossed) = Readings::booked(tx, bearer);
    readings.dials.extend(new);
    readings.dials.sort_unstable_by_key(|dial| dial.meter);
    keep(tx, bearer, (readings, crossed), None).map(|()| true)
}

/// The same for those of another record, as they stand.
pub(super) fn inherit(tx: &mut Transaction<'_>, id: Id, of: Id) -> Outcome {
    add_missing(tx, Bearer::Record(id), Readings::booked(tx, Bearer::Record(of)).0.dials).map(drop)
}

/// The same for those that new content gives it.
pub(crate) fn supplement(
    tx: &mut Transaction<'_>,
    bearer: Bearer,
    levels: &BTreeMap<Name, Level>,
) -> Result<bool, Refusal> {
    let dial = |(name, level): (&Name, &Level)| {
        let level = Gauge::new(level.0, tx.find::<MeterRow>("meter", name)?.bounds).level();
        Ok(Dial { meter: name.id(), level, per_hour: None })
    };
    let dials = levels.iter().map(dial).collect::<Result<_, Refusal>>()?;
    add_missing(tx, bearer, dials)
}

/// Books a bearer's meters by their old rates, and goes on by the new.
pub(super) fn revise(tx: &mut Transaction<'_>, revision: &mut Revision, bearer: Bearer) -> Outcome {
    let changes =
        |readings: &Readings| readings.dials.iter().any(|dial| revision.changes::<MeterSpec>(dial.meter));
    if Readings::of(tx, bearer).is_some_and(changes) && bearer.force(tx).is_none_or(ForceRow::is_live) {
        revision.afterwards(move |tx| book(tx, bearer));
        book(tx, bearer)?;
    }
    Ok(())
}

/// Sets one meter, adds to it, or gives it a rate. One that the bearer lacks starts at 0, and passes no mark this time.
pub(super) fn adjust(
    tx: &mut Transaction<'_>,
    bearer: Bearer,
    name: &Name,
    [set, add, per_hour]: [Option<Level>; 3],
) -> Outcome {
    let ((mut readings, mut crossed), bounds) =
        (Readings::booked(tx, bearer), tx.find::<MeterRow>("meter", name)?.bounds);
    let ((dial, is_new), before) = (readings.dial(tx, name)?, crossed.len());
    let change = |gauge| set.map_or(gauge, |set| Gauge::new(set.0, bounds)).plus(add.unwrap_or_default().0);
    turn(tx, bearer, dial, change, &mut crossed);
    crossed.truncate(if is_new { before } else { usize::MAX });
    dial.per_hour = per_hour.or(dial.per_hour);
    keep(tx, bearer, (readings, crossed), None)
}

/// Comes after each change of a force's course. It records no fact, since that may be the middle of an order.
pub(super) fn moved(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let bearer = Bearer::Record(id);
    let is_torn = |readings: &Readings| readings.dials.iter().any(|dial| dial.gauge(tx, bearer).0.is_torn());
    match Readings::of(tx, bearer).is_some_and(|readings| readings.stopped.is_none() && is_torn(readings)) {
        true => schedule_at(tx, bearer, Some(tx.now())),
        false => schedule(tx, bearer),
    }
}

/// Stops time for a record's meters, or has them go on as if none had passed.
pub(super) fn set_stopped(tx: &mut Transaction<'_>, id: Id, stops: bool) -> Outcome {
    let (bearer, now) = (Bearer::Record(id), tx.now());
    let Some(mut readings) = Readings::of(tx, bearer).filter(|it| it.stopped.is_some() != stops).cloned()
    else {
        return Ok(());
    };
    readings.since += now - readings.stopped.unwrap_or(now);
    readings.stopped = stops.then_some(now);
    readings.store(tx, bearer).and_then(|()| moved(tx, id))
}
