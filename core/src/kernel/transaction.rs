//! The only way to change a world: records, jobs, facts and counts succeed or roll back together.

use alloc::vec::Vec;
use core::{
    any::{Any, TypeId},
    ops::{Deref, Range},
};

use farfield_scheduler::Random;
use serde::Serialize;
use smallvec::SmallVec;

use super::{
    command::{Action, AnyAction, Command},
    draft::{STRIDE, pause},
    fact::{Event, Fact, FactId},
    mechanic::Signal,
    registry::{EventEntry, Hearer, Listener, Mechanics, Watcher, unregistered},
    revise::Former,
    segment::{Entry, Mark},
    settings::{MAX_RECORDS, has_room},
    state::{State, Tables, Tally},
    table::{Layer, Record, Role, Table},
    version::stored_code,
};
use crate::{
    Id, Refusal, Totals,
    codec::{self, code},
    kernel::failure,
    require,
};

/// The families of settings are registered first, and then those of jobs.
const SETTING_FAMILIES: usize = 2;
const KERNEL_FAMILIES: usize = 4;

/// How deep facts may cause facts, and commands issue commands.
const MAX_DEPTH: u8 = 32;

/// A change this large to a family rebuilds the indexes that watch it, which is quicker.
fn is_bulk(writes: usize, records: impl FnOnce() -> usize) -> bool {
    writes > 4096 && writes > records() / 4
}

/// A point to roll back to.
pub(crate) struct Savepoint {
    /// The length of the undo log of each table touched so far.
    writes: SmallVec<[usize; 8]>,
    facts: [Mark; 2],
    scheduled: usize,
    cancelled: usize,
    tally: Tally,
}

/// Keeps the undo logs of a long loop short. Each edit copies its record, so a fleet that gains its
/// members one by one would otherwise take memory by the square of their number.
pub(crate) struct Batch {
    start: Savepoint,
    steps: usize,
    /// The length of each touched table's log when it was last thinned.
    thinned: SmallVec<[usize; 8]>,
}

impl Batch {
    pub(crate) fn begin(tx: &Transaction<'_>) -> Batch {
        Batch { start: tx.savepoint(), steps: 0, thinned: SmallVec::new() }
    }

    /// Ends one turn of the loop. No savepoint that was taken since it began may be used again.
    pub(crate) fn step(&mut self, tx: &mut Transaction<'_>) {
        self.steps += 1;
        if !self.steps.is_multiple_of(64) {
            return;
        }
        let State { tables, scratch, .. } = &mut *tx.state;
        self.thinned.resize(scratch.touched.len(), 0);
        for (order, (&position, thinned)) in scratch.touched.iter().zip(&mut self.thinned).enumerate() {
            let (table, start) =
                (&mut tables.0[position], self.start.writes.get(order).copied().unwrap_or(0));
            if table.writes() - start > 2 * *thinned {
                table.thin(start);
                *thinned = table.writes() - start;
            }
        }
    }
}

/// One job's view of the world. It dereferences to [`State`], which shows the job's own writes.
#[derive(Debug)]
pub struct Transaction<'a> {
    pub(crate) state: &'a mut State,
    pub(crate) mechanics: &'a Mechanics,
    layer: Layer,
    tag: Option<u64>,
    /// What facts cite if they are given no cause; see [`issue_for`](Transaction::issue_for).
    pub(crate) cause: Option<FactId>,
    pub(super) depth: u8,
    /// While a revision publishes a definition, the records that have made way for it.
    pub(super) formers: Option<Vec<Former>>,
    /// The first cap that refused a part of the job.
    pub(crate) capped: Option<Refusal>,
}

impl Deref for Transaction<'_> {
    type Target = State;

    #[inline]
    fn deref(&self) -> &State {
        self.state
    }
}

impl<'a> Transaction<'a> {
    pub(crate) fn begin(
        state: &'a mut State,
        mechanics: &'a Mechanics,
        layer: Layer,
        tag: Option<u64>,
    ) -> Self {
        Transaction { state, mechanics, layer, tag, cause: None, depth: 0, formers: None, capped: None }
    }

    #[inline]
    fn touch_table(&mut self, position: usize) {
        #[allow(clippy::manual_contains, reason = "`contains` is made for long lists")]
        if !self.state.scratch.touched.iter().any(|&other| other == position)
            && let Some(family) = self.mechanics.0.families.get(position)
        {
            self.state.scratch.touched.push(position);
            self.state.tally.uses(family.mechanic);
        }
    }

    #[inline]
    fn table_mut<R: Record>(&mut self) -> Option<&mut Table<R>> {
        let position = Tables::position::<R>(self.mechanics);
        self.touch_table(position);
        (&mut **self.state.tables.0.get_mut(position)? as &mut dyn Any).downcast_mut()
    }

    /// Adds or replaces a record.
    #[inline]
    pub fn put<R: Record>(&mut self, id: Id, record: R) -> Result<(), Refusal> {
        let cap = self.caps.records;
        self.state.filled.insert(const { code(R::FAMILY) });
        let table = self.table_mut::<R>().ok_or_else(|| unregistered("family", R::FAMILY))?;
        let count = table.records.len() as u64;
        if R::LAYER == Layer::World && count >= cap && table.records.get(id).is_none() {
            return has_room(count, cap, &MAX_RECORDS).map_err(|full| full.within(R::FAMILY));
        }
        table.put(id, record);
        Ok(())
    }

    /// A record, to change in place.
    #[inline]
    pub fn edit<R: Record>(&mut self, id: Id) -> Option<&mut R> {
        self.table_mut()?.edit(id)
    }

    /// Changes a record that starts as its default and is not kept while it equals it.
    #[inline]
    pub fn modify<R, T>(&mut self, id: Id, change: impl FnOnce(&mut R) -> T) -> Result<T, Refusal>
    where
        R: Record + Default + PartialEq,
    {
        if let Some(record) = self.edit::<R>(id) {
            let result = change(record);
            if *record == R::default() {
                self.remove::<R>(id);
            }
            return Ok(result);
        }
        let mut record = R::default();
        let result = change(&mut record);
        if record != R::default() {
            self.put(id, record)?;
        }
        Ok(result)
    }

    /// Removes one family's record, and says whether there was one.
    #[inline]
    pub fn remove<R: Record>(&mut self, id: Id) -> bool {
        self.table_mut::<R>().is_some_and(|table| table.remove(id))
    }

    /// Shows a record to its watchers as if it had changed.
    pub fn touch<R: Record>(&mut self, id: Id) {
        self.table_mut::<R>().into_iter().for_each(|table| table.touch(id));
    }

    /// Removes the owner of an id and all that adds to it, and returns what they held.
    pub(crate) fn remove_whole(&mut self, id: Id) -> Totals {
        let mut held = Totals::default();
        for position in 0..self.tables.0.len() {
            let table = &self.tables.0[position];
            if table.about().role != Role::Apart && table.contains(id) {
                table.holds(Some(id), &mut held);
                self.touch_table(position);
                self.state.tables.0[position].remove(id);
            }
        }
        held
    }

    /// Draws that depend only on the world's seed and these three keys.
    pub fn random(&self, system: &str, id: Id, occurrence: u64) -> Random {
        Random::new(self.seed, system, id.0, occurrence)
    }

    #[inline]
    pub(crate) fn encode(&mut self, value: &impl Serialize) -> Result<&[u8], Refusal> {
        let bytes = &mut self.state.scratch.bytes;
        bytes.clear();
        require!(codec::encode(value, bytes), "malformed", "the value has no postcard encoding");
        Ok(bytes)
    }

    /// The number that the next world fact will have.
    pub fn next_fact(&self) -> FactId {
        FactId::new(Layer::World, self.history().count(Layer::World) + 1)
    }

    pub(crate) fn next_presence_fact(&self) -> FactId {
        FactId::new(Layer::Presence, self.history().count(Layer::Presence) + 1)
    }

    /// Records a fact, and tells its listeners. A world fact cannot cite a presence fact.
    pub fn record<E: Event>(
        &mut self,
        subject: Id,
        cause: Option<FactId>,
        event: &E,
    ) -> Result<FactId, Refusal> {
        let id = self.record_quietly(subject, cause, event)?;
        let entry = self.mechanics.event(const { code(E::NAME) });
        for (mechanic, listener) in entry.iter().flat_map(|entry| &entry.listeners) {
            if let Some(listener) = listener.downcast_ref::<Listener<E>>() {
                self.tell(*mechanic, |tx| listener(tx, id, subject, event))?;
            }
        }
        Ok(id)
    }

    /// Tells the mechanics that [hear](super::registry::Registrar::hear) this type of signal.
    pub fn signal<S: Signal>(&mut self, subject: Id, signal: &S) -> Result<(), Refusal> {
        for (_, mechanic, listener) in self.mechanics.0.hearers.iter().filter(|it| it.0 == TypeId::of::<S>())
        {
            if let Some(listener) = listener.downcast_ref::<Hearer<S>>() {
                self.tell(*mechanic, |tx| listener(tx, subject, signal))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn tell(
        &mut self,
        mechanic: usize,
        listen: impl FnOnce(&mut Self) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let before = (self.tally.used >> mechanic & 1 == 0).then(|| self.changes());
        self.nested(listen)?;
        // One that only issues others' commands has nothing of its own in a save, and is needed all the same.
        if before.is_some_and(|before| before != self.changes()) {
            self.state.tally.uses(mechanic);
        }
        Ok(())
    }

    /// A count that rises with every write and every fact.
    fn changes(&self) -> u64 {
        let writes = self.scratch.touched.iter().map(|&position| self.tables.0[position].writes() as u64);
        writes.chain(self.logs.iter().map(|log| log.count())).sum()
    }

    /// Records a fact of the presence layer, which no listener hears, whatever the layer of the job.
    pub(crate) fn record_for_host<E: Event>(
        &mut self,
        subject: Id,
        cause: Option<FactId>,
        event: &E,
    ) -> Result<FactId, Refusal> {
        let layer = core::mem::replace(&mut self.layer, Layer::Presence);
        let fact = self.record_quietly(subject, cause, event);
        self.layer = layer;
        fact
    }

    pub(crate) fn record_quietly<E: Event>(
        &mut self,
        subject: Id,
        cause: Option<FactId>,
        event: &E,
    ) -> Result<FactId, Refusal> {
        let (code, layer) = (const { stored_code(E::NAME, E::VERSION) }, E::LAYER.unwrap_or(self.layer));
        let cause = cause.or(self.cause);
        let &EventEntry { mechanic, kind, .. } =
            self.mechanics.event(code).ok_or_else(|| unregistered("fact", E::NAME))?;
        let citable = |cause: FactId| cause.layer() <= layer && self.history().has_had(cause);
        require!(cause.is_none_or(citable), "bad_cause", "a {:?} fact cannot cite that cause", E::NAME);
        self.encode(event)?;
        let State { logs, scratch, cursor, tally, handlers, .. } = &mut *self.state;
        tally.uses(mechanic);
        let after = logs[Layer::World as usize].count();
        let (payload, wording) = failure::part_wording::<E>(&scratch.bytes);
        let segment = &mut logs[layer as usize].open;
        let id = segment.push(&Entry { tick: cursor.tick, code, subject, cause, after, payload }, self.tag);
        if let Some(wording) = wording {
            segment.add_wording(wording);
        }
        if handlers.heed(kind.code) {
            let (tick, tag, payload) = (cursor.tick, self.tag, scratch.bytes[..].into());
            handlers.heard.push_back(Fact { id, tick, subject, cause, tag, after, kind, payload });
        }
        Ok(id)
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Refusal>) -> Result<T, Refusal> {
        require!(self.depth < MAX_DEPTH, "too_deep", "facts and commands nest more than {MAX_DEPTH} deep");
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Issues a command now, through the validation that a host's would meet. If it is refused,
    /// it has changed nothing and the job may go on.
    pub fn issue(&mut self, action: &impl Action) -> Result<(), Refusal> {
        action.check_shape(self.mechanics)?;
        self.attempt(|tx| action.apply(tx))
    }

    /// Issues any command as [`issue`](Transaction::issue) does. Those of its facts that have no
    /// cause of their own cite `cause`.
    pub fn issue_for(&mut self, cause: Option<FactId>, command: impl Into<Command>) -> Result<(), Refusal> {
        let command = command.into();
        command.check(self.mechanics)?;
        let outer = core::mem::replace(&mut self.cause, cause);
        let result = self.attempt(|tx| command.action.run(tx));
        self.cause = outer;
        result
    }

    /// Does `work`, and rolls only that back if it is refused. If a cap refused it and the job goes on, the job
    /// ends with a `rejected` fact that names the setting.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Refusal>) -> Result<T, Refusal> {
        self.attempt_from(&self.savepoint(), work)
    }

    /// The same, given a savepoint that has just been taken.
    #[inline]
    pub(super) fn attempt_from<T>(
        &mut self,
        savepoint: &Savepoint,
        work: impl FnOnce(&mut Self) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        self.nested(work).inspect_err(|refusal| {
            self.roll_back(savepoint);
            if refusal.is_of_a_cap() {
                self.capped.get_or_insert_with(|| refusal.clone());
            }
        })
    }

    #[inline]
    pub(crate) fn savepoint(&self) -> Savepoint {
        let mut writes = SmallVec::new();
        self.scratch.touched.iter().for_each(|&position| writes.push(self.tables.0[position].writes()));
        Savepoint {
            writes,
            facts: [self.logs[0].open.mark(), self.logs[1].open.mark()],
            scheduled: self.scratch.scheduled.len(),
            cancelled: self.scratch.cancelled.len(),
            tally: self.tally,
        }
    }

    #[cold]
    pub(super) fn roll_back(&mut self, to: &Savepoint) {
        let State { tables, logs, scratch, queue, tally, handlers, .. } = &mut *self.state;
        for (order, &position) in scratch.touched.iter().enumerate() {
            tables.0[position].undo_to(to.writes.get(order).copied().unwrap_or(0));
        }
        scratch.touched.truncate(to.writes.len());
        logs.iter_mut().zip(to.facts).for_each(|(log, mark)| log.open.undo_to(mark));
        while handlers
            .heard
            .pop_back_if(|fact| fact.id.number() > logs[fact.id.layer() as usize].count())
            .is_some()
        {}
        for key in scratch.scheduled.drain(to.scheduled..) {
            queue.take_back(key);
        }
        scratch.cancelled.truncate(to.cancelled);
        *tally = to.tally;
    }

    /// Validates every record written since the savepoint, and returns what they held then and now. No savepoint that was
    /// taken since may be used again.
    pub(crate) async fn audit(&mut self, since: &Savepoint) -> Result<[Totals; 2], Refusal> {
        let mut held = [Totals::default(), Totals::default()];
        for order in 0..self.scratch.touched.len() {
            let (position, start) =
                (self.scratch.touched[order], since.writes.get(order).copied().unwrap_or(0));
            if position >= KERNEL_FAMILIES {
                self.state.tables.0[position].gather_from(start);
                for writes in strides(start..self.tables.0[position].writes()) {
                    self.tables.0[position].audit(writes, self, &mut held)?;
                    pause().await;
                }
            }
        }
        Ok(held)
    }

    /// Makes the changes final, and brings the queue and the indexes up to date.
    pub(crate) fn commit(mut self) {
        let (touched, mut rebuilt) = self.begin_commit();
        let (state, families) = (self.state, &self.mechanics.0.families);
        let mut has_set = false;
        for &position in &touched {
            let (table, watchers) = (&mut state.tables.0[position], &families[position].watchers);
            has_set |= position < SETTING_FAMILIES;
            if !watchers.is_empty() && is_bulk(table.gather(), || table.len()) {
                watchers.iter().for_each(|(mechanic, _)| rebuilt |= 1 << mechanic);
            }
        }
        if rebuilt != 0 || has_set {
            state.reindex(rebuilt);
        }
        for &position in &touched {
            for (mechanic, watcher) in &families[position].watchers {
                if rebuilt == 0 || rebuilt >> mechanic & 1 == 0 {
                    show_to(state, *mechanic, watcher);
                }
            }
        }
        end_commit(state, touched);
    }

    /// The same with pauses, so watchers see even a bulk of changes one by one. With `hashes`, every digest was up to date
    /// when the transaction began, and is so again.
    pub(super) async fn commit_by_strides(mut self, hashes: bool) {
        let (touched, rebuilt) = self.begin_commit();
        let (state, mechanics) = (self.state, &self.mechanics.0);
        state.reindex(0);
        for &position in &touched {
            state.tables.0[position].gather_from(0);
            pause().await;
        }
        for mechanic in (0..mechanics.mechanics.len()).filter(|_| rebuilt != 0) {
            state.reindex(1 << mechanic);
            pause().await;
        }
        for &position in touched.iter().filter(|_| rebuilt == 0) {
            for (mechanic, watcher) in &mechanics.families[position].watchers {
                for window in strides(0..state.tables.0[position].writes()) {
                    state.scratch.window = Some(window);
                    show_to(state, *mechanic, watcher);
                    pause().await;
                }
            }
        }
        state.scratch.window = None;
        for &position in touched.iter().filter(|_| hashes) {
            while state.tables.0[position].writes() > 0 {
                state.tables.0[position].hash_last(2 * STRIDE);
                pause().await;
            }
        }
        end_commit(state, touched);
    }

    /// Brings the queue up to date. It gives the families that have changed, and the mechanics whose indexes are of no use.
    #[inline]
    fn begin_commit(&mut self) -> (Vec<usize>, u128) {
        self.drop_idle_agendas();
        let State { scratch, queue, .. } = &mut *self.state;
        scratch.scheduled.clear();
        while let Some(key) = scratch.cancelled.pop() {
            queue.cancel(key);
        }
        queue.settle();
        (
            core::mem::take(&mut scratch.touched),
            if core::mem::take(&mut scratch.is_outdated) { u128::MAX } else { 0 },
        )
    }
}

fn strides(all: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    all.clone().step_by(STRIDE).map(move |start| start..all.end.min(start + STRIDE))
}

#[inline]
fn show_to(state: &mut State, mechanic: usize, watcher: &Watcher) {
    if let Some(mut index) = state.indexes[mechanic].take() {
        watcher(&mut *index as &mut dyn Any, state);
        state.indexes[mechanic] = Some(index);
    }
}

#[inline]
fn end_commit(state: &mut State, mut touched: Vec<usize>) {
    touched.drain(..).for_each(|position| state.tables.0[position].commit());
    state.scratch.touched = touched;
    for log in state.logs.iter_mut().filter(|log| log.is_full()) {
        log.seal(state.caps.history_bytes);
    }
}
