//! A world that is recorded or not, as its host chooses at run time.

use std::ops::Deref;

use farfield_core::{Budget, Command, Fact, Mechanics, Progress, Span, SubmitError, Tick, World};

use crate::{Recorder, ReplayError, load_with, save};

/// A [`World`] or a [`Recorder`], driven alike. It dereferences to the world for queries.
///
/// ```
/// use farfield_core::*;
/// use farfield_replay::{Session, is_recording};
///
/// for record in [false, true] {
///     let mut session = Session::new(World::new(42, Settings::default())?, record);
///     session.submit(Command::observe("player", [0.0, 400.0]))?;
///     session.advance(Tick::from_secs(10), Budget::jobs(200));
///     assert_eq!(is_recording(&session.save())?, record);
///     assert_eq!(Session::load(&session.save(), Mechanics::standard(), record)?.save(), session.save());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Session(Inner);

#[derive(Clone, Debug)]
enum Inner {
    Plain(Box<World>),
    Recorded(Box<Recorder>),
}

macro_rules! either {
    ($session:expr, $host:ident => $call:expr) => {
        match &mut $session.0 {
            Inner::Plain($host) => $call,
            Inner::Recorded($host) => $call,
        }
    };
}

impl From<World> for Session {
    fn from(world: World) -> Session {
        Session(Inner::Plain(world.into()))
    }
}

impl From<Recorder> for Session {
    fn from(recorder: Recorder) -> Session {
        Session(Inner::Recorded(recorder.into()))
    }
}

impl Deref for Session {
    type Target = World;

    #[inline]
    fn deref(&self) -> &World {
        match &self.0 {
            Inner::Plain(world) => world,
            Inner::Recorded(recorder) => recorder,
        }
    }
}

impl Session {
    /// Goes on from this world, with its pending commands.
    pub fn new(world: World, record: bool) -> Session {
        if record { Recorder::new(world).into() } else { world.into() }
    }

    /// Goes on from a save. With `record` this is [`Recorder::resume`]; without, any past is left behind.
    pub fn load(bytes: &[u8], mechanics: Mechanics, record: bool) -> Result<Session, ReplayError> {
        Ok(if record {
            Recorder::resume(bytes, mechanics)?.into()
        } else {
            load_with(bytes, mechanics)?.into()
        })
    }

    /// The recording if there is one, and else the state alone.
    pub fn save(&self) -> Vec<u8> {
        save(self)
    }

    /// Its recorder, if it is recorded.
    pub fn recorder(&self) -> Option<&Recorder> {
        if let Inner::Recorded(recorder) = &self.0 { Some(recorder) } else { None }
    }

    /// The same, to change.
    pub fn recorder_mut(&mut self) -> Option<&mut Recorder> {
        if let Inner::Recorded(recorder) = &mut self.0 { Some(recorder) } else { None }
    }

    /// [`World::submit`].
    pub fn submit(&mut self, command: impl Into<Command>) -> Result<Tick, SubmitError> {
        either!(self, host => host.submit(command))
    }

    /// Submits every command or, if one is not taken, none. It gives the tick of the first.
    pub fn submit_all(&mut self, commands: Vec<Command>) -> Result<Tick, SubmitError> {
        let first = commands.first().and_then(Command::tick).unwrap_or(self.next_tick());
        let before = (commands.len() > 1).then(|| self.clone());
        let submitted = commands.into_iter().try_for_each(|command| self.submit(command).map(drop));
        if let (Err(_), Some(before)) = (&submitted, before) {
            *self = before;
        }
        submitted.map(|()| first)
    }

    /// [`World::advance`].
    #[inline]
    pub fn advance(&mut self, now: Tick, budget: Budget) -> Progress {
        either!(self, host => host.advance(now, budget))
    }

    /// [`World::advance_by`].
    pub fn advance_by(&mut self, span: Span, budget: Budget) -> Progress {
        either!(self, host => host.advance_by(span, budget))
    }

    /// [`World::advance_while`].
    pub fn advance_while(&mut self, now: Tick, has_time: impl FnMut() -> bool) -> Progress {
        either!(self, host => host.advance_while(now, has_time))
    }

    /// [`AnyWorld::advance_within`](crate::AnyWorld::advance_within).
    pub fn advance_within(&mut self, now: Tick, time: std::time::Duration) -> Progress {
        either!(self, host => crate::AnyWorld::advance_within(&mut **host, now, time))
    }

    /// [`World::run_commands`].
    pub fn run_commands(&mut self, budget: Budget) -> Progress {
        either!(self, host => host.run_commands(budget))
    }

    /// [`World::skip_until`].
    pub fn skip_until(
        &mut self,
        limit: Tick,
        budget: Budget,
        wanted: impl FnMut(&Fact) -> bool,
    ) -> (Progress, Option<Fact>) {
        either!(self, host => host.skip_until(limit, budget, wanted))
    }

    /// [`World::next_fact`].
    #[inline]
    pub fn next_fact(&mut self) -> Option<Fact> {
        either!(self, host => host.next_fact())
    }

    /// [`World::drain_facts`].
    pub fn drain_facts(&mut self) -> Vec<Fact> {
        either!(self, host => host.drain_facts())
    }
}
