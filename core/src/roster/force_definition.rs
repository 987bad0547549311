//! Checking the definition of a force, and bringing the force into the world.

use super::{ForceSpec, update::Given};
use crate::{
    Command, Duty, FactId, Id, Millimetres, Name, Order, Place, Refusal, Speed, Spot, State,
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
