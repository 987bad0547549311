//! Why a force is or is not on stage, with the numbers.

use alloc::{string::String, vec::Vec};
use core::{cmp::Reverse, fmt};

use farfield_scheduler::{Span, Tick};
use serde::Serialize;

use super::{
    area::AreaRow,
    observer::{LookAhead, ObserverRow},
    profile::Profile,
    records::{Counts, Pins, PresenceRow, Wait},
    rules::{self, Distance, Presence},
    settings::{AGENT_BUDGET, HOLD_REVIEWS, REACH, REVIEW_EVERY, SIGHT},
    shares::{Account, Shares},
};
use crate::{
    Id, Millimetres, Name, Point, State,
    force::{pool::PoolRow, ride, row::ForceRow},
};

/// How many holders of the budget a verdict names.
const HOLDERS: usize = 5;

/// The observer that matters most to a force: the nearest whose band it is in, or else the nearest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Nearest {
    /// The observer.
    pub observer: Name,
    /// How far off it is.
    pub distance: Millimetres,
    /// The radius that applies: the spawn band's if the force is dormant, and the despawn band's if not.
    pub band: Millimetres,
    /// Whether the force is within it.
    pub in_band: bool,
    /// Whether the distance is to where the observer is about to be.
    pub ahead: bool,
    /// The other member of the force's fleet that it is measured from.
    pub member: Option<Name>,
}

/// A force that has agents of the budget.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Holder {
    /// The force.
    pub force: Name,
    /// How many.
    pub agents: u32,
}

/// A part of the agent budget that holds a force back, while the whole has room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// What is free is within `agent_reserve`.
    Reserve,
    /// The forces nearest to this observer have their `agents_per_observer`.
    Share(Name),
    /// This pool is full.
    Pool(Name),
}

/// The rule that decides a force's presence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// It is no more.
    Eliminated,
    /// It is physical because it, or its fleet, is pinned.
    #[non_exhaustive]
    Pinned {
        /// The owners of the pins.
        owners: Vec<String>,
        /// The pinned areas that it is in.
        areas: Vec<Name>,
    },
    /// It is physical, and within the despawn band.
    InBand,
    /// It is physical because the host says that it is in combat.
    InCombat,
    /// It is physical because the host says that it holds a player.
    HasPlayer,
    /// It is physical because `standby_clear` took it out of standby.
    Cleared,
    /// It is physical because standby changes nothing while there is no observer.
    Unobserved,
    /// It is dormant, and in no spawn band.
    OutOfBand,
    /// It would flip, but flipped too lately.
    #[non_exhaustive]
    Dwelling {
        /// When its dwell ends.
        until: Tick,
    },
    /// It wants to be physical, and was refused.
    #[non_exhaustive]
    Refused {
        /// What holds it back, unless that is the whole budget. The other fields are then of that part.
        limit: Option<Limit>,
        /// The agents that it needs, with its fleet and all that ride with it.
        needed: u64,
        /// The agents that are free now.
        free: u64,
        /// The whole budget, or the size of the limit.
        budget: u64,
        /// The forces that hold the most of it.
        holders: Vec<Holder>,
        /// How many more hold some.
        other_holders: u64,
        /// A pinned force that is waiting too, and that no unpinned one may pass.
        behind: Option<Name>,
    },
    /// No review has acted on where it is now.
    #[non_exhaustive]
    Undecided {
        /// When the next review is, unless they are on hold.
        review: Option<Tick>,
    },
}

/// Why a force is or is not on stage. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether it is on stage.
    pub physical: bool,
    /// The rule that decides.
    pub reason: Reason,
    /// The observer that matters most, if it reacts to any in its location.
    pub nearest: Option<Nearest>,
}

/// One observer's eye as one force sees it. The one that matters most is the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Sight<'a> {
    out_of_band: bool,
    distance: Distance,
    ahead: bool,
    observer: &'a Name,
    band: Millimetres,
    member: Id,
    height: i64,
}

/// Works out why forces are or are not on stage, by brute force.
#[derive(Clone, Copy)]
pub(crate) struct Verdicts<'a>(pub(crate) &'a State);

impl<'a> Verdicts<'a> {
    /// Every eye that a force reacts to, by brute force.
    fn sights(self, member: Id, presence: Presence, now: Tick) -> impl Iterator<Item = Sight<'a>> {
        let member = ride::outermost(self.0, member);
        let (profile, look_ahead) = (PresenceRow::of(self.0, member).profile, LookAhead::of(self.0));
        let place = self.0.get::<ForceRow>(member).map(|row| (row.location, row.position(self.0, now)));
        let spherical = Profile::of(self.0, profile).spherical;
        let heeded = self.0.all::<ObserverRow>().filter_map(move |(_, row)| {
            let (_, at) = place.filter(|(location, _)| *location == row.location.id())?;
            Some((row, at, Profile::bands(self.0, profile, row.class)?.of(presence)))
        });
        heeded.flat_map(move |(row, at, band)| {
            look_ahead.views(row).enumerate().map(move |(scout, (viewpoint, later))| {
                let eye = viewpoint.position(now + later);
                let (distance, height) = (Distance::between(at, eye, spherical), eye.mm()[1]);
                let out_of_band = distance > band.into();
                Sight { out_of_band, distance, ahead: scout > 0, observer: &row.name, band, member, height }
            })
        })
    }

    /// The distance from one force to the nearest observer that it reacts to, as its profile measures it.
    pub(crate) fn nearest_observer(self, force: Id) -> Distance {
        let own = self.sights(force, Presence::Dormant, self.0.now()).filter(|sight| !sight.ahead);
        own.map(|sight| sight.distance).min().unwrap_or(Distance::NO_OBSERVER)
    }

    /// Whether an observer is within `reach_m` of a force, at a height within `sight_m` of its own.
    pub(crate) fn is_reached(self, force: Id, at: Point, now: Tick) -> bool {
        let (reach, sight) = (Millimetres(self.0.setting(&REACH)), self.0.setting(&SIGHT));
        let level = |it: &Sight<'_>| it.height.abs_diff(at.mm()[1]) <= sight;
        self.sights(force, Presence::Dormant, now)
            .any(|it| !it.ahead && it.distance <= reach.into() && level(&it))
    }

    /// The owners and the areas that pin any of these forces.
    fn pins_on(self, forces: &[Id]) -> (Vec<String>, Vec<Name>) {
        let pins = forces.iter().filter_map(|&id| self.0.get::<Pins>(id));
        let mut owners: Vec<_> = pins.flat_map(|pins| pins.0.clone()).collect();
        owners.sort_unstable();
        owners.dedup();
        let rows = || forces.iter().filter_map(|&id| self.0.get::<ForceRow>(id));
        let holds =
            |area: &AreaRow| rows().any(|row| area.holds(row.location, row.position(self.0, self.0.now())));
        let areas = self.0.all::<AreaRow>().filter(|(_, area)| holds(area));
        (owners, areas.map(|(_, area)| area.name.clone()).collect())
    }

    fn is_pinned(self, forces: &[Id]) -> bool {
        let (owners, areas) = self.pins_on(forces);
        !owners.is_empty() || !areas.is_empty()
    }

    pub(crate) fn of(self, id: Id) -> Option<Verdict> {
        if !self.0.get::<ForceRow>(id)?.is_live() {
            return Some(Verdict { physical: false, reason: Reason::Eliminated, nearest: None });
        }
        let (unit, physical) = (&ride::party(self.0, &id)[..], PresenceRow::of(self.0, id).physical);
        let any = |test: &dyn Fn(PresenceRow) -> bool| {
            unit.iter().any(|&member| test(PresenceRow::of(self.0, member)))
        };
        let presence =
            if any(&|presence_row| presence_row.physical) { Presence::Physical } else { Presence::Dormant };
        let sight = unit.iter().flat_map(|&member| self.sights(member, presence, self.0.now())).min();
        let (owners, areas) = self.pins_on(unit);
        let pinned = !owners.is_empty() || !areas.is_empty();
        let standby = |presence_row: PresenceRow| {
            presence_row.physical && Profile::of(self.0, presence_row.profile).is_standby()
        };
        let wanted = match () {
            () if pinned => Some(Reason::Pinned { owners, areas }),
            () if sight.as_ref().is_some_and(|sight| !sight.out_of_band) => Some(Reason::InBand),
            () if any(&|presence_row| presence_row.cleared) => Some(Reason::Cleared),
            () => (self.0.count::<ObserverRow>() == 0 && any(&standby)).then_some(Reason::Unobserved),
        };
        let in_sight =
            |&member: &Id| self.nearest_observer(member) <= Millimetres(self.0.setting(&SIGHT)).into();
        let urgent = pinned || unit.iter().any(in_sight);
        let dwell_ends = |&member: &Id| {
            let presence_row = PresenceRow::of(self.0, member);
            let counts = presence_row.physical == physical && (physical || presence_row.failed || !urgent);
            Some(presence_row.flipped.filter(|_| counts)? + Profile::of(self.0, presence_row.profile).dwell)
        };
        let dwell = unit.iter().filter_map(dwell_ends).max().filter(|&until| until > self.0.now());
        let reason = match (physical, wanted, dwell) {
            (true, Some(reason), _) => reason,
            (true, None, _)
                if unit.iter().any(|&id| {
                    PresenceRow::of(self.0, id).in_combat_until(self.0, id, self.0.now()).is_some()
                }) =>
            {
                Reason::InCombat
            }
            (true, None, _) if any(&|presence_row| presence_row.has_player) => Reason::HasPlayer,
            (false, None, _) => Reason::OutOfBand,
            (_, _, Some(until)) => Reason::Dwelling { until },
            (false, ..) => self.refusal(id, unit, [pinned, urgent]).unwrap_or_else(|| self.undecided()),
            (true, ..) => self.undecided(),
        };
        let nearest = sight.map(|sight| Nearest {
            observer: sight.observer.clone(),
            distance: sight.distance.length().unwrap_or_default(),
            band: sight.band,
            in_band: !sight.out_of_band,
            ahead: sight.ahead,
            member: (sight.member != ride::outermost(self.0, id)).then(|| self.0.name(sight.member)),
        });
        Some(Verdict { physical, reason, nearest })
    }

    fn undecided(self) -> Reason {
        let review = rules::next_review(self.0.now().next(), Span(self.0.setting(&REVIEW_EVERY)));
        Reason::Undecided { review: Some(review).filter(|_| self.0.setting(&HOLD_REVIEWS) == 0) }
    }

    /// What stands in a waiting force's way, unless that has cleared since the last review.
    fn refusal(self, id: Id, unit: &[Id], [pinned, urgent]: [bool; 2]) -> Option<Reason> {
        self.0.get::<Wait>(id)?;
        let needs = |unit: &[Id]| {
            unit.iter().filter_map(|&id| self.0.get::<Wait>(id)).map(|wait| u64::from(wait.agents)).sum()
        };
        let holding = || self.0.all::<PresenceRow>().filter(|(_, presence_row)| presence_row.agents > 0);
        let shares = Shares::of(self.0, self.0.now(), holding().map(|(id, _)| id));
        let claims = |forces: &[Id]| shares.claims(self.0, self.0.now(), forces);
        let (needed, budget, [_, claim]): (u64, _, _) =
            (needs(unit), self.0.setting(&AGENT_BUDGET), claims(unit));
        let free = budget.saturating_sub(Counts::of(self.0).active_agents);
        let blocks = |other: &Id| {
            let party = ride::party(self.0, other);
            self.is_pinned(&party) && needs(&party) <= budget && {
                let [_, theirs] = claims(&party);
                let is_ours = shares.lacks(&theirs, true).is_none_or(|(pool, _)| claim.of(pool) > 0);
                theirs.pools().all(|(pool, agents)| agents <= shares.cap(pool))
                    && (needs(&party) > free || is_ours)
            }
        };
        let lack = shares.lacks(&claim, urgent).filter(|_| needed <= free);
        let (limit, needed, free, budget) = match lack {
            Some((account, free)) => {
                let limit = match account {
                    Account::Pool(pool) => Limit::Pool(self.0.get::<PoolRow>(pool)?.name().clone()),
                    Account::Observer(observer) => {
                        Limit::Share(self.0.get::<ObserverRow>(observer)?.name.clone())
                    }
                };
                (Some(limit), claim.of(account), free, shares.cap(account))
            }
            None if !urgent && needed <= free && needed + shares.reserve > free => {
                (Some(Limit::Reserve), needed, free.saturating_sub(shares.reserve), shares.reserve)
            }
            None => (None, needed, free, budget),
        };
        let behind = (!pinned && needed <= free)
            .then(|| self.0.all::<Wait>().map(|(id, _)| id).find(blocks))
            .flatten();
        if needed <= free && behind.is_none() {
            return None;
        }
        let holding =
            holding().filter(|(id, _)| lack.is_none_or(|(account, _)| claims(&[*id])[0].of(account) > 0));
        let mut holding: Vec<_> =
            holding.map(|(id, presence_row)| (Reverse(presence_row.agents), id)).collect();
        holding.sort_unstable();
        let holders = holding
            .iter()
            .take(HOLDERS)
            .map(|&(Reverse(agents), id)| Holder { force: self.0.name(id), agents });
        let other_holders = holding.len().saturating_sub(HOLDERS) as u64;
        let behind = behind.map(|id| self.0.name(id));
        Some(Reason::Refused {
            limit,
            needed,
            free,
            budget,
            holders: holders.collect(),
            other_holders,
            behind,
        })
    }
}

impl fmt::Display for Nearest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (observer, verb) = (self.observer.quoted(), if self.ahead { "will be" } else { "is" });
        write!(f, "observer {observer} {verb} {} m ", self.distance.metres())?;
        match &self.member {
            Some(member) => write!(f, "from {} of its fleet", member.quoted()),
            None => f.write_str("away"),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (state, band) = if self.physical { ("physical", "despawn") } else { ("dormant", "spawn") };
        let nearest = |f: &mut fmt::Formatter<'_>| match &self.nearest {
            Some(nearest) => {
                let side = if nearest.in_band { "within" } else { "beyond" };
                write!(f, "{nearest}, {side} the {band} band of {} m", nearest.band.metres())
            }
            None => f.write_str("no observer that it reacts to is in its location"),
        };
        let agents = |count: u64| if count == 1 { "agent" } else { "agents" };
        if self.reason != Reason::Eliminated {
            write!(f, "{state}: ")?;
        }
        match &self.reason {
            Reason::Eliminated => f.write_str("eliminated"),
            Reason::InBand | Reason::OutOfBand => nearest(f),
            Reason::InCombat => f.write_str("the host says that it is in combat"),
            Reason::HasPlayer => f.write_str("the host says that it holds a player"),
            Reason::Cleared => f.write_str("standby_clear took it out of standby"),
            Reason::Unobserved => f.write_str("standby changes nothing while there is no observer"),
            Reason::Pinned { owners, areas } => {
                let areas = areas.iter().map(|area| alloc::format!("the area {}", area.quoted()));
                let all: Vec<_> =
                    owners.iter().map(|owner| alloc::format!("{owner:?}")).chain(areas).collect();
                write!(f, "pinned by {}", all.join(", "))
            }
            Reason::Dwelling { until } => {
                write!(f, "its dwell lasts until {until}; ").and_then(|()| nearest(f))
            }
            Reason::Undecided { review: Some(review) } => {
                write!(f, "the review at {review} will take it up; ").and_then(|()| nearest(f))
            }
            Reason::Undecided { review: None } => {
                f.write_str("reviews are on hold; ").and_then(|()| nearest(f))
            }
            Reason::Refused { limit: None, needed, budget, .. } if needed > budget => {
                write!(f, "needs {needed} {}, and the whole budget is {budget}", agents(*needed))
            }
            Reason::Refused { limit, needed, free, budget, holders, other_holders, behind } => {
                write!(
                    f,
                    "needs {needed} {}, {free} {} free",
                    agents(*needed),
                    if *free == 1 { "is" } else { "are" }
                )?;
                match limit {
                    Some(Limit::Reserve) => write!(f, " outside the agent_reserve of {budget}"),
                    Some(Limit::Share(observer)) => {
                        write!(f, " of the {budget} agents_per_observer of {}", observer.quoted())
                    }
                    Some(Limit::Pool(pool)) => write!(f, " of the {budget} of pool {}", pool.quoted()),
                    None => Ok(()),
                }?;
                behind
                    .iter()
                    .try_for_each(|first| write!(f, ", but {} is pinned and waits first", first.quoted()))?;
                for (at, Holder { force, agents }) in holders.iter().enumerate() {
                    write!(f, "{} {} ({agents})", if at == 0 { "; held by" } else { "," }, force.quoted())?;
                }
                if *other_holders > 0 { write!(f, " and {other_holders} more") } else { Ok(()) }
            }
        }
    }
}
