//! The per-frame path takes no memory once it is warm.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use crate::*;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// `realloc` and `alloc_zeroed` are left to go through `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn counted<T>(work: impl FnOnce() -> T) -> (u64, T) {
    let before = ALLOCATIONS.get();
    let result = work();
    (ALLOCATIONS.get() - before, result)
}

/// The allocations of each step of one frame.
#[derive(Debug, Default, PartialEq)]
struct Cost {
    submit: u64,
    advance: u64,
    drain: u64,
    read: u64,
}

/// Also gives how many facts there were, and how many of them were spawns.
fn play(
    world: &Handle,
    frame: u64,
    observer: FarfieldObserver,
    reports: &[FarfieldReport],
) -> (Cost, u64, u64) {
    let (mut forces, mut count, mut xyz) = ([FarfieldForce::default(); 64], 0, [0.0; 3 * 64]);
    let (submit, ()) = counted(|| ok(world.try_frame(&[observer], reports)));
    let (advance, _) = counted(|| world.advance(frame * 16, 200));
    let (drain, (facts, spawns)) = counted(|| {
        std::iter::from_fn(|| world.next_fact()).fold((0, 0), |(facts, spawns), it| {
            (facts + 1, spawns + u64::from(it.kind == FARFIELD_FACT_MATERIALISED))
        })
    });
    let (read, _) = counted(|| unsafe {
        let size = size_of::<FarfieldForce>();
        ok(farfield_forces(world.0, FARFIELD_SELECT_PHYSICAL, forces.as_mut_ptr(), 64, size, &mut count));
        ok(farfield_positions(world.0, forces.map(|it| it.id).as_ptr(), count, xyz.as_mut_ptr(), xyz.len()));
        world.clock()
    });
    (Cost { submit, advance, drain, read }, facts, spawns)
}

fn circling(frame: u64, radius: f64) -> FarfieldObserver {
    let angle = frame as f64 * 0.08 / radius;
    player(radius * angle.sin(), radius * angle.cos())
}

/// Five minutes of a moving player and a reported force, with their reviews.
#[test]
fn frames_in_which_nothing_happens_allocate_nothing() {
    let (world, guards) = (Handle::parse(CAMP, FarfieldOptions::default()), id(c"guards"));
    assert!(play(&world, 0, circling(0, 100.0), &[]).0.advance > 0, "the allocator is not counting");
    for frame in 1..38_000 {
        let at = circling(frame, 20.0).at;
        let report = FarfieldReport { id: guards, at, flags: FARFIELD_REPORT_AT, ..Default::default() };
        let (cost, facts, _) = play(&world, frame, circling(frame, 100.0), &[report]);
        assert!(frame < 19_000 || (&cost, facts) == (&Cost::default(), 0), "frame {frame}: {cost:?}");
    }
}

/// The engine allocates to record a spawn and to read its route and data back. Nothing else here does.
#[test]
fn among_a_thousand_forces_only_a_spawn_costs_the_drain_anything() {
    let crowd = r#"
        settings = { max_forces = 1000, agent_budget = 120 }
        [[scatter]]
        id = "g"
        count = 1000
        kind = "patrol"
        strength = 4
        over = "area"
        near = [0, 0]
        within_m = 10000
        to = [0, 20000]
        data = "rifles"
    "#;
    let (world, mut all_facts, mut all_spawns) = (Handle::parse(crowd, FarfieldOptions::default()), 0, 0);
    for frame in 0..40_000 {
        let (cost, facts, spawns) = play(&world, frame, circling(frame, 3000.0), &[]);
        if frame >= 10_000 {
            assert!(cost.submit + cost.read == 0 && cost.drain <= 3 * spawns, "frame {frame}: {cost:?}");
            assert!(facts > 0 || cost.advance == 0, "frame {frame}: {cost:?}");
            (all_facts, all_spawns) = (all_facts + facts, all_spawns + spawns);
        }
    }
    assert!(all_spawns >= 5 && all_facts >= all_spawns + 5, "{all_facts} facts, {all_spawns} spawns");
}
