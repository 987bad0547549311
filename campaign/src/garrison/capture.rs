//! A settlement that falls to whoever stands in it unopposed. It is looked at only when something changes in its circle.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use farfield_core::{
    FactId, Id, Millimetres, Name, Phase, Span, State, Tick,
    mechanic::{Definition, Outcome, Record, Role, Transaction},
    require,
};
use serde::{Deserialize, Serialize};

use super::{Garrisons, Job};
use crate::{
    allegiance::{are_friends, polity_of, war_between},
    conflict, declare,
};

/// After forces have been seen to cross the circle, and before the review.
const PHASE: Phase = Phase(Phase::REVIEW.0 - 1);

/// Has a settlement change hands once armed enemies, and no armed defender, have been within a radius for a time.
///
/// ```
/// use farfield_campaign::CaptureSpec;
/// use farfield_core::Span;
/// let outpost = CaptureSpec::new("outpost", 150.0, Span::from_mins(5));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaptureSpec {
    /// The settlement.
    id: Name,
    /// How near armed enemies must be, with no armed defender.
    #[serde(rename = "radius_m")]
    radius: Millimetres,
    /// For how long.
    time: Span,
}

impl CaptureSpec {
    /// The terms for one settlement.
    #[allow(clippy::disallowed_types, reason = "the edge of the API")]
    pub fn new(settlement: impl Into<Name>, radius_m: f64, time: Span) -> CaptureSpec {
        CaptureSpec { id: settlement.into(), radius: Millimetres::from_metres(radius_m), time }
    }
}

impl Definition for CaptureSpec {
    const KIND: &'static str = "ff_capture";
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        let fits = (1..=1_000_000_000).contains(&self.radius.0) && self.time <= Span::MAX;
        require!(
            fits,
            "malformed",
            "its radius must be from 0.001 to 1000000 m, and its time at most {}",
            Span::MAX
        );
        Ok(())
    }

    fn is_played(&self, state: &State) -> bool {
        state.has_had(self.id.id())
    }

    fn amend(&self, tx: &mut Transaction<'_>) -> Result<bool, farfield_core::Refusal> {
        let (id, old) = (self.id.id(), tx.get::<Capture>(self.id.id()).copied());
        if tx.settlement(id).is_none()
            || old.is_some_and(|it| (it.radius, it.time) == (self.radius, self.time))
        {
            return Ok(false);
        }
        if let Some(old) = old.filter(|old| old.radius == self.radius) {
            return tx.put(id, Capture { time: self.time, ..old }).map(|()| true);
        }
        removing(tx, id)?;
        tx.remove::<Capture>(id);
        tx.cancel::<Garrisons>(id, |job| *job == Job::Capture);
        self.publish(tx, tx.next_fact())?;
        if let Some(Claim { polity, began, .. }) = old.and_then(|old| old.claim) {
            tx.record(id, Some(began), &CaptureStopped { polity })?;
        }
        Ok(true)
    }

    fn publish(&self, tx: &mut Transaction<'_>, defined: FactId) -> Outcome {
        let place = declare::settlement(tx, &self.id)?;
        let (id, location, at) = (place.id(), place.address().location, place.position());
        require!(tx.get::<Capture>(id).is_none(), "duplicate_id", "the settlement can be captured already");
        let circle = tx.watch_circle(location, at, self.radius, defined)?;
        tx.put(circle, Circle(id))?;
        tx.put(id, Capture { circle, radius: self.radius, time: self.time, claim: None })
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Claim {
    polity: Id,
    /// The polity that held the settlement when it began.
    from: Option<Id>,
    due: Tick,
    began: FactId,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Capture {
    circle: Id,
    radius: Millimetres,
    time: Span,
    claim: Option<Claim>,
}

impl Record for Capture {
    const FAMILY: &'static str = "ff_garrison.capture";

    fn cites(&self) -> Option<FactId> {
        self.claim.map(|claim| claim.began)
    }
}

/// The settlement that a circle is about.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Circle(Id);

impl Record for Circle {
    const FAMILY: &'static str = "ff_garrison.circle";
    const ROLE: Role = Role::Apart;
}

facts! {
    /// Armed enemies are within a settlement's radius, and no armed defender is.
    CaptureBegan "ff_capture_began" {
        /// Their polity.
        polity: Id,
        /// When it will change hands, if that stays so.
        due: Tick,
    }

    /// A capture has stopped, since the enemies have gone or a defender has come.
    CaptureStopped "ff_capture_stopped" {
        /// The polity that was capturing it.
        polity: Id,
    }
}

/// The polity that is capturing a settlement, and when it will have.
pub(crate) fn claim(state: &State, id: Id) -> Option<(Id, Tick)> {
    state.get::<Capture>(id)?.claim.map(|claim| (claim.polity, claim.due))
}

pub(super) fn wake(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if tx.get::<Capture>(id).is_none() {
        return Ok(());
    }
    tx.schedule_once::<Garrisons>(tx.now(), PHASE, id, &Job::Look).map(drop)
}

pub(super) fn retry(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    tx.schedule_once::<Garrisons>(tx.now() + Span::from_mins(1), PHASE, id, &Job::Capture).map(drop)
}

pub(super) fn circle_changed(tx: &mut Transaction<'_>, circle: Id) -> Outcome {
    tx.get(circle).copied().map_or(Ok(()), |Circle(settlement)| wake(tx, settlement))
}

#[inline]
pub(super) fn force_changed(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if tx.count::<Circle>() == 0 {
        return Ok(());
    }
    let circles: Vec<_> = tx.force(id).into_iter().flat_map(|force| force.circles()).collect();
    circles.into_iter().try_for_each(|circle| circle_changed(tx, circle))
}

pub(super) fn relation_changed(tx: &mut Transaction<'_>, pair: [Id; 2]) -> Outcome {
    let is_theirs =
        |&id: &Id| tx.settlement(id).and_then(|it| it.polity()).is_none_or(|it| pair.contains(&it));
    let settlements: Vec<_> = tx.all::<Capture>().map(|(id, _)| id).filter(is_theirs).collect();
    settlements.into_iter().try_for_each(|id| wake(tx, id))
}

pub(super) fn removing(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    force_changed(tx, id)?;
    let Some(&Capture { circle, .. }) = tx.get(id) else { return Ok(()) };
    tx.remove::<Circle>(circle);
    tx.unwatch_circle(circle, tx.next_fact())
}

/// The polity that has a claim: the one that had it while it has anyone there, or else the strongest. Every polity is
/// an enemy of a settlement that nobody holds, unless it meets one that it is at war with there.
fn claimant(state: &State, id: Id, capture: &Capture) -> Option<Id> {
    let (place, mut present) = (state.settlement(id)?, BTreeMap::new());
    // The circle has the last word on those at its very edge.
    for id in state.forces_near(
        place.address(),
        place.position(),
        Millimetres(capture.radius.0.saturating_add(100)),
    ) {
        let force = state.force(id).filter(|force| force.circles().any(|circle| circle == capture.circle));
        if let Some((force, polity)) =
            force.zip(polity_of(state, id)).filter(|_| conflict::is_armed(state, id))
        {
            *present.entry(polity).or_insert(0) += u64::from(force.strength());
        }
    }
    let at_war = |a, b| war_between(state, Some(a), Some(b)).is_some();
    let is_unopposed = |&polity: &Id| match place.polity() {
        Some(owner) => at_war(polity, owner) && !present.keys().any(|&it| are_friends(state, it, owner)),
        None => !present.keys().any(|&it| at_war(it, polity)),
    };
    let held = capture.claim.filter(|claim| claim.from == place.polity()).map(|claim| claim.polity);
    present.keys().copied().filter(is_unopposed).max_by_key(|polity| (Some(*polity) == held, present[polity]))
}

pub(super) fn look(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some((&capture, place)) = tx.get::<Capture>(id).zip(tx.settlement(id)) else { return Ok(()) };
    let (claimant, from) = (claimant(tx, id, &capture), place.polity());
    let mut claim = capture.claim.filter(|claim| (Some(claim.polity), claim.from) == (claimant, from));
    if let Some(Claim { polity, began, .. }) = capture.claim.filter(|_| claim.is_none()) {
        tx.put(id, Capture { claim, ..capture })?;
        tx.cancel::<Garrisons>(id, |job| *job == Job::Capture);
        tx.record(id, Some(began), &CaptureStopped { polity })?;
    }
    if let Some(polity) = claimant.filter(|_| claim.is_none()) {
        let due = tx.now() + capture.time;
        claim = Some(Claim { polity, from, due, began: tx.next_fact() });
        tx.put(id, Capture { claim, ..capture })?;
        tx.schedule::<Garrisons>(due, PHASE, id, &Job::Capture)?;
        tx.record(id, None, &CaptureBegan { polity, due })?;
    }
    let Some(Claim { polity, began, .. }) = claim.filter(|claim| claim.due <= tx.now()) else {
        return Ok(());
    };
    tx.put(id, Capture { claim: None, ..capture })?;
    tx.set_polity(id, Some(polity), Some(began)).map(drop)
}

pub(super) fn explain(state: &State, id: Id) -> Option<String> {
    let Capture { radius, time, claim, .. } = state.get(id)?;
    Some(match claim {
        Some(Claim { polity, due, .. }) => {
            format!("{} is capturing it, and will have at {due}", state.quoted(*polity))
        }
        None => {
            format!("it falls to armed enemies who are within {} m, unopposed, for {time}", radius.metres())
        }
    })
}
