//! One frame: from the scene to the world, and back.

use bevy_ecs::{entity::Entities, entity_disabling::Disabled, prelude::*, query::Allow};
use bevy_math::{Quat, Vec3};
use bevy_time::Time;
use bevy_transform::prelude::*;
use farfield::{
    Command, Heading, Id, Point, State,
    fact::Materialised,
    stage::{Actor, Cue, FrameBudget, right_handed},
};

use crate::{prelude::*, to_point, to_vec3};

fn rotation(heading: Heading) -> Quat {
    Quat::from_rotation_y(right_handed::yaw(heading) as f32)
}

fn pose(transform: GlobalTransform) -> (Point, Heading) {
    let forward = -transform.affine().matrix3.z_axis;
    (to_point(transform.translation()), right_handed::heading(forward.as_dvec3().to_array()))
}

fn bundle(state: &State, id: Id, spawn: Materialised) -> impl Bundle + use<> {
    (
        Name::new(state.name(id).to_string()),
        Transform::from_translation(to_vec3(spawn.at)).with_rotation(rotation(spawn.heading)),
        ForceRoute::new(spawn.duty, &spawn.remaining_route, spawn.looped),
        ForceStrength { agents: spawn.strength, reserve: spawn.reserve },
        ForceUnits { units: spawn.units.clone(), carrier: spawn.carrier },
        PhysicalForce::new(state, id, spawn),
    )
}

/// Where an entity is, from its own `Transform` and those above it, since a `GlobalTransform` may be stale. As in Bevy's own
/// propagation, an ancestor that has none ends the chain.
fn global(
    entity: Option<Entity>,
    link: impl Fn(Entity) -> Option<(Transform, Option<Entity>)>,
) -> GlobalTransform {
    let chain = std::iter::successors(entity.and_then(&link), |(_, parent)| parent.and_then(&link));
    chain.fold(GlobalTransform::IDENTITY, |below, (transform, _)| transform * below)
}

/// Puts an entity at a point of the scene, whatever its ancestors.
fn place(mut force: EntityWorldMut, at: Vec3) {
    let ecs = force.world();
    let parent = |entity| ecs.get::<ChildOf>(entity).map(ChildOf::parent);
    let above = global(parent(force.id()), |entity| Some((*ecs.get::<Transform>(entity)?, parent(entity))));
    if let Some(mut transform) = force.get_mut::<Transform>() {
        transform.translation = above.affine().inverse().transform_point3(at);
    }
}

pub(crate) fn clear_old_scene(
    farfield: Option<ResMut<Farfield>>,
    forces: Query<Entity, (With<PhysicalForce>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    match farfield {
        Some(farfield) if farfield.has_scene => return,
        Some(mut farfield) => farfield.has_scene = true,
        None => {}
    }
    forces.iter().for_each(|entity| commands.entity(entity).try_despawn());
}

type Flags = (Has<HostDriven>, Has<InCombat>, Has<HasPlayer>);

pub(crate) fn report(
    mut farfield: ResMut<Farfield>,
    observers: Query<(Entity, &FarfieldObserver)>,
    forces: Query<(Entity, &PhysicalForce, Flags), Allow<Disabled>>,
    alive: &Entities,
    transforms: Query<(&Transform, Option<&ChildOf>), Allow<Disabled>>,
) {
    let Farfield { world, stage, entities, .. } = &mut *farfield;
    entities.retain(|&id, &mut (entity, token)| {
        // If the queue is full, the entry stays for another try.
        alive.contains_spawned(entity) || world.submit(Command::spawn_failed(id, Some(token))).is_err()
    });

    // A `GlobalTransform` is at the origin until the end of its entity's first frame, where an
    // observer would wake forces that nobody is near.
    let link = |entity| transforms.get(entity).ok().map(|(own, parent)| (*own, parent.map(ChildOf::parent)));
    let global = |entity| transforms.contains(entity).then(|| global(Some(entity), link));
    let observers =
        observers.iter().filter_map(|(entity, observer)| Some(observer.at(global(entity)?.translation())));
    let actors = forces.iter().map(|(entity, force, (driven, in_combat, has_player))| {
        let mut actor = Actor::new(force.id(), force.materialised().token);
        actor.pose = driven.then(|| global(entity)).flatten().map(pose);
        (actor.in_combat, actor.has_player) = (in_combat, has_player);
        actor
    });
    for (name, error) in stage.tell(world, observers, actors) {
        log::error!("Farfield was not told of {}: {error}", name.quoted());
    }
}

pub(crate) fn advance(mut farfield: ResMut<Farfield>, clock: Res<FarfieldClock>, time: Option<Res<Time>>) {
    if !clock.manual {
        let Farfield { world, stage, progress, .. } = &mut *farfield;
        let seconds = time.map_or(0.0, |time| time.delta_secs_f64() * clock.time_scale);
        *progress = stage.advance(world, seconds, FrameBudget::new(clock.budget, clock.time_budget));
    }
}

pub(crate) fn apply_facts(
    mut farfield: ResMut<Farfield>,
    mut messages: MessageWriter<FarfieldFact>,
    mut commands: Commands,
) {
    // A world that was put in since this frame's report waits for the old scene to be cleared.
    let Farfield { world, stage, entities, has_scene: true, .. } = &mut *farfield else { return };
    while let Some(fact) = world.next_fact() {
        let id = fact.subject();
        let mut entity = entities.get(&id).map(|(entity, _)| *entity);
        match (stage.cue(world, &fact), entity.and_then(|entity| commands.get_entity(entity).ok())) {
            (Some(Cue::Spawn(materialised)), _) => {
                let token = materialised.token;
                let spawned = commands.spawn(bundle(world, id, materialised)).id();
                entities.insert(id, (*entity.insert(spawned), token));
            }
            (Some(Cue::Steer { duty, remaining_route, looped, .. }), Some(mut force)) => {
                force.try_insert(ForceRoute::new(duty, &remaining_route, looped));
            }
            (Some(Cue::Place(placed)), Some(mut force)) => {
                force.queue_silenced(move |force: EntityWorldMut| place(force, to_vec3(placed.at)));
            }
            (Some(Cue::Despawn), force) => {
                entities.remove(&id);
                force.into_iter().for_each(|mut force| force.try_despawn());
            }
            _ => {}
        }
        if let Some(message) = stage.complaint(&fact) {
            log::warn!("Farfield rejected a command: {message}");
        }
        messages.write(FarfieldFact { fact, entity });
    }
    for (id, materialised) in stage.unannounced(world) {
        let token = materialised.token;
        entities.entry(id).or_insert_with(|| (commands.spawn(bundle(world, id, materialised)).id(), token));
    }
}

pub(crate) fn follow_ledger(
    farfield: Res<Farfield>,
    mut forces: Query<(&PhysicalForce, &mut ForceStrength, &mut ForceUnits, &mut Transform, Has<HostDriven>)>,
) {
    for (force, mut strength, mut units, mut transform, driven) in &mut forces {
        let Some(force) = farfield.force(force.id()).filter(|_| farfield.has_scene) else { continue };
        strength
            .set_if_neq(ForceStrength { agents: force.shown(), reserve: force.strength() - force.shown() });
        let has_ridden = units.carrier.or(force.carrier()).is_some();
        units.set_if_neq(ForceUnits { units: force.units(), carrier: force.carrier() });
        if !driven || has_ridden {
            let (translation, rotation) = (to_vec3(force.position()), rotation(force.heading()));
            transform.set_if_neq(Transform { translation, rotation, ..*transform });
        }
    }
}
