//! Coming to a fight and leaving it.

use alloc::vec::Vec;

use farfield_core::{
    Command, Duty, FactId, Id, Millimetres, Name, Order, Point, Refusal, Span, Speed, Stance, State,
    Transfer,
    mechanic::{Action, Transaction},
};
use serde::{Deserialize, Serialize};

use super::{
    Engaged, FightRow, Fighter, HELPERS, LOOT, RADIO, RETREAT, ROUT_TIME, Routed, facts::*, fight_of,
    next_round, rallies,
};
use crate::{
    Outcome,
    allegiance::{self, polity_of, war_between},
    passage,
};

fn ready(state: &State, id: Id) -> Option<Fighter<'_>> {
    Fighter::on_ledger(state, id).filter(|_| rallies(state, id, state.now()).is_none())
}

/// Does nothing if an earlier job of this tick has taken either force away.
pub(super) fn meet(tx: &mut Transaction<'_>, id: Id, enemy: Id) -> Outcome {
    let pair = ready(tx, id).zip(ready(tx, enemy)).filter(|_| fight_of(tx, id).is_none());
    let Some(war) = pair.and_then(|(ours, theirs)| war_between(tx, Some(ours.polity), Some(theirs.polity)))
    else {
        return Ok(());
    };
    if let Some(theirs) = tx.get::<Engaged>(enemy).copied() {
        let met = engage(tx, id, enemy, theirs.fight, theirs.cause)?;
        return call_for_help(tx, id, met);
    }
    let fight = tx.draw_id()?;
    tx.put(fight, FightRow { forces: Vec::new(), rounds: 0, handed_over: false, cause: tx.next_fact() })?;
    next_round(tx, fight)?;
    let first = engage(tx, id, enemy, fight, war)?;
    let second = engage(tx, enemy, id, fight, first)?;
    call_for_help(tx, id, first)?;
    call_for_help(tx, enemy, second)
}

/// A force on a journey keeps to its timetable whatever its speed, and so fights on the move.
fn engage(tx: &mut Transaction<'_>, id: Id, enemy: Id, fight: Id, cause: FactId) -> Result<FactId, Refusal> {
    let force = allegiance::find_live(tx, &id.into())?;
    let (at, strength, speed) = (force.position(), force.strength(), force.travel_speed());
    tx.set_speed(id, Speed(0))?;
    tx.put(id, Engaged { fight, began: strength, speed, cause: tx.next_fact() })?;
    if let Some(row) = tx.edit::<FightRow>(fight).filter(|row| !row.forces.contains(&id)) {
        row.forces.push(id);
    }
    tx.record(id, Some(cause), &Met { enemy, fight, at, strength })
}

/// One that is itself searching does not call, or each answer would draw two more.
fn call_for_help(tx: &mut Transaction<'_>, id: Id, met: FactId) -> Outcome {
    let Some(Fighter { force, polity, .. }) =
        Fighter::of(tx, id).filter(|it| it.force.has_radio() && it.force.duty() != Duty::Search)
    else {
        return Ok(());
    };
    let at = force.position();
    let answers = |other: &Fighter<'_>| {
        let free = matches!(other.force.duty(), Duty::Hold | Duty::PatrolRoute)
            && fight_of(tx, other.force.id()).is_none();
        let friendly = || other.polity == polity || tx.stance(polity, other.polity).0 == Stance::Alliance;
        other.force.has_radio()
            && other.arms.is_armed()
            && other.force.travel_speed().0 > 0
            && free
            && friendly()
    };
    let near = tx.forces_near(force.address(), at, Millimetres(tx.setting(&RADIO)));
    let answering = near.into_iter().filter_map(|other| ready(tx, other)).filter(answers);
    let mut helpers: Vec<_> =
        answering.map(|it| (it.force.position().ground_distance_squared(at), it.force.id())).collect();
    helpers.sort_unstable();
    let helpers: Vec<_> = helpers.into_iter().map(|(_, id)| id).take(tx.setting(&HELPERS) as usize).collect();
    if helpers.is_empty() {
        return Ok(());
    }
    let called = tx.record(id, Some(met), &HelpCalled { helpers: helpers.clone() })?;
    helpers
        .into_iter()
        .try_for_each(|helper| tx.issue_for(Some(called), Command::order(helper, Order::search(at))))
}

/// Takes a force out of its fight. A speed that the host has given it meanwhile stands.
fn release(tx: &mut Transaction<'_>, id: Id) -> Result<Option<(Engaged, u32)>, Refusal> {
    let (Some(&engaged), Some(force)) = (tx.get::<Engaged>(id), allegiance::live(tx, id)) else {
        return Ok(None);
    };
    let strength = force.strength();
    if force.travel_speed() == Speed(0) {
        tx.set_speed(id, engaged.speed)?;
    }
    tx.remove::<Engaged>(id);
    Ok(Some((engaged, strength)))
}

pub(super) fn disengage(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some((Engaged { fight, cause, .. }, strength)) = release(tx, id)? else { return Ok(()) };
    tx.record(id, Some(cause), &Disengaged { fight, strength }).map(drop)
}

/// A force breaks before `victor`, leaves some of its cargo to it, and runs.
pub(super) fn rout(tx: &mut Transaction<'_>, id: Id, victor: Option<Id>) -> Outcome {
    let Some((Engaged { fight, cause, .. }, strength)) = release(tx, id)? else { return Ok(()) };
    let rallies = tx.now() + Span(tx.setting(&ROUT_TIME));
    tx.put(id, Routed { until: rallies })?;
    let broke = tx.record(id, Some(cause), &Broke { fight, strength, rallies })?;
    if let Some(victor) = victor {
        loot(tx, id, victor, tx.setting(&LOOT), broke);
    }
    let Some(force) = allegiance::live(tx, id) else { return Ok(()) };
    if force.voyage().is_some() {
        return passage::flee(tx, id, broke);
    }
    let (at, run) = (force.position(), tx.setting(&RETREAT));
    let threat = victor.and_then(|victor| tx.force(victor)).map_or(at, |victor| victor.position());
    let home_is_safe = force.home().ground_distance_squared(threat) >= Millimetres(run).squared();
    let order = if home_is_safe { Order::return_home() } else { Order::move_to(away(at, threat, run)) };
    tx.issue_for(Some(broke), Command::order(id, order))
}

/// The point `distance` beyond `at` as seen from `threat`, or east if they are one point.
fn away(at: Point, threat: Point, distance: u64) -> Point {
    let length = at.ground_distance_squared(threat).isqrt() as i128;
    let along = |axis: usize| i128::from(at.mm()[axis] - threat.mm()[axis]) * i128::from(distance) / length;
    at.shifted(if length == 0 { [distance as i64, 0, 0] } else { [along(0) as i64, 0, along(2) as i64] })
}

/// Gives the victor a percentage of each good that a force carries, as far as it has room.
pub(super) fn loot(tx: &mut Transaction<'_>, id: Id, victor: Id, percent: u64, cause: FactId) {
    let (Some(loser), Some(taker)) = (tx.force(id), allegiance::live(tx, victor)) else { return };
    let room = taker.capacity().unwrap_or(u64::MAX).saturating_sub(taker.cargo().units());
    let (mut transfer, mut left) = (Transfer::new(id, victor), room);
    for (good, units) in loser.cargo().iter() {
        let taken = (units * percent).div_ceil(100).min(left);
        (transfer, left) = (transfer.goods(good, taken), left - taken);
    }
    if left < room {
        // If the victor can hold no more kinds of goods, they stay where they are.
        let _ = tx.issue_for(Some(cause), transfer);
    }
}

pub(super) fn stage(tx: &mut Transaction<'_>, id: Id, materialised: FactId) -> Outcome {
    let Some((fight, row)) = fight_of(tx, id).and_then(|fight| Some((fight, tx.get::<FightRow>(fight)?)))
    else {
        return Ok(());
    };
    let forces = row.strengths(tx, fight);
    tx.record(id, Some(materialised), &FightStaged { fight, forces }).map(drop)
}

/// Has a force break off its fight now, as if it had lost too many. Other orders wait for the fight to end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Retreat {
    id: Name,
}

impl Retreat {
    /// A retreat of this force.
    pub fn new(force: impl Into<Name>) -> Retreat {
        Retreat { id: force.into() }
    }
}

impl Action for Retreat {
    const NAME: &'static str = "retreat";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let id = allegiance::find_live(tx, &self.id)?.id();
        let Some((fight, row)) = fight_of(tx, id).and_then(|fight| Some((fight, tx.get::<FightRow>(fight)?)))
        else {
            return Err(Refusal::new("not_fighting", format_args!("{} is in no fight", self.id.quoted())));
        };
        let hostile =
            |&(other, _): &(Id, u32)| war_between(tx, polity_of(tx, id), polity_of(tx, other)).is_some();
        let victor =
            row.strengths(tx, fight).into_iter().filter(hostile).max_by_key(|&(_, strength)| strength);
        rout(tx, id, victor.map(|(victor, _)| victor))
    }
}
