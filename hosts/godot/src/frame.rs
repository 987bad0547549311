//! One frame: from the tree to the world, and back.
//!
//! Any call that reaches a script may call back into the world node, load another world or free a force.
//! So the node is never bound across such a call, and facts are taken one at a time.

use farfield::{
    Budget, Command, Fact, Id, Layer, Progress, Span, State, Units, Value,
    fact::{Materialised, Rejected},
    scenario::json,
    stage::Cue,
};
use godot::{global::Error, prelude::*};

use crate::{
    force::{FarfieldForce, Tie},
    observer, variant,
    world::{FarfieldWorld, Running},
};

/// `advance` also says whether it has reached its goal. What is left of the budget then goes to catching up with the
/// horizon.
pub fn run(mut world: Gd<FarfieldWorld>, mut advance: impl FnMut(&mut Running, Budget) -> (Progress, bool)) {
    let observers = observer::all(&world.clone().upcast());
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
            let node = Gd::<FarfieldForce>::try_from_instance_id(node).ok();
            actors.extend(node.as_ref().and_then(FarfieldForce::actor));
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
        let world = &mut node.running()?.world;
        let fact = world.begin_handler()?;
        let fields = variant::from_value(world, &json::fact(world, &fact));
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
    node: Option<Gd<FarfieldForce>>,
}

fn next(world: &mut Gd<FarfieldWorld>) -> Option<News> {
    let mut world = world.bind_mut();
    let running = world.running()?;
    let (fact, world) = (running.world.next_fact()?, &running.world);
    let (cue, node) = (running.stage.cue(world, &fact), running.node(fact.subject()));
    if cue == Some(Cue::Despawn) {
        running.nodes.remove(&fact.subject());
    }
    Some(News { fields: variant::from_value(world, &json::fact(world, &fact)), fact, cue, node })
}

fn emit(node: &Gd<impl Inherits<Object>>, signal: &str, arguments: &[Variant]) {
    if node.is_instance_valid() {
        node.clone().upcast::<Object>().emit_signal(signal, arguments);
    }
}

fn act_on(world: &mut Gd<FarfieldWorld>, News { fact, fields, cue, mut node }: News) {
    match (&cue, &mut node) {
        (Some(Cue::Spawn(materialised)), _) => node = spawn(world, fact.subject(), materialised),
        (Some(Cue::Steer { duty, remaining_route, looped, .. }), Some(node)) => {
            node.bind_mut().steer(*duty, remaining_route, *looped);
            emit(node, "route_changed", &[]);
        }
        (Some(Cue::Place(placed)), Some(node)) => FarfieldForce::put(node, placed.at, None),
        _ => {}
    }
    let fields = [fields];
    if let Some(node) = node {
        emit(&node, "fact_recorded", &fields);
        if cue == Some(Cue::Despawn) {
            despawn(world, node);
        }
    }
    emit(world, "fact_recorded", &fields);
    if world.has_signal(fact.name()) {
        emit(world, fact.name(), &fields);
    }
    // Those of presence are routine: a report may cross with a release.
    if let Some(rejected) = fact.get::<Rejected>().filter(|_| fact.id().layer() == Layer::World)
        && !world.has_connections("rejected")
    {
        godot_warn!("Farfield rejected a command: {}", rejected.message);
    }
}

/// A force's units and its carrier, and the same as a script sees them.
struct Makeup((Units, Option<Id>), VarDictionary, GString);

impl Makeup {
    fn new(state: &State, makeup: (Units, Option<Id>)) -> Makeup {
        let units = variant::from_value(state, &Value::of(&makeup.0)).try_to().unwrap_or_default();
        let carrier = makeup.1.map(|id| state.name(id).to_string()).unwrap_or_default();
        Makeup(makeup, units, carrier.as_str().into())
    }

    fn give(self, force: &mut FarfieldForce) {
        Makeup(force.makeup, force.units, force.carrier) = self;
    }
}

fn spawn(world: &mut Gd<FarfieldWorld>, id: Id, materialised: &Materialised) -> Option<Gd<FarfieldForce>> {
    let (name, kind, fields, makeup): (GString, GString, _, _) = {
        let mut world = world.bind_mut();
        let world = &world.running()?.world;
        (
            world.name(id).to_string().as_str().into(),
            world.force(id).map_or("", |it| it.kind()).into(),
            variant::from_value(world, &Value::of(materialised)),
            Makeup::new(world, (materialised.units.clone(), materialised.carrier)),
        )
    };
    let scene = world.bind().scene_for(&kind);
    let mut node = match scene.and_then(|scene| scene.instantiate()).map(Gd::try_cast::<FarfieldForce>) {
        Some(Ok(root)) => root,
        other => {
            let mut holder = FarfieldForce::new_alloc();
            other.and_then(Result::err).into_iter().for_each(|root| holder.add_child(&root));
            holder
        }
    };
    node.set_name(&name);
    {
        let mut force = node.bind_mut();
        force.tie = Some(Tie { world: world.instance_id(), id, token: materialised.token });
        (force.force_id, force.kind) = (name, kind);
        (force.agents, force.reserve) = (materialised.strength, materialised.reserve);
        makeup.give(&mut force);
        force.materialised = fields.try_to().unwrap_or_default();
        force.steer(materialised.duty, &materialised.remaining_route, materialised.looped);
    }
    FarfieldForce::put(&mut node, materialised.at, Some(materialised.heading));
    if let Some(running) = world.bind_mut().running() {
        running.nodes.insert(id, (node.instance_id(), materialised.token));
    }
    world.add_child_ex(&node).force_readable_name(true).done();
    if node.is_instance_valid() {
        emit(world, "force_spawned", &[node.to_variant()]);
    }
    Some(node)
}

pub fn despawn(world: &mut Gd<FarfieldWorld>, mut node: Gd<FarfieldForce>) {
    if node.is_instance_valid() {
        emit(world, "force_despawning", &[node.to_variant()]);
    }
    if node.is_instance_valid() {
        node.queue_free();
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
        let Some(running) = world.running() else { return };
        let entry = |&id| {
            let force = running.world.force(id).filter(|force| force.is_physical())?;
            let (node, makeup) = (running.node(id)?, (force.units(), force.carrier()));
            let new = (makeup != node.bind().makeup).then(|| Makeup::new(&running.world, makeup));
            Some((node, force.position(), force.heading(), force.shown(), force.strength(), new))
        };
        running.nodes.keys().filter_map(entry).collect()
    };
    for (mut node, at, heading, agents, strength, makeup) in
        ledger.into_iter().filter(|it| it.0.is_instance_valid())
    {
        let is_changed = makeup.is_some();
        let (driven, agents_before) = {
            let mut force = node.bind_mut();
            force.reserve = strength - agents;
            let rode = force.makeup.1.is_some();
            makeup.into_iter().for_each(|makeup| makeup.give(&mut force));
            (
                force.host_driven && !rode && force.makeup.1.is_none(),
                std::mem::replace(&mut force.agents, agents),
            )
        };
        if !driven {
            FarfieldForce::put(&mut node, at, Some(heading));
        }
        if agents != agents_before {
            emit(&node, "agents_changed", &[]);
        }
        if is_changed {
            emit(&node, "units_changed", &[]);
        }
    }
}
