//! The fixtures give through C what they give on the command line, to the byte.

use std::{ffi::CString, fs};

use crate::*;

fn holds(name: &str) {
    let fixture = |file: String| format!("{}/../../fixtures/{file}", env!("CARGO_MANIFEST_DIR"));
    let golden = |suffix: &str| fs::read(fixture(format!("golden/{name}.{suffix}"))).unwrap();
    let text = |suffix| String::from_utf8(golden(suffix)).unwrap().replace('\r', "");
    let end: u64 = text("txt").split_whitespace().nth(1).unwrap().parse().unwrap();
    let path = CString::new(fixture(format!("{name}.toml"))).unwrap();
    let world = Handle::made(|out| unsafe { farfield_world_open(path.as_ptr(), &RECORD, OPTIONS, out) });

    let (mut facts, mut backlog) = (Vec::new(), true);
    while backlog {
        backlog = world.advance(end, 8).flags & FARFIELD_PROGRESS_BACKLOG != 0;
        while let Some(fact) = world.next_fact() {
            let json = buffer(|out| unsafe { farfield_fact_json(world.0, fact.number, out) });
            facts.push(String::from_utf8(json).unwrap());
        }
    }
    let (FarfieldClock { now, jobs, .. }, [all, off_stage]) = (world.clock(), world.checksums());
    assert_eq!(format!("tick {now}\njobs {jobs}\nchecksum {all}\nworld_checksum {off_stage}\n"), text("txt"));
    assert!(text("snap").lines().filter(|line| line.starts_with('{')).eq(&facts), "the facts differ");
    let bytes = golden("farfield");
    assert!(world.save() == bytes, "the recordings differ");

    let loaded =
        Handle::made(|out| unsafe { farfield_world_load(bytes.as_ptr(), bytes.len(), ptr::null(), 0, out) });
    assert_eq!((loaded.checksums(), loaded.clock().until), (world.checksums(), world.clock().until));
}

#[test]
fn island() {
    holds("island");
}

#[test]
fn scale() {
    holds("scale");
}

#[test]
fn trade() {
    holds("trade");
}

#[test]
fn standby() {
    holds("standby");
}

#[test]
fn war() {
    holds("war");
}
