//! Facts, counts, records and explanations, each with the keys that it has in JSON.

use std::{collections::BTreeMap, fmt::Display};

use farfield_core::{
    Closure, Cohort, Fact, Field, Force, Id, Observer, Person, Route, Settlement, State, UnitType, Value,
    World, Zone,
};

/// The keys of an object, to which a host may add its own.
pub type Fields = Vec<(&'static str, Value)>;

pub(super) fn text(value: impl Display) -> Value {
    Value::Text(value.to_string())
}

/// A fact: `tick`, `fact`, `id` and `n`, then `cause` and `tag` if it has them, then its own fields.
pub fn fact(state: &State, fact: &Fact) -> Value {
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

pub(super) fn facts(state: &State, facts: impl IntoIterator<Item = Fact>) -> Value {
    Value::List(facts.into_iter().map(|it| fact(state, &it)).collect())
}

/// The counts of [`World::status`].
pub fn status(world: &World) -> Value {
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
    Value::Fields(counts)
}

/// `tick`, `checksum`, `world_checksum`, `jobs`, `seed` and `status`.
pub fn summary(world: &World) -> Fields {
    let mut summary = fields! {
        tick: world.now(),
        checksum: world.checksum().to_string(),
        world_checksum: world.world_checksum().to_string(),
        jobs: world.jobs_run(),
    };
    summary.extend([("seed", text(world.seed())), ("status", status(world))]);
    summary
}

/// [`World::explain`], with `physical` and `why`, the verdict in words, for a force.
pub fn explanation(world: &World, id: Id) -> Option<Value> {
    let explanation = world.explain(id)?;
    let Value::Fields(mut fields) = Value::of(&explanation) else { return None };
    // A value does not keep its ids through being described again.
    fields.retain(|(key, _)| *key != "records");
    fields.push(("records", explanation.records.clone()));
    fields.push(("physical", Value::of(&explanation.presence.as_ref().map(|verdict| verdict.physical))));
    fields.push(("why", Value::of(&explanation.presence.as_ref().map(ToString::to_string))));
    Some(Value::Fields(fields))
}

/// The lists `forces`, `observers`, `routes`, `settlements`, `polities`, `persons` and `zones`, each made an item at a time.
pub fn records(world: &World) -> [(&'static str, Box<dyn Iterator<Item = Value> + '_>); 7] {
    [
        ("forces", Box::new(world.forces().map(force))),
        ("observers", Box::new(world.observers().map(observer))),
        ("routes", Box::new(world.routes().map(route))),
        ("settlements", Box::new(world.settlements().map(|it| settlement(world, it)))),
        ("polities", Box::new(world.polities().map(|it| polity(world, it)))),
        ("persons", Box::new(world.persons().map(|it| person(world, it)))),
        ("zones", Box::new(world.zones().map(|it| zone(world, it)))),
    ]
}

/// A force as of now.
pub fn force(force: Force) -> Value {
    let mut all = fields! {
        id: force.id(),
        kind: force.kind(),
        duty: force.duty(),
        step: force.step(),
        label: force.label(),
        at: force.position(),
        strength: force.strength(),
        casualties: force.casualties(),
        physical: force.is_physical(),
        eliminated: force.is_eliminated(),
        route: force.route(),
        parked: force.is_parked(),
        waiting: force.is_waiting(),
        agents: force.agents(),
        token: force.token(),
        pins: force.pins(),
        polity: force.polity(),
        arrives: force.arrives(),
        blocked: force.obstacle(),
        zones: force.zones().collect::<Vec<_>>(),
        members: force.members(),
        carrier: force.carrier(),
        passengers: force.passengers(),
        free_seats: force.free_seats(),
    };
    all.extend(Field::ALL.iter().filter_map(|field| Some((field.key, field.get?(force)))));
    let voyage =
        force.voyage().map(|it| Value::Fields(fields! { route: it.route, to: it.to, arrives: it.arrives }));
    all.push(("voyage", voyage.unwrap_or(Value::None)));
    Value::Fields(all)
}

/// What a force is about, and how far it has come.
pub(super) fn plan(force: Force) -> Value {
    let steps =
        force.steps().map(|(index, step)| Value::Fields(fields! { index: index, does: step.to_string() }));
    let mut all = fields! {
        duty: force.duty(),
        label: force.label(),
        step: force.step(),
        ends: force.plan_ends(),
        interrupted_by: force.interruption(),
        detour: force.detour(),
        target: force.target(),
        home: force.home(),
        by_road: force.goes_by_road(),
        progress_m: force.progress(),
        next_point: force.next_point(),
        travel_speed: force.travel_speed(),
        driven: force.is_driven(),
    };
    all.push(("steps", Value::List(steps.collect())));
    Value::Fields(all)
}

/// Who is in a force or a settlement.
pub(super) fn members(state: &State, place: Id) -> Value {
    let mut all =
        fields! { persons: Vec::from_iter(state.persons_in(place)), unnamed: state.unnamed_in(place) };
    all.push(("cohorts", Value::List(state.cohorts_in(place).map(cohort).collect())));
    Value::Fields(all)
}

pub(super) fn cohort(cohort: Cohort) -> Value {
    Value::Fields(fields! { id: cohort.id, place: cohort.place, count: cohort.count })
}

/// An observer as of now.
pub fn observer(observer: Observer) -> Value {
    Value::Fields(
        fields! { id: observer.name, at: observer.at, location: observer.location, class: observer.class },
    )
}

/// A route, with a count of its points.
pub fn route(route: Route) -> Value {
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

/// A zone. `watch` is true or a list, and a circle has `at` and `radius_m` where others have `rings`.
pub(super) fn zone(state: &State, zone: Zone) -> Value {
    let mut all = fields! { id: zone.id(), location: zone.location(), blocks: zone.blocks() };
    all.push(("watch", zone.watches().map_or(Value::Bool(true), |names| Value::of(&names))));
    all.extend(match zone.circle() {
        Some((at, radius)) => fields! { at: at, radius_m: radius },
        None => fields! { rings: zone.rings() },
    });
    all.extend(fields! { meters: BTreeMap::from_iter(state.zone_meters(zone.id())), data: state.zone_data(zone.id()) });
    Value::Fields(all)
}

pub(super) fn closure((id, closure): (Id, Closure)) -> Value {
    Value::Fields(fields! { id: id, location: closure.location, at: closure.at, radius_m: closure.radius })
}

/// A settlement as of now.
pub fn settlement(state: &State, settlement: Settlement) -> Value {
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
    all.extend(details(state, settlement.id()));
    Value::Fields(all)
}

/// The `meters` and the `data` of any record.
pub(super) fn details(state: &State, id: Id) -> Fields {
    fields! { meters: BTreeMap::from_iter(state.meters(id)), data: state.data(id) }
}

pub(super) fn person(state: &State, person: Person) -> Value {
    Value::Fields(
        [fields! { id: person.id, place: person.place, unit: person.unit }, details(state, person.id)]
            .concat(),
    )
}

pub(super) fn polity(state: &State, id: Id) -> Value {
    Value::Fields([fields! { id: id }, details(state, id)].concat())
}

pub(super) fn unit(unit: UnitType) -> Value {
    Value::Fields(fields! {
        id: unit.name(),
        crew: unit.crew(),
        vehicle: unit.is_vehicle(),
        seats: unit.seats(),
        capacity: unit.capacity(),
        speed: unit.speed(),
        moves: unit.moves(),
        agents: unit.agents(),
        target: unit.target().map_or(UnitType::SOFT.into(), ToString::to_string),
        weapons: unit.weapons(),
    })
}
