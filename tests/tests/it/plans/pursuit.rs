//! Following and chasing, against a search of every tick.

use farfield::{fact::*, mechanic::Random, *};

use super::{IT, wait, walker};
use crate::story::*;

const ZIGZAG: [[f64; 2]; 5] = [[0.0, 0.0], [700.0, 0.0], [700.0, 500.0], [100.0, 500.0], [100.0, 3_000.0]];

/// A leader at 1 m/s with a chain behind it, in an order of ids that their names scatter.
fn chain(length: u64, order: Order) -> Story {
    let name = |place| if place == 0 { IT.into() } else { format!("follower-{place}") };
    let follower = |place| {
        walker(&name(place), [0.0, 0.0])
            .speed(3.0)
            .order(Order::steps([Step::follow(name(place - 1)).gap_m(10.0)]))
    };
    let mut records = Records::new().with(square_loop("square")).with(walker(IT, [0.0, 0.0]).order(order));
    records.extend((1..=length).map(follower));
    Story::new(records)
}

/// Each follower is where the leader was when it was so much less far along `way`, to 2 cm for each gap.
#[track_caller]
fn keeps_its_gaps(story: &Story, way: &Path, leader_mm: u64, length: u64) {
    for place in 1..=length {
        let expected = way.at(Millimetres(leader_mm.saturating_sub(place * 10_000)));
        let off = story.the(&format!("follower-{place}")[..]).position().ground_distance(expected);
        assert!(off.0 <= 20 * place, "follower {place} is {} m off at {}", off.metres(), story.now());
    }
}

#[test]
fn a_chain_of_fifty_keeps_its_gaps_round_corners() {
    let way = Path::new(&ZIGZAG.map(Point::from), false).unwrap();
    let mut story = chain(50, Order::steps(ZIGZAG.map(Step::to)));
    for second in (0..5_000).step_by(97) {
        keeps_its_gaps(story.until(secs(second)), &way, (second * 1_000).min(way.length().0), 50);
        story.reload();
    }
}

#[test]
fn followers_cost_nothing_while_their_leader_keeps_to_its_loop() {
    let mut story = chain(5, Order::patrol("square"));
    let (jobs, way) = (story.until(secs(999)).jobs_run(), story.route("square").unwrap().path);
    keeps_its_gaps(story.until(Tick::from_days(365)), &way, Tick::from_days(365).0, 5);
    assert_eq!(story.jobs_run(), jobs);
    // It turns off, and they come by the point at which it did.
    let (turns, now) = (story.the(IT).position(), story.now());
    story.at(now + Span(1), Command::order(IT, Order::move_to(turns.shifted([0, 0, -900_000]))));
    let off = story.until(now + Span::from_secs(50)).the("follower-5").position().ground_distance(turns);
    assert!(off.0 < 100, "{off:?}");
}

#[test]
fn a_follower_closes_up_as_fast_as_it_can_and_a_slow_one_keeps_to_the_way() {
    let follower = |id, speed| walker(id, [-230.0, 0.0]).speed(speed).order(Order::steps([Step::follow(IT)]));
    let leader = walker(IT, [0.0, 0.0]).order(Order::steps(ZIGZAG.map(Step::to)));
    let mut story =
        Story::new(Records::new().with(leader).with(follower("fast", 3.0)).with(follower("slow", 0.5)));
    assert_eq!(story.until(secs(50)).the("fast").position(), point(-80.0, 0.0));
    assert_eq!(story.until(secs(500)).the("fast").position(), point(470.0, 0.0));
    assert!(story.until(secs(2_460)).the("slow").position().ground_distance([700.0, 300.0]).0 < 10);
    assert!(story.until(secs(20_000)).the("slow").position().ground_distance([100.0, 2_970.0]).0 < 20);
}

#[test]
fn a_ring_of_followers_is_rejected() {
    let mut story = chain(3, Order::hold());
    story.then(Command::order(IT, Order::steps([Step::follow("follower-3")]))).until(secs(1));
    assert_eq!(story.rejections(), ["ring"]);
    story.then(Command::order(IT, Order::steps([wait(1), Step::follow("follower-3")]))).until(secs(9));
    assert_eq!(story.failure(), (1, "ring".into()));
}

#[test]
fn a_chase_ends_on_the_first_tick_on_which_it_could() {
    for seed in 0..60 {
        let random = &mut Random::new(seed, "chase", 0, 0);
        let mut spot = || [0; 2].map(|_| random.range(-900, 900) as f64);
        let (start, route) = (spot(), RouteSpec::new("way", [spot(), spot(), spot(), spot()]));
        let [ours, theirs] = [0; 2].map(|_| 4_000 + random.below(20_000));
        let records = Records::new()
            .with(if seed % 2 == 0 { route.looped() } else { route })
            .with(ForceSpec::new("thief", "patrol", 1).route("way").speed(theirs as f64 / 1000.0))
            .with(
                walker(IT, start)
                    .speed(ours as f64 / 1000.0)
                    .order(Order::steps([Step::chase("thief").within_m(8.0)])),
            );
        let mut story = Story::new(records);
        let thief = story.until(Tick(0)).the("thief");
        let first = (0..).find(|&tick| {
            thief.position_at(Tick(tick)).ground_distance(start).0 <= 8_000 + ours * tick / 1000
        });
        let (first, jobs) = (first.unwrap(), story.jobs_run());
        // A thief that comes to the end of its way makes the chaser aim again, from a point that is rounded.
        let late = story.until(secs(9_999)).ticks::<PlanDone>()[0].0.checked_sub(first);
        let aimed_again = story.ticks::<Arrived>().iter().any(|tick| tick.0 < first);
        assert!(late.is_some_and(|late| late <= aimed_again.into()), "seed {seed}: {late:?}");
        assert!(story.jobs_run() - jobs <= 4, "seed {seed}");
    }
}

#[test]
fn a_chaser_aims_again_when_its_quarry_turns() {
    let thief = walker("thief", [100.0, 0.0]).order(Order::move_to([9_000.0, 0.0]));
    let chaser = walker(IT, [0.0, 0.0]).speed(2.0).order(Order::steps([Step::chase("thief").within_m(10.0)]));
    let mut story = Story::new(Records::new().with(thief).with(chaser));
    // They are 70 m apart when it turns about, and close at 3 m/s.
    story.at(secs(30), Command::order("thief", Order::move_to([-9_000.0, 0.0])));
    assert_eq!(story.until(secs(999)).ticks::<PlanDone>(), [secs(50)]);
}

#[test]
fn two_that_chase_each_other_meet_after_few_jobs() {
    let chaser = |id, x, quarry| walker(id, [x, 0.0]).order(Order::steps([Step::chase(quarry)]));
    let mut story = Story::new(Records::new().with(chaser("a", 0.0, "b")).with(chaser("b", 100_050.0, "a")));
    assert_eq!(story.until(Tick::from_days(9)).ticks::<PlanDone>(), [secs(50_000); 2]);
    assert!(story.jobs_run() < 1_000, "{}", story.jobs_run());
}

#[test]
fn two_that_cannot_move_chase_each_other_at_no_cost() {
    let chaser = |id, x, quarry| walker(id, [x, 0.0]).speed(0.0).order(Order::steps([Step::chase(quarry)]));
    let mut story = Story::new(Records::new().with(chaser("a", 0.0, "b")).with(chaser("b", 1_000.0, "a")));
    assert!(story.until(Tick::from_days(1)).jobs_run() < 10, "{}", story.jobs_run());
}

#[test]
fn a_chase_that_is_repeated_of_one_who_is_caught_takes_no_time() {
    let chaser = walker(IT, [0.0, 0.0]).speed(1.4).order(Order::steps([Step::chase("thief")]).repeat());
    let mut story = Story::new(Records::new().with(walker("thief", [300.0, 410.0])).with(chaser));
    assert_eq!(story.until(secs(400)).failure(), (0, "no_time".into()));
}

#[test]
fn a_follower_that_is_lapped_keeps_to_the_way_and_keeps_a_short_trail() {
    let rounds =
        Order::steps([Step::to([900.0, 0.0]), Step::to([900.0, 900.0]), Step::return_home()]).repeat();
    let follower = walker("slow", [0.0, 0.0]).speed(0.2).order(Order::steps([Step::follow(IT)]));
    let mut story = Story::new(Records::new().with(walker(IT, [0.0, 0.0]).order(rounds)).with(follower));
    for day in 1..30 {
        let [x, _, z] = story.until(Tick::from_days(day)).the("slow").position().mm();
        assert!([z, x - 900_000, x - z].iter().any(|off| off.abs() < 50), "day {day}: {x}, {z}");
        assert!(story.the("slow").remaining_route().len() < 80);
    }
}

#[test]
fn a_chase_that_cannot_succeed_costs_nothing() {
    let thief = ForceSpec::new("thief", "convoy", 1).route("square");
    let chaser = walker(IT, [-900.0, 0.0]).speed(0.0).order(Order::steps([Step::chase("thief")]));
    let mut story = Story::new(Records::new().with(square_loop("square")).with(thief).with(chaser));
    assert!(story.until(Tick::from_days(365)).jobs_run() < 10, "{}", story.jobs_run());
    assert_eq!(story.the(IT).step(), Some(0));
}
