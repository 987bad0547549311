//! Rules of the game's own.

use farfield::{Budget, Order, Tick, fact::Arrived};

use super::*;

#[test]
fn a_handler_gives_one_result_at_any_frame_length_and_stays_through_a_load() {
    let played = |(frame, budget): (u64, u64)| {
        let mut game = Game::new(farfield::World::new(7, Settings::default()).unwrap());
        game.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(frame)));
        game.clock().budget = Budget::jobs(budget);
        let turn = |world: &mut farfield::Reply, fact: &farfield::Fact, arrived: Arrived| {
            let order = Order::move_to([-2.0 * arrived.at.metres()[0], 0.0]);
            world.submit(Command::order(fact.subject(), order)).unwrap();
        };
        game.farfield().on(turn).unwrap();
        let runner = ForceSpec::new("it", "patrol", 1).at([0.0, 0.0]).speed(1.0);
        game.submit(Records::new().with(runner.order(Order::move_to([5.0, 0.0]))));
        let save = game.farfield().save();
        game.farfield().load(&save).unwrap();
        game.play((25_000 / frame) as u32);
        game.farfield().advance(Tick::from_days(1), Budget::UNLIMITED);
        game.play(1);
        assert_eq!(game.count("arrived"), 13);
        game.farfield().checksum()
    };
    let checksums = [(16, 1), (33, u64::MAX), (1_000, 1), (86_400_000, u64::MAX)].map(played);
    assert_eq!(checksums, [checksums[0]; 4]);
}
