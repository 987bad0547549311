//! Pins on an area: every force that is in one at a review counts as pinned.

use serde::{Deserialize, Serialize};

use super::{AreaPinned, AreaUnpinned, flip::call_review, host::presence_action, settings::MAX_AREAS};
use crate::{
    Command, Id, Layer, Mechanics, Millimetres, Name, Point, Refusal, Spot, State,
    mechanic::{Action, Record, Role, Transaction},
    require,
};

type Outcome = Result<(), Refusal>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct AreaRow {
    pub(crate) name: Name,
    pub(crate) location: Id,
    pub(crate) at: Point,
    pub(crate) radius: Millimetres,
}

impl AreaRow {
    pub(crate) fn holds(&self, location: Id, at: Point) -> bool {
        location == self.location && at.ground_distance_squared(self.at) <= self.radius.squared()
    }
}

impl Record for AreaRow {
    const FAMILY: &'static str = "presence.area";
    const LAYER: Layer = Layer::Presence;
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, _: &State) -> Outcome {
        require!(id == self.name.id(), "malformed", "an area is not filed under its name");
        self.at.check().and(self.radius.check("a radius"))
    }

    fn location(&self) -> Option<Id> {
        Some(self.location)
    }
}

/// Pins every force that is within a radius of a point, by ground distance, for as long as it is there.
///
/// Areas have names of their own. Pinning one again moves it.
///
/// ```
/// use farfield_core::{Command, PinArea};
/// let raid = Command::from(PinArea::new("raid", [10_000.0, 0.0], 400.0));
/// let over = Command::unpin_area("raid");
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PinArea {
    id: Name,
    at: Spot,
    radius: Millimetres,
    location: Option<Name>,
}

presence_action!(PinArea, "pin_area", subject = id, check = check_form);

impl PinArea {
    /// An area with this name, centre and radius.
    #[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
    pub fn new(area: impl Into<Name>, at: impl Into<Spot>, radius_m: f64) -> PinArea {
        PinArea { id: area.into(), at: at.into(), radius: Millimetres::from_metres(radius_m), location: None }
    }

    /// Its location. Without one it is that of the settlement, or else the default one.
    #[must_use]
    pub fn location(self, location: impl Into<Name>) -> PinArea {
        PinArea { location: Some(location.into()), ..self }
    }

    fn check_form(&self) -> Outcome {
        self.location.iter().try_for_each(Name::check)?;
        self.at.check().and(self.radius.check("a radius"))
    }

    fn run(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (location, at) = self.at.resolve(tx, self.location.as_ref().map(Name::id))?;
        let row = AreaRow { name: self.id.clone(), location, at, radius: self.radius };
        match tx.get::<AreaRow>(self.id.id()) {
            // Pinning twice is holding once, so that a host may repeat its pins after a load.
            Some(old) if *old == row => return Ok(()),
            Some(_) => {}
            None => tx.room_for_one(tx.count::<AreaRow>(), &MAX_AREAS)?,
        }
        tx.put(self.id.id(), row)?;
        call_review(tx)?;
        tx.record(Id::WORLD, None, &AreaPinned { area: self.id.clone(), at, radius: self.radius }).map(drop)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct UnpinArea {
    id: Name,
}

presence_action!(UnpinArea, "unpin_area", subject = id);

impl UnpinArea {
    fn run(&self, tx: &mut Transaction<'_>) -> Outcome {
        require!(tx.remove::<AreaRow>(self.id.id()), "not_pinned", "no area {} is pinned", self.id.quoted());
        tx.record(Id::WORLD, None, &AreaUnpinned { area: self.id.clone() }).map(drop)
    }
}

impl Command {
    /// Lets go of an area that [`PinArea`] has pinned.
    pub fn unpin_area(area: impl Into<Name>) -> Command {
        Command::new(UnpinArea { id: area.into() })
    }
}
