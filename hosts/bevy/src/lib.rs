//! Farfield simulates the part of a game world that nobody is looking at. This plugin keeps one such
//! world in step with a Bevy app.
//!
//! Add [`FarfieldPlugin`], insert a [`Farfield`] resource, and give the player a [`FarfieldObserver`].
//! Each force that must be on stage then has an entity with a [`PhysicalForce`], and each fact is a
//! [`FarfieldFact`] message.
//!
//! ```no_run
#![doc = include_str!("../examples/patrol.rs")]
//! ```

mod components;
mod facts;
mod resource;
#[cfg(feature = "store")]
mod store;
mod systems;

use bevy_app::{App, Plugin, PreUpdate};
use bevy_ecs::{
    prelude::*,
    schedule::{InternedScheduleLabel, ScheduleLabel},
};
use bevy_math::{DVec3, Vec3};
pub use components::{
    FarfieldObserver, ForceRoute, ForceStrength, ForceUnits, HasPlayer, HostDriven, InCombat, PhysicalForce,
};
pub use facts::{FactReader, FarfieldFact};
pub use farfield;
use farfield::{Point, stage::right_handed};
pub use resource::{Farfield, FarfieldClock};
#[cfg(feature = "store")]
pub use store::{AutosaveFailed, FarfieldStore};

/// The plugin's own types. The engine's `World`, `Command` and `Name` would clash with Bevy's, so they
/// stay in [`farfield`].
pub mod prelude {
    #[cfg(feature = "store")]
    pub use crate::FarfieldStore;
    pub use crate::{
        FactReader, Farfield, FarfieldClock, FarfieldFact, FarfieldObserver, FarfieldPlugin, FarfieldSystems,
        ForceRoute, ForceStrength, ForceUnits, HasPlayer, HostDriven, InCombat, PhysicalForce,
    };
}

/// Runs the world in the [`Farfield`] resource, while there is one.
///
/// By default it does so in `PreUpdate`, so `Update` sees each frame's entities and facts.
#[derive(Clone, Debug)]
pub struct FarfieldPlugin {
    schedule: InternedScheduleLabel,
}

impl FarfieldPlugin {
    /// Runs in another schedule, such as `FixedPreUpdate`, and by that schedule's `Time`.
    pub fn new(schedule: impl ScheduleLabel) -> FarfieldPlugin {
        FarfieldPlugin { schedule: schedule.intern() }
    }
}

impl Default for FarfieldPlugin {
    fn default() -> FarfieldPlugin {
        FarfieldPlugin::new(PreUpdate)
    }
}

impl Plugin for FarfieldPlugin {
    fn build(&self, app: &mut App) {
        use FarfieldSystems::{Advance, Apply, Report};
        let running = resource_exists::<Farfield>;
        app.init_resource::<FarfieldClock>()
            .add_message::<FarfieldFact>()
            .configure_sets(self.schedule, (Report, Advance, Apply).chain())
            .add_systems(
                self.schedule,
                (
                    (systems::clear_old_scene, systems::report.run_if(running)).chain().in_set(Report),
                    systems::advance.run_if(running).in_set(Advance),
                    (systems::apply_facts, systems::follow_ledger).chain().run_if(running).in_set(Apply),
                ),
            );
        #[cfg(feature = "store")]
        app.add_message::<AutosaveFailed>().add_systems(
            self.schedule,
            store::autosave.run_if(running).run_if(resource_exists::<FarfieldStore>).after(Apply),
        );
    }
}

/// The plugin's steps, in their order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FarfieldSystems {
    /// Tells the world what has changed among observers and physical forces.
    Report,
    /// Advances the world. With a [manual](FarfieldClock::manual) clock, put your own system here.
    Advance,
    /// Drains the facts, writes their messages, and spawns, moves and despawns entities.
    Apply,
}

/// A position in Bevy's axes as the world has it. North is −z in Bevy and +z in the world.
///
/// ```
/// use bevy_farfield::{to_point, to_vec3};
/// use bevy_math::Vec3;
///
/// let north = Vec3::NEG_Z * 40.0;
/// assert_eq!(to_point(north).metres(), [0.0, 0.0, 40.0]);
/// assert_eq!(to_vec3(to_point(north)), north);
/// ```
pub fn to_point(position: Vec3) -> Point {
    right_handed::point(position.as_dvec3().to_array())
}

/// A point of the world in Bevy's axes.
pub fn to_vec3(point: Point) -> Vec3 {
    DVec3::from_array(right_handed::position(point)).as_vec3()
}
