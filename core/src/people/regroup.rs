//! Making two forces of one, and one of two.

use alloc::{collections::BTreeSet, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{
    Known, PersonRow, cohorts_in, draw_from_cohorts, known, move_named, persons_in,
    ranks::{self, Draft},
    residents::last_persons,
};
use crate::{
    Command, Goods, Id, Mechanics, Name, Refusal, Units,
    economy::{self, Hold},
    force::{self, Boarded, EliminationReason, boarding, duty, motion::row_of, ride},
    mechanic::{Action, Amounts, Event, Outcome, Transaction},
    presence::flip::tell_count,
    require,
    unit::{self, Makeup, Troops},
};

/// Makes a new force of part of another, where that is. It has the other's kind, polity, home and meters, and holds.
///
/// ```
/// use farfield_core::{Command, Split};
/// let scouts: Command = Split::new("platoon", "scouts").units("jeep", 1).who("anna").cargo("water", 4).into();
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Split {
    id: Name,
    into: Name,
    count: u32,
    units: Amounts,
    who: BTreeSet<Name>,
    cargo: Amounts,
}

impl Split {
    /// A split of nothing yet.
    pub fn new(force: impl Into<Name>, into: impl Into<Name>) -> Split {
        let (units, who, cargo) = Default::default();
        Split { id: force.into(), into: into.into(), count: 0, units, who, cargo }
    }

    /// How many people in all. It is raised to those of the units and the persons if it is less.
    #[must_use]
    pub fn count(self, count: u32) -> Split {
        Split { count, ..self }
    }

    /// Adds units of a type, with their people.
    #[must_use]
    pub fn units(mut self, unit: impl Into<Name>, count: u64) -> Split {
        self.units.add(unit.into(), count);
        self
    }

    /// Adds a person, or a whole cohort.
    #[must_use]
    pub fn who(mut self, person_or_cohort: impl Into<Name>) -> Split {
        self.who.insert(person_or_cohort.into());
        self
    }

    /// Adds goods.
    #[must_use]
    pub fn cargo(mut self, good: impl Into<Name>, units: u64) -> Split {
        self.cargo.add(good.into(), units);
        self
    }
}

/// Part of a force has become a new one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SplitOff {
    /// The new force.
    pub into: Id,
    /// Its people.
    pub count: u32,
    /// Its units.
    pub units: Units,
    /// The persons and cohorts among its people.
    pub who: Vec<Id>,
    /// Its cargo.
    pub cargo: Goods,
}

impl Event for SplitOff {
    const NAME: &'static str = "ff_split";
}

impl Action for Split {
    const NAME: &'static str = "ff_split";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.into.check_new().and(self.units.check()).and(self.cargo.check())?;
        self.who.iter().try_for_each(Name::check)
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (id, row, units) =
            (self.id.id(), duty::live(tx, &self.id)?.clone(), unit::counts(tx, &self.units)?);
        let (shown, has) = (self.id.quoted(), row.troops(id, tx).units());
        for (unit, count) in units.iter() {
            let (has, unit) = (has.get(unit), || tx.quoted(unit));
            require!(count <= has, "no_units", "{shown} has {has} of {}, not {count}", unit());
        }
        let (strength, count) = (row.strength, self.count);
        require!(count <= strength, "no_people", "{shown} has {strength} people, not {count}");
        let (into, fact) = (tx.claim(&self.into)?, tx.next_fact());
        force::enter_ledger(tx)?;
        let mut who: Vec<_> = self.who.iter().map(Name::id).collect();
        let named = move_named(tx, [id, into], &self.who, fact)?;

        let persons = who.iter().copied().filter(|&it| tx.get::<PersonRow>(it).is_some()).collect::<Vec<_>>();
        let (given, cohorts) = (persons.len(), named - persons.len() as u32);
        let mut draft = Draft { people: count, units, who: persons, cohorts, ..Draft::default() };
        let taken = draft.take(tx, id)?;
        let left = row_of(tx, id)?.troops(id, tx);
        require!(!taken.is_empty(), "malformed", "a split takes a count, units or who");
        require!(!left.is_empty(), "no_people", "a split must leave {shown} something");
        // Those who stay are no more than its heads.
        let mut more = draft.who.split_off(given);
        move_all(tx, [id, into], &more)?;
        let surplus = known(tx, id).saturating_sub(left.people());
        let surplus = surplus - draw_from_cohorts(tx, id, surplus, fact)?;
        let last = last_persons(tx, id, None, surplus);
        move_all(tx, [id, into], &last)?;
        more.extend(last);
        who.extend(more);
        who.sort_unstable();

        let of_part =
            |old: &Makeup| Makeup { room: old.room.map(|_| 0), abandoned: strength == 0, ..old.clone() };
        ranks::branch(tx, id, into, row.makeup(id, tx).map(of_part), &taken)?;
        if let Some(whole) = tx.get::<Hold>(id).and_then(|hold| hold.capacity) {
            let share = (u128::from(whole) * u128::from(taken.people()) / u128::from(strength.max(1))) as u64;
            set_capacity(tx, id, Some(whole - share)).and(set_capacity(tx, into, Some(share)))?;
        }
        let cargo = self.cargo.goods(tx)?;
        economy::shift(tx, id, into, &cargo, fact)?;
        economy::check_hold(tx, id).and(ranks::check_room(tx, id))?;
        tx.record(id, None, &SplitOff { into, count: taken.people(), units: taken.units(), who, cargo })?;
        tell_count(tx, id, true, Some(fact))?;
        [id, into].into_iter().try_for_each(|id| ranks::refit(tx, id, false, Some(fact)))
    }
}

fn move_all(tx: &mut Transaction<'_>, ends: [Id; 2], who: &[Id]) -> Outcome {
    move_named(tx, ends, &who.iter().copied().map(Name::from).collect(), tx.next_fact()).map(drop)
}

fn set_capacity(tx: &mut Transaction<'_>, id: Id, capacity: Option<u64>) -> Outcome {
    let goods = economy::stock(tx, id);
    if tx.get::<Hold>(id).and_then(|hold| hold.capacity) == capacity {
        return Ok(());
    }
    tx.put(id, Hold { goods, capacity, cause: tx.next_fact() })
}

/// A force has become part of another, with its people, units, cargo and passengers. It is then `eliminated`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Merged {
    /// The other.
    pub into: Id,
    /// Its people.
    pub count: u32,
    /// Its units.
    pub units: Units,
    /// Its cargo.
    pub cargo: Goods,
}

impl Event for Merged {
    const NAME: &'static str = "ff_merged";
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Merge {
    id: Name,
    into: Name,
}

impl Action for Merge {
    const NAME: &'static str = "ff_merge";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        require!(self.id.id() != self.into.id(), "malformed", "a merge takes two different forces");
        self.into.check()
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (id, into) = (self.id.id(), self.into.id());
        boarding::check_near(tx, [&self.id, &self.into])
            .and_then(|()| boarding::check_peace(tx, [id, into]))?;
        let within = ride::outward(tx, into).any(|carrier| carrier == id);
        require!(
            !within,
            "ring",
            "{} rides in {}; merge the passenger into the carrier",
            self.into.quoted(),
            self.id.quoted()
        );
        let (ours, theirs, fact) = (row_of(tx, id)?, row_of(tx, into)?, tx.next_fact());
        let (troops, mut all) = (ours.troops(id, tx), theirs.troops(into, tx));
        let rooms = [(id, &ours), (into, &theirs)].map(|(id, row)| ranks::makeup_of(tx, id, row).room);
        let room = rooms[0].zip(rooms[1]).map(|(a, b)| a.saturating_add(b));
        all.add(&troops)?;

        let who: Vec<_> = persons_in(tx, id).chain(cohorts_in(tx, id).map(|(cohort, _)| cohort)).collect();
        move_all(tx, [id, into], &who)?;
        require!(
            tx.get::<Known>(id).is_none(),
            "unsettled",
            "members joined {} in this same job",
            self.id.quoted()
        );
        ranks::write(tx, into, &all)?;
        match Makeup::of(tx, into) {
            Some(makeup) => Makeup { room, ..makeup.clone() }.store(tx, into)?,
            None => set_capacity(tx, into, room.map(|room| room.max(0) as u64))?,
        }
        let (cargo, passengers) = (economy::stock(tx, id), ride::passengers(tx, id).to_vec());
        economy::shift(tx, id, into, &cargo, fact)?;
        passengers.iter().try_for_each(|&passenger| boarding::stow(tx, passenger, into))?;
        ranks::write(tx, id, &Troops::default())?;
        tx.record(id, None, &Merged { into, count: troops.people(), units: troops.units(), cargo })?;
        force::eliminate(tx, id, EliminationReason::Merged, Some(fact))?;
        for passenger in passengers {
            tx.record(passenger, Some(fact), &Boarded { carrier: into })?;
        }
        let aboard = ride::outward(tx, into).chain(ride::aboard(tx, into)).collect::<Vec<_>>();
        ranks::refit(tx, into, true, Some(fact))?;
        let is_together = |&id: &Id| ride::outermost(tx, id) == ride::outermost(tx, into);
        match aboard.iter().find(|id| !is_together(id)) {
            Some(&id) => Err(Refusal::new(
                "no_seats",
                format_args!("there would be no seats for all that ride with {}", tx.quoted(id)),
            )),
            None => tell_count(tx, into, true, Some(fact)),
        }
    }
}

impl Command {
    /// A force becomes part of another that is within `gate_m`, and is no more. People on foot fill the crews of the
    /// vehicles, so this is how an abandoned one is taken.
    pub fn merge(force: impl Into<Name>, into: impl Into<Name>) -> Command {
        Command::new(Merge { id: force.into(), into: into.into() })
    }
}
