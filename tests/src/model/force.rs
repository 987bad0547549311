//! One force of the model: its motion, its timers and its presence.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use super::travel::{Line, Trip};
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
    pub(super) reachable: bool,
    pub(super) announce: bool,
    pub(super) speed: u64,
    pub(super) duty: Duty,
    /// Where it is if it has no trip or the host drives it.
    pub(super) stands: Mm,
    pub(super) trip: Option<Trip>,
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

    pub(super) fn announces(&self) -> Option<u64> {
        let patrolling = self.announce && self.duty == Duty::PatrolRoute;
        self.trip.as_ref().filter(|_| patrolling && !self.driven && self.parked_at.is_none())?.announces()
    }

    pub(super) fn remaining(&self, now: u64) -> Vec<Mm> {
        self.trip.as_ref().map_or(Vec::new(), |trip| trip.remaining(self.clock(now)))
    }

    pub(super) fn next_due(&self) -> Option<u64> {
        let timers = self.timers.values().map(|timer| timer.0).filter(|_| self.parked_at.is_none());
        timers.chain(self.arrives()).chain(self.announces()).min()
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

    /// It is here, and goes on straight to this point, or to the one that it was making for.
    pub(super) fn relocate(&mut self, at: Mm, point: Option<usize>, now: u64) {
        let clock = self.clock(now);
        if let Some(trip) = &mut self.trip {
            let point = point.unwrap_or(trip.next_point(if self.driven { trip.since } else { clock }));
            *trip = Trip::joining(trip.line.clone(), at, point, clock, self.speed);
        }
        self.stands = at;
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
        if self.driven && !self.stage.physical {
            self.relocate(self.stands, None, now);
            self.driven = false;
        }
        match (self.parked_at, self.profile.freeze && !self.stage.physical && !self.stage.cleared) {
            (None, true) => self.parked_at = Some(now),
            (Some(since), false) => {
                self.trip.iter_mut().for_each(|trip| trip.since += now - since);
                self.timers.values_mut().for_each(|timer| timer.0 += now - since);
                self.parked_at = None;
            }
            _ => {}
        }
    }
}
