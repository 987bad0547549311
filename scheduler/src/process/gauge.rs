//! A value between two bounds that changes with time and with distance.

use super::{first_tick, saturate};
use crate::{Span, Tick};

/// A value is followed in these parts of a unit, of which a millisecond and a millimetre each add a whole number.
const PARTS: i128 = 18_000_000;

/// A value that changes by so much an hour and so much a kilometre, and stops at its bounds. Nothing is rounded until
/// it is read, so it may be anchored anew any number of times.
///
/// ```
/// use farfield_scheduler::{Gauge, Span};
///
/// let fuel = Gauge::new(80, [0, 100]).with_rates(-10, -2);
/// assert_eq!(fuel.after(Span::from_hours(3), 5_000_000).value(), 40);
/// assert_eq!(fuel.after(Span::from_days(3), 0).value(), 0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gauge {
    level: i128,
    bounds: [i64; 2],
    per_hour: i64,
    per_km: i64,
}

impl Gauge {
    /// One that stands at this value, or at the nearer bound.
    pub fn new(value: i64, bounds: [i64; 2]) -> Gauge {
        Gauge::at_level(i128::from(value) * PARTS, bounds)
    }

    /// The same, from the [`level`](Gauge::level) of another.
    pub fn at_level(level: i128, bounds @ [low, high]: [i64; 2]) -> Gauge {
        let level = level.min(i128::from(high) * PARTS).max(i128::from(low) * PARTS);
        Gauge { level, bounds, per_hour: 0, per_km: 0 }
    }

    /// Gives it these rates.
    #[must_use]
    pub fn with_rates(self, per_hour: i64, per_km: i64) -> Gauge {
        Gauge { per_hour, per_km, ..self }
    }

    /// Its exact value, in a form to store.
    pub fn level(self) -> i128 {
        self.level
    }

    /// Its value, to the nearest whole number.
    pub fn value(self) -> i64 {
        saturate((self.level + PARTS / 2).div_euclid(PARTS))
    }

    /// Whether time and distance pull it opposite ways. It then holds only for as long as the speed stays the same.
    pub fn is_torn(self) -> bool {
        self.per_hour.signum() * self.per_km.signum() < 0
    }

    /// The same with so much added.
    #[must_use]
    pub fn plus(self, amount: i64) -> Gauge {
        self.moved(i128::from(amount) * PARTS)
    }

    /// The same after so long and so many millimetres.
    #[must_use]
    pub fn after(self, time: Span, millimetres: u64) -> Gauge {
        let by_time = i128::from(self.per_hour) * (PARTS / 3_600_000) * i128::from(time.min(Span::MAX).0);
        let by_distance = (i128::from(self.per_km) * (PARTS / 1_000_000)).saturating_mul(millimetres.into());
        self.moved(by_time.saturating_add(by_distance))
    }

    fn moved(self, parts: i128) -> Gauge {
        Gauge { level: Gauge::at_level(self.level.saturating_add(parts), self.bounds).level, ..self }
    }

    /// Those of the sorted `marks` that it reaches on its way to a later state. One that it only leaves is not among them.
    pub fn passes(self, later: Gauge, marks: &[i64]) -> &[i64] {
        let below = |level: i128| marks.partition_point(|&mark| i128::from(mark) * PARTS < level);
        match later.level > self.level {
            true => &marks[below(self.level + 1)..below(later.level + 1)],
            false => &marks[below(later.level)..below(self.level)],
        }
    }

    /// The first tick in `from..=to` at which it has reached a mark. `gone` gives the time and the distance since its anchor.
    pub fn first_mark(
        self,
        marks: &[i64],
        [from, to]: [Tick; 2],
        gone: impl Fn(Tick) -> (Span, u64),
    ) -> Option<Tick> {
        first_tick(from, to, |tick| {
            let (time, millimetres) = gone(tick);
            !self.passes(self.after(time, millimetres), marks).is_empty()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_is_passed_on_reaching_it_and_not_on_leaving() {
        let passes = |from, to| Gauge::new(from, [0, 9]).passes(Gauge::new(to, [0, 9]), &[0, 3, 6]).to_vec();
        assert_eq!([passes(0, 6), passes(6, 0), passes(3, 3)], [&[3, 6][..], &[0, 3], &[]]);
    }

    #[test]
    fn anchoring_anew_loses_nothing() {
        let start = Gauge::new(0, [-1_000, 1_000]).with_rates(7, -3);
        let stepped = (0..1_000).fold(start, |gauge, _| gauge.after(Span(3_600), 1_000));
        assert_eq!((stepped, stepped.value()), (start.after(Span::from_hours(1), 1_000_000), 4));
    }

    #[test]
    fn the_first_mark_is_found_to_the_tick() {
        // At 10 m/s, 80 falls by 10 + 72 an hour, so it takes 60/82 of an hour to 20.
        let fuel = Gauge::new(80, [0, 100]).with_rates(-10, -2);
        let first =
            |marks| fuel.first_mark(marks, [Tick::ZERO, Tick::MAX], |tick| (Span(tick.0), tick.0 * 10));
        assert_eq!(
            [first(&[0, 20, 90]), first(&[80, 90])],
            [Some(Tick((3_600_000_u64 * 60).div_ceil(82))), None]
        );
    }

    #[test]
    fn extremes_stop_at_the_bounds() {
        let wild = Gauge::new(0, [i64::MIN, i64::MAX]).with_rates(i64::MAX, i64::MAX);
        assert_eq!(wild.after(Span(u64::MAX), u64::MAX).plus(i64::MAX).value(), i64::MAX);
    }
}
