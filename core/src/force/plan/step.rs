//! The steps that a plan is made of.

use alloc::{boxed::Box, format, string::String, vec::Vec};
use core::fmt;

use farfield_scheduler::Span;
use serde::{Deserialize, Serialize};

use super::clock::{CLOCK_STARTS, DAY};
use crate::{
    Duty, Id, Millimetres, Name, Refusal, Speed, Spot, State,
    amounts::Amounts,
    force::{duty::live, order::route_in},
    mechanic::Outcome,
    require,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Task {
    To(Spot),
    Wait(Span),
    /// The time since midnight.
    WaitUntil(Span),
    Route(Name),
    Search(Spot),
    Follow(Name),
    Chase(Name),
    /// With no amounts, all that there is.
    Load(Option<Amounts>),
    Unload(Option<Amounts>),
    Return,
    Board(Name),
    Dismount,
}

/// What only some steps are given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub(crate) by_road: bool,
    pub(crate) speed: Option<Speed>,
    pub(crate) laps: Option<u32>,
    pub(crate) time: Option<Span>,
    pub(crate) gap: Option<Millimetres>,
    pub(crate) within: Option<Millimetres>,
}

/// One step of a plan, for [`Order::steps`](crate::Order::steps). It begins on the tick on which the one before it ends.
///
/// ```
/// use farfield_core::{Order, Span, Step};
/// let day = [Step::wait_until(6, 0), Step::to([840.0, 0.0]), Step::wait(Span::from_hours(12)), Step::return_home()];
/// let baker = Order::steps(day).repeat().label("baking");
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub(crate) task: Task,
    terms: Option<Box<Terms>>,
}

#[allow(clippy::disallowed_types, reason = "the edge of the API takes metres")]
impl Step {
    /// The most steps that a force can have ahead of it, in its plan and in those that are appended.
    pub const MAX: usize = 256;

    fn new(task: Task) -> Step {
        Step { task, terms: None }
    }

    fn with(mut self, change: impl FnOnce(&mut Terms)) -> Step {
        change(self.terms.get_or_insert_default());
        self
    }

    /// Go there.
    pub fn to(place: impl Into<Spot>) -> Step {
        Step::new(Task::To(place.into()))
    }

    /// Stand for so long.
    pub fn wait(time: Span) -> Step {
        Step::new(Task::Wait(time))
    }

    /// Stand until the clock next shows this time. It ends at once if that minute begins on this tick.
    pub fn wait_until(hour: u8, minute: u8) -> Step {
        let minutes = u64::from(hour) * 60 + if minute < 60 { minute.into() } else { 24 * 60 };
        Step::new(Task::WaitUntil(Span::from_mins(minutes)))
    }

    /// Go straight to a route's first point, and follow it: to an open end, or round a loop for ever.
    pub fn route(route: impl Into<Name>) -> Step {
        Step::new(Task::Route(route.into()))
    }

    /// Go there, and walk about for `search_time`.
    pub fn search(place: impl Into<Spot>) -> Step {
        Step::new(Task::Search(place.into()))
    }

    /// Take the way that another force takes, 30 m behind it, for ever.
    pub fn follow(leader: impl Into<Name>) -> Step {
        Step::new(Task::Follow(leader.into()))
    }

    /// Head for where another force can be met, until it is within 50 m.
    pub fn chase(quarry: impl Into<Name>) -> Step {
        Step::new(Task::Chase(quarry.into()))
    }

    /// Take up to so much of each good from the nearest settlement within `gate_m`.
    pub fn load<N: Into<Name>>(goods: impl IntoIterator<Item = (N, u64)>) -> Step {
        Step::new(Task::Load(Some(amounts(goods))))
    }

    /// Take all that the settlement has, or as much as fits.
    pub fn load_all() -> Step {
        Step::new(Task::Load(None))
    }

    /// Leave up to so much of each good at the nearest settlement within `gate_m`.
    pub fn unload<N: Into<Name>>(goods: impl IntoIterator<Item = (N, u64)>) -> Step {
        Step::new(Task::Unload(Some(amounts(goods))))
    }

    /// Leave all that it carries, or as much as the settlement has room for.
    pub fn unload_all() -> Step {
        Step::new(Task::Unload(None))
    }

    /// Go to within `gate_m` of another force, and board it. The next step waits until it is set down.
    pub fn board(carrier: impl Into<Name>) -> Step {
        Step::new(Task::Board(carrier.into()))
    }

    /// Set down all its passengers.
    pub fn dismount() -> Step {
        Step::new(Task::Dismount)
    }

    /// Go home.
    pub fn return_home() -> Step {
        Step::new(Task::Return)
    }

    /// Goes, or returns, by the shortest road.
    #[must_use]
    pub fn by_road(self) -> Step {
        self.with(|terms| terms.by_road = true)
    }

    /// Goes, or returns, at so many metres a second in place of its own speed.
    #[must_use]
    pub fn speed(self, metres_per_second: f64) -> Step {
        self.with(|terms| terms.speed = Some(Speed::from_metres_per_second(metres_per_second)))
    }

    /// Ends a route that is a loop after so many laps.
    #[must_use]
    pub fn laps(self, laps: u32) -> Step {
        self.with(|terms| terms.laps = Some(laps))
    }

    /// Ends a route or a following after so long, or a search so long after it has come there. A chase or a boarding
    /// then fails.
    #[must_use]
    pub fn lasting(self, time: Span) -> Step {
        self.with(|terms| terms.time = Some(time))
    }

    /// Follows so many metres behind.
    #[must_use]
    pub fn gap_m(self, metres: f64) -> Step {
        self.with(|terms| terms.gap = Some(Millimetres::from_metres(metres)))
    }

    /// Ends a chase so many metres from its quarry.
    #[must_use]
    pub fn within_m(self, metres: f64) -> Step {
        self.with(|terms| terms.within = Some(Millimetres::from_metres(metres)))
    }
}

fn amounts<N: Into<Name>>(goods: impl IntoIterator<Item = (N, u64)>) -> Amounts {
    let mut amounts = Amounts::default();
    goods.into_iter().for_each(|(good, units)| amounts.add(good.into(), units));
    amounts
}

/// Puts a step's place in its plan before a refusal's message.
pub(super) fn at_step(index: usize) -> impl Fn(Refusal) -> Refusal {
    move |refusal| refusal.within(format_args!("steps[{index}]"))
}

impl Step {
    #[inline]
    pub(crate) fn terms(&self) -> &Terms {
        static NONE: Terms =
            Terms { by_road: false, speed: None, laps: None, time: None, gap: None, within: None };
        self.terms.as_deref().unwrap_or(&NONE)
    }

    pub(super) fn gap(&self) -> u64 {
        self.terms().gap.map_or(30_000, |gap| gap.0)
    }

    /// How near it must come to its target.
    pub(super) fn reach(&self, state: &State) -> u64 {
        if matches!(self.task, Task::Board(_)) { state.setting(&crate::force::GATE) } else { self.within() }
    }

    fn within(&self) -> u64 {
        self.terms().within.map_or(50_000, |within| within.0)
    }

    pub(crate) fn travels(&self) -> bool {
        matches!(self.task, Task::To(_) | Task::Return)
    }

    pub(super) fn handles(&self) -> bool {
        matches!(self.task, Task::Load(_) | Task::Unload(_))
    }

    /// The force that it follows, chases or boards.
    pub(super) fn target(&self) -> Option<&Name> {
        match &self.task {
            Task::Follow(target) | Task::Chase(target) | Task::Board(target) => Some(target),
            _ => None,
        }
    }

    pub(crate) fn route_id(&self) -> Option<Id> {
        match &self.task {
            Task::Route(route) => Some(route.id()),
            _ => None,
        }
    }

    /// The duty that a force shows while this step moves it.
    pub(super) fn duty(&self) -> Duty {
        match self.task {
            Task::To(_) | Task::Follow(_) | Task::Chase(_) | Task::Board(_) => Duty::MoveTo,
            Task::Route(_) => Duty::PatrolRoute,
            Task::Search(_) => Duty::Search,
            Task::Return => Duty::Return,
            Task::Wait(_) | Task::WaitUntil(_) | Task::Load(_) | Task::Unload(_) | Task::Dismount => {
                Duty::Hold
            }
        }
    }

    /// Refuses what no world could accept.
    pub fn check(&self) -> Outcome {
        let (terms, is_route) = (self.terms(), self.route_id().is_some());
        let is_timed = is_route || self.target().is_some() || matches!(self.task, Task::Search(_));
        for (key, is_given, fits, takers) in [
            ("by_road", terms.by_road, self.travels(), "to and return"),
            ("speed", terms.speed.is_some(), self.travels(), "to and return"),
            ("laps", terms.laps.is_some(), is_route, "route"),
            ("for", terms.time.is_some(), is_timed, "route, search, follow, chase and board"),
            ("gap_m", terms.gap.is_some(), matches!(self.task, Task::Follow(_)), "follow"),
            ("within_m", terms.within.is_some(), matches!(self.task, Task::Chase(_)), "chase"),
        ] {
            require!(fits || !is_given, "malformed", "{key} goes only with {takers}");
        }
        require!(terms.laps.zip(terms.time).is_none(), "malformed", "a route takes laps or for, not both");
        require!(terms.laps != Some(0), "malformed", "laps must be at least 1");
        require!(terms.speed != Some(Speed(0)), "malformed", "at a speed of 0 it would never arrive");
        terms.speed.map_or(Ok(()), Speed::check)?;
        terms.gap.or(terms.within).map_or(Ok(()), |length| length.check("its distance"))?;
        let time = if let Task::Wait(time) = self.task { Some(time) } else { terms.time };
        require!(time <= Some(Span::MAX), "malformed", "it can last at most {}", Span::MAX);
        match &self.task {
            Task::To(place) | Task::Search(place) => place.check(),
            Task::Route(name) | Task::Follow(name) | Task::Chase(name) | Task::Board(name) => name.check(),
            Task::Load(goods) | Task::Unload(goods) => goods.iter().try_for_each(Amounts::check),
            Task::WaitUntil(time) if *time >= DAY => {
                Err(Refusal::malformed("wait_until takes a time of day from 00:00 to 23:59"))
            }
            Task::Wait(_) | Task::WaitUntil(_) | Task::Return | Task::Dismount => Ok(()),
        }
    }

    /// The same with each place looked up, so that a plan does not depend on what becomes of the place.
    pub(super) fn fixed(&self, state: &State, location: Id) -> Result<Step, Refusal> {
        let task = match &self.task {
            Task::To(place) => Task::To(place.fixed(state, location)?),
            Task::Search(place) => Task::Search(place.fixed(state, location)?),
            Task::Route(name) => {
                let fits = route_in(state, name, location)?.is_loop() || self.terms().laps <= Some(1);
                require!(fits, "malformed", "route {} is not a loop, so it has no laps", name.quoted());
                self.task.clone()
            }
            other => other.clone(),
        };
        Ok(Step { task, terms: self.terms.clone() })
    }

    /// Refuses a target that this force can never follow or chase.
    pub(super) fn check_target(&self, state: &State, id: Id) -> Outcome {
        let Some(target) = self.target() else { return Ok(()) };
        require!(target.id() != id, "ring", "a force cannot follow, chase or board itself");
        live(state, target).map(drop)
    }
}

/// In words, as in `go to "mill" by road`.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let goods = |goods: &Option<Amounts>| {
            let each = |goods: &Amounts| {
                goods.iter().map(|(good, units)| format!("{units} {good}")).collect::<Vec<_>>().join(" and ")
            };
            goods.as_ref().map_or(String::from("all"), each)
        };
        match &self.task {
            Task::To(place) => write!(f, "go to {}", place.quoted()),
            Task::Wait(time) => write!(f, "wait {time}"),
            Task::WaitUntil(time) => write!(f, "wait until {}", CLOCK_STARTS.format(time.0)),
            Task::Route(route) => write!(f, "take route {}", route.quoted()),
            Task::Search(place) => write!(f, "search about {}", place.quoted()),
            Task::Follow(leader) => {
                write!(f, "follow {} at {} m", leader.quoted(), Millimetres(self.gap()).metres())
            }
            Task::Chase(quarry) => {
                write!(f, "chase {} to within {} m", quarry.quoted(), Millimetres(self.within()).metres())
            }
            Task::Load(amounts) => write!(f, "load {}", goods(amounts)),
            Task::Unload(amounts) => write!(f, "unload {}", goods(amounts)),
            Task::Return => f.write_str("return home"),
            Task::Board(carrier) => write!(f, "board {}", carrier.quoted()),
            Task::Dismount => f.write_str("dismount"),
        }?;
        let Terms { by_road, speed, laps, time, .. } = self.terms();
        f.write_str(if *by_road { " by road" } else { "" })?;
        speed.iter().try_for_each(|speed| write!(f, " at {} m/s", speed.metres_per_second()))?;
        laps.iter().try_for_each(|&laps| write!(f, " for {laps} lap{}", if laps == 1 { "" } else { "s" }))?;
        time.iter().try_for_each(|time| write!(f, " for {time}"))
    }
}
