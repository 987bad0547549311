//! Goods and recipes: the data that economies are made of.

use farfield_scheduler::Span;
use serde::{Deserialize, Serialize};

use crate::{
    FactId, Goods, Id, Name, Refusal, State,
    amounts::Amounts,
    mechanic::{Definition, Record, Role, Transaction},
    require,
};

type Outcome = Result<(), Refusal>;

/// The price of a good falls in a straight line as a store fills.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct GoodRow {
    pub(crate) when_empty: u32,
    pub(crate) when_full: u32,
}

impl GoodRow {
    const DEFAULT: GoodRow = GoodRow { when_empty: 200, when_full: 50 };

    pub(crate) fn of(state: &State, good: Id) -> GoodRow {
        state.get(good).copied().unwrap_or(GoodRow::DEFAULT)
    }
}

impl Record for GoodRow {
    const FAMILY: &'static str = "economy.good";
    const ROLE: Role = Role::Apart;

    fn validate(&self, _: Id, _: &State) -> Outcome {
        require!(
            self.when_full <= self.when_empty,
            "malformed",
            "a good cannot cost more when it is plentiful"
        );
        Ok(())
    }
}

/// A good's prices. A good needs no definition to be held or carried; it then costs from 200 down to 50.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GoodSpec {
    id: Name,
    prices: GoodRow,
}

impl GoodSpec {
    /// A good that costs `when_empty` where a store has none, and `when_full` where one is full.
    pub fn new(id: impl Into<Name>, when_empty: u32, when_full: u32) -> GoodSpec {
        GoodSpec { id: id.into(), prices: GoodRow { when_empty, when_full } }
    }
}

impl Definition for GoodSpec {
    const KIND: &'static str = "good";
    const STAGE: u8 = 10;
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Outcome {
        let id = tx.remember(&self.id)?;
        tx.vacate::<GoodRow>(id, "the good")?;
        tx.put(id, self.prices)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RecipeRow {
    pub(crate) inputs: Goods,
    pub(crate) outputs: Goods,
    pub(crate) every: Span,
    pub(crate) per_people: Option<u32>,
}

impl Record for RecipeRow {
    const FAMILY: &'static str = "economy.recipe";
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, state: &State) -> Outcome {
        let timed = (Span(1)..=Span::MAX).contains(&self.every) && self.per_people != Some(0);
        let sound = timed && self.inputs.in_range() && self.outputs.in_range();
        require!(
            sound,
            "malformed",
            "recipe {} needs a time and a number of people above 0",
            state.quoted(id)
        );
        Ok(())
    }
}

/// What one work takes and makes in a span of time. It flows evenly, and slows to what its inputs
/// and the room for its outputs allow.
///
/// ```
/// use farfield_core::{RecipeSpec, Span};
/// let milling = RecipeSpec::new("milling", Span::from_hours(1)).takes("grain", 3).makes("flour", 2);
/// let meals = RecipeSpec::new("meals", Span::from_days(1)).takes("flour", 1).per_people(100);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecipeSpec {
    id: Name,
    inputs: Amounts,
    outputs: Amounts,
    every: Span,
    per_people: Option<u32>,
}

impl RecipeSpec {
    /// A recipe that runs once in each span.
    pub fn new(id: impl Into<Name>, every: Span) -> RecipeSpec {
        RecipeSpec {
            id: id.into(),
            inputs: Amounts::default(),
            outputs: Amounts::default(),
            every,
            per_people: None,
        }
    }

    /// Adds an input.
    #[must_use]
    pub fn takes(mut self, good: impl Into<Name>, units: u64) -> RecipeSpec {
        self.inputs.add(good.into(), units);
        self
    }

    /// Adds an output.
    #[must_use]
    pub fn makes(mut self, good: impl Into<Name>, units: u64) -> RecipeSpec {
        self.outputs.add(good.into(), units);
        self
    }

    /// It runs once for every so many people of the settlement.
    #[must_use]
    pub fn per_people(self, people: u32) -> RecipeSpec {
        RecipeSpec { per_people: Some(people), ..self }
    }
}

impl Definition for RecipeSpec {
    const KIND: &'static str = "recipe";
    const STAGE: u8 = 10;
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        self.inputs.check().and(self.outputs.check())
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Outcome {
        let id = tx.remember(&self.id)?;
        tx.vacate::<RecipeRow>(id, "the recipe")?;
        let (inputs, outputs) = (self.inputs.goods(tx)?, self.outputs.goods(tx)?);
        tx.put(id, RecipeRow { inputs, outputs, every: self.every, per_people: self.per_people })
    }
}
