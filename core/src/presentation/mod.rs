//! What the host should draw and steer this frame. Nothing here is saved, or changes a world.

mod navigation;
mod relevance;

use alloc::vec::Vec;

pub use navigation::{NavigationBudget, NavigationReason};
pub use relevance::{Candidate, Context, Detail, Mandate, RelevanceReason, TooManyMandatory};

use crate::Id;

/// The ids that were taken and those that were not, each with its reason.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection<R> {
    /// Taken, best first.
    pub selected: Vec<(Id, R)>,
    /// Not taken.
    pub rejected: Vec<(Id, R)>,
}
