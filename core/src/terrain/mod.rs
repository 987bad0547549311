//! What lies on the ground of each location: its roads, the closures of those, and its zones. It finds ways over that
//! ground for each kind of force, and moves no force itself.

mod closure;
mod derived;
mod mobility;
mod roads;
mod traveller;
mod wayfinding;
mod zones;

use alloc::vec::Vec;

pub use closure::{CloseRoad, Closure, RoadClosed, RoadOpened};
use derived::Derived;
pub(crate) use derived::Watchers;
use farfield_scheduler::{Phase, Tick};
pub(crate) use mobility::Mobility;
pub use mobility::Moves;
pub(crate) use roads::{RoadRow, Roads, RoadsRow, is_on_road, map_roads, network};
pub use roads::{RoadSpec, RoadsSpec};
use serde::{Deserialize, Serialize};
pub(crate) use traveller::Traveller;
pub use wayfinding::Obstacle;
pub(crate) use wayfinding::{ByRoad, Line, OnRoad};
pub use zones::{Zone, ZoneSpec};
pub(crate) use zones::{ZoneRemoved, ZoneRow};

use crate::{
    FactId, Id, Name, Point, Refusal, State,
    boxes::Bounds,
    kernel::{agenda::Cursor, base::Removed},
    mechanic::{Mechanic, Outcome, Record, Registrar, Role, Transaction},
    require,
};

pub(crate) struct Terrains;

impl Mechanic for Terrains {
    const NAME: &'static str = "ff_terrain";
    type Job = ();
    type Index = ();

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic
            .family::<Terrain>()
            .family::<Mobility>()
            .family::<RoadRow>()
            .family::<Closure>()
            .family::<ZoneRow>()
            .family::<Gone<false>>()
            .family::<Gone<true>>();
        mechanic.definition::<RoadSpec>().definition::<ZoneSpec>().fact::<RoadClosed>().fact::<RoadOpened>();
        mechanic.command::<CloseRoad>().command::<closure::OpenRoad>();
        mechanic.command::<roads::RemoveRoad>().command::<zones::RemoveZone>();
    }

    fn remove_own(tx: &mut Transaction<'_>, name: &Name) -> Result<bool, Refusal> {
        match (tx.get::<ZoneRow>(name.id()).is_some(), tx.get::<RoadRow>(name.id()).is_some()) {
            (true, true) => Err(Refusal::new(
                "ambiguous",
                format_args!("{} is both a zone and a road; use remove_zone or remove_road", name.quoted()),
            )),
            (true, _) => zones::remove(tx, name).map(|()| true),
            (_, true) => roads::remove(tx, name).map(|()| true),
            _ => Ok(false),
        }
    }
}

/// A location has one from when it first has a zone, a closure or a road with an id. A world with none skips all of this.
///
/// It holds what is worked out from those records, so that a job sees its own changes, and a rollback undoes them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Terrain {
    /// Of the zones that block.
    corners: u64,
    /// Whether a road has ever been removed.
    has_lost_roads: bool,
    pub(crate) news: Option<News>,
    #[serde(skip)]
    derived: Derived,
}

/// What changed in the last tick in which anything did.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct News {
    /// When forces take it in, at the end of [`News::PHASE`].
    pub(crate) due: Tick,
    /// The opposite corners of boxes round all that may be in a force's way, or watch it.
    boxes: Vec<[Point; 2]>,
    /// Whether a force that is blocked may have a way now.
    pub(crate) opens: bool,
    /// Whether there may be a shorter way anywhere, closures aside.
    pub(crate) redraws: bool,
    pub(crate) cause: FactId,
}

impl News {
    /// After all that the world does in a tick but for attending to plans.
    pub(crate) const PHASE: Phase = Phase(Phase::REVIEW.0 - 3);
    const BOXES: usize = 16;

    pub(crate) fn boxes(&self) -> impl Iterator<Item = Bounds> {
        self.boxes.iter().map(|&corners| Bounds::of(corners))
    }
}

impl Record for Terrain {
    const FAMILY: &'static str = "ff_terrain.terrain";
    const ROLE: Role = Role::Apart;

    fn validate(&self, _: Id, state: &State) -> Outcome {
        let is_sound = |news: &News| {
            news.due <= state.now().next()
                && news.boxes.len() <= News::BOXES
                && news.boxes.iter().flatten().all(|it| it.in_range())
        };
        require!(self.news.iter().all(is_sound), "malformed", "a change to the ground is out of range");
        Ok(())
    }
}

/// A change to a location's ground.
#[derive(Clone, Copy)]
enum Change {
    /// Something is new or gone in this box, which may be in the way of a force or watch it.
    Near(Bounds),
    Opens,
    Redraws,
}

/// Has `forget` drop what no longer holds, and notes the changes for the forces that there are.
fn change(
    tx: &mut Transaction<'_>,
    location: Id,
    (changes, cause): (&[Change], FactId),
    forget: impl FnOnce(&mut Terrain),
) -> Outcome {
    let mut terrain = tx.get::<Terrain>(location).cloned().unwrap_or_default();
    forget(&mut terrain);
    let due = if tx.cursor < Cursor::end_of(tx.now(), News::PHASE) { tx.now() } else { tx.now().next() };
    let fresh = News { due, boxes: Vec::new(), opens: false, redraws: false, cause };
    let mut news = News { cause, ..terrain.news.take().filter(|news| news.due == due).unwrap_or(fresh) };
    for change in changes {
        match *change {
            Change::Near(mut bounds) => {
                if news.boxes.len() == News::BOXES {
                    bounds = news.boxes.pop().map_or(bounds, |last| bounds.with(Bounds::of(last)));
                }
                news.boxes.push([bounds.low, bounds.high].map(|[x, z]| Point::default().shifted([x, 0, z])));
            }
            Change::Opens => news.opens = true,
            Change::Redraws => (news.opens, news.redraws) = (true, true),
        }
    }
    // Only forces read it. They build on this mechanic, so it knows their family by name alone.
    terrain.news = tx.family("force.force").filter(|forces| forces.records() > 0).map(|_| news);
    tx.put(location, terrain)
}

/// Has every location think again of a kind that forces may be of already.
pub(crate) fn kind_defined(tx: &mut Transaction<'_>, defined: FactId) -> Outcome {
    let changes = [Change::Near(Bounds::about(Point::default(), u64::MAX)), Change::Redraws];
    let locations: Vec<_> = tx.all::<Terrain>().map(|(location, _)| location).collect();
    locations
        .into_iter()
        .try_for_each(|at| change(tx, at, (&changes, defined), |it| it.derived = Derived::default()))
}

/// The id of a zone or a road that has been removed, which a revision does not bring back.
#[derive(Clone, Serialize, Deserialize)]
struct Gone<const ZONE: bool>;

impl<const ZONE: bool> Record for Gone<ZONE> {
    const FAMILY: &'static str = if ZONE { "ff_terrain.removed_zone" } else { "ff_terrain.removed_road" };
    const ROLE: Role = Role::Apart;
}

pub(crate) fn has_had_zone(state: &State, id: Id) -> bool {
    state.get::<ZoneRow>(id).is_some() || state.get::<Gone<true>>(id).is_some()
}

fn location_of(tx: &mut Transaction<'_>, location: Option<&Name>) -> Result<Id, Refusal> {
    location.map_or(Ok(Id::DEFAULT_LOCATION), |location| tx.remember(location))
}

/// Refuses a stored record that lies on no terrain.
fn check_location(state: &State, location: Id) -> Outcome {
    require!(
        state.get::<Terrain>(location).is_some(),
        "malformed",
        "location {} has no terrain",
        state.quoted(location)
    );
    Ok(())
}

fn record_removal(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    tx.record(id, None, &Removed { people: 0, goods: Default::default(), units: Default::default() })
        .map(drop)
}
