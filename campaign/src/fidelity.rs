//! Fidelity: members of cohorts who are promoted to named persons, and demoted again.
//!
//! Handlers cannot read history, so a promoted person keeps a note of each record that cites a fact
//! which names them. A note counts for as long as its record still cites that fact.

use alloc::{collections::BTreeSet, string::String, vec::Vec};

use farfield_core::{
    FactId, Id, Mechanics, Name, Refusal, State,
    fact::Transferred,
    mechanic::{Action, Mechanic, Outcome, Record, Registrar, Setting, Transaction, Unit},
    require,
};
use serde::{Deserialize, Serialize};

use crate::declare;

static MAX_PINS: Setting = Setting::new("max_person_pins", Unit::Count, 64, "Owners that pin one person");

pub(crate) struct Fidelity;

impl Mechanic for Fidelity {
    const NAME: &'static str = "fidelity";
    type Job = ();
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<Promotion>().family::<Pins>().settings(&[&MAX_PINS]);
        mechanic.command::<Promote>().command::<Demote>().command::<PinPerson>();
        mechanic.fact::<Promoted>().fact::<Demoted>().fact::<PersonPinned>();
        mechanic.on(note_transfer);
    }
}

/// A person without one is authored.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Promotion {
    cohort: Option<Id>,
    /// The engine demotes only those whom it has promoted itself.
    by_engine: bool,
    /// Records, each with a fact that it cites and that names the person.
    mentions: Vec<(Id, FactId)>,
}

impl Record for Promotion {
    const FAMILY: &'static str = "fidelity.promotion";
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Pins(BTreeSet<String>);

impl Record for Pins {
    const FAMILY: &'static str = "fidelity.pins";
}

facts! {
    /// One of the nameless is a person from now on. No headcount has changed.
    Promoted "promoted" {
        /// The settlement or force that the person is in.
        place: Id,
        /// The cohort that the person was of, if any.
        cohort: Option<Id>,
    }

    /// A person is one of the nameless again, and their record is gone. No headcount has changed.
    Demoted "demoted" {
        /// The settlement or force that the person is in.
        place: Id,
        /// The cohort that took the person in, if the place has one.
        cohort: Option<Id>,
    }

    /// An owner pinned a person against demotion, or let go.
    PersonPinned "person_pinned" {
        /// The owner.
        owner: String,
        /// Whether it holds the person now.
        pinned: bool,
    }
}

/// The live record that keeps a note in force: its own, or a person or cohort in it. A transfer is cited
/// by all whom it moved, and a note for each pair of those would be too many.
fn citing(state: &State, person: Id, (record, fact): (Id, FactId)) -> Option<Id> {
    let live = state.force(record).is_none_or(|force| !force.is_eliminated());
    let residents = state.persons_in(record).chain(state.cohorts_in(record).map(|cohort| cohort.id));
    let mut records = [record].into_iter().filter(|_| live).chain(residents);
    records.find(|&id| id != person && state.citations(id).contains(&fact))
}

/// Tells the campaign that `record` cites `fact`, which names `person`. The person is not demoted for as
/// long as that is among the record's [citations](State::citations).
///
/// A record that names a person itself is reported by [`Mechanic::names`], and one that is a part of the
/// person needs no report.
pub fn mention(tx: &mut Transaction<'_>, person: Id, record: Id, fact: FactId) -> Result<(), Refusal> {
    let Some(mut promotion) = tx.get::<Promotion>(person).cloned() else { return Ok(()) };
    promotion
        .mentions
        .retain(|&old| old != (record, fact) && (old.1 == fact || citing(tx, person, old).is_some()));
    promotion.mentions.push((record, fact));
    tx.put(person, promotion)
}

fn note_transfer(tx: &mut Transaction<'_>, fact: FactId, from: Id, transfer: &Transferred) -> Outcome {
    transfer.who.iter().try_for_each(|&person| {
        [from, transfer.to].into_iter().try_for_each(|place| mention(tx, person, place, fact))
    })
}

fn promote(
    tx: &mut Transaction<'_>,
    source: &Name,
    name: &Name,
    by_engine: bool,
    cause: Option<FactId>,
) -> Outcome {
    let largest =
        || tx.cohorts_in(source).filter(|cohort| cohort.count > 0).max_by_key(|cohort| cohort.count);
    let (cohort, fact) = (tx.cohort(source).or_else(largest), tx.next_fact());
    if let Some(cohort) = cohort {
        require!(cohort.count > 0, "no_people", "cohort {} has nobody left", source.quoted());
        tx.resize_cohort(cohort.id, cohort.count - 1, fact)?;
    } else if tx.settlement(source).is_none() && tx.force(source).is_none() {
        return Err(tx.not_a("cohort, settlement or force", source));
    }
    let (place, cohort) = (cohort.map_or(source.id(), |cohort| cohort.place), cohort.map(|cohort| cohort.id));
    tx.name_person(name, place, fact)?;
    tx.put(name.id(), Promotion { cohort, by_engine, mentions: Vec::new() })?;
    tx.record(name.id(), cause, &Promoted { place, cohort }).map(drop)
}

/// Promotes one of a place's nameless to fill a role for `owner`, if it has any.
pub(crate) fn promote_for(
    tx: &mut Transaction<'_>,
    place: Id,
    owner: Id,
    role: &Name,
    cause: FactId,
) -> Option<Id> {
    let promoted = tx.attempt(|tx| {
        let name = declare::generate_name(tx, owner, role)?;
        promote(tx, &place.into(), &name, true, Some(cause)).map(|()| name.id())
    });
    promoted.ok()
}

fn demote(tx: &mut Transaction<'_>, name: &Name, cause: Option<FactId>) -> Outcome {
    let (id, shown) = (name.id(), name.quoted());
    tx.person(id).ok_or_else(|| tx.not_a("person", name))?;
    let Some(Promotion { cohort, mentions, .. }) = tx.get(id).cloned() else {
        return Err(Refusal::new("authored", format_args!("{shown} was defined, and not promoted")));
    };
    if let Some(owner) = tx.get::<Pins>(id).and_then(|pins| pins.0.first()) {
        return Err(Refusal::new("pinned", format_args!("{shown} is pinned by {owner:?}")));
    }
    if let Some((record, fact)) = mentions.into_iter().find_map(|note| Some((citing(tx, id, note)?, note.1)))
    {
        let message = alloc::format!("{shown} is named by fact {fact}, which {} cites", tx.quoted(record));
        return Err(Refusal::new("in_use", message));
    }
    let ours = [tx.family_of(id).unwrap_or_default(), Promotion::FAMILY];
    if let Some((family, _)) = tx.describe(id).into_iter().find(|(family, _)| !ours.contains(family)) {
        return Err(Refusal::new("in_use", format_args!("{shown} has a record of {family}")));
    }
    let place = tx.unname_person(id)?;
    let own = cohort.and_then(|cohort| tx.cohort(cohort)).filter(|cohort| cohort.place == place);
    let cohort = own.or_else(|| tx.cohorts_in(place).max_by_key(|cohort| cohort.count));
    cohort.map_or(Ok(()), |cohort| tx.resize_cohort(cohort.id, cohort.count + 1, tx.next_fact()))?;
    tx.record(id, cause, &Demoted { place, cohort: cohort.map(|cohort| cohort.id) }).map(drop)
}

/// Demotes a person whom the engine promoted and needs no more, unless something else does.
pub(crate) fn dismiss(tx: &mut Transaction<'_>, person: Id, cause: FactId) {
    if tx.get::<Promotion>(person).is_some_and(|promotion| promotion.by_engine) {
        let name = tx.name(person);
        let _ = tx.attempt(|tx| demote(tx, &name, Some(cause)));
    }
}

/// Makes a named person of one member of a cohort.
///
/// ```
/// use farfield_campaign::Promote;
/// let command: farfield_core::Command = Promote::new("mill-folk").named("anna").into();
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Promote {
    /// The cohort, settlement or force that the person comes from.
    id: Name,
    /// The new person's name.
    person: Option<Name>,
}

impl Promote {
    /// Promotes from this cohort. For a settlement or a force it is the largest cohort there, or else
    /// its unnamed. The person gets an id of the engine's, which is the subject of `promoted`.
    pub fn new(cohort_or_place: impl Into<Name>) -> Promote {
        Promote { id: cohort_or_place.into(), person: None }
    }

    /// Gives the person this id. Like any other, it can be used only once.
    #[must_use]
    pub fn named(self, person: impl Into<Name>) -> Promote {
        Promote { person: Some(person.into()), ..self }
    }
}

impl Action for Promote {
    const NAME: &'static str = "promote";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.person.iter().try_for_each(Name::check_new)
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let name = self.person.clone().map_or_else(|| tx.draw_id().map(Name::from), Ok)?;
        promote(tx, &self.id, &name, false, None)
    }
}

/// Returns a promoted person to their cohort, or to the largest where they are now.
///
/// It is refused as `authored`, as `pinned`, as `dead`, or as `in_use` while the person holds an office
/// or a live record, or a fact that one cites, names them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Demote {
    /// The person.
    id: Name,
}

impl Demote {
    /// A demotion of this person.
    pub fn new(person: impl Into<Name>) -> Demote {
        Demote { id: person.into() }
    }
}

impl Action for Demote {
    const NAME: &'static str = "demote";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        demote(tx, &self.id, None)
    }
}

/// Keeps a person from being demoted while any owner holds them. Unlike a pin on a force it is world
/// state, since demotion is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PinPerson {
    /// The person.
    id: Name,
    /// Who holds the pin.
    owner: String,
    /// Let go of it.
    release: bool,
}

impl PinPerson {
    /// This owner holds the person. Holding twice is holding once.
    pub fn hold(person: impl Into<Name>, owner: &str) -> PinPerson {
        PinPerson { id: person.into(), owner: owner.into(), release: false }
    }

    /// This owner lets go.
    pub fn release(person: impl Into<Name>, owner: &str) -> PinPerson {
        PinPerson { release: true, ..PinPerson::hold(person, owner) }
    }
}

impl Action for PinPerson {
    const NAME: &'static str = "pin_person";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        let fits = (1..=Name::MAX_BYTES).contains(&self.owner.len());
        require!(fits, "malformed", "an owner takes 1 to {} bytes", Name::MAX_BYTES);
        Ok(())
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let PinPerson { id: name, owner, release } = self.clone();
        let id = tx.person(&name).ok_or_else(|| tx.not_a("person", &name))?.id;
        let Pins(mut owners) = tx.get(id).cloned().unwrap_or_default();
        if release {
            require!(owners.remove(&owner), "not_pinned", "{owner:?} has no pin on {}", name.quoted());
        } else if owners.insert(owner.clone()) {
            tx.room_for_one(owners.len() - 1, &MAX_PINS)?;
        } else {
            return Ok(());
        }
        tx.modify(id, |pins: &mut Pins| pins.0 = owners)?;
        tx.record(id, None, &PersonPinned { owner, pinned: !release }).map(drop)
    }
}
