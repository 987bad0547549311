//! Structs mean what the Rust API means.

use farfield::{Budget, Command, Frame, Observe, Report, Tick, campaign, replay::verify, scenario::Reader};

use crate::*;

fn on_stage() -> Handle {
    let world = Handle::parse(CAMP, RECORD);
    ok(world.try_frame(&[player(0.0, 400.0)], &[]));
    world.advance(0, FARFIELD_UNLIMITED);
    world
}

fn fact_about(world: &Handle, kind: u32, name: &CStr) -> FarfieldFact {
    std::iter::from_fn(|| world.next_fact()).find(|it| (it.kind, it.subject) == (kind, id(name))).unwrap()
}

#[test]
fn a_spawn_has_all_that_a_game_needs() {
    let world = on_stage();
    let fact = fact_about(&world, FARFIELD_FACT_MATERIALISED, c"guards");
    assert_eq!((fact.strength, fact.token, fact.duty), (4, 1, FARFIELD_DUTY_PATROL_ROUTE));
    assert_eq!(fact.other, id(c"patrol"));
    assert_eq!(
        (fact.at, fact.heading, fact.flags, fact.number & 1),
        ([0.0; 3], 90.0, FARFIELD_FLAG_LOOPED, 1)
    );
    unsafe {
        assert_eq!(
            (CStr::from_ptr(fact.name), CStr::from_ptr(fact.data.cast())),
            (c"materialised", c"rifles")
        );
        let points = std::slice::from_raw_parts(fact.points, 3 * fact.point_count);
        assert_eq!(points[..6], [400.0, 0.0, 0.0, 400.0, 0.0, 300.0]);
    }
}

#[test]
fn a_force_that_starts_in_standby_can_be_spawned_and_its_token_goes_stale() {
    let harbour = r#"
        settings = { agents_per_force = 5 }
        profile = [{ id = "standby", standby_m = 500 }]
        force = [{ id = "ark", kind = "convoy", strength = 7, at = [3, 4], profile = "standby", data = "oak" }]
    "#;
    let (world, ark) = (Handle::parse(harbour, RECORD), id(c"ark"));
    let kinds_at = |tick| -> Vec<u32> {
        world.advance(tick, FARFIELD_UNLIMITED);
        std::iter::from_fn(|| world.next_fact()).map(|fact| fact.kind).collect()
    };
    assert_eq!(kinds_at(0), [FARFIELD_FACT_DEFINED]);
    let (mut force, mut fact) = (FarfieldForce::default(), FarfieldFact::default());
    unsafe {
        ok(farfield_force(world.0, ark, &mut force, size_of_val(&force)));
        ok(farfield_as_materialised(world.0, ark, &mut fact, size_of_val(&fact)));
        assert_eq!(CStr::from_ptr(fact.data.cast()), c"oak");
    }
    assert_eq!((force.flags, force.token, force.strength, force.agents), (FARFIELD_FORCE_PHYSICAL, 0, 7, 5));
    assert_eq!((fact.other, fact.at, fact.strength, fact.reserve), (id(c"convoy"), [3.0, 0.0, 4.0], 5, 2));

    ok(world.submit(cr#"{"do": "restage"}"#));
    ok(world.try_frame(&[player(0.0, 0.0)], &[]));
    assert!(kinds_at(9000).contains(&FARFIELD_FACT_MATERIALISED));
    for (tick, flags, stale) in [(9001, 0, false), (9002, FARFIELD_REPORT_TOKEN, true)] {
        let flags = flags | FARFIELD_REPORT_AT;
        ok(world.try_frame(&[], &[FarfieldReport { id: ark, flags, ..Default::default() }]));
        assert_eq!(kinds_at(tick).contains(&FARFIELD_FACT_REJECTED), stale);
    }
}

#[test]
fn each_command_comes_back_as_its_fact() {
    let world = on_stage();
    let after = |json: &CStr, kind, name| {
        ok(world.submit(json));
        ok(unsafe { farfield_run_commands(world.0, FARFIELD_UNLIMITED, ptr::null_mut(), 0) });
        fact_about(&world, kind, name)
    };
    let fact = after(
        cr#"{"do": "reinforce", "id": "gate", "count": 2, "tag": 0}"#,
        FARFIELD_FACT_REINFORCED,
        c"gate",
    );
    assert_eq!((fact.count, fact.strength, fact.flags, fact.tick), (2, 8, FARFIELD_FLAG_TAGGED, 1));
    let fact = after(cr#"{"do": "place", "id": "gate", "at": [5, 6, 7]}"#, FARFIELD_FACT_PLACED, c"gate");
    assert_eq!(fact.at, [5.0, 6.0, 7.0]);
    let fact = after(cr#"{"do": "order", "id": "gate", "to": [5, 6, 21]}"#, FARFIELD_FACT_ORDERED, c"gate");
    assert_eq!((fact.duty, fact.point_count), (FARFIELD_DUTY_MOVE_TO, 1));

    let mut progress = FarfieldProgress::default();
    ok(unsafe {
        farfield_skip_until(world.0, c"arrived".as_ptr(), 99_000, 999, &mut progress, size_of_val(&progress))
    });
    assert_eq!((progress.flags, world.clock().horizon), (FARFIELD_PROGRESS_FOUND, 10_003));
    assert_eq!(fact_about(&world, FARFIELD_FACT_ARRIVED, c"gate").at, [5.0, 6.0, 21.0]);

    ok(unsafe { farfield_spawn_failed(world.0, id(c"gate"), 0) }); // stale, so the gate stays
    ok(unsafe { farfield_spawn_failed(world.0, id(c"guards"), FARFIELD_CURRENT_TOKEN) });
    ok(unsafe { farfield_casualties(world.0, id(c"gate"), 8) });
    ok(unsafe { farfield_advance_by(world.0, 7, FARFIELD_UNLIMITED, ptr::null_mut(), 0) });
    fact_about(&world, FARFIELD_FACT_REJECTED, c"gate");
    assert_eq!(
        fact_about(&world, FARFIELD_FACT_DEMATERIALISED, c"guards").reason,
        FARFIELD_REASON_SPAWN_FAILED
    );
    let losses = fact_about(&world, FARFIELD_FACT_CASUALTIES, c"gate");
    let end = fact_about(&world, FARFIELD_FACT_ELIMINATED, c"gate");
    assert_eq!((losses.count, end.reason, end.cause), (8, FARFIELD_REASON_DESTROYED, losses.number));
    after(cr#"{"do": "remove", "id": "gate"}"#, FARFIELD_FACT_REMOVED, c"gate");
    after(cr#"{"do": "remove", "id": "gate"}"#, FARFIELD_FACT_REJECTED, c"gate");
}

#[test]
fn a_recount_gives_the_agents_beside_the_strength() {
    let world = on_stage();
    ok(world.submit(cr#"{"do": "set", "settings": {"agents_per_force": 5}}"#));
    world.advance(10_000, FARFIELD_UNLIMITED);
    let fact = fact_about(&world, FARFIELD_FACT_RECOUNTED, c"gate");
    assert_eq!((fact.strength, fact.count), (6, 5));
}

#[test]
fn riding_and_abandoning_have_facts_of_their_own() {
    let world = on_stage();
    ok(world.submit(
        cr#"[{"do": "define", "unit": [{"id": "bus", "vehicle": true, "seats": 6}],
              "force": [{"id": "bus", "kind": "convoy", "units": {"bus": 1}, "at": [1, 2]}]},
             {"do": "board", "id": "guards", "carrier": "bus"},
             {"do": "casualties", "id": "bus", "crews": {"bus": 1}, "time": "5s"}]"#,
    ));
    world.advance(5_000, FARFIELD_UNLIMITED);
    assert_eq!(fact_about(&world, FARFIELD_FACT_BOARDED, c"guards").other, id(c"bus"));
    assert_ne!(fact_about(&world, FARFIELD_FACT_MATERIALISED, c"bus").flags & FARFIELD_FLAG_DETAILED, 0);
    assert_eq!(fact_about(&world, FARFIELD_FACT_ABANDONED, c"bus").at, [1.0, 0.0, 2.0]);
    assert_eq!(fact_about(&world, FARFIELD_FACT_DISMOUNTED, c"guards").at, [1.0, 0.0, 2.0]);
}

#[test]
fn a_budget_of_no_time_leaves_a_backlog_and_still_gets_there() {
    let [hurried, patient] = [on_stage(), on_stage()];
    for world in [&hurried, &patient] {
        ok(world.submit(cr#"{"do": "timer", "id": "gate", "name": "bell", "every": "1ms"}"#));
    }
    let (mut progress, mut calls) =
        (FarfieldProgress { flags: FARFIELD_PROGRESS_BACKLOG, ..Default::default() }, 0);
    while progress.flags & FARFIELD_PROGRESS_BACKLOG != 0 {
        ok(unsafe { farfield_advance_within(hurried.0, 5000, 0, &mut progress, size_of_val(&progress)) });
        calls += 1;
    }
    patient.advance(5000, FARFIELD_UNLIMITED);
    assert!(calls > 1 && hurried.checksums() == patient.checksums());
}

#[test]
fn forces_are_read_in_bulk() {
    let world = on_stage();
    world.advance(10_000, FARFIELD_UNLIMITED);
    let (ids, mut xyz) = ([id(c"far"), id(c"guards")], [0.0; 6]);
    ok(unsafe { farfield_positions(world.0, ids.as_ptr(), 2, xyz.as_mut_ptr(), 6) });
    assert_eq!(xyz, [9000.0, 0.0, 0.0, 14.0, 0.0, 0.0]);

    let (mut forces, mut count, size) = ([FarfieldForce::default(); 3], 0, size_of::<FarfieldForce>());
    ok(unsafe {
        farfield_forces(world.0, FARFIELD_SELECT_PHYSICAL, forces.as_mut_ptr(), 3, size, &mut count)
    });
    let guards = forces[..count].iter().find(|force| force.id == ids[1]).unwrap();
    assert_eq!((count, guards.speed, guards.strength, guards.flags), (2, 1.4, 4, FARFIELD_FORCE_PHYSICAL));
    let keys = cr#"{"kind": "patrol", "from": [0, 0], "to": [0, 14]}"#;
    let way = buffer(|out| unsafe { farfield_ask(world.0, c"way".as_ptr(), keys.as_ptr(), out) });
    assert!(String::from_utf8(way).unwrap().contains(r#""time":10000"#));
    let why = buffer(|out| unsafe { farfield_query_id(world.0, c"explain".as_ptr(), ids[0], out) });
    assert!(String::from_utf8(why).unwrap().contains(r#""why":"dormant"#));
}

/// A budget of 1 leaves many frames waiting, and snapshots hold on to others: none may be filled again.
#[test]
fn frames_give_what_they_give_in_rust_and_replay() {
    let scenario =
        format!("{CAMP}\nclass = [{{ id = \"air\", spawn_m = 700 }}]\nsettings = {{ spawn_time = \"5s\" }}");
    let world = Handle::parse(&scenario, RECORD);
    let mut twin = Reader::new().parse("test.toml", scenario.as_bytes()).unwrap().world().unwrap();
    let (guards, mut snapshots) = (id(c"guards"), Vec::new());
    for step in 0..200_u32 {
        let (x, odd) = (f64::from(step), step % 2 == 1);
        let flags = FARFIELD_REPORT_AT
            | FARFIELD_REPORT_HEADING
            | FARFIELD_REPORT_NEXT_POINT
            | [
                FARFIELD_REPORT_IN_COMBAT | FARFIELD_REPORT_NO_PLAYER,
                FARFIELD_REPORT_OUT_OF_COMBAT | FARFIELD_REPORT_HAS_PLAYER,
            ][usize::from(odd)];
        let report = FarfieldReport {
            id: guards,
            at: [x, 1.0, 2.0],
            heading: x,
            token: 1,
            next_point: 2,
            flags,
            reserved: 0,
        };
        let flying = FarfieldObserver {
            velocity: [9.0, 0.0, 1.0],
            class_id: id(c"air"),
            flags: FARFIELD_OBSERVER_CLASS,
            ..player(x, 400.0)
        };
        let below =
            FarfieldObserver { id: 2, location: 7, flags: FARFIELD_OBSERVER_LOCATION, ..player(0.0, x) };
        ok(world.try_frame(&[flying, below], &[report]));
        let mut frame = Frame::new();
        frame.observe(Observe::at(1, [x, 400.0]).velocity([9.0, 1.0]).class("air"));
        frame.observe(Observe::at(2, [0.0, x]).location(7));
        frame.report(
            Report::new(guards)
                .token(1)
                .at([x, 1.0, 2.0])
                .heading(x)
                .next_point(2)
                .in_combat(!odd)
                .has_player(odd),
        );
        twin.submit(Command::from(frame)).unwrap();
        if step % 9 == 0 {
            snapshots.push(Handle::made(|out| unsafe { farfield_world_clone(world.0, out) }));
        }
        world.advance(u64::from(step) * 100, u64::from(step % 50 > 30) * 5);
        twin.advance(Tick(u64::from(step) * 100), Budget::UNLIMITED);
    }
    world.advance(19_900, FARFIELD_UNLIMITED);
    assert_eq!(world.checksums()[0], twin.checksum().to_string());
    for session in snapshots.iter().chain([&world]) {
        session.advance(19_900, FARFIELD_UNLIMITED);
        let verdict = verify(&session.save(), campaign::mechanics(), Budget::jobs(1)).unwrap();
        assert_eq!(
            (verdict.divergence, verdict.world.checksum().to_string()),
            (None, session.checksums()[0].clone())
        );
    }
}

#[test]
fn the_header_has_a_constant_for_each_duty() {
    let header = include_str!("../../include/farfield.h");
    for (duty, number) in farfield::Duty::ALL.iter().zip(1..) {
        let line = format!("#define FARFIELD_DUTY_{} {number}", duty.name().to_uppercase());
        assert!(header.lines().any(|it| it == line), "the header lacks `{line}`");
    }
}
