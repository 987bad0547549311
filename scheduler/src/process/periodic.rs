//! What repeats: occurrences on a grid, and waves.

use serde::{Deserialize, Serialize};

use super::{Period, ProcessError, first_tick, saturate};
use crate::{Span, Tick};

/// How a [`Periodic`] value goes from its base to its peak. Each cycle starts at the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Wave {
    /// Steadily to the peak at mid-cycle, and steadily back.
    Triangle,
    /// As `Triangle`, but easing into both turns. It is within about 1% of a cosine's swing.
    Smooth,
    /// Steadily towards the peak for the whole cycle, then back at once.
    Sawtooth,
    /// The base for the first half of the cycle, and the peak for the second.
    Square,
}

/// Cycles that start at `offset + k × period` for every integer `k`, and a value that repeats with them.
///
/// ```
/// use farfield_scheduler::{Periodic, Span, Tick, Wave};
///
/// let patrol = Periodic::new(Span(2000), Span(250))?;
/// assert_eq!(patrol.next_after(Tick(250)), Some(Tick(2250)));
///
/// let light = Periodic::new(Span::from_days(1), Span::ZERO)?.with_wave(Wave::Triangle, 0, 100);
/// assert_eq!(light.value_at(Tick::from_hours(12)), 100);
/// assert_eq!(light.first_at_least(50, Tick::from_hours(20)), Some(Tick::from_hours(30)));
/// # Ok::<(), farfield_scheduler::ProcessError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Periodic {
    period: Period,
    offset: Span,
    wave: Wave,
    base: i64,
    peak: i64,
}

impl Periodic {
    /// Cycles of `period`, one of which starts at `offset`. Until a wave is set, the value is the
    /// milliseconds since the cycle started.
    ///
    /// # Errors
    ///
    /// If `period` is zero or past [`Span::MAX`].
    pub fn new(period: Span, offset: Span) -> Result<Self, ProcessError> {
        let period = Period::try_from(period)?;
        let offset = Span(offset.0 % period.0);
        Ok(Self { period, offset, wave: Wave::Sawtooth, base: 0, peak: period.0 as i64 })
    }

    /// Sets the value's shape and its two extremes. The peak may be below the base.
    #[must_use]
    pub fn with_wave(self, wave: Wave, base: i64, peak: i64) -> Self {
        Self { wave, base, peak, ..self }
    }

    /// The first start of a cycle at `tick` or later, unless that is past [`Tick::MAX`].
    pub fn next_at_or_after(&self, tick: Tick) -> Option<Tick> {
        let wait = (self.period.0 - self.position(tick)) % self.period.0;
        Some(tick + Span(wait)).filter(|&next| next <= Tick::MAX)
    }

    /// The first start of a cycle after `tick`, unless that is past [`Tick::MAX`].
    pub fn next_after(&self, tick: Tick) -> Option<Tick> {
        self.next_at_or_after(tick.next())
    }

    /// The value at `tick`, rounded down.
    pub fn value_at(&self, tick: Tick) -> i64 {
        let (position, period) = (i128::from(self.position(tick)), i128::from(self.period.0));
        let climb = 2 * position.min(period - position);
        let (part, whole) = match self.wave {
            Wave::Triangle => (climb, period),
            Wave::Smooth => {
                // 3x² − 2x³ is computed exactly and only then rounded, so it stays monotone.
                let x = (climb << 40) / period;
                ((x * x * ((3 << 40) - 2 * x)) >> 58, 1 << 62)
            }
            Wave::Sawtooth => (position, period),
            Wave::Square => (i128::from(2 * position >= period), 1),
        };
        let swing = i128::from(self.peak) - i128::from(self.base);
        saturate(i128::from(self.base) + (swing * part).div_euclid(whole))
    }

    /// The first tick, `from` or later, at which the value is `threshold` or more.
    pub fn first_at_least(&self, threshold: i64, from: Tick) -> Option<Tick> {
        self.first(from, |value| value >= threshold)
    }

    /// The first tick, `from` or later, at which the value is `threshold` or less.
    pub fn first_at_most(&self, threshold: i64, from: Tick) -> Option<Tick> {
        self.first(from, |value| value <= threshold)
    }

    /// Every wave is monotone within each half of a cycle, and three halves from any tick hold every value.
    fn first(&self, mut from: Tick, holds: impl Fn(i64) -> bool) -> Option<Tick> {
        let (period, half) = (self.period.0, self.period.0.div_ceil(2));
        (0..3).find_map(|_| {
            let (start, position) = (from, self.position(from));
            let end = start + Span(if position < half { half } else { period } - position - 1);
            from = end.next();
            first_tick(start, end, |tick| holds(self.value_at(tick)))
        })
    }

    /// Milliseconds since the cycle started.
    fn position(&self, tick: Tick) -> u64 {
        (tick.min(Tick::MAX).0 + self.period.0 - self.offset.0 % self.period.0) % self.period.0
    }
}
