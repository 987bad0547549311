//! Every question about the standard records that a host or a mechanic can ask of a [`State`].

use alloc::{string::String, vec::Vec};
use core::ops::RangeInclusive;

use farfield_scheduler::Tick;

use super::{Cohort, Force, Person, Route, Settlement};
use crate::{
    Address, FactId, Id, Level, Millimetres, Name, Observer, Point, Relation, Stance, State, UnitType, Works,
    caravan::{Caravans, Journey, Link},
    economy::{Economy, content::RecipeRow},
    explanation::Verdict,
    force::{
        Forces, fleet,
        ground::{Area, Hit},
        kind, ride,
        row::ForceRow,
    },
    meter::{self, Bearer},
    people::{self, CohortRow, PersonRow},
    place::{LocationRow, PlaceRow, Places, PolityRow, RelationRow, SettlementRow},
    presence::{class::ClassRow, observer::ObserverRow, records::PresenceRow, verdict::Verdicts},
    route::RouteRow,
    timer,
    unit::UnitRow,
};

fn person(state: &State, (id, row): (Id, &PersonRow)) -> Person {
    Person { id, place: row.place, unit: state.get::<people::Trade>(id).map(|trade| trade.0) }
}

fn cohort((id, row): (Id, &CohortRow)) -> Cohort {
    Cohort { id, place: row.place, count: row.count }
}

impl State {
    /// A force, live or eliminated.
    pub fn force(&self, id: impl Into<Id>) -> Option<Force<'_>> {
        let id = id.into();
        self.get(id).map(|row| Force { state: self, id, row })
    }

    /// Every force, live or eliminated, in order of id.
    pub fn forces(&self) -> impl Iterator<Item = Force<'_>> {
        self.all().map(|(id, row)| Force { state: self, id, row })
    }

    /// Those of [`forces`](State::forces) whose ids are in a range, such as one of
    /// [`Family::shares`](crate::save::Family::shares).
    #[doc(hidden)]
    pub fn forces_among(&self, ids: RangeInclusive<Id>) -> impl Iterator<Item = Force<'_>> {
        let (first, last) = ids.into_inner();
        let rows = self.table::<ForceRow>().into_iter().flat_map(move |table| table.records.iter_from(first));
        rows.take_while(move |(id, _)| *id <= last).map(|(id, row)| Force { state: self, id, row })
    }

    /// The forces that are on stage, in order of id.
    pub fn physical_forces(&self) -> impl Iterator<Item = Force<'_>> {
        // A job that is under way may be ahead of the index.
        let index = self.index::<crate::presence::Presences>().filter(|_| self.scratch.touched.is_empty());
        let listed = index.into_iter().flat_map(|reviewer| reviewer.physical());
        let all = index.is_none().then(|| self.all::<PresenceRow>()).into_iter().flatten();
        listed
            .chain(all.filter(|(_, presence_row)| presence_row.physical).map(|(id, _)| id))
            .filter_map(|id| self.force(id))
    }

    /// The live forces at this address within `radius` of a point, by ground distance, in order of id.
    pub fn forces_near(&self, address: Address, centre: impl Into<Point>, radius: Millimetres) -> Vec<Id> {
        self.forces_near_at(address, centre.into(), radius, self.now())
    }

    /// The same at a tick to which their present courses hold. A lookout is ahead of the cursor.
    #[doc(hidden)]
    pub fn forces_near_at(
        &self,
        address: Address,
        centre: Point,
        radius: Millimetres,
        tick: Tick,
    ) -> Vec<Id> {
        let mut found = Vec::new();
        if let Some(index) =
            self.index::<Forces>().filter(|_| centre.in_range() && self.address(address.location) == address)
        {
            let area = Area { location: address.location, centre, radius: radius.0, from: tick, to: tick };
            index.ground.search(self, area, &mut Default::default(), |hit| match hit {
                Hit::Alone(id) => found.push(id),
                Hit::Route(_, riders) => found.extend(riders.iter().map(|rider| rider.2)),
            });
        }
        if self.count::<ride::Cabin>() > 0 {
            found.extend(found.iter().flat_map(|&id| ride::aboard(self, id)).collect::<Vec<_>>());
        }
        let near = |force: Force<'_>| {
            let is_there = !force.is_eliminated() && force.address() == address;
            is_there && force.position_at(tick).ground_distance_squared(centre) <= radius.squared()
        };
        found.retain(|&id| self.force(id).is_some_and(near));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The live forces of a fleet, in order of id.
    pub fn fleet(&self, id: impl Into<Id>) -> &[Id] {
        fleet::members(self, id.into())
    }

    /// The travelling forces that are bound for a settlement, in order of id. A job does not find one
    /// here that it has itself just sent.
    pub fn bound_for(&self, settlement: impl Into<Id>) -> impl Iterator<Item = Id> {
        let to = settlement.into();
        let listed = self.index::<Caravans>().into_iter().flat_map(move |index| index.inbound.under(to));
        listed.filter(move |&id| self.get::<Journey>(id).is_some_and(|journey| journey.to == to))
    }

    /// Every observer, in order of id.
    pub fn observers(&self) -> impl Iterator<Item = Observer> {
        self.all::<ObserverRow>().map(|(_, row)| Observer {
            name: row.name.clone(),
            location: row.location.clone(),
            at: row.viewpoint.position(self.now()),
            class: row.class.and_then(|class| self.get::<ClassRow>(class)).map(|class| class.name().clone()),
        })
    }

    /// What the clock shows, as the time since midnight.
    pub fn time_of_day(&self) -> crate::Span {
        crate::force::plan::time_of_day(self)
    }

    /// Whether a kind of force has this name.
    pub fn has_kind(&self, name: &str) -> bool {
        kind::get(self, kind::id_of(name)).is_some_and(|kind| kind.name == name)
    }

    /// A record's timers, soonest first, each with when it next goes off. For a parked record that is
    /// when it would if the record woke now.
    pub fn timers(&self, record: impl Into<Id>) -> Vec<(String, Tick)> {
        timer::pending(self, record.into())
    }

    /// Why a force is or is not on stage, if there is such a force. It visits every observer, and for a
    /// force that is waiting, every force that has been on stage.
    pub fn verdict(&self, force: impl Into<Id>) -> Option<Verdict> {
        Verdicts(self).of(force.into())
    }

    /// A settlement.
    pub fn settlement(&self, id: impl Into<Id>) -> Option<Settlement<'_>> {
        let id = id.into();
        self.get(id).map(|row| Settlement { state: self, id, row })
    }

    /// Every settlement, in order of id.
    pub fn settlements(&self) -> impl Iterator<Item = Settlement<'_>> {
        self.all().map(|(id, row)| Settlement { state: self, id, row })
    }

    /// The settlements at this address within `radius` of a point, by ground distance, in order of id.
    pub fn settlements_near(
        &self,
        address: Address,
        centre: impl Into<Point>,
        radius: Millimetres,
    ) -> Vec<Id> {
        let centre = centre.into();
        if !centre.in_range() || self.address(address.location) != address {
            return Vec::new();
        }
        let mut found: Vec<_> = Places::settlements_near(self, address.location, centre, radius).collect();
        found.sort_unstable();
        found
    }

    /// A route.
    pub fn route(&self, id: impl Into<Id>) -> Option<Route> {
        let id = id.into();
        let (RouteRow { location, path }, link) = (self.get::<RouteRow>(id)?.clone(), self.get::<Link>(id));
        let length = link.map_or(path.length().0, |link| {
            link.stretches.iter().map(|stretch| stretch.path.length().0).sum()
        });
        let between = link.map(|link| (link.ends[0], link.ends[1], link.duration()));
        Some(Route { id, location, path, length: Millimetres(length), between })
    }

    /// Every route, in order of id.
    pub fn routes(&self) -> impl Iterator<Item = Route> {
        self.all::<RouteRow>().filter_map(|(id, _)| self.route(id))
    }

    /// The settlements of a polity, in order of id. A job does not find one here that it has itself
    /// just given to the polity.
    pub fn settlements_of(&self, polity: impl Into<Id>) -> impl Iterator<Item = Id> {
        let polity = polity.into();
        let listed = self.index::<Places>().into_iter().flat_map(move |index| index.held.under(polity));
        listed.filter(move |&id| self.get::<SettlementRow>(id).is_some_and(|row| row.polity == Some(polity)))
    }

    /// The address of a location. One that is not defined is in the default world.
    pub fn address(&self, location: impl Into<Id>) -> Address {
        let location = location.into();
        Address { world: self.get::<LocationRow>(location).map_or(Id::WORLD, |row| row.world), location }
    }

    /// Every pair of polities that is not neutral.
    pub fn relations(&self) -> impl Iterator<Item = Relation> {
        self.all::<RelationRow>().map(|(_, row)| row.view())
    }

    /// The polities that have this stance toward one, in order of id. A job does not find one here
    /// that was neutral when the job began.
    pub fn related(&self, polity: impl Into<Id>, stance: Stance) -> Vec<Id> {
        let polity = polity.into();
        let keys = self.index::<Places>().into_iter().flat_map(|index| index.relations.under(polity));
        let rows = keys.filter_map(|key| self.get::<RelationRow>(key)).filter(|row| row.stance == stance);
        let mut others: Vec<_> = rows.map(|row| row.between[usize::from(row.between[0] == polity)]).collect();
        others.sort_unstable();
        others
    }

    /// Whether a polity has this id.
    pub fn is_polity(&self, id: impl Into<Id>) -> bool {
        self.get::<PolityRow>(id.into()).is_some()
    }

    /// The stance between two polities, and the fact that made it so unless they are neutral.
    pub fn stance(&self, a: impl Into<Id>, b: impl Into<Id>) -> (Stance, Option<FactId>) {
        RelationRow::stance(self, a.into(), b.into())
    }

    /// Every polity, in order of id.
    pub fn polities(&self) -> impl Iterator<Item = Id> {
        self.all::<PolityRow>().map(|(id, _)| id)
    }

    /// The location and the position of a place of the map.
    pub fn place(&self, name: impl Into<Id>) -> Option<(Id, Point)> {
        self.get::<PlaceRow>(name.into()).map(|row| (row.location, row.at))
    }

    /// Every place of the map with its location and its position, in order of id.
    pub fn places(&self) -> impl Iterator<Item = (&Name, Id, Point)> {
        self.all::<PlaceRow>().map(|(_, row)| (&row.name, row.location, row.at))
    }

    /// A settlement's works, in order of recipe.
    pub fn works(&self, settlement: impl Into<Id>) -> impl Iterator<Item = Works> {
        let all = self.get::<Economy>(settlement.into()).into_iter().flat_map(|economy| &economy.works);
        all.map(|(&recipe, &count)| {
            let productive = self.get::<RecipeRow>(recipe).is_some_and(|row| !row.outputs.is_empty());
            Works { recipe, count, productive }
        })
    }

    /// Whether a recipe is defined.
    pub fn has_recipe(&self, recipe: impl Into<Id>) -> bool {
        self.get::<RecipeRow>(recipe.into()).is_some()
    }

    /// A person, living or dead.
    pub fn person(&self, id: impl Into<Id>) -> Option<Person> {
        let id = id.into();
        self.get(id).map(|row| person(self, (id, row)))
    }

    /// Every person, living or dead, in order of id.
    pub fn persons(&self) -> impl Iterator<Item = Person> {
        self.all().map(|it| person(self, it))
    }

    /// The persons in a settlement or a force, in order of id.
    pub fn persons_in(&self, place: impl Into<Id>) -> impl Iterator<Item = Id> {
        people::persons_in(self, place.into())
    }

    /// Every cohort, in order of id.
    pub fn cohorts(&self) -> impl Iterator<Item = Cohort> {
        self.all().map(cohort)
    }

    /// The cohorts in a settlement or a force, in order of id.
    pub fn cohorts_in(&self, place: impl Into<Id>) -> impl Iterator<Item = Cohort> {
        people::cohorts_in(self, place.into()).map(cohort)
    }

    /// A cohort.
    pub fn cohort(&self, id: impl Into<Id>) -> Option<Cohort> {
        let id = id.into();
        self.get::<CohortRow>(id).map(|row| cohort((id, row)))
    }

    /// How many heads of a settlement or a force are neither persons nor in a cohort.
    pub fn unnamed_in(&self, place: impl Into<Id>) -> u32 {
        people::unnamed_in(self, place.into())
    }

    /// A type of unit.
    pub fn unit(&self, id: impl Into<Id>) -> Option<UnitType<'_>> {
        UnitRow::of(self, id.into())
    }

    /// Every type of unit, in order of id.
    pub fn unit_types(&self) -> impl Iterator<Item = UnitType<'_>> {
        self.all().map(|(_, UnitRow(spec))| UnitType(spec))
    }

    /// The meters of any record as of now, in order of id.
    pub fn meters(&self, record: impl Into<Id>) -> Vec<(Id, Level)> {
        meter::read(self, Bearer::Record(record.into()))
    }

    /// One of them.
    #[allow(clippy::disallowed_types, reason = "the edge of the API gives numbers")]
    pub fn meter(&self, record: impl Into<Id>, meter: impl Into<Id>) -> Option<f64> {
        let meter = meter.into();
        self.meters(record).into_iter().find(|&(id, _)| id == meter).map(|(_, level)| level.get())
    }

    /// The host's own bytes on any record.
    pub fn data(&self, record: impl Into<Id>) -> &[u8] {
        meter::data(self, Bearer::Record(record.into()))
    }

    /// The meters of a zone.
    pub fn zone_meters(&self, zone: impl Into<Id>) -> Vec<(Id, Level)> {
        meter::read(self, Bearer::Zone(zone.into()))
    }

    /// The host's own bytes on a zone.
    pub fn zone_data(&self, zone: impl Into<Id>) -> &[u8] {
        meter::data(self, Bearer::Zone(zone.into()))
    }
}
