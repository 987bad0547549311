//! One commit to a slot: a list of parts, most of them shared with the commit before.

use std::{borrow::Cow, cell::Cell, collections::BTreeMap};

use farfield_core::Tick;
use rusqlite::{Connection, Transaction};
use serde::{Deserialize, Serialize};

use super::{
    archive,
    database::{sealed, unsealed},
    error::Sql,
    slot::Slot,
};
use crate::{
    OpenError,
    envelope::index,
    parts::{Entry, Kind, Section, Source, Wanted},
    varint::{self, unzigzag, zigzag},
};

/// What can be known of a generation without reading its parts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct About {
    pub(super) rules: u32,
    /// The last row of the slot's journal that the saved world had been given.
    pub(super) position: i64,
    pub(super) seed: u64,
    pub(super) horizon: Option<Tick>,
    pub(super) now: Tick,
    pub(super) jobs: u64,
    pub(super) recorded: bool,
}

fn damaged(number: i64) -> OpenError {
    OpenError::damaged(format_args!("the index of generation {number} does not match its hash"))
}

impl About {
    pub(super) fn read(db: &Connection, number: i64) -> Result<About, OpenError> {
        let mut query = db.prepare_cached("SELECT about FROM generation WHERE id = ?").sql()?;
        let bytes: Vec<u8> = query.query_row([number], |row| row.get(0)).sql()?;
        unsealed(&bytes).and_then(|bytes| postcard::from_bytes(bytes).ok()).ok_or_else(|| damaged(number))
    }
}

/// Each section with its entries.
pub(super) type Listing = Vec<(Section, Vec<Entry>)>;

pub(super) fn insert(
    db: &Connection,
    slot: Slot,
    about: &About,
    listing: &Listing,
) -> Result<i64, OpenError> {
    let (mut manifest, mut last) = (Vec::new(), 0);
    for (section, entries) in listing {
        index::put_section(section, entries.len(), &mut manifest);
        for entry in entries {
            varint::put(zigzag(entry.at.wrapping_sub(std::mem::replace(&mut last, entry.at))), &mut manifest);
        }
    }
    let about = sealed(postcard::to_allocvec(about).expect("numbers always serialize"));
    let mut insert =
        db.prepare_cached("INSERT INTO generation (slot, about, manifest) VALUES (?, ?, ?)").sql()?;
    insert.insert((slot.id, about, sealed(manifest))).sql()
}

pub(super) fn insert_part(
    db: &Connection,
    slot: Slot,
    entry: Entry,
    bytes: &[u8],
) -> Result<Entry, OpenError> {
    let id = db.prepare_cached("INSERT INTO body (bytes) VALUES (?)").sql()?.insert([bytes]).sql()?;
    let (entry, mut stored) = (Entry { at: id as u64, ..entry }, Vec::new());
    index::put_entry(&entry, &mut stored);
    let mut insert = db.prepare_cached("INSERT INTO entry (id, slot, bytes) VALUES (?, ?, ?)").sql()?;
    insert.execute((id, slot.id, sealed(stored))).sql()?;
    Ok(entry)
}

pub(super) fn read_body(db: &Connection, entry: &Entry) -> Result<Vec<u8>, OpenError> {
    let mut query = db.prepare_cached("SELECT bytes FROM body WHERE id = ?").sql()?;
    query.query_row([entry.at as i64], |row| row.get(0)).sql()
}

pub(super) fn read_entry(db: &Connection, id: u64) -> Result<Entry, OpenError> {
    let mut query = db.prepare_cached("SELECT bytes FROM entry WHERE id = ?").sql()?;
    let bytes: Vec<u8> = query.query_row([id as i64], |row| row.get(0)).sql()?;
    let entry = unsealed(&bytes).and_then(|mut bytes| index::take_entry(&mut bytes));
    entry.filter(|entry| entry.at == id).ok_or_else(|| OpenError::damaged("an entry does not match its hash"))
}

/// Every slot's entries that are whole.
pub(super) fn entries_by_hash(db: &Connection) -> Result<BTreeMap<[u8; 32], Vec<Entry>>, OpenError> {
    let mut query = db.prepare_cached("SELECT bytes FROM entry").sql()?;
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for bytes in query.query_map([], |row| row.get::<_, Vec<u8>>(0)).sql()? {
        if let Some(entry) = unsealed(&bytes.sql()?).and_then(|mut bytes| index::take_entry(&mut bytes)) {
            found.entry(entry.hash).or_default().push(entry);
        }
    }
    Ok(found)
}

/// A generation as a source of parts. A transaction must be open while it is used.
pub(super) struct Stored<'a> {
    db: &'a Connection,
    slot: Slot,
    number: i64,
    pub(super) about: About,
    sections: Vec<Section>,
    pub(super) ids: Vec<Vec<u64>>,
    read: Cell<u64>,
    /// That transaction, if nothing else holds it.
    pub(super) view: Option<Transaction<'a>>,
}

impl<'a> Stored<'a> {
    pub(super) fn open(db: &'a Connection, slot: Slot, number: i64) -> Result<Stored<'a>, OpenError> {
        let about = About::read(db, number)?;
        let mut query = db.prepare_cached("SELECT manifest FROM generation WHERE id = ?").sql()?;
        let manifest: Vec<u8> = query.query_row([number], |row| row.get(0)).sql()?;
        let (sections, ids) = unsealed(&manifest).and_then(read_manifest).ok_or_else(|| damaged(number))?;
        Section::check_all(&sections)?;
        Ok(Stored {
            db,
            slot,
            number,
            about,
            sections,
            ids,
            read: Cell::new(manifest.len() as u64),
            view: None,
        })
    }

    pub(super) fn listing(&self) -> Result<Listing, OpenError> {
        let listed = |(at, section): (usize, &Section)| Ok((section.clone(), self.entries(at, Wanted::All)?));
        self.sections.iter().enumerate().map(listed).collect()
    }

    fn entry(&self, id: u64) -> Result<Entry, OpenError> {
        self.read.set(self.read.get() + index::ENTRY_BYTES as u64 + 32);
        read_entry(self.db, id)
    }
}

fn read_manifest(mut bytes: &[u8]) -> Option<(Vec<Section>, Vec<Vec<u64>>)> {
    let (mut sections, mut all, mut id) = (Vec::new(), Vec::new(), 0_u64);
    while !bytes.is_empty() {
        let (section, count) = index::take_section(&mut bytes)?;
        let mut ids = Vec::new();
        for _ in 0..count {
            id = id.wrapping_add(unzigzag(varint::take(&mut bytes)?));
            ids.push(id);
        }
        sections.push(section);
        all.push(ids);
    }
    // A part that was listed twice could make a small store fill any memory.
    let mut sorted = all.concat();
    sorted.sort_unstable();
    sorted.is_sorted_by(|a, b| a < b).then_some((sections, all))
}

impl Source for Stored<'_> {
    fn rules(&self) -> u32 {
        self.about.rules
    }

    fn sections(&self) -> &[Section] {
        &self.sections
    }

    fn entries(&self, section: usize, wanted: Wanted) -> Result<Vec<Entry>, OpenError> {
        let mut ids = &self.ids[section][..];
        while let Wanted::Key(key) = wanted
            && ids.len() > 1
        {
            let (low, high) = ids.split_at(ids.len() / 2);
            ids = if self.entry(high[0])?.summary.keys[0] <= key { high } else { low };
        }
        let entries = ids.iter().map(|&id| self.entry(id));
        entries.filter(|entry| entry.as_ref().map_or(true, |entry| wanted.passes(entry.summary))).collect()
    }

    fn archived(&self, kind: Kind, wanted: Wanted) -> Result<Vec<Entry>, OpenError> {
        archive::find(self.db, self.slot, self.number, kind, wanted)?
            .into_iter()
            .map(|id| self.entry(id))
            .collect()
    }

    fn bytes_read(&self) -> u64 {
        self.read.get()
    }

    fn fetch(&self, entry: &Entry) -> Result<Cow<'_, [u8]>, OpenError> {
        let bytes = read_body(self.db, entry)?;
        self.read.set(self.read.get() + bytes.len() as u64);
        if bytes.len() as u64 != entry.length {
            return Err(OpenError::damaged("a part has the wrong length"));
        }
        Ok(Cow::Owned(bytes))
    }
}
