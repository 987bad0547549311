//! All that a recording adds to the present state.

use std::sync::{Arc, OnceLock};

use farfield_core::{Command, Mechanics, Tick, World, save::RecordingSink};

use crate::{
    OpenError, ReplayError,
    checkpoint::Checkpoints,
    envelope::Envelope,
    journal::Journal,
    parts::{self, Entry, Era, Kind, Section, Shelf, Sink, Source, Summary},
    playback, state, varint,
    window::Window,
};

/// The recording that a world carries.
#[derive(Clone, Debug)]
pub(crate) struct Past {
    start: Arc<Start>,
    pub(crate) window: Option<Window>,
    pub(crate) journal: Journal,
    pub(crate) checkpoints: Checkpoints,
    pub(crate) planned_end: Option<Tick>,
}

/// The state that a recording begins with. One that a [`Window`] has moved it to is written when it is first saved.
#[derive(Debug)]
struct Start {
    world: Option<Arc<World>>,
    written: OnceLock<Shelf>,
}

impl Start {
    fn of(written: Shelf) -> Arc<Start> {
        Arc::new(Start { world: None, written: written.into() })
    }
}

fn shelve(world: &World) -> Shelf {
    let mut shelf = Shelf::default();
    state::write(world, Era::Start, &mut shelf);
    shelf
}

impl RecordingSink for Past {
    fn submitted(&mut self, next_tick: Tick, tick: Tick, command: &Command) {
        self.journal.push(next_tick, tick, command);
    }

    fn latest(&self) -> Tick {
        self.journal.latest
    }

    fn next_stop(&self, world: &World) -> Option<Tick> {
        let busy = if self.checkpoints.is_owed(world) { world.now() } else { world.next_due()? };
        let start = self.window.as_ref().and_then(|window| window.due(&self.journal));
        Some(self.checkpoints.window_end(busy).min(start.map_or(Tick(u64::MAX), |start| start.max(busy))))
    }

    fn stopped(&mut self, world: &World) {
        if self.checkpoints.is_owed(world) && self.checkpoints.window_end(world.now()) == world.now() {
            self.checkpoints.take(world);
        }
        if let Some(start) = self.window.as_mut().and_then(|window| window.move_on(world, &mut self.journal))
        {
            self.checkpoints.start_at(&start);
            self.start = Arc::new(Start { world: Some(start), written: OnceLock::new() });
        }
    }

    fn copy(&self) -> Box<dyn RecordingSink> {
        Box::new(self.clone())
    }
}

impl Past {
    /// The world, with a recording that starts now.
    pub(crate) fn start(mut world: World) -> World {
        world.prepare_checksum();
        let (start, checkpoints) = (Start::of(shelve(&world)), Checkpoints::starting_at(&world));
        world.record_to(Past {
            start,
            window: None,
            journal: Journal::default(),
            checkpoints,
            planned_end: None,
        });
        world
    }

    /// The saved world, with its recording or a new one. With `in_store`, the finished blocks of the
    /// journal are checked and left where they are.
    pub(crate) fn resume(
        source: &dyn Source,
        mechanics: Mechanics,
        in_store: bool,
    ) -> Result<World, ReplayError> {
        let mut world = state::read(source, Era::Present, mechanics)?;
        if !source.is_recording() {
            return Ok(Past::start(world));
        }
        playback::replayable(source, &world)?;
        world.prepare_checksum();
        world.record_to(Past::read(source, &world, in_store)?);
        Ok(world)
    }

    fn read(source: &dyn Source, present: &World, in_store: bool) -> Result<Past, OpenError> {
        let mut start = Shelf::default();
        let of_the_start = |section: &Section| section.era == Era::Start && section.kind < Kind::Journal;
        parts::copy(source, &of_the_start, &mut start)?;
        let journal = Journal::resume(source, in_store, present.mechanics())?;
        if journal.latest > present.next_tick() {
            return Err(OpenError::damaged("the journal goes on past the present"));
        }
        let (checkpoints, planned_end) = (Checkpoints::read(source, present)?, read_planned_end(source)?);
        Ok(Past { start: Start::of(start), window: None, journal, checkpoints, planned_end })
    }

    pub(crate) fn write(&self, sink: &mut dyn Sink) {
        self.start
            .written
            .get_or_init(|| self.start.world.as_deref().map(shelve).unwrap_or_default())
            .write(sink);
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

/// What [`plan_end`](crate::WorldExt::plan_end) noted in a recording, read without loading it.
pub fn planned_end(bytes: &[u8]) -> Result<Option<Tick>, OpenError> {
    read_planned_end(&Envelope::open(bytes)?)
}
