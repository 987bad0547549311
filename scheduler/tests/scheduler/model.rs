//! The queue beside a sorted map that follows the ordering guarantees to the letter.

use std::collections::BTreeMap;

use farfield_scheduler::{JobKey, Phase, Queue, Random, Tick};

/// Due tick, phase, entity, and a job's number, which is also its payload.
type Key = (u64, u8, u64, u64);

#[derive(Clone, Default)]
struct Pair {
    queue: Queue<u64>,
    /// The queue's key and the name of each pending job.
    jobs: BTreeMap<Key, (JobKey, Option<u64>)>,
    names: BTreeMap<u64, Key>,
    cursor: Option<Key>,
    /// Keys handed out since the last load, pending or not.
    issued: Vec<(Key, JobKey)>,
    count: u64,
}

fn numbered(key: JobKey, number: u64) -> Key {
    (key.due.0, key.phase.0, key.entity, number)
}

impl Pair {
    fn now(&self) -> u64 {
        self.cursor.map_or(0, |cursor| cursor.0)
    }

    fn schedule(&mut self, (due, phase, entity): (u64, u8, u64), name: Option<u64>) {
        self.count += 1;
        let given = match name {
            Some(name) => self.queue.schedule_once(name, Tick(due), Phase(phase), entity, self.count),
            None => self.queue.schedule(Tick(due), Phase(phase), entity, self.count),
        };
        let given = given.unwrap();
        if let Some(first) = name.and_then(|name| self.names.get(&name)) {
            return assert_eq!(given, self.jobs[first].0);
        }
        let mut key = (due, phase, entity, self.count);
        if Some(key) <= self.cursor {
            key.0 = self.now() + 1;
        }
        assert_eq!(numbered(given, self.count), key);
        self.jobs.insert(key, (given, name));
        self.names.extend(name.map(|name| (name, key)));
        self.issued.push((key, given));
    }

    fn forget(&mut self, key: Key) -> Option<u64> {
        if let (_, Some(name)) = self.jobs.remove(&key)? {
            self.names.remove(&name);
        }
        Some(key.3)
    }

    fn cancel(&mut self, (key, given): (Key, JobKey)) {
        let expected = self.forget(key);
        assert_eq!(self.queue.get(given).copied(), expected);
        assert_eq!(self.queue.cancel(given), expected);
    }

    fn cancel_named(&mut self, name: u64) {
        let expected = self.names.get(&name).copied().and_then(|key| self.forget(key));
        assert_eq!(self.queue.cancel_named(name), expected);
    }

    fn first_by(&self, until: (u64, u8)) -> Option<Key> {
        self.jobs.keys().next().copied().filter(|key| (key.0, key.1) <= until)
    }

    fn pop(&mut self, until: (u64, u8)) {
        let expected = self.first_by(until);
        let popped = self.queue.pop((Tick(until.0), Phase(until.1)));
        assert_eq!(popped, expected.map(|key| (self.jobs[&key].0, key.3)));
        if let Some(key) = expected {
            self.forget(key);
            self.cursor = expected;
        }
    }

    fn pass(&mut self, until: (u64, u8)) {
        self.queue.pass(Tick(until.0), Phase(until.1));
        if self.first_by(until).is_none() {
            self.cursor = self.cursor.max(Some((until.0, until.1, u64::MAX, u64::MAX)));
        }
    }

    fn reload(&mut self) {
        let bytes = postcard::to_allocvec(&self.queue).unwrap();
        self.queue = postcard::from_bytes(&bytes).unwrap();
        assert_eq!(postcard::to_allocvec(&self.queue).unwrap(), bytes);
        self.issued = self.queue.iter().map(|(key, &number)| (numbered(key, number), key)).collect();
        for (key, given) in &self.issued {
            self.jobs.get_mut(key).unwrap().0 = *given;
        }
    }

    fn check_next(&self) {
        assert_eq!(self.queue.len(), self.jobs.len());
        assert_eq!(self.queue.peek(), self.jobs.values().next().map(|job| job.0));
        assert_eq!(self.queue.cursor().map(|key| numbered(key, 0)), self.cursor.map(|c| (c.0, c.1, c.2, 0)));
    }

    fn check_all(&self) {
        let expected = self.jobs.iter().map(|(key, job)| (job.0, &key.3));
        assert!(self.queue.iter().eq(expected));
    }

    fn drain(mut self) {
        self.check_all();
        while !self.jobs.is_empty() {
            self.pop((u64::MAX, 255));
            self.check_next();
        }
    }
}

/// Loads that stress different paths: even, all tied, in either order, and of every magnitude.
fn draw_job(shape: u64, pair: &Pair, random: &mut Random) -> (u64, u8, u64) {
    let now = pair.now();
    match shape {
        0 => (now + random.below(600_000), random.below(4) as u8 * 60, random.below(5000)),
        1 => (now + 250 * random.below(8), 30, random.word()),
        2 => (now + 1, 10, 0),
        3 => (now + random.below(3), random.below(2) as u8 * 255, random.below(3).wrapping_sub(1)),
        4 => (now + pair.count, 70, 1),
        5 => (now + 1_000_000 - pair.count, 70, 1),
        6 => (
            now + (random.word() >> 26 >> random.below(38)),
            random.word() as u8,
            random.word() >> random.below(64),
        ),
        7 => (now + 9, 30, random.word() >> (random.below(4) * 19)),
        _ => ((now + random.below(40)).saturating_sub(20), random.word() as u8, random.below(4)),
    }
}

fn compare(seed: u64) {
    let random = &mut Random::new(seed, "model", 0, 0);
    let mut pair = Pair::default();
    let mut snapshot = pair.clone();
    for _ in 0..12 {
        let shape = random.below(9);
        // Weights of schedule, schedule by name, cancel, cancel by name, pop and pass.
        let mixes = [
            [9, 1, 0, 0, 0, 0],
            [8, 2, 2, 1, 9, 1],
            [1, 0, 20, 5, 0, 0],
            [1, 9, 1, 1, 1, 0],
            [1, 0, 0, 0, 9, 1],
        ];
        let mix = mixes[random.below(5) as usize];
        for _ in 0..8 << random.below(11) {
            let until = (pair.now() + (random.word() >> 34 >> random.below(31)), random.word() as u8);
            match random.weighted(&mix).unwrap() {
                0 => pair.schedule(draw_job(shape, &pair, random), None),
                1 => pair.schedule(draw_job(shape, &pair, random), Some(random.below(3000))),
                2 if pair.issued.is_empty() => {}
                2 => pair.cancel(pair.issued[random.below(pair.issued.len() as u64) as usize]),
                3 => pair.cancel_named(random.below(3000)),
                4 => pair.pop(until),
                _ => pair.pass(until),
            }
            pair.check_next();
        }
        pair.check_all();
        match random.below(6) {
            0 => pair.reload(),
            1 | 2 => snapshot = pair.clone(),
            3 => std::mem::swap(&mut pair, &mut snapshot),
            _ => {}
        }
    }
    pair.drain();
    snapshot.drain();
}

#[test]
fn queue_agrees_with_a_sorted_map() {
    let seeds = std::env::var("FARFIELD_SEEDS").map_or(80, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        assert!(std::panic::catch_unwind(|| compare(seed)).is_ok(), "seed {seed}");
    }
}
