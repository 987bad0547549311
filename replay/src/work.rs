//! A bound on the work that a save can ask for. A few bytes can claim thousands of years of it.

use farfield_core::{Budget, Progress};

use crate::ReplayError;

/// The most work that a replay does unless it is given another limit, in the units of a [`Budget`]:
/// jobs, and the steps of reviews. A thousand hours of one command a frame are a fifth of it.
pub const MAX_WORK: u64 = 1_000_000_000;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    limit: u64,
    spent: u64,
}

impl Allowance {
    pub(crate) fn of(limit: u64) -> Allowance {
        Allowance { limit, spent: 0 }
    }

    /// Refuses work that is known to come to more than the whole.
    pub(crate) fn covers(self, work: u64) -> Result<(), ReplayError> {
        if work > self.limit { Err(ReplayError::TooLong { limit: self.limit }) } else { Ok(()) }
    }

    /// Makes one call of `advance` with at most `budget`, and counts what it spends.
    pub(crate) fn spend(
        &mut self,
        budget: u64,
        advance: impl FnOnce(Budget) -> Progress,
    ) -> Result<Progress, ReplayError> {
        // One more than is left, so that work which ends exactly at the limit is told from work that does not.
        let budget = budget.min(self.limit.saturating_sub(self.spent).saturating_add(1));
        let progress = advance(Budget::jobs(budget));
        self.spent = self.spent.saturating_add(budget - progress.unspent);
        self.covers(self.spent).map(|()| progress)
    }
}
