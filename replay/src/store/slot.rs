//! A slot's row: which generation and which row of the journal were the last to be acknowledged.
//!
//! It is sealed, and says both itself, because a damaged SQLite index leaves rows out without a word.

use rusqlite::{Connection, OptionalExtension};

use super::{
    StoreError,
    database::{sealed, unsealed},
    error::Sql,
    generation::About,
};
use crate::OpenError;

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub(super) id: i64,
    /// Rises with each commit that may be of another world.
    pub(super) line: i64,
    /// The number of the journal's last row.
    pub(super) tip: i64,
    /// The number of the last generation, or 0.
    pub(super) latest: i64,
    /// Whether the row was damaged, and the rest has been worked out from the other tables.
    pub(super) rebuilt: bool,
}

/// A handle that remembers an equal row knows that nobody else has written there, but for its snapshots.
impl PartialEq for Slot {
    fn eq(&self, other: &Slot) -> bool {
        (self.id, self.line, self.tip) == (other.id, other.line, other.tip)
    }
}

fn in_range(count: i64) -> bool {
    (0..1 << 62).contains(&count)
}

impl Slot {
    pub(super) fn find(db: &Connection, name: &str) -> Result<Option<Slot>, OpenError> {
        let ask = |query| {
            let row =
                |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get::<_, Vec<u8>>(1).unwrap_or_default()));
            db.prepare_cached(query)?.query_row([name], row).optional()
        };
        // Either the index of names or the table may be the one that is damaged.
        let found = match ask("SELECT id, counters FROM slot WHERE name = ?").sql()? {
            None => ask("SELECT id, counters FROM slot NOT INDEXED WHERE name = ?").sql()?,
            found => found,
        };
        let Some((id, counters)) = found else { return Ok(None) };
        match unsealed(&counters).and_then(|bytes| postcard::from_bytes::<[i64; 4]>(bytes).ok()) {
            Some([own, line, tip, latest]) if own == id && [line, tip, latest].into_iter().all(in_range) => {
                Ok(Some(Slot { id, line, tip, latest, rebuilt: false }))
            }
            Some(_) => Err(OpenError::damaged("a slot's counters are another's, or out of range")),
            None => Slot::rebuild(db, id).map(Some),
        }
    }

    fn rebuild(db: &Connection, id: i64) -> Result<Slot, OpenError> {
        let most = |query| db.query_row(query, [id], |row| row.get::<_, i64>(0)).sql();
        let latest = most("SELECT coalesce(max(id), 0) FROM generation WHERE slot = ?")?;
        let covered = About::read(db, latest).map_or(0, |about| about.position);
        let tip = most("SELECT coalesce(max(number), 0) FROM journal WHERE slot = ?")?.max(covered);
        if !(in_range(latest) && in_range(tip)) {
            return Err(OpenError::damaged("a slot's counters are out of range"));
        }
        // Each line has had a generation of its own, so no handle remembers this one.
        Ok(Slot { id, line: latest + 1, tip, latest, rebuilt: true })
    }

    pub(super) fn named(db: &Connection, name: &str) -> Result<Slot, StoreError> {
        Slot::find(db, name)?.ok_or_else(|| StoreError::NoSuchSlot(name.into()))
    }

    pub(super) fn create(db: &Connection, name: &str) -> Result<Slot, StoreError> {
        if !(1..=256).contains(&name.len()) {
            return Err(StoreError::BadName);
        }
        db.execute("INSERT INTO slot (name, counters) VALUES (?, x'')", [name]).sql()?;
        Ok(Slot { id: db.last_insert_rowid(), line: 0, tip: 0, latest: 0, rebuilt: false })
    }

    pub(super) fn update(self, db: &Connection) -> Result<(), OpenError> {
        let counters = [self.id, self.line, self.tip, self.latest];
        let counters = sealed(postcard::to_allocvec(&counters).expect("numbers always serialize"));
        let mut update = db.prepare_cached("UPDATE slot SET counters = ? WHERE id = ?").sql()?;
        update.execute((counters, self.id)).sql().map(drop)
    }

    /// Its generations, newest first.
    pub(super) fn generations(self, db: &Connection) -> Result<Vec<i64>, OpenError> {
        let query = "SELECT id FROM generation WHERE slot = ? AND id < ? ORDER BY id DESC";
        let mut query = db.prepare_cached(query).sql()?;
        let earlier = query.query_map([self.id, self.latest], |row| row.get(0)).sql()?;
        (self.latest > 0)
            .then_some(Ok(self.latest))
            .into_iter()
            .chain(earlier)
            .collect::<Result<_, _>>()
            .sql()
    }

    /// What a row of its journal starts with, so that a damaged index cannot pass another row off as it.
    pub(super) fn stamp(self, number: i64) -> Vec<u8> {
        [self.id, number].map(i64::to_le_bytes).concat()
    }
}
