//! A way, cut into pieces that each lie in a small box.

use crate::{
    Id, Millimetres, Path, Point, State,
    force::{
        plan::{Going, TimedStep},
        row::{Course, ForceRow},
    },
    route::{Track, time_to_cover},
};

/// The grid's unit is 1,024 mm, so that a coordinate fits an `i32`.
const UNIT_BITS: u32 = 10;
/// The finest cells are 512 units wide.
pub(super) const CELL_BITS: u32 = 9;

pub(super) type Flat = [i32; 2];

/// A circle in units, wider by more than positions and units are rounded.
pub(super) fn circle(centre: Point, radius: u64) -> (Flat, i64) {
    (flat(centre), (radius >> UNIT_BITS).min(2_900_000_000) as i64 + 3)
}

fn flat(point: Point) -> Flat {
    let [x, _, z] = point.mm();
    [(x >> UNIT_BITS) as i32, (z >> UNIT_BITS) as i32]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    Still,
    /// `span` is the ticks that the force spends on the piece.
    Own,
    /// `span` is the millimetres of the route that the piece covers.
    Lane,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Piece {
    /// A force, or the route of a lane.
    pub(super) owner: Id,
    /// The ends of a straight piece, or else the corners of a box around it.
    pub(super) ends: [Flat; 2],
    pub(super) span: [u64; 2],
    /// Unless it is 0, the span comes again after so many ticks.
    pub(super) period: u32,
    pub(super) straight: bool,
    /// Whether what reaches its end stays there.
    pub(super) last: bool,
    pub(super) usage: Use,
}

impl Piece {
    pub(super) fn bounds(&self, axis: usize) -> (i64, i64) {
        let (a, b) = (i64::from(self.ends[0][axis]), i64::from(self.ends[1][axis]));
        (a.min(b), a.max(b))
    }

    /// Whether a part of its span comes at some time from `from` to `to`.
    #[inline]
    pub(super) fn is_timely(&self, [enters, leaves]: [u64; 2], [from, to]: [u64; 2]) -> bool {
        if self.period == 0 {
            return enters.saturating_sub(1) <= to && leaves >= from;
        }
        let period = u64::from(self.period);
        (to + 1 + period - enters % period) % period <= (leaves - enters).saturating_add(to - from + 1)
    }

    /// Its place on a walk up and down strips of ground.
    pub(super) fn order(&self) -> i64 {
        let [x, z] = [0, 1].map(|axis| i64::from(self.ends[0][axis]) + i64::from(self.ends[1][axis]));
        (x >> 9 << 34) + if x >> 9 & 1 == 0 { z } else { -z }
    }

    /// The part of `span` in which the piece may be within `radius` of `centre`. It ends at
    /// `u64::MAX` if the end of a last piece may be.
    #[inline]
    pub(super) fn within(&self, centre: Flat, radius: i64) -> Option<[u64; 2]> {
        const WHOLE: i64 = 1 << 20;
        let gap = |axis: usize| {
            let ((low, high), centre) = (self.bounds(axis), i64::from(centre[axis]));
            (low - centre).max(centre - high).max(0)
        };
        if gap(0) * gap(0) + gap(1) * gap(1) > radius * radius {
            return None;
        }
        let (mut enters, mut leaves) = (0, WHOLE);
        // Clipping a piece that is short beside the radius would spare less than it costs.
        let long = |axis: usize| i64::from(self.ends[0][axis].abs_diff(self.ends[1][axis])) > radius / 3;
        if !(self.straight && (long(0) || long(1))) {
            return Some([
                self.span[0].saturating_sub(1),
                if self.last { u64::MAX } else { self.span[1].saturating_add(1) },
            ]);
        }
        for (axis, &middle) in centre.iter().enumerate() {
            let start = i64::from(self.ends[0][axis]);
            let (step, ahead) = (i64::from(self.ends[1][axis]) - start, i64::from(middle) - start);
            let (step, ahead) = if step < 0 { (-step, -ahead) } else { (step, ahead) };
            if step > 0 && ahead - radius > 0 {
                enters = enters.max((ahead - radius) * WHOLE / step);
            }
            if step > 0 && ahead + radius < step {
                leaves = leaves.min((ahead + radius) * WHOLE / step + 1);
            }
        }
        let [from, to] = self.span;
        let at = |share: i64| from + (u128::from(to - from) * share as u128 / WHOLE as u128) as u64;
        let end = if leaves == WHOLE && self.last { u64::MAX } else { at(leaves).saturating_add(1) };
        (enters <= leaves).then(|| [at(enters).saturating_sub(1), end])
    }
}

/// The pieces of one force's own path. It is filed for that force alone, so a long one goes by cells of the next level.
fn own_stretches(owner: Id, path: &Path, from: u64) -> impl Iterator<Item = Piece> + '_ {
    stretches(owner, path, from, if path.nodes().len() > 32 { CELL_BITS + 2 } else { CELL_BITS })
}

/// Cuts a path, from `from` mm on, into single long legs and runs of short ones that fit a cell of so many bits.
pub(super) fn stretches(owner: Id, path: &Path, from: u64, bits: u32) -> impl Iterator<Item = Piece> + '_ {
    let nodes = path.nodes();
    let (mut next, mut start) = (path.node_after(from), (flat(path.at(Millimetres(from))), from));
    core::iter::from_fn(move || {
        let (first, mut bounds, mut end) = (next, [start.0; 2], start);
        while let Some(node) = nodes.get(next) {
            let point = flat(node.point);
            let grown = [
                [0, 1].map(|axis| bounds[0][axis].min(point[axis])),
                [0, 1].map(|axis| bounds[1][axis].max(point[axis])),
            ];
            if next > first && (0..2).any(|axis| grown[1][axis].abs_diff(grown[0][axis]) > 1 << bits) {
                break;
            }
            (bounds, end, next) = (grown, (point, node.along), next + 1);
        }
        let (straight, last) = (next == first + 1, next >= nodes.len() && !path.is_loop());
        let (ends, span) = (if straight { [start.0, end.0] } else { bounds }, [start.1, end.1]);
        start = end;
        (next > first).then_some(Piece { owner, ends, span, period: 0, straight, last, usage: Use::Lane })
    })
}

/// The pieces of one step of a timetable.
fn step_pieces(owner: Id, timed: TimedStep<'_>, period: Option<crate::Span>, each: &mut impl FnMut(Piece)) {
    let (whole, fits) =
        ([timed.began.0, timed.ends.0], period.map_or(Ok(0), |period| u32::try_from(period.0)));
    let mut own = |ends, span, straight: bool| {
        let (span, period) = fits.map_or(([0, u64::MAX], 0), |period| (span, period));
        each(Piece {
            owner,
            ends,
            span,
            period,
            straight: straight && span[1] < u64::MAX,
            last: false,
            usage: Use::Own,
        })
    };
    let Going::Along(Track { path, pace }) = timed.going else {
        return own([timed.from, timed.to].map(flat), whole, true);
    };
    let tick = |along: u64| pace.reaches(along.into()).map_or(u64::MAX, |tick| tick.0);
    let is_line = path.length().0 > 0;
    own(
        [timed.from, path.nodes()[0].point].map(flat),
        if is_line { [whole[0], tick(0)] } else { whole },
        is_line,
    );
    for Piece { ends, span, straight, .. } in own_stretches(owner, path, 0) {
        if path.is_loop() { own(ends, whole, false) } else { own(ends, span.map(tick), straight) }
    }
}

/// The pieces of a force that is in no lane.
#[inline]
pub(super) fn own_pieces(state: &State, owner: Id, row: &ForceRow, mut each: impl FnMut(Piece)) {
    // Most ways are one straight leg.
    if let Some((course @ Course { offset: 0, .. }, [from, to])) = row.one_leg()
        && let Some(arrives) = time_to_cover(row.speed, Millimetres(to.along)).map(|time| course.since + time)
        && to.along > 0
        && arrives.0 < u64::MAX
    {
        let (ends, span) = ([flat(from.point), flat(to.point)], [course.since.0, arrives.0]);
        return each(Piece { owner, ends, span, period: 0, straight: true, last: true, usage: Use::Own });
    }
    other_pieces(state, owner, row, &mut each);
}

fn other_pieces(state: &State, owner: Id, row: &ForceRow, mut each: &mut dyn FnMut(Piece)) {
    if let Some(schedule) = row.schedule(state) {
        return schedule.each_step(|timed, period| step_pieces(owner, timed, period, &mut each));
    }
    // A passenger is found through its carrier.
    if row.carrier().is_some() {
        return;
    }
    let still = |at| Piece {
        period: 0,
        owner,
        ends: [flat(at); 2],
        span: [0, 0],
        straight: false,
        last: true,
        usage: Use::Still,
    };
    let Track { path, pace } = match row.track(state) {
        Ok(track) if track.leg(track.pace.since).rate.mm > 0 => track,
        Ok(track) => return each(still(track.position(track.pace.since))),
        Err(at) => return each(still(at)),
    };
    let tick = |along: u64| pace.reaches(along.into()).map_or(u64::MAX, |tick| tick.0);
    // A piece that takes longer than there is time cannot be clipped by its share of that time.
    let mut own = |piece: Piece| {
        each(Piece { straight: piece.straight && piece.span[1] < u64::MAX, usage: Use::Own, ..piece })
    };
    if let Some(lead) = pace.lead {
        let to = path.nodes()[lead.point as usize];
        let ends = [flat(Track { path, pace }.position(pace.since)), flat(to.point)];
        own(Piece {
            owner,
            ends,
            span: [pace.since.0, tick(to.along)],
            period: 0,
            straight: true,
            last: true,
            usage: Use::Own,
        });
    } else if path.is_loop() {
        own_stretches(owner, path, 0).for_each(|piece| own(Piece { span: [0, u64::MAX], ..piece }));
    } else {
        own_stretches(owner, path, path.fold(pace.offset.into()))
            .for_each(|piece| own(Piece { span: piece.span.map(tick), ..piece }));
    }
}
