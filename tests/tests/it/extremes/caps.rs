//! Each cap holds just as many as it says, and one more is refused in its name.

use std::collections::BTreeSet;

use farfield::{campaign, fact::*, *};

use super::{endure, list, read};

const FORCE: &str = r#"force = [{ id = "a", kind = "garrison", strength = 1, at = [0, 0] }]"#;

/// What the reader or the run has against a scenario.
fn complaints(text: &str) -> String {
    match read(&format!("until = \"1s\"\n{text}")) {
        Err(error) => error.to_string(),
        Ok(scenario) => {
            let story = endure(&scenario, Span::ZERO, 1_000_000);
            let failures = story.facts.iter().filter(|fact| fact.is::<Rejected>() || fact.is::<JobFailed>());
            failures.map(|fact| story.show(fact)).collect()
        }
    }
}

fn commands(count: u64, keys: impl Fn(u64) -> String) -> String {
    format!("command = {}", list(count, |n| format!("{{ time = \"1s\", {} }}", keys(n))))
}

fn named(table: &str, count: u64, keys: &str) -> String {
    format!("{table} = {}", list(count, |n| format!("{{ id = \"{table}-{n}\"{keys} }}")))
}

fn timers(count: u64) -> String {
    let timer = |n| format!(r#"do = "timer", id = "a", name = "t{n}", after = "1h""#);
    format!("{FORCE}\n{}", commands(count, timer))
}

/// A scenario that needs a cap to be at least so high.
type Needing = fn(u64) -> String;

const CAPS: &[(&str, Needing)] = &[
    ("max_forces", |n| named("force", n, r#", kind = "garrison", strength = 1, at = [0, 0]"#)),
    ("max_fleet", |n| {
        let ships = named("force", n, r#", kind = "convoy", strength = 1, at = [0, 0], fleet = "navy""#);
        format!("settings.max_forces = 2000\n{ships}")
    }),
    ("max_data_bytes", |n| FORCE.replace(" }", &format!(", data = {:?} }}", "x".repeat(n as usize)))),
    ("max_observers", |n| named("observer", n, ", at = [0, 0]")),
    ("max_profiles", |n| named("profile", n, "")),
    ("max_classes", |n| named("class", n, "")),
    ("max_areas", |n| commands(n, |n| format!(r#"do = "pin_area", id = {n}, at = [0, 0], radius_m = 1"#))),
    ("max_pins", |n| {
        format!("{FORCE}\n{}", commands(n, |n| format!(r#"do = "pin", id = "a", owner = {n}"#)))
    }),
    ("max_person_pins", |n| {
        let pins = commands(n, |n| format!(r#"do = "pin_person", id = "ada", owner = "{n}""#));
        format!("{FORCE}\nperson = [{{ id = \"ada\", place = \"a\" }}]\n{pins}")
    }),
    ("max_jobs_per_record", timers),
    ("max_jobs", timers),
    ("max_records", |n| named("polity", n, "")),
    ("max_commands", |n| commands(n, |_| r#"do = "restage""#.into())),
    ("max_jobs_per_tick", |n| {
        named("force", n, r#", kind = "patrol", strength = 1, at = [0, 0], to = [0, 0]"#)
    }),
];

/// These are not met by a refusal that a scenario can bring about.
const OTHERS: [&str; 3] = ["max_helpers", "max_presence_jobs", "max_undrained_facts"];

#[test]
fn every_cap_holds_its_number_and_names_itself_at_one_more() {
    let mechanics = campaign::mechanics();
    let caps = mechanics.settings().filter(|it| it.key().starts_with("max_") && !OTHERS.contains(&it.key()));
    let mut untested: BTreeSet<_> = CAPS.iter().map(|(key, _)| *key).collect();
    for setting in caps {
        let key = setting.key();
        let (_, needing) = CAPS.iter().find(|cap| cap.0 == key).unwrap_or_else(|| panic!("{key} has no row"));
        // Those in the millions are lowered.
        let cap = Some(setting.default_value()).filter(|&cap| cap < 20_000).unwrap_or(20);
        let with = |count| complaints(&format!("settings.{key} = {cap}\n{}", needing(count)));
        assert_eq!(with(cap), "", "{key}");
        assert!(with(cap + 1).contains(key), "{key}: {}", with(cap + 1));
        untested.remove(key);
    }
    assert_eq!(untested, BTreeSet::new());
}
