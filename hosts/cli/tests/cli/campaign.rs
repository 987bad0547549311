//! `fixtures/campaign.toml`, `farfield why`, and the campaign's tables and commands in a scenario.

use serde_json::Value;

use crate::{BUDGETS, Desk, fixture, of_kind, outcome};

/// The campaign has no golden recording, which would take megabytes. A change of rules changes this.
const FIFTY_YEARS: &str = "337a8d37ae5aff8806b2c7355da9b6564c3215adcc4521d85dae449da468fcd5";

fn names(chain: &Value) -> Vec<&str> {
    chain["chain"].as_array().unwrap().iter().map(|fact| fact["fact"].as_str().unwrap()).collect()
}

#[test]
fn fifty_years_have_wars_and_replay_to_one_checksum() {
    let desk = Desk::new();
    let run = desk.json(&["run", &fixture("campaign.toml"), "--save", "all.farfield", "--facts", "facts"]);
    assert_eq!(
        (run["tick"].as_u64(), run["checksum"].as_str()),
        (Some(50 * 365 * 86_400_000), Some(FIFTY_YEARS))
    );
    for budget in BUDGETS {
        assert_eq!(outcome(&desk.json(&["replay", "all.farfield", "--budget", budget])), outcome(&run));
    }
    let facts = desk.facts("facts");
    for kind in [
        "met",
        "siege_began",
        "stormed",
        "surrendered",
        "famine",
        "cargo_deposited",
        "succeeded",
        "tier_changed",
    ] {
        assert!(of_kind(&facts, kind).count() >= 3, "too little of {kind}");
    }
    assert_eq!(of_kind(&facts, "job_failed").chain(of_kind(&facts, "rejected")).next(), None);

    let state = desk.json(&["inspect", "all.farfield"]);
    let (settlements, forces) =
        (state["settlements"].as_array().unwrap(), state["forces"].as_array().unwrap());
    let sum = |kind, key: &str| of_kind(&facts, kind).map(|fact| fact[key].as_u64().unwrap()).sum::<u64>();
    let heads = settlements.iter().map(|it| &it["population"]).chain(forces.iter().map(|it| &it["strength"]));
    assert_eq!(
        heads.map(|count| count.as_u64().unwrap()).sum::<u64>()
            + sum("perished", "count")
            + sum("casualties", "count"),
        sum("defined", "people") + sum("born", "count"),
    );

    // The town of the docs. Not every chain leads to a war: an army may set out to relieve a town, and find it fallen.
    let last = of_kind(&facts, "changed_hands").filter(|fact| fact["id"] == "dunwater").last().unwrap();
    let answer = desk.json(&["why", "all.farfield", last["id"].as_str().unwrap()]);
    let (chain, kinds) = (answer["chain"].as_array().unwrap(), names(&answer));
    assert_eq!((settlements.len(), &chain[0]), (30, last));
    assert!(chain.windows(2).all(|pair| pair[0]["cause"] == pair[1]["n"]));
    assert!(
        kinds.contains(&"siege_began") && kinds.contains(&"marched") && kinds.ends_with(&["declared"]),
        "{kinds:?}"
    );
}

const BORDER: &str = r#"
until = "40d"
polity = [{ id = "north" }, { id = "south" }]
office = [{ id = "king" }]
court = [{ id = "north", offices.king = {} }]
project = [{ id = "well", time = "1d" }]
tier = [{ id = "village", projects = ["well"] }]
levy = [{ id = "fyrd", kind = "patrol" }]
arms = [{ id = "garrison", range_m = 50, law = "linear" }]
settlement = [
  { id = "mill", at = [0, 0], polity = "north", population = 900, tier = "village" },
  { id = "ford", at = [9000, 0], polity = "south", population = 200 },
  { id = "mine", at = [0, 9000], polity = "south" },
]
cohort = [{ id = "folk", place = "mill", count = 900 }]
force = [{ id = "watch", kind = "garrison", strength = 90, at = [5000, 0] }]
command = [
  { time = "1s", do = "treat", id = "north", with = "south", terms = "war" },
  { time = "1s", do = "enlist", id = "watch", polity = "south" },
  { time = "1s", do = "raise", id = "mill", levy = "fyrd", count = 300, army = "host" },
  { time = "1s", do = "march", id = "host", to = "ford" },
  { time = "57m15s", do = "retreat", id = "watch" },
  { time = "1h", do = "enlist", id = "watch" },
  { time = "1d", do = "build", id = "mill", project = "well" },
  { time = "1d", do = "promote", id = "folk", person = "anna" },
  { time = "1d", do = "pin_person", id = "anna", owner = "quest" },
  { time = "2d", do = "pin_person", id = "anna", owner = "quest", release = true },
  { time = "2d", do = "demote", id = "anna" },
  { time = "2d", do = "promote", id = "mill", person = "boris" },
  { time = "2d", do = "appoint", id = "north", office = "king", who = "boris", heir = true },
  { time = "35d", do = "treat", id = "south", with = "north", terms = { truce = "2d" } },
  { time = "35d", do = "cede", id = "mine", to = "north" },
  { time = "35d", do = "disband", id = "host" },
]
"#;

#[test]
fn a_scenario_can_give_every_command_and_why_tells_what_came_of_them() {
    let desk = Desk::new();
    desk.write("border.toml", BORDER);
    let report = desk.text(&["run", "border.toml", "--save", "border.farfield", "--facts", "facts"]);
    assert!(report.contains("north gains ford") && report.contains("ford, mine"), "{report}");
    let facts = desk.facts("facts");
    assert_eq!(of_kind(&facts, "rejected").next(), None);
    // The ford's militia breaks and is disbanded too.
    assert_eq!(of_kind(&facts, "broke").next().unwrap()["id"], "watch");
    assert_eq!(of_kind(&facts, "disbanded").last().unwrap()["id"], "host");
    for kind in ["project_finished", "heir_named", "demoted"] {
        assert_eq!(of_kind(&facts, kind).count(), 1, "{kind}");
    }

    let why = |id| desk.json(&["why", "border.farfield", id]);
    assert_eq!(names(&why("mine")), ["changed_hands", "ceded"]);
    assert_eq!(names(&why("ford"))[..3], ["changed_hands", "stormed", "siege_began"]);
    assert_eq!(names(&why("boris")), ["promoted"]);
    assert_eq!(names(&why("w1")), ["defined"]);
    assert_eq!(desk.text(&["why", "border.farfield", "mill"]), "mill has never changed hands\n");
    assert!(desk.text(&["why", "border.farfield", "ford"]).contains("from south, to north"));
    for unknown in ["frod", "w99999"] {
        desk.fails(2, &["why", "border.farfield", unknown], "has no record or fact");
    }
}

#[test]
fn why_says_where_the_kept_history_runs_out() {
    let (desk, trade) = (Desk::new(), crate::fixture("trade.toml"));
    for (kept, chain, dropped) in [("history_kb=65536", 1, None), ("history_kb=0", 0, Some("w1"))] {
        desk.json(&["run", &trade, "--until", "30d", "--set", kept, "--save", "s.farfield"]);
        let answer = desk.json(&["why", "s.farfield", "w1"]);
        assert_eq!((names(&answer).len(), answer["dropped"].as_str()), (chain, dropped));
        assert_eq!(answer["title"].as_str().unwrap().contains("no longer keeps"), dropped.is_some());
    }
}

#[test]
fn a_fault_in_the_campaign_s_tables_names_its_line() {
    let desk = Desk::new();
    for (right, wrong, words) in [
        ("range_m", "rnage_m", "border.toml:9"),
        (r#"["well"]"#, r#"["wel"]"#, r#"project "wel", which is not defined"#),
        (r#"time = "1d" }]"#, r#"time = "0s" }]"#, "its time must be from 1s"),
        ("strength = 90,", r#"strength = 90, polity = "suoth","#, r#"did you mean "south""#),
    ] {
        desk.write("border.toml", BORDER.replace(right, wrong));
        desk.fails(2, &["check", "border.toml"], words);
    }
}
