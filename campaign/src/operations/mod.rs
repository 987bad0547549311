//! What armies do: they are raised from cohorts, march, besiege, and go back into cohorts.

mod assault;
mod job;
mod levy;
mod march;
mod siege;

use alloc::vec::Vec;

use farfield_core::{
    FactId, Id, Phase, State, Totals,
    fact::{Abandoned, Arrived, Boarded, ChangedHands, Departed, Eliminated, Placed, Related},
    mechanic::{Mechanic, OldRecord, OrderGiven, Outcome, Pages, Registrar, Transaction},
};
use job::PAUSE;
pub(crate) use job::{Armies, Job};
pub use levy::{Disband, Raise};
pub use march::March;
pub use siege::Cede;
use siege::stand_down;

use crate::{
    allegiance::{Enlisted, polity_of, war_between},
    army::{
        ArmyRow, Assault, CAMP, Goal, LevyRow, LevySpec, Militia, SiegeRow, Title, facts::*, goal_of, is_at,
        is_besieging, set_goal, siege_of,
    },
    conflict::facts::Broke,
    town::Famine,
};

/// A force that has nobody left is no army or militia.
fn dissolve<E>(tx: &mut Transaction<'_>, fact: FactId, id: Id, _: &E) -> Outcome {
    if tx.get::<ArmyRow>(id).is_some() {
        stand_down(tx, id, Some(fact))?;
        tx.cancel::<Armies>(id, |_| true);
        tx.remove::<ArmyRow>(id);
    }
    if tx.get::<Militia>(id).is_some() {
        tx.remove::<Militia>(id);
    }
    Ok(())
}

impl Mechanic for Armies {
    const NAME: &'static str = "army";
    const BOUNDED: bool = true;
    type Job = Job;
    const JOB_VERSION: u32 = 2;
    type Index = ArmyIndex;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<LevyRow>().family::<ArmyRow>().family::<SiegeRow>().family::<Title>();
        mechanic.family::<Assault>().family::<Militia>();
        mechanic.definition::<LevySpec>().settings(&[&CAMP]);
        mechanic.command::<Raise>().command::<March>().command::<Disband>().command::<Cede>();
        mechanic
            .fact::<Raised>()
            .fact::<Marched>()
            .fact::<Recalled>()
            .fact::<Disbanded>()
            .fact::<WentHungry>();
        mechanic
            .fact::<SiegeBegan>()
            .fact::<SiegeEnded>()
            .fact::<Stormed>()
            .fact::<Surrendered>()
            .fact::<Ceded>();
        mechanic.on::<Arrived>(|tx, fact, id, _| match tx.get::<ArmyRow>(id) {
            Some(_) if tx.force(id).is_some_and(|force| !force.is_diverted()) => {
                tx.schedule::<Armies>(tx.now(), Phase::POLITICS, id, &Job::Camp(fact))
            }
            _ => Ok(()),
        });
        mechanic.hear::<OrderGiven>(|tx, id, given| stand_down(tx, id, given.fact));
        mechanic.on::<Broke>(|tx, fact, id, _| {
            // Its post is the enemy's gate, which is no place to rally to.
            if is_besieging(tx, id) {
                tx.send_home(id, fact)?;
            }
            stand_down(tx, id, Some(fact))
        });
        mechanic.on::<Placed>(|tx, fact, id, _| match goal_of(tx, id) {
            Some(Goal::Besiege(settlement)) if !is_at(tx, id, settlement) => stand_down(tx, id, Some(fact)),
            _ => Ok(()),
        });

        mechanic.on::<Departed>(|tx, fact, id, _| stand_down(tx, id, Some(fact)));
        mechanic.on::<Enlisted>(|tx, fact, id, _| stand_down(tx, id, Some(fact)));
        mechanic.on::<Eliminated>(dissolve).on::<Abandoned>(dissolve);
        mechanic.on::<Boarded>(
            |tx, fact, id, _| if is_besieging(tx, id) { stand_down(tx, id, Some(fact)) } else { Ok(()) },
        );
        mechanic.on::<Famine>(|tx, fact, id, _| match siege_of(tx, id) {
            Some(_) => tx.schedule::<Armies>(tx.now(), Phase::POLITICS, id, &Job::Surrender(fact)),
            None => Ok(()),
        });
        mechanic.on::<Related>(|tx, fact, id, related| siege::review(tx, [id, related.with], fact));
        mechanic.on::<ChangedHands>(|tx, fact, id, _| siege::pass_title(tx, id, fact));
        mechanic.watch::<ArmyRow>(|index, _, change| index.army(change.id, change.old, change.new));

        mechanic.watch::<Title>(|index, _, change| {
            index.named.refile(
                change.id,
                change.old.and_then(|it| it.captor),
                change.new.and_then(|it| it.captor),
            );
        });
    }

    fn run(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        match job {
            Job::Meal => levy::meal(tx, id),
            Job::Camp(arrived) => camp(tx, id, arrived),
            Job::Assault => assault::run(tx, id),
            Job::GoHome(ended) => assault::go_home(tx, id, ended),
            Job::Surrender(famine) => siege::surrender(tx, id, famine),
        }
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        match job {
            Job::Meal => levy::next_meal(tx, id),
            _ => tx.schedule::<Armies>(tx.now() + PAUSE, Phase::POLITICS, id, &job),
        }
    }

    fn upgrade_job(_: u32, old: &mut OldRecord<'_>) -> Option<Job> {
        old.read()
    }

    fn index(state: &State) -> ArmyIndex {
        let captors = state.all::<Title>().filter_map(|(id, title)| Some(((title.captor?, id), ())));
        let mut index = ArmyIndex { named: captors.collect(), raised: Pages::default() };
        state.all().for_each(|(id, army)| index.army(id, None, Some(army)));
        index
    }

    fn names(state: &State, person: Id) -> Option<Id> {
        let naming = |&id: &Id| {
            let commander = state.get::<ArmyRow>(id).and_then(|army| army.commander);
            commander.or(state.get::<Title>(id).and_then(|title| title.captor)) == Some(person)
        };
        state.index::<Armies>()?.named.under(person).find(naming)
    }

    fn removing(tx: &mut Transaction<'_>, id: Id, _: &mut Totals) -> Outcome {
        stand_down(tx, id, None)?;
        siege::end(tx, id, "left", None)
    }
}

#[derive(Clone, Default)]
pub(crate) struct ArmyIndex {
    /// Armies by their commanders, and settlements by their captors.
    named: Pages<(Id, Id), ()>,
    /// Armies by the polity that raised them.
    raised: Pages<(Id, Id), ()>,
}

impl ArmyIndex {
    fn army(&mut self, id: Id, old: Option<&ArmyRow>, new: Option<&ArmyRow>) {
        self.named.refile(id, old.and_then(|it| it.commander), new.and_then(|it| it.commander));
        self.raised.refile(id, old.map(|it| it.raised_by), new.map(|it| it.raised_by));
    }
}

/// The armies that a polity had raised when the job began, and that still serve it.
pub(crate) fn armies_of(state: &State, polity: Id) -> Vec<Id> {
    let raised = state.index::<Armies>().into_iter().flat_map(|index| index.raised.under(polity));
    raised.filter(|&id| state.get::<ArmyRow>(id).is_some() && polity_of(state, id) == Some(polity)).collect()
}

fn camp(tx: &mut Transaction<'_>, id: Id, arrived: FactId) -> Outcome {
    let Some(goal @ (Goal::March(to) | Goal::Disband(to))) = goal_of(tx, id) else { return Ok(()) };
    // A job that is tried again may find that the army has been sent on since.
    if tx.get::<ArmyRow>(id).is_some_and(|army| army.cause > arrived) {
        return Ok(());
    }
    set_goal(tx, id, Goal::Idle, Some(arrived));
    if goal == Goal::Disband(to) {
        // If it has met an enemy at the gate, it stays idle for whoever commands it to decide.
        let _ = tx.issue_for(Some(arrived), Disband::new(id));
        return Ok(());
    }
    let holder = tx.settlement(to).and_then(|place| place.polity());
    match polity_of(tx, id)
        .filter(|&polity| war_between(tx, Some(polity), holder).is_some() && is_at(tx, id, to))
    {
        Some(polity) => siege::join(tx, to, id, polity, arrived),
        None => Ok(()),
    }
}
