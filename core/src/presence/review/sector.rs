//! The watches of one profile, filed in 500 m cells, and the seating of observers in them.

use alloc::{collections::BTreeMap, vec::Vec};

use farfield_scheduler::Tick;

use super::watch::{Eye, Terms, Watch};
use crate::{
    Id, Millimetres, Point,
    presence::{records::ObserverRow, rules::Distance},
};

const CELL_MM: i64 = 500_000;

/// A watch's location, cell column, cell row and position.
type Post = (Id, i64, i64, usize);

fn post(watch: &Watch, position: usize) -> Post {
    let [x, _, z] = watch.centre.mm();
    (watch.location, x.div_euclid(CELL_MM), z.div_euclid(CELL_MM), position)
}

/// Shows `each` the watches whose cells are within `radius` of a point, leaping over empty cells.
#[inline]
fn each_post(posts: &[Post], location: Id, at: Point, radius: u64, mut each: impl FnMut(usize)) {
    let ([x, _, z], radius) = (at.mm(), radius.min(1 << 60) as i64);
    let cells = |centre: i64| ((centre - radius).div_euclid(CELL_MM), (centre + radius).div_euclid(CELL_MM));
    let (columns, rows) = (cells(x), cells(z));
    let mut rest = &posts[posts.partition_point(|post| *post < (location, columns.0, rows.0, 0))..];
    while let Some(&(_, column, row, position)) =
        rest.first().filter(|post| post.0 == location && post.1 <= columns.1)
    {
        rest = &rest[1..];
        if (rows.0..=rows.1).contains(&row) {
            each(position);
        } else if rest.get(4).is_some_and(|later| later.1 == column) {
            let next = (location, column + i64::from(row > rows.1), rows.0, 0);
            rest = &rest[rest.partition_point(|post| *post < next)..];
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Sector {
    pub(super) profile: Option<Id>,
    pub(super) terms: Terms,
    pub(super) watches: Vec<Watch>,
    unused: Vec<usize>,
    posts: Vec<Post>,
    seats: BTreeMap<Id, usize>,
    /// Whether any watch may be asleep.
    pub(super) sleepers: bool,
}

impl Sector {
    pub(super) fn new(profile: Option<Id>, terms: Terms) -> Sector {
        Sector {
            profile,
            terms,
            watches: Vec::new(),
            unused: Vec::new(),
            posts: Vec::new(),
            seats: BTreeMap::new(),
            sleepers: false,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.seats.is_empty()
    }

    /// Shows `each` the watches whose centres are within `radius` of a point, by ground distance.
    #[inline]
    pub(super) fn each_near(
        &mut self,
        location: Id,
        at: Point,
        radius: u64,
        mut each: impl FnMut(usize, &mut Watch, &Terms),
    ) {
        let (watches, limit) = (&mut self.watches, Millimetres(radius).squared());
        each_post(&self.posts, location, at, radius, |position| {
            let watch = &mut watches[position];
            if watch.centre.ground_distance_squared(at) <= limit {
                each(position, watch, &self.terms);
            }
        });
    }

    /// The nearest observer and its watch, if one is within `radius`; it may find one that is farther.
    #[inline]
    pub(super) fn nearest(&mut self, location: Id, at: Point, radius: u64, now: Tick) -> (Distance, usize) {
        let mut best = (Distance::NO_OBSERVER, 0);
        self.each_near(location, at, radius + self.terms.slack, |position, watch, terms| {
            best = best.min((watch.nearest(at, now, terms), position));
        });
        best
    }

    /// The nearest observer however far off, by a search that widens until it holds one.
    pub(super) fn nearest_anywhere(&mut self, location: Id, at: Point, now: Tick) -> Distance {
        let first = self.posts.partition_point(|post| post.0 < location);
        let mut radius = 4 * self.terms.slack;
        while self.posts.get(first).is_some_and(|post| post.0 == location) {
            match self.nearest(location, at, radius, now).0 {
                nearest if nearest <= Millimetres(radius).into() => return nearest,
                _ => radius *= 4,
            }
        }
        Distance::NO_OBSERVER
    }

    /// Something has begun to move, and it could be bound for any watch that is asleep.
    pub(super) fn rouse(&mut self) -> bool {
        if !core::mem::take(&mut self.sleepers) {
            return false;
        }
        for watch in self.watches.iter_mut().filter(|watch| watch.expires.is_none()) {
            watch.restless = true;
            watch.expire();
        }
        true
    }

    fn file(&mut self, position: usize, wanted: bool) {
        let post = post(&self.watches[position], position);
        match self.posts.binary_search(&post) {
            Ok(at) if !wanted => drop(self.posts.remove(at)),
            Err(at) if wanted => self.posts.insert(at, post),
            _ => {}
        }
    }

    /// Follows a change to an observer. `suspects` gets the forces that a closed watch leaves behind.
    pub(super) fn seat(&mut self, id: Id, row: Option<&ObserverRow>, now: Tick, suspects: &mut Vec<Id>) {
        if let Some(&position) = self.seats.get(&id) {
            let watch = &mut self.watches[position];
            let at = watch.eyes.partition_point(|eye| eye.id < id);
            watch.stir();
            if let Some(row) = row.filter(|row| row.location.id() == watch.location) {
                watch.eyes[at].viewpoint = row.viewpoint.clone();
                return;
            }
            watch.eyes.remove(at);
            self.seats.remove(&id);
            self.close_if_empty(position, suspects);
        }
        if let Some(row) = row {
            self.take_in(
                row.location.id(),
                Eye { id, viewpoint: row.viewpoint.clone(), at: row.viewpoint.leg(now).position() },
            );
        }
    }

    /// A watch that has an observer at this point well within its slack.
    fn host_for(&mut self, location: Id, at: Point) -> Option<usize> {
        let (radius, mut host) = (self.terms.slack / 2, None);
        self.each_near(location, at, radius, |position, watch, terms| {
            host = host
                .or((terms.distance(watch.centre, at) <= Millimetres(watch.slack / 2).into())
                    .then_some(position));
        });
        host
    }

    fn take_in(&mut self, location: Id, eye: Eye) {
        let position = self.host_for(location, eye.at).unwrap_or_else(|| {
            let (position, watch) = (
                self.unused.pop().unwrap_or(self.watches.len()),
                Watch::new(location, eye.at, self.terms.slack),
            );
            match self.watches.get_mut(position) {
                Some(unused) => *unused = watch,
                None => self.watches.push(watch),
            }
            self.file(position, true);
            position
        });
        self.seats.insert(eye.id, position);
        let watch = &mut self.watches[position];
        watch.eyes.insert(watch.eyes.partition_point(|other| other.id < eye.id), eye);
        watch.stir();
    }

    fn close_if_empty(&mut self, position: usize, suspects: &mut Vec<Id>) {
        if self.watches[position].eyes.is_empty() {
            self.file(position, false);
            let watch = &mut self.watches[position];
            suspects.extend(watch.dependants());
            *watch = Watch::new(watch.location, watch.centre, watch.slack);
            (watch.wake, watch.expires) = (Tick(u64::MAX), Some(Tick(u64::MAX)));
            self.unused.push(position);
        }
    }

    /// Moves a watch after its lone observer, or sends the observers that have strayed from it to others.
    pub(super) fn keep_seated(&mut self, position: usize, now: Tick, suspects: &mut Vec<Id>) {
        let (terms, watch) = (self.terms, &mut self.watches[position]);
        watch.place_eyes(now, &terms);
        let (location, centre, slack) = (watch.location, watch.centre, Millimetres(watch.slack));
        let strays = |eye: &Eye| terms.distance(eye.at, centre) > slack.into();
        let (strayed, expired) =
            (watch.eyes.iter().any(strays), watch.expires.is_some_and(|expires| expires <= now));
        if let [Eye { at, .. }] = watch.eyes[..]
            && if strayed { self.host_for(location, at).is_none() } else { expired }
        {
            self.file(position, false);
            self.watches[position].follow(at, now, &terms);
            return self.file(position, true);
        }
        if !strayed {
            return;
        }
        let watch = &mut self.watches[position];
        let strayed: Vec<_> = watch.eyes.extract_if(.., |eye| strays(eye)).collect();
        watch.stir();
        self.close_if_empty(position, suspects);
        strayed.into_iter().for_each(|eye| self.take_in(location, eye));
    }
}
