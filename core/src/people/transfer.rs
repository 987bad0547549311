//! Goods and people changing hands.

use alloc::{collections::BTreeSet, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{
    Holder, PersonRow, change_headcount, disband_if_empty, draw_from_cohorts, known, move_named,
    muster::has_units,
    ranks::{self, Draft},
};
use crate::{
    Goods, Id, Mechanics, Name, Units,
    amounts::Amounts,
    economy,
    force::row::ForceRow,
    mechanic::{Action, Event, Outcome, Transaction},
    presence::flip::tell_count,
    require,
    unit::Troops,
};

/// Moves goods and people between two settlements or forces in one location: buying, looting,
/// joining and leaving. How near they must be is the host's to say.
///
/// ```
/// use farfield_core::{Command, Transfer};
/// let hire: Command = Transfer::new("mill", "carts").goods("grain", 30).people(2).who("anna").into();
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transfer {
    id: Name,
    to: Name,
    goods: Amounts,
    people: u32,
    who: BTreeSet<Name>,
}

impl Transfer {
    /// A transfer of nothing yet.
    pub fn new(from: impl Into<Name>, to: impl Into<Name>) -> Transfer {
        Transfer {
            id: from.into(),
            to: to.into(),
            goods: Amounts::default(),
            people: 0,
            who: BTreeSet::new(),
        }
    }

    /// Adds goods. The cargo of an eliminated force can be taken too.
    #[must_use]
    pub fn goods(mut self, good: impl Into<Name>, units: u64) -> Transfer {
        self.goods.add(good.into(), units);
        self
    }

    /// Adds people with no names: the unnamed first, and then from cohorts.
    #[must_use]
    pub fn people(self, count: u32) -> Transfer {
        Transfer { people: self.people.saturating_add(count), ..self }
    }

    /// Adds a person, or a whole cohort.
    #[must_use]
    pub fn who(mut self, person_or_cohort: impl Into<Name>) -> Transfer {
        self.who.insert(person_or_cohort.into());
        self
    }
}

/// Goods and people went from the subject to another settlement or force.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Transferred {
    /// Where they went.
    pub to: Id,
    /// The goods.
    pub goods: Goods,
    /// Every head, named or not.
    pub people: u32,
    /// The persons and cohorts among them.
    pub who: Vec<Id>,
}

impl Event for Transferred {
    const NAME: &'static str = "transferred";
}

impl Action for Transfer {
    const NAME: &'static str = "transfer";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        require!(self.id.id() != self.to.id(), "malformed", "a transfer takes two different holders");
        self.who.iter().chain([&self.to]).try_for_each(Name::check)?;
        self.goods.check()
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (from, to, giver) = (self.id.id(), self.to.id(), Holder::find(tx, &self.id)?);
        let together = giver.location == Holder::standing(tx, &self.to)?.location;
        require!(
            together,
            "other_location",
            "{} and {} are in different locations",
            self.id.quoted(),
            self.to.quoted()
        );
        let goods = self.goods.goods(tx)?;
        economy::book(tx, from)?;
        economy::book(tx, to)?;
        let fact = tx.next_fact();
        economy::shift(tx, from, to, &goods, fact)?;

        let unnamed = giver.heads - known(tx, from);
        let named = move_named(tx, [from, to], &self.who, fact)?;
        let short = self.people.saturating_sub(unnamed);
        let spare = unnamed + draw_from_cohorts(tx, from, short, fact)?;
        require!(
            self.people <= spare,
            "no_people",
            "{} has {spare} people without names, not {}",
            self.id.quoted(),
            self.people
        );
        let people = self.people + named;
        let (is_typed, mut changes) = (has_units(tx, from), [Units::default(), Units::default()]);
        let who: Vec<_> =
            self.who.iter().map(Name::id).filter(|&id| tx.get::<PersonRow>(id).is_some()).collect();
        let mut draft = Draft { people, cohorts: named - who.len() as u32, who, ..Draft::default() };
        let troops = if is_typed && people > 0 { draft.take(tx, from)? } else { Troops::plain(people) };
        if people > 0 && tx.get::<ForceRow>(to).is_some() && (has_units(tx, to) || !troops.parts.is_empty()) {
            changes[1] = ranks::induct(tx, to, &troops)?;
        } else {
            change_headcount(tx, to, people.into(), Some(fact))?;
            changes[0] = troops.units();
        }
        if !is_typed {
            change_headcount(tx, from, -i64::from(people), Some(fact))?;
        }
        [from, to].into_iter().try_for_each(|id| ranks::check_room(tx, id))?;
        tx.record(
            from,
            None,
            &Transferred { to, goods, people, who: self.who.iter().map(Name::id).collect() },
        )?;
        if people == 0 {
            return Ok(());
        }
        ranks::reassign(tx, if changes[0].is_empty() { to } else { from }, changes, Some(fact))?;
        [from, to].into_iter().try_for_each(|id| tell_count(tx, id, true, Some(fact)))?;
        ranks::refit(tx, to, false, Some(fact))?;
        disband_if_empty(tx, from, people, Some(fact))
    }
}
