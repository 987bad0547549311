//! Deciding: what a review does with the forces that it has found. These are the rules, and there are no others.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::{cmp::Reverse, ops::Range};

use super::{
    DormancyReason,
    rules::{Score, within_budget, within_spawn_cap},
    shares::{Claim, Shares},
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

/// The groups of a review, and the agents that are in use as it goes.
pub(super) struct Room<'a> {
    pub(super) groups: &'a mut [Group],
    /// What each group holds and needs of the shares. Any group past its end has no claim.
    pub(super) claims: &'a [[Claim; 2]],
    pub(super) shares: &'a mut Shares,
    pub(super) active: u64,
    pub(super) budget: u64,
}

/// Decides for each group.
pub(super) fn decide(mut room: Room<'_>, spawns_per_review: u64) {
    // Release.
    let (mut evictable, mut asking) = (Vec::new(), Vec::with_capacity(room.groups.len()));
    for at in 0..room.groups.len() {
        let Group { standing, held, score, .. } = room.groups[at];
        room.groups[at].decision = Decision::Keep;
        match standing {
            Standing::Leaving => _ = room.release(at, DormancyReason::Left),
            Standing::Lingering if held > 0 => evictable.push(at),
            Standing::Asking => asking.push(Reverse((score, at))),
            _ => {}
        }
    }

    // Evict, worst first, from whatever is over its cap.
    evictable.sort_unstable_by_key(|&at| room.groups[at].score);
    let (budget, none) = (room.budget, Claim::default());
    let mut spare = evictable.iter().map(|&at| room.groups[at].held).sum::<u64>();
    spare -= room.evict(&mut evictable, 0, &none);

    // Admit, best first.
    let least = asking.iter().map(|it| room.groups[it.0.1].needed).min().unwrap_or(0);
    let (mut asking, mut pinned_one_waits, mut kept_pools) = (BinaryHeap::from(asking), false, Vec::new());
    let mut spawns = 0;
    while least == 0 || within_budget(room.active - spare, least, budget) {
        let Some(Reverse((score, at))) = asking.pop() else { return };
        let Group { urgent, dormant, needed, .. } = room.groups[at];
        let claim = room.claims.get(at).map_or(&none, |[_, needed]| needed);
        let is_behind = pinned_one_waits || claim.pools().any(|(pool, _)| kept_pools.contains(&pool));
        let has_turn = score.is_pinned() || !is_behind;
        let could_fit =
            || within_budget(room.active - spare, needed, budget) && room.could_fit(&evictable, claim);
        if urgent && has_turn && needed > 0 && could_fit() {
            spare -= room.evict(&mut evictable, needed, claim);
        }
        let (free, lack) = (room.free(urgent), room.shares.lacks(claim, urgent));
        room.groups[at].decision = if needed == 0 || (has_turn && needed <= free && lack.is_none()) {
            let enters = within_spawn_cap(spawns, dormant, spawns_per_review);
            (room.active, spawns) = (room.active + needed, spawns + dormant);
            room.shares.take(claim);
            if enters { Decision::Admit { free } } else { Decision::Postpone { free } }
        } else {
            // A pinned force that can ever fit keeps the unpinned from the room that it waits for.
            if score.is_pinned() && needed <= budget && claim.pools().all(|it| it.1 <= room.shares.cap(it.0))
            {
                kept_pools.extend(lack.map(|(pool, _)| pool));
                pinned_one_waits |= needed > free;
            }
            Decision::Refuse { free: lack.filter(|_| needed <= free).map_or(free, |(_, room)| room) }
        };
    }
    // None of the rest could fit, whatever its turn.
    for Reverse((_, at)) in asking.drain() {
        room.groups[at].decision = Decision::Refuse { free: room.free(room.groups[at].urgent) };
    }
}

impl Room<'_> {
    fn free(&self, urgent: bool) -> u64 {
        self.budget.saturating_sub(self.active + if urgent { 0 } else { self.shares.reserve })
    }

    fn release(&mut self, at: usize, reason: DormancyReason) -> u64 {
        self.groups[at].decision = Decision::Release(reason);
        self.claims.get(at).into_iter().for_each(|[held, _]| self.shares.give_back(held));
        self.active -= self.groups[at].held;
        self.groups[at].held
    }

    /// Whether every pool of a need would have room for it without these groups.
    fn could_fit(&self, without: &[usize], needed: &Claim) -> bool {
        let spare = |pool| without.iter().map(|&at| self.claims[at][0].of(pool)).sum();
        needed.pools().all(|(pool, agents)| self.shares.excess(pool, agents) <= spare(pool))
    }

    /// Evicts until the pools and then the budget have room for a need, and says how many agents that has freed.
    fn evict(&mut self, evictable: &mut Vec<usize>, needed: u64, claim: &Claim) -> u64 {
        let mut freed = 0;
        for rank in (0..if self.claims.is_empty() { 0 } else { evictable.len() }).rev() {
            let mut pools = self.claims[evictable[rank]][0].pools();
            if pools.any(|(pool, _)| self.shares.excess(pool, claim.of(pool)) > 0) {
                freed += self.release(evictable.remove(rank), DormancyReason::Evicted);
            }
        }
        while !within_budget(self.active, needed, self.budget)
            && let Some(worst) = evictable.pop()
        {
            freed += self.release(worst, DormancyReason::Evicted);
        }
        freed
    }
}
