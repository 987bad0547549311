//! Where each force at war is and will be, and when it must next be looked at.
//!
//! A force that can be met is in a tree by its sweep, or else on a circuit that sleeps and is in a tree as a whole.
//! One whose records change is at once filed at the point where it is, and is due. So from the lookout's turn to the
//! end of a tick, the trees hold every such force as it was when the present job began.

use alloc::{collections::BTreeMap, vec::Vec};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use farfield_core::{Duty, Force, Id, Millimetres, Stance, State, Tick, mechanic::Pages};

use super::{circuits::Circuits, sweep::Sweep};
use crate::{
    allegiance::{self, Allegiance},
    conflict::records::{Fighter, fight_of, rallies},
    loadout::{Reach, Reaches},
    spatial::{Bounds, BoxTree},
};

/// Forces that have the same enemies, and meet each at the same distance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Group {
    location: Id,
    polity: Id,
    pub(crate) reach: Reach,
}

impl Group {
    fn of(Fighter { force, polity, .. }: Fighter<'_>, reach: Reach) -> Group {
        Group { location: force.address().location, polity, reach }
    }
}

/// Which of its group's trees an entry is in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    /// Circuits that sleep. The other trees hold forces.
    Asleep,
    Free,
    /// The lookout has found an enemy within range, and the job that makes a fight of it has still to run.
    Meeting,
    Fighting,
    /// A second entry of each force that may be able to answer a call for help.
    OnCall,
}

/// Each entry has the last tick of its sweep.
pub(crate) type Tree = BoxTree<Tick>;

#[derive(Clone, Copy)]
pub(super) struct Tracked {
    pub(super) group: Group,
    pub(super) status: Status,
    pub(super) on_call: bool,
    /// It has none while it is parked or routed, or its circuit sleeps.
    pub(super) sweep: Option<Sweep>,
    /// The circuit that it is listed on.
    pub(super) circuit: Option<Id>,
    pub(super) due: Option<Tick>,
    /// Its sweep is for up to 2 to this power ticks.
    pub(super) level: u8,
    /// How often it might have had a lasting sweep. It tries for one at each power of two.
    pub(super) chances: u8,
}

impl Tracked {
    /// About 17 minutes.
    pub(super) const USUAL_LEVEL: u8 = 20;

    fn entries(&self) -> [Option<((Group, Status), Sweep)>; 2] {
        let on = |status| Some(((self.group, status), self.sweep?));
        [on(self.status), on(Status::OnCall).filter(|_| self.on_call)]
    }

    fn circuit_key(&self) -> Option<(Group, Id)> {
        Some((self.group, self.circuit?))
    }
}

/// Whether a force's own row may let it answer a call for help.
fn is_on_call(force: Force<'_>) -> bool {
    let is_idle = || force.travel_speed().0 > 0 && matches!(force.duty(), Duty::Hold | Duty::PatrolRoute);
    force.has_radio() && (force.keeps_timetable() || is_idle())
}

/// A mark that a job can leave on an index, which it may only read.
#[derive(Default)]
struct Mark(AtomicBool);

impl Clone for Mark {
    fn clone(&self) -> Mark {
        Mark::default()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Tracker {
    enemies: BTreeMap<Id, Vec<Id>>,
    tracked: Pages<Id, Tracked>,
    due: Pages<(Tick, Id), ()>,
    trees: BTreeMap<(Group, Status), Tree>,
    pub(super) circuits: Circuits<Group>,
    pub(crate) reaches: Reaches,
    /// A tick at which only forces that have changed since are due.
    held_at: Option<Tick>,
    outdated: Mark,
}

/// Keeping in step with the records.
impl Tracker {
    pub(crate) fn new(state: &State) -> Tracker {
        let mut tracker = Tracker::default();
        for relation in state.relations().filter(|relation| relation.stance == Stance::War) {
            tracker.set_war(relation.between, true);
        }
        for (id, allegiance) in state.all::<Allegiance>() {
            if tracker.is_at_war(allegiance.polity) {
                tracker.update(state, id);
            }
        }
        tracker
    }

    fn set_war(&mut self, [a, b]: [Id; 2], at_war: bool) {
        for (polity, other) in [(a, b), (b, a)] {
            let enemies = self.enemies.entry(polity).or_default();
            enemies.retain(|&enemy| enemy != other);
            enemies.extend(at_war.then_some(other));
            if enemies.is_empty() {
                self.enemies.remove(&polity);
            }
        }
    }

    /// After a peace, each force is let go when it next changes or is due.
    pub(crate) fn relation_changed(&mut self, state: &State, pair: [Id; 2]) {
        let at_war = state.stance(pair[0], pair[1]).0 == Stance::War;
        self.catch_up(state.now());
        self.set_war(pair, at_war);
        for id in pair.into_iter().filter(|_| at_war).flat_map(|polity| allegiance::serving(state, polity)) {
            let new = self.read(state, id, state.now());
            self.set(id, new);
        }
    }

    #[inline]
    pub(crate) fn force_changed(&mut self, state: &State, id: Id) {
        // Whatever else could make a force worth tracking has a watcher of its own.
        if self.tracked.get(id).is_some() {
            self.update(state, id);
        }
    }

    pub(crate) fn update(&mut self, state: &State, id: Id) {
        self.catch_up(state.now());
        let (old, mut new) = (self.tracked.get(id).copied(), self.read(state, id, state.now()));
        if let Some((old, new)) = old.zip(new.as_mut())
            && (old.group, old.status, old.on_call) == (new.group, new.status, new.on_call)
            && let Some(sweep) = new.sweep
        {
            let stays_on = |&circuit: &Id| {
                let listed = self.circuits.get((old.group, circuit)).map(|it| (circuit, &it.path));
                state.force(id).and_then(Force::circuit) == listed
            };
            new.circuit = old.circuit.filter(stays_on);
            let sleeps = old.sweep.is_none() && new.circuit.is_some();
            if sleeps || (old.sweep == new.sweep && sweep.until == Tick::MAX) {
                return;
            }
        }
        self.set(id, new);
    }

    /// A force as its records have it, unless it is at war with nobody.
    pub(super) fn read(&mut self, state: &State, id: Id, now: Tick) -> Option<Tracked> {
        let fighter = Fighter::of(state, id).filter(|it| self.is_at_war(it.polity))?;
        let (force, routed, free) = (fighter.force, rallies(state, id, now), fight_of(state, id).is_none());
        let present = routed.is_none() && !force.is_parked();
        let reach = self.reaches.add(fighter.loadout().as_ref(), fighter.arms);
        Some(Tracked {
            group: Group::of(fighter, reach),
            status: if free { Status::Free } else { Status::Fighting },
            on_call: self.reaches.is_armed(reach) && is_on_call(force) && (free || !force.is_diverted()),
            sweep: present.then(|| Sweep::point(force, now)),
            circuit: None,
            due: if present { Some(Tick::ZERO) } else { routed },
            level: Tracked::USUAL_LEVEL,
            chances: 0,
        })
    }

    /// The one place where what is known of a force changes.
    pub(super) fn set(&mut self, id: Id, new: Option<Tracked>) {
        let old = match new {
            Some(new) => self.tracked.insert(id, new),
            None => self.tracked.remove(id),
        };
        let [old_due, new_due] = [old, new].map(|it| it?.due);
        self.due.refile(id, old_due, new_due);
        let [old_entries, new_entries] = [old, new].map(|it| it.map_or([None; 2], |it| it.entries()));
        for (old, new) in old_entries.into_iter().zip(new_entries).filter(|(old, new)| old != new) {
            old.into_iter().for_each(|(tree, sweep)| self.unfile(tree, id, sweep.bounds));
            new.into_iter().for_each(|(tree, sweep)| self.file(tree, id, sweep));
        }
        if let Some(key) = old.and_then(|it| it.circuit_key())
            && new.and_then(|it| it.circuit_key()) != Some(key)
            && let Some(last) = self.circuits.leave(key, id).filter(|it| it.asleep)
        {
            self.unfile((key.0, Status::Asleep), key.1, last.outline.bounds);
        }
    }

    fn file(&mut self, tree: (Group, Status), id: Id, sweep: Sweep) {
        self.trees.entry(tree).or_default().insert(sweep.bounds, id.0, sweep.until);
    }

    fn unfile(&mut self, key: (Group, Status), id: Id, bounds: Bounds) {
        let Some(tree) = self.trees.get_mut(&key) else { return };
        tree.remove(bounds, id.0);
        if tree.len() == 0 {
            self.trees.remove(&key);
        }
    }

    pub(super) fn set_asleep(&mut self, (group, id): (Group, Id), asleep: bool) {
        let Some(circuit) = self.circuits.get_mut((group, id)) else { return };
        circuit.asleep = asleep;
        let (tree, bounds) = ((group, Status::Asleep), circuit.outline.bounds);
        if asleep {
            self.file(tree, id, Sweep { bounds, until: Tick::MAX })
        } else {
            self.unfile(tree, id, bounds)
        }
    }
}

/// Whether the job that is under way can trust it.
impl Tracker {
    /// Every sweep holds at this tick, and the job has done nothing that the trees would have to show.
    pub(super) fn is_current(&self, now: Tick) -> bool {
        self.holds_at(now) && !self.outdated.0.load(Relaxed)
    }

    fn holds_at(&self, now: Tick) -> bool {
        self.held_at == Some(now) || self.first_due().is_none_or(|(due, _)| due > now)
    }

    /// Call it between jobs, before anything is made due.
    pub(super) fn catch_up(&mut self, now: Tick) {
        (self.held_at, self.outdated) = (self.holds_at(now).then_some(now), Mark::default());
    }

    pub(super) fn mark_outdated(&self) {
        self.outdated.0.store(true, Relaxed);
    }

    /// The same, if a force that the job has steered could now answer a call.
    pub(crate) fn steered(&self, state: &State, id: Id) {
        if !self.enemies.is_empty() && state.force(id).is_some_and(|it| is_on_call(it) && !it.is_diverted()) {
            self.mark_outdated();
        }
    }
}

/// Queries.
impl Tracker {
    pub(super) fn get(&self, id: Id) -> Option<Tracked> {
        self.tracked.get(id).copied()
    }

    #[inline]
    pub(super) fn first_due(&self) -> Option<(Tick, Id)> {
        self.due.first().map(|(key, ())| key)
    }

    /// A force's group, unless no force has had its reach.
    pub(in crate::conflict) fn group_of(&self, fighter: Fighter<'_>) -> Option<Group> {
        Some(Group::of(fighter, self.reaches.find(fighter.loadout().as_ref(), fighter.arms)?))
    }

    /// Whether it has a force in the group that its units put it in now, and on call if it may be.
    pub(crate) fn is_right_about(&self, state: &State, id: Id) -> bool {
        Fighter::of(state, id).filter(|it| self.is_at_war(it.polity)).is_none_or(|it| {
            let may_answer = it.is_armed() && is_on_call(it.force) && !it.force.is_diverted();
            self.get(id)
                .is_some_and(|known| Some(known.group) == self.group_of(it) && (known.on_call || !may_answer))
        })
    }

    pub(crate) fn is_at_war(&self, polity: Id) -> bool {
        self.enemies.contains_key(&polity)
    }

    pub(super) fn has_enemies(&self, group: Group) -> bool {
        self.is_at_war(group.polity)
    }

    pub(crate) fn enemies_of(&self, polity: Id) -> &[Id] {
        self.enemies.get(&polity).map_or(&[], Vec::as_slice)
    }

    /// A polity's trees in a location.
    pub(crate) fn trees_of(
        &self,
        polity: Id,
        location: Id,
    ) -> impl Iterator<Item = ((Group, Status), &Tree)> {
        let first = Group { polity, reach: Reach::default(), location };
        let trees = self.trees.range((first, Status::Asleep)..).map(|(&key, tree)| (key, tree));
        trees.take_while(move |((group, _), _)| (group.location, group.polity) == (location, polity))
    }

    /// The trees that hold a group's enemies, each with the distance at which it meets them.
    pub(crate) fn hostile(&self, to: Group) -> impl Iterator<Item = ((Group, Status), &Tree, Millimetres)> {
        let trees =
            self.enemies_of(to.polity).iter().flat_map(move |&enemy| self.trees_of(enemy, to.location));
        let trees = trees.filter(|((_, status), _)| *status != Status::OnCall);
        trees.filter_map(move |(key, tree)| {
            Some((key, tree, self.reaches.meeting_distance(to.reach, key.0.reach)?))
        })
    }

    /// The forces that an entry of a tree stands for.
    pub(crate) fn forces(&self, (group, status): (Group, Status), key: u64) -> impl Iterator<Item = Id> {
        let listed = (status == Status::Asleep).then(|| self.circuits.forces((group, Id(key))));
        let sleeping = listed
            .into_iter()
            .flatten()
            .filter(|&id| self.tracked.get(id).is_some_and(|it| it.sweep.is_none()));
        sleeping.chain((status != Status::Asleep).then_some(Id(key)))
    }
}
