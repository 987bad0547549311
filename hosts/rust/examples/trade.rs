//! A trading region with a mechanic of its own. The player sleeps until a caravan pays its toll, and buys
//! grain while the game is paused.
//!
//! ```sh
//! cargo run -p farfield --example trade
//! ```

use std::error::Error;

use farfield::{fact::*, mechanic::*, *};
use serde::{Deserialize, Serialize};

/// A part of a settlement: the coins that its tolls have brought in.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Purse(u64);
impl Record for Purse {
    const FAMILY: &str = "tolls.purse";
}

#[derive(Clone, Serialize, Deserialize)]
struct TollPaid {
    coins: u64,
}
impl Event for TollPaid {
    const NAME: &str = "toll_paid";
}

/// A settlement takes two coins for each unit that a caravan brings in.
struct Tolls;
impl Mechanic for Tolls {
    const NAME: &str = "tolls";
    type Job = ();
    type Index = ();

    fn register(tolls: &mut Registrar<Self>) {
        tolls.family::<Purse>().fact::<TollPaid>();
        tolls.on::<CargoDeposited>(|tx, cause, _caravan, deposit| {
            // A caravan that comes back empty deposits too.
            let coins @ 1.. = 2 * deposit.cargo.units() else { return Ok(()) };
            tx.modify(deposit.to, |purse: &mut Purse| purse.0 += coins)?;
            tx.record(deposit.to, Some(cause), &TollPaid { coins }).map(drop)
        });
    }
}

fn region() -> Records {
    let day = Span::from_days(1);
    let town =
        |id, east, people| SettlementSpec::new(id, [east, 0.0]).population(people).storage("grain", 300);
    Records::new()
        .with(RecipeSpec::new("harvest", day).makes("grain", 40))
        .with(RecipeSpec::new("meals", day).takes("grain", 1).per_people(100))
        .with(town("farm", 0.0, 100).stock("grain", 200).works("harvest", 1))
        .with(town("port", 9000.0, 2000).works("meals", 1))
        .with(RouteSpec::between("lane", "farm", "port", Span::from_hours(8)))
        .with(ForceSpec::new("carts", "caravan", 6).at("farm").capacity(50).trader(true))
        .with(ForceSpec::new("mule", "caravan", 1).at("port"))
}

/// Skips to the next toll, a few jobs to a frame so that the screen can fade. Nothing spawns meanwhile.
fn sleep(world: &mut World, alarm: Tick) -> Result<Option<Fact>, SubmitError> {
    world.submit(Command::set(Settings::default().hold_reviews(true)))?;
    let woken_by = loop {
        let (progress, toll) = world.skip_until(alarm, Budget::jobs(4), Fact::is::<TollPaid>);
        if toll.is_some() || !progress.backlog {
            break toll;
        }
    };
    world.submit(Command::set(Settings::default().hold_reviews(false)))?;
    Ok(woken_by)
}

/// What a shop's button does while the clock stands: the answer is there at once.
fn buy(world: &mut World, units: u64) -> Result<Option<Rejected>, SubmitError> {
    const PURCHASE: u64 = 1;
    world.submit(Command::new(Transfer::new("port", "mule").goods("grain", units)).tagged(PURCHASE))?;
    world.run_commands(Budget::UNLIMITED);
    Ok(log(world).iter().filter(|fact| fact.tag() == Some(PURCHASE)).find_map(Fact::get))
}

fn log(world: &mut World) -> Vec<Fact> {
    let facts = world.drain_facts();
    facts.iter().for_each(|fact| println!("{}", world.show(fact)));
    facts
}

fn main() -> Result<(), Box<dyn Error>> {
    let mechanics = Mechanics::standard().with::<Tolls>()?;
    let mut world = World::with_mechanics(mechanics.clone(), 3, Settings::default())?;
    world.submit(region())?;
    world.submit(Command::observe("player", "port"))?;
    assert_eq!(buy(&mut world, 5)?.map(|rejected| rejected.reason).as_deref(), Some("no_stock"));

    let toll = sleep(&mut world, Tick::from_days(2))?.ok_or("no caravan came")?;
    assert_eq!((world.now(), toll.subject()), (toll.tick(), Id::named("port")));
    assert!(!log(&mut world).iter().any(Fact::is::<Materialised>));
    let story: Vec<_> = world.history().chain(toll.id()).map(|fact| fact.name()).collect();
    assert_eq!(story, ["toll_paid", "cargo_deposited", "arrived", "departed", "cargo_loaded"]);

    assert!(buy(&mut world, 5)?.is_none());
    assert_eq!(world.now(), toll.tick().next());
    assert_eq!(world.force("mule").map(|mule| mule.cargo().get("grain")), Some(5));
    assert!(world.force("carts").is_some_and(Force::is_physical), "the caravan is there on waking");

    let loaded = load_with(&save(&world), mechanics)?;
    assert_eq!(loaded.get::<Purse>(Id::named("port")).map(|purse| purse.0), Some(100));
    SyncTest::new(loaded).run(Tick::from_days(5))?;
    Ok(())
}

#[test]
fn it_does_what_it_says() {
    main().unwrap();
}
