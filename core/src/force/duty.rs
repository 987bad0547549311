//! Orders, and what each duty does at the end of its way.

use alloc::{boxed::Box, string::String, vec, vec::Vec};

use farfield_scheduler::Phase;
use serde::{Deserialize, Serialize};

use super::{
    Arrived, Deferred, Duty, Forces, Interruption, Ordered, SEARCH_RADIUS,
    errand::{self, Errand, Told, course_along},
    interruption::Aside,
    motion::{self, Job},
    plan::{self, Extras, Step},
    row::{Course, ForceRow, Home, Motion, Way},
    rules::due,
};
use crate::{
    Command, FactId, Id, Mechanics, Name, Path, Point, Refusal, Spot, State,
    mechanic::{Action, OldRecord, Signal, Transaction},
    require,
    route::RouteRow,
};

type Outcome = Result<(), Refusal>;

/// The points that a search visits besides its target.
const SEARCH_POINTS: usize = 7;

/// A duty with what it needs, or a plan of [steps](Order::steps), for [`Command::order`].
///
/// ```
/// use farfield_core::{Command, Order};
/// let command = Command::order("supply", Order::move_to([4200.0, 900.0]).by_road());
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub(crate) duty: Duty,
    pub(crate) route: Option<Name>,
    pub(crate) to: Option<Spot>,
    pub(crate) by_road: bool,
    #[serde(default)]
    extras: Option<Box<Extras>>,
}

/// An order as version 1 of the commands that carry one stored it.
pub(crate) type FirstOrder = (Duty, Option<Name>, Option<Spot>, bool);

impl Order {
    /// Any duty. It is refused unless it has a route or a target where the duty takes one, and only there.
    pub fn new(duty: Duty, route: Option<Name>, to: Option<Spot>) -> Order {
        Order { duty, route, to, by_road: false, extras: None }
    }

    pub(crate) fn upgraded((duty, route, to, by_road): FirstOrder) -> Order {
        Order { by_road, ..Order::new(duty, route, to) }
    }

    /// Go through these steps, and then hold.
    pub fn steps(steps: impl IntoIterator<Item = Step>) -> Order {
        Order::hold().with(|extras| extras.steps = Some(steps.into_iter().collect()))
    }

    /// Stop where you are.
    pub fn hold() -> Order {
        Order::new(Duty::Hold, None, None)
    }

    /// Go straight to the route's first point, and follow it.
    pub fn patrol(route: impl Into<Name>) -> Order {
        Order::new(Duty::PatrolRoute, Some(route.into()), None)
    }

    /// Go there, and hold.
    pub fn move_to(to: impl Into<Spot>) -> Order {
        Order::new(Duty::MoveTo, None, Some(to.into()))
    }

    /// Go there, walk about for `search_time`, and return.
    pub fn search(to: impl Into<Spot>) -> Order {
        Order::new(Duty::Search, None, Some(to.into()))
    }

    /// Go home, and take up the duty that you had there.
    pub fn return_home() -> Order {
        Order::new(Duty::Return, None, None)
    }

    /// Travels to the target, the route or home by the shortest road. It is refused if no road leads there.
    #[must_use]
    pub fn by_road(self) -> Order {
        Order { by_road: true, ..self }
    }

    /// Goes through its steps for ever.
    #[must_use]
    pub fn repeat(self) -> Order {
        self.with(|extras| extras.times = None)
    }

    /// Goes through its steps so many times in all.
    #[must_use]
    pub fn times(self, times: u32) -> Order {
        self.with(|extras| extras.times = Some(times))
    }

    /// The host's own word for it, which the facts of its end repeat.
    #[must_use]
    pub fn label(self, label: &str) -> Order {
        self.with(|extras| extras.label = Some(label.into()))
    }

    /// Comes after what the force is doing, and not in its place. It is refused if that never ends.
    #[must_use]
    pub fn append(self) -> Order {
        self.with(|extras| extras.append = true)
    }

    fn with(mut self, change: impl FnOnce(&mut Extras)) -> Order {
        change(self.extras.get_or_insert_with(|| Box::new(Extras::NONE.clone())));
        self
    }

    #[inline]
    pub(crate) fn extras(&self) -> &Extras {
        self.extras.as_deref().unwrap_or(Extras::NONE)
    }

    pub(crate) fn check(&self) -> Outcome {
        self.extras.iter().try_for_each(|extras| extras.check())?;
        require!(
            self.extras().steps.is_none() || self.duty == Duty::Hold,
            "malformed",
            "it takes a duty or steps, not both"
        );
        let (route, to) = (self.duty == Duty::PatrolRoute, self.duty.takes_target());
        let fits = route == self.route.is_some() && to == self.to.is_some();
        require!(fits, "malformed", "the duty {} does not fit its route or target", self.duty.name());
        self.route.iter().try_for_each(Name::check)?;
        self.to.iter().try_for_each(Spot::check)
    }

    /// Where it sends a force, unless that is along a route or nowhere.
    fn target(&self, state: &State, id: Id, row: &ForceRow) -> Result<Option<Point>, Refusal> {
        match &self.to {
            Some(to) => Ok(Some(to.resolve(state, Some(row.location))?.1)),
            None => Ok((self.duty == Duty::Return).then(|| Home::of(id, row, state).at)),
        }
    }

    /// Whether the force is carrying it out already, or will be once nothing interrupts it.
    fn is_under_way(&self, state: &State, id: Id, row: &ForceRow) -> Result<bool, Refusal> {
        if self.extras().steps.is_some() || plan::has_steps(state, id) {
            return Ok(self.extras().steps.is_some() && plan::is_same(state, id, self, row.location));
        }
        if self.extras().label.as_ref() != plan::label_of(state, id) {
            return Ok(false);
        }
        let (duty, by_road, course) = match state.get::<Aside>(id) {
            Some(Aside { errand, .. }) => (errand.duty, errand.by_road, errand.course.as_ref()),
            None => (row.duty, row.by_road, row.plan(id, state).map(|(course, _)| course)),
        };
        let (told, target) = (|| state.get::<Told>(id).copied(), self.target(state, id, row)?);
        Ok(match (self.duty, course.map(|course| &course.way)) {
            (Duty::Hold, None) => told() == Some(Told::Hold),
            (Duty::PatrolRoute, Some(Way::Route(route))) => Some(*route) == self.route.as_ref().map(Name::id),
            (_, Some(Way::Own(_))) if by_road != self.by_road => false,
            (Duty::Search, Some(Way::Own(_))) => told() == target.map(Told::Search),
            (_, Some(Way::Own(path))) => duty == self.duty && path.points().next_back() == target,
            _ => false,
        })
    }

    /// Gives its duty to a force, without a fact. If it has to wait, that says for what.
    pub(crate) fn start(
        &self,
        tx: &mut Transaction<'_>,
        id: Id,
        row: ForceRow,
        cause: FactId,
    ) -> Result<Option<Interruption>, Refusal> {
        let (target, from) = (self.target(tx, id, &row)?, row.position(tx, tx.now()));
        let mut errand = Errand { by_road: self.by_road, ..Errand::new(tx, self.duty, None, cause) };
        if let Some(to) = target {
            let place = || self.to.as_ref().map_or("its home".into(), Spot::quoted);
            errand.course = Some(match self.by_road {
                true => course_along(tx, &by_road(tx, &row, to, place)?)?,
                false => course_along(tx, &[from, to])?,
            });
        } else if let Some(name) = &self.route {
            let RouteRow { location, path } = tx.find("route", name)?;
            require!(
                *location == row.location,
                "other_location",
                "route {} is in another location",
                name.quoted()
            );
            let (way, first) = (Way::Route(name.id()), path.nodes()[0].point);
            if self.by_road {
                by_road(tx, &row, first, || alloc::format!("route {}", name.quoted()))?;
                errand.post = Some(first);
            }
            errand.course = Some(match self.by_road {
                true => Course::new(way, 0, tx.now()),
                false => Course::onto(way, path, from, tx.now()),
            });
        } else {
            // A convoy that is halted is a convoy still.
            errand.by_road |= Aside::errand_of(tx, id, &row).goes_by_road(tx, &row);
        }
        let waits = errand::assign(tx, id, row, errand)?;
        match (self.duty, target) {
            (Duty::Hold, _) => tx.put(id, Told::Hold)?,
            (Duty::Search, Some(target)) => tx.put(id, Told::Search(target))?,
            _ => {}
        }
        Ok(waits)
    }
}

pub(super) fn by_road(
    state: &State,
    row: &ForceRow,
    to: Point,
    place: impl Fn() -> String,
) -> Result<Vec<Point>, Refusal> {
    let from = row.position(state, state.now());
    let none =
        || Refusal::new("no_road", format_args!("no road leads from {:?} to {}", from.metres(), place()));
    crate::road::way_by_road(state, row.location, from, to, crate::Millimetres(0)).ok_or_else(none)
}

/// A force has been given an order by command, whether that is new, waits, or is the one that it has.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OrderGiven {
    /// The `ordered` or `deferred` fact, unless it had that order already.
    pub fact: Option<FactId>,
}

impl Signal for OrderGiven {}

/// The points that a force has still to pass, and whether it starts on them again after the last.
pub(crate) fn remaining(state: &State, id: Id, row: &ForceRow) -> (Vec<Point>, bool) {
    row.unrolled(state)
        .planned_track(id, state)
        .map_or((Vec::new(), false), |(track, clock)| (track.remaining(clock), track.path.is_loop()))
}

/// Tells the host the duty and the way that a force has now.
pub(crate) fn record_order(tx: &mut Transaction<'_>, id: Id, cause: Option<FactId>) -> Outcome {
    let row = tx.find::<ForceRow>("force", &id.into())?.unrolled(tx);
    let (duty, (remaining_route, looped)) = (row.duty, remaining(tx, id, &row));
    tx.record(id, cause, &Ordered { duty, remaining_route, looped }).map(drop)
}

/// Whether a force is following the line of a journey, which only the journey can end.
#[inline]
pub(crate) fn is_on_its_line(state: &State, id: Id, row: &ForceRow) -> bool {
    row.on_journey && state.get::<Aside>(id).is_none()
}

/// Ends a force's way: at its last point, or where the host has it.
pub(crate) fn arrive(tx: &mut Transaction<'_>, id: Id, mut row: ForceRow) -> Outcome {
    let open =
        row.planned_track(id, tx).filter(|(track, _)| !track.path.is_loop() && !is_on_its_line(tx, id, &row));
    let Some((track, _)) = open else {
        return Err(Refusal::new(
            "not_travelling",
            format_args!("{} has no end to arrive at", tx.quoted(id)),
        ));
    };
    let end = track.path.at(track.path.length());
    let at = if row.paused { row.position(tx, tx.now()) } else { end };
    row.motion = Motion::Still { at, heading: row.heading(tx) };

    let (began, arrived, aside) = (row.cause, tx.next_fact(), tx.get::<Aside>(id).cloned());
    let (is_own, has_steps) = (aside.is_none(), plan::has_steps(tx, id));
    // A step gives no `arrived` for what follows to cite.
    let (arrived, mut is_done) =
        (if has_steps { began } else { arrived }, is_own && row.duty != Duty::Search);
    let next = |duty, course, cause| Errand { by_road: row.by_road, ..Errand::new(tx, duty, course, cause) };
    let next = match (aside, row.duty) {
        // Neither closing in nor coming back to a way is the end of anything that the host has asked for.
        (Some(Aside { by: Some(Interruption::Fight), .. }), _) => {
            let stand = next(Duty::Hold, None, began);
            return errand::begin(tx, id, row, stand);
        }
        (Some(Aside { by: None, errand }), _) if errand.course.is_some() => {
            plan::disturb(tx, id)?;
            tx.remove::<Aside>(id);
            errand::take_up(tx, id, row, Errand { post: None, ..errand })?;
            return record_order(tx, id, Some(began));
        }
        (Some(Aside { by: None, .. }), _) => {
            let hold = next(Duty::Hold, None, arrived);
            tx.remove::<Aside>(id);
            hold
        }
        (_, Duty::Search) => {
            let walk = Course::new(Way::Own(search_path(tx, id, end, began)?), 0, tx.now());
            Errand { search_left: Some(plan::search_time(tx, id)), ..next(Duty::Search, Some(walk), arrived) }
        }
        (None, Duty::Return) if !has_steps => Errand::at_home(tx, id, &row, arrived),
        // Running home has done what the order that waits would do.
        (Some(Aside { by, errand }), Duty::Return) if errand.duty == Duty::Return && !has_steps => {
            is_done = true;
            let (stand, errand) = (next(Duty::Hold, None, arrived), Errand::at_home(tx, id, &row, arrived));
            tx.put(id, Aside { by, errand })?;
            stand
        }
        _ => next(Duty::Hold, None, arrived),
    };
    let goes_on = next.course.is_some();
    errand::begin(tx, id, row, next)?;
    if has_steps {
        return match () {
            () if is_done => plan::arrived(tx, id),
            () if goes_on && is_own => tx.signal(id, &plan::Steered),
            () if goes_on => record_order(tx, id, Some(began)),
            () => Ok(()),
        };
    }
    let label = plan::label_of(tx, id).filter(|_| is_own || is_done).map(|label| String::from(&**label));
    tx.record(id, Some(began), &Arrived { at, label })?;
    // A listener may have given it a newer order already.
    let is_unchanged = |tx: &Transaction<'_>| tx.get::<ForceRow>(id).is_some_and(|row| row.cause == arrived);
    if is_done && plan::has_orders(tx, id) && is_unchanged(tx) {
        plan::order_done(tx, id, arrived)?;
    }
    if goes_on && is_unchanged(tx) {
        record_order(tx, id, Some(arrived))?;
    }
    Ok(())
}

/// A loop from the target through points drawn within the search radius.
fn search_path(tx: &Transaction<'_>, id: Id, target: Point, order: FactId) -> Result<Path, Refusal> {
    let radius = tx.setting(&SEARCH_RADIUS) as i64;
    let (mut random, mut points) = (tx.random("force.search", id, order.number()), vec![target]);
    while points.len() <= SEARCH_POINTS {
        let point = target.shifted([random.range(-radius, radius), 0, random.range(-radius, radius)]);
        if point.ground_distance_squared(target) <= crate::Millimetres(radius as u64).squared() {
            points.push(point);
        }
    }
    Path::new(&points, true)
}

pub(crate) fn end_search(tx: &mut Transaction<'_>, id: Id, row: ForceRow) -> Outcome {
    let (cause, search) = (row.cause, Errand::of(tx, id, &row));
    if tx.get::<Aside>(id).is_some() {
        return tx.resume(id, cause);
    }
    if plan::has_steps(tx, id) {
        return plan::arrived(tx, id);
    }
    let way = search.way(tx, &row, row.position(tx, tx.now()), Home::of(id, &row, tx).at);
    let home = Errand::new(tx, Duty::Return, Some(course_along(tx, &way)?), tx.next_fact());
    errand::begin(tx, id, row, Errand { by_road: search.by_road, ..home })?;
    record_order(tx, id, Some(cause))
}

/// The row of a force that is still live.
#[inline]
pub(crate) fn live<'a>(state: &'a State, name: &Name) -> Result<&'a ForceRow, Refusal> {
    let row = state.find::<ForceRow>("force", name)?;
    require!(row.is_live(), "eliminated", "force {} has been eliminated", name.quoted());
    Ok(row)
}

/// The row of a live force that is free to go where it is told.
#[inline]
pub(crate) fn free<'a>(state: &'a State, name: &Name) -> Result<&'a ForceRow, Refusal> {
    let row = live(state, name)?;
    require!(
        !row.on_journey,
        "travelling",
        "{} is on a journey, which only its arrival can end",
        name.quoted()
    );
    Ok(row)
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Give {
    id: Name,
    order: Order,
}

impl Action for Give {
    const NAME: &'static str = "order";
    const VERSION: u32 = 2;

    fn upgrade(_: u32, old: &mut OldRecord<'_>) -> Option<Give> {
        old.read().map(|(id, order)| Give { id, order: Order::upgraded(order) })
    }

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.order.check()
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (id, row, cause) = (self.id.id(), free(tx, &self.id)?, tx.next_fact());
        let is_taken = match self.order.extras().append {
            true => plan::append(tx, id, &self.order)?,
            false => self.order.is_under_way(tx, id, row)?,
        };
        if !is_taken {
            plan::end(tx, id)?;
            carry_out(tx, id, &self.order)?;
        }
        tx.signal(id, &OrderGiven { fact: (!is_taken).then_some(cause) })
    }
}

/// Gives an order to a force that has no plan, and tells the host.
#[inline]
pub(super) fn carry_out(tx: &mut Transaction<'_>, id: Id, order: &Order) -> Outcome {
    let (extras, cause) = (order.extras(), tx.next_fact());
    if extras.steps.is_some() {
        plan::install(tx, id, order, true, cause)?;
        return plan::begin_steps(tx, id);
    }
    if order.extras.is_some() {
        plan::set_label(tx, id, extras.label.clone())?;
    }
    match order.start(tx, id, motion::row_of(tx, id)?, cause)? {
        Some(by) => tx.record(id, None, &Deferred { duty: order.duty, by }).map(drop),
        None => record_order(tx, id, None),
    }
}

impl Command {
    /// Gives a force a new duty or plan. If it is refused, the old one stands. The order that the force is still carrying
    /// out changes nothing, and one for a force that is fighting or routed waits.
    pub fn order(force: impl Into<Name>, order: Order) -> Command {
        Command::new(Give { id: force.into(), order })
    }
}

pub(crate) fn retry(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
    match job {
        Job::Waypoint { .. } => motion::row_of(tx, id).and_then(|row| motion::start(tx, id, row)),
        _ => tx.schedule::<Forces>(due(id, tx.now() + super::RETRY_AFTER), Phase::MOVE, id, &job),
    }
}
