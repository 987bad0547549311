//! Sieges, and the title by which a polity holds a settlement.

use alloc::vec::Vec;

use farfield_core::{
    Command, FactId, Id, Mechanics, Name, Phase, State,
    mechanic::{Action, Record, Transaction},
    require,
};
use serde::{Deserialize, Serialize};

use super::{Armies, ArmyRow, Goal, Job, PAUSE, facts::*, set_goal};
use crate::{
    Outcome,
    allegiance::{self, war_between},
    conflict, declare, fidelity, rules, town,
};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SiegeRow {
    pub(crate) polity: Id,
    pub(crate) armies: Vec<Id>,
    /// The works that it has stopped.
    idle: Vec<(Id, u64)>,
    pub(crate) cause: FactId,
}

impl Record for SiegeRow {
    const FAMILY: &'static str = "army.siege";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        let holder = declare::settlement(state, &state.name(id))?.polity();
        let camped = |&army: &Id| super::goal_of(state, army) == Some(Goal::Besiege(id));
        let sound = !self.armies.is_empty()
            && self.armies.iter().all(camped)
            && war_between(state, Some(self.polity), holder).is_some();
        require!(sound, "malformed", "no enemy besieges {}", state.quoted(id));
        Ok(())
    }

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

/// The last time that a settlement changed hands. Its own row soon cites a birth or a transfer instead.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Title {
    /// The commander who took it.
    pub(crate) captor: Option<Id>,
    pub(crate) cause: FactId,
}

impl Record for Title {
    const FAMILY: &'static str = "army.title";

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

pub(crate) fn siege_of(state: &State, settlement: Id) -> Option<&SiegeRow> {
    state.get(settlement)
}

/// An army that finds another polity's siege there stays idle.
pub(super) fn join(tx: &mut Transaction<'_>, id: Id, army: Id, polity: Id, arrived: FactId) -> Outcome {
    if let Some(siege) = tx.edit::<SiegeRow>(id) {
        if siege.polity == polity {
            siege.armies.push(army);
            set_goal(tx, army, Goal::Besiege(id), None);
        }
        return Ok(());
    }
    let idle: Vec<_> =
        tx.works(id).filter(|works| works.productive).map(|works| (works.recipe, works.count)).collect();
    idle.iter().try_for_each(|&(recipe, _)| tx.set_works(id, recipe, 0))?;
    let (assault, cause) = (tx.now() + town::defence(tx, id).holds_out, tx.next_fact());
    tx.put(id, SiegeRow { polity, armies: alloc::vec![army], idle, cause })?;
    set_goal(tx, army, Goal::Besiege(id), Some(cause));
    tx.schedule::<Armies>(assault, Phase::POLITICS, id, &Job::Assault)?;
    tx.record(id, Some(arrived), &SiegeBegan { army, polity, assault }).map(drop)
}

pub(super) fn leave(tx: &mut Transaction<'_>, id: Id, army: Id, cause: Option<FactId>) -> Outcome {
    let Some(siege) = tx.edit::<SiegeRow>(id) else { return Ok(()) };
    siege.armies.retain(|&other| other != army);
    if siege.armies.is_empty() { end(tx, id, "left", cause) } else { Ok(()) }
}

pub(super) fn end(tx: &mut Transaction<'_>, id: Id, reason: &str, cause: Option<FactId>) -> Outcome {
    let Some(siege) = siege_of(tx, id).cloned() else { return Ok(()) };
    tx.remove::<SiegeRow>(id);
    tx.cancel::<Armies>(id, |_| true);
    siege.idle.into_iter().try_for_each(|(recipe, count)| town::add_works(tx, id, recipe, count))?;
    let ended = tx.next_fact();
    siege.armies.into_iter().for_each(|army| set_goal(tx, army, Goal::Idle, Some(ended)));
    tx.record(id, cause.or(Some(siege.cause)), &SiegeEnded { reason: reason.into() }).map(drop)
}

/// Lifts the sieges between two polities that are not at war.
pub(super) fn review(tx: &mut Transaction<'_>, [a, b]: [Id; 2], related: FactId) -> Outcome {
    if tx.count::<SiegeRow>() == 0 || war_between(tx, Some(a), Some(b)).is_some() {
        return Ok(());
    }
    let besieged = |(holder, enemy)| {
        let state: &State = tx;
        state
            .settlements_of(holder)
            .filter(move |&id| siege_of(state, id).is_some_and(|siege| siege.polity == enemy))
    };
    let lifted: Vec<_> = [(a, b), (b, a)].into_iter().flat_map(besieged).collect();
    lifted.into_iter().try_for_each(|id| end(tx, id, "peace", Some(related)))
}

pub(super) fn pass_title(tx: &mut Transaction<'_>, id: Id, cause: FactId) -> Outcome {
    end(tx, id, "changed_hands", Some(cause))?;
    tx.put(id, Title { captor: None, cause })
}

fn capture(tx: &mut Transaction<'_>, id: Id, siege: &SiegeRow, cause: FactId) -> Outcome {
    let former = tx.get::<Title>(id).and_then(|title| title.captor);
    let captor = siege.armies.iter().find_map(|&army| tx.get::<ArmyRow>(army)?.commander);
    let cause = tx.set_polity(id, Some(siege.polity), Some(cause))?;
    tx.edit(id).into_iter().for_each(|title: &mut Title| title.captor = captor);
    former.into_iter().for_each(|person| fidelity::let_go(tx, person, cause));
    Ok(())
}

pub(super) fn surrender(tx: &mut Transaction<'_>, id: Id, famine: FactId) -> Outcome {
    let Some(siege) = siege_of(tx, id).cloned() else { return Ok(()) };
    let surrendered = tx.record(id, Some(famine), &Surrendered { to: siege.polity })?;
    end(tx, id, "taken", Some(surrendered))?;
    capture(tx, id, &siege, surrendered)
}

/// It waits while any of the armies is in a fight, or is not the ledger's to fight for.
pub(super) fn assault(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let away = |&army: &Id| !super::is_at(tx, army, id) && tx.force(army).is_some_and(|it| !it.is_driven());
    let strayed: Vec<_> =
        siege_of(tx, id).iter().flat_map(|siege| &siege.armies).copied().filter(away).collect();
    strayed.into_iter().try_for_each(|army| super::stand_down(tx, army, None))?;
    let Some(siege) = siege_of(tx, id).cloned() else { return Ok(()) };
    let forces = || siege.armies.iter().filter_map(|&army| allegiance::live(tx, army));
    if forces().any(|it| it.is_driven() || it.is_parked() || conflict::fight_of(tx, it.id()).is_some()) {
        return tx.schedule::<Armies>(tx.now() + PAUSE, Phase::POLITICS, id, &Job::Assault);
    }
    let (armies, strengths): (Vec<_>, Vec<_>) = forces().map(|force| (force.id(), force.strength())).unzip();
    let (attackers, defence) =
        (strengths.iter().copied().fold(0, u32::saturating_add), town::defence(tx, id));
    let mut random = tx.random("army.assault", id, tx.now().0);
    let ([fallen, slain], taken) = rules::storm(attackers, defence.militia, defence.walls, &mut random);

    let stormed =
        tx.record(id, Some(siege.cause), &Stormed { attackers, defenders: defence.militia, taken })?;
    end(tx, id, if taken { "taken" } else { "repulsed" }, Some(stormed))?;
    for (army, lost) in
        armies.into_iter().zip(rules::apportion(fallen, &strengths)).filter(|(_, lost)| *lost > 0)
    {
        tx.issue_for(Some(stormed), Command::casualties(army, lost))?;
    }
    town::take_lives(tx, id, slain, stormed)?;
    if taken { capture(tx, id, &siege, stormed) } else { Ok(()) }
}

/// Gives a settlement to a polity, as a treaty or the game's own story may.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cede {
    id: Name,
    to: Name,
}

impl Cede {
    /// This settlement passes to this polity.
    pub fn new(settlement: impl Into<Name>, polity: impl Into<Name>) -> Cede {
        Cede { id: settlement.into(), to: polity.into() }
    }
}

impl Action for Cede {
    const NAME: &'static str = "cede";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.to.check()
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (place, to) = (declare::settlement(tx, &self.id)?, declare::polity(tx, &self.to)?);
        require!(
            place.polity() != Some(to),
            "no_change",
            "{} holds {} already",
            self.to.quoted(),
            self.id.quoted()
        );
        let ceded = tx.record(self.id.id(), None, &Ceded { to })?;
        tx.set_polity(self.id.id(), Some(to), Some(ceded)).map(drop)
    }
}
