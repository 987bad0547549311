//! Boarding, riding and being set down.

use farfield::explanation::Reason;

use super::*;

fn aboard(settings: Settings, records: Records) -> Story {
    let mut story = Story::with(settings, records);
    story.at(Tick::ZERO, Command::board("squad", "truck"));
    story
}

fn pair() -> Records {
    types().with(squad()).with(truck())
}

#[test]
fn a_squad_goes_to_its_truck_rides_and_walks_on_when_it_is_set_down() {
    let ride =
        [Step::wait(Span::from_secs(200)), Step::to([2_240.0, 0.0]), Step::dismount(), Step::return_home()];
    let march = Order::steps([Step::board("truck"), Step::to([2_380.0, 0.0])]);
    let truck = truck().at([240.0, 0.0]).order(Order::steps(ride));
    let mut story = Story::new(types().with(squad().announce(true).order(march)).with(truck));
    let squad = story.until(secs(250)).reload().the("squad");
    assert_eq!((squad.position(), squad.carrier()), (point(1_240.0, 0.0), Some("truck".into())));
    assert_eq!(
        story.forces_near(story.address(Id::DEFAULT_LOCATION), [1_240.0, 0.0], Millimetres(1)).len(),
        2
    );
    story.until(secs(500));
    // It boards from gate_m away.
    assert_eq!((story.ticks::<Boarded>(), story.ticks::<Dismounted>()), (vec![secs(100)], vec![secs(300)]));
    assert_eq!(
        (story.ticks::<StepDone>(), story.each::<Interrupted>().len()),
        (vec![secs(100), secs(400)], 0)
    );
    assert_eq!(story.the("truck").position(), point(240.0, 0.0));
}

#[test]
fn an_order_to_a_passenger_waits_and_starts_from_where_it_is_set_down() {
    let mut story = aboard(Settings::default(), pair());
    story
        .then(Command::order("squad", Order::move_to([1_000.0, 140.0])))
        .then(Command::order("truck", east(1_000.0)));
    assert_eq!(story.last::<Deferred>().by, Interruption::Ride);
    story.at(secs(100), Command::dismount("truck")).until(secs(300));
    assert_eq!(story.each::<Arrived>().pop().map(|it| (it.0, it.1)), Some((secs(200), "squad".into())));
}

#[test]
fn only_a_force_that_is_near_and_has_seats_for_all_can_board() {
    let others = [
        force("far", &[("rifleman", 1)]).at([101.0, 0.0]),
        force("three", &[("mortar", 1)]),
        force("two", &[("rifleman", 2)]),
    ];
    let mut records = pair().with(force("wreck", &[("truck", 1)]).abandoned(true));
    records.extend(others);
    let mut story = aboard(Settings::default(), records);
    for [id, carrier] in [
        ["far", "truck"],
        ["three", "truck"],
        ["two", "squad"],
        ["two", "wreck"],
        ["truck", "truck"],
        ["two", "truck"],
    ] {
        story.then(Command::board(id, carrier));
    }
    story
        .then(Command::reinforce("squad", 1))
        .then(Command::reinforce("truck", 1))
        .then(Command::dismount("far"));
    let reasons =
        ["not_there", "no_seats", "no_seats", "abandoned", "ring", "no_seats", "no_seats", "not_aboard"];
    assert_eq!((story.rejections(), story.the("truck").free_seats()), (reasons.map(String::from).into(), 0));
}

#[test]
fn a_truck_rides_a_ferry_with_its_squad_and_carriers_nest_four_deep() {
    let mut records = pair();
    records.extend((1..=4).map(|at| force(&format!("ferry{at}"), &[("ferry", 1)])));
    let mut story = aboard(Settings::default(), records);
    for [id, carrier] in [
        ["truck", "ferry1"],
        ["ferry1", "ferry2"],
        ["ferry2", "ferry3"],
        ["ferry3", "ferry4"],
        ["ferry3", "truck"],
    ] {
        story.then(Command::board(id, carrier));
    }
    story
        .at(secs(1), Command::order("ferry3", east(500.0)))
        .at(secs(101), Command::dismount("ferry1"))
        .reload();
    assert_eq!(story.rejections(), ["too_deep", "ring"]);
    assert_eq!(
        (story.the("squad").position(), story.the("truck").carrier()),
        (point(500.0, 0.0), Some("ferry1".into()))
    );
}

#[test]
fn passengers_are_lost_in_proportion_to_the_seats() {
    let mut story = aboard(Settings::default(), types().with(squad()).with(force("truck", &[("truck", 4)])));
    story.then(Losses::new("truck").units("truck", 1)).has("squad", 6, &[("rifleman", 6)]);
    story.then(Losses::new("truck").units("truck", 3));
    assert_eq!(story.each::<Eliminated>().len(), 2);
    assert!(story.each::<Dismounted>().is_empty());
}

#[test]
fn passengers_get_out_of_a_truck_that_is_abandoned_or_removed() {
    for end in [Command::casualties("truck", 1), Command::remove("truck")] {
        let mut story = aboard(Settings::default(), types().with(squad()).with(truck().order(east(900.0))));
        let squad = story.at(secs(10), end).until(secs(99)).the("squad");
        assert_eq!((squad.strength(), squad.carrier(), squad.position()), (8, None, point(200.0, 0.0)));
    }
}

#[test]
fn they_are_refused_explained_admitted_and_pinned_as_one() {
    let mut story = aboard(Settings::default().agent_budget(8), pair());
    story.watch_from(500.0, 0.0).until(secs(10));
    for id in ["squad", "truck"] {
        assert!(matches!(story.verdict(id).unwrap().reason, Reason::Refused { needed: 9, .. }), "{id}");
    }
    story.then(Command::set(Settings::default().agent_budget(9))).until(secs(20));
    let spawns = story.each::<Materialised>();
    let of = |id: &str| {
        spawns.iter().find(|it| it.1 == id.into()).map(|it| (it.0, it.2.carrier, it.2.passengers.clone()))
    };
    assert_eq!(
        [of("squad"), of("truck")],
        [
            Some((Tick(10_001), Some("truck".into()), vec![])),
            Some((Tick(10_001), None, vec!["squad".into()]))
        ]
    );
    story.then(Command::pin("squad", "quest")).watch_from(9_000.0, 0.0).until(secs(200));
    assert_eq!(story.status().physical, 2);
    assert_eq!(story.then(Command::spawn_failed("truck", None)).status().physical, 0);
}

#[test]
fn they_are_parked_as_one_and_a_report_moves_both() {
    let records =
        types().with(ProfileSpec::standby("garage", 100.0)).with(squad()).with(truck().profile("garage"));
    let mut story = aboard(Settings::default(), records);
    story
        .then(Timer::once("squad", "meal", Span::from_secs(100)))
        .watch_from(9_000.0, 0.0)
        .until(secs(1_000));
    assert!(story.the("squad").is_parked() && story.each::<TimerFired>().is_empty());
    story.reload().watch_from(0.0, 0.0).until(secs(1_200));
    assert_eq!(story.each::<TimerFired>().len(), 1);
    story.then(Report::new("truck").at([50.0, 0.0])).then(Report::new("squad").at([7.0, 7.0]));
    assert_eq!((story.the("squad").position(), story.rejections().len()), (point(50.0, 0.0), 0));
}

#[test]
fn a_passenger_is_watched_followed_and_taken_abroad_with_its_carrier() {
    let camp = ZoneSpec::circle("camp", [1_000.0, 0.0], 100.0).watch("garrison");
    let tail =
        ForceSpec::new("tail", "convoy", 1).at([0.0, 0.0]).order(Order::steps([Step::follow("squad")]));
    let mut story =
        aboard(Settings::default(), pair().with(camp).with(tail).with(LocationSpec::new("abroad")));
    story.at(secs(5), Command::order("truck", east(2_000.0))).until(secs(900));
    assert_eq!(story.ticks::<ZoneEntered>(), [secs(50); 2]);
    assert_eq!(story.the("tail").position(), point(1_970.0, 0.0));
    story.then(Place::new("truck", [5.0, 5.0]).location("abroad")).then(Command::dismount("squad"));
    assert_eq!(
        (story.the("squad").address().location, story.the("squad").position()),
        ("abroad".into(), point(5.0, 5.0))
    );
}
