//! What each command does in the model. `None` is a rejection, and comes before any change.

use std::{collections::BTreeSet, rc::Rc};

use super::{
    Happening, Model,
    force::{Duty, Force, Stage},
    travel::{Line, Trip, squared},
};
use crate::scenario::{Change, Choice, Deed, Def, ForceDef, Key, Mm, Sighting, Start, Task, Word, id};

/// No coordinate is farther from the origin: 10⁹ m.
const EDGE_MM: i64 = 1_000_000_000_000;

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

impl Model {
    pub(super) fn command(&mut self, deed: &Deed) {
        if let Deed::Frame(sightings, words) = deed {
            sightings.iter().for_each(|&sighting| self.command(&Deed::Observe(sighting)));
            words.iter().for_each(|&word| self.command(&Deed::Report(word)));
        } else if self.apply(deed).is_none() {
            self.record(0, Happening::Rejected);
        }
    }

    fn apply(&mut self, deed: &Deed) -> Option<()> {
        let now = self.now;
        match *deed {
            Deed::Define(ref defs) => self.define(defs)?,
            Deed::Order(key, task) => self.order(self.live(key)?, task)?,
            Deed::Casualties(key, count) => {
                let force = self.force(self.live(key)?);
                force.strength = force.strength.saturating_sub(count.into());
                if force.strength == 0 {
                    self.eliminate(id(key), "destroyed");
                }
            }
            Deed::Reinforce(key, count) => self.force(self.live(key)?).strength += u64::from(count),
            Deed::Update(key, ref change) => self.update(key, change)?,
            Deed::Place(key, at, location) => self.place(key, at, location)?,
            Deed::Observe(sighting) => self.observe(sighting)?,
            Deed::Unobserve(key) => drop(self.observers.remove(&key)?),
            Deed::Report(word) => self.report(word)?,
            Deed::SpawnFailed(key, token) => self.dematerialise(self.on_stage(key, token)?, "spawn_failed"),
            Deed::Pin(key, owner) => {
                if self.force(self.live(key)?).stage.pins.insert(owner) {
                    self.review_called = true;
                    self.record(id(key), Happening::Pinned(owner.into()));
                }
            }
            Deed::Unpin(key, owner) => {
                require(self.force(self.live(key)?).stage.pins.remove(owner))?;
                self.record(id(key), Happening::Unpinned(owner.into()));
            }
            Deed::Restage => self.restage(),
            Deed::StandbyClear(location) => self.standby_clear(location),
            Deed::Set(ref choices) => self.set(choices)?,
            Deed::Remove(key) => self.remove(key)?,
            Deed::Timer(key, timer, after, every) => {
                let force = self.force(self.live(key)?);
                force.timers.insert(timer, (force.clock(now) + after, every));
            }
            Deed::CancelTimer(key, timer) => drop(self.forces.get_mut(&id(key))?.timers.remove(timer)?),
            Deed::Frame(..) | Deed::Other(_) | Deed::Malformed(_) => return None,
        }
        Some(())
    }

    fn live(&self, key: Key) -> Option<u64> {
        self.forces.get(&id(key)).filter(|force| force.strength > 0).map(|_| id(key))
    }

    fn on_stage(&self, key: Key, token: Option<u32>) -> Option<u64> {
        let stage = &self.forces[&self.live(key)?].stage;
        (stage.physical && token.is_none_or(|token| token == stage.token)).then(|| id(key))
    }

    fn select(&self, picks: impl Fn(&Force) -> bool) -> Vec<u64> {
        self.forces
            .iter()
            .filter(|(_, force)| force.strength > 0 && picks(force))
            .map(|(&id, _)| id)
            .collect()
    }

    /// The members of a fleet, or the one force.
    fn named(&self, key: Key) -> Option<Vec<u64>> {
        let is_fleet = self.fleets.contains(&key);
        Some(if is_fleet { self.select(|force| force.fleet == Some(key)) } else { vec![self.live(key)?] })
    }

    pub(super) fn set(&mut self, choices: &[Choice]) -> Option<()> {
        let mut settings = self.settings.clone();
        settings.extend(choices.iter().copied());
        require(settings["spawn_m"] <= settings["despawn_m"])?;
        let of_presence =
            |key: &str| !key.starts_with("max_") && !["history_kb", "day_length"].contains(&key);
        self.review_called |=
            settings.iter().any(|(key, value)| of_presence(key) && self.settings[key] != *value);
        if settings["hold_reviews"] > self.settings["hold_reviews"] {
            let now = self.now;
            self.forces.values_mut().for_each(|force| force.hand_back(now));
        }
        self.settings = settings;
        Some(())
    }

    fn define(&mut self, defs: &[Def]) -> Option<()> {
        let before = (
            self.routes.clone(),
            self.profiles.clone(),
            self.kinds.clone(),
            self.taken.clone(),
            self.own_kinds.clone(),
        );
        let logged = self.log.len();
        let known: BTreeSet<u64> = self.forces.keys().copied().collect();
        let defined = self.publish(defs);
        if defined.is_none() {
            (self.routes, self.profiles, self.kinds, self.taken, self.own_kinds) = before;
            self.forces.retain(|id, _| known.contains(id));
            self.log.truncate(logged);
        }
        self.fleets.extend(self.forces.values().filter_map(|force| force.fleet));
        defined
    }

    fn publish(&mut self, defs: &[Def]) -> Option<()> {
        for def in defs {
            match def {
                Def::Route(route) => {
                    require(self.taken.insert(id(route.key)))?;
                    self.routes
                        .insert(route.key, (route.location, Line::new(route.points.clone(), route.looped)));
                }
                Def::Profile(profile) => require(self.profiles.insert(profile.key, *profile).is_none())?,
                Def::Kind(kind) => {
                    require(self.taken.insert(farfield::Id::named(kind.name).0))?;
                    self.kinds.insert(kind.name, *kind);
                    self.own_kinds.insert(kind.name);
                }
                _ => {}
            }
        }
        for def in defs {
            if let Def::Force(def) = def {
                require(self.taken.insert(id(def.key)))?;
                require((self.select(|_| true).len() as u64) < self.settings["max_forces"])?;
                self.enlist(def)?;
            }
        }
        Some(())
    }

    fn enlist(&mut self, def: &ForceDef) -> Option<()> {
        let (kind, now) = (self.kinds.get(def.kind)?, self.now);
        let (speed, mut task) = (def.speed.unwrap_or(kind.speed), def.task);
        let (location, at, beat) = match def.start {
            Start::At(at) => (def.location, at, None),
            Start::Route(route, offset) => {
                let ((location, line), offset) = (self.routes.get(&route)?, u128::from(offset));
                require(def.location.is_none() || def.location == *location)?;
                let own =
                    task.take_if(|task| matches!(task, Task::Patrol(ordered) if *ordered == route)).is_some();
                let follows = own || (def.task.is_none() && kind.patrols);
                (*location, line.at(offset), follows.then(|| (line.clone(), offset)))
            }
            Start::Settlement(_) => return None,
        };
        let profile = def.profile.map_or(Some(Default::default()), |key| self.profiles.get(&key).copied())?;
        let mut force = Force {
            location,
            kind: def.kind,
            strength: def.strength.into(),
            importance: def.importance,
            reachable: def.eliminate_when_reached.or_else(|| {
                let ambient = kind.eliminate_when_reached && !self.own_kinds.contains(def.kind);
                (!ambient).then_some(kind.eliminate_when_reached && def.importance == 0)
            }),
            has_data: !def.load.data.is_empty(),
            announce: def.announce,
            speed,
            duty: if beat.is_some() { Duty::PatrolRoute } else { Duty::Hold },
            stands: at,
            trip: beat.clone().map(|(line, offset)| Trip::along(line, offset, now, speed)),
            plan: None,
            driven: false,
            parked_at: None,
            home: def.home.unwrap_or(at),
            beat: beat.filter(|_| def.home.is_none()),
            timers: Default::default(),
            fleet: def.fleet,
            profile,
            stage: Stage { physical: profile.freeze && profile.unbudgeted, ..Stage::default() },
        };
        force.settle(now);
        self.forces.insert(id(def.key), force);
        task.filter(|task| !matches!(task, Task::Hold)).map_or(Some(()), |task| self.order(id(def.key), task))
    }

    fn order(&mut self, id: u64, task: Task) -> Option<()> {
        if let Task::Plan(def) = task {
            return self.give_plan(id, def);
        }
        let (now, force) = (self.now, self.forces.get_mut(&id)?);
        // A plain order takes the place of a plan, even if a step is doing the same.
        let trip = force.trip.as_ref().filter(|_| force.plan.is_none());
        let (duty, way) = (trip.map_or(Duty::Hold, |_| force.duty), trip.map(|trip| trip.line.clone()));
        let bound_for = |to: Mm| way.as_ref().is_some_and(|line| line.points.last() == Some(&to));
        match task {
            Task::Hold => force.hold(force.at(now)),
            Task::Patrol(route) => {
                let (_, line) =
                    self.routes.get(&route).filter(|(location, _)| *location == force.location)?;
                if !way.is_some_and(|way| Rc::ptr_eq(&way, line)) {
                    force.patrol(line.clone(), now);
                }
            }
            Task::MoveTo(to) if duty == Duty::MoveTo && bound_for(to) => {}
            Task::MoveTo(to) => force.go(to, Duty::MoveTo, now),
            Task::Return if duty == Duty::Return => {}
            Task::Return => force.go(force.home, Duty::Return, now),
            _ => return None,
        }
        force.plan = None;
        Some(())
    }

    fn update(&mut self, key: Key, change: &Change) -> Option<()> {
        let members = self.named(key)?;
        let profile = match change.profile.filter(|_| !members.is_empty()) {
            Some(Some(key)) => Some(*self.profiles.get(&key)?),
            Some(None) => Some(Default::default()),
            None => None,
        };
        for id in members {
            self.fleets.extend(change.fleet.flatten());
            let (now, force) = (self.now, self.force(id));
            force.importance = change.importance.unwrap_or(force.importance);
            force.has_data = change.data.as_ref().map_or(force.has_data, |data| !data.is_empty());
            force.fleet = change.fleet.unwrap_or(force.fleet);
            if let Some(speed) = change.speed.filter(|&speed| speed != force.speed) {
                let (clock, driven) = (force.clock(now), force.driven);
                if let Some(trip) = &mut force.trip {
                    trip.since = if driven { now } else { trip.since };
                    trip.change_speed(clock, speed);
                    trip.passed_end = false;
                }
                force.speed = speed;
            }
            if let Some(profile) = profile {
                (force.profile, force.stage.cleared) = (profile, false);
                force.settle(now);
            }
        }
        Some(())
    }

    fn place(&mut self, key: Key, to: Mm, location: Option<Key>) -> Option<()> {
        let (members, now) = (self.named(key)?, self.now);
        let Some(leader) = members.first().map(|id| &self.forces[id]) else { return Some(()) };
        let (origin, from) = (leader.location, leader.at(now));
        let location = location.or(origin);
        for id in members {
            let force = self.force(id);
            let own = if force.location == origin { force.at(now) } else { from };
            let at = [0, 1, 2].map(|axis| (to[axis] + own[axis] - from[axis]).clamp(-EDGE_MM, EDGE_MM));
            if force.location == location {
                force.relocate(at, now);
            } else {
                force.hold(at);
                (force.location, force.home, force.beat) = (location, at, None);
                if let Some(step) = force.plan.as_ref().map(|plan| plan.step as u32) {
                    self.end_plan(id, Happening::PlanFailed(step, "other_location".into()));
                }
            }
        }
        Some(())
    }

    fn observe(&mut self, sighting: Sighting) -> Option<()> {
        let (old, now) = (self.observers.get(&sighting.observer), self.now);
        let (location, line, speed) = match sighting.start {
            Start::At(at) => (sighting.location.or(old.and_then(|old| old.0)), Line::new(vec![at], false), 0),
            Start::Route(route, speed) => {
                let (location, line) = self.routes.get(&route)?;
                require(sighting.location.is_none() || sighting.location == *location)?;
                (*location, line.clone(), speed)
            }
            Start::Settlement(_) => return None,
        };
        let trip = Trip::along(line, 0, now, speed);
        let stepped = |old: &Trip| squared(old.at(now), trip.at(now), false) <= 50_000 * 50_000;
        self.review_called |= !old.is_some_and(|old| old.0 == location && stepped(&old.1));
        self.observers.insert(sighting.observer, (location, trip));
        Some(())
    }

    fn report(&mut self, word: Word) -> Option<()> {
        let (id, now) = (self.on_stage(word.force, word.token)?, self.now);
        let force = self.force(id);
        let (point, line) =
            (word.next_point.map(|point| point as usize), force.trip.as_ref().map(|trip| trip.line.clone()));
        require(point.is_none_or(|point| line.as_ref().is_some_and(|line| point < line.points.len())))?;
        // A force that the host has brought to a halt has arrived already.
        let halted = line.is_none() && (force.driven || word.at.is_some());
        require(!word.arrived || halted || line.as_ref().is_some_and(|line| !line.looped))?;
        let passed = word
            .at
            .map(|at| force.drive(at, now))
            .filter(|_| force.announce && force.duty == Duty::PatrolRoute);
        point.into_iter().for_each(|point| force.make_for(point, now));
        passed.into_iter().flatten().for_each(|point| self.record(id, Happening::WaypointReached(point)));
        let force = self.force(id);
        force.stage.reported = now;
        force.stage.in_combat = word.in_combat.unwrap_or(force.stage.in_combat);
        force.stage.has_player = word.has_player.unwrap_or(force.stage.has_player);
        if let Some(line) = line.filter(|_| word.arrived) {
            let at = if force.driven { force.stands } else { line.at(line.length()) };
            self.arrive(id, at);
        }
        if word.at.is_some() && self.settings["hold_reviews"] != 0 {
            self.force(id).hand_back(now);
        }
        Some(())
    }

    fn remove(&mut self, key: Key) -> Option<()> {
        let Some((_, line)) = self.routes.remove(&key) else { return self.forces.remove(&id(key)).map(drop) };
        for force in self.forces.values_mut() {
            force.beat.take_if(|(beat, _)| Rc::ptr_eq(beat, &line));
        }
        Some(())
    }

    fn restage(&mut self) {
        self.observers.clear();
        self.select(|force| force.stage.physical)
            .into_iter()
            .for_each(|id| self.dematerialise(id, "restaged"));
        self.forces.values_mut().for_each(|force| (force.stage.flipped, force.stage.failed) = (None, false));
    }

    fn standby_clear(&mut self, location: Option<Key>) {
        for id in
            self.select(|force| force.profile.freeze && (location.is_none() || location == force.location))
        {
            self.force(id).stage.cleared = true;
            if !self.force(id).stage.physical {
                self.materialise(id);
            }
        }
    }
}
