//! Junctions, and the chains between them.
//!
//! A *slot* is an index into the chains' points. A junction has one slot for each chain end at it, and a leg goes by the
//! slot at which it starts.

use alloc::vec::Vec;

use super::chains::{Chains, Groups, Lines, slots};
use crate::Point;

pub(super) struct Graph {
    pub(super) lines: Lines,
    /// The distance to each slot from slot 0, with nothing added between chains.
    pub(super) along: Vec<u64>,
    pub(super) chains: Vec<Chain>,
    /// The chains that leave each junction. Stored ways count on their order.
    pub(super) exits: Groups<Directed>,
    /// The chains that lead into each junction.
    pub(super) approaches: Groups<Directed>,
    /// For each directed chain, its position among the exits of its junction, and above that a 1 that marks how many bits
    /// their positions take.
    pub(super) turns: Vec<u32>,
    /// For each junction, the lowest junction of its part.
    pub(super) part: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Chain {
    pub(super) ends: [End; 2],
    pub(super) length: u64,
    pub(super) class: u16,
    pub(super) one_way: bool,
}

impl Chain {
    #[inline]
    pub(super) fn legs(&self) -> u32 {
        self.ends[1].slot - self.ends[0].slot
    }
}

#[derive(Clone, Copy)]
pub(super) struct End {
    pub(super) slot: u32,
    pub(super) junction: u32,
}

/// A chain's index or a leg's slot, doubled, and 1 more if it is travelled from its last point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Directed(pub(super) u32);

impl Directed {
    #[inline]
    pub(super) fn new(index: u32, is_backward: bool) -> Directed {
        Directed(2 * index + u32::from(is_backward))
    }

    #[inline]
    pub(super) fn index(self) -> u32 {
        self.0 / 2
    }

    #[inline]
    pub(super) fn is_backward(self) -> bool {
        self.0 % 2 == 1
    }
}

/// A point of a road: that of a slot, or one on the leg after it.
#[derive(Clone, Copy)]
pub(crate) struct Joint {
    pub(crate) point: Point,
    pub(super) chain: u32,
    pub(super) slot: u32,
    pub(super) along: u64,
}

impl Graph {
    pub(super) fn new(Chains { lines, ends, junctions, .. }: Chains) -> Self {
        let (along, chains) = measure(&lines, ends);
        let directed = chains.iter().zip(0..).flat_map(|(chain, index)| {
            (2 * index..2 * index + if chain.one_way { 1 } else { 2 }).map(Directed)
        });
        let by_end = |end: u32| {
            let junction =
                |it: Directed| chains[it.index() as usize].ends[((it.0 + end) % 2) as usize].junction;
            Groups::new(junctions, directed.clone().map(|it| (junction(it), it)))
        };
        let (exits, approaches, part) = (by_end(0), by_end(1), label_parts(junctions, &chains));
        let mut turns = alloc::vec![0; 2 * chains.len()];
        for exits in (0..junctions as u32).map(|junction| exits.of(junction)) {
            exits
                .iter()
                .zip(exits.len().next_power_of_two() as u32..)
                .for_each(|(exit, turn)| turns[exit.0 as usize] = turn);
        }
        Self { lines, along, chains, exits, approaches, turns, part }
    }

    pub(super) fn parts(&self) -> usize {
        self.part.iter().zip(0..).filter(|&(&part, junction)| part == junction).count()
    }

    #[inline]
    pub(super) fn chain(&self, index: u32) -> &Chain {
        &self.chains[index as usize]
    }

    /// Where it starts and ends.
    #[inline]
    pub(super) fn ends(&self, directed: Directed) -> [End; 2] {
        let [first, last] = self.chain(directed.index()).ends;
        if directed.is_backward() { [last, first] } else { [first, last] }
    }

    #[inline]
    pub(super) fn point(&self, slot: u32) -> Point {
        self.lines.points[slot as usize]
    }

    pub(super) fn chain_at(&self, slot: u32) -> u32 {
        self.chains.partition_point(|chain| chain.ends[1].slot < slot) as u32
    }

    /// The joint at a point of a leg. One within a millimetre of an end is at that end.
    pub(super) fn joint(&self, leg: u32, point: Point) -> Joint {
        let (chain, start) = (self.chain_at(leg), self.along[leg as usize]);
        match start + self.point(leg).leg_length(point) {
            along if along == start => self.joint_at(chain, leg),
            along if along >= self.along[leg as usize + 1] => self.joint_at(chain, leg + 1),
            along => Joint { point, chain, slot: leg, along },
        }
    }

    #[inline]
    pub(super) fn joint_at(&self, chain: u32, slot: u32) -> Joint {
        Joint { point: self.point(slot), chain, slot, along: self.along[slot as usize] }
    }

    /// Whether a joint is between two slots.
    pub(super) fn is_on_a_leg(&self, joint: Joint) -> bool {
        joint.along > self.along[joint.slot as usize]
    }

    /// The junction that a joint is at.
    pub(super) fn junction_at(&self, joint: Joint) -> Option<u32> {
        let is_there = |end: &End| end.slot == joint.slot && self.along[end.slot as usize] == joint.along;
        self.chain(joint.chain).ends.into_iter().find(is_there).map(|end| end.junction)
    }
}

/// The distance to every slot, and the ends of every chain.
fn measure(lines: &Lines, ends: Vec<[u32; 2]>) -> (Vec<u64>, Vec<Chain>) {
    let (mut along, mut chains) = (Vec::with_capacity(lines.points.len()), Vec::with_capacity(ends.len()));
    let mut total = 0u64;
    for ((slots, run), [first, last]) in slots(&lines.runs).zip(ends) {
        let (end, start) = (|slot: usize, junction| End { slot: slot as u32, junction }, total);
        let ends = [end(slots.start, first), end(slots.end - 1, last)];
        along.push(total);
        for leg in lines.points[slots].windows(2) {
            total = total.saturating_add(leg[0].leg_length(leg[1]));
            along.push(total);
        }
        chains.push(Chain { ends, length: total - start, class: run.class, one_way: run.one_way });
    }
    (along, chains)
}

fn label_parts(junctions: usize, chains: &[Chain]) -> Vec<u32> {
    fn root(parent: &mut [u32], mut junction: u32) -> u32 {
        while parent[junction as usize] != junction {
            parent[junction as usize] = parent[parent[junction as usize] as usize];
            junction = parent[junction as usize];
        }
        junction
    }

    let mut parent: Vec<u32> = (0..junctions as u32).collect();
    for chain in chains {
        let [a, b] = chain.ends.map(|end| root(&mut parent, end.junction));
        parent[a.max(b) as usize] = a.min(b);
    }
    // A parent is never above its child, so it already holds its root.
    for junction in 0..junctions {
        parent[junction] = parent[parent[junction] as usize];
    }
    parent
}
