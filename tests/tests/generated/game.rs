//! The game that every host plays, which fixtures/hosts/README.md describes.

use std::{env, fs};

use farfield::{fact::*, scenario::Scenario, *};

#[test]
fn the_game_that_every_host_plays_has_its_golden_save() {
    let folder = crate::root().join("fixtures/hosts");
    let mut world = Scenario::open(folder.join("../living-island.toml")).unwrap().world().unwrap();
    let order = r#"{"do": "order", "id": "west-supply-1", "to": "quarry"}"#;
    let detour = scenario::json::read_commands(&world, order).unwrap().remove(0);
    world.on(move |world, _, _: RoadClosed| _ = world.submit(detour.clone()).unwrap()).unwrap();
    let (mut driven, mut reports) = (None::<(Id, u32)>, 0);
    for step in 0..600 {
        let (x, mut frame) = (2000.0 + 10.0 * step as f64, Frame::new());
        frame.observe(Observe::at("player", [x, 0.0, 5000.0]));
        if let Some((id, token)) = driven {
            frame.report(Report::new(id).token(token).at([x, 0.0, 5020.0]));
            reports += 1;
        }
        world.submit(frame).unwrap();
        if step == 300 {
            world.submit(Command::casualties(world.name(driven.unwrap().0), 1)).unwrap();
        }
        world.advance(Tick(500 * step), Budget::UNLIMITED);
        for fact in world.drain_facts() {
            if let Some(Materialised { token, .. }) = fact.get() {
                driven = Some((fact.subject(), token));
            } else if fact.is::<Dematerialised>() || fact.is::<Eliminated>() {
                driven = driven.filter(|it| it.0 != fact.subject());
            }
        }
    }
    assert!(reports > 300 && world.force("west-supply-1").unwrap().duty() == Duty::MoveTo);

    let checksums = format!("{}\n{}\n", world.checksum(), world.world_checksum());
    for (file, bytes) in [("game.farfield", world.save()), ("game.txt", checksums.into())] {
        if env::var_os("FARFIELD_BLESS").is_some() {
            fs::write(folder.join(file), &bytes).unwrap();
        }
        assert!(
            fs::read(folder.join(file)).unwrap() == bytes,
            "{file} differs; FARFIELD_BLESS=1 writes it anew"
        );
    }
}
