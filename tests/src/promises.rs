//! The promises, each as a comparison of runs.

use std::{
    cell::{Cell, RefCell},
    fmt,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use farfield::{Fact, Layer, fact};

use crate::{
    Coverage, conduct,
    dice::Dice,
    model,
    parts::Parts,
    queries,
    run::{self, Habits, Trace, run},
    scenario::{Deed, Def, ForceDef, Load, Mm, RouteDef, Scenario, Start, Step},
    script::brief,
};

/// An error reads "what is wrong: the particulars".
pub(crate) type Outcome<T = ()> = Result<T, String>;

macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err(format!($($message)+));
        }
    };
}
pub(crate) use ensure;

/// A promise that a scenario broke.
#[derive(Clone, Debug)]
pub struct Breach {
    trial: &'static str,
    message: String,
}

impl Breach {
    /// The trial that failed and how, without the particulars. Shrinking keeps it the same.
    pub fn kind(&self) -> (&str, &str) {
        (self.trial, self.message.split(": ").next().unwrap_or_default())
    }
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.trial, self.message)
    }
}

/// A scenario is cut short where it has taken this much work, as a fast patrol or a timer soon does in a long gap.
const MOST_WORK: u64 = 6_000;

const PLAIN: Habits = Habits {
    budget: Some(u64::MAX),
    just_in_time: false,
    leaps: false,
    dawdles: false,
    reloads: None,
    rolls_back: None,
    queries: None,
    thorough: false,
    audits: false,
    glimpses: false,
};

/// A check of a scenario, given its plain run. It says whether it applied.
type Trial = fn(&Scenario, &Trace) -> Outcome<bool>;

const TRIALS: &[(&str, Trial)] = &[
    ("audit", |scenario, plain| alike(scenario, plain, Habits { budget: Some(1), audits: true, ..PLAIN })),
    ("thorough", |scenario, plain| {
        alike(scenario, plain, Habits { thorough: true, budget: Some(500), ..PLAIN })
    }),
    ("leap", |scenario, plain| alike(scenario, plain, Habits { leaps: true, ..PLAIN })),
    ("shuffled", shuffled),
    ("queries", |scenario, plain| {
        let queries = Some(1 + plain.work / 100);
        alike(scenario, plain, Habits { budget: None, just_in_time: true, dawdles: true, queries, ..PLAIN })
    }),
    ("saves", |scenario, plain| {
        alike(scenario, plain, Habits { budget: Some(1), reloads: Some(1 + plain.work / 30), ..PLAIN })
    }),
    ("rollbacks", |scenario, plain| {
        let rarely = Some(1 + plain.work / 40);
        alike(
            scenario,
            plain,
            Habits { budget: None, rolls_back: rarely, reloads: rarely, dawdles: true, ..PLAIN },
        )
    }),
    ("history", history),
    ("journeys", conduct::journeys),
    ("unobserved", unobserved),
    ("model", model::compare),
    ("far", far_away),
];

/// Runs a scenario in every way, and gives what it exercised or the first promise that it broke.
pub fn check(scenario: &Scenario) -> Result<Coverage, Breach> {
    check_trials(scenario, |_| true)
}

/// The same with only some trials, which is quicker. [`trials`] lists their names.
pub fn check_only(scenario: &Scenario, trials: &[String]) -> Result<Coverage, Breach> {
    check_trials(scenario, |trial| trials.iter().any(|wanted| wanted == trial))
}

/// Plays the game of a seed under a referee, and then runs what the host submitted in the other ways.
pub fn check_game(seed: u64) -> Result<Coverage, Breach> {
    let (scenario, mut coverage) = guarded("play", || crate::play::play(seed))?;
    coverage.merge(check_trials(&scenario, |trial| {
        ["audit", "thorough", "saves", "rollbacks"].contains(&trial)
    })?);
    Ok(coverage)
}

/// Runs a seed's scenario of units, passengers and meters in every way that needs no model.
pub fn check_troops(seed: u64) -> Result<Coverage, Breach> {
    check_trials(&Scenario::of_troops(seed), |trial| !["journeys", "model", "far"].contains(&trial))
}

/// The name of each trial, as a [`Breach`] gives it.
pub fn trials() -> impl Iterator<Item = &'static str> {
    TRIALS.iter().map(|(name, _)| *name)
}

/// Runs only the trial of an earlier breach.
pub(crate) fn recheck(scenario: &Scenario, breach: &Breach) -> Option<Breach> {
    check_trials(scenario, |trial| trial == breach.trial).err().filter(|again| again.kind() == breach.kind())
}

fn check_trials(scenario: &Scenario, wanted: impl Fn(&str) -> bool) -> Result<Coverage, Breach> {
    let mut scenario = scenario.clone();
    let plain = guarded("plain", || {
        scenario.end_at(run::reach(&scenario, MOST_WORK)?);
        run(&scenario, Habits { glimpses: scenario.modelled, ..PLAIN })
    })?;
    let mut coverage = covered(&scenario, &plain);
    for (name, trial) in TRIALS.iter().filter(|(name, _)| wanted(name)) {
        if guarded(name, || trial(&scenario, &plain))? {
            coverage.note("trial", name);
        }
    }
    Ok(coverage)
}

/// Turns a panic into a breach. Shrinking repeats it many times, so it is not printed.
fn guarded<T>(trial: &'static str, work: impl FnOnce() -> Outcome<T>) -> Result<T, Breach> {
    thread_local! {
        static GUARDED: Cell<bool> = const { Cell::new(false) };
        static CAUGHT: RefCell<String> = const { RefCell::new(String::new()) };
    }
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match GUARDED.get() {
            true => CAUGHT.set(panic.to_string().replacen('\n', " ", 1)),
            false => usual(panic),
        }));
    });
    GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(false);
    outcome.unwrap_or_else(|_| Err(CAUGHT.take())).map_err(|message| Breach { trial, message })
}

fn covered(scenario: &Scenario, plain: &Trace) -> Coverage {
    let (mut coverage, mut verdicts) = (Coverage::default(), vec!["accepted"; scenario.steps.len()]);
    plain.malformed.iter().for_each(|&step| verdicts[step] = "malformed");
    for fact in &plain.facts {
        coverage.note("fact", fact.name());
        if let Some(reason) = fact.fields().field("reason") {
            coverage.note("reason", &format!("{} {}", fact.name(), brief(reason)));
        }
        if let Some(step) = fact.tag().filter(|_| fact.is::<fact::Rejected>()) {
            verdicts[step as usize] = "rejected";
        }
    }
    verdicts.first().into_iter().for_each(|verdict| coverage.note("opening", verdict));
    scenario
        .steps
        .iter()
        .zip(verdicts)
        .for_each(|(step, verdict)| coverage.note(verdict, step.deed.command().name()));
    coverage
}

fn told(fact: Option<&Fact>) -> String {
    let tell = |fact: &Fact| {
        let (number, tick, name, subject) = (fact.id(), fact.tick().0, fact.name(), fact.subject());
        format!(
            "{number} at tick {tick}, {name} {subject} {} citing {:?}",
            brief(&fact.fields()),
            fact.cause()
        )
    };
    fact.map_or("nothing".into(), tell)
}

fn same_facts<'a>(
    expected: impl IntoIterator<Item = &'a Fact>,
    found: impl IntoIterator<Item = &'a Fact>,
) -> Outcome {
    let (mut expected, mut found) = (expected.into_iter(), found.into_iter());
    loop {
        match (expected.next(), found.next()) {
            (None, None) => return Ok(()),
            (plain, this) => {
                ensure!(
                    plain == this,
                    "facts differ: \n  plain run: {}\n  this run:  {}",
                    told(plain),
                    told(this)
                )
            }
        }
    }
}

/// Any budget, one result.
fn alike(scenario: &Scenario, plain: &Trace, habits: Habits) -> Outcome<bool> {
    let trace = run(scenario, habits)?;
    same_facts(&plain.facts, &trace.facts)?;
    for mark in &trace.marks {
        ensure!(plain.marks.contains(mark), "checksums or counts of jobs differ: at tick {}", mark.0);
    }
    // How much history is dropped depends on when it was drained.
    let part = Parts::of(&plain.world).difference(&Parts::of(&trace.world));
    ensure!(
        part.is_none() || scenario.sets(|key| key == "history_kb"),
        "equal worlds save differently: {part:?}"
    );
    Ok(true)
}

fn shuffled(scenario: &Scenario, plain: &Trace) -> Outcome<bool> {
    let (mut scenario, mut dice) = (scenario.clone(), Dice::new(scenario.seed, 200));
    for step in &mut scenario.steps {
        if let Deed::Define(defs) = &mut step.deed {
            dice.shuffle(defs);
        }
    }
    alike(&scenario, plain, Habits { budget: Some(8), just_in_time: true, ..PLAIN })
}

/// Everything can be explained: the history finds what happened, also once it has been loaded.
fn history(scenario: &Scenario, plain: &Trace) -> Outcome<bool> {
    let (copy, mut dice) = (run::reloaded(&plain.world)?, Dice::new(scenario.seed, 201));
    if scenario.sets(|key| key == "history_kb") {
        return Ok(false);
    }
    [&plain.world, &copy]
        .iter()
        .try_for_each(|world| queries::search_history(world, &plain.facts, &mut dice))?;
    Ok(true)
}

/// Looking changes nothing, unless a position is reported, a force is reached, or a profile freezes.
fn unobserved(scenario: &Scenario, plain: &Trace) -> Outcome<bool> {
    let meddles = |step: &Step| match &step.deed {
        Deed::Report(word) => word.moves(),
        Deed::Frame(_, words) => words.iter().any(|word| word.moves()),
        _ => false,
    };
    let reached = |fact: &Fact| {
        fact.get::<fact::Eliminated>().is_some_and(|end| end.reason == fact::EliminationReason::Reached)
    };
    if scenario.freezes() || scenario.steps.iter().any(meddles) || plain.facts.iter().any(reached) {
        return Ok(false);
    }
    let mut blind = scenario.clone();
    for step in &mut blind.steps {
        // The step stays, as one that does nothing, so that tags and checkpoints stay too.
        if step.deed.command().layer() == Layer::Presence && !matches!(step.deed, Deed::Set(_)) {
            step.deed = Deed::Set(Vec::new());
        }
    }
    let blind = run(&blind, PLAIN)?;
    let of_world = |fact: &&Fact| fact.id().layer() == Layer::World;
    same_facts(plain.facts.iter().filter(of_world), blind.facts.iter().filter(of_world))?;
    for (seen, unseen) in plain.marks.iter().zip(&blind.marks) {
        ensure!(seen.2 == unseen.2, "looking changes the world checksum: at tick {}", seen.0);
    }
    Ok(true)
}

/// Forces that stand, or go round a loop, at `far` and in a location that nobody visits.
fn hermits(far: Mm, count: u64) -> Deed {
    let near = |east: u64, north: u64| [far[0] + east as i64 * 1_000, 0, far[2] + north as i64 * 1_000];
    let places = [(20_000, None), (20_001, Some(7_900))];
    let routes = places.map(|(key, location)| {
        Def::Route(RouteDef {
            key,
            location,
            points: vec![near(0, 0), near(900, 0), near(0, 700)],
            looped: true,
        })
    });
    let forces = (0..count).map(|number| {
        let (route, location) = places[number as usize / 2 % 2];
        Def::Force(Box::new(ForceDef {
            key: 21_000 + number,
            kind: "convoy",
            strength: 2,
            start: if number % 2 == 0 {
                Start::At(near(number, 5))
            } else {
                Start::Route(route, number * 9_000)
            },
            location,
            task: None,
            speed: None,
            importance: 0,
            announce: false,
            eliminate_when_reached: None,
            home: None,
            profile: None,
            fleet: None,
            load: Load::default(),
        }))
    });
    Deed::Define(routes.into_iter().chain(forces).collect())
}

/// What is far away is free: a hundred times as many far forces take no more work.
fn far_away(scenario: &Scenario, _: &Trace) -> Outcome<bool> {
    let Some(far) = scenario.far else { return Ok(false) };
    let work = |count| {
        let mut scenario = scenario.clone();
        scenario.settings.push(("max_forces", 10_000));
        scenario.steps.insert(0, Step { tick: 0, source: 0, deed: hermits(far, count) });
        run(&scenario, Habits { leaps: true, ..PLAIN }).map(|trace| trace.work)
    };
    let (few, many) = (work(4)?, work(400)?);
    ensure!(many <= few, "far forces add work: {many} units with 400 of them, and {few} with 4");
    Ok(true)
}
