//! Sorting a bucket: by radix on the leading bits in which its keys differ, then by comparison among
//! the few jobs that those bits do not tell apart.

use alloc::vec::Vec;
use core::cmp::Reverse;
use core::mem;

use super::entry::Entry;

/// Two tables of counts of this width fit in the first-level cache.
const MAX_DIGIT_BITS: u32 = 11;

/// So many tied jobs are worth a radix sort of their own.
const CROWD: usize = 48;

/// The time that a bucket spans is cut into this many cells, to see whether its jobs are on a grid.
const CELLS: usize = 32;

/// Scratch space. It is kept between sorts, and left empty so that a clone copies none of it.
#[derive(Clone)]
pub(super) struct Sorter {
    prefixes: Vec<u32>,
    by_low_digit: Vec<u32>,
    counts: Vec<u32>,
}

impl Sorter {
    pub const fn new() -> Self {
        Self { prefixes: Vec::new(), by_low_digit: Vec::new(), counts: Vec::new() }
    }

    /// Fills `order` with the numbers of the `slots`, which are all full and oldest first, latest job first.
    pub fn sort<P>(&mut self, slots: &[Option<Entry<P>>], order: &mut Vec<u32>) {
        order.resize(slots.len(), 0);
        self.sort_by_prefix(slots.iter().map(Option::as_ref), order);
        self.break_ties(slots, order, |position| position);
    }

    /// Turns what `sort_by_prefix` left in `order` into slot numbers, fully sorted.
    fn break_ties<P>(&mut self, slots: &[Option<Entry<P>>], order: &mut [u32], slot: impl Fn(u32) -> u32) {
        let prefixes = &self.prefixes[..];
        for tied in order.chunk_by_mut(|&a, &b| prefixes[a as usize] == prefixes[b as usize]) {
            tied.iter_mut().for_each(|position| *position = slot(*position));
            match tied.len() {
                1 => {}
                ..CROWD => tied
                    .sort_unstable_by_key(|&slot| Reverse(slots[slot as usize].as_ref().map(Entry::place))),
                _ => Self::sort_crowd(slots, tied),
            }
        }
        self.prefixes.clear();
    }

    /// Sorts many tied jobs, given newest first. Each round uses up some bits of the rank, so it ends.
    #[cold]
    fn sort_crowd<P>(slots: &[Option<Entry<P>>], tied: &mut [u32]) {
        let entry = |&slot: &u32| slots[slot as usize].as_ref();
        if !tied.iter().map(|slot| Reverse(entry(slot).map(Entry::rank))).is_sorted() {
            let oldest_first: Vec<u32> = tied.iter().rev().copied().collect();
            let mut sorter = Self::new();
            sorter.sort_by_prefix(oldest_first.iter().map(entry), tied);
            sorter.break_ties(slots, tied, |position| oldest_first[position as usize]);
        }
    }

    /// Fills `order` with the positions of `entries` by falling prefix, and newest first within one.
    fn sort_by_prefix<'a, P: 'a>(
        &mut self,
        entries: impl Iterator<Item = Option<&'a Entry<P>>> + Clone,
        order: &mut [u32],
    ) {
        let bits = (order.len().max(1).ilog2() + 2).min(MAX_DIGIT_BITS);
        let digits = |prefix: u32| ((prefix >> bits) as usize, (prefix & ((1 << bits) - 1)) as usize);

        self.counts.resize(2 << bits, 0);
        let (high_counts, low_counts) = self.counts.split_at_mut(1 << bits);
        let packing = Packing::fit(entries.clone().flatten());
        self.prefixes.extend(entries.map(|entry| {
            let prefix = entry.map_or(0, |entry| (!packing.pack(entry) >> (64 - 2 * bits)) as u32);
            let (high, low) = digits(prefix);
            high_counts[high] += 1;
            low_counts[low] += 1;
            prefix
        }));
        let mut sums = (0, 0);
        for (high, low) in high_counts.iter_mut().zip(low_counts.iter_mut()) {
            (sums, *high, *low) = ((sums.0 + *high, sums.1 + *low), sums.0, sums.1);
        }

        self.by_low_digit.resize(order.len(), 0);
        let (prefixes, by_low_digit) = (&self.prefixes[..], &mut self.by_low_digit[..]);
        for (position, &prefix) in prefixes.iter().enumerate().rev() {
            let next = &mut low_counts[digits(prefix).1];
            by_low_digit[*next as usize] = position as u32;
            *next += 1;
        }
        for &position in &*by_low_digit {
            let next = &mut high_counts[digits(prefixes[position as usize]).0];
            order[*next as usize] = position;
            *next += 1;
        }
        self.by_low_digit.clear();
        self.counts.clear();
    }
}

/// Maps the ranks of some jobs to 64 bits, in the same order, leaving out the bits they all share.
struct Packing {
    first_due: u64,
    /// How many low bits of the time since `first_due` tell no two of the jobs apart.
    idle_bits: u32,
    first_entity: u64,
    /// The position of each phase among those in use.
    phases: [u8; 256],
    phase_bits: u32,
    moment_bits: u32,
    entity_bits: u32,
}

impl Packing {
    fn fit<'a, P: 'a>(mut entries: impl Iterator<Item = &'a Entry<P>> + Clone) -> Self {
        let (mut moments, mut entities) = ((u64::MAX, 0), (u64::MAX, 0));
        let mut phases = [0u8; 256];
        for entry in entries.clone() {
            moments = (moments.0.min(entry.moment), moments.1.max(entry.moment));
            entities = (entities.0.min(entry.entity), entities.1.max(entry.entity));
            phases[usize::from(entry.moment as u8)] = 1;
        }
        let mut in_use = 0;
        for group in phases.as_chunks_mut::<8>().0.iter_mut().filter(|group| **group != [0; 8]) {
            for phase in group {
                (in_use, *phase) = (in_use + u64::from(*phase), in_use as u8);
            }
        }
        let width = |least: u64, most: u64| 64 - most.saturating_sub(least).leading_zeros();
        let phase_bits = width(1, in_use);
        // Jobs on a grid share a few ticks that lie far apart. If no two of those ticks are in one cell,
        // the cell stands for the tick, which leaves more of the prefix to the entity.
        let (first_due, due_bits) = (moments.0 >> 8, width(moments.0 >> 8, moments.1 >> 8));
        let (cell_bits, mut cells) = (due_bits.saturating_sub(CELLS.ilog2()), [u64::MAX; CELLS]);
        let alone = |entry: &Entry<P>| {
            let due = (entry.moment >> 8) - first_due;
            [due, u64::MAX].contains(&mem::replace(&mut cells[(due >> cell_bits) as usize], due))
        };
        let idle_bits = if cell_bits > 0 && entries.all(alone) { cell_bits } else { 0 };
        Self {
            first_due,
            idle_bits,
            first_entity: entities.0,
            phases,
            phase_bits,
            moment_bits: due_bits - idle_bits + phase_bits,
            entity_bits: width(entities.0, entities.1),
        }
    }

    #[inline]
    fn pack<P>(&self, entry: &Entry<P>) -> u64 {
        let phase = u64::from(self.phases[usize::from(entry.moment as u8)]);
        let moment = ((entry.moment >> 8) - self.first_due) >> self.idle_bits << self.phase_bits | phase;
        // A field of no bits is zero, so a shift by 64, which wraps to none, is harmless.
        let entity = (entry.entity - self.first_entity).wrapping_shl(64 - self.entity_bits);
        moment.wrapping_shl(64 - self.moment_bits) | entity >> self.moment_bits
    }
}
