//! The commands and flags are promised, so any change to them must show. `FARFIELD_BLESS=1` accepts one.

use std::fs;

use crate::Desk;

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../api/help.txt");

fn verbs(desk: &Desk) -> Vec<String> {
    let help = desk.text(&["--help"]);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let verbs = listed.map_while(|line| line.split_whitespace().next());
    verbs.filter(|verb| *verb != "help").map(String::from).collect()
}

#[test]
fn the_help_of_every_command_is_as_it_was_promised() {
    let desk = Desk::new();
    let help = |args: &[&str]| format!("$ farfield {}\n{}\n", args.join(" "), desk.text(args));
    let of_verbs: String = verbs(&desk).iter().map(|verb| help(&[verb, "--help"])).collect();
    let all = (help(&["--help"]) + &of_verbs).replace("farfield.exe", "farfield");
    let all: String = all.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    if std::env::var_os("FARFIELD_BLESS").is_some() {
        fs::write(SNAPSHOT, &all).unwrap();
    }
    let promised = fs::read_to_string(SNAPSHOT).unwrap().replace('\r', "");
    let first = promised.lines().zip(all.lines()).find(|(was, is)| was != is);
    assert!(promised == all, "api/help.txt differs from the help, first at {first:#?}");
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let desk = Desk::new();
    let verbs = verbs(&desk);
    let scripts = ["bash", "zsh", "fish", "powershell"].map(|shell| desk.text(&["completions", shell]));
    assert!(verbs.len() >= 11, "{verbs:?}");
    for verb in verbs {
        let help = desk.text(&[&verb, "--help"]);
        let examples = help.split_once("Example").map_or("", |(_, rest)| rest);
        assert!(examples.contains(&format!("farfield {verb}")), "{help}");
        assert!(scripts.iter().all(|script| script.contains(&verb)), "{verb}");
    }
}
