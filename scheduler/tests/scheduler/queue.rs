//! The queue's promises, one at a time.

use allocation_counter::measure;
use farfield_scheduler::{Budget, JobKey, Phase, Queue, Random, ScheduleError, Span, Tick};

const END: (Tick, Phase) = (Tick::MAX, Phase::LAST);

fn spread(count: u64) -> (Queue<u64>, Vec<JobKey>) {
    let (mut queue, mut random) = (Queue::new(), Random::new(1, "spread", 0, 0));
    let keys = (0..count).map(|job| queue.schedule(Tick(1 + random.below(600_000)), Phase::MOVE, job, job));
    let keys = keys.collect::<Result<_, _>>().unwrap();
    (queue, keys)
}

#[test]
fn jobs_run_by_tick_then_phase_then_entity_then_age() {
    let mut queue = Queue::new();
    let jobs = [(2, 10, 0, 'e'), (1, 50, 0, 'd'), (1, 30, 9, 'b'), (1, 30, 9, 'c'), (1, 30, 8, 'a')];
    for (due, phase, entity, job) in jobs {
        queue.schedule(Tick(due), Phase(phase), entity, job).unwrap();
    }
    let mut ran = String::new();
    queue.run(END, Budget::UNLIMITED, |_, _, job| ran.push(job));
    assert_eq!(ran, "abcde");
}

#[test]
fn work_for_an_earlier_key_waits_for_the_next_tick() {
    let mut queue = Queue::new();
    queue.schedule(Tick(7), Phase::CONFLICT, 5, ()).unwrap();
    queue.pop(END).unwrap();
    let mut due = |tick, phase, entity| queue.schedule(Tick(tick), phase, entity, ()).unwrap().due.0;
    assert_eq!(due(7, Phase::CONFLICT, 5), 7);
    assert_eq!(due(7, Phase::ECONOMY, 0), 7);
    assert_eq!(due(7, Phase::CONFLICT, 4), 8);
    assert_eq!(due(7, Phase::MOVE, 9), 8);
    assert_eq!(due(0, Phase::LAST, 9), 8);
}

#[test]
fn resuming_keeps_the_cursors_key_open_unless_it_was_passed() {
    let mut queue = Queue::new();
    queue.schedule(Tick(7), Phase::MOVE, u64::MAX, ()).unwrap();
    queue.pop(END).unwrap();
    let due =
        |cursor, entity| Queue::resume(cursor).schedule(Tick(7), Phase::MOVE, entity, ()).unwrap().due.0;
    assert_eq!((due(queue.cursor(), u64::MAX), due(queue.cursor(), 3)), (7, 8));
    queue.pass(Tick(7), Phase::MOVE);
    assert_eq!((due(queue.cursor(), u64::MAX), due(None, 3)), (8, 7));
    assert_eq!(Queue::<()>::resume(queue.cursor()).cursor(), queue.cursor());
}

#[test]
fn any_budget_gives_one_order() {
    let trace = |budget| {
        let (mut queue, mut ran) = (spread(500).0, Vec::new());
        loop {
            let before = ran.len() as u64;
            let progress = queue.run((Tick(400_000), Phase::LAST), budget, |queue, key, job| {
                ran.push((key.due, key.phase, key.entity, job));
                let mut random = Random::new(2, "chain", key.entity, job);
                let due = key.due + Span(random.below(2) * random.below(90_000));
                queue.schedule(due, Phase(random.word() as u8), key.entity, job + 1).unwrap();
            });
            assert_eq!(progress.jobs, ran.len() as u64 - before);
            if !progress.backlog {
                return (ran, postcard::to_allocvec(&queue).unwrap());
            }
            assert_eq!(progress.jobs, budget.remaining());
        }
    };
    let whole = trace(Budget::UNLIMITED);
    assert!(whole.0.len() > 1000);
    assert!(trace(Budget::jobs(1)) == whole && trace(Budget::jobs(8)) == whole);
}

#[test]
fn an_unlimited_budget_stays_so() {
    let mut budget = Budget::UNLIMITED;
    budget.spend(u64::MAX);
    assert_eq!(budget, Budget::UNLIMITED);
}

#[test]
fn an_endless_chain_is_an_error_even_across_saves() {
    let mut queue = Queue::new().with_max_spawned_per_tick(10);
    queue.schedule(Tick(3), Phase::CUSTOM, 0, ()).unwrap();
    let mut results = Vec::new();
    for _ in 0..20 {
        let Some((key, ())) = queue.pop(END) else { break };
        results.push(queue.schedule(key.due, key.phase, 0, ()).err());
        queue = postcard::from_bytes(&postcard::to_allocvec(&queue).unwrap()).unwrap();
    }
    assert_eq!(results[..10], [None; 10]);
    assert_eq!(results[10..], [Some(ScheduleError::TooManySpawned { tick: Tick(3), limit: 10 })]);

    queue.schedule(Tick(4), Phase::CUSTOM, 0, ()).unwrap();
    queue.pop(END).unwrap();
    assert!(queue.schedule(Tick(4), Phase::CUSTOM, 0, ()).is_ok());
}

#[test]
fn a_full_queue_refuses_until_there_is_room() {
    let mut queue = Queue::new().with_max_pending(1);
    let key = queue.schedule_once(1, Tick(1), Phase::MOVE, 0, ()).unwrap();
    assert_eq!(queue.schedule_once(1, Tick(2), Phase::MOVE, 0, ()), Ok(key));
    assert_eq!(
        queue.schedule_once(2, Tick(2), Phase::MOVE, 0, ()),
        Err(ScheduleError::TooManyPending { limit: 1 })
    );
    assert_eq!(queue.named(2), None);
    queue.cancel(key);
    assert!(queue.schedule(Tick(2), Phase::MOVE, 0, ()).is_ok());
}

#[test]
fn time_ends_at_the_last_tick() {
    let mut queue = Queue::new();
    let past = Err(ScheduleError::PastLastTick { due: Tick::MAX.next() });
    assert_eq!(queue.schedule(Tick::MAX.next(), Phase::MOVE, 0, ()), past);
    let last = queue.schedule(Tick::MAX, Phase::LAST, u64::MAX, ()).unwrap();
    assert_eq!(queue.cancel(JobKey { due: Tick(u64::MAX), ..last }), None);
    assert_eq!(queue.pop((Tick(u64::MAX), Phase(0))), Some((last, ())));
    queue.pass(Tick(u64::MAX), Phase(0));
    assert_eq!(queue.schedule(Tick::MAX, Phase::LAST, u64::MAX, ()), past);
}

#[test]
fn a_key_that_was_never_given_cancels_nothing() {
    let (mut queue, keys) = spread(2000);
    for key in keys {
        assert_eq!(queue.cancel(JobKey { entity: key.entity + 1, ..key }), None);
        assert_eq!(queue.cancel(JobKey { seq: key.seq + 1, ..key }), None);
    }
    assert_eq!(queue.len(), 2000);
}

#[test]
fn waiting_allocates_nothing() {
    let mut queue = spread(5000).0;
    let counted = measure(|| {
        assert!(Queue::<u64>::new().clone().is_empty());
        assert!(queue.peek().is_some());
        assert_eq!(queue.run((Tick::ZERO, Phase::LAST), Budget::UNLIMITED, |_, _, _| {}).jobs, 0);
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn a_small_steady_load_allocates_nothing() {
    let mut queue = spread(256).0;
    let counted = measure(|| {
        queue.run(END, Budget::jobs(10_000), |queue, key, job| {
            queue.schedule(key.due + Span(2000), key.phase, key.entity, job).unwrap();
        });
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn cancelled_jobs_do_not_pile_up() {
    let (mut queue, mut keys) = spread(2000);
    let mut random = Random::new(3, "churn", 0, 0);
    let counted = measure(|| {
        for job in 0..300_000 {
            let key = &mut keys[random.below(2000) as usize];
            queue.cancel(*key).unwrap();
            *key = queue.schedule_once(job, Tick::from_days(job), Phase::MOVE, 0, job).unwrap();
        }
    });
    assert!(counted.bytes_max < 2000 * 400, "{counted:?}");
}

#[test]
fn buckets_of_thousands_split_and_cancel_like_small_ones() {
    let (mut queue, mut keys) = spread(150_000);
    // All of these fall to the few buckets of one second, in no order.
    let crowd =
        |job: u64| queue.schedule(Tick(300_000 + job * 7 % 1_000), Phase::MOVE, job % 128, job).unwrap();
    keys.extend((150_000..200_000).map(crowd));
    let (cancelled, mut kept): (Vec<_>, Vec<_>) =
        keys.into_iter().zip(0..).partition(|(_, job)| job % 3 == 0);
    for (key, job) in cancelled {
        assert_eq!((queue.cancel(key), queue.get(key)), (Some(job), None));
    }
    kept.sort_unstable_by_key(|(key, job)| (key.due, key.entity, *job));
    assert!(std::iter::from_fn(|| queue.pop(END)).eq(kept));
}

#[test]
fn a_clone_shares_most_of_its_memory() {
    fn shared<T: Clone + Send + Sync>(value: &T) -> T {
        value.clone()
    }
    let queue = spread(200_000).0;
    let counted = measure(|| assert_eq!(shared(&queue).len(), 200_000));
    assert!(counted.bytes_total < 200_000 * 32 / 10, "{counted:?}");
}
