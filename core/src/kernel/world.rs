//! The world: commands in, facts out.

use alloc::{boxed::Box, vec::Vec};
use core::{fmt, ops::Deref};

use farfield_scheduler::Tick;

use super::{
    agenda::{Planned, layer_of},
    command::{AnyAction, Command},
    fact::{Fact, FactId},
    history,
    inbox::Inbox,
    recording::RecordingSink,
    registry::Mechanics,
    settings::Settings,
    state::State,
    table::Layer,
    transaction::Transaction,
};
use crate::{
    Refusal, codec,
    kernel::{base::Set, define::Define, draft::Draft, revise::Revise},
};

/// Why a command was not taken. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SubmitError {
    /// No state could accept it.
    #[error("{0}")]
    Malformed(Refusal),
    /// Its tick is not beyond the horizon.
    #[error("the command is for {tick}, but the world has been advanced to {horizon}")]
    Late {
        /// The command's tick.
        tick: Tick,
        /// The world's horizon.
        horizon: Tick,
    },
    /// Its tick is past the last one.
    #[error("the command is for after the last tick, {}", Tick::MAX)]
    PastLastTick,
    /// Too many commands are waiting.
    #[error("{0} commands are pending; advance the world, or raise the setting max_commands")]
    Full(u64),
}

/// A blake3 digest of a world. It prints as 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Checksum(pub [u8; 32]);

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

impl fmt::Debug for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A simulated world. It does no I/O and reads no clock, and a clone is a cheap snapshot.
///
/// It dereferences to [`State`], which has the queries. `farfield::WorldExt` saves it and records it.
///
/// ```
/// use farfield_core::*;
///
/// let mut world = World::new(42, Settings::default())?;
/// world.submit(Command::define(Records::new().with(ForceSpec::new("guards", "garrison", 6).at([0.0, 0.0]))))?;
/// world.submit(Command::observe("player", [0.0, 400.0]))?;
/// world.advance(Tick::from_secs(1), Budget::jobs(200));
/// assert!(world.drain_facts().iter().any(Fact::is::<fact::Materialised>));
/// assert_eq!(world.status().active_agents, 6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct World {
    pub(crate) state: State,
    /// The state's own, held apart so that a transaction can borrow both.
    pub(crate) mechanics: Mechanics,
    pub(crate) horizon: Option<Tick>,
    pub(crate) commands: Inbox,
    /// What lookouts have found for the cursor's tick, last first.
    pub(crate) plan: Vec<Planned>,
    pub(crate) jobs_run: u64,
    pub(crate) draft: Draft,

    /// A mechanic whose jobs or facts had an earlier form in the save that it was loaded from.
    pub(crate) upgraded: Option<&'static str>,
    pub(crate) recording: Option<Box<dyn RecordingSink>>,
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("horizon", &self.horizon)
            .field("state", &self.state)
            .finish_non_exhaustive()
    }
}

impl Deref for World {
    type Target = State;

    #[inline]
    fn deref(&self) -> &State {
        &self.state
    }
}

impl World {
    /// An empty world with the standard mechanics, unless a setting is refused.
    pub fn new(seed: u64, settings: Settings) -> Result<World, Refusal> {
        World::with_mechanics(Mechanics::standard(), seed, settings)
    }

    /// An empty world with these mechanics, unless a setting is refused.
    pub fn with_mechanics(mechanics: Mechanics, seed: u64, settings: Settings) -> Result<World, Refusal> {
        let mut world = World::around(State::empty(mechanics, seed));
        world.state.reindex(u128::MAX);
        let mut tx = Transaction::begin(&mut world.state, &world.mechanics, Layer::Presence, None);
        Set(settings).change(&mut tx, true)?;
        tx.commit();
        Ok(world)
    }

    pub(crate) fn around(state: State) -> World {
        let (mechanics, commands) = (state.mechanics.clone(), Inbox::default());
        World {
            state,
            mechanics,
            horizon: None,
            commands,
            plan: Vec::new(),
            jobs_run: 0,
            draft: Draft::default(),
            upgraded: None,

            recording: None,
        }
    }

    /// Queues a command and returns its tick. Its shape is checked now and the state when it runs:
    /// if the state refuses it, that is a `rejected` fact.
    pub fn submit(&mut self, command: impl Into<Command>) -> Result<Tick, SubmitError> {
        let (mut command, answers) = (command.into(), self.is_answering());
        let tick = command.tick.unwrap_or(self.next_tick());
        if let Some(horizon) = self.last_tick().filter(|&horizon| tick <= horizon) {
            return Err(SubmitError::Late { tick, horizon });
        }
        if self.commands.len() as u64 >= self.caps.commands {
            return Err(SubmitError::Full(self.commands.len() as u64));
        }
        command.source = if answers { World::HANDLERS } else { command.source };
        self.state.handlers.answers += u64::from(answers);
        self.take(tick, self.open_tick(), command)
    }

    /// The tick before which a replay must have taken a command that is submitted now. With handlers it cannot be beyond a
    /// backlog, since their commands may come after and be for any tick of it.
    fn open_tick(&self) -> Tick {
        self.answers().map_or(self.next_tick(), |_| self.next_tick().min(self.now().next()))
    }

    fn take(&mut self, tick: Tick, open: Tick, command: Command) -> Result<Tick, SubmitError> {
        self.draft.expect(&command);
        let to_record = self.is_recorded().then(|| command.clone());
        self.enqueue(tick, command)?;
        if let (Some(recording), Some(command)) = (&mut self.recording, to_record) {
            recording.submitted(open, tick, &command);
        }
        Ok(tick)
    }

    /// Submits every command or, if one is not taken, none. It gives the tick of the first.
    pub fn submit_all(&mut self, commands: Vec<Command>) -> Result<Tick, SubmitError> {
        let first = commands.first().and_then(Command::tick).unwrap_or(self.next_tick());
        let before = (commands.len() > 1).then(|| self.clone());
        let submitted = commands.into_iter().try_for_each(|command| self.submit(command).map(drop));
        if let (Err(_), Some(mut before)) = (&submitted, before) {
            before.state.handlers.is_answering = self.is_answering();
            *self = before;
        }
        submitted.map(|()| first)
    }

    /// Queues a command that a live run has taken, whatever `max_commands` says now. A replay may have
    /// run a `set` that the live run still had in its backlog.
    #[doc(hidden)]
    pub fn resubmit(&mut self, command: Command) -> Result<Tick, SubmitError> {
        let cap = core::mem::replace(&mut self.state.caps.commands, u64::MAX);
        let result = self.submit(command);
        self.state.caps.commands = cap;
        result
    }

    /// The same for a command of a recording, which a handler may have put within the horizon that this world started with.
    #[doc(hidden)]
    pub fn replay_command(&mut self, next_tick: Tick, command: Command) -> Result<Tick, SubmitError> {
        let tick = command.tick.unwrap_or(next_tick);
        match self.horizon.filter(|_| tick <= self.now() || tick < next_tick) {
            Some(horizon) => Err(SubmitError::Late { tick, horizon }),
            None => self.take(tick, next_tick, command),
        }
    }

    pub(crate) fn enqueue(&mut self, tick: Tick, command: Command) -> Result<(), SubmitError> {
        if tick > Tick::MAX {
            return Err(SubmitError::PastLastTick);
        }
        command.check(&self.mechanics).map_err(SubmitError::Malformed)?;
        if let Some(entry) = self.mechanics.action(AnyAction::code(&*command.action)) {
            self.state.tally.uses(entry.mechanic);
        }
        // A save with this command pending needs the mechanics that it names, too.
        let revise = command.action::<Revise>();
        if let Some(define) = command.action::<Define>().or(revise.map(|it| &it.content)) {
            define.owners(&self.mechanics).into_iter().for_each(|owner| self.state.tally.uses(owner));
        }
        if let Some(Set(settings)) = command.action().or(revise.map(|it| &it.settings)) {
            let known = settings.iter().filter_map(|(key, _)| self.mechanics.setting(key));
            known.for_each(|(owner, _)| self.state.tally.uses(owner));
        }
        self.commands.push(tick, tick == self.next_tick(), command);
        Ok(())
    }

    /// The highest tick that it has been asked to reach, if it has been advanced at all.
    pub fn horizon(&self) -> Option<Tick> {
        self.horizon
    }

    /// The first tick beyond the horizon, which a command gets unless it is given one. For a handler, the tick after its fact.
    pub fn next_tick(&self) -> Tick {
        self.last_tick().map_or(Tick::ZERO, Tick::next)
    }

    /// The last tick that can be given no more commands.
    fn last_tick(&self) -> Option<Tick> {
        if self.is_answering() { Some(self.now()) } else { self.horizon }
    }

    /// The commands that have not run yet, in the order in which they will.
    pub fn pending_commands(&self) -> impl Iterator<Item = &Command> {
        self.commands.iter().map(|(_, command)| command)
    }

    /// How many jobs have run, commands included, since the world was made.
    pub fn jobs_run(&self) -> u64 {
        self.jobs_run
    }

    /// Takes the oldest fact that has not been drained.
    #[inline]
    pub fn next_fact(&mut self) -> Option<Fact> {
        history::next_fact(&mut self.state.logs, &self.mechanics)
    }

    /// Takes every fact that has not been drained, in the order of events.
    pub fn drain_facts(&mut self) -> Vec<Fact> {
        let mut facts = Vec::with_capacity(self.undrained_facts() as usize);
        facts.extend(core::iter::from_fn(|| self.next_fact()));
        facts
    }

    /// How many facts have not been drained.
    #[inline]
    pub fn undrained_facts(&self) -> u64 {
        self.logs[0].undrained() + self.logs[1].undrained()
    }

    /// Drops the sealed and drained segments of a layer that end before this fact. No outcome and no
    /// checksum changes.
    pub fn drop_history_before(&mut self, fact: FactId) {
        while self.state.logs[fact.layer() as usize].drop_oldest(fact.number()) {}
    }

    /// Makes lookouts look afresh at every chance and leave nothing out. No result changes: it is
    /// the slow reference that tests compare their shortcuts with. It is not saved.
    pub fn look_thoroughly(&mut self, thorough: bool) {
        self.state.thorough = thorough;
        self.state.reindex(u128::MAX);
    }

    /// Covers the seed, settings, records, pending jobs and all facts so far.
    ///
    /// Its cost follows what has changed since the last one.
    pub fn checksum(&self) -> Checksum {
        self.digest("farfield checksum", Layer::Presence)
    }

    /// The same without observers, pins and presence, so it does not depend on who is looking.
    pub fn world_checksum(&self) -> Checksum {
        self.digest("farfield world checksum", Layer::World)
    }

    /// Does now the hashing that the next checksum would, wherever much of it has gathered. A host that
    /// calls it every frame has no frame in which a checksum is slow.
    pub fn prepare_checksum(&mut self) {
        self.state.tables.0.iter_mut().for_each(|table| table.prepare_digest());
    }

    fn digest(&self, purpose: &str, up_to: Layer) -> Checksum {
        let mut bytes = codec::to_bytes(&(purpose, self.seed));
        for family in self.families().filter(|family| family.layer() <= up_to) {
            codec::encode(&(family.name(), family.table.digest()), &mut bytes);
        }
        let plan: Vec<_> = self.plan.iter().rev().filter(|job| layer_of(job.phase) <= up_to).collect();
        // No family's name is empty, so the empty one ends the list.
        codec::encode(&("", plan), &mut bytes);
        for log in &self.logs[..=up_to as usize] {
            codec::encode(&(log.count(), log.digest()), &mut bytes);
        }
        Checksum(*blake3::hash(&bytes).as_bytes())
    }
}
