//! The force ledger: forces as rows that move by formula, with a job only where something happens.

pub(crate) mod ahead;
pub(crate) mod boarding;
pub(crate) mod duty;
pub(crate) mod errand;
mod facts;
pub(crate) mod fitting;
pub(crate) mod fleet;
pub(crate) mod ground;
pub(crate) mod interruption;
pub(crate) mod kind;
pub(crate) mod motion;
pub(crate) mod odometer;
pub(crate) mod order;
pub(crate) mod pause;
pub(crate) mod plan;
pub(crate) mod pool;
pub(crate) mod ride;
pub(crate) mod road_way;
pub(crate) mod row;
pub(crate) mod rules;
pub(crate) mod traits;
pub(crate) mod travel;
pub(crate) mod way;

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

pub use facts::*;
use farfield_scheduler::Span;
use ground::Ground;
use interruption::HeldErrand;
pub use interruption::{Detour, Interruption};
pub use kind::{KindSpec, standard_kinds};
pub use order::{Order, OrderGiven};
pub use row::Duty;
use row::{ForceRow, Home, HostData, Ledger, Paused};
use traits::Traits;

use crate::{
    FactId, Id, Refusal, Settings, State, Totals, Units,
    fact::Rejected,
    kernel::transaction::Batch,
    mechanic::{Mechanic, Pages, Registrar, Setting, Transaction, Unit},
    place::LocationRow,
    require,
};

type Outcome = Result<(), Refusal>;

static MAX_FORCES: Setting = Setting::new("max_forces", Unit::Count, 128, "Live forces in the ledger");
static MAX_FLEET: Setting =
    Setting::new("max_fleet", Unit::Count, 1024, "Forces in one fleet, or in one carrier");
pub(crate) static GATE: Setting = Setting::new(
    "gate_m",
    Unit::Length,
    100_000,
    "How near a force must be to depart, load, unload, board or merge",
);
pub(crate) static MAX_DATA: Setting =
    Setting::new("max_data_bytes", Unit::Count, 4096, "Bytes of host data on one record");
static SEARCH_RADIUS: Setting =
    Setting::new("search_m", Unit::Length, 150_000, "How far from its target a search walks");
static SEARCH_TIME: Setting =
    Setting::new("search_time", Unit::Time, 300_000, "How long a search stays at its target");

/// How long an arrival that failed waits before it is tried again.
pub(crate) const RETRY_AFTER: Span = Span::from_secs(60);

impl Settings {
    /// The most live forces in the ledger. The default is 128.
    #[must_use]
    pub fn max_forces(self, forces: u32) -> Settings {
        self.set(MAX_FORCES.key(), forces)
    }
}

pub(crate) struct Forces;

#[derive(Clone, Default)]
pub(crate) struct ForceIndex {
    pub(crate) ground: Ground,
    /// Live forces of each kind.
    pub(crate) kinds: BTreeMap<Id, u64>,
    /// By route, the forces that need one and are in no lane of it: moving, paused and interrupted ones.
    off_lane: [Pages<(Id, Id), ()>; 3],
    pub(crate) parked: Pages<Id, ()>,
    pub(crate) parked_in_fleets: Pages<Id, ()>,
}

impl ForceIndex {
    #[inline]
    fn count(&mut self, state: &State, id: Id, old: Option<&ForceRow>, new: Option<&ForceRow>) {
        let kind = |row: Option<&ForceRow>| row.filter(|row| row.is_live()).map(|row| row.kind);
        if kind(old) != kind(new) {
            kind(old).into_iter().for_each(|kind| *self.kinds.entry(kind).or_default() -= 1);
            kind(new).into_iter().for_each(|kind| *self.kinds.entry(kind).or_default() += 1);
        }
        let off_lane =
            |row: &ForceRow| row.course()?.route().filter(|_| ground::lane_of(state, id, row).is_none());
        self.off_lane[0].refile(id, old.and_then(off_lane), new.and_then(off_lane));
    }

    fn pause(&mut self, state: &State, id: Id, old: Option<&Paused>, new: Option<&Paused>) {
        let route = |paused: &Paused| paused.course.as_ref()?.route();
        self.off_lane[1].refile(id, old.and_then(route), new.and_then(route));
        self.park(state, id);
    }

    fn put_aside(&mut self, id: Id, old: Option<&HeldErrand>, new: Option<&HeldErrand>) {
        self.off_lane[2].refile(id, old.and_then(HeldErrand::route), new.and_then(HeldErrand::route));
    }

    fn park(&mut self, state: &State, id: Id) {
        let parked = state.get::<Paused>(id).is_some_and(|paused| !paused.driven);
        let in_fleet = parked && fleet::of(state, id).is_some();
        for (set, belongs) in [(&mut self.parked, parked), (&mut self.parked_in_fleets, in_fleet)] {
            if belongs {
                set.insert(id, ())
            } else {
                set.remove(id)
            };
        }
    }
}

impl Mechanic for Forces {
    const NAME: &'static str = "force";
    const BOUNDED: bool = true;
    type Job = motion::Job;
    type Index = ForceIndex;

    fn register(mechanic: &mut Registrar<Self>) {
        mechanic.family::<kind::KindRow>().family::<ForceRow>().family::<Paused>().family::<Home>();
        mechanic
            .family::<HostData>()
            .family::<Ledger>()
            .family::<HeldErrand>()
            .family::<errand::StandingOrder>();
        mechanic.family::<fleet::Fleet>().family::<fleet::Member>().family::<fleet::Brain>();
        mechanic.settings(&[&MAX_FORCES, &MAX_FLEET, &MAX_DATA, &SEARCH_RADIUS, &SEARCH_TIME]);
        mechanic
            .family::<ride::Cabin>()
            .family::<odometer::Odometer>()
            .fact::<Boarded>()
            .fact::<Dismounted>();
        mechanic.definition::<KindSpec>().command::<order::Give>();
        mechanic.command::<boarding::Board>().command::<boarding::Dismount>();
        mechanic.fact::<WaypointReached>().fact::<Ordered>().fact::<Arrived>().fact::<Placed>();
        mechanic.fact::<Casualties>().fact::<Reinforced>().fact::<Eliminated>().fact::<LedgerFull>();
        mechanic.fact::<Deferred>().on(note_full_ledger);
        mechanic.watch(|index, _, change| index.put_aside(change.id, change.old, change.new));
        mechanic.watch(|index, state, change| {
            index.ground.refile(state, change.id, change.old, change.new);
            index.count(state, change.id, change.old, change.new);
        });
        mechanic.watch(|index, state, change| index.pause(state, change.id, change.old, change.new));
        mechanic.watch::<fleet::Member>(|index, state, change| index.park(state, change.id));
    }

    fn run(tx: &mut Transaction<'_>, id: Id, job: motion::Job) -> Outcome {
        motion::run(tx, id, job)
    }

    fn retry(tx: &mut Transaction<'_>, id: Id, job: motion::Job) -> Outcome {
        duty::retry(tx, id, job)
    }

    fn index(state: &State) -> ForceIndex {
        let mut index = ForceIndex::default();
        index.ground = Ground::of(state, state.all(), |id, row| index.count_new(id, row));
        state.all().for_each(|(id, paused)| index.pause(state, id, None, Some(paused)));
        state.all().for_each(|(id, aside)| index.put_aside(id, None, Some(aside)));
        index
    }

    fn validate(state: &State) -> Outcome {
        let live: u64 = state.index::<Forces>().map_or(0, |index| index.kinds.values().sum());
        let ledger = state.get::<Ledger>(Id::WORLD);
        let sound = live == ledger.map_or(0, |ledger| ledger.live.into())
            && state.count::<Ledger>() == ledger.iter().len();
        require!(sound, "malformed", "the ledger miscounts its forces");
        crate::unit::made_up(state).try_for_each(|id| {
            let has_units = state.get::<ForceRow>(id).is_some_and(|row| row.traits.has(Traits::UNITS));
            require!(has_units, "malformed", "{} has no use for a make-up", state.quoted(id));
            Ok(())
        })
    }

    fn names(state: &State, id: Id) -> Option<Id> {
        fleet::members(state, id).first().copied()
    }

    fn removing(tx: &mut Transaction<'_>, id: Id, _: &mut Totals) -> Outcome {
        if let Some(index) = tx.index::<Forces>() {
            let off_lane = index.off_lane.iter().flat_map(|forces| forces.under(id)).next();
            let inside = tx.get::<LocationRow>(id).and_then(|_| index.ground.any_in(id));
            tx.not_needed_by(id, index.ground.any_on(id).or(off_lane).or(inside))?;
        }
        if tx.get::<ForceRow>(id).is_some_and(ForceRow::is_live) {
            boarding::evacuate(tx, id, None)?;
            boarding::unstow(tx, id, &mut motion::row_of(tx, id)?)?;
            leave_ledger(tx, id)?;
        }
        // A fleet ends with the record that it is named after.
        let mut batch = Batch::begin(tx);
        fleet::members(tx, id).to_vec().into_iter().try_for_each(|member| {
            batch.step(tx);
            fleet::join(tx, member, None)
        })
    }

    fn explain(state: &State, id: Id, notes: &mut Vec<String>) {
        let Some(row) = state.get::<ForceRow>(id).filter(|row| row.traits.has(Traits::UNITS)) else { return };
        let (typed, untyped) = (
            row.troops(id, state).units(),
            row.makeup(id, state).map_or(row.strength, |it| it.plain(row.strength)),
        );
        let mut units: Vec<_> =
            typed.iter().map(|(unit, count)| format!("{count} {}", state.name(unit))).collect();
        units.extend((untyped > 0).then(|| format!("{untyped} of no type")));
        notes.push(format!("it is made of {}", units.join(", ")));
        let riders: Vec<_> =
            ride::passengers(state, id).iter().map(|&passenger| state.quoted(passenger)).collect();
        if !riders.is_empty() {
            notes.push(format!(
                "it carries {}, with {} seats free",
                riders.join(", "),
                boarding::free_seats(state, id)
            ));
        }
    }

    fn settings_changed(tx: &mut Transaction<'_>, changed: &[&Setting]) -> Outcome {
        if changed.contains(&&MAX_FORCES) {
            let cap = tx.setting(&MAX_FORCES);
            tx.modify(Id::WORLD, |ledger: &mut Ledger| ledger.full &= u64::from(ledger.live) >= cap)?;
        }
        Ok(())
    }
}

impl ForceIndex {
    /// Counts a force that [`Ground::of`] has met, given its lane if it has one.
    #[inline]
    fn count_new(&mut self, id: Id, (row, in_lane): (&ForceRow, bool)) {
        *self.kinds.entry(row.kind).or_default() += 1;
        self.off_lane[0].refile(id, None, row.course().and_then(row::Course::route).filter(|_| !in_lane));
    }
}

/// Counts a new force in, and says how many there are.
pub(crate) fn count_in(tx: &mut Transaction<'_>) -> Result<u32, Refusal> {
    tx.modify(Id::WORLD, |ledger: &mut Ledger| {
        *ledger = Ledger { live: ledger.live.saturating_add(1), full: false };
        ledger.live
    })
}

/// The same, unless the ledger is full.
pub(crate) fn enter_ledger(tx: &mut Transaction<'_>) -> Outcome {
    let (cap, live) = (tx.setting(&MAX_FORCES), count_in(tx)?);
    require!(
        u64::from(live) <= cap,
        "ledger_full",
        "the ledger holds {cap} live forces; raise the setting max_forces"
    );
    Ok(())
}

fn leave_ledger(tx: &mut Transaction<'_>, id: Id) -> Outcome {
    let cap = tx.setting(&MAX_FORCES);
    fleet::join(tx, id, None)?;
    tx.modify(Id::WORLD, |ledger: &mut Ledger| {
        ledger.live -= 1;
        ledger.full &= u64::from(ledger.live) >= cap;
    })
}

fn note_full_ledger(tx: &mut Transaction<'_>, rejection: FactId, _: Id, rejected: &Rejected) -> Outcome {
    if rejected.reason == "ledger_full"
        && !tx.modify(Id::WORLD, |ledger: &mut Ledger| core::mem::replace(&mut ledger.full, true))?
    {
        tx.record(Id::WORLD, Some(rejection), &LedgerFull {})?;
    }
    Ok(())
}

/// Takes up to `count` people from a live force that has no units, and eliminates it if none is left.
pub(crate) fn take_casualties(
    tx: &mut Transaction<'_>,
    id: Id,
    count: u32,
    cause: Option<FactId>,
) -> Outcome {
    let mut row = motion::row_of(tx, id)?;
    let count = count.min(row.strength);
    (row.strength, row.casualties) = (row.strength - count, row.casualties.saturating_add(count));
    let strength = row.strength;
    if strength == 0 {
        stop(tx, id, row)?;
    } else {
        tx.put(id, row)?;
    }
    let fact = tx.record(id, cause, &Casualties { count, strength, units: Units::default() })?;
    let end = || Eliminated { reason: EliminationReason::Destroyed, people: 0, units: Units::default() };
    if strength == 0 { record_end(tx, id, &end(), Some(fact)) } else { Ok(()) }
}

/// Eliminates a force, with whatever strength it still has.
pub(crate) fn eliminate(
    tx: &mut Transaction<'_>,
    id: Id,
    reason: EliminationReason,
    cause: Option<FactId>,
) -> Outcome {
    boarding::evacuate(tx, id, cause)?;
    let (row, units) = (motion::row_of(tx, id)?, crate::unit::dissolve(tx, id));
    let (people, casualties) = (row.strength, row.casualties.saturating_add(row.strength));
    stop(tx, id, ForceRow { strength: 0, casualties, ..row })?;
    record_end(tx, id, &Eliminated { reason, people, units }, cause)
}

fn stop(tx: &mut Transaction<'_>, id: Id, mut row: ForceRow) -> Outcome {
    if row.traits.has(Traits::ODOMETER) {
        odometer::book(tx, id, 0)?;
    }
    boarding::unstow(tx, id, &mut row)?;
    motion::halt(tx, &mut row);
    row.traits = row.traits.with(Traits::UNITS, false).with_moves(0);
    tx.cancel_all(id);
    tx.remove::<Paused>(id);
    tx.remove::<Home>(id);
    tx.remove::<HeldErrand>(id);
    tx.remove::<errand::StandingOrder>(id);
    tx.put(id, ForceRow { duty: Duty::Hold, paused: false, on_journey: false, ..row })?;
    leave_ledger(tx, id)
}

fn record_end(tx: &mut Transaction<'_>, id: Id, end: &Eliminated, cause: Option<FactId>) -> Outcome {
    let fact = tx.next_fact();
    tx.edit(id).into_iter().for_each(|row: &mut ForceRow| row.cause = fact);
    tx.record(id, cause, end).map(drop)
}
