//! Follows a run, and notes each record whenever it changes.

use std::collections::{BTreeMap, BTreeSet};

use farfield_campaign::Campaign;
use farfield_core::{
    Fact, Id, State, Tick, World,
    sketch::{self, Changes, Motion},
};
use serde_json::{Value, json};

use super::{
    facts::Facts,
    lines::Lines,
    timeline::{Phase, Pool, Timeline},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    Force,
    Observer,
    Settlement,
    Route,
    Roads,
    Rules,
    Areas,
}

/// The name of each list in the page's data.
const LISTS: [(Family, &str); 7] = [
    (Family::Force, "forces"),
    (Family::Observer, "observers"),
    (Family::Settlement, "settlements"),
    (Family::Route, "routes"),
    (Family::Roads, "roads"),
    (Family::Rules, "rules"),
    (Family::Areas, "areas"),
];

pub(super) struct Trace {
    from: Tick,
    until: Tick,
    pub facts: Facts,
    lines: Lines,
    looks: Pool,
    /// In order of id, as the rules break ties.
    timelines: BTreeMap<(Family, Id), Timeline>,
    /// The ticks since the last row, and then the counts of the stage.
    stage: Vec<u64>,
    last_stage: Option<(Tick, [u64; 8])>,
    /// The campaign's records are not among the changes. Its facts name those who begin to fight or are
    /// besieged, and those are asked again until it is over.
    subjects: Vec<Id>,
    fighting: BTreeSet<Id>,
    /// When each force that keeps a timetable comes to its next step, which no job marks.
    steps: BTreeSet<(Tick, Id)>,
    bytes: usize,
}

fn amounts(state: &State, goods: impl Iterator<Item = (Id, u64)>) -> Vec<(String, u64)> {
    goods.map(|(good, units)| (state.name(good).to_string(), units)).collect()
}

/// Leaves out the fields that are null, false or empty, which are most.
fn sparse(mut look: Value) -> Value {
    let said =
        |value: &Value| !(value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty));
    look.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| said(value)));
    look
}

impl Trace {
    pub fn new(from: Tick, until: Tick) -> Trace {
        Trace {
            from,
            until,
            facts: Facts::default(),
            lines: Lines::default(),
            looks: Pool::default(),
            timelines: BTreeMap::new(),
            stage: Vec::new(),
            last_stage: None,
            subjects: Vec::new(),
            fighting: BTreeSet::new(),
            steps: BTreeSet::new(),
            bytes: 0,
        }
    }

    pub fn note(&mut self, world: &World, fact: &Fact) {
        if fact.tick() >= self.from {
            self.facts.note(world, fact);
            self.subjects.push(fact.subject());
        }
    }

    /// The next tick that it must see, whether that has work or not.
    pub fn next_step(&self) -> Option<Tick> {
        self.steps.first().map(|(tick, _)| *tick)
    }

    /// Call it at the end of each tick that has had work.
    pub fn look(&mut self, world: &World) {
        if world.now() < self.from {
            return;
        }
        let mut ids = std::mem::take(&mut self.subjects);
        match Changes::in_this_tick(world).filter(|_| self.last_stage.is_some()) {
            Some(changed) => ids.extend(changed.iter().chain(&self.fighting)),
            None => {
                self.rules(world);
                ids.extend(self.timelines.keys().map(|(_, id)| id));
                ids.extend(world.routes().map(|route| route.id).chain(world.settlements().map(|it| it.id())));
                ids.extend(
                    world.forces().map(|force| force.id()).chain(world.observers().map(|it| it.name.id())),
                );
            }
        }
        while self.next_step().is_some_and(|tick| tick <= world.now()) {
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
        for id in ids {
            self.force(world, id);
            self.observer(world, id);
            self.settlement(world, id);
            self.route(world, id);
        }
        self.areas(world);
        self.stage(world);
    }

    fn add(
        &mut self,
        world: &World,
        key: (Family, Id),
        now: Option<(Value, Option<Tick>, Option<Motion>)>,
    ) -> Option<&mut Timeline> {
        if now.is_none() && !self.timelines.contains_key(&key) {
            return None;
        }
        let phase = now.map(|(look, flipped, motion)| Phase {
            look: self.looks.number(sparse(look).to_string()),
            flipped,
            motion,
        });
        let timeline = self.timelines.entry(key).or_default();
        if timeline.name.is_empty() {
            timeline.name = world.name(key.1).to_string();
        }
        self.bytes += timeline.add(world.now(), phase, &mut self.lines);
        Some(timeline)
    }

    fn force(&mut self, world: &World, id: Id) {
        let campaign = Campaign::of(world);
        let fight = campaign.fight_of(id);
        let fighting = fight.is_some() || campaign.siege(id).is_some();
        if fighting {
            self.fighting.insert(id)
        } else {
            self.fighting.remove(&id)
        };
        let name = |id: Id| world.name(id).to_string();
        let now = world.force(id).zip(sketch::force(world, id)).map(|(force, sketch)| {
            self.steps.extend(sketch.until.map(|until| (until, id)));
            let look = json!({
                "kind": force.kind(),
                "duty": force.duty().name(),
                "strength": force.strength(),
                "casualties": force.casualties(),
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
                "fighting": fight.as_ref().map(|fight| name(fight.id)),
                "polity": campaign.allegiance(id).map(name),
                "cost": sketch.cost,
                "dwell": sketch.dwell,
                "spherical": sketch.spherical,
                "standby": sketch.standby,
                "inCombat": sketch.in_combat,
                "hasPlayer": sketch.has_player,
                "failed": sketch.failed,
                "cleared": sketch.cleared,
            });
            (look, force.flipped_at(), Some(sketch.motion))
        });
        self.add(world, (Family::Force, id), now);
    }

    fn observer(&mut self, world: &World, id: Id) {
        let Some(observer) = sketch::observer(world, id) else {
            self.add(world, (Family::Observer, id), None);
            return;
        };
        // A scout of an observer on a route is that observer at a later tick.
        let scout = |(motion, later): &(Motion, _)| match motion {
            Motion::Still(at) => json!(at.mm()),
            Motion::Along(_) => json!(later),
        };
        let look = json!({
            "location": observer.location.to_string(),
            "class": observer.class.map(|class| class.to_string()),
            "scouts": observer.scouts.iter().map(scout).collect::<Vec<_>>(),
        });
        // The world keeps no observer's name but in its record.
        if let Some(timeline) =
            self.add(world, (Family::Observer, id), Some((look, None, Some(observer.motion))))
        {
            timeline.name = observer.name.to_string();
        }
    }

    fn settlement(&mut self, world: &World, id: Id) {
        let name = |id: Id| world.name(id).to_string();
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
        let now = world.settlement(id).map(|settlement| {
            let look = json!({
                "location": name(settlement.address().location),
                "population": settlement.population(),
                "polity": settlement.polity().map(name),
                "besieger": Campaign::of(world).siege(id).map(|siege| name(siege.polity)),
                "tier": settlement.tier().map(name),
                "flows": sketch::stock(world, id).iter().map(flow).collect::<Vec<_>>(),
            });
            (look, None, Some(Motion::Still(settlement.position())))
        });
        self.add(world, (Family::Settlement, id), now);
    }

    /// A route never changes, so one that is known is only checked for having gone.
    fn route(&mut self, world: &World, id: Id) {
        let (key, route) = ((Family::Route, id), world.route(id));
        if route.is_none() || !self.timelines.contains_key(&key) {
            let look = route.map(|it| json!({"location": world.name(it.location).to_string(), "path": self.lines.path(&it.path)}));
            self.add(world, key, look.map(|look| (look, None, None)));
        }
    }

    /// The roads come first, so that routes find their legs in the pool.
    fn rules(&mut self, world: &World) {
        for location in sketch::road_locations(world) {
            if let Some(roads) =
                world.roads(location).filter(|_| !self.timelines.contains_key(&(Family::Roads, location)))
            {
                let runs: Vec<i64> = roads.lines().flat_map(|(points, _)| self.lines.runs(points)).collect();
                let look = json!({"location": world.name(location).to_string(), "runs": runs});
                self.add(world, (Family::Roads, location), Some((look, None, None)));
            }
        }
        let setting =
            |key| world.mechanics().settings().find(|it| it.key() == key).map(|it| world.setting(it));
        let bands = sketch::bands(world).into_iter().map(|(profile, class, bands)| {
            json!([
                profile.map(ToString::to_string),
                class.map(ToString::to_string),
                bands.spawn.0,
                bands.despawn.0
            ])
        });
        let look = json!({
            "reviewEvery": setting("review_every"),
            "hold": setting("hold_reviews") == Some(1),
            "sight": setting("sight_m"),
            "bands": bands.collect::<Vec<_>>(),
        });
        self.add(world, (Family::Rules, Id::WORLD), Some((look, None, None)));
    }

    fn areas(&mut self, world: &World) {
        let area = |it: sketch::Area| {
            json!([it.name.to_string(), world.name(it.location).to_string(), it.at.mm(), it.radius.0])
        };
        let areas: Vec<_> = sketch::areas(world).map(area).collect();
        let now = (!areas.is_empty()).then(|| (json!({ "areas": areas }), None, None));
        self.add(world, (Family::Areas, Id::WORLD), now);
    }

    fn stage(&mut self, world: &World) {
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
        if self.last_stage.is_none_or(|(_, last)| last != counts) {
            let (tick, last) = self.last_stage.replace((world.now(), counts)).unwrap_or_default();
            self.stage.push((world.now() - tick).0);
            // Steps pack far better than totals. An odd number is a step down.
            self.stage.extend(
                counts.iter().zip(last).map(|(&now, last)| now.abs_diff(last) * 2 + u64::from(now < last)),
            );
        }
    }

    pub fn forces(&self) -> usize {
        self.timelines.keys().filter(|(family, _)| *family == Family::Force).count()
    }

    /// About what it will take as JSON.
    pub fn bytes(&self) -> usize {
        self.bytes + self.looks.bytes + self.lines.bytes() + self.facts.bytes() + self.stage.len() * 3
    }

    /// As JSON.
    pub fn finish(self, world: &World) -> String {
        let mut text =
            format!("{{\"from\":{},\"until\":{},\"seed\":\"{}\"", self.from.0, self.until.0, world.seed());
        for (family, list) in LISTS {
            let timelines = self.timelines.iter().filter(|((other, _), _)| *other == family);
            let each: Vec<_> =
                timelines.map(|(_, it)| format!("[{},[{}]]", json!(it.name), it.numbers)).collect();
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
