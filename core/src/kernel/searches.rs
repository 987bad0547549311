//! Searches that are too long for one job.
//!
//! A search only reads, and finds the same however it is divided. So a job whose search outlasts the budget is rolled
//! back and stays first in line. The search goes on by itself, and the job then runs again and is given its result.

use alloc::{boxed::Box, vec::Vec};
use core::any::Any;

use farfield_scheduler::Budget;
use spin::mutex::SpinMutex;

/// The work that one job of a budget buys. A unit takes some tens of nanoseconds.
const WORK_A_JOB: u64 = 512;
/// A job that has been put off so often runs to its end, since each try repeats all that came before.
const MOST_TRIES: usize = 16;

type Found = Box<dyn Any + Send>;
type Search = Box<dyn FnMut(&mut u64) -> Option<Found> + Send>;

#[derive(Default)]
pub(crate) struct Searches {
    /// A save or a snapshot holds no search. So the first job after one is never put off, or a host that loads at every
    /// call would get nowhere.
    has_run: bool,
    is_limited: bool,
    job: SpinMutex<OfJob>,
}

/// Each search is known by how many the job has begun before it.
#[derive(Default)]
struct OfJob {
    work: u64,
    begun: usize,
    found: Vec<(usize, Found)>,
    unfinished: Option<(usize, Search)>,
}

fn work_of(budget: Budget) -> u64 {
    budget.remaining().saturating_mul(WORK_A_JOB)
}

impl Searches {
    /// Runs a search, which spends the work that it is given until it has an answer. With no answer, the job will be
    /// rolled back whatever it goes on to do.
    pub(crate) fn run<T: Clone + Send + 'static>(
        &self,
        mut search: impl FnMut(&mut u64) -> Option<T> + Send + 'static,
    ) -> Option<T> {
        if !self.is_limited {
            return search(&mut { u64::MAX });
        }
        let job = &mut *self.job.lock();
        job.begun += 1;
        if let Some((_, found)) = job.found.iter().find(|(number, _)| *number == job.begun) {
            return found.downcast_ref().cloned();
        }
        if job.unfinished.is_some() {
            return None;
        }
        let found =
            if job.found.len() < MOST_TRIES { search(&mut job.work) } else { search(&mut { u64::MAX }) };
        if found.is_none() {
            let boxed = move |work: &mut u64| search(work).map(|found| Box::new(found) as Found);
            job.unfinished = Some((job.begun, Box::new(boxed)));
        }
        found
    }

    /// Comes before a job.
    #[inline]
    pub(super) fn allow(&mut self, budget: Budget) {
        let job = self.job.get_mut();
        self.is_limited = self.has_run && (budget != Budget::UNLIMITED || !job.found.is_empty());
        (job.work, job.begun) = (work_of(budget), 0);
    }

    /// Comes after it, and spends what its searches took beyond one job's worth. It says whether the job stands.
    #[inline]
    pub(super) fn settle(&mut self, budget: &mut Budget) -> bool {
        let job = self.job.get_mut();
        (self.has_run, self.is_limited) = (true, false);
        if job.begun == 0 {
            return true;
        }
        budget.spend((work_of(*budget) - job.work).saturating_sub(1) / WORK_A_JOB);
        if job.unfinished.is_none() {
            job.found.clear();
        }
        job.unfinished.is_none()
    }

    pub(super) fn has_run(&self) -> bool {
        self.has_run
    }

    pub(super) fn is_busy(&self) -> bool {
        self.job.lock().unfinished.is_some()
    }

    /// Goes on with the search that the next job waits for, and says whether there was one.
    #[inline]
    pub(super) fn go_on(&mut self, budget: &mut Budget) -> bool {
        let job = self.job.get_mut();
        let Some((number, search)) = &mut job.unfinished else { return false };
        let mut work = work_of(*budget);
        if let Some(found) = search(&mut work) {
            job.found.push((*number, found));
            job.unfinished = None;
        }
        budget.spend((work_of(*budget) - work).saturating_sub(1) / WORK_A_JOB);
        true
    }
}

/// Takes so much from what a search may still do.
#[inline]
pub(crate) fn spend(work: &mut u64, units: usize) {
    *work = work.saturating_sub(units as u64);
}
