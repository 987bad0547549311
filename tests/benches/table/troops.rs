//! What named persons add to a casualty, and what meters add to an hour.

use std::time::Duration;

use farfield::*;

use crate::{Aim, as_long, best_of, timed, workload::drain};

const PERSONS: u64 = 100_000;
const CASUALTIES: u64 = 10_000;

/// The same people and the same number of casualties, in forces of this size.
fn casualty(size: u64, is_named: bool) -> Duration {
    let (forces, settings) = (PERSONS / size, Settings::default().max_forces(PERSONS as u32));
    let mut records = Records::new().with(UnitSpec::new("rifleman"));
    records
        .extend((0..forces).map(|id| ForceSpec::of_units(id, "patrol", [("rifleman", size)]).at([0.0, 0.0])));
    records.extend((0..PERSONS).map(|person| PersonSpec::new(PERSONS + person, person % forces)));
    let mut world = World::new(1, settings).unwrap();
    world.submit(records).unwrap();
    world.run_commands(Budget::UNLIMITED);
    let lose = |person: u64| {
        let who = is_named.then_some(PERSONS + person);
        world.submit(Command::named_casualties(person % forces, 1, who)).unwrap();
        world.run_commands(Budget::UNLIMITED);
        drain(|| world.next_fact());
    };
    timed(|| (0..CASUALTIES).for_each(lose)).0 / CASUALTIES as u32
}

/// A million convoys on one loop, and an observer who drives among them.
fn metered_hour(has_meters: bool) -> Duration {
    const FORCES: u64 = 1_000_000;
    let ring = RouteSpec::new("ring", [[0.0, 0.0], [1e7, 0.0], [1e7, 1e7], [0.0, 1e7]]).looped();
    let mut records = Records::new().with(ring).with(MeterSpec::new("fuel").per_km(-0.4).marks([20.0]));
    records.extend((0..FORCES).map(|id| {
        let force = ForceSpec::new(id, "convoy", 4).route("ring").offset_m(id as f64 * 40.0);
        if has_meters { force.meters("fuel", 100.0) } else { force }
    }));
    let mut world = World::new(1, Settings::default().max_forces(FORCES as u32)).unwrap();
    world.submit_all(vec![records.into(), Command::observe("player", [5e6, 0.0])]).unwrap();
    world.advance_by(Span::from_mins(1), Budget::UNLIMITED);
    let hour = || {
        world.advance_by(Span::from_hours(1), Budget::UNLIMITED);
        drain(|| world.next_fact());
    };
    timed(hour).0
}

pub fn troops() {
    for (name, is_named) in [("a named casualty", true), ("a casualty by count", false)] {
        let [many, few] = best_of(3, || [10_000, 10].map(|size| casualty(size, is_named)));
        as_long(
            &format!("{name} among 10000 persons"),
            many,
            ("ours among 10", few),
            [Aim::None, Aim::AtMost(1.2)],
        );
    }
    let [with, without] = best_of(2, || [true, false].map(metered_hour));
    as_long("an hour of a million meters", with, ("ours with none", without), [Aim::None, Aim::AtMost(1.2)]);
}
