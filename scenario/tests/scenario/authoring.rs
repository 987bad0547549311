//! Scatters, and warnings of likely mistakes.

use std::collections::BTreeMap;

use farfield_core::{Budget, Point, Tick, fact::Rejected};
use farfield_scenario::Reader;

use crate::{open, read, run};

/// A cross of roads: 3 km along x, and 1 km along z.
const ROADS: &str = r#"{"type": "MultiLineString", "coordinates": [[[-1000, 0], [0, 0], [2000, 0]], [[0, -500], [0, 0], [0, 500]]]}"#;

fn scattered(seed: u64, keys: &str) -> Result<farfield_scenario::Scenario, farfield_scenario::ScenarioError> {
    let text = format!(
        "seed = {seed}\nsettings = {{ max_forces = 4000 }}\nmap = {{ crs = 'metres', roads = 'r.json', places = 'p.csv' }}\n\
         [[scatter]]\nid = 'p'\nkind = 'patrol'\nstrength = [2, 5]\n{keys}"
    );
    open(&[("a.toml", &text), ("r.json", ROADS), ("p.csv", "name,x,y\nA,10,10\nB,900,10\n")])
}

fn starts(seed: u64, keys: &str) -> BTreeMap<String, (Point, u32)> {
    let world = run(&scattered(seed, keys).unwrap(), "0s");
    world.forces().map(|force| (force.name().to_string(), (force.position(), force.strength()))).collect()
}

#[test]
fn a_scatter_is_even_by_length_of_road() {
    let all = starts(1, "count = 4000\nover = 'roads'");
    let share = |test: &dyn Fn([i64; 3], u32) -> bool| {
        all.values().filter(|(at, heads)| test(at.mm(), *heads)).count()
    };
    assert_eq!(share(&|[x, _, z], heads| (x == 0 || z == 0) && (2..=5).contains(&heads)), 4000);
    // Five standard deviations are 137 for a quarter and 158 for a half.
    assert!(share(&|[x, ..], _| x < 0).abs_diff(1000) < 137);
    assert!(share(&|[x, ..], _| x > 0).abs_diff(2000) < 158);
    assert!(share(&|_, heads| heads == 5).abs_diff(1000) < 137);
}

#[test]
fn a_scatter_follows_the_seed_and_not_the_count() {
    let [few, many, other] = [(1, 5), (1, 9), (2, 5)]
        .map(|(seed, count)| starts(seed, &format!("count = {count}\nover = 'roads'")));
    assert!(few.iter().all(|(name, start)| many[name] == *start && other[name].0 != start.0));
    assert_eq!((few.len(), many.len()), (5, 9));
}

#[test]
fn a_scatter_keeps_to_its_area() {
    let near = |keys: &str| starts(1, &format!("count = 200\nnear = 'A'\nwithin_m = 100\n{keys}"));
    let centre = Point::from([10.0, 10.0]);
    assert!(near("over = 'places'").values().all(|(at, _)| *at == centre));
    let distances: Vec<_> = near("over = 'area'").values().map(|(at, _)| at.leg_length(centre)).collect();
    assert!(distances.iter().all(|&mm| mm <= 100_000) && distances.iter().any(|&mm| mm > 90_000));
}

#[test]
fn beats_stay_on_the_roads_and_have_their_length() {
    let mut world =
        scattered(3, "count = 50\nover = 'roads'\nbeat_m = 400\nspeed = 9").unwrap().world().unwrap();
    for secs in (0..300).step_by(7) {
        world.advance(Tick::from_secs(secs), Budget::UNLIMITED);
        assert!(
            world.forces().all(
                |force| matches!(force.position().mm(), [0, _, _] | [_, _, 0]) && force.speed().0 == 9000
            )
        );
    }
    assert!(world.routes().all(|route| route.length.0 <= 800_000));
    assert!(world.routes().filter(|route| route.length.0 == 800_000).count() >= 48);
}

#[test]
fn a_fault_in_a_scatter_is_reported_once() {
    for (keys, words) in [
        ("count = 90\nover = 'roads'\nsped = 2", "did you mean \"speed\"?"),
        ("count = 90\nover = 'roads'\nprofile = 'far'", "not defined"),
        ("count = 90\nover = 'area'", "\"near\" and \"within_m\""),
        ("count = 90\nover = 'roads'\nnear = [9000, 9000]\nwithin_m = 5", "no roads"),
        ("count = 4001\nover = 'places'", "max_forces = 4001"),
        ("count = 1000001\nover = 'places'", "to 1000000"),
    ] {
        let error = scattered(1, keys).unwrap_err();
        assert!(error.errors().len() == 1 && error.to_string().contains(words), "{error}");
    }
}

const SOUND: &str = "until = '1h'\nroute = [{ id = 'r', points = [[0, 0], [100, 0]] }]\n\
    force = [{ id = 1, kind = 'patrol', strength = 4, route = 'r', fleet = 'navy' }]\n\
    observer = [{ id = 'me', at = [0, 0] }]\n";

#[test]
fn likely_mistakes_get_one_warning_each() {
    let advice =
        |text: &str| Reader::new().advise().parse("a.toml", text.as_bytes()).unwrap().warnings().to_vec();
    assert_eq!(advice(SOUND), []);
    for (text, line, words) in [
        (SOUND.replace("strength = 4", "strength = 61"), 3, "never be physical"),
        (SOUND.replace("'patrol'", "'garrison'"), 3, "holds where it starts"),
        (SOUND.replace("route = 'r'", "route = 'r', offset_m = 101"), 3, "past the end"),
        (SOUND.replace("route = 'r'", "at = [0, 0]"), 2, "nothing follows"),
        (
            SOUND.replace("route = 'r'", "route = 'r', steps = [{ wait_until = '6:00' }], repeat = 2"),
            3,
            "would take no time",
        ),
        (
            SOUND.replace("route = 'r'", "route = 'r', steps = [{ load = { slat = 1 } }]"),
            3,
            "nothing makes or holds",
        ),
        (
            format!(
                "{SOUND}scatter = [{{ id = 's', count = 1, kind = 'patrol', strength = 1, over = 'area', near = [0, 0], within_m = 9, steps = [{{ follow = 1 }}, {{ wait = '1s' }}] }}]"
            ),
            5,
            "never ends",
        ),
        (SOUND.replace("observer", "#"), 3, "no observer"),
        (SOUND.replace("at = [0, 0]", "at = [0, 0], location = 'moon'"), 4, "has no forces"),
        (SOUND.replace("at = [0, 0]", "route = 'r', speed = 151"), 4, "302 m between reviews"),
        (format!("{SOUND}settings = {{ spawn_m = 300 }}"), 5, "every spawn will be late"),
        (format!("{SOUND}command = [{{ time = '61m', do = 'restage' }}]"), 5, "the run ends at 1h"),
        (
            format!(
                "{SOUND}recipe = [{{ id = 1, every = '1d', makes = {{ grain = 1 }}, takes = {{ grian = 1 }} }}]"
            ),
            5,
            "\"grain\"?",
        ),
    ] {
        let [only] = &advice(&text)[..] else { panic!("{words}: {:?}", advice(&text)) };
        assert!(only.position().unwrap().0 == line && only.to_string().contains(words), "{only}");
        assert_eq!(read(&text).unwrap().warnings(), []);
    }
}

#[test]
fn a_command_for_a_fleet_is_warned_of_only_if_the_engine_rejects_it() {
    for command in [
        "'timer', name = 't', after = '1s'",
        "'update', speed = 2",
        "'place', at = [5, 5]",
        "'pin', owner = 'x'",
        "'order', duty = 'hold'",
        "'casualties', count = 1",
    ] {
        let scenario =
            read(&format!("{SOUND}command = [{{ time = '1s', id = 'navy', do = {command} }}]")).unwrap();
        let rejected = run(&scenario, "2s").drain_facts().iter().any(|fact| fact.is::<Rejected>());
        assert_eq!(scenario.warnings().len(), usize::from(rejected), "{command}");
        assert!(scenario.warnings().iter().all(|warning| warning.message().contains("is a fleet")));
    }
}

#[test]
fn each_line_with_a_syntax_error_is_reported() {
    let error = read("until = 1h\nseed = 1\nx = = 2\n").unwrap_err();
    assert_eq!(error.errors().iter().map(|error| error.position().unwrap().0).collect::<Vec<_>>(), [1, 3]);
}

#[test]
fn classes_and_areas_decide_who_is_on_stage() {
    let text = "class = [{ id = 'air', spawn_m = 3000, despawn_m = 4000, opt_in = true }]
        profile = [{ id = 'flak', reacts_to = ['air'], agents_per_force = 2 }, { id = 'radar', reacts_within = { air = [9000, 9000] } }]
        force = [{ id = 'guns', kind = 'garrison', strength = 9, at = [2000, 0], profile = 'flak' },
            { id = 'dish', kind = 'garrison', strength = 3, at = [8000, 0], profile = 'radar' },
            { id = 'cooks', kind = 'garrison', strength = 20, at = [100, 0] }]
        observer = [{ id = 'pilot', at = [0, 0], class = 'air' }]
        command = [{ time = '1m', do = 'pin_area', id = 'raid', at = [0, 0], radius_m = 100 },
            { time = '2m', do = 'unpin_area', id = 'raid' }]";
    let scenario = read(text).unwrap();
    assert_eq!(["59s", "1m", "3m"].map(|time| run(&scenario, time).status().active_agents), [5, 25, 5]);
    assert_eq!(scenario.warnings(), []);
}

#[test]
fn a_huge_scatter_that_the_ledger_cannot_hold_is_refused_before_it_is_made() {
    // Only a scatter that is made in full would reach the force with this id.
    let text = r#"
        force = [{ id = "s-999999", kind = "patrol", strength = 1, at = [0, 0] }]
        person = [{ id = "anna", place = "s-500" }]
        scatter = [{ id = "s", count = 1000000, kind = "patrol", strength = 1, over = "area", near = [0, 0], within_m = 5 }]
    "#;
    let error = farfield_scenario::Reader::new().parse("a.toml", text.as_bytes()).unwrap_err();
    let messages: Vec<_> = error.errors().iter().map(|error| error.message()).collect();
    assert_eq!(messages, ["the ledger is full: it holds 128 forces, and the scenario has 1000001"]);
}

#[test]
fn commands_that_take_a_fleet_get_no_warning() {
    let text = r#"
        force = [{ id = "a", kind = "patrol", strength = 1, at = [0, 0], fleet = "navy" }]
        command = [
          { time = "1s", do = "update", id = "navy", speed = 3 },
          { time = "1s", do = "place", id = "navy", at = [1, 1] },
          { time = "1s", do = "timer", id = "navy", name = "t", after = "1s" },
          { time = "1s", do = "cancel_timer", id = "navy", name = "t" },
          { time = "2s", do = "order", id = "navy", duty = "hold" },
          { time = "3s", do = "remove", id = "navy" },
        ]
    "#;
    let scenario = farfield_scenario::Reader::new().parse("a.toml", text.as_bytes()).unwrap();
    let messages: Vec<_> = scenario.warnings().iter().map(|warning| warning.message()).collect();
    assert_eq!(messages, [r#"command "order" is for "navy", which is a fleet, so it will be rejected"#]);
}

#[test]
fn a_scatter_cannot_make_a_small_file_fill_memory() {
    let cargo: Vec<_> = (0..10).map(|good| format!("g{good} = 1")).collect();
    for copied in [format!("data = '{}'", "x".repeat(300)), format!("cargo = {{ {} }}", cargo.join(", "))] {
        let keys = "id = 's', kind = 'patrol', strength = 1, over = 'area', near = [0, 0], within_m = 9";
        let of = |count| {
            crate::read(&format!(
                "settings.max_forces = 1000000\nscatter = [{{ {keys}, count = {count}, {copied} }}]"
            ))
        };
        of(100).unwrap();
        assert!(of(1_000_000).unwrap_err().to_string().contains("over 256 MiB"));
    }
}
