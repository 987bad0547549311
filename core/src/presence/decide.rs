//! Deciding: what a review does with the forces that it has found. Its four rules are release, evict, admit and reach.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::{cmp::Reverse, ops::Range};

use super::{
    DormancyReason,
    rules::{Score, within_budget, within_spawn_cap},
    shares::{Account, Claim, Shares},
};
use crate::Id;

/// What flips as one: a force, or a fleet.
#[derive(Clone, Debug)]
pub(super) struct Group {
    pub(super) members: Range<usize>,
    pub(super) score: Score,
    pub(super) standing: Standing,
    /// It is pinned, or a member is within `sight_m` of an observer.
    pub(super) urgent: bool,
    /// The agents that its physical members hold.
    pub(super) held: u64,
    /// How many members are dormant, and the agents that they need.
    pub(super) dormant: u64,
    pub(super) needed: u64,
    pub(super) decision: Decision,
    /// For the finder: a member that is within a band, whether it moves, and the watch that has it so.
    pub(super) in_band: Option<(Id, bool, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// It is as it should be, or must wait out its dwell before it may ask.
    Settled,
    /// It is physical and unprotected, and past its dwell or still within it.
    Leaving,
    Lingering,
    /// It wants to be physical, and may flip.
    Asking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decision {
    Keep,
    Release(DormancyReason),
    /// `free` is the room that there was when its turn came.
    Admit {
        free: u64,
    },
    Refuse {
        free: u64,
    },
    /// It is given its room, so that `spawns_per_review` changes nobody's turn, and enters at a later review.
    Postpone {
        free: u64,
    },
}

/// Decides for each group, by the first three rules.
pub(super) fn decide(groups: &mut [Group], limits: Limits<'_>) {
    let mut room = Room { groups, limits, evictable: Vec::new(), spare: 0, turns: Turns::default() };
    room.release_those_leaving();
    room.evict(0, &Claim::default());
    room.admit_best_first();
}

/// The fourth rule: whether a member is eliminated, given whether it is expendable and an observer has reached it.
pub(super) fn is_eliminated(group: &Group, is_reached: bool) -> bool {
    is_reached && matches!(group.decision, Decision::Refuse { .. }) && !group.score.is_pinned()
}

/// The agents that are in use, and how many may be.
pub(super) struct Limits<'a> {
    pub(super) active: u64,
    pub(super) budget: u64,
    pub(super) spawns_per_review: u64,
    pub(super) shares: &'a mut Shares,
    /// What each group holds and needs of the shares. Any group past its end has no claim.
    pub(super) claims: &'a [[Claim; 2]],
}

/// What the groups that have had their turn mean for the rest.
#[derive(Default)]
struct Turns {
    spawns: u64,
    /// A pinned force that can ever fit keeps the unpinned from the room that it waits for: the budget's, or a pool's.
    budget_is_kept: bool,
    kept_pools: Vec<Account>,
}

struct Room<'a, 'b> {
    groups: &'a mut [Group],
    limits: Limits<'b>,
    /// The groups that could be evicted, worst last, and the agents that they hold.
    evictable: Vec<usize>,
    spare: u64,
    turns: Turns,
}

impl Room<'_, '_> {
    fn release_those_leaving(&mut self) {
        for at in 0..self.groups.len() {
            let Group { standing, held, .. } = self.groups[at];
            self.groups[at].decision = Decision::Keep;
            match standing {
                Standing::Leaving => self.release(at, DormancyReason::Left),
                Standing::Lingering if held > 0 => {
                    self.evictable.push(at);
                    self.spare += held;
                }
                _ => {}
            }
        }
        self.evictable.sort_unstable_by_key(|&at| self.groups[at].score);
    }

    /// Evicts, worst first, until the pools and then the budget have room for a need.
    fn evict(&mut self, needed: u64, claim: &Claim) {
        let (claims, before) = (self.limits.claims, self.limits.active);
        for rank in (0..if claims.is_empty() { 0 } else { self.evictable.len() }).rev() {
            let mut pools = claims[self.evictable[rank]][0].pools();
            if pools.any(|(pool, _)| self.limits.shares.excess(pool, claim.of(pool)) > 0) {
                let worst = self.evictable.remove(rank);
                self.release(worst, DormancyReason::Evicted);
            }
        }
        while !within_budget(self.limits.active, needed, self.limits.budget)
            && let Some(worst) = self.evictable.pop()
        {
            self.release(worst, DormancyReason::Evicted);
        }
        self.spare -= before - self.limits.active;
    }

    fn admit_best_first(&mut self) {
        let asking = || self.groups.iter().zip(0..).filter(|(group, _)| group.standing == Standing::Asking);
        let least = asking().map(|(group, _)| group.needed).min().unwrap_or(0);
        let mut turns = Vec::with_capacity(self.groups.len());
        turns.extend(asking().map(|(group, at)| Reverse((group.score, at))));
        let mut asking = BinaryHeap::from(turns);
        while (least == 0 || self.could_fit(least, &Claim::default()))
            && let Some(Reverse((_, at))) = asking.pop()
        {
            self.groups[at].decision = self.admit(at);
        }
        // None of the rest could fit, whatever its turn.
        for Reverse((_, at)) in asking.drain() {
            self.groups[at].decision = Decision::Refuse { free: self.free(self.groups[at].urgent) };
        }
    }

    /// Admits a group whole, or refuses it. An urgent one evicts if that makes room for it.
    fn admit(&mut self, at: usize) -> Decision {
        let (Group { score, urgent, dormant, needed, .. }, none) =
            (self.groups[at].clone(), Claim::default());
        let claim = self.limits.claims.get(at).map_or(&none, |[_, needed]| needed);
        let is_behind =
            self.turns.budget_is_kept || claim.pools().any(|(pool, _)| self.turns.kept_pools.contains(&pool));
        let has_turn = score.is_pinned() || !is_behind;
        if urgent && has_turn && needed > 0 && self.could_fit(needed, claim) {
            self.evict(needed, claim);
        }
        let (free, Room { limits, turns, .. }) = (self.free(urgent), self);
        let lack = limits.shares.lacks(claim, urgent);
        if needed == 0 || (has_turn && needed <= free && lack.is_none()) {
            let enters = within_spawn_cap(turns.spawns, dormant, limits.spawns_per_review);
            (limits.active, turns.spawns) = (limits.active + needed, turns.spawns + dormant);
            limits.shares.take(claim);
            return if enters { Decision::Admit { free } } else { Decision::Postpone { free } };
        }
        if score.is_pinned()
            && needed <= limits.budget
            && claim.pools().all(|it| it.1 <= limits.shares.cap(it.0))
        {
            turns.kept_pools.extend(lack.map(|(pool, _)| pool));
            turns.budget_is_kept |= needed > free;
        }
        Decision::Refuse { free: lack.filter(|_| needed <= free).map_or(free, |(_, room)| room) }
    }

    fn free(&self, urgent: bool) -> u64 {
        let Limits { budget, active, shares, .. } = &self.limits;
        budget.saturating_sub(active + if urgent { 0 } else { shares.reserve })
    }

    fn release(&mut self, at: usize, reason: DormancyReason) {
        self.groups[at].decision = Decision::Release(reason);
        self.limits.claims.get(at).into_iter().for_each(|[held, _]| self.limits.shares.give_back(held));
        self.limits.active -= self.groups[at].held;
    }

    /// Whether the budget and every pool would have room for a need once all that can be were evicted.
    fn could_fit(&self, needed: u64, claim: &Claim) -> bool {
        let Limits { active, budget, shares, claims, .. } = &self.limits;
        let spare = |pool| self.evictable.iter().map(|&at| claims[at][0].of(pool)).sum();
        within_budget(active - self.spare, needed, *budget)
            && claim.pools().all(|(pool, agents)| shares.excess(pool, agents) <= spare(pool))
    }
}
