//! An island insurgency. A squad rides by road to an outpost, and the player arrives in mid-fight. The host takes the
//! fight over, saves, loads and fights to the end. The squad captures the outpost and refills from it, its truck is
//! ambushed on the way home, and a gunship comes to look.
//!
//! ```sh
//! cargo run -p farfield --features scenario --example insurgency [FOLDER]
//! ```
//!
//! A folder has `roads.geojson` and `sites.csv` in metres, with at least two sites whose `kind` is `outpost`.

use std::{collections::BTreeMap, error::Error, fs, path::Path as Folder};

use farfield::{
    campaign::{self, AllegianceSpec, Campaign, CaptureSpec, RefillSpec, fact::*},
    fact::*,
    mechanic::Event,
    scenario::map::{Crs, MapReader, OneWay},
    *,
};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const ISLAND: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/island");

/// The roads, the types of unit, and the first two outposts: the army's, and the rebels' base.
fn island(folder: &Folder) -> Outcome<Records> {
    let mut map = MapReader::new(Crs::Metres);
    let roads = map.roads(&fs::read(folder.join("roads.geojson"))?, OneWay::Ignore)?.network()?;
    let sites = map.places(&fs::read(folder.join("sites.csv"))?)?;
    let posts: Vec<_> = sites.all().iter().filter(|site| site.field("kind") == Some("outpost")).collect();
    let [outpost, base, ..] = posts[..] else { return Err("the map needs two outposts".into()) };
    let gunship = UnitSpec::new("gunship").vehicle(true).crew(2).speed(60.0).moves(Moves::Air).target("air");
    Ok(Records::new()
        .with(RoadsSpec::new(roads))
        .with(KindSpec::new("convoy").by_road(true))
        .with(UnitSpec::new("rifleman"))
        .with(UnitSpec::new("gunner").weapon("soft", 300.0, Span::from_secs(1)))
        .with(UnitSpec::new("missile").crew(2).weapon("air", 1_500.0, Span::from_hours(1)))
        .with(UnitSpec::new("truck").vehicle(true).seats(12).capacity(50).speed(15.0).unarmed())
        .with(gunship.weapon("armour", 1_000.0, Span::from_secs(30)))
        .with(PolitySpec::new("army"))
        .with(PolitySpec::new("rebels"))
        .with(RelationSpec::new("army", "rebels", Stance::War))
        .with(SettlementSpec::new("base", base.position()).polity("rebels"))
        .with(SettlementSpec::new("outpost", outpost.position()).polity("army").population(40))
        .with(CaptureSpec::new("outpost", 150.0, Span::from_mins(5))))
}

fn enlist(world: &mut World, polity: &str, force: ForceSpec) -> Outcome {
    let serves = AllegianceSpec::new(mechanic::Definition::name(&force), polity);
    Ok(world.submit(Records::new().with(force).with(serves)).map(drop)?)
}

/// Skips time until a fact of this kind about this record.
fn wait_for<E: Event>(world: &mut World, id: &str) -> Outcome<E> {
    let (limit, subject) = (world.now() + Span::from_hours(6), Id::named(id));
    let (_, fact) = world.skip_until(limit, Budget::UNLIMITED, |it| it.is::<E>() && it.subject() == subject);
    world.drain_facts().iter().for_each(|fact| println!("{:.150}", world.show(fact)));
    Ok(fact.and_then(|fact| fact.get()).ok_or(format!("{id} has no {}", E::NAME))?)
}

fn the<'a>(world: &'a World, id: &str) -> Outcome<Force<'a>> {
    Ok(world.force(id).ok_or(format!("there is no {id}"))?)
}

/// All that the game keeps: the token of each force that it has agents for. None of it is saved.
#[derive(Default)]
struct Scene(BTreeMap<Id, u32>);

impl Scene {
    /// One second of play. The game has the outpost's guards lose a rifleman every five, once the fight is its own.
    fn frame(&mut self, world: &mut World, player: Point) -> Outcome {
        let mut frame = Frame::new();
        frame.observe(Observe::at("player", player));
        for (&id, &token) in self.0.iter().filter(|(id, _)| Campaign::of(world).fight_of(**id).is_some()) {
            // A game would give the position of its own agents here.
            frame.report(
                Report::new(id).token(token).at(world.force(id).ok_or("it has no force")?.position()),
            );
        }
        world.submit(frame)?;
        // The query outlasts a load, after which `fight_handed_over` need not come again.
        let is_ours = Campaign::of(world).fight_of("guards").is_some_and(|fight| fight.handed_over);
        if is_ours && (world.now().0 / 1_000).is_multiple_of(5) {
            world.submit(Losses::new("guards").units("rifleman", 1))?;
        }
        world.advance_by(Span::from_secs(1), Budget::jobs(200));
        for fact in world.drain_facts() {
            println!("{:.150}", world.show(&fact));
            if let Some(spawn) = fact.get::<Materialised>() {
                self.0.insert(fact.subject(), spawn.token);
            } else if fact.is::<Dematerialised>() || fact.is::<Eliminated>() {
                self.0.remove(&fact.subject());
            }
        }
        Ok(())
    }

    fn play(&mut self, world: &mut World, player: Point, done: impl Fn(&World) -> bool) -> Outcome {
        let give_up = world.now() + Span::from_mins(10);
        while !done(world) {
            assert!(world.now() < give_up, "the fight has stalled");
            self.frame(world, player)?;
        }
        Ok(())
    }
}

fn run(folder: &Folder) -> Outcome {
    let mut world = World::with_mechanics(campaign::mechanics(), 1, Settings::default())?;
    world.submit(island(folder)?)?;
    world.run_commands(Budget::UNLIMITED);
    let place = |id| world.settlement(id).map(|it| it.position()).ok_or("the map was refused");
    let (base, outpost) = (place("base")?, place("outpost")?);
    let road = Path::new(&world.way("convoy", Id::DEFAULT_LOCATION, base, outpost, false)?.points, false)?;
    let [drop, middle] =
        [road.length().0.saturating_sub(900_000), road.length().0 / 3].map(|it| road.at(Millimetres(it)));

    let drive = [Step::wait(Span::from_mins(1)), Step::to(drop), Step::dismount(), Step::return_home()];
    let truck = ForceSpec::of_units("truck", "convoy", [("truck", 1)]).cargo("ammunition", 30);
    enlist(&mut world, "rebels", truck.at("base").order(Order::steps(drive)))?;
    let march = Order::steps([Step::board("truck"), Step::to("outpost")]);
    enlist(
        &mut world,
        "rebels",
        ForceSpec::of_units("squad", "patrol", [("rifleman", 12)]).at("base").order(march),
    )?;
    world.submit(Records::new().with(RefillSpec::new("squad", "outpost", 16, 2, Span::from_hours(1))))?;
    enlist(&mut world, "army", ForceSpec::of_units("guards", "garrison", [("rifleman", 6)]).at("outpost"))?;

    wait_for::<Dismounted>(&mut world, "squad")?;
    enlist(&mut world, "army", ForceSpec::of_units("ambush", "patrol", [("gunner", 6)]).at(middle))?;
    let abandoned = wait_for::<Abandoned>(&mut world, "truck")?;
    world.submit(Command::remove("ambush"))?;
    if Campaign::of(&world).fight_of("guards").is_none() {
        wait_for::<Met>(&mut world, "guards")?;
    }
    world = take_over_the_fight(world, outpost)?;
    wait_for::<ChangedHands>(&mut world, "outpost")?;
    send_a_gunship(&mut world, outpost)?;

    world.advance_by(Span::from_days(1), Budget::UNLIMITED);
    assert_eq!(the(&world, "squad")?.units().get("rifleman"), 16);
    world.submit(Command::observe("player", abandoned.at))?;
    let found = wait_for::<Materialised>(&mut world, "truck")?;
    assert_eq!((found.strength, found.at, found.units.get("truck")), (0, abandoned.at, 1));
    println!(
        "the player finds the truck, with {} of ammunition",
        the(&world, "truck")?.cargo().get("ammunition")
    );
    assert_eq!(the(&world, "truck")?.cargo().get("ammunition"), 30);
    Ok(())
}

/// The player comes to the fight, saves in the middle of it, loads into an empty scene, wins and leaves.
fn take_over_the_fight(mut world: World, player: Point) -> Outcome<World> {
    let riflemen = |world: &World| world.force("guards").map_or(0, |it| it.units().get("rifleman"));
    let is_handed_over =
        |world: &World| Campaign::of(world).fight_of("guards").is_some_and(|it| it.handed_over);
    Scene::default().play(&mut world, player, |world| is_handed_over(world) && riflemen(world) <= 4)?;
    let (bytes, saved) = (save(&world), riflemen(&world));

    let mut world = load_with(&bytes, campaign::mechanics())?;
    world.submit(Command::restage())?;
    world.submit(Command::observe("player", player))?;
    assert_eq!(wait_for::<Materialised>(&mut world, "guards")?.units.get("rifleman"), saved);
    let mut scene = Scene(world.physical_forces().map(|force| (force.id(), force.token())).collect());
    scene.play(&mut world, player, |world| riflemen(world) == 0)?;
    world.submit(Command::restage())?;
    Ok(world)
}

/// It crosses the riflemen at the outpost, and comes to air defence 4 km beyond.
fn send_a_gunship(world: &mut World, outpost: Point) -> Outcome {
    let north = |km: i64| outpost.shifted([0, 0, km * 1_000_000]);
    enlist(world, "rebels", ForceSpec::of_units("air-defence", "garrison", [("missile", 1)]).at(north(4)))?;
    let gunship = ForceSpec::of_units("gunship", "patrol", [("gunship", 1)]).at(north(-4));
    enlist(world, "army", gunship.order(Order::move_to(north(9))))?;
    assert_eq!(wait_for::<Met>(world, "gunship")?.enemy, Id::named("air-defence"));
    assert_eq!(wait_for::<Broke>(world, "gunship")?.strength, 2);
    Ok(())
}

fn main() -> Outcome {
    run(Folder::new(&std::env::args_os().nth(1).unwrap_or(ISLAND.into())))
}

#[test]
fn it_does_what_it_says() {
    run(Folder::new(ISLAND)).unwrap();
}
