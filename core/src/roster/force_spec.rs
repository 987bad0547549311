//! The definition of a force.

use alloc::{collections::BTreeMap, string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use super::update::Given;
use crate::{
    Command, Duty, FactId, Heading, Id, Level, Millimetres, Name, Order, Place, Refusal, Speed, Spot, State,
    amounts::Amounts,
    caravan::{self, Trader},
    economy::Hold,
    force::{
        self, fleet, kind, motion,
        order::FirstOrder,
        plan,
        row::{Course, ForceRow, Home, Motion, WhenReached},
        traits::Traits,
        way::Way,
    },
    mechanic::{Definition, Layer, OldRecord, Transaction},
    meter::{self, Bearer},
    people,
    presence::flip,
    require,
    route::RouteRow,
    unit::{self, Makeup, Troops},
};

type Outcome = Result<(), Refusal>;

/// A new force. It needs a place to start: [`at`](ForceSpec::at) or a [`route`](ForceSpec::route).
///
/// ```
/// use farfield_core::ForceSpec;
/// let patrol = ForceSpec::new(7, "patrol", 4).route("harbour-loop").offset_m(150.0);
/// let carts = ForceSpec::new("carts", "caravan", 12).at("mill").capacity(50);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ForceSpec {
    id: Name,
    kind: String,
    strength: u32,
    at: Option<Spot>,
    route: Option<Name>,
    offset: Millimetres,
    location: Option<Name>,
    order: Option<Order>,
    speed: Option<Speed>,
    heading: Heading,
    importance: i32,
    announce: bool,
    eliminate_when_reached: Option<bool>,
    radio: Option<bool>,
    home: Option<Spot>,
    profile: Option<Name>,
    fleet: Option<Name>,
    cargo: Amounts,
    capacity: Option<u64>,
    trader: bool,
    data: Vec<u8>,
    #[serde(default)]
    units: Amounts,
    #[serde(default)]
    abandoned: bool,
    #[serde(default)]
    meters: BTreeMap<Name, Level>,
}

#[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
impl ForceSpec {
    /// A force of a standard kind (`garrison`, `checkpoint`, `patrol`, `caravan`, `convoy`) or a defined one.
    pub fn new(id: impl Into<Name>, kind: &str, strength: u32) -> ForceSpec {
        ForceSpec {
            id: id.into(),
            kind: kind.into(),
            strength,
            at: None,
            route: None,
            offset: Millimetres(0),
            location: None,
            order: None,
            speed: None,
            heading: Heading(0),
            importance: 0,
            announce: false,
            eliminate_when_reached: None,
            radio: None,
            home: None,
            profile: None,
            fleet: None,
            cargo: Amounts::default(),
            capacity: None,
            trader: false,
            data: Vec::new(),
            units: Amounts::default(),
            abandoned: false,
            meters: BTreeMap::new(),
        }
    }

    /// A force of so many units of each type. Its strength is the number of their people.
    pub fn of_units<N: Into<Name>>(
        id: impl Into<Name>,
        kind: &str,
        units: impl IntoIterator<Item = (N, u64)>,
    ) -> ForceSpec {
        units.into_iter().fold(ForceSpec::new(id, kind, 0), |force, (unit, count)| force.units(unit, count))
    }

    /// Adds units of a type. Its strength must then be given as 0, or as the number of their people.
    #[must_use]
    pub fn units(mut self, unit: impl Into<Name>, count: u64) -> ForceSpec {
        self.units.add(unit.into(), count);
        self
    }

    /// Whether its units are vehicles with nobody in them.
    #[must_use]
    pub fn abandoned(self, abandoned: bool) -> ForceSpec {
        ForceSpec { abandoned, ..self }
    }

    /// Adds a meter at this value.
    #[must_use]
    pub fn meters(mut self, meter: impl Into<Name>, value: f64) -> ForceSpec {
        self.meters.insert(meter.into(), Level::new(value));
        self
    }

    /// It starts here.
    #[must_use]
    pub fn at(self, at: impl Into<Spot>) -> ForceSpec {
        ForceSpec { at: Some(at.into()), ..self }
    }

    /// It starts on this route, and follows it unless its kind holds or it has another order.
    #[must_use]
    pub fn route(self, route: impl Into<Name>) -> ForceSpec {
        ForceSpec { route: Some(route.into()), ..self }
    }

    /// How far along its route it starts: wrapped on a loop, and clamped on an open route.
    #[must_use]
    pub fn offset_m(self, metres: f64) -> ForceSpec {
        ForceSpec { offset: Millimetres::from_metres(metres), ..self }
    }

    /// Its location. Without one it is that of its route or settlement, or the default one.
    #[must_use]
    pub fn location(self, location: impl Into<Name>) -> ForceSpec {
        ForceSpec { location: Some(location.into()), ..self }
    }

    /// Its first duty or its plan, in place of its kind's. An order to patrol its own route starts at its offset.
    #[must_use]
    pub fn order(self, order: Order) -> ForceSpec {
        ForceSpec { order: Some(order), ..self }
    }

    /// Its speed in metres a second, in place of its kind's.
    #[must_use]
    pub fn speed(self, metres_per_second: f64) -> ForceSpec {
        ForceSpec { speed: Some(Speed::from_metres_per_second(metres_per_second)), ..self }
    }

    /// Which way it faces while it stands, in degrees clockwise from north.
    #[must_use]
    pub fn heading(self, degrees: f64) -> ForceSpec {
        ForceSpec { heading: Heading::from_degrees(degrees), ..self }
    }

    /// A more important force goes on stage before a nearer one.
    #[must_use]
    pub fn importance(self, importance: i32) -> ForceSpec {
        ForceSpec { importance, ..self }
    }

    /// Whether it records `waypoint_reached` at each point of a route.
    #[must_use]
    pub fn announce(self, announce: bool) -> ForceSpec {
        ForceSpec { announce, ..self }
    }

    /// Whether it is eliminated when an observer reaches it while it is refused. By default only
    /// ambient patrols are: those with no importance, members, cargo, data or polity.
    #[must_use]
    pub fn eliminate_when_reached(self, eliminate: bool) -> ForceSpec {
        ForceSpec { eliminate_when_reached: Some(eliminate), ..self }
    }

    /// Whether it has a radio.
    #[must_use]
    pub fn radio(self, radio: bool) -> ForceSpec {
        ForceSpec { radio: Some(radio), ..self }
    }

    /// Where it returns to and holds. By default it returns to where it starts, and to the route that it starts on.
    #[must_use]
    pub fn home(self, home: impl Into<Spot>) -> ForceSpec {
        ForceSpec { home: Some(home.into()), ..self }
    }

    /// Its presence profile.
    #[must_use]
    pub fn profile(self, profile: impl Into<Name>) -> ForceSpec {
        ForceSpec { profile: Some(profile.into()), ..self }
    }

    /// The fleet that it flips with. The first force to name a fleet founds it.
    #[must_use]
    pub fn fleet(self, fleet: impl Into<Name>) -> ForceSpec {
        ForceSpec { fleet: Some(fleet.into()), ..self }
    }

    /// Adds to what it carries.
    #[must_use]
    pub fn cargo(mut self, good: impl Into<Name>, units: u64) -> ForceSpec {
        self.cargo.add(good.into(), units);
        self
    }

    /// The most units of all goods together that it can carry. By default that is the room in its units, and a force
    /// that has none has no limit.
    #[must_use]
    pub fn capacity(self, units: u64) -> ForceSpec {
        ForceSpec { capacity: Some(units), ..self }
    }

    /// Whether it chooses trades of its own whenever it holds at a settlement.
    #[must_use]
    pub fn trader(self, trader: bool) -> ForceSpec {
        ForceSpec { trader, ..self }
    }

    /// The host's own bytes, up to `max_data_bytes`. They come back in `materialised`.
    #[must_use]
    pub fn data(self, data: impl Into<Vec<u8>>) -> ForceSpec {
        ForceSpec { data: data.into(), ..self }
    }
}

impl ForceSpec {
    /// Its make-up if it has units, and its strength.
    fn makeup(&self, state: &State) -> Result<(Option<Makeup>, u32), Refusal> {
        if self.units.is_empty() {
            return Ok((None, self.strength));
        }
        let troops = Troops::new(state, &unit::counts(state, &self.units)?, !self.abandoned)?;
        let (people, strength) = (troops.people(), self.strength);
        require!(
            [0, people].contains(&strength),
            "malformed",
            "its units have {people} people, and its strength is {strength}"
        );
        let holds = self
            .order
            .as_ref()
            .is_none_or(|order| order.duty == Duty::Hold && order.extras().steps.is_none());
        require!(people > 0 || holds, "abandoned", "it has nobody to carry out its order");
        let (line, abandoned) = (troops.commonest(), people == 0);
        let mut makeup = Makeup { parts: troops.parts, speed: self.speed, room: Some(0), line, abandoned };
        let more =
            self.capacity.zip(makeup.capacity(state)).map(|(given, own)| i128::from(given) - i128::from(own));
        makeup.room = Some(more.unwrap_or(0).clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        Ok((Some(makeup), people))
    }

    /// The location, and its motion before any order.
    fn start(&self, tx: &mut Transaction<'_>, kind_patrols: bool) -> Result<(Id, Motion), Refusal> {
        let asked = self.location.as_ref().map(|location| tx.remember(location)).transpose()?;
        let Some(name) = &self.route else {
            let at = self.at.as_ref().ok_or_else(|| Refusal::malformed("it needs a position or a route"))?;
            return at
                .resolve(tx, asked)
                .map(|(location, at)| (location, Motion::Still { at, heading: self.heading }));
        };
        let undefined = || {
            Refusal::unknown(
                name.id(),
                format_args!("it follows route {}, which is not defined", name.quoted()),
            )
        };
        let RouteRow { location, path } = tx.get(name.id()).ok_or_else(undefined)?;
        require!(
            asked.is_none_or(|asked| asked == *location),
            "other_location",
            "route {} is in another location",
            name.quoted()
        );
        let offset = path.fold(self.offset.0.into());
        Ok(match self.order.as_ref().map_or(kind_patrols, |order| order.route == self.route) {
            true => (*location, Motion::Moving(Course::new(Way::Route(name.id()), offset, tx.now()))),
            false => (*location, Motion::Still { at: path.at(Millimetres(offset)), heading: self.heading }),
        })
    }

    /// Has a force of a world that has yet to be played start as its route and its kind now say, if that is news.
    fn start_again(&self, tx: &mut Transaction<'_>, old: ForceRow) -> Result<bool, Refusal> {
        let (id, patrols) = (self.id.id(), kind::get(tx, old.kind).is_some_and(|kind| kind.patrols));
        let new = ForceRow { motion: self.start(tx, patrols && old.strength > 0)?.1, ..old.clone() };
        let (at, in_a_tick) = (new.position(tx, tx.now()), u64::from(old.speed.0) / 1000 + 100);
        let is_there = at.ground_distance(old.position(tx, tx.now())).0 <= in_a_tick;
        if is_there && (self.order.is_some() || new.moves() == old.moves()) {
            return Ok(false);
        }
        tx.issue_for(None, Command::order(&self.id, Order::hold()))?;
        tx.issue_for(None, Place::new(&self.id, at))?;
        if self.home.is_none() {
            tx.remove::<Home>(id);
        }
        let duty = if new.moves() { Duty::PatrolRoute } else { Duty::Hold };
        let row = ForceRow { motion: new.motion, duty, has_home: false, ..motion::row_of(tx, id)? };
        motion::start(tx, id, row)?;
        match self.order.clone().filter(|_| duty == Duty::Hold) {
            Some(order) => tx.issue_for(None, Command::order(&self.id, order)).map(|()| true),
            None => force::duty::record_order(tx, id, None).map(|_| true),
        }
    }
}

impl Definition for ForceSpec {
    const KIND: &'static str = "force";
    const STAGE: u8 = 70;
    const VERSION: u32 = 2;

    fn upgrade(_: u32, old: &mut OldRecord<'_>) -> Option<ForceSpec> {
        let (id, kind, strength, at, route, offset, location) = old.read()?;
        let order = old.read::<Option<FirstOrder>>()?.map(Order::upgraded);
        let (speed, heading, importance, announce, eliminate_when_reached, radio, home) = old.read()?;
        let (profile, fleet, cargo, capacity, trader, data) = old.read()?;
        Some(ForceSpec {
            id,
            kind,
            strength,
            at,
            route,
            offset,
            location,
            order,
            speed,
            heading,
            importance,
            announce,
            eliminate_when_reached,
            radio,
            home,
            profile,
            fleet,
            cargo,
            capacity,
            trader,
            data,
            ..ForceSpec::new(0, "", 0)
        })
    }

    fn name(&self) -> &Name {
        &self.id
    }

    fn check(&self) -> Outcome {
        match self.units.is_empty() {
            true => require!(self.strength > 0, "malformed", "its strength must be at least 1"),
            false => require!(
                self.units.iter().any(|(_, count)| count > 0),
                "malformed",
                "it must have at least 1 unit"
            ),
        }
        require!(
            !(self.abandoned && self.units.is_empty()),
            "malformed",
            "only a force of vehicles can be abandoned"
        );
        self.units.check().and(meter::check_levels(&self.meters))?;
        require!(
            self.at.is_some() != self.route.is_some(),
            "malformed",
            "it takes either a position or a route"
        );
        require!(self.kind.len() <= Name::MAX_BYTES, "malformed", "the name of its kind is too long");
        [&self.route, &self.location, &self.profile, &self.fleet]
            .into_iter()
            .flatten()
            .try_for_each(Name::check)?;
        self.at.iter().chain(&self.home).try_for_each(Spot::check)?;
        self.order.iter().try_for_each(Order::check)?;
        self.speed.into_iter().try_for_each(Speed::check)?;
        self.offset.check("its offset").and(self.heading.check()).and(self.cargo.check())
    }

    fn amend(&self, tx: &mut Transaction<'_>) -> Result<bool, Refusal> {
        let Ok(row) = force::duty::live(tx, &self.id).cloned() else { return Ok(false) };
        let is_unplayed = tx.now().0 <= 1 && row.cause == FactId::new(Layer::World, 1) && !row.paused;
        let has_moved = is_unplayed && self.route.is_some() && self.start_again(tx, row)?;
        Ok(has_moved
            | (!self.meters.is_empty() && meter::supplement(tx, Bearer::Record(self.id.id()), &self.meters)?))
    }

    fn publish(&self, tx: &mut Transaction<'_>, defined: FactId) -> Outcome {
        let (id, (kind, &kind::KindRow { speed, patrols, eliminate_when_reached, radio, .. })) =
            (self.id.id(), kind::find(tx, &self.kind)?);
        force::enter_ledger(tx)?;
        let (makeup, strength) = self.makeup(tx)?;
        let (location, motion) = self.start(tx, patrols && strength > 0)?;
        let mut row = ForceRow {
            kind,
            location,
            duty: if matches!(motion, Motion::Moving(_)) { Duty::PatrolRoute } else { Duty::Hold },
            motion,
            strength,
            casualties: 0,
            speed: self.speed.unwrap_or(speed),
            importance: self.importance,
            announce: self.announce,
            eliminate_when_reached: self
                .eliminate_when_reached
                .map_or(eliminate_when_reached.at_importance(self.importance), WhenReached::told),
            traits: Traits::default()
                .with(Traits::RADIO, self.radio.unwrap_or(radio))
                .with(Traits::OWN_SPEED, self.speed.is_some()),
            by_road: false,
            on_journey: false,
            paused: false,
            has_home: false,
            cause: defined,
        };
        let is_usual =
            |told| WhenReached::told(told) == eliminate_when_reached.at_importance(self.importance);
        let given = Given {
            radio: self.radio == Some(radio),
            eliminate_when_reached: self.eliminate_when_reached.is_some_and(is_usual),
        };
        if given != Given::default() {
            tx.put(id, given)?;
        }
        let capacity = self.capacity.filter(|_| makeup.is_none());
        if let Some(makeup) = makeup {
            row = row.fitted(tx, &makeup);
            makeup.store(tx, id)?;
        }
        let order = self
            .order
            .as_ref()
            .filter(|order| row.duty == Duty::Hold && order.duty != Duty::Hold)
            .map(|order| (order, row.clone()));
        motion::start(tx, id, row)?;
        if let Some(home) = &self.home {
            tx.put(id, Home { at: home.resolve(tx, Some(location))?.1, patrol: None })?;
        }
        order.map_or(Ok(()), |(order, row)| order.start(tx, id, row, defined).map(drop))?;
        match &self.order {
            Some(order) if order.extras().steps.is_some() => plan::install(tx, id, order, false, defined)?,
            Some(order) => plan::set_label(tx, id, order.extras().label.clone())?,
            None => {}
        }

        if capacity.is_some() || !self.cargo.is_empty() {
            let goods = self.cargo.goods(tx)?;
            tx.put(id, Hold { goods, capacity, cause: defined })?;
        }
        if self.trader {
            tx.put(id, Trader::default())?;
            caravan::wake_trader(tx, id)?;
        }
        if !self.data.is_empty() {
            meter::set_data(tx, Bearer::Record(id), &self.data)?;
        }
        if !self.meters.is_empty() {
            meter::install(tx, Bearer::Record(id), &self.meters)?;
        }
        if let Some(fleet) = &self.fleet {
            let fleet = tx.remember(fleet)?;
            fleet::join(tx, id, Some(fleet))?;
        }
        self.profile.as_ref().map_or(Ok(()), |profile| flip::assign_profile(tx, id, Some(profile), true))
    }

    fn published(tx: &mut Transaction<'_>, id: Id) -> Outcome {
        fleet::of(tx, id).map_or(Ok(()), |fleet| fleet::think(tx, fleet))?;
        // Its members may have raised its strength.
        if Makeup::of(tx, id).is_some() && tx.force(id).is_some_and(|force| force.untyped() > 0) {
            people::refit(tx, id, false, None)?;
        }
        plan::begin_steps(tx, id)
    }
}
