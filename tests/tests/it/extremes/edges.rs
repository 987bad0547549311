//! Empty, far, still and crowded worlds, with the answers that the rules give.

use farfield::{fact::*, *};

use super::{list, read, run};
use crate::story::{Story, garrison, point};

const LAST: &str = "281474976710655ms";

#[test]
fn an_empty_world_reaches_the_last_tick_for_nothing_and_stops_there() {
    let mut story = run(&format!("until = {LAST:?}"));
    assert_eq!((story.now(), story.next_due(), story.jobs_run()), (Tick::MAX, None, 0));
    story.world.advance(Tick(u64::MAX), Budget::jobs(1));
    story.world.advance_by(Span(u64::MAX), Budget::jobs(1));
    story.world.run_commands(Budget::jobs(1));
    assert_eq!((story.now(), story.horizon()), (Tick::MAX, Some(Tick::MAX)));
    assert_eq!(story.world.submit(Command::restage()), Err(SubmitError::PastLastTick));
}

#[test]
fn the_fastest_force_crosses_the_world_from_corner_to_corner() {
    let story = run(&format!(
        r#"until = {LAST:?}
        force = [{{ id = 1, kind = "convoy", strength = 4294967295, at = [-1e9, -1e9, -1e9], to = [1e9, 1e9, 1e9], speed = 1e6 }}]
        observer = [{{ id = "player", at = [1e9, 1e9] }}]
        settings.agent_budget = 4294967295"#
    ));
    // 2√3 × 10¹² mm at 10⁶ mm a tick.
    assert_eq!(story.ticks::<Arrived>(), [Tick(3_464_102)]);
    assert_eq!(story.the(1).position().mm(), [Point::LIMIT_MM; 3]);
    assert_eq!((story.ticks::<Materialised>(), story.the(1).agents()), (vec![Tick(3_466_000)], u32::MAX));
}

#[test]
fn a_journey_that_outlasts_time_goes_on_to_the_last_tick() {
    let story = run(&format!(
        r#"until = {LAST:?}
        force = [{{ id = 1, kind = "patrol", strength = 1, at = [-1e9, 0], to = [1e9, 0], speed = 0.001 }}]"#
    ));
    assert_eq!(story.the(1).position().mm(), [-Point::LIMIT_MM + (Tick::MAX.0 / 1_000) as i64, 0, 0]);
    assert!(story.ticks::<Arrived>().is_empty());
}

#[test]
fn at_speed_zero_nothing_moves_and_time_costs_nothing() {
    let story = run(&format!(
        r#"until = {LAST:?}
        force = [
            {{ id = 2, kind = "patrol", strength = 1, at = [5, 5], to = [6, 5], speed = 0 }},
            {{ id = 3, kind = "patrol", strength = 1, route = "ring", speed = 0, announce = true }},
        ]
        route = [{{ id = "ring", points = [[0, 0], [9, 0]], loop = true }}]
        observer = [{{ id = "player", route = "ring", speed = 0 }}]"#
    ));
    assert_eq!([story.the(2).position(), story.the(3).position()], [point(5.0, 5.0), point(0.0, 0.0)]);
    assert!(story.ticks::<Arrived>().is_empty() && story.ticks::<WaypointReached>().is_empty());
}

#[test]
fn a_million_commands_run_in_one_tick() {
    let mut world = Story::new(Records::new().with(garrison(1, 1, 0.0))).world;
    let reinforce = Command::reinforce(1, 1);
    (0..1_000_000).for_each(|_| assert_eq!(world.submit(reinforce.clone()), Ok(Tick::ZERO)));
    assert_eq!(world.advance(Tick::ZERO, Budget::UNLIMITED).jobs, 1_000_001);
    assert_eq!((world.force(1).unwrap().strength(), world.undrained_facts()), (1_000_001, 1_000_001));
}

#[test]
fn ten_thousand_observers_see_what_is_near_them_whether_spread_or_on_one_spot() {
    let forces =
        list(100, |n| format!(r#"{{ id = {n}, kind = "garrison", strength = 1, at = [{}, 0] }}"#, n * 500));
    for (apart, physical) in [(0, 2), (2, 42), (2_000, 75)] {
        let observers = list(10_000, |n| format!("{{ id = {n}, at = [{}, 0] }}", n * apart));
        let story = run(&format!(
            "until = \"1y\"\nsettings.agent_budget = 100\nforce = {forces}\nobserver = {observers}"
        ));
        assert_eq!(story.status().physical, physical, "{apart} m apart");
    }
}

#[test]
fn a_force_of_strength_zero_is_refused_and_a_count_of_zero_changes_nothing() {
    let force =
        |strength| format!(r#"force = [{{ id = 1, kind = "patrol", strength = {strength}, at = [0, 0] }}]"#);
    assert!(read(&force(0)).unwrap_err().to_string().contains("strength"));
    let mut story = run(&force(1));
    story
        .then(Command::casualties(1, 0))
        .then(Command::reinforce(1, 0))
        .then(Command::reinforce(1, u32::MAX));
    assert_eq!((story.the(1).strength(), story.rejections()), (1, vec!["no_capacity".into()]));
}

#[test]
fn large_fleets_take_memory_in_step_with_their_size() {
    const SHIPS: u64 = 2_000;
    let ships =
        (0..SHIPS).fold(Records::new(), |all, id| all.with(garrison(id, 1, 0.0).fleet(SHIPS + id % 2)));
    let mut story = Story::with(Settings::default().set("max_forces", SHIPS), Records::new());
    let mut peak = |command: Command| {
        story.send(command);
        let used = allocation_counter::measure(|| _ = story.world.run_commands(Budget::UNLIMITED));
        story.until(story.now());
        assert!(used.bytes_max < 1_500 * SHIPS, "{} bytes", used.bytes_max);
    };
    // One too many, so that the whole batch is undone.
    peak(Command::define(ships.clone().with(garrison(SHIPS + 9, 1, 0.0))));
    peak(Command::define(ships));
    peak(Update::new(SHIPS).fleet("navy").into());
    peak(Command::remove(SHIPS + 1));
    assert_eq!(story.rejections().len(), 1);
    let evens: Vec<_> = (0..SHIPS).step_by(2).map(Id).collect();
    assert_eq!(
        (story.fleet("navy"), story.fleet(SHIPS), story.fleet(SHIPS + 1)),
        (&evens[..], &[][..], &[][..])
    );
}
