//! What a watch knows of one force: how it moves, where it stands, and its claim on the budget.

use core::cmp::Reverse;

use farfield_scheduler::Tick;

use super::forecast::root;
use crate::{
    Id, Millimetres, Path, Point,
    presence::rules::Distance,
    route::{Pace, Track},
};

/// Where a pair stands toward the radius that it is watched for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zone {
    Outside,
    /// In the spawn band.
    Inside,
    /// A physical force that this watch keeps on stage, watched for leaving the despawn band.
    Kept,
    /// Taken out.
    Blank,
}

/// What a waiting force brings to the queue for the budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Claim {
    pub(super) importance: i32,
    pub(super) agents: u32,
    /// Whether coming within `reach_m` would eliminate it.
    pub(super) reachable: bool,
    /// Whether only its own distance keeps it waiting, and no fleet does.
    pub(super) alone: bool,
}

/// A waiting force's place in the queue, or better.
pub(super) type Bound = (Reverse<i32>, Distance);

/// Splits the queue for the budget. The claims before it are listed, so that a review with room to
/// give measures only those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cut {
    pub(super) importance: Reverse<i32>,
    pub(super) radius: Millimetres,
}

impl Cut {
    /// Every claim is before it.
    pub(super) const LAST: Cut = Cut { importance: Reverse(i32::MIN), radius: Millimetres::MAX };

    pub(super) fn at((importance, distance): Bound) -> Cut {
        Cut { importance, radius: Millimetres(root(distance)) }
    }

    /// Better than any claim that is behind it.
    pub(super) fn bound(self) -> Bound {
        (self.importance, self.radius.into())
    }
}

impl Default for Cut {
    fn default() -> Cut {
        Cut::LAST
    }
}

/// How the forces of some pairs move. `top` is [`Track::top_speed`].
#[derive(Clone, Debug)]
pub(super) enum Mover {
    Still(Point),
    /// Shared by the pairs of one lane, each with its own start.
    Lane {
        route: Id,
        path: Path,
        speed: u64,
        top: u64,
    },
    Own {
        path: Path,
        pace: Pace,
        top: u64,
    },
}

impl Mover {
    pub(super) fn of(track: Result<Track<'_>, Point>, now: Tick) -> Mover {
        match track.map(|track| (track, track.leg(now))) {
            Ok((track, leg)) if leg.rate.mm > 0 => {
                Mover::Own { path: track.path.clone(), pace: track.pace, top: track.top_speed() }
            }
            Ok((_, leg)) => Mover::Still(leg.position()),
            Err(at) => Mover::Still(at),
        }
    }

    pub(super) fn moves(&self) -> bool {
        !matches!(self, Mover::Still(_))
    }

    pub(super) fn top(&self) -> u64 {
        match *self {
            Mover::Still(_) => 0,
            Mover::Lane { top, .. } | Mover::Own { top, .. } => top,
        }
    }
}
