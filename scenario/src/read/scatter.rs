//! `[[scatter]]`: many forces, placed by chance.
//!
//! Each draw is keyed by the seed and the force's id, so raising the count moves no force that
//! was there before.

use std::collections::HashMap;

use farfield_core::{Millimetres, Name, Point, Records, RoadNetwork, RouteSpec, mechanic::Random};

use super::{
    catalogue::Family,
    fields::{Build, Fields},
    records,
    values::{self, Read, metres},
};
use crate::{
    document::{Entry, Node, Value},
    limits,
};

/// The keys that are the scatter's. Every other key is each force's.
const OWN: [&str; 7] = ["id", "count", "strength", "over", "near", "within_m", "beat_m"];
/// Bounds the walk of one beat on a map of very short roads.
const MOST_BEAT_POINTS: usize = 20_000;
/// Up to so many forces are made even if the ledger is too small, so that every other error shows too.
const QUICK_TO_MAKE: u64 = 10_000;

#[derive(Clone, Copy, PartialEq)]
enum Over {
    Roads,
    Places,
    Area,
}

/// Where a force may start.
enum Ground<'a> {
    /// Legs as a road and a point of it, each with the length of all legs up to and including it.
    Legs(Streets<'a>, Vec<(usize, usize, u64)>),
    Places(Vec<Point>),
    Disc(Point, i64),
}

pub(super) fn read(fields: &mut Fields, all: &mut Records) -> Option<()> {
    let (cx, node) = (fields.cx, fields.node);
    let stem = fields.need("id", values::name);
    let count = fields.need("count", |node| values::whole(node, 0, limits::SCATTERED as u64));
    fields.exclusive("units", "strength");
    let strength = match fields.has("units") {
        true => fields.get("strength", strengths).or(Some((0, 0))),
        false => fields.need("strength", strengths),
    };
    let choices = [("roads", Over::Roads), ("places", Over::Places), ("area", Over::Area)];
    let over = fields.need("over", |node| values::one_of(node, &choices));
    let (near, within) = (fields.get("near", |node| cx.point(node)), fields.get("within_m", metres));
    let beat = fields.get("beat_m", metres).map(|beat| Millimetres::from_metres(beat).0);
    fields.abandon();
    let (stem, count, (least, most), over) = (stem?, count?, strength?, over?);

    if let Some(key) = ["at", "route", "offset_m", "members"].into_iter().find(|key| fields.has(key)) {
        return fields.refuse(key, &format!("makes many forces, so it takes no {key:?}"));
    }
    if fields.has("near") != fields.has("within_m") || (over == Over::Area && !fields.has("near")) {
        return fields.refuse("over", "needs both \"near\" and \"within_m\" to have an area");
    }
    if beat.is_some() && over != Over::Roads {
        return fields.refuse("beat_m", "has a beat, which only forces scattered over roads can have");
    }
    cx.scattered.set(cx.scattered.get() + count);
    if cx.scattered.get() > limits::SCATTERED as u64 {
        return fields
            .refuse("count", &format!("takes the scenario over {} scattered forces", limits::SCATTERED));
    }
    // One force is then enough to show the scatter's other faults.
    let overfull = !cx.later.get() && cx.scattered.get() > cx.max_forces.get().max(QUICK_TO_MAKE);
    cx.overfull.set(cx.overfull.get() || overfull);
    let count = if cx.overfull.get() { count.min(1) } else { count };
    let area = if fields.has("near") { Some((near?, Millimetres::from_metres(within?))) } else { None };
    let ground = ground(fields, over, area)?;
    let location = node.get("location").and_then(|it| values::name(it).ok()).or(cx.atlas.location());

    let shared = values::table(node).ok()?.iter().filter(|entry| !OWN.contains(&&*entry.key));
    let each: u64 = shared.clone().map(|entry| weight(&entry.node)).sum();
    cx.scattered_bytes.set(cx.scattered_bytes.get().saturating_add(count * each));
    if cx.scattered_bytes.get() > limits::SCATTERED_BYTES {
        let most = limits::SCATTERED_BYTES >> 20;
        let message = format!("copies {each} bytes to each force, which takes the scenario over {most} MiB");
        return fields.refuse("count", &message);
    }
    let entry = |key: &'static str, at, value| Entry { at, key: key.into(), node: Node { at, value } };
    let text = |name: &Name| Value::Text(name.to_string().into());
    let (errors, id_at) = (cx.errors.borrow().count(), node.get("id")?.at);
    for number in 1..=count {
        let id = cx.check(values::name_from(&format!("{stem}-{number}"), id_at))?;
        let draw = |purpose| Random::new(cx.seed, "scenario.scatter", id.id().0, purpose);
        let mut force: Vec<Entry> = shared.clone().cloned().collect();
        force.push(entry("id", id_at, text(&id)));
        force.extend(
            (most > 0).then(|| entry("strength", id_at, Value::Whole(draw(0).range(least, most).into()))),
        );
        force.extend(
            location.iter().filter(|_| !fields.has("location")).map(|it| entry("location", id_at, text(it))),
        );

        let line = ground.draw(&mut draw(1), beat);
        if let [at] = line[..] {
            force.push(entry("at", id_at, Value::Position(at.metres())));
        } else {
            cx.beat_points.set(cx.beat_points.get() + line.len());
            if cx.beat_points.get() > limits::VIA_POINTS {
                return fields.refuse("beat_m", &format!("has beats of over {} points", limits::VIA_POINTS));
            }
            let route = cx.check(values::name_from(&format!("{id}-beat"), id_at))?;
            cx.define(Family::Route, &route, id_at);
            force.push(entry("route", id_at, text(&route)));
            all.push(RouteSpec::new(route, line).looped().maybe(location.clone(), RouteSpec::location));
        }
        records::one(cx, &Node { at: node.at, value: Value::Table(force) }, all, records::force);
        // What is wrong with one is wrong with all.
        if cx.errors.borrow().count() > errors {
            return None;
        }
    }
    Some(())
}

/// What a value counts toward [`limits::SCATTERED_BYTES`].
fn weight(node: &Node) -> u64 {
    match &node.value {
        Value::Text(text) => text.len() as u64,
        Value::Table(entries) => {
            entries.iter().map(|entry| 32 + entry.key.len() as u64 + weight(&entry.node)).sum()
        }
        Value::List(items) => items.iter().map(weight).sum(),
        _ => 0,
    }
}

/// A number, or the least and the most.
fn strengths(node: &Node) -> Read<(i64, i64)> {
    let heads = |node| values::whole(node, 1, i64::from(u32::MAX));
    match values::list(node) {
        Ok([least, most]) if heads(least)? <= heads(most)? => Ok((heads(least)?, heads(most)?)),
        Ok(_) => Err(node.expected("a number, or [least, most]")),
        Err(_) => heads(node).map(|heads| (heads, heads)),
    }
}

fn ground<'a>(fields: &Fields<'a>, over: Over, area: Option<(Point, Millimetres)>) -> Option<Ground<'a>> {
    let atlas = &fields.cx.atlas;
    let inside = |point: Point| {
        area.is_none_or(|(centre, radius)| point.ground_distance_squared(centre) <= radius.squared())
    };
    let none = |what: &str| match area {
        _ if atlas.is_broken() => None,
        Some(_) => fields.refuse("over", &format!("has no {what} of the map within its area")),
        None => fields.refuse("over", &format!("goes over {what}, but [map] names no file of them")),
    };
    match over {
        Over::Area => area.map(|(centre, radius)| Ground::Disc(centre, radius.0 as i64)),
        Over::Places => {
            let mut places: Vec<Point> = atlas.place_points().filter(|&at| inside(at)).collect();
            // The order of the rows must not show.
            places.sort_unstable();
            if places.is_empty() { none("places") } else { Some(Ground::Places(places)) }
        }
        Over::Roads => {
            let Some(streets) = atlas.network().map(Streets::of) else { return none("roads") };
            let (mut legs, mut total) = (Vec::new(), 0);
            for (road, (points, _)) in streets.roads.iter().enumerate() {
                for (point, leg) in
                    points.windows(2).enumerate().filter(|(_, leg)| inside(leg[0]) && inside(leg[1]))
                {
                    total += leg[0].leg_length(leg[1]);
                    legs.push((road, point, total));
                }
            }
            if legs.is_empty() { none("roads") } else { Some(Ground::Legs(streets, legs)) }
        }
    }
}

impl Ground<'_> {
    /// A position, or a loop that starts at one.
    fn draw(&self, random: &mut Random, beat: Option<u64>) -> Vec<Point> {
        match self {
            Ground::Places(places) => vec![places[random.below(places.len() as u64) as usize]],
            Ground::Disc(centre, radius) => loop {
                let step = [random.range(-radius, *radius), 0, random.range(-radius, *radius)];
                let at = centre.shifted(step);
                if at.ground_distance_squared(*centre) <= Millimetres(*radius as u64).squared() {
                    break vec![at];
                }
            },
            Ground::Legs(streets, legs) => {
                let along = random.below(legs.last().map_or(0, |leg| leg.2));
                let (road, point, end) = legs[legs.partition_point(|leg| leg.2 <= along)];
                let [from, to] = [point, point + 1].map(|point| streets.roads[road].0[point]);
                let length = from.leg_length(to);
                let start = from.toward(to, length - (end - along), length);
                beat.map_or(vec![start], |beat| streets.beat(random, start, (road, point), beat))
            }
        }
    }
}

/// The roads from junction to junction, and which of them meet at each.
struct Streets<'a> {
    roads: Vec<(&'a [Point], bool)>,
    /// Each two-way road that leaves a junction, and whether it does so from its first point.
    exits: HashMap<[i64; 3], Vec<(usize, bool)>>,
}

impl<'a> Streets<'a> {
    fn of(network: &'a RoadNetwork) -> Streets<'a> {
        let roads: Vec<_> = network.lines().collect();
        let mut exits: HashMap<_, Vec<_>> = HashMap::new();
        for (road, (points, _)) in roads.iter().enumerate().filter(|(_, (_, one_way))| !one_way) {
            exits.entry(points[0].mm()).or_default().push((road, true));
            exits.entry(points[points.len() - 1].mm()).or_default().push((road, false));
        }
        Streets { roads, exits }
    }

    /// A walk of up to `length` mm that takes no road twice, and the same way back. Of a few tries
    /// it keeps the longest, since some end in a cul-de-sac. On a one-way road there is no way back.
    fn beat(&self, random: &mut Random, start: Point, leg: (usize, usize), length: u64) -> Vec<Point> {
        let mut best = (0, vec![start]);
        for _ in 0..6 {
            if best.0 < length && !self.roads[leg.0].1 {
                best = std::cmp::max_by_key(best, self.walk(random, start, leg, length), |walk| walk.0);
            }
        }
        let mut line = best.1;
        let back: Vec<Point> = line.iter().skip(1).rev().skip(1).copied().collect();
        line.extend(back);
        line
    }

    fn walk(&self, random: &mut Random, start: Point, leg: (usize, usize), length: u64) -> (u64, Vec<Point>) {
        let (mut road, mut forward) = (leg.0, random.chance(1, 2));
        let (mut next, mut here) = (leg.1 + usize::from(forward), start);
        let (mut line, mut covered, mut taken) = (vec![start], 0, std::collections::HashSet::from([road]));
        while covered < length && line.len() < MOST_BEAT_POINTS {
            let points = self.roads[road].0;
            let whole = here.leg_length(points[next]);
            let step = whole.min(length - covered);
            here = if step == whole { points[next] } else { here.toward(points[next], step, whole) };
            line.extend((step > 0).then_some(here));
            covered += step;
            if next == if forward { points.len() - 1 } else { 0 } {
                let exits = self.exits.get(&points[next].mm()).into_iter().flatten();
                let open: Vec<_> = exits.filter(|(road, _)| !taken.contains(road)).collect();
                let Some(&&exit) = open.get(random.below(open.len() as u64) as usize) else { break };
                (road, forward) = exit;
                taken.insert(road);
                next = if forward { 0 } else { self.roads[road].0.len() - 1 };
            }
            next = if forward { next + 1 } else { next - 1 };
        }
        (covered, line)
    }
}
