//! The store: slots in one file, with autosave, a journal of commands and archived history.

use std::{ffi::c_char, num::NonZero, ptr};

use farfield::{Tick, campaign, replay::store::Store, scenario::json, slots};

use crate::{
    FarfieldBuffer, FarfieldOptions, FarfieldResult, FarfieldWorld,
    boundary::{self, Out, flag, present, wanted},
    result::{Outcome, guard},
    world::{Options, create, hand_over},
};

/// An open store. Every call needs it to itself.
pub struct FarfieldStore(Store);

unsafe fn store_and_slot<'a>(
    store: *mut FarfieldStore,
    slot: *const c_char,
) -> Outcome<(&'a mut Store, &'a str)> {
    present(store, "store")?;
    // SAFETY: it came from `farfield_store_open`, and has not been closed. The text has the header's terms.
    unsafe { Ok((&mut (*store).0, boundary::text(slot, "slot")?)) }
}

/// Opens a store, or makes one. Close it with `farfield_store_close`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_store_open(
    path: *const c_char,
    store: *mut *mut FarfieldStore,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    guard(|| unsafe {
        let out = Out::plain(store, 1, "the pointer for the new store")?;
        out.put(0, ptr::null_mut());
        out.put(0, Box::into_raw(Box::new(FarfieldStore(Store::open(boundary::text(path, "path")?)?))));
        Ok(())
    })
}

/// Waits for any autosave, gives its error if it has one, and closes the store either way. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_store_close(store: *mut FarfieldStore) -> FarfieldResult {
    // SAFETY: it came from `farfield_store_open`, and is closed once.
    let store = (!store.is_null()).then(|| unsafe { Box::from_raw(store) });
    guard(|| Ok(store.map(|mut store| store.0.wait()).transpose().map(drop)?))
}

/// Adds a generation to a slot, and returns once it is on disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_store_commit(
    store: *mut FarfieldStore,
    slot: *const c_char,
    world: *const FarfieldWorld,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    guard(|| unsafe {
        let (store, slot) = store_and_slot(store, slot)?;
        Ok(store.commit(slot, &FarfieldWorld::get(world)?.inner).map(drop)?)
    })
}

/// The same on another thread. `began`, which may be NULL, gets 0 if the last one is still being written, and then nothing
/// is done. If that one has failed, this gives its error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_store_autosave(
    store: *mut FarfieldStore,
    slot: *const c_char,
    world: *const FarfieldWorld,
    began: *mut u32,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    guard(|| unsafe {
        let ((store, slot), out) = (store_and_slot(store, slot)?, Out::plain(began, wanted(began), "began")?);
        out.put(0, flag(store.autosave(slot, &FarfieldWorld::get(world)?.inner)?, 1));
        Ok(())
    })
}

/// Waits for any autosave, and gives its error if it has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_store_wait(store: *mut FarfieldStore) -> FarfieldResult {
    // SAFETY: the header's terms.
    guard(|| unsafe { Ok(store_and_slot(store, c"".as_ptr())?.0.wait().map(drop)?) })
}

/// Submits commands as `farfield_submit` does, once they are in the slot's journal on disk. The world must be the one that
/// was last committed to the slot, or loaded from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_store_submit(
    store: *mut FarfieldStore,
    slot: *const c_char,
    world: *mut FarfieldWorld,
    json: *const c_char,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        FarfieldWorld::change(world, |world| {
            let (store, slot) = store_and_slot(store, slot)?;
            let commands = json::read_commands(&world.inner, boundary::text(json, "json")?)?;
            Ok(store.submit(slot, &mut world.inner, commands).map(drop)?)
        })
    }
}

/// Opens the latest whole generation of a slot, and runs it on through the journal. `options` are as for
/// `farfield_world_load`. `warning`, which may be NULL, gets text that is empty unless damage was passed over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_store_load(
    store: *mut FarfieldStore,
    slot: *const c_char,
    options: *const FarfieldOptions,
    options_size: usize,
    world: *mut *mut FarfieldWorld,
    warning: *mut FarfieldBuffer,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        Out::plain(warning, wanted(warning), "warning")
            .iter()
            .for_each(|out| out.put(0, FarfieldBuffer::default()));
        create(world, || {
            let (store, slot) = store_and_slot(store, slot)?;
            let options = Options::read(options, options_size)?;
            let restored = store.play(slot, campaign::mechanics(), options.of_a_save()?)?;
            if !warning.is_null() {
                hand_over(warning, || Ok(slots::warning(&restored).unwrap_or_default().into()));
            }
            Ok(options.made(restored.world, None))
        })
    }
}

/// Gives what `farfield_store_load` would open as one save, with its whole recording if it has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_store_export(
    store: *mut FarfieldStore,
    slot: *const c_char,
    save: *mut FarfieldBuffer,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        hand_over(save, || {
            let (store, slot) = store_and_slot(store, slot)?;
            Ok(store.export(slot, campaign::mechanics())?.world)
        })
    }
}

/// Lists the slots and their generations as JSON, the latest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_store_slots(
    store: *mut FarfieldStore,
    json: *mut FarfieldBuffer,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        hand_over(json, || Ok(json::plain(&slots::list(store_and_slot(store, c"".as_ptr())?.0)?).into()))
    }
}

/// Gives a slot's facts from the tick `first` to `last` as JSON, archived ones included. `world` lends them their names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_store_history(
    store: *mut FarfieldStore,
    slot: *const c_char,
    world: *const FarfieldWorld,
    first: u64,
    last: u64,
    json: *mut FarfieldBuffer,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        hand_over(json, || {
            let ((store, slot), world) = (store_and_slot(store, slot)?, &FarfieldWorld::get(world)?.inner);
            Ok(json::to_string(world, &slots::history(store, slot, world, Tick(first)..=Tick(last))?).into())
        })
    }
}

/// Sets how many generations of a slot each commit leaves: 20 in a new store, and all for 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_store_keep(store: *mut FarfieldStore, generations: u32) -> FarfieldResult {
    // SAFETY: the header's terms.
    guard(|| unsafe { Ok(store_and_slot(store, c"".as_ptr())?.0.keep(NonZero::new(generations))?) })
}

/// Drops a slot's archived facts from before a tick. They go in whole segments, so some may stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_store_prune_history(
    store: *mut FarfieldStore,
    slot: *const c_char,
    before: u64,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    guard(|| unsafe {
        let (store, slot) = store_and_slot(store, slot)?;
        Ok(store.prune_history_before(slot, Tick(before)).map(drop)?)
    })
}

/// Removes a slot, with its generations, its journal and its archive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_store_remove(
    store: *mut FarfieldStore,
    slot: *const c_char,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    guard(|| unsafe { store_and_slot(store, slot).and_then(|(store, slot)| Ok(store.remove(slot)?)) })
}
