//! The least and the most that each number and each time of a scenario may be.

use std::{
    collections::BTreeMap,
    ops::Range,
    panic::{self, AssertUnwindSafe},
};

use farfield::{campaign, mechanic::Random, scenario::Scenario, *};

use super::{endure, read};

const EVERYTHING: &str = include_str!("everything.toml");
/// A few times what the scenario takes as it stands. Some extremes ask for a job on every tick.
const WORK: u64 = 2_000;

/// The ends of the ranges that there are. Of each list, the first that the reader takes is used.
const NUMBERS: [&[&str]; 2] = [
    &["-2147483648", "-1000000000", "-1000000", "0", "0.001", "1"],
    &[
        "18446744073709551615",
        "1000000000000",
        "4294967295",
        "4000000000",
        "2147483647",
        "1000000000",
        "1000000",
        "65535",
        "1000",
        "255",
        "100",
    ],
];
const TIMES: [&[&str]; 2] = [&["0ms", "1ms", "100ms", "1s"], &["281474976710655ms", "4000y"]];

/// Keys that cannot reach an end unless another does.
const TIED: [(&str, &str); 3] =
    [("despawn_m", "spawn_m"), ("price_full", "price_empty"), ("cargo.grain", "capacity")];

/// The scenario with every setting written out, and where the numbers and times of each key are.
struct Template {
    text: String,
    keys: BTreeMap<String, Vec<Range<usize>>>,
}

type Edits<'a> = BTreeMap<usize, (Range<usize>, &'a str)>;

impl Template {
    fn new() -> Template {
        let (mechanics, given) = (campaign::mechanics(), read(EVERYTHING).unwrap());
        let unset = mechanics.settings().filter(|it| given.settings().get(it.key()).is_none());
        let unset = unset
            .filter(|it| it.unit() != farfield::mechanic::Unit::TimeOfDay)
            .map(|it| format!("{} = {:?}", it.key(), it.format(it.default_value())));
        // In a command, a cap can be set below what the world holds already.
        let settings = unset.collect::<Vec<_>>().join(", ");
        let set = format!("command = [{{ time = '1s', do = 'set', settings = {{ {settings} }} }},");
        let text = EVERYTHING.replace("command = [", &set);
        let (mut keys, mut key) = (BTreeMap::<_, Vec<_>>::new(), "");
        for word in text.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)) {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            if text[start + word.len()..].starts_with(" = ") {
                key = TIED.iter().find(|tie| tie.0 == word).map_or(word, |tie| tie.1);
            } else if word.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
                keys.entry(key.to_owned()).or_default().push(start..start + word.len());
            }
        }
        Template { text, keys }
    }

    fn with(&self, edits: &Edits) -> String {
        let mut text = self.text.clone();
        edits.values().rev().for_each(|(place, value)| text.replace_range(place.clone(), value));
        text
    }

    /// Adds the least or the most that the reader takes in all of these places, and gives what it read.
    fn push(&self, edits: &mut Edits, places: &[Range<usize>], most: bool) -> Option<Scenario> {
        let is_time = self.text[places[0].clone()].ends_with(char::is_alphabetic);
        let values = if is_time { TIMES } else { NUMBERS };
        values[usize::from(most)].iter().find_map(|value| {
            let mut tried = edits.clone();
            tried.extend(places.iter().map(|place| (place.start, (place.clone(), *value))));
            read(&self.with(&tried)).ok().inspect(|_| *edits = tried)
        })
    }

    fn endure(&self, scenario: &Scenario, edits: &Edits, delay: Span) {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| drop(endure(scenario, delay, WORK))));
        assert!(outcome.is_ok(), "this scenario fails when it is {delay} later:\n{}", self.with(edits));
    }

    fn each_key(&self, most: bool) {
        for (key, places) in &self.keys {
            let mut edits = Edits::new();
            let scenario =
                self.push(&mut edits, places, most).unwrap_or_else(|| panic!("{key} takes no extreme"));
            self.endure(&scenario, &edits, Span::ZERO);
        }
    }
}

#[test]
fn the_scenario_as_it_stands_does_all_that_it_asks_for() {
    let story = endure(&read(&Template::new().text).unwrap(), Span::ZERO, WORK);
    assert_eq!((story.backlog(), story.rejections()), (0, vec![]));
    for name in
        ["met", "help_called", "broke", "siege_began", "born", "cargo_deposited", "succeeded", "produced"]
    {
        assert!(story.facts.iter().any(|fact| fact.name() == name), "no {name}");
    }
}

#[test]
fn each_key_and_setting_may_be_at_its_least() {
    Template::new().each_key(false);
}

#[test]
fn each_key_and_setting_may_be_at_its_most() {
    Template::new().each_key(true);
}

#[test]
fn extremes_may_come_together_and_at_the_end_of_time() {
    let template = Template::new();
    let keys: Vec<_> =
        template.keys.iter().filter(|(key, _)| !["time", "until"].contains(&key.as_str())).collect();
    for seed in 0..6 {
        let (mut random, mut edits) = (Random::new(seed, "extremes", 0, 0), Edits::new());
        let pushed = (0..10).filter_map(|_| {
            template.push(&mut edits, keys[random.below(keys.len() as u64) as usize].1, random.chance(2, 3))
        });
        let scenario = pushed.last().unwrap();
        for delay in [0, Tick::MAX.0 - random.below(600_000)] {
            template.endure(&scenario, &edits, Span(delay));
        }
    }
}

#[test]
fn time_may_run_out_at_any_stage() {
    let template = Template::new();
    let scenario = read(&template.text).unwrap();
    for left in [0, 1, 2_000, 12_345, 45_000, 100_000, 200_000, 400_000, 600_000] {
        template.endure(&scenario, &Edits::new(), Span(Tick::MAX.0 - left));
    }
}

#[test]
fn a_setting_past_its_range_is_refused_by_name() {
    for (key, value) in [
        ("agent_budget", "4294967296"),
        ("agent_budget", "-1"),
        ("spawn_m", "4000000000.001"),
        ("spawn_m", "-1"),
        ("spawn_m", "NaN"),
        ("dwell", "281474976710656ms"),
        ("review_every", "0ms"),
        ("max_jobs", "0"),
        ("fight_round", "99ms"),
        ("loot_percent", "101"),
    ] {
        let refusal = World::with_mechanics(campaign::mechanics(), 0, Settings::default().set(key, value));
        assert!(refusal.unwrap_err().message().contains(&format!("setting {key} takes")), "{key} = {value}");
    }
}
