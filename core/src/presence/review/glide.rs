//! Straight motion in `f32`, as the [`sieve`](super::sieve) models it.

#![allow(clippy::disallowed_types, reason = "a conservative filter; no result depends on it")]

use farfield_scheduler::Span;

use crate::{Point, route::Leg};

pub(super) const NEVER: f32 = f32::INFINITY;

/// The longest that a watch's model is used before it is made again.
pub(super) const WINDOW: Span = Span::from_secs(128);

pub(super) fn metres(mm: u64) -> f32 {
    (mm as i64 as f64 * 0.001) as f32
}

/// The milliseconds from a watch's epoch, which are exact in `f32` for as long as anything there moves.
#[inline]
pub(super) fn time_of(elapsed: Span) -> f32 {
    elapsed.0.min(1 << 40) as i64 as f32
}

/// The ticks that surely lie within a calm of this length.
pub(super) fn span_of(calm: f32) -> Span {
    Span((calm * 0.995) as u64)
}

/// Straight motion in metres and milliseconds, that holds until `until`. A pair's starts from `at` at
/// the watch's epoch, and an eye's at the present tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Glide {
    pub(super) at: [f32; 3],
    pub(super) velocity: [f32; 3],
    pub(super) until: f32,
}

/// A leg as a watch sees it. The forces of a lane come in order, so many share one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ramp {
    /// Where a force that is at the leg's start now was at the epoch.
    start: [f64; 3],
    /// Metres for each millimetre along it.
    slope: [f64; 3],
    velocity: [f32; 3],
    ticks_per_mm: f32,
    pub(super) length: u64,
    time: f32,
}

impl Ramp {
    /// The leg as it is `time` after the epoch.
    #[inline]
    pub(super) fn new(leg: &Leg, centre: Point, time: f32, spherical: bool) -> Ramp {
        let (from, to, centre) = (leg.from.mm(), leg.to.mm(), centre.mm());
        let (per_mm, rate) =
            (0.001 / leg.length.max(1) as i64 as f64, leg.rate.mm as i64 as f64 / leg.rate.ms as i64 as f64);
        let mut ramp = Ramp { ticks_per_mm: 1.0 / rate as f32, length: leg.length, time, ..Ramp::default() };
        let mut set = |axis: usize| {
            let slope = (to[axis] - from[axis]) as f64 * per_mm;
            ramp.start[axis] = (from[axis] - centre[axis]) as f64 * 0.001 - slope * rate * f64::from(time);
            (ramp.slope[axis], ramp.velocity[axis]) = (slope, (slope * rate) as f32);
        };
        set(0);
        set(2);
        if spherical {
            set(1);
        }
        ramp
    }

    /// The motion of what is now `done` mm along it.
    #[inline(always)]
    pub(super) fn glide(&self, done: u64) -> Glide {
        let at = |axis: usize| (self.start[axis] + self.slope[axis] * done as i64 as f64) as f32;
        let until = self.time + (self.length - done).max(1) as i64 as f32 * self.ticks_per_mm;
        Glide { at: [at(0), at(1), at(2)], velocity: self.velocity, until }
    }

    /// The same, but a force that is far outside `radius` is held where it is for as long as it cannot
    /// get there. That spares following it through every short leg of a road.
    #[inline(always)]
    pub(super) fn glide_or_doze(&self, done: u64, radius: f32) -> Glide {
        let glide = self.glide(done);
        let at = glide.position(self.time);
        let gap = (if at[0].abs() > at[2].abs() { at[0].abs() } else { at[2].abs() }) - radius;
        // On the shortest legs a point outruns its rate by up to √3.
        if self.time + gap * 500.0 * self.ticks_per_mm > glide.until {
            let until = self.time + (gap - 2.0 * glide.margin(radius)) * 500.0 * self.ticks_per_mm;
            if until > glide.until {
                return Glide { at, velocity: [0.0; 3], until };
            }
        }
        glide
    }
}

impl Glide {
    #[inline(always)]
    pub(super) fn position(&self, time: f32) -> [f32; 3] {
        let (at, velocity) = (self.at, self.velocity);
        [at[0] + velocity[0] * time, at[1] + velocity[1] * time, at[2] + velocity[2] * time]
    }

    /// More than the error of a distance near `radius`: `f32` is good to 6 parts in 10⁸ a step, and
    /// true positions are rounded to millimetres.
    #[inline(always)]
    pub(super) fn margin(&self, radius: f32) -> f32 {
        let sum = |vector: [f32; 3]| vector[0].abs() + vector[1].abs() + vector[2].abs();
        0.02 + 2e-6 * (2.0 * radius + 1000.0 + sum(self.at) + sum(self.velocity) * WINDOW.0 as f32)
    }

    #[inline(always)]
    pub(super) fn squared_to(&self, eye: &Glide, time: f32) -> f32 {
        let [x, y, z] = self.position(time);
        let (x, y, z) = (x - eye.at[0], y - eye.at[1], z - eye.at[2]);
        x * x + z * z + y * y
    }

    /// A time, up to `most`, for which an eye surely stays on its leg and within `radius` of the centre.
    pub(super) fn stays_within(&self, radius: u64, most: f32) -> f32 {
        if self.velocity == [0.0; 3] {
            return most.min(self.until);
        }
        let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let (inner, most) = ((metres(radius) - self.margin(metres(radius))).max(0.0), most.min(self.until));
        let (room, rise) = (inner * inner - dot(self.at, self.at), 2.0 * dot(self.at, self.velocity));
        // The squared distance lies below its chord over any time, and a second chord is a closer fit.
        let chord = |time: f32| {
            let rise = rise + dot(self.velocity, self.velocity) * time;
            if rise > 0.0 { time.min(room / rise) } else { time }
        };
        if room < 0.0 { 0.0 } else { chord(most).max(chord(most.min(4.0 * chord(most)))) }
    }
}
