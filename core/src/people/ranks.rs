//! Taking troops out of a force and adding them to it, and putting it in order afterwards.

use alloc::{format, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{
    residents::{Trade, last_persons, of_trade},
    write_headcount,
};
use crate::{
    Balance, Duty, FactId, Goods, Id, Name, Point, Refusal, State, Units,
    economy::{self, Hold},
    force::{
        self, EliminationReason, boarding,
        fitting::{self, Offshoot, UnitsChanged},
        kind,
        motion::{self, row_of},
        plan,
        row::{ForceRow, Home, Motion},
        traits::Traits,
    },
    mechanic::{Event, Outcome, Transaction},
    presence::flip,
    require,
    unit::{Makeup, Troops, UnitRow},
};

/// Vehicles have nobody left to work them, and stand as a force of strength 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Abandoned {
    /// The vehicles.
    pub units: Units,
    /// Where.
    pub at: Point,
    /// The force that has left them behind, if they are a new one.
    pub from: Option<Id>,
}

impl Event for Abandoned {
    const NAME: &'static str = "ff_abandoned";
}

/// People of a force have left a type of unit or taken one up, as those do who take the wheel or come from a town.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reassigned {
    /// The units that they no longer make.
    pub from: Units,
    /// The units that they now make.
    pub to: Units,
}

impl Event for Reassigned {
    const NAME: &'static str = "ff_reassigned";

    fn account(&self, balance: &mut Balance) {
        balance.used.units.add_all(&self.from);
        balance.made.units.add_all(&self.to);
    }
}

pub(super) fn reassign(
    tx: &mut Transaction<'_>,
    id: Id,
    [from, to]: [Units; 2],
    cause: Option<FactId>,
) -> Outcome {
    if from.is_empty() && to.is_empty() {
        Ok(())
    } else {
        tx.record(id, cause, &Reassigned { from, to }).map(drop)
    }
}

/// A force's make-up, or the one that would keep a force of none as it is.
pub(super) fn makeup_of(state: &State, id: Id, row: &ForceRow) -> Makeup {
    row.makeup(id, state).cloned().unwrap_or_else(|| Makeup {
        speed: Some(plan::own_speed(state, id, row)).filter(|&speed| {
            row.traits.has(Traits::OWN_SPEED)
                || kind::get(state, row.kind).is_none_or(|kind| kind.speed != speed)
        }),
        room: economy::capacity(state, id).map(|capacity| capacity.min(i64::MAX as u64) as i64),
        ..Makeup::default()
    })
}

/// Makes these a force's troops. It gives no fact, and [`refit`] must follow the one that says why.
pub(super) fn write(tx: &mut Transaction<'_>, id: Id, troops: &Troops) -> Outcome {
    let row = row_of(tx, id)?;
    if row.traits.has(Traits::UNITS) || !troops.parts.is_empty() {
        let old = makeup_of(tx, id, &row);
        Makeup { parts: troops.parts.clone(), line: old.line.or(troops.commonest()), ..old }.store(tx, id)?;
        tx.put(id, ForceRow { traits: row.traits.with(Traits::UNITS, true), ..row })?;
        if tx.get::<Hold>(id).is_some_and(|hold| hold.capacity.is_some()) {
            tx.edit(id).into_iter().for_each(|hold: &mut Hold| hold.capacity = None);
        }
    }
    write_headcount(tx, id, i64::from(troops.people()) - i64::from(row.strength), None)?;
    flip::recount(tx, id)
}

/// Who goes out of a force.
#[derive(Default)]
pub(super) struct Draft {
    /// The least number of people, those of the others included.
    pub(super) people: u32,
    pub(super) units: Units,
    /// Units whose people go, and whose vehicles stay.
    pub(super) crews: Units,
    /// Persons who have been struck off the force already.
    pub(super) who: Vec<Id>,
    /// The same, for the heads of cohorts.
    pub(super) cohorts: u32,
}

impl Draft {
    /// Takes them out of a force, as far as it has them. Persons of a type that has too few heads left are added to `who`.
    pub(super) fn take(&mut self, tx: &mut Transaction<'_>, id: Id) -> Result<Troops, Refusal> {
        let before = row_of(tx, id)?.troops(id, tx);
        let (mut left, mut taken) = (before.clone(), Troops::default());
        let trades: Units =
            self.who.iter().filter_map(|&person| Some((tx.get::<Trade>(person)?.0, 1))).collect();
        let gone = |left: &Troops, unit| before.people_of(unit) - left.people_of(unit);
        self.units.iter().for_each(|(unit, count)| left.take_units(unit, count, &mut taken));
        self.crews.iter().for_each(|(unit, count)| left.take_crews(unit, count, &mut taken));
        for (unit, count) in trades.iter() {
            left.take_heads(unit, (count as u32).saturating_sub(gone(&left, unit)), &mut taken);
        }
        let named = |unit| of_trade(tx, id, unit).saturating_sub(trades.get(unit) as u32);
        let of_no_trade = self.who.len() as u32 - trades.units() as u32 + self.cohorts;
        let traded = trades.iter().map(|(unit, count)| (count as u32).min(gone(&left, unit))).sum::<u32>();
        let least = self.people.max(self.who.len() as u32 + self.cohorts).max(traded + of_no_trade);
        left.take_people(least.saturating_sub(taken.people()), named, &mut taken);

        for unit in before.parts.iter().map(|part| part.unit) {
            let unnamed = gone(&left, unit).saturating_sub(trades.get(unit) as u32);
            let surplus = named(unit).saturating_sub(left.people_of(unit)).min(unnamed);
            let most = taken.people().saturating_sub(self.who.len() as u32 + self.cohorts);
            self.who.extend(last_persons(tx, id, Some(unit), surplus.min(most)));
        }
        write(tx, id, &left).map(|()| taken)
    }
}

/// Adds troops to a force. Those of no type fill its crews, and then take the type of its line. It gives the units that
/// they make.
pub(super) fn induct(tx: &mut Transaction<'_>, id: Id, new: &Troops) -> Result<Units, Refusal> {
    let row = row_of(tx, id)?;
    let mut troops = row.troops(id, tx);
    troops.add(&Troops { plain: 0, ..new.clone() })?;
    let made = troops.induct(new.plain, row.makeup(id, tx).and_then(|makeup| makeup.line))?;
    write(tx, id, &troops).map(|()| made)
}

/// The same for a person or a cohort that has been counted in already. One whose trade is on foot keeps to that.
pub(super) fn enrol(
    tx: &mut Transaction<'_>,
    id: Id,
    (who, heads): (Id, u32),
    cause: Option<FactId>,
) -> Outcome {
    if let Some((row, makeup)) = tx.get::<ForceRow>(id).and_then(|row| Some((row, row.makeup(id, tx)?))) {
        let is_on_foot =
            |&unit: &Id| UnitRow::of(tx, unit).is_some_and(|it| !it.is_vehicle() && it.crew() == 1);
        let trade = tx.get::<Trade>(who).map(|trade| trade.0).filter(is_on_foot);
        let mut troops = makeup.troops(row.strength);
        let heads = heads.min(troops.plain);
        troops.plain -= heads;
        let made = troops.induct(heads, trade.or(makeup.line))?;
        write(tx, id, &troops)?;
        reassign(tx, id, [Units::default(), made], cause)?;
    }
    refit(tx, id, false, cause)
}

/// Refuses a command that has left a force without room for its passengers or its cargo, or a carrier without room for it.
pub(crate) fn check_room(state: &State, id: Id) -> Outcome {
    let Some(row) = state.get::<ForceRow>(id) else { return Ok(()) };
    let capacity = row.makeup(id, state).filter(|makeup| row.strength > 0 || !makeup.parts.is_empty());
    if let Some(capacity) = capacity.and_then(|makeup| makeup.capacity(state)) {
        let cargo = economy::stock(state, id).units();
        require!(
            cargo <= capacity,
            "no_capacity",
            "{} could carry {capacity}, and has {cargo}",
            state.quoted(id)
        );
    }
    boarding::check_seats(state, id)
}

/// Ends a force that has nothing left, and says whether it did.
pub(super) fn end_if_empty(
    tx: &mut Transaction<'_>,
    id: Id,
    reason: EliminationReason,
    cause: Option<FactId>,
) -> Result<bool, Refusal> {
    let is_empty =
        tx.get::<ForceRow>(id).is_some_and(|row| row.strength == 0 && row.troops(id, tx).is_empty());
    if is_empty { force::eliminate(tx, id, reason, cause).map(|()| true) } else { Ok(false) }
}

/// Puts a force in order after its troops have changed: it finds crews for its vehicles, `whole` ones or one person
/// each, leaves behind those that have none, and sheds what it has no room for.
pub(crate) fn refit(tx: &mut Transaction<'_>, id: Id, whole: bool, cause: Option<FactId>) -> Outcome {
    let Some(row) = tx.get::<ForceRow>(id).filter(|row| row.is_live()) else { return Ok(()) };
    let Some(makeup) = row.makeup(id, tx) else { return boarding::set_down_unseated(tx, id, cause) };
    let (mut troops, abandoned) = (makeup.troops(row.strength), row.strength == 0);
    let (drafted, strands) = (troops.crew_vehicles(whole), abandoned && !makeup.abandoned);
    let idle = if abandoned { Troops::default() } else { troops.take_idle() };
    Makeup { parts: troops.parts.clone(), abandoned, ..makeup.clone() }.store(tx, id)?;
    tx.touch::<ForceRow>(id);
    flip::recount(tx, id)?;
    if !idle.is_empty() {
        leave_behind(tx, id, &idle, cause)?;
    }
    let changed = !(drafted.is_empty() && idle.is_empty());
    reassign(tx, id, [drafted, Units::default()], cause)?;
    let lost = excess_cargo(tx, id, u64::MAX);
    if !lost.is_empty() {
        tx.consume(id, lost, cause)?;
    }
    // A listener may have done away with it.
    if !row_of(tx, id)?.is_live() {
        return Ok(());
    }
    fitting::retune(tx, id)?;
    if strands {
        let at = row_of(tx, id)?.position(tx, tx.now());
        fitting::strand(tx, id, |tx| {
            tx.record(id, cause, &Abandoned { units: troops.units(), at, from: None })
        })?;
    }
    boarding::set_down_unseated(tx, id, cause)?;
    flip::tell_count(tx, id, changed, cause)?;
    tx.signal(id, &UnitsChanged)
}

/// Up to so much of the cargo that a force has no room for, good by good in order of id.
fn excess_cargo(state: &State, id: Id, most: u64) -> Goods {
    let cargo = economy::stock(state, id);
    let mut left = cargo.units().saturating_sub(economy::capacity(state, id).unwrap_or(u64::MAX)).min(most);
    let take = |(good, units): (Id, u64)| {
        let units = units.min(left);
        left -= units;
        (good, units)
    };
    cargo.iter().map(take).collect()
}

/// Makes a force of vehicles that have nobody, with the cargo that the others have no room for.
fn leave_behind(tx: &mut Transaction<'_>, id: Id, idle: &Troops, cause: Option<FactId>) -> Outcome {
    let name = Name::from(format!("{}-abandoned-{}", tx.name(id), tx.next_fact().number()));
    let new = name.check().and_then(|()| tx.attempt(|tx| tx.claim(&name))).or_else(|_| tx.draw_id())?;
    // Losses count whether the ledger has room or not.
    force::count_in(tx)?;
    branch(tx, id, new, Some(Makeup { room: Some(0), abandoned: true, ..Makeup::default() }), idle)?;
    let cargo = excess_cargo(tx, id, economy::capacity(tx, new).unwrap_or(0));
    economy::shift(tx, id, new, &cargo, tx.next_fact())?;
    let at = row_of(tx, new)?.position(tx, tx.now());
    tx.record(new, cause, &Abandoned { units: idle.units(), at, from: Some(id) }).map(drop)
}

/// Makes a force of troops that have been taken out of another, where that is. The next fact must say so.
pub(super) fn branch(
    tx: &mut Transaction<'_>,
    of: Id,
    id: Id,
    makeup: Option<Makeup>,
    troops: &Troops,
) -> Outcome {
    let old = row_of(tx, of)?;
    let row = ForceRow {
        motion: Motion::Still { at: old.position(tx, tx.now()), heading: old.heading(tx) },
        strength: troops.people(),
        casualties: 0,
        speed: plan::own_speed(tx, of, &old),
        duty: Duty::Hold,
        traits: old.traits.only(Traits::RADIO | Traits::OWN_SPEED),
        on_journey: false,
        paused: false,
        has_home: false,
        cause: tx.next_fact(),
        ..old
    };
    let makeup = makeup.map(|makeup| Makeup { parts: troops.parts.clone(), ..makeup });
    let row = makeup.as_ref().map_or(row.clone(), |makeup| row.fitted(tx, makeup));
    makeup.map_or(Ok(()), |makeup| makeup.store(tx, id))?;
    motion::start(tx, id, row)?;
    tx.put(id, Home { at: Home::of(of, &old, tx).at, patrol: None })?;
    old.carrier().map_or(Ok(()), |carrier| boarding::stow(tx, id, carrier))?;
    tx.signal(id, &Offshoot { of })
}
