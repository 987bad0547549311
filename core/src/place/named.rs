//! The places of a map: points with names, which any command can give as a position.

use serde::{Deserialize, Serialize};

use crate::{
    FactId, Id, Name, Point, State, codec,
    mechanic::{Definition, Outcome, Record, Role, Transaction},
    require,
};

/// A point with a name. Places have names of their own, and a settlement wins if both have one.
///
/// ```
/// use farfield_core::{Command, Order, PlaceSpec, Records};
/// let map = Records::new().with(PlaceSpec::new("outpost_2", [4200.0, 900.0]));
/// let order = Command::order("supply", Order::move_to("outpost_2"));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlaceSpec {
    /// Its name.
    id: Name,
    /// Where it is.
    at: Point,
    /// Its location.
    location: Option<Name>,
}

impl PlaceSpec {
    /// A place in the default location.
    pub fn new(name: impl Into<Name>, at: impl Into<Point>) -> PlaceSpec {
        PlaceSpec { id: name.into(), at: at.into(), location: None }
    }

    /// Puts it in another location.
    #[must_use]
    pub fn location(self, location: impl Into<Name>) -> PlaceSpec {
        PlaceSpec { location: Some(location.into()), ..self }
    }
}

impl Definition for PlaceSpec {
    const KIND: &'static str = "ff_place";
    const STAGE: u8 = 25;
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        self.location.iter().try_for_each(Name::check).and(self.at.check())
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Outcome {
        tx.vacate::<PlaceRow>(self.id.id(), "the place")?;
        let location = self.location.as_ref().map_or(Ok(Id::DEFAULT_LOCATION), |it| tx.remember(it))?;
        tx.put(self.id.id(), PlaceRow { name: self.id.clone(), location, at: self.at })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PlaceRow {
    pub(crate) name: Name,
    #[serde(with = "codec::location")]
    pub(crate) location: Id,
    pub(crate) at: Point,
}

impl Record for PlaceRow {
    const FAMILY: &'static str = "place.place";
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, _: &State) -> Outcome {
        require!(id == self.name.id(), "malformed", "a place is not filed under its name");
        self.at.check()
    }

    fn location(&self) -> Option<Id> {
        Some(self.location)
    }
}
