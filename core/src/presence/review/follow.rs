//! Following changes to records, so that the next review knows whom to examine.

use farfield_scheduler::{Span, Tick};

use super::{
    Reviewer,
    watch::{WINDOW, Watch},
};
use crate::{
    Id, State,
    force::{
        fleet::{self, Fleet},
        row::ForceRow,
    },
    mechanic::Change,
    presence::{
        observer::ObserverRow,
        records::{Staging, Wait},
        settings::AGENT_BUDGET,
    },
};

/// Whether a review has to do with a force wherever it is.
#[inline]
fn is_on_the_books(state: &State, id: Id) -> bool {
    fleet::of(state, id).is_some() || Staging::of(state, id).is_active() || state.get::<Wait>(id).is_some()
}

impl Reviewer {
    #[inline]
    pub(super) fn count_need(&mut self, wait: &Wait, added: bool) {
        let count = self.needs.entry(wait.agents).or_default();
        *count = if added { *count + 1 } else { *count - 1 };
        if *count == 0 {
            self.needs.remove(&wait.agents);
        }
    }

    /// Hosts steer the agent budget by their frame rate, and no pair depends on it.
    pub(crate) fn setting_changed(&mut self, state: &State, setting: Id) {
        if setting != AGENT_BUDGET.id() {
            return self.start_afresh(state);
        }
        (self.rules.agent_budget, self.new_budget, self.wake) =
            (state.setting(&AGENT_BUDGET), true, Tick::ZERO);
    }

    pub(crate) fn wait_changed(&mut self, _: &State, change: Change<'_, Wait>) {
        change.new.inspect(|wait| self.count_need(wait, true));
        change.old.inspect(|wait| self.count_need(wait, false));
    }

    /// Keeps a force in the ground index of its profile, whichever of the two has changed.
    fn follow_profile(&mut self, state: &State, id: Id) {
        let profile = |staging: Option<&Staging>| staging.and_then(|staging| staging.profile);
        let (old, new) = (profile(state.before(id)), profile(state.get(id)));
        let (old_row, new_row) = (state.before::<ForceRow>(id), state.get::<ForceRow>(id));
        if let Some(ground) = old.filter(|_| old != new).and_then(|old| self.grounds.get_mut(&old)) {
            ground.refile(state, id, old_row, None);
        }
        if let Some(profile) = new {
            self.grounds.entry(profile).or_default().refile(
                state,
                id,
                old_row.filter(|_| old == new),
                new_row,
            );
        }
    }

    pub(crate) fn force_changed(&mut self, state: &State, change: Change<'_, ForceRow>) {
        if !self.grounds.is_empty() {
            self.follow_profile(state, change.id);
        }
        // Pairs hold nothing but the motion of a force that has no claim. Between a review and its jobs, a
        // force may have a claim and no wait yet.
        let unseen = change.old.zip(change.new).is_some_and(|(old, new)| old.moves_as(new))
            && state.cursor.phase < farfield_scheduler::Phase::REVIEW
            && !is_on_the_books(state, change.id);
        if !unseen {
            self.unsettle_row(state, change.id, change.old, change.new, false);
        }
    }

    pub(crate) fn staging_changed(
        &mut self,
        state: &State,
        Change { id, old, new, .. }: Change<'_, Staging>,
    ) {
        let (old, new) = (old.copied().unwrap_or_default(), new.copied().unwrap_or_default());
        match (old.physical, new.physical) {
            (false, true) => self.on_stage.insert(id, ()),
            (true, false) => self.on_stage.remove(id),
            _ => None,
        };
        self.cast.follow(id, &old, &new, state.now());
        if old.profile != new.profile {
            self.follow_profile(state, id);
        }
        // A review knows what its own jobs do, and they change nothing else.
        let same_terms = (old.pinned, old.cleared, old.profile) == (new.pinned, new.cleared, new.profile);
        let by_review = same_terms && state.cursor.phase > farfield_scheduler::Phase::REVIEW && !new.failed;
        match (old.physical, new.physical) {
            (false, true) if by_review => {}
            (true, false) if by_review && new.flipped.is_some() => {}
            _ => self.unsettle(state, id),
        }
    }

    pub(crate) fn observer_changed(&mut self, state: &State, change: Change<'_, ObserverRow>) {
        // Standby takes no notice of an empty stage, so the first and last observers change everything.
        if !self.grounds.is_empty() && (self.observers == 0) != (state.count::<ObserverRow>() == 0) {
            self.afresh = true;
        }
        if !self.afresh {
            self.moved.insert(change.id, ());
        }
        self.wake = Tick::ZERO;
    }

    pub(crate) fn fleet_changed(&mut self, state: &State, change: Change<'_, Fleet>) {
        self.fleetless = false;
        change
            .new
            .and_then(|fleet| fleet.0.first())
            .into_iter()
            .for_each(|&member| self.unsettle(state, member));
    }

    /// Has the next review examine a force, and its whole fleet, from the beginning.
    pub(crate) fn unsettle(&mut self, state: &State, id: Id) {
        self.unsettle_row(state, id, state.before(id), state.get(id), true);
    }

    fn unsettle_row(
        &mut self,
        state: &State,
        id: Id,
        old: Option<&ForceRow>,
        new: Option<&ForceRow>,
        surely: bool,
    ) {
        if self.afresh {
            return;
        }
        if new.is_some_and(|row| row.course().is_some())
            && self.sectors.iter_mut().fold(false, |any, sector| sector.rouse() | any)
        {
            self.wake = Tick::ZERO;
        }
        if self.changed.get_mut(id).is_some() {
            return;
        }
        let fleet = fleet::of(state, id).map_or(&[][..], |fleet| fleet::members(state, fleet));
        let mut matters = old.is_some_and(|row| self.unpair(state, id, row, state.now()));
        matters = matters || surely || is_on_the_books(state, id);
        if let Some(row) = new.filter(|_| !matters) {
            // Until the next review, a watch's centre and its window stay as they are.
            self.each_in_range(state, row, state.now(), |_| matters = true);
        }
        if matters {
            self.wake = Tick::ZERO;
            self.changed.insert(id, ());
        }
        self.unsettle_all(state, fleet, state.now());
    }

    pub(super) fn unsettle_all(&mut self, state: &State, forces: &[Id], now: Tick) {
        for &id in forces {
            if self.changed.insert(id, ())
                && let Some(row) = state.before(id)
            {
                self.unpair(state, id, row, now);
            }
        }
    }

    /// Shows `each` every watch that a force could have to do with during that watch's window.
    #[inline]
    fn each_in_range(&mut self, state: &State, row: &ForceRow, now: Tick, mut each: impl FnMut(&mut Watch)) {
        let track = row.track(state);
        let at = track.map_or_else(|at| at, |track| track.position(now));
        let travel = track.map_or(0, |track| track.range(Span(WINDOW.0 + self.rules.review_every.0)));
        for sector in &mut self.sectors {
            let radius = sector.terms.bands.despawn.0 + sector.terms.slack + travel;
            // A pair that is farther off than this will be dropped before it can be sighted.
            sector.each_near(row.location, at, radius, |_, watch, _| each(watch));
        }
    }

    fn unpair(&mut self, state: &State, id: Id, row: &ForceRow, now: Tick) -> bool {
        let (mut had_pairs, on_route) = (false, row.course().is_some_and(|course| course.route().is_some()));
        self.each_in_range(state, row, now, |watch| had_pairs |= watch.forget(id, on_route));
        had_pairs
    }
}
