//! One frame: from the tree to the world, and back.
//!
//! Any call that reaches a script may call back into the world node, load another world or free a force.
//! So the node is never bound across such a call, and facts are taken one at a time.

use farfield::{
    Budget, Command, Fact, Id, Progress, Span, Value, fact::Materialised, scenario::json, stage::Cue,
};
use godot::{global::Error, prelude::*};

use crate::{
    force::{ForceNode, Ledger, Makeup, Spawn, Tie, emit},
    observer, variant,
    world::{FarfieldWorld, Running},
};

/// `advance` also says whether it has reached its goal. What is left of the budget then goes to catching up with the
/// horizon.
pub fn run(mut world: Gd<FarfieldWorld>, mut advance: impl FnMut(&mut Running, Budget) -> (Progress, bool)) {
    let space = world.bind().space();
    let observers = observer::all(&world.clone().upcast(), space);
    let budget = {
        let mut node = world.bind_mut();
        let budget = node.frame_budget();
        let Some(running) = node.running() else { return };
        if running.world.is_answering() {
            node.fail(Error::ERR_BUSY, "a handler cannot advance its world");
            return;
        }
        let mut actors = Vec::new();
        running.nodes.retain(|&id, &mut (node, token)| {
            let node = ForceNode::of(node);
            actors.extend(node.as_ref().and_then(ForceNode::actor));
            // If the queue is full, the entry stays for another try.
            node.is_some() || running.world.submit(Command::spawn_failed(id, Some(token))).is_err()
        });
        let refused = running.stage.tell(&mut running.world, observers, actors);

        for (name, error) in refused {
            node.fail(Error::ERR_INVALID_PARAMETER, format_args!("{}: {error}", name.quoted()));
        }
        budget
    };
    let mut is_there = false;
    let progress = budget.spend(|slice| {
        let step = world.bind_mut().running().map(|running| match is_there {
            true => (running.world.advance_by(Span(0), slice), true),
            false => advance(running, slice),
        });
        let progress;
        (progress, is_there) = step.unwrap_or_default();
        if progress.awaits_handler {
            answer(&mut world);
        }
        progress
    });
    world.bind_mut().running().into_iter().for_each(|running| running.backlog = progress.backlog);
    if std::mem::replace(&mut world.bind_mut().emitting, true) {
        return;
    }
    while let Some(news) = next(&mut world) {
        act_on(&mut world, news);
    }
    spawn_unannounced(&mut world);
    follow_ledger(&mut world);
    world.bind_mut().emitting = false;
}

/// Calls the handlers of the tick that has just ended.
fn answer(node: &mut Gd<FarfieldWorld>) {
    let begin = |node: &mut FarfieldWorld| {
        let (space, world) = (node.space(), &mut node.running()?.world);
        let fact = world.begin_handler()?;
        let fields = variant::from_value(space, world, &json::fact(world, &fact));
        Some((fields, node.handlers.get(fact.name()).cloned().unwrap_or_default()))
    };
    loop {
        let Some((fields, handlers)) = begin(&mut node.bind_mut()) else { return };
        for handler in handlers.iter().filter(|handler| handler.is_valid()) {
            handler.call(std::slice::from_ref(&fields));
        }
        node.bind_mut().running().into_iter().for_each(|running| running.world.end_handler());
    }
}

/// A fact, with all that it takes the world to say of it.
struct News {
    fact: Fact,
    fields: Variant,
    cue: Option<Cue>,
    complaint: Option<String>,
    node: Option<ForceNode>,
}

fn next(world: &mut Gd<FarfieldWorld>) -> Option<News> {
    let mut world = world.bind_mut();
    let (space, running) = (world.space(), world.running()?);
    let (fact, world) = (running.world.next_fact()?, &running.world);
    let (cue, node) = (running.stage.cue(world, &fact), running.node(fact.subject()));
    if cue == Some(Cue::Despawn) {
        running.nodes.remove(&fact.subject());
    }
    let complaint = running.stage.complaint(&fact);
    Some(News {
        complaint,
        fields: variant::from_value(space, world, &json::fact(world, &fact)),
        fact,
        cue,
        node,
    })
}

fn act_on(world: &mut Gd<FarfieldWorld>, News { fact, fields, cue, complaint, mut node }: News) {
    match (&cue, &mut node) {
        (Some(Cue::Spawn(materialised)), _) => node = spawn(world, fact.subject(), materialised),
        (Some(Cue::Steer { duty, remaining_route, looped, .. }), Some(node)) => {
            node.steer(*duty, remaining_route, *looped);
            node.emit("route_changed", &[]);
        }
        (Some(Cue::Place(placed)), Some(node)) => node.jump(placed.at, None),
        _ => {}
    }
    let fields = [fields];
    if let Some(node) = node {
        node.emit("fact_recorded", &fields);
        if cue == Some(Cue::Despawn) {
            despawn(world, node);
        }
    }
    emit(world, "fact_recorded", &fields);
    if world.has_signal(fact.name()) {
        emit(world, fact.name(), &fields);
    }
    if let Some(message) = complaint.filter(|_| !world.has_connections("rejected")) {
        godot_warn!("Farfield rejected a command: {message}");
    }
}

fn spawn(world: &mut Gd<FarfieldWorld>, id: Id, materialised: &Materialised) -> Option<ForceNode> {
    let (space, owner) = (world.bind().space(), world.instance_id());
    let spawn = {
        let mut world = world.bind_mut();
        let world = &world.running()?.world;
        Spawn {
            tie: Tie { world: owner, id, token: materialised.token, space },
            name: world.name(id).to_string().as_str().into(),
            kind: world.force(id).map_or("", |it| it.kind()).into(),
            fields: variant::from_value(space, world, &Value::of(materialised)).try_to().unwrap_or_default(),
            makeup: Makeup::new(world, (materialised.units.clone(), materialised.carrier)),
            materialised,
        }
    };
    let scene = world.bind().scene_for(&spawn.kind);
    let mut node = ForceNode::around(scene.and_then(|scene| scene.instantiate()), space);
    node.begin(spawn);
    if let Some(running) = world.bind_mut().running() {
        running.nodes.insert(id, (node.node().instance_id(), materialised.token));
    }
    world.add_child_ex(&node.node()).force_readable_name(true).done();
    announce(world, "force_spawned", &node);
    Some(node)
}

fn announce(world: &Gd<FarfieldWorld>, signal: &str, node: &ForceNode) {
    if node.is_valid() {
        let end = if matches!(node, ForceNode::Flat(_)) { "_2d" } else { "" };
        emit(world, &format!("{signal}{end}"), &[node.node().to_variant()]);
    }
}

pub fn despawn(world: &mut Gd<FarfieldWorld>, node: ForceNode) {
    announce(world, "force_despawning", &node);
    if node.is_valid() {
        node.node().queue_free();
    }
}

fn spawn_unannounced(world: &mut Gd<FarfieldWorld>) {
    let forces = world.bind_mut().running().map(|running| running.stage.unannounced(&running.world));
    for (id, materialised) in forces.into_iter().flatten() {
        let wanted = |running: &mut Running| {
            let token =
                running.world.force(id).filter(|force| force.is_physical()).map(|force| force.token());
            token == Some(materialised.token) && !running.nodes.contains_key(&id)
        };
        if world.bind_mut().running().is_some_and(wanted) {
            spawn(world, id, &materialised);
        }
    }
}

fn follow_ledger(world: &mut Gd<FarfieldWorld>) {
    let ledger: Vec<_> = {
        let mut world = world.bind_mut();
        let space = world.space();
        let Some(running) = world.running() else { return };
        let entry = |&id| {
            let force = running.world.force(id).filter(|force| force.is_physical())?;
            let (node, makeup) = (running.node(id)?, (force.units(), force.carrier()));
            let makeup = (!node.is_made_of(&makeup)).then(|| Makeup::new(&running.world, makeup));
            let (at, heading, agents, strength) =
                (force.position(), force.heading(), force.shown(), force.strength());
            Some((node, Ledger { space, at, heading, agents, strength, makeup }))
        };
        running.nodes.keys().filter_map(entry).collect()
    };
    ledger.into_iter().filter(|it| it.0.is_valid()).for_each(|(mut node, ledger)| node.follow(ledger));
}
