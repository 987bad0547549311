//! Questions that take more than an id, each read as a table of a scenario is.

use farfield_core::{Id, Millimetres, Point, Refusal, Value, World};

use super::without_places;
use crate::{
    diagnostic::{nearest, quoted},
    read::live::{Among, Question, read_question},
};

/// Answers a question that is asked by name, with its keys as a JSON object.
///
/// | Topic | Keys | Gives |
/// |---|---|---|
/// | `near` | `at`, `radius_m`; `location`, `kind`, `polity` | The ids of the live forces there, in order of id |
/// | `in_zone` | `zone`; `kind`, `polity` | The same for a zone |
/// | `way` | `kind`, `from`, `to`; `by_road`, `location` | `points`, `length_m`, `time` and `by_road`. With no way, `obstacle` says why |
/// | `nearest_road` | `at`; `location` | Its nearest point as `at`, with `distance_m` and `class`, or null if there is no road |
///
/// The refusal's code is `unknown_id` if a kind, polity or zone is not defined, and `malformed` for a bad question.
///
/// ```
/// # use farfield_scenario::json;
/// # let world = farfield_core::World::new(1, Default::default())?;
/// let way = json::ask(&world, "way", r#"{"kind": "patrol", "from": [0, 0], "to": [840, 0]}"#)?;
/// assert!(json::to_string(&world, &way).contains(r#""time":600000"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn ask(world: &World, topic: &str, keys: &str) -> Result<Value, Refusal> {
    let Some(question) = read_question(world, topic, keys) else {
        let near = nearest(topic, Question::TOPICS).unwrap_or_default().0;
        return Err(Refusal::malformed(format_args!(
            "unknown topic {}; the nearest is {near:?}",
            quoted(topic)
        )));
    };
    let (location, question) = question.map_err(|error| Refusal::malformed(without_places(&error)))?;
    match question {
        Question::Near(at, radius, among) => sifted(
            world,
            world.forces_near(world.address(location), at, Millimetres::from_metres(radius)),
            &among,
        ),
        Question::InZone(zone, among) => match world.zone(&zone) {
            Some(_) => sifted(world, world.forces_in(&zone), &among),
            None => Err(Refusal::unknown(zone.id(), format_args!("there is no zone {}", zone.quoted()))),
        },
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
        Question::NearestRoad(at) => {
            let found = world.roads(location).and_then(|roads| roads.nearest(at).zip(roads.class_near(at)));
            Ok(found.map_or(Value::None, |(point, class)| {
                Value::Fields(fields! { at: point, distance_m: point.ground_distance(at), class: class })
            }))
        }
    }
}

fn sifted(world: &World, forces: Vec<Id>, Among { kind, polity }: &Among) -> Result<Value, Refusal> {
    if let Some(kind) = kind.as_ref().filter(|kind| !world.has_kind(kind)) {
        return Err(Refusal::unknown(Id::named(kind), format_args!("there is no kind {}", quoted(kind))));
    }
    if let Some(polity) = polity.as_ref().filter(|&polity| !world.is_polity(polity)) {
        return Err(Refusal::unknown(polity.id(), format_args!("there is no polity {}", polity.quoted())));
    }
    let is_wanted = |&id: &Id| {
        kind.as_ref().is_none_or(|kind| world.force(id).is_some_and(|force| force.kind() == kind))
            && polity.as_ref().is_none_or(|polity| world.polity_of(id) == Some(polity.id()))
    };
    Ok(Value::List(forces.into_iter().filter(is_wanted).map(Value::Id).collect()))
}
