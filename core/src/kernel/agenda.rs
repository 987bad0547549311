//! Pending jobs. Each record's jobs are themselves a record, so they are undone, saved and
//! checksummed as any other; the scheduler's queue is the index that orders them.

use farfield_scheduler::{JobKey, Phase, Tick};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    mechanic::Mechanic,
    registry::{Mechanics, unregistered},
    settings::{MAX_JOBS, MAX_JOBS_PER_RECORD, MAX_JOBS_PER_TICK, MAX_PRESENCE_JOBS, has_room},
    state::State,
    table::{Layer, Record, Role},
    transaction::Transaction,
    version::stored_code,
};
use crate::{Id, Refusal, codec, require};

/// A job's phase decides its layer, so two layers' jobs never tie.
pub(crate) fn layer_of(phase: Phase) -> Layer {
    if phase >= Phase::REVIEW { Layer::Presence } else { Layer::World }
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Payload {
    pub(crate) mechanic: u32,
    pub(crate) bytes: SmallVec<[u8; 16]>,
}

impl Clone for Payload {
    #[inline]
    fn clone(&self) -> Payload {
        Payload { mechanic: self.mechanic, bytes: SmallVec::from_slice(&self.bytes) }
    }
}

impl Payload {
    pub(crate) fn validate(&self, state: &State) -> Result<(), Refusal> {
        let entry = state.mechanics().mechanic(self.mechanic).filter(|entry| entry.job_code == self.mechanic);
        let sound = entry.and_then(|entry| (entry.describe)(&self.bytes));
        sound.map(drop).ok_or_else(|| Refusal::malformed("a pending job does not decode"))
    }

    fn job<M: Mechanic>(&self) -> Option<M::Job> {
        let code = const { stored_code(M::NAME, M::JOB_VERSION) };
        (self.mechanic == code).then(|| codec::decode(&self.bytes)).flatten()
    }

    /// Gives a loaded job the present form of its mechanic's jobs.
    pub(crate) fn upgrade(&mut self, mechanics: &Mechanics) -> Result<(), Refusal> {
        if let Some(entry) = mechanics.mechanic(self.mechanic).filter(|entry| entry.job_code != self.mechanic)
        {
            let bytes = (entry.upgrade_job)(mechanics.0.mechanic_codes.version(self.mechanic), &self.bytes);
            let bytes = bytes.ok_or_else(|| Refusal::malformed("a pending job does not decode"))?;
            *self = Payload { mechanic: entry.job_code, bytes: bytes.into() };
        }
        Ok(())
    }
}

/// A job that a lookout has found for the present tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Planned {
    pub(crate) phase: Phase,
    pub(crate) id: Id,
    pub(crate) payload: Payload,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pending {
    /// In a frozen agenda, the time that was left.
    due: Tick,
    phase: Phase,
    payload: Payload,
    /// Finds it in the queue, and means nothing elsewhere.
    #[serde(skip)]
    seq: u64,
}

impl Pending {
    fn key(&self, id: Id) -> JobKey {
        JobKey { due: self.due, phase: self.phase, entity: id.0, seq: self.seq }
    }
}

/// One record's jobs in one layer, in the order in which they will run.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Agenda<const PRESENCE: bool> {
    frozen: bool,
    jobs: SmallVec<[Pending; 1]>,
}

/// Every job copies its agenda to the undo log, and nearly all have one job or none.
impl<const PRESENCE: bool> Clone for Agenda<PRESENCE> {
    #[inline]
    fn clone(&self) -> Self {
        let jobs = match &self.jobs[..] {
            [] => SmallVec::new(),
            [job] => SmallVec::from_buf([job.clone()]),
            jobs => SmallVec::from_vec(jobs.to_vec()),
        };
        Agenda { frozen: self.frozen, jobs }
    }
}

impl<const PRESENCE: bool> Agenda<PRESENCE> {
    fn is_idle(&self) -> bool {
        self.jobs.is_empty() && !self.frozen
    }
}

impl<const PRESENCE: bool> Record for Agenda<PRESENCE> {
    const FAMILY: &'static str = if PRESENCE { "world.presence_jobs" } else { "world.jobs" };
    const LAYER: Layer = if PRESENCE { Layer::Presence } else { Layer::World };
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        let placed = |job: &Pending| {
            let ahead = self.frozen || state.cursor.is_before(job.due, job.phase, id);
            ahead && job.due <= Tick::MAX && job.phase > Phase::COMMAND && layer_of(job.phase) == Self::LAYER
        };
        let ordered = self.jobs.is_sorted_by_key(|job| (job.due, job.phase));
        let sound = !self.is_idle() && ordered && self.jobs.iter().all(placed);
        require!(sound, "malformed", "the jobs of {} are out of order", state.quoted(id));
        self.jobs.iter().try_for_each(|job| job.payload.validate(state))
    }
}

/// The key of the last work done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Cursor {
    pub(crate) tick: Tick,
    pub(crate) phase: Phase,
    pub(crate) id: Id,
    /// Whether nothing more may run at this key.
    pub(crate) closed: bool,
}

impl Cursor {
    pub(crate) const START: Cursor = Cursor { tick: Tick::ZERO, phase: Phase(0), id: Id(0), closed: false };

    pub(crate) fn at(tick: Tick, phase: Phase, id: Id) -> Cursor {
        Cursor { tick, phase, id, closed: false }
    }

    pub(crate) fn end_of(tick: Tick, phase: Phase) -> Cursor {
        Cursor { tick, phase, id: Id(u64::MAX), closed: true }
    }

    /// Whether a new job at this key would still come after the cursor.
    pub(crate) fn is_before(self, tick: Tick, phase: Phase, id: Id) -> bool {
        self <= Cursor::at(tick, phase, id)
    }
}

impl State {
    /// The mechanic's pending jobs for a record, each with its tick. A frozen job has the tick that
    /// it would have if it thawed now.
    pub fn jobs<M: Mechanic>(&self, id: Id) -> impl Iterator<Item = (Tick, M::Job)> + '_ {
        self.pending(id).filter_map(|(due, _, payload)| Some((due, payload.job::<M>()?)))
    }

    pub(crate) fn pending(&self, id: Id) -> impl Iterator<Item = (Tick, Phase, &Payload)> {
        let world = self.get::<Agenda<false>>(id).map(|agenda| (agenda.frozen, &agenda.jobs));
        let presence = self.get::<Agenda<true>>(id).map(|agenda| (agenda.frozen, &agenda.jobs));
        world.into_iter().chain(presence).flat_map(|(frozen, jobs)| {
            let since = if frozen { self.now().0 } else { 0 };
            jobs.iter().map(move |job| (Tick(job.due.0 + since), job.phase, &job.payload))
        })
    }

    /// Whether the record's world jobs are frozen.
    pub fn is_frozen(&self, id: Id) -> bool {
        self.get::<Agenda<false>>(id).is_some_and(|agenda| agenda.frozen)
    }

    /// Upgrades every loaded job.
    pub(crate) fn upgrade_jobs<const PRESENCE: bool>(&mut self) -> Result<(), Refusal> {
        let Some(table) = self.tables.of_mut::<Agenda<PRESENCE>>(&self.mechanics) else { return Ok(()) };
        let mut jobs = table.records.iter_mut().flat_map(|(_, agenda)| &mut agenda.jobs);
        jobs.try_for_each(|job| job.payload.upgrade(&self.mechanics))
    }

    /// Puts every loaded job in the queue.
    pub(crate) fn requeue<const PRESENCE: bool>(&mut self) -> Result<(), Refusal> {
        let Some(table) = self.tables.of_mut::<Agenda<PRESENCE>>(&self.mechanics) else { return Ok(()) };
        for (id, agenda) in table.records.iter_mut() {
            self.tally.jobs[usize::from(PRESENCE)] += agenda.jobs.len() as u64;
            for job in agenda.jobs.iter_mut().filter(|_| !agenda.frozen) {
                job.seq = self.queue.schedule(job.due, job.phase, id)?.seq;
            }
        }
        Ok(())
    }
}

impl Transaction<'_> {
    /// Schedules a job for a record. One whose key would come before the running job's is due on the
    /// next tick, and one due after the last tick never runs, so is not kept.
    ///
    /// Phases from [`Phase::REVIEW`] on are the presence layer's.
    pub fn schedule<M: Mechanic>(
        &mut self,
        due: Tick,
        phase: Phase,
        id: Id,
        job: &M::Job,
    ) -> Result<(), Refusal> {
        let payload = self.payload::<M>(job)?;
        if !M::BOUNDED {
            self.room_for_job::<M>(phase, id)?;
        }
        self.add_job(due, phase, id, payload)
    }

    /// Refuses a job that would pass a cap. A record has room for so many jobs of each mechanic.
    pub(crate) fn room_for_job<M: Mechanic>(&self, phase: Phase, id: Id) -> Result<(), Refusal> {
        let (layer, code) = (layer_of(phase) as usize, const { stored_code(M::NAME, M::JOB_VERSION) });
        has_room(self.tally.jobs[layer], self.caps.jobs[layer], [&MAX_JOBS, &MAX_PRESENCE_JOBS][layer])?;
        let own = self.pending(id).filter(|(.., payload)| payload.mechanic == code).count();
        has_room(own as u64, self.caps.jobs_per_record, &MAX_JOBS_PER_RECORD)
    }

    /// Schedules a job unless the record has an equal one pending, and says whether it did.
    pub fn schedule_once<M: Mechanic>(
        &mut self,
        due: Tick,
        phase: Phase,
        id: Id,
        job: &M::Job,
    ) -> Result<bool, Refusal> {
        let payload = self.payload::<M>(job)?;
        if self.pending(id).any(|(_, _, other)| *other == payload) {
            return Ok(false);
        }
        self.schedule::<M>(due, phase, id, job).map(|()| true)
    }

    /// Cancels those of the mechanic's jobs for a record that `unwanted` picks, and counts them.
    pub fn cancel<M: Mechanic>(&mut self, id: Id, unwanted: impl Fn(&M::Job) -> bool) -> usize {
        let picked = |payload: &Payload| payload.job::<M>().is_some_and(|job| unwanted(&job));
        self.drop_jobs::<false>(id, &picked) + self.drop_jobs::<true>(id, &picked)
    }

    /// Cancels all of the mechanic's jobs for a record, which takes no decoding.
    #[inline]
    pub(crate) fn cancel_each<M: Mechanic>(&mut self, id: Id) {
        let picked = |payload: &Payload| payload.mechanic == const { stored_code(M::NAME, M::JOB_VERSION) };
        self.drop_jobs::<false>(id, &picked);
        self.drop_jobs::<true>(id, &picked);
    }

    /// Cancels every mechanic's jobs for a record, and thaws it.
    pub fn cancel_all(&mut self, id: Id) {
        self.drop_jobs::<false>(id, &|_| true);
        self.drop_jobs::<true>(id, &|_| true);
        self.remove::<Agenda<false>>(id);
    }

    /// Stops the clock of a record's world jobs, those scheduled later included.
    pub fn freeze(&mut self, id: Id) -> Result<(), Refusal> {
        let mut agenda = self.get::<Agenda<false>>(id).cloned().unwrap_or_default();
        if agenda.frozen {
            return Ok(());
        }
        for job in &mut agenda.jobs {
            self.state.scratch.cancelled.push(job.key(id));
            job.due = Tick((job.due - self.now()).0);
        }
        self.put(id, Agenda { frozen: true, ..agenda })
    }

    /// Starts that clock again: each job is due after the time that it had left.
    pub fn thaw(&mut self, id: Id) -> Result<(), Refusal> {
        let Some(agenda) = self.get::<Agenda<false>>(id).filter(|agenda| agenda.frozen).cloned() else {
            return Ok(());
        };
        self.state.tally.jobs[Layer::World as usize] -= agenda.jobs.len() as u64;
        self.remove::<Agenda<false>>(id);
        let now = self.now().0;
        agenda
            .jobs
            .into_iter()
            .try_for_each(|job| self.add_job(Tick(now + job.due.0), job.phase, id, job.payload))
    }

    #[inline]
    fn payload<M: Mechanic>(&mut self, job: &M::Job) -> Result<Payload, Refusal> {
        let mechanic = const { stored_code(M::NAME, M::JOB_VERSION) };
        let position = self.mechanics.0.mechanic_codes.position(mechanic);
        if position >= self.mechanics.0.mechanics.len() {
            return Err(unregistered("mechanic", M::NAME));
        }
        self.state.tally.uses(position);
        Ok(Payload { mechanic, bytes: SmallVec::from_slice(self.encode(job)?) })
    }

    fn add_job(&mut self, due: Tick, phase: Phase, id: Id, payload: Payload) -> Result<(), Refusal> {
        require!(phase > Phase::COMMAND, "malformed", "a job's phase must come after that of commands");
        match layer_of(phase) {
            Layer::World => self.add_to_agenda::<false>(due, phase, id, payload),
            Layer::Presence => self.add_to_agenda::<true>(due, phase, id, payload),
        }
    }

    fn add_to_agenda<const PRESENCE: bool>(
        &mut self,
        due: Tick,
        phase: Phase,
        id: Id,
        payload: Payload,
    ) -> Result<(), Refusal> {
        let (layer, now) = (usize::from(PRESENCE), self.now());
        let frozen = self.get::<Agenda<PRESENCE>>(id).is_some_and(|old| old.frozen);
        let due = due.max(now);
        let due = if frozen || self.cursor.is_before(due, phase, id) { due } else { now.next() };
        if due > Tick::MAX {
            return Ok(());
        }

        let mut job = Pending { due: Tick((due - now).0), phase, payload, seq: 0 };
        if !frozen {
            if due == now {
                has_room(self.tally.spawned[layer], self.caps.jobs_per_tick, &MAX_JOBS_PER_TICK)?;
                self.state.tally.spawned[layer] += 1;
            }
            let key = self.state.queue.schedule(due, phase, id)?;
            self.state.scratch.scheduled.push(key);
            (job.due, job.seq) = (due, key.seq);
        }
        self.state.tally.jobs[layer] += 1;
        match self.edit::<Agenda<PRESENCE>>(id) {
            Some(agenda) => {
                let at = agenda.jobs.partition_point(|other| (other.due, other.phase) <= (job.due, phase));
                agenda.jobs.insert(at, job);
                Ok(())
            }
            None => self.put(id, Agenda::<PRESENCE> { frozen: false, jobs: SmallVec::from_buf([job]) }),
        }
    }

    #[inline(always)]
    fn drop_jobs<const PRESENCE: bool>(&mut self, id: Id, picked: &dyn Fn(&Payload) -> bool) -> usize {
        let any = self
            .get::<Agenda<PRESENCE>>(id)
            .is_some_and(|old| old.jobs.iter().any(|job| picked(&job.payload)));
        if any { self.drop_picked::<PRESENCE>(id, picked) } else { 0 }
    }

    fn drop_picked<const PRESENCE: bool>(&mut self, id: Id, picked: &dyn Fn(&Payload) -> bool) -> usize {
        let mut cancelled = core::mem::take(&mut self.state.scratch.cancelled);
        let dropped = self.edit::<Agenda<PRESENCE>>(id).map_or(0, |Agenda { frozen, jobs }| {
            let before = jobs.len();
            jobs.retain(|job| {
                let unwanted = picked(&job.payload);
                cancelled.extend((unwanted && !*frozen).then(|| job.key(id)));
                !unwanted
            });
            before - jobs.len()
        });
        self.state.scratch.cancelled = cancelled;
        self.state.tally.jobs[usize::from(PRESENCE)] -= dropped as u64;
        self.state.scratch.emptied.push((Agenda::<PRESENCE>::LAYER, id));
        dropped
    }

    /// Takes a record's first job, which the queue has just given up.
    #[inline]
    pub(crate) fn take_job<const PRESENCE: bool>(&mut self, id: Id) -> Option<Payload> {
        let agenda = self.edit::<Agenda<PRESENCE>>(id).filter(|agenda| !agenda.jobs.is_empty())?;
        let payload = agenda.jobs.remove(0).payload;
        self.state.tally.jobs[usize::from(PRESENCE)] -= 1;
        self.state.scratch.emptied.push((Agenda::<PRESENCE>::LAYER, id));
        Some(payload)
    }

    /// An agenda that has been emptied stays until the job ends, since most are filled again.
    #[inline]
    pub(crate) fn drop_idle_agendas(&mut self) {
        while let Some((layer, id)) = self.state.scratch.emptied.pop() {
            match layer {
                Layer::World => {
                    self.get::<Agenda<false>>(id).is_some_and(Agenda::is_idle)
                        && self.remove::<Agenda<false>>(id)
                }
                Layer::Presence => {
                    self.get::<Agenda<true>>(id).is_some_and(Agenda::is_idle)
                        && self.remove::<Agenda<true>>(id)
                }
            };
        }
    }
}
