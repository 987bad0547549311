//! The corners that a shortest way can turn at, and which of them see each other.
//!
//! This is a visibility graph, less every line that does not graze the corners at its ends. A corner's lines are worked out
//! when a search first comes to it, and only as far as that search could use them.

use alloc::{sync::Arc, vec::Vec};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use spin::{Once, mutex::SpinMutex};

use super::{
    Flat, bounds_of, cross,
    outline::{Outline, squared},
    raised, side,
};
use crate::{
    boxes::{Bounds, BoxTree},
    id::Lookup,
    kernel::searches::spend,
};

/// Lengths count in 2⁻¹⁶ mm.
const BITS: u32 = 16;
/// The most lines that are kept, and the most points besides corners whose lines are.
const KEPT: [usize; 2] = [4_000_000, 256];

/// A little less than the length of a leg.
#[inline]
#[allow(clippy::disallowed_types, reason = "a float only decides how much is searched")]
pub(super) fn nearly(a: Flat, b: Flat) -> u64 {
    let [x, z] = [(a[0] - b[0]) as f64, (a[1] - b[1]) as f64];
    (libm::sqrt(x * x + z * z) * (f64::from(1 << BITS) * (1.0 - 4.0 * f64::EPSILON))) as i64 as u64
}

/// The length of a leg, rounded up, so that no way gains by having more legs.
pub(super) fn length(a: Flat, b: Flat) -> u64 {
    let (mut root, squared) = (nearly(a, b), squared(a, b) << (2 * BITS));

    while u128::from(root).pow(2) < squared {
        root += 1;
    }
    root
}

pub(super) struct Corner {
    pub(super) at: Flat,
    /// The far ends of its two edges. Where more edges meet it has none, and a way may turn there as it likes.
    flanks: Option<[Flat; 2]>,
    /// All its sights, once a search has needed them, and until then those that one has.
    pub(super) all: Once<Arc<Sights>>,
    sights: SpinMutex<Option<Arc<Sights>>>,
}

impl Corner {
    /// Whether the line to a point leaves both edges on one side.
    #[inline]
    pub(super) fn is_grazed(&self, from: Flat) -> bool {
        self.flanks
            .is_none_or(|[a, b]| side(self.at, from, a).signum() * side(self.at, from, b).signum() >= 0)
    }

    /// The side that its polygon is on as one looks toward a point that grazes it: 1 for the left and -1 for the right.
    /// It is 0 if it has no flanks.
    #[inline]
    pub(super) fn side(&self, toward: Flat) -> i8 {
        self.flanks.map_or(0, |flanks| {
            flanks.map(|flank| side(self.at, toward, flank).signum()).iter().sum::<i128>().signum() as i8
        })
    }
}

/// The corners that can be seen from a point, each with how far it is.
#[derive(Default)]
pub(super) struct Sights {
    /// Those that leave the point's own polygon to the right, and to the left.
    pub(super) corners: [Vec<(u32, u64)>; 2],
    /// It has all that are this near.
    pub(super) reach: u64,
}

pub(super) struct Corners {
    pub(super) outline: Outline,
    found: Once<(Vec<Corner>, BoxTree)>,
    finding: SpinMutex<Finding>,
    of_points: SpinMutex<Lookup<Flat, Arc<Sights>>>,
    kept: AtomicUsize,
}

#[derive(Default)]
struct Finding {
    /// The next edge to look at, and the first of its ring.
    edges: [usize; 2],
    corners: Vec<Corner>,
}

/// The lines from one point, as far as they have been worked out.
pub(super) struct Looking {
    candidates: Vec<u32>,
    sights: Sights,
    /// Neighbours are mostly hidden by the same edge.
    hider: Option<usize>,
}

impl Corners {
    pub(super) fn new(outline: Outline) -> Corners {
        let (found, finding, of_points, kept) = Default::default();
        Corners { outline, found, finding, of_points, kept }
    }

    /// Whether a leg is nowhere inside.
    pub(super) fn is_clear(&self, leg: [Flat; 2]) -> bool {
        self.is_seen(leg, &mut None)
    }

    #[inline]
    pub(super) fn is_hidden(&self, leg: [Flat; 2], hider: Option<usize>) -> bool {
        hider.is_some_and(|edge| cross(leg, self.outline.edges[edge]))
    }

    /// Whether a leg is clear. If an edge hides it, that becomes the `hider`.
    pub(super) fn is_seen(&self, leg: [Flat; 2], hider: &mut Option<usize>) -> bool {
        let crossed = self.outline.crossed(leg);
        *hider = crossed.or(*hider);
        crossed.is_none() && self.outline.spans_inside(leg).is_empty()
    }

    /// Every corner, unless the work runs out first.
    pub(super) fn all(&self, work: &mut u64) -> Option<&[Corner]> {
        if !self.found.is_completed() {
            let (edges, Finding { edges: [next, first], corners }) =
                (&self.outline.edges, &mut *self.finding.lock());
            while let Some(&[before, at]) = edges.get(*next) {
                *work = work.checked_sub(1)?.saturating_sub(4);
                // A ring that touches itself may pass its first point again, and is then no worse for being cut in two.
                let is_last = at == edges[*first][0];
                let after = edges.get(if is_last { *first } else { *next + 1 }).map_or(at, |edge| edge[1]);
                let flanks = (self.outline.edges_at(at).len() <= 2).then_some([before, after]);
                if flanks.is_none() || side(before, at, after) > 0 {
                    corners.push(Corner { at, flanks, all: Once::new(), sights: SpinMutex::default() });
                }
                (*next, *first) = (*next + 1, if is_last { *next + 1 } else { *first });
            }
            let tree = BoxTree::of(corners.iter().map(|corner| bounds_of([corner.at; 2])));
            self.found.call_once(|| (core::mem::take(corners), tree));
        }
        self.found.get().map(|(corners, _)| &corners[..])
    }

    /// What can be seen from a point, which may be a corner's, for at least so far. If the work runs out first,
    /// `looking` has what is done.
    pub(super) fn sights(
        &self,
        (from, corner): (Flat, Option<&Corner>),
        reach: u64,
        looking: &mut Option<Looking>,
        work: &mut u64,
    ) -> Option<Arc<Sights>> {
        let kept =
            corner.map_or_else(|| self.of_points.lock().get(&from).cloned(), |it| it.sights.lock().clone());
        if let Some(sights) = kept.filter(|sights| sights.reach >= reach) {
            *looking = None;
            return Some(sights);
        }
        let (corners, tree) = self.found.get()?;
        let Looking { candidates, sights, hider } = looking.get_or_insert_with(|| {
            let radius = (reach >> BITS).max(1 << 16).next_power_of_two() * 2;
            let (near, mut candidates) = (Bounds::about(raised(from, 0), radius), Vec::new());
            tree.overlapping(near, &mut |corner| candidates.push(corner as u32));
            let reach = if candidates.len() == corners.len() { u64::MAX } else { radius << BITS };
            Looking { candidates, sights: Sights { reach, ..Sights::default() }, hider: None }
        });
        while let Some(&index) = candidates.last() {
            let other = &corners[index as usize];
            let leg = [from, other.at];
            let is_tangent =
                other.at != from && corner.is_none_or(|it| it.is_grazed(other.at)) && other.is_grazed(from);
            if is_tangent && !self.is_hidden(leg, *hider) {
                *work = work.checked_sub(1)?.saturating_sub(8);
                if self.is_seen(leg, hider) {
                    let is_left = corner.is_some_and(|corner| corner.side(other.at) > 0);
                    sights.corners[usize::from(is_left)].push((index, length(from, other.at)));
                }
            }
            candidates.pop();
            spend(work, usize::from(candidates.len() % 8 == 0));
        }
        let sights = Arc::new(looking.take()?.sights);
        match corner {
            Some(corner)
                if self.kept.fetch_add(sights.corners.iter().map(Vec::len).sum(), Relaxed) < KEPT[0] =>
            {
                *corner.sights.lock() = (sights.reach < u64::MAX).then(|| sights.clone());
                if sights.reach == u64::MAX {
                    corner.all.call_once(|| sights.clone());
                }
            }
            Some(_) => self.kept.store(KEPT[0], Relaxed),
            None => {
                let mut of_points = self.of_points.lock();
                if of_points.len() == KEPT[1] {
                    of_points.clear();
                }
                of_points.insert(from, sights.clone());
            }
        }
        Some(sights)
    }
}
