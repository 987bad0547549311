//! The watches that share their bands, filed in 500 m cells, and the seating of eyes in them.

use alloc::{collections::BTreeMap, vec::Vec};

use farfield_scheduler::Tick;

use super::{
    eye::{Eye, EyeKey},
    watch::{Terms, Watch},
};
use crate::{Id, Millimetres, Point, presence::rules::Distance};

const CELL_MM: i64 = 500_000;
/// The millimetres beyond a band that most forces are within when they are first seen to have left it.
pub(super) const ROOM: u64 = 100_000;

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

/// Whose eyes a sector has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// The observers of a class, or those that have none.
    Class(Option<Id>),
    /// A pinned area, which is one still eye with the area's radius for its band.
    Area,
}

/// The forces of one profile, as one source sees them.
#[derive(Clone, Debug)]
pub(super) struct Sector {
    pub(super) profile: Option<Id>,
    pub(super) source: Source,
    pub(super) terms: Terms,
    /// Whether no other sector has to do with these forces.
    pub(super) sole: bool,
    pub(super) watches: Vec<Watch>,
    unused: Vec<usize>,
    posts: Vec<Post>,
    /// How often the posts have changed.
    filings: u64,
    seats: BTreeMap<EyeKey, usize>,
    /// Whether any watch may be asleep.
    pub(super) sleepers: bool,
}

impl Sector {
    pub(super) fn new(profile: Option<Id>, source: Source, terms: Terms) -> Sector {
        Sector {
            profile,
            source,
            terms,
            sole: false,
            watches: Vec::new(),
            unused: Vec::new(),
            posts: Vec::new(),
            filings: 0,
            seats: BTreeMap::new(),
            sleepers: false,
        }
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

    /// The nearest eye with its watch, and the nearest that is not a scout. Either may be missed if it is
    /// beyond `radius`.
    #[inline]
    pub(super) fn nearest(
        &mut self,
        location: Id,
        at: Point,
        radius: u64,
        now: Tick,
    ) -> ((Distance, usize), Distance) {
        let mut best = ((Distance::NO_OBSERVER, 0), Distance::NO_OBSERVER);
        self.each_near(location, at, radius + self.terms.slack, |position, watch, terms| {
            let [any, own] = watch.nearest(at, now, terms);
            best = (best.0.min((any, position)), best.1.min(own));
        });
        best
    }

    /// The nearest eye however far off, by a search that widens until it holds one.
    pub(super) fn nearest_anywhere(&mut self, location: Id, at: Point, now: Tick) -> Distance {
        let first = self.posts.partition_point(|post| post.0 < location);
        let mut radius = 4 * self.terms.slack;
        while self.posts.get(first).is_some_and(|post| post.0 == location) {
            match self.nearest(location, at, radius, now).0.0 {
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
        self.filings += 1;
        match self.posts.binary_search(&post) {
            Ok(at) if !wanted => drop(self.posts.remove(at)),
            Err(at) if wanted => self.posts.insert(at, post),
            _ => {}
        }
    }

    /// Whether a watch is [lonely](Sector::is_lonely) wherever within their slack its eyes and all others are.
    #[inline]
    pub(super) fn is_remote(&mut self, position: usize) -> bool {
        match self.watches[position].remote {
            Some((filings, remote)) if filings == self.filings => remote,
            _ => self.ask_if_remote(position),
        }
    }

    fn ask_if_remote(&mut self, position: usize) -> bool {
        let (watch, mut remote) = (&self.watches[position], true);
        let radius = watch.slack + 2 * self.terms.bands.spawn.0 + ROOM + self.terms.slack;
        self.each_near(watch.location, watch.centre, radius, |other, _, _| remote &= other == position);
        self.watches[position].remote = Some((self.filings, remote));
        remote
    }

    /// Whether no force within [`ROOM`] of a watch's spawn band is in that of another watch.
    #[inline]
    pub(super) fn is_lonely(&mut self, position: usize, now: Tick) -> bool {
        match self.watches[position].lonely {
            Some((asked, lonely)) if asked == now => lonely,
            _ => self.ask_if_lonely(position, now),
        }
    }

    fn ask_if_lonely(&mut self, position: usize, now: Tick) -> bool {
        if self.is_remote(position) {
            self.watches[position].lonely = Some((now, true));
            return true;
        }
        let (watch, apart) = (&mut self.watches[position], Millimetres(2 * self.terms.bands.spawn.0 + ROOM));
        watch.place_eyes(now);
        let (location, eyes) = (watch.location, watch.points().len());
        let mut lonely = eyes <= 4;
        for eye in 0..eyes.min(4) {
            let at = self.watches[position].points()[eye];
            self.each_near(location, at, apart.0 + self.terms.slack, |other, watch, terms| {
                lonely &= other == position || watch.nearest(at, now, terms)[0] > apart.into();
            });
        }
        self.watches[position].lonely = Some((now, lonely));
        lonely
    }

    /// Gives an observer these eyes in this location, in the place of those that it had. `suspects` gets
    /// the forces that a closed watch leaves behind.
    pub(super) fn seat(
        &mut self,
        (id, location): (Id, Id),
        mut eyes: impl Iterator<Item = Eye>,
        now: Tick,
        suspects: &mut Vec<Id>,
    ) {
        for key in (0..=u8::MAX).map(|number| (id, number)) {
            match (self.seats.get(&key).copied(), eyes.next()) {
                (None, None) => return,
                (Some(position), Some(eye)) if self.watches[position].location == location => {
                    self.watches[position].move_eye(eye, now);
                }
                (seat, eye) => {
                    if let Some(position) = seat {
                        self.watches[position].remove_eye(key);
                        self.seats.remove(&key);
                        self.close_if_empty(position, suspects);
                    }
                    eye.into_iter().for_each(|eye| self.take_in(location, eye, now));
                }
            }
        }
    }

    /// A watch that has an eye at this point well within its slack.
    fn host_for(&mut self, location: Id, at: Point) -> Option<usize> {
        let (radius, mut host) = (self.terms.slack / 2, None);
        self.each_near(location, at, radius, |position, watch, terms| {
            let roomy = terms.distance(watch.centre, at) <= Millimetres(watch.slack / 2).into();
            host = host.or(roomy.then_some(position));
        });
        host
    }

    fn take_in(&mut self, location: Id, mut eye: Eye, now: Tick) {
        let at = eye.position(now);
        let position = self.host_for(location, at).unwrap_or_else(|| {
            let position = self.unused.pop().unwrap_or(self.watches.len());
            let watch = Watch::new(location, at, self.terms.slack / 2);
            match self.watches.get_mut(position) {
                Some(unused) => *unused = watch,
                None => self.watches.push(watch),
            }
            self.file(position, true);
            position
        });
        self.seats.insert(eye.key, position);
        self.watches[position].add_eye(eye, now);
    }

    fn close_if_empty(&mut self, position: usize, suspects: &mut Vec<Id>) {
        if self.watches[position].points().is_empty() {
            self.file(position, false);
            let watch = &mut self.watches[position];
            suspects.extend(watch.dependants());
            *watch = Watch::new(watch.location, watch.centre, watch.slack);
            (watch.wake, watch.expires) = (Tick(u64::MAX), Some(Tick(u64::MAX)));
            self.unused.push(position);
        }
    }

    /// Moves a watch after its lone eye, or sends the eyes that have strayed from it to others.
    #[inline]
    pub(super) fn keep_seated(&mut self, position: usize, now: Tick, suspects: &mut Vec<Id>) {
        let watch = &mut self.watches[position];
        let strayed = watch.has_strays(now, &self.terms);
        if strayed || watch.expires.is_some_and(|expires| expires <= now) {
            self.reseat(position, strayed, now, suspects);
        }
    }

    fn reseat(&mut self, position: usize, strayed: bool, now: Tick, suspects: &mut Vec<Id>) {
        let (terms, location) = (self.terms, self.watches[position].location);
        self.watches[position].place_eyes(now);
        if let [at] = *self.watches[position].points()
            && (!strayed || self.host_for(location, at).is_none())
        {
            self.file(position, false);
            self.watches[position].follow(at, now, &terms);
            self.watches[position].has_strays(now, &terms);
            return self.file(position, true);
        }
        let watch = &mut self.watches[position];
        let strays =
            |&(_, &at): &(usize, &Point)| terms.distance(at, watch.centre) > Millimetres(watch.slack).into();
        let keys: Vec<_> =
            watch.points().iter().enumerate().filter(strays).map(|(at, _)| watch.key_of(at)).collect();
        let eyes: Vec<_> = keys.into_iter().map(|key| watch.remove_eye(key)).collect();
        self.close_if_empty(position, suspects);
        eyes.into_iter().for_each(|eye| self.take_in(location, eye, now));
    }
}
