//! Commands that are too large for one call.
//!
//! Such a command is written as a future that pauses every few records. Under a budget it runs on a copy of the state,
//! which shares its pages, while the command stays first in line and queries see the world as it was. The copy then takes
//! the world's place. With no budget the same future runs straight through.

use alloc::boxed::Box;
use core::{
    future::poll_fn,
    pin::{Pin, pin},
    task::{Context, Poll, Waker},
};

use farfield_scheduler::Budget;
use spin::mutex::SpinMutex;

use super::{
    command::Command, define::Define, history::Log, revise::Revise, state::State, transaction::Transaction,
    world::World,
};
use crate::mechanic::Outcome;

/// The records between two pauses, and what they cost of a budget.
pub(super) const STRIDE: usize = 16;
const JOBS_A_STRIDE: u64 = 4;

/// A `define` of fewer bytes takes a millisecond or two, and runs in one piece.
const LARGE: usize = 1 << 16;

/// Lets the budget end here.
pub(super) async fn pause() {
    let mut has_paused = false;
    poll_fn(|_| if core::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending })
        .await;
}

/// Counts records, and pauses after each stride.
#[derive(Default)]
pub(super) struct Strides(usize);

impl Strides {
    pub(super) async fn step(&mut self) {
        self.0 += 1;
        if self.0.is_multiple_of(STRIDE) {
            pause().await;
        }
    }
}

/// Runs such work to its end.
pub(crate) fn at_once<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

type Work = Pin<Box<dyn Future<Output = State> + Send>>;

#[derive(Default)]
pub(crate) struct Draft {
    /// With the count of jobs at which it began.
    work: SpinMutex<Option<(u64, Work)>>,
    /// A command that may need one has been submitted since the world was loaded or copied.
    is_expected: bool,
}

/// A snapshot holds no draft, as a save holds none. If the command is its first job it runs in one piece, or a host that
/// rolls back at every call would get nowhere.
impl Clone for Draft {
    fn clone(&self) -> Draft {
        Draft::default()
    }
}

impl Draft {
    #[inline]
    pub(super) fn expect(&mut self, command: &Command) {
        self.is_expected |= is_large(command);
    }
}

#[inline]
fn is_large(command: &Command) -> bool {
    command.action::<Define>().map_or_else(|| command.action::<Revise>().is_some(), |it| it.size() >= LARGE)
}

async fn apply(tx: &mut Transaction<'_>, command: &Command) -> Outcome {
    match (command.action::<Define>(), command.action::<Revise>()) {
        (Some(define), _) => define.run(tx).await,
        (_, Some(revise)) => revise.run(tx).await.map(drop),
        _ => Ok(()),
    }
}

/// The state after a command. For a recording it keeps the checksum ready, which would else be hashed in one piece.
async fn after(before: State, command: Command, hashes: bool) -> State {
    let mechanics = before.mechanics.clone();
    for table in before.tables.0.iter().filter(|_| hashes) {
        table.digest();
    }
    let mut state = before.clone();
    let mut tx = Transaction::begin(&mut state, &mechanics, command.layer(), command.tag);
    tx.depth = 1;
    let outcome = apply(&mut tx, &command).await;
    tx.depth = 0;
    if let Err(refusal) = outcome {
        state = before;
        tx = Transaction::begin(&mut state, &mechanics, command.layer(), command.tag);
        tx.reject(None, &refusal);
    } else if let Some(refusal) = tx.capped.take() {
        tx.reject(None, &refusal);
    }
    tx.commit_by_strides(hashes).await;
    state
}

impl World {
    /// Works on the next command if it is a large one, and says whether that is done.
    #[inline]
    pub(super) fn draft_next(&mut self, budget: &mut Budget) -> Option<bool> {
        let is_begun = self.draft.work.get_mut().is_some();
        let (_, command) = self.commands.first().filter(|_| is_begun || *budget != Budget::UNLIMITED)?;
        let may_pause = self.draft.is_expected || self.searches.has_run();
        (is_large(command) && (is_begun || may_pause))
            .then(|| command.clone())
            .map(|it| self.go_on(it, budget))
    }

    #[cold]
    fn go_on(&mut self, command: Command, budget: &mut Budget) -> bool {
        let begun = self.draft.work.get_mut().take().filter(|(jobs, _)| *jobs == self.jobs_run);
        let mut work: Work = match begun {
            Some((_, work)) => work,
            None => Box::pin(after(self.state.clone(), command, self.is_recorded())),
        };
        let Poll::Ready(mut state) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) else {
            *self.draft.work.get_mut() = Some((self.jobs_run, work));
            budget.spend(JOBS_A_STRIDE - 1);
            return false;
        };
        // Meanwhile the host may have drained facts, submitted commands and changed its handlers.
        for (log, old) in
            state.logs.iter_mut().zip(&self.state.logs).filter(|(log, old)| log.unread != old.unread)
        {
            let drained = Log::join(log.sealed.clone(), log.open.clone(), log.chain, old.unread);
            drained.into_iter().for_each(|drained| *log = drained);
        }
        core::mem::swap(&mut state.handlers.heard, &mut self.state.handlers.heard);
        state.handlers = core::mem::take(&mut self.state.handlers);
        state.searches = core::mem::take(&mut self.state.searches);
        state.tally.used |= self.tally.used;
        let thorough = self.thorough;
        self.state = state;
        if thorough != self.thorough {
            self.look_thoroughly(thorough);
        }
        self.commands.pop();
        true
    }
}
