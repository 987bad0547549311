//! The fixed-size structs of an envelope, read in place.
//!
//! They hold only byte arrays, so none of `rkyv`'s format features (byte order, alignment, pointer
//! width), which any other crate in a host may turn on, can change them.

use rkyv::{Archive, Archived, Serialize, rancor::Failure};

use crate::parts::{Entry, Era, Kind, Section, Summary};

pub(super) const MAGIC: [u8; 8] = *b"FARFIELD";
pub(super) const HEADER_BYTES: usize = size_of::<Archived<Header>>();
pub(crate) const ENTRY_BYTES: usize = size_of::<Archived<StoredEntry>>();
/// A page of the index lists this many parts, so a reader fetches a few kilobytes to find one.
pub(super) const PAGE_ENTRIES: usize = 64;

const _: () = assert!(HEADER_BYTES == 64 && ENTRY_BYTES == 88 && size_of::<Archived<StoredSection>>() == 14);

#[derive(Archive, Serialize)]
pub(super) struct Header {
    pub(super) magic: [u8; 8],
    pub(super) format: [u8; 4],
    pub(super) rules: [u8; 4],
    pub(super) root: [u8; 8],
    pub(super) length: [u8; 8],
    pub(super) hash: [u8; 32],
}

#[derive(Archive, Serialize)]
struct StoredSection {
    era: u8,
    kind: u8,
    version: [u8; 4],
    name_bytes: [u8; 4],
    entries: [u8; 4],
}

#[derive(Archive, Serialize)]
struct StoredEntry {
    keys: [[u8; 8]; 2],
    count: [u8; 8],
    extent: [[u8; 8]; 2],
    at: [u8; 8],
    length: [u8; 8],
    hash: [u8; 32],
}

macro_rules! archived {
    ($value:expr) => {
        rkyv::to_bytes::<Failure>(&$value).expect("byte arrays always serialize")
    };
}

impl Header {
    pub(super) fn read(bytes: &[u8]) -> Option<&ArchivedHeader> {
        rkyv::access::<ArchivedHeader, Failure>(bytes.get(..HEADER_BYTES)?).ok()
    }

    /// Writes it over the front of an envelope.
    pub(super) fn write(&self, envelope: &mut [u8]) {
        envelope[..HEADER_BYTES].copy_from_slice(&archived!(*self));
    }

    /// The hash that covers the header's other fields and the root, and through it every other byte.
    pub(super) fn seal(header: &[u8], root: &[u8]) -> [u8; 32] {
        blake3::Hasher::new().update(&header[..HEADER_BYTES - 32]).update(root).finalize().into()
    }
}

pub(crate) fn put_entry(entry: &Entry, out: &mut Vec<u8>) {
    out.extend_from_slice(&archived!(StoredEntry {
        keys: entry.summary.keys.map(u64::to_le_bytes),
        count: entry.summary.count.to_le_bytes(),
        extent: entry.summary.extent.map(u64::to_le_bytes),
        at: entry.at.to_le_bytes(),
        length: entry.length.to_le_bytes(),
        hash: entry.hash,
    }));
}

pub(crate) fn take_entry(bytes: &mut &[u8]) -> Option<Entry> {
    let stored = rkyv::access::<ArchivedStoredEntry, Failure>(bytes.split_off(..ENTRY_BYTES)?).ok()?;
    let summary = Summary {
        keys: stored.keys.map(u64::from_le_bytes),
        count: u64::from_le_bytes(stored.count),
        extent: stored.extent.map(u64::from_le_bytes),
    };
    let [at, length] = [stored.at, stored.length].map(u64::from_le_bytes);
    Some(Entry { summary, at, length, hash: stored.hash })
}

pub(crate) fn put_section(section: &Section, entries: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(&archived!(StoredSection {
        era: section.era as u8,
        kind: section.kind as u8,
        version: section.version.to_le_bytes(),
        name_bytes: (section.name.len() as u32).to_le_bytes(),
        entries: (entries as u32).to_le_bytes(),
    }));
    out.extend_from_slice(section.name.as_bytes());
}

/// A section and the number of entries that follow it, which is never 0.
pub(crate) fn take_section(bytes: &mut &[u8]) -> Option<(Section, usize)> {
    let stored = bytes.split_off(..size_of::<ArchivedStoredSection>())?;
    let stored = rkyv::access::<ArchivedStoredSection, Failure>(stored).ok()?;
    let [name_bytes, entries] = [stored.name_bytes, stored.entries].map(|le| u32::from_le_bytes(le) as usize);
    let section = Section {
        era: *[Era::Present, Era::Start].get(usize::from(stored.era))?,
        kind: *Kind::ALL.get(usize::from(stored.kind))?,
        name: str::from_utf8(bytes.split_off(..name_bytes)?).ok()?.into(),
        version: u32::from_le_bytes(stored.version),
    };
    (entries > 0).then_some((section, entries))
}
