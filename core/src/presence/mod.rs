//! Presence: which forces must be physical now, under the agent budget.

mod facts;
pub(crate) mod flip;
mod host;
pub(crate) mod records;
mod review;
pub(crate) mod rules;
pub(crate) mod settings;

pub use facts::*;
use farfield_scheduler::{Budget, Phase, Tick};
pub use host::{Frame, Observe, Report};
use records::{ObserverRow, Pins, Stage, Staging};
use review::Reviewer;
use rules::Distance;
pub use settings::ProfileSpec;
use settings::{DESPAWN, Profile, ProfileRow, SPAWN};

use crate::{
    Id, Name, Point, Refusal, State, Totals,
    force::{Casualties, Eliminated, Reinforced, fleet, kind::KindRow, row::ForceRow},
    kernel::settings::Chosen,
    mechanic::{Lookout, Mechanic, Plan, Registrar, Setting, Transaction},
    require,
};

type Outcome = Result<(), Refusal>;

pub(crate) struct Presences;

impl Mechanic for Presences {
    const NAME: &'static str = "presence";
    type Job = flip::Job;
    type Index = Reviewer;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic
            .record::<ProfileRow>()
            .record::<Staging>()
            .record::<records::Wait>()
            .record::<Pins>()
            .record::<Stage>()
            .record::<ObserverRow>();
        mechanic.settings(&settings::REVIEWED).settings(&settings::CAPS).definition::<ProfileSpec>();
        mechanic.command::<Observe>().command::<host::Unobserve>().command::<Report>().command::<Frame>();
        mechanic.command::<host::Pin<true>>().command::<host::Pin<false>>().command::<host::SpawnFailed>();
        mechanic.command::<host::Restage>().command::<host::StandbyClear>();
        mechanic.fact::<Materialised>().fact::<Dematerialised>().fact::<SpawnRefused>();
        mechanic.fact::<Pinned>().fact::<Unpinned>();
        mechanic.on::<Casualties>(|tx, _, id, _| flip::recount(tx, id));
        mechanic.on::<Reinforced>(|tx, _, id, _| flip::recount(tx, id));
        mechanic.on::<Eliminated>(|tx, _, id, _| flip::let_go(tx, id));
        mechanic
            .watch(Reviewer::force_changed)
            .watch(Reviewer::staging_changed)
            .watch(Reviewer::wait_changed)
            .watch(Reviewer::observer_changed);
        mechanic
            .watch(Reviewer::fleet_changed)
            .watch::<fleet::Member>(|reviewer, state, change| reviewer.unsettle(state, change.id));
        mechanic.watch::<Stage>(|reviewer, _, change| {
            reviewer.called_at(change.new.and_then(|stage| stage.review_at))
        });
        mechanic.watch::<Chosen<true>>(|reviewer, state, _| reviewer.start_afresh(state));
        mechanic.watch::<ProfileRow>(|reviewer, state, _| reviewer.start_afresh(state));
        mechanic.watch::<KindRow>(|reviewer, state, _| reviewer.start_afresh(state));
        mechanic.lookout();
    }

    fn run(tx: &mut Transaction<'_>, id: Id, job: flip::Job) -> Outcome {
        flip::run(tx, id, job)
    }

    /// The next review takes the force up again.
    fn retry(tx: &mut Transaction<'_>, id: Id, _: flip::Job) -> Outcome {
        tx.touch::<Staging>(id);
        Ok(())
    }

    fn index(state: &State) -> Reviewer {
        Reviewer::new(state)
    }

    fn validate(state: &State) -> Outcome {
        let physical = state.all::<Staging>().filter(|(_, staging)| staging.physical);
        let counted = physical
            .fold((0, 0), |(forces, agents), (_, staging)| (forces + 1, agents + u64::from(staging.agents)));
        let stage = Stage::of(state);
        let mut paused = state.all::<crate::force::row::Paused>();
        let sound = counted == (stage.physical, stage.active_agents)
            && paused.all(|(id, _)| state.get::<Staging>(id).is_some());
        require!(sound, "malformed", "the stage miscounts its forces");
        check_bands(state)
    }

    fn removing(tx: &mut Transaction<'_>, id: Id, _: &mut Totals) -> Outcome {
        flip::let_go(tx, id)
    }

    fn settings_changed(tx: &mut Transaction<'_>, changed: &[&Setting]) -> Outcome {
        check_bands(tx)?;
        if changed.iter().any(|setting| settings::REVIEWED.contains(setting)) {
            flip::call_review(tx)
        } else {
            Ok(())
        }
    }
}

fn check_bands(state: &State) -> Outcome {
    let [spawn, despawn] = [&SPAWN, &DESPAWN].map(|setting| state.setting(setting));
    let (shown_spawn, shown_despawn) = (|| SPAWN.format(spawn), || DESPAWN.format(despawn));
    require!(
        spawn <= despawn,
        "bands_crossed",
        "despawn_m ({}) must be at least spawn_m ({})",
        shown_despawn(),
        shown_spawn()
    );
    Ok(())
}

impl Lookout for Presences {
    const PHASE: Phase = Phase::REVIEW;

    #[inline]
    fn next(reviewer: &Reviewer, _: &State, from: Tick) -> Option<Tick> {
        reviewer.next(from)
    }

    fn look(
        reviewer: &mut Reviewer,
        state: &State,
        now: Tick,
        budget: &mut Budget,
        plan: &mut Plan<'_, Self>,
    ) -> bool {
        reviewer.review(state, now, budget, |id, job| plan.add(job.phase(), id, &job))
    }
}

/// An observer as of now.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Observer {
    /// Its id as the host wrote it.
    pub name: Name,
    /// Its location.
    pub location: Name,
    /// Where it is.
    pub at: Point,
}

impl State {
    /// Every observer, in order of id.
    pub fn observers(&self) -> impl Iterator<Item = Observer> {
        self.all::<ObserverRow>().map(|(_, row)| Observer {
            name: row.name.clone(),
            location: row.location.clone(),
            at: row.viewpoint.leg(self.now()).position(),
        })
    }

    /// The distance from one force to the nearest observer, as its profile measures it.
    pub(crate) fn nearest_observer(&self, force: Id) -> Distance {
        let Some(row) = self.get::<ForceRow>(force) else { return Distance::NO_OBSERVER };
        let (at, spherical) =
            (row.position(self, self.now()), Profile::of(self, Staging::of(self, force).profile).spherical);
        let here = self.all::<ObserverRow>().filter(|(_, observer)| observer.location.id() == row.location);
        let distances = here.map(|(_, observer)| {
            Distance::between(at, observer.viewpoint.leg(self.now()).position(), spherical)
        });
        distances.min().unwrap_or(Distance::NO_OBSERVER)
    }
}
