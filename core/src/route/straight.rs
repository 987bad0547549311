//! The part of a course between two corners.

use farfield_scheduler::Tick;

use super::{Leg, Pace};
use crate::{Point, Speed};

/// The straight stretch that a force is on. It gives positions with no further look at the world.
///
/// Along it each coordinate only rises or only falls, and is within 2 mm of moving evenly.
#[derive(Clone, Copy, Debug)]
pub struct Straight {
    line: [Point; 2],
    length: u64,
    pace: Pace,
    /// How far along the pace is at the start of the line.
    start: i128,
    until: Option<Tick>,
}

impl Straight {
    /// That of a leg which is so far done at `tick`.
    #[inline]
    pub(crate) fn new(leg: Leg, pace: Pace, tick: Tick) -> Straight {
        let start = pace.along(tick) - i128::from(leg.done);
        Straight { line: [leg.from, leg.to], length: leg.length, pace, start, until: pace.leaves(leg, tick) }
    }

    #[inline]
    pub(crate) fn still(at: Point) -> Straight {
        let pace = Pace::new(0, Tick::ZERO, Speed(0));
        Straight { line: [at; 2], length: 0, pace, start: 0, until: None }
    }

    /// The same, but no longer than up to this tick.
    pub(crate) fn up_to(self, last: Tick) -> Straight {
        Straight { until: Some(self.until.map_or(last, |until| until.min(last))), ..self }
    }

    /// Its last tick, or `None` if the force stands still for ever.
    #[inline]
    pub fn until(&self) -> Option<Tick> {
        self.until
    }

    /// Where the force is at one of its ticks.
    #[inline]
    pub fn position_at(&self, tick: Tick) -> Point {
        self.line[0].toward(self.line[1], (self.pace.along(tick) - self.start) as u64, self.length)
    }
}
