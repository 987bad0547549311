//! One run of a scenario, by a host with certain habits. None of the habits may show in the result.

use farfield::{Budget, Checksum, Fact, Progress, Span, SubmitError, Tick, World};

use crate::{
    audit::Auditor,
    dice::Dice,
    model::Glimpse,
    parts::Parts,
    promises::{Outcome, ensure},
    queries,
    scenario::{Deed, Scenario},
    script,
};

/// How a host drives a world.
#[derive(Clone, Copy, Default)]
pub(crate) struct Habits {
    /// Jobs a call. Without one, each call has another budget, and facts are drained late.
    pub(crate) budget: Option<u64>,
    /// Submits each command only when its tick is next, and not all at the start.
    pub(crate) just_in_time: bool,
    /// Goes to the end without stopping at checkpoints.
    pub(crate) leaps: bool,
    /// Stops at ticks of its own, and skips time.
    pub(crate) dawdles: bool,
    /// Every so many calls, about, it goes on with a loaded copy.
    pub(crate) reloads: Option<u64>,
    /// Likewise, it runs ahead and rolls back.
    pub(crate) rolls_back: Option<u64>,
    /// Likewise, it makes every query.
    pub(crate) queries: Option<u64>,
    pub(crate) thorough: bool,
    /// Checks every job; the budget must be 1.
    pub(crate) audits: bool,
    /// Notes where every force is at each checkpoint.
    pub(crate) glimpses: bool,
}

/// What a run gave.
pub(crate) struct Trace {
    pub(crate) facts: Vec<Fact>,
    /// The tick, checksum, world checksum and count of jobs at each checkpoint.
    pub(crate) marks: Vec<(u64, Checksum, Checksum, u64)>,
    pub(crate) glimpses: Vec<(u64, Vec<Glimpse>)>,
    /// The steps that were refused when they were submitted.
    pub(crate) malformed: Vec<usize>,
    /// The budget spent.
    pub(crate) work: u64,
    pub(crate) world: World,
}

/// Work after which a thorough run takes shortcuts again, as it must to cross a long gap.
const THOROUGH_WORK: u64 = 60_000;
/// Work by which a run of a bounded scenario is taken never to end.
const ENDLESS_WORK: u64 = 3_000_000;

struct Run<'a> {
    scenario: &'a Scenario,
    habits: Habits,
    dice: Dice,
    submitted: usize,
    /// Interruptions left. Each may restart a paused review, so there must be an end to them.
    interruptions: u64,
    auditor: Auditor,
    trace: Trace,
}

impl Scenario {
    /// A recorded world with all its commands waiting, and its last tick.
    pub fn world(&self) -> Option<(World, Tick)> {
        let mut run = Run::new(self, Habits::default()).ok()?;
        run.trace.world = farfield::WorldExt::recorded(run.trace.world);
        run.submit_through(u64::MAX).ok().map(|()| (run.trace.world, Tick(self.until)))
    }
}

/// The last tick up to which a scenario takes no more than so much work.
pub(crate) fn reach(scenario: &Scenario, work: u64) -> Outcome<u64> {
    let mut run = Run::new(scenario, Habits::default())?;
    run.submit_through(u64::MAX)?;
    let (world, mut left) = (&mut run.trace.world, work);
    loop {
        let progress = world.advance(Tick(scenario.until), Budget::jobs(left));
        world.drain_facts();
        left = progress.unspent;
        if !progress.backlog || left == 0 {
            return Ok(world.now().0);
        }
    }
}

pub(crate) fn run(scenario: &Scenario, habits: Habits) -> Outcome<Trace> {
    let mut run = Run::new(scenario, habits)?;
    let checkpoints = if habits.leaps { vec![scenario.until] } else { scenario.checkpoints() };
    for tick in checkpoints {
        if habits.dawdles && run.trace.world.next_tick().0 < tick {
            run.dawdle(tick - 1)?;
        }
        run.submit_through(if habits.just_in_time { tick } else { u64::MAX })?;
        run.advance(tick)?;
        if habits.audits {
            run.auditor.rest(&run.trace.world)?;
        }
        let Trace { world, marks, glimpses, work, .. } = &mut run.trace;
        marks.push((tick, world.checksum(), world.world_checksum(), world.jobs_run()));
        if habits.glimpses {
            glimpses.push((tick, world.forces().map(Glimpse::of).collect()));
        }
        if habits.thorough && *work < THOROUGH_WORK && !world.is_thorough() {
            world.look_thoroughly(true);
        }
    }
    run.drain();
    Ok(run.trace)
}

impl<'a> Run<'a> {
    fn new(scenario: &'a Scenario, habits: Habits) -> Outcome<Run<'a>> {
        let mut world = World::with_mechanics(
            farfield::campaign::mechanics(),
            scenario.seed,
            script::settings(&scenario.settings),
        )
        .map_err(|refusal| format!("the settings are refused: {refusal}"))?;
        // After a late start it is switched on at the first checkpoint.
        if habits.thorough && scenario.steps.first().is_none_or(|step| step.tick == 0) {
            world.look_thoroughly(true);
        }
        let (facts, marks, glimpses, malformed) = Default::default();
        let trace = Trace { facts, marks, glimpses, malformed, work: 0, world };
        let dice = Dice::new(scenario.seed, 1 + habits.budget.unwrap_or(0) % 100);
        Ok(Run {
            scenario,
            habits,
            dice,
            submitted: 0,
            interruptions: 120,
            auditor: Auditor::default(),
            trace,
        })
    }

    fn submit_through(&mut self, tick: u64) -> Outcome {
        while let Some(step) = self.scenario.steps.get(self.submitted).filter(|step| step.tick <= tick) {
            let command = step.command(self.submitted);
            match self.trace.world.submit(command.clone()) {
                Ok(stamp) => {
                    ensure!(
                        !matches!(step.deed, Deed::Malformed(_)),
                        "a malformed command is taken: {command:?}"
                    );
                    ensure!(stamp.0 == step.tick, "a command is stamped {stamp}: {command:?}");
                }
                Err(SubmitError::Malformed(_)) => self.trace.malformed.push(self.submitted),
                Err(error) => return Err(format!("a command is not taken: {error}")),
            }
            self.submitted += 1;
        }
        Ok(())
    }

    fn drain(&mut self) {
        self.trace.facts.extend(self.trace.world.drain_facts());
    }

    fn budget(&mut self) -> u64 {
        let chosen = self.habits.budget.unwrap_or_else(|| self.dice.pick(&[0, 1, 1, 1, 2, 3, 5, 17, 100]));
        chosen.min(ENDLESS_WORK)
    }

    fn spend(&mut self, budget: u64, progress: Progress) -> Outcome {
        ensure!(progress.jobs <= budget, "a budget is overrun: {progress:?} of {budget}");
        self.trace.work += budget - progress.unspent;
        ensure!(self.trace.work < ENDLESS_WORK, "the run does not end: tick {}", self.trace.world.now().0);
        if progress.facts_full || self.habits.budget.is_some() || self.dice.one_in(20) {
            self.drain();
        }
        Ok(())
    }

    /// Goes some of the way to `limit`, and may leave a backlog for a later horizon.
    fn dawdle(&mut self, limit: u64) -> Outcome {
        let (budget, world) = (self.budget(), &mut self.trace.world);
        let tick = self.dice.between(world.next_tick().0, limit);
        let progress = match self.dice.below(3) {
            0 => world.skip_until(Tick(tick), Budget::jobs(budget), |fact| fact.id().number() % 3 == 0).0,
            1 => {
                world.advance_by(Span(tick - world.horizon().map_or(0, |tick| tick.0)), Budget::jobs(budget))
            }
            _ => world.run_commands(Budget::jobs(budget)),
        };
        self.spend(budget, progress)
    }

    fn advance(&mut self, tick: u64) -> Outcome {
        loop {
            let (budget, seen) = (self.budget(), self.trace.facts.len());
            let before = self.habits.audits.then(|| self.trace.world.clone());
            let progress = self.trace.world.advance(Tick(tick), Budget::jobs(budget));
            self.spend(budget, progress)?;
            if let Some(before) = before {
                self.auditor.step(&before, &self.trace.world, progress, &self.trace.facts[seen..])?;
            }
            let world = &mut self.trace.world;
            if world.is_thorough() && self.trace.work >= THOROUGH_WORK {
                world.look_thoroughly(false);
            }
            self.interrupt()?;
            if !progress.backlog {
                let (now, backlog) = (self.trace.world.now().0, self.trace.world.backlog());
                ensure!(
                    (now, backlog) == (tick, 0),
                    "a finished call leaves work: {backlog} at tick {now} of {tick}"
                );
                return Ok(());
            }
        }
    }

    fn chance(&mut self, every: Option<u64>) -> bool {
        let taken = self.interruptions > 0 && every.is_some_and(|every| self.dice.one_in(every));
        self.interruptions -= u64::from(taken);
        taken
    }

    fn interrupt(&mut self) -> Outcome {
        if self.chance(self.habits.queries) {
            queries::ask_everything(&self.trace.world, &mut self.dice)?;
        }
        if self.chance(self.habits.rolls_back) {
            self.roll_back()?;
        }
        if self.chance(self.habits.reloads) {
            self.trace.world = reloaded(&self.trace.world)?;
        }
        Ok(())
    }

    /// Lets one of two copies have another future, and goes on with the other.
    fn roll_back(&mut self) -> Outcome {
        let world = &mut self.trace.world;
        let (parts, mut spare) = (Parts::of(world), world.clone());
        if self.dice.one_in(2) {
            std::mem::swap(world, &mut spare);
        }
        for step in self.scenario.steps.iter().filter(|_| self.dice.one_in(8)) {
            let _ = spare.submit(step.deed.command());
        }
        spare.advance_by(Span(self.dice.below(100_000)), Budget::jobs(60));
        spare.drain_facts();
        spare.checksum();
        let changed = parts.difference(&Parts::of(world));
        changed.map_or(Ok(()), |part| Err(format!("a snapshot changes with its twin: {part}")))
    }
}

/// A loaded copy, which must be the same world.
pub(crate) fn reloaded(world: &World) -> Outcome<World> {
    let (parts, now) = (Parts::of(world), world.now().0);
    let copy = parts.load().map_err(|error| format!("a save does not load: at tick {now}, {error}"))?;
    if let Some(part) = parts.difference(&Parts::of(&copy)) {
        return Err(format!("a loaded world saves differently: {part} at tick {now}"));
    }
    let sums = |world: &World| (world.checksum(), world.world_checksum());
    ensure!(sums(&copy) == sums(world), "a loaded world has another checksum: at tick {now}");
    let status = |world: &World| {
        let mut status = world.status();
        // A loaded world may look once more where the saved one knew that it need not.
        status.backlog = 0;
        status
    };
    let (saved, loaded) = (status(world), status(&copy));
    ensure!(saved == loaded, "a loaded world has another status: at tick {now}, {saved:?} became {loaded:?}");
    Ok(copy)
}
