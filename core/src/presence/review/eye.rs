//! An eye: an observer, one of its scouts, or the centre of a pinned area.

use farfield_scheduler::{Span, Tick};
use smallvec::SmallVec;

use super::{
    forecast::{Stride, root},
    watch::{LEAST_WINDOW, Terms, WINDOW},
};
use crate::{Id, Point, presence::observer::Viewpoint, route::Track};

/// An observer or an area, and which of its scouts this is, from 1. Its own eye is 0.
pub(super) type EyeKey = (Id, u8);

#[derive(Clone, Debug)]
pub(super) struct Eye {
    pub(super) key: EyeKey,
    pub(super) viewpoint: Viewpoint,
    /// It is where the viewpoint will be this much later.
    pub(super) ahead: Span,
    /// The leg that it was last found on.
    pub(super) leg: u32,
}

impl Eye {
    #[inline]
    pub(super) fn position(&mut self, now: Tick) -> Point {
        match self.viewpoint.track() {
            Ok(track) => track.position_from_leg(now + self.ahead, &mut self.leg),
            Err(at) => at,
        }
    }

    #[inline]
    pub(super) fn stride(&self, now: Tick) -> Option<Stride<'_>> {
        Stride::of(self.viewpoint.track(), now + self.ahead, self.leg)
    }

    /// How fast it may go without the host moving it.
    pub(super) fn top_speed(&self, now: Tick) -> u64 {
        let moving = self.viewpoint.track().ok().filter(|track| track.leg(now + self.ahead).rate.mm > 0);
        moving.map_or(0, |track| track.top_speed())
    }
}

/// A circle that holds a track now and for as much of its way ahead as the terms allow, and for how long.
pub(super) fn circle_ahead(track: Track<'_>, now: Tick, terms: &Terms) -> (Point, u64, Option<Span>) {
    const SAMPLES: usize = 32;
    let (Track { path, pace }, step, mut leg) = (track, terms.slack / 4, 0);
    let (start, length) = (path.fold(pace.along(now)), path.length().0);
    let whole = if path.is_loop() { length } else { length - start };
    let way = whole.min(pace.rate.mm * WINDOW.0 / 1000);
    let at = path.at_from_leg(start, &mut leg);
    let (mut points, mut bounds, mut done) =
        (SmallVec::<[Point; SAMPLES]>::from_elem(at, 1), [at.mm(); 2], 0);
    while done < way && points.len() < SAMPLES {
        let point = path.at_from_leg(start + way.min(done + step), &mut leg);
        let grown = [
            [0, 1, 2].map(|axis| bounds[0][axis].min(point.mm()[axis])),
            [0, 1, 2].map(|axis| bounds[1][axis].max(point.mm()[axis])),
        ];
        if (0..3).any(|axis| grown[0][axis].abs_diff(grown[1][axis]) > 7 * step) {
            break;
        }
        points.push(point);
        (bounds, done) = (grown, way.min(done + step));
    }
    let middle = Point::from_mm([0, 1, 2].map(|axis| bounds[0][axis].midpoint(bounds[1][axis])));
    let centre = at.toward(middle, 7 * step / 2, at.leg_length(middle));
    let farthest = points.iter().map(|&point| terms.distance(point, centre)).max().map_or(0, root);
    let stay =
        if done == whole { WINDOW } else { Span(done * 1000 / pace.rate.mm).clamp(LEAST_WINDOW, WINDOW) };
    (centre, (farthest + step / 4).min(terms.slack), Some(stay))
}
