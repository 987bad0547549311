//! Spreads the host's path finding over frames.

use alloc::{collections::BTreeSet, vec::Vec};

use super::Selection;
use crate::Id;

/// Why a request for a path was admitted or rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NavigationReason {
    /// Admitted, as one of this frame's new requests.
    Admitted,
    /// Admitted before and not finished, so it costs nothing now.
    UnderWay,
    /// This frame's new requests are used up. Ask again in the next.
    FrameFull,
}

/// Admits at most two new requests for a path in each frame.
///
/// ```
/// use farfield_core::{Id, presentation::*};
/// let mut paths = NavigationBudget::default();
/// assert_eq!(paths.request(1, [7, 8, 9]).rejected, [(Id(9), NavigationReason::FrameFull)]);
/// assert_eq!(paths.request(2, [9]).selected, [(Id(9), NavigationReason::Admitted)]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NavigationBudget {
    per_frame: u32,
    frame: u64,
    admitted: u32,
    under_way: BTreeSet<Id>,
}

impl Default for NavigationBudget {
    fn default() -> NavigationBudget {
        NavigationBudget::new(2)
    }
}

impl NavigationBudget {
    /// A budget of so many new requests a frame.
    pub fn new(per_frame: u32) -> NavigationBudget {
        NavigationBudget { per_frame, frame: 0, admitted: 0, under_way: BTreeSet::new() }
    }

    /// Takes requests in the order given. Calls with the same `frame` number share one allowance.
    pub fn request(
        &mut self,
        frame: u64,
        ids: impl IntoIterator<Item: Into<Id>>,
    ) -> Selection<NavigationReason> {
        if frame != self.frame {
            (self.frame, self.admitted) = (frame, 0);
        }
        let mut selection = Selection { selected: Vec::new(), rejected: Vec::new() };
        for id in ids.into_iter().map(Into::into) {
            if self.under_way.contains(&id) {
                selection.selected.push((id, NavigationReason::UnderWay));
            } else if self.admitted < self.per_frame {
                self.admitted += 1;
                self.under_way.insert(id);
                selection.selected.push((id, NavigationReason::Admitted));
            } else {
                selection.rejected.push((id, NavigationReason::FrameFull));
            }
        }
        selection
    }

    /// A path is done with, so the next request for this id is a new one.
    pub fn finish(&mut self, id: impl Into<Id>) {
        self.under_way.remove(&id.into());
    }
}
