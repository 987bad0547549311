//! A review by brute force: every force against every observer.

use std::{cell::RefCell, cmp::Reverse, collections::BTreeMap};

use super::{Happening, Model, force::Force, travel::squared};

/// A fleet, or a force that is in none.
struct Unit {
    members: Vec<u64>,
    /// Lower is better.
    score: (bool, Reverse<i32>, u128, u8, u64),
    pinned: bool,
    urgent: bool,
    wants: bool,
    /// Whether it is on stage and may be taken off.
    unprotected: bool,
    agents_on: u64,
    agents_off: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Account {
    Pool(&'static str),
    Observer(u64),
}

impl Account {
    fn is_pool(self) -> bool {
        matches!(self, Account::Pool(_))
    }
}

impl Model {
    /// The squared distance to the nearest observer, or the greatest number if there is none.
    pub(super) fn nearest(&self, force: &Force) -> u128 {
        let at = force.at(self.now);
        let here = self.observers.values().filter(|(location, _)| *location == force.location);
        here.map(|(_, trip)| squared(at, trip.at(self.now), force.profile.spherical))
            .min()
            .unwrap_or(u128::MAX)
    }

    pub(super) fn within(&self, force: &Force, radius: u64) -> bool {
        self.nearest(force) <= u128::from(radius).pow(2)
    }

    fn is_reached(&self, force: &Force) -> bool {
        let (at, reach) = (force.at(self.now), u128::from(self.settings["reach_m"]));
        let here = self.observers.values().filter(|(location, _)| *location == force.location);
        here.map(|(_, trip)| trip.at(self.now)).any(|eye| {
            squared(at, eye, force.profile.spherical) <= reach * reach
                && eye[1].abs_diff(at[1]) <= self.settings["sight_m"]
        })
    }

    fn dwelt(&self, force: &Force) -> bool {
        let dwell = force.profile.dwell.unwrap_or(self.settings["dwell"]);
        force.stage.flipped.is_none_or(|flipped| self.now - flipped >= dwell)
    }

    fn wants(&self, force: &Force, physical: bool) -> bool {
        let spawn = force.profile.spawn.unwrap_or(self.settings["spawn_m"]);
        let despawn = force.profile.despawn.unwrap_or(self.settings["despawn_m"]).max(spawn);
        let standby = force.profile.freeze && force.profile.unbudgeted;
        let stays = standby && force.stage.physical && self.observers.is_empty();
        let held = !force.stage.pins.is_empty() || force.stage.cleared;
        held || stays || self.within(force, if physical { despawn } else { spawn })
    }

    fn unit(&self, members: Vec<u64>) -> Unit {
        let forces = || members.iter().map(|id| &self.forces[id]);
        let agents = |physical: bool| -> u64 {
            let counted =
                forces().filter(|force| force.stage.physical == physical && !force.profile.unbudgeted);
            counted.map(|force| force.strength).sum()
        };
        let physical = forces().any(|force| force.stage.physical);
        let pinned = forces().any(|force| !force.stage.pins.is_empty());
        let wants = forces().any(|force| self.wants(force, physical));
        let flagged = forces().any(|force| {
            (force.stage.in_combat && self.now < force.stage.reported + 300_000) || force.stage.has_player
        });
        let importance = forces().map(|force| force.importance).max().unwrap_or(0);
        let distance = forces().map(|force| self.nearest(force)).min().unwrap_or(0);
        let rank = forces().map(|force| self.kinds[force.kind].rank).min().unwrap_or(0);
        Unit {
            score: (!pinned, Reverse(importance), distance, rank, members[0]),
            pinned,
            urgent: pinned || forces().any(|force| self.within(force, self.settings["sight_m"])),
            wants,
            unprotected: physical && !wants && !flagged,
            agents_on: agents(true),
            agents_off: agents(false),
            members,
        }
    }

    /// Best first.
    fn units(&self) -> Vec<Unit> {
        let mut groups = BTreeMap::<_, Vec<u64>>::new();
        for (&id, force) in self.forces.iter().filter(|(_, force)| force.strength > 0) {
            groups.entry(force.fleet.ok_or(id)).or_default().push(id);
        }
        let mut units: Vec<_> = groups.into_values().map(|members| self.unit(members)).collect();
        units.sort_by_key(|unit| unit.score);
        units
    }

    /// The squared distance to a force's nearest observer, and its id.
    fn nearest_of(&self, force: &Force) -> Option<(u128, u64)> {
        let here = self.observers.iter().filter(|(_, (location, _))| *location == force.location);
        here.map(|(&id, (_, trip))| {
            (squared(force.at(self.now), trip.at(self.now), force.profile.spherical), id)
        })
        .min()
    }

    /// The agents of a unit's physical members or of its dormant ones, in each pool and of each observer that has a share.
    fn accounts(&self, unit: &Unit, physical: bool) -> BTreeMap<Account, u64> {
        let nearest = unit.members.iter().filter_map(|id| self.nearest_of(&self.forces[id])).min();
        let mut accounts = BTreeMap::new();
        for (_, force) in self.members(unit, physical).filter(|(_, force)| !force.profile.unbudgeted) {
            let observer = if physical { self.nearest_of(force) } else { nearest };
            let observer = observer
                .filter(|_| self.settings["agents_per_observer"] > 0)
                .map(|it| Account::Observer(it.1));
            let pool = self.kinds[force.kind].pool().map(|_| Account::Pool(force.kind));
            pool.into_iter()
                .chain(observer)
                .for_each(|it| *accounts.entry(it).or_default() += force.strength);
        }
        accounts
    }

    fn cap(&self, account: Account) -> u64 {
        match account {
            Account::Pool(kind) => self.kinds[kind].pool().unwrap_or(0),
            Account::Observer(_) => self.settings["agents_per_observer"],
        }
    }

    fn members<'a>(&'a self, unit: &'a Unit, physical: bool) -> impl Iterator<Item = (u64, &'a Force)> {
        unit.members
            .iter()
            .map(|&id| (id, &self.forces[&id]))
            .filter(move |(_, force)| force.stage.physical == physical)
    }

    pub(super) fn review(&mut self) {
        let (units, budget) = (self.units(), self.settings["agent_budget"]);
        let mut active: u64 = units.iter().map(|unit| unit.agents_on).sum();
        let (mut leaving, held) = (BTreeMap::new(), RefCell::new(BTreeMap::<Account, u64>::new()));
        let take = |unit, physical| {
            self.accounts(unit, physical)
                .into_iter()
                .for_each(|(it, agents)| *held.borrow_mut().entry(it).or_default() += agents)
        };
        units.iter().for_each(|unit| take(unit, true));
        let excess = |account, more: u64| {
            (held.borrow().get(&account).unwrap_or(&0) + more).saturating_sub(self.cap(account))
        };
        let mut take_off = |unit: &Unit, reason: &'static str| {
            leaving.extend(self.members(unit, true).map(|(id, _)| (id, reason)));
            self.accounts(unit, true)
                .into_iter()
                .for_each(|(it, agents)| *held.borrow_mut().entry(it).or_default() -= agents);
            unit.agents_on
        };
        let crowds = |unit: &Unit, needs: &BTreeMap<Account, u64>| {
            self.accounts(unit, true)
                .into_keys()
                .any(|it| it.is_pool() && excess(it, needs.get(&it).copied().unwrap_or(0)) > 0)
        };

        // The worst comes last.
        let mut evictable = Vec::new();
        for unit in units.iter().filter(|unit| unit.unprotected) {
            if self.members(unit, true).all(|(_, force)| self.dwelt(force)) {
                active -= take_off(unit, "left");
            } else if unit.agents_on > 0 {
                evictable.push(unit);
            }
        }
        while let Some(worst) = evictable.iter().rposition(|unit| crowds(unit, &BTreeMap::new())) {
            active -= take_off(evictable.remove(worst), "evicted");
        }
        while active > budget
            && let Some(worst) = evictable.pop()
        {
            active -= take_off(worst, "evicted");
        }

        let (mut entering, mut starving, mut starved_pools) = (BTreeMap::new(), false, Vec::new());
        for unit in units.iter().filter(|unit| unit.wants) {
            let ready = |force: &Force| self.dwelt(force) || (unit.urgent && !force.stage.failed);
            if !self.members(unit, false).all(|(_, force)| ready(force)) {
                continue;
            }
            let (needed, spare) = (unit.agents_off, evictable.iter().map(|unit| unit.agents_on).sum::<u64>());
            let needs = self.accounts(unit, false);
            let pools = || needs.iter().map(|(&it, &agents)| (it, agents)).filter(|it| it.0.is_pool());
            let has_turn = unit.pinned || !(starving || pools().any(|it| starved_pools.contains(&it.0)));
            let spare_in =
                |pool| evictable.iter().filter_map(|unit| self.accounts(unit, true).remove(&pool)).sum();
            let pools_could_fit = pools().all(|(pool, agents)| excess(pool, agents) <= spare_in(pool));
            if unit.urgent && has_turn && needed > 0 && active - spare + needed <= budget && pools_could_fit {
                while let Some(worst) = evictable.iter().rposition(|unit| crowds(unit, &needs)) {
                    active -= take_off(evictable.remove(worst), "evicted");
                }
                while active + needed > budget
                    && let Some(worst) = evictable.pop()
                {
                    active -= take_off(worst, "evicted");
                }
            }
            let free =
                budget.saturating_sub(active + if unit.urgent { 0 } else { self.settings["agent_reserve"] });
            let full =
                needs.iter().find(|&(&it, &agents)| (it.is_pool() || !unit.urgent) && excess(it, agents) > 0);
            let admitted = needed == 0 || (needed <= free && has_turn && full.is_none());
            let room = full
                .filter(|_| needed <= free)
                .map(|(&it, &agents)| agents.saturating_sub(excess(it, agents)));
            let refusal = Happening::Refused { needed, free: room.unwrap_or(free) };
            for (id, force) in self.members(unit, false) {
                let reached = !unit.pinned && force.is_expendable() && self.is_reached(force);
                entering.insert(id, (!admitted).then(|| (refusal.clone(), reached)));
            }
            if admitted {
                active += needed;
                take(unit, false);
            } else if unit.pinned
                && needed <= budget
                && pools().all(|(pool, agents)| agents <= self.cap(pool))
            {
                starving |= needed > free;
                starved_pools.extend(full.map(|it| *it.0));
            }
        }

        for id in units.iter().filter(|unit| !unit.wants).flat_map(|unit| &unit.members) {
            self.force(*id).stage.waiting = false;
        }
        leaving.into_iter().for_each(|(id, reason)| self.dematerialise(id, reason));
        for (&id, refusal) in &entering {
            match refusal {
                None => self.materialise(id),
                Some(_) if std::mem::replace(&mut self.force(id).stage.waiting, true) => {}
                Some((refusal, _)) => self.record(id, refusal.clone()),
            }
        }
        for (id, _) in entering.into_iter().filter(|(_, refusal)| matches!(refusal, Some((_, true)))) {
            self.eliminate(id, "reached");
        }
    }
}
