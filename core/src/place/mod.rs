//! Where things are and whose they are: locations, settlements, polities and their relations.

mod change;
mod named;
mod polity;
mod settlement;

pub use change::{ChangedHands, TierChanged};
pub(crate) use named::PlaceRow;
pub use named::PlaceSpec;
pub(crate) use polity::{PolityRow, Relate, RelationRow};
pub use polity::{PolitySpec, Related, Relation, RelationSpec, Stance};
use serde::{Deserialize, Serialize};
pub(crate) use settlement::SettlementRow;
pub use settlement::Spot;

use crate::{
    FactId, Id, Millimetres, Name, Point, Refusal, State, Totals,
    mechanic::{Definition, Mechanic, Pages, Record, Registrar, Role, Transaction},
};

pub(crate) struct Places;

impl Places {
    /// The settlements within `radius` of a point, by ground distance, from west to east.
    pub(crate) fn settlements_near(
        state: &State,
        location: Id,
        centre: Point,
        radius: Millimetres,
    ) -> impl Iterator<Item = Id> {
        let reach = radius.0.min(1 << 60) as i64;
        let [west, east] = [-reach, reach].map(|step| (location, centre.mm()[0] + step));
        let from_west = state
            .index::<Places>()
            .into_iter()
            .flat_map(move |index| index.settlements.iter_from((west, Id(0))));
        let is_near = move |row: &SettlementRow| row.at.ground_distance_squared(centre) <= radius.squared();
        from_west
            .map_while(move |((site, id), ())| (site <= east).then_some(id))
            .filter(move |&id| state.get(id).is_some_and(is_near))
    }
}

#[derive(Clone, Default)]
pub(crate) struct PlaceIndex {
    /// Settlements by location and then from west to east.
    settlements: Pages<((Id, i64), Id), ()>,
    /// Settlements by the polity that holds them, and by the group that founded them.
    pub(crate) held: Pages<(Id, Id), ()>,
    founded: Pages<(Id, Id), ()>,
    /// Relations by each of their two polities.
    pub(crate) relations: Pages<(Id, Id), ()>,
}

impl PlaceIndex {
    fn settlement(&mut self, id: Id, old: Option<&SettlementRow>, new: Option<&SettlementRow>) {
        let site = |row: &SettlementRow| (row.location, row.at.mm()[0]);
        self.settlements.refile(id, old.map(site), new.map(site));
        self.held.refile(id, old.and_then(|row| row.polity), new.and_then(|row| row.polity));
        self.founded.refile(id, old.and_then(|row| row.founded_by), new.and_then(|row| row.founded_by));
    }

    fn relation(&mut self, id: Id, old: Option<&RelationRow>, new: Option<&RelationRow>) {
        for side in 0..2 {
            self.relations.refile(id, old.map(|row| row.between[side]), new.map(|row| row.between[side]));
        }
    }
}

impl Mechanic for Places {
    const NAME: &'static str = "place";
    type Job = ();
    type Index = PlaceIndex;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic
            .family::<LocationRow>()
            .family::<SettlementRow>()
            .family::<PolityRow>()
            .family::<RelationRow>();
        mechanic.definition::<LocationSpec>().definition::<PolitySpec>().definition::<RelationSpec>();
        mechanic.family::<named::PlaceRow>().definition::<PlaceSpec>();
        mechanic.command::<Relate>().fact::<Related>().fact::<ChangedHands>().fact::<TierChanged>();
        mechanic.watch(|index, _, change| index.settlement(change.id, change.old, change.new));
        mechanic.watch(|index, _, change| index.relation(change.id, change.old, change.new));
    }

    fn index(state: &State) -> PlaceIndex {
        let mut index = PlaceIndex::default();
        state.all().for_each(|(id, row)| index.settlement(id, None, Some(row)));
        state.all().for_each(|(id, row)| index.relation(id, None, Some(row)));
        index
    }

    fn names(state: &State, id: Id) -> Option<Id> {
        state.index::<Places>()?.founded.under(id).next()
    }

    fn removing(tx: &mut Transaction<'_>, id: Id, _: &mut Totals) -> Result<(), Refusal> {
        let Some(index) = tx.index::<Places>() else { return Ok(()) };
        let here = index.settlements.iter_from(((id, i64::MIN), Id(0))).next();
        let here =
            here.filter(|(((location, _), _), ())| *location == id && tx.get::<LocationRow>(id).is_some());
        tx.not_needed_by(id, here.map(|((_, settlement), ())| settlement).or(index.held.under(id).next()))?;
        let founded: alloc::vec::Vec<_> = index.founded.under(id).collect();
        for relation in index.relations.under(id).collect::<alloc::vec::Vec<_>>() {
            tx.remove::<RelationRow>(relation);
        }
        for settlement in founded {
            tx.edit(settlement).into_iter().for_each(|row: &mut SettlementRow| row.founded_by = None);
        }
        Ok(())
    }
}

/// The context of a position. Equal coordinates at two addresses are unrelated, so every query
/// for what is near takes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    /// The game world, such as a planet or a plane.
    pub world: Id,
    /// The location in it, such as a region or an interior.
    pub location: Id,
}

impl Address {
    /// The address of everything that names no location.
    pub const DEFAULT: Address = Address { world: Id::WORLD, location: Id::DEFAULT_LOCATION };
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LocationRow {
    pub(crate) world: Id,
}

impl Record for LocationRow {
    const FAMILY: &'static str = "place.location";
    const ROLE: Role = Role::Owner;
    const ABOUT: &'static str = "a location, which records and observers can be put in";
}

/// A location. It needs a definition only to belong to a world other than the default one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LocationSpec {
    id: Name,
    world: Name,
}

impl LocationSpec {
    /// A location in the default world.
    pub fn new(id: impl Into<Name>) -> LocationSpec {
        LocationSpec { id: id.into(), world: Id::WORLD.into() }
    }

    /// Puts it in this world.
    #[must_use]
    pub fn world(self, world: impl Into<Name>) -> LocationSpec {
        LocationSpec { world: world.into(), ..self }
    }
}

impl Definition for LocationSpec {
    const KIND: &'static str = "location";
    const STAGE: u8 = 20;

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Result<(), Refusal> {
        self.world.check()
    }

    fn publish(&self, tx: &mut Transaction<'_>, _: FactId) -> Result<(), Refusal> {
        let world = tx.remember(&self.world)?;
        tx.put(self.id.id(), LocationRow { world })
    }
}
