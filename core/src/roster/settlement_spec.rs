//! The definition of a settlement.

use serde::{Deserialize, Serialize};

use crate::{
    FactId, Id, Name, Point, Refusal,
    amounts::Amounts,
    economy::{self, Economy, Hold, Store},
    mechanic::{Definition, Transaction},
    place::SettlementRow,
};

type Outcome = Result<(), Refusal>;

fn remember(tx: &mut Transaction<'_>, name: &Option<Name>) -> Result<Option<Id>, Refusal> {
    name.as_ref().map(|name| tx.remember(name)).transpose()
}

/// A new settlement.
///
/// ```
/// use farfield_core::SettlementSpec;
/// let mill = SettlementSpec::new("mill", [0.0, 0.0]).population(800).stock("grain", 100).storage("grain", 500);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SettlementSpec {
    id: Name,
    at: Point,
    location: Option<Name>,
    population: u32,
    polity: Option<Name>,
    tier: Option<Name>,
    founded_by: Option<Name>,
    stock: Amounts,
    storage: Amounts,
    works: Amounts,
}

impl SettlementSpec {
    /// An empty settlement here.
    pub fn new(id: impl Into<Name>, at: impl Into<Point>) -> SettlementSpec {
        let (id, at, [stock, storage, works]) = (id.into(), at.into(), Default::default());
        SettlementSpec {
            id,
            at,
            location: None,
            population: 0,
            polity: None,
            tier: None,
            founded_by: None,
            stock,
            storage,
            works,
        }
    }

    /// Its location.
    #[must_use]
    pub fn location(self, location: impl Into<Name>) -> SettlementSpec {
        SettlementSpec { location: Some(location.into()), ..self }
    }

    /// Its heads, the persons and cohorts of the same batch included.
    #[must_use]
    pub fn population(self, population: u32) -> SettlementSpec {
        SettlementSpec { population, ..self }
    }

    /// The polity that holds it.
    #[must_use]
    pub fn polity(self, polity: impl Into<Name>) -> SettlementSpec {
        SettlementSpec { polity: Some(polity.into()), ..self }
    }

    /// Its tier, such as `village` or `town`.
    #[must_use]
    pub fn tier(self, tier: impl Into<Name>) -> SettlementSpec {
        SettlementSpec { tier: Some(tier.into()), ..self }
    }

    /// The group that founded it.
    #[must_use]
    pub fn founded_by(self, group: impl Into<Name>) -> SettlementSpec {
        SettlementSpec { founded_by: Some(group.into()), ..self }
    }

    /// Adds to its stock.
    #[must_use]
    pub fn stock(mut self, good: impl Into<Name>, units: u64) -> SettlementSpec {
        self.stock.add(good.into(), units);
        self
    }

    /// Gives it a store for a good: its works stop piling that up here, and the good has a price and is traded.
    #[must_use]
    pub fn storage(mut self, good: impl Into<Name>, units: u64) -> SettlementSpec {
        self.storage.add(good.into(), units);
        self
    }

    /// Adds works of a recipe.
    #[must_use]
    pub fn works(mut self, recipe: impl Into<Name>, count: u32) -> SettlementSpec {
        self.works.add(recipe.into(), count.into());
        self
    }
}

impl Definition for SettlementSpec {
    const KIND: &'static str = "settlement";
    const STAGE: u8 = 30;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        [&self.location, &self.polity, &self.tier, &self.founded_by]
            .into_iter()
            .flatten()
            .try_for_each(Name::check)?;
        [&self.stock, &self.storage, &self.works].into_iter().try_for_each(Amounts::check)?;
        self.at.check()
    }

    fn publish(&self, tx: &mut Transaction<'_>, defined: FactId) -> Outcome {
        let row = SettlementRow {
            location: remember(tx, &self.location)?.unwrap_or(Id::DEFAULT_LOCATION),
            at: self.at,
            population: self.population,
            polity: remember(tx, &self.polity)?,
            tier: remember(tx, &self.tier)?,
            founded_by: remember(tx, &self.founded_by)?,
            cause: defined,
        };
        tx.put(self.id.id(), row)?;
        if !self.stock.is_empty() {
            let goods = self.stock.goods(tx)?;
            tx.put(self.id.id(), Hold { goods, capacity: None, cause: defined })?;
        }
        if !self.storage.is_empty() || !self.works.is_empty() {
            let stores = self
                .storage
                .remember(tx)?
                .into_iter()
                .map(|(good, units)| (good, Store::of_size(units)))
                .collect();
            let works = self.works.remember(tx)?.into_iter().collect();
            tx.put(self.id.id(), Economy { works, stores, since: tx.now() })?;
        }
        Ok(())
    }

    fn published(tx: &mut Transaction<'_>, id: Id) -> Outcome {
        economy::plan(tx, id)
    }
}
