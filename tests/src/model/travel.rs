//! Where things are, worked out leg by leg from the start each time.

use std::rc::Rc;

use crate::scenario::Mm;

pub(super) fn squared(a: Mm, b: Mm, with_height: bool) -> u128 {
    let gap = |axis: usize| u128::from(a[axis].abs_diff(b[axis])).pow(2);
    gap(0) + gap(2) + if with_height { gap(1) } else { 0 }
}

fn leg(a: Mm, b: Mm) -> u128 {
    squared(a, b, true).isqrt()
}

fn between(a: Mm, b: Mm, done: u128, length: u128) -> Mm {
    [0, 1, 2].map(|axis| a[axis] + (i128::from(b[axis] - a[axis]) * done as i128 / length as i128) as i64)
}

pub(super) struct Line {
    pub(super) points: Vec<Mm>,
    pub(super) looped: bool,
    /// How far along each point is, and then the end of a loop.
    marks: Vec<u128>,
}

impl Line {
    pub(super) fn new(points: Vec<Mm>, looped: bool) -> Rc<Line> {
        let mut marks = vec![0];
        for from in 0..points.len() - usize::from(!looped) {
            marks.push(marks[from] + leg(points[from], points[(from + 1) % points.len()]));
        }
        Rc::new(Line { points, looped, marks })
    }

    pub(super) fn length(&self) -> u128 {
        self.marks[self.marks.len() - 1]
    }

    /// Wrapped on a loop, and clamped otherwise.
    pub(super) fn within(&self, along: u128) -> u128 {
        if self.looped { along.checked_rem(self.length()).unwrap_or(0) } else { along.min(self.length()) }
    }

    fn first_mark_beyond(&self, along: u128) -> Option<usize> {
        self.marks.iter().position(|&mark| mark > self.within(along))
    }

    pub(super) fn at(&self, along: u128) -> Mm {
        let Some(to) = self.first_mark_beyond(along) else { return self.points[self.points.len() - 1] };
        let (from, start) = (self.points[to - 1], self.marks[to - 1]);
        between(from, self.points[to % self.points.len()], self.within(along) - start, self.marks[to] - start)
    }
}

/// Travel along a line, perhaps after a straight lead to one of its points.
#[derive(Clone)]
pub(super) struct Trip {
    pub(super) line: Rc<Line>,
    /// Where the lead starts, and the point that it goes to.
    lead: Option<(Mm, usize)>,
    /// How much of the lead and the line lay behind at `since`.
    head_start: u128,
    /// The next point to announce, counted on from lap to lap.
    waypoint: u128,
    pub(super) since: u64,
    pub(super) speed: u64,
}

impl Trip {
    pub(super) fn along(line: Rc<Line>, offset: u128, since: u64, speed: u64) -> Trip {
        let waypoint = line.first_mark_beyond(offset).unwrap_or(line.points.len()) as u128;
        Trip { head_start: line.within(offset), line, lead: None, waypoint, since, speed }
    }

    pub(super) fn joining(line: Rc<Line>, from: Mm, point: usize, since: u64, speed: u64) -> Trip {
        Trip { line, lead: Some((from, point)), head_start: 0, waypoint: point as u128, since, speed }
    }

    fn covered(&self, now: u64) -> u128 {
        self.head_start + u128::from(self.speed) * u128::from(now - self.since) / 1000
    }

    /// The length of the lead, and how far along the line it ends.
    fn join(&self) -> (u128, u128) {
        self.lead.map_or((0, 0), |(from, point)| (leg(from, self.line.points[point]), self.line.marks[point]))
    }

    pub(super) fn at(&self, now: u64) -> Mm {
        let (covered, (lead, joined)) = (self.covered(now), self.join());
        match self.lead {
            Some((from, point)) if covered < lead => between(from, self.line.points[point], covered, lead),
            _ => self.line.at(covered - lead + joined),
        }
    }

    /// The point that it is making for.
    pub(super) fn next_point(&self, now: u64) -> usize {
        let (covered, (lead, joined), count) = (self.covered(now), self.join(), self.line.points.len());
        match self.lead {
            Some((_, point)) if covered < lead => point,
            _ => match self.line.first_mark_beyond(covered - lead + joined) {
                Some(mark) => mark % count,
                None if self.line.looped => 0,
                None => count - 1,
            },
        }
    }

    /// The points that it has still to pass: to the end, or once round.
    pub(super) fn remaining(&self, now: u64) -> Vec<Mm> {
        let (covered, (lead, joined)) = (self.covered(now), self.join());
        if covered >= lead && self.line.first_mark_beyond(covered - lead + joined).is_none() {
            return Vec::new();
        }
        let (passed, ahead) = self.line.points.split_at(self.next_point(now));
        ahead.iter().chain(if self.line.looped { passed } else { &[] }).copied().collect()
    }

    /// When it is this far along the line, if it ever is.
    fn reaches(&self, along: u128) -> Option<u64> {
        let (lead, joined) = self.join();
        match (lead + along - joined).saturating_sub(self.head_start) {
            0 => Some(self.since),
            _ if self.speed == 0 => None,
            left => self.since.checked_add((left * 1000).div_ceil(self.speed.into()).try_into().ok()?),
        }
    }

    pub(super) fn ends(&self) -> Option<u64> {
        self.reaches(self.line.length()).filter(|_| !self.line.looped)
    }

    pub(super) fn announces(&self) -> Option<u64> {
        let count = self.line.points.len() as u128;
        let (lap, point) = (self.waypoint / count, (self.waypoint % count) as usize);
        // The points of a line of no length count as one.
        let joins_here = self.lead.is_some_and(|(_, joined)| joined as u128 == self.waypoint);
        let there = if self.line.looped {
            self.line.length() > 0
        } else {
            lap == 0 && (self.line.length() > 0 || joins_here)
        };
        self.reaches(lap * self.line.length() + self.line.marks[point]).filter(|_| there)
    }

    /// Gives the index of the point that is due to be announced, and turns to the next.
    pub(super) fn announce(&mut self) -> u32 {
        self.waypoint += 1;
        ((self.waypoint - 1) % self.line.points.len() as u128) as u32
    }

    pub(super) fn change_speed(&mut self, now: u64, speed: u64) {
        (self.head_start, self.since, self.speed) = (self.covered(now), now, speed);
    }
}
