//! The order of pending jobs. The agendas say which jobs there are, and this only says when to look.
//!
//! Finding a job in a long queue costs more than the rest of an order. So one that is cancelled stays there
//! until it comes to the front, and is dropped then.

use farfield_scheduler::{JobKey, Phase, Queue, Tick};
use triomphe::Arc;

use super::pages::{BATCH, LARGE, unshared};
use crate::{Id, Refusal, id::Lookup};

/// So many cancelled jobs are dropped in about the time of one job.
const DROPS: usize = 32;

#[derive(Clone)]
pub(crate) struct JobQueue {
    keys: Queue<()>,
    /// A bit for each cancelled job that is still there, by its `seq`, and how many there are.
    marks: Arc<Lookup<u64, Arc<Marks>>>,
    cancelled: usize,
    /// The `seq` of a job that is known not to be cancelled.
    checked: u64,
}

/// The marks of many jobs that were scheduled one after another, and how many are set.
#[derive(Clone)]
struct Marks([u64; 128], u32);

/// The entry, the word and the bit of a job's mark. The two lowest bits of a `seq` do not count.
#[inline]
fn mark_of(key: JobKey) -> (u64, usize, u64) {
    (key.seq >> 15, (key.seq >> 8) as usize % 128, 1 << ((key.seq >> 2) % 64))
}

impl JobQueue {
    pub(super) fn new() -> JobQueue {
        let keys = Queue::new().with_max_pending(u64::MAX).with_max_spawned_per_tick(u64::MAX);
        JobQueue { keys, marks: Arc::default(), cancelled: 0, checked: 0 }
    }

    #[inline]
    pub(super) fn schedule(&mut self, due: Tick, phase: Phase, id: Id) -> Result<JobKey, Refusal> {
        self.keys.schedule(due, phase, id.0, ()).map_err(Refusal::malformed)
    }

    pub(super) fn take_back(&mut self, key: JobKey) {
        self.keys.cancel(key);
    }

    /// It is taken out at once only if most of the queue is cancelled, which bounds the memory.
    pub(super) fn cancel(&mut self, key: JobKey) {
        if self.cancelled > self.keys.len() / 4 * 3 + 1024 {
            return self.take_back(key);
        }
        let (entry, word, bit) = mark_of(key);
        let marks = unshared(&mut self.marks).entry(entry).or_insert_with(|| Arc::new(Marks([0; 128], 0)));
        let Marks(words, count) = unshared(marks);
        (words[word], *count) = (words[word] | bit, *count + 1);
        self.cancelled += 1;
        self.checked *= u64::from(self.checked != key.seq);
    }

    #[inline]
    fn is_cancelled(&self, key: JobKey) -> bool {
        let (entry, word, bit) = mark_of(key);
        self.marks.get(&entry).is_some_and(|marks| marks.0[word] & bit != 0)
    }

    /// Drops some of the cancelled jobs at the front.
    #[inline]
    pub(super) fn settle(&mut self) {
        for _ in 0..DROPS {
            let Some(first) = self.peek().filter(|_| !self.is_settled()) else { return };
            if !self.is_cancelled(first) {
                return self.checked = first.seq;
            }
            let ((entry, word, bit), all) = (mark_of(first), unshared(&mut self.marks));
            let Some(Marks(words, count)) = all.get_mut(&entry).map(unshared) else { return };
            (words[word], *count) = (words[word] & !bit, *count - 1);
            if *count == 0 {
                all.remove(&entry);
            }
            self.keys.drop_first();
            self.cancelled -= 1;
        }
    }

    #[inline]
    pub(super) fn peek(&self) -> Option<JobKey> {
        self.keys.peek()
    }

    /// Whether the first job is known not to be cancelled.
    #[inline]
    pub(super) fn is_settled(&self) -> bool {
        self.cancelled == 0 || self.peek().is_none_or(|first| first.seq == self.checked)
    }

    #[inline]
    pub(super) fn pop(&mut self) {
        self.keys.pop((Tick::MAX, Phase::LAST));
    }

    /// Where the queue is long, the records of some of the first jobs.
    pub(super) fn soonest(&self) -> impl Iterator<Item = Id> {
        let soonest = self.keys.soonest().take(if self.keys.len() >= LARGE { 8 * BATCH } else { 0 });
        soonest.filter(|&key| !self.is_cancelled(key)).map(|key| Id(key.entity))
    }

    /// The keys of the jobs that are to run, in order.
    pub(super) fn iter(&self) -> impl Iterator<Item = JobKey> {
        self.keys.iter().map(|(key, ())| key).filter(|&key| !self.is_cancelled(key))
    }
}
