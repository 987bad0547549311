//! How long two things on known ways surely stay between two distances of each other.
//!
//! It follows both round their corners, so a pair sleeps until it is about to cross a radius, and not
//! only for as long as the two top speeds would need to close the gap.

#![allow(clippy::disallowed_types, reason = "a conservative filter; no result depends on it")]

use farfield_scheduler::Tick;

use crate::{Millimetres, Path, Point, presence::rules::Distance, route::Track};

/// More millimetres than the rounding of positions can add to a change of distance.
const SLOP: u64 = 32;

/// Up to this many millimetres, squares in `f64` are good to far less than [`SLOP`] adds to them.
const RANGE: u64 = 1 << 28;
/// The most corners that one forecast follows.
const STEPS: usize = 24;

/// A way, from now on.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stride<'a> {
    Still(Point),
    /// `rate` is millimetres a tick, and `leg` a hint.
    Along {
        path: &'a Path,
        along: u64,
        rate: f64,
        leg: u32,
    },
}

/// Straight motion, in millimetres and ticks from now.
struct Glide {
    /// Where that would have it now.
    at: [f64; 3],
    velocity: [f64; 3],
    until: f64,
}

impl<'a> Stride<'a> {
    /// The stride of a track, unless it has still to join its path.
    #[inline]
    pub(super) fn of(track: Result<Track<'a>, Point>, now: Tick, leg: u32) -> Option<Stride<'a>> {
        match track {
            Err(at) => Some(Stride::Still(at)),
            Ok(Track { path, pace }) => pace.lead.is_none().then(|| Stride::Along {
                path,
                along: path.fold(pace.along(now)),
                rate: pace.rate.mm as i64 as f64 / pace.rate.ms as i64 as f64,
                leg,
            }),
        }
    }

    #[inline(always)]
    pub(super) fn in_lane(path: &'a Path, along: u64, speed: u64, leg: u32) -> Stride<'a> {
        Stride::Along { path, along, rate: speed as i64 as f64 * 0.001, leg }
    }

    #[inline(always)]
    fn glide(&mut self, time: f64) -> Glide {
        let floats = |point: Point| {
            let [x, y, z] = point.mm();
            [x as f64, y as f64, z as f64]
        };
        let still = |at| Glide { at: floats(at), velocity: [0.0; 3], until: f64::INFINITY };
        let (path, along, rate, leg) = match self {
            Stride::Still(at) => return still(*at),
            Stride::Along { path, along, rate, leg } => (path, along, rate, leg),
        };
        match path.leg_from(*along + (*rate * time) as i32 as u64, leg) {
            Err(end) => still(end),
            Ok((from, to, done)) => {
                let (length, done) = ((to.along - from.along) as i64 as f64, done as i64 as f64);
                let (from, to, per_mm) = (floats(from.point), floats(to.point), 1.0 / length);
                let slope =
                    [(to[0] - from[0]) * per_mm, (to[1] - from[1]) * per_mm, (to[2] - from[2]) * per_mm];
                let back = done - *rate * time;
                Glide {
                    at: [from[0] + slope[0] * back, from[1] + slope[1] * back, from[2] + slope[2] * back],
                    velocity: [slope[0] * *rate, slope[1] * *rate, slope[2] * *rate],
                    until: (length - back) / *rate,
                }
            }
        }
    }
}

/// What is asked of a forecast.
#[derive(Clone, Copy, Debug)]
pub(super) struct Corridor {
    /// The distance must stay above the one and no more than the other.
    pub(super) inner: Option<Millimetres>,
    pub(super) outer: Option<Millimetres>,
    pub(super) spherical: bool,
    /// The sum of the two top speeds, in millimetres a second.
    pub(super) closing: u64,
    /// The ticks beyond which no answer is needed.
    pub(super) horizon: u64,
}

impl Corridor {
    /// The ticks for which two things that are now `apart` surely stay in it.
    #[inline(always)]
    pub(super) fn calm<'a>(
        self,
        apart: u64,
        strides: impl FnOnce() -> Option<[Stride<'a>; 2]>,
    ) -> Option<u64> {
        let gaps = [
            self.inner.map(|inner| apart.saturating_sub(inner.0)),
            self.outer.map(|outer| outer.0.saturating_sub(apart)),
        ];
        let gap = gaps[0].unwrap_or(u64::MAX).min(gaps[1].unwrap_or(u64::MAX));
        let calm = (gap.saturating_sub(SLOP).min(1 << 50) * 1000).checked_div(self.closing)?;
        let in_range = apart.saturating_add(self.closing.saturating_mul(self.horizon) / 1000) < RANGE;
        Some(match (calm < self.horizon && in_range).then(strides).flatten() {
            Some(strides) => self.march(strides, calm as i64 as f64) as i32 as u64,
            None => calm,
        })
    }

    /// Goes on from `time`, up to which they are known to stay in it.
    fn march(self, [mut one, mut other]: [Stride<'_>; 2], mut time: f64) -> f64 {
        let inner = self.inner.map_or(f64::NEG_INFINITY, |inner| (inner.0 + SLOP) as i64 as f64);
        let outer = self.outer.map_or(f64::INFINITY, |outer| outer.0 as i64 as f64 - SLOP as f64);
        let (low, high) = (inner * inner.abs(), outer * outer.abs());
        let (horizon, ticks_per_mm) = (self.horizon as i64 as f64, 1000.0 / self.closing as i64 as f64);
        let height = f64::from(u8::from(self.spherical));
        let mut glides = [one.glide(time), other.glide(time)];
        for _ in 0..STEPS {
            let between = |a: [f64; 3], b: [f64; 3]| [a[0] - b[0], (a[1] - b[1]) * height, a[2] - b[2]];
            let (at, velocity) =
                (between(glides[0].at, glides[1].at), between(glides[0].velocity, glides[1].velocity));
            let at = [at[0] + velocity[0] * time, at[1] + velocity[1] * time, at[2] + velocity[2] * time];
            let lasts = greater(lesser(lesser(glides[0].until, glides[1].until), horizon) - time, 0.0);
            // Until either turns, the squared distance is `now + 2·rise·t + curve·t²`.
            let (now, rise, curve) = (dot(at, at), dot(at, velocity), dot(velocity, velocity));
            let after = |time: f64| now + time * (2.0 * rise + curve * time);
            let root = |squared: f64| libm::sqrt(greater(rise * rise + curve * (squared - now), 0.0));
            if now <= low || now >= high {
                break;
            }
            if rise < 0.0 && after(lesser(-rise / curve, lasts)) <= low {
                return time + lesser((now - low) / (root(low) - rise), lasts);
            }
            if after(lasts) >= high {
                let leaves =
                    if rise > 0.0 { (high - now) / (root(high) + rise) } else { (root(high) - rise) / curve };
                return time + lesser(leaves, lasts);
            }
            let apart = libm::sqrt(greater(after(lasts), 0.0));
            time += lasts + greater(lesser(apart - inner, outer - apart), 0.0) * ticks_per_mm;
            if time >= horizon {
                return horizon;
            }
            if glides[0].until <= time {
                glides[0] = one.glide(time);
            }
            if glides[1].until <= time {
                glides[1] = other.glide(time);
            }
        }
        time
    }
}

#[inline(always)]
fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Unlike `f64::min`, one instruction. It gives `b` if `a` is not a number.
#[inline(always)]
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// A distance to within a millimetre.
#[inline(always)]
pub(super) fn root(distance: Distance) -> u64 {
    match i64::try_from(distance.0) {
        Ok(small) => libm::sqrt(small as f64) as i64 as u64,
        Err(_) => distance.0.isqrt() as u64,
    }
}
