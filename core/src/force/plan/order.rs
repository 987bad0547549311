//! Taking an order that has steps or a label, or that is to follow another.

use alloc::{sync::Arc, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{
    Orders, PlanFailed, PlanRow, Progress, Standing, Step,
    run::{self, go_on},
    step::{Task, at_step},
    upkeep::disturb,
};
use crate::{
    Duty, FactId, Id, Name, Order, Refusal, State,
    force::{
        Deferred,
        interruption::HeldErrand,
        motion::row_of,
        order::{carry_out, route_in},
    },
    kernel::shared::Shared,
    mechanic::{Outcome, Transaction},
    require,
};

/// What an order may have besides a duty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extras {
    pub(crate) steps: Option<Vec<Step>>,
    /// With none, for ever.
    pub(crate) times: Option<u32>,
    pub(crate) label: Option<Arc<str>>,
    pub(crate) append: bool,
}

impl Extras {
    pub(crate) const NONE: &Extras = &Extras { steps: None, times: Some(1), label: None, append: false };

    pub(crate) fn check(&self) -> Outcome {
        require!(self.times != Some(0), "malformed", "a plan runs at least once");
        require!(self.steps.is_some() || self.times == Some(1), "malformed", "repeat goes only with steps");
        let count = self.steps.as_ref().map_or(1, Vec::len);
        require!(
            (1..=Step::MAX).contains(&count),
            "malformed",
            "a plan takes 1 to {} steps, not {count}",
            Step::MAX
        );
        self.steps
            .iter()
            .flatten()
            .enumerate()
            .try_for_each(|(at, step)| step.check().map_err(at_step(at)))?;
        check_label(self.label.as_deref())
    }
}

pub(super) fn check_label(label: Option<&str>) -> Outcome {
    require!(
        label.map_or(0, str::len) <= Name::MAX_BYTES,
        "malformed",
        "a label takes at most {} bytes",
        Name::MAX_BYTES
    );
    Ok(())
}

/// An order's steps as a force in this location would keep them.
fn fixed_steps(state: &State, order: &Order, location: Id) -> Result<Vec<Step>, Refusal> {
    let fixed = |(at, step): (usize, &Step)| {
        let step = step.fixed(state, location).map_err(at_step(at))?;
        Ok(if order.by_road && step.travels() { step.by_road() } else { step })
    };
    order.extras().steps.iter().flatten().enumerate().map(fixed).collect()
}

fn check_targets(state: &State, id: Id, steps: &[Step]) -> Outcome {
    steps.iter().enumerate().try_for_each(|(at, step)| step.check_target(state, id).map_err(at_step(at)))
}

/// Whether the force is going through these steps, and whatever has been appended to them.
pub(crate) fn is_same(state: &State, id: Id, order: &Order, location: Id) -> bool {
    let Extras { times, label, .. } = order.extras();
    state.get::<Progress>(id).is_some_and(|it| {
        (it.times, &it.label) == (*times, label)
            && fixed_steps(state, order, location).is_ok_and(|steps| {
                it.ordered
                    .map_or(steps == PlanRow::steps(state, it.plan), |hash| hash == PlanRow::hash(&steps))
            })
    })
}

/// Gives a force that has no plan the steps of an order, and does not begin them. It `tells` the host when it does.
pub(crate) fn install(
    tx: &mut Transaction<'_>,
    id: Id,
    order: &Order,
    tells: bool,
    cause: FactId,
) -> Outcome {
    let (steps, Extras { times, label, .. }) =
        (fixed_steps(tx, order, row_of(tx, id)?.location)?, order.extras());
    let progress = Progress {
        plan: PlanRow::new(steps).share(tx)?,
        label: label.clone(),
        times_left: *times,
        times: *times,
        lap_began: tx.now(),
        step: 0,
        dropped: 0,
        ordered: None,
        standing: if tells { Standing::Ordered } else { Standing::Waiting },
        own_speed: None,
        target: None,
        tracking: None,
        cause,
    };
    tx.put(id, progress)
}

/// Begins the steps that have been installed. It is refused if any names a force that is not there, or if the first
/// cannot be done.
pub(crate) fn begin_steps(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some(progress) = tx.get::<Progress>(id) else { return Ok(()) };
    check_targets(tx, id, PlanRow::steps(tx, progress.plan))?;
    let (duty, cause) = (progress.step(tx).map_or(Duty::Hold, Step::duty), progress.cause);
    if let Some(by) = tx.get::<HeldErrand>(id).and_then(|aside| aside.by).filter(|by| by.defers()) {
        run::stand(tx, id, cause)?;
        return tx.record(id, None, &Deferred { duty, by }).map(drop);
    }
    run::begin(tx, id).map_err(at_step(0))?;
    go_on(tx, id)
}

/// The label of the plain order that a force is carrying out.
pub(crate) fn label_of(state: &State, id: Id) -> Option<&Arc<str>> {
    state.get::<Orders>(id)?.label.as_ref()
}

pub(crate) fn set_label(tx: &mut Transaction<'_>, id: Id, label: Option<Arc<str>>) -> Outcome {
    if label.as_ref() == label_of(tx, id) {
        return Ok(());
    }
    tx.modify(id, |orders: &mut Orders| orders.label = label)
}

pub(super) fn never_ends(state: &State, steps: &[Step]) -> bool {
    steps.iter().any(|step| match &step.task {
        _ if step.terms().time.is_some() || step.terms().laps.is_some() => false,
        Task::Route(route) => is_loop(state, route.id()),
        task => matches!(task, Task::Follow(_)),
    })
}

fn is_loop(state: &State, route: Id) -> bool {
    crate::route::path_of(state, route).is_some_and(crate::Path::is_loop)
}

/// Puts an order after those that a force has, and says whether it has any.
pub(crate) fn append(tx: &mut Transaction<'_>, id: Id, order: &Order) -> Result<bool, Refusal> {
    let (row, progress) = (row_of(tx, id)?, tx.get::<Progress>(id).cloned());
    let (errand, extras) = (HeldErrand::errand_of(tx, id, &row), order.extras());
    let appended = tx.get::<Orders>(id).map_or(&[][..], |orders| &orders.appended);
    let ahead = progress.as_ref().map_or(&[][..], |it| {
        let steps = PlanRow::steps(tx, it.plan);
        if it.times_left == Some(1) { steps.get(it.step as usize..).unwrap_or(steps) } else { steps }
    });
    let is_endless = match (appended.last(), &progress) {
        (Some(last), _) => {
            last.extras().times.is_none()
                || never_ends(tx, last.extras().steps.as_deref().unwrap_or_default())
                || last.route.as_ref().is_some_and(|route| is_loop(tx, route.id()))
        }
        (None, Some(progress)) => progress.times.is_none() || never_ends(tx, ahead),
        (None, None) if errand.duty == Duty::Hold => return Ok(false),
        (None, None) => errand.course.and_then(|it| it.route()).is_some_and(|route| is_loop(tx, route)),
    };
    require!(
        !is_endless,
        "never_ends",
        "the order that {} has never ends, so nothing can follow it",
        tx.quoted(id)
    );
    let size = |order: &Order| order.extras().steps.as_ref().map_or(1, Vec::len);
    let count = ahead.len() + appended.iter().chain([order]).map(size).sum::<usize>();
    require!(
        count <= Step::MAX,
        "too_many",
        "{} would have {count} steps ahead, and the most is {}",
        tx.quoted(id),
        Step::MAX
    );

    let steps = fixed_steps(tx, order, row.location)?;
    check_targets(tx, id, &steps)?;
    order.to.iter().try_for_each(|to| to.resolve(tx, Some(row.location)).map(drop))?;
    order.route.iter().try_for_each(|route| route_in(tx, route, row.location).map(drop))?;
    let extends = |it: &Progress| {
        appended.is_empty()
            && !steps.is_empty()
            && [it.times, extras.times] == [Some(1); 2]
            && (extras.label.is_none() || extras.label == it.label)
    };
    let Some(old) = progress.filter(extends) else {
        return tx.modify(id, |orders: &mut Orders| orders.appended.push(order.clone())).map(|()| true);
    };
    let ordered = old.ordered.or_else(|| Some(PlanRow::hash(PlanRow::steps(tx, old.plan))));
    let steps = [ahead, &steps].concat();
    let plan = PlanRow::new(steps).share(tx)?;
    PlanRow::let_go(tx, old.plan);
    tx.put(id, Progress { plan, ordered, step: 0, dropped: old.index(), ..old })?;
    disturb(tx, id).map(|()| true)
}

/// A force has done its order, as `cause` says. It takes up the next, if one was appended.
pub(crate) fn order_done(tx: &mut Transaction<'_>, id: Id, cause: FactId) -> Outcome {
    while tx.get::<Orders>(id).is_some() && tx.get::<Progress>(id).is_none() {
        let next = tx.modify(id, |orders: &mut Orders| {
            orders.label = None;
            (!orders.appended.is_empty()).then(|| orders.appended.remove(0))
        })?;
        let Some(order) = next else { break };
        let outer = tx.cause.replace(cause);
        let begun = tx.attempt(|tx| carry_out(tx, id, &order));
        tx.cause = outer;
        if let Err(refusal) = begun {
            let label = order.extras().label.as_deref().map(Into::into);
            return run::give_up(
                tx,
                id,
                PlanFailed { index: 0, reason: run::reason(&refusal), label },
                cause,
            );
        }
        if order.duty != Duty::Hold || order.extras().steps.is_some() {
            break;
        }
    }
    Ok(())
}
