//! A settlement's stock as a formula.

use alloc::vec::Vec;

use farfield_scheduler::Tick;

use super::{Economy, MICRO, Store, booked};
use crate::{Id, State};

/// One good's stock, in millionths of a unit. At tick `t` that is `level`, plus
/// `ceil(per_day · (min(t, until) − since) / 1d)`, held between 0 and `most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flow {
    /// The good.
    pub good: Id,
    /// The stock at `since`.
    pub level: u64,
    /// What is made each day, less what is used.
    pub per_day: i64,
    /// The anchor.
    pub since: Tick,
    /// When some store of the settlement reaches a bound.
    pub until: Tick,
    /// The top of the store.
    pub most: u64,
}

pub(crate) fn of(state: &State, id: Id) -> Vec<Flow> {
    let (stock, economy) = (booked(state, id), state.get::<Economy>(id));
    let (since, until) =
        economy.map_or((Tick::ZERO, Tick::MAX), |it| (it.since, it.flows_until(&stock, Tick::MAX)));
    let mut stores = economy.map(|economy| economy.stores.clone()).unwrap_or_default();
    for (good, _) in stock.iter() {
        stores.entry(good).or_default();
    }
    let flow = |(good, store): (Id, Store)| {
        let (level, per_day) = (store.level(stock.get(good)), store.made as i64 - store.used as i64);
        Flow { good, level, per_day, since, until, most: level.max(store.capacity() * MICRO) }
    };
    stores.into_iter().map(flow).collect()
}
