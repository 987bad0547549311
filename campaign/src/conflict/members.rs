//! The list of the forces in a fight. Each force that joins makes a copy of it to roll back to, so a long one is
//! shared between its copies. It is stored as a plain list.

use alloc::vec::Vec;

use farfield_core::{Id, mechanic::Pages};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

const FEW: usize = 32;

/// Ids in the order in which they came.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Id>", into = "Vec<Id>")]
pub(super) struct Members {
    first: SmallVec<[Id; 2]>,
    /// Those after the first [`FEW`], each with its position among them.
    rest: Pages<(Id, usize), ()>,
}

impl Members {
    pub(super) fn contains(&self, id: Id) -> bool {
        self.first.contains(&id)
            || self.rest.iter_from((id, 0)).next().is_some_and(|((next, _), ())| next == id)
    }

    pub(super) fn push(&mut self, id: Id) {
        if self.first.len() < FEW {
            self.first.push(id);
        } else {
            self.rest.insert((id, self.rest.len()), ());
        }
    }

    pub(super) fn len(&self) -> usize {
        self.first.len() + self.rest.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Id> {
        let mut rest = alloc::vec![Id(0); self.rest.len()];
        self.rest.iter().for_each(|((id, position), ())| rest[position] = id);
        self.first.iter().copied().chain(rest)
    }
}

impl FromIterator<Id> for Members {
    fn from_iter<I: IntoIterator<Item = Id>>(ids: I) -> Members {
        let mut ids = ids.into_iter();
        let first: SmallVec<_> = ids.by_ref().take(FEW).collect();
        let rest =
            if first.len() < FEW { Pages::default() } else { ids.zip(0..).map(|key| (key, ())).collect() };
        Members { first, rest }
    }
}

impl From<Vec<Id>> for Members {
    fn from(ids: Vec<Id>) -> Members {
        ids.into_iter().collect()
    }
}

impl From<Members> for Vec<Id> {
    fn from(members: Members) -> Vec<Id> {
        members.iter().collect()
    }
}
