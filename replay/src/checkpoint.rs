//! Checksums taken at ticks that depend on what happened, and never on a budget or a host's frames.

use farfield_core::{Checksum, Tick, World};
use serde::{Deserialize, Serialize};

use crate::{
    OpenError,
    parts::{Entry, Era, Kind, Section, Sink, Source, Summary},
};

const FIRST_WINDOW: u64 = 1_000;
const MAX_CHECKPOINTS: usize = 256;

/// A world in brief, at the end of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The tick.
    pub tick: Tick,
    /// How many jobs had run.
    pub jobs: u64,
    /// [`World::checksum`].
    pub checksum: Checksum,
    /// [`World::world_checksum`].
    pub world_checksum: Checksum,
}

impl Checkpoint {
    /// The world as of its cursor.
    #[doc(hidden)]
    pub fn of(world: &World) -> Checkpoint {
        let (checksum, world_checksum) = (world.checksum(), world.world_checksum());
        Checkpoint { tick: world.now(), jobs: world.jobs_run(), checksum, world_checksum }
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    doublings: u8,
    jobs_at_start: u64,
    list: Vec<(u64, u64, [u8; 32], [u8; 32])>,
}

/// Time is cut into equal windows, and each in which a job ran ends with a checkpoint. When there
/// are too many the windows double, which leaves what the longer ones would have given all along.
#[derive(Clone, Debug)]
pub(crate) struct Checkpoints {
    doublings: u8,
    jobs_at_start: u64,
    pub(crate) list: Vec<Checkpoint>,
}

impl Checkpoints {
    pub(crate) fn starting_at(world: &World) -> Checkpoints {
        Checkpoints { doublings: 0, jobs_at_start: world.jobs_run(), list: Vec::new() }
    }

    /// The last tick of the window that holds this one.
    pub(crate) fn window_end(&self, tick: Tick) -> Tick {
        Tick(tick.0.checked_next_multiple_of(FIRST_WINDOW << self.doublings).unwrap_or(u64::MAX))
    }

    /// Whether a job has run since the last one.
    pub(crate) fn is_owed(&self, world: &World) -> bool {
        world.jobs_run() != self.list.last().map_or(self.jobs_at_start, |last| last.jobs)
    }

    /// The world must have just finished the last tick of a window.
    pub(crate) fn take(&mut self, world: &World) {
        self.list.push(Checkpoint::of(world));
        while self.list.len() > MAX_CHECKPOINTS {
            self.doublings += 1;
            // No job ran between a window's last checkpoint and its end, so that one holds there too.
            let moved = |old: &Checkpoint| Checkpoint { tick: self.window_end(old.tick), ..*old };
            let mut list: Vec<_> = self.list.iter().rev().map(moved).collect();
            list.retain(|checkpoint| checkpoint.tick <= world.now());
            list.dedup_by_key(|checkpoint| checkpoint.tick);
            list.reverse();
            self.list = list;
        }
    }

    /// Forgets those before a later start. With so few left, the windows may be shorter again.
    pub(crate) fn start_at(&mut self, start: &World) {
        self.jobs_at_start = start.jobs_run();
        self.list.retain(|checkpoint| checkpoint.jobs > start.jobs_run());
        self.doublings -= u8::from(self.doublings > 0 && self.list.len() < MAX_CHECKPOINTS / 4);
    }

    fn to_bytes(&self) -> Vec<u8> {
        let list =
            self.list.iter().map(|at| (at.tick.0, at.jobs, at.checksum.0, at.world_checksum.0)).collect();
        let saved = Saved { doublings: self.doublings, jobs_at_start: self.jobs_at_start, list };
        postcard::to_allocvec(&saved).expect("numbers always serialize")
    }

    pub(crate) fn write(&self, sink: &mut dyn Sink) {
        let bytes = self.to_bytes();
        sink.section(Section::of(Era::Start, Kind::Checkpoints));
        sink.part(Entry::new(Summary::default(), &bytes), &bytes);
    }

    pub(crate) fn read(source: &dyn Source, present: &World) -> Result<Checkpoints, OpenError> {
        let bytes = source.only(Era::Start, Kind::Checkpoints)?;
        let checkpoint = |(tick, jobs, all, world)| Checkpoint {
            tick: Tick(tick),
            jobs,
            checksum: Checksum(all),
            world_checksum: Checksum(world),
        };
        let read = postcard::from_bytes(&bytes).ok().map(|Saved { doublings, jobs_at_start, list }| {
            Checkpoints { doublings, jobs_at_start, list: list.into_iter().map(checkpoint).collect() }
        });
        let sound = |read: &Checkpoints| {
            let placed = |at: &Checkpoint| at.tick <= present.now() && read.window_end(at.tick) == at.tick;
            u32::from(read.doublings) <= FIRST_WINDOW.leading_zeros()
                && read.list.len() <= MAX_CHECKPOINTS
                && read.list.is_sorted_by(|a, b| a.tick < b.tick)
                && read.list.iter().all(placed)
                && read.to_bytes() == *bytes
        };
        read.filter(sound).ok_or_else(|| OpenError::damaged("the checkpoints do not decode"))
    }
}
