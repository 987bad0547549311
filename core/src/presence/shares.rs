//! Sharing the agent budget: what each pool holds, and what the forces nearest to each observer do.

use alloc::{collections::BTreeMap, vec::Vec};

use farfield_scheduler::Tick;
use smallvec::SmallVec;

use super::{
    observer::ObserverRow,
    profile::Profile,
    records::PresenceRow,
    rules::Distance,
    settings::{AGENT_RESERVE, AGENTS_PER_OBSERVER},
};
use crate::{
    Id, Point, State,
    boxes::{Bounds, BoxTree},
    force::{
        pool::{PoolRow, Pooled},
        ride,
        row::ForceRow,
    },
};

/// A part of the budget that has a cap of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Account {
    Pool(Id),
    Observer(Id),
}

/// The agents that some forces hold in each account, or need of it.
#[derive(Clone, Debug, Default)]
pub(super) struct Claim(SmallVec<[(Account, u64); 2]>);

impl Claim {
    fn add(&mut self, account: Account, agents: u64) {
        match self.0.iter_mut().find(|(other, _)| *other == account) {
            Some((_, sum)) => *sum += agents,
            None => self.0.extend((agents > 0).then_some((account, agents))),
        }
    }

    pub(super) fn of(&self, account: Account) -> u64 {
        self.0.iter().find(|(other, _)| *other == account).map_or(0, |(_, agents)| *agents)
    }

    pub(super) fn pools(&self) -> impl Iterator<Item = (Account, u64)> {
        self.0.iter().copied().filter(|(account, _)| matches!(account, Account::Pool(_)))
    }
}

/// An observer, with its class and where it is.
type Eye = (Id, Option<Id>, Point);

/// The accounts at one tick. It is empty in a world that does not share its budget.
#[derive(Default)]
pub(super) struct Shares {
    pub(super) reserve: u64,
    per_observer: u64,
    pools: BTreeMap<Id, u64>,
    held: BTreeMap<Account, u64>,
    /// By location.
    eyes: BTreeMap<Id, (Vec<Eye>, BoxTree)>,
}

impl Shares {
    pub(super) fn of(state: &State, now: Tick, physical: impl Iterator<Item = Id>) -> Shares {
        let [reserve, per_observer] = [&AGENT_RESERVE, &AGENTS_PER_OBSERVER].map(|it| state.setting(it));
        let pools = state.all::<PoolRow>().map(|(id, pool)| (id, pool.budget(state))).collect();
        let mut shares = Shares { reserve, per_observer, pools, ..Shares::default() };
        for (id, row) in state.all::<ObserverRow>().take_while(|_| per_observer > 0) {
            let eye = (id, row.class, row.viewpoint.position(now));
            shares.eyes.entry(row.location.id()).or_default().0.push(eye);
        }
        for (eyes, tree) in shares.eyes.values_mut() {
            *tree = BoxTree::of(eyes.iter().map(|eye| Bounds::about(eye.2, 0)));
        }
        let has_accounts = shares.has_accounts();
        for id in physical.take_while(|_| has_accounts) {
            let [held, _] = shares.claims(state, now, &[id]);
            shares.take(&held);
        }
        shares
    }

    pub(super) fn has_accounts(&self) -> bool {
        self.per_observer > 0 || !self.pools.is_empty()
    }

    /// The nearest observer that a force reacts to. Of equals, it is the one with the lowest id.
    fn nearest(&self, state: &State, now: Tick, id: Id) -> Option<(Distance, Id)> {
        let id = ride::outermost(state, id);
        let (row, profile, mut best) = (state.get::<ForceRow>(id)?, PresenceRow::of(state, id).profile, None);
        let (eyes, tree) = self.eyes.get(&row.location)?;
        let (at, spherical) = (row.position(state, now), Profile::of(state, profile).spherical);
        tree.nearest(at, u128::MAX, &mut |eye| {
            let (observer, class, eye) = eyes[eye];
            if class.is_some() && Profile::bands(state, profile, class).is_none() {
                return u128::MAX;
            }
            let found = (Distance::between(at, eye, spherical), observer);
            best = Some(best.map_or(found, |best| found.min(best)));
            // One more, so that the search goes on to its equals.
            found.0.0.saturating_add(1)
        });
        best
    }

    /// What forces that flip together hold, each of its own nearest observer, and what they need, of the one that is
    /// nearest to any.
    pub(super) fn claims(&self, state: &State, now: Tick, forces: &[Id]) -> [Claim; 2] {
        let ([mut held, mut needed], mut all_need, mut nearest) = (<[Claim; 2]>::default(), 0, None);
        for (id, row) in forces.iter().filter_map(|&id| Some((id, state.get::<ForceRow>(id)?))) {
            let (presence_row, own) = (PresenceRow::of(state, id), self.nearest(state, now, id));
            let agents = u64::from(presence_row.cost(state, row.agents(id, state)));
            if let Some(&Pooled(pool)) = state.get(row.kind) {
                if presence_row.physical { &mut held } else { &mut needed }.add(Account::Pool(pool), agents);
            }
            match own {
                Some((_, observer)) if presence_row.physical => held.add(Account::Observer(observer), agents),
                _ if presence_row.physical => {}
                _ => all_need += agents,
            }
            nearest = nearest.into_iter().chain(own).min();
        }
        nearest.into_iter().for_each(|(_, observer)| needed.add(Account::Observer(observer), all_need));
        [held, needed]
    }

    pub(super) fn cap(&self, account: Account) -> u64 {
        match account {
            Account::Pool(pool) => self.pools.get(&pool).copied().unwrap_or(u64::MAX),
            Account::Observer(_) => self.per_observer,
        }
    }

    /// How many agents an account would be over its cap with so many more.
    pub(super) fn excess(&self, account: Account, more: u64) -> u64 {
        (self.held.get(&account).unwrap_or(&0) + more).saturating_sub(self.cap(account))
    }

    /// The first account that has no room for a need, and the room that it has. No observer's share binds an urgent force.
    pub(super) fn lacks(&self, needed: &Claim, urgent: bool) -> Option<(Account, u64)> {
        let binds = |account: Account| !urgent || matches!(account, Account::Pool(_));
        let over = needed.0.iter().map(|&(account, agents)| (account, agents, self.excess(account, agents)));
        let (account, agents, excess) =
            over.filter(|&(account, _, excess)| binds(account) && excess > 0).min()?;
        Some((account, agents.saturating_sub(excess)))
    }

    pub(super) fn take(&mut self, claim: &Claim) {
        claim.0.iter().for_each(|&(account, agents)| *self.held.entry(account).or_default() += agents);
    }

    pub(super) fn give_back(&mut self, claim: &Claim) {
        claim.0.iter().for_each(|&(account, agents)| *self.held.entry(account).or_default() -= agents);
    }
}
