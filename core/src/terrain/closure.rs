//! Closures: circles in which nothing enters the roads.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Change, change, check_location, location_of};
use crate::{
    Command, Id, Mechanics, Millimetres, Name, Point, Spot, State,
    boxes::{Bounds, BoxTree},
    codec,
    mechanic::{Action, Event, Outcome, Record, Role, Transaction},
    require,
};

/// Closes the roads inside a circle. Nothing enters them, and a force that is inside may leave. Closing again under the
/// same id moves the circle.
///
/// ```
/// use farfield_core::{CloseRoad, Command};
/// let blown: Command = CloseRoad::new("north-bridge", [4200.0, 900.0], 30.0).into();
/// let mended = Command::open_road("north-bridge");
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CloseRoad {
    id: Name,
    at: Spot,
    radius: Millimetres,
    location: Option<Name>,
}

impl CloseRoad {
    /// A closure of so many metres about a point. Closures have ids of their own, which may be used again.
    #[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
    pub fn new(id: impl Into<Name>, at: impl Into<Spot>, radius_m: f64) -> CloseRoad {
        CloseRoad { id: id.into(), at: at.into(), radius: Millimetres::from_metres(radius_m), location: None }
    }

    /// Its location. Without one it is that of the settlement or place that it is at, or the default one.
    #[must_use]
    pub fn location(self, location: impl Into<Name>) -> CloseRoad {
        CloseRoad { location: Some(location.into()), ..self }
    }
}

fn check_radius(radius: Millimetres) -> Outcome {
    require!(radius.0 > 0, "malformed", "its radius must be at least 0.001 m");
    radius.check("its radius")
}

impl Action for CloseRoad {
    const NAME: &'static str = "ff_close_road";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.location.iter().try_for_each(Name::check).and(self.at.check()).and(check_radius(self.radius))
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let asked = self.location.as_ref().map(|it| location_of(tx, Some(it))).transpose()?;
        let (id, (location, at)) = (tx.remember(&self.id)?, self.at.resolve(tx, asked)?);
        let (new, fact) = (Closure { location, at, radius: self.radius }, tx.next_fact());
        match tx.get::<Closure>(id).copied() {
            Some(old) if old == new => return Ok(()),
            Some(old) => {
                change(tx, old.location, (&[Change::Opens], fact), |it| it.derived.forget_closures())?
            }
            None => {}
        }
        tx.put(id, new)?;
        change(tx, location, (&[Change::Near(new.bounds())], fact), |it| it.derived.forget_closures())?;
        tx.record(id, None, &RoadClosed { at, radius_m: self.radius }).map(drop)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct OpenRoad {
    id: Name,
}

impl Action for OpenRoad {
    const NAME: &'static str = "ff_open_road";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let location = tx.find::<Closure>("closure", &self.id)?.location;
        tx.remove::<Closure>(self.id.id());
        change(tx, location, (&[Change::Opens], tx.next_fact()), |it| it.derived.forget_closures())?;
        tx.record(self.id.id(), None, &RoadOpened {}).map(drop)
    }
}

impl Command {
    /// Takes a [closure](CloseRoad) away. Forces that it blocked set off again.
    pub fn open_road(id: impl Into<Name>) -> Command {
        Command::new(OpenRoad { id: id.into() })
    }
}

/// The roads inside a circle were closed. Its subject is the closure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RoadClosed {
    /// The middle of the circle.
    pub at: Point,
    /// Its radius.
    pub radius_m: Millimetres,
}

impl Event for RoadClosed {
    const NAME: &'static str = "ff_road_closed";
}

/// A closure was taken away.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RoadOpened {}

impl Event for RoadOpened {
    const NAME: &'static str = "ff_road_opened";
}

/// A closure, as [`State::closures`] gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Closure {
    /// Its location.
    #[serde(with = "codec::location")]
    pub location: Id,
    /// The middle of its circle.
    pub at: Point,
    /// Its radius over the ground.
    pub radius: Millimetres,
}

impl Closure {
    fn bounds(&self) -> Bounds {
        Bounds::about(self.at, self.radius.0)
    }

    fn has(&self, point: Point) -> bool {
        self.at.ground_distance_squared(point) < self.radius.squared()
    }
}

impl Record for Closure {
    const FAMILY: &'static str = "ff_terrain.closure";
    const ROLE: Role = Role::Apart;

    fn validate(&self, _: Id, state: &State) -> Outcome {
        check_location(state, self.location).and(self.at.check()).and(check_radius(self.radius))
    }

    fn location(&self) -> Option<Id> {
        Some(self.location)
    }
}

/// Those of one location.
pub(super) struct Closures {
    all: Vec<Closure>,
    tree: BoxTree,
}

impl Closures {
    pub(super) fn of(state: &State, location: Id) -> Option<Closures> {
        let all: Vec<_> =
            state.all::<Closure>().map(|(_, &it)| it).filter(|it| it.location == location).collect();
        (!all.is_empty()).then(|| Closures { tree: BoxTree::of(all.iter().map(Closure::bounds)), all })
    }

    pub(super) fn may_cut(&self, bounds: Bounds) -> bool {
        self.tree.any(&|it| it.overlaps(bounds), &mut |_| true)
    }

    /// Whether a leg enters a closure, at a point that `counts`. That is its point nearest to the middle.
    pub(super) fn is_entered(&self, leg: [Point; 2], counts: impl Fn(Point) -> bool) -> bool {
        self.is_entered_from(leg[0], leg, counts)
    }

    /// The same for one that comes to the leg from elsewhere.
    pub(super) fn is_entered_from(
        &self,
        from: Point,
        leg: [Point; 2],
        counts: impl Fn(Point) -> bool,
    ) -> bool {
        let bounds = Bounds::of(leg);
        self.tree.any(&|it| it.overlaps(bounds), &mut |closure| {
            let closure = &self.all[closure];
            let nearest = closure.at.nearest_between(leg);
            !closure.has(from) && (closure.has(nearest) || closure.has(leg[1])) && counts(nearest)
        })
    }

    /// How far a point may go any way and enter none.
    pub(super) fn clearance(&self, point: Point) -> u64 {
        self.tree.nearest(point, u128::MAX, &mut |closure| self.all[closure].bounds().gap(point)).isqrt()
            as u64
    }
}
