//! The forces that wait for room, and the order in which a review takes them.
//!
//! Most would only be refused again, which changes nothing. So a review takes them a few at a time, best first, until
//! the next could not fit.

use alloc::{collections::BTreeMap, vec::Vec};
use core::cmp::Reverse;

use farfield_scheduler::Tick;
use triomphe::Arc;

use super::{find::Finder, records::Wait, rules::Distance};
use crate::{
    Id, Millimetres, State,
    id::{IdSet, Lookup},
};

/// A waiting force's place in the queue, or a better one.
pub(super) type Turn = (Reverse<i32>, Distance);

#[derive(Clone, Debug, Default)]
pub(super) struct Waiting {
    /// The agents that each needs, and its importance.
    all: Arc<Lookup<Id, (u32, i32)>>,
    /// How many need each number of agents, and how many have an importance.
    needs: BTreeMap<u32, u64>,
    important: u64,
}

impl Waiting {
    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    #[inline]
    pub(super) fn has(&self, id: Id) -> bool {
        self.all.contains_key(&id)
    }

    pub(super) fn any_important(&self) -> bool {
        self.important > 0
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = Id> {
        self.all.keys().copied()
    }

    pub(super) fn set(&mut self, id: Id, wait: Option<&Wait>, importance: impl FnOnce() -> i32) {
        let all = Arc::make_mut(&mut self.all);
        let new = wait.map(|wait| (wait.agents, importance()));
        let old = match new {
            Some(new) => all.insert(id, new),
            None => all.remove(&id),
        };
        for (claim, change) in [(new, 1), (old, -1)] {
            let Some((agents, importance)) = claim else { continue };
            let count = self.needs.entry(agents).or_default();
            *count = count.saturating_add_signed(change);
            if *count == 0 {
                self.needs.remove(&agents);
            }
            self.important = self.important.saturating_add_signed(change * i64::from(importance != 0));
        }
    }

    /// The agents that it needs.
    #[inline]
    pub(super) fn need_of(&self, id: Id) -> Option<u32> {
        self.all.get(&id).map(|claim| claim.0)
    }

    /// The fewest agents that any needs, but for some with these needs.
    pub(super) fn least_need(&self, except: impl Iterator<Item = u32> + Clone) -> Option<u64> {
        let is_left = |&(&agents, &count): &(&u32, &u64)| {
            except.clone().filter(|&it| it == agents).count() < count as usize
        };
        // Each count is a pass over them. A guess that is too low only has more examined.
        let mut needs = self.needs.iter().enumerate();
        needs.find(|(at, need)| *at == 8 || is_left(need)).map(|(_, (&agents, _))| agents.into())
    }
}

/// The waiting forces that the present review has not taken.
#[derive(Clone, Debug, Default)]
pub(super) struct WaitQueue {
    /// Those that may be within `searched` of an observer, best last, with the agents that each needs.
    near: Vec<(Turn, Id, u32)>,
    searched: Option<u64>,
    /// How far the last review had to go.
    usual: u64,
}

impl WaitQueue {
    pub(super) fn reset(&mut self) {
        if self.searched.is_some() {
            self.usual = self.next_turn().map_or(u64::MAX, |turn| turn.1.0.isqrt() as u64);
        }
        self.near.clear();
        self.searched = None;
    }

    /// All have been taken by other means.
    pub(super) fn end(&mut self) {
        self.near.clear();
        self.searched = Some(u64::MAX);
    }

    pub(super) fn is_untouched(&self) -> bool {
        self.searched.is_none()
    }

    /// No force that is left has a better turn. There is none once all have been taken.
    pub(super) fn next_turn(&self) -> Option<Turn> {
        match (self.near.last(), self.searched) {
            (Some(&(turn, ..)), _) => Some(turn),
            (None, None) => Some((Reverse(i32::MAX), Distance(0))),
            (None, Some(u64::MAX)) => None,
            (None, Some(searched)) => Some((Reverse(0), Millimetres(searched).into())),
        }
    }

    /// Has the finder's next few be the best of those that fit in `free` agents.
    pub(super) fn take_best(
        &mut self,
        (state, now): (&State, Tick),
        (waiting, examined): (&Waiting, &IdSet),
        finder: &mut Finder,
        mut free: u64,
    ) {
        if self.near.is_empty() {
            // Importance comes before distance, so with any, no radius holds all the best.
            let wider =
                self.searched.map_or(self.usual.saturating_add(self.usual / 16), |it| it.saturating_mul(2));
            let radius =
                if waiting.important > 0 || wider > Millimetres::MAX.0 { u64::MAX } else { wider.max(1_000) };
            let wanted = |id| waiting.has(id) && !examined.contains(&id);
            finder.within(state, now, (radius, wanted), |id, distance| {
                let (agents, importance) = waiting.all[&id];
                self.near.push(((Reverse(importance), distance.min(Millimetres(radius).into())), id, agents));
            });
            self.near.sort_unstable_by_key(|it| Reverse(it.0));
            self.searched = Some(if radius >= finder.widest() { u64::MAX } else { radius });
        }
        let (most, mut more) = (free, 8);
        while let Some((_, id, agents)) = self.near.pop_if(|_| more > 0) {
            if u64::from(agents) <= most {
                finder.found.push(id.into());
                free = free.saturating_sub(agents.into());
                more -= u32::from(free == 0);
            }
        }
    }
}
