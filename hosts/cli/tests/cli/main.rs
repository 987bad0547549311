//! The `farfield` binary, driven as a user drives it.

mod authoring;
mod campaign;
mod failures;
mod fixtures;
mod golden;
mod ground;
mod help;
mod other_rules;
mod output;
mod overwriting;
mod real_maps;
mod retuning;
mod revising;
mod saves;
mod stores;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::Value;

const BUDGETS: [&str; 3] = ["1", "8", "unlimited"];

fn fixture(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name).display().to_string()
}

/// A folder of its own in which to run the binary.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_farfield"));
        command.current_dir(self.0.path()).args(args);
        command
    }

    #[track_caller]
    fn exits(&self, code: i32, args: &[&str]) -> Output {
        let output = self.command(args).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        output
    }

    #[track_caller]
    fn text(&self, args: &[&str]) -> String {
        String::from_utf8(self.exits(0, args).stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[args, &["--json"]].concat())).unwrap()
    }

    #[track_caller]
    fn fails(&self, code: i32, args: &[&str], words: &str) {
        let output = self.exits(code, args);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains(words) && output.stdout.is_empty(), "{args:?}: {message}");
    }

    fn facts(&self, name: &str) -> Vec<Value> {
        let text = String::from_utf8(self.read(name)).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// What a run and a replay of it must agree on.
fn outcome(summary: &Value) -> [Value; 5] {
    ["tick", "jobs", "checksum", "world_checksum", "status"].map(|key| summary[key].clone())
}

fn of_kind<'a>(facts: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    facts.iter().filter(move |fact| fact["fact"] == kind)
}
