//! What decides the order of jobs.

use core::fmt;

use serde::{Deserialize, Serialize};

use crate::Tick;

/// A step within a tick. Lower phases run first, and the gaps between the named ones are free to use.
///
/// ```
/// use farfield_scheduler::Phase;
///
/// assert!(Phase::MOVE < Phase(40) && Phase(40) < Phase::CONFLICT);
/// assert_eq!(format!("{}, {}", Phase::MOVE, Phase(40)), "move, phase 40");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Phase(pub u8);

impl Phase {
    /// Input from outside the simulation.
    pub const COMMAND: Self = Self(10);
    /// Departures and arrivals.
    pub const MOVE: Self = Self(30);
    /// Fights, once everything has moved.
    pub const CONFLICT: Self = Self(50);
    /// Production and trade.
    pub const ECONOMY: Self = Self(70);
    /// Decisions that follow from the tick's fights and trade.
    pub const POLITICS: Self = Self(90);
    /// A game's own work.
    pub const CUSTOM: Self = Self(120);
    /// Deciding what belongs on stage.
    pub const REVIEW: Self = Self(200);
    /// Leaving the stage, which makes room before anything enters.
    pub const RELEASE: Self = Self(210);
    /// Entering the stage.
    pub const ADMIT: Self = Self(220);
    /// What follows from being reached by an observer.
    pub const REACH: Self = Self(230);
    /// The end of a tick.
    pub const LAST: Self = Self(255);
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match *self {
            Self::COMMAND => "command",
            Self::MOVE => "move",
            Self::CONFLICT => "conflict",
            Self::ECONOMY => "economy",
            Self::POLITICS => "politics",
            Self::CUSTOM => "custom",
            Self::REVIEW => "review",
            Self::RELEASE => "release",
            Self::ADMIT => "admit",
            Self::REACH => "reach",
            Self::LAST => "last",
            Self(number) => return f.pad(&alloc::format!("phase {number}")),
        })
    }
}

/// A job's place in the order, and the handle that cancels it. Keys compare field by field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JobKey {
    /// When the job runs.
    pub due: Tick,
    /// Its step within that tick.
    pub phase: Phase,
    /// Whom it concerns.
    pub entity: u64,
    /// Greater for a job scheduled later. Only the order has meaning: values have gaps, and loading a
    /// saved queue renumbers them.
    pub seq: u64,
}
