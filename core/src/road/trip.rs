//! The two ends of a journey by road, and the rule that picks its way.
//!
//! A search yields nothing but each junction's time to the goal. The way is then walked forwards, taking the lowest next
//! point that keeps it quickest, so the order in which the search met the junctions cannot show in the answer.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::{
    costs::{Costs, UNREACHED},
    graph::{Directed, Graph, Joint},
};
use crate::{Point, route::Node};

/// From one point of a chain to another.
#[derive(Clone, Copy)]
pub(super) struct Stretch([Joint; 2]);

impl Stretch {
    fn is_backward(&self) -> bool {
        self.0[1].along < self.0[0].along
    }

    /// The legs that it takes, in whole or in part.
    fn legs(&self, graph: &Graph) -> core::ops::Range<u32> {
        let [low, high] = if self.is_backward() { [self.0[1], self.0[0]] } else { self.0 };
        low.slot..high.slot + u32::from(graph.is_on_a_leg(high))
    }

    /// The first and the last slot that it comes to, unless it stays within a leg.
    fn slots(&self, graph: &Graph) -> Option<[u32; 2]> {
        let [low, high] = if self.is_backward() { [self.0[1], self.0[0]] } else { self.0 };
        let [low, high] = [low.slot + u32::from(graph.is_on_a_leg(low)), high.slot];
        (low <= high).then_some(if self.is_backward() { [high, low] } else { [low, high] })
    }

    fn extend(&self, graph: &Graph, line: &mut Vec<Node>, class: impl FnOnce(u16, u32)) {
        let before = line.len();
        if let Some([from, to]) = self.slots(graph) {
            Node::add(line, graph.point(from));
            add_slots(graph, line, from, to);
        }
        Node::add(line, self.0[1].point);
        class(graph.chain(self.0[0].chain).class, (line.len() - before) as u32);
    }

    /// The end of its first leg, were that taken whole.
    fn next_point(&self, graph: &Graph) -> Point {
        graph.point(if self.is_backward() { self.legs(graph).end - 1 } else { self.0[0].slot + 1 })
    }
}

/// The way between an end of the trip and a junction, unless it is there.
#[derive(Clone, Copy)]
pub(super) struct Ramp {
    pub(super) junction: u32,
    pub(super) time: u64,
    pub(super) stretch: Option<Stretch>,
}

pub(super) struct Trip {
    pub(super) starts: SmallVec<[Ramp; 2]>,
    pub(super) ends: SmallVec<[Ramp; 2]>,
    /// The way that passes no junction, if there is one, and its time.
    pub(super) direct: (u64, Option<Stretch>),
}

/// A way by road: the rest of a chain, whole chains, and the start of another.
#[derive(Clone)]
pub(crate) struct Drive {
    pub(super) first: Option<Stretch>,
    pub(super) chains: Vec<Directed>,
    pub(super) last: Option<Stretch>,
}

impl Trip {
    /// `is_cut` is asked about the part that the trip takes of a leg that is cut, and is given its class.
    pub(super) fn new(
        graph: &Graph,
        costs: &Costs,
        [from, goal]: [Joint; 2],
        is_cut: &dyn Fn([Point; 2], u16) -> bool,
    ) -> Trip {
        let time = |stretch: Stretch| {
            let (chain, legs) = (graph.chain(stretch.0[0].chain), stretch.legs(graph));
            let (is_backward, [a, b]) = (stretch.is_backward(), stretch.0);
            let [low, high] = if is_backward { [b, a] } else { [a, b] };
            let is_taken = |leg: u32| {
                let start = if leg == legs.start { low.point } else { graph.point(leg) };
                let end = if leg + 1 == legs.end { high.point } else { graph.point(leg + 1) };
                is_cut(if is_backward { [end, start] } else { [start, end] }, chain.class)
            };
            let is_shut =
                (is_backward && chain.one_way) || costs.cuts_among(legs.clone(), is_backward).any(is_taken);
            if is_shut { UNREACHED } else { costs.time(chain.class, high.along - low.along) }
        };
        let ramps = |joint: Joint, is_start: bool| match graph.junction_at(joint) {
            Some(junction) => [Ramp { junction, time: 0, stretch: None }].into_iter().collect(),
            None => SmallVec::from_buf(graph.chain(joint.chain).ends.map(|end| {
                let there = graph.joint_at(joint.chain, end.slot);
                let stretch = Stretch(if is_start { [joint, there] } else { [there, joint] });
                Ramp { junction: end.junction, time: time(stretch), stretch: Some(stretch) }
            })),
        };
        let (starts, ends): (SmallVec<_>, SmallVec<_>) = (ramps(from, true), ramps(goal, false));
        let direct =
            (from.chain == goal.chain && starts.len() + ends.len() == 4).then_some(Stretch([from, goal]));
        Trip { starts, ends, direct: (direct.map_or(UNREACHED, time), direct) }
    }

    /// `to_goal` must be exact on every quickest way, and never too small elsewhere.
    pub(super) fn walk(
        &self,
        graph: &Graph,
        costs: &Costs,
        mut to_goal: impl FnMut(u32) -> u64,
    ) -> Option<Drive> {
        let next = |stretch: Option<Stretch>| stretch.map(|stretch| stretch.next_point(graph));
        let starts = self.starts.iter().map(|ramp| (ramp.time.saturating_add(to_goal(ramp.junction)), ramp));
        let (time, start) = starts.min_by_key(|&(time, ramp)| (time, next(ramp.stretch)))?;
        if (self.direct.0, next(self.direct.1)) <= (time, next(start.stretch)) || time == UNREACHED {
            return (self.direct.0 < UNREACHED).then(|| self.straight_there());
        }
        let (mut junction, mut chains) = (start.junction, Vec::new());
        // Distinct points are at least a millimetre apart, so each step ends nearer to the goal.
        loop {
            let ends = self.ends.iter().filter(|ramp| ramp.junction == junction);
            let end = ends.map(|ramp| ((ramp.time, next(ramp.stretch)), ramp)).min_by_key(|end| end.0);
            let exits = graph.exits.of(junction).iter().map(|&chain| {
                let [from, to] = graph.ends(chain);
                let next = graph.point(if chain.is_backward() { from.slot - 1 } else { from.slot + 1 });
                ((costs.of(graph, chain).saturating_add(to_goal(to.junction)), Some(next)), chain)
            });
            match (exits.min(), end) {
                (exit, Some((best, end))) if exit.is_none_or(|exit| best <= exit.0) => {
                    return Some(Drive { first: start.stretch, chains, last: end.stretch });
                }
                (exit, _) => chains.push(exit?.1),
            }
            junction = graph.ends(*chains.last()?)[1].junction;
        }
    }

    pub(super) fn straight_there(&self) -> Drive {
        Drive { first: self.direct.1, chains: Vec::new(), last: None }
    }
}

impl Drive {
    /// Adds its points to a line that has come to its start, and shows `class` how many legs in a row are of each.
    pub(super) fn extend(&self, graph: &Graph, line: &mut Vec<Node>, mut class: impl FnMut(u16, u32)) {
        let parts = self.first.iter().chain(&self.last).map(|stretch| stretch.legs(graph).len() as u32);
        let legs =
            self.chains.iter().map(|chain| graph.chain(chain.index()).legs()).chain(parts).sum::<u32>();
        line.reserve(legs as usize + 1);
        self.first.inspect(|stretch| stretch.extend(graph, line, &mut class));
        for &chain in &self.chains {
            let [from, to] = graph.ends(chain).map(|end| end.slot);
            add_slots(graph, line, from, to);
            class(graph.chain(chain.index()).class, from.abs_diff(to));
        }
        self.last.inspect(|stretch| stretch.extend(graph, line, &mut class));
    }

    /// If it takes any leg whole: how many parts of legs come before the first, that leg, and how many there are.
    pub(super) fn whole_legs(&self, graph: &Graph) -> Option<(usize, Directed, u32)> {
        let slots = |stretch: &Option<Stretch>| stretch.and_then(|stretch| stretch.slots(graph));
        let chains = self.chains.iter().map(|&chain| graph.ends(chain).map(|end| end.slot));
        let mut runs = slots(&self.first)
            .into_iter()
            .chain(chains)
            .chain(slots(&self.last))
            .filter(|run| run[0] != run[1]);
        let [from, to] = runs.next()?;
        let leg = Directed::new(from - u32::from(to < from), to < from);
        let parts = self.first.is_some_and(|Stretch([from, _])| graph.is_on_a_leg(from));
        Some((parts.into(), leg, runs.fold(from.abs_diff(to), |legs, [from, to]| legs + from.abs_diff(to))))
    }

    /// The chains that it turns into between two whole legs.
    pub(super) fn turns(&self, graph: &Graph) -> impl Iterator<Item = Directed> {
        let has_legs = |stretch: &Stretch| stretch.slots(graph).is_some_and(|[from, to]| from != to);
        let last = self.last.filter(has_legs).map(|it| Directed::new(it.0[0].chain, it.is_backward()));
        self.chains.iter().copied().chain(last).skip(usize::from(!self.first.as_ref().is_some_and(has_legs)))
    }
}

/// Adds the points after one slot of a chain, up to another.
#[inline]
fn add_slots(graph: &Graph, line: &mut Vec<Node>, from: u32, to: u32) {
    let (from, to, done) = (from as usize, to as usize, line[line.len() - 1].along);
    let node = |(&point, &along): (&Point, &u64)| Node {
        point,
        along: done.saturating_add(along.abs_diff(graph.along[from])),
    };
    let nodes = |slots: core::ops::Range<usize>| {
        graph.lines.points[slots.clone()].iter().zip(&graph.along[slots]).map(node)
    };
    if to < from { line.extend(nodes(to..from).rev()) } else { line.extend(nodes(from + 1..to + 1)) }
}
