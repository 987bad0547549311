//! The keys of a plan: `steps`, `repeat`, `label` and `append`.

use farfield_core::{Name, Order, Step, time_of_day};

use super::{
    catalogue::Family,
    fields::{Build, Fields},
    values::{self, Read, flag, metres, span, speed},
};
use crate::document::{Node, Value};

/// The keys that say what a step is.
const TASKS: [&str; 12] = [
    "to",
    "wait",
    "wait_until",
    "route",
    "search",
    "follow",
    "chase",
    "load",
    "unload",
    "board",
    "dismount",
    "return",
];

/// An order of the steps under `steps`, if the table has that key.
pub(super) fn plan(fields: &mut Fields) -> Option<Order> {
    let (cx, title) = (fields.cx, fields.title());
    let times = fields.get("repeat", |node| match node.value {
        Value::Flag(for_ever) => Ok((!for_ever).then_some(1)),
        _ => values::whole(node, 1, u32::MAX)
            .map(Some)
            .map_err(|_| node.expected("true, or a number of times from 1")),
    });
    let nodes = fields.get("steps", |node| {
        let help = "write it as in steps = [{ to = [840, 0] }, { wait = \"8h\" }]";
        match values::list(node).map_err(|fault| fault.help(help))? {
            nodes if (1..=Step::MAX).contains(&nodes.len()) => Ok(nodes),
            _ => Err(node.expected(&format!("1 to {} steps", Step::MAX))),
        }
    });
    if times.is_some_and(|times| times != Some(1)) && !fields.has("steps") {
        return fields.refuse("repeat", "has no \"steps\" to repeat");
    }
    let read = |(index, node)| Fields::read_part(cx, title.part("steps", Some(index)), node, step);
    let steps: Vec<_> = nodes?.iter().enumerate().map(read).collect();
    let order = Order::steps(steps.into_iter().collect::<Option<Vec<_>>>()?);
    Some(order.maybe(times, |order, times| order.repeat().maybe(times, Order::times)))
}

fn step(fields: &mut Fields) -> Option<Step> {
    let (cx, title) = (fields.cx, fields.title());
    let tasks = [
        fields.get("to", |node| cx.spot(&title, node)).map(Step::to),
        fields.get("wait", span).map(Step::wait),
        fields.get("wait_until", clock_time).map(|(hour, minute)| Step::wait_until(hour, minute)),
        fields.reference("route", "takes route", &[Family::Route]).map(Step::route),
        fields.get("search", |node| cx.spot(&title, node)).map(Step::search),
        fields.reference("follow", "follows force", &[Family::Force]).map(Step::follow),
        fields.reference("chase", "chases force", &[Family::Force]).map(Step::chase),
        fields.get("load", goods).map(|goods| goods.map_or_else(Step::load_all, Step::load)),
        fields.get("unload", goods).map(|goods| goods.map_or_else(Step::unload_all, Step::unload)),
        fields.reference("board", "boards force", &[Family::Force]).map(Step::board),
        fields.get("dismount", yes).map(|()| Step::dismount()),
        fields.get("return", yes).map(|()| Step::return_home()),
    ];
    let step = tasks.into_iter().flatten().next().unwrap_or_else(Step::return_home);
    let step = step
        .when(fields.get("by_road", flag), Step::by_road)
        .maybe(fields.get("speed", speed), Step::speed)
        .maybe(fields.get("laps", |node| values::whole(node, 1, u32::MAX)), Step::laps)
        .maybe(fields.get("for", span), Step::lasting)
        .maybe(fields.get("gap_m", metres), Step::gap_m)
        .maybe(fields.get("within_m", metres), Step::within_m);
    match TASKS.into_iter().filter(|key| fields.has(key)).collect::<Vec<_>>()[..] {
        [] if fields.has_unknown_key() => None,
        [] => fields.refuse("", &format!("needs one of the keys {}", TASKS.join(", "))),
        [first, second, ..] => {
            fields.refuse(second, &format!("has both {first:?} and {second:?}; write them as two steps"))
        }
        [_] if !fields.is_sound() => None,
        [task] => step.check().map_or_else(
            |refusal| fields.refuse(task, &format!("cannot be done: {refusal}")),
            |()| Some(step),
        ),
    }
}

fn yes(node: &Node) -> Read<()> {
    if flag(node)? { Ok(()) } else { Err(node.expected("true")) }
}

fn clock_time(node: &Node) -> Read<(u8, u8)> {
    let time = values::text(node).ok().and_then(|text| time_of_day(text.trim()));
    time.ok_or_else(|| node.expected("a time of day in quotes, from \"00:00\" to \"23:59\""))
}

/// Amounts, or none for `"all"`.
fn goods(node: &Node) -> Read<Option<Vec<(Name, u64)>>> {
    match &node.value {
        Value::Text(word) if word == "all" => Ok(None),
        Value::Table(_) => values::amounts(node).map(Some),
        _ => Err(node.expected("\"all\", or amounts as in { grain = 30 }")),
    }
}
