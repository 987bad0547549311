//! Roads, zones and closures, and the keys of a kind that concern them.

use farfield_core::{
    CloseRoad, Command, KindSpec, Moves, Name, Point, Road, RoadNetwork, RoadSpec, ZoneSpec,
};

use super::{
    Context,
    catalogue::Family,
    fields::{Build, Fields},
    records::{self, or_unnamed},
    values::{self, Read, flag, label, metres, name},
};
use crate::{
    diagnostic::{Fault, quoted, similar},
    document::{Entry, Node, Value},
};

pub(super) fn gait(fields: &mut Fields, kind: KindSpec) -> KindSpec {
    let (cx, ways) = (fields.cx, Moves::ALL.iter().map(|&it| (it.name(), it)).collect::<Vec<_>>());
    let speed = |entry: &Entry| {
        doubt_class(cx, entry);
        values::speed(&entry.node).map(|speed| (entry.key.to_string(), speed))
    };
    let speeds =
        fields.get("road_speeds", |node| values::table(node)?.iter().map(speed).collect::<Read<Vec<_>>>());
    (speeds.into_iter().flatten().fold(kind, |kind, (class, speed)| kind.road_speed(&class, speed)))
        .maybe(fields.get("by_road", flag), KindSpec::by_road)
        .maybe(fields.get("moves", |node| values::one_of(node, &ways)), KindSpec::moves)
}

/// Kinds are shared between maps, so a class that this one lacks is only worth a word if it looks misspelt.
fn doubt_class(cx: &Context, entry: &Entry) {
    let Some(roads) =
        cx.atlas.network().filter(|roads| cx.advise && roads.classes().all(|it| it != entry.key))
    else {
        return;
    };
    if let Some(near) = similar(&entry.key, roads.classes()).filter(|near| !entry.key.starts_with(near)) {
        let fault = || {
            Fault::new(entry.at, format!("no road is of class {}", quoted(&entry.key))).suggest(Some(near))
        };
        cx.warnings.borrow_mut().add(fault);
    }
}

pub(super) fn road(fields: &mut Fields) -> Option<RoadSpec> {
    let (cx, id) = (fields.cx, or_unnamed(records::id(fields, Family::Road)));
    let road = RoadSpec::new(id, fields.need("points", |node| cx.points(node)).unwrap_or_default())
        .maybe(fields.get("class", label).as_deref(), RoadSpec::class)
        .maybe(fields.get("oneway", flag), RoadSpec::one_way);
    let location = fields.get("location", name).or_else(|| cx.location_of(fields.node.get("points")?));
    Some(road.maybe(location, RoadSpec::location))
}

/// The map's roads joined with the scenario's own in that location, for routes and scatters. Faults are left for [`road`].
pub(super) fn joined(cx: &Context, root: &Node) -> Option<RoadNetwork> {
    let listed = values::list(root.get(super::shown(cx.mechanics, "ff_road"))?).ok()?;
    let road = |node: &Node| {
        let points = node.get("points")?;
        let location = node.get("location").and_then(|it| name(it).ok()).or_else(|| cx.location_of(points));
        let points = cx.points(points).ok().filter(|_| location == cx.atlas.location())?;
        let road = if node.get("oneway").is_some_and(|it| matches!(flag(it), Ok(true))) {
            Road::one_way(points)
        } else {
            Road::two_way(points)
        };
        Some(road.maybe(node.get("class").and_then(|it| label(it).ok()).as_deref(), Road::class))
    };
    let own: Vec<_> = listed.iter().filter_map(road).collect();
    own.first()?;
    RoadNetwork::new(cx.atlas.network().into_iter().flat_map(RoadNetwork::roads).chain(own)).ok()
}

pub(super) fn zone(fields: &mut Fields, all: &mut farfield_core::Records) -> Option<ZoneSpec> {
    let (cx, title, id) = (fields.cx, fields.title(), or_unnamed(records::id(fields, Family::Zone)));
    for [first, second] in
        [["points", "at"], ["points", "file"], ["at", "file"], ["points", "radius_m"], ["file", "radius_m"]]
    {
        fields.exclusive(first, second);
    }
    super::troops::details(fields, farfield_core::DetailsSpec::of_zone(&id), all);
    let points = fields.get("points", |node| polygon(cx, &id, node));
    let file = fields.get("file", |node| cx.atlas.polygons(cx, node)).flatten();
    let at = fields.get("at", |node| cx.point(node));
    let radius =
        if fields.has("at") { fields.need("radius_m", metres) } else { fields.get("radius_m", metres) };
    let of_map = || cx.atlas.location().filter(|_| fields.has("file"));
    let of_shape = fields
        .node
        .get("points")
        .or(fields.node.get("at"))
        .and_then(|node| cx.location_of(node))
        .or_else(of_map);
    let location = fields.get("location", name).or(of_shape);

    let each = |node: &Node, link, to: &'static [Family], words: &[Moves]| {
        let one = |node: &Node| {
            let is_word = |it: &Name| words.iter().any(|word| it.text() == Some(word.name()));
            name(node).inspect(|it| {
                if !is_word(it) {
                    cx.refer(&title, link, to, it, node.at)
                }
            })
        };
        values::list(node).unwrap_or(std::slice::from_ref(node)).iter().map(one).collect::<Read<Vec<_>>>()
    };
    let watch = fields.get("watch", |node| match node.value {
        Value::Flag(all) => Ok((all, Vec::new())),
        _ => each(node, "watches the kind or polity", &[Family::Kind, Family::Polity], &[])
            .map(|names| (false, names)),
    });
    let blocks = fields
        .get("blocks", |node| each(node, "blocks land, water, air or the kind", &[Family::Kind], Moves::ALL));
    if !["points", "at", "file"].iter().any(|key| fields.has(key)) && !fields.has_unknown_key() {
        return fields.refuse("radius_m", "needs \"points\", \"at\" with \"radius_m\", or \"file\"");
    }
    let circle = at.zip(radius).map(|(at, radius)| ZoneSpec::circle(&id, at, radius));
    let zone = points.or(circle).or(file.map(|polygons| ZoneSpec::polygons(&id, polygons)))?;
    let (all, watched) = watch.unwrap_or_default();
    let zone = watched.into_iter().fold(zone.when(Some(all), ZoneSpec::watch_all), ZoneSpec::watch);
    let zone = blocks.into_iter().flatten().fold(zone, |zone, name| zone.blocks(&name.to_string()));
    Some(zone.maybe(location, ZoneSpec::location))
}

fn polygon(cx: &Context, id: &Name, node: &Node) -> Read<ZoneSpec> {
    let zone = ZoneSpec::polygon(id, cx.points(node)?);
    match zone
        .crossing()
        .filter(|_| !cx.atlas.is_broken())
        .and_then(|it| Some((it.point, it.at.map(Point::metres)?)))
    {
        Some((point, [x, _, z])) => Err(values::list(node)?[point]
            .fault(format!("the outline crosses itself at [{x}, {z}], on the edge that starts here"))
            .help("list the points in order round the zone")),
        None => Ok(zone),
    }
}

pub(super) fn close_road(fields: &mut Fields) -> Option<Command> {
    let (cx, title, id) = (fields.cx, fields.title(), records::id(fields, Family::Closure));
    let (at, radius) = (fields.need("at", |node| cx.spot(&title, node)), fields.need("radius_m", metres));
    let location = fields.get("location", name);
    Some(CloseRoad::new(id?, at?, radius?).maybe(location, CloseRoad::location).into())
}
