//! A force as hosts see it, gathered from the families that share its id.

use alloc::{string::String, vec::Vec};

use farfield_scheduler::Tick;

use crate::{
    Address, Duty, Goods, Heading, Id, Millimetres, Name, Obstacle, Path, Point, Speed, State, Step,
    caravan::{self, Journey, Trader},
    economy,
    force::{
        Interruption, fleet,
        interruption::HeldErrand,
        kind, plan,
        row::{ForceRow, Home},
        traits::Traits,
        travel,
        way::Way,
    },
    presence::verdict::Verdicts,
    presence::{
        flip,
        profile::{Profile, ProfileRow},
        records::{Pins, PresenceRow, Wait},
    },
    route::Track,
};

/// A force as of now: a garrison, a patrol, a convoy, a caravan, an army or a ship.
#[derive(Clone, Copy, Debug)]
pub struct Force<'a> {
    pub(super) state: &'a State,
    pub(super) id: Id,
    pub(super) row: &'a ForceRow,
}

/// A force's journey between two settlements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Voyage {
    /// The route.
    pub route: Id,
    /// The settlement that it is bound for.
    pub to: Id,
    /// When it will arrive. If it is parked or interrupted, that is when it would if it went on now; at speed 0,
    /// the last tick.
    pub arrives: Tick,
}

impl<'a> Force<'a> {
    /// Its id.
    pub fn id(self) -> Id {
        self.id
    }

    /// Its id as the host wrote it.
    pub fn name(self) -> Name {
        self.state.name(self.id)
    }

    /// The name of its kind.
    pub fn kind(self) -> &'a str {
        kind::get(self.state, self.row.kind).map_or("", |kind| &kind.name)
    }

    /// Its world and location.
    pub fn address(self) -> Address {
        self.state.address(self.row.location)
    }

    /// Where it is.
    pub fn position(self) -> Point {
        self.row.position(self.state, self.state.now())
    }

    /// Where its present course puts it at a later tick, if nothing changes that.
    pub fn position_at(self, tick: Tick) -> Point {
        self.row.position(self.state, tick)
    }

    /// The straight stretch that its present course has it on at `tick`.
    pub fn straight_at(self, tick: Tick) -> crate::mechanic::Straight {
        self.row.straight(self.state, tick)
    }

    /// More millimetres a second than its present course ever moves it, but for a few millimetres of rounding in all.
    pub fn top_speed_mm(self) -> u64 {
        match self.row.schedule(self.state) {
            Some(schedule) => schedule.top_speed(),
            None => self.row.track(self.state).map_or(0, |track| track.top_speed()),
        }
    }

    /// Gives points whose box holds it from now on, if nothing changes its course. It gives up, and says `false`, at a way
    /// that has more than `most`.
    pub fn corners_ahead(self, most: usize, mut each: impl FnMut(Point)) -> bool {
        each(self.position());
        match self.row.schedule(self.state) {
            Some(schedule) => schedule.corners(most, each),
            None => self.row.track(self.state).ok().is_none_or(|track| {
                (track.path.count() <= most)
                    .then(|| track.points_ahead(self.state.now()).for_each(each))
                    .is_some()
            }),
        }
    }

    /// Which way it faces.
    pub fn heading(self) -> Heading {
        self.row.heading(self.state)
    }

    /// How fast the ledger is moving it now: 0 while it holds, is parked or is driven by the host.
    pub fn speed(self) -> Speed {
        let row = self.row.mover(self.state).unwrap_or(self.row).unrolled(self.state);
        if let Some((_, speed)) = row
            .course()
            .filter(|it| it.time().is_none())
            .and_then(|it| it.run_at(self.state, self.state.now()))
        {
            return speed;
        }
        let rate = self.row.leg(self.state, self.state.now()).rate;
        Speed((u128::from(rate.mm) * 1000 / u128::from(rate.ms)).min(u32::MAX.into()) as u32)
    }

    /// How fast it goes when it has somewhere to go.
    pub fn travel_speed(self) -> Speed {
        self.row.schedule(self.state).map_or(self.row.speed, |schedule| schedule.unrolled(self.row).speed)
    }

    /// What it is doing. While it stands in a fight, this and the views of its way give the order that waits.
    pub fn duty(self) -> Duty {
        self.row.unrolled(self.state).order(self.id, self.state).0
    }

    /// The step of its plan that it is at, from 0, if it has a plan of steps.
    pub fn step(self) -> Option<u32> {
        plan::step_index(self.state, self.id, self.row)
    }

    /// The steps of its plan, each with its index. Appending drops those that are done.
    pub fn steps(self) -> impl Iterator<Item = (u32, &'a Step)> {
        let (first, steps) = plan::steps_of(self.state, self.id);
        (first..=u32::MAX).zip(steps)
    }

    /// The label of its plan or of its order.
    pub fn label(self) -> Option<&'a str> {
        plan::label(self.state, self.id)
    }

    /// When its plan will end if nothing disturbs it. There is no answer for one that repeats for ever, or that has
    /// still to search, follow or chase, or while the force is driven, parked or interrupted.
    pub fn plan_ends(self) -> Option<Tick> {
        plan::ends(self.state, self.id, self.row)
    }

    /// Whether its duty can change with no job to say so, as it does from step to step of a plan that repeats.
    pub fn keeps_timetable(self) -> bool {
        self.row.schedule(self.state).is_some()
    }

    /// What has taken it from its order.
    pub fn interruption(self) -> Option<Interruption> {
        self.state.get::<HeldErrand>(self.id)?.by
    }

    /// Whether it is on a detour, or on its way back from one to its post, route or line.
    pub fn is_diverted(self) -> bool {
        self.state.get::<HeldErrand>(self.id).is_some()
    }

    /// The end of the detour that it is making, unless it stands.
    pub fn detour(self) -> Option<Point> {
        self.row.plan(self.id, self.state).filter(|_| self.is_diverted())?.0.way.goal(self.state)
    }

    /// Why it has no way to where it is going, if it is blocked.
    pub fn obstacle(self) -> Option<Obstacle> {
        travel::obstacle(self.state, self.id, self.row)
    }

    /// When it will come to the end of its journey, or of the way that it is on, if nothing changes. For one that is driven
    /// or parked, that is when it would if the ledger moved it on now. There is no answer if it holds, circles or is blocked.
    pub fn arrives(self) -> Option<Tick> {
        let row = self.row.unrolled(self.state);
        let (course, clock) = row.plan(self.id, self.state).filter(|_| self.obstacle().is_none())?;
        let ends = || {
            let ends = course
                .way
                .path(self.state)
                .filter(|path| !path.is_loop())
                .and(course.ends(self.state, row.speed))?;
            Some(self.state.now() + (ends - clock))
        };
        self.voyage().map(|voyage| voyage.arrives).or_else(ends).filter(|&arrives| arrives < Tick::MAX)
    }

    /// The zones that watch it and that it has entered, in order of id.
    pub fn zones(self) -> impl Iterator<Item = Id> + 'a {
        travel::zones_of(self.state, self.id).iter().copied().filter(|zone| !zone.is_drawn())
    }

    /// The same for the circles that mechanics [watch](crate::mechanic::Transaction::watch_circle).
    pub fn circles(self) -> impl Iterator<Item = Id> + 'a {
        travel::zones_of(self.state, self.id).iter().copied().filter(|zone| zone.is_drawn())
    }

    /// The polity that it serves.
    pub fn polity(self) -> Option<Id> {
        self.state.polity_of(self.id)
    }

    /// Reads the way of its order.
    fn on_way<T>(self, read: impl FnOnce(&Way) -> Option<T>) -> Option<T> {
        read(&self.row.unrolled(self.state).order(self.id, self.state).1?.0.way)
    }

    /// Reads the track of its order, and the tick that it is at.
    fn on_track<T>(self, read: impl FnOnce(Track<'_>, Tick) -> T) -> Option<T> {
        let row = self.row.unrolled(self.state);
        let (course, clock) = row.order(self.id, self.state).1?;
        Some(read(course.track(self.state, row.speed)?, clock))
    }

    /// The named route that it follows.
    pub fn route(self) -> Option<Id> {
        self.row.unrolled(self.state).order(self.id, self.state).1?.0.route()
    }

    /// How far along its route or its own way it is.
    pub fn progress(self) -> Option<Millimetres> {
        self.on_track(|track, clock| {
            if self.on_way(|way| way.graded().map(drop)).is_some() {
                return Millimetres(track.ground_done(clock));
            }
            let along = track.pace.along(clock);
            Millimetres(track.path.fold(if track.pace.lead.is_some() { along.max(0) } else { along }))
        })
    }

    /// The point of its whole route or way, counted from 0, that it is making for.
    pub fn next_point(self) -> Option<usize> {
        self.on_track(|track, clock| track.next_point(clock))?
    }

    /// The points that it has still to pass: to the end, or once round a loop.
    pub fn remaining_route(self) -> Vec<Point> {
        self.on_track(|track, clock| track.points_ahead(clock).collect()).unwrap_or_default()
    }

    /// The point that its duty is about: where it is going, or searching.
    pub fn target(self) -> Option<Point> {
        self.on_way(|way| way.goal(self.state)).filter(|_| self.duty() != Duty::PatrolRoute)
    }

    /// Whether it travels by road: it was last ordered so, its kind does, or it follows a route where that is on a road.
    pub fn goes_by_road(self) -> bool {
        HeldErrand::errand_of(self.state, self.id, self.row).goes_by_road(self.state, self.row)
    }

    /// The points from here to there as it travels: by road if it [does](Force::goes_by_road) and one serves, and
    /// round what blocks it. There are none if it has no way.
    pub fn way_to(self, to: Point) -> Vec<Point> {
        let course =
            HeldErrand::errand_of(self.state, self.id, self.row).course_to(self.state, self.row, to).ok();
        let way = course.map(|course| course.way).filter(|way| way.barred().is_none());
        way.as_ref().and_then(|way| way.path(self.state)).map_or(Vec::new(), |path| path.points().collect())
    }

    /// The same off the road.
    pub fn way_across_to(self, to: Point) -> Vec<Point> {
        let line = crate::force::way::traveller(self.state, self.row).way(
            self.position(),
            to,
            crate::terrain::ByRoad::No,
        );
        line.map_or(Vec::new(), |line| line.nodes.iter().map(|node| node.point).collect())
    }

    /// Where it returns to.
    pub fn home(self) -> Point {
        Home::of(self.id, self.row, self.state).at
    }

    /// How many people it has.
    pub fn strength(self) -> u32 {
        self.row.strength
    }

    /// How many it has lost.
    pub fn casualties(self) -> u32 {
        self.row.casualties
    }

    /// Whether it is no more.
    pub fn is_eliminated(self) -> bool {
        !self.row.is_live()
    }

    /// Its importance.
    pub fn importance(self) -> i32 {
        self.row.importance
    }

    /// Whether it has a radio.
    pub fn has_radio(self) -> bool {
        self.row.traits.has(Traits::RADIO)
    }

    /// The host's own bytes.
    pub fn data(self) -> &'a [u8] {
        self.state.data(self.id)
    }

    /// The fleet that it flips with.
    pub fn fleet(self) -> Option<Id> {
        fleet::of(self.state, self.id)
    }

    /// What it carries.
    pub fn cargo(self) -> Goods {
        economy::stock(self.state, self.id)
    }

    /// The most that it can carry, if there is a limit.
    pub fn capacity(self) -> Option<u64> {
        economy::capacity(self.state, self.id)
    }

    /// Whether it chooses its own trades.
    pub fn is_trader(self) -> bool {
        self.state.get::<Trader>(self.id).is_some()
    }

    /// The journey that it is on.
    pub fn voyage(self) -> Option<Voyage> {
        let journey = self.state.get::<Journey>(self.id)?;
        Some(Voyage { route: journey.route, to: journey.to, arrives: caravan::arrives(self.state, self.id)? })
    }

    /// Whether it is on stage.
    pub fn is_physical(self) -> bool {
        PresenceRow::of(self.state, self.id).physical
    }

    /// Whether it has been refused, and is waiting for room.
    pub fn is_waiting(self) -> bool {
        self.state.get::<Wait>(self.id).is_some()
    }

    /// Whether it is in standby with its motion and timers stopped.
    pub fn is_parked(self) -> bool {
        (self.row.paused || self.row.carrier().is_some()) && self.state.is_frozen(self.id)
    }

    /// Whether it is where the host last said, and the ledger is not moving it.
    pub fn is_driven(self) -> bool {
        self.row.paused && !self.state.is_frozen(self.id)
    }

    /// When it last went on or off stage, unless it never has or was restaged since.
    pub fn flipped_at(self) -> Option<Tick> {
        PresenceRow::of(self.state, self.id).flipped
    }

    /// How many times it has materialised.
    pub fn token(self) -> u32 {
        PresenceRow::of(self.state, self.id).token
    }

    /// How many agents it has while it is physical: its strength, or what its units take, up to `agents_per_force`.
    pub fn agents(self) -> u32 {
        let most = Profile::most_shown(self.state, PresenceRow::of(self.state, self.id).profile);
        self.row.agents(self.id, self.state).min(most)
    }

    /// How many of its people it shows. That is [`agents`](Force::agents), unless its units take others than their crews.
    pub fn shown(self) -> u32 {
        flip::shown(self.state, self.row, PresenceRow::of(self.state, self.id))
    }

    /// What a `materialised` fact would say of it now, with its present token and never `late`. A force
    /// that starts in standby is physical without one.
    pub fn as_materialised(self) -> crate::fact::Materialised {
        flip::describe(self.state, self.id, self.row, PresenceRow::of(self.state, self.id))
    }

    /// The owners that pin it, in order.
    pub fn pins(self) -> &'a [String] {
        self.state.get::<Pins>(self.id).map_or(&[], |pins| &pins.0)
    }

    /// Its presence profile.
    pub fn profile(self) -> Option<&'a Name> {
        self.state.get::<ProfileRow>(PresenceRow::of(self.state, self.id).profile?).map(ProfileRow::name)
    }

    /// How far the nearest observer that it reacts to is, in its location.
    pub fn nearest_observer(self) -> Option<Millimetres> {
        Verdicts(self.state).nearest_observer(self.id).length()
    }

    /// The loop that its present course keeps it on for ever, with an id that all forces on that loop share.
    /// A force that stands, or has still to reach its loop, has none.
    pub fn circuit(self) -> Option<(Id, &'a Path)> {
        let course = self.row.course()?;
        let track = course.track(self.state, self.row.speed)?;
        let circles = track.path.is_loop() && track.pace.lead.is_none() && track.pace.rate.mm > 0;
        circles.then_some((course.route().unwrap_or(self.id()), track.path))
    }
}
