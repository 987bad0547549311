//! What a force is made of, and what follows from that. Forces of one make-up store it once.

use alloc::{sync::Arc, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{Part, Troops, UnitRow, UnitSpec, UnitType};
use crate::{
    Goods, Id, Moves, Speed, State, Totals, Units,
    kernel::shared::Shared,
    mechanic::{Outcome, Record, Role, Transaction},
    require,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Makeup {
    /// Those of the force's people who are in none have no type.
    pub(crate) parts: Vec<Part>,
    /// The speed that the force was given, which caps that of its units.
    pub(crate) speed: Option<Speed>,
    /// How much more it can carry than its units can, unless it has no limit.
    pub(crate) room: Option<i64>,
    /// The type that newcomers take.
    pub(crate) line: Option<Id>,
    /// It has been said to be.
    pub(crate) abandoned: bool,
}

impl Makeup {
    #[inline]
    pub(crate) fn of(state: &State, force: Id) -> Option<&Makeup> {
        Some(&state.get::<MakeupRow>(state.get::<Made>(force)?.makeup)?.makeup)
    }

    pub(crate) fn store(self, tx: &mut Transaction<'_>, force: Id) -> Outcome {
        if Makeup::of(tx, force) == Some(&self) {
            return Ok(());
        }
        let (old, has_vehicles) =
            (tx.get::<Made>(force).copied(), self.parts.iter().any(|part| part.vehicle));
        let makeup = MakeupRow { users: 1, makeup: self.into() }.share(tx)?;
        old.into_iter().for_each(|old| MakeupRow::let_go(tx, old.makeup));
        tx.put(force, Made { makeup, has_vehicles })
    }

    pub(crate) fn typed_people(&self) -> u64 {
        self.parts.iter().map(|part| u64::from(part.people)).sum()
    }

    /// The people of no type in a force of this strength.
    pub(crate) fn plain(&self, strength: u32) -> u32 {
        u64::from(strength).saturating_sub(self.typed_people()) as u32
    }

    pub(crate) fn troops(&self, strength: u32) -> Troops {
        Troops { parts: self.parts.clone(), plain: self.plain(strength) }
    }

    pub(crate) fn units(&self) -> Units {
        self.troops(0).units()
    }

    pub(crate) fn types<'a>(&self, state: &'a State) -> impl Iterator<Item = (Part, &'a UnitSpec)> {
        self.parts.iter().filter_map(|&part| Some((part, &state.get::<UnitRow>(part.unit)?.0)))
    }

    fn sum(&self, state: &State, each: impl Fn(&UnitSpec) -> u64) -> u64 {
        let whole = self.types(state).map(|(part, spec)| each(spec).saturating_mul(part.count.into()));
        whole.fold(0, u64::saturating_add)
    }

    pub(crate) fn agents(&self, state: &State, strength: u32) -> u32 {
        let typed = self.sum(state, |spec| UnitType(spec).agents().into());
        typed.saturating_add(self.plain(strength).into()).min(u32::MAX.into()) as u32
    }

    pub(crate) fn capacity(&self, state: &State) -> Option<u64> {
        self.room.map(|room| self.sum(state, |spec| spec.capacity).saturating_add_signed(room))
    }

    pub(crate) fn seats(&self, state: &State) -> u64 {
        self.sum(state, |spec| spec.seats.into())
    }

    fn on_foot(&self, state: &State, strength: u32) -> u64 {
        let typed =
            self.types(state).filter(|(_, spec)| can_ride(spec)).map(|(part, _)| u64::from(part.people));
        typed.sum::<u64>() + u64::from(self.plain(strength))
    }

    /// The seats that its own people on foot leave for passengers.
    pub(crate) fn spare_seats(&self, state: &State, strength: u32) -> u64 {
        self.seats(state).saturating_sub(self.on_foot(state, strength))
    }

    /// Its people on foot and their seats, if all sit in what flies or sails, and so cannot get out to fight.
    pub(crate) fn shut_in(&self, state: &State, strength: u32, of_kind: Moves) -> Option<[u64; 2]> {
        let seats = self.seats_off_land(state, of_kind);
        (seats > 0).then(|| [self.on_foot(state, strength), seats]).filter(|it| (1..=seats).contains(&it[0]))
    }

    pub(crate) fn seats_off_land(&self, state: &State, of_kind: Moves) -> u64 {
        self.sum(
            state,
            |spec| if spec.moves.unwrap_or(of_kind) == Moves::Land { 0 } else { spec.seats.into() },
        )
    }

    /// How fast it goes, and a bit for each way in which it moves, given those of its kind. The slowest have seats first.
    pub(crate) fn mobility(&self, state: &State, strength: u32, kind: (Speed, Moves)) -> (Speed, u8) {
        // What has no crew is towed, as fast as the rest go.
        let speed = |spec: &UnitSpec| spec.speed.unwrap_or(if spec.crew == 0 { TOWED } else { kind.0 });
        let mobility = |spec: &UnitSpec| (speed(spec), spec.moves.unwrap_or(kind.1).bit());
        let each =
            self.types(state).map(|(part, spec)| (mobility(spec), can_ride(spec).then_some(part.people)));
        let plain = Some(self.plain(strength)).filter(|&plain| plain > 0);
        let mut all: Vec<_> = each.chain(plain.map(|plain| ((kind.0, kind.1.bit()), Some(plain)))).collect();
        all.sort_unstable();
        let mut seats = Some(self.seats(state));
        all.retain(|&(_, riders)| {
            riders.is_none_or(|riders| {
                seats = seats.and_then(|seats| seats.checked_sub(riders.into()));
                seats.is_none()
            })
        });
        let slowest = all.first().map(|((speed, _), _)| *speed).filter(|&it| it != TOWED).unwrap_or(kind.0);
        let moves = all.iter().fold(0, |all, ((_, moves), _)| all | moves);
        (
            self.speed.map_or(slowest, |given| given.min(slowest)),
            if moves == kind.1.bit() { 0 } else { moves },
        )
    }
}

const TOWED: Speed = Speed(u32::MAX);

pub(crate) fn can_ride(spec: &UnitSpec) -> bool {
    !spec.vehicle && spec.seats == 0
}

/// Takes a force's make-up away, and gives the units that it had.
pub(crate) fn dissolve(tx: &mut Transaction<'_>, force: Id) -> Units {
    let Some((made, makeup)) = tx.get::<Made>(force).copied().zip(Makeup::of(tx, force)) else {
        return Units::default();
    };
    let units = makeup.units();
    tx.remove::<Made>(force);
    MakeupRow::let_go(tx, made.makeup);
    units
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct MakeupRow {
    pub(super) users: u32,
    makeup: Arc<Makeup>,
}

impl Shared for MakeupRow {
    type Value = Makeup;

    fn value(&self) -> &Makeup {
        &self.makeup
    }

    fn users(&mut self) -> &mut u32 {
        &mut self.users
    }
}

impl Record for MakeupRow {
    const FAMILY: &'static str = "ff_unit.makeup";
    const ROLE: Role = Role::Apart;

    fn validate(&self, _: Id, state: &State) -> Outcome {
        let Makeup { parts, speed, line, .. } = &*self.makeup;
        let is = |unit, sort| state.get(unit).is_some_and(|UnitRow(spec)| (spec.crew, spec.vehicle) == sort);
        let fits = |part: &Part| {
            let least = if part.vehicle { 0 } else { part.count.into() };
            let crewed = part.count > 0 && (least..=part.places()).contains(&part.people.into());
            crewed && is(part.unit, (part.crew, part.vehicle))
        };
        let sound = parts.len() <= Goods::MAX_KINDS
            && parts.is_sorted_by(|a, b| a.unit < b.unit)
            && parts.iter().all(fits)
            && line.is_none_or(|line| is(line, (1, false)));
        require!(sound, "malformed", "a make-up does not fit its units");
        speed.map_or(Ok(()), Speed::check)
    }

    fn holds(&self, totals: &mut Totals) {
        let all = |part: &Part| u64::from(part.count) * u64::from(self.users);
        self.makeup.parts.iter().for_each(|part| totals.units.add(part.unit, all(part)));
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Made {
    pub(super) makeup: Id,
    has_vehicles: bool,
}

impl Record for Made {
    const FAMILY: &'static str = "ff_unit.made";

    fn matters(&self) -> bool {
        self.has_vehicles
    }
}
