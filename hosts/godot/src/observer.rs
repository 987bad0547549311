//! The node that a player carries.

use farfield::{Id, Name, Observe};
use godot::{classes::notify::Node3DNotification, prelude::*};

use crate::variant::point;

const GROUP: &str = "_farfield_observers";

/// Forces near this node become physical.
///
/// Make it a child of a player or a camera. It is an observer while it is in the tree and enabled.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct FarfieldObserver {
    /// Whether it is an observer now.
    #[export]
    #[init(val = true)]
    enabled: bool,
    /// Its id, which no other observer may have. If it is empty, that is the node's path.
    #[export]
    observer_id: GString,
    /// Its class of observer. It can be changed for another, but emptying it leaves it as it was.
    #[export]
    observer_class: GString,
    /// The location that it is in, or empty for the default one.
    #[export]
    location: GString,
    /// In metres a second. Reviews look ahead along it once the setting `spawn_time` is given.
    #[export]
    velocity: Vector3,
    /// The world that it looks at. If it is empty, that is every world in the tree.
    #[export(node_path = ("FarfieldWorld"))]
    world_path: NodePath,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for FarfieldObserver {
    // A script's own `_enter_tree` would replace the virtual method, but not this.
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_TREE {
            self.base_mut().add_to_group(GROUP);
        }
    }
}

impl FarfieldObserver {
    fn observe(&self, world: &Gd<Node>) -> Option<Observe> {
        let looks = self.world_path.is_empty()
            || self.base().get_node_or_null(&self.world_path).as_ref() == Some(world);
        let name = |text: &GString| (!text.is_empty()).then(|| Name::from(text.to_string()));
        (self.enabled && looks).then(|| {
            let id = name(&self.observer_id).unwrap_or_else(|| self.base().get_path().to_string().into());
            let observe = Observe::at(id, point(self.base().get_global_position()))
                .location(name(&self.location).unwrap_or(Id::DEFAULT_LOCATION.into()))
                .velocity(point(self.velocity));
            name(&self.observer_class).into_iter().fold(observe, Observe::class)
        })
    }
}

/// Every observer of a world node, as it stands now.
pub fn all(world: &Gd<Node>) -> Vec<Observe> {
    let Some(tree) = world.get_tree_or_null() else { return Vec::new() };
    let nodes = tree.get_nodes_in_group(GROUP);
    let observers = nodes.iter_shared().filter_map(|node| node.try_cast::<FarfieldObserver>().ok());
    observers.filter_map(|observer| observer.bind().observe(world)).collect()
}
