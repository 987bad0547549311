//! The store and patches.

use std::{ffi::CString, fs, path::Path};

use super::*;

fn fresh(name: &str) -> (std::path::PathBuf, CString) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("c-{name}"));
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    (folder.join(name), CString::new(folder.join(name).to_str().unwrap()).unwrap())
}

fn text(fill: impl FnOnce(*mut FarfieldBuffer) -> FarfieldResult) -> String {
    String::from_utf8(buffer(fill)).unwrap()
}

#[test]
fn a_slot_gives_back_its_autosave_and_its_journal() {
    let (world, path, slot) = (Handle::parse(CAMP, RECORD), fresh("game.store").1, c"auto".as_ptr());
    let (mut store, mut began) = (ptr::null_mut(), 0);
    world.advance(5_000, u64::MAX);
    unsafe {
        ok(farfield_store_open(path.as_ptr(), &mut store));
        ok(farfield_store_keep(store, 1));
        ok(farfield_store_commit(store, slot, world.0));
        ok(farfield_store_autosave(store, slot, world.0, &mut began));
        ok(farfield_store_submit(
            store,
            slot,
            world.0,
            cr#"{"do":"casualties","id":"gate","count":2}"#.as_ptr(),
        ));
        ok(farfield_store_close(store));

        ok(farfield_store_open(path.as_ptr(), &mut store));
        let listed = r#"[{"slot":"auto","generations":[{"number":2,"tick":5000,"recorded":true}]}]"#;
        assert_eq!((began, &*text(|out| farfield_store_slots(store, out))), (1, listed));
        let load = |out| farfield_store_load(store, slot, &RECORD, OPTIONS, out, ptr::null_mut());
        let loaded = Handle::made(load);
        let save = buffer(|out| farfield_store_export(store, slot, out));
        let exported =
            Handle::made(|out| farfield_world_load(save.as_ptr(), save.len(), &RECORD, OPTIONS, out));
        for each in [&world, &loaded, &exported] {
            each.advance(6_000, u64::MAX);
            assert_eq!(each.checksums(), world.checksums());
        }
        assert!(
            text(|out| farfield_store_history(store, slot, loaded.0, 0, 0, out))
                .contains(r#""fact":"defined""#)
        );
        ok(farfield_store_remove(store, slot));
        assert_eq!(load(&mut ptr::null_mut()), FARFIELD_ERROR_NOT_FOUND);
        ok(farfield_store_close(store));
    }
}

#[test]
fn a_patch_reaches_a_played_world_once() {
    let (world, (file, path)) = (Handle::parse(CAMP, RECORD), fresh("patch.toml"));
    fs::write(file, CAMP.replace("400, 300", "400, 500")).unwrap();
    world.advance(5_000, u64::MAX);
    let revise = |flags| text(|out| unsafe { farfield_revise(world.0, path.as_ptr(), flags, out) });
    let changed = r#"[{"kind":"route","id":"beat","added":false}]"#;
    assert_eq!([FARFIELD_REVISE_DRY_RUN, 0, 0].map(revise), [changed, changed, "[]"]);
}
