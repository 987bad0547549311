//! A force that makes up its strength from a settlement. At full strength it has no job.

use alloc::{format, string::String};

use farfield_core::{
    FactId, Id, Name, Phase, Refusal, Span, State, Tick, Transfer,
    mechanic::{Definition, Outcome, Record, Transaction},
    require,
};
use serde::{Deserialize, Serialize};

use super::{Garrisons, Job};
use crate::{
    allegiance::{self, polity_of, war_between},
    army, conflict, declare,
};

/// Has a force take people of a settlement while it is within `camp_m` of it, in no fight, and not at war with its holder.
///
/// ```
/// use farfield_campaign::RefillSpec;
/// use farfield_core::Span;
/// let two_an_hour = RefillSpec::new("guards", "ashford", 12, 2, Span::from_hours(1));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RefillSpec {
    /// The force.
    id: Name,
    /// The settlement, which it must be within `camp_m` of.
    from: Name,
    /// The strength that it refills to.
    to: u32,
    /// The most people that it takes at a time.
    count: u32,
    /// How often it takes them.
    every: Span,
}

impl RefillSpec {
    /// Up to `count` people after each interval from now, up to the strength `to`.
    pub fn new(
        force: impl Into<Name>,
        from: impl Into<Name>,
        to: u32,
        count: u32,
        every: Span,
    ) -> RefillSpec {
        RefillSpec { id: force.into(), from: from.into(), to, count, every }
    }
}

impl Definition for RefillSpec {
    const KIND: &'static str = "ff_refill";
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        require!(self.to > 0 && self.count > 0, "malformed", "its to and its count must be at least 1");
        self.from.check().and(declare::check_interval("every", self.every))
    }

    fn is_played(&self, state: &State) -> bool {
        state.has_had(self.id.id())
    }

    fn amend(&self, tx: &mut Transaction<'_>) -> Result<bool, Refusal> {
        let (id, terms) = (self.id.id(), (self.from.id(), self.to, self.count, self.every));
        let is_same = tx.get::<Refill>(id).is_some_and(|it| (it.from, it.to, it.count, it.every) == terms);
        if is_same || allegiance::live(tx, id).is_none() || tx.settlement(&self.from).is_none() {
            return Ok(false);
        }
        tx.remove::<Refill>(id);
        tx.cancel::<Garrisons>(id, |job| *job == Job::Refill);
        self.publish(tx, tx.next_fact()).map(|()| true)
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Outcome {
        let (id, from) =
            (allegiance::find_live(tx, &self.id)?.id(), declare::settlement(tx, &self.from)?.id());
        require!(tx.get::<Refill>(id).is_none(), "duplicate_id", "the force refills already");
        tx.put(id, Refill { from, to: self.to, count: self.count, every: self.every, since: tx.now() })?;
        wake(tx, id)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Refill {
    from: Id,
    to: u32,
    count: u32,
    every: Span,
    since: Tick,
}

impl Record for Refill {
    const FAMILY: &'static str = "ff_garrison.refill";

    fn matters(&self) -> bool {
        true
    }

    fn validate(&self, _: Id, _: &State) -> Outcome {
        declare::check_interval("every", self.every)
    }
}

/// How many people a live force is short of, while its settlement stands.
fn short(state: &State, id: Id) -> Option<(Refill, u32)> {
    let refill = *state.get::<Refill>(id).filter(|refill| state.settlement(refill.from).is_some())?;
    Some((refill, refill.to.saturating_sub(allegiance::live(state, id)?.strength()))).filter(|it| it.1 > 0)
}

#[inline]
pub(super) fn wake(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if short(tx, id).is_some() { schedule(tx, id) } else { Ok(()) }
}

/// Gives a force that refills its next turn.
pub(super) fn schedule(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some(&Refill { every, since, .. }) = tx.get(id) else { return Ok(()) };
    let due = tx.now() + Span(every.0 - (tx.now() - since).0 % every.0);
    tx.schedule_once::<Garrisons>(due, Phase::ECONOMY, id, &Job::Refill).map(drop)
}

pub(super) fn run(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some((Refill { from, count, .. }, short)) = short(tx, id) else { return Ok(()) };
    let is_hostile =
        war_between(tx, polity_of(tx, id), tx.settlement(from).and_then(|it| it.polity())).is_some();
    let spare = tx.cohorts_in(from).fold(tx.unnamed_in(from), |sum, cohort| sum.saturating_add(cohort.count));
    let carriers = core::iter::successors(tx.force(id), |force| tx.force(force.carrier()?));
    let seats =
        carriers.filter(|it| !it.passengers().is_empty()).map(|it| it.free_seats()).min().unwrap_or(u64::MAX);
    let people = u64::from(count.min(short).min(spare)).min(seats) as u32;
    if people > 0 && !is_hostile && army::is_at(tx, id, from) && conflict::fight_of(tx, id).is_none() {
        // One that is refused tries again next time.
        _ = tx.issue(&Transfer::new(from, id).people(people));
    }
    wake(tx, id)
}

pub(super) fn explain(state: &State, id: Id) -> Option<String> {
    let Refill { from, to, count, every, .. } = state.get(id)?;
    Some(format!(
        "it refills from {}: up to {count} every {every}, to a strength of {to}",
        state.quoted(*from)
    ))
}
