//! Units, vehicles, passengers, garrisons and meters.

mod fights;
mod garrisons;
mod losses;
mod meters;
mod passengers;
mod regrouping;

use farfield::{campaign::*, fact::*, *};

use crate::story::{Story, point, secs};

fn types() -> Records {
    let vehicle = |name| UnitSpec::new(name).vehicle(true).unarmed();
    Records::new()
        .with(UnitSpec::new("rifleman"))
        .with(UnitSpec::new("mortar").crew(3).speed(1.0))
        .with(vehicle("truck").seats(10).capacity(50).speed(20.0))
        .with(vehicle("tank").crew(3).speed(8.0).agents(1).target("armour").weapon(
            "soft",
            500.0,
            Span::from_secs(60),
        ))
        .with(vehicle("ferry").crew(2).seats(40).speed(5.0).moves(Moves::Water))
}

/// At the origin. Its kind walks at 1.4 m/s.
fn force(id: &str, units: &[(&str, u64)]) -> ForceSpec {
    ForceSpec::of_units(id, "garrison", units.iter().copied()).at([0.0, 0.0])
}

fn squad() -> ForceSpec {
    force("squad", &[("rifleman", 8)])
}

fn truck() -> ForceSpec {
    force("truck", &[("truck", 1)])
}

fn units(counts: &[(&str, u64)]) -> Units {
    counts.iter().map(|&(unit, count)| (unit.into(), count)).collect()
}

fn east(x: f64) -> Order {
    Order::move_to([x, 0.0])
}

/// Red and blue are at war, and these forces serve them.
fn war(mut records: Records, red: &[&str], blue: &[&str]) -> Records {
    for (side, forces) in [("red", red), ("blue", blue)] {
        records.push(PolitySpec::new(side));
        records.extend(forces.iter().map(|&force| AllegianceSpec::new(force, side)));
    }
    records.with(RelationSpec::new("red", "blue", Stance::War))
}

fn campaign(records: Records) -> Story {
    Story::of(mechanics(), Settings::default(), records)
}

impl Story {
    #[track_caller]
    fn has(&self, force: &str, strength: u32, counts: &[(&str, u64)]) -> &Story {
        assert_eq!(
            (self.the(force).strength(), self.the(force).units()),
            (strength, units(counts)),
            "{force}"
        );
        self
    }
}

#[test]
fn a_force_goes_as_fast_as_its_slowest_unit_that_has_no_seat() {
    let speed = |force: ForceSpec| {
        Story::new(types().with(force.order(east(9_000.0)))).until(secs(100)).the("it").position().metres()[0]
            / 100.0
    };
    let of = |counts: &[(&str, u64)]| force("it", counts);
    assert_eq!(speed(of(&[("truck", 1), ("rifleman", 10)])), 20.0);
    assert_eq!(speed(of(&[("truck", 1), ("rifleman", 11)])), 1.4);
    assert_eq!(speed(of(&[("truck", 1), ("mortar", 3), ("rifleman", 5)])), 1.4);
    assert_eq!(speed(of(&[("truck", 1), ("mortar", 4)])), 1.0);
    assert_eq!(speed(of(&[("truck", 1), ("tank", 1)])), 8.0);
    assert_eq!([6.0, 30.0].map(|given| speed(of(&[("truck", 1)]).speed(given))), [6.0, 20.0]);
}

#[test]
fn a_step_and_an_update_cap_that_speed_and_a_loss_changes_it() {
    let steps =
        [Step::to([800.0, 0.0]).speed(30.0), Step::to([1_200.0, 0.0]).speed(4.0), Step::to([90_000.0, 0.0])];
    let mut story =
        Story::new(types().with(force("it", &[("truck", 1), ("tank", 1)]).order(Order::steps(steps))));
    assert_eq!(story.until(secs(200)).the("it").position(), point(1_200.0, 0.0));
    story.at(secs(300), Losses::new("it").units("tank", 1)).at(secs(400), Update::new("it").speed(10.0));
    story.at(secs(500), Update::new("it").speed(99.0)).reload().until(secs(600));
    assert_eq!(story.the("it").position(), point(1_200.0 + 800.0 + 2_000.0 + 1_000.0 + 2_000.0, 0.0));
}

#[test]
fn zones_block_a_force_by_what_its_units_move_through() {
    let lake = ZoneSpec::polygon("lake", [[100.0, -40.0], [200.0, -40.0], [200.0, 900.0], [100.0, 900.0]])
        .blocks("land");
    let forces = [force("ferry", &[("ferry", 1), ("rifleman", 9)]), truck()].map(|it| it.order(east(300.0)));
    let mut records = types().with(lake);
    records.extend(forces);
    let mut story = Story::new(records);
    story.until(secs(1));
    assert_eq!(["ferry", "truck"].map(|id| story.the(id).remaining_route().len()), [1, 3]);
}

#[test]
fn forces_of_one_make_up_store_it_once_and_a_plain_one_stores_none() {
    let mut records = types().with(ForceSpec::new("plain", "patrol", 5).at([0.0, 0.0]));
    records.extend((0..50).map(|id| force(&format!("f{id}"), &[("rifleman", 8), ("truck", 1)])));
    let mut story = Story::new(records);
    let stored =
        |story: &Story| ["ff_unit.makeup", "ff_unit.made"].map(|name| story.family(name).unwrap().records());
    assert_eq!(stored(story.until(secs(1))), [1, 50]);
    assert_eq!(stored(story.then(Command::casualties("f1", 1)).then(Command::casualties("f2", 1))), [2, 50]);
}

#[test]
fn a_definition_that_does_not_add_up_is_refused() {
    let mut story = Story::new(types());
    story.until(secs(1));
    for force in [
        ForceSpec::new("it", "patrol", 5).units("rifleman", 4).at([0.0, 0.0]),
        force("it", &[("dragon", 1)]),
        force("it", &[("rifleman", 1)]).abandoned(true),
        truck().abandoned(true).order(east(9.0)),
        truck().cargo("grain", 51),
        force("it", &[("mortar", u32::MAX.into())]),
    ] {
        story.then(Records::new().with(force));
    }
    assert_eq!(
        story.rejections(),
        ["malformed", "unknown_id", "malformed", "abandoned", "no_capacity", "no_capacity"]
    );
}

#[test]
fn those_who_fly_with_their_own_force_are_no_targets_and_go_down_with_it() {
    let helicopter = UnitSpec::new("helicopter")
        .vehicle(true)
        .crew(2)
        .seats(4)
        .speed(50.0)
        .moves(Moves::Air)
        .target("air");
    let lift = force("lift", &[("helicopter", 2), ("rifleman", 8)]).at([-2_000.0, 0.0]).order(east(2_000.0));
    let mut story =
        campaign(war(types().with(helicopter.unarmed()).with(lift).with(squad()), &["lift"], &["squad"]));
    assert_eq!(
        story.until(secs(100)).has("lift", 12, &[("helicopter", 2), ("rifleman", 8)]).ticks::<Arrived>(),
        [secs(80)]
    );
    story.clone().then(Losses::new("lift").units("helicopter", 1)).has(
        "lift",
        6,
        &[("helicopter", 1), ("rifleman", 4)],
    );
    story.then(Losses::new("lift").units("helicopter", 1).units("rifleman", 4)).has(
        "lift",
        6,
        &[("helicopter", 1), ("rifleman", 4)],
    );
}

#[test]
fn a_trailer_neither_slows_a_truck_nor_fights() {
    let trailer = || types().with(UnitSpec::new("trailer").vehicle(true).crew(0));
    let towing = |id| force(id, &[("truck", 1), ("trailer", 3)]).order(east(9_000.0));
    let mut story = campaign(war(trailer().with(towing("a")).with(towing("b")), &["a"], &["b"]));
    assert_eq!(story.until(secs(100)).the("a").position(), point(2_000.0, 0.0));
}

#[test]
fn enemies_neither_board_nor_merge_and_a_merge_keeps_meters() {
    let records = types()
        .with(MeterSpec::new("fuel"))
        .with(truck().meters("fuel", 7.0))
        .with(force("ferry", &[("ferry", 1)]));
    let mut story = campaign(war(records.with(squad()), &["squad"], &["ferry"]));
    story.send(Command::board("squad", "ferry")).send(Command::merge("squad", "ferry"));
    story
        .send(MeterChange::new("truck", "fuel").per_hour(3_600.0))
        .send(Command::merge("truck", "squad"))
        .until(secs(2));
    assert_eq!((story.rejections(), story.meter("squad", "fuel")), (vec!["hostile".into(); 2], Some(9.0)));
}

#[test]
fn a_carrier_comes_on_stage_before_its_passengers_whatever_their_ids() {
    let of = |id: u64, unit| ForceSpec::of_units(id, "garrison", [(unit, 1)]).at([0.0, 0.0]);
    let mut story = Story::new(types().with(of(1, "rifleman")).with(of(2, "truck")).with(of(3, "ferry")));
    story.then(Command::board(1, 2)).then(Command::board(2, 3)).watch_from(0.0, 0.0);
    assert_eq!(story.each::<Materialised>().iter().map(|it| it.1.0).collect::<Vec<_>>(), [3, 2, 1]);
}
