//! One force of the model: its motion, its timers and its presence.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use super::travel::{Line, Trip, closest_approach, squared};
use crate::scenario::{Key, Mm, ProfileDef};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Duty {
    Hold,
    PatrolRoute,
    MoveTo,
    Return,
}

pub(super) struct Force {
    pub(super) location: Option<Key>,
    pub(super) kind: &'static str,
    pub(super) strength: u64,
    pub(super) importance: i32,
    /// Whether it has been told to be eliminated when it is reached. If not, it is while it is ambient.
    pub(super) reachable: Option<bool>,
    pub(super) has_data: bool,
    pub(super) announce: bool,
    pub(super) speed: u64,
    pub(super) duty: Duty,
    /// Where it is if it has no trip or the host drives it.
    pub(super) stands: Mm,
    pub(super) trip: Option<Trip>,
    pub(super) plan: Option<super::plan::Plan>,
    pub(super) driven: bool,
    pub(super) parked_at: Option<u64>,
    pub(super) home: Mm,
    /// The route that it patrols at home, and how far along that home is.
    pub(super) beat: Option<(Rc<Line>, u128)>,
    /// When each next goes off, and its interval.
    pub(super) timers: BTreeMap<&'static str, (u64, Option<u64>)>,
    pub(super) fleet: Option<Key>,
    pub(super) profile: ProfileDef,
    pub(super) stage: Stage,
}

#[derive(Default)]
pub(super) struct Stage {
    pub(super) physical: bool,
    pub(super) flipped: Option<u64>,
    pub(super) failed: bool,
    pub(super) waiting: bool,
    pub(super) cleared: bool,
    pub(super) token: u32,
    pub(super) pins: BTreeSet<&'static str>,
    pub(super) in_combat: bool,
    pub(super) reported: u64,
    pub(super) has_player: bool,
}

impl Force {
    /// Its own time, which stands still while it is parked.
    pub(super) fn clock(&self, now: u64) -> u64 {
        self.parked_at.unwrap_or(now)
    }

    pub(super) fn at(&self, now: u64) -> Mm {
        self.trip.as_ref().filter(|_| !self.driven).map_or(self.stands, |trip| trip.at(self.clock(now)))
    }

    pub(super) fn arrives(&self) -> Option<u64> {
        self.trip.as_ref().filter(|_| !self.driven && self.parked_at.is_none())?.ends()
    }

    /// Whether the host has it within 5 m of the end of its way, or has just brought it by there.
    pub(super) fn is_brought_to_its_end(&self) -> bool {
        self.trip.as_ref().filter(|_| self.driven).is_some_and(|trip| {
            let end = trip.line.at(trip.line.length());
            trip.passed_end
                || (trip.left(trip.since).is_some_and(|left| left <= 5_000)
                    && squared(self.stands, end, false).isqrt() <= 5_000)
        })
    }

    pub(super) fn is_expendable(&self) -> bool {
        self.reachable.unwrap_or(self.importance == 0 && !self.has_data && self.plan.is_none())
    }

    pub(super) fn announces(&self) -> Option<u64> {
        let patrolling = self.announce && self.duty == Duty::PatrolRoute;
        self.trip.as_ref().filter(|_| patrolling && !self.driven && self.parked_at.is_none())?.announces()
    }

    pub(super) fn remaining(&self, now: u64) -> Vec<Mm> {
        self.trip.as_ref().map_or(Vec::new(), |trip| trip.remaining(self.clock(now)))
    }

    pub(super) fn step_ends(&self) -> Option<u64> {
        self.plan.as_ref()?.ends.filter(|_| self.parked_at.is_none())
    }

    pub(super) fn next_due(&self) -> Option<u64> {
        let timers = self.timers.values().map(|timer| timer.0).filter(|_| self.parked_at.is_none());
        timers.chain(self.arrives()).chain(self.announces()).chain(self.step_ends()).min()
    }

    pub(super) fn hold(&mut self, at: Mm) {
        (self.stands, self.trip, self.duty) = (at, None, Duty::Hold);
    }

    pub(super) fn patrol(&mut self, line: Rc<Line>, now: u64) {
        let (at, clock) = (self.at(now), self.clock(now));
        // The point that it starts on is not announced.
        self.trip = Some(match at == line.points[0] {
            true => Trip::along(line, 0, clock, self.speed),
            false => Trip::joining(line, at, 0, clock, self.speed),
        });
        self.duty = Duty::PatrolRoute;
    }

    pub(super) fn go(&mut self, to: Mm, duty: Duty, now: u64) {
        let line = Line::new(vec![self.at(now), to], false);
        (self.trip, self.duty) = (Some(Trip::along(line, 0, self.clock(now), self.speed)), duty);
    }

    /// The tick to read its trip at.
    fn trip_clock(&self, now: u64) -> u64 {
        self.trip.as_ref().filter(|_| self.driven).map_or(self.clock(now), |trip| trip.since)
    }

    /// It is here, and takes its way up from the nearest part of it.
    pub(super) fn relocate(&mut self, at: Mm, now: u64) {
        self.trip = self.trip.as_ref().map(|trip| trip.taken_up(self.trip_clock(now), at, self.clock(now)));
        self.stands = at;
    }

    pub(super) fn make_for(&mut self, point: usize, now: u64) {
        let (at, speed) = (self.at(now), self.speed);
        self.trip = self.trip.as_ref().map(|trip| Trip::joining(trip.line.clone(), at, point, now, speed));
    }

    /// The host has it here. Gives the points that it has passed.
    pub(super) fn drive(&mut self, at: Mm, now: u64) -> Vec<u32> {
        let (then, was) = (self.trip_clock(now), self.at(now));
        (self.stands, self.driven) = (at, true);
        let Some(trip) = self.trip.take() else { return Vec::new() };
        let (gain, _) = trip.gain(then, at, u128::from(self.speed) * u128::from(now - then) / 1000);
        let mut on = trip.farther(then, gain, now);
        let passes_end = on.left(now).is_some_and(|left| left <= 5_000)
            && closest_approach(on.line.at(on.line.length()), [was, at]) < 5_001.0;
        on.passed_end = trip.passed_end || passes_end;
        self.trip = Some(on);
        trip.ahead(then)
            .into_iter()
            .filter(|&(_, far)| gain > 0 && far <= gain)
            .map(|(point, _)| point as u32)
            .collect()
    }

    pub(super) fn hand_back(&mut self, now: u64) {
        if self.driven {
            self.relocate(self.stands, now);
            self.driven = false;
        }
    }

    /// Its way has ended here.
    pub(super) fn arrive(&mut self, at: Mm, now: u64) {
        let beat = self.beat.clone().filter(|_| self.duty == Duty::Return);
        self.hold(at);
        if let Some((line, offset)) = beat {
            (self.trip, self.duty) = (Some(Trip::along(line, offset, now, self.speed)), Duty::PatrolRoute);
        }
    }

    /// Parks it or wakes it, as its presence and profile now say.
    pub(super) fn settle(&mut self, now: u64) {
        if !self.stage.physical {
            self.hand_back(now);
        }
        match (self.parked_at, self.profile.freeze && !self.stage.physical && !self.stage.cleared) {
            (None, true) => self.parked_at = Some(now),
            (Some(since), false) => {
                self.trip.iter_mut().for_each(|trip| trip.since += now - since);
                self.timers.values_mut().for_each(|timer| timer.0 += now - since);
                self.plan.iter_mut().flat_map(|plan| &mut plan.ends).for_each(|ends| *ends += now - since);
                self.parked_at = None;
            }
            _ => {}
        }
    }
}
