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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Point;

    #[test]
    fn work_is_due_on_the_first_tick_of_its_own_grid() {
        for (id, from) in (0..17).flat_map(|id| (0..4_500).step_by(125).map(move |from| (id, from))) {
            let first = (from..).find(|tick| tick % 2_000 == id % 8 * 250);
            assert_eq!(Some(due(Id(id), Tick(from)).0), first);
        }
    }

    #[test]
    fn only_a_lap_of_under_a_second_is_too_short() {
        let path = |looped| Path::new(&[[0; 3], [500, 0, 0]].map(Point::from_mm), looped).unwrap();
        assert_eq!([1_000, 1_001].map(|speed| check_lap(&path(true), Speed(speed)).is_ok()), [true, false]);
        assert!(check_lap(&path(false), Speed(9_000)).is_ok());
    }
}
