//! Questions that take more than an id, each read as a table of a scenario is.

use farfield_campaign::Campaign;
use farfield_core::{Id, Millimetres, Name, Point, Refusal, Value, World};

use super::{views::facts, without_places};
use crate::{
    diagnostic::quoted,
    read::questions::{Among, Question, read_question},
};

/// Answers one of [`QUESTIONS`](super::QUESTIONS), with its keys as a JSON object. It takes the
/// [`topics`](super::topics) too, whose one key is `id`.
///
/// The refusal's code is `unknown_id` if it names something that is not defined, and `malformed` for a bad question.
///
/// ```
/// # use farfield_scenario::json;
/// # let world = farfield_core::World::new(1, Default::default())?;
/// let way = json::ask(&world, "way", r#"{"kind": "patrol", "from": [0, 0], "to": [840, 0]}"#)?;
/// assert!(json::to_string(&world, &way).contains(r#""time":600000"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn ask(world: &World, topic: &str, keys: &str) -> Result<Value, Refusal> {
    let (location, question) =
        read_question(world, topic, keys).map_err(|error| Refusal::malformed(without_places(&error)))?;
    let campaign = Campaign::of(world);
    match question {
        Question::Near(at, radius, among) => sifted(
            world,
            world.forces_near(world.address(location), at, Millimetres::from_metres(radius)),
            &among,
        ),
        Question::InZone(zone, among) => known(world.zone(&zone), "zone", &zone)
            .and_then(|_| sifted(world, world.forces_in(&zone), &among)),
        Question::Way(kind, [from, to], by_road) => {
            let way = match world.way(&kind, location, from, to, by_road) {
                Err(refusal) if !["closed", "no_road", "no_way"].contains(&refusal.code()) => {
                    return Err(refusal);
                }
                way => way.map_err(|refusal| refusal.code()),
            };
            let found = way.as_ref().ok();
            Ok(Value::Fields(fields! {
                points: found.map_or(&[] as &[Point], |way| &way.points),
                length_m: found.map(|way| way.length),
                time: found.and_then(|way| way.time),
                by_road: found.is_some_and(|way| way.by_road),
                obstacle: way.as_ref().err(),
            }))
        }
        Question::SettlementsNear(at, radius) => Ok(Value::of(&world.settlements_near(
            world.address(location),
            at,
            Millimetres::from_metres(radius),
        ))),
        Question::PositionAt(id, tick) => known(world.force(&id), "force", &id)
            .map(|force| Value::of(&force.position_at(tick.max(world.now())))),
        Question::Stance(id, with) => {
            [&id, &with]
                .into_iter()
                .try_for_each(|it| known(world.is_polity(it).then_some(()), "polity", it))?;
            let ((stance, cause), has_access) = (world.stance(&id, &with), campaign.has_access(&id, &with));
            Ok(Value::Fields(fields! { stance: stance, cause: cause, has_access: has_access }))
        }
        Question::Holder(id, office) => {
            known(world.family_of(id.id()), "record", &id).map(|_| Value::of(&campaign.holder(&id, &office)))
        }
        Question::Built(id, project) => {
            known(world.settlement(&id), "settlement", &id).map(|_| Value::of(&campaign.built(&id, &project)))
        }
        Question::Topic(id) => super::query(world, topic, id),
        Question::Causes(fact) => Ok(facts(world, world.history().chain(fact))),
        Question::Effects(fact) => Ok(facts(world, world.history().effects(fact))),
        Question::During(ticks) => Ok(facts(world, world.history().during(ticks))),
        Question::NearestRoad(at) => {
            let found = world.roads(location).and_then(|roads| roads.nearest(at).zip(roads.class_near(at)));
            Ok(found.map_or(Value::None, |(point, class)| {
                Value::Fields(fields! { at: point, distance_m: point.ground_distance(at), class: class })
            }))
        }
    }
}

fn known<T>(found: Option<T>, noun: &str, name: &Name) -> Result<T, Refusal> {
    found.ok_or_else(|| Refusal::unknown(name.id(), format_args!("there is no {noun} {}", name.quoted())))
}

fn sifted(world: &World, forces: Vec<Id>, Among { kind, polity }: &Among) -> Result<Value, Refusal> {
    if let Some(kind) = kind.as_ref().filter(|kind| !world.has_kind(kind)) {
        return Err(Refusal::unknown(Id::named(kind), format_args!("there is no kind {}", quoted(kind))));
    }
    polity.iter().try_for_each(|it| known(world.is_polity(it).then_some(()), "polity", it))?;
    let is_wanted = |&id: &Id| {
        kind.as_ref().is_none_or(|kind| world.force(id).is_some_and(|force| force.kind() == kind))
            && polity.as_ref().is_none_or(|polity| world.polity_of(id) == Some(polity.id()))
    };
    Ok(Value::List(forces.into_iter().filter(is_wanted).map(Value::Id).collect()))
}
