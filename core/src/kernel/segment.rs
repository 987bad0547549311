//! A run of one layer's facts, as the bytes that are hashed and saved.

use alloc::{borrow::Cow, vec::Vec};
use core::ops::RangeInclusive;

use farfield_scheduler::Tick;
use serde::{Deserialize, Serialize};
use spin::Once;

use super::{
    fact::{EventKind, Fact, FactId},
    load_error::LoadError,
    registry::{Mechanics, unregistered},
    table::Layer,
};
use crate::{
    Id,
    codec::{self, put_varint, take_varint},
};

/// A segment is sealed by the first job that leaves it this long. The checksum depends on it.
pub(crate) const SEAL_BYTES: usize = 16 * 1024;

/// One fact, read in place.
pub(crate) struct Entry<'a> {
    pub(crate) tick: Tick,
    pub(crate) code: u32,
    pub(crate) subject: Id,
    pub(crate) cause: Option<FactId>,
    /// For a presence fact, how many world facts came before it.
    pub(crate) after: u64,
    pub(crate) payload: &'a [u8],
}

impl<'a> Entry<'a> {
    /// Its payload in the present form of its kind.
    #[inline]
    fn upgraded(&self, kind: &EventKind, mechanics: &Mechanics) -> Option<Cow<'a, [u8]>> {
        if kind.version > 1 {
            let version = mechanics.0.event_codes.version(self.code);
            if version < kind.version {
                return (kind.upgrade)(version, self.payload).map(Cow::Owned);
            }
        }
        Some(Cow::Borrowed(self.payload))
    }
    #[inline]
    fn take(layer: Layer, bytes: &mut &'a [u8]) -> Option<Entry<'a>> {
        let after = if layer == Layer::Presence { take_varint(bytes)? } else { 0 };
        let tick = Tick(take_varint(bytes)?);
        let code = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
        let subject = Id(take_varint(bytes)?);
        let cause = Some(take_varint(bytes)?).filter(|&cause| cause != 0).map(FactId);
        let length = usize::try_from(take_varint(bytes)?).ok()?;
        Some(Entry { tick, code, subject, cause, after, payload: bytes.split_off(..length)? })
    }
}

/// Where each fact starts, and the facts' positions sorted by subject and by cause.
#[derive(Debug)]
struct Lookup {
    offsets: Vec<usize>,
    by_subject: Vec<(Id, u32)>,
    by_cause: Vec<(FactId, u32)>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    first: FactId,
    tags: Vec<(u32, u64)>,
    wordings: Vec<(u32, Vec<u8>)>,
}

/// A stretch of history. Once sealed it never changes, so a store can archive it.
#[derive(Debug)]
pub struct Segment {
    first: FactId,
    count: u32,
    ticks: (Tick, Tick),
    pub(crate) bytes: Vec<u8>,
    /// Apart from the bytes, since no checksum covers them.
    tags: Vec<(u32, u64)>,
    /// The ends of payloads that are words for people, which no checksum covers either.
    wordings: Vec<(u32, Vec<u8>)>,
    /// Built by the first query, and only for a sealed segment.
    lookup: Once<Lookup>,
}

impl Clone for Segment {
    fn clone(&self) -> Segment {
        let (bytes, tags, wordings) = (self.bytes.clone(), self.tags.clone(), self.wordings.clone());
        Segment { bytes, tags, wordings, lookup: Once::new(), ..*self }
    }
}

/// A length of a segment to go back to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark(u32, usize, Tick);

impl Segment {
    pub(crate) fn starting_at(first: FactId) -> Segment {
        let (ticks, tags, wordings) = ((Tick::ZERO, Tick::ZERO), Vec::new(), Vec::new());
        Segment { first, count: 0, ticks, bytes: Vec::new(), tags, wordings, lookup: Once::new() }
    }

    /// What it counts for against `history_kb`.
    pub(crate) fn kept_bytes(&self) -> u64 {
        self.wordings.iter().map(|(_, words)| words.len()).fold(self.bytes.len(), usize::saturating_add)
            as u64
    }

    /// The layer whose facts it holds.
    pub fn layer(&self) -> Layer {
        self.first.layer()
    }

    /// The numbers of its facts.
    pub fn numbers(&self) -> core::ops::Range<u64> {
        self.first.number()..self.first.number() + u64::from(self.count)
    }

    /// The ticks of its first and last facts.
    pub fn ticks(&self) -> RangeInclusive<Tick> {
        self.ticks.0..=self.ticks.1
    }

    /// Its facts, in order.
    pub fn facts<'a>(&'a self, mechanics: &'a Mechanics) -> impl Iterator<Item = Fact> + 'a {
        self.entries().zip(0..).filter_map(|((_, entry), at)| self.fact(at, &entry, mechanics))
    }

    /// Appends the bytes that [`decode`](Segment::decode) reads.
    pub fn encode(&self, out: &mut Vec<u8>) {
        let (tags, wordings) = (self.tags.clone(), self.wordings.clone());
        codec::encode(&Header { first: self.first, tags, wordings }, out);
        out.extend_from_slice(&self.bytes);
    }

    /// Reads and validates a segment.
    pub fn decode(bytes: &[u8], mechanics: &Mechanics) -> Result<Segment, LoadError> {
        let mut unknown = None;
        let mut read = || {
            let (header, facts) = postcard::take_from_bytes::<Header>(bytes).ok()?;
            let sound = codec::to_bytes(&header).len() + facts.len() == bytes.len()
                && (1..1 << 60).contains(&header.first.number());
            let mut segment = sound.then(|| Segment::starting_at(header.first))?;
            let mut rest = facts;
            while !rest.is_empty() {
                let entry = Entry::take(segment.layer(), &mut rest)?;
                match mechanics.event(entry.code) {
                    None => unknown = Some(entry.code),
                    Some(event) => drop(entry.upgraded(event.kind, mechanics)?),
                }
                let cites_back = |cause: FactId| match (segment.layer(), cause.layer()) {
                    (Layer::World, Layer::Presence) => false,
                    (Layer::Presence, Layer::World) => cause.number() <= entry.after,
                    _ => cause.number() < segment.numbers().end,
                };
                (entry.tick >= segment.ticks.1 && entry.cause.is_none_or(cites_back)).then_some(())?;
                segment.count_one(entry.tick);
            }
            (is_placed(&header.tags, segment.count) && is_placed(&header.wordings, segment.count)).then(
                || Segment { bytes: facts.to_vec(), tags: header.tags, wordings: header.wordings, ..segment },
            )
        };
        let segment = read().ok_or_else(|| LoadError::damaged("a segment of history does not decode"))?;
        unknown.map_or(Ok(segment), |code| Err(unregistered("fact", &alloc::format!("#{code:08x}")).into()))
    }

    fn count_one(&mut self, tick: Tick) {
        self.ticks = (if self.count == 0 { tick } else { self.ticks.0 }, tick);
        self.count = self.count.saturating_add(1);
    }

    #[inline]
    pub(crate) fn push(&mut self, entry: &Entry<'_>, tag: Option<u64>) -> FactId {
        let id = FactId::new(self.layer(), self.numbers().end);
        if self.layer() == Layer::Presence {
            put_varint(entry.after, &mut self.bytes);
        }
        put_varint(entry.tick.0, &mut self.bytes);
        self.bytes.extend_from_slice(&entry.code.to_le_bytes());
        put_varint(entry.subject.0, &mut self.bytes);
        put_varint(entry.cause.map_or(0, |cause| cause.0), &mut self.bytes);
        put_varint(entry.payload.len() as u64, &mut self.bytes);
        self.bytes.extend_from_slice(entry.payload);
        self.tags.extend(tag.map(|tag| (self.count, tag)));
        self.count_one(entry.tick);
        id
    }

    /// Ends the last fact's payload with these bytes, outside the hashed ones.
    pub(crate) fn add_wording(&mut self, words: &[u8]) {
        self.wordings.push((self.count.saturating_sub(1), words.to_vec()));
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark(self.count, self.bytes.len(), self.ticks.1)
    }

    pub(crate) fn undo_to(&mut self, Mark(count, length, last_tick): Mark) {
        (self.count, self.ticks.1) = (count, last_tick);
        self.bytes.truncate(length);
        self.tags.truncate(self.tags.partition_point(|tag| tag.0 < count));
        self.wordings.truncate(self.wordings.partition_point(|words| words.0 < count));
    }

    /// The entry that starts at `offset`, and where the next one starts.
    #[inline]
    pub(crate) fn entry_at(&self, offset: usize) -> Option<(Entry<'_>, usize)> {
        let mut rest = self.bytes.get(offset..)?;
        let entry = Entry::take(self.layer(), &mut rest)?;
        Some((entry, self.bytes.len() - rest.len()))
    }

    /// How many world facts came before the presence fact that starts at `offset`.
    #[inline]
    pub(crate) fn after(&self, offset: usize) -> u64 {
        self.bytes.get(offset..).and_then(|mut rest| take_varint(&mut rest)).unwrap_or(0)
    }

    /// Each entry and where it starts.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (usize, Entry<'_>)> {
        let mut offset = 0;
        core::iter::from_fn(move || {
            let (entry, next) = self.entry_at(offset)?;
            Some((core::mem::replace(&mut offset, next), entry))
        })
    }

    #[inline]
    pub(crate) fn fact(&self, at: u32, entry: &Entry<'_>, mechanics: &Mechanics) -> Option<Fact> {
        let number = self.first.number() + u64::from(at);
        let kind = mechanics.event(entry.code)?.kind;
        let mut payload = smallvec::SmallVec::from_slice(&entry.upgraded(kind, mechanics)?);
        if let Some(words) = placed_at(&self.wordings, at) {
            payload.extend_from_slice(words);
        }
        Some(Fact {
            id: FactId::new(self.layer(), number),
            tick: entry.tick,
            subject: entry.subject,
            cause: entry.cause,
            tag: placed_at(&self.tags, at).copied(),
            after: if self.layer() == Layer::World { number - 1 } else { entry.after },
            kind,
            payload,
        })
    }

    /// Runs a query on the lookup, which is kept if the segment is sealed.
    fn look_up(&self, mechanics: &Mechanics, query: impl FnOnce(&Lookup) -> Vec<u32>) -> Vec<Fact> {
        let build = || {
            let mut lookup = Lookup { offsets: Vec::new(), by_subject: Vec::new(), by_cause: Vec::new() };
            for ((offset, entry), at) in self.entries().zip(0..) {
                lookup.offsets.push(offset);
                lookup.by_subject.push((entry.subject, at));
                lookup.by_cause.extend(entry.cause.map(|cause| (cause, at)));
            }
            lookup.by_subject.sort_unstable();
            lookup.by_cause.sort_unstable();
            lookup
        };
        let lookup = if self.bytes.len() >= SEAL_BYTES { self.lookup.call_once(build) } else { &build() };
        let fact = |at: u32| self.fact(at, &self.entry_at(*lookup.offsets.get(at as usize)?)?.0, mechanics);
        query(lookup).into_iter().filter_map(fact).collect()
    }

    pub(crate) fn numbered(&self, number: u64, mechanics: &Mechanics) -> Option<Fact> {
        let at = u32::try_from(number.checked_sub(self.first.number())?).ok()?;
        self.look_up(mechanics, |_| alloc::vec![at]).pop()
    }

    pub(crate) fn about(&self, subject: Id, mechanics: &Mechanics) -> Vec<Fact> {
        self.look_up(mechanics, |lookup| filed_under(&lookup.by_subject, subject))
    }

    pub(crate) fn caused_by(&self, cause: FactId, mechanics: &Mechanics) -> Vec<Fact> {
        self.look_up(mechanics, |lookup| filed_under(&lookup.by_cause, cause))
    }
}

/// Whether the positions rise, and each is that of one of `count` facts.
fn is_placed<T>(list: &[(u32, T)], count: u32) -> bool {
    list.is_sorted_by(|a, b| a.0 < b.0) && list.last().is_none_or(|last| last.0 < count)
}

#[inline]
fn placed_at<T>(list: &[(u32, T)], at: u32) -> Option<&T> {
    list.binary_search_by_key(&at, |entry| entry.0).ok().map(|found| &list[found].1)
}

fn filed_under<K: Ord + Copy>(sorted: &[(K, u32)], key: K) -> Vec<u32> {
    let from = sorted.partition_point(|entry| entry.0 < key);
    sorted[from..].iter().take_while(|entry| entry.0 == key).map(|entry| entry.1).collect()
}
