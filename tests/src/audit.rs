//! What must hold after every single job: all or nothing, conservation, and the invariants of a save.

use std::collections::BTreeMap;

use farfield::{Balance, Fact, Goods, Id, Phase, Progress, World, fact};

use crate::{
    conduct,
    promises::{Outcome, ensure},
    scenario::{INERT_GOODS, id},
};

#[derive(Default)]
pub(crate) struct Auditor {
    balance: Balance,
    /// Whether any job has failed, after which work that it would have done may be missing.
    failures: bool,
    last_key: Option<(u64, Phase, Id)>,
}

/// In a large world, a full validation after every job would take most of the tester's time.
const VALIDATE_EVERY_JOB_UP_TO: usize = 30;

impl Auditor {
    /// Checks one unit of work, which gave `facts`.
    pub(crate) fn step(
        &mut self,
        before: &World,
        after: &World,
        progress: Progress,
        facts: &[Fact],
    ) -> Outcome {
        let now = after.now().0;
        if progress.jobs == 0 {
            ensure!(facts.is_empty(), "facts come from no job: {facts:?}");
            return unchanged(before, after, |_| false, "looking for work");
        }
        let job = before.next_job().ok_or_else(|| format!("a job runs that was not next: at tick {now}"))?;
        let key = Some((job.tick.0, job.phase, job.id));
        ensure!(self.last_key <= key, "jobs run out of order: {key:?} after {:?}", self.last_key);
        self.last_key = key;
        for fact in facts {
            ensure!(fact.tick() == job.tick, "a fact is not of its job's tick: {fact:?} from {job:?}");
            explained(after, fact)?;
            conduct::left_unseen(after, fact)?;
            fact.account(&mut self.balance);
        }
        if job.phase == Phase::COMMAND {
            let command = before.pending_commands().next().ok_or("a command runs that was not pending")?;
            // The parts of a frame stand or fall on their own.
            if command.name() != "frame" && facts.iter().any(Fact::is::<fact::Rejected>) {
                let full = facts.iter().any(Fact::is::<fact::LedgerFull>);
                ensure!(facts.len() == 1 + usize::from(full), "a rejected command gives facts: {facts:?}");
                unchanged(before, after, |family| full && family == "force.ledger", "a rejected command")?;
            }
        } else if facts.iter().any(Fact::is::<fact::JobFailed>) {
            self.failures = true;
            ensure!(facts.len() == 1, "a failed job gives facts: {facts:?}");
            // A meeting is found and not queued, so its retry is the time until which the force is left alone.
            let retry = |family: &str| {
                (family.starts_with("world.") && family.contains("job"))
                    || (job.name == "conflict" && family == "conflict.routed")
            };
            unchanged(before, after, retry, "a failed job")?;
        }
        self.conserved(after)?;
        let small = after.forces().nth(VALIDATE_EVERY_JOB_UP_TO).is_none();
        if small || job.phase == Phase::COMMAND || after.jobs_run().is_multiple_of(16) {
            after
                .validate()
                .map_err(|refusal| format!("an invariant is broken: {refusal}, after {job:?}"))?;
        }
        Ok(())
    }

    /// Checks a world whose tick is over.
    pub(crate) fn rest(&self, world: &World) -> Outcome {
        if self.failures { Ok(()) } else { conduct::reviewed(world).and(conduct::none_stalled(world)) }
    }

    fn conserved(&self, world: &World) -> Outcome {
        let (Balance { made, used, .. }, now) = (&self.balance, world.now().0);
        let mut totals = world.totals();
        totals.add_all(used);
        ensure!(totals == *made, "totals are not conserved: at tick {now}, {totals:?} from {made:?}");

        let forces = world.forces().map(|force| (force.id(), force.strength(), force.cargo()));
        let settlements = world.settlements().map(|place| (place.id(), place.population(), place.stock()));
        let (mut heads, mut goods) = (BTreeMap::new(), Goods::default());
        for (id, people, held) in forces.chain(settlements) {
            heads.insert(id, u64::from(people));
            goods.add_all(&held);
        }
        let people = heads.values().sum::<u64>() + used.people;
        ensure!(
            people == made.people,
            "people are not conserved: at tick {now}, {people} of {}",
            made.people
        );
        let mut units = used.units.clone();
        world.forces().for_each(|force| units.add_all(&force.units()));
        ensure!(units == made.units, "units are not conserved: at tick {now}, {units:?} of {:?}", made.units);
        world.forces().try_for_each(|force| conduct::well_made(world, force))?;
        // Views of other goods include work that no fact has booked yet.
        for good in [INERT_GOODS, INERT_GOODS + 1].map(id) {
            let (units, made) = (goods.get(good) + used.goods.get(good), made.goods.get(good));
            ensure!(units == made, "goods are not conserved: at tick {now}, {units} of {made} of {good}");
        }
        let persons = world.persons().filter_map(|person| Some((person.place?, 1)));
        for (place, count) in persons.chain(world.cohorts().map(|cohort| (cohort.place, cohort.count))) {
            let left = heads.get(&place).and_then(|heads| heads.checked_sub(count.into()));
            heads.insert(
                place,
                left.ok_or_else(|| format!("a place has more members than heads: {place} at {now}"))?,
            );
        }
        Ok(())
    }
}

fn unchanged(before: &World, after: &World, exempt: impl Fn(&str) -> bool, by: &str) -> Outcome {
    for family in before.families().chain(after.families()).map(|family| family.name()) {
        let digest = |world: &World| world.family(family).map(|family| family.digest());
        ensure!(
            exempt(family) || digest(before) == digest(after),
            "{by} changes records: {family} at {}",
            after.now().0
        );
    }
    Ok(())
}

/// A refusal gives its reason, and a cause came before its effect.
fn explained(world: &World, fact: &Fact) -> Outcome {
    let rejection = fact.get::<fact::Rejected>().map(|why| (why.reason, why.message));
    if let Some((code, message)) =
        rejection.or(fact.get::<fact::JobFailed>().map(|why| (why.reason, why.message)))
    {
        let stable = !code.is_empty() && code.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        ensure!(stable && !message.is_empty(), "a refusal has no reason: {fact:?}");
    }
    if let Some(cause) = fact.cause() {
        let recorded = (1..=world.history().count(cause.layer())).contains(&cause.number());
        let earlier = cause.layer() != fact.id().layer() || cause < fact.id();
        ensure!(recorded && earlier, "a fact cites one that is not before it: {fact:?}");
        ensure!(cause.layer() <= fact.id().layer(), "a world fact cites presence: {fact:?}");
    }
    Ok(())
}
