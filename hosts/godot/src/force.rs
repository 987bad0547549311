//! The node of a physical force, in 3D or in 2D.

use farfield::{
    Command, Duty, Heading, Id, Losses, Point, Report, State, Units, Value, fact::Materialised, stage::Actor,
};
use godot::{global::Error, prelude::*};

use crate::{
    space::{Body, Space, Vector},
    variant,
    world::FarfieldWorld,
};

/// Which spawn of which force a node is. A load cuts it, so that the old scene cannot report to the new world.
#[derive(Clone, Copy)]
pub struct Tie {
    pub world: InstanceId,
    pub id: Id,
    pub token: u32,
    pub space: Space,
}

macro_rules! force_class {
    ($(#[doc = $doc:literal])+ $class:ident, $base:ident, $points:ident) => {
        $(#[doc = $doc])+
        #[derive(GodotClass)]
        #[class(init, base = $base)]
        pub struct $class {
            /// The game moves this node, and its place and heading are reported. Until then the world moves it.
            /// The force stays where it was last reported until it goes dormant, even if this is turned off.
            #[export]
            host_driven: bool,
            /// It is fighting, so it is neither released nor evicted.
            #[export]
            in_combat: bool,
            /// It holds a player, so it is neither released nor evicted.
            #[export]
            has_player: bool,
            /// The force's id.
            #[var(no_set)]
            force_id: GString,
            /// The name of its kind.
            #[var(no_set)]
            kind: GString,
            /// How many agents it should have now.
            #[var(no_set)]
            agents: u32,
            /// How many more people it has than `agents_per_force` lets it show.
            #[var(no_set)]
            reserve: u32,
            /// How many it has now of each type of unit.
            #[var(no_set)]
            units: VarDictionary,
            /// The id of the force that it rides in, or nothing. The node then goes with that, even if it is `host_driven`.
            #[var(no_set)]
            carrier: GString,
            /// The same two as the world has them.
            makeup: (Units, Option<Id>),
            /// How it came on stage, with its `token` and the game's own `data`.
            #[var(no_set)]
            materialised: VarDictionary,
            /// What it is doing, such as `"hold"` or `"patrol_route"`.
            #[var(no_set)]
            duty: GString,
            /// The points that it had still to pass when it was spawned or last ordered.
            #[var(no_set)]
            remaining_route: $points,
            /// Whether it starts on those again after the last.
            #[var(no_set)]
            looped: bool,
            tie: Option<Tie>,
            base: Base<$base>,
        }

        #[godot_api]
        impl $class {
            /// It should have more `agents` or fewer. The game's own casualties do this too.
            #[signal]
            fn agents_changed();

            /// It has other `units`, or another `carrier`.
            #[signal]
            fn units_changed();

            /// It has a new `duty` or `remaining_route`.
            #[signal]
            fn route_changed();

            /// There is a new fact about this force.
            #[signal]
            fn fact_recorded(fact: VarDictionary);

            /// The world that spawned it.
            #[func]
            fn get_world(&self) -> Option<Gd<FarfieldWorld>> {
                Gd::try_from_instance_id(self.tie?.world).ok()
            }

            /// Says that so many of its agents have died. With the last of them, the world frees this node.
            #[func]
            fn report_casualties(&self, count: i64) -> Error {
                self.submit(|tie| match u32::try_from(count) {
                    Ok(count) => Ok(Command::casualties(tie.id, count)),
                    Err(_) => Err(format!("{count} is not a number of casualties")),
                })
            }

            /// Says that so many of its units of one type are destroyed, with their crews.
            #[func]
            fn report_units_lost(&self, unit: GString, count: i64) -> Error {
                self.submit(|tie| match u32::try_from(count) {
                    Ok(count) => Ok(Losses::new(tie.id).units(unit.to_string(), count.into()).into()),
                    Err(_) => Err(format!("{count} is not a number of units")),
                })
            }

            /// Says that a force which the game moves has reached the end of its way.
            #[func(gd_self)]
            fn report_arrived(this: Gd<Self>) -> Error {
                let pose = Self::actor(&this).and_then(|actor| actor.pose);
                this.bind().submit(|tie| {
                    let report = Report::new(tie.id).token(tie.token).arrived();
                    // This runs before the frame's own report, which would come too late to say where.
                    Ok(pose.iter().fold(report, |report, (at, _)| report.at(*at)).into())
                })
            }
        }

        impl $class {
            fn submit(&self, command: impl FnOnce(Tie) -> Result<Command, String>) -> Error {
                let (Some(tie), Some(mut world)) = (self.tie, self.get_world()) else {
                    godot_error!("Farfield: this force belongs to no running world");
                    return Error::ERR_UNCONFIGURED;
                };
                world.bind_mut().submit_with(|_| command(tie).map(|command| vec![command]))
            }

            fn actor(node: &Gd<Self>) -> Option<Actor> {
                let force = node.bind();
                let (tie, is_driven) = (force.tie?, force.host_driven && node.is_inside_tree());
                let mut actor = Actor::new(tie.id, tie.token);
                (actor.in_combat, actor.has_player) = (force.in_combat, force.has_player);
                actor.pose = is_driven.then(|| node.clone().upcast::<$base>().pose(tie.space));
                Some(actor)
            }
        }
    };
}

force_class! {
    /// A force that is on stage. Spawn its agents as children, and they go with it.
    ///
    /// A [FarfieldWorld] makes and frees it, and its properties are set before `_ready`. To free it yourself is
    /// to say that the spawn failed: the force is tried again after its dwell.
    FarfieldForce, Node3D, PackedVector3Array
}

force_class! {
    /// A [FarfieldForce] for a 2D game. It faces along its x axis, and north is up the screen.
    FarfieldForce2D, Node2D, PackedVector2Array
}

/// A force's units and its carrier, and the same as a script sees them.
pub struct Makeup((Units, Option<Id>), VarDictionary, GString);

impl Makeup {
    pub fn new(state: &State, makeup: (Units, Option<Id>)) -> Makeup {
        let units =
            variant::from_value(Space::default(), state, &Value::of(&makeup.0)).try_to().unwrap_or_default();
        let carrier = makeup.1.map(|id| state.name(id).to_string()).unwrap_or_default();
        Makeup(makeup, units, carrier.as_str().into())
    }
}

/// All that a new node is told.
pub struct Spawn<'a> {
    pub tie: Tie,
    pub name: GString,
    pub kind: GString,
    pub fields: VarDictionary,
    pub makeup: Makeup,
    pub materialised: &'a Materialised,
}

/// A force as the world has it at the end of a frame, with its makeup if that is new.
pub struct Ledger {
    pub space: Space,
    pub at: Point,
    pub heading: Heading,
    pub agents: u32,
    pub strength: u32,
    pub makeup: Option<Makeup>,
}

#[derive(Clone)]
pub enum ForceNode {
    Solid(Gd<FarfieldForce>),
    Flat(Gd<FarfieldForce2D>),
}

/// The same code for either class.
macro_rules! either {
    ($force:expr, $node:ident => $code:expr) => {
        match $force {
            ForceNode::Solid($node) => $code,
            ForceNode::Flat($node) => $code,
        }
    };
}

pub fn emit(node: &Gd<impl Inherits<Object>>, signal: &str, arguments: &[Variant]) {
    if node.is_instance_valid() {
        node.clone().upcast::<Object>().emit_signal(signal, arguments);
    }
}

impl ForceNode {
    /// The force with this id, unless the game has freed it.
    pub fn of(id: InstanceId) -> Option<ForceNode> {
        Gd::try_from_instance_id(id)
            .map(ForceNode::Solid)
            .or_else(|_| Gd::try_from_instance_id(id).map(ForceNode::Flat))
            .ok()
    }

    /// The root of a scene, or else a new force that holds it.
    pub fn around(root: Option<Gd<Node>>, space: Space) -> ForceNode {
        root.as_ref().and_then(|root| ForceNode::of(root.instance_id())).unwrap_or_else(|| {
            let holder = match space.is_flat() {
                true => ForceNode::Flat(FarfieldForce2D::new_alloc()),
                false => ForceNode::Solid(FarfieldForce::new_alloc()),
            };
            root.iter().for_each(|root| holder.node().add_child(root));
            holder
        })
    }

    pub fn is_valid(&self) -> bool {
        either!(self, node => node.is_instance_valid())
    }

    pub fn node(&self) -> Gd<Node> {
        either!(self, node => node.clone().upcast())
    }

    pub fn emit(&self, signal: &str, arguments: &[Variant]) {
        either!(self, node => emit(node, signal, arguments));
    }

    pub fn actor(&self) -> Option<Actor> {
        match self {
            ForceNode::Solid(node) => FarfieldForce::actor(node),
            ForceNode::Flat(node) => FarfieldForce2D::actor(node),
        }
    }

    pub fn untie(&mut self) {
        either!(self, node => node.bind_mut().tie = None);
    }

    pub fn is_made_of(&self, makeup: &(Units, Option<Id>)) -> bool {
        either!(self, node => node.bind().makeup == *makeup)
    }

    pub fn begin(&mut self, Spawn { tie, name, kind, fields, makeup, materialised }: Spawn<'_>) {
        self.node().set_name(&name);
        either!(self, node => {
            let force = &mut *node.bind_mut();
            (force.tie, force.force_id, force.kind, force.materialised) = (Some(tie), name, kind, fields);
            (force.agents, force.reserve) = (materialised.strength, materialised.reserve);
            Makeup(force.makeup, force.units, force.carrier) = makeup;
        });
        self.steer(materialised.duty, &materialised.remaining_route, materialised.looped);
        self.put(materialised.at, Some(materialised.heading));
    }

    pub fn steer(&mut self, duty: Duty, route: &[Point], looped: bool) {
        let space = self.space();
        either!(self, node => {
            let force = &mut *node.bind_mut();
            (force.duty, force.looped) = (duty.name().into(), looped);
            force.remaining_route = route.iter().map(|&point| Vector::of(point, space)).collect();
        });
    }

    /// Moves it at once, with no interpolation from where it was.
    pub fn jump(&mut self, at: Point, heading: Option<Heading>) {
        self.put(at, heading);
        self.node().reset_physics_interpolation();
    }

    pub fn follow(&mut self, Ledger { space, at, heading, agents, strength, makeup }: Ledger) {
        let is_changed = makeup.is_some();
        let (driven, agents_before) = either!(self, node => {
            let force = &mut *node.bind_mut();
            let rode = force.makeup.1.is_some();
            force.reserve = strength - agents;
            force.tie.iter_mut().for_each(|tie| tie.space = space);
            if let Some(makeup) = makeup {
                Makeup(force.makeup, force.units, force.carrier) = makeup;
            }
            (force.host_driven && !rode && force.makeup.1.is_none(), std::mem::replace(&mut force.agents, agents))
        });
        if !driven {
            self.put(at, Some(heading));
        }
        if agents != agents_before {
            self.emit("agents_changed", &[]);
        }
        if is_changed {
            self.emit("units_changed", &[]);
        }
    }

    fn space(&self) -> Space {
        either!(self, node => node.bind().tie).map(|tie| tie.space).unwrap_or_default()
    }

    fn put(&mut self, at: Point, heading: Option<Heading>) {
        let space = self.space();
        match self {
            ForceNode::Solid(node) => node.clone().upcast::<Node3D>().put(space, at, heading),
            ForceNode::Flat(node) => node.clone().upcast::<Node2D>().put(space, at, heading),
        }
    }
}
