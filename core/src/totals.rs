//! Amounts of goods and people: what conservation is stated in.

use alloc::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Id;

/// Whole units of each good. A good of which there is none is not listed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Goods(BTreeMap<Id, u64>);

impl Goods {
    /// The most of one good that one record may hold.
    pub const MAX_UNITS: u64 = 1_000_000_000_000;
    /// The most goods that one record may hold or one command name.
    pub const MAX_KINDS: usize = 1024;

    /// How much there is of a good.
    pub fn get(&self, good: impl Into<Id>) -> u64 {
        self.0.get(&good.into()).copied().unwrap_or(0)
    }

    /// Sets the amount of a good.
    pub fn set(&mut self, good: Id, units: u64) {
        match units {
            0 => self.0.remove(&good),
            _ => self.0.insert(good, units),
        };
    }

    /// Adds to the amount of a good.
    pub fn add(&mut self, good: Id, units: u64) {
        self.set(good, self.get(good).saturating_add(units));
    }

    /// Adds every good of `other`.
    pub fn add_all(&mut self, other: &Goods) {
        other.iter().for_each(|(good, units)| self.add(good, units));
    }

    /// Each good and its amount, in order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Id, u64)> + '_ {
        self.0.iter().map(|(&good, &units)| (good, units))
    }

    /// The units of all goods together.
    pub fn units(&self) -> u64 {
        self.0.values().fold(0, |sum, &units| sum.saturating_add(units))
    }

    /// Whether there is nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn in_range(&self) -> bool {
        self.0.len() <= Goods::MAX_KINDS
            && self.0.values().all(|units| (1..=Goods::MAX_UNITS).contains(units))
    }
}

impl FromIterator<(Id, u64)> for Goods {
    fn from_iter<I: IntoIterator<Item = (Id, u64)>>(amounts: I) -> Goods {
        let mut goods = Goods::default();
        amounts.into_iter().for_each(|(good, units)| goods.add(good, units));
        goods
    }
}

/// How many there are of each type of unit.
pub type Units = Goods;

/// People, goods and units.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Totals {
    /// Heads, named or not.
    pub people: u64,
    /// Units of each good.
    pub goods: Goods,
    /// Vehicles, and units on foot. Their people are among the heads.
    pub units: Units,
}

impl Totals {
    /// Adds `other` to these.
    pub fn add_all(&mut self, other: &Totals) {
        self.people = self.people.saturating_add(other.people);
        self.goods.add_all(&other.goods);
        self.units.add_all(&other.units);
    }
}

/// What facts have brought into the world and taken out of it. What exists is `made` less `used`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Balance {
    /// Defined, born, produced or sent as reinforcements.
    pub made: Totals,
    /// Removed, killed or consumed.
    pub used: Totals,
}
