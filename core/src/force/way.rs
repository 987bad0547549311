//! The line that a course follows, and finding one for a force.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{
    kind, plan,
    road_way::{Limit, RoadWay},
    row::{Course, ForceRow},
};
use crate::{
    Id, Path, Point, Refusal, Speed, State,
    route::{Node, Pace, Track, path_of},
    terrain::{ByRoad, Line, Mobility, Obstacle, Terrain, Traveller},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Way {
    Route(Id),
    Own(Path),
    Road(RoadWay),
    Barred(Box<Barred>),
}

/// No way leads to its goal now. It keeps its order, and never arrives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Barred {
    /// Where it stands, or its way out of a zone.
    path: Path,
    pub(crate) goal: Point,
    pub(crate) by_road: ByRoad,
    pub(crate) obstacle: Obstacle,
}

impl Way {
    /// The track of a force at this pace. A graded way has a rate of its own.
    #[inline]
    pub(crate) fn track<'a>(&'a self, state: &'a State, mut pace: Pace) -> Option<Track<'a>> {
        let path = match self {
            Way::Route(route) => path_of(state, *route)?,
            Way::Own(path) => path,
            Way::Barred(barred) => &barred.path,
            Way::Road(way) => {
                let (path, rate) = way.path(state)?;
                pace.rate.mm = rate.map_or(pace.rate.mm, |rate| rate.0.into());
                path
            }
        };
        Some(Track { path, pace })
    }

    pub(crate) fn path<'a>(&'a self, state: &'a State) -> Option<&'a Path> {
        self.track(state, Pace::new(0, state.now(), Speed(0))).map(|track| track.path)
    }

    #[inline]
    pub(crate) fn barred(&self) -> Option<&Barred> {
        if let Way::Barred(barred) = self { Some(barred) } else { None }
    }

    #[inline]
    pub(crate) fn graded(&self) -> Option<&RoadWay> {
        if let Way::Road(way) = self { way.limit().map(|_| way) } else { None }
    }

    /// Where it is meant to lead.
    #[inline]
    pub(crate) fn goal(&self, state: &State) -> Option<Point> {
        self.barred().map(|barred| barred.goal).or_else(|| Some(self.path(state)?.end()))
    }

    /// Refuses an order that has no way, closures aside.
    #[inline]
    pub(crate) fn or_refuse(self, place: impl FnOnce() -> String) -> Result<Way, Refusal> {
        let Some(Barred { path, obstacle, .. }) = self.barred().filter(|it| it.obstacle != Obstacle::Closed)
        else {
            return Ok(self);
        };
        let between = format!("from {:?} to {}", path.nodes()[0].point.metres(), place());
        Err(match obstacle {
            Obstacle::NoWay => Refusal::new("no_way", format_args!("zones block every way {between}")),
            _ => Refusal::new("no_road", format_args!("no road leads {between}")),
        })
    }

    pub(crate) fn at_start(self, state: &State) -> Course {
        Course::new(self, 0, state.now())
    }
}

pub(crate) fn traveller<'a>(state: &'a State, row: &ForceRow) -> Traveller<'a> {
    kind::traveller(state, row.kind, row.location, row.traits.moves())
}

/// The speed that a force has now.
pub(crate) fn limit(state: &State, id: Id, row: &ForceRow) -> Limit {
    let of_kind = kind::get(state, row.kind).map_or(row.speed, |kind| kind.speed);
    Limit::new(row.speed, of_kind, plan::has_pace(state, id))
}

/// How a force goes where an order or a step sends it.
#[inline]
pub(crate) fn as_ordered(state: &State, row: &ForceRow, by_road: bool) -> ByRoad {
    ByRoad::as_ordered(Mobility::of(state, row.kind), by_road)
}

/// A force's way between two points, which is barred if there is none. It is graded for a step's speed if one is given.
#[inline]
pub(crate) fn find(
    state: &State,
    row: &ForceRow,
    ends: [Point; 2],
    by_road: ByRoad,
    pace: Option<Speed>,
) -> Result<Way, Refusal> {
    if by_road == ByRoad::No && state.count::<Terrain>() == 0 {
        return Path::line(ends).map(Way::Own);
    }
    let traveller = traveller(state, row);
    let limit = Limit::new(pace.unwrap_or(row.speed), traveller.speed, pace.is_some());
    find_for(&traveller, row.location, ends, by_road, limit)
}

pub(crate) fn find_for(
    traveller: &Traveller<'_>,
    location: Id,
    [from, to]: [Point; 2],
    by_road: ByRoad,
    limit: Limit,
) -> Result<Way, Refusal> {
    match traveller.way(from, to, by_road) {
        Ok(Line { nodes, on_road: Some(road) }) => RoadWay::new(location, nodes, road, limit).map(Way::Road),
        Ok(Line { nodes, on_road: None }) => Path::measured(&nodes).map(Way::Own),
        Err(obstacle) => barred(traveller, [from, to], by_road, obstacle),
    }
}

fn barred(
    traveller: &Traveller<'_>,
    [from, goal]: [Point; 2],
    by_road: ByRoad,
    obstacle: Obstacle,
) -> Result<Way, Refusal> {
    let path = Path::new(&[from].into_iter().chain(traveller.exit(from)).collect::<Vec<_>>(), false)?;
    let by_road = if by_road == ByRoad::Must { ByRoad::Keeps } else { by_road };
    Ok(Way::Barred(Box::new(Barred { path, goal, by_road, obstacle })))
}

/// The way through these points in turn, round whatever is between them. It leaves out those that it cannot come to, but
/// for the last of an open way.
pub(crate) fn through(state: &State, row: &ForceRow, points: &[Point], looped: bool) -> Result<Way, Refusal> {
    let traveller =
        (state.count::<Terrain>() > 0).then(|| traveller(state, row)).filter(Traveller::has_barriers);
    let (Some(traveller), &[from, .., goal]) = (traveller, points) else {
        return Path::new(points, looped).map(Way::Own);
    };
    Path::check(points)?;
    let (mut line, start) = (Vec::new(), traveller.exit(from).filter(|_| looped).unwrap_or(from));
    Node::add(&mut line, start);
    for &point in points[1..].iter().chain(looped.then_some(&start)) {
        match line.last().filter(|last| !traveller.is_barred(last.point.leg_to(point))) {
            Some(_) => Node::add(&mut line, point),
            None => _ = traveller.go_round(&mut line, point),
        }
    }
    let mut points: Vec<_> = line.iter().map(|node| node.point).collect();
    if !looped && points.last() != Some(&goal) {
        return barred(&traveller, [from, goal], ByRoad::No, Obstacle::NoWay);
    }
    points.truncate((points.len() - usize::from(looped)).max(1));
    Path::new(&points, looped).map(Way::Own)
}

/// The same course from now on, graded for the speed that the force has now.
#[inline]
pub(crate) fn regraded(state: &State, id: Id, row: &ForceRow, course: Course) -> Result<Course, Refusal> {
    let stale = course
        .way
        .graded()
        .filter(|way| course.time().is_none() && way.limit() != Some(limit(state, id, row)));
    let (Some(old), now) = (stale, state.now()) else { return Ok(course) };
    let Some(track) = course.track(state, row.speed) else { return Ok(course) };
    let way = Way::Road(old.regraded(track.path, limit(state, id, row))?);
    let Some(path) = way.path(state).cloned() else { return Ok(course) };
    let (leg, next) = (track.leg(now), track.next_point(now).unwrap_or(path.count() - 1));
    if track.pace.lead.is_some() || next == 0 {
        return Ok(Course::joining(way, &path, leg.position(), next, now));
    }
    let [from, to] = [next - 1, next].map(|node| u128::from(path.nodes()[node].along));
    let left = (to - from) * u128::from(leg.length - leg.done) / u128::from(leg.length.max(1));
    Ok(Course::new(way, (to - left) as u64, now))
}
