//! Which records and fields differ between two worlds.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use farfield_core::{
    Command, Fact, Id, Name, Phase, Tick, Upcoming, Value, World,
    fact::{JobFailed, Rejected},
    save::{Chunk, Family},
};

use super::Mismatch;
use crate::{state::LAYERS, verify::identity};

/// No more than this many are listed.
const MAX_MISMATCHES: usize = 1_000;

pub(super) fn name(worlds: [&World; 2], id: Id) -> Name {
    worlds.into_iter().map(|world| world.name(id)).find(|name| name.text().is_some()).unwrap_or(id.into())
}

/// A value on one line.
pub(super) fn show(worlds: [&World; 2], value: &Value) -> String {
    let show = |value: &Value| show(worlds, value);
    let join = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::None => "none".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => text.escape_debug().to_string(),
        Value::Id(id) => name(worlds, *id).to_string().escape_debug().to_string(),
        Value::List(items) => format!("[{}]", join(items.iter().map(show).collect())),
        Value::Fields(fields) => {
            format!(
                "{{{}}}",
                join(fields.iter().map(|(key, value)| format!("{key}: {}", show(value))).collect())
            )
        }
        Value::Map(pairs) => {
            let pair = |(key, value): &_| format!("{}: {}", show(key), show(value));
            format!("{{{}}}", join(pairs.iter().map(pair).collect()))
        }
        other => format!("{other:?}"),
    }
}

pub(super) struct Comparison<'a> {
    worlds: [&'a World; 2],
    pub(super) found: Vec<Mismatch>,
    pub(super) truncated: bool,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(worlds: [&'a World; 2]) -> Comparison<'a> {
        Comparison { worlds, found: Vec::new(), truncated: false }
    }

    /// Descends as far as the two have the same shape, and lists the leaves that differ.
    pub(super) fn values(&mut self, family: &'static str, id: Id, field: &str, pair: [Option<&Value>; 2]) {
        if pair[0] == pair[1] || self.truncated {
            return;
        }
        let child = |key: &str| if field.is_empty() { key.into() } else { format!("{field}.{key}") };
        match pair {
            [Some(Value::Fields(a)), Some(Value::Fields(b))]
                if a.iter().map(|a| a.0).eq(b.iter().map(|b| b.0)) =>
            {
                for ((key, a), (_, b)) in a.iter().zip(b) {
                    self.values(family, id, &child(key), [Some(a), Some(b)]);
                }
            }
            [Some(Value::List(a)), Some(Value::List(b))] => {
                for at in (0..a.len().max(b.len())).filter(|&at| a.get(at) != b.get(at)) {
                    self.values(family, id, &format!("{field}[{at}]"), [a.get(at), b.get(at)]);
                }
            }
            // Maps that differ only in their order, as hash maps do, are listed whole.
            [Some(Value::Map(a)), Some(Value::Map(b))] if !self.is_reordering(a, b) => {
                let mut keyed = BTreeMap::<String, [Option<&Value>; 2]>::new();
                for (side, pairs) in [a, b].into_iter().enumerate() {
                    for (key, value) in pairs {
                        keyed.entry(show(self.worlds, key)).or_default()[side] = Some(value);
                    }
                }
                keyed.into_iter().for_each(|(key, pair)| self.values(family, id, &child(&key), pair));
            }
            _ if self.found.len() == MAX_MISMATCHES => self.truncated = true,
            [first, second] => {
                let (record, first, second) = (name(self.worlds, id), first.cloned(), second.cloned());
                self.found.push(Mismatch { family, record, field: field.into(), first, second });
            }
        }
    }

    fn is_reordering(&self, a: &[(Value, Value)], b: &[(Value, Value)]) -> bool {
        let [a, b] = [a, b].map(|pairs| {
            pairs.iter().map(|(key, value)| (show(self.worlds, key), value)).collect::<BTreeMap<_, _>>()
        });
        a == b
    }

    fn owned(&mut self, family: &'static str, id: Id, field: &str, pair: [Option<Value>; 2]) {
        self.values(family, id, field, pair.each_ref().map(Option::as_ref));
    }

    fn of_the_world(&mut self, field: &str, value: impl Fn(&World) -> Value) {
        self.owned("world", Id::WORLD, field, self.worlds.map(|world| Some(value(world))));
    }

    /// All that a checksum covers. Facts are searched only within `ticks`.
    pub(super) fn state(&mut self, ticks: RangeInclusive<Tick>) {
        self.of_the_world("seed", |world| Value::of(&world.seed()));
        let names: BTreeSet<_> =
            self.worlds.iter().flat_map(|world| world.families()).map(Family::name).collect();
        // The kernel's bookkeeping follows from the records, so they are named first.
        let (kernel, others): (Vec<_>, Vec<_>) =
            names.into_iter().partition(|name| name.starts_with("world."));
        others.into_iter().chain(kernel).for_each(|name| self.family(name));
        self.facts(ticks);
        if self.found.is_empty() {
            self.of_the_world("checksum", |world| Value::Text(world.checksum().to_string()));
        }
    }

    /// What no checksum covers.
    pub(super) fn clock_and_commands(&mut self) {
        self.of_the_world("tick", |world| Value::of(&world.now().0));
        self.of_the_world("horizon", |world| Value::of(&world.horizon().map(|tick| tick.0)));
        self.of_the_world("jobs", |world| Value::of(&world.jobs_run()));
        let mut pending = self.worlds.map(World::pending_commands);
        for at in 0_u64.. {
            let pair = pending.each_mut().map(Iterator::next);
            if pair[0].map(identity) != pair[1].map(identity) {
                let values = [0, 1].map(|side| pair[side].map(|command| self.command(side, command)));
                // One that is missing shifts all those after it, so only the first is listed.
                return self.owned("world", Id::WORLD, &format!("pending_commands[{at}]"), values);
            }
            if pair[0].is_none() {
                return;
            }
        }
    }

    fn command(&self, side: usize, command: &Command) -> Value {
        Value::Fields(vec![
            ("tick", Value::of(&command.tick().map(|tick| tick.0))),
            ("source", Value::of(&command.source())),
            (command.name(), command.fields(self.worlds[side].mechanics())),
        ])
    }

    fn family(&mut self, name: &'static str) {
        let families = self.worlds.map(|world| world.family(name));
        let ranges = match families {
            [Some(left), Some(right)] => left.may_differ(right),
            _ => vec![Id(0)..=Id(u64::MAX)],
        };
        let (mut chunks, mut next) = ([Chunk::default(), Chunk::default()], Some(Id(0)));
        for range in ranges {
            // Equal bytes settle a few hundred records without describing any of them.
            while let Some(from) = next.map(|next| next.max(*range.start()))
                && from <= *range.end()
                && !self.truncated
            {
                let ends = [0, 1].map(|side| {
                    let filled = families[side].is_some_and(|family| family.chunk(from, &mut chunks[side]));
                    filled.then(|| *chunks[side].ids().end())
                });
                let Some(last) = ends.into_iter().flatten().min() else { return };
                if ends[0] != ends[1] || chunks[0].bytes() != chunks[1].bytes() {
                    let ids = |family: Family<'a>| family.ids_from(from).take_while(move |&id| id <= last);
                    let ids: BTreeSet<_> = families.into_iter().flatten().flat_map(ids).collect();
                    ids.into_iter().for_each(|id| self.record(name, families, id));
                }
                next = last.0.checked_add(1).map(Id);
            }
        }
    }

    fn record(&mut self, name: &'static str, families: [Option<Family<'_>>; 2], id: Id) {
        let (pair, listed) = (families.map(|family| family?.describe(id)), self.found.len());
        // Stored jobs are opaque bytes, which only their mechanics can read.
        if pair[0] != pair[1] && matches!(name, "world.jobs" | "world.presence_jobs") {
            let of_the_family = |job: &Upcoming| (job.phase >= Phase::REVIEW) == (name != "world.jobs");
            let job =
                |job: Upcoming| Value::Fields(vec![("tick", Value::of(&job.tick.0)), (job.name, job.fields)]);
            let jobs = |world: &World| {
                Value::List(world.jobs_of(id).into_iter().filter(of_the_family).map(job).collect())
            };
            self.owned(name, id, "jobs", self.worlds.map(|world| Some(jobs(world))));
        }
        if self.found.len() == listed {
            self.owned(name, id, "", pair);
        }
    }

    /// The first fact of each layer that differs, among those that both still keep.
    fn facts(&mut self, ticks: RangeInclusive<Tick>) {
        let kept = self.worlds.map(|world| world.history().during(ticks.clone()));
        let describe = |fact: &Fact| {
            // Two builds may word a refusal differently, and agree.
            let reason = fact.get::<Rejected>().map(|rejected| rejected.reason);
            let reason = reason.or_else(|| fact.get::<JobFailed>().map(|failed| failed.reason));
            let only = |reason: String| Value::Fields(vec![("reason", Value::of(&reason))]);
            Value::Fields(vec![
                ("tick", Value::of(&fact.tick().0)),
                ("id", Value::Id(fact.subject())),
                ("cause", Value::of(&fact.cause())),
                (fact.name(), reason.map_or_else(|| fact.fields(), only)),
            ])
        };
        for layer in LAYERS {
            let numbered = kept.each_ref().map(|facts| {
                let of_the_layer = facts.iter().filter(|fact| fact.id().layer() == layer);
                of_the_layer.map(|fact| (fact.id(), fact)).collect::<BTreeMap<_, _>>()
            });
            let counts = self.worlds.map(|world| world.history().count(layer));
            for &id in numbered.iter().flat_map(BTreeMap::keys).collect::<BTreeSet<_>>() {
                let pair = numbered.each_ref().map(|facts| facts.get(&id).copied());
                let dropped = (0..2).any(|side| pair[side].is_none() && id.number() <= counts[side]);
                let values = pair.map(|fact| fact.map(describe));
                if !dropped && values[0] != values[1] {
                    let subject = pair[0].or(pair[1]).map_or(Id::WORLD, Fact::subject);
                    self.owned("history", subject, &id.to_string(), values);
                    break;
                }
            }
        }
    }
}
