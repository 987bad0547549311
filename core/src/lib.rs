//! The Farfield world: the part of a game that nobody is looking at, as records and jobs.
//!
//! A host submits [`Command`]s to a [`World`], advances it under a [`Budget`], and drains its
//! [`Fact`]s. The same commands at the same ticks give the same facts and the same [`Checksum`] at
//! any budget, on any platform, with a save and a load between any two jobs.
//!
//! Most programs use this crate through `farfield`, which adds saves and recordings.

#![no_std]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod amounts;
mod boxes;
mod caravan;
mod codec;
mod economy;
mod explain;
mod force;
mod id;
mod kernel;
mod meter;
mod people;
mod place;
mod point;
mod presence;
pub mod presentation;
mod refusal;
mod road;
mod roster;
mod route;
#[doc(hidden)]
pub mod save;
#[doc(hidden)]
pub mod sketch;
mod terrain;
mod timer;
mod totals;
mod unit;
mod value;
mod zone;

pub use caravan::{Depart, RouteSpec};
pub use economy::{GoodSpec, RecipeSpec, Works};
pub use farfield_scheduler::{Budget, ParseTimeError, Phase, Span, Tick};
pub use force::{Duty, Interruption, KindSpec, Order, plan::Step, pool::PoolSpec};
#[doc(hidden)]
pub use force::{pool::check_pools, standard_kinds};
pub use id::{Id, Name};
#[doc(hidden)]
pub use kernel::settings::time_of_day;
pub use kernel::{
    advance::{Progress, Upcoming},
    command::Command,
    define::Records,
    fact::{Fact, FactId},
    handlers::Reply,
    history::History,
    load_error::LoadError,
    registry::Mechanics,
    revise::Amendment,
    settings::Settings,
    state::State,
    table::Layer,
    world::{Checksum, SubmitError, World},
};
pub use meter::{DetailsSpec, Level, MeterChange, MeterSpec};
pub use people::{CohortSpec, Losses, Muster, PersonSpec, Reinforcements, Split, Transfer};
pub use place::{Address, LocationSpec, PlaceSpec, PolitySpec, Relation, RelationSpec, Spot, Stance};
pub use point::{Heading, Millimetres, Point, Speed};
pub use presence::{ClassSpec, Frame, Observe, Observer, PinArea, ProfileSpec, Report};
pub use refusal::Refusal;
pub use road::{Road, RoadError, RoadNetwork};
pub use roster::{
    Cohort, Force, ForceSpec, Itinerary, Person, Place, Route, Settlement, SettlementSpec, Status, Update,
    Voyage,
};
#[doc(hidden)]
pub use roster::{Field, Setter};
pub use route::Path;
pub use terrain::{CloseRoad, Closure, Moves, Obstacle, RoadSpec, RoadsSpec, Zone, ZoneSpec};
pub use timer::Timer;
pub use totals::{Balance, Goods, Totals, Units};
pub use unit::{UnitSpec, UnitType, Weapon};
pub use value::Value;
pub use zone::Crossing;

/// What [`World::explain`] and [`State::verdict`] give.
pub mod explanation {
    pub use crate::{
        explain::{Explanation, Precedent, Prospect},
        presence::{Holder, Limit, Nearest, Reason, Verdict},
    };
}

/// What each kind of fact says. [`Fact::get`] takes these types.
pub mod fact {
    pub use crate::{
        caravan::{CargoDeposited, CargoLoaded, Departed, JourneyAbandoned, TurnedBack},
        economy::{Consumed, Produced, StockEmpty, StockFull},
        force::{
            Arrived, Boarded, Casualties, Deferred, Dismounted, Eliminated, EliminationReason, LedgerFull,
            Ordered, Placed, Reinforced, WaypointReached,
            plan::{Interrupted, PlanDone, PlanFailed, Resumed, StepDone},
            travel::{Blocked, Rerouted, ZoneEntered, ZoneLeft},
        },
        kernel::{
            base::Removed,
            define::Defined,
            failure::{JobFailed, Rejected},
            revise::Revised,
        },
        meter::MeterCrossed,
        people::{Abandoned, Born, Died, Merged, Mustered, Perished, Reassigned, SplitOff, Transferred},
        place::{ChangedHands, Related, TierChanged},
        presence::{
            AreaPinned, AreaUnpinned, Dematerialised, DormancyReason, Materialised, Pinned, Recounted,
            SpawnRefused, StepBegan, Unpinned,
        },
        terrain::{RoadClosed, RoadOpened},
        timer::TimerFired,
    };
}

/// What a mechanic is written with. Start at [`Mechanic`](mechanic::Mechanic).
///
/// A mechanic reads the standard records through the views of [`State`], and changes them by
/// [issuing](mechanic::Transaction::issue_for) commands. What no command does is a method of
/// [`Transaction`](mechanic::Transaction):
///
/// | For | Methods |
/// |---|---|
/// | People | `bear`, `perish`, `kill_person`, `muster`, `resize_cohort`, `name_person`, `unname_person` |
/// | Goods | `consume`, `set_works`, `add_storage` |
/// | Settlements | `set_polity`, `set_tier` |
/// | Ground | `watch_circle`, `unwatch_circle` |
/// | Motion | `interrupt`, `resume`, `give_up`, `send_home`, `set_speed`, `turn_back`, `abandon_journey` |
///
/// Each changes nothing if it is refused, and keeps people and goods accounted for.
pub mod mechanic {
    pub use farfield_scheduler::{Exponential, Gauge, Linear, Periodic, ProcessError, Random, Wave};

    pub use crate::{
        amounts::Amounts,
        codec::Stored,
        force::{
            Detour, OrderGiven,
            fitting::{Offshoot, UnitsChanged},
            travel::{CircleCrossed, PolityChanged},
        },
        kernel::{
            command::Action,
            define::Definition,
            fact::Event,
            mechanic::{Lookout, Mechanic, Plan, Signal},
            pages::{Entries, Pages},
            registry::Registrar,
            revise::Revision,
            settings::{Setting, Unit},
            table::{Change, Layer, Record, Role},
            transaction::Transaction,
            version::OldRecord,
        },
        roster::KindChanged,
        route::Straight,
    };

    /// What a handler returns. A refusal rolls back all that it did.
    pub type Outcome = Result<(), crate::Refusal>;
}

/// The named rules, each a pure function.
pub mod rules {
    pub use crate::{
        economy::rules::price,
        force::rules::due,
        presence::rules::{
            Bands, Distance, Presence, Score, dwell_satisfied, lead_time, next_review, protected, score,
            scouts, urgent, wants_physical, within_budget, within_spawn_cap,
        },
        route::{covered, time_to_cover},
        unit::apportion,
    };
}

impl Mechanics {
    /// Roads, zones, routes, units, forces, plans, presence, settlements, economies, people, caravans, meters and timers.
    pub fn standard() -> Mechanics {
        static STANDARD: spin::Once<Mechanics> = spin::Once::new();
        let register = || {
            Mechanics::none()
                .with::<kernel::base::Base>()?
                .with::<place::Places>()?
                .with::<terrain::Roads>()?
                .with::<terrain::Terrains>()?
                .with::<route::Routes>()?
                .with::<unit::UnitTypes>()?
                .with::<force::Forces>()?
                .with::<force::plan::Plans>()?
                .with::<force::travel::Travel>()?
                .with::<presence::Presences>()?
                .with::<economy::Economies>()?
                .with::<people::People>()?
                .with::<caravan::Caravans>()?
                .with::<meter::Meters>()?
                .with::<timer::Timers>()?
                .with::<roster::Roster>()
        };
        STANDARD.call_once(|| register().expect("the standard mechanics have distinct names")).clone()
    }
}
