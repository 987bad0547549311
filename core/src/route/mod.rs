//! Routes, and motion along them.

mod path;
mod progress;
mod scan;
mod straight;
mod track;

pub(crate) use path::Node;
pub use path::Path;
pub(crate) use scan::Sighting;
use serde::{Deserialize, Serialize};
pub use straight::Straight;
pub(crate) use track::{Lead, Leg, Pace, Rate, Track};
pub use track::{covered, time_to_cover};

use crate::{
    Id, State, codec,
    mechanic::{Mechanic, Record, Registrar, Role},
};

pub(crate) struct Routes;

impl Mechanic for Routes {
    const NAME: &'static str = "route";
    type Job = ();
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<RouteRow>();
    }
}

/// A route never changes once it is defined, so indexes and facts can rely on its points.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RouteRow {
    #[serde(with = "codec::location")]
    pub(crate) location: Id,
    pub(crate) path: Path,
}

impl Record for RouteRow {
    const FAMILY: &'static str = "route.route";
    const ROLE: Role = Role::Owner;
    const ABOUT: &'static str = "a route, which a force or an observer can be sent along";

    fn location(&self) -> Option<Id> {
        Some(self.location)
    }
}

#[inline]
pub(crate) fn path_of(state: &State, route: Id) -> Option<&Path> {
    state.get::<RouteRow>(route).map(|route| &route.path)
}
