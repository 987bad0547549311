//! A game's own rules: functions of the host's that answer facts with commands.
//!
//! They run between two ticks, and their commands are for the second. So what they do depends on no frame and no budget,
//! and a recording needs only their commands.

use alloc::{collections::VecDeque, sync::Arc, vec::Vec};
use core::{fmt, ops::Deref};

use farfield_scheduler::{Phase, Tick};

use super::{
    agenda::Cursor,
    command::Command,
    fact::{Event, Fact},
    registry::unregistered,
    world::{SubmitError, World},
};
use crate::{Refusal, codec::code, require};

type Handler = Arc<dyn Fn(&mut Reply<'_>, &Fact) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Handlers {
    /// Each with the code of its kind of fact. One that is left out is in another language, and its binding calls it.
    all: Vec<(u32, Option<Handler>)>,
    /// The facts of the present tick that they have still to answer.
    pub(super) heard: VecDeque<Fact>,
    pub(super) is_answering: bool,
    /// How many commands they have submitted.
    pub(super) answers: u64,
}

/// A snapshot that a handler takes is a world of its own, which no handler is answering.
impl Clone for Handlers {
    fn clone(&self) -> Handlers {
        Handlers {
            all: self.all.clone(),
            heard: self.heard.clone(),
            is_answering: false,
            answers: self.answers,
        }
    }
}

impl Handlers {
    #[inline]
    pub(super) fn heed(&self, code: u32) -> bool {
        self.all.iter().any(|(kind, _)| *kind == code)
    }
}

/// What a [handler](World::on) is given: the world at the end of the fact's tick, to query and to submit to.
pub struct Reply<'a>(&'a mut World);

impl Reply<'_> {
    /// Queues a command for the tick after the fact's, or for any later one that it names.
    pub fn submit(&mut self, command: impl Into<Command>) -> Result<Tick, SubmitError> {
        self.0.submit(command)
    }
}

impl Deref for Reply<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        self.0
    }
}

impl fmt::Debug for Reply<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reply").field(&self.0).finish()
    }
}

impl World {
    /// The source of every handler's commands, which so run after the host's own in a tick.
    pub const HANDLERS: u32 = u32::MAX;

    /// Calls `handler` with each fact of this kind, at the end of the fact's tick. Its commands run on the next tick,
    /// so the result is the same at any frame length and any budget. Facts are drained as usual.
    ///
    /// A clone keeps the handlers, and a save does not: add them again before you submit to a world that you have loaded.
    /// A replay needs none.
    ///
    /// ```
    /// use farfield_core::*;
    ///
    /// let mut world = World::new(1, Settings::default())?;
    /// world.on(|world, fact, arrived: fact::Arrived| {
    ///     if arrived.label.as_deref() == Some("out") {
    ///         world.submit(Command::order(fact.subject(), Order::return_home())).unwrap();
    ///     }
    /// })?;
    /// let runner = ForceSpec::new("runner", "patrol", 1).at([0.0, 0.0]).order(Order::move_to([140.0, 0.0]).label("out"));
    /// world.submit(Command::define(Records::new().with(runner)))?;
    /// world.advance(Tick::from_mins(60), Budget::UNLIMITED);
    /// assert_eq!(world.drain_facts().last().map(Fact::tick), Some(Tick(200_001)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on<E: Event>(
        &mut self,
        handler: impl Fn(&mut Reply<'_>, &Fact, E) + Send + Sync + 'static,
    ) -> Result<(), Refusal> {
        self.mechanics.event(code(E::NAME)).ok_or_else(|| unregistered("fact", E::NAME))?;
        let handler = move |reply: &mut Reply<'_>, fact: &Fact| {
            fact.get().into_iter().for_each(|it| handler(reply, fact, it))
        };
        self.add_handler(code(E::NAME), Some(Arc::new(handler)))
    }

    /// Has advancing stop for each fact with this name, with [`awaits_handler`](crate::Progress::awaits_handler) set.
    #[doc(hidden)]
    pub fn heed(&mut self, name: &str) -> Result<(), Refusal> {
        self.mechanics.check_fact(name)?;
        self.fact_code(name).map_or(Ok(()), |code| self.add_handler(code, None))
    }

    /// Takes away the handlers of the facts with this name.
    pub fn off(&mut self, name: &str) {
        let named = self.fact_code(name);
        self.state.handlers.all.retain(|(code, _)| named != Some(*code));
    }

    fn fact_code(&self, name: &str) -> Option<u32> {
        self.mechanics.0.events.iter().find(|event| event.kind.name == name).map(|event| event.kind.code)
    }

    fn add_handler(&mut self, code: u32, handler: Option<Handler>) -> Result<(), Refusal> {
        let is_ahead =
            self.recording.as_ref().is_some_and(|recording| recording.latest() > self.now().next());
        require!(
            !is_ahead,
            "backlog",
            "commands have been recorded behind a backlog: add handlers before you submit, or once the world has caught up"
        );
        let is_new = !self.handlers.heed(code);
        // A save may have been made in the middle of a tick.
        if is_new && self.cursor < Cursor::end_of(self.now(), Phase::LAST) {
            let facts = self
                .history()
                .during(self.now()..=self.now())
                .into_iter()
                .filter(|fact| fact.kind.code == code);
            let facts: Vec<_> = facts.collect();
            self.state.handlers.heard.extend(facts);
            self.state.handlers.heard.make_contiguous().sort_by_key(Fact::order);
        }
        if handler.is_some() || !self.handlers.all.iter().any(|other| other.0 == code && other.1.is_none()) {
            self.state.handlers.all.push((code, handler));
        }
        Ok(())
    }

    /// Gives a world that has just been loaded the handlers of another.
    pub fn take_handlers_of(&mut self, other: &World) -> Result<(), Refusal> {
        other.handlers.all.iter().try_for_each(|(code, handler)| self.add_handler(*code, handler.clone()))
    }

    /// How many commands its handlers have submitted, if it has any handlers.
    #[doc(hidden)]
    pub fn answers(&self) -> Option<u64> {
        (!self.handlers.all.is_empty() || self.handlers.answers > 0).then_some(self.handlers.answers)
    }

    /// Whether a handler is running. Such a world does not advance.
    #[doc(hidden)]
    pub fn is_answering(&self) -> bool {
        self.handlers.is_answering
    }

    /// Runs the handlers of a tick that is over, up to a fact that a binding must answer. It says whether there is one.
    pub(super) fn answer(&mut self) -> bool {
        while let Some(code) = self.handlers.heard.front().map(|fact| fact.kind.code) {
            if self.handlers.all.iter().any(|(kind, handler)| *kind == code && handler.is_none()) {
                return true;
            }
            self.begin_handler();
            self.end_handler();
        }
        false
    }

    /// The next fact for a binding's handler. Until [`end_handler`](World::end_handler), what is submitted is its answer.
    #[doc(hidden)]
    pub fn begin_handler(&mut self) -> Option<Fact> {
        let is_over = self.cursor >= Cursor::end_of(self.now(), Phase::LAST);
        let fact = self.state.handlers.heard.pop_front_if(|_| is_over)?;
        self.state.handlers.is_answering = true;
        for at in 0..self.handlers.all.len() {
            if let (true, Some(handler)) =
                (self.handlers.all[at].0 == fact.kind.code, self.handlers.all[at].1.clone())
            {
                handler(&mut Reply(self), &fact);
            }
        }
        Some(fact)
    }

    /// See [`begin_handler`](World::begin_handler).
    #[doc(hidden)]
    pub fn end_handler(&mut self) {
        self.state.handlers.is_answering = false;
    }
}
