//! Reading the blocks of release 0.1.0, which coded each command against the last of its kind in whole bits.

use farfield_core::Tick;

use super::{Stamp, words};
use crate::varint::{self, unzigzag};

/// A block ended with the command that made it this long, and no longer command was coded.
const MAX_BYTES: usize = 1 << 16;
/// At no point has a block given more than this many bytes of commands for each byte of its own.
const MAX_EXPANSION: usize = 64;

const LATER: u64 = 1;
const TAGGED: u64 = 2;
const VERBATIM: u64 = 4;
const FLAG_BITS: u32 = 3;

#[derive(Clone, Debug, Default)]
pub(super) struct Reader {
    /// One for each source's commands of each kind.
    channels: Vec<(Box<str>, u32, Model)>,
    offset: usize,
    next_tick: u64,
    tag: u64,
    expanded: usize,
}

impl Reader {
    /// Reads the next command, and leaves its action in `action`.
    pub(super) fn take(&mut self, block: &[u8], action: &mut Vec<u8>) -> Option<Stamp<'_>> {
        let input = &mut block.get(self.offset..).filter(|_| self.offset < MAX_BYTES)?;
        let flags = varint::take(input)?;
        let channel = usize::try_from(flags >> FLAG_BITS).ok()?;
        if channel == self.channels.len() {
            let name = str::from_utf8(varint::take_bytes(input)?).ok()?.into();
            self.channels.push((name, u32::try_from(varint::take(input)?).ok()?, Model::default()));
        }
        self.next_tick = self.next_tick.checked_add(varint::take(input)?)?;
        let tick = self.next_tick.checked_add(if flags & LATER == 0 { 0 } else { varint::take(input)? })?;
        if flags & TAGGED != 0 {
            self.tag = self.tag.wrapping_add(unzigzag(varint::take(input)?));
        }
        let (name, source, model) = self.channels.get_mut(channel)?;
        if flags & VERBATIM == 0 {
            model.decode(input, action)?;
        } else {
            action.extend_from_slice(varint::take_bytes(input)?);
            model.reset(action);
        }
        (self.offset, self.expanded) = (block.len() - input.len(), self.expanded + action.len());
        (self.expanded <= self.offset.saturating_mul(MAX_EXPANSION)).then_some(Stamp {
            name,
            source: *source,
            next_tick: Tick(self.next_tick),
            tick: Tick(tick),
            tag: (flags & TAGGED != 0).then_some(self.tag),
            is_last: input.is_empty(),
        })
    }
}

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

/// What the last commands of one kind held.
#[derive(Clone, Debug, Default)]
struct Model(Vec<Slot>);

impl Model {
    /// Starts again from a command that was stored as it is.
    fn reset(&mut self, mut bytes: &[u8]) {
        self.0.clear();
        if bytes.len() <= MAX_BYTES {
            self.0.extend(std::iter::from_fn(|| words::take(&mut bytes)).map(|word| Slot {
                word,
                step: 0,
                heat: 0,
            }));
        }
    }

    fn decode(&mut self, input: &mut &[u8], out: &mut Vec<u8>) -> Option<()> {
        let count = usize::try_from(varint::take(input)?).ok().filter(|&count| count <= MAX_BYTES)?;
        let (mut woken, bits) = (varint::take_bytes(input)?, varint::take_bytes(input)?);
        (count.saturating_sub(self.0.len()).div_ceil(8) <= bits.len()).then_some(())?;
        self.0.resize(count, Slot::ADDED);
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
            let word = slot.guess().wrapping_add(unzigzag(miss));
            slot.learn(word, miss);
            words::put(word, out)?;
        }
        (woken.is_empty() && bits.bytes.is_empty() && bits.held == 0).then_some(())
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
