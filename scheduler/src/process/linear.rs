//! Change at a steady rate.

use serde::{Deserialize, Serialize};

use super::{Period, ProcessError, elapsed, saturate};
use crate::{Span, Tick};

/// `start + floor(amount × elapsed / per)`. The rate stays a fraction, so it never drifts.
///
/// ```
/// use farfield_scheduler::{Linear, Span, Tick};
///
/// let grain = Linear::new(Tick::ZERO, 700, -100, Span::from_days(1))?;
/// assert_eq!(grain.value_at(Tick::from_days(2)), 500);
/// // The floor makes 0.99… read as 0.
/// assert_eq!(grain.first_at_most(0, Tick::ZERO), Some("6d23h45m36s1ms".parse()?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Linear {
    anchor: Tick,
    start: i64,
    amount: i64,
    per: Period,
}

impl Linear {
    /// A value that is `start` until `anchor`, then changes by `amount` each `per`.
    ///
    /// # Errors
    ///
    /// If `per` is zero or past [`Span::MAX`].
    pub fn new(anchor: Tick, start: i64, amount: i64, per: Span) -> Result<Self, ProcessError> {
        Ok(Self { anchor, start, amount, per: per.try_into()? })
    }

    /// The value at `tick`, saturating.
    pub fn value_at(&self, tick: Tick) -> i64 {
        let change = (i128::from(self.amount) * elapsed(self.anchor, tick)).div_euclid(self.per.0.into());
        saturate(i128::from(self.start) + change)
    }

    /// The first tick, `from` or later, at which the value is `threshold` or more.
    pub fn first_at_least(&self, threshold: i64, from: Tick) -> Option<Tick> {
        if self.value_at(from) >= threshold {
            return (from <= Tick::MAX).then_some(from);
        }
        let rise = u128::from(threshold.abs_diff(self.start)) * u128::from(self.per.0);
        (self.amount > 0)
            .then(|| rise.div_ceil(self.amount.unsigned_abs().into()))
            .and_then(|ms| self.after(ms))
    }

    /// The first tick, `from` or later, at which the value is `threshold` or less.
    pub fn first_at_most(&self, threshold: i64, from: Tick) -> Option<Tick> {
        if self.value_at(from) <= threshold {
            return (from <= Tick::MAX).then_some(from);
        } else if self.amount >= 0 {
            return None;
        }
        // The floor reaches the threshold as soon as the exact value is below the next integer up.
        let fall = u128::from(threshold.abs_diff(self.start) - 1) * u128::from(self.per.0);
        self.after(fall / u128::from(self.amount.unsigned_abs()) + 1)
    }

    fn after(&self, ms: u128) -> Option<Tick> {
        Some(self.anchor + Span(ms.try_into().ok()?)).filter(|&tick| tick <= Tick::MAX)
    }
}
