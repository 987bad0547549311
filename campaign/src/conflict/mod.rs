//! Conflict off stage: enemies that come within range meet, and fight in rounds.
//!
//! Who meets is a rule of the records alone: at the end of a tick's moves, a force that is in no fight
//! meets the enemy with the lowest id that is within range. [`find`] only works out when that is.

mod crowd;
pub(crate) mod facts;
mod field;
mod fight;
mod find;
mod fire;
mod flight;
mod help;
mod member;
mod members;
mod records;
mod round;
mod rout;
mod stored;
mod threats;

use alloc::{format, string::String};

use facts::*;
use farfield_core::{
    Budget, FactId, Id, Interruption, Phase, Span, State, Tick,
    fact::{
        Abandoned, Arrived, Boarded, Defined, Departed, Dismounted, Eliminated, JourneyAbandoned,
        Materialised, Merged, Ordered, Placed, Related, SplitOff, TurnedBack,
    },
    mechanic::{
        Lookout, Mechanic, Offshoot, OldRecord, OrderGiven, Outcome, Plan, Registrar, Transaction,
        UnitsChanged,
    },
};
pub(crate) use fight::{begin, join};
use find::Finder;
pub(crate) use records::{Conflict, FightRow, SiegeRole, can_fight, fight_of, is_armed, rallies, round_time};
use records::{Engaged, HELPERS, Job, LOOT, RADIO, RETREAT, ROUND, ROUT_TIME, Routed, next_round};
pub use rout::Retreat;

use crate::{
    allegiance::{Allegiance, Enlisted},
    arms::{ArmsRow, ArmsSpec},
};

impl Mechanic for Conflict {
    const NAME: &'static str = "conflict";
    const BOUNDED: bool = true;
    type Job = Job;
    const JOB_VERSION: u32 = 2;
    type Index = Finder;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<ArmsRow>().family::<FightRow>().family::<Engaged>().family::<Routed>();
        mechanic.definition::<ArmsSpec>().command::<Retreat>();
        mechanic.settings(&[&ROUND, &ROUT_TIME, &RETREAT, &LOOT, &RADIO, &HELPERS]);
        mechanic.fact::<Met>().fact::<HelpCalled>().fact::<Broke>().fact::<Disengaged>().fact::<FightEnded>();
        mechanic.fact::<FightStaged>().fact::<FightHandedOver>().fact::<FightTakenBack>();
        mechanic.on::<Materialised>(|tx, fact, id, _| fight::show_to_host(tx, id, fact));
        mechanic.on::<Eliminated>(drops_out).on::<Abandoned>(drops_out);
        mechanic.on::<Boarded>(|tx, _, id, _| {
            fight::end_rout(tx, id);
            fight::disengage(tx, id)
        });
        mechanic.on::<SplitOff>(|tx, _, id, it| recount(tx, id, -i64::from(it.count)));
        mechanic.on::<Merged>(|tx, _, _, it| recount(tx, it.into, it.count.into()));
        mechanic.on::<Dismounted>(|tx, _, id, _| regroup(tx, id));
        mechanic
            .hear::<UnitsChanged>(|tx, id, _| regroup(tx, id))
            .hear::<Offshoot>(|tx, id, _| regroup(tx, id));
        mechanic.on::<Enlisted>(|tx, _, id, _| {
            if tx.get::<Engaged>(id).is_some() {
                tx.edit(id).into_iter().for_each(|engaged: &mut Engaged| engaged.stand = None);
            }
            Ok(())
        });
        mechanic.on::<Arrived>(|tx, _, id, _| rout::changed_way(tx, id));
        mechanic.on::<Placed>(|tx, _, id, _| rout::changed_way(tx, id));
        mechanic.on::<Departed>(|tx, _, id, _| rout::changed_way(tx, id));
        mechanic.on::<TurnedBack>(|tx, _, id, _| rout::changed_way(tx, id));
        mechanic.on::<JourneyAbandoned>(|tx, _, id, _| rout::changed_way(tx, id));
        mechanic.hear::<OrderGiven>(|tx, id, _| rout::changed_way(tx, id));

        // What a listener does in the middle of a job reaches the index only when the job is over.
        mechanic
            .on::<Placed>(outdates)
            .on::<Enlisted>(outdates)
            .on::<Related>(outdates)
            .on::<Defined>(outdates);
        mechanic.on::<Ordered>(steers).on::<JourneyAbandoned>(steers);
        mechanic.watch_forces(|finder, state, id| finder.tracker.force_changed(state, id));
        mechanic.watch_relations(|finder, state, pair| finder.tracker.relation_changed(state, pair));
        mechanic.watch::<Allegiance>(|finder, state, change| finder.tracker.update(state, change.id));
        mechanic.watch::<Engaged>(|finder, state, change| finder.tracker.update(state, change.id));
        mechanic.watch::<Routed>(|finder, state, change| finder.tracker.update(state, change.id));
        mechanic.watch::<ArmsRow>(|finder, state, _| *finder = Finder::new(state));
        mechanic.lookout();
    }

    fn run(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        match job {
            Job::Meet(enemy) => fight::meet(tx, id, enemy),
            Job::Round => round::run(tx, id),
            Job::Rally(broke) => rout::rally(tx, id, broke),
        }
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        match job {
            // Else it would be found, and fail, on every tick.
            Job::Meet(_) => tx.put(id, Routed { until: tx.now() + Span(tx.setting(&ROUT_TIME)) }),
            Job::Round => next_round(tx, id),
            Job::Rally(_) => tx.schedule::<Conflict>(tx.now() + round_time(tx), Phase::MOVE, id, &job),
        }
    }

    fn upgrade_job(_: u32, old: &mut OldRecord<'_>) -> Option<Job> {
        old.read()
    }

    fn doing(state: &State, id: Id) -> Option<String> {
        match state.force(id)?.interruption()? {
            Interruption::Fight => fight::describe(state, id),
            Interruption::Rout => {
                Some(format!("has broken, and rallies at {}", rallies(state, id, state.now())?))
            }
            _ => None,
        }
    }

    fn index(state: &State) -> Finder {
        Finder::new(state)
    }
}

impl Lookout for Conflict {
    const PHASE: Phase = Phase(Phase::CONFLICT.0 - 1);

    #[inline]
    fn next(finder: &Finder, _: &State, from: Tick) -> Option<Tick> {
        finder.next().map(|due| due.max(from))
    }

    fn look(
        finder: &mut Finder,
        state: &State,
        now: Tick,
        budget: &mut Budget,
        plan: &mut Plan<'_, Self>,
    ) -> bool {
        let Some(meetings) = finder.look(state, now, budget) else { return false };
        meetings.into_iter().for_each(|(id, enemy)| plan.add(Phase::CONFLICT, id, &Job::Meet(enemy)));
        true
    }
}

fn drops_out<E>(tx: &mut Transaction<'_>, _: FactId, id: Id, _: &E) -> Outcome {
    if tx.get::<Engaged>(id).is_some() {
        tx.remove::<Engaged>(id);
    }
    fight::end_rout(tx, id);
    Ok(())
}

/// People who join a force in a fight or leave it are no losses, and make up for none.
fn recount(tx: &mut Transaction<'_>, id: Id, change: i64) -> Outcome {
    let Some(&engaged) = tx.get::<Engaged>(id) else { return Ok(()) };
    let began = (i64::from(engaged.began) + change).clamp(0, u32::MAX.into()) as u32;
    tx.put(id, Engaged { began, ..engaged })
}

/// A force may be able to fight that could not, or to fight others.
fn regroup(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    if tx.index::<Conflict>().is_some_and(|finder| !finder.tracker.is_right_about(tx, id)) {
        find::mark_outdated(tx);
        tx.touch::<Allegiance>(id);
    }
    Ok(())
}

fn outdates<E>(tx: &mut Transaction<'_>, _: FactId, _: Id, _: &E) -> Outcome {
    find::mark_outdated(tx);
    Ok(())
}

fn steers<E>(tx: &mut Transaction<'_>, _: FactId, force: Id, _: &E) -> Outcome {
    tx.index::<Conflict>().inspect(|finder| finder.tracker.steered(tx, force));
    Ok(())
}
