//! Random games on ground that keeps changing, with a referee that knows only positions and facts.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

const FORCES: u64 = 10;
const STEP: Span = Span(500);
const KINDS: [&str; 4] = ["truck", "bus", "runner", "ship"];

#[derive(Default)]
struct Ground {
    /// Each with whether it blocks land.
    zones: BTreeMap<u64, (Vec<Vec<Flat>>, bool)>,
    closures: BTreeMap<u64, Flat>,
    roads: BTreeSet<u64>,
}

fn spot(random: &mut Random) -> Flat {
    [0; 2].map(|_| (random.range(0, 12) * 100 + random.range(0, 1) * random.range(0, 99)) as f64)
}

fn world(random: &mut Random) -> Records {
    let street = |at: u32| {
        let (line, is_east) = (f64::from(at / 2 * 300), at.is_multiple_of(2));
        let points: Vec<_> = (0..13)
            .map(|it| f64::from(it * 100))
            .map(|it| if is_east { [it, line] } else { [line, it] })
            .collect();
        road(["main", "track", "lane"][at as usize % 3], &points)
    };
    let block = [[300.0, 300.0], [600.0, 300.0], [900.0, 300.0], [900.0, 900.0], [300.0, 900.0]];
    let mut records = Records::from_iter(["red", "blue"].map(PolitySpec::new))
        .with(RoadsSpec::new(RoadNetwork::new((0..10).map(street)).unwrap()))
        .with(truck())
        .with(KindSpec::new("bus").speed(8.0).by_road(true).road_speed("main", 15.0).radio(true))
        .with(KindSpec::new("runner").speed(5.0).radio(true))
        .with(KindSpec::new("ship").speed(9.0).moves(Moves::Water))
        .with(RouteSpec::new("block", block).looped())
        .with(RouteSpec::new("fields", [0; 4].map(|_| spot(random))));
    records.extend((random.below(3) == 0).then(|| RelationSpec::new("red", "blue", Stance::War)));
    for id in 0..FORCES {
        records.push(ForceSpec::new(id, KINDS[id as usize % 4], 30).at(spot(random)).announce(id == 9));
        records.push(campaign::AllegianceSpec::new(id, ["red", "blue"][usize::from(id % 3 == 0)]));
    }
    records
}

fn order(random: &mut Random, id: u64) -> Order {
    let (to, other, route) = (
        spot(random),
        (id + 1 + random.below(FORCES - 1)) % FORCES,
        ["block", "fields"][random.below(2) as usize],
    );
    let order = match random.below(9) {
        0 => Order::patrol(route),
        1 => Order::search(to),
        2 => Order::steps([Step::to(to), Step::wait(Span::from_secs(9)), Step::return_home()]).repeat(),
        3 => Order::steps([Step::follow(other)]),
        4 => Order::steps([Step::chase(other), Step::to(to).speed(7.0)]),
        5 => Order::steps([Step::route(route).laps(1), Step::to(to)]).repeat(),
        6 => Order::return_home(),
        _ => Order::move_to(to),
    };
    if random.below(2) == 0 { order.by_road() } else { order }
}

fn command(random: &mut Random, ground: &mut Ground, world: &World) -> Command {
    let (id, force, at) = (random.below(4), random.below(FORCES), spot(random));
    match random.below(16) {
        0 | 1 if ground.closures.remove(&id).is_some() => Command::open_road(id),
        0 | 1 => CloseRoad::new(id, *ground.closures.entry(id).or_insert(at), 60.0).into(),
        2 | 3 if ground.zones.remove(&id).is_some() => Command::remove_zone(id),
        2 | 3 => {
            let (polygon, blocks) =
                ground.zones.entry(id).or_insert((lattice_polygon(random, 14, 83.0), id > 0));
            let zone = zone_of(id, std::slice::from_ref(polygon));
            Records::new()
                .with(if *blocks { zone.watch("ship").blocks("land") } else { zone.watch_all() })
                .into()
        }
        4 if ground.roads.remove(&id) => Command::remove_road(id),
        4 => {
            ground.roads.insert(id);
            let [x, z] = at.map(|it| (it / 300.0).floor() * 300.0);
            Records::new().with(RoadSpec::new(id, [[x, z], [x + 300.0, z + 300.0]]).class("lane")).into()
        }
        5 => Update::new(force).speed([0.0, 6.0, 10.0, 8.0][id as usize]).into(),
        6 => Update::new(force).kind(KINDS[id as usize]).into(),
        7 if world.force(force).is_some_and(Force::is_physical) => {
            Report::new(force).at(world.force(force).unwrap().position()).into()
        }
        7 => Command::observe("player", at.map(|it| it * 4.0 - 2_000.0)),
        _ => Command::order(force, order(random, force)),
    }
}

/// How far inside a polygon a point is. It is negative outside.
fn depth(polygon: &[Vec<Flat>], at: Flat) -> f64 {
    let edge = edges(polygon).map(|edge| distance_to_leg(at, edge)).fold(f64::INFINITY, f64::min);
    if is_in(polygon, at) { edge } else { -edge }
}

fn referee(
    story: &Story,
    ground: &Ground,
    before: &World,
    entered: &BTreeSet<(Id, Id)>,
) -> Result<(), String> {
    for force in story.forces().filter(|force| !force.is_eliminated()) {
        let (id, old) = (force.id(), before.force(force.id()).unwrap());
        let [was, at] = [old, force].map(|it| flat(it.position()));
        let fault =
            |what: &str| Err(format!("{id} {what}, from {was:?} to {at:?}\n{}", story.explain(id).unwrap()));
        if distance(was, at) > 10.1 {
            return fault("jumped");
        }
        for (&zone, (polygon, blocks)) in &ground.zones {
            let (is_watched, deep) = (!blocks || force.kind() == "ship", depth(polygon, at));
            if deep.abs() > 0.02 && entered.contains(&(id, Id(zone))) != (is_watched && deep > 0.0) {
                return fault(&format!("has the wrong facts for zone {zone}"));
            }
            let was_inside =
                ground.zones.values().any(|(polygon, blocks)| *blocks && depth(polygon, was) > -0.02);
            if !is_watched && old.kind() != "ship" && deep > 0.02 && !was_inside {
                return fault(&format!("entered zone {zone}"));
            }
        }
        let roads = story.roads(HERE).unwrap();
        let is_on_road = |at: Flat| distance(flat(roads.nearest(at.into()).unwrap()), at) < 0.01;
        let is_entered = |&closure: &Flat| distance(was, closure) > 60.0 && distance(at, closure) < 59.9;
        let goes_far = old.goes_by_road()
            && old.remaining_route().len() > 3
            && old.duty() != Duty::Search
            && old.interruption().is_none();
        if goes_far && [was, at].into_iter().all(is_on_road) && ground.closures.values().any(is_entered) {
            return fault("entered a closure");
        }
    }
    Ok(())
}

fn play(seed: u64) -> Story {
    let (random, mut ground, mut entered) =
        (&mut Random::new(seed, "ground", 0, 0), Ground::default(), BTreeSet::new());
    let mut story = Story::of(campaign::mechanics(), Settings::default(), world(random));
    let mut twin = story.until(Tick::ZERO).clone();
    for turn in 0..1_600 {
        if turn % 12 == 0 {
            let command = command(random, &mut ground, &story);
            twin.send(command.clone());
            story.send(command);
        }
        let (before, seen) = (story.world.clone(), story.facts.len());
        story.world.advance(story.now() + STEP, Budget::UNLIMITED);
        story.facts.extend(story.world.drain_facts());
        for fact in &story.facts[seen..] {
            let is_sound =
                fact.get::<ZoneEntered>().is_none_or(|it| entered.insert((fact.subject(), it.zone)))
                    && fact.get::<ZoneLeft>().is_none_or(|it| entered.remove(&(fact.subject(), it.zone)));
            assert!(is_sound && !fact.is::<JobFailed>(), "seed {seed}: {}", story.show(fact));
        }
        referee(&story, &ground, &before, &entered).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
        while twin.world.advance(story.now(), Budget::jobs(1)).backlog {
            let busiest = || twin.next_job().and_then(|job| twin.explain(job.id)).map(|it| it.to_string());
            assert!(
                twin.jobs_run() < 20_000 || busiest().is_none(),
                "seed {seed}: too many jobs\n{}",
                busiest().unwrap()
            );
            if turn % 60 == 0 && twin.world.next_job().is_some() {
                twin.reload();
            }
        }
        assert_eq!(twin.checksum(), story.checksum(), "seed {seed} at {}", story.now());
    }
    let opened = ground.closures.keys().map(|&id| Command::open_road(id));
    opened
        .chain(ground.zones.keys().map(|&id| Command::remove_zone(id)))
        .for_each(|command| _ = story.send(command));
    story.until(story.now() + STEP);
    let stuck = story
        .forces()
        .find(|force| force.obstacle().is_some_and(|it| it != Obstacle::NoRoad) && !force.is_parked());
    assert!(stuck.is_none(), "seed {seed}: {}", story.explain(stuck.unwrap().id()).unwrap());

    story
}

#[test]
fn every_rule_holds_on_ground_that_keeps_changing() {
    let seeds = std::env::var("FARFIELD_SEEDS").map_or(14, |seeds| seeds.parse().unwrap());
    let mut counts = BTreeMap::<_, u64>::new();
    (0..seeds)
        .flat_map(|seed| play(seed).facts)
        .for_each(|fact| *counts.entry(fact.name()).or_default() += 1);
    for name in ["rerouted", "blocked", "zone_entered", "zone_left", "met", "arrived"] {
        assert!(counts.get(name).is_some_and(|&count| count > seeds), "{counts:?}");
    }
}
