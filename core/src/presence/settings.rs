//! The settings of presence, and the profiles that override them for some forces.

use farfield_scheduler::Span;
use serde::{Deserialize, Serialize};

use super::rules::Bands;
use crate::{
    FactId, Id, Millimetres, Name, Refusal, Settings, State,
    mechanic::{Definition, Layer, Record, Role, Setting, Transaction, Unit},
    require,
};

const fn setting(key: &'static str, unit: Unit, default: u64, about: &'static str) -> Setting {
    Setting::new(key, unit, default, about).of_presence()
}

pub(crate) static AGENT_BUDGET: Setting =
    setting("agent_budget", Unit::Count, 60, "Agents that may be physical at once");
pub(crate) static SPAWN: Setting =
    setting("spawn_m", Unit::Length, 600_000, "A dormant force this near an observer wants to be physical");
pub(crate) static DESPAWN: Setting =
    setting("despawn_m", Unit::Length, 900_000, "A physical force this near an observer stays so");
pub(crate) static DWELL: Setting =
    setting("dwell", Unit::Time, 30_000, "The least time between two flips of a force");
pub(crate) static REVIEW_EVERY: Setting =
    setting("review_every", Unit::Time, 2_000, "The time between reviews").at_least(1);
pub(crate) static SIGHT: Setting =
    setting("sight_m", Unit::Length, 300_000, "A force that appears this near an observer is late");
pub(crate) static REACH: Setting =
    setting("reach_m", Unit::Length, 50_000, "A refused force this near an observer has been reached");
pub(crate) static HOLD_REVIEWS: Setting =
    setting("hold_reviews", Unit::Flag, 0, "Runs no review, as while time is skipped");
pub(crate) static MAX_OBSERVERS: Setting = setting("max_observers", Unit::Count, 16_384, "Observers at once");
pub(crate) static MAX_PINS: Setting = setting("max_pins", Unit::Count, 64, "Owners that may pin one force");
pub(crate) static MAX_PROFILES: Setting = setting("max_profiles", Unit::Count, 32, "Presence profiles");

/// A new value for one of these calls a review.
pub(crate) static REVIEWED: [&Setting; 8] =
    [&AGENT_BUDGET, &SPAWN, &DESPAWN, &DWELL, &REVIEW_EVERY, &SIGHT, &REACH, &HOLD_REVIEWS];
pub(crate) static CAPS: [&Setting; 3] = [&MAX_OBSERVERS, &MAX_PINS, &MAX_PROFILES];

#[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
impl Settings {
    /// How many agents may be physical at once. The default is 60.
    #[must_use]
    pub fn agent_budget(self, agents: u32) -> Settings {
        self.set(AGENT_BUDGET.key(), agents)
    }

    /// The spawn and despawn radii in metres. The defaults are 600 and 900.
    #[must_use]
    pub fn bands(self, spawn_m: f64, despawn_m: f64) -> Settings {
        self.set(SPAWN.key(), spawn_m).set(DESPAWN.key(), despawn_m)
    }

    /// The least time between two flips of a force. The default is 30 s.
    #[must_use]
    pub fn dwell(self, dwell: Span) -> Settings {
        self.set(DWELL.key(), dwell)
    }

    /// The time between reviews. The default is 2 s.
    #[must_use]
    pub fn review_every(self, interval: Span) -> Settings {
        self.set(REVIEW_EVERY.key(), interval)
    }

    /// Puts reviews on hold, as while time is skipped, or lets them run again.
    #[must_use]
    pub fn hold_reviews(self, hold: bool) -> Settings {
        self.set(HOLD_REVIEWS.key(), hold)
    }
}

/// The presence rules of some forces. What it leaves unsaid follows the settings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProfileSpec {
    id: Name,
    spawn: Option<Millimetres>,
    despawn: Option<Millimetres>,
    dwell: Option<Span>,
    budgeted: bool,
    spherical: bool,
    freeze: bool,
}

#[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
impl ProfileSpec {
    /// A profile that behaves as the settings say.
    pub fn new(id: impl Into<Name>) -> ProfileSpec {
        ProfileSpec {
            id: id.into(),
            spawn: None,
            despawn: None,
            dwell: None,
            budgeted: true,
            spherical: false,
            freeze: false,
        }
    }

    /// Standby: one spherical radius, no dwell and no budget. Its forces start physical, and while
    /// they are parked their motion and timers stand still.
    pub fn standby(id: impl Into<Name>, radius_m: f64) -> ProfileSpec {
        let one_radius = ProfileSpec::new(id).spawn_m(radius_m).despawn_m(radius_m);
        one_radius.dwell(Span::ZERO).budgeted(false).spherical(true).freeze(true)
    }

    /// Its spawn radius.
    #[must_use]
    pub fn spawn_m(self, metres: f64) -> ProfileSpec {
        ProfileSpec { spawn: Some(Millimetres::from_metres(metres)), ..self }
    }

    /// Its despawn radius, which is never taken as less than its spawn radius.
    #[must_use]
    pub fn despawn_m(self, metres: f64) -> ProfileSpec {
        ProfileSpec { despawn: Some(Millimetres::from_metres(metres)), ..self }
    }

    /// Its dwell.
    #[must_use]
    pub fn dwell(self, dwell: Span) -> ProfileSpec {
        ProfileSpec { dwell: Some(dwell), ..self }
    }

    /// Whether its forces count against the agent budget.
    #[must_use]
    pub fn budgeted(self, budgeted: bool) -> ProfileSpec {
        ProfileSpec { budgeted, ..self }
    }

    /// Whether height counts in its distances.
    #[must_use]
    pub fn spherical(self, spherical: bool) -> ProfileSpec {
        ProfileSpec { spherical, ..self }
    }

    /// Whether the motion and timers of its forces stand still while they are dormant.
    #[must_use]
    pub fn freeze(self, freeze: bool) -> ProfileSpec {
        ProfileSpec { freeze, ..self }
    }
}

impl Definition for ProfileSpec {
    const KIND: &'static str = "profile";
    const STAGE: u8 = 10;
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Result<(), Refusal> {
        self.spawn.iter().chain(&self.despawn).try_for_each(|radius| radius.check("a radius"))?;
        require!(self.dwell <= Some(Span::MAX), "malformed", "the dwell is longer than there is time");
        let ordered = self.spawn.zip(self.despawn).is_none_or(|(spawn, despawn)| spawn <= despawn);
        require!(ordered, "malformed", "despawn_m must be at least spawn_m");
        Ok(())
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Result<(), Refusal> {
        require!(
            tx.get::<ProfileRow>(self.id.id()).is_none(),
            "duplicate_id",
            "the profile is defined already"
        );
        tx.room_for_one(tx.count::<ProfileRow>(), &MAX_PROFILES)?;
        tx.put(self.id.id(), ProfileRow(self.clone()))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ProfileRow(ProfileSpec);

impl ProfileRow {
    pub(crate) fn name(&self) -> &Name {
        &self.0.id
    }
}

impl Record for ProfileRow {
    const FAMILY: &'static str = "presence.profile";
    const LAYER: Layer = Layer::Presence;
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, _: &State) -> Result<(), Refusal> {
        require!(id == self.0.id.id(), "malformed", "a profile is not filed under its name");
        self.0.check()
    }
}

/// A profile with the settings filled in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Profile {
    pub(crate) bands: Bands,
    pub(crate) dwell: Span,
    pub(crate) budgeted: bool,
    pub(crate) spherical: bool,
    pub(crate) freeze: bool,
}

impl Profile {
    pub(crate) fn of(state: &State, profile: Option<Id>) -> Profile {
        let own = profile.and_then(|profile| state.get::<ProfileRow>(profile)).map(|row| &row.0);
        let radius =
            |own: Option<Millimetres>, setting| own.unwrap_or_else(|| Millimetres(state.setting(setting)));
        let spawn = radius(own.and_then(|own| own.spawn), &SPAWN);
        Profile {
            bands: Bands { spawn, despawn: radius(own.and_then(|own| own.despawn), &DESPAWN).max(spawn) },
            dwell: own.and_then(|own| own.dwell).unwrap_or_else(|| Span(state.setting(&DWELL))),
            budgeted: own.is_none_or(|own| own.budgeted),
            spherical: own.is_some_and(|own| own.spherical),
            freeze: own.is_some_and(|own| own.freeze),
        }
    }

    /// Whether forces count against the budget, and whether they freeze; quicker than the whole profile.
    #[inline]
    pub(crate) fn flags(state: &State, profile: Option<Id>) -> (bool, bool) {
        let own = profile.and_then(|profile| state.get::<ProfileRow>(profile));
        own.map_or((true, false), |own| (own.0.budgeted, own.0.freeze))
    }

    pub(crate) fn is_standby(&self) -> bool {
        self.freeze && !self.budgeted
    }
}
