//! The world as a resource, and the clock that it runs by.

use std::{collections::BTreeMap, ops::Deref, time::Duration};

use bevy_ecs::prelude::{Entity, Resource};
use farfield::{
    Budget, Command, Fact, Id, Progress, Refusal, Reply, Span, SubmitError, Tick, World, WorldExt,
    mechanic::Event, replay::ReplayError, stage::Stage,
};

/// The world that the plugin runs. It dereferences to a [`World`], for every query.
///
/// When it is inserted, replaced or removed, the entities of the old world's forces are despawned. A
/// world that has run before is [restaged](Command::restage), so its forces are spawned afresh.
#[derive(Resource, Debug)]
pub struct Farfield {
    pub(crate) world: World,
    pub(crate) stage: Stage,
    /// Each entity with its token, which outlives it if the game despawns it.
    pub(crate) entities: BTreeMap<Id, (Entity, u32)>,
    pub(crate) progress: Progress,
    /// Whether the entities of any earlier world are gone.
    pub(crate) has_scene: bool,
}

impl Deref for Farfield {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Farfield {
    /// Takes a [`World`]. If that is [`recorded`](WorldExt::recorded), its saves replay.
    pub fn new(world: impl Into<World>) -> Farfield {
        let mut world = world.into();
        Farfield {
            stage: Stage::new(&mut world),
            world,
            entities: BTreeMap::new(),
            progress: Progress::default(),
            has_scene: false,
        }
    }

    /// The world as one byte string, with its recording if it has one.
    pub fn save(&self) -> Vec<u8> {
        self.world.save()
    }

    /// Goes on from a save, with the same mechanics and handlers, and recorded if this world is. After an error,
    /// nothing has changed.
    pub fn load(&mut self, bytes: &[u8]) -> Result<(), ReplayError> {
        let world = World::load(bytes, self.mechanics().clone(), self.is_recorded())?;
        self.go_on_with(world).map_err(ReplayError::Handlers)
    }

    pub(crate) fn go_on_with(&mut self, mut world: World) -> Result<(), Refusal> {
        world.take_handlers_of(self)?;
        *self = Farfield::new(world);
        Ok(())
    }

    /// Keeps only the last part of its recording, as [`WorldExt::keep_last`] does. Call it again after a load.
    pub fn keep_last(&mut self, time: Option<Span>, bytes: Option<u64>) {
        self.world.keep_last(time, bytes);
    }

    /// Adds a rule of the game's, as [`World::on`] does. It runs inside the advance, at the end of its fact's tick, where
    /// a system that reads the same fact would run at the end of the frame.
    pub fn on<E: Event>(
        &mut self,
        handler: impl Fn(&mut Reply<'_>, &Fact, E) + Send + Sync + 'static,
    ) -> Result<(), Refusal> {
        self.world.on(handler)
    }

    /// Takes away the handlers of the kind of fact with this name.
    pub fn off(&mut self, fact: &str) {
        self.world.off(fact);
    }

    /// Queues all of these commands or none, and returns the tick of the first.
    pub fn submit_all(&mut self, commands: Vec<Command>) -> Result<Tick, SubmitError> {
        self.world.submit_all(commands)
    }

    /// Queues a command and returns its tick. If the state refuses it then, that is a `rejected` fact.
    pub fn submit(&mut self, command: impl Into<Command>) -> Result<Tick, SubmitError> {
        self.world.submit(command)
    }

    /// Advances to a tick, to skip time or under a [manual](FarfieldClock::manual) clock. The plugin
    /// goes on from there.
    pub fn advance(&mut self, now: Tick, budget: Budget) -> Progress {
        self.progress = self.world.advance(now, budget);
        self.progress
    }

    /// The same, for about so much real time in place of a count of jobs.
    pub fn advance_within(&mut self, now: Tick, time: Duration) -> Progress {
        self.progress = self.world.advance_within(now, time);
        self.progress
    }

    /// Advances by an interval from the horizon.
    pub fn advance_by(&mut self, span: Span, budget: Budget) -> Progress {
        self.progress = self.world.advance_by(span, budget);
        self.progress
    }

    /// Runs waiting commands while a manual clock stands still, at the cost of one tick.
    pub fn run_commands(&mut self, budget: Budget) -> Progress {
        self.progress = self.world.run_commands(budget);
        self.progress
    }

    /// Skips time to the first fact that `wanted` picks, as [`World::skip_until`] does.
    pub fn skip_until(
        &mut self,
        limit: Tick,
        budget: Budget,
        wanted: impl FnMut(&Fact) -> bool,
    ) -> (Progress, Option<Fact>) {
        let (progress, fact) = self.world.skip_until(limit, budget, wanted);
        self.progress = progress;
        (progress, fact)
    }

    /// What the last advance did, and whether it left a backlog.
    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// The entity of a physical force.
    pub fn entity(&self, force: impl Into<Id>) -> Option<Entity> {
        self.entities.get(&force.into()).map(|(entity, _)| *entity)
    }
}

/// How the world keeps up with Bevy's `Time`. It stands still while that is paused.
#[derive(Resource, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FarfieldClock {
    /// The most work in one frame; 200 jobs by default. It decides when things run, never what happens.
    pub budget: Budget,
    /// About the most real time for one frame's work, as well; none by default. It must be left so on the
    /// web, where `std` has no clock.
    pub time_budget: Option<Duration>,
    /// Seconds of the world for each second of `Time`; 1 by default.
    pub time_scale: f64,
    /// The game calls [`Farfield::advance`] itself, and the plugin never does.
    pub manual: bool,
}

impl Default for FarfieldClock {
    fn default() -> FarfieldClock {
        FarfieldClock { budget: Budget::jobs(200), time_budget: None, time_scale: 1.0, manual: false }
    }
}
