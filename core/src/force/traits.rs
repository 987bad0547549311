//! One byte of a force's row, which spares a plain force every look at parts that it does not have.

use serde::{Deserialize, Serialize, Serializer};

/// Version 1 stored the radio alone, as a flag in the same byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub(crate) struct Traits(u8);

impl Traits {
    pub(crate) const RADIO: u8 = 1;
    /// It has a [`Makeup`](crate::unit::Makeup), and is live even with no people.
    pub(crate) const UNITS: u8 = 2;
    /// It has a [`Cabin`](super::ride::Cabin).
    pub(crate) const CARRIES: u8 = 4;
    /// It has an [`Odometer`](super::odometer::Odometer).
    pub(crate) const ODOMETER: u8 = 8;
    const MOVES: u32 = 4;
    const ALL_MOVES: u8 = 7 << Traits::MOVES;
    /// It was given its speed, which therefore stays whatever its kind's becomes.
    pub(crate) const OWN_SPEED: u8 = 128;

    /// Whether it has any of these.
    #[inline]
    pub(crate) fn only(self, traits: u8) -> Traits {
        Traits(self.0 & traits)
    }

    pub(crate) fn has(self, traits: u8) -> bool {
        self.0 & traits != 0
    }

    #[must_use]
    pub(crate) fn with(self, traits: u8, has: bool) -> Traits {
        Traits(if has { self.0 | traits } else { self.0 & !traits })
    }

    /// A [bit](crate::Moves::bit) for each way in which it moves, or none if it moves as its kind does.
    #[inline]
    pub(crate) fn moves(self) -> u8 {
        (self.0 & Traits::ALL_MOVES) >> Traits::MOVES
    }

    #[must_use]
    pub(crate) fn with_moves(self, moves: u8) -> Traits {
        self.with(Traits::ALL_MOVES, false).with(moves << Traits::MOVES, true)
    }
}

impl Serialize for Traits {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_u8(self.0);
        }
        let names = ["radio", "units", "carries", "odometer", "land", "water", "air", "own_speed"]
            .into_iter()
            .zip(0..);
        serializer.collect_seq(names.filter(|(_, bit)| self.has(1 << bit)).map(|(name, _)| name))
    }
}
