//! The losses of one round: what each member's fire is expected to cause, and what it does.

use alloc::vec::Vec;

use farfield_core::{
    Command, Id, Losses, Span,
    mechanic::{Outcome, Random, Transaction},
};
use smallvec::{SmallVec, smallvec};

use super::{field::Field, fight, member::Member, records::round_time};
use crate::{
    allegiance,
    loadout::{Battery, Loadout, Target},
    rules,
};

/// Fire is followed in these parts for each unit that it falls on.
const PARTS: u128 = 1 << 32;

/// Most fights are of two forces, and their lists take no allocation.
type List<T> = SmallVec<[T; 4]>;

/// Running sums over the members in order, so that a run of targets costs the same however long it is.
#[derive(Clone, Copy, Default)]
struct Sums {
    size_before: u64,
    /// How the fire on each unit changes here, from forces that the ledger moves and that the host drives.
    fire: [u128; 2],
}

/// The units of one class of target that each member is expected to lose. Each weapon's fire is spread evenly over those
/// within its own range.
fn expected_losses(field: &Field, target: Target, round: Span) -> List<u128> {
    let order = field.order();
    let count = order.as_ref().map_or(field.len(), Vec::len);
    let position_of = |rank: usize| order.as_ref().map_or(rank, |order| order[rank]);
    let size = |position| {
        let plain = |member: &Member| if target.is_none() { member.strength } else { 0 };
        field.member(position).map_or(0, |it| field.loadout(position).map_or(plain(it), |it| it.size(target)))
    };
    let mut sums: List<_> = smallvec![Sums::default(); count + 1];
    let sums = &mut sums[..];
    for rank in 0..count {
        sums[rank + 1].size_before = sums[rank].size_before + u64::from(size(position_of(rank)));
    }

    let (mut shots, mut firing) = (List::with_capacity(count), List::<(_, u64)>::new());
    // The weapons that fire, of each side in each location, in order.
    let place =
        |firing: &[(_, u64)], it: &Member| firing.binary_search_by_key(&(it.side, it.location), |it| it.0);
    for (position, member) in field.members() {
        let (loadout, own) = (field.loadout(position), Battery::of(member.arms, member.strength));
        let batteries = loadout.map_or(own.as_slice(), |loadout| &loadout.batteries);
        for &battery in batteries.iter().filter(|battery| battery.against == target) {
            let mut enemies = 0;
            field.targets(member, battery.range, |run| {
                enemies += sums[run.end].size_before - sums[run.start].size_before
            });
            if enemies > 0 {
                match place(&firing, member) {
                    Ok(at) => firing[at].1 += u64::from(battery.count),
                    Err(at) => firing.insert(at, ((member.side, member.location), battery.count.into())),
                }
                shots.push((member, battery, enemies));
            }
        }
    }
    for &(member, Battery { range, kill_time, count, .. }, enemies) in &shots {
        let side = place(&firing, member).map_or(0, |at| firing[at].1);
        let fire = rules::fire(member.arms.law, count, side, enemies, round, kill_time);
        let (each, by) = ((fire * PARTS).div_ceil(enemies.into()), usize::from(member.driven));
        field.targets(member, range, |run| {
            sums[run.start].fire[by] = sums[run.start].fire[by].wrapping_add(each);
            sums[run.end].fire[by] = sums[run.end].fire[by].wrapping_sub(each);
        });
    }
    let (mut fire, mut losses) = ([0_u128; 2], List::from_elem(0, field.len()));
    for (rank, change) in sums[..count].iter().enumerate() {
        fire = [0, 1].map(|by| fire[by].wrapping_add(change.fire[by]));
        let Some(member) = field.member(position_of(rank)) else { continue };
        let on_each = fire[0].saturating_add(if member.driven { 0 } else { fire[1] });
        let taken = on_each.saturating_mul(size(position_of(rank)).into()) / PARTS;
        losses[position_of(rank)] = taken * 100 / (100 + u128::from(member.walls));
    }
    losses
}

/// Draws the losses of a force of units, type by type: its people of no type, and the rest. Fire against the soft falls on
/// people, so a soft vehicle outlasts it.
fn draw(
    id: Id,
    loadout: &Loadout,
    expected: impl Iterator<Item = (Target, u128)>,
    random: &mut Random,
) -> Vec<Command> {
    let (mut commands, mut typed) = (Vec::new(), None);
    for (target, expected) in expected.filter(|&(_, expected)| expected > 0) {
        let mut left = loadout.size(target);
        let mut hits = rules::losses(expected, random).min(left);
        for body in loadout.bodies.iter().filter(|body| body.target == target) {
            let lost = rules::portion(hits, body.count.into(), left.into(), random).min(body.count);
            (hits, left) = (hits - lost, left.saturating_sub(body.count));
            let add = if target.is_none() { Losses::crews } else { Losses::units };
            match body.unit {
                _ if lost == 0 => {}
                Some(unit) => typed = Some(add(typed.unwrap_or_else(|| Losses::new(id)), unit, lost.into())),
                None => commands.push(Command::casualties(id, lost)),
            }
        }
    }
    commands.extend(typed.map(Command::from));
    commands
}

/// Takes the losses of all at once. The cargo of a force that is destroyed goes to its strongest enemy.
pub(super) fn exchange(tx: &mut Transaction<'_>, field: &mut Field, fight: Id, round: u64) -> Outcome {
    let (time, mut random) = (round_time(tx), tx.random("conflict.round", fight, round));
    let soft = expected_losses(field, None, time);
    let hard: Vec<_> = field
        .hard_targets()
        .into_iter()
        .map(|it| (Some(it), expected_losses(field, Some(it), time)))
        .collect();
    let mut wrecks = Vec::new();
    for (position, &soft) in soft.iter().enumerate() {
        let Some(&Member { id, met, strength, .. }) = field.member(position) else { continue };
        let fact = tx.next_fact();
        let left = match field.loadout(position) {
            None if soft == 0 => continue,
            None => {
                let lost = rules::losses(soft, &mut random).min(strength);
                if lost > 0 {
                    tx.issue_for(Some(met), Command::casualties(id, lost))?;
                }
                strength - lost
            }
            Some(loadout) => {
                let expected =
                    [(None, soft)].into_iter().chain(hard.iter().map(|(it, all)| (*it, all[position])));
                for losses in draw(id, loadout, expected, &mut random) {
                    allegiance::live(tx, id)
                        .map(drop)
                        .map_or(Ok(()), |()| tx.issue_for(Some(met), losses))?;
                }
                tx.force(id).map_or(0, |force| force.strength())
            }
        };
        let member = field.weaken(position, left);
        wrecks
            .extend(member.filter(|_| left == 0 && allegiance::live(tx, id).is_none()).map(|it| (it, fact)));
    }
    for (wreck, casualties) in wrecks {
        if let Some(victor) = field.strongest_enemy(&wreck) {
            fight::loot(tx, wreck.id, victor, 100, casualties);
        }
    }
    Ok(())
}
