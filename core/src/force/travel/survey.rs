//! Finding the forces that a change to the ground concerns. Each gets a job of its own, so no job is long.

use alloc::vec::Vec;

use farfield_scheduler::{Budget, Phase, Tick};

use super::{Halted, Job, PHASE, Travel, cuts, next_meeting, reroute};
use crate::{
    FactId, Id, State,
    force::{
        Forces,
        ground::{Area, Hit},
        plan, ride,
        row::{ForceRow, Paused},
        way,
    },
    mechanic::{Lookout, Plan},
    terrain::{News, Terrain},
};

#[derive(Clone, Default)]
pub(crate) struct Survey {
    due: Option<Tick>,
    /// While one is under way, the forces that are still to be looked at.
    candidates: Option<Vec<Id>>,
    found: Vec<(Id, FactId)>,
}

impl Survey {
    pub(super) fn note(&mut self, terrain: Option<&Terrain>) {
        self.due = self.due.max(terrain.and_then(|terrain| Some(terrain.news.as_ref()?.due)));
    }
}

/// It may list too many, and must miss none.
fn candidates(state: &State, now: Tick) -> Vec<Id> {
    let (mut all, mut opens, mut redraws) = (Vec::new(), false, false);
    for (location, terrain) in state.all::<Terrain>() {
        let Some(news) = terrain.news.as_ref().filter(|news| news.due == now) else { continue };
        (opens, redraws) = (opens || news.opens, redraws || news.redraws);
        for (bounds, index) in news.boxes().zip(state.index::<Forces>().into_iter().cycle()) {
            let (centre, radius) = bounds.circle();
            let area = Area { location, centre, radius, from: now, to: Tick::MAX };
            index.ground.search(state, area, &mut Default::default(), |hit| match hit {
                Hit::Alone(id) => all.push(id),
                Hit::Route(_, riders) => all.extend(riders.iter().map(|rider| rider.2)),
            });
        }
    }
    // The index has a driven force where it is, and not its way.
    all.extend(state.all::<Paused>().filter(|(_, paused)| paused.driven).map(|(id, _)| id));
    all.extend(opens.then(|| state.all::<Halted>().map(|(id, _)| id)).into_iter().flatten());
    all.extend(redraws.then(|| plan::forces_with_steps(state)).into_iter().flatten());
    all.extend(all.iter().flat_map(|&id| ride::aboard(state, id)).collect::<Vec<_>>());
    all.sort_unstable();
    all.dedup();
    all
}

/// The fact that changed the ground, if the force must do something about that.
fn concern(state: &State, id: Id) -> Option<FactId> {
    let row = state.get::<ForceRow>(id).filter(|row| row.is_live())?;
    let news = state.get::<Terrain>(row.location)?.news.as_ref().filter(|news| news.due == state.now())?;
    let meets = state.jobs::<Travel>(id).find(|(_, job)| *job == Job::Meet).map(|(due, _)| due);
    let is_concerned = (news.opens && state.get::<Halted>(id).is_some())
        || reroute::is_outdated(state, row)
        || cuts::is_cut(state, id, row, &way::traveller(state, row))
        || next_meeting(state, id, row).is_some_and(|due| meets.is_none_or(|meets| due < meets));
    is_concerned.then_some(news.cause)
}

impl Lookout for Travel {
    const PHASE: Phase = News::PHASE;

    #[inline]
    fn next(survey: &Survey, _: &State, from: Tick) -> Option<Tick> {
        survey.due.filter(|&due| due >= from)
    }

    fn look(
        survey: &mut Survey,
        state: &State,
        now: Tick,
        budget: &mut Budget,
        plan: &mut Plan<'_, Self>,
    ) -> bool {
        let candidates = survey.candidates.get_or_insert_with(|| candidates(state, now));
        while !budget.is_spent()
            && let Some(id) = candidates.pop()
        {
            survey.found.extend(concern(state, id).map(|cause| (id, cause)));
            budget.spend(1);
        }
        if !candidates.is_empty() {
            return false;
        }
        survey.candidates = None;
        for (id, cause) in core::mem::take(&mut survey.found) {
            plan.add(PHASE, id, &Job::Check(Some(cause)));
        }
        true
    }
}
