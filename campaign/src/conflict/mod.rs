//! Conflict off stage: enemies that come within range meet, and fight in rounds.
//!
//! Who meets is a rule of the records alone: at the end of a tick's moves, a force that is in no fight
//! meets the enemy with the lowest id that is within range. The [`Radar`] only works out when that is.

mod arms;
mod contact;
pub(crate) mod facts;
mod fight;
mod grid;
mod radar;
mod round;

use alloc::vec::Vec;

use arms::{Arms, ArmsRow};
pub use arms::{ArmsSpec, Law};
use facts::*;
use farfield_core::{
    Budget, FactId, Force, Id, Phase, Span, Speed, State, Tick,
    fact::{Eliminated, Materialised},
    mechanic::{Lookout, Mechanic, Plan, Record, Registrar, Role, Setting, Transaction, Unit},
    require,
};
pub use fight::Retreat;
use radar::Radar;
use serde::{Deserialize, Serialize};

use crate::{
    Outcome,
    allegiance::{self, Allegiance},
};

static ROUND: Setting =
    Setting::new("fight_round", Unit::Time, 10_000, "The time between two rounds of a fight").at_least(100);
static ROUT_TIME: Setting =
    Setting::new("rout_time", Unit::Time, 1_800_000, "How long a force that has broken meets no enemy")
        .at_least(1_000);
static RETREAT: Setting =
    Setting::new("retreat_m", Unit::Length, 1_000_000, "How far a force runs that breaks at its own home");
static LOOT: Setting = Setting::new(
    "loot_percent",
    Unit::Count,
    50,
    "The share of its cargo that a force leaves when it breaks",
)
.at_most(100);
static RADIO: Setting = Setting::new("radio_m", Unit::Length, 2_000_000, "How far a call for help is heard");
static HELPERS: Setting = Setting::new("max_helpers", Unit::Count, 2, "Forces that answer one call for help");

pub(crate) struct Conflict;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Job {
    /// The force meets this enemy.
    Meet(Id),
    Round,
}

impl Mechanic for Conflict {
    const NAME: &'static str = "conflict";
    type Job = Job;
    type Index = Radar;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<ArmsRow>().family::<FightRow>().family::<Engaged>().family::<Routed>();
        mechanic.definition::<ArmsSpec>().command::<Retreat>();
        mechanic.settings(&[&ROUND, &ROUT_TIME, &RETREAT, &LOOT, &RADIO, &HELPERS]);
        mechanic.fact::<Met>().fact::<HelpCalled>().fact::<Broke>().fact::<Disengaged>().fact::<FightEnded>();
        mechanic.fact::<FightStaged>().fact::<FightHandedOver>().fact::<FightTakenBack>();
        mechanic.on::<Materialised>(|tx, fact, id, _| fight::stage(tx, id, fact));
        mechanic.on::<Eliminated>(|tx, _, id, _| {
            if tx.get::<Engaged>(id).is_some() {
                tx.remove::<Engaged>(id);
            }
            Ok(())
        });
        mechanic.watch_forces(Radar::force_changed).watch_relations(Radar::relation_changed);
        mechanic.watch::<Allegiance>(|radar, _, change| radar.unsettle(change.id));
        mechanic.watch::<Engaged>(|radar, _, change| radar.unsettle(change.id));
        mechanic.watch::<Routed>(|radar, _, change| radar.unsettle(change.id));
        mechanic.watch::<ArmsRow>(|radar, state, _| *radar = Radar::new(state));
        mechanic.lookout();
    }

    fn run(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        match job {
            Job::Meet(enemy) => fight::meet(tx, id, enemy),
            Job::Round => round::run(tx, id),
        }
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        match job {
            // Else it would be found, and fail, on every tick.
            Job::Meet(_) => tx.put(id, Routed { until: tx.now() + Span(tx.setting(&ROUT_TIME)) }),
            Job::Round => next_round(tx, id),
        }
    }

    fn index(state: &State) -> Radar {
        Radar::new(state)
    }
}

impl Lookout for Conflict {
    const PHASE: Phase = Phase(Phase::CONFLICT.0 - 1);

    #[inline]
    fn next(radar: &Radar, _: &State, from: Tick) -> Option<Tick> {
        radar.next().map(|due| due.max(from))
    }

    fn look(
        radar: &mut Radar,
        state: &State,
        now: Tick,
        budget: &mut Budget,
        plan: &mut Plan<'_, Self>,
    ) -> bool {
        let Some(meetings) = radar.look(state, now, budget) else { return false };
        meetings.into_iter().for_each(|(id, enemy)| plan.add(Phase::CONFLICT, id, &Job::Meet(enemy)));
        true
    }
}

fn next_round(tx: &mut Transaction<'_>, fight: Id) -> Outcome {
    tx.schedule::<Conflict>(tx.now() + Span(tx.setting(&ROUND)), Phase::CONFLICT, fight, &Job::Round)
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FightRow {
    /// In the order in which they came. Those that have left since the last round are still listed.
    forces: Vec<Id>,
    pub(crate) rounds: u64,
    pub(crate) handed_over: bool,
    cause: FactId,
}

impl FightRow {
    /// The forces that are in the fight `id`, with their strengths.
    pub(crate) fn strengths(&self, state: &State, id: Id) -> Vec<(Id, u32)> {
        let engaged = self.forces.iter().filter(|&&force| fight_of(state, force) == Some(id));
        engaged.filter_map(|&force| Some((force, allegiance::live(state, force)?.strength()))).collect()
    }
}

impl Record for FightRow {
    const FAMILY: &'static str = "conflict.fight";
    const ROLE: Role = Role::Apart;

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

/// A force's part in a fight.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Engaged {
    fight: Id,
    /// The strength that it came with.
    began: u32,
    /// It fights at speed 0, which keeps its order, and has this back when it leaves.
    speed: Speed,
    cause: FactId,
}

impl Record for Engaged {
    const FAMILY: &'static str = "conflict.engaged";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        let listed = state.get::<FightRow>(self.fight).is_some_and(|fight| fight.forces.contains(&id));
        let sound = listed && self.speed <= Speed::MAX && allegiance::live(state, id).is_some();
        require!(sound, "malformed", "{} is not in the fight that it names", state.quoted(id));
        Ok(())
    }

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

/// A force meets no enemy before this tick. It needs no job, and means nothing afterwards.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Routed {
    until: Tick,
}

impl Record for Routed {
    const FAMILY: &'static str = "conflict.routed";
}

pub(crate) fn fight_of(state: &State, force: Id) -> Option<Id> {
    state.get::<Engaged>(force).map(|engaged| engaged.fight)
}

/// When a force that is routed at `now` will rally.
pub(crate) fn rallies(state: &State, force: Id, now: Tick) -> Option<Tick> {
    state.get::<Routed>(force).map(|routed| routed.until).filter(|&until| now < until)
}

/// A live force that serves a polity.
#[derive(Clone, Copy)]
struct Fighter<'a> {
    force: Force<'a>,
    polity: Id,
    arms: Arms,
}

impl<'a> Fighter<'a> {
    fn of(state: &'a State, id: Id) -> Option<Fighter<'a>> {
        let Allegiance { polity, kind, .. } = *state.get(id)?;
        Some(Fighter { force: allegiance::live(state, id)?, polity, arms: Arms::of(state, kind) })
    }

    /// Reads these forces' records side by side, so that their cache misses overlap.
    fn fetch(state: &State, ids: &[Id]) {
        let read = |&id: &Id| {
            let strength = state.force(id).map_or(0, Force::strength);
            u64::from(strength) ^ state.get::<Allegiance>(id).map_or(0, |it| it.polity.0)
        };
        core::hint::black_box(ids.iter().map(read).fold(0, |sum, word| sum ^ word));
    }

    /// One that the ledger is moving, and so may bring to a fight.
    fn on_ledger(state: &'a State, id: Id) -> Option<Fighter<'a>> {
        Fighter::of(state, id).filter(|it| !it.force.is_driven() && !it.force.is_parked())
    }
}
