//! What conflict costs, in units of budget and in bytes allocated.

use std::f64::consts::TAU;

use super::*;

fn world(records: Records) -> World {
    let mut world = World::with_mechanics(mechanics(), 1, Settings::default().max_forces(10_000)).unwrap();
    world.submit(Command::define(records)).unwrap();
    // A copy takes a large definition in one job, so the cost of checking it is not counted.
    world.clone()
}

/// The budget that a world spends up to a tick.
fn work(world: &mut World, until: Tick) -> u64 {
    const PLENTY: u64 = 10_000_000;
    let progress = world.advance(until, Budget::jobs(PLENTY));
    assert!(!progress.backlog);
    PLENTY - progress.unspent
}

fn met(world: &mut World) -> Vec<Tick> {
    world.drain_facts().iter().filter(|fact| fact.is::<Met>()).map(Fact::tick).collect()
}

fn square(id: &str, [x, z]: [f64; 2], side: f64) -> RouteSpec {
    RouteSpec::new(id, [[x, z], [x + side, z], [x + side, z + side], [x, z + side]]).looped()
}

fn ring(id: &str, points: u32, radius: f64) -> RouteSpec {
    let turns = (0..points).map(|point| (f64::from(point) * TAU / f64::from(points)).sin_cos());
    RouteSpec::new(id, turns.map(|(sin, cos)| [radius * sin, radius * cos])).looped()
}

/// Red convoys on the route "a", and as many blue ones on "b".
fn convoys(count: u64, routes: [RouteSpec; 2]) -> Records {
    (0..count).fold(routes.into_iter().fold(war(), Records::with), |records, id| {
        let (polity, route) = [("red", "a"), ("blue", "b")][id as usize % 2];
        records.serving(polity, ForceSpec::new(id, "convoy", 8).route(route).offset_m(37.0 * id as f64))
    })
}

#[test]
fn convoys_on_loops_that_keep_out_of_range_are_looked_at_once() {
    let layouts = [
        [square("a", [0.0, 0.0], 1_000.0), square("b", [1_300.0, 0.0], 1_000.0)],
        [square("a", [0.0, 0.0], 1_600.0), square("b", [300.0, 300.0], 1_000.0)],
        [square("a", [300.0, 300.0], 90_000.0), square("b", [0.0, 0.0], 90_600.0)],
        [ring("a", 7, 4_000.0), ring("b", 500, 4_300.0)],
    ];
    for (layout, routes) in layouts.iter().enumerate() {
        for count in [2, 128, 1_280] {
            let mut world = world(convoys(count, routes.clone()));
            let work = work(&mut world, Tick::ZERO);
            assert!(work <= 20 + 3 * count, "{count} convoys in layout {layout} cost {work}");
            assert_eq!(world.next_due(), None, "{count} convoys in layout {layout}");
        }
    }
}

#[test]
fn a_loop_of_many_points_costs_nothing_with_an_enemy_inside_it() {
    let records = convoys(8, [ring("a", 100_000, 16_000.0), square("b", [0.0, 0.0], 1_000.0)]);
    let mut world = world(records.serving("blue", garrison(100, 5, 15_799.0)));
    assert!(work(&mut world, Tick::ZERO) < 100);
    assert_eq!(world.next_due(), None);
}

#[test]
fn a_loop_wakes_for_an_enemy_that_crosses_it_and_then_costs_nothing_again() {
    // The patrol is far off when the walker first crosses its loop, and is met the second time.
    let records = war()
        .with(ring("a", 400, 3_000.0))
        .serving("red", ForceSpec::new(1, "patrol", 5).route("a").speed(0.01));
    let mut world = world(records.serving("blue", walker(2, 5, -20_000.0, 0.0)));
    work(&mut world, Tick::from_hours(24));
    assert_eq!((met(&mut world), world.next_due()), (vec![], None));

    let mut thorough = world.clone();
    thorough.look_thoroughly(true);
    let meetings = [world, thorough].map(|mut world| {
        world.submit(Command::order(2, Order::move_to([1_000.0, 3_500.0]))).unwrap();
        work(&mut world, Tick::from_hours(25));
        met(&mut world)
    });
    assert_eq!((meetings[0].len(), &meetings[0]), (2, &meetings[1]));
}

#[test]
fn a_timetable_costs_nothing_until_an_enemy_comes_near_its_ground() {
    let zigzag = (0..40).map(|corner| Step::to([100.0 * f64::from(corner), 50.0 * f64::from(corner % 2)]));
    let plan = Order::steps(zigzag.chain([Step::wait(Span::from_mins(7)), Step::return_home()])).repeat();
    let records = war().serving("red", ForceSpec::new(1, "patrol", 5).at([0.0, 0.0]).order(plan));
    let mut world = world(records.serving("blue", ForceSpec::new(2, "patrol", 5).at([3_900.0, 9_000.0])));
    work(&mut world, Tick::from_hours(1));
    assert_eq!(world.next_due(), None);

    let mut thorough = world.clone();
    thorough.look_thoroughly(true);
    let meetings = [world, thorough].map(|mut world| {
        world.submit(Command::order(2, Order::move_to([3_900.0, 240.0]))).unwrap();
        work(&mut world, Tick::from_hours(6));
        met(&mut world)
    });
    assert!(meetings[0].len() >= 2 && meetings[0] == meetings[1], "{meetings:?}");
}

/// Asserts that eight times the forces cost less than 14 times as much. The product of their numbers would cost 64.
fn assert_scales(what: &str, cost: impl Fn(u64) -> u64) {
    let [few, many] = [400, 3_200].map(cost);
    assert!(many < 14 * few, "{what}: {few}, and {many} for eight times the forces");
}

/// Enemies with radios, all within range: half hold, and half patrol.
fn pile(count: u64) -> World {
    let mut dice = Random::new(1, "pile", 0, 0);
    world((0..count).fold(war().with(square("edge", [0.0, 0.0], 140.0)), |records, id| {
        let force = match id % 2 {
            0 => ForceSpec::new(id, "garrison", 6).at([0; 2].map(|_| dice.below(140) as f64)),
            _ => ForceSpec::new(id, "patrol", 6).route("edge").offset_m(dice.below(560) as f64),
        };
        records.serving(if id < count / 2 { "red" } else { "blue" }, force.radio(true))
    }))
}

#[test]
fn a_pile_of_enemies_is_sorted_out_in_proportion_to_its_size() {
    assert_scales("budget", |count| {
        let mut world = pile(count);
        let work = work(&mut world, Tick::from_mins(25));
        assert_eq!(met(&mut world).len() as u64, count);
        work
    });
}

/// A job is one unit of budget whatever it does. A list of everyone near, or a copy of the fight, shows in bytes.
#[test]
fn no_call_or_flight_in_a_pile_lists_the_whole_pile() {
    for (what, from, to) in
        [("meetings", None, Tick::ZERO), ("rounds", Some(Tick::ZERO), Tick::from_mins(25))]
    {
        assert_scales(what, |count| {
            let mut world = pile(count);
            from.map(|from| work(&mut world, from));
            allocation_counter::measure(|| _ = work(&mut world, to)).bytes_total
        });
    }
}

#[test]
fn two_crowds_that_march_into_each_other_cost_in_proportion_to_their_size() {
    for depth in [1, 300] {
        assert_scales("budget", |count| {
            let mut dice = Random::new(1, "march", 0, 0);
            let mut world = world((0..count).fold(war(), |records, id| {
                let (polity, side) = [("red", -1.0), ("blue", 1.0)][id as usize % 2];
                records.serving(polity, walker(id, 6, side * (700 + dice.below(depth)) as f64, -side * 700.0))
            }));
            let work = work(&mut world, Tick::from_secs(900));
            assert!(met(&mut world).len() as u64 >= count / 2);
            work
        });
    }
}
