//! Cutting a failing scenario down while it still fails in the same way.

use crate::{
    promises::{Breach, recheck},
    scenario::{Change, Deed, Def, ForceDef, Load, Scenario, Word},
};

/// The most candidates that are tried for one failure.
const MOST_TRIES: u32 = 3_000;

struct Shrinker {
    scenario: Scenario,
    breach: Breach,
    tries: u32,
}

pub(crate) fn shrink(scenario: Scenario, breach: Breach) -> (Scenario, Breach) {
    let mut shrinker = Shrinker { scenario, breach, tries: 0 };
    loop {
        let before = shrinker.scenario.to_string();
        shrinker.pass();
        if shrinker.scenario.to_string() == before {
            return (shrinker.scenario, shrinker.breach);
        }
    }
}

fn defs(scenario: &mut Scenario, step: usize) -> Option<&mut Vec<Def>> {
    if let Deed::Define(defs) = &mut scenario.steps[step].deed { Some(defs) } else { None }
}

/// Each drops one thing, and says whether it was there.
const PLAINER_FORCES: &[fn(&mut ForceDef) -> bool] = &[
    |def| def.task.take().is_some(),
    |def| def.fleet.take().is_some(),
    |def| def.profile.take().is_some(),
    |def| def.location.take().is_some(),
    |def| def.home.take().is_some(),
    |def| def.speed.take().is_some(),
    |def| def.eliminate_when_reached.take().is_some(),
    |def| std::mem::take(&mut def.importance) != 0,
    |def| std::mem::take(&mut def.announce),
    |def| {
        def.load = Load::default();
        true
    },
];

const PLAINER_CHANGES: &[fn(&mut Change) -> bool] = &[
    |change| change.importance.take().is_some(),
    |change| change.speed.take().is_some(),
    |change| change.profile.take().is_some(),
    |change| change.fleet.take().is_some(),
    |change| change.data.take().is_some(),
];

const PLAINER_WORDS: &[fn(&mut Word) -> bool] = &[
    |word| word.token.take().is_some(),
    |word| word.at.take().is_some(),
    |word| word.heading.take().is_some(),
    |word| word.next_point.take().is_some(),
    |word| word.in_combat.take().is_some(),
    |word| word.has_player.take().is_some(),
    |word| std::mem::take(&mut word.arrived),
];

impl Shrinker {
    /// Keeps an edit if it applies and the scenario still fails.
    fn attempt(&mut self, edit: impl FnOnce(&mut Scenario) -> bool) -> bool {
        let mut candidate = self.scenario.clone();
        if self.tries >= MOST_TRIES || !edit(&mut candidate) {
            return false;
        }
        self.tries += 1;
        let Some(breach) = recheck(&candidate, &self.breach) else { return false };
        (self.scenario, self.breach) = (candidate, breach);
        true
    }

    /// Removes ever shorter runs of a list's items, from the end, since later ones need earlier ones.
    fn thin<T>(&mut self, list: impl Fn(&mut Scenario) -> Option<&mut Vec<T>>) {
        let length = |shrinker: &mut Shrinker| list(&mut shrinker.scenario).map_or(0, |items| items.len());
        let mut run = length(self).div_ceil(2);
        while run > 0 {
            let mut end = length(self);
            while end > 0 {
                let start = end.saturating_sub(run);
                self.attempt(|scenario| list(scenario).map(|items| items.drain(start..end)).is_some());
                end = start;
            }
            run /= 2;
        }
    }

    fn end_early(&mut self) {
        let (mut passes, mut fails) = (0, self.scenario.until);
        while passes < fails {
            let tick = passes.midpoint(fails);
            let still_fails = self.attempt(|scenario| {
                scenario.end_at(tick);
                true
            });
            if still_fails { fails = tick } else { passes = tick + 1 }
        }
    }

    fn pass(&mut self) {
        self.end_early();
        self.thin(|scenario| Some(&mut scenario.steps));
        (0..self.scenario.steps.len()).for_each(|step| self.thin(|scenario| defs(scenario, step)));
        self.thin(|scenario| Some(&mut scenario.settings));
        (0..self.scenario.steps.len()).for_each(|step| self.simplify(step));
    }

    fn simplify(&mut self, step: usize) {
        self.thin(
            |scenario| {
                if let Deed::Set(choices) = &mut scenario.steps[step].deed { Some(choices) } else { None }
            },
        );
        self.thin(
            |scenario| {
                if let Deed::Frame(seen, _) = &mut scenario.steps[step].deed { Some(seen) } else { None }
            },
        );
        self.thin(
            |scenario| {
                if let Deed::Frame(_, said) = &mut scenario.steps[step].deed { Some(said) } else { None }
            },
        );
        for plainer in PLAINER_CHANGES {
            self.attempt(|scenario| {
                if let Deed::Update(_, change) = &mut scenario.steps[step].deed {
                    plainer(change)
                } else {
                    false
                }
            });
        }
        for plainer in PLAINER_WORDS {
            self.attempt(|scenario| match &mut scenario.steps[step].deed {
                Deed::Report(word) => plainer(word),
                Deed::Frame(_, words) => words.first_mut().is_some_and(plainer),
                _ => false,
            });
        }
        for def in 0..defs(&mut self.scenario, step).map_or(0, |defs| defs.len()) {
            self.thin(|scenario| match &mut defs(scenario, step)?[def] {
                Def::Route(route) => Some(&mut route.points),
                _ => None,
            });
            for plainer in PLAINER_FORCES {
                self.attempt(|scenario| match defs(scenario, step).map(|defs| &mut defs[def]) {
                    Some(Def::Force(force)) => plainer(force),
                    _ => false,
                });
            }
        }
    }
}
