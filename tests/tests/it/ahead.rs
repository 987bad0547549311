//! Presence that sees ahead: look-ahead, classes, areas and the two caps.

use farfield::{fact::*, *};

use crate::story::*;

/// When a garrison at x = 5,000 m materialises for an observer that the host flies toward it at 70 m/s.
fn spawned_for_a_flyer(settings: Settings, start_m: f64) -> Tick {
    let mut story = Story::with(settings, Records::new().with(garrison(1, 6, 5_000.0)));
    for tenth in 0..750_u32 {
        let at = [start_m + 7.0 * f64::from(tenth), 0.0];
        story.world.submit(Observe::at(PLAYER, at).velocity([70.0, 0.0])).unwrap();
        story.world.advance(Tick(u64::from(tenth) * 100 + 99), Budget::UNLIMITED);
    }
    story.until(secs(75)).ticks::<Materialised>()[0]
}

#[test]
fn case_9_a_garrison_is_ready_before_a_flyer_can_see_it() {
    for start_m in [0.0, 35.0, 70.0, 105.0] {
        let in_sight = Tick(((4_700.0 - start_m) / 70.0 * 1000.0) as u64);
        let warning = |settings| in_sight - spawned_for_a_flyer(settings, start_m);
        assert!(warning(Settings::default()) < Span::from_secs(5), "a velocity alone must change nothing");
        assert!(warning(Settings::default().spawn_time(Span::from_secs(5))) >= Span::from_secs(5));
        // The promise does not lean on the gap between the spawn band and sight.
        let tight = Settings::default().bands(300.0, 900.0).spawn_time(Span::from_secs(5));
        assert!(warning(tight) >= Span::from_secs(5));
    }
}

#[test]
fn an_observer_on_a_route_is_foreseen_round_its_corners() {
    let records = Records::new()
        .with(RouteSpec::new("dog-leg", [[0.0, 0.0], [1_000.0, 0.0], [1_000.0, 3_000.0]]))
        .with(ForceSpec::new(1, "garrison", 4).at([1_000.0, 1_500.0]))
        .with(garrison(2, 4, 2_000.0));
    let mut story = Story::with(Settings::default().spawn_time(Span::from_secs(18)), records);
    story.then(Observe::following(PLAYER, "dog-leg", 100.0));
    // Twenty seconds on it is at [1000, 1000], which is 500 m from the first and 1,414 m from the second.
    assert_eq!(story.physical(), [1]);
    assert!(!story.last::<Materialised>().late);
    assert!(story.verdict(1).unwrap().nearest.unwrap().ahead);
}

#[test]
fn case_10_only_air_defence_wakes_for_a_jet() {
    let mut records = Records::new()
        .with(ClassSpec::new("aircraft").spawn_m(4_000.0).despawn_m(4_500.0).opt_in(true))
        .with(ProfileSpec::new("air-defence").reacts_to("aircraft"))
        .with(RouteSpec::new("run", [[0.0, 0.0], [60_000.0, 0.0]]));
    for id in 0..20 {
        let site = garrison(id, 4, 10_000.0 + 2_000.0 * id as f64);
        records.push(if id % 5 == 0 { site.profile("air-defence") } else { site });
    }
    let mut story = Story::new(records);
    story.then(Observe::following("jet", "run", 250.0).class("aircraft")).until(secs(300));
    let flips =
        |each: Vec<(Tick, Id)>| each.into_iter().map(|(tick, id)| (id.0, tick.0 / 1000)).collect::<Vec<_>>();
    // It is 4 km short of each after 24 s, 64 s and so on, and over 4.5 km past it 36 s later.
    let on = flips(story.each::<Materialised>().into_iter().map(|(tick, id, _)| (tick, id)).collect());
    let off = flips(story.each::<Dematerialised>().into_iter().map(|(tick, id, _)| (tick, id)).collect());
    assert_eq!(on, [(0, 24), (5, 64), (10, 104), (15, 144)]);
    assert_eq!(off, [(0, 60), (5, 100), (10, 140), (15, 180)]);

    // To an observer on foot, air defence is a garrison like any other.
    story.watch_from(10_000.0, 700.0);
    assert_eq!(story.physical(), [0; 0]);
    story.watch_from(10_000.0, 600.0);
    assert_eq!(story.physical(), [0]);
}

#[test]
fn an_observer_keeps_its_class_and_an_unknown_one_is_refused() {
    let records =
        Records::new().with(ClassSpec::new("vehicle").spawn_m(1_200.0)).with(garrison(1, 4, 5_000.0));
    let mut story = Story::new(records);
    story.then(Observe::at(PLAYER, [0.0, 0.0]).class("vehicle")).reload().watch_from(3_800.0, 0.0);
    assert_eq!(story.physical(), [1]);
    story.then(Observe::at(PLAYER, [0.0, 0.0]).class("boat"));
    story.then(Command::define(Records::new().with(ProfileSpec::new("coastal").reacts_to("boat"))));
    assert_eq!(story.rejections().len(), 2);
    assert!(story.each::<Rejected>().iter().all(|(.., rejected)| rejected.message.contains("\"boat\"")));
    assert!(story.world.submit(Observe::at(PLAYER, [0.0, 0.0]).velocity([f64::NAN, 0.0])).is_err());
}

#[test]
fn case_11_a_pinned_area_wakes_its_forces_within_the_budget() {
    let inside = (1..=4).map(|id| garrison(id, 20, 9_900.0 + 100.0 * id as f64));
    let mut story = Story::new(inside.chain([garrison(5, 1, 10_300.001), garrison(6, 1, 9_600.0)]).collect());
    story.watch_from(0.0, 0.0).at(Tick(5_500), PinArea::new("raid", [10_000.0, 0.0], 300.0));
    assert_eq!(story.physical(), [1, 2, 3]);
    assert_eq!(story.ticks::<Materialised>(), [Tick(5_500); 3]);
    assert!(story.the(4).is_waiting() && !story.the(5).is_waiting());
    assert_eq!(story.verdict(1).unwrap().to_string(), "physical: pinned by the area \"raid\"");

    story.reload().then(PinArea::new("raid", [10_000.0, 0.0], 300.0));
    assert_eq!(story.each::<AreaPinned>().len(), 1);
    story.at(secs(60), Command::unpin_area("raid")).until(secs(120));
    assert_eq!((story.physical(), story.status().waiting), (vec![], 0));
    assert_eq!(story.each::<Materialised>().len(), 3);
    assert_eq!(story.then(Command::unpin_area("raid")).rejections(), ["not_pinned"]);
}

#[test]
fn a_cap_on_spawns_spreads_them_and_changes_nobodys_turn() {
    let records = (1..=9).map(|id| garrison(id, 8, 500.0 - 10.0 * id as f64)).collect();
    let mut story = Story::with(Settings::default().spawns_per_review(3), records);
    story.watch_from(0.0, 0.0).until(secs(10));
    let spawns: Vec<_> = story.each::<Materialised>().iter().map(|(tick, id, _)| (tick.0, id.0)).collect();
    assert_eq!(spawns, [(0, 7), (0, 8), (0, 9), (2_000, 4), (2_000, 5), (2_000, 6), (4_000, 3)]);
    let refused: Vec<_> = story.each::<SpawnRefused>().iter().map(|(tick, id, _)| (tick.0, id.0)).collect();
    assert_eq!(refused, [(0, 1), (0, 2)]);
}

#[test]
fn a_large_force_shows_some_agents_and_keeps_the_rest() {
    let mut story =
        Story::with(Settings::default().agents_per_force(25), Records::new().with(garrison(1, 400, 0.0)));
    story.watch_from(0.0, 500.0);
    let spawn = story.last::<Materialised>();
    assert_eq!((spawn.strength, spawn.reserve, story.status().active_agents), (25, 375, 25));
    story.then(Command::casualties(1, 10)).reload();
    assert_eq!((story.the(1).strength(), story.status().active_agents), (390, 25));
    story.then(Command::set(Settings::default().agents_per_force(40)));
    assert_eq!(story.status().active_agents, 40);
    story.then(Command::casualties(1, 383));
    assert_eq!(story.status().active_agents, 7);
}
