//! Casualties and reinforcements.

use alloc::{collections::BTreeSet, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{
    Known, PersonRow, bury, change_headcount,
    ranks::{self, Draft},
};
use crate::{
    Command, FactId, Id, Mechanics, Name, State,
    force::{self, Casualties, EliminationReason, Reinforced, duty, motion::row_of, ride, row::ForceRow},
    mechanic::{Action, Amounts, OldRecord, Outcome, Transaction},
    require,
    terrain::Mobility,
    unit::{self, Makeup, Troops, apportion},
};

/// [`Losses`] or [`Reinforcements`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Muster<const LOSS: bool> {
    id: Name,
    count: u32,
    who: BTreeSet<Name>,
    units: Amounts,
    crews: Amounts,
}

/// What a force has lost, up to all that it has. Casualties count whenever they arrive.
///
/// ```
/// use farfield_core::{Command, Losses};
/// let ambush: Command = Losses::new("convoy").units("tank", 1).crews("truck", 1).who("sergeant").into();
/// ```
pub type Losses = Muster<true>;

/// What a force gains from outside the world.
pub type Reinforcements = Muster<false>;

impl<const LOSS: bool> Muster<LOSS> {
    /// Of nothing yet.
    pub fn new(force: impl Into<Name>) -> Self {
        let (units, crews) = Default::default();
        Muster { id: force.into(), count: 0, who: BTreeSet::new(), units, crews }
    }

    /// How many people in all. It is raised to those of the units and the persons if it is less.
    #[must_use]
    pub fn count(self, count: u32) -> Self {
        Muster { count, ..self }
    }

    /// Adds a member who is lost, or a new person.
    #[must_use]
    pub fn who(mut self, person: impl Into<Name>) -> Self {
        self.who.insert(person.into());
        self
    }

    /// Adds units of a type, with their people.
    #[must_use]
    pub fn units(mut self, unit: impl Into<Name>, count: u64) -> Self {
        self.units.add(unit.into(), count);
        self
    }

    fn of(force: impl Into<Name>, count: u32, who: impl IntoIterator<Item: Into<Name>>) -> Command {
        Command::new(who.into_iter().fold(Self::new(force).count(count), Self::who))
    }
}

impl Losses {
    /// Adds the people of so many units of a type, whose vehicles are unharmed.
    #[must_use]
    pub fn crews(mut self, unit: impl Into<Name>, count: u64) -> Losses {
        self.crews.add(unit.into(), count);
        self
    }
}

impl<const LOSS: bool> Action for Muster<LOSS> {
    const NAME: &'static str = if LOSS { "casualties" } else { "reinforce" };
    const VERSION: u32 = 2;

    fn upgrade(_: u32, old: &mut OldRecord<'_>) -> Option<Self> {
        old.read::<(Name, _, _)>().map(|(id, count, who)| Muster { who, ..Muster::new(id).count(count) })
    }

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        require!(LOSS || self.crews.is_empty(), "malformed", "only casualties take crews");
        self.units.check().and(self.crews.check())?;
        self.who.iter().try_for_each(if LOSS { Name::check } else { Name::check_new })
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (id, strength) = (self.id.id(), duty::live(tx, &self.id)?.strength);
        let (named, fact, units) = (self.who.len() as u32, tx.next_fact(), unit::counts(tx, &self.units)?);
        for person in &self.who {
            if LOSS {
                let member = tx.get::<PersonRow>(person.id()).is_some_and(|row| row.place == Some(id));
                require!(member, "not_there", "{} is not a member of {}", person.quoted(), self.id.quoted());
            } else {
                tx.claim(person)?;
            }
            tx.put(person.id(), PersonRow { place: (!LOSS).then_some(id), cause: fact })?;
        }
        if LOSS {
            let (crews, who) = (unit::counts(tx, &self.crews)?, self.who.iter().map(Name::id).collect());
            return lose(tx, id, Draft { people: self.count, units, crews, who, cohorts: 0 }, None, true);
        }
        let mut new = Troops::new(tx, &units, true)?;
        new.plain = self.count.max(named).saturating_sub(new.people());
        let (count, mut units) = (new.people(), units);
        if units.is_empty() && !has_units(tx, id) {
            change_headcount(tx, id, count.into(), None)?;
        } else {
            units.add_all(&ranks::induct(tx, id, &new)?);
        }
        ranks::check_room(tx, id)?;
        tx.modify(id, |Known(known)| *known += named)?;
        tx.record(id, None, &Reinforced { count, strength: strength + count, units })?;
        ranks::refit(tx, id, false, Some(fact))
    }
}

pub(super) fn has_units(state: &State, id: Id) -> bool {
    state.get::<ForceRow>(id).is_some_and(|row| row.makeup(id, state).is_some())
}

/// Takes losses from a live force. Unless it `carries` on its own account, its passengers have had theirs.
fn lose(tx: &mut Transaction<'_>, id: Id, mut draft: Draft, cause: Option<FactId>, carries: bool) -> Outcome {
    let fact = tx.next_fact();
    let seats = |state: &State| Some(state.get::<ForceRow>(id)?.makeup(id, state)?.seats(state));
    let Some(before) = seats(tx) else {
        let named = draft.who.len() as u32;
        tx.modify(id, |Known(known)| *known -= named)?;
        force::take_casualties(tx, id, draft.people.max(named), cause)?;
        return draft.who.into_iter().try_for_each(|person| bury(tx, person, id, fact));
    };
    if carries {
        draft.people = draft.people.max(with_own_riders(tx, id, &row_of(tx, id)?, &draft));
    }
    let lost = draft.take(tx, id)?;
    for &person in &draft.who {
        tx.put(person, PersonRow { place: None, cause: fact })?;
    }
    tx.modify(id, |Known(known)| *known -= draft.who.len() as u32)?;
    let (count, mut row, after) = (lost.people(), row_of(tx, id)?, seats(tx).unwrap_or(0));
    row.casualties = row.casualties.saturating_add(count);
    let strength = row.strength;
    tx.put(id, row)?;
    tx.record(id, cause, &Casualties { count, strength, units: lost.units() })?;
    draft.who.into_iter().try_for_each(|person| bury(tx, person, id, fact))?;
    if carries && after < before {
        lose_passengers(tx, id, [before - after, before], fact)?;
    }
    // A listener may have done away with it.
    if has_units(tx, id) && !ranks::end_if_empty(tx, id, EliminationReason::Destroyed, Some(fact))? {
        ranks::refit(tx, id, false, Some(fact))?;
    }
    Ok(())
}

/// The people who go with the units of a loss, if the force's own on foot are shut in: they go down with their seats.
fn with_own_riders(state: &State, id: Id, row: &ForceRow, draft: &Draft) -> u32 {
    let Some([riders, seats]) = row.shut_in(id, state) else { return 0 };
    let (mut left, mut gone) = (row.troops(id, state), Troops::default());
    draft.units.iter().for_each(|(unit, count)| left.take_units(unit, count, &mut gone));
    draft.crews.iter().for_each(|(unit, count)| left.take_crews(unit, count, &mut gone));
    let left = Makeup { parts: left.parts, ..Makeup::default() }
        .seats_off_land(state, Mobility::of(state, row.kind).moves);
    let on_foot = gone.parts.iter().filter(|part| !part.vehicle).map(|part| part.people).sum();
    gone.people().saturating_add(share(riders, [seats - left, seats]).saturating_sub(on_foot))
}

/// The part of a count that goes with the lost seats, to the nearest.
fn share(count: u64, [lost, seats]: [u64; 2]) -> u32 {
    let [count, lost, seats] = [count, lost, seats].map(u128::from);
    ((count * lost + seats / 2) / seats).min(u32::MAX.into()) as u32
}

/// All aboard a carrier lose the share of their people and their vehicles that it has lost of its seats.
fn lose_passengers(tx: &mut Transaction<'_>, id: Id, seats: [u64; 2], cause: FactId) -> Outcome {
    let share = |count| share(count, seats);
    let aboard = ride::aboard(tx, id);
    let heads: Vec<_> = aboard.iter().map(|&id| ride::people(tx, &[id]) as u32).collect();
    let people = apportion(share(ride::people(tx, &aboard)), &heads);
    for (id, people) in aboard.into_iter().zip(people).rev() {
        let Ok(row) = duty::live(tx, &id.into()) else { continue };
        let vehicles = row.troops(id, tx).parts.into_iter().filter(|part| part.vehicle);
        let units = vehicles.map(|part| (part.unit, share(part.count.into()).into())).collect();
        let draft = Draft { people, units, ..Draft::default() };
        if people > 0 || !draft.units.is_empty() {
            lose(tx, id, draft, Some(cause), false)?;
        }
    }
    Ok(())
}

impl Command {
    /// A force loses people, up to all that it has. Casualties count whenever they arrive. [`Losses`] can say of which types.
    pub fn casualties(force: impl Into<Name>, count: u32) -> Command {
        Losses::new(force).count(count).into()
    }

    /// The same, with these members among them. `count` is raised to their number if it is less.
    pub fn named_casualties(
        force: impl Into<Name>,
        count: u32,
        who: impl IntoIterator<Item: Into<Name>>,
    ) -> Command {
        Losses::of(force, count, who)
    }

    /// A force gains people from outside the world. [`Reinforcements`] can say of which types.
    pub fn reinforce(force: impl Into<Name>, count: u32) -> Command {
        Reinforcements::new(force).count(count).into()
    }

    /// The same, with these new persons among them. `count` is raised to their number if it is less.
    pub fn named_reinforcements(
        force: impl Into<Name>,
        count: u32,
        who: impl IntoIterator<Item: Into<Name>>,
    ) -> Command {
        Reinforcements::of(force, count, who)
    }
}
