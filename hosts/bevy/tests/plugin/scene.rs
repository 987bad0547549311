//! Entities follow facts, and the world hears of entities.

use bevy_app::Update;
use bevy_ecs::prelude::*;
use bevy_farfield::{prelude::*, to_point};
use bevy_math::Vec3;
use bevy_transform::prelude::*;
use farfield::{
    ClassSpec, Command, Duty, ForceSpec, Id, Order, Place, ProfileSpec, Records, Settings,
    fact::{Casualties, Dematerialised, DormancyReason},
};

use crate::{Game, NOWHERE, ROAD, valley};

#[test]
fn a_force_and_its_agents_come_and_go_with_the_player() {
    let (mut game, player) = Game::at(Vec3::ZERO);
    assert_eq!(game.stage(), ["gate 6 #1"]);
    assert_eq!(game.force("gate").get::<PhysicalForce>().unwrap().kind(), "garrison");
    assert_eq!(game.force("gate").get::<Transform>().unwrap().translation, Vec3::NEG_Z * 100.0);
    let gate = game.force("gate").id();
    let agent = game.ecs().spawn(ChildOf(gate)).id();

    game.put(player, ROAD);
    game.play(20);
    assert_eq!(game.stage(), ["scouts 3 #1"]);
    assert!(game.ecs().get_entity(agent).is_err());
    let about_gate = game.facts.iter().filter(|fact| fact.entity == Some(gate));
    assert_eq!(about_gate.map(|fact| fact.name()).collect::<Vec<_>>(), ["materialised", "dematerialised"]);
    assert_eq!(game.count("rejected"), 0);
}

#[test]
fn a_new_child_observer_is_never_seen_at_the_origin() {
    let mut game = Game::new(valley());
    game.ecs().spawn(Transform::from_translation(ROAD)).with_child(FarfieldObserver::new("rider"));
    game.play(1);
    assert_eq!(game.stage(), ["scouts 3 #1"]);
}

#[test]
fn an_observer_changes_and_leaves_with_its_component() {
    let (mut game, player) = Game::at(Vec3::ZERO);
    game.submit(Command::define(Records::new().with(ClassSpec::new("pilot"))));
    let seen = |game: &mut Game, observer: FarfieldObserver| {
        game.ecs().entity_mut(player).insert(observer);
        game.play(20);
        let all = game.farfield().observers().map(|it| (it.name.id(), it.location.id(), it.class)).collect();
        (all, game.stage().len())
    };
    let below = FarfieldObserver::new("player").with_location("cave").with_class("pilot");
    assert_eq!(seen(&mut game, below), (vec![("player".into(), "cave".into(), Some("pilot".into()))], 0));
    let above = (vec![("player".into(), Id::DEFAULT_LOCATION, Some("pilot".into()))], 1);
    assert_eq!(seen(&mut game, FarfieldObserver::new("player")), above);
    assert_eq!(seen(&mut game, FarfieldObserver::new(2)), (vec![(Id(2), Id::DEFAULT_LOCATION, None)], 1));

    game.ecs().despawn(player);
    game.play(20);
    assert_eq!((game.farfield().observers().count(), game.stage().len(), game.count("rejected")), (0, 0, 0));
}

#[test]
fn the_ledger_moves_and_turns_an_entity() {
    let (mut game, _) = Game::at(ROAD);
    game.play(50);
    let transform = *game.force("scouts").get::<Transform>().unwrap();
    assert_eq!(transform.translation, ROAD + Vec3::X * 10.0);
    assert!(transform.forward().distance(Vec3::X) < 1e-6);
    let route = game.force("scouts").get::<ForceRoute>().unwrap().clone();
    assert_eq!(route.points.last(), Some(&Vec3::new(6000.0, 0.0, -700.0)));

    let north = Vec3::new(5010.0, 0.0, -50.0);
    game.submit(Command::order("scouts", Order::move_to(to_point(north))));
    game.play(10);
    let route = game.force("scouts").get::<ForceRoute>().unwrap().clone();
    assert_eq!((route.duty, route.points), (Duty::MoveTo, vec![north]));
    assert!(game.force("scouts").get::<Transform>().unwrap().forward().distance(Vec3::NEG_Z) < 1e-3);
}

#[test]
fn a_driven_force_is_where_its_entity_is() {
    let (mut game, _) = Game::at(ROAD);
    let there = Transform::from_xyz(5100.0, 2.0, -30.0).looking_to(Vec3::NEG_X, Vec3::Y);
    game.force("scouts").insert((HostDriven, there));
    game.play(10);
    let ledger = |game: &mut Game| {
        game.farfield().force("scouts").map(|it| (it.position().metres(), it.heading().degrees())).unwrap()
    };
    assert_eq!(ledger(&mut game), ([5100.0, 2.0, 30.0], 270.0));

    game.submit(Place::new("scouts", [4900.0, 10.0]));
    game.play(10);
    assert_eq!(game.force("scouts").get::<Transform>().unwrap().translation, Vec3::new(4900.0, 0.0, -10.0));
    assert_eq!(ledger(&mut game).0, [4900.0, 0.0, 10.0]);
}

#[test]
fn a_driven_force_with_a_parent_is_placed_in_the_world_and_not_in_its_parent() {
    let (mut game, _) = Game::at(ROAD);
    let ship = game.ecs().spawn(Transform::from_translation(ROAD).looking_to(Vec3::X, Vec3::Y)).id();
    let deck = game.ecs().spawn((ChildOf(ship), Transform::from_xyz(30.0, 5.0, 0.0))).id();
    game.force("scouts").insert((HostDriven, ChildOf(deck), Transform::IDENTITY));
    game.play(10);
    game.submit(Place::new("scouts", [4900.0, 10.0]));
    game.play(10);
    let at = bevy_farfield::to_vec3(game.farfield().force("scouts").unwrap().position());
    assert!(at.distance(Vec3::new(4900.0, 0.0, -10.0)) < 0.01, "{at}");
}

#[test]
fn combat_or_a_passenger_holds_a_force_on_stage() {
    fn holds<Flag: Component + Default>() {
        let (mut game, player) = Game::at(Vec3::ZERO);
        game.force("gate").insert(Flag::default());
        game.put(player, NOWHERE);
        game.play(50);
        assert_eq!(game.stage(), ["gate 6 #1"]);
        game.force("gate").remove::<Flag>();
        game.play(10);
        assert!(game.stage().is_empty());
    }
    holds::<InCombat>();
    holds::<HasPlayer>();
}

#[test]
fn an_entity_that_the_game_despawns_is_a_failed_spawn() {
    let (mut game, _) = Game::at(Vec3::ZERO);
    game.force("gate").despawn();
    game.play(20);
    let reasons: Vec<_> = game.facts.iter().filter_map(|fact| fact.get::<Dematerialised>()).collect();
    assert_eq!(reasons.iter().map(|it| it.reason).collect::<Vec<_>>(), [DormancyReason::SpawnFailed]);
    assert_eq!(game.stage(), ["gate 6 #2"]);
}

#[test]
fn casualties_reach_a_reader_and_the_last_one_despawns_the_force() {
    #[derive(Resource, Default)]
    struct Left(Vec<u32>);
    let (mut game, _) = Game::at(Vec3::ZERO);
    game.app.init_resource::<Left>().add_systems(
        Update,
        |mut facts: FactReader<Casualties>, mut left: ResMut<Left>| {
            left.0.extend(facts.read().map(|(_, casualties)| casualties.strength));
        },
    );
    for (count, on_stage) in [(2, 1), (4, 0)] {
        let command = game.force("gate").get::<PhysicalForce>().unwrap().casualties(count);
        game.submit(command);
        game.play(2);
        assert_eq!(game.stage().len(), on_stage);
    }
    assert_eq!(game.ecs().resource::<Left>().0, [4, 0]);
}

#[test]
fn a_force_that_comes_and_goes_within_a_frame_leaves_nothing() {
    let (mut game, _) = Game::at(NOWHERE);
    game.submit(Command::pin("gate", "quest"));
    game.submit(Command::order("gate", Order::move_to([9.0, 9.0])).at(farfield::Tick(20)));
    game.submit(Command::remove("gate").at(farfield::Tick(50)));
    game.play(2);
    assert_eq!((game.count("materialised"), game.count("removed"), game.stage().len()), (1, 1, 0));
}

#[test]
fn a_position_that_is_no_number_holds_up_nobody_else() {
    let (mut game, player) = Game::at(Vec3::ZERO);
    game.ecs().spawn((FarfieldObserver::new("ghost"), Transform::from_translation(Vec3::NAN)));
    game.force("gate").insert((HostDriven, InCombat, Transform::from_translation(Vec3::INFINITY)));
    game.put(player, ROAD);
    game.play(30);
    assert_eq!(game.stage(), ["gate 6 #1", "scouts 3 #1"]);
    assert_eq!(game.farfield().observers().count(), 1);
}

#[test]
fn a_force_that_starts_in_standby_has_one_entity() {
    let (mut game, _) = Game::at(NOWHERE);
    let ship = |id| ForceSpec::new(id, "convoy", 2).at(to_point(NOWHERE)).profile("standby");
    game.submit(Records::new().with(ProfileSpec::standby("standby", 500.0)).with(ship("ark")));
    game.play(1);
    game.submit(Records::new().with(ship("barge")));
    game.play(20);
    assert_eq!(game.stage(), ["ark 2 #0", "barge 2 #0"]);
}

#[test]
fn a_reserve_takes_the_first_losses() {
    let (mut game, _) = Game::at(Vec3::ZERO);
    game.submit(Command::set(Settings::default().agents_per_force(4)));
    for (lost, expected) in [(1, (4, 1)), (2, (3, 0))] {
        game.submit(Command::casualties("gate", lost));
        game.play(1);
        assert_eq!(
            game.force("gate").get::<ForceStrength>().map(|it| (it.agents, it.reserve)),
            Some(expected)
        );
    }
}

#[test]
fn an_entity_has_its_units_and_rides_with_its_carrier() {
    let (mut game, _) = Game::at(Vec3::ZERO);
    let bus = farfield::UnitSpec::new("bus").vehicle(true).seats(6).speed(10.0);
    game.submit(
        Records::new().with(bus).with(ForceSpec::of_units("buses", "convoy", [("bus", 2)]).at([0.0, 100.0])),
    );
    game.play(20);
    assert_eq!(game.force("buses").get::<ForceUnits>().unwrap().units.get("bus"), 2);
    game.force("gate").insert(HostDriven);
    game.submit(farfield::Losses::new("buses").units("bus", 1));
    game.submit(Command::board("gate", "buses"));
    game.submit(Command::order("buses", Order::move_to([10.0, 100.0])));
    game.play(20);
    assert_eq!(game.force("buses").get::<ForceUnits>().unwrap().units.get("bus"), 1);
    assert_eq!(game.force("gate").get::<ForceUnits>().unwrap().carrier, Some("buses".into()));
    assert_eq!(game.force("gate").get::<Transform>().unwrap().translation, Vec3::new(10.0, 0.0, -100.0));
}

#[test]
fn an_observer_under_an_ancestor_with_no_transform_still_observes() {
    let (mut game, player) = Game::at(NOWHERE);
    let folder = game.ecs().spawn_empty().id();
    let ship = game.ecs().spawn((Transform::from_translation(-NOWHERE), ChildOf(folder))).id();
    game.ecs().entity_mut(player).insert(ChildOf(ship));
    game.play(20);
    assert_eq!(game.stage(), ["gate 6 #1"]);
}
