//! Every rule of presence has its direct answer, with the numbers.

use farfield::*;

use crate::story::*;

fn why(story: &Story, force: impl Into<Id>) -> String {
    story.verdict(force).unwrap().to_string()
}

#[test]
fn a_refusal_names_what_is_needed_and_who_holds_it() {
    let records = Records::new()
        .with(ForceSpec::new("fort", "garrison", 40).at([100.0, 0.0]))
        .with(garrison(2, 15, 200.0))
        .with(garrison(3, 12, 300.0))
        .with(garrison(4, 2, 5_000.0));
    let mut story = Story::new(records);
    story.watch_from(0.0, 0.0);
    assert_eq!(why(&story, 3), r#"dormant: needs 12 agents, 5 are free; held by "fort" (40), 2 (15)"#);
    story
        .then(Command::pin(3, "mission"))
        .then(Command::order(4, Order::hold()))
        .then(Place::new(4, [10.0, 0.0]));
    story.until(secs(2));
    assert!(
        why(&story, 4).starts_with("dormant: needs 2 agents, 5 are free, but 3 is pinned and waits first")
    );
    story.then(Command::casualties("fort", 40));
    assert_eq!(why(&story, "fort"), "eliminated");
    assert!(why(&story, 3).starts_with("dormant: the review at 4s will take it up"));
    assert_eq!(why(story.until(secs(4)), 3), r#"physical: pinned by "mission""#);
}

#[test]
fn bands_dwell_and_the_hosts_word_are_told_apart() {
    let mut story = Story::new(Records::new().with(garrison(1, 4, 0.0)));
    assert_eq!(why(story.until(secs(0)), 1), "dormant: no observer that it reacts to is in its location");
    let beyond = r#"dormant: observer "player" is 700 m away, beyond the spawn band of 600 m"#;
    assert_eq!(why(story.watch_from(0.0, 700.0), 1), beyond);
    story.at(secs(10), Command::observe(PLAYER, [0.0, 500.0])).watch_from(0.0, 800.0);
    assert_eq!(
        why(&story, 1),
        r#"physical: observer "player" is 800 m away, within the despawn band of 900 m"#
    );
    assert!(why(story.watch_from(0.0, 2_000.0), 1).starts_with("physical: its dwell lasts until 40s; "));
    story.then(Report::new(1).in_combat(true)).until(secs(60));
    assert_eq!(why(&story, 1), "physical: the host says that it is in combat");
}

#[test]
fn an_explanation_says_where_a_record_is_and_what_comes_next() {
    let mut story = Story::new(Records::new().with(ForceSpec::new("scouts", "patrol", 4).at([0.0, 0.0])));
    story.at(secs(10), Command::order("scouts", Order::move_to([140.0, 0.0])));
    story.send(Command::casualties("scouts", 1).at(secs(90))).until(secs(60));
    let before = story.checksum();
    assert_eq!(
        story.explain("scouts").unwrap().to_string().lines().collect::<Vec<_>>(),
        [
            r#"force "scouts" at 1m"#,
            "  where     [70, 0, 0]",
            "  doing     moves to [140, 0, 0], at 1.4 m/s",
            "  presence  dormant: no observer that it reacts to is in its location",
            "  next      1m30s: casualties command",
            "  next      1m50s: force job, arrive",
            "  because   w2 at 10s: ordered",
        ]
    );
    assert_eq!((story.checksum(), story.explain("nobody")), (before, None));
}

#[test]
fn logs_and_rejections_have_names_even_for_a_host_that_keeps_ids() {
    let mut world = World::new(1, Settings::default()).unwrap();
    let (mill, carts) = (String::from("mill"), Id::named("carts"));
    let records = Records::new()
        .with(SettlementSpec::new(&mill, [0.0, 0.0]).stock("grain", 9))
        .with(ForceSpec::new("carts", "caravan", 2).at(&mill));
    world.submit(records).unwrap();
    world.submit(Transfer::new(Id::from(&mill), carts).goods("grain", 4)).unwrap();
    world.submit(Report::new(carts).in_combat(true)).unwrap();
    world.submit(Command::casualties(Id(1 << 63), 1)).unwrap();
    world.advance(Tick::ZERO, Budget::UNLIMITED);
    let log: Vec<_> = world.drain_facts().iter().map(|fact| world.show(fact)).collect();
    assert_eq!(log[1], r#"w2 at 0s: transferred "mill" {to: carts, goods: {grain: 4}, people: 0, who: []}"#);
    assert_eq!(log[2], r#"p1 at 0s: rejected "carts" (dormant): force "carts" is dormant"#);
    assert!(log[3].contains("force 9223372036854775808 "), "{}", log[3]);
}

#[test]
fn routes_and_fleets_say_what_they_consist_of() {
    let records = Records::new()
        .with(RouteSpec::new("beat", [[0.0, 0.0], [3.0, 0.0], [3.0, 4.0]]).looped())
        .with(garrison(1, 4, 0.0).fleet("navy"))
        .with(garrison(2, 4, 0.0).fleet("navy"));
    let mut story = Story::new(records);
    story.until(secs(0));
    assert_eq!(story.explain("beat").unwrap().notes, ["a loop of 12 m"]);
    let fleet = story.explain("navy").unwrap().to_string();
    assert!(fleet.starts_with(r#"fleet "navy""#) && fleet.contains("a fleet of 2: 1, 2"), "{fleet}");
}
