//! Profiles: presence rules that override the settings for some forces.

use alloc::collections::BTreeMap;

use farfield_scheduler::Span;
use serde::{Deserialize, Serialize};

use super::{
    class::ClassRow,
    rules::Bands,
    settings::{AGENTS_PER_FORCE, DESPAWN, DWELL, MAX_PROFILES, SPAWN},
};
use crate::{
    FactId, Id, Millimetres, Name, Refusal, State,
    mechanic::{Definition, Layer, Record, Role, Transaction},
    require,
};

/// Spawn and despawn radii, either of which may be left to something more general.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Radii {
    pub(super) spawn: Option<Millimetres>,
    pub(super) despawn: Option<Millimetres>,
}

impl Radii {
    pub(super) fn check(self) -> Result<(), Refusal> {
        self.spawn.iter().chain(&self.despawn).try_for_each(|radius| radius.check("a radius"))?;
        let ordered = self.spawn.zip(self.despawn).is_none_or(|(spawn, despawn)| spawn <= despawn);
        require!(ordered, "malformed", "despawn_m must be at least spawn_m");
        Ok(())
    }

    fn or(self, general: Radii) -> Radii {
        Radii { spawn: self.spawn.or(general.spawn), despawn: self.despawn.or(general.despawn) }
    }
}

/// The presence rules of some forces. What it leaves unsaid follows the settings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProfileSpec {
    id: Name,
    radii: Radii,
    dwell: Option<Span>,
    budgeted: bool,
    spherical: bool,
    freeze: bool,
    agents_per_force: Option<u32>,
    /// The radii for each class that it names, or `None` for one that it ignores.
    classes: BTreeMap<Name, Option<Radii>>,
}

#[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
impl ProfileSpec {
    /// A profile that behaves as the settings say.
    pub fn new(id: impl Into<Name>) -> ProfileSpec {
        ProfileSpec {
            id: id.into(),
            radii: Radii::default(),
            dwell: None,
            budgeted: true,
            spherical: false,
            freeze: false,
            agents_per_force: None,
            classes: BTreeMap::new(),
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
        ProfileSpec { radii: Radii { spawn: Some(Millimetres::from_metres(metres)), ..self.radii }, ..self }
    }

    /// Its despawn radius, which is never taken as less than its spawn radius.
    #[must_use]
    pub fn despawn_m(self, metres: f64) -> ProfileSpec {
        ProfileSpec { radii: Radii { despawn: Some(Millimetres::from_metres(metres)), ..self.radii }, ..self }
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

    /// The most agents that each of its forces shows, or 0 for all.
    #[must_use]
    pub fn agents_per_force(self, agents: u32) -> ProfileSpec {
        ProfileSpec { agents_per_force: Some(agents), ..self }
    }

    /// Its forces react to the observers of a [class](crate::ClassSpec), even of one that is opt-in.
    #[must_use]
    pub fn reacts_to(mut self, class: impl Into<Name>) -> ProfileSpec {
        self.classes.insert(class.into(), Some(Radii::default()));
        self
    }

    /// The same, with radii for that class alone.
    #[must_use]
    pub fn reacts_within(mut self, class: impl Into<Name>, spawn_m: f64, despawn_m: f64) -> ProfileSpec {
        let [spawn, despawn] = [spawn_m, despawn_m].map(|metres| Some(Millimetres::from_metres(metres)));
        self.classes.insert(class.into(), Some(Radii { spawn, despawn }));
        self
    }

    /// Its forces take no notice of the observers of a class.
    #[must_use]
    pub fn ignores(mut self, class: impl Into<Name>) -> ProfileSpec {
        self.classes.insert(class.into(), None);
        self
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
        require!(self.dwell <= Some(Span::MAX), "malformed", "the dwell is longer than there is time");
        self.classes.keys().try_for_each(Name::check)?;
        self.classes.values().flatten().chain([&self.radii]).try_for_each(|radii| radii.check())
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Result<(), Refusal> {
        tx.vacate::<ProfileRow>(self.id.id(), "the profile")?;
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

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        self.0.classes.keys().try_for_each(|class| state.find::<ClassRow>("class", class).map(drop))?;
        require!(id == self.0.id.id(), "malformed", "a profile is not filed under its name");
        self.0.check()
    }
}

/// A profile with the settings filled in.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Profile {
    pub(crate) dwell: Span,
    pub(crate) budgeted: bool,
    pub(crate) spherical: bool,
    pub(crate) freeze: bool,
    /// The most agents that a force shows.
    most_shown: u32,
}

impl Profile {
    #[inline]
    pub(crate) fn of(state: &State, profile: Option<Id>) -> Profile {
        let own = Profile::spec(state, profile);
        Profile {
            dwell: own.and_then(|own| own.dwell).unwrap_or_else(|| Span(state.setting(&DWELL))),
            budgeted: own.is_none_or(|own| own.budgeted),
            spherical: own.is_some_and(|own| own.spherical),
            freeze: own.is_some_and(|own| own.freeze),
            most_shown: Profile::most_shown(state, profile),
        }
    }

    #[inline]
    pub(crate) fn most_shown(state: &State, profile: Option<Id>) -> u32 {
        let own = Profile::spec(state, profile).and_then(|own| own.agents_per_force);
        Some(own.unwrap_or_else(|| state.setting(&AGENTS_PER_FORCE) as u32))
            .filter(|&most| most > 0)
            .unwrap_or(u32::MAX)
    }

    /// [`cost`](Profile::cost), quicker than making the whole profile.
    #[inline]
    pub(crate) fn cost_in(state: &State, profile: Option<Id>, strength: u32) -> u32 {
        let budgeted = Profile::spec(state, profile).is_none_or(|own| own.budgeted);
        if budgeted { strength.min(Profile::most_shown(state, profile)) } else { 0 }
    }

    #[inline]
    fn spec(state: &State, profile: Option<Id>) -> Option<&ProfileSpec> {
        state.get::<ProfileRow>(profile?).map(|row| &row.0)
    }

    #[inline]
    pub(crate) fn freezes(state: &State, profile: Option<Id>) -> bool {
        Profile::spec(state, profile).is_some_and(|own| own.freeze)
    }

    /// The bands of a profile's forces about the observers of a class, unless they take no notice of those.
    ///
    /// Each radius is the first given of: the profile's for that class, the profile's own, the class's, the setting.
    pub(crate) fn bands(state: &State, profile: Option<Id>, class: Option<Id>) -> Option<Bands> {
        let own = Profile::spec(state, profile);
        let mut radii = own.map(|own| own.radii).unwrap_or_default();
        if let Some(class) = class.and_then(|class| state.get::<ClassRow>(class)) {
            let named =
                own.and_then(|own| own.classes.iter().find(|(name, _)| name.id() == class.name().id()));
            let unnamed = (!class.is_opt_in()).then(Radii::default);
            radii = named.map_or(unnamed, |(_, radii)| *radii)?.or(radii).or(class.radii());
        }
        let [spawn, despawn] = [(radii.spawn, &SPAWN), (radii.despawn, &DESPAWN)]
            .map(|(given, setting)| given.unwrap_or_else(|| Millimetres(state.setting(setting))));
        Some(Bands { spawn, despawn: despawn.max(spawn) })
    }

    /// The agents of the budget that a force of this strength takes.
    #[inline]
    pub(crate) fn cost(&self, strength: u32) -> u32 {
        if self.budgeted { strength.min(self.most_shown) } else { 0 }
    }

    pub(crate) fn is_standby(&self) -> bool {
        self.freeze && !self.budgeted
    }
}
