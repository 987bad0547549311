//! Shortest ways, searched over junctions alone.
//!
//! A search spreads backwards from the goal, or climbs the [hierarchy](super::hierarchy) once that is ready, and yields
//! nothing but distances. The way is then
//! walked forwards, taking the lowest next point that keeps it shortest, so the order in which the
//! search met the junctions cannot show in the answer.
//!
//! A *slot* is an index into the chains' points. A junction has one slot for each chain end at it.

use alloc::{collections::BinaryHeap, vec, vec::Vec};
use core::cmp::Reverse;

use super::{
    chains::{Chains, Groups, Lines, slots},
    hierarchy::{Link, Shortcuts, UNREACHED},
};
use crate::Point;

pub(super) struct Graph {
    lines: Lines,
    /// The distance to each slot from slot 0, with nothing added between chains.
    along: Vec<u64>,
    chains: Vec<Chain>,
    /// The chains that leave each junction.
    exits: Groups<Directed>,
    /// The chains that lead into each junction.
    approaches: Groups<Approach>,
    /// For each junction, the lowest junction of its part.
    part: Vec<u32>,
    pub(super) shortcuts: Shortcuts,
}

#[derive(Clone, Copy)]
struct Chain {
    first: End,
    last: End,
    one_way: bool,
}

#[derive(Clone, Copy)]
struct End {
    slot: u32,
    junction: u32,
}

/// A point of a road: that of a slot, or one on the leg after it.
#[derive(Clone, Copy)]
pub(super) struct Joint {
    point: Point,
    slot: u32,
    along: u64,
}

/// Travel along one chain to one of its ends.
#[derive(Clone, Copy)]
struct Step {
    /// The slot at which it starts, or the one behind it if it starts on a leg.
    from: u32,
    along: u64,
    to: End,
}

impl Step {
    fn next_slot(self) -> u32 {
        if self.from < self.to.slot { self.from + 1 } else { self.from - 1 }
    }
}

/// A chain's index, doubled, and 1 more if it is travelled from its last point.
#[derive(Clone, Copy, Default)]
struct Directed(u32);

impl Directed {
    fn ends(self, chains: &[Chain]) -> (End, End) {
        let Chain { first, last, .. } = chains[self.0 as usize / 2];
        if self.0.is_multiple_of(2) { (first, last) } else { (last, first) }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(Rust, packed(4))]
struct Approach {
    from_junction: u32,
    length: u64,
}

impl Graph {
    pub fn new(Chains { lines, ends, junctions, .. }: Chains) -> Self {
        let (along, chains) = measure(&lines, ends);
        let directed = chains.iter().zip(0..).flat_map(|(chain, index)| {
            (2 * index..2 * index + if chain.one_way { 1 } else { 2 }).map(Directed)
        });
        let exits = Groups::new(junctions, directed.clone().map(|it| (it.ends(&chains).0.junction, it)));
        let approach = |(from, to): (End, End)| {
            let length = along[from.slot as usize].abs_diff(along[to.slot as usize]);
            (to.junction, Approach { from_junction: from.junction, length })
        };
        let approaches = Groups::new(junctions, directed.map(|it| approach(it.ends(&chains))));
        let part = label_parts(junctions, &chains);
        Self { lines, along, chains, exits, approaches, part, shortcuts: Shortcuts::default() }
    }

    pub fn lines(&self) -> &Lines {
        &self.lines
    }

    pub fn length(&self) -> u64 {
        self.along.last().copied().unwrap_or(0)
    }

    pub fn parts(&self) -> usize {
        self.part.iter().zip(0..).filter(|&(&part, junction)| part == junction).count()
    }

    /// The joint at a point of the leg that starts at `slot`. One within a millimetre of an end is at that end.
    pub fn joint(&self, slot: u32, point: Point) -> Joint {
        let along = self.along[slot as usize] + self.point(slot).leg_length(point);
        match along {
            _ if along == self.along[slot as usize] => self.joint_at(slot),
            _ if along >= self.along[slot as usize + 1] => self.joint_at(slot + 1),
            _ => Joint { point, slot, along },
        }
    }

    fn joint_at(&self, slot: u32) -> Joint {
        Joint { point: self.point(slot), slot, along: self.along[slot as usize] }
    }

    pub fn shortest(&self, from: Joint, goal: Joint) -> Option<Vec<Point>> {
        if from.point == goal.point || (from.slot, from.along) == (goal.slot, goal.along) {
            return Some(vec![from.point]);
        }
        let part = |joint: Joint| self.part[self.chain_at(joint.slot).first.junction as usize];
        if part(from) != part(goal) {
            return None;
        }
        let steps = self.steps_from(from);
        if let Some(hierarchy) = self.shortcuts.ready() {
            let mut distances = hierarchy.distances(self.ends_before(goal));
            return self.walk((from, steps), goal, |junction| distances.from(junction));
        }
        self.shortcuts.prepare(self.part.len(), || self.chains.iter().flat_map(|chain| self.links_of(chain)));
        let to_goal = self.distances_to(goal, &steps);
        self.walk((from, steps), goal, |junction| to_goal[junction as usize])
    }

    fn links_of(&self, &Chain { first, last, one_way }: &Chain) -> [(u32, Link); 2] {
        let out = self.along[last.slot as usize] - self.along[first.slot as usize];
        let back = if one_way { UNREACHED } else { out };
        [
            (first.junction, Link { other: last.junction, out, back }),
            (last.junction, Link { other: first.junction, out: back, back: out }),
        ]
    }

    /// The ends of the goal's chain that lead to it, each with how far it is.
    fn ends_before(&self, goal: Joint) -> impl Iterator<Item = (u32, u64)> {
        let chain = self.chain_at(goal.slot);
        [(chain.first, true), (chain.last, !chain.one_way)].into_iter().filter_map(
            move |(end, leads_there)| {
                let distance = self.along[end.slot as usize].abs_diff(goal.along);
                (leads_there || distance == 0).then_some((end.junction, distance))
            },
        )
    }

    fn walk(
        &self,
        (from, mut steps): (Joint, Vec<Step>),
        goal: Joint,
        mut to_goal: impl FnMut(u32) -> u64,
    ) -> Option<Vec<Point>> {
        let mut way = Vec::with_capacity(256);
        way.push(from.point);
        // Distinct points are at least a millimetre apart, so each step ends nearer to the goal.
        loop {
            let (remaining, step) = steps
                .iter()
                .map(|&step| (self.remaining(step, goal, &mut to_goal), step))
                .min_by_key(|&(remaining, step)| (remaining, self.point(step.next_slot())))?;
            if remaining == UNREACHED {
                return None;
            }
            let (start, ends_here) = (step.from as usize, self.passes(step, goal));
            if step.from < step.to.slot {
                way.extend(
                    &self.lines.points[start + 1..=if ends_here { goal.slot } else { step.to.slot } as usize],
                );
            } else {
                way.extend(
                    self.lines.points[if ends_here { goal.slot + 1 } else { step.to.slot } as usize..start]
                        .iter()
                        .rev(),
                );
            }
            if ends_here && way.last() != Some(&goal.point) {
                way.push(goal.point);
            }
            if way.last() == Some(&goal.point) {
                return Some(way);
            }
            steps.clear();
            steps.extend(self.exits_of(step.to.junction));
        }
    }

    /// Each junction's distance to `goal`: exact on every shortest way that begins with one of
    /// `first_steps`, and never too small elsewhere.
    fn distances_to(&self, goal: Joint, first_steps: &[Step]) -> Vec<u64> {
        let mut to_goal = vec![UNREACHED; self.part.len()];
        let mut frontier = BinaryHeap::new();
        for (junction, distance) in self.ends_before(goal) {
            if distance < to_goal[junction as usize] {
                to_goal[junction as usize] = distance;
                frontier.push(Reverse(pack(distance, junction)));
            }
        }

        // Sorted, so that a start at a junction of very many chains costs no more than any other.
        let mut lead_ins: Vec<(u32, u64)> =
            first_steps.iter().map(|step| (step.to.junction, self.length_of(*step))).collect();
        lead_ins.sort_unstable();
        lead_ins.dedup_by_key(|&mut (junction, _)| junction);
        let known =
            first_steps.iter().map(|&step| self.remaining(step, goal, |junction| to_goal[junction as usize]));
        let mut best = known.min().unwrap_or(0);

        while let Some(Reverse(packed)) = frontier.pop() {
            let (distance, junction) = unpack(packed);
            if distance >= best {
                break;
            }
            if distance > to_goal[junction as usize] {
                continue;
            }
            if let Ok(found) = lead_ins.binary_search_by_key(&junction, |&(junction, _)| junction) {
                best = best.min(distance.saturating_add(lead_ins[found].1));
            }
            for approach in self.approaches.of(junction) {
                let through = distance.saturating_add(approach.length);
                if through < to_goal[approach.from_junction as usize] {
                    to_goal[approach.from_junction as usize] = through;
                    frontier.push(Reverse(pack(through, approach.from_junction)));
                }
            }
        }
        to_goal
    }

    /// The length of the best known way to `goal` that begins with `step`.
    fn remaining(&self, step: Step, goal: Joint, to_goal: impl FnOnce(u32) -> u64) -> u64 {
        if self.passes(step, goal) {
            step.along.abs_diff(goal.along)
        } else {
            self.length_of(step).saturating_add(to_goal(step.to.junction))
        }
    }

    /// Distances from slot 0 rise along a chain, and those of two chains share at most an end.
    fn passes(&self, step: Step, goal: Joint) -> bool {
        let end = self.along[step.to.slot as usize];
        step.along.min(end) < goal.along && goal.along < step.along.max(end)
    }

    fn steps_from(&self, Joint { slot, along, .. }: Joint) -> Vec<Step> {
        let (Chain { first, last, one_way }, on_leg) =
            (self.chain_at(slot), along > self.along[slot as usize]);
        let (onward, back) =
            (Step { from: slot, along, to: last }, Step { from: slot + u32::from(on_leg), along, to: first });
        match [first, last].into_iter().find(|end| end.slot == slot && !on_leg) {
            Some(end) => self.exits_of(end.junction).collect(),
            None if one_way => vec![onward],
            None => vec![onward, back],
        }
    }

    fn exits_of(&self, junction: u32) -> impl Iterator<Item = Step> {
        self.exits.of(junction).iter().map(|exit| {
            let (from, to) = exit.ends(&self.chains);
            Step { from: from.slot, along: self.along[from.slot as usize], to }
        })
    }

    fn chain_at(&self, slot: u32) -> Chain {
        self.chains[self.chains.partition_point(|chain| chain.last.slot < slot)]
    }

    fn length_of(&self, step: Step) -> u64 {
        step.along.abs_diff(self.along[step.to.slot as usize])
    }

    fn point(&self, slot: u32) -> Point {
        self.lines.points[slot as usize]
    }
}

/// The distance to every slot, and the ends of every chain.
fn measure(lines: &Lines, ends: Vec<[u32; 2]>) -> (Vec<u64>, Vec<Chain>) {
    let (mut along, mut chains) = (Vec::with_capacity(lines.points.len()), Vec::with_capacity(ends.len()));
    let mut total = 0u64;
    for ((slots, one_way), [first, last]) in slots(&lines.runs).zip(ends) {
        let end = |slot: usize, junction| End { slot: slot as u32, junction };
        chains.push(Chain { first: end(slots.start, first), last: end(slots.end - 1, last), one_way });
        along.push(total);
        for leg in lines.points[slots].windows(2) {
            total = total.saturating_add(leg[0].leg_length(leg[1]));
            along.push(total);
        }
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
        let (a, b) = (root(&mut parent, chain.first.junction), root(&mut parent, chain.last.junction));
        parent[a.max(b) as usize] = a.min(b);
    }
    // A parent is never above its child, so it already holds its root.
    for junction in 0..junctions {
        parent[junction] = parent[parent[junction] as usize];
    }
    parent
}

/// One integer compares without a branch, which a pair does not.
fn pack(distance: u64, junction: u32) -> u128 {
    u128::from(distance) << 64 | u128::from(junction)
}

fn unpack(packed: u128) -> (u64, u32) {
    ((packed >> 64) as u64, packed as u32)
}
