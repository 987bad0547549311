//! Shortest ways, searched over junctions alone.
//!
//! A search spreads backwards from the goal and yields nothing but distances. The way is then
//! walked forwards, taking the lowest next point that keeps it shortest, so the order in which the
//! search met the junctions cannot show in the answer.
//!
//! A *slot* is an index into the chains' points. A junction has one slot for each chain end at it.

use alloc::{collections::BinaryHeap, vec, vec::Vec};
use core::{cmp::Reverse, ops::Range};

use super::chains::{Chains, Lines, group_starts};
use crate::Point;

const UNREACHED: u64 = u64::MAX;

pub(super) struct Graph {
    lines: Lines,
    /// The distance to each slot from slot 0, with nothing added between chains.
    along: Vec<u64>,
    chains: Vec<Chain>,
    /// The steps that leave each junction, grouped by `first_exit`.
    exits: Vec<Step>,
    first_exit: Vec<u32>,
    /// The chains that lead into each junction, grouped by `first_approach`.
    approaches: Vec<Approach>,
    first_approach: Vec<u32>,
    /// For each junction, the lowest junction of its part.
    part: Vec<u32>,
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

/// Travel along one chain, from a slot to one of its ends.
#[derive(Clone, Copy)]
struct Step {
    from: u32,
    to: End,
}

impl Step {
    fn passes(self, slot: u32) -> bool {
        self.from.min(self.to.slot) < slot && slot < self.from.max(self.to.slot)
    }

    fn next_slot(self) -> u32 {
        if self.from < self.to.slot { self.from + 1 } else { self.from - 1 }
    }
}

#[derive(Clone, Copy)]
struct Approach {
    from_junction: u32,
    length: u64,
}

impl Graph {
    pub fn new(Chains { lines, .. }: Chains) -> Self {
        let (along, chains, junctions) = measure(&lines);
        let mut directed: Vec<(End, End)> = Vec::with_capacity(2 * chains.len());
        for chain in &chains {
            directed.push((chain.first, chain.last));
            if !chain.one_way {
                directed.push((chain.last, chain.first));
            }
        }

        directed.sort_unstable_by_key(|(from, _)| from.junction);
        let first_exit = group_starts(junctions, directed.iter().map(|(from, _)| from.junction));
        let exits = directed.iter().map(|&(from, to)| Step { from: from.slot, to }).collect();

        directed.sort_unstable_by_key(|(_, to)| to.junction);
        let first_approach = group_starts(junctions, directed.iter().map(|(_, to)| to.junction));
        let approach = |&(from, to): &(End, End)| Approach {
            from_junction: from.junction,
            length: along[from.slot as usize].abs_diff(along[to.slot as usize]),
        };
        let approaches = directed.iter().map(approach).collect();

        let part = label_parts(junctions, &chains);
        Self { lines, along, chains, exits, first_exit, approaches, first_approach, part }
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

    pub fn shortest(&self, from: u32, goal: u32) -> Option<Vec<Point>> {
        let mut way = vec![self.point(from)];
        if self.point(from) == self.point(goal) {
            return Some(way);
        }
        let part = |slot| self.part[self.chain_at(slot).first.junction as usize];
        if part(from) != part(goal) {
            return None;
        }

        let first_steps = self.steps_from(from);
        let to_goal = self.distances_to(goal, &first_steps);
        let mut steps = first_steps.as_slice();
        // Distinct points are at least a millimetre apart, so each step ends nearer to the goal.
        loop {
            let (remaining, step) = steps
                .iter()
                .map(|&step| (self.remaining(step, goal, &to_goal), step))
                .min_by_key(|&(remaining, step)| (remaining, self.point(step.next_slot())))?;
            if remaining == UNREACHED {
                return None;
            }
            let (start, end) = (step.from as usize, if step.passes(goal) { goal } else { step.to.slot });
            if step.from < end {
                way.extend(&self.lines.points[start + 1..=end as usize]);
            } else {
                way.extend(self.lines.points[end as usize..start].iter().rev());
            }
            if self.point(end) == self.point(goal) {
                return Some(way);
            }
            steps = &self.exits[group(&self.first_exit, step.to.junction)];
        }
    }

    /// Each junction's distance to `goal`: exact on every shortest way that begins with one of
    /// `first_steps`, and never too small elsewhere.
    fn distances_to(&self, goal: u32, first_steps: &[Step]) -> Vec<u64> {
        let mut to_goal = vec![UNREACHED; self.part.len()];
        let mut frontier = BinaryHeap::new();
        let chain = self.chain_at(goal);
        for (end, leads_there) in [(chain.first, true), (chain.last, !chain.one_way)] {
            let distance = self.between(end.slot, goal);
            if (leads_there || distance == 0) && distance < to_goal[end.junction as usize] {
                to_goal[end.junction as usize] = distance;
                frontier.push(Reverse(pack(distance, end.junction)));
            }
        }

        // Sorted, so that a start at a junction of very many chains costs no more than any other.
        let mut lead_ins: Vec<(u32, u64)> = first_steps
            .iter()
            .map(|step| (step.to.junction, self.between(step.from, step.to.slot)))
            .collect();
        lead_ins.sort_unstable();
        lead_ins.dedup_by_key(|&mut (junction, _)| junction);
        let known = first_steps.iter().map(|&step| self.remaining(step, goal, &to_goal));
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
            for approach in &self.approaches[group(&self.first_approach, junction)] {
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
    fn remaining(&self, step: Step, goal: u32, to_goal: &[u64]) -> u64 {
        if step.passes(goal) {
            self.between(step.from, goal)
        } else {
            self.between(step.from, step.to.slot).saturating_add(to_goal[step.to.junction as usize])
        }
    }

    fn steps_from(&self, slot: u32) -> Vec<Step> {
        let Chain { first, last, one_way } = self.chain_at(slot);
        match [first, last].into_iter().find(|end| end.slot == slot) {
            Some(end) => self.exits[group(&self.first_exit, end.junction)].to_vec(),
            None if one_way => vec![Step { from: slot, to: last }],
            None => vec![Step { from: slot, to: last }, Step { from: slot, to: first }],
        }
    }

    fn chain_at(&self, slot: u32) -> Chain {
        self.chains[self.chains.partition_point(|chain| chain.last.slot < slot)]
    }

    fn between(&self, a: u32, b: u32) -> u64 {
        self.along[a as usize].abs_diff(self.along[b as usize])
    }

    fn point(&self, slot: u32) -> Point {
        self.lines.points[slot as usize]
    }
}

/// The distance to every slot, the ends of every chain, and the number of junctions.
fn measure(lines: &Lines) -> (Vec<u64>, Vec<Chain>, usize) {
    let mut along = Vec::with_capacity(lines.points.len());
    let mut ends = Vec::with_capacity(lines.runs.len());
    let mut total = 0u64;
    for run in &lines.runs {
        let (first, last) = (along.len(), along.len() + run.legs as usize);
        along.push(total);
        for leg in lines.points[first..=last].windows(2) {
            total = total.saturating_add(leg[0].leg_length(leg[1]));
            along.push(total);
        }
        ends.push([first, last]);
    }

    let mut junctions: Vec<Point> = ends.iter().flatten().map(|&slot| lines.points[slot]).collect();
    junctions.sort_unstable();
    junctions.dedup();
    let end = |slot: usize| End {
        slot: slot as u32,
        junction: junctions.partition_point(|&junction| junction < lines.points[slot]) as u32,
    };
    let chains = (ends.iter().zip(&lines.runs))
        .map(|(&[first, last], run)| Chain { first: end(first), last: end(last), one_way: run.one_way })
        .collect();
    (along, chains, junctions.len())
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

fn group(starts: &[u32], junction: u32) -> Range<usize> {
    starts[junction as usize] as usize..starts[junction as usize + 1] as usize
}

/// One integer compares without a branch, which a pair does not.
fn pack(distance: u64, junction: u32) -> u128 {
    u128::from(distance) << 64 | u128::from(junction)
}

fn unpack(packed: u128) -> (u64, u32) {
    ((packed >> 64) as u64, packed as u32)
}
