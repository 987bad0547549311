//! The stored forms of plans: the steps, which forces share, and how far each force has got.

use alloc::{boxed::Box, string::String, sync::Arc, vec::Vec};

use farfield_scheduler::Tick;
use serde::{Deserialize, Serialize};

use super::{Step, chase::Aim, follow::Trail, laps::Laps, order::check_label, step::Task};
use crate::{
    FactId, Id, Order, Speed, State,
    force::{duty::live, row::Motion},
    kernel::shared::Shared,
    mechanic::{Outcome, Record, Role, Transaction},
    require,
    route::RouteRow,
};

/// A list of steps, filed under its hash for as long as any force has it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PlanRow {
    pub(super) users: u32,
    pub(super) steps: Arc<[Step]>,
}

impl Shared for PlanRow {
    type Value = [Step];

    fn value(&self) -> &[Step] {
        &self.steps
    }

    fn users(&mut self) -> &mut u32 {
        &mut self.users
    }
}

impl PlanRow {
    pub(super) fn new(steps: Vec<Step>) -> PlanRow {
        PlanRow { users: 1, steps: steps.into() }
    }

    /// A watcher may ask for the steps of a row that has just been replaced.
    #[inline]
    pub(super) fn steps(state: &State, id: Id) -> &[Step] {
        state.get::<PlanRow>(id).or_else(|| state.before(id)).map_or(&[], |plan| &plan.steps)
    }
}

impl Record for PlanRow {
    const FAMILY: &'static str = "ff_plan.steps";
    const ROLE: Role = Role::Apart;

    fn validate(&self, id: Id, state: &State) -> Outcome {
        let is_fixed =
            |step: &Step| !matches!(&step.task, Task::To(it) | Task::Search(it) if it.is_settlement());
        let sound = (1..=Step::MAX).contains(&self.steps.len()) && self.steps.iter().all(is_fixed);
        require!(sound, "malformed", "a plan has no steps, too many, or one that leads nowhere");
        let mut routes = self.steps.iter().filter_map(Step::route_id);
        routes.try_for_each(|route| state.needs::<RouteRow>(id, "takes route", route).map(drop))?;
        self.steps.iter().try_for_each(Step::check)
    }
}

/// How the present step stands. Only an interruption leaves it in any state but the third.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Standing {
    /// It is the first of an order, and the host is told when it begins.
    Ordered,
    Waiting,
    Running,
    Done,
    OutOfTime,
}

/// What a step keeps between two changes of course.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tracking {
    Laps(Laps),
    Trail(Trail),
    Aim(Aim),
}

/// Where a force is in its plan. While its row is a [`Timetable`](super::Timetable), this is where that began.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(super) plan: Id,
    pub(super) label: Option<Arc<str>>,
    /// How many times it goes through its steps, this one included, unless that is for ever.
    pub(super) times_left: Option<u32>,
    /// The same for the whole order.
    pub(super) times: Option<u32>,
    pub(super) lap_began: Tick,
    pub(super) step: u32,
    /// How many steps that were done have made room for appended ones.
    pub(super) dropped: u32,
    /// The hash of the steps that it was ordered with, once others have been appended.
    pub(super) ordered: Option<Id>,
    pub(super) standing: Standing,
    /// The force's speed, while its row has that of the step.
    pub(super) own_speed: Option<Speed>,
    /// The force that it is following or chasing.
    pub(super) target: Option<Id>,
    pub(super) tracking: Option<Box<Tracking>>,
    /// The fact that began the plan.
    pub(super) cause: FactId,
}

impl Progress {
    pub(super) fn step<'a>(&self, state: &'a State) -> Option<&'a Step> {
        PlanRow::steps(state, self.plan).get(self.step as usize)
    }

    /// The present step as the host counts.
    pub(super) fn index(&self) -> u32 {
        self.dropped.saturating_add(self.step)
    }

    pub(super) fn label(&self) -> Option<String> {
        self.label.as_deref().map(String::from)
    }

    pub(super) fn change(tx: &mut Transaction<'_>, id: Id, change: impl FnOnce(&mut Progress)) {
        tx.edit(id).map(change);
    }

    pub(super) fn track(tx: &mut Transaction<'_>, id: Id, tracking: Tracking) {
        Progress::change(tx, id, |progress| progress.tracking = Some(Box::new(tracking)));
    }
}

impl Record for Progress {
    const FAMILY: &'static str = "ff_plan.progress";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        let row = live(state, &state.name(id))?;
        let fits = match &row.motion {
            Motion::Repeating(timetable) => timetable.plan == self.plan && self.standing == Standing::Running,
            _ => true,
        };
        let sound = fits
            && self.step(state).is_some()
            && self.times_left != Some(0)
            && self.lap_began <= state.now()
            && !row.on_journey
            && self.tracking.as_deref().is_none_or(|tracking| match tracking {
                Tracking::Laps(laps) => laps.is_sound(),
                Tracking::Trail(trail) => trail.is_sound(state.now()),
                Tracking::Aim(_) => true,
            });
        require!(sound, "malformed", "{} is at no step of its plan", state.quoted(id));
        self.own_speed.map_or(Ok(()), Speed::check).and(check_label(self.label.as_deref()))
    }

    fn cites(&self) -> Option<FactId> {
        Some(self.cause)
    }

    fn matters(&self) -> bool {
        true
    }
}

/// The label of a plain order that is under way, and the orders that are to follow the present one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Orders {
    pub(super) label: Option<Arc<str>>,
    pub(super) appended: Vec<Order>,
}

impl Record for Orders {
    const FAMILY: &'static str = "ff_plan.orders";

    fn validate(&self, id: Id, state: &State) -> Outcome {
        live(state, &state.name(id))?;
        require!(self.appended.len() <= Step::MAX, "malformed", "{} has too many orders", state.quoted(id));
        self.appended.iter().try_for_each(Order::check).and(check_label(self.label.as_deref()))
    }

    fn matters(&self) -> bool {
        true
    }
}

/// How many forces are following or chasing this one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Wanted(pub(super) u32);

impl Record for Wanted {
    const FAMILY: &'static str = "ff_plan.wanted";

    fn matters(&self) -> bool {
        true
    }
}

/// A force whose course has changed in this tick, and who must still look at that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Nudged {
    pub(super) itself: bool,
    pub(super) pursuers: bool,
}

impl Record for Nudged {
    const FAMILY: &'static str = "ff_plan.nudged";
    const ROLE: Role = Role::Apart;
}
