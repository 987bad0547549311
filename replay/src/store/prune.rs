//! Letting go of generations, history and slots.

use std::collections::BTreeSet;

use farfield_core::FactId;
use rusqlite::Connection;

use super::{Store, StoreError, archive::clamped, error::Sql, generation::Stored, slot::Slot};
use crate::{
    OpenError,
    parts::{Kind, Source},
};

/// Deletes the slot's parts that neither a generation nor the archive lists.
fn sweep(db: &Connection, slot: Slot) -> Result<(), OpenError> {
    let mut listed = BTreeSet::new();
    for number in slot.generations(db)? {
        match Stored::open(db, slot, number) {
            // Nothing can be read through a damaged index, so it holds on to nothing.
            Err(OpenError::Damaged(_)) => {}
            stored => listed.extend(stored?.ids.into_iter().flatten()),
        }
    }
    let query =
        "SELECT id FROM entry WHERE slot = ?1 AND id NOT IN (SELECT part FROM archive WHERE slot = ?1)";
    let mut query = db.prepare_cached(query).sql()?;
    let ids: Vec<i64> = query.query_map([slot.id], |row| row.get(0)).and_then(Iterator::collect).sql()?;
    for id in ids.into_iter().filter(|id| !listed.contains(&id.cast_unsigned())) {
        db.prepare_cached("DELETE FROM entry WHERE id = ?").sql()?.execute([id]).sql()?;
        db.prepare_cached("DELETE FROM body WHERE id = ?").sql()?.execute([id]).sql()?;
    }
    Ok(())
}

impl Store {
    /// Keeps the latest `keep` generations, and at least one; says how many it dropped. The space is
    /// used again by later commits.
    ///
    /// It first reads the latest generation against its hashes, and drops nothing if that is damaged.
    pub fn prune(&mut self, slot: &str, keep: usize) -> Result<usize, StoreError> {
        let tx = super::begin_writing(&mut self.db)?;
        let (slot, keep) = (Slot::named(&tx, slot)?, keep.max(1));
        let numbers = slot.generations(&tx)?;
        if numbers.len() <= keep {
            return Ok(0);
        }
        Stored::open(&tx, slot, numbers[0])?.each(&|_| true, &mut |_, _, _| Ok(()))?;
        let oldest = numbers[keep - 1];
        tx.execute("DELETE FROM generation WHERE slot = ? AND id < ?", [slot.id, oldest]).sql()?;
        tx.execute("DELETE FROM archive WHERE slot = ? AND died <= ?", [slot.id, oldest]).sql()?;
        if let Ok(about) = super::About::read(&tx, oldest) {
            tx.execute("DELETE FROM journal WHERE slot = ? AND number <= ?", [slot.id, about.position])
                .sql()?;
        }
        sweep(&tx, slot)?;
        tx.commit().sql()?;
        Ok(numbers.len() - keep)
    }

    /// Drops the archived segments of a layer that end before this fact.
    pub fn prune_history(&mut self, slot: &str, before: FactId) -> Result<(), StoreError> {
        let tx = super::begin_writing(&mut self.db)?;
        let slot = Slot::named(&tx, slot)?;
        let values = [slot.id, Kind::history(before.layer()) as i64, clamped(before.number())];
        tx.execute("DELETE FROM archive WHERE slot = ? AND kind = ? AND last < ?", values).sql()?;
        sweep(&tx, slot)?;
        Ok(tx.commit().sql()?)
    }

    /// Deletes a slot with all that it holds.
    pub fn remove(&mut self, slot: &str) -> Result<(), StoreError> {
        let tx = super::begin_writing(&mut self.db)?;
        let row = Slot::named(&tx, slot)?;
        for rows in ["generation WHERE slot", "archive WHERE slot", "journal WHERE slot", "slot WHERE id"] {
            tx.execute(&format!("DELETE FROM {rows} = ?"), [row.id]).sql()?;
        }
        sweep(&tx, row)?;
        tx.commit().sql()?;
        self.known.remove(slot);
        Ok(())
    }
}
