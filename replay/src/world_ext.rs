//! The calls of a world that need this crate: saves, recordings and the system's clock.

use std::time::{Duration, Instant};

use farfield_core::{Mechanics, Progress, Span, Tick, World};

use crate::{Checkpoint, ReplayError, envelope::Envelope, load_with, past::Past, window::Window};

/// Saves and records a [`World`]. A recorded world is driven as any other, and gives the same results.
///
/// ```
/// use farfield_core::*;
/// use farfield_replay::WorldExt;
///
/// let mut world = World::new(42, Settings::default())?.recorded();
/// world.submit(Command::observe("player", [0.0, 400.0]))?;
/// world.advance(Tick::from_secs(10), Budget::jobs(200));
///
/// let mut later = World::load(&world.save(), Mechanics::standard(), true)?;
/// later.advance(Tick::from_secs(20), Budget::jobs(200));
/// world.advance(Tick::from_secs(20), Budget::jobs(200));
/// assert_eq!(later.save(), world.save());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait WorldExt: Sealed + Sized {
    /// Starts a recording from here, whatever is pending, in place of any other. It costs one save and
    /// one checksum.
    #[must_use]
    fn recorded(self) -> Self;

    /// Its envelope, with its recording if it has one. The same world always gives the same bytes.
    fn save(&self) -> Vec<u8>;

    /// Goes on from a save. With `record` it goes on with the save's recording or starts one; without,
    /// any recording is left behind.
    ///
    /// A game must open after an update. So where [`resume`](WorldExt::resume) refuses a recording, this
    /// starts a new one from the saved state.
    fn load(bytes: &[u8], mechanics: Mechanics, record: bool) -> Result<Self, ReplayError>;

    /// Goes on with a save's recording, or starts one from a plain envelope.
    ///
    /// A recording that this build could not replay, because the rules or a family have changed, is
    /// refused. [`rerun`](crate::rerun) makes it anew.
    fn resume(bytes: &[u8], mechanics: Mechanics) -> Result<Self, ReplayError>;

    /// Notes in its recording, if it has one, the tick that the run is meant to reach. No checksum covers
    /// it and nothing stops there; [`planned_end`](crate::planned_end) reads it from a save.
    fn plan_end(&mut self, end: Option<Tick>);

    /// Has its recording, if it has one, keep only its last part from now on: at least so much `time` and up to half as much
    /// again, or about so many `bytes` of commands and no more, whichever is less. What it keeps replays. With neither it keeps
    /// all. A save does not hold the limit, so set it again after a load.
    fn keep_last(&mut self, time: Option<Span>, bytes: Option<u64>);

    /// Its recording's checkpoints, oldest first: at most 256, spread over the ticks at which jobs ran.
    fn checkpoints(&self) -> &[Checkpoint];

    /// Lets its recording's journal leave memory with each commit to a store, so that a game of any
    /// length takes the same room. It must keep to one store, in any of its slots.
    ///
    /// [`save`](WorldExt::save) then gives the state alone, and
    /// [`Store::export`](crate::store::Store::export) the recording.
    #[cfg(feature = "store")]
    #[must_use]
    fn in_store(self) -> Self;

    /// Advances for about this long on the system's clock. What is left is a backlog for the next call,
    /// and the result is the same however it is divided.
    ///
    /// Where `std` has no clock, as on `wasm32-unknown-unknown`, use [`World::advance_while`].
    fn advance_within(&mut self, now: Tick, time: Duration) -> Progress;
}

/// Not exported, so that [`WorldExt`] can grow.
pub trait Sealed {}

impl Sealed for World {}

impl WorldExt for World {
    fn recorded(self) -> World {
        Past::start(self)
    }

    fn save(&self) -> Vec<u8> {
        crate::save(self)
    }

    fn load(bytes: &[u8], mechanics: Mechanics, record: bool) -> Result<World, ReplayError> {
        if !record {
            return Ok(load_with(bytes, mechanics)?);
        }
        match World::resume(bytes, mechanics.clone()) {
            Err(ReplayError::OtherRules { .. } | ReplayError::OlderFamily(_)) => {
                Ok(load_with(bytes, mechanics)?.recorded())
            }
            resumed => resumed,
        }
    }

    fn resume(bytes: &[u8], mechanics: Mechanics) -> Result<World, ReplayError> {
        Past::resume(&Envelope::open(bytes)?, mechanics, false)
    }

    fn plan_end(&mut self, end: Option<Tick>) {
        if let Some(past) = self.recording_mut::<Past>() {
            past.planned_end = end.map(|end| end.min(Tick::MAX));
        }
    }

    fn keep_last(&mut self, time: Option<Span>, bytes: Option<u64>) {
        let window = Window::new(time, bytes, self.now());
        self.recording_mut::<Past>().into_iter().for_each(|past| past.window = window.clone());
    }

    fn checkpoints(&self) -> &[Checkpoint] {
        self.recording::<Past>().map_or(&[], |past| &past.checkpoints.list)
    }

    #[cfg(feature = "store")]
    fn in_store(mut self) -> World {
        if let Some(past) = self.recording_mut::<Past>() {
            past.journal.move_to_store();
        }
        self
    }

    fn advance_within(&mut self, now: Tick, time: Duration) -> Progress {
        let start = Instant::now();
        self.advance_while(now, || start.elapsed() < time)
    }
}
