//! Plans: steps that a force goes through by itself.
//!
//! Each step is an [errand](super::errand), as a plain order is, so it is driven, parked and interrupted as one. A
//! plan that only goes and waits, over and over, is rolled up into a [`Timetable`], which needs no jobs. Whatever
//! would change its course first unrolls it into the step that it has come to.

mod chase;
mod clock;
mod facts;
mod follow;
mod laps;
mod order;
mod records;
mod run;
mod step;
mod timed_step;
mod timetable;
mod trail_ground;
mod upkeep;
mod view;

use alloc::{string::String, vec::Vec};

pub use facts::*;
use farfield_scheduler::Phase;
pub(crate) use order::{Extras, append, begin_steps, install, is_same, label_of, order_done, set_label};
use records::{Nudged, Orders, PlanRow, Progress, Standing, Wanted};
pub(crate) use run::{Handling, Steered, arrived, boarded, end, is_interrupted, search_time};
use serde::{Deserialize, Serialize};
pub use step::Step;
pub(crate) use timed_step::{Going, TimedStep};
pub(crate) use timetable::{Schedule, Timetable};
pub(crate) use upkeep::{
    course_changed, disturb, interrupted, own_speed_set, placed_elsewhere, reported, resumed,
};
pub(crate) use view::{
    ends, follows, forces_with_steps, has_more_to_do, has_orders, has_pace, has_steps, is_boarding, label,
    own_speed, step_index, steps_of, time_of_day,
};

use super::{Eliminated, RETRY_AFTER};
use crate::{
    Id, State, Totals,
    kernel::shared::is_counted,
    mechanic::{Mechanic, Outcome, Pages, Registrar, Setting, Transaction},
    require,
};

pub(crate) struct Plans;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Job {
    /// The time of the step, or of the last repeat of a timetable, is up.
    TimeUp,
    /// It has come to the end of its laps, to its gap or to its quarry.
    Look,
    /// The host has reported it elsewhere within the last second.
    Reported,
    /// The world attends to one [`Nudged`] force.
    Attend,
}

#[derive(Clone, Default)]
pub(crate) struct PlanIndex {
    /// Forces by the one that they follow or chase.
    pursuers: Pages<(Id, Id), ()>,
    /// Plans by the routes that they take.
    routes: Pages<(Id, Id), ()>,
}

impl PlanIndex {
    fn plan(&mut self, id: Id, old: Option<&PlanRow>, new: Option<&PlanRow>) {
        if old.zip(new).is_some_and(|(old, new)| old.steps == new.steps) {
            return;
        }
        for route in old.iter().flat_map(|plan| plan.steps.iter()).filter_map(Step::route_id) {
            self.routes.remove((route, id));
        }
        for route in new.iter().flat_map(|plan| plan.steps.iter()).filter_map(Step::route_id) {
            self.routes.insert((route, id), ());
        }
    }

    fn progress(&mut self, id: Id, old: Option<&Progress>, new: Option<&Progress>) {
        self.pursuers.refile(id, old.and_then(|it| it.target), new.and_then(|it| it.target));
    }
}

impl Mechanic for Plans {
    const NAME: &'static str = "ff_plan";
    const BOUNDED: bool = true;
    type Job = Job;
    type Index = PlanIndex;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<PlanRow>().family::<Progress>().family::<Orders>();
        mechanic.family::<Wanted>().family::<Nudged>().settings(&[&clock::CLOCK_STARTS, &clock::DAY_LENGTH]);
        mechanic.fact::<StepDone>().fact::<PlanDone>().fact::<PlanFailed>();
        mechanic.fact::<Interrupted>().fact::<Resumed>();
        mechanic.on::<Eliminated>(|tx, _, id, _| end(tx, id).and_then(|()| course_changed(tx, id)));
        mechanic.watch(|index, _, change| index.plan(change.id, change.old, change.new));
        mechanic.watch(|index, _, change| index.progress(change.id, change.old, change.new));
    }

    fn run(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        match job {
            Job::TimeUp => run::time_up(tx, id),
            Job::Look => upkeep::attend(tx, id),
            Job::Reported => course_changed(tx, id).and_then(|()| upkeep::attend(tx, id)),
            Job::Attend => upkeep::attend_next(tx),
        }
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        let phase = if job == Job::Attend { upkeep::ATTEND } else { Phase::MOVE };
        tx.schedule_once::<Plans>(tx.now() + RETRY_AFTER, phase, id, &job).map(drop)
    }

    fn index(state: &State) -> PlanIndex {
        let mut index = PlanIndex::default();
        state.all().for_each(|(id, plan)| index.plan(id, None, Some(plan)));
        state.all().for_each(|(id, progress)| index.progress(id, None, Some(progress)));
        index
    }

    fn validate(state: &State) -> Outcome {
        let stored = state.all::<PlanRow>().map(|(id, plan)| (id, plan.users));
        let sound = is_counted(stored, state.all::<Progress>().map(|(_, progress)| progress.plan));
        require!(sound, "malformed", "a plan miscounts its forces");
        Ok(())
    }

    fn removing(tx: &mut Transaction<'_>, id: Id, _: &mut Totals) -> Outcome {
        if let Some(plan) = tx.index::<Plans>().and_then(|index| index.routes.under(id).next()) {
            let user = tx.all::<Progress>().find(|(_, progress)| progress.plan == plan);
            tx.not_needed_by(id, user.map(|(force, _)| force))?;
        }
        end(tx, id).and_then(|()| course_changed(tx, id))
    }

    fn explain(state: &State, id: Id, notes: &mut Vec<String>) {
        view::explain(state, id, notes);
    }

    fn settings_changed(tx: &mut Transaction<'_>, changed: &[&Setting]) -> Outcome {
        let of_clock = |it: &&Setting| [clock::CLOCK_STARTS.id(), clock::DAY_LENGTH.id()].contains(&it.id());
        if changed.iter().any(of_clock) { upkeep::clock_changed(tx) } else { Ok(()) }
    }
}
