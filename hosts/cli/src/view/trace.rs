//! Follows a run, and notes each record whenever it changes.

use std::collections::{BTreeMap, BTreeSet};

use farfield_campaign::Campaign;
use farfield_core::{
    Fact, Id, Span, Tick, World,
    fact::{Defined, Related, Removed, Revised, RoadClosed, RoadOpened},
    sketch::{self, Changes, Motion},
};
use serde_json::{Value, json};

use super::{
    facts::Facts,
    lines::Lines,
    looks,
    timeline::{Phase, Pool, Timeline},
    verdicts::Verdicts,
};

/// The name of each list in the page's data.
const LISTS: [&str; 13] = [
    "forces",
    "verdicts",
    "observers",
    "settlements",
    "polities",
    "zones",
    "closures",
    "meters",
    "zoneMeters",
    "routes",
    "roads",
    "rules",
    "areas",
];

/// Meters are read at least and at most so many times in a run, and about [`READINGS`] are kept.
const ROUNDS_OF_METERS: [u64; 2] = [20, 20_000];
/// How many times in a run all records are looked at, for one that has been given its first meter.
const SEARCHES_FOR_METERS: u64 = 100;
const READINGS: u64 = 200_000;

/// One of [`LISTS`], and a record of it.
type Key = (&'static str, Id);

pub(super) struct Trace {
    from: Tick,
    until: Tick,
    pub facts: Facts,
    verdicts: Verdicts,
    lines: Lines,
    looks: Pool,
    timelines: BTreeMap<Key, Timeline>,
    /// The ticks since the last row, and then the counts of the stage.
    stage: Vec<u64>,
    last_stage: Option<(Tick, [u64; 8])>,
    /// The campaign's records and the ground are not among the changes, so facts say when to look at those.
    news: Vec<Fact>,
    /// Those that fight or are besieged, and so are asked again until it is over.
    fighting: BTreeSet<Id>,
    /// When each force that keeps a timetable comes to its next step, which no job marks.
    steps: BTreeSet<(Tick, Id)>,
    next_reading: Tick,
    next_search: Tick,
    /// The points and the length of each location's roads, as they were last noted.
    networks: BTreeMap<Id, (usize, u64)>,
    bytes: usize,
}

/// Leaves out the fields that are null, false or empty, which are most.
fn sparse(mut look: Value) -> Value {
    let said =
        |value: &Value| !(value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty));
    look.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| said(value)));
    look
}

impl Trace {
    pub fn new(world: &World, from: Tick, until: Tick) -> Trace {
        Trace {
            from,
            until,
            facts: Facts::new(world.mechanics()),
            verdicts: Verdicts::new(world, until - from),
            lines: Lines::default(),
            looks: Pool::default(),
            timelines: BTreeMap::new(),
            stage: Vec::new(),
            last_stage: None,
            news: Vec::new(),
            fighting: BTreeSet::new(),
            steps: BTreeSet::new(),
            next_reading: from,
            next_search: from,
            networks: BTreeMap::new(),
            bytes: 0,
        }
    }

    pub fn note(&mut self, world: &World, fact: &Fact) {
        if fact.tick() >= self.from {
            self.facts.note(world, fact);
            self.news.push(fact.clone());
        }
    }

    /// The next tick that it must see, whether that has work or not.
    pub fn next_step(&self) -> Option<Tick> {
        let reading = self.last_stage.map(|_| self.next_reading);
        self.steps.first().map(|it| it.0).into_iter().chain(self.verdicts.next_round()).chain(reading).min()
    }

    /// Call it at the end of each tick that has had work.
    pub fn look(&mut self, world: &World) {
        if world.now() < self.from {
            return;
        }
        let (news, changed) = (
            std::mem::take(&mut self.news),
            Changes::in_this_tick(world).filter(|_| self.last_stage.is_some()),
        );
        let mut ids = Vec::from_iter(news.iter().map(Fact::subject).chain(self.fighting.iter().copied()));
        ids.extend(changed.unwrap_or_default());
        if changed.is_none() {
            self.rules(world);
            ids.extend(self.timelines.keys().map(|(_, id)| id));
            ids.extend(world.routes().map(|route| route.id).chain(world.settlements().map(|it| it.id())));
            ids.extend(
                world.forces().map(|force| force.id()).chain(world.observers().map(|it| it.name.id())),
            );
        }
        let is_new = |fact: &Fact| fact.is::<Defined>() || fact.is::<Removed>() || fact.is::<Revised>();
        if changed.is_none() || news.iter().any(is_new) {
            self.zones(world, news.iter().any(Fact::is::<Revised>));
        }
        if changed.is_none()
            || news
                .iter()
                .any(|it| is_new(it) || it.is::<Related>() || it.is::<RoadClosed>() || it.is::<RoadOpened>())
        {
            let polities = world.polities().map(|id| (id, (looks::polity(world, id), None)));
            self.replace_all(world, "polities", polities.collect());
            let closures = world.closures().map(|(id, it)| (id, looks::closure(world, it)));
            self.replace_all(
                world,
                "closures",
                closures.map(|(id, (look, at))| (id, (look, Some(at)))).collect(),
            );
        }
        while self.steps.first().is_some_and(|step| step.0 <= world.now()) {
            ids.extend(self.steps.pop_first().map(|(_, id)| id));
        }
        // A passenger's course is its carrier's.
        let mut next = 0;
        while let Some(&id) = ids.get(next) {
            ids.extend(world.force(id).into_iter().flat_map(|force| force.passengers()));
            next += 1;
        }
        ids.sort_unstable();
        ids.dedup();
        ids.iter().for_each(|&id| self.record(world, id));
        self.meters(world, ids.clone());
        self.add(world, ("areas", Id::WORLD), looks::areas(world), None);

        let has_stage_changed =
            self.stage(world) || news.iter().any(|it| it.id().layer() == farfield_core::Layer::Presence);
        for (id, look) in self.verdicts.judge(world, &ids, has_stage_changed) {
            self.add(world, ("verdicts", id), look, None);
        }
    }

    /// With no look, the record is gone.
    fn add(
        &mut self,
        world: &World,
        key: Key,
        look: Option<Value>,
        motion: Option<Motion>,
    ) -> Option<&mut Timeline> {
        if look.is_none() && !self.timelines.contains_key(&key) {
            return None;
        }
        let phase = look.map(|look| Phase { look: self.looks.number(sparse(look).to_string()), motion });
        let timeline = self.timelines.entry(key).or_default();
        if timeline.name.is_empty() {
            timeline.name = world.name(key.1).to_string();
        }
        self.bytes += timeline.add(world.now(), phase, &mut self.lines);
        Some(timeline)
    }

    fn known(&self, list: &'static str) -> impl Iterator<Item = Id> {
        self.timelines.range((list, Id(0))..=(list, Id(u64::MAX))).map(|(key, _)| key.1)
    }

    fn replace_all(
        &mut self,
        world: &World,
        list: &'static str,
        mut all: BTreeMap<Id, (Value, Option<Motion>)>,
    ) {
        for id in BTreeSet::from_iter(self.known(list).chain(all.keys().copied())) {
            let (look, motion) = all.remove(&id).unzip();
            self.add(world, (list, id), look, motion.flatten());
        }
    }

    /// Whichever of a force, an observer, a settlement and a route have this id.
    fn record(&mut self, world: &World, id: Id) {
        let campaign = Campaign::of(world);
        if campaign.fight_of(id).is_some() || campaign.siege(id).is_some() {
            self.fighting.insert(id)
        } else {
            self.fighting.remove(&id)
        };
        let force = world.force(id).zip(sketch::force(world, id));
        self.steps.extend(force.as_ref().and_then(|it| it.1.until).map(|until| (until, id)));
        let (look, motion) =
            force.map(|(force, sketch)| (looks::force(world, force, &sketch), sketch.motion)).unzip();
        self.add(world, ("forces", id), look, motion);

        let observer = sketch::observer(world, id);
        let (look, motion) = observer.as_ref().map(|it| (looks::observer(it), it.motion.clone())).unzip();
        // The world keeps no observer's name but in its record.
        if let Some((timeline, observer)) = self.add(world, ("observers", id), look, motion).zip(observer) {
            timeline.name = observer.name.to_string();
        }

        let (look, motion) = world
            .settlement(id)
            .map(|it| (looks::settlement(world, it), Motion::Still(it.position())))
            .unzip();
        self.add(world, ("settlements", id), look, motion);

        // A route never changes, so one that is known is only checked for having gone.
        let (key, route) = (("routes", id), world.route(id));
        if route.is_none() || !self.timelines.contains_key(&key) {
            let look = route.map(|it| json!({"location": world.name(it.location).to_string(), "path": self.lines.path(&it.path)}));
            self.add(world, key, look, None);
        }
    }

    /// A coast may have many points, so a zone that is known is read again only after a revision.
    fn zones(&mut self, world: &World, is_revised: bool) {
        for id in BTreeSet::from_iter(self.known("zones").chain(world.zones().map(|it| it.id()))) {
            let (zone, is_known) =
                (world.zone(id), self.timelines.get(&("zones", id)).is_some_and(Timeline::is_there));
            if is_revised || !is_known || zone.is_none() {
                let (look, at) = zone.map(|zone| looks::zone(world, zone, &mut self.lines)).unzip();
                self.add(world, ("zones", id), look, at);
            }
        }
    }

    /// Those of the records that have changed, and now and then all.
    fn meters(&mut self, world: &World, mut ids: Vec<Id>) {
        let (now, length) = (world.now(), (self.until - self.from).0);
        let is_round = now >= self.next_reading.min(self.until);
        if is_round {
            let mut lists = &["meters", "zoneMeters"][..];
            if now >= self.next_search {
                (lists, self.next_search) = (
                    &["forces", "settlements", "polities", "zones"],
                    now + Span(length / SEARCHES_FOR_METERS),
                );
            }
            ids.extend(lists.iter().flat_map(|list| self.known(list)));
        }
        let mut count = 0;
        for id in ids {
            for (list, meters) in [("meters", world.meters(id)), ("zoneMeters", world.zone_meters(id))] {
                count += u64::from(self.add(world, (list, id), looks::meters(world, meters), None).is_some());
            }
        }
        if is_round {
            let rounds = READINGS.checked_div(count).unwrap_or(SEARCHES_FOR_METERS);
            self.next_reading =
                now + Span((length / rounds.clamp(ROUNDS_OF_METERS[0], ROUNDS_OF_METERS[1])).max(1));
        }
    }

    /// The roads come first, so that routes find their legs in the pool.
    fn rules(&mut self, world: &World) {
        for location in BTreeSet::from_iter(self.known("roads").chain(sketch::road_locations(world))) {
            let size = world.roads(location).map(|it| (it.points(), it.length())).unwrap_or_default();
            if self.networks.insert(location, size) != Some(size) {
                let look = looks::roads(world, location, &mut self.lines);
                self.add(world, ("roads", location), look, None);
            }
        }
        self.add(world, ("rules", Id::WORLD), Some(looks::rules(world)), None);
        self.verdicts.rules_changed(world);
    }

    /// Whether any count is new.
    fn stage(&mut self, world: &World) -> bool {
        let it = world.status();
        let counts = [
            it.active_agents,
            it.agent_budget,
            it.physical,
            it.waiting,
            it.forces,
            it.refusals,
            it.late,
            it.peak_agents,
        ];
        let is_new = self.last_stage.is_none_or(|(_, last)| last != counts);
        if is_new {
            let (tick, last) = self.last_stage.replace((world.now(), counts)).unwrap_or_default();
            self.stage.push((world.now() - tick).0);
            // Steps pack far better than totals. An odd number is a step down.
            self.stage.extend(
                counts.iter().zip(last).map(|(&now, last)| now.abs_diff(last) * 2 + u64::from(now < last)),
            );
        }
        is_new
    }

    pub fn forces(&self) -> usize {
        self.known("forces").count()
    }

    /// About what it will take as JSON.
    pub fn bytes(&self) -> usize {
        self.bytes + self.looks.bytes + self.lines.bytes() + self.facts.bytes() + self.stage.len() * 3
    }

    /// As JSON.
    pub fn finish(self, world: &World) -> String {
        let (from, until, seed, rounds) =
            (self.from.0, self.until.0, world.seed(), json!(self.verdicts.rounds()));
        let mut text = format!("{{\"from\":{from},\"until\":{until},\"seed\":\"{seed}\",\"rounds\":{rounds}");
        for list in LISTS {
            let timelines = self.known(list).map(|id| &self.timelines[&(list, id)]);
            let each = Vec::from_iter(timelines.map(|it| format!("[{},[{}]]", json!(it.name), it.numbers)));
            text += &format!(",\"{list}\":[{}]", each.join(","));
        }
        let (looks, stage) =
            (self.looks.finish().join(","), serde_json::to_string(&self.stage).unwrap_or_default());
        text + &format!(
            ",\"looks\":[{looks}],\"stage\":{stage},\"lines\":{},\"facts\":{}}}",
            self.lines.finish(),
            self.facts.finish()
        )
    }
}
