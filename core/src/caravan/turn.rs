//! Journeys that another mechanic cuts short.

use alloc::{boxed::Box, string::String, vec::Vec};

use farfield_scheduler::{Phase, Span, Tick};
use serde::{Deserialize, Serialize};

use super::{Caravans, Job, Journey, Link, arrives, trader};
use crate::{
    Duty, FactId, Id, Path, Refusal, State,
    force::{
        motion,
        row::{Course, Detail, ForceRow, Way},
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
    /// When it will arrive, unless it is parked on the way.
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

impl State {
    /// The travelling forces that are bound for a settlement, in order of id. A job does not find one
    /// here that it has itself just sent.
    pub fn bound_for(&self, settlement: impl Into<Id>) -> impl Iterator<Item = Id> {
        let to = settlement.into();
        let listed = self.index::<Caravans>().into_iter().flat_map(move |index| index.inbound.under(to));
        listed.filter(move |&id| self.get::<Journey>(id).is_some_and(|journey| journey.to == to))
    }

    fn journey(&self, force: Id) -> Result<Journey, Refusal> {
        let none = || Refusal::new("not_travelling", format_args!("{} is on no journey", self.quoted(force)));
        self.get(force).cloned().ok_or_else(none)
    }
}

impl Transaction<'_> {
    /// Sends a travelling force back along its route, at the pace at which it came, and returns the
    /// `turned_back` fact.
    pub fn turn_back(&mut self, force: Id, reason: &str, cause: Option<FactId>) -> Result<FactId, Refusal> {
        let (journey, row, now) = (self.journey(force)?, motion::row_of(self, force)?, self.now());
        let link = self.needs::<Link>(force, "travels route", journey.route)?;
        let (forward, done) = (link.ends[1] == journey.to, journey.stretch as usize);
        let mut stretches: Vec<_> = link.stretches.iter().collect();
        if !forward {
            stretches.reverse();
        }
        let time = |from: usize, to: usize| stretches[from..to].iter().map(|it| it.duration.0).sum::<u64>();
        let (here, last) = (stretches[done], stretches.len() - 1);
        // Counted from its arrival, since its course is not the whole stretch if it has turned before.
        let ahead = (arrives(self, force).unwrap_or(now) - now).0.saturating_sub(time(done + 1, last + 1));
        let behind = here.duration.0.saturating_sub(ahead);
        let path = if forward { here.path.clone() } else { here.path.reversed()? };
        let along = u128::from(path.length().0) * u128::from(behind) / u128::from(here.duration.0);
        let passed = path.nodes().iter().rev().filter(|node| u128::from(node.along) < along);
        let way: Vec<_> =
            [row.position(self, now)].into_iter().chain(passed.map(|node| node.point)).collect();

        let (to, back) = (link.ends[usize::from(!forward)], Span(behind.max(1)));
        let arrives = now + back + Span(time(0, done));
        let detail = Some(Box::new(Detail::Timed(back)));
        let course = Course { detail, ..Course::new(Way::Own(Path::new(&way, false)?), 0, now) };
        self.attempt(|tx| {
            let fact = tx.next_fact();
            tx.cancel::<Caravans>(force, |job| *job != Job::Trade);
            tx.schedule::<Caravans>(arrives, Phase::MOVE, force, &Job::Arrive)?;
            if done > 0 {
                tx.schedule::<Caravans>(now + back, Phase::MOVE, force, &Job::NextStretch)?;
            }
            motion::steer(tx, force, ForceRow { cause: fact, ..row }, Some(course))?;
            tx.put(force, Journey { to, stretch: (last - done) as u32, cause: fact, ..journey })?;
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
        self.journey(force)?;
        self.attempt(|tx| {
            let row = motion::row_of(tx, force)?;
            tx.cancel::<Caravans>(force, |job| *job != Job::Trade);
            tx.remove::<Journey>(force);
            let row = ForceRow { duty: Duty::Hold, on_journey: false, cause: tx.next_fact(), ..row };
            motion::steer(tx, force, row, None)?;
            trader::wake(tx, force)?;
            tx.record(force, cause, &JourneyAbandoned { reason: reason.into() })
        })
    }
}
