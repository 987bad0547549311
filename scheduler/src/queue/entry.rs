//! A pending job as it is stored.

use core::num::NonZeroU64;

use crate::{JobKey, Phase, Tick};

/// Due tick, phase and entity in one integer, which compares without a branch.
pub(super) type Rank = u128;

/// A whole key: the rank, then `seq`.
pub(super) type Place = (Rank, u64);

/// Due tick and phase in one integer. A tick past the last counts as the end of the last.
#[inline]
pub(super) fn moment(due: Tick, phase: Phase) -> u64 {
    if due > Tick::MAX { Tick::MAX.0 << 8 | 0xff } else { due.0 << 8 | u64::from(phase.0) }
}

#[inline]
pub(super) fn rank(moment: u64, entity: u64) -> Rank {
    u128::from(moment) << 64 | u128::from(entity)
}

#[inline]
pub(super) fn key((rank, seq): Place) -> JobKey {
    JobKey { due: Tick((rank >> 72) as u64), phase: Phase((rank >> 64) as u8), entity: rank as u64, seq }
}

#[derive(Clone)]
pub(super) struct Entry<P> {
    pub moment: u64,
    pub entity: u64,
    /// Never zero, so that an empty slot takes no extra room.
    pub seq: NonZeroU64,
    pub payload: P,
}

impl<P> Entry<P> {
    #[inline]
    pub fn rank(&self) -> Rank {
        rank(self.moment, self.entity)
    }

    #[inline]
    pub fn place(&self) -> Place {
        (self.rank(), self.seq.get())
    }

    #[inline]
    pub fn key(&self) -> JobKey {
        key(self.place())
    }
}
