//! The one harness that lets each test read as a story.

use std::ops::Deref;

use farfield::{mechanic::Event, *};

pub const PLAYER: &str = "player";

/// A world and every fact that it has given. Each step checks the world's invariants and that
/// people and goods are conserved.
#[derive(Clone)]
pub struct Story {
    pub world: World,
    pub facts: Vec<Fact>,
}

impl Deref for Story {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

pub fn secs(seconds: u64) -> Tick {
    Tick::from_secs(seconds)
}

pub fn point(x: f64, z: f64) -> Point {
    [x, z].into()
}

pub fn garrison(id: u64, strength: u32, x: f64) -> ForceSpec {
    ForceSpec::new(id, "garrison", strength).at([x, 0.0])
}

/// 1,400 m round, which a patrol walks in 1,000 s.
pub fn square_loop(id: &str) -> RouteSpec {
    RouteSpec::new(id, [[0.0, 0.0], [400.0, 0.0], [400.0, 300.0], [0.0, 300.0]]).looped()
}

impl Story {
    /// These records, to be defined at tick 0.
    pub fn new(records: Records) -> Story {
        Story::with(Settings::default(), records)
    }

    pub fn with(settings: Settings, records: Records) -> Story {
        Story::of(Mechanics::standard(), settings, records)
    }

    pub fn of(mechanics: Mechanics, settings: Settings, records: Records) -> Story {
        let mut story =
            Story { world: World::with_mechanics(mechanics, 42, settings).unwrap(), facts: Vec::new() };
        story.send(Command::define(records));
        story
    }

    /// Submits a command for the next tick.
    pub fn send(&mut self, command: impl Into<Command>) -> &mut Story {
        self.world.submit(command).unwrap();
        self
    }

    /// Submits a command for this tick, and runs through it.
    pub fn at(&mut self, tick: Tick, command: impl Into<Command>) -> &mut Story {
        self.send(command.into().at(tick)).until(tick)
    }

    /// Submits a command for the next tick, and runs through it.
    pub fn then(&mut self, command: impl Into<Command>) -> &mut Story {
        self.at(self.next_tick(), command)
    }

    pub fn watch_from(&mut self, x: f64, z: f64) -> &mut Story {
        self.then(Command::observe(PLAYER, [x, z]))
    }

    pub fn until(&mut self, tick: Tick) -> &mut Story {
        assert!(!self.world.advance(tick, Budget::UNLIMITED).backlog);
        self.facts.extend(self.world.drain_facts());
        self.world.validate().unwrap();
        let mut balance = Balance::default();
        self.facts.iter().for_each(|fact| fact.account(&mut balance));
        balance.used.add_all(&self.totals());
        assert_eq!(balance.made, balance.used, "something was made or lost without a fact");
        self
    }

    /// Goes on from a save of the world.
    pub fn reload(&mut self) -> &mut Story {
        self.world = load_with(&save(&self.world), self.mechanics().clone()).unwrap();
        self
    }

    pub fn the(&self, force: impl Into<Id>) -> Force<'_> {
        self.force(force).unwrap()
    }

    /// Each fact of one kind: its tick, its subject and what it says.
    pub fn each<E: Event>(&self) -> Vec<(Tick, Id, E)> {
        self.facts.iter().filter_map(|fact| Some((fact.tick(), fact.subject(), fact.get()?))).collect()
    }

    pub fn ticks<E: Event>(&self) -> Vec<Tick> {
        self.each::<E>().into_iter().map(|(tick, ..)| tick).collect()
    }

    pub fn last<E: Event>(&self) -> E {
        self.each().pop().unwrap_or_else(|| panic!("no {} in {:#?}", E::NAME, self.facts)).2
    }

    pub fn rejections(&self) -> Vec<String> {
        self.each::<fact::Rejected>().into_iter().map(|(.., rejected)| rejected.reason).collect()
    }

    pub fn physical(&self) -> Vec<u64> {
        self.physical_forces().map(|force| force.id().0).collect()
    }

    /// Every record and pending job, which a refused command must leave as they were.
    pub fn records(&self) -> Vec<(&'static str, [u8; 32])> {
        self.families().map(|family| (family.name(), family.digest())).collect()
    }
}
