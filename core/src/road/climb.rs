//! The quickest way through a weighed [hierarchy](super::hierarchy): up from both ends, to where they meet.

use alloc::{vec, vec::Vec};

use super::{
    graph::Graph,
    hierarchy::Hierarchy,
    tolls::{Tolls, UNREACHED, Via, Weights},
    trip::{Drive, Ramp, Trip},
};

/// How the search came to a junction.
#[derive(Clone, Copy)]
enum Came {
    Ramp(u8),
    /// By a link from the junction at a depth.
    Link(u32, u32),
    Tie,
}

/// The line of parents above one end of a trip, by depth.
struct Line {
    ranks: Vec<u32>,
    times: Vec<u64>,
    came: Vec<Came>,
}

#[derive(Clone, Copy)]
pub(super) struct Climb<'a> {
    pub(super) hierarchy: &'a Hierarchy,
    pub(super) weights: &'a Weights,
}

impl Climb<'_> {
    pub(super) fn quickest(self, graph: &Graph, tolls: &Tolls, trip: &Trip) -> Option<Drive> {
        let [up, down] = [(0, &trip.starts), (1, &trip.ends)].map(|(way, ramps)| self.line(way, ramps));
        let (mut time, mut top) = (trip.direct.0, Some(None));
        for depth in
            (0..up.ranks.len().min(down.ranks.len())).take_while(|&at| up.ranks[at] == down.ranks[at])
        {
            let through = up.times[depth].saturating_add(down.times[depth]);
            if through <= time {
                (time, top) = (through, (through < time).then_some(Some(depth)));
            }
        }
        let alone = match top {
            _ if time == UNREACHED => return None,
            Some(Some(top)) => self.unpack(trip, [&up, &down], top),
            Some(None) => Some(trip.straight_there()),
            None => None,
        };
        alone.or_else(|| {
            let mut known = Vec::new();
            trip.walk(graph, tolls, |junction| self.time_to_goal(junction, &down, &mut known))
        })
    }

    /// Both ends of a chain lie on the line of the lower.
    fn line(self, way: usize, ramps: &[Ramp]) -> Line {
        let Hierarchy { ranks, levels, links, .. } = self.hierarchy;
        let mut rank = ramps.iter().map(|ramp| ranks[ramp.junction as usize]).max().unwrap_or(0);
        let height = levels[rank as usize].depth as usize + 1;
        let mut line =
            Line { ranks: vec![0; height], times: vec![UNREACHED; height], came: vec![Came::Tie; height] };
        let offer = |line: &mut Line, depth: u32, time: u64, came: Came| {
            let best = &mut line.times[depth as usize];
            if time <= *best {
                (line.came[depth as usize], *best) = (if time < *best { came } else { Came::Tie }, time);
            }
        };
        for (ramp, number) in ramps.iter().zip(0..) {
            offer(
                &mut line,
                levels[ranks[ramp.junction as usize] as usize].depth,
                ramp.time,
                Came::Ramp(number),
            );
        }
        for depth in (0..height).rev() {
            let (level, time) = (&levels[rank as usize], line.times[depth]);
            (line.ranks[depth], rank) = (rank, level.parent);
            if time < UNREACHED {
                let above = links[level.links()].iter().zip(&self.weights.times[way][level.links()]);
                for ((&other, &weight), link) in above.zip(level.links()) {
                    offer(
                        &mut line,
                        other,
                        time.saturating_add(weight),
                        Came::Link(link as u32, depth as u32),
                    );
                }
            }
        }
        line
    }

    /// The way through the junction at this depth, unless another is as quick.
    fn unpack(self, trip: &Trip, lines: [&Line; 2], top: usize) -> Option<Drive> {
        // The links that are still to take, each with its direction, the next one last.
        let (mut ahead, mut ramps) = (Vec::with_capacity(64), [0; 2]);
        for way in [1, 0] {
            let mut depth = top;
            ramps[way] = loop {
                match lines[way].came[depth] {
                    Came::Ramp(number) => break usize::from(number),
                    Came::Link(link, from) => (_, depth) = (ahead.push((link, way)), from as usize),
                    Came::Tie => return None,
                }
            };
            if way == 1 {
                ahead.reverse();
            }
        }
        let mut chains = Vec::with_capacity(128);
        while let Some((mut link, mut way)) = ahead.pop() {
            loop {
                match self.weights.vias[way][link as usize] {
                    Via::Chain(chain) => break chains.push(chain),
                    Via::Links(down, up) => (_, link, way) = (ahead.push((up, 0)), down, 1),
                    Via::Tie => return None,
                }
            }
        }
        Some(Drive { first: trip.starts[ramps[0]].stretch, chains, last: trip.ends[ramps[1]].stretch })
    }

    /// `known` is the line that was last asked about, as the rank and the time at each depth.
    fn time_to_goal(self, junction: u32, down: &Line, known: &mut Vec<(u32, u64)>) -> u64 {
        let Hierarchy { ranks, levels, links, .. } = self.hierarchy;
        let mut rank = ranks[junction as usize];
        let depth = levels[rank as usize].depth as usize;
        known.resize(known.len().max(depth + 1), (u32::MAX, 0));
        let mut top = depth + 1;
        while top > 0 && known[top - 1].0 != rank {
            (known[top - 1].0, rank, top) = (rank, levels[rank as usize].parent, top - 1);
        }
        if top <= depth {
            known.truncate(depth + 1);
        }
        for depth in top..=depth {
            let level = &levels[known[depth].0 as usize];
            let own =
                if down.ranks.get(depth) == Some(&known[depth].0) { down.times[depth] } else { UNREACHED };
            let above = links[level.links()].iter().zip(&self.weights.times[0][level.links()]);
            known[depth].1 = above
                .map(|(&other, weight)| weight.saturating_add(known[other as usize].1))
                .fold(own, u64::min);
        }
        known[depth].1
    }
}
