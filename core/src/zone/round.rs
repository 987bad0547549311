//! The shortest way round some shapes.
//!
//! It is A* from the goal, over the [corners](super::corners). Of ways that are as short, it takes the one with the lower
//! point where they part, so nothing depends on which lines were known already.

use alloc::{collections::BinaryHeap, sync::Arc, vec, vec::Vec};
use core::cmp::Reverse;

use super::{
    Flat, Shape,
    corners::{Corner, Corners, Looking, length},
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
            Label { corner: None, at: goal, to_goal: 0, to_start: length(goal, start), next: 0, seen: 0 };
        let frontier = BinaryHeap::from([Reverse((label.to_start, 0))]);
        let mut search =
            Search { start, labels: vec![label], numbers: Vec::new(), frontier, best: None, looking: None };
        move |work| search.go_on(&corners, work).map(|()| search.way(ends.map(|end| end.mm()[1])))
    }
}

/// The goal, or a corner that the search has come to.
#[derive(Clone, Copy)]
struct Label {
    corner: Option<u32>,
    at: Flat,
    to_goal: u64,
    /// As the crow flies.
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
    /// Each corner's label, or 0.
    numbers: Vec<u32>,
    frontier: BinaryHeap<Reverse<(u64, u32)>>,
    /// The length of the best way, and its first corner and that corner's label.
    best: Option<(u64, Flat, u32)>,
    looking: Option<Looking>,
}

impl Search {
    fn go_on(&mut self, graph: &Corners, work: &mut u64) -> Option<()> {
        let corners = graph.all(work)?;
        if self.numbers.len() < corners.len() {
            self.numbers = vec![0; corners.len()];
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
            let sights = graph.sights((label.at, corner), reach, &mut self.looking, work)?;
            self.frontier.pop();
            let next = self.labels[label.next as usize].at;
            let is_taut = |to: Flat| corner.is_none_or(|corner| corner.is_rounded(next, to));
            let home = (label.to_goal.saturating_add(label.to_start), label.at, number);
            let may_end = label.seen == 0 && self.best.is_none_or(|best| home < best) && is_taut(self.start);
            if may_end
                && corner.is_some_and(|it| it.is_grazed(self.start))
                && graph.is_clear([label.at, self.start])
            {
                self.best = Some(home);
            }
            for &(other, length) in &sights.corners {
                self.offer(
                    (other, &corners[other as usize]),
                    label.to_goal.saturating_add(length),
                    number,
                    is_taut,
                );
            }
            spend(work, sights.corners.len() / 8);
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
        let mut number = self.numbers[index as usize] as usize;
        let known = &self.labels[number];
        let is_lower = || self.labels[next as usize].at < self.labels[known.next as usize].at;
        let is_better = number == 0 || to_goal < known.to_goal || (to_goal == known.to_goal && is_lower());
        if !is_better || !is_taut(corner.at) {
            return;
        }
        if number == 0 {
            (number, self.numbers[index as usize]) = (self.labels.len(), self.labels.len() as u32);
            let to_start = length(corner.at, self.start);
            self.labels.push(Label { corner: Some(index), at: corner.at, to_goal, to_start, next, seen: 0 });
        }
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
