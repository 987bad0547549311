//! Orders: what a host can tell a force to do, and the command that does.

use alloc::boxed::Box;

use serde::{Deserialize, Serialize};

use super::{
    Deferred, Duty, Interruption,
    duty::{free, record_order},
    errand::{self, Errand, StandingOrder},
    interruption::HeldErrand,
    motion,
    plan::{self, Extras, Step},
    row::{Course, ForceRow, Home},
    way::{self, Way},
};
use crate::{
    Command, FactId, Id, Mechanics, Name, Path, Point, Refusal, Spot, State,
    mechanic::{Action, OldRecord, Outcome, Signal, Transaction},
    require,
    route::RouteRow,
    terrain::ByRoad,
};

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

    /// Travels to the target, the route or home by the quickest road. It is refused if no road leads there, and waits if
    /// only a closure is in the way.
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
        let (duty, by_road, course) = match state.get::<HeldErrand>(id) {
            Some(HeldErrand { errand, .. }) => (errand.duty, errand.by_road, errand.course.as_ref()),
            None => (row.duty, row.by_road, row.plan(id, state).map(|(course, _)| course)),
        };
        let (told, target) = (|| state.get::<StandingOrder>(id).copied(), self.target(state, id, row)?);
        Ok(match (self.duty, course.map(|course| &course.way)) {
            (Duty::Hold, None) => told() == Some(StandingOrder::Hold),
            (Duty::PatrolRoute, Some(Way::Route(route))) => Some(*route) == self.route.as_ref().map(Name::id),
            (_, None | Some(Way::Route(_))) => false,
            _ if by_road != self.by_road => false,
            (Duty::Search, _) => told() == target.map(StandingOrder::Search),
            (_, Some(way)) => duty == self.duty && way.goal(state) == target,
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
        let by_road = way::as_ordered(tx, &row, self.by_road);
        if let Some(to) = target {
            let place = || self.to.as_ref().map_or("its home".into(), Spot::quoted);
            errand.course =
                Some(way::find(tx, &row, [from, to], by_road, None)?.or_refuse(place)?.at_start(tx));
        } else if let Some(name) = &self.route {
            (errand.course, errand.post) = onto_route(tx, &row, name, by_road)?;
        } else {
            // A convoy that is halted is a convoy still.
            errand.by_road |= HeldErrand::errand_of(tx, id, &row).goes_by_road(tx, &row);
        }
        let waits = errand::assign(tx, id, row, errand)?;
        match (self.duty, target) {
            (Duty::Hold, _) => tx.put(id, StandingOrder::Hold)?,
            (Duty::Search, Some(target)) => tx.put(id, StandingOrder::Search(target))?,
            _ => {}
        }
        Ok(waits)
    }
}

/// The line of a route that a force in this location can take.
pub(super) fn route_in<'a>(state: &'a State, name: &Name, location: Id) -> Result<&'a Path, Refusal> {
    let route = state.find::<RouteRow>("route", name)?;
    require!(route.location == location, "other_location", "route {} is in another location", name.quoted());
    Ok(&route.path)
}

/// The course that takes a force onto a route and along it. If it goes there by road, the course begins at a post.
pub(super) fn onto_route(
    state: &State,
    row: &ForceRow,
    name: &Name,
    by_road: ByRoad,
) -> Result<(Option<Course>, Option<Point>), Refusal> {
    let (path, from) = (route_in(state, name, row.location)?, row.position(state, state.now()));
    let (route, first) = (Way::Route(name.id()), path.nodes()[0].point);
    let way =
        (by_road != ByRoad::No).then(|| way::find(state, row, [from, first], by_road, None)).transpose()?;
    let way = way.map(|way| way.or_refuse(|| alloc::format!("route {}", name.quoted()))).transpose()?;
    Ok(match way.filter(|way| by_road == ByRoad::Must || !matches!(way, Way::Own(_))) {
        Some(_) => (Some(route.at_start(state)), Some(first)),
        None => (Some(Course::onto(route, path, from, state.now())), None),
    })
}

/// A force has been given an order by command, whether that is new, waits, or is the one that it has.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OrderGiven {
    /// The `ordered` or `deferred` fact, unless it had that order already.
    pub fact: Option<FactId>,
}

impl Signal for OrderGiven {}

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
        if row.strength == 0 {
            super::duty::crewed(tx, &self.id)?;
        }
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
