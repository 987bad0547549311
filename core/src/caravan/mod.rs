//! Journeys between settlements: departure and arrival, each one transaction.

mod handling;
mod route_spec;
mod trader;
mod turn;

use alloc::{boxed::Box, vec::Vec};

use farfield_scheduler::{Phase, Span, Tick};
pub use route_spec::RouteSpec;
use serde::{Deserialize, Serialize};
pub(crate) use trader::Trader;
pub use turn::{JourneyAbandoned, TurnedBack};

use crate::{
    Duty, FactId, Goods, Id, Mechanics, Millimetres, Name, Path, Refusal, State, Totals,
    amounts::Amounts,
    codec,
    economy::{self, Hold},
    force::{
        Arrived, Eliminated, GATE, Interruption, Ordered, Placed, RETRY_AFTER, duty,
        errand::{self, Errand},
        fitting::UnitsChanged,
        interruption::HeldErrand,
        kind,
        motion::{self, Rescheduled},
        pause,
        plan::{self, PlanDone, PlanFailed},
        row::{Course, Detail, ForceRow},
        rules::due,
        way::Way,
    },
    mechanic::{Action, Event, Mechanic, OldRecord, Pages, Record, Registrar, Transaction},
    people::Abandoned,
    place::{Places, SettlementRow},
    require,
    route::{RouteRow, time_to_cover},
};

type Outcome = Result<(), Refusal>;

pub(crate) struct Caravans;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Job {
    NextStretch,
    Arrive,
    Trade,
}

#[derive(Clone, Default)]
pub(crate) struct Traffic {
    /// Routes by the settlements at their ends.
    pub(crate) links: Pages<(Id, Id), ()>,
    /// Travelling forces by route, and by destination.
    travellers: Pages<(Id, Id), ()>,
    pub(crate) inbound: Pages<(Id, Id), ()>,
    /// The destination and the cargo of each, and their sums by destination and good.
    cargoes: Pages<Id, (Id, Goods)>,
    coming: Pages<(Id, Id), u128>,
}

impl Traffic {
    fn link(&mut self, id: Id, old: Option<&Link>, new: Option<&Link>) {
        for end in 0..2 {
            self.links.refile(id, old.map(|link| link.ends[end]), new.map(|link| link.ends[end]));
        }
    }

    fn cargo(&mut self, state: &State, id: Id) {
        let new = state.get::<Journey>(id).and_then(|it| Some((it.to, state.get::<Hold>(id)?.goods.clone())));
        for (sign, (to, goods)) in [(-1, self.cargoes.remove(id)), (1, new.clone())]
            .into_iter()
            .filter_map(|(sign, it)| Some((sign, it?)))
        {
            for (good, units) in goods.iter() {
                let sum = self
                    .coming
                    .remove((to, good))
                    .unwrap_or(0)
                    .saturating_add_signed(sign * i128::from(units));
                (sum > 0).then(|| self.coming.insert((to, good), sum));
            }
        }
        new.map(|new| self.cargoes.insert(id, new));
    }

    fn journey(&mut self, state: &State, id: Id, old: Option<&Journey>, new: Option<&Journey>) {
        self.cargo(state, id);
        self.travellers.refile(id, old.map(|journey| journey.route), new.map(|journey| journey.route));
        self.inbound.refile(id, old.map(|journey| journey.to), new.map(|journey| journey.to));
    }
}

impl Mechanic for Caravans {
    const NAME: &'static str = "caravan";
    const BOUNDED: bool = true;
    type Job = Job;
    type Index = Traffic;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<Link>().family::<Journey>().family::<Trader>().settings(&[&GATE, &trader::REST]);
        mechanic.command::<Depart>().fact::<CargoLoaded>().fact::<Departed>().fact::<CargoDeposited>();
        mechanic.fact::<TurnedBack>().fact::<JourneyAbandoned>();
        mechanic.on_revise::<Journey>(|tx, revision, id| {
            if tx.get::<Journey>(id).is_some_and(|it| revision.changes::<RouteSpec>(it.route)) {
                revision.afterwards(move |tx| {
                    tx.get::<Journey>(id).map_or(Ok(()), |it| it.validate(id, tx))?;
                    // Its stretch may have become the last, or have ceased to be.
                    if tx.get::<Journey>(id).is_some() { reschedule(tx, id) } else { Ok(()) }
                });
            }
            Ok(())
        });
        mechanic.on::<Eliminated>(|tx, _, id, _| {
            tx.remove::<Journey>(id);
            tx.remove::<Trader>(id);
            Ok(())
        });
        mechanic.on::<Abandoned>(|tx, _, id, _| {
            tx.cancel::<Caravans>(id, |_| true);
            tx.remove::<Journey>(id);
            Ok(())
        });
        mechanic.hear::<UnitsChanged>(|tx, id, _| trader::wake(tx, id));
        mechanic.hear::<Rescheduled>(|tx, id, _| reschedule(tx, id));
        mechanic.on::<Arrived>(|tx, _, id, _| trader::wake(tx, id));
        mechanic.on::<PlanDone>(|tx, _, id, _| trader::wake(tx, id));
        mechanic.on::<PlanFailed>(|tx, _, id, _| trader::wake(tx, id));
        mechanic.hear(handling::handle);
        mechanic.on::<Ordered>(|tx, _, id, _| trader::wake(tx, id));
        mechanic.on::<Placed>(|tx, _, id, _| trader::wake(tx, id));
        mechanic.watch(|index, _, change| index.link(change.id, change.old, change.new));
        mechanic.watch(|index, state, change| index.journey(state, change.id, change.old, change.new));
        mechanic.watch::<Hold>(|index, state, change| index.cargo(state, change.id));
    }

    fn run(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        match job {
            Job::NextStretch => next_stretch(tx, id),
            Job::Arrive => arrive(tx, id),
            Job::Trade => trader::trade(tx, id),
        }
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: Job) -> Outcome {
        let phase = if job == Job::Trade { Phase::ECONOMY } else { Phase::MOVE };
        tx.schedule_once::<Caravans>(due(id, tx.now() + RETRY_AFTER), phase, id, &job).map(drop)
    }

    fn index(state: &State) -> Traffic {
        let mut index = Traffic::default();
        state.all().for_each(|(id, link)| index.link(id, None, Some(link)));
        state.all().for_each(|(id, journey)| index.journey(state, id, None, Some(journey)));
        index
    }

    fn removing(tx: &mut Transaction<'_>, id: Id, _: &mut Totals) -> Outcome {
        let user = tx
            .index::<Caravans>()
            .and_then(|index| index.links.under(id).chain(index.travellers.under(id)).next());
        tx.not_needed_by(id, user)
    }
}

/// A part of a route that lies in one location, and the time that it takes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stretch {
    #[serde(with = "codec::location")]
    pub(crate) location: Id,
    pub(crate) path: Path,
    pub(crate) duration: Span,
}

/// What makes a route one between two settlements. It may be travelled either way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Link {
    pub(crate) ends: [Id; 2],
    pub(crate) stretches: Vec<Stretch>,
}

impl Link {
    pub(crate) const MAX_STRETCHES: usize = 256;

    /// Its stretches in the order in which a journey to this end meets them.
    fn toward(&self, end: Id) -> impl Iterator<Item = &Stretch> {
        let (count, forward) = (self.stretches.len(), self.ends[1] == end);
        (0..count).map(move |at| &self.stretches[if forward { at } else { count - 1 - at }])
    }

    pub(crate) fn duration(&self) -> Span {
        Span(self.stretches.iter().fold(0, |sum, stretch| sum.saturating_add(stretch.duration.0)))
    }
}

impl Record for Link {
    const FAMILY: &'static str = "caravan.link";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        state.needs::<RouteRow>(id, "is the timetable of", id)?;
        self.ends
            .iter()
            .try_for_each(|&end| state.needs::<SettlementRow>(id, "ends at settlement", end).map(drop))?;
        require!(
            self.ends[0] != self.ends[1],
            "malformed",
            "route {} must join two different settlements",
            state.quoted(id)
        );
        let timed =
            self.stretches.iter().all(|stretch| stretch.duration > Span::ZERO && !stretch.path.is_loop());
        let sound = timed
            && self.duration() <= Span::MAX
            && (1..=Link::MAX_STRETCHES).contains(&self.stretches.len());
        require!(
            sound,
            "malformed",
            "each stretch of route {} must take from 1ms to {}",
            state.quoted(id),
            Span::MAX
        );
        Ok(())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Journey {
    pub(crate) route: Id,
    pub(crate) to: Id,
    /// How many stretches are behind it.
    stretch: u32,
    /// It has been given a speed on the way, and goes at that wherever its route has a line.
    own_pace: bool,
    /// Its `departed` fact.
    cause: FactId,
}

impl Record for Journey {
    const FAMILY: &'static str = "caravan.journey";
    const VERSION: u32 = 2;

    fn upgrade(_: u32, old: &mut OldRecord<'_>) -> Option<Journey> {
        let (route, to, stretch, cause) = old.read()?;
        Some(Journey { route, to, stretch, own_pace: false, cause })
    }

    fn matters(&self) -> bool {
        true
    }

    fn validate(&self, id: Id, state: &State) -> Outcome {
        let link = state.needs::<Link>(id, "travels route", self.route)?;
        let travelling = state.get::<ForceRow>(id).is_some_and(|row| row.on_journey);
        let sound =
            travelling && link.ends.contains(&self.to) && (self.stretch as usize) < link.stretches.len();
        require!(sound, "malformed", "the journey of {} does not fit its route", state.quoted(id));
        Ok(())
    }

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }
}

/// Goods went from a settlement's stock into a force that departs or loads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CargoLoaded {
    /// The goods.
    pub cargo: Goods,
    /// The settlement.
    pub from: Id,
}

impl Event for CargoLoaded {
    const NAME: &'static str = "cargo_loaded";
}

/// A force set out for a settlement.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Departed {
    /// The route.
    pub route: Id,
    /// When it will arrive, unless it is stopped or given a speed on the way.
    pub arrives: Tick,
    /// The settlement.
    pub to: Id,
}

impl Event for Departed {
    const NAME: &'static str = "departed";
}

/// Goods went into a settlement's stock from a force that has ended its journey there, or that unloads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CargoDeposited {
    /// The goods.
    pub cargo: Goods,
    /// The settlement.
    pub to: Id,
}

impl Event for CargoDeposited {
    const NAME: &'static str = "cargo_deposited";
}

/// Sends a force from the settlement that it stands at to the other end of a route.
///
/// A mechanic closes a route to a force by hearing `departed` and refusing with the code `no_access`.
/// A trader then takes its next best route, or waits.
///
/// ```
/// use farfield_core::{Command, Depart};
/// let command: Command = Depart::new("carts", "mill-road").cargo("grain", 30).into();
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Depart {
    id: Name,
    route: Name,
    cargo: Amounts,
}

impl Depart {
    /// A departure with nothing to load.
    pub fn new(force: impl Into<Name>, route: impl Into<Name>) -> Depart {
        Depart { id: force.into(), route: route.into(), cargo: Amounts::default() }
    }

    /// Loads this from the settlement's stock.
    #[must_use]
    pub fn cargo(mut self, good: impl Into<Name>, units: u64) -> Depart {
        self.cargo.add(good.into(), units);
        self
    }
}

/// How far a force is from a settlement, if it is near enough to count as there.
fn distance_if_at(state: &State, row: &ForceRow, settlement: Id) -> Option<u128> {
    let place = state.get::<SettlementRow>(settlement).filter(|place| place.location == row.location)?;
    let distance = place.at.ground_distance_squared(row.position(state, state.now()));
    (distance <= Millimetres(state.setting(&GATE)).squared()).then_some(distance)
}

/// The nearest settlement that a force counts as being at.
fn settlement_at(state: &State, row: &ForceRow) -> Option<Id> {
    let (at, gate) = (row.position(state, state.now()), Millimetres(state.setting(&GATE)));
    let near = Places::settlements_near(state, row.location, at, gate);
    near.filter_map(|settlement| Some((distance_if_at(state, row, settlement)?, settlement)))
        .min()
        .map(|it| it.1)
}

impl Action for Depart {
    const NAME: &'static str = "depart";

    fn subject(&self) -> Option<&Name> {
        Some(&self.id)
    }

    fn check(&self, _: &Mechanics) -> Outcome {
        self.route.check().and(self.cargo.check())
    }

    fn apply(&self, tx: &mut Transaction<'_>) -> Outcome {
        let (id, route) = (self.id.id(), self.route.id());
        let (row, link) =
            (duty::free(tx, &self.id)?, tx.find::<Link>("route between settlements", &self.route)?);
        let by = tx.get::<HeldErrand>(id).and_then(|aside| aside.by);
        duty::crewed(tx, &self.id)?;
        require!(by != Some(Interruption::Ride), "aboard", "{} is a passenger", self.id.quoted());
        require!(by != Some(Interruption::Fight), "fighting", "{} is in a fight", self.id.quoted());
        require!(
            by != Some(Interruption::Rout),
            "routed",
            "{} has broken, and not yet rallied",
            self.id.quoted()
        );
        // A kind that has no speed of its own travels by timetables alone.
        let stopped = row.speed.0 == 0 && kind::get(tx, row.kind).is_some_and(|kind| kind.speed.0 > 0);
        require!(!stopped, "stopped", "{} has been given a speed of 0", self.id.quoted());
        let Some((_, end)) =
            (0..2).filter_map(|end| Some((distance_if_at(tx, row, link.ends[end])?, end))).min()
        else {
            return Err(Refusal::new(
                "not_there",
                format_args!("{} is at neither end of route {}", self.id.quoted(), self.route.quoted()),
            ));
        };
        let (from, to, arrives) = (link.ends[end], link.ends[1 - end], tx.now() + link.duration());
        require!(arrives <= Tick::MAX, "past_last_tick", "the journey would end after the last tick");

        let cargo = self.cargo.goods(tx)?;
        if !cargo.is_empty() {
            economy::book(tx, from)?;
        }
        economy::shift(tx, from, id, &cargo, tx.next_fact())?;
        let loaded = tx.record(id, None, &CargoLoaded { cargo, from })?;

        // A listener may have eliminated it.
        duty::free(tx, &self.id)?;
        plan::end(tx, id)?;
        if pause::is_driven(tx, id) {
            pause::release(tx, id)?;
        }
        travel(tx, id, Journey { route, to, stretch: 0, own_pace: false, cause: tx.next_fact() })?;
        tx.record(id, Some(loaded), &Departed { route, arrives, to }).map(drop)
    }
}

/// Puts a force on the stretch that its journey has reached.
fn travel(tx: &mut Transaction<'_>, id: Id, journey: Journey) -> Outcome {
    let link = tx.needs::<Link>(id, "travels route", journey.route)?;
    let (done, last, forward) =
        (journey.stretch as usize, link.stretches.len() - 1, link.ends[1] == journey.to);
    let Stretch { mut location, path, duration } =
        link.stretches[if forward { done } else { last - done }].clone();
    let mut path = if forward { path } else { path.reversed()? };
    // A lone point is no line to travel, so the force waits out the time at the end that it leaves from.
    if last == 0 && path.count() == 1 {
        let start = tx.needs::<SettlementRow>(id, "leaves", link.ends[usize::from(!forward)])?;
        (location, path) = (start.location, Path::new(&[start.at], false)?);
    }
    let mut row = motion::row_of(tx, id)?;
    motion::set_down(tx, id, &mut row, location, path.nodes()[0].point)?;
    let course = Some(course(tx, path, duration, journey.own_pace));
    let errand = Errand { by_road: row.by_road, ..Errand::new(tx, Duty::MoveTo, course, journey.cause) };
    tx.put(id, journey)?;
    errand::assign(tx, id, ForceRow { on_journey: true, ..row }, errand).map(drop)
}

/// A course that takes this long from now, or else goes at the force's own pace if it has a line to go along.
fn course(state: &State, path: Path, time: Span, own_pace: bool) -> Course {
    let detail = (!own_pace || path.length().0 == 0).then(|| Box::new(Detail::Timed(time)));
    Course { detail, ..Course::new(Way::Own(path), 0, state.now()) }
}

/// Gives a journey its one job: the end of the stretch, while the force is on its way there.
fn reschedule(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    tx.cancel::<Caravans>(id, |job| *job != Job::Trade);
    let (row, journey) = (motion::row_of(tx, id)?, tx.needs::<Journey>(id, "has no journey as", id)?.clone());
    let Some((course, _)) = row.plan(id, tx).filter(|_| duty::is_on_its_line(tx, id, &row)) else {
        return Ok(());
    };
    let (ends, own_pace) = (course.ends(tx, row.speed).filter(|_| !row.paused), course.time().is_none());
    let stretches = tx.needs::<Link>(id, "travels route", journey.route)?.stretches.len();
    let job = if journey.stretch as usize + 1 < stretches { Job::NextStretch } else { Job::Arrive };
    if own_pace && !journey.own_pace {
        tx.put(id, Journey { own_pace, ..journey })?;
    }
    ends.map_or(Ok(()), |ends| tx.schedule::<Caravans>(ends, Phase::MOVE, id, &job))
}

fn next_stretch(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let journey = tx.needs::<Journey>(id, "has no journey as", id)?.clone();
    let (cause, stretch) = (journey.cause, journey.stretch + 1);
    if tx.get::<Link>(journey.route).is_none_or(|link| stretch as usize >= link.stretches.len()) {
        return Ok(());
    }
    travel(tx, id, Journey { stretch, ..journey })?;
    let row = motion::row_of(tx, id)?;
    tx.record(id, Some(cause), &Placed { at: row.position(tx, tx.now()), location: row.location }).map(drop)
}

fn arrive(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some(Journey { to, cause: departed, .. }) = tx.get(id).cloned() else { return Ok(()) };
    let &SettlementRow { location, at, .. } = tx.needs(id, "is bound for", to)?;
    if !economy::stock(tx, id).is_empty() {
        economy::book(tx, to)?;
    }
    let mut row = motion::row_of(tx, id)?;
    motion::set_down(tx, id, &mut row, location, at)?;
    let hold = Errand { by_road: row.by_road, ..Errand::new(tx, Duty::Hold, None, tx.next_fact()) };
    errand::begin(tx, id, ForceRow { on_journey: false, ..row }, hold)?;
    tx.remove::<Journey>(id);
    tx.cancel::<Caravans>(id, |job| *job == Job::NextStretch);
    let arrived = tx.record(id, Some(departed), &Arrived { at, label: None })?;
    let cargo = economy::stock(tx, id);
    economy::shift(tx, id, to, &cargo, tx.next_fact())?;
    tx.record(id, Some(arrived), &CargoDeposited { cargo, to }).map(drop)
}

/// When a travelling force will arrive, if it goes on now and nothing stops it.
pub(crate) fn arrives(state: &State, id: Id) -> Option<Tick> {
    let (journey, row) = (state.get::<Journey>(id)?, state.get::<ForceRow>(id)?);
    let (link, Errand { course, clock, .. }) =
        (state.get::<Link>(journey.route)?, HeldErrand::errand_of(state, id, row));
    let own_pace = journey.own_pace || course.as_ref()?.time().is_none();
    let time = |stretch: &Stretch| match stretch.path.length() {
        length if own_pace && length.0 > 0 => time_to_cover(row.speed, length),
        _ => Some(stretch.duration),
    };
    let left = course?.ends(state, row.speed).map(|ends| state.now() + (ends - clock));
    let mut later = link.toward(journey.to).skip(journey.stretch as usize + 1);
    Some(
        left.and_then(|left| later.try_fold(left, |tick, it| Some(tick + time(it)?)))
            .map_or(Tick::MAX, |it| it.min(Tick::MAX)),
    )
}

pub(crate) use trader::wake as wake_trader;
