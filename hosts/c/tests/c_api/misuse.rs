//! What a careless caller gets.

use std::ptr::{null, null_mut};

use crate::*;

#[track_caller]
fn fails(result: FarfieldResult, code: FarfieldResult, cause: &str) {
    assert!(result == code && last_error().contains(cause), "{result}: {}", last_error());
}

#[test]
fn every_null_pointer_is_an_error() {
    let (camp, text, gate) = (Handle::parse(CAMP, RECORD), c"status".as_ptr(), id(c"gate"));
    camp.advance(0, FARFIELD_UNLIMITED);
    let (world, mut room) = (camp.0, [0_u64; 64]);
    let (room, none) = (room.as_mut_ptr(), null_mut());
    let results = unsafe {
        [
            farfield_world_new(null(), 0, null_mut()),
            farfield_world_open(null(), null(), 0, room.cast()),
            farfield_world_open(text, null(), 0, null_mut()),
            farfield_world_parse(null(), text, 1, null(), 0, room.cast()),
            farfield_world_parse(text, null(), 1, null(), 0, room.cast()),
            farfield_world_load(null(), 1, null(), 0, room.cast()),
            farfield_world_clone(none, room.cast()),
            farfield_world_clone(world, null_mut()),
            farfield_world_save(none, room.cast()),
            farfield_world_save(world, null_mut()),
            farfield_frame(none, null(), 0, 0, null(), 0, 0),
            farfield_frame(world, null(), 1, 80, null(), 0, 0),
            farfield_frame(world, null(), 0, 0, null(), 1, 56),
            farfield_casualties(none, 1, 1),
            farfield_spawn_failed(none, 1, 1),
            farfield_submit(none, text, room),
            farfield_submit(world, null(), room),
            farfield_advance(none, 1, 1, null_mut(), 0),
            farfield_advance_by(none, 1, 1, null_mut(), 0),
            farfield_advance_within(none, 1, 1, null_mut(), 0),
            farfield_run_commands(none, 1, null_mut(), 0),
            farfield_skip_until(none, text, 1, 1, null_mut(), 0),
            farfield_skip_until(world, null(), 1, 1, null_mut(), 0),
            farfield_clock(none, room.cast(), 512),
            farfield_clock(world, null_mut(), 512),
            farfield_next_fact(none, room.cast(), 512),
            farfield_next_fact(world, null_mut(), 512),
            farfield_as_materialised(none, gate, room.cast(), 512),
            farfield_as_materialised(world, gate, null_mut(), 512),
            farfield_fact_json(none, 2, room.cast()),
            farfield_fact_json(world, 2, null_mut()),
            farfield_id(null(), room),
            farfield_id(text, null_mut()),
            farfield_name(none, gate, room.cast(), 512),
            farfield_name(world, gate, null_mut(), 512),
            farfield_positions(none, &gate, 1, room.cast(), 3),
            farfield_positions(world, null(), 1, room.cast(), 3),
            farfield_positions(world, &gate, 1, null_mut(), 3),
            farfield_force(none, gate, room.cast(), 512),
            farfield_force(world, gate, null_mut(), 512),
            farfield_forces(none, 0, room.cast(), 3, 80, room.cast()),
            farfield_forces(world, 0, null_mut(), 3, 80, room.cast()),
            farfield_forces(world, 0, room.cast(), 3, 80, null_mut()),
            farfield_checksum(none, room.cast(), 512),
            farfield_world_checksum(world, null_mut(), 512),
            farfield_query(none, text, room.cast()),
            farfield_query(world, null(), room.cast()),
            farfield_ask(world, text, null(), room.cast()),
            farfield_query_id(world, text, gate, null_mut()),
        ]
    };
    assert_eq!(results, results.map(|_| FARFIELD_ERROR_NULL));
    unsafe { (farfield_world_free(none), farfield_buffer_free(null_mut())) };
    assert_eq!((camp.clock().horizon, camp.next_fact().map(|fact| fact.number)), (0, Some(2)));
}

#[test]
fn a_short_buffer_is_an_error_and_is_not_overrun() {
    let (camp, gate) = (Handle::parse(CAMP, RECORD), id(c"gate"));
    camp.advance(0, FARFIELD_UNLIMITED);
    let (world, mut bytes, mut count) = (camp.0, [7_u8; 512], 0);
    let (room, short) = (bytes.as_mut_ptr(), FARFIELD_ERROR_SHORT_BUFFER);
    unsafe {
        fails(farfield_checksum(world, room.cast(), 64), short, "needs room for 65");
        fails(farfield_name(world, gate, room.cast(), 4), short, "needs room for 5");
        fails(farfield_positions(world, &gate, 1, room.cast(), 2), short, "needs room for 3");
        fails(farfield_next_fact(world, room.cast(), 8), short, "at least");
        fails(farfield_advance(world, 9, 9, room.cast(), 8), short, "at least 24");
        fails(
            farfield_forces(world, FARFIELD_SELECT_ALL, room.cast(), 1, 80, &mut count),
            short,
            "room for 3",
        );
    }
    assert!(count == 3 && bytes[80..].iter().all(|&byte| byte == 7));
    assert_eq!((camp.clock().horizon, camp.next_fact().map(|fact| fact.number)), (0, Some(2)));
}

#[test]
fn a_later_headers_structs_work_until_they_use_a_later_field() {
    #[repr(C)]
    #[derive(Clone, Copy, Default)]
    struct Later<T>(T, u64);
    let camp = Handle::parse(CAMP, RECORD);
    let frame = |observers: [Later<FarfieldObserver>; 2]| unsafe {
        farfield_frame(camp.0, observers.as_ptr().cast(), 2, size_of_val(&observers[0]), null(), 0, 0)
    };
    let second = FarfieldObserver { id: 2, ..player(9000.0, 0.0) };
    fails(frame([Later(player(0.0, 0.0), 0), Later(second, 1)]), FARFIELD_ERROR_VERSION, "does not have");
    ok(frame([Later(player(0.0, 0.0), 0), Later(second, 0)]));
    camp.advance(0, FARFIELD_UNLIMITED);

    let (mut forces, mut count) = ([Later(FarfieldForce::default(), 7); 3], 0);
    ok(unsafe {
        farfield_forces(camp.0, FARFIELD_SELECT_PHYSICAL, forces.as_mut_ptr().cast(), 3, 88, &mut count)
    });
    assert_eq!(
        (count, forces.iter().map(|it| it.0.strength).sum(), forces.map(|it| it.1)),
        (3, 13_u32, [0; 3])
    );
    ok(farfield_check_version(FARFIELD_API_VERSION));
    fails(farfield_check_version(FARFIELD_API_VERSION + 1), FARFIELD_ERROR_VERSION, "API version");
}

#[test]
fn bad_input_names_its_cause_and_changes_nothing() {
    let camp = Handle::parse(CAMP, RECORD);
    camp.advance(1000, FARFIELD_UNLIMITED);
    let (before, invalid, mut out) = (camp.save(), FARFIELD_ERROR_INVALID, FarfieldBuffer::default());
    fails(camp.try_frame(&[player(f64::NAN, 0.0)], &[]), invalid, "");
    fails(
        camp.try_frame(&[FarfieldObserver { flags: 64, ..player(0.0, 0.0) }], &[]),
        FARFIELD_ERROR_VERSION,
        "0x40",
    );
    fails(
        camp.submit(cr#"{"do": "casualties", "id": "gate", "cuont": 1}"#),
        invalid,
        "did you mean \"count\"",
    );
    fails(camp.submit(c"\xff"), invalid, "not UTF-8");
    fails(camp.submit(cr#"[{"do": "restage"}, {"do": "restage", "time": 5}]"#), FARFIELD_ERROR_LATE, "5ms");
    let mut world = camp.0;
    unsafe {
        fails(farfield_skip_until(camp.0, c"arived".as_ptr(), 9999, 9, null_mut(), 0), invalid, "arived");
        fails(farfield_query(camp.0, c"statsu".as_ptr(), &mut out), invalid, "\"status\"");
        fails(
            farfield_query_id(camp.0, c"force".as_ptr(), 99, &mut out),
            FARFIELD_ERROR_NOT_FOUND,
            "no force 99",
        );
        for number in [0, 1, 9999, u64::MAX] {
            fails(farfield_fact_json(camp.0, number, &mut out), FARFIELD_ERROR_NOT_FOUND, "no fact");
        }
        fails(farfield_world_open(c"nowhere.toml".as_ptr(), null(), 0, &mut world), invalid, "nowhere.toml");
        fails(
            farfield_world_load(before.as_ptr(), 99, null(), 0, &mut world),
            FARFIELD_ERROR_DAMAGED,
            "damaged",
        );
        let crossed = FarfieldOptions { settings: cr#"{"spawn_m": 5000}"#.as_ptr(), ..RECORD };
        fails(farfield_world_new(&crossed, OPTIONS, &mut world), invalid, "spawn_m");
    }
    assert!(world.is_null() && out.data.is_null() && camp.save() == before);
}
