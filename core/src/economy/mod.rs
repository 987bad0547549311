//! Goods, and the works that make and use them.
//!
//! A store's stock is an anchor and a rate. It is booked, with `produced` and `consumed` facts, only
//! when goods come or go or a store runs empty or full; so an economy at rest costs nothing.

pub(crate) mod content;
pub(crate) mod rules;

use alloc::{collections::BTreeMap, vec::Vec};

use content::{GoodRow, RecipeRow};
pub use content::{GoodSpec, RecipeSpec};
use farfield_scheduler::{Linear, Phase, Span, Tick};
use rules::Bound;
use serde::{Deserialize, Serialize};

use crate::{
    Balance, FactId, Goods, Id, Refusal, State, Totals,
    force::{RETRY_AFTER, row::ForceRow},
    mechanic::{Event, Mechanic, Record, Registrar, Transaction},
    place::SettlementRow,
    require,
};

type Outcome = Result<(), Refusal>;

/// Stock is followed in millionths of a unit, and rates are millionths a day.
const MICRO: u64 = 1_000_000;
const DAY: Span = Span::from_days(1);
const MAX_RATE: u64 = 1 << 60;
/// The least time between two threshold jobs of one settlement.
const BREATH: Span = Span::from_secs(1);

pub(crate) struct Economies;

impl Mechanic for Economies {
    const NAME: &'static str = "economy";
    type Job = Threshold;
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.record::<GoodRow>().record::<RecipeRow>().record::<Hold>().record::<Economy>();
        mechanic.definition::<GoodSpec>().definition::<RecipeSpec>();
        mechanic.fact::<Produced>().fact::<Consumed>().fact::<StoreEmpty>().fact::<StoreFull>();
    }

    fn run(tx: &mut Transaction<'_>, id: Id, _: Threshold) -> Outcome {
        let (Some(economy), stock) = (tx.get::<Economy>(id), booked(tx, id)) else { return Ok(()) };
        let crossed = |(&good, store): (&Id, &Store)| {
            let due = store.threshold(stock.get(good), economy.since)?;
            (due <= tx.now() && stock.get(good) <= store.capacity())
                .then_some((good, store.made > store.used))
        };
        let crossed: Vec<_> = economy.stores.iter().filter_map(crossed).collect();
        book(tx, id)?;
        plan(tx, id)?;
        let cause = tx.get::<Hold>(id).map(|hold| hold.cause);
        crossed.into_iter().try_for_each(|(good, full)| {
            if full {
                tx.record(id, cause, &StoreFull { good })
            } else {
                tx.record(id, cause, &StoreEmpty { good })
            }
            .map(drop)
        })
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: Threshold) -> Outcome {
        tx.schedule::<Economies>(tx.now() + RETRY_AFTER, Phase::ECONOMY, id, &job)
    }

    fn removing(tx: &mut Transaction<'_>, id: Id, _: &mut Totals) -> Outcome {
        book(tx, id)
    }
}

/// A store runs empty or full.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Threshold;

/// A settlement's stock as last booked, or a force's cargo.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Hold {
    pub(crate) goods: Goods,
    /// The most units of all goods together that a force can carry.
    pub(crate) capacity: Option<u64>,
    pub(crate) cause: FactId,
}

impl Record for Hold {
    const FAMILY: &'static str = "economy.hold";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        if state.get::<ForceRow>(id).is_none() {
            state.needs::<SettlementRow>(id, "holds the goods of", id)?;
        }
        let (units, capacity, name) =
            (self.goods.units(), self.capacity.unwrap_or(u64::MAX), || state.quoted(id));
        require!(units <= capacity, "no_capacity", "{} can carry {capacity}, not {units}", name());
        let (kinds, most) = (Goods::MAX_KINDS, Goods::MAX_UNITS);
        require!(
            self.goods.in_range(),
            "no_capacity",
            "{} can hold {kinds} goods, and {most} of each",
            name()
        );
        Ok(())
    }

    fn holds(&self, totals: &mut Totals) {
        totals.goods.add_all(&self.goods);
    }

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Store {
    /// How much the works may pile up. Only a good that has one has a price.
    pub(crate) storage: Option<u64>,
    /// The part of a unit beyond the booked stock.
    fraction: u32,
    made: u64,
    used: u64,
}

impl Store {
    pub(crate) fn of_size(storage: u64) -> Store {
        Store { storage: Some(storage), ..Store::default() }
    }

    fn capacity(&self) -> u64 {
        self.storage.unwrap_or(Goods::MAX_UNITS)
    }

    fn level(&self, stock: u64) -> u64 {
        stock * MICRO + u64::from(self.fraction)
    }

    fn process(&self, stock: u64, since: Tick) -> Option<Linear> {
        Linear::new(since, self.level(stock) as i64, self.made as i64 - self.used as i64, DAY).ok()
    }

    /// A job that is late must not carry the level past a bound.
    fn level_at(&self, stock: u64, since: Tick, now: Tick) -> u64 {
        let level = self.process(stock, since).map_or(0, |process| process.value_at(now).max(0) as u64);
        level.min(self.level(stock).max(self.capacity() * MICRO))
    }

    fn bound(&self, stock: u64) -> Bound {
        match self.level(stock) {
            _ if stock > self.capacity() => Bound::Over,
            _ if stock == 0 && self.capacity() > 0 => Bound::Empty,
            level if level + MICRO > self.capacity() * MICRO => Bound::Full,
            _ => Bound::Neither,
        }
    }

    fn threshold(&self, stock: u64, since: Tick) -> Option<Tick> {
        let (process, top) = (self.process(stock, since)?, (self.capacity() * MICRO) as i64);
        match self.made.cmp(&self.used) {
            core::cmp::Ordering::Equal => None,
            core::cmp::Ordering::Greater => process.first_at_least(top, since),
            core::cmp::Ordering::Less => {
                process.first_at_most(if stock > self.capacity() { top } else { 0 }, since)
            }
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Economy {
    /// How many works of each recipe.
    pub(crate) works: BTreeMap<Id, u64>,
    pub(crate) stores: BTreeMap<Id, Store>,
    /// When the stock was last booked.
    pub(crate) since: Tick,
}

impl Record for Economy {
    const FAMILY: &'static str = "economy.economy";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        state.needs::<SettlementRow>(id, "has the economy of", id)?;
        self.works
            .keys()
            .try_for_each(|&recipe| state.needs::<RecipeRow>(id, "works recipe", recipe).map(drop))?;
        let in_range = |store: &Store| {
            (1..=Goods::MAX_UNITS).contains(&store.capacity())
                && store.made.max(store.used) <= MAX_RATE
                && u64::from(store.fraction) < MICRO
        };
        let sound =
            self.stores.values().all(in_range) && self.stores.len().max(self.works.len()) <= Goods::MAX_KINDS;
        require!(
            sound && self.since <= state.now(),
            "malformed",
            "each storage of {} must be from 1 to {}",
            state.quoted(id),
            Goods::MAX_UNITS
        );
        Ok(())
    }
}

macro_rules! goods_facts {
    ($($(#[$doc:meta])* $event:ident $name:literal $side:ident;)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct $event {
            /// The whole units since the stock was last booked.
            pub goods: Goods,
        }

        impl Event for $event {
            const NAME: &'static str = $name;

            fn account(&self, balance: &mut Balance) {
                balance.$side.goods.add_all(&self.goods);
            }
        }
    )+};
}

goods_facts! {
    /// A settlement's works made goods.
    Produced "produced" made;
    /// A settlement's works or people used goods.
    Consumed "consumed" used;
}

/// A settlement has run out of a good, and what needs it slows down.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StoreEmpty {
    /// The good.
    pub good: Id,
}

impl Event for StoreEmpty {
    const NAME: &'static str = "store_empty";
}

/// A settlement has no room for more of a good, and what makes it slows down.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StoreFull {
    /// The good.
    pub good: Id,
}

impl Event for StoreFull {
    const NAME: &'static str = "store_full";
}

fn booked(state: &State, id: Id) -> Goods {
    state.get::<Hold>(id).map(|hold| hold.goods.clone()).unwrap_or_default()
}

/// A settlement's stock or a force's cargo as of now.
pub(crate) fn stock(state: &State, id: Id) -> Goods {
    let mut stock = booked(state, id);
    if let Some(economy) = state.get::<Economy>(id) {
        for (&good, store) in &economy.stores {
            stock.set(good, store.level_at(stock.get(good), economy.since, state.now()) / MICRO);
        }
    }
    stock
}

/// Brings a settlement's booked stock up to now. What is used is worked out from what is made and
/// what is left, so the facts account for every unit.
pub(crate) fn book(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let now = tx.now();
    let Some(mut economy) = tx.get::<Economy>(id).filter(|economy| economy.since < now).cloned() else {
        return Ok(());
    };
    let (mut stock, mut made, mut used) = (booked(tx, id), Goods::default(), Goods::default());
    for (&good, store) in &mut economy.stores {
        let (before, level) = (stock.get(good), store.level_at(stock.get(good), economy.since, now));
        let turnover =
            u128::from(store.made) * u128::from((now - economy.since).0) / u128::from(DAY.0 * MICRO);
        let gain = (turnover.min(1 << 62) as u64).max((level / MICRO).saturating_sub(before));
        made.set(good, gain);
        used.set(good, before + gain - level / MICRO);
        stock.set(good, level / MICRO);
        store.fraction = (level % MICRO) as u32;
    }
    tx.put(id, Economy { since: now, ..economy })?;
    if made.is_empty() && used.is_empty() {
        return Ok(());
    }
    tx.put(id, Hold { goods: stock, capacity: None, cause: tx.next_fact() })?;
    if !made.is_empty() {
        tx.record(id, None, &Produced { goods: made })?;
    }
    if !used.is_empty() {
        tx.record(id, None, &Consumed { goods: used })?;
    }
    Ok(())
}

/// Sets the rates of a settlement whose stock has just been booked, and its next threshold job.
pub(crate) fn plan(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let (Some(mut economy), Some(settlement)) = (tx.get::<Economy>(id).cloned(), tx.get::<SettlementRow>(id))
    else {
        return Ok(());
    };
    let recipes: Vec<_> = economy
        .works
        .iter()
        .filter_map(|(&recipe, &count)| Some((tx.get::<RecipeRow>(recipe)?, count)))
        .collect();
    for (good, _) in recipes.iter().flat_map(|(recipe, _)| recipe.inputs.iter().chain(recipe.outputs.iter()))
    {
        economy.stores.entry(good).or_default();
    }
    let (goods, stock): (Vec<_>, _) = (economy.stores.keys().copied().collect(), booked(tx, id));
    let work = |&(recipe, count): &(&RecipeRow, u64)| {
        let (people, per) = recipe.per_people.map_or((1, 1), |per| (settlement.population, per));
        let runs = u128::from(count) * u128::from(people);
        let rate = |units: u64| {
            let scaled = runs.saturating_mul(units.into()).saturating_mul((DAY.0 * MICRO).into());
            (scaled / (u128::from(recipe.every.0) * u128::from(per)))
                .min((MAX_RATE / Goods::MAX_KINDS as u64).into()) as i128
        };
        let flows = goods.iter().map(|&good| rate(recipe.outputs.get(good)) - rate(recipe.inputs.get(good)));
        flows.enumerate().filter(|&(_, rate)| rate != 0).collect()
    };
    let works: Vec<rules::Work> = recipes.iter().map(work).collect();
    let bounds: Vec<_> = economy.stores.iter().map(|(&good, store)| store.bound(stock.get(good))).collect();
    for (store, [made, used]) in economy.stores.values_mut().zip(rules::flows(&works, &bounds)) {
        (store.made, store.used) = (made as u64, used as u64);
    }
    let due = economy
        .stores
        .iter()
        .filter_map(|(&good, store)| store.threshold(stock.get(good), economy.since))
        .min();
    economy.validate(id, tx)?;
    tx.put(id, economy)?;
    tx.cancel::<Economies>(id, |_| true);
    due.map_or(Ok(()), |due| {
        tx.schedule::<Economies>(due.max(tx.now() + BREATH), Phase::ECONOMY, id, &Threshold)
    })
}

/// Moves goods between two holders whose stocks have just been booked. `cause` is the fact that will say so.
pub(crate) fn shift(tx: &mut Transaction<'_>, from: Id, to: Id, goods: &Goods, cause: FactId) -> Outcome {
    if goods.is_empty() {
        return Ok(());
    }
    let hold =
        |id| tx.get::<Hold>(id).cloned().unwrap_or(Hold { goods: Goods::default(), capacity: None, cause });
    let (mut giver, mut taker) = (hold(from), hold(to));
    for (good, units) in goods.iter() {
        let has = giver.goods.get(good);
        require!(
            units <= has,
            "no_stock",
            "{} has {has} of {}, not {units}",
            tx.quoted(from),
            tx.quoted(good)
        );
        giver.goods.set(good, has - units);
    }
    taker.goods.add_all(goods);
    taker.validate(to, tx)?;
    tx.put(from, Hold { cause, ..giver })?;
    tx.put(to, Hold { cause, ..taker })?;
    plan(tx, from).and_then(|()| plan(tx, to))
}

/// The price of a good at a settlement that has storage for it, were it to hold `stock`.
pub(crate) fn price(state: &State, settlement: Id, good: Id, stock: u64) -> Option<u32> {
    let storage = state.get::<Economy>(settlement)?.stores.get(&good)?.storage?;
    let prices = GoodRow::of(state, good);
    Some(rules::price(prices.when_empty, prices.when_full, stock, storage))
}
