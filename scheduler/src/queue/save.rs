//! The saved form of a queue. Two queues that will behave alike have the same one.

use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::entry::{moment, rank};
use super::{NAMED, PASSED, Queue, SPAWNED};
use crate::{JobKey, Phase, Tick};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Queue", deny_unknown_fields)]
struct Saved<P> {
    max_pending: u64,
    max_spawned_per_tick: u64,
    cursor: Option<Cursor>,
    spawned: u64,
    /// In the order they will run, which stands in for `seq`.
    jobs: Vec<Job<P>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Cursor {
    due: Tick,
    phase: Phase,
    /// `None` at the end of the phase.
    entity: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Job<P> {
    due: Tick,
    phase: Phase,
    entity: u64,
    name: Option<u64>,
    spawned: bool,
    payload: P,
}

#[derive(Debug, thiserror::Error)]
enum LoadError {
    #[error("the queue's cursor is past the last tick")]
    CursorPastLastTick,
    #[error("the queue's count of spawned jobs does not match its cursor and jobs")]
    SpawnCount,
    #[error("job {0} of the queue is due past the last tick")]
    PastLastTick(usize),
    #[error("job {0} of the queue is not after the cursor")]
    BehindCursor(usize),
    #[error("job {0} of the queue is out of order")]
    OutOfOrder(usize),
    #[error("job {0} of the queue has the name of an earlier job")]
    RepeatedName(usize),
}

impl<P: Serialize> Serialize for Queue<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cursor = |key: JobKey| Cursor {
            due: key.due,
            phase: key.phase,
            entity: (key.seq != PASSED).then_some(key.entity),
        };
        let job = |(JobKey { due, phase, entity, seq }, payload)| {
            let name = if seq & NAMED != 0 { self.names_by_seq.get(seq) } else { None };
            Job { due, phase, entity, name, spawned: seq & SPAWNED != 0, payload }
        };
        let saved = Saved::<&P> {
            max_pending: self.max_pending,
            max_spawned_per_tick: self.max_spawned_per_tick,
            cursor: self.cursor().map(cursor),
            spawned: self.spawned_this_tick(),
            jobs: self.iter().map(job).collect(),
        };
        saved.serialize(serializer)
    }
}

impl<'de, P: Clone + Deserialize<'de>> Deserialize<'de> for Queue<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        load(Saved::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

fn load<P: Clone>(saved: Saved<P>) -> Result<Queue<P>, LoadError> {
    let cursor = saved.cursor.map(|Cursor { due, phase, entity }| match entity {
        Some(entity) => JobKey { due, phase, entity, seq: 0 },
        None => JobKey { due, phase, entity: u64::MAX, seq: PASSED },
    });
    let tick = cursor.map(|cursor| cursor.due);
    if tick > Some(Tick::MAX) {
        return Err(LoadError::CursorPastLastTick);
    }
    let mut spawned = saved.jobs.iter().filter(|job| job.spawned);
    if spawned.clone().count() as u64 > saved.spawned
        || spawned.any(|job| Some(job.due) != tick)
        || (tick.is_none() && saved.spawned > 0)
    {
        return Err(LoadError::SpawnCount);
    }

    let mut queue = Queue::resume(cursor)
        .with_max_pending(saved.max_pending)
        .with_max_spawned_per_tick(saved.max_spawned_per_tick);
    (queue.spawn_tick, queue.spawned) = (tick.unwrap_or_default(), saved.spawned);
    let mut previous = 0;
    for (index, job) in saved.jobs.into_iter().enumerate() {
        let rank = rank(moment(job.due, job.phase), job.entity);
        if job.due > Tick::MAX {
            return Err(LoadError::PastLastTick(index));
        } else if queue.is_behind(rank) {
            return Err(LoadError::BehindCursor(index));
        } else if rank < previous {
            return Err(LoadError::OutOfOrder(index));
        } else if job.name.is_some_and(|name| queue.named(name).is_some()) {
            return Err(LoadError::RepeatedName(index));
        }
        previous = rank;
        let marks = u64::from(job.name.is_some()) * NAMED + u64::from(job.spawned) * SPAWNED;
        let key = queue.insert(job.due, job.phase, job.entity, marks, job.payload);
        if let Some(name) = job.name {
            queue.add_name(name, key);
        }
    }
    Ok(queue)
}
