//! Units and people by type: the arithmetic of losing, dividing and crewing them.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::UnitRow;
use crate::{Goods, Id, Refusal, State, Units, require};

/// The units of one type.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub(crate) unit: Id,
    pub(crate) count: u32,
    /// Those who make them up or work them, up to a whole crew for each.
    pub(crate) people: u32,
    /// As the type has them.
    pub(crate) crew: u32,
    pub(crate) vehicle: bool,
}

impl Part {
    pub(super) fn places(self) -> u64 {
        u64::from(self.count) * u64::from(self.crew)
    }

    /// How many its people are enough for, a part of a crew counting as one.
    pub(crate) fn manned(self) -> u32 {
        if self.crew == 0 { self.count } else { self.people.div_ceil(self.crew).min(self.count) }
    }

    fn vacancies(self) -> u32 {
        (self.places() - u64::from(self.people)).min(u32::MAX.into()) as u32
    }

    /// How many have nobody, though they need somebody.
    fn idle(self) -> u32 {
        if self.crew == 0 { 0 } else { self.count.saturating_sub(self.people) }
    }
}

/// Splits `count` in proportion to `weights`. The shares add up to it, unless every weight is 0.
///
/// ```
/// assert_eq!(farfield_core::rules::apportion(10, &[100, 100, 50]), [4, 4, 2]);
/// ```
pub fn apportion(count: u32, weights: &[u32]) -> Vec<u32> {
    let total: u128 = weights.iter().copied().map(u128::from).sum();
    let (mut reached, mut given) = (0, 0);
    let share = |&weight: &u32| {
        reached += u128::from(weight);
        let due = (u128::from(count) * reached).checked_div(total).unwrap_or(0) as u32;
        due - core::mem::replace(&mut given, due)
    };
    weights.iter().map(share).collect()
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Troops {
    /// In order of id, and none empty.
    pub(crate) parts: Vec<Part>,
    /// People of no type.
    pub(crate) plain: u32,
}

impl Troops {
    pub(crate) fn plain(plain: u32) -> Troops {
        Troops { parts: Vec::new(), plain }
    }

    /// New units, each with its whole crew if they are `crewed`.
    pub(crate) fn new(state: &State, units: &Units, crewed: bool) -> Result<Troops, Refusal> {
        let mut troops = Troops::default();
        for (unit, count) in units.iter() {
            let UnitRow(spec) = state.find("unit", &state.name(unit))?;
            require!(
                crewed || spec.vehicle,
                "malformed",
                "{} is no vehicle, so it cannot be empty",
                state.quoted(unit)
            );
            let people = if crewed { count.saturating_mul(spec.crew.into()) } else { 0 };
            let [count, people] = [count, people].map(|it| u32::try_from(it).map_err(|_| too_many()));
            troops.add_part(Part {
                unit,
                count: count?,
                people: people?,
                crew: spec.crew,
                vehicle: spec.vehicle,
            })?;
        }
        Ok(troops)
    }

    pub(crate) fn people(&self) -> u32 {
        self.parts.iter().fold(self.plain, |sum, part| sum.saturating_add(part.people))
    }

    pub(crate) fn units(&self) -> Units {
        self.parts.iter().map(|part| (part.unit, part.count.into())).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.plain == 0 && self.parts.is_empty()
    }

    pub(crate) fn people_of(&self, unit: Id) -> u32 {
        self.position(unit).map_or(0, |at| self.parts[at].people)
    }

    fn position(&self, unit: Id) -> Result<usize, usize> {
        self.parts.binary_search_by_key(&unit, |part| part.unit)
    }

    pub(crate) fn add(&mut self, other: &Troops) -> Result<(), Refusal> {
        self.people().checked_add(other.plain).ok_or_else(too_many)?;
        self.plain += other.plain;
        other.parts.iter().try_for_each(|&part| self.add_part(part))
    }

    fn add_part(&mut self, part: Part) -> Result<(), Refusal> {
        self.people().checked_add(part.people).ok_or_else(too_many)?;
        match self.position(part.unit) {
            Ok(at) => {
                self.parts[at].count = self.parts[at].count.checked_add(part.count).ok_or_else(too_many)?;
                self.parts[at].people += part.people;
            }
            Err(_) if self.parts.len() == Goods::MAX_KINDS => return Err(too_many()),
            Err(at) => self.parts.insert(at, part),
        }
        Ok(())
    }

    /// Moves so many units of a type to `into` with so many of its people. Those that they have no place for go with no type.
    fn shift(&mut self, at: usize, (count, people): (u32, u32), into: &mut Troops) {
        let part = &mut self.parts[at];
        (part.count, part.people) = (part.count - count, part.people - people);
        let seated = u64::from(people).min(Part { count, ..*part }.places()) as u32;
        let taken = (count > 0).then_some(Part { count, people: seated, ..*part });
        if part.count == 0 {
            self.parts.remove(at);
        }
        // What one force had, one list can hold.
        _ = into.add(&Troops { parts: taken.into_iter().collect(), plain: people - seated });
    }

    /// Moves up to so many units, with their share of the people.
    pub(crate) fn take_units(&mut self, unit: Id, count: u64, into: &mut Troops) {
        let Ok(at) = self.position(unit) else { return };
        let (part, count) = (self.parts[at], count.min(self.parts[at].count.into()));
        let people = (u64::from(part.people) * count).div_ceil(part.count.into());
        self.shift(at, (count as u32, people as u32), into);
    }

    /// Moves the share of the people of up to so many units. Vehicles stay, unless they have no crew to take.
    pub(crate) fn take_crews(&mut self, unit: Id, count: u64, into: &mut Troops) {
        match self.position(unit).map(|at| self.parts[at]) {
            Ok(Part { vehicle: true, crew: 1.., people, count: all, .. }) => {
                let share = (u64::from(people) * count.min(all.into())).div_ceil(all.into());
                self.take_heads(unit, share as u32, into);
            }
            _ => self.take_units(unit, count, into),
        }
    }

    /// Moves up to so many people of a type. Those on foot who are left close ranks.
    pub(crate) fn take_heads(&mut self, unit: Id, heads: u32, into: &mut Troops) {
        let Ok(at) = self.position(unit) else { return };
        let (part, heads) = (self.parts[at], heads.min(self.parts[at].people));
        let left = Part { people: part.people - heads, ..part };
        let count = match () {
            () if part.vehicle => 0,
            () if left.people == 0 => part.count,
            () => (part.count - left.manned()).min(heads),
        };
        self.shift(at, (count, heads), into);
    }

    /// Moves up to so many people: those of no type, then those on foot, then such of a crew as it can spare, and last
    /// its drivers. So many of each type as are `named` go only when no others are left.
    pub(crate) fn take_people(&mut self, mut heads: u32, named: impl Fn(Id) -> u32, into: &mut Troops) {
        let plain = heads.min(self.plain);
        (self.plain, into.plain, heads) = (self.plain - plain, into.plain + plain, heads - plain);
        for (spares_named, rank) in
            [true, false].into_iter().flat_map(|spares| [0, 1, 2].map(|rank| (spares, rank)))
        {
            let spare = |part: &Part| {
                let kept = if spares_named { named(part.unit) } else { 0 };
                let kept = if rank == 1 { kept.max(part.count) } else { kept };
                if part.vehicle == (rank > 0) { part.people.saturating_sub(kept) } else { 0 }
            };
            if heads > 0 {
                heads -= self.take_spread(heads, spare, into);
            }
        }
    }

    /// Moves up to so many people in proportion to what each type can `spare`, and says how many it found.
    fn take_spread(&mut self, heads: u32, spare: impl Fn(&Part) -> u32, into: &mut Troops) -> u32 {
        // The odd one falls on the last, which is the most numerous.
        let mut spares: Vec<_> = self.parts.iter().map(|part| (spare(part), part.unit)).collect();
        spares.sort_unstable();
        let (weights, units): (Vec<_>, Vec<_>) = spares.into_iter().unzip();
        let heads = heads.min(weights.iter().sum());
        let shares = apportion(heads, &weights).into_iter().zip(units).filter(|&(share, _)| share > 0);
        shares.for_each(|(share, unit)| self.take_heads(unit, share, into));
        heads
    }

    /// Gives people of no type the empty places in crews: one to each vehicle that has nobody, and then the rest.
    fn fill(&mut self) {
        for wanted in [Part::idle, Part::vacancies] {
            for part in &mut self.parts {
                let seated = wanted(*part).min(self.plain);
                (part.people, self.plain) = (part.people + seated, self.plain - seated);
            }
        }
    }

    /// Adds people from outside, who fill crews and are then of the type `line`. It gives the units that they make.
    pub(crate) fn induct(&mut self, heads: u32, line: Option<Id>) -> Result<Units, Refusal> {
        let before = self.plain;
        self.add(&Troops::plain(heads))?;
        self.fill();
        let count = self.plain.saturating_sub(before);
        let Some(unit) = line.filter(|_| count > 0) else { return Ok(Units::default()) };
        self.plain -= count;
        self.add_part(Part { unit, count, people: count, crew: 1, vehicle: false })?;
        Ok([(unit, count.into())].into_iter().collect())
    }

    /// Finds somebody for each vehicle that has nobody, or a `whole` crew for every one. It gives the units on foot that
    /// are no more for it.
    pub(crate) fn crew_vehicles(&mut self, whole: bool) -> Units {
        let mut drafted = Troops::default();
        let wanted = |troops: &Troops, each: fn(Part) -> u32| {
            let vehicles = troops.parts.iter().filter(|part| part.vehicle);
            vehicles.fold(0_u32, |sum, &part| sum.saturating_add(each(part))).saturating_sub(troops.plain)
        };
        let on_foot = |part: &Part| if part.vehicle { 0 } else { part.people };
        self.plain += self.take_spread(
            wanted(self, if whole { Part::vacancies } else { Part::idle }),
            on_foot,
            &mut drafted,
        );
        let spare = |part: &Part| if part.vehicle { part.people.saturating_sub(part.count) } else { 0 };
        self.plain += self.take_spread(wanted(self, Part::idle), spare, &mut drafted);
        self.fill();
        drafted.units()
    }

    /// Takes out the vehicles that have nobody.
    pub(crate) fn take_idle(&mut self) -> Troops {
        let mut idle = Troops::default();
        for at in (0..self.parts.len()).rev() {
            self.shift(at, (self.parts[at].idle(), 0), &mut idle);
        }
        idle
    }

    /// The most numerous type that is one person on foot.
    pub(crate) fn commonest(&self) -> Option<Id> {
        let soldiers = self.parts.iter().filter(|part| !part.vehicle && part.crew == 1);
        soldiers.max_by_key(|part| part.count).map(|part| part.unit)
    }
}

fn too_many() -> Refusal {
    let (most, types) = (u32::MAX, Goods::MAX_KINDS);
    Refusal::new(
        "no_capacity",
        format_args!("a force can have {most} people, and as many units of each of {types} types"),
    )
}
