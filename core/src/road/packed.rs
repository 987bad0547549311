//! A line as it is stored: where it follows a network's roads, only which way it turns at each junction.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::graph::{Directed, Graph};
use crate::{Path, Point, codec, route::Node};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Packed {
    /// Those that are in no run.
    #[serde(with = "codec::points")]
    points: Vec<Point>,
    runs: SmallVec<[Run; 1]>,
    /// For each junction, the position of the exit that is taken, in as few bits as its exits need.
    turns: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Run {
    /// How many of the other points come before it.
    after: u32,
    /// Its first leg, [directed](Directed).
    leg: u32,
    legs: u32,
}

fn bits_for(exits: &[Directed]) -> u32 {
    exits.len().next_power_of_two().ilog2()
}

/// The slot after one of a chain.
fn next(slot: u32, chain: Directed) -> u32 {
    if chain.is_backward() { slot - 1 } else { slot + 1 }
}

/// The position of the exit that leads to a point.
fn exit_to(graph: &Graph, exits: &[Directed], to: Point) -> Option<usize> {
    exits.iter().position(|&exit| graph.point(next(graph.ends(exit)[0].slot, exit)) == to)
}

/// The chain and its slot by which a point of the roads is left for another.
fn leave(graph: &Graph, slot: u32, to: Point) -> Option<(Directed, u32)> {
    let chain = graph.chain_at(slot);
    let Some(junction) = graph.junction_at(graph.joint_at(chain, slot)) else {
        let ways = [false, true].map(|is_backward| Directed::new(chain, is_backward));
        return ways.into_iter().find(|&way| graph.point(next(slot, way)) == to).map(|way| (way, slot));
    };
    let exits = graph.exits.of(junction);
    exit_to(graph, exits, to).map(|exit| (exits[exit], graph.ends(exits[exit])[0].slot))
}

impl Packed {
    /// `slot_of` gives the slot of a point of the line, or as many as it cares to.
    pub(super) fn new(
        graph: Option<&Graph>,
        line: &[Node],
        slot_of: impl Fn(usize) -> Option<u32>,
    ) -> Packed {
        let (mut packed, mut at, mut bits) = (Packed::default(), 0, 0);
        while let Some(node) = line.get(at) {
            let start = graph
                .zip(line.get(at + 1))
                .and_then(|(graph, to)| Some((graph, leave(graph, slot_of(at)?, to.point)?)));
            match start {
                Some((graph, start)) => at += packed.follow(graph, start, &line[at + 1..], &mut bits),
                None => packed.points.push(node.point),
            }
            at += 1;
        }
        packed
    }

    /// Adds a run for as many of these points as the roads lead to, and says how many.
    fn follow(
        &mut self,
        graph: &Graph,
        (mut chain, mut slot): (Directed, u32),
        line: &[Node],
        bits: &mut u32,
    ) -> usize {
        let leg = Directed::new(slot.min(next(slot, chain)), chain.is_backward()).0;
        let (mut end, mut legs) = (graph.ends(chain)[1], 0);
        for node in line {
            if slot == end.slot {
                let exits = graph.exits.of(end.junction);
                let Some(exit) = exit_to(graph, exits, node.point) else { break };
                self.turns.resize((*bits + bits_for(exits)).div_ceil(8) as usize, 0);
                for bit in 0..bits_for(exits) {
                    self.turns[*bits as usize / 8] |= (exit >> bit & 1) as u8 * (1 << (*bits % 8));
                    *bits += 1;
                }
                chain = exits[exit];
                (slot, end) = (graph.ends(chain)[0].slot, graph.ends(chain)[1]);
            } else if graph.point(next(slot, chain)) != node.point {
                break;
            }
            (slot, legs) = (next(slot, chain), legs + 1);
        }
        self.runs.push(Run { after: self.points.len() as u32, leg, legs });
        legs as usize
    }

    /// The line, unless it does not fit these roads.
    pub(super) fn points(&self, graph: Option<&Graph>) -> Option<Vec<Point>> {
        let mut turns =
            self.turns.iter().flat_map(|byte| (0..8).map(move |bit| usize::from(byte >> bit & 1)));
        let (mut line, mut done) = (Vec::new(), 0);
        for &Run { after, leg, legs } in &self.runs {
            let (graph, leg) = (graph?, Directed(leg));
            line.extend(self.points.get(core::mem::replace(&mut done, after as usize)..after as usize)?);
            let mut chain = Directed::new(graph.chain_at(leg.index()), leg.is_backward());
            let is_leg = leg.index() < graph.chains.get(chain.index() as usize)?.ends[1].slot;
            let mut slot = leg.index() + u32::from(leg.is_backward());
            if !is_leg || line.len() as u64 + u64::from(legs) > Path::MAX_POINTS as u64 {
                return None;
            }
            line.push(graph.point(slot));
            for _ in 0..legs {
                let end = graph.ends(chain)[1];
                if slot == end.slot {
                    let exits = graph.exits.of(end.junction);
                    let exit =
                        (0..bits_for(exits)).try_fold(0, |exit, bit| Some(exit | turns.next()? << bit))?;
                    chain = *exits.get(exit)?;
                    slot = graph.ends(chain)[0].slot;
                }
                slot = next(slot, chain);
                line.push(graph.point(slot));
            }
        }
        line.extend(self.points.get(done..)?);
        Some(line)
    }
}
