//! Questions. None changes a world.

use std::ffi::c_char;

use farfield::{Checksum, Force, Id, Name, World, scenario::json};

use crate::{
    FARFIELD_ERROR_INVALID, FARFIELD_ERROR_NOT_FOUND, FarfieldBuffer, FarfieldId, FarfieldResult,
    FarfieldWorld,
    boundary::{self, Growing, Out, flag},
    fact::duty_number,
    result::{Failure, Outcome, guard},
    world::hand_over,
};

/// Room for a checksum: 64 hex digits and a NUL.
pub const FARFIELD_CHECKSUM_SIZE: usize = 65;
/// Room for any name and a NUL.
pub const FARFIELD_NAME_SIZE: usize = 257;

/// Every force, live or eliminated.
pub const FARFIELD_SELECT_ALL: u32 = 0;
/// The forces that are on stage.
pub const FARFIELD_SELECT_PHYSICAL: u32 = 1;

/// It is on stage.
pub const FARFIELD_FORCE_PHYSICAL: u32 = 1;
/// It is no more, and stays on record until it is removed.
pub const FARFIELD_FORCE_ELIMINATED: u32 = 2;
/// It is where you last reported it, and the world is not moving it.
pub const FARFIELD_FORCE_HOST_DRIVEN: u32 = 4;

/// A force as of now.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FarfieldForce {
    /// Its id.
    pub id: FarfieldId,
    /// The location that it is in.
    pub location: FarfieldId,
    /// Where it is.
    pub at: [f64; 3],
    /// Which way it faces.
    pub heading: f64,
    /// How fast the world is moving it, in metres a second.
    pub speed: f64,
    /// How many people it has.
    pub strength: u32,
    /// How many agents it should have while it is physical: its strength, up to `agents_per_force`.
    pub agents: u32,
    /// How many times it has materialised.
    pub token: u32,
    /// One of `FARFIELD_DUTY_*`.
    pub duty: u32,
    /// Any of `FARFIELD_FORCE_*`.
    pub flags: u32,
    /// 0.
    pub reserved: u32,
}

// SAFETY: numbers, with no gaps.
unsafe impl Growing for FarfieldForce {
    const FIRST_SIZE: usize = 80;
}

// SAFETY: a number.
unsafe impl Growing for FarfieldId {
    const FIRST_SIZE: usize = 8;
}

impl From<Force<'_>> for FarfieldForce {
    #[inline]
    fn from(force: Force<'_>) -> FarfieldForce {
        FarfieldForce {
            id: force.id().0,
            location: force.address().location.0,
            at: force.position().metres(),
            heading: force.heading().degrees(),
            speed: force.speed().metres_per_second(),
            strength: force.strength(),
            agents: force.agents(),
            token: force.token(),
            duty: duty_number(force.duty()),
            flags: flag(force.is_physical(), FARFIELD_FORCE_PHYSICAL)
                | flag(force.is_eliminated(), FARFIELD_FORCE_ELIMINATED)
                | flag(force.is_driven(), FARFIELD_FORCE_HOST_DRIVEN),
            reserved: 0,
        }
    }
}

#[inline]
pub(crate) fn find(world: &World, id: FarfieldId) -> Outcome<Force<'_>> {
    let missing =
        || Failure::new(FARFIELD_ERROR_NOT_FOUND, format!("there is no force {}", world.quoted(Id(id))));
    world.force(id).ok_or_else(missing)
}

/// Gives the id that a name stands for in every world. Digits with no leading zero are that number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_id(name: *const c_char, id: *mut FarfieldId) -> FarfieldResult {
    guard(|| {
        // SAFETY: the header's terms.
        let (name, out) = unsafe { (Name::from(boundary::text(name, "name")?), Out::plain(id, 1, "id")?) };
        name.check()?;
        out.put(0, name.id().0);
        Ok(())
    })
}

/// Writes the name that a record was defined with, or else the digits of its id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_name(
    world: *const FarfieldWorld,
    id: FarfieldId,
    name: *mut c_char,
    capacity: usize,
) -> FarfieldResult {
    guard(|| {
        // SAFETY: the header's terms.
        let (world, out) = unsafe { (FarfieldWorld::get(world)?, Out::plain(name, capacity, "name")?) };
        out.put_text(&world.inner.name(Id(id)).to_string(), "name")
    })
}

/// Writes x, y and z of each of `count` forces. `capacity` is in doubles, and must be 3 * `count` or more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_positions(
    world: *const FarfieldWorld,
    ids: *const FarfieldId,
    count: usize,
    xyz: *mut f64,
    capacity: usize,
) -> FarfieldResult {
    guard(|| {
        // SAFETY: the header's terms.
        let (world, ids, out) = unsafe {
            Out::plain(xyz, capacity, "xyz")?.holds(count.saturating_mul(3), "xyz")?;
            let ids = boundary::structs(ids, count, size_of::<FarfieldId>(), "ids")?;
            (&FarfieldWorld::get(world)?.inner, ids, Out::plain(xyz.cast::<[f64; 3]>(), count, "xyz")?)
        };
        for (index, id) in ids.enumerate() {
            out.put(index, find(world, id?)?.position().metres());
        }
        Ok(())
    })
}

/// Reads one force.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_force(
    world: *const FarfieldWorld,
    id: FarfieldId,
    force: *mut FarfieldForce,
    force_size: usize,
) -> FarfieldResult {
    guard(|| {
        // SAFETY: the header's terms.
        let (world, out) =
            unsafe { (FarfieldWorld::get(world)?, Out::sized(force, 1, force_size, "force")?) };
        out.put(0, find(&world.inner, id)?.into());
        Ok(())
    })
}

/// Reads the forces that one of `FARFIELD_SELECT_*` picks, in order of id. `count` gets how many there
/// are, even if that is more than `capacity`, which gives `FARFIELD_ERROR_SHORT_BUFFER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_forces(
    world: *const FarfieldWorld,
    selection: u32,
    forces: *mut FarfieldForce,
    capacity: usize,
    force_size: usize,
    count: *mut usize,
) -> FarfieldResult {
    #[inline]
    fn write<'a>(
        mut forces: impl Iterator<Item = Force<'a>>,
        out: &Out<FarfieldForce>,
        room: usize,
    ) -> usize {
        let written = forces.by_ref().take(room).enumerate().map(|(at, force)| out.put(at, force.into()));
        written.fold(0, |count, ()| count + 1) + forces.count()
    }
    guard(|| {
        // SAFETY: the header's terms.
        let (world, out, count) = unsafe {
            let out = Out::sized(forces, capacity, force_size, "forces")?;
            (&FarfieldWorld::get(world)?.inner, out, Out::plain(count, 1, "count")?)
        };
        let found = match selection {
            FARFIELD_SELECT_ALL => write(world.forces(), &out, capacity),
            FARFIELD_SELECT_PHYSICAL => write(world.physical_forces(), &out, capacity),
            _ => {
                return Err(Failure::new(
                    FARFIELD_ERROR_INVALID,
                    format_args!("unknown selection {selection}"),
                ));
            }
        };
        count.put(0, found);
        out.holds(found, "forces")
    })
}

unsafe fn checksum(
    world: *const FarfieldWorld,
    hex: *mut c_char,
    capacity: usize,
    of: fn(&World) -> Checksum,
) -> FarfieldResult {
    guard(|| {
        // SAFETY: the header's terms.
        let (world, out) = unsafe { (FarfieldWorld::get(world)?, Out::plain(hex, capacity, "hex")?) };
        out.put_text(&of(&world.inner).to_string(), "hex")
    })
}

/// Writes the checksum of everything. It takes `FARFIELD_CHECKSUM_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_checksum(
    world: *const FarfieldWorld,
    hex: *mut c_char,
    capacity: usize,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe { checksum(world, hex, capacity, World::checksum) }
}

/// Writes the checksum of all but observers, pins and presence.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_world_checksum(
    world: *const FarfieldWorld,
    hex: *mut c_char,
    capacity: usize,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe { checksum(world, hex, capacity, World::world_checksum) }
}

unsafe fn ask(
    world: *const FarfieldWorld,
    topic: *const c_char,
    id: Option<Id>,
    out: *mut FarfieldBuffer,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        hand_over(out, || {
            let (world, topic) = (&FarfieldWorld::get(world)?.inner, boundary::text(topic, "topic")?);
            let answer = json::query(world, topic, id.map(|id| world.name(id)))?;
            Ok(json::to_string(world, &answer).into_bytes())
        })
    }
}

/// Answers in JSON about the whole world, as for the topic "status" or "fights". The manual lists them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_query(
    world: *const FarfieldWorld,
    topic: *const c_char,
    json: *mut FarfieldBuffer,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe { ask(world, topic, None, json) }
}

/// Answers in JSON about one record, as for the topic "explain" or "members".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_query_id(
    world: *const FarfieldWorld,
    topic: *const c_char,
    id: FarfieldId,
    json: *mut FarfieldBuffer,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe { ask(world, topic, Some(Id(id)), json) }
}

/// Answers in JSON a question that has keys, which are a JSON object, as for "near" or "way". It takes the
/// other topics too, whose one key is "id". Since version 2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_ask(
    world: *const FarfieldWorld,
    topic: *const c_char,
    keys: *const c_char,
    json: *mut FarfieldBuffer,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        hand_over(json, || {
            let (world, topic) = (&FarfieldWorld::get(world)?.inner, boundary::text(topic, "topic")?);
            Ok(json::to_string(world, &json::ask(world, topic, boundary::text(keys, "keys")?)?).into_bytes())
        })
    }
}
