//! Which few of many candidates get a visual.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};
use core::cmp::Reverse;

use super::Selection;
use crate::{Address, Force, Id, Millimetres, Point};

/// Why a candidate must be shown. An earlier reason ranks higher.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Mandate {
    /// It is pinned.
    Pinned,
    /// It threatens the player.
    Threat,
    /// It takes part in a situation.
    Situation,
    /// It is party to a commitment.
    Commitment,
    /// It leads others.
    Leader,
    /// It owns something of which there is only one.
    UniqueOwner,
}

/// Why a candidate was selected or rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelevanceReason {
    /// Selected, since it must be.
    Mandatory(Mandate),
    /// Selected, as one of the most important and nearest.
    Ranked,
    /// It is in another world.
    OtherWorld,
    /// It is in another context of this world.
    OtherContext,
    /// It is in another location.
    OtherLocation,
    /// A better candidate has the same id.
    Duplicate,
    /// Better candidates fill the limit.
    OverLimit,
}

/// How much of a candidate the host draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Detail {
    /// Its whole visual.
    Detailed,
    /// A cheap stand-in, such as a banner or a dot.
    Proxy,
    /// Nothing.
    None,
}

/// More candidates must be shown than the limit allows. None has been dropped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} candidates are mandatory, and the limit is {limit}", mandatory.len())]
#[non_exhaustive]
pub struct TooManyMandatory {
    /// All of them, best first.
    pub mandatory: Vec<(Id, Mandate)>,
    /// The limit.
    pub limit: usize,
}

/// Something that could be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    id: Id,
    address: Address,
    context: u64,
    at: Point,
    importance: i32,
    mandate: Option<Mandate>,
}

impl Candidate {
    /// A candidate here, in context 0.
    pub fn new(id: impl Into<Id>, address: Address, at: impl Into<Point>) -> Candidate {
        Candidate { id: id.into(), address, context: 0, at: at.into(), importance: 0, mandate: None }
    }

    /// The host's number for the scene or instance that it belongs to.
    #[must_use]
    pub fn in_context(self, context: u64) -> Candidate {
        Candidate { context, ..self }
    }

    /// A more important candidate ranks before a nearer one.
    #[must_use]
    pub fn importance(self, importance: i32) -> Candidate {
        Candidate { importance, ..self }
    }

    /// It must be shown. Of several reasons, the highest is kept.
    #[must_use]
    pub fn mandatory(self, mandate: Mandate) -> Candidate {
        Candidate { mandate: Some(self.mandate.map_or(mandate, |old| old.min(mandate))), ..self }
    }
}

impl From<Force<'_>> for Candidate {
    fn from(force: Force<'_>) -> Candidate {
        let candidate =
            Candidate::new(force.id(), force.address(), force.position()).importance(force.importance());
        if force.pins().is_empty() { candidate } else { candidate.mandatory(Mandate::Pinned) }
    }
}

/// What the player is looking at.
///
/// ```
/// use farfield_core::{Address, Id, presentation::*};
/// let crowd = (0..100).map(|n| Candidate::new(n, Address::DEFAULT, [n as f64, 0.0]));
/// let shown = Context::new(Address::DEFAULT, [0.0, 0.0]).select(crowd)?;
/// assert_eq!(shown.selected.len(), 40);
/// assert_eq!(shown.rejected[0], (Id(40), RelevanceReason::OverLimit));
/// # Ok::<(), TooManyMandatory>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    address: Address,
    context: u64,
    focus: Point,
    limit: usize,
    detailed_within: Millimetres,
    proxies: usize,
    proxies_within: Millimetres,
}

impl Context {
    /// Context 0 at this address, seen from `focus`, with room for 40 visuals.
    pub fn new(address: Address, focus: impl Into<Point>) -> Context {
        Context {
            address,
            context: 0,
            focus: focus.into(),
            limit: 40,
            detailed_within: Millimetres(150_000),
            proxies: 200,
            proxies_within: Millimetres(1_000_000),
        }
    }

    /// The host's number for the scene or instance that is active.
    #[must_use]
    pub fn in_context(self, context: u64) -> Context {
        Context { context, ..self }
    }

    /// The most visuals.
    #[must_use]
    pub fn limit(self, limit: usize) -> Context {
        Context { limit, ..self }
    }

    /// How far from the focus [`details`](Context::details) gives whole visuals. The default is 150 m.
    #[must_use]
    pub fn detailed_within(self, distance: Millimetres) -> Context {
        Context { detailed_within: distance, ..self }
    }

    /// The most proxies that it gives, and how far from the focus. The default is 200 within 1,000 m.
    #[must_use]
    pub fn proxies(self, limit: usize, within: Millimetres) -> Context {
        Context { proxies: limit, proxies_within: within, ..self }
    }

    /// Gives each id a tier, in the order of [`select`](Context::select). The mandatory are detailed
    /// wherever they are. Each other one takes the best tier that has room and that it is near enough
    /// for, and those that are elsewhere come last.
    pub fn details(
        &self,
        candidates: impl IntoIterator<Item: Into<Candidate>>,
    ) -> Result<Vec<(Id, Detail)>, TooManyMandatory> {
        let all: Vec<Candidate> = candidates.into_iter().map(Into::into).collect();
        let Selection { selected, rejected } = self.select(all.iter().copied())?;
        let mut nearest = BTreeMap::new();
        for candidate in all.iter().filter(|candidate| self.elsewhere(candidate).is_none()) {
            let distance = nearest.entry(candidate.id).or_insert(u128::MAX);
            *distance = candidate.at.distance_squared(self.focus).min(*distance);
        }
        let (over, others): (Vec<_>, Vec<_>) =
            rejected.into_iter().partition(|it| it.1 == RelevanceReason::OverLimit);
        let mut tiers = [
            (Detail::Detailed, self.limit, self.detailed_within),
            (Detail::Proxy, self.proxies, self.proxies_within),
        ];
        let tier = |(id, reason): (Id, RelevanceReason)| {
            let distance = if matches!(reason, RelevanceReason::Mandatory(_)) { 0 } else { nearest[&id] };
            let open = tiers.iter_mut().find(|(_, room, within)| *room > 0 && distance <= within.squared());
            let detail = open.map_or(Detail::None, |(detail, room, _)| {
                *room -= 1;
                *detail
            });
            (id, detail)
        };
        let mut details: Vec<_> = selected.into_iter().chain(over).map(tier).collect();
        details
            .extend(others.iter().filter(|it| !nearest.contains_key(&it.0)).map(|it| (it.0, Detail::None)));
        details.dedup();
        Ok(details)
    }

    fn elsewhere(&self, candidate: &Candidate) -> Option<RelevanceReason> {
        if candidate.address.world != self.address.world {
            Some(RelevanceReason::OtherWorld)
        } else if candidate.context != self.context {
            Some(RelevanceReason::OtherContext)
        } else {
            (candidate.address.location != self.address.location).then_some(RelevanceReason::OtherLocation)
        }
    }

    /// Selects the mandatory, then the more important, then the nearer, then the lower id. The order
    /// in which candidates come never shows. Those that are elsewhere are rejected first, by id.
    pub fn select(
        &self,
        candidates: impl IntoIterator<Item: Into<Candidate>>,
    ) -> Result<Selection<RelevanceReason>, TooManyMandatory> {
        let (mut here, mut rejected) = (Vec::new(), Vec::new());
        for candidate in candidates.into_iter().map(Into::into) {
            let Candidate { id, at, importance, mandate, .. } = candidate;
            match self.elsewhere(&candidate) {
                Some(reason) => rejected.push((id, reason)),
                None => here.push((
                    mandate.is_none(),
                    mandate,
                    Reverse(importance),
                    at.distance_squared(self.focus),
                    id,
                )),
            }
        }
        let rank = |reason| {
            [RelevanceReason::OtherWorld, RelevanceReason::OtherContext].map(|first| reason != first)
        };
        rejected.sort_unstable_by_key(|&(id, reason)| (id, rank(reason)));
        here.sort_unstable();

        let (mut seen, mut selected, mut mandatory) = (BTreeSet::new(), Vec::new(), Vec::new());
        for (_, mandate, _, _, id) in here {
            match mandate {
                _ if !seen.insert(id) => rejected.push((id, RelevanceReason::Duplicate)),
                Some(mandate) => {
                    mandatory.push((id, mandate));
                    selected.push((id, RelevanceReason::Mandatory(mandate)));
                }
                None if selected.len() < self.limit => selected.push((id, RelevanceReason::Ranked)),
                None => rejected.push((id, RelevanceReason::OverLimit)),
            }
        }
        if mandatory.len() > self.limit {
            return Err(TooManyMandatory { mandatory, limit: self.limit });
        }
        Ok(Selection { selected, rejected })
    }
}
