//! Tries the top-level records on a world of their own, since only the engine knows all that it refuses.

use farfield_core::{Budget, Refusal, Tick, World, fact::Rejected};

use super::{Context, values};
use crate::{Scenario, diagnostic::Fault, document::Node};

/// `opening` is where each of the scenario's first commands is in the file. It gives the world with
/// those commands run, if they could all be tried.
pub(super) fn run(cx: &Context, root: &Node, scenario: &Scenario, opening: &[usize]) -> Option<World> {
    let settings = root.get("settings").unwrap_or(root);
    let empty = World::with_mechanics(cx.mechanics.clone(), scenario.seed, scenario.settings.clone());
    let empty = cx.check(empty.map_err(|refusal| settings.fault(refusal.message()).within("settings")))?;
    let cap = |key| empty.settings().get(key).and_then(|cap| cap.parse().ok()).unwrap_or(usize::MAX);
    let (commands, most) = (scenario.commands.len(), cap("max_commands"));
    if commands > most {
        let message = format!("the scenario has {commands} commands, and the cap is {most}");
        return cx.check(Err(settings.fault(message).help("raise the setting max_commands")));
    }

    let mut world = empty.clone();
    for (command, &at) in scenario.commands.iter().zip(opening) {
        cx.check(world.submit(command.clone()).map_err(|error| Fault::new(at, error.to_string())))?;
    }
    // Commands are the first jobs of a tick, so each unit of budget runs the next of them. A copy runs even a large `define`
    // in one piece.
    let mut world = world.clone();
    for (command, &at) in scenario.commands.iter().zip(opening) {
        world.advance(Tick::ZERO, Budget::jobs(1));
        let Some(rejected) = world.drain_facts().iter().find_map(|fact| fact.get::<Rejected>()) else {
            continue;
        };
        let Some(observer) = command.subject() else {
            let refusal =
                empty.would_accept(command).err().unwrap_or_else(|| Refusal::malformed(rejected.message));
            return cx.check(Err(refused(cx, root, &refusal)));
        };
        cx.error(|| Fault::new(at, format!("observer {}: {}", observer.quoted(), rejected.message)));
    }
    cx.check(
        farfield_core::check_pools(&world)
            .map_err(|refusal| settings.fault(refusal.message()).within("settings")),
    )?;
    Some(world)
}

fn list<'n>(root: &'n Node<'n>, key: &str) -> &'n [Node<'n>] {
    root.get(key).and_then(|node| values::list(node).ok()).unwrap_or_default()
}

/// For a scenario that is known to have more forces than `max_forces`.
pub(super) fn ledger_full(cx: &Context, root: &Node) -> Fault {
    let (listed, max_forces) = (list(root, "force"), cx.max_forces.get());
    let forces = listed.len() as u64 + cx.scattered.get();
    let first_too_many = usize::try_from(max_forces).ok().and_then(|most| listed.get(most));
    (first_too_many.or(list(root, "scatter").last()).unwrap_or(root))
        .fault(format!("the ledger is full: it holds {max_forces} forces, and the scenario has {forces}"))
        .help(format!("write max_forces = {forces} under [settings]"))
}

fn refused(cx: &Context, root: &Node, refusal: &Refusal) -> Fault {
    let (catalogue, message) = (cx.catalogue.borrow(), refusal.message());
    let forces = list(root, "force").len() as u64 + cx.scattered.get();
    if forces > cx.max_forces.get() && message.contains("max_forces") {
        return ledger_full(cx, root);
    }
    // A relation has no id: the engine names one of its polities.
    let is_party = |relation: &&Node| {
        let parties = relation.get("between").and_then(|node| values::names(node).ok()).unwrap_or_default();
        message.starts_with("relation") && parties.iter().all(|party| message.contains(&party.quoted()))
    };
    let relation = list(root, "relation").iter().rfind(is_party).map(|node| node.at);
    let record = || catalogue.position(refusal.subject().or(refusal.missing())?, message);
    Fault::new(relation.or_else(record).unwrap_or(0), message)
}
