//! Letting go of generations, history and slots.

use std::num::NonZero;

use farfield_core::{FactId, Tick};
use rusqlite::{Connection, params_from_iter};

use super::{
    Store, StoreError,
    archive::clamped,
    database,
    error::Sql,
    generation::{self, About, Stored},
    slot::Slot,
};
use crate::{
    OpenError,
    parts::{Kind, Source},
};

/// A generation's parts, in order. Nothing can be read through a damaged index, so that lists none.
fn parts_of(db: &Connection, slot: Slot, number: i64) -> Result<Vec<u64>, OpenError> {
    let mut ids = match Stored::open(db, slot, number) {
        Err(OpenError::Damaged(_)) => Vec::new(),
        stored => stored?.ids.concat(),
    };
    ids.sort_unstable();
    Ok(ids)
}

/// Deletes the slot's parts that neither a generation nor the archive lists.
fn sweep(db: &Connection, slot: Slot) -> Result<(), OpenError> {
    let query =
        "SELECT id FROM entry WHERE slot = ?1 AND id NOT IN (SELECT part FROM archive WHERE slot = ?1)";
    let mut query = db.prepare_cached(query).sql()?;
    let mut ids: Vec<i64> = query.query_map([slot.id], |row| row.get(0)).and_then(Iterator::collect).sql()?;
    for number in slot.generations(db)? {
        let listed = parts_of(db, slot, number)?;
        ids.retain(|id| listed.binary_search(&id.cast_unsigned()).is_err());
    }
    for id in ids {
        db.prepare_cached("DELETE FROM entry WHERE id = ?").sql()?.execute([id]).sql()?;
        db.prepare_cached("DELETE FROM body WHERE id = ?").sql()?.execute([id]).sql()?;
    }
    Ok(())
}

fn drop_before(db: &Connection, slot: Slot, oldest: i64) -> Result<(), OpenError> {
    db.execute("DELETE FROM generation WHERE slot = ? AND id < ?", [slot.id, oldest]).sql()?;
    db.execute("DELETE FROM archive WHERE slot = ? AND died <= ?", [slot.id, oldest]).sql()?;
    if let Ok(about) = About::read(db, oldest) {
        db.execute("DELETE FROM journal WHERE slot = ? AND number <= ?", [slot.id, about.position]).sql()?;
    }
    sweep(db, slot)
}

/// Drops the generations beyond the store's limit, but never the last whole one.
///
/// To read a whole generation would cost each autosave as much as a load. It is enough to read the parts
/// that the oldest to stay does not share with all that go: if one of those was whole, so is it.
pub(super) fn keep_to_limit(db: &mut Connection, slot: &str) -> Result<(), StoreError> {
    let tx = super::begin_writing(db)?;
    let Some(keep) = database::read_keep(&tx)? else { return Ok(()) };
    let slot = Slot::named(&tx, slot)?;
    let numbers = slot.generations(&tx)?;
    let Some(&[oldest, ref surplus @ ..]) = numbers.get(keep.get() as usize - 1..).filter(|it| it.len() > 1)
    else {
        return Ok(());
    };
    let stored = Stored::open(&tx, slot, oldest)?;
    let mut shared = parts_of(&tx, slot, oldest)?;
    for &number in surplus {
        let listed = parts_of(&tx, slot, number)?;
        shared.retain(|id| listed.binary_search(id).is_ok());
    }
    for (section, ids) in stored.sections().iter().zip(&stored.ids) {
        for &id in ids.iter().filter(|id| shared.binary_search(id).is_err()) {
            stored.body(section, &generation::read_entry(&tx, id)?)?;
        }
    }
    drop(stored);
    drop_before(&tx, slot, oldest)?;
    Ok(tx.commit().sql()?)
}

impl Store {
    /// How many generations of a slot each commit to it leaves, or `None` for all. That is 20 in a new
    /// store, and all in one that release 0.1.0 made.
    pub fn keeps(&self) -> Result<Option<NonZero<u32>>, StoreError> {
        Ok(database::read_keep(&self.db)?)
    }

    /// Changes [`keeps`](Store::keeps) in the file, and so for every handle. A slot is cut down at its next commit.
    pub fn keep(&mut self, generations: Option<NonZero<u32>>) -> Result<(), StoreError> {
        let tx = super::begin_writing(&mut self.db)?;
        database::write_keep(&tx, generations)?;
        Ok(tx.commit().sql()?)
    }

    /// Keeps the latest `keep` generations, and at least one; says how many it dropped. The space is
    /// used again by later commits.
    ///
    /// It first reads the latest generation against its hashes, and drops nothing if that is damaged.
    pub fn prune(&mut self, slot: &str, keep: usize) -> Result<usize, StoreError> {
        self.settle();
        let tx = super::begin_writing(&mut self.db)?;
        let (slot, keep) = (Slot::named(&tx, slot)?, keep.max(1));
        let numbers = slot.generations(&tx)?;
        if numbers.len() <= keep {
            return Ok(0);
        }
        Stored::open(&tx, slot, numbers[0])?.each(&|_| true, &mut |_, _, _| Ok(()))?;
        drop_before(&tx, slot, numbers[keep - 1])?;
        tx.commit().sql()?;
        Ok(numbers.len() - keep)
    }

    /// Drops the archived segments of a layer that end before this fact.
    pub fn prune_history(&mut self, slot: &str, before: FactId) -> Result<(), StoreError> {
        let values = [Kind::history(before.layer()) as i64, clamped(before.number())];
        self.drop_archived(slot, "kind = ? AND last < ?", &values).map(drop)
    }

    /// Drops the archived segments of both layers that end before this tick, and says how many facts the latest generation
    /// has lost.
    pub fn prune_history_before(&mut self, slot: &str, tick: Tick) -> Result<u64, StoreError> {
        self.drop_archived(slot, "last_tick < ?", &[clamped(tick.0)])
    }

    fn drop_archived(&mut self, slot: &str, condition: &str, values: &[i64]) -> Result<u64, StoreError> {
        self.settle();
        let tx = super::begin_writing(&mut self.db)?;
        let slot = Slot::named(&tx, slot)?;
        let values = || params_from_iter([&slot.id].into_iter().chain(values));
        let rows = format!("FROM archive WHERE slot = ? AND {condition}");
        let count = format!("SELECT total(last - first + 1) {rows} AND died IS NULL");
        let facts: f64 = tx.query_row(&count, values(), |row| row.get(0)).sql()?;
        tx.execute(&format!("DELETE {rows}"), values()).sql()?;
        sweep(&tx, slot)?;
        tx.commit().sql()?;
        Ok(facts as u64)
    }

    /// Deletes a slot with all that it holds.
    pub fn remove(&mut self, slot: &str) -> Result<(), StoreError> {
        self.settle();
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
