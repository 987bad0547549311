//! Journeys that another mechanic cuts short.

use alloc::{string::String, vec::Vec};

use farfield_scheduler::{Span, Tick};
use serde::{Deserialize, Serialize};

use super::{Caravans, Job, Journey, Link, arrives, course, trader};
use crate::{
    Duty, FactId, Id, Path, Refusal, State,
    force::{
        errand::{self, Errand},
        interruption::HeldErrand,
        motion,
        row::ForceRow,
    },
    mechanic::{Event, Transaction},
};

/// A travelling force is on its way back to the other end of its route, with its cargo.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TurnedBack {
    /// A stable code.
    pub reason: String,
    /// The settlement that it is bound for now.
    pub to: Id,
    /// When it will arrive, unless it is stopped or given a speed on the way.
    pub arrives: Tick,
}

impl Event for TurnedBack {
    const NAME: &'static str = "turned_back";
}

/// A travelling force gave up its journey, and holds where it is with its cargo.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JourneyAbandoned {
    /// A stable code.
    pub reason: String,
}

impl Event for JourneyAbandoned {
    const NAME: &'static str = "journey_abandoned";
}

impl Transaction<'_> {
    /// Sends a travelling force back along its route, at the pace at which it came, and returns the
    /// `turned_back` fact.
    pub fn turn_back(&mut self, force: Id, reason: &str, cause: Option<FactId>) -> Result<FactId, Refusal> {
        let (journey, row) = (journey_of(self, force)?, motion::row_of(self, force)?);
        let (link, going) = (
            self.needs::<Link>(force, "travels route", journey.route)?,
            HeldErrand::errand_of(self, force, &row),
        );
        let (forward, done) = (link.ends[1] == journey.to, journey.stretch as usize);
        let Some(((here, track), old)) =
            link.toward(journey.to).nth(done).zip(going.track(self, &row)).zip(going.course.as_ref())
        else {
            return Err(Refusal::malformed("the journey does not fit its route"));
        };
        let path = if forward { here.path.clone() } else { here.path.reversed()? };
        // Counted from the stretch's end, since its course is not the whole stretch if it has turned before.
        let behind =
            old.time().map(|time| here.duration.0.saturating_sub((old.since + time - going.clock).0));
        let along = match behind {
            Some(behind) => i128::from(path.length().0) * i128::from(behind) / i128::from(here.duration.0),
            None => {
                i128::from(path.length().0) - i128::from(track.path.length().0)
                    + track.pace.along(going.clock)
            }
        };
        let passed = path.nodes().iter().rev().filter(|node| i128::from(node.along) < along);
        let way: Vec<_> =
            [track.position(going.clock)].into_iter().chain(passed.map(|node| node.point)).collect();
        let (to, back) = (link.ends[usize::from(!forward)], Span(behind.unwrap_or(0).max(1)));
        let course = Some(course(self, Path::new(&way, false)?, back, behind.is_none()));
        let (stretch, fact) = ((link.stretches.len() - 1 - done) as u32, self.next_fact());
        let errand = Errand { course, clock: self.now(), cause: fact, ..going };
        self.attempt(|tx| {
            tx.put(force, Journey { to, stretch, cause: fact, ..journey })?;
            errand::amend(tx, force, row, errand)?;
            let arrives = arrives(tx, force).unwrap_or(Tick::MAX);
            tx.record(force, cause, &TurnedBack { reason: reason.into(), to, arrives })
        })
    }

    /// Ends a journey where the force is, and returns the `journey_abandoned` fact. It takes orders again.
    pub fn abandon_journey(
        &mut self,
        force: Id,
        reason: &str,
        cause: Option<FactId>,
    ) -> Result<FactId, Refusal> {
        journey_of(self, force)?;
        self.attempt(|tx| {
            let row = motion::row_of(tx, force)?;
            tx.cancel::<Caravans>(force, |job| *job != Job::Trade);
            tx.remove::<Journey>(force);
            let hold = Errand { by_road: row.by_road, ..Errand::new(tx, Duty::Hold, None, tx.next_fact()) };
            errand::amend(tx, force, ForceRow { on_journey: false, ..row }, hold)?;
            trader::wake(tx, force)?;
            tx.record(force, cause, &JourneyAbandoned { reason: reason.into() })
        })
    }
}

fn journey_of(state: &State, force: Id) -> Result<Journey, Refusal> {
    let none = || Refusal::new("not_travelling", format_args!("{} is on no journey", state.quoted(force)));
    state.get(force).cloned().ok_or_else(none)
}
