//! The rules of a review, applied exactly to the forces that it has reason to examine.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::{cmp::Reverse, ops::Range};

use farfield_scheduler::Tick;

use super::{
    PairAt, Reviewer,
    id_map::IdMap,
    sieve::{Bound, Claim, Cut, Zone},
};
use crate::{
    Id, State,
    force::{fleet, kind, row::ForceRow},
    presence::{
        DormancyReason,
        flip::Job,
        records::{ObserverRow, Stage, Staging, Wait},
        rules::{self, Distance, Presence, Score},
    },
};

#[derive(Clone, Copy, Debug)]
struct Member {
    id: Id,
    physical: bool,
    waiting: bool,
    /// Its strength, if it counts against the budget.
    agents: u32,
    /// Exact within the widest radius that matters, and otherwise only known to be beyond it.
    nearest: Distance,
    reachable: bool,
}

/// What flips as one: a force, or a fleet.
#[derive(Clone, Debug)]
struct Unit {
    members: Range<usize>,
    score: Score,
    /// The agents of its physical members, and of its dormant ones.
    held: u64,
    needed: u64,
    /// Physical and unprotected, but within its dwell.
    loose: bool,
    /// It asks for room at this review, and has not been given it.
    asking: bool,
    /// It wants to be physical wherever the observers are.
    held_anyway: bool,
    witness: Option<(Id, usize, usize)>,
}

/// The working papers of one review.
#[derive(Clone, Debug, Default)]
pub(super) struct Docket {
    /// The unit of each force examined so far.
    examined: IdMap<usize>,
    members: Vec<Member>,
    units: Vec<Unit>,
    /// Units that ask for room and have not had their turn, best first.
    queue: BinaryHeap<Reverse<(Score, usize)>>,
    /// Waiting forces that have not been examined, by the best that their turn could be.
    claims: BinaryHeap<Reverse<(Bound, u32, PairAt)>>,
    /// The loose units, worst last, once they have been needed.
    evictable: Option<Vec<usize>>,
    /// The agents that the decisions so far have freed and taken.
    freed: u64,
    taken: u64,
    jobs: Vec<(Id, Job)>,
}

impl Docket {
    fn each_member(&mut self, unit: usize, job: impl Fn(&Member) -> Option<Job>) {
        let members = &self.members[self.units[unit].members.clone()];
        self.jobs.extend(members.iter().filter_map(|member| Some((member.id, job(member)?))));
    }

    fn release(&mut self, unit: usize, reason: DormancyReason) {
        self.freed += self.units[unit].held;
        self.each_member(unit, |member| member.physical.then_some(Job::Release(reason)));
    }
}

/// What the members of a unit have in common, gathered one by one.
struct Findings {
    score: Score,
    wants: bool,
    flagged: bool,
    /// A watch that keeps a member within its despawn band, unless something else holds the unit.
    witness: Option<(Id, usize, usize)>,
    held_anyway: bool,
    in_spawn_band: bool,
    /// A member could be reached from outside its spawn band, where no pair would show it.
    reachable_unwatched: bool,
    /// When the dwell of its physical members ends, and of its dormant ones, if that is still to come.
    dwells: [Option<Tick>; 2],
}

/// Rows are far apart in memory, so up to 16 are fetched together before any is examined.
fn warm(state: &State, ids: &[Id]) {
    if let Some((rows, stagings)) = state.table::<ForceRow>().zip(state.table::<Staging>()) {
        rows.records
            .warm(ids.iter().copied(), |row| row.kind.0 ^ row.cause.number() ^ u64::from(row.duty as u8));
        stagings.records.warm(ids.iter().copied(), |_| 0);
    }
}

impl Reviewer {
    pub(super) fn examine_suspects(&mut self, state: &State, range: Range<usize>, now: Tick) {
        warm(state, &self.suspects[range.clone()]);
        for at in range {
            self.examine(state, self.suspects[at], now);
        }
    }

    /// Applies the rules that need no budget to a force and its fleet, and queues it if it asks for room.
    fn examine(&mut self, state: &State, id: Id, now: Tick) -> Option<usize> {
        if let Some(unit) = self.docket.examined.get_mut(id) {
            return Some(*unit);
        }
        let alone = [id];
        let ids = fleet::of(state, id).map_or(&alone[..], |fleet| fleet::members(state, fleet));
        let (unit, first) = (self.docket.units.len(), self.docket.members.len());
        let fleet_is_physical = ids.len() > 1 && ids.iter().any(|&id| Staging::of(state, id).physical);
        let mut findings = None;
        for &id in ids {
            let Some(row) = state.get::<ForceRow>(id).filter(|row| row.is_live()) else {
                self.loose.remove(&id);
                return None;
            };
            self.docket.examined.insert(id, unit);
            self.study(state, (id, row), fleet_is_physical, now, &mut findings);
        }
        let mut findings = findings?;
        let members = first..self.docket.members.len();
        let (mut agents, mut any) = ([0, 0], [false, false]);
        for member in &self.docket.members[members.clone()] {
            agents[usize::from(!member.physical)] += u64::from(member.agents);
            any[usize::from(!member.physical)] = true;
        }
        let presence = if any[0] { Presence::Physical } else { Presence::Dormant };
        let unprotected = any[0] && !rules::protected(presence, findings.wants, findings.flagged, false);
        let loose = unprotected && findings.dwells[0].is_some();
        let asking = any[1] && findings.wants && findings.dwells[1].is_none();
        if loose || (asking && !findings.in_spawn_band) {
            findings.score.nearest = self.nearest_anywhere(state, ids, now);
        }
        self.docket.units.push(Unit {
            members,
            score: findings.score,
            held: agents[0],
            needed: agents[1],
            loose,
            asking,
            held_anyway: findings.held_anyway,
            witness: findings.witness,
        });

        if loose {
            self.loose.insert(id);
        } else if !self.loose.is_empty() {
            for id in ids {
                self.loose.remove(id);
            }
        }
        if unprotected && !loose {
            self.docket.release(unit, DormancyReason::Left);
        }
        if any[0] {
            self.keep(state, unit, now);
        }
        let dwell = if loose { findings.dwells[0] } else { findings.dwells[1].filter(|_| findings.wants) };
        self.dwellers.extend(dwell.map(|ends| (ends, id)));
        // No pair shows a partly physical fleet coming back into its despawn band, or a member being
        // reached from outside its own spawn band. Such a unit is examined at every review.
        let reachable = findings.reachable_unwatched && asking && (findings.held_anyway || ids.len() > 1);
        if reachable || (any[0] && any[1]) {
            self.dwellers.insert((now.next(), id));
        }
        if asking {
            self.docket.queue.push(Reverse((findings.score, unit)));
            // Pairs show only who is in the spawn band, and order only the unpinned.
            if findings.held_anyway || any[0] {
                self.listed.insert(ids[0]);
            }
        } else if !findings.wants {
            self.docket.each_member(unit, |member| member.waiting.then_some(Job::EndWait));
        }
        Some(unit)
    }

    /// Has the watch whose observer holds a unit on stage look out for it leaving.
    fn keep(&mut self, state: &State, unit: usize, now: Tick) {
        let Unit { witness, held_anyway, .. } = self.docket.units[unit];
        if let Some((member, sector, watch)) = witness.filter(|_| !held_anyway)
            && let Some(row) = state.get::<ForceRow>(member)
        {
            let sector = &mut self.sectors[sector];
            sector.watches[watch].add(member, Zone::Kept, row.track(state), now, &sector.terms);
        }
    }

    #[inline]
    fn study(
        &mut self,
        state: &State,
        (id, row): (Id, &ForceRow),
        fleet_is_physical: bool,
        now: Tick,
        findings: &mut Option<Findings>,
    ) {
        let staging = Staging::of(state, id);
        let at = self.sector_of(staging.profile);
        let sector = &mut self.sectors[at];
        let profile = sector.terms.profile;
        let presence =
            if staging.physical || fleet_is_physical { Presence::Physical } else { Presence::Dormant };
        let band = if presence == Presence::Physical { profile.bands.despawn } else { profile.bands.spawn };
        let radius = band.max(self.rules.sight).max(self.rules.reach);
        let (nearest, watch) = sector.nearest(row.location, row.position(state, now), radius.0, now);
        let undisturbed = profile.is_standby() && staging.physical && state.count::<ObserverRow>() == 0;
        let held_anyway = staging.pinned || staging.cleared || undisturbed;
        let score = rules::score(
            staging.pinned,
            row.importance,
            nearest,
            kind::rank_of(state, row.kind).unwrap_or(u8::MAX),
            id,
        );

        let empty = Findings {
            score,
            wants: false,
            flagged: false,
            witness: None,
            held_anyway: false,
            in_spawn_band: true,
            reachable_unwatched: false,
            dwells: [None; 2],
        };
        let all = findings.get_or_insert(empty);
        all.score = Score {
            pinned: all.score.pinned.min(score.pinned),
            importance: all.score.importance.min(score.importance),
            nearest: all.score.nearest.min(nearest),
            kind_rank: all.score.kind_rank.min(score.kind_rank),
            id: all.score.id,
        };
        all.wants |= rules::wants_physical(held_anyway, nearest, presence, profile.bands);
        all.flagged |= staging.in_combat || staging.has_player;
        all.held_anyway |= held_anyway;
        all.reachable_unwatched |= row.eliminate_when_reached && self.rules.reach > profile.bands.spawn;
        all.in_spawn_band &= nearest <= band.into();
        all.witness = all.witness.or((nearest <= band.into()).then_some((id, at, watch)));
        let pin_cuts_dwell = !staging.physical && !staging.failed && self.is_pinned(state, id, &staging);
        if !rules::dwell_satisfied(staging.flipped, now, profile.dwell) && !pin_cuts_dwell {
            let dwell = &mut all.dwells[usize::from(!staging.physical)];
            *dwell = (*dwell).max(staging.flipped.map(|flipped| flipped + profile.dwell));
        }
        self.docket.members.push(Member {
            id,
            physical: staging.physical,
            waiting: state.get::<Wait>(id).is_some(),
            agents: if profile.budgeted { row.strength } else { 0 },
            nearest,
            reachable: row.eliminate_when_reached,
        });
    }

    /// A pin on one member is a pin on its fleet.
    fn is_pinned(&self, state: &State, id: Id, staging: &Staging) -> bool {
        let fleet = || fleet::of(state, id).map_or(&[][..], |fleet| fleet::members(state, fleet));
        staging.pinned
            || (staging.flipped.is_some() && fleet().iter().any(|&member| Staging::of(state, member).pinned))
    }

    fn nearest_anywhere(&mut self, state: &State, ids: &[Id], now: Tick) -> Distance {
        let nearest = |&id: &Id| {
            let (row, sector) = (state.get::<ForceRow>(id)?, self.sector_of(Staging::of(state, id).profile));
            Some(self.sectors[sector].nearest_anywhere(row.location, row.position(state, now), now))
        };
        ids.iter().filter_map(nearest).min().unwrap_or(Distance::NO_OBSERVER)
    }

    /// Evicts, admits and refuses, gives up the jobs, and returns how many forces it had to examine for that.
    pub(super) fn decide(&mut self, state: &State, now: Tick, mut add: impl FnMut(Id, Job)) -> u64 {
        let (stage, budget, examined) =
            (Stage::of(state).active_agents, self.rules.agent_budget, self.docket.units.len());
        let active = |docket: &Docket| stage + docket.taken - docket.freed;
        while active(&self.docket) > budget && self.evict_worst(state, now) {}

        let mut line = Line {
            least: self.needs.first_key_value().map(|(&agents, _)| agents.into()),
            gathered: false,
            rest: None,
            last: None,
        };
        let mut starving = false;
        loop {
            let free = budget.saturating_sub(active(&self.docket));
            if !starving {
                self.call_up(state, now, free, &mut line);
            }
            let Some(Reverse((score, unit))) = self.docket.queue.pop() else { break };
            let (needed, Reverse(pinned)) = (self.docket.units[unit].needed, score.pinned);
            let fits = |docket: &Docket| needed == 0 || rules::within_budget(active(docket), needed, budget);
            if pinned && !fits(&self.docket) {
                let spare = self.evictable_agents(state, now);
                if rules::within_budget(active(&self.docket) - spare, needed, budget) {
                    while !fits(&self.docket) && self.evict_worst(state, now) {}
                }
            }
            if fits(&self.docket) && (pinned || !starving || needed == 0) {
                let sight = self.rules.sight.into();
                self.docket.taken += needed;
                self.docket.units[unit].asking = false;
                self.keep(state, unit, now);
                self.docket.each_member(unit, |member| {
                    (!member.physical).then_some(Job::Admit { late: member.nearest <= sight })
                });
                line.last = Some(score).filter(|_| !pinned).or(line.last);
            } else {
                let reach = self.rules.reach.into();
                starving |= pinned && needed <= budget;
                self.docket.each_member(unit, |member| {
                    (!member.physical && !member.waiting).then_some(Job::Refuse { needed, free })
                });
                let reached = |member: &Member| {
                    !pinned && !member.physical && member.reachable && member.nearest <= reach
                };
                self.docket.each_member(unit, |member| reached(member).then_some(Job::Reach));
            }
        }
        if let Some(last) = line.last.filter(|_| line.gathered) {
            self.cut = Cut::behind(last.importance.0, last.nearest.0);
        }
        self.renew_claims();

        let docket = &mut self.docket;
        let cost = docket.units.len() - examined;
        // A claim outlives its wait if the force was admitted through another of its pairs.
        let ended = |&id: &Id| state.get::<Wait>(id).is_some() && docket.examined.insert(id, 0);
        self.gone.drain(..).filter(ended).for_each(|id| add(id, Job::EndWait));
        docket.jobs.drain(..).for_each(|(id, job)| add(id, job));
        docket.examined.clear();
        docket.members.clear();
        docket.units.clear();
        docket.claims.clear();
        (docket.evictable, docket.freed, docket.taken) = (None, 0, 0);
        cost as u64
    }

    /// The loose units that hold agents, worst last.
    fn evictable(&mut self, state: &State, now: Tick) -> &mut Vec<usize> {
        if self.docket.evictable.is_none() {
            let ids: Vec<_> = self.loose.iter().copied().collect();
            let mut units: Vec<_> = ids.into_iter().filter_map(|id| self.examine(state, id, now)).collect();
            units.retain(|&unit| self.docket.units[unit].loose && self.docket.units[unit].held > 0);
            units.sort_unstable_by_key(|&unit| self.docket.units[unit].score);
            units.dedup();
            self.docket.evictable = Some(units);
        }
        self.docket.evictable.get_or_insert_default()
    }

    fn evictable_agents(&mut self, state: &State, now: Tick) -> u64 {
        self.evictable(state, now);
        self.docket.evictable.iter().flatten().map(|&unit| self.docket.units[unit].held).sum()
    }

    fn evict_worst(&mut self, state: &State, now: Tick) -> bool {
        let worst = self.evictable(state, now).pop();
        worst.map(|unit| self.docket.release(unit, DormancyReason::Evicted)).is_some()
    }

    /// Examines those waiting forces that could fit in `free` agents and have their turn before the
    /// best unit in the queue. The rest would only be refused again, which changes nothing.
    fn call_up(&mut self, state: &State, now: Tick, free: u64, line: &mut Line) {
        while line.least.is_some_and(|least| least <= free) {
            let best = match self.docket.queue.peek() {
                Some(Reverse((score, _))) if score.pinned.0 => return,
                best => best.map(|Reverse((score, _))| (score.importance, score.nearest.0)),
            };
            let claim = self.docket.claims.peek().map(|Reverse((bound, ..))| *bound);
            let comes_first = |bound: Bound, other: Option<Bound>| other.is_none_or(|other| bound <= other);
            if !line.gathered {
                self.gather(now, free, true);
                // The head of a heap holds most of its best, which are about to be examined.
                for best in self
                    .docket
                    .claims
                    .as_slice()
                    .chunks(16)
                    .take((free / line.least.unwrap_or(1).max(1)).div_ceil(16) as usize)
                {
                    let id = |at: usize| {
                        best.get(at).map_or(Id(0), |Reverse((.., (sector, watch, pair)))| {
                            self.sectors[*sector].watches[*watch].sieve.pairs[*pair].id
                        })
                    };
                    warm(state, &core::array::from_fn::<_, 16, _>(id)[..best.len()]);
                }
                let watches = self.sectors.iter().flat_map(|sector| &sector.watches);
                (line.gathered, line.rest) = (true, Some(self.cut.bound(watches.map(|watch| &watch.sieve))));
            } else if line
                .rest
                .take_if(|rest| comes_first(*rest, best) && comes_first(*rest, claim))
                .is_some()
            {
                self.gather(now, free, false);
            } else if claim.is_some_and(|claim| comes_first(claim, best))
                && let Some(Reverse((_, agents, (sector, watch, pair)))) = self.docket.claims.pop()
            {
                if u64::from(agents) <= free {
                    self.touched.push((sector, watch, pair));
                    self.examine(state, self.sectors[sector].watches[watch].sieve.pairs[pair].id, now);
                }
            } else {
                return;
            }
        }
    }

    fn gather(&mut self, now: Tick, free: u64, before_cut: bool) {
        let mut claims = core::mem::take(&mut self.docket.claims).into_vec();
        claims.clear();
        for (at, sector) in self.sectors.iter_mut().enumerate() {
            for (position, watch) in sector.watches.iter_mut().enumerate() {
                if watch.sieve.claims == 0 {
                    continue;
                }
                watch.gather(now, &sector.terms, before_cut, |pair, claim, bound| {
                    if u64::from(claim.agents) <= free {
                        claims.push(Reverse((bound, claim.agents, (at, position, pair))));
                    }
                });
            }
        }
        self.docket.claims = claims.into();
    }

    /// Tells the pairs that this review has touched whether their forces are waiting now.
    fn renew_claims(&mut self) {
        for (sector, watch, at) in self.touched.drain(..) {
            let sector = &mut self.sectors[sector];
            let watch = &mut sector.watches[watch];
            let unit =
                self.docket.examined.get_mut(watch.sieve.pairs[at].id).map(|unit| &self.docket.units[*unit]);
            let claim = unit.filter(|unit| unit.asking && !unit.score.pinned.0).map(|unit| Claim {
                importance: unit.score.importance.0,
                agents: unit.needed.min(u32::MAX.into()) as u32,
                alone: unit.members.len() == 1 && !unit.held_anyway,
                reachable: self.docket.members[unit.members.clone()].iter().any(|member| member.reachable),
            });
            let zone = watch.sieve.pairs[at].zone;
            watch.sieve.set_standing(at, zone, claim, sector.terms.radii);
            // The watch worked out its calm before it knew to look for this force being reached.
            if claim.is_some_and(|claim| claim.reachable) && zone == Zone::Inside {
                watch.wake = Tick::ZERO;
            }
        }
    }
}

/// How far a review has got down the line of forces that were waiting already.
struct Line {
    /// The fewest agents that any of them needs.
    least: Option<u64>,
    /// Whether the claims before the cut have been gathered.
    gathered: bool,
    /// The best that a claim behind the cut can be, until those are gathered too.
    rest: Option<Bound>,
    /// The last unpinned unit to be admitted.
    last: Option<Score>,
}
