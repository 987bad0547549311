//! The quickest way through a weighed [hierarchy](super::hierarchy): up from both ends, to where they meet.

use alloc::{vec, vec::Vec};

use super::{
    costs::{Costs, UNREACHED, Via, Weights},
    graph::Graph,
    hierarchy::Hierarchy,
    trip::{Drive, Ramp, Trip},
};

/// The line of parents above one end of a trip, by depth.
struct Line {
    ranks: Vec<u32>,
    times: Vec<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Climb<'a> {
    pub(super) hierarchy: &'a Hierarchy,
    pub(super) weights: &'a Weights,
}

impl Climb<'_> {
    pub(super) fn quickest(self, graph: &Graph, costs: &Costs, trip: &Trip) -> Option<Drive> {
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
            trip.walk(graph, costs, |junction| self.time_to_goal(junction, &down, &mut known))
        })
    }

    /// Both ends of a chain lie on the line of the lower.
    fn line(self, way: usize, ramps: &[Ramp]) -> Line {
        let Hierarchy { ranks, levels, links, .. } = self.hierarchy;
        let mut rank = ramps.iter().map(|ramp| ranks[ramp.junction as usize]).max().unwrap_or(0);
        let height = levels[rank as usize].depth as usize + 1;
        let mut line = Line { ranks: vec![0; height], times: vec![UNREACHED; height] };
        for ramp in ramps {
            let best = &mut line.times[self.depth_of(ramp)];
            *best = ramp.time.min(*best);
        }
        for depth in (0..height).rev() {
            let (level, time) = (&levels[rank as usize], line.times[depth]);
            (line.ranks[depth], rank) = (rank, level.parent);
            for (&other, &weight) in links[level.links()].iter().zip(&self.weights.times[way][level.links()])
            {
                let best = &mut line.times[other as usize];
                *best = time.saturating_add(weight).min(*best);
            }
        }
        line
    }

    fn depth_of(self, ramp: &Ramp) -> usize {
        self.hierarchy.levels[self.hierarchy.ranks[ramp.junction as usize] as usize].depth as usize
    }

    /// Goes down a line from a depth to the ramp that its time came by, and lists the links, unless two ways tie.
    fn descend<'r>(
        self,
        way: usize,
        line: &Line,
        mut depth: usize,
        ramps: &'r [Ramp],
        taken: &mut Vec<(u32, usize)>,
    ) -> Option<&'r Ramp> {
        let Hierarchy { levels, links, .. } = self.hierarchy;
        loop {
            let time = line.times[depth];
            let link_from = |below: usize| {
                let own = levels[line.ranks[below] as usize].links();
                Some((below, own.start + links[own].iter().position(|&other| other as usize == depth)?))
            };
            let is_quickest = |&(below, link): &(usize, usize)| {
                line.times[below].saturating_add(self.weights.times[way][link]) == time
            };
            // A junction that is linked to one above has a parent that is too, so the first that is not ends the search.
            let mut came = (depth + 1..line.times.len()).map_while(link_from).filter(is_quickest);
            let mut ramps = ramps.iter().filter(|ramp| ramp.time == time && self.depth_of(ramp) == depth);
            match (came.next(), came.next(), ramps.next(), ramps.next()) {
                (Some((below, link)), None, None, _) => (_, depth) = (taken.push((link as u32, way)), below),
                (None, _, ramp, None) => return ramp,
                _ => return None,
            }
        }
    }

    /// The way through the junction at this depth, unless another is as quick.
    fn unpack(self, trip: &Trip, [up, down]: [&Line; 2], top: usize) -> Option<Drive> {
        // The links that are still to take, each with its direction, the next one last.
        let mut ahead = Vec::with_capacity(64);
        let last = self.descend(1, down, top, &trip.ends, &mut ahead)?.stretch;
        ahead.reverse();
        let first = self.descend(0, up, top, &trip.starts, &mut ahead)?.stretch;
        let mut chains = Vec::with_capacity(192);
        while let Some((mut link, mut way)) = ahead.pop() {
            loop {
                match self.weights.vias[way][link as usize] {
                    Via::Chain(chain) => break chains.push(chain),
                    Via::Links(down, up) => (_, link, way) = (ahead.push((up, 0)), down, 1),
                    Via::Tie => return None,
                }
            }
        }
        Some(Drive { first, chains, last })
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
