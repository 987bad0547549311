//! The facts of the force ledger.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{Duty, Interruption};
use crate::{Balance, Id, Point, Units, codec, mechanic::Event};

/// A force that announces its waypoints passed one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WaypointReached {
    /// The point of its route, from 0.
    pub index: u32,
}

impl Event for WaypointReached {
    const NAME: &'static str = "waypoint_reached";
}

/// A force has a new duty or a new way to go. If it is physical, the host steers its agents by this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ordered {
    /// Its duty now.
    pub duty: Duty,
    /// The points that it will pass, in order. Of over 24, a fact of the world layer has only the last; if the force is
    /// physical, one of the presence layer follows with the next 128, and others as it goes along.
    #[serde(with = "codec::points")]
    pub remaining_route: Vec<Point>,
    /// Whether it starts on them again after the last.
    pub looped: bool,
    /// How many points are left out, if any are. [`Force::remaining_route`](crate::Force::remaining_route) has them all.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "codec::trailing")]
    pub more: Option<u32>,
}

impl Event for Ordered {
    const NAME: &'static str = "ordered";
}

/// A force has a new order, which waits. It is `ordered` when it takes that up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Deferred {
    /// The duty that it will have.
    pub duty: Duty,
    /// What it waits for the end of.
    pub by: Interruption,
}

impl Event for Deferred {
    const NAME: &'static str = "ff_deferred";
}

/// A force reached the end of its way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Arrived {
    /// Where.
    pub at: Point,
    /// The label of the order that sent it.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "codec::trailing")]
    pub label: Option<String>,
}

impl Event for Arrived {
    const NAME: &'static str = "arrived";
}

/// A force was moved at once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Placed {
    /// Where it is now.
    pub at: Point,
    /// The location that it is in now.
    #[serde(with = "codec::location")]
    pub location: Id,
}

impl Event for Placed {
    const NAME: &'static str = "placed";
}

/// A force rides in another now. If it is physical, the host seats its agents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Boarded {
    /// The other.
    pub carrier: Id,
}

impl Event for Boarded {
    const NAME: &'static str = "ff_boarded";
}

/// A passenger has been set down.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dismounted {
    /// The force that it rode in.
    pub carrier: Id,
    /// Where.
    pub at: Point,
}

impl Event for Dismounted {
    const NAME: &'static str = "ff_dismounted";
}

/// A force lost people or units.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Casualties {
    /// How many it lost.
    pub count: u32,
    /// How many are left.
    pub strength: u32,
    /// The units that are no more.
    #[serde(default, skip_serializing_if = "Units::is_empty", deserialize_with = "codec::trailing")]
    pub units: Units,
}

impl Event for Casualties {
    const NAME: &'static str = "casualties";

    fn account(&self, balance: &mut Balance) {
        balance.used.people += u64::from(self.count);
        balance.used.units.add_all(&self.units);
    }
}

/// A force gained people from outside the world.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reinforced {
    /// How many it gained.
    pub count: u32,
    /// How many it has now.
    pub strength: u32,
    /// The units that it gained.
    #[serde(default, skip_serializing_if = "Units::is_empty", deserialize_with = "codec::trailing")]
    pub units: Units,
}

impl Event for Reinforced {
    const NAME: &'static str = "reinforced";

    fn account(&self, balance: &mut Balance) {
        balance.made.people += u64::from(self.count);
        balance.made.units.add_all(&self.units);
    }
}

/// Why a force is no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EliminationReason {
    /// Casualties took its last member.
    Destroyed,
    /// An observer reached it while the budget had no room for it.
    Reached,
    /// Its last member left.
    Disbanded,
    /// It has become part of another.
    Merged,
}

/// A force is no more. If it was physical, this is the host's cue: no `dematerialised` follows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Eliminated {
    /// Why.
    pub reason: EliminationReason,
    /// The people whom it still had, and who are lost with it.
    pub people: u32,
    /// The units that it still had.
    #[serde(default, skip_serializing_if = "Units::is_empty", deserialize_with = "codec::trailing")]
    pub units: Units,
}

impl Event for Eliminated {
    const NAME: &'static str = "eliminated";

    fn account(&self, balance: &mut Balance) {
        balance.used.people += u64::from(self.people);
        balance.used.units.add_all(&self.units);
    }
}

/// A definition was refused for want of room under `max_forces`. It is recorded once until there is room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LedgerFull {}

impl Event for LedgerFull {
    const NAME: &'static str = "ledger_full";
}
