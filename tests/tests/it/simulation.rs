//! A quick pass of the simulation tester. The `simulate` binary runs it for longer.

use farfield_tests::{Coverage, check_game, simulate, simulate_troops};

fn pass(seeds: impl Iterator<Item = u64>) -> Coverage {
    let mut coverage = Coverage::default();
    seeds.for_each(|seed| coverage.merge(simulate(seed).unwrap_or_else(|failure| panic!("{failure}"))));
    coverage
}

#[test]
fn played_games_keep_every_promise() {
    let mut coverage = Coverage::default();
    (6..18).for_each(|seed| {
        coverage.merge(check_game(seed).unwrap_or_else(|breach| panic!("seed {seed}: {breach}")))
    });
    let wanted = "repeat deferred recounted placed broke help_called fight_handed_over fight_taken_back stormed \
 step_began plan_done interrupted resumed";
    let missed: Vec<_> =
        wanted.split(' ').filter(|what| coverage.count(&format!("played {what}")) == 0).collect();
    assert!(missed.is_empty(), "no game had: {missed:?}");
}

#[test]
fn troops_keep_every_promise() {
    let (mut coverage, seeds) =
        (Coverage::default(), std::env::var("FARFIELD_SEEDS").map_or(12, |it| it.parse().unwrap()));
    (0..seeds)
        .for_each(|seed| coverage.merge(simulate_troops(seed).unwrap_or_else(|failure| panic!("{failure}"))));
    let wanted = "boarded dismounted split merged abandoned reassigned meter_crossed capture_began changed_hands transferred \
                  revised died consumed broke materialised spawn_refused";
    let missed: Vec<_> =
        wanted.split_whitespace().filter(|fact| coverage.count(&format!("fact {fact}")) == 0).collect();
    assert!(missed.is_empty(), "no scenario had: {missed:?}");
}

#[test]
fn random_worlds_keep_every_promise() {
    // The last two have a full ledger and a caravan that turns back, which few seeds do.
    let coverage = pass((0..64).chain([91, 557]));
    let commands = "define order casualties reinforce update place report frame spawn_failed pin unpin observe \
                    unobserve set remove depart transfer relate timer cancel_timer";
    let facts = "materialised dematerialised spawn_refused eliminated arrived waypoint_reached ledger_full \
                 departed cargo_deposited produced consumed stock_empty stock_full died timer_fired \
                 step_done plan_done plan_failed step_began";
    let campaign = "met broke fight_ended born famine mustered disbanded siege_began changed_hands succeeded \
                    project_finished tier_changed declared promoted demoted turned_back";
    let groups = [
        ("fact", campaign),
        ("accepted", "restage standby_clear"),
        ("accepted", commands),
        ("rejected", commands),
        ("fact", facts),
        ("trial", "model unobserved"),
    ];
    let wanted = groups
        .iter()
        .flat_map(|(group, names)| names.split_whitespace().map(move |name| format!("{group} {name}")));
    let missed: Vec<_> = wanted.filter(|what| coverage.count(what) == 0).collect();
    assert!(missed.is_empty(), "no scenario had: {missed:?}");
}
