//! Every query, at any moment. Those with an index behind them are compared with a scan.

use farfield::{Fact, Force, Id, Millimetres, Point, Span, World};

use crate::{
    dice::Dice,
    promises::{Outcome, ensure},
};

pub(crate) fn ground_squared(a: Point, b: Point) -> u128 {
    [0, 2].iter().map(|&axis| u128::from(a.mm()[axis].abs_diff(b.mm()[axis])).pow(2)).sum()
}

pub(crate) fn ask_everything(world: &World, dice: &mut Dice) -> Outcome {
    let checksum = world.checksum();
    let live: Vec<_> = world.forces().filter(|force| !force.is_eliminated()).collect();
    neighbours(world, &live, dice)?;
    counts(world, &live)?;
    let stride = 1 + live.len() / 8;
    for force in world.forces().skip(dice.below(stride as u64) as usize).step_by(stride) {
        let (id, now) = (force.id(), world.now());
        ensure!(force.position_at(now) == force.position(), "a force is in two places: {id} at {now}");
        let later = force.position_at(now + Span(dice.word() >> dice.between(16, 63)));
        let points = force.remaining_route().into_iter().chain(force.target()).chain([force.home(), later]);
        ensure!(points.into_iter().all(Point::in_range), "a force leaves the world: {id} at {now}");
        let _ = (force.heading(), force.speed(), force.progress(), force.next_point(), force.voyage());
        let _ = (force.nearest_observer(), world.describe(id), world.citations(id), world.timers(id));
        let idle = world.jobs_of(id).iter().all(|job| job.name == "timer") && force.pins().is_empty();
        ensure!(
            !force.is_eliminated() || (idle && !force.is_physical()),
            "an eliminated force lives on: {id}"
        );
    }
    for settlement in world.settlements() {
        let priced = settlement.storage().all(|(good, _)| settlement.price(good).is_some());
        ensure!(priced, "a stored good has no price: in {}", settlement.id());
    }
    let _ = (world.next_job(), world.next_due(), world.settings(), world.routes().count());
    let _ = world.pending_commands().next().map(|command| world.would_accept(command));
    ensure!(world.checksum() == checksum, "a query changes the checksum: at {}", world.now());
    Ok(())
}

fn neighbours(world: &World, live: &[Force<'_>], dice: &mut Dice) -> Outcome {
    let forces: Vec<_> = live.iter().map(|force| (force.id(), force.address(), force.position())).collect();
    let settlements: Vec<_> =
        world.settlements().map(|place| (place.id(), place.address(), place.position())).collect();
    let all = [&forces[..], &settlements].concat();
    for _ in 0..all.len().min(6) {
        let ((_, address, at), (_, _, other)) = (dice.pick(&all), dice.pick(&all));
        let reach = 1 << dice.below(24);
        let centre = at.shifted([dice.around(reach), 0, dice.around(reach)]);
        let edge = ground_squared(centre, dice.pick(&[at, other])).isqrt() as u64;
        let radius = dice.pick(&[0, edge, edge, edge + 1, edge + 1, edge * 3, Millimetres::MAX.0]);
        let scan = |records: &[(Id, _, Point)]| -> Vec<Id> {
            let near = |at| ground_squared(at, centre) <= u128::from(radius).pow(2);
            records
                .iter()
                .filter(|record| record.1 == address && near(record.2))
                .map(|record| record.0)
                .collect()
        };
        for (query, found, scanned) in [
            ("forces_near", world.forces_near(address, centre, Millimetres(radius)), scan(&forces)),
            (
                "settlements_near",
                world.settlements_near(address, centre, Millimetres(radius)),
                scan(&settlements),
            ),
        ] {
            let now = world.now().0;
            ensure!(
                found == scanned,
                "{query} differs from a scan: {found:?}, not {scanned:?}, within {radius} mm of {centre:?} at {now}"
            );
        }
    }
    Ok(())
}

fn counts(world: &World, live: &[Force<'_>]) -> Outcome {
    let status = world.status();
    let count = |picks: fn(Force<'_>) -> bool| live.iter().filter(|&&force| picks(force)).count() as u64;
    let scanned = [
        live.len() as u64,
        count(|force| force.is_physical()),
        count(|force| force.is_waiting()),
        count(|force| force.is_parked()),
        count(|force| force.is_parked() && force.fleet().is_some()),
    ];
    let counted = [status.forces, status.physical, status.waiting, status.parked, status.parked_in_fleets];
    ensure!(
        counted == scanned,
        "the status differs from a scan: {status:?}, not {scanned:?}, at {}",
        world.now().0
    );
    let physical = live.iter().filter(|force| force.is_physical()).map(|force| force.id());
    ensure!(world.physical_forces().map(|force| force.id()).eq(physical), "the stage differs from a scan");
    for fleet in live.iter().filter_map(|force| force.fleet()).take(4) {
        let members: Vec<_> =
            live.iter().filter(|force| force.fleet() == Some(fleet)).map(|force| force.id()).collect();
        ensure!(world.fleet(fleet) == members, "a fleet differs from a scan: {fleet}");
    }
    Ok(())
}

/// The history's indexes against the facts as they were drained.
pub(crate) fn search_history(world: &World, facts: &[Fact], dice: &mut Dice) -> Outcome {
    let history = world.history();
    for _ in 0..facts.len().min(4) {
        let [fact, other] = [(); 2].map(|()| &facts[dice.below(facts.len() as u64) as usize]);
        let scan = |picks: &dyn Fn(&Fact) -> bool| {
            facts.iter().filter(|fact| picks(fact)).cloned().collect::<Vec<_>>()
        };
        let (ticks, cause) = (fact.tick()..=other.tick().max(fact.tick()), fact.cause().unwrap_or(fact.id()));
        let agree = history.fact(fact.id()).as_ref() == Some(fact)
            && history.about(fact.subject()) == scan(&|each| each.subject() == fact.subject())
            && history.during(ticks.clone()) == scan(&|each| ticks.contains(&each.tick()))
            && history.effects(cause) == scan(&|each| each.cause() == Some(cause))
            && history.chain(fact.id()).nth(1).map(|cause| cause.id()) == fact.cause();
        ensure!(agree, "the history differs from a scan: about {fact:?}");
    }
    Ok(())
}
