//! Splitting, merging and transferring units.

use super::*;

fn platoon() -> Records {
    let platoon = force("it", &[("rifleman", 8), ("truck", 2)]).cargo("grain", 80).meters("fuel", 7.0);
    types().with(MeterSpec::new("fuel")).with(platoon).with(PersonSpec::new("ann", "it").unit("truck"))
}

#[test]
fn a_split_takes_units_persons_and_cargo_and_a_merge_brings_them_back() {
    let mut story = campaign(war(platoon(), &["it"], &[]));
    story.then(Split::new("it", "van").units("truck", 1).units("rifleman", 2).who("ann").cargo("grain", 35));
    story.has("it", 7, &[("rifleman", 6), ("truck", 1)]).has("van", 3, &[("rifleman", 2), ("truck", 1)]);
    let van = story.reload().the("van");
    assert_eq!(
        (van.members(), van.polity(), van.cargo().get("grain")),
        (vec!["ann".into()], Some("red".into()), 35)
    );
    assert_eq!(story.meter("van", "fuel"), Some(7.0));
    story.then(Command::merge("van", "it")).has("it", 10, &[("rifleman", 8), ("truck", 2)]);
    assert_eq!(
        (story.last::<Eliminated>().reason, story.the("it").members().len()),
        (EliminationReason::Merged, 1)
    );
    assert_eq!(story.the("it").cargo().get("grain"), 80);
}

#[test]
fn a_split_or_a_merge_that_cannot_be_changes_nothing() {
    let mut story = Story::new(platoon().with(squad().at([101.0, 0.0])));
    let before = story.until(secs(1)).records();
    let split = || Split::new("it", "new");
    story.then(split().count(11)).then(split().units("truck", 3)).then(split().units("truck", 1));
    story
        .then(split().units("truck", 2).count(10).cargo("grain", 80))
        .then(Split::new("it", "squad").count(1));
    story.then(split().count(1).cargo("grain", 1)).then(split()).then(Command::merge("squad", "it"));
    let reasons = [
        "no_people",
        "no_units",
        "no_capacity",
        "no_people",
        "duplicate_id",
        "no_capacity",
        "malformed",
        "not_there",
    ];
    assert_eq!((story.rejections(), story.records()), (reasons.map(String::from).into(), before));
}

#[test]
fn plain_forces_split_and_merge_too_and_share_their_room() {
    let mut story =
        Story::new(Records::new().with(ForceSpec::new("it", "caravan", 10).at([0.0, 0.0]).capacity(50)));
    story.then(Split::new("it", "half").count(4)).has("half", 4, &[]);
    assert_eq!(["it", "half"].map(|id| story.the(id).capacity()), [Some(30), Some(20)]);
    story.then(Command::merge("it", "half")).has("half", 10, &[]);
    assert_eq!((story.the("half").capacity(), story.the("half").has_units()), (Some(50), false));
}

#[test]
fn the_part_of_a_physical_force_is_physical_in_the_same_tick() {
    let mut story = Story::with(Settings::default().agent_budget(10), platoon());
    story.watch_from(0.0, 0.0).at(Tick(5_001), Split::new("it", "new").count(3));
    assert_eq!((story.ticks::<Materialised>().pop(), story.status().active_agents), (Some(Tick(5_001)), 10));
    assert_eq!(story.last::<Recounted>().units, units(&[("rifleman", 5), ("truck", 2)]));
}

#[test]
fn a_crew_that_walks_away_leaves_its_truck_abandoned() {
    let mut story = Story::new(types().with(truck()));
    story.then(Split::new("truck", "driver").count(1)).has("truck", 0, &[("truck", 1)]).has("driver", 1, &[]);
    story.then(Command::merge("driver", "truck")).has("truck", 1, &[("truck", 1)]);
    assert_eq!(
        story.then(Command::order("truck", east(200.0))).until(secs(11)).the("truck").position(),
        point(200.0, 0.0)
    );
}

#[test]
fn people_keep_their_type_between_forces_and_lose_it_in_a_town() {
    let town = SettlementSpec::new("town", [0.0, 0.0]).population(5);
    let mut story = Story::new(types().with(town).with(squad()).with(truck()));
    story.then(Transfer::new("squad", "truck").people(3)).has("truck", 4, &[("rifleman", 3), ("truck", 1)]);
    story.then(Transfer::new("squad", "town").people(4)).has("squad", 1, &[("rifleman", 1)]);
    story.then(Transfer::new("town", "squad").people(9)).has("squad", 10, &[("rifleman", 10)]);
}
