//! A force's keys as tools see them, and the macro that makes them and [`ForceSpec`] from one table.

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

/// A row is a field with its type; its method, with what that does to the field; and, if it is a key, its setter, its line
/// and how it is shown.
macro_rules! fields {
    ($(
        $(#[$doc:meta])* $field:ident: $type:ty,
        fn $method:ident($($argument:ident: $given:ty),+) |$it:ident| $store:expr
        $(, key $setter:ident, $about:literal $(, |$force:ident| $shown:expr)?)?;
    )+) => {
        /// A new force. It needs a place to start: [`at`](ForceSpec::at) or a [`route`](ForceSpec::route).
        ///
        /// ```
        /// use farfield_core::ForceSpec;
        /// let patrol = ForceSpec::new(7, "patrol", 4).route("harbour-loop").offset_m(150.0);
        /// let carts = ForceSpec::new("carts", "caravan", 12).at("mill").capacity(50);
        /// ```
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub struct ForceSpec {
            pub(super) id: Name,
            pub(super) kind: String,
            pub(super) strength: u32,
            $(#[serde(default)] pub(super) $field: $type,)+
        }

        impl ForceSpec {
            /// A force of a standard kind (`garrison`, `checkpoint`, `patrol`, `caravan`, `convoy`) or a defined one.
            pub fn new(id: impl Into<Name>, kind: &str, strength: u32) -> ForceSpec {
                ForceSpec { id: id.into(), kind: kind.into(), strength, $($field: Default::default()),+ }
            }

            $($(#[$doc])* #[must_use] pub fn $method(mut self, $($argument: $given),+) -> ForceSpec {
                let $it = &mut self.$field;
                $store;
                self
            })+
        }

        impl Field {
            /// Every field, but for those that say what a force is, where it starts and what it does.
            pub const ALL: &[Field] = &[$($(Field {
                key: stringify!($method),
                about: $about,
                set: fields!(@set $setter $method),
                get: fields!(@get $($force $shown)?),
            },)?)+];
        }
    };
    (@set Text $method:ident) => { Setter::Text(|force, text| force.$method(text)) };
    (@set $setter:ident $method:ident) => { Setter::$setter(ForceSpec::$method) };
    (@get) => { None };
    (@get $force:ident $value:expr) => { Some(|$force| Value::of(&$value)) };
}
pub(super) use fields;
