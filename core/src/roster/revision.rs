//! What a force does when its kind, its units, its route or the roads have a new form.

use alloc::vec::Vec;

use super::update::adopt;
use crate::{
    Id, KindSpec, Millimetres, Name, Path, Point, RoadSpec, RoadsSpec, RouteSpec, Span, State, Tick,
    UnitSpec,
    force::{
        Forces, Placed,
        duty::{live, record_order},
        interruption::HeldErrand,
        kind,
        motion::{self, row_of},
        plan,
        row::{Course, ForceRow, Home, Motion, Paused},
        travel,
        way::Way,
    },
    mechanic::{Outcome, Revision, Transaction},
    people,
    presence::flip,
    require,
    route::{Node, Track, path_of},
    terrain::Mobility,
    unit::{Makeup, Part, UnitRow},
};

/// The course that a force is on, and the one that it has put aside.
fn courses<'a>(state: &'a State, id: Id, row: &'a ForceRow) -> [Option<&'a Course>; 2] {
    [row.plan(id, state).map(|it| it.0), state.get::<HeldErrand>(id).and_then(|it| it.errand.course.as_ref())]
}

pub(super) fn prepare(tx: &mut Transaction<'_>, revision: &mut Revision, id: Id) -> Outcome {
    let Some(row) = tx.get::<ForceRow>(id).filter(|row| row.is_live()) else { return Ok(()) };
    let kind = kind::get(tx, row.kind).filter(|it| revision.changes::<KindSpec>(Id::named(&it.name)));
    let kind = kind.map(|kind| (kind.clone(), Mobility::of(tx, row.kind).clone()));
    let is_changed = |part: &Part| revision.changes::<UnitSpec>(part.unit);
    let units = row.makeup(id, tx).is_some_and(|it| {
        it.parts.iter().any(is_changed) || it.line.is_some_and(|it| revision.changes::<UnitSpec>(it))
    });
    let roads = revision.changes::<RoadsSpec>(row.location) || revision.changes_any::<RoadSpec>();
    let is_redrawn = |route: &Id| revision.changes::<RouteSpec>(*route);
    let plans_route =
        plan::steps_of(tx, id).1.iter().filter_map(|step| step.route_id()).any(|it| is_redrawn(&it));
    if kind.is_some() || units || roads || plans_route {
        plan::disturb(tx, id)?;
    }

    let row = row_of(tx, id)?;
    let courses = courses(tx, id, &row);
    // A way by road is stored as its turns, which only the old roads can read.
    let by_road = |course: &&Course| matches!(course.way, Way::Road(_)) && course.way.path(tx).is_some();
    let refinds = roads && courses.into_iter().flatten().filter(by_road).count() > 0;
    let routes = courses.map(|course| course?.route().filter(is_redrawn));
    let home = tx.get::<Home>(id).and_then(|home| home.patrol).filter(|(route, _)| is_redrawn(route));
    let is_new = |course: &&Course| tx.get::<Home>(id).is_none() && tx.now() <= course.since + Span(1);
    if let Some(course) = row.course().filter(|_| routes[0].is_some()).filter(is_new).cloned() {
        revision.afterwards(move |tx| start_anew(tx, id, course));
    } else if routes != [None; 2] || home.is_some() {
        leave_routes(tx, id, routes)?;
        revision.afterwards(move |tx| if_live(tx, id, |tx| join_routes(tx, id, routes)));
    }
    if kind.is_some() || units || refinds {
        revision.afterwards(move |tx| {
            if_live(tx, id, |tx| if refinds { travel::find_roads_anew(tx, id) } else { Ok(()) })?;
            if_live(tx, id, |tx| if units { recrew(tx, id) } else { Ok(()) })?;
            if_live(tx, id, |tx| {
                kind.map_or(Ok(()), |(kind, mobility)| adopt(tx, id, row.kind, (&kind, &mobility)))
            })
        });
    }
    Ok(())
}

/// A listener to an earlier change may have done away with it.
fn if_live(tx: &mut Transaction<'_>, id: Id, work: impl FnOnce(&mut Transaction<'_>) -> Outcome) -> Outcome {
    if live(tx, &Name::from(id)).is_ok() { work(tx) } else { Ok(()) }
}

/// A force that has yet to set off begins where its offset is on the new line.
fn start_anew(tx: &mut Transaction<'_>, id: Id, course: Course) -> Outcome {
    let Some(path) = course.way.path(tx) else { return Ok(()) };
    let course = Course::new(course.way.clone(), path.fold(course.offset.into()), course.since);
    let row = ForceRow { motion: Motion::Moving(course), ..row_of(tx, id)? };
    let placed = Placed { at: row.position(tx, tx.now()), location: row.location };
    tx.cancel::<Forces>(id, |_| true);
    motion::start(tx, id, row)?;
    let placed = tx.record(id, None, &placed)?;
    if_live(tx, id, |tx| record_order(tx, id, Some(placed)))
}

/// Gives a force the old line of each route as a way of its own, so that it is still where it was once that is gone.
fn leave_routes(tx: &mut Transaction<'_>, id: Id, routes: [Option<Id>; 2]) -> Outcome {
    let [own, aside] = routes.map(|route| path_of(tx, route?).cloned().map(Way::Own));
    let give = |course: Option<&mut Course>, way: &Option<Way>| {
        course.zip(way.clone()).into_iter().for_each(|(course, way)| course.way = way);
    };
    let mut row = row_of(tx, id)?;
    tx.put(id, Home::of(id, &row, tx))?;
    if let Motion::Moving(course) = &mut row.motion {
        give(Some(course), &own);
    }
    give(tx.edit(id).and_then(|paused: &mut Paused| paused.course.as_mut()), &own);
    give(tx.edit(id).and_then(|aside: &mut HeldErrand| aside.errand.course.as_mut()), &aside);
    tx.put(id, row)
}

/// The course that leads from a place on a route's old line to its new one, by the end of the nearest leg. Of legs that are
/// as near, as on a way there and back, it takes the one that is about as far along.
fn joining(route: Id, path: &Path, (old, clock): (Track<'_>, Tick), from: Point) -> Course {
    let is_ahead =
        |point: usize| old.path.nodes().get(point).is_some_and(|it| old.pace.along(clock) < it.along.into());
    // One that is still on its way to the route makes for the same point.
    if let Some(point) =
        old.pace.lead.map(|lead| lead.point as usize).filter(|&it| it < path.count() && is_ahead(it))
    {
        return Course::joining(Way::Route(route), path, from, point, clock);
    }
    let along = old.path.fold(old.pace.along(clock));
    let off = |(leg, _): &(&[Node], usize)| {
        let metres = from.ground_distance(from.nearest_between([leg[0].point, leg[1].point])).0 / 1000;
        (metres, along.abs_diff(along.clamp(leg[0].along, leg[1].along)))
    };
    let end = path.nodes().windows(2).zip(1..).min_by_key(off).map_or(0, |(_, end)| end % path.count());
    Course::joining(Way::Route(route), path, from, end, clock)
}

fn join_routes(tx: &mut Transaction<'_>, id: Id, [own, aside]: [Option<Id>; 2]) -> Outcome {
    let row = row_of(tx, id)?;
    if let Some((route, offset)) = tx.get::<Home>(id).and_then(|home| home.patrol)
        && let Some(path) = path_of(tx, route)
    {
        let offset = Millimetres(path.fold(offset.0.into()));
        tx.put(id, Home { at: path.at(offset), patrol: Some((route, offset)) })?;
    }
    if let Some(((route, path), old)) =
        aside.and_then(|it| Some((it, path_of(tx, it)?))).zip(tx.get::<HeldErrand>(id))
    {
        let (mut new, clock) = (old.clone(), old.errand.clock);
        new.errand.course = old
            .errand
            .track(tx, &row)
            .map(|track| joining(route, path, (track, clock), track.position(clock)));
        tx.put(id, new)?;
    }
    if let Some(((route, path), old)) =
        own.and_then(|it| Some((it, path_of(tx, it)?))).zip(row.planned_track(id, tx))
    {
        let course = Course { since: tx.now(), ..joining(route, path, old, row.position(tx, tx.now())) };
        course.validate(id, &row, tx.now(), tx)?;
        motion::steer(tx, id, row, Some(course))?;
        plan::disturb(tx, id)?;
        record_order(tx, id, None)?;
    }
    Ok(())
}

/// Keeps a force's people and vehicles, in crews of the new sizes. Those who have no place then have no type.
fn recrew(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some(old) = Makeup::of(tx, id) else { return Ok(()) };
    let spec = |unit| tx.get(unit).map(|UnitRow(spec)| (spec.crew, spec.vehicle));
    let resized = |part: &Part| {
        let (crew, vehicle) = spec(part.unit).unwrap_or((part.crew, part.vehicle));
        let people = part.people.min(part.count.saturating_mul(crew));
        let (count, unit) = (part.count, || tx.quoted(part.unit));
        require!(vehicle || people >= count, "malformed", "its {count} of {} have {people} people", unit());
        Ok(Part { crew, vehicle, people, ..*part })
    };
    let parts = old.parts.iter().map(resized).collect::<Result<Vec<_>, crate::Refusal>>()?;
    let line = old.line.filter(|&line| spec(line) == Some((1, false)));
    Makeup { parts, line, ..old.clone() }.store(tx, id)?;
    people::check_room(tx, id)?;
    people::refit(tx, id, true, None)?;
    flip::tell_count(tx, id, true, None)
}
