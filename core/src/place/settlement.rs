//! The row of a settlement, and positions that may be given by naming one.

use alloc::string::String;

use serde::{Deserialize, Serialize};

use super::PolityRow;
use crate::{
    FactId, Id, Name, Point, Refusal, State, Totals, codec,
    mechanic::{Record, Role},
    require,
};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SettlementRow {
    #[serde(with = "codec::location")]
    pub(crate) location: Id,
    pub(crate) at: Point,
    /// Every head, named persons and cohorts included.
    pub(crate) population: u32,
    pub(crate) polity: Option<Id>,
    pub(crate) tier: Option<Id>,
    pub(crate) founded_by: Option<Id>,
    pub(crate) cause: FactId,
}

impl Record for SettlementRow {
    const FAMILY: &'static str = "place.settlement";
    const ROLE: Role = Role::Owner;
    const ABOUT: &'static str =
        "a settlement, which takes transfer, timer and remove, and can be named as a position";

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        self.polity.map(|polity| state.needs::<PolityRow>(id, "belongs to polity", polity)).transpose()?;
        if let Some(founder) = self.founded_by.filter(|&founder| !state.exists(founder)) {
            state.needs::<SettlementRow>(id, "was founded by", founder)?;
        }
        self.at.check()
    }

    fn holds(&self, totals: &mut Totals) {
        totals.people += u64::from(self.population);
    }

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }

    fn location(&self) -> Option<Id> {
        Some(self.location)
    }
}

/// A position in a command: metres (`[x, z]` or `[x, y, z]`), a [`Point`], or the name of a settlement or a
/// [place](crate::PlaceSpec).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot(SpotForm);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SpotForm {
    Point(Point),
    Settlement(Name),
    Place(String, Point),
}

impl Spot {
    /// Where the settlement, or else the place, of this name is.
    pub fn settlement(id: impl Into<Name>) -> Spot {
        Spot(SpotForm::Settlement(id.into()))
    }

    /// A point with a name for messages to use.
    pub fn place(name: &str, at: impl Into<Point>) -> Spot {
        Spot(SpotForm::Place(name.into(), at.into()))
    }

    pub(crate) fn check(&self) -> Result<(), Refusal> {
        match &self.0 {
            SpotForm::Point(at) => at.check(),
            SpotForm::Settlement(id) => id.check(),
            SpotForm::Place(name, at) => {
                require!(name.len() <= Name::MAX_BYTES, "malformed", "a place's name is too long");
                at.check()
            }
        }
    }

    /// The location and point. A settlement must be in `location`, if one is given.
    #[inline]
    pub(crate) fn resolve(&self, state: &State, location: Option<Id>) -> Result<(Id, Point), Refusal> {
        match &self.0 {
            SpotForm::Point(at) | SpotForm::Place(_, at) => {
                Ok((location.unwrap_or(Id::DEFAULT_LOCATION), *at))
            }
            SpotForm::Settlement(id) => {
                let settlement = state.get::<SettlementRow>(id.id()).map(|row| (row.location, row.at));
                let (there, at) = settlement
                    .or_else(|| state.get::<super::PlaceRow>(id.id()).map(|row| (row.location, row.at)))
                    .ok_or_else(|| state.not_a("settlement or place", id))?;
                require!(
                    location.is_none_or(|location| location == there),
                    "other_location",
                    "{} is in another location",
                    id.quoted()
                );
                Ok((there, at))
            }
        }
    }

    /// The same as a point, which keeps any name for messages.
    pub(crate) fn fixed(&self, state: &State, location: Id) -> Result<Spot, Refusal> {
        let (_, at) = self.resolve(state, Some(location))?;
        Ok(match &self.0 {
            SpotForm::Settlement(id) => Spot::place(
                &alloc::string::ToString::to_string(&id.text().map_or(state.name(id.id()), Name::from)),
                at,
            ),
            _ => self.clone(),
        })
    }

    #[inline]
    pub(crate) fn point(&self) -> Option<Point> {
        match self.0 {
            SpotForm::Point(at) | SpotForm::Place(_, at) => Some(at),
            SpotForm::Settlement(_) => None,
        }
    }

    pub(crate) fn is_settlement(&self) -> bool {
        matches!(self.0, SpotForm::Settlement(_))
    }

    pub(crate) fn quoted(&self) -> String {
        match &self.0 {
            SpotForm::Point(at) => alloc::format!("{:?}", at.metres()),
            SpotForm::Settlement(id) => id.quoted(),
            SpotForm::Place(name, _) => alloc::format!("{name:?}"),
        }
    }
}

impl<P: Into<Point>> From<P> for Spot {
    fn from(at: P) -> Spot {
        Spot(SpotForm::Point(at.into()))
    }
}

impl From<&alloc::string::String> for Spot {
    fn from(settlement: &alloc::string::String) -> Spot {
        Spot::settlement(settlement)
    }
}

impl From<&str> for Spot {
    fn from(settlement: &str) -> Spot {
        Spot::settlement(settlement)
    }
}
