//! The enemies that a way would lead a force past.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};

use farfield_core::{Force, Id, Millimetres, Path, Point, State};

use super::{
    find::{Group, Status, Tracker, Tree, tracker},
    records::Fighter,
};
use crate::{
    allegiance::war_between,
    arms::Arms,
    loadout::Reaches,
    spatial::{Bounds, Entry, Segment},
};

/// A way may come this many millimetres nearer to an enemy that it starts within range of, as a road bends.
const SLACK: u64 = 2_000;
/// Without the tracker, enemies near a way are looked for in at most so many circles.
const CIRCLES: u64 = 32;

/// More than [`Way::is_blocked_at`] loses by rounding.
const ROUNDING: u64 = 4;

const BLOCKERS: usize = 12;

/// The points of a way, from where its force is.
struct Way(Vec<Point>);

impl Way {
    /// How near it may come to an enemy that starts so far away and is met at `range`.
    fn clearance(range: Millimetres, distance: u64) -> Millimetres {
        Millimetres((range.0 + 1).min(distance.saturating_sub(SLACK)))
    }

    fn is_blocked_at(&self, enemy: Point, range: Millimetres) -> bool {
        let least = Way::clearance(range, enemy.ground_distance(self.0[0]).0);
        self.0.windows(2).any(|leg| enemy.ground_distance(enemy.nearest_between([leg[0], leg[1]])) < least)
    }

    /// No enemy outside this box could block it.
    fn bounds(&self, range: Millimetres) -> Bounds {
        let points = self.0.iter().fold(Bounds::at(self.0[0]), |bounds, &point| bounds.with(point));
        points.widened(Millimetres(range.0 + 1 + ROUNDING))
    }

    /// It is false only if no enemy in the box could block it.
    fn may_be_blocked_in(&self, area: Bounds, range: Millimetres) -> bool {
        let widest = Millimetres(range.0 + 1 + ROUNDING);
        let legs = self.0.windows(2).map(|leg| Segment([leg[0], leg[1]]));
        // The finer tests cost more than a look inside a box that is far wider than the range.
        if area.size() > 8 * widest.0 {
            return legs.clone().any(|leg| leg.bounds().is_within(widest, area));
        }
        let comes_nearer = |leg: &Segment| match leg.0[0] == self.0[0] {
            true => leg.may_close_on(area, SLACK - ROUNDING),
            false => !leg.leads_away(self.0[0], area),
        };
        legs.filter(|leg| leg.bounds().is_within(widest, area) && comes_nearer(leg)).any(|leg| {
            let least = Way::clearance(range, area.farthest_from(self.0[0]).isqrt() as u64);
            least.0 > 0 && leg.may_be_within(Millimetres(least.0 + ROUNDING), area)
        })
    }
}

/// The search for threats, for the length of one job.
#[derive(Default)]
pub(super) struct Threats {
    /// Copies of the tracker's trees, without the forces that the job has routed or destroyed.
    pruned: BTreeMap<(Group, Status), Tree>,
    /// The latest enemies that were in a way. In a crowd one of them is mostly in the next way too.
    blockers: Vec<(Group, Id, Point)>,
}

impl Threats {
    /// Whether a way from where a force is brings it within range of no enemy that can harm it, and no nearer to one that
    /// it is within range of.
    pub(super) fn is_clear(&mut self, state: &State, force: Force<'_>, way: &[Point]) -> bool {
        let way = Way([force.position()].iter().chain(way).copied().collect());
        let Ok(path) = Path::new(&way.0, false) else { return false };
        Fighter::of(state, force.id()).is_none_or(|own| {
            match tracker(state).and_then(|it| Some((it, it.group_of(own)?))) {
                Some((tracker, group)) => !self.is_blocked_in(tracker, state, group, &way),
                None => !is_blocked(state, own, &way, &path),
            }
        })
    }

    fn is_blocked_in(&mut self, tracker: &Tracker, state: &State, own: Group, way: &Way) -> bool {
        tracker
            .hostile(own)
            .filter(|((group, _), ..)| tracker.reaches.range(group.reach, own.reach).is_some())
            .any(|(key, tree, range)| {
                let blocks_again = |&(group, id, at): &(Group, Id, Point)| {
                    let is_there = |enemy: Fighter<'_>| enemy.force.position() == at;
                    group == key.0
                        && way.is_blocked_at(at, range)
                        && Fighter::ready(state, id).is_some_and(is_there)
                };
                if let Some(at) = self.blockers.iter().position(blocks_again) {
                    self.blockers[..=at].rotate_right(1);
                    return true;
                }
                let mut gone = Vec::new();
                let blocks = |entry: &Entry<_>| {
                    let mut ready =
                        tracker.forces(key, entry.key).filter_map(|id| Fighter::ready(state, id)).peekable();
                    gone.extend(ready.peek().is_none().then_some(*entry));
                    let mut enemies = ready.map(|enemy| (key.0, enemy.force.id(), enemy.force.position()));
                    let blocker = enemies.find(|enemy| way.is_blocked_at(enemy.2, range));
                    blocker.map(|blocker| self.blockers.insert(0, blocker)).is_some()
                };
                let blocked = self.pruned.get(&key).unwrap_or(tree).any(
                    way.bounds(range),
                    |area| way.may_be_blocked_in(area, range),
                    blocks,
                );
                self.blockers.truncate(BLOCKERS);
                for entry in gone {
                    self.pruned.entry(key).or_insert_with(|| tree.clone()).remove(entry.bounds, entry.key);
                }
                blocked
            })
    }
}

/// Looks at every force near the way.
fn is_blocked(state: &State, own: Fighter<'_>, way: &Way, path: &Path) -> bool {
    let step = (path.length().0 / CIRCLES).max(1_000_000);
    let radius = Millimetres(step / 2 + Arms::longest_range(state).0 + SLACK);
    let centres = (0..=path.length().0 / step).map(|circle| path.at(Millimetres(circle * step + step / 2)));
    let near = centres.flat_map(|centre| state.forces_near(own.force.address(), centre, radius));
    let (mut seen, mut reaches) = (BTreeSet::<Id>::new(), Reaches::default());
    let ours = reaches.add(own.loadout().as_ref(), own.arms);
    near.filter(|&id| seen.insert(id)).filter_map(|id| Fighter::ready(state, id)).any(|enemy| {
        let theirs = reaches.add(enemy.loadout().as_ref(), enemy.arms);
        let range = reaches.range(theirs, ours).and(reaches.meeting_distance(ours, theirs));
        range.is_some_and(|range| way.is_blocked_at(enemy.force.position(), range))
            && war_between(state, Some(own.polity), Some(enemy.polity)).is_some()
    })
}
