//! A living campaign for Farfield: forces that fight off stage, and settlements and polities that
//! build, starve, treat and conquer.
//!
//! It is written on the public API of `farfield-core` alone, as a studio's own mechanics are. Make or
//! load a world with [`mechanics`]; nothing then happens that its definitions do not ask for.
//!
//! ```
//! use farfield_campaign::{AllegianceSpec, fact::Broke};
//! use farfield_core::*;
//!
//! let mut world = World::with_mechanics(farfield_campaign::mechanics(), 7, Settings::default())?;
//! let records = Records::new()
//!     .with(PolitySpec::new("red"))
//!     .with(PolitySpec::new("blue"))
//!     .with(RelationSpec::new("red", "blue", Stance::War))
//!     .with(ForceSpec::new("post", "garrison", 40).at([0.0, 0.0]))
//!     .with(ForceSpec::new("raid", "patrol", 10).at([3000.0, 0.0]).order(Order::move_to([0.0, 0.0])))
//!     .with(AllegianceSpec::new("post", "red"))
//!     .with(AllegianceSpec::new("raid", "blue"));
//! world.submit(Command::define(records))?;
//! world.advance(Tick::from_hours(1), Budget::UNLIMITED);
//! assert!(world.history().about("raid").iter().any(Fact::is::<Broke>));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]

extern crate alloc;

#[macro_use]
mod declare;

mod allegiance;
mod arms;
mod army;
mod conflict;
mod diplomacy;
mod fidelity;
mod garrison;
mod loadout;
mod office;
mod operations;
mod passage;
mod policy;
pub mod rules;
mod season;
mod spatial;
mod town;
mod view;

pub use allegiance::{AllegianceSpec, Enlist};
pub use arms::{ArmsSpec, Law};
pub use army::{Goal, LevySpec};
pub use conflict::Retreat;
pub use diplomacy::{Terms, Treat};
use farfield_core::{Mechanics, Refusal};
pub use fidelity::{Demote, PinPerson, Promote, mention};
pub use garrison::{CaptureSpec, RefillSpec};
pub use office::{Appoint, CourtSpec, OfficeSpec};
pub use operations::{Cede, Disband, March, Raise};
pub use policy::PolicySpec;
pub use town::{Build, ProjectSpec, TierSpec};
pub use view::{Army, Campaign, Fight, Siege};

/// What each kind of fact says. [`Fact::get`](farfield_core::Fact::get) takes these types.
pub mod fact {
    pub use crate::{
        allegiance::Enlisted,
        army::facts::*,
        conflict::facts::*,
        diplomacy::Declared,
        fidelity::{Demoted, PersonPinned, Promoted},
        garrison::{CaptureBegan, CaptureStopped},
        office::{HeirNamed, Succeeded, Vacated},
        town::{Famine, FamineEnded, ProjectBegan, ProjectFinished},
    };
}

/// The standard mechanics and the campaign's. Add a studio's own with [`Mechanics::with`].
pub fn mechanics() -> Mechanics {
    add_to(Mechanics::standard()).expect("the campaign's names differ from the standard ones")
}

/// Adds the campaign's mechanics to others, unless one of those has taken a name that it needs.
pub fn add_to(mechanics: Mechanics) -> Result<Mechanics, Refusal> {
    mechanics
        .with::<allegiance::Allegiances>()?
        .with::<conflict::Conflict>()?
        .with::<fidelity::Fidelity>()?
        .with::<office::Offices>()?
        .with::<diplomacy::Diplomacy>()?
        .with::<town::Towns>()?
        .with::<operations::Armies>()?
        .with::<garrison::Garrisons>()?
        .with::<passage::Passage>()?
        .with::<policy::Policies>()
}
