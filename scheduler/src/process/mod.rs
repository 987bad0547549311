//! Quantities kept as an anchor and a formula, so that time passes for them at no cost.
//!
//! Values are `i64` in a unit of the caller's choice, and saturate. All kinds stand still after
//! [`Tick::MAX`], and no crossing is reported past it.

mod exponential;
mod gauge;
mod linear;
mod periodic;

use serde::{Deserialize, Serialize};

pub use self::exponential::Exponential;
pub use self::gauge::Gauge;
pub use self::linear::Linear;
pub use self::periodic::{Periodic, Wave};
use crate::{Span, Tick};

/// Why a process cannot be made or loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProcessError {
    /// The span of a rate, or a period, is zero or past [`Span::MAX`].
    #[error("a process needs a span from 1ms to {}, not {}", Span::MAX, .0)]
    Span(Span),
    /// A ratio has a zero in it.
    #[error("a ratio needs a numerator and a denominator of 1 or more")]
    Ratio,
}

/// A span that is safe to divide by, however it was made or loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Span", into = "Span")]
struct Period(u64);

impl TryFrom<Span> for Period {
    type Error = ProcessError;

    fn try_from(span: Span) -> Result<Self, ProcessError> {
        if span == Span::ZERO || span > Span::MAX { Err(ProcessError::Span(span)) } else { Ok(Self(span.0)) }
    }
}

impl From<Period> for Span {
    fn from(period: Period) -> Self {
        Self(period.0)
    }
}

/// Below 2⁴⁸, which keeps every product within 128 bits.
fn elapsed(anchor: Tick, tick: Tick) -> i128 {
    i128::from((tick.min(Tick::MAX) - anchor).0)
}

fn saturate(value: i128) -> i64 {
    value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// The first tick in `from..=to` at which `holds`, given that it changes at most once there. Searching
/// the formula itself, not its inverse, is what makes a crossing agree with `value_at` to the tick.
fn first_tick(from: Tick, to: Tick, holds: impl Fn(Tick) -> bool) -> Option<Tick> {
    let (mut before, mut after) = (from.0, to.min(Tick::MAX).0);
    if before > after {
        return None;
    } else if holds(from) {
        return Some(from);
    } else if !holds(Tick(after)) {
        return None;
    }
    while after - before > 1 {
        let middle = before.midpoint(after);
        *(if holds(Tick(middle)) { &mut after } else { &mut before }) = middle;
    }
    Some(Tick(after))
}
