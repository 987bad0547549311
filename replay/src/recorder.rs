//! A world that keeps what it takes to run it again.

use std::{fmt, ops::Deref, sync::Arc};

use farfield_core::{
    Budget, Command, Fact, FactId, Mechanics, Progress, Skip, Span, SubmitError, Tick, World,
    save::RULES_VERSION,
};

use crate::{
    Checkpoint, OpenError,
    checkpoint::Checkpoints,
    envelope::{Envelope, Writer},
    journal::{self, Journal},
    parts::{self, Era, Kind, Section, Shelf, Sink, Source},
    playback, state,
};

/// A [`World`], with its starting state, its commands and checkpoints.
///
/// It is driven as a world is, and dereferences to one for queries. A clone is a cheap snapshot.
///
/// ```
/// use farfield_core::*;
/// use farfield_replay::Recorder;
///
/// let mut recorder = Recorder::new(World::new(42, Settings::default())?);
/// recorder.submit(Command::observe("player", [0.0, 400.0]))?;
/// recorder.advance(Tick::from_secs(10), Budget::jobs(200));
///
/// let mut later = Recorder::resume(&recorder.save(), Mechanics::standard())?;
/// later.advance(Tick::from_secs(20), Budget::jobs(200));
/// recorder.advance(Tick::from_secs(20), Budget::jobs(200));
/// assert_eq!(later.save(), recorder.save());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Recorder {
    world: World,
    start: Arc<Shelf>,
    journal: Journal,
    checkpoints: Checkpoints,
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("world", &self.world).finish_non_exhaustive()
    }
}

impl Deref for Recorder {
    type Target = World;

    #[inline]
    fn deref(&self) -> &World {
        &self.world
    }
}

impl Recorder {
    /// Starts recording from this world, whatever it has pending. It costs one save.
    pub fn new(world: World) -> Recorder {
        let mut start = Shelf::default();
        state::write(&world, Era::Start, &mut start);
        let checkpoints = Checkpoints::starting_at(&world);
        Recorder { world, start: Arc::new(start), journal: Journal::default(), checkpoints }
    }

    /// Goes on with a recording. A plain envelope, or a recording that this build could not replay
    /// because the rules or a family have changed, starts a new one from its present state.
    pub fn resume(bytes: &[u8], mechanics: Mechanics) -> Result<Recorder, OpenError> {
        Recorder::read(&Envelope::open(bytes)?, mechanics)
    }

    pub(crate) fn read(source: &dyn Source, mechanics: Mechanics) -> Result<Recorder, OpenError> {
        let world = state::read(source, Era::Present, mechanics)?;
        if playback::replayable(source, &world).is_err() {
            source.each(&|section| section.era == Era::Start, &mut |_, _, _| Ok(()))?;
            return Ok(Recorder::new(world));
        }
        let mut start = Shelf::default();
        let of_the_start = |section: &Section| section.era == Era::Start && section.kind < Kind::Journal;
        parts::copy(source, &of_the_start, &mut start)?;
        let journal = Journal::resume(journal::read_blocks(source)?)?;
        if journal.latest() > world.next_tick() {
            return Err(OpenError::damaged("the journal goes on past the present"));
        }
        let checkpoints = Checkpoints::read(source, &world)?;
        Ok(Recorder { world, start: Arc::new(start), journal, checkpoints })
    }

    /// The recording as an envelope.
    pub fn save(&self) -> Vec<u8> {
        let mut writer = Writer::new();
        state::write(&self.world, Era::Present, &mut writer);
        self.write_past(&mut writer);
        writer.finish(RULES_VERSION)
    }

    /// Writes all but the present state.
    pub(crate) fn write_past(&self, sink: &mut dyn Sink) {
        self.start.write(sink);
        self.journal.write(sink);
        self.checkpoints.write(sink);
    }

    /// Stops recording.
    pub fn into_world(self) -> World {
        self.world
    }

    /// Its checkpoints so far, oldest first: at most 256, spread over the ticks at which jobs ran.
    pub fn checkpoints(&self) -> &[Checkpoint] {
        &self.checkpoints.list
    }

    /// [`World::submit`]. A command that is not taken is not recorded.
    pub fn submit(&mut self, command: impl Into<Command>) -> Result<Tick, SubmitError> {
        self.record(command.into(), World::submit)
    }

    pub(crate) fn record(
        &mut self,
        command: Command,
        submit: impl FnOnce(&mut World, Command) -> Result<Tick, SubmitError>,
    ) -> Result<Tick, SubmitError> {
        let tick = submit(&mut self.world, command.clone())?;
        self.journal.push(self.world.next_tick(), tick, &command);
        Ok(tick)
    }

    /// [`World::advance`].
    pub fn advance(&mut self, now: Tick, mut budget: Budget) -> Progress {
        let horizon = now.min(Tick::MAX).max(self.world.horizon().unwrap_or(Tick::ZERO));
        let mut jobs = 0;
        loop {
            let busy = if self.checkpoints.is_owed(&self.world) {
                Some(self.world.now())
            } else {
                self.world.next_due()
            };
            let stop = busy.map(|tick| self.checkpoints.window_end(tick)).filter(|&stop| stop <= horizon);
            let mut progress = self.world.advance_in_part(horizon, stop.unwrap_or(horizon), budget);
            jobs += progress.jobs;
            if stop.is_some() && !progress.backlog && self.checkpoints.is_owed(&self.world) {
                self.checkpoints.take(&self.world);
            }
            if progress.backlog || stop.is_none_or(|stop| stop == horizon) {
                progress.jobs = jobs;
                return progress;
            }
            budget.spend(budget.remaining() - progress.unspent);
        }
    }

    /// [`World::advance_by`].
    pub fn advance_by(&mut self, span: Span, budget: Budget) -> Progress {
        self.advance(self.world.horizon().unwrap_or(Tick::ZERO) + span, budget)
    }

    /// [`World::run_commands`].
    pub fn run_commands(&mut self, budget: Budget) -> Progress {
        match self.world.tick_for_commands() {
            Some(tick) => self.advance(tick, budget),
            None => self.world.run_commands(budget),
        }
    }

    /// [`World::skip_until`].
    pub fn skip_until(
        &mut self,
        limit: Tick,
        budget: Budget,
        wanted: impl FnMut(&Fact) -> bool,
    ) -> (Progress, Option<Fact>) {
        Skip::new(limit, budget, wanted).run(self, |recorder| &recorder.world, Recorder::advance)
    }

    /// [`World::next_fact`].
    #[inline]
    pub fn next_fact(&mut self) -> Option<Fact> {
        self.world.next_fact()
    }

    /// [`World::drain_facts`].
    pub fn drain_facts(&mut self) -> Vec<Fact> {
        self.world.drain_facts()
    }

    /// [`World::drop_history_before`].
    pub fn drop_history_before(&mut self, fact: FactId) {
        self.world.drop_history_before(fact);
    }
}
