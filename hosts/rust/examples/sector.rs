//! A space sector. A far fleet is parked in standby with its clock stopped, and a jump clears the sector
//! so that the game has every ship in hand when it leaves.
//!
//! ```sh
//! cargo run -p farfield --example sector
//! ```

use std::{collections::BTreeSet, error::Error};

use farfield::{fact::*, *};

const SHIPS: [&str; 4] = ["flagship", "picket", "tender", "miner"];

fn sector() -> Records {
    let ship = |id, crew| ForceSpec::new(id, "ship", crew).profile("standby").location("vega");
    // A fleet that is named after one of its ships keeps its formation about that one.
    let navy = |id, crew, offset| ship(id, crew).route("lane").offset_m(offset).fleet("flagship");
    Records::new()
        .with(ProfileSpec::standby("standby", 30_000.0))
        .with(KindSpec::new("ship").speed(60.0))
        .with(RouteSpec::new("lane", [[100e3, 0.0], [200e3, 0.0]]).looped().location("vega"))
        .with(navy("flagship", 40, 500.0))
        .with(navy("picket", 5, 1000.0))
        .with(navy("tender", 8, 0.0))
        .with(ship("miner", 3).at([2000.0, 0.0]))
}

struct Game {
    world: World,
    /// The ships that have an object in the scene.
    objects: BTreeSet<Id>,
    /// How often the fleet's shared brain has run.
    thoughts: u64,
}

impl Game {
    fn wait(&mut self, span: Span) {
        self.world.advance_by(span, Budget::UNLIMITED);
        for fact in self.world.drain_facts() {
            println!("{:.150}", self.world.show(&fact));
            assert!(!fact.is::<Rejected>());
            if fact.is::<Materialised>() {
                assert!(self.objects.insert(fact.subject()));
            } else if fact.is::<Dematerialised>() {
                assert!(self.objects.remove(&fact.subject()));
            }
            self.thoughts += u64::from(fact.is::<TimerFired>());
        }
    }

    fn position(&self, ship: &str) -> Option<[f64; 3]> {
        self.world.force(ship).map(|ship| ship.position().metres())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    // A ship in standby starts physical with no `materialised`, so the game makes these objects itself.
    let objects = SHIPS.map(Id::named).into();
    let mut game = Game { world: World::new(5, Settings::default())?, objects, thoughts: 0 };
    game.world.submit(sector())?;
    game.world.submit(Timer::every("flagship", "think", Span::from_mins(5)))?;
    game.world.submit(Observe::at("player", [0.0, 0.0]).location("vega"))?;

    game.wait(Span::from_hours(1));
    assert_eq!(game.objects, [Id::named("miner")].into());
    assert_eq!(game.world.status().parked_in_fleets, 3);
    assert_eq!((game.position("flagship"), game.thoughts), (Some([100_500.0, 0.0, 0.0]), 0));

    println!("the player jumps, and the fleet follows");
    game.world.submit(Command::standby_clear(Some("vega".into())))?;
    game.world.submit(Observe::at("player", [0.0, 0.0]).location("rigel"))?;
    game.world.submit(Place::new("flagship", [8000.0, 0.0]).location("rigel"))?;
    game.wait(Span::from_mins(6));
    assert_eq!((game.objects.len(), game.world.status().parked), (SHIPS.len(), 0));
    assert_eq!((game.position("picket"), game.thoughts), (Some([8500.0, 0.0, 0.0]), 1));

    // What was cleared stays physical until it is given its profile again.
    for id in ["flagship", "miner"] {
        game.world.submit(Update::new(id).profile("standby"))?;
    }
    game.wait(Span::from_secs(2));
    assert_eq!(game.objects, ["flagship", "picket", "tender"].map(Id::named).into());
    Ok(())
}

#[test]
fn it_does_what_it_says() {
    main().unwrap();
}
