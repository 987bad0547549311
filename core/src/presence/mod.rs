//! Presence: which forces must be physical now, under the agent budget.

pub(crate) mod area;
pub(crate) mod class;
mod decide;
mod examine;
mod facts;
mod find;
pub(crate) mod flip;
mod host;
pub(crate) mod observer;
pub(crate) mod profile;
pub(crate) mod records;
mod review;
pub(crate) mod rules;
pub(crate) mod settings;
mod shares;
mod skip;
mod steering;
pub(crate) mod verdict;
mod waiting;

pub use area::PinArea;
pub use class::ClassSpec;
pub use facts::*;
use farfield_scheduler::{Budget, Phase, Tick};
pub use host::{EntryKey, Frame, Report};
use observer::ObserverRow;
pub use observer::{Observe, Observer};
use profile::ProfileRow;
pub use profile::ProfileSpec;
use records::{Counts, Pins, PresenceRow};
use review::Reviewer;
use settings::{DESPAWN, SPAWN};
pub use verdict::{Holder, Limit, Nearest, Reason, Verdict};

use crate::{
    Id, Refusal, State, Totals,
    force::{
        Boarded, Casualties, Dismounted, Eliminated, Ordered, Reinforced, ahead,
        fitting::Offshoot,
        fleet,
        kind::KindRow,
        pool::{self, PoolSpec},
        ride::Cabin,
    },
    kernel::settings::{Chosen, OF_POOL},
    mechanic::{Lookout, Mechanic, Plan, Registrar, Setting, Transaction},
    require,
};

type Outcome = Result<(), Refusal>;

pub(crate) struct Presences;

impl Mechanic for Presences {
    const NAME: &'static str = "presence";
    const BOUNDED: bool = true;
    type Job = flip::Job;
    type Index = Reviewer;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic
            .family::<ProfileRow>()
            .family::<PresenceRow>()
            .family::<records::Wait>()
            .family::<Pins>()
            .family::<records::LastReport>()
            .family::<Counts>()
            .family::<ObserverRow>()
            .family::<class::ClassRow>()
            .family::<area::AreaRow>()
            .family::<skip::Borrowed>();
        mechanic.family::<pool::PoolRow>().family::<pool::Pooled>().definition::<PoolSpec>();
        mechanic.on_revise::<PresenceRow>(flip::revise);
        mechanic.definition::<ClassSpec>().command::<PinArea>().command::<area::UnpinArea>();
        mechanic.settings(&settings::REVIEWED).settings(&settings::CAPS).definition::<ProfileSpec>();
        mechanic.command::<Observe>().command::<observer::Unobserve>().command::<Report>().command::<Frame>();
        mechanic.command::<host::Pin<true>>().command::<host::Pin<false>>().command::<host::SpawnFailed>();
        mechanic.command::<host::Restage>().command::<host::StandbyClear>();
        mechanic.fact::<Materialised>().fact::<Dematerialised>().fact::<SpawnRefused>().fact::<Recounted>();
        mechanic.fact::<Pinned>().fact::<Unpinned>().fact::<AreaPinned>().fact::<AreaUnpinned>();
        mechanic
            .fact::<StepBegan>()
            .hear::<crate::force::plan::Steered>(|tx, id, _| steering::tell_step(tx, id));
        mechanic.on::<Materialised>(|tx, _, id, it| steering::await_next(tx, id, it.more.is_some()));
        mechanic.on::<Ordered>(|tx, fact, id, it| {
            it.more.map_or(Ok(()), |_| steering::tell_way(tx, id, Some(fact)))
        });
        mechanic.hear::<ahead::LongWay>(|tx, id, _| steering::await_more(tx, id));
        mechanic.hear::<ahead::RunsLow>(|tx, id, _| steering::tell_way(tx, id, None));
        mechanic.on::<Casualties>(|tx, _, id, _| flip::recount(tx, id));
        mechanic.on::<Reinforced>(|tx, _, id, _| flip::recount(tx, id));
        mechanic.on::<Boarded>(|tx, _, id, it| flip::boarded(tx, id, it.carrier));
        mechanic.on::<Dismounted>(|tx, _, id, _| flip::follow_profile(tx, id, PresenceRow::of(tx, id)));
        mechanic.hear(|tx, id, &Offshoot { of }| flip::branch(tx, id, of));
        mechanic.watch::<Cabin>(|reviewer, _, change| reviewer.look_at(change.id));
        mechanic.on::<Eliminated>(|tx, _, id, _| flip::let_go(tx, id));
        mechanic
            .watch(Reviewer::force_changed)
            .watch(Reviewer::presence_changed)
            .watch(Reviewer::wait_changed)
            .watch(Reviewer::counts_changed);
        mechanic.watch::<ObserverRow>(|reviewer, state, change| reviewer.observer_changed(state, change.id));
        mechanic.watch::<fleet::Member>(|reviewer, _, change| reviewer.look_at(change.id));
        mechanic.watch::<fleet::Fleet>(|reviewer, _, change| {
            change
                .new
                .and_then(|fleet| fleet.0.first())
                .into_iter()
                .for_each(|&member| reviewer.look_at(member))
        });
        mechanic.watch::<Chosen<true>>(|reviewer, state, change| reviewer.setting_changed(state, change.id));
        mechanic.watch::<ProfileRow>(|reviewer, state, _| reviewer.start_afresh(state));
        mechanic.watch::<KindRow>(|reviewer, state, _| reviewer.start_afresh(state));
        mechanic.watch::<class::ClassRow>(|reviewer, state, _| reviewer.start_afresh(state));
        mechanic.watch::<pool::PoolRow>(|reviewer, state, _| reviewer.start_afresh(state));
        mechanic.watch::<area::AreaRow>(|reviewer, _, change| reviewer.area_changed(change.id));
        mechanic.lookout();
    }

    fn run(tx: &mut Transaction<'_>, id: Id, job: flip::Job) -> Outcome {
        flip::run(tx, id, job)
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: flip::Job) -> Outcome {
        flip::retry(tx, id, job);
        Ok(())
    }

    fn index(state: &State) -> Reviewer {
        Reviewer::new(state)
    }

    fn validate(state: &State) -> Outcome {
        let physical = state.all::<PresenceRow>().filter(|(_, presence_row)| presence_row.physical);
        let counted = physical.fold((0, 0), |(forces, agents), (_, presence_row)| {
            (forces + 1, agents + u64::from(presence_row.agents))
        });
        let counts = Counts::of(state);
        let mut paused = state.all::<crate::force::row::Paused>();
        let sound = counted == (counts.physical, counts.active_agents)
            && paused.all(|(id, _)| state.get::<PresenceRow>(id).is_some());
        require!(sound, "malformed", "the stage miscounts its forces");
        check_bands(state)
    }

    fn removing(tx: &mut Transaction<'_>, id: Id, _: &mut Totals) -> Outcome {
        flip::let_go(tx, id)
    }

    fn settings_changed(tx: &mut Transaction<'_>, changed: &[&Setting]) -> Outcome {
        check_bands(tx)?;
        if changed.contains(&&settings::HOLD_REVIEWS) {
            if tx.setting(&settings::HOLD_REVIEWS) == 0 { skip::end(tx) } else { skip::begin(tx) }?;
        }
        if changed.contains(&&settings::AGENTS_PER_FORCE) {
            flip::recount_all(tx)?;
        }
        if changed.contains(&&OF_POOL) && tx.history().count(crate::Layer::World) > 0 {
            pool::check_pools(tx)?;
        }
        if changed.iter().any(|setting| settings::REVIEWED.contains(setting) || *setting == &OF_POOL) {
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
        reviewer.review(state, now, budget, |id, job| plan.add(job.phase(), id, job))
    }
}
