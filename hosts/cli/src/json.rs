//! The JSON forms of facts and of a world. Ids and hashes are strings, since many readers of JSON
//! lose the digits of a 64-bit number.

use std::fmt::Display;

use farfield_core::{Fact, Force, Observer, Route, Settlement, State, Upcoming, Value, World};
use farfield_replay::{Checkpoint, Difference, Mismatch, Origin, SavedRecord, Verdict};
use serde::{Serialize, Serializer, ser::SerializeMap};

type Fields = Vec<(&'static str, Value)>;

/// Any value, with its ids as the host wrote them if there is a world to ask.
pub(crate) struct Named<'a>(pub Option<&'a State>, pub &'a Value);

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Named(state, value) = *self;
        match value {
            Value::Bool(flag) => flag.serialize(serializer),
            Value::Integer(number) => number.serialize(serializer),
            Value::Number(number) => number.serialize(serializer),
            Value::Text(text) => text.serialize(serializer),
            Value::Id(_) => key_text(state, value).serialize(serializer),
            Value::List(items) => serializer.collect_seq(items.iter().map(|item| Named(state, item))),
            Value::Fields(fields) => {
                let mut object = serializer.serialize_map(Some(fields.len()))?;
                for (key, value) in fields {
                    match (*key == "data").then(|| utf8(value)).flatten() {
                        Some(text) => object.serialize_entry(key, &text)?,
                        None => object.serialize_entry(key, &Named(state, value))?,
                    }
                }
                object.end()
            }
            Value::Map(entries) => {
                let mut named: Vec<_> =
                    entries.iter().map(|(key, it)| (key_text(state, key), Named(state, it))).collect();
                named.sort_by(|a, b| a.0.cmp(&b.0));
                serializer.collect_map(named)
            }
            _ => serializer.serialize_none(),
        }
    }
}

/// A host's bytes as text, as a scenario gives them, unless they are not text.
fn utf8(value: &Value) -> Option<String> {
    let Value::List(items) = value else { return None };
    let byte =
        |item: &Value| if let Value::Integer(number) = item { u8::try_from(*number).ok() } else { None };
    String::from_utf8(items.iter().map(byte).collect::<Option<_>>()?).ok()
}

fn key_text(state: Option<&State>, key: &Value) -> String {
    match key {
        Value::Text(text) => text.clone(),
        Value::Id(id) => state.map_or((*id).into(), |state| state.name(*id)).to_string(),
        other => serde_json::to_string(&Named(state, other)).unwrap_or_default(),
    }
}

/// Turns each id into its name, for what prints a value without the world at hand.
pub(crate) fn name_ids(state: &State, value: &mut Value) {
    match value {
        Value::Id(id) => *value = text(state.name(*id)),
        Value::List(items) => items.iter_mut().for_each(|item| name_ids(state, item)),
        Value::Fields(fields) => fields.iter_mut().for_each(|(_, field)| name_ids(state, field)),
        Value::Map(entries) => {
            entries.iter_mut().flat_map(|(key, it)| [key, it]).for_each(|it| name_ids(state, it))
        }
        _ => {}
    }
}

fn text(value: impl Display) -> Value {
    Value::Text(value.to_string())
}

/// A field for each `key: value`, described as the engine describes its own.
macro_rules! fields {
    ($($key:ident: $value:expr),+ $(,)?) => { vec![$((stringify!($key), Value::of(&$value))),+] };
}

pub(crate) fn fact(state: &State, fact: &Fact) -> Value {
    const OURS: [&str; 6] = ["tick", "fact", "id", "n", "cause", "tag"];
    let mut line = fields! { tick: fact.tick(), fact: fact.name(), id: state.subject_of(fact).to_string(), n: fact.id() };
    line.extend(fact.cause().map(|cause| ("cause", text(cause))));
    line.extend(fact.tag().map(|tag| ("tag", text(tag))));
    match fact.fields() {
        Value::None => {}
        Value::Fields(own) if own.iter().all(|(key, _)| !OURS.contains(key)) => line.extend(own),
        other => line.push(("value", other)),
    }
    Value::Fields(line)
}

pub(crate) fn summary(world: &World) -> Fields {
    let status = world.status();
    let mut counts = fields! {
        forces: status.forces,
        physical: status.physical,
        active_agents: status.active_agents,
        peak_agents: status.peak_agents,
        agent_budget: status.agent_budget,
        over_budget: status.over_budget,
        waiting: status.waiting,
        refusals: status.refusals,
        late: status.late,
        parked: status.parked,
        parked_in_fleets: status.parked_in_fleets,
        observers: status.observers,
        backlog: status.backlog,
    };
    counts.push((
        "kinds",
        Value::Map(status.kinds.iter().map(|(kind, n)| (text(kind), Value::of(n))).collect()),
    ));
    let mut summary = checkpoint(&Checkpoint::of(world));
    summary.extend([("seed", text(world.seed())), ("status", Value::Fields(counts))]);
    summary
}

fn checkpoint(at: &Checkpoint) -> Fields {
    fields! {
        tick: at.tick,
        checksum: at.checksum.to_string(),
        world_checksum: at.world_checksum.to_string(),
        jobs: at.jobs,
    }
}

pub(crate) fn verdict(verdict: &Verdict) -> Value {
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
        let values = [("first", &mismatch.left), ("second", &mismatch.right)];
        all.extend(values.map(|(side, value)| (side, value.clone().unwrap_or(Value::None))));
        Value::Fields(all)
    };
    let mut all =
        fields! { equal: false, tick: difference.tick, origin: origin, truncated: difference.truncated };
    all.push(("jobs", Value::List(difference.jobs.iter().map(job).collect())));
    all.push((
        "differences",
        Value::List(difference.job_mismatches.iter().chain(&difference.mismatches).map(mismatch).collect()),
    ));
    Value::Fields(all)
}

pub(crate) fn saved_record(record: SavedRecord) -> Value {
    let parts = record.parts.into_iter().map(|(family, part)| (Value::Text(family), part)).collect();
    Value::Fields(vec![("id", text(record.name)), ("records", Value::Map(parts))])
}

pub(crate) fn records(world: &World) -> Fields {
    vec![
        ("forces", Value::List(world.forces().map(force).collect())),
        ("observers", Value::List(world.observers().map(observer).collect())),
        ("routes", Value::List(world.routes().map(route).collect())),
        ("settlements", Value::List(world.settlements().map(|it| settlement(world, it)).collect())),
    ]
}

fn force(force: Force) -> Value {
    let mut all = fields! {
        id: force.id(),
        kind: force.kind(),
        duty: force.duty(),
        at: force.position(),
        strength: force.strength(),
        casualties: force.casualties(),
        physical: force.is_physical(),
        eliminated: force.is_eliminated(),
        cargo: force.cargo(),
        location: force.address().location,
        heading: force.heading(),
        speed: force.speed(),
        route: force.route(),
        importance: force.importance(),
        parked: force.is_parked(),
        waiting: force.is_waiting(),
        token: force.token(),
        pins: force.pins(),
        profile: force.profile(),
        fleet: force.fleet(),
        capacity: force.capacity(),
        data: force.data(),
    };
    let voyage =
        force.voyage().map(|it| Value::Fields(fields! { route: it.route, to: it.to, arrives: it.arrives }));
    all.push(("voyage", voyage.unwrap_or(Value::None)));
    Value::Fields(all)
}

fn observer(observer: Observer) -> Value {
    Value::Fields(
        fields! { id: observer.name, at: observer.at, location: observer.location, class: observer.class },
    )
}

fn route(route: Route) -> Value {
    let mut all = fields! {
        id: route.id,
        length_m: route.length,
        location: route.location,
        points: route.path.points().len(),
    };
    all.push(("loop", Value::Bool(route.path.is_loop())));
    all.extend(
        route.between.into_iter().flat_map(|(from, to, time)| fields! { from: from, to: to, duration: time }),
    );
    Value::Fields(all)
}

fn settlement(state: &State, settlement: Settlement) -> Value {
    let mut all = fields! {
        id: settlement.id(),
        stock: settlement.stock(),
        population: settlement.population(),
        persons: state.persons_in(settlement.id()).count(),
        at: settlement.position(),
        location: settlement.address().location,
        polity: settlement.polity(),
        tier: settlement.tier(),
    };
    let prices = settlement.storage().map(|(good, _)| (Value::Id(good), Value::of(&settlement.price(good))));
    all.push(("prices", Value::Map(prices.collect())));
    Value::Fields(all)
}
