//! Goods, and the works that make and use them.
//!
//! A store's stock is an anchor and a rate. It is booked, with `produced` and `consumed` facts, only
//! when goods come or go or a store runs empty or full; so an economy at rest costs nothing.

mod change;
pub(crate) mod content;
pub(crate) mod flow;
pub(crate) mod rules;

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};

pub use change::Works;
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
    unit::Makeup,
};

type Outcome = Result<(), Refusal>;

/// Stock is followed in millionths of a unit, and rates are millionths a day.
const MICRO: u64 = 1_000_000;
const DAY: Span = Span::from_days(1);
const MAX_RATE: u64 = 1 << 60;
/// A thousand million units a day.
const MAX_WORK_RATE: u128 = 1_000_000_000 * MICRO as u128;
/// A store this near a bound is at it, so that rounding cannot make two stores take turns at theirs.
const TRACE: u64 = 100;
/// The least time between two threshold jobs of one settlement. Its works wait for a job that is held back.
const BREATH: Span = Span::from_secs(1);

pub(crate) struct Economies;

impl Mechanic for Economies {
    const NAME: &'static str = "economy";
    const BOUNDED: bool = true;
    type Job = Threshold;
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<GoodRow>().family::<RecipeRow>().family::<Hold>().family::<Economy>();
        mechanic.definition::<GoodSpec>().definition::<RecipeSpec>();
        mechanic.on_revise::<Economy>(|tx, revision, id| {
            let is_changed =
                |economy: &Economy| economy.works.keys().any(|&it| revision.changes::<RecipeSpec>(it));
            if tx.get(id).is_some_and(is_changed) {
                book(tx, id)?;
                revision.afterwards(move |tx| plan(tx, id));
            }
            Ok(())
        });
        mechanic.fact::<Produced>().fact::<Consumed>().fact::<StockEmpty>().fact::<StockFull>();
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
                tx.record(id, cause, &StockFull { good })
            } else {
                tx.record(id, cause, &StockEmpty { good })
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
    /// The most units of all goods together that a force can carry, unless its units say that.
    pub(crate) capacity: Option<u64>,
    pub(crate) cause: FactId,
}

impl Hold {
    fn limit(&self, state: &State, id: Id) -> Option<u64> {
        self.capacity.or_else(|| Makeup::of(state, id)?.capacity(state))
    }
}

/// The most units of all goods together that a force can carry, if there is a most.
pub(crate) fn capacity(state: &State, id: Id) -> Option<u64> {
    state.get::<Hold>(id).map_or_else(|| Makeup::of(state, id)?.capacity(state), |hold| hold.limit(state, id))
}

/// Refuses a force that has more than it can carry.
pub(crate) fn check_hold(state: &State, id: Id) -> Outcome {
    state.get::<Hold>(id).map_or(Ok(()), |hold| hold.validate(id, state))
}

impl Record for Hold {
    const FAMILY: &'static str = "economy.hold";

    fn matters(&self) -> bool {
        !self.goods.is_empty()
    }

    fn validate(&self, id: Id, state: &State) -> Outcome {
        if state.get::<ForceRow>(id).is_none() {
            state.needs::<SettlementRow>(id, "holds the goods of", id)?;
        }
        let (units, capacity, name) =
            (self.goods.units(), self.limit(state, id).unwrap_or(u64::MAX), || state.quoted(id));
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
    /// The part of a unit that has been made and used, and is in no fact yet.
    turned: u32,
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

    /// Rounded up, so that booking never costs a work its last unit. The last tick of a flow may be only
    /// partly used, so the level is held within its bounds.
    fn level_at(&self, stock: u64, since: Tick, now: Tick) -> u64 {
        let negated =
            Linear::new(since, -(self.level(stock) as i64), self.used as i64 - self.made as i64, DAY);
        let level = negated.map_or(0, |negated| negated.value_at(now).min(0).unsigned_abs());
        level.min(self.level(stock).max(self.capacity() * MICRO))
    }

    fn bound(&self, stock: u64) -> Bound {
        match self.level(stock) {
            _ if stock > self.capacity() => Bound::Over,
            level if level <= TRACE => Bound::Empty,
            level if level + TRACE >= self.capacity() * MICRO => Bound::Full,
            _ => Bound::Neither,
        }
    }

    /// The first tick by which the exact level has reached its next bound.
    fn threshold(&self, stock: u64, since: Tick) -> Option<Tick> {
        let (level, top) = (self.level(stock), self.capacity() * MICRO);
        let way = match self.made.cmp(&self.used) {
            core::cmp::Ordering::Equal => return None,
            core::cmp::Ordering::Greater => top.saturating_sub(level),
            core::cmp::Ordering::Less => level - if stock > self.capacity() { top } else { 0 },
        };
        let time = (u128::from(way) * u128::from(DAY.0)).div_ceil(self.made.abs_diff(self.used).into());
        u64::try_from(time).ok().map(|time| since + Span(time))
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

impl Economy {
    fn threshold(&self, booked: &Goods) -> Option<Tick> {
        self.stores.iter().filter_map(|(&good, store)| store.threshold(booked.get(good), self.since)).min()
    }

    /// The rates hold only up to the next threshold, however late its job is.
    fn flows_until(&self, booked: &Goods, now: Tick) -> Tick {
        self.threshold(booked).map_or(now, |threshold| threshold.min(now))
    }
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
                && u64::from(store.fraction.max(store.turned)) < MICRO
        };

        require!(
            self.stores.len().max(self.works.len()) <= Goods::MAX_KINDS,
            "malformed",
            "{} may have {1} goods, and works of {1} recipes",
            state.quoted(id),
            Goods::MAX_KINDS
        );
        require!(
            self.stores.values().all(in_range) && self.since <= state.now(),
            "malformed",
            "each storage of {} must be from 1 to {}",
            state.quoted(id),
            Goods::MAX_UNITS
        );
        Ok(())
    }
}

macro_rules! goods_facts {
    ($($(#[$doc:meta])* $event:ident $name:literal $side:ident { $(#[$about:meta])* goods: Goods, })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct $event {
            $(#[$about])*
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
    Produced "produced" made {
        /// The whole units since the stock was last booked.
        goods: Goods,
    }
    /// A settlement's works or people used goods.
    Consumed "consumed" used {
        /// The whole units since the stock was last booked.
        goods: Goods,
    }
}

/// A settlement has run out of a good, and what needs it slows down.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StockEmpty {
    /// The good.
    pub good: Id,
}

impl Event for StockEmpty {
    const NAME: &'static str = "stock_empty";
}

/// A settlement has no room for more of a good, and what makes it slows down.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StockFull {
    /// The good.
    pub good: Id,
}

impl Event for StockFull {
    const NAME: &'static str = "stock_full";
}

fn booked(state: &State, id: Id) -> Goods {
    state.get::<Hold>(id).map(|hold| hold.goods.clone()).unwrap_or_default()
}

/// A settlement's stock or a force's cargo as of now.
pub(crate) fn stock(state: &State, id: Id) -> Goods {
    let mut stock = booked(state, id);
    if let Some(economy) = state.get::<Economy>(id) {
        let until = economy.flows_until(&stock, state.now());
        for (&good, store) in &economy.stores {
            stock.set(good, store.level_at(stock.get(good), economy.since, until) / MICRO);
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
    let until = economy.flows_until(&stock, now);
    for (&good, store) in &mut economy.stores {
        let (before, level) = (stock.get(good), store.level_at(stock.get(good), economy.since, until));
        // What is both made and used passes through the store without changing its level.
        let passed = u128::from(store.made.min(store.used)) * u128::from((until - economy.since).0)
            / u128::from(DAY.0);
        let passed = passed + u128::from(store.turned);
        let gain = (passed / u128::from(MICRO)).min(1 << 62) as u64 + (level / MICRO).saturating_sub(before);
        store.turned = (passed % u128::from(MICRO)) as u32;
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
    economy.validate(id, tx)?;
    let (goods, stock): (Vec<_>, _) = (economy.stores.keys().copied().collect(), booked(tx, id));
    let work = |&(recipe, count): &(&RecipeRow, u64)| {
        let (people, per) = recipe.per_people.map_or((1, 1), |per| (settlement.population, per));
        let net = |good| i128::from(recipe.outputs.get(good)) - i128::from(recipe.inputs.get(good));
        // Units a day are `net · runs / time`. Too fast a work is slowed as a whole, which keeps its ratios.
        let (runs, time) =
            (u128::from(count) * u128::from(people), u128::from(recipe.every.0) * u128::from(per));
        let touched: BTreeSet<Id> =
            recipe.inputs.iter().chain(recipe.outputs.iter()).map(|it| it.0).collect();
        let runs = runs.saturating_mul((DAY.0 * MICRO).into());
        let most = touched.iter().map(|&good| net(good).unsigned_abs()).max().filter(|&most| most > 0);
        let (runs, time) = match most.filter(|&most| {
            runs.saturating_mul(most) / time > MAX_WORK_RATE || runs.saturating_mul(most) > i128::MAX as u128
        }) {
            Some(most) => (MAX_WORK_RATE, most),
            None => (runs, time),
        };
        // Rounding up means that a work has never made less than its recipe says, nor used more.
        let rate = |good| -(-net(good) * runs as i128).div_euclid(time as i128);
        let flow = |&good| Some((goods.binary_search(&good).ok()?, rate(good))).filter(|it| it.1 != 0);
        touched.iter().filter_map(flow).collect()
    };
    let works: Vec<rules::Work> = recipes.iter().map(work).collect();
    let bounds: Vec<_> = economy.stores.iter().map(|(&good, store)| store.bound(stock.get(good))).collect();
    for (store, [made, used]) in economy.stores.values_mut().zip(rules::flows(&works, &bounds)) {
        (store.made, store.used) = (made as u64, used as u64);
    }
    let due = economy.threshold(&stock);
    require!(
        economy.stores.values().all(|it| it.made.max(it.used) <= MAX_RATE),
        "malformed",
        "its works are too fast"
    );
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
