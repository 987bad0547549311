//! Losses and reinforcements by type, and vehicles that outlast their crews.

use super::*;

fn convoy() -> Story {
    Story::new(types().with(force("it", &[("rifleman", 4), ("tank", 1), ("truck", 2)]).cargo("grain", 80)))
}

#[test]
fn what_the_host_reported_lost_stays_lost_by_type_across_a_flip() {
    let mut story = convoy();
    story.watch_from(0.0, 0.0).at(secs(5), Losses::new("it").units("tank", 1).units("rifleman", 1));
    assert_eq!((story.last::<Casualties>().count, story.status().active_agents), (4, 5));
    story.watch_from(9_000.0, 0.0).until(secs(100)).reload().watch_from(0.0, 0.0).until(secs(200));
    let [before, after] = &story.each::<Materialised>()[..] else { panic!("{:?}", story.facts) };
    assert_eq!(
        (before.2.strength, &before.2.units),
        (9, &units(&[("rifleman", 4), ("tank", 1), ("truck", 2)]))
    );
    assert_eq!((after.2.strength, &after.2.units), (5, &units(&[("rifleman", 3), ("truck", 2)])));
}

#[test]
fn a_count_falls_on_those_on_foot_then_on_spare_crew_and_last_on_drivers() {
    let mut story = convoy();
    story.then(Command::casualties("it", 6)).has("it", 3, &[("tank", 1), ("truck", 2)]);
    assert!(story.each::<Abandoned>().is_empty());
    story.then(Command::casualties("it", 3)).has("it", 0, &[("tank", 1), ("truck", 2)]);
    assert!(story.the("it").is_abandoned() && story.each::<Eliminated>().is_empty());
}

#[test]
fn somebody_on_foot_takes_the_wheel() {
    let mut story = convoy();
    story.then(Losses::new("it").crews("truck", 1)).has(
        "it",
        8,
        &[("rifleman", 3), ("tank", 1), ("truck", 2)],
    );
    assert_eq!(story.last::<Reassigned>().from, units(&[("rifleman", 1)]));
}

#[test]
fn a_truck_with_nobody_left_stays_where_it_is_with_what_the_others_cannot_carry() {
    let mut story =
        Story::new(types().with(force("it", &[("truck", 2)]).cargo("grain", 80).order(east(9_000.0))));
    story.at(secs(10), Command::casualties("it", 1)).until(secs(20)).has("it", 1, &[("truck", 1)]);
    let (_, left, Abandoned { from, .. }) = story.each::<Abandoned>()[0].clone();
    let [left, going] =
        [left, "it".into()].map(|id| story.the(id)).map(|it| (it.position(), it.cargo().get("grain")));
    assert_eq!((from, left, going), (Some("it".into()), (point(200.0, 0.0), 30), (point(400.0, 0.0), 50)));
}

#[test]
fn an_abandoned_truck_takes_no_order_becomes_physical_and_can_be_crewed() {
    let mut story = Story::new(types().with(truck().cargo("grain", 9).order(east(9_000.0))).with(squad()));
    story.at(secs(3), Command::casualties("truck", 1)).then(Command::order("truck", east(0.0)));
    story.until(Tick::from_days(1)).reload().watch_from(0.0, 0.0).until(Tick::from_days(2));
    assert_eq!(story.rejections(), ["abandoned"]);
    assert_eq!((story.the("truck").is_physical(), story.the("truck").position()), (true, point(60.0, 0.0)));
    story.then(Command::merge("truck", "squad")).has("squad", 8, &[("rifleman", 7), ("truck", 1)]);
    assert_eq!(
        (story.the("squad").cargo().get("grain"), story.the("squad").travel_speed()),
        (9, Speed(20_000))
    );
}

#[test]
fn cargo_that_no_longer_fits_is_lost_with_its_truck() {
    let mut story = convoy();
    story.then(Losses::new("it").units("truck", 1));
    assert_eq!((story.the("it").cargo().get("grain"), story.last::<Consumed>().goods.get("grain")), (50, 30));
}

#[test]
fn named_persons_are_the_last_of_their_type_to_die() {
    let crew = [("ann", "tank"), ("bob", "rifleman"), ("cy", "rifleman")];
    let mut records =
        types().with(force("it", &[("rifleman", 3), ("tank", 2)])).with(PersonSpec::new("dee", "it"));
    records.extend(crew.map(|(id, unit)| PersonSpec::new(id, "it").unit(unit)));
    let mut story = Story::new(records);
    let dead =
        |story: &Story| story.each::<Died>().iter().map(|it| it.1).collect::<std::collections::BTreeSet<_>>();
    assert!(dead(story.then(Losses::new("it").units("tank", 1).units("rifleman", 1))).is_empty());
    assert_eq!(dead(story.then(Losses::new("it").units("tank", 1))), ["ann", "dee"].map(Id::from).into());
    story.then(Losses::new("it").who("bob")).has("it", 1, &[("rifleman", 1)]);
    assert_eq!(story.the("it").members(), [Id::from("cy")]);
}

#[test]
fn newcomers_fill_crews_and_then_join_the_commonest_type_on_foot() {
    let mut story = convoy();
    story.then(Command::casualties("it", 6)).then(Command::reinforce("it", 5));
    story.has("it", 8, &[("rifleman", 3), ("tank", 1), ("truck", 2)]);
    story.then(Reinforcements::new("it").units("mortar", 1)).has(
        "it",
        11,
        &[("rifleman", 3), ("mortar", 1), ("tank", 1), ("truck", 2)],
    );
    assert_eq!(story.last::<Reinforced>().units, units(&[("mortar", 1)]));
}

#[test]
fn the_last_vehicle_ends_a_force_and_leaves_its_cargo_to_loot() {
    let mut story = Story::new(types().with(truck().cargo("grain", 9)));
    story.then(Losses::new("truck").units("truck", 5));
    let wreck = story.the("truck");
    assert_eq!((wreck.is_eliminated(), wreck.cargo().get("grain"), story.status().forces), (true, 9, 0));
}
