//! A line as it is stored: where it follows a network's roads, only which way it turns at each junction.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    graph::{Directed, Graph},
    trip::Drive,
};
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

/// The slot after one of a chain.
fn next(slot: u32, chain: Directed) -> u32 {
    if chain.is_backward() { slot - 1 } else { slot + 1 }
}

/// The exit that leads to a point.
fn exit_to(graph: &Graph, junction: u32, to: Point) -> Option<Directed> {
    graph
        .exits
        .of(junction)
        .iter()
        .copied()
        .find(|&exit| graph.point(next(graph.ends(exit)[0].slot, exit)) == to)
}

/// The chain and its slot by which a point of the roads is left for another.
fn leave(graph: &Graph, slot: u32, to: Point) -> Option<(Directed, u32)> {
    let chain = graph.chain_at(slot);
    let Some(junction) = graph.junction_at(graph.joint_at(chain, slot)) else {
        let ways = [false, true].map(|is_backward| Directed::new(chain, is_backward));
        return ways.into_iter().find(|&way| graph.point(next(slot, way)) == to).map(|way| (way, slot));
    };
    exit_to(graph, junction, to).map(|exit| (exit, graph.ends(exit)[0].slot))
}

impl Packed {
    /// A line that takes this drive from the point at `start` on.
    pub(super) fn of_drive(graph: &Graph, line: &[Node], start: usize, drive: &Drive) -> Packed {
        let (mut packed, mut bits, mut run) = (Packed::default(), 0, 0..0);
        if let Some((parts, leg, legs)) = drive.whole_legs(graph) {
            run = start + parts..start + parts + legs as usize + 1;
            packed.runs.push(Run { after: run.start as u32, leg: leg.0, legs });
            packed.turns.reserve(drive.chains.len() / 3);
            drive.turns(graph).for_each(|chain| packed.turn(graph, chain, &mut bits));
        }
        packed.points = line[..run.start].iter().chain(&line[run.end..]).map(|node| node.point).collect();
        packed
    }

    #[inline]
    fn turn(&mut self, graph: &Graph, into: Directed, bits: &mut u32) {
        let turn = graph.turns[into.0 as usize];
        let (mut value, first) = (u64::from(turn - (1 << turn.ilog2())) << (*bits % 8), *bits as usize / 8);
        *bits += turn.ilog2();
        for byte in first..bits.div_ceil(8) as usize {
            match self.turns.get_mut(byte) {
                Some(begun) => *begun |= value as u8,
                None => self.turns.push(value as u8),
            }
            value >>= 8;
        }
    }

    /// Any line. `slot_of` gives the slot of a point, if it is one of the roads'.
    pub(super) fn of_line(
        graph: Option<&Graph>,
        line: &[Node],
        slot_of: impl Fn(Point) -> Option<u32>,
    ) -> Packed {
        let (mut packed, mut at, mut bits) = (Packed::default(), 0, 0);
        while let Some(node) = line.get(at) {
            let start = graph
                .zip(line.get(at + 1))
                .and_then(|(graph, to)| Some((graph, leave(graph, slot_of(node.point)?, to.point)?)));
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
                let Some(exit) = exit_to(graph, end.junction, node.point) else { break };
                self.turn(graph, exit, bits);
                chain = exit;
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
                    let exit = (0..exits.len().next_power_of_two().ilog2())
                        .try_fold(0, |exit, bit| Some(exit | turns.next()? << bit))?;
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
