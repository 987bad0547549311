//! The game that every host plays, which fixtures/hosts/README.md describes.

use std::fs;

use farfield::{Budget, Frame, Observe, Report, Tick, fact::*, scenario};

use super::*;

#[test]
fn it_gives_its_golden_save_and_that_opens() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    let mut game =
        Game::new(scenario::Scenario::open(fixtures.join("living-island.toml")).unwrap().world().unwrap());
    game.clock().manual = true;
    let order = r#"{"do": "order", "id": "west-supply-1", "to": "quarry"}"#;
    let detour = scenario::json::read_commands(&game.farfield(), order).unwrap().remove(0);
    game.farfield().on(move |world, _, _: RoadClosed| _ = world.submit(detour.clone()).unwrap()).unwrap();
    let mut driven = None::<(farfield::Id, u32)>;
    for step in 0..600 {
        let (x, mut frame) = (2000.0 + 10.0 * step as f64, Frame::new());
        frame.observe(Observe::at("player", [x, 5000.0]));
        driven.inspect(|&(id, token)| _ = frame.report(Report::new(id).token(token).at([x, 5020.0])));
        let losses = (step == 300).then(|| Command::casualties(driven.unwrap().0, 1));
        game.farfield().submit_all([frame.into()].into_iter().chain(losses).collect()).unwrap();
        game.farfield().advance(Tick(500 * step), Budget::UNLIMITED);
        game.play(1);
        for fact in game.facts.drain(..) {
            if let Some(Materialised { token, .. }) = fact.get() {
                driven = Some((fact.subject(), token));
            } else if fact.is::<Dematerialised>() || fact.is::<Eliminated>() {
                driven = driven.filter(|it| it.0 != fact.subject());
            }
        }
    }
    let golden = fs::read(fixtures.join("hosts/game.farfield")).unwrap();
    assert!(game.farfield().save() == golden);
    game.farfield().advance(Tick::from_mins(9), Budget::UNLIMITED);
    game.farfield().load(&golden).unwrap();
    let checksum = game.farfield().world_checksum().to_string();
    assert_eq!(fs::read_to_string(fixtures.join("hosts/game.txt")).unwrap().lines().nth(1), Some(&*checksum));
}
