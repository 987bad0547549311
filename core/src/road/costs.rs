//! What each chain costs one sort of traveller, and so each link of the hierarchy.
//!
//! Links are weighed from the bottom up, each from its own chains and the links below it. A cut changes only links that
//! are above it, so costs with cuts start from those without, and weigh just these again.

use alloc::{sync::Arc, vec, vec::Vec};
use core::ops::Range;

use spin::{Once, mutex::SpinMutex};

use super::{
    graph::{Directed, Graph},
    hierarchy::Hierarchy,
};
use crate::{Speed, kernel::searches::spend};

pub(super) const UNREACHED: u64 = u64::MAX;
/// So many weights are copied in about the time of one job.
const LINKS_AT_ONCE: usize = 256;

/// The times of a network's roads, in a unit of its own.
#[derive(Default)]
pub(crate) struct Costs {
    /// For a millimetre of each class. One that has none is not used.
    of_class: Vec<Option<u64>>,
    /// The legs that may not be taken, in order.
    pub(super) cuts: Vec<Directed>,
    /// The same with no cuts, if it has any.
    uncut: Option<Arc<Costs>>,
    weights: Once<Weights>,
    weighing: SpinMutex<Weighing>,
}

/// What a link stands for in one direction.
#[derive(Clone, Copy)]
pub(super) enum Via {
    Chain(Directed),
    /// Down one link, and up another.
    Links(u32, u32),
    /// Several ways that are as quick, or none.
    Tie,
}

/// Up each link, and down it.
#[derive(Default)]
pub(super) struct Weights {
    pub(super) times: [Vec<u64>; 2],
    pub(super) vias: [Vec<Via>; 2],
}

#[derive(Default)]
struct Weighing {
    weights: Weights,
    /// By rank, whether its links must be weighed. Ranks are taken off the end.
    stale: Option<Vec<bool>>,
    /// By depth, the link from the present junction.
    links: Vec<usize>,
    before: Vec<[u64; 2]>,
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Costs {
    /// Times are exact if the speeds have a small common multiple, and otherwise good to one part in a million.
    pub(super) fn new(speeds: &[Speed]) -> Costs {
        let used = || speeds.iter().map(|speed| u64::from(speed.0)).filter(|&speed| speed > 0);
        let fine = used().max().unwrap_or(1) << 20;
        let multiple =
            |all: u64, speed| (all / gcd(all, speed)).checked_mul(speed).filter(|&all| all <= fine);
        let unit = used().try_fold(1, multiple).unwrap_or(fine);
        Costs {
            of_class: speeds.iter().map(|speed| unit.checked_div(speed.0.into())).collect(),
            ..Costs::default()
        }
    }

    pub(super) fn with_cuts(self: &Arc<Costs>, mut cuts: Vec<Directed>) -> Arc<Costs> {
        if cuts.is_empty() {
            return self.clone();
        }
        cuts.extend(&self.cuts);
        cuts.sort_unstable();
        cuts.dedup();
        let uncut = Some(self.uncut.as_ref().unwrap_or(self).clone());
        Arc::new(Costs { of_class: self.of_class.clone(), cuts, uncut, ..Costs::default() })
    }

    #[inline]
    pub(super) fn time(&self, class: u16, length: u64) -> u64 {
        self.of_class[usize::from(class)].map_or(UNREACHED, |cost| cost.saturating_mul(length))
    }

    pub(crate) fn uses(&self, class: u16) -> bool {
        self.of_class[usize::from(class)].is_some()
    }

    /// Those of some legs that are cut in one direction.
    #[inline]
    pub(super) fn cuts_among(&self, legs: Range<u32>, is_backward: bool) -> impl Iterator<Item = u32> {
        let cuts = self.cuts[self.cuts.partition_point(|cut| cut.index() < legs.start)..].iter();
        let cuts = cuts.take_while(move |cut| cut.index() < legs.end);
        cuts.filter(move |cut| cut.is_backward() == is_backward).map(|cut| cut.index())
    }

    #[inline]
    pub(super) fn of(&self, graph: &Graph, directed: Directed) -> u64 {
        let chain = graph.chain(directed.index());
        match self.cuts_among(chain.ends[0].slot..chain.ends[1].slot, directed.is_backward()).next() {
            Some(_) => UNREACHED,
            None => self.time(chain.class, chain.length),
        }
    }

    /// The weights of the links, unless the work runs out first.
    #[inline]
    pub(super) fn weights(&self, graph: &Graph, hierarchy: &Hierarchy, work: &mut u64) -> Option<&Weights> {
        self.weights.get().or_else(|| self.weigh(graph, hierarchy, work))
    }

    fn weigh(&self, graph: &Graph, hierarchy: &Hierarchy, work: &mut u64) -> Option<&Weights> {
        let uncut = match &self.uncut {
            Some(uncut) => Some(uncut.weights(graph, hierarchy, work)?),
            None => None,
        };
        let weighing = &mut *self.weighing.lock();
        while *work > 0 && !self.weights.is_completed() {
            if weighing.weights.times[0].len() < hierarchy.links.len() {
                weighing.weights.grow(hierarchy.links.len(), uncut);
                // Fresh memory is slow to come by.
                spend(work, 2 * LINKS_AT_ONCE);
                continue;
            }
            let stale = weighing.stale.get_or_insert_with(|| self.stale(graph, hierarchy));
            stale.truncate(stale.iter().rposition(|&is_stale| is_stale).map_or(0, |rank| rank + 1));
            match stale.pop().map(|_| stale.len()) {
                Some(rank) => spend(work, weighing.weigh(self, graph, hierarchy, rank)),
                None => _ = self.weights.call_once(|| core::mem::take(weighing).weights),
            }
        }
        self.weights.get()
    }

    fn stale(&self, graph: &Graph, hierarchy: &Hierarchy) -> Vec<bool> {
        let mut stale = vec![self.uncut.is_none(); hierarchy.levels.len()];
        for end in self.cuts.iter().flat_map(|cut| graph.chain(graph.chain_at(cut.index())).ends) {
            stale[hierarchy.ranks[end.junction as usize] as usize] = true;
        }
        stale
    }
}

impl Weights {
    /// Adds some of so many links, as they are in other weights.
    fn grow(&mut self, links: usize, other: Option<&Weights>) {
        let more = self.times[0].len()..links.min(self.times[0].len() + LINKS_AT_ONCE);
        for way in 0..2 {
            self.times[way].reserve_exact(links - more.start);
            self.vias[way].reserve_exact(links - more.start);
            if let Some(other) = other {
                self.times[way].extend_from_slice(&other.times[way][more.clone()]);
                self.vias[way].extend_from_slice(&other.vias[way][more.clone()]);
            }
            self.times[way].resize(more.end, UNREACHED);
            self.vias[way].resize(more.end, Via::Tie);
        }
    }

    #[inline]
    fn offer(&mut self, way: usize, link: usize, time: u64, via: Via) {
        let best = &mut self.times[way][link];
        if time <= *best {
            (self.vias[way][link], *best) = (if time < *best { via } else { Via::Tie }, time);
        }
    }
}

impl Weighing {
    /// Weighs the links of one junction, and says how much work that was.
    fn weigh(&mut self, costs: &Costs, graph: &Graph, hierarchy: &Hierarchy, rank: usize) -> usize {
        let (Weighing { weights, stale, links, before }, level) = (self, hierarchy.levels[rank]);
        links.resize(links.len().max(level.depth as usize), 0);
        before.clear();
        for link in level.links() {
            links[hierarchy.links[link] as usize] = link;
            before.push([0, 1].map(|way| core::mem::replace(&mut weights.times[way][link], UNREACHED)));
        }
        for (way, chains) in [&graph.exits, &graph.approaches].into_iter().enumerate() {
            for &chain in chains.of(level.junction) {
                let other = hierarchy.ranks[graph.ends(chain)[1 - way].junction as usize] as usize;
                if other < rank {
                    let link = links[hierarchy.levels[other].depth as usize];
                    weights.offer(way, link, costs.of(graph, chain), Via::Chain(chain));
                }
            }
        }
        let mut triangles = 0;
        for &[near, end] in &hierarchy.below[rank] {
            let [up, down] = [0, 1].map(|way| weights.times[way][near as usize]);
            for far in near + 1..end {
                let link = links[hierarchy.links[far as usize] as usize];
                weights.offer(
                    0,
                    link,
                    down.saturating_add(weights.times[0][far as usize]),
                    Via::Links(near, far),
                );
                weights.offer(
                    1,
                    link,
                    weights.times[1][far as usize].saturating_add(up),
                    Via::Links(far, near),
                );
            }
            triangles += (end - near) as usize;
        }
        let mut changed = level
            .links()
            .zip(&*before)
            .filter(|&(link, was)| [0, 1].map(|way| weights.times[way][link]) != *was);
        if let (Some(stale), Some((last, _))) =
            (stale.as_mut().filter(|_| costs.uncut.is_some()), changed.next_back())
        {
            // A link counts toward those between its upper end and the junction's other neighbours.
            let mut above = rank;
            for &depth in &hierarchy.links[level.links().start..=last] {
                while hierarchy.levels[above].depth > depth {
                    above = hierarchy.levels[above].parent as usize;
                }
                stale[above] = true;
            }
        }
        2 + triangles / 8
    }
}
