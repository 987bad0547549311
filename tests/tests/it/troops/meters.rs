//! Meters and data.

use super::*;

fn fuel() -> MeterSpec {
    MeterSpec::new("fuel").max(100.0).marks([0.0, 20.0, 90.0])
}

fn driving(fuel: MeterSpec, truck: ForceSpec) -> Story {
    Story::new(types().with(fuel).with(truck.meters("fuel", 80.0)).with(crate::story::square_loop("loop")))
}

fn crossings(story: &Story) -> Vec<(Tick, f64, bool)> {
    story.each::<MeterCrossed>().iter().map(|(tick, _, it)| (*tick, it.value.get(), it.rising)).collect()
}

#[test]
fn a_meter_crosses_its_marks_to_the_millisecond_and_has_no_other_job() {
    let mut story = driving(fuel().per_hour(-7.0), truck());
    let jobs = story.until(secs(1)).jobs_run();
    assert_eq!(story.until(Tick::from_hours(2)).reload().meter("truck", "fuel"), Some(66.0));
    story.until(Tick::from_days(300));
    let at = |used: u64| Tick((used * 3_600_000).div_ceil(7));
    assert_eq!(crossings(&story), [(at(60), 20.0, false), (at(80), 0.0, false)]);
    assert_eq!((story.jobs_run() - jobs, story.meter("truck", "fuel")), (2, Some(0.0)));
}

#[test]
fn distance_counts_on_orders_loops_and_timetables_and_by_reports() {
    let shuttle =
        Order::steps([Step::to([1_000.0, 0.0]), Step::wait(Span::from_secs(100)), Step::return_home()])
            .repeat();
    // 60 km take 3,000 s, and the shuttle waits 30 times on the way.
    for (order, due) in [(east(70_000.0), 3_000), (Order::patrol("loop"), 3_000), (shuttle, 6_000)] {
        let mut story = driving(fuel().per_km(-1.0), truck().order(order));
        let jobs = story.until(secs(1)).jobs_run();
        story.until(secs(due - 1)).reload().until(secs(due));
        assert_eq!((crossings(&story), story.jobs_run() - jobs), (vec![(secs(due), 20.0, false)], 1));
    }
    let mut story = driving(fuel().per_km(-1.0), truck().order(east(9_000.0)));
    story.then(Command::pin("truck", "player")).at(secs(50), Report::new("truck").at([1_000.0, 3_000.0]));
    story.then(Place::new("truck", [0.0, 0.0])).until(secs(900));
    assert_eq!(story.meter("truck", "fuel"), Some(76.0));
}

#[test]
fn distance_is_that_over_the_ground_on_roads_of_any_speed() {
    let road = |id, class, from: f64| RoadSpec::new(id, [[from, 0.0], [from + 40_000.0, 0.0]]).class(class);
    let truck = ForceSpec::new("truck", "lorry", 1).at([0.0, 0.0]).order(east(80_000.0)).meters("fuel", 80.0);
    let kind = KindSpec::new("lorry").by_road(true).road_speed("main", 20.0).road_speed("track", 5.0);
    let records = Records::new().with(road("a", "main", 0.0)).with(road("b", "track", 40_000.0)).with(kind);
    let mut story = Story::new(records.with(truck).with(fuel().per_km(-1.0)));
    assert_eq!(crossings(story.until(secs(7_000))), [(secs(2_000 + 4_000), 20.0, false)]);
}

#[test]
fn a_meter_that_time_fills_and_distance_drains_stops_at_its_bounds() {
    let (wait, far) = (Step::wait(Span::from_hours(1)), Step::to([90_000.0, 0.0]));
    let plan = Order::steps([wait.clone(), far, wait, Step::return_home()]).repeat();
    let mut story = driving(fuel().per_hour(36.0).per_km(-1.5), truck().order(plan));
    // It gains 0.01 a second while it stands, and loses 0.02 a second over the 4,500 s of the drive.
    assert_eq!(story.until(secs(8_100)).meter("truck", "fuel"), Some(10.0));
    let expected = [(1_000, 90.0, true), (4_100, 90.0, false), (7_600, 20.0, false), (9_100, 20.0, true)];
    assert_eq!(
        crossings(story.until(secs(9_999))),
        expected.map(|(at, mark, rising)| (secs(at), mark, rising))
    );
}

#[test]
fn a_command_sets_adds_and_gives_a_rate_and_passes_marks_in_order() {
    let (mut story, change) = (driving(fuel(), truck()), || MeterChange::new("truck", "fuel"));
    story.at(secs(1), change().add(-500.0)).at(secs(2), change().set(20.0).per_hour(70.0)).until(secs(9_000));
    let expected = [(1, 20.0, false), (1, 0.0, false), (2, 20.0, true), (3_602, 90.0, true)];
    assert_eq!(crossings(&story), expected.map(|(at, mark, rising)| (secs(at), mark, rising)));
    story.then(MeterChange::new("truck", "oil").add(1.0)).then(MeterChange::new("nobody", "fuel").add(1.0));
    assert_eq!(story.rejections(), ["unknown_id"; 2]);
    assert!(story.world.submit(change().set(f64::NAN)).is_err());
}

#[test]
fn every_sort_of_record_has_meters_and_data_and_a_zone_has_its_own() {
    let mut records = Records::new()
        .with(fuel().per_hour(-10.0))
        .with(SettlementSpec::new("town", [0.0, 0.0]))
        .with(PersonSpec::new("ann", "town"))
        .with(PolitySpec::new("red"))
        .with(ZoneSpec::circle("town", [0.0, 0.0], 9.0))
        .with(DetailsSpec::of_zone("town").meter("fuel", 50.0).data("zone"));
    records.extend(["town", "ann", "red"].map(|id| DetailsSpec::new(id).meter("fuel", 30.0).data(id)));
    let mut story = Story::new(records);
    story.then(Update::new("red").data("flag")).until(Tick::from_hours(1)).reload();
    assert_eq!(["town", "ann", "red"].map(|id| story.data(id)), [&b"town"[..], b"ann", b"flag"]);
    assert_eq!(
        (story.zone_meters("town"), story.zone_data("town")),
        (vec![("fuel".into(), Level::new(40.0))], &b"zone"[..])
    );
    story.then(Command::remove_zone("town")).then(Command::remove("red")).until(Tick::from_days(1));
    assert_eq!(crossings(&story).iter().map(|it| it.1).collect::<Vec<_>>(), [20.0, 20.0, 20.0, 0.0, 0.0]);
}

#[test]
fn meters_stand_still_while_their_force_is_parked_and_once_it_is_no_more() {
    let records =
        types().with(fuel().per_hour(-3_600.0)).with(ProfileSpec::standby("garage", 100.0).dwell(Span::ZERO));
    let mut story = Story::new(records.with(truck().profile("garage").meters("fuel", 80.0)));
    story
        .at(secs(10), Command::observe("player", [900.0, 0.0]))
        .at(secs(500), Command::observe("player", [0.0, 0.0]));
    story.at(secs(560), Losses::new("truck").units("truck", 1)).reload().until(secs(900));
    assert_eq!(
        (crossings(&story), story.meter("truck", "fuel")),
        (vec![(secs(550), 20.0, false)], Some(10.0))
    );
}
