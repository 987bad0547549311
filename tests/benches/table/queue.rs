//! The queue beside general priority queues: pop a job, then push it 1 ms to 10 minutes later.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BinaryHeap};
use std::time::Instant;

use dary_heap::{OctonaryHeap, QuaternaryHeap};
use farfield_scheduler::{Phase, Queue, Tick};
use radix_heap::RadixHeapMap;

const LONGEST_DELAY_MS: u64 = 600_000;
const GRID_MS: u64 = 250;
const ROUNDS: usize = 3;
const PHASES: [Phase; 4] = [Phase::MOVE, Phase::CONFLICT, Phase::ECONOMY, Phase::CUSTOM];

/// Nanoseconds for one pop and one push: the median round of ours, and of the fastest peer.
pub struct Measured {
    pub pending: usize,
    pub grid: bool,
    pub ours_ns: f64,
    pub peer: &'static str,
    pub peer_ns: f64,
}

/// Every size, with due ticks anywhere and then on the grid. Panics if any two orders differ.
pub fn measure() -> Vec<Measured> {
    let sizes = |grid| [1_000, 100_000, 1_000_000].map(|pending| race(pending, grid));
    [false, true].into_iter().flat_map(sizes).collect()
}

fn race(pending: usize, grid: bool) -> Measured {
    let mut runners = [
        ("ours", runner(Queue::new(), pending, grid)),
        ("BinaryHeap", runner(Peer::<BinaryHeap<Job>>::default(), pending, grid)),
        ("dary_heap (4)", runner(Peer::<QuaternaryHeap<Job>>::default(), pending, grid)),
        ("dary_heap (8)", runner(Peer::<OctonaryHeap<Job>>::default(), pending, grid)),
        ("BTreeMap", runner(Peer::<BTreeMap<Key, Payload>>::default(), pending, grid)),
        ("radix-heap", runner(Peer::<RadixHeapMap<Reverse<Key>, Payload>>::default(), pending, grid)),
    ];
    // An untimed turnover leaves each structure in the shape that this load gives it.
    for (_, run) in &mut runners {
        run(pending);
    }
    // A round is at least a turnover too, or the median would miss work that a structure does in bursts.
    let steps = pending.max(300_000);
    let mut times = runners.each_ref().map(|(name, _)| (*name, Vec::new()));
    for _ in 0..ROUNDS {
        let mut expected = None;
        for ((name, run), (_, times)) in runners.iter_mut().zip(&mut times) {
            let start = Instant::now();
            let digest = run(steps);
            times.push(start.elapsed().as_nanos() as f64 / steps as f64);
            assert_eq!(digest, *expected.get_or_insert(digest), "{name} ran jobs in another order");
        }
    }
    let [(_, ours_ns), peers @ ..] = times.map(|(name, mut times)| {
        times.sort_by(f64::total_cmp);
        (name, times[ROUNDS / 2])
    });
    let (peer, peer_ns) = peers.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are peers");
    Measured { pending, grid, ours_ns, peer, peer_ns }
}

/// Fills `queue`, and returns a function that takes some steps and digests the order they ran in.
fn runner(mut queue: impl Contender + 'static, pending: usize, grid: bool) -> Box<dyn FnMut(usize) -> u64> {
    let mut state = 1u64;
    let mut draw = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let (high, phase) = (state >> 32, PHASES[(state >> 30) as usize % 4]);
        let delay = match grid {
            true => (1 + ((high * (LONGEST_DELAY_MS / GRID_MS)) >> 32)) * GRID_MS,
            false => 1 + ((high * LONGEST_DELAY_MS) >> 32),
        };
        (delay, phase)
    };
    for entity in 0..pending as u64 {
        // In the steady state, the time left on a job is distributed as the lesser of two delays.
        let (due, phase) = draw();
        queue.push(due.min(draw().0), phase, entity, [entity, 0]);
    }
    Box::new(move |steps| {
        let mut digest = 0u64;
        for _ in 0..steps {
            let (due, entity, [owner, turns]) = queue.pop();
            digest = digest.wrapping_mul(0x100_0000_01b3).wrapping_add(due ^ owner << 24 ^ turns << 48);
            let (delay, phase) = draw();
            queue.push(due + delay, phase, entity, [owner, turns + 1]);
        }
        digest
    })
}

type Payload = [u64; 2];

/// Every contender is inlined into its loop, as a direct call of its own methods would be.
trait Contender {
    fn push(&mut self, due: u64, phase: Phase, entity: u64, payload: Payload);
    /// The next job's due tick, entity and payload.
    fn pop(&mut self) -> (u64, u64, Payload);
}

impl Contender for Queue<Payload> {
    #[inline(always)]
    fn push(&mut self, due: u64, phase: Phase, entity: u64, payload: Payload) {
        self.schedule(Tick(due), phase, entity, payload).expect("within the limits");
    }

    #[inline(always)]
    fn pop(&mut self) -> (u64, u64, Payload) {
        let (key, payload) = Queue::pop(self, (Tick::MAX, Phase::LAST)).expect("never empty");
        (key.due.0, key.entity, payload)
    }
}

/// Due tick and phase packed into one word, then entity, then sequence number: 24 bytes, as ours is.
type Key = (u64, u64, u64);

struct Job(Key, Payload);

impl Ord for Job {
    /// Reversed, for max-heaps. Subtracting with a borrow compares all three words without a branch.
    fn cmp(&self, other: &Self) -> Ordering {
        let wide = |key: &Key| u128::from(key.0) << 64 | u128::from(key.1);
        (wide(&other.0), other.0.2).cmp(&(wide(&self.0), self.0.2))
    }
}

impl PartialOrd for Job {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    fn le(&self, other: &Self) -> bool {
        let wide = |key: &Key| u128::from(key.0) << 64 | u128::from(key.1);
        wide(&other.0) < wide(&self.0) + u128::from(other.0.2 <= self.0.2)
    }

    fn ge(&self, other: &Self) -> bool {
        other.le(self)
    }

    fn lt(&self, other: &Self) -> bool {
        !other.le(self)
    }

    fn gt(&self, other: &Self) -> bool {
        !self.le(other)
    }
}

impl PartialEq for Job {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Job {}

#[derive(Default)]
struct Peer<Q> {
    jobs: Q,
    seq: u64,
}

macro_rules! peer {
    ($queue:ty, |$jobs:ident, $key:ident, $payload:ident| $push:expr, $pop:expr) => {
        impl Contender for Peer<$queue> {
            #[inline(always)]
            fn push(&mut self, due: u64, phase: Phase, entity: u64, $payload: Payload) {
                self.seq += 1;
                let ($jobs, $key) = (&mut self.jobs, (due << 8 | u64::from(phase.0), entity, self.seq));
                $push;
            }

            #[inline(always)]
            fn pop(&mut self) -> (u64, u64, Payload) {
                let $jobs = &mut self.jobs;
                let ((moment, entity, _), payload) = $pop.expect("never empty");
                (moment >> 8, entity, payload)
            }
        }
    };
}

peer!(BinaryHeap<Job>, |jobs, key, data| jobs.push(Job(key, data)), jobs.pop().map(|job| (job.0, job.1)));
peer!(QuaternaryHeap<Job>, |jobs, key, data| jobs.push(Job(key, data)), jobs.pop().map(|job| (job.0, job.1)));
peer!(OctonaryHeap<Job>, |jobs, key, data| jobs.push(Job(key, data)), jobs.pop().map(|job| (job.0, job.1)));
peer!(BTreeMap<Key, Payload>, |jobs, key, data| jobs.insert(key, data), jobs.pop_first());
peer!(
    RadixHeapMap<Reverse<Key>, Payload>,
    |jobs, key, data| jobs.push(Reverse(key), data),
    jobs.pop().map(|(key, data)| (key.0, data))
);
