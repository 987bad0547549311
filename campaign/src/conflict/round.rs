//! One round of a fight: who is still in it, the losses of all at once, and who breaks.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};

use farfield_core::{Command, FactId, Id, Millimetres, Point, Span, State, mechanic::Transaction};

use super::{Arms, Engaged, FightRow, Fighter, ROUND, facts::*, fight, next_round};
use crate::{Outcome, allegiance::war_between, rules};

#[derive(Clone, Copy)]
struct Member {
    id: Id,
    polity: Id,
    arms: Arms,
    place: (Id, Point),
    strength: u32,
    began: u32,
    driven: bool,
    met: FactId,
}

/// A fight's members, and which of their polities are at war.
struct Field {
    members: Vec<Member>,
    wars: BTreeSet<(Id, Id)>,
}

impl Field {
    /// A force that has been parked, or that serves nobody now, is no member.
    fn of(state: &State, forces: &[(Id, u32)]) -> Field {
        let member = |&(id, strength): &(Id, u32)| {
            let Fighter { force, polity, arms } =
                Fighter::of(state, id).filter(|it| !it.force.is_parked())?;
            let Engaged { began, cause: met, .. } = *state.get(id)?;
            let place = (force.address().location, force.position());
            Some(Member { id, polity, arms, place, strength, began, driven: force.is_driven(), met })
        };
        let members: Vec<_> = forces.iter().filter_map(member).collect();
        let polities: BTreeSet<_> = members.iter().map(|member| member.polity).collect();
        let pairs = polities.iter().flat_map(|&a| polities.range(..a).map(move |&b| (b, a)));
        let wars = pairs.filter(|&(a, b)| war_between(state, Some(a), Some(b)).is_some()).collect();
        Field { members, wars }
    }

    fn at_war(&self, a: Id, b: Id) -> bool {
        self.wars.contains(&(a.min(b), a.max(b)))
    }

    /// Two enemies stay in touch to twice the range at which they meet, or while the host drives both.
    /// If one were enough, a force that the host took away would hold its enemy still for ever.
    fn oppose(&self, a: &Member, b: &Member) -> bool {
        let near = |reach: Millimetres| a.place.1.ground_distance_squared(b.place.1) <= 4 * reach.squared();
        let in_touch = |reach| a.place.0 == b.place.0 && ((a.driven && b.driven) || near(reach));
        self.at_war(a.polity, b.polity) && a.arms.reach(b.arms).is_some_and(in_touch)
    }

    fn drop_unopposed(&mut self) {
        let opposed = |member: &&Member| self.members.iter().any(|other| self.oppose(member, other));
        self.members = self.members.iter().filter(opposed).copied().collect();
    }

    /// Those that the ledger fights for.
    fn on_ledger(&self) -> impl Iterator<Item = &Member> + Clone {
        self.members.iter().filter(|member| !member.driven)
    }

    fn strongest_enemy(&self, of: &Member) -> Option<Id> {
        let enemies =
            self.on_ledger().filter(|other| other.arms.is_armed() && self.at_war(of.polity, other.polity));
        enemies.max_by_key(|enemy| enemy.strength).map(|enemy| enemy.id)
    }

    /// Each polity's fire is spread over all its enemies, by their strengths.
    fn expected_losses(&self, round: Span) -> Vec<u128> {
        #[derive(Default)]
        struct Side {
            strength: u64,
            enemies: u64,
            fire: u128,
        }
        let mut sides = BTreeMap::<Id, Side>::new();
        self.on_ledger()
            .for_each(|it| sides.entry(it.polity).or_default().strength += u64::from(it.strength));
        for &(a, b) in &self.wars {
            for (polity, enemy) in [(a, b), (b, a)] {
                let enemies = sides.get(&enemy).map_or(0, |side| side.strength);
                sides.entry(polity).and_modify(|side| side.enemies += enemies);
            }
        }
        for &Member { polity, arms, strength, .. } in self.on_ledger() {
            if let Some((side, kill_time)) = sides.get_mut(&polity).zip(arms.kill_time) {
                side.fire += rules::fire(arms.law, strength, side.strength, side.enemies, round, kill_time);
            }
        }
        let expected = |member: &Member| {
            let firing =
                sides.iter().filter(|(polity, _)| !member.driven && self.at_war(**polity, member.polity));
            firing
                .map(|(_, side)| side.fire * u128::from(member.strength) / u128::from(side.enemies.max(1)))
                .sum()
        };
        self.members.iter().map(expected).collect()
    }
}

pub(super) fn run(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some(mut row) = tx.get::<FightRow>(id).cloned() else { return Ok(()) };
    Fighter::fetch(tx, &row.forces);
    let before = row.strengths(tx, id);
    let mut field = Field::of(tx, &before);
    field.drop_unopposed();

    let ledger_fights = field.on_ledger().any(|a| field.on_ledger().any(|b| field.oppose(a, b)));
    if !field.members.is_empty() && ledger_fights == row.handed_over {
        let (forces, cause) = (before.clone(), Some(row.cause));
        row.handed_over = !ledger_fights;
        row.cause = match ledger_fights {
            true => tx.record(id, cause, &FightTakenBack { forces }),
            false => tx.record(id, cause, &FightHandedOver { forces }),
        }?;
    }
    if ledger_fights {
        exchange_fire(tx, &mut field, id, row.rounds)?;
        break_the_spent(tx, &mut field)?;
        field.drop_unopposed();
        row.rounds = row.rounds.saturating_add(1);
    }

    row.forces = field.members.iter().map(|member| member.id).collect();
    let staying: BTreeSet<_> = row.forces.iter().copied().collect();
    before
        .iter()
        .filter(|(force, _)| !staying.contains(force))
        .try_for_each(|&(force, _)| fight::disengage(tx, force))?;
    if staying.is_empty() {
        tx.remove::<FightRow>(id);
        return tx.record(id, Some(row.cause), &FightEnded { rounds: row.rounds }).map(drop);
    }
    tx.put(id, row)?;
    next_round(tx, id)
}

fn exchange_fire(tx: &mut Transaction<'_>, field: &mut Field, fight: Id, round: u64) -> Outcome {
    let (expected, mut random) =
        (field.expected_losses(Span(tx.setting(&ROUND))), tx.random("conflict.round", fight, round));
    let mut wrecks = Vec::new();
    for (member, expected) in field.members.iter_mut().zip(expected).filter(|(_, expected)| *expected > 0) {
        let (lost, fact) = (rules::losses(expected, &mut random).min(member.strength), tx.next_fact());
        if lost > 0 {
            tx.issue_for(Some(member.met), Command::casualties(member.id, lost))?;
        }
        member.strength -= lost;
        wrecks.extend((member.strength == 0).then_some((*member, fact)));
    }
    field.members.retain(|member| member.strength > 0);
    for (wreck, casualties) in wrecks {
        field
            .strongest_enemy(&wreck)
            .into_iter()
            .for_each(|victor| fight::loot(tx, wreck.id, victor, 100, casualties));
    }
    Ok(())
}

/// The worst mauled break first, and nobody runs from an enemy that has just run.
fn break_the_spent(tx: &mut Transaction<'_>, field: &mut Field) -> Outcome {
    let spent = field.on_ledger().filter(|it| rules::breaks(it.began, it.strength, it.arms.breaks_at));
    let mut spent: Vec<_> = spent.copied().collect();
    spent.sort_by_key(|it| (u64::from(it.strength) << 32) / u64::from(it.began.max(1)));
    for member in spent {
        if let Some(victor) = field.strongest_enemy(&member) {
            fight::rout(tx, member.id, Some(victor))?;
            field.members.retain(|other| other.id != member.id);
        }
    }
    Ok(())
}
