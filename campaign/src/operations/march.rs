//! Sending an army to a settlement.

use farfield_core::{
    Command, FactId, Id, Mechanics, Name, Order, Spot,
    mechanic::{Action, Outcome, Transaction},
};
use serde::{Deserialize, Serialize};

use crate::{
    allegiance::{polity_of, war_between},
    army::{ArmyRow, Goal, LevySpec, facts::Marched, find, goal_of, set_goal},
    declare,
};

/// The order ends whatever it was about, so its goal is set afterwards.
pub(super) fn set_out(tx: &mut Transaction<'_>, id: Id, to: Id, goal: Goal, cause: FactId) -> Outcome {
    let by_road =
        tx.get::<ArmyRow>(id).and_then(|army| LevySpec::of(tx, army.levy)).is_some_and(|levy| levy.by_road);
    let order = Order::move_to(Spot::settlement(tx.name(to)));
    tx.issue_for(Some(cause), Command::order(id, if by_road { order.by_road() } else { order }))?;
    set_goal(tx, id, goal, Some(cause));
    Ok(())
}

/// Sends an army to a settlement. If that is an enemy's when it arrives, it besieges it.
///
/// ```
/// use farfield_campaign::{March, Raise};
/// use farfield_core::Command;
/// let orders: [Command; 2] = [Raise::new("mill", "fyrd", 400).named("host").into(), March::new("host", "ford").into()];
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct March {
    /// The army.
    id: Name,
    /// The settlement that it goes to, and besieges if that is an enemy's.
    to: Name,
}

impl March {
    /// This army goes to this settlement.
    pub fn new(army: impl Into<Name>, settlement: impl Into<Name>) -> March {
        March { id: army.into(), to: settlement.into() }
    }
}

impl Action for March {
    const NAME: &'static str = "march";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.to.check()
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (id, target) = (find(tx, &self.id)?.0.id(), declare::settlement(tx, &self.to)?);
        let (to, war) = (target.id(), war_between(tx, polity_of(tx, id), target.polity()));
        if [Goal::March(to), Goal::Besiege(to)].map(Some).contains(&goal_of(tx, id)) {
            return Ok(());
        }
        let marched = tx.record(id, war, &Marched { to })?;
        set_out(tx, id, to, Goal::March(to), marched)
    }
}
