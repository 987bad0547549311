//! The settings, jobs and records of conflict.

use alloc::vec::Vec;

use farfield_core::{
    FactId, Force, Id, Millimetres, Phase, Span, State, Tick,
    mechanic::{Outcome, Record, Role, Setting, Transaction, Unit},
};
use serde::{Deserialize, Serialize};

use super::members::Members;
use crate::{
    allegiance::{self, Allegiance},
    arms::Arms,
    loadout::Loadout,
};

pub(super) static ROUND: Setting =
    Setting::new("fight_round", Unit::Time, 10_000, "The time between two rounds of a fight").at_least(100);
pub(super) static ROUT_TIME: Setting =
    Setting::new("rout_time", Unit::Time, 1_800_000, "How long a force that has broken meets no enemy")
        .at_least(1_000);
pub(super) static RETREAT: Setting =
    Setting::new("retreat_m", Unit::Length, 1_000_000, "How far a broken force runs if it cannot go home");
pub(super) static LOOT: Setting = Setting::new(
    "loot_percent",
    Unit::Count,
    50,
    "The share of its cargo that a force leaves when it breaks",
)
.at_most(100);
pub(super) static RADIO: Setting =
    Setting::new("radio_m", Unit::Length, 2_000_000, "How far a call for help is heard");
pub(super) static HELPERS: Setting =
    Setting::new("max_helpers", Unit::Count, 2, "Forces that answer one call for help");

pub(crate) struct Conflict;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Job {
    /// The force meets this enemy.
    Meet(Id),
    Round,
    /// The force is over this `broke`.
    Rally(FactId),
}

pub(crate) fn round_time(state: &State) -> Span {
    Span(state.setting(&ROUND))
}

pub(super) fn next_round(tx: &mut Transaction<'_>, fight: Id) -> Outcome {
    tx.schedule::<Conflict>(tx.now() + round_time(tx), Phase::CONFLICT, fight, &Job::Round)
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FightRow {
    /// In the order in which they came. Those that have left since the last round are still listed.
    pub(super) forces: Members,
    pub(crate) rounds: u64,
    pub(crate) handed_over: bool,
    pub(super) cause: FactId,
}

impl FightRow {
    /// The forces that are in the fight `id`, with their strengths.
    pub(crate) fn strengths(&self, state: &State, id: Id) -> Vec<(Id, u32)> {
        let engaged = self.forces.iter().filter(|&force| fight_of(state, force) == Some(id));
        engaged.filter_map(|force| Some((force, allegiance::live(state, force)?.strength()))).collect()
    }
}

impl Record for FightRow {
    const FAMILY: &'static str = "conflict.fight";
    const ROLE: Role = Role::Apart;

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

/// A force's part in a fight for a place.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct SiegeRole {
    /// The polity that it fights for, which may be an ally of its own.
    pub(crate) side: Id,
    /// The percentage by which they make it the deadlier, by lessening its losses.
    pub(crate) walls: u32,
    /// It stays in the fight while an enemy is this near.
    pub(crate) ground: Millimetres,
}

/// A force's part in a fight.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Engaged {
    pub(super) fight: Id,
    /// The strength that it came with.
    pub(super) began: u32,
    pub(super) stand: Option<SiegeRole>,
    pub(super) cause: FactId,
}

pub(crate) fn fight_of(state: &State, force: Id) -> Option<Id> {
    state.get::<Engaged>(force).map(|engaged| engaged.fight)
}

/// A force meets no enemy before this tick, and means nothing afterwards.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Routed {
    pub(super) until: Tick,
}

/// When a force that is routed at `now` will rally.
pub(crate) fn rallies(state: &State, force: Id, now: Tick) -> Option<Tick> {
    state.get::<Routed>(force).map(|routed| routed.until).filter(|&until| now < until)
}

/// Whether a force is armed, and can be brought to a fight.
pub(crate) fn can_fight(state: &State, force: Id) -> bool {
    Fighter::ready(state, force).is_some_and(Fighter::is_armed)
}

/// Whether a force serves a polity, has a weapon, and is no passenger.
pub(crate) fn is_armed(state: &State, force: Id) -> bool {
    Fighter::of(state, force).is_some_and(Fighter::is_armed)
}

/// A force that has people, serves a polity and is no passenger.
#[derive(Clone, Copy)]
pub(super) struct Fighter<'a> {
    pub(super) force: Force<'a>,
    pub(super) polity: Id,
    pub(super) arms: Arms,
}

impl<'a> Fighter<'a> {
    pub(super) fn of(state: &'a State, id: Id) -> Option<Fighter<'a>> {
        Fighter::new(state, allegiance::live(state, id)?)
    }

    /// The same for a force that is known to be live.
    pub(super) fn new(state: &State, force: Force<'a>) -> Option<Fighter<'a>> {
        let Allegiance { polity, kind, .. } = *state.get(force.id())?;
        (force.strength() > 0 && force.carrier().is_none()).then(|| Fighter {
            force,
            polity,
            arms: Arms::of(state, kind),
        })
    }

    #[inline]
    pub(super) fn loadout(self) -> Option<Loadout> {
        Loadout::of(self.force, self.arms)
    }

    #[inline]
    pub(super) fn is_armed(self) -> bool {
        self.loadout().map_or(self.arms.is_armed(), |loadout| !loadout.batteries.is_empty())
    }

    /// One that can be brought to a fight: it is neither parked nor routed.
    pub(super) fn ready(state: &'a State, id: Id) -> Option<Fighter<'a>> {
        Fighter::of(state, id).filter(|it| !it.force.is_parked() && rallies(state, id, state.now()).is_none())
    }
}
