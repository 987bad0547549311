//! A review: [find](super::find) the forces that may have to flip, [examine](super::examine) them, [decide], and
//! give a job for each decision. When nothing can happen before some tick, the reviews up to it are left out.

use alloc::{collections::BTreeMap, vec::Vec};

use farfield_scheduler::{Budget, Phase, Tick};
use smallvec::SmallVec;

use super::{
    DormancyReason,
    decide::{Decision, Group, Limits, Standing, decide, is_eliminated},
    examine::{Examined, Examiner, KEPT_ROOM, Reminders},
    find::{Finder, Found},
    flip::{ENDS_A_JOB, Job, REFUSALS_A_JOB, Refused},
    observer::ObserverRow,
    records::{Counts, PresenceRow, Wait},
    rules::{self, next_review},
    settings::{AGENT_BUDGET, Rules},
    shares::Shares,
    waiting::{WaitQueue, Waiting},
};
use crate::{
    Id, State,
    force::{ground::Ground, row::ForceRow},
    kernel::pages::BATCH,
    mechanic::{Change, Pages},
};

/// The index of presence.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reviewer {
    rules: Rules,
    finder: Finder,
    /// The physical forces, which are few among those that have ever been.
    physical: Pages<Id, ()>,
    waiting: Waiting,
    reminders: Reminders,

    /// A review that a command has called for, and the first tick at which any other could change something.
    called: Option<Tick>,
    wake: Tick,
    /// Whether the next review must forget all that it knows, or share out the budget though nobody has moved.
    afresh: bool,
    room_changed: bool,
    observed: bool,
    /// Whether the forces that the last review refused are as they were, and have no importance or fleet. Its jobs
    /// then need no look at their rows, which are far off in memory.
    pub(super) is_plain: bool,
    /// The present review, which may pause between any two watches or forces.
    begun: bool,

    examined: Examined,
    queue: WaitQueue,
}

/// Following changes to records.
impl Reviewer {
    pub(super) fn new(state: &State) -> Reviewer {
        let (mut finder, mut waiting, mut physical) =
            (Finder::default(), Waiting::default(), Pages::default());
        state.all().for_each(|(id, wait)| waiting.set(id, Some(wait), || importance(state, id)));
        let mut profiles: BTreeMap<Id, Vec<Id>> = BTreeMap::new();
        for (id, presence_row) in state.all::<PresenceRow>() {
            presence_row
                .profile
                .into_iter()
                .for_each(|profile| profiles.entry(profile).or_default().push(id));
            presence_row.physical.then(|| physical.insert(id, ()));
        }
        for (profile, forces) in profiles {
            let rows = forces.into_iter().filter_map(|id| Some((id, state.get(id)?)));
            finder.grounds.insert(profile, Ground::of(state, rows, |_, _| ()));
        }
        let (called, observed) = (Counts::of(state).review_at, state.count::<ObserverRow>() > 0);
        Reviewer {
            rules: Rules::of(state),
            finder,
            physical,
            waiting,
            called,
            afresh: true,
            observed,
            ..Reviewer::default()
        }
    }

    pub(crate) fn physical(&self) -> impl Iterator<Item = Id> {
        self.physical.iter().map(|(id, ())| id)
    }

    pub(crate) fn waiting(&self) -> u64 {
        self.waiting.len() as u64
    }

    pub(super) fn start_afresh(&mut self, state: &State) {
        (self.rules, self.afresh, self.wake, self.is_plain) = (Rules::of(state), true, Tick::ZERO, false);
    }

    /// Hosts steer the agent budget by their frame rate, and no watch depends on it.
    pub(super) fn setting_changed(&mut self, state: &State, setting: Id) {
        self.afresh |= setting != AGENT_BUDGET.id();
        (self.rules, self.room_changed, self.wake, self.is_plain) =
            (Rules::of(state), true, Tick::ZERO, false);
    }

    pub(super) fn counts_changed(&mut self, state: &State, Change { old, new, .. }: Change<'_, Counts>) {
        self.called = new.and_then(|counts| counts.review_at);
        if old.map(|counts| counts.active_agents) != new.map(|counts| counts.active_agents)
            && !is_after_review(state)
        {
            (self.room_changed, self.wake) = (true, Tick::ZERO);
        }
    }

    pub(super) fn wait_changed(&mut self, state: &State, Change { id, old, new, .. }: Change<'_, Wait>) {
        self.waiting.set(id, new, || if self.is_plain { 0 } else { importance(state, id) });
        if old.is_some() && new.is_some() {
            self.look_at(id);
        }
    }

    pub(super) fn look_at(&mut self, id: Id) {
        // With no review for a long time, the list would grow for as long as the host reports.
        self.afresh |= self.finder.found.len() > 1 << 20;
        if !self.afresh {
            self.finder.found.push(id.into());
        }
        self.wake = Tick::ZERO;
    }

    pub(super) fn observer_changed(&mut self, state: &State, id: Id) {
        // Standby takes no notice of an empty stage, so the first observer and the last change everything.
        let observed = state.count::<ObserverRow>() > 0;
        self.afresh |=
            core::mem::replace(&mut self.observed, observed) != observed && !self.finder.grounds.is_empty();
        self.finder.observer_changed(id);
        self.wake = Tick::ZERO;
    }

    pub(super) fn area_changed(&mut self, id: Id) {
        self.finder.area_changed(id);
        self.wake = Tick::ZERO;
    }

    #[inline]
    pub(super) fn force_changed(&mut self, state: &State, Change { id, old, new, .. }: Change<'_, ForceRow>) {
        self.is_plain = false;
        if !self.finder.grounds.is_empty() || state.has_changed::<PresenceRow>() {
            self.follow_profile(state, id);
        }
        if self.waiting.has(id) && old.map(|row| row.importance) != new.map(|row| row.importance) {
            self.waiting.set(id, state.get(id), || importance(state, id));
            self.look_at(id);
        }
        if old.is_some_and(|old| old.schedule(state).is_some()) {
            self.finder.timetable_changed(id);
        }
        if old.zip(new).is_some_and(|(old, new)| (old.kind, old.carrier()) != (new.kind, new.carrier())) {
            self.look_at(id);
        }
        if !old.zip(new).is_some_and(|(old, new)| old.moves_as(new) || new.stands_at_end_of(old, state)) {
            self.wake =
                self.finder.course_changed(state, id, [old, new]).map_or(self.wake, |due| due.min(self.wake));
        }
    }

    pub(super) fn presence_changed(
        &mut self,
        state: &State,
        Change { id, old, new, .. }: Change<'_, PresenceRow>,
    ) {
        let (old, new) = (old.copied().unwrap_or_default(), new.copied().unwrap_or_default());

        match (old.physical, new.physical) {
            (false, true) => self.physical.insert(id, ()),
            (true, false) => self.physical.remove(id),
            _ => None,
        };
        // A review knows what its own jobs do, and they change nothing else.
        let same_terms = (old.pinned, old.cleared, old.profile) == (new.pinned, new.cleared, new.profile);
        let flipped = old.physical != new.physical && new.flipped.is_some() && !new.failed;
        if same_terms && flipped && is_after_review(state) {
            return;
        }
        self.is_plain = false;
        let rows = [state.before::<ForceRow>(id), state.get(id)];
        if old.profile != new.profile && rows[0].map(core::ptr::from_ref) == rows[1].map(core::ptr::from_ref)
        {
            self.follow_profile(state, id);
        }
        // A watch may be keeping it as physical.
        if old.profile != new.profile || !new.physical {
            self.finder.course_changed(state, id, rows);
        }
        self.look_at(id);
    }

    /// Keeps a force in the ground index of its profile, whichever of the two has changed.
    fn follow_profile(&mut self, state: &State, id: Id) {
        let profile =
            |presence_row: Option<&PresenceRow>| presence_row.and_then(|presence_row| presence_row.profile);
        let (old, new) = (profile(state.before(id)), profile(state.get(id)));
        let (old_row, new_row) = (state.before::<ForceRow>(id), state.get::<ForceRow>(id));
        if let Some(ground) = old.filter(|_| old != new).and_then(|old| self.finder.grounds.get_mut(&old)) {
            ground.refile(state, id, old_row, None);
        }
        if let Some(profile) = new {
            self.afresh |= !self.finder.grounds.contains_key(&profile);
            self.finder.grounds.entry(profile).or_default().refile(
                state,
                id,
                old_row.filter(|_| old == new),
                new_row,
            );
        }
    }
}

/// Reviewing.
impl Reviewer {
    #[inline]
    pub(super) fn next(&self, from: Tick) -> Option<Tick> {
        let on_grid = next_review(from.max(self.wake), self.rules.review_every);
        let next = self.called.filter(|&called| called >= from).map_or(on_grid, |called| called.min(on_grid));
        (!self.rules.on_hold && next <= Tick::MAX).then_some(next)
    }

    /// Runs the review of `now` as far as the budget allows. Once it is done it gives up its jobs.
    ///
    /// A unit of budget buys about as much time here as a job takes.
    pub(super) fn review(
        &mut self,
        state: &State,
        now: Tick,
        budget: &mut Budget,
        add: impl FnMut(Id, &Job),
    ) -> bool {
        loop {
            let work = if !core::mem::replace(&mut self.begun, true) {
                self.begin(state, now)
            } else if let Some(work) = self.finder.scan_next(state, now) {
                work
            } else if !self.finder.found.is_empty() {
                self.room_changed = true;
                self.examine_some(state, now)
            } else if !(self.room_changed || self.must_poll()) {
                break;
            } else if !core::mem::replace(&mut self.examined.has_reminded, true) {
                let examined = &self.examined.ids;
                self.finder.found.extend(
                    self.reminders
                        .always
                        .iter()
                        .filter(|id| !examined.contains(*id))
                        .map(|&id| Found::from(id)),
                );
                0
            } else if self.decide(state, now) {
                budget.spend(self.examined.groups.len() as u64 / 4);
                self.give_jobs(now, add);
                break;
            } else {
                // It has looked about every watch for more.
                (self.examined.groups.len() / 16 + 2 * self.finder.watches()) as u64
            };
            budget.spend(work);
            if work > 0 && budget.is_spent() {
                return false;
            }
        }
        let reminder = self.reminders.at.first().map_or(Tick(u64::MAX), |reminder| reminder.0);
        self.wake = if self.must_poll() { now.next() } else { reminder.min(self.finder.wake()) };
        (self.begun, self.room_changed) = (false, false);
        // The reference for tests remembers nothing, and so takes no shortcut.
        if state.is_thorough() {
            self.start_afresh(state);
        }
        true
    }

    /// Whether a waiting force could have room by what no scan shows: by coming into sight, or nearer to another observer.
    fn must_poll(&self) -> bool {
        (self.examined.any_lingered || self.rules.room_moves) && self.waiting.len() > 0
    }

    fn begin(&mut self, state: &State, now: Tick) -> u64 {
        let mut work = 0;
        if core::mem::take(&mut self.afresh) {
            self.finder.start_afresh(state);
            (self.reminders, self.examined.is_first) = (Reminders::default(), true);
            let active = state.all::<PresenceRow>().filter(|(_, presence_row)| presence_row.is_active());
            self.finder.found.extend(active.map(|(id, _)| id).chain(self.waiting.ids()).map(Found::from));
            work = state.count::<PresenceRow>() as u64 / 256;
        }
        while let Some(&(_, id)) = self.reminders.at.first().filter(|reminder| reminder.0 <= now) {
            self.reminders.at.pop_first();
            self.finder.found.push(id.into());
        }
        work + self.finder.begin(state, now)
    }

    fn examine_some(&mut self, state: &State, now: Tick) -> u64 {
        let Reviewer { rules, finder, waiting, reminders, examined, .. } = self;
        let mut examiner = Examiner { state, now, rules, waiting, finder, examined, reminders };
        let (mut some, mut ended) = (SmallVec::<[Found; BATCH]>::new(), 0);
        while let Some(found) = examiner.finder.found.pop_if(|_| some.len() < BATCH && ended < 64) {
            if examiner.end_wait(found) { ended += 1 } else { some.push(found) }
        }
        let ids: SmallVec<[Id; BATCH]> = some.iter().map(|found| found.id).collect();
        state.fetch::<ForceRow>(&ids);

        some.iter().for_each(|&found| examiner.examine(found));
        some.len() as u64 + ended / 4
    }

    /// Decides for the groups that have been examined, and says whether those decisions stand. They do not if a
    /// waiting force that has not been examined could have had room; some more are then taken from the queue.
    fn decide(&mut self, state: &State, now: Tick) -> bool {
        let Reviewer { rules, finder, waiting, examined, queue, physical, .. } = self;
        examined.left.retain(|(id, _)| !examined.ids.contains(id));
        examined.left.sort_unstable_by_key(|left| left.0);
        examined.left.dedup();
        let known = examined.members.iter().filter_map(|it| it.waits_for);
        let least = waiting.least_need(known.chain(examined.left.iter().map(|left| left.1)));
        let leaving = examined.groups.iter().filter(|it| it.standing == Standing::Leaving).map(|it| it.held);
        let free = rules.agent_budget.saturating_sub(Counts::of(state).active_agents - leaving.sum::<u64>());
        if queue.is_untouched() && least.is_some_and(|least| least <= free) {
            queue.take_best((state, now), (waiting, &examined.ids), finder, free);
            return false;
        }
        let any_asks = least.is_some() || examined.groups.iter().any(|it| it.standing != Standing::Leaving);
        let mut shares = match any_asks {
            true => Shares::of(state, now, physical.iter().map(|(id, ())| id)),
            false => Shares::default(),
        };
        let claims = |group: &Group| {
            let forces: SmallVec<[Id; 1]> =
                examined.members[group.members.clone()].iter().map(|it| it.id).collect();
            shares.claims(state, now, &forces)
        };
        let claims: Vec<_> =
            examined.groups.iter().take_while(|_| shares.has_accounts()).map(claims).collect();
        // It stands for the best and smallest that any of the others could be.
        let stand_in = queue.next_turn().zip(least).map(|((importance, distance), needed)| Group {
            members: 0..0,
            score: rules::score(false, importance.0, distance, 0, Id(0)),
            standing: Standing::Asking,
            urgent: shares.reserve > 0 && (waiting.any_important() || distance <= rules.sight.into()),
            held: 0,
            dormant: 0,
            needed,
            decision: Decision::Keep,
            in_band: None,
        });
        let groups = &mut examined.groups;
        let stands_in = stand_in.map(|stand_in| groups.push(stand_in)).is_some();
        let (active, budget) = (Counts::of(state).active_agents, rules.agent_budget);
        let spawns_per_review = rules.spawns_per_review;
        decide(groups, Limits { active, budget, spawns_per_review, shares: &mut shares, claims: &claims });
        let stand_in_fits =
            stands_in && !matches!(groups[groups.len() - 1].decision, Decision::Refuse { .. });
        let stand_in = groups.pop_if(|_| stands_in).map(|group| group.decision);

        let any_lingers = groups.iter().any(|group| group.standing == Standing::Lingering && group.held > 0);
        if !core::mem::replace(&mut examined.has_looked_in_sight, true) && any_lingers && least.is_some() {
            let mut in_sight = Vec::new();
            finder.within(state, now, (rules.sight.0, |id| waiting.has(id)), |id, _| in_sight.push(id));
            finder.found.extend(in_sight.into_iter().map(Found::from));
        } else if (stand_in_fits && shares.has_accounts())
            || (least.is_some()
                && groups.iter().any(is_evicted)
                && (stand_in_fits || groups.iter().any(is_urgent_and_has_room)))
        {
            // The queue knows nothing of shares. And an eviction may free more than was needed, for any force that comes later.
            queue.end();
            finder.found.extend(waiting.ids().filter(|id| !examined.ids.contains(id)).map(Found::from));
            return finder.found.is_empty() && !stand_in_fits;
        } else if let Some(Decision::Admit { free } | Decision::Postpone { free }) = stand_in {
            queue.take_best((state, now), (waiting, &examined.ids), finder, free);
        } else {
            return true;
        }
        false
    }

    /// Gives up the jobs in the order in which they will run, and is ready for the next review.
    ///
    /// Waits begin and end far more often than forces flip, and cost far less, so several share a job. Which do
    /// depends only on what was decided, and never on how the review found it.
    fn give_jobs(&mut self, now: Tick, mut add: impl FnMut(Id, &Job)) {
        let (Examined { members, groups, gone, left, .. }, mut answers) = (&mut self.examined, Vec::new());
        for group @ Group { members: range, needed, decision, in_band, .. } in &*groups {
            if let (Decision::Admit { .. }, Some(member)) = (decision, in_band) {
                self.finder.keep(*member, now);
            }
            for member in &members[range.clone()] {
                match *decision {
                    Decision::Release(reason) if member.physical => add(member.id, &Job::Release(reason)),
                    _ if member.physical => {}
                    Decision::Admit { .. } => answers.push((member.id, Ok(member.late))),
                    Decision::Postpone { .. } => _ = self.reminders.at.insert((now.next(), member.id)),
                    Decision::Refuse { free } => {
                        let refused = Refused { force: member.id, needed: *needed, free };
                        answers.extend(member.waits_for.is_none().then_some((member.id, Err(refused))));
                        if is_eliminated(group, member.reached) {
                            add(member.id, &Job::Reach);
                        }
                    }
                    Decision::Keep | Decision::Release(_) => {}
                }
            }
        }
        gone.extend(left.drain(..).map(|left| left.0));
        gone.sort_unstable();
        gone.chunks(ENDS_A_JOB).for_each(|forces| add(forces[0], &Job::EndWaits(forces.into())));
        answers.sort_unstable_by_key(|answer| answer.0);
        for run in
            answers.chunk_by(|a, b| a.1.is_err() && b.1.is_err()).flat_map(|run| run.chunks(REFUSALS_A_JOB))
        {
            match run[0] {
                (id, Ok(late)) => add(id, &Job::Admit { late }),
                (id, Err(_)) => add(id, &Job::Refuse(run.iter().filter_map(|it| it.1.err()).collect())),
            }
        }
        self.is_plain = !self.examined.any_special;
        if self.examined.is_first {
            self.finder.found.shrink_to(KEPT_ROOM);
        }
        self.examined.clear();
        self.queue.reset();
    }
}

fn importance(state: &State, id: Id) -> i32 {
    state.get::<ForceRow>(id).map_or(0, |row| row.importance)
}

fn is_after_review(state: &State) -> bool {
    state.cursor.phase > Phase::REVIEW
}

fn is_evicted(group: &Group) -> bool {
    group.decision == Decision::Release(DormancyReason::Evicted)
}

fn is_urgent_and_has_room(group: &Group) -> bool {
    group.urgent
        && !group.score.is_pinned()
        && matches!(group.decision, Decision::Admit { .. } | Decision::Postpone { .. })
}
