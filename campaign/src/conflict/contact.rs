//! When two forces first come within range, worked out from their courses.
//!
//! While both go straight, the way from one to the other moves along a line, so a whole interval can
//! be ruled out from its two ends. One that cannot is halved, down to the very tick.

use farfield_core::{Force, Millimetres, Point, Tick};

/// More than rounding can put two forces off the line between their ends: 2 mm each on each axis.
const SLACK: u64 = 6;
/// The positions that one prediction may work out. Halving the longest interval takes 48.
const EFFORT: u32 = 128;

/// Where both forces are at one tick.
#[derive(Clone, Copy)]
struct Moment {
    tick: Tick,
    at: [Point; 2],
}

impl Moment {
    fn offset(self) -> [i128; 2] {
        [0, 2].map(|axis| i128::from(self.at[1].mm()[axis]) - i128::from(self.at[0].mm()[axis]))
    }
}

/// Whether the line from `p` to `q` keeps more than `reach` from the origin.
fn keeps_clear(p: [i128; 2], q: [i128; 2], reach: u64) -> bool {
    let dot = |a: [i128; 2], b: [i128; 2]| a[0] * b[0] + a[1] * b[1];
    let (way, reach) = ([q[0] - p[0], q[1] - p[1]], i128::from(reach));
    if dot(p, way) >= 0 || dot(q, way) <= 0 {
        return dot(p, p).min(dot(q, q)) > reach * reach;
    }
    let cross = (p[0] * q[1] - p[1] * q[0]).abs();
    match cross.checked_mul(cross).zip((reach * reach).checked_mul(dot(way, way))) {
        Some((distance, reach)) => distance > reach,
        None => cross > reach * (dot(way, way).isqrt() + 1),
    }
}

struct Approach<'a> {
    forces: [Force<'a>; 2],
    range: Millimetres,
    effort: u32,
}

impl Approach<'_> {
    fn moment(&mut self, tick: Tick) -> Moment {
        self.effort = self.effort.saturating_sub(1);
        Moment { tick, at: self.forces.map(|force| force.position_at(tick)) }
    }

    fn touches(&self, moment: Moment) -> bool {
        moment.at[0].ground_distance_squared(moment.at[1]) <= self.range.squared()
    }

    /// Searches after `early`, at which they are apart, up to `late`. Both go straight meanwhile.
    fn between(&mut self, early: Moment, late: Moment) -> Option<Tick> {
        if early.at == late.at || keeps_clear(early.offset(), late.offset(), self.range.0 + SLACK) {
            return None;
        }
        if late.tick == early.tick.next() {
            return self.touches(late).then_some(late.tick);
        }
        if self.effort == 0 {
            return Some(early.tick.next());
        }
        let middle = self.moment(Tick(early.tick.0.midpoint(late.tick.0)));
        self.between(early, middle).or_else(|| self.between(middle, late))
    }
}

/// The first tick from `from` to `until` at which two forces may be within `range`. They are within it
/// at no earlier tick. If it is `from` they are within it then; a later one may only be where the
/// search gave up.
pub(super) fn first_contact(
    forces: [Force<'_>; 2],
    range: Millimetres,
    from: Tick,
    until: Tick,
) -> Option<Tick> {
    let (mut approach, mut tick) = (Approach { forces, range, effort: EFFORT }, from);
    while tick <= until {
        let start = approach.moment(tick);
        if approach.touches(start) || approach.effort == 0 {
            return Some(tick);
        }
        let turns = forces.iter().filter_map(|force| force.straight_until(tick)).min()?.min(until);
        let end = approach.moment(turns);
        if let Some(contact) = approach.between(start, end) {
            return Some(contact);
        }
        tick = turns.next();
    }
    None
}
