//! A starting world with all its commands, to be run tick by tick, and perhaps under other settings.

use std::iter::Peekable;

use farfield_core::{Budget, Command, Fact, Settings, Tick, World};

use super::TuningError;
use crate::{OpenError, Recording, ReplayError};

/// No call of `advance` gets more, so that few facts wait at a time.
const SLICE: u64 = 1 << 16;

/// Each command, with the tick by which it must be submitted.
type Commands = Box<dyn Iterator<Item = Result<(Tick, Command), OpenError>>>;

/// A run that is ready to be made. `max_work` bounds it, in the units of a [`Budget`].
pub struct Script {
    world: World,
    commands: Peekable<Commands>,
    end: Tick,
    /// The settings that no command may change.
    held: Settings,
    /// How many values of `set` and `revise` commands have been left out for that.
    pub overruled: u64,
    work: u64,
    max_work: u64,
}

impl Script {
    fn new(mut world: World, commands: Commands, end: Tick, max_work: u64) -> Script {
        while world.next_fact().is_some() {}
        Script {
            world,
            commands: commands.peekable(),
            end,
            held: Settings::default(),
            overruled: 0,
            work: 0,
            max_work,
        }
    }

    /// A recording, from its start to its end.
    pub fn of_recording(recording: &Recording, max_work: u64) -> Script {
        let (start, end) = (recording.start().clone(), recording.present().now());
        Script::new(start, Box::new(recording.commands()), end, max_work)
    }

    /// A world and its pending commands. Without an end, it stops at the last of them.
    pub fn of_world(world: World, end: Option<Tick>, max_work: u64) -> Script {
        let end = end.or_else(|| world.pending_commands().last()?.tick()).unwrap_or(Tick::ZERO);
        let end = end.max(world.now());
        Script::new(world, Box::new(std::iter::empty()), end, max_work)
    }

    /// The same commands under these settings, which then hold for the whole run.
    pub fn retuned(mut self, settings: &Settings, seed: Option<u64>) -> Result<Script, TuningError> {
        self.held = settings.clone();
        let first = self.world.next_tick();
        if self.world.horizon().is_some() {
            if seed.is_some_and(|seed| seed != self.world.seed()) {
                return Err(TuningError::Seed);
            }
            let set = Command::set(settings.clone());
            self.world.would_accept(&set).map_err(TuningError::Settings)?;
            // A command that is already waiting cannot be taken back, so the settings are given again right after it.
            let mut sets = vec![set.clone()];
            for waiting in self.world.pending_commands() {
                let (waiting, overruled @ 1..) = waiting.clone().without_settings(settings) else { continue };
                self.overruled += overruled;
                sets.push(set.clone().at(waiting.tick().unwrap_or(first)).from_source(waiting.source()));
            }
            return sets.into_iter().try_for_each(|set| self.submit(set)).map(|()| self);
        }
        // A world that has not begun is made again, and is then what a scenario with those settings gives.
        let all = settings.iter().fold(self.world.settings(), |all, (key, value)| all.set(key, value));
        let pending: Vec<_> =
            self.world.pending_commands().map(|command| Ok((first, command.clone()))).collect();
        let (mechanics, seed) = (self.world.mechanics().clone(), seed.unwrap_or(self.world.seed()));
        self.world = World::with_mechanics(mechanics, seed, all).map_err(TuningError::Settings)?;
        self.commands = (Box::new(pending.into_iter().chain(self.commands)) as Commands).peekable();
        Ok(self)
    }

    /// The world so far.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The tick that it is to reach.
    pub fn end(&self) -> Tick {
        self.end
    }

    fn submit(&mut self, command: Command) -> Result<(), TuningError> {
        let name = command.name();
        let refused = |error| ReplayError::Refused { name, error }.into();
        self.world.resubmit(command).map(drop).map_err(refused)
    }

    /// Runs the whole of the next tick that has work, or else goes on to `limit`. It says whether
    /// there is more to run up to there.
    pub fn step(&mut self, limit: Tick, mut on_fact: impl FnMut(&World, Fact)) -> Result<bool, TuningError> {
        let mut tick = self.world.next_due().map_or(limit, |due| due.min(limit));
        while let Some(next) = self.commands.next_if(|next| next.as_ref().map_or(true, |(by, _)| *by <= tick))
        {
            let (command, overruled) = next.map_err(ReplayError::from)?.1.without_settings(&self.held);
            self.overruled += overruled;
            tick = tick.min(command.tick().unwrap_or(tick));
            self.submit(command)?;
        }
        loop {
            let progress = self.world.advance_in_part(tick, tick, Budget::jobs(SLICE));
            while let Some(fact) = self.world.next_fact() {
                on_fact(&self.world, fact);
            }
            self.work += (SLICE - progress.unspent).max(1);
            if self.work > self.max_work {
                return Err(ReplayError::TooLong { limit: self.max_work }.into());
            }
            if !progress.backlog {
                return Ok(tick < limit);
            }
        }
    }
}
