//! A world as parts that an envelope or a store can hold, and the way back.
//!
//! The parts are a *head*, the *chunks* of each family, and the sealed *segments* of history.
//! The same world always gives the same parts.
//!
//! ```
//! use farfield_core::{save::Loader, *};
//! # let mut world = World::new(1, Settings::default().agent_budget(9))?;
//! let mut loader = Loader::new(Mechanics::standard(), &world.head())?;
//! for family in world.families() {
//!     let mut chunk = save::Chunk::default();
//!     let mut from = Some(Id(0));
//!     while from.is_some_and(|from| family.chunk(from, &mut chunk)) {
//!         loader.chunk(family.name(), family.version(), chunk.bytes())?;
//!         from = chunk.next();
//!     }
//! }
//! assert_eq!(loader.finish()?.checksum(), world.checksum());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use alloc::{
    boxed::Box,
    collections::VecDeque,
    string::{String, ToString},
    sync::Arc,
    vec::Vec,
};
use core::{any::Any, cmp::Reverse, fmt, ops::RangeInclusive};

use farfield_scheduler::{Phase, Tick};
use serde::{Deserialize, Serialize};
use spin::Once;

pub use crate::kernel::segment::Segment;
use crate::{
    Command, Id, Layer, Mechanics, Refusal, State, Value, World, codec,
    kernel::{
        agenda::{Cursor, Planned},
        history::Log,
        table::{AnyTable, Role},
    },
    require,
};

/// The version of the rules. It rises when the same commands would give other facts.
pub const RULES_VERSION: u32 = 1;

/// Why saved parts do not make a world.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The parts do not decode, or break an invariant.
    #[error("{0}")]
    Damaged(String),
    /// The world used a mechanic that is not registered.
    #[error("the save needs the mechanic {0:?}, which is not registered")]
    MissingMechanic(String),
    /// A family is not known, though its mechanic is.
    #[error("the save holds records of {0:?}, which this version of its mechanic does not know")]
    UnknownFamily(String),
    /// A family was saved by a later version of its mechanic.
    #[error("the save holds version {found} of {family}, and this build reads up to version {known}")]
    NewerFamily {
        /// The family.
        family: &'static str,
        /// Its version in the save.
        found: u32,
        /// Its version here.
        known: u32,
    },
}

impl LoadError {
    pub(crate) fn damaged(why: impl fmt::Display) -> LoadError {
        LoadError::Damaged(why.to_string())
    }
}

/// A few hundred records of one family, in order of id.
///
/// A chunk starts at about one id in 256, picked by a hash of the id alone, and after
/// [`MAX_RECORDS`](Chunk::MAX_RECORDS). So one insertion disturbs one chunk.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    pub(crate) bytes: Vec<u8>,
    ids: Option<(Id, Id)>,
    records: usize,
    locations: Vec<Id>,
}

impl Chunk {
    /// The most records in a chunk.
    pub const MAX_RECORDS: usize = 2048;

    /// For each record, its id as a varint step from the one before, then its `postcard` bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Its first and last ids.
    pub fn ids(&self) -> RangeInclusive<Id> {
        self.ids.map_or(Id(1)..=Id(0), |(first, last)| first..=last)
    }

    /// Where to ask for the next chunk from.
    pub fn next(&self) -> Option<Id> {
        self.ids?.1.0.checked_add(1).map(Id)
    }

    /// How many records it holds.
    pub fn records(&self) -> usize {
        self.records
    }

    /// The locations of its records, in order. It is empty for a family that has none.
    pub fn locations(&self) -> &[Id] {
        &self.locations
    }

    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.locations.clear();
        (self.ids, self.records) = (None, 0);
    }

    #[inline]
    pub(crate) fn takes(&self, id: Id) -> bool {
        self.records == 0 || (self.records < Chunk::MAX_RECORDS && !Chunk::always_starts_at(id))
    }

    #[inline]
    fn always_starts_at(id: Id) -> bool {
        (id.0 ^ id.0 >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56 == 0
    }

    /// Counts a record in, and returns the id that its own is a step from.
    #[inline]
    pub(crate) fn add(&mut self, id: Id, location: Option<Id>) -> Id {
        let (first, last) = self.ids.unwrap_or((id, Id(0)));
        (self.ids, self.records) = (Some((first, id)), self.records + 1);
        if let Some(location) = location
            && let Err(at) = self.locations.binary_search(&location)
        {
            self.locations.insert(at, location);
        }
        last
    }
}

/// A record read from a chunk without a world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// Its id.
    pub id: Id,
    /// Its location, if its family has them.
    pub location: Option<Id>,
    /// Its fields.
    pub value: Value,
}

/// The records of one family, whatever their type.
#[derive(Clone, Copy)]
pub struct Family<'a> {
    pub(crate) table: &'a dyn AnyTable,
}

impl fmt::Debug for Family<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl<'a> Family<'a> {
    /// Its stable name.
    pub fn name(self) -> &'static str {
        self.table.about().family
    }

    /// The version of its stored form.
    pub fn version(self) -> u32 {
        self.table.about().version
    }

    /// Which checksums cover it.
    pub fn layer(self) -> Layer {
        self.table.about().layer
    }

    /// What its keys mean.
    pub fn role(self) -> Role {
        self.table.about().role
    }

    /// How many records it has.
    pub fn records(self) -> usize {
        self.table.len()
    }

    /// Its ids from this one on, in order.
    pub fn ids_from(self, from: Id) -> impl Iterator<Item = Id> + 'a {
        self.table.ids_from(from)
    }

    /// A record's fields.
    pub fn describe(self, id: Id) -> Option<Value> {
        self.table.describe(id)
    }

    /// The sum of its records' hashes, which is equal for equal families.
    pub fn digest(self) -> [u8; 32] {
        self.table.digest()
    }

    /// Fills `chunk` with the chunk that starts at the first id from `from` on, and says whether there is one.
    pub fn chunk(self, from: Id, chunk: &mut Chunk) -> bool {
        self.table.chunk(from, chunk)
    }

    /// Cuts all ids into at most so many ranges, in order, of about as many records each. No chunk
    /// lies in two, so threads can take one range each.
    pub fn shares(self, count: usize) -> Vec<RangeInclusive<Id>> {
        let start = |share| {
            let near = self.table.id_at_share(share, count)?;
            self.ids_from(near).take(Chunk::MAX_RECORDS).find(|&id| Chunk::always_starts_at(id))
        };
        let mut starts: Vec<_> = [Id(0)].into_iter().chain((1..count).filter_map(start)).collect();
        starts.dedup();
        let ends = starts[1..].iter().map(|next| Id(next.0 - 1)).chain([Id(u64::MAX)]);
        starts.iter().zip(ends).map(|(&start, end)| start..=end).collect()
    }

    /// Ranges of ids, apart and in order, outside which this family equals `other`. They are few
    /// and short if one world is a recent snapshot of the other.
    pub fn may_differ(self, other: Family<'_>) -> Vec<RangeInclusive<Id>> {
        let mut ranges = self.table.unshared(other.table);
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let overlaps = next.0 <= kept.1;
            kept.1 = if overlaps { kept.1.max(next.1) } else { kept.1 };
            overlaps
        });
        ranges.into_iter().map(|(first, last)| first..=last).collect()
    }
}

impl State {
    /// The families that have records, in order of name.
    pub fn families(&self) -> impl Iterator<Item = Family<'_>> {
        let tables = self.tables.0.iter().filter(|table| table.len() > 0);
        let mut families: Vec<_> = tables.map(|table| Family { table: &**table }).collect();
        families.sort_unstable_by_key(|family| family.name());
        families.into_iter()
    }

    /// A registered family, with records or without.
    pub fn family(&self, name: &str) -> Option<Family<'_>> {
        self.mechanics.family(name).map(|position| Family { table: &*self.tables.0[position] })
    }

    /// Checks every reference and invariant, as loading does.
    pub fn validate(&self) -> Result<(), Refusal> {
        self.validate_records(&Alone)?;
        self.mechanics.0.mechanics.iter().try_for_each(|mechanic| (mechanic.validate)(self))
    }

    fn validate_records(&self, crew: &dyn Crew) -> Result<(), Refusal> {
        for table in self.tables.0.iter().filter(|table| table.len() > 0) {
            let shares = Family { table: &**table }.shares(crew.size_for(table.len()));
            let validate = |share: usize| table.validate(shares[share].clone(), self);
            let results: Vec<_> = shares.iter().map(|_| Once::new()).collect();
            crew.each(shares.len(), &|share| _ = results[share].call_once(|| validate(share)));
            // The first fault in order of id, whichever thread met its own first.
            for (share, result) in results.into_iter().enumerate() {
                let result = result.try_into_inner().unwrap_or_else(|| validate(share));
                result.map_err(|refusal| refusal.within(table.about().family))?;
            }
        }
        // The largest family is searched and never walked.
        let mut owners: Vec<_> =
            self.tables.0.iter().filter(|table| table.about().role == Role::Owner).collect();
        owners.sort_by_key(|table| Reverse(table.len()));
        for (rank, table) in owners.iter().enumerate().skip(1) {
            let shared =
                table.ids_from(Id(0)).find(|&id| owners[..rank].iter().any(|other| other.contains(id)));
            require!(
                shared.is_none(),
                "duplicate_id",
                "two records have the id {}",
                shared.unwrap_or(Id::WORLD)
            );
        }
        Ok(())
    }
}

/// Threads that a [`Loader`] may share its work among. No result depends on them.
pub trait Crew {
    /// How many threads are worth starting for so many records.
    fn size_for(&self, records: usize) -> usize;

    /// Calls `work` with each number below `count`, in any order and on any threads.
    fn each(&self, count: usize, work: &(dyn Fn(usize) + Sync));
}

struct Alone;

impl Crew for Alone {
    fn size_for(&self, _: usize) -> usize {
        1
    }

    fn each(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(work);
    }
}

/// The records of one chunk, on their way to [`Loader::add`].
#[derive(Debug)]
pub struct Decoded {
    family: &'static str,
    records: Box<dyn Any + Send>,
}

impl Mechanics {
    /// Decodes one chunk for a [`Loader`], on any thread.
    pub fn decode_chunk(&self, family: &str, version: u32, bytes: &[u8]) -> Result<Decoded, LoadError> {
        let table = &self.0.families[self.saved_family(family)?].empty;
        Ok(Decoded { family: table.about().family, records: table.decode(version, bytes)? })
    }

    /// Decodes one chunk on its own.
    pub fn read_chunk(&self, family: &str, version: u32, bytes: &[u8]) -> Result<Vec<Row>, LoadError> {
        self.0.families[self.saved_family(family)?].empty.read(version, bytes)
    }

    /// What the keys of a registered family mean.
    pub fn role(&self, family: &str) -> Option<Role> {
        self.family(family).map(|position| self.0.families[position].empty.about().role)
    }

    fn saved_family(&self, family: &str) -> Result<usize, LoadError> {
        self.family(family).ok_or_else(|| match family.split_once('.') {
            Some((mechanic, _)) if self.mechanic(codec::code(mechanic)).is_none() => {
                LoadError::MissingMechanic(mechanic.into())
            }
            _ => LoadError::UnknownFamily(family.into()),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct SavedCommand {
    tick: Tick,
    source: u32,
    tag: Option<u64>,
    name: String,
    action: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct SavedLog {
    chain: [u8; 32],
    unread: u64,
    open: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Head {
    mechanics: Vec<String>,
    seed: u64,
    horizon: Option<Tick>,
    cursor: Cursor,
    jobs_run: u64,
    spawned: [u64; 2],
    plan: Vec<Planned>,
    commands: Vec<SavedCommand>,
    logs: [SavedLog; 2],
}

impl World {
    /// All that is neither a record nor a sealed segment: the clock, the cursor, commands not yet
    /// run, and the facts since the last seal.
    pub fn head(&self) -> Vec<u8> {
        let used =
            self.mechanics.0.mechanics.iter().enumerate().filter(|(at, _)| self.tally.used >> at & 1 == 1);
        let mut mechanics: Vec<_> = used.map(|(_, mechanic)| mechanic.name.into()).collect();
        mechanics.sort_unstable();
        let command = |((tick, source, _), command): (_, &Command)| {
            let mut action = Vec::new();
            command.encode(&mut action);
            SavedCommand { tick, source, tag: command.tag, name: command.name().into(), action }
        };
        let log = |log: &Log| {
            let mut open = Vec::new();
            log.open.encode(&mut open);
            SavedLog { chain: log.chain, unread: log.unread, open }
        };
        codec::to_bytes(&Head {
            mechanics,
            seed: self.seed,
            horizon: self.horizon,
            cursor: self.cursor,
            jobs_run: self.jobs_run,
            spawned: self.tally.spawned,
            plan: self.plan.iter().rev().cloned().collect(),
            commands: self.commands.iter().map(command).collect(),
            logs: self.logs.each_ref().map(log),
        })
    }
}

/// Gathers saved parts, and gives a world only once all of them have been validated.
pub struct Loader {
    head: Head,
    state: State,
    sealed: [VecDeque<Arc<Segment>>; 2],
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").field("state", &self.state).finish_non_exhaustive()
    }
}

impl Loader {
    /// Starts from the bytes of [`World::head`].
    pub fn new(mechanics: Mechanics, head: &[u8]) -> Result<Loader, LoadError> {
        let head =
            codec::decode_canonical::<Head>(head).filter(|head| head.mechanics.is_sorted_by(|a, b| a < b));
        let head = head.ok_or_else(|| LoadError::damaged("the head of the save does not decode"))?;
        let mut state = State::empty(mechanics, head.seed);
        for name in &head.mechanics {
            let position = state.mechanics.0.mechanics.iter().position(|mechanic| mechanic.name == name);
            state.tally.uses(position.ok_or_else(|| LoadError::MissingMechanic(name.clone()))?);
        }
        (state.cursor, state.tally.spawned) = (head.cursor, head.spawned);
        Ok(Loader { head, state, sealed: Default::default() })
    }

    /// The tick of the saved world's cursor.
    pub fn now(&self) -> Tick {
        self.state.now()
    }

    /// The facts of each layer since its last sealed segment.
    pub fn open_segments(&self) -> Result<[Segment; 2], LoadError> {
        let open = |layer: Layer| {
            let segment = Segment::decode(&self.head.logs[layer as usize].open, &self.state.mechanics)?;
            (segment.layer() == layer)
                .then_some(segment)
                .ok_or_else(|| LoadError::damaged("the layers are mixed up"))
        };
        Ok([open(Layer::World)?, open(Layer::Presence)?])
    }

    /// The first fact of the layer that had not been drained. Segments that end before it may be left out.
    pub fn first_undrained(&self, layer: Layer) -> u64 {
        self.head.logs[layer as usize].unread
    }

    /// Adds a chunk. Each family's must come in order.
    pub fn chunk(&mut self, family: &str, version: u32, bytes: &[u8]) -> Result<(), LoadError> {
        self.add(self.state.mechanics.decode_chunk(family, version, bytes)?)
    }

    /// The same for a chunk that has been decoded already.
    pub fn add(&mut self, Decoded { family, records }: Decoded) -> Result<(), LoadError> {
        let position = self.state.mechanics.saved_family(family)?;
        self.state.tables.0[position].load(records)
    }

    /// Adds a sealed segment, from the bytes of [`Segment::encode`]. Each layer's must come in order.
    pub fn segment(&mut self, bytes: &[u8]) -> Result<(), LoadError> {
        let segment = Segment::decode(bytes, &self.state.mechanics)?;
        self.sealed[segment.layer() as usize].push_back(Arc::new(segment));
        Ok(())
    }

    /// Validates the whole and builds its indexes.
    pub fn finish(self) -> Result<World, LoadError> {
        self.finish_with(&Alone)
    }

    /// The same, with the records validated by a crew.
    pub fn finish_with(mut self, crew: &dyn Crew) -> Result<World, LoadError> {
        for (layer, open) in self.open_segments()?.into_iter().enumerate() {
            let SavedLog { chain, unread, .. } = self.head.logs[layer];
            let log = Log::join(core::mem::take(&mut self.sealed[layer]), open, chain, unread);
            let log = log.filter(|log| *log.open.ticks().end() <= self.state.now());
            self.state.logs[layer] = log.ok_or_else(|| LoadError::damaged("the history has a gap"))?;
        }
        Loader::publish(self.head, self.state, crew).map_err(LoadError::damaged)
    }

    fn publish(head: Head, mut state: State, crew: &dyn Crew) -> Result<World, Refusal> {
        let cursor = head.cursor;
        let clock = head
            .horizon
            .map_or(cursor == Cursor::START, |horizon| cursor.tick <= horizon && horizon <= Tick::MAX);
        require!(clock, "malformed", "the cursor is beyond the horizon");
        let ahead =
            |job: &Planned| job.phase > Phase::COMMAND && cursor.is_before(cursor.tick, job.phase, job.id);
        let planned = head.plan.iter().all(ahead) && head.plan.is_sorted_by_key(|job| (job.phase, job.id));
        require!(
            planned && (head.plan.is_empty() || head.horizon.is_some()),
            "malformed",
            "jobs are out of order"
        );
        head.plan.iter().try_for_each(|job| job.payload.validate(&state))?;

        state.validate_records(crew)?;
        state.requeue::<false>()?;
        state.requeue::<true>()?;
        state.reindex(u128::MAX);
        state.mechanics.0.mechanics.iter().try_for_each(|mechanic| (mechanic.validate)(&state))?;

        let mut world = World::around(state);
        (world.horizon, world.jobs_run) = (head.horizon, head.jobs_run);
        world.plan = head.plan.into_iter().rev().collect();
        let in_order = head.commands.is_sorted_by_key(|command| (command.tick, command.source));
        for SavedCommand { tick, source, tag, name, action } in head.commands {
            let ahead = cursor.is_before(tick, Phase::COMMAND, Id(source.into()));
            require!(ahead && in_order, "malformed", "commands are out of order");
            let command = Command { source, tag, ..Command::decode(&name, &action, &world.mechanics)? };
            world.enqueue(tick, command).map_err(Refusal::malformed)?;
        }
        Ok(world)
    }
}
