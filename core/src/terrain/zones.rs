//! Zones: ground that watches some forces, and keeps some out.

use alloc::{sync::Arc, vec, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{Change, Gone, Moves, change, check_location, location_of, record_removal};
use crate::{
    Command, FactId, Id, Millimetres, Name, Point, Refusal, State, codec,
    mechanic::{Action, Definition, Outcome, Record, Role, Signal, Transaction},
    require,
    zone::{Crossing, Form, Shape},
};

/// The most corners that the zones which block may have in one location.
const MAX_CORNERS: u64 = 200_000;
const MAX_NAMES: usize = 1024;

/// Whom a zone concerns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Concern {
    watches_all: bool,
    watches: Vec<Name>,
    blocks: Vec<Name>,
}

impl Concern {
    fn check(&self) -> Outcome {
        let fits = self.watches.len().max(self.blocks.len()) <= MAX_NAMES;
        require!(fits, "malformed", "a zone watches and blocks at most {MAX_NAMES} kinds and polities");
        self.watches.iter().chain(&self.blocks).try_for_each(Name::check)
    }
}

/// A circle or polygons on the ground. Zones have ids of their own, which may be used again.
///
/// ```
/// use farfield_core::ZoneSpec;
/// let camp = ZoneSpec::circle("camp", [0.0, 0.0], 250.0).watch("rebels");
/// let lake = ZoneSpec::polygon("lake", [[400.0, 0.0], [900.0, 0.0], [650.0, 500.0]]).blocks("land");
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ZoneSpec {
    id: Name,
    form: Form,
    location: Option<Name>,
    concern: Concern,
}

impl ZoneSpec {
    fn new(id: impl Into<Name>, form: Form) -> ZoneSpec {
        ZoneSpec { id: id.into(), form, location: None, concern: Concern::default() }
    }

    /// So many metres about a point. It blocks as the polygon of 64 sides round it.
    #[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
    pub fn circle(id: impl Into<Name>, at: impl Into<Point>, radius_m: f64) -> ZoneSpec {
        ZoneSpec::new(id, Form::Circle(at.into(), Millimetres::from_metres(radius_m)))
    }

    /// The ground within these points. They may run either way round, and repeat.
    pub fn polygon(id: impl Into<Name>, points: impl IntoIterator<Item: Into<Point>>) -> ZoneSpec {
        ZoneSpec::polygons(id, vec![vec![points.into_iter().map(Into::into).collect()]])
    }

    /// Polygons that may touch and overlap. Each is a list of rings, and a ring within another of its polygon is a hole.
    pub fn polygons(id: impl Into<Name>, polygons: Vec<Vec<Vec<Point>>>) -> ZoneSpec {
        ZoneSpec::new(id, Form::Polygons(polygons))
    }

    /// Puts it in another location.
    #[must_use]
    pub fn location(self, location: impl Into<Name>) -> ZoneSpec {
        ZoneSpec { location: Some(location.into()), ..self }
    }

    /// Every force gives `zone_entered` and `zone_left`.
    #[must_use]
    pub fn watch_all(mut self) -> ZoneSpec {
        self.concern.watches_all = true;
        self
    }

    /// The forces of this kind or this polity do.
    #[must_use]
    pub fn watch(mut self, kind_or_polity: impl Into<Name>) -> ZoneSpec {
        self.concern.watches.push(kind_or_polity.into());
        self
    }

    /// It keeps out the forces of this kind, or all that [move](Moves) by `land`, `water` or `air`.
    #[must_use]
    pub fn blocks(mut self, kind_or_moves: &str) -> ZoneSpec {
        self.concern.blocks.push(kind_or_moves.into());
        self
    }

    /// Where a ring of it crosses itself, for which it would be refused.
    pub fn crossing(&self) -> Option<Crossing> {
        self.form.crossing()
    }
}

impl Definition for ZoneSpec {
    const KIND: &'static str = "ff_zone";
    const STAGE: u8 = 35;
    const OWNS_ID: bool = false;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        self.location.iter().try_for_each(Name::check).and(self.concern.check())?;
        self.form.shape().map(drop)
    }

    fn is_played(&self, state: &State) -> bool {
        state.get::<Gone<true>>(self.id.id()).is_some()
    }

    fn publish(&self, tx: &mut Transaction<'_>, defined: FactId) -> Outcome {
        let (id, location) = (tx.remember(&self.id)?, location_of(tx, self.location.as_ref())?);
        let old = tx.get::<ZoneRow>(id).cloned();
        tx.vacate::<ZoneRow>(id, "the zone")?;
        tx.remove::<Gone<true>>(id);
        old.map_or(Ok(()), |old| forget(tx, &old, defined))?;
        self.add(tx, id, location, defined)
    }
}

impl ZoneSpec {
    fn add(&self, tx: &mut Transaction<'_>, id: Id, location: Id, defined: FactId) -> Outcome {
        let (zone, mut corners) =
            (ZoneRow { location, shape: self.form.shape()?, concern: self.concern.clone().into() }, 0);
        change(tx, location, (&[Change::Near(zone.shape.bounds())], defined), |terrain| {
            corners = terrain.corners.saturating_add(zone.corners());
            terrain.corners = corners;
            terrain.derived.forget_zones(zone.corners() > 0);
        })?;
        require!(
            corners <= MAX_CORNERS,
            "too_many",
            "the zones that block would have {corners} corners in one location, and the most is {MAX_CORNERS}; simplify them"
        );
        tx.put(id, zone)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ZoneRow {
    #[serde(with = "codec::location")]
    pub(crate) location: Id,
    pub(crate) shape: Shape,
    concern: Arc<Concern>,
}

impl ZoneRow {
    /// How many it blocks with.
    fn corners(&self) -> u64 {
        if self.concern.blocks.is_empty() { 0 } else { self.shape.corners() }
    }

    pub(super) fn blocks(&self, kind: &str, moves: u8) -> bool {
        let is_its =
            |name| name == kind || Moves::ALL.iter().any(|it| it.bit() & moves != 0 && it.name() == name);
        self.concern.blocks.iter().filter_map(Name::text).any(is_its)
    }

    pub(super) fn watches(&self, kind: &str, polity: Option<Id>) -> bool {
        let Concern { watches_all, watches, .. } = &*self.concern;
        *watches_all || watches.iter().any(|name| name.text() == Some(kind) || Some(name.id()) == polity)
    }
}

impl Record for ZoneRow {
    const FAMILY: &'static str = "ff_terrain.zone";
    const ROLE: Role = Role::Apart;

    fn validate(&self, _: Id, state: &State) -> Outcome {
        check_location(state, self.location).and(self.concern.check()).and(self.shape.validate())
    }

    fn location(&self) -> Option<Id> {
        Some(self.location)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RemoveZone {
    id: Name,
}

impl Action for RemoveZone {
    const NAME: &'static str = "ff_remove_zone";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        remove(tx, &self.id)
    }
}

/// A zone is no more.
pub(crate) struct ZoneRemoved;

impl Signal for ZoneRemoved {}

pub(super) fn remove(tx: &mut Transaction<'_>, name: &Name) -> Outcome {
    require!(!name.id().is_drawn(), "unknown_id", "no zone {} is defined", name.quoted());
    take_away(tx, name, tx.next_fact())?;
    tx.put(name.id(), Gone::<true>)?;
    tx.signal(name.id(), &ZoneRemoved)?;
    record_removal(tx, name.id())
}

impl Transaction<'_> {
    /// Has each force that enters or leaves a circle send [`CircleCrossed`](crate::mechanic::CircleCrossed), and gives the
    /// circle's id. It is a zone that gives no fact and is in no list. `cause` may be the [next](Transaction::next_fact).
    pub fn watch_circle(
        &mut self,
        location: Id,
        at: Point,
        radius: Millimetres,
        cause: FactId,
    ) -> Result<Id, Refusal> {
        self.attempt(|tx| {
            let id = tx.draw_id()?;
            ZoneSpec::new(id, Form::Circle(at, radius)).watch_all().add(tx, id, location, cause).map(|()| id)
        })
    }

    /// Takes such a circle away.
    pub fn unwatch_circle(&mut self, circle: Id, cause: FactId) -> Outcome {
        self.attempt(|tx| take_away(tx, &circle.into(), cause))
    }
}

fn take_away(tx: &mut Transaction<'_>, name: &Name, cause: FactId) -> Outcome {
    let zone = tx.find::<ZoneRow>("zone", name)?.clone();
    tx.remove::<ZoneRow>(name.id());
    forget(tx, &zone, cause)
}

fn forget(tx: &mut Transaction<'_>, zone: &ZoneRow, cause: FactId) -> Outcome {
    let changes = [Change::Near(zone.shape.bounds()), Change::Redraws];
    change(tx, zone.location, (&changes[..1 + usize::from(zone.corners() > 0)], cause), |terrain| {
        terrain.corners = terrain.corners.saturating_sub(zone.corners());
        terrain.derived.forget_zones(zone.corners() > 0);
    })
}

impl Command {
    /// Takes a zone away. Forces that it watched leave it, and those that it blocked set off again.
    pub fn remove_zone(id: impl Into<Name>) -> Command {
        Command::new(RemoveZone { id: id.into() })
    }
}

/// A zone, as [`State::zone`] gives it.
#[derive(Clone, Copy)]
pub struct Zone<'a> {
    pub(crate) id: Id,
    pub(crate) row: &'a ZoneRow,
}

impl core::fmt::Debug for Zone<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Zone").field("id", &self.id).finish_non_exhaustive()
    }
}

impl<'a> Zone<'a> {
    /// Its id.
    pub fn id(self) -> Id {
        self.id
    }

    /// Its location.
    pub fn location(self) -> Id {
        self.row.location
    }

    /// Whether a point is in it or on its edge.
    pub fn contains(self, point: impl Into<Point>) -> bool {
        self.row.shape.has(point.into())
    }

    /// Its middle and its radius, if it is a circle.
    pub fn circle(self) -> Option<(Point, Millimetres)> {
        self.row.shape.circle()
    }

    /// Its rings, each with the inside to its left. A circle gives the polygon that it blocks as.
    pub fn rings(self) -> Vec<Vec<Point>> {
        self.row.shape.rings()
    }

    /// The kinds and polities that it watches, or `None` if it watches every force.
    pub fn watches(self) -> Option<&'a [Name]> {
        (!self.row.concern.watches_all).then_some(&self.row.concern.watches)
    }

    /// The kinds and the ways of moving that it keeps out.
    pub fn blocks(self) -> &'a [Name] {
        &self.row.concern.blocks
    }
}
