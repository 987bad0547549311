//! What is long: ways in saves and in facts, searches, and the work of one closure.

use super::*;

/// 100 m blocks, each street bent so that few ways tie.
fn town(side: i32) -> Records {
    let street = |a: [i32; 2], [east, north]: [i32; 2]| {
        let [x, z] = a.map(|it| f64::from(it) * 100.0);
        let bend = f64::from((a[0] * 7 + a[1] * 13) % 11);
        road(
            "",
            &[
                [x, z],
                [x + f64::from(east * 50) + bend, z + f64::from(north * 50) + bend],
                [x + f64::from(east * 100), z + f64::from(north * 100)],
            ],
        )
    };
    let streets =
        (0..side * side).flat_map(|at| [[1, 0], [0, 1]].map(|way| street([at / side, at % side], way)));
    Records::new().with(RoadsSpec::new(RoadNetwork::new(streets).unwrap()))
}

fn across() -> Order {
    Order::move_to([5_900.0, 5_900.0]).by_road()
}

#[test]
fn a_long_way_by_road_adds_little_to_a_save() {
    let mut story = Story::new(town(60).with(at_origin(IT, "convoy")));
    story.until(secs(1));
    let size = |story: &Story| {
        story.describe(IT.into()).iter().map(|(_, part)| part.to_string().len()).sum::<usize>()
    };
    let (route, saved) = (story.then(Command::order(IT, across())).the(IT).remaining_route(), size(&story));
    assert!(route.len() > 200 && saved < 1_200, "{} points in {saved} letters", route.len());
    let ordered = story.last::<Ordered>();
    assert_eq!(
        (ordered.remaining_route, ordered.more),
        (vec![point(5_900.0, 5_900.0)], Some(route.len() as u32 - 1))
    );
    assert_eq!(story.reload().the(IT).remaining_route(), route);
}

#[test]
fn a_host_that_steers_by_its_facts_alone_is_given_the_whole_of_a_long_way() {
    let zigzag: Vec<_> = (0..500).map(|at| point(f64::from(at) * 10.0, f64::from(at % 2) * 5.0)).collect();
    for (drives, looped) in [(true, false), (false, false), (true, true), (false, true)] {
        let route = RouteSpec::new("zigzag", zigzag.clone());
        let records = Records::new().with(if looped { route.looped() } else { route });
        let mut story = Story::new(records.with(ForceSpec::new(IT, "convoy", 4).route("zigzag")));
        story.then(Command::pin(IT, "test"));
        while !story.the(IT).is_physical() {
            story.until(story.now().next());
        }
        let (mut ahead, mut passed) = (story.last::<Materialised>().remaining_route, 0);
        assert_eq!((ahead.len(), story.last::<Materialised>().looped), (128, false));
        while passed < if looped { 1_200 } else { 490 } {
            let (next, seen) = (story.the(IT).next_point().unwrap(), story.facts.len());
            assert_eq!(ahead[0], zigzag[next], "after {passed} points");
            assert!(ahead.len() > 60 || ahead.last() == zigzag.last());
            match drives {
                true => story.at(story.now() + Span::from_secs(1), Report::new(IT).at(ahead[0])),
                false => story.until(story.the(IT).straight_at(story.now()).until().unwrap().next()),
            };
            let told = story.facts[seen..].iter().find_map(Fact::get::<Ordered>);
            (ahead, passed) = (told.map_or(ahead[1..].into(), |it| it.remaining_route), passed + 1);
        }
        assert!(story.ticks::<Ordered>().len() <= passed / 60 + 1);
    }
}

/// The calls that it takes, at a budget of one job, to run to a tick.
fn calls_to(world: &mut World, tick: Tick) -> usize {
    (1..).find(|_| !world.advance(tick, Budget::jobs(1)).backlog).unwrap()
}

#[test]
fn a_long_search_spreads_over_the_budget_and_gives_the_same() {
    let island = |at: u64| {
        ZoneSpec::circle(at, [(at % 7 * 300) as f64, (at / 7 * 300 + at % 7 * 40) as f64], 120.0)
            .blocks("land")
    };
    let islands: Records = (0..49).map(island).collect();
    for (records, order) in [(town(60), across()), (islands, Order::move_to([2_000.0, 2_250.0]))] {
        let mut story = Story::new(records.with(ForceSpec::new(IT, "convoy", 4).at([-150.0, -150.0])));
        story.send(Command::order(IT, order).at(secs(1)));
        // Each loads for itself, so that none has what another has worked out.
        let [mut slow, mut restless] = [0; 2].map(|_| story.clone().reload().world.clone());
        story.until(secs(2));
        let calls = calls_to(&mut slow, secs(2));
        assert!(calls > 10 && slow.jobs_run() == 2, "{calls} calls");
        while restless.advance(secs(2), Budget::jobs(1)).backlog {
            restless = load(&save(&restless)).unwrap();
        }
        assert_eq!([slow.checksum(), restless.checksum()], [story.checksum(); 2]);
        assert!(story.the(IT).remaining_route().len() > 3);
    }
}

#[test]
fn one_closure_reroutes_a_crowd_a_job_at_a_time() {
    let crowd = (0..2_000)
        .map(|id| ForceSpec::new(id, "truck", 4).at([0.0, f64::from(id as u32) / 2.0]).order(drive_east()));
    let mut story =
        Story::with(Settings::default().max_forces(2_000), crowd.fold(two_roads(), Records::with));
    story.until(secs(1)).send(CloseRoad::new(1, [1_000.0, 1_000.0], 50.0));
    let (mut slow, mut calls) = (story.clone(), 0);
    story.until(secs(2));
    while slow.world.advance(secs(2), Budget::jobs(10)).backlog {
        assert!(slow.world.drain_facts().iter().filter(|fact| fact.is::<Rerouted>()).count() <= 10);
        calls += 1;
        if calls % 250 == 0 {
            slow.reload();
        }
    }
    assert_eq!((story.ticks::<Rerouted>().len(), slow.checksum()), (2_000, story.checksum()));
}
