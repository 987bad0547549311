//! Running a recording again, to any tick.

use std::{fmt, ops::ControlFlow, sync::Arc};

use farfield_core::{Budget, Command, Fact, Mechanics, Tick, Upcoming, World, save::RULES_VERSION};

use crate::{
    Checkpoint, MAX_WORK, OpenError, Recorder, ReplayError, WorldExt,
    checkpoint::Checkpoints,
    envelope::Envelope,
    journal::{self, Submission, Submissions},
    parts::{Era, Kind, Part, Source},
    past, state,
    work::Allowance,
};

/// No call of `advance` in a replay gets more, so that facts and progress come out as it goes.
const MAX_BUDGET: u64 = 1 << 16;

/// Refuses a save whose checksums this build could not reproduce. Damage is reported before that.
pub(crate) fn replayable(source: &dyn Source, present: &World) -> Result<(), ReplayError> {
    let older = source.sections().iter().filter(|section| section.kind == Kind::Records).find(|section| {
        present.family(&section.name).is_some_and(|family| family.version() > section.version)
    });
    let refusal = match older {
        _ if !source.is_recording() => ReplayError::NotRecorded,
        _ if source.rules() != RULES_VERSION => {
            ReplayError::OtherRules { recorded: source.rules(), current: RULES_VERSION }
        }
        Some(section) => ReplayError::OlderFamily(section.name.clone()),
        None => match present.upgraded() {
            Some(mechanic) => ReplayError::OlderFamily(mechanic.into()),
            None => return Ok(()),
        },
    };
    source.each(&|section| section.era == Era::Start, &mut |_, _, _| Ok(()))?;
    Err(refusal)
}

/// A recording that has been opened and validated.
///
/// ```
/// # use farfield_core::*;
/// # use farfield_replay::*;
/// # let mut world = World::new(42, Settings::default())?.recorded();
/// # world.submit(Command::define(Records::new().with(ForceSpec::new(7, "garrison", 6).at([0.0, 0.0]))))?;
/// # world.submit(Command::casualties(7, 2).at(Tick::from_secs(90)))?;
/// # world.advance(Tick::from_mins(5), Budget::UNLIMITED);
/// # let bytes = world.save();
/// let recording = Recording::open(&bytes, Mechanics::standard())?;
/// let (mut playback, mut facts) = (recording.play(), Vec::new());
/// for minute in 0..=5 {
///     playback.run_to(Tick::from_mins(minute), |fact| facts.push(fact.name()))?;
/// }
/// assert_eq!(facts, ["defined", "casualties"]);
/// assert_eq!(playback.world().checksum(), recording.present().checksum());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Recording {
    start: World,
    present: World,
    blocks: Arc<[Part]>,
    pub(crate) checkpoints: Checkpoints,
    max_work: u64,
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (start, present) = (&self.start, &self.present);
        f.debug_struct("Recording").field("start", start).field("present", present).finish_non_exhaustive()
    }
}

impl Recording {
    /// Opens a recording that this build can replay.
    pub fn open(bytes: &[u8], mechanics: Mechanics) -> Result<Recording, ReplayError> {
        let source = Envelope::open(bytes)?;
        let present = state::read(&source, Era::Present, mechanics)?;
        replayable(&source, &present)?;
        Recording::of_any_rules(&source, present)
    }

    /// Its checkpoints and its count of jobs may be those of other rules.
    pub(crate) fn of_any_rules(source: &dyn Source, present: World) -> Result<Recording, ReplayError> {
        if !source.is_recording() {
            return Err(ReplayError::NotRecorded);
        }
        let start = state::read(source, Era::Start, present.mechanics().clone())?;
        let checkpoints = Checkpoints::read(source, &present)?;
        let first = checkpoints.list.first().map_or(present.now(), |first| first.tick);
        if start.horizon() > present.horizon() || start.now() > first {
            return Err(OpenError::damaged("the recording ends before it starts").into());
        }
        // A replay has no use for it, but must not pass a file that cannot be resumed.
        past::read_planned_end(source)?;
        let blocks = journal::read_blocks(source)?.into();
        Ok(Recording { start, present, blocks, checkpoints, max_work: MAX_WORK })
    }

    /// Limits each replay, fork and diff of it to this much work, in place of [`MAX_WORK`]. One that
    /// claims more jobs is refused at once, and one that takes more than it claims is stopped.
    #[must_use]
    pub fn max_work(self, max_work: u64) -> Recording {
        Recording { max_work, ..self }
    }

    /// The world as it was when recording began.
    pub fn start(&self) -> &World {
        &self.start
    }

    /// The world as it was saved.
    pub fn present(&self) -> &World {
        &self.present
    }

    /// Its checkpoints, oldest first.
    pub fn checkpoints(&self) -> &[Checkpoint] {
        &self.checkpoints.list
    }

    /// A replay that stands at the start.
    pub fn play(&self) -> Playback {
        Playback { world: self.start.clone(), feed: self.feed() }
    }

    /// A recorded world that has run this recording to the end of `tick`, and can go on differently.
    ///
    /// Commands that had been submitted by then stay, even if they are for later ticks.
    pub fn fork(&self, tick: Tick) -> Result<Recorder, ReplayError> {
        let mut recorder = Recorder::new(self.start.clone());
        self.feed().run_to(&mut recorder, tick, &mut |_| {})?;
        Ok(recorder)
    }

    /// A recorded world that has run the same commands to the end of the same tick, in however many jobs,
    /// and has the same horizon. `watch` must drain the facts.
    pub(crate) fn record_again(&self, watch: &mut Watch<'_>) -> Result<World, ReplayError> {
        let mut world = self.start.clone().recorded();
        let mut feed = Feed { jobs: u64::MAX, claimed: 0, ..self.feed() };
        feed.run(&mut world, (feed.end, u64::MAX), Budget::UNLIMITED, watch)?;
        feed.submit_the_rest(&mut world)?;
        Ok(world)
    }

    /// Every command in the order of submission, each with the first tick beyond the horizon at the
    /// time. Feeding them to a changed [`start`](Recording::start) asks what else could have happened.
    pub fn commands(&self) -> impl Iterator<Item = Result<(Tick, Command), OpenError>> + use<> {
        let mut journal = self.submissions();
        std::iter::from_fn(move || journal.take().transpose())
            .map(|entry| entry.map(|Submission { next_tick, command }| (next_tick, command)))
    }

    pub(crate) fn submissions(&self) -> Submissions {
        Submissions::new(Arc::clone(&self.blocks), self.start.mechanics().clone())
    }

    fn feed(&self) -> Feed {
        let end = &self.present;
        Feed {
            journal: self.submissions(),
            next: None,
            horizon: end.horizon(),
            end: end.now(),
            jobs: end.jobs_run(),
            claimed: end.jobs_run().saturating_sub(self.start.jobs_run()),
            allowance: Allowance::of(self.max_work),
        }
    }
}

/// Submits each command when the horizon is where it was in the live run.
#[derive(Clone, Debug)]
pub(crate) struct Feed {
    journal: Submissions,
    next: Option<Submission>,
    /// Where the live run stopped, perhaps with a backlog. A replay never goes further.
    horizon: Option<Tick>,
    end: Tick,
    jobs: u64,
    /// How many of those jobs ran after the start.
    claimed: u64,
    allowance: Allowance,
}

pub(crate) type Watch<'a> = dyn FnMut(&mut World) -> ControlFlow<()> + 'a;

impl Feed {
    /// The horizon at which the next command was submitted, or the last horizon.
    fn next_horizon(&mut self) -> Result<Option<Tick>, OpenError> {
        if self.next.is_none() {
            self.next = self.journal.take()?;
        }
        let Some(next) = &self.next else { return Ok(self.horizon) };
        let horizon = next.next_tick.0.checked_sub(1).map(Tick);
        if horizon > self.horizon {
            return Err(OpenError::damaged("the journal goes on past the present"));
        }
        Ok(horizon)
    }

    /// Submits the next command, and says whether there was one.
    fn submit(&mut self, world: &mut World) -> Result<bool, ReplayError> {
        let Some(Submission { command, next_tick }) = self.next.take() else { return Ok(false) };
        let name = command.name();
        world
            .replay_command(next_tick, command)
            .map(|_| true)
            .map_err(|error| ReplayError::Refused { name, error })
    }

    /// Takes the commands that were submitted behind a backlog, and runs nothing.
    fn submit_the_rest(&mut self, world: &mut World) -> Result<(), ReplayError> {
        loop {
            if let Some(horizon) = self.next_horizon()? {
                world.advance_in_part(horizon, world.now(), Budget::jobs(0));
            }
            if !self.submit(world)? {
                return Ok(());
            }
        }
    }

    fn run_to(
        &mut self,
        world: &mut World,
        tick: Tick,
        on_fact: &mut dyn FnMut(Fact),
    ) -> Result<(), ReplayError> {
        let start = world.horizon().unwrap_or(Tick::ZERO);
        let end = self.horizon.unwrap_or(Tick::ZERO);
        if !(start..=end).contains(&tick) {
            return Err(ReplayError::OutOfRange { tick, start, end });
        }
        self.run(world, (tick, self.jobs), Budget::UNLIMITED, &mut |world| {
            std::iter::from_fn(|| world.next_fact()).for_each(&mut *on_fact);
            ControlFlow::Continue(())
        })
    }

    /// Runs to the end of the tick `stop`, or to just before the job that would pass the count `jobs`.
    /// `watch` must drain the facts.
    fn run(
        &mut self,
        world: &mut World,
        (stop, jobs): (Tick, u64),
        budget: Budget,
        watch: &mut Watch<'_>,
    ) -> Result<(), ReplayError> {
        self.allowance.covers(self.claimed)?;
        let (jobs, budget) = (jobs.min(self.jobs), budget.remaining().clamp(1, MAX_BUDGET));
        loop {
            let horizon = self.next_horizon()?;
            while let Some(to) = horizon.map(|horizon| horizon.min(stop)) {
                let left = jobs.saturating_sub(world.jobs_run());
                // A search for work is not a job, so it may go on when no job may.
                let searching = || is_due(world, to) && world.next_job().is_none();
                let allowed = if left > 0 { budget.min(left) } else { searching().into() };
                let backlog =
                    self.allowance.spend(allowed, |budget| world.advance_in_part(to, to, budget))?.backlog;
                if watch(world).is_break() {
                    return Err(ReplayError::Cancelled);
                }
                if !backlog {
                    break;
                }
                if allowed == 0 {
                    return Ok(());
                }
            }
            if horizon > Some(stop) || !self.submit(world)? {
                return Ok(());
            }
        }
    }
}

/// A replay under way. It only goes forward; keep a clone, which is cheap, to go back.
#[derive(Clone, Debug)]
pub struct Playback {
    pub(crate) world: World,
    feed: Feed,
}

impl Playback {
    /// The world so far.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Runs to the end of `tick`, and hands over each fact on the way.
    pub fn run_to(&mut self, tick: Tick, mut on_fact: impl FnMut(Fact)) -> Result<(), ReplayError> {
        self.feed.run_to(&mut self.world, tick, &mut on_fact)
    }

    /// As [`Feed::run`], and it drains the facts.
    pub(crate) fn run(
        &mut self,
        (stop, jobs): (Tick, u64),
        budget: Budget,
        watch: &mut dyn FnMut(&World) -> ControlFlow<()>,
    ) -> Result<(), ReplayError> {
        self.feed.run(&mut self.world, (stop.min(self.feed.end), jobs), budget, &mut |world| {
            while world.next_fact().is_some() {}
            watch(world)
        })
    }

    /// Runs up to the next job, and describes it if the live run ran it by `stop`.
    pub(crate) fn peek(&mut self, stop: Tick) -> Result<Option<Upcoming>, ReplayError> {
        self.run((stop, self.world.jobs_run()), Budget::UNLIMITED, &mut |_| ControlFlow::Continue(()))?;
        let ran = self.world.jobs_run() < self.feed.jobs
            && self
                .world
                .horizon()
                .is_some_and(|horizon| is_due(&self.world, horizon.min(stop).min(self.feed.end)));
        Ok(ran.then(|| self.world.next_job()).flatten())
    }

    /// Runs the job that [`peek`](Playback::peek) has just described.
    pub(crate) fn step(&mut self, job: &Upcoming) {
        let before = self.world.jobs_run();
        while self.world.advance_in_part(job.tick, job.tick, Budget::jobs(1)).backlog
            && self.world.jobs_run() == before
        {
            while self.world.next_fact().is_some() {}
        }
    }

    /// Takes the commands that were submitted behind a backlog, and runs nothing.
    pub(crate) fn submit_the_rest(&mut self) -> Result<(), ReplayError> {
        self.feed.submit_the_rest(&mut self.world)
    }
}

/// Lets a world that was saved with a backlog finish searching for its next job within the tick.
/// A replay always has by the time it stops, and what a search finds is checksummed.
pub(crate) fn settled(world: &World) -> World {
    let mut world = world.clone();
    while is_busy(&world) && world.next_job().is_none() {
        while world.next_fact().is_some() {}
        world.advance_in_part(world.now(), world.now(), Budget::jobs(1));
    }
    world
}

/// Whether work is left in the cursor's tick.
pub(crate) fn is_busy(world: &World) -> bool {
    world.horizon().is_some() && is_due(world, world.now())
}

pub(crate) fn is_due(world: &World, by: Tick) -> bool {
    world.next_due().is_some_and(|due| due <= by)
}

/// The world of a recording at the end of `tick`, with its facts drained.
///
/// ```
/// # use farfield_core::*;
/// # use farfield_replay::*;
/// # let mut world = World::new(42, Settings::default())?.recorded();
/// world.submit(Command::define(Records::new().with(ForceSpec::new(7, "garrison", 6).at([0.0, 0.0]))))?;
/// world.submit(Command::casualties(7, 2).at(Tick::from_secs(90)))?;
/// world.advance(Tick::from_mins(5), Budget::UNLIMITED);
/// let before = seek(&world.save(), Mechanics::standard(), Tick::from_secs(89))?;
/// assert_eq!(before.force(7).map(|force| force.strength()), Some(6));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn seek(bytes: &[u8], mechanics: Mechanics, tick: Tick) -> Result<World, ReplayError> {
    let mut playback = Recording::open(bytes, mechanics)?.play();
    playback.run_to(tick, drop)?;
    Ok(playback.world)
}

/// A branch of a recording from the end of `tick`; see [`Recording::fork`].
///
/// ```
/// # use farfield_core::*;
/// # use farfield_replay::*;
/// # let mut world = World::new(42, Settings::default())?.recorded();
/// # world.advance(Tick::from_mins(5), Budget::UNLIMITED);
/// let mut branch = fork(&world.save(), Mechanics::standard(), Tick::from_mins(1))?;
/// assert_eq!(branch.submit(Command::observe("scout", [5.0, 5.0]))?, Tick(60_001));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fork(bytes: &[u8], mechanics: Mechanics, tick: Tick) -> Result<Recorder, ReplayError> {
    Recording::open(bytes, mechanics)?.fork(tick)
}
