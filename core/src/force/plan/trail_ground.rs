//! What the ground does to following: it cuts the leader's way for the follower, and changes the speeds of both.

use alloc::vec::Vec;

use super::follow::corners;
use crate::{
    Millimetres, Path, Point, Refusal, Speed, State,
    force::{
        road_way::Limit,
        row::ForceRow,
        travel::first_cut,
        way::{self, Way},
    },
    route::Rate,
    terrain::{ByRoad, Mobility, Terrain, is_on_road},
};

/// A follower looks so many legs ahead for a road of another speed.
const LEGS: usize = 32;

/// How much of its leader's present course a follower can take as one.
#[derive(Clone, Copy)]
pub(super) struct Stint {
    /// How many corners come before the leader's speed changes or its way is cut for the follower, if either happens.
    pub(super) corners: Option<usize>,
    /// The leader's over the ground, if that is not its course's.
    pub(super) rate: Option<Rate>,
}

impl Stint {
    pub(super) fn of(state: &State, follower: &ForceRow, leader: &ForceRow) -> Stint {
        let (now, Some((course, track))) = (state.now(), leader.course().zip(leader.track(state).ok()))
        else {
            return Stint { corners: None, rate: None };
        };
        let run = course.run_at(state, now).filter(|_| course.time().is_none());
        let traveller = (state.count::<Terrain>() > 0).then(|| way::traveller(state, follower));
        let cut = traveller.and_then(|traveller| first_cut(&traveller, (&course.way, track), now, true));
        let before =
            |node| track.standing_at(track.pace.along(now)).corners_ahead().position(|(at, _)| at == node);
        let ends = [run.map(|(last, _)| last + 1), cut.map(|cut| cut.node)];
        Stint {
            corners: ends.into_iter().flatten().filter_map(before).min(),
            rate: run.map(|(_, speed)| Rate { mm: speed.0.into(), ms: 1000 }),
        }
    }
}

/// The points between a follower and its leader. If they are cut, it takes its own way instead, or is barred. So does one
/// that goes by road, while it has no trail of the leader's to take.
pub(super) fn cleared(
    state: &State,
    row: &ForceRow,
    (trail, is_new): (Vec<Point>, bool),
) -> Result<Result<Vec<Point>, Way>, Refusal> {
    let traveller = (state.count::<Terrain>() > 0).then(|| way::traveller(state, row));
    let is_cut = traveller
        .is_some_and(|it| it.has_obstacles() && trail.windows(2).any(|leg| it.is_cut(leg[0].leg_to(leg[1]))));
    let (&[at, .., leader], true) = (&trail[..], is_cut || (is_new && Mobility::of(state, row.kind).by_road))
    else {
        return Ok(Ok(trail));
    };
    let is_road = [at, leader].iter().all(|&end| is_on_road(state, row.location, end));
    let way = way::find(
        state,
        row,
        [at, leader],
        if is_road { ByRoad::IfAny } else { way::as_ordered(state, row, false) },
        None,
    )?;
    Ok(way.path(state).filter(|_| way.barred().is_none()).map(|path| path.points().collect()).ok_or(way))
}

/// How fast a follower with this speed of its own can go from a place of its line, and for how many millimetres.
pub(super) fn top_speed(
    state: &State,
    row: &ForceRow,
    own: Speed,
    line: &Path,
    from: u64,
) -> (Speed, Option<u64>) {
    if Mobility::of(state, row.kind).road_speeds.is_empty() {
        return (own, None);
    }
    let traveller = way::traveller(state, row);
    let (mut at, mut length, mut first) = (line.at(Millimetres(from)), 0, None);
    for (corner, legs) in corners(line, from, u64::MAX).zip(0..) {
        let speed = Limit::new(own, traveller.speed, false).on(traveller.listed_speed_on([at, corner]));
        // What rounding has left of a leg says nothing of the road.
        if first.is_some() || at.leg_length(corner) > 100 {
            let first = *first.get_or_insert(speed);
            if speed != first || legs >= LEGS {
                return (first, Some(length));
            }
        }
        (length, at) = (length + at.leg_length(corner), corner);
    }
    (first.unwrap_or(own), None)
}
