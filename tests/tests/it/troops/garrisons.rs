//! Refilling from a settlement, and capturing one.

use farfield::campaign::fact::*;

use super::*;

fn town(x: f64) -> SettlementSpec {
    SettlementSpec::new("town", [x, 0.0]).population(6).polity("blue")
}

fn refilling() -> Story {
    let refill = RefillSpec::new("squad", "town", 8, 2, Span::from_mins(10));
    campaign(war(types().with(town(0.0)).with(squad()).with(refill), &[], &["squad"]))
}

#[test]
fn a_garrison_refills_from_its_town_up_to_its_strength_and_then_has_no_job() {
    let mut story = refilling();
    assert_eq!(story.until(secs(1)).next_job(), None);
    story.at(secs(700), Command::casualties("squad", 5)).reload().until(Tick::from_days(1));
    let taken: Vec<_> = story.each::<Transferred>().iter().map(|it| (it.0, it.2.people)).collect();
    assert_eq!(taken, [(secs(1_200), 2), (secs(1_800), 2), (secs(2_400), 1)]);
    assert_eq!(
        (
            story.has("squad", 8, &[("rifleman", 8)]).settlement("town").unwrap().population(),
            story.next_job()
        ),
        (1, None)
    );
}

#[test]
fn it_takes_nobody_while_it_is_away_or_the_town_is_the_enemys() {
    for hindrance in [Command::from(Place::new("squad", [5_000.0, 0.0])), Cede::new("town", "red").into()] {
        let mut story = refilling();
        story.then(hindrance).then(Command::casualties("squad", 5)).until(secs(9_000)).has(
            "squad",
            3,
            &[("rifleman", 3)],
        );
    }
}

/// The raiders walk at 1 m/s, and are within the radius from 100 s on.
fn raid(records: Records, blue: &[&str]) -> Story {
    let raiders = force("raiders", &[("mortar", 1)]).order(east(1_000.0));
    let records =
        records.with(town(1_000.0)).with(CaptureSpec::new("town", 900.0, Span::from_secs(60))).with(raiders);
    campaign(war(records, &["raiders"], blue))
}

#[test]
fn a_town_falls_to_those_who_have_stood_in_it_unopposed() {
    let mut story = raid(types().with(truck().at([1_800.0, 0.0])), &["truck"]);
    assert_eq!(
        Campaign::of(story.until(secs(130)).reload()).capture("town"),
        Some(("red".into(), secs(160)))
    );
    story.until(secs(400));
    assert_eq!(
        (story.ticks::<ChangedHands>(), story.last::<ChangedHands>().to),
        (vec![secs(160)], Some("red".into()))
    );
    assert_eq!(Campaign::of(&story).why_held("town")[1].name(), "capture_began");
    assert_eq!((story.zones().count(), story.each::<ZoneEntered>().len()), (0, 0));
}

#[test]
fn an_armed_defender_stops_the_clock_and_it_starts_anew() {
    let mut story = raid(types().with(squad().at([5_000.0, 0.0])), &["squad"]);
    story
        .at(secs(150), Place::new("squad", [1_800.0, 0.0]))
        .at(secs(300), Command::casualties("squad", 8))
        .until(secs(400));
    assert_eq!(
        (story.ticks::<CaptureStopped>(), story.ticks::<ChangedHands>()),
        (vec![secs(150)], vec![secs(360)])
    );
}

#[test]
fn peace_stops_it_and_passengers_count_only_once_they_are_set_down() {
    let mut story = raid(types().with(truck().order(east(1_000.0))), &[]);
    story.then(Command::board("raiders", "truck")).at(secs(500), Command::dismount("truck"));
    story.at(secs(530), Command::relate("red", "blue", Stance::Truce)).until(secs(900));
    assert_eq!((story.ticks::<CaptureBegan>(), story.ticks::<ChangedHands>()), (vec![secs(500)], vec![]));
    story.then(Command::remove("town")).until(secs(901));
    assert_eq!((story.rejections().len(), story.the("raiders").circles().count()), (0, 0));
}
