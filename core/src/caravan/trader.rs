//! Traders: forces that choose their own trades, and send the same `depart` as a player would.

use alloc::vec::Vec;
use core::cmp::Reverse;

use farfield_scheduler::{Phase, Span};
use serde::{Deserialize, Serialize};

use super::{Caravans, Depart, Job, Link, settlement_at};
use crate::{
    Duty, Goods, Id, Refusal, State,
    economy::{self, Economy, Hold},
    force::{interruption::HeldErrand, row::ForceRow, rules::due},
    mechanic::{Record, Setting, Transaction, Unit},
};

type Outcome = Result<(), Refusal>;

pub(super) static REST: Setting =
    Setting::new("trader_rest", Unit::Time, 3_600_000, "How long a trader stays at a settlement")
        .at_least(1_000);

/// One trip in so many takes a route by chance, so that no trader is caught for good between two towns.
const WANDER_ONE_IN: u64 = 10;
/// The most routes from one settlement that a trader weighs.
const MOST_ROUTES: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trader {
    /// Keys its draws.
    trips: u64,
}

impl Record for Trader {
    const FAMILY: &'static str = "caravan.trader";

    fn matters(&self) -> bool {
        true
    }

    fn validate(&self, id: Id, state: &State) -> Outcome {
        state.needs::<ForceRow>(id, "trades as", id).map(drop)
    }
}

/// Has a trader look for a trade once it has rested.
pub(crate) fn wake(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if tx.get::<Trader>(id).is_none() {
        return Ok(());
    }
    tx.schedule_once::<Caravans>(due(id, tx.now() + Span(tx.setting(&REST))), Phase::ECONOMY, id, &Job::Trade)
        .map(drop)
}

/// A way to the next settlement, and the best load for it.
struct Trip {
    route: Id,
    to: Id,
    duration: Span,
    cargo: Goods,
    profit: u128,
}

/// A settlement's stock once the cargo that is on its way there has arrived.
fn expected_stock(state: &State, settlement: Id) -> Goods {
    let mut stock = economy::stock(state, settlement);
    let all =
        state.index::<Caravans>().into_iter().flat_map(|index| index.coming.iter_from((settlement, Id(0))));
    for ((_, good), &units) in all.take_while(|((to, _), _)| *to == settlement) {
        stock.set(good, stock.get(good).saturating_add(units.try_into().unwrap_or(u64::MAX)));
    }
    stock
}

/// Loads the goods whose prices differ most, each until both stores would be equally full.
fn best_load(state: &State, (from, here): (Id, &Goods), to: Id, mut room: u64) -> (Goods, u128) {
    let there = expected_stock(state, to);
    let storage =
        |settlement, good| state.get::<Economy>(settlement)?.stores.get(&good)?.storage.map(u128::from);
    let margin = |good, moved: u64| {
        let sells_for = economy::price(state, to, good, there.get(good) + moved)?;
        sells_for.checked_sub(economy::price(state, from, good, here.get(good) - moved)?)
    };
    let mut offers: Vec<_> =
        here.iter().filter_map(|(good, _)| Some((Reverse(margin(good, 0)?), good))).collect();
    offers.sort_unstable();
    let (mut cargo, mut profit) = (Goods::default(), 0);
    for (_, good) in offers {
        let Some((ours, theirs)) = storage(from, good).zip(storage(to, good)) else { continue };
        let evens_out = (u128::from(here.get(good)) * theirs)
            .saturating_sub(u128::from(there.get(good)) * ours)
            / (ours + theirs);
        let units = (evens_out as u64).min(room);
        cargo.set(good, units);
        profit += u128::from(units) * u128::from(margin(good, units / 2).unwrap_or(0));
        room -= units;
    }
    (cargo, profit)
}

fn trips(state: &State, from: Id, room: u64) -> Vec<Trip> {
    let here = economy::stock(state, from);
    let routes = state.index::<Caravans>().into_iter().flat_map(|index| index.links.under(from));
    let trip = |route| {
        let link = state.get::<Link>(route)?;
        let to = link.ends[usize::from(link.ends[0] == from)];
        let (cargo, profit) = best_load(state, (from, &here), to, room);
        Some(Trip { route, to, duration: link.duration(), cargo, profit })
    };
    routes.take(MOST_ROUTES).filter_map(trip).collect()
}

/// Takes the route that pays best for its time, the best trip onward from its end included.
pub(super) fn trade(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if tx.get::<HeldErrand>(id).is_some() {
        return wake(tx, id);
    }
    let (Some(trader), Some(row)) = (
        tx.get::<Trader>(id),
        tx.get::<ForceRow>(id).filter(|row| {
            row.duty == Duty::Hold && row.strength > 0 && !crate::force::plan::has_steps(tx, id)
        }),
    ) else {
        return Ok(());
    };
    let Some(here) = settlement_at(tx, row) else { return Ok(()) };
    let hold = tx.get::<Hold>(id);
    let capacity = economy::capacity(tx, id).unwrap_or(Goods::MAX_UNITS);
    let choices = trips(tx, here, capacity.saturating_sub(hold.map_or(0, |hold| hold.goods.units())));

    let rest = u128::from(tx.setting(&REST));
    let pay = |profit: u128, time: u128| profit.saturating_mul(1 << 32) / time;
    let worth = |trip: &Trip| {
        let time = u128::from(trip.duration.0) + rest;
        let with = |next: Trip| pay(trip.profit + next.profit, time + u128::from(next.duration.0) + rest);
        trips(tx, trip.to, capacity).into_iter().map(with).fold(pay(trip.profit, time), u128::max)
    };
    let mut ranked: Vec<_> =
        choices.iter().enumerate().map(|(at, trip)| (Reverse(worth(trip)), at)).collect();
    ranked.sort_unstable();
    let mut random = tx.random("caravan.trade", id, trader.trips);
    let first = match ranked.first() {
        Some(&(Reverse(worth), at)) if worth > 0 && !random.chance(1, WANDER_ONE_IN) => at,
        Some(_) => random.below(choices.len() as u64) as usize,
        // A route to this settlement may be defined later.
        None => return wake(tx, id),
    };
    tx.put(id, Trader { trips: trader.trips.wrapping_add(1) })?;
    for at in [first].into_iter().chain(ranked.into_iter().map(|(_, at)| at).filter(|&at| at != first)) {
        let Trip { route, cargo, .. } = &choices[at];
        let load = |depart: Depart, (good, units)| depart.cargo(good, units);
        match tx.issue(&cargo.iter().fold(Depart::new(id, *route), load)) {
            Err(refusal) if matches!(refusal.code(), "no_access" | "stopped") => {}
            outcome => return outcome,
        }
    }
    wake(tx, id)
}
