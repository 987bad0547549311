//! Every tool, from a `main` of three lines.

use std::{fs, path::Path, process::Command};

use crate::OUTBREAK;

#[track_caller]
fn plague(folder: &Path, code: i32, args: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_plague")).current_dir(folder).args(args).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{args:?}: {text}");
    text
}

#[test]
fn it_runs_replays_inspects_and_compares() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    plague(folder, 0, &["run", OUTBREAK, "--until", "4d", "--save", "a.farfield", "--facts", "facts"]);
    assert!(fs::read_to_string(folder.join("facts")).unwrap().contains(r#""fact":"infected","id":"carts""#));
    assert!(plague(folder, 0, &["inspect", "a.farfield", "port", "--json"]).contains(r#""days_left":7"#));
    plague(folder, 0, &["replay", "a.farfield", "--budget", "1"]);
    assert_eq!(
        plague(folder, 0, &["run", "a.farfield", "--json"]),
        plague(folder, 0, &["run", OUTBREAK, "--json"])
    );

    let milder = fs::read_to_string(OUTBREAK).unwrap().replace("kill_percent = 3", "kill_percent = 2");
    fs::write(folder.join("milder.toml"), milder).unwrap();
    plague(folder, 0, &["run", "milder.toml", "--until", "4d", "--save", "b.farfield"]);
    let report = plague(folder, 1, &["diff", "a.farfield", "b.farfield"]);
    assert!(report.contains("plague.strain \"pox\" kill_percent: 3 | 2"), "{report}");
}

#[test]
fn a_misspelt_key_of_the_mechanic_gets_its_line_and_a_suggestion() {
    let folder = tempfile::tempdir().unwrap();
    let misspelt = fs::read_to_string(OUTBREAK).unwrap().replace("kill_percent", "kil_percent");
    fs::write(folder.path().join("bad.toml"), misspelt).unwrap();
    let error = plague(folder.path(), 2, &["check", "bad.toml"]);
    assert!(error.contains("bad.toml:2:") && error.contains("\"kill_percent\""), "{error}");
}
