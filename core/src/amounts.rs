//! Amounts of goods or of units, by name.

use alloc::{collections::BTreeMap, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{
    Goods, Id, Name, Refusal,
    mechanic::{Outcome, Transaction},
    require,
};

/// Amounts by name, as a command or a definition gives them. They are kept in order of id, so the
/// order in which they were written never shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Amounts(BTreeMap<Name, u64>);

impl Amounts {
    /// Adds to the amount under a name.
    pub fn add(&mut self, name: Name, units: u64) {
        let total = self.0.entry(name).or_default();
        *total = total.saturating_add(units);
    }

    /// Each name and its amount, in order of id.
    pub fn iter(&self) -> impl Iterator<Item = (&Name, u64)> {
        self.0.iter().map(|(name, &units)| (name, units))
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Refuses a malformed name, and more than [`Goods`] can hold.
    pub fn check(&self) -> Outcome {
        require!(
            self.0.len() <= Goods::MAX_KINDS,
            "malformed",
            "a list takes at most {} entries",
            Goods::MAX_KINDS
        );
        self.0.iter().try_for_each(|(name, &units)| {
            require!(
                units <= Goods::MAX_UNITS,
                "malformed",
                "{} takes at most {}",
                name.quoted(),
                Goods::MAX_UNITS
            );
            name.check()
        })
    }

    /// The ids and amounts, zeros included, with every name kept for display.
    pub(crate) fn remember(&self, tx: &mut Transaction<'_>) -> Result<Vec<(Id, u64)>, Refusal> {
        self.0.iter().map(|(name, &units)| Ok((tx.remember(name)?, units))).collect()
    }

    /// The amounts as goods, with every name kept for display.
    pub fn goods(&self, tx: &mut Transaction<'_>) -> Result<Goods, Refusal> {
        self.remember(tx).map(Goods::from_iter)
    }
}
