//! Codes a command against the last ones of its kind.
//!
//! `postcard` bytes are mostly a run of varints, so this needs to know no mechanic. Each varint is
//! expected to change as it did last time. One that keeps still costs nothing, and one that moves
//! costs about as many bits as the guess was wrong by.

use crate::varint::{self, unzigzag, zigzag};

/// Longer commands are stored as they are.
pub(super) const MAX_BYTES: usize = 1 << 16;

/// A word below this is a varint. From it on, a word is a single byte that starts no short varint.
const LONE_BYTE: u64 = 1 << 56;
const WORD_MASK: u64 = (1 << 57) - 1;

#[derive(Clone, Copy, Debug)]
struct Slot {
    word: u64,
    step: u64,
    /// Sixteen times the recent width of its misses, in bits. At 0 the slot is *quiet*.
    heat: u32,
}

impl Slot {
    /// Not quiet, so that every slot that a command adds costs at least a bit.
    const ADDED: Slot = Slot { word: 0, step: 0, heat: 1 };

    #[inline]
    fn guess(&self) -> u64 {
        self.word.wrapping_add(self.step)
    }

    #[inline]
    fn order(&self) -> u32 {
        (self.heat / 16).min(56)
    }

    #[inline]
    fn learn(&mut self, word: u64, miss: u64) {
        let heat = (3 * self.heat + 16 * (64 - miss.leading_zeros())) / 4;
        *self = Slot { word, step: word.wrapping_sub(self.word), heat };
    }
}

#[inline]
fn take_word(bytes: &mut &[u8]) -> Option<u64> {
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

/// What the last commands of one kind held.
#[derive(Clone, Debug, Default)]
pub(super) struct Model(Vec<Slot>);

/// Buffers that the encoder keeps between commands.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    woken: Vec<u8>,
    bits: Vec<u8>,
}

impl Model {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Starts again from a command that was stored as it is.
    pub(super) fn reset(&mut self, mut bytes: &[u8]) {
        self.0.clear();
        if bytes.len() <= MAX_BYTES {
            self.0.extend(std::iter::from_fn(|| take_word(&mut bytes)).map(|word| Slot {
                word,
                step: 0,
                heat: 0,
            }));
        }
    }

    pub(super) fn encode(&mut self, mut bytes: &[u8], scratch: &mut Scratch, out: &mut Vec<u8>) {
        scratch.woken.clear();
        scratch.bits.clear();
        let mut bits = BitWriter { out: &mut scratch.bits, held: 0, count: 0 };
        let (mut words, mut after_woken) = (0, 0);
        while let Some(word) = take_word(&mut bytes) {
            if words == self.0.len() {
                self.0.push(Slot::ADDED);
            }
            let slot = &mut self.0[words];
            let miss = zigzag(word.wrapping_sub(slot.guess()));
            words += 1;
            if slot.heat > 0 {
                bits.golomb(miss, slot.order());
            } else if miss != 0 {
                varint::put((words - after_woken) as u64, &mut scratch.woken);
                varint::put(miss, &mut scratch.woken);
                after_woken = words;
            }
            slot.learn(word, miss);
        }
        bits.finish();
        self.0.truncate(words);
        varint::put(words as u64, out);
        varint::put_bytes(&scratch.woken, out);
        varint::put_bytes(&scratch.bits, out);
    }

    pub(super) fn decode(&mut self, input: &mut &[u8], out: &mut Vec<u8>) -> Option<()> {
        let words = usize::try_from(varint::take(input)?).ok().filter(|&words| words <= MAX_BYTES)?;
        let (mut woken, bits) = (varint::take_bytes(input)?, varint::take_bytes(input)?);
        (words.saturating_sub(self.0.len()).div_ceil(8) <= bits.len()).then_some(())?;
        self.0.resize(words, Slot::ADDED);
        let mut bits = BitReader { bytes: bits, held: 0, count: 0 };
        let next_gap =
            |woken: &mut &[u8]| if woken.is_empty() { Some(u64::MAX) } else { varint::take(woken) };
        let mut gap = next_gap(&mut woken)?;
        for slot in &mut self.0 {
            gap = gap.checked_sub(1)?;
            let miss = match (slot.heat, gap) {
                (0, 0) => {
                    let miss = varint::take(&mut woken)?;
                    gap = next_gap(&mut woken)?;
                    miss
                }
                (0, _) => 0,
                (_, 0) => return None,
                _ => bits.golomb(slot.order())?,
            };
            let word = Some(slot.guess().wrapping_add(unzigzag(miss))).filter(|&word| word <= WORD_MASK)?;
            slot.learn(word, miss);
            if word < LONE_BYTE { varint::put(word, out) } else { out.push(word as u8) }
        }
        (woken.is_empty() && bits.bytes.is_empty() && bits.held == 0).then_some(())
    }
}

/// Bits, the lowest of each byte first.
struct BitWriter<'a> {
    out: &'a mut Vec<u8>,
    held: u128,
    count: u32,
}

impl BitWriter<'_> {
    #[inline]
    fn put(&mut self, value: u64, width: u32) {
        self.held |= u128::from(value) << self.count;
        self.count += width;
        if self.count >= 64 {
            self.out.extend_from_slice(&(self.held as u64).to_le_bytes());
            (self.held, self.count) = (self.held >> 64, self.count - 64);
        }
    }

    /// The exponential Golomb code. A miss is below 2⁶⁰, since a word is below 2⁵⁷.
    #[inline]
    fn golomb(&mut self, miss: u64, order: u32) {
        let value = miss + (1 << order);
        let width = value.ilog2();
        self.put(1 << (width - order), width - order + 1);
        self.put(value ^ 1 << width, width);
    }

    fn finish(self) {
        self.out.extend_from_slice(&self.held.to_le_bytes()[..self.count.div_ceil(8) as usize]);
    }
}

struct BitReader<'a> {
    bytes: &'a [u8],
    held: u128,
    count: u32,
}

impl BitReader<'_> {
    #[inline]
    fn fill(&mut self) -> Option<()> {
        self.held |= u128::from(*self.bytes.split_off_first()?) << self.count;
        self.count += 8;
        Some(())
    }

    #[inline]
    fn take(&mut self, width: u32) -> Option<u64> {
        while self.count < width {
            self.fill()?;
        }
        let value = (self.held & ((1 << width) - 1)) as u64;
        (self.held, self.count) = (self.held >> width, self.count - width);
        Some(value)
    }

    #[inline]
    fn golomb(&mut self, order: u32) -> Option<u64> {
        while self.held == 0 && self.count < 64 {
            self.fill()?;
        }
        let zeros = self.held.trailing_zeros();
        let width = Some(zeros + order).filter(|&width| width < 64)?;
        self.take(zeros + 1)?;
        Some((1 << width | self.take(width)?) - (1 << order))
    }
}
