//! How much work one call may do.

/// A number of jobs that may still run. It counts work, not time, so that it reads no clock.
///
/// ```
/// use farfield_scheduler::Budget;
///
/// let mut budget = Budget::jobs(3);
/// budget.spend(5);
/// assert!(budget.is_spent());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Budget(u64);

impl Budget {
    /// A budget that is never spent.
    pub const UNLIMITED: Self = Self(u64::MAX);

    /// A budget of `n` jobs. `u64::MAX` is [`Budget::UNLIMITED`].
    pub const fn jobs(n: u64) -> Self {
        Self(n)
    }

    /// Uses up `n` jobs, or as many as remain.
    #[inline]
    pub const fn spend(&mut self, n: u64) {
        if self.0 != u64::MAX {
            self.0 = self.0.saturating_sub(n);
        }
    }

    /// Whether no more jobs may run.
    #[inline]
    pub const fn is_spent(&self) -> bool {
        self.0 == 0
    }

    /// How many jobs may still run: `u64::MAX` if there is no limit.
    #[inline]
    pub const fn remaining(&self) -> u64 {
        self.0
    }
}
