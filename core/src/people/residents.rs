//! The index of who is where.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{CohortRow, People, PersonRow};
use crate::{
    Id, State,
    mechanic::{Change, Outcome, Pages, Record},
    unit::UnitRow,
};

/// The type of unit that a person is, or works. It changes only with the person's own row.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Trade(pub(crate) Id);

impl Record for Trade {
    const FAMILY: &'static str = "people.unit";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        state.needs::<PersonRow>(id, "is the unit of", id)?;
        state.needs::<UnitRow>(id, "is of unit", self.0).map(drop)
    }
}

/// In place of a trade. It comes after them all.
const NO_TRADE: Id = Id(u64::MAX);

/// A settlement or a force, and a trade.
type Group = (Id, Id);

/// Each query goes by the index as the job found it, and leaves out those whom the job has moved away since.
#[derive(Clone, Default)]
pub(crate) struct Residents {
    persons: Pages<(Group, Id), ()>,
    /// How many of each trade a place has.
    trades: Pages<Group, u32>,
    pub(super) cohorts: Pages<(Id, Id), ()>,
}

fn group(row: &PersonRow, trade: Option<&Trade>) -> Option<Group> {
    Some((row.place?, trade.map_or(NO_TRADE, |trade| trade.0)))
}

impl Residents {
    pub(super) fn of(state: &State) -> Residents {
        let persons =
            state.all::<PersonRow>().filter_map(|(id, row)| Some(((group(row, state.get(id))?, id), ())));
        let cohorts = state.all::<CohortRow>().map(|(id, row)| ((row.place, id), ()));
        let mut index =
            Residents { persons: persons.collect(), cohorts: cohorts.collect(), ..Residents::default() };
        for (id, trade) in state.all::<Trade>() {
            index.count(state.get(id).and_then(|row| group(row, Some(trade))), 1);
        }
        index
    }

    pub(super) fn person_changed(
        &mut self,
        state: &State,
        Change { id, old, new, .. }: Change<'_, PersonRow>,
    ) {
        let old = old.and_then(|row| group(row, state.before(id)));
        let new = new.and_then(|row| group(row, state.get(id)));
        self.persons.refile(id, old, new);
        self.count(old, -1);
        self.count(new, 1);
    }

    fn count(&mut self, group: Option<Group>, change: i32) {
        let Some(group) = group.filter(|&(_, trade)| trade != NO_TRADE) else { return };
        match self.trades.get(group).unwrap_or(&0).saturating_add_signed(change) {
            0 => self.trades.remove(group),
            count => self.trades.insert(group, count),
        };
    }
}

fn is_in(state: &State, person: Id, place: Id) -> bool {
    state.get::<PersonRow>(person).is_some_and(|row| row.place == Some(place))
}

/// By trade, and then in order of id.
pub(crate) fn persons_in(state: &State, place: Id) -> impl Iterator<Item = Id> + '_ {
    let from =
        state.index::<People>().into_iter().flat_map(move |it| it.persons.iter_from(((place, Id(0)), Id(0))));
    let listed = from.map_while(move |(((other, _), id), ())| (other == place).then_some(id));
    listed.filter(move |&id| is_in(state, id, place))
}

/// Up to so many persons of a place, or of one trade in it, from the end: those of no trade and the highest ids first.
pub(super) fn last_persons(state: &State, place: Id, trade: Option<Id>, most: u32) -> Vec<Id> {
    let Some(Residents { persons, .. }) = state.index::<People>() else { return Vec::new() };
    let end = ((place, trade.unwrap_or(NO_TRADE)), Id(u64::MAX));
    let back = core::iter::successors(persons.key_before(end), |&key| persons.key_before(key));
    let listed =
        back.take_while(|&((other, its), _)| other == place && trade.is_none_or(|trade| trade == its));
    listed.map(|(_, id)| id).filter(|&id| is_in(state, id, place)).take(most as usize).collect()
}

/// How many persons of a trade a place had when the job began.
pub(super) fn of_trade(state: &State, place: Id, trade: Id) -> u32 {
    state.index::<People>().and_then(|index| index.trades.get((place, trade)).copied()).unwrap_or(0)
}

pub(crate) fn cohorts_in(state: &State, place: Id) -> impl Iterator<Item = (Id, &CohortRow)> {
    let listed = state.index::<People>().into_iter().flat_map(move |index| index.cohorts.under(place));
    listed.filter_map(move |id| Some((id, state.get::<CohortRow>(id).filter(|row| row.place == place)?)))
}
