//! All that a world holds, and the queries that need no mechanic.

use alloc::{
    boxed::Box,
    format,
    string::{String, ToString},
    sync::Arc,
    vec::Vec,
};
use core::{any::Any, fmt};

use farfield_scheduler::{JobKey, Tick};

use super::{
    agenda::Cursor,
    handlers::Handlers,
    history::{History, Log},
    mechanic::Mechanic,
    pages::Pages,
    queue::JobQueue,
    registry::{AnyIndex, Mechanics},
    searches::Searches,
    settings::Caps,
    table::{AnyTable, Layer, Record, Role, Table},
};
use crate::{
    Fact, FactId, Id, Name, Refusal, Totals, Value,
    codec::code,
    kernel::{
        failure::Rejected,
        ids::{Label, Retired},
    },
};

/// One table for each registered family.
pub(crate) struct Tables(pub(crate) Vec<Box<dyn AnyTable>>);

impl Tables {
    #[inline]
    pub(crate) fn position<R: Record>(mechanics: &Mechanics) -> usize {
        mechanics.0.family_codes.position(const { code(R::FAMILY) })
    }

    #[inline]
    pub(crate) fn of_mut<R: Record>(&mut self, mechanics: &Mechanics) -> Option<&mut Table<R>> {
        (&mut **self.0.get_mut(Tables::position::<R>(mechanics))? as &mut dyn Any).downcast_mut()
    }
}

/// The families that have ever had a record, as a bit for each code. It seems to hold a few others too.
///
/// Most of a job's questions are about families that its world does not use, and this answers those in one test.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Filled([u64; 16]);

impl Filled {
    #[inline]
    pub(crate) fn insert(&mut self, code: u32) {
        self.0[code as usize / 64 % 16] |= 1 << (code % 64);
    }

    #[inline(always)]
    fn may_hold<R: Record>(&self) -> bool {
        self.may_have(const { code(R::FAMILY) })
    }

    #[inline(always)]
    fn may_have(&self, code: u32) -> bool {
        self.0[code as usize / 64 % 16] & 1 << (code % 64) != 0
    }
}

fn undefined(noun: &str, name: &Name) -> Refusal {
    Refusal::unknown(name.id(), format_args!("no {noun} {} is defined", name.quoted()))
}

/// Counts that roll back with a transaction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    /// Pending jobs in each layer, frozen ones included.
    pub(crate) jobs: [u64; 2],
    /// Jobs that this tick has added to itself, in each layer.
    pub(crate) spawned: [u64; 2],
    /// One bit for each mechanic that has left a trace, and that a save therefore needs.
    pub(crate) used: u128,
}

impl Tally {
    #[inline]
    pub(crate) fn uses(&mut self, mechanic: usize) {
        self.used |= 1 << mechanic;
    }
}

/// What a transaction keeps while it runs. Between jobs it is empty, and only its capacity lasts.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    pub(crate) touched: Vec<usize>,

    pub(crate) scheduled: Vec<JobKey>,
    pub(crate) cancelled: Vec<JobKey>,
    pub(crate) emptied: Vec<(Layer, Id)>,
    pub(crate) bytes: Vec<u8>,
    /// Every index must be built anew when the transaction ends.
    pub(crate) is_outdated: bool,
    /// The part of a family's changes that its watchers are to see, unless that is all.
    pub(crate) window: Option<core::ops::Range<usize>>,
}

/// The records, jobs and history of a world as of its cursor. Nothing that it answers leaves a trace.
///
/// [`World`](crate::World) and [`Transaction`](crate::mechanic::Transaction) both dereference to it.
pub struct State {
    pub(crate) mechanics: Mechanics,
    pub(crate) seed: u64,
    pub(crate) cursor: Cursor,
    pub(crate) tables: Tables,
    pub(crate) filled: Filled,
    /// An index is taken out while it is being changed.
    pub(crate) indexes: Vec<Option<Box<dyn AnyIndex>>>,
    pub(crate) queue: JobQueue,
    /// While the world advances, the record that the present job is for.
    pub(crate) subject: Option<Id>,
    pub(crate) logs: [Log; 2],
    pub(crate) tally: Tally,
    pub(crate) caps: Caps,
    pub(crate) scratch: Scratch,
    pub(crate) thorough: bool,
    pub(crate) handlers: Handlers,
    pub(crate) searches: Searches,
}

impl Clone for State {
    fn clone(&self) -> State {
        State {
            mechanics: self.mechanics.clone(),
            tables: Tables(self.tables.0.iter().map(|table| table.duplicate()).collect()),
            indexes: self.indexes.iter().map(|index| index.as_deref().map(AnyIndex::snapshot)).collect(),
            queue: self.queue.clone(),
            logs: self.logs.clone(),
            handlers: self.handlers.clone(),
            searches: Searches::default(),
            scratch: Scratch::default(),
            ..*self
        }
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut state = f.debug_struct("State");
        state.field("seed", &self.seed).field("now", &self.now());
        for table in self.tables.0.iter().filter(|table| table.len() > 0) {
            state.field(table.about().family, &table.len());
        }
        state.finish_non_exhaustive()
    }
}

impl State {
    /// A state with no records, and no indexes until [`reindex`](State::reindex).
    pub(crate) fn empty(mechanics: Mechanics, seed: u64) -> State {
        State {
            tables: Tables(mechanics.0.families.iter().map(|family| family.empty.duplicate()).collect()),
            filled: Filled::default(),
            indexes: mechanics.0.mechanics.iter().map(|_| None).collect(),
            mechanics,
            seed,
            cursor: Cursor::START,
            queue: JobQueue::new(),
            subject: None,
            logs: [Log::new(Layer::World), Log::new(Layer::Presence)],
            tally: Tally::default(),
            caps: Caps::default(),
            scratch: Scratch::default(),
            thorough: false,
            handlers: Handlers::default(),
            searches: Searches::default(),
        }
    }

    /// Builds the indexes of the mechanics whose bits are set.
    pub(crate) fn reindex(&mut self, mechanics: u128) {
        self.caps = Caps::of(self);
        for position in (0..self.indexes.len()).filter(|position| mechanics >> position & 1 == 1) {
            self.indexes[position] = None;
            self.indexes[position] = Some((self.mechanics.0.mechanics[position].index)(self));
        }
    }

    /// The tick that queries answer for: the horizon, or the cursor's while a backlog remains.
    #[inline]
    pub fn now(&self) -> Tick {
        self.cursor.tick
    }

    /// The seed of all its randomness.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Its mechanics.
    pub fn mechanics(&self) -> &Mechanics {
        &self.mechanics
    }

    /// The facts that it keeps. The host may drop old ones, so a mechanic must decide nothing by them.
    pub fn history(&self) -> History<'_> {
        History { logs: &self.logs, mechanics: &self.mechanics }
    }

    /// Whether lookouts should leave nothing out; see [`World::look_thoroughly`](crate::World::look_thoroughly).
    pub fn is_thorough(&self) -> bool {
        self.thorough
    }

    #[inline]
    pub(crate) fn table<R: Record>(&self) -> Option<&Table<R>> {
        (&**self.tables.0.get(Tables::position::<R>(&self.mechanics))? as &dyn Any).downcast_ref()
    }

    /// A record.
    #[inline(always)]
    pub fn get<R: Record>(&self, id: Id) -> Option<&R> {
        if self.filled.may_hold::<R>() { self.search(id) } else { None }
    }

    #[inline(never)]
    fn search<R: Record>(&self, id: Id) -> Option<&R> {
        self.table::<R>()?.get(id, self.subject)
    }

    /// See [`Table::fetch`].
    pub(crate) fn fetch<R: Record>(&self, ids: &[Id]) {
        if ids.len() > 1
            && let Some(table) = self.table::<R>()
        {
            table.fetch(ids);
        }
    }

    /// The records of the next few jobs lie far apart in memory. They are likely to be in the families in which
    /// the last few found their own, and fetching them together lets the misses overlap.
    pub(crate) fn fetch_usual(&mut self, ids: &[Id]) {
        for (table, &code) in self.tables.0.iter_mut().zip(&self.mechanics.0.family_order) {
            if self.filled.may_have(code) {
                table.fetch_if_usual(ids);
            }
        }
    }

    /// Every record of a family, in order of id.
    pub fn all<R: Record>(&self) -> impl Iterator<Item = (Id, &R)> {
        self.table::<R>().map(|table| &table.records).into_iter().flat_map(Pages::iter)
    }

    /// How many records a family has.
    #[inline]
    pub fn count<R: Record>(&self) -> usize {
        if self.filled.may_hold::<R>() { self.table::<R>().map_or(0, |table| table.records.len()) } else { 0 }
    }

    /// For a watcher: a record of a watched family as it was before the transaction that has just succeeded.
    pub fn before<R: Record>(&self, id: Id) -> Option<&R> {
        self.table::<R>()?.before(id)
    }

    /// For a watcher: whether that transaction may have changed any record of the family.
    #[inline]
    pub(crate) fn has_changed<R: Record>(&self) -> bool {
        self.filled.may_hold::<R>() && self.table::<R>().is_some_and(|table| table.writes() > 0)
    }

    /// A mechanic's index. A watcher or a lookout has its own in hand, and gets `None` for it here.
    #[inline]
    pub fn index<M: Mechanic>(&self) -> Option<&M::Index> {
        let position = self.mechanics.0.mechanic_codes.position(const { code(M::NAME) });
        (self.indexes.get(position)?.as_deref()? as &dyn Any).downcast_ref()
    }

    /// The family of the record that owns this id, as in `"force.force"`.
    pub fn family_of(&self, id: Id) -> Option<&'static str> {
        self.owner_of(id).map(|table| table.about().family)
    }

    fn owner_of(&self, id: Id) -> Option<&dyn AnyTable> {
        let mut owners = self.mechanics.0.owners.iter().map(|&position| &*self.tables.0[position]);
        owners.find(|table| table.contains(id))
    }

    /// Whether a record owns this id.
    pub fn exists(&self, id: Id) -> bool {
        self.family_of(id).is_some()
    }

    /// Whether a record has this id, or had it and has been removed.
    pub fn has_had(&self, id: Id) -> bool {
        self.exists(id) || Retired::run_of(self, id).is_some()
    }

    /// The polity that a force serves.
    pub fn polity_of(&self, force: impl Into<Id>) -> Option<Id> {
        let force = force.into();
        self.mechanics.0.mechanics.iter().find_map(|mechanic| (mechanic.polity)(self, force))
    }

    /// The record that owns this id and all that adds to it, each with the name of its family.
    pub fn describe(&self, id: Id) -> Vec<(&'static str, Value)> {
        let parts = self.tables.0.iter().filter(|table| table.about().role != Role::Apart);
        parts.filter_map(|table| Some((table.about().family, table.describe(id)?))).collect()
    }

    /// The facts that made a record and its parts what they are, latest first.
    /// [`History::chain`] goes on from any of them.
    pub fn citations(&self, id: impl Into<Id>) -> Vec<FactId> {
        let id = id.into();
        let parts = self.tables.0.iter().filter(|table| table.about().role != Role::Apart);
        let mut facts: Vec<_> = parts.filter_map(|table| table.cites(id)).collect();
        facts.sort_unstable_by_key(|&fact| (fact.layer(), core::cmp::Reverse(fact)));
        facts.dedup();
        facts
    }

    /// Refuses a reference from the record `id` to one that is not an `R`. `link` makes the
    /// message, as in: "carts" *follows route* "coats", which is not defined.
    pub fn needs<R: Record>(&self, id: Id, link: &str, other: Id) -> Result<&R, Refusal> {
        self.get(other).ok_or_else(|| {
            let fault = if self.exists(other) { "is another kind of record" } else { "is not defined" };
            Refusal::unknown(
                other,
                format_args!("{} {link} {}, which {fault}", self.quoted(id), self.quoted(other)),
            )
        })
    }

    /// The record that a command names, or a refusal that says which `noun` was wanted.
    #[inline]
    pub fn find<R: Record>(&self, noun: &str, name: &Name) -> Result<&R, Refusal> {
        self.get(name.id()).ok_or_else(|| {
            if R::ROLE == Role::Apart { undefined(noun, name) } else { self.not_a(noun, name) }
        })
    }

    /// The refusal of a command that wants a `noun` by this name. It says what has the name instead.
    #[cold]
    pub fn not_a(&self, noun: &str, name: &Name) -> Refusal {
        let Some(table) = self.owner_of(name.id()) else { return undefined(noun, name) };
        let (shown, what) = (name.quoted(), table.about().owner);
        Refusal::unknown(name.id(), format_args!("this takes a {noun}, and {shown} is {what}"))
    }

    /// A record that names `id`, if any does: a settlement that it founded, a force of its fleet, or
    /// one that a mechanic [knows of](Mechanic::names). One with jobs pending names itself.
    pub fn named_by(&self, id: Id) -> Option<Id> {
        let own = self.pending(id).next().map(|_| id);
        own.or_else(|| self.mechanics.0.mechanics.iter().find_map(|mechanic| (mechanic.names)(self, id)))
    }

    /// Refuses the removal of `id` if there is a record that needs it.
    pub fn not_needed_by(&self, id: Id, user: Option<Id>) -> Result<(), Refusal> {
        let shown = || self.quoted(user.unwrap_or(id));
        crate::require!(
            user.is_none(),
            "in_use",
            "{} cannot be removed while {} needs it",
            self.quoted(id),
            shown()
        );
        Ok(())
    }

    /// Whether a player or a rule could miss the record, by what [matters](Record::matters) among its parts.
    pub(crate) fn matters(&self, id: Id) -> bool {
        self.tables.0.iter().any(|table| table.about().role == Role::Part && table.matters(id))
    }

    /// An id as the host wrote it.
    pub fn name(&self, id: Id) -> Name {
        Name::with_text(id, self.get::<Label>(id).map(|label| Arc::clone(&label.0)))
    }

    /// The name of a fact's subject, even if it is a rejection's and names nothing.
    pub fn subject_of(&self, fact: &Fact) -> Name {
        let unknown = fact.get::<Rejected>().and_then(|rejected| rejected.name);
        unknown.map_or_else(|| self.name(fact.subject()), Name::from)
    }

    /// Turns each id in a value into its name, for what prints it without the world at hand.
    #[doc(hidden)]
    pub fn name_ids(&self, value: &mut Value) {
        match value {
            Value::Id(id) => *value = Value::Text(self.name(*id).to_string()),
            Value::List(items) => items.iter_mut().for_each(|item| self.name_ids(item)),
            Value::Fields(fields) => fields.iter_mut().for_each(|(_, field)| self.name_ids(field)),
            Value::Map(entries) => {
                entries.iter_mut().flat_map(|(key, it)| [key, it]).for_each(|it| self.name_ids(it))
            }
            _ => {}
        }
    }

    /// A fact as a line for a log, with names in place of ids. The wording may change.
    ///
    /// ```text
    /// w7 at 9h: cargo_deposited "carts" {cargo: {grain: 50}, to: port} because of w6
    /// ```
    pub fn show(&self, fact: &Fact) -> String {
        let (subject, mut fields) = (self.subject_of(fact).quoted(), fact.fields());
        self.name_ids(&mut fields);
        let details = match (fact.get::<Rejected>(), fields) {
            (Some(Rejected { reason, message, .. }), _) => format!(" ({reason}): {message}"),
            (None, Value::None) => String::new(),
            (None, fields) => format!(" {fields}"),
        };
        let cause = fact.cause().map(|cause| format!(" because of {cause}")).unwrap_or_default();
        format!("{} at {}: {} {subject}{details}{cause}", fact.id(), fact.tick(), fact.name())
    }

    /// A message with names in place of their hashes, which a command that was given an [`Id`] quotes.
    pub(crate) fn with_names(&self, message: &str) -> String {
        let mut named = String::with_capacity(message.len());
        for piece in message.split_inclusive(|c: char| !c.is_ascii_digit()) {
            let digits = piece.trim_end_matches(|c: char| !c.is_ascii_digit());
            match digits.parse().ok().map(Id).filter(|&id| id > Id::MAX_NUMBER).map(|id| self.name(id)) {
                Some(name) if name.text().is_some() => named.extend([&name.quoted(), &piece[digits.len()..]]),
                _ => named.push_str(piece),
            }
        }
        named
    }

    /// An id as a message shows it.
    pub fn quoted(&self, id: Id) -> String {
        self.name(id).quoted()
    }

    /// All the people and goods that records hold. It visits every record.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        self.tables.0.iter().for_each(|table| table.holds(None, &mut totals));
        totals
    }
}
