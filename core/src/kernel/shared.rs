//! Values that many records have alike. Each is filed under its hash, for as long as any has it.

use serde::Serialize;

use super::{table::Record, transaction::Transaction};
use crate::{Id, Refusal, codec};

pub(crate) trait Shared: Record {
    type Value: PartialEq + Serialize + ?Sized;

    fn value(&self) -> &Self::Value;

    fn users(&mut self) -> &mut u32;

    fn hash(value: &Self::Value) -> Id {
        let hash = blake3::hash(&codec::to_bytes(value));
        Id(hash.as_bytes().first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes)))
    }

    /// Files its value for one more user. It must count one itself.
    fn share(self, tx: &mut Transaction<'_>) -> Result<Id, Refusal> {
        let mut id = Self::hash(self.value());
        while tx.get::<Self>(id).is_some_and(|other| other.value() != self.value()) {
            id = Id(id.0.wrapping_add(1));
        }
        match tx.edit::<Self>(id) {
            Some(other) => *other.users() += 1,
            None => tx.put(id, self)?,
        }
        Ok(id)
    }

    fn let_go(tx: &mut Transaction<'_>, id: Id) {
        match tx.edit(id).map(Self::users) {
            Some(users) if *users > 1 => *users -= 1,
            _ => drop(tx.remove::<Self>(id)),
        }
    }
}

/// Whether each value, in order of id, counts as many users as name it.
pub(crate) fn is_counted(values: impl Iterator<Item = (Id, u32)>, named: impl Iterator<Item = Id>) -> bool {
    let mut named: alloc::vec::Vec<_> = named.collect();
    named.sort_unstable();
    named.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).eq(values.map(|(id, n)| (id, n as usize)))
}
