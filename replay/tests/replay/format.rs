//! The bytes are those of the format page, and old ones still open.

use farfield_core::{mechanic::*, save::RULES_VERSION, *};
use farfield_replay::{raw::Pieces, *};
use serde::{Deserialize, Serialize};

use crate::worlds::*;

/// It uses only the kernel and a mechanic of the tests, so that no change of rules can move it.
fn golden_recording() -> World {
    let mut recorder = notebook(Settings::default()).recorded();
    for turn in 0..12_u8 {
        let jot =
            Command::new(Jot(u64::from(turn % 5) * 300, vec![9, 9, 9, 9, 9, 9, 3 * turn, 200, 1, 9, 9]));
        recorder.submit(if turn % 4 == 0 { jot.tagged(turn.into()).from_source(2) } else { jot }).unwrap();
        recorder.advance_by(Span(400), Budget::UNLIMITED);
    }
    recorder.submit(Command::new(Jot(7, vec![1])).at(Tick::from_secs(60))).unwrap();
    recorder.next_fact();
    recorder
}

#[test]
fn golden_bytes_are_still_written_and_still_replay() {
    for format in 1..=FORMAT_VERSION {
        let golden = std::fs::read(golden_path(format)).unwrap();
        let mut pieces = Pieces::of(&golden).unwrap();
        if format == FORMAT_VERSION {
            assert_eq!(pieces.seal(), golden);
        }
        pieces.rules = RULES_VERSION;
        assert_eq!(golden_recording().save() == pieces.seal(), format == FORMAT_VERSION, "format {format}");

        let world = load_with(&golden, with_notes()).unwrap();
        assert_eq!(world.get::<Note>(Id(300)).unwrap().0, [9, 9, 9, 9, 9, 9, 33, 200, 1, 9, 9]);
        assert_eq!((world.now(), world.jobs_run(), world.undrained_facts()), (Tick(4_800), 12, 11));
        assert_eq!(verify(&pieces.seal(), with_notes(), Budget::jobs(1)).unwrap().divergence, None);
    }
}

fn golden_path(format: u32) -> String {
    format!("{}/tests/golden/format-{format}.farfield", env!("CARGO_MANIFEST_DIR"))
}

#[test]
#[ignore = "writes the golden file of a new format"]
fn write_golden_bytes() {
    let path = golden_path(FORMAT_VERSION);
    if std::fs::read(&path).map_or(true, |old| old.is_empty()) {
        std::fs::write(&path, golden_recording().save()).unwrap();
    }
    assert!(load_with(&std::fs::read(path).unwrap(), with_notes()).is_ok());
}

fn number(bytes: &[u8], at: usize, width: usize) -> usize {
    bytes[at..at + width].iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

/// A reader written from the format page, with no `rkyv` and nothing of the crate.
#[test]
fn the_layout_is_as_documented() {
    let bytes = garrisons(20_000, 1, Settings::default()).recorded().save();
    assert_eq!(
        (&bytes[..8], number(&bytes, 8, 4), number(&bytes, 24, 8)),
        (&b"FARFIELD"[..], 2, bytes.len())
    );
    let root = number(&bytes, 16, 8);
    assert_eq!(blake3::hash(&[&bytes[..32], &bytes[root..]].concat()).as_bytes(), &bytes[32..64]);

    let (mut at, mut end, mut forces, mut sections) = (root, 64, [0, 0], Vec::new());
    let mut follow = |entry: &[u8]| {
        let (offset, length) = (number(entry, 40, 8), number(entry, 48, 8));
        assert_eq!(blake3::hash(&bytes[offset..][..length]).as_bytes(), &entry[56..88]);
        assert_eq!(offset, std::mem::replace(&mut end, offset + length));
    };
    while at < bytes.len() {
        let (era, kind, name_bytes, pages) =
            (bytes[at], bytes[at + 1], number(&bytes, at + 6, 4), number(&bytes, at + 10, 4));
        let name = &bytes[at + 14..][..name_bytes];
        at += 14 + name_bytes;
        for page in bytes[at..][..88 * pages].chunks(88) {
            for entry in bytes[number(page, 40, 8)..][..number(page, 48, 8)].chunks(88) {
                follow(entry);
                if name == b"force.force" {
                    let next = &mut forces[usize::from(era)];
                    assert_eq!(
                        (number(entry, 0, 8), number(entry, 8, 8)),
                        (*next, *next + number(entry, 16, 8) - 1)
                    );
                    *next += number(entry, 16, 8);
                }
            }
            follow(page);
        }
        at += 88 * pages;
        sections.push((era, kind, name));
    }
    assert_eq!((end, forces), (root, [20_000; 2]));
    assert!(sections.is_sorted() && sections[0] == (0, 0, b"") && sections.last() == Some(&(1, 5, b"")));
}

/// The next version of [`Notes`], in which a note has a count of readers.
struct LaterNotes;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct LaterNote {
    readers: u32,
    text: Vec<u8>,
}

impl Record for LaterNote {
    const FAMILY: &'static str = "notes.note";
    const VERSION: u32 = 2;
    const ROLE: Role = Role::Owner;

    fn upgrade(version: u32, old: &mut OldRecord<'_>) -> Option<LaterNote> {
        (version == 1).then_some(LaterNote { readers: 1, text: old.read::<Note>()?.0 })
    }
}

impl Mechanic for LaterNotes {
    const NAME: &'static str = "notes";
    type Job = ();
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<LaterNote>().command::<Jot>().fact::<Jotted>();
    }
}

#[test]
fn an_older_family_is_upgraded_and_a_newer_one_is_unsupported() {
    let (old, later) = (golden_recording().save(), standard().with::<LaterNotes>().unwrap());
    let world = load_with(&old, later.clone()).unwrap();
    let text = vec![9, 9, 9, 9, 9, 9, 33, 200, 1, 9, 9];
    assert_eq!(world.get(Id(300)), Some(&LaterNote { readers: 1, text }));
    let lazily = Reader::from_bytes(&old, later.clone()).unwrap().record(300).unwrap().unwrap();
    assert_eq!(lazily.parts[0].1.field("readers"), Some(&Value::Integer(1)));

    let error = verify(&old, later.clone(), Budget::UNLIMITED).unwrap_err();
    assert!(error.is_unsupported() && error.to_string().contains("notes.note"), "{error}");
    assert!(matches!(World::resume(&old, later.clone()), Err(ReplayError::OlderFamily(_))));
    let afresh = world.clone().recorded().save();
    assert_eq!(World::load(&old, later.clone(), true).unwrap().save(), afresh);
    assert_eq!(verify(&afresh, later, Budget::UNLIMITED).unwrap().divergence, None);

    let error = load_with(&save(&world), with_notes()).unwrap_err();
    assert!(error.is_unsupported() && error.to_string().contains("version 2 of notes.note"), "{error}");
}

#[cfg(feature = "store")]
#[test]
fn a_store_shares_no_chunk_across_an_upgrade() {
    let (folder, later) = (Folder::new("upgrade"), standard().with::<LaterNotes>().unwrap());
    let mut store = store::Store::open(folder.file("saves")).unwrap();
    store.commit("game", &golden_recording()).unwrap();
    assert!(store.resume("game", later.clone()).unwrap_err().is_unsupported());
    let world = store.load("game", later.clone()).unwrap().world;
    store.commit("game", &world).unwrap();
    assert_eq!(store.export("game", later).unwrap().world, save(&world));
}

#[test]
fn under_other_rules_the_state_opens_and_a_replay_says_why_not() {
    let recorder = island_at(Tick::from_mins(5));
    let mut pieces = Pieces::of(&recorder.save()).unwrap();
    pieces.rules = RULES_VERSION + 1;
    let bytes = pieces.seal();
    assert_eq!(load(&bytes).unwrap().checksum(), recorder.checksum());
    let error = verify(&bytes, standard(), Budget::UNLIMITED).unwrap_err();
    assert!(error.is_unsupported() && error.to_string().contains("rules version"), "{error}");
    assert!(matches!(World::resume(&bytes, standard()), Err(ReplayError::OtherRules { .. })));
    let afresh = World::load(&bytes, standard(), true).unwrap().save();
    let replayed = verify(&afresh, standard(), Budget::UNLIMITED).unwrap();
    assert_eq!((replayed.divergence, replayed.world.checksum()), (None, recorder.checksum()));
}
