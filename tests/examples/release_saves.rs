//! Writes the saves and the store that a release leaves for all later ones to open.
//!
//! `cargo run -p farfield-tests --example release_saves -- fixtures/NAME`

use std::{collections::BTreeSet, env, error::Error, fs, path::Path};

use farfield::{
    replay::store::Store,
    scenario::{Scenario, json},
    *,
};
use farfield_tests::contents;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const MOST_BYTES: usize = 200_000;

/// What the fixtures and the simulation tester leave out.
const RARE: &str = r#"[
    {"do": "define", "road": [{"id": "spur", "class": "track", "points": [[0, 0], [900, 0]]}], "class": [{"id": "pilot"}]},
    {"do": "define", "road": [{"id": "ford", "points": [[0, 9], [90, 9]]}]},
    {"do": "define", "zone": [{"id": "camp", "at": [0, 0], "radius_m": 9, "data": "tents"}, {"id": "fog", "at": [0, 0], "radius_m": 9}]},
    {"do": "remove_road", "id": "ford"},
    {"do": "remove_zone", "id": "fog"},
    {"do": "pin_area", "id": "front", "at": "crossroads", "radius_m": 1000},
    {"do": "pin_area", "id": "raid", "at": "crossroads", "radius_m": 500},
    {"do": "pin_area", "id": "parley", "at": "quarry", "radius_m": 50},
    {"do": "unpin_area", "id": "parley"},
    {"do": "close_road", "id": "slide", "at": "quarry", "radius_m": 50},
    {"do": "open_road", "id": "slide"},
    {"do": "close_road", "id": "later", "at": "quarry", "radius_m": 50, "time": "50m"},
    {"do": "pin_area", "id": "later", "at": "quarry", "radius_m": 50, "time": "50m"},
    {"do": "unpin_area", "id": "raid", "time": "50m"},
    {"do": "remove_road", "id": "spur", "time": "50m"},
    {"do": "remove_zone", "id": "harbour", "time": "50m"}
]"#;

fn fixture(name: &str) -> Outcome<(World, Tick)> {
    let scenario =
        Scenario::open(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../fixtures/{name}.toml")))?;
    let mut world = scenario.empty_world()?.recorded();
    world.submit_all(scenario.commands().to_vec())?;
    if name == "living-island" {
        world.advance(Tick::ZERO, Budget::UNLIMITED);
        world.submit_all(json::read_commands(&world, RARE)?)?;
    }
    Ok((world, scenario.until().unwrap_or(Tick::from_hours(1)).min(Tick::from_days(400))))
}

/// Runs it so many tenths of the way, and on into the middle of a tick.
fn stopped((mut world, end): (World, Tick), tenths: u64) -> World {
    world.advance(Tick(end.0 / 10 * tenths), Budget::jobs(200_000));
    world.advance(end, Budget::jobs(1));
    world
}

fn kinds(world: &World) -> BTreeSet<String> {
    contents(world)
        .lines()
        .skip(2)
        .map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" "))
        .collect()
}

/// The fixtures, and then whichever moment of an assault or random world adds the most kinds of record, fact and command, while any adds one.
fn worlds() -> Outcome<Vec<(String, World)>> {
    let names = ["living-island", "outpost", "standby", "strait", "war"];
    let mut chosen = names
        .map(|name| Ok((name.to_owned(), stopped(fixture(name)?, 3))))
        .into_iter()
        .collect::<Outcome<Vec<_>>>()?;
    let mut held: BTreeSet<_> = chosen.iter().flat_map(|it| kinds(&it.1)).collect();
    let mut others = Vec::new();
    let (mut states, _) = fixture("rules-1/states")?;
    while let Some(next) = states.next_due().filter(|&due| due < Tick::from_hours(6)) {
        states.advance(next, Budget::UNLIMITED);
        others.push((kinds(&states), format!("states-{next}"), states.clone()));
    }
    for seed in 0..600 {
        let made = [
            ("random", farfield_tests::Scenario::from_seed(seed)),
            ("troops", farfield_tests::Scenario::of_troops(seed)),
        ];
        for (sort, world) in made.map(|(sort, it)| (sort, it.world().map(|it| stopped(it, seed % 9 + 1)))) {
            others.extend(
                world
                    .filter(|it| it.save().len() < MOST_BYTES)
                    .map(|it| (kinds(&it), format!("{sort}-{seed}"), it)),
            );
        }
    }
    while let Some((kinds, name, world)) =
        others.iter().filter(|it| !it.0.is_subset(&held)).max_by_key(|it| it.0.difference(&held).count())
    {
        held.extend(kinds.iter().cloned());
        chosen.push((name.clone(), world.clone()));
    }
    Ok(chosen)
}

fn main() -> Outcome {
    let folder = env::args().nth(1).ok_or("name a new folder")?;
    let folder = Path::new(&folder);
    fs::create_dir(folder)?;
    let mut store = Store::open(folder.join("saves.store"))?;
    let write = |name: &str, world: &World| {
        fs::write(folder.join(format!("{name}.farfield")), world.save())?;
        fs::write(folder.join(format!("{name}.txt")), contents(world))
    };
    for (name, world) in worlds()? {
        write(&name, &world)?;
        if name == "outpost" {
            store.commit(&name, &world)?;
        }
    }

    // A server's: a frame every 100 ms, only the last minute kept, three generations, archived history and a journal.
    let (mut world, _) = fixture("living-island")?;
    world.keep_last(Some(Span::from_mins(1)), None);
    // Only whole segments of history are dropped, so there must be much of it.
    for post in 1..=30 {
        world.submit(Timer::every(format!("west-post-{post}"), "pulse", Span::from_secs(1)))?;
    }
    for step in 1..=3000 {
        let mut frame = Frame::new();
        frame.observe(Observe::at("player", [2000.0 + step as f64, 5000.0]));
        // A fight that it has been driving is then taken back.
        if step == 700 {
            world.submit(Command::restage())?;
        }
        world
            .physical_forces()
            .for_each(|force| _ = frame.report(Report::new(force.id()).at(force.position())));
        world.submit(frame)?;
        world.advance(Tick(100 * step), Budget::UNLIMITED);
        world.drain_facts();
        if step == 710 {
            write("handover", &world)?;
        }
        if step % 1000 == 0 {
            store.commit("server", &world)?;
            world.drop_history_before(FactId::new(Layer::World, world.history().count(Layer::World)));
        }
    }
    write("server", &world)?;
    store.commit("server", &world)?;
    store.submit("server", &mut world, vec![Command::reinforce("west-post-1", 100)])?;
    Ok(())
}
