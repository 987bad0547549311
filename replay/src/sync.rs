//! The determinism test, for authors of mechanics.

use std::{collections::BTreeMap, fmt, time::Duration};

use farfield_core::{Budget, Checksum, FactId, Tick, Upcoming, World};

use crate::{Difference, Mismatch, OpenError, Origin, load_with, playback::is_due, save, state::LAYERS};

const BUDGETS: [u64; 4] = [2, 7, 64, 4_096];
/// A run at another budget also cuts time into this many frames.
const FRAMES: u64 = 97;

/// Runs a world in several ways that must all agree, and names the first job at which they do not.
///
/// Submit the commands that exercise your mechanic first, each at its tick.
///
/// ```
/// # use farfield_core::*;
/// # use farfield_replay::SyncTest;
/// let mut world = World::new(1, Settings::default())?;
/// world.submit(Command::define(Records::new().with(ForceSpec::new(7, "garrison", 6).at([0.0, 0.0]))))?;
/// world.submit(Timer::every(7, "roll call", Span::from_secs(10)))?;
/// let passed = SyncTest::new(world).run(Tick::from_mins(1))?;
/// assert_eq!(passed.ran("timer"), 7); // the command and six jobs
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct SyncTest {
    world: World,
    save_every: u64,
    pause: Duration,
}

/// A way of running a job that must give what running it plainly gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trial {
    /// Again, from a snapshot taken just before it.
    Rollback,
    /// After a save and a load.
    Save,
    /// With this many jobs in each call of `advance`, and time cut into frames.
    Budget(u64),
    /// In a second run, after a pause.
    Later,
}

/// What a [`SyncTest`] covered.
#[derive(Clone, Debug)]
pub struct Passed {
    counts: BTreeMap<&'static str, u64>,
    checksum: Checksum,
}

impl Passed {
    /// How many commands of this name and jobs of this mechanic ran. Assert that yours did.
    pub fn ran(&self, name: &str) -> u64 {
        self.counts.get(name).copied().unwrap_or(0)
    }

    /// The checksum at the end.
    pub fn checksum(&self) -> Checksum {
        self.checksum
    }
}

/// The first disagreement that a [`SyncTest`] found. It prints as a report, with `{:?}` too.
pub struct Desync {
    trial: Trial,
    job: Option<Upcoming>,
    difference: Difference,
    unloadable: Option<OpenError>,
}

impl Desync {
    /// The way of running that disagreed.
    pub fn trial(&self) -> Trial {
        self.trial
    }

    /// The command or job, unless it was a lookout's search for work.
    pub fn job(&self) -> Option<&Upcoming> {
        self.job.as_ref()
    }

    /// The fields that differ after it: the plain run's first, and the trial's second.
    pub fn mismatches(&self) -> &[Mismatch] {
        &self.difference.mismatches
    }

    /// Why a save made after it does not load, if that is the fault.
    pub fn unloadable(&self) -> Option<&OpenError> {
        self.unloadable.as_ref()
    }

    fn between(trial: Trial, job: Option<&Upcoming>, plain: &World, tried: &World) -> Box<Desync> {
        let (tick, worlds) = (job.map_or(plain.now(), |job| job.tick), [plain.clone(), tried.clone()]);
        let difference = Difference::of_states(tick, Origin::Job, worlds, tick..=Tick::MAX);
        Box::new(Desync { trial, job: job.cloned(), difference, unloadable: None })
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let job = self.job.as_ref().map_or("a search for work".into(), |job| self.difference.show_job(job));
        write!(f, "at {}, {job}\n  ", self.difference.tick)?;
        if let Some(error) = &self.unloadable {
            let hint = "look for a broken invariant, a HashMap, or a serde attribute";
            return write!(f, "leaves a world whose save does not load ({error}): {hint}");
        }
        match self.trial {
            Trial::Rollback => {
                f.write_str("differs when it is run again: look for a HashMap, a clock, a static or other randomness")
            }
            Trial::Save => f.write_str(
                "differs after a save and a load: look for a skipped field, a HashMap, or an index that is rebuilt wrongly",
            ),
            Trial::Budget(jobs) => {
                write!(f, "differs at {jobs} jobs a call: look for a lookout that depends on its budget")
            }
            Trial::Later => f.write_str("differs when it is run again later: look for a clock"),
        }?;
        self.difference.list_mismatches(f)
    }
}

impl fmt::Debug for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Desync {}

type Checked<T = ()> = Result<T, Box<Desync>>;

impl SyncTest {
    /// A test of this world and its pending commands.
    pub fn new(world: World) -> SyncTest {
        // wasm32 has no way to sleep.
        let pause = if cfg!(target_family = "wasm") { Duration::ZERO } else { Duration::from_secs(1) };
        SyncTest { world: world.unrecorded(), save_every: 1, pause }
    }

    /// Saves and loads before one job in so many, and not before each. It is most of the cost in a large world.
    #[must_use]
    pub fn save_every(self, jobs: u64) -> SyncTest {
        SyncTest { save_every: jobs.max(1), ..self }
    }

    /// Waits this long before [`Trial::Later`], and not one second. A coarser clock may go unnoticed.
    #[must_use]
    pub fn pause(self, pause: Duration) -> SyncTest {
        SyncTest { pause, ..self }
    }

    /// Runs every [`Trial`] to the end of the tick `until`.
    pub fn run(&self, until: Tick) -> Result<Passed, Box<Desync>> {
        let until = until.min(Tick::MAX).max(self.world.horizon().unwrap_or(Tick::ZERO));
        let (passed, trail) = self.job_by_job(until)?;
        BUDGETS.into_iter().try_for_each(|budget| self.at_budget(budget, until))?;
        self.later(&trail, until).map(|()| passed)
    }

    /// Also gives the trail of checksums, one for each step.
    fn job_by_job(&self, until: Tick) -> Checked<(Passed, Vec<Checksum>)> {
        let (mut plain, mut loaded) = (self.world.clone(), reloaded(&self.world, None)?);
        let (mut counts, mut trail) = (BTreeMap::new(), Vec::new());
        while is_due(&plain, until) {
            let mut again = plain.clone();
            let job = step(&mut plain, until);
            for (trial, tried) in [(Trial::Rollback, &mut again), (Trial::Save, &mut loaded)] {
                // With an index that is new, a world may have to search where the other knew the answer.
                search(tried, until);
                if job.is_some() {
                    step(tried, until);
                }
                agree(trial, job.as_ref(), &plain, tried)?;
            }
            trail.push(plain.checksum());
            if (trail.len() as u64).is_multiple_of(self.save_every) {
                loaded = reloaded(&plain, job.as_ref())?;
            }
            job.iter().for_each(|job| *counts.entry(job.name).or_default() += 1);
        }
        Ok((Passed { counts, checksum: plain.checksum() }, trail))
    }

    fn later(&self, trail: &[Checksum], until: Tick) -> Checked {
        let wait = || (!self.pause.is_zero()).then(|| std::thread::sleep(self.pause));
        wait();
        let mut world = self.world.clone();
        for &was in trail {
            let mut again = world.clone();
            let job = step(&mut world, until);
            if world.checksum() != was {
                // The first run's world is gone, so another pause has to show which fields move with time.
                wait();
                step(&mut again, until);
                return Err(Desync::between(Trial::Later, job.as_ref(), &world, &again));
            }
        }
        Ok(())
    }

    fn at_budget(&self, budget: u64, until: Tick) -> Checked {
        let (mut plain, mut tried) = (self.world.clone(), self.world.clone());
        let start = self.world.horizon().unwrap_or(Tick::ZERO).0;
        for frame in (1..=FRAMES).map(|frame| Tick(start + (until.0 - start) * frame / FRAMES)) {
            let mut backlog = true;
            while backlog {
                let before = [plain.clone(), tried.clone()];
                let progress = tried.advance(frame, Budget::jobs(budget));
                forget_facts(&mut tried);
                backlog = progress.backlog;
                if progress.jobs > 0 || (!backlog && frame == until) {
                    let found = level(&mut plain, &tried, budget, until);
                    // The same call with less budget stops at the first job that differs.
                    let cut_short = |jobs| {
                        let [mut plain, mut tried] = before.clone();
                        tried.advance(frame, Budget::jobs(jobs));
                        level(&mut plain, &tried, budget, until).err()
                    };
                    found.map_err(|found| (1..budget).find_map(cut_short).unwrap_or(found))?;
                }
            }
        }
        Ok(())
    }
}

/// Brings `plain` to as many jobs as `tried` has run, and compares them once both have found their next.
fn level(plain: &mut World, tried: &World, budget: u64, until: Tick) -> Checked {
    let mut last = None;
    while is_due(plain, until) && (plain.jobs_run() < tried.jobs_run() || plain.next_job().is_none()) {
        last = step(plain, until).or(last);
    }
    let mut tried = tried.clone();
    search(&mut tried, until);
    agree(Trial::Budget(budget), last.as_ref(), plain, &tried)
}

/// Runs the next job and describes it, or else searches for work until there is one.
fn step(world: &mut World, until: Tick) -> Option<Upcoming> {
    let job = world.next_job();
    if job.is_some() {
        forget_facts(world);
        let before = world.jobs_run();
        while world.jobs_run() == before && is_due(world, until) {
            world.advance(until, Budget::jobs(1));
        }
    } else {
        search(world, until);
    }
    job
}

fn search(world: &mut World, until: Tick) {
    forget_facts(world);
    while is_due(world, until) && world.next_job().is_none() {
        world.advance(until, Budget::jobs(1));
    }
}

/// Old history would only make each save slower.
fn forget_facts(world: &mut World) {
    while world.next_fact().is_some() {}
    for layer in LAYERS {
        world.drop_history_before(FactId::new(layer, world.history().count(layer)));
    }
}

fn agree(trial: Trial, job: Option<&Upcoming>, plain: &World, tried: &World) -> Checked {
    if plain.checksum() == tried.checksum() { Ok(()) } else { Err(Desync::between(trial, job, plain, tried)) }
}

fn reloaded(world: &World, after: Option<&Upcoming>) -> Checked<World> {
    let mut loaded = load_with(&save(world), world.mechanics().clone()).map_err(|error| {
        Box::new(Desync { unloadable: Some(error), ..*Desync::between(Trial::Save, after, world, world) })
    })?;
    // Only a recorded world can refuse them.
    let _ = loaded.take_handlers_of(world);
    agree(Trial::Save, after, world, &loaded).map(|()| loaded)
}
