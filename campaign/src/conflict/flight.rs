//! Where a broken force runs. It meets nobody on the way, so that way must lead past no enemy.

use alloc::vec::Vec;

use farfield_core::{Force, Id, Point, State, mechanic::Detour};

use super::{records::RETREAT, threats::Threats};

/// Directions as the cosine and sine of their angle from straight away, in thousandths, best first.
const TURNS: [[i128; 2]; 7] =
    [[1000, 0], [707, 707], [707, -707], [0, 1000], [0, -1000], [-707, 707], [-707, -707]];

/// The point `distance` from `from` in the direction of `to`, turned as [`TURNS`] says. East, if they are one point.
pub(super) fn toward(from: Point, to: Point, distance: u64, [cos, sin]: [i128; 2]) -> Point {
    let length = i128::from(from.ground_distance(to).0);
    let step = |axis: usize| i128::from(to.mm()[axis] - from.mm()[axis]) * i128::from(distance) / length;
    let [x, z] = if length == 0 { [distance.into(), 0] } else { [step(0), step(2)] };
    from.shifted([(x * cos - z * sin) / 1000, 0, (x * sin + z * cos) / 1000].map(|mm| mm as i64))
}

/// Home, if that is safe. Otherwise `retreat_m` away: by road if it travels so and one leads away.
pub(super) fn detour(state: &State, force: Force<'_>, victor: Option<Id>, threats: &mut Threats) -> Detour {
    let (at, run) = (force.position(), state.setting(&RETREAT));
    let threat = victor.and_then(|victor| state.force(victor)).map_or(at, Force::position);
    let gain = |to: Point| threat.ground_distance(to).0.saturating_sub(threat.ground_distance(at).0);
    if threat.ground_distance(force.home()).0 >= run && gain(force.home()) > 0 {
        let way = force.way_to(force.home());
        if !way.is_empty() && threats.is_clear(state, force, &way) {
            return Detour::home(way);
        }
    }
    let ahead = at.shifted([0, 1, 2].map(|axis| at.mm()[axis] - threat.mm()[axis]));
    let aims = TURNS.map(|turn| toward(at, ahead, run, turn));
    let roads = state.roads(force.address().location).filter(|_| force.goes_by_road());
    let mut ends: Vec<_> = aims.iter().filter_map(|&aim| roads?.nearest(aim)).collect();
    ends.sort_by_key(|&end| core::cmp::Reverse(gain(end)));
    ends.dedup();
    let by_road = ends.into_iter().filter(|&end| gain(end) > run / 4).map(|end| force.way_to(end));
    let across = || aims.iter().map(|&aim| force.way_across_to(aim).into_iter().skip(1).collect::<Vec<_>>());
    let clear = by_road.chain(across()).find(|way| !way.is_empty() && threats.is_clear(state, force, way));
    // With enemies on every side, it runs all the same.
    Detour::along(clear.or_else(|| across().find(|way| !way.is_empty())).unwrap_or_default())
}
