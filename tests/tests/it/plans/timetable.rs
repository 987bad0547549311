//! A repeating plan as a formula, against the same plan run by jobs.

use farfield::{fact::*, mechanic::Random, *};

use super::{IT, alone, wait, walker};
use crate::story::*;

fn town() -> scenario::Scenario {
    scenario::Scenario::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/town.toml")).unwrap()
}

#[test]
fn a_year_of_the_town_takes_no_more_work_than_a_day() {
    let work = |days| {
        let mut world = town().world().unwrap();
        let progress = world.advance(Tick::from_days(days) + Span::from_mins(65), Budget::jobs(1 << 40));
        // At five past six the baker has walked 420 m of his 840.
        assert_eq!(world.force("baker").unwrap().position(), point(-420.0, 0.0));
        (1 << 40) - progress.unspent
    };
    assert_eq!(work(365), work(1));
}

#[test]
fn the_town_has_its_flour_and_its_thief() {
    let mut story = Story { world: town().world().unwrap(), facts: Vec::new() };
    story.until(Tick::from_days(1));
    let labels: Vec<_> = story.each::<PlanDone>().into_iter().filter_map(|it| it.2.label).collect();
    assert_eq!((labels, story.rejections()), (vec!["arrest".to_owned(), "flour".into()], vec![]));
    assert_eq!(story.settlement("market").unwrap().stock().get("flour"), 100);
    assert_eq!(story.forces().filter(|force| force.keeps_timetable()).count(), 2_000);
    assert_eq!(story.family("ff_plan.steps").unwrap().records(), 4);
    assert_eq!(story.the("watch").route(), Some("beat".into()));
}

#[test]
fn a_physical_force_is_told_of_each_step_of_its_timetable() {
    let order = Order::steps([Step::to([30.0, 0.0]), wait(10), Step::return_home()]).repeat();
    let mut story = alone(walker(IT, [0.0, 0.0]).order(order));
    let mut unseen = story.clone();
    story.at(secs(75), Command::pin(IT, "quest")).until(secs(141));
    assert_eq!(story.last::<Materialised>().remaining_route, [point(30.0, 0.0)]);
    let told: Vec<_> =
        story.each::<StepBegan>().into_iter().map(|it| (it.0, it.2.index, it.2.duty)).collect();
    assert_eq!(
        told,
        [(secs(100), 1, Duty::Hold), (secs(110), 2, Duty::Return), (secs(140), 0, Duty::MoveTo)]
    );
    assert_eq!(story.world_checksum(), unseen.until(secs(141)).world_checksum());
}

fn random_step(random: &mut Random) -> Step {
    let to = [0; 2].map(|_| random.range(-400_000, 400_000) as f64 / 1000.0);
    match random.below(9) {
        0 => Step::wait(Span(random.below(200_000))),
        1 => Step::wait_until(random.below(24) as u8, 30),
        2 => Step::route("square").laps(1 + random.below(2) as u32),
        3 => Step::route("square").lasting(Span(random.below(900_000))),
        4 => Step::route("lane"),
        5 => Step::to(to).by_road(),
        6 => Step::to(to).speed(0.3 + random.below(9_000) as f64 / 1000.0),
        _ => Step::to(to),
    }
}

/// A force that announces is never rolled up.
#[test]
fn a_timetable_is_where_the_same_plan_run_by_jobs_is_whatever_disturbs_it() {
    let mut rolled = 0;
    for seed in 0..150 {
        let random = &mut Random::new(seed, "timetable", 0, 0);
        let mut steps: Vec<_> = (0..1 + random.below(4)).map(|_| random_step(random)).collect();
        steps.extend(random.chance(1, 2).then(Step::return_home));
        let order =
            if random.chance(1, 3) { Order::steps(steps).times(9) } else { Order::steps(steps).repeat() };
        let road = Road::two_way([[-500.0, 9.0], [0.0, 70.0], [500.0, -30.0]].map(Point::from).to_vec());
        let twin =
            |id, announce| walker(id, [3.0, -7.0]).speed(2.345).announce(announce).order(order.clone());
        let records = Records::new()
            .with(square_loop("square"))
            .with(RouteSpec::new("lane", [[9.0, 9.0], [90.0, -50.0], [-70.0, -80.0]]))
            .with(RoadsSpec::new(RoadNetwork::new([road]).unwrap()))
            .with(twin(IT, false))
            .with(twin("twin", true));
        let mut story = Story::with(Settings::default().clock((3, 17), Span(1_000_003)), records);
        for _ in 0..60 {
            let (tick, roll) = (story.now() + Span(1 + random.below(700_000)), random.below(30));
            // Half of the commands fall on the tick on which a step ends.
            let tick = story.next_due().filter(|_| random.chance(1, 2)).unwrap_or(tick);
            for id in [IT, "twin"] {
                let command: Command = match roll {
                    0 => Update::new(id).speed(1.0 + (tick.0 % 4_000) as f64 / 1000.0).into(),
                    1 => Place::new(id, [(tick.0 % 300) as f64, 0.0]).into(),
                    2 => Update::new(id).home([0.0, (tick.0 % 300) as f64]).into(),
                    _ => continue,
                };
                story.send(command.at(tick));
            }
            story.until(tick);
            let [formula, jobs] = [IT, "twin"].map(|id| story.the(id)).map(|it| {
                let way = (it.remaining_route(), it.route(), it.travel_speed(), it.goes_by_road());
                (it.position(), it.heading(), it.duty(), it.step(), way, it.plan_ends())
            });
            assert_eq!(formula, jobs, "seed {seed} at {tick}: {order:?}");
            rolled += u32::from(story.the(IT).keeps_timetable());
            let near = story.forces_near(story.the(IT).address(), formula.0, Millimetres(0));
            assert_eq!(near.len(), 2, "seed {seed}: the ground index has lost it at {tick}");
        }
    }
    assert!(rolled > 3_000, "{rolled}");
}

#[test]
fn a_straight_has_a_force_where_its_course_does() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/living-island.toml");
    let (mut world, mut corners) = (scenario::Scenario::open(file).unwrap().world().unwrap(), 0);
    world.advance(Tick::from_mins(25), Budget::UNLIMITED);
    for force in world.forces() {
        let mut from = world.now();
        for _ in 0..40 {
            let straight = force.straight_at(from);
            let until = straight.until().unwrap_or(from + Span::from_days(3));
            for tick in [from, Tick(from.0.midpoint(until.0)), until] {
                assert_eq!(straight.position_at(tick), force.position_at(tick), "{force:?} at {tick}");
            }
            (from, corners) = (until.next(), corners + usize::from(straight.until().is_some()));
        }
    }
    assert!(corners > 2_000);
}
