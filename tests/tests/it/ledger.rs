//! Forces, their routes and their duties.

use farfield::{fact::*, *};

use crate::story::*;

fn patrol_on_loop() -> Records {
    Records::new().with(square_loop("beat")).with(ForceSpec::new(1, "patrol", 4).route("beat").announce(true))
}

fn on_a_line(force: ForceSpec) -> Story {
    Story::new(
        Records::new()
            .with(RouteSpec::new("line", [[0.0, 0.0], [700.0, 0.0], [700.0, 700.0]]))
            .with(force.route("line")),
    )
}

#[test]
fn five_sites_give_five_garrisons() {
    let mut story = Story::new((0..5).map(|site| garrison(site, 6, site as f64 * 3000.0)).collect());
    story.then(Command::define(patrol_on_loop())).until(secs(1));
    assert_eq!(story.rejections(), ["duplicate_id"]);
    assert_eq!((story.status().of_kind("garrison"), story.status().forces), (5, 5));
}

#[test]
fn a_loop_visits_its_legs_in_order_and_is_back_on_time() {
    let mut story = Story::new(patrol_on_loop());
    story.until(secs(1_000));
    // ceil(D · 1000 / 1400) for 400, 700, 1100 and 1400 m.
    let expected = [(285_715, 1), (500_000, 2), (785_715, 3), (1_000_000, 0)];
    let passed: Vec<_> =
        story.each::<WaypointReached>().iter().map(|(tick, _, point)| (tick.0, point.index)).collect();
    assert_eq!(passed, expected);
    assert_eq!(story.the(1).position(), point(0.0, 0.0));
    assert_eq!(story.until(secs(1_400)).the(1).position(), point(400.0, 160.0));
    assert_eq!(story.the(1).heading().degrees(), 0.0);
    assert_eq!(story.until(secs(1_600)).the(1).heading().degrees(), 270.0);
}

#[test]
fn an_open_route_ends_on_its_last_point_and_arrives_once() {
    let mut story = on_a_line(ForceSpec::new(1, "patrol", 4));
    assert_eq!(story.until(Tick(999_999)).the(1).duty(), Duty::PatrolRoute);
    story.until(Tick::from_days(1));
    assert_eq!(story.ticks::<Arrived>(), [secs(1_000)]);
    assert_eq!((story.the(1).position(), story.the(1).duty()), (point(700.0, 700.0), Duty::Hold));
}

#[test]
fn hold_has_speed_zero_and_a_convoy_outruns_a_patrol() {
    let mut story = on_a_line(ForceSpec::new(1, "patrol", 4));
    let others = [
        ForceSpec::new(2, "convoy", 4),
        ForceSpec::new(3, "convoy", 4).order(Order::hold()),
        ForceSpec::new(4, "garrison", 4),
    ];
    story
        .send(Command::define(others.into_iter().map(|force| force.route("line")).collect()))
        .until(secs(10));
    let east = |id: u64| (story.the(id).position().metres()[0], story.the(id).speed().metres_per_second());
    assert_eq!([1, 2, 3, 4].map(east), [(14.0, 1.4), (110.0, 11.0), (0.0, 0.0), (0.0, 0.0)]);
}

#[test]
fn an_offset_wraps_on_a_loop_and_is_clamped_on_an_open_route() {
    let mut story = on_a_line(ForceSpec::new(1, "patrol", 4).offset_m(9_000.0));
    let looping = Records::new()
        .with(square_loop("beat"))
        .with(ForceSpec::new(2, "patrol", 4).route("beat").offset_m(1_550.0));
    story.then(Command::define(looping));
    assert_eq!([1, 2].map(|id| story.the(id).position()), [point(700.0, 700.0), point(150.0, 0.0)]);
    assert_eq!(story.ticks::<Arrived>(), [Tick::ZERO]);
}

#[test]
fn each_axis_is_truncated_toward_zero() {
    // The leg is floor(√(10000² + 7000² + 3000²)) = 12569 mm long, and 1400 mm are covered.
    let slope = RouteSpec::new("slope", [[0.0, 0.0, 0.0], [-10.0, 3.0, 7.0]]);
    let mut story =
        Story::new(Records::new().with(slope).with(ForceSpec::new(1, "patrol", 1).route("slope")));
    assert_eq!(story.until(secs(1)).the(1).position().mm(), [-1_113, 334, 779]);
}

#[test]
fn a_route_of_no_length_is_reached_at_once_or_stands_still() {
    let dot = |id| RouteSpec::new(id, [[5.0, 5.0]; 3]);
    let walkers = [(1, "open"), (2, "shut")]
        .map(|(id, route)| ForceSpec::new(id, "patrol", 1).route(route).announce(true));
    let mut story =
        Story::new(walkers.into_iter().collect::<Records>().with(dot("open")).with(dot("shut").looped()));
    story.until(secs(100));
    assert_eq!(
        story.each::<Arrived>().iter().map(|(tick, id, _)| (*tick, *id)).collect::<Vec<_>>(),
        [(Tick::ZERO, Id(1))]
    );
    assert_eq!((story.the(2).position(), story.next_due()), (point(5.0, 5.0), None));
}

#[test]
fn an_announced_lap_must_last_a_second() {
    let mut story = Story::new(patrol_on_loop());
    story.then(Update::new(1).speed(1_400.0)).then(Update::new(1).speed(1_400.001));
    assert_eq!(story.rejections(), ["lap_too_short"]);
}

#[test]
fn a_change_of_speed_on_a_waypoint_s_tick_does_not_lose_it() {
    let mut story = Story::new(patrol_on_loop());
    story.at(secs(500), Update::new(1).speed(4.0)).until(secs(600));
    assert_eq!(story.ticks::<WaypointReached>(), [Tick(285_715), secs(500), secs(600)]);
}

#[test]
fn ids_0_to_7_are_not_all_due_together() {
    let ticks: Vec<_> = (0..9).map(|id| rules::due(Id(id), secs(10)).0).collect();
    assert_eq!(ticks, [10_000, 10_250, 10_500, 10_750, 11_000, 11_250, 11_500, 11_750, 10_000]);
    assert_eq!(rules::due(Id(1), Tick(10_251)), Tick(12_250));
}

#[test]
fn the_129th_force_is_refused_and_that_is_recorded_once() {
    let one = |id| Command::define(Records::new().with(garrison(id, 1, 0.0)));
    let mut story = Story::new((0..128).map(|id| garrison(id, 1, 0.0)).collect());
    story.then(one(128)).then(one(129));
    assert_eq!((story.status().forces, story.each::<LedgerFull>().len()), (128, 1));
    assert_eq!(story.rejections(), ["ledger_full"; 2]);
    assert!(story.last::<Rejected>().message.contains("max_forces"));

    story.then(Command::casualties(0, 1)).then(one(130)).then(one(131));
    assert_eq!((story.status().forces, story.each::<LedgerFull>().len()), (128, 2));
}

#[test]
fn dormant_forces_advance_for_an_hour_without_allocating() {
    let patrols = (0..128).map(|id| {
        ForceSpec::new(id, ["patrol", "convoy"][id as usize % 2], 4).route("beat").offset_m(id as f64)
    });
    let mut story = Story::new(patrols.collect::<Records>().with(square_loop("beat")));
    let hour = |story: &mut Story| {
        allocation_counter::measure(|| {
            for _ in 0..225_000 {
                story.world.advance_by(Span(16), Budget::jobs(200));
                assert!(story.world.next_fact().is_none());
            }
        })
    };
    assert_eq!(hour(story.until(Tick::ZERO)).count_total, 0);
    // Just outside an observer's band too, once a lap has sized the review's buffers.
    assert_eq!(hour(story.watch_from(0.0, 1_100.0).until(secs(5_000))).count_total, 0);
    assert_eq!(story.the(0).position(), point(260.0, 300.0));
}

#[test]
fn a_search_walks_about_its_target_and_returns_to_its_patrol() {
    let mut story = Story::new(
        Records::new().with(square_loop("beat")).with(ForceSpec::new(1, "patrol", 4).route("beat")),
    );
    story.at(secs(100), Command::order(1, Order::search([140.0, -1_400.0]))).until(secs(1_100));
    assert_eq!(story.ticks::<Arrived>(), [secs(1_100)]);
    let mut farthest = 0;
    for second in 1_101..1_400 {
        farthest =
            farthest.max(story.until(secs(second)).the(1).position().leg_length(point(140.0, -1_400.0)));
    }
    assert!((20_000..=150_000).contains(&farthest), "{farthest}");
    story.until(secs(3_000));
    let duties: Vec<_> = story.each::<Ordered>().into_iter().map(|(.., order)| order.duty).collect();
    assert_eq!(duties, [Duty::Search, Duty::Search, Duty::Return, Duty::PatrolRoute]);
    assert_eq!(story.ticks::<Ordered>()[2], Tick(1_400_250));
    assert_eq!((story.last::<Arrived>().at, story.the(1).route()), (point(0.0, 0.0), Some("beat".into())));
}

#[test]
fn a_garrison_that_returns_holds_at_home() {
    let mut story = Story::new(Records::new().with(garrison(1, 4, 100.0)));
    story
        .then(Command::order(1, Order::move_to([240.0, 0.0])))
        .at(secs(200), Command::order(1, Order::return_home()));
    story.until(secs(400));
    assert_eq!(story.ticks::<Arrived>(), [secs(100), secs(300)]);
    assert_eq!((story.the(1).position(), story.the(1).duty()), (point(100.0, 0.0), Duty::Hold));
}

#[test]
fn an_eliminated_force_stops_and_never_returns() {
    let mut story = on_a_line(ForceSpec::new(1, "patrol", 4));
    story.then(Command::pin(1, "quest")).at(secs(100), Command::casualties(1, 9));
    story.then(Command::reinforce(1, 2)).watch_from(140.0, 0.0).until(secs(5_000));
    assert_eq!(
        (story.last::<Casualties>().count, story.last::<Eliminated>().reason),
        (4, EliminationReason::Destroyed)
    );
    assert_eq!((story.the(1).position(), story.the(1).pins().len()), (point(140.0, 0.0), 0));
    assert_eq!((story.status().active_agents, story.rejections()), (0, vec!["eliminated".into()]));
    assert_eq!((story.each::<Dematerialised>().len(), story.each::<Arrived>().len()), (0, 0));
}

#[test]
fn ids_are_unique_across_families_and_never_reused() {
    let mut story = Story::new(Records::new().with(square_loop("beat")).with(garrison(1, 4, 0.0)));
    story.then(Command::define(Records::new().with(ForceSpec::new("beat", "patrol", 1).at([0.0, 0.0]))));
    story.then(Command::remove(1)).then(Command::define(Records::new().with(garrison(1, 4, 0.0))));
    assert_eq!(story.rejections(), ["duplicate_id"; 2]);
}

#[test]
fn a_route_cannot_be_removed_from_under_a_force() {
    let mut story = Story::new(patrol_on_loop());
    story.then(Command::remove("beat")).then(Command::order(1, Order::hold())).then(Command::remove("beat"));
    assert_eq!((story.rejections(), story.routes().count()), (vec!["in_use".into()], 0));
}

#[test]
fn headings_agree_with_trigonometry() {
    for degrees in 0..3_600 {
        let (east, north) = (f64::from(degrees) / 10.0).to_radians().sin_cos();
        for metres in [1_000.0, 9e8] {
            let heading = Heading::between(point(0.0, 0.0), point(east * metres, north * metres));
            assert_eq!(heading.0, degrees * 10);
        }
    }
}

#[test]
fn metres_round_to_the_nearest_millimetre_and_nonsense_is_refused() {
    assert_eq!(Point::from([0.0005, -0.0005, 0.000_49]).mm(), [1, -1, 0]);
    let mut world = World::new(1, Settings::default()).unwrap();
    for bad in [f64::NAN, f64::INFINITY, -1_000_000_000.001] {
        assert!(matches!(world.submit(Command::observe(PLAYER, [bad, 0.0])), Err(SubmitError::Malformed(_))));
        assert!(world.submit(Update::new(1).speed(bad)).is_err());
    }
    assert!(world.submit(Command::observe(PLAYER, [1e9, -1e9])).is_ok());
}
