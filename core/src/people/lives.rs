//! What another mechanic may do to people: births, deaths, new forces, and who among them has a name.

use serde::{Deserialize, Serialize};

use super::{CohortRow, Holder, Known, Outcome, PersonRow, bury, change_headcount, known, shed};
use crate::{
    Balance, Command, FactId, Id, Name, Refusal, State, economy,
    mechanic::{Definition, Event, Transaction},
    place::SettlementRow,
    require,
    unit::UnitRow,
};

/// A settlement gained people by birth.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Born {
    /// How many.
    pub count: u32,
    /// How many it has now.
    pub population: u32,
}

impl Event for Born {
    const NAME: &'static str = "born";

    fn account(&self, balance: &mut Balance) {
        balance.made.people += u64::from(self.count);
    }
}

/// People of a settlement died.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Perished {
    /// How many.
    pub count: u32,
    /// How many are left.
    pub population: u32,
}

impl Event for Perished {
    const NAME: &'static str = "perished";

    fn account(&self, balance: &mut Balance) {
        balance.used.people += u64::from(self.count);
    }
}

/// A new force was made of a settlement's people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mustered {
    /// The settlement.
    pub from: Id,
    /// How many left it.
    pub people: u32,
}

impl Event for Mustered {
    const NAME: &'static str = "mustered";
}

impl Transaction<'_> {
    /// Adds unnamed people to a settlement, and returns the `born` fact.
    pub fn bear(&mut self, settlement: Id, count: u32, cause: Option<FactId>) -> Result<FactId, Refusal> {
        let before = population_of(self, settlement)?;
        self.attempt(|tx| {
            economy::book(tx, settlement)?;
            change_headcount(tx, settlement, count.into(), Some(tx.next_fact()))?;
            tx.record(settlement, cause, &Born { count, population: before + count })
        })
    }

    /// Takes up to `count` lives in a settlement, and returns the `perished` fact. They fall on the
    /// unnamed, then on cohorts, then on persons. For a force, issue [`Command::casualties`].
    pub fn perish(&mut self, settlement: Id, count: u32, cause: Option<FactId>) -> Result<FactId, Refusal> {
        let before = population_of(self, settlement)?;
        let count = count.min(before);
        self.attempt(|tx| {
            economy::book(tx, settlement)?;
            change_headcount(tx, settlement, -i64::from(count), Some(tx.next_fact()))?;
            let fact = tx.record(settlement, cause, &Perished { count, population: before - count })?;
            shed(tx, settlement, fact).map(|()| fact)
        })
    }

    /// Ends a person's life, in a settlement or a force.
    pub fn kill_person(&mut self, person: Id, cause: Option<FactId>) -> Outcome {
        let place = place_of(self, person)?;
        if self.get::<SettlementRow>(place).is_none() {
            return self.issue_for(cause, Command::named_casualties(place, 1, [person]));
        }
        self.attempt(|tx| {
            tx.edit(person).into_iter().for_each(|row: &mut PersonRow| row.place = None);
            tx.modify(place, |Known(known)| *known -= 1)?;
            let fact = tx.perish(place, 1, cause)?;
            bury(tx, person, place, fact)
        })
    }

    /// Makes a [force](crate::ForceSpec) of a settlement's unnamed people, and returns the `mustered` fact. Its id may be
    /// a [drawn](Transaction::draw_id) one. It starts with no cargo, which a transfer can then give it.
    pub fn muster<D: Definition>(
        &mut self,
        settlement: Id,
        force: &D,
        cause: Option<FactId>,
    ) -> Result<FactId, Refusal> {
        population_of(self, settlement)?;
        force.name().check().and(force.check())?;
        self.attempt(|tx| {
            economy::book(tx, settlement)?;
            let (start, fact) = (tx.savepoint(), tx.next_fact());
            let id = tx.claim(force.name())?;
            force.publish(tx, fact)?;
            let [_, held] = crate::kernel::draft::at_once(tx.audit(&start))?;
            let has_vehicles =
                held.units.iter().any(|(unit, _)| UnitRow::of(tx, unit).is_some_and(|it| it.is_vehicle()));
            let is_bare = held.goods.is_empty() && !has_vehicles;
            require!(is_bare, "not_conserved", "a force is mustered without cargo or vehicles");
            let people = tx.find::<crate::force::row::ForceRow>("force", force.name())?.strength;
            has_unnamed(tx, settlement, people)?;
            change_headcount(tx, settlement, -i64::from(people), Some(fact))?;
            tx.record(id, cause, &Mustered { from: settlement, people })?;
            super::ranks::reassign(tx, id, [Default::default(), held.units], Some(fact))?;
            D::published(tx, id).map(|()| fact)
        })
    }

    /// Gives a cohort a new count, by taking in unnamed people of its place or letting its own go
    /// among them. No total changes. `cause` is the fact that says why, or the [next](Transaction::next_fact).
    pub fn resize_cohort(&mut self, cohort: Id, count: u32, cause: FactId) -> Outcome {
        let CohortRow { place, count: before, .. } = *self.find("cohort", &self.name(cohort))?;
        has_unnamed(self, place, count.saturating_sub(before))?;
        self.attempt(|tx| {
            tx.modify(place, |Known(known)| *known = *known - before + count)?;
            tx.put(cohort, CohortRow { place, count, cause })
        })
    }

    /// Makes a person of one of a place's unnamed people. The id may be a drawn one, and `cause` is
    /// as for [`resize_cohort`](Transaction::resize_cohort).
    pub fn name_person(&mut self, person: &Name, place: Id, cause: FactId) -> Outcome {
        person.check().and(has_unnamed(self, place, 1))?;
        self.attempt(|tx| {
            let id = tx.claim(person)?;
            tx.modify(place, |Known(known)| *known += 1)?;
            tx.put(id, PersonRow { place: Some(place), cause })
        })
    }

    /// Makes a living person one of the unnamed people of their place, and returns that place. The
    /// record goes, with all that adds to it, and its id is never used again. It is refused as
    /// `in_use` while the person is [named by](State::named_by) a record.
    pub fn unname_person(&mut self, person: Id) -> Result<Id, Refusal> {
        let place = place_of(self, person)?;
        if let Some(record) = self.named_by(person) {
            let message = alloc::format!("{} is named by {}", self.quoted(person), self.quoted(record));
            return Err(Refusal::new("in_use", message));
        }
        self.attempt(|tx| {
            tx.modify(place, |Known(known)| *known -= 1)?;
            let held = tx.retire(person)?;
            require!(held == Default::default(), "in_use", "{} holds people or goods", tx.quoted(person));
            Ok(place)
        })
    }
}

pub(crate) fn unnamed_in(state: &State, place: Id) -> u32 {
    Holder::of(state, place).map_or(0, |holder| holder.heads.saturating_sub(known(state, place)))
}

pub(crate) fn is_dead(state: &State, person: Id) -> bool {
    state.get::<PersonRow>(person).is_some_and(|row| row.place.is_none())
}

fn has_unnamed(state: &State, place: Id, heads: u32) -> Outcome {
    let spare = unnamed_in(state, place);
    require!(
        heads <= spare,
        "no_people",
        "{} has {spare} people without names, not {heads}",
        state.quoted(place)
    );
    Ok(())
}

fn population_of(state: &State, settlement: Id) -> Result<u32, Refusal> {
    state.find::<SettlementRow>("settlement", &state.name(settlement)).map(|row| row.population)
}

fn place_of(state: &State, person: Id) -> Result<Id, Refusal> {
    let place = state.find::<PersonRow>("person", &state.name(person))?.place;
    place.ok_or_else(|| Refusal::new("dead", format_args!("{} is dead", state.quoted(person))))
}
