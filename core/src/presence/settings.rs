//! The settings of presence.

use farfield_scheduler::Span;

use super::profile::Profile;
use crate::{
    Millimetres, Settings, State,
    mechanic::{Setting, Unit},
};

const fn setting(key: &'static str, unit: Unit, default: u64, about: &'static str) -> Setting {
    Setting::new(key, unit, default, about).of_presence()
}

pub(crate) static AGENT_BUDGET: Setting =
    setting("agent_budget", Unit::Count, 60, "Agents that may be physical at once");
pub(crate) static SPAWN: Setting =
    setting("spawn_m", Unit::Length, 600_000, "A dormant force this near an observer wants to be physical");
pub(crate) static DESPAWN: Setting =
    setting("despawn_m", Unit::Length, 900_000, "A physical force this near an observer stays so");
pub(crate) static DWELL: Setting =
    setting("dwell", Unit::Time, 30_000, "The least time between two flips of a force");
pub(crate) static REVIEW_EVERY: Setting =
    setting("review_every", Unit::Time, 2_000, "The time between reviews").at_least(1);
pub(crate) static SIGHT: Setting =
    setting("sight_m", Unit::Length, 300_000, "A force that appears this near an observer is late");
pub(crate) static REACH: Setting =
    setting("reach_m", Unit::Length, 50_000, "A refused force this near an observer has been reached");
pub(crate) static HOLD_REVIEWS: Setting =
    setting("hold_reviews", Unit::Flag, 0, "Runs no review, as while time is skipped");
pub(crate) static MAX_OBSERVERS: Setting = setting("max_observers", Unit::Count, 16_384, "Observers at once");
pub(crate) static MAX_PINS: Setting = setting("max_pins", Unit::Count, 64, "Owners that may pin one force");
pub(crate) static MAX_PROFILES: Setting = setting("max_profiles", Unit::Count, 32, "Presence profiles");

pub(crate) static MAX_CLASSES: Setting = setting("max_classes", Unit::Count, 16, "Classes of observer");
pub(crate) static MAX_AREAS: Setting = setting("max_areas", Unit::Count, 64, "Pinned areas at once");
pub(crate) static SPAWN_TIME: Setting = setting(
    "spawn_time",
    Unit::Time,
    0,
    "How long the host takes to spawn a force; reviews look that far ahead",
);
pub(crate) static SPAWNS_PER_REVIEW: Setting =
    setting("spawns_per_review", Unit::Count, 0, "Forces that one review may materialise; 0 for any number");
pub(crate) static AGENTS_PER_FORCE: Setting =
    setting("agents_per_force", Unit::Count, 0, "Agents that one force shows at most; 0 for all");

static STORED: [Setting; 2] = [
    setting(
        "ff_agent_reserve",
        Unit::Count,
        0,
        "Agents that only a force which is pinned or in sight may take",
    ),
    setting(
        "ff_agents_per_observer",
        Unit::Count,
        0,
        "Agents for the forces nearest to one observer, unless pinned or in sight; 0 for any number",
    ),
];
pub(crate) static AGENT_RESERVE: Setting = STORED[0].plain();
pub(crate) static AGENTS_PER_OBSERVER: Setting = STORED[1].plain();

/// A new value for one of these calls a review.
pub(crate) static REVIEWED: [&Setting; 13] = [
    &AGENT_RESERVE,
    &AGENTS_PER_OBSERVER,
    &AGENT_BUDGET,
    &SPAWN,
    &DESPAWN,
    &DWELL,
    &REVIEW_EVERY,
    &SIGHT,
    &REACH,
    &HOLD_REVIEWS,
    &SPAWN_TIME,
    &SPAWNS_PER_REVIEW,
    &AGENTS_PER_FORCE,
];
pub(crate) static CAPS: [&Setting; 5] = [&MAX_OBSERVERS, &MAX_PINS, &MAX_PROFILES, &MAX_CLASSES, &MAX_AREAS];

/// The settings that every review reads.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rules {
    pub(super) agent_budget: u64,
    pub(super) spawns_per_review: u64,
    pub(super) review_every: Span,
    pub(super) sight: Millimetres,
    pub(super) reach: Millimetres,
    pub(super) on_hold: bool,
    /// Whether where a force is decides the room that it has: there is a reserve, or each observer has a share.
    pub(super) room_moves: bool,
    /// That of the forces which have none of their own.
    pub(super) profile: Profile,
}

impl Rules {
    pub(super) fn of(state: &State) -> Rules {
        Rules {
            agent_budget: state.setting(&AGENT_BUDGET),
            spawns_per_review: state.setting(&SPAWNS_PER_REVIEW),
            review_every: Span(state.setting(&REVIEW_EVERY)),
            sight: Millimetres(state.setting(&SIGHT)),
            reach: Millimetres(state.setting(&REACH)),
            on_hold: state.setting(&HOLD_REVIEWS) != 0,
            room_moves: state.setting(&AGENT_RESERVE) + state.setting(&AGENTS_PER_OBSERVER) > 0,
            profile: Profile::of(state, None),
        }
    }
}

#[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
impl Settings {
    /// How many agents may be physical at once. The default is 60.
    #[must_use]
    pub fn agent_budget(self, agents: u32) -> Settings {
        self.set(AGENT_BUDGET.key(), agents)
    }

    /// How many of them only a force that is pinned or within `sight_m` may take. The default is 0.
    #[must_use]
    pub fn agent_reserve(self, agents: u32) -> Settings {
        self.set(AGENT_RESERVE.stored().key(), agents)
    }

    /// How many the forces that share a nearest observer may have before only those that are pinned or within `sight_m`
    /// are admitted there. The default is 0, for any number.
    #[must_use]
    pub fn agents_per_observer(self, agents: u32) -> Settings {
        self.set(AGENTS_PER_OBSERVER.stored().key(), agents)
    }

    /// The spawn and despawn radii in metres. The defaults are 600 and 900.
    #[must_use]
    pub fn bands(self, spawn_m: f64, despawn_m: f64) -> Settings {
        self.set(SPAWN.key(), spawn_m).set(DESPAWN.key(), despawn_m)
    }

    /// The least time between two flips of a force. The default is 30 s.
    #[must_use]
    pub fn dwell(self, dwell: Span) -> Settings {
        self.set(DWELL.key(), dwell)
    }

    /// The time between reviews. The default is 2 s.
    #[must_use]
    pub fn review_every(self, interval: Span) -> Settings {
        self.set(REVIEW_EVERY.key(), interval)
    }

    /// How long the host takes to spawn a force. Reviews then look that far ahead of each moving
    /// observer. The default is 0, for no look-ahead.
    #[must_use]
    pub fn spawn_time(self, time: Span) -> Settings {
        self.set(SPAWN_TIME.key(), time)
    }

    /// How many forces one review may materialise. The rest keep their turn for the next. The default is
    /// 0, for any number.
    #[must_use]
    pub fn spawns_per_review(self, forces: u32) -> Settings {
        self.set(SPAWNS_PER_REVIEW.key(), forces)
    }

    /// The most agents that one force shows, and takes of the budget. The default is 0, for all.
    #[must_use]
    pub fn agents_per_force(self, agents: u32) -> Settings {
        self.set(AGENTS_PER_FORCE.key(), agents)
    }

    /// Puts reviews on hold, as while time is skipped, or lets them run again.
    #[must_use]
    pub fn hold_reviews(self, hold: bool) -> Settings {
        self.set(HOLD_REVIEWS.key(), hold)
    }
}
