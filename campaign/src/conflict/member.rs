//! A force as one round of its fight sees it.

use farfield_core::{FactId, Id, Millimetres, Point};

use super::records::{Engaged, Fighter, SiegeRole};
use crate::{arms::Arms, loadout::Reach};

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) id: Id,
    /// The polity that it fights for.
    pub(super) side: Id,
    pub(super) walls: u32,
    /// It stays in a fight for a place while an enemy is this near.
    ground: Millimetres,
    /// Those of its kind.
    pub(super) arms: Arms,
    pub(super) reach: Reach,
    pub(super) location: Id,
    pub(super) at: Point,
    pub(super) strength: u32,
    pub(super) began: u32,
    pub(super) driven: bool,
    /// It is armed, and can move.
    pub(super) closes: bool,
    pub(super) met: FactId,
}

/// All of a member that decides from how far it is opposed or fired at.
pub(super) type Class = (Id, Id, Reach, Millimetres, bool, bool);

impl Member {
    pub(super) fn new(
        Fighter { force, polity, arms }: Fighter<'_>,
        (reach, is_armed): (Reach, bool),
        engaged: &Engaged,
    ) -> Member {
        let SiegeRole { side, walls, ground } =
            engaged.stand.unwrap_or(SiegeRole { side: polity, walls: 0, ground: Millimetres(0) });
        Member {
            id: force.id(),
            side,
            walls,
            ground,
            arms,
            reach,
            location: force.address().location,
            at: force.position(),
            strength: force.strength(),
            began: engaged.began,
            driven: force.is_driven(),
            closes: is_armed && force.travel_speed().0 > 0,
            met: engaged.cause,
        }
    }

    pub(super) fn class(&self) -> Class {
        (self.side, self.location, self.reach, self.ground, self.driven, self.closes)
    }

    pub(super) fn distance(&self, other: &Member) -> u128 {
        self.at.ground_distance_squared(other.at)
    }

    /// What passes between two forces that the host drives is the host's to settle.
    pub(super) fn is_left_to_host(&self, other: &Member) -> bool {
        self.driven && other.driven
    }

    /// Two enemies stay in touch while one can fire at the other, and to twice that range while one can close in.
    /// Two that the host drives do so at any distance. If one were enough, a force that the host took away would
    /// hold its enemy for ever. `ours` and `theirs` are the ranges at which each can harm the other.
    pub(super) fn touch_distance(
        &self,
        other: &Member,
        [ours, theirs]: [Option<Millimetres>; 2],
    ) -> Option<Millimetres> {
        let range = ours.max(theirs)?;
        Some(if self.is_left_to_host(other) {
            Millimetres::MAX
        } else if (self.closes && ours.is_some()) || (other.closes && theirs.is_some()) {
            Millimetres(2 * range.0).max(self.ground.min(other.ground))
        } else {
            range
        })
    }
}
