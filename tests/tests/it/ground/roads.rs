//! Classes, closures and roads with ids.

use super::*;

fn convoy() -> Story {
    Story::new(two_roads().with(at_origin(IT, "truck").order(drive_east())))
}

#[test]
fn a_truck_takes_the_quickest_road_and_a_walker_the_shortest() {
    let walker = at_origin("walker", "patrol").speed(2.0).order(drive_east());
    let mut story = Story::new(two_roads().with(at_origin(IT, "truck").order(drive_east())).with(walker));
    story.until(secs(75)).reload();
    let it = story.the(IT);
    assert_eq!(
        (it.position(), it.speed(), it.arrives()),
        (point(500.0, 1_000.0), Speed(20_000), Some(secs(200)))
    );
    assert_eq!(story.the("walker").position(), point(150.0, 0.0));
    assert_eq!(story.until(secs(2_000)).ticks::<Arrived>(), [secs(200), secs(1_000)]);
}

#[test]
fn each_class_has_its_speed_and_a_speed_of_its_own_caps_them() {
    let roads = [
        road("main", &[[0.0, 0.0], [1_000.0, 0.0]]),
        road("track", &[[1_000.0, 0.0], [1_500.0, 0.0]]),
        road("lane", &[[1_500.0, 0.0], [2_000.0, 0.0]]),
    ];
    let start = ForceSpec::new(IT, "truck", 4).at([0.0, 100.0]);
    let records =
        || Records::new().with(RoadsSpec::new(RoadNetwork::new(roads.clone()).unwrap())).with(truck());
    // 10 s to the road, and then 50, 100 and 50 s.
    let mut story = Story::new(records().with(start.clone().order(drive_east())));
    for (second, x, speed) in [(35, 500_u32, 20), (110, 1_250, 5), (170, 1_600, 10)] {
        let it = story.until(secs(second)).reload().the(IT);
        let expected =
            (point(x.into(), 0.0), Speed(speed * 1000), Some(Millimetres(100_000 + 1000 * u64::from(x))));
        assert_eq!((it.position(), it.speed(), it.progress()), expected);
    }
    assert_eq!(story.until(secs(999)).ticks::<Arrived>(), [secs(210)]);

    // It does 500 m at 8 m/s, 250 m of track and stands for 100 s, and then does the rest as its kind does.
    let mut story = Story::new(records().with(start.clone().order(drive_east())));
    story.at(secs(35), Update::new(IT).speed(8.0)).at(Tick(147_500), Update::new(IT).speed(0.0));
    story.at(Tick(247_500), Update::new(IT).speed(10.0));
    assert_eq!(story.the(IT).position(), point(1_250.0, 0.0));
    assert_eq!(story.until(secs(999)).ticks::<Arrived>(), [Tick(347_500)]);

    // A step's speed caps them even if it is the kind's.
    let mut story = Story::new(
        records().with(start.order(Order::steps([Step::to([2_000.0, 0.0]).by_road().speed(10.0)]))),
    );
    assert_eq!(story.until(secs(999)).ticks::<PlanDone>(), [secs(260)]);
}

#[test]
fn a_closure_sends_it_round_and_a_second_blocks_it_until_that_is_opened() {
    let mut story = convoy();
    story.at(secs(25), CloseRoad::new("bridge", [1_000.0, 1_000.0], 50.0));
    assert_eq!(story.the(IT).arrives(), Some(secs(25 + 25 + 400)));
    story.at(secs(70), CloseRoad::new("ford", [1_500.0, 0.0], 50.0)).until(secs(500)).reload();
    let it = story.the(IT);
    assert_eq!(
        (it.position(), it.obstacle(), it.target()),
        (point(100.0, 0.0), Some(Obstacle::Closed), Some(point(2_000.0, 0.0)))
    );
    assert_eq!((it.remaining_route(), it.arrives(), it.duty()), (vec![], None, Duty::MoveTo));
    assert!(story.explain(IT).unwrap().to_string().contains("closures cut every road there"));
    story
        .then(Command::order(IT, drive_east()))
        .at(secs(600), Command::open_road("bridge"))
        .until(secs(2_000));
    assert_eq!(news(&story, IT, Tick::ZERO), ["rerouted", "blocked", "rerouted", "arrived"]);
    assert_eq!(story.ticks::<Arrived>(), [secs(600 + 20 + 200)]);
    let rerouted = story.facts.iter().find(|fact| fact.is::<Rerouted>()).unwrap();
    assert_eq!(
        story.history().chain(rerouted.id()).map(|fact| fact.name()).collect::<Vec<_>>(),
        ["rerouted", "road_closed"]
    );
}

#[test]
fn a_closure_behind_it_or_about_it_does_not_stop_it() {
    for at in [[0.0, 100.0], [0.0, 520.0]] {
        let mut story = convoy();
        story.at(secs(25), CloseRoad::new(1, at, 50.0)).until(secs(999));
        assert_eq!(
            (news(&story, IT, Tick::ZERO), story.ticks::<Arrived>()),
            (vec!["arrived"], vec![secs(200)])
        );
    }
}

#[test]
fn an_order_that_only_a_closure_is_in_the_way_of_is_accepted() {
    let mut story = Story::new(two_roads().with(at_origin(IT, "truck")));
    story.then(CloseRoad::new(1, [2_000.0, 0.0], 50.0)).then(Command::order(IT, drive_east()));
    story.then(Command::order(IT, Order::move_to([9_000.0, 0.0]).by_road())).then(Command::open_road(2));
    assert_eq!(
        (story.rejections(), story.last::<Blocked>().reason),
        (vec!["no_road".to_owned(), "unknown_id".into()], Obstacle::Closed)
    );
    story.at(secs(100), CloseRoad::new(1, [5_000.0, 0.0], 50.0)).until(secs(999));
    assert_eq!(story.ticks::<Arrived>(), [secs(300)]);
}

#[test]
fn a_road_with_an_id_joins_the_map_and_can_be_taken_away() {
    let spur = || {
        Records::new()
            .with(RoadSpec::new("spur", [[2_000.0, 0.0], [3_500.0, 0.0], [6_000.0, 0.0]]).class("main"))
    };
    let mut story = Story::new(two_roads().with(at_origin(IT, "truck")));
    story.then(spur()).at(secs(10), Command::order(IT, Order::move_to([6_000.0, 0.0]).by_road()));
    story.until(secs(50)).reload().at(secs(60), Command::remove("spur")).until(secs(100)).reload();
    assert_eq!(
        (story.the(IT).position(), story.last::<Blocked>().reason),
        (point(0.0, 1_000.0), Obstacle::NoRoad)
    );
    story.at(secs(200), spur()).until(secs(999));
    assert_eq!((story.ticks::<Arrived>(), story.rejections()), (vec![secs(200 + 150 + 200)], vec![]));
}

#[test]
fn a_kind_that_goes_by_road_does_so_where_one_serves() {
    let bus = KindSpec::new("bus").speed(10.0).road_speed("track", 0.0).by_road(true);
    let mut story =
        Story::new(two_roads().with(bus).with(at_origin(IT, "bus").order(Order::move_to([2_000.0, 0.0]))));
    story
        .at(secs(1_000), Command::order(IT, Order::return_home()))
        .at(secs(2_000), Command::order(IT, Order::move_to([0.0, -5_000.0])));
    assert_eq!(story.until(secs(9_000)).ticks::<Arrived>(), [secs(400), secs(1_400), secs(2_500)]);
}

#[test]
fn a_patrol_keeps_to_its_route_until_the_cut_and_goes_round() {
    let corners = [[0.0, 0.0], [0.0, 1_000.0], [2_000.0, 1_000.0], [2_000.0, 0.0]];
    let beat = two_roads().with(RouteSpec::new("beat", corners).looped());
    let mut story = Story::new(beat.with(ForceSpec::new(IT, "convoy", 4).speed(10.0).route("beat")));
    story.then(CloseRoad::new(1, [1_000.0, 1_000.0], 50.0)).until(secs(99));
    assert_eq!(story.the(IT).position(), point(0.0, 990.0));
    // Back, and round by the track to the far end of the closed leg: 4 km.
    let off = story.until(secs(500)).the(IT).position().ground_distance([2_000.0, 1_000.0]);
    assert!(off < Millimetres(50), "{}", story.explain(IT).unwrap());
    story.then(Command::open_road(1)).until(secs(5_000));
    assert_eq!(
        (news(&story, IT, Tick::ZERO), story.the(IT).route()),
        (vec!["rerouted"], Some("beat".into()))
    );
}

#[test]
fn a_timetable_goes_round_a_closure_and_is_a_formula_again_once_that_opens() {
    let run = Order::steps([Step::to([2_000.0, 0.0]).by_road(), Step::return_home().by_road()]).repeat();
    let mut story = Story::new(two_roads().with(at_origin(IT, "truck").order(run)));
    assert_eq!(story.until(secs(4_075)).the(IT).position(), point(500.0, 1_000.0));
    assert!(story.the(IT).keeps_timetable());
    story
        .at(secs(4_400), CloseRoad::new(1, [1_000.0, 1_000.0], 50.0))
        .until(secs(4_400 + 8_000 + 100))
        .reload();
    assert_eq!((story.the(IT).position(), story.the(IT).keeps_timetable()), (point(500.0, 0.0), false));
    // 300 s more of track, and 200 s back.
    story.then(Command::open_road(1)).until(secs(13_000 + 4_075));
    assert_eq!((story.the(IT).position(), story.the(IT).keeps_timetable()), (point(500.0, 1_000.0), true));
}

#[test]
fn an_escort_keeps_its_gap_from_class_to_class() {
    let roads =
        [road("main", &[[-100.0, 0.0], [1_000.0, 0.0]]), road("track", &[[1_000.0, 0.0], [2_000.0, 0.0]])];
    let escort =
        ForceSpec::new("escort", "truck", 4).at([-30.0, 0.0]).order(Order::steps([Step::follow(IT)]));
    let records = Records::new().with(RoadsSpec::new(RoadNetwork::new(roads).unwrap())).with(truck());
    let mut story = Story::new(records.with(at_origin(IT, "truck").order(drive_east())).with(escort));
    for (second, x) in [(25, 470.0), (54, 990.0), (150, 1_470.0), (400, 1_970.0)] {
        let off = story.until(secs(second)).the("escort").position().ground_distance([x, 0.0]);
        assert!(off < Millimetres(100), "{off:?} at {second} s");
    }
    assert!(story.jobs_run() < 40);
}

#[test]
fn a_caravan_waits_for_a_closure_on_its_line_and_goes_round_a_zone_at_its_own_pace() {
    let towns = || {
        let link = RouteSpec::between("link", "west", "east", Span::from_secs(2_000)).through([
            [0.0, 0.0],
            [1_000.0, 0.0],
            [2_000.0, 0.0],
        ]);
        let roads = RoadsSpec::new(RoadNetwork::new([road("", &[[0.0, 0.0], [2_000.0, 0.0]])]).unwrap());
        let records = Records::new()
            .with(SettlementSpec::new("west", [0.0, 0.0]))
            .with(SettlementSpec::new("east", [2_000.0, 0.0]));
        records.with(link).with(roads).with(at_origin(IT, "caravan"))
    };
    let mut story = Story::new(towns());
    story
        .then(CloseRoad::new(1, [1_500.0, 0.0], 50.0))
        .at(secs(10), Depart::new(IT, "link"))
        .until(secs(5_000))
        .reload();
    assert!(story.the(IT).position().ground_distance([1_000.0, 0.0]) < Millimetres(5));
    story.at(secs(6_000), Command::open_road(1)).until(secs(9_000));
    assert!(story.ticks::<CargoDeposited>()[0].0.abs_diff(7_000_000) < 5);

    // 500 m round each side of its tip, where the line had 400 m.
    let wedge = ZoneSpec::polygon("wedge", [[400.0, 300.0], [300.0, -900.0], [500.0, -900.0]]).blocks("land");
    let mut story = Story::new(towns().with(wedge));
    story.at(secs(10), Depart::new(IT, "link")).until(secs(9_000));
    let expected = 10.0 + 500.0 + 600.0_f64.hypot(300.0) + 1_000.0;
    assert!(story.ticks::<CargoDeposited>()[0].0.abs_diff((expected * 1000.0) as u64) < 10);
}

#[test]
fn a_driven_convoy_is_told_its_new_way() {
    let mut story = convoy();
    story.watch_from(0.0, 300.0).at(secs(20), Report::new(IT).at([0.0, 300.0]));
    story.then(CloseRoad::new(1, [1_000.0, 1_000.0], 50.0));
    assert_eq!(story.last::<Ordered>().remaining_route, [0.0, 1_000.0, 2_000.0].map(|x| point(x, 0.0)));
    story.then(CloseRoad::new(2, [1_000.0, 0.0], 50.0)).then(Report::new(IT).arrived());
    assert_eq!(
        (story.last::<Ordered>().remaining_route, story.rejections()),
        (vec![], vec!["not_travelling".to_owned()])
    );
}

#[test]
fn one_that_was_fighting_finds_its_way_closed_afterwards() {
    let sides = Records::from_iter(["red", "blue"].map(PolitySpec::new)).with(RelationSpec::new(
        "red",
        "blue",
        Stance::War,
    ));
    let block = ForceSpec::new("block", "checkpoint", 1).at([0.0, 900.0]);
    let column = ForceSpec::new(IT, "truck", 50).at([0.0, 0.0]).order(drive_east());
    let mut story = Story::of(campaign::mechanics(), Settings::default(), two_roads());
    let serving =
        [(IT, "red"), ("block", "blue")].map(|(force, polity)| campaign::AllegianceSpec::new(force, polity));
    story.then(serving.into_iter().fold(sides.with(block).with(column), Records::with));
    while story.the(IT).interruption().is_none() {
        story.until(story.now() + Span::from_secs(1));
    }
    story.then(CloseRoad::new(1, [1_000.0, 1_000.0], 50.0)).until(secs(9_000));
    assert_eq!((story.ticks::<Rerouted>().len(), story.the(IT).position()), (1, point(2_000.0, 0.0)));
}

#[test]
fn roads_of_the_first_release_are_of_one_class_and_can_be_closed() {
    let bytes =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/rules-1/states.farfield")).unwrap();
    let mut world = load_with(&bytes, campaign::mechanics()).unwrap();
    assert_eq!(world.roads(HERE).unwrap().classes().collect::<Vec<_>>(), [""]);
    let is_free =
        |it: &Force<'_>| it.goes_by_road() && it.arrives().is_some() && !it.is_diverted() && !it.is_parked();
    let (id, route) = world.forces().find(is_free).map(|it| (it.id(), it.remaining_route())).unwrap();
    let end = world.roads(HERE).unwrap().nearest(*route.last().unwrap()).unwrap();
    world.submit(CloseRoad::new(1, end, 5.0)).unwrap();
    world.run_commands(Budget::UNLIMITED);
    assert_eq!(world.force(id).unwrap().obstacle(), Some(Obstacle::Closed));
}
