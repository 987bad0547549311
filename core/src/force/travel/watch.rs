//! The zones that watch a force: which it is in, and when that next changes.

use alloc::vec::Vec;

use farfield_scheduler::Tick;
use serde::{Deserialize, Serialize};

use super::{CircleCrossed, ZoneEntered, ZoneLeft};
use crate::{
    FactId, Id, Point, State,
    force::{duty::live, row::ForceRow, way},
    mechanic::{Outcome, Record, Transaction},
    require,
    route::{Leg, Track},
    terrain::{Terrain, Traveller, Watchers},
};

/// The zones that a force has entered and not left, in order of id.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Inside(Vec<Id>);

impl Record for Inside {
    const FAMILY: &'static str = "ff_travel.inside";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        require!(
            self.0.is_sorted_by(|a, b| a < b),
            "malformed",
            "the zones of {} are out of order",
            state.quoted(id)
        );
        live(state, &state.name(id)).map(drop)
    }
}

pub(crate) fn zones_of(state: &State, id: Id) -> &[Id] {
    state.get::<Inside>(id).map_or(&[], |inside| &inside.0)
}

/// The zones that something on a leg is in, in order of id.
fn zones_at(watchers: Option<&Watchers>, leg: Leg) -> Vec<Id> {
    let mut zones = Vec::new();
    if let Some(watchers) = watchers {
        watchers.along([leg.from, leg.to], |zone, shape, blocks| {
            let is_in = shape.spans(leg, blocks).iter().any(|span| (span[0]..=span[1]).contains(&leg.done));
            zones.extend(is_in.then_some(zone));
        });
    }
    zones.sort_unstable();
    zones
}

/// The first place on what is left of a leg at which it is in other zones than these.
fn change_on(watchers: &Watchers, inside: &[Id], leg: Leg) -> Option<u64> {
    let (mut first, mut met) = (u64::MAX, 0);
    watchers.along([leg.from, leg.to], |zone, shape, blocks| {
        let mut spans = shape.spans(leg, blocks);
        spans.retain(|span| span[1] >= leg.done);
        spans.sort_unstable();
        let is_in = inside.binary_search(&zone).is_ok();
        let leaves = || {
            spans
                .iter()
                .fold(leg.done, |done, span| if span[0] <= done { done.max(span[1] + 1) } else { done })
        };
        first = first.min(if is_in {
            leaves()
        } else {
            spans.first().map_or(u64::MAX, |span| span[0].max(leg.done))
        });
        met += usize::from(is_in);
    });
    Some(if met < inside.len() { leg.done } else { first }).filter(|&done| done <= leg.length)
}

pub(super) fn next(state: &State, id: Id, row: &ForceRow, traveller: &Traveller<'_>) -> Option<Tick> {
    let (now, inside) = (state.now(), zones_of(state, id));
    let watchers = traveller.watchers(state.polity_of(id));
    let Some(watchers) = watchers.as_deref() else { return inside.first().map(|_| now) };
    let standing = |at: Point| change_on(watchers, inside, Leg::still(at));
    let along = |track: Track<'_>, from: Tick| {
        if change_on(watchers, inside, track.leg(from)) == Some(track.leg(from).done) {
            return Some(from);
        }
        let found = track.scan(from, |at| watchers.clearance(at), |leg, _| change_on(watchers, inside, leg));
        let at_end = || {
            standing(track.path.end()).filter(|_| !track.path.is_loop()).map(|_| track.path.length().0.into())
        };
        track.pace.reaches(found.map(|found| found.along).or_else(at_end)?)
    };
    let Some(schedule) = row.schedule(state) else {
        return row.track(state).map_or_else(|at| standing(at).map(|_| now), |track| along(track, now));
    };
    let mut from = now;
    while let Some(timed) = schedule.step_at(from).filter(|_| from <= schedule.has_repeated_by(now)) {
        let course = timed.course(from);
        let track = course.as_ref().and_then(|course| course.track(state, timed.speed));
        let found = track.map_or_else(|| standing(timed.from).map(|_| from), |track| along(track, from));
        if found.is_some_and(|found| found < timed.ends) {
            return found;
        }
        from = timed.ends;
    }
    None
}

/// Gives the facts of the zones that a force has left, and then of those that it has entered.
pub(super) fn tell(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Ok(row) = live(tx, &id.into()) else { return Ok(()) };
    let watchers = way::traveller(tx, row).watchers(tx.polity_of(id));
    let (is, was, cause) =
        (zones_at(watchers.as_deref(), row.leg(tx, tx.now())), zones_of(tx, id).to_vec(), row.cause);
    if is == was {
        return Ok(());
    }
    tx.modify(id, |inside: &mut Inside| inside.0.clone_from(&is))?;
    let mut left = was.iter().filter(|zone| is.binary_search(zone).is_err());
    left.try_for_each(|&zone| cross(tx, (id, cause), zone, false))?;
    let mut entered = is.iter().filter(|zone| was.binary_search(zone).is_err());
    entered.try_for_each(|&zone| cross(tx, (id, cause), zone, true))
}

fn cross(tx: &mut Transaction<'_>, (id, cause): (Id, FactId), zone: Id, enters: bool) -> Outcome {
    match enters {
        _ if zone.is_drawn() => tx.signal(id, &CircleCrossed { circle: zone }),
        true => tx.record(id, Some(cause), &ZoneEntered { zone }).map(drop),
        false => tx.record(id, Some(cause), &ZoneLeft { zone }).map(drop),
    }
}

/// The host has reported a force here that was there. It has entered and left each zone that lies only between the two.
#[inline]
pub(crate) fn passed(tx: &mut Transaction<'_>, id: Id, [was, at]: [Point; 2]) -> Outcome {
    let Some(row) = (tx.count::<Terrain>() > 0).then(|| tx.get::<ForceRow>(id)).flatten() else {
        return Ok(());
    };
    let (mut zones, cause) = (Vec::new(), row.cause);
    if let Some(watchers) = way::traveller(tx, row).watchers(tx.polity_of(id)) {
        watchers.along([was, at], |zone, shape, blocks| {
            let is_between = !shape.has(at) && !zones_of(tx, id).contains(&zone);
            zones.extend(
                shape
                    .spans(was.leg_to(at), blocks)
                    .into_iter()
                    .min()
                    .filter(|_| is_between)
                    .map(|span| (span[0], zone)),
            );
        });
    }
    zones.sort_unstable();
    for (_, zone) in zones {
        [true, false].into_iter().try_for_each(|enters| cross(tx, (id, cause), zone, enters))?;
    }
    super::course_changed(tx, id)
}
