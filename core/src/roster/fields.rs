//! The optional fields of a force. Scenarios, JSON, CSV, the schema and `inspect` all read this one table.

use alloc::collections::BTreeMap;

use super::{Force, ForceSpec};
use crate::{Name, Spot, Value};

type Set<T> = fn(ForceSpec, T) -> ForceSpec;

/// What a field takes, with the builder's method that sets it.
#[derive(Clone, Copy, Debug)]
#[allow(
    missing_docs,
    clippy::disallowed_types,
    reason = "each is named for its unit, at the edge of the API"
)]
pub enum Setter {
    Flag(Set<bool>),
    Whole(Set<i32>),
    Units(Set<u64>),
    Speed(Set<f64>),
    Degrees(Set<f64>),
    Text(fn(ForceSpec, &str) -> ForceSpec),
    Position(Set<Spot>),
    Location(Set<Name>),
    Profile(Set<Name>),
    Fleet(Set<Name>),
    Amounts(fn(ForceSpec, Name, u64) -> ForceSpec),
    Makeup(fn(ForceSpec, Name, u64) -> ForceSpec),
    Levels(fn(ForceSpec, Name, f64) -> ForceSpec),
}

/// One key of a force.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// As users write it.
    pub key: &'static str,
    /// The line that an editor shows for it.
    pub about: &'static str,
    /// How a new force is given it.
    pub set: Setter,
    /// Its present value, where tools show that.
    pub get: Option<fn(Force<'_>) -> Value>,
}

/// Each row is the key, which also names the builder's method; the setter; how it is shown; and its line.
macro_rules! fields {
    ($($key:ident: $setter:ident $(($($with:ident),+))? $(=> |$force:ident| $value:expr)?, $about:literal;)+) => {
        &[$(Field {
            key: stringify!($key),
            about: $about,
            set: Setter::$setter(|force, $($($with,)+)? value| force.$key($($($with,)+)? value)),
            get: fields!(@get $($force $value)?),
        }),+]
    };
    (@get) => { None };
    (@get $force:ident $value:expr) => { Some(|$force| Value::of(&$value)) };
}

impl Field {
    /// Every field, but for those that say what a force is, where it starts and what it does.
    pub const ALL: &[Field] = fields! {
        location: Location => |it| it.address().location, "The location; by default that of its route or settlement";
        speed: Speed => |it| it.speed(), "Metres a second";
        heading: Degrees => |it| it.heading(), "Degrees clockwise from north";
        importance: Whole => |it| it.importance(), "Higher becomes physical first";
        announce: Flag, "Record waypoint_reached at each point";
        eliminate_when_reached: Flag, "Eliminated if an observer reaches it while it is refused";
        radio: Flag, "Whether it has a radio";
        home: Position, "Where return leads; by default where it starts";
        profile: Profile => |it| it.profile(), "Its presence profile";
        fleet: Fleet => |it| it.fleet(), "The fleet that it flips with";
        cargo: Amounts(good) => |it| it.cargo(), "What it carries";
        capacity: Units => |it| it.capacity(), "The most units that it can carry";
        units: Makeup(unit) => |it| it.units(), "How many of each type of unit, in place of a strength";
        abandoned: Flag => |it| it.is_abandoned(), "Its units are vehicles with nobody in them";
        meters: Levels(meter) => |it| BTreeMap::from_iter(it.meters()), "Its meters, each with its value";
        trader: Flag, "It chooses its own trades";
        data: Text => |it| it.data(), "Text for the host, returned when it materialises";
    };
}
