//! Sieges, and the title by which a polity holds a settlement.

use alloc::vec::Vec;

use farfield_core::{
    FactId, Id, Mechanics, Name, Phase, Refusal, State,
    mechanic::{Action, Outcome, Transaction},
    require,
};
use serde::{Deserialize, Serialize};

use super::job::{Armies, Job};
use crate::{
    allegiance::war_between,
    army::{ArmyRow, Assault, Goal, Militia, SiegeRow, Title, facts::*, goal_of, set_goal, siege_of},
    declare, fidelity, town,
};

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

/// An army gives up its goal, and leaves its siege if it has one.
pub(super) fn stand_down(tx: &mut Transaction<'_>, id: Id, cause: Option<FactId>) -> Outcome {
    let Some(goal) = goal_of(tx, id).filter(|&goal| goal != Goal::Idle) else { return Ok(()) };
    set_goal(tx, id, Goal::Idle, cause);
    if let Goal::Besiege(settlement) = goal { leave(tx, settlement, id, cause) } else { Ok(()) }
}

fn leave(tx: &mut Transaction<'_>, id: Id, army: Id, cause: Option<FactId>) -> Outcome {
    let Some(siege) = tx.edit::<SiegeRow>(id) else { return Ok(()) };
    siege.armies.retain(|&other| other != army);
    if siege.armies.is_empty() && !repulse(tx, id)? { end(tx, id, "left", cause) } else { Ok(()) }
}

pub(super) fn end(tx: &mut Transaction<'_>, id: Id, reason: &str, cause: Option<FactId>) -> Outcome {
    let Some(siege) = siege_of(tx, id).cloned() else { return Ok(()) };
    tx.remove::<SiegeRow>(id);
    tx.cancel::<Armies>(id, |_| true);
    siege.idle.into_iter().try_for_each(|(recipe, count)| town::add_works(tx, id, recipe, count))?;
    let ended = tx.next_fact();
    call_off(tx, id, ended)?;
    siege.armies.into_iter().for_each(|army| set_goal(tx, army, Goal::Idle, Some(ended)));
    tx.record(id, cause.or(Some(siege.cause)), &SiegeEnded { reason: reason.into() }).map(drop)
}

/// The last besieger has gone. Says whether that was in an assault, which has then failed.
fn repulse(tx: &mut Transaction<'_>, id: Id) -> Result<bool, Refusal> {
    let Some(heads) = tx.get::<Assault>(id).map(|assault| assault.heads) else { return Ok(false) };
    settle(tx, id, heads, false).map(|()| true)
}

pub(super) fn settle(
    tx: &mut Transaction<'_>,
    id: Id,
    [attackers, defenders]: [u32; 2],
    taken: bool,
) -> Outcome {
    let Some(siege) = siege_of(tx, id).cloned() else { return Ok(()) };
    let stormed = tx.record(id, Some(siege.cause), &Stormed { attackers, defenders, taken })?;
    end(tx, id, if taken { "taken" } else { "repulsed" }, Some(stormed))?;
    if taken { capture(tx, id, &siege, stormed) } else { Ok(()) }
}

/// Forgets the assault of a siege that has `ended`. The militia goes home in a job of its own, since this may be
/// the middle of a round that it has a part in.
fn call_off(tx: &mut Transaction<'_>, id: Id, ended: FactId) -> Outcome {
    let Some(Assault { defenders, .. }) = tx.get(id).cloned() else { return Ok(()) };
    tx.remove::<Assault>(id);
    let militia = defenders.last().filter(|&&force| tx.get::<Militia>(force).is_some_and(|it| it.home == id));
    militia
        .map_or(Ok(()), |&force| tx.schedule::<Armies>(tx.now(), Phase::POLITICS, force, &Job::GoHome(ended)))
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
    former.into_iter().for_each(|person| fidelity::dismiss(tx, person, cause));
    Ok(())
}

pub(super) fn surrender(tx: &mut Transaction<'_>, id: Id, famine: FactId) -> Outcome {
    let Some(siege) = siege_of(tx, id).cloned() else { return Ok(()) };
    let surrendered = tx.record(id, Some(famine), &Surrendered { to: siege.polity })?;
    end(tx, id, "taken", Some(surrendered))?;
    capture(tx, id, &siege, surrendered)
}

/// Gives a settlement to a polity, as a treaty or the game's own story may.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cede {
    /// The settlement.
    id: Name,
    /// The polity that gets it.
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
