//! How much of a force's way a fact lists.
//!
//! History keeps every `ordered`, so one lists a long way by its last point alone. A host needs points only for a physical
//! force, and only the next so many. It is given more each time the force has passed half as many.

use alloc::vec::Vec;

use farfield_scheduler::Tick;

use super::row::ForceRow;
use crate::{Id, Path, Point, State, mechanic::Signal, route::Track};

/// The most points in an `ordered` of the world layer.
const KEPT: usize = 24;
/// The most in any other fact.
const SHOWN: usize = 128;
const HALF: usize = SHOWN / 2;

/// A force that the ledger moves has a new course along a long way.
pub(crate) struct LongWay;

impl Signal for LongWay {}

/// The host has brought a force so far along a long way that it needs more of it.
pub(crate) struct RunsLow;

impl Signal for RunsLow {}

#[derive(Default, PartialEq)]
pub(crate) struct Ahead {
    pub(crate) remaining_route: Vec<Point>,
    pub(crate) looped: bool,
    /// How many points are left out.
    pub(crate) more: Option<u32>,
}

impl Ahead {
    /// `row` must be unrolled. `part` gives which points to list, of so many.
    #[inline]
    fn new(state: &State, id: Id, row: &ForceRow, part: impl FnOnce(usize) -> [usize; 2]) -> Ahead {
        let Some((track, clock)) = row.planned_track(id, state) else { return Ahead::default() };
        let [ahead, behind] = track.remaining(clock);
        let count = ahead.len() + behind.len();
        let [first, listed] = part(count);
        let point = |at: usize| ahead.get(at).unwrap_or_else(|| &behind[at - ahead.len()]).point;
        let remaining_route = (first..first + listed).map(point).collect();
        let more = (listed < count).then(|| (count - listed) as u32);
        Ahead { remaining_route, looped: track.path.is_loop() && more.is_none(), more }
    }

    pub(crate) fn whole(state: &State, id: Id, row: &ForceRow) -> Ahead {
        Ahead::new(state, id, &row.unrolled(state), |count| [0, count])
    }

    #[inline]
    pub(crate) fn for_history(state: &State, id: Id, row: &ForceRow) -> Ahead {
        Ahead::new(state, id, row, |count| if count <= KEPT { [0, count] } else { [count - 1, 1] })
    }

    #[inline]
    pub(crate) fn for_host(state: &State, id: Id, row: &ForceRow) -> Ahead {
        Ahead::new(state, id, row, |count| [0, count.min(SHOWN)])
    }
}

#[inline]
pub(crate) fn is_long(path: &Path) -> bool {
    path.count() > SHOWN
}

/// The host is given more whenever this changes. It has none once the host has been given the end.
pub(crate) fn portion(track: Track<'_>, clock: Tick) -> Option<usize> {
    let (next, count) = (track.next_point(clock).filter(|_| is_long(track.path))?, track.path.count());
    Some(next / HALF).filter(|portion| track.path.is_loop() || portion * HALF + SHOWN < count)
}

/// When a force that the ledger moves comes to the next portion of its way.
pub(crate) fn runs_low(track: Track<'_>, now: Tick) -> Option<Tick> {
    let last = ((portion(track, now)? + 1) * HALF).min(track.path.count()) - 1;
    let (along, here) = (track.pace.along(now), track.standing_at(track.pace.along(now)));
    let (_, ahead) = here.corners_ahead().find(|&(node, _)| node == last)?;
    track.pace.reaches(along + i128::from(ahead)).filter(|&due| due > now)
}
