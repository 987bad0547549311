//! Predicted meetings.
//!
//! A force that is due gets a new sweep, and its contacts with the enemies whose sweeps are within range are
//! predicted. It is next due at the first of them, or when its sweep runs out. So of any two enemies, the one that
//! was swept later is due by the time that they meet.
//!
//! A sweep is twice as long as the last, and shrinks in a crowd. A circuit that no enemy's way comes near goes to sleep: its
//! forces are never due until a sweep that does come near wakes them. Nor is a force with no enemy near any part of its way or
//! timetable: its sweep is *lasting*, until an enemy's comes near.

use alloc::vec::Vec;

use farfield_core::{Budget, Force, Id, Millimetres, Path, Span, State, Tick};

use super::{
    contact::{Contact, Mover, first_contact, with_slack},
    sweep::{self, LASTING, Sweep, any_leg},
    tracker::{Group, Status, Tracked, Tracker},
};
use crate::spatial::{Bounds, Entry, Outline};

/// A sweep with more enemies than this within range is made shorter.
const CROWD: usize = 32;

/// A sweep of half a second is made shorter only for a meeting that is certain. Crowds that go side by side just
/// out of range would otherwise be swept on every tick.
const SHORT_LEVEL: u8 = 9;
const LONGEST_LEVEL: u8 = 48;

#[derive(Clone, Default)]
pub(crate) struct Finder {
    pub(crate) tracker: Tracker,
    /// The tick of a look that has still to be finished.
    unfinished: Option<Tick>,
    /// The forces that it has found to have an enemy within range.
    meeting: Vec<Id>,
    /// Those of them whose lowest such enemy is known, each with that enemy.
    met: Vec<(Id, Id)>,
}

impl Finder {
    pub(crate) fn new(state: &State) -> Finder {
        Finder { tracker: Tracker::new(state), ..Finder::default() }
    }

    #[inline]
    pub(crate) fn next(&self) -> Option<Tick> {
        self.unfinished.or_else(|| self.tracker.first_due().map(|(due, _)| due))
    }

    /// Gives each force that meets an enemy at this tick, with that enemy; or `None` to go on later.
    pub(crate) fn look(&mut self, state: &State, now: Tick, budget: &mut Budget) -> Option<Vec<(Id, Id)>> {
        let Finder { tracker, unfinished, meeting, met } = self;
        *unfinished = Some(now);
        let mut look = Look { state, now, tracker, meeting, near: Vec::new(), work: 0 };
        loop {
            let due = look.tracker.first_due().filter(|&(due, _)| due <= now);
            if due.is_none() && look.meeting.is_empty() {
                *unfinished = None;
                tracker.catch_up(now);
                return Some(core::mem::take(met));
            }
            // The world itself pays for one unit of each call.
            let cost = core::mem::replace(&mut look.work, Look::UNIT) / Look::UNIT;
            budget.spend(cost);
            if cost > 0 && budget.remaining() <= 1 {
                return None;
            }
            match due {
                Some((_, id)) => look.examine(id),
                None => met.extend(look.meeting.pop().and_then(|id| Some((id, look.lowest_enemy(id)?)))),
            }
        }
    }
}

/// An enemy force or circuit whose box is within range of a sweep.
#[derive(Clone, Copy)]
struct Near {
    group: Group,
    status: Status,
    entry: Entry<Tick>,
    range: Millimetres,
}

struct Look<'a> {
    state: &'a State,
    now: Tick,
    tracker: &'a mut Tracker,
    meeting: &'a mut Vec<Id>,
    near: Vec<Near>,
    /// The boxes that the present step has dealt with.
    work: u64,
}

impl<'a> Look<'a> {
    /// The work that one unit of budget buys.
    const UNIT: u64 = 4;

    fn examine(&mut self, id: Id) {
        let Some((force, mut us)) = self.present(id) else { return };
        let has_run_out = us.sweep.is_some_and(|sweep| sweep.until < self.now);
        if has_run_out {
            us.level = (us.level + 1).min(LONGEST_LEVEL);
        }
        if (has_run_out || force.keeps_timetable()) && self.last(force, &mut us) {
            return;
        }
        // A circuit is asked once whether it can sleep, at the first sign that its force would be due again.
        let mut circuit = force.circuit().filter(|_| us.status == Status::Free && !self.state.is_thorough());
        let short = circuit.map(|(_, path)| path).filter(|path| sweep::is_short(path));
        let is_known =
            circuit.is_some_and(|(circuit, _)| self.tracker.circuits.get((us.group, circuit)).is_some());
        if (short.is_none() || is_known) && self.sleep(id, &mut us, circuit.take()) {
            return;
        }
        let (sweep, contact) = loop {
            let sweep = match short.filter(|_| us.level >= Tracked::USUAL_LEVEL).and_then(Sweep::whole) {
                _ if us.status == Status::Meeting => self.instant(force),
                Some(whole) => whole,
                None => Sweep::ahead(force, self.now, Span((1 << us.level) - 1)),
            };
            let crowded =
                self.gather(&us, sweep.bounds, if self.state.is_thorough() { usize::MAX } else { CROWD });
            if self.end_lasting() {
                continue;
            }
            if crowded && self.sleep(id, &mut us, circuit.take()) {
                return;
            }
            if crowded && self.thin_out(force, &mut us, sweep) {
                continue;
            }
            if crowded {
                self.gather(&us, sweep.bounds, usize::MAX);
            }
            if !self.end_lasting() && self.wake_circuits(force, &mut us, sweep) {
                break (sweep, self.predict(force, &mut us, sweep.until));
            }
        };

        let sweep = if us.status == Status::Meeting { self.instant(force) } else { sweep };
        let due = contact.map_or(sweep.until.next(), |contact| contact.tick.min(sweep.until.next()));
        let due = Some(due).filter(|&due| due <= Tick::MAX);
        let will_meet = us.status == Status::Meeting || contact.is_some_and(|contact| contact.certain);
        if due.is_some() && !will_meet && self.sleep(id, &mut us, circuit) {
            return;
        }

        self.tracker.set(id, Some(Tracked { sweep: Some(sweep), due, ..us }));
    }

    /// A force that is due, if it can be met. Any other is put aside.
    fn present(&mut self, id: Id) -> Option<(Force<'a>, Tracked)> {
        let is_current = |it: &Tracked| {
            let lasts = |sweep: Sweep| it.status != Status::Meeting || sweep.until == self.now;
            it.sweep.is_some_and(lasts) && self.tracker.has_enemies(it.group)
        };
        let us =
            self.tracker.get(id).filter(is_current).or_else(|| self.tracker.read(self.state, id, self.now));
        let present = self.state.force(id).zip(us.filter(|us| us.sweep.is_some()));
        if present.is_none() {
            self.tracker.set(id, us);
        }
        present
    }

    fn instant(&self, force: Force<'_>) -> Sweep {
        Sweep { bounds: Bounds::at(force.position_at(self.now)), until: self.now }
    }

    /// Lists the enemies within range of a box, and says whether it stopped because there are more than `most`.
    /// Two that are both in fights, or about to be, do not meet.
    fn gather(&mut self, us: &Tracked, area: Bounds, most: usize) -> bool {
        let Look { tracker, near, .. } = self;
        near.clear();
        let is_free = |status| matches!(status, Status::Free | Status::Asleep);
        let mut trees =
            tracker.hostile(us.group).filter(|((_, status), ..)| is_free(us.status) || is_free(*status));
        let crowded = trees.any(|((group, status), tree, range)| {
            tree.any_near(area, range, |&entry| {
                near.push(Near { group, status, entry, range });
                near.len() > most
            })
        });
        self.work += self.near.len() as u64;
        crowded
    }

    /// Marks the meetings of this tick with the forces that were gathered, and gives the first later contact.
    fn predict(&mut self, force: Force<'_>, us: &mut Tracked, until: Tick) -> Option<Contact> {
        let (mut first, mut ours) = (None::<Contact>, None);
        for at in 0..self.near.len() {
            let Near { status, entry, range, .. } = self.near[at];
            let Some(enemy) = self.state.force(Id(entry.key)).filter(|_| status != Status::Asleep) else {
                continue;
            };
            let last = first.map_or(until, |first| Tick(first.tick.0 - 1)).min(entry.value);
            let last = if us.status == Status::Meeting { last.min(self.now) } else { last };
            let movers =
                [*ours.get_or_insert_with(|| Mover::at(force, self.now)), Mover::at(enemy, self.now)];
            match first_contact(movers, range, self.now, last) {
                Some(contact) if contact.tick == self.now => {
                    if us.status == Status::Free {
                        self.meeting.push(force.id());
                        (us.status, us.circuit) = (Status::Meeting, None);
                    }
                    if status == Status::Free {
                        self.mark_meeting(enemy);
                    }
                }
                contact => first = contact.or(first),
            }
        }
        first
    }

    /// If it is due now it stays so, since it may have other enemies to mark.
    fn mark_meeting(&mut self, force: Force<'_>) {
        let Some(old) = self.tracker.get(force.id()) else { return };
        let due = Some(old.due.map_or(self.now.next(), |due| due.min(self.now.next())));
        let (status, sweep) = (Status::Meeting, Some(self.instant(force)));
        self.tracker.set(force.id(), Some(Tracked { status, sweep, due, circuit: None, ..old }));
        self.meeting.push(force.id());
    }

    /// The enemy that a force meets. Each one within range is in a fight or marked by now.
    fn lowest_enemy(&self, id: Id) -> Option<Id> {
        let (us, at) = (self.tracker.get(id)?, self.state.force(id)?.position_at(self.now));
        let trees = self.tracker.hostile(us.group);
        let trees = trees.filter(|((_, status), ..)| matches!(status, Status::Meeting | Status::Fighting));
        let lowest = trees.filter_map(|(_, tree, range)| {
            let is_in_range =
                |enemy: Force<'_>| enemy.position_at(self.now).ground_distance_squared(at) <= range.squared();
            let near = tree.ranked(move |bounds, key| bounds.is_within(range, Bounds::at(at)).then_some(key));
            near.map(|(key, _)| Id(key)).find(|&enemy| self.state.force(enemy).is_some_and(is_in_range))
        });
        lowest.min()
    }

    /// Has a force swept again at this tick.
    fn make_due(&mut self, id: Id, old: Tracked) {
        let sweep = self.state.force(id).map(|force| Sweep::point(force, self.now));
        self.tracker.set(id, Some(Tracked { sweep, due: Some(self.now), ..old }));
    }
}

/// Lasting sweeps.
impl Look<'_> {
    /// Gives a force one if it can have it. It is then never due.
    fn last(&mut self, force: Force<'_>, us: &mut Tracked) -> bool {
        us.chances = us.chances.wrapping_add(1);
        let tries = us.chances.is_power_of_two() && us.status == Status::Free && !self.state.is_thorough();
        let sweep = (tries && force.circuit().is_none()).then(|| Sweep::lasting(force)).flatten();
        let is_alone = sweep.is_some_and(|sweep| !self.gather(us, sweep.bounds, 0));
        if is_alone {
            self.tracker.set(force.id(), Some(Tracked { sweep, due: None, ..*us }));
        }
        is_alone
    }

    /// Has the gathered enemies that have one swept afresh, and says whether there were any.
    fn end_lasting(&mut self) -> bool {
        let lasting = self.near.iter().filter(|near| near.entry.value == LASTING);
        let ids: Vec<_> = lasting.map(|near| Id(near.entry.key)).collect();
        for &id in &ids {
            self.tracker.get(id).into_iter().for_each(|old| self.make_due(id, old));
        }
        !ids.is_empty()
    }
}

/// Crowds.
impl Look<'_> {
    /// Does something about a sweep that has too many enemies within range, and says whether it could. Those that
    /// are met now are marked, and need no prediction. Failing that, whichever sweep is the larger gives way.
    fn thin_out(&mut self, force: Force<'_>, us: &mut Tracked, sweep: Sweep) -> bool {
        let marked = self.meeting.len();
        self.predict(force, us, self.now);
        if self.meeting.len() > marked {
            return true;
        }
        let meets_soon = |near: &Near| {
            let (enemy, soon) =
                (self.state.force(Id(near.entry.key)), (self.now + Span(4 << SHORT_LEVEL)).min(Tick::MAX));
            enemy
                .and_then(|enemy| {
                    first_contact(
                        [force, enemy].map(|it| Mover::at(it, self.now)),
                        near.range,
                        self.now,
                        soon,
                    )
                })
                .is_some_and(|it| it.certain)
        };
        let floor = if self.near.iter().take(4).any(meets_soon) { 0 } else { SHORT_LEVEL };
        let shorter =
            |level: u8| level.min(Tracked::USUAL_LEVEL).checked_sub(1).filter(|&level| level >= floor);
        let mut gave_way = false;
        for at in 0..self.near.len() {
            let Near { status, entry, .. } = self.near[at];
            if status != Status::Asleep
                && entry.bounds.size() > sweep.bounds.size()
                && let Some(enemy) = self.tracker.get(Id(entry.key))
                && let Some(level) = shorter(enemy.level)
            {
                self.make_due(Id(entry.key), Tracked { level, ..enemy });
                gave_way = true;
            }
        }
        let ours = shorter(us.level).filter(|_| !gave_way && sweep.bounds.size() > 0);
        us.level = ours.unwrap_or(us.level);
        gave_way || ours.is_some()
    }
}

/// Circuits.
impl Look<'_> {
    /// Lists a force on its circuit, and says whether that sleeps. If so, the force is never due.
    fn sleep(&mut self, id: Id, us: &mut Tracked, circuit: Option<(Id, &Path)>) -> bool {
        let Some((circuit, path)) = circuit.filter(|_| us.status == Status::Free) else { return false };
        let key = (us.group, circuit);
        if us.circuit.replace(circuit).is_none() {
            self.tracker.circuits.join(key, path, id);
            // So that it leaves the circuit again if it meets an enemy in this very step.
            self.tracker.set(id, Some(*us));
        }
        let Some(circuit) = self.tracker.circuits.get_mut(key) else { return false };
        if !circuit.asleep {
            if circuit.backoff > 0 {
                circuit.backoff -= 1;
                return false;
            }
            let outline = circuit.outline.clone();
            let (is_threatened, work) = self.is_threatened(us.group, &outline);
            self.work += work;
            if is_threatened {
                self.tracker.circuits.get_mut(key).into_iter().for_each(|it| it.backoff = work / Look::UNIT);
                return false;
            }
            self.tracker.set_asleep(key, true);
        }
        self.tracker.set(id, Some(Tracked { sweep: None, due: None, ..*us }));
        true
    }

    /// Whether the way of any enemy comes within range of a loop, and the work that it took to tell.
    fn is_threatened(&self, group: Group, outline: &Outline) -> (bool, u64) {
        let mut work = 0;
        let is_threatened = self.tracker.hostile(group).any(|((theirs, status), tree, range)| {
            let comes_near = |entry: &Entry<Tick>| {
                if status == Status::Asleep {
                    return self.tracker.circuits.get((theirs, Id(entry.key))).is_some_and(|other| {
                        work += other.outline.size().min(outline.size());
                        outline.is_within_outline(with_slack(range), &other.outline)
                    });
                }
                work += 1;
                let is_near = |leg| outline.is_within(with_slack(range), leg);
                entry.value == LASTING
                    || self
                        .state
                        .force(Id(entry.key))
                        .is_some_and(|enemy| any_leg(enemy, self.now, entry.value, is_near))
            };
            tree.any_near(outline.bounds, range, comes_near)
        });
        (is_threatened, work)
    }

    /// Wakes the gathered circuits that a force's way comes near. A long sweep is cut back instead, so that they
    /// sleep for as long as they can, and then this gives `false`.
    fn wake_circuits(&mut self, force: Force<'_>, us: &mut Tracked, sweep: Sweep) -> bool {
        for at in 0..self.near.len() {
            let Near { group, status, entry, range } = self.near[at];
            let key = (group, Id(entry.key));
            let is_near = |outline: &Outline| {
                any_leg(force, self.now, sweep.until, |leg| outline.is_within(with_slack(range), leg))
            };
            if status != Status::Asleep
                || !self.tracker.circuits.get(key).is_some_and(|it| is_near(&it.outline))
            {
                continue;
            }
            if us.level > Tracked::USUAL_LEVEL {
                us.level = Tracked::USUAL_LEVEL;
                return false;
            }
            let forces: Vec<_> = self.tracker.circuits.forces(key).collect();
            self.tracker.set_asleep(key, false);
            // Each is swept before it tries again, or two circuits could wake each other for ever.
            self.tracker.circuits.get_mut(key).into_iter().for_each(|it| it.backoff = forces.len() as u64);
            self.work += forces.len() as u64;
            for id in forces {
                self.tracker.get(id).into_iter().for_each(|old| self.make_due(id, old));
            }
        }
        true
    }
}
