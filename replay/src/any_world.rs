//! What a replay drives and a store saves: a world, with a recording or without.

use std::time::{Duration, Instant};

use farfield_core::{Budget, Command, Fact, Progress, SubmitError, Tick, World};

use crate::{Recorder, Session, past::Past};

/// A [`World`], a [`Recorder`] or a [`Session`]: whatever has all that its envelope needs in memory.
pub trait Saveable {
    #[doc(hidden)]
    fn parts(&self) -> (&World, Option<&Past>);
}

impl Saveable for World {
    fn parts(&self) -> (&World, Option<&Past>) {
        (self, None)
    }
}

impl Saveable for Recorder {
    fn parts(&self) -> (&World, Option<&Past>) {
        (self, Some(&self.past))
    }
}

impl Saveable for Session {
    fn parts(&self) -> (&World, Option<&Past>) {
        (self, self.past())
    }
}

/// A [`World`], a [`Recorder`] or a [`Session`].
pub trait AnyWorld: Driven {
    /// Advances for about this long on the system's clock. What is left is a backlog for the next call,
    /// and the result is the same however it is divided.
    ///
    /// Where `std` has no clock, as on `wasm32-unknown-unknown`, use [`World::advance_while`].
    ///
    /// ```
    /// # use {farfield_core::*, farfield_replay::AnyWorld, std::time::Duration};
    /// let mut world = World::new(1, Settings::default())?;
    /// assert!(!world.advance_within(Tick(16), Duration::from_micros(500)).backlog);
    /// # Ok::<(), Refusal>(())
    /// ```
    fn advance_within(&mut self, now: Tick, time: Duration) -> Progress {
        let start = Instant::now();
        Progress::in_slices(|budget| self.advance(now, budget), || start.elapsed() < time)
    }
}

impl AnyWorld for World {}
impl<J> AnyWorld for Recorder<J> {}

/// Not exported, so that [`AnyWorld`] can grow.
pub trait Driven {
    fn world(&self) -> &World;
    fn past(&self) -> Option<&Past>;
    /// Takes a command that was taken once already, whatever `max_commands` now says.
    fn resubmit(&mut self, command: Command) -> Result<Tick, SubmitError>;
    fn advance(&mut self, now: Tick, budget: Budget) -> Progress;
    fn next_fact(&mut self) -> Option<Fact>;
}

impl Driven for World {
    fn world(&self) -> &World {
        self
    }

    fn past(&self) -> Option<&Past> {
        None
    }

    fn resubmit(&mut self, command: Command) -> Result<Tick, SubmitError> {
        World::resubmit(self, command)
    }

    fn advance(&mut self, now: Tick, budget: Budget) -> Progress {
        World::advance(self, now, budget)
    }

    fn next_fact(&mut self) -> Option<Fact> {
        World::next_fact(self)
    }
}

impl<J> Driven for Recorder<J> {
    fn world(&self) -> &World {
        self
    }

    fn past(&self) -> Option<&Past> {
        Some(&self.past)
    }

    fn resubmit(&mut self, command: Command) -> Result<Tick, SubmitError> {
        self.record(command, World::resubmit)
    }

    fn advance(&mut self, now: Tick, budget: Budget) -> Progress {
        Recorder::advance(self, now, budget)
    }

    fn next_fact(&mut self) -> Option<Fact> {
        Recorder::next_fact(self)
    }
}
