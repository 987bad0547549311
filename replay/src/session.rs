//! A world that is recorded or not, as its host chooses at run time.

use std::{ops::Deref, time::Duration};

use farfield_core::{Budget, Command, Fact, Mechanics, Progress, Span, SubmitError, Tick, World};

use crate::{AnyWorld, Recorder, ReplayError, any_world::Driven, load_with, past::Past, save};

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

/// Methods that a world and a recorder both have.
macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)+) => {$(
        #[doc = concat!("[`World::", stringify!($name), "`].")]
        #[inline]
        pub fn $name(&mut self, $($argument: $type),*) -> $result {
            match &mut self.0 {
                Inner::Plain(world) => world.$name($($argument),*),
                Inner::Recorded(recorder) => recorder.$name($($argument),*),
            }
        }
    )+};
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

impl AnyWorld for Session {}

impl Driven for Session {
    fn world(&self) -> &World {
        self
    }

    fn past(&self) -> Option<&Past> {
        self.recorder().and_then(Driven::past)
    }

    fn resubmit(&mut self, command: Command) -> Result<Tick, SubmitError> {
        match &mut self.0 {
            Inner::Plain(world) => world.resubmit(command),
            Inner::Recorded(recorder) => Driven::resubmit(&mut **recorder, command),
        }
    }

    fn advance(&mut self, now: Tick, budget: Budget) -> Progress {
        Session::advance(self, now, budget)
    }

    fn next_fact(&mut self) -> Option<Fact> {
        Session::next_fact(self)
    }
}

impl Session {
    /// Goes on from this world, with its pending commands.
    pub fn new(world: World, record: bool) -> Session {
        if record { Recorder::new(world).into() } else { world.into() }
    }

    /// Goes on from a save. With `record` it goes on with the save's recording; without, any past is
    /// left behind.
    ///
    /// A game must open after an update. So where [`Recorder::resume`] refuses a past that this build
    /// could not replay, this starts a new recording from the saved state.
    pub fn load(bytes: &[u8], mechanics: Mechanics, record: bool) -> Result<Session, ReplayError> {
        if record {
            match Recorder::resume(bytes, mechanics.clone()) {
                Err(ReplayError::OtherRules { .. } | ReplayError::OlderFamily(_)) => {}
                resumed => return resumed.map(Session::from),
            }
        }
        Ok(Session::new(load_with(bytes, mechanics)?, record))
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

    /// [`AnyWorld::advance_within`].
    pub fn advance_within(&mut self, now: Tick, time: Duration) -> Progress {
        match &mut self.0 {
            Inner::Plain(world) => world.advance_within(now, time),
            Inner::Recorded(recorder) => recorder.advance_within(now, time),
        }
    }

    forward! {
        fn submit(command: impl Into<Command>) -> Result<Tick, SubmitError>;
        fn advance(now: Tick, budget: Budget) -> Progress;
        fn advance_by(span: Span, budget: Budget) -> Progress;
        fn advance_while(now: Tick, has_time: impl FnMut() -> bool) -> Progress;
        fn run_commands(budget: Budget) -> Progress;
        fn skip_until(limit: Tick, budget: Budget, wanted: impl FnMut(&Fact) -> bool) -> (Progress, Option<Fact>);
        fn next_fact() -> Option<Fact>;
        fn drain_facts() -> Vec<Fact>;
    }
}
