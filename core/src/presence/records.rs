//! The stored forms of presence. None shares a record with world state.

use alloc::{string::String, vec::Vec};

use farfield_scheduler::{Span, Tick};
use serde::{Deserialize, Serialize};

use super::profile::{Profile, ProfileRow};
use crate::{
    FactId, Id, Refusal, State,
    force::row::{ForceRow, Paused},
    mechanic::{Layer, Record, Role},
    require,
};

/// A refused force's wait for room. Waits begin and end far more often than forces flip, so they
/// have a family of their own, which stays small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Wait {
    /// The agents of the budget that it needs.
    pub(crate) agents: u32,
    /// Its `spawn_refused`.
    pub(crate) cause: FactId,
}

impl Record for Wait {
    const FAMILY: &'static str = "presence.wait";
    const LAYER: Layer = Layer::Presence;

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        let (row, presence_row) =
            (state.needs::<ForceRow>(id, "is the wait of", id)?, PresenceRow::of(state, id));
        let sound = row.is_live()
            && !presence_row.physical
            && self.agents == presence_row.cost(state, row.agents(id, state));
        require!(sound, "malformed", "the wait of {} does not fit the force", state.quoted(id));
        Ok(())
    }

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

/// A force's place on the stage. One that has never been on it, pinned or given a profile has no such record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PresenceRow {
    pub(crate) physical: bool,
    /// The agents of the budget that it holds.
    pub(crate) agents: u32,
    /// How many times it has materialised.
    pub(crate) token: u32,
    pub(crate) flipped: Option<Tick>,
    /// Its last spawn failed, so not even a pin shortens its dwell.
    pub(crate) failed: bool,
    pub(crate) in_combat: bool,
    pub(crate) has_player: bool,
    pub(crate) pinned: bool,
    /// Out of standby until it is given its profile again.
    pub(crate) cleared: bool,
    pub(crate) profile: Option<Id>,
    /// Its latest flip.
    pub(crate) cause: Option<FactId>,
}

impl PresenceRow {
    #[inline]
    pub(crate) fn of(state: &State, id: Id) -> PresenceRow {
        state.get(id).copied().unwrap_or_default()
    }

    /// Whether a review must attend to it wherever the observers are.
    #[inline]
    pub(crate) fn is_active(&self) -> bool {
        self.physical || self.pinned || self.cleared
    }

    /// When its mark of `in_combat` lapses, if it has one that has not. A host that has gone sends no word to clear it.
    pub(crate) fn in_combat_until(&self, state: &State, id: Id, now: Tick) -> Option<Tick> {
        let reported = || state.get::<LastReport>(id).map(|last| last.0).or(self.flipped).unwrap_or_default();
        self.in_combat.then(|| reported() + Span::from_mins(5)).filter(|&until| now < until)
    }

    /// The agents of the budget that a force takes, which would show so many with no cap.
    #[inline]
    pub(crate) fn cost(&self, state: &State, agents: u32) -> u32 {
        Profile::cost_in(state, self.profile, agents)
    }
}

impl Record for PresenceRow {
    const FAMILY: &'static str = "presence.force";
    const LAYER: Layer = Layer::Presence;

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        let row = state.needs::<ForceRow>(id, "is the presence of", id)?;
        self.profile.map(|profile| state.needs::<ProfileRow>(id, "has profile", profile)).transpose()?;
        let parked = row.is_live()
            && row.carrier().is_none()
            && !self.physical
            && !self.cleared
            && Profile::freezes(state, self.profile);
        let pause_fits = state
            .get::<Paused>(id)
            .map_or(!parked, |pause| if pause.driven { self.physical } else { parked });
        let sound = *self != PresenceRow::default()
            && pause_fits
            && (row.is_live() || !self.is_active())
            && (self.physical || !(self.in_combat || self.has_player))
            && self.agents == if self.physical { self.cost(state, row.agents(id, state)) } else { 0 }
            && self.flipped <= Some(state.now())
            && self.pinned == state.get::<Pins>(id).is_some();
        require!(sound, "malformed", "the presence of {} does not fit the force", state.quoted(id));
        Ok(())
    }

    fn cites(&self) -> Option<FactId> {
        self.cause
    }
}

/// When the host last reported on a force that it has marked `in_combat`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct LastReport(pub(crate) Tick);

impl Record for LastReport {
    const FAMILY: &'static str = "presence.last_report";
    const LAYER: Layer = Layer::Presence;

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        let sound = PresenceRow::of(state, id).in_combat && self.0 <= state.now();
        require!(sound, "malformed", "{} is not in combat", state.quoted(id));
        Ok(())
    }
}

/// The owners that pin a force, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pins(pub(crate) Vec<String>);

impl Record for Pins {
    const FAMILY: &'static str = "presence.pins";
    const LAYER: Layer = Layer::Presence;

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        let sound =
            !self.0.is_empty() && self.0.is_sorted_by(|a, b| a < b) && PresenceRow::of(state, id).pinned;
        require!(sound, "malformed", "the pins of {} are out of order", state.quoted(id));
        Ok(())
    }
}

/// The counts of the whole stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counts {
    pub(crate) physical: u64,
    pub(crate) active_agents: u64,
    pub(crate) peak_agents: u64,
    pub(crate) refusals: u64,
    pub(crate) late: u64,
    /// The latest tick on which a review was called for, off the grid or on it.
    pub(crate) review_at: Option<Tick>,
}

impl Counts {
    #[inline]
    pub(crate) fn of(state: &State) -> Counts {
        state.get(Id::WORLD).copied().unwrap_or_default()
    }
}

impl Record for Counts {
    const FAMILY: &'static str = "presence.stage";
    const LAYER: Layer = Layer::Presence;
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        let sound = id == Id::WORLD
            && self.review_at <= Some(state.now().next())
            && self.refusals.max(self.late) < 1 << 62;
        require!(sound, "malformed", "the counts of the stage are out of range");
        Ok(())
    }
}
