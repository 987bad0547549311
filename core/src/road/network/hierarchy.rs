//! A contraction hierarchy: shortcuts among the junctions, by which a distance is found from a few hundred of them.
//!
//! Junctions are taken out one by one, the one with the fewest neighbours first, and every two of its neighbours are joined.
//! A shortest way then only climbs to later junctions and descends again, and all that a junction can climb to lie on
//! one line of *parents*.
//!
//! It gives the distances that a plain search does, so no result depends on whether it is ready. That lets each plain
//! search do a share of preparing it, and no load or job waits for the whole.

use alloc::{collections::BinaryHeap, vec, vec::Vec};
use core::cmp::Reverse;

use spin::{Once, mutex::SpinMutex};

pub(super) const UNREACHED: u64 = u64::MAX;

/// The links that one search merges for each junction, which takes about as long as the search.
const SHARE: usize = 12;
/// A network that needs more links than this for each junction, as a large grid does, goes without.
const MOST_LINKS: usize = 16;

/// The shortest ways to and from another junction, by way of those that were taken out earlier.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) other: u32,
    pub(super) out: u64,
    pub(super) back: u64,
}

/// Junctions are numbered by when they were taken out.
pub(super) struct Hierarchy {
    ranks: Vec<u32>,
    /// Where each junction's links start. They lead to later junctions, its parent first.
    starts: Vec<u32>,
    others: Vec<u32>,
    out: Vec<u64>,
    back: Vec<u64>,
}

struct Contraction {
    /// Each list is in order of `other`.
    links: Vec<Vec<Link>>,
    by_degree: BinaryHeap<Reverse<(u32, u32)>>,
    ranks: Vec<u32>,
    order: Vec<u32>,
    kept: usize,
}

#[derive(Default)]
enum Progress {
    /// A network that is searched once or twice is not worth it.
    #[default]
    Unused,
    SearchedOnce,
    Under(Contraction),
    Over,
}

#[derive(Default)]
pub(super) struct Shortcuts {
    ready: Once<Hierarchy>,
    progress: SpinMutex<Progress>,
}

impl Shortcuts {
    #[inline]
    pub(super) fn ready(&self) -> Option<&Hierarchy> {
        self.ready.get()
    }

    /// Does one search's share, unless another thread is doing its own. `links` lists each from both of its ends.
    pub(super) fn prepare<L: Iterator<Item = (u32, Link)>>(
        &self,
        junctions: usize,
        links: impl FnOnce() -> L,
    ) {
        let Some(mut progress) = self.progress.try_lock() else { return };
        *progress = match core::mem::take(&mut *progress) {
            Progress::Unused => Progress::SearchedOnce,
            Progress::SearchedOnce => Progress::Under(Contraction::new(junctions, links())),
            Progress::Under(mut contraction) => match contraction.go_on(SHARE * junctions) {
                _ if contraction.kept > MOST_LINKS * junctions => Progress::Over,
                false => Progress::Under(contraction),
                true => {
                    self.ready.call_once(|| contraction.finish());
                    Progress::Over
                }
            },
            Progress::Over => Progress::Over,
        };
    }
}

/// Keeps the shortest of the links to each junction. They must be in order.
fn keep_shortest(links: &mut Vec<Link>) {
    links.dedup_by(|next, kept| {
        let is_same = next.other == kept.other;
        if is_same {
            (kept.out, kept.back) = (kept.out.min(next.out), kept.back.min(next.back));
        }
        is_same
    });
}

impl Contraction {
    fn new(junctions: usize, all: impl Iterator<Item = (u32, Link)>) -> Contraction {
        let mut links = vec![Vec::new(); junctions];
        all.filter(|(from, link)| *from != link.other)
            .for_each(|(from, link)| links[from as usize].push(link));
        for links in &mut links {
            links.sort_unstable_by_key(|link| link.other);
            keep_shortest(links);
        }
        let by_degree = links.iter().zip(0..).map(|(links, at)| Reverse((links.len() as u32, at))).collect();
        Contraction { links, by_degree, ranks: vec![u32::MAX; junctions], order: Vec::new(), kept: 0 }
    }

    /// Takes junctions out until it has merged so many links, and says whether none is left.
    fn go_on(&mut self, mut work: usize) -> bool {
        while let Some(Reverse((degree, junction))) = self.by_degree.pop() {
            let at = junction as usize;
            if self.ranks[at] != u32::MAX || self.links[at].len() != degree as usize {
                continue;
            }
            self.ranks[at] = self.order.len() as u32;
            self.order.push(junction);
            let own = core::mem::take(&mut self.links[at]);
            for link in &own {
                let theirs = &mut self.links[link.other as usize];
                let through = |next: &Link| Link {
                    other: next.other,
                    out: link.back.saturating_add(next.out),
                    back: next.back.saturating_add(link.out),
                };
                theirs.retain(|other| other.other != junction);
                theirs.extend(own.iter().filter(|next| next.other != link.other).map(through));
                work = work.saturating_sub(theirs.len() + 8);
                // These are two sorted runs, which this sort merges.
                theirs.sort_by_key(|link| link.other);
                keep_shortest(theirs);
                self.by_degree.push(Reverse((theirs.len() as u32, link.other)));
            }
            self.kept += own.len();
            self.links[at] = own;
            if work == 0 {
                break;
            }
        }
        self.order.len() == self.ranks.len()
    }

    fn finish(mut self) -> Hierarchy {
        let (mut starts, mut all) = (vec![0], Vec::with_capacity(self.kept));
        for &junction in &self.order {
            let mut links = core::mem::take(&mut self.links[junction as usize]);
            links.iter_mut().for_each(|link| link.other = self.ranks[link.other as usize]);
            links.sort_unstable_by_key(|link| link.other);
            all.extend(links);
            starts.push(all.len() as u32);
        }
        let others = all.iter().map(|link| link.other).collect();
        let (out, back) = all.iter().map(|link| (link.out, link.back)).unzip();
        Hierarchy { ranks: self.ranks, starts, others, out, back }
    }
}

/// Every junction's distance to one goal, each worked out when it is first asked for.
pub(super) struct Distances<'a> {
    hierarchy: &'a Hierarchy,
    /// Until a junction is known, this counts only the ways that descend from it.
    to_goal: Vec<u64>,
    is_known: Vec<bool>,
    line: Vec<u32>,
}

impl Hierarchy {
    #[inline]
    fn links(&self, rank: u32) -> core::ops::Range<usize> {
        self.starts[rank as usize] as usize..self.starts[rank as usize + 1] as usize
    }

    /// A junction and its parents.
    #[inline]
    fn line_from(&self, rank: u32) -> impl Iterator<Item = u32> {
        core::iter::successors(Some(rank), |&rank| self.others[self.links(rank)].first().copied())
    }

    /// `ends` are the junctions that lead straight to the goal, each with how far it is.
    pub(super) fn distances(&self, ends: impl Iterator<Item = (u32, u64)>) -> Distances<'_> {
        let (mut to_goal, mut line) = (vec![UNREACHED; self.ranks.len()], Vec::with_capacity(256));
        // Both ends of a chain lie on the line of the earlier.
        let mut lowest = None::<u32>;
        for (junction, distance) in ends {
            let rank = self.ranks[junction as usize];
            to_goal[rank as usize] = distance.min(to_goal[rank as usize]);
            lowest = Some(lowest.map_or(rank, |lowest| lowest.min(rank)));
        }
        line.extend(lowest.into_iter().flat_map(|lowest| self.line_from(lowest)));
        for rank in line.drain(..) {
            let (distance, links) = (to_goal[rank as usize], self.links(rank));
            for (&other, &back) in self.others[links.clone()].iter().zip(&self.back[links]) {
                to_goal[other as usize] = to_goal[other as usize].min(back.saturating_add(distance));
            }
        }
        Distances { hierarchy: self, is_known: vec![false; to_goal.len()], to_goal, line }
    }
}

impl Distances<'_> {
    #[inline]
    pub(super) fn from(&mut self, junction: u32) -> u64 {
        let Distances { hierarchy, to_goal, is_known, line } = self;
        let start = hierarchy.ranks[junction as usize];
        line.extend(hierarchy.line_from(start).take_while(|&rank| !is_known[rank as usize]));
        while let Some(rank) = line.pop() {
            let links = hierarchy.links(rank);
            let ways = hierarchy.others[links.clone()].iter().zip(&hierarchy.out[links]);
            let ways = ways.map(|(&other, &out)| out.saturating_add(to_goal[other as usize]));
            (to_goal[rank as usize], is_known[rank as usize]) =
                (ways.fold(to_goal[rank as usize], u64::min), true);
        }
        to_goal[start as usize]
    }
}
