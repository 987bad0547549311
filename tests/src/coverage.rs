//! What scenarios exercised, so that a tester that has stopped reaching something is noticed.

use std::{collections::BTreeMap, fmt};

/// How often each thing happened: `fact arrived`, `accepted order`, `rejected order`, `run thorough`.
#[derive(Clone, Debug, Default)]
pub struct Coverage(BTreeMap<String, u64>);

impl Coverage {
    /// How often this happened.
    pub fn count(&self, what: &str) -> u64 {
        self.0.get(what).copied().unwrap_or(0)
    }

    /// Adds the counts of another scenario.
    pub fn merge(&mut self, other: Coverage) {
        other.0.into_iter().for_each(|(what, count)| *self.0.entry(what).or_default() += count);
    }

    pub(crate) fn note(&mut self, group: &str, what: &str) {
        *self.0.entry(format!("{group} {what}")).or_default() += 1;
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(what, count)| writeln!(f, "{count:>12}  {what}"))
    }
}
