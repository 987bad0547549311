//! A binary arithmetic coder. What is nearly always the same costs a small part of a bit.
//!
//! A model is written once for both directions: it passes the value that it has, and goes on with the one that it gets.

/// The chance that a bit is 1, in 65,536ths. It learns from each.
#[derive(Clone, Copy, Debug)]
pub(super) struct Odds(u16);

impl Default for Odds {
    fn default() -> Odds {
        Odds(1 << 15)
    }
}

pub(super) trait Coder {
    /// Writes `bit`, or reads one in its place.
    fn code(&mut self, odds: Odds, bit: bool) -> bool;

    #[inline]
    fn bit(&mut self, odds: &mut Odds, bit: bool) -> bool {
        let bit = self.code(*odds, bit);
        odds.0 = if bit { odds.0 + (!odds.0 >> 5) } else { odds.0 - (odds.0 >> 5) };
        bit
    }
}

#[derive(Clone, Copy, Debug)]
struct Interval {
    low: u32,
    high: u32,
}

impl Interval {
    const WHOLE: Interval = Interval { low: 0, high: u32::MAX };

    #[inline]
    fn middle(self, odds: Odds) -> u32 {
        self.low + ((u64::from(self.high - self.low) * u64::from(odds.0)) >> 16) as u32
    }

    /// Keeps the lower part for a 1, and gives up each leading byte that is then settled.
    #[inline]
    fn narrow(&mut self, middle: u32, bit: bool, mut settled: impl FnMut(u8)) {
        (self.low, self.high) = if bit { (self.low, middle) } else { (middle + 1, self.high) };
        while (self.low ^ self.high) >> 24 == 0 {
            settled((self.low >> 24) as u8);
            (self.low, self.high) = (self.low << 8, (self.high << 8) | 0xff);
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Encoder {
    interval: Interval,
    out: Vec<u8>,
}

impl Default for Encoder {
    fn default() -> Encoder {
        Encoder { interval: Interval::WHOLE, out: Vec::new() }
    }
}

impl Encoder {
    pub(super) fn len(&self) -> usize {
        self.out.len() + 4
    }

    /// All that it has written so far. It can go on afterwards.
    pub(super) fn bytes(&self) -> Vec<u8> {
        [&self.out[..], &self.interval.low.to_be_bytes()].concat()
    }
}

impl Coder for Encoder {
    #[inline]
    fn code(&mut self, odds: Odds, bit: bool) -> bool {
        self.interval.narrow(self.interval.middle(odds), bit, |byte| self.out.push(byte));
        bit
    }
}

#[derive(Clone, Debug)]
pub(super) struct Decoder {
    interval: Interval,
    value: u32,
    bytes: std::sync::Arc<[u8]>,
    next: usize,
}

impl Decoder {
    pub(super) fn new(bytes: &[u8]) -> Option<Decoder> {
        let value = u32::from_be_bytes(*bytes.first_chunk()?);
        Some(Decoder { interval: Interval::WHOLE, value, bytes: bytes.into(), next: 4 })
    }

    /// How many of its bytes are unread, unless it has needed more than there are.
    pub(super) fn left(&self) -> Option<usize> {
        self.bytes.len().checked_sub(self.next)
    }
}

impl Coder for Decoder {
    #[inline]
    fn code(&mut self, odds: Odds, _: bool) -> bool {
        let middle = self.interval.middle(odds);
        let bit = self.value <= middle;
        self.interval.narrow(middle, bit, |_| {
            self.value = (self.value << 8) | u32::from(self.bytes.get(self.next).copied().unwrap_or(0));
            self.next += 1;
        });
        bit
    }
}

/// The odds of a number: of its length in bits, and of those bits that are seldom even.
#[derive(Clone, Debug)]
pub(super) struct Numbers {
    longer: [Odds; 4],
    length: [Odds; 64],
    /// For a number of up to four bits, by its length and the bits so far.
    short: [Odds; 24],
    /// The last two of any other. A signed field moves by twos.
    last: [Odds; 3],
}

impl Default for Numbers {
    fn default() -> Numbers {
        let even = Odds::default();
        Numbers { longer: [even; 4], length: [even; 64], short: [even; 24], last: [even; 3] }
    }
}

impl Numbers {
    #[inline]
    pub(super) fn code(&mut self, coder: &mut impl Coder, number: u64) -> u64 {
        let (bits, mut length) = (64 - number.leading_zeros() as usize, 0);
        while length < 4 && coder.bit(&mut self.longer[length], bits > length) {
            length += 1;
        }
        if length == 4 {
            let more = bits.saturating_sub(4);
            let node = (0..6).rev().fold(1, |node, at| {
                2 * node + usize::from(coder.bit(&mut self.length[node], (more >> at) & 1 == 1))
            });
            length = (node - 60).min(64);
        }
        (0..length.saturating_sub(1)).rev().fold(u64::from(length > 0), |value, at| {
            let bit = (number >> at) & 1 == 1;
            let bit = match at {
                _ if length <= 4 => coder.bit(&mut self.short[(1 << length) + value as usize], bit),
                0 => coder.bit(&mut self.last[1 + (value & 1) as usize], bit),
                1 => coder.bit(&mut self.last[0], bit),
                _ => coder.code(Odds::default(), bit),
            };
            (value << 1) | u64::from(bit)
        })
    }
}
