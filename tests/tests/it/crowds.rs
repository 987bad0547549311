//! Crowded routes and long runs, where reviews lean hardest on their shortcuts, against plain distances.

use std::{cmp::Reverse, collections::BTreeSet};

use farfield::{mechanic::Random, *};

const ROUTES: u64 = 5;
const BANDS_MM: [u128; 2] = [600_000, 900_000];

fn place(random: &mut Random) -> [f64; 3] {
    [2_500, 300, 2_500].map(|most| random.range(0, most) as f64)
}

/// Loops and open ways, some with repeated points, tiny legs or an upright one.
fn route(random: &mut Random, id: u64) -> RouteSpec {
    let mut points = vec![place(random)];
    for _ in 0..2 + random.below(7) {
        let [x, y, z] = points[points.len() - 1];
        points.push(match random.below(16) {
            0 => [x, y, z],
            1 => [x + 0.001, y + 0.001, z + 0.001],
            2 => [x, y + 80.0, z],
            _ => place(random),
        });
    }
    let route = RouteSpec::new(id, points);
    if random.chance(3, 4) { route.looped() } else { route }
}

fn observe(random: &mut Random, id: u64) -> Observe {
    match random.below(3) {
        0 => Observe::at(id, place(random)),
        _ => {
            Observe::following(id, 9_000 + random.below(ROUTES), [1.4, 11.0, 60.0][random.below(3) as usize])
        }
    }
}

/// With no dwell and one strength, a review keeps whoever is within the despawn band, and fills the rest
/// of the budget with the best of those within the spawn band.
fn expected(world: &World, physical: &BTreeSet<Id>, room: usize) -> [BTreeSet<Id>; 2] {
    let eyes: Vec<_> = world.observers().map(|observer| observer.at).collect();
    let (mut kept, mut line) = (BTreeSet::new(), Vec::new());
    for force in world.forces() {
        let (at, was_physical) = (force.position(), physical.contains(&force.id()));
        let nearest = eyes.iter().map(|eye| eye.ground_distance_squared(at)).min().unwrap();
        if nearest <= BANDS_MM[usize::from(was_physical)].pow(2) {
            if was_physical {
                kept.insert(force.id());
            } else {
                line.push((Reverse(force.importance()), nearest, force.id()));
            }
        }
    }
    line.sort();
    let mut line = line.into_iter().map(|(.., id)| id);
    kept.extend(line.by_ref().take(room - kept.len()));
    [kept, line.collect()]
}

#[test]
fn reviews_of_crowds_agree_with_plain_distances() {
    let mut refusals = 0;
    for seed in 0..16 {
        let random = &mut Random::new(seed, "crowds", 0, 0);
        let (forces, room, observers) =
            ([40, 900][usize::from(seed % 4 > 0)], 5 + random.below(120), 1 + seed % 3);
        let mut records: Records = (0..ROUTES).map(|at| route(random, 9_000 + at)).collect();
        records.extend((0..forces).map(|id| {
            let force = ForceSpec::new(id, "patrol", 2)
                .route(9_000 + random.below(ROUTES))
                .eliminate_when_reached(false);
            let force = force.importance(i32::from(seed % 2 == 0 && random.chance(1, 30)));
            force.offset_m(random.below(9_000) as f64).speed([1.4, 1.4, 11.0][random.below(3) as usize])
        }));
        let settings = Settings::default().max_forces(900).agent_budget(2 * room as u32).dwell(Span::ZERO);
        let mut world = World::new(seed, settings).unwrap();
        world.submit(Command::define(records)).unwrap();
        (0..observers).for_each(|id| assert!(world.submit(observe(random, id)).is_ok()));
        let (mut physical, mut snapshot) = (BTreeSet::new(), world.clone());
        for now in (0..1_200).map(|review| Tick(review * 2_000)) {
            let (force, eye) = (random.below(forces), world.observers().next().map(|eye| eye.at.metres()));
            let command = match (random.below(400), eye) {
                (0, _) => Some(observe(random, force % observers).into()),
                (1..8, _) => Some(Command::order(force, Order::patrol(9_000 + random.below(ROUTES)))),
                (8..12, _) => Some(Command::order(force, Order::move_to(place(random)))),
                (_, Some([x, _, z])) if seed % 5 == 0 => {
                    Some(Command::observe(0, [x + (force % 9) as f64 - 3.5, z]))
                }
                _ => None,
            };
            command.into_iter().for_each(|command| assert!(world.submit(command.at(now)).is_ok()));
            if now.0 % 100_000 == 0 {
                // What a snapshot shares must not be changed under it.
                snapshot = world.clone();
                snapshot.advance(now + Span::from_secs(10), Budget::UNLIMITED);
            }
            world.advance(now, Budget::UNLIMITED);
            world.drain_facts();
            let those = |test: fn(Force<'_>) -> bool| {
                world.forces().filter(|force| test(*force)).map(Force::id).collect()
            };
            let found: [BTreeSet<_>; 2] =
                [those(|force| force.is_physical()), those(|force| force.is_waiting())];
            assert_eq!(found, expected(&world, &physical, room as usize), "seed {seed} at {now}");
            [physical, _] = found;
        }
        snapshot.validate().unwrap();
        refusals += world.status().refusals;
    }
    assert!(refusals > 10_000, "only {refusals} refusals were compared");
}

/// A watch far from all others ends the waits of those who leave it without asking where they are.
#[test]
fn a_force_that_leaps_from_one_band_into_another_waits_on() {
    let mut leaps = 0;
    for seed in 0..6 {
        let random = &mut Random::new(seed, "leaps", 0, 0);
        let (review, speed) = [(2, 20.0), (2, 400.0), (200, 20.0)][seed as usize % 3];
        let road = RouteSpec::new(9_000, [[0.0, 0.0], [8_000.0, 0.0]]).looped();
        let mut records = Records::new().with(road);
        // The slow ones keep the line for the budget long, so that those who arrive are refused unexamined.
        records.extend((0..1_500).map(|id| {
            let force = ForceSpec::new(id, "patrol", 2).route(9_000).eliminate_when_reached(false);
            force.offset_m(random.below(16_000) as f64).speed(if id % 2 == 0 { speed } else { 0.2 })
        }));
        let settings = Settings::default().max_forces(1_500).agent_budget(10).dwell(Span::ZERO);
        let mut world = World::new(seed, settings.review_every(Span::from_secs(review))).unwrap();
        world.submit(Command::define(records)).unwrap();
        world.submit(Command::observe(0, [1_000.0, 0.0])).unwrap();
        let (mut physical, mut waiting) = (BTreeSet::new(), BTreeSet::new());
        for step in 0..200 {
            let now = Tick(step * review * 1_000);
            if step % 20 == 0 {
                let east = [5_000.0, 2_205.0, 6_500.0, 1_700.0][random.below(4) as usize];
                world.submit(Command::observe(1, [east, 0.0]).at(now)).unwrap();
            }
            world.advance(now, Budget::UNLIMITED);
            let [kept, line] = expected(&world, &physical, 5);
            let facts = world.drain_facts();
            let refused = facts.iter().filter(|fact| fact.is::<fact::SpawnRefused>()).map(Fact::subject);
            assert!(refused.eq(line.difference(&waiting).copied()), "seed {seed} at {now}");
            let found = world.forces().filter(|force| force.is_waiting()).map(Force::id);
            assert!(found.eq(line.iter().copied()), "seed {seed} at {now}");
            leaps += line.intersection(&waiting).filter(|id| review > 2 && id.0 % 2 == 0).count();
            (physical, waiting) = (kept, line);
        }
    }
    assert!(leaps > 1_000, "only {leaps} fast forces waited on over a long step");
}
