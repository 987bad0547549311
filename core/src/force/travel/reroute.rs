//! What a force does when its way is cut, or opens.

use alloc::{boxed::Box, vec::Vec};

use farfield_scheduler::Span;

use super::{Blocked, Halted, Job, Rerouted, cuts, obstacle};
use crate::{
    Duty, Id, Path, Point, Refusal, State,
    force::{
        Forces, WaypointReached,
        duty::{live, record_order},
        errand::{self, Errand},
        interruption::HeldErrand,
        motion::{self, row_of, steer},
        plan,
        row::{Course, Detail, ForceRow},
        way::{self, Way},
    },
    mechanic::{Outcome, Transaction},
    route::{Rate, Track},
    terrain::{ByRoad, Mobility, Terrain, is_on_road},
};

/// So many points beyond a cut are looked at for one that is open, and a way is sought to so many of those.
const POINTS: [usize; 2] = [4096, 3];

/// So many millimetres of a loop are worth taking up.
const HEADWAY: u64 = 50_000;

pub(super) fn attend(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
    let cause = if let Job::Check(cause) = job { cause } else { None };
    let is_steered = (job != Job::Meet && check(tx, id)?) | leave(tx, id)?;
    let row = row_of(tx, id)?;
    let (told, cause) = (tx.get::<Halted>(id).and_then(|halted| halted.told), cause.or(Some(row.cause)));
    let fact = match obstacle(tx, id, &row) {
        Some(_) if told == Some(row.cause) => None,
        Some(reason) => {
            tx.put(id, Halted { told: Some(row.cause) })?;
            Some(tx.record(id, cause, &Blocked { reason })?)
        }
        None => {
            tx.remove::<Halted>(id);
            // It may have found its way by other means, as one does that pursues another or is placed past the cut.
            let sets_off = told == Some(row.cause) && row.duty != Duty::Hold && !plan::is_interrupted(tx, id);
            (is_steered || sets_off).then(|| tx.record(id, cause, &Rerouted {})).transpose()?
        }
    };
    // A listener may have given it a newer order already.
    if is_steered && live(tx, &id.into()).is_ok_and(|now| now.cause == row.cause) {
        record_order(tx, id, fact.or(cause))?;
    }
    Ok(())
}

/// Whether a timetable may have ways that are no longer the best.
pub(super) fn is_outdated(state: &State, row: &ForceRow) -> bool {
    let news = state.get::<Terrain>(row.location).and_then(|terrain| terrain.news.as_ref());
    news.is_some_and(|news| news.redraws && news.due == state.now())
        && row.schedule(state).is_some_and(|it| it.has_ways() || way::traveller(state, row).mobility.by_road)
}

/// Finds a new way for a force whose way to its goal is cut or barred, and says whether it has another.
fn check(tx: &mut Transaction<'_>, id: Id) -> Result<bool, Refusal> {
    let is_stopped = |tx: &Transaction<'_>, row: &ForceRow| {
        obstacle(tx, id, row).is_some() || cuts::is_cut(tx, id, row, &way::traveller(tx, row))
    };
    let row = row_of(tx, id)?;
    if !is_outdated(tx, &row) && !is_stopped(tx, &row) {
        return Ok(false);
    }
    plan::disturb(tx, id)?;
    let (was_timetabled, row) = (row.schedule(tx).is_some(), row_of(tx, id)?);
    let is_following = plan::follows(tx, id) && tx.get::<HeldErrand>(id).is_none();
    let has_goal = !is_following && (!was_timetabled || is_stopped(tx, &row));
    let Some((old, clock)) = row.plan(id, tx).filter(|_| has_goal) else {
        return Ok(false);
    };
    let (Some(track), at) = (old.track(tx, row.speed), row.position(tx, tx.now())) else { return Ok(false) };
    let course = match track.path.is_loop() {
        true => {
            let way = way::through(
                tx,
                &row,
                &[at].into_iter().chain(track.points_ahead(clock)).collect::<Vec<_>>(),
                true,
            )?;
            way.path(tx).cloned().map(|path| Course::onto(way, &path, at, tx.now()))
        }
        false => Some(Errand::of(tx, id, &row).anew(tx, &row)?),
    };
    let is_same = |new: &Course| match (old.way.barred(), new.way.barred(), new.track(tx, row.speed)) {
        (Some(_), Some(_), _) => !cuts::is_cut(tx, id, &row, &way::traveller(tx, &row)),
        (None, None, Some(new)) => new.points_ahead(tx.now()).eq(track.points_ahead(clock)),
        _ => false,
    };
    let Some(course) = course.filter(|course| !is_same(course)) else { return Ok(false) };
    let course = paced(tx, &row, tx.get::<HeldErrand>(id).map(|aside| &aside.errand), course);
    steer(tx, id, row, Some(course)).map(|()| true)
}

/// Has a force that `was` of another kind go on as its new one does: by the roads that are quickest for that, and round
/// what blocks that.
pub(crate) fn kind_changed(tx: &mut Transaction<'_>, id: Id, was: &Mobility) -> Outcome {
    let is = Mobility::of(tx, row_of(tx, id)?.kind);
    if was.road_speeds != is.road_speeds {
        find_roads_anew(tx, id)?;
    }
    super::check(tx, id)
}

/// Finds each of a force's ways by road again, from where it is.
pub(crate) fn find_roads_anew(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let row = row_of(tx, id)?;
    let is_by_road =
        |errand: &Errand| errand.course.as_ref().is_some_and(|course| matches!(course.way, Way::Road(_)));
    if let Some(HeldErrand { by, errand }) = tx.get::<HeldErrand>(id).filter(|it| is_by_road(&it.errand)) {
        let errand =
            Errand { course: Some(errand.anew(tx, &row)?), clock: tx.now(), post: None, ..errand.clone() };
        tx.put(id, HeldErrand { by: *by, errand })?;
    }
    let Some(errand) = Some(Errand::of(tx, id, &row)).filter(is_by_road) else { return Ok(()) };
    let course = paced(tx, &row, tx.get::<HeldErrand>(id).map(|aside| &aside.errand), errand.anew(tx, &row)?);
    steer(tx, id, row, Some(course))?;
    record_order(tx, id, None)
}

/// A journey that keeps a timetable keeps its pace on the way round a cut.
fn paced(state: &State, row: &ForceRow, journey: Option<&Errand>, course: Course) -> Course {
    let timed = journey.filter(|errand| errand.course.as_ref().is_some_and(|course| course.time().is_some()));
    let time = || {
        let (Rate { mm, ms }, length) =
            (timed?.track(state, row)?.pace.rate, course.way.path(state)?.length().0);
        let time = (u128::from(length) * u128::from(ms)).checked_div(mm.into())?;
        Some(Span(time.clamp(1, Span::MAX.0.into()) as u64))
    };
    let time = time().filter(|_| course.way.barred().is_none() && course.way.graded().is_none());
    Course { detail: time.map(|time| Box::new(Detail::Timed(time))).or(course.detail.clone()), ..course }
}

/// Takes a force off its line at a cut, or out of a zone that it stands in, and says whether it did.
fn leave(tx: &mut Transaction<'_>, id: Id) -> Result<bool, Refusal> {
    let row = row_of(tx, id)?;
    let traveller = way::traveller(tx, &row);
    let (at, errand) = (row.position(tx, tx.now()), Errand::of(tx, id, &row));
    let cut = cuts::on_line(tx, id, &row, &traveller).filter(|&(due, _)| due <= tx.now());
    let (errand, way) = match (cuts::exit(tx, id, &row, &traveller), cut.zip(errand.track(tx, &row))) {
        (Some(exit), _) => (Errand { post: Some(exit), ..errand }, Way::Own(Path::new(&[at, exit], false)?)),
        (_, Some(((_, cut), track))) => {
            let nodes = track.path.nodes();
            let beyond =
                (cut..nodes.len()).chain(if track.path.is_loop() { 1..cut } else { 0..0 }).take(POINTS[0]);
            // On a loop, a point that leads straight back to a cut is no way on.
            let leads_on = |node: usize| {
                let is_near = track.path.is_loop() && at.ground_distance(nodes[node].point).0 < HEADWAY;
                let ahead = track.standing_at(nodes[node].along.into());
                let way = errand.course.as_ref().filter(|_| is_near).map(|course| (&course.way, ahead));
                let next = way.and_then(|way| cuts::first_cut(&traveller, way, tx.now(), true));
                next.is_none_or(|next| next.along - i128::from(ahead.pace.offset) >= HEADWAY.into())
            };
            let is_open = |&node: &usize| {
                traveller.exit(nodes[node].point).is_none()
                    && !is_closed(tx, &row, at, nodes[node].point)
                    && leads_on(node)
            };
            let is_shut =
                !traveller.is_barred(nodes[cut.saturating_sub(1)].point.leg_to(nodes[cut].point)) && cut > 0;
            let way_to = |node: usize| {
                let is_road =
                    is_shut || [at, nodes[node].point].iter().all(|&end| is_on_road(tx, row.location, end));
                let by_road = if is_road { ByRoad::IfAny } else { errand.by_road(tx, &row) };
                way::find(tx, &row, [at, nodes[node].point], by_road, None).map(|way| (node, way))
            };
            let mut best = None;
            for found in beyond.filter(is_open).take(POINTS[1]).map(way_to) {
                let found = found?;
                if found.1.barred().is_none() {
                    best = Some(found);
                    break;
                }
                best.get_or_insert(found);
            }
            let (node, way) = best.map_or_else(|| way_to(cut), Ok)?;
            let course =
                errand.course.as_ref().map(|course| from_node(tx, course, track, node)).transpose()?;
            (Errand { course, clock: tx.now(), post: Some(nodes[node].point), ..errand.clone() }, way)
        }
        _ => return Ok(false),
    };
    let by_road = matches!(way, Way::Road(_)) || errand.by_road;
    let course = paced(tx, &row, Some(&errand), way.at_start(tx));
    let detour = Errand { by_road, ..Errand::new(tx, Duty::MoveTo, Some(course), errand.cause) };
    // It turns off a tick before the point at which the cut leg begins.
    let is_there = |(due, job)| match job {
        motion::Job::Waypoint { index, .. } if due <= tx.now().next() => Some(index),
        _ => None,
    };
    let reached = tx.jobs::<Forces>(id).find_map(is_there);
    plan::disturb(tx, id)?;
    tx.put(id, HeldErrand { by: None, errand })?;
    errand::begin(tx, id, row, detour)?;
    reached.map(|index| tx.record(id, None, &WaypointReached { index })).transpose().map(|_| true)
}

/// Whether a point is on a road that a force may not go onto from where it is.
fn is_closed(state: &State, row: &ForceRow, at: Point, point: Point) -> bool {
    way::traveller(state, row).is_closed_at(at, point) && is_on_road(state, row.location, point)
}

/// The rest of a line from one of its nodes, as of now.
fn from_node(
    state: &State,
    course: &Course,
    Track { path, pace }: Track<'_>,
    node: usize,
) -> Result<Course, Refusal> {
    let along = path.nodes()[node].along;
    if course.time().is_none() {
        return Ok(Course::new(course.way.clone(), path.fold(along.into()), state.now()));
    }
    // The last leg stays, so that what is left still tells the pace.
    let rest: Vec<_> = path.points().skip(node.min(path.count().saturating_sub(2))).collect();
    let rest = Path::new(&rest, false)?;
    let time = |length: u64| {
        Span((u128::from(length) * u128::from(pace.rate.ms) / u128::from(pace.rate.mm.max(1))).max(1) as u64)
    };
    let whole = time(rest.length().0);
    let since = if node + 1 == path.count() {
        crate::Tick(state.now().0.saturating_sub(whole.0))
    } else {
        state.now()
    };
    Ok(Course { detail: Some(Box::new(Detail::Timed(whole))), ..Course::new(Way::Own(rest), 0, since) })
}
