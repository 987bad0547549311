//! The counts of a whole world.

use alloc::{string::String, vec::Vec};

use crate::{
    World,
    force::{Forces, fleet, kind, ride},
    presence::{observer::ObserverRow, records::Counts, settings::AGENT_BUDGET},
};

/// The counts that a host shows or logs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// Live forces.
    pub forces: u64,
    /// Live forces of each kind that has any, in order of name.
    pub kinds: Vec<(String, u64)>,
    /// Forces on stage.
    pub physical: u64,
    /// Their agents that count against the budget.
    pub active_agents: u64,
    /// The most that there have been.
    pub peak_agents: u64,
    /// The budget.
    pub agent_budget: u64,
    /// Whether there are more agents than the budget, as protected forces can make it.
    pub over_budget: bool,
    /// Forces that have been refused and still wait.
    pub waiting: u64,
    /// Waits so far.
    pub refusals: u64,
    /// Forces so far that appeared within `sight_m` of an observer.
    pub late: u64,
    /// Parked forces, loose or in fleets.
    pub parked: u64,
    /// Those of them that are in fleets.
    pub parked_in_fleets: u64,
    /// Observers.
    pub observers: u64,
    /// Jobs that are due and have not run.
    pub backlog: u64,
}

impl Status {
    /// Live forces of one kind.
    pub fn of_kind(&self, kind: &str) -> u64 {
        self.kinds.iter().find(|(name, _)| name == kind).map_or(0, |(_, count)| *count)
    }
}

impl World {
    /// Its counts. It visits no force but carriers.
    pub fn status(&self) -> Status {
        let (counts, agent_budget, index) =
            (Counts::of(self), self.setting(&AGENT_BUDGET), self.index::<Forces>());
        let live = index.iter().flat_map(|index| &index.kinds).filter(|(_, count)| **count > 0);
        let mut kinds: Vec<(String, u64)> =
            live.filter_map(|(&id, &count)| Some(((*kind::get(self, id)?.name).into(), count))).collect();
        kinds.sort_unstable();
        let parked_carriers = self.all::<ride::Cabin>().filter(|&(id, _)| self.is_frozen(id));
        let aboard: Vec<_> = parked_carriers.flat_map(|(id, _)| ride::passengers(self, id)).collect();
        let aboard_in_fleets = aboard.iter().filter(|&&&id| fleet::of(self, id).is_some()).count();
        Status {
            forces: kinds.iter().map(|(_, count)| count).sum(),
            kinds,
            physical: counts.physical,
            active_agents: counts.active_agents,
            peak_agents: counts.peak_agents,
            agent_budget,
            over_budget: counts.active_agents > agent_budget,
            waiting: self.index::<crate::presence::Presences>().map_or(0, |reviewer| reviewer.waiting()),
            refusals: counts.refusals,
            late: counts.late,
            parked: index.map_or(0, |index| (index.parked.len() + aboard.len()) as u64),
            parked_in_fleets: index
                .map_or(0, |index| (index.parked_in_fleets.len() + aboard_in_fleets) as u64),
            observers: self.count::<ObserverRow>() as u64,
            backlog: self.backlog(),
        }
    }
}
