//! Every fact so far: one log a layer, hashed as a chain of sealed segments.

use alloc::{collections::VecDeque, sync::Arc, vec::Vec};
use core::ops::RangeInclusive;

use farfield_scheduler::Tick;

use super::{
    fact::{Fact, FactId},
    registry::Mechanics,
    segment::{SEAL_BYTES, Segment},
    table::Layer,
};
use crate::Id;

#[derive(Clone, Debug)]
pub(crate) struct Log {
    /// The latest sealed segments, with no gap among them or before the open one.
    pub(crate) sealed: VecDeque<Arc<Segment>>,
    pub(crate) open: Segment,
    /// The hash of every sealed segment, kept or not.
    pub(crate) chain: [u8; 32],
    /// The number of the first fact that the host has not drained.
    pub(crate) unread: u64,
    /// Where that fact is: a segment, counted from the oldest kept, and an offset in it.
    reading: (usize, usize),
    sealed_bytes: u64,
}

impl Log {
    pub(crate) fn new(layer: Layer) -> Log {
        let open = Segment::starting_at(FactId::new(layer, 1));
        Log { sealed: VecDeque::new(), open, chain: [0; 32], unread: 1, reading: (0, 0), sealed_bytes: 0 }
    }

    /// Joins saved parts, unless they leave a gap or lack a fact that is still to be drained.
    pub(crate) fn join(
        sealed: VecDeque<Arc<Segment>>,
        open: Segment,
        chain: [u8; 32],
        unread: u64,
    ) -> Option<Log> {
        let sealed_bytes = sealed.iter().map(|segment| segment.kept_bytes()).sum();
        let mut log = Log { sealed, open, chain, unread, reading: (0, 0), sealed_bytes };
        let follows = |(a, b): (&Segment, &Segment)| {
            a.numbers().end == b.numbers().start && a.bytes.len() >= SEAL_BYTES && a.layer() == b.layer()
        };
        if !log.segments().zip(log.segments().skip(1)).all(follows) || log.open.bytes.len() >= SEAL_BYTES {
            return None;
        }
        let index = log.sealed.partition_point(|segment| segment.numbers().end <= unread);
        let segment = log.segment(index);
        let before = usize::try_from(unread.checked_sub(segment.numbers().start)?).ok()?;
        let mut starts = segment.entries().map(|(offset, _)| offset).chain([segment.bytes.len()]);
        let offset = starts.nth(before)?;
        drop(starts);
        log.reading = (index, offset);
        Some(log)
    }

    pub(crate) fn count(&self) -> u64 {
        self.open.numbers().end - 1
    }

    pub(crate) fn undrained(&self) -> u64 {
        self.open.numbers().end - self.unread
    }

    fn segment(&self, index: usize) -> &Segment {
        self.sealed.get(index).map_or(&self.open, |segment| segment)
    }

    fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.sealed.iter().map(|segment| &**segment).chain([&self.open])
    }

    pub(crate) fn digest(&self) -> [u8; 32] {
        *blake3::keyed_hash(&self.chain, &self.open.bytes).as_bytes()
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.open.bytes.len() >= SEAL_BYTES
    }

    /// Seals the open segment, and drops drained ones from the front until `keep_bytes` are left.
    pub(crate) fn seal(&mut self, keep_bytes: u64) {
        self.chain = self.digest();
        let mut next = Segment::starting_at(FactId::new(self.open.layer(), self.open.numbers().end));
        next.bytes.reserve_exact(SEAL_BYTES + 512);
        self.sealed_bytes += self.open.kept_bytes();
        self.sealed.push_back(Arc::new(core::mem::replace(&mut self.open, next)));
        while self.sealed_bytes > keep_bytes && self.drop_oldest(u64::MAX) {}
    }

    /// Drops the oldest segment if it is drained and ends before the fact numbered `before`.
    pub(crate) fn drop_oldest(&mut self, before: u64) -> bool {
        let Some(oldest) =
            self.sealed.front().filter(|oldest| oldest.numbers().end <= before.min(self.unread))
        else {
            return false;
        };
        self.sealed_bytes -= oldest.kept_bytes();
        self.sealed.pop_front();
        self.reading = self.reading.0.checked_sub(1).map_or((0, 0), |index| (index, self.reading.1));
        true
    }

    /// Steps over the end of a segment that has been read through.
    #[inline]
    fn next_unread(&mut self) -> Option<(&Segment, usize)> {
        if self.undrained() == 0 {
            return None;
        }
        if self.segment(self.reading.0).numbers().end == self.unread {
            self.reading = (self.reading.0 + 1, 0);
        }
        Some((self.segment(self.reading.0), self.reading.1))
    }

    #[inline]
    fn take(&mut self, mechanics: &Mechanics) -> Option<Fact> {
        let number = self.unread;
        let (segment, offset) = self.next_unread()?;
        let (entry, next) = segment.entry_at(offset)?;
        let fact = segment.fact((number - segment.numbers().start) as u32, &entry, mechanics);
        (self.unread, self.reading.1) = (number + 1, next);
        fact
    }

    /// The kept facts from this number on.
    pub(crate) fn since<'a>(
        &'a self,
        number: u64,
        mechanics: &'a Mechanics,
    ) -> impl Iterator<Item = Fact> + 'a {
        let from = self.sealed.partition_point(|segment| segment.numbers().end <= number);
        (from..=self.sealed.len()).map(|index| self.segment(index)).flat_map(move |segment| {
            let skipped = number.saturating_sub(segment.numbers().start) as usize;
            let entries = segment.entries().zip(0..).skip(skipped);
            entries.filter_map(|((_, entry), at)| segment.fact(at, &entry, mechanics))
        })
    }
}

/// Takes the oldest undrained fact of either layer.
#[inline]
pub(crate) fn next_fact([world, presence]: &mut [Log; 2], mechanics: &Mechanics) -> Option<Fact> {
    let is_next =
        |(segment, offset): (&Segment, usize)| world.undrained() == 0 || segment.after(offset) < world.unread;
    if presence.next_unread().is_some_and(is_next) { presence } else { world }.take(mechanics)
}

/// The facts that a world still keeps, drained or not. Every answer is in the order of events.
#[derive(Clone, Copy, Debug)]
pub struct History<'a> {
    pub(crate) logs: &'a [Log; 2],
    pub(crate) mechanics: &'a Mechanics,
}

impl<'a> History<'a> {
    /// How many facts the layer has had, kept or not.
    pub fn count(self, layer: Layer) -> u64 {
        self.logs[layer as usize].count()
    }

    #[inline]
    pub(crate) fn has_had(self, fact: FactId) -> bool {
        (1..=self.count(fact.layer())).contains(&fact.number())
    }

    /// The fact with this number, if it is kept.
    pub fn fact(self, id: FactId) -> Option<Fact> {
        let log = &self.logs[id.layer() as usize];
        let index = log.sealed.partition_point(|segment| segment.numbers().end <= id.number());
        log.segment(index).numbered(id.number(), self.mechanics)
    }

    /// The facts about one record.
    pub fn about(self, subject: impl Into<Id>) -> Vec<Fact> {
        let subject = subject.into();
        self.collect(|segment| segment.about(subject, self.mechanics))
    }

    /// The facts of these ticks.
    pub fn during(self, ticks: RangeInclusive<Tick>) -> Vec<Fact> {
        self.collect(|segment| {
            if segment.ticks().end() < ticks.start() || segment.ticks().start() > ticks.end() {
                return Vec::new();
            }
            segment.facts(self.mechanics).filter(|fact| ticks.contains(&fact.tick)).collect()
        })
    }

    /// The facts that cite this one as their cause.
    pub fn effects(self, cause: FactId) -> Vec<Fact> {
        self.collect(|segment| {
            let earlier = segment.layer() == cause.layer() && segment.numbers().end <= cause.number();
            if earlier { Vec::new() } else { segment.caused_by(cause, self.mechanics) }
        })
    }

    /// This fact, then its cause, then the cause of that, as far back as they are kept.
    pub fn chain(self, id: FactId) -> impl Iterator<Item = Fact> + 'a {
        core::iter::successors(self.fact(id), move |fact| self.fact(fact.cause?))
    }

    /// The sealed segments that are kept: the world's, oldest first, then those of presence.
    #[doc(hidden)]
    pub fn segments(self) -> impl Iterator<Item = &'a Segment> {
        self.logs.iter().flat_map(|log| log.sealed.iter().map(|segment| &**segment))
    }

    fn collect(self, from_segment: impl Fn(&Segment) -> Vec<Fact>) -> Vec<Fact> {
        let mut facts: Vec<_> = self.logs.iter().flat_map(Log::segments).flat_map(from_segment).collect();
        facts.sort_by_key(Fact::order);
        facts
    }
}
