//! Envelopes below their hashes, for fuzzers and tests that must get altered bytes past them.

use std::ops::Range;

use super::{
    Envelope, Writer,
    index::{self, ENTRY_BYTES, HEADER_BYTES, Header},
};
use crate::{
    OpenError,
    parts::{self, Entry, Section, Shelf, Sink, Source, Summary},
};

/// Recomputes every hash that can be found, in place, whatever else is wrong with the bytes.
///
/// ```
/// # use farfield_core::*;
/// # use farfield_replay::*;
/// let mut bytes = save(&World::new(1, Settings::default())?);
/// bytes[12] += 1; // the rules version
/// assert!(load(&bytes).is_err());
/// raw::reseal(&mut bytes);
/// assert!(load(&bytes).is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn reseal(bytes: &mut [u8]) {
    let root = Header::read(bytes).and_then(|header| usize::try_from(u64::from_le_bytes(header.root)).ok());
    let Some(root) = root.filter(|&root| root <= bytes.len()) else { return };
    // A sound envelope hashes each byte once, so this stops only entries that overlap.
    let (mut at, mut allowance) = (root, 4 * bytes.len());
    'root: while let Some(mut rest) = bytes.get(at..)
        && let Some((_, pages)) = index::take_section(&mut rest)
    {
        at = bytes.len() - rest.len();
        for _ in 0..pages {
            let Some(page) = target(bytes, at, &mut allowance) else { break 'root };
            for entry in page.clone().step_by(ENTRY_BYTES) {
                if let Some(part) = target(bytes, entry, &mut allowance) {
                    rehash(bytes, entry, part);
                }
            }
            rehash(bytes, at, page);
            at += ENTRY_BYTES;
        }
    }
    let hash = Header::seal(bytes, &bytes[root..]);
    bytes[HEADER_BYTES - 32..HEADER_BYTES].copy_from_slice(&hash);
}

/// The bytes that the entry at `at` points to.
fn target(bytes: &[u8], at: usize, allowance: &mut usize) -> Option<Range<usize>> {
    let entry = index::take_entry(&mut bytes.get(at..)?)?;
    let end = usize::try_from(entry.at.checked_add(entry.length)?).ok().filter(|&end| end <= bytes.len())?;
    *allowance = allowance.checked_sub(entry.length as usize)?;
    Some(entry.at as usize..end)
}

fn rehash(bytes: &mut [u8], entry: usize, target: Range<usize>) {
    let hash = blake3::hash(&bytes[target]);
    bytes[entry + ENTRY_BYTES - 32..entry + ENTRY_BYTES].copy_from_slice(hash.as_bytes());
}

/// One part of an envelope: a head, a chunk, a segment, a block of the journal or the checkpoints.
#[derive(Clone, Debug)]
pub struct Piece {
    section: Section,
    summary: Summary,
    /// Its bytes, to be changed at will.
    pub bytes: Vec<u8>,
}

impl Piece {
    /// Its section as an error would name it, as in `"the records of force.force"` or `"the journal"`.
    pub fn section(&self) -> String {
        self.section.to_string()
    }
}

/// An envelope taken apart, so that its parts can change in length, order and number.
///
/// ```
/// # use farfield_core::*;
/// # use farfield_replay::*;
/// let mut pieces = raw::Pieces::of(&save(&World::new(1, Settings::default())?))?;
/// pieces.list[0].bytes.push(0);
/// assert_eq!(load(&pieces.seal()).unwrap_err().to_string(), "the save is damaged: the head of the save does not decode");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pieces {
    /// The rules version of the header.
    pub rules: u32,
    /// The parts, in order.
    pub list: Vec<Piece>,
}

impl Pieces {
    /// Takes apart an envelope whose hashes are right.
    pub fn of(bytes: &[u8]) -> Result<Pieces, OpenError> {
        let (envelope, mut shelf, mut list) = (Envelope::open(bytes)?, Shelf::default(), Vec::new());
        parts::copy(&envelope, &|_| true, &mut shelf)?;
        for (section, parts) in shelf.0 {
            list.extend(parts.iter().map(|part| Piece {
                section: section.clone(),
                summary: part.entry.summary,
                bytes: part.bytes.to_vec(),
            }));
        }
        Ok(Pieces { rules: envelope.rules(), list })
    }

    /// An envelope of these parts, with a fresh index and fresh hashes.
    pub fn seal(&self) -> Vec<u8> {
        let mut writer = Writer::new();
        for pieces in self.list.chunk_by(|a, b| a.section == b.section) {
            writer.section(pieces[0].section.clone());
            pieces
                .iter()
                .for_each(|piece| writer.part(Entry::new(piece.summary, &piece.bytes), &piece.bytes));
        }
        writer.finish(self.rules)
    }
}
