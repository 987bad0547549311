//! What the engine accepts, but the author probably did not mean.

use std::collections::HashSet;

use farfield_core::{Duty, Span, UnitType, World, sketch};

use super::{Context, values};
use crate::{
    Scenario,
    diagnostic::{Fault, quoted, similar},
    document::Node,
};

struct Adviser<'a> {
    cx: &'a Context<'a>,
    root: &'a Node<'a>,
    /// With the top-level records and observers in it.
    world: &'a World,
}

pub(super) fn give(cx: &Context, root: &Node, scenario: &Scenario, world: &World) {
    let adviser = Adviser { cx, root, world };
    let has = |names: &[&str]| scenario.commands.iter().any(|command| names.contains(&command.name()));
    cx.doubts.borrow().faults().for_each(|fault| adviser.warn(|| fault));
    adviser.late_commands(scenario);
    adviser.idle_routes();
    adviser.forces_off_their_routes();
    adviser.goods_from_nowhere();
    adviser.plans_that_stall();
    adviser.weapons_against_nothing();
    if !has(&["observe", "pin", "pin_area"]) {
        return adviser.nobody_looks();
    }
    adviser.lonely_observers();
    // A `set` may put any of these right.
    if !has(&["set"]) {
        adviser.forces_over_the_budget();
        adviser.late_spawns();
    }
}

impl Adviser<'_> {
    fn warn(&self, fault: impl FnOnce() -> Fault) {
        self.cx.warnings.borrow_mut().add(fault);
    }

    fn list(&self, key: &str) -> &[Node<'_>] {
        self.root.get(key).and_then(|node| values::list(node).ok()).unwrap_or_default()
    }

    fn setting(&self, key: &str) -> u64 {
        let setting = self.world.mechanics().settings().find(|setting| setting.key() == key);
        setting.map_or(0, |setting| self.world.setting(setting))
    }

    fn late_commands(&self, scenario: &Scenario) {
        let Some(until) = scenario.until else { return };
        for time in self.list("command").iter().filter_map(|command| command.get("time")) {
            if let Some(tick) = values::tick(time).ok().filter(|&tick| tick > until) {
                self.warn(|| time.fault(format!("this command is for {tick}, but the run ends at {until}")));
            }
        }
    }

    /// A pack is a library, so only the scenario's own routes count.
    fn idle_routes(&self) {
        let lines =
            self.list("route").iter().filter(|it| it.get("from").is_none() && self.cx.sources.is_own(it.at));
        for id in lines.filter_map(|route| route.get("id")) {
            if let Some(name) =
                values::name(id).ok().filter(|it| !self.cx.catalogue.borrow().is_used(it.id()))
            {
                self.warn(|| id.fault(format!("nothing follows route {}", name.quoted())));
            }
        }
    }

    fn forces_off_their_routes(&self) {
        for node in self.list("force") {
            let named = |key| node.get(key).and_then(|it| values::name(it).ok());
            let force = named("id").and_then(|id| self.world.force(&id));
            let Some((force, route)) = force.zip(named("route").and_then(|id| self.world.route(&id))) else {
                continue;
            };
            let (name, length) = (force.name().quoted(), route.path.length().metres());
            match node.get("offset_m") {
                Some(offset)
                    if !route.path.is_loop() && values::metres(offset).is_ok_and(|it| it > length) =>
                {
                    self.warn(|| {
                        offset
                            .fault(format!("force {name} starts past the end of its route of {length:.0} m"))
                    });
                }
                None if force.duty() == Duty::Hold && node.get("duty").or(node.get("steps")).is_none() => {
                    self.warn(|| {
                        node.fault(format!(
                            "force {name} has a route, but a {} holds where it starts",
                            force.kind()
                        ))
                        .help("write duty = \"patrol_route\" to make it move")
                    })
                }
                _ => {}
            }
        }
    }

    fn plans_that_stall(&self) {
        let has = |step: &Node, keys: &[&str]| keys.iter().any(|key| step.get(key).is_some());
        let is_loop = |id: &Node| {
            values::name(id).ok().and_then(|id| self.world.route(&id)).is_some_and(|it| it.path.is_loop())
        };
        let never_ends = |step: &&Node| {
            !has(step, &["for", "laps"]) && (has(step, &["follow"]) || step.get("route").is_some_and(is_loop))
        };
        for node in ["force", "scatter", "command"].into_iter().flat_map(|key| self.list(key)) {
            let Some(steps @ [before @ .., _]) = node.get("steps").and_then(|it| values::list(it).ok())
            else {
                continue;
            };
            if let Some(step) = before.iter().find(never_ends) {
                self.warn(|| {
                    step.fault("this step never ends, so those after it never begin")
                        .help("give it \"for\" or \"laps\"")
                });
            }
            let count = |keys| steps.iter().filter(|step| has(step, keys)).count();
            let lasts = count(&["wait", "route", "search", "follow", "board"]) > 0
                || count(&["wait_until"]) > 1
                || count(&["to", "return", "chase"]) > 1;
            let repeats =
                |it: &&Node| values::flag(it).unwrap_or(values::count(it).is_ok_and(|times| times > 1));
            if let Some(repeat) = node.get("repeat").filter(repeats).filter(|_| !lasts) {
                self.warn(|| {
                    repeat
                        .fault("a second repeat of these steps would take no time, and so fail")
                        .help("add a step such as { wait = \"1m\" }")
                });
            }
        }
    }

    /// A class of target needs no definition, so a slip in its name makes a weapon that harms nothing.
    fn weapons_against_nothing(&self) {
        let named = self.world.unit_types().filter_map(|unit| unit.target()?.text());
        let targets: HashSet<&str> = named.chain([UnitType::SOFT]).collect();
        let weapons =
            self.list("unit").iter().filter_map(|unit| values::list(unit.get("weapons")?).ok()).flatten();
        for node in weapons.filter_map(|weapon| weapon.get("against")) {
            let word = values::text(node).ok().filter(|word| !targets.contains(word));
            if let Some((word, near)) = word.and_then(|it| Some((it, similar(it, targets.iter().copied())?)))
            {
                self.warn(|| {
                    node.fault(format!("no unit has the target {}", quoted(word))).suggest(Some(near))
                });
            }
        }
    }

    /// A good needs no definition, so a slip in its name makes a new one.
    fn goods_from_nowhere(&self) {
        let goods = |list, key| {
            let tables =
                self.list(list).iter().filter_map(move |record| values::table(record.get(key)?).ok());
            tables.flatten()
        };
        let sources =
            goods("recipe", "makes").chain(goods("settlement", "stock")).chain(goods("force", "cargo"));
        let had: HashSet<&str> = sources.map(|entry| &*entry.key).collect();
        let plans = ["force", "scatter", "command"].into_iter().flat_map(|key| self.list(key));
        let steps = plans.filter_map(|it| values::list(it.get("steps")?).ok()).flatten();
        let loaded = steps
            .filter_map(|step| values::table(step.get("load")?).ok())
            .flatten()
            .map(|it| ("a step loads", it));
        let wanted = goods("recipe", "takes").map(|it| ("a recipe takes", it)).chain(loaded);
        for (what, taken) in wanted.filter(|(_, entry)| !had.contains(&*entry.key)) {
            self.warn(|| {
                Fault::new(taken.at, format!("{what} {}, which nothing makes or holds", quoted(&taken.key)))
                    .suggest(similar(&taken.key, had.iter().copied()))
            });
        }
    }

    /// An economy is worth running with nobody to see it.
    fn nobody_looks(&self) {
        let first = self.list("force").first().or(self.list("scatter").first());
        if let Some(first) = first.filter(|_| self.world.settlements().next().is_none()) {
            self.warn(|| {
                first.fault("there is no observer, so no force will be physical").help("add an [[observer]]")
            });
        }
    }

    fn lonely_observers(&self) {
        let manned: HashSet<_> = self.world.forces().map(|force| force.address().location).collect();
        for observer in
            self.world.observers().filter(|it| !manned.is_empty() && !manned.contains(&it.location.id()))
        {
            let at = self.cx.catalogue.borrow().position(observer.name.id(), "observer").unwrap_or(0);
            let (name, location) = (observer.name.quoted(), observer.location.quoted());
            self.warn(|| {
                Fault::new(at, format!("observer {name} is in the location {location}, which has no forces"))
            });
        }
    }

    fn forces_over_the_budget(&self) {
        let (budget, mut warned) = (self.setting("agent_budget"), HashSet::new());
        for force in self.world.forces() {
            let cost = sketch::force(self.world, force.id()).map_or(0, |sketch| sketch.cost);
            let at = || self.cx.catalogue.borrow().position(force.id(), "force").unwrap_or(0);
            // The forces of one scatter share a line.
            if u64::from(cost) > budget && warned.insert(at()) {
                let name = force.name().quoted();
                let message = format!(
                    "force {name} needs {cost} agents of a budget of {budget}, so it can never be physical"
                );
                self.warn(|| Fault::new(at(), message).help("raise agent_budget, or split the force"));
            }
        }
    }

    fn late_spawns(&self) {
        let [spawn, sight] = ["spawn_m", "sight_m"].map(|key| self.setting(key) as f64 / 1000.0);
        if spawn <= sight {
            let message =
                format!("spawn_m ({spawn}) is within sight_m ({sight}), so every spawn will be late");
            return self.warn(|| self.root.get("settings").unwrap_or(self.root).fault(message));
        }
        // Profiles and classes have bands of their own, and look-ahead makes up for speed.
        if self.world.forces().all(|force| force.profile().is_some()) || self.setting("spawn_time") > 0 {
            return;
        }
        let every = Span(self.setting("review_every"));
        let plain = self.list("observer").iter().filter(|observer| observer.get("class").is_none());
        for node in plain.filter_map(|observer| observer.get("speed")) {
            let stride = values::speed(node).unwrap_or(0.0) * every.0 as f64 / 1000.0;
            if stride > spawn - sight {
                self.warn(|| {
                    node.fault(format!("this observer covers {stride:.0} m between reviews, so forces will appear within its sight"))
                        .help(format!("raise spawn_m to {:.0}, or make review_every less than {every}", sight + stride))
                });
            }
        }
    }
}
