//! The shape of a customizable contraction hierarchy: links among the junctions, which hold for any speeds and closures.
//!
//! Junctions are taken out one by one, those with the fewest neighbours first, and every two of a junction's neighbours are
//! linked. A quickest way then only climbs to junctions that were taken out later, and descends again. All that a junction
//! can climb to lie on one line of *parents*.
//!
//! It gives the ways that a plain search does, so no result depends on whether it is ready. That lets each plain search do
//! a share of preparing it, and no load or job waits for the whole.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::{cmp::Reverse, ops::Range};

use spin::{Once, mutex::SpinMutex};

use super::graph::Graph;
use crate::kernel::searches::spend;

/// A network that needs more links than this for each junction, as a large grid does, goes without.
const MOST_LINKS: usize = 16;

/// A junction's *rank* counts from the last that was taken out.
#[derive(Default)]
pub(super) struct Hierarchy {
    pub(super) ranks: Vec<u32>,
    /// By rank.
    pub(super) levels: Vec<Level>,
    /// The depth of the junction that each link leads up to. A junction's first link is to its parent.
    pub(super) links: Vec<u32>,
    /// By rank, the links that lead up to a junction, each with the end of the links that come after it.
    pub(super) below: Vec<Vec<[u32; 2]>>,
}

#[derive(Clone, Copy)]
pub(super) struct Level {
    pub(super) junction: u32,
    /// Its own rank if it has none.
    pub(super) parent: u32,
    /// How many parents are above it.
    pub(super) depth: u32,
    links: [u32; 2],
}

impl Level {
    #[inline]
    pub(super) fn links(&self) -> Range<usize> {
        self.links[0] as usize..self.links[1] as usize
    }
}

#[derive(Default)]
struct Contraction {
    /// Each list is in order.
    neighbours: Vec<Vec<u32>>,
    /// How long a line of junctions that are out leads up to each, until it is out itself.
    heights: Vec<Option<u32>>,
    next: BinaryHeap<Reverse<(u32, u32)>>,
    order: Vec<u32>,
    links: usize,
    built: Hierarchy,
}

#[derive(Default)]
pub(super) struct Preparation {
    /// It has none if the network goes without.
    done: Once<Option<Hierarchy>>,
    contraction: SpinMutex<Contraction>,
}

impl Preparation {
    #[inline]
    pub(super) fn ready(&self) -> Option<&Hierarchy> {
        self.done.get()?.as_ref()
    }

    /// Spends all this work on it, unless it is done or another thread is at it.
    pub(super) fn go_on(&self, graph: &Graph, mut work: u64) {
        let Some(mut contraction) = self.contraction.try_lock() else { return };
        while work > 0 && !self.done.is_completed() {
            spend(&mut work, contraction.step(graph));
            let is_too_dense = contraction.links > MOST_LINKS * graph.part.len();
            if is_too_dense || contraction.built.levels.len() == graph.part.len() {
                let built = core::mem::take(&mut *contraction).built;
                self.done.call_once(|| (!is_too_dense).then_some(built));
            }
        }
    }
}

impl Contraction {
    /// Does a little, and says how much.
    fn step(&mut self, graph: &Graph) -> usize {
        if self.neighbours.len() < graph.part.len() {
            self.gather(graph)
        } else if let Some(Reverse((priority, junction))) = self.next.pop() {
            if self.priority(junction) == Some(priority) { self.take_out(junction) } else { 1 }
        } else {
            self.order.pop().map_or(1, |junction| self.rank(junction))
        }
    }

    /// Height counts too, since a search climbs the whole of a line.
    fn priority(&self, junction: u32) -> Option<u32> {
        Some(4 * self.neighbours[junction as usize].len() as u32 + self.heights[junction as usize]?)
    }

    fn enqueue(&mut self, junction: u32) {
        self.next.extend(self.priority(junction).map(|priority| Reverse((priority, junction))));
    }

    fn gather(&mut self, graph: &Graph) -> usize {
        let junction = self.neighbours.len() as u32;
        let chains = graph.exits.of(junction).iter().chain(graph.approaches.of(junction));
        let ends = chains.flat_map(|&chain| graph.ends(chain)).map(|end| end.junction);
        let mut neighbours: Vec<_> = ends.filter(|&other| other != junction).collect();
        neighbours.sort_unstable();
        neighbours.dedup();
        self.neighbours.push(neighbours);
        self.heights.push(Some(0));
        self.built.ranks.push(0);
        self.enqueue(junction);
        2
    }

    fn take_out(&mut self, junction: u32) -> usize {
        let own = core::mem::take(&mut self.neighbours[junction as usize]);
        let (height, mut work) = (self.heights[junction as usize].take().map(|height| height + 1), 1);
        for &other in &own {
            let theirs = &mut self.neighbours[other as usize];
            theirs.extend(&own);
            // These are two sorted runs, which this sort merges.
            theirs.sort();
            theirs.dedup();
            theirs.retain(|&next| next != junction && next != other);
            work += 2 + theirs.len() / 8;
            self.heights[other as usize] = self.heights[other as usize].max(height);
            self.enqueue(other);
        }
        self.links += own.len();
        self.neighbours[junction as usize] = own;
        self.order.push(junction);
        work
    }

    fn rank(&mut self, junction: u32) -> usize {
        let Hierarchy { ranks, levels, links, below } = &mut self.built;
        let (rank, mut above) =
            (levels.len() as u32, core::mem::take(&mut self.neighbours[junction as usize]));
        above.iter_mut().for_each(|other| *other = ranks[*other as usize]);
        above.sort_unstable_by_key(|&other| Reverse(other));
        let (start, end) = (links.len() as u32, (links.len() + above.len()) as u32);
        for &other in &above {
            below[other as usize].push([links.len() as u32, end]);
            links.push(levels[other as usize].depth);
        }
        let depth = above.first().map_or(0, |&parent| levels[parent as usize].depth + 1);
        levels.push(Level { junction, parent: *above.first().unwrap_or(&rank), depth, links: [start, end] });
        below.push(Vec::new());
        ranks[junction as usize] = rank;
        1 + above.len()
    }
}
