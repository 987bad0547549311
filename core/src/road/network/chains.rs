//! The canonical form of a network: its legs, strung into chains from junction to junction.
//!
//! A point is *passed through* if it has exactly two neighbours, and its legs are either both
//! two-way, or one-way with one in and one out. Every other point is a junction, and so is the
//! lowest point of a ring that has no other. Chains are listed by their first point and then their
//! second, with such rings last. A one-way chain runs as its traffic does, and a two-way chain in
//! whichever direction is listed sooner.
//!
//! This is what is saved and checksummed, so none of it may change.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Point;

/// Lines laid end to end. Each run owns the next `legs + 1` points.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Lines {
    pub runs: Vec<Run>,
    #[serde(with = "crate::codec::points")]
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Run {
    pub legs: u32,
    pub one_way: bool,
}

pub(super) struct Chains {
    pub lines: Lines,
    pub distinct_points: usize,
}

impl Chains {
    /// `lines` must be within the cap, with as many points as its runs own.
    pub fn of(lines: &Lines) -> Self {
        let plain = PlainGraph::new(lines);
        let mut chains = Lines::default();
        let mut used = vec![false; plain.links.len()];
        let is_junction: Vec<bool> = (0..plain.points.len()).map(|at| plain.is_junction(at)).collect();
        for rings in [false, true] {
            for (first, link) in plain.links.iter().enumerate() {
                if link.outward && !used[first] && (rings || is_junction[link.from as usize]) {
                    plain.follow(first, &is_junction, &mut used, &mut chains);
                }
            }
        }
        let distinct_points = (0..plain.points.len()).filter(|&at| !plain.around(at).is_empty()).count();
        Self { lines: chains, distinct_points }
    }
}

/// A leg as seen from one of its ends, which are indexes into the sorted points.
#[derive(Clone, Copy)]
struct Link {
    from: u32,
    to: u32,
    outward: bool,
    inward: bool,
}

struct PlainGraph {
    points: Vec<Point>,
    /// Each distinct leg once from each end, sorted by `(from, to)`.
    links: Vec<Link>,
    first_link: Vec<u32>,
}

impl PlainGraph {
    fn new(lines: &Lines) -> Self {
        let mut listed: Vec<(Point, u32)> = lines.points.iter().copied().zip(0..).collect();
        listed.sort_unstable_by_key(|&(point, _)| point);
        let mut points = Vec::new();
        let mut ranks = vec![0; listed.len()];
        for (point, slot) in listed {
            if points.last() != Some(&point) {
                points.push(point);
            }
            ranks[slot as usize] = points.len() as u32 - 1;
        }

        let mut links = Vec::with_capacity(2 * ranks.len());
        let mut start = 0;
        for run in &lines.runs {
            let end = start + run.legs as usize + 1;
            for leg in ranks[start..end].windows(2).filter(|leg| leg[0] != leg[1]) {
                links.push(Link { from: leg[0], to: leg[1], outward: true, inward: !run.one_way });
                links.push(Link { from: leg[1], to: leg[0], outward: !run.one_way, inward: true });
            }
            start = end;
        }
        links.sort_unstable_by_key(|link| (link.from, link.to));
        links.dedup_by(|again, kept| {
            let same = (again.from, again.to) == (kept.from, kept.to);
            kept.outward |= same && again.outward;
            kept.inward |= same && again.inward;
            same
        });

        let first_link = group_starts(points.len(), links.iter().map(|link| link.from));
        Self { points, links, first_link }
    }

    fn around(&self, point: usize) -> Range<usize> {
        self.first_link[point] as usize..self.first_link[point + 1] as usize
    }

    fn is_junction(&self, point: usize) -> bool {
        !matches!(self.links[self.around(point)], [a, b] if a.inward == b.outward && a.outward == b.inward)
    }

    /// Appends the chain that begins with link `first`, and marks its links as used at both ends.
    fn follow(&self, first: usize, is_junction: &[bool], used: &mut [bool], chains: &mut Lines) {
        let Link { from: start, inward, .. } = self.links[first];
        let mut run = Run { legs: 0, one_way: !inward };
        let mut next = first;
        chains.points.push(self.points[start as usize]);
        loop {
            let Link { from, to, .. } = self.links[next];
            let around = self.around(to as usize);
            let back = around.start + self.links[around.clone()].partition_point(|link| link.to < from);
            (used[next], used[back]) = (true, true);
            chains.points.push(self.points[to as usize]);
            run.legs += 1;
            if to == start || is_junction[to as usize] {
                break;
            }
            next = if back == around.start { back + 1 } else { around.start };
        }
        chains.runs.push(run);
    }
}

/// For a list sorted by `keys`, all below `groups`: where each group starts, and the last one ends.
pub(super) fn group_starts(groups: usize, keys: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut starts = vec![0; groups + 1];
    for key in keys {
        starts[key as usize + 1] += 1;
    }
    for group in 0..groups {
        starts[group + 1] += starts[group];
    }
    starts
}
