//! Levies: the data that armies are raised and fed by.

use farfield_core::{
    Id, Name, Span, State,
    mechanic::{Outcome, Transaction},
    require,
};
use serde::{Deserialize, Serialize};

use crate::declare;

/// What an army is raised as, and what it eats.
///
/// ```
/// use farfield_campaign::LevySpec;
/// use farfield_core::Span;
/// let fyrd = LevySpec::new("fyrd", "army").eats("grain", 20).every(Span::from_days(5)).provisions(12);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LevySpec {
    /// Its name.
    id: Name,
    /// The kind of force, which gives its speed and arms.
    pub(crate) kind: Name,
    /// The good that it eats.
    pub(crate) food: Option<Name>,
    /// The units for a thousand people at a meal.
    #[serde(default)]
    pub(crate) ration: u32,
    /// The time between meals. Default: 1d.
    #[serde(default = "declare::days::<1>")]
    pub(crate) every: Span,
    /// The meals that it takes from a settlement of its polity or an ally, which keeps at least half its stock. Default: 30.
    #[serde(default = "declare::number::<30>")]
    pub(crate) provisions: u32,
    /// Losses in a thousand among the unfed at each meal. Default: 50.
    #[serde(default = "declare::number::<50>")]
    pub(crate) starvation: u32,
    /// Whether it marches by road.
    pub(crate) by_road: bool,
}

content!(LevySpec, "levy", LevyRow, "army.levy");

impl LevySpec {
    /// Armies of this kind of force, which eat nothing.
    pub fn new(id: impl Into<Name>, kind: &str) -> LevySpec {
        let (id, kind) = (id.into(), kind.into());
        LevySpec {
            id,
            kind,
            food: None,
            ration: 0,
            every: Span::from_days(1),
            provisions: 30,
            starvation: 50,
            by_road: false,
        }
    }

    /// Every thousand people eat so many units of this good at each meal.
    #[must_use]
    pub fn eats(self, good: impl Into<Name>, ration: u32) -> LevySpec {
        LevySpec { food: Some(good.into()), ration, ..self }
    }

    setters! {
        /// The time between two meals. The default is a day.
        every: Span,
        /// How many meals it takes with it from a friendly settlement. The default is 30.
        provisions: u32,
        /// Losses in a thousand of those for whom a meal has no food. The default is 50.
        starvation: u32,
        /// Whether it marches by road.
        by_road: bool,
    }

    fn names(&self) -> impl Iterator<Item = &Name> {
        self.food.iter().chain([&self.kind])
    }

    fn check_form(&self) -> Outcome {
        declare::check_food(self.food.as_ref(), self.ration)?;
        declare::check_interval("the time between meals", self.every)?;
        declare::check_per_mille("starvation", self.starvation)
    }

    fn check_references(&self, _: &State) -> Outcome {
        Ok(())
    }
}
