//! Examining: how a force and its fleet stand at a review, worked out exactly from their records.

use alloc::{collections::BTreeSet, vec::Vec};
use core::cmp::Reverse;

use farfield_scheduler::Tick;

use super::{
    decide::{Decision, Group, Standing},
    find::{Finder, Found},
    observer::ObserverRow,
    profile::Profile,
    records::PresenceRow,
    rules::{self, Distance, Presence},
    settings::Rules,
    waiting::Waiting,
};
use crate::{
    Id, State,
    force::{
        fleet, kind, ride,
        row::{ForceRow, WhenReached},
    },
    id::IdSet,
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub(super) id: Id,
    pub(super) physical: bool,
    /// The agents that it is on record as waiting for.
    pub(super) waits_for: Option<u32>,
    /// It is within `sight_m` of an observer.
    pub(super) late: bool,
    /// It is to be eliminated if it is refused.
    pub(super) reached: bool,
}

/// What the present review has examined.
#[derive(Clone, Debug, Default)]
pub(super) struct Examined {
    pub(super) ids: IdSet,
    pub(super) members: Vec<Member>,
    /// Those that there is something to decide for.
    pub(super) groups: Vec<Group>,
    /// Forces that were waiting, and no longer want to be physical.
    pub(super) gone: Vec<Id>,
    /// The same, for those whose wait was [ended unexamined](Examiner::end_wait). That stands unless they are examined too.
    pub(super) left: Vec<(Id, u32)>,
    /// Whether it has taken in the forces that are [always](Reminders::always) examined, and those in sight.
    pub(super) has_reminded: bool,
    pub(super) has_looked_in_sight: bool,
    /// Whether any has an importance or a fleet.
    pub(super) any_special: bool,
    /// Whether the last review that decided anything left a force that could be evicted.
    pub(super) any_lingered: bool,
    /// Whether it takes up every near force, as a first review does. Its lists then give back most of their room.
    pub(super) is_first: bool,
}

/// How many forces a review's lists have room for after that.
pub(super) const KEPT_ROOM: usize = 2048;

impl Examined {
    pub(super) fn clear(&mut self) {
        self.any_lingered = self.groups.iter().any(|it| it.standing == Standing::Lingering);
        // Clearing a set costs its capacity, which one large review would leave to all that follow.
        self.ids.shrink_to(4 * self.ids.len());
        self.ids.clear();
        self.members.clear();
        self.groups.clear();
        if core::mem::take(&mut self.is_first) {
            self.members.shrink_to(KEPT_ROOM);
            self.groups.shrink_to(KEPT_ROOM);
        }
        self.gone.clear();
        (self.has_reminded, self.has_looked_in_sight, self.any_special) = (false, false, false);
    }
}

/// The forces that must be examined though they cross no radius.
#[derive(Clone, Debug, Default)]
pub(super) struct Reminders {
    pub(super) at: BTreeSet<(Tick, Id)>,
    /// Whenever there is anything to decide: those that could be evicted, and those that ask for room and whose
    /// turn is not given by their own distance.
    pub(super) always: BTreeSet<Id>,
}

pub(super) struct Examiner<'a> {
    pub(super) state: &'a State,
    pub(super) now: Tick,
    pub(super) rules: &'a Rules,
    pub(super) waiting: &'a Waiting,

    pub(super) finder: &'a mut Finder,
    pub(super) examined: &'a mut Examined,
    pub(super) reminders: &'a mut Reminders,
}

impl Examiner<'_> {
    /// Deals with a force that has left a spawn band, if that needs no look at its row, which is far off in memory.
    /// One that is not waiting has nothing to end, and most that are have nothing else that could keep them waiting.
    #[inline]
    pub(super) fn end_wait(&mut self, Found { id, seen, has_left }: Found) -> bool {
        let Some((location, at)) = seen.filter(|_| has_left) else { return false };
        let Some(agents) = self.waiting.need_of(id) else { return true };
        let plain = self.finder.grounds.is_empty() && fleet::of(self.state, id).is_none();
        if !plain || !ride::passengers(self.state, id).is_empty() || self.reminders.always.contains(&id) {
            return false;
        }
        let sighting = self.finder.sight((location, at), None, Presence::Dormant, self.now);
        if sighting.in_band.is_none() && !sighting.in_area {
            self.examined.left.push((id, agents));
        }
        true
    }

    /// Examines a force and all that flip with it, unless this review has already.
    pub(super) fn examine(&mut self, found @ Found { id, .. }: Found) {
        let Examiner { state, now, rules: settings, .. } = *self;
        if !self.examined.ids.insert(id) {
            return;
        }
        if !self.reminders.always.is_empty() {
            self.reminders.always.remove(&id);
        }
        let (party, first) = (ride::party(state, &id), self.examined.members.len());
        let ids = &party[..];
        let presence = match ids {
            [_, _, ..] if ids.iter().any(|&id| PresenceRow::of(state, id).physical) => Presence::Physical,
            _ => Presence::Dormant,
        };
        let mut group = Group {
            members: first..first + ids.len(),
            score: rules::score(false, i32::MIN, Distance::NO_OBSERVER, u8::MAX, ids[0]),
            standing: Standing::Settled,
            urgent: false,
            held: 0,
            dormant: 0,
            needed: 0,
            decision: Decision::Keep,
            in_band: None,
        };
        // When the dwell ends of its physical members, of its dormant ones, and of those whose spawn failed.
        let mut dwells = [None; 3];
        let (mut held_anyway, mut flagged, mut within_reach) = (false, false, false);
        let mut out_of_band = smallvec::SmallVec::<[_; 1]>::new();
        for &id in ids {
            let Some(row) = state.get::<ForceRow>(id).filter(|row| row.is_live()) else { return };
            let presence_row = PresenceRow::of(state, id);
            let at = found.seen.filter(|_| id == found.id).map(|(_, at)| at);
            let at = (row.location, at.unwrap_or_else(|| row.position(state, now)));
            let profile = presence_row.profile.map_or(settings.profile, |own| Profile::of(state, Some(own)));
            let presence = if presence_row.physical { Presence::Physical } else { presence };
            // A passenger is seen as its carrier is.
            let seen = row.carrier().map(|carrier| ride::outermost(state, carrier));
            let seen_by =
                seen.map_or(presence_row.profile, |carrier| PresenceRow::of(state, carrier).profile);
            let sighting = self.finder.sight(at, seen_by, presence, now);
            let (pinned, score) = (presence_row.pinned || sighting.in_area, &mut group.score);
            score.pinned = score.pinned.min(Reverse(pinned));
            score.importance = score.importance.min(Reverse(row.importance));
            score.kind_rank = score.kind_rank.min(kind::rank_of(state, row.kind).unwrap_or(u8::MAX));
            match sighting.in_band {
                Some((distance, _)) if seen.is_some() => score.nearest = score.nearest.min(distance),
                Some((distance, watch)) => {
                    (score.nearest, group.in_band) =
                        (score.nearest.min(distance), Some((id, row.moves(), watch)));
                }
                None => out_of_band.push((at, seen_by)),
            }
            let undisturbed =
                profile.is_standby() && presence_row.physical && state.count::<ObserverRow>() == 0;
            let in_combat = presence_row.in_combat_until(state, id, now);
            self.reminders.at.extend(in_combat.map(|until| (until, id)));
            held_anyway |= pinned || presence_row.cleared || undisturbed;
            flagged |= in_combat.is_some() || presence_row.has_player;
            group.urgent |= rules::urgent(pinned, sighting.nearest, settings.sight);
            let agents = u64::from(profile.cost(row.agents(id, state)));
            if presence_row.physical {
                group.held += agents;
            } else {
                (group.dormant, group.needed) = (group.dormant + 1, group.needed + agents);
            }
            if !rules::dwell_satisfied(presence_row.flipped, now, profile.dwell) {
                let dwell =
                    &mut dwells[if presence_row.physical { 0 } else { 1 + usize::from(presence_row.failed) }];
                *dwell = (*dwell).max(presence_row.flipped.map(|flipped| flipped + profile.dwell));
            }
            let near = !presence_row.physical && sighting.nearest <= settings.reach.into();
            within_reach |= near && row.eliminate_when_reached != WhenReached::Never;
            let reached = near
                && row.is_expendable(id, state)
                && super::verdict::Verdicts(state).is_reached(id, at.1, now);
            let late = sighting.nearest <= settings.sight.into();
            self.examined.members.push(Member {
                id,
                physical: presence_row.physical,
                waits_for: self.waiting.need_of(id),
                late,
                reached,
            });
        }
        ids.iter().filter(|&&other| other != id).for_each(|&other| _ = self.examined.ids.insert(other));

        let (physical, dormant) = (group.dormant < ids.len() as u64, group.dormant > 0);
        let wants = held_anyway || group.in_band.is_some();
        // One urgent member makes its fleet so, which cuts short any dwell but that of a failed spawn.
        let barred = dwells[2].max(dwells[1].filter(|_| !group.urgent));
        if physical && !rules::protected(Presence::Physical, wants, flagged, false) {
            group.standing = if dwells[0].is_some() { Standing::Lingering } else { Standing::Leaving };
        } else if dormant && wants && barred.is_none() {
            group.standing = Standing::Asking;
        }
        let (lingers, asks) = (group.standing == Standing::Lingering, group.standing == Standing::Asking);
        for (at, profile) in out_of_band.into_iter().filter(|_| lingers || asks) {
            group.score.nearest = group.score.nearest.min(self.finder.nearest(at, profile, now));
        }
        if !wants {
            self.examined.gone.extend(
                self.examined.members[first..].iter().filter(|it| it.waits_for.is_some()).map(|it| it.id),
            );
        }

        if let Some(member) = group.in_band.filter(|_| physical && !dormant) {
            self.finder.keep(member, now);
        }
        if lingers || (asks && (held_anyway || ids.len() > 1)) {
            self.reminders.always.insert(ids[0]);
        }
        let again = match () {
            // No scan shows a force becoming urgent or expendable, or a dormant member coming into the despawn band.
            () if (physical && dormant) || (asks && within_reach) => Some(now.next()),
            () if lingers => dwells[0],
            () => barred.filter(|_| wants).map(|_| dwells[2].unwrap_or(now.next())),
        };
        self.reminders.at.extend(again.map(|tick| (tick, id)));
        self.examined.any_special |= ids.len() > 1 || group.score.importance.0 != 0;
        if group.standing != Standing::Settled {
            self.examined.groups.push(group);
        }
    }
}
