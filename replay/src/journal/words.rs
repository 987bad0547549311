//! A command as a run of numbers. `postcard` bytes are mostly varints, so this needs to know no mechanic.

use crate::varint;

/// A word below this is a varint. From it on, a word is a single byte that starts no short varint.
const LONE_BYTE: u64 = 1 << 56;

#[inline]
pub(super) fn take(bytes: &mut &[u8]) -> Option<u64> {
    let first = *bytes.split_off_first()?;
    let mut word = u64::from(first & 0x7f);
    if first < 0x80 {
        return Some(word);
    }
    for (at, &byte) in bytes.iter().take(7).enumerate().take_while(|(_, byte)| **byte != 0) {
        word |= u64::from(byte & 0x7f) << (7 * at + 7);
        if byte < 0x80 {
            *bytes = &bytes[at + 1..];
            return Some(word);
        }
    }
    Some(LONE_BYTE | u64::from(first))
}

/// Refuses a number that is no word.
#[inline]
pub(super) fn put(word: u64, out: &mut Vec<u8>) -> Option<()> {
    if word < LONE_BYTE {
        varint::put(word, out)
    } else {
        out.push(word as u8)
    }
    (word < 2 * LONE_BYTE).then_some(())
}
