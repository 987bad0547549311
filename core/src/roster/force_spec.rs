//! What a new force may be given. Each row of the table is a stored field, the builder's method for it, and the key that
//! scenarios, JSON, CSV, the schema and `inspect` know it by. Rows are in the order that they are stored, so a new one goes last.

#![allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]

use alloc::{collections::BTreeMap, string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use super::fields::{Field, Setter, fields};
use crate::{Heading, Level, Millimetres, Name, Order, Speed, Spot, Value, amounts::Amounts};

fields! {
    /// It starts here.
    at: Option<Spot>,
    fn at(at: impl Into<Spot>) |it| *it = Some(at.into());

    /// It starts on this route, and follows it unless its kind holds or it has another order.
    route: Option<Name>,
    fn route(route: impl Into<Name>) |it| *it = Some(route.into());

    /// How far along its route it starts: wrapped on a loop, and clamped on an open route.
    offset: Millimetres,
    fn offset_m(metres: f64) |it| *it = Millimetres::from_metres(metres);

    /// Its location. Without one it is that of its route or settlement, or the default one.
    location: Option<Name>,
    fn location(location: impl Into<Name>) |it| *it = Some(location.into()),
    key Location, "The location; by default that of its route or settlement", |force| force.address().location;

    /// Its first duty or its plan, in place of its kind's. An order to patrol its own route starts at its offset.
    order: Option<Order>,
    fn order(order: Order) |it| *it = Some(order);

    /// Its speed in metres a second, in place of its kind's.
    speed: Option<Speed>,
    fn speed(metres_per_second: f64) |it| *it = Some(Speed::from_metres_per_second(metres_per_second)),
    key Speed, "Metres a second", |force| force.speed();

    /// Which way it faces while it stands, in degrees clockwise from north.
    heading: Heading,
    fn heading(degrees: f64) |it| *it = Heading::from_degrees(degrees),
    key Degrees, "Degrees clockwise from north", |force| force.heading();

    /// A more important force goes on stage before a nearer one.
    importance: i32,
    fn importance(importance: i32) |it| *it = importance,
    key Whole, "Higher becomes physical first", |force| force.importance();

    /// Whether it records `waypoint_reached` at each point of a route.
    announce: bool,
    fn announce(announce: bool) |it| *it = announce,
    key Flag, "Record waypoint_reached at each point";

    /// Whether it is eliminated when an observer reaches it while it is refused. By default only
    /// ambient patrols are: those with no importance, members, cargo, data or polity.
    eliminate_when_reached: Option<bool>,
    fn eliminate_when_reached(eliminate: bool) |it| *it = Some(eliminate),
    key Flag, "Eliminated if an observer reaches it while it is refused";

    /// Whether it has a radio.
    radio: Option<bool>,
    fn radio(radio: bool) |it| *it = Some(radio),
    key Flag, "Whether it has a radio";

    /// Where it returns to and holds. By default it returns to where it starts, and to the route that it starts on.
    home: Option<Spot>,
    fn home(home: impl Into<Spot>) |it| *it = Some(home.into()),
    key Position, "Where return leads; by default where it starts";

    /// Its presence profile.
    profile: Option<Name>,
    fn profile(profile: impl Into<Name>) |it| *it = Some(profile.into()),
    key Profile, "Its presence profile", |force| force.profile();

    /// The fleet that it flips with. The first force to name a fleet founds it.
    fleet: Option<Name>,
    fn fleet(fleet: impl Into<Name>) |it| *it = Some(fleet.into()),
    key Fleet, "The fleet that it flips with", |force| force.fleet();

    /// Adds to what it carries.
    cargo: Amounts,
    fn cargo(good: impl Into<Name>, units: u64) |it| it.add(good.into(), units),
    key Amounts, "What it carries", |force| force.cargo();

    /// The most units of all goods together that it can carry. By default that is the room in its units, and a force
    /// that has none has no limit.
    capacity: Option<u64>,
    fn capacity(units: u64) |it| *it = Some(units),
    key Units, "The most units that it can carry", |force| force.capacity();

    /// Whether it chooses trades of its own whenever it holds at a settlement.
    trader: bool,
    fn trader(trader: bool) |it| *it = trader,
    key Flag, "It chooses its own trades";

    /// The host's own bytes, up to `max_data_bytes`. They come back in `materialised`.
    data: Vec<u8>,
    fn data(data: impl Into<Vec<u8>>) |it| *it = data.into(),
    key Text, "Text for the host, returned when it materialises", |force| force.data();

    /// Adds units of a type. Its strength must then be given as 0, or as the number of their people.
    units: Amounts,
    fn units(unit: impl Into<Name>, count: u64) |it| it.add(unit.into(), count),
    key Makeup, "How many of each type of unit, in place of a strength", |force| force.units();

    /// Whether its units are vehicles with nobody in them.
    abandoned: bool,
    fn abandoned(abandoned: bool) |it| *it = abandoned,
    key Flag, "Its units are vehicles with nobody in them", |force| force.is_abandoned();

    /// Adds a meter at this value.
    meters: BTreeMap<Name, Level>,
    fn meters(meter: impl Into<Name>, value: f64) |it| it.insert(meter.into(), Level::new(value)),
    key Levels, "Its meters, each with its value", |force| BTreeMap::from_iter(force.meters());
}

impl ForceSpec {
    /// A force of so many units of each type. Its strength is the number of their people.
    pub fn of_units<N: Into<Name>>(
        id: impl Into<Name>,
        kind: &str,
        units: impl IntoIterator<Item = (N, u64)>,
    ) -> ForceSpec {
        units.into_iter().fold(ForceSpec::new(id, kind, 0), |force, (unit, count)| force.units(unit, count))
    }
}
