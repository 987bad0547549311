//! A game's own rules: handlers that answer facts with commands.

use farfield::{
    fact::*,
    replay::{Recording, store::Store},
    *,
};

const DAY: Tick = Tick::from_days(1);

/// Runners that turn about wherever they arrive, by a rule of the game's.
fn with_rule(mut world: World) -> World {
    let turn = |world: &mut Reply, fact: &Fact, arrived: Arrived| {
        assert_eq!((world.now(), world.force(fact.subject()).unwrap().position()), (fact.tick(), arrived.at));
        let order = Order::move_to([-arrived.at.metres()[0], 0.0]);
        assert_eq!(world.submit(Command::order(fact.subject(), order)), Ok(fact.tick().next()));
    };
    world.on(turn).unwrap();
    world
}

fn runners() -> World {
    let mut world = with_rule(World::new(1, Settings::default()).unwrap().recorded());
    let runner = |id: u64| {
        ForceSpec::new(id, "patrol", 1)
            .at([0.0, 0.0])
            .speed(1.0)
            .order(Order::move_to([1_000.0 * id as f64, 0.0]))
    };
    world.submit(Command::define((1..=3).map(runner).collect())).unwrap();
    world.submit(Command::observe("player", [0.0, 500.0])).unwrap();
    world
}

fn played(frame: u64, budget: Budget) -> World {
    let mut world = runners();
    for tick in (0..DAY.0).step_by(frame as usize).chain([DAY.0]) {
        while world.advance(Tick(tick), budget).backlog {}
    }
    world
}

#[test]
fn a_handler_gives_one_result_at_any_frame_length_and_any_budget() {
    let mut skipped = played(DAY.0, Budget::UNLIMITED);
    for (frame, budget) in
        [16, 33, 1_000, DAY.0].into_iter().flat_map(|frame| [(frame, 1), (frame, u64::MAX)])
    {
        assert_eq!(
            played(frame, Budget::jobs(budget)).checksum(),
            skipped.checksum(),
            "{frame} ms, {budget} jobs"
        );
    }
    // The first is there after 1,000 s, and then takes 2,000 s and the tick of each order.
    let arrivals =
        skipped.drain_facts().into_iter().filter(|fact| fact.is::<Arrived>() && fact.subject() == Id(1));
    assert!(arrivals.map(|fact| fact.tick().0).eq((0..43).map(|turn| 1_000_000 + turn * 2_000_001)));
}

#[test]
fn a_replay_needs_no_handler_even_of_commands_that_were_submitted_behind_a_backlog() {
    let mut world = runners();
    let mut calls = 0;
    while world.advance(DAY, Budget::jobs(7)).backlog {
        calls += 1;
        if calls % 50 == 0 {
            assert_eq!(world.submit(Command::reinforce(2, 1)), Ok(DAY.next()));
            assert_eq!(
                replay::verify(&world.save(), Mechanics::standard(), Budget::UNLIMITED).unwrap().divergence,
                None
            );
        }
    }
    assert!(calls > 50);
    world.run_commands(Budget::UNLIMITED);
    let recording = Recording::open(&world.save(), Mechanics::standard()).unwrap();
    assert_eq!(recording.fork(DAY.next()).unwrap().checksum(), world.checksum());
}

#[test]
fn a_save_at_any_job_goes_on_alike_once_it_has_its_handlers_again() {
    let (mut world, mut plain, end) = (runners(), runners(), Tick::from_hours(2));
    plain.advance(end, Budget::UNLIMITED);
    while world.advance(end, Budget::jobs(1)).backlog {
        if world.next_job().is_some() {
            world = with_rule(World::load(&world.save(), Mechanics::standard(), true).unwrap());
        }
    }
    assert_eq!(world.checksum(), plain.checksum());
    replay::SyncTest::new(runners()).pause(std::time::Duration::ZERO).run(end).unwrap();
}

#[test]
fn a_fact_that_was_rolled_back_is_not_answered() {
    let mut world = World::new(1, Settings::default()).unwrap();
    world.on(|_, fact, _: Defined| panic!("{fact:?}")).unwrap();
    let lost = ForceSpec::new(1, "patrol", 1).at([0.0, 0.0]).order(Order::steps([Step::follow("nobody")]));
    world.submit(Command::define(Records::new().with(lost))).unwrap();
    world.advance(DAY, Budget::UNLIMITED);
    assert!(matches!(&world.drain_facts()[..], [fact] if fact.is::<Rejected>()));
}

#[test]
fn a_store_loses_nothing_that_a_handler_has_done() {
    let folder = tempfile::tempdir().unwrap();
    let (mut store, mut world) = (Store::open(folder.path().join("saves.db")).unwrap(), runners());
    store.commit("auto", &world).unwrap();
    world.advance(Tick::from_hours(3), Budget::UNLIMITED);
    store.submit("auto", &mut world, [Command::reinforce(1, 1)]).unwrap();
    let mut loaded = with_rule(store.load("auto", Mechanics::standard()).unwrap().world);
    world.advance(DAY, Budget::UNLIMITED);
    loaded.advance(DAY, Budget::UNLIMITED);
    assert_eq!(loaded.checksum(), world.checksum());
}
