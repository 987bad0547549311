//! What the game puts on its entities, and what the plugin puts on those of physical forces.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use farfield::{Command, Duty, Id, Name, Observe, Point, Report, State, Units, fact::Materialised};

use crate::{to_point, to_vec3};

/// Forces near this entity become physical. It leaves the world with this component.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct FarfieldObserver {
    /// Its id, which no other observer may have.
    pub id: Name,
    /// Its [class](farfield::ClassSpec). It can be changed for another, but `None` leaves it as it was.
    pub class: Option<Name>,
    /// The location that it is in, unless that is the default one.
    pub location: Option<Name>,
    /// In metres a second. Reviews look ahead along it once the setting `spawn_time` is given.
    pub velocity: Vec3,
}

impl FarfieldObserver {
    /// An observer of no class, in the default location.
    pub fn new(id: impl Into<Name>) -> FarfieldObserver {
        FarfieldObserver { id: id.into(), class: None, location: None, velocity: Vec3::ZERO }
    }

    /// The same, of this class.
    #[must_use]
    pub fn with_class(self, class: impl Into<Name>) -> FarfieldObserver {
        FarfieldObserver { class: Some(class.into()), ..self }
    }

    /// The same, in this location.
    #[must_use]
    pub fn with_location(self, location: impl Into<Name>) -> FarfieldObserver {
        FarfieldObserver { location: Some(location.into()), ..self }
    }

    pub(crate) fn at(&self, position: Vec3) -> Observe {
        let observe = Observe::at(&self.id, to_point(position))
            .location(self.location.clone().unwrap_or(Id::DEFAULT_LOCATION.into()))
            .velocity(to_point(self.velocity));
        self.class.iter().fold(observe, Observe::class)
    }
}

/// The entity of a force that is on stage. Spawn its agents as children, and they go with it.
///
/// The plugin spawns and despawns it, and its `Transform` follows the ledger until it is [`HostDriven`],
/// so it must have no parent until then.
/// To despawn it yourself is to say that the spawn failed: the force is tried again after its dwell.
#[derive(Component, Debug)]
#[component(immutable)]
pub struct PhysicalForce {
    name: Name,
    kind: String,
    spawn: Materialised,
}

impl PhysicalForce {
    pub(crate) fn new(state: &State, id: Id, spawn: Materialised) -> PhysicalForce {
        let kind = state.force(id).map_or("", |force| force.kind()).to_owned();
        PhysicalForce { name: state.name(id), kind, spawn }
    }

    /// Its id, for queries such as `farfield.force(id)`.
    pub fn id(&self) -> Id {
        self.name.id()
    }

    /// Its id as it was written.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The name of its kind.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// How it came on stage, with its token and the game's own data.
    pub fn materialised(&self) -> &Materialised {
        &self.spawn
    }

    /// A command that says that so many of its agents have died.
    pub fn casualties(&self, count: u32) -> Command {
        Command::casualties(&self.name, count)
    }

    /// An empty report with its token, as for `force.report().at(point).arrived()`.
    pub fn report(&self) -> Report {
        Report::new(&self.name).token(self.spawn.token)
    }
}

/// How many people a physical force has. It changes with casualties, the game's own included, and
/// with reinforcements.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ForceStrength {
    /// How many agents it should have now.
    pub agents: u32,
    /// How many more people it has than `agents_per_force` lets it show.
    pub reserve: u32,
}

/// What a physical force is made of, and what it rides in. It changes when either does.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ForceUnits {
    /// How many it has of each type of unit.
    pub units: Units,
    /// The force that it rides in. The entity then goes with that, even if it is [`HostDriven`].
    pub carrier: Option<Id>,
}

/// Where a physical force is going. It changes with each new order.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ForceRoute {
    /// What it is doing.
    pub duty: Duty,
    /// The points that it had still to pass when it was spawned or ordered.
    pub points: Vec<Vec3>,
    /// Whether it starts on them again after the last.
    pub looped: bool,
}

impl ForceRoute {
    pub(crate) fn new(duty: Duty, points: &[Point], looped: bool) -> ForceRoute {
        ForceRoute { duty, points: points.iter().copied().map(to_vec3).collect(), looped }
    }
}

/// The game moves this [`PhysicalForce`], and its place and heading are reported.
///
/// The force stays where it was last reported until it goes dormant, even if this is removed.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct HostDriven;

/// This [`PhysicalForce`] is fighting, so it is neither released nor evicted.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct InCombat;

/// This [`PhysicalForce`] holds a player, so it is neither released nor evicted.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct HasPlayer;
