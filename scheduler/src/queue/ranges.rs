//! Which bucket a key belongs to.

use alloc::vec::Vec;

use super::entry::{Place, Rank};

/// Where each bucket's range of keys starts, latest first. Index `len` stands for all earlier keys.
#[derive(Clone)]
pub(super) struct Ranges {
    ranks: Vec<Rank>,
    seqs: Vec<u64>,
    /// Time from `origin` on is cut into equal cells, and this counts the starts in or after each. When
    /// jobs are spread evenly, a look-up leaves one comparison. When not, it leaves a binary search.
    cells: Vec<u32>,
    origin: u64,
    cell_bits: u32,
}

impl Ranges {
    pub const fn new() -> Self {
        Self { ranks: Vec::new(), seqs: Vec::new(), cells: Vec::new(), origin: 0, cell_bits: 0 }
    }

    /// The range of a job newer than all the others, which goes after any of the same rank.
    #[inline]
    pub fn find_newest(&self, rank: Rank) -> usize {
        let cell = self.cell(rank).min(self.cells.len().saturating_sub(2) as u64) as usize;
        let Some(&[most, least]) = self.cells.get(cell..cell + 2) else { return 0 };
        let (least, most) = (least as usize, most as usize);
        if most - least <= 1 {
            least + usize::from(self.ranks[least] > rank)
        } else {
            least + self.ranks[least..most].partition_point(|&start| start > rank)
        }
    }

    pub fn find(&self, (rank, seq): Place) -> usize {
        let first = self.find_newest(rank);
        if self.ranks.get(first) != Some(&rank) {
            return first;
        }
        let ties = self.ranks[first..].partition_point(|&start| start == rank);
        first + self.seqs[first..first + ties].partition_point(|&start| start > seq)
    }

    pub fn insert(&mut self, index: usize, (rank, seq): Place) {
        self.ranks.insert(index, rank);
        self.seqs.insert(index, seq);
        self.count_cells();
    }

    pub fn remove(&mut self, index: usize) {
        self.ranks.remove(index);
        self.seqs.remove(index);
        self.count_cells();
    }

    #[inline]
    fn cell(&self, rank: Rank) -> u64 {
        ((rank >> 64) as u64).saturating_sub(self.origin) >> self.cell_bits
    }

    fn count_cells(&mut self) {
        self.cells.clear();
        let Some(&earliest) = self.ranks.last() else { return };
        // The last few starts share the last cell, so that one distant job does not stretch them all.
        let latest = self.ranks[self.ranks.len() / 32];
        // The earliest start is in the first cell, so no count but the first reaches `ranks.len()`.
        self.origin = (earliest >> 64) as u64;
        let cell_length = ((latest >> 64) as u64 - self.origin) / (4 * self.ranks.len() as u64);
        self.cell_bits = 64 - cell_length.leading_zeros();
        let last = self.cell(latest);
        self.cells.resize(last as usize + 2, 0);
        for &rank in &self.ranks {
            let cell = self.cell(rank).min(last) as usize;
            self.cells[cell] += 1;
        }
        let mut sum = 0;
        for count in self.cells.iter_mut().rev() {
            sum += *count;
            *count = sum;
        }
    }
}
