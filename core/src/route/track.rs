//! Motion as an anchor and a formula: where something on a path is at any tick.

use farfield_scheduler::{Span, Tick};
use serde::{Deserialize, Serialize};

use super::{Node, Path};
use crate::{Heading, Millimetres, Point, Speed, boxes::Bounds};

/// `a · b / c`, rounded down.
#[inline]
fn scale(a: u64, b: u64, c: u64) -> u128 {
    match a.checked_mul(b) {
        Some(product) => (product / c).into(),
        None => u128::from(a) * u128::from(b) / u128::from(c),
    }
}

/// The millimetres covered in `time` at `speed`, rounded down.
#[inline]
pub fn covered(speed: Speed, time: Span) -> u128 {
    scale(speed.0.into(), time.0, 1000)
}

/// The time that it takes to cover `distance` at `speed`, rounded up; `None` if it is never covered.
#[inline]
pub fn time_to_cover(speed: Speed, distance: Millimetres) -> Option<Span> {
    Rate { mm: speed.0.into(), ms: 1000 }.time_for(distance.0.into())
}

/// So many millimetres in so many ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rate {
    pub(crate) mm: u64,
    pub(crate) ms: u64,
}

impl Rate {
    pub(crate) const STILL: Rate = Rate { mm: 0, ms: 1000 };

    #[inline]
    fn time_for(self, distance: u128) -> Option<Span> {
        if distance == 0 {
            return Some(Span::ZERO);
        }
        let product = distance.checked_mul(self.ms.into()).filter(|_| self.mm > 0)?;
        let time = u64::try_from(product)
            .map_or_else(|_| product.div_ceil(self.mm.into()), |small| small.div_ceil(self.mm).into());
        u64::try_from(time).ok().map(Span)
    }
}

/// A straight way onto a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Lead {
    pub(crate) from: Point,
    /// The point of the path that it makes for.
    pub(crate) point: u32,
}

/// How far along a path something is: `offset` at `since`, and on from there at `rate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pace {
    /// With a lead, the lead's length short of the point that it makes for.
    pub(crate) offset: i64,
    pub(crate) since: Tick,
    pub(crate) rate: Rate,
    pub(crate) lead: Option<Lead>,
}

impl Pace {
    pub(crate) fn new(offset: i64, since: Tick, speed: Speed) -> Pace {
        Pace { offset, since, rate: Rate { mm: speed.0.into(), ms: 1000 }, lead: None }
    }

    /// Straight from a point to the start of a path, and on along it.
    pub(crate) fn onto(path: &Path, from: Point, since: Tick, speed: Speed) -> Pace {
        let length = from.leg_length(path.nodes()[0].point);
        Pace {
            lead: (length > 0).then_some(Lead { from, point: 0 }),
            ..Pace::new(-(length as i64), since, speed)
        }
    }

    /// The distance along at `tick`, neither wrapped nor clamped.
    #[inline]
    pub(crate) fn along(&self, tick: Tick) -> i128 {
        let time = (tick - self.since).0;
        // A constant divisor is a multiplication, and this is the rate of all but a timed journey.
        let done = if self.rate.ms == 1000 {
            scale(self.rate.mm, time, 1000)
        } else {
            scale(self.rate.mm, time, self.rate.ms)
        };
        i128::from(self.offset) + done as i128
    }

    /// The first tick at which it is this far along.
    pub(crate) fn reaches(&self, along: i128) -> Option<Tick> {
        self.rate.time_for((along - i128::from(self.offset)).max(0) as u128).map(|time| self.since + time)
    }

    /// The last tick of the leg that it is on at `tick`, unless it stands still from then on.
    pub(crate) fn leaves(&self, leg: Leg, tick: Tick) -> Option<Tick> {
        let left = leg.length.checked_sub(leg.done).filter(|&left| left > 0)?;
        let (turns, never) =
            (self.reaches(self.along(tick) + i128::from(left)), (leg.rate.mm > 0).then_some(Tick::MAX));
        turns.map(|turns| Tick(turns.0.saturating_sub(1)).min(Tick::MAX).max(tick)).or(never)
    }
}

/// The straight stretch that something is on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg {
    pub(crate) from: Point,
    pub(crate) to: Point,
    pub(crate) length: u64,
    pub(crate) done: u64,
    pub(crate) rate: Rate,
}

impl Point {
    /// The leg to another point, not yet begun.
    pub(crate) fn leg_to(self, to: Point) -> Leg {
        Leg { to, length: self.leg_length(to), ..Leg::still(self) }
    }
}

impl Leg {
    pub(crate) fn still(at: Point) -> Leg {
        Leg { from: at, to: at, length: 0, done: 0, rate: Rate::STILL }
    }

    #[inline]
    pub(crate) fn position(&self) -> Point {
        self.from.toward(self.to, self.done, self.length)
    }
}

/// A path and a pace along it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Track<'a> {
    pub(crate) path: &'a Path,
    pub(crate) pace: Pace,
}

impl Track<'_> {
    /// The leg at `tick` and the position of the node that ends it. There is none at an open end.
    #[inline(always)]
    pub(super) fn find(&self, tick: Tick) -> Result<(Leg, usize), Point> {
        let (nodes, along, rate) = (self.path.nodes(), self.pace.along(tick), self.pace.rate);
        if let Some(Lead { from, point }) = self.pace.lead
            && let Some(to) = nodes.get(point as usize).filter(|to| along < to.along.into())
        {
            let length = from.leg_length(to.point);
            let done = (along + i128::from(length) - i128::from(to.along)).max(0) as u64;
            return Ok((Leg { from, to: to.point, length, done, rate }, point as usize));
        }
        let along = self.path.fold(along);
        let next = self.path.node_after(along);
        let from = nodes[next - 1];
        let to = nodes.get(next).ok_or(from.point)?;
        Ok((
            Leg {
                from: from.point,
                to: to.point,
                length: to.along - from.along,
                done: along - from.along,
                rate,
            },
            next,
        ))
    }

    #[inline]
    pub(crate) fn leg(&self, tick: Tick) -> Leg {
        self.find(tick).map_or_else(Leg::still, |(leg, _)| leg)
    }

    #[inline]
    pub(crate) fn position(&self, tick: Tick) -> Point {
        self.leg(tick).position()
    }

    /// More millimetres a second than its position moves, but for a few of rounding. Leg lengths are
    /// rounded down, so on the shortest legs it outruns its rate by up to √3.
    pub(crate) fn top_speed(&self) -> u64 {
        let Rate { mm, ms } = self.pace.rate;
        let speed = if ms == 1000 { mm } else { scale(mm, 1000, ms).min(1 << 60) as u64 + 1 };
        speed + if self.path.has_tiny_legs() { speed } else { speed.div_ceil(Path::TINY_LEG) }
    }

    /// A box that holds it from `now` for so long.
    #[inline]
    pub(crate) fn bounds(&self, now: Tick, time: Span) -> Bounds {
        let near = Bounds::about(self.position(now), self.range(time));
        match (self.path.nodes(), self.pace.lead) {
            ([from, to], None) => near.within(Bounds::of([from.point, to.point])),
            _ => near,
        }
    }

    /// More than its position can move in `time`.
    pub(crate) fn range(&self, time: Span) -> u64 {
        let length = self.path.length().0;
        let whole = match self.pace.lead {
            Some(_) => self.pace.offset.unsigned_abs() + 2 * length,
            None => length / if self.path.is_loop() { 2 } else { 1 },
        };
        let most = whole + if self.path.has_tiny_legs() { whole } else { whole / Path::TINY_LEG };
        scale(self.top_speed(), time.0, 1000).min(most.into()) as u64 + 32
    }

    /// How many millimetres of ground lie behind it on an open path that is graded.
    pub(crate) fn ground_done(&self, tick: Tick) -> u64 {
        let (leg, next) = self.find(tick).unwrap_or((Leg::still(self.path.end()), self.path.count() - 1));
        let left = scale(leg.length - leg.done, leg.from.leg_length(leg.to), leg.length.max(1));
        self.path.ground_to(next).saturating_sub(left as u64)
    }

    /// A count of millimetres that grows by the ground that it covers.
    pub(crate) fn travelled(&self, tick: Tick, is_graded: bool) -> i128 {
        match self.path.length().0 {
            _ if is_graded => self.ground_done(tick).into(),
            1.. if self.path.is_loop() => self.pace.along(tick),
            length => self.pace.along(tick).min(length.into()),
        }
    }

    /// At an open end, the heading of the last leg that has a length.
    pub(crate) fn heading(&self, tick: Tick) -> Heading {
        match self.find(tick) {
            Ok((leg, _)) => Heading::between(leg.from, leg.to),
            Err(end) => {
                let lead = self.pace.lead.map(|lead| lead.from);
                let before = lead.into_iter().chain(self.path.points().rev()).find(|&point| point != end);
                Heading::between(before.unwrap_or(end), end)
            }
        }
    }

    /// The point that it is making for, unless it is at an open end.
    pub(crate) fn next_point(&self, tick: Tick) -> Option<usize> {
        self.find(tick).ok().map(|(_, next)| next % self.path.count())
    }

    /// The points still to pass: to the end, or once round a loop.
    pub(crate) fn remaining(&self, tick: Tick) -> [&[Node]; 2] {
        let Some(next) = self.next_point(tick) else { return [&[]; 2] };
        let (behind, ahead) = self.path.nodes()[..self.path.count()].split_at(next);
        [ahead, if self.path.is_loop() { behind } else { &[] }]
    }

    pub(crate) fn points_ahead(&self, tick: Tick) -> impl Iterator<Item = Point> + Clone {
        self.remaining(tick).into_iter().flatten().map(|node| node.point)
    }
}
