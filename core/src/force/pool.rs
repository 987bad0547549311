//! Pools: caps of their own, inside the agent budget, for the forces of some kinds.

use alloc::format;

use serde::{Deserialize, Serialize};

use crate::{
    FactId, Id, Name, State,
    kernel::settings::OF_POOL,
    mechanic::{Definition, Layer, Outcome, Record, Role, Transaction},
    require,
};

/// A cap on the agents of the [kinds](crate::KindSpec::pool) that name it. The setting `pool.ID` takes the place of its budget.
///
/// ```
/// use farfield_core::{KindSpec, PoolSpec, Records};
/// let records = Records::new().with(PoolSpec::new("civilians", 20)).with(KindSpec::new("farmer").pool("civilians"));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PoolSpec {
    id: Name,
    agent_budget: u32,
}

impl PoolSpec {
    /// A pool whose forces may have so many agents between them.
    pub fn new(id: impl Into<Name>, agent_budget: u32) -> PoolSpec {
        PoolSpec { id: id.into(), agent_budget }
    }
}

impl Definition for PoolSpec {
    const KIND: &'static str = "ff_pool";
    const STAGE: u8 = 5;
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Outcome {
        tx.vacate::<PoolRow>(self.id.id(), "the pool")?;
        tx.put(self.id.id(), PoolRow(self.clone()))
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct PoolRow(PoolSpec);

impl PoolRow {
    pub(crate) fn name(&self) -> &Name {
        &self.0.id
    }

    pub(crate) fn budget(&self, state: &State) -> u64 {
        state.chosen(&format!("{}{}", OF_POOL.key(), self.0.id)).unwrap_or(self.0.agent_budget.into())
    }
}

impl Record for PoolRow {
    const FAMILY: &'static str = "presence.pool";
    const LAYER: Layer = Layer::Presence;
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, _: &State) -> Outcome {
        require!(id == self.0.id.id(), "malformed", "a pool is not filed under its name");
        Ok(())
    }
}

/// The pool of a kind.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Pooled(pub(crate) Id);

impl Record for Pooled {
    const FAMILY: &'static str = "presence.pooled";
    const LAYER: Layer = Layer::Presence;
    const ROLE: Role = Role::Apart;

    fn validate(&self, _: Id, state: &State) -> Outcome {
        state.find::<PoolRow>("pool", &self.0.into()).map(drop)
    }
}

/// Refuses a setting `pool.ID` that names no pool. A new world takes one, since its pools are still to come.
pub fn check_pools(state: &State) -> Outcome {
    let settings = state.settings();
    let mut named = settings.iter().filter_map(|(key, _)| key.strip_prefix(OF_POOL.key()));
    named.try_for_each(|pool| state.find::<PoolRow>("pool", &pool.into()).map(drop))
}
