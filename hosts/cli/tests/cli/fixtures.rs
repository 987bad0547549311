//! Each fixture shows what it is there to show.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::{Desk, fixture, of_kind};

const DAY: u64 = 86_400_000;

/// The state at the end, and the facts. No fixture has a warning, a rejection or a failed job.
fn run(name: &str) -> (Value, Vec<Value>) {
    let desk = Desk::new();
    let output = desk.exits(0, &["run", &fixture(name), "--save", "end.farfield", "--facts", "facts"]);
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let facts = desk.facts("facts");
    assert_eq!(of_kind(&facts, "rejected").chain(of_kind(&facts, "job_failed")).next(), None);
    (desk.json(&["inspect", "end.farfield"]), facts)
}

fn list<'a>(state: &'a Value, key: &str) -> &'a [Value] {
    state[key].as_array().unwrap()
}

fn tick(fact: &Value) -> u64 {
    fact["tick"].as_u64().unwrap()
}

fn units(goods: &Value) -> u64 {
    goods.as_object().unwrap().values().map(|units| units.as_u64().unwrap()).sum()
}

#[test]
fn the_island_has_a_budget_that_bites() {
    let (state, facts) = run("island.toml");
    let garrisons = list(&state, "forces").iter().filter(|force| force["kind"] == "garrison");
    let seen: BTreeSet<_> = of_kind(&facts, "materialised").map(|fact| fact["id"].to_string()).collect();
    assert_eq!(garrisons.filter(|force| seen.contains(&force["id"].to_string())).count(), 5);
    assert!(of_kind(&facts, "spawn_refused").count() >= 3);
    assert!(of_kind(&facts, "dematerialised").count() >= 10);
    assert!(state["status"]["peak_agents"].as_u64() <= Some(26));
}

#[test]
fn the_scale_workload_conserves_people_and_cargo() {
    let (state, facts) = run("scale.toml");
    let (settlements, forces) = (list(&state, "settlements"), list(&state, "forces"));
    assert_eq!((settlements.len(), forces.len()), (5, 20));
    assert!(forces.iter().all(|force| force["strength"] == 12 && units(&force["cargo"]) == 0));
    let sum = |key: &str| settlements.iter().map(|it| it[key].as_u64().unwrap()).sum::<u64>();
    assert_eq!((sum("persons") + 20 * 12, sum("population") - sum("persons")), (2_000, 50_000));
    assert_eq!(settlements.iter().map(|it| units(&it["stock"])).sum::<u64>(), 5_000);
    assert_eq!(state["status"]["backlog"], 0);
    for force in forces {
        let own = |kind| of_kind(&facts, kind).find(|fact| fact["id"] == force["id"]).unwrap();
        let chain = ["cargo_loaded", "departed", "arrived", "cargo_deposited"].map(own);
        assert!(chain.windows(2).all(|pair| pair[1]["cause"] == pair[0]["n"]));
        assert!(units(&chain[0]["cargo"]) > 0 && chain[0]["cargo"] == chain[3]["cargo"]);
        assert_eq!(chain[1]["arrives"], chain[2]["tick"]);
    }
}

#[test]
fn in_the_year_of_trade_caravans_relieve_shortages_and_nothing_stalls() {
    let (state, facts) = run("trade.toml");
    let end = 365 * DAY;
    let (mut short_since, mut waits) = (BTreeMap::new(), Vec::new());
    for fact in &facts {
        if fact["fact"] == "stock_empty" {
            short_since.entry((fact["id"].as_str(), fact["good"].as_str())).or_insert(tick(fact));
        } else if fact["fact"] == "cargo_deposited" {
            let goods = fact["cargo"].as_object().unwrap().keys();
            let ended = goods.filter_map(|good| short_since.remove(&(fact["to"].as_str(), Some(good))));
            waits.extend(ended.map(|since| tick(fact) - since));
        }
    }
    assert!(waits.len() >= 20, "only {} shortages were relieved", waits.len());
    let longest = waits.into_iter().chain(short_since.values().map(|since| end - since)).max().unwrap();
    assert!(longest <= 14 * DAY, "a shortage lasted {} days", longest / DAY);

    let longest_gap = |kind, key: &str, id: &Value, goods: &str| {
        let useful = of_kind(&facts, kind).filter(|fact| fact[key] == *id && units(&fact[goods]) > 0);
        let ticks: Vec<_> = [0].into_iter().chain(useful.map(tick)).chain([end]).collect();
        ticks.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap() / DAY
    };
    assert_eq!((list(&state, "settlements").len(), list(&state, "forces").len()), (5, 20));
    for id in list(&state, "forces").iter().map(|force| &force["id"]) {
        assert!(longest_gap("cargo_deposited", "id", id, "cargo") <= 21, "{id} stalled");
    }
    for id in list(&state, "settlements").iter().map(|settlement| &settlement["id"]) {
        assert!(longest_gap("produced", "id", id, "goods") <= 14, "{id} stopped working");
        assert!(longest_gap("cargo_deposited", "to", id, "cargo") <= 14, "{id} was cut off");
    }
}

#[test]
fn a_parked_ships_timer_is_late_by_the_time_that_it_was_parked() {
    let (state, facts) = run("standby.toml");
    let ticks =
        |kind| of_kind(&facts, kind).filter(|fact| fact["id"] == "miner").map(tick).collect::<Vec<_>>();
    let (fired, woke) = (ticks("timer_fired")[0], ticks("materialised"));
    let naps = ticks("dematerialised").into_iter().filter(|&parked| parked < fired);
    let parked: u64 = naps.map(|parked| woke.iter().find(|&&tick| tick > parked).unwrap() - parked).sum();
    assert!(parked > 0);
    assert_eq!((fired, &state["status"]["parked"]), (15 * 60_000 + parked, &0.into()));
}
