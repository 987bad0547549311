//! One round of a fight: who is still in it, the losses of all at once, who breaks, and who closes in.

use alloc::{vec, vec::Vec};

use farfield_core::{
    Id, Interruption, Point, State,
    mechanic::{Detour, Outcome, Transaction},
};

use super::{
    facts::*,
    field::Field,
    fight, fire,
    flight::toward,
    members::Members,
    records::{Engaged, FightRow, Fighter, fight_of, next_round},
    rout,
    threats::Threats,
};
use crate::{allegiance, rules};

/// A force closes to this far within its range, or to half its range if that is less, so that a host which
/// stops its agents a little short has them in range too.
const WELL_WITHIN: u64 = 10_000;

pub(super) fn run(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let Some(row) = tx.get::<FightRow>(id) else { return Ok(()) };
    let FightRow { mut rounds, mut handed_over, mut cause, .. } = *row;
    let (before, mut field) = read_members(tx, id, row);
    field.drop_unopposed();

    let ledger_fights = field.is_fought_by_ledger();
    if field.members().next().is_some() && ledger_fights == handed_over {
        let forces = before.clone();
        handed_over = !ledger_fights;
        cause = match ledger_fights {
            true => tx.record(id, Some(cause), &FightTakenBack { forces }),
            false => tx.record(id, Some(cause), &FightHandedOver { forces }),
        }?;
    }
    if ledger_fights {
        fire::exchange(tx, &mut field, id, rounds)?;
        break_the_spent(tx, &mut field)?;
        field.drop_unopposed();
        (0..before.len()).try_for_each(|position| close_in(tx, &mut field, position))?;
        rounds = rounds.saturating_add(1);
    }

    let staying: Members = field.members().map(|(_, member)| member.id).collect();
    for (position, &(force, _)) in before.iter().enumerate() {
        if field.member(position).is_none() {
            fight::disengage(tx, force)?;
        }
    }
    if staying.len() == 0 {
        tx.remove::<FightRow>(id);
        return tx.record(id, Some(cause), &FightEnded { rounds }).map(drop);
    }
    tx.put(id, FightRow { forces: staying, rounds, handed_over, cause })?;
    next_round(tx, id)
}

/// The forces that are in a fight with their strengths, and each as a member. One that has been parked, or that
/// serves nobody now, is none.
fn read_members(state: &State, fight: Id, row: &FightRow) -> (Vec<(Id, u32)>, Field) {
    let (mut forces, mut field) = (Vec::with_capacity(row.forces.len()), Field::with_room(row.forces.len()));
    for id in row.forces.iter() {
        let engaged = state.get::<Engaged>(id).filter(|engaged| engaged.fight == fight);
        let Some((engaged, force)) = engaged.zip(allegiance::live(state, id)) else { continue };
        forces.push((id, force.strength()));
        field.push(Fighter::new(state, force).filter(|_| !force.is_parked()), engaged);
    }
    field.deploy(state);
    (forces, field)
}

/// The worst mauled break first, and nobody runs from an enemy that has just run.
fn break_the_spent(tx: &mut Transaction<'_>, field: &mut Field) -> Outcome {
    let spent = field.members().filter(|&(position, it)| {
        rules::breaks(it.began, it.strength, it.arms.breaks_at) || field.is_helpless(position, it)
    });
    let mut spent: Vec<_> = spent.map(|(position, member)| (position, *member)).collect();
    spent.sort_by_key(|(_, it)| (u64::from(it.strength) << 32) / u64::from(it.began.max(1)));
    let mut threats = Threats::default();
    for (position, member) in spent {
        if let Some(victor) = field.strongest_enemy(&member) {
            rout::rout(tx, member.id, Some(victor), &mut threats)?;
            field.remove(position);
        }
    }
    Ok(())
}

/// A force that has no enemy within its range makes for the nearest, and any other stands.
fn close_in(tx: &mut Transaction<'_>, field: &mut Field, position: usize) -> Outcome {
    let Some(&member) = field.member(position) else { return Ok(()) };
    let Some(force) = allegiance::live(tx, member.id) else { return Ok(()) };
    let enemy = field.enemy_to_approach(&member);
    let range = enemy.and_then(|enemy| field.range(&member, &enemy)).unwrap_or_default().0;
    let detour = match (enemy, force.detour()) {
        (Some(enemy), Some(end)) if enemy.at.ground_distance(end).0 <= range => return Ok(()),
        (Some(enemy), _) => {
            let [x, _, z] =
                toward(enemy.at, member.at, range - WELL_WITHIN.min(range.div_ceil(2)), [1000, 0]).mm();
            Detour::along(vec![Point::from_mm([x, member.at.mm()[1], z])])
        }
        (None, Some(_)) => Detour::stand(),
        (None, None) => return Ok(()),
    };
    // A listener may have taken it out of the fight.
    fight_of(tx, member.id)
        .map_or(Ok(()), |_| tx.interrupt(member.id, Interruption::Fight, detour, member.met))
}
