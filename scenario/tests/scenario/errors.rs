//! Bad input gets its file, line and cause.

use farfield_scenario::limits;

use crate::read;

#[track_caller]
fn refused(text: &str, line: usize, words: &str) {
    let error = read(text).unwrap_err();
    assert_eq!(error.errors().len(), 1, "{error}");
    assert_eq!(error.errors()[0].position().map(|(line, _)| line), Some(line), "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

fn force(rest: &str) -> String {
    format!("[[force]]\nid = 7\nkind = 'patrol'\nstrength = 4\n{rest}")
}

#[test]
fn an_error_says_what_where_and_what_to_do() {
    let text = "[[route]]\nid = 'coast'\npoints = [[0, 0]]\n\
        [[force]]\nid = 'north-patrol'\nkind = 'patrol'\nstrength = 4\nroute = 'coats'";
    assert_eq!(
        read(text).unwrap_err().to_string(),
        "error: force \"north-patrol\" follows route \"coats\", which is not defined\n  ┌─ test.toml:8:9\n  = did you mean \"coast\"?"
    );
}

#[test]
fn an_unknown_key_gives_the_nearest_known_one() {
    refused("\nuntill = '1h'", 2, "did you mean \"until\"?");
    refused("[[forces]]\nid = 1", 1, "did you mean \"force\"?");
    refused("[settings]\nagent_buget = 1", 2, "did you mean \"agent_budget\"?");
    refused("[map]\nroad = 'a'", 2, "did you mean \"roads\"?");
    refused("[[force]]\nid = 7\nkind = 'patrol'\nstrenght = 4\nat = [0, 0]", 4, "did you mean \"strength\"?");
    refused(&force("at = [0, 0]\nzzzzzz = 1"), 6, "the nearest known key is");
    refused("[[command]]\ntime = '1s'\ndo = 'restage'\nid = 7", 4, "unknown key \"id\"");
    refused("[[command]]\ntime = '1s'\ndo = 'casualty'\nid = 7", 3, "did you mean \"casualties\"?");
}

#[test]
fn values_out_of_range_are_refused_where_they_stand() {
    refused(&force("at = [0,\nnan]"), 6, "found NaN");
    refused(&force("at = [0, 1000000001]"), 5, "coordinate");
    refused(&force("at = [0]"), 5, "a position");
    refused(&force("at = [0, 0]\nspeed = -1"), 6, "metres a second");
    refused(&force("at = [0, 0]\nspeed = inf"), 6, "found inf");
    refused("until = 3600", 1, "a time with a unit");
    refused("until = '3600'", 1, "needs a unit");
    refused("until = 1h", 1, "put the time in quotes");
    refused("until = '9000y'", 1, "too long");
    refused("\n", 1, "empty");
    refused("seed = -1", 1, "whole number");
    refused("[settings]\ndwell = 30", 2, "a time with a unit");
    refused("[[polity]]\nid = 4611686018427387904", 2, "highest number");
    refused("[[polity]]\nid = ''", 2, "1 to 256 bytes");
}

#[test]
fn keys_that_do_not_fit_together_are_refused() {
    refused(&force(""), 1, "a position or a route");
    refused(&force("at = [0, 0]\nduty = 'move_to'"), 1, "needs the key \"to\"");
    refused(&force("at = [0, 0]\nduty = 'hold'\nto = [1, 1]"), 7, "takes no \"to\"");
    refused(&force("at = [0, 0]\nmembers = ['m{1..5}']"), 4, "more than its strength");
    refused("[force]\nid = 1", 1, "write [[force]]");
    refused("[[route]]\nid = 1\nvia = [[0, 0], [1, 1]]", 3, "no roads");
}

#[test]
fn a_duplicate_id_names_both_lines() {
    refused(&force("at = [0, 0]\n[[route]]\nid = '7'\npoints = [[0, 0]]"), 7, "the force on line 2");
    refused(&force("at = [0, 0]\nmembers = ['a',\n'a']"), 7, "the person on line 6");
    refused("observer = [{ id = 1, at = [0, 0] },\n{ id = 1, at = [0, 0] }]", 2, "duplicate id 1");
    assert!(read(&force("at = [0, 0]\n[[observer]]\nid = 7\nat = [0, 0]")).is_ok());
}

#[test]
fn what_only_the_engine_refuses_is_traced_to_its_record() {
    let towns = "settlement = [{ id = 'a', at = [0, 0], location = 'x' }]\n";
    refused(&format!("{towns}{}", force("at = 'a'\nlocation = 'y'")), 3, "another location");
    refused(&format!("{towns}observer = [{{ id = 1, at = 'a', location = 'y' }}]"), 2, "another location");
    refused(&format!("{towns}{}", force("at = [0, 0]\ncapacity = 1\ncargo = { g = 2 }")), 3, "can carry 1");
    let war = "{ between = ['a', 'b'], stance = 'war' }";
    refused(&format!("polity = [{{ id = 'a' }}, {{ id = 'b' }}]\nrelation = [{war},\n{war}]"), 3, "already");
}

#[test]
fn json_has_lines_too() {
    refused("{\n\"polity\": [\n{\"id\": 1,\n\"idd\": 2}]}", 4, "unknown key \"idd\"");
    refused("{\n\"until\": 5}", 2, "unit");
    refused("{\n\"seed\": NaN}", 2, "NaN");
    refused("{\"seed\": 1,\n\"seed\": 2}", 2, "twice");
    refused("{\"seed\": 1,\n}", 2, "remove the comma");
    refused("{\"observer\": [{\"id\": 1,\n\"at\": [1e999, 0]}]}", 2, "coordinate");
}

#[test]
fn all_errors_come_at_once_in_the_order_of_the_file() {
    let error = read(&format!("seed = 'x'\n{}", force("route = 'r'\nspeed = 'fast'\nspin = 1"))).unwrap_err();
    let lines: Vec<_> = error.errors().iter().map(|error| error.position().unwrap().0).collect();
    assert_eq!(lines, [1, 6, 7, 8]);
    let many = read(&"[[polity]]\n".repeat(100)).unwrap_err();
    assert_eq!((many.errors().len(), many.omitted()), (limits::DIAGNOSTICS, 100 - limits::DIAGNOSTICS));
}

#[test]
fn limits_are_refused() {
    refused(&force("at = [0, 0]\nmembers = ['m{0..18446744073709551615}']"), 6, "members");
    refused(&format!("{{\"a\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000)), 1, "nested");
    refused(&format!("a = {}{}", "[".repeat(100_000), "]".repeat(100_000)), 1, "error");
}

#[test]
fn control_characters_are_escaped() {
    let shown = read("\"\\u001b[2J\" = 1\n[settings]\ndwell = \"\\u001b[2J\"").unwrap_err().to_string();
    assert_eq!((shown.contains('\u{1b}'), shown.matches("\\u{1b}").count()), (false, 2));
}

#[test]
fn a_bad_step_is_named_with_its_place_in_the_plan() {
    for (step, words) in [
        ("{ wiat = '1m' }", "did you mean \"wait\"?"),
        ("{}", "force 7, steps[1] needs one of the keys to, wait,"),
        ("{ to = [1, 1], wait = '1m' }", "has both \"to\" and \"wait\""),
        ("{ wait = '1m', laps = 2 }", "steps[1] cannot be done: laps goes only with route"),
        ("{ wait_until = '25:00' }", "expected a time of day"),
        ("{ wait_until = 06:00:00 }", "in quotes"),
        ("{ load = 'everything' }", "expected \"all\", or amounts"),
        ("{ follow = 'ghost' }", "steps[1] follows force \"ghost\", which is not defined"),
    ] {
        refused(&force(&format!("at = [0, 0]\nsteps = [\n{{ wait = '1s' }},\n{step},\n]")), 8, words);
    }
    refused(&force("at = [0, 0]\nrepeat = true"), 6, "has no \"steps\" to repeat");
    refused(&force("at = [0, 0]\nsteps = [{ wait = '1s' }]\nto = [1, 1]"), 7, "not both");
}
