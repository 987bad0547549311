//! The sync test passes a sound mechanic, and names the job, record and field of each planted fault.

use std::{
    collections::{BTreeSet, HashMap},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use farfield_core::{mechanic::*, *};
use farfield_replay::*;
use serde::{Deserialize, Serialize};

use crate::worlds::*;

/// Each day a settlement elects a mayor. On the mill's third day, the fault decides who.
struct Elections;

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Fault {
    None,
    HashOrder,
    FineClock,
    CoarseClock,
    SkippedField,
    StaleIndex,
    StoredHashMap,
    BudgetedSearch,
    BrokenInvariant,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Council {
    day: u64,
    mayor: u64,
    #[serde(skip)]
    grudges: u64,
    votes: HashMap<u64, u64>,
}

impl Record for Council {
    const FAMILY: &'static str = "elections.council";

    fn validate(&self, _: Id, _: &State) -> Result<(), Refusal> {
        require!(self.mayor != u64::MAX, "malformed", "nobody is mayor");
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Found(Name, Fault);

impl Action for Found {
    const NAME: &'static str = "found";

    fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), Refusal> {
        tx.put(self.0.id(), Council::default())?;
        tx.schedule::<Elections>(tx.now() + Span::from_secs(10), Phase::CUSTOM, self.0.id(), &self.1)
    }
}

#[derive(Clone, Default)]
struct Tally {
    changes: u64,
    most_budget: u64,
}

impl Mechanic for Elections {
    const NAME: &'static str = "elections";
    type Job = Fault;
    type Index = Tally;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<Council>().command::<Found>().lookout();
        mechanic.watch::<Council>(|tally, _, _| tally.changes += 1);
    }

    fn run(tx: &mut Transaction<'_>, id: Id, fault: Fault) -> Result<(), Refusal> {
        let mut council = tx.get::<Council>(id).cloned().unwrap();
        (council.day, council.grudges) = (council.day + 1, council.grudges + 1);
        let (clock, tally) =
            (SystemTime::now().duration_since(UNIX_EPOCH).unwrap(), tx.index::<Self>().unwrap());
        let candidates = || (0..64).map(|candidate| (candidate, 1));
        let fold = |mayor: u64, candidate: u64| mayor.wrapping_mul(31).wrapping_add(candidate);
        council.mayor = match if council.day == 3 { fault } else { Fault::None } {
            Fault::None => {
                BTreeSet::from_iter(0..64).into_iter().fold(tx.random("vote", id, council.day).word(), fold)
            }
            Fault::HashOrder => HashMap::<u64, u64>::from_iter(candidates()).into_keys().fold(0, fold),
            Fault::FineClock => clock.as_nanos() as u64,
            Fault::CoarseClock => clock.as_secs(),
            Fault::SkippedField => council.grudges,
            Fault::StaleIndex => tally.changes,
            Fault::BudgetedSearch => tally.most_budget,
            Fault::BrokenInvariant => u64::MAX,
            Fault::StoredHashMap => {
                council.votes.extend(candidates());
                0
            }
        };
        tx.put(id, council)?;
        tx.schedule::<Self>(tx.now() + Span::from_secs(10), Phase::CUSTOM, id, &fault)
    }
}

impl Lookout for Elections {
    const PHASE: Phase = Phase::POLITICS;

    fn next(_: &Tally, _: &State, from: Tick) -> Option<Tick> {
        Some(Tick(from.0.next_multiple_of(10_000)))
    }

    fn look(tally: &mut Tally, _: &State, _: Tick, budget: &mut Budget, _: &mut Plan<'_, Self>) -> bool {
        tally.most_budget = budget.remaining().saturating_sub(1).min(1);
        true
    }
}

fn test(fault: Fault) -> SyncTest {
    let mut world =
        World::with_mechanics(standard().with::<Elections>().unwrap(), 5, Settings::default()).unwrap();
    let councils = [Found("market".into(), Fault::None), Found("mill".into(), fault)].map(Command::new);
    for command in island_commands().into_iter().chain(councils) {
        world.submit(command).unwrap();
    }
    SyncTest::new(world).pause(Duration::ZERO)
}

const END: Tick = Tick::from_secs(100);

#[track_caller]
fn assert_blames_the_mills_third_election(desync: &Desync) {
    let job = desync.job().unwrap();
    assert_eq!((job.name, job.id, job.tick), ("elections", "mill".into(), Tick::from_secs(30)), "{desync}");
    let fields: Vec<_> =
        desync.mismatches().iter().map(|it| (it.family, it.record.to_string(), &*it.field)).collect();
    assert_eq!(fields, [("elections.council", "mill".into(), "mayor")]);
    let report = desync.to_string();
    assert!(report.starts_with("at 30s, elections job for mill"), "{report}");
    assert!(report.contains("elections.council \"mill\" mayor: "), "{report}");
}

#[test]
fn a_sound_mechanic_passes_beside_the_standard_ones() {
    for save_every in [1, 5] {
        let passed = test(Fault::None).save_every(save_every).run(END).unwrap();
        assert_eq!((passed.ran("found"), passed.ran("elections"), passed.ran("plague")), (2, 20, 0));
        assert!(passed.ran("presence") > 0);
    }
}

#[test]
fn iterating_a_hash_map_is_caught() {
    let desync = test(Fault::HashOrder).run(END).unwrap_err();
    assert_eq!(desync.trial(), Trial::Rollback);
    assert_blames_the_mills_third_election(&desync);
}

#[test]
fn reading_a_clock_is_caught() {
    assert_blames_the_mills_third_election(&test(Fault::FineClock).run(END).unwrap_err());
}

#[test]
fn reading_a_clock_of_whole_seconds_is_caught() {
    let desync = test(Fault::CoarseClock).pause(Duration::from_secs(1)).run(END).unwrap_err();
    assert_blames_the_mills_third_election(&desync);
}

#[test]
fn an_unsaved_field_and_an_index_that_is_not_rebuilt_are_caught() {
    for fault in [Fault::SkippedField, Fault::StaleIndex] {
        let desync = test(fault).run(END).unwrap_err();
        assert_eq!(desync.trial(), Trial::Save);
        assert_blames_the_mills_third_election(&desync);
    }
}

#[test]
fn a_search_that_depends_on_its_budget_is_caught() {
    let desync = test(Fault::BudgetedSearch).save_every(u64::MAX).run(END).unwrap_err();
    assert!(matches!(desync.trial(), Trial::Budget(_)), "{desync}");
    assert_blames_the_mills_third_election(&desync);
}

#[test]
fn a_hash_map_in_a_record_is_caught() {
    let desync = test(Fault::StoredHashMap).run(END).unwrap_err();
    assert_eq!(desync.job().map(|job| (job.id, job.tick)), Some(("mill".into(), Tick::from_secs(30))));
    assert_eq!(desync.mismatches()[0].field, "votes", "{desync}");
}

#[test]
fn a_job_that_leaves_a_world_which_would_not_load_is_caught() {
    let desync = test(Fault::BrokenInvariant).run(END).unwrap_err();
    assert_eq!(desync.job().map(|job| (job.id, job.tick)), Some(("mill".into(), Tick::from_secs(30))));
    assert!(desync.unloadable().is_some() && desync.to_string().contains("nobody is mayor"), "{desync}");
}
