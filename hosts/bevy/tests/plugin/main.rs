//! The plugin in an app with no window.

mod clock;
mod documented;
mod every_host;
mod handlers;
mod saves;
mod scene;
#[cfg(feature = "store")]
mod store;

use std::time::Duration;

use bevy_app::App;
use bevy_ecs::{message::MessageCursor, prelude::*};
use bevy_farfield::prelude::*;
use bevy_math::Vec3;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use farfield::{Command, ForceSpec, Records, RouteSpec, Settings, Span, WorldExt};

/// An app whose frames take 100 ms, and every fact that it has had.
struct Game {
    app: App,
    cursor: MessageCursor<FarfieldFact>,
    facts: Vec<FarfieldFact>,
}

/// `gate` stands 100 m north of the origin, and `scouts` walk east at 2 m/s from 5 km east of it.
fn valley() -> farfield::World {
    let settings = Settings::default().dwell(Span::from_secs(1)).review_every(Span(500));
    let mut world = farfield::World::new(7, settings).unwrap().recorded();
    let records = Records::new()
        .with(ForceSpec::new("gate", "garrison", 6).at([0.0, 100.0]))
        .with(RouteSpec::new("road", [[5000.0, 0.0], [6000.0, 0.0], [6000.0, 700.0]]))
        .with(ForceSpec::new("scouts", "patrol", 3).route("road").speed(2.0));
    world.submit(Command::define(records)).unwrap();
    world
}

const NOWHERE: Vec3 = Vec3::new(-9000.0, 0.0, 0.0);
const ROAD: Vec3 = Vec3::new(5000.0, 0.0, 0.0);

impl Game {
    fn with(plugin: FarfieldPlugin, world: impl Into<farfield::World>) -> Game {
        let mut app = App::new();
        app.add_plugins((TimePlugin, plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)))
            .insert_resource(Farfield::new(world));
        Game { app, cursor: MessageCursor::default(), facts: Vec::new() }
    }

    fn new(world: impl Into<farfield::World>) -> Game {
        Game::with(FarfieldPlugin::default(), world)
    }

    /// The valley after its first frame, which takes no time, and the player.
    fn at(position: Vec3) -> (Game, Entity) {
        let mut game = Game::new(valley());
        let player =
            game.ecs().spawn((FarfieldObserver::new("player"), Transform::from_translation(position)));
        let player = player.id();
        game.play(1);
        (game, player)
    }

    fn play(&mut self, frames: u32) {
        for _ in 0..frames {
            self.app.update();
            self.facts.extend(self.cursor.read(self.app.world().resource()).cloned());
        }
    }

    fn ecs(&mut self) -> &mut World {
        self.app.world_mut()
    }

    fn farfield(&mut self) -> Mut<'_, Farfield> {
        self.ecs().resource_mut()
    }

    fn clock(&mut self) -> Mut<'_, FarfieldClock> {
        self.ecs().resource_mut()
    }

    fn submit(&mut self, command: impl Into<Command>) {
        self.farfield().submit(command).unwrap();
    }

    fn force(&mut self, name: &str) -> EntityWorldMut<'_> {
        let entity = self.farfield().entity(name).unwrap();
        self.ecs().entity_mut(entity)
    }

    fn put(&mut self, entity: Entity, position: Vec3) {
        self.ecs().get_mut::<Transform>(entity).unwrap().translation = position;
    }

    /// Each entity's name, agents and token.
    fn stage(&mut self) -> Vec<String> {
        let describe = |(force, strength): (&PhysicalForce, &ForceStrength)| {
            format!("{} {} #{}", force.name(), strength.agents, force.materialised().token)
        };
        let mut all: Vec<_> =
            self.ecs().query::<(&PhysicalForce, &ForceStrength)>().iter(self.ecs()).map(describe).collect();
        all.sort();
        all
    }

    fn count(&self, name: &str) -> usize {
        self.facts.iter().filter(|fact| fact.name() == name).count()
    }
}
