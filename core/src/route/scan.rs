//! Looking along a track for the first place at which something happens.

use farfield_scheduler::Tick;

use super::{Leg, Pace, Rate, Track};
use crate::Point;

/// A way of so few points is looked at leg by leg.
const FEW: usize = 4;

/// What a scan has found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sighting {
    /// Neither wrapped nor clamped.
    pub(crate) along: i128,
    /// The position of the node that ends its leg.
    pub(crate) node: usize,
}

impl Track<'_> {
    /// Shows `test` the legs from `clock` on, to the end or once round a loop, until it gives a place on one. Each comes with the
    /// position of the node that ends it.
    ///
    /// The first leg is as far done as the track is. Legs that lie within `clearance` of an earlier point are passed over,
    /// so the test must find nothing there.
    pub(crate) fn scan(
        self,
        clock: Tick,
        clearance: impl Fn(Point) -> u64,
        mut test: impl FnMut(Leg, usize) -> Option<u64>,
    ) -> Option<Sighting> {
        let (mut along, nodes, length) =
            (self.pace.along(clock), self.path.nodes(), i128::from(self.path.length().0));
        let joins = self.pace.lead.map_or(along, |lead| along.max(nodes[lead.point as usize].along.into()));
        let (start, end) = (along, if self.path.is_loop() { joins + length } else { length });
        while along < end {
            let lead = self.pace.lead.filter(|_| along < joins);
            let offset = if lead.is_some() { along as i64 } else { self.path.fold(along) as i64 };
            let pace = Pace { offset, since: Tick::ZERO, rate: Rate::STILL, lead };
            let (leg, node) = Track { path: self.path, pace }.find(Tick::ZERO).ok()?;
            // On the shortest legs a position outruns its distance along by up to √3.
            let clear = if nodes.len() > FEW { clearance(leg.position()).saturating_sub(8) / 2 } else { 0 };
            let began = along - i128::from(leg.done);
            if clear <= leg.length - leg.done
                && let Some(done) = test(Leg { done: (start - began).max(0) as u64, ..leg }, node)
            {
                return Some(Sighting { along: began + i128::from(done), node });
            }
            along += i128::from(clear.max(leg.length - leg.done).max(1));
        }
        None
    }
}
