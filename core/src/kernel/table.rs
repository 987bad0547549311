//! The one table type: it holds a family of records, and owns undo, dirty marks and hashing.

use alloc::{boxed::Box, vec::Vec};
use core::{
    any::Any,
    ops::{Range, RangeInclusive},
};

use spin::mutex::SpinMutex;

use super::{
    family::{Chunk, Row},
    hints::{Counter, Hints},
    load_error::LoadError,
    pages::{BATCH, Pages, Place},
    state::State,
    sum::{Adder, Sum},
    transaction::Transaction,
    version::{OldRecord, Versions},
};
use crate::{
    FactId, Id, Refusal, Totals, Value,
    codec::{self, Stored},
    id::IdSet,
};

/// Which checksums cover a record, job, setting or fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    /// What happens whether or not anybody looks. Both checksums cover it.
    World,
    /// Observers, pins and what is on stage. The world checksum leaves it out, so nothing in the
    /// world layer may be computed from it.
    Presence,
}

/// What a family's keys mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The record is the thing: no other owner may have its id, and `remove` takes it away.
    Owner,
    /// The record adds to the owner with the same id, and is removed with it.
    Part,
    /// The keys are the family's own affair.
    Apart,
}

/// A family of saved records, keyed by id.
pub trait Record: Stored {
    /// The stable name of the family within its mechanic's, as in `"plague.infection"`.
    const FAMILY: &'static str;
    /// Raise it when the stored form changes, and implement [`upgrade`](Record::upgrade).
    const VERSION: u32 = 1;
    /// Which checksums cover the family.
    const LAYER: Layer = Layer::World;
    /// What its keys mean.
    const ROLE: Role = Role::Part;

    /// What an owner is and what can be done with it, for the message when a command takes it for something
    /// else, as in `"a fleet, which takes update and place"`.
    const ABOUT: &'static str = "another kind of record";

    /// Checks references and invariants. It runs on every record that is defined or loaded.
    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        let _ = (id, state);
        Ok(())
    }

    /// Adds the people and goods that the record holds.
    fn holds(&self, totals: &mut Totals) {
        let _ = totals;
    }

    /// The fact that made the record what it is.
    fn cites(&self) -> Option<FactId> {
        None
    }

    /// The location that the record is in, so that a reader can fetch one location's records.
    fn location(&self) -> Option<Id> {
        None
    }

    /// Whether a part makes its force one that a player or a rule could miss. Such a force is not
    /// eliminated when it is reached, unless it was told to be.
    fn matters(&self) -> bool {
        false
    }

    /// Asks for what a record points to, to have it in the cache when a job comes to it.
    #[doc(hidden)]
    const PREFETCH: Option<fn(&Self)> = None;

    /// Reads a record that was saved at an earlier `version`.
    fn upgrade(version: u32, old: &mut OldRecord<'_>) -> Option<Self> {
        let _ = (version, old);
        None
    }

    /// Finishes an upgrade that touches other records or jobs, once the whole world is loaded. Facts that
    /// it records are dropped, so no record may cite them.
    fn after_upgrade(
        tx: &mut Transaction<'_>,
        id: Id,
        version: u32,
        old: &mut OldRecord<'_>,
    ) -> Result<(), Refusal> {
        let _ = (tx, id, version, old);
        Ok(())
    }
}

/// What one transaction did to one record.
#[derive(Debug)]
#[non_exhaustive]
pub struct Change<'a, R> {
    /// The record's id.
    pub id: Id,
    /// The record before, if there was one.
    pub old: Option<&'a R>,
    /// The record now, if there is one.
    pub new: Option<&'a R>,
}

/// A record's hash is that of its id and its bytes.
#[inline]
fn add_hash<R: Record>(id: Id, record: &R, adder: &mut Adder) {
    adder.add(|bytes| {
        bytes.extend_from_slice(&id.0.to_le_bytes());
        encode_record(record, bytes);
    });
}

/// So many changes are hashed in some tens of microseconds.
const FEW_HASHES: usize = 96;

type Log<R> = Vec<(Id, Option<R>)>;

/// The position of each id's first entry, in order of id. It is not generic, so that one sort
/// is compiled for all families.
fn first_of_each(ids: &mut dyn Iterator<Item = Id>) -> Vec<(Id, usize)> {
    let mut order: Vec<_> = ids.zip(0..).collect();
    order.sort_unstable();
    order.dedup_by_key(|entry| entry.0);
    order
}

/// Keeps the oldest entry of each id, in order of id.
#[inline]
fn keep_oldest<R>(log: &mut Log<R>) {
    if log.len() > 1 {
        log.dedup_by_key(|entry| entry.0);
    }
    if !log.is_sorted_by_key(|entry| entry.0) {
        let order = first_of_each(&mut log.iter().map(|entry| entry.0));
        let mut sorted = order.into_iter().map(|(id, at)| (id, log[at].1.take())).collect();
        log.clear();
        log.append(&mut sorted);
    }
}

/// The sum as of the last checksum, and what records held then. A table that nobody checksums,
/// or most of which has changed, keeps neither.
#[derive(Clone, Debug)]
struct Digest<R> {
    sum: Option<Sum>,
    stale: Log<R>,
}

pub(crate) struct Table<R> {
    pub(crate) records: Pages<Id, R>,
    undo: Log<R>,
    hints: Hints<true>,
    /// How often a job has looked for its own record here since records were last fetched ahead.
    uses: Counter,
    /// Behind a lock only so that a checksum can take `&self`; writers hold `&mut` and never wait.
    digest: SpinMutex<Digest<R>>,
}

impl<R: Record> Table<R> {
    pub(crate) fn new() -> Self {
        Table::of(Pages::default(), Digest { sum: None, stale: Vec::new() })
    }

    fn of(records: Pages<Id, R>, digest: Digest<R>) -> Self {
        let (hints, uses) = Default::default();
        Table { records, undo: Vec::new(), hints, uses, digest: SpinMutex::new(digest) }
    }

    #[inline(always)]
    fn find(&self, id: Id) -> Option<(Place, &R)> {
        let (place, record) = self.hints.find(&self.records, id);
        Some((place, record?))
    }

    /// `subject` is the record that is being run or validated. With none, the host's threads may be reading, and no hint is kept.
    #[inline]
    pub(crate) fn get(&self, id: Id, subject: Option<Id>) -> Option<&R> {
        let Some(subject) = subject else { return self.records.get(id) };
        if id == subject {
            self.uses.add_one();
        }
        self.find(id).map(|(_, record)| record)
    }

    /// Brings the records of up to [`BATCH`] ids into the cache together, and what they point to.
    pub(crate) fn fetch(&self, ids: &[Id]) {
        let mut records = [None; BATCH];
        if self.hints.cover(self.records.len()) {
            self.hints.fetch(&self.records, ids, |at, record| records[at] = Some(record));
        } else {
            self.records.fetch(ids, |at, place, record| {
                self.hints.set(ids[at], place);
                records[at] = record;
            });
        }
        R::PREFETCH.inspect(|follow| records.iter().flatten().for_each(|record| follow(record)));
    }

    pub(crate) fn put(&mut self, id: Id, record: R) {
        let old = match self.hints.find(&self.records, id) {
            (place, Some(_)) => self.records.at_mut(place).map(|old| core::mem::replace(old, record)),
            (place, None) => self.records.insert_near(place, id, record),
        };
        self.undo.push((id, old));
    }

    #[inline]
    pub(crate) fn edit(&mut self, id: Id) -> Option<&mut R> {
        self.uses.add_one();
        let record = self.records.at_mut(self.find(id)?.0)?;
        self.undo.push((id, Some(record.clone())));
        Some(record)
    }

    pub(crate) fn remove(&mut self, id: Id) -> bool {
        let old = self.find(id).map(|(place, _)| place).and_then(|place| self.records.remove_at(place));
        old.map(|old| self.undo.push((id, Some(old)))).is_some()
    }

    pub(crate) fn touch(&mut self, id: Id) {
        self.undo.push((id, self.records.get(id).cloned()));
    }

    /// Valid once [`AnyTable::gather`] has run.
    pub(crate) fn changes(&self, window: Option<Range<usize>>) -> impl Iterator<Item = Change<'_, R>> {
        window.map_or(&self.undo[..], |window| &self.undo[window]).iter().map(|&(id, ref old)| Change {
            id,
            old: old.as_ref(),
            new: self.find(id).map(|it| it.1),
        })
    }

    /// The record as it was before the transaction. Valid once [`AnyTable::gather`] has run.
    pub(crate) fn before(&self, id: Id) -> Option<&R> {
        match self.undo.binary_search_by_key(&id, |entry| entry.0) {
            Ok(at) => self.undo[at].1.as_ref(),
            Err(_) => self.find(id).map(|(_, record)| record),
        }
    }

    fn decode_chunk(version: u32, bytes: &[u8]) -> Result<Vec<(Id, R)>, LoadError> {
        if version > R::VERSION {
            return Err(LoadError::NewerFamily { family: R::FAMILY, found: version, known: R::VERSION });
        }
        let read = |mut rest: &[u8]| {
            let mut records: Vec<(Id, R)> = Vec::with_capacity(bytes.len().min(Chunk::MAX_RECORDS));
            while !rest.is_empty() {
                let step = codec::take_varint(&mut rest)?;
                let id = match records.last() {
                    Some(_) if step == 0 || records.len() == Chunk::MAX_RECORDS => return None,
                    Some((last, _)) => last.0.checked_add(step)?,
                    None => step,
                };
                records.push((Id(id), Versions(R::VERSION, R::upgrade).take(version, &mut rest)?));
            }
            Some(records)
        };
        let canonical = |records: &Vec<(Id, R)>| {
            let (mut again, mut last) = (Vec::with_capacity(bytes.len()), Id(0));
            for (id, record) in records {
                encode_entry(core::mem::replace(&mut last, *id), *id, record, &mut again);
            }
            again == bytes
        };
        read(bytes)
            .filter(|records| !records.is_empty() && (version < R::VERSION || canonical(records)))
            .ok_or_else(|| {
                LoadError::damaged(format_args!(
                    "a chunk of {} (version {version}) does not decode",
                    R::FAMILY
                ))
            })
    }
}

#[inline]
fn encode_entry<R: Record>(last: Id, id: Id, record: &R, out: &mut Vec<u8>) {
    codec::put_varint(id.0 - last.0, out);
    encode_record(record, out);
}

/// One copy of each family's encoder serves hashing, saving and checking.
#[inline(never)]
fn encode_record<R: Record>(record: &R, out: &mut Vec<u8>) {
    codec::encode(record, out);
}

/// What is the same for every family.
#[derive(Clone, Copy, Debug)]
pub(crate) struct About {
    pub(crate) family: &'static str,
    pub(crate) version: u32,
    pub(crate) layer: Layer,
    pub(crate) role: Role,
    pub(crate) owner: &'static str,
}

/// A table of any family.
pub(crate) trait AnyTable: Any + Send + Sync {
    fn about(&self) -> About;
    fn duplicate(&self) -> Box<dyn AnyTable>;
    fn len(&self) -> usize;
    fn contains(&self, id: Id) -> bool;
    fn describe(&self, id: Id) -> Option<Value>;
    fn cites(&self, id: Id) -> Option<FactId>;
    fn matters(&self, id: Id) -> bool;
    fn ids_from(&self, from: Id) -> Box<dyn Iterator<Item = Id> + '_>;
    fn holds(&self, id: Option<Id>, totals: &mut Totals);
    fn remove(&mut self, id: Id) -> bool;

    fn writes(&self) -> usize;
    fn undo_to(&mut self, writes: usize);
    /// If records are being rewritten, keeps only the oldest entry of each after the undo log's first `writes`.
    fn thin(&mut self, writes: usize);
    /// Leaves one entry in the undo log for each record that changed, and counts them.
    fn gather(&mut self) -> usize;
    fn commit(&mut self);
    /// Validates the records written since the undo log had this length, and adds up what they
    /// held then and hold now.
    fn audit(&self, writes: Range<usize>, state: &State, held: &mut [Totals; 2]) -> Result<(), Refusal>;
    /// Leaves the log one entry for each id from this length on, in order of id.
    fn gather_from(&mut self, writes: usize);
    /// Takes so many of the last gathered changes off the log, and into a digest that was up to date before them.
    fn hash_last(&mut self, count: usize);
    fn validate(&self, ids: RangeInclusive<Id>, state: &State) -> Result<(), Refusal>;
    fn digest(&self) -> [u8; 32];
    fn prepare_digest(&mut self);
    fn fetch_if_usual(&mut self, ids: &[Id]);

    fn chunk(&self, from: Id, chunk: &mut Chunk) -> bool;
    fn id_at_share(&self, share: usize, shares: usize) -> Option<Id>;
    /// Gives a `Vec` of ids and records, which [`load`](AnyTable::load) takes.
    fn decode(&self, version: u32, bytes: &[u8]) -> Result<Box<dyn Any + Send>, LoadError>;
    fn load(&mut self, records: Box<dyn Any + Send>) -> Result<(), LoadError>;
    fn read(&self, version: u32, bytes: &[u8]) -> Result<Vec<Row>, LoadError>;
    /// Calls [`Record::after_upgrade`] for each record of a chunk that has been loaded.
    fn after_upgrade(&self, tx: &mut Transaction<'_>, version: u32, chunk: &[u8]) -> Result<(), Refusal>;
    fn unshared(&self, other: &dyn AnyTable) -> Vec<(Id, Id)>;
}

impl<R: Record> AnyTable for Table<R> {
    fn about(&self) -> About {
        About { family: R::FAMILY, version: R::VERSION, layer: R::LAYER, role: R::ROLE, owner: R::ABOUT }
    }

    fn duplicate(&self) -> Box<dyn AnyTable> {
        Box::new(Table::of(self.records.clone(), self.digest.lock().clone()))
    }

    fn len(&self) -> usize {
        self.records.len()
    }

    fn contains(&self, id: Id) -> bool {
        self.records.get(id).is_some()
    }

    fn describe(&self, id: Id) -> Option<Value> {
        self.records.get(id).map(Value::of)
    }

    fn cites(&self, id: Id) -> Option<FactId> {
        self.records.get(id)?.cites()
    }

    fn matters(&self, id: Id) -> bool {
        self.records.get(id).is_some_and(R::matters)
    }

    fn ids_from(&self, from: Id) -> Box<dyn Iterator<Item = Id> + '_> {
        Box::new(self.records.iter_from(from).map(|(id, _)| id))
    }

    fn holds(&self, id: Option<Id>, totals: &mut Totals) {
        match id {
            Some(id) => self.records.get(id).into_iter().for_each(|record| record.holds(totals)),
            None => self.records.iter().for_each(|(_, record)| record.holds(totals)),
        }
    }

    fn remove(&mut self, id: Id) -> bool {
        Table::remove(self, id)
    }

    fn writes(&self) -> usize {
        self.undo.len()
    }

    fn undo_to(&mut self, writes: usize) {
        for (id, old) in self.undo.drain(writes..).rev() {
            match old {
                Some(old) => self.records.insert(id, old),
                None => self.records.remove(id),
            };
        }
    }

    fn thin(&mut self, writes: usize) {
        if self.undo.last().is_some_and(|(_, old)| old.is_some()) {
            self.gather_from(writes);
        }
    }

    fn gather_from(&mut self, writes: usize) {
        if !self.undo[writes..].is_sorted_by(|a, b| a.0 < b.0) {
            let mut later = self.undo.split_off(writes);
            keep_oldest(&mut later);
            self.undo.append(&mut later);
        }
    }

    fn hash_last(&mut self, count: usize) {
        let last = self.undo.drain(self.undo.len().saturating_sub(count)..);
        self.digest.get_mut().stale.extend(last);
        self.digest();
    }

    fn gather(&mut self) -> usize {
        keep_oldest(&mut self.undo);
        self.undo.len()
    }

    fn commit(&mut self) {
        // Their memory comes with the records, so that a frame which only reads takes none.
        self.hints.reserve(self.records.len());
        let digest = self.digest.get_mut();
        if digest.sum.is_some() {
            // Hashing a change costs two hashes, so past this point it is no dearer to start afresh.
            if digest.stale.len() + self.undo.len() > self.records.len() / 3 + 8 {
                digest.sum = None;
                digest.stale.clear();
                digest.stale.shrink_to(64);
            } else {
                digest.stale.append(&mut self.undo);
            }
        }
        self.undo.clear();

        if self.undo.capacity() > 1024 {
            self.undo = Vec::new();
        }
    }

    fn audit(&self, writes: Range<usize>, state: &State, held: &mut [Totals; 2]) -> Result<(), Refusal> {
        for &(id, ref old) in &self.undo[writes] {
            old.iter().for_each(|old| old.holds(&mut held[0]));
            if let Some(new) = self.records.get(id) {
                new.validate(id, state).map_err(|refusal| refusal.of(id))?;
                new.holds(&mut held[1]);
            }
        }
        Ok(())
    }

    fn validate(&self, ids: RangeInclusive<Id>, state: &State) -> Result<(), Refusal> {
        self.records.iter_from(*ids.start()).take_while(|(id, _)| id <= ids.end()).try_for_each(
            |(id, record)| {
                if R::ROLE == Role::Part && !state.exists(id) {
                    return Err(Refusal::unknown(id, format_args!("{} adds to nothing", state.quoted(id))));
                }
                let happened = |fact: FactId| fact.layer() <= R::LAYER && state.history().has_had(fact);
                if !record.cites().is_none_or(happened) {
                    return Err(Refusal::malformed(format_args!(
                        "{} cites a fact that is to come",
                        state.quoted(id)
                    )));
                }
                record.validate(id, state)
            },
        )
    }

    fn digest(&self) -> [u8; 32] {
        let (mut digest, [mut added, mut taken]) = (self.digest.lock(), <[Adder; 2]>::default());
        if digest.sum.is_none() {
            self.records.iter().for_each(|(id, record)| add_hash(id, record, &mut added));
        }
        // Only the first entry of each id holds the record that is in the sum.
        let mut seen = IdSet::with_capacity_and_hasher(digest.stale.len(), Default::default());
        for stale in digest.stale.chunks(BATCH) {
            self.fetch(&stale.iter().map(|entry| entry.0).collect::<smallvec::SmallVec<[Id; BATCH]>>());
            for (id, old) in stale.iter().filter(|(id, _)| seen.insert(*id)) {
                old.iter().for_each(|old| add_hash(*id, old, &mut taken));
                self.find(*id).inspect(|(_, new)| add_hash(*id, *new, &mut added));
            }
        }
        digest.stale.clear();
        let sum = digest.sum.get_or_insert_default();
        sum.add(added.finish());
        sum.subtract(taken.finish());
        sum.bytes()
    }

    fn fetch_if_usual(&mut self, ids: &[Id]) {
        self.hints.grow(self.records.len());
        // Fetching all costs about what waiting for a third of them does.
        if self.uses.take() > BATCH / 3 && ids.len() > 1 {
            self.fetch(ids);
        }
    }

    fn prepare_digest(&mut self) {
        let digest = self.digest.get_mut();
        if digest.sum.map_or(self.records.len() / 4, |_| digest.stale.len()) > FEW_HASHES {
            self.digest();
        }
    }

    fn chunk(&self, from: Id, chunk: &mut Chunk) -> bool {
        chunk.clear();
        for (id, record) in self.records.iter_from(from) {
            if !chunk.takes(id) {
                break;
            }
            let last = chunk.add(id, record.location());
            encode_entry(last, id, record, &mut chunk.bytes);
        }
        chunk.records() > 0
    }

    fn id_at_share(&self, share: usize, shares: usize) -> Option<Id> {
        self.records.key_at_share(share, shares)
    }

    fn decode(&self, version: u32, bytes: &[u8]) -> Result<Box<dyn Any + Send>, LoadError> {
        Ok(Box::new(Self::decode_chunk(version, bytes)?))
    }

    fn load(&mut self, records: Box<dyn Any + Send>) -> Result<(), LoadError> {
        let foreign = |_| LoadError::damaged(format_args!("a chunk of {} is of another type", R::FAMILY));
        let records: Vec<(Id, R)> = *records.downcast().map_err(foreign)?;
        if self.records.last_key() >= records.first().map(|(id, _)| *id) {
            return Err(LoadError::damaged(format_args!("the chunks of {} are out of order", R::FAMILY)));
        }
        self.records.extend_sorted(records);
        self.hints.fill(self.records.len());
        Ok(())
    }

    fn read(&self, version: u32, bytes: &[u8]) -> Result<Vec<Row>, LoadError> {
        let row = |(id, record): (Id, R)| Row { id, location: record.location(), value: Value::of(&record) };
        Ok(Self::decode_chunk(version, bytes)?.into_iter().map(row).collect())
    }

    fn after_upgrade(&self, tx: &mut Transaction<'_>, version: u32, mut chunk: &[u8]) -> Result<(), Refusal> {
        let mut id = Id(0);
        while let Some(step) = codec::take_varint(&mut chunk) {
            id.0 += step;
            R::after_upgrade(tx, id, version, &mut OldRecord(chunk))?;
            Versions(R::VERSION, R::upgrade).take(version, &mut chunk);
        }
        Ok(())
    }

    fn unshared(&self, other: &dyn AnyTable) -> Vec<(Id, Id)> {
        let empty = Pages::default();
        let other = (other as &dyn Any).downcast_ref::<Self>().map_or(&empty, |table| &table.records);
        [self.records.unshared(other), other.unshared(&self.records)].concat()
    }
}
