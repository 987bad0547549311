//! Profiles, parking and fleets.

use farfield::{fact::*, *};

use crate::story::*;

fn ship(id: u64, x: f64) -> ForceSpec {
    ForceSpec::new(id, "convoy", 100).at([x, 0.0]).speed(10.0).profile("standby")
}

fn sector(ships: impl IntoIterator<Item = ForceSpec>) -> Story {
    Story::new(ships.into_iter().collect::<Records>().with(ProfileSpec::standby("standby", 30_000.0)))
}

fn fly_to(x: f64) -> Command {
    Command::observe(PLAYER, [x, 0.0])
}

#[test]
fn standby_starts_physical_outside_the_budget_and_ignores_an_empty_stage() {
    let mut story = sector([ship(1, 0.0), ship(2, 90_000.0)]);
    assert_eq!((story.until(secs(60)).physical(), story.status().active_agents), (vec![1, 2], 0));
    assert_eq!(story.watch_from(0.0, 0.0).physical(), [1]);
    assert_eq!(story.then(Command::unobserve(PLAYER)).until(secs(600)).physical(), [1]);
    assert_eq!(story.status().parked, 1);
}

#[test]
fn the_standby_radius_is_a_sphere() {
    let mut story = sector([ship(1, 18_000.0)]);
    assert_eq!(story.then(Command::observe(PLAYER, [0.0, 24_000.0, 0.0])).physical(), [1]);
    assert_eq!(
        story.then(Command::observe(PLAYER, [0.0, 24_000.001, 0.0])).until(secs(2)).physical(),
        [0; 0]
    );
}

#[test]
fn a_parked_ship_resumes_with_the_time_that_it_had_left() {
    let mut story = sector([ship(1, 0.0).order(Order::move_to([2_000.0, 0.0]))]);
    story.send(Timer::once(1, "reload", Span::from_secs(100))).watch_from(0.0, 0.0).at(secs(40), fly_to(1e6));
    assert_eq!(
        (story.until(secs(1_000)).the(1).position(), story.the(1).is_parked()),
        (point(400.0, 0.0), true)
    );
    story
        .reload()
        .at(secs(1_500), Timer::once(1, "late", Span::from_secs(5)))
        .at(secs(2_000), fly_to(0.0))
        .until(secs(3_000));
    assert_eq!(
        (story.ticks::<TimerFired>(), story.ticks::<Arrived>()),
        (vec![secs(2_005), secs(2_060)], vec![secs(2_160)])
    );
}

#[test]
fn a_fleet_with_one_ship_near_a_player_stays_whole() {
    let mut story =
        sector([ship(1, 0.0).fleet("armada"), ship(2, 500_000.0).fleet("armada"), ship(3, 500_000.0)]);
    story.send(Timer::once("armada", "think", Span::from_secs(100))).watch_from(0.0, 0.0);
    assert_eq!(story.physical(), [1, 2]);
    let status = story.at(secs(10), fly_to(250_000.0)).status();
    assert_eq!((status.parked, status.parked_in_fleets), (3, 2));
    assert_eq!(story.at(secs(510), fly_to(500_000.0)).physical(), [1, 2, 3]);
    assert_eq!(story.until(secs(900)).ticks::<TimerFired>(), [secs(600)]);
}

#[test]
fn a_fleet_jumps_in_formation() {
    let mut story = sector([ship(1, 100.0).fleet("armada"), ship(2, 350.0).fleet("armada")]);
    story.then(Place::new("armada", [0.0, 9_000.0]).location("beyond"));
    assert_eq!([1, 2].map(|id| story.the(id).position()), [point(0.0, 9_000.0), point(250.0, 9_000.0)]);
    assert_eq!(story.the(2).address().location, "beyond".into());
}

#[test]
fn clearing_a_region_leaks_nothing() {
    let mut story = sector([ship(9, 0.0).location("elsewhere")]);
    let ships = (1..4).map(|id| {
        ship(id, 1e5 * id as f64).fleet(77).order(Order::move_to([0.0, 0.0])).cargo("ore", 5).data([1])
    });
    story.watch_from(0.0, 0.0).then(Command::define(ships.collect())).then(Timer::every(
        1,
        "think",
        Span(500),
    ));
    assert_eq!(story.then(Timer::every(77, "plan", Span(500))).until(secs(9)).status().parked, 4);

    story.then(Command::standby_clear(Some(Id::DEFAULT_LOCATION.into()))).until(secs(60));
    assert_eq!((story.physical(), story.status().parked), (vec![1, 2, 3], 1));
    for id in [1, 2, 3, 77, 9] {
        story.then(Command::remove(id));
    }
    let families: Vec<_> = story.until(secs(600)).families().map(save::Family::name).collect();
    assert_eq!(
        families,
        ["presence.observer", "presence.profile", "presence.stage", "world.name", "world.retired"]
    );
    assert_eq!((story.status().parked, story.status().physical, story.next_due()), (0, 0, None));
}

#[test]
fn a_cleared_ship_parks_again_once_it_is_given_its_profile() {
    let mut story = sector([ship(1, 90_000.0)]);
    story
        .watch_from(0.0, 0.0)
        .then(Command::standby_clear(None))
        .at(secs(61), Update::new(1).profile("standby"))
        .until(secs(90));
    assert_eq!(story.ticks::<Dematerialised>(), [secs(0), secs(62)]);
}

#[test]
fn a_fleet_that_is_wanted_again_brings_on_the_member_that_joined_it_meanwhile() {
    let mut story =
        Story::new(Records::new().with(garrison(1, 4, 0.0).fleet("pair")).with(garrison(2, 4, 50_000.0)));
    story.watch_from(0.0, 0.0).at(secs(2), fly_to(2_000.0)).at(secs(4), Update::new(2).fleet("pair"));
    assert_eq!(story.until(secs(9)).physical(), [1]);
    assert_eq!(story.at(secs(10), fly_to(800.0)).physical(), [1, 2]);
}

#[test]
fn a_waiting_member_of_a_fleet_is_reached_from_outside_its_own_spawn_band() {
    let records = Records::new()
        .with(ProfileSpec::new("wide").spawn_m(500.0))
        .with(RouteSpec::new("walk", [[200.0, 0.0], [10.0, 0.0]]))
        .with(garrison(1, 4, 0.0).profile("wide").fleet("pair"))
        .with(ForceSpec::new(2, "patrol", 4).at([0.0, 0.0]).fleet("pair"));
    let mut story = Story::with(Settings::default().agent_budget(0).bands(0.0, 900.0), records);
    story.then(Observe::following(PLAYER, "walk", 5.0)).until(secs(60));
    assert_eq!(story.ticks::<Eliminated>(), [secs(30)]);
}
