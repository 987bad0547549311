//! The pure rules of forces.

use farfield_scheduler::Tick;

use crate::{Id, Path, Refusal, Speed, require};

const GRID_MS: u64 = 2000;

/// The first tick from `from` on at which periodic work for this force may fall: every 2 s, offset
/// by `(id % 8) · 250` ms so that forces do not all fall due together.
///
/// ```
/// use farfield_core::{Id, Tick, rules::due};
/// assert_eq!(due(Id(3), Tick(1_000)), Tick(2_750));
/// ```
pub fn due(id: Id, from: Tick) -> Tick {
    let offset = id.0 % 8 * 250;
    Tick(from.0.saturating_add((GRID_MS + offset - from.0 % GRID_MS) % GRID_MS))
}

/// A force that announces its waypoints on a shorter lap would flood the queue.
pub(crate) fn check_lap(path: &Path, speed: Speed) -> Result<(), Refusal> {
    let too_short = path.is_loop() && (1..speed.0.into()).contains(&path.length().0);
    require!(!too_short, "lap_too_short", "a force that announces its waypoints needs a lap of at least 1 s");
    Ok(())
}
