//! Plans in the model: every step of every repeat is gone through, and none is a formula.

use super::{Happening, Model, force::Duty};
use crate::scenario::{Leg, PlanDef};

const DAY: u64 = 86_400_000;

pub(super) struct Plan {
    def: PlanDef,
    pub(super) step: usize,
    laps_done: u32,
    lap_began: u64,
    /// When the step's time is up, by the force's own clock.
    pub(super) ends: Option<u64>,
}

impl Model {
    pub(super) fn give_plan(&mut self, id: u64, def: PlanDef) -> Option<()> {
        let location = self.forces[&id].location;
        let is_near = |route| self.routes.get(&route).is_some_and(|(there, _)| *there == location);
        def.legs().iter().all(|leg| !matches!(*leg, Leg::Route(route, _) if !is_near(route))).then_some(())?;
        let (now, force) = (self.now, self.force(id));
        if force.plan.as_ref().is_none_or(|plan| (plan.def.legs(), plan.def.times) != (def.legs(), def.times))
        {
            force.plan = Some(Plan { def, step: 0, laps_done: 0, lap_began: now, ends: None });
            if self.begin_step(id) {
                self.end_step(id);
            }
        }
        Some(())
    }

    /// Says whether the step is over at once.
    fn begin_step(&mut self, id: u64) -> bool {
        let (now, day) = (self.now, self.settings["day_length"]);
        let force = self.forces.get_mut(&id).expect("the id comes from the ledger");
        let (at, clock, plan) =
            (force.at(now), force.clock(now), force.plan.as_ref().expect("it has a plan"));
        let leg = plan.def.legs()[plan.step];
        force.hold(at);
        let lasts = match leg {
            Leg::To(_) | Leg::Home => {
                let (to, duty) =
                    if let Leg::To(to) = leg { (to, Duty::MoveTo) } else { (force.home, Duty::Return) };
                if to != at {
                    force.go(to, duty, now);
                }
                (to == at).then_some(0)
            }
            Leg::Wait(time) => Some(time),
            Leg::Until(minute) => {
                let today = now / day * day
                    + (u128::from(minute) * 60_000 * u128::from(day)).div_ceil(DAY.into()) as u64;
                [today.checked_sub(day), Some(today), Some(today + day)]
                    .into_iter()
                    .find_map(|tick| tick?.checked_sub(now))
            }
            Leg::Route(route, time) => {
                force.patrol(self.routes[&route].1.clone(), now);
                time
            }
            _ => unreachable!("a modelled scenario has no other steps"),
        };
        force.plan.iter_mut().for_each(|plan| plan.ends = lasts.map(|time| clock + time));
        lasts == Some(0)
    }

    /// Ends the present step, and each after it that takes no time.
    pub(super) fn end_step(&mut self, id: u64) {
        loop {
            let (now, force) = (self.now, self.force(id));
            let (announces, Some(plan)) = (force.announce, force.plan.as_mut()) else { return };
            let (done, is_last) = (plan.step as u32, plan.step + 1 == plan.def.legs().len());
            let end = match () {
                () if !is_last => None,
                () if Some(plan.laps_done + 1) == plan.def.times => Some(Happening::PlanDone),
                () => (plan.lap_began == now).then(|| Happening::PlanFailed(done, "no_time".into())),
            };
            plan.step += 1;
            if is_last {
                (plan.step, plan.laps_done, plan.lap_began) = (0, plan.laps_done + 1, now);
            }
            if announces {
                self.record(id, Happening::StepDone(done));
            }
            if let Some(end) = end {
                return self.end_plan(id, end);
            }
            if !self.begin_step(id) {
                return;
            }
        }
    }

    pub(super) fn end_plan(&mut self, id: u64, how: Happening) {
        let (now, force) = (self.now, self.force(id));
        force.hold(force.at(now));
        force.plan = None;
        self.record(id, how);
    }
}
