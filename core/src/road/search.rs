//! One search for the quickest way: through the hierarchy if that is ready, and otherwise by spreading back from the goal.

use alloc::{collections::BinaryHeap, sync::Arc, vec, vec::Vec};
use core::cmp::Reverse;

use super::{
    RoadNetwork,
    climb::Climb,
    costs::{Costs, UNREACHED},
    graph::Graph,
    trip::{Drive, Trip},
};
use crate::kernel::searches::spend;

/// A plain search owes the hierarchy so many times its own work.
const SHARE: u64 = 4;

pub(super) struct Search {
    network: RoadNetwork,
    costs: Arc<Costs>,
    trip: Trip,
    spread: Option<Spread>,
}

struct Spread {
    to_goal: Vec<u64>,
    /// Each is a time and a junction in one integer, which compares without a branch.
    frontier: BinaryHeap<Reverse<u128>>,
    best: u64,
    owed: u64,
}

impl Search {
    pub(super) fn new(network: RoadNetwork, costs: Arc<Costs>, trip: Trip) -> Search {
        Search { network, costs, trip, spread: None }
    }

    /// The way if there is one, unless the work runs out first.
    pub(super) fn go_on(&mut self, work: &mut u64) -> Option<Option<Drive>> {
        let Search { network: RoadNetwork(network), costs, trip, spread } = self;
        let graph = &network.graph;
        if graph.part[trip.starts[0].junction as usize] != graph.part[trip.ends[0].junction as usize] {
            return Some(None);
        }
        if let Some(hierarchy) = network.preparation.ready().filter(|_| spread.is_none()) {
            let weights = costs.weights(graph, hierarchy, work)?;
            return Some(Climb { hierarchy, weights }.quickest(graph, costs, trip));
        }
        let spread = spread.get_or_insert_with(|| Spread::new(graph, trip));
        while !spread.frontier.is_empty() {
            *work = work.checked_sub(1)?;
            spread.step(graph, costs, trip);
        }
        let paid = spread.owed.min(*work);
        network.preparation.go_on(graph, paid);
        spend(work, paid as usize);
        spread.owed -= paid;
        (spread.owed == 0).then(|| trip.walk(graph, costs, |junction| spread.to_goal[junction as usize]))
    }
}

impl Spread {
    fn new(graph: &Graph, trip: &Trip) -> Spread {
        let (to_goal, owed) = (vec![UNREACHED; graph.part.len()], graph.part.len() as u64 / 64);
        let mut spread = Spread { to_goal, frontier: BinaryHeap::new(), best: trip.direct.0, owed };
        trip.ends.iter().for_each(|ramp| spread.offer(ramp.junction, ramp.time));
        spread
    }

    #[inline]
    fn offer(&mut self, junction: u32, time: u64) {
        if time < self.to_goal[junction as usize] {
            self.to_goal[junction as usize] = time;
            self.frontier.push(Reverse(u128::from(time) << 64 | u128::from(junction)));
        }
    }

    fn step(&mut self, graph: &Graph, costs: &Costs, trip: &Trip) {
        let Some(Reverse(next)) = self.frontier.pop() else { return };
        let (time, junction) = ((next >> 64) as u64, next as u32);
        self.owed += SHARE;
        if time >= self.best {
            return self.frontier.clear();
        }
        if time == self.to_goal[junction as usize] {
            let starts = trip.starts.iter().filter(|ramp| ramp.junction == junction);
            self.best = starts.fold(self.best, |best, ramp| best.min(time.saturating_add(ramp.time)));
            for &chain in graph.approaches.of(junction) {
                self.offer(graph.ends(chain)[0].junction, time.saturating_add(costs.of(graph, chain)));
            }
        }
    }
}
