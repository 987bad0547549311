//! Rules of the game's own, and plans.

use std::ffi::{CString, c_void};

use super::*;

const DAY: u64 = 86_400_000;

/// Sends the force twice as far the other way, and notes when.
unsafe extern "C" fn turn(world: *mut FarfieldWorld, fact: *const FarfieldFact, ticks: *mut c_void) {
    let (fact, ticks) = unsafe { (*fact, &mut *ticks.cast::<Vec<u64>>()) };
    let order =
        CString::new(format!(r#"{{"do": "order", "id": "it", "to": [{}, 0]}}"#, -2.0 * fact.at[0])).unwrap();
    let mut tick = 0;
    ok(unsafe { farfield_submit(world, order.as_ptr(), &mut tick) });
    assert_eq!(unsafe { farfield_advance(world, DAY, 1, ptr::null_mut(), 0) }, FARFIELD_ERROR_INVALID);
    ticks.push(tick - 1);
}

#[test]
fn a_handler_gives_one_result_at_any_frame_length_and_any_budget() {
    let played = |frame: u64, budget| {
        let runner =
            r#"force = [{ id = "it", kind = "patrol", strength = 1, speed = 1, at = [0, 0], to = [5, 0] }]"#;
        let (world, mut ticks) = (Handle::parse(runner, RECORD), Vec::<u64>::new());
        ok(unsafe { farfield_on(world.0, c"arrived".as_ptr(), Some(turn), (&raw mut ticks).cast()) });
        for tick in (0..60_000).step_by(frame as usize).chain([DAY]) {
            while world.advance(tick, budget).flags & FARFIELD_PROGRESS_BACKLOG != 0 {
                assert_eq!(budget, 1);
            }
        }
        assert_eq!(ticks, (0..13).map(|turn| (15_000 << turn) - 10_000 + turn).collect::<Vec<_>>());
        world.checksums()
    };
    for frame in [16, 33, 1_000, DAY] {
        assert_eq!(played(frame, 1), played(16, FARFIELD_UNLIMITED));
    }
}

#[test]
fn each_step_of_a_physical_force_comes_with_its_way() {
    let world = Handle::parse(CAMP, RECORD);
    ok(world.try_frame(&[player(0.0, 0.0)], &[]));
    world.advance(1, FARFIELD_UNLIMITED);
    ok(world.submit(cr#"{"do": "order", "id": "gate", "steps": [{"wait": "2s"}, {"to": [70, 0]}]}"#));
    world.advance(3_000, FARFIELD_UNLIMITED);
    let steps = std::iter::from_fn(|| world.next_fact()).filter(|fact| fact.kind == FARFIELD_FACT_STEP_BEGAN);
    let steps: Vec<_> = steps.map(|fact| (fact.tick, fact.count, fact.duty, fact.point_count)).collect();
    assert_eq!(steps, [(2, 0, FARFIELD_DUTY_HOLD, 0), (2_002, 1, FARFIELD_DUTY_MOVE_TO, 1)]);
}
