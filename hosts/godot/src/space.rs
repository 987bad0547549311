//! Godot's two spaces, as the world's one.

use farfield::{Heading, Point, stage::right_handed};
use godot::prelude::*;

/// The pixels in a metre if the game is 2D, and else 0.
#[derive(Clone, Copy, Default)]
pub struct Space(f64);

/// A position or a velocity.
pub trait Vector: Sized {
    fn to_point(self, space: Space) -> Point;
    fn of(point: Point, space: Space) -> Self;
}

impl Vector for Vector3 {
    fn to_point(self, _: Space) -> Point {
        right_handed::point(self.to_array().map(f64::from))
    }

    fn of(point: Point, _: Space) -> Vector3 {
        Vector3::from_array(right_handed::position(point).map(|metres| metres as real))
    }
}

/// North is up the screen.
impl Vector for Vector2 {
    fn to_point(self, space: Space) -> Point {
        right_handed::point([self.x, 0.0, self.y].map(|pixels| f64::from(pixels) / space.scale()))
    }

    fn of(point: Point, space: Space) -> Vector2 {
        let [x, _, y] = right_handed::position(point).map(|metres| (metres * space.scale()) as real);
        Vector2::new(x, y)
    }
}

impl Space {
    pub fn new(pixels_per_metre: f64) -> Space {
        Space(pixels_per_metre)
    }

    pub fn is_flat(self) -> bool {
        self.0 > 0.0
    }

    fn scale(self) -> f64 {
        if self.is_flat() { self.0 } else { 1.0 }
    }

    pub fn point(self, vector: impl Vector) -> Point {
        vector.to_point(self)
    }

    pub fn variant(self, point: Point) -> Variant {
        if self.is_flat() {
            Vector2::of(point, self).to_variant()
        } else {
            Vector3::of(point, self).to_variant()
        }
    }
}

/// A node that stands somewhere and faces some way, wherever in the tree the game has put it.
pub trait Body {
    fn pose(&self, space: Space) -> (Point, Heading);
    fn put(&mut self, space: Space, at: Point, heading: Option<Heading>);
}

impl Body for Gd<Node3D> {
    fn pose(&self, space: Space) -> (Point, Heading) {
        let Transform3D { basis, origin } = self.get_global_transform();
        (space.point(origin), right_handed::heading((-basis.col_c()).to_array().map(f64::from)))
    }

    fn put(&mut self, space: Space, at: Point, heading: Option<Heading>) {
        let in_tree = self.is_inside_tree();
        let before = if in_tree { self.get_global_transform() } else { self.get_transform() };
        let facing = |heading| {
            Basis::from_axis_angle(Vector3::UP, right_handed::yaw(heading) as real)
                * Basis::from_scale(before.basis.get_scale())
        };
        let after = Transform3D::new(heading.map_or(before.basis, facing), Vector::of(at, space));
        if in_tree { self.set_global_transform(after) } else { self.set_transform(after) }
    }
}

/// It faces along its x axis, as `look_at` has it.
impl Body for Gd<Node2D> {
    fn pose(&self, space: Space) -> (Point, Heading) {
        let Transform2D { a, origin, .. } = self.get_global_transform();
        (space.point(origin), right_handed::heading([a.x, 0.0, a.y].map(f64::from)))
    }

    fn put(&mut self, space: Space, at: Point, heading: Option<Heading>) {
        self.set_global_position(Vector::of(at, space));
        if let Some(heading) = heading {
            self.set_global_rotation((heading.degrees() - 90.0).to_radians() as f32);
        }
    }
}
