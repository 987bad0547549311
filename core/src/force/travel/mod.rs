//! What forces meet on the ground: the edges of zones, and whatever cuts their way.
//!
//! Each change of course works out when the force will next meet anything, and gives it one job for then. A force that will
//! meet nothing has none. When the ground itself changes, a [survey] finds the forces that this concerns.

mod cuts;
mod facts;
mod reroute;
mod survey;
mod watch;

use alloc::{format, string::String, vec::Vec};

pub(crate) use cuts::{first_cut, is_timetable_cut};
pub use facts::*;
use farfield_scheduler::{Phase, Span, Tick};
pub(crate) use reroute::{find_roads_anew, kind_changed};
use serde::{Deserialize, Serialize};
pub(crate) use watch::{passed, zones_of};

use super::{Eliminated, RETRY_AFTER, duty::live, row::ForceRow, way};
use crate::{
    FactId, Id, State,
    mechanic::{Mechanic, Outcome, Record, Registrar, Signal, Transaction},
    terrain::{News, Obstacle, Terrain},
};

const PHASE: Phase = Phase(News::PHASE.0 + 1);

pub(crate) struct Travel;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Job {
    /// It comes to the edge of a zone or to a cut in its route, or has been blocked.
    Meet,
    /// The same, after a look at its whole way. It has the fact that changed the ground, if one did.
    Check(Option<FactId>),
}

/// A force serves another polity, or none. The mechanic that [keeps that](Mechanic::polity) sends it, so that zones which
/// watch a polity follow.
#[derive(Clone, Copy, Debug)]
pub struct PolityChanged;

impl Signal for PolityChanged {}

/// A force has entered or left a circle that a mechanic [watches](Transaction::watch_circle), or is no more.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CircleCrossed {
    /// The circle.
    pub circle: Id,
}

impl Signal for CircleCrossed {}

/// A force whose way is barred, or was until this tick.
#[derive(Clone, Serialize, Deserialize)]
struct Halted {
    /// What began the errand of which the host has been told so.
    told: Option<FactId>,
}

impl Record for Halted {
    const FAMILY: &'static str = "ff_travel.halted";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        live(state, &state.name(id)).map(drop)
    }
}

impl Mechanic for Travel {
    const NAME: &'static str = "ff_travel";
    const BOUNDED: bool = true;
    type Job = Job;
    type Index = survey::Survey;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<Halted>().family::<watch::Inside>();
        mechanic.fact::<Rerouted>().fact::<Blocked>().fact::<ZoneEntered>().fact::<ZoneLeft>();
        mechanic.hear::<PolityChanged>(|tx, id, _| course_changed(tx, id));
        mechanic.on::<Eliminated>(|tx, _, id, _| {
            if tx.count::<Terrain>() > 0 {
                tx.remove::<Halted>(id);
                let circles: Vec<_> =
                    zones_of(tx, id).iter().copied().filter(|zone| zone.is_drawn()).collect();
                tx.remove::<watch::Inside>(id);
                circles.into_iter().try_for_each(|circle| tx.signal(id, &CircleCrossed { circle }))?;
            }
            Ok(())
        });
        mechanic.watch::<Terrain>(|survey, _, change| survey.note(change.new)).lookout();
    }

    fn run(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        if live(tx, &id.into()).is_ok() && !tx.is_frozen(id) {
            reroute::attend(tx, id, job)?;
        }
        watch::tell(tx, id)?;
        // All that was due is done, so what is due still has been left as it is for good reason.
        schedule(tx, id, |due, now| if due > now { due } else { now + Span::from_secs(1) })
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        tx.schedule_once::<Travel>(tx.now() + RETRY_AFTER, PHASE, id, &job).map(drop)
    }

    fn index(state: &State) -> survey::Survey {
        let mut survey = survey::Survey::default();
        state.all().for_each(|(_, terrain)| survey.note(Some(terrain)));
        survey
    }

    fn explain(state: &State, id: Id, notes: &mut Vec<String>) {
        notes.extend(state.get(id).and_then(|row| obstacle(state, id, row)).map(|obstacle| {
            let why = match obstacle {
                Obstacle::Closed => "closures cut every road there",
                Obstacle::NoRoad => "no road leads there",
                Obstacle::NoWay => "zones block every way there",
            };
            format!("it is blocked, since {why}; it sets off when a way opens")
        }));
        let zones = zones_of(state, id).iter().copied().filter(|zone| !zone.is_drawn());
        notes.extend(zones.map(|zone| format!("it is in zone {}", state.quoted(zone))));
    }
}

pub(crate) fn obstacle(state: &State, id: Id, row: &ForceRow) -> Option<Obstacle> {
    Some(row.plan(id, state)?.0.way.barred()?.obstacle)
}

/// When a live force next meets anything, if its course and the ground stay as they are.
fn next_meeting(state: &State, id: Id, row: &ForceRow) -> Option<Tick> {
    let told = state.get::<Halted>(id).map(|halted| halted.told);
    if told != obstacle(state, id, row).map(|_| Some(row.cause)) {
        return Some(state.now());
    }
    let traveller = way::traveller(state, row);
    let cut = traveller.has_obstacles().then(|| cuts::next(state, id, row, &traveller)).flatten();
    cut.into_iter().chain(watch::next(state, id, row, &traveller)).min()
}

fn schedule(tx: &mut Transaction<'_>, id: Id, when: impl FnOnce(Tick, Tick) -> Tick) -> Outcome {
    let Some(row) = tx.get::<ForceRow>(id).filter(|row| row.is_live()) else { return Ok(()) };
    let (due, is_barred) = (next_meeting(tx, id, row), obstacle(tx, id, row).is_some());
    if is_barred && tx.get::<Halted>(id).is_none() {
        tx.put(id, Halted { told: None })?;
    }
    tx.cancel::<Travel>(id, |job| *job == Job::Meet);
    due.map_or(Ok(()), |due| tx.schedule::<Travel>(when(due, tx.now()), PHASE, id, &Job::Meet))
}

/// Comes after every change of a force's course or place.
#[inline]
pub(crate) fn course_changed(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if tx.count::<Terrain>() == 0 { Ok(()) } else { schedule(tx, id, |due, _| due) }
}

/// Comes when a force takes up a way that was found for other ground.
#[inline]
pub(crate) fn check(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if tx.count::<Terrain>() == 0 {
        Ok(())
    } else {
        tx.schedule_once::<Travel>(tx.now(), PHASE, id, &Job::Check(None)).map(drop)
    }
}
