//! A force's errand: what it has been told to do, and how far it has got.
//!
//! Every command and mechanic goes through here to give a force an errand ([`assign`]), and to have it go on
//! with one from wherever it has been left ([`take_up`]).

use farfield_scheduler::{Phase, Span, Tick};
use serde::{Deserialize, Serialize};

use super::{
    Duty, Forces, Interruption,
    interruption::HeldErrand,
    motion::{Job, set_course},
    row::{Course, ForceRow, Home},
    rules::{check_lap, due},
    travel,
    way::{self, Way},
};
use crate::{
    FactId, Id, Millimetres, Point, Refusal, State,
    mechanic::{Outcome, Record, Transaction},
    require,
    route::Track,
    terrain::{ByRoad, Mobility, Terrain, is_on_road},
};

/// This near a post, or the end of its way, a force is there.
pub(crate) const THERE: Millimetres = Millimetres(5_000);
/// Farther than this from its way, a force that travels by road comes back to it by road.
const STRAYED: u64 = 50_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Errand {
    pub(crate) duty: Duty,
    pub(crate) by_road: bool,
    /// It has none if it holds.
    pub(crate) course: Option<Course>,
    /// The tick that the course is read at.
    pub(crate) clock: Tick,
    /// Where it must be to hold or to go on. With none, it does so from wherever it is.
    pub(crate) post: Option<Point>,
    /// How much longer it walks about, once a search has come to its target.
    pub(crate) search_left: Option<Span>,
    /// The fact that began it.
    pub(crate) cause: FactId,
}

impl Errand {
    /// One that starts now, on the course if it has one.
    pub(crate) fn new(state: &State, duty: Duty, course: Option<Course>, cause: FactId) -> Errand {
        Errand { duty, by_road: false, course, clock: state.now(), post: None, search_left: None, cause }
    }

    /// What a force is doing now, to take up again from anywhere.
    pub(crate) fn of(state: &State, id: Id, row: &ForceRow) -> Errand {
        let row = &*row.unrolled(state);
        let (plan, now) = (row.plan(id, state), state.now());
        let search = (row.duty == Duty::Search).then(|| state.jobs::<Forces>(id)).into_iter().flatten();
        Errand {
            by_road: row.by_road,
            clock: plan.map_or(now, |(_, clock)| clock),
            search_left: search.filter(|(_, job)| *job == Job::EndSearch).map(|(due, _)| due - now).next(),
            ..Errand::new(state, row.duty, None, row.cause)
        }
        .along(plan.and_then(|(course, clock)| course.anchored(state, row.speed, clock)))
    }

    /// What a force does once it is home: it patrols the route that it was defined on, or holds.
    pub(crate) fn at_home(state: &State, id: Id, row: &ForceRow, cause: FactId) -> Errand {
        let course = Home::of(id, row, state).patrol.and_then(|(route, offset)| {
            let path = crate::route::path_of(state, route)
                .filter(|path| !row.announce || check_lap(path, row.speed).is_ok())?;
            Some(Course::new(Way::Route(route), path.fold(offset.0.into()), state.now()))
        });
        let duty = if course.is_some() { Duty::PatrolRoute } else { Duty::Hold };
        Errand { by_road: row.by_road, ..Errand::new(state, duty, course, cause) }
    }

    fn along(self, course: Option<Course>) -> Errand {
        Errand { course, ..self }
    }

    pub(crate) fn track<'a>(&'a self, state: &'a State, row: &ForceRow) -> Option<Track<'a>> {
        self.course.as_ref()?.track(state, row.speed)
    }

    /// Whether it was ordered by road, follows a route where that is on one, or is of a kind that goes by road.
    pub(crate) fn goes_by_road(&self, state: &State, row: &ForceRow) -> bool {
        let on_route = self.track(state, row).filter(|_| self.duty == Duty::PatrolRoute);
        self.by_road
            || Mobility::of(state, row.kind).by_road
            || on_route.is_some_and(|track| is_on_road(state, row.location, track.position(self.clock)))
    }

    /// How the force goes where it has not been ordered.
    pub(crate) fn by_road(&self, state: &State, row: &ForceRow) -> ByRoad {
        match way::as_ordered(state, row, false) {
            ByRoad::No if self.goes_by_road(state, row) => ByRoad::IfAny,
            habit => habit,
        }
    }

    /// The course from where the force is, as it travels: by road if it does and a road serves.
    pub(crate) fn course_to(&self, state: &State, row: &ForceRow, to: Point) -> Result<Course, Refusal> {
        let ends = [row.position(state, state.now()), to];
        Ok(way::find(state, row, ends, self.by_road(state, row), None)?.at_start(state))
    }

    /// A new course to its goal, from where the force is. One that set out by road keeps to that.
    pub(crate) fn anew(&self, state: &State, row: &ForceRow) -> Result<Course, Refusal> {
        let (at, way) = (row.position(state, state.now()), self.course.as_ref().map(|course| &course.way));
        let by_road = match way {
            Some(Way::Road(_)) => ByRoad::Keeps,
            Some(Way::Barred(barred)) => barred.by_road,
            _ => self.by_road(state, row),
        };
        let goal = way.and_then(|way| way.goal(state)).unwrap_or(at);
        Ok(way::find(state, row, [at, goal], by_road, None)?.at_start(state))
    }

    pub(crate) fn validate(&self, id: Id, row: &ForceRow, state: &State) -> Outcome {
        let sound = self.clock <= state.now()
            && self.search_left <= Some(Span::MAX)
            && (self.course.is_some() || (self.duty == Duty::Hold && !row.on_journey));
        require!(sound, "malformed", "the order of {} does not fit its way", state.quoted(id));
        self.post.map_or(Ok(()), Point::check)?;
        let row = ForceRow { duty: self.duty, ..row.clone() };
        self.course.as_ref().map_or(Ok(()), |course| course.validate(id, &row, self.clock, state))
    }
}

/// The two orders that a force's duty and way do not show that it is still carrying out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StandingOrder {
    /// It holds because it was told to, and not for want of anything else to do.
    Hold,
    /// The target, which it no longer makes for once it is on its way home.
    Search(Point),
}

impl Record for StandingOrder {
    const FAMILY: &'static str = "force.told";
}

/// Gives a force a new errand. It waits if the force is fighting, routed or riding, and that is returned.
pub(crate) fn assign(
    tx: &mut Transaction<'_>,
    id: Id,
    row: ForceRow,
    errand: Errand,
) -> Result<Option<Interruption>, Refusal> {
    if tx.get::<StandingOrder>(id).is_some() {
        tx.remove::<StandingOrder>(id);
    }
    match tx.get::<HeldErrand>(id).map(|aside| aside.by) {
        Some(by) if by.is_some_and(Interruption::defers) => {
            errand.validate(id, &row, tx)?;
            return tx.put(id, HeldErrand { by, errand }).map(|()| by);
        }
        Some(_) => drop(tx.remove::<HeldErrand>(id)),
        None => {}
    }
    match errand.post {
        Some(post) => go_to_post(tx, id, row, errand, (Duty::MoveTo, post)),
        None => begin(tx, id, row, errand),
    }
    .map(|()| None)
}

/// Changes a force's errand, and leaves any interruption as it is.
pub(crate) fn amend(tx: &mut Transaction<'_>, id: Id, row: ForceRow, errand: Errand) -> Outcome {
    match tx.edit::<HeldErrand>(id) {
        Some(aside) => {
            aside.errand = errand;
            tx.put(id, row)
        }
        None => begin(tx, id, row, errand),
    }
}

/// Sets a force on an errand whose course has it where it is.
pub(crate) fn begin(tx: &mut Transaction<'_>, id: Id, row: ForceRow, errand: Errand) -> Outcome {
    let Errand { duty, by_road, course, clock, search_left, cause, .. } = errand;
    tx.cancel_each::<Forces>(id);
    if let Some(left) = search_left {
        tx.schedule::<Forces>(due(id, tx.now() + left), Phase::MOVE, id, &Job::EndSearch)?;
    }
    let course = course.map(|course| course.delayed(tx.now() - clock));
    set_course(tx, id, ForceRow { duty, by_road, cause, ..row }, course)
}

/// Has a force go on with an errand from where it is, wherever that errand had it.
pub(crate) fn take_up(tx: &mut Transaction<'_>, id: Id, row: ForceRow, errand: Errand) -> Outcome {
    travel::check(tx, id)?;
    if let Some(post) = errand.post {
        return go_to_post(tx, id, row, errand, (Duty::Return, post));
    }
    let (at, now) = (row.position(tx, tx.now()), tx.now());
    let away = errand.track(tx, &row).filter(|track| track.position(errand.clock) != at);
    let Some((course, track)) = errand.course.as_ref().zip(away) else { return begin(tx, id, row, errand) };

    let fix = track.standing_at(track.pace.along(errand.clock)).nearby(at);
    let track = track.standing_at(fix.along);
    let (nearest, end) = (track.position(now), track.path.end());
    let strayed = fix.off > STRAYED && errand.goes_by_road(tx, &row);
    let on_the_way = Course::standing(course.way.clone(), track, now);
    let course = match course.way {
        Way::Route(_) if strayed => {
            let errand = Errand { clock: now, ..errand.along(Some(on_the_way)) };
            return go_to_post(tx, id, row, errand, (Duty::Return, nearest));
        }
        Way::Barred(_) => errand.anew(tx, &row)?,
        Way::Own(_) | Way::Road(_) if strayed && !track.path.is_loop() => errand.course_to(tx, &row, end)?,
        _ if nearest == at => on_the_way,
        // A lead has one speed.
        _ if course.way.graded().is_some() => errand.anew(tx, &row)?,
        _ => {
            let point = track.next_point(now).unwrap_or(track.path.count() - 1);
            Course::joining(course.way.clone(), track.path, at, point, now)
        }
    };
    begin(tx, id, row, Errand { clock: now, ..errand.along(Some(course)) })
}

/// Sends a force to the point from which its errand goes on, unless it is there.
fn go_to_post(
    tx: &mut Transaction<'_>,
    id: Id,
    row: ForceRow,
    errand: Errand,
    (duty, post): (Duty, Point),
) -> Outcome {
    // One that only holds there makes do with the edge of a zone that has come over its post.
    let holds = errand.course.is_none() && tx.count::<Terrain>() > 0;
    let post = holds.then(|| way::traveller(tx, &row).exit(post)).flatten().unwrap_or(post);
    let at = row.position(tx, tx.now());
    // A journey is only ever on its line.
    if at == post || (!row.on_journey && at.ground_distance(post) <= THERE) {
        return take_up(tx, id, row, Errand { post: None, ..errand });
    }
    let course = errand.course_to(tx, &row, post)?;
    let detour = Errand {
        by_road: errand.goes_by_road(tx, &row),
        ..Errand::new(tx, duty, Some(course), errand.cause)
    };
    tx.put(id, HeldErrand { by: None, errand: Errand { post: Some(post), ..errand } })?;
    begin(tx, id, row, detour)
}
