//! Random plans. Those of a modelled scenario only go and wait.

use super::Author;
use crate::scenario::{Key, Leg, PlanDef, Task};

impl Author {
    /// A plan that any world accepts, but for one that takes `route` or names another force.
    pub(super) fn plan(&mut self, route: Option<Key>, names_forces: bool) -> Task {
        let mut legs = [(); 4].map(|()| self.leg(route, names_forces));
        let count = self.dice.between(1, 4) as usize;
        // Only steps that come back to where they began make a timetable at once.
        if self.dice.one_in(2) && count > 1 {
            legs[count - 1] = Leg::Home;
        }
        let times = self.dice.pick(&[None, None, None, Some(1), Some(1), Some(2), Some(7)]);
        Task::Plan(PlanDef { legs, count, times, append: !self.mix.modelled && self.dice.one_in(5) })
    }

    fn leg(&mut self, route: Option<Key>, names_forces: bool) -> Leg {
        let time = self.maybe(2, Author::span);
        match (self.dice.below(if self.mix.modelled { 10 } else { 22 }), route) {
            (0, _) => Leg::Home,
            (1 | 2, _) => Leg::Wait(self.span()),
            (3, _) => Leg::Until(self.dice.pick(&[0, 1, 360, 720, 1_439])),
            (4 | 5, Some(route)) => Leg::Route(route, time),
            (10 | 11, Some(route)) if names_forces => Leg::Laps(route, self.dice.pick(&[1, 1, 3])),
            (12, _) => Leg::Hurry(self.point(), self.speed().max(1)),
            (13, _) if names_forces => Leg::Drive(self.point()),
            (14, _) => Leg::Search(self.point(), time),
            (15..=17, _) if names_forces => {
                Leg::Follow(self.forces.any(&mut self.dice), self.radius(self.band / 20), time)
            }
            (18 | 19, _) if names_forces => {
                Leg::Chase(self.forces.any(&mut self.dice), self.radius(self.band / 20), time)
            }
            (20, _) if names_forces => Leg::Visit(self.settlement(), self.dice.one_in(2)),
            (21, _) => Leg::Handle(self.dice.one_in(2)),
            _ => Leg::To(self.point()),
        }
    }
}
