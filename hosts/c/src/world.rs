//! Making, saving and freeing worlds.

use std::{
    ffi::{c_char, c_void},
    ptr,
};

use farfield::{
    Settings, Tick, World, WorldExt, campaign,
    replay::{ReplayError, planned_end},
    scenario::{Reader, Scenario, json},
};

use crate::{
    FARFIELD_ERROR_INVALID, FARFIELD_ERROR_PANIC, FarfieldResult,
    boundary::{self, Growing, Out, known_flags, present, wanted},
    command::{Frames, Names},
    fact::Lent,
    files::{FarfieldReadFile, Files},
    result::{Failure, Outcome, guard},
};

/// A world with the standard mechanics and the campaign's.
pub struct FarfieldWorld {
    pub(crate) inner: World,
    pub(crate) until: Option<Tick>,
    warnings: String,
    files: Files,
    pub(crate) frames: Frames,
    pub(crate) names: Names,
    pub(crate) taken: Lent,
    pub(crate) described: Lent,
    pub(crate) rules: Vec<crate::handler::Rule>,
    /// The fact that a handler is answering.
    pub(crate) heard: Option<farfield::Fact>,
    /// Set while it is being changed, and so left set by a panic.
    torn: bool,
}

/// Keep every command, so that saves are recordings that `farfield replay` can run again.
pub const FARFIELD_OPTION_RECORD: u32 = 1;
/// Use `seed` in place of the scenario's, even if it is 0.
pub const FARFIELD_OPTION_SEED: u32 = 2;

/// How to make a world. All zeros, or a NULL pointer to it, gives the defaults.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FarfieldOptions {
    /// The seed. For a scenario, 0 means its own.
    pub seed: u64,
    /// A JSON object of settings, as in `{"agent_budget": 40}`, or NULL. They replace a scenario's.
    pub settings: *const c_char,
    /// Any of `FARFIELD_OPTION_*`.
    pub flags: u32,
    /// 0.
    pub reserved: u32,
    /// Gives a scenario, and the files that it names, in place of the disk. It may be NULL. The world and its copies keep
    /// it for `farfield_revise`. Since version 2.
    pub read_file: FarfieldReadFile,
    /// What `read_file` is given back.
    pub read_context: *mut c_void,
}

// SAFETY: numbers and pointers that may be null. Where pointers are short it may end in padding, which is never
// read as bytes, since the library does not write this struct.
unsafe impl Growing for FarfieldOptions {
    const FIRST_SIZE: usize = 16 + size_of::<usize>();
}

/// Bytes that you own. Give them back with `farfield_buffer_free`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FarfieldBuffer {
    /// A NUL follows the last byte, so JSON can be read as a C string.
    pub data: *mut u8,
    /// How many bytes, without that NUL.
    pub length: usize,
}

/// Leaves the caller's buffer empty unless `make` succeeds, so that it can always be freed.
pub(crate) unsafe fn hand_over(
    out: *mut FarfieldBuffer,
    make: impl FnOnce() -> Outcome<Vec<u8>>,
) -> FarfieldResult {
    guard(|| {
        // SAFETY: the header's terms.
        let out = unsafe { Out::plain(out, 1, "buffer") }?;
        out.put(0, FarfieldBuffer::default());
        let mut bytes = make()?;
        let length = bytes.len();
        bytes.reserve_exact(1);
        bytes.push(0);
        out.put(0, FarfieldBuffer { data: Box::into_raw(bytes.into_boxed_slice()).cast(), length });
        Ok(())
    })
}

/// Frees a buffer and empties it. NULL and an empty buffer are left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_buffer_free(buffer: *mut FarfieldBuffer) {
    if buffer.is_null() {
        return;
    }
    // SAFETY: it is empty, or as `hand_over` filled it.
    unsafe {
        let FarfieldBuffer { data, length } = buffer.read_unaligned();
        buffer.write_unaligned(FarfieldBuffer::default());
        if !data.is_null() {
            drop(Box::from_raw(ptr::slice_from_raw_parts_mut(data, length + 1)));
        }
    }
}

impl FarfieldWorld {
    #[inline]
    pub(crate) unsafe fn get<'a>(world: *const FarfieldWorld) -> Outcome<&'a FarfieldWorld> {
        present(world, "world")?;
        // SAFETY: it came from `create`, and has not been freed.
        let world = unsafe { &*world };
        match world.torn {
            true => Err(Failure::new(FARFIELD_ERROR_PANIC, "an earlier call left this world half changed")),
            false => Ok(world),
        }
    }

    #[inline]
    pub(crate) unsafe fn change(
        world: *mut FarfieldWorld,
        call: impl FnOnce(&mut FarfieldWorld) -> Outcome,
    ) -> FarfieldResult {
        // SAFETY: the terms are the caller's.
        guard(|| unsafe { FarfieldWorld::with(world, call) })
    }

    #[inline]
    pub(crate) unsafe fn with<T>(
        world: *mut FarfieldWorld,
        call: impl FnOnce(&mut FarfieldWorld) -> Outcome<T>,
    ) -> Outcome<T> {
        // SAFETY: as in `get`, and the caller lets nothing else use it meanwhile.
        let world = unsafe { FarfieldWorld::get(world).map(drop).map(|()| &mut *world) }?;
        world.torn = true;
        let outcome = call(world);
        world.torn = false;
        outcome
    }
}

pub(crate) struct Options {
    seed: Option<u64>,
    settings: Option<Settings>,
    record: bool,
    files: Files,
}

/// A new world, and what is known of where it came from.
pub(crate) struct Made {
    world: World,
    until: Option<Tick>,
    warnings: String,
    files: Files,
}

impl Options {
    /// Whether a loaded world is to be recorded, which is all that they can say of one.
    pub(crate) fn of_a_save(&self) -> Outcome<bool> {
        let message = "a save has its own seed and settings; change settings with a \"set\" command";
        let is_plain = self.seed.is_none() && self.settings.is_none();
        is_plain.then_some(self.record).ok_or_else(|| Failure::new(FARFIELD_ERROR_INVALID, message))
    }

    pub(crate) unsafe fn read(options: *const FarfieldOptions, size: usize) -> Outcome<Options> {
        // SAFETY: the header's terms.
        let mut given = unsafe { boundary::structs(options, wanted(options.cast_mut()), size, "options") }?;
        let given = given.next().transpose()?.unwrap_or_default();
        known_flags(given.flags, FARFIELD_OPTION_RECORD | FARFIELD_OPTION_SEED, "options")?;
        known_flags(given.reserved, 0, "options.reserved")?;
        // SAFETY: likewise.
        let text = (!given.settings.is_null()).then(|| unsafe { boundary::text(given.settings, "settings") });
        let settings = text.transpose()?.map(|text| json::read_settings(&campaign::mechanics(), text));
        Ok(Options {
            seed: (given.seed != 0 || given.flags & FARFIELD_OPTION_SEED != 0).then_some(given.seed),
            settings: settings.transpose()?,
            record: given.flags & FARFIELD_OPTION_RECORD != 0,
            files: Files::new(given.read_file, given.read_context),
        })
    }

    fn reader(&self) -> Reader {
        let reader = self.files.serve(Reader::new()).settings(self.settings.clone().unwrap_or_default());
        self.seed.into_iter().fold(reader, Reader::seed)
    }

    pub(crate) fn made(&self, world: World, until: Option<Tick>) -> Made {
        Made { world, until, warnings: String::new(), files: self.files }
    }

    fn recorded_if_asked(&self, world: World) -> World {
        if self.record { world.recorded() } else { world }
    }

    fn start(&self, scenario: &Scenario) -> Outcome<Made> {
        let mut world = self.recorded_if_asked(scenario.empty_world()?);
        world.submit_all(scenario.commands().to_vec())?;
        world.plan_end(scenario.until());
        let warnings = Vec::from_iter(scenario.warnings().iter().map(ToString::to_string)).join("\n");
        Ok(Made { warnings, ..self.made(world, scenario.until()) })
    }
}

/// Leaves the caller's pointer NULL unless `make` succeeds, so that it can always be freed.
pub(crate) unsafe fn create(
    out: *mut *mut FarfieldWorld,
    make: impl FnOnce() -> Outcome<Made>,
) -> FarfieldResult {
    guard(|| {
        // SAFETY: the header's terms.
        let out = unsafe { Out::plain(out, 1, "the pointer for the new world") }?;
        out.put(0, ptr::null_mut());
        let Made { world: inner, until, warnings, files } = make()?;
        let (frames, names, taken, described) = Default::default();
        let world = FarfieldWorld {
            inner,
            until,
            warnings,
            files,
            frames,
            names,
            taken,
            described,
            rules: Vec::new(),
            heard: None,
            torn: false,
        };
        out.put(0, Box::into_raw(Box::new(world)));
        Ok(())
    })
}

/// Makes an empty world. Like every function that makes one, it sets `*world` to NULL if it fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_world_new(
    options: *const FarfieldOptions,
    options_size: usize,
    world: *mut *mut FarfieldWorld,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        create(world, || {
            let options = Options::read(options, options_size)?;
            let (seed, settings) = (options.seed.unwrap_or(0), options.settings.clone().unwrap_or_default());
            let world = World::with_mechanics(campaign::mechanics(), seed, settings)?;
            Ok(options.made(options.recorded_if_asked(world), None))
        })
    }
}

/// Makes a world from a scenario file, with all its commands waiting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_world_open(
    path: *const c_char,
    options: *const FarfieldOptions,
    options_size: usize,
    world: *mut *mut FarfieldWorld,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        create(world, || {
            let options = Options::read(options, options_size)?;
            options.start(&options.reader().open(boundary::text(path, "path")?)?)
        })
    }
}

/// The same from TOML or JSON in memory. Errors call it `name`, and its paths are relative to that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_world_parse(
    name: *const c_char,
    text: *const c_char,
    length: usize,
    options: *const FarfieldOptions,
    options_size: usize,
    world: *mut *mut FarfieldWorld,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        create(world, || {
            let options = Options::read(options, options_size)?;
            let (name, text) = (boundary::text(name, "name")?, boundary::bytes(text.cast(), length, "text")?);
            options.start(&options.reader().parse(name, text)?)
        })
    }
}

/// Gives what is probably a mistake in the scenario that a world was made from, as text that is empty if nothing is. Since
/// version 2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_world_warnings(
    world: *const FarfieldWorld,
    text: *mut FarfieldBuffer,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe { hand_over(text, || Ok(FarfieldWorld::get(world)?.warnings.clone().into())) }
}

/// Makes a world from a save, which has its own seed and settings. With `FARFIELD_OPTION_RECORD`, it goes
/// on with the save's recording or starts one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_world_load(
    data: *const u8,
    length: usize,
    options: *const FarfieldOptions,
    options_size: usize,
    world: *mut *mut FarfieldWorld,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        create(world, || {
            let (options, bytes) =
                (Options::read(options, options_size)?, boundary::bytes(data, length, "data")?);
            let world = World::load(bytes, campaign::mechanics(), options.of_a_save()?)?;
            Ok(options.made(world, planned_end(bytes).map_err(ReplayError::from)?))
        })
    }
}

/// Makes a cheap snapshot that is a world of its own: to save on another thread, or to roll back to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_world_clone(
    world: *const FarfieldWorld,
    copy: *mut *mut FarfieldWorld,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        create(copy, || {
            let FarfieldWorld { inner, until, rules, warnings, files, .. } = FarfieldWorld::get(world)?;
            let mut copy = inner.clone();
            rules.iter().for_each(|rule| copy.off(&rule.fact));
            Ok(Made { world: copy, until: *until, warnings: warnings.clone(), files: *files })
        })
    }
}

/// Gives the world as one byte string: its recording if it has one, and else its state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_world_save(
    world: *const FarfieldWorld,
    save: *mut FarfieldBuffer,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe { hand_over(save, || Ok(FarfieldWorld::get(world)?.inner.save())) }
}

/// Has a recorded world keep only the last `ticks` of its recording, or its last `bytes` of commands, whichever is less. 0 is
/// no limit. A save does not hold the limit, so set it again after a load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_world_keep_last(
    world: *mut FarfieldWorld,
    ticks: u64,
    bytes: u64,
) -> FarfieldResult {
    let [ticks, bytes] = [ticks, bytes].map(|limit| (limit > 0).then_some(limit));
    // SAFETY: the header's terms.
    unsafe {
        FarfieldWorld::change(world, |world| {
            world.inner.keep_last(ticks.map(farfield::Span), bytes);
            Ok(())
        })
    }
}

/// For `farfield_revise`: only say what would change.
pub const FARFIELD_REVISE_DRY_RUN: u32 = 1;

/// Submits a `revise` to the content of a scenario file, unless the world would refuse it. `changes`, which may be NULL, gets
/// a JSON list of what it adds and changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_revise(
    world: *mut FarfieldWorld,
    path: *const c_char,
    flags: u32,
    changes: *mut FarfieldBuffer,
) -> FarfieldResult {
    let mut unwanted = FarfieldBuffer::default();
    // SAFETY: the header's terms.
    unsafe {
        let result = hand_over(if changes.is_null() { &raw mut unwanted } else { changes }, || {
            FarfieldWorld::with(world, |FarfieldWorld { inner, files, .. }| {
                known_flags(flags, FARFIELD_REVISE_DRY_RUN, "flags")?;
                let revision =
                    files.serve(Reader::for_world(inner)).open(boundary::text(path, "path")?)?.revision();
                let changes = inner.would_revise(&revision)?;
                if flags == 0 && !changes.is_empty() {
                    inner.submit(revision)?;
                }
                Ok(json::plain(&farfield::Value::of(&changes)).into())
            })
        });
        farfield_buffer_free(&mut unwanted);
        result
    }
}

/// Frees a world, and all that it has lent. NULL is left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_world_free(world: *mut FarfieldWorld) {
    guard(|| {
        // SAFETY: it came from `create`, and is freed once.
        drop((!world.is_null()).then(|| unsafe { Box::from_raw(world) }));
        Ok(())
    });
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::{FARFIELD_OK, farfield_advance, farfield_last_error};

    #[test]
    fn a_panic_is_an_error_and_its_world_is_never_used_again() {
        let (mut world, mut save) = (ptr::null_mut(), FarfieldBuffer::default());
        // SAFETY: every pointer is to a local or from the library.
        unsafe {
            assert_eq!(farfield_world_new(ptr::null(), 0, &mut world), FARFIELD_OK);
            assert_eq!(FarfieldWorld::change(world, |_| panic!("slipped")), FARFIELD_ERROR_PANIC);
            assert_eq!(CStr::from_ptr(farfield_last_error()), c"a bug in Farfield: slipped");
            assert_eq!(farfield_advance(world, 1, 1, ptr::null_mut(), 0), FARFIELD_ERROR_PANIC);
            assert_eq!(farfield_world_save(world, &mut save), FARFIELD_ERROR_PANIC);
            farfield_world_free(world);
        }
    }
}
