//! Facts as plain structs, with the fields that a game acts on.

use std::{ffi::c_char, ptr};

use farfield::{Duty, Fact, FactId, Id, Layer, Point, State, fact::*, mechanic::Event, scenario::json};

use crate::{
    FARFIELD_ERROR_NOT_FOUND, FARFIELD_NO_FACT, FARFIELD_OK, FarfieldBuffer, FarfieldId, FarfieldResult,
    FarfieldWorld,
    boundary::{Growing, Out, flag},
    query::find,
    result::Failure,
    world::hand_over,
};

/// Any other fact. Go by `name`, and read it with `farfield_fact_json`. A later version may give such a
/// fact a kind of its own, so treat a kind that you do not know as this one.
pub const FARFIELD_FACT_OTHER: u32 = 0;
/// Spawn `strength` agents. It sets `at`, `heading`, `reserve`, `token`, `duty`, `points` and `data`,
/// and `other` to the id of the force's kind.
pub const FARFIELD_FACT_MATERIALISED: u32 = 1;
/// Remove its agents. It sets `at`, `strength` and `reason`.
pub const FARFIELD_FACT_DEMATERIALISED: u32 = 2;
/// The force is no more: remove any agents. It sets `reason`, and `count` to the people lost with it.
pub const FARFIELD_FACT_ELIMINATED: u32 = 3;
/// The record is gone: remove any agents.
pub const FARFIELD_FACT_REMOVED: u32 = 4;
/// Steer its agents. It sets `duty` and `points`.
pub const FARFIELD_FACT_ORDERED: u32 = 5;
/// Move its agents. It sets `at`, and `other` to the location.
pub const FARFIELD_FACT_PLACED: u32 = 6;
/// It has set out for the settlement `other`.
pub const FARFIELD_FACT_DEPARTED: u32 = 7;
/// It has reached the end of its way, which is `at`.
pub const FARFIELD_FACT_ARRIVED: u32 = 8;
/// It lost `count` people, and has `strength` left.
pub const FARFIELD_FACT_CASUALTIES: u32 = 9;
/// It gained `count` people, and has `strength` now.
pub const FARFIELD_FACT_REINFORCED: u32 = 10;
/// The budget has no room for the `count` agents that it needs.
pub const FARFIELD_FACT_SPAWN_REFUSED: u32 = 11;
/// The world refused a command. `farfield_fact_json` says why.
pub const FARFIELD_FACT_REJECTED: u32 = 12;
/// There are new records. A force among them that starts in standby is physical already, with token 0
/// and no fact of its own: see `farfield_as_materialised`.
pub const FARFIELD_FACT_DEFINED: u32 = 13;
/// A physical force has `strength` people now, for a reason that no other fact gives. Bring its agents to `count`.
pub const FARFIELD_FACT_RECOUNTED: u32 = 14;
/// Steer its agents: it has begun step `count` of its plan, or has a new way to go in it. It sets `duty` and `points`.
pub const FARFIELD_FACT_STEP_BEGAN: u32 = 15;
/// It rides in the force `other` now: seat its agents there.
pub const FARFIELD_FACT_BOARDED: u32 = 16;
/// It has left the force `other`, and stands `at` this point.
pub const FARFIELD_FACT_DISMOUNTED: u32 = 17;
/// Its vehicles stand `at` this point with nobody in them. If they are a new force, `other` has left them behind.
pub const FARFIELD_FACT_ABANDONED: u32 = 18;

/// In a fact's `flags`: `tag` is set.
pub const FARFIELD_FLAG_TAGGED: u32 = 1;
/// In a fact's `flags`: the force appears in an observer's sight.
pub const FARFIELD_FLAG_LATE: u32 = 2;
/// In a fact's `flags`: the force starts on `points` again after the last.
pub const FARFIELD_FLAG_LOOPED: u32 = 4;
/// In a spawn's `flags`: the force has units or named members, which its JSON lists with its passengers.
pub const FARFIELD_FLAG_DETAILED: u32 = 8;
/// In a spawn's `flags`: the force rides in another, which its JSON names.
pub const FARFIELD_FLAG_PASSENGER: u32 = 16;

/// It stands still. A duty or a reason of 0 is none, or one that has no number here.
pub const FARFIELD_DUTY_HOLD: u32 = 1;
/// It follows a route.
pub const FARFIELD_DUTY_PATROL_ROUTE: u32 = 2;
/// It goes to a target.
pub const FARFIELD_DUTY_MOVE_TO: u32 = 3;
/// It goes to a target, walks about, and returns.
pub const FARFIELD_DUTY_SEARCH: u32 = 4;
/// It goes home.
pub const FARFIELD_DUTY_RETURN: u32 = 5;

/// Dematerialised: no observer is near.
pub const FARFIELD_REASON_LEFT: u32 = 1;
/// Dematerialised: the budget needed its agents.
pub const FARFIELD_REASON_EVICTED: u32 = 2;
/// Dematerialised: you could not spawn it.
pub const FARFIELD_REASON_SPAWN_FAILED: u32 = 3;
/// Dematerialised: you sent `restage`.
pub const FARFIELD_REASON_RESTAGED: u32 = 4;
/// Eliminated: casualties took its last member.
pub const FARFIELD_REASON_DESTROYED: u32 = 5;
/// Eliminated: an observer reached it while it was refused.
pub const FARFIELD_REASON_REACHED: u32 = 6;
/// Eliminated: its last member left.
pub const FARFIELD_REASON_DISBANDED: u32 = 7;
/// Eliminated: it has become part of another.
pub const FARFIELD_REASON_MERGED: u32 = 8;

/// Something that happened. Fields that its kind does not set are 0. Its pointers are lent until the next
/// `farfield_next_fact` on the same world.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FarfieldFact {
    /// When.
    pub tick: u64,
    /// The record that it is about.
    pub subject: FarfieldId,
    /// Twice the number that JSON shows, plus 1 for a fact of presence: w17 is 34, and p17 is 35.
    pub number: u64,
    /// The `number` of the fact that led to it, or 0.
    pub cause: u64,
    /// The `tag` of the command that gave it.
    pub tag: u64,
    /// A second id that it names.
    pub other: FarfieldId,
    /// Where. The height is the authored one; you find the ground.
    pub at: [f64; 3],
    /// Which way the force faces.
    pub heading: f64,
    /// One of `FARFIELD_FACT_*`.
    pub kind: u32,
    /// Any of `FARFIELD_FLAG_*`.
    pub flags: u32,
    /// How many agents or people it has.
    pub strength: u32,
    /// How many more it has than `agents_per_force` lets it show.
    pub reserve: u32,
    /// How many it lost, gained or needs.
    pub count: u32,
    /// Keep it with the agents, for reports.
    pub token: u32,
    /// One of `FARFIELD_DUTY_*`.
    pub duty: u32,
    /// One of `FARFIELD_REASON_*`.
    pub reason: u32,
    /// The stable name of its kind, as in "materialised".
    pub name: *const c_char,
    /// x, y and z of each point that the force will pass.
    pub points: *const f64,
    /// How many points.
    pub point_count: usize,
    /// Your own bytes from the force's definition. A NUL follows them.
    pub data: *const u8,
    /// How many bytes.
    pub data_length: usize,
    /// 0.
    pub padding: usize,
}

// SAFETY: numbers and raw pointers, with no gaps.
unsafe impl Growing for FarfieldFact {
    const FIRST_SIZE: usize = 112 + 6 * size_of::<usize>();
}

/// The last fact that was handed out, and what its pointers point to.
#[derive(Default)]
pub(crate) struct Lent {
    fact: Option<Fact>,
    name: Vec<u8>,
    points: Vec<[f64; 3]>,
    data: Vec<u8>,
}

/// Its position among all duties, from 1.
pub(crate) fn duty_number(duty: Duty) -> u32 {
    Duty::ALL.iter().position(|&other| other == duty).map_or(0, |at| at as u32 + 1)
}

fn number(id: FactId) -> u64 {
    id.number() * 2 + u64::from(id.layer() == Layer::Presence)
}

fn terminated(store: &mut Vec<u8>, bytes: &[u8]) -> *const u8 {
    store.clear();
    store.extend_from_slice(bytes);
    store.push(0);
    store.as_ptr()
}

impl Lent {
    fn route(&mut self, out: &mut FarfieldFact, duty: Duty, points: &[Point], looped: bool) {
        self.points.clear();
        self.points.extend(points.iter().map(|point| point.metres()));
        out.points = if points.is_empty() { ptr::null() } else { self.points.as_ptr().cast() };
        (out.point_count, out.duty) = (points.len(), duty_number(duty));
        out.flags |= flag(looped, FARFIELD_FLAG_LOOPED);
    }

    fn spawn(&mut self, out: &mut FarfieldFact, state: &State, it: &Materialised) {
        self.route(out, it.duty, &it.remaining_route, it.looped);
        (out.at, out.heading) = (it.at.metres(), it.heading.degrees());
        (out.strength, out.reserve, out.token) = (it.strength, it.reserve, it.token);
        (out.data, out.data_length) = (terminated(&mut self.data, &it.data), it.data.len());
        out.other = state.force(out.subject).map_or(0, |force| Id::named(force.kind()).0);
        out.flags |= flag(it.late, FARFIELD_FLAG_LATE);
        out.flags |= flag(!(it.units.is_empty() && it.members.is_empty()), FARFIELD_FLAG_DETAILED);
        out.flags |= flag(it.carrier.is_some(), FARFIELD_FLAG_PASSENGER);
    }

    pub(crate) fn lend(&mut self, state: &State, fact: Fact) -> FarfieldFact {
        let mut out = FarfieldFact {
            tick: fact.tick().0,
            subject: fact.subject().0,
            number: number(fact.id()),
            cause: fact.cause().map_or(0, number),
            tag: fact.tag().unwrap_or(0),
            flags: flag(fact.tag().is_some(), FARFIELD_FLAG_TAGGED),
            name: terminated(&mut self.name, fact.name().as_bytes()).cast(),
            ..FarfieldFact::default()
        };
        out.kind = self.fill(state, &fact, &mut out).unwrap_or(FARFIELD_FACT_OTHER);
        self.fact = Some(fact);
        out
    }

    /// Sets the fields of the fact's kind, and gives that kind.
    fn fill(&mut self, state: &State, fact: &Fact, out: &mut FarfieldFact) -> Option<u32> {
        Some(match fact.name() {
            Materialised::NAME => {
                self.spawn(out, state, &fact.get()?);
                FARFIELD_FACT_MATERIALISED
            }
            Dematerialised::NAME => {
                let it = fact.get::<Dematerialised>()?;
                (out.at, out.strength) = (it.at.metres(), it.strength);
                out.reason = match it.reason {
                    DormancyReason::Left => FARFIELD_REASON_LEFT,
                    DormancyReason::Evicted => FARFIELD_REASON_EVICTED,
                    DormancyReason::SpawnFailed => FARFIELD_REASON_SPAWN_FAILED,
                    DormancyReason::Restaged => FARFIELD_REASON_RESTAGED,
                    _ => 0,
                };
                FARFIELD_FACT_DEMATERIALISED
            }
            Eliminated::NAME => {
                let it = fact.get::<Eliminated>()?;
                out.count = it.people;
                out.reason = match it.reason {
                    EliminationReason::Destroyed => FARFIELD_REASON_DESTROYED,
                    EliminationReason::Reached => FARFIELD_REASON_REACHED,
                    EliminationReason::Disbanded => FARFIELD_REASON_DISBANDED,
                    EliminationReason::Merged => FARFIELD_REASON_MERGED,
                    _ => 0,
                };
                FARFIELD_FACT_ELIMINATED
            }
            Ordered::NAME => {
                let it = fact.get::<Ordered>()?;
                self.route(out, it.duty, &it.remaining_route, it.looped);
                FARFIELD_FACT_ORDERED
            }
            Placed::NAME => {
                (out.at, out.other) = fact.get::<Placed>().map(|it| (it.at.metres(), it.location.0))?;
                FARFIELD_FACT_PLACED
            }
            Departed::NAME => {
                out.other = fact.get::<Departed>()?.to.0;
                FARFIELD_FACT_DEPARTED
            }
            Arrived::NAME => {
                out.at = fact.get::<Arrived>()?.at.metres();
                FARFIELD_FACT_ARRIVED
            }
            Casualties::NAME => {
                (out.count, out.strength) = fact.get::<Casualties>().map(|it| (it.count, it.strength))?;
                FARFIELD_FACT_CASUALTIES
            }
            Reinforced::NAME => {
                (out.count, out.strength) = fact.get::<Reinforced>().map(|it| (it.count, it.strength))?;
                FARFIELD_FACT_REINFORCED
            }
            _ if fact.is::<Recounted>() => {
                (out.count, out.strength) = fact.get::<Recounted>().map(|it| (it.agents, it.strength))?;
                FARFIELD_FACT_RECOUNTED
            }
            _ if fact.is::<StepBegan>() => {
                let it = fact.get::<StepBegan>()?;
                self.route(out, it.duty, &it.remaining_route, it.looped);
                out.count = it.index;
                FARFIELD_FACT_STEP_BEGAN
            }
            _ if fact.is::<Boarded>() => {
                out.other = fact.get::<Boarded>()?.carrier.0;
                FARFIELD_FACT_BOARDED
            }
            _ if fact.is::<Dismounted>() => {
                (out.at, out.other) = fact.get::<Dismounted>().map(|it| (it.at.metres(), it.carrier.0))?;
                FARFIELD_FACT_DISMOUNTED
            }
            _ if fact.is::<Abandoned>() => {
                (out.at, out.other) =
                    fact.get::<Abandoned>().map(|it| (it.at.metres(), it.from.map_or(0, |id| id.0)))?;
                FARFIELD_FACT_ABANDONED
            }
            SpawnRefused::NAME => {
                out.count = fact.get::<SpawnRefused>()?.needed.try_into().unwrap_or(u32::MAX);
                FARFIELD_FACT_SPAWN_REFUSED
            }
            Defined::NAME => FARFIELD_FACT_DEFINED,
            Removed::NAME => FARFIELD_FACT_REMOVED,
            Rejected::NAME => FARFIELD_FACT_REJECTED,
            _ => FARFIELD_FACT_OTHER,
        })
    }
}

/// Takes the oldest fact that has not been taken, or gives `FARFIELD_NO_FACT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_next_fact(
    world: *mut FarfieldWorld,
    fact: *mut FarfieldFact,
    fact_size: usize,
) -> FarfieldResult {
    let mut found = false;
    // SAFETY: the header's terms.
    let result = unsafe {
        FarfieldWorld::change(world, |world| {
            let out = Out::sized(fact, 1, fact_size, "fact")?;
            if let Some(fact) = world.inner.next_fact() {
                found = true;
                out.put(0, world.taken.lend(&world.inner, fact));
            }
            Ok(())
        })
    };
    if result == FARFIELD_OK && !found { FARFIELD_NO_FACT } else { result }
}

/// Describes a force as a `materialised` fact would now, for one that is physical and has no agents: it
/// started in standby, or the world was loaded. `number` is 0. The pointers are lent until the next call
/// of this function on the same world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_as_materialised(
    world: *mut FarfieldWorld,
    id: FarfieldId,
    fact: *mut FarfieldFact,
    fact_size: usize,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        FarfieldWorld::change(world, |FarfieldWorld { inner: world, described, .. }| {
            let (out, spawn) = (Out::sized(fact, 1, fact_size, "fact")?, find(world, id)?.as_materialised());
            let mut fact = FarfieldFact {
                tick: world.now().0,
                subject: id,
                kind: FARFIELD_FACT_MATERIALISED,
                name: terminated(&mut described.name, Materialised::NAME.as_bytes()).cast(),
                ..FarfieldFact::default()
            };
            described.spawn(&mut fact, world, &spawn);
            out.put(0, fact);
            Ok(())
        })
    }
}

/// Gives all of a fact as JSON, by its `number`: the last that was taken, or any that the history keeps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_fact_json(
    world: *const FarfieldWorld,
    number: u64,
    json: *mut FarfieldBuffer,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        hand_over(json, || {
            let FarfieldWorld { inner: world, taken, heard, .. } = FarfieldWorld::get(world)?;
            let id = FactId::new(if number & 1 == 0 { Layer::World } else { Layer::Presence }, number / 2);
            let fact = taken
                .fact
                .iter()
                .chain(heard)
                .find(|last| last.id() == id)
                .cloned()
                .or_else(|| world.history().fact(id));
            let missing =
                || Failure::new(FARFIELD_ERROR_NOT_FOUND, format_args!("the history has no fact {id}"));
            Ok(json::to_string(world, &json::fact(world, &fact.ok_or_else(missing)?)).into_bytes())
        })
    }
}
