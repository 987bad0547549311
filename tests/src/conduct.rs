//! Rules that can be checked from views and facts alone, and so also where the model cannot follow.

use std::collections::{BTreeMap, BTreeSet};

use farfield::{Duty, Fact, Force, Id, Span, Tick, UnitType, World, fact};

use crate::{
    promises::{Outcome, ensure},
    queries::ground_squared,
    run::Trace,
    scenario::{Deed, Scenario, Step},
};

fn setting(world: &World, key: &str) -> u64 {
    let setting = world.mechanics().settings().find(|setting| setting.key() == key);
    world.setting(setting.expect("the key is that of a standard setting"))
}

/// Whether a force that follows the settings, and flips on its own, is this near an observer.
fn within(world: &World, force: Force<'_>, radius: &str) -> bool {
    let mut here = world.observers().filter(|observer| observer.location.id() == force.address().location);
    let near = |at| ground_squared(at, force.position()) <= u128::from(setting(world, radius)).pow(2);
    force.profile().is_none()
        && force.fleet().is_none()
        && force.carrier().is_none()
        && force.passengers().is_empty()
        && here.any(|observer| near(observer.at))
}

/// A force's people are enough for its units and no more than they hold, and its passengers are with it and have seats.
pub(crate) fn well_made(world: &World, force: Force<'_>) -> Outcome {
    let (id, now, units) = (force.id(), world.now().0, force.units());
    let sum = |each: fn(UnitType<'_>) -> u32| -> u64 {
        units.iter().filter_map(|(unit, count)| Some(count * u64::from(each(world.unit(unit)?)))).sum()
    };
    let typed = u64::from(force.strength() - force.untyped());
    let crewed = (sum(|unit| unit.crew().min(1))..=sum(|unit| unit.crew())).contains(&typed);
    let is_empty =
        force.is_abandoned() && sum(|unit| (!unit.is_vehicle()).into()) == 0 && force.duty() == Duty::Hold;
    ensure!(crewed || is_empty, "a force's people do not fit its units: {id} at {now}, {typed} in {units:?}");
    let (mut aboard, mut people) = (force.passengers().to_vec(), 0);
    while let Some(passenger) = aboard.pop().and_then(|id| world.force(id)) {
        let is_there = (passenger.address(), passenger.position()) == (force.address(), force.position());
        ensure!(
            is_there && passenger.is_parked() == force.is_parked(),
            "a passenger is not with its carrier: {id} at {now}"
        );
        people += u64::from(passenger.strength());
        aboard.extend(passenger.passengers());
    }
    ensure!(people <= sum(|unit| unit.seats()), "passengers have no seats: {id} at {now}");
    Ok(())
}

/// Nobody sees a force vanish, unless the host took it away.
pub(crate) fn left_unseen(world: &World, fact: &Fact) -> Outcome {
    let by_review = |reason| matches!(reason, fact::DormancyReason::Left | fact::DormancyReason::Evicted);
    let left = fact.get::<fact::Dematerialised>().is_some_and(|flip| by_review(flip.reason));
    // The call that ran the last job has moved the clock on to its horizon.
    let seen = left
        && world.now() == fact.tick()
        && world.force(fact.subject()).is_some_and(|force| within(world, force, "despawn_m"));
    ensure!(!seen, "a force vanishes in sight: {fact:?}");
    Ok(())
}

/// At the end of a tick with a review, no force near an observer has been overlooked.
pub(crate) fn reviewed(world: &World) -> Outcome {
    let (now, dwell) = (world.now(), Span(setting(world, "dwell")));
    if setting(world, "hold_reviews") != 0 || !now.0.is_multiple_of(setting(world, "review_every")) {
        return Ok(());
    }
    for force in world.forces().filter(|force| !force.is_eliminated()) {
        let dealt_with = force.is_physical() || force.is_waiting();
        let dwelling = force.flipped_at().is_some_and(|flipped| now < flipped + dwell);
        let overlooked = !dealt_with && !dwelling && within(world, force, "spawn_m");
        ensure!(!overlooked, "a review overlooks a force: {} at tick {}", force.id(), now.0);
    }
    Ok(())
}

/// A force that is on its way somewhere has a job that will end that.
pub(crate) fn none_stalled(world: &World) -> Outcome {
    // An order that comes after the moves of the last tick has no tick left to arrive on.
    if world.now() == Tick::MAX {
        return Ok(());
    }
    // Nor has a search that would end, on its 2 s grid, after the last tick.
    let searches_end = world.now() + Span(setting(world, "search_time")) + Span::from_secs(2) <= Tick::MAX;
    for force in world.forces() {
        let bound = matches!(force.duty(), Duty::MoveTo | Duty::Return)
            || (force.duty() == Duty::Search && searches_end);
        let in_time = force.travel_speed().0 > 0 && force.target() == Some(force.position_at(Tick::MAX));
        let stalled = bound
            && in_time
            && !force.is_parked()
            && !force.is_driven()
            && (force.speed().0 > 0 || !force.is_diverted());
        let stalled = stalled
            && !force.keeps_timetable()
            && world.jobs_of(force.id()).iter().all(|job| job.name == "timer");
        ensure!(!stalled, "a force will never arrive: {} at tick {}", force.id(), world.now().0);
    }
    Ok(())
}

fn arrives(fact: &Fact) -> Option<Tick> {
    fact.get::<fact::Departed>().map(|it| it.arrives).or(fact.get::<fact::TurnedBack>().map(|it| it.arrives))
}

/// Each fact of a journey cites the one before, and the arrival keeps to the timetable.
pub(crate) fn journeys(scenario: &Scenario, plain: &Trace) -> Outcome<bool> {
    let punctual = !scenario.freezes() && !plain.facts.iter().any(Fact::is::<fact::JobFailed>);
    let (mut latest, mut any) = (BTreeMap::<Id, &Fact>::new(), false);
    // A fight stops a journey, and a new speed takes the place of its timetable.
    let paced = |step: &Step| matches!(&step.deed, Deed::Update(_, change) if change.speed.is_some());
    let punctual = punctual && !scenario.steps.iter().any(paced);
    let (mut delayed, mut running, mut orders) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for fact in &plain.facts {
        match fact.name() {
            "met" => drop(delayed.insert(fact.subject())),
            "departed" => drop(delayed.remove(&fact.subject())),
            // A step that loads or unloads is no part of a journey, and cites its plan.
            "cargo_loaded" | "cargo_deposited"
                if fact.cause().is_some_and(|cause| orders.contains(&cause)) =>
            {
                continue;
            }
            "ordered" | "deferred" | "defined" => drop(orders.insert(fact.id())),
            "broke" => drop(running.insert(fact.id())),
            // The end of a flight is not the end of a journey.
            "arrived" if fact.cause().is_some_and(|cause| running.contains(&cause)) => continue,
            _ => {}
        }
        let punctual = punctual && !delayed.contains(&fact.subject());
        let before = latest.get(&fact.subject()).copied();
        let due = before.and_then(arrives);
        let follows = match fact.name() {
            "cargo_loaded" => None,
            "departed" => Some("cargo_loaded"),
            "turned_back" => {
                ensure!(due.is_some(), "a force turns back that is on no journey: {fact:?}");
                latest.insert(fact.subject(), fact);
                continue;
            }
            "arrived" if due.is_some() => before.map(Fact::name),
            "cargo_deposited" => Some("arrived"),
            "eliminated" | "removed" | "journey_abandoned" => {
                latest.remove(&fact.subject());
                continue;
            }
            _ => continue,
        };
        let chained = follows.is_none_or(|name| {
            before.is_some_and(|before| before.name() == name && fact.cause() == Some(before.id()))
        });
        ensure!(chained, "a journey's facts are not a chain: {fact:?} after {before:?}");
        let on_time = due.is_none_or(|due| fact.is::<fact::Arrived>() && (due == fact.tick() || !punctual));
        ensure!(on_time, "a journey is not kept to: {fact:?} after {before:?}");
        latest.insert(fact.subject(), fact);
        any = true;
    }
    let overdue = |fact: &&&Fact| arrives(fact).is_some_and(|tick| tick.0 <= scenario.until);
    let lost =
        latest.values().filter(|fact| !delayed.contains(&fact.subject())).find(overdue).filter(|_| punctual);
    ensure!(lost.is_none(), "a journey never ends: {lost:?}");
    Ok(any)
}
