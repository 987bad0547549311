//! Who rides in whom. A passenger has no motion of its own: its row names its carrier, and its order waits.

use alloc::{borrow::Cow, collections::BTreeSet, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{
    Duty, Interruption,
    errand::{Errand, StandingOrder},
    fleet,
    interruption::HeldErrand,
    plan,
    row::{ForceRow, Home, Motion},
    traits::Traits,
    travel,
};
use crate::{
    Id, State,
    mechanic::{Outcome, Record, Signal, Transaction},
    require,
};

/// The most carriers that a force can be within: a squad in a truck on a ferry is within two.
pub(crate) const MAX_DEPTH: usize = 4;

/// A carrier's own passengers, in order of id.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cabin(Vec<Id>);

impl Record for Cabin {
    const FAMILY: &'static str = "force.cabin";

    fn matters(&self) -> bool {
        true
    }

    fn validate(&self, id: Id, state: &State) -> Outcome {
        let carries = state.get::<ForceRow>(id).is_some_and(|row| row.traits.has(Traits::CARRIES));
        let listed = !self.0.is_empty() && self.0.is_sorted_by(|a, b| a < b);
        let sound =
            carries && listed && self.0.iter().all(|&passenger| carrier_of(state, passenger) == Some(id));
        require!(sound, "malformed", "{} and its passengers disagree", state.quoted(id));
        Ok(())
    }
}

/// A force has been parked, by itself or with its carrier, or has been woken.
pub(crate) struct Parked(pub(crate) bool);

impl Signal for Parked {}

impl ForceRow {
    #[inline]
    pub(crate) fn carrier(&self) -> Option<Id> {
        if let Motion::Carried(carrier) = self.motion { Some(carrier) } else { None }
    }

    /// The row whose motion it has: its own, or that of its outermost carrier.
    #[cold]
    pub(crate) fn mover<'a>(&'a self, state: &'a State) -> Option<&'a ForceRow> {
        let rows = core::iter::successors(Some(self), |row| state.get(row.carrier()?));
        rows.take(MAX_DEPTH + 1).find(|row| row.carrier().is_none())
    }
}

pub(crate) fn carrier_of(state: &State, id: Id) -> Option<Id> {
    state.get::<ForceRow>(id)?.carrier()
}

/// A force, its carrier, the carrier of that, and so on.
pub(crate) fn outward(state: &State, id: Id) -> impl Iterator<Item = Id> {
    core::iter::successors(Some(id), |&id| carrier_of(state, id)).take(MAX_DEPTH + 1)
}

pub(crate) fn outermost(state: &State, id: Id) -> Id {
    outward(state, id).last().unwrap_or(id)
}

#[inline]
pub(crate) fn passengers(state: &State, id: Id) -> &[Id] {
    state.get::<Cabin>(id).map_or(&[], |cabin| &cabin.0)
}

/// Its passengers, then theirs, and so on.
pub(crate) fn aboard(state: &State, id: Id) -> Vec<Id> {
    let (mut all, mut next) = (passengers(state, id).to_vec(), 0);
    while let Some(&carrier) = all.get(next) {
        all.extend(passengers(state, carrier));
        next += 1;
    }
    all
}

/// The people of these forces.
pub(crate) fn people(state: &State, forces: &[Id]) -> u64 {
    forces.iter().filter_map(|&id| state.get::<ForceRow>(id)).map(|row| u64::from(row.strength)).sum()
}

/// The forces that flip with one, in order of id: those of its fleet, those that ride with it, and theirs.
#[inline]
pub(crate) fn party<'a>(state: &'a State, id: &'a Id) -> Cow<'a, [Id]> {
    let own = fleet::of(state, *id).map_or(core::slice::from_ref(id), |fleet| fleet::members(state, fleet));
    let rides = |&id: &Id| carrier_of(state, id).is_some() || !passengers(state, id).is_empty();
    if state.count::<Cabin>() == 0 || !own.iter().any(rides) {
        return own.into();
    }
    let (mut all, mut fleets, mut next) = (BTreeSet::new(), BTreeSet::new(), alloc::vec![*id]);
    while let Some(id) = next.pop() {
        if all.insert(id) {
            let fleet = fleet::of(state, id).filter(|&fleet| fleets.insert(fleet));
            next.extend(fleet.into_iter().flat_map(|fleet| fleet::members(state, fleet)));
            next.extend(passengers(state, id).iter().copied().chain(carrier_of(state, id)));
        }
    }
    all.into_iter().collect()
}

/// Lists a force in a carrier's cabin, or strikes it off.
pub(super) fn list(tx: &mut Transaction<'_>, carrier: Id, id: Id, is_aboard: bool) -> Outcome {
    let carries = tx.modify(carrier, |Cabin(all)| {
        all.retain(|&other| other != id);
        if is_aboard {
            all.insert(all.partition_point(|&other| other < id), id);
        }
        !all.is_empty()
    })?;
    let flag = |row: &mut ForceRow| row.traits = row.traits.with(Traits::CARRIES, carries);
    tx.edit(carrier).into_iter().for_each(flag);
    Ok(())
}

/// Comes after each change of a carrier's course, which is that of all aboard.
pub(super) fn carry_along(tx: &mut Transaction<'_>, carrier: Id) -> Outcome {
    let row = tx.find::<ForceRow>("force", &carrier.into())?;
    let (location, at) = (row.location, row.position(tx, tx.now()));
    for id in aboard(tx, carrier) {
        if let Some(&ForceRow { cause, .. }) = tx.get(id).filter(|row: &&ForceRow| row.location != location) {
            plan::placed_elsewhere(tx, id)?;
            tx.remove::<StandingOrder>(id);
            tx.edit(id).into_iter().for_each(|row: &mut ForceRow| row.location = location);
            tx.put(id, Home { at, patrol: None })?;
            tx.put(
                id,
                HeldErrand { by: Some(Interruption::Ride), errand: Errand::new(tx, Duty::Hold, None, cause) },
            )?;
        }
        plan::course_changed(tx, id)?;
        travel::course_changed(tx, id)?;
    }
    Ok(())
}

/// Stops or starts the timers of a force and of all aboard it.
pub(super) fn set_parked(tx: &mut Transaction<'_>, carrier: Id, parked: bool) -> Outcome {
    for id in [carrier].into_iter().chain(aboard(tx, carrier)) {
        if tx.is_frozen(id) != parked {
            if parked { tx.freeze(id) } else { tx.thaw(id) }?;
            tx.signal(id, &Parked(parked))?;
        }
        if let Some(fleet) = fleet::of(tx, id).filter(|_| id != carrier) {
            fleet::sync_brain(tx, fleet)?;
        }
    }
    Ok(())
}
