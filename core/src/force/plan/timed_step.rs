//! The steps whose place and time follow from where and when they begin.

use farfield_scheduler::Tick;

use super::{Step, clock::Clock, step::Task};
use crate::{
    Heading, Millimetres, Path, Point, Speed, State,
    force::{
        row::{Course, ForceRow},
        way::{self, Way},
    },
    route::{Leg, Pace, Rate, Track, path_of, time_to_cover},
};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Going<'a> {
    Nowhere,
    /// So many millimetres.
    Straight(u64),
    Along(Track<'a>),
}

/// One step of one repeat.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimedStep<'a> {
    pub(crate) step: &'a Step,
    pub(crate) began: Tick,
    pub(crate) ends: Tick,
    pub(crate) from: Point,
    pub(crate) to: Point,
    pub(crate) speed: Speed,
    pub(crate) going: Going<'a>,
    /// The way that was found for it, unless it goes straight or takes a route.
    way: Option<&'a Way>,
}

/// What the steps of one force depend on.
#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub(super) state: &'a State,
    pub(super) clock: Clock,
    pub(super) home: Point,
    pub(super) speed: Speed,
    pub(super) row: &'a ForceRow,
}

impl<'a> Walker<'a> {
    /// The way that a step takes, if it has one.
    pub(super) fn way(&self, step: &Step, ends: [Point; 2]) -> Option<Way> {
        let (row, terms) = (&ForceRow { speed: self.speed, ..self.row.clone() }, step.terms());
        let pace = terms.speed.map(|step| row.paced(self.speed, step));
        let way = way::find(self.state, row, ends, way::as_ordered(self.state, row, terms.by_road), pace);
        way.ok().filter(|way| way.barred().is_none())
    }

    /// A step as it goes if nothing disturbs it, unless that cannot be foreseen or it never ends. `way_to` gives the way
    /// to a point, which has none if it is straight.
    #[inline]
    pub(super) fn step_at(
        &self,
        step: &'a Step,
        (from, began): (Point, Tick),
        way_to: impl FnOnce(Point) -> Option<Option<&'a Way>>,
    ) -> Option<TimedStep<'a>> {
        let (terms, going) = (step.terms(), Going::Nowhere);
        let stands =
            TimedStep { step, began, ends: began, from, to: from, speed: self.speed, going, way: None };
        let to = match &step.task {
            Task::Wait(time) => return Some(TimedStep { ends: began + *time, ..stands }),
            Task::WaitUntil(time) => {
                return Some(TimedStep { ends: self.clock.next(*time, began), ..stands });
            }
            Task::Route(route) => return self.on_route(path_of(self.state, route.id())?, stands),
            Task::To(place) => place.point()?,
            Task::Return => self.home,
            _ => return None,
        };
        let speed = terms.speed.map_or(self.speed, |step| self.row.paced(self.speed, step));
        if from == to {
            return Some(stands);
        }
        let Some(way) = way_to(to)? else {
            let length = from.leg_length(to);
            let ends = began + time_to_cover(speed, Millimetres(length))?;
            return Some(TimedStep { ends, to, speed, going: Going::Straight(length), ..stands });
        };
        let track = way.track(self.state, Pace::new(0, began, speed))?;
        let ends = track.pace.reaches(track.path.length().0.into())?;
        Some(TimedStep { ends, to, speed, going: Going::Along(track), way: Some(way), ..stands })
    }

    fn on_route(&self, path: &'a Path, stands: TimedStep<'a>) -> Option<TimedStep<'a>> {
        let (terms, length) = (stands.step.terms(), path.length());
        let track = Track { path, pace: Pace::onto(path, stands.from, stands.began, self.speed) };
        let laps = if path.is_loop() { terms.laps } else { Some(1) };
        let arrives = laps.and_then(|laps| track.pace.reaches(i128::from(laps) * i128::from(length.0)));
        let ends = arrives.into_iter().chain(terms.time.map(|time| stands.began + time)).min()?;
        let to = if Some(ends) == arrives { path.at(length) } else { track.position(ends) };
        Some(TimedStep { ends, to, going: Going::Along(track), ..stands })
    }
}

impl TimedStep<'_> {
    #[inline]
    pub(crate) fn leg(&self, tick: Tick) -> Leg {
        match self.going {
            _ if tick >= self.ends => Leg::still(self.to),
            Going::Nowhere => Leg::still(self.from),
            Going::Straight(length) => {
                let (done, rate) =
                    (self.pace().along(tick) as u64, Rate { mm: self.speed.0.into(), ms: 1000 });
                Leg { from: self.from, to: self.to, length, done, rate }
            }
            Going::Along(track) => track.leg(tick),
        }
    }

    #[inline]
    pub(crate) fn pace(&self) -> Pace {
        match self.going {
            Going::Along(track) => track.pace,
            _ => Pace::new(0, self.began, self.speed),
        }
    }

    /// The millimetres of ground that it has covered by a tick.
    pub(super) fn travelled(&self, tick: Tick) -> i128 {
        let tick = tick.clamp(self.began, self.ends.max(self.began));
        let is_graded = self.way.is_some_and(|way| way.graded().is_some());
        match self.going {
            Going::Nowhere => 0,
            Going::Straight(length) => self.pace().along(tick).min(length.into()),
            Going::Along(track) => track.travelled(tick, is_graded) - track.travelled(self.began, is_graded),
        }
    }

    /// See [`Track::top_speed`].
    pub(crate) fn top_speed(&self) -> u64 {
        match self.going {
            Going::Nowhere => 0,
            Going::Straight(length) => {
                u64::from(self.speed.0)
                    + u64::from(self.speed.0).div_ceil(if length < Path::TINY_LEG {
                        1
                    } else {
                        Path::TINY_LEG
                    })
            }
            Going::Along(track) => track.top_speed(),
        }
    }

    /// Which way it faces, unless it keeps the heading that it had.
    pub(super) fn heading(&self, tick: Tick) -> Option<Heading> {
        match self.going {
            Going::Nowhere => None,
            Going::Straight(_) => Some(Heading::between(self.from, self.to)),
            Going::Along(track) => Some(track.standing_at(track.pace.along(tick)).heading(Tick::ZERO)),
        }
    }

    /// The course that the step has at `now` when it is run by jobs.
    pub(crate) fn course(&self, now: Tick) -> Option<Course> {
        let own = |path| Course::new(Way::Own(path), 0, self.began);
        match (self.going, self.step.route_id()) {
            (Going::Nowhere, _) => None,
            (Going::Straight(_), _) => Path::new(&[self.from, self.to], false).ok().map(own),
            (Going::Along(_), None) => self.way.map(|way| Course::new(way.clone(), 0, self.began)),
            (Going::Along(track), Some(route)) => {
                let course = Course::onto(Way::Route(route), track.path, self.from, self.began);
                Some(Course { detail: course.detail.clone().filter(|_| track.pace.along(now) < 0), ..course })
            }
        }
    }
}
