//! The present steps of the timetables that watches have lately read.
//!
//! Reading one takes a force's row, its timetable and its plan, each far off in memory. Most steps last for hours, and
//! a watch finds its candidates anew every few minutes.

use alloc::vec::Vec;

use farfield_scheduler::Tick;

use crate::{
    Id, Point, Speed,
    force::plan::{Going, TimedStep},
    kernel::prefetch::prefetch,
    route::{Leg, Pace},
};

/// It starts with the fewest slots, and earns more by missing.
const SLOTS: [usize; 2] = [64, 1 << 18];

/// A step in which a force stands or goes straight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Known {
    id: Id,
    location: Id,
    pub(super) ends: Tick,
    began: Tick,
    line: [Point; 2],
    length: u64,
    speed: u32,
    pub(super) top_speed: u32,
}

impl Known {
    const NONE: Known = Known {
        id: Id::WORLD,
        location: Id::WORLD,
        ends: Tick::ZERO,
        began: Tick::ZERO,
        line: [Point::from_mm([0; 3]); 2],
        length: 0,
        speed: 0,
        top_speed: 0,
    };

    #[inline]
    pub(super) fn leg(&self, now: Tick) -> Leg {
        let ([from, to], pace) = (self.line, Pace::new(0, self.began, Speed(self.speed)));
        Leg { from, to, length: self.length, done: pace.along(now) as u64, rate: pace.rate }
    }
}

#[derive(Debug, Default)]
pub(super) struct StepCache {
    slots: Vec<Known>,
    misses: usize,
}

/// A snapshot starts afresh.
impl Clone for StepCache {
    fn clone(&self) -> StepCache {
        StepCache::default()
    }
}

impl StepCache {
    #[inline]
    fn slot(&self, id: Id) -> usize {
        (id.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & self.slots.len().wrapping_sub(1)
    }

    #[inline]
    pub(super) fn fetch(&self, id: Id) {
        self.slots.get(self.slot(id)).into_iter().for_each(prefetch);
    }

    #[inline]
    pub(super) fn get(&self, id: Id, location: Option<Id>, now: Tick) -> Option<&Known> {
        let known = self.slots.get(self.slot(id))?;
        (known.id == id && Some(known.location) == location && (known.began..known.ends).contains(&now))
            .then_some(known)
    }

    pub(super) fn keep(&mut self, id: Id, location: Id, timed: &TimedStep<'_>) {
        let (length, speed) = match timed.going {
            Going::Nowhere => (0, 0),
            Going::Straight(length) => (length, timed.speed.0),
            Going::Along(_) => return,
        };
        let slot = self.slot(id);
        self.misses += usize::from(self.slots.get(slot).is_none_or(|other| other.id != id));
        if self.misses > 2 * self.slots.len() && self.slots.len() < SLOTS[1] {
            (self.slots, self.misses) = (alloc::vec![Known::NONE; (4 * self.slots.len()).max(SLOTS[0])], 0);
        }
        let (slot, TimedStep { began, ends, from, to, .. }) = (self.slot(id), *timed);
        self.slots[slot] = Known {
            id,
            location,
            ends,
            began,
            line: [from, to],
            length,
            speed,
            top_speed: timed.top_speed() as u32,
        };
    }

    pub(super) fn forget(&mut self, id: Id) {
        let slot = self.slot(id);
        self.slots.get_mut(slot).into_iter().for_each(|known| known.ends = Tick::ZERO);
    }
}
