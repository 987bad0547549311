//! Growth and decay by a steady ratio.

use serde::{Deserialize, Serialize};

use super::{Period, ProcessError, elapsed, first_tick, saturate};
use crate::{Span, Tick};

/// ln 2, with 64 fraction bits, rounded down.
const LN_2: u128 = 0xb172_17f7_d1cf_79ab;

/// `start × ratio^(elapsed / per)`, rounded to the nearest integer, ties away from zero.
///
/// It never turns back, not even by a rounding. Before rounding, whole half-lives and doublings are
/// exact, and otherwise the relative error is below `(1 + elapsed / per) × 2⁻⁵⁹`.
///
/// ```
/// use farfield_scheduler::{Exponential, Span, Tick};
///
/// let alarm = Exponential::halving(Tick::ZERO, 1000, Span::from_hours(1))?;
/// assert_eq!(alarm.value_at(Tick::from_hours(3)), 125);
///
/// let herd = Exponential::new(Tick::ZERO, 1000, (11, 10), Span::from_days(1))?;
/// assert_eq!(herd.value_at(Tick::from_days(2)), 1210);
/// assert!(herd.first_at_least(2000, Tick::ZERO) < Some(Tick::from_days(8)));
/// # Ok::<(), farfield_scheduler::ProcessError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Exponential {
    anchor: Tick,
    start: i64,
    ratio: Ratio,
    per: Period,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "(u64, u64)", into = "(u64, u64)")]
struct Ratio {
    fraction: (u64, u64),
    /// With 64 fraction bits.
    log2: i128,
}

impl TryFrom<(u64, u64)> for Ratio {
    type Error = ProcessError;

    fn try_from(fraction: (u64, u64)) -> Result<Self, ProcessError> {
        let log2 = log2(fraction.0).zip(log2(fraction.1)).ok_or(ProcessError::Ratio)?;
        Ok(Self { fraction, log2: log2.0 - log2.1 })
    }
}

impl From<Ratio> for (u64, u64) {
    fn from(ratio: Ratio) -> Self {
        ratio.fraction
    }
}

impl Exponential {
    /// A value that is `start` until `anchor`, then is multiplied by `ratio` (numerator, denominator)
    /// over each `per`.
    ///
    /// # Errors
    ///
    /// If the ratio has a zero in it, or `per` is zero or past [`Span::MAX`].
    pub fn new(anchor: Tick, start: i64, ratio: (u64, u64), per: Span) -> Result<Self, ProcessError> {
        Ok(Self { anchor, start, ratio: ratio.try_into()?, per: per.try_into()? })
    }

    /// Decay with a half-life.
    ///
    /// # Errors
    ///
    /// If `half_life` is zero or past [`Span::MAX`].
    pub fn halving(anchor: Tick, start: i64, half_life: Span) -> Result<Self, ProcessError> {
        Self::new(anchor, start, (1, 2), half_life)
    }

    /// Growth with a doubling time.
    ///
    /// # Errors
    ///
    /// If `doubling_time` is zero or past [`Span::MAX`].
    pub fn doubling(anchor: Tick, start: i64, doubling_time: Span) -> Result<Self, ProcessError> {
        Self::new(anchor, start, (2, 1), doubling_time)
    }

    /// The value at `tick`, saturating.
    pub fn value_at(&self, tick: Tick) -> i64 {
        let exponent = (self.ratio.log2 * elapsed(self.anchor, tick)).div_euclid(self.per.0.into());
        let scaled = u128::from(self.start.unsigned_abs()) * exp2(exponent as u64);
        let size = match 63 - (exponent >> 64) {
            ..=0 => scaled,
            shift @ 1..=128 => (scaled >> (shift - 1)).div_ceil(2),
            _ => 0,
        };
        saturate(size as i128 * i128::from(self.start.signum()))
    }

    /// The first tick, `from` or later, at which the value is `threshold` or more.
    pub fn first_at_least(&self, threshold: i64, from: Tick) -> Option<Tick> {
        first_tick(from, Tick::MAX, |tick| self.value_at(tick) >= threshold)
    }

    /// The first tick, `from` or later, at which the value is `threshold` or less.
    pub fn first_at_most(&self, threshold: i64, from: Tick) -> Option<Tick> {
        first_tick(from, Tick::MAX, |tick| self.value_at(tick) <= threshold)
    }
}

/// log₂ `n` with 64 fraction bits. Each squaring doubles the logarithm, which shows its next bit.
fn log2(n: u64) -> Option<i128> {
    let mut log = i128::from(n.checked_ilog2()?);
    let mut mantissa = u128::from(n << n.leading_zeros());
    for _ in 0..64 {
        let square = mantissa * mantissa;
        let bit = square >> 127;
        mantissa = square >> (63 + bit);
        log = log << 1 | bit as i128;
    }
    Some(log)
}

/// 2^(`fraction` / 2⁶⁴) with 63 fraction bits, by its Taylor series. Every step is monotone and rounds
/// down, so the whole is monotone and stays below 2, where the next power of two takes over.
fn exp2(fraction: u64) -> u128 {
    let x = (u128::from(fraction) * LN_2) >> 64;
    (1..=19).rev().fold(1 << 63, |sum, term: u64| (1 << 63) + u128::from(((sum * x) >> 64) as u64 / term))
}
