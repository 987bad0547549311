//! The keys of the questions that take more than an id.

use std::ops::RangeInclusive;

use farfield_core::{FactId, Id, Name, Point, Tick, World};

use super::{fields::Fields, live, values};
use crate::ScenarioError;

/// Each question, its keys with those that may be left out after a semicolon, and its answer.
pub const QUESTIONS: [(&str, &str, &str); 12] = [
    ("near", "at, radius_m; location, kind, polity", "The ids of the live forces there, in order of id"),
    ("in_zone", "zone; kind, polity", "The ids of the live forces in a zone, in order of id"),
    ("settlements_near", "at, radius_m; location", "The ids of the settlements there, in order of id"),
    (
        "way",
        "kind, from, to; by_road, location",
        "`points`, `length_m`, `time` and `by_road`. With no way, `obstacle` says why",
    ),
    (
        "nearest_road",
        "at; location",
        "Its nearest point as `at`, with `distance_m` and `class`; null with no road",
    ),
    ("position_at", "id, time", "Where a force will be then, if it keeps its course"),
    (
        "stance",
        "id, with",
        "The `stance` of two polities, its `cause`, and whether the first's caravans have access",
    ),
    ("holder", "id, office", "Who holds an office of a polity or a settlement, or null"),
    ("built", "id, project", "How many times a settlement has finished a project"),
    ("causes", "n", "The fact with this number, its cause, and so on back as far as history is kept"),
    ("effects", "n", "The kept facts that it caused"),
    ("during", "from, to", "The kept facts from one time to another, both included"),
];

/// The forces that a question is about.
pub(crate) struct Among {
    pub kind: Option<String>,
    pub polity: Option<Name>,
}

pub(crate) enum Question {
    Near(Point, f64, Among),
    InZone(Name, Among),
    SettlementsNear(Point, f64),
    Way(String, [Point; 2], bool),
    NearestRoad(Point),
    PositionAt(Name, Tick),
    Stance(Name, Name),
    Holder(Name, Name),
    Built(Name, Name),
    Causes(FactId),
    Effects(FactId),
    During(RangeInclusive<Tick>),
    /// Any other, with its id if one is given.
    Topic(Option<Name>),
}

/// A question with its location.
pub(crate) fn read_question(world: &World, topic: &str, json: &str) -> Result<(Id, Question), ScenarioError> {
    let (noun, keys, _) =
        QUESTIONS.into_iter().find(|known| known.0 == topic).unwrap_or(("question", "", ""));
    let read = live::read("question.json", json, world.mechanics(), Some(world), |cx, root| {
        Fields::read(cx, noun, &root, |fields| {
            let named = ["at", "from", "to"].into_iter().filter_map(|key| values::name(root.get(key)?).ok());
            let site = |name| {
                world.settlement(&name).map(|it| it.address().location).or(world.place(&name).map(|it| it.0))
            };
            let given = keys.contains("location").then(|| fields.get("location", values::name)).flatten();
            let location = given.map(|it| it.id()).or_else(|| named.into_iter().find_map(site));
            Some((location.unwrap_or(Id::DEFAULT_LOCATION), question(topic, fields)?))
        })
    });
    Ok(read?.unwrap_or((Id::DEFAULT_LOCATION, Question::Topic(None))))
}

/// Every key is read before any is missed, so that all faults are told at once.
fn question(topic: &str, fields: &mut Fields) -> Option<Question> {
    let cx = fields.cx;
    let point = |fields: &mut Fields, key| fields.need(key, |node| cx.point(node));
    let circle = |fields: &mut Fields| point(fields, "at").zip(fields.need("radius_m", values::metres));
    let pair = |fields: &mut Fields, key| fields.need("id", values::name).zip(fields.need(key, values::name));
    let among = |fields: &mut Fields| {
        Some(Among { kind: fields.get("kind", values::label), polity: fields.get("polity", values::name) })
    };
    let fact = |fields: &mut Fields| {
        fields.need("n", |node| {
            values::text(node)?.parse().map_err(|_| node.expected("a fact's number, such as w17"))
        })
    };
    match topic {
        "near" => {
            circle(fields).zip(among(fields)).map(|((at, radius), among)| Question::Near(at, radius, among))
        }
        "in_zone" => {
            fields.need("zone", values::name).zip(among(fields)).map(|it| Question::InZone(it.0, it.1))
        }
        "settlements_near" => circle(fields).map(|(at, radius)| Question::SettlementsNear(at, radius)),
        "way" => {
            let (ends, by_road) =
                (point(fields, "from").zip(point(fields, "to")), fields.get("by_road", values::flag));
            let kind = fields.need("kind", values::label);
            Some(Question::Way(kind?, ends?.into(), by_road == Some(true)))
        }
        "nearest_road" => point(fields, "at").map(Question::NearestRoad),
        "position_at" => {
            let asked = fields.need("id", values::name).zip(fields.need("time", live::tick));
            asked.map(|(id, tick)| Question::PositionAt(id, tick))
        }
        "stance" => pair(fields, "with").map(|(id, with)| Question::Stance(id, with)),
        "holder" => pair(fields, "office").map(|(id, office)| Question::Holder(id, office)),
        "built" => pair(fields, "project").map(|(id, project)| Question::Built(id, project)),
        "causes" => fact(fields).map(Question::Causes),
        "effects" => fact(fields).map(Question::Effects),
        "during" => fields
            .need("from", live::tick)
            .zip(fields.need("to", live::tick))
            .map(|it| Question::During(it.0..=it.1)),
        _ => {
            let id = fields.get("id", values::name);
            // Its keys say nothing if the topic is misspelt.
            if crate::json::topics().all(|known| known.0 != topic) {
                fields.abandon();
            }
            Some(Question::Topic(id))
        }
    }
}
