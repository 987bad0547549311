//! Fights by weapon and by target.

use farfield::campaign::fact::*;

use super::*;

fn armed() -> Records {
    let time = Span::from_secs;
    let gunship = UnitSpec::new("gunship").vehicle(true).crew(2).speed(50.0).moves(Moves::Air).target("air");
    types()
        .with(gunship.weapon("armour", 1_000.0, time(30)))
        .with(UnitSpec::new("launcher").weapon("armour", 100.0, time(900)))
        .with(UnitSpec::new("missile").weapon("air", 2_000.0, time(100_000)))
        .with(UnitSpec::new("gunner").weapon("soft", 300.0, time(1)))
}

fn duel(red: ForceSpec, blue: ForceSpec) -> Story {
    campaign(war(armed().with(red).with(blue), &["red force"], &["blue force"]))
}

fn red(counts: &[(&str, u64)]) -> ForceSpec {
    force("red force", counts)
}

fn blue(counts: &[(&str, u64)], x: f64) -> ForceSpec {
    force("blue force", counts).at([x, 0.0])
}

#[test]
fn two_that_cannot_harm_each_other_do_not_meet() {
    let plain = ForceSpec::new("blue force", "garrison", 90).at([3_000.0, 0.0]);
    for infantry in [blue(&[("rifleman", 90), ("launcher", 9)], 3_000.0), plain] {
        let mut story = duel(red(&[("gunship", 1)]).order(east(6_000.0)), infantry);
        assert_eq!(
            (story.until(secs(200)).ticks::<Arrived>(), story.each::<Met>().len()),
            (vec![secs(120)], 0)
        );
    }
}

#[test]
fn one_with_no_weapon_against_its_enemy_takes_one_round_and_runs() {
    let mut story = duel(red(&[("gunship", 1)]).order(east(6_000.0)), blue(&[("missile", 1)], 3_000.0));
    story.until(secs(100));
    assert_eq!(
        (story.ticks::<Met>(), story.last::<Met>().at.metres()[0] % 2_000.0),
        (vec![secs(20); 2], 1_000.0)
    );
    assert_eq!(
        story.each::<Broke>().iter().map(|it| (it.0, it.1)).collect::<Vec<_>>(),
        [(secs(30), "red force".into())]
    );
    assert_eq!(story.the("red force").position(), point(0.0, 0.0));
}

#[test]
fn one_that_is_outranged_closes_to_the_range_of_the_weapon_that_harms_its_enemy() {
    let infantry = red(&[("rifleman", 900), ("launcher", 1)]);
    let mut story = duel(infantry, blue(&[("tank", 1)], 400.0));
    story.until(secs(11));
    // Its rifles reach 200 m, and are of no use.
    assert_eq!(story.the("red force").detour(), Some(point(310.0, 0.0)));
    assert!(story.until(secs(200)).each::<Casualties>().iter().all(|it| it.1 == "red force".into()));
}

#[test]
fn an_ambushed_truck_is_abandoned_with_its_cargo_and_its_passengers_get_out_to_fight() {
    let truck = red(&[("truck", 1)]).cargo("grain", 40).order(east(2_000.0));
    let records = armed().with(truck).with(squad()).with(blue(&[("gunner", 9)], 1_000.0));
    let mut story = campaign(war(records, &["red force", "squad"], &["blue force"]));
    story.then(Command::board("squad", "red force")).until(secs(46));
    assert_eq!(
        (story.ticks::<Abandoned>(), story.the("red force").cargo().get("grain")),
        (vec![secs(45)], 40)
    );
    assert_eq!(
        (story.the("squad").strength(), story.ticks::<Met>()),
        (8, vec![secs(35), secs(35), Tick(45_001), Tick(45_001)])
    );
}

#[test]
fn a_force_that_loses_its_last_weapon_against_an_enemy_is_passed_by() {
    let mut story =
        duel(red(&[("gunship", 1)]).order(east(6_000.0)), blue(&[("missile", 1), ("rifleman", 5)], 3_000.0));
    story.at(secs(10), Losses::new("blue force").units("missile", 1)).until(secs(200));
    assert!(story.each::<Met>().is_empty());
}

#[test]
fn people_who_split_off_in_a_fight_are_no_losses() {
    let slow = ArmsSpec::new("garrison").kill_time(Span::from_days(900));
    let records = armed().with(slow).with(red(&[("rifleman", 10)])).with(blue(&[("rifleman", 10)], 100.0));
    let mut story = campaign(war(records, &["red force"], &["blue force"]));
    story.at(secs(15), Split::new("red force", "flank").count(6)).until(secs(60));
    assert_eq!(
        (story.each::<Broke>().len(), Campaign::of(&story).fight_of("flank").unwrap().forces.len()),
        (0, 3)
    );
}

/// Red riflemen and launchers, and blue riflemen and tanks, by Euler's method in steps of 10 ms.
fn mixed_equations(mut counts: [f64; 4], seconds: u32) -> [f64; 4] {
    for _ in 0..seconds * 100 {
        let [rifles, launchers, theirs, tanks] = counts;
        let on_each_red = (theirs / 600.0 + tanks / 60.0) / (rifles + launchers);
        let rates = [on_each_red * rifles, on_each_red * launchers, rifles / 600.0, launchers / 900.0];
        counts = [0, 1, 2, 3].map(|at| counts[at] - rates[at] / 100.0);
    }
    counts
}

#[test]
fn mixed_forces_follow_lanchesters_equations_in_the_mean() {
    const SEEDS: u64 = 60;
    let start = [("rifleman", 600), ("launcher", 120), ("rifleman", 400), ("tank", 60)];
    // With 20 forces a side, the fight is found by its index.
    for parts in [1, 20] {
        let names = |side: &str| (0..parts).map(|at| format!("{side}{at}")).collect::<Vec<_>>();
        let (sides, mut means) = ([names("r"), names("b")], [0.0; 4]);
        let mut records = armed().with(ArmsSpec::new("garrison").breaks_at(100));
        for (names, counts) in sides.iter().zip(start.chunks(2)) {
            let counts: Vec<_> = counts.iter().map(|&(unit, count)| (unit, count / parts)).collect();
            records.extend(names.iter().map(|name| force(name, &counts)));
        }
        let [reds, blues] =
            sides.each_ref().map(|names| names.iter().map(String::as_str).collect::<Vec<_>>());
        let records = war(records, &reds, &blues);
        for seed in 0..SEEDS {
            let mut world =
                World::with_mechanics(mechanics(), seed, Settings::default().set("fight_round", "2s"))
                    .unwrap();
            world.submit(records.clone()).unwrap();
            world.advance(secs(120), Budget::UNLIMITED);
            for (at, (unit, _)) in start.iter().enumerate() {
                let left: u64 =
                    sides[at / 2].iter().map(|name| world.force(name).unwrap().units().get(*unit)).sum();
                means[at] += left as f64 / SEEDS as f64;
            }
        }
        let begun = start.map(|(_, count)| count as f64);
        for ((mean, expected), begun) in means.into_iter().zip(mixed_equations(begun, 120)).zip(begun) {
            // Four standard errors of a count of losses, and 1% of them for the length of a round.
            let lost = begun - expected;
            assert!(
                (mean - expected).abs() < 4.0 * (lost / SEEDS as f64).sqrt() + lost / 100.0,
                "{means:?}, not {expected}"
            );
        }
    }
}
