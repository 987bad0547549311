//! Commands, records and settings for a world that is running, each read as a scenario's are.

use std::path::Path;

use farfield_core::{
    Command, Frame, Mechanics, Point, Records, Road, RoadNetwork, RoadsSpec, Settings, Tick, World,
};

use super::{
    Context,
    atlas::Atlas,
    commands,
    fields::{Build, Fields},
    records, spelling,
    values::{self, Read},
};
use crate::{
    Diagnostic, Reader, ScenarioError,
    diagnostic::Log,
    document::{self, Node, Value},
    limits,
    sources::{Files, Sources},
};

/// `file` is what errors call the text. Its extension makes it JSON, whatever it starts with.
pub(super) fn read<T>(
    file: &str,
    text: &str,
    mechanics: &Mechanics,
    world: Option<&World>,
    read: impl FnOnce(&Context, Node) -> T,
) -> Result<T, ScenarioError> {
    let file = Path::new(file);
    if text.len() > limits::BYTES {
        let message = format!("the text is over the limit of {} MiB", limits::BYTES >> 20);
        return Err(Diagnostic::about_file(file, message).into());
    }
    let (sources, mut errors) = (Sources::new(file, text, Files::default()), Log::default());
    let mut root = document::parse(file, text).unwrap_or_else(|faults| {
        faults.into_iter().for_each(|fault| errors.add(|| fault));
        Node { at: 0, value: Value::Null }
    });
    errors.as_errors(&sources)?;
    world.into_iter().for_each(|world| spelling::follow(world, &mut root));
    let reader = Reader {
        played: None,
        files: Files::default(),
        mechanics: mechanics.clone(),
        seed: None,
        advise: false,
        settings: Settings::default(),
    };
    let cx = Context {
        atlas: world.map(|world| Atlas::of_world(world, &root)).unwrap_or_default(),
        seed: world.map_or(0, |world| world.seed()),
        later: true.into(),
        live: true,
        ..Context::new(&reader, &sources, [errors, Log::default()])
    };
    let result = read(&cx, root);
    cx.errors.borrow().as_errors(&sources).map(|()| result)
}

/// Reads one JSON object, or a list of them, each as a scenario's `[[command]]`.
///
/// `time` may be left out, for the next tick, or be a number of ticks. `tag` and `source` are as on a
/// [`Command`]. A position may name one of the world's settlements or places, and `via` and scatters go by
/// the roads of its default location. An observer that follows a GPX file gives many commands.
pub fn read_commands(world: &World, json: &str) -> Result<Vec<Command>, ScenarioError> {
    read("commands.json", json, world.mechanics(), Some(world), |cx, root| {
        let nodes = if let Value::List(items) = root.value { items } else { vec![root] };
        nodes.into_iter().filter_map(|node| command(cx, node, world.next_tick())).flatten().collect()
    })
}

fn command(cx: &Context, mut node: Node, next_tick: Tick) -> Option<Vec<Command>> {
    fn take<T>(cx: &Context, node: &mut Node, key: &str, read: impl Fn(&Node) -> Read<T>) -> Option<T> {
        cx.check(read(&node.take(key)?).map_err(|fault| fault.within(format_args!("command, key {key:?}"))))
    }
    let time = take(cx, &mut node, "time", tick);
    let (tag, source) =
        (take(cx, &mut node, "tag", values::seed), take(cx, &mut node, "source", values::count));
    let is_frame = node.get("do").is_some_and(|verb| values::text(verb).is_ok_and(|verb| verb == "frame"));
    let verb = if is_frame { frame } else { commands::untimed };
    let (first, later) = (Fields::read(cx, "command", &node, verb), cx.followups.take());
    let first = first?.maybe(time, Command::at);
    let refused = |refusal| node.fault(format!("command {:?}: {refusal}", first.name()));
    cx.check(first.check(cx.mechanics).map_err(refused))?;
    let later = later.into_iter().map(|later| commands::after(time.unwrap_or(next_tick), later));
    let signed = |command: Command| command.maybe(tag, Command::tagged).maybe(source, Command::from_source);
    Some([first].into_iter().chain(later).map(signed).collect())
}

/// A time with a unit, or a number of ticks.
pub(super) fn tick(node: &Node) -> Read<Tick> {
    match node.value {
        Value::Text(_) => values::tick(node),
        _ => values::whole(node, 0, Tick::MAX.0).map(Tick),
    }
}

/// Lists of `observers` and `reports`, each with the keys of its own command.
fn frame(fields: &mut Fields) -> Option<Command> {
    let (cx, mut frame) = (fields.cx, Frame::new());
    fields.get("do", Ok);
    for node in fields.get("observers", values::list).unwrap_or_default() {
        fields.cx.check(node.get("gpx").map_or(Ok(()), |gpx| Err(gpx.fault("a frame takes no \"gpx\""))));
        let command = Fields::read(cx, "observer", node, commands::observe);
        command.and_then(|it| it.action().cloned()).map(|it| frame.observe(it));
    }
    for node in fields.get("reports", values::list).unwrap_or_default() {
        let command = Fields::read(cx, "report", node, commands::report);
        command.and_then(|it| it.action().cloned()).map(|it| frame.report(it));
    }
    Some(frame.into())
}

/// Reads a JSON object with lists of records, as at the top level of a scenario, for
/// [`Command::define`]. Positions are read as by [`read_commands`].
///
/// With no map to take them from, roads are a list too, here and in a `define` command:
/// `"roads": [{"lines": [[[0, 0], [90, 0]]], "one_way": [], "location": "cave"}]`.
pub fn read_records(world: &World, json: &str) -> Result<Records, ScenarioError> {
    read("records.json", json, world.mechanics(), Some(world), |cx, root| {
        Fields::read(cx, "records", &root, |fields| Some(records::batch(fields))).unwrap_or_default()
    })
}

/// Reads a JSON object as a scenario's `[settings]`.
pub fn read_settings(mechanics: &Mechanics, json: &str) -> Result<Settings, ScenarioError> {
    read("settings.json", json, mechanics, None, |cx, root| {
        cx.settings(cx.check(values::table(&root).map_err(|it| it.within("settings"))).unwrap_or_default())
    })
}

pub(super) fn roads(fields: &mut Fields) -> Option<RoadsSpec> {
    let cx = fields.cx;
    let lines = |node: &Node| -> Read<Vec<Vec<Point>>> {
        values::list(node)?.iter().map(|line| cx.points(line)).collect()
    };
    let (two_way, one_way) = (fields.get("lines", lines), fields.get("one_way", lines));
    let location = fields.get("location", values::name);
    let two_way = two_way.into_iter().flatten().map(Road::two_way);
    match RoadNetwork::new(two_way.chain(one_way.into_iter().flatten().map(Road::one_way))) {
        Ok(network) => Some(RoadsSpec::new(network).maybe(location, RoadsSpec::location)),
        Err(error) => fields.refuse("lines", &format!("are refused: {error}")),
    }
}
