//! The JSON forms of what only the command line prints: whole worlds, stores, replays, differences and stored records.

use std::cell::RefCell;

use farfield_core::{Fact, Upcoming, Value, World};
use farfield_replay::{
    Checkpoint, Difference, Mismatch, Origin, RULES_VERSION, Rerun, SavedRecord, Verification,
};
pub(crate) use farfield_scenario::json::{Named, explanation, fact, summary};
use serde::{
    Serialize, Serializer,
    ser::{SerializeMap, SerializeSeq},
};

use crate::store::Listing;

/// Described as the engine describes its own.
macro_rules! fields {
    ($($key:ident: $value:expr),+ $(,)?) => { vec![$((stringify!($key), Value::of(&$value))),+] };
}

/// A world's summary and all its records, of which only one at a time is ever a [`Value`].
pub(crate) struct Whole<'a>(pub &'a World);

impl Serialize for Whole<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (world, mut object) = (self.0, serializer.serialize_map(None)?);
        for (key, value) in summary(world) {
            object.serialize_entry(key, &Named(Some(world), &value))?;
        }
        for (key, items) in farfield_scenario::json::records(world) {
            object.serialize_entry(key, &List(world, RefCell::new(items)))?;
        }
        object.end()
    }
}

struct List<'a, I>(&'a World, RefCell<I>);

impl<I: Iterator<Item = Value>> Serialize for List<'_, I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        self.1.borrow_mut().try_for_each(|item| list.serialize_element(&Named(Some(self.0), &item)))?;
        list.end()
    }
}

pub(crate) fn store(listing: &Listing) -> farfield_scenario::json::Fields {
    let slot = |(name, generations): &(String, Vec<_>)| {
        let generation = |it: &farfield_replay::store::Generation| {
            Value::Fields(
                fields! { number: it.number, tick: it.tick, jobs: it.jobs, recorded: it.recorded, rules: it.rules },
            )
        };
        let generations = Value::List(generations.iter().map(generation).collect());
        Value::Fields(vec![("name", Value::of(name)), ("generations", generations)])
    };
    let mut all =
        fields! { keeps: listing.keeps, pruned: listing.pruned, pruned_facts: listing.pruned_facts };
    all.push(("slots", Value::List(listing.slots.iter().map(slot).collect())));
    all
}

fn checkpoint(at: &Checkpoint) -> farfield_scenario::json::Fields {
    fields! {
        tick: at.tick,
        checksum: at.checksum.to_string(),
        world_checksum: at.world_checksum.to_string(),
        jobs: at.jobs,
    }
}

pub(crate) fn verdict(verdict: &Verification) -> Value {
    let divergence = verdict.divergence.as_ref().map_or(Value::None, |divergence| {
        Value::Fields(vec![
            ("last_agreed", Value::of(&divergence.last_agreed)),
            ("recorded", Value::Fields(checkpoint(&divergence.recorded))),
            ("replayed", Value::Fields(checkpoint(&divergence.replayed))),
        ])
    });
    let mut all = summary(&verdict.world);
    all.extend([("checkpoints", Value::of(&verdict.agreed)), ("divergence", divergence)]);
    Value::Fields(all)
}

pub(crate) fn rerun(rerun: &Rerun) -> Value {
    let change = rerun.change.as_ref().map_or(Value::None, |change| {
        let named = |it: &Fact| {
            let mut value = fact(change.world_for(it), it);
            change.world_for(it).name_ids(&mut value);
            value
        };
        let [old, new] = [&change.old, &change.new].map(|it| it.as_ref().map_or(Value::None, named));
        Value::Fields(vec![("tick", Value::of(&change.tick)), ("old", old), ("new", new)])
    });
    let compared = rerun.compared.as_ref().map(|it| fields! { from: it.start(), until: it.end() });
    let mut all = summary(&rerun.world);
    all.extend(
        fields! { old_rules: rerun.rules, rules: RULES_VERSION, history_dropped: rerun.history_dropped },
    );
    all.extend([("compared", compared.map_or(Value::None, Value::Fields)), ("change", change)]);
    Value::Fields(all)
}

pub(crate) fn difference(difference: &Difference) -> Value {
    let origin = match difference.origin {
        Origin::Command => "command",
        Origin::Job => "job",
        Origin::Start => "start",
        Origin::Unreproduced { .. } => "unreproduced",
        _ => "states",
    };
    let job = |job: &Option<Upcoming>| {
        job.as_ref().map_or(Value::None, |job| {
            let mut all = fields! { name: job.name, phase: job.phase.to_string(), id: difference.name(job.id).to_string() };
            all.push(("fields", job.fields.clone()));
            Value::Fields(all)
        })
    };
    let mismatch = |mismatch: &Mismatch| {
        let mut all =
            fields! { family: mismatch.family, record: mismatch.record.to_string(), field: mismatch.field };
        let values = [("first", &mismatch.first), ("second", &mismatch.second)];
        all.extend(values.map(|(side, value)| (side, value.clone().unwrap_or(Value::None))));
        Value::Fields(all)
    };
    let mut all =
        fields! { equal: false, tick: difference.tick, origin: origin, truncated: difference.truncated };
    all.push(("ran", Value::List(difference.jobs.iter().map(job).collect())));
    all.push((
        "differences",
        Value::List(difference.job_mismatches.iter().chain(&difference.mismatches).map(mismatch).collect()),
    ));
    Value::Fields(all)
}

pub(crate) fn saved_record(record: SavedRecord) -> Value {
    let parts = record.parts.into_iter().map(|(family, part)| (Value::Text(family), part)).collect();
    Value::Fields(vec![("id", Value::Text(record.name.to_string())), ("records", Value::Map(parts))])
}
