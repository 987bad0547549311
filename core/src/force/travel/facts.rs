//! The facts of forces on the ground.

use serde::{Deserialize, Serialize};

use crate::{Id, Obstacle, mechanic::Event};

/// A force takes another way to where it was going, since its own was cut, or sets off again after it was blocked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rerouted {}

impl Event for Rerouted {
    const NAME: &'static str = "ff_rerouted";
}

/// A force has no way to where it is going. It stands, keeps its order, and sets off when one opens.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Blocked {
    /// Why.
    pub reason: Obstacle,
}

impl Event for Blocked {
    const NAME: &'static str = "ff_blocked";
}

/// A force has come into a zone that watches it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ZoneEntered {
    /// The zone.
    pub zone: Id,
}

impl Event for ZoneEntered {
    const NAME: &'static str = "ff_zone_entered";
}

/// A force that had entered a zone is outside it, or is no longer watched by it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ZoneLeft {
    /// The zone.
    pub zone: Id,
}

impl Event for ZoneLeft {
    const NAME: &'static str = "ff_zone_left";
}
