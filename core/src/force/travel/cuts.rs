//! Where a course is cut.
//!
//! Most courses only have a goal, and are found anew as soon as any of their way is cut. A route or a journey has a *line*,
//! which it keeps to until it comes to the leg that is cut.

use farfield_scheduler::Tick;

use crate::{
    Id, State,
    force::{
        duty::is_on_its_line,
        interruption::HeldErrand,
        plan::{self, Schedule},
        row::{Course, ForceRow},
        way::Way,
    },
    route::{Leg, Sighting, Track},
    terrain::Traveller,
};

/// Whether a force's course is a line.
pub(super) fn has_line(state: &State, id: Id, row: &ForceRow, course: &Course) -> bool {
    is_on_its_line(state, id, row) || (course.route().is_some() && !plan::follows(state, id))
}

/// The first leg of a way that is cut. Closures count wherever it runs along a road, if it `heeds` them.
pub(crate) fn first_cut(
    traveller: &Traveller<'_>,
    (way, track): (&Way, Track<'_>),
    clock: Tick,
    heeds: bool,
) -> Option<Sighting> {
    let roads = if let Way::Road(way) = way { Some(way.road_legs()) } else { None };
    let is_cut = |leg: Leg, node: u32| match &roads {
        Some(roads) if node == roads.start => {
            traveller.is_closed_at(leg.position(), leg.to) || traveller.is_barred(leg)
        }
        Some(roads) if node > roads.start && node <= roads.end => {
            traveller.is_closed(leg) || traveller.is_barred(leg) || traveller.is_gone(leg)
        }
        None if heeds => traveller.is_cut(leg),
        _ => traveller.is_barred(leg),
    };
    let may_be_gone = roads.is_some() && traveller.has_lost_roads();
    let clearance = |at| if may_be_gone { 0 } else { traveller.clearance(at) };
    let may_be_cut = may_be_gone || traveller.has_obstacles();
    may_be_cut
        .then(|| track.scan(clock, clearance, |leg, node| is_cut(leg, node as u32).then_some(leg.done)))?
}

/// Whether a step of a timetable has its way cut, or stands in a zone that blocks it.
pub(crate) fn is_timetable_cut(state: &State, traveller: &Traveller<'_>, schedule: Schedule<'_>) -> bool {
    let mut is_cut = false;
    schedule.each_step(|timed, _| {
        let course = timed.course(timed.began);
        is_cut = is_cut
            || match course.as_ref().and_then(|course| Some((&course.way, course.track(state, timed.speed)?)))
            {
                Some(way) => first_cut(traveller, way, timed.began, !timed.step.travels()).is_some(),
                None => traveller.exit(timed.from).is_some(),
            };
    });
    is_cut
}

/// Whether a force that has a goal or a timetable must think again.
pub(super) fn is_cut(state: &State, id: Id, row: &ForceRow, traveller: &Traveller<'_>) -> bool {
    if let Some(schedule) = row.schedule(state) {
        return is_timetable_cut(state, traveller, schedule);
    }
    let Some(((course, clock), (track, _))) = row.plan(id, state).zip(row.planned_track(id, state)) else {
        return false;
    };
    match course.way {
        Way::Barred(_) => traveller.exit(track.path.end()).is_some(),
        _ if has_line(state, id, row, course) => false,
        _ => first_cut(traveller, (&course.way, track), clock, row.by_road || plan::follows(state, id))
            .is_some(),
    }
}

/// When a force must leave its line, and the node that ends the leg that is cut.
pub(super) fn on_line(
    state: &State,
    id: Id,
    row: &ForceRow,
    traveller: &Traveller<'_>,
) -> Option<(Tick, usize)> {
    let (course, clock) = row.plan(id, state).filter(|(course, _)| has_line(state, id, row, course))?;
    let track = course.track(state, row.speed)?;
    if row.paused {
        // The host may be quick, so it is told a leg ahead.
        let (here, nodes) = (track.standing_at(track.pace.along(clock)), track.path.nodes());
        let mut ahead = here.corners_ahead().take(2).enumerate();
        let leg = |legs, node: usize| {
            if legs == 0 { here.leg(clock) } else { nodes[node - 1].point.leg_to(nodes[node].point) }
        };
        return ahead
            .find(|&(legs, (node, _))| traveller.is_cut(leg(legs, node)))
            .map(|(_, (node, _))| (state.now(), node));
    }
    let Sighting { along, node } = first_cut(traveller, (&course.way, track), clock, true)?;
    let comes = track.pace.reaches(along).filter(|_| track.pace.rate.mm > 0)?;
    Some((Tick(comes.0.saturating_sub(1)).max(state.now()), node))
}

/// Where a force that holds of its own accord must go, to be out of a zone that blocks it.
pub(super) fn exit(state: &State, id: Id, row: &ForceRow, traveller: &Traveller<'_>) -> Option<crate::Point> {
    let holds = row.strength > 0
        && !row.moves()
        && !row.paused
        && !row.on_journey
        && state.get::<HeldErrand>(id).is_none();
    holds.then(|| traveller.exit(row.position(state, state.now())))?
}

pub(super) fn next(state: &State, id: Id, row: &ForceRow, traveller: &Traveller<'_>) -> Option<Tick> {
    let leaves = exit(state, id, row, traveller).map(|_| state.now());
    leaves.or_else(|| on_line(state, id, row, traveller).filter(|_| !state.is_frozen(id)).map(|(due, _)| due))
}
