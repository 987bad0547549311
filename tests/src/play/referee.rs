//! What must hold in any game, judged from views and facts alone.

use std::collections::BTreeMap;

use farfield::{
    campaign::{Campaign, fact::*},
    fact::*,
    *,
};

use super::island::{Island, JOURNEY};
use crate::promises::{Outcome, ensure};

/// A fight that the ledger has fought for this many rounds is taken never to end.
const MOST_ROUNDS: u64 = 3_000;

pub(super) struct Referee {
    ranges: BTreeMap<&'static str, u64>,
    /// For each force that is running, the armed enemies that stood beyond its reach when it broke, and where.
    to_avoid: BTreeMap<Id, Vec<(Id, Point)>>,
}

fn live(world: &World) -> impl Iterator<Item = Force<'_>> {
    world.forces().filter(|force| !force.is_eliminated())
}

fn are_enemies(world: &World, a: Force<'_>, b: Force<'_>) -> bool {
    let sides = Campaign::of(world).allegiance(a.id()).zip(Campaign::of(world).allegiance(b.id()));
    sides.is_some_and(|(a, b)| a != b && world.stance(a, b).0 == Stance::War)
}

impl Referee {
    pub(super) fn of(island: &Island) -> Referee {
        Referee { ranges: island.ranges.clone(), to_avoid: BTreeMap::new() }
    }

    fn can_fire(&self, force: Force<'_>, at: Point) -> bool {
        let range = self.ranges.get(force.kind());
        range.is_some_and(|&range| {
            force.position().ground_distance_squared(at) <= Millimetres(range).squared()
        })
    }

    fn in_reach(&self, a: Force<'_>, b: Force<'_>) -> bool {
        self.can_fire(a, b.position()) || self.can_fire(b, a.position())
    }

    /// Judges one step of a world, in which only its last tick had jobs.
    pub(super) fn watch(&mut self, before: &World, after: &World, facts: &[Fact]) -> Outcome {
        let failure = facts.iter().find(|fact| fact.is::<JobFailed>());
        ensure!(
            failure.is_none(),
            "a job fails: {}",
            failure.map(|fact| after.show(fact)).unwrap_or_default()
        );
        self.nobody_passes_an_enemy(before, after, facts)?;
        self.nobody_runs_past_an_enemy(after, facts)?;
        self.losses_come_from_within_range(before, after, facts)?;
        live(after).try_for_each(|force| keeps_its_pace(before, after, force, facts))
    }

    /// Whoever is within reach of an enemy is in a fight, unless one of the two has only just come or been let go.
    fn nobody_passes_an_enemy(&self, before: &World, after: &World, facts: &[Fact]) -> Outcome {
        let settled = |force: &Force<'_>| {
            let ready = |world: &World| Campaign::of(world).rallies(force.id()).is_none();
            let news = facts.iter().any(|fact| fact.subject() == force.id() && !fact.is::<WaypointReached>());
            ready(before) && ready(after) && !news && before.force(force.id()).is_some()
        };
        let forces: Vec<_> = live(after).filter(settled).collect();
        for &force in forces.iter().filter(|force| Campaign::of(after).fight_of(force.id()).is_none()) {
            let passed = forces.iter().find(|&&it| self.in_reach(force, it) && are_enemies(after, force, it));
            ensure!(passed.is_none(), "a force passes an armed enemy: {:?}", after.explain(force.id()));
        }
        Ok(())
    }

    fn nobody_runs_past_an_enemy(&mut self, world: &World, facts: &[Fact]) -> Outcome {
        for force in
            facts.iter().filter(|fact| fact.is::<Broke>()).filter_map(|fact| world.force(fact.subject()))
        {
            let armed =
                |it: &Force<'_>| self.ranges.contains_key(it.kind()) && are_enemies(world, force, *it);
            let enemies: Vec<_> = live(world).filter(armed).collect();
            let near =
                enemies.iter().filter(|it| it.position().ground_distance(force.position()).0 < 1_700_000);
            let standing = |it: &&Force<'_>| !self.in_reach(force, **it) && it.interruption().is_none();
            // One that is surrounded runs all the same.
            let avoided = enemies.iter().filter(standing).filter(|_| near.clone().count() <= 2);
            self.to_avoid.insert(force.id(), avoided.map(|it| (it.id(), it.position())).collect());
        }
        self.to_avoid.retain(|&id, _| Campaign::of(world).rallies(id).is_some());
        for (&id, enemies) in &self.to_avoid {
            let Some(force) = world.force(id).filter(|force| !force.is_physical()) else { continue };
            let passed = |&(enemy, at): &(Id, Point)| {
                let enemy = world.force(enemy).filter(|it| !it.is_eliminated() && it.position() == at);
                enemy.is_some_and(|enemy| self.can_fire(enemy, force.position()))
            };
            ensure!(!enemies.iter().any(passed), "a force runs past an armed enemy: {:?}", world.explain(id));
        }
        Ok(())
    }

    fn losses_come_from_within_range(&self, before: &World, after: &World, facts: &[Fact]) -> Outcome {
        // The host's own casualties cite nothing.
        for fact in facts.iter().filter(|fact| fact.is::<Casualties>() && fact.cause().is_some()) {
            let Some(force) = after.force(fact.subject()) else { continue };
            let mut enemies = live(before).filter_map(|it| after.force(it.id()));
            let fired =
                enemies.any(|it| are_enemies(after, force, it) && self.can_fire(it, force.position()));
            ensure!(fired, "a force takes losses from beyond any range: {}", after.show(fact));
        }
        Ok(())
    }
}

/// The ledger moves a force no faster than its speed or its timetable, and does move one that has an order.
fn keeps_its_pace(before: &World, after: &World, force: Force<'_>, facts: &[Fact]) -> Outcome {
    let Some(was) = before.force(force.id()) else { return Ok(()) };
    let rounds = Campaign::of(after).fight_of(force.id()).map_or(0, |fight| fight.rounds);
    ensure!(rounds < MOST_ROUNDS, "a fight never ends: {:?}", after.explain(force.id()));
    let put = facts.iter().any(|fact| fact.subject() == force.id() && fact.is::<Departed>());
    // A force may be reported and handed back within one tick.
    let reported = was.is_physical() && before.pending_commands().next().is_some();
    if was.is_driven() || force.is_driven() || put || reported {
        return Ok(());
    }
    let (moved, time) = (was.position().leg_length(force.position()), (after.now() - before.now()).0);
    let timetable = was
        .voyage()
        .and_then(|voyage| after.route(voyage.route))
        .map(|it| it.length.0 * 1000 / JOURNEY.0 + 1);
    let fastest = u64::from(was.travel_speed().max(force.travel_speed()).0).max(timetable.unwrap_or(0));
    // A timetable may have come to a step with a speed of its own in between.
    let fastest = if was.keeps_timetable() { fastest.max(25_000) } else { fastest };
    let shown = || after.explain(force.id());
    ensure!(
        moved <= fastest * time / 1000 + 10,
        "a force outruns its speed: {moved} mm in {time} ms, {:?}",
        shown()
    );
    let bound = |it: Force<'_>| it.duty() != Duty::Hold && it.interruption() != Some(Interruption::Fight);
    let stands = bound(was) && bound(force) && was.speed().0 == 0 && moved == 0 && time > 1;
    ensure!(!stands, "a force stands with a live order: {:?}", shown());
    Ok(())
}

/// Long after the last command and the end of the war, every order has been carried out.
pub(super) fn all_at_rest(world: &World) -> Outcome {
    for force in live(world).filter(|force| !force.is_trader()) {
        let done = matches!(force.duty(), Duty::Hold | Duty::PatrolRoute)
            && !force.is_diverted()
            && force.step().is_none();
        ensure!(done, "a force stands for ever with a live order: {:?}", world.explain(force.id()));
    }
    Ok(())
}
