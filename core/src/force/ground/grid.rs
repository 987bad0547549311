//! The pieces of one location, in a sparse grid. Each is filed by its lowest corner, at the level whose cells are as
//! wide as it is.

use alloc::vec::Vec;

use triomphe::Arc;

use super::{
    Filing,
    piece::{CELL_BITS, Flat, Piece},
};
use crate::{
    Id,
    id::Lookup,
    kernel::{
        hints::Hints,
        pages::{BATCH, unshared},
        prefetch::{prefetch, prefetch_item},
    },
    mechanic::Pages,
};

/// Each level's cells are four times as wide as the last's.
const LEVELS: u32 = 12;
/// Orders keep filling and emptying the same few wide cells. So many stay when they are empty, which spares each order
/// an allocation, and leaves the hints of their neighbours right.
const KEPT_EMPTY: usize = if cfg!(test) { 64 } else { 4096 };

/// A level, a column, a row and a share. A wide cell is shared out by owner, so that none holds very many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cell(u64);

impl From<Cell> for u64 {
    fn from(cell: Cell) -> u64 {
        cell.0
    }
}

/// A coordinate's column or row at a level. Coordinates are moved up by 2³⁰ to make them positive.
fn line(unit: i64, level: u32) -> u64 {
    ((unit + (1 << 30)).clamp(0, i32::MAX.into()) as u64) >> (CELL_BITS + 2 * level)
}

impl Cell {
    fn first(level: u32, column: u64, row: u64) -> Cell {
        Cell(u64::from(level) << 56 | column << 32 | row << 8)
    }

    #[inline]
    fn of(piece: &Piece) -> Cell {
        let (x, z) = (piece.bounds(0), piece.bounds(1));
        let bits = ((x.1 - x.0).max(z.1 - z.0).max(1) as u64).next_power_of_two().ilog2();
        let level = bits.saturating_sub(CELL_BITS).div_ceil(2).min(LEVELS - 1);
        let share = piece.owner.0.wrapping_mul(0x9e37_79b9_7f4a_7c15)
            >> 56
            >> 8_u32.saturating_sub(2 * level.saturating_sub(1));
        Cell(Cell::first(level, line(x.0, level), line(z.0, level)).0 | share)
    }

    fn level(self) -> usize {
        (self.0 >> 56) as usize
    }
}

#[derive(Clone)]
enum Contents {
    One(Piece),
    Many(Arc<Crowd>),
}

impl Contents {
    fn crowd(&self) -> Option<&Crowd> {
        if let Contents::Many(crowd) = self { Some(crowd) } else { None }
    }

    fn pieces(&self) -> &[Piece] {
        match self {
            Contents::One(piece) => core::slice::from_ref(piece),
            Contents::Many(crowd) => &crowd.pieces,
        }
    }
}

/// Finding a piece among many would cost more than the rest of an order. So an owner that leaves is only noted,
/// with how many pieces there were then, until enough have gone to be worth a pass over all.
#[derive(Clone, Default)]
struct Crowd {
    pieces: Vec<Piece>,
    owners: usize,
    gone: Vec<(Id, usize)>,
}

/// The pieces of a cell that a search has met: the owner, the position, and the part of the span that matters.
pub(super) type Hits = Vec<(Id, usize, Option<[u64; 2]>)>;

impl Crowd {
    fn remove(&mut self, owner: Id) {
        self.owners -= 1;
        if self.gone.is_empty() && self.pieces.len() <= 4 {
            return self.pieces.retain(|other| other.owner != owner);
        }
        self.gone.push((owner, self.pieces.len()));
        if self.gone.len() > self.owners / 2 {
            self.drop_gone();
        }
    }

    /// Takes out of some of its pieces, given by position, those whose owners have left.
    fn sift(&self, some: &mut Hits) {
        some.sort_unstable_by_key(|hit| hit.0);
        for &(owner, before) in &self.gone {
            let first = some.partition_point(|hit| hit.0 < owner);
            let own = some[first..].iter_mut().take_while(|hit| hit.0 == owner);
            own.filter(|hit| hit.1 < before).for_each(|hit| hit.2 = None);
        }
    }

    fn drop_gone(&mut self) {
        let mut seen = 0;
        if self.gone.len() <= 8 {
            self.pieces.retain(|piece| {
                seen += 1;
                !self.gone.iter().any(|&(owner, before)| owner == piece.owner && seen <= before)
            });
            return self.gone.clear();
        }
        let gone: Lookup<_, _> = self.gone.drain(..).collect();
        self.pieces.retain(|piece| {
            seen += 1;
            gone.get(&piece.owner).is_none_or(|&before| seen > before)
        });
    }
}

/// They are kept outside a grid, since the world that writes to one after a snapshot gets the copy.
pub(super) type CellHints = Hints<false>;

#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    cells: Pages<Cell, Contents>,
    /// How many cells have no piece.
    empty: usize,
    /// How many cells each level has, so that a search skips the empty ones.
    levels: [u32; LEVELS as usize],
}

fn by_cell(pieces: &mut [Piece], mut each: impl FnMut(Cell, &[Piece])) {
    if pieces.len() > 1 {
        pieces.sort_unstable_by_key(Cell::of);
    }
    pieces.chunk_by(|a, b| Cell::of(a) == Cell::of(b)).for_each(|pieces| each(Cell::of(&pieces[0]), pieces));
}

impl Grid {
    /// Files all the pieces of one owner.
    pub(super) fn add(&mut self, hints: &CellHints, pieces: &mut [Piece]) {
        by_cell(pieces, |cell, pieces| self.add_to(hints, cell, pieces));
    }

    /// Takes them out again, and says whether that leaves nothing.
    pub(super) fn remove(&mut self, hints: &CellHints, pieces: &mut [Piece]) -> bool {
        by_cell(pieces, |cell, pieces| self.remove_from(hints, cell, pieces[0].owner));
        self.cells.len() == self.empty
    }

    /// The same for ways of one piece each.
    pub(super) fn change(&mut self, hints: &mut CellHints, filings: &[Filing]) -> bool {
        hints.grow(self.cells.len());
        for some in filings.chunks(BATCH) {
            let (mut cells, mut found) = ([Cell(0); BATCH], [None; BATCH]);
            cells.iter_mut().zip(some).for_each(|(cell, it)| *cell = Cell::of(&it.1));
            hints.fetch(&self.cells, &cells[..some.len()], |at, contents| found[at] = Some(contents));
            let crowds = found.map(|contents| contents.and_then(Contents::crowd));
            crowds.iter().flatten().for_each(|&crowd| prefetch(crowd));
            for (crowd, (.., is_new)) in crowds.into_iter().zip(some) {
                match crowd {
                    Some(crowd) if *is_new => prefetch_item(&crowd.pieces, crowd.pieces.len()),
                    Some(crowd) => prefetch_item(&crowd.gone, crowd.gone.len()),
                    None => {}
                }
            }
            for (cell, (_, piece, is_new)) in cells.into_iter().zip(some) {
                if *is_new {
                    self.add_to(hints, cell, core::slice::from_ref(piece))
                } else {
                    self.remove_from(hints, cell, piece.owner)
                }
            }
        }
        self.cells.len() == self.empty
    }

    #[inline(always)]
    fn add_to(&mut self, hints: &CellHints, cell: Cell, pieces: &[Piece]) {
        let crowd = |pieces, owners| Contents::Many(Arc::new(Crowd { pieces, owners, gone: Vec::new() }));
        let (place, contents) = hints.find(&self.cells, cell);
        match contents.is_some().then(|| self.cells.at_mut(place)).flatten() {
            Some(Contents::Many(crowd)) => {
                let crowd = unshared(crowd);
                crowd.pieces.extend_from_slice(pieces);
                self.empty -= usize::from(crowd.owners == 0);
                crowd.owners += 1;
            }
            Some(contents) => *contents = crowd([contents.pieces(), pieces].concat(), 2),
            None => {
                let new = if let [piece] = pieces { Contents::One(*piece) } else { crowd(pieces.into(), 1) };
                self.cells.insert_near(place, cell, new);
                self.levels[cell.level()] += 1;
            }
        }
    }

    #[inline(always)]
    fn remove_from(&mut self, hints: &CellHints, cell: Cell, owner: Id) {
        let (place, Some(_)) = hints.find(&self.cells, cell) else { return };
        let stays = cell.level() > 0 && self.empty < KEPT_EMPTY;
        match self.cells.at_mut(place) {
            Some(Contents::Many(crowd)) if crowd.owners > 1 => unshared(crowd).remove(owner),
            Some(Contents::Many(crowd)) if stays && crowd.pieces.capacity() <= 16 => {
                // With one owner, none is noted as gone.
                let Crowd { pieces, owners, .. } = unshared(crowd);
                pieces.clear();
                (*owners, self.empty) = (0, self.empty + 1);
            }
            Some(contents) if stays => {
                (*contents, self.empty) = (Contents::Many(Arc::default()), self.empty + 1)
            }
            _ => self.levels[cell.level()] -= u32::from(self.cells.remove_at(place).is_some()),
        }
    }

    pub(super) fn any(&self) -> Option<Id> {
        let mut contents = self.cells.iter().find(|(_, contents)| !contents.pieces().is_empty())?.1.clone();
        if let Contents::Many(crowd) = &mut contents {
            Arc::make_mut(crowd).drop_gone();
        }
        contents.pieces().iter().map(|piece| piece.owner).min()
    }

    /// Shows `each` the pieces that may be within `radius` of a point, with the part of their span that may.
    /// It walks the occupied cells, and leaps over the empty ones.
    pub(super) fn search(
        &self,
        centre: Flat,
        radius: i64,
        hits: &mut Hits,
        mut each: impl FnMut(&Piece, [u64; 2]),
    ) {
        for level in (0..LEVELS).filter(|&level| self.levels[level as usize] > 0) {
            // A piece reaches at most one cell beyond that of its lowest corner.
            let [columns, rows] = centre
                .map(i64::from)
                .map(|centre| (line(centre - radius, level).saturating_sub(1), line(centre + radius, level)));
            let at = |column, row| Cell::first(level, column, row);
            let (mut cells, end) = (self.cells.iter_from(at(columns.0, rows.0)), at(columns.1, rows.1 + 1));
            while let Some((cell, contents)) = cells.next().filter(|(cell, _)| *cell < end) {
                match (cell.0 >> 32 & 0xff_ffff, cell.0 >> 8 & 0xff_ffff) {
                    (column, row) if row < rows.0 => cells.seek(at(column, rows.0)),
                    (column, row) if row > rows.1 => cells.seek(at(column + 1, rows.0)),
                    _ => {
                        let pieces = contents.pieces();
                        let hit = |(at, it): (usize, &Piece)| {
                            Some((it.owner, at, Some(it.within(centre, radius)?)))
                        };
                        hits.clear();
                        hits.extend(pieces.iter().enumerate().filter_map(hit));
                        if let (Contents::Many(crowd), false) = (contents, hits.is_empty()) {
                            crowd.sift(hits);
                        }
                        hits.iter().for_each(|&(_, at, span)| _ = span.map(|span| each(&pieces[at], span)));
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::collections::BTreeMap;

    use farfield_scheduler::Random;

    use super::{super::piece::Use, *};

    fn check(grid: &Grid, model: &BTreeMap<Id, Piece>, centre: Flat, radius: i64) {
        let mut found = Vec::new();
        grid.search(centre, radius, &mut Hits::new(), |piece, _| found.push(*piece));
        found.sort_unstable_by_key(|piece| piece.owner);
        assert!(found.iter().eq(model.values().filter(|piece| piece.within(centre, radius).is_some())));
        assert_eq!(grid.any().map(|owner| model.contains_key(&owner)), (!model.is_empty()).then_some(true));
    }

    #[test]
    fn it_holds_what_was_filed_as_cells_fill_and_empty_and_snapshots_stay_put() {
        for (seed, (owners, spread)) in (0..).zip([(3, 2_000), (300, 9_000), (6_000, 90_000)]) {
            let mut random = Random::new(seed, "grid", 0, 0);
            let (mut grid, mut hints, mut model) = (Grid::default(), Hints::default(), BTreeMap::new());
            let mut snapshot = (grid.clone(), model.clone());
            for step in 0..600 {
                let mut filings = Vec::new();
                for _ in 0..40 {
                    let owner = model.keys().next().copied().filter(|_| step >= 400);
                    let owner = owner.unwrap_or(Id(random.below(owners)));
                    filings.extend(model.remove(&owner).map(|piece| (Id(0), piece, false)));
                    let from = [0; 2].map(|_| random.range(-spread, spread) as i32);
                    let ends = [from, from.map(|axis| axis + (random.below(4_000) >> (step % 6)) as i32)];
                    let piece = Piece {
                        owner,
                        ends,
                        span: [0, 9],
                        period: 0,
                        straight: false,
                        last: true,
                        usage: Use::Own,
                    };
                    if step < 400 && random.chance(3, 4) {
                        model.insert(owner, piece);
                        filings.push((Id(0), piece, true));
                    }
                }
                assert_eq!(grid.change(&mut hints, &filings), model.is_empty(), "seed {seed}, step {step}");
                assert!(grid.empty <= KEPT_EMPTY);
                if step % 20 == 0 {
                    let centre = [0; 2].map(|_| random.range(-spread, spread) as i32);
                    check(&grid, &model, centre, spread / 2);
                    check(&snapshot.0, &snapshot.1, centre, spread / 2);
                    snapshot = (grid.clone(), model.clone());
                }
            }
            assert!(model.is_empty() && grid.empty > 0);
        }
    }
}
