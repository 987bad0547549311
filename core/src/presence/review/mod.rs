//! Reviews, as derived work that costs what happens near observers and nothing else.
//!
//! Three steps narrow the world down. The ground index gives each [`watch`] the forces that could
//! come near it in the next two minutes. The watch's [`sieve`] flags the few of those that may have
//! crossed a radius. [`decide`] applies the rules to these in exact integers. When nothing can be
//! flagged before some tick, the reviews up to it are left out.

mod decide;
mod glide;
mod id_map;
mod sector;
mod sieve;
mod watch;

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};

use decide::Docket;
use farfield_scheduler::{Budget, Span, Tick};
use glide::WINDOW;
use id_map::IdMap;
use sector::Sector;
use sieve::{Cut, Zone};
use watch::{Scratch, Sighting, Terms};

use super::{
    flip::Job,
    records::{ObserverRow, Stage, Staging, Wait},
    rules::next_review,
    settings::{self, Profile, ProfileRow},
};
use crate::{
    Id, Millimetres, Point, State,
    force::{
        Forces,
        fleet::{self, Fleet},
        ground::Ground,
        row::ForceRow,
    },
    mechanic::Change,
};

/// A pair, by its sector, its watch and its place there.
type PairAt = (usize, usize, usize);

/// How far a review has got. It may pause between any two watches or forces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Step {
    #[default]
    Start,
    /// Giving changed forces their pairs.
    Pair(usize),
    /// Scanning watches.
    Scan(usize, usize),
    Examine(usize),
}

#[derive(Clone, Copy, Debug, Default)]
struct Rules {
    agent_budget: u64,
    review_every: Span,
    sight: Millimetres,
    reach: Millimetres,
    on_hold: bool,
    thorough: bool,
}

/// The index of presence.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reviewer {
    rules: Rules,
    /// The forces of each profile. Those with none are found in the ledger's own index.
    grounds: BTreeMap<Id, Ground>,
    /// How many waiting forces need each number of agents.
    needs: BTreeMap<u32, u64>,
    called: Option<Tick>,

    /// Whether all below is void, and the next review must build it again.
    afresh: bool,
    sectors: Vec<Sector>,
    /// No review before this tick could change anything.
    wake: Tick,
    /// Observers that have changed since the last review.
    moved: IdMap<()>,
    /// Forces that have changed, and have no pairs until the next review gives them new ones.
    changed: IdMap<()>,
    suspects: Vec<Id>,
    /// When forces that are waiting out their dwell must be examined again.
    dwellers: BTreeSet<(Tick, Id)>,
    /// Includes every physical force that is unprotected.
    loose: BTreeSet<Id>,
    /// Includes every waiting force that no pair stands for, such as a pinned one far away.
    listed: BTreeSet<Id>,
    cut: Cut,

    step: Step,
    /// Pairs whose claims this review must bring up to date.
    touched: Vec<PairAt>,
    leaving: Vec<(Id, Point, u64)>,
    /// Waiting forces that this review knows to be near no observer.
    gone: Vec<Id>,
    scratch: Scratch,
    docket: Docket,
}

impl Reviewer {
    pub(super) fn new(state: &State) -> Reviewer {
        let mut reviewer = Reviewer { called: Stage::of(state).review_at, ..Reviewer::default() };
        state.all().for_each(|(_, wait)| reviewer.count_need(wait, true));
        let mut profiles: BTreeMap<Id, Vec<Id>> = BTreeMap::new();
        for (id, staging) in state.all::<Staging>() {
            staging.profile.into_iter().for_each(|profile| profiles.entry(profile).or_default().push(id));
        }
        for (profile, forces) in profiles {
            let rows = forces.into_iter().filter_map(|id| Some((id, state.get(id)?)));
            reviewer.grounds.insert(profile, Ground::of(state, rows, |_, _| ()));
        }
        reviewer.start_afresh(state);
        reviewer
    }

    pub(super) fn start_afresh(&mut self, state: &State) {
        self.rules = Rules {
            agent_budget: state.setting(&settings::AGENT_BUDGET),
            review_every: Span(state.setting(&settings::REVIEW_EVERY)),
            sight: Millimetres(state.setting(&settings::SIGHT)),
            reach: Millimetres(state.setting(&settings::REACH)),
            on_hold: state.setting(&settings::HOLD_REVIEWS) != 0,
            thorough: state.is_thorough(),
        };
        (self.afresh, self.wake) = (true, Tick::ZERO);
    }

    /// How many forces are waiting for room.
    pub(crate) fn waiting(&self) -> u64 {
        self.needs.values().sum()
    }

    pub(super) fn called_at(&mut self, tick: Option<Tick>) {
        self.called = tick;
    }

    #[inline]
    pub(super) fn next(&self, from: Tick) -> Option<Tick> {
        let on_grid = next_review(from.max(self.wake), self.rules.review_every);
        let next = self.called.filter(|&called| called >= from).map_or(on_grid, |called| called.min(on_grid));
        (!self.rules.on_hold && next <= Tick::MAX).then_some(next)
    }

    #[inline]
    fn count_need(&mut self, wait: &Wait, added: bool) {
        let count = self.needs.entry(wait.agents).or_default();
        *count = if added { *count + 1 } else { *count - 1 };
        if *count == 0 {
            self.needs.remove(&wait.agents);
        }
    }

    pub(super) fn wait_changed(&mut self, _: &State, change: Change<'_, Wait>) {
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

    pub(super) fn force_changed(&mut self, state: &State, change: Change<'_, ForceRow>) {
        if !self.grounds.is_empty() {
            self.follow_profile(state, change.id);
        }
        self.unsettle_row(state, change.id, change.old, change.new, false);
    }

    pub(super) fn staging_changed(
        &mut self,
        state: &State,
        Change { id, old, new, .. }: Change<'_, Staging>,
    ) {
        let (old, new) = (old.copied().unwrap_or_default(), new.copied().unwrap_or_default());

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

    pub(super) fn observer_changed(&mut self, state: &State, change: Change<'_, ObserverRow>) {
        // Standby takes no notice of an empty stage, so the first and last observers change everything.
        let joined = change.old.is_none() && self.sectors.first().is_none_or(|sector| sector.is_empty());
        if !self.grounds.is_empty() && (joined || state.count::<ObserverRow>() == 0) {
            self.afresh = true;
        }
        if !self.afresh {
            self.moved.insert(change.id, ());
        }
        self.wake = Tick::ZERO;
    }

    pub(super) fn fleet_changed(&mut self, state: &State, change: Change<'_, Fleet>) {
        change
            .new
            .and_then(|fleet| fleet.0.first())
            .into_iter()
            .for_each(|&member| self.unsettle(state, member));
    }

    /// Has the next review examine a force, and its whole fleet, from the beginning.
    pub(super) fn unsettle(&mut self, state: &State, id: Id) {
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
        matters |= surely || !fleet.is_empty() || Staging::of(state, id).is_active();
        matters = matters || state.get::<Wait>(id).is_some();
        if let Some(row) = new.filter(|_| !matters) {
            // Until the next review, a watch's centre and its window stay as they are.
            self.each_in_range(state, row, state.now(), |_, _| matters = true);
        }
        if matters {
            self.wake = Tick::ZERO;
            self.changed.insert(id, ());
        }
        self.unsettle_all(state, fleet, state.now());
    }

    fn unsettle_all(&mut self, state: &State, forces: &[Id], now: Tick) {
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
    fn each_in_range(
        &mut self,
        state: &State,
        row: &ForceRow,
        now: Tick,
        mut each: impl FnMut(&mut watch::Watch, &Terms),
    ) {
        let leg = row.leg(state, now);
        let travel = row
            .track(state)
            .map_or(0, |track| track.pace.rate.bound(Span(WINDOW.0 + self.rules.review_every.0)));
        for sector in &mut self.sectors {
            let radius = sector.terms.profile.bands.despawn.0 + sector.terms.slack + travel;
            // The sieve's margin is a few millionths of these lengths.
            sector.each_near(
                row.location,
                leg.position(),
                radius + radius / 1024 + 1000,
                |_, watch, terms| each(watch, terms),
            );
        }
    }

    fn unpair(&mut self, state: &State, id: Id, row: &ForceRow, now: Tick) -> bool {
        let mut had_pairs = false;
        self.each_in_range(state, row, now, |watch, terms| had_pairs |= watch.forget(id, terms));
        had_pairs
    }

    fn sector_of(&self, profile: Option<Id>) -> usize {
        self.sectors.iter().position(|sector| sector.profile == profile).unwrap_or(0)
    }

    /// Runs the review of `now` as far as the budget allows. Once it is done it gives up its jobs.
    pub(super) fn review(
        &mut self,
        state: &State,
        now: Tick,
        budget: &mut Budget,
        add: impl FnMut(Id, Job),
    ) -> bool {
        loop {
            let cost;
            (self.step, cost) = match self.step {
                Step::Start => (Step::Pair(0), self.start(state, now)),
                Step::Pair(at) if at < self.changed.entries().len() => {
                    (Step::Pair(at + 1), self.pair(state, at, now))
                }
                Step::Pair(_) => (Step::Scan(0, 0), self.seat(state, now)),
                Step::Scan(sector, _) if sector == self.sectors.len() => (Step::Examine(0), 0),
                Step::Scan(sector, from) => {
                    match self.sectors[sector].watches[from..].iter().position(|watch| watch.wake <= now) {
                        Some(skipped) => (
                            Step::Scan(sector, from + skipped + 1),
                            self.scan(state, sector, from + skipped, now),
                        ),
                        None => (Step::Scan(sector + 1, 0), 0),
                    }
                }
                Step::Examine(from) if from < self.suspects.len() => {
                    let to = self.suspects.len().min(from + 16);
                    self.examine_suspects(state, from..to, now);
                    (Step::Examine(to), (to - from) as u64 / 2)
                }
                Step::Examine(_) => break,
            };
            budget.spend(cost);
            if cost > 0 && budget.is_spent() {
                return false;
            }
        }
        // With nobody to examine, the last review's decisions stand.
        if !self.suspects.is_empty() || !self.gone.is_empty() {
            budget.spend(self.decide(state, now, add) / 2);
        }
        self.suspects.clear();
        let watches = self.sectors.iter().flat_map(|sector| &sector.watches).map(|watch| watch.wake);
        self.wake =
            watches.chain(self.dwellers.first().map(|dweller| dweller.0)).min().unwrap_or(Tick(u64::MAX));
        self.step = Step::Start;
        if self.rules.thorough {
            self.start_afresh(state);
        }
        true
    }

    fn start(&mut self, state: &State, now: Tick) -> u64 {
        if core::mem::take(&mut self.afresh) {
            let sector =
                |profile| Sector::new(profile, Terms::new(Profile::of(state, profile), self.rules.reach));
            self.sectors = [None]
                .into_iter()
                .chain(state.all::<ProfileRow>().map(|(id, _)| Some(id)))
                .map(sector)
                .collect();
            self.moved.clear();
            self.changed.clear();
            (self.dwellers, self.loose, self.listed) = Default::default();
            for (id, _) in state.all::<ObserverRow>() {
                self.moved.insert(id, ());
            }
            self.suspects =
                state.all::<Staging>().filter(|(_, staging)| staging.is_active()).map(|(id, _)| id).collect();
            self.suspects.extend(state.all::<Wait>().map(|(id, _)| id));
            return state.count::<Staging>() as u64 / 256;
        }
        while let Some(&(_, id)) = self.dwellers.first().filter(|dweller| dweller.0 <= now) {
            self.dwellers.pop_first();
            let fleet = fleet::of(state, id).map(|fleet| fleet::members(state, fleet));
            self.unsettle_all(state, fleet.unwrap_or(&[id]), now);
        }
        if !self.listed.is_empty() {
            self.suspects.extend(core::mem::take(&mut self.listed));
        }
        0
    }

    fn pair(&mut self, state: &State, at: usize, now: Tick) -> u64 {
        let id = self.changed.entries()[at].0;
        self.suspects.push(id);
        if let Some(row) = state.get::<ForceRow>(id).filter(|row| row.is_live()) {
            let (track, sector) = (row.track(state), self.sector_of(Staging::of(state, id).profile));
            let sector = &mut self.sectors[sector];
            let radius = sector.terms.catchment() + track.map_or(0, |track| track.pace.rate.bound(WINDOW));
            sector.each_near(row.location, row.position(state, now), radius, |_, watch, terms| {
                watch.add(id, Zone::Outside, track, now, terms)
            });
        }
        1
    }

    fn seat(&mut self, state: &State, now: Tick) -> u64 {
        for sector in &mut self.sectors {
            self.moved
                .entries()
                .iter()
                .for_each(|&(id, ())| sector.seat(id, state.get(id), now, &mut self.suspects));
            for position in 0..sector.watches.len() {
                if sector.watches[position].wake <= now {
                    sector.keep_seated(position, now, &mut self.suspects);
                }
            }
        }
        let cost = self.moved.entries().len() as u64 / 8;
        self.moved.clear();
        self.changed.clear();
        cost
    }

    fn scan(&mut self, state: &State, at: usize, position: usize, now: Tick) -> u64 {
        let sector = &mut self.sectors[at];
        let (watch, mut cost) = (&mut sector.watches[position], 1);
        if watch.expires.is_some_and(|expires| expires <= now) {
            let ground = match sector.profile {
                None => state.index::<Forces>().map(|index| (&index.ground, self.grounds.is_empty())),
                Some(profile) => self.grounds.get(&profile).map(|ground| (ground, true)),
            };
            watch.sweep(
                state,
                ground.unwrap_or((&Ground::default(), true)),
                now,
                &sector.terms,
                &mut self.scratch,
                &mut self.suspects,
            );
            sector.sleepers |= watch.expires.is_none();
            cost += watch.sieve.pairs.len() as u64 / 16;
        }
        watch.scan(state, now, (&sector.terms, self.cut), &mut self.scratch, |id, sighting| match sighting {
            Sighting::Gone(near, error) => self.leaving.push((id, near, error)),
            Sighting::Suspect(pair) => {
                self.suspects.push(id);
                self.touched.extend(pair.map(|pair| (at, position, pair)));
            }
        });
        cost += (watch.sieve.pairs.len() * watch.eyes.len()) as u64 / 512;
        // With no other watch about, a wait is over without a look at the force's row, which is far off in memory.
        let (location, catchment) = (watch.location, sector.terms.catchment());
        for (id, near, error) in self.leaving.drain(..) {
            let mut others = false;
            sector.each_near(location, near, catchment.saturating_add(error), |other, _, _| {
                others |= other != position
            });
            if others { &mut self.suspects } else { &mut self.gone }.push(id);
        }
        cost
    }
}
