//! Changes to one force's presence: the jobs that a review decides, and the books that follow them.

use alloc::vec::Vec;

use farfield_scheduler::Phase;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    Dematerialised, DormancyReason, Materialised, Recounted, SpawnRefused,
    profile::{Profile, ProfileRow, ProfileSpec},
    records::{Counts, LastReport, Pins, PresenceRow, Wait},
    rules::within_budget,
    settings::AGENT_BUDGET,
};
use crate::{
    FactId, Id, Name, Refusal, State,
    force::{
        self, EliminationReason,
        ahead::Ahead,
        fleet, pause, ride,
        row::{ForceRow, HostData, Paused},
        traits::Traits,
    },
    mechanic::{Revision, Transaction},
};

type Outcome = Result<(), Refusal>;

/// How many refusals share a job at most, and how many ends of waits. Either takes about as long as one flip.
pub(super) const REFUSALS_A_JOB: usize = 8;
pub(super) const ENDS_A_JOB: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Refused {
    pub(super) force: Id,
    pub(super) needed: u64,
    pub(super) free: u64,
}

/// A job for several forces is keyed by the first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Job {
    Release(DormancyReason),
    Admit {
        late: bool,
    },
    Refuse(SmallVec<[Refused; REFUSALS_A_JOB]>),
    EndWaits(SmallVec<[Id; ENDS_A_JOB]>),
    Reach,
    /// A physical force comes to the next step of its timetable.
    Step,
    /// A physical force has passed half the points that the host was last given.
    Way,
    /// A force has been made of part of a physical one.
    Emerge,
}

impl Job {
    pub(crate) fn phase(&self) -> Phase {
        match self {
            Job::Release(_) => Phase::RELEASE,
            Job::EndWaits(_) => Phase(Phase::ADMIT.0 - 1),
            Job::Admit { .. } | Job::Refuse(_) => Phase::ADMIT,
            Job::Reach => Phase::REACH,
            Job::Step | Job::Way | Job::Emerge => Phase::REVIEW,
        }
    }
}

/// The agents and the presence of a force that is still live.
#[inline]
fn standing(tx: &Transaction<'_>, id: Id) -> Option<(u32, PresenceRow)> {
    tx.get::<ForceRow>(id)
        .filter(|row| row.is_live())
        .map(|row| (row.agents(id, tx), PresenceRow::of(tx, id)))
}

/// A job does nothing to a force that has changed since the review, as another mechanic's job could make it.
pub(crate) fn run(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
    match job {
        Job::Release(reason) => match standing(tx, id) {
            Some((_, old)) if old.physical => dematerialise(tx, id, old, reason),
            _ => Ok(()),
        },
        Job::Admit { late } => match standing(tx, id) {
            Some((_, old)) if !old.physical => {
                // A host needs the vehicle before those who sit in it.
                ride::carrier_of(tx, id).map_or(Ok(()), |carrier| run(tx, carrier, Job::Admit { late }))?;
                materialise(tx, id, old, old, late)
            }
            _ => Ok(()),
        },
        Job::Refuse(refused) => refuse(tx, &refused),
        Job::EndWaits(forces) => {
            for &force in &forces {
                tx.remove::<Wait>(force);
            }
            Ok(())
        }
        Job::Reach if standing(tx, id).is_some() => {
            force::eliminate(tx, id, EliminationReason::Reached, None)
        }
        Job::Reach => Ok(()),
        Job::Step if tx.get::<ForceRow>(id).is_some_and(|row| row.schedule(tx).is_some()) => {
            super::steering::tell_step(tx, id)
        }
        Job::Step => Ok(()),
        Job::Way => super::steering::top_up(tx, id),
        Job::Emerge => match standing(tx, id).filter(|(_, old)| !old.physical) {
            Some((agents, old)) if has_room(tx, old.cost(tx, agents)) => materialise(tx, id, old, old, false),
            _ => call_review(tx),
        },
    }
}

fn has_room(state: &State, agents: u32) -> bool {
    within_budget(Counts::of(state).active_agents, agents.into(), state.setting(&AGENT_BUDGET))
}

/// A new force has the profile of the one that it came from, and keeps the agents that it had there.
pub(crate) fn branch(tx: &mut Transaction<'_>, id: Id, of: Id) -> Outcome {
    let PresenceRow { profile, physical, .. } = PresenceRow::of(tx, of);
    amend(tx, id, |presence_row| presence_row.profile = profile)?;
    follow_profile(tx, id, PresenceRow::of(tx, id))?;
    if physical { tx.schedule::<super::Presences>(tx.now(), Phase::REVIEW, id, &Job::Emerge) } else { Ok(()) }
}

/// A passenger that is physical while its carrier is not, or the other way about, is put right at once.
pub(crate) fn boarded(tx: &mut Transaction<'_>, id: Id, carrier: Id) -> Outcome {
    if PresenceRow::of(tx, id).physical == PresenceRow::of(tx, carrier).physical {
        Ok(())
    } else {
        call_review(tx)
    }
}

fn refuse(tx: &mut Transaction<'_>, refused: &[Refused]) -> Outcome {
    let (mut count, is_plain) = (0, tx.index::<super::Presences>().is_some_and(|reviewer| reviewer.is_plain));

    for &Refused { force, needed, free } in refused {
        let cost =
            || standing(tx, force).filter(|(_, old)| !old.physical).map(|(agents, old)| old.cost(tx, agents));
        if let Some(agents) = if is_plain { Some(needed as u32) } else { cost() } {
            tx.put(force, Wait { agents, cause: tx.next_presence_fact() })?;
            tx.record(force, None, &SpawnRefused { needed, free })?;
            count += 1;
        }
    }
    tx.modify(Id::WORLD, |counts: &mut Counts| counts.refusals += count)
}

/// Has the next review take up the forces of a job that failed.
pub(crate) fn retry(tx: &mut Transaction<'_>, id: Id, job: Job) {
    match job {
        Job::Refuse(refused) => refused.iter().for_each(|refused| tx.touch::<PresenceRow>(refused.force)),
        Job::EndWaits(forces) => forces.iter().for_each(|&force| tx.touch::<PresenceRow>(force)),
        _ => tx.touch::<PresenceRow>(id),
    }
}

/// Stores a force's place on the stage, and keeps the stage's counts in step.
fn write(tx: &mut Transaction<'_>, id: Id, old: PresenceRow, mut new: PresenceRow, agents: u32) -> Outcome {
    new.agents = if new.physical { new.cost(tx, agents) } else { 0 };
    let held = |presence_row: PresenceRow| {
        if presence_row.physical { (1, u64::from(presence_row.agents)) } else { (0, 0) }
    };
    let (before, after) = (held(old), held(new));
    if before != after {
        tx.modify(Id::WORLD, |counts: &mut Counts| {
            counts.physical = counts.physical + after.0 - before.0;
            counts.active_agents = counts.active_agents + after.1 - before.1;
            counts.peak_agents = counts.peak_agents.max(counts.active_agents);
        })?;
    }
    if old.in_combat && !new.in_combat {
        tx.remove::<LastReport>(id);
    }
    if new != old && new == PresenceRow::default() {
        tx.remove::<PresenceRow>(id);
    } else if new != old {
        tx.put(id, new)?;
    }
    Ok(())
}

/// Changes a force's presence without a flip.
pub(crate) fn amend(tx: &mut Transaction<'_>, id: Id, change: impl FnOnce(&mut PresenceRow)) -> Outcome {
    let (old, agents) = (PresenceRow::of(tx, id), tx.get::<ForceRow>(id).map_or(0, |row| row.agents(id, tx)));
    let mut new = old;
    change(&mut new);
    if let Some(&wait) = tx.get::<Wait>(id).filter(|wait| wait.agents != new.cost(tx, agents)) {
        tx.put(id, Wait { agents: new.cost(tx, agents), ..wait })?;
    }
    write(tx, id, old, new, agents)
}

/// Parks a force or wakes it, as its presence now requires. A passenger is parked with its carrier.
pub(crate) fn follow_profile(tx: &mut Transaction<'_>, id: Id, presence_row: PresenceRow) -> Outcome {
    let parked =
        !presence_row.physical && !presence_row.cleared && Profile::freezes(tx, presence_row.profile);
    let paused = tx.get::<Paused>(id).is_some();
    if parked && ride::carrier_of(tx, id).is_none() {
        pause::park(tx, id)?;
    } else if paused && !(presence_row.physical && pause::is_driven(tx, id)) {
        pause::release(tx, id)?;
    } else {
        return Ok(());
    }
    fleet::of(tx, id).map_or(Ok(()), |fleet| fleet::sync_brain(tx, fleet))
}

/// How many of its people a force shows.
pub(crate) fn shown(state: &State, row: &ForceRow, presence_row: PresenceRow) -> u32 {
    row.strength.min(Profile::most_shown(state, presence_row.profile))
}

/// What a host needs in order to spawn a force now.
pub(crate) fn describe(state: &State, id: Id, row: &ForceRow, presence_row: PresenceRow) -> Materialised {
    let row = &*row.unrolled(state);
    let (Ahead { remaining_route, looped, more }, shown) =
        (Ahead::for_host(state, id, row), shown(state, row, presence_row));
    Materialised {
        strength: shown,
        reserve: row.strength - shown,
        at: row.position(state, state.now()),
        heading: row.heading(state),
        duty: row.duty,
        remaining_route,
        looped,
        token: presence_row.token,
        late: false,
        data: state.get::<HostData>(id).map(|data| data.0.to_vec()).unwrap_or_default(),
        more,
        units: row.troops(id, state).units(),
        members: members(state, id, shown),
        passengers: if row.traits.has(Traits::CARRIES) {
            ride::passengers(state, id).to_vec()
        } else {
            Vec::new()
        },
        carrier: row.carrier(),
    }
}

/// The named persons among those that a force shows.
fn members(state: &State, id: Id, shown: u32) -> Vec<Id> {
    let mut members: Vec<_> = state.persons_in(id).take(shown as usize).collect();
    members.sort_unstable();
    members
}

/// Makes a dormant force physical. `base` is its presence with whatever else is to change.
pub(crate) fn materialise(
    tx: &mut Transaction<'_>,
    id: Id,
    old: PresenceRow,
    base: PresenceRow,
    late: bool,
) -> Outcome {
    let (token, flipped, cause) =
        (old.token.saturating_add(1), Some(tx.now()), Some(tx.next_presence_fact()));
    let new = PresenceRow { physical: true, failed: false, token, flipped, cause, ..base };
    follow_profile(tx, id, new)?;
    let row = tx.find::<ForceRow>("force", &id.into())?;
    let (agents, fact) = (row.agents(id, tx), Materialised { late, ..describe(tx, id, row, new) });
    write(tx, id, old, new, agents)?;
    if late {
        tx.modify(Id::WORLD, |counts: &mut Counts| counts.late += 1)?;
    }
    let refusal = tx.get::<Wait>(id).map(|wait| wait.cause);
    if refusal.is_some() {
        tx.remove::<Wait>(id);
    }
    tx.record(id, refusal, &fact).map(drop)
}

pub(crate) fn dematerialise(
    tx: &mut Transaction<'_>,
    id: Id,
    old: PresenceRow,
    reason: DormancyReason,
) -> Outcome {
    let row = tx.find::<ForceRow>("force", &id.into())?;
    let fact = Dematerialised { strength: row.strength, at: row.position(tx, tx.now()), reason };
    let new = PresenceRow {
        physical: false,
        in_combat: false,
        has_player: false,
        failed: reason == DormancyReason::SpawnFailed,
        flipped: Some(tx.now()).filter(|_| reason != DormancyReason::Restaged),
        cause: Some(tx.next_presence_fact()),
        ..old
    };
    write(tx, id, old, new, 0)?;
    super::skip::forget(tx, id);
    follow_profile(tx, id, new)?;
    tx.record(id, old.cause, &fact).map(drop)
}

/// Gives a force a profile, or the settings' own rules. A new force in standby starts physical.
pub(crate) fn assign_profile(
    tx: &mut Transaction<'_>,
    id: Id,
    profile: Option<&Name>,
    is_new: bool,
) -> Outcome {
    profile.map(|profile| tx.find::<ProfileRow>("profile", profile)).transpose()?;
    let profile = profile.map(Name::id);
    let starts_physical = is_new && Profile::of(tx, profile).is_standby();
    let agents = |tx: &Transaction<'_>| tx.get(id).map(|row| shown(tx, row, PresenceRow::of(tx, id)));
    let before = agents(tx);
    amend(tx, id, |presence_row| {
        (presence_row.profile, presence_row.cleared) = (profile, false);
        presence_row.physical |= starts_physical;
    })?;
    tell_count(tx, id, !is_new && agents(tx) != before, None)?;
    follow_profile(tx, id, PresenceRow::of(tx, id))
}

/// Brings the agents that a force holds or needs into step with its strength.
pub(crate) fn recount(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    amend(tx, id, |_| ())
}

/// The same for every force that holds or needs any, once `agents_per_force` has changed.
pub(crate) fn recount_all(tx: &mut Transaction<'_>) -> Outcome {
    let physical =
        tx.all::<PresenceRow>().filter(|(_, presence_row)| presence_row.physical).map(|(id, _)| id);
    let forces: Vec<_> = physical.chain(tx.all::<Wait>().map(|(id, _)| id)).collect();
    forces.into_iter().try_for_each(|id| {
        let held = PresenceRow::of(tx, id).agents;
        recount(tx, id)?;
        // One outside the budget holds none, so what it showed before is not known.
        tell_count(tx, id, held == 0 || held != PresenceRow::of(tx, id).agents, None)
    })
}

/// Holds a force to the new form of its profile.
pub(crate) fn revise(tx: &mut Transaction<'_>, revision: &mut Revision, id: Id) -> Outcome {
    let presence_row = PresenceRow::of(tx, id);
    let changes = presence_row.profile.is_some_and(|profile| revision.changes::<ProfileSpec>(profile));
    if let Some(was_shown) = tx.get(id).filter(|_| changes).map(|row| shown(tx, row, presence_row)) {
        revision.afterwards(move |tx| {
            let Some(row) = tx.get::<ForceRow>(id).filter(|row| row.is_live()) else { return Ok(()) };
            let changed = shown(tx, row, PresenceRow::of(tx, id)) != was_shown;
            recount(tx, id).and_then(|()| tell_count(tx, id, changed, None))?;
            follow_profile(tx, id, PresenceRow::of(tx, id))
        });
    }
    Ok(())
}

/// Tells the host of a physical force's new count, if that has `changed`.
pub(crate) fn tell_count(tx: &mut Transaction<'_>, id: Id, changed: bool, cause: Option<FactId>) -> Outcome {
    let presence_row = PresenceRow::of(tx, id);
    let Some(row) = tx.get::<ForceRow>(id).filter(|row| changed && presence_row.physical && row.is_live())
    else {
        return Ok(());
    };
    let count = Recounted {
        strength: row.strength,
        agents: shown(tx, row, presence_row),
        units: row.troops(id, tx).units(),
    };
    tx.record(id, cause, &count).map(drop)
}

/// Releases the pins and agents of a force that is no more.
pub(crate) fn let_go(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    tx.remove::<Pins>(id);
    super::skip::forget(tx, id);
    tx.remove::<Wait>(id);
    amend(tx, id, |presence_row| {
        *presence_row =
            PresenceRow { token: presence_row.token, profile: presence_row.profile, ..PresenceRow::default() }
    })
}

/// Calls for a review on this tick, or on the next if this one's is over.
pub(crate) fn call_review(tx: &mut Transaction<'_>) -> Outcome {
    let over = !tx.cursor.is_before(tx.now(), Phase::REVIEW, Id(u64::MAX));
    let tick = if over { tx.now().next() } else { tx.now() };
    tx.modify(Id::WORLD, |counts: &mut Counts| counts.review_at = Some(tick))
}
