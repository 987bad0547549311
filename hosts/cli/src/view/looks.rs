//! What the page is told of each kind of record, besides how it moves. `page/recording.js` has the same keys.

use farfield_campaign::Campaign;
use farfield_core::{
    Closure, Force, Id, Level, Settlement, Stance, State, World, Zone,
    sketch::{self, ForceSketch, Motion, ObserverSketch},
};
use serde_json::{Value, json};

use super::{lines::Lines, setting};

/// The most steps, and named members, that a force lists.
const MOST_LISTED: usize = 24;

fn names(state: &State, ids: impl IntoIterator<Item = Id>) -> Vec<String> {
    ids.into_iter().map(|id| state.name(id).to_string()).collect()
}

fn amounts(state: &State, goods: impl Iterator<Item = (Id, u64)>) -> Vec<(String, u64)> {
    goods.map(|(good, units)| (state.name(good).to_string(), units)).collect()
}

pub(super) fn force(world: &World, force: Force, sketch: &ForceSketch) -> Value {
    let (campaign, name) = (Campaign::of(world), |id: Id| world.name(id).to_string());
    let first = force.step().unwrap_or(0).saturating_sub(MOST_LISTED as u32 / 2);
    let steps = force
        .steps()
        .skip_while(|step| step.0 < first)
        .take(MOST_LISTED)
        .map(|(index, step)| (index, step.to_string()));
    json!({
        "kind": force.kind(),
        "duty": force.duty().name(),
        "steps": Vec::from_iter(steps),
        "step": force.step(),
        "label": force.label(),
        "blocked": force.obstacle(),
        "interrupted": force.interruption(),
        "strength": force.strength(),
        "casualties": force.casualties(),
        "units": amounts(world, force.units().iter()),
        "members": names(world, world.persons_in(force.id()).take(MOST_LISTED)),
        "carrier": force.carrier().map(name),
        "importance": force.importance(),
        "location": name(force.address().location),
        "cargo": amounts(world, force.cargo().iter()),
        "voyage": force.voyage().filter(|_| !force.is_parked()).map(|it| (name(it.to), it.arrives)),
        "fleet": force.fleet().map(name),
        "profile": force.profile().map(ToString::to_string),
        "pins": force.pins(),
        "physical": force.is_physical(),
        "waiting": force.is_waiting(),
        "parked": force.is_parked(),
        "driven": force.is_driven(),
        "eliminated": force.is_eliminated(),
        "fighting": campaign.fight_of(force.id()).map(|fight| name(fight.id)),
        "polity": campaign.allegiance(force.id()).map(name),
        "cost": sketch.cost,
        "spherical": sketch.spherical,
        "inCombat": sketch.in_combat,
    })
}

pub(super) fn observer(observer: &ObserverSketch) -> Value {
    // A scout of an observer on a route is that observer at a later tick.
    let scout = |(motion, later): &(Motion, _)| match motion {
        Motion::Still(at) => json!(at.mm()),
        Motion::Along(_) => json!(later),
    };
    json!({
        "location": observer.location.to_string(),
        "class": observer.class.map(ToString::to_string),
        "scouts": Vec::from_iter(observer.scouts.iter().map(scout)),
    })
}

pub(super) fn settlement(world: &World, settlement: Settlement) -> Value {
    let (id, campaign, name) = (settlement.id(), Campaign::of(world), |id: Id| world.name(id).to_string());
    // Millionths of a unit pass what a JavaScript number holds.
    let flow = |it: &sketch::Flow| {
        json!([
            name(it.good),
            it.level.to_string(),
            it.per_day.to_string(),
            it.most.to_string(),
            it.since,
            it.until
        ])
    };
    json!({
        "location": name(settlement.address().location),
        "population": settlement.population(),
        "polity": settlement.polity().map(name),
        "besieger": campaign.siege(id).map(|siege| siege.polity).or(campaign.capture(id).map(|it| it.0)).map(name),
        "tier": settlement.tier().map(name),
        "building": campaign.building(id).map(name),
        "famine": campaign.in_famine(id),
        "flows": Vec::from_iter(sketch::stock(world, id).iter().map(flow)),
    })
}

pub(super) fn polity(world: &World, id: Id) -> Value {
    let [wars, truces, allies] =
        [Stance::War, Stance::Truce, Stance::Alliance].map(|it| names(world, world.related(id, it)));
    json!({ "wars": wars, "truces": truces, "allies": allies })
}

/// With a point of it, at which it is named.
pub(super) fn zone(world: &World, zone: Zone, lines: &mut Lines) -> (Value, Motion) {
    let rings = if zone.circle().is_some() { Vec::new() } else { zone.rings() };
    let at = zone.circle().map(|it| it.0).or(rings.iter().flatten().next().copied()).unwrap_or_default();
    let closed = |ring: Vec<_>| lines.runs(&[&ring[..], &ring[..ring.len().min(1)]].concat());
    let watch = zone
        .watches()
        .map_or(vec!["every force".into()], |all| all.iter().map(ToString::to_string).collect());
    let look = json!({
        "location": world.name(zone.location()).to_string(),
        "radius": zone.circle().map(|it| it.1.0),
        "rings": Vec::from_iter(rings.into_iter().map(closed)),
        "watches": watch,
        "blocks": Vec::from_iter(zone.blocks().iter().map(ToString::to_string)),
    });
    (look, Motion::Still(at))
}

pub(super) fn closure(world: &World, closure: Closure) -> (Value, Motion) {
    (
        json!({ "location": world.name(closure.location).to_string(), "radius": closure.radius.0 }),
        Motion::Still(closure.at),
    )
}

/// The runs of each class.
pub(super) fn roads(world: &World, location: Id, lines: &mut Lines) -> Option<Value> {
    let mut classes = std::collections::BTreeMap::<_, Vec<i64>>::new();
    for (points, _, class) in world.roads(location)?.classed_lines() {
        classes.entry(class).or_default().extend(lines.runs(points));
    }
    Some(json!({ "location": world.name(location).to_string(), "classes": Vec::from_iter(classes) }))
}

pub(super) fn rules(world: &World) -> Value {
    let bands = sketch::bands(world).into_iter().map(|(profile, class, bands)| {
        json!([
            profile.map(ToString::to_string),
            class.map(ToString::to_string),
            bands.spawn.0,
            bands.despawn.0
        ])
    });
    json!({ "reviewEvery": setting(world, "review_every"), "clockStarts": setting(world, "clock_starts"), "dayLength": setting(world, "day_length"), "sight": setting(world, "sight_m"), "bands": Vec::from_iter(bands) })
}

pub(super) fn areas(world: &World) -> Option<Value> {
    let area = |it: sketch::Area| {
        json!([it.name.to_string(), world.name(it.location).to_string(), it.at.mm(), it.radius.0])
    };
    let areas = Vec::from_iter(sketch::areas(world).map(area));
    (!areas.is_empty()).then(|| json!({ "areas": areas }))
}

pub(super) fn meters(world: &World, meters: Vec<(Id, Level)>) -> Option<Value> {
    let each = meters
        .iter()
        .map(|&(meter, level)| (world.name(meter).to_string(), (level.get() * 100.0).round() / 100.0));
    (!meters.is_empty()).then(|| json!({ "meters": Vec::from_iter(each) }))
}
