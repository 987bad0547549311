//! `farfield store`, and the generations that saving every day leaves.

use std::fs;

use farfield_core::{Mechanics, Tick};
use farfield_replay::store::Store;
use serde_json::{Value, json};

use crate::{Desk, fixture};

fn numbers(listing: &Value, slot: &str) -> Vec<u64> {
    let slot = listing["slots"].as_array().unwrap().iter().find(|it| it["name"] == slot).unwrap();
    slot["generations"].as_array().unwrap().iter().map(|it| it["number"].as_u64().unwrap()).collect()
}

fn play(desk: &Desk, minutes: std::ops::RangeInclusive<u32>) {
    for minute in minutes {
        desk.text(&["run", "t.store", "--until", &format!("{minute}m"), "--save", "t.store"]);
    }
}

#[test]
fn a_new_store_keeps_20_generations_and_any_can_be_listed_opened_and_pruned() {
    let desk = Desk::new();
    desk.text(&["run", &fixture("island.toml"), "--until", "1m", "--save", "t.store"]);
    play(&desk, 2..=25);
    for _ in 0..2 {
        desk.text(&["run", "t.store", "--until", "26m", "--save", "t.store#copy"]);
    }
    let listing = desk.json(&["store", "t.store"]);
    assert_eq!((numbers(&listing, "main"), &listing["keeps"]), ((6..=25).rev().collect(), &json!(20)));
    assert!(desk.text(&["store", "t.store"]).contains("keeps the last 20 generations of each slot"));

    assert_eq!(desk.json(&["replay", "t.store@6"])["tick"], 6 * 60_000);
    desk.text(&["inspect", "t.store@6", "fuel-convoy"]);
    desk.fails(2, &["inspect", "t.store@5"], "has no generation 5");
    desk.fails(2, &["run", "t.store", "--save", "t.store@6"], "takes a slot");
    desk.fails(2, &["run", "t.store@6", "--until", "7m", "--save", "t.store"], "a longer game");

    assert_eq!(desk.json(&["store", "t.store#main", "--prune", "2"])["pruned"], 18);
    let listing = desk.json(&["store", "t.store"]);
    assert_eq!([numbers(&listing, "main"), numbers(&listing, "copy")], [[25, 24], [27, 26]]);
    assert_eq!(desk.json(&["store", "t.store", "--prune", "1"])["pruned"], 2);
    assert_eq!(desk.json(&["store", "t.store", "--keep", "all"])["keeps"], json!(null));

    desk.fails(2, &["store", "t.store", "--prune", "0"], "--prune");
    desk.fails(2, &["store", "t.store#main", "--keep", "3"], "every slot");
    desk.fails(2, &["store", "t.store#absent", "--prune", "3"], "name one of");
    desk.fails(2, &["store", "absent.store", "--keep", "3"], "absent.store");
    assert!(!desk.path("absent.store").exists());
}

#[test]
fn old_history_is_dropped_by_its_age_and_the_rest_stays() {
    let desk = Desk::new();
    let scenario = "[settings]\nhistory_kb = 32\n\
        [[route]]\nid = 'beat'\npoints = [[0, 0], [1, 0], [1, 1], [0, 1]]\nloop = true\n\
        [[force]]\nid = 'guard'\nkind = 'patrol'\nstrength = 1\nroute = 'beat'\nspeed = 4\nannounce = true\n";
    fs::write(desk.path("t.toml"), scenario).unwrap();
    desk.text(&["run", "t.toml", "--until", "1m", "--save", "t.store"]);
    play(&desk, 2..=30);
    let facts = || {
        let mut store = Store::open(desk.path("t.store")).unwrap();
        store.reader("main", Mechanics::standard()).unwrap().history(Tick::ZERO..=Tick::MAX).unwrap()
    };
    let all = facts();
    assert_eq!((all[0].tick(), all.len()), (Tick::ZERO, 1 + 30 * 60 * 4));

    let why = || {
        let answer = desk.json(&["why", "t.store", &all[100].id().to_string()]);
        (answer["chain"].as_array().unwrap().is_empty(), answer["dropped"].is_null())
    };
    assert_eq!(why(), (false, true));

    fs::copy(desk.path("t.store"), desk.path("damaged.store")).unwrap();
    let spoil = "UPDATE body SET bytes = zeroblob(length(bytes)) WHERE id IN (SELECT part FROM archive WHERE first = 1)";
    assert_eq!(rusqlite::Connection::open(desk.path("damaged.store")).unwrap().execute(spoil, []), Ok(1));
    let answer = desk.exits(0, &["why", "damaged.store", "guard"]);
    assert!(String::from_utf8(answer.stderr).unwrap().contains("its archive cannot be read"));
    assert!(String::from_utf8(answer.stdout).unwrap().contains("no longer keeps"));

    assert_eq!(desk.json(&["store", "t.store", "--prune-history", "1h"])["pruned_facts"], 0);
    assert_eq!(facts(), all);
    let pruned = desk.json(&["store", "t.store", "--prune-history", "20m"]);
    let left = facts();
    assert_eq!(pruned["pruned_facts"], all.len() - left.len());
    assert_eq!(why(), (true, false));
    // Whole segments go, of about five minutes each.
    assert!((Tick::from_mins(4)..=Tick::from_mins(10)).contains(&left[0].tick()) && all.ends_with(&left));
    assert!(desk.text(&["store", "t.store", "--prune-history", "1s"]).contains(" archived facts dropped"));
    desk.fails(2, &["store", "t.store", "--prune-history", "soon"], "--prune-history");
}

#[test]
fn a_store_of_the_first_release_is_pruned_only_when_asked() {
    let desk = Desk::new();
    desk.write("t.store", fs::read(fixture("rules-1/states.store")).unwrap());
    play(&desk, 11..=33);
    let listing = desk.json(&["store", "t.store"]);
    assert_eq!((numbers(&listing, "main"), &listing["keeps"]), ((1..=25).rev().collect(), &json!(null)));
    assert_eq!(listing["slots"][0]["generations"][24]["rules"], 1);
    assert_eq!(desk.json(&["replay", "t.store@2", "--save", "anew.farfield"])["tick"], 10 * 60_000);

    desk.text(&["store", "t.store", "--keep", "3"]);
    play(&desk, 34..=34);
    assert_eq!(numbers(&desk.json(&["store", "t.store"]), "main"), [26, 25, 24]);
}
