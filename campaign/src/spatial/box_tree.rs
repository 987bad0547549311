//! Boxes on the ground, of any size, found by overlap or by distance.
//!
//! It is an R-tree that is kept as a B-tree: boxes are sorted by size, and then along a Z-order curve. Its nodes are
//! copy-on-write, so a clone copies one pointer.

use alloc::{collections::BinaryHeap, sync::Arc, vec::Vec};
use core::{cmp::Reverse, ops::Range};

use farfield_core::{Millimetres, Point};

use super::bounds::Bounds;

/// The most entries or children of a node.
const WIDTH: usize = 16;

/// A place in the tree's order: that of a box, and then its key.
type Order = u128;

/// Large boxes are kept apart, since each would stretch the bounds of all the small ones beside it.
fn place_of(bounds: Bounds) -> u64 {
    /// Puts a zero before each bit of a coordinate that is counted in units of 2,048 mm.
    fn spread(mm: i64) -> u64 {
        let steps = [
            (16, 0x0000_ffff_0000_ffff),
            (8, 0x00ff_00ff_00ff_00ff),
            (4, 0x0f0f_0f0f_0f0f_0f0f),
            (2, 0x3333_3333_3333_3333),
            (1, 0x5555_5555_5555_5555),
        ];
        let units = (mm + Point::LIMIT_MM) as u64 >> 11;
        steps.into_iter().fold(units, |bits, (shift, mask)| (bits | bits << shift) & mask)
    }
    let ([x, _, z], size) = (bounds.centre().mm(), (bounds.size() >> 20 | 1).ilog2() / 3);
    u64::from(size) << 60 | spread(x) << 1 | spread(z)
}

#[derive(Clone, Copy)]
pub(crate) struct Entry<T> {
    pub(crate) bounds: Bounds,
    pub(crate) key: u64,
    pub(crate) value: T,
    place: u64,
}

impl<T> Entry<T> {
    fn new(bounds: Bounds, key: u64, value: T) -> Entry<T> {
        Entry { bounds, key, value, place: place_of(bounds) }
    }

    fn order(&self) -> Order {
        Order::from(self.place) << 64 | Order::from(self.key)
    }
}

#[derive(Clone)]
enum Contents<T> {
    Entries(Arc<Vec<Entry<T>>>),
    Children(Arc<Vec<Node<T>>>),
}

/// It is never empty.
#[derive(Clone)]
struct Node<T> {
    bounds: Bounds,
    lowest_key: u64,
    len: usize,
    /// What comes before this is in an earlier sibling, if it has one.
    floor: Order,
    contents: Contents<T>,
}

fn child_for<T>(children: &[Node<T>], order: Order) -> usize {
    children[1..].iter().take_while(|child| child.floor <= order).count()
}

impl<T: Copy> Node<T> {
    fn new(floor: Order, contents: Contents<T>) -> Node<T> {
        let mut node = Node { bounds: Bounds::at(Point::default()), lowest_key: 0, len: 0, floor, contents };
        node.summarise();
        node
    }

    fn summarise(&mut self) {
        let add =
            |a: (Bounds, u64, usize), b: (Bounds, u64, usize)| (a.0.union(b.0), a.1.min(b.1), a.2 + b.2);
        let summary = match &self.contents {
            Contents::Entries(entries) => entries.iter().map(|it| (it.bounds, it.key, 1)).reduce(add),
            Contents::Children(children) => {
                children.iter().map(|it| (it.bounds, it.lowest_key, it.len)).reduce(add)
            }
        };
        (self.bounds, self.lowest_key, self.len) = summary.unwrap_or((self.bounds, 0, 0));
    }

    /// Gives its upper half if it has had to split.
    fn insert(&mut self, entry: Entry<T>) -> Option<Node<T>> {
        (self.bounds, self.lowest_key) = (self.bounds.union(entry.bounds), self.lowest_key.min(entry.key));
        self.len += 1;
        let upper = match &mut self.contents {
            Contents::Entries(entries) => {
                let entries = Arc::make_mut(entries);
                entries.reserve_exact(usize::from(entries.len() == WIDTH));
                entries.insert(entries.iter().take_while(|it| it.order() < entry.order()).count(), entry);
                let upper = (entries.len() > WIDTH).then(|| entries.split_off(WIDTH / 2))?;
                Node::new(upper[0].order(), Contents::Entries(Arc::new(upper)))
            }
            Contents::Children(children) => {
                let children = Arc::make_mut(children);
                let at = child_for(children, entry.order());
                let sibling = children[at].insert(entry)?;
                children.insert(at + 1, sibling);
                let upper = (children.len() > WIDTH).then(|| children.split_off(WIDTH / 2))?;
                Node::new(upper[0].floor, Contents::Children(Arc::new(upper)))
            }
        };
        self.summarise();
        Some(upper)
    }

    fn remove(&mut self, bounds: Bounds, order: Order) -> Option<()> {
        match &mut self.contents {
            Contents::Entries(entries) => {
                let at = entries.iter().position(|entry| entry.order() == order)?;
                Arc::make_mut(entries).remove(at);
            }
            Contents::Children(children) => {
                let children = Arc::make_mut(children);
                let at = child_for(children, order);
                children[at].remove(bounds, order)?;
                if children[at].len == 0 {
                    children.remove(at);
                }
            }
        }
        match self.bounds.surrounds(bounds) && self.lowest_key != order as u64 {
            true => self.len -= 1,
            false => self.summarise(),
        }
        Some(())
    }

    /// It tests all of a node's boxes before it acts on any, since which will pass cannot be predicted.
    fn any(
        &self,
        area: Bounds,
        enter: &impl Fn(Bounds) -> bool,
        found: &mut impl FnMut(&Entry<T>) -> bool,
    ) -> bool {
        fn overlapping<I>(items: &[I], overlaps: impl Fn(&I) -> bool) -> impl Iterator<Item = &I> {
            let mut bits = items.iter().rev().fold(0_u32, |bits, it| bits << 1 | u32::from(overlaps(it)));
            core::iter::from_fn(move || {
                let next = items.get(bits.trailing_zeros() as usize);
                bits &= bits.wrapping_sub(1);
                next
            })
        }
        match &self.contents {
            Contents::Entries(entries) => {
                overlapping(entries, |it| it.bounds.overlaps(area)).any(|it| enter(it.bounds) && found(it))
            }
            Contents::Children(children) => overlapping(children, |it| it.bounds.overlaps(area))
                .any(|it| enter(it.bounds) && it.any(area, enter, found)),
        }
    }

    fn for_each(&self, each: &mut impl FnMut(&Entry<T>)) {
        match &self.contents {
            Contents::Entries(entries) => entries.iter().for_each(each),
            Contents::Children(children) => children.iter().for_each(|it| it.for_each(each)),
        }
    }

    fn has_within(&self, centre: Point, radius: Millimetres) -> bool {
        let is_inside = |bounds: Bounds| bounds.farthest_from(centre) <= radius.squared();
        match &self.contents {
            _ if !self.bounds.is_within(radius, Bounds::at(centre)) => false,
            _ if is_inside(self.bounds) => true,
            Contents::Entries(entries) => entries.iter().any(|it| is_inside(it.bounds)),
            Contents::Children(children) => children.iter().any(|it| it.has_within(centre, radius)),
        }
    }

    fn spans(
        &self,
        mut first: usize,
        centre: Point,
        radius: Millimetres,
        each: &mut impl FnMut(Range<usize>),
    ) {
        let is_inside = |bounds: Bounds| bounds.farthest_from(centre) <= radius.squared();
        match &self.contents {
            _ if !self.bounds.is_within(radius, Bounds::at(centre)) => {}
            _ if is_inside(self.bounds) => each(first..first + self.len),
            Contents::Entries(entries) => {
                entries
                    .iter()
                    .zip(first..)
                    .filter(|(it, _)| is_inside(it.bounds))
                    .for_each(|(_, at)| each(at..at + 1));
            }
            Contents::Children(children) => {
                for child in children.iter() {
                    child.spans(first, centre, radius, each);
                    first += child.len;
                }
            }
        }
    }
}

/// Boxes, each with a key of its own and a value.
#[derive(Clone)]
pub(crate) struct BoxTree<T> {
    root: Option<Node<T>>,
}

impl<T> Default for BoxTree<T> {
    fn default() -> Self {
        BoxTree { root: None }
    }
}

impl<T: Copy> BoxTree<T> {
    pub(crate) fn len(&self) -> usize {
        self.root.as_ref().map_or(0, |root| root.len)
    }

    /// A tree of these boxes, keys and values, which is quicker to build than one by one.
    pub(crate) fn of(all: impl IntoIterator<Item = (Bounds, u64, T)>) -> BoxTree<T> {
        let entry = |(bounds, key, value)| Entry::new(bounds, key, value);
        let mut entries: Vec<Entry<T>> = all.into_iter().map(entry).collect();
        entries.sort_unstable_by_key(Entry::order);
        let leaf = |some: &[Entry<T>]| Node::new(some[0].order(), Contents::Entries(Arc::new(some.into())));
        let parent = |some: &[Node<T>]| Node::new(some[0].floor, Contents::Children(Arc::new(some.into())));
        let mut nodes: Vec<_> = entries.chunks(WIDTH * 3 / 4).map(leaf).collect();
        while nodes.len() > 1 {
            nodes = nodes.chunks(WIDTH * 3 / 4).map(parent).collect();
        }
        BoxTree { root: nodes.pop() }
    }

    pub(crate) fn insert(&mut self, bounds: Bounds, key: u64, value: T) {
        let entry = Entry::new(bounds, key, value);
        let contents = match self.root.as_mut().map(|root| root.insert(entry)) {
            None => Contents::Entries(Arc::new([entry].into())),
            Some(None) => return,
            Some(upper) => Contents::Children(Arc::new(self.root.take().into_iter().chain(upper).collect())),
        };
        self.root = Some(Node::new(0, contents));
    }

    /// Takes out the entry that was inserted with this box and this key.
    pub(crate) fn remove(&mut self, bounds: Bounds, key: u64) {
        let Some(root) = &mut self.root else { return };
        root.remove(bounds, Entry::new(bounds, key, ()).order());
        match &root.contents {
            _ if root.len == 0 => self.root = None,
            Contents::Children(children) if children.len() == 1 => self.root = Some(children[0].clone()),
            _ => {}
        }
    }

    /// Whether `found` accepts any entry whose box is within `range` of `area`.
    pub(crate) fn any_near(
        &self,
        area: Bounds,
        range: Millimetres,
        found: impl FnMut(&Entry<T>) -> bool,
    ) -> bool {
        self.any(area.widened(range), |bounds| bounds.is_within(range, area), found)
    }

    /// Whether `found` accepts any entry whose box overlaps `area`, and that `enter` accepts. `enter` is asked of groups of
    /// boxes too, and nothing in one that it refuses is looked at.
    pub(crate) fn any(
        &self,
        area: Bounds,
        enter: impl Fn(Bounds) -> bool,
        mut found: impl FnMut(&Entry<T>) -> bool,
    ) -> bool {
        let root = self.root.as_ref().filter(|root| root.bounds.overlaps(area) && enter(root.bounds));
        root.is_some_and(|root| root.any(area, &enter, &mut found))
    }

    /// The entries that have a rank, lowest first. `rank` is given a box and a key, or the bounds and the lowest key
    /// of a group, which must rank no higher than anything in it.
    pub(crate) fn ranked<R: Ord>(
        &self,
        rank: impl Fn(Bounds, u64) -> Option<R>,
    ) -> impl Iterator<Item = (R, &Entry<T>)> {
        let mut seen: Vec<Result<&Entry<T>, &Node<T>>> = Vec::new();
        let (mut heap, mut nodes, mut entries) = (BinaryHeap::new(), self.root.as_slice(), &[][..]);
        core::iter::from_fn(move || {
            loop {
                let groups =
                    core::mem::take(&mut nodes).iter().map(|it| (rank(it.bounds, it.lowest_key), Err(it)));
                let single = core::mem::take(&mut entries)
                    .iter()
                    .map(|it: &Entry<T>| (rank(it.bounds, it.key), Ok(it)));
                for (rank, item) in groups.chain(single).filter_map(|(rank, item)| Some((rank?, item))) {
                    heap.push(Reverse((rank, seen.len())));
                    seen.push(item);
                }
                let Reverse((rank, at)) = heap.pop()?;
                match seen[at].map_err(|node| &node.contents) {
                    Ok(entry) => return Some((rank, entry)),
                    Err(Contents::Entries(next)) => entries = next,
                    Err(Contents::Children(next)) => nodes = next,
                }
            }
        })
    }

    /// Visits every entry, in the order that [`spans`](BoxTree::spans) counts in.
    pub(crate) fn for_each(&self, mut each: impl FnMut(&Entry<T>)) {
        self.root.iter().for_each(|root| root.for_each(&mut each));
    }

    /// Whether any entry lies wholly in a circle.
    pub(crate) fn has_within(&self, centre: Point, radius: Millimetres) -> bool {
        self.root.as_ref().is_some_and(|root| root.has_within(centre, radius))
    }

    /// The entries that lie wholly in a circle, as runs of positions. A run costs the same however long it is.
    pub(crate) fn spans(&self, centre: Point, radius: Millimetres, mut each: impl FnMut(Range<usize>)) {
        self.root.iter().for_each(|root| root.spans(0, centre, radius, &mut each));
    }
}

#[cfg(test)]
mod tests {
    use farfield_core::mechanic::Random;

    use super::*;

    fn check(tree: &BoxTree<()>, boxes: &[(u64, Bounds)], centre: Point, radius: Millimetres) {
        let is_near = |bounds: Bounds| bounds.is_within(radius, Bounds::at(centre));
        let sorted = |mut keys: Vec<u64>| {
            keys.sort_unstable();
            keys
        };
        let keys_where = |test: &dyn Fn(Bounds) -> bool| {
            sorted(boxes.iter().filter(|it| test(it.1)).map(|it| it.0).collect())
        };
        let (mut found, mut order, mut inside) = (Vec::new(), Vec::new(), Vec::new());
        tree.any_near(Bounds::at(centre), radius, |entry| {
            found.push(entry.key);
            false
        });
        assert_eq!(sorted(found), keys_where(&is_near));

        let by_key = tree.ranked(|bounds, key| is_near(bounds).then_some(key)).map(|(key, _)| key);
        assert_eq!(Vec::from_iter(by_key), keys_where(&is_near));
        let mut by_distance: Vec<_> = boxes.iter().map(|&(key, it)| (it.nearest_to(centre), key)).collect();
        by_distance.sort_unstable();
        assert!(
            tree.ranked(|bounds, key| Some((bounds.nearest_to(centre), key))).map(|it| it.0).eq(by_distance)
        );

        tree.for_each(|entry| order.push(entry.key));
        tree.spans(centre, radius, |run| inside.extend_from_slice(&order[run]));
        assert_eq!(tree.has_within(centre, radius), !inside.is_empty());
        assert_eq!(sorted(inside), keys_where(&|bounds| bounds.farthest_from(centre) <= radius.squared()));
    }

    #[test]
    fn finds_what_a_look_at_every_box_finds_and_clones_stay_put() {
        for (seed, spread) in (0..).zip([0, 3, 50_000, 90_000_000, Point::LIMIT_MM]) {
            let mut dice = Random::new(seed, "boxes", 0, 0);
            let point = |dice: &mut Random| Point::from_mm([0; 3].map(|_| dice.range(-spread, spread)));
            let (mut tree, mut boxes) = (BoxTree::default(), Vec::new());
            let mut snapshot = (tree.clone(), boxes.clone());
            for step in 0..4_000 {
                if boxes.is_empty() || dice.chance(if step < 1_800 { 4 } else { 1 }, 5) {
                    let (corner, size) = (point(&mut dice), spread >> dice.below(20));
                    let (key, bounds) =
                        (step * 7_919 % 4_001, Bounds::at(corner).with(corner.shifted([size, 0, size / 3])));
                    tree.insert(bounds, key, ());
                    boxes.push((key, bounds));
                } else {
                    let (key, bounds) = boxes.swap_remove(dice.below(boxes.len() as u64) as usize);
                    tree.remove(bounds, key);
                }
                assert_eq!(tree.len(), boxes.len());
                if step % 50 == 0 {
                    let (centre, radius) = (point(&mut dice), Millimetres(dice.below(spread as u64 + 1)));
                    check(&tree, &boxes, centre, radius);
                    check(&snapshot.0, &snapshot.1, centre, radius);
                    snapshot = (tree.clone(), boxes.clone());
                }
            }
        }
    }
}
