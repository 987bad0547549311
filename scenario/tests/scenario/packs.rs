//! Packs, and the definitions and commands of a user's mechanic.

use std::collections::BTreeMap;

use farfield_core::{mechanic::*, *};
use farfield_scenario::{Reader, limits, schema};
use serde::{Deserialize, Serialize};

use crate::{identity, open, open_with, read, run};

const BASE: &str = "[settings]\nagent_budget = 10\ndwell = '5s'\n\
    [[kind]]\nid = 'scout'\nspeed = 3\nrank = 5\n\
    [[kind]]\nid = 'tank'\nspeed = 9\nrank = 1\n\
    [[kind]]\nid = 'boat'\nspeed = 4";

#[track_caller]
fn same(files: &[(&str, &str)], flat: &str) {
    let (packed, flat) = (open(files).unwrap(), read(flat).unwrap());
    assert_eq!(packed.settings(), flat.settings());
    assert!(packed.commands().iter().map(identity).eq(flat.commands().iter().map(identity)));
}

#[track_caller]
fn refused(files: &[(&str, &str)], file: &str, line: usize, words: &str) {
    let error = open(files).unwrap_err();
    let [only] = error.errors() else { panic!("{error}") };
    assert!(only.file().ends_with(file) && only.position().unwrap().0 == line, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn a_later_file_merges_replaces_and_removes() {
    let own = "packs = ['base.toml', 'mods/fast.json']\nsettings = { dwell = '9s' }\n\
        kind = [{ id = 'tank', override = 'replace', speed = 1 }, { id = 'boat', override = 'remove' }, { id = 'new' }]";
    let fast = r#"{"kind": [{"id": "scout", "speed": 6}], "settings": {"dwell": "7s", "sight_m": 1}}"#;
    same(
        &[("a.toml", own), ("base.toml", BASE), ("mods/fast.json", fast)],
        "settings = { agent_budget = 10, dwell = '9s', sight_m = 1 }\n\
         kind = [{ id = 'scout', speed = 6, rank = 5 }, { id = 'tank', speed = 1 }, { id = 'new' }]",
    );
}

#[test]
fn a_pack_that_two_others_build_on_is_laid_once() {
    let left = "packs = ['../base.toml']\nkind = [{ id = 'scout', speed = 6 }]";
    let right = "packs = 'base.toml'\nkind = [{ id = 'boat', speed = 5 }]";
    same(
        &[
            ("a.toml", "packs = ['mods\\left.toml', 'right.toml']"),
            ("mods/left.toml", left),
            ("right.toml", right),
            ("base.toml", BASE),
        ],
        &BASE.replace("speed = 3", "speed = 6").replace("speed = 4", "speed = 5"),
    );
}

#[test]
fn relations_are_known_by_their_parties_and_commands_add_up() {
    let pack = |stance: &str, count: u32| {
        format!(
            "relation = [{{ between = {stance} }}]\ncommand = [{{ time = '1s', do = 'reinforce', id = 1, count = {count} }}]\n"
        )
    };
    let polities = "polity = [{ id = 'a' }, { id = 'b' }]\n";
    let (war, truce) = (pack("['a', 'b'], stance = 'war'", 1), pack("['b', 'a'], stance = 'truce'", 2));
    same(
        &[("a.toml", &format!("packs = ['p.toml']\n{truce}")), ("p.toml", &format!("{polities}{war}"))],
        &format!(
            "{polities}{}",
            truce.replace("command = [", "command = [{ time = '1s', do = 'reinforce', id = 1, count = 1 }, ")
        ),
    );
}

#[test]
fn an_error_names_the_pack_and_its_line() {
    let with = |own: &str, pack: &str, file, line, words| {
        refused(&[("a.toml", &format!("packs = ['p.toml']\n{own}")), ("p.toml", pack)], file, line, words);
    };
    with(
        "kind = [{ id = 'k', rank = 1 }]",
        "[[kind]]\nid = 'k'\nsped = 3",
        "p.toml",
        3,
        "did you mean \"speed\"?",
    );
    with("", "\n\nkind = = 1", "p.toml", 3, "not valid TOML");
    with("", "[[force]]\nid = 1\nkind = 'patrol'\nstrength = 1\nroute = 'r'", "p.toml", 5, "not defined");
    with(
        "",
        "[[force]]\nid = 1\nkind = 'patrol'\nstrength = 1\nat = [0, 0]\ncapacity = 1\ncargo = { g = 2 }",
        "p.toml",
        2,
        "can carry 1",
    );
    with(
        "kind = [{ id = 'scuot', override = 'merge' }]",
        BASE,
        "a.toml",
        2,
        "no earlier pack has the kind \"scuot\"",
    );
    with("kind = [{ id = 'scout' },\n{ id = 'scout' }]", BASE, "a.toml", 3, "duplicate id");
    with("route = [{ id = 1, points = [[0, 0]] }]", "polity = [{ id = 1 }]", "p.toml", 1, "line 2 of");
    with("[kind]\nid = 1", BASE, "a.toml", 2, "a list, as in an earlier pack");
    with("", "\npacks = ['absent.toml']", "p.toml", 2, "cannot read");
    with("", "\npacks = ['./a.toml']", "p.toml", 2, "a.toml → p.toml → a.toml");
}

#[test]
fn packs_may_nest_only_so_deep() {
    let chain = |depth: usize| -> Vec<_> {
        let link = |at| if at < depth { format!("packs = ['{}.toml']", at + 1) } else { "seed = 9".into() };
        (0..=depth).map(|at| (format!("{at}.toml"), link(at))).collect()
    };
    fn borrowed(files: &[(String, String)]) -> Vec<(&str, &str)> {
        files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect()
    }
    assert_eq!(open(&borrowed(&chain(limits::PACK_DEPTH))).unwrap().seed(), 9);
    refused(&borrowed(&chain(limits::PACK_DEPTH + 1)), "16.toml", 1, "more than 16 deep");
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Spread {
    Air,
    Touch { chance: u8 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Disease {
    id: Name,
    lasts: Span,
    spread: Spread,
    source: Option<Point>,
    cures: BTreeMap<Name, u64>,
    fatal: bool,
}

impl Record for Disease {
    const FAMILY: &'static str = "plague.disease";
    const ROLE: Role = Role::Apart;
}

impl Definition for Disease {
    const KIND: &'static str = "disease";
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Result<(), Refusal> {
        require!(self.lasts > Span::ZERO, "malformed", "it must last a while");
        Ok(())
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Result<(), Refusal> {
        require!(self.cures.len() < 3, "too_easy", "it has too many cures");
        tx.put(self.id.id(), self.clone())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Infect {
    disease: Id,
    at: Spot,
}

impl Action for Infect {
    const NAME: &'static str = "infect";

    fn apply(&self, _: &mut Transaction<'_>) -> Result<(), Refusal> {
        Ok(())
    }
}

struct Plague;

impl Mechanic for Plague {
    const NAME: &'static str = "plague";
    type Job = ();
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<Disease>().definition::<Disease>().command::<Infect>();
    }
}

fn plague() -> Mechanics {
    Mechanics::standard().with::<Plague>().unwrap()
}

const POX: &str = "[[disease]]\nid = 'pox'\nlasts = '9d'\nspread = 'air'\n";

#[test]
fn a_users_definitions_and_commands_are_read_and_overridden_like_ours() {
    let own = "packs = ['p.toml']\nsettlement = [{ id = 'mill', at = [1, 1] }]\n\
        disease = [{ id = 'pox', spread = { touch = { chance = 5 } }, source = [3, 4] }]\n\
        command = [{ time = '1s', do = 'infect', disease = 'pox', at = 'mill' }]";
    let scenario = open_with(Reader::new().mechanics(plague()), &[("a.toml", own), ("p.toml", POX)]).unwrap();
    let expected = Disease {
        id: "pox".into(),
        lasts: Span::from_days(9),
        spread: Spread::Touch { chance: 5 },
        source: Some([3.0, 4.0].into()),
        cures: BTreeMap::new(),
        fatal: false,
    };
    assert_eq!(run(&scenario, "0s").get::<Disease>("pox".into()), Some(&expected));
    let infect = Command::new(Infect { disease: "pox".into(), at: Spot::settlement("mill") }).at(Tick(1000));
    assert_eq!(identity(&scenario.commands()[1]), identity(&infect));
}

#[test]
fn a_fault_in_a_users_definition_has_its_line() {
    for (pack, line, words) in [
        (POX.replace("lasts", "lsats"), 3, "did you mean \"lasts\"?"),
        (POX.replace("lasts = '9d'\n", ""), 1, "needs the key \"lasts\""),
        (POX.replace("'9d'", "9"), 3, "a time with a unit"),
        (POX.replace("'air'", "'ari'"), 4, "did you mean \"air\"?"),
        (POX.replace("'air'", "{ touch = { chance = 300 } }"), 4, "from 0 to 255"),
        (POX.replace("9d", "0s"), 1, "must last a while"),
        (format!("{POX}cures = {{ a = 1, b = 1, c = 1 }}"), 2, "too many cures"),
    ] {
        let files = [("a.toml", "packs = ['p.toml']"), ("p.toml", &pack)];
        let error = open_with(Reader::new().mechanics(plague()), &files).unwrap_err();
        let [only] = error.errors() else { panic!("{error}") };
        assert!(only.file().ends_with("p.toml") && only.position().unwrap().0 == line, "{error}");
        assert!(error.to_string().contains(words) && only.message().contains("pox"), "{error}");
    }
}

#[test]
fn the_schema_knows_a_users_keys() {
    let schema: serde_json::Value = serde_json::from_str(&schema(&plague())).unwrap();
    let keys = &schema["definitions"]["list-of-disease"]["items"]["properties"];
    assert_eq!(keys["lasts"]["allOf"][0]["$ref"], "#/definitions/time");
    assert_eq!(keys["spread"]["anyOf"][0]["enum"], serde_json::json!(["air"]));
    assert!(keys["spread"]["anyOf"][1]["properties"]["touch"].is_object());
    assert!(schema["properties"]["command"].to_string().contains("\"infect\""));
}
