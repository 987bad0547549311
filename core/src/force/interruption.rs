//! Taking a force from its order and giving it back: the one way in which a mechanic stops or borrows a force.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{
    Duty,
    duty::{live, record_order},
    errand::{self, Errand, StandingOrder},
    plan,
    row::{Course, ForceRow, Home},
    way::{self, Way},
};
use crate::{
    FactId, Id, Point, Refusal, State,
    mechanic::{Outcome, Record, Transaction},
};

/// What has taken a force from its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Interruption {
    /// It is in a fight. A new order waits.
    Fight,
    /// It has broken, and not yet rallied. A new order waits.
    Rout,
    /// It answers a call for help. A new order calls it off.
    Help,
    /// It is a passenger. A new order waits.
    Ride,
}

impl Interruption {
    /// Whether a new order waits for its end.
    pub(crate) fn defers(self) -> bool {
        self != Interruption::Help
    }
}

/// What an interrupted force does meanwhile. Each way is the points that it passes from where it is, as
/// [`Force::way_to`](crate::Force::way_to) gives them. It goes round any zone that blocks it between two of them.
#[derive(Clone, Debug)]
pub struct Detour {
    duty: Duty,
    way: Vec<Point>,
}

impl Detour {
    /// It stands.
    pub fn stand() -> Detour {
        Detour { duty: Duty::Hold, way: Vec::new() }
    }

    /// It takes this way, and stands at its end.
    pub fn along(way: Vec<Point>) -> Detour {
        Detour { duty: Duty::MoveTo, way }
    }

    /// The same, for a way that leads home.
    pub fn home(way: Vec<Point>) -> Detour {
        Detour { duty: Duty::Return, way }
    }

    /// It takes this way, searches at its end for `search_time`, and is then resumed.
    pub fn search(way: Vec<Point>) -> Detour {
        Detour { duty: Duty::Search, way }
    }
}

/// The errand of a force whose row shows a detour.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HeldErrand {
    /// With none, the detour leads to the errand's post, where the errand goes on.
    pub(crate) by: Option<Interruption>,
    pub(crate) errand: Errand,
}

impl HeldErrand {
    /// The force's errand, whether it is on it or not.
    pub(crate) fn errand_of(state: &State, id: Id, row: &ForceRow) -> Errand {
        state.get::<HeldErrand>(id).map_or_else(|| Errand::of(state, id, row), |aside| aside.errand.clone())
    }

    pub(crate) fn route(&self) -> Option<Id> {
        self.errand.course.as_ref()?.route()
    }
}

impl Record for HeldErrand {
    const FAMILY: &'static str = "force.aside";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        self.errand.validate(id, live(state, &state.name(id))?, state)
    }

    fn cites(&self) -> Option<FactId> {
        Some(self.errand.cause)
    }
}

/// If the points are those of the force's way by road, it takes them as that, at the speed of each road.
fn course_along(state: &State, row: &ForceRow, errand: &Errand, points: &[Point]) -> Result<Course, Refusal> {
    let by_road = points
        .last()
        .filter(|_| errand.goes_by_road(state, row))
        .and_then(|&to| errand.course_to(state, row, to).ok());
    let is_it = |course: &Course| {
        matches!(course.way, Way::Road(_))
            && course.way.path(state).is_some_and(|path| path.points().eq(points.iter().copied()))
    };
    by_road.filter(is_it).map_or_else(|| Ok(way::through(state, row, points, false)?.at_start(state)), Ok)
}

impl Transaction<'_> {
    /// Puts a force's order or journey aside, unless it is so already, and has the force make a detour. It is
    /// the same whether the force is dormant, driven or parked. The `ordered` fact, if its way changes, cites `cause`.
    pub fn interrupt(&mut self, force: Id, by: Interruption, detour: Detour, cause: FactId) -> Outcome {
        let was = self.get::<HeldErrand>(force).and_then(|aside| aside.by);
        self.attempt(|tx| {
            let is_free =
                super::duty::crewed(tx, &tx.name(force))?.carrier().is_none() && by != Interruption::Ride;
            crate::require!(is_free, "aboard", "only boarding and dismounting change what a passenger does");
            plan::own_speed_set(tx, force)?;
            let row = live(tx, &force.into())?.clone();
            let (at, mut errand) = (row.position(tx, tx.now()), HeldErrand::errand_of(tx, force, &row));
            if tx.get::<HeldErrand>(force).is_none() && (errand.course.is_none() || row.on_journey) {
                errand.post = Some(at);
            }
            let mut way: Vec<_> = [at].into_iter().chain(detour.way).collect();
            way.dedup();
            let course =
                (detour.duty != Duty::Hold).then(|| course_along(tx, &row, &errand, &way)).transpose()?;
            let steered = course.is_some() || row.duty != Duty::Hold;
            let detour = Errand {
                by_road: errand.goes_by_road(tx, &row),
                ..Errand::new(tx, detour.duty, course, cause)
            };
            tx.put(force, HeldErrand { by: Some(by), errand })?;
            if steered {
                errand::begin(tx, force, row, detour)?;
                record_order(tx, force, Some(cause))?;
            }
            if was == Some(by) { Ok(()) } else { plan::interrupted(tx, force, by, cause) }
        })
    }

    /// Gives an interrupted force its order back. It takes that up from where it is: one that held goes back to
    /// its post, and one on a journey to where it left its line.
    pub fn resume(&mut self, force: Id, cause: FactId) -> Outcome {
        let Some(HeldErrand { errand, by }) = self.get(force).cloned() else { return Ok(()) };
        let row = live(self, &self.name(force))?.clone();

        if row.carrier().is_some() {
            return Ok(());
        }
        let was_going = row.duty != Duty::Hold;
        self.attempt(|tx| {
            plan::disturb(tx, force)?;
            tx.remove::<HeldErrand>(force);
            errand::take_up(tx, force, row, errand)?;
            let is_going = tx.get::<ForceRow>(force).is_some_and(|row| row.duty != Duty::Hold);
            if was_going || is_going {
                record_order(tx, force, Some(cause))?;
            }
            by.filter(|&by| by != Interruption::Ride).map_or(Ok(()), |by| plan::resumed(tx, force, by, cause))
        })
    }

    /// Has an interrupted force give up the order to move or to search that it was interrupted in, and go home when
    /// it is resumed. One that holds, patrols, has a plan or is on a journey keeps to that, and an order given since stands.
    pub fn give_up(&mut self, force: Id, cause: FactId) -> Outcome {
        let began = live(self, &self.name(force))?.cause;
        let bound =
            |HeldErrand { errand, .. }: &HeldErrand| errand.duty.takes_target() && errand.cause <= began;
        if self.get(force).is_some_and(bound) && !plan::has_more_to_do(self, force) {
            self.send_home(force, cause)
        } else {
            Ok(())
        }
    }

    /// Has an interrupted force go home when it is resumed, unless it is on a journey.
    pub fn send_home(&mut self, force: Id, cause: FactId) -> Outcome {
        let row = live(self, &self.name(force))?;
        let Some(HeldErrand { by, errand }) = self.get(force).filter(|_| !row.on_journey) else {
            return Ok(());
        };
        let course = errand.course_to(self, row, Home::of(force, row, self).at)?;
        let home = Errand::new(self, Duty::Return, Some(course), cause);
        let aside = HeldErrand { by: *by, errand: Errand { by_road: errand.by_road, ..home } };
        plan::end(self, force)?;
        self.remove::<StandingOrder>(force);
        self.put(force, aside)
    }
}
