//! The node that a player carries, in 3D or in 2D.

use farfield::{Id, Name, Observe};
use godot::{
    classes::notify::{CanvasItemNotification, Node3DNotification},
    prelude::*,
};

use crate::space::Space;

const GROUP: &str = "_farfield_observers";

macro_rules! observer_class {
    ($(#[doc = $doc:literal])+ $class:ident, $base:ident, $virtuals:ident, $notification:ident, $vector:ident) => {
        $(#[doc = $doc])+
        #[derive(GodotClass)]
        #[class(init, base = $base)]
        pub struct $class {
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
            /// In metres or pixels a second. Reviews look ahead along it once the setting `spawn_time` is given.
            #[export]
            velocity: $vector,
            /// The world that it looks at. If it is empty, that is every world in the tree.
            #[export(node_path = ("FarfieldWorld"))]
            world_path: NodePath,
            base: Base<$base>,
        }

        #[godot_api]
        impl $virtuals for $class {
            // A script's own `_enter_tree` would replace the virtual method, but not this.
            fn on_notification(&mut self, what: $notification) {
                if what == $notification::ENTER_TREE {
                    self.base_mut().add_to_group(GROUP);
                }
            }
        }

        impl $class {
            fn observe(&self, world: &Gd<Node>, space: Space) -> Option<Observe> {
                let looks = self.world_path.is_empty()
                    || self.base().get_node_or_null(&self.world_path).as_ref() == Some(world);
                let name = |text: &GString| (!text.is_empty()).then(|| Name::from(text.to_string()));
                (self.enabled && looks).then(|| {
                    let id = name(&self.observer_id).unwrap_or_else(|| self.base().get_path().to_string().into());
                    let observe = Observe::at(id, space.point(self.base().get_global_position()))
                        .location(name(&self.location).unwrap_or(Id::DEFAULT_LOCATION.into()))
                        .velocity(space.point(self.velocity));
                    name(&self.observer_class).into_iter().fold(observe, Observe::class)
                })
            }
        }
    };
}

observer_class! {
    /// Forces near this node become physical.
    ///
    /// Make it a child of a player or a camera. It is an observer while it is in the tree and enabled.
    FarfieldObserver, Node3D, INode3D, Node3DNotification, Vector3
}

observer_class! {
    /// A [FarfieldObserver] for a 2D game.
    FarfieldObserver2D, Node2D, INode2D, CanvasItemNotification, Vector2
}

/// Every observer of a world node, as it stands now.
pub fn all(world: &Gd<Node>, space: Space) -> Vec<Observe> {
    let Some(tree) = world.get_tree_or_null() else { return Vec::new() };
    let observe = |node: Gd<Node>| match node.try_cast::<FarfieldObserver>() {
        Ok(solid) => solid.bind().observe(world, space),
        Err(other) => other.try_cast::<FarfieldObserver2D>().ok()?.bind().observe(world, space),
    };
    tree.get_nodes_in_group(GROUP).iter_shared().filter_map(observe).collect()
}
