//! Zones that watch, and zones that block.

use super::*;

fn walker(order: Order) -> ForceSpec {
    at_origin(IT, "patrol").speed(1.0).order(order)
}

fn east() -> Order {
    Order::move_to([1_000.0, 0.0])
}

/// The tick of each entry, and the negative of that of each exit.
fn crossings(story: &Story, force: &str) -> Vec<i64> {
    let sign = |fact: &Fact| i64::from(fact.is::<ZoneEntered>()) - i64::from(fact.is::<ZoneLeft>());
    let own = story.facts.iter().filter(|fact| fact.subject() == force.into() && sign(fact) != 0);
    own.map(|fact| sign(fact) * fact.tick().0 as i64).collect()
}

#[test]
fn a_force_is_in_a_zone_from_its_edge_to_its_edge() {
    let frame = [
        vec![[100.0, -90.0], [500.0, -90.0], [500.0, 90.0], [100.0, 90.0]],
        vec![[200.0, -9.0], [300.0, -9.0], [300.0, 9.0], [200.0, 9.0]],
    ];
    let zones = Records::new()
        .with(zone_of("frame", &[frame.into()]).watch_all())
        .with(ZoneSpec::circle("ring", [700.0, 30.0], 50.0).watch("patrol"));
    let mut story = Story::new(
        zones.with(rectangle("other", [0.0, -9.0], [900.0, 9.0]).watch("convoy")).with(walker(east())),
    );
    story.until(secs(150)).reload();
    assert_eq!(
        (story.the(IT).zones().collect(), story.forces_in("other")),
        (vec![Id::from("frame")], vec![IT.into()])
    );
    story.until(secs(2_000));
    assert_eq!(crossings(&story, IT), [100_000, -200_001, 300_000, -500_001, 660_000, -740_001]);
    assert_eq!((story.last::<ZoneLeft>().zone, story.jobs_run()), ("ring".into(), 8));
}

#[test]
fn loops_timetables_and_followers_are_watched_and_those_far_off_have_no_jobs() {
    let gate = || Records::new().with(rectangle("gate", [100.0, -10.0], [200.0, 10.0]).watch_all());
    let beat = RouteSpec::new("beat", [[0.0, 0.0], [400.0, 0.0], [400.0, 100.0], [0.0, 100.0]]).looped();
    let escort =
        ForceSpec::new("escort", "patrol", 4).at([-30.0, 0.0]).order(Order::steps([Step::follow(IT)]));
    let mut story = Story::new(
        gate().with(beat).with(ForceSpec::new(IT, "patrol", 4).speed(1.0).route("beat")).with(escort),
    );
    story.until(secs(1_500));
    assert_eq!(crossings(&story, IT), [100_000, -200_001, 1_100_000, -1_200_001]);
    assert_eq!(crossings(&story, "escort"), [130_000, -230_001, 1_130_000, -1_230_001]);

    let day =
        |to| Order::steps([Step::wait(Span::from_secs(50)), Step::to(to), Step::return_home()]).repeat();
    let far = at_origin("far", "patrol").order(day([0.0, 500.0]));
    let mut story = Story::new(gate().with(walker(day([150.0, 0.0]))).with(far));
    story.until(secs(700));
    assert_eq!(crossings(&story, IT), [150_000, -250_001, 500_000, -600_001]);
    assert!(story.the(IT).keeps_timetable() && story.jobs_of("far".into()).is_empty());
}

#[test]
fn a_walk_along_an_edge_does_not_flicker() {
    let wedge = ZoneSpec::polygon("wedge", [[0.0, 0.0], [700.0, 300.0], [0.0, 300.0]]).watch_all();
    let mut story = Story::new(Records::new().with(wedge).with(walker(Order::move_to([700.0, 300.0]))));
    assert_eq!(crossings(story.until(secs(2_000)), IT), [0]);
}

#[test]
fn a_driven_force_crosses_by_its_reports_even_between_two() {
    let zones = Records::new()
        .with(rectangle("thin", [10.0, -9.0], [11.0, 9.0]).watch_all())
        .with(rectangle("wide", [20.0, -9.0], [90.0, 9.0]).watch_all());
    let mut story = Story::new(zones.with(at_origin(IT, "garrison")));
    story
        .watch_from(0.0, 0.0)
        .at(secs(10), Report::new(IT).at([30.0, 0.0]))
        .at(secs(20), Report::new(IT).at([30.0, 50.0]));
    assert_eq!(crossings(&story, IT), [10_000, -10_000, 10_000, -20_000]);
}

#[test]
fn a_zone_that_comes_and_goes_and_a_change_of_polity_give_facts_too() {
    let camp = || Records::new().with(ZoneSpec::circle("camp", [0.0, 0.0], 50.0).watch("red"));
    let records = Records::new()
        .with(PolitySpec::new("red"))
        .with(at_origin(IT, "garrison"))
        .with(campaign::AllegianceSpec::new(IT, "red"));
    let mut story = Story::of(campaign::mechanics(), Settings::default(), records);
    story.at(secs(1), camp()).at(secs(2), Command::remove("camp")).at(secs(3), camp());
    story
        .at(secs(4), campaign::Enlist::with_none(IT))
        .at(secs(5), campaign::Enlist::new(IT, "red"))
        .at(secs(6), Place::new(IT, [99.0, 0.0]));
    assert_eq!(crossings(&story, IT), [1_000, -2_000, 3_000, -4_000, 5_000, -6_000]);
}

/// The way round it is 500 m, 200 m and 500 m.
fn lake() -> ZoneSpec {
    rectangle("lake", [400.0, -900.0], [600.0, 300.0]).blocks("land")
}

#[test]
fn only_those_that_a_zone_blocks_go_round_it() {
    let plane = at_origin("plane", "plane").order(east());
    let kinds = Records::new().with(KindSpec::new("plane").moves(Moves::Air).speed(100.0));
    let mut story = Story::new(kinds.with(lake().watch_all()).with(walker(east())).with(plane));
    assert_eq!(story.until(secs(2_000)).ticks::<Arrived>(), [secs(10), secs(1_200)]);
    assert_eq!((crossings(&story, IT).len(), crossings(&story, "plane").len()), (0, 2));
    story.then(Command::order(IT, Order::move_to([500.0, 0.0])));
    story
        .then(Command::order(IT, Order::steps([Step::wait(Span(1)), Step::to([500.0, 0.0])])))
        .until(secs(3_000));
    assert_eq!(
        (story.rejections(), story.last::<PlanFailed>().reason),
        (vec!["no_way".to_owned()], "no_way".into())
    );
}

#[test]
fn a_new_zone_reroutes_and_blocks_and_one_inside_leaves_by_the_nearest_edge() {
    let camped = ForceSpec::new("camped", "garrison", 4).at([450.0, 0.0]).speed(1.0);
    let mut story = Story::new(Records::new().with(walker(east()).speed(0.0)).with(camped));
    story.at(secs(10), Records::new().with(lake())).at(secs(20), Update::new(IT).speed(1.0));
    assert_eq!(story.until(secs(100)).the("camped").position(), point(400.0, 0.0));
    story
        .at(secs(520), Records::new().with(ZoneSpec::circle("flood", [1_000.0, 0.0], 10.0).blocks("patrol")));
    story.until(secs(900)).reload().at(secs(1_000), Command::remove_zone("flood")).until(secs(9_000));
    assert_eq!(news(&story, IT, Tick::ZERO), ["rerouted", "blocked", "rerouted", "arrived"]);
    assert_eq!(story.ticks::<Arrived>(), [secs(60), secs(1_700)]);
}

#[test]
fn a_zone_blocks_a_road_but_not_a_bridge() {
    let river = || rectangle("river", [900.0, -5_000.0], [1_100.0, 5_000.0]).blocks("land");
    let mut story = Story::new(two_roads().with(river()).with(at_origin(IT, "truck")));
    story.then(Command::order(IT, drive_east()));
    assert_eq!(story.rejections(), ["no_way"]);
    story.then(Records::new().with(RoadSpec::new("span", [[0.0, 0.0], [2_000.0, 0.0]]).class("bridge")));
    story
        .at(secs(10), Command::order(IT, drive_east()))
        .at(secs(110), Command::order(IT, Order::hold()))
        .until(secs(500));
    assert_eq!(story.the(IT).position(), point(1_000.0, 0.0));
    assert_eq!(
        story.at(secs(600), Command::order(IT, drive_east())).until(secs(999)).ticks::<Arrived>(),
        [secs(700)]
    );
}

#[test]
fn nothing_passes_along_the_seam_of_two_zones() {
    let halves =
        [rectangle("south", [400.0, -900.0], [600.0, 0.0]), rectangle("north", [400.0, 0.0], [600.0, 300.0])];
    let mut story =
        Story::new(Records::from_iter(halves.map(|half| half.blocks("land"))).with(walker(east())));
    assert_eq!(story.until(secs(2_000)).ticks::<Arrived>(), [secs(1_200)]);
}

#[test]
fn a_circle_is_gone_round_closely() {
    let mut story =
        Story::new(Records::new().with(ZoneSpec::circle("pond", [0.0, 0.0], 1_000.0).blocks("land")));
    let way = story.until(secs(1)).way("patrol", HERE, [-2_000.0, 0.0], [2_000.0, 0.0], false).unwrap();
    let exact = 2.0 * 3.0_f64.sqrt() * 1_000.0 + 1_000.0 * std::f64::consts::FRAC_PI_3;
    assert!((exact..exact + 2.0).contains(&way.length.metres()), "{:?}", way.length);
}

#[test]
fn a_chaser_and_a_follower_go_round_and_wait_for_one_that_they_cannot_reach() {
    let quarry = ForceSpec::new("quarry", "garrison", 4).at([1_000.0, 0.0]);
    let follower = at_origin("follower", "patrol").speed(1.0).order(Order::steps([Step::follow("quarry")]));
    let mut story = Story::new(
        Records::new()
            .with(lake())
            .with(quarry)
            .with(follower)
            .with(walker(Order::steps([Step::chase("quarry")]))),
    );
    assert!(story.until(secs(2_000)).ticks::<PlanDone>()[0].0.abs_diff(1_150_000) < 10);
    assert_eq!(story.the("follower").position(), point(976.0, 18.0));
    story
        .then(Update::new("quarry").kind("ship"))
        .then(Records::new().with(KindSpec::new("ship").moves(Moves::Water).speed(1.0)));
    story
        .then(Update::new("quarry").kind("ship"))
        .at(secs(3_000), Command::order("quarry", Order::move_to([500.0, 0.0])))
        .until(secs(5_000));
    assert!(story.the("follower").position().metres()[0] >= 600.0);
    story.then(Command::order("quarry", Order::move_to([0.0, 0.0]))).until(secs(9_000));
    assert_eq!(news(&story, "follower", Tick::ZERO), ["blocked", "rerouted"]);
    assert!(story.the("follower").position().ground_distance([0.0, 0.0]) < Millimetres(30_100));
}

#[test]
fn polygons_as_they_are_exported_work_and_a_crossing_says_where() {
    let untidy = [
        [0.0, 0.0],
        [0.0, 0.0],
        [0.0, 5.0],
        [0.0, 9.0],
        [-4.0, 9.0],
        [0.0, 9.0],
        [9.0, 9.0],
        [9.0, 0.0],
        [0.0, 0.0],
    ];
    let mut story = Story::new(Records::new().with(ZoneSpec::polygon("untidy", untidy)));
    assert_eq!(story.until(secs(1)).zone("untidy").unwrap().rings()[0].len(), 4);
    let refusal = |points: &[[f64; 2]]| {
        story
            .would_accept(&Records::new().with(ZoneSpec::polygon(1, points.to_vec())).into())
            .map_err(|it| it.to_string())
    };
    // The second only touches itself there, but turns inside out.
    for bow in [
        &[[0.0, 0.0], [8.0, 8.0], [8.0, 0.0], [0.0, 8.0]][..],
        &[[0.0, 0.0], [4.0, 4.0], [9.0, 8.0], [9.0, 0.0], [4.0, 4.0], [0.0, 7.0]],
    ] {
        assert!(refusal(bow).unwrap_err().contains("crosses itself at [4, 4]"), "{:?}", refusal(bow));
    }
    assert_eq!(refusal(&[[0.0, 0.0], [4.0, 4.0], [9.0, 0.0], [9.0, 8.0], [4.0, 4.0], [0.0, 7.0]]), Ok(()));
    assert!(refusal(&[[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]]).unwrap_err().contains("no area"));
}
