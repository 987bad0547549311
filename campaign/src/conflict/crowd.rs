//! The members of a large fight, found by distance.
//!
//! Each query takes a function that gives the distance within which a member counts. It is asked once for each
//! [`Class`], so it must depend on nothing else of the member.

use alloc::{collections::BTreeMap, vec::Vec};
use core::ops::Range;

use farfield_core::{Millimetres, Point};

use super::member::{Class, Member};
use crate::spatial::{Bounds, BoxTree};

/// Which of several members is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Preference {
    /// Of equals, the first to have come.
    Nearest,
    /// Of equals, the last to have come.
    Strongest,
}

impl Preference {
    fn key(self, position: usize, member: &Member) -> u64 {
        match self {
            Preference::Nearest => position as u64,
            Preference::Strongest => !(u64::from(member.strength) << 32 | position as u64),
        }
    }

    fn rank_of_key(self, distance: u128, key: u64) -> (u128, u64) {
        (if self == Preference::Nearest { distance } else { 0 }, key)
    }

    /// The lowest is preferred.
    pub(super) fn rank(self, distance: u128, position: usize, member: &Member) -> (u128, u64) {
        self.rank_of_key(distance, self.key(position, member))
    }
}

pub(super) struct Crowd {
    pub(super) preference: Preference,
    /// One member of each class, and the positions of them all.
    classes: BTreeMap<Class, (Member, BoxTree<usize>)>,
}

impl Crowd {
    pub(super) fn of(members: &[Option<Member>], preference: Preference) -> Crowd {
        let mut classes = BTreeMap::new();
        for (position, member) in members.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
            let (_, all) = classes.entry(member.class()).or_insert_with(|| (*member, Vec::new()));
            all.push((Bounds::at(member.at), preference.key(position, member), position));
        }
        let classes = classes.into_iter().map(|(class, (sample, all))| (class, (sample, BoxTree::of(all))));
        Crowd { preference, classes: classes.collect() }
    }

    pub(super) fn remove(&mut self, position: usize, member: &Member) {
        if let Some((_, tree)) = self.classes.get_mut(&member.class()) {
            tree.remove(Bounds::at(member.at), self.preference.key(position, member));
        }
    }

    fn trees(
        &self,
        distance: impl Fn(&Member) -> Option<Millimetres>,
    ) -> impl Iterator<Item = (&BoxTree<usize>, Millimetres)> {
        self.classes.values().filter_map(move |(sample, tree)| Some((tree, distance(sample)?)))
    }

    pub(super) fn any(&self, at: Point, distance: impl Fn(&Member) -> Option<Millimetres>) -> bool {
        self.trees(distance).any(|(tree, radius)| tree.has_within(at, radius))
    }

    /// The position of the preferred member.
    pub(super) fn best(&self, at: Point, distance: impl Fn(&Member) -> Option<Millimetres>) -> Option<usize> {
        let best = self.trees(distance).filter_map(|(tree, radius)| {
            let rank = move |area: Bounds, key| {
                let nearest = area.nearest_to(at);
                (nearest <= radius.squared()).then(|| self.preference.rank_of_key(nearest, key))
            };
            tree.ranked(rank).next().map(|(rank, entry)| (rank, entry.value))
        });
        best.min().map(|(_, position)| position)
    }

    /// The members' positions, in the order that [`Crowd::spans`] counts in.
    pub(super) fn order(&self) -> Vec<usize> {
        let mut order = Vec::new();
        self.classes.values().for_each(|(_, tree)| tree.for_each(|entry| order.push(entry.value)));
        order
    }

    pub(super) fn spans(
        &self,
        at: Point,
        distance: impl Fn(&Member) -> Option<Millimetres>,
        mut each: impl FnMut(Range<usize>),
    ) {
        let mut before = 0;
        for (sample, tree) in self.classes.values() {
            if let Some(radius) = distance(sample) {
                tree.spans(at, radius, |run| each(before + run.start..before + run.end));
            }
            before += tree.len();
        }
    }
}
