//! A recording that keeps only its last part, as a flight recorder does.
//!
//! Each time a quarter of the limit has gone by, the world is noted as a place where the recording could start. That is a
//! snapshot, so it costs only the pages that change while it is kept.

use std::{collections::VecDeque, sync::Arc};

use farfield_core::{Span, Tick, World};

use crate::journal::Journal;

#[derive(Clone, Debug)]
pub(crate) struct Window {
    time: Option<Span>,
    bytes: Option<u64>,
    /// When the last start was noted, and how many blocks of the journal come before it.
    last: (Tick, usize),
    /// Oldest first, each with the same count.
    starts: VecDeque<(Arc<World>, usize)>,
}

impl Window {
    pub(crate) fn new(time: Option<Span>, bytes: Option<u64>, now: Tick) -> Option<Window> {
        (time.is_some() || bytes.is_some()).then(|| Window {
            time,
            bytes,
            last: (now, 0),
            starts: VecDeque::new(),
        })
    }

    /// From when on a start is wanted, if one ever is.
    pub(crate) fn due(&self, journal: &Journal) -> Option<Tick> {
        let is_full = |bytes: &u64| journal.bytes_from(self.last.1) > (bytes / 4).max(4096);
        let by_size = self.bytes.filter(is_full).map(|_| self.last.0.next());
        by_size.or(self.time.map(|time| self.last.0 + Span((time.0 / 4).max(1_000))))
    }

    /// Notes a start if one is due at the end of this tick, and gives the one that the recording should now begin with.
    pub(crate) fn move_on(&mut self, world: &World, journal: &mut Journal) -> Option<Arc<World>> {
        self.due(journal).filter(|&due| due <= world.now())?;
        self.last = (world.now(), journal.seal());
        self.starts.push_back((Arc::new(world.clone()), self.last.1));
        let (mut start, mut dropped) = (None, 0);
        while let Some((next, blocks)) = self.starts.pop_front_if(|(next, _)| {
            self.time.is_some_and(|time| next.now() + time <= world.now())
                || self.bytes.is_some_and(|bytes| journal.bytes_from(dropped) > bytes / 4 * 3)
        }) {
            (start, dropped) = (Some(next), blocks);
        }
        journal.drop_first(dropped);
        self.starts
            .iter_mut()
            .map(|start| &mut start.1)
            .chain([&mut self.last.1])
            .for_each(|blocks| *blocks -= dropped);
        start
    }
}
