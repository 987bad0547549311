//! Settlements, routes and people as hosts see them.

use farfield_scheduler::Span;

use crate::{
    Address, Goods, Id, Millimetres, Name, Path, Point, State,
    economy::{self, Economy},
    place::SettlementRow,
};

/// A settlement as of now.
#[derive(Clone, Copy)]
pub struct Settlement<'a> {
    pub(super) state: &'a State,
    pub(super) id: Id,
    pub(super) row: &'a SettlementRow,
}

impl core::fmt::Debug for Settlement<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Settlement").field(&self.name()).finish()
    }
}

impl<'a> Settlement<'a> {
    /// Its id.
    pub fn id(self) -> Id {
        self.id
    }

    /// Its id as the host wrote it.
    pub fn name(self) -> Name {
        self.state.name(self.id)
    }

    /// Its world and location.
    pub fn address(self) -> Address {
        self.state.address(self.row.location)
    }

    /// Where it is.
    pub fn position(self) -> Point {
        self.row.at
    }

    /// Its heads, named or not.
    pub fn population(self) -> u32 {
        self.row.population
    }

    /// The polity that holds it.
    pub fn polity(self) -> Option<Id> {
        self.row.polity
    }

    /// Its tier.
    pub fn tier(self) -> Option<Id> {
        self.row.tier
    }

    /// The group that founded it, while that is on record.
    pub fn founded_by(self) -> Option<Id> {
        self.row.founded_by
    }

    /// Its stock, with what its works have made and used since that was last booked.
    pub fn stock(self) -> Goods {
        economy::stock(self.state, self.id)
    }

    /// Each good that it has a store for, and the size of the store.
    pub fn storage(self) -> impl Iterator<Item = (Id, u64)> + 'a {
        let stores = self.state.get::<Economy>(self.id).into_iter().flat_map(|economy| &economy.stores);
        stores.filter_map(|(&good, store)| Some((good, store.storage?)))
    }

    /// The price of a good that it has a store for.
    pub fn price(self, good: impl Into<Id>) -> Option<u32> {
        let good = good.into();
        economy::price(self.state, self.id, good, self.stock().get(good))
    }
}

/// A route.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// Its id.
    pub id: Id,
    /// The location of its line.
    pub location: Id,
    /// Its line, or that of its first stretch.
    pub path: Path,
    /// Its length, over all its stretches.
    pub length: Millimetres,
    /// The settlements at its ends and the time between them, if it has a timetable.
    pub between: Option<(Id, Id, Span)>,
}

/// A named person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Person {
    /// Its id.
    pub id: Id,
    /// The settlement or force that it is in, while it lives.
    pub place: Option<Id>,
    /// The type of unit that the person is, or works.
    pub unit: Option<Id>,
}

/// A count of people with no names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cohort {
    /// Its id.
    pub id: Id,
    /// The settlement or force that it is in.
    pub place: Id,
    /// How many.
    pub count: u32,
}
