//! Breaking off a fight, and rallying.

use farfield_core::{
    FactId, Id, Interruption, Name, Phase, Refusal, Span, State, Tick,
    mechanic::{Action, Outcome, Transaction},
};
use serde::{Deserialize, Serialize};

use super::{
    facts::Broke,
    fight, flight,
    records::{Conflict, Engaged, Fighter, Job, LOOT, ROUND, ROUT_TIME, Routed},
    threats::Threats,
};
use crate::{allegiance, passage};

/// A force breaks before `victor`, leaves some of its cargo to it, and runs.
pub(super) fn rout(tx: &mut Transaction<'_>, id: Id, victor: Option<Id>, threats: &mut Threats) -> Outcome {
    let Some((Engaged { fight, cause, .. }, strength)) = fight::leave(tx, id) else { return Ok(()) };
    let rallies = tx.now() + Span(tx.setting(&ROUT_TIME));
    let broke = tx.record(id, Some(cause), &Broke { fight, strength, rallies })?;
    if let Some(victor) = victor {
        fight::loot(tx, id, victor, tx.setting(&LOOT), broke);
    }
    let Some(force) = allegiance::live(tx, id) else { return Ok(()) };
    if force.voyage().is_none() || tx.attempt(|tx| turn_back(tx, id, broke, threats)).is_err() {
        let flight = flight::detour(tx, allegiance::find_live(tx, &id.into())?, victor, threats);
        tx.give_up(id, broke)?;
        tx.interrupt(id, Interruption::Rout, flight, broke)?;
    }
    stay_routed(tx, id, rallies, broke)
}

fn stay_routed(tx: &mut Transaction<'_>, id: Id, until: Tick, broke: FactId) -> Outcome {
    tx.put(id, Routed { until })?;
    // Before the tick's meetings are looked for.
    tx.schedule::<Conflict>(until, Phase::MOVE, id, &Job::Rally(broke))
}

/// A caravan runs for where it came from, unless that is closed to it or an enemy is in the way.
fn turn_back(tx: &mut Transaction<'_>, id: Id, broke: FactId, threats: &mut Threats) -> Outcome {
    let open = passage::is_open_behind(tx, id);
    tx.turn_back(id, "ambushed", Some(broke))?;
    tx.resume(id, broke)?;
    let force = allegiance::find_live(tx, &id.into())?;
    let clear = open && threats.is_clear(tx, force, &force.remaining_route());
    if clear { Ok(()) } else { Err(Refusal::new("no_access", "the way back is cut")) }
}

fn is_running(state: &State, id: Id) -> bool {
    state.force(id).is_some_and(|force| force.interruption() == Some(Interruption::Rout))
}

/// A force takes up its order again. One that is unarmed waits for as long as that would lead it into an enemy.
pub(super) fn rally(tx: &mut Transaction<'_>, id: Id, broke: FactId) -> Outcome {
    tx.remove::<Routed>(id);
    if !is_running(tx, id) {
        return Ok(());
    }
    let resumed = tx.attempt(|tx| {
        tx.resume(id, broke)?;
        let unarmed = Fighter::of(tx, id).filter(|it| !it.is_armed());
        let safe =
            unarmed.is_none_or(|it| Threats::default().is_clear(tx, it.force, &it.force.remaining_route()));
        if safe { Ok(()) } else { Err(Refusal::new("no_access", "an enemy is in the way")) }
    });
    let wait = Span(tx.setting(&ROUT_TIME).max(tx.setting(&ROUND)));
    resumed.or_else(|_| stay_routed(tx, id, tx.now() + wait, broke))
}

/// A caravan that has turned back is only safe on that way. Once it takes another, it can be met again.
pub(super) fn changed_way(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if tx.get::<Routed>(id).is_some() && !is_running(tx, id) {
        fight::end_rout(tx, id);
    }

    Ok(())
}

/// Has a force break off its fight now, as if it had lost too many. Other orders wait for the fight to end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Retreat {
    /// The force.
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
        let peace = || Refusal::new("not_fighting", format_args!("{} is in no fight", self.id.quoted()));
        let victor =
            fight::enemies_of(tx, id).ok_or_else(peace)?.into_iter().max_by_key(|&(_, strength)| strength);
        rout(tx, id, victor.map(|(victor, _)| victor), &mut Threats::default())
    }
}
