//! Named persons and cohorts, and every way in which people and goods change hands.
//!
//! A force's strength and a settlement's population count every head. Persons and cohorts say who
//! some of those heads are, and the rest are unnamed.

mod lives;
mod muster;
mod ranks;
mod regroup;
mod residents;
mod transfer;

use alloc::{collections::BTreeSet, vec::Vec};

pub use lives::{Born, Mustered, Perished};
pub(crate) use lives::{is_dead, unnamed_in};
pub use muster::{Losses, Muster, Reinforcements};
use ranks::Draft;
pub use ranks::{Abandoned, Reassigned};
pub(crate) use ranks::{check_room, refit};
pub use regroup::{Merged, Split, SplitOff};
use residents::Residents;
pub(crate) use residents::{Trade, cohorts_in, persons_in};
use serde::{Deserialize, Serialize};
pub use transfer::{Transfer, Transferred};

use crate::{
    FactId, Id, Name, Refusal, State, Totals, economy,
    force::{Casualties, Eliminated, EliminationReason, row::ForceRow},
    mechanic::{Definition, Event, Mechanic, OldRecord, Record, Registrar, Role, Transaction},
    place::SettlementRow,
    presence, require,
};

type Outcome = Result<(), Refusal>;

pub(crate) struct People;

impl Mechanic for People {
    const NAME: &'static str = "people";
    type Job = ();
    type Index = Residents;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<PersonRow>().family::<CohortRow>().family::<Known>().family::<Trade>();
        mechanic.definition::<PersonSpec>().definition::<CohortSpec>();
        mechanic.command::<Transfer>().command::<Losses>().command::<Reinforcements>();
        mechanic.command::<Split>().command::<regroup::Merge>();
        mechanic.fact::<SplitOff>().fact::<Merged>().fact::<Abandoned>().fact::<Reassigned>();
        mechanic.fact::<Transferred>().fact::<Died>().fact::<Born>().fact::<Perished>().fact::<Mustered>();
        mechanic.on::<Casualties>(|tx, fact, id, _| shed(tx, id, fact));
        mechanic.on::<Eliminated>(|tx, fact, id, _| shed(tx, id, fact));
        mechanic.watch(Residents::person_changed);
        mechanic.watch::<CohortRow>(|index, _, change| {
            index.cohorts.refile(change.id, change.old.map(|row| row.place), change.new.map(|row| row.place));
        });
    }

    fn index(state: &State) -> Residents {
        Residents::of(state)
    }

    fn validate(state: &State) -> Outcome {
        let persons = state.all::<PersonRow>().filter(|(_, row)| row.place.is_some()).count() as u64;
        let everyone = persons + state.all::<CohortRow>().map(|(_, row)| u64::from(row.count)).sum::<u64>();
        let mut listed = 0;
        for (place, &Known(known)) in state.all() {
            let in_cohorts: u64 = cohorts_in(state, place).map(|(_, row)| u64::from(row.count)).sum();
            let counted = persons_in(state, place).count() as u64 + in_cohorts;
            require!(
                counted == known.into(),
                "malformed",
                "the people of {} are miscounted",
                state.quoted(place)
            );
            listed += counted;
        }
        require!(listed == everyone, "malformed", "some people are counted nowhere");
        Ok(())
    }

    fn removing(tx: &mut Transaction<'_>, id: Id, taken: &mut Totals) -> Outcome {
        let residents: Vec<_> =
            persons_in(tx, id).chain(cohorts_in(tx, id).map(|(cohort, _)| cohort)).collect();
        residents.into_iter().try_for_each(|resident| tx.retire(resident).map(drop))?;
        if let Some((place, heads)) = whereabouts(tx, id) {
            economy::book(tx, place)?;
            taken.people += u64::from(heads);
            tx.modify(place, |Known(known)| *known -= heads)?;
            if muster::has_units(tx, place) {
                let who = Vec::from_iter(tx.get::<PersonRow>(id).map(|_| id));
                let mut draft = Draft { cohorts: heads - who.len() as u32, who, ..Draft::default() };
                taken.units.add_all(&draft.take(tx, place)?.units());
            } else {
                change_headcount(tx, place, -i64::from(heads), None)?;
            }
            presence::flip::tell_count(tx, place, heads > 0, None)?;
            disband_if_empty(tx, place, heads, None)?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PersonRow {
    /// A settlement or a force. The dead are nowhere.
    pub(crate) place: Option<Id>,
    pub(crate) cause: FactId,
}

impl Record for PersonRow {
    const FAMILY: &'static str = "people.person";
    const ABOUT: &'static str =
        "a person, who can be named in transfer and casualties, and takes timer and remove";
    const ROLE: Role = Role::Owner;

    fn validate(&self, id: Id, state: &State) -> Outcome {
        self.place.map_or(Ok(()), |place| check_place(state, id, place))
    }

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CohortRow {
    pub(crate) place: Id,
    pub(crate) count: u32,
    pub(crate) cause: FactId,
}

impl Record for CohortRow {
    const FAMILY: &'static str = "people.cohort";
    const ABOUT: &'static str = "a cohort, which can be named in transfer, and takes timer and remove";
    const ROLE: Role = Role::Owner;

    fn validate(&self, id: Id, state: &State) -> Outcome {
        check_place(state, id, self.place)
    }

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

fn check_place(state: &State, id: Id, place: Id) -> Outcome {
    if state.get::<ForceRow>(place).is_some() {
        Ok(())
    } else {
        state.needs::<SettlementRow>(id, "is in", place).map(drop)
    }
}

/// How many heads of a settlement or force are persons or in cohorts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Known(u32);

impl Record for Known {
    const FAMILY: &'static str = "people.known";

    fn matters(&self) -> bool {
        true
    }

    fn validate(&self, id: Id, state: &State) -> Outcome {
        let fits = self.0 > 0 && Holder::of(state, id).is_some_and(|holder| self.0 <= holder.heads);
        require!(fits, "malformed", "{} has more persons than heads", state.quoted(id));
        Ok(())
    }
}

/// A named person was among the losses of a force or a settlement.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Died {
    /// The force or the settlement.
    pub place: Id,
}

impl Event for Died {
    const NAME: &'static str = "died";
}

/// What a settlement and a force have in common.
#[derive(Clone, Copy)]
struct Holder {
    heads: u32,
    location: Id,
    cause: FactId,
    /// An eliminated force holds its cargo until that is looted, and can be given nothing.
    wrecked: bool,
}

impl Holder {
    fn of(state: &State, id: Id) -> Option<Holder> {
        let force = |row: &ForceRow| Holder {
            heads: row.strength,
            location: row.location,
            cause: row.cause,
            wrecked: !row.is_live(),
        };
        let settlement = |row: &SettlementRow| Holder {
            heads: row.population,
            location: row.location,
            cause: row.cause,
            wrecked: false,
        };
        state.get(id).map(force).or_else(|| state.get(id).map(settlement))
    }

    fn find(state: &State, name: &Name) -> Result<Holder, Refusal> {
        Holder::of(state, name.id()).ok_or_else(|| state.not_a("settlement or force", name))
    }

    /// One that can take people or goods.
    fn standing(state: &State, name: &Name) -> Result<Holder, Refusal> {
        let holder = Holder::find(state, name)?;
        require!(!holder.wrecked, "eliminated", "force {} has been eliminated", name.quoted());
        Ok(holder)
    }
}

/// Moves persons and whole cohorts to another place, whose heads are then to be changed, and says how many they are.
fn move_named(
    tx: &mut Transaction<'_>,
    [from, to]: [Id; 2],
    who: &BTreeSet<Name>,
    cause: FactId,
) -> Result<u32, Refusal> {
    let mut named = 0;
    for name in who {
        let heads = whereabouts(tx, name.id()).filter(|&(place, _)| place == from).map(|(_, heads)| heads);
        require!(heads.is_some(), "not_there", "{} is not in {}", name.quoted(), tx.quoted(from));
        named += heads.unwrap_or(0);
        tx.edit(name.id())
            .into_iter()
            .for_each(|row: &mut PersonRow| (row.place, row.cause) = (Some(to), cause));
        tx.edit(name.id()).into_iter().for_each(|row: &mut CohortRow| (row.place, row.cause) = (to, cause));
    }
    tx.modify(from, |Known(known)| *known -= named)?;
    tx.modify(to, |Known(known)| *known = known.saturating_add(named)).map(|()| named)
}

/// Where a living person or a cohort is, and how many heads it is.
fn whereabouts(state: &State, id: Id) -> Option<(Id, u32)> {
    let person = state.get::<PersonRow>(id).and_then(|row| Some((row.place?, 1)));
    person.or_else(|| state.get::<CohortRow>(id).map(|row| (row.place, row.count)))
}

fn known(state: &State, place: Id) -> u32 {
    state.get::<Known>(place).map_or(0, |known| known.0)
}

/// Changes the heads of a settlement or a force, and leaves a settlement's rates as they were.
fn write_headcount(tx: &mut Transaction<'_>, id: Id, change: i64, cause: Option<FactId>) -> Outcome {
    let Some(holder) = Holder::of(tx, id).filter(|_| change != 0) else { return Ok(()) };
    let heads = u32::try_from(i64::from(holder.heads) + change).map_err(|_| {
        Refusal::new("no_capacity", format_args!("{} can hold {} people", tx.quoted(id), u32::MAX))
    })?;
    if let Some(row) = tx.edit::<SettlementRow>(id) {
        (row.population, row.cause) = (heads, cause.unwrap_or(row.cause));
        return Ok(());
    }
    tx.edit(id).into_iter().for_each(|row: &mut ForceRow| row.strength = heads);
    presence::flip::recount(tx, id)
}

/// Changes the heads of a settlement whose stock has just been booked, or of a force.
fn change_headcount(tx: &mut Transaction<'_>, id: Id, change: i64, cause: Option<FactId>) -> Outcome {
    write_headcount(tx, id, change, cause)?;
    if change == 0 { Ok(()) } else { economy::plan(tx, id) }
}

/// Puts a force in order that so many heads have `left`, or ends it if it has nothing more.
fn disband_if_empty(tx: &mut Transaction<'_>, id: Id, left: u32, cause: Option<FactId>) -> Outcome {
    let is_over = left == 0 || ranks::end_if_empty(tx, id, EliminationReason::Disbanded, cause)?;
    if is_over { Ok(()) } else { refit(tx, id, false, cause) }
}

/// Takes up to `heads` out of a place's cohorts, lowest id first, and returns how many it found.
fn draw_from_cohorts(tx: &mut Transaction<'_>, place: Id, heads: u32, cause: FactId) -> Result<u32, Refusal> {
    let (mut drawn, mut drawn_on) = (0, Vec::new());
    for (cohort, row) in cohorts_in(tx, place) {
        if drawn == heads {
            break;
        }
        let share = row.count.min(heads - drawn);
        drawn_on.extend((share > 0).then_some((cohort, row.count - share)));
        drawn += share;
    }
    drawn_on.into_iter().try_for_each(|(cohort, count)| tx.put(cohort, CohortRow { place, count, cause }))?;
    tx.modify(place, |Known(known)| *known -= drawn).map(|()| drawn)
}

fn bury(tx: &mut Transaction<'_>, person: Id, place: Id, cause: FactId) -> Outcome {
    tx.cancel_all(person);
    tx.put(person, PersonRow { place: None, cause: tx.next_fact() })?;
    tx.record(person, Some(cause), &Died { place }).map(drop)
}

/// Losses fall on the unnamed, then on cohorts, and last on persons, highest id first.
fn shed(tx: &mut Transaction<'_>, force: Id, cause: FactId) -> Outcome {
    let excess = known(tx, force).saturating_sub(Holder::of(tx, force).map_or(0, |holder| holder.heads));
    if excess == 0 {
        return Ok(());
    }
    let named = excess - draw_from_cohorts(tx, force, excess, cause)?;
    if named == 0 {
        return Ok(());
    }
    let persons = residents::last_persons(tx, force, None, named);
    require!(
        persons.len() == named as usize,
        "unsettled",
        "the members of {} joined it in this same job",
        tx.quoted(force)
    );
    tx.modify(force, |Known(known)| *known -= named)?;
    persons.into_iter().try_for_each(|person| bury(tx, person, force, cause))
}

/// Counts new heads into a place. In a place of the same batch they are among the heads that it
/// declares, and raise that number only if they exceed it.
fn settle_in(tx: &mut Transaction<'_>, place: &Name, heads: u32, defined: FactId) -> Outcome {
    let holder = Holder::standing(tx, place)?;
    let known = u64::from(known(tx, place.id())) + u64::from(heads);
    let added =
        if holder.cause == defined { known.saturating_sub(holder.heads.into()) } else { heads.into() };
    // Only `published` may book the stock, so a settlement's rates wait until then.
    write_headcount(tx, place.id(), added as i64, None)?;
    tx.modify(place.id(), |stored: &mut Known| stored.0 = known as u32)
}

/// Whether a place has been eliminated or removed, so that new content can put nobody there.
fn is_gone(state: &State, place: &Name) -> bool {
    Holder::of(state, place.id())
        .map_or(state.has_had(place.id()) && !state.exists(place.id()), |it| it.wrecked)
}

/// Lets a settlement that was there before the batch feed its newcomers.
fn welcome(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let cause = tx.get::<PersonRow>(id).map(|row| row.cause).or(tx.get::<CohortRow>(id).map(|row| row.cause));
    match whereabouts(tx, id).filter(|(place, _)| Holder::of(tx, *place).map(|holder| holder.cause) != cause)
    {
        Some((place, heads)) => {
            ranks::enrol(tx, place, (id, heads), cause)?;
            presence::flip::tell_count(tx, place, heads > 0, cause)?;
            economy::book(tx, place).and_then(|()| economy::plan(tx, place))
        }
        None => Ok(()),
    }
}

/// A named person in a settlement or a force.
///
/// If that place is defined in the same batch, the person is one of the heads that it declares.
/// Otherwise the person is a newcomer, and adds one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PersonSpec {
    id: Name,
    place: Name,
    #[serde(default)]
    unit: Option<Name>,
}

impl PersonSpec {
    /// A person in this place.
    pub fn new(id: impl Into<Name>, place: impl Into<Name>) -> PersonSpec {
        PersonSpec { id: id.into(), place: place.into(), unit: None }
    }

    /// The type of unit that the person is, or works.
    #[must_use]
    pub fn unit(self, unit: impl Into<Name>) -> PersonSpec {
        PersonSpec { unit: Some(unit.into()), ..self }
    }
}

impl Definition for PersonSpec {
    const KIND: &'static str = "person";
    const STAGE: u8 = 90;
    const VERSION: u32 = 2;

    fn upgrade(_: u32, old: &mut OldRecord<'_>) -> Option<PersonSpec> {
        old.read::<(Name, Name)>().map(|(id, place)| PersonSpec::new(id, place))
    }

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        self.unit.iter().chain([&self.place]).try_for_each(Name::check)
    }

    fn is_played(&self, state: &State) -> bool {
        state.has_had(self.id.id()) || is_gone(state, &self.place)
    }

    fn publish(&self, tx: &mut Transaction<'_>, defined: FactId) -> Outcome {
        settle_in(tx, &self.place, 1, defined)?;
        if let Some(unit) = &self.unit {
            tx.find::<crate::unit::UnitRow>("unit", unit)?;
            tx.put(self.id.id(), Trade(unit.id()))?;
        }
        tx.put(self.id.id(), PersonRow { place: Some(self.place.id()), cause: defined })
    }

    fn published(tx: &mut Transaction<'_>, id: Id) -> Outcome {
        welcome(tx, id)
    }
}

/// A count of people with no names, in a settlement or a force. It is counted as a [`PersonSpec`] is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CohortSpec {
    id: Name,
    place: Name,
    count: u32,
}

impl CohortSpec {
    /// So many people in this place.
    pub fn new(id: impl Into<Name>, place: impl Into<Name>, count: u32) -> CohortSpec {
        CohortSpec { id: id.into(), place: place.into(), count }
    }
}

impl Definition for CohortSpec {
    const KIND: &'static str = "cohort";
    const STAGE: u8 = 90;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        self.place.check()
    }

    fn is_played(&self, state: &State) -> bool {
        state.has_had(self.id.id()) || is_gone(state, &self.place)
    }

    fn publish(&self, tx: &mut Transaction<'_>, defined: FactId) -> Outcome {
        settle_in(tx, &self.place, self.count, defined)?;
        tx.put(self.id.id(), CohortRow { place: self.place.id(), count: self.count, cause: defined })
    }

    fn published(tx: &mut Transaction<'_>, id: Id) -> Outcome {
        welcome(tx, id)
    }
}
