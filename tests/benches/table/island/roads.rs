//! The peer's ways by road: `fast_paths`, and A* where a closure cuts what that finds.

use std::{cmp::Reverse, collections::BinaryHeap};

use fast_paths::{FastGraph, InputGraph, PathCalculator};

use super::workload::{Island, apart};

/// An edge, and the end of it that a way comes to.
pub type Hop = (u32, u32);

pub struct Roads<'a> {
    island: &'a Island,
    graph: FastGraph,
    calculator: PathCalculator,
    /// From each junction, with the length in millimetres.
    exits: Vec<Vec<(Hop, u32)>>,
    pub closed: Vec<bool>,
    /// For A*: the search that last reached each junction, how far it had come, and by what.
    reached: Vec<(u32, u64, Hop)>,
    searches: u32,
}

impl Roads<'_> {
    pub fn new(island: &Island) -> Roads<'_> {
        let (mut input, mut exits) = (InputGraph::new(), vec![Vec::new(); island.junctions.len()]);
        for (edge, number) in island.edges.iter().zip(0..) {
            let length =
                (edge.line.windows(2).map(|leg| apart(leg[0], leg[1])).sum::<f64>() * 1000.0) as u32 + 1;
            input.add_edge_bidir(edge.ends[0], edge.ends[1], length as usize);
            (0..2).for_each(|end| exits[edge.ends[end]].push(((number, edge.ends[1 - end] as u32), length)));
        }
        input.freeze();
        let graph = fast_paths::prepare(&input);
        let (closed, reached) = (vec![false; island.edges.len()], vec![(0, 0, (0, 0)); exits.len()]);
        Roads {
            island,
            calculator: fast_paths::create_calculator(&graph),
            graph,
            exits,
            closed,
            reached,
            searches: 0,
        }
    }

    pub fn way(&mut self, from: usize, to: usize) -> Option<Vec<Hop>> {
        let path = self.calculator.calc_path(&self.graph, from, to)?;
        let hop = |pair: &[usize]| {
            self.exits[pair[0]]
                .iter()
                .filter(|it| it.0.1 as usize == pair[1])
                .min_by_key(|it| it.1)
                .unwrap()
                .0
        };
        let way: Vec<_> = path.get_nodes().windows(2).map(hop).collect();
        if way.iter().any(|hop| self.closed[hop.0 as usize]) {
            self.round_closures(from, to)
        } else {
            Some(way)
        }
    }

    /// It searches from the goal, and gives up on one that is cut off once it has seen as many junctions as a map has.
    fn round_closures(&mut self, from: usize, to: usize) -> Option<Vec<Hop>> {
        let left =
            |at: usize| (apart(self.island.junctions[at], self.island.junctions[from]) * 1000.0) as u64;
        self.searches += 1;
        self.reached[to] = (self.searches, 0, (0, 0));
        let (mut open, mut seen) = (BinaryHeap::from([Reverse((0, to))]), 0);
        while let Some(Reverse((_, at))) = open.pop().filter(|_| seen < 10_000) {
            if at == from {
                let next = |at: usize| (at != to).then(|| self.reached[at].2);
                return Some(std::iter::successors(next(from), |hop| next(hop.1 as usize)).collect());
            }
            seen += 1;
            for &((edge, next), length) in self.exits[at].iter().filter(|it| !self.closed[it.0.0 as usize]) {
                let (far, known) = (self.reached[at].1 + u64::from(length), &mut self.reached[next as usize]);
                if known.0 != self.searches || far < known.1 {
                    *known = (self.searches, far, (edge, at as u32));
                    open.push(Reverse((far + left(next as usize), next as usize)));
                }
            }
        }
        None
    }
}
