//! The members of a fight as one round sees them: who opposes whom, and who can fire at whom.

use alloc::{collections::BTreeMap, vec::Vec};
use core::ops::Range;

use farfield_core::{Id, Millimetres, State};
use smallvec::SmallVec;

use super::{
    crowd::{Crowd, Preference},
    find::tracker,
    member::Member,
    records::{Engaged, Fighter},
};
use crate::{
    allegiance::war_between,
    loadout::{Loadout, Reaches},
};

/// With more members than this, a [`Crowd`] finds them sooner than a look at each.
const FEW: usize = 16;

/// Members are named by their positions, which stay the same when others leave.
#[derive(Default)]
pub(super) struct Field {
    members: Vec<Option<Member>>,
    /// Of those that have units, as the round began.
    loadouts: BTreeMap<usize, Loadout>,
    reaches: Reaches,
    /// The pairs of sides that are at war, each both ways round and in order.
    wars: SmallVec<[(Id, Id); 2]>,
    /// Whether each member is known to be in touch with an enemy.
    is_opposed: bool,
    crowd: Option<Crowd>,
}

impl Field {
    pub(super) fn with_room(members: usize) -> Field {
        Field { members: Vec::with_capacity(members), ..Field::default() }
    }

    /// Gives the next position to a force, or to none.
    pub(super) fn push(&mut self, fighter: Option<Fighter<'_>>, engaged: &Engaged) {
        let member = fighter.map(|fighter| {
            let loadout = fighter.loadout();
            let reach = self.reaches.add(loadout.as_ref(), fighter.arms);
            self.loadouts.extend(loadout.map(|loadout| (self.members.len(), loadout)));
            Member::new(fighter, (reach, self.reaches.is_armed(reach)), engaged)
        });
        self.members.push(member);
    }

    /// Works out who opposes whom, once all are there.
    pub(super) fn deploy(&mut self, state: &State) {
        let members = &self.members;
        let mut sides = SmallVec::<[Id; 4]>::new();
        for Member { side, .. } in members.iter().flatten() {
            sides.binary_search(side).err().into_iter().for_each(|at| sides.insert(at, *side));
        }
        let tracker = tracker(state);
        let at_war = |&(a, b): &(Id, Id)| match tracker {
            Some(tracker) => tracker.enemies_of(a).contains(&b),
            None => war_between(state, Some(a), Some(b)).is_some(),
        };
        self.wars = sides.iter().flat_map(|&a| sides.iter().map(move |&b| (a, b))).filter(at_war).collect();
        self.crowd =
            (members.len() > FEW && !state.is_thorough()).then(|| Crowd::of(members, Preference::Nearest));
    }

    pub(super) fn len(&self) -> usize {
        self.members.len()
    }

    #[inline]
    pub(super) fn loadout(&self, position: usize) -> Option<&Loadout> {
        self.loadouts.get(&position)
    }

    pub(super) fn members(&self) -> impl Iterator<Item = (usize, &Member)> {
        self.members.iter().enumerate().filter_map(|(position, member)| Some((position, member.as_ref()?)))
    }

    pub(super) fn member(&self, position: usize) -> Option<&Member> {
        self.members[position].as_ref()
    }

    /// Gives a member its strength after its losses. At 0 it leaves.
    pub(super) fn weaken(&mut self, position: usize, strength: u32) -> Option<Member> {
        let member = self.members[position].as_mut()?;
        member.strength = strength;
        let member = *member;
        if strength == 0 {
            self.remove(position);
        }
        Some(member)
    }

    pub(super) fn remove(&mut self, position: usize) {
        self.is_opposed = false;
        if let Some((member, crowd)) = self.members[position].take().zip(self.crowd.as_mut()) {
            crowd.remove(position, &member);
        }
    }

    #[inline]
    fn are_enemies(&self, a: &Member, b: &Member) -> bool {
        a.side != b.side && a.location == b.location && self.wars.binary_search(&(a.side, b.side)).is_ok()
    }

    /// The distance within which two members are in touch, if they are enemies.
    fn in_touch(&self, a: &Member, b: &Member) -> Option<Millimetres> {
        self.are_enemies(a, b).then(|| a.touch_distance(b, [self.range(a, b), self.range(b, a)]))?
    }

    /// The same, if the ledger fights for one against the other.
    fn fought(&self, a: &Member, b: &Member) -> Option<Millimetres> {
        self.in_touch(a, b).filter(|_| !a.is_left_to_host(b))
    }

    /// The longest range at which one can harm the other.
    #[inline]
    pub(super) fn range(&self, by: &Member, at: &Member) -> Option<Millimetres> {
        self.reaches.range(by.reach, at.reach)
    }

    /// The members that are within their own `distance` of one.
    fn within(
        &self,
        of: &Member,
        distance: impl Fn(&Member) -> Option<Millimetres>,
    ) -> impl Iterator<Item = (usize, &Member)> {
        self.members()
            .filter(move |(_, other)| distance(other).is_some_and(|it| of.distance(other) <= it.squared()))
    }

    fn any_within(&self, of: &Member, distance: impl Fn(&Member) -> Option<Millimetres>) -> bool {
        match &self.crowd {
            Some(crowd) => crowd.any(of.at, distance),
            None => self.within(of, distance).next().is_some(),
        }
    }

    fn best_within(
        &mut self,
        of: &Member,
        preference: Preference,
        distance: impl Fn(&Field, &Member) -> Option<Millimetres>,
    ) -> Option<Member> {
        if let Some(crowd) = self.crowd.as_mut().filter(|crowd| crowd.preference != preference) {
            *crowd = Crowd::of(&self.members, preference);
        }
        let distance = |other: &Member| distance(self, other);
        match &self.crowd {
            Some(crowd) => self.members[crowd.best(of.at, distance)?],
            None => {
                let rank = |&(position, other): &(usize, &Member)| {
                    preference.rank(of.distance(other), position, other)
                };
                self.within(of, distance).min_by_key(rank).map(|(_, other)| *other)
            }
        }
    }

    /// Opposition is mutual, so nobody who stays loses an enemy by this.
    pub(super) fn drop_unopposed(&mut self) {
        if self.is_opposed {
            return;
        }
        for position in 0..self.members.len() {
            if self.members[position]
                .as_ref()
                .is_some_and(|it| !self.any_within(it, |other| self.in_touch(it, other)))
            {
                self.remove(position);
            }
        }
        self.is_opposed = true;
    }

    /// Ask only once the unopposed are dropped.
    pub(super) fn is_fought_by_ledger(&self) -> bool {
        self.members().any(|(_, it)| !it.driven || self.any_within(it, |other| self.fought(it, other)))
    }

    /// Ask only once the round's losses are taken.
    pub(super) fn strongest_enemy(&mut self, of: &Member) -> Option<Id> {
        let armed = |field: &Field, other: &Member| {
            field.fought(of, other).filter(|_| field.range(other, of).is_some())
        };
        self.best_within(of, Preference::Strongest, armed).map(|enemy| enemy.id)
    }

    /// The nearest enemy that a member can harm, if it can close in and has none within its range.
    pub(super) fn enemy_to_approach(&mut self, of: &Member) -> Option<Member> {
        let fires = |other: &Member| self.range(of, other).filter(|_| self.are_enemies(other, of));
        let harmed = |field: &Field, other: &Member| {
            field.fought(of, other).filter(|_| field.range(of, other).is_some())
        };
        (of.closes && !self.any_within(of, fires))
            .then(|| self.best_within(of, Preference::Nearest, harmed))?
    }

    /// Whether a member has no weapon against any enemy that it is in touch with. An unarmed force that is a number alone
    /// goes by `breaks_at` all the same.
    pub(super) fn is_helpless(&self, position: usize, of: &Member) -> bool {
        let harmed = |other: &Member| self.in_touch(of, other).filter(|_| self.range(of, other).is_some());
        let counts = self.loadout(position).is_some() || (of.arms.is_armed() && !self.loadouts.is_empty());
        counts && !self.any_within(of, harmed)
    }

    /// The members' positions in the order that [`Field::targets`] counts in, unless that is their own.
    pub(super) fn order(&self) -> Option<Vec<usize>> {
        self.crowd.as_ref().map(Crowd::order)
    }

    /// A member's enemies within a range, as runs of that order.
    pub(super) fn targets(&self, of: &Member, range: Millimetres, mut each: impl FnMut(Range<usize>)) {
        let distance = |other: &Member| self.are_enemies(other, of).then_some(range);
        match &self.crowd {
            Some(crowd) => crowd.spans(of.at, distance, each),
            None => self.within(of, distance).for_each(|(position, _)| each(position..position + 1)),
        }
    }

    /// The classes of target other than the soft that any member has, in order of id.
    pub(super) fn hard_targets(&self) -> Vec<Id> {
        let bodies = self.loadouts.values().flat_map(|loadout| &loadout.bodies);
        let mut targets: Vec<_> = bodies.filter_map(|body| body.target).collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }
}
