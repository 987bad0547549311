//! What another mechanic may do to a settlement.

use serde::{Deserialize, Serialize};

use super::{PolityRow, SettlementRow};
use crate::{
    FactId, Id, Name, Refusal,
    mechanic::{Event, Transaction},
};

/// A settlement passed to another polity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChangedHands {
    /// The polity that held it, if any did.
    pub from: Option<Id>,
    /// The polity that holds it now, if any does.
    pub to: Option<Id>,
}

impl Event for ChangedHands {
    const NAME: &'static str = "changed_hands";
}

/// A settlement is of another tier.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TierChanged {
    /// Its tier before, if it had one.
    pub from: Option<Id>,
    /// Its tier now.
    pub to: Id,
}

impl Event for TierChanged {
    const NAME: &'static str = "tier_changed";
}

impl Transaction<'_> {
    /// Gives a settlement to a polity, or to none, and returns the `changed_hands` fact.
    pub fn set_polity(
        &mut self,
        settlement: Id,
        to: Option<Id>,
        cause: Option<FactId>,
    ) -> Result<FactId, Refusal> {
        to.map(|polity| self.needs::<PolityRow>(settlement, "is given to polity", polity)).transpose()?;
        let row = self.find::<SettlementRow>("settlement", &self.name(settlement))?.clone();
        self.attempt(|tx| {
            tx.put(settlement, SettlementRow { polity: to, cause: tx.next_fact(), ..row })?;
            tx.record(settlement, cause, &ChangedHands { from: row.polity, to })
        })
    }

    /// Gives a settlement a tier, and returns the `tier_changed` fact.
    pub fn set_tier(
        &mut self,
        settlement: Id,
        tier: &Name,
        cause: Option<FactId>,
    ) -> Result<FactId, Refusal> {
        tier.check()?;
        let row = self.find::<SettlementRow>("settlement", &self.name(settlement))?.clone();
        self.attempt(|tx| {
            let to = tx.remember(tier)?;
            tx.put(settlement, SettlementRow { tier: Some(to), cause: tx.next_fact(), ..row })?;
            tx.record(settlement, cause, &TierChanged { from: row.tier, to })
        })
    }
}
