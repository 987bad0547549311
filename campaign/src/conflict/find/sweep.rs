//! The ground that a force covers in a stretch of time.

use farfield_core::{Force, Path, Span, Tick};

use crate::spatial::{Bounds, Segment};

/// The most legs in one sweep.
const LEGS: usize = 32;

/// The most points of a way that a lasting sweep reads.
const LASTING_POINTS: usize = 4_096;

/// The end of a *lasting* sweep, which holds all that a force will ever do and has no enemy within range.
pub(super) const LASTING: Tick = Tick(Tick::MAX.0 + 1);

/// A box that holds a force from the tick at which it was made, up to `until`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sweep {
    pub(super) bounds: Bounds,
    pub(super) until: Tick,
}

/// Whether one sweep can hold a whole loop.
pub(super) fn is_short(circuit: &Path) -> bool {
    circuit.points().len() <= LEGS
}

/// A force's legs from `now` to `until`, each with its last tick. That of standing for ever is the last of all.
fn legs(force: Force<'_>, now: Tick, until: Tick) -> impl Iterator<Item = (Segment, Tick)> {
    let mut next = Some(now).filter(|&now| now <= until);
    core::iter::from_fn(move || {
        let (tick, straight) = next.map(|tick| (tick, force.straight_at(tick)))?;
        let turns = straight.until().map(|turns| turns.min(until));
        next = turns.filter(|&turns| turns < until).map(Tick::next);
        let leg = Segment([tick, turns.unwrap_or(tick)].map(|tick| straight.position_at(tick)));
        Some((leg, turns.unwrap_or(Tick::MAX)))
    })
}

impl Sweep {
    /// Where a force is at this tick, which lasts for ever if it stands.
    pub(super) fn point(force: Force<'_>, now: Tick) -> Sweep {
        let straight = force.straight_at(now);
        Sweep {
            bounds: Bounds::at(straight.position_at(now)),
            until: straight.until().map_or(Tick::MAX, |_| now),
        }
    }

    /// For so long at most, unless the force has stopped by then.
    pub(super) fn ahead(force: Force<'_>, now: Tick, time: Span) -> Sweep {
        let sweeps = legs(force, now, (now + time).min(Tick::MAX)).take(LEGS);
        let sweeps = sweeps.map(|(leg, until)| Sweep { bounds: leg.bounds(), until });
        sweeps
            .reduce(|sweep, next| Sweep { bounds: sweep.bounds.union(next.bounds), ..next })
            .unwrap_or_else(|| Sweep::point(force, now))
    }

    pub(super) fn lasting(force: Force<'_>) -> Option<Sweep> {
        let mut bounds = Bounds::at(force.position());
        force
            .corners_ahead(LASTING_POINTS, |at| bounds = bounds.with(at))
            .then_some(Sweep { bounds, until: LASTING })
    }

    pub(super) fn whole(circuit: &Path) -> Option<Sweep> {
        Some(Sweep { bounds: circuit.points().map(Bounds::at).reduce(Bounds::union)?, until: Tick::MAX })
    }
}

/// Whether `test` holds for any leg that is left of a force's sweep, which lasts `until` then.
pub(super) fn any_leg(
    force: Force<'_>,
    now: Tick,
    until: Tick,
    mut test: impl FnMut(Segment) -> bool,
) -> bool {
    match force.circuit().filter(|_| until == Tick::MAX) {
        Some((_, path)) => {
            path.points().zip(path.points().cycle().skip(1)).any(|(a, b)| test(Segment([a, b])))
        }
        None => legs(force, now, until).any(|(leg, _)| test(leg)),
    }
}
