//! A brute-force model of forces and presence, which shares no code with the engine.
//!
//! It has no index and no queue, and leaves out no review. It does not know roads, searches, pursuits or the region,
//! and takes the engine's word for the few refusals listed in [`UNJUDGED`].

mod commands;
mod compare;
mod force;
mod plan;
mod progress;
mod review;
mod travel;

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

pub(crate) use compare::{Glimpse, compare};
use force::{Force, Stage};
use travel::{Line, Trip};

use crate::scenario::{Key, KindDef, Mm, ProfileDef};

/// Refusals that follow from limits and references which the model does not keep.
const UNJUDGED: [&str; 4] = ["cap_reached", "in_use", "lap_too_short", "no_capacity"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Happening {
    Arrived(Mm),
    WaypointReached(u32),
    StepDone(u32),
    PlanDone,
    PlanFailed(u32, String),
    TimerFired(String),
    Eliminated(String),
    Materialised { strength: u64, at: Mm, remaining: Vec<Mm>, token: u32, late: bool },
    Dematerialised { strength: u64, at: Mm, reason: String },
    Refused { needed: u64, free: u64 },
    Pinned(String),
    Unpinned(String),
    Rejected,
}

/// A tick, a subject and what happened.
type Entry = (u64, u64, Happening);

struct Model {
    now: u64,
    settings: BTreeMap<&'static str, u64>,
    kinds: BTreeMap<&'static str, KindDef>,
    profiles: BTreeMap<Key, ProfileDef>,
    routes: BTreeMap<Key, (Option<Key>, Rc<Line>)>,
    observers: BTreeMap<Key, (Option<Key>, Trip)>,
    /// By id, which is the order of their jobs.
    forces: BTreeMap<u64, Force>,
    /// A fleet outlives its members.
    fleets: BTreeSet<Key>,
    taken: BTreeSet<u64>,
    review_called: bool,
    /// The kinds that have been defined, and so have said whether their forces are eliminated when reached.
    own_kinds: BTreeSet<&'static str>,
    log: Vec<Entry>,
}

impl Model {
    fn new() -> Model {
        let kind = |name, speed, rank, patrols| {
            (name, KindDef { name, speed, rank, patrols, eliminate_when_reached: name == "patrol" })
        };
        Model {
            now: 0,
            settings: BTreeMap::from([
                ("agent_budget", 60),
                ("agent_reserve", 0),
                ("agents_per_observer", 0),
                ("spawn_m", 600_000),
                ("despawn_m", 900_000),
                ("dwell", 30_000),
                ("review_every", 2_000),
                ("sight_m", 300_000),
                ("reach_m", 50_000),
                ("hold_reviews", 0),
                ("max_forces", 128),
                ("day_length", 86_400_000),
            ]),
            kinds: BTreeMap::from([
                kind("convoy", 11_000, 10, true),
                kind("caravan", 1_400, 20, true),
                kind("checkpoint", 1_400, 30, false),
                kind("garrison", 1_400, 40, false),
                kind("patrol", 1_400, 50, true),
            ]),
            profiles: BTreeMap::new(),
            routes: BTreeMap::new(),
            observers: BTreeMap::new(),
            forces: BTreeMap::new(),
            fleets: BTreeSet::new(),
            taken: BTreeSet::new(),
            review_called: false,
            own_kinds: BTreeSet::new(),
            log: Vec::new(),
        }
    }

    fn force(&mut self, id: u64) -> &mut Force {
        self.forces.get_mut(&id).expect("the id comes from the ledger")
    }

    fn record(&mut self, subject: u64, happening: Happening) {
        self.log.push((self.now, subject, happening));
    }

    /// The next tick at which something may happen with no command.
    fn next_tick(&self) -> u64 {
        let every = self.settings["review_every"];
        let reviews = self.settings["hold_reviews"] == 0 && !self.forces.is_empty();
        let due = self.forces.values().filter_map(Force::next_due).map(|due| due.max(self.now + 1));
        due.chain(reviews.then(|| (self.now / every + 1) * every)).min().unwrap_or(u64::MAX)
    }

    /// All that follows a tick's commands.
    fn finish_tick(&mut self) {
        let now = self.now;
        let is_due =
            |force: &Force| force.next_due().is_some_and(|due| due <= now) || force.is_brought_to_its_end();
        let due = self.forces.iter().filter(|(_, force)| is_due(force));
        for id in due.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.travel(id);
            for (name, (due, every)) in std::mem::take(&mut self.force(id).timers) {
                if due <= now {
                    self.record(id, Happening::TimerFired(name.into()));
                }
                let next = if due <= now { every.map(|every| now + every) } else { Some(due) };
                self.force(id).timers.extend(next.map(|next| (name, (next, every))));
            }
        }
        let called = std::mem::take(&mut self.review_called);
        if self.settings["hold_reviews"] == 0 && (called || now.is_multiple_of(self.settings["review_every"]))
        {
            self.review();
        }
    }

    fn travel(&mut self, id: u64) {
        let now = self.now;
        loop {
            let force = self.force(id);
            let [announces, arrives] =
                [force.announces(), force.arrives()].map(|due| due.is_some_and(|due| due <= now));
            let at = force.at(now);
            let (announces, arrives) = (announces, arrives || force.is_brought_to_its_end());
            match force.trip.as_mut().filter(|_| announces).map(Trip::announce) {
                Some(point) => self.record(id, Happening::WaypointReached(point)),
                None if arrives => self.arrive(id, at),
                None if self.forces[&id].step_ends().is_some_and(|ends| ends <= now) => self.end_step(id),
                None => return,
            }
        }
    }

    fn arrive(&mut self, id: u64, at: Mm) {
        let now = self.now;
        if self.force(id).plan.is_some() {
            self.force(id).hold(at);
            return self.end_step(id);
        }
        self.force(id).arrive(at, now);
        self.record(id, Happening::Arrived(at));
    }

    fn materialise(&mut self, id: u64) {
        let (now, late) = (self.now, self.within(&self.forces[&id], self.settings["sight_m"]));
        let force = self.force(id);
        let stage = &mut force.stage;
        (stage.physical, stage.flipped, stage.failed, stage.waiting) = (true, Some(now), false, false);
        stage.token += 1;
        force.settle(now);
        let (strength, token) = (force.strength, force.stage.token);
        let (at, remaining) = (force.at(now), force.remaining(now));
        self.record(id, Happening::Materialised { strength, at, remaining, token, late });
    }

    fn dematerialise(&mut self, id: u64, reason: &str) {
        let (now, force) = (self.now, self.force(id));
        let stage = &mut force.stage;
        (stage.physical, stage.flipped, stage.failed) = (false, Some(now), reason == "spawn_failed");
        (stage.in_combat, stage.has_player) = (false, false);
        force.settle(now);
        let (strength, at) = (force.strength, force.at(now));
        self.record(id, Happening::Dematerialised { strength, at, reason: reason.into() });
    }

    fn eliminate(&mut self, id: u64, reason: &str) {
        let (now, force) = (self.now, self.force(id));
        force.hold(force.at(now));
        (force.strength, force.stage, force.parked_at, force.driven) = (0, Stage::default(), None, false);
        force.timers.clear();
        force.plan = None;
        self.record(id, Happening::Eliminated(reason.into()));
    }
}
