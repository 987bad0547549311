//! The definition of a route, which may be a timed way between two settlements.

use alloc::{vec, vec::Vec};

use farfield_scheduler::Span;
use serde::{Deserialize, Serialize};

use super::{Link, Stretch};
use crate::{
    FactId, Id, Name, Path, Point, Refusal, codec,
    mechanic::{Definition, Outcome, Transaction},
    place::SettlementRow,
    require,
    route::RouteRow,
};

fn location_of(tx: &mut Transaction<'_>, name: &Option<Name>) -> Result<Id, Refusal> {
    name.as_ref().map_or(Ok(Id::DEFAULT_LOCATION), |name| tx.remember(name))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct StretchSpec {
    location: Option<Name>,
    #[serde(with = "codec::points")]
    points: Vec<Point>,
    duration: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Timetable {
    from: Name,
    to: Name,
    duration: Span,
}

/// A new route: a line for forces and observers to follow, or a timed way between two settlements.
///
/// ```
/// use farfield_core::{RouteSpec, Span};
/// let beat = RouteSpec::new("harbour-loop", [[0.0, 0.0], [400.0, 0.0], [400.0, 300.0]]).looped();
/// let road = RouteSpec::between("mill-road", "mill", "market", Span::from_hours(2));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RouteSpec {
    id: Name,
    #[serde(with = "codec::points")]
    points: Vec<Point>,
    looped: bool,
    location: Option<Name>,
    timetable: Option<Timetable>,
    stretches: Vec<StretchSpec>,
}

impl RouteSpec {
    /// An open route through these points.
    pub fn new(id: impl Into<Name>, points: impl IntoIterator<Item: Into<Point>>) -> RouteSpec {
        let points = points.into_iter().map(Into::into).collect();
        RouteSpec {
            id: id.into(),
            points,
            looped: false,
            location: None,
            timetable: None,
            stretches: Vec::new(),
        }
    }

    /// A route that a [`Depart`](crate::Depart) travels either way in this time. Its line is straight
    /// unless it is given points. If its ends are in two locations and it has no stretches, a
    /// traveller stands at the end that it leaves from until it arrives.
    pub fn between(
        id: impl Into<Name>,
        from: impl Into<Name>,
        to: impl Into<Name>,
        duration: Span,
    ) -> RouteSpec {
        let timetable = Some(Timetable { from: from.into(), to: to.into(), duration });
        RouteSpec { timetable, ..RouteSpec::new(id, [] as [Point; 0]) }
    }

    /// The points that a route between settlements passes on its way.
    #[must_use]
    pub fn through(self, points: impl IntoIterator<Item: Into<Point>>) -> RouteSpec {
        RouteSpec { points: points.into_iter().map(Into::into).collect(), ..self }
    }

    /// Adds the next stretch of a route between settlements, with its own location, line and time.
    /// The times must add up to the route's.
    #[must_use]
    pub fn stretch(
        mut self,
        location: Option<Name>,
        points: impl IntoIterator<Item: Into<Point>>,
        duration: Span,
    ) -> RouteSpec {
        self.stretches.push(StretchSpec {
            location,
            points: points.into_iter().map(Into::into).collect(),
            duration,
        });
        self
    }

    /// Closes it from its last point to its first.
    #[must_use]
    pub fn looped(self) -> RouteSpec {
        RouteSpec { looped: true, ..self }
    }

    /// Its location.
    #[must_use]
    pub fn location(self, location: impl Into<Name>) -> RouteSpec {
        RouteSpec { location: Some(location.into()), ..self }
    }

    fn link(
        &self,
        tx: &mut Transaction<'_>,
        Timetable { from, to, duration }: &Timetable,
    ) -> Result<Link, Refusal> {
        let [start, end] = [from, to]
            .map(|name| tx.find::<SettlementRow>("settlement", name).map(|row| (row.location, row.at)));
        let (start, end) = (start?, end?);
        let here = self.location.as_ref().is_none_or(|location| location.id() == start.0);
        require!(here, "other_location", "settlement {} is in another location", from.quoted());
        let mut stretches = Vec::new();
        for StretchSpec { location, points, duration } in &self.stretches {
            let location = location_of(tx, location)?;
            stretches.push(Stretch { location, path: Path::new(points, false)?, duration: *duration });
        }
        if stretches.is_empty() {
            let mut line = vec![start.1];
            line.extend(self.points.iter().copied().chain((start.0 == end.0).then_some(end.1)));
            line.dedup();
            stretches.push(Stretch {
                location: start.0,
                path: Path::new(&line, false)?,
                duration: *duration,
            });
        }
        let link = Link { ends: [from.id(), to.id()], stretches };
        require!(
            link.duration() == *duration,
            "malformed",
            "its stretches take {}, and it takes {duration}",
            link.duration()
        );
        Ok(link)
    }
}

impl Definition for RouteSpec {
    const KIND: &'static str = "route";
    const STAGE: u8 = 50;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        self.location.iter().try_for_each(Name::check)?;
        let Some(Timetable { from, to, .. }) = &self.timetable else {
            require!(
                self.stretches.is_empty(),
                "malformed",
                "only a route between settlements has stretches"
            );
            return Path::check(&self.points);
        };
        require!(!self.looped, "malformed", "a route between settlements cannot be a loop");
        require!(
            self.points.is_empty() || self.stretches.is_empty(),
            "malformed",
            "it takes points or stretches, not both"
        );
        require!(
            self.stretches.len() <= Link::MAX_STRETCHES,
            "malformed",
            "it takes at most {} stretches",
            Link::MAX_STRETCHES
        );
        self.stretches
            .iter()
            .flat_map(|stretch| &stretch.location)
            .chain([from, to])
            .try_for_each(Name::check)?;
        self.stretches.iter().try_for_each(|stretch| Path::check(&stretch.points))?;
        self.points.iter().try_for_each(|point| point.check())
    }

    fn is_played(&self, state: &crate::State) -> bool {
        state.has_had(self.id.id()) && !state.exists(self.id.id())
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Outcome {
        tx.vacate::<RouteRow>(self.id.id(), "the route").and(tx.vacate::<Link>(self.id.id(), "the route"))?;
        let Some(timetable) = &self.timetable else {
            let location = location_of(tx, &self.location)?;
            return tx.put(self.id.id(), RouteRow { location, path: Path::new(&self.points, self.looped)? });
        };
        let link = self.link(tx, timetable)?;
        tx.put(
            self.id.id(),
            RouteRow { location: link.stretches[0].location, path: link.stretches[0].path.clone() },
        )?;
        tx.put(self.id.id(), link)
    }
}
