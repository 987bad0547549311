//! Classes of observer: on foot, in a vehicle, in the air.

use serde::{Deserialize, Serialize};

use super::{profile::Radii, settings::MAX_CLASSES};
use crate::{
    FactId, Id, Millimetres, Name, Refusal, State,
    mechanic::{Definition, Layer, Record, Role, Transaction},
    require,
};

/// A class of observer, with bands of its own.
///
/// ```
/// use farfield_core::{ClassSpec, Observe, ProfileSpec, Records};
/// let records = Records::new()
///     .with(ClassSpec::new("aircraft").spawn_m(4000.0).despawn_m(5000.0).opt_in(true))
///     .with(ProfileSpec::new("air-defence").reacts_to("aircraft"));
/// let pilot = Observe::at("player", [0.0, 900.0, 0.0]).class("aircraft");
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassSpec {
    id: Name,
    radii: Radii,
    opt_in: bool,
}

#[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
impl ClassSpec {
    /// A class that every force reacts to as to any observer.
    pub fn new(id: impl Into<Name>) -> ClassSpec {
        ClassSpec { id: id.into(), radii: Radii::default(), opt_in: false }
    }

    /// Its spawn radius, for forces whose profile gives none.
    #[must_use]
    pub fn spawn_m(self, metres: f64) -> ClassSpec {
        ClassSpec { radii: Radii { spawn: Some(Millimetres::from_metres(metres)), ..self.radii }, ..self }
    }

    /// Its despawn radius, likewise. It is never taken as less than the spawn radius.
    #[must_use]
    pub fn despawn_m(self, metres: f64) -> ClassSpec {
        ClassSpec { radii: Radii { despawn: Some(Millimetres::from_metres(metres)), ..self.radii }, ..self }
    }

    /// Whether only the forces whose profile [names it](crate::ProfileSpec::reacts_to) react to it.
    #[must_use]
    pub fn opt_in(self, opt_in: bool) -> ClassSpec {
        ClassSpec { opt_in, ..self }
    }
}

impl Definition for ClassSpec {
    const KIND: &'static str = "class";
    const STAGE: u8 = 10;
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Result<(), Refusal> {
        self.radii.check()
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Result<(), Refusal> {
        tx.vacate::<ClassRow>(self.id.id(), "the class")?;
        tx.room_for_one(tx.count::<ClassRow>(), &MAX_CLASSES)?;
        tx.put(self.id.id(), ClassRow(self.clone()))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ClassRow(ClassSpec);

impl ClassRow {
    pub(crate) fn name(&self) -> &Name {
        &self.0.id
    }

    pub(super) fn radii(&self) -> Radii {
        self.0.radii
    }

    pub(super) fn is_opt_in(&self) -> bool {
        self.0.opt_in
    }
}

impl Record for ClassRow {
    const FAMILY: &'static str = "presence.class";
    const LAYER: Layer = Layer::Presence;
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, _: &State) -> Result<(), Refusal> {
        require!(id == self.0.id.id(), "malformed", "a class is not filed under its name");
        self.0.check()
    }
}
