//! The living island: all that a game asks of the engine, at once, for an hour.

mod game;
mod roads;
mod workload;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::Duration,
};

use farfield::{campaign::fact::Met, *};
use game::Game;
use workload::{CLOSURE_M, CLOSURES_AT_ONCE, Island, apart};

use crate::{
    Aim, as_long, faster, timed,
    workload::{HOUR, SPAWN_M, STEP},
};

const FRAME: Span = Span(100);

/// Altis, or else the map of the fixture.
fn map() -> (&'static str, PathBuf) {
    match std::env::var_os("FARFIELD_MAPS") {
        Some(maps) => ("Altis", Path::new(&maps).join("altis/roads.geojson").canonicalize().unwrap()),
        None => fixture_map(),
    }
}

fn fixture_map() -> (&'static str, PathBuf) {
    (
        "the fixture's map",
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/living-island/roads.geojson"),
    )
}

struct Host<'a> {
    island: &'a Island,
    world: World,
    fought: BTreeSet<Id>,
    met: usize,
    entered: usize,
}

impl Host<'_> {
    fn new(island: &Island, world: World) -> Host<'_> {
        Host { island, world, fought: BTreeSet::new(), met: 0, entered: 0 }
    }

    fn submit(&mut self, now: Tick) {
        let (island, mut frame) = (self.island, Frame::new());
        island.observers(now).zip(0..).for_each(|(at, id)| _ = frame.observe(Observe::at(id, at)));
        let mut submit = |command: Command| self.world.submit(command.at(now)).unwrap();
        submit(frame.into());
        for (force, to) in
            now.0.is_multiple_of(STEP.0).then(|| island.orders(now.0 / STEP.0)).into_iter().flatten()
        {
            submit(Command::order(island.name(force), Order::move_to(to)));
        }
        if now.0 % 60_000 == STEP.0 {
            let minute = now.0 / 60_000;
            let line = &island.edges[island.closures[minute as usize]].line;
            minute.checked_sub(CLOSURES_AT_ONCE as u64).map(|old| submit(Command::open_road(old)));
            submit(CloseRoad::new(minute, line[line.len() / 2], CLOSURE_M).into());
        }
    }

    fn drain(&mut self) {
        while let Some(fact) = self.world.next_fact() {
            // An order may be for a force that has fallen in a fight.
            assert!(
                fact.get::<fact::Rejected>().is_none_or(|it| it.reason == "eliminated"),
                "{}",
                self.world.show(&fact)
            );
            self.entered += usize::from(fact.is::<fact::ZoneEntered>());
            if fact.is::<Met>() {
                self.met += 1;
                self.fought.insert(fact.subject());
            }
        }
    }

    fn play(&mut self, frames: impl Iterator<Item = u64>) {
        for now in frames.map(|frame| Tick(frame * FRAME.0)) {
            self.submit(now);
            self.world.advance(now, Budget::UNLIMITED);
            self.drain();
        }
    }

    /// Fights go by chance, and a way round a closure by the rules of each. All else must agree.
    fn check(&self, game: &Game<'_>) {
        let (mut peaceful, mut astray, mut unseen) = (0, 0, 0);
        let (near, eyes) =
            (BTreeSet::from_iter(&game.near), Vec::from_iter(self.island.observers(self.world.now())));
        for (number, name) in (0..self.island.bodies.len()).map(|it| (it, self.island.name(it))) {
            if game.busy[number] == 0 && !self.fought.contains(&name.id()) {
                let force = self.world.force(name).unwrap();
                let [x, _, z] = force.position().metres();
                let is_astray = apart([x, z], game.position(number)) > 25.0;
                let is_near = eyes.iter().any(|&eye| apart(eye, [x, z]) < SPAWN_M - 25.0);
                let is_known = near.contains(&(number as u32)) && (force.is_physical() || force.is_waiting());
                (peaceful, astray) = (peaceful + 1, astray + usize::from(is_astray));
                unseen += usize::from(is_near && !is_astray && !is_known);
            }
        }
        let figures = [peaceful, astray, unseen, self.entered, game.entered, self.met, game.met];
        let close = |a: usize, b: usize, parts: usize| a.abs_diff(b) * parts <= a.max(b);
        let agree =
            astray * 50 < peaceful && unseen * 50 <= near.len() && close(self.entered, game.entered, 20);
        assert!(agree && close(self.met, game.met, 2), "the two sides disagree: {figures:?}");
    }
}

/// Times both sides over an hour, ten minutes of each in turn.
fn race(name: &str, island: &Island, world: World) {
    let (mut host, mut game, mut times) = (Host::new(island, world), Game::new(island), [Duration::ZERO; 2]);
    let (frames, steps) = (HOUR.0 / FRAME.0 / 6, HOUR.0 / STEP.0 / 6);
    for part in 0..6 {
        times[0] += timed(|| host.play(part * frames + 1..=(part + 1) * frames)).0;
        times[1] += timed(|| (0..steps).for_each(|_| game.tick())).0;
    }
    host.check(&game);
    faster(name, times[0], ("hecs game", times[1]), [5.0, 20.0].map(Aim::AtLeast));
}

pub fn living_island() {
    race_on(map(), 100_000);
}

/// So many copies of Altis would have more points than a road network holds.
pub fn large_island() {
    race_on(fixture_map(), 1_000_000);
}

fn race_on((map, roads): (&str, PathBuf), forces: usize) {
    let island = Island::new(&roads, forces);
    race(&format!("living island, {forces} forces on {map}"), &island, island.world());
}

/// The same named by strings, and with a budget in time.
pub fn variants() {
    const TIME: Duration = Duration::from_micros(100);
    let mut island = Island::new(&map().1, 100_000);
    let (mut host, mut calls) = (Host::new(&island, island.world()), Vec::new());
    // Six calls in each frame of the observers, as a game at 60 Hz makes.
    for now in (1..=HOUR.0 / FRAME.0).map(|frame| Tick(frame * FRAME.0)) {
        host.submit(now);
        calls.extend((0..6).map(|_| timed(|| host.world.advance_within(now, TIME)).0));
        host.drain();
    }
    calls.sort_unstable();
    let behind = HOUR - host.world.now();
    let name = format!("time budget, 99.9th percentile, ending {behind} behind");
    as_long(&name, calls[calls.len() * 999 / 1000], ("the budget", TIME), [1.5, 1.2].map(Aim::AtMost));
    island.named = true;
    race("living island, named", &island, island.world());
}
