//! What a run was like for a player: the figures that settings are tuned by.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::ControlFlow,
};

use farfield_core::{
    Fact, Id, Name, Tick, World,
    fact::{
        Dematerialised, DormancyReason, Eliminated, EliminationReason, Materialised, Rejected, SpawnRefused,
    },
};

use super::{Script, TuningError};
use crate::ReplayError;

/// One figure of a run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Metric {
    /// Its name in JSON and CSV.
    pub key: &'static str,
    /// Its name for people.
    pub label: &'static str,
    /// Its value for a run.
    pub of: fn(&Tally) -> f64,
}

const fn metric(key: &'static str, label: &'static str, of: fn(&Tally) -> f64) -> Metric {
    Metric { key, label, of }
}

fn seconds(ms: u64) -> f64 {
    ms as f64 / 1000.0
}

/// Every figure, in the order of a report.
pub const METRICS: &[Metric] = &[
    metric("refusals", "refusals", |it| it.refusals as f64),
    metric("wait_s", "seconds waited", |it| {
        seconds(it.waited.values().fold(0, |sum, ms| ms.saturating_add(sum)))
    }),
    metric("longest_wait_s", "longest wait, seconds", |it| seconds(it.longest.as_ref().map_or(0, |it| it.0))),
    metric("late", "late spawns", |it| it.late as f64),
    metric("flips", "flips", |it| (it.spawns + it.despawns) as f64),
    metric("spawns", "spawns", |it| it.spawns as f64),
    metric("despawns", "despawns", |it| it.despawns as f64),
    metric("evictions", "evictions", |it| it.evictions as f64),
    metric("reached", "eliminated by reach", |it| it.reached as f64),
    metric("peak_agents", "peak agents", |it| it.peak_agents as f64),
    metric("mean_agents", "mean agents", |it| (it.agent_ms * 100 / u128::from(it.ms.max(1))) as f64 / 100.0),
    metric("rejected", "rejected commands", |it| it.rejected as f64),
    metric("never_shown", "forces that never appear", |it| it.never_shown().count() as f64),
];

/// The counts behind [`METRICS`].
#[derive(Debug, Default)]
pub struct Tally {
    refusals: u64,
    late: u64,
    spawns: u64,
    despawns: u64,
    evictions: u64,
    reached: u64,
    /// Commands that the state refused.
    pub rejected: u64,
    peak_agents: u64,
    agent_ms: u128,
    ms: u64,
    /// The milliseconds that each force has waited in all. A wait that outlasts the run ends with it.
    pub waited: BTreeMap<Id, u64>,
    /// The longest wait in milliseconds, and whose it was.
    pub longest: Option<(u64, Name)>,
    waiting_since: BTreeMap<Id, Tick>,
    shown: BTreeSet<Id>,
}

impl Tally {
    /// The forces that were refused, and were not on stage at any time of the run.
    pub fn never_shown(&self) -> impl Iterator<Item = Id> {
        self.waited.keys().copied().filter(|id| !self.shown.contains(id))
    }

    /// Runs a script to its end, unless `progress` cancels it.
    pub fn of(
        script: &mut Script,
        mut progress: impl FnMut(Tick) -> ControlFlow<()>,
    ) -> Result<Tally, TuningError> {
        let (start, before, end) = (script.world().now(), script.world().status(), script.end());
        let waiting = script.world().forces().filter(|force| force.is_waiting());
        let mut tally =
            Tally { waiting_since: waiting.map(|force| (force.id(), start)).collect(), ..Tally::default() };
        tally.shown.extend(script.world().physical_forces().map(|force| force.id()));
        let (mut last, mut agents, mut more) = (start, before.active_agents, true);
        while more {
            more = script.step(end, |world, fact| tally.note(world, &fact))?;
            let (world, status) = (script.world(), script.world().status());
            tally.agent_ms += u128::from(agents) * u128::from((world.now() - last).0);
            (last, agents) = (world.now(), status.active_agents);
            if !more {
                farfield_core::check_pools(world).map_err(TuningError::Settings)?;
            }
            // The world's own peak sees within a tick, but may be from before the recording.
            let peak = if status.peak_agents > before.peak_agents { status.peak_agents } else { agents };
            tally.peak_agents = tally.peak_agents.max(peak);
            // No fact marks a wait that ends because the observer has gone.
            if status.waiting != tally.waiting_since.len() as u64 {
                tally.end_waits(world, |id| world.force(id).is_none_or(|force| !force.is_waiting()));
            }
            if progress(last).is_break() {
                return Err(ReplayError::Cancelled.into());
            }
        }
        tally.end_waits(script.world(), |_| true);
        tally.ms = (last - start).0;
        Ok(tally)
    }

    fn note(&mut self, world: &World, fact: &Fact) {
        if fact.is::<SpawnRefused>() {
            self.refusals += 1;
            self.end_wait(world, fact.subject());
            self.waiting_since.insert(fact.subject(), fact.tick());
        } else if let Some(spawn) = fact.get::<Materialised>() {
            self.spawns += 1;
            self.shown.insert(fact.subject());
            self.late += u64::from(spawn.late);
            self.end_wait(world, fact.subject());
        } else if let Some(despawn) = fact.get::<Dematerialised>() {
            self.despawns += 1;
            // One that began in standby has had no `materialised`.
            self.shown.insert(fact.subject());
            self.evictions += u64::from(despawn.reason == DormancyReason::Evicted);
        } else if let Some(end) = fact.get::<Eliminated>() {
            self.reached += u64::from(end.reason == EliminationReason::Reached);
        } else {
            self.rejected += u64::from(fact.is::<Rejected>());
        }
    }

    fn end_waits(&mut self, world: &World, over: impl Fn(Id) -> bool) {
        let ended: Vec<Id> = self.waiting_since.keys().copied().filter(|&id| over(id)).collect();
        ended.into_iter().for_each(|id| self.end_wait(world, id));
    }

    fn end_wait(&mut self, world: &World, id: Id) {
        let Some(since) = self.waiting_since.remove(&id) else { return };
        let ms = (world.now() - since).0;
        *self.waited.entry(id).or_default() += ms;
        if self.longest.as_ref().is_none_or(|longest| ms > longest.0) {
            self.longest = Some((ms, world.name(id)));
        }
    }
}
