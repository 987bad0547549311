//! The short examples of the docs, each among the lines that it needs to run. `.ci/docs` checks that the
//! pages show these very lines.

use std::{env, fs, path::Path, sync::Once};

use farfield::{mechanic::*, *};
use serde::{Deserialize, Serialize};

type Checked<T = ()> = Result<T, Box<dyn std::error::Error>>;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures");

/// The examples name files as a game would, so all of them run in one new folder that has a map in it.
fn enter_folder() {
    static ENTERED: Once = Once::new();
    ENTERED.call_once(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("docs");
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        env::set_current_dir(folder).unwrap();
        for name in ["roads.geojson", "places.csv"] {
            fs::copy(format!("{FIXTURES}/docs/{name}"), name).unwrap();
        }
    });
}

fn camp() -> Checked<World> {
    enter_folder();
    let mut world = World::new(42, Settings::default())?;
    let records = Records::new()
        .with(ForceSpec::new("guards", "garrison", 6).at([0.0, 0.0]))
        .with(SettlementSpec::new("mill", [0.0, 0.0]).stock("grain", 100))
        .with(SettlementSpec::new("market", [9000.0, 0.0]))
        .with(RouteSpec::between("mill-road", "mill", "market", Span::from_hours(2)))
        .with(ForceSpec::new("carts", "caravan", 12).at("mill").capacity(50));
    world.submit(records)?;
    world.advance(Tick::from_secs(1), Budget::UNLIMITED);
    Ok(world)
}

#[test]
fn an_envelope_goes_to_a_file_and_back() -> Checked {
    let world = camp()?;

    use farfield::{load, replay::file, save};

    file::write("slot1.farfield", &save(&world))?;
    let loaded = load(&file::read("slot1.farfield")?)?;
    assert_eq!(loaded.checksum(), world.checksum());
    Ok(())
}

#[test]
fn a_recording_resumes_and_replays() -> Checked {
    let world = camp()?;

    use farfield::{Budget, Command, Mechanics, Span, World, WorldExt, replay::verify};

    let mut game = world.recorded(); // any world, even one with a backlog
    game.submit(Command::observe("player", [0.0, 400.0]))?;
    game.advance_by(Span::from_secs(5), Budget::jobs(200));
    let bytes = game.save();

    let resumed = World::resume(&bytes, Mechanics::standard())?; // to play on
    let replayed = verify(&bytes, Mechanics::standard(), Budget::jobs(8))?;
    assert_eq!(replayed.divergence, None);
    assert_eq!(replayed.world.checksum(), resumed.checksum());
    Ok(())
}

#[test]
fn a_store_keeps_a_command_that_came_after_the_commit() -> Checked {
    let mut world = camp()?;

    use farfield::{Command, Mechanics, replay::store::Store};

    let mut store = Store::open("game.store")?;
    store.commit("autosave", &world)?; // with its recording, if it has one
    store.submit("autosave", &mut world, [Command::casualties("guards", 1)])?; // on disk when it returns
    store.prune("autosave", 5)?;

    let restored = store.load("autosave", Mechanics::standard())?; // or `resume`, to go on recording
    assert!(restored.world.pending_commands().any(|command| command.name() == "casualties"));
    Ok(())
}

#[test]
fn a_caravan_delivers() -> Checked {
    let mut world = camp()?;
    world.submit(Depart::new("carts", "mill-road").cargo("grain", 30))?;
    world.advance(Tick::from_hours(3), Budget::UNLIMITED);
    assert_eq!(world.settlement("market").map(|market| market.stock().get("grain")), Some(30));
    Ok(())
}

#[test]
fn a_route_follows_the_roads_of_a_map() -> Checked {
    let mut world = camp()?;

    use farfield::scenario::map::{Crs, MapReader, OneWay};

    let mut map = MapReader::new(Crs::LonLat);
    let roads = map.roads(&std::fs::read("roads.geojson")?, OneWay::Ignore)?.network()?;
    let places = map.places(&std::fs::read("places.csv")?)?;
    let stops = [places.find("Harbour")?.position(), places.find("Mill")?.position()];
    let beat = RouteSpec::new("beat", roads.round_trip(stops).ok_or("no road joins them")?).looped();
    world.submit(Records::new().with(beat).with(RoadsSpec::new(roads)))?; // orders by road need the second

    world.run_commands(Budget::UNLIMITED);
    // There and back by the west road: twice 2,025 m and 1,802 m.
    assert_eq!(world.route("beat").map(|beat| beat.length.0 / 100_000), Some(76));
    Ok(())
}

#[test]
fn a_campaign_says_why_a_village_fell() -> Checked {
    let bytes = fs::read(format!("{FIXTURES}/golden/war.farfield"))?;

    use farfield::{campaign::Campaign, *};

    let world = World::with_mechanics(campaign::mechanics(), 42, Settings::default())?;
    let loaded = load(&bytes)?;
    let chain = Campaign::of(&loaded).why_held("lowmead");

    assert!(chain.iter().any(|fact| fact.name() == "siege_began"));
    assert_eq!(world.checksum(), World::new(42, Settings::default())?.checksum());
    Ok(())
}

#[derive(Clone, Serialize, Deserialize)]
struct NoteV1(String);

impl Record for NoteV1 {
    const FAMILY: &'static str = "notes.note";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Note {
    readers: u32,
    text: String,
}

impl Record for Note {
    const FAMILY: &'static str = "notes.note";
    const VERSION: u32 = 2;

    fn upgrade(version: u32, old: &mut OldRecord<'_>) -> Option<Note> {
        (version == 1).then_some(Note { readers: 1, text: old.read::<NoteV1>()?.0 })
    }
}

/// The mechanic of a release, which has notes of that version. The first puts one on the guards.
struct Notes<const VERSION: u32>;

impl<const VERSION: u32> Mechanic for Notes<VERSION> {
    const NAME: &'static str = "notes";
    type Job = ();
    type Index = ();

    fn register(notes: &mut Registrar<Self>) {
        if VERSION == 1 {
            notes.family::<NoteV1>();
            notes.on::<fact::Defined>(|tx, _, _, _| tx.put(Id::named("guards"), NoteV1("asleep".into())));
        } else {
            notes.family::<Note>();
        }
    }
}

#[test]
fn an_old_record_is_upgraded() -> Checked {
    let mut old = World::with_mechanics(Mechanics::standard().with::<Notes<1>>()?, 1, Settings::default())?;
    old.submit(Records::new().with(ForceSpec::new("guards", "garrison", 6).at([0.0, 0.0])))?;
    old.run_commands(Budget::UNLIMITED);
    let new = load_with(&save(&old), Mechanics::standard().with::<Notes<2>>()?)?;
    assert_eq!(new.get::<Note>(Id::named("guards")), Some(&Note { readers: 1, text: "asleep".into() }));
    Ok(())
}

#[test]
fn a_handler_takes_the_thief_away() -> Checked {
    let mut world = scenario::Scenario::open(format!("{FIXTURES}/town.toml"))?.world()?;
    world.on(|world, fact, done: fact::PlanDone| {
        if done.label.as_deref() == Some("arrest") {
            world.submit(Command::order("thief", Order::steps([Step::follow(fact.subject())]))).unwrap();
        }
    })?;
    world.advance(Tick::from_days(1), Budget::UNLIMITED);
    let [thief, watch] = ["thief", "watch"].map(|id| world.force(id).unwrap());
    assert!(thief.position().ground_distance(watch.position()).metres() < 600.0 && thief.step() == Some(0));
    Ok(())
}
