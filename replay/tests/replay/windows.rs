//! Files that another program holds, as a virus scanner does on Windows.

use std::{fs::File, os::windows::fs::OpenOptionsExt, path::Path, thread, time::Duration};

use farfield_replay::file;

fn hold(path: &Path) -> File {
    File::options().read(true).share_mode(0).open(path).unwrap()
}

#[test]
fn a_file_that_is_held_for_a_moment_is_replaced_and_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.farfield");
    file::write(&path, b"old").unwrap();
    let hold_briefly = || {
        let held = hold(&path);
        thread::spawn(move || (thread::sleep(Duration::from_millis(300)), drop(held)))
    };
    hold_briefly();
    file::write(&path, b"new").unwrap();
    hold_briefly();
    assert_eq!(file::read(&path).unwrap(), b"new");
}

#[test]
fn a_file_that_stays_held_is_an_error_and_is_kept_with_nothing_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.farfield");
    file::write(&path, b"old").unwrap();
    let held = hold(&path);
    assert!(file::write(&path, b"new").unwrap_err().to_string().contains("game.farfield"));
    drop(held);
    assert_eq!((file::read(&path).unwrap(), folder.path().read_dir().unwrap().count()), (b"old".into(), 1));
}
