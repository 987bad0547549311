//! Every view under a name, so that a new one reaches all hosts without a new function in any.

use std::collections::BTreeMap;

use farfield_campaign::Campaign;
use farfield_core::{Id, Name, Refusal, Value, World};

use super::{
    campaign,
    views::{self, text},
};
use crate::diagnostic::{nearest, quoted};

#[derive(Clone, Copy)]
enum Answer {
    Whole(fn(&World) -> Value),
    /// With the noun for what its id must be.
    One(&'static str, fn(&World, Id) -> Option<Value>),
}

fn list(items: impl Iterator<Item = Value>) -> Value {
    Value::List(items.collect())
}

#[rustfmt::skip]
const TOPICS: &[(&str, &str, Answer)] = {
    use Answer::{One, Whole};
    &[
        ("summary", "The tick, both checksums, the seed and `status`", Whole(|world| Value::Fields(views::summary(world)))),
        ("status", "Counts of forces, agents, waits and observers", Whole(views::status)),
        ("settings", "Every setting, as text", Whole(settings)),
        ("time_of_day", "The ticks since midnight", Whole(|world| Value::of(&world.time_of_day()))),
        ("totals", "All the `people`, `goods` and `units` that there are", Whole(|world| Value::of(&world.totals()))),
        ("forces", "Every force, live or eliminated", Whole(|world| list(world.forces().map(views::force)))),
        ("physical_forces", "The forces on stage", Whole(|world| list(world.physical_forces().map(views::force)))),
        ("observers", "Every observer", Whole(|world| list(world.observers().map(views::observer)))),
        ("routes", "Every route", Whole(|world| list(world.routes().map(views::route)))),
        ("places", "Every named position of the map", Whole(places)),
        ("settlements", "Every settlement", Whole(|world| list(world.settlements().map(|it| views::settlement(world, it))))),
        ("zones", "Every zone", Whole(|world| list(world.zones().map(|it| views::zone(world, it))))),
        ("closures", "Every closure of a road", Whole(|world| list(world.closures().map(views::closure)))),
        ("persons", "Every named person", Whole(|world| list(world.persons().map(|it| views::person(world, it))))),
        ("cohorts", "Every cohort", Whole(|world| list(world.cohorts().map(views::cohort)))),
        ("units", "Every type of unit", Whole(|world| list(world.unit_types().map(views::unit)))),
        ("polities", "Every polity", Whole(|world| list(world.polities().map(|it| campaign::polity(world, it))))),
        ("relations", "Each pair of polities that has a stance", Whole(|world| list(world.relations().map(campaign::relation)))),
        ("fights", "Every fight, with the strength of each force in it", Whole(|world| campaign::fights(world))),
        ("force", "The force", One("force", |world, id| world.force(id).map(views::force))),
        ("plan", "Its order, the steps ahead of it, and how far it has come", One("force", |world, id| world.force(id).map(views::plan))),
        ("remaining_route", "The points that it has still to pass", One("force", |world, id| world.force(id).map(|it| Value::of(&it.remaining_route())))),
        ("as_materialised", "What a `materialised` fact would say of it now", One("force", |world, id| world.force(id).map(|it| Value::of(&it.as_materialised())))),
        ("fight", "The fight that it is in, or null", One("force", |world, id| world.force(id).map(|it| campaign::fight(world, it)))),
        ("rallies", "When it can fight again if it has broken, or null", One("force", |world, id| world.force(id).map(|_| Value::of(&Campaign::of(world).rallies(id))))),
        ("army", "Its `levy`, `home`, `commander` and `goal`, or null if it is no army", One("force", |world, id| world.force(id).map(|it| campaign::army(world, it)))),
        ("fleet", "Its forces", One("fleet", |world, id| Some(world.fleet(id)).filter(|it| !it.is_empty()).map(Value::of))),
        ("members", "Its named `persons`, its `cohorts`, and how many are `unnamed`", One("force or settlement", members)),
        ("route", "The route", One("route", |world, id| world.route(id).map(views::route))),
        ("settlement", "The settlement", One("settlement", |world, id| world.settlement(id).map(|it| views::settlement(world, it)))),
        ("town", "Its `works`, `storage`, `building`, `famine`, `siege`, `capture` and `inbound` caravans", One("settlement", |world, id| world.settlement(id).map(|it| campaign::town(world, it)))),
        ("why_held", "The fact by which it last changed hands, and its causes", One("settlement", |world, id| world.settlement(id).map(|_| views::facts(world, Campaign::of(world).why_held(id))))),
        ("zone", "The zone", One("zone", |world, id| world.zone(id).map(|it| views::zone(world, it)))),
        ("person", "The person", One("person", |world, id| world.person(id).map(|it| views::person(world, it)))),
        ("cohort", "The cohort", One("cohort", |world, id| world.cohort(id).map(views::cohort))),
        ("polity", "Its `settlements`, its `armies`, and its `stances` to the others", One("polity", |world, id| world.is_polity(id).then(|| campaign::polity(world, id)))),
        ("unit", "The type of unit", One("unit", |world, id| world.unit(id).map(views::unit))),
        ("timers", "When each of its timers is next due", One("record", |world, id| world.exists(id).then(|| Value::of(&BTreeMap::from_iter(world.timers(id)))))),
        ("record", "Any mechanic's record as it is stored, by family", One("record", record)),
        ("explain", "Where it is, what it does next, and under `why` the reason that it is or is not on stage", One("record", views::explanation)),
        ("history", "The kept facts about it, oldest first", One("record", |world, id| Some(views::facts(world, world.history().about(id))))),
    ]
};

fn settings(world: &World) -> Value {
    let all = world.mechanics().settings();
    Value::Map(all.map(|it| (text(it.key()), text(it.format(world.setting(it))))).collect())
}

fn places(world: &World) -> Value {
    list(
        world
            .places()
            .map(|(id, location, at)| Value::Fields(fields! { id: id, location: location, at: at })),
    )
}

fn members(world: &World, id: Id) -> Option<Value> {
    (world.force(id).is_some() || world.settlement(id).is_some()).then(|| views::members(world, id))
}

fn record(world: &World, id: Id) -> Option<Value> {
    Some(world.describe(id)).filter(|parts| !parts.is_empty()).map(Value::Fields)
}

/// Each topic of [`query`], what its id must be if it takes one, and its answer. Lists are in order of id.
pub fn topics() -> impl Iterator<Item = (&'static str, Option<&'static str>, &'static str)> {
    TOPICS.iter().map(|&(topic, about, answer)| match answer {
        Answer::Whole(_) => (topic, None, about),
        Answer::One(noun, _) => (topic, Some(noun), about),
    })
}

/// Answers one of the [`topics`].
///
/// The refusal's code is `unknown_id` if there is no such record, and `malformed` for a bad question.
pub fn query(world: &World, topic: &str, id: Option<Name>) -> Result<Value, Refusal> {
    let answer = TOPICS.iter().find(|it| it.0 == topic).map(|it| it.2);
    match (answer, id.map(|id| id.text().map_or(id.clone(), |text| super::name_in(world, text)))) {
        (Some(Answer::Whole(answer)), None) => Ok(answer(world)),
        (Some(Answer::One(noun, answer)), Some(id)) => answer(world, id.id()).ok_or_else(|| {
            Refusal::unknown(id.id(), format_args!("there is no {noun} {:.300}", id.quoted()))
        }),
        (Some(Answer::Whole(_)), Some(_)) => Err(Refusal::malformed(format_args!("{topic:?} takes no id"))),
        (Some(Answer::One(..)), None) => Err(Refusal::malformed(format_args!("{topic:?} needs an id"))),
        (None, _) if super::QUESTIONS.iter().any(|it| it.0 == topic) => {
            Err(Refusal::malformed(format_args!("{topic:?} has keys, so it is for `ask`")))
        }
        (None, _) => {
            let near = nearest(topic, TOPICS.iter().map(|it| it.0).chain(super::QUESTIONS.map(|it| it.0)))
                .unwrap_or_default()
                .0;
            Err(Refusal::malformed(format_args!("unknown topic {}; the nearest is {near:?}", quoted(topic))))
        }
    }
}
