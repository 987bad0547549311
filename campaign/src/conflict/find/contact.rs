//! When two forces first come within range, worked out from their courses.
//!
//! While both go straight, the way from one to the other moves along a line, so a whole interval can
//! be ruled out from its two ends. One that cannot is halved, down to the very tick. Two that are far apart
//! pass over all the corners that they could turn before their top speeds close the gap.

use farfield_core::{Force, Millimetres, Point, Span, Tick, mechanic::Straight};

use crate::spatial::{Segment, keeps_clear};

/// The straight stretches that one prediction may follow. One that looks farther is mostly overtaken by events.
const STRETCHES: u32 = 12;
/// The halvings that it may make. The longest interval takes 48.
const HALVINGS: u32 = 96;

/// A range, and more than rounding can put two forces off their lines: 2 mm each on each axis.
pub(super) fn with_slack(range: Millimetres) -> Millimetres {
    Millimetres(range.0 + 6)
}

/// Two forces are within range at no tick before this one.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub(super) tick: Tick,
    /// They are within range then. Otherwise it is only where the search gave up.
    pub(super) certain: bool,
}

/// Where both forces are at one tick.
#[derive(Clone, Copy)]
struct Moment {
    tick: Tick,
    at: [Point; 2],
}

/// A force, and the stretch that it is on.
#[derive(Clone, Copy)]
pub(super) struct Mover<'a> {
    force: Force<'a>,
    straight: Straight,
}

impl<'a> Mover<'a> {
    pub(super) fn at(force: Force<'a>, tick: Tick) -> Mover<'a> {
        Mover { force, straight: force.straight_at(tick) }
    }
}

struct Approach<'a> {
    movers: [Mover<'a>; 2],
    range: Millimetres,
    halvings: u32,
}

impl Approach<'_> {
    fn moment(&self, tick: Tick) -> Moment {
        Moment { tick, at: self.movers.each_ref().map(|mover| mover.straight.position_at(tick)) }
    }

    fn touches(&self, Moment { tick, at }: Moment) -> Option<Contact> {
        (at[0].ground_distance_squared(at[1]) <= self.range.squared())
            .then_some(Contact { tick, certain: true })
    }

    /// A tick up to which they stay apart if they close at so many millimetres a second.
    fn apart_until(&self, Moment { tick, at }: Moment, closing: u64) -> Tick {
        const ROUNDING: u64 = 128;
        let [x, z] = [0, 2].map(|axis| at[0].mm()[axis].abs_diff(at[1].mm()[axis]));
        let gap = x.max(z).max((x + z) * 7 / 10).saturating_sub(self.range.0 + ROUNDING);
        tick + Span(gap * 1000 / closing.max(1))
    }

    /// Searches after `early`, at which they are apart, up to `late`. Both go straight meanwhile.
    fn between(&mut self, early: Moment, late: Moment) -> Option<Contact> {
        let [a, b] = [0, 1].map(|force| Segment([early.at[force], late.at[force]]));
        if early.at == late.at || keeps_clear(a, b, with_slack(self.range)) {
            return None;
        }
        if late.tick == early.tick.next() {
            return self.touches(late);
        }
        if self.halvings == 0 {
            return Some(Contact { tick: early.tick.next(), certain: false });
        }
        self.halvings -= 1;
        let middle = self.moment(Tick(early.tick.0.midpoint(late.tick.0)));
        self.between(early, middle).or_else(|| self.between(middle, late))
    }
}

/// The first tick from `from` to `until` at which two forces may be within `range`. One at `from` is certain.
pub(super) fn first_contact(
    movers: [Mover<'_>; 2],
    range: Millimetres,
    from: Tick,
    until: Tick,
) -> Option<Contact> {
    let (mut approach, mut tick) = (Approach { movers, range, halvings: HALVINGS }, from);
    let mut closing = None;
    for _ in 0..STRETCHES {
        if tick > until {
            return None;
        }
        for mover in
            approach.movers.iter_mut().filter(|it| it.straight.until().is_some_and(|last| last < tick))
        {
            *mover = Mover::at(mover.force, tick);
        }
        let start = approach.moment(tick);
        if let Some(contact) = approach.touches(start) {
            return Some(contact);
        }
        let turns = approach.movers.iter().filter_map(|mover| mover.straight.until()).min()?.min(until);
        if turns < until {
            let closing =
                closing.get_or_insert_with(|| approach.movers.iter().map(|it| it.force.top_speed_mm()).sum());
            tick = approach.apart_until(start, *closing);
            if tick > turns {
                continue;
            }
        }
        if let Some(contact) = approach.between(start, approach.moment(turns)) {
            return Some(contact);
        }
        tick = turns.next();
    }
    (tick <= until).then_some(Contact { tick, certain: false })
}
