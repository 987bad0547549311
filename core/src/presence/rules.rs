//! The pure rules of presence.

use core::cmp::Reverse;

use farfield_scheduler::{Span, Tick};

use crate::{Id, Millimetres, Point, Speed, route::covered};

/// A distance, held squared in millimetres so that comparing it is exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance(pub(crate) u128);

impl Distance {
    /// The distance to the nearest observer where there is none.
    pub const NO_OBSERVER: Distance = Distance(u128::MAX);

    /// The distance between two points. Height counts only if `spherical`.
    #[inline]
    pub fn between(a: Point, b: Point, spherical: bool) -> Distance {
        Distance(if spherical { a.distance_squared(b) } else { a.ground_distance_squared(b) })
    }

    /// The distance rounded down, unless there is no observer.
    pub fn length(self) -> Option<Millimetres> {
        (self != Distance::NO_OBSERVER).then(|| Millimetres(self.0.isqrt() as u64))
    }
}

impl From<Millimetres> for Distance {
    #[inline]
    fn from(length: Millimetres) -> Distance {
        Distance(length.squared())
    }
}

/// Whether a force is only a record, or has agents in the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Presence {
    /// Only a record.
    Dormant,
    /// On stage.
    Physical,
}

/// The two radii about an observer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bands {
    /// A dormant force this near wants to be physical.
    pub spawn: Millimetres,
    /// A physical force this near wants to stay so.
    pub despawn: Millimetres,
}

impl Bands {
    /// The radius that matters to a force in this state.
    #[inline]
    pub fn of(self, state: Presence) -> Millimetres {
        match state {
            Presence::Dormant => self.spawn,
            Presence::Physical => self.despawn,
        }
    }
}

/// Hysteresis: between the two bands a force stays as it is. A pin overrides both.
#[inline]
pub fn wants_physical(pinned: bool, nearest: Distance, state: Presence, bands: Bands) -> bool {
    pinned || nearest <= bands.of(state).into()
}

/// A protected force is neither released nor evicted.
#[inline]
pub fn protected(state: Presence, wants_physical: bool, in_combat: bool, has_player: bool) -> bool {
    state == Presence::Physical && (wants_physical || in_combat || has_player)
}

/// Whether a force has been in its state long enough to leave it. One that has never flipped has.
#[inline]
pub fn dwell_satisfied(flipped: Option<Tick>, now: Tick, dwell: Span) -> bool {
    flipped.is_none_or(|flipped| now - flipped >= dwell)
}

/// Agents are counted, not records.
#[inline]
pub fn within_budget(active_agents: u64, strength: u64, agent_budget: u64) -> bool {
    active_agents.saturating_add(strength) <= agent_budget
}

/// Whether `forces` more may enter at a review that has given room to `earlier`. The first always may, so
/// that a fleet larger than the cap is not shut out. A cap of 0 is none.
#[inline]
pub fn within_spawn_cap(earlier: u64, forces: u64, cap: u64) -> bool {
    cap == 0 || earlier == 0 || earlier.saturating_add(forces) <= cap
}

/// How far ahead a review looks: a force that it passes over must still be in time at the next one.
pub fn lead_time(spawn_time: Span, review_every: Span) -> Span {
    if spawn_time == Span::ZERO { spawn_time } else { Span(spawn_time.0.saturating_add(review_every.0)) }
}

/// How far ahead of an observer its scouts are. They are spread evenly up to `lead`: as few as leave no
/// more than `spacing` between two, but at most 8. Each counts as an observer, except for `late` and reach.
pub fn scouts(speed: Speed, lead: Span, spacing: Millimetres) -> impl Iterator<Item = Span> {
    let count = covered(speed, lead).div_ceil(spacing.0.max(1).into()).min(8);
    (1..=count).map(move |scout| Span((u128::from(lead.0) * scout / count) as u64))
}

/// A force's place in the queue for the budget. The better of two sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score {
    pub(crate) pinned: Reverse<bool>,
    pub(crate) importance: Reverse<i32>,
    pub(crate) nearest: Distance,
    pub(crate) kind_rank: u8,
    pub(crate) id: Id,
}

/// Pinned first, then the more important, then the nearer, then by kind, then the lower id.
#[inline]
pub fn score(pinned: bool, importance: i32, nearest: Distance, kind_rank: u8, id: Id) -> Score {
    Score { pinned: Reverse(pinned), importance: Reverse(importance), nearest, kind_rank, id }
}

/// The first tick from `from` on at which a review falls due.
#[inline]
pub fn next_review(from: Tick, review_every: Span) -> Tick {
    Tick(from.0.div_ceil(review_every.0.max(1)).saturating_mul(review_every.0.max(1)))
}
