//! Every view under a name, so that a new one reaches all hosts without a new function in any.

use farfield_core::{Id, Name, Refusal, Value, World};

use super::views::{self, text};
use crate::diagnostic::{nearest, quoted};

#[derive(Clone, Copy)]
enum Answer {
    Whole(fn(&World) -> Value),
    One(fn(&World, Id) -> Option<Value>),
}

fn list(items: impl Iterator<Item = Value>) -> Value {
    Value::List(items.collect())
}

const TOPICS: [(&str, Answer); 26] = {
    use Answer::{One, Whole};
    [
        ("summary", Whole(|world| Value::Fields(views::summary(world)))),
        ("status", Whole(views::status)),
        ("settings", Whole(settings)),
        ("forces", Whole(|world| list(world.forces().map(views::force)))),
        ("physical_forces", Whole(|world| list(world.physical_forces().map(views::force)))),
        ("observers", Whole(|world| list(world.observers().map(views::observer)))),
        ("routes", Whole(|world| list(world.routes().map(views::route)))),
        ("settlements", Whole(|world| list(world.settlements().map(|it| views::settlement(world, it))))),
        ("zones", Whole(|world| list(world.zones().map(|it| views::zone(world, it))))),
        ("closures", Whole(|world| list(world.closures().map(views::closure)))),
        ("persons", Whole(|world| list(world.persons().map(|it| views::person(world, it))))),
        ("polities", Whole(|world| list(world.polities().map(|it| views::polity(world, it))))),
        ("units", Whole(|world| list(world.unit_types().map(views::unit)))),
        ("cohorts", Whole(cohorts)),
        ("force", One(|world, id| world.force(id).map(views::force))),
        ("remaining_route", One(|world, id| world.force(id).map(|it| Value::of(&it.remaining_route())))),
        ("as_materialised", One(|world, id| world.force(id).map(|it| Value::of(&it.as_materialised())))),
        ("route", One(|world, id| world.route(id).map(views::route))),
        ("settlement", One(|world, id| world.settlement(id).map(|it| views::settlement(world, it)))),
        ("zone", One(|world, id| world.zone(id).map(|it| views::zone(world, it)))),
        ("person", One(|world, id| world.person(id).map(|it| views::person(world, it)))),
        ("polity", One(|world, id| world.is_polity(id).then(|| views::polity(world, id)))),
        ("unit", One(|world, id| world.unit(id).map(views::unit))),
        ("record", One(record)),
        ("explain", One(views::explanation)),
        ("history", One(history)),
    ]
};

fn settings(world: &World) -> Value {
    let all = world.mechanics().settings();
    Value::Map(all.map(|it| (text(it.key()), text(it.format(world.setting(it))))).collect())
}

fn cohorts(world: &World) -> Value {
    list(world.cohorts().map(|it| Value::Fields(fields! { id: it.id, place: it.place, count: it.count })))
}

fn record(world: &World, id: Id) -> Option<Value> {
    Some(world.describe(id)).filter(|parts| !parts.is_empty()).map(Value::Fields)
}

fn history(world: &World, id: Id) -> Option<Value> {
    Some(list(world.history().about(id).iter().map(|fact| views::fact(world, fact))))
}

/// Answers a question that is asked by name.
///
/// | Topic | Takes an id | Gives |
/// |---|---|---|
/// | `summary`, `status` | no | [`summary`](super::summary), [`status`](super::status) |
/// | `settings` | no | Every setting, as text |
/// | `forces`, `physical_forces`, `observers`, `routes`, `settlements`, `zones`, `closures`, `persons`, `polities`, `units`, `cohorts` | no | A list, in order of id |
/// | `force`, `route`, `settlement`, `zone`, `person`, `polity`, `unit` | yes | One of those |
/// | `remaining_route` | yes | The points that a force has still to pass |
/// | `as_materialised` | yes | What a `materialised` fact would say of a force now |
/// | `record` | yes | Any mechanic's record as it is stored, by family |
/// | `explain` | yes | [`explanation`](super::explanation) |
/// | `history` | yes | The kept facts about it, oldest first |
///
/// The refusal's code is `unknown_id` if there is no such record, and `malformed` for a bad question.
pub fn query(world: &World, topic: &str, id: Option<Name>) -> Result<Value, Refusal> {
    let answer = TOPICS.iter().find(|(name, _)| *name == topic).map(|(_, answer)| *answer);
    match (answer, id.map(|id| id.text().map_or(id.clone(), |text| super::name_in(world, text)))) {
        (Some(Answer::Whole(answer)), None) => Ok(answer(world)),
        (Some(Answer::One(answer)), Some(id)) => answer(world, id.id()).ok_or_else(|| {
            let noun = match topic {
                "explain" => "record",
                "remaining_route" | "as_materialised" => "force",
                noun => noun,
            };
            Refusal::unknown(id.id(), format_args!("there is no {noun} {:.300}", id.quoted()))
        }),
        (Some(Answer::Whole(_)), Some(_)) => Err(Refusal::malformed(format_args!("{topic:?} takes no id"))),
        (Some(Answer::One(_)), None) => Err(Refusal::malformed(format_args!("{topic:?} needs an id"))),
        (None, _) => {
            let near = nearest(topic, TOPICS.map(|(name, _)| name)).unwrap_or_default().0;
            Err(Refusal::malformed(format_args!("unknown topic {}; the nearest is {near:?}", quoted(topic))))
        }
    }
}
