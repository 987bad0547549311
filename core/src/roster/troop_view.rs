//! What a host or a mechanic can ask of a force's units, passengers, meters and data.

use alloc::vec::Vec;

use super::Force;
use crate::{
    Id, Level, UnitType, Units,
    force::{boarding, ride, traits::Traits},
    unit::can_ride,
};

impl<'a> Force<'a> {
    /// Whether it is made of units, and not of a number alone.
    #[inline]
    pub fn has_units(self) -> bool {
        self.row.traits.has(Traits::UNITS)
    }

    /// How many it has of each type of unit.
    pub fn units(self) -> Units {
        self.row.troops(self.id, self.state).units()
    }

    /// Each of its types that takes part in a fight, with how many of them its people are enough for. A part of a crew
    /// counts as one. Its people on foot take no part if all have seats in what flies or sails.
    pub fn manned(self) -> impl Iterator<Item = (UnitType<'a>, u32)> {
        let (makeup, is_shut_in) = (self.row.makeup(self.id, self.state), self.is_shut_in());
        let types = makeup.into_iter().flat_map(|makeup| makeup.types(self.state));
        types
            .filter(move |(_, spec)| !(is_shut_in && can_ride(spec)))
            .map(|(part, spec)| (UnitType(spec), part.manned()))
    }

    /// Whether its people on foot all have seats in what flies or sails, and so cannot get out to fight.
    pub fn is_shut_in(self) -> bool {
        self.row.shut_in(self.id, self.state).is_some()
    }

    /// Those of its people who are of no type, and have the speed and the arms of its kind.
    pub fn untyped(self) -> u32 {
        self.row
            .makeup(self.id, self.state)
            .map_or(self.row.strength, |makeup| makeup.plain(self.row.strength))
    }

    /// Whether it is vehicles with nobody to work them.
    pub fn is_abandoned(self) -> bool {
        self.row.strength == 0 && self.row.is_live()
    }

    /// Its named persons, in order of id.
    pub fn members(self) -> Vec<Id> {
        let mut members: Vec<_> = self.state.persons_in(self.id).collect();
        members.sort_unstable();
        members
    }

    /// The force that it rides in.
    #[inline]
    pub fn carrier(self) -> Option<Id> {
        self.row.carrier()
    }

    /// The forces that ride in it, in order of id. Each may have passengers of its own.
    pub fn passengers(self) -> &'a [Id] {
        ride::passengers(self.state, self.id)
    }

    /// How many more people could board it.
    pub fn free_seats(self) -> u64 {
        boarding::free_seats(self.state, self.id)
    }

    /// Its meters as of now, in order of id.
    pub fn meters(self) -> Vec<(Id, Level)> {
        self.state.meters(self.id)
    }
}
