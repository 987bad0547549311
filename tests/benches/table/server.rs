//! A server of 2,000 forces and 20 players that drives 300 agents: its recording, and a month of it.

use std::{collections::BTreeMap, time::Duration};

use farfield::{fact::*, mechanic::Random, replay::store::Store, *};

use crate::{Aim, as_long, row, timed};

const SIDE_M: f64 = 6_000.0;

/// It walks or drives over rolling ground, and every two seconds or so it turns another way, stops or goes on.
struct Body {
    at: [f64; 2],
    heading: f64,
    turning: f64,
    speed: f64,
    top_speed: f64,
    wanted: f64,
}

impl Body {
    fn new(at: [f64; 2], number: u64) -> Body {
        let top_speed = if number.is_multiple_of(5) { 11.0 } else { 1.4 };
        Body { at, heading: number as f64, turning: 0.0, speed: 0.0, top_speed, wanted: top_speed }
    }

    fn step(&mut self, seconds: f64, dice: &mut Random) -> ([f64; 3], f64) {
        if dice.chance((seconds * 500.0).min(1000.0) as u64, 1000) {
            self.turning = if dice.chance(1, 2) { 0.0 } else { dice.range(-300, 300) as f64 / 1000.0 };
            self.wanted = if dice.chance(1, 5) { 0.0 } else { self.top_speed };
        }
        self.speed += (self.wanted - self.speed).clamp(-2.0 * seconds, 2.0 * seconds);
        self.heading += self.turning * seconds * self.speed / self.top_speed;
        let (sin, cos) = self.heading.sin_cos();
        let [x, z] = [self.at[0] + sin * self.speed * seconds, self.at[1] + cos * self.speed * seconds];
        self.at = [x, z].map(|axis| axis.clamp(0.0, SIDE_M));
        ([self.at[0], 12.0 * (x / 170.0).sin() * (z / 230.0).cos(), self.at[1]], self.heading.to_degrees())
    }
}

struct Server {
    world: World,
    players: Vec<Body>,
    agents: BTreeMap<Id, (u32, Body)>,
    dice: Random,
    reports: u64,
}

fn patrol(id: u64, dice: &mut Random) -> ForceSpec {
    let mut place = || [0; 2].map(|_| dice.below(SIDE_M as u64) as f64);
    let (home, beat) = (place(), [Step::to(place()), Step::return_home()]);
    ForceSpec::new(id, "patrol", 1).at(home).order(Order::steps(beat).repeat()).eliminate_when_reached(false)
}

impl Server {
    fn new(settings: Settings) -> Server {
        let mut dice = Random::new(1, "server", 0, 0);
        let mut world = World::new(1, settings.max_forces(2_100).agent_budget(300)).unwrap();
        world.submit(Command::define((0..2_000).map(|id| patrol(id, &mut dice)).collect())).unwrap();
        world.advance(Tick::ZERO, Budget::UNLIMITED);
        let players =
            (0..20).map(|id| Body::new([0; 2].map(|_| dice.below(SIDE_M as u64) as f64), id)).collect();
        Server { world: world.recorded(), players, agents: BTreeMap::new(), dice, reports: 0 }
    }

    /// Positions go in one frame, or else `apart`, as a command each.
    fn frame(&mut self, now: Tick, seconds: f64, apart: bool) {
        let Server { world, players, agents, dice, reports } = self;
        let mut frame = Frame::new();
        for (player, id) in players.iter_mut().zip(0..) {
            let observe = Observe::at(id, player.step(seconds, dice).0);
            if apart { _ = world.submit(observe).unwrap() } else { _ = frame.observe(observe) }
        }
        for (&id, (token, body)) in agents.iter_mut() {
            let (at, heading) = body.step(seconds, dice);
            let report = Report::new(id).token(*token).at(at).heading(heading);
            if apart { _ = world.submit(report).unwrap() } else { _ = frame.report(report) }
        }
        *reports += agents.len() as u64;
        (!apart).then(|| world.submit(frame).unwrap());
        world.advance(now, Budget::UNLIMITED);
        while let Some(fact) = world.next_fact() {
            assert!(!fact.is::<Rejected>(), "{}", world.show(&fact));
            if let Some(Materialised { token, at, .. }) = fact.get() {
                agents.insert(
                    fact.subject(),
                    (token, Body::new([at.metres()[0], at.metres()[2]], fact.subject().0)),
                );
            } else if fact.is::<Dematerialised>() || fact.is::<Eliminated>() {
                agents.remove(&fact.subject());
            }
        }
    }
}

pub fn recording() {
    for (name, minutes, apart) in
        [("server, recording", 60, false), ("server, recording, a command for each report", 10, true)]
    {
        let (mut server, frames) = (Server::new(Settings::default()), minutes * 60 * 30);
        let start = server.world.save().len();
        (1..=frames).for_each(|frame| server.frame(Tick(frame * 1000 / 30), 1.0 / 30.0, apart));
        assert!(server.reports > 298 * frames, "only {} agents were driven", server.reports / frames);
        let bytes = server.world.save();
        assert!(
            !apart
                || replay::verify(&bytes, Mechanics::standard(), Budget::UNLIMITED)
                    .unwrap()
                    .divergence
                    .is_none()
        );
        let (grown, aims) = ((bytes.len() - start) as u64, [60.0, 25.0].map(Aim::AtMost));
        row(
            name,
            format!("{} B a frame", grown / frames),
            "an hour".into(),
            (grown * 60 / minutes) as f64 / 1e6,
            " MB",
            aims,
        );
    }
}

fn resident_mb() -> f64 {
    let pages = std::fs::read_to_string("/proc/self/statm")
        .ok()
        .and_then(|it| it.split(' ').nth(1)?.parse::<f64>().ok());
    pages.unwrap_or(f64::NAN) * 4096.0 / 1e6
}

/// A month, with positions every 10 s. Each minute an agent is killed and a new force comes. It saves each hour, and once a
/// day it is lost between two saves and goes on from the store.
pub fn soak() {
    const EVERY: Span = Span::from_secs(10);
    let folder = tempfile::tempdir().unwrap();
    let (path, mut server) =
        (folder.path().join("server.store"), Server::new(Settings::default().set("history_kb", 1024)));
    let (mut store, mut weeks, mut next_id) = (Store::open(&path).unwrap(), [[0.0; 4]; 4], 2_000);
    server.world.keep_last(Some(Span::from_hours(2)), None);
    for day in 0..28 {
        let (time, ()) = timed(|| {
            let end = Tick::from_days(day + 1) + Span::from_mins(20);
            while server.world.now() < end {
                let now = Tick((server.world.now().0 / EVERY.0 + 1) * EVERY.0);
                if let Some((id, _)) =
                    now.0.is_multiple_of(60_000).then(|| server.agents.pop_first()).flatten()
                {
                    let newcomer = Records::new().with(patrol(next_id, &mut server.dice)).into();
                    server
                        .world
                        .submit_all(vec![Command::casualties(id, 1), Command::remove(id), newcomer])
                        .unwrap();
                    next_id += 1;
                }
                server.frame(now, EVERY.0 as f64 / 1000.0, false);
                if now.0.is_multiple_of(3_600_000) {
                    store.wait().unwrap();
                    store.autosave("server", &server.world).unwrap();
                }
            }
        });
        store.wait().unwrap();
        let saved = server.world.save();
        let replayed = replay::verify(&saved, Mechanics::standard(), Budget::UNLIMITED).unwrap();
        assert!(replayed.divergence.is_none());
        let figures = [
            resident_mb(),
            saved.len() as f64 / 1e6,
            path.metadata().unwrap().len() as f64 / 1e6,
            time.as_secs_f64() / 24.0,
        ];
        weeks[day as usize / 7].iter_mut().zip(figures).for_each(|(mean, figure)| *mean += figure / 7.0);

        store = Store::open(&path).unwrap();
        let bytes = store.export("server", Mechanics::standard()).unwrap().world;
        (server.world, server.agents) =
            (World::resume(&bytes, Mechanics::standard()).unwrap(), BTreeMap::new());
        server.world.keep_last(Some(Span::from_hours(2)), None);
        server.world.submit(Command::restage()).unwrap();
    }
    let aims = [Aim::None, Aim::AtMost(1.1)];
    for (at, what) in ["memory", "a save", "the store"].into_iter().enumerate() {
        let [second, last] = [weeks[1][at], weeks[3][at]];
        row(
            &format!("soak, {what} in the last week"),
            format!("{last:.1} MB"),
            format!("the second, {second:.1} MB"),
            last / second,
            "×",
            aims,
        );
    }
    let [second, last] = [weeks[1][3], weeks[3][3]].map(Duration::from_secs_f64);
    as_long("soak, an hour in the last week", last, ("the second", second), aims);
}
