//! What the first release stored opens whole. The files of `fixtures/v1` are never written again.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use farfield::{
    replay::{
        ReplayError,
        store::{Restored, Store},
        verify,
    },
    *,
};

/// Of every file's name and bytes. If this fails, restore the files from git: nothing may change it.
const SEAL: u64 = 10_896_449_221_186_910_557;
/// How many families, kinds of fact and commands the first release had.
const KINDS: [usize; 3] = [59, 67, 36];

/// A studio's own mechanic. None of ours leaves a job pending in the presence layer.
struct Echo;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Call(u32);

impl mechanic::Action for Call {
    const NAME: &'static str = "call";

    fn layer(&self) -> Layer {
        Layer::Presence
    }

    fn apply(&self, tx: &mut mechanic::Transaction<'_>) -> mechanic::Outcome {
        tx.schedule::<Echo>(tx.now() + Span::from_days(1), Phase::RELEASE, Id::WORLD, &self.0)
    }
}

impl mechanic::Mechanic for Echo {
    const NAME: &'static str = "echo";
    type Job = u32;
    type Index = ();

    fn register(mechanic: &mut mechanic::Registrar<Self>) {
        mechanic.command::<Call>();
    }
}

fn mechanics() -> Mechanics {
    campaign::mechanics().with::<Echo>().unwrap()
}

fn load(bytes: &[u8]) -> Result<World, OpenError> {
    load_with(bytes, mechanics())
}

/// FNV-1a, which no dependency can change.
fn mix(hash: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(hash, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

fn mix_value(hash: u64, value: &Value) -> u64 {
    let mixed = match value {
        Value::None => hash,
        Value::Bool(flag) => mix(hash, &[u8::from(*flag)]),
        Value::Integer(number) => mix(hash, &number.to_le_bytes()),
        Value::Number(number) => mix(hash, &number.to_le_bytes()),
        Value::Id(id) => mix(hash, &id.0.to_le_bytes()),
        Value::Text(text) => mix(hash, text.as_bytes()),
        Value::List(items) => items.iter().fold(hash, mix_value),
        Value::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).fold(hash, mix_value),
        Value::Fields(fields) => {
            // An upgrade leaves empty what commands and definitions have gained.
            let gained = match &fields[..] {
                [.., ("extras", Value::None)] => 1,
                [.., ("home", Value::None), ("kind", Value::None)] => 2,
                [
                    ..,
                    ("by_road", Value::Bool(false)),
                    ("road_speeds", Value::Map(speeds)),
                    ("pool", Value::None),
                ] if speeds.is_empty() => 4,
                [.., ("one_way", _), ("class", Value::Integer(0))] => 1,
                [.., ("classes", Value::List(classes))] if classes.len() <= 1 => 1,
                [.., ("place", _), ("unit", Value::None)] => 1,
                [.., ("units", Value::Map(a)), ("crews", Value::Map(b))] if a.len() + b.len() == 0 => 2,
                [
                    ..,
                    ("units", Value::Map(a)),
                    ("abandoned", Value::Bool(false)),
                    ("meters", Value::Map(b)),
                ] if a.len() + b.len() == 0 => 3,
                _ => 0,
            };
            fields[..fields.len() - gained].iter().fold(hash, |hash, field| match field {
                // A force's radio is one of its traits now.
                ("traits", Value::List(traits)) => {
                    mix_value(mix(hash, b"radio"), &Value::Bool(traits[..] == [Value::Text("radio".into())]))
                }
                (name, value) => mix_value(mix(hash, name.as_bytes()), value),
            })
        }
        other => panic!("the first release had no {other:?}"),
    };
    mix(mixed, b";")
}

fn files(extension: &str) -> Vec<PathBuf> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/v1")).unwrap();
    let all: BTreeSet<_> = folder.map(|entry| entry.unwrap().path()).collect();
    all.into_iter().filter(|file| file.extension().is_some_and(|it| it == extension)).collect()
}

/// Lines of a world's clock, and of how many records, facts and commands of each kind it holds, with a hash
/// of their fields.
fn contents(world: &World) -> Vec<String> {
    let mut kinds = BTreeMap::<_, (u64, u64)>::new();
    let mut count = |sort: &'static str, name: &'static str, fields: [Value; 2]| {
        let (count, hash) = kinds.entry((sort, name)).or_default();
        (*count, *hash) = (*count + 1, fields.iter().fold(*hash, mix_value));
    };
    for family in world.families() {
        family
            .ids_from(Id(0))
            .for_each(|id| count("family", family.name(), [Value::Id(id), family.describe(id).unwrap()]));
    }
    for fact in world.history().during(Tick::ZERO..=Tick::MAX) {
        let head = (fact.tick().0, fact.subject().0, fact.cause().map(FactId::number), fact.tag());
        count("fact", fact.name(), [Value::of(&head), fact.fields()]);
    }
    for command in world.pending_commands() {
        let head = (command.tick().map(|tick| tick.0), command.source(), command.tag());
        count("command", command.name(), [Value::of(&head), command.fields(world.mechanics())]);
    }
    let (tick, jobs, undrained) = (world.now().0, world.jobs_run(), world.undrained_facts());
    let clock = format!("seed {} tick {tick} jobs {jobs} undrained {undrained}", world.seed());
    let lines =
        kinds.iter().map(|((sort, name), (count, hash))| format!("{sort} {name} {count} {hash:016x}"));
    [clock, format!("checksum {}", world.checksum())].into_iter().chain(lines).collect()
}

/// The families in which an upgrade puts a fighting or routed force's order aside, and gives it its jobs.
const REARRANGED: [&str; 4] = ["force.aside", "force.home", "force.paused", "world.jobs"];

/// An upgraded family has other fields and gives another checksum, but has as many records. Every fact and
/// pending command is as it was.
fn assert_holds(world: &World, expected: &str, name: &str) {
    let interrupted =
        ["family conflict.engaged ", "family conflict.routed "].iter().any(|it| expected.contains(it));
    let lasting = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        ["checksum", _] => None,
        ["family", name, ..] if interrupted && REARRANGED.contains(&name) => None,
        // These hold jobs of mechanics whose jobs have been upgraded.
        ["family", name @ "world.jobs", count, _] => Some(format!("{name} {count}")),
        ["family", name, count, _] if world.family(name).unwrap().version() > 1 => {
            Some(format!("{name} {count}"))
        }
        _ => Some(line.to_string()),
    };
    let found: Vec<_> = contents(world).iter().filter_map(|line| lasting(line)).collect();
    assert_eq!(found, expected.lines().filter_map(lasting).collect::<Vec<_>>(), "{name}");
}

/// A recording of other rules says why it does not replay.
fn assert_is_of_other_rules(bytes: &[u8], name: &str) {
    let refusal = verify(bytes, mechanics(), Budget::jobs(8)).unwrap_err();
    assert!(matches!(refusal, ReplayError::OtherRules { recorded: 1, .. }), "{name}: {refusal}");
}

/// It runs its pending commands and jobs, gives one result at two budgets, and is a sound world afterwards.
fn assert_plays_on(world: &World, name: &str) {
    let last = world.pending_commands().filter_map(Command::tick).max().unwrap_or(world.now());
    let [whole, sliced] = [u64::MAX, 3].map(|budget| {
        let mut world = world.clone();
        while world.advance(last + Span::from_mins(1), Budget::jobs(budget)).backlog {
            world.drain_facts();
        }
        world
    });
    assert_eq!((whole.checksum(), whole.pending_commands().count()), (sliced.checksum(), 0), "{name}");
    assert_eq!(load(&save(&whole)).unwrap().checksum(), whole.checksum(), "{name}");
}

#[test]
fn the_files_are_as_they_were_released() {
    let add = |hash, file: PathBuf| {
        mix(mix(hash, file.file_name().unwrap().as_encoded_bytes()), &fs::read(&file).unwrap())
    };
    assert_eq!(["farfield", "store", "txt"].into_iter().flat_map(files).fold(0, add), SEAL);
}

#[test]
fn every_recording_opens_whole_and_plays_on() {
    let mut held = [const { BTreeSet::new() }; 3];
    for file in files("farfield") {
        let (bytes, name) = (fs::read(&file).unwrap(), file.display().to_string());
        let world = load(&bytes).unwrap();
        assert_holds(&world, &fs::read_to_string(file.with_extension("txt")).unwrap(), &name);
        assert_is_of_other_rules(&bytes, &name);
        assert_plays_on(&world, &name);
        assert_eq!(contents(&load(&save(&world)).unwrap()), contents(&world), "{name}, saved again");

        held[0].extend(world.families().map(|family| family.name()).filter(|&name| name != "force.aside"));
        held[1].extend(world.history().during(Tick::ZERO..=Tick::MAX).iter().map(Fact::name));
        held[2].extend(world.pending_commands().map(Command::name));
    }
    assert_eq!(held.map(|names| names.len()), KINDS);
}

#[test]
fn the_store_opens_whole_and_takes_more() {
    let (original, folder) = (&files("store")[0], Path::new(env!("CARGO_TARGET_TMPDIR")).join("version-1"));
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("saves.store"), fs::read(original).unwrap()).unwrap();
    let mut store = Store::open(folder.join("saves.store")).unwrap();

    // The latest generation of each of these slots is the recording of its name.
    assert_eq!(store.slots().unwrap().len(), files("farfield").len() + 1);
    for file in files("farfield") {
        let slot = file.file_stem().unwrap().to_str().unwrap();
        let restored = store.load(slot, mechanics()).unwrap();
        assert!(restored.complete && restored.damage.is_empty(), "{slot}");
        assert_holds(&restored.world, &fs::read_to_string(file.with_extension("txt")).unwrap(), slot);
        assert_is_of_other_rules(&store.export(slot, mechanics()).unwrap().world, slot);
    }

    // This one has earlier generations, history that the world has dropped, and commands in its journal.
    let generations = store.generations("played").unwrap();
    let ticks = generations.iter().map(|it| load(&store.export_generation("played", it.number).unwrap()));
    assert_eq!(
        ticks.map(|world| world.unwrap().now()).collect::<Vec<_>>(),
        [30, 20, 10].map(Tick::from_days)
    );
    let Restored { mut world, commands, complete, .. } = store.load("played", mechanics()).unwrap();
    assert_eq!((commands, complete), (2, true));
    let first = FactId::new(Layer::World, 1);
    assert!(world.history().fact(first).is_none());
    assert!(store.reader("played", mechanics()).unwrap().fact(first).unwrap().unwrap().is::<fact::Defined>());
    world.run_commands(Budget::UNLIMITED);
    assert_eq!(world.force("late-comers").unwrap().strength(), 5 + 2);

    store.commit("played", &world).unwrap();
    assert_eq!(contents(&store.load("played", mechanics()).unwrap().world), contents(&world));
}
