//! Saving, loading and bulk queries on several cores. No result depends on how many.

use std::{
    num::NonZeroUsize,
    panic::resume_unwind,
    sync::mpsc::sync_channel,
    thread::{self, Builder},
};

use farfield_core::{
    Force, Mechanics, World,
    save::{RULES_VERSION, Workers},
};

use crate::{
    OpenError,
    envelope::{Envelope, Writer},
    parts::Era,
    past::Past,
    state,
};

/// Fewer records than this are done before a thread has started.
const RECORDS_A_THREAD: usize = if cfg!(debug_assertions) { 256 } else { 8_192 };
/// How many results a thread may have ready before the caller's thread takes them.
const AHEAD: usize = 2;

/// How many threads a large save, load or query may use. They last only as long as the call, and where
/// none can be started the work is done without them.
///
/// ```
/// # use {farfield_core::*, farfield_replay::*};
/// # let world = World::new(7, Settings::default())?;
/// let bytes = Threads::all().save(&world);
/// assert_eq!(bytes, save(&world));
/// let loaded = Threads::all().load(&bytes, Mechanics::standard())?;
/// let positions = Threads::all().map_forces(&loaded, |force| (force.id(), force.position()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threads(usize);

impl Threads {
    pub(crate) const ONE: Threads = Threads(1);

    /// One for each core.
    pub fn all() -> Threads {
        Threads::up_to(thread::available_parallelism().map_or(1, NonZeroUsize::get))
    }

    /// So many, from 1 to 64.
    pub fn up_to(count: usize) -> Threads {
        Threads(count.clamp(1, 64))
    }

    /// [`save`](crate::save()), with the same bytes.
    pub fn save(self, world: &World) -> Vec<u8> {
        let mut writer = Writer::new();
        state::write_on(self, world, Era::Present, &mut writer);
        if let Some(past) = world.recording::<Past>().filter(|past| !past.journal.in_store) {
            past.write(&mut writer);
        }
        writer.finish(RULES_VERSION)
    }

    /// [`load_with`](crate::load_with), with the same world or the same error.
    pub fn load(self, bytes: &[u8], mechanics: Mechanics) -> Result<World, OpenError> {
        state::read_present(self, &Envelope::open(bytes)?, mechanics)
    }

    /// What `ask` says of each force, in order of id.
    pub fn map_forces<T: Send>(self, world: &World, ask: impl Fn(Force<'_>) -> T + Sync) -> Vec<T> {
        let Some(forces) = world.family("force.force") else { return Vec::new() };
        let (shares, mut answers) = (forces.shares(self.tasks_for(forces.records())), Vec::new());
        answers.reserve_exact(forces.records());
        if let [_] = shares[..] {
            answers.extend(world.forces().map(ask));
            return answers;
        }
        let some = |share: usize| world.forces_among(shares[share].clone()).map(&ask).collect::<Vec<_>>();
        self.in_order(shares.len(), some, |some| {
            answers.extend(some);
            true
        });
        answers
    }

    /// How many pieces to cut so many records into: small ones, which stay in the cache.
    pub(crate) fn tasks_for(self, records: usize) -> usize {
        if self.size_for(records) == 1 { 1 } else { (records / RECORDS_A_THREAD).min(256) }
    }

    /// Hands `take` what `make` gives for each number below `count`, in order, until it wants no more.
    pub(crate) fn in_order<T: Send>(
        self,
        count: usize,
        make: impl Fn(usize) -> T + Sync,
        mut take: impl FnMut(T) -> bool,
    ) {
        let (lanes, make) = (self.0.min(count), &make);
        if lanes <= 1 {
            (0..count).map(make).all(take);
            return;
        }
        thread::scope(|scope| {
            let start = |lane: usize| {
                let (sender, made) = sync_channel(AHEAD);
                let work = move || (lane..count).step_by(lanes).all(|task| sender.send(make(task)).is_ok());
                (made, Builder::new().spawn_scoped(scope, work).ok())
            };
            let (made, threads): (Vec<_>, Vec<_>) = (0..lanes).map(start).unzip();
            // A lane whose thread did not start has hung up.
            (0..count).all(|task| take(made[task % lanes].recv().unwrap_or_else(|_| make(task))));
            drop(made);
            for thread in threads.into_iter().flatten() {
                thread.join().unwrap_or_else(|panic| resume_unwind(panic));
            }
        });
    }
}

impl Workers for Threads {
    fn size_for(&self, records: usize) -> usize {
        (records / RECORDS_A_THREAD).clamp(1, self.0)
    }

    fn each(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        self.in_order(count, work, |()| true);
    }
}
