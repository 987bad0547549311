//! Routes, chases and kinds that go by road, where the ground is in their way.

use super::*;

fn coast() -> RoadSpec {
    RoadSpec::new("coast", [[0.0, 0.0], [2_000.0, 0.0]])
}

fn close() -> CloseRoad {
    CloseRoad::new("cut", [500.0, 0.0], 30.0)
}

fn on_route<const N: usize>(points: [[f64; 2]; N], looped: bool) -> Records {
    let route = RouteSpec::new("route", points);
    let it = ForceSpec::new(IT, "convoy", 1).route("route").speed(10.0).announce(true);
    Records::new().with(if looped { route.looped() } else { route }).with(it)
}

#[test]
fn a_loop_that_leads_nowhere_is_blocked_once() {
    let lake = |id, at| ZoneSpec::circle(id, at, 50.0).blocks("land");
    let mut closed = Story::new(on_route([[0.0, 0.0], [1_000.0, 0.0]], true).with(coast()));
    closed.at(Tick::ZERO, close());
    let forked = on_route([[0.0, 0.0], [1_000.0, 0.0], [0.0, 0.0], [0.0, 1_000.0]], true);
    let forked = Story::new(forked.with(lake("a", [1_000.0, 0.0])).with(lake("b", [0.0, 1_000.0])));
    for mut story in [closed.clone(), forked] {
        assert_eq!((story.until(secs(5)).each::<Blocked>().len(), story.each::<Rerouted>().len()), (1, 0));
    }
    assert_eq!(
        closed.at(secs(5), Command::open_road("cut")).until(secs(55)).the(IT).position(),
        point(500.0, 0.0)
    );
}

#[test]
fn a_detour_passes_each_waypoint_once() {
    let square = on_route([[0.0, 0.0], [1_000.0, 0.0], [1_000.0, 1_000.0], [0.0, 1_000.0]], true);
    let mut story = Story::new(square.with(rectangle("pond", [490.0, -10.0], [510.0, 10.0]).blocks("land")));
    let passed: Vec<_> =
        story.until(secs(550)).each::<WaypointReached>().iter().map(|it| it.2.index).collect();
    assert_eq!(passed, [1, 2, 3, 0, 1]);
}

#[test]
fn a_closure_stops_a_route_that_runs_along_its_road_and_not_one_that_crosses_it() {
    for (points, is_stopped) in
        [([[-200.0, 0.0], [2_000.0, 0.0]], true), ([[500.0, -200.0], [500.0, 200.0]], false)]
    {
        let mut story = Story::new(on_route(points, false).with(coast()));
        assert_eq!(story.at(Tick::ZERO, close()).until(secs(900)).each::<Arrived>().is_empty(), is_stopped);
    }
}

#[test]
fn a_blocked_force_that_is_placed_past_the_cut_is_rerouted() {
    let mut story =
        Story::new(Records::new().with(coast()).with(at_origin(IT, "convoy").order(drive_east())));
    story.at(secs(1), close()).at(secs(9), Place::new(IT, [900.0, 0.0]));
    assert_eq!((story.ticks::<Blocked>(), story.ticks::<Rerouted>()), (vec![secs(1)], vec![secs(9)]));
}

fn bridged_river() -> Records {
    let bridge = RoadSpec::new("bridge", [[0.0, 0.0], [5_000.0, 0.0]]).class("bridge");
    Records::new().with(bridge).with(rectangle("river", [500.0, -9_000.0], [700.0, 9_000.0]).blocks("land"))
}

#[test]
fn a_road_serves_where_the_way_across_country_is_longer_than_the_ways_to_it() {
    let mut story = Story::new(bridged_river().with(truck().by_road(true)));
    let way = story.until(secs(1)).way("truck", HERE, [400.0, 300.0], [800.0, 300.0], false).unwrap();
    assert_eq!(way.length, Millimetres(1_000_000));
}

#[test]
fn a_chase_goes_over_the_bridge_that_its_quarry_is_on() {
    let quarry = ForceSpec::new("quarry", "garrison", 1)
        .at([600.0, 0.0])
        .order(Order::move_to([5_000.0, 0.0]).by_road());
    let chaser = at_origin(IT, "convoy").order(Order::steps([Step::chase("quarry")]));
    // The quarry is 550 m out of reach, and 9.6 m/s slower.
    let done = Story::new(bridged_river().with(quarry).with(chaser)).until(secs(99)).ticks::<PlanDone>();
    assert!(done.len() == 1 && done[0].0.abs_diff(57_292) < 300, "{done:?}");
}

#[test]
fn a_kind_that_goes_by_road_takes_it_to_its_leader() {
    let bend = RoadSpec::new("bend", [[0.0, 0.0], [0.0, 1_000.0], [2_000.0, 1_000.0], [2_000.0, 0.0]]);
    let records =
        Records::new().with(bend).with(truck().by_road(true)).with(crate::story::garrison(1, 1, 2_000.0));
    let mut story = Story::new(records.with(at_origin(IT, "truck").order(Order::steps([Step::follow(1)]))));
    assert_eq!(story.until(secs(200)).the(IT).position(), point(1_000.0, 1_000.0));
}
