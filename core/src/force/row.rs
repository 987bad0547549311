//! The stored forms of a force: one small row, and sparse parts.

use alloc::{boxed::Box, sync::Arc};

use farfield_scheduler::{Span, Tick};
use serde::{Deserialize, Serialize};

use super::kind;
use crate::{
    FactId, Heading, Id, Millimetres, Path, Point, Refusal, Speed, State, Totals, codec,
    mechanic::{Record, Role},
    require,
    route::{Lead, Leg, Pace, Rate, RouteRow, Track},
};

/// What a force is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Duty {
    /// It stands still.
    Hold,
    /// It follows a route: round a loop for ever, or to an open end, where it holds.
    PatrolRoute,
    /// It goes to a target, and then holds.
    MoveTo,
    /// It goes to a target, walks about it for a while, and then returns.
    Search,
    /// It goes home, and takes up the duty that it had there.
    Return,
}

impl Duty {
    /// Every duty.
    pub const ALL: &[Duty] = &[Duty::Hold, Duty::PatrolRoute, Duty::MoveTo, Duty::Search, Duty::Return];

    /// The name that scenarios and facts use.
    pub fn name(self) -> &'static str {
        match self {
            Duty::Hold => "hold",
            Duty::PatrolRoute => "patrol_route",
            Duty::MoveTo => "move_to",
            Duty::Search => "search",
            Duty::Return => "return",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Way {
    Route(Id),
    Own(Path),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Detail {
    Lead(Lead),
    /// The whole path takes this long, whatever the force's speed.
    Timed(Span),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Course {
    pub(crate) way: Way,
    pub(crate) offset: i64,
    pub(crate) since: Tick,
    /// Boxed, since few forces have one and every row pays for its size.
    pub(crate) detail: Option<Box<Detail>>,
}

impl Course {
    pub(crate) fn new(way: Way, offset: u64, since: Tick) -> Course {
        Course { way, offset: offset as i64, since, detail: None }
    }

    /// Straight from `from` to a point of the path, and on along it.
    pub(crate) fn joining(way: Way, path: &Path, from: Point, point: usize, since: Tick) -> Course {
        let to = path.nodes()[point];
        let detail = Some(Box::new(Detail::Lead(Lead { from, point: point as u32 })));
        Course { way, offset: to.along as i64 - from.leg_length(to.point) as i64, since, detail }
    }

    pub(crate) fn route(&self) -> Option<Id> {
        match self.way {
            Way::Route(route) => Some(route),
            Way::Own(_) => None,
        }
    }

    #[inline]
    pub(crate) fn track<'a>(&'a self, state: &'a State, speed: Speed) -> Option<Track<'a>> {
        let path = match &self.way {
            Way::Route(route) => state.path_of(*route)?,
            Way::Own(path) => path,
        };
        let mut pace = Pace::new(self.offset, self.since, speed);
        match self.detail.as_deref() {
            Some(&Detail::Lead(lead)) => pace.lead = Some(lead),
            Some(&Detail::Timed(time)) => pace.rate = Rate { mm: path.length().0, ms: time.0.max(1) },
            None => {}
        }
        Some(Track { path, pace })
    }

    /// `clock` is the tick that the course is read at.
    fn validate(&self, id: Id, row: &ForceRow, clock: Tick, state: &State) -> Result<(), Refusal> {
        let path = match &self.way {
            Way::Own(path) => path,
            Way::Route(route) => {
                let RouteRow { location, path } = state.needs(id, "follows route", *route)?;
                let (force, route) = (|| state.quoted(id), || state.quoted(*route));
                require!(
                    *location == row.location,
                    "other_location",
                    "{} and route {} are in different locations",
                    force(),
                    route()
                );
                path
            }
        };
        let placed = match self.detail.as_deref() {
            Some(&Detail::Lead(Lead { from, point })) => {
                let to = path.nodes()[..path.count()].get(point as usize).filter(|_| from.in_range());
                to.is_some_and(|to| self.offset >= to.along as i64 - from.leg_length(to.point) as i64)
            }
            Some(&Detail::Timed(time)) => {
                (Span(1)..=Span::MAX).contains(&time) && self.offset == 0 && !path.is_loop()
            }
            None => self.offset >= 0 || Pace::new(self.offset, self.since, row.speed).along(clock) >= 0,
        };
        let anchored = self.since <= clock && self.offset.unsigned_abs() <= 2 * Millimetres::MAX.0;
        let timed = matches!(self.detail.as_deref(), Some(Detail::Timed(_)));
        let sound = placed && anchored && timed == row.on_journey && row.duty != Duty::Hold;
        require!(sound, "malformed", "{} is off its course", state.quoted(id));
        if row.announces() {
            super::rules::check_lap(path, row.speed)?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Motion {
    Still { at: Point, heading: Heading },
    Moving(Course),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ForceRow {
    pub(crate) kind: Id,
    #[serde(with = "codec::location")]
    pub(crate) location: Id,
    pub(crate) motion: Motion,
    /// Every head, named members and cohorts included. At 0 it is eliminated.
    pub(crate) strength: u32,
    pub(crate) casualties: u32,
    pub(crate) speed: Speed,
    pub(crate) importance: i32,
    pub(crate) duty: Duty,
    pub(crate) announce: bool,
    pub(crate) eliminate_when_reached: bool,
    pub(crate) radio: bool,
    pub(crate) by_road: bool,
    /// Between two settlements, on a timetable that no order may change.
    pub(crate) on_journey: bool,
    /// It stands still here, and its course is in [`Paused`].
    pub(crate) paused: bool,
    /// The fact that began what it is doing.
    pub(crate) cause: FactId,
}

impl ForceRow {
    #[inline]
    pub(crate) fn is_live(&self) -> bool {
        self.strength > 0
    }

    /// Whether both are live, and in the same place at every tick.
    #[inline]
    pub(crate) fn moves_as(&self, other: &ForceRow) -> bool {
        self.is_live()
            && other.is_live()
            && (self.location, self.speed) == (other.location, other.speed)
            && self.motion == other.motion
    }

    pub(crate) fn announces(&self) -> bool {
        self.announce && self.duty == Duty::PatrolRoute
    }

    #[inline]
    pub(crate) fn course(&self) -> Option<&Course> {
        match &self.motion {
            Motion::Moving(course) => Some(course),
            Motion::Still { .. } => None,
        }
    }

    /// Its track, or the point at which it stands.
    #[inline]
    pub(crate) fn track<'a>(&'a self, state: &'a State) -> Result<Track<'a>, Point> {
        match &self.motion {
            Motion::Still { at, .. } => Err(*at),
            Motion::Moving(course) => course.track(state, self.speed).ok_or(Point::default()),
        }
    }

    #[inline]
    pub(crate) fn leg(&self, state: &State, tick: Tick) -> Leg {
        self.track(state).map_or_else(Leg::still, |track| track.leg(tick))
    }

    #[inline]
    pub(crate) fn position(&self, state: &State, tick: Tick) -> Point {
        self.leg(state, tick).position()
    }

    pub(crate) fn heading(&self, state: &State) -> Heading {
        match &self.motion {
            Motion::Still { heading, .. } => *heading,
            Motion::Moving(_) => self.track(state).map_or(Heading(0), |track| track.heading(state.now())),
        }
    }

    /// Its course, paused or not, and the tick to read it at.
    pub(crate) fn plan<'a>(&'a self, id: Id, state: &'a State) -> Option<(&'a Course, Tick)> {
        match self.course() {
            Some(course) => Some((course, state.now())),
            None if self.paused => {
                state.get::<Paused>(id).and_then(|paused| Some((paused.course.as_ref()?, paused.clock)))
            }
            None => None,
        }
    }

    /// The track of [`plan`](ForceRow::plan).
    pub(crate) fn planned_track<'a>(&'a self, id: Id, state: &'a State) -> Option<(Track<'a>, Tick)> {
        self.plan(id, state).and_then(|(course, clock)| Some((course.track(state, self.speed)?, clock)))
    }
}

impl Record for ForceRow {
    const FAMILY: &'static str = "force.force";
    const ROLE: Role = Role::Owner;

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        if kind::rank_of(state, self.kind).is_none() {
            state.needs::<kind::KindRow>(id, "is of kind", self.kind)?;
        }
        self.speed.check()?;
        let pause = self.paused.then(|| state.get::<Paused>(id));
        let sound = match &self.motion {
            Motion::Moving(course) => {
                course.validate(id, self, state.now(), state).map(|()| self.is_live() && !self.paused)?
            }
            Motion::Still { at, heading } => {
                at.check().and(heading.check())?;
                let resting = self.duty == Duty::Hold && !self.on_journey;
                pause.map_or(resting, |pause| {
                    self.is_live() && pause.is_some_and(|pause| pause.course.is_some() || resting)
                })
            }
        };
        require!(sound, "malformed", "the duty of {} does not fit its motion", state.quoted(id));
        Ok(())
    }

    fn holds(&self, totals: &mut Totals) {
        totals.people += u64::from(self.strength);
    }

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }

    fn location(&self) -> Option<Id> {
        Some(self.location)
    }
}

/// The course of a force that the ledger is not moving.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Paused {
    /// Driven by the host, and not frozen in standby.
    pub(crate) driven: bool,
    pub(crate) course: Option<Course>,
    /// The tick at which the course stopped.
    pub(crate) clock: Tick,
}

impl Record for Paused {
    const FAMILY: &'static str = "force.paused";

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        let row = state.needs::<ForceRow>(id, "pauses", id)?;
        let sound = row.paused && self.clock <= state.now() && !(self.driven && row.on_journey);
        require!(
            sound && self.driven != state.is_frozen(id),
            "malformed",
            "{} is not paused",
            state.quoted(id)
        );
        self.course.as_ref().map_or(Ok(()), |course| course.validate(id, row, self.clock, state))
    }
}

/// Where a force was defined, and what it did there. It is written when the force first leaves that
/// duty; until then the row itself says it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Home {
    pub(crate) at: Point,
    /// The route that it patrolled and its offset. If the route has since been removed, it holds.
    pub(crate) patrol: Option<(Id, Millimetres)>,
}

impl Home {
    pub(crate) fn of(id: Id, row: &ForceRow, state: &State) -> Home {
        state.get(id).copied().unwrap_or_else(|| match row.course() {
            Some(course) => Home {
                at: row.position(state, course.since),
                patrol: course.route().map(|route| (route, Millimetres(course.offset.max(0) as u64))),
            },
            None => Home { at: row.position(state, state.now()), patrol: None },
        })
    }
}

impl Record for Home {
    const FAMILY: &'static str = "force.home";

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        state.needs::<ForceRow>(id, "is the home of", id)?;
        self.patrol.map_or(Ok(()), |(_, offset)| offset.check("an offset")).and(self.at.check())
    }
}

/// The host's own bytes, which the engine keeps and never reads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HostData(pub(crate) Arc<[u8]>);

impl Record for HostData {
    const FAMILY: &'static str = "force.data";
}

/// How many forces are live.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    pub(crate) live: u32,
    /// `ledger_full` is on record, and there has been no room since.
    pub(crate) full: bool,
}

impl Record for Ledger {
    const FAMILY: &'static str = "force.ledger";
    const ROLE: Role = Role::Apart;
}
