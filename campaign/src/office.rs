//! Offices of polities and settlements, held by named people, and who comes after them.

use alloc::{collections::BTreeMap, string::String, vec::Vec};

use farfield_core::{
    FactId, Id, Mechanics, Name, Phase, Refusal, Span, State, Totals,
    fact::{ChangedHands, Died},
    mechanic::{Action, Definition, Mechanic, Outcome, Pages, Record, Registrar, Transaction},
    require,
};
use serde::{Deserialize, Serialize};

use crate::{declare, fidelity, season::next_season};

/// The most offices of one polity or settlement, and the most heirs to one.
const MOST: usize = 64;

pub(crate) struct Offices;

/// Each is for one office of the polity or settlement whose job it is.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Job {
    EndTerm(Id),
    Fill(Id),
}

impl Mechanic for Offices {
    const NAME: &'static str = "office";
    const BOUNDED: bool = true;
    type Job = Job;
    /// Polities and settlements by each person whom their seats name.
    type Index = Pages<(Id, Id), ()>;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<OfficeRow>().family::<Seats>().definition::<OfficeSpec>().definition::<CourtSpec>();
        mechanic.command::<Appoint>().fact::<Vacated>().fact::<Succeeded>().fact::<HeirNamed>();
        mechanic.on::<Died>(|tx, fact, person, _| unseat(tx, person, "died", Some(fact)));
        mechanic.on::<ChangedHands>(|tx, fact, settlement, _| depose(tx, settlement, fact));
        mechanic.watch::<Seats>(|index, _, change| {
            change
                .old
                .into_iter()
                .flat_map(Seats::persons)
                .for_each(|it| index.refile(change.id, Some(it), None));
            change
                .new
                .into_iter()
                .flat_map(Seats::persons)
                .for_each(|it| index.refile(change.id, None, Some(it)));
        });
    }

    fn run(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        match job {
            Job::EndTerm(office) => end_term(tx, id, office),
            Job::Fill(office) => fill(tx, id, office),
        }
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        tx.schedule::<Offices>(next_season(tx), Phase::POLITICS, id, &job)
    }

    fn index(state: &State) -> Self::Index {
        state
            .all::<Seats>()
            .flat_map(|(id, seats)| seats.persons().map(move |person| ((person, id), ())))
            .collect()
    }

    fn names(state: &State, person: Id) -> Option<Id> {
        let naming = |&owner: &Id| {
            state.get::<Seats>(owner).is_some_and(|seats| seats.persons().any(|it| it == person))
        };
        state.index::<Offices>()?.under(person).find(naming)
    }

    fn removing(tx: &mut Transaction<'_>, id: Id, _: &mut Totals) -> Outcome {
        if tx.count::<Seats>() == 0 {
            return Ok(());
        }
        let going: Vec<_> = tx.persons_in(id).chain([id]).collect();
        going.into_iter().try_for_each(|person| unseat(tx, person, "removed", None))
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Seat {
    holder: Option<Id>,
    heirs: Vec<Id>,
    /// The last holder but one, whom the fact that it cites names; while it is vacant, the last too.
    former: Vec<Id>,
    cause: FactId,
}

/// A polity's or a settlement's seats, by office.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Seats(BTreeMap<Id, Seat>);

impl Seats {
    fn persons(&self) -> impl Iterator<Item = Id> {
        self.0.values().flat_map(|seat| seat.holder.iter().chain(&seat.heirs).chain(&seat.former)).copied()
    }
}

impl Record for Seats {
    const FAMILY: &'static str = "office.seats";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        let owner = state.name(id);
        if !state.is_polity(id) && state.settlement(id).is_none() {
            return Err(declare::unknown("polity or settlement", &owner));
        }
        let few = self.0.len() <= MOST && self.0.values().all(|seat| seat.heirs.len() <= MOST);
        require!(few, "cap_reached", "{} may have {MOST} offices, and {MOST} heirs to each", owner.quoted());
        self.0.keys().try_for_each(|&office| {
            declare::check_defined(
                OfficeSpec::of(state, office).is_some(),
                &owner,
                "has office",
                &state.name(office),
            )
        })
    }

    fn cites(&self) -> Option<FactId> {
        self.0.values().map(|seat| seat.cause).max()
    }
}

facts! {
    /// An office of the subject has lost its holder.
    Vacated "vacated" {
        /// The office.
        office: Id,
        /// Who held it.
        holder: Id,
        /// `died`, `term_ended`, `deposed`, `replaced` or `removed`.
        reason: String,
    }

    /// An office of the subject has a new holder.
    Succeeded "succeeded" {
        /// The office.
        office: Id,
        /// Who holds it now.
        holder: Id,
        /// Who held it before, if anyone did.
        predecessor: Option<Id>,
    }

    /// A person joined the end of the line for an office of the subject.
    HeirNamed "heir_named" {
        /// The office.
        office: Id,
        /// The person.
        heir: Id,
    }
}

fn seat(state: &State, owner: Id, office: Id) -> Option<&Seat> {
    state.get::<Seats>(owner)?.0.get(&office)
}

fn write(tx: &mut Transaction<'_>, owner: Id, office: Id, seat: Seat) -> Outcome {
    let mut seats = tx.get::<Seats>(owner).cloned().unwrap_or_default();
    seats.0.insert(office, seat);
    seats.validate(owner, tx)?;
    tx.put(owner, seats)
}

pub(crate) fn holder(state: &State, owner: Id, office: Id) -> Option<Id> {
    seat(state, owner, office)?.holder
}

/// A polity or a settlement with a vacant office decides nothing.
pub(crate) fn has_vacancy(state: &State, owner: Id) -> bool {
    state.get::<Seats>(owner).is_some_and(|seats| seats.0.values().any(|seat| seat.holder.is_none()))
}

fn is_alive(state: &State, person: Id) -> bool {
    state.person(person).is_some_and(|person| person.place.is_some())
}

fn living(state: &State, name: &Name) -> Result<Id, Refusal> {
    state.person(name).ok_or_else(|| state.not_a("person", name))?;
    require!(is_alive(state, name.id()), "dead", "{} is dead", name.quoted());
    Ok(name.id())
}

/// Gives a polity or a settlement a vacant seat, to be filled at once, unless it has that office.
pub(crate) fn establish(tx: &mut Transaction<'_>, owner: Id, office: Id, cause: FactId) -> Outcome {
    if seat(tx, owner, office).is_some() {
        return Ok(());
    }
    write(tx, owner, office, Seat { holder: None, heirs: Vec::new(), former: Vec::new(), cause })?;
    plan(tx, owner, office, Span::ZERO, Job::Fill(office))
}

/// A seat has one job at most.
fn plan(tx: &mut Transaction<'_>, owner: Id, office: Id, after: Span, job: Job) -> Outcome {
    tx.cancel::<Offices>(owner, |&old| old == Job::EndTerm(office) || old == Job::Fill(office));
    tx.schedule::<Offices>(tx.now() + after, Phase::POLITICS, owner, &job)
}

fn begin_term(tx: &mut Transaction<'_>, owner: Id, office: Id, holder: Id) -> Outcome {
    let Some([least, most]) = OfficeSpec::of(tx, office).and_then(|office| office.term) else {
        tx.cancel::<Offices>(owner, |&old| old == Job::Fill(office));
        return Ok(());
    };
    let term = least.0 + tx.random("office.term", holder, tx.now().0).below(most.0 - least.0 + 1);
    plan(tx, owner, office, Span(term), Job::EndTerm(office))
}

fn vacate(tx: &mut Transaction<'_>, owner: Id, office: Id, reason: &str, cause: Option<FactId>) -> Outcome {
    let Some(mut seat) = seat(tx, owner, office).cloned() else { return Ok(()) };
    let Some(holder) = seat.holder.take() else { return Ok(()) };
    seat.former.push(holder);
    let began = core::mem::replace(&mut seat.cause, tx.next_fact());
    write(tx, owner, office, seat)?;
    let vacancy = OfficeSpec::of(tx, office).map_or(Span::ZERO, |office| office.vacancy);
    plan(tx, owner, office, vacancy, Job::Fill(office))?;
    tx.record(owner, cause.or(Some(began)), &Vacated { office, holder, reason: reason.into() }).map(drop)
}

fn unseat(tx: &mut Transaction<'_>, person: Id, reason: &str, cause: Option<FactId>) -> Outcome {
    let owners = tx.index::<Offices>().into_iter().flat_map(|index| index.under(person));
    let seats = owners.filter_map(|owner| Some((owner, tx.get::<Seats>(owner)?)));
    let held = seats.flat_map(|(owner, seats)| {
        seats
            .0
            .iter()
            .filter(|(_, seat)| seat.holder == Some(person))
            .map(move |(&office, _)| (owner, office))
    });
    held.collect::<Vec<_>>()
        .into_iter()
        .try_for_each(|(owner, office)| vacate(tx, owner, office, reason, cause))
}

/// A settlement's new masters keep neither its officers nor their heirs.
fn depose(tx: &mut Transaction<'_>, settlement: Id, cause: FactId) -> Outcome {
    let Some(Seats(seats)) = tx.get(settlement).cloned() else { return Ok(()) };
    seats.into_iter().try_for_each(|(office, seat)| {
        write(tx, settlement, office, Seat { heirs: Vec::new(), ..seat })?;
        vacate(tx, settlement, office, "deposed", Some(cause))
    })
}

fn end_term(tx: &mut Transaction<'_>, owner: Id, office: Id) -> Outcome {
    let Some(&Seat { holder: Some(holder), cause, .. }) = seat(tx, owner, office) else { return Ok(()) };
    if OfficeSpec::of(tx, office).is_some_and(|office| office.for_life) && is_alive(tx, holder) {
        tx.kill_person(holder, Some(cause))?;
    }
    vacate(tx, owner, office, "term_ended", None)
}

/// The first living heir succeeds, or else one of the people of the settlement or the polity's largest.
fn fill(tx: &mut Transaction<'_>, owner: Id, office: Id) -> Outcome {
    let Some(seat) = seat(tx, owner, office).filter(|seat| seat.holder.is_none()) else { return Ok(()) };
    let (heir, cause) = (seat.heirs.iter().copied().find(|&heir| is_alive(tx, heir)), seat.cause);
    let largest = || tx.settlements_of(owner).max_by_key(|&id| tx.settlement(id).map(|it| it.population()));
    let (place, role) = (tx.settlement(owner).map(|_| owner).or_else(largest), tx.name(office));
    match heir.or_else(|| fidelity::promote_for(tx, place?, owner, &role, cause)) {
        Some(holder) => install(tx, owner, office, holder),
        None => Offices::retry(tx, owner, Job::Fill(office)),
    }
}

fn install(tx: &mut Transaction<'_>, owner: Id, office: Id, holder: Id) -> Outcome {
    let Some(Seat { mut heirs, mut former, cause, .. }) = seat(tx, owner, office).cloned() else {
        return Ok(());
    };
    heirs.retain(|&heir| heir != holder && is_alive(tx, heir));
    let (predecessor, fact) = (former.pop(), tx.next_fact());
    write(
        tx,
        owner,
        office,
        Seat { holder: Some(holder), heirs, former: predecessor.into_iter().collect(), cause: fact },
    )?;
    begin_term(tx, owner, office, holder)?;
    tx.record(owner, Some(cause), &Succeeded { office, holder, predecessor })?;
    former.into_iter().for_each(|person| fidelity::dismiss(tx, person, fact));
    Ok(())
}

/// An office, which any number of polities and settlements may have.
///
/// ```
/// use farfield_campaign::OfficeSpec;
/// use farfield_core::Span;
/// let years = |count: u64| Span::from_days(365 * count);
/// let king = OfficeSpec::new("king").term(years(5), years(30)).for_life(true).vacancy(Span::from_days(40));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OfficeSpec {
    /// Its name.
    id: Name,
    /// The shortest and the longest term. Default: none.
    term: Option<[Span; 2]>,
    /// Whether a term ends with the holder's death.
    for_life: bool,
    /// How long it stands empty between two holders. Default: 0s.
    #[serde(default)]
    vacancy: Span,
}

content!(OfficeSpec, "office", OfficeRow, "office.office");

impl OfficeSpec {
    /// An office that is held until its holder is killed or replaced, and is then filled at once.
    pub fn new(id: impl Into<Name>) -> OfficeSpec {
        OfficeSpec { id: id.into(), term: None, for_life: false, vacancy: Span::ZERO }
    }

    /// Each holder keeps it for a time that is drawn from this range.
    #[must_use]
    pub fn term(self, least: Span, most: Span) -> OfficeSpec {
        OfficeSpec { term: Some([least, most]), ..self }
    }

    setters! {
        /// Whether a term ends with the holder's death.
        for_life: bool,
        /// How long it stands vacant between two holders.
        vacancy: Span,
    }

    fn names(&self) -> impl Iterator<Item = &Name> {
        core::iter::empty()
    }

    fn check_form(&self) -> Outcome {
        self.term.into_iter().flatten().try_for_each(|term| declare::check_interval("its term", term))?;
        require!(
            self.term.is_none_or(|[least, most]| least <= most),
            "malformed",
            "its shortest term is longer than its longest"
        );
        require!(self.vacancy <= Span::MAX, "malformed", "its vacancy must be at most {}", Span::MAX);
        Ok(())
    }

    fn check_references(&self, _: &State) -> Outcome {
        Ok(())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Line {
    /// Who holds it.
    holder: Option<Name>,
    /// Who is in line, in order.
    heirs: Vec<Name>,
}

/// The offices of one polity or settlement, and who is in them. One without a holder is filled at once.
///
/// ```
/// use farfield_campaign::CourtSpec;
/// let court = CourtSpec::new("north").holder("king", "aldric").heir("king", "edda").office("marshal");
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CourtSpec {
    /// The polity or the settlement.
    id: Name,
    /// Each office, with its `holder` and its `heirs`.
    offices: BTreeMap<Name, Line>,
}

impl CourtSpec {
    /// No offices yet for this polity or settlement.
    pub fn new(polity_or_settlement: impl Into<Name>) -> CourtSpec {
        CourtSpec { id: polity_or_settlement.into(), offices: BTreeMap::new() }
    }

    /// Adds an office.
    #[must_use]
    pub fn office(mut self, office: impl Into<Name>) -> CourtSpec {
        self.offices.entry(office.into()).or_default();
        self
    }

    /// Adds an office with its holder.
    #[must_use]
    pub fn holder(mut self, office: impl Into<Name>, person: impl Into<Name>) -> CourtSpec {
        self.offices.entry(office.into()).or_default().holder = Some(person.into());
        self
    }

    /// Adds a person to the end of an office's line of succession.
    #[must_use]
    pub fn heir(mut self, office: impl Into<Name>, person: impl Into<Name>) -> CourtSpec {
        self.offices.entry(office.into()).or_default().heirs.push(person.into());
        self
    }
}

impl Definition for CourtSpec {
    const KIND: &'static str = "court";
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        let persons = self.offices.values().flat_map(|line| line.holder.iter().chain(&line.heirs));
        self.offices.keys().chain(persons).try_for_each(Name::check)
    }

    fn is_played(&self, state: &State) -> bool {
        state.has_had(self.id.id())
    }

    fn publish(&self, tx: &mut Transaction<'_>, cause: FactId) -> Outcome {
        let owner = self.id.id();
        for (name, line) in &self.offices {
            let office = name.id();
            declare::check_defined(OfficeSpec::of(tx, office).is_some(), &self.id, "has office", name)?;
            require!(
                seat(tx, owner, office).is_none(),
                "duplicate_id",
                "it has the office {} already",
                name.quoted()
            );
            let holder = line.holder.as_ref().map(|holder| living(tx, holder)).transpose()?;
            let heirs = line.heirs.iter().map(|heir| living(tx, heir)).collect::<Result<_, _>>()?;
            write(tx, owner, office, Seat { holder, heirs, former: Vec::new(), cause })?;
            match holder {
                Some(holder) => begin_term(tx, owner, office, holder),
                None => plan(tx, owner, office, Span::ZERO, Job::Fill(office)),
            }?;
        }
        Ok(())
    }
}

/// Puts a person in an office of a polity or a settlement, or in line for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Appoint {
    /// The polity or the settlement.
    id: Name,
    /// The office.
    office: Name,
    /// The person.
    who: Name,
    /// Put the person in line, and not in office.
    heir: bool,
}

impl Appoint {
    /// The person replaces its holder now.
    pub fn new(
        polity_or_settlement: impl Into<Name>,
        office: impl Into<Name>,
        person: impl Into<Name>,
    ) -> Appoint {
        Appoint { id: polity_or_settlement.into(), office: office.into(), who: person.into(), heir: false }
    }

    setters! {
        /// Whether the person only joins the end of the line of succession.
        heir: bool,
    }
}

impl Action for Appoint {
    const NAME: &'static str = "appoint";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.office.check().and(self.who.check())
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (owner, office, person) = (self.id.id(), self.office.id(), living(tx, &self.who)?);
        let Some(mut seat) = seat(tx, owner, office).cloned() else {
            let message = alloc::format!("{} has no office {}", self.id.quoted(), self.office.quoted());
            return Err(Refusal::unknown(office, message));
        };
        let has_it = seat.holder == Some(person) || (self.heir && seat.heirs.contains(&person));
        require!(!has_it, "no_change", "{} holds that office, or is in line for it", self.who.quoted());
        if self.heir {
            seat.heirs.push(person);
            write(tx, owner, office, seat)?;
            return tx.record(owner, None, &HeirNamed { office, heir: person }).map(drop);
        }
        vacate(tx, owner, office, "replaced", None)?;
        install(tx, owner, office, person)
    }
}
