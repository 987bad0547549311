//! Finds the forces that may come near a point, and needs no upkeep as they move.
//!
//! Forces that share a route and a speed keep their spacing, so they form a *lane*, sorted by
//! phase: which of them are on a stretch at some time is a range of that order. The stretches of
//! routes, the stretches of forces' own paths, and forces that stand still are filed in a sparse
//! grid, each at the level whose cells are as wide as it is.

use alloc::vec::Vec;

use farfield_scheduler::Tick;

use super::row::ForceRow;
use crate::{
    Id, Path, Point, Speed, State,
    mechanic::{Key, Pages},
    route::Track,
};

/// The grid's unit is 1,024 mm, so that a coordinate fits an `i32`.
const UNIT_BITS: u32 = 10;
/// The finest cells are 512 units wide, and each level's are four times the last's.
const CELL_BITS: u32 = 9;
const LEVELS: usize = 12;
/// Covers the rounding of positions and of units.
const MARGIN: i64 = 3;

type Flat = [i32; 2];

fn flat(point: Point) -> Flat {
    let [x, _, z] = point.mm();
    [(x >> UNIT_BITS) as i32, (z >> UNIT_BITS) as i32]
}

/// A coordinate's cell at a level. Coordinates are moved up by 2³⁰ to make them positive.
fn cell(unit: i64, level: usize) -> u64 {
    ((unit + (1 << 30)).clamp(0, i32::MAX.into()) as u64) >> (CELL_BITS + 2 * level as u32)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Filing {
    location: Id,
    /// The level, and the column and row of the piece's lowest corner.
    cell: u64,
    /// A force, or the route of a lane.
    owner: Id,
    piece: u32,
}

impl Key for Filing {}

impl Filing {
    fn first_in(location: Id, level: usize, column: u64, row: u64) -> Filing {
        Filing { location, cell: (level as u64) << 48 | column << 24 | row, owner: Id(0), piece: 0 }
    }

    fn level(self) -> usize {
        (self.cell >> 48) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Use {
    Still,
    /// `span` is the ticks that the force spends on the piece.
    Own,
    /// `span` is the millimetres of the route that the piece covers.
    Lane,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Piece {
    /// The ends of a straight piece, or else the corners of a box around it.
    ends: [Flat; 2],
    span: [u64; 2],
    straight: bool,
    /// Whether what reaches its end stays there.
    last: bool,
    usage: Use,
}

impl Piece {
    fn bounds(&self, axis: usize) -> (i64, i64) {
        let (a, b) = (i64::from(self.ends[0][axis]), i64::from(self.ends[1][axis]));
        (a.min(b), a.max(b))
    }

    fn filing(&self, location: Id, owner: Id, piece: u32) -> Filing {
        let (x, z) = (self.bounds(0), self.bounds(1));
        let extent = (x.1 - x.0).max(z.1 - z.0);
        let level =
            (0..LEVELS).find(|&level| extent <= 1 << (CELL_BITS + 2 * level as u32)).unwrap_or(LEVELS - 1);
        Filing { owner, piece, ..Filing::first_in(location, level, cell(x.0, level), cell(z.0, level)) }
    }

    /// The part of `span` in which the piece may be within `radius` of `centre`. It ends at
    /// `u64::MAX` if the end of a last piece may be.
    #[inline]
    fn within(&self, centre: Flat, radius: i64) -> Option<[u64; 2]> {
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

/// Cuts a path, from `from` mm on, into single long legs and runs of short ones that fit a cell.
fn stretches(path: &Path, from: u64) -> impl Iterator<Item = Piece> + '_ {
    let nodes = path.nodes();
    let (mut next, mut start) = (path.node_after(from), (flat(path.at(crate::Millimetres(from))), from));
    core::iter::from_fn(move || {
        let (first, mut bounds, mut end) = (next, [start.0; 2], start);
        while let Some(node) = nodes.get(next) {
            let point = flat(node.point);
            let grown = [
                [0, 1].map(|axis| bounds[0][axis].min(point[axis])),
                [0, 1].map(|axis| bounds[1][axis].max(point[axis])),
            ];
            if next > first && (0..2).any(|axis| grown[1][axis].abs_diff(grown[0][axis]) > 1 << CELL_BITS) {
                break;
            }
            (bounds, end, next) = (grown, (point, node.along), next + 1);
        }
        let (straight, last) = (next == first + 1, next >= nodes.len() && !path.is_loop());
        let (ends, span) = (if straight { [start.0, end.0] } else { bounds }, [start.1, end.1]);
        start = end;
        (next > first).then_some(Piece { ends, span, straight, last, usage: Use::Lane })
    })
}

/// The pieces of a force that is in no lane.
fn own_pieces(state: &State, row: &ForceRow, mut each: impl FnMut(Piece)) {
    let still =
        |at| Piece { ends: [flat(at); 2], span: [0, 0], straight: false, last: true, usage: Use::Still };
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
            ends,
            span: [pace.since.0, tick(to.along)],
            straight: true,
            last: true,
            usage: Use::Own,
        });
    } else if path.is_loop() {
        stretches(path, 0).for_each(|piece| own(Piece { span: [0, u64::MAX], ..piece }));
    } else {
        stretches(path, path.fold(pace.offset.into()))
            .for_each(|piece| own(Piece { span: piece.span.map(tick), ..piece }));
    }
}

/// Micrometres along a lane, which wrap at the length of a loop and at 2⁶⁴ on an open route.
#[derive(Clone, Copy)]
struct Ring(u64);

impl Ring {
    fn of(path: &Path) -> Ring {
        Ring(if path.is_loop() { path.length().0 * 1000 } else { 0 })
    }

    #[inline]
    fn wrap(self, micrometres: i128) -> u64 {
        match i64::try_from(micrometres) {
            _ if self.0 == 0 => micrometres as u64,
            Ok(small) if (0..self.0 as i64).contains(&small) => small as u64,
            Ok(small) => small.rem_euclid(self.0 as i64) as u64,
            Err(_) => micrometres.rem_euclid(self.0.into()) as u64,
        }
    }
}

/// Packed, since every force on a route has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))]
pub(crate) struct Berth {
    route: u64,
    speed: u32,
    /// Where the force would have been at tick 0.
    phase: u64,
    force: u64,
}

impl Key for Berth {}

impl Berth {
    fn first(route: Id, speed: u32, phase: u64) -> Berth {
        Berth { route: route.0, speed, phase, force: 0 }
    }
}

/// The force's berth, if it is moving along a route.
#[inline]
pub(crate) fn lane_of(state: &State, force: Id, row: &ForceRow) -> Option<Berth> {
    let course = row.course().filter(|course| course.detail.is_none() && row.speed.0 > 0)?;
    let route = course.route()?;
    let path = state.path_of(route).filter(|path| path.length().0 > 0)?;
    let phase = i128::from(course.offset) * 1000 - i128::from(row.speed.0) * i128::from(course.since.0);
    Some(Berth { route: route.0, speed: row.speed.0, phase: Ring::of(path).wrap(phase), force: force.0 })
}

/// What a search is for: all that may be within `radius` mm of `centre`, by ground distance, at
/// some time from `from` to `to`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub(crate) location: Id,
    pub(crate) centre: Point,
    pub(crate) radius: u64,
    pub(crate) from: Tick,
    pub(crate) to: Tick,
}

/// A force of a lane, as a search finds it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Berthed<'a> {
    pub(crate) route: Id,
    pub(crate) path: &'a Path,
    pub(crate) speed: Speed,
    /// How far along it is at the start of the search's time.
    pub(crate) micrometres: u64,
}

/// The buffers of a search, kept so that the next allocates nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trawl {
    forces: Vec<Id>,
    stretches: Vec<(Id, [u64; 2])>,
}

impl Trawl {
    /// The millimetres of a route that the last search found near, in order.
    pub(crate) fn stretches_of(&self, route: Id) -> impl Iterator<Item = [u64; 2]> + '_ {
        let from = self.stretches.partition_point(|stretch| stretch.0 < route);
        self.stretches[from..].iter().take_while(move |stretch| stretch.0 == route).map(|stretch| stretch.1)
    }
}

/// Live forces by where they are and will be.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ground {
    pieces: Pages<Filing, Piece>,
    lanes: Pages<Berth, ()>,
    /// How many pieces each level has, so that a search skips the empty ones.
    levels: [usize; LEVELS],
}

impl Ground {
    /// Indexes these forces, and shows `met` each live one with whether it is in a lane.
    pub(crate) fn of<'a>(
        state: &State,
        forces: impl Iterator<Item = (Id, &'a ForceRow)>,
        mut met: impl FnMut(Id, (&ForceRow, bool)),
    ) -> Ground {
        let (mut pieces, mut berths) = (Vec::new(), Vec::new());
        for (id, row) in forces.filter(|(_, row)| row.is_live()) {
            let lane = lane_of(state, id, row);
            match lane {
                Some(berth) => berths.push(berth),
                None => Ground::each_own(state, id, row, |filing, piece| pieces.push((filing, piece))),
            }
            met(id, (row, lane.is_some()));
        }
        berths.sort_unstable_by_key(|berth| berth.route);
        for lane in berths.chunk_by_mut(|a, b| a.route == b.route) {
            lane.sort_unstable_by_key(|berth| {
                (u128::from(berth.speed) << 64 | u128::from(berth.phase), berth.force)
            });
            Ground::each_stretch(state, Id(lane[0].route), |filing, piece| pieces.push((filing, piece)));
        }
        let mut ground = Ground::default();
        pieces.iter().for_each(|(filing, _)| ground.levels[filing.level()] += 1);
        ground.pieces = pieces.into_iter().collect();
        ground.lanes.extend_sorted(berths.into_iter().map(|berth| (berth, ())));
        ground
    }

    fn each_own(state: &State, id: Id, row: &ForceRow, mut each: impl FnMut(Filing, Piece)) {
        let mut count = 0..;
        own_pieces(state, row, |piece| {
            each(piece.filing(row.location, id, count.next().unwrap_or(0)), piece)
        });
    }

    fn each_stretch(state: &State, route: Id, mut each: impl FnMut(Filing, Piece)) {
        if let Some(row) = state.get::<crate::route::RouteRow>(route) {
            stretches(&row.path, 0)
                .zip(0..)
                .for_each(|(piece, at)| each(piece.filing(row.location, route, at), piece));
        }
    }

    fn file(&mut self, filing: Filing, piece: Piece, wanted: bool) {
        let had =
            if wanted { self.pieces.insert(filing, piece) } else { self.pieces.remove(filing) }.is_some();
        self.levels[filing.level()] = self.levels[filing.level()] + usize::from(wanted) - usize::from(had);
    }

    /// Follows a change to a force. Doing so twice for one change does no harm.
    pub(crate) fn refile(&mut self, state: &State, id: Id, old: Option<&ForceRow>, new: Option<&ForceRow>) {
        if old.zip(new).is_some_and(|(old, new)| old.moves_as(new)) {
            return;
        }
        let [old, new] =
            [old, new].map(|row| row.filter(|row| row.is_live()).map(|row| (row, lane_of(state, id, row))));
        let [old_lane, new_lane] = [old, new].map(|force| force.and_then(|(_, lane)| lane));
        if let Some(berth) = new_lane.filter(|_| new_lane != old_lane) {
            if self.any_on(Id(berth.route)).is_none() {
                Ground::each_stretch(state, Id(berth.route), |filing, piece| self.file(filing, piece, true));
            }
            self.lanes.insert(berth, ());
        }
        if let Some(berth) = old_lane.filter(|_| new_lane != old_lane) {
            self.lanes.remove(berth);
            if self.any_on(Id(berth.route)).is_none() {
                Ground::each_stretch(state, Id(berth.route), |filing, piece| self.file(filing, piece, false));
            }
        }
        for (force, wanted) in [(old, false), (new, true)] {
            if let Some((row, None)) = force {
                Ground::each_own(state, id, row, |filing, piece| self.file(filing, piece, wanted));
            }
        }
    }

    /// A force that is moving along this route.
    pub(crate) fn any_on(&self, route: Id) -> Option<Id> {
        let (berth, ()) = self.lanes.iter_from(Berth::first(route, 0, 0)).next()?;
        (berth.route == route.0).then_some(Id(berth.force))
    }

    /// A force, or a route with forces on it, in this location.
    pub(crate) fn any_in(&self, location: Id) -> Option<Id> {
        let (filing, _) = self.pieces.iter_from(Filing::first_in(location, 0, 0, 0)).next()?;
        (filing.location == location).then_some(filing.owner)
    }

    /// Shows `found` each force that may be in the area, once, with its berth if it is in a lane. Those of a lane come together.
    /// Returns whether the way of any moving force passes there, at whatever time.
    pub(crate) fn search<'a>(
        &self,
        state: &'a State,
        area: Area,
        trawl: &mut Trawl,
        mut found: impl FnMut(Id, Option<Berthed<'a>>),
    ) -> bool {
        let mut traffic = false;
        trawl.stretches.clear();
        self.each_piece(area, |owner, usage, [enters, leaves]| {
            traffic |= usage != Use::Still;
            match usage {
                Use::Lane => trawl.stretches.push((owner, [enters, leaves])),
                Use::Own if enters.saturating_sub(1) > area.to.0 || leaves < area.from.0 => {}
                Use::Own | Use::Still => trawl.forces.push(owner),
            }
        });
        trawl.forces.sort_unstable();
        trawl.forces.dedup();
        trawl.forces.drain(..).for_each(|force| found(force, None));
        trawl
            .stretches
            .sort_unstable_by_key(|&(route, [from, _])| u128::from(route.0) << 64 | u128::from(from));
        trawl.stretches.dedup_by(|(route, next), (same, kept)| {
            let joins = route == same && next[0] <= kept[1];
            kept[1] = if joins { kept[1].max(next[1]) } else { kept[1] };
            joins
        });
        for stretches in trawl.stretches.chunk_by(|a, b| a.0 == b.0) {
            if let Some(path) = state.path_of(stretches[0].0) {
                self.search_lanes(path, stretches, area, &mut found);
            }
        }
        traffic
    }

    /// Walks the occupied cells about the area, and leaps over the empty ones.
    fn each_piece(&self, area: Area, mut each: impl FnMut(Id, Use, [u64; 2])) {
        let (centre, radius) =
            (flat(area.centre), (area.radius >> UNIT_BITS).min(2_900_000_000) as i64 + MARGIN);
        for level in (0..LEVELS).filter(|&level| self.levels[level] > 0) {
            // A piece is filed by its lowest corner, and reaches at most one cell beyond.
            let [columns, rows] = centre.map(|centre| {
                (
                    cell(i64::from(centre) - radius, level).saturating_sub(1),
                    cell(i64::from(centre) + radius, level),
                )
            });
            let at = |column, row| Filing::first_in(area.location, level, column, row);
            let (mut pieces, end) = (self.pieces.iter_from(at(columns.0, rows.0)), at(columns.1, rows.1 + 1));
            while let Some((filing, piece)) = pieces.next().filter(|(filing, _)| *filing < end) {
                match (filing.cell >> 24 & 0xff_ffff, filing.cell & 0xff_ffff) {
                    (column, row) if row < rows.0 => pieces.seek(at(column, rows.0)),
                    (column, row) if row > rows.1 => pieces.seek(at(column + 1, rows.0)),
                    _ => piece
                        .within(centre, radius)
                        .into_iter()
                        .for_each(|span| each(filing.owner, piece.usage, span)),
                }
            }
        }
    }

    fn search_lanes<'a>(
        &self,
        path: &'a Path,
        stretches: &[(Id, [u64; 2])],
        area: Area,
        found: &mut impl FnMut(Id, Option<Berthed<'a>>),
    ) {
        let (route, ring) = (stretches[0].0, Ring::of(path));
        let end_of = |span: [u64; 2]| {
            (i128::from(span[1]) * 1000 + 999).min(if ring.0 == 0 { 1 << 62 } else { i128::from(ring.0) - 1 })
        };
        let mut speeds = self.lanes.iter_from(Berth::first(route, 0, 0));
        while let Some((Berth { speed, .. }, ())) =
            speeds.clone().next().filter(|(berth, ())| berth.route == route.0)
        {
            let lane = &speeds;
            let shift = ring.wrap(i128::from(speed) * i128::from(area.from.0));
            let travel = i128::from(speed) * i128::from((area.to - area.from).0);
            // Each range starts after the one before it, round a loop too, so that no force is found twice.
            let mut covered =
                if ring.0 == 0 { -1 } else { end_of(stretches[stretches.len() - 1].1) - i128::from(ring.0) };
            for &(_, span) in stretches {
                let (start, end) = ((i128::from(span[0]) * 1000 - travel).max(covered + 1), end_of(span));
                covered = end;
                let [low, high] = [start, end].map(|along| ring.wrap(along - i128::from(shift)));
                let ranges = if low <= high { [(low, high), (1, 0)] } else { [(low, u64::MAX), (0, high)] };
                for (low, high) in ranges.into_iter().filter(|(low, high)| low <= high && start <= end) {
                    let within = |(berth, _): &(Berth, &())| {
                        berth.phase <= high && berth.speed == speed && berth.route == route.0
                    };
                    let mut berths = lane.clone();
                    berths.seek(Berth::first(route, speed, low));
                    for (berth, ()) in berths.take_while(within) {
                        let along = berth.phase.wrapping_add(shift);
                        let along = if along >= ring.0 { along - ring.0 } else { along };
                        found(
                            Id(berth.force),
                            Some(Berthed { route, path, speed: Speed(speed), micrometres: along }),
                        );
                    }
                }
            }
            speeds.seek(Berth::first(route, speed + 1, 0));
        }
    }
}
