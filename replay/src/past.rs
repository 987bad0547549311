//! All that a recording adds to the present state.

use std::sync::Arc;

use farfield_core::{Tick, World};

use crate::{
    OpenError,
    checkpoint::Checkpoints,
    envelope::Envelope,
    journal::Journal,
    parts::{self, Entry, Era, Kind, Section, Shelf, Sink, Source, Summary},
    state, varint,
};

/// Not exported.
#[derive(Clone, Debug)]
pub struct Past {
    start: Arc<Shelf>,
    pub(crate) journal: Journal,
    pub(crate) checkpoints: Checkpoints,
    pub(crate) planned_end: Option<Tick>,
}

impl Past {
    pub(crate) fn starting_at(world: &World) -> Past {
        let mut start = Shelf::default();
        state::write(world, Era::Start, &mut start);
        let checkpoints = Checkpoints::starting_at(world);
        Past { start: Arc::new(start), journal: Journal::default(), checkpoints, planned_end: None }
    }

    pub(crate) fn read(source: &dyn Source, present: &World, in_store: bool) -> Result<Past, OpenError> {
        let mut start = Shelf::default();
        let of_the_start = |section: &Section| section.era == Era::Start && section.kind < Kind::Journal;
        parts::copy(source, &of_the_start, &mut start)?;
        let journal = Journal::resume(source, in_store)?;
        if journal.latest() > present.next_tick() {
            return Err(OpenError::damaged("the journal goes on past the present"));
        }
        let (checkpoints, planned_end) = (Checkpoints::read(source, present)?, read_planned_end(source)?);
        Ok(Past { start: Arc::new(start), journal, checkpoints, planned_end })
    }

    pub(crate) fn write(&self, sink: &mut dyn Sink) {
        self.start.write(sink);
        self.journal.write(sink);
        self.checkpoints.write(sink);
        if let Some(end) = self.planned_end {
            let mut bytes = Vec::new();
            varint::put(end.0, &mut bytes);
            sink.section(Section::of(Era::Start, Kind::PlannedEnd));
            sink.part(Entry::new(Summary::default(), &bytes), &bytes);
        }
    }
}

pub(crate) fn read_planned_end(source: &dyn Source) -> Result<Option<Tick>, OpenError> {
    if !source.sections().contains(&Section::of(Era::Start, Kind::PlannedEnd)) {
        return Ok(None);
    }
    let part = source.only(Era::Start, Kind::PlannedEnd)?;
    let mut bytes = &part[..];
    let end = varint::take(&mut bytes).map(Tick).filter(|&end| bytes.is_empty() && end <= Tick::MAX);
    end.map(Some).ok_or_else(|| OpenError::damaged("the planned end does not decode"))
}

/// What [`Recorder::plan_end`](crate::Recorder::plan_end) noted in a recording, read without loading it.
pub fn planned_end(bytes: &[u8]) -> Result<Option<Tick>, OpenError> {
    read_planned_end(&Envelope::open(bytes)?)
}
