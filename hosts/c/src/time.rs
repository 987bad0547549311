//! Advancing a world, and reading its clock.

use std::ffi::c_char;

use farfield::{Budget, Progress, Span, Tick, World, stage::FrameBudget};

use crate::{
    FARFIELD_ERROR_INVALID, FarfieldResult, FarfieldWorld,
    boundary::{self, Growing, Out, flag, wanted},
    handler,
    result::{Failure, Outcome, guard},
};

/// As a budget: run all that is due.
pub const FARFIELD_UNLIMITED: u64 = 0xFFFF_FFFF_FFFF_FFFF;
/// As a tick: there is none.
pub const FARFIELD_NEVER: u64 = 0xFFFF_FFFF_FFFF_FFFF;

/// Work that is due was left for the next call.
pub const FARFIELD_PROGRESS_BACKLOG: u32 = 1;
/// It stopped because `max_undrained_facts` are waiting, and goes on once they are taken.
pub const FARFIELD_PROGRESS_FACTS_FULL: u32 = 2;
/// `farfield_skip_until` stopped at a fact, which is still there to be taken.
pub const FARFIELD_PROGRESS_FOUND: u32 = 4;

/// What a call that advances a world did.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FarfieldProgress {
    /// How many jobs ran, commands included.
    pub jobs: u64,
    /// What is left of the budget.
    pub unspent: u64,
    /// Any of `FARFIELD_PROGRESS_*`.
    pub flags: u32,
    /// 0.
    pub reserved: u32,
}

// SAFETY: numbers, with no gaps.
unsafe impl Growing for FarfieldProgress {
    const FIRST_SIZE: usize = 24;
}

/// A world's time, in ticks.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FarfieldClock {
    /// The tick that queries answer as of. It is behind `horizon` while there is a backlog.
    pub now: u64,
    /// The highest tick that it has been asked to reach, or 0. After a load, go on from here.
    pub horizon: u64,
    /// The tick that a command gets unless it names one.
    pub next_tick: u64,
    /// When work is next due, or `FARFIELD_NEVER`.
    pub next_due: u64,
    /// Its scenario's `until`, or `FARFIELD_NEVER`. Nothing stops there, and only a recording saves it.
    pub until: u64,
    /// How many jobs have run since the world was made.
    pub jobs: u64,
}

// SAFETY: numbers, with no gaps.
unsafe impl Growing for FarfieldClock {
    const FIRST_SIZE: usize = 48;
}

/// Spends a budget on `step`, which also says whether it has reached its goal. It is then only left to catch up with
/// the horizon.
#[inline]
unsafe fn run(
    world: *mut FarfieldWorld,
    budget: impl Into<FrameBudget>,
    (progress, size): (*mut FarfieldProgress, usize),
    mut step: impl FnMut(&mut World, Budget) -> Outcome<(Progress, Option<bool>)>,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    guard(|| unsafe {
        if FarfieldWorld::get(world)?.inner.is_answering() {
            return Err(Failure::new(FARFIELD_ERROR_INVALID, "a handler cannot advance its world"));
        }
        let (out, mut found, mut failure) =
            (Out::sized(progress, wanted(progress), size, "progress")?, None, None);
        let Progress { jobs, backlog, facts_full, unspent, .. } = budget.into().spend(|slice| {
            let progress = FarfieldWorld::with(world, |world| match found {
                Some(_) => Ok(world.inner.advance_by(Span(0), slice)),
                None => step(&mut world.inner, slice).inspect(|step| found = step.1).map(|step| step.0),
            });
            let answered = progress
                .and_then(|it| if it.awaits_handler { handler::answer(world).map(|()| it) } else { Ok(it) });
            answered.map_err(|error| failure = Some(error)).unwrap_or_default()
        });
        let flags = flag(backlog, FARFIELD_PROGRESS_BACKLOG)
            | flag(facts_full, FARFIELD_PROGRESS_FACTS_FULL)
            | flag(found == Some(true), FARFIELD_PROGRESS_FOUND);
        failure.map_or(Ok(()), Err)?;
        out.put(0, FarfieldProgress { jobs, unspent, flags, reserved: 0 });
        Ok(())
    })
}

/// Runs what is due up to the tick `now`, for at most `budget` jobs. No budget changes a result.
/// `progress` may be NULL, here and below.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_advance(
    world: *mut FarfieldWorld,
    now: u64,
    budget: u64,
    progress: *mut FarfieldProgress,
    progress_size: usize,
) -> FarfieldResult {
    let step = |world: &mut World, slice| Ok((world.advance(Tick(now), slice), Some(false)));
    // SAFETY: the header's terms.
    unsafe { run(world, Budget::jobs(budget), (progress, progress_size), step) }
}

/// Advances to so many ticks after the horizon.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_advance_by(
    world: *mut FarfieldWorld,
    ticks: u64,
    budget: u64,
    progress: *mut FarfieldProgress,
    progress_size: usize,
) -> FarfieldResult {
    let step = |world: &mut World, slice| Ok((world.advance_by(Span(ticks), slice), Some(false)));
    // SAFETY: the header's terms.
    unsafe { run(world, Budget::jobs(budget), (progress, progress_size), step) }
}

/// Advances to the tick `now` for about so many microseconds of real time, in place of a count of jobs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_advance_within(
    world: *mut FarfieldWorld,
    now: u64,
    microseconds: u32,
    progress: *mut FarfieldProgress,
    progress_size: usize,
) -> FarfieldResult {
    let budget =
        FrameBudget::new(Budget::UNLIMITED, Some(std::time::Duration::from_micros(microseconds.into())));
    let step = |world: &mut World, slice| Ok((world.advance(Tick(now), slice), Some(false)));
    // SAFETY: the header's terms.
    unsafe { run(world, budget, (progress, progress_size), step) }
}

/// Runs waiting commands while the game is paused, at the cost of one tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_run_commands(
    world: *mut FarfieldWorld,
    budget: u64,
    progress: *mut FarfieldProgress,
    progress_size: usize,
) -> FarfieldResult {
    let step = |world: &mut World, slice| Ok((world.run_commands(slice), Some(false)));
    // SAFETY: the header's terms.
    unsafe { run(world, Budget::jobs(budget), (progress, progress_size), step) }
}

/// Skips time to the first new fact with this name, such as "arrived", or else to the tick `limit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_skip_until(
    world: *mut FarfieldWorld,
    fact_name: *const c_char,
    limit: u64,
    budget: u64,
    progress: *mut FarfieldProgress,
    progress_size: usize,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        run(world, Budget::jobs(budget), (progress, progress_size), |world, slice| {
            let name = boundary::text(fact_name, "fact_name")?;
            world.mechanics().check_fact(name)?;
            let (progress, found) = world.skip_until(Tick(limit), slice, |fact| fact.name() == name);
            Ok((progress, found.map(|_| true)))
        })
    }
}

/// Reads the world's time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_clock(
    world: *const FarfieldWorld,
    clock: *mut FarfieldClock,
    clock_size: usize,
) -> FarfieldResult {
    guard(|| {
        // SAFETY: the header's terms.
        let (FarfieldWorld { inner: world, until, .. }, out) =
            unsafe { (FarfieldWorld::get(world)?, Out::sized(clock, 1, clock_size, "clock")?) };
        let clock = FarfieldClock {
            now: world.now().0,
            horizon: world.horizon().map_or(0, |tick| tick.0),
            next_tick: world.next_tick().0,
            next_due: world.next_due().map_or(FARFIELD_NEVER, |tick| tick.0),
            until: until.map_or(FARFIELD_NEVER, |tick| tick.0),
            jobs: world.jobs_run(),
        };
        out.put(0, clock);
        Ok(())
    })
}
