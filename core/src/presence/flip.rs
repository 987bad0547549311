//! Changes to one force's presence: the jobs that a review decides, and the books that follow them.

use farfield_scheduler::Phase;
use serde::{Deserialize, Serialize};

use super::{
    Dematerialised, DormancyReason, Materialised, SpawnRefused,
    records::{Pins, Stage, Staging, Wait},
    settings::{Profile, ProfileRow},
};
use crate::{
    Id, Name, Refusal,
    force::{
        self, EliminationReason, duty, fleet, motion,
        row::{ForceRow, HostData},
    },
    mechanic::Transaction,
};

type Outcome = Result<(), Refusal>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Job {
    Release(DormancyReason),
    Admit { late: bool },
    Refuse { needed: u64, free: u64 },
    EndWait,
    Reach,
}

impl Job {
    pub(crate) fn phase(self) -> Phase {
        match self {
            Job::Release(_) => Phase::RELEASE,
            Job::Admit { .. } | Job::Refuse { .. } | Job::EndWait => Phase::ADMIT,
            Job::Reach => Phase::REACH,
        }
    }
}

/// A job whose force has changed since the review, as another mechanic's job could make it, does nothing.
pub(crate) fn run(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
    if job == Job::EndWait {
        tx.remove::<Wait>(id);
        return Ok(());
    }
    let Some(strength) = tx.get::<ForceRow>(id).filter(|row| row.is_live()).map(|row| row.strength) else {
        return Ok(());
    };
    // Only a profile can change what a refused force costs, or put it on stage between a review and its jobs.
    let plain = matches!(job, Job::Refuse { .. }) && tx.count::<ProfileRow>() == 0;
    let old = if plain { Staging::default() } else { Staging::of(tx, id) };
    match job {
        Job::Release(reason) if old.physical => dematerialise(tx, id, old, reason),
        Job::Admit { late } if !old.physical => materialise(tx, id, old, old, late),
        Job::Refuse { needed, free } if !old.physical => {
            tx.put(id, Wait { agents: old.cost(tx, strength), cause: tx.next_presence_fact() })?;
            tx.modify(Id::WORLD, |stage: &mut Stage| stage.refusals += 1)?;
            tx.record(id, None, &SpawnRefused { needed, free }).map(drop)
        }
        Job::Reach => force::eliminate(tx, id, EliminationReason::Reached, None),
        _ => Ok(()),
    }
}

/// Stores a force's place on the stage, and keeps the stage's counts in step.
fn write(tx: &mut Transaction<'_>, id: Id, old: Staging, mut new: Staging, strength: u32) -> Outcome {
    new.agents = if new.physical { new.cost(tx, strength) } else { 0 };
    let held = |staging: Staging| if staging.physical { (1, u64::from(staging.agents)) } else { (0, 0) };
    let (before, after) = (held(old), held(new));
    if before != after {
        tx.modify(Id::WORLD, |stage: &mut Stage| {
            stage.physical = stage.physical + after.0 - before.0;
            stage.active_agents = stage.active_agents + after.1 - before.1;
            stage.peak_agents = stage.peak_agents.max(stage.active_agents);
        })?;
    }
    if new != old && new == Staging::default() {
        tx.remove::<Staging>(id);
    } else if new != old {
        tx.put(id, new)?;
    }
    Ok(())
}

/// Changes a force's presence without a flip.
pub(crate) fn amend(tx: &mut Transaction<'_>, id: Id, change: impl FnOnce(&mut Staging)) -> Outcome {
    let (old, strength) = (Staging::of(tx, id), tx.get::<ForceRow>(id).map_or(0, |row| row.strength));
    let mut new = old;
    change(&mut new);
    if let Some(&wait) = tx.get::<Wait>(id).filter(|wait| wait.agents != new.cost(tx, strength)) {
        tx.put(id, Wait { agents: new.cost(tx, strength), ..wait })?;
    }
    write(tx, id, old, new, strength)
}

/// Parks a force or wakes it, as its presence now requires.
fn follow_profile(tx: &mut Transaction<'_>, id: Id, staging: Staging) -> Outcome {
    let parked = !staging.physical && !staging.cleared && Profile::flags(tx, staging.profile).1;
    let paused = tx.get::<ForceRow>(id).is_some_and(|row| row.paused);
    if parked {
        motion::freeze(tx, id)?;
    } else if paused && !(staging.physical && motion::is_driven(tx, id)) {
        motion::resume(tx, id)?;
    } else {
        return Ok(());
    }
    fleet::of(tx, id).map_or(Ok(()), |fleet| fleet::sync_brain(tx, fleet))
}

/// Makes a dormant force physical. `base` is its presence with whatever else is to change.
pub(crate) fn materialise(
    tx: &mut Transaction<'_>,
    id: Id,
    old: Staging,
    base: Staging,
    late: bool,
) -> Outcome {
    let (token, flipped, cause) =
        (old.token.saturating_add(1), Some(tx.now()), Some(tx.next_presence_fact()));
    let new = Staging { physical: true, failed: false, token, flipped, cause, ..base };
    follow_profile(tx, id, new)?;
    let row = tx.find::<ForceRow>("force", &id.into())?;
    let (remaining_route, looped) = duty::remaining(tx, id, row);
    let fact = Materialised {
        strength: row.strength,
        at: row.position(tx, tx.now()),
        heading: row.heading(tx),
        duty: row.duty,
        remaining_route,
        looped,
        token,
        late,
        data: tx.get::<HostData>(id).map(|data| data.0.to_vec()).unwrap_or_default(),
    };
    write(tx, id, old, new, fact.strength)?;
    if late {
        tx.modify(Id::WORLD, |stage: &mut Stage| stage.late += 1)?;
    }
    let refusal = tx.get::<Wait>(id).map(|wait| wait.cause);
    tx.remove::<Wait>(id);
    tx.record(id, refusal, &fact).map(drop)
}

pub(crate) fn dematerialise(
    tx: &mut Transaction<'_>,
    id: Id,
    old: Staging,
    reason: DormancyReason,
) -> Outcome {
    let row = tx.find::<ForceRow>("force", &id.into())?;
    let fact = Dematerialised { strength: row.strength, at: row.position(tx, tx.now()), reason };
    let new = Staging {
        physical: false,
        in_combat: false,
        has_player: false,
        failed: reason == DormancyReason::SpawnFailed,
        flipped: Some(tx.now()).filter(|_| reason != DormancyReason::Restaged),
        cause: Some(tx.next_presence_fact()),
        ..old
    };
    write(tx, id, old, new, fact.strength)?;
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
    amend(tx, id, |staging| {
        (staging.profile, staging.cleared) = (profile, false);
        staging.physical |= starts_physical;
    })?;
    follow_profile(tx, id, Staging::of(tx, id))
}

/// Brings the agents that a force holds or needs into step with its strength.
pub(crate) fn recount(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    amend(tx, id, |_| ())
}

/// Releases the pins and agents of a force that is no more.
pub(crate) fn let_go(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    tx.remove::<Pins>(id);
    tx.remove::<Wait>(id);
    amend(tx, id, |staging| {
        *staging = Staging { token: staging.token, profile: staging.profile, ..Staging::default() }
    })
}

/// Calls for a review on this tick, or on the next if this one's is over.
pub(crate) fn call_review(tx: &mut Transaction<'_>) -> Outcome {
    let over = !tx.cursor.is_before(tx.now(), Phase::REVIEW, Id(u64::MAX));
    let tick = if over { tx.now().next() } else { tx.now() };
    tx.modify(Id::WORLD, |stage: &mut Stage| stage.review_at = Some(tick))
}
