//! Which forces may be on stage, pinned or in their dwell.
//!
//! Most forces that come near are none of these. Where many have been on stage, their records are far
//! apart in memory, and this filter says so without a look at them.

use alloc::{collections::VecDeque, vec, vec::Vec};

use farfield_scheduler::{Span, Tick};

use crate::{Id, State, presence::records::Staging};

const BITS: u32 = 15;
/// With fewer records than this, a look at one is as quick.
const WORTH_FROM: usize = if cfg!(debug_assertions) { 8 } else { 2048 };

#[derive(Clone, Debug, Default)]
pub(super) struct Cast {
    /// How many such forces each slot has. One that is full stays so. It is empty while not in use.
    counts: Vec<u8>,
    /// The forces whose dwell may still last, by when it ends.
    cooling: VecDeque<(Tick, Id)>,
    dwell: Span,
}

fn slot(id: Id) -> usize {
    (id.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - BITS)) as usize
}

impl Cast {
    /// Whether a force with no profile surely is dormant, unpinned and past its dwell.
    #[inline]
    pub(super) fn lacks(&self, id: Id) -> bool {
        self.counts.get(slot(id)) == Some(&0)
    }

    /// Brings it to `now`, for forces with this dwell.
    #[inline]
    pub(super) fn update(&mut self, state: &State, dwell: Span, now: Tick) {
        if self.counts.is_empty() && state.count::<Staging>() >= WORTH_FROM {
            *self = Cast { counts: vec![0; 1 << BITS], cooling: VecDeque::new(), dwell };
            state.all().for_each(|(id, staging)| self.follow(id, &Staging::default(), staging, now));
            self.cooling.make_contiguous().sort_unstable();
        }
        while let Some((_, id)) = self.cooling.pop_front_if(|(ends, _)| *ends <= now) {
            self.count(id, false);
        }
    }

    #[inline]
    pub(super) fn follow(&mut self, id: Id, old: &Staging, new: &Staging, now: Tick) {
        if self.counts.is_empty() {
            return;
        }
        if old.is_active() != new.is_active() {
            self.count(id, new.is_active());
        }
        let flipped = new.flipped.filter(|_| !new.physical && (old.physical || old.flipped != new.flipped));
        if let Some(ends) = flipped.map(|flipped| flipped + self.dwell).filter(|&ends| ends > now) {
            self.count(id, true);
            self.cooling.push_back((ends, id));
        }
    }

    fn count(&mut self, id: Id, added: bool) {
        let count = &mut self.counts[slot(id)];
        if *count < u8::MAX {
            *count = if added { *count + 1 } else { *count - 1 };
        }
    }
}
