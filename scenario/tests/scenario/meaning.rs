//! Each key means what the same call on the engine's API means.

use farfield_core::*;
use farfield_scenario::Reader;

use crate::{identity, read, run};

const EVERY_RECORD: &str = r#"
kind = [{ id = "ship", speed = 9, rank = 3, patrols = false, eliminate_when_reached = true, radio = true }]
profile = [
  { id = "far", standby_m = 30000 },
  { id = "near", spawn_m = 10, despawn_m = 20.5, dwell = "1s", budgeted = false, spherical = true, freeze = true },
]
good = [{ id = "grain", price_empty = 9, price_full = 2 }]
recipe = [{ id = "bake", every = "1h", takes = { grain = 2 }, makes = { bread = 1 }, per_people = 10 }]
location = [{ id = "moon", world = "sky" }]
polity = [{ id = "red" }, { id = "blue" }]
relation = [{ between = ["red", "blue"], stance = "war" }]
person = [{ id = "anna", place = "mill" }]
cohort = [{ id = "serfs", place = "mill", count = 30 }]
route = [
  { id = "ring", points = ["mill", [400, 5, 0], [400, 300]], loop = true },
  { id = "lane", from = "mill", to = "market", duration = "2h", points = [[5, 5]] },
  { id = "ladder", from = "mill", to = "base", stretches = [
    { points = [[0, 0], [9, 0]], duration = "1h" },
    { location = "moon", points = [[0, 0], [1, 1]], duration = "30m" },
  ] },
]
force = [
  { id = 7, kind = "patrol", strength = 4, route = "ring", offset_m = 150, duty = "patrol_route", announce = true },
  { id = "carts", kind = "caravan", at = "mill", members = ["bo", "c{9..10}x"], cargo = { grain = 3 }, capacity = 50, trader = true },
  { id = "ark", kind = "ship", strength = 2, at = [1, 2], location = "moon", duty = "search", to = [9, 9], speed = 3.5, heading = 90, importance = -2, eliminate_when_reached = false, radio = false, home = "base", profile = "far", fleet = "navy", data = "hé" },
]

[[settlement]]
id = "mill"
at = [1, 0]
population = 800
polity = "red"
tier = "village"
founded_by = "carts"
stock = { grain = 100 }
storage = { grain = 500 }
works = { bake = 2 }

[[settlement]]
id = "market"
at = [900, 0]
members = [12]

[[settlement]]
id = "base"
at = [1, 1]
location = "moon"
"#;

#[test]
fn every_key_of_every_record_reaches_the_engine() {
    let (hour, moon) = (Span::from_hours(1), Some(Name::from("moon")));
    let near = ProfileSpec::new("near").spawn_m(10.0).despawn_m(20.5).dwell(Span(1000));
    let mill = SettlementSpec::new("mill", [1.0, 0.0]).population(800).polity("red").tier("village");
    let ladder = RouteSpec::between("ladder", "mill", "base", Span::from_mins(90))
        .stretch(None, [[0.0, 0.0], [9.0, 0.0]], hour)
        .stretch(moon, [[0.0, 0.0], [1.0, 1.0]], Span::from_mins(30));
    let ark =
        ForceSpec::new("ark", "ship", 2).at([1.0, 2.0]).location("moon").order(Order::search([9.0, 9.0]));
    let ark = ark.speed(3.5).heading(90.0).importance(-2).eliminate_when_reached(false).radio(false);
    let mut records = Records::new()
        .with(
            KindSpec::new("ship").speed(9.0).rank(3).patrols(false).eliminate_when_reached(true).radio(true),
        )
        .with(ProfileSpec::standby("far", 30_000.0))
        .with(near.budgeted(false).spherical(true).freeze(true))
        .with(GoodSpec::new("grain", 9, 2))
        .with(RecipeSpec::new("bake", hour).takes("grain", 2).makes("bread", 1).per_people(10))
        .with(LocationSpec::new("moon").world("sky"))
        .with(RelationSpec::new("blue", "red", Stance::War))
        .with(CohortSpec::new("serfs", "mill", 30))
        .with(mill.founded_by("carts").stock("grain", 100).storage("grain", 500).works("bake", 2))
        .with(SettlementSpec::new("market", [900.0, 0.0]))
        .with(SettlementSpec::new("base", [1.0, 1.0]).location("moon"))
        .with(RouteSpec::new("ring", [[1.0, 0.0, 0.0], [400.0, 5.0, 0.0], [400.0, 0.0, 300.0]]).looped())
        .with(RouteSpec::between("lane", "mill", "market", hour + hour).through([[5.0, 5.0]]))
        .with(ladder)
        .with(
            ForceSpec::new(7, "patrol", 4)
                .route("ring")
                .offset_m(150.0)
                .order(Order::patrol("ring"))
                .announce(true),
        )
        .with(ForceSpec::new("carts", "caravan", 3).at("mill").cargo("grain", 3).capacity(50).trader(true))
        .with(ark.home("base").profile("far").fleet("navy").data("hé"));
    records.extend(["red", "blue"].map(PolitySpec::new));
    let persons = [("anna", "mill"), ("bo", "carts"), ("c9x", "carts"), ("c10x", "carts"), ("12", "market")];
    records.extend(persons.map(|(id, place)| PersonSpec::new(id, place)));

    let scenario = read(EVERY_RECORD).unwrap();
    let expected = identity(&Command::define(records).at(Tick::ZERO));
    assert_eq!(scenario.commands().iter().map(identity).collect::<Vec<_>>(), [expected]);
}

#[test]
fn every_verb_reaches_the_engine() {
    let second = Span(1000);
    let report = Report::new(7).token(2).at([1.0, 2.0]).heading(45.0).next_point(3).arrived();
    let cases: Vec<(&str, Command)> = vec![
        (r#""define", polity = [{ id = 1 }]"#, Command::define(Records::new().with(PolitySpec::new(1)))),
        (r#""order", id = 7, duty = "hold""#, Command::order(7, Order::hold())),
        (r#""order", id = 7, route = "r""#, Command::order(7, Order::patrol("r"))),
        (
            r#""order", id = 7, to = "mill", by_road = true"#,
            Command::order(7, Order::move_to("mill").by_road()),
        ),
        (r#""order", id = "7", duty = "return""#, Command::order(7, Order::return_home())),
        (r#""casualties", id = 7, count = 2"#, Command::casualties(7, 2)),
        (r#""casualties", id = 7, who = ["a", 3]"#, Command::named_casualties(7, 0, ["a", "3"])),
        (r#""reinforce", id = 7, count = 2, who = "a""#, Command::named_reinforcements(7, 2, ["a"])),
        (
            r#""update", id = 7, importance = 1, speed = 2, profile = "p", fleet = "f", data = "x""#,
            Update::new(7).importance(1).speed(2.0).profile("p").fleet("f").data("x").into(),
        ),
        (
            r#""update", id = 7, profile = false, fleet = false"#,
            Update::new(7).no_profile().no_fleet().into(),
        ),
        (r#""place", id = 7, at = [1, 2], location = "l""#, Place::new(7, [1.0, 2.0]).location("l").into()),
        (
            r#""report", id = 7, token = 2, at = [1, 2], heading = 45, next_point = 3, arrived = true, in_combat = true, has_player = false"#,
            report.in_combat(true).has_player(false).into(),
        ),
        (r#""spawn_failed", id = 7, token = 1"#, Command::spawn_failed(7, Some(1))),
        (r#""pin", id = 7, owner = 12"#, Command::pin(7, "12")),
        (r#""unpin", id = 7, owner = "quest""#, Command::unpin(7, "quest")),
        (
            r#""observe", id = "p", at = [1, 2], location = "l""#,
            Observe::at("p", [1.0, 2.0]).location("l").into(),
        ),
        (r#""observe", id = "p", route = "r", speed = 5"#, Observe::following("p", "r", 5.0).into()),
        (r#""unobserve", id = "p""#, Command::unobserve("p")),
        (r#""set", settings = { dwell = "1s" }"#, Command::set(Settings::default().dwell(second))),
        (r#""remove", id = 7"#, Command::remove(7)),
        (
            r#""depart", id = 7, route = "r", cargo = { grain = 3 }"#,
            Depart::new(7, "r").cargo("grain", 3).into(),
        ),
        (
            r#""transfer", id = 7, to = 8, goods = { g = 1 }, people = 2"#,
            Transfer::new(7, 8).goods("g", 1).people(2).into(),
        ),
        (r#""transfer", id = 7, to = 8, people = ["a", "b"]"#, Transfer::new(7, 8).who("a").who("b").into()),
        (r#""standby_clear", location = "l""#, Command::standby_clear(Some("l".into()))),
        (r#""restage""#, Command::restage()),
        (r#""timer", id = 7, name = "t", after = "1s""#, Timer::once(7, "t", second).into()),
        (
            r#""timer", id = 7, name = "t", every = "1s", after = "5ms""#,
            Timer::every(7, "t", second).first_after(Span(5)).into(),
        ),
        (r#""cancel_timer", id = 7, name = "t""#, Command::cancel_timer(7, "t")),
        (r#""relate", id = "a", with = "b", stance = "truce""#, Command::relate("a", "b", Stance::Truce)),
    ];
    for (written, expected) in cases {
        let scenario = read(&format!(r#"command = [{{ time = "1m", do = {written} }}]"#)).unwrap();
        assert_eq!(identity(&scenario.commands()[0]), identity(&expected.at(Tick(60_000))), "{written}");
    }
}

#[test]
fn records_come_first_then_observers_then_commands_by_time_and_file() {
    let text = r#"
        command = [
          { time = "2s", do = "remove", id = 1 },
          { time = "0s", do = "restage" },
          { time = "2s", do = "pin", id = 1, owner = "a" },
          { time = "1s", do = "unobserve", id = "p" },
        ]
        observer = [{ id = "p", at = [0, 0] }]
        force = [{ id = 1, kind = "patrol", strength = 1, at = [0, 0] }]"#;
    let names: Vec<_> = read(text).unwrap().commands().iter().map(Command::name).collect();
    assert_eq!(names, ["define", "observe", "restage", "unobserve", "remove", "pin"]);
}

#[test]
fn json_and_toml_give_one_world() {
    let toml =
        "seed = 9\n[settings]\nspawn_m = 450\n[[force]]\nid = 7\nkind = 'patrol'\nstrength = 4\nat = [1, 2]";
    let json = r#"{"seed": "9", "until": null, "settings": {"spawn_m": 450.0},
        "force": [{"id": "7", "kind": "p\u0061trol", "strength": 4.0, "at": [1e0, 0, 2.0]}]}"#;
    let windows = format!("\u{feff}{}", toml.replace('\n', "\r\n"));
    let [a, b, c] = [toml, json, &windows].map(|text| run(&read(text).unwrap(), "1s").checksum());
    assert_eq!([a, a], [b, c]);
}

#[test]
fn records_are_checked_under_the_settings_that_replace_the_files() {
    let text = "settings = { max_forces = 1 }
        force = [{ id = 1, kind = 'patrol', strength = 1, at = [0, 0] }, { id = 2, kind = 'patrol', strength = 1, at = [0, 0] }]";
    assert!(read(text).unwrap_err().to_string().contains("max_forces = 2"));
    let reader = Reader::new().settings(Settings::default().max_forces(2));
    assert_eq!(run(&reader.parse("a.toml", text.as_bytes()).unwrap(), "0s").status().forces, 2);
}

#[test]
fn an_unknown_id_in_a_command_is_a_warning_and_then_a_rejection() {
    let text = "force = [{ id = 'guards', kind = 'patrol', strength = 1, at = [0, 0] }]
        command = [{ time = '1s', do = 'casualties', id = 'gaurds', count = 1 }]";
    let scenario = read(text).unwrap();
    assert_eq!(scenario.warnings()[0].help(), Some("did you mean \"guards\"?"));
    let facts = run(&scenario, "1s").drain_facts();
    assert_eq!(facts.iter().map(Fact::name).collect::<Vec<_>>(), ["defined", "rejected"]);
}

#[test]
fn no_cut_or_changed_byte_makes_the_reader_panic() {
    let (bytes, mut refused) = (EVERY_RECORD.as_bytes(), 0);
    for at in 0..bytes.len() {
        let mut changed = bytes.to_vec();
        changed[at] = b"0\"-[x\xff"[at % 6];
        for damaged in [&bytes[..at], &changed] {
            if let Err(error) = Reader::new().parse("a.toml", damaged) {
                assert!(error.errors()[0].position().is_some(), "{error}");
                refused += 1;
            }
        }
    }
    assert!(refused > bytes.len());
}

#[test]
fn classes_look_ahead_and_areas_mean_what_the_api_does() {
    let text = r#"
class = [{ id = "air", spawn_m = 4000, despawn_m = 4500, opt_in = true }, { id = "car" }, { id = "boat" }]
profile = [{ id = "flak", agents_per_force = 9, reacts_to = ["air"], ignores = ["car"], reacts_within = { boat = [1, 2] } }]
observer = [{ id = "jet", at = [0, 0], class = "air", velocity = [250, 0] }]
command = [
  { time = "1s", do = "pin_area", id = "raid", at = [5, 6], radius_m = 300, location = "moon" },
  { time = "2s", do = "unpin_area", id = "raid" },
]"#;
    let flak = ProfileSpec::new("flak").agents_per_force(9).reacts_to("air").ignores("car");
    let mut records = Records::new().with(flak.reacts_within("boat", 1.0, 2.0));
    let air = ClassSpec::new("air").spawn_m(4000.0).despawn_m(4500.0).opt_in(true);
    records.extend([air, ClassSpec::new("car"), ClassSpec::new("boat")]);
    let expected = [
        Command::define(records).at(Tick::ZERO),
        Command::from(Observe::at("jet", [0.0, 0.0]).class("air").velocity([250.0, 0.0])).at(Tick::ZERO),
        Command::from(PinArea::new("raid", [5.0, 6.0], 300.0).location("moon")).at(Tick(1_000)),
        Command::unpin_area("raid").at(Tick(2_000)),
    ];
    let world = read(text).unwrap().world().unwrap();
    assert!(world.pending_commands().map(identity).eq(expected.iter().map(identity)));

    let error = read(&text.replace(r#"["car"]"#, r#"["cars", "air"]"#)).unwrap_err().to_string();
    assert!(
        error.contains("did you mean \"car\"?") && error.contains("class \"air\" is named twice"),
        "{error}"
    );
}
