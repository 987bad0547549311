//! Keeping a force's row in step with its units.

use super::{
    duty::record_order,
    errand::{self, Errand, StandingOrder},
    interruption::HeldErrand,
    kind,
    motion::{self, row_of},
    plan,
    row::ForceRow,
    traits::Traits,
    travel,
};
use crate::{
    Duty, FactId, Id, Speed, State,
    mechanic::{Outcome, Signal, Transaction},
    terrain::Mobility,
    unit::{Makeup, Troops},
};

/// A force has other units than it had, or its crews have changed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct UnitsChanged;

impl Signal for UnitsChanged {}

/// A new force has been made of part of another. The next fact says why, so a hearer records none.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Offshoot {
    /// The other.
    pub of: Id,
}

impl Signal for Offshoot {}

impl ForceRow {
    #[inline]
    pub(crate) fn makeup<'a>(&self, id: Id, state: &'a State) -> Option<&'a Makeup> {
        if self.traits.has(Traits::UNITS) { Makeup::of(state, id) } else { None }
    }

    pub(crate) fn troops(&self, id: Id, state: &State) -> Troops {
        self.makeup(id, state).map_or(Troops::plain(self.strength), |makeup| makeup.troops(self.strength))
    }

    pub(crate) fn shut_in(&self, id: Id, state: &State) -> Option<[u64; 2]> {
        self.makeup(id, state)?.shut_in(state, self.strength, Mobility::of(state, self.kind).moves)
    }

    /// The agents that it would take with no cap on one force.
    #[inline]
    pub(crate) fn agents(&self, id: Id, state: &State) -> u32 {
        self.makeup(id, state).map_or(self.strength, |makeup| makeup.agents(state, self.strength))
    }

    /// The speed of a step, which no force of units exceeds its own for.
    #[inline]
    pub(crate) fn paced(&self, own: Speed, step: Speed) -> Speed {
        if self.traits.has(Traits::UNITS) { step.min(own) } else { step }
    }

    /// The same row with the speed and the traits that these units give it.
    pub(crate) fn fitted(&self, state: &State, makeup: &Makeup) -> ForceRow {
        let of_kind = kind::get(state, self.kind).map_or(self.speed, |kind| kind.speed);
        let (speed, moves) =
            makeup.mobility(state, self.strength, (of_kind, Mobility::of(state, self.kind).moves));
        ForceRow { speed, traits: self.traits.with(Traits::UNITS, true).with_moves(moves), ..self.clone() }
    }
}

/// Gives a force the speed of its units, and has it go round what blocks them.
pub(crate) fn retune(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let row = row_of(tx, id)?;
    let Some(ForceRow { speed, traits, .. }) = row.makeup(id, tx).map(|it| row.fitted(tx, it)) else {
        return Ok(());
    };
    if traits != row.traits {
        plan::disturb(tx, id)?;
        tx.edit(id).into_iter().for_each(|row: &mut ForceRow| row.traits = traits);
        travel::check(tx, id)?;
    }
    if speed == plan::own_speed(tx, id, &row) {
        return Ok(());
    }
    take_speed(tx, id, speed)
}

/// Changes a force's speed. A journey that keeps its timetable still goes by that.
pub(crate) fn take_speed(tx: &mut Transaction<'_>, id: Id, speed: Speed) -> Outcome {
    let row = row_of(tx, id)?;
    if HeldErrand::errand_of(tx, id, &row).course.is_some_and(|course| course.time().is_some()) {
        tx.edit(id).into_iter().for_each(|row: &mut ForceRow| row.speed = speed);
        return Ok(());
    }
    motion::set_speed(tx, id, speed)
}

/// Gives a force a speed of its own, which caps that of its units if it has any.
pub(crate) fn give_speed(tx: &mut Transaction<'_>, id: Id, speed: Speed) -> Outcome {
    let row = row_of(tx, id)?;
    let Some(makeup) = row.makeup(id, tx) else {
        motion::set_speed(tx, id, speed)?;
        tx.edit(id)
            .into_iter()
            .for_each(|row: &mut ForceRow| row.traits = row.traits.with(Traits::OWN_SPEED, true));
        return Ok(());
    };
    let makeup = Makeup { speed: Some(speed), ..makeup.clone() };
    let speed = row.fitted(tx, &makeup).speed;
    makeup.store(tx, id)?;
    motion::set_speed(tx, id, speed)
}

/// Ends every order of a force that has nobody left, and has `say` record why.
pub(crate) fn strand(
    tx: &mut Transaction<'_>,
    id: Id,
    say: impl FnOnce(&mut Transaction<'_>) -> Result<FactId, crate::Refusal>,
) -> Outcome {
    plan::end(tx, id)?;
    tx.remove::<StandingOrder>(id);
    let row = ForceRow { on_journey: false, ..row_of(tx, id)? };
    if row.carrier().is_none() {
        tx.remove::<HeldErrand>(id);
    }
    let stops = row.duty != Duty::Hold;
    errand::amend(tx, id, row, Errand::new(tx, Duty::Hold, None, tx.next_fact()))?;
    let fact = say(tx)?;
    if stops { record_order(tx, id, Some(fact)) } else { Ok(()) }
}
