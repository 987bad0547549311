//! How a kind of force gets about.

use alloc::{collections::BTreeMap, string::String};

use serde::{Deserialize, Serialize};

use crate::{
    Id, Name, Speed, State,
    mechanic::{Outcome, Record, Role},
    require,
};

/// What a kind of force moves through. A [zone](crate::ZoneSpec::blocks) can block all that move one way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Moves {
    /// On foot or on wheels.
    #[default]
    Land,
    /// It sails.
    Water,
    /// It flies.
    Air,
}

impl Moves {
    /// Every way of moving.
    pub const ALL: &[Moves] = &[Moves::Land, Moves::Water, Moves::Air];

    /// Its place in a set of them.
    pub(crate) fn bit(self) -> u8 {
        1 << self as u8
    }

    /// The name that scenarios and zones use.
    pub fn name(self) -> &'static str {
        match self {
            Moves::Land => "land",
            Moves::Water => "water",
            Moves::Air => "air",
        }
    }
}

/// Keyed by kind. A kind that has none has the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mobility {
    pub(crate) moves: Moves,
    pub(crate) by_road: bool,
    pub(crate) road_speeds: BTreeMap<String, Speed>,
}

impl Mobility {
    const MAX_CLASSES: usize = 1024;

    #[inline]
    pub(crate) fn of(state: &State, kind: Id) -> &Mobility {
        static PLAIN: Mobility =
            Mobility { moves: Moves::Land, by_road: false, road_speeds: BTreeMap::new() };
        if state.count::<Mobility>() == 0 { &PLAIN } else { state.get(kind).unwrap_or(&PLAIN) }
    }

    pub(crate) fn check(&self) -> Outcome {
        let fits = self.road_speeds.len() <= Mobility::MAX_CLASSES
            && self.road_speeds.keys().all(|it| it.len() <= Name::MAX_BYTES);
        require!(
            fits,
            "malformed",
            "road_speeds takes {} classes, each of up to {} bytes",
            Mobility::MAX_CLASSES,
            Name::MAX_BYTES
        );
        self.road_speeds.values().try_for_each(|speed| speed.check())
    }
}

impl Record for Mobility {
    const FAMILY: &'static str = "ff_terrain.gait";
    const ROLE: Role = Role::Apart;

    fn validate(&self, _: Id, _: &State) -> Outcome {
        self.check()
    }
}
