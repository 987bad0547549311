//! The shortest way round some shapes.
//!
//! It is A* from the goal, over the [corners](super::corners). Of ways that are as short, it takes the one with the lower
//! point where they part, so nothing depends on which lines were known already.

use alloc::{collections::BinaryHeap, sync::Arc, vec, vec::Vec};
use core::cmp::Reverse;

use super::{
    Flat, Shape,
    corners::{Corner, Corners, Looking, length, nearly},
    flat,
    outline::{Outline, WHOLE, squared},
    raised, side,
};
use crate::{Millimetres, Point, boxes::Bounds, kernel::searches::spend, route::Leg};

/// Rounding can leave something that goes along an edge so many millimetres inside.
pub(super) const SKIN: u64 = 4;

/// All that blocks one sort of traveller, taken as one. Cloning it is cheap.
#[derive(Clone)]
pub(crate) struct Barriers(Arc<Corners>);

impl Barriers {
    pub(crate) fn new<'a>(shapes: impl Iterator<Item = &'a Shape>) -> Barriers {
        Barriers(Arc::new(Corners::new(Outline::new(shapes.flat_map(Shape::flat_rings)))))
    }

    /// Whether a leg is nowhere inside.
    pub(crate) fn is_clear(&self, leg: [Point; 2]) -> bool {
        self.0.is_clear(leg.map(flat))
    }

    /// Whether what is left of a leg leads inside. A leg that only makes up for rounding does not.
    pub(crate) fn cuts(&self, Leg { from, to, length, done, .. }: Leg) -> bool {
        let is_ahead =
            |span: &[u64; 2]| u128::from(span[1]) * u128::from(length) > u128::from(done) * u128::from(WHOLE);
        from.ground_distance_squared(to) > Millimetres(SKIN).squared()
            && self.0.outline.spans_inside([from, to].map(flat)).last().is_some_and(is_ahead)
    }

    /// Whether anything in a box may be inside.
    pub(crate) fn may_cut(&self, bounds: Bounds) -> bool {
        self.0.outline.tree.any(&|it| it.overlaps(bounds), &mut |_| true) || self.0.outline.has(bounds.low)
    }

    /// How far a point may go any way and stay outside.
    pub(crate) fn clearance(&self, point: Point) -> u64 {
        if self.0.outline.has(flat(point)) {
            0
        } else {
            self.0.outline.clearance(flat(point), u128::MAX).isqrt() as u64
        }
    }

    /// The nearest point that is not inside.
    pub(crate) fn outside(&self, point: Point) -> Point {
        let exit = self.0.outline.has_inside(flat(point)).then(|| self.0.outline.exit(flat(point))).flatten();
        exit.map_or(point, |exit| raised(exit, point.mm()[1]))
    }

    /// The same, if it is farther than rounding could have put the point.
    pub(crate) fn exit(&self, point: Point) -> Option<Point> {
        Some(self.outside(point))
            .filter(|&exit| squared(flat(exit), flat(point)) > Millimetres(SKIN).squared())
    }

    /// A search for the corners between two points that are not inside, and do not see each other. Their heights lie
    /// evenly between those of the ends.
    pub(crate) fn search(
        &self,
        ends: [Point; 2],
    ) -> impl FnMut(&mut u64) -> Option<Option<Vec<Point>>> + Send + use<> {
        let ([start, goal], corners) = (ends.map(flat), self.0.clone());
        let label =
            Label { corner: None, at: goal, to_goal: 0, to_start: nearly(goal, start), next: 0, seen: 0 };
        let frontier = BinaryHeap::from([Reverse((label.to_start, 0))]);
        let mut search = Search {
            start,
            labels: vec![label],
            known: Vec::new(),
            frontier,
            best: None,
            looking: None,
            hider: None,
        };
        move |work| search.go_on(&corners, work).map(|()| search.way(ends.map(|end| end.mm()[1])))
    }
}

/// The goal, or a corner that the search has come to.
#[derive(Clone, Copy)]
struct Label {
    corner: Option<u32>,
    at: Flat,
    to_goal: u64,
    /// No more than as the crow flies.
    to_start: u64,
    next: u32,
    /// How far its sights have been followed.
    seen: u64,
}

impl Label {
    /// The least length of a way by the sights that have not been followed.
    fn bound(&self) -> u64 {
        self.to_goal
            .saturating_add(self.to_start.max(self.seen.saturating_mul(2).saturating_sub(self.to_start)))
    }
}

struct Search {
    start: Flat,
    labels: Vec<Label>,
    /// The complement of each corner's distance to the goal, and its label. Both are 0 at first, which costs least.
    known: Vec<(u64, u32)>,
    frontier: BinaryHeap<Reverse<(u64, u32)>>,
    /// The length of the best way, and its first corner and that corner's label.
    best: Option<(u64, Flat, u32)>,
    looking: Option<Looking>,
    /// The edge that last hid the start.
    hider: Option<usize>,
}

impl Search {
    fn go_on(&mut self, graph: &Corners, work: &mut u64) -> Option<()> {
        let corners = graph.all(work)?;
        if self.known.len() < corners.len() {
            self.known = vec![(0, 0); corners.len()];
            self.labels.reserve(256);
            self.frontier.reserve(256);
        }
        while let Some(&Reverse((bound, number))) = self.frontier.peek() {
            if bound > self.best.map_or(u64::MAX - 1, |best| best.0) {
                break;
            }
            *work = work.checked_sub(1)?;
            let label = self.labels[number as usize];
            if bound != label.bound() {
                self.frontier.pop();
                continue;
            }
            let (corner, reach) =
                (label.corner.map(|it| &corners[it as usize]), label.to_start.max(label.seen + 1));
            let some;
            let sights = match corner.and_then(|corner| corner.all.get()).filter(|_| self.looking.is_none()) {
                Some(all) => all,
                None => {
                    some = graph.sights((label.at, corner), reach, &mut self.looking, work)?;
                    &some
                }
            };
            self.frontier.pop();
            let next = self.labels[label.next as usize].at;
            // A shortest way turns only toward the polygon whose corner it grazes.
            let bend = corner.map_or(0, |corner| -corner.side(next));
            let is_taut = |to: Flat| side(next, label.at, to) * i128::from(bend) >= 0;
            let leg = [label.at, self.start];
            let grazes =
                |corner: &Corner| corner.is_grazed(self.start) && corner.side(self.start) * bend >= 0;
            if label.seen == 0
                && is_taut(self.start)
                && corner.is_some_and(grazes)
                && !graph.is_hidden(leg, self.hider)
                && graph.is_seen(leg, &mut self.hider)
            {
                let home = (label.to_goal.saturating_add(length(label.at, self.start)), label.at, number);
                self.best = self.best.into_iter().chain([home]).min();
            }
            for &(other, length) in &sights.corners[usize::from(bend > 0)] {
                let to_goal = label.to_goal.saturating_add(length);
                if !self.known[other as usize].0 >= to_goal {
                    self.offer((other, &corners[other as usize]), to_goal, number, is_taut);
                }
            }
            spend(work, sights.corners[usize::from(bend > 0)].len() / 8);
            self.labels[number as usize].seen = sights.reach;
            if sights.reach < u64::MAX {
                self.frontier.push(Reverse((self.labels[number as usize].bound(), number)));
            }
        }
        Some(())
    }

    #[inline]
    fn offer(
        &mut self,
        (index, corner): (u32, &Corner),
        to_goal: u64,
        next: u32,
        is_taut: impl Fn(Flat) -> bool,
    ) {
        let mut number = self.known[index as usize].1 as usize;
        let known = &self.labels[number];
        let is_lower = || self.labels[next as usize].at < self.labels[known.next as usize].at;
        let is_better = number == 0 || to_goal < known.to_goal || (to_goal == known.to_goal && is_lower());
        if !is_better || !is_taut(corner.at) {
            return;
        }
        if number == 0 {
            number = self.labels.len();
            let to_start = nearly(corner.at, self.start);
            self.labels.push(Label { corner: Some(index), at: corner.at, to_goal, to_start, next, seen: 0 });
        }
        self.known[index as usize] = (!to_goal, number as u32);
        let label = &mut self.labels[number];
        (label.to_goal, label.next, label.seen) = (to_goal, next, 0);
        self.frontier.push(Reverse((label.bound(), number as u32)));
    }

    fn way(&self, [low, high]: [i64; 2]) -> Option<Vec<Point>> {
        let (whole, _, mut number) = self.best?;
        let (mut way, mut last) = (Vec::new(), self.start);
        while number > 0 {
            let Label { at, to_goal, next, .. } = self.labels[number as usize];
            if side(last, at, self.labels[next as usize].at) != 0 {
                let rise = i128::from(high - low) * i128::from(to_goal) / i128::from(whole.max(1));
                way.push(raised(at, high - rise as i64));
                last = at;
            }
            number = next;
        }
        Some(way)
    }
}
