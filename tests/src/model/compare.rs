//! Running the model on a scenario, and comparing it with what the engine did.

use farfield::{Fact, fact};

use super::{Entry, Happening, Model, UNJUDGED};
use crate::{
    promises::{Outcome, ensure},
    run::Trace,
    scenario::{Deed, Mm, Scenario},
    script::brief,
};

/// Forces times ticks, after which the model stops and the comparison ends. Only a long gap takes so many.
const MOST_WORK: usize = 150_000;

/// A force as the engine and the model must both see it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Glimpse {
    id: u64,
    at: Mm,
    duty: String,
    step: Option<u32>,
    strength: u64,
    physical: bool,
    waiting: bool,
    parked: bool,
    driven: bool,
}

impl Glimpse {
    pub(crate) fn of(force: farfield::Force<'_>) -> Glimpse {
        Glimpse {
            id: force.id().0,
            at: force.position().mm(),
            duty: format!("{:?}", force.duty()),
            step: force.step(),
            strength: force.strength().into(),
            physical: force.is_physical(),
            waiting: force.is_waiting(),
            parked: force.is_parked(),
            driven: force.is_driven(),
        }
    }
}

impl Model {
    fn glimpses(&self) -> impl Iterator<Item = Glimpse> {
        self.forces.iter().map(|(&id, force)| Glimpse {
            id,
            at: force.at(self.now),
            duty: format!("{:?}", force.duty),
            step: force.plan.as_ref().map(|plan| plan.step as u32),
            strength: force.strength,
            physical: force.stage.physical,
            waiting: force.stage.waiting,
            parked: force.parked_at.is_some(),
            driven: force.driven,
        })
    }
}

fn text(fact: &Fact, field: &str) -> String {
    fact.fields().field(field).map(brief).unwrap_or_default()
}

/// A fact in the model's terms, if the model knows its kind.
fn entry(fact: &Fact) -> Option<Entry> {
    let happening = match fact.name() {
        "arrived" => Happening::Arrived(fact.get::<fact::Arrived>()?.at.mm()),
        "waypoint_reached" => Happening::WaypointReached(fact.get::<fact::WaypointReached>()?.index),
        "step_done" => Happening::StepDone(fact.get::<fact::StepDone>()?.index),
        "plan_done" => Happening::PlanDone,
        "plan_failed" => Happening::PlanFailed(fact.get::<fact::PlanFailed>()?.index, text(fact, "reason")),
        "timer_fired" => Happening::TimerFired(text(fact, "name")),
        "eliminated" => Happening::Eliminated(text(fact, "reason")),
        "materialised" => {
            let fact::Materialised { strength, at, remaining_route, token, late, .. } = fact.get()?;
            let remaining = remaining_route.iter().map(|point| point.mm()).collect();
            Happening::Materialised { strength: strength.into(), at: at.mm(), remaining, token, late }
        }
        "dematerialised" => {
            let fact::Dematerialised { strength, at, .. } = fact.get()?;
            Happening::Dematerialised { strength: strength.into(), at: at.mm(), reason: text(fact, "reason") }
        }
        "spawn_refused" => {
            let fact::SpawnRefused { needed, free, .. } = fact.get()?;
            Happening::Refused { needed, free }
        }
        "pinned" => Happening::Pinned(text(fact, "owner")),
        "unpinned" => Happening::Unpinned(text(fact, "owner")),
        "rejected" => return Some((fact.tick().0, 0, Happening::Rejected)),
        _ => return None,
    };
    Some((fact.tick().0, fact.subject().0, happening))
}

/// The order of the others is compared too. That of moves and timers within a tick is not the model's concern.
fn tidy(entries: &mut [Entry]) {
    let timed = |entry: &Entry| {
        use Happening::*;
        matches!(
            entry.2,
            Arrived(_) | WaypointReached(_) | TimerFired(_) | StepDone(_) | PlanDone | PlanFailed(..)
        )
    };
    entries.sort_by_key(|entry| (entry.0, timed(entry).then(|| entry.clone())));
}

fn same_entries(mut modelled: Vec<Entry>, facts: &[Fact]) -> Outcome {
    let mut found: Vec<_> = facts.iter().filter_map(entry).collect();
    tidy(&mut modelled);
    tidy(&mut found);
    let Some(at) = (0..modelled.len().max(found.len())).find(|&at| modelled.get(at) != found.get(at)) else {
        return Ok(());
    };
    let (modelled, found) = (modelled.get(at), found.get(at));
    let kind = |entry: Option<&Entry>| entry.map(|entry| format!("{:?}", entry.2));
    let first = [found, modelled].into_iter().flatten().min_by_key(|entry| entry.0);
    let kind: String =
        kind(first).unwrap_or_default().chars().take_while(char::is_ascii_alphabetic).collect();
    let mut rejections = facts.iter().filter(|fact| Some(fact.tick().0) == first.map(|entry| entry.0));
    let why = rejections.rfind(|fact| fact.is::<fact::Rejected>()).map(|fact| brief(&fact.fields()));
    Err(format!(
        "facts differ at {kind}: \n  model:  {modelled:?}\n  engine: {found:?} {}",
        why.unwrap_or_default()
    ))
}

pub(crate) fn compare(scenario: &Scenario, plain: &Trace) -> Outcome<bool> {
    if !scenario.modelled {
        return Ok(false);
    }
    let unjudged =
        |fact: &Fact| fact.get::<fact::Rejected>().is_some_and(|why| UNJUDGED.contains(&&*why.reason));
    let deed = |fact: &Fact| fact.tag().map(|step| &scenario.steps[step as usize].deed);
    // The model cannot follow a job that a cap made fail, nor tell which part of a frame one refused.
    let lost = |fact: &&Fact| {
        fact.is::<fact::JobFailed>()
            || fact.get::<fact::PlanFailed>().is_some_and(|why| UNJUDGED.contains(&&*why.reason))
            || (unjudged(fact) && matches!(deed(fact), Some(Deed::Frame(..))))
    };
    let end = plain.facts.iter().find(lost).map_or(u64::MAX, |fact| fact.tick().0);
    let excused: Vec<_> = plain.facts.iter().filter(|fact| unjudged(fact)).filter_map(Fact::tag).collect();

    let (mut model, mut work, mut facts) = (Model::new(), 0, &plain.facts[..]);
    model.set(&scenario.settings).ok_or("the model refuses the settings")?;
    let mut steps =
        scenario.steps.iter().enumerate().filter(|(step, _)| !plain.malformed.contains(step)).peekable();
    model.review_called = false;
    for (tick, glimpses) in plain.glimpses.iter().take_while(|(tick, _)| *tick < end) {
        while model.next_tick() < *tick && work < MOST_WORK {
            model.now = model.next_tick();
            model.finish_tick();
            work += model.forces.len() + 4;
        }
        let exhausted = model.next_tick() < *tick;
        if !exhausted {
            model.now = *tick;
            while let Some((place, step)) = steps.next_if(|(_, step)| step.tick == *tick) {
                match excused.contains(&(place as u64)) {
                    true => model.record(0, Happening::Rejected),
                    false => model.command(&step.deed),
                }
            }
            model.finish_tick();
        }
        let (so_far, later) = facts.split_at(facts.partition_point(|fact| fact.tick().0 <= model.now));
        same_entries(std::mem::take(&mut model.log), so_far)?;
        if exhausted {
            break;
        }
        ensure!(model.forces.len() == glimpses.len(), "the ledgers differ in size: at tick {tick}");
        for (modelled, found) in model.glimpses().zip(glimpses) {
            ensure!(
                modelled == *found,
                "forces differ: at tick {tick}\n  model:  {modelled:?}\n  engine: {found:?}"
            );
        }
        facts = later;
    }
    Ok(true)
}
