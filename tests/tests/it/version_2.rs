//! What the second release stored opens whole. The files of `fixtures/v2` are never written again.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use farfield::{
    campaign::mechanics,
    replay::{store::Store, verify},
    *,
};
use farfield_tests::contents;

/// Of every file's bytes. If this fails, restore the files from git: nothing may change it.
const SEAL: u64 = 9_657_041_442_570_314_016;
/// How many families, kinds of fact and commands the files hold.
const KINDS: [usize; 3] = [97, 90, 46];

fn files(extension: &str) -> BTreeSet<PathBuf> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/v2")).unwrap();
    folder
        .map(|entry| entry.unwrap().path())
        .filter(|file| file.extension().is_some_and(|it| it == extension))
        .collect()
}

#[test]
fn the_files_are_as_they_were_released() {
    let bytes =
        ["farfield", "store", "txt"].into_iter().flat_map(files).flat_map(|file| fs::read(file).unwrap());
    assert_eq!(bytes.fold(0, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)), SEAL);
}

#[test]
fn every_recording_opens_whole_replays_and_plays_on() {
    let mut held = BTreeSet::new();
    for file in files("farfield") {
        let (bytes, expected) =
            (fs::read(&file).unwrap(), fs::read_to_string(file.with_extension("txt")).unwrap());
        let world = load(&bytes).unwrap();
        assert_eq!(contents(&world), expected, "{}", file.display());
        assert!(
            verify(&bytes, mechanics(), Budget::jobs(8)).unwrap().divergence.is_none(),
            "{}",
            file.display()
        );
        let [whole, sliced] = [u64::MAX, 3].map(|budget| {
            let (mut world, end) = (world.clone(), world.now() + Span::from_mins(10));
            while world.advance(end, Budget::jobs(budget)).backlog {
                world.drain_facts();
            }
            load(&save(&world)).unwrap().checksum()
        });
        assert_eq!(whole, sliced, "{}", file.display());
        held.extend(expected.lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")));
    }
    assert_eq!(
        ["family ", "fact ", "command "].map(|sort| held.iter().filter(|it| it.starts_with(sort)).count()),
        KINDS
    );
}

#[test]
fn the_store_opens_whole_and_takes_more() {
    let (original, folder) = (files("store").pop_first().unwrap(), tempfile::tempdir().unwrap());
    let path = folder.path().join("saves.store");
    fs::write(&path, fs::read(&original).unwrap()).unwrap();
    let mut store = Store::open(path).unwrap();
    let outpost = store.load("outpost", mechanics()).unwrap().world;
    assert_eq!(contents(&outpost), fs::read_to_string(original.with_file_name("outpost.txt")).unwrap());

    let ticks = Vec::from_iter(store.generations("server").unwrap().iter().map(|it| it.tick.0));
    assert_eq!(ticks, [300_000, 300_000, 200_000, 100_000]);
    let restored = store.load("server", mechanics()).unwrap();
    assert_eq!((restored.commands, restored.complete, restored.damage.len()), (1, true, 0));
    let (mut world, first) = (restored.world, FactId::new(Layer::World, 1));
    assert!(world.history().fact(first).is_none());
    assert!(store.reader("server", mechanics()).unwrap().fact(first).unwrap().unwrap().is::<fact::Defined>());
    world.run_commands(Budget::UNLIMITED);
    assert!(world.force("west-post-1").unwrap().strength() > 100);
    store.commit("server", &world).unwrap();
    assert_eq!(contents(&store.load("server", mechanics()).unwrap().world), contents(&world));
}
