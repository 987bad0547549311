//! The stored forms of a force: one small row, and sparse parts.

use alloc::{borrow::Cow, boxed::Box, sync::Arc};

use farfield_scheduler::{Span, Tick};
use serde::{Deserialize, Serialize};

use super::{
    Interruption,
    interruption::HeldErrand,
    kind,
    plan::{Schedule, Timetable},
    ride,
    traits::Traits,
    way::Way,
};
use crate::{
    FactId, Heading, Id, Millimetres, Path, Point, Refusal, Speed, State, Totals, codec,
    kernel::prefetch::prefetch,
    mechanic::{OldRecord, Record, Role},
    require,
    route::{Lead, Leg, Node, Pace, Rate, RouteRow, Straight, Track},
};

/// Each duty with its name, which also gives [`Duty::ALL`].
macro_rules! duties {
    ($($(#[$doc:meta])* $duty:ident = $name:literal,)+) => {
        /// What a force is doing.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Duty {
            $($(#[$doc])* #[serde(rename = $name)] $duty,)+
        }

        impl Duty {
            /// Every duty. Hosts number them in this order, so a new one goes last.
            pub const ALL: &[Duty] = &[$(Duty::$duty),+];

            /// The name that scenarios and facts use.
            pub fn name(self) -> &'static str {
                match self {
                    $(Duty::$duty => $name,)+
                }
            }
        }
    };
}

duties! {
    /// It stands still.
    Hold = "hold",
    /// It follows a route: round a loop for ever, or to an open end, where it holds.
    PatrolRoute = "patrol_route",
    /// It goes to a target, and then holds.
    MoveTo = "move_to",
    /// It goes to a target, walks about it for a while, and then returns.
    Search = "search",
    /// It goes home, and takes up the duty that it had there.
    Return = "return",
}

impl Duty {
    /// Whether an order of this duty says where to.
    pub fn takes_target(self) -> bool {
        matches!(self, Duty::MoveTo | Duty::Search)
    }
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

    /// From now on, to the start of a path and along it.
    pub(crate) fn onto(way: Way, path: &Path, from: Point, since: Tick) -> Course {
        Course::standing(way, Track { path, pace: Pace::onto(path, from, since, Speed(0)) }, since)
    }

    /// From now on, starting where a standing track of this way is.
    pub(crate) fn standing(way: Way, track: Track<'_>, since: Tick) -> Course {
        let detail = track.pace.lead.map(|lead| Box::new(Detail::Lead(lead)));
        Course { way, offset: track.pace.offset, since, detail }
    }

    /// The same from `clock` on, in a form that has it there at any speed.
    pub(crate) fn anchored(&self, state: &State, speed: Speed, clock: Tick) -> Option<Course> {
        if self.time().is_some() { Some(self.clone()) } else { self.untimed(state, speed, clock) }
    }

    /// The same, off any timetable.
    pub(crate) fn untimed(&self, state: &State, speed: Speed, clock: Tick) -> Option<Course> {
        let track = self.track(state, speed)?;
        Some(Course::standing(self.way.clone(), track.standing_at(track.pace.along(clock)), clock))
    }

    /// The same, so much later.
    pub(crate) fn delayed(self, by: Span) -> Course {
        Course { since: self.since + by, ..self }
    }

    /// The time that its timetable gives it, if it keeps to one.
    pub(crate) fn time(&self) -> Option<Span> {
        match self.detail.as_deref() {
            Some(&Detail::Timed(time)) => Some(time),
            _ => None,
        }
    }

    /// When it comes to the end of its path, if it ever does.
    pub(crate) fn ends(&self, state: &State, speed: Speed) -> Option<Tick> {
        let Track { path, pace } = self.track(state, speed)?;
        let ends = self.time().map(|time| self.since + time).or_else(|| pace.reaches(path.length().0.into()));
        ends.filter(|_| self.way.barred().is_none())
    }

    /// If its way is graded, its speed at a tick and the last node before that changes.
    pub(crate) fn run_at(&self, state: &State, tick: Tick) -> Option<(usize, Speed)> {
        let way = self.way.graded()?;
        way.run_to(self.track(state, Speed(0))?.next_point(tick)?)
    }

    pub(crate) fn route(&self) -> Option<Id> {
        if let Way::Route(route) = self.way { Some(route) } else { None }
    }

    #[inline]
    pub(crate) fn track<'a>(&'a self, state: &'a State, speed: Speed) -> Option<Track<'a>> {
        let Track { path, mut pace } = self.way.track(state, Pace::new(self.offset, self.since, speed))?;
        match self.detail.as_deref() {
            Some(&Detail::Lead(lead)) => pace.lead = Some(lead),
            Some(&Detail::Timed(time)) => pace.rate = Rate { mm: path.length().0, ms: time.0.max(1) },
            None => {}
        }
        Some(Track { path, pace })
    }

    /// `clock` is the tick that the course is read at.
    pub(crate) fn validate(&self, id: Id, row: &ForceRow, clock: Tick, state: &State) -> Result<(), Refusal> {
        let path = match &self.way {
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
            way => {
                let path = way.path(state).filter(|_| way.goal(state).is_some_and(Point::in_range));
                path.ok_or_else(|| {
                    Refusal::malformed(format_args!("the way of {} does not fit the roads", state.quoted(id)))
                })?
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
            None => {
                self.offset >= 0 || self.track(state, row.speed).is_some_and(|it| it.pace.along(clock) >= 0)
            }
        };
        let anchored = self.since <= clock && self.offset.unsigned_abs() <= 2 * Millimetres::MAX.0;
        let sound = placed && anchored && (row.on_journey || self.time().is_none()) && row.duty != Duty::Hold;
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
    Still {
        at: Point,
        heading: Heading,
    },
    Moving(Course),
    Repeating(Box<Timetable>),
    /// It is wherever this force is.
    Carried(Id),
}

/// Whether a refused force is eliminated when an observer reaches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WhenReached {
    Never,
    /// Only while it has no importance and nothing that [matters](Record::matters).
    IfAmbient,
    Always,
}

impl WhenReached {
    /// What the host has said in so many words.
    pub(crate) fn told(eliminate: bool) -> WhenReached {
        if eliminate { WhenReached::Always } else { WhenReached::Never }
    }

    /// What a kind's rule means for a force of this importance.
    pub(crate) fn at_importance(self, importance: i32) -> WhenReached {
        if self == WhenReached::Always { WhenReached::told(importance == 0) } else { self }
    }

    /// Version 1 stored a flag in the same byte. Only a patrol had it set without being told.
    pub(super) fn upgraded(self, is_patrol: bool) -> WhenReached {
        if self == WhenReached::IfAmbient && !is_patrol { WhenReached::Always } else { self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ForceRow {
    pub(crate) kind: Id,
    #[serde(with = "codec::location")]
    pub(crate) location: Id,
    pub(crate) motion: Motion,
    /// Every head, named members and cohorts included. At 0 it is eliminated, unless it has units.
    pub(crate) strength: u32,
    pub(crate) casualties: u32,
    pub(crate) speed: Speed,
    pub(crate) importance: i32,
    pub(crate) duty: Duty,
    pub(crate) announce: bool,
    pub(crate) eliminate_when_reached: WhenReached,
    pub(crate) traits: Traits,
    pub(crate) by_road: bool,
    /// Between two settlements, on a way that no order may change.
    pub(crate) on_journey: bool,
    /// It stands still here, and its course is in [`Paused`].
    pub(crate) paused: bool,
    /// It is known to have a [`Home`], which spares each order a look-up. It means nothing if it is not set.
    #[serde(skip)]
    pub(crate) has_home: bool,
    /// The fact that began what it is doing.
    pub(crate) cause: FactId,
}

impl ForceRow {
    #[inline]
    pub(crate) fn is_live(&self) -> bool {
        self.strength > 0 || self.traits.has(Traits::UNITS)
    }

    /// Whether both are live, and in the same place at every tick.
    #[inline(always)]
    pub(crate) fn moves_as(&self, other: &ForceRow) -> bool {
        // A new course nearly always shows in its first tick, which is quick to compare.
        self.course().map(|it| it.since) == other.course().map(|it| it.since)
            && self.is_live()
            && other.is_live()
            && (self.location, self.speed) == (other.location, other.speed)
            && self.motion == other.motion
    }

    /// Whether both are live, and it stands where the other's way has ended.
    #[inline]
    pub(crate) fn stands_at_end_of(&self, other: &ForceRow, state: &State) -> bool {
        let Motion::Still { at, .. } = self.motion else { return false };
        let has_ended = |leg: Leg| leg.rate.mm == 0 && leg.position() == at;
        self.is_live()
            && other.is_live()
            && self.location == other.location
            && other.carrier().is_none()
            && has_ended(other.leg(state, state.now()))
    }

    pub(crate) fn announces(&self) -> bool {
        self.announce && self.duty == Duty::PatrolRoute
    }

    #[inline]
    pub(crate) fn course(&self) -> Option<&Course> {
        match &self.motion {
            Motion::Moving(course) => Some(course),
            _ => None,
        }
    }

    /// Its course and the ends of it, if that is one straight leg at its own speed, as most orders are.
    #[inline]
    pub(crate) fn one_leg(&self) -> Option<(&Course, &[Node; 2])> {
        let course @ Course { way: Way::Own(path), detail: None, .. } = self.course()? else { return None };
        Some((course, path.nodes().try_into().ok().filter(|_| !path.is_loop())?))
    }

    #[inline]
    pub(crate) fn moves(&self) -> bool {
        !matches!(self.motion, Motion::Still { .. })
    }

    /// Its timetable, if it keeps one.
    #[inline]
    pub(crate) fn schedule<'a>(&'a self, state: &'a State) -> Option<Schedule<'a>> {
        match &self.motion {
            Motion::Repeating(timetable) => Some(timetable.of(state, self)),
            _ => None,
        }
    }

    /// The same force on its present step, if it keeps a timetable. Only such a row has that step's course and duty.
    #[inline]
    pub(crate) fn unrolled<'a>(&'a self, state: &State) -> Cow<'a, ForceRow> {
        self.schedule(state).map_or(Cow::Borrowed(self), |schedule| Cow::Owned(schedule.unrolled(self)))
    }

    pub(crate) fn straight(&self, state: &State, tick: Tick) -> Straight {
        let Some(schedule) = self.schedule(state) else {
            return self
                .track(state)
                .map_or_else(Straight::still, |it| Straight::new(it.leg(tick), it.pace, tick));
        };
        let Some(timed) = schedule.step_at(tick) else { return Straight::still(self.position(state, tick)) };
        Straight::new(timed.leg(tick), timed.pace(), tick).up_to(Tick(timed.ends.0 - 1).min(Tick::MAX))
    }

    /// The track of its one course, or else the point at which it is.
    #[inline]
    pub(crate) fn track<'a>(&'a self, state: &'a State) -> Result<Track<'a>, Point> {
        match &self.motion {
            Motion::Still { at, .. } => Err(*at),
            Motion::Moving(course) => course.track(state, self.speed).ok_or(Point::default()),
            Motion::Repeating(_) => Err(self.timetabled(state, state.now()).position()),
            Motion::Carried(_) => self.carried(state),
        }
    }

    /// A carrier keeps no timetable.
    #[inline(never)]
    fn carried<'a>(&'a self, state: &'a State) -> Result<Track<'a>, Point> {
        let mover = self.mover(state).ok_or(Point::default())?;
        let track = mover.course().and_then(|course| course.track(state, mover.speed));
        track.ok_or(if let Motion::Still { at, .. } = mover.motion { at } else { Point::default() })
    }

    #[inline]
    pub(crate) fn leg(&self, state: &State, tick: Tick) -> Leg {
        match self.motion {
            Motion::Repeating(_) => self.timetabled(state, tick),
            _ => self.track(state).map_or_else(Leg::still, |track| track.leg(tick)),
        }
    }

    #[inline(never)]
    fn timetabled(&self, state: &State, tick: Tick) -> Leg {
        self.schedule(state).map_or(Leg::still(Point::default()), |schedule| schedule.leg(tick))
    }

    #[inline]
    pub(crate) fn position(&self, state: &State, tick: Tick) -> Point {
        self.leg(state, tick).position()
    }

    pub(crate) fn heading(&self, state: &State) -> Heading {
        match &self.motion {
            Motion::Still { heading, .. } => *heading,
            Motion::Moving(_) => self.track(state).map_or(Heading(0), |track| track.heading(state.now())),
            Motion::Repeating(_) => self.unrolled(state).heading(state),
            Motion::Carried(_) => self.mover(state).map_or(Heading(0), |mover| mover.heading(state)),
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

    /// Its duty and its [`plan`](ForceRow::plan) as a host sees them: while it stands in a fight, it keeps its order.
    pub(crate) fn order<'a>(&'a self, id: Id, state: &'a State) -> (Duty, Option<(&'a Course, Tick)>) {
        let standing = (self.duty == Duty::Hold).then(|| state.get::<HeldErrand>(id)).flatten();
        match standing.filter(|aside| aside.by == Some(Interruption::Fight)) {
            Some(HeldErrand { errand, .. }) => {
                (errand.duty, errand.course.as_ref().map(|course| (course, errand.clock)))
            }
            None => (self.duty, self.plan(id, state)),
        }
    }

    /// Whether an observer that reaches it while it is refused eliminates it.
    pub(crate) fn is_expendable(&self, id: Id, state: &State) -> bool {
        match self.eliminate_when_reached {
            WhenReached::IfAmbient => self.importance == 0 && self.carrier().is_none() && !state.matters(id),
            told => told == WhenReached::Always,
        }
    }

    /// The track of [`plan`](ForceRow::plan).
    pub(crate) fn planned_track<'a>(&'a self, id: Id, state: &'a State) -> Option<(Track<'a>, Tick)> {
        self.plan(id, state).and_then(|(course, clock)| Some((course.track(state, self.speed)?, clock)))
    }
}

impl Record for ForceRow {
    const FAMILY: &'static str = "force.force";
    const VERSION: u32 = 2;
    const ROLE: Role = Role::Owner;
    const ABOUT: &'static str =
        "a force, which takes order, update, place, casualties, reinforce and transfer";

    fn upgrade(_: u32, old: &mut OldRecord<'_>) -> Option<ForceRow> {
        let row: ForceRow = old.read()?;
        let eliminate_when_reached = row.eliminate_when_reached.upgraded(row.kind == kind::id_of("patrol"));
        Some(ForceRow { eliminate_when_reached, ..row })
    }

    fn validate(&self, id: Id, state: &State) -> Result<(), Refusal> {
        if kind::rank_of(state, self.kind).is_none() {
            state.needs::<kind::KindRow>(id, "is of kind", self.kind)?;
        }
        self.speed.check()?;
        if self.traits.has(Traits::UNITS) {
            let fits =
                self.makeup(id, state).is_some_and(|makeup| makeup.typed_people() <= self.strength.into());
            require!(fits, "malformed", "the units of {} do not fit its strength", state.quoted(id));
        }
        let pause = self.paused.then(|| state.get::<Paused>(id));
        let sound = match &self.motion {
            Motion::Moving(course) => {
                course.validate(id, self, state.now(), state).map(|()| self.is_live() && !self.paused)?
            }
            Motion::Repeating(timetable) => timetable.validate(id, self, state).map(|()| true)?,
            Motion::Carried(carrier) => {
                let waits =
                    state.get::<HeldErrand>(id).is_some_and(|aside| aside.by == Some(Interruption::Ride));
                let rests = self.is_live() && self.duty == Duty::Hold && !(self.paused || self.on_journey);
                let is_listed = ride::passengers(state, *carrier).binary_search(&id).is_ok();
                let is_with = |mover: &ForceRow| mover.is_live() && mover.location == self.location;
                waits && rests && is_listed && self.mover(state).is_some_and(is_with)
            }
            Motion::Still { at, heading } => {
                at.check().and(heading.check())?;
                let resting =
                    self.duty == Duty::Hold && (!self.on_journey || state.get::<HeldErrand>(id).is_some());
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

    const PREFETCH: Option<fn(&ForceRow)> = Some(|row| {
        if let Some(Course { way: Way::Own(path), .. }) = row.course() {
            path.nodes().first_chunk::<2>().into_iter().for_each(prefetch);
        }
    });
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

    fn matters(&self) -> bool {
        true
    }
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
