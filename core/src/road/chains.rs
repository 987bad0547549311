//! The canonical form of a network: its legs, strung into chains from junction to junction.
//!
//! A point is *passed through* if it has exactly two legs, of one class, and they are either both
//! two-way, or one-way with one in and one out. Every other point is a junction, and so is the
//! lowest point of a ring that has no other. Chains are listed by their first point and then their
//! second, with such rings last. A one-way chain runs as its traffic does, and a two-way chain in
//! whichever direction is listed sooner.
//!
//! This is what is saved and checksummed, so none of it may change.

use alloc::{string::String, vec, vec::Vec};
use core::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Point;

/// Lines laid end to end. Each run owns the next `legs + 1` points.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Lines {
    pub runs: Vec<Run>,
    #[serde(with = "crate::codec::points")]
    pub points: Vec<Point>,
    /// The names of the classes that runs have. In the canonical form they are in order.
    pub classes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Run {
    pub legs: u32,
    pub one_way: bool,
    pub class: u16,
}

pub(super) struct Chains {
    pub lines: Lines,
    /// The junctions at the first and last point of each chain. They are numbered from 0, with no gaps.
    pub ends: Vec<[u32; 2]>,
    pub junctions: usize,
    pub distinct_points: usize,
}

impl Chains {
    /// `lines` must be within the cap, with as many points as its runs own, and its classes in order and all in use.
    pub fn of(lines: Lines) -> Self {
        let (points, ranks) = rank(&lines.points);
        drop(lines.points);
        let (runs, ranks) = PlainGraph::new(points.len(), &lines.runs, &ranks).chains();
        let lines = Lines {
            runs,
            points: ranks.iter().map(|&rank| points[rank as usize]).collect(),
            classes: lines.classes,
        };
        Self::numbered(lines, &ranks, points.len())
    }

    /// The same for lines that should be canonical already, or `None` if they are not.
    pub fn of_canonical(lines: Lines) -> Option<Self> {
        let (points, ranks) = rank(&lines.points);
        let chains = PlainGraph::new(points.len(), &lines.runs, &ranks).chains();
        (chains.0 == lines.runs && chains.1 == ranks).then(|| Self::numbered(lines, &ranks, points.len()))
    }

    /// `ranks` has a number below `points` for each point of `lines`.
    fn numbered(lines: Lines, ranks: &[u32], points: usize) -> Self {
        let (mut numbers, mut junctions) = (vec![None; points], 0);
        let mut number = |slot: usize| {
            *numbers[ranks[slot] as usize].get_or_insert_with(|| {
                junctions += 1;
                junctions as u32 - 1
            })
        };
        let mut ends = Vec::with_capacity(lines.runs.len());
        ends.extend(slots(&lines.runs).map(|(slots, _)| [number(slots.start), number(slots.end - 1)]));
        let mut seen = vec![false; points];
        ranks.iter().for_each(|&rank| seen[rank as usize] = true);
        Self { lines, ends, junctions, distinct_points: seen.into_iter().filter(|&seen| seen).count() }
    }
}

/// Each run with the points that it owns.
pub(super) fn slots(runs: &[Run]) -> impl Iterator<Item = (Range<usize>, Run)> + Clone {
    runs.iter().scan(0, |next, run| {
        let start = core::mem::replace(next, *next + run.legs as usize + 1);
        Some((start..*next, *run))
    })
}

/// The distinct points in order, and the place of each listed point among them.
fn rank(listed: &[Point]) -> (Vec<Point>, Vec<u32>) {
    let mut sorted: Vec<(Point, u32)> = listed.iter().copied().zip(0..).collect();
    sorted.sort_unstable_by_key(|&(point, _)| point);
    let (mut points, mut ranks) = (Vec::new(), vec![0; listed.len()]);
    for (point, slot) in sorted {
        if points.last() != Some(&point) {
            points.push(point);
        }
        ranks[slot as usize] = points.len() as u32 - 1;
    }
    (points, ranks)
}

/// A leg as seen from one of its ends. `to` is the rank of the other.
#[derive(Clone, Copy, Default)]
struct Link {
    to: u32,
    class: u16,
    outward: bool,
    inward: bool,
}

/// Each distinct leg of each class once from each end, grouped by that end and sorted by the other.
struct PlainGraph(Groups<Link>);

impl PlainGraph {
    fn new(points: usize, runs: &[Run], ranks: &[u32]) -> Self {
        let links = slots(runs).flat_map(|(slots, Run { one_way, class, .. })| {
            ranks[slots].windows(2).filter(|leg| leg[0] != leg[1]).flat_map(move |leg| {
                [
                    (leg[0], Link { to: leg[1], class, outward: true, inward: !one_way }),
                    (leg[1], Link { to: leg[0], class, outward: !one_way, inward: true }),
                ]
            })
        });
        let Groups { items: mut links, mut starts } = Groups::new(points, links);
        let mut kept = 0;
        for point in 0..points {
            let listed = starts[point] as usize..starts[point + 1] as usize;
            let first = kept;
            starts[point] = first as u32;
            links[listed.clone()].sort_unstable_by_key(|link| (link.to, link.class));
            for index in listed {
                let link = links[index];
                match links[first..kept].last_mut() {
                    Some(same) if (same.to, same.class) == (link.to, link.class) => {
                        same.outward |= link.outward;
                        same.inward |= link.inward;
                    }
                    _ => (links[kept], kept) = (link, kept + 1),
                }
            }
        }
        starts[points] = kept as u32;
        links.truncate(kept);
        Self(Groups { items: links, starts })
    }

    /// The canonical runs, and the rank of each of their points.
    fn chains(&self) -> (Vec<Run>, Vec<u32>) {
        let (mut runs, mut ranks, mut used) = (Vec::new(), Vec::new(), vec![false; self.0.items.len()]);
        for rings in [false, true] {
            for start in (0..self.0.starts.len() as u32 - 1).filter(|&at| rings || self.is_junction(at)) {
                for first in self.0.range(start) {
                    if self.0.items[first].outward && !used[first] {
                        runs.push(self.follow(start, first, &mut used, &mut ranks));
                    }
                }
            }
        }
        (runs, ranks)
    }

    fn is_junction(&self, point: u32) -> bool {
        !matches!(self.0.of(point), [a, b] if (a.inward, a.outward, a.class) == (b.outward, b.inward, b.class))
    }

    /// Appends the chain that leaves `start` by link `first`, and marks its links as used at both ends.
    fn follow(&self, start: u32, first: usize, used: &mut [bool], ranks: &mut Vec<u32>) -> Run {
        let mut run = Run { legs: 0, one_way: !self.0.items[first].inward, class: self.0.items[first].class };
        let (mut from, mut next) = (start, first);
        ranks.push(start);
        loop {
            let to = self.0.items[next].to;
            let around = self.0.range(to).start;
            let back =
                around + self.0.of(to).partition_point(|link| (link.to, link.class) < (from, run.class));
            (used[next], used[back]) = (true, true);
            ranks.push(to);
            run.legs += 1;
            if to == start || self.is_junction(to) {
                return run;
            }
            (from, next) = (to, if back == around { back + 1 } else { around });
        }
    }
}

/// A list for each number from 0 up, laid end to end.
pub(super) struct Groups<T> {
    items: Vec<T>,
    /// Where each group starts, and the last one ends.
    starts: Vec<u32>,
}

impl<T: Copy + Default> Groups<T> {
    /// Each item comes with its group, which is below `groups`.
    pub fn new(groups: usize, keyed: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0u32; groups + 1];
        keyed.clone().for_each(|(group, _)| starts[group as usize] += 1);
        (0..groups).for_each(|group| starts[group + 1] += starts[group]);
        // Each is now the end of its group, which is filled from the back.
        let mut items = vec![T::default(); starts[groups] as usize];
        keyed.for_each(|(group, item)| {
            starts[group as usize] -= 1;
            items[starts[group as usize] as usize] = item;
        });
        Self { items, starts }
    }

    fn range(&self, group: u32) -> Range<usize> {
        self.starts[group as usize] as usize..self.starts[group as usize + 1] as usize
    }

    #[inline]
    pub fn of(&self, group: u32) -> &[T] {
        &self.items[self.range(group)]
    }
}
