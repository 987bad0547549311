//! What the hosts in other languages show of a store, as JSON.

use std::ops::RangeInclusive;

use crate::{
    Tick, Value, World,
    replay::store::{Generation, Restored, Store, StoreError},
    scenario::json,
};

/// Each slot with its generations, the latest first.
pub fn list(store: &mut Store) -> Result<Value, StoreError> {
    let number = |number: u64| Value::Integer(number.into());
    let generation = |it: Generation| {
        let fields = [
            ("number", number(it.number)),
            ("tick", number(it.tick.0)),
            ("recorded", Value::of(&it.recorded)),
        ];
        Value::Fields(fields.into())
    };
    let slot = |(store, name): (&mut Store, String)| {
        let generations = store.generations(&name)?.into_iter().map(generation).collect();
        Ok(Value::Fields(vec![("slot", Value::Text(name)), ("generations", Value::List(generations))]))
    };
    store.slots()?.into_iter().map(|name| slot((store, name))).collect::<Result<_, _>>().map(Value::List)
}

/// The facts of some ticks, from a slot's latest generation and its archive, with the names that a world has for them.
pub fn history(
    store: &mut Store,
    slot: &str,
    world: &World,
    ticks: RangeInclusive<Tick>,
) -> Result<Value, StoreError> {
    let facts = store.reader(slot, world.mechanics().clone())?.history(ticks)?;
    Ok(Value::List(facts.iter().map(|fact| json::fact(world, fact)).collect()))
}

/// What a player should be told of a load that had to pass over damage, or nothing.
pub fn warning<T>(restored: &Restored<T>) -> Option<String> {
    let lost = if restored.complete { "nothing is lost" } else { "the latest play is lost" };
    let (damage, generation) = (restored.damage.join("; "), restored.generation);
    (!damage.is_empty()).then(|| format!("{damage}; generation {generation} was opened, and {lost}"))
}
