//! The node of a physical force.

use farfield::{
    Command, Duty, Heading, Id, Losses, Point, Report, Units, Value,
    stage::{Actor, right_handed},
};
use godot::{global::Error, prelude::*};

use crate::{
    variant::{point, vector},
    world::FarfieldWorld,
};

/// A force that is on stage. Spawn its agents as children, and they go with it.
///
/// A [FarfieldWorld] makes and frees it, and its properties are set before `_ready`. To free it yourself is
/// to say that the spawn failed: the force is tried again after its dwell.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct FarfieldForce {
    /// The game moves this node, and its place and heading are reported. Until then the world moves it.
    /// The force stays where it was last reported until it goes dormant, even if this is turned off.
    #[export]
    pub host_driven: bool,
    /// It is fighting, so it is neither released nor evicted.
    #[export]
    in_combat: bool,
    /// It holds a player, so it is neither released nor evicted.
    #[export]
    has_player: bool,
    /// The force's id.
    #[var(no_set)]
    pub force_id: GString,
    /// The name of its kind.
    #[var(no_set)]
    pub kind: GString,
    /// How many agents it should have now.
    #[var(no_set)]
    pub agents: u32,
    /// How many more people it has than `agents_per_force` lets it show.
    #[var(no_set)]
    pub reserve: u32,
    /// How many it has now of each type of unit.
    #[var(no_set)]
    pub units: VarDictionary,
    /// The id of the force that it rides in, or nothing. The node then goes with that, even if it is `host_driven`.
    #[var(no_set)]
    pub carrier: GString,
    /// The same two as the world has them.
    pub makeup: (Units, Option<Id>),
    /// How it came on stage, with its `token` and the game's own `data`.
    #[var(no_set)]
    pub materialised: VarDictionary,
    /// What it is doing, such as `"hold"` or `"patrol_route"`.
    #[var(no_set)]
    duty: GString,
    /// The points that it had still to pass when it was spawned or last ordered.
    #[var(no_set)]
    remaining_route: PackedVector3Array,
    /// Whether it starts on those again after the last.
    #[var(no_set)]
    looped: bool,
    pub tie: Option<Tie>,
    base: Base<Node3D>,
}

/// Which spawn of which force a node is. A load cuts it, so that the old scene cannot report to the new world.
#[derive(Clone, Copy)]
pub struct Tie {
    pub world: InstanceId,
    pub id: Id,
    pub token: u32,
}

#[godot_api]
impl FarfieldForce {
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

impl FarfieldForce {
    fn submit(&self, command: impl FnOnce(Tie) -> Result<Command, String>) -> Error {
        let (Some(tie), Some(mut world)) = (self.tie, self.get_world()) else {
            godot_error!("Farfield: this FarfieldForce belongs to no running world");
            return Error::ERR_UNCONFIGURED;
        };
        world.bind_mut().submit_with(|_| command(tie).map(|command| vec![command]))
    }

    pub fn steer(&mut self, duty: Duty, route: &[Point], looped: bool) {
        if let Value::Text(duty) = Value::of(&duty) {
            self.duty = duty.as_str().into();
        }
        (self.remaining_route, self.looped) = (route.iter().copied().map(vector).collect(), looped);
    }

    pub fn actor(node: &Gd<Self>) -> Option<Actor> {
        let force = node.bind();
        let mut actor = force.tie.map(|tie| Actor::new(tie.id, tie.token))?;
        (actor.in_combat, actor.has_player) = (force.in_combat, force.has_player);
        actor.pose = (force.host_driven && node.is_inside_tree()).then(|| {
            let Transform3D { basis, origin } = node.get_global_transform();
            (point(origin), right_handed::heading((-basis.col_c()).to_array().map(f64::from)))
        });
        Some(actor)
    }

    /// Moves and perhaps turns it, wherever in the tree the game has put it.
    pub fn put(node: &mut Gd<Self>, at: Point, heading: Option<Heading>) {
        let in_tree = node.is_inside_tree();
        let before = if in_tree { node.get_global_transform() } else { node.get_transform() };
        let facing = |heading| {
            Basis::from_axis_angle(Vector3::UP, right_handed::yaw(heading) as real)
                * Basis::from_scale(before.basis.get_scale())
        };
        let after = Transform3D::new(heading.map_or(before.basis, facing), vector(at));
        if in_tree { node.set_global_transform(after) } else { node.set_transform(after) }
    }
}
