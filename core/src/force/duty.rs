//! Orders, and what each duty does at the end of its way.

use alloc::{string::String, vec, vec::Vec};

use farfield_scheduler::{Phase, Span};
use serde::{Deserialize, Serialize};

use super::{
    Arrived, Duty, Forces, Ordered, SEARCH_RADIUS, SEARCH_TIME,
    motion::{self, Job, steer},
    row::{Course, ForceRow, Home, Motion, Way},
    rules::{check_lap, due},
};
use crate::{
    Command, FactId, Id, Mechanics, Name, Path, Point, Refusal, Spot, State,
    mechanic::{Action, Transaction},
    require,
    route::RouteRow,
};

type Outcome = Result<(), Refusal>;

/// The points that a search visits besides its target.
const SEARCH_POINTS: usize = 7;

/// A duty with what it needs, for [`Command::order`].
///
/// ```
/// use farfield_core::{Command, Order};
/// let command = Command::order("supply", Order::move_to([4200.0, 900.0]).by_road());
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    pub(crate) duty: Duty,
    pub(crate) route: Option<Name>,
    pub(crate) to: Option<Spot>,
    by_road: bool,
}

impl Order {
    fn new(duty: Duty, route: Option<Name>, to: Option<Spot>) -> Order {
        Order { duty, route, to, by_road: false }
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

    /// Travels to the target, or home, by the shortest road. It is refused if no road leads there.
    #[must_use]
    pub fn by_road(self) -> Order {
        Order { by_road: true, ..self }
    }

    pub(crate) fn check(&self) -> Outcome {
        let (route, to) = (self.duty == Duty::PatrolRoute, matches!(self.duty, Duty::MoveTo | Duty::Search));
        let fits = route == self.route.is_some() && to == self.to.is_some();
        require!(fits, "malformed", "the duty {} does not fit its route or target", self.duty.name());
        self.route.iter().try_for_each(Name::check)?;
        self.to.iter().try_for_each(Spot::check)
    }

    /// Sets the force on its way, without a fact.
    pub(crate) fn start(
        &self,
        tx: &mut Transaction<'_>,
        id: Id,
        mut row: ForceRow,
        cause: FactId,
    ) -> Outcome {
        let course = match (&self.route, &self.to) {
            (Some(name), _) => {
                let route = tx.find::<RouteRow>("route", name)?;
                require!(
                    route.location == row.location,
                    "other_location",
                    "route {} is in another location",
                    name.quoted()
                );
                let (way, from) = (Way::Route(name.id()), row.position(tx, tx.now()));
                Some(match from == route.path.nodes()[0].point {
                    true => Course::new(way, 0, tx.now()),
                    false => Course::joining(way, &route.path, from, 0, tx.now()),
                })
            }
            (None, Some(to)) => {
                Some(way_to(tx, &row, to.resolve(tx, Some(row.location))?.1, self.by_road, || to.quoted())?)
            }
            (None, None) if self.duty == Duty::Return => {
                Some(way_to(tx, &row, Home::of(id, &row, tx).at, self.by_road, || "its home".into())?)
            }
            (None, None) => None,
        };
        tx.cancel::<Forces>(id, |_| true);
        (row.duty, row.by_road, row.cause) = (self.duty, self.by_road, cause);
        steer(tx, id, row, course)
    }
}

fn way_to(
    state: &State,
    row: &ForceRow,
    to: Point,
    by_road: bool,
    place: impl Fn() -> String,
) -> Result<Course, Refusal> {
    let from = row.position(state, state.now());
    let path = match by_road {
        false => Path::new(&[from, to], false),
        true => match state.way_by_road(row.location, from, to) {
            Some(points) => Path::new(&points, false),
            None => Err(Refusal::new(
                "no_road",
                format_args!("no road leads from {:?} to {}", from.metres(), place()),
            )),
        },
    };
    Ok(Course::new(Way::Own(path?), 0, state.now()))
}

/// The points that a force has still to pass, and whether it starts on them again after the last.
pub(crate) fn remaining(state: &State, id: Id, row: &ForceRow) -> (Vec<Point>, bool) {
    row.planned_track(id, state)
        .map_or((Vec::new(), false), |(track, clock)| (track.remaining(clock), track.path.is_loop()))
}

/// Records the order that the force's row already cites.
fn record_order(tx: &mut Transaction<'_>, id: Id, cause: Option<FactId>) -> Outcome {
    let row = tx.find::<ForceRow>("force", &id.into())?;
    let (remaining_route, looped) = remaining(tx, id, row);
    tx.record(id, cause, &Ordered { duty: row.duty, remaining_route, looped }).map(drop)
}

/// Ends a force's way: at its last point, or where the host says that it has arrived.
pub(crate) fn arrive(
    tx: &mut Transaction<'_>,
    id: Id,
    mut row: ForceRow,
    reported: Option<Point>,
) -> Outcome {
    let open = row.planned_track(id, tx).filter(|(track, _)| !track.path.is_loop() && !row.on_journey);
    let Some((track, _)) = open else {
        return Err(Refusal::new(
            "not_travelling",
            format_args!("{} has no end to arrive at", tx.quoted(id)),
        ));
    };
    let end = track.path.at(track.path.length());
    let at = reported.unwrap_or(end);
    row.motion = Motion::Still { at, heading: row.heading(tx) };
    let (began, arrived) = (row.cause, tx.next_fact());
    let next = match row.duty {
        Duty::Search => Some(Course::new(Way::Own(search_path(tx, id, end, began)?), 0, tx.now())),
        Duty::Return => Home::of(id, &row, tx).patrol.and_then(|(route, offset)| {
            let path =
                tx.path_of(route).filter(|path| !row.announce || check_lap(path, row.speed).is_ok())?;
            Some(Course::new(Way::Route(route), path.fold(offset.0.into()), tx.now()))
        }),
        _ => None,
    };
    row.duty = match (&next, row.duty) {
        (None, _) => Duty::Hold,
        (Some(_), Duty::Return) => Duty::PatrolRoute,
        (Some(_), duty) => duty,
    };
    if row.duty == Duty::Search {
        let ends = due(id, tx.now() + Span(tx.setting(&SEARCH_TIME)));
        tx.schedule::<Forces>(ends, Phase::MOVE, id, &Job::EndSearch)?;
    }
    let goes_on = next.is_some();
    steer(tx, id, ForceRow { cause: arrived, ..row }, next)?;
    tx.record(id, Some(began), &Arrived { at })?;
    // A listener may have given it a newer order already.
    if goes_on && tx.get::<ForceRow>(id).is_some_and(|row| row.cause == arrived) {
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
    let (cause, straight) = (row.cause, Order::return_home());
    let by_road = row.by_road
        && tx.attempt(|tx| straight.clone().by_road().start(tx, id, row.clone(), tx.next_fact())).is_ok();
    if !by_road {
        straight.start(tx, id, row, tx.next_fact())?;
    }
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

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.order.check()
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let row = free(tx, &self.id)?.clone();
        self.order.start(tx, self.id.id(), row, tx.next_fact())?;
        record_order(tx, self.id.id(), None)
    }
}

impl Command {
    /// Gives a force a new duty. If it is refused, the old one stands.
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
