//! Running jobs in the order of their keys, under a budget.

use alloc::{string::String, vec::Vec};
use core::{any::Any, cmp::Reverse};

use farfield_scheduler::{Budget, Phase, Span, Tick};

use smallvec::SmallVec;

use super::{
    agenda::{Cursor, Payload, layer_of},
    fact::{Event, Fact},
    pages::BATCH,
    prefetch::prefetch,
    table::Layer,
    transaction::Transaction,
    world::World,
};
use crate::{
    Command, Id, Refusal, Value,
    kernel::failure::{JobFailed, Rejected},
};

/// What a call that advances a world did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many jobs ran, commands included.
    pub jobs: u64,
    /// Whether work that is due was left for the next call.
    pub backlog: bool,
    /// Whether it stopped because `max_undrained_facts` are waiting. It goes on once they are drained.
    pub facts_full: bool,
    /// Whether it stopped for a handler in another language; see [`World::begin_handler`].
    #[doc(hidden)]
    pub awaits_handler: bool,
    /// What is left of the budget.
    pub unspent: u64,
}

/// A job or a command that has not run yet.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Upcoming {
    /// When it is due.
    pub tick: Tick,
    /// Its phase.
    pub phase: Phase,
    /// The record that it is for, or a command's source.
    pub id: Id,
    /// The name of the command, or of the job's mechanic.
    pub name: &'static str,
    /// What it carries.
    pub fields: Value,
}

/// Where the next work comes from. Among equal keys, the earlier variant runs first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Command,
    Queue,
    Plan,
    Lookout(usize),
}

impl World {
    /// The jobs between two looks at the host's clock: some tens of microseconds.
    #[doc(hidden)]
    pub const SLICE: u64 = 4;

    /// Raises the horizon to `now` and runs what is due, until the budget is spent. What is left is
    /// a backlog for the next call; the result is the same however it is divided.
    #[inline]
    pub fn advance(&mut self, now: Tick, budget: Budget) -> Progress {
        self.advance_in_part(now, Tick::MAX, budget)
    }

    /// Advances to `span` after the horizon.
    pub fn advance_by(&mut self, span: Span, budget: Budget) -> Progress {
        self.advance(self.horizon.unwrap_or(Tick::ZERO) + span, budget)
    }

    /// Advances for as long as `has_time` says so: a budget in time, on the host's own clock.
    ///
    /// It is asked after every 4 jobs, so some work is always done.
    pub fn advance_while(&mut self, now: Tick, mut has_time: impl FnMut() -> bool) -> Progress {
        let mut jobs = 0;
        loop {
            let slice = self.advance(now, Budget::jobs(World::SLICE));
            jobs += slice.jobs;
            if !slice.backlog || slice.facts_full || slice.awaits_handler || !has_time() {
                return Progress { jobs, unspent: 0, ..slice };
            }
        }
    }

    /// Runs commands while the game is paused. If any is waiting for the next tick, the horizon
    /// rises by that one tick; if none is, it stays.
    pub fn run_commands(&mut self, budget: Budget) -> Progress {
        match self.tick_for_commands() {
            Some(tick) => self.advance(tick, budget),
            None => Progress { unspent: budget.remaining(), ..Progress::default() },
        }
    }

    /// The tick that [`run_commands`](World::run_commands) would advance to.
    #[doc(hidden)]
    pub fn tick_for_commands(&self) -> Option<Tick> {
        let next = self.next_tick();
        let waiting =
            self.commands.iter().map(|((tick, ..), _)| tick).find(|&tick| tick >= next) == Some(next);
        if waiting { Some(next) } else { self.horizon }
    }

    /// Skips time until there is a new fact that `wanted` picks, or to `limit`. The horizon rises
    /// only to that fact's tick, and the fact is still there to be drained.
    ///
    /// If the budget runs out first, the horizon stays at the tick that was being run, no fact is
    /// given and [`Progress::backlog`] is set: call again. With neither, it has reached `limit`.
    pub fn skip_until(
        &mut self,
        limit: Tick,
        mut budget: Budget,
        mut wanted: impl FnMut(&Fact) -> bool,
    ) -> (Progress, Option<Fact>) {
        let mut jobs = 0;
        loop {
            let tick = self.next_due().map_or(limit, |due| due.min(limit));
            let seen = self.logs.each_ref().map(|log| log.count());
            let step = self.advance(tick, budget);
            budget.spend(budget.remaining() - step.unspent);
            jobs += step.jobs;
            let logs = self.logs.iter().zip(seen).filter(|(log, seen)| log.count() > *seen);
            let mut new: Vec<_> = logs.flat_map(|(log, seen)| log.since(seen + 1, &self.mechanics)).collect();
            new.sort_by_key(Fact::order);
            let found = new.into_iter().find(&mut wanted);
            let arrived = tick >= limit.min(Tick::MAX);
            if found.is_some() || arrived || step.backlog || budget.is_spent() {
                let backlog = step.backlog || (found.is_none() && !arrived);
                return (Progress { jobs, backlog, ..step }, found);
            }
        }
    }

    /// Raises the horizon to `now` but runs nothing after `last`. A backlog is reported only for work
    /// up to `last`.
    ///
    /// Every call that advances comes here. It runs from stop to stop, where a stop is the end of a
    /// tick at which the recording wants to see the world.
    #[doc(hidden)]
    pub fn advance_in_part(&mut self, now: Tick, last: Tick, mut budget: Budget) -> Progress {
        if self.is_answering() {
            return Progress { backlog: true, unspent: budget.remaining(), ..Progress::default() };
        }
        let horizon = now.min(Tick::MAX).max(self.horizon.unwrap_or(Tick::ZERO));
        self.horizon = Some(horizon);
        let (last, before) = (last.min(horizon), self.jobs_run);
        loop {
            let stop = self.next_stop().filter(|&stop| stop <= last);
            let progress = self.run_to(stop.unwrap_or(last), budget);
            if stop.is_some() && !progress.backlog {
                self.stopped();
            }
            if progress.backlog || stop.is_none_or(|stop| stop == last) {
                let jobs = self.jobs_run - before;
                // A host with no budget has no frame to keep, and hashes less if it is left to the checkpoint.
                if self.is_recorded() && jobs > 0 && budget != Budget::UNLIMITED {
                    self.prepare_checksum();
                }
                return Progress { jobs, ..progress };
            }
            budget.spend(budget.remaining() - progress.unspent);
        }
    }

    /// Runs to the end of `stop`, which is within the horizon, or until the budget is spent.
    fn run_to(&mut self, stop: Tick, mut budget: Budget) -> Progress {
        let before = self.jobs_run;
        let mut progress = Progress::default();
        self.state.subject = Some(Id::WORLD);
        loop {
            let next = self.next_work();
            if !self.handlers.heard.is_empty() && next.is_none_or(|(key, _)| key.tick > self.now()) {
                self.move_cursor(Cursor::end_of(self.now(), Phase::LAST));
                progress.awaits_handler = self.answer();
                progress.backlog = progress.awaits_handler;
                if progress.backlog { break } else { continue }
            }
            let Some((key, source)) = next.filter(|(key, _)| key.tick <= stop) else { break };
            progress.facts_full = self.undrained_facts() >= self.caps.undrained_facts;
            progress.backlog = budget.is_spent() || progress.facts_full;
            if progress.backlog {
                break;
            }
            match source {
                Source::Lookout(lookout) => self.look(lookout, key, &mut budget),
                Source::Queue if !self.queue.is_settled() => self.state.queue.settle(),
                _ if self.state.searches.go_on(&mut budget) => {}
                _ => self.run_job(key, source, &mut budget),
            }
            budget.spend(1);
        }
        self.state.subject = None;
        if !progress.backlog {
            self.move_cursor(self.cursor.max(Cursor::end_of(stop, Phase::LAST)));
        }
        Progress { jobs: self.jobs_run - before, unspent: budget.remaining(), ..progress }
    }

    /// When work is next due. A host may sleep until then.
    pub fn next_due(&self) -> Option<Tick> {
        self.next_work().map(|(key, _)| key.tick).filter(|&tick| tick <= Tick::MAX)
    }

    /// What the next unit of budget will begin, unless that is a lookout's search for work, or more of a long search for
    /// a way.
    pub fn next_job(&self) -> Option<Upcoming> {
        let (Cursor { tick, phase, id, .. }, source) =
            self.next_work().filter(|_| !self.searches.is_busy())?;
        let payload = match source {
            Source::Command => {
                let (_, command) = self.commands.first()?;
                let (name, fields) = (command.name(), command.fields(&self.mechanics));
                return Some(Upcoming { tick, phase, id, name, fields });
            }
            Source::Queue if !self.queue.is_settled() => return None,
            Source::Queue => self.pending(id).find(|job| (job.0, job.1) == (tick, phase))?.2,
            Source::Plan => &self.plan.last()?.payload,
            Source::Lookout(_) => return None,
        };
        self.upcoming(tick, phase, id, payload)
    }

    /// Every mechanic's pending jobs for a record, soonest first.
    pub fn jobs_of(&self, id: Id) -> Vec<Upcoming> {
        let describe = |(tick, phase, payload)| self.upcoming(tick, phase, id, payload);
        let mut jobs: Vec<_> = self.pending(id).filter_map(describe).collect();
        jobs.sort_by_key(|job| (job.tick, job.phase));
        jobs
    }

    fn upcoming(&self, tick: Tick, phase: Phase, id: Id, payload: &Payload) -> Option<Upcoming> {
        let mechanic = self.mechanics.mechanic(payload.mechanic)?;
        Some(Upcoming { tick, phase, id, name: mechanic.name, fields: (mechanic.describe)(&payload.bytes)? })
    }

    /// How many jobs and commands are due by the horizon and have not run. A review that has still
    /// to find its jobs counts as one.
    pub fn backlog(&self) -> u64 {
        let Some(horizon) = self.horizon.filter(|&horizon| self.next_due().is_some_and(|due| due <= horizon))
        else {
            return 0;
        };
        let commands = self.commands.iter().take_while(|((tick, ..), _)| *tick <= horizon).count();
        let queued = self.queue.iter().take_while(|key| key.due <= horizon).count();
        (commands + queued + self.plan.len()).max(1) as u64
    }

    #[inline]
    fn next_work(&self) -> Option<(Cursor, Source)> {
        let mut next = self.plan.last().map(|job| (Cursor::at(self.now(), job.phase, job.id), Source::Plan));
        let mut consider = |key: Cursor, source: Source| {
            if next.is_none_or(|next| (key, source) < next) {
                next = Some((key, source));
            }
        };
        if let Some(((tick, source, _), _)) = self.commands.first() {
            consider(Cursor::at(tick, Phase::COMMAND, Id(source.into())), Source::Command);
        }
        if let Some(key) = self.queue.peek() {
            consider(Cursor::at(key.due, key.phase, Id(key.entity)), Source::Queue);
        }
        for (position, lookout) in self.mechanics.0.lookouts.iter().enumerate() {
            let passed = self.cursor >= Cursor::end_of(self.now(), lookout.phase);
            let from = if passed { self.now().next() } else { self.now() };
            // Asking costs a call, so ask only if the answer could come first.
            if next.is_none_or(|(key, _)| Cursor::end_of(from, lookout.phase) < key)
                && let Some(index) = self.indexes[lookout.mechanic].as_deref()
                && let Some(tick) = (lookout.next)(index as &dyn Any, self, from)
            {
                let found = (Cursor::end_of(tick.max(from), lookout.phase), Source::Lookout(position));
                next = Some(next.map_or(found, |next| next.min(found)));
            }
        }
        next
    }

    #[inline]
    fn move_cursor(&mut self, to: Cursor) {
        if to.tick != self.now() {
            self.state.tally.spawned = [0; 2];
        }
        self.state.cursor = to;
    }

    fn look(&mut self, position: usize, key: Cursor, budget: &mut Budget) {
        let lookout = &self.mechanics.0.lookouts[position];
        let Some(mut index) = self.state.indexes[lookout.mechanic].take() else { return };
        let (mut scratch, earlier) = (core::mem::take(&mut self.state.scratch.bytes), self.plan.len());
        let done = (lookout.look)(&mut *index, &self.state, key.tick, budget, &mut self.plan, &mut scratch);
        (self.state.indexes[lookout.mechanic], self.state.scratch.bytes) = (Some(index), scratch);
        if !done {
            return self.plan.truncate(earlier);
        }
        if self.plan.len() > earlier {
            self.state.tally.uses(lookout.mechanic);
            // The plan runs from its end, and equal keys must run in the order in which they were added.
            self.plan[earlier..].reverse();
            self.plan.rotate_left(earlier);
            self.plan.sort_by_key(|job| Reverse((job.phase, job.id)));
        }
        self.move_cursor(key);
    }

    fn run_job(&mut self, key: Cursor, source: Source, budget: &mut Budget) {
        let before = (self.cursor, self.tally.spawned);
        self.move_cursor(key);
        self.state.subject = Some(key.id);
        if self.jobs_run % BATCH as u64 == BATCH as u64 - 1 {
            self.fetch_ahead(source);
        }
        let drafted = if source == Source::Command { self.draft_next(budget) } else { None };
        let stands = drafted.unwrap_or_else(|| {
            self.state.searches.allow(*budget);
            if source == Source::Command {
                self.run_command(budget)
            } else {
                self.run_due(key, source, budget)
            }
        });
        if stands {
            self.jobs_run = self.jobs_run.saturating_add(1);
        } else {
            (self.state.cursor, self.state.tally.spawned) = before;
        }
    }

    /// Runs a job, and says whether it stands.
    #[inline]
    fn run_due(&mut self, key: Cursor, source: Source, budget: &mut Budget) -> bool {
        let layer = layer_of(key.phase);
        let mut tx = Transaction::begin(&mut self.state, &self.mechanics, layer, None);
        let start = tx.savepoint();
        let payload = match (source, layer) {
            (Source::Queue, Layer::World) => tx.take_job::<false>(key.id),
            (Source::Queue, Layer::Presence) => tx.take_job::<true>(key.id),
            _ => self.plan.last().map(|job| job.payload.clone()),
        };
        if let Some(payload) = payload
            && let Some(mechanic) = self.mechanics.mechanic(payload.mechanic)
            && let Err(refusal) = tx.attempt(|tx| (mechanic.run)(tx, key.id, &payload.bytes))
        {
            let failed =
                JobFailed { reason: refusal.code().into(), message: tx.with_names(refusal.message()) };
            tx.record_failure(key.id, &failed);
            // A retry that is refused too is not tried again; the fact above is all that is left of the job.
            let _ = tx.attempt(|tx| (mechanic.retry)(tx, key.id, &payload.bytes));
        } else if let Some(refusal) = tx.capped.take() {
            tx.reject(Some(&key.id.into()), &refusal);
        }
        let stands = tx.state.searches.settle(budget);
        match source {
            _ if !stands => tx.roll_back(&start),
            Source::Queue => tx.state.queue.pop(),
            _ => drop(self.plan.pop()),
        }
        tx.commit();
        stands
    }

    /// Fetches the records of the next few commands or jobs.
    fn fetch_ahead(&mut self, source: Source) {
        let mut ids = SmallVec::<[Id; BATCH]>::new();
        match source {
            Source::Command => {
                self.commands.soon().take(BATCH).for_each(|command| prefetch(&*command.action));
                ids.extend(
                    self.commands.soon().take(BATCH).filter_map(Command::subject).map(crate::Name::id),
                );
            }
            Source::Queue => ids.extend(self.queue.soonest().take(BATCH)),
            // A lookout has just had the records of its jobs.
            _ => {}
        }
        self.state.fetch_usual(&ids);
    }

    /// Runs the next command, and says whether it stands.
    fn run_command(&mut self, budget: &mut Budget) -> bool {
        let Some((_, command)) = self.commands.first() else { return true };
        let (layer, subject) = command.action.layer_and_subject();
        self.state.subject = Some(subject.map_or(Id::WORLD, crate::Name::id));
        let mut tx = Transaction::begin(&mut self.state, &self.mechanics, layer, command.tag);
        let start = tx.savepoint();
        if let Some(refusal) =
            tx.attempt_from(&start, |tx| command.action.run(tx)).err().or_else(|| tx.capped.take())
        {
            tx.reject(subject, &refusal);
        }
        let stands = tx.state.searches.settle(budget);
        if stands {
            drop(self.commands.pop())
        } else {
            tx.roll_back(&start)
        }
        tx.commit();
        stands
    }
}

impl Transaction<'_> {
    /// Records a `rejected` fact, for a command or for one part of one whose other parts stand.
    pub fn reject(&mut self, subject: Option<&crate::Name>, refusal: &Refusal) {
        let id = subject.map_or(Id::WORLD, crate::Name::id);
        let name =
            subject.and_then(crate::Name::text).filter(|_| self.name(id).text().is_none()).map(String::from);
        self.capped = None;
        let message = self.with_names(refusal.message());
        self.record_failure(id, &Rejected { reason: refusal.code().into(), message, name });
    }

    /// A failure is on record even if a listener refuses it.
    fn record_failure<E: Event>(&mut self, subject: Id, failure: &E) {
        if self.attempt(|tx| tx.record(subject, None, failure)).is_err() {
            let _ = self.record_quietly(subject, None, failure);
        }
    }
}
