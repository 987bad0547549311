//! Patches to a world that has saves, and content that lands over many calls.

use farfield::{
    campaign::{ArmsSpec, mechanics},
    fact::*,
    mechanic::Random,
    scenario::{Reader, Scenario, json},
    *,
};

use crate::story::{Story, garrison, point, secs, square_loop};

fn revise(records: Records) -> Command {
    Command::revise(records, Settings::default())
}

impl Story {
    /// Applies a revision, checks that a second changes nothing, and gives what the first said.
    #[track_caller]
    fn patch(&mut self, command: Command) -> Vec<String> {
        let mut said: Vec<_> =
            self.would_revise(&command).unwrap().iter().map(Amendment::to_string).collect();
        assert_eq!(self.then(command.clone()).reload().rejections(), [""; 0]);
        assert_eq!(self.would_revise(&command).unwrap(), []);
        let mut twice = [self.world.clone(), self.world.clone()];
        twice[0].submit(command).unwrap();
        twice.iter_mut().for_each(|world| _ = world.advance_by(Span(1), Budget::UNLIMITED));
        assert_eq!(twice[0].checksum(), twice[1].checksum());
        said.sort();
        said
    }
}

#[test]
fn a_force_takes_the_values_of_its_kind_but_for_its_own() {
    let content = |speed, radio| {
        let scout = |id| ForceSpec::new(id, "scout", 2).at([0.0, 0.0]).order(Order::move_to([9_000.0, 0.0]));
        let forces = [scout(1), scout(2).speed(2.0).radio(false), scout(3).speed(5.0), scout(4)];
        forces.into_iter().collect::<Records>().with(KindSpec::new("scout").speed(speed).radio(radio))
    };
    let mut story = Story::new(content(2.0, false));
    story.at(secs(50), Update::new(4).speed(2.0)).until(Tick(99_999));
    assert_eq!(story.patch(revise(content(5.0, true))), ["changed kind \"scout\""]);
    story.until(Tick(199_999)).patch(revise(content(1.0, true)));
    let east = [1, 2, 3, 4].map(|id| story.until(secs(300)).the(id).position().metres()[0]);
    assert_eq!(east, [200.0 + 500.0 + 100.0, 600.0, 1_500.0, 600.0]);
    assert_eq!([1, 2].map(|id| story.the(id).has_radio()), [true, false]);
}

#[test]
fn records_keep_their_play_and_what_is_gone_stays_gone() {
    let content = || {
        let records: Records = (1..=3).map(|id| garrison(id, 6, 0.0)).collect();
        let records = records.with(PolitySpec::new("a")).with(PolitySpec::new("b")).with(RelationSpec::new(
            "a",
            "b",
            Stance::War,
        ));
        records
            .with(ZoneSpec::circle("moor", [0.0, 0.0], 9.0))
            .with(RoadSpec::new("lane", [[0.0, 0.0], [9.0, 9.0]]))
    };
    let mut story = Story::with(Settings::default().dwell(Span(5)), content());
    story.then(Command::casualties(1, 2)).then(Command::casualties(2, 6)).then(Command::remove(3));
    story.then(Command::remove("moor")).then(Command::remove("lane")).then(Command::relate(
        "a",
        "b",
        Stance::Neutral,
    ));
    story.then(Command::set(Settings::default().agent_budget(60)));
    let more = content()
        .with(garrison(4, 5, 0.0))
        .with(PersonSpec::new("ghost", 2))
        .with(PersonSpec::new("anna", 1));
    let said = story.patch(Command::revise(more, Settings::default().agent_budget(9).dwell(Span(7))));
    assert_eq!(said, ["added force 4", "added person \"anna\"", "changed setting \"dwell\""]);
    assert_eq!(
        [1, 2, 3, 4].map(|id| story.force(id).map(|it| it.strength())),
        [Some(5), Some(0), None, Some(5)]
    );
    assert_eq!((story.zones().count(), story.stance("a", "b").0), (0, Stance::Neutral));
    assert_eq!(
        [story.settings().get("agent_budget"), story.settings().get("dwell")],
        [Some("60"), Some("7ms")]
    );
}

#[test]
fn forces_on_a_changed_route_go_on_from_where_they_are() {
    let patrol = |id| ForceSpec::new(id, "patrol", 4).route("beat").speed(2.0);
    let planned = ForceSpec::new(3, "patrol", 4)
        .at([0.0, 0.0])
        .speed(2.0)
        .order(Order::steps([Step::route("beat").laps(1)]).repeat());
    let forces = Records::new()
        .with(patrol(1))
        .with(patrol(2).profile("asleep"))
        .with(planned)
        .with(ProfileSpec::standby("asleep", 1.0));
    let mut story = Story::new(forces.clone().with(square_loop("beat")));
    story.send(Command::observe("far", [9e4, 0.0])).until(Tick(49_999));
    let moved = RouteSpec::new("beat", [[0.0, -30.0], [140.0, -30.0], [140.0, 500.0]]).looped();
    assert_eq!(story.patch(revise(forces.with(moved))), ["changed route \"beat\""]);
    assert_eq!(
        [1, 2, 3].map(|id| story.the(id).position()),
        [point(100.0, 0.0), point(0.0, 0.0), point(100.0, 0.0)]
    );
    // 50 m to the corner that follows the nearest leg, and on from there.
    assert_eq!([1, 3].map(|id| story.until(secs(100)).the(id).position()), [point(140.0, 20.0); 2]);
    let address = story.the(1).address();
    assert_eq!(story.until(secs(300)).forces_near(address, [140.0, 420.0], Millimetres(1_000)).len(), 2);
}

#[test]
fn a_convoy_takes_the_roads_of_a_new_map() {
    let content = |bend: f64| {
        let road = Road::two_way(vec![
            point(0.0, 0.0),
            point(1_000.0, 0.0),
            point(1_500.0, bend),
            point(2_000.0, 0.0),
        ]);
        let convoy =
            ForceSpec::new(1, "convoy", 4).at([0.0, 0.0]).order(Order::move_to([2_000.0, 0.0]).by_road());
        Records::new().with(RoadsSpec::new(RoadNetwork::new([road]).unwrap())).with(convoy)
    };
    let mut story = Story::new(content(700.0));
    story.until(Tick(9_999)).reload().patch(revise(content(-90.0)));
    assert_eq!(story.the(1).position(), point(110.0, 0.0));
    assert_eq!(
        story.the(1).remaining_route(),
        [point(1_000.0, 0.0), point(1_500.0, -90.0), point(2_000.0, 0.0)]
    );
}

#[test]
fn what_flows_is_booked_by_the_old_rates_and_goes_on_by_the_new() {
    let content = |rate: u64| {
        let mill = SettlementSpec::new("mill", [0.0, 0.0]).works("grind", 1);
        let records = Records::new()
            .with(RecipeSpec::new("grind", Span::from_hours(1)).makes("flour", rate))
            .with(mill);
        let details = DetailsSpec::new("mill").meter("wear", 0.0);
        let details = if rate > 10 { details.meter("dust", 3.0) } else { details };
        records.with(MeterSpec::new("wear").per_hour(rate as f64)).with(MeterSpec::new("dust")).with(details)
    };
    let mut story = Story::new(content(10));
    story.until(Tick(3_599_999)).patch(revise(content(100)));
    story.until(Tick::from_hours(2));
    assert_eq!(story.settlement("mill").unwrap().stock().get("flour"), 110);
    assert_eq!([story.meter("mill", "wear"), story.meter("mill", "dust")], [Some(110.0), Some(3.0)]);
}

#[test]
fn a_revision_that_cannot_be_applied_names_the_record_and_changes_nothing() {
    let truck = |capacity| UnitSpec::new("truck").vehicle(true).capacity(capacity);
    let loaded = ForceSpec::of_units("supply", "convoy", [("truck", 1)]).route("beat").cargo("grain", 40);
    let mut story = Story::of(
        mechanics(),
        Settings::default(),
        Records::new().with(truck(50)).with(loaded).with(square_loop("beat")),
    );
    story.until(secs(9));
    for (records, why) in [
        (
            Records::new().with(truck(30)),
            "\"supply\" stands in the way: \"supply\" could carry 30, and has 40",
        ),
        (Records::new().with(square_loop("beat").location("moon")), "\"supply\" stands in the way"),
        (
            Records::new().with(SettlementSpec::new("supply", [0.0, 0.0])),
            "settlement \"supply\": the world has a force with that id",
        ),
    ] {
        let patch = Command::revise(
            records.with(ArmsSpec::new("convoy")).with(garrison(7, 1, 0.0)),
            Settings::default().agent_budget(3),
        );
        assert!(
            story.would_revise(&patch).unwrap_err().message().contains(why),
            "{:?}",
            story.would_revise(&patch)
        );
        for budget in [Budget::jobs(1), Budget::UNLIMITED] {
            let mut tried = story.clone();
            let tick = tried.world.submit(patch.clone()).unwrap();
            while tried.world.advance(tick, budget).backlog {}
            assert!(tried.until(tick).last::<Rejected>().message.contains(why));
            assert_eq!(tried.records(), story.records());
        }
    }
}

/// A scenario whose every number is one of two. A patch draws them anew, and has more records.
fn scenario(dice: &mut Random, forces: u64) -> Scenario {
    let mut pick = |a: i64, b: i64| if dice.chance(1, 2) { a } else { b };
    let mut text = format!(
        r#"settings = {{ agent_budget = {}, dwell = "{}s", agent_reserve = {} }}
        pool = [{{ id = "crowd", agent_budget = {} }}]
        kind = [{{ id = "scout", speed = {}, radio = {}, pool = "crowd" }}, {{ id = "convoy", by_road = true, road_speeds = {{ track = {} }} }}]
        unit = [{{ id = "rifleman" }}, {{ id = "truck", vehicle = true, seats = {}, speed = {}, agents = {} }}]
        meter = [{{ id = "fuel", max = {}, per_km = {}, per_hour = {}, marks = [40] }}]
        profile = [{{ id = "crowd", spawn_m = {}, agents_per_force = {} }}]
        recipe = [{{ id = "farm", every = "{}m", makes = {{ grain = 5 }} }}]
        zone = [{{ id = "lake", at = [{}, 400], radius_m = {}, watch = true }}]
        road = [{{ id = "lane", class = "track", points = [[0, 0], [500, {}], [1500, 0]] }}]
        route = [{{ id = "beat", loop = true, points = [[0, 0], [{}, 0], [300, {}]] }}]
        settlement = [{{ id = "farm", at = [1500, 0], works = {{ farm = 2 }} }}]
        observer = [{{ id = "player", at = [100, 100] }}]
        "#,
        pick(20, 60),
        pick(10, 30),
        pick(0, 4),
        pick(4, 40),
        pick(2, 3),
        pick(0, 1) == 1,
        pick(4, 7),
        pick(2, 9),
        pick(9, 14),
        pick(1, 2),
        pick(60, 100),
        pick(0, -9),
        pick(0, -30),
        pick(200, 700),
        pick(0, 2),
        pick(1, 3),
        pick(200, 900),
        pick(150, 300),
        pick(300, -200),
        pick(400, 900),
        pick(350, 600),
    );
    let lives = [
        "kind = 'scout'\nstrength = 3\nroute = 'beat'\noffset_m = 150\nmeters = { fuel = 50 }",
        "kind = 'scout'\nstrength = 2\nspeed = 2\nradio = true\nat = [0, 400]\nto = [2000, 400]",
        "kind = 'convoy'\nunits = { truck = 1, rifleman = 4 }\nat = [0, 0]\nto = 'farm'\nmeters = { fuel = 50 }",
        "kind = 'scout'\nstrength = 4\nprofile = 'crowd'\nat = [50, 600]\nrepeat = true\nsteps = [{ to = [900, 500] }, { wait = '1m' }, { return = true }]",
        "kind = 'convoy'\nstrength = 2\nat = [0, 0]\nrepeat = true\nsteps = [{ to = 'farm' }, { return = true }]",
    ];
    (0..forces)
        .for_each(|id| text += &format!("[[force]]\nid = {id}\n{}\n", lives[id as usize % lives.len()]));
    Reader::new().parse("island.toml", text.as_bytes()).unwrap()
}

#[test]
fn revising_an_unplayed_world_gives_the_world_of_the_new_scenario() {
    for seed in 0..40 {
        let mut dice = Random::new(seed, "patches", 0, 0);
        let (old, new) = (scenario(&mut dice, 2 + seed % 4), scenario(&mut dice, 5 + seed % 6));
        let mut worlds = [old.world().unwrap().recorded(), new.world().unwrap()];
        worlds[0].submit(new.revision()).unwrap();
        for minute in [0, 1, 5, 30] {
            let [revised, fresh] = worlds.each_mut().map(|world| {
                while world.advance(Tick::from_mins(minute), Budget::jobs(1 + seed)).backlog {}
                world.validate().unwrap();
                assert!(!world.drain_facts().iter().any(Fact::is::<Rejected>));
                let all = ["forces", "settlements", "routes", "status"]
                    .map(|it| json::query(world, it, None).unwrap());
                (all.map(|it| json::to_string(world, &it)), world.settings())
            });
            assert_eq!(revised, fresh, "seed {seed}, minute {minute}");
        }
        assert_eq!(
            replay::verify(&worlds[0].save(), mechanics(), Budget::UNLIMITED).unwrap().divergence,
            None
        );
    }
}

#[test]
fn forces_that_stand_on_a_route_of_an_unplayed_world_start_as_the_patch_has_them() {
    for (north, patrols) in [(0, false), (5_000, false), (0, true), (5_000, true)] {
        let [old, new] = [(0, !patrols), (north, patrols)].map(|(north, patrols)| {
            let text = format!(
                r#"kind = [{{ id = "k", patrols = {patrols} }}]
                route = [{{ id = "r", points = [[0, {north}], [900, {north}]] }}]
                force = [
                    {{ id = "a", kind = "k", strength = 1, route = "r", offset_m = 100 }},
                    {{ id = "b", kind = "patrol", strength = 1, route = "r", steps = [{{ wait = "5m" }}, {{ route = "r" }}] }},
                ]
                command = [{{ time = "20m", do = "order", id = "a", duty = "return" }}]"#
            );
            Reader::new().parse("s.toml", text.as_bytes()).unwrap()
        });
        let mut worlds = [old.world().unwrap(), new.world().unwrap()];
        worlds[0].submit(new.revision()).unwrap();
        for minute in [0, 7, 22, 60] {
            let [revised, fresh] = worlds.each_mut().map(|world| {
                world.advance(Tick::from_mins(minute), Budget::UNLIMITED);
                world.validate().unwrap();
                Vec::from_iter(world.forces().map(|it| (it.position(), it.duty())))
            });
            assert_eq!(revised, fresh, "{north} m north, patrols = {patrols}, minute {minute}");
        }
    }
}

#[test]
fn a_force_on_its_way_to_a_route_still_walks_all_of_the_new_one() {
    let route = |east| RouteSpec::new("r", [[2_000.0, 0.0], [east, 2_000.0], [0.0, 2_000.0], [0.0, 100.0]]);
    let walker =
        ForceSpec::new(1, "patrol", 1).at([0.0, 0.0]).speed(2.0).order(Order::steps([Step::route("r")]));
    let mut story = Story::new(Records::new().with(route(2_001.0)).with(walker));
    story.until(Tick(59_999)).patch(revise(Records::new().with(route(2_000.0))));
    assert_eq!(story.until(secs(1_500)).the(1).position(), point(2_000.0, 1_000.0));
}

#[test]
fn a_patch_whose_map_has_another_origin_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let read = |reader: Reader, north: f64, origin: &str| {
        let line = format!(
            r#"{{"type": "LineString", "coordinates": [[1.5, 42.5], [1.52, 42.5], [1.52, {north}]]}}"#
        );
        std::fs::write(folder.path().join("roads.geojson"), line).unwrap();
        reader.parse(
            folder.path().join("s.toml"),
            format!("[map]\nroads = 'roads.geojson'\n{origin}").as_bytes(),
        )
    };
    let mut world = read(Reader::new(), 42.52, "").unwrap().world().unwrap();
    world.advance(Tick(5), Budget::UNLIMITED);
    read(Reader::for_world(&world), 42.521, "").unwrap();
    read(Reader::for_world(&world), 42.7, "origin = [1.51, 42.51]").unwrap();
    let error = read(Reader::for_world(&world), 42.7, "").unwrap_err().to_string();
    assert!(error.contains("needs an origin") && error.contains("[1.51, 42.6]"), "{error}");
}

#[test]
fn a_large_define_is_spread_over_calls_and_lands_whole() {
    let crowd = |last| {
        (0..4_000).map(|id| garrison(id, 1, id as f64)).collect::<Records>().with(garrison(last, 1, 0.0))
    };
    let mut start =
        Story::with(Settings::default().max_forces(5_000), Records::new().with(garrison(9_000, 1, 0.0)));
    start.watch_from(0.0, 0.0).send(Command::casualties(9_000, 0));
    for (last, lands) in [(9_001, 4_002), (9_000, 1)] {
        let [mut slow, mut quick] = [0; 2].map(|_| start.world.clone().recorded());
        let (tick, mut calls, mut facts) = (slow.submit(crowd(last)).unwrap(), 0, Vec::new());
        quick.submit(crowd(last)).unwrap();
        let mut midway = slow.clone();
        while slow.advance(tick, Budget::jobs(20)).backlog {
            assert!([1, lands].contains(&slow.forces().count()));
            facts.extend(slow.drain_facts());
            calls += 1;
            if calls == 10 {
                midway = World::resume(&slow.save(), Mechanics::standard()).unwrap();
            }
        }
        facts.extend(slow.drain_facts());
        assert!(calls > 40 && slow.forces().count() == lands, "{calls} calls");
        quick.advance(tick, Budget::UNLIMITED);
        while midway.advance(tick, Budget::jobs(20)).backlog {}
        assert_eq!(
            (facts, [slow.checksum(), midway.checksum()]),
            (quick.drain_facts(), [quick.checksum(); 2])
        );
        assert_eq!(load(&slow.save()).unwrap().checksum(), quick.checksum());
    }
}

#[test]
fn ids_that_have_been_removed_take_the_room_of_their_runs() {
    let mut story = Story::new((0..100).map(|id| garrison(id, 1, 0.0)).collect());
    (0..100)
        .map(|it| it * 37 % 100)
        .filter(|&id| id != 50)
        .for_each(|id| _ = story.send(Command::remove(id)));
    assert_eq!(story.until(secs(1)).reload().family("world.retired").unwrap().records(), 2);
    [0, 49, 51, 99, 100].into_iter().for_each(|id| _ = story.then(Records::new().with(garrison(id, 1, 0.0))));
    assert_eq!(story.rejections(), ["duplicate_id"; 4]);
}
