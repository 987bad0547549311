//! Calls for help by radio.

use alloc::{collections::BinaryHeap, vec::Vec};

use farfield_core::{
    Duty, FactId, Id, Interruption, Millimetres, Point, Stance, State,
    mechanic::{Detour, Outcome, Transaction},
};

use super::{
    facts::HelpCalled,
    find::{Status, Tracker, tracker},
    records::{Fighter, HELPERS, RADIO},
};
use crate::{allegiance, army};

/// A force that has come to a fight calls, if it has a radio.
pub(super) fn call(tx: &mut Transaction<'_>, id: Id, met: FactId) -> Outcome {
    let Some(caller) = Fighter::of(tx, id).filter(|it| it.force.has_radio()) else { return Ok(()) };
    let (at, radius, most) = (caller.force.position(), Millimetres(tx.setting(&RADIO)), tx.setting(&HELPERS));
    let call = Call { state: tx, caller, at, radius, most: usize::try_from(most).unwrap_or(usize::MAX) };
    let mut answers =
        tracker(tx).and_then(|it| call.nearest_answers(it)).unwrap_or_else(|| call.all_answers());
    answers.sort_unstable();
    let way = |(_, id): Answer| Some((id, tx.force(id)?.way_to(at))).filter(|(_, way)| !way.is_empty());
    let (helpers, ways): (Vec<_>, Vec<_>) = answers.into_iter().take(call.most).filter_map(way).unzip();
    if helpers.is_empty() {
        return Ok(());
    }
    let called = tx.record(id, Some(met), &HelpCalled { helpers: helpers.clone() })?;
    let mut each = helpers.into_iter().zip(ways);
    each.try_for_each(|(helper, way)| tx.interrupt(helper, Interruption::Help, Detour::search(way), called))
}

/// A force's squared distance from the caller, and its id. The lowest go.
type Answer = (u128, Id);

struct Call<'a> {
    state: &'a State,
    caller: Fighter<'a>,
    at: Point,
    radius: Millimetres,
    most: usize,
}

impl Call<'_> {
    fn answer(&self, id: Id) -> Option<Answer> {
        let (state, ours) = (self.state, self.caller.polity);
        let helper @ Fighter { force, polity, .. } = Fighter::ready(state, id)?;
        let distance = force.position().ground_distance_squared(self.at);
        let answers = distance <= self.radius.squared()
            && force.has_radio()
            && helper.is_armed()
            && force.travel_speed().0 > 0
            && matches!(force.duty(), Duty::Hold | Duty::PatrolRoute)
            && !force.is_diverted()
            && !army::is_besieging(state, id)
            && allegiance::are_friends(state, ours, polity);
        answers.then_some((distance, id))
    }

    fn all_answers(&self) -> Vec<Answer> {
        let near = self.state.forces_near(self.caller.force.address(), self.at, self.radius);
        near.into_iter().filter_map(|id| self.answer(id)).collect()
    }

    /// The lowest answers, found nearest first. The tracker does not know the forces of an ally that is at peace.
    fn nearest_answers(&self, tracker: &Tracker) -> Option<Vec<Answer>> {
        let mut friends = self.state.related(self.caller.polity, Stance::Alliance);
        friends.push(self.caller.polity);
        if !friends.iter().all(|&polity| tracker.is_at_war(polity)) {
            return None;
        }
        let trees = friends
            .into_iter()
            .flat_map(|polity| tracker.trees_of(polity, self.caller.force.address().location));
        let mut lowest = BinaryHeap::new();
        for (key, tree) in trees.filter(|((_, status), _)| matches!(status, Status::OnCall | Status::Asleep))
        {
            // A circuit's key says nothing of the ids of its forces.
            let least_id = |id| Id(if key.1 == Status::Asleep { 0 } else { id });
            let near = tree.ranked(|bounds, id| {
                Some((bounds.nearest_to(self.at), least_id(id)))
                    .filter(|best| best.0 <= self.radius.squared())
            });
            for (best_possible, entry) in near {
                if lowest.len() == self.most && lowest.peek().is_none_or(|&worst| worst < best_possible) {
                    break;
                }
                lowest.extend(tracker.forces(key, entry.key).filter_map(|id| self.answer(id)));
                while lowest.len() > self.most {
                    lowest.pop();
                }
            }
        }
        Some(lowest.into_vec())
    }
}
