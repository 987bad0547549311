//! The C API, called as C calls it.

#![allow(clippy::undocumented_unsafe_blocks, reason = "every pointer is to a local or from the library")]

mod allocation;
mod frames;
mod golden;
mod handlers;
mod misuse;
#[cfg(feature = "store")]
mod store;

use std::{
    ffi::{CStr, c_char},
    ptr,
};

use farfield_c::*;

fn last_error() -> String {
    unsafe { CStr::from_ptr(farfield_last_error()) }.to_str().unwrap().into()
}

#[track_caller]
fn ok(result: FarfieldResult) {
    assert_eq!(result, FARFIELD_OK, "{}", last_error());
}

fn id(name: &CStr) -> FarfieldId {
    let mut id = 0;
    ok(unsafe { farfield_id(name.as_ptr(), &mut id) });
    id
}

#[track_caller]
fn buffer(fill: impl FnOnce(*mut FarfieldBuffer) -> FarfieldResult) -> Vec<u8> {
    let mut buffer = FarfieldBuffer::default();
    ok(fill(&mut buffer));
    let mut bytes = unsafe { std::slice::from_raw_parts(buffer.data, buffer.length + 1) }.to_vec();
    assert_eq!(bytes.pop(), Some(0));
    unsafe { farfield_buffer_free(&mut buffer) };
    assert!(buffer.data.is_null());
    bytes
}

const OPTIONS: usize = size_of::<FarfieldOptions>();
const RECORD: FarfieldOptions = FarfieldOptions {
    seed: 0,
    settings: ptr::null(),
    flags: FARFIELD_OPTION_RECORD,
    reserved: 0,
    read_file: None,
    read_context: ptr::null_mut(),
};

struct Handle(*mut FarfieldWorld);

impl Drop for Handle {
    fn drop(&mut self) {
        unsafe { farfield_world_free(self.0) }
    }
}

impl Handle {
    #[track_caller]
    fn made(make: impl FnOnce(*mut *mut FarfieldWorld) -> FarfieldResult) -> Handle {
        let mut world = ptr::null_mut();
        ok(make(&mut world));
        Handle(world)
    }

    fn parse(text: &str, options: FarfieldOptions) -> Handle {
        let (name, start) = (c"test.toml".as_ptr(), text.as_ptr().cast());
        Handle::made(|out| unsafe { farfield_world_parse(name, start, text.len(), &options, OPTIONS, out) })
    }

    fn try_frame(&self, observers: &[FarfieldObserver], reports: &[FarfieldReport]) -> FarfieldResult {
        let sizes = (size_of::<FarfieldObserver>(), size_of::<FarfieldReport>());
        let (seen, told) = (observers.as_ptr(), reports.as_ptr());
        unsafe { farfield_frame(self.0, seen, observers.len(), sizes.0, told, reports.len(), sizes.1) }
    }

    fn advance(&self, now: u64, budget: u64) -> FarfieldProgress {
        let mut progress = FarfieldProgress::default();
        ok(unsafe { farfield_advance(self.0, now, budget, &mut progress, size_of_val(&progress)) });
        progress
    }

    fn next_fact(&self) -> Option<FarfieldFact> {
        let mut fact = FarfieldFact::default();
        let result = unsafe { farfield_next_fact(self.0, &mut fact, size_of_val(&fact)) };
        (result != FARFIELD_NO_FACT).then(|| ok(result)).map(|()| fact)
    }

    fn submit(&self, json: &CStr) -> FarfieldResult {
        unsafe { farfield_submit(self.0, json.as_ptr(), ptr::null_mut()) }
    }

    fn clock(&self) -> FarfieldClock {
        let mut clock = FarfieldClock::default();
        ok(unsafe { farfield_clock(self.0, &mut clock, size_of_val(&clock)) });
        clock
    }

    /// Of everything, and of the world alone.
    fn checksums(&self) -> [String; 2] {
        [farfield_checksum, farfield_world_checksum].map(|checksum| {
            let mut hex = [1 as c_char; FARFIELD_CHECKSUM_SIZE];
            ok(unsafe { checksum(self.0, hex.as_mut_ptr(), hex.len()) });
            unsafe { CStr::from_ptr(hex.as_ptr()) }.to_str().unwrap().into()
        })
    }

    fn save(&self) -> Vec<u8> {
        buffer(|out| unsafe { farfield_world_save(self.0, out) })
    }
}

fn player(x: f64, z: f64) -> FarfieldObserver {
    FarfieldObserver { id: 1, at: [x, 0.0, z], ..FarfieldObserver::default() }
}

const CAMP: &str = r#"
    route = [{ id = "beat", points = [[0, 0], [400, 0], [400, 300]], loop = true }]
    force = [
        { id = "guards", kind = "patrol", strength = 4, route = "beat", data = "rifles" },
        { id = "gate", kind = "garrison", strength = 6, at = [10, 20], heading = 90 },
        { id = "far", kind = "garrison", strength = 3, at = [9000, 0] },
    ]
"#;
