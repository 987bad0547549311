//! The definition of a type of unit.

use alloc::vec::Vec;

use farfield_scheduler::Span;
use serde::{Deserialize, Serialize};

use crate::{
    FactId, Goods, Id, Millimetres, Moves, Name, Refusal, Speed, State, Units,
    mechanic::{Amounts, Definition, Outcome, Record, Role, Transaction},
    require,
};

/// What one unit can do to one class of target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Weapon {
    /// The [target](UnitSpec::target) that it harms.
    pub against: Name,
    /// The ground distance within which it fires.
    #[serde(rename = "range_m")]
    pub range: Millimetres,
    /// The mean time that it takes to put one such unit out.
    pub kill_time: Span,
}

impl Weapon {
    /// The longest range of any arms.
    pub const MAX_RANGE: Millimetres = Millimetres(1_000_000_000);
    const MOST: usize = 16;

    fn check(&self) -> Outcome {
        let timed = (Span(1)..=Span::MAX).contains(&self.kill_time);
        require!(timed, "malformed", "a weapon's kill_time must be from 1ms to {}", Span::MAX);
        require!(
            self.range <= Weapon::MAX_RANGE,
            "malformed",
            "a weapon's range must be from 0 to 1000000 m"
        );
        self.against.check()
    }
}

/// A type of unit. Types have ids of their own.
///
/// ```
/// use farfield_core::{Moves, Span, UnitSpec};
/// let truck = UnitSpec::new("truck").vehicle(true).seats(12).capacity(50).speed(20.0).unarmed();
/// let gunship = UnitSpec::new("gunship").vehicle(true).crew(2).moves(Moves::Air).target("air");
/// let gunship = gunship.weapon("soft", 1200.0, Span::from_secs(30));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnitSpec {
    id: Name,
    pub(crate) crew: u32,
    pub(crate) vehicle: bool,
    pub(crate) seats: u32,
    pub(crate) capacity: u64,
    pub(crate) speed: Option<Speed>,
    pub(crate) moves: Option<Moves>,
    agents: Option<u32>,
    target: Option<Name>,
    weapons: Option<Vec<Weapon>>,
}

#[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
impl UnitSpec {
    /// One person on foot, with the speed and the arms of the force's kind.
    pub fn new(name: &str) -> UnitSpec {
        UnitSpec {
            id: name.into(),
            crew: 1,
            vehicle: false,
            seats: 0,
            capacity: 0,
            speed: None,
            moves: None,
            agents: None,
            target: None,
            weapons: None,
        }
    }

    /// The people who make up or work one. Only a vehicle can have none, as a trailer does.
    #[must_use]
    pub fn crew(self, crew: u32) -> UnitSpec {
        UnitSpec { crew, ..self }
    }

    /// Whether it is a thing apart from its crew, and outlasts them.
    #[must_use]
    pub fn vehicle(self, vehicle: bool) -> UnitSpec {
        UnitSpec { vehicle, ..self }
    }

    /// Its room for people other than its crew.
    #[must_use]
    pub fn seats(self, seats: u32) -> UnitSpec {
        UnitSpec { seats, ..self }
    }

    /// Its room for goods.
    #[must_use]
    pub fn capacity(self, capacity: u64) -> UnitSpec {
        UnitSpec { capacity, ..self }
    }

    /// Its speed in metres a second.
    #[must_use]
    pub fn speed(self, metres_per_second: f64) -> UnitSpec {
        UnitSpec { speed: Some(Speed::from_metres_per_second(metres_per_second)), ..self }
    }

    /// What it moves through.
    #[must_use]
    pub fn moves(self, moves: Moves) -> UnitSpec {
        UnitSpec { moves: Some(moves), ..self }
    }

    /// What one takes of the agent budget. By default that is its crew.
    #[must_use]
    pub fn agents(self, agents: u32) -> UnitSpec {
        UnitSpec { agents: Some(agents), ..self }
    }

    /// What it counts as under fire: any word. By default that is `soft`.
    #[must_use]
    pub fn target(self, target: &str) -> UnitSpec {
        UnitSpec { target: soft_or(target.into()), ..self }
    }

    /// Adds a weapon, in place of the arms of the force's kind.
    #[must_use]
    pub fn weapon(mut self, against: &str, range_m: f64, kill_time: Span) -> UnitSpec {
        let weapon = Weapon { against: against.into(), range: Millimetres::from_metres(range_m), kill_time };
        self.weapons.get_or_insert_default().push(weapon);
        self
    }

    /// It has no weapon.
    #[must_use]
    pub fn unarmed(self) -> UnitSpec {
        UnitSpec { weapons: Some(Vec::new()), ..self }
    }
}

fn soft_or(target: Name) -> Option<Name> {
    Some(target).filter(|target| target.text() != Some(UnitType::SOFT))
}

impl Definition for UnitSpec {
    const KIND: &'static str = "ff_unit";
    const STAGE: u8 = 10;
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        require!(self.crew > 0 || self.vehicle, "malformed", "only a vehicle can have a crew of 0");
        let weapons = self.weapons.as_deref().unwrap_or_default();
        require!(weapons.len() <= Weapon::MOST, "malformed", "it takes at most {} weapons", Weapon::MOST);
        require!(self.capacity <= Goods::MAX_UNITS, "malformed", "it can carry at most {}", Goods::MAX_UNITS);
        self.target.iter().try_for_each(Name::check).and(self.speed.map_or(Ok(()), Speed::check))?;
        weapons.iter().try_for_each(Weapon::check)
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Outcome {
        let id = tx.remember(&self.id)?;
        tx.vacate::<UnitRow>(id, "the unit")?;
        tx.put(id, UnitRow(self.clone()))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct UnitRow(pub(crate) UnitSpec);

impl UnitRow {
    pub(crate) fn of(state: &State, id: Id) -> Option<UnitType<'_>> {
        state.get(id).map(|UnitRow(spec)| UnitType(spec))
    }
}

impl Record for UnitRow {
    const FAMILY: &'static str = "ff_unit.unit";
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, _: &State) -> Outcome {
        require!(id == self.0.id.id(), "malformed", "a unit is not filed under its name");
        self.0.check()
    }
}

/// Counts by name, unless one names no type of unit.
pub(crate) fn counts(state: &State, amounts: &Amounts) -> Result<Units, Refusal> {
    let each = |(name, count): (&Name, u64)| state.find::<UnitRow>("unit", name).map(|_| (name.id(), count));
    amounts.iter().map(each).collect()
}

/// A type of unit, as [`State::unit`] gives it.
#[derive(Clone, Copy, Debug)]
pub struct UnitType<'a>(pub(crate) &'a UnitSpec);

impl<'a> UnitType<'a> {
    /// What people are under fire, and units that name no other target.
    pub const SOFT: &'static str = "soft";

    /// Its id as it was written.
    pub fn name(self) -> &'a Name {
        &self.0.id
    }

    /// The people who make up or work one.
    pub fn crew(self) -> u32 {
        self.0.crew
    }

    /// Whether it outlasts its crew.
    pub fn is_vehicle(self) -> bool {
        self.0.vehicle
    }

    /// Its room for other people.
    pub fn seats(self) -> u32 {
        self.0.seats
    }

    /// Its room for goods.
    pub fn capacity(self) -> u64 {
        self.0.capacity
    }

    /// Its speed, unless that is the kind's.
    pub fn speed(self) -> Option<Speed> {
        self.0.speed
    }

    /// What it moves through, unless that is the kind's.
    pub fn moves(self) -> Option<Moves> {
        self.0.moves
    }

    /// What one takes of the agent budget.
    pub fn agents(self) -> u32 {
        self.0.agents.unwrap_or(self.0.crew)
    }

    /// What it counts as under fire, unless that is [`SOFT`](UnitType::SOFT).
    pub fn target(self) -> Option<&'a Name> {
        self.0.target.as_ref()
    }

    /// Its weapons, unless it has the arms of the force's kind.
    pub fn weapons(self) -> Option<&'a [Weapon]> {
        self.0.weapons.as_deref()
    }
}
