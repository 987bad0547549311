//! Positions, lengths, speeds and headings: integers inside, metres at the edge.

use core::cmp::Ordering;

use glam::I64Vec3;
use serde::{Deserialize, Serialize};

use crate::Refusal;

/// A position in whole millimetres: x east, y up, z north.
///
/// Metres convert with `into()`, from `[x, y, z]` or `[x, z]`, to the nearest millimetre and ties
/// away from zero. A NaN or a distance past ±10⁹ m gives a point that every command refuses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point(I64Vec3);

impl Point {
    /// The farthest that a coordinate may be from zero, in millimetres.
    pub const LIMIT_MM: i64 = 1_000_000_000_000;

    /// The point at these millimetres.
    pub const fn from_mm(mm: [i64; 3]) -> Point {
        Point(I64Vec3::from_array(mm))
    }

    /// The coordinates in millimetres.
    pub const fn mm(self) -> [i64; 3] {
        self.0.to_array()
    }

    /// Whether every coordinate is within the limit.
    #[inline]
    pub fn in_range(self) -> bool {
        self.mm().iter().all(|axis| axis.unsigned_abs() <= Point::LIMIT_MM as u64)
    }

    /// Refuses a point that is not in range.
    #[inline]
    pub fn check(self) -> Result<(), Refusal> {
        if self.in_range() {
            return Ok(());
        }
        Err(Refusal::malformed("a coordinate must be a number within ±1000000000 m"))
    }

    /// The distance as presence measures it: height left out, and rounded down to a millimetre.
    ///
    /// ```
    /// use farfield_core::Point;
    /// assert_eq!(Point::from([3.0, 99.0, 0.0]).ground_distance([0.0, 4.0]).metres(), 5.0);
    /// ```
    pub fn ground_distance(self, other: impl Into<Point>) -> Millimetres {
        Millimetres(root(self.ground_distance_squared(other.into())))
    }

    /// The squared distance in millimetres, height left out.
    #[inline]
    pub fn ground_distance_squared(self, other: Point) -> u128 {
        square(self.0.x.abs_diff(other.0.x)).saturating_add(square(self.0.z.abs_diff(other.0.z)))
    }

    /// The squared distance in millimetres.
    #[inline]
    pub fn distance_squared(self, other: Point) -> u128 {
        self.ground_distance_squared(other).saturating_add(square(self.0.y.abs_diff(other.0.y)))
    }

    /// The length of the leg to `other`, rounded down to a millimetre.
    pub fn leg_length(self, other: Point) -> u64 {
        root(self.distance_squared(other))
    }

    /// The point `done` mm along a leg of `length` mm to `end`; each quotient is truncated toward zero.
    pub fn toward(self, end: Point, done: u64, length: u64) -> Point {
        if done >= length {
            return end;
        }
        let axis = |from: i64, to: i64| {
            let span = from.abs_diff(to);
            let step = match span.checked_mul(done) {
                Some(0) => 0,
                Some(product) => product / length,
                None => (u128::from(span) * u128::from(done) / u128::from(length)) as u64,
            };
            if to < from { from.wrapping_sub_unsigned(step) } else { from.wrapping_add_unsigned(step) }
        };
        Point::from_mm([axis(self.0.x, end.0.x), axis(self.0.y, end.0.y), axis(self.0.z, end.0.z)])
    }

    /// The point of a leg that is nearest over the ground, with each step from the leg's lower end truncated to a
    /// millimetre. If the leg has no length over the ground, it is the end that is nearer in height.
    pub fn nearest_between(self, [a, b]: [Point; 2]) -> Point {
        let ([from, to], here) =
            ([a.min(b), a.max(b)].map(|end| end.0.to_array().map(i128::from)), self.0.to_array());
        let dot = |p: [i128; 3]| {
            [0, 2].map(|axis| (p[axis] - from[axis]) * (to[axis] - from[axis])).iter().sum::<i128>()
        };
        let (part, whole) = (dot(here.map(i128::from)), dot(to));
        if whole == 0 || ![self, a, b].iter().all(|point| point.in_range()) {
            return core::cmp::min_by_key(a.min(b), a.max(b), |end| end.0.y.abs_diff(self.0.y));
        }
        match part {
            ..=0 => a.min(b),
            _ if part >= whole => a.max(b),
            _ => Point::from_mm(
                [0, 1, 2].map(|axis| (from[axis] + (to[axis] - from[axis]) * part / whole) as i64),
            ),
        }
    }

    /// The point moved by `mm`, and held within range.
    pub fn shifted(self, mm: [i64; 3]) -> Point {
        let limit = I64Vec3::splat(Point::LIMIT_MM);
        Point(self.0.saturating_add(I64Vec3::from_array(mm)).clamp(-limit, limit))
    }
}

pub(crate) fn square(length: u64) -> u128 {
    u128::from(length) * u128::from(length)
}

/// The square root, rounded down, without the divisions of `isqrt`.
#[allow(clippy::disallowed_types, reason = "a guess, which integers check")]
#[inline]
fn root(squared: u128) -> u64 {
    let guess = libm::sqrt(squared as u64 as i64 as f64) as u32;
    let is_right = square(guess.into()) <= squared && squared < square(u64::from(guess) + 1);
    if is_right { guess.into() } else { squared.isqrt() as u64 }
}

impl Ord for Point {
    fn cmp(&self, other: &Point) -> Ordering {
        self.mm().cmp(&other.mm())
    }
}

impl PartialOrd for Point {
    fn partial_cmp(&self, other: &Point) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A length in whole millimetres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Millimetres(pub u64);

impl Millimetres {
    /// The longest length that a command or a setting may give.
    pub const MAX: Millimetres = Millimetres(1_000_000_000_000_000);

    /// The length squared, as distances are compared.
    pub fn squared(self) -> u128 {
        square(self.0)
    }

    pub(crate) fn check(self, what: &str) -> Result<(), Refusal> {
        if self <= Millimetres::MAX {
            return Ok(());
        }
        Err(Refusal::malformed(format_args!("{what} must be a number from 0 to 1000000000000 m")))
    }
}

/// A speed in whole millimetres a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Speed(pub u32);

impl Speed {
    /// 1,000 km/s.
    pub const MAX: Speed = Speed(1_000_000_000);

    pub(crate) fn check(self) -> Result<(), Refusal> {
        if self <= Speed::MAX {
            return Ok(());
        }
        Err(Refusal::malformed("a speed must be a number from 0 to 1000000 m/s"))
    }
}

/// A compass heading in hundredths of a degree: 0 is north (+z) and 9,000 is east (+x).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Heading(pub u16);

impl Heading {
    pub(crate) const FULL_TURN: u16 = 36_000;

    /// The heading from one point to another, or north if one is straight above the other.
    pub fn between(from: Point, to: Point) -> Heading {
        let (east, north) = (from.0.x.abs_diff(to.0.x), from.0.z.abs_diff(to.0.z));
        let quarter = match east.cmp(&north) {
            Ordering::Equal if east == 0 => 0,
            Ordering::Less | Ordering::Equal => arctangent(east, north),
            Ordering::Greater => 9_000 - arctangent(north, east),
        };
        let half = if to.0.z < from.0.z { 18_000 - quarter } else { quarter };
        Heading(if to.0.x < from.0.x { (Heading::FULL_TURN - half) % Heading::FULL_TURN } else { half })
    }

    pub(crate) fn check(self) -> Result<(), Refusal> {
        if self.0 < Heading::FULL_TURN {
            return Ok(());
        }
        Err(Refusal::malformed("a heading must be a finite number of degrees"))
    }
}

/// `atan(short / long)` in hundredths of a degree, by an odd polynomial that is good to 0.001°.
fn arctangent(short: u64, long: u64) -> u16 {
    const BITS: u32 = 20;
    /// In ten-thousandths of a degree, highest power first.
    const TERMS: [i64; 5] = [11_938, -48_778, 103_213, -189_248, 572_881];
    let spare = (64 - long.leading_zeros()).saturating_sub(40);
    let ratio = (((short >> spare) << BITS) / (long >> spare)) as i64;
    let squared = (ratio * ratio) >> BITS;
    let sum = TERMS.iter().fold(0, |sum, term| ((sum * squared) >> BITS) + term);
    ((((sum * ratio) >> BITS) + 50) / 100) as u16
}

/// Conversions from and to metres and degrees. Nothing here is used once a command is made.
#[allow(clippy::disallowed_types, reason = "the edge of the API takes and gives floats")]
mod edge {
    use serde::{Deserializer, Serializer};

    use super::{Deserialize, Heading, Millimetres, Point, Serialize, Speed};

    /// Rounds ties away from zero. What is not finite becomes `i64::MAX`, which no check accepts.
    fn round(scaled: f64) -> i64 {
        if scaled.is_nan() || scaled.abs() > 9e18 {
            return i64::MAX;
        }
        let whole = scaled as i64;
        let rest = scaled - whole as f64;
        whole + i64::from(rest >= 0.5) - i64::from(rest <= -0.5)
    }

    impl From<[f64; 3]> for Point {
        fn from(metres: [f64; 3]) -> Point {
            Point::from_mm(metres.map(|axis| round(axis * 1000.0)))
        }
    }

    impl From<[f64; 2]> for Point {
        fn from([x, z]: [f64; 2]) -> Point {
            [x, 0.0, z].into()
        }
    }

    impl Point {
        /// The coordinates in metres.
        pub fn metres(self) -> [f64; 3] {
            self.mm().map(|axis| axis as f64 / 1000.0)
        }
    }

    impl Millimetres {
        /// The nearest length. A negative number or a NaN gives one that every command refuses.
        pub fn from_metres(metres: f64) -> Millimetres {
            Millimetres(u64::try_from(round(metres * 1000.0)).unwrap_or(u64::MAX))
        }

        /// The length in metres.
        pub fn metres(self) -> f64 {
            self.0 as f64 / 1000.0
        }
    }

    impl Speed {
        /// The nearest speed. A negative number or a NaN gives one that every command refuses.
        pub fn from_metres_per_second(speed: f64) -> Speed {
            Speed(u32::try_from(round(speed * 1000.0)).unwrap_or(u32::MAX))
        }

        /// The speed in metres a second.
        pub fn metres_per_second(self) -> f64 {
            f64::from(self.0) / 1000.0
        }
    }

    impl Heading {
        /// The nearest heading, after whole turns are taken off. A NaN gives one that every command refuses.
        pub fn from_degrees(degrees: f64) -> Heading {
            match round(degrees * 100.0) {
                i64::MAX => Heading(u16::MAX),
                hundredths => Heading(hundredths.rem_euclid(Heading::FULL_TURN.into()) as u16),
            }
        }

        /// Degrees clockwise from north, from 0 up to 360.
        pub fn degrees(self) -> f64 {
            f64::from(self.0) / 100.0
        }
    }

    /// Integers in a save, and the edge's own units where a person reads or writes them.
    macro_rules! two_forms {
        ($type:ty, $to_stored:expr, $from_stored:expr, $readable:ty, $to_readable:expr, $from_readable:expr) => {
            impl Serialize for $type {
                #[inline]
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    if serializer.is_human_readable() {
                        $to_readable(*self).serialize(serializer)
                    } else {
                        $to_stored(*self).serialize(serializer)
                    }
                }
            }

            impl<'de> Deserialize<'de> for $type {
                #[inline]
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    if deserializer.is_human_readable() {
                        <$readable>::deserialize(deserializer).map($from_readable)
                    } else {
                        Deserialize::deserialize(deserializer).map($from_stored)
                    }
                }
            }
        };
    }

    two_forms!(Point, Point::mm, Point::from_mm, [f64; 3], Point::metres, Point::from);
    two_forms!(
        Millimetres,
        |mm: Millimetres| mm.0,
        Millimetres,
        f64,
        Millimetres::metres,
        Millimetres::from_metres
    );
    two_forms!(
        Speed,
        |speed: Speed| speed.0,
        Speed,
        f64,
        Speed::metres_per_second,
        Speed::from_metres_per_second
    );
    two_forms!(Heading, |heading: Heading| heading.0, Heading, f64, Heading::degrees, Heading::from_degrees);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_root_is_exact_on_both_sides_of_every_square() {
        let noise = 0x9e37_79b9_7f4a_7c15_u64;
        for side in (0..64).flat_map(|bit| [1 << bit, (1 << bit) + 1, u64::MAX >> bit, noise >> bit]) {
            assert_eq!(root(square(side) - 1), side - 1);
            assert_eq!(root(square(side)), side);
            assert_eq!(root(square(side) + 2 * u128::from(side)), side);
        }
    }
}
