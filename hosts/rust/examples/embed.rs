//! A game loop around a world.

use farfield::{fact::*, *};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new(42, Settings::default().agent_budget(60))?;
    let beat = RouteSpec::new("beat", [[0.0, 0.0], [400.0, 0.0], [400.0, 300.0]]).looped();
    let guards = ForceSpec::new("guards", "patrol", 4).route("beat");
    world.submit(Command::define(Records::new().with(beat).with(guards)))?;
    for frame in 0..36_000 {
        world.submit(Command::observe("player", [frame as f64 / 10.0 - 1500.0, 0.0]))?;
        world.advance(Tick(frame * 16), Budget::jobs(200));
        for fact in world.drain_facts() {
            if let Some(spawn) = fact.get::<Materialised>() {
                println!("{}: spawn {} at {:?}", fact.tick(), spawn.strength, spawn.at.metres());
            } else if fact.is::<Dematerialised>() {
                println!("{}: despawn {}", fact.tick(), world.name(fact.subject()));
            }
        }
    }
    assert_eq!(load(&save(&world))?.checksum(), world.checksum());
    Ok(())
}
